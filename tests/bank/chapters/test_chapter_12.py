"""Chapter 12's worked examples, and the keys of its multiple-choice parts, each checked by a second route."""

import re
from functools import partial
from math import erfc, exp, log, sqrt

import numpy as np
import pandas as pd
import pytest
from helpers.bank import VARIANTS, list_variants
from scipy import special

import xclass as xc
from xclass.fitting.comparison import compute_critical_value
from xclass.fitting.printouts.nlme_anova import format_model_comparison
from xclass.views.chapters import tests_and_model_choice as show

FIXED = "days ~ damage + network"
FITTED_VARIANTS = range(8)


def compute_tail(df, x):
    return {1: erfc(sqrt(x / 2)), 2: exp(-x / 2), 3: erfc(sqrt(x / 2)) + sqrt(2 * x / np.pi) * exp(-x / 2)}[df]


def test_the_simulated_intercept_test_has_its_exact_distribution():
    # With balanced clusters, the estimate is zero when the F ratio is below 1.
    statistics, mixture = show.simulate_null_statistics("Random intercept")
    assert mixture == {0: 0.5, 1: 0.5}
    assert (statistics == 0).mean() == pytest.approx(special.fdtr(39, 199, 1), abs=0.025)
    assert 0.035 < (statistics > 2.706).mean() < 0.055


def test_the_repair_fit_agrees_with_dense_algebra():
    data = show.repairs()
    fit = xc.fit(f"{FIXED} + (1 | shop)", data)
    X, y, shop = np.column_stack([np.ones(96), data.damage, data.network == "out"]), data.days, data.shop.to_numpy()
    W = np.linalg.inv(fit.variances["shop"] * (shop[:, None] == shop) + fit.variances["residual"] * np.eye(96))
    r = y - X @ np.linalg.solve(X.T @ W @ X, X.T @ W @ y)
    deviance = 93 * log(2 * np.pi) - np.linalg.slogdet(W)[1] + np.linalg.slogdet(X.T @ W @ X)[1] + r @ W @ r
    assert -deviance / 2 == pytest.approx(-254.512, abs=5e-4)
    assert (fit.aic, fit.bic) == pytest.approx((deviance + 10, deviance + 5 * log(93)))
    assert list(fit.fixed.df) == [79, 79, 14]
    slope = xc.compare(fit, xc.fit(f"{FIXED} + (damage | shop)", data))
    assert [compute_tail(df, slope.statistic) for df in (1, 2)] == pytest.approx([0.0200, 0.0668], abs=5e-5)


def test_top_down_keeps_one_residual_variance():
    fits = [xc.fit(f"{FIXED} + body + (1 | shop)", show.repairs(), variance=v) for v in (None, xc.VarIdent("body"))]
    assert xc.compare(*fits).p_value > 0.05


@pytest.mark.parametrize(("mixture", "point"), [({0: 0.5, 1: 0.5}, 2.706), ({1: 0.5, 2: 0.5}, 5.138)])
def test_the_mixtures_have_the_stated_five_percent_points(mixture, point):
    assert compute_critical_value(mixture) == pytest.approx(point, abs=5e-4)
    assert sum(weight * compute_tail(df, point) for df, weight in mixture.items() if df) == pytest.approx(
        0.05, abs=5e-5
    )


@pytest.mark.parametrize(
    "exercise_id",
    [
        "12-statistic",
        "12-fixed-factor-test",
        "12-merge-levels",
        "12-random-intercept-test",
        "12-random-slope-test",
        "12-variance-function-test",
        "12-criteria-choice",
    ],
)
def test_the_parameters_are_the_printed_log_likelihoods(exercise_id):
    for exercise, p in list_variants(exercise_id, FITTED_VARIANTS):
        factor = -2 if "−2 ×" in exercise.prompt else 1
        assert all(f"| {factor * loglik:.2f} |" in exercise.prompt for loglik in p.logliks)


def test_the_slope_test_uses_the_mixture_of_one_and_two_df():
    for exercise, p in list_variants("12-slope-test", FITTED_VARIANTS):
        statistic = 2 * (p.logliks[1] - p.logliks[0])
        assert exercise.parts[0].right.startswith(
            f"Compare {statistic:.2f} with 5.14, and {'keep' if statistic > 5.138 else 'drop'}"
        )


@pytest.mark.parametrize(("exercise_id", "variants"), [("12-top-down", FITTED_VARIANTS), ("12-final-model", VARIANTS)])
def test_top_down_tests_the_random_part_by_reml_and_then_the_fixed_part_by_ml(exercise_id, variants):
    for exercise, p in list_variants(exercise_id, variants):
        has_intercept = 2 * (p.logliks[True, True, "REML"] - p.logliks[False, True, "REML"]) > 2.706
        statistic = 2 * (p.logliks[has_intercept, True, "ML"] - p.logliks[has_intercept, False, "ML"])
        assert ("1 |" in exercise.parts[0].right) == has_intercept
        assert (p.factor in exercise.parts[0].right) == (compute_tail(p.level_count - 1, statistic) < 0.05)


