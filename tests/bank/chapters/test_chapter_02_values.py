"""Chapter 2's numeric keys and mistakes, recomputed from explicit matrices and expected mean squares."""

import numpy as np
import pytest
import sympy as sp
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
    build_nested_matrix,
    estimate_one_way_variances,
)

import xclass as xc
from xclass.bank.chapters.c02_nested_factors.mistakes import (
    ALL_TO_OUTER,
    ALL_TO_RESIDUAL,
    DROPPED_VARIANCE_LOST,
    INNER_NOT_SHARED,
    INNER_SHARED,
    INNER_VARIANCE_ONLY,
    KNOWN_EFFECT_VARIED,
    LEVEL_OMITTED,
    MERGED_RESIDUAL_OMITTED,
    OUTER_COUNTED_TWICE,
    OUTER_EFFECT_IGNORED,
    ROW_PAIRED_WITH_ITSELF,
    SINGLE_ROW_EFFECT_SEPARATED,
    THREE_LEVEL_RESIDUAL_OMITTED,
)
from xclass.bank.common.design_mistakes import NESTING_REVERSED
from xclass.bank.common.variance_mistakes import RESIDUAL_SHARED, SD_AS_VARIANCE, SHARED_ACROSS_CLUSTERS
from xclass.bank.registry import list_all_ids

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


@pytest.mark.parametrize("exercise_id", list_all_ids(2))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_parameters_shown(exercise_id)
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", xc.exercises(2))
def test_mistakes_are_refused(exercise_id):
    assert_mistakes_refused(exercise_id)


def compute_moments(outer, inner, residual):
    """Return the variance, the covariance in an inner group, and the covariance across inner groups."""
    return build_nested_matrix(2, 2, outer, inner, residual)[0, :3]


def recompute_correlation(outer, inner, residual, same):
    total, within_inner, across_inner = compute_moments(outer, inner, residual)
    if same == "inner":
        return {
            KEY: within_inner / total,
            INNER_VARIANCE_ONLY: inner / total,
            OUTER_COUNTED_TWICE: (within_inner + outer) / total,
            INNER_NOT_SHARED: (within_inner - inner) / total,
        }
    return {
        KEY: across_inner / total,
        NESTING_REVERSED: compute_moments(inner, outer, residual)[2] / total,
        INNER_SHARED: (across_inner + inner) / total,
        LEVEL_OMITTED: across_inner / (total - inner),
        THREE_LEVEL_RESIDUAL_OMITTED: across_inner / (total - residual),
    }


@RECOMPUTATIONS.register("02-three-pairs")
def recompute_three_pairs(p):
    V = build_covariance_matrix(p.residual, (p.outer, "AAAB"), (p.inner, "1123"))
    _, within_inner, across_inner, across_outer = V[0]
    return [
        {
            KEY: across_inner,
            NESTING_REVERSED: p.inner,
            INNER_SHARED: across_inner + p.inner,
            OUTER_EFFECT_IGNORED: across_inner - p.outer,
        },
        {
            KEY: within_inner,
            INNER_VARIANCE_ONLY: p.inner,
            OUTER_COUNTED_TWICE: 2 * p.outer + p.inner,
            INNER_NOT_SHARED: within_inner - p.inner,
            RESIDUAL_SHARED: within_inner + p.residual,
        },
        {KEY: across_outer, NESTING_REVERSED: p.inner, SHARED_ACROSS_CLUSTERS: across_outer + p.outer},
    ]


@RECOMPUTATIONS.register("02-two-correlations")
def recompute_two_correlations(p):
    total = compute_moments(p.outer, p.inner, p.residual)[0]
    return [
        {
            KEY: total,
            THREE_LEVEL_RESIDUAL_OMITTED: total - p.residual,
            OUTER_COUNTED_TWICE: 2 * p.outer + p.inner + p.residual,
            LEVEL_OMITTED: total - p.outer,
        },
        *(recompute_correlation(p.outer, p.inner, p.residual, same) for same in ("outer", "inner")),
    ]


@RECOMPUTATIONS.register("02-work-backward")
def recompute_work_backward(p):
    moments = p.total * np.array([1, p.inner_icc, p.outer_icc], dtype=float)
    outer, inner, residual = np.linalg.solve([[1, 1, 1], [1, 1, 0], [1, 0, 0]], moments)
    return [
        {KEY: inner, INNER_VARIANCE_ONLY: p.inner_icc * p.total, NESTING_REVERSED: outer},
        {KEY: residual, OUTER_COUNTED_TWICE: p.total - 2 * outer - inner, LEVEL_OMITTED: p.total - outer},
    ]


