"""Chapter 21's keys and mistakes, recomputed from the printouts, the data and explicit matrices."""

import re
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
import pytest
from helpers.bank import (
    KEY,
    VARIANTS,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_values_recomputed,
    at_each_precision,
    list_variants,
)
from scipy import linalg, stats

import xclass as xc
from xclass.bank.chapters.c21_clustered_longitudinal import mistakes
from xclass.bank.chapters.c21_clustered_longitudinal.booklet_model_choice import build_booklet_statements
from xclass.bank.chapters.c21_clustered_longitudinal.residual_structures import STRUCTURES
from xclass.bank.common.variance_mistakes import COVARIANCE_PARAMETER_OMITTED, CROSS_TERM_OMITTED
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_matrix
from xclass.views.chapters import clustered_longitudinal as show

RECOMPUTATIONS = ExerciseFunctions()
BOOKLET_VARIANTS = VARIANTS[: max(8, len(VARIANTS) // 3)]


def read_criteria(booklet, name):
    """Return the printed AIC, BIC and log-likelihood of a REML fit."""
    return [float(value) for value in re.search(r"logLik\n(.*)", booklet.format_fit(name, "REML"))[1].split()]


def read_ar1_estimates(booklet):
    """Return the printed random effects block and Phi of the REML fit with AR(1) residuals, in reading order."""
    text = booklet.format_fit("ar1", "REML")
    pattern = r"\(Intercept\) (\S+) +\(Intr\)\n\w+ +(\S+) +(\S+).*?StdDev: +(\S+) +(\S+).*?Phi \n *(\S+)"
    return [float(value) for value in re.search(pattern, text, re.DOTALL).groups()]


@cache
def list_tangents(name, time_count):
    """Return the derivative of R by each parameter of a structure, at a generic point, and R there."""
    lags = abs(np.subtract.outer(*[np.arange(time_count)] * 2))
    sds = 1 + np.sqrt(np.arange(time_count)) * ("heterogeneous" in name)
    R = np.outer(sds, sds) * (0.37 if "AR(1)" in name else 0) ** lags
    tangents = [np.add.outer(row, row) * R for row in np.eye(time_count)] if "heterogeneous" in name else [R]
    if "AR(1)" in name:
        tangents.append(R * lags)
    elif name == "compound symmetry":
        tangents.append(lags > 0)
    elif name == "Toeplitz":
        tangents += [lags == lag for lag in range(1, time_count)]
    elif name == "unstructured":
        tangents = [np.outer(a, b) + np.outer(b, a) for a, b in combinations_with_replacement(np.eye(time_count), 2)]
    return np.reshape(tangents, (len(tangents), -1)).astype(float)


def build_covariance(D, unit, residual, phi, times):
    Z = np.column_stack([np.ones(4), [*times, *times]])
    block = unit + residual * phi ** abs(np.subtract.outer(times, times))
    return Z @ D @ Z.T + linalg.block_diag(block, block)


@RECOMPUTATIONS.register("21-count-structures")
def recompute_counts(p):
    first, second = (len(list_tangents(name, p.time_count)) for name in p.names)
    key = second + p.intercepts[1] + 3 - (first + p.intercepts[0] + 1 + 2 * p.slopes[0])
    return [
        {
            KEY: key,
            mistakes.UNIT_INTERCEPT_MISCOUNTED: second - first + 2 * (not p.slopes[0]),
            mistakes.SYMMETRY_IGNORED: key - second + p.time_count**2,
            COVARIANCE_PARAMETER_OMITTED: key - 1,
            mistakes.VARIANCES_MISCOUNTED: key + (1 if "heterogeneous" in p.names[1] else -1),
        }
    ]


@RECOMPUTATIONS.register("21-booklet-aic")
def recompute_aic(p):
    has_intercept = p.name == "heterogeneous AR(1)"
    count = 6 + 3 + has_intercept + len(list_tangents(p.name, 4))
    best = min(read_criteria(p.booklet, name)[0] for name in p.booklet.model_numbers if name != "additive")
    misfit = -2 * p.loglik - best
    return [
        {
            KEY: misfit + 2 * count,
            mistakes.UNIT_INTERCEPT_MISCOUNTED: misfit + 2 * (count + (-1) ** has_intercept),
            mistakes.FIXED_EFFECTS_NOT_COUNTED: misfit + 2 * (count - 6),
            mistakes.PENALTY_NOT_DOUBLED: misfit + count,
        }
    ]


@RECOMPUTATIONS.register("21-booklet-covariance")
def recompute_covariance(p):
    a, b, correlation, unit, sigma, phi = read_ar1_estimates(p.booklet)
    D = np.array([[a**2, correlation * a * b], [correlation * a * b, b**2]])

    def compute_entry(D=D, phi=phi):
        return build_covariance(D, unit**2, sigma**2, phi, p.times)[0, 1 if p.is_same_unit else 3]

    key, sign, lag = compute_entry(), (-1) ** p.is_same_unit, p.times[1] - p.times[0]
    return [
        {
            KEY: key,
            mistakes.UNIT_EFFECT_MISASSIGNED: key + sign * unit**2,
            CROSS_TERM_OMITTED: compute_entry(D * np.eye(2)),
            mistakes.SLOPE_VARIANCE_DROPPED: compute_entry(D * [[1, 1], [1, 0]]),
            mistakes.RESIDUAL_COVARIANCE_MISASSIGNED: key + sign * sigma**2 * phi**lag,
            mistakes.LAG_IGNORED: key + sigma**2 * (phi - phi**lag),
        }
    ]


@RECOMPUTATIONS.register("21-booklet-cluster-trend")
def recompute_cluster_trend(p):
    s, fitted, rows = p.booklet.scenario, p.booklet.fits["slope", "REML"], p.booklet.data.loc[list(p.rows)]

    def compute_change(kind="conditional", **changes):
        return np.diff(fitted.predict(rows.assign(**changes))[kind])[0]

    start = fitted.predict(rows.assign(**{s.time: 0}))
    return [
        {
            KEY: compute_change(),
            mistakes.SLOPE_EBLUP_DROPPED: compute_change("marginal"),
            mistakes.INTERACTION_DROPPED: compute_change(**{s.cluster_flag: 0}),
            mistakes.VARYING_COVARIATE_DROPPED: compute_change(**{s.varying: 0}),
            mistakes.INTERCEPTS_KEPT: compute_change() + (start.conditional - start.marginal).iloc[0],
        }
    ]


@RECOMPUTATIONS.register("21-booklet-residual")
def recompute_residual(p):
    s, fitted, row = p.booklet.scenario, p.booklet.fits["ident", "REML"], p.booklet.data.loc[p.index]
    key, raw = fitted.residuals("pearson")[p.index], fitted.residuals()[p.index]
    unit = fitted.blups(s.unit_term).estimate[row[s.cluster], row[s.unit]]
    slope = fitted.blups(s.cluster, s.time).estimate[row[s.cluster]]
    return [
        {
            KEY: key,
            mistakes.WRONG_RESIDUAL_SCALE: raw / fitted.variances["residual"] ** 0.5,
            mistakes.UNIT_EBLUP_DROPPED: key * (1 + unit / raw),
            mistakes.SLOPE_EBLUP_DROPPED: key * (1 + slope * row[s.time] / raw),
        }
    ]


@pytest.mark.parametrize("exercise_id", ["21-count-structures", "21-booklet-covariance"])
def test_keys_and_mistakes_from_printed_values_are_recomputed(exercise_id):
    assert_values_recomputed(
        exercise_id, RECOMPUTATIONS, BOOKLET_VARIANTS if "booklet" in exercise_id else VARIANTS, 1e-3
    )


@pytest.mark.parametrize("exercise_id", ["21-booklet-aic", "21-booklet-cluster-trend", "21-booklet-residual"])
def test_keys_and_mistakes_from_rounded_inputs_are_near_the_fits_own_values(exercise_id):
    for exercise, p in list_variants(exercise_id, BOOKLET_VARIANTS):
        (part,), (expected,) = exercise.parts, RECOMPUTATIONS[exercise_id](p)
        for source, value in {KEY: part.key, **part.wrong}.items():
            assert value == pytest.approx(expected[source], abs=0.03)


def test_the_slope_and_structure_tests_use_the_printed_log_likelihoods():
    for exercise, p in list_variants("21-booklet-slope-test", BOOKLET_VARIANTS):
        statistic = 2 * (read_criteria(p.booklet, "slope")[2] - read_criteria(p.booklet, "intercepts")[2])
        assert float(re.search(r"statistic (\S+);", exercise.parts[0].right)[1]) == pytest.approx(statistic, abs=0.06)
    for exercise, p in list_variants("21-booklet-structure-test", BOOKLET_VARIANTS):
        statistic = 2 * (read_criteria(p.booklet, p.name)[2] - read_criteria(p.booklet, "slope")[2])
        values = [float(value) for value in re.findall(r"[\d.]+", exercise.parts[0].right)]
        assert values == pytest.approx([statistic, {"ar1": 3.84, "ident": 7.81}[p.name]], abs=0.008)


def test_the_right_matrix_is_the_product_of_z_and_d_plus_the_units_blocks():
    for exercise, p in list_variants("21-choose-v"):
        assert (
            exercise.parts[0].right == f"${format_matrix(build_covariance(p.D, p.unit, p.residual, p.phi, p.times))}$"
        )


def test_a_structure_is_aliased_exactly_when_its_derivatives_are_linearly_dependent():
    for exercise, p in list_variants("21-aliased-or-nested", range(100)):
        for claim in exercise.parts[0].claims:
            if "aliased" in claim.text:
                (name,) = [name for name, each in STRUCTURES.items() if f"have {each.description}," in claim.text]
                tangents = [*list_tangents(name, p.time_count), *[np.ones(p.time_count**2)] * p.has_unit_intercept]
                assert claim.true == (np.linalg.matrix_rank(tangents) < len(tangents)), claim.text


def build_generic_matrix(name, time_count):
    """Return a matrix R that has the structure `name` and no simpler one."""
    times = np.arange(time_count)
    sds = 1 + np.sqrt(times) * ("heterogeneous" in name)
    by_lag = {"compound symmetry": np.where(times, 0.37, 1), "Toeplitz": 1 / (1 + times)}
    return np.outer(sds, sds) * linalg.toeplitz(by_lag.get(name, (0.37 * ("AR(1)" in name)) ** times))


def has_structure(R, name):
    """Return whether the matrix `R` has the Toeplitz or heterogeneous structure `name`."""
    if name == "Toeplitz":
        return np.allclose(R, linalg.toeplitz(R[0]))
    correlations = R / np.sqrt(np.outer(R.diagonal(), R.diagonal()))
    phi = {"heterogeneous AR(1)": correlations[0, 1], "heterogeneous diagonal": 0}[name]
    return np.allclose(correlations, linalg.toeplitz(phi ** np.arange(len(R))))


def test_a_structure_is_nested_exactly_when_its_generic_matrix_has_the_other_structure():
    checked_pairs = set()
    for exercise, p in list_variants("21-aliased-or-nested", range(100)):
        for claim in exercise.parts[0].claims:
            if match := re.search(r"\$R\$, (.+) is nested in (.+)\.", claim.text):
                assert claim.true == has_structure(build_generic_matrix(match[1], p.time_count), match[2]), claim.text
                checked_pairs.add(match.groups())
    assert len(checked_pairs) == 8


def test_each_covariate_is_matched_to_the_largest_group_in_which_it_is_constant():
    for exercise, p in list_variants("21-level-of-a-covariate"):
        data = pd.DataFrame(p.rows, columns=["cluster", "unit", "time", "`x1`", "`x2`", "`x3`"])
        for name, option in exercise.parts[0].pairs.items():
            level = 1 + sum(data.groupby(group)[name].nunique().max() == 1 for group in ("unit", "cluster"))
            assert option.startswith(f"Level {level}")


def simulate_design(p):
    """Return random data with the shape `p.shape`, and covariates that vary as `p.texts` describe."""
    rng, (cluster, unit, time) = np.random.RandomState(0), np.indices(p.shape).reshape(3, -1)
    data = pd.DataFrame({"a": cluster, "b": cluster * p.shape[1] + unit, "t": time, "y": rng.normal(size=time.size)})
    for number, text in enumerate(p.texts, 1):
        indices = (cluster, unit * (f"the {p.scenario.unit}'s" in text), time * ("current" in text))
        data[f"x{number}"] = rng.normal(size=p.shape)[indices]
    return data


def evaluate_design_claim(p, text):
    """Return the truth of the claim `text`, computed from simulated data."""
    data = simulate_design(p)
    if match := re.search(r"blocks of (\d+)", text):
        return (data.groupby("a").size() == int(match[1])).all()
    name = re.search(r"`(x\d)`", text)[1]
    if match := re.search(r"on (\d+) degrees", text):
        return xc.fit("y ~ t + x1 + x2 + x3 + (1 | a/b)", data).fixed.df[name] == int(match[1])
    varies_in_unit, varies_in_cluster = (data.groupby(group)[name].nunique().max() > 1 for group in "ba")
    return {
        f"`{name}` is time-varying.": varies_in_unit,
        f"`{name}` is time-invariant.": not varies_in_unit,
        f"In the hierarchical form, `{name}` enters at level 2.": varies_in_cluster and not varies_in_unit,
        f"In the hierarchical form, `{name}` enters at level 3.": not varies_in_cluster,
        f"The design admits a random slope on `{name}` by {p.scenario.unit}.": varies_in_unit,
        f"The design admits a random slope on `{name}` by {p.scenario.cluster}.": varies_in_cluster,
    }[text]


def test_design_claims_agree_with_simulated_data_and_concern_different_covariates():
    checked_mistakes = set()
    for exercise, p in list_variants("21-design-statements"):
        claims = exercise.parts[0].claims
        assert [claim.true for claim in claims] == [evaluate_design_claim(p, claim.text) for claim in claims]
        names = re.findall(r"`x\d`", " ".join(claim.text for claim in claims))
        assert len(names) == len(set(names))
        checked_mistakes |= {claim.mistake for claim in claims}
    assert len(checked_mistakes) == 5


def evaluate_booklet_claim(booklet, text):
    """Return the truth of the claim `text`, computed from the booklet's printouts and data."""
    s, names_by_number = booklet.scenario, {str(number): name for name, number in booklet.model_numbers.items()}
    names = [names_by_number[number] for number in re.findall(r"Model (\d)", text)]
    printouts = [booklet.format_fit(name, "REML") for name in names]
    if "likelihood ratio" in text:
        name, df = ("ar1", 1) if "serial" in text else ("ident", 3)
        return 2 * (read_criteria(booklet, name)[2] - read_criteria(booklet, "slope")[2]) > stats.chi2.isf(0.05, df)
    if "F table" in text:
        return float(printouts[0].split()[-1].lstrip("<")) < 0.05
    if "BIC" in text:
        return read_criteria(booklet, names[0])[1] < read_criteria(booklet, names[1])[1]
    if "nested" in text:
        terms = [f"~{s.time} | {s.cluster}\n", "%in%", "corAR1", "varIdent", f"{s.time}:{s.cluster_flag}"]
        return all(term in printouts[1] for term in terms if term in printouts[0])
    if "higher random slope" in text:
        return float(re.search(r"\(Intr\)\n\w+ +\S+ +(\S+)", printouts[0])[1]) > 0
    if "larger residual variance" in text:
        return float(re.search(r"Parameter estimates:\n.*\n(.*)", printouts[0])[1].split()[-1]) > 1
    product_term = f"{s.unit_flag}:{s.cluster_flag}"
    fixed_part = f"{s.time} * {s.cluster_flag} + {s.varying} + {s.unit_flag} + {product_term}"
    fitted = xc.fit(f"{s.response} ~ {fixed_part} + (1 | {s.cluster}/{s.unit})", booklet.data)
    return fitted.fixed.df.iloc[-1] == int(re.search(r"on (\d+) degrees", text)[1])


def test_every_kind_of_booklet_claim_agrees_with_the_printouts_and_the_data():
    checked_mistakes = set()
    for variant, seed in product(BOOKLET_VARIANTS, range(4)):
        problem = build_booklet_statements(SeededRandom(f"{variant}/{seed}", variant))
        for claim in problem.parts[0].claims:
            assert claim.true == evaluate_booklet_claim(problem.parameters["booklet"], claim.text), claim.text
            checked_mistakes.add(claim.mistake)
    assert len(checked_mistakes) == 7


def test_claims_on_residuals_by_time_are_clear_from_the_boxes():
    for exercise, p in list_variants("21-residuals-by-time"):
        low, median, high = np.quantile(p.residuals, [0.25, 0.5, 0.75], axis=0)
        heights = (high - low) / np.median(high - low)
        expected = {
            "same in every": heights.max() / heights.min() < 1.7,
            "varExp": heights[-1] > 2 * heights[0],
            "and a second": heights[0] > 2 * heights[-1],
            "square of": np.ptp(median) > 0.5,
        }
        for claim in exercise.parts[0].claims:
            assert [value for phrase, value in expected.items() if phrase in claim.text] in ([], [claim.true]), (
                claim.text
            )


def test_the_chapters_fits_have_the_log_likelihoods_of_nlme():
    expected = [-1817.197, -1781.697, -1743.135, -1753.085, -1727.559, -1729.491, -1722.948, -1729.031]
    logliks = [fitted.loglik for fitted in show.fit_models(show.simulate_inspections()).values()]
    assert logliks == pytest.approx(expected, abs=1e-3)


def test_a_covariance_is_accepted_with_three_figure_carrying():
    @at_each_precision
    def solve(p, read, carry):
        (a, b, correlation, unit, sigma, phi), (s, t) = map(read, read_ar1_estimates(p.booklet)), p.times
        cluster_part = carry(a**2) + (s + t) * carry(correlation * a * b) + s * t * carry(b**2)
        return [cluster_part + p.is_same_unit * (carry(unit**2) + carry(sigma**2) * phi ** (t - s))]

    assert_methods_accepted("21-booklet-covariance", {"21-booklet-covariance": solve}, BOOKLET_VARIANTS)
