"""Chapter 17's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

import math

import numpy as np
import pytest
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_mistakes_refused,
    assert_values_recomputed,
    at_each_precision,
)

import xclass as xc
from xclass.bank.chapters.c17_two_level_clustered import mistakes
from xclass.bank.common.variance_mistakes import RATIO_NOT_SQUARED, SD_AS_VARIANCE, VARIANCE_AS_SD

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def build_covariance(cluster_sd, residual_sd, size):
    return cluster_sd**2 + residual_sd**2 * np.eye(size)


def carry_variances(p, read, carry):
    return carry(read(p.cluster_sd) ** 2), carry(carry(read(p.control_sd) * read(p.ratio)) ** 2)


@RECOMPUTATIONS.register("17-count-parameters")
def recompute_count_parameters(p):
    cell_count = p.treatment_count * p.kind_count  # the factors and their interaction give each cell a mean
    return [
        {
            KEY: cell_count + 1,
            mistakes.INTERACTION_NOT_COUNTED: p.treatment_count + p.kind_count,
            mistakes.COEFFICIENT_FOR_EVERY_LEVEL: (p.treatment_count + 1) * (p.kind_count + 1) + 1,
        },
        {KEY: p.stratum_count + 1, mistakes.CLUSTER_VARIANCE_NOT_COUNTED: p.stratum_count},
    ]


@RECOMPUTATIONS.register("17-two-ratios")
def recompute_two_ratios(p):
    control, noisier, quieter = (7 * np.array([1, p.high, p.low])) ** 2
    return [
        {
            KEY: noisier / quieter,
            RATIO_NOT_SQUARED: math.sqrt(noisier / quieter),
            mistakes.RATIO_IGNORED: noisier / control,
            mistakes.RATIO_INVERTED: quieter / noisier,
        }
    ]


@METHODS.register("17-two-ratios")
def solve_two_ratios(p):
    yield from at_each_precision(lambda p, read, carry: [carry(p.high / p.low) ** 2])(p)
    yield from at_each_precision(lambda p, read, carry: [carry(p.high**2) / carry(p.low**2)])(p)


@RECOMPUTATIONS.register("17-treatment-standard-error")
def recompute_treatment_standard_error(p):
    def compute_error(cluster_sd, residual_sd, cluster_counts=p.cluster_counts):
        mean_variance = build_covariance(cluster_sd, residual_sd, p.unit_count).mean()
        return math.sqrt(sum(mean_variance / count for count in cluster_counts))

    return [
        {
            KEY: compute_error(p.cluster_sd, p.residual_sd),
            mistakes.CLUSTERING_IGNORED: compute_error(0, p.residual_sd),
            mistakes.CLUSTER_EFFECT_AVERAGED_OVER_UNITS: compute_error(0, math.hypot(p.cluster_sd, p.residual_sd)),
            mistakes.ONE_ARM_ONLY: compute_error(p.cluster_sd, p.residual_sd, p.cluster_counts[:1]),
        }
    ]


@METHODS.register("17-treatment-standard-error")
@at_each_precision
def solve_treatment_standard_error(p, read, carry):
    mean_variance = carry(p.cluster_sd**2 + carry(p.residual_sd**2 / p.unit_count))
    return [math.sqrt(sum(carry(mean_variance / count) for count in p.cluster_counts))]


@RECOMPUTATIONS.register("17-ratio-from-v")
def recompute_ratio_from_v(p):
    # The smallest eigenvalue of a compound symmetric matrix is its residual variance.
    control, level = (
        np.linalg.eigvalsh(np.where(np.eye(3), total, p.shared))[0] for total in (p.control_total, p.level_total)
    )
    return [
        {
            KEY: math.sqrt(level / control),
            mistakes.TOTAL_VARIANCES_COMPARED: math.sqrt(p.level_total / p.control_total),
            VARIANCE_AS_SD: level / control,
            mistakes.RATIO_INVERTED: math.sqrt(control / level),
        }
    ]


@METHODS.register("17-ratio-from-v")
@at_each_precision
def solve_ratio_from_v(p, read, carry):
    return [carry(math.sqrt(p.level_total - p.shared)) / carry(math.sqrt(p.control_total - p.shared))]


@RECOMPUTATIONS.register("17-booklet-prediction")
def recompute_booklet_prediction(p):
    def predict_row(row, z=1):
        return np.dot(row, p.coefficients) + z * p.eblup

    return [
        {
            KEY: predict_row([1, 1, 1, 1, p.size]),
            mistakes.EBLUP_DROPPED: predict_row([1, 1, 1, 1, p.size], 0),
            mistakes.INTERACTION_OMITTED: predict_row([1, 1, 1, 0, p.size]),
            mistakes.TERM_OMITTED: predict_row([1, 1, 0, 1, p.size]),
            mistakes.COVARIATE_NOT_MULTIPLIED: predict_row([1, 1, 1, 1, 1]),
        }
    ]


@METHODS.register("17-booklet-prediction")
@at_each_precision
def solve_booklet_prediction(p, read, carry):
    *contrasts, slope = map(read, p.coefficients)
    return [carry(sum(contrasts) + carry(slope * p.size)) + p.eblup]


@RECOMPUTATIONS.register("17-booklet-icc")
def recompute_booklet_icc(p):
    def compute_correlation(cluster_sd, residual_sd):
        V = build_covariance(cluster_sd, residual_sd, 2)
        return V[0, 1] / V[0, 0]

    return [
        {
            KEY: compute_correlation(p.cluster_sd, p.control_sd * p.ratio),
            mistakes.RATIO_IGNORED: compute_correlation(p.cluster_sd * p.ratio, p.control_sd * p.ratio),
            RATIO_NOT_SQUARED: compute_correlation(p.cluster_sd, p.control_sd * math.sqrt(p.ratio)),
            SD_AS_VARIANCE: compute_correlation(math.sqrt(p.cluster_sd), math.sqrt(p.control_sd * p.ratio)),
        }
    ]


@METHODS.register("17-booklet-icc")
@at_each_precision
def solve_booklet_icc(p, read, carry):
    between, within = carry_variances(p, read, carry)
    return [between / carry(between + within)]


@RECOMPUTATIONS.register("17-booklet-eblup")
def recompute_booklet_eblup(p):
    def compute_blup(ratio):
        V = build_covariance(p.cluster_sd, p.control_sd * ratio, p.unit_count)
        return p.cluster_sd**2 * np.linalg.solve(V, np.full(p.unit_count, p.mean_residual)).sum()

    return [
        {
            KEY: compute_blup(p.ratio),
            mistakes.RATIO_IGNORED: compute_blup(1),
            mistakes.NO_SHRINKAGE: p.mean_residual,
            mistakes.WEIGHT_REVERSED: p.mean_residual - compute_blup(p.ratio),
        }
    ]


@METHODS.register("17-booklet-eblup")
@at_each_precision
def solve_booklet_eblup(p, read, carry):
    between, within = carry_variances(p, read, carry)
    return [carry(p.unit_count / (p.unit_count + carry(within / between))) * p.mean_residual]


@RECOMPUTATIONS.register("17-booklet-residual")
def recompute_booklet_residual(p):
    error, variance = p.observed - (p.marginal + p.eblup), (p.control_sd * p.ratio) ** 2
    return [
        {
            KEY: error / math.sqrt(variance),
            mistakes.RATIO_IGNORED: error / p.control_sd,
            mistakes.MARGINAL_RESIDUAL_USED: (error + p.eblup) / math.sqrt(variance),
            mistakes.TOTAL_SD_USED: error / math.sqrt(variance + p.cluster_sd**2),
        }
    ]


@METHODS.register("17-booklet-residual")
@at_each_precision
def solve_booklet_residual(p, read, carry):
    return [carry(p.observed - p.marginal - p.eblup) / carry(read(p.control_sd) * read(p.ratio))]


@pytest.mark.parametrize("exercise_id", xc.exercises(17))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS, tolerance=1e-6)
    assert_mistakes_refused(exercise_id)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
