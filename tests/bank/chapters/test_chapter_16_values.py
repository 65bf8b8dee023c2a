"""Chapter 16's numeric keys and mistakes, recomputed by enumeration and integration with no closed form."""

import re
from itertools import product
from math import asin, exp, pi, sqrt

import numpy as np
import pytest
import sympy as sp
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_mistakes_refused,
    assert_parameters_shown,
    assert_values_recomputed,
    list_variants,
    vary_rounding,
)
from helpers.symbolic_designs import read_variances
from scipy import stats
from scipy.special import expit, logit, ndtr, ndtri

import xclass as xc
from xclass.bank.chapters.c16_yes_no_responses import mistakes as m
from xclass.bank.claims import load_claims
from xclass.bank.common.variance_mistakes import SD_AS_VARIANCE, SHARED_EFFECT_IGNORED

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()
LOGISTIC_VARIANCE = stats.logistic.var()
NODES = np.linspace(-10, 10, 201)
WEIGHTS = stats.norm.pdf(NODES) / 10


@pytest.mark.parametrize("exercise_id", xc.exercises(16))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_parameters_shown(exercise_id)
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", xc.exercises(16))
def test_mistakes_are_refused(exercise_id):
    assert_mistakes_refused(exercise_id)


def integrate_probit(eta, variance):
    """Return the mean of Φ(`eta` + u), for a centered normal u with `variance`."""
    return ndtr(np.add.outer(np.asarray(eta, dtype=float), sqrt(variance) * NODES)) @ WEIGHTS


def correlate_sums(variances, first, second):
    """Return the correlation of two sums of independent terms, each given by its 0/1 coefficients."""
    Z = np.array([first, second])
    V = Z @ np.diag(np.array(variances, dtype=float)) @ Z.T
    return V[0, 1] / sqrt(V[0, 0] * V[1, 1])


def correlate_crossed(shared, unshared, residual):
    return correlate_sums([shared, unshared, unshared, residual, residual], [1, 1, 0, 1, 0], [1, 0, 1, 0, 1])


@RECOMPUTATIONS.register("16-two-kinds")
def recompute_two_kinds(p):
    outcomes = list(product([float(p.low), float(p.high)], (0, 1), (0, 1)))
    weights = [stats.bernoulli.pmf([first, second], chance).prod() / 2 for chance, first, second in outcomes]
    y = np.array(outcomes)[:, 1:]
    V, within = np.cov(y.T, aweights=weights, ddof=0), stats.bernoulli.var([float(p.low), float(p.high)]).mean()
    return [
        {KEY: V[0, 1], SHARED_EFFECT_IGNORED: 0, m.MEANS_NOT_SUBTRACTED: y.prod(axis=1) @ weights},
        {
            KEY: V[0, 1] / V[0, 0],
            m.CONDITIONAL_VARIANCE_USED: V[0, 1] / within,
            m.MEAN_AS_VARIANCE: V[0, 1] / (y[:, 0] @ weights),
        },
    ]


@RECOMPUTATIONS.register("16-probability")
def recompute_probability(p):
    chance = expit(float(p.intercept + p.u + p.v))
    return [
        {
            KEY: chance,
            m.LINK_NOT_INVERTED: logit(chance),
            m.ODDS_AS_PROBABILITY: chance / (1 - chance),
            m.KNOWN_EFFECTS_OMITTED: expit(float(p.intercept)),
        }
    ]


@RECOMPUTATIONS.register("16-latent-correlation")
def recompute_latent_correlation(p):
    a, b = p.variance_a, p.variance_b
    return [
        {KEY: a + b + LOGISTIC_VARIANCE, m.LOGISTIC_VARIANCE_OMITTED: a + b, m.WRONG_LINK_VARIANCE: a + b + 1},
        {
            KEY: correlate_crossed(a, b, LOGISTIC_VARIANCE),
            m.LOGISTIC_VARIANCE_OMITTED: correlate_crossed(a, b, 0),
            m.WRONG_EFFECTS_SHARED: correlate_crossed(a + b, 0, LOGISTIC_VARIANCE),
            m.OTHER_VARIANCE_OMITTED: correlate_crossed(a, 0, LOGISTIC_VARIANCE),
        },
    ]


