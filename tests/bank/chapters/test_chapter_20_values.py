"""Chapter 20's keys and mistakes, recomputed from the drawn parameters or the raw data, and its sound methods."""

import re
from math import sqrt

import numpy as np
import pytest
from helpers.bank import (
    KEY,
    VARIANTS,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_mistakes_refused,
    assert_values_recomputed,
    at_each_precision,
    list_variants,
)
from helpers.scenario_claims import assert_claims_recomputed, get_booklet_fit
from scipy import stats

import xclass as xc
from xclass.bank.chapters.c20_random_coefficients import mistakes
from xclass.bank.common.variance_mistakes import RESIDUAL_OMITTED, VARIANCE_AS_SD
from xclass.views.chapters import random_coefficients as show

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def estimate_by_moments(booklet, center=0):
    """Return each group's curve, D and the residual variance, from a regression for each subject.

    The design is balanced, so they equal the REML estimates. Time is centered at `center`.
    """
    responses = booklet.data[booklet.study.response].to_numpy().reshape(-1, 6)
    Z = np.vander(np.arange(6) - center, 3, increasing=True)
    coefficients, squared_errors, *_ = np.linalg.lstsq(Z, responses.T)
    by_group, residual = coefficients.T.reshape(-1, 2, 3), squared_errors.mean() / 3
    deviations = (by_group - by_group.mean(axis=0)).reshape(-1, 3)
    return (
        by_group.mean(axis=0),
        deviations.T @ deviations / (len(deviations) - 2) - residual * np.linalg.inv(Z.T @ Z),
        residual,
    )


def read_random_effects(booklet, read=float):
    """Return D and the residual variance from the printout's text, with `read` applied to each standard deviation."""
    block = booklet.format_fit("full", "REML").split("StdDev")[1].split("Fixed effects")[0]
    a, b, r01, c, r02, r12, sigma = map(float, re.findall(r"-?\d+\.\d+", block))
    sds = np.array([read(sd) for sd in (a, b, c)])
    return np.outer(sds, sds) * [[1, r01, r02], [r01, 1, r12], [r02, r12, 1]], read(sigma) ** 2


@RECOMPUTATIONS.register("20-slope-and-peak")
def recompute_slope_and_peak(p):
    (a, b, c), t = p.curve, p.time
    return [
        {
            KEY: (b * (t + 1) + c * (t + 1) ** 2 - b * (t - 1) - c * (t - 1) ** 2) / 2,
            mistakes.LINEAR_COEFFICIENT_AS_SLOPE: b,
            mistakes.DERIVATIVE_FACTOR_OMITTED: b + c * t,
            mistakes.HEIGHT_FOR_SLOPE: a + b * t + c * t**2,
        },
        {KEY: np.roots([float(c), b, a]).mean(), mistakes.DERIVATIVE_FACTOR_OMITTED: -b / c},
    ]


@RECOMPUTATIONS.register("20-new-origin")
def recompute_new_origin(p):
    (a, b, c), t = p.curve, p.center
    return [
        {
            KEY: a + b * t + c * t**2,
            mistakes.CENTER_SIGN_REVERSED: a - b * t + c * t**2,
            mistakes.TIME_NOT_SQUARED: a + b * t + c * t,
        },
        {
            KEY: b + 2 * c * t,
            mistakes.LINEAR_COEFFICIENT_AS_SLOPE: b,
            mistakes.DERIVATIVE_FACTOR_OMITTED: b + c * t,
            mistakes.CENTER_SIGN_REVERSED: b - 2 * c * t,
        },
    ]


@RECOMPUTATIONS.register("20-booklet-gap")
def recompute_booklet_gap(p):
    (a, b, c), t = np.diff(estimate_by_moments(p.booklet)[0], axis=0)[0], p.time
    return [
        {
            KEY: a + b * t + c * t**2,
            mistakes.GAP_AT_TIME_ZERO: a,
            mistakes.QUADRATIC_GAP_OMITTED: a + b * t,
            mistakes.STARTING_GAP_OMITTED: b * t + c * t**2,
            mistakes.TIME_NOT_SQUARED: a + (b + c) * t,
        }
    ]


