"""Chapter 9's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

import math
from itertools import combinations

import numpy as np
import pytest
import sympy as sp
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_values_recomputed,
    at_each_precision,
)

import xclass as xc
from xclass.bank.chapters.c09_covariance_structures import mistakes
from xclass.bank.common.variance_mistakes import (
    CLUSTER_VARIANCE_OMITTED,
    CORRELATION_FOR_COVARIANCE,
    COVARIANCE_PARAMETER_OMITTED,
    CROSS_TERM_OMITTED,
    RATIO_NOT_SQUARED,
    RESIDUAL_SHARED,
    SD_AS_VARIANCE,
)

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def recompute_slope_variance(p, t):
    return {
        KEY: p.d00 + 2 * t * p.d01 + t**2 * p.d11 + p.residual,
        mistakes.R_OMITTED: p.d00 + 2 * t * p.d01 + t**2 * p.d11,
        CROSS_TERM_OMITTED: p.d00 + t**2 * p.d11 + p.residual,
        mistakes.CROSS_TERM_COUNTED_ONCE: p.d00 + t * p.d01 + t**2 * p.d11 + p.residual,
        mistakes.TIME_NOT_SQUARED: p.d00 + 2 * t * p.d01 + t * p.d11 + p.residual,
    }


@RECOMPUTATIONS.register("09-fading")
def recompute_fading(p):
    years_apart = len(range(2, p.last_year))
    return [
        {KEY: p.rho * p.variance, CORRELATION_FOR_COVARIANCE: p.rho, SD_AS_VARIANCE: p.rho * math.sqrt(p.variance)},
        {KEY: p.rho**years_apart, mistakes.LAG_IGNORED: p.rho, mistakes.LAG_MISCOUNTED: p.rho ** (years_apart + 1)},
    ]


@METHODS.register("09-fading")
@at_each_precision
def solve_fading(p, read, carry):
    sd = carry(math.sqrt(p.variance))
    return [p.rho * sd * sd, carry(p.rho ** (p.last_year - 3)) * p.rho]


@RECOMPUTATIONS.register("09-slope-entries")
def recompute_slope_entries(p):
    covariance = np.array([1, p.s]) @ [[p.d00, p.d01], [p.d01, p.d11]] @ [1, p.t]
    return [
        recompute_slope_variance(p, p.s),
        {
            KEY: covariance,
            RESIDUAL_SHARED: covariance + p.residual,
            CROSS_TERM_OMITTED: p.d00 + p.s * p.t * p.d11,
            mistakes.TIME_NOT_SQUARED: p.d00 + (p.s + p.t) * p.d01 + p.t * p.d11,
        },
    ]


@RECOMPUTATIONS.register("09-in-symbols")
def recompute_in_symbols(p):
    return [recompute_slope_variance(p, sp.Symbol("t"))]


@RECOMPUTATIONS.register("09-var-ident")
def recompute_var_ident(p):
    u, car_sd, truck_sd = p.intercept_sd, p.residual_sd, p.residual_sd * p.ratio
    return [
        {
            KEY: truck_sd**2,
            RATIO_NOT_SQUARED: car_sd**2 * p.ratio,
            mistakes.VARIANCE_FUNCTION_IGNORED: car_sd**2,
            SD_AS_VARIANCE: truck_sd,
        },
        {
            KEY: 1 / (1 + (truck_sd / u) ** 2),
            mistakes.VARIANCE_FUNCTION_IGNORED: 1 / (1 + (car_sd / u) ** 2),
            SD_AS_VARIANCE: 1 / (1 + truck_sd / u),
        },
    ]


@METHODS.register("09-var-ident")
@at_each_precision
def solve_var_ident(p, read, carry):
    within, between = carry(carry(read(p.residual_sd) * read(p.ratio)) ** 2), carry(read(p.intercept_sd) ** 2)
    return [within, between / carry(between + within)]


@RECOMPUTATIONS.register("09-variance-function")
def recompute_variance_function(p):
    by_power, by_exponent = p.year ** float(p.delta), math.exp(p.delta * p.year)
    factor, other_factor = (by_power, by_exponent) if p.is_power else (by_exponent, by_power)
    u, s = p.intercept_sd, p.residual_sd
    return [
        {
            KEY: u**2 + (s * factor) ** 2,
            RATIO_NOT_SQUARED: u**2 + s**2 * factor,
            CLUSTER_VARIANCE_OMITTED: (s * factor) ** 2,
            mistakes.INTERCEPT_SCALED: (u * factor) ** 2 + (s * factor) ** 2,
            mistakes.VARIANCE_FUNCTIONS_CONFUSED: u**2 + (s * other_factor) ** 2,
        }
    ]


@METHODS.register("09-variance-function")
@at_each_precision
def solve_variance_function(p, read, carry):
    factor = carry(p.year ** read(p.delta) if p.is_power else math.exp(carry(read(p.delta) * p.year)))
    return [carry(read(p.intercept_sd) ** 2) + carry(carry(read(p.residual_sd) * factor) ** 2)]


@RECOMPUTATIONS.register("09-ar1-output")
def recompute_ar1_output(p):
    icc = p.intercept_sd**2 / (p.intercept_sd**2 + p.residual_sd**2)
    return [
        {
            KEY: icc + (1 - icc) * p.phi**p.lag,
            mistakes.PHI_AS_MARGINAL_CORRELATION: p.phi**p.lag,
            mistakes.AR1_IGNORED: icc,
            mistakes.LAG_IGNORED: icc + (1 - icc) * p.phi,
        }
    ]


@METHODS.register("09-ar1-output")
@at_each_precision
def solve_ar1_output(p, read, carry):
    between, within = carry(read(p.intercept_sd) ** 2), carry(read(p.residual_sd) ** 2)
    return [carry(between + carry(within * carry(p.phi**p.lag))) / carry(between + within)]


@RECOMPUTATIONS.register("09-count")
def recompute_count(p):
    effect_count, in_d = (3, 6) if p.is_quadratic else (2, 3)
    return [
        {
            KEY: in_d + p.region_count + 1,
            # The residual variance, and a ratio for every region.
            mistakes.REFERENCE_RATIO_COUNTED: in_d + 1 + p.region_count + 1,
            COVARIANCE_PARAMETER_OMITTED: effect_count + p.region_count + 1,
            mistakes.VARIANCE_FUNCTION_IGNORED: in_d + 1 + 1,
            # A correlation for every lag.
            mistakes.STRUCTURE_MISCOUNTED: in_d + p.region_count + len(range(1, p.year_count)),
        }
    ]


@RECOMPUTATIONS.register("09-smallest-structure")
def recompute_smallest_structure(p):
    pairs = list(combinations(range(p.year_count), 2))
    correlation_counts = {"diagonal": 0, "compound symmetry": 1, "ar1": 1, "general": len(pairs)}
    correlation_counts["toeplitz"] = len({t - s for s, t in pairs})
    variance_count, other_count = (p.year_count, 1) if p.is_heterogeneous else (1, p.year_count)
    return [
        {
            KEY: variance_count + correlation_counts[p.structure],
            mistakes.VARIANCE_PATTERN_MISREAD: other_count + correlation_counts[p.structure],
            mistakes.STRUCTURE_MISNAMED: p.year_count + len(pairs),
            mistakes.ANY_DECAY_AS_AR1: variance_count + 1,
        }
    ]


@RECOMPUTATIONS.register("09-sas-correlation")
def recompute_sas_correlation(p):
    Z, D = np.array([[1, p.s], [1, p.t]]), np.array([[p.d00, p.d01], [p.d01, p.d11]], float)
    V = Z @ D @ Z.T + p.residual * np.eye(2)
    matrices = {
        KEY: V,
        mistakes.R_OMITTED: Z @ D @ Z.T,
        CROSS_TERM_OMITTED: Z @ np.diag(D.diagonal()) @ Z.T + p.residual * np.eye(2),
        mistakes.EFFECTS_CORRELATION_AS_MARGINAL: D,
    }
    correlations = {source: each[0, 1] / np.sqrt(each.diagonal().prod()) for source, each in matrices.items()}
    return [correlations | {mistakes.ONE_VARIANCE_USED: V[0, 1] / V[0, 0]}]


@METHODS.register("09-sas-correlation")
@at_each_precision
def solve_sas_correlation(p, read, carry):
    sds = [carry(math.sqrt(carry(recompute_slope_variance(p, t)[KEY]))) for t in (p.s, p.t)]
    return [carry(p.d00 + (p.s + p.t) * p.d01 + p.s * p.t * p.d11) / carry(sds[0] * sds[1])]


@pytest.mark.parametrize("exercise_id", xc.exercises(9))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
