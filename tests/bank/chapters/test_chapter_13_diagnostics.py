"""The keys of chapter 13's plot, table and printout items, each judged by other statistics than the exercise uses."""

import numpy as np
import pytest
from helpers.bank import VARIANTS, list_variants
from helpers.scenario_claims import assert_claims_recomputed, parse_table
from scipy import stats

import xclass as xc
from xclass.bank.chapters.c13_output_and_diagnostics.deletion import (
    DELETION_FORMULA,
    compute_influences,
    simulate_odd_shops,
)
from xclass.bank.seeded_random import SeededRandom


def compute_sd_ratio(samples):
    sds = [np.std(sample) for sample in samples]
    return max(sds) / min(sds)


def build_box_plot_rules(samples):
    is_unequal = compute_sd_ratio(samples.values()) > 1.6
    is_shifted = stats.f_oneway(*samples.values()).pvalue < 0.01
    return {
        "are heteroscedastic": lambda: is_unequal,
        "with homoscedastic": lambda: not is_unequal,
        "adding body type": lambda: is_shifted,
        "same mean residual": lambda: not is_shifted,
        r"for (\w+)s appears .* for (\w+)s": lambda first, second: samples[first].var() > 4 * samples[second].var(),
        r"(under|over)estimate the days for (\w+)s": lambda side, body: (samples[body].mean() > 0) == (side == "under"),
        r"one (\w+) took more than (\d+)": lambda body, days: samples[body].max() > int(days),
    }


def test_box_plot_claims_agree_with_means_and_variances():
    assert_claims_recomputed("13-box-plots", lambda exercise, p: build_box_plot_rules(p.samples), VARIANTS)


def build_fitted_plot_rules(fitted, residuals):
    bands = residuals[np.argsort(fitted)].reshape(5, -1)
    left_sd, right_sd = (np.diff(band).std() for band in bands[[0, -1]])
    bend = bands[[0, -1]].mean() - bands[2].mean()
    is_unequal, is_curved = abs(np.log(right_sd / left_sd)) > np.log(1.8), abs(bend) > 3
    return {
        "clear heteroscedasticity": lambda: is_unequal,
        "constant residual variance": lambda: not is_unequal,
        "power would be positive": lambda: right_sd > left_sd,
        "long repairs more precisely": lambda: right_sd < left_sd,
        "term is missing": lambda: is_curved,
        "straight line": lambda: not is_curved,
        "(end|middle) of its range.* (under|over)estimate": lambda region, side: (
            ((bands[2] if region == "middle" else bands[[0, -1]]).mean() > 0) == (side == "under")
        ),
        r"(\d+) days (above|below)": lambda days, side: (
            (residuals if side == "above" else -residuals).max() > int(days)
        ),
    }


def test_fitted_plot_claims_agree_with_bands_of_residuals():
    assert_claims_recomputed(
        "13-fitted-plot", lambda exercise, p: build_fitted_plot_rules(p.fitted, p.residuals), VARIANTS
    )


def build_remedy_rules(prompt, raw, normalized):
    def is_unequal(residuals):
        return compute_sd_ratio([residuals[::2], residuals[1::2]]) > 1.6

    def is_serial(residuals):  # by the Durbin-Watson statistic
        return np.mean(np.diff(residuals) ** 2) / residuals.var() < 1.45

    return {
        "appears to differ between": lambda: is_unequal(raw),
        "the same residual variance": lambda: not is_unequal(raw),
        "above its own line": lambda: is_serial(raw),
        "little positive serial": lambda: not is_serial(raw),
        "There is heteroscedasticity": lambda: is_unequal(normalized),
        "variances looks adequate": lambda: not is_unequal(normalized),
        "There is positive serial": lambda: is_serial(normalized),
        "correlation looks adequate": lambda: not is_serial(normalized),
        "unequal spreads": lambda: "varIdent" in prompt,
        "strong positive serial": lambda: "corAR1" in prompt,
    }


def test_remedy_claims_agree_with_standard_deviations_and_durbin_watson():
    assert_claims_recomputed(
        "13-check-the-remedy", lambda exercise, p: build_remedy_rules(exercise.prompt, p.raw, p.normalized), VARIANTS
    )