@RECOMPUTATIONS.register("20-booklet-subject-slope")
def recompute_booklet_subject_slope(p):
    curves, derivative = estimate_by_moments(p.booklet)[0], [0, 1, 2 * p.time]
    own = curves[p.group_index] + p.eblups
    return [
        {
            KEY: own @ derivative,
            mistakes.EBLUPS_OMITTED: curves[p.group_index] @ derivative,
            mistakes.DERIVATIVE_FACTOR_OMITTED: own @ [0, 1, p.time],
            mistakes.LINEAR_COEFFICIENT_AS_SLOPE: own[1],
            mistakes.GROUP_TERMS_MISAPPLIED: (curves[1 - p.group_index] + p.eblups) @ derivative,
            mistakes.INTERCEPT_EBLUP_IN_SLOPE: own @ derivative + p.eblups[0],
        }
    ]


@METHODS.register("20-booklet-subject-slope")
@at_each_precision
def solve_booklet_subject_slope(p, read, carry):
    first, second = estimate_by_moments(p.booklet)[0]
    _, linear, quadratic = (
        carry(read(a) + p.group_index * read(b - a) + u) for a, b, u in zip(first, second, p.eblups, strict=True)
    )
    return [linear + carry(2 * p.time * quadratic)]


@RECOMPUTATIONS.register("20-booklet-variance")
def recompute_booklet_variance(p):
    (D, residual), t = read_random_effects(p.booklet), p.time
    diagonal = D[0, 0] + D[1, 1] * t**2 + D[2, 2] * t**4
    cross = D[0, 1] * t + D[0, 2] * t**2 + D[1, 2] * t**3
    assert diagonal + 2 * cross == pytest.approx(estimate_by_moments(p.booklet, t)[1][0, 0], rel=3e-3)
    return [
        {
            KEY: diagonal + 2 * cross + residual,
            mistakes.COVARIANCES_OMITTED: diagonal + residual,
            mistakes.COVARIANCES_NOT_DOUBLED: diagonal + cross + residual,
            mistakes.QUADRATIC_EFFECT_OMITTED: D[0, 0] + 2 * t * D[0, 1] + t**2 * D[1, 1] + residual,
            mistakes.MULTIPLIERS_NOT_SQUARED: D[0, 0] + D[1, 1] * t + D[2, 2] * t**2 + 2 * cross + residual,
            RESIDUAL_OMITTED: diagonal + 2 * cross,
        }
    ]


@METHODS.register("20-booklet-variance")
@at_each_precision
def solve_booklet_variance(p, read, carry):
    D, residual = read_random_effects(p.booklet, read)
    return [sum(carry(carry(entry) * p.time ** (i + j)) for (i, j), entry in np.ndenumerate(D)) + carry(residual)]


@RECOMPUTATIONS.register("20-booklet-growth-rates")
def recompute_booklet_growth_rates(p):
    D, c = read_random_effects(p.booklet)[0], p.center
    variance = D[1, 1] + 4 * c * D[1, 2] + 4 * c**2 * D[2, 2]
    assert variance == pytest.approx(estimate_by_moments(p.booklet, c)[1][1, 1], rel=3e-3)
    return [
        {
            KEY: sqrt(variance),
            mistakes.LINEAR_COEFFICIENT_AS_SLOPE: sqrt(D[1, 1]),
            mistakes.DERIVATIVE_FACTOR_OMITTED: sqrt([0, 1, c] @ D @ [0, 1, c]),
            mistakes.COVARIANCES_OMITTED: sqrt(D[1, 1] + 4 * c**2 * D[2, 2]),
            VARIANCE_AS_SD: variance,
        }
    ]


@METHODS.register("20-booklet-growth-rates")
@at_each_precision
def solve_booklet_growth_rates(p, read, carry):
    D = read_random_effects(p.booklet, read)[0]
    return [sqrt(carry(D[1, 1]) + carry(4 * p.center * carry(D[1, 2])) + carry(4 * p.center**2 * carry(D[2, 2])))]


