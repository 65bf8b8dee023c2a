"""Chapter 18's keys and mistakes, recomputed from the printouts, the data and the plotted points."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
import sympy as sp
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

import xclass as xc
from xclass.bank.chapters.c18_three_level_clustered import mistakes
from xclass.bank.chapters.c18_three_level_clustered.booklet_statements import build_booklet_statements
from xclass.bank.common.likelihood_ratio_mistakes import FACTOR_TWO_OMITTED, REML_ACROSS_FIXED
from xclass.bank.common.variance_mistakes import COVARIANCE_PARAMETER_OMITTED, SD_AS_VARIANCE
from xclass.bank.seeded_random import SeededRandom
from xclass.views.chapters import three_level_clustered as show

RECOMPUTATIONS = ExerciseFunctions()
BOOKLET_VARIANTS = VARIANTS[: max(8, len(VARIANTS) // 3)]


def read_sds(booklet, name):
    """Return the printed REML standard deviations, from level 1 upward."""
    lines = re.findall(r"StdDev:(.*)", booklet.format_fit(name, "REML"))
    return np.array(" ".join(lines).split(), dtype=float)[::-1]


def read_statistic(booklet, smaller, larger, method):
    first, second = (
        float(re.search(r"logLik\n.* (\S+)\n", booklet.format_fit(name, method))[1]) for name in (smaller, larger)
    )
    return 2 * (second - first)


@RECOMPUTATIONS.register("18-rows-left")
def recompute_rows_left(p):
    rows = [(index in p.lost, row < p.gaps[index]) for index, size in enumerate(p.sizes) for row in range(size)]
    lacks_w, lacks_x = np.array(rows).T
    return [
        {
            KEY: (~lacks_w & ~lacks_x).sum(),
            mistakes.GROUP_AS_ONE_ROW: (~lacks_x).sum() - 2,
            mistakes.LEVEL_1_GAPS_IGNORED: (~lacks_w).sum(),
            mistakes.LOST_ROWS_COUNTED_TWICE: len(rows) - lacks_w.sum() - lacks_x.sum(),
        }
    ]


@RECOMPUTATIONS.register("18-outer-matrices")
def recompute_outer_matrices(p):
    outer, inner = (2, len(p.sizes)) if p.has_outer_slope else (1, 2 * len(p.sizes))
    return [
        {KEY: sum(p.sizes), mistakes.INNER_GROUP_AS_BLOCK: p.sizes[0]},
        {KEY: outer + inner, mistakes.ONE_INNER_COLUMN: 3, mistakes.OUTER_COLUMNS_OMITTED: inner},
        {KEY: 5, COVARIANCE_PARAMETER_OMITTED: 4, mistakes.EFFECTS_AS_PARAMETERS: outer + inner + 1},
    ]


@RECOMPUTATIONS.register("18-booklet-icc")
def recompute_icc(p):
    def compute_correlation(variances, shares_inner=p.shares_inner):
        model = xc.Model("(1 | a/b)", dict(zip(["residual", "b", "a"], variances.tolist(), strict=True)))
        return float(model.correlation(same="b" if shares_inner else "a"))

    sds = read_sds(p.booklet, p.name)
    return [
        {
            KEY: compute_correlation(sds**2),
            mistakes.WRONG_PAIR: compute_correlation(sds**2, not p.shares_inner),
            mistakes.INNER_VARIANCE_ONLY: sds[1] ** 2 / (sds @ sds),
            SD_AS_VARIANCE: compute_correlation(sds),
            mistakes.WRONG_MODEL_READ: compute_correlation(read_sds(p.booklet, p.other_name) ** 2),
        }
    ]


@RECOMPUTATIONS.register("18-booklet-variance-explained")
def recompute_variance_explained(p):
    names = {1: ("null", "level1", "reduced"), 2: ("refit", "level2", "level1"), 3: ("level1", "level3", "null")}
    old, new, wrong = (read_sds(p.booklet, name) ** 2 for name in names[p.level])
    shares, index = (old - new) / old, p.level - 1
    return [
        {
            KEY: shares[index],
            mistakes.SHARE_REMAINING: (new / old)[index],
            SD_AS_VARIANCE: 1 - np.sqrt(new / old)[index],
            mistakes.WRONG_BASELINE: 1 - new[index] / wrong[index],
            mistakes.SHARE_OF_TOTAL: (old - new)[index] / old.sum(),
            mistakes.WRONG_VARIANCE_LEVEL: shares[2 if p.level == 2 else 1],
        }
    ]


@RECOMPUTATIONS.register("18-booklet-lost-rows")
def recompute_lost_rows(p):
    statistic = read_statistic(p.booklet, "refit", "level2", "ML")
    return [
        {
            KEY: statistic,
            FACTOR_TWO_OMITTED: statistic / 2,
            mistakes.DIFFERENT_ROWS_COMPARED: read_statistic(p.booklet, "level1", "level2", "ML"),
            REML_ACROSS_FIXED: read_statistic(p.booklet, "refit", "level2", "REML"),
        }
    ]


@RECOMPUTATIONS.register("18-booklet-df")
def recompute_df(p):
    text = p.booklet.format_fit(p.name, "REML")
    outer, inner = map(int, re.search(r"Groups: \n.*\n *(\d+) +(\d+)", text).groups())
    rows, added = int(re.search(r"Observations: (\d+)", text)[1]), p.level_count - 1
    dfs = {1: rows - inner - 3 - added, 2: inner - outer - (p.name == "level2"), 3: outer - 1 - (p.name == "level3")}
    dfs[p.factor_level] -= added
    level, other = (1, p.factor_level) if p.tests_interaction else (p.factor_level, 1)
    return [
        {
            KEY: dfs[level],
            mistakes.DF_FROM_WRONG_LEVEL: dfs[other],
            mistakes.COEFFICIENTS_MISCOUNTED: dfs[level] + added - 1,
            mistakes.LEVEL_ABOVE_NOT_SUBTRACTED: dfs[level] + {1: inner, 2: outer, 3: 1}[level],
        }
    ]


@RECOMPUTATIONS.register("18-booklet-prediction")
def recompute_prediction(p):
    s, data = p.booklet.scenario, p.booklet.data
    row = {s.outer: p.outer, s.inner: p.inner or 0, s.x: p.x, s.factor: p.level}
    row[s.z] = data[s.z][data[s.outer] == p.outer].iloc[0]
    rows = pd.DataFrame([row, row | {s.inner: 0}, row | {s.factor: s.levels[0]}])
    predictions = p.booklet.fits["level3", "REML"].predict(rows)
    (key, new_inner, reference), marginal = predictions.conditional, predictions.marginal[0]
    return [
        {
            KEY: key,
            mistakes.BOTH_EBLUPS_DROPPED: marginal,
            mistakes.INNER_EBLUP_DROPPED: new_inner,
            mistakes.OUTER_EBLUP_DROPPED: marginal + key - new_inner,
            mistakes.FACTOR_COEFFICIENT_DROPPED: reference,
        }
    ]


@pytest.mark.parametrize("exercise_id", xc.exercises(18))
def test_every_numeric_key_and_mistake_is_recomputed(exercise_id):
    is_booklet = "booklet" in exercise_id
    assert_values_recomputed(
        exercise_id, RECOMPUTATIONS, BOOKLET_VARIANTS if is_booklet else VARIANTS, 1e-3 if is_booklet else 1e-9
    )


def test_the_intercept_tested_is_the_one_that_the_smaller_call_lacks():
    for exercise, p in list_variants("18-booklet-intercept-test", BOOKLET_VARIANTS):
        factor, statistic = re.fullmatch(
            r"The (\w+) variance; statistic (\S+); critical value 2.71", exercise.parts[0].right
        ).groups()
        assert f"| {factor}" not in p.booklet.format_fit("reduced", "REML")
        assert float(statistic) == pytest.approx(read_statistic(p.booklet, "reduced", "null", "REML"), abs=0.06)


def evaluate_booklet_claim(booklet, text):
    """Return the truth of the claim `text`, computed from the booklet's printouts and data."""
    s, names_by_number = booklet.scenario, {str(number): name for name, number in booklet.model_numbers.items()}
    names = [names_by_number[number] for number in re.findall(r"Model (\d)", text)]
    printouts = [booklet.format_fit(name, "REML") for name in names]
    if "valid" in text:
        return len({re.search(r"Observations: (\d+)", printout)[1] for printout in printouts}) == 1
    if "is missing for all" in text:
        return booklet.data.groupby(s.outer)[s.w].count().min() == 0
    if match := re.search(r"charges for (\d+)", text):
        aic, _, loglik = map(float, re.search(r"logLik\n(.*)", printouts[0])[1].split())
        return round(aic / 2 + loglik) == int(match[1])
    if match := re.search(r"correlation above (\S+)\.", text):
        variances = read_sds(booklet, names[0]) ** 2
        return 1 - variances[0] / variances.sum() > float(match[1])
    if "more variance is left at level 2" in text:
        _, inner_sd, outer_sd = read_sds(booklet, names[0])
        return inner_sd > outer_sd
    if "Type III" in text:
        return float(re.search(rf"marginal.*\n{s.factor} [^\n]*(\d?\.\d+)\n", printouts[0], re.DOTALL)[1]) < 0.05
    assert "box plots" in text, text
    sds = booklet.fits["level1", "REML"].residuals().groupby(booklet.data[s.factor]).std()
    return sds.max() / sds.min() > 1.45