@RECOMPUTATIONS.register("16-probit-mean")
def recompute_probit_mean(p):
    total = p.variance_a + p.variance_b
    mean = integrate_probit(p.eta, total)
    return [
        {
            KEY: ndtri(mean),
            m.CONDITIONAL_AS_MARGINAL: p.eta,
            m.ROOT_OMITTED: ndtri(mean) ** 2 / p.eta,
            m.OTHER_VARIANCE_OMITTED: ndtri(integrate_probit(p.eta, p.variance_a)),
            m.WRONG_LINK_VARIANCE: ndtri(integrate_probit(p.eta, total + LOGISTIC_VARIANCE - 1)),
        },
        {
            KEY: mean,
            m.CONDITIONAL_AS_MARGINAL: integrate_probit(p.eta, 0),
            m.WRONG_TAIL: integrate_probit(-p.eta, total),
        },
    ]


@RECOMPUTATIONS.register("16-marginal-odds-ratio")
def recompute_marginal_odds_ratio(p):
    chances, shift = np.array([p.low, p.high], dtype=float), np.log(p.ratio)
    before, after = chances.mean(), expit(logit(chances) + shift).mean()
    return [
        {
            KEY: after,
            m.CONDITIONAL_RATIO_AS_MARGINAL: expit(logit(before) + shift),
            m.ODDS_AVERAGED: expit(np.log(np.exp(logit(chances) + shift).mean())),
            m.ODDS_AS_PROBABILITY: (p.ratio * chances).mean(),
        },
        {
            KEY: exp(logit(after) - logit(before)),
            m.CONDITIONAL_RATIO_AS_MARGINAL: p.ratio,
            m.RISK_RATIO_AS_ODDS_RATIO: after / before,
        },
    ]


@RECOMPUTATIONS.register("16-response-correlation")
def recompute_response_correlation(p):
    a, b = p.variance_a, p.variance_b
    covariance = integrate_probit(sqrt(a) * NODES, b) ** 2 @ WEIGHTS - 0.25
    return [
        {
            KEY: correlate_crossed(a, b, 1),
            m.GAUSSIAN_FORMULA_USED: correlate_crossed(a, b, 0),
            m.WRONG_LINK_VARIANCE: correlate_crossed(a, b, LOGISTIC_VARIANCE),
        },
        {
            KEY: covariance / 0.25,
            m.LATENT_AS_RESPONSE: correlate_crossed(a, b, 1),
            m.COVARIANCE_AS_CORRELATION: covariance,
            m.DEGREES_USED: np.degrees(covariance / 0.25),
        },
    ]


@RECOMPUTATIONS.register("16-in-symbols")
def recompute_in_symbols(p):
    (shared, total), (k, x) = read_variances(p.pair), sp.symbols("k x")
    residual, other_residual = (LOGISTIC_VARIANCE, 1) if p.link == "logit" else (1, LOGISTIC_VARIANCE)
    correlation = {
        KEY: shared / (total + residual),
        m.GAUSSIAN_FORMULA_USED: shared / total,
        m.WRONG_EFFECTS_SHARED: p.pair.misread_variance / (total + residual),
        m.WRONG_LINK_VARIANCE: shared / (total + other_residual),
    }
    eta, sd = k * x - p.step, sp.Symbol("sd")
    probit_values = {"coefficient": sp.diff(eta / sd, x), "argument": eta / sd, "inverse": sp.solve(eta / sd - 1, x)[0]}
    if p.quantity in probit_values:
        divisors = {KEY: (total + 1) ** 0.5, m.CONDITIONAL_AS_MARGINAL: 1, m.ROOT_OMITTED: total + 1}
        return [correlation, {source: probit_values[p.quantity].subs(sd, each) for source, each in divisors.items()}]
    change = eta.subs(x, x + p.step) - eta
    return [
        correlation,
        {
            KEY: sp.exp(change) if p.quantity == "odds ratio" else 2 * (total + residual) - 2 * shared,
            m.LINK_NOT_INVERTED: change,
            m.MARGINAL_RATIO_AS_CONDITIONAL: sp.exp(change / (total + 1) ** 0.5),
            m.LOGISTIC_VARIANCE_OMITTED: 2 * total - 2 * shared,
            SHARED_EFFECT_IGNORED: 2 * (total + residual),
        },
    ]