@pytest.mark.parametrize("id", xc.exercises(20))
def test_numeric_keys_and_mistakes_are_recomputed(id):
    assert_values_recomputed(id, RECOMPUTATIONS, tolerance=1e-5)
    assert_mistakes_refused(id)


@pytest.mark.parametrize("id", METHODS)
def test_rounded_working_is_accepted(id):
    assert_methods_accepted(id, METHODS)


@pytest.mark.parametrize(
    ("id", "phrase", "models", "method", "degrees"),
    [
        ("20-booklet-quadratic-test", "at random", ("linear", "full"), "REML", [2, 3]),
        ("20-booklet-cross-level-test", "are parallel", ("parallel", "full"), "ML", [2]),
        ("20-booklet-cross-level-test", "slopes free", ("common curvature", "full"), "ML", [1]),
        ("20-booklet-cross-level-test", "same rate", ("parallel", "common curvature"), "ML", [1]),
    ],
)
def test_a_keyed_test_follows_from_the_printed_log_likelihoods(id, phrase, models, method, degrees):
    variants = [(exercise, p) for exercise, p in list_variants(id) if phrase in exercise.parts[0].question]
    assert variants
    for exercise, p in variants:
        statistic, critical = map(float, re.findall(r"[\d.]+", exercise.parts[0].right))
        smaller, larger = (
            float(re.search(r"logLik\n.* (\S+)", p.booklet.format_fit(name, method))[1]) for name in models
        )
        assert statistic == pytest.approx(2 * (larger - smaller), abs=0.006)
        assert stats.chi2(degrees).sf(critical).mean() == pytest.approx(0.05, abs=2e-4)


def test_the_keyed_call_has_the_terms_of_the_level_equations():
    for exercise, p in list_variants("20-levels-to-call"):
        fixed, random = re.fullmatch(r"`lme\(\w+ ~ (.*), random = ~ (.*) \| \w+\)`", exercise.parts[0].right).groups()
        for equation, name in zip(p.equations, ["", p.study.time, p.study.square], strict=True):
            assert ("w_i" in equation) == (f"{name}:{p.study.factor}".lstrip(":") in fixed.split(" + "))
            assert ("u_" in equation) == (
                name in random.removesuffix(" - 1").split(" + ") if name else "- 1" not in random
            )


def test_only_the_keyed_correlations_have_the_requested_definiteness():
    for exercise, _ in list_variants("20-three-correlations"):
        part = exercise.parts[0]
        for option in part.options:
            a, b, c = map(float, re.findall(r"-?\d\.\d+", option))
            is_definite = np.linalg.eigvalsh([[1, a, b], [a, 1, c], [b, c, 1]]).min() > 0
            assert (is_definite != ("not positive" in part.question)) == (option == part.right)


def test_the_sign_of_the_correlations_product_does_not_decide_definiteness():
    outcomes = set()
    for exercise, _ in list_variants("20-three-correlations"):
        for option in exercise.parts[0].options:
            a, b, c = map(float, re.findall(r"-?\d\.\d+", option))
            outcomes.add((a * b * c > 0, np.linalg.eigvalsh([[1, a, b], [a, 1, c], [b, c, 1]]).min() > 0))
    assert len(outcomes) == 4


def test_the_keyed_remedy_follows_from_the_printed_estimates():
    for exercise, _ in list_variants("20-diagnose-d", range(40)):
        first_time, last_time = map(int, re.search(r"is (\d+), \d+, \.\.\., (\d+)", exercise.prompt).groups())
        a, _, r01, c, _, _, sigma = map(float, re.findall(r"-?\d+\.\d+", exercise.prompt))
        evidence = {
            "Remove the random intercept": a < sigma / 100,
            "Remove the random quadratic": c * (last_time - first_time) ** 2 < sigma / 100,
            "larger units": last_time - first_time > 1000,
            "center time": first_time > 1000 and abs(r01) > 0.99,
        }
        (expected,) = [text for text, is_present in evidence.items() if is_present] or ["Change nothing"]
        assert expected in exercise.parts[0].right


