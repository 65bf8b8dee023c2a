"""Chapter 3's numeric keys and mistakes, recomputed from explicit matrices and lists of labels."""

from itertools import product
from math import sqrt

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
    build_crossed_matrix,
)

import xclass as xc
from xclass.bank.chapters.c03_crossed_factors.mistakes import (
    BOTH_SHARED,
    CANCELLATION_MISJUDGED,
    COVARIANCE_AS_TRANSITIVE,
    CROSSED_AS_NESTED,
    CROSSED_FACTOR_OMITTED,
    INTERACTION_OMITTED,
    INTERACTION_ONLY,
    INTERACTION_SHARED,
    NESTING_ASSUMED_DETECTED,
    ONE_SIDE_COUNTED,
    REUSED_IDS_AS_CROSSED,
    SLASH_AS_ONE_TERM,
    VARIANCES_COUNTED,
    WRONG_FACTOR_VARIANCE,
)
from xclass.bank.common.variance_mistakes import (
    RESIDUAL_OMITTED,
    RESIDUAL_SHARED,
    SD_AS_VARIANCE,
    SHARED_EFFECT_IGNORED,
    VARIANCE_AS_SD,
)

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


@pytest.mark.parametrize("exercise_id", xc.exercises(3))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_parameters_shown(exercise_id)
    assert_values_recomputed(exercise_id, RECOMPUTATIONS)


@pytest.mark.parametrize("exercise_id", xc.exercises(3))
def test_mistakes_are_refused(exercise_id):
    assert_mistakes_refused(exercise_id)


def compute_moments(variance_a, variance_b, residual, interaction=0):
    """Return the variance, and the covariances of pairs that share the cell, factor a, factor b and nothing."""
    return build_crossed_matrix([[2, 1], [1, 1]], variance_a, variance_b, residual, interaction)[0]


@RECOMPUTATIONS.register("03-what-is-shared")
def recompute_what_is_shared(p):
    _, _, same_a, same_b, unrelated = compute_moments(p.variance_a, p.variance_b, p.residual)
    shared, other = (same_a, same_b) if p.shares_a else (same_b, same_a)
    # If the shared factor is taken as nested in the other, its effect is not shared across the other's levels.
    return [
        {KEY: shared, BOTH_SHARED: shared + other, WRONG_FACTOR_VARIANCE: other, CROSSED_AS_NESTED: 0},
        {
            KEY: unrelated,
            COVARIANCE_AS_TRANSITIVE: same_a * same_b,
            BOTH_SHARED: same_a + same_b,
            RESIDUAL_SHARED: unrelated + p.residual,
        },
    ]


@RECOMPUTATIONS.register("03-two-correlations")
def recompute_two_correlations(p):
    total, same_cell, same_a, same_b, _ = compute_moments(p.variance_a, p.variance_b, p.residual)
    return [
        {KEY: total, RESIDUAL_OMITTED: total - p.residual, CROSSED_FACTOR_OMITTED: total - p.variance_b},
        *(
            {
                KEY: shared / total,
                BOTH_SHARED: same_cell / total,
                WRONG_FACTOR_VARIANCE: other / total,
                CROSSED_FACTOR_OMITTED: shared / (total - other),
            }
            for shared, other in [(same_a, same_b), (same_b, same_a)]
        ),
    ]


@RECOMPUTATIONS.register("03-cell-covariance")
def recompute_same_cell(p):
    total, same_cell, same_a, same_b, _ = compute_moments(p.variance_a, p.variance_b, p.residual, p.interaction)
    additive_total, additive_cell, *_ = compute_moments(p.variance_a, p.variance_b, p.residual)
    shared = same_a if p.shares_a else same_b
    return [
        {
            KEY: same_cell,
            INTERACTION_OMITTED: additive_cell,
            INTERACTION_ONLY: p.interaction,
            RESIDUAL_SHARED: same_cell + p.residual,
        },
        {
            KEY: shared / total,
            INTERACTION_SHARED: (shared + p.interaction) / total,
            INTERACTION_OMITTED: shared / additive_total,
            BOTH_SHARED: (same_a + same_b) / total,
        },
    ]


