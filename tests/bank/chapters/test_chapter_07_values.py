"""Chapter 7's numeric keys and mistakes, recomputed from data sets, integrals and least squares."""

from math import exp, sqrt

import numpy as np
import pytest
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_mistakes_refused,
    assert_parameters_shown,
    assert_values_recomputed,
    vary_rounding,
)
from helpers.covariance import (
    build_covariance_matrix,
    count_pair_kinds,
)
from scipy import stats

import xclass as xc
from xclass.bank.chapters.c07_weak_separation.mistakes import (
    ADJUSTER_EFFECT_OMITTED,
    CELL_PAIRS_COUNTED,
    CELLS_FOR_PAIRS,
    COMPLEMENT_GIVEN,
    CONTRAST_REVERSED,
    COVARIANCE_COUNTED_ONCE,
    CUTOFF_HALVED_TWICE,
    DROP_NOT_DOUBLED,
    EMPTY_CELL_AS_NEW_LEVEL,
    ESTIMATES_AS_INDEPENDENT,
    LOG_LIKELIHOOD_AS_LIKELIHOOD,
    NEGATIVE_VARIANCE_REPORTED,
    ODDS_AS_PROBABILITY,
    ONE_DIRECTION_COUNTED,
    ONE_LIMIT_USED,
    PRIOR_IGNORED,
    RESIDUAL_NOISE_IGNORED,
    RESIDUAL_NOT_DIVIDED,
    RESIDUAL_NOT_SUBTRACTED,
    ROOT_NOT_TAKEN,
    SHOP_DIFFERENCE_IGNORED,
    SHOP_EFFECT_OMITTED,
    SQUARE_NOT_HALVED,
    STANDARD_ERRORS_ADDED,
    ZERO_DEVIATIONS_OMITTED,
    ZERO_ESTIMATE_AS_PROOF,
    ZEROS_IGNORED,
)

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


@pytest.mark.parametrize("exercise_id", xc.exercises(7))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_parameters_shown(exercise_id)
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", xc.exercises(7))
def test_mistakes_are_refused(exercise_id):
    assert_mistakes_refused(exercise_id)


@RECOMPUTATIONS.register("07-few-pairs")
def recompute_few_pairs(p):
    count, mean_square = len(p.differences), np.mean(np.square(p.differences))
    contrast = np.array([1, -1])

    def compute_mean_square_sd(residual):
        V = build_covariance_matrix(residual, (5, "AA"), (p.shop_variance, "12"))
        return stats.chi2.std(count, scale=contrast @ V @ contrast / count)

    error = compute_mean_square_sd(p.residual) / 2
    return [
        {
            KEY: (mean_square - 2 * p.residual) / 2,
            SQUARE_NOT_HALVED: mean_square - p.residual,
            RESIDUAL_NOT_SUBTRACTED: mean_square / 2,
        },
        {
            KEY: error,
            SQUARE_NOT_HALVED: compute_mean_square_sd(p.residual),
            ROOT_NOT_TAKEN: error**2,
            RESIDUAL_NOISE_IGNORED: compute_mean_square_sd(0) / 2,
        },
    ]


@RECOMPUTATIONS.register("07-count-the-evidence")
def recompute_count_the_evidence(p):
    kinds, cell_kinds = count_pair_kinds(p.counts), count_pair_kinds(np.sign(p.counts))
    return [
        {
            KEY: kinds[True, False] + kinds[False, True],
            CELL_PAIRS_COUNTED: kinds.total() - kinds[False, False],
            ONE_DIRECTION_COUNTED: kinds[True, False],
            CELLS_FOR_PAIRS: cell_kinds[True, False] + cell_kinds[False, True],
        }
    ]


@RECOMPUTATIONS.register("07-error-of-the-sum")
def recompute_error_of_the_sum(p):
    errors = np.array([p.adjuster_se, p.shop_se], dtype=float)
    V = np.outer(errors, errors) * np.where(np.eye(2), 1, float(p.correlation))
    return [
        {
            KEY: sqrt(V.sum()),
            ESTIMATES_AS_INDEPENDENT: sqrt(np.trace(V)),
            STANDARD_ERRORS_ADDED: errors.sum(),
            COVARIANCE_COUNTED_ONCE: sqrt(np.triu(V).sum()),
            ROOT_NOT_TAKEN: V.sum(),
        }
    ]


@RECOMPUTATIONS.register("07-read-a-profile")
def recompute_read_a_profile(p):
    # A drop that equals a mistaken cutoff may fall on either side of it. None is near the true cutoff.
    variances, drops = np.array(p.variances), p.max_loglik - np.array(p.logliks)
    return [
        {
            KEY: variances[stats.chi2.sf(2 * drops, 1) > 0.05].max(),
            DROP_NOT_DOUBLED: variances[drops <= 3.84].max(),
            CUTOFF_HALVED_TWICE: variances[2 * drops <= 3.84 / 2].max(),
        }
    ]


@RECOMPUTATIONS.register("07-chance-of-zero")
def recompute_chance_of_zero(p):
    # Half the squared difference is (shop variance + residual variance) times a chi-square variable.
    half_square = stats.chi2(1, scale=float(p.shop_variance + p.residual))
    probability = half_square.cdf(float(p.residual))
    return [
        {
            KEY: probability,
            ONE_LIMIT_USED: 0.5 + probability / 2,
            COMPLEMENT_GIVEN: half_square.sf(float(p.residual)),
            ZERO_ESTIMATE_AS_PROOF: 0,
        }
    ]


