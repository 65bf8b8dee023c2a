"""Chapter 12's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

import math

import numpy as np
import pytest
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_values_recomputed,
    at_each_precision,
    round_to_figures,
)
from scipy import stats

import xclass as xc
from xclass.bank.chapters.c12_tests_and_model_choice import mistakes
from xclass.bank.common.design_mistakes import (
    REFERENCE_LEVEL_COUNTED,
)
from xclass.bank.common.likelihood_ratio_mistakes import (
    FACTOR_AS_ONE_DF,
    FACTOR_TWO_OMITTED,
    MIXTURE_OMITTED,
    NEEDLESS_MIXTURE,
    REML_ACROSS_FIXED,
)
from xclass.bank.common.variance_mistakes import (
    COVARIANCE_PARAMETER_OMITTED,
)

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def compute_statistic(logliks):
    smaller, larger = logliks
    return 2 * (larger - smaller)


def compute_tail(statistic, df):
    return stats.chi2.sf(statistic, df)


def recompute_level_test(p):
    """Return the values for a test that adds one parameter for each level but the reference."""
    statistic, df = compute_statistic(p.logliks), p.level_count - 1
    return {
        KEY: compute_tail(statistic, df),
        FACTOR_AS_ONE_DF: compute_tail(statistic, 1),
        FACTOR_TWO_OMITTED: compute_tail(statistic / 2, df),
        mistakes.DF_PER_LEVEL: compute_tail(statistic, p.level_count),
    }


def interpolate_tail(statistic, df):
    """Interpolate linearly in the printed chi-square table."""
    tails = [0.2, 0.1, 0.05, 0.025, 0.02, 0.01]
    return np.interp(statistic, stats.chi2.isf(tails, df).round(2), tails, left=0.5, right=0.005)


@RECOMPUTATIONS.register("12-statistic")
def recompute_statistic(p):
    smaller, larger = p.logliks
    return [
        {
            KEY: 2 * (larger - smaller),
            FACTOR_TWO_OMITTED: larger - smaller,
            mistakes.FACTOR_TWO_TWICE: 2 * (-2 * smaller - -2 * larger),
        },
        {KEY: p.level_count - 1, FACTOR_AS_ONE_DF: 1, mistakes.DF_PER_LEVEL: p.level_count},
    ]


@METHODS.register("12-statistic")
@at_each_precision
def solve_statistic(p, read, carry):
    return [2 * carry(p.logliks[1] - p.logliks[0]), p.level_count - 1]


@RECOMPUTATIONS.register("12-two-p-values")
def recompute_mixture_p_value(p):
    intercept_tail = round_to_figures(compute_tail(p.intercept_statistic, 1), 4)
    one_df, two_df = (round_to_figures(compute_tail(p.slope_statistic, df), 4) for df in (1, 2))
    return [
        {KEY: intercept_tail / 2, MIXTURE_OMITTED: intercept_tail},
        {
            KEY: (one_df + two_df) / 2,
            MIXTURE_OMITTED: two_df,
            mistakes.SLOPE_COVARIANCE_OMITTED: (0 + one_df) / 2,
            mistakes.HALF_OF_MIXTURE_LEFT_OUT: two_df / 2,
        },
    ]


@METHODS.register("12-two-p-values")
@at_each_precision
def solve_mixture_p_value(p, read, carry):
    def read_tail(statistic, df):
        return read(round_to_figures(compute_tail(statistic, df), 4))

    return [
        read_tail(p.intercept_statistic, 1) / 2,
        carry(read_tail(p.slope_statistic, 1) + read_tail(p.slope_statistic, 2)) / 2,
    ]


@RECOMPUTATIONS.register("12-fixed-factor-test")
def recompute_factor_test(p):
    by_reml = compute_tail(compute_statistic(p.reml_logliks), p.level_count - 1)
    return [recompute_level_test(p) | {REML_ACROSS_FIXED: by_reml}]


@RECOMPUTATIONS.register("12-heteroscedasticity-test")
def recompute_equal_variances(p):
    expected = recompute_level_test(p)
    return [expected | {NEEDLESS_MIXTURE: expected[KEY] / 2}]


@METHODS.register("12-fixed-factor-test")
@METHODS.register("12-heteroscedasticity-test")
@at_each_precision
def solve_level_test(p, read, carry):
    return [interpolate_tail(carry(compute_statistic(p.logliks)), p.level_count - 1)]


@RECOMPUTATIONS.register("12-random-intercept-test")
def recompute_intercept_test(p):
    statistic = compute_statistic(p.logliks)
    return [
        {
            KEY: compute_tail(statistic, 1) / 2,
            MIXTURE_OMITTED: compute_tail(statistic, 1),
            FACTOR_TWO_OMITTED: compute_tail(statistic / 2, 1) / 2,
            mistakes.FACTOR_TWO_TWICE: compute_tail(2 * statistic, 1) / 2,
        }
    ]


@METHODS.register("12-random-intercept-test")
@at_each_precision
def solve_intercept_test(p, read, carry):
    return [interpolate_tail(carry(compute_statistic(p.logliks)), 1) / 2]


@RECOMPUTATIONS.register("12-denominator-df")
def recompute_denominator_df(p):
    offices = p.office_count
    adjusters = offices * p.adjusters_per_office
    claims = adjusters * p.claims_per_adjuster
    claim_coefficients = 1 + (p.peril_count - 1)
    claim_df = claims - adjusters - claim_coefficients
    regression = {mistakes.REGRESSION_DF: claims - 3 - claim_coefficients}
    return [
        regression
        | {
            KEY: offices - 1 - 1,
            mistakes.DF_FROM_WRONG_LEVEL: claim_df,
            mistakes.LEVEL_ABOVE_NOT_SUBTRACTED: offices - 1,
        },
        regression
        | {
            KEY: adjusters - offices - 1,
            mistakes.DF_FROM_WRONG_LEVEL: claim_df,
            mistakes.LEVEL_ABOVE_NOT_SUBTRACTED: adjusters - 1,
            mistakes.COEFFICIENTS_NOT_SUBTRACTED: adjusters - offices,
        },
        regression
        | {
            KEY: claim_df,
            FACTOR_AS_ONE_DF: claims - adjusters - 1 - 1,
            mistakes.COEFFICIENTS_NOT_SUBTRACTED: claims - adjusters,
        },
    ]


@RECOMPUTATIONS.register("12-interval")
def recompute_interval(p):
    within_df = p.cluster_count * p.cluster_size - p.cluster_count - 1
    between, within = stats.t.ppf(0.975, [p.cluster_count - 2, within_df]).round(3) * p.se
    return [{KEY: 2 * between, mistakes.DF_FROM_WRONG_LEVEL: 2 * within, mistakes.HALF_WIDTH_GIVEN: between}]


@METHODS.register("12-interval")
@at_each_precision
def solve_interval(p, read, carry):
    return [2 * carry(read(stats.t.ppf(0.975, p.cluster_count - 2).round(3)) * read(p.se))]


@RECOMPUTATIONS.register("12-aic-and-bic")
def recompute_aic_and_bic(p):
    fixed, in_d = 2 + (p.level_count - 1), 3
    k = fixed + in_d + 1
    sizes = {"ML": p.row_count, "REML": p.row_count - fixed}
    size, (other_size,) = sizes.pop(p.method), sizes.values()
    return [
        {
            KEY: k,
            mistakes.FIXED_COEFFICIENTS_NOT_COUNTED: in_d + 1,
            COVARIANCE_PARAMETER_OMITTED: fixed + 2 + 1,
            REFERENCE_LEVEL_COUNTED: 2 + p.level_count + in_d + 1,
        },
        {
            KEY: k * math.log(size) - 2 * k,
            mistakes.WRONG_SAMPLE_SIZE_IN_BIC: k * math.log(other_size) - 2 * k,
            mistakes.CLUSTERS_AS_BIC_SAMPLE_SIZE: k * math.log(p.cluster_count) - 2 * k,
            mistakes.AIC_PENALTY_NOT_SUBTRACTED: k * math.log(size),
        },
    ]


@METHODS.register("12-aic-and-bic")
@at_each_precision
def solve_aic_and_bic(p, read, carry):
    k, size = p.level_count + 5, p.row_count - (p.level_count + 1 if p.method == "REML" else 0)
    return [k, carry(k * carry(math.log(size))) - 2 * k]


@RECOMPUTATIONS.register("12-merge-levels")
def recompute_merge_levels(p):
    levels = list("ABCDEF"[: p.level_count]) * 2
    x = np.arange(len(levels))[:, None] ** 2

    def count_coefficients(labels, has_interaction):
        indicators = np.array(labels)[:, None] == np.unique(labels)
        return np.linalg.matrix_rank(np.hstack([indicators, indicators * x if has_interaction else x]))

    groups = ["merged" if level in p.merged else level for level in levels]
    df, main_effect_df = (
        count_coefficients(levels, each) - count_coefficients(groups, each) for each in (p.has_interaction, False)
    )
    statistic = compute_statistic(p.logliks)
    return [
        {
            KEY: compute_tail(statistic, df),
            REML_ACROSS_FIXED: compute_tail(compute_statistic(p.reml_logliks), df),
            FACTOR_TWO_OMITTED: compute_tail(statistic / 2, df),
            mistakes.DF_PER_MERGED_LEVEL: compute_tail(statistic, len(p.merged) * (1 + p.has_interaction)),
            mistakes.INTERACTION_NOT_COUNTED: compute_tail(statistic, main_effect_df),
        }
    ]


@METHODS.register("12-merge-levels")
@at_each_precision
def solve_merge_levels(p, read, carry):
    return [interpolate_tail(carry(compute_statistic(p.logliks)), (len(p.merged) - 1) * (1 + p.has_interaction))]


def get_variance_test(p, pair):
    """Return the statistic and df for two of: constant variance, one delta, and a delta for each level."""
    delta_counts = [0, 1, p.level_count]
    return compute_statistic([p.logliks[index] for index in pair]), delta_counts[pair[1]] - delta_counts[pair[0]]


@RECOMPUTATIONS.register("12-variance-function-test")
def recompute_variance_function_test(p):
    statistic, df = get_variance_test(p, p.pair)
    return [
        {
            KEY: compute_tail(statistic, df),
            NEEDLESS_MIXTURE: np.nansum(compute_tail(statistic, [df - 1, df])) / 2,
            FACTOR_TWO_OMITTED: compute_tail(statistic / 2, df),
            mistakes.PARAMETERS_MISCOUNTED: compute_tail(statistic, df + 1),
            mistakes.WRONG_PAIR_TESTED: compute_tail(*get_variance_test(p, (0, 1) if p.pair == (0, 2) else (0, 2))),
        }
    ]


@METHODS.register("12-variance-function-test")
@at_each_precision
def solve_variance_function_test(p, read, carry):
    statistic, df = get_variance_test(p, p.pair)
    return [interpolate_tail(carry(statistic), df)]


@RECOMPUTATIONS.register("12-wald-contrast")
def recompute_wald_contrast(p):
    def compute_f(correlation):
        L, covariance = (
            np.array([1, -1]),
            np.outer(p.standard_errors, p.standard_errors) * [[1, correlation], [correlation, 1]],
        )
        return (L @ p.estimates) ** 2 / (L @ covariance @ L)

    return [
        {
            KEY: compute_f(p.correlation),
            mistakes.COVARIANCE_IGNORED: compute_f(0),
            mistakes.COVARIANCE_ADDED: compute_f(-p.correlation),
            mistakes.COVARIANCE_COUNTED_ONCE: compute_f(p.correlation / 2),
        }
    ]


@METHODS.register("12-wald-contrast")
@at_each_precision
def solve_wald_contrast(p, read, carry):
    first, second = p.standard_errors
    variance = carry(carry(first**2) + carry(second**2) - carry(2 * p.correlation * first * second))
    return [carry((p.estimates[1] - p.estimates[0]) ** 2) / variance]


def count_added_parameters(p):
    return {"slope": 3 - 1, "interaction": 2 * p.level_count - 2}.get(p.addition, p.level_count - 1)


@RECOMPUTATIONS.register("12-test-from-criteria")
def recompute_test_from_criteria(p):
    penalties = {"AIC": 2, "BIC": math.log(p.row_count)}
    penalty, (other_penalty,) = penalties.pop(p.criterion), penalties.values()

    def compute_from_deviances(charge, added_count=count_added_parameters(p)):  # noqa: B008
        return (p.first - 4 * charge) - (p.second - (4 + added_count) * charge)

    return [
        {
            KEY: compute_from_deviances(penalty),
            mistakes.PENALTY_IGNORED: compute_from_deviances(0),
            mistakes.PENALTY_SIGN_REVERSED: compute_from_deviances(-penalty),
            mistakes.PARAMETERS_MISCOUNTED: compute_from_deviances(penalty, 1),
            mistakes.OTHER_CRITERION_PENALTY: compute_from_deviances(other_penalty),
        }
    ]


@METHODS.register("12-test-from-criteria")
@at_each_precision
def solve_test_from_criteria(p, read, carry):
    penalty = 2 if p.criterion == "AIC" else carry(math.log(p.row_count))
    return [p.first - p.second + carry(count_added_parameters(p) * penalty)]


@pytest.mark.parametrize("exercise_id", xc.exercises(12))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