@RECOMPUTATIONS.register("02-drop-the-inner")
def recompute_drop_the_inner(p):
    outer, residual = estimate_one_way_variances(
        build_nested_matrix(p.group_count, p.group_size, p.outer, p.inner, p.residual)
    )
    with_self_pairs = build_nested_matrix(p.group_count, p.group_size, p.outer, p.inner, 0).mean()
    return [
        {
            KEY: outer,
            ALL_TO_RESIDUAL: p.outer,
            ALL_TO_OUTER: p.outer + p.inner,
            ROW_PAIRED_WITH_ITSELF: with_self_pairs,
        },
        {KEY: residual, ALL_TO_RESIDUAL: p.residual + p.inner, DROPPED_VARIANCE_LOST: p.residual},
    ]


@RECOMPUTATIONS.register("02-one-row-each")
def recompute_one_row_each(p):
    a, b, c = sp.symbols("a b c")
    if p.single_row:
        _, residual = estimate_one_way_variances(build_nested_matrix(4, 1, a, b, c))
        return [
            {
                KEY: residual,
                SINGLE_ROW_EFFECT_SEPARATED: residual - b,
                MERGED_RESIDUAL_OMITTED: residual - c,
                OUTER_EFFECT_IGNORED: residual + a,
            }
        ]
    outer, _ = estimate_one_way_variances(build_nested_matrix(1, 4, a, b, c))
    return [{KEY: outer, INNER_NOT_SHARED: outer - b, INNER_VARIANCE_ONLY: b, RESIDUAL_SHARED: outer + c}]


@RECOMPUTATIONS.register("02-merged-levels")
def recompute_merged_levels(p):
    shape = (p.count, 1) if p.has_single_row else (1, p.count)
    between, within = estimate_one_way_variances(build_nested_matrix(*shape, p.outer, p.inner, p.residual))
    omitted = p.inner if p.fits_outer else p.outer
    return [
        {
            KEY: between,
            INNER_SHARED: between + p.inner,
            ROW_PAIRED_WITH_ITSELF: build_nested_matrix(*shape, p.outer, p.inner, 0).mean(),
            INNER_NOT_SHARED: between - p.inner,
            INNER_VARIANCE_ONLY: between - p.outer,
        },
        {
            KEY: within,
            SINGLE_ROW_EFFECT_SEPARATED: within - p.inner,
            MERGED_RESIDUAL_OMITTED: within - p.residual,
            ALL_TO_RESIDUAL: within + omitted,
        },
    ]


@RECOMPUTATIONS.register("02-average")
def recompute_average(p):
    labels = np.repeat(range(len(p.sizes)), p.sizes)
    one_group, outer = [0] * len(labels), 0 if p.is_conditional else p.outer

    def compute_variance(outer_variance, inner_labels):
        return build_covariance_matrix(p.residual, (outer_variance, one_group), (p.inner, inner_labels)).mean()

    return [
        {
            KEY: compute_variance(outer, labels),
            INNER_NOT_SHARED: compute_variance(outer, range(len(labels))),
            INNER_SHARED: compute_variance(outer, one_group),
            KNOWN_EFFECT_VARIED: compute_variance(p.outer, labels),
            OUTER_EFFECT_IGNORED: compute_variance(0, labels),
        }
    ]


@METHODS.register("02-average")
@vary_rounding
def solve_average(p, rounded):
    inner = sum(rounded(rounded(size / sum(p.sizes)) ** 2) for size in p.sizes) * p.inner
    return [(0 if p.is_conditional else p.outer) + rounded(inner) + rounded(p.residual / sum(p.sizes))]


@RECOMPUTATIONS.register("02-icc-from-v")
def recompute_icc_from_v(p):
    return [recompute_correlation(*p.variances, p.same)]


@RECOMPUTATIONS.register("02-icc-from-output")
def recompute_icc_from_output(p):
    sds = np.array([p.outer_sd, p.inner_sd, p.residual_sd], dtype=float)
    return [recompute_correlation(*sds**2, p.same) | {SD_AS_VARIANCE: recompute_correlation(*sds, p.same)[KEY]}]


@METHODS.register("02-two-correlations")
@vary_rounding
def solve_two_correlations(p, rounded):
    total = p.outer + p.inner + p.residual
    return [total, p.outer / total, rounded(p.outer / total) + rounded(p.inner / total)]


@METHODS.register("02-work-backward")
@vary_rounding
def solve_work_backward(p, rounded):
    outer = rounded(p.outer_icc * p.total)
    inner = rounded(p.inner_icc * p.total) - outer
    return [inner, p.total - outer - rounded(inner)]


@METHODS.register("02-drop-the-inner")
@vary_rounding
def solve_drop_the_inner(p, rounded):
    inner_share = rounded((p.group_size - 1) / (p.group_count * p.group_size - 1))
    outer = p.outer + rounded(p.inner * inner_share)
    return [outer, p.outer + p.inner + p.residual - rounded(outer)]


@METHODS.register("02-icc-from-output")
@vary_rounding
def solve_icc_from_output(p, rounded):
    outer, inner, residual = (rounded(sd**2) for sd in (p.outer_sd, p.inner_sd, p.residual_sd))
    return [rounded(outer + inner if p.same == "inner" else outer) / rounded(outer + inner + residual)]


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