@pytest.mark.parametrize(
    ("exercise_id", "variants"), [("12-aic-or-bic", FITTED_VARIANTS), ("12-criteria-choice", VARIANTS)]
)
def test_each_criterion_chooses_the_smallest_penalized_deviance(exercise_id, variants):
    for exercise, p in list_variants(exercise_id, variants):
        k = 4 + np.array(p.has_flag) + (p.level_count - 1) * np.array(p.has_factor)
        by_aic, by_bic = (1 + np.argmin(penalty * k - 2 * np.array(p.logliks)) for penalty in (2, log(p.row_count)))
        assert exercise.parts[0].right == f"AIC chooses model {by_aic}, and BIC chooses model {by_bic}"


def test_type_three_is_the_last_sequential_test():
    for exercise, p in list_variants("12-type-three", FITTED_VARIANTS):
        (table,) = [table for table in p.tables if list(table)[-1] == p.asked]
        assert exercise.parts[0].right == f"{table[p.asked]:.2f}"


def test_type_three_reasons_match_the_row_order_of_each_wrong_option():
    for exercise, p in list_variants("12-type-three", FITTED_VARIANTS):
        reasons = {option: mistake.reason for option, mistake in exercise.parts[0].wrong.items()}
        for table in p.tables:
            (first_term, first_f), (last_term, last_f) = table.items()
            assert f"`{first_term}` when it comes first" in reasons[f"{first_f:.2f}"]
            if last_term != p.asked:
                assert f"Type III statistic, but for `{last_term}`" in reasons[f"{last_f:.2f}"]


def test_the_comparison_of_fits_matches_nlme():
    data, formula = show.repairs(), f"{FIXED} + (1 | shop)"
    fits = {
        "m2": xc.fit(formula, data),
        "m4": xc.fit(formula, data, variance=xc.VarPower("damage")),
        "m5": xc.fit(formula, data, variance=xc.VarExp("damage")),
    }
    expected = [  # from nlme, whose optimizer differs in the last digit
        "> anova(m2, m4, m5)",
        "   Model df      AIC      BIC    logLik   Test  L.Ratio p-value",
        "m2     1  5 519.0237 531.6867 -254.5119                        ",
        "m4     2  6 518.7084 533.9040 -253.3542 1 vs 2 2.315288  0.1281",
        "m5     3  6 520.4537 535.6493 -254.2268                        ",
    ]
    mask_last_digits = partial(re.sub, r"(?<=\.\d{3})\d+", lambda digits: "#" * len(digits[0]))
    assert list(map(mask_last_digits, format_model_comparison(fits))) == list(map(mask_last_digits, expected))


def parse_matrix(option):
    return np.array([re.findall(r"-?\d", row) for row in option.split(r"\\")], dtype=float)


def test_only_the_right_l_matrix_vanishes_when_the_levels_are_equal():
    for exercise, p in list_variants("12-l-matrix"):
        means = dict(zip("ABCD", [2.3, 5.9, 11.1, 23.7], strict=True))
        means |= {level: means[group[0]] for group in p.grouping for level in group}
        (reference,) = set("ABCD") - set(p.columns)
        beta = [means[column] - means[reference] if column in means else 7.7 for column in p.columns]
        (part,) = exercise.parts
        assert [option for option in part.options if np.allclose(parse_matrix(option) @ beta, 0)] == [part.right]
        assert np.linalg.matrix_rank(parse_matrix(part.right)) == 2


def test_the_null_hypothesis_has_the_meaning_that_is_asked():
    for exercise, p in list_variants("12-write-hypotheses"):
        null, alternative = exercise.parts[0].right.split(";")
        assert " and " in null and alternative.removeprefix(" $H_A$") == null[5:].replace("=", r"\ne").replace(
            "and", "or"
        )
        beta = np.sqrt([2, 3, 5, 7, 11, 13])
        for left, right in re.findall(r"beta_(\d) = (?:\\beta_(\d)|0)", null):
            beta[int(left)] = beta[int(right)] if right else 0
        effects = dict(zip(p.terms, beta[1:], strict=True))
        lines = {level: (effects.get(level, 0), effects.get(f"{level}x", 0)) for level in "ABC"}
        if levels := re.match(r"levels (\w) and (\w)", p.asked):
            assert lines[levels[1]] == lines[levels[2]]
        else:
            assert len({line["slope" in p.asked] for line in lines.values()}) == 1


