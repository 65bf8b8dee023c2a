"""Chapter 14's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

import math

import numpy as np
import pytest
import sympy as sp
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_values_recomputed,
    at_each_precision,
    round_to_figures,
)
from scipy import stats

from xclass.bank.chapters.c14_power_and_sample_size import mistakes
from xclass.bank.common.variance_mistakes import (
    SD_AS_VARIANCE,
)
from xclass.bank.registry import list_all_ids

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def compute_design_effect(between, within, n):
    """Return the variance of a cluster's total, relative to that of `n` independent responses."""
    V = float(between) + float(within) * np.eye(n)
    return V.sum() / V.trace()


def compute_office_variance(p):
    return float(p.variances["cluster"]) + float(p.variances["residual"]) / p.n


def compute_total_variance(p):
    return float(sum(p.variances.values()))


@RECOMPUTATIONS.register("14-design-effect")
def recompute_design_effect(p):
    effect, row_count = compute_design_effect(p.icc, 1 - p.icc, p.n), p.n * p.cluster_count
    return [
        {
            KEY: effect,
            mistakes.N_FOR_N_MINUS_ONE: 1 + p.n * p.icc,
            mistakes.CLUSTERS_FOR_SIZE: 1 + (p.cluster_count - 1) * p.icc,
        },
        {
            KEY: row_count / effect,
            mistakes.SIZE_TIMES_DESIGN_EFFECT: row_count * effect,
            mistakes.DESIGN_EFFECT_ON_WRONG_SCALE: row_count / math.sqrt(effect),
        },
    ]


@METHODS.register("14-design-effect")
@at_each_precision
def solve_design_effect(p, read, carry):
    effect = carry(1 + (p.n - 1) * p.icc)
    return [effect, p.cluster_count * carry(p.n / effect)]


@RECOMPUTATIONS.register("14-correct-the-error")
def recompute_correct_the_error(p):
    effect = compute_design_effect(p.cluster_sd**2, p.residual_sd**2, p.n)
    return [
        {
            KEY: math.sqrt(p.reported_se**2 * effect),
            mistakes.DESIGN_EFFECT_ON_WRONG_SCALE: p.reported_se * effect,
            SD_AS_VARIANCE: math.sqrt(p.reported_se**2 * compute_design_effect(p.cluster_sd, p.residual_sd, p.n)),
            # The variance of a mean is inversely proportional to the sample size.
            mistakes.SIZE_TIMES_DESIGN_EFFECT: math.sqrt(p.reported_se**2 / effect),
        }
    ]


@METHODS.register("14-correct-the-error")
@at_each_precision
def solve_correct_the_error(p, read, carry):
    icc = carry(p.cluster_sd**2 / (p.cluster_sd**2 + p.residual_sd**2))
    return [p.reported_se * carry(math.sqrt(carry(1 + (p.n - 1) * icc)))]


@RECOMPUTATIONS.register("14-ceiling")
def recompute_ceiling(p):
    limiting_variance = p.between / p.cluster_count
    return [
        {
            KEY: (p.between + p.within) / limiting_variance,
            mistakes.LIMIT_AS_CLUSTER_COUNT: p.cluster_count,
            mistakes.RESIDUAL_USED_FOR_TOTAL: p.within / limiting_variance,
        }
    ]


@METHODS.register("14-ceiling")
def solve_ceiling(p):
    total = p.between + p.within
    yield from at_each_precision(lambda p, read, carry: [p.cluster_count / carry(p.between / total)])(p)
    yield from at_each_precision(lambda p, read, carry: [total / carry(p.between / p.cluster_count)])(p)


@RECOMPUTATIONS.register("14-in-symbols")
def recompute_in_symbols(p):
    clusters, n, v, rho = sp.symbols("m n v rho")

    def compute_variance(correlated_count):
        return clusters * n * (v + correlated_count * rho * v) / (clusters * n) ** 2

    return [
        {
            KEY: compute_variance(n - 1),
            mistakes.CLUSTERING_IGNORED: compute_variance(0),
            mistakes.N_FOR_N_MINUS_ONE: compute_variance(n),
            mistakes.CLUSTERS_FOR_SIZE: compute_variance(clusters - 1),
        }
    ]


@RECOMPUTATIONS.register("14-variance-formula")
def recompute_variance_formula(p):
    m, n, v, rho, a, b = sp.symbols("m n v rho a b")
    total, covariance = {"v rho": (v, rho * v), "a b": (a + b, a), "a rho": (a / rho, a)}[" ".join(p.symbols)]
    # The number of clusters that the statistic uses, and the absolute weight of each of their responses.
    cluster_count, weight = {
        "the mean of all": (m, 1 / (m * n)),
        "the total of all": (m, 1),
        "the mean of one": (1, 1 / n),
        "the difference between the": (m, 2 / (m * n)),
    }[" ".join(p.statistic.split()[:4])]

    def compute_variance(correlated_count):
        return cluster_count * n * weight**2 * (total + correlated_count * covariance)

    return [
        {
            KEY: compute_variance(n - 1),
            mistakes.CLUSTERING_IGNORED: compute_variance(0),
            mistakes.CLUSTERS_FOR_SIZE: compute_variance(m - 1),
        }
    ]