@RECOMPUTATIONS.register("16-work-backward")
def recompute_work_backward(p):
    def solve_first_variance(correlations, residual):
        shares = np.array(correlations, dtype=float)
        return np.linalg.solve(np.eye(len(shares)) - shares[:, None], shares * residual)[0]

    return [
        {
            KEY: solve_first_variance([p.first, p.second], LOGISTIC_VARIANCE),
            m.WRONG_LINK_VARIANCE: solve_first_variance([p.first, p.second], 1),
            m.OTHER_VARIANCE_OMITTED: solve_first_variance([p.first], LOGISTIC_VARIANCE),
        }
    ]


@RECOMPUTATIONS.register("16-read-the-coefficient")
def recompute_read_the_coefficient(p):
    without, with_covariate = expit(float(p.intercept)), expit(float(p.intercept + p.slope))
    ratio = with_covariate * (1 - without) / (without * (1 - with_covariate))
    return [{KEY: ratio, m.LINK_NOT_INVERTED: np.log(ratio), m.RISK_RATIO_AS_ODDS_RATIO: with_covariate / without}]


@RECOMPUTATIONS.register("16-nested-output")
def recompute_nested_output(p):
    outer, inner = p.outer_sd**2, p.inner_sd**2
    return [
        {
            KEY: correlate_crossed(outer + inner, 0, LOGISTIC_VARIANCE),
            m.WRONG_EFFECTS_SHARED: correlate_crossed(inner, outer, LOGISTIC_VARIANCE),
            SD_AS_VARIANCE: correlate_crossed(p.outer_sd + p.inner_sd, 0, LOGISTIC_VARIANCE),
            m.WRONG_LINK_VARIANCE: correlate_crossed(outer + inner, 0, 1),
        }
    ]


@RECOMPUTATIONS.register("16-expected-claims")
def recompute_expected_claims(p):
    total = p.territory_sd**2 + p.year_sd**2
    variances = {
        KEY: total,
        m.CONDITIONAL_AS_MARGINAL: 0,
        SD_AS_VARIANCE: p.territory_sd + p.year_sd,
        m.ROOT_OMITTED: (1 + total) ** 2 - 1,
    }
    return [{key: p.policy_count * integrate_probit(p.intercept + p.slope, value) for key, value in variances.items()}]


@RECOMPUTATIONS.register("16-spread-of-a-total")
def recompute_spread_of_a_total(p):
    variance, identity = stats.bernoulli.var(p.mean), np.eye(p.policy_count)
    off_diagonals = {
        KEY: (1 - identity) * (p.both - p.mean**2),
        SHARED_EFFECT_IGNORED: 0,
        m.LATENT_AS_RESPONSE: (1 - identity) * p.rho * variance,
        m.PAIRS_COUNTED_ONCE: np.triu(1 - identity) * (p.both - p.mean**2),
        m.MEANS_NOT_SUBTRACTED: (1 - identity) * p.both,
    }
    return [{key: sqrt((variance * identity + entries).sum()) for key, entries in off_diagonals.items()}]


def read_lower_tail(z):
    """Return Φ(`z`) for a negative `z`: by the table's nearest entry, by interpolation, and at two decimals."""
    arguments = np.arange(0.2, 1.79, 0.02)
    entries = ndtr(arguments).round(4)
    return [1 - entries[np.abs(arguments + z).argmin()], 1 - np.interp(-z, arguments, entries), ndtr(round(z, 2))]


@METHODS.register("16-probit-mean")
def solve_probit_mean(p):
    for z in (p.eta / round(sqrt(1 + p.variance_a + p.variance_b), decimals) for decimals in (2, 3, 9)):
        yield from ([round(z, 3), round(reading, 3)] for reading in read_lower_tail(round(z, 3)))


@METHODS.register("16-expected-claims")
def solve_expected_claims(p):
    z = (p.intercept + p.slope) / round(sqrt(1 + p.territory_sd**2 + p.year_sd**2), 2)
    return [[p.policy_count * reading] for reading in read_lower_tail(z)]