def test_every_kind_of_booklet_claim_agrees_with_the_printouts_and_the_data():
    checked_mistakes = set()
    for variant, seed in product(BOOKLET_VARIANTS, range(4)):
        problem = build_booklet_statements(SeededRandom(f"{variant}/{seed}", variant))
        for claim in problem.parts[0].claims:
            assert claim.true == evaluate_booklet_claim(problem.parameters["booklet"], claim.text), claim.text
            checked_mistakes.add(claim.mistake)
    assert len(checked_mistakes) == 8


def test_only_the_right_level_equations_match_the_call():
    def convert_term(term):
        return sp.Mul(*(sp.Symbol(re.sub(r"\W|text", "", factor)) for factor in term.split(r"\,")))

    for exercise, p in list_variants("18-level-equations"):
        s, part = p.scenario, exercise.parts[0]
        x, w, z = sp.symbols([s.x, s.w, s.z])
        beta, slope = sp.symbols("beta_:5"), sp.Symbol("u_1jk" if p.slope_factor == s.inner else "u_1k")
        expected = beta[0] + beta[1] * x + beta[2] * w + beta[3] * z + beta[4] * x * sp.Symbol(p.partner)
        expected += slope * x + sum(sp.symbols("u_0k u_0jk"))
        for option in part.options:
            combined = sp.Symbol("b_0jk") + sp.Symbol("b_1jk") * x
            for left, right in re.findall(r"\$(\S+) = (.+?)\$", option):
                combined = combined.subs(convert_term(left), sum(map(convert_term, right.split(" + "))))
            is_right = sp.expand(combined - expected) == 0 and s.w not in option.split("Level 3")[1]
            assert is_right == (option == part.right)


