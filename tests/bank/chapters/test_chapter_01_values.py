"""Chapter 1's numeric keys and mistakes, recomputed from enumerated outcomes and explicit matrices."""

from itertools import product
from math import sqrt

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
)

import xclass as xc
from xclass.bank.chapters.c01_shared_effects.mistakes import (
    CONDITIONAL_VARIANCE_CONFUSED,
    RESIDUAL_AS_DENOMINATOR,
    RESIDUAL_IN_NUMERATOR,
    VARIANCES_SUBTRACTED,
)
from xclass.bank.common.variance_mistakes import (
    CLUSTER_VARIANCE_OMITTED,
    CORRELATION_FOR_COVARIANCE,
    RESIDUAL_OMITTED,
    RESIDUAL_SHARED,
    SD_AS_VARIANCE,
    SHARED_ACROSS_CLUSTERS,
    SHARED_EFFECT_IGNORED,
    VARIANCE_AS_SD,
)
from xclass.bank.registry import list_all_ids

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


@pytest.mark.parametrize("exercise_id", list_all_ids(1))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_parameters_shown(exercise_id)
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", xc.exercises(1))
def test_mistakes_are_refused(exercise_id):
    assert_mistakes_refused(exercise_id)


def build_matrix(between, within, labels="AAB"):
    return build_covariance_matrix(within, (between, labels))


def compute_correlation(between, within):
    V = build_matrix(between, within)
    return V[0, 1] / V[0, 0]


@RECOMPUTATIONS.register("01-two-coins")
def recompute_two_coins(p):
    signs = np.array(list(product([-1, 1], repeat=3)))
    shop, first, second = (signs * [p.shop_sd, p.residual_sd, p.residual_sd]).T
    return [
        {
            KEY: np.var(shop + first),
            SD_AS_VARIANCE: shop.std() + first.std(),
            RESIDUAL_OMITTED: shop.var(),
            CLUSTER_VARIANCE_OMITTED: first.var(),
        },
        {
            KEY: np.mean((shop + first) * (shop + second)),
            RESIDUAL_SHARED: np.mean((shop + first) * (shop + first)),
            SD_AS_VARIANCE: shop.std(),
            SHARED_EFFECT_IGNORED: np.mean(first * second),
        },
    ]


@RECOMPUTATIONS.register("01-what-is-shared")
def recompute_what_is_shared(p):
    V = build_matrix(p.between, p.within)
    shared_residual = build_covariance_matrix(0, (p.between, "AAB"), (p.within, "AAA"))
    return [
        {
            KEY: V[0, 1],
            RESIDUAL_SHARED: shared_residual[0, 1],
            SHARED_EFFECT_IGNORED: build_matrix(p.between, p.within, "ABC")[0, 1],
            CORRELATION_FOR_COVARIANCE: V[0, 1] / V[0, 0],
        },
        {
            KEY: V[0, 2],
            SHARED_ACROSS_CLUSTERS: build_matrix(p.between, p.within, "AAA")[0, 2],
            RESIDUAL_SHARED: shared_residual[0, 2],
        },
    ]


@RECOMPUTATIONS.register("01-icc")
def recompute_icc(p):
    V = build_matrix(p.between, p.within)
    return [
        {KEY: V[0, 0], RESIDUAL_OMITTED: V[0, 0] - p.within, CLUSTER_VARIANCE_OMITTED: V[0, 0] - p.between},
        {
            KEY: V[0, 1] / V[0, 0],
            RESIDUAL_IN_NUMERATOR: p.within / V[0, 0],
            RESIDUAL_AS_DENOMINATOR: V[0, 1] / p.within,
        },
    ]


@RECOMPUTATIONS.register("01-icc-from-output")
def recompute_icc_from_output(p):
    between, within = p.between_sd**2, p.within_sd**2
    return [
        {
            KEY: compute_correlation(between, within),
            SD_AS_VARIANCE: compute_correlation(p.between_sd, p.within_sd),
            RESIDUAL_IN_NUMERATOR: within / (between + within),
        }
    ]