def build_summary_rules(residuals, sd):
    signed = {"above": residuals, "below": -residuals, "right": residuals, "left": -residuals}
    return {
        "skewed to the (right|left)": lambda side: stats.skew(signed[side]) > 0.5,
        r"one response is more than (\d+) days (\w+)": lambda days, side: signed[side].max() > int(days),
        r"spans more than (\d+)": lambda days: stats.iqr(residuals) > int(days),
        r"(\d+) residual standard deviations": lambda count: np.abs(residuals).max() > int(count) * sd,
        r"half of the responses are (\w+)": lambda side: np.mean(signed[side] > 0) >= 0.5,
    }


def test_summary_claims_agree_with_the_raw_residuals():
    assert_claims_recomputed(
        "13-residual-summary", lambda exercise, p: build_summary_rules(p.residuals, p.sd), VARIANTS
    )


def build_profile_rules(days):
    by_method = dict(zip(["Desk", "Field", "Photo"], days.T, strict=True))
    is_parallel, has_effect = np.diff(days).std(axis=0).max() < 1, days.mean(axis=0).std() > 1
    pair = r"(Desk|Field|Photo).*(Desk|Field|Photo)"

    def compute_tau(first, second):
        return stats.kendalltau(by_method[first], by_method[second]).statistic

    return {
        "differs clearly": lambda: has_effect,
        "close to zero": lambda: not has_effect,
        "random effect of method": lambda: not is_parallel,
        "intercept is enough": lambda: is_parallel,
        f"much larger under {pair}": lambda first, second: by_method[first].var() > 2.5 * by_method[second].var(),
        f"{pair} are positively": lambda first, second: compute_tau(first, second) > 0,
        f"colleagues under {pair}": lambda first, second: compute_tau(first, second) < 0,
        f"Every adjuster .*?{pair}": lambda first, second: all(by_method[first] > by_method[second]),
        f"At least one adjuster .*?{pair}": lambda first, second: any(by_method[first] < by_method[second]),
    }


def test_treatment_profile_claims_agree_with_the_plotted_days():
    assert_claims_recomputed("13-treatment-profiles", lambda exercise, p: build_profile_rules(p.days), VARIANTS)


def build_influence_rules(prompt):
    _, distance, press, cook, mdffits, ratio, trace, covariance_cook = np.array(parse_table(prompt), float).T
    return {
        r"(\d) .* estimates of the fixed": lambda shop: cook.argmax() == mdffits.argmax() == int(shop) - 1,
        r"(\d) .* covariance parameters": lambda shop: covariance_cook.argmax() == int(shop) - 1,
        r"(\d) .* overall influence": lambda shop: distance.argmax() == int(shop) - 1,
        r"(\d)'s responses": lambda shop: press.argmax() == int(shop) - 1,
        r"(more|less) precisely without shop (\d)": lambda side, shop: (ratio[int(shop) - 1] < 1) == (side == "more"),
        r"shop (\d) changes .* shop (\d)": lambda first, second: trace[int(first) - 1] > trace[int(second) - 1],
    }


def test_influence_claims_agree_with_the_printed_table():
    assert_claims_recomputed("13-influence-table", lambda exercise, p: build_influence_rules(exercise.prompt), VARIANTS)


