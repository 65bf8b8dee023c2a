"""Chapter 13's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

import math

import numpy as np
import pytest
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_values_recomputed,
    at_each_precision,
)

import xclass as xc
from xclass.bank.chapters.c13_output_and_diagnostics import mistakes
from xclass.bank.common.variance_mistakes import CROSS_TERM_OMITTED, RESIDUAL_OMITTED

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def compute_share(part, rest):
    return part / (part + rest)


@RECOMPUTATIONS.register("13-read-stddev")
def recompute_read_stddev(p):
    shop, residual = p.shop_sd**2, p.residual_sd**2
    return [
        {
            KEY: shop,
            mistakes.SD_AS_VARIANCE: p.shop_sd,
            mistakes.STDDEV_COLUMNS_SWAPPED: residual,
            mistakes.SE_AS_SD: p.intercept_se**2,
        },
        {
            KEY: compute_share(shop, residual),
            mistakes.SD_AS_VARIANCE: compute_share(p.shop_sd, p.residual_sd),
            mistakes.STDDEV_COLUMNS_SWAPPED: compute_share(residual, shop),
            mistakes.FIXED_CORRELATION_AS_D: p.estimate_correlation,
        },
    ]


@METHODS.register("13-read-stddev")
@at_each_precision
def solve_read_stddev(p, read, carry):
    shop, residual = carry(read(p.shop_sd) ** 2), carry(read(p.residual_sd) ** 2)
    return [shop, shop / carry(shop + residual)]


@RECOMPUTATIONS.register("13-contrast")
def recompute_contrast(p):
    contrast, trend = {"Dealer": p.dealer, "Independent": p.independent}[p.plan], p.slope * p.month
    return [
        {
            KEY: p.intercept + contrast + trend,
            mistakes.CONTRAST_AS_MEAN: contrast + trend,
            mistakes.REFERENCE_LEVEL_MEAN_GIVEN: p.intercept + trend,
            mistakes.SLOPE_LEFT_OUT: p.intercept + contrast,
        },
        {KEY: (p.intercept + p.independent) - (p.intercept + p.dealer), mistakes.WRONG_REFERENCE_LEVEL: p.independent},
    ]


@METHODS.register("13-contrast")
@at_each_precision
def solve_contrast(p, read, carry):
    contrast = {"Dealer": p.dealer, "Independent": p.independent}[p.plan]
    return [read(p.intercept) + carry(read(p.slope) * p.month) + read(contrast), read(p.independent) - read(p.dealer)]


@RECOMPUTATIONS.register("13-three-residuals")
def recompute_three_residuals(p):
    fixed_part = p.intercept + p.slope * p.month
    marginal, conditional = p.response - fixed_part, p.response - (fixed_part + p.eblup)
    return [
        {
            KEY: marginal,
            mistakes.RESIDUALS_CONFUSED: conditional,
            mistakes.RESIDUAL_SIGN_REVERSED: fixed_part - p.response,
        },
        {
            KEY: conditional,
            mistakes.RESIDUALS_CONFUSED: marginal,
            mistakes.RESIDUAL_SIGN_REVERSED: fixed_part + p.eblup - p.response,
            mistakes.EBLUP_ADDED_TO_RESIDUAL: marginal + p.eblup,
        },
        {
            KEY: conditional / p.sd,
            mistakes.RESIDUALS_CONFUSED: marginal / p.sd,
            mistakes.DIVIDED_BY_VARIANCE: conditional / p.sd**2,
        },
    ]


@METHODS.register("13-three-residuals")
@at_each_precision
def solve_three_residuals(p, read, carry):
    marginal = p.response - carry(p.intercept + p.slope * p.month)
    return [marginal, marginal - p.eblup, carry(marginal - p.eblup) / p.sd]


@RECOMPUTATIONS.register("13-two-correlations")
def recompute_two_correlations(p):
    def compute_se(correlation):
        weights = np.array([p.se0, p.month * p.se1])
        return math.sqrt(weights @ [[1, correlation], [correlation, 1]] @ weights)

    return [
        {
            KEY: p.effect_correlation * p.sd0 * p.sd1,
            mistakes.FIXED_CORRELATION_AS_D: p.estimate_correlation * p.sd0 * p.sd1,
            mistakes.SE_AS_SD: p.estimate_correlation * p.se0 * p.se1,
            mistakes.CORRELATION_GIVEN_FOR_COVARIANCE: p.effect_correlation,
        },
        {
            KEY: compute_se(p.estimate_correlation),
            mistakes.FIXED_CORRELATION_AS_D: compute_se(p.effect_correlation),
            mistakes.ESTIMATES_TAKEN_AS_INDEPENDENT: compute_se(0),
        },
    ]


@METHODS.register("13-two-correlations")
@at_each_precision
def solve_two_correlations(p, read, carry):
    se0, se1 = read(p.se0), read(p.se1)
    variance = carry(se0**2) + carry((p.month * se1) ** 2) + carry(2 * p.month * p.estimate_correlation * se0 * se1)
    return [p.effect_correlation * carry(read(p.sd0) * read(p.sd1)), math.sqrt(carry(variance))]


@RECOMPUTATIONS.register("13-rebuild")
def recompute_rebuild(p):
    penalty, coefficient_count = round(p.aic + 2 * p.loglik), 2 + (p.plan_count - 1)
    between_df, within_df = p.shop_count - 1 - (p.plan_count - 1), p.row_count - p.shop_count - 1
    return [
        {KEY: penalty / 2, mistakes.PARAMETERS_MISSED: coefficient_count, mistakes.FACTOR_2_MISSED_IN_AIC: penalty},
        {
            KEY: between_df,
            mistakes.DF_FROM_WRONG_LEVEL: within_df,
            mistakes.COEFFICIENTS_NOT_SUBTRACTED: p.shop_count - 1,
        },
        {
            KEY: within_df,
            mistakes.DF_FROM_WRONG_LEVEL: between_df,
            mistakes.DF_CLUSTERS_IGNORED: p.row_count - coefficient_count,
        },
    ]


@RECOMPUTATIONS.register("13-normalize")
def recompute_normalize(p):
    phi, sd = float(p.phi), float(p.sd)
    factor = np.linalg.cholesky(sd**2 * np.array([[1, phi], [phi, 1]]))
    innovation = p.current - phi * p.previous
    return [
        {
            KEY: np.linalg.solve(factor, [float(p.previous), float(p.current)])[1],
            mistakes.STANDARDIZED_TAKEN_AS_NORMALIZED: p.current / sd,
            mistakes.INNOVATION_NOT_RESCALED: innovation / sd,
            mistakes.DIVIDED_BY_VARIANCE: innovation / (sd**2 * (1 - phi**2)),
        }
    ]


@METHODS.register("13-normalize")
@at_each_precision
def solve_normalize(p, read, carry):
    return [(p.current - carry(p.phi * p.previous)) / carry(p.sd * carry(math.sqrt(1 - p.phi**2)))]


def find_most_influential(p):
    """Return the largest change in the slope, and the residual standard deviation without that shop."""
    return max((abs(slope - p.slopes[0]), sd) for slope, sd in zip(p.slopes, p.sds, strict=True))


@RECOMPUTATIONS.register("13-influence")
def recompute_influence(p):
    change, sd = find_most_influential(p)
    return [
        {
            KEY: change**2 / p.se**2,
            mistakes.COOK_DISTANCE_NOT_SQUARED: change / p.se,
            mistakes.CHANGE_NOT_PUT_IN_STANDARD_ERRORS: change**2 / p.se,
        },
        {
            KEY: sd**2 / p.sds[0] ** 2,
            mistakes.SD_AS_VARIANCE: sd / p.sds[0],
            mistakes.RATIO_INVERTED: p.sds[0] ** 2 / sd**2,
        },
    ]


@METHODS.register("13-influence")
def solve_influence(p):
    change, sd = find_most_influential(p)
    yield from at_each_precision(
        lambda p, read, carry: [carry(change / p.se) ** 2, carry(read(sd) / read(p.sds[0])) ** 2]
    )(p)
    yield from at_each_precision(
        lambda p, read, carry: [carry(change**2) / carry(p.se**2), carry(read(sd) ** 2) / carry(read(p.sds[0]) ** 2)]
    )(p)


@RECOMPUTATIONS.register("13-residual-blocks")
def recompute_residual_blocks(p):
    shop, residual = p.shop_sd**2, p.residual_sd**2
    icc = compute_share(shop, residual)
    if p.is_serial:
        phi = p.structure_parameter
        return [
            {
                KEY: icc + (1 - icc) * phi**p.lag,
                mistakes.PHI_TAKEN_AS_WHOLE_CORRELATION: phi**p.lag,
                mistakes.LAG_IGNORED: icc + (1 - icc) * phi,
                mistakes.CORRELATION_BLOCK_IGNORED: icc,
            }
        ]
    ratio = p.structure_parameter
    return [
        {
            KEY: compute_share(shop, (p.residual_sd * ratio) ** 2),
            mistakes.RATIO_NOT_SQUARED: compute_share(shop, residual * ratio),
            mistakes.VARIANCE_FUNCTION_IGNORED: icc,
            mistakes.SD_AS_VARIANCE: compute_share(p.shop_sd, p.residual_sd * ratio),
        }
    ]


@METHODS.register("13-residual-blocks")
@at_each_precision
def solve_residual_blocks(p, read, carry):
    shop, parameter = carry(read(p.shop_sd) ** 2), read(p.structure_parameter)
    if p.is_serial:
        residual = carry(read(p.residual_sd) ** 2)
        return [carry(shop + carry(residual * carry(parameter**p.lag))) / carry(shop + residual)]
    return [shop / carry(shop + carry(carry(read(p.residual_sd) * parameter) ** 2))]


@RECOMPUTATIONS.register("13-marginal-pearson")
def recompute_marginal_pearson(p):
    z, D, sigma2 = np.array([1, p.month]), np.array(p.D, float), float(p.residual_variance)
    marginal, variance = p.response - z @ p.beta, z @ D @ z + sigma2
    return [
        {
            KEY: marginal / variance**0.5,
            mistakes.RESIDUAL_SD_USED_FOR_RESPONSE: marginal / sigma2**0.5,
            mistakes.RESIDUALS_CONFUSED: (marginal - z @ p.u) / variance**0.5,
            CROSS_TERM_OMITTED: marginal / (z**2 @ D.diagonal() + sigma2) ** 0.5,
            RESIDUAL_OMITTED: marginal / (z @ D @ z) ** 0.5,
            mistakes.DIVIDED_BY_VARIANCE: marginal / variance,
        }
    ]


@METHODS.register("13-marginal-pearson")
@at_each_precision
def solve_marginal_pearson(p, read, carry):
    z = np.array([1, p.month])
    return [carry(p.response - z @ p.beta) / carry(math.sqrt(carry(z @ p.D @ z + p.residual_variance)))]


def compute_variance_ratio(p):
    delta = float(p.parameter)
    return {"varIdent": delta**2, "varPower": p.damage ** (2 * delta), "varExp": math.exp(2 * delta * p.damage)}[p.kind]


@RECOMPUTATIONS.register("13-weighted-pearson")
def recompute_weighted_pearson(p):
    marginal, ratio = p.response - p.intercept - p.slope * p.damage, compute_variance_ratio(p)
    conditional, variance = marginal - p.eblup, p.sd**2 * ratio
    return [
        {
            KEY: conditional / variance**0.5,
            mistakes.VARIANCE_FUNCTION_IGNORED: conditional / p.sd,
            mistakes.RESIDUALS_CONFUSED: marginal / variance**0.5,
            mistakes.RATIO_TAKEN_FOR_VARIANCES: conditional / (p.sd**2 * ratio**0.5) ** 0.5,
            mistakes.DIVIDED_BY_VARIANCE: conditional / variance,
        }
    ]


@METHODS.register("13-weighted-pearson")
@at_each_precision
def solve_weighted_pearson(p, read, carry):
    conditional = p.response - carry(p.intercept + p.slope * p.damage + p.eblup)
    return [conditional / carry(math.sqrt(carry(p.sd**2) * carry(compute_variance_ratio(p))))]


@RECOMPUTATIONS.register("13-likelihood-distance")
def recompute_likelihood_distance(p):
    return [
        {
            KEY: -2 * p.displaced + 2 * p.full,
            mistakes.FACTOR_2_MISSED_IN_DISTANCE: abs(p.displaced - p.full),
            mistakes.DIFFERENT_DATA_COMPARED: 2 * abs(p.full - p.reduced),
        }
    ]


@RECOMPUTATIONS.register("13-mdffits")
def recompute_mdffits(p):
    change = p.beta - p.reduced_beta
    cook, mdffits = (change @ np.linalg.inv(np.diag(se**2)) @ change / 2 for se in (p.se, p.reduced_se))
    return [
        {
            KEY: cook if p.is_cook else mdffits,
            mistakes.WRONG_FIT_STANDARD_ERRORS: mdffits if p.is_cook else cook,
            mistakes.COEFFICIENT_COUNT_OMITTED: 2 * (cook if p.is_cook else mdffits),
            mistakes.COOK_DISTANCE_NOT_SQUARED: abs(change) @ (1 / (p.se if p.is_cook else p.reduced_se)) / 2,
        }
    ]


@METHODS.register("13-mdffits")
@at_each_precision
def solve_mdffits(p, read, carry):
    pairs = zip(p.beta - p.reduced_beta, p.se if p.is_cook else p.reduced_se, strict=True)
    return [sum(carry(change**2) / carry(se**2) for change, se in pairs) / 2]


def compute_determinant(se0, se1, correlation):
    return np.linalg.det(np.outer([se0, se1], [se0, se1]) * [[1, correlation], [correlation, 1]])


@RECOMPUTATIONS.register("13-covariance-ratio")
def recompute_covariance_ratio(p):
    full, reduced = compute_determinant(*p.full), compute_determinant(*p.reduced)
    return [
        {
            KEY: reduced / full,
            mistakes.RATIO_INVERTED: full / reduced,
            mistakes.SD_AS_VARIANCE: math.sqrt(reduced) / math.sqrt(full),
            mistakes.ESTIMATES_TAKEN_AS_INDEPENDENT: (math.prod(p.reduced[:2]) / math.prod(p.full[:2])) ** 2,
        }
    ]


@METHODS.register("13-covariance-ratio")
@at_each_precision
def solve_covariance_ratio(p, read, carry):
    return [carry(compute_determinant(*map(read, p.reduced))) / carry(compute_determinant(*map(read, p.full)))]


@RECOMPUTATIONS.register("13-press")
def recompute_press(p):
    def sum_squared_errors(beta, shift=0):
        return np.sum((p.responses - np.polyval(np.array(beta, float)[::-1], range(4)) - shift) ** 2)

    return [
        {
            KEY: sum_squared_errors(p.reduced_beta),
            mistakes.FULL_FIT_USED: sum_squared_errors(p.beta),
            mistakes.RESIDUALS_CONFUSED: sum_squared_errors(p.reduced_beta, p.eblup),
        }
    ]


@pytest.mark.parametrize("exercise_id", xc.exercises(13))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
