"""Chapter 5's numeric keys and mistakes, recomputed by Gauss-Hermite quadrature with no moment formula."""

from math import exp, log, sqrt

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
    vary_rounding,
)
from helpers.quadrature import NODES, WEIGHTS, integrate_covariance, integrate_mean, integrate_variance
from helpers.symbolic_designs import read_variances
from scipy.optimize import brentq

import xclass as xc
from xclass.bank.chapters.c05_counts.mistakes import (
    EFFECT_OMITTED_FROM_MEAN,
    EFFECTS_ADDED_TO_RATE,
    EXPOSURE_OMITTED,
    GAUSSIAN_FORMULA_USED,
    HALF_VARIANCE_OMITTED,
    LINK_NOT_INVERTED,
    LOG_NOT_TAKEN,
    MARGINAL_AS_POISSON,
    MINUS_ONE_OMITTED,
    NOISE_OMITTED,
    NOISE_SHARED,
    ONE_MEAN_SQUARED,
    PAIRS_COUNTED_ONCE,
    TOTAL_FOR_SHARED,
    VARIANCE_NOT_HALVED,
    WRONG_EFFECTS_SHARED,
)
from xclass.bank.common.variance_mistakes import SD_AS_VARIANCE, SHARED_EFFECT_IGNORED

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


@pytest.mark.parametrize("exercise_id", xc.exercises(5))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_parameters_shown(exercise_id)
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", xc.exercises(5))
def test_mistakes_are_refused(exercise_id):
    assert_mistakes_refused(exercise_id)


def solve_variance(moment, target):
    """Return the random-effect variance at which `moment` equals `target`."""
    return brentq(lambda variance: moment(variance) - target, 0, 3, xtol=1e-14)


@RECOMPUTATIONS.register("05-two-rates")
def recompute_two_rates(p):
    rates = np.array([p.low_rate, p.high_rate])
    mean_square = np.mean(rates + rates**2)  # of a Poisson count
    return [
        {
            KEY: np.mean(rates**2) - rates.mean() ** 2,
            SHARED_EFFECT_IGNORED: 0,
            NOISE_SHARED: mean_square - rates.mean() ** 2,
            MINUS_ONE_OMITTED: np.mean(rates**2),
        },
        {KEY: mean_square - rates.mean() ** 2, MARGINAL_AS_POISSON: rates.mean(), NOISE_OMITTED: rates.var()},
    ]


@RECOMPUTATIONS.register("05-multipliers")
def recompute_multipliers(p):
    rate = p.base_rate * exp(p.u) * exp(p.v)
    return [{KEY: rate, EFFECTS_ADDED_TO_RATE: sum([p.base_rate, p.u, p.v]), LINK_NOT_INVERTED: log(rate)}]


@RECOMPUTATIONS.register("05-mean")
def recompute_mean(p):
    a, b = p.variance_a, p.variance_b
    return [
        {
            KEY: integrate_mean(p.base_rate, a, b),
            HALF_VARIANCE_OMITTED: integrate_mean(p.base_rate, 0, 0),
            VARIANCE_NOT_HALVED: integrate_mean(p.base_rate, 2 * a, 2 * b),
            EFFECT_OMITTED_FROM_MEAN: integrate_mean(p.base_rate, a, 0),
        }
    ]


@RECOMPUTATIONS.register("05-covariance")
def recompute_covariance(p):
    a, b, base = p.variance_a, p.variance_b, exp(p.eta)
    mean = integrate_mean(base, a, b)
    same_a, same_cell = integrate_covariance(base, base, a, b), integrate_covariance(base, base, a + b, 0)
    return [
        {
            KEY: mean,
            HALF_VARIANCE_OMITTED: base,
            VARIANCE_NOT_HALVED: integrate_mean(base, 2 * a, 2 * b),
            LINK_NOT_INVERTED: log(mean),
        },
        {
            KEY: same_a,
            TOTAL_FOR_SHARED: same_cell,
            MINUS_ONE_OMITTED: mean**2 * exp(a),
            GAUSSIAN_FORMULA_USED: a,
            HALF_VARIANCE_OMITTED: same_a * (base / mean) ** 2,
        },
        {
            KEY: same_cell,
            NOISE_SHARED: integrate_variance(base, a, b),
            MINUS_ONE_OMITTED: mean**2 * exp(a + b),
            GAUSSIAN_FORMULA_USED: a + b,
            WRONG_EFFECTS_SHARED: same_a,
        },
    ]


