"""Chapter 17's fits against nlme's, and its non-numeric keys, found again from what each question prints."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from helpers.bank import VARIANTS, list_variants
from scipy import stats

import xclass as xc
from xclass.bank.chapters.c17_two_level_clustered import mistakes
from xclass.bank.chapters.c17_two_level_clustered.booklet import TwoLevelBooklet
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.likelihood_ratio_mistakes import REML_ACROSS_FIXED
from xclass.bank.common.variance_mistakes import RATIO_NOT_SQUARED
from xclass.bank.plots import summarize_box
from xclass.views.chapters.two_level_clustered import simulate_claims

LOADED, ADDITIVE = "program * surgery + staff", "program + surgery + staff + (1 | employer)"
MERGED = "managed + surgery + staff + (1 | employer)"
# A model as its call describes it: whether it has the interaction, whether the treated levels have their own means,
# and its number of residual variances, which is 0 for the `gls` fit. Each entry is (smaller, larger, method, df).
TESTS_BY_PHRASE = {
    "effects is zero": ((True, True, 0), (True, True, 1), "reml", 1),
    "all three treatments": ((True, True, 1), (True, True, 3), "reml", 2),
    "whatever Control's": ((True, True, 2), (True, True, 3), "reml", 1),
    "assumed to share": ((True, True, 1), (True, True, 2), "reml", 1),
    "and also": ((False, False, 2), (True, True, 2), "ml", 3),
    "given that there is no interaction": ((False, False, 2), (False, True, 2), "ml", 1),
    "same under every": ((False, True, 2), (True, True, 2), "ml", 2),
}


class PrintedBooklet:
    """The booklet's fits as read from `text`, by model number and method."""

    def __init__(self, text):
        self.printouts, self.models = {}, {}
        for number, method, body in re.findall(r"> model(\d)\.(\w+) <- (.*?)```", text, re.DOTALL):
            call = body.partition("> summary")[0]
            variance_count = 0 if "gls(" in call else 1 if "weights" not in call else 2 if "| treated" in call else 3
            self.printouts[int(number), method] = body
            self.models[int(number)] = ("*" in call, "~ treated" not in call, variance_count)
        self.numbers = {model: number for number, model in self.models.items()}

    def read_values(self, number, heading, method="reml"):
        """Return the numbers that follow the pattern `heading`, to the end of their line."""
        return [float(x) for x in re.search(rf"{heading}\s+(.*)", self.printouts[number, method])[1].split()]

    def read_criteria(self, number, method="reml"):
        return dict(zip(["AIC", "BIC", "logLik"], self.read_values(number, "logLik", method), strict=True))

    def compute_statistic(self, smaller, larger, method):
        small, large = (self.read_criteria(self.numbers[model], method)["logLik"] for model in (smaller, larger))
        return 2 * (large - small)

    def read_p_values(self, number, table_index):
        table = self.printouts[number, "reml"].split("> anova")[1 + table_index]
        return [float(p) for p in re.findall(r"(\d?\.\d{4})$", table, re.MULTILINE)]


def find_test(question):
    return next(test for phrase, test in TESTS_BY_PHRASE.items() if phrase in question)


@pytest.mark.parametrize(
    ("terms", "strata", "method", "nlme_loglik"),
    [
        (LOADED, None, "REML", -883.378092),
        (f"{LOADED} + (1 | employer)", None, "REML", -866.028095),
        (f"{LOADED} + (1 | employer)", "program", "REML", -840.563406),
        (f"{LOADED} + (1 | employer)", "managed", "REML", -841.186947),
        (ADDITIVE, "managed", "REML", -845.211011),
        (MERGED, "managed", "REML", -846.779509),
        (ADDITIVE, "managed", "ML", -849.038197),
        (MERGED, "managed", "ML", -849.151514),
    ],
)
def test_the_chapters_fits_agree_with_nlme(terms, strata, method, nlme_loglik):
    fitted = xc.fit(f"days ~ {terms}", simulate_claims(), method, variance=strata and xc.VarIdent(strata))
    assert fitted.loglik == pytest.approx(nlme_loglik, abs=1e-5)


def test_the_pair_of_fits_is_the_one_that_the_calls_describe():
    for exercise, _ in list_variants("17-booklet-which-pair"):
        part, booklet = exercise.parts[0], PrintedBooklet(exercise.prompt)
        smaller, larger, method, _ = find_test(part.question)
        first, second = sorted(booklet.numbers[model] for model in (smaller, larger))
        assert part.right == f"Models {first} and {second}, by {method.upper()}"


@pytest.mark.parametrize("exercise_id", ["17-booklet-variance-test", "17-booklet-fixed-test"])
def test_only_the_key_matches_the_printed_log_likelihoods(exercise_id):
    for exercise, _ in list_variants(exercise_id):
        part = exercise.parts[0]
        *pair, df = find_test(part.question)
        statistic = PrintedBooklet(exercise.prompt).compute_statistic(*pair)
        matches = [
            option
            for option in part.options
            if abs(float(option.split()[1]) - statistic) < 0.02 and option.endswith(rf" $\chi^2_{df}$")
        ]
        assert (matches, len(part.options)) == ([part.right], 5)