@RECOMPUTATIONS.register("14-spend-the-budget")
def recompute_spend_the_budget(p):
    cost_ratio, variance_ratio = p.office_cost / p.claim_cost, p.within / p.between
    size = math.sqrt(cost_ratio * variance_ratio)
    return [
        {
            KEY: size,
            mistakes.SQUARE_ROOT_OMITTED: cost_ratio * variance_ratio,
            mistakes.VARIANCE_RATIO_INVERTED: math.sqrt(cost_ratio / variance_ratio),
        },
        {
            KEY: p.budget / (p.office_cost + size * p.claim_cost),
            mistakes.CLAIMS_COST_LEFT_OUT: p.budget / p.office_cost,
        },
    ]


@RECOMPUTATIONS.register("14-trial-power")
@RECOMPUTATIONS.register("14-power")
def recompute_power(p):
    arm_variance = compute_office_variance(p) / p.per_arm
    se = math.sqrt(2 * arm_variance)
    estimate = stats.norm(p.saving, se)
    return [
        {
            KEY: se,
            mistakes.ONE_ARM_COUNTED: math.sqrt(arm_variance),
            mistakes.CLUSTERING_IGNORED: math.sqrt(2 * compute_total_variance(p) / (p.n * p.per_arm)),
        },
        {
            KEY: estimate.sf(1.96 * se),
            mistakes.CRITICAL_VALUE_OMITTED: estimate.sf(0),
            mistakes.TYPE_TWO_ERROR_AS_POWER: estimate.cdf(1.96 * se),
        },
    ]


@METHODS.register("14-trial-power")
@METHODS.register("14-power")
def solve_power(p):
    # The prompt's table and the mock exam's, which is extended to negative z by symmetry.
    for points, decimals in [(np.arange(-3, 5) / 4, 3), (np.arange(-154, 155) / 50, 4)]:
        entries = stats.norm.cdf(points).round(decimals)
        for carry in (float, round_to_figures):
            se = carry(math.sqrt(carry(2 * carry(compute_office_variance(p)) / p.per_arm)))
            z = carry(p.saving / se) - 1.96
            yield [se, entries[np.abs(points - z).argmin()]]
            yield [se, np.interp(z, points, entries)]
            yield [se, stats.norm.cdf(z)]


@RECOMPUTATIONS.register("14-offices-needed")
def recompute_offices_needed(p):
    def find_least_count(variance):
        """Return the least count m for which an effect is 2.8 standard errors, if its variance is `variance` / m."""
        return next(count for count in range(1, 1000) if p.saving >= 2.8 * math.sqrt(variance / count))

    office_variance = compute_office_variance(p)
    return [
        {
            KEY: find_least_count(2 * office_variance),
            mistakes.ONE_ARM_COUNTED: find_least_count(office_variance),
            mistakes.CLUSTERING_IGNORED: find_least_count(2 * compute_total_variance(p) / p.n),
            mistakes.SAMPLE_SIZE_ROUNDED_DOWN: find_least_count(2 * office_variance) - 1,
        }
    ]


@METHODS.register("14-offices-needed")
@at_each_precision
def solve_offices_needed(p, read, carry):
    return [math.ceil(2 * carry(compute_office_variance(p)) / carry(carry(p.saving / 2.8) ** 2))]


@RECOMPUTATIONS.register("14-within-or-between")
def recompute_within_or_between(p):
    arm_size, residual = p.n * p.office_count / 2, float(p.variances["residual"])
    return [
        {
            KEY: math.sqrt(2 * residual / arm_size),
            mistakes.CLUSTER_VARIANCE_KEPT: math.sqrt(2 * compute_office_variance(p) / (p.office_count / 2)),
            mistakes.CLUSTERING_IGNORED: math.sqrt(2 * compute_total_variance(p) / arm_size),
            mistakes.ONE_ARM_COUNTED: math.sqrt(residual / arm_size),
        }
    ]


@METHODS.register("14-within-or-between")
@at_each_precision
def solve_within_or_between(p, read, carry):
    return [math.sqrt(carry(2 * carry(p.variances["residual"] / (p.n * p.office_count // 2))))]


def compute_rejection_rates(p):
    """Return the rejection rates under the effect: that of the valid analysis, then that of the other."""
    return [row[2] / p.run_count for row in sorted(p.rows, key=lambda row: abs(row[1] / p.run_count - 0.05))]


@RECOMPUTATIONS.register("14-simulated-power")
def recompute_simulated_power(p):
    valid_rate, invalid_rate = compute_rejection_rates(p)
    rejections = stats.binom(p.run_count, valid_rate)
    return [
        {KEY: valid_rate, mistakes.INVALID_TEST_USED: invalid_rate, mistakes.TYPE_TWO_ERROR_AS_POWER: 1 - valid_rate},
        {KEY: rejections.std() / p.run_count, mistakes.VARIANCE_AS_SD: rejections.var() / p.run_count**2},
    ]


@METHODS.register("14-simulated-power")
@at_each_precision
def solve_simulated_power(p, read, carry):
    rate, _ = compute_rejection_rates(p)
    return [rate, math.sqrt(carry(carry(rate * (1 - rate)) / p.run_count))]


@pytest.mark.parametrize("exercise_id", list_all_ids(14))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