@RECOMPUTATIONS.register("03-average")
def recompute_average(p):
    counts = np.ones((p.territory_count, p.year_count), dtype=int)
    territory, year, residual = float(p.territory_variance), float(p.year_variance), float(p.residual)
    V = build_crossed_matrix(counts, territory, year, residual)
    years_in_territories = build_crossed_matrix(counts, territory, 0, residual, interaction=year)
    return [
        {
            KEY: sqrt(V.mean()),
            SHARED_EFFECT_IGNORED: sqrt(np.trace(V) / V.size),
            CROSSED_AS_NESTED: sqrt(years_in_territories.mean()),
            VARIANCE_AS_SD: V.mean(),
        }
    ]


@RECOMPUTATIONS.register("03-year-on-year")
def recompute_year_on_year(p):
    territory, year, residual = float(p.territory_variance), float(p.year_variance), float(p.residual)
    paired, separate = [[1, 1]] * p.territory_count, [[1, 0], [0, 1]] * p.territory_count
    counts, other_counts = (paired, separate) if p.is_paired else (separate, paired)
    weights = np.tile([-1, 1], p.territory_count) / p.territory_count  # the rows alternate between the two years
    matrices = {
        KEY: build_crossed_matrix(counts, territory, year, residual),
        CANCELLATION_MISJUDGED: build_crossed_matrix(other_counts, territory, year, residual),
        CROSSED_AS_NESTED: build_crossed_matrix(counts, territory, 0, residual, interaction=year),
    }
    sds = {source: sqrt(weights @ V @ weights) for source, V in matrices.items()}
    return [sds | {ONE_SIDE_COUNTED: sds[KEY] / sqrt(2)}]


@METHODS.register("03-year-on-year")
@vary_rounding
def solve_year_on_year(p, rounded):
    averaged = p.residual if p.is_paired else p.residual + p.territory_variance
    return [sqrt(rounded(2 * rounded(float(p.year_variance) + rounded(averaged / p.territory_count))))]


@RECOMPUTATIONS.register("03-from-equation")
def recompute_from_output(p):
    sds = np.array([p.sd_a, p.sd_b, p.residual_sd, p.interaction_sd], dtype=float)
    moments, unsquared = compute_moments(*sds**2), compute_moments(*sds)
    index = 1 if p.shares_a and p.shares_b else 2 if p.shares_a else 3
    total, shared, interaction = moments[0], moments[index], p.interaction_sd**2
    return [
        {
            KEY: shared / total,
            SD_AS_VARIANCE: unsquared[index] / unsquared[0],
            INTERACTION_OMITTED: (shared - interaction) / total,
            INTERACTION_ONLY: interaction / total,
            INTERACTION_SHARED: (shared + interaction) / total,
            BOTH_SHARED: (moments[2] + moments[3]) / total,
        }
    ]


@RECOMPUTATIONS.register("03-count-the-effects")
def recompute_count_the_effects(p):
    people = set(product(range(p.site_count), range(p.people_per_site)))
    sites, ids = map(set, zip(*people, strict=True))
    by_label, by_person = len(sites) + len(ids), len(sites) + len(people)
    return [
        {KEY: by_label, NESTING_ASSUMED_DETECTED: by_person, VARIANCES_COUNTED: 2, INTERACTION_ONLY: len(people)},
        {KEY: by_person, REUSED_IDS_AS_CROSSED: by_label, VARIANCES_COUNTED: 2, SLASH_AS_ONE_TERM: len(people)},
    ]


@METHODS.register("03-two-correlations")
@vary_rounding
def solve_two_correlations(p, rounded):
    total = p.variance_a + p.variance_b + p.residual
    return [total, p.variance_a / rounded(total), p.variance_b / rounded(total)]


@METHODS.register("03-cell-covariance")
@vary_rounding
def solve_same_cell(p, rounded):
    same_cell = p.variance_a + p.variance_b + p.interaction
    return [same_cell, (p.variance_a if p.shares_a else p.variance_b) / rounded(same_cell + p.residual)]


@METHODS.register("03-average")
@vary_rounding
def solve_average(p, rounded):
    terms = [
        p.territory_variance / p.territory_count,
        p.year_variance / p.year_count,
        p.residual / p.territory_count / p.year_count,
    ]
    return [sqrt(rounded(sum(map(rounded, terms))))]


@METHODS.register("03-from-equation")
@vary_rounding
def solve_from_output(p, rounded):
    a, b, interaction, residual = (rounded(sd**2) for sd in (p.sd_a, p.sd_b, p.interaction_sd, p.residual_sd))
    shared = a + b + interaction if p.shares_a and p.shares_b else a if p.shares_a else b
    return [rounded(shared) / rounded(a + b + interaction + residual)]


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