def judge_test_claim(claim, booklet):
    numbers = [int(x) for x in re.findall(r"(?:Models?|and) (\d)\b", claim.text)]
    match claim.mistake:
        case mistakes.WRONG_ADJUSTMENT:
            return booklet.read_p_values(numbers[0], 0)[1] < 0.05
        case mistakes.TYPE_III_MISREAD:
            return booklet.read_p_values(numbers[0], 1)[1] < 0.05
        case mistakes.COVARIATE_TEST_MISREAD | mistakes.INTERACTION_MISJUDGED:
            return booklet.read_p_values(numbers[0], 0)[-1] < 0.05
        case mistakes.POOLING_MISJUDGED:
            return booklet.compute_statistic(*find_test("whatever Control's")[:3]) > 3.84
        case mistakes.MERGING_MISJUDGED:
            return booklet.compute_statistic(*find_test("given that there is no interaction")[:3]) > 3.84
        case mistakes.RANDOM_INTERCEPT_TEST_MISREAD:
            stated = float(re.search(r"\d+\.\d", claim.text)[0])
            return abs(booklet.compute_statistic(*find_test("effects is zero")[:3]) - stated) < 0.06
        case mistakes.CRITERION_MISREAD:
            first, second = (booklet.read_criteria(number)[re.search("[AB]IC", claim.text)[0]] for number in numbers)
            return first < second
    assert claim.mistake == REML_ACROSS_FIXED
    return booklet.models[numbers[0]][:2] == booklet.models[numbers[1]][:2]


def judge_model_claim(claim, booklet):
    number, *other = (int(x) for x in re.findall(r"Model (\d)", claim.text))
    has_interaction, has_own_means, variance_count = booklet.models[number]
    match claim.mistake:
        case mistakes.PARAMETERS_MISCOUNTED:
            criteria = booklet.read_criteria(number)
            return f" {round(criteria['AIC'] / 2 + criteria['logLik'])} parameters" in claim.text
        case mistakes.NESTING_MISJUDGED:
            return all(a <= b for a, b in zip(booklet.models[number], booklet.models[other[0]], strict=True))
        case mistakes.STRATA_MISREAD:
            return variance_count <= (1 if "Control" in claim.text else 2)
        case mistakes.FIXED_PART_MISREAD:
            return not has_interaction
        case mistakes.MERGING_MISJUDGED:
            return not has_own_means
    cluster_sd, control_sd = booklet.read_values(number, "StdDev:")
    levels = re.search("estimates:\n(.*)", booklet.printouts[number, "reml"])[1].split()
    ratios = dict(zip(levels, booklet.read_values(number, "estimates:\n.*"), strict=True))
    totals = [cluster_sd**2 + (control_sd * ratios[level]) ** 2 for level in re.findall(r"under (\w+)", claim.text)]
    if claim.mistake == mistakes.ICC_ORDER_REVERSED:
        return cluster_sd**2 / totals[0] > cluster_sd**2 / totals[1]
    expected = totals[0] if claim.mistake == RATIO_NOT_SQUARED else cluster_sd**2
    return abs(float(re.search(r"\d+\.\d", claim.text)[0]) - expected) < 0.1


@pytest.mark.parametrize(
    ("exercise_id", "judge"),
    [("17-booklet-test-statements", judge_test_claim), ("17-booklet-model-statements", judge_model_claim)],
)
def test_each_booklet_claim_follows_from_the_printouts(exercise_id, judge):
    for exercise, _ in list_variants(exercise_id):
        booklet = PrintedBooklet(exercise.prompt)
        assert [claim.text for claim in exercise.parts[0].claims if claim.true != judge(claim, booklet)] == []


def test_the_pearson_residual_is_the_fits_own():
    for exercise, p in list_variants("17-booklet-residual"):
        fitted = draw_booklet(TwoLevelBooklet, exercise.variant).fits["separate", "REML"]
        assert exercise.parts[0].key == pytest.approx(fitted.residuals("pearson")[p.index], abs=0.01)