def test_the_keyed_remedy_names_the_largest_fault_in_the_residuals():
    for exercise, p in list_variants("20-residuals-by-time"):
        sds, times = p.residuals.std(axis=0), np.arange(7)
        curvatures = np.polyfit(times, p.residuals.mean(axis=0).T, 2)[0]
        evidence = {
            "shared by": abs(curvatures.mean()) > 0.3,
            "differs by": np.ptp(curvatures) > 0.6,
            "change with": abs(np.polyfit(times, np.log(sds.mean(axis=0)), 1)[0]) > 0.15,
            "its own": sds.mean(axis=1).max() > 1.8 * sds.mean(axis=1).min(),
        }
        (expected,) = [text for text, is_present in evidence.items() if is_present] or ["Keep the straight"]
        assert expected in exercise.parts[0].right


def test_the_keyed_terms_are_those_whose_eblups_correlate_with_age():
    for exercise, p in list_variants("20-eblup-plots"):
        sizes = [abs(np.corrcoef(np.transpose(panel.dots))[0, 1]) for panel in p.panels]
        assert all(size < 0.01 or size > 0.8 for size in sizes)
        assert re.findall(r"`(.+?)`", exercise.parts[0].right) == [
            term for term, size in zip(p.terms, sizes, strict=True) if size > 0.8
        ]


def test_profile_claims_agree_with_the_plotted_responses():
    def list_rules(exercise, p):
        means, starts, ends = p.profiles.mean(axis=1), p.profiles[:, :, 0], p.profiles[:, :, -1]
        curvature, gaps = np.polyfit(range(7), means.mean(axis=0), 2)[0], means[1] - means[0]
        return {
            r"fixed effect .* be (\w+)": lambda word: (abs(curvature) > 0.5) == (word == "needed"),
            r"An interaction .* be (\w+)": lambda word: (abs(gaps[-1] - gaps[0]) > 10) == (word == "needed"),
            r"be (far|close) \w+ zero\.(?<!intercept appears to be close to zero\.)": lambda word: (
                (abs(gaps[0]) > 5) == (word == "far")
            ),
            r"intercept appears to be (\w+)": lambda word: (starts[0].std() > 2) == (word == "substantial"),
            r"random slope .* be (\w+)": lambda word: ((ends - starts)[0].std() > 3) == (word == "needed"),
            r"coefficient of `I.* be (\w+)": lambda word: (curvature > 0) == (word == "positive"),
            r"coefficient of `\w+:.* be (\w+)": lambda word: (gaps[-1] > gaps[0]) == (word == "positive"),
            r"marginal variance is (\w+)": lambda word: (ends[0].std() > starts[0].std()) == (word == "larger"),
            r"centered .* be (\w+)": lambda word: abs(gaps[-1]) > 10 and (gaps[-1] > 0) == (word == "positive"),
        }

    assert_claims_recomputed("20-profiles", list_rules, range(60))


def test_recentering_claims_agree_with_a_regression_on_centered_time():
    def list_rules(exercise, p):
        times, shift = np.arange(7), np.array([[1, p.center], [0, 1]])
        curve, gap = (
            np.polyfit(times - p.center, np.polyval(np.array(each[::-1], dtype=float), times), 2)[::-1]
            for each in (p.curve, p.gap)
        )
        D = shift @ np.array(p.D, dtype=float) @ shift.T
        return {
            r"new intercept is (\w+) than (\d+)": lambda word, limit: (curve[0] > int(limit)) == (word == "more"),
            rf"new coefficient of `{p.study.time}` is (\w+)": lambda word: (curve[1] > 0) == (word == "positive"),
            rf"new coefficient of `{p.study.factor}\w+` is (\w+)": lambda word: (gap[0] > 0) == (word == "positive"),
            r"The coefficient of `\w+:\w+` (\w+)": lambda word: np.isclose(gap[1], float(p.gap[1])) == (word == "is"),
            r"The coefficient of `I\S+ (\w+)": lambda word: np.isclose(curve[2], float(p.curve[2])) == (word == "is"),
            r"becomes (\w+)": lambda word: (D[0, 0] > p.D[0][0]) == (word == "larger"),
            r"intercept and slope is (\w+)": lambda word: (D[0, 1] > 0) == (word == "positive"),
            r"The (?:log-likelihood|residual variance|AIC) (\w+)": lambda word: word == "is",
        }

    assert_claims_recomputed("20-recentering", list_rules, range(60))


