"""Chapter 11's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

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
from xclass.bank.chapters.c11_prediction import mistakes
from xclass.bank.common.variance_mistakes import (
    RATIO_NOT_SQUARED,
    RESIDUAL_OMITTED,
    SD_AS_VARIANCE,
)

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def compute_blup(between, residual_variances, deviations):
    """Return D Z' V^-1 (y - X beta) for one cluster with a random intercept."""
    V = float(between) + np.diag(np.array(residual_variances, float))
    return float(between) * np.linalg.solve(V, np.broadcast_to(np.array(deviations, float), len(V))).sum()


def compute_credibility(between, within, n):
    return between / (between + within / n)


@RECOMPUTATIONS.register("11-one-cluster")
def recompute_one_cluster(p):
    z, deviation = compute_credibility(p.between, p.within, p.n), p.average - p.mean
    blup = compute_blup(p.between, [p.within] * p.n, deviation)
    return [
        {
            KEY: z,
            mistakes.K_INVERTED: p.n / (p.n + p.between / p.within),
            mistakes.SIZE_IGNORED: compute_credibility(p.between, p.within, 1),
            mistakes.WEIGHTS_SWAPPED: 1 - z,
        },
        {
            KEY: blup,
            mistakes.BLUP_FOR_MEAN: z * p.average + (1 - z) * p.mean,
            mistakes.NOT_SHRUNK: deviation,
            mistakes.WEIGHTS_SWAPPED: (1 - z) * deviation,
        },
        {
            KEY: z * p.average + (1 - z) * p.mean,
            mistakes.BLUP_FOR_MEAN: blup,
            mistakes.NOT_SHRUNK: p.average,
            mistakes.EBLUP_DROPPED: p.mean,
        },
    ]


@METHODS.register("11-one-cluster")
@at_each_precision
def solve_one_cluster(p, read, carry):
    z = carry(p.n / (p.n + p.within / p.between))
    return [z, z * (p.average - p.mean), carry(z * p.average) + carry((1 - z) * p.mean)]


@RECOMPUTATIONS.register("11-exposure")
def recompute_exposure(p):
    z = compute_credibility(p.between, p.within, sum(p.vehicles))
    blup = compute_blup(p.between, p.within / np.array(p.vehicles), np.subtract(p.costs, p.mean))
    return [
        {
            KEY: z,
            mistakes.PERIODS_FOR_EXPOSURE: compute_credibility(p.between, p.within, len(p.costs)),
            mistakes.WEIGHTS_SWAPPED: 1 - z,
        },
        {
            KEY: p.mean + blup,
            mistakes.PLAIN_AVERAGE: z * np.mean(p.costs) + (1 - z) * p.mean,
            mistakes.NOT_SHRUNK: np.average(p.costs, weights=p.vehicles),
            mistakes.BLUP_FOR_MEAN: blup,
        },
    ]


@METHODS.register("11-exposure")
@at_each_precision
def solve_exposure(p, read, carry):
    z, average = (
        carry(compute_credibility(p.between, p.within, sum(p.vehicles))),
        carry(np.average(p.costs, weights=p.vehicles)),
    )
    return [z, carry(z * average) + carry((1 - z) * p.mean)]


@RECOMPUTATIONS.register("11-overall-mean")
def recompute_overall_mean(p):
    precisions = 1 / (p.between + p.within / np.array(p.sizes))
    return [
        {
            KEY: np.average(p.costs, weights=precisions),
            mistakes.OVERALL_MEAN_WEIGHTED_BY_EXPOSURE: np.average(p.costs, weights=p.sizes),
            mistakes.PLAIN_AVERAGE: np.mean(p.costs),
        }
    ]


@METHODS.register("11-overall-mean")
@at_each_precision
def solve_overall_mean(p, read, carry):
    z = [carry(compute_credibility(p.between, p.within, size)) for size in p.sizes]
    return [carry(np.dot(z, p.costs)) / carry(sum(z))]


@RECOMPUTATIONS.register("11-reml-by-hand")
def recompute_reml_by_hand(p):
    y = np.array(p.rows)
    epv, means = y.var(axis=1, ddof=1).mean(), y.mean(axis=1)
    return [
        {KEY: epv, mistakes.DF_NOT_SUBTRACTED: y.var(axis=1).mean()},
        {
            KEY: means.var(ddof=1) - epv / 3,
            mistakes.RESIDUAL_NOT_SUBTRACTED: means.var(ddof=1),
            mistakes.RESIDUAL_NOT_DIVIDED: means.var(ddof=1) - epv,
            mistakes.DF_NOT_SUBTRACTED: means.var() - epv / 3,
        },
    ]