def test_claims_on_five_fits_agree_with_the_rows_that_each_keeps():
    for exercise, p in list_variants("18-comparable-fits"):
        s, (outer_count, inner_size, _) = p.scenario, p.shape
        outer, inner, row = np.indices(p.shape).reshape(3, -1)
        lacks_x = (outer < p.gaps[s.x]) & (inner == 0) & (row == 0)
        lacks_w = (outer >= 5) & (outer < 5 + p.gaps[s.w]) & (inner == 0)
        lacks_z = outer >= outer_count - p.gaps[s.z]
        kept = [None, outer >= 0, ~lacks_x, ~(lacks_x | lacks_w), ~(lacks_x | lacks_z), ~(lacks_x | lacks_w | lacks_z)]
        for claim in exercise.parts[0].claims:
            first, second = map(int, re.findall(r"\d+", claim.text))
            if "valid" in claim.text:
                expected = (kept[first] == kept[second]).all()
            elif "rows" in claim.text:
                expected = kept[first].sum() == second
            else:
                labels = outer * inner_size + inner if first == 3 else outer
                expected = len(set(labels[kept[first]])) - 2 * ("freedom" in claim.text) == second
            assert claim.true == expected, claim.text


def test_no_two_comparisons_of_five_fits_turn_on_the_same_covariate():
    covariates = dict(zip("12345", map(set, ["", "x", "xw", "xz", "xwz"]), strict=True))
    for exercise, _ in list_variants("18-comparable-fits", range(100)):
        pairs = re.findall(r"[Ff]its (\d) and (\d)", " ".join(claim.text for claim in exercise.parts[0].claims))
        changed = [name for first, second in pairs for name in covariates[first] ^ covariates[second]]
        assert len(changed) == len(set(changed))