@METHODS.register("16-two-kinds")
@vary_rounding
def solve_two_kinds(p, rounded):
    mean, covariance = (p.low + p.high) / 2, (p.high - p.low) ** 2 / 4
    return [covariance, rounded(covariance) / rounded(mean * (1 - mean))]


@METHODS.register("16-probability")
@vary_rounding
def solve_probability(p, rounded):
    odds = rounded(exp(p.intercept + p.u + p.v))
    return [odds / (1 + odds)]


@METHODS.register("16-latent-correlation")
@vary_rounding
def solve_latent_correlation(p, rounded):
    variance = p.variance_a + p.variance_b + rounded(pi**2 / 3)
    return [variance, p.variance_a / rounded(variance)]


@METHODS.register("16-marginal-odds-ratio")
@vary_rounding
def solve_marginal_odds_ratio(p, rounded):
    odds = [rounded(p.ratio * rounded(chance / (1 - chance))) for chance in (p.low, p.high)]
    before, after = (p.low + p.high) / 2, rounded(sum(rounded(each / (1 + each)) for each in odds) / 2)
    return [after, rounded(after / (1 - after)) / rounded(before / (1 - before))]


@METHODS.register("16-response-correlation")
@vary_rounding
def solve_response_correlation(p, rounded):
    latent = rounded(p.variance_a / (p.variance_a + p.variance_b + 1))
    return [latent, rounded(2 / pi) * rounded(asin(latent))]


@METHODS.register("16-work-backward")
@vary_rounding
def solve_work_backward(p, rounded):
    return [p.first * rounded(rounded(pi**2 / 3) / (1 - p.first - p.second))]


@METHODS.register("16-nested-output")
@vary_rounding
def solve_nested_output(p, rounded):
    shared = rounded(rounded(p.outer_sd**2) + rounded(p.inner_sd**2))
    return [shared / rounded(shared + 3.29)]


@METHODS.register("16-spread-of-a-total")
@vary_rounding
def solve_spread_of_a_total(p, rounded):
    n, covariance = p.policy_count, rounded(p.both - rounded(p.mean**2))
    return [sqrt(rounded(n * rounded(p.mean * (1 - p.mean)) + n * (n - 1) * covariance))]


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)


def test_the_located_odds_ratio_matches_integration():
    for exercise, p in list_variants("16-read-the-coefficient"):
        sd = float(re.search(r"standard deviation \| ([\d.]+)", exercise.question)[1])
        question = exercise.parts[1].question
        effects = sd * NODES if "pool" in question else np.full_like(NODES, 2 * sd)
        match = re.search(r"(higher|lower) by (\d+(?:\.\d+)?)", question)
        shift = float(match[2]) * (1 if match[1] == "higher" else -1) if match else 0
        without, with_covariate = (
            logit(expit(float(p.intercept + x * (p.slope + shift)) + effects) @ WEIGHTS) for x in (0, 1)
        )
        share = round((with_covariate - without) / p.slope, 6)
        expected = {0: "equal to 1", 1: "equal to $r$"}.get(share, "between" if 0 < share < 1 else "beyond")
        assert share >= 0 and expected in exercise.parts[1].right


def test_a_term_is_keyed_as_unidentified_just_when_the_wording_gives_it_one_row_for_each_level():
    single_row_patterns = [
        r"hailstorm.*\*territory by year",
        r"appears twice.*\*policy",
        r"once.*\*rater by file",
        r"\*vehicle",
    ]
    for exercise, _ in list_variants("16-one-row-per-level"):
        for item, verdict in exercise.parts[0].pairs.items():
            assert ("cannot" in verdict) == any(re.search(pattern, item) for pattern in single_row_patterns)


@pytest.mark.parametrize("word", ["always|never|must", "can|may", "cannot", "every|each|any|all", "only", "less|more"])
def test_no_wording_reveals_a_claim(word):
    truths = [claim.true for claim in load_claims(16) if re.search(rf"\b({word})\b", claim.text)]
    assert abs(truths.count(True) - truths.count(False)) <= 1


def test_no_exercise_can_enter_a_mock_exam():
    assert not any(xc.exercise(exercise_id).core for exercise_id in xc.exercises(16))