@RECOMPUTATIONS.register("05-correlation")
def recompute_correlation(p):
    a, b = p.variance_a, p.variance_b
    base = p.mu / integrate_mean(1, a, b)
    variance, rate_variance = integrate_variance(base, a, b), integrate_covariance(base, base, a + b, 0)
    same_a = integrate_covariance(base, base, a, b)
    return [
        {
            KEY: variance,
            MARGINAL_AS_POISSON: p.mu,
            NOISE_OMITTED: rate_variance,
            MINUS_ONE_OMITTED: p.mu + p.mu**2 * exp(a + b),
            GAUSSIAN_FORMULA_USED: a + b,
        },
        {
            KEY: same_a / variance,
            GAUSSIAN_FORMULA_USED: a / (a + b),
            NOISE_OMITTED: same_a / rate_variance,
            TOTAL_FOR_SHARED: rate_variance / variance,
        },
    ]


@RECOMPUTATIONS.register("05-moments-in-symbols")
def recompute_moments_in_symbols(p):
    (shared, total), (m, n) = read_variances(p.pair), sp.symbols("m n")
    n = n if p.quantity.startswith("from") else m
    scale = sp.exp(total / 2) if p.quantity == "from medians" else 1

    def compute_mean_product(shared):
        # The two log rates add up to a normal variable with variance 4 * shared + 2 * (total - shared).
        return m * n * scale**2 * sp.exp(-total) * sp.exp((4 * shared + 2 * (total - shared)) / 2)

    def compute_quantity(shared, noise=m, covariance_count=2):
        covariance = compute_mean_product(shared) - m * n * scale**2
        variance = noise + compute_mean_product(total) - m**2
        moments = {"correlation": covariance / variance, "sum": 2 * variance + covariance_count * covariance}
        return moments.get(p.quantity, covariance)

    key = compute_quantity(shared)
    return [
        {
            KEY: key,
            WRONG_EFFECTS_SHARED: compute_quantity(p.pair.misread_variance),
            MINUS_ONE_OMITTED: compute_mean_product(shared),
            ONE_MEAN_SQUARED: key.subs(n, m),
            HALF_VARIANCE_OMITTED: key / scale**2,
            VARIANCE_NOT_HALVED: key * scale**2,
            GAUSSIAN_FORMULA_USED: shared / total,
            NOISE_OMITTED: compute_quantity(shared, noise=0),
            PAIRS_COUNTED_ONCE: compute_quantity(shared, covariance_count=1),
        }
    ]


@RECOMPUTATIONS.register("05-work-backward")
def recompute_work_backward(p):
    def compute_rate_variance(variance):
        base = p.mu / integrate_mean(1, variance, 0)
        return integrate_covariance(base, base, variance, 0)

    shared = solve_variance(compute_rate_variance, p.covariance)
    total = solve_variance(lambda variance: p.mu + compute_rate_variance(variance), p.variance)
    return [
        {
            KEY: shared,
            GAUSSIAN_FORMULA_USED: p.covariance,
            MINUS_ONE_OMITTED: log(p.covariance) - 2 * log(p.mu),
            LOG_NOT_TAKEN: exp(shared) - 1,
        },
        {
            KEY: total - shared,
            NOISE_OMITTED: solve_variance(compute_rate_variance, p.variance) - shared,
            TOTAL_FOR_SHARED: total,
            GAUSSIAN_FORMULA_USED: p.variance - p.covariance,
        },
    ]


@RECOMPUTATIONS.register("05-two-means")
@RECOMPUTATIONS.register("05-unequal-means")
def recompute_unequal_means(p):
    a, b, bases = p.variance_a, p.variance_b, (exp(p.intercept), exp(p.intercept + p.slope))
    first_mean, second_mean = (integrate_mean(base, a, b) for base in bases)
    return [
        {
            KEY: integrate_covariance(*bases, b, a),
            ONE_MEAN_SQUARED: integrate_covariance(bases[0], bases[0], b, a),
            HALF_VARIANCE_OMITTED: bases[0] * bases[1] * (exp(b) - 1),
            TOTAL_FOR_SHARED: integrate_covariance(*bases, a + b, 0),
            MINUS_ONE_OMITTED: first_mean * second_mean * exp(b),
            GAUSSIAN_FORMULA_USED: b,
        }
    ]