@METHODS.register("11-reml-by-hand")
@at_each_precision
def solve_reml_by_hand(p, read, carry):
    y = np.array(p.rows)
    epv, means = carry(y.var(axis=1, ddof=1).mean()), y.mean(axis=1)
    return [epv, carry(((means - carry(means.mean())) ** 2).sum() / 2) - carry(epv / 3)]


@RECOMPUTATIONS.register("11-two-predictions")
def recompute_two_predictions(p):
    fixed_part = p.b0 + p.b1 * p.x
    residual = p.observed - fixed_part - p.u
    return [
        {
            KEY: fixed_part,
            mistakes.EBLUP_ADDED: fixed_part + p.u,
            mistakes.COVARIATE_DROPPED: p.b0,
            mistakes.RESIDUAL_KEPT: fixed_part + residual,
        },
        {
            KEY: fixed_part + p.u,
            mistakes.EBLUP_DROPPED: fixed_part,
            mistakes.RESIDUAL_KEPT: fixed_part + p.u + residual,
            mistakes.BLUP_FOR_MEAN: p.u,
        },
    ]


@METHODS.register("11-two-predictions")
@at_each_precision
def solve_two_predictions(p, read, carry):
    marginal = carry(read(p.b0) + carry(p.b1 * p.x))
    return [marginal, marginal + p.u]


@RECOMPUTATIONS.register("11-random-slope")
def recompute_random_slope(p):
    return [
        {
            KEY: p.b0 + p.u0 + (p.b1 + p.u1) * p.x,
            mistakes.EBLUP_DROPPED: p.b0 + p.b1 * p.x,
            mistakes.SLOPE_EBLUP_DROPPED: p.b0 + p.u0 + p.b1 * p.x,
            mistakes.SLOPE_EBLUP_NOT_MULTIPLIED: p.b0 + p.u0 + p.b1 * p.x + p.u1,
        }
    ]


@METHODS.register("11-random-slope")
@at_each_precision
def solve_random_slope(p, read, carry):
    return [carry(read(p.b0) + p.u0) + carry((p.b1 + p.u1) * p.x)]


@RECOMPUTATIONS.register("11-last-level")
def recompute_last_level(p):
    def predict_fixed_part(body):
        return p.b0 + p.intercept_contrasts[body] + (p.b1 + p.slope_contrasts[body]) * p.x

    return [
        {
            KEY: predict_fixed_part(p.body) + p.u,
            mistakes.EBLUP_DROPPED: predict_fixed_part(p.body),
            mistakes.FIRST_LEVEL_TAKEN_AS_REFERENCE: p.b0 + p.b1 * p.x + p.u,
            mistakes.WRONG_LEVEL_ROW: predict_fixed_part("Car") + p.u,
            mistakes.INTERACTION_LEFT_OUT: p.b0 + p.intercept_contrasts[p.body] + p.b1 * p.x + p.u,
        }
    ]


@METHODS.register("11-last-level")
@at_each_precision
def solve_last_level(p, read, carry):
    return [carry(read(p.b0) + p.intercept_contrasts[p.body]) + carry((p.b1 + p.slope_contrasts[p.body]) * p.x) + p.u]


@RECOMPUTATIONS.register("11-eblup-from-output")
def recompute_eblup_from_output(p):
    between, within, fixed_part = p.intercept_sd**2, p.residual_sd**2, p.b0 + p.b1 * p.x
    deviation = p.average - fixed_part
    blup = compute_blup(between, [within] * p.n, deviation)
    return [
        {
            KEY: blup,
            SD_AS_VARIANCE: compute_blup(p.intercept_sd, [p.residual_sd] * p.n, deviation),
            mistakes.K_INVERTED: p.n / (p.n + between / within) * deviation,
            mistakes.SIZE_IGNORED: compute_blup(between, [within], deviation),
            mistakes.COVARIATE_DROPPED: compute_blup(between, [within] * p.n, p.average - p.b0),
            mistakes.BLUP_FOR_MEAN: fixed_part + blup,
        }
    ]


@METHODS.register("11-eblup-from-output")
@at_each_precision
def solve_eblup_from_output(p, read, carry):
    k = carry(carry(p.residual_sd**2) / carry(p.intercept_sd**2))
    return [carry(p.n / (p.n + k)) * (p.average - carry(p.b0 + p.b1 * p.x))]


@RECOMPUTATIONS.register("11-crossed")
def recompute_crossed(p):
    o1, o2, o3 = p.operator_blups
    deviations = np.array(p.shifts) - p.mean
    adjusted = deviations - [o1, o1, o2]
    blup = compute_blup(p.between, [p.within] * 3, adjusted)
    return [
        {
            KEY: blup,
            mistakes.CROSSED_FACTOR_IGNORED: compute_blup(p.between, [p.within] * 3, deviations),
            mistakes.NOT_SHRUNK: adjusted.mean(),
        },
        {KEY: p.mean + blup + o3, mistakes.EBLUP_DROPPED: p.mean + blup, mistakes.BLUP_FOR_MEAN: blup + o3},
    ]


