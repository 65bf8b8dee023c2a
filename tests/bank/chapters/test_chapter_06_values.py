"""Chapter 6's numeric keys and mistakes, recomputed by solving the moment equations as linear systems."""

import numpy as np
import pytest
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_mistakes_refused,
    assert_parameters_shown,
    assert_values_recomputed,
)
from helpers.covariance import (
    build_crossed_matrix,
)

import xclass as xc
from xclass.bank.chapters.c06_identifiability.mistakes import (
    CELL_COVARIANCE_AS_INTERACTION,
    CELL_COVARIANCE_AS_VARIANCE,
    CONFOUNDED_FACTOR_IGNORED,
    COVARIANCES_MULTIPLIED,
    DIAGONAL_EQUATION_OMITTED,
    DIFFERENCE_VARIANCE_NOT_HALVED,
    FACTOR_LEFT_IN_INTERACTION,
    FACTOR_LEFT_IN_RESIDUAL,
    FACTOR_SUBTRACTED_TWICE,
    OBSERVED_AS_IMPLIED,
    RESIDUAL_LEFT_IN_FACTOR,
    RESIDUAL_MERGED,
    SHARED_EFFECT_NOT_CANCELED,
    TERMS_ASSUMED_ESTIMABLE,
)
from xclass.bank.common.variance_mistakes import RESIDUAL_SHARED

RECOMPUTATIONS = ExerciseFunctions()


@pytest.mark.parametrize("exercise_id", xc.exercises(6))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_parameters_shown(exercise_id)
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", xc.exercises(6))
def test_mistakes_are_refused(exercise_id):
    assert_mistakes_refused(exercise_id)


def solve_equations(coefficients, moments):
    return np.linalg.solve(coefficients, np.array(moments, dtype=float))


@RECOMPUTATIONS.register("06-same-v")
def recompute_same_v(p):
    matched = [[2, 0], [0, 2]]
    V = build_crossed_matrix(matched, p.row_variance, p.column_variance, p.residual)
    (column_variance,) = (
        candidate
        for candidate in range(100)
        if np.array_equal(build_crossed_matrix(matched, p.other_row_variance, candidate, p.residual), V)
    )
    return [
        {KEY: V[0, 1], CONFOUNDED_FACTOR_IGNORED: V[0, 1] - p.column_variance, RESIDUAL_SHARED: V[0, 0]},
        {
            KEY: column_variance,
            TERMS_ASSUMED_ESTIMABLE: p.column_variance,
            RESIDUAL_MERGED: column_variance + p.residual,
        },
    ]


@RECOMPUTATIONS.register("06-two-equations")
def recompute_two_equations(p):
    moments = [p.total, p.known_covariance, p.cell_covariance]
    known, target, residual = solve_equations([[1, 1, 1], [1, 0, 0], [1, 1, 0]], moments)
    return [
        {KEY: target, CELL_COVARIANCE_AS_VARIANCE: p.cell_covariance, RESIDUAL_LEFT_IN_FACTOR: target + residual},
        {KEY: residual, FACTOR_SUBTRACTED_TWICE: residual - known, FACTOR_LEFT_IN_RESIDUAL: residual + target},
    ]


@RECOMPUTATIONS.register("06-pairs-and-rank")
def recompute_pairs_and_rank(p):
    patterns = np.array([build_crossed_matrix(p.counts, *variances) for variances in np.eye(3)])
    off_diagonal = ~np.eye(p.counts.sum(), dtype=bool)
    # Without the diagonal, the identity is zero and the other two patterns keep their other entries.
    return [
        {
            KEY: np.linalg.matrix_rank(patterns.reshape(3, -1)),
            DIAGONAL_EQUATION_OMITTED: np.linalg.matrix_rank(patterns[:, off_diagonal]),
            TERMS_ASSUMED_ESTIMABLE: len(patterns),
        }
    ]


@RECOMPUTATIONS.register("06-judge-the-gap")
def recompute_the_gap(p):
    moments = [p.row_covariance, p.column_covariance, p.cell_covariance]
    row, column, interaction = solve_equations([[1, 0, 0], [0, 1, 0], [1, 1, 1]], moments)
    return [
        {
            KEY: build_crossed_matrix([[2]], row, column, 1)[0, 1],
            COVARIANCES_MULTIPLIED: row * column,
            OBSERVED_AS_IMPLIED: p.cell_covariance,
        },
        {
            KEY: interaction,
            CELL_COVARIANCE_AS_INTERACTION: p.cell_covariance,
            FACTOR_LEFT_IN_INTERACTION: interaction + column,
        },
    ]


@RECOMPUTATIONS.register("06-from-differences")
def recompute_from_differences(p):
    kinds, variances = zip(*p.table_rows, strict=True)
    is_shared = np.array(
        [[kind in ("both factors", f"the {factor} only") for factor in (p.target, p.other)] for kind in kinds]
    )
    unshared = np.column_stack([~is_shared, np.ones(3)])
    return [
        {
            KEY: solve_equations(2 * unshared, variances)[0],
            DIFFERENCE_VARIANCE_NOT_HALVED: solve_equations(unshared, variances)[0],
            # A pair that shares one factor keeps that factor's effect, in place of the other's.
            SHARED_EFFECT_NOT_CANCELED: solve_equations(2 * unshared[:, [1, 0, 2]], variances)[0],
        }
    ]
