"""Chapter 10's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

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
from xclass.bank.chapters.c10_estimation import mistakes

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()

METHODS_CONFUSED = mistakes.CLAIM_MISTAKES["mixed model confused with repeated-measures ANOVA"]


@RECOMPUTATIONS.register("10-weighted-mean")
def recompute_weighted_mean(p):
    sizes, means = [p.size_a, p.size_b], [p.mean_a, p.mean_b]
    cluster, y = np.repeat([0, 1], sizes), np.repeat(means, sizes)
    precision = np.linalg.inv(p.between * (cluster[:, None] == cluster) + p.within * np.eye(len(y)))
    return [
        {
            KEY: (precision @ y).sum() / precision.sum(),
            mistakes.ROWS_WEIGHTED_EQUALLY: y.mean(),
            mistakes.CLUSTERS_WEIGHTED_EQUALLY: np.mean(means),
            mistakes.WEIGHTED_BY_VARIANCE: np.average(means, weights=p.between + p.within / np.array(sizes)),
        },
        {
            KEY: 1 / precision.sum(),
            mistakes.ROWS_WEIGHTED_EQUALLY: (p.between + p.within) / len(y),
            mistakes.TOTAL_WEIGHT_NOT_INVERTED: precision.sum(),
            mistakes.SE_AS_VARIANCE: precision.sum() ** -0.5,
        },
    ]


@METHODS.register("10-weighted-mean")
@at_each_precision
def solve_weighted_mean(p, read, carry):
    a, b = (carry(1 / (p.between + p.within / size)) for size in (p.size_a, p.size_b))
    return [carry(carry(a * p.mean_a) + carry(b * p.mean_b)) / carry(a + b), 1 / carry(a + b)]


@RECOMPUTATIONS.register("10-two-divisors")
def recompute_two_divisors(p):
    ml, reml, two_lost = (np.var(p.days, ddof=lost_df) for lost_df in range(3))
    return [
        {KEY: ml, mistakes.DIVISORS_SWAPPED: reml},
        {KEY: reml, mistakes.DIVISORS_SWAPPED: ml, mistakes.CLAIM_MISTAKES["what REML allows for misread"]: two_lost},
    ]


@METHODS.register("10-two-divisors")
@at_each_precision
def solve_two_divisors(p, read, carry):
    ml, n = carry(np.var(p.days)), len(p.days)
    return [ml, ml * n / (n - 1)]


@RECOMPUTATIONS.register("10-cluster-variance")
def recompute_cluster_variance(p):
    return [
        {
            KEY: p.sum_of_squares / divisor - p.within / p.n,
            mistakes.DIVISORS_SWAPPED: p.sum_of_squares / other_divisor - p.within / p.n,
            mistakes.RESIDUAL_NOT_SUBTRACTED: p.sum_of_squares / divisor,
            mistakes.RESIDUAL_NOT_DIVIDED: p.sum_of_squares / divisor - p.within,
        }
        for divisor, other_divisor in [(p.m, p.m - 1), (p.m - 1, p.m)]
    ]


@METHODS.register("10-cluster-variance")
@at_each_precision
def solve_cluster_variance(p, read, carry):
    return [carry(p.sum_of_squares / divisor) - p.within / p.n for divisor in (p.m, p.m - 1)]


@RECOMPUTATIONS.register("10-below-zero")
def recompute_below_zero(p):
    difference = p.variance_of_means - p.within / 2
    return [
        {
            KEY: max(difference, 0),
            mistakes.NEGATIVE_VARIANCE_REPORTED: difference,
            mistakes.RESIDUAL_NOT_SUBTRACTED: p.variance_of_means,
        },
        {
            KEY: difference,
            mistakes.COVARIANCE_HELD_AT_ZERO: 0,
            mistakes.RESIDUAL_NOT_DIVIDED: p.variance_of_means - p.within,
            mistakes.RESIDUAL_NOT_SUBTRACTED: p.variance_of_means,
        },
    ]


@RECOMPUTATIONS.register("10-rows-kept")
def recompute_rows_kept(p):
    is_observed = np.ones((p.fleet_count, p.year_count), bool)
    is_observed[: p.dropout_count, 2:] = is_observed[-p.intermittent_count :, 1] = False
    recorded, complete = is_observed.sum(), is_observed[is_observed.all(axis=1)].size
    return [
        {KEY: recorded, METHODS_CONFUSED: complete, mistakes.MISSING_ROWS_COUNTED: is_observed.size},
        {KEY: complete, METHODS_CONFUSED: recorded, mistakes.MISSING_ROWS_COUNTED: is_observed.size},
    ]


@RECOMPUTATIONS.register("10-expected-estimate")
def recompute_expected_estimate(p):
    m, residual_share = p.cluster_count, p.within / p.cluster_size
    regions = np.arange(m)[:, None] % p.region_count == np.arange(p.region_count)
    X = np.column_stack([regions, np.arange(m) ** 2] if p.has_covariate else [regions]).astype(float)

    def compute_mean_square(X, variance):
        """Return the expected residual sum of squares of the cluster averages, over their number."""
        return np.trace(variance * (np.eye(m) - X @ np.linalg.pinv(X))) / m

    total = p.between + residual_share
    return [
        {
            KEY: compute_mean_square(X, total) - residual_share,
            mistakes.ML_TAKEN_AS_UNBIASED: p.between,
            mistakes.ONLY_INTERCEPT_COUNTED: compute_mean_square(np.ones((m, 1)), total) - residual_share,
            mistakes.BIAS_APPLIED_TO_CLUSTER_VARIANCE_ALONE: compute_mean_square(X, p.between),
            mistakes.RESIDUAL_NOT_SUBTRACTED: compute_mean_square(X, total),
            mistakes.RESIDUAL_SHARE_NOT_ADDED: compute_mean_square(X, p.between) - residual_share,
        }
    ]


@METHODS.register("10-expected-estimate")
@at_each_precision
def solve_expected_estimate(p, read, carry):
    fraction, residual_share = 1 - (p.region_count + p.has_covariate) / p.cluster_count, p.within / p.cluster_size
    return [carry(carry(fraction) * carry(p.between + residual_share)) - residual_share]


@pytest.mark.parametrize("exercise_id", xc.exercises(10))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS, tolerance=1e-5)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