def test_influence_measures_match_dense_algebra_on_all_rows():
    data = simulate_odd_shops(SeededRandom("influence"))
    X, y, shops = np.column_stack([np.ones(40), data.month]), data.days.to_numpy(), data.shop.to_numpy()

    def build_covariance(theta):
        return theta[0] * np.equal.outer(shops, shops) + theta[1] * np.eye(40)

    def estimate_parameters(is_kept):
        theta = np.array([*xc.fit(DELETION_FORMULA, data[is_kept], method="ML").variances.values()])
        weighted = np.linalg.solve(build_covariance(theta)[is_kept][:, is_kept], X[is_kept]).T
        covariance = np.linalg.inv(weighted @ X[is_kept])
        beta = covariance @ weighted @ y[is_kept]
        return beta, covariance, theta, stats.multivariate_normal(X @ beta, build_covariance(theta)).logpdf(y)

    beta, covariance, theta, loglik = estimate_parameters(shops > 0)
    for shop, influence in compute_influences(data)[1].items():
        reduced_beta, reduced_covariance, reduced_theta, displaced_loglik = estimate_parameters(shops != shop)
        change, precision = beta - reduced_beta, np.linalg.inv(covariance)
        relative_change = np.linalg.solve(build_covariance(theta), build_covariance(theta - reduced_theta))
        expected = {
            "likelihood_distance": 2 * (loglik - displaced_loglik),
            "press": np.sum((y - X @ reduced_beta)[shops == shop] ** 2),
            "cook_distance": change @ precision @ change / 2,
            "mdffits": change @ np.linalg.inv(reduced_covariance) @ change / 2,
            "covariance_ratio": np.linalg.det(reduced_covariance) / np.linalg.det(covariance),
            "covariance_trace": abs(np.trace(precision @ reduced_covariance) - 2),
            "covariance_cook_distance": np.trace(relative_change @ relative_change) / 2,
        }
        assert {name: getattr(influence, name) for name in expected} == pytest.approx(expected, abs=1e-6)


def test_pooled_plans_are_those_with_similar_standard_deviations():
    for exercise, p in list_variants("13-pool-variances"):
        samples, key = dict(zip(["Approved", "Dealer", "Independent"], p.samples, strict=True)), exercise.parts[0].right
        for pair in ("Approved and Dealer", "Approved and Independent", "Dealer and Independent"):
            is_similar = compute_sd_ratio([samples[plan] for plan in pair.split(" and ")]) < 1.5
            assert is_similar == (pair in key or "all three" in key)


def test_the_keyed_call_has_the_terms_that_the_residuals_need():
    for exercise, p in list_variants("13-choose-the-call"):
        key, sds = exercise.parts[0].right, p.residuals.std(axis=2)
        assert (abs(np.polyfit(range(7), p.residuals.mean(axis=(0, 2)), 2)[0]) > 0.3) == ("month^2" in key)
        for ratio, name in (
            (sds[0].mean() / sds[1].mean(), "varIdent"),
            (sds[:, 0].mean() / sds[:, 6].mean(), "varExp"),
        ):
            assert max(ratio, 1 / ratio) > 2.2 if name in key else max(ratio, 1 / ratio) < 1.4


def test_the_keyed_plot_shows_what_the_call_leaves_out_of_the_equation():
    for exercise, p in list_variants("13-predict-the-plot"):
        prompt = exercise.prompt.partition("![")[0]
        expected = [
            "days ~ 1," in prompt,
            "t^2" in prompt and "month^2" not in prompt,
            "delta" in prompt,
            "u_{1j}" in prompt and "~ month | shop" not in prompt,
        ]
        for name, residuals in p.samples.items():
            (curvature, slope, _), sds = np.polyfit(range(-3, 4), residuals.mean(axis=1), 2), residuals.std(axis=1)
            features = [slope > 0.6, curvature > 0.3, sds[6] > 2.2 * sds[0], min(sds[0], sds[6]) > 2.2 * sds[3]]
            assert (features == expected) == (name == exercise.parts[0].right)


def test_each_kind_of_residual_is_matched_with_its_own_divisor():
    phrases = {
        "Standardized": "from the true parameters",
        "Internally studentized": "this residual, estimated from all",
        "Externally studentized": "without this row",
        "Pearson": "of the response",
    }
    for exercise, p in list_variants("13-four-divisors"):
        for kind, phrase in phrases.items():
            (variance,) = [float(value) for text, value in parse_table(exercise.prompt) if phrase in text]
            assert exercise.parts[0].pairs[kind] == f"${(p.response - p.marginal_fit - p.eblup) / variance**0.5:.2f}$"


def test_the_outlying_shop_has_the_most_extreme_average_residual():
    for exercise, p in list_variants("13-outlying-cluster"):
        sizes = np.array(p.sizes)
        scores = np.abs(p.eblups) * (1 + p.k / sizes) / np.sqrt(p.shop_sd**2 * (1 + p.k / sizes))
        assert exercise.parts[0].right == p.names[scores.argmax()]
        assert scores.max() > 1.05 * np.sort(scores)[-2]