@METHODS.register("11-crossed")
@at_each_precision
def solve_crossed(p, read, carry):
    o1, o2, o3 = p.operator_blups
    average = carry((sum(p.shifts) - 2 * o1 - o2) / 3)
    blup = carry(carry(compute_credibility(p.between, p.within, 3)) * (average - read(p.mean)))
    return [blup, read(p.mean) + blup + o3]


@RECOMPUTATIONS.register("11-credibility-symbols")
def recompute_credibility_symbols(p):
    sigma_u, d = sp.symbols("sigma_u d")
    k = p.residual_sd**2 / sigma_u**2

    def evaluate_quantity(size, constant):
        weight = constant / (size + constant)
        return {"shrinkage": weight, "credibility": 1 - weight, "blup": d - weight * d, "error": weight * sigma_u**2}[
            p.quantity
        ]

    return [
        {
            KEY: evaluate_quantity(p.size, k),
            mistakes.WEIGHTS_SWAPPED: evaluate_quantity(k, p.size),
            mistakes.K_INVERTED: evaluate_quantity(p.size, 1 / k),
            mistakes.SIZE_IGNORED: evaluate_quantity(1, k),
            SD_AS_VARIANCE: evaluate_quantity(p.size, p.residual_sd / sigma_u),
        }
    ]


@RECOMPUTATIONS.register("11-implied-credibility")
def recompute_implied_credibility(p):
    # The odds of the credibility are proportional to the size.
    odds = p.first_eblup / (p.gaps[0] - p.first_eblup) * p.sizes[1] / p.sizes[0]
    copied = p.first_eblup * p.gaps[1] / p.gaps[0]
    return [
        {
            KEY: odds / (1 + odds) * p.gaps[1],
            mistakes.CREDIBILITY_COPIED: copied,
            mistakes.CREDIBILITY_SCALED_BY_SIZE: copied * p.sizes[1] / p.sizes[0],
            mistakes.NOT_SHRUNK: p.gaps[1],
        }
    ]


@METHODS.register("11-implied-credibility")
@at_each_precision
def solve_implied_credibility(p, read, carry):
    z = carry(p.first_eblup / p.gaps[0])
    return [carry(p.sizes[1] / (p.sizes[1] + carry(p.sizes[0] * (1 - z) / z))) * p.gaps[1]]


@RECOMPUTATIONS.register("11-noisy-plan")
def recompute_noisy_plan(p):
    gap = p.average - p.intercept - p.contrast

    def compute_eblup(variance_ratio, deviation):
        return compute_blup(p.shop_sd**2, [variance_ratio * p.residual_sd**2] * p.n, deviation)

    return [
        {
            KEY: compute_eblup(p.ratio**2, gap),
            mistakes.RATIO_NOT_APPLIED: compute_eblup(1, gap),
            RATIO_NOT_SQUARED: compute_eblup(p.ratio, gap),
            mistakes.COVARIATE_DROPPED: compute_eblup(p.ratio**2, gap + p.contrast),
            mistakes.NOT_SHRUNK: gap,
        }
    ]


@METHODS.register("11-noisy-plan")
@at_each_precision
def solve_noisy_plan(p, read, carry):
    z = compute_credibility(carry(p.shop_sd**2), carry(carry(p.residual_sd * p.ratio) ** 2), p.n)
    return [carry(z) * (p.average - p.intercept - p.contrast)]


@RECOMPUTATIONS.register("11-one-row-slope")
def recompute_one_row_slope(p):
    z, D, index = np.array([1, p.x]), np.array(p.D, float), ["intercept", "slope"].index(p.effect)
    residual = float(p.response - z @ p.beta)

    def solve_henderson(D, within):
        return np.linalg.solve(np.outer(z, z) + within * np.linalg.inv(D), z * residual)

    effects = solve_henderson(D, float(p.within))
    return [
        {
            KEY: effects[index],
            mistakes.EFFECTS_TAKEN_AS_UNCORRELATED: solve_henderson(np.diag(D.diagonal()), float(p.within))[index],
            RESIDUAL_OMITTED: solve_henderson(D, 1e-6)[index],
            mistakes.WRONG_EFFECT_PREDICTED: effects[1 - index],
        }
    ]


@pytest.mark.parametrize("exercise_id", xc.exercises(11))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS, tolerance=1e-5)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
