"""Chapter 4's numeric keys and mistakes, recomputed by listing every response and every pair."""

from math import comb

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
from helpers.covariance import build_crossed_matrix, count_pair_kinds, list_responses

import xclass as xc
from xclass.bank.chapters.c04_incomplete_designs.mistakes import (
    CELL_EFFECT_ONLY,
    CELL_PAIRS_AS_LOST,
    CELL_PAIRS_RECOUNTED,
    CELLS_FOR_RESPONSES,
    CORRELATION_AS_TRANSITIVE,
    COVARIANCES_COUNTED_ONCE,
    EDGE_PER_RESPONSE,
    FACTOR_DROPPED,
    INCOMPLETE_AS_NESTED,
    INDEPENDENT_PAIRS_AS_LOST,
    PAIRS_COUNTED_TWICE,
    TERMS_MISREAD,
    WRONG_FACTOR_SHARED,
)
from xclass.bank.common.design_mistakes import EMPTY_CELL_AS_DATA
from xclass.bank.common.variance_mistakes import RESIDUAL_SHARED, SHARED_ACROSS_CLUSTERS, SHARED_EFFECT_IGNORED

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


@pytest.mark.parametrize("exercise_id", xc.exercises(4))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_parameters_shown(exercise_id)
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", xc.exercises(4))
def test_mistakes_are_refused(exercise_id):
    assert_mistakes_refused(exercise_id)


@RECOMPUTATIONS.register("04-read-the-table")
def recompute_read_the_table(p):
    counts = np.array(p.counts)
    responses = list_responses(counts)
    with_empty_cells, filled_count = np.maximum(counts, 1).sum(), len(set(responses))
    return [
        {KEY: len(responses), EMPTY_CELL_AS_DATA: with_empty_cells, CELLS_FOR_RESPONSES: filled_count},
        {KEY: filled_count, EMPTY_CELL_AS_DATA: counts.size, EDGE_PER_RESPONSE: len(responses)},
        {
            KEY: p.response_total / len(responses),
            EMPTY_CELL_AS_DATA: p.response_total / with_empty_cells,
            CELLS_FOR_RESPONSES: p.response_total / filled_count,
        },
    ]


@RECOMPUTATIONS.register("04-along-a-chain")
def recompute_along_a_chain(p):
    chain = [[1, 1], [0, 1]]
    V = build_crossed_matrix(chain, p.row_variance, p.column_variance, p.residual)
    swapped = build_crossed_matrix(chain, p.column_variance, p.row_variance, p.residual)
    cell_only = build_crossed_matrix(chain, 0, 0, p.residual, interaction=p.row_variance + p.column_variance)
    nested = build_crossed_matrix(chain, p.row_variance, 0, p.residual, interaction=p.column_variance)
    total = V[0, 0]
    return [
        {
            KEY: V[0, 1],
            WRONG_FACTOR_SHARED: swapped[0, 1],
            CELL_EFFECT_ONLY: cell_only[0, 1],
            RESIDUAL_SHARED: V[0, 1] + p.residual,
        },
        {
            KEY: V[1, 2] / total,
            WRONG_FACTOR_SHARED: swapped[1, 2] / total,
            INCOMPLETE_AS_NESTED: nested[1, 2] / total,
            FACTOR_DROPPED: V[1, 2] / (total - p.row_variance),
        },
        {
            KEY: V[0, 2],
            CORRELATION_AS_TRANSITIVE: (V[0, 1] / total) * (V[1, 2] / total) * total,
            SHARED_ACROSS_CLUSTERS: V[0, 2] + p.row_variance,
        },
    ]


@RECOMPUTATIONS.register("04-count-pairs")
def recompute_count_pairs(p):
    kinds, counts = count_pair_kinds(p.counts), np.array(p.counts)
    in_rows, in_columns = (sum(comb(total, 2) for total in counts.sum(axis)) for axis in (1, 0))
    return [
        {KEY: kinds[True, True], PAIRS_COUNTED_TWICE: (counts * (counts - 1)).sum()},
        {
            KEY: kinds[True, False],
            CELL_PAIRS_RECOUNTED: in_rows,
            WRONG_FACTOR_SHARED: kinds[False, True],
            PAIRS_COUNTED_TWICE: 2 * kinds[True, False],
        },
        {
            KEY: kinds[False, False],
            CELL_PAIRS_RECOUNTED: kinds.total() - in_rows - in_columns,
            FACTOR_DROPPED: kinds.total() - in_rows,
            PAIRS_COUNTED_TWICE: 2 * kinds[False, False],
        },
    ]


@RECOMPUTATIONS.register("04-price-of-a-shortcut")
def recompute_price_of_a_shortcut(p):
    kinds = count_pair_kinds(p.counts)
    keeps_rows, keeps_columns = (f"(1 | {factor})" in p.formula for factor in p.factors)

    def count_lost_pairs(keeps_rows, keeps_columns):
        return (0 if keeps_rows else kinds[True, False]) + (0 if keeps_columns else kinds[False, True])

    lost = count_lost_pairs(keeps_rows, keeps_columns)
    # A misread formula keeps the other factor, or the row factor if it keeps neither.
    misread = count_lost_pairs(not keeps_rows, keeps_rows)
    return [
        {
            KEY: lost,
            TERMS_MISREAD: misread,
            CELL_PAIRS_AS_LOST: lost + kinds[True, True],
            INDEPENDENT_PAIRS_AS_LOST: lost + kinds[False, False],
        }
    ]


@RECOMPUTATIONS.register("04-variance-of-the-average")
def recompute_variance_of_the_average(p):
    V = build_crossed_matrix(p.counts, p.row_variance, p.column_variance, p.residual)
    return [
        {
            KEY: V.mean(),
            SHARED_EFFECT_IGNORED: np.trace(V) / V.size,
            CELL_EFFECT_ONLY: build_crossed_matrix(
                p.counts, 0, 0, p.residual, p.row_variance + p.column_variance
            ).mean(),
            INCOMPLETE_AS_NESTED: build_crossed_matrix(
                p.counts, p.row_variance, 0, p.residual, p.column_variance
            ).mean(),
            COVARIANCES_COUNTED_ONCE: np.triu(V).mean(),
        }
    ]


@METHODS.register("04-along-a-chain")
@vary_rounding
def solve_along_a_chain(p, rounded):
    return [p.row_variance, p.column_variance / rounded(p.row_variance + p.column_variance + p.residual), 0]


@METHODS.register("04-variance-of-the-average")
@vary_rounding
def solve_variance_of_the_average(p, rounded):
    counts = np.array(p.counts)
    row_weight, column_weight = (rounded((counts.sum(axis) ** 2).sum() / counts.sum() ** 2) for axis in (1, 0))
    terms = [p.row_variance * row_weight, p.column_variance * column_weight, p.residual / counts.sum()]
    return [sum(map(rounded, terms))]


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