@RECOMPUTATIONS.register("01-in-symbols")
def recompute_in_symbols(p):
    sigma_u, sigma = sp.symbols("sigma_u sigma")
    between, within = sigma_u**2, sigma**2
    return [
        {
            KEY: compute_correlation(between, within),
            SD_AS_VARIANCE: compute_correlation(sigma_u, sigma),
            RESIDUAL_IN_NUMERATOR: within / (between + within),
            RESIDUAL_OMITTED: between / within,
        },
        {
            KEY: build_matrix(between, within, "AA").sum(),
            SHARED_EFFECT_IGNORED: build_matrix(between, within, "AB").sum(),
            RESIDUAL_SHARED: build_matrix(between + within, 0, "AA").sum(),
        },
    ]


@RECOMPUTATIONS.register("01-weighted-sum")
def recompute_weighted_sum(p):
    between, within = (symbol**2 for symbol in sp.symbols("sigma_u sigma"))
    weights, labels = np.array(p.weights), "AA" if p.is_shared else "AB"
    matrices = {
        KEY: build_matrix(between, within, labels),
        SHARED_EFFECT_IGNORED: build_matrix(between, within, "AB"),
        SHARED_ACROSS_CLUSTERS: build_matrix(between, within, "AA"),
        RESIDUAL_SHARED: build_covariance_matrix(0, (between, labels), (within, "AA")),
    }
    conditional_matrices = {
        KEY: build_matrix(0, within, labels),
        RESIDUAL_SHARED: build_matrix(within, 0, "AA"),
        CONDITIONAL_VARIANCE_CONFUSED: build_matrix(between, within, "AB"),
    }
    return [{source: weights @ V @ weights for source, V in each.items()} for each in (matrices, conditional_matrices)]


@RECOMPUTATIONS.register("01-work-backward")
def recompute_work_backward(p):
    def split_total(total):
        return np.linalg.solve([[1, 1], [1, 0]], [total, float(p.icc * total)])

    between, within = split_total(p.total_sd**2)
    between_from_sd, within_from_sd = split_total(p.total_sd)
    return [
        {KEY: between, SD_AS_VARIANCE: between_from_sd, RESIDUAL_IN_NUMERATOR: within},
        {KEY: sqrt(within), SD_AS_VARIANCE: within_from_sd, VARIANCE_AS_SD: within},
    ]


@RECOMPUTATIONS.register("01-difference")
def recompute_difference(p):
    same, different = (build_matrix(p.between, p.within, labels) for labels in ("AA", "AB"))
    contrast, subtracted = np.array([1, -1]), same[0, 0] - same[1, 1]
    return [
        {KEY: contrast @ same @ contrast, SHARED_EFFECT_IGNORED: np.trace(same), VARIANCES_SUBTRACTED: subtracted},
        {
            KEY: contrast @ different @ contrast,
            SHARED_ACROSS_CLUSTERS: contrast @ same @ contrast,
            VARIANCES_SUBTRACTED: subtracted,
        },
    ]


@RECOMPUTATIONS.register("01-error-of-the-mean")
def recompute_error_of_the_mean(p):
    labels = list(range(p.cluster_count)) * p.cluster_size
    V = build_matrix(p.between, p.within, labels)
    return [
        {
            KEY: sqrt(V.mean()),
            SHARED_EFFECT_IGNORED: sqrt(np.trace(V) / V.size),
            RESIDUAL_SHARED: sqrt(build_matrix(p.between + p.within, 0, labels).mean()),
            VARIANCE_AS_SD: V.mean(),
        }
    ]


@METHODS.register("01-icc")
@vary_rounding
def solve_icc(p, rounded):
    return [p.between + p.within, p.between / rounded(p.between + p.within)]


@METHODS.register("01-icc-from-output")
@vary_rounding
def solve_icc_from_output(p, rounded):
    between, within = rounded(p.between_sd**2), rounded(p.within_sd**2)
    return [between / rounded(between + within)]


@METHODS.register("01-work-backward")
@vary_rounding
def solve_work_backward(p, rounded):
    between = p.icc * p.total_sd**2
    return [between, sqrt(rounded(p.total_sd**2 - rounded(between)))]


@METHODS.register("01-error-of-the-mean")
@vary_rounding
def solve_error_of_the_mean(p, rounded):
    return [sqrt(rounded(rounded(p.between / p.cluster_count) + rounded(p.within / p.cluster_count / p.cluster_size)))]


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