def test_the_degrees_of_freedom_are_those_of_a_fit_to_such_data():
    for exercise, p in list_variants("17-f-test-df"):
        row, rng = np.arange(p.row_count), np.random.default_rng(0)
        cluster = row % p.cluster_count
        columns = {"a": cluster % p.treatment_count, "b": row // p.cluster_count % p.kind_count, "size": cluster**2}
        data = pd.DataFrame({**columns, "cluster": cluster, "y": rng.normal(size=row.size) + 3 * np.sin(cluster)})
        table = xc.fit("y ~ factor(a) * factor(b) + size + (1 | cluster)", data).anova()
        expected = table.iloc[[1, 2, 4][p.term_index]]
        assert exercise.parts[0].right == f"{expected.num_df:.0f} and {expected.den_df:.0f}"


def test_the_f_statistic_is_the_drop_in_the_generalized_sum_of_squares():
    for exercise, p in list_variants("17-type-one-or-three", VARIANTS[:10]):
        scenario, data = p.scenario, p.data
        terms = f"{scenario.treatment} + {scenario.flag} + {scenario.size} + (1 | {scenario.cluster})"
        variances, labels = xc.fit(f"{scenario.response} ~ {terms}", data).variances, data[scenario.cluster].to_numpy()
        V = variances[scenario.cluster] * (labels[:, None] == labels) + variances["residual"] * np.eye(len(data))
        whitening, sums, ranks = np.linalg.inv(np.linalg.cholesky(V)), [], []
        for names in ([*p.earlier_terms], [*p.earlier_terms, p.term]):
            X = pd.get_dummies(data.assign(one=1)[["one", *names]], drop_first=True).to_numpy(float)
            _, (squares,), rank, _ = np.linalg.lstsq(whitening @ X, whitening @ data[scenario.response].to_numpy())
            sums, ranks = [*sums, squares], [*ranks, rank]
        assert float(exercise.parts[0].right) == pytest.approx(-np.diff(sums)[0] / np.diff(ranks)[0], abs=0.006)


def test_a_hypothetical_order_of_terms_is_not_one_of_the_printed_orders():
    checked_count = 0
    for exercise, _ in list_variants("17-type-one-or-three"):
        if match := re.search(r"written as `(\w+) \+ (\w+) \+", exercise.parts[0].prompt):
            assert not re.search(rf"\n{match[1]} .*\n{match[2]} ", exercise.prompt)
            checked_count += 1
    assert checked_count


def test_the_next_model_follows_from_the_p_values():
    for exercise, p in list_variants("17-next-step", range(100)):
        one, two, three = p.logliks
        index = (
            0 if stats.chi2.sf(2 * (three - one), 2) > 0.05 else 1 if stats.chi2.sf(2 * (three - two), 1) > 0.05 else 2
        )
        count, *_, action, _, _ = exercise.parts[0].right.split()
        assert (count, action) == (["One", "Two", "Three"][index], "keep" if p.p_values[index] < 0.05 else "drop")


def test_the_call_has_what_the_equations_have():
    for exercise, _ in list_variants("17-choose-the-call", range(50)):
        prompt, call = exercise.prompt, exercise.parts[0].right
        treatment, flag = re.search(r"~ (\w+) . (\w+),", call).groups()
        stratum = treatment if "each of the three" in prompt else "treated" if "A_j + B_j = 0" in prompt else flag
        assert ("*" in call, f"random = ~ {flag}" in call) == (r"\beta_4" in prompt, "u_{1j}" in prompt)
        assert call.endswith(f"| {stratum}))`")


def judge_plot_claim(claim, panels):
    """Return the truth of `claim` as measured from `panels`, and fail if the measurement is borderline."""

    def is_above(value, low, high):
        assert not low < value < high, claim.text
        return value >= high

    treatments, flags, trend, quantile_plot = panels
    heights = dict(zip(treatments.categories, (summarize_box(box).height for box in treatments.boxes), strict=True))
    named = [heights[word] for word in re.findall(r"\w+", claim.text) if word in heights]
    match claim.mistake:
        case mistakes.SPREAD_BY_TREATMENT_MISREAD:
            return is_above(max(heights.values()) / min(heights.values()), 1.35, 1.8)
        case mistakes.STRATA_MISREAD:
            return not is_above(max(named) / min(named), 1.35, 1.8)
        case mistakes.ICC_ORDER_REVERSED:
            return is_above(named[1] / named[0], 1 / 1.8, 1.8)
        case mistakes.COMMON_VARIANCE_MISREAD:
            variances = dict(zip(treatments.categories, map(np.var, treatments.boxes), strict=True))
            return is_above(np.mean([*variances.values()]) / variances[claim.text.split()[-1][:-1]], 0.9, 1.5)
        case mistakes.SPREAD_BY_FLAG_MISREAD:
            return is_above(
                max(summarize_box(a).height / summarize_box(b).height for a, b in permutations(flags.boxes)), 1.35, 1.8
            )
        case mistakes.TREND_MISREAD:
            correlation = np.corrcoef(np.transpose(trend.dots))[0, 1]
            return is_above(correlation if "positive" in claim.text else abs(correlation), 0.25, 0.55)
    eblups = np.array(quantile_plot.dots)[:, 1]
    scores = (eblups - np.median(eblups)) / stats.iqr(eblups, scale="normal")
    return is_above(scores.max() if "higher" in claim.text else np.abs(scores).max(), 2.8, 4)


def test_each_plot_claim_is_plain_in_the_plotted_values():
    for exercise, p in list_variants("17-plot-statements", range(100)):
        assert [each.text for each in exercise.parts[0].claims if each.true != judge_plot_claim(each, p.panels)] == []