def test_review_claims_agree_with_the_fits_and_the_raw_data():
    def list_rules(exercise, p):
        booklet, (curves, D, residual) = p.booklet, estimate_by_moments(p.booklet)
        Z, count = np.vander(range(6), 3, increasing=True), booklet.subject_count
        standard_error = sqrt((D + residual * np.linalg.inv(Z.T @ Z))[2, 2] * 4 / count)
        p_value = 2 * stats.t.sf(abs(curves[1, 2] - curves[0, 2]) / standard_error, 5 * count - 4)

        def get_fit(label, method="REML"):
            return get_booklet_fit(booklet, label, method)

        return {
            r"of (Model \d) and (Model \d) are (\w+)": lambda a, b, word: (
                (len(get_fit(a).fixed) == len(get_fit(b).fixed)) == (word == "suitable")
            ),
            r"(Model \d) has (\w+) covariance": lambda label, word: (
                len(get_fit(label).parameters) == {"four": 4, "seven": 7}[word]
            ),
            r"test of (Model \d) against (Model \d), .* is a (\w+)": lambda a, b, word: (
                (len(xc.compare(get_fit(a, "ML"), get_fit(b, "ML")).mixture) == 2) == (word == "mixture")
            ),
            r"In (Model \d), .* means at (\w+)": lambda label, word: (
                (":" in "".join(get_fit(label).fixed.index)) != (word == "each")
            ),
            r"(\w+) prefers (Model \d) to (Model \d)": lambda name, a, b: (
                getattr(get_fit(a, "ML"), name.lower()) < getattr(get_fit(b, "ML"), name.lower())
            ),
            r"curvatures (\w+)": lambda word: (p_value < 0.05) == (word == "differ"),
            r"curve for (\w+) is (\w+)": lambda group, word: (
                (curves[booklet.study.groups.index(group)] @ [0, 1, 10] > 0) == (word == "still")
            ),
            r"by growing (\w+)": lambda word: (D[0, 1] > 0) == (word == "faster"),
        }

    assert_claims_recomputed("20-booklet-review", list_rules, VARIANTS)


@pytest.mark.parametrize(
    ("fixed", "random", "options", "loglik"),
    [
        ("(year + I(year^2)) * program", "year + I(year^2)", {}, -983.8929),
        ("(year + I(year^2)) * program", "0 + year + I(year^2)", {}, -984.530303),
        ("(year + I(year^2)) * program", "0 + year", {}, -1003.248827),
        ("(year + I(year^2)) * program", "0 + year + I(year^2)", {"variance": xc.VarExp("year")}, -984.332810),
        ("year * program + I(year^2)", "0 + year + I(year^2)", {}, -983.961573),
        ("(year + I(year^2)) * program", "0 + year + I(year^2)", {"method": "ML"}, -983.304300),
        ("year * program + I(year^2)", "0 + year + I(year^2)", {"method": "ML"}, -983.313513),
        ("year + program + I(year^2)", "0 + year + I(year^2)", {"method": "ML"}, -1000.999029),
    ],
)
def test_the_chapters_fits_have_nlmes_log_likelihoods(fixed, random, options, loglik):
    """nlme reaches the first, which is singular, only with `lmeControl(msMaxIter = 500, returnObject = TRUE)`."""
    fitted = xc.fit(f"premium ~ {fixed} + ({random} | agency)", show.simulate_agencies(), **options)
    assert fitted.loglik == pytest.approx(loglik, abs=1e-4)
    assert bool(fitted.boundary) == (not random.startswith("0"))