@RECOMPUTATIONS.register("07-on-the-boundary")
def recompute_on_the_boundary(p):
    estimates = [(p.cluster_size * variance - p.within) / p.cluster_size for variance in p.mean_variances]
    return [
        {
            KEY: max(estimate, 0),
            RESIDUAL_NOT_SUBTRACTED: variance,
            RESIDUAL_NOT_DIVIDED: max(variance - p.within, 0),
            NEGATIVE_VARIANCE_REPORTED: estimate,
        }
        for variance, estimate in zip(p.mean_variances, estimates, strict=True)
    ]


@RECOMPUTATIONS.register("07-filled-with-zeros")
def recompute_filled_with_zeros(p):
    observed = p.mean + sqrt(p.variance) * stats.zscore(np.arange(int(p.filled_count)))
    values = np.pad(observed, (0, p.cell_count - len(observed)))
    return [
        {KEY: values.mean(), ZEROS_IGNORED: observed.mean()},
        {
            KEY: values.var(),
            ZEROS_IGNORED: observed.var(),
            ZERO_DEVIATIONS_OMITTED: np.sum((observed - p.mean) ** 2) / p.cell_count,
        },
    ]


@RECOMPUTATIONS.register("07-estimable-cells")
def recompute_follow_the_chain(p):
    X = np.array([np.r_[np.eye(4)[i], np.eye(4)[j]] for i, j in p.means])
    adjusters, shops = (np.linalg.pinv(X) @ list(p.means.values())).reshape(2, 4)
    row, column = p.target_cell
    (observed_column,) = (j for i, j in p.means if i == row)
    observed, contrast = p.means[row, observed_column], shops[column] - shops[observed_column]
    return [
        {KEY: adjusters[row] + shops[column], CONTRAST_REVERSED: observed - contrast, SHOP_DIFFERENCE_IGNORED: observed}
    ]


@RECOMPUTATIONS.register("07-prior-on-a-ridge")
def recompute_prior_on_a_ridge(p):
    def compute_posterior(prior, likelihoods):
        joint = np.array([prior, 1 - prior]) * likelihoods
        return joint[0] / joint.sum()

    difference = float(p.loglik_difference)
    likelihoods = np.exp([difference - 50, -50])
    posterior = compute_posterior(p.prior, likelihoods)
    return [
        {KEY: compute_posterior(p.prior, [1, 1]), PRIOR_IGNORED: compute_posterior(0.5, [1, 1])},
        {
            KEY: posterior,
            PRIOR_IGNORED: compute_posterior(0.5, likelihoods),
            LOG_LIKELIHOOD_AS_LIKELIHOOD: compute_posterior(p.prior, [difference, 1]),
            ODDS_AS_PROBABILITY: posterior / (1 - posterior),
        },
    ]


@RECOMPUTATIONS.register("07-predict-an-empty-cell")
def recompute_predict_an_empty_cell(p):
    adjusters, shops = np.array(p.effects)
    table = p.mean + np.add.outer(adjusters, shops)
    prediction, (row, column) = table[p.cell], p.cell
    return [
        {
            KEY: prediction,
            EMPTY_CELL_AS_NEW_LEVEL: p.mean,
            SHOP_EFFECT_OMITTED: prediction - shops[column],
            ADJUSTER_EFFECT_OMITTED: prediction - adjusters[row],
        }
    ]


@METHODS.register("07-few-pairs")
@vary_rounding
def solve_few_pairs(p, rounded):
    count = len(p.differences)
    mean_square = rounded(sum(difference**2 for difference in p.differences) / count)
    return [rounded(mean_square / 2) - p.residual, (p.shop_variance + p.residual) * rounded(sqrt(rounded(2 / count)))]


@METHODS.register("07-error-of-the-sum")
@vary_rounding
def solve_error_of_the_sum(p, rounded):
    covariance = rounded(p.correlation * p.adjuster_se * p.shop_se)
    return [sqrt(rounded(rounded(p.adjuster_se**2) + rounded(p.shop_se**2) + rounded(2 * covariance)))]


@METHODS.register("07-chance-of-zero")
def solve_chance_of_zero(p):
    points = np.arange(2, 10) / 10
    entries = stats.norm.cdf(points).round(4)

    def compute_limit(rounded):
        return rounded(rounded(sqrt(2 * p.residual)) / rounded(sqrt(2 * (p.shop_variance + p.residual))))

    yield from vary_rounding(lambda p, rounded: [2 * rounded(np.interp(compute_limit(rounded), points, entries)) - 1])(
        p
    )
    yield from vary_rounding(
        lambda p, rounded: [2 * rounded(entries[np.abs(points - compute_limit(rounded)).argmin()]) - 1]
    )(p)


@METHODS.register("07-filled-with-zeros")
@vary_rounding
def solve_filled_with_zeros(p, rounded):
    mean = p.filled_count * p.mean / p.cell_count
    mean_square = rounded(p.filled_count * (p.variance + p.mean**2) / p.cell_count)
    return [mean, mean_square - rounded(rounded(mean) ** 2)]


@METHODS.register("07-prior-on-a-ridge")
@vary_rounding
def solve_prior_on_a_ridge(p, rounded):
    odds = rounded(rounded(p.prior / (1 - p.prior)) * rounded(exp(p.loglik_difference)))
    return [p.prior, odds / rounded(1 + odds)]


def test_the_variance_may_be_computed_with_four_figure_intermediates():
    # 628.2 - 526.7 is 101.5, which rounds to 102. The key is 101.4475.
    assert all(xc.exercise("07-filled-with-zeros", 136).mark(["22.95", "102"]))


@pytest.mark.parametrize(("answers", "expected"), [(["17.2", "111"], [True, True]), (["17.2", "100"], [True, False])])
def test_the_variance_may_be_computed_from_an_accepted_rounded_mean(answers, expected):
    verdicts = xc.exercise("07-filled-with-zeros", 5).mark(answers)
    assert list(map(bool, verdicts)) == expected
    assert not any(verdict.follow_through for verdict in verdicts)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