def test_claims_on_eblup_plots_are_clear_from_the_plotted_points():
    for exercise, p in list_variants("18-eblup-plots"):
        trends = {panel.x_label: np.corrcoef(np.array(panel.dots).T)[0, 1] for panel in p.panels[:2]}
        (no, yes), (outer, inner) = (
            [np.quantile(box, [0.25, 0.5, 0.75]) for box in panel.boxes] for panel in p.panels[2:]
        )
        for claim in exercise.parts[0].claims:
            if "spread out" in claim.text:
                measure, low, high = np.ptp(outer) / np.ptp(inner), 0.7, 1.4
            elif "depends on" in claim.text:
                measure, low, high = abs(np.log(np.ptp(no) / np.ptp(yes))), 0.25, 0.6
            elif "remote" in claim.text:
                measure, low, high = abs(no[1] - yes[1]) / max(np.ptp(no), np.ptp(yes)), 0.2, 0.7
            else:
                trend = trends[re.search(r"`(\w+)`", claim.text)[1]]
                measure, low, high = (trend, -0.7, 0.7) if "positive" in claim.text else (abs(trend), 0.1, 0.7)
            assert measure > high if claim.true else measure < low, claim.text


def test_the_anomaly_is_the_largest_gap_in_the_three_plots():
    for exercise, p in list_variants("18-trace-the-anomaly"):
        gaps = [np.diff(np.sort(sample)) / np.ptp(sample) for sample in p.samples]
        index = np.argmax([each.max() for each in gaps])
        right = exercise.parts[0].right
        assert (p.scenario.row, p.scenario.inner, p.scenario.outer)[index] in right
        assert ("error" in right) == (gaps[index].argmax() in (0, gaps[index].size - 1))


@pytest.mark.parametrize(
    ("fixed", "method", "expected"),
    [
        ("1", "REML", -3010.679),
        ("severity + attorney + certified + experience", "ML", -2448.151),
        ("severity + attorney + certified + wait", "REML", -2843.077),
    ],
)
def test_the_chapters_fits_have_the_log_likelihoods_of_nlme(fixed, method, expected):
    fitted = xc.fit(f"days ~ {fixed} + (1 | clinic/therapist)", show.simulate_claims(), method)
    assert fitted.loglik == pytest.approx(expected, abs=1e-3)


def test_variance_explained_is_accepted_with_three_figure_carrying():
    @at_each_precision
    def solve(p, read, carry):
        names = {1: ("null", "level1"), 2: ("refit", "level2"), 3: ("level1", "level3")}[p.level]
        old, new = (carry(read(read_sds(p.booklet, name)[p.level - 1]) ** 2) for name in names)
        return [carry(old - new) / old]

    exercise_id = "18-booklet-variance-explained"
    assert_methods_accepted(exercise_id, {exercise_id: solve}, BOOKLET_VARIANTS)
    assert_mistakes_refused(exercise_id, BOOKLET_VARIANTS)