@RECOMPUTATIONS.register("05-new-territory")
def recompute_new_territory(p):
    base, a, b = p.exposure * exp(p.eta), p.territory_sd**2, p.year_sd**2
    return [
        {
            KEY: integrate_mean(base, a, b),
            HALF_VARIANCE_OMITTED: integrate_mean(base, 0, 0),
            SD_AS_VARIANCE: integrate_mean(base, p.territory_sd, p.year_sd),
            VARIANCE_NOT_HALVED: integrate_mean(base, 2 * a, 2 * b),
            EXPOSURE_OMITTED: integrate_mean(exp(p.eta), a, b),
        }
    ]


@RECOMPUTATIONS.register("05-portfolio")
def recompute_portfolio(p):
    a, b, count = p.territory_variance, p.year_variance, p.territory_count
    base = p.mu / integrate_mean(1, a, b)
    # The law of total variance: given the year's effect, the territories are independent.
    year_rates = base * np.exp(sqrt(b) * NODES)
    within_year = WEIGHTS @ [count * integrate_variance(rate, a, 0) for rate in year_rates]
    between_years = WEIGHTS @ (count * integrate_mean(year_rates, a, 0) - count * p.mu) ** 2
    variance = integrate_variance(base, a, b)
    V = np.where(np.eye(count), variance, integrate_covariance(base, base, b, a))
    all_shared = np.where(np.eye(count), variance, integrate_covariance(base, base, a + b, 0))
    return [
        {
            KEY: sqrt(within_year + between_years),
            SHARED_EFFECT_IGNORED: sqrt(np.trace(V)),
            MARGINAL_AS_POISSON: sqrt(count * p.mu),
            PAIRS_COUNTED_ONCE: sqrt(np.triu(V).sum()),
            TOTAL_FOR_SHARED: sqrt(all_shared.sum()),
        }
    ]


@METHODS.register("05-multipliers")
def solve_multipliers(p):
    yield from vary_rounding(lambda p, rounded: [p.base_rate * rounded(exp(p.u)) * rounded(exp(p.v))])(p)
    yield from vary_rounding(lambda p, rounded: [p.base_rate * rounded(exp(p.u + p.v))])(p)
    yield from vary_rounding(lambda p, rounded: [exp(rounded(rounded(log(p.base_rate)) + p.u + p.v))])(p)


@METHODS.register("05-mean")
def solve_mean(p):
    half = (p.variance_a + p.variance_b) / 2
    yield from vary_rounding(lambda p, rounded: [p.base_rate * rounded(exp(half))])(p)
    yield from vary_rounding(lambda p, rounded: [exp(rounded(rounded(log(p.base_rate)) + half))])(p)


@METHODS.register("05-covariance")
@vary_rounding
def solve_covariance(p, rounded):
    total = p.variance_a + p.variance_b
    mean = exp(rounded(p.eta + total / 2))
    return [
        mean,
        *(rounded(rounded(mean) ** 2) * rounded(rounded(exp(shared)) - 1) for shared in (p.variance_a, total)),
    ]


@METHODS.register("05-correlation")
@vary_rounding
def solve_correlation(p, rounded):
    covariance, rate_variance = (
        rounded(p.mu**2 * rounded(rounded(exp(shared)) - 1)) for shared in (p.variance_a, p.variance_a + p.variance_b)
    )
    return [p.mu + rate_variance, covariance / rounded(p.mu + rate_variance)]


@METHODS.register("05-work-backward")
@vary_rounding
def solve_work_backward(p, rounded):
    shared, total = (log(rounded(1 + rounded(moment / p.mu**2))) for moment in (p.covariance, p.variance - p.mu))
    return [shared, rounded(total) - rounded(shared)]


@METHODS.register("05-two-means")
@METHODS.register("05-unequal-means")
@vary_rounding
def solve_unequal_means(p, rounded):
    half = (p.variance_a + p.variance_b) / 2
    first_mean, second_mean = (rounded(exp(rounded(p.intercept + p.slope * w + half))) for w in (0, 1))
    return [rounded(first_mean * second_mean) * rounded(rounded(exp(p.variance_b)) - 1)]


@METHODS.register("05-new-territory")
@vary_rounding
def solve_new_territory(p, rounded):
    half = rounded(rounded(p.territory_sd**2 + p.year_sd**2) / 2)
    return [p.exposure * rounded(exp(rounded(p.eta + half)))]


@METHODS.register("05-portfolio")
@vary_rounding
def solve_portfolio(p, rounded):
    covariance, rate_variance = (
        rounded(p.mu**2 * (rounded(exp(shared)) - 1))
        for shared in (p.year_variance, p.territory_variance + p.year_variance)
    )
    count = p.territory_count
    return [sqrt(rounded(count * rounded(p.mu + rate_variance) + count * (count - 1) * covariance))]


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