def test_only_the_right_variance_test_is_nested_with_its_df():
    levels, v = np.repeat(list("ABCD"), 4), np.arange(1.0, 17)

    def build_log_variance_basis(model):
        if model.groups:
            return np.array([[level in group for group in model.groups] for level in levels], dtype=float)
        return np.column_stack([np.ones(16), v if "e^" in model.description else np.log(v)])

    for exercise, p in list_variants("12-nested-variances"):
        for option in exercise.parts[0].options:
            first, second, df = map(int, re.findall(r"\d", option))
            smaller, larger = (build_log_variance_basis(p.models[number - 1]) for number in (first, second))
            ranks = [np.linalg.matrix_rank(each) for each in (smaller, larger, np.hstack([smaller, larger]))]
            assert (ranks[1] == ranks[2] and ranks[1] - ranks[0] == df) == (option == exercise.parts[0].right)


def test_only_the_right_option_is_a_special_case():
    def parse_terms(call):
        fixed, random = re.search(r"~ (.*), random = ~ (.*?)\)", call).groups()
        return {*fixed.split(" + "), *(("random", word) for word in re.findall(r"[a-z]+", random))}

    for exercise, _ in list_variants("12-special-case"):
        (part,) = exercise.parts
        assert [option for option in part.options if parse_terms(option) < parse_terms(exercise.prompt)] == [part.right]


def test_the_chosen_fits_differ_in_one_column_and_use_the_right_method():
    for exercise, _ in list_variants("12-choose-fits"):
        rows = {number: row for number, *row in re.findall(r"\| (\d) \| `(.*?)` \| `(.*?)` \| (\w+)", exercise.prompt)}
        first, second, third, fourth = (rows[number] for number in re.findall(r"\d", exercise.parts[0].right))
        assert first[0] != second[0] and first[1:] == second[1:] == [first[1], "ML"]
        assert third[1] != fourth[1] and third[::2] == fourth[::2] == [third[0], "REML"]


def test_the_random_slope_test_counts_the_entries_of_d():
    for exercise, p in list_variants("12-random-slope-test"):
        point = 2.71 if "diagonal" in exercise.prompt else 7.05 if "`age`" in exercise.prompt else 5.14
        statistic = 2 * (p.logliks[1] - p.logliks[0])
        assert (
            exercise.parts[0].right
            == f"Compare {statistic:.2f} with {point}, and choose model {1 + (statistic > point)}"
        )


def test_the_f_table_has_the_df_of_a_fit_with_that_design():
    generator = np.random.RandomState(0)
    for _, p in list_variants("12-interaction-table", FITTED_VARIANTS):
        row_count, terms = p.cluster_count * p.cluster_size, list(p.table.index[1:])
        cluster = np.arange(row_count) // p.cluster_size
        data = pd.DataFrame({"cluster": cluster, "y": generator.randn(row_count), terms[0]: generator.randn(row_count)})
        for name, level_count in [("region", p.level_count), ("urban", 2)]:
            data[name] = ((cluster if name == p.between else generator.permutation(row_count)) % level_count).astype(
                str
            )
        expected = xc.fit(f"y ~ {' + '.join(terms)} + (1 | cluster)", data).anova()
        assert expected[["num_df", "den_df"]].to_numpy().tolist() == p.table[["num_df", "den_df"]].to_numpy().tolist()


def test_the_claims_on_p_values_and_intervals_agree_with_the_t_distribution():
    checked_count = 0
    for exercise, p in list_variants("12-df-methods"):
        rows = sorted(
            (float(se), not float(df).is_integer(), float(df), float(estimate)) for _, estimate, se, df in p.rows
        )
        results = {
            name: {"p-value": special.stdtr(df, -estimate / se), "interval": -se * special.stdtrit(df, 0.975)}
            for name, (se, _, df, estimate) in zip(["nlme", "Satterthwaite", "Kenward"], rows, strict=True)
        }
        for claim in exercise.parts[0].claims:
            if match := re.search(r"(p-value|interval) from (?:the )?(\w+).* from (?:the )?(\w+)", claim.text):
                assert claim.true == (results[match[2]][match[1]] > results[match[3]][match[1]])
                checked_count += 1
    assert checked_count


def test_the_decisions_on_the_printout_agree_with_the_p_values():
    checked_count = 0
    for exercise, p in list_variants("12-anova-printout"):
        fits = list(p.fits.values())
        for claim in exercise.parts[0].claims:
            if match := re.search(r"`(\d) vs \d` rejects", claim.text):
                index = int(match[1]) - 1
                df, statistic = (
                    fits[index + 1].n_parameters - fits[index].n_parameters,
                    2 * (fits[index + 1].loglik - fits[index].loglik),
                )
                tail = compute_tail(df, statistic)
                p_value = {"region": tail / 2, "slope": (tail + compute_tail(1, statistic)) / 2}.get(
                    p.kinds[index], tail
                )
                assert claim.true == (p_value < 0.05)
                checked_count += 1
    assert checked_count
