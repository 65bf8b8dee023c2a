"""Chapter 8's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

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
from xclass.bank.chapters.c08_writing_the_model import mistakes
from xclass.bank.common.design_mistakes import REFERENCE_LEVEL_COUNTED
from xclass.bank.common.variance_mistakes import (
    COVARIANCE_PARAMETER_OMITTED,
    SD_AS_VARIANCE,
)

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


def count_symmetric_entries(size):
    return len(np.triu_indices(size)[0])


@RECOMPUTATIONS.register("08-one-line")
def recompute_one_line(p):
    intercept, slope = p.b0 + p.b2 + p.u0, p.b1 + p.b3 + p.u1
    return [
        {KEY: intercept, mistakes.RANDOM_EFFECT_OMITTED: p.b0 + p.b2, mistakes.LEVEL_2_COVARIATE_LEFT_OUT: p.b0 + p.u0},
        {KEY: slope, mistakes.RANDOM_EFFECT_OMITTED: p.b1 + p.b3, mistakes.CROSS_LEVEL_OMITTED: p.b1 + p.u1},
        {
            KEY: intercept + slope * p.x,
            mistakes.RANDOM_SLOPE_NOT_MULTIPLIED: intercept + (p.b1 + p.b3) * p.x + p.u1,
            mistakes.CROSS_NOT_MULTIPLIED: intercept + (p.b1 + p.u1) * p.x + p.b3,
            mistakes.RANDOM_EFFECT_OMITTED: p.b0 + p.b2 + (p.b1 + p.b3) * p.x,
        },
    ]


@METHODS.register("08-one-line")
@at_each_precision
def solve_one_line(p, read, carry):
    intercept, slope = carry(p.b0 + p.b2 + p.u0), carry(p.b1 + p.b3 + p.u1)
    return [intercept, slope, intercept + carry(slope * p.x)]


@RECOMPUTATIONS.register("08-build-d")
def recompute_build_d(p):
    return [
        {KEY: p.sd1**2, SD_AS_VARIANCE: p.sd1, mistakes.RESIDUAL_VARIANCE_PUT_IN_D: p.residual_sd**2},
        {
            KEY: p.rho * p.sd0 * p.sd1,
            mistakes.CORRELATION_PUT_IN_D: p.rho,
            mistakes.CORRELATION_SCALED_BY_VARIANCES: p.rho * p.sd0**2 * p.sd1**2,
            mistakes.SIGN_OF_COVARIANCE_LOST: -p.rho * p.sd0 * p.sd1,
        },
    ]


@METHODS.register("08-build-d")
@at_each_precision
def solve_build_d(p, read, carry):
    return [float(p.sd1**2), carry(p.rho * p.sd0) * p.sd1]


@RECOMPUTATIONS.register("08-cluster-matrices")
def recompute_cluster_matrices(p):
    predictors, effects = ["x", "v", "w", *([f"{p.cross}:w"] if p.cross else [])], list(p.random_part)
    return [
        {
            KEY: 1 + len(predictors),
            mistakes.INTERCEPT_NOT_COUNTED: len(predictors),
            mistakes.RANDOM_EFFECTS_COUNTED: 1 + len(predictors) + len(effects),
        },
        {
            KEY: count_symmetric_entries(len(effects)),
            COVARIANCE_PARAMETER_OMITTED: len(effects),
            mistakes.COVARIANCE_TWICE: len(effects) ** 2,
            mistakes.D_SIZED_BY_RESPONSES: count_symmetric_entries(len(p.x)),
        },
    ]


@RECOMPUTATIONS.register("08-count-parameters")
def recompute_count_parameters(p):
    q = 1 + p.slope_count

    def count_parameters(factor_columns=p.level_count - 1, in_d=None, in_r=1):
        interaction_columns = factor_columns if p.by_factor else 1
        return 4 + factor_columns + interaction_columns + (in_d or count_symmetric_entries(q)) + in_r

    return [
        {
            KEY: count_parameters(),
            COVARIANCE_PARAMETER_OMITTED: count_parameters(in_d=q),
            mistakes.RANDOM_EFFECTS_COUNTED: count_parameters() + q * p.cluster_count,
            REFERENCE_LEVEL_COUNTED: count_parameters(factor_columns=p.level_count),
            mistakes.COVARIANCE_TWICE: count_parameters(in_d=q * q),
            mistakes.RESIDUAL_NOT_COUNTED: count_parameters(in_r=0),
            mistakes.FACTOR_AS_ONE_COLUMN: count_parameters(factor_columns=1),
        }
    ]


@RECOMPUTATIONS.register("08-count-three-levels")
def recompute_count_three_levels(p):
    outer, inner = 1 + len(p.outer_slopes), 1 + len(p.inner_slopes)
    in_d = count_symmetric_entries(outer) + (inner if p.is_inner_diagonal else count_symmetric_entries(inner))
    return [
        {
            KEY: in_d + 1,
            mistakes.RESIDUAL_NOT_COUNTED: in_d,
            COVARIANCE_PARAMETER_OMITTED: outer + inner + 1,
            mistakes.COVARIANCES_COUNTED_ACROSS_LEVELS: count_symmetric_entries(outer + inner) + 1,
            mistakes.RANDOM_EFFECTS_COUNTED: p.outer_count * outer + p.outer_count * p.inner_count * inner + 1,
            mistakes.COVARIANCE_TWICE: outer**2 + (inner if p.is_inner_diagonal else inner**2) + 1,
            mistakes.FIXED_EFFECTS_COUNTED: 3 + in_d + 1,
        }
    ]


@RECOMPUTATIONS.register("08-centering")
def recompute_centering(p):
    D, c = np.array(p.D, float), p.center

    def change_basis(shift):
        A = np.array([[1, shift], [0, 1]])
        return [(A @ [p.b0, p.b1])[0], *(A @ D @ A.T)[0]]

    shifts = {KEY: c, mistakes.CENTERING_IGNORED: 0, mistakes.CENTERING_REVERSED: -c}
    expected = [{source: change_basis(shift)[index] for source, shift in shifts.items()} for index in range(3)]
    expected[1][mistakes.SUM_COVARIANCE_OMITTED] = D[0, 0] + c**2 * D[1, 1]
    expected[1][mistakes.COVARIANCE_NOT_DOUBLED] = D[0, 0] + c * D[0, 1] + c**2 * D[1, 1]
    return expected


@METHODS.register("08-centering")
@at_each_precision
def solve_centering(p, read, carry):
    (d00, d01), (_, d11) = p.D
    return [
        p.b0 + carry(p.center * p.b1),
        d00 + carry(2 * p.center * d01) + carry(p.center**2 * d11),
        float(d01 + p.center * d11),
    ]


@RECOMPUTATIONS.register("08-centered-correlation")
def recompute_centered_correlation(p):
    sds = np.array([p.sd0, p.sd1], float)
    D = np.outer(sds, sds) * np.array([[1, p.rho], [p.rho, 1]], float)
    centered, reversed_d = (np.array([[1, c], [0, 1]]) @ D @ np.array([[1, 0], [c, 1]]) for c in (p.center, -p.center))

    def compute_correlation(covariance, variances):
        return covariance[0, 1] / np.sqrt(variances.diagonal().prod())

    return [
        {
            KEY: compute_correlation(centered, centered),
            mistakes.CENTERING_IGNORED: compute_correlation(D, D),
            mistakes.CENTERING_REVERSED: compute_correlation(reversed_d, reversed_d),
            mistakes.COVARIANCE_NOT_UPDATED: compute_correlation(D, centered),
        }
    ]


@METHODS.register("08-centered-correlation")
@at_each_precision
def solve_centered_correlation(p, read, carry):
    d00, d01, d11 = carry(p.sd0**2), carry(p.rho * p.sd0 * p.sd1), carry(p.sd1**2)
    variance = carry(d00 + carry(2 * p.center * d01) + carry(p.center**2 * d11))
    return [carry(d01 + p.center * d11) / carry(np.sqrt(variance * d11))]


@RECOMPUTATIONS.register("08-empty-cells")
def recompute_empty_cells(p):
    counts = np.array(p.counts)

    def create_blocks(cells):
        """Return X's blocks (intercept, region, type, cell, covariate), with two rows for each nonzero cell."""
        row, column = np.repeat(np.nonzero(cells), 2, axis=1)
        cell = np.ravel_multi_index((row, column), cells.shape)
        indicators = [
            np.eye(size)[index] for size, index in zip((*cells.shape, cells.size), (row, column, cell), strict=True)
        ]
        return [np.ones(len(row)), *indicators, np.arange(len(row)) % 2]

    def compute_rank(*blocks):
        return np.linalg.matrix_rank(np.column_stack(blocks))

    ones, regions, types, cells, covariate = blocks = create_blocks(counts)
    return [
        {
            KEY: compute_rank(*blocks),
            mistakes.EMPTY_CELLS_IGNORED: compute_rank(*create_blocks(counts + 1)),
            mistakes.COVARIATE_NOT_COUNTED: compute_rank(ones, regions, types, cells),
            mistakes.INTERCEPT_COUNTED_TWICE: 1 + compute_rank(cells, covariate),
            mistakes.WHOLE_INTERACTION_DROPPED: compute_rank(ones, regions, types, covariate),
            REFERENCE_LEVEL_COUNTED: np.column_stack(blocks).shape[1],
        }
    ]


@pytest.mark.parametrize("exercise_id", xc.exercises(8))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
