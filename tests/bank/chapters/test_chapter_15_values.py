"""Chapter 15's numeric keys and mistakes, recomputed from the drawn parameters, and its sound methods."""

import math

import numpy as np
import pytest
from helpers.bank import (
    KEY,
    ExerciseFunctions,
    assert_methods_accepted,
    assert_values_recomputed,
    at_each_precision,
)
from scipy import stats

import xclass as xc
from xclass.bank.chapters.c15_case_studies import mistakes
from xclass.bank.common.variance_mistakes import (
    CROSS_TERM_OMITTED,
    RATIO_NOT_SQUARED,
    RESIDUAL_OMITTED,
    SD_AS_VARIANCE,
)

RECOMPUTATIONS, METHODS = ExerciseFunctions(), ExerciseFunctions()


@RECOMPUTATIONS.register("15-booklet-prediction")
def recompute_booklet_prediction(p):
    intercept, slope = p.intercept + p.intercept_contrast, p.trend + p.slope_contrast
    return [
        {
            KEY: intercept + slope * p.time,
            mistakes.CONTRAST_READ_AS_MEAN: p.intercept_contrast + slope * p.time,
            mistakes.SLOPE_CONTRAST_OMITTED: intercept + p.trend * p.time,
            mistakes.INTERCEPT_CONTRAST_OMITTED: p.intercept + slope * p.time,
        }
    ]


@METHODS.register("15-booklet-prediction")
@at_each_precision
def solve_booklet_prediction(p, read, carry):
    return [
        carry(read(p.intercept) + read(p.intercept_contrast))
        + carry(carry(read(p.trend) + read(p.slope_contrast)) * p.time)
    ]


@RECOMPUTATIONS.register("15-booklet-marginal-variance")
def recompute_booklet_variance(p):
    z = np.array([1, p.time])[: len(p.D)]
    sds = np.sqrt(p.D.diagonal())
    unsquared_D = p.D / np.sqrt(np.outer(sds, sds))  # the same correlation, with each StdDev on the diagonal
    shared, residual_sd = z @ p.D @ z, math.sqrt(p.residual) * p.ratio
    return [
        {
            KEY: shared + residual_sd**2,
            CROSS_TERM_OMITTED: z**2 @ p.D.diagonal() + residual_sd**2,
            RATIO_NOT_SQUARED: shared + p.residual * p.ratio,
            RESIDUAL_OMITTED: shared,
            SD_AS_VARIANCE: z @ unsquared_D @ z + residual_sd,
        }
    ]


@METHODS.register("15-booklet-marginal-variance")
@METHODS.register("15-booklet-variance")
@at_each_precision
def solve_booklet_variance(p, read, carry):
    sds = [read(math.sqrt(variance)) for variance in p.D.diagonal()]
    variance = carry(sds[0] ** 2) + carry(carry(read(math.sqrt(p.residual)) * read(p.ratio)) ** 2)
    if len(sds) == 1:
        return [variance]
    correlation = round(p.D[0, 1] / math.sqrt(p.D[0, 0] * p.D[1, 1]), 3)
    return [variance + carry(2 * p.time * carry(correlation * sds[0] * sds[1])) + carry(p.time**2 * carry(sds[1] ** 2))]


@RECOMPUTATIONS.register("15-size-it-up")
def recompute_size_it_up(p):
    main_effects, variances = p.company_count + p.line_count, ["company", "line", "company:line", "residual"]
    return [
        {
            KEY: main_effects + p.cell_count,
            mistakes.EMPTY_CELLS_COUNTED_AS_DATA: main_effects + p.company_count * p.line_count,
            mistakes.INTERACTION_EFFECTS_LEFT_OUT: main_effects,
        },
        {
            KEY: 1 + len(variances),
            mistakes.RANDOM_EFFECTS_COUNTED: 1 + main_effects + p.cell_count + 1,
            mistakes.RESIDUAL_VARIANCE_NOT_COUNTED: 1 + len(variances[:-1]),
        },
    ]


@RECOMPUTATIONS.register("15-which-pair")
def recompute_which_pair(p):
    shared = {term: value for term, value in p.variances.items() if set(term.split(":")) <= set(p.same)}
    main, interaction = (
        sum(value for term, value in shared.items() if (":" in term) == is_interaction)
        for is_interaction in (False, True)
    )
    total = sum(p.variances.values())
    return [
        {
            KEY: (main + interaction) / total,
            mistakes.INTERACTION_NOT_SHARED: main / total,
            mistakes.ONLY_INTERACTION_SHARED: interaction / total,
            RESIDUAL_OMITTED: (main + interaction) / (total - p.variances["residual"]),
        }
    ]


@METHODS.register("15-which-pair")
@at_each_precision
def solve_which_pair(p, read, carry):
    shared = sum(value for term, value in p.variances.items() if set(term.split(":")) <= set(p.same))
    return [carry(shared) / carry(sum(p.variances.values()))]


@RECOMPUTATIONS.register("15-a-new-line")
def recompute_a_new_line(p):
    mean, company, line, other_cell = np.exp([p.mean, p.company_effect, p.line_effect, p.other_cell_effect])
    return [
        {
            KEY: mean * company * line,
            mistakes.WRONG_CELL_INTERACTION: mean * company * line * other_cell,
            mistakes.COMPANY_EBLUP_DROPPED: mean * line,
        }
    ]


@METHODS.register("15-a-new-line")
@at_each_precision
def solve_a_new_line(p, read, carry):
    return [math.exp(carry(p.mean + p.company_effect + p.line_effect))]


@RECOMPUTATIONS.register("15-size-and-noise")
def recompute_size_and_noise(p):
    small_sd, large_sd = 1000**p.power, (1000 * p.premium_ratio) ** p.power
    return [
        {
            KEY: small_sd**2 / large_sd**2,
            mistakes.POWER_NOT_DOUBLED: small_sd / large_sd,
            mistakes.VARIANCE_TAKEN_AS_INVERSE_TO_EXPOSURE: p.premium_ratio,
            mistakes.VARIANCE_RATIO_INVERTED: large_sd**2 / small_sd**2,
        }
    ]


@METHODS.register("15-size-and-noise")
def solve_size_and_noise(p):
    yield from at_each_precision(lambda p, read, carry: [carry(p.premium_ratio**-p.power) ** 2])(p)
    yield from at_each_precision(lambda p, read, carry: [1 / carry(carry(p.premium_ratio**p.power) ** 2)])(p)


@RECOMPUTATIONS.register("15-ships-expected")
def recompute_ships_expected(p):
    base, period, effects = np.exp([p.mean, p.period_effect, p.type_effect + p.year_effect])
    return [
        {
            KEY: p.months * base * period * effects,
            mistakes.EXPOSURE_LEFT_OUT: base * period * effects,
            mistakes.EBLUP_DROPPED: p.months * base * period,
            mistakes.FIXED_EFFECT_LEFT_OUT: p.months * base * effects,
        }
    ]


@METHODS.register("15-ships-expected")
@at_each_precision
def solve_ships_expected(p, read, carry):
    return [p.months * carry(math.exp(carry(read(p.mean) + p.period_effect + p.type_effect + p.year_effect)))]


@RECOMPUTATIONS.register("15-ships-residual")
def recompute_ships_residual(p):
    count = stats.poisson(p.expected)
    error = p.observed - count.mean()
    return [
        {
            KEY: error / count.std(),
            mistakes.RESIDUAL_NOT_STANDARDIZED: error,
            mistakes.DIVIDED_BY_VARIANCE: error / count.var(),
        }
    ]


@METHODS.register("15-ships-residual")
@at_each_precision
def solve_ships_residual(p, read, carry):
    return [carry(p.observed - p.expected) / carry(math.sqrt(p.expected))]


@pytest.mark.parametrize("exercise_id", xc.exercises(15))
def test_keys_and_mistakes_match_recomputed_values(exercise_id):
    assert_values_recomputed(exercise_id, RECOMPUTATIONS, tolerance=1e-6)


@pytest.mark.parametrize("exercise_id", METHODS)
def test_sound_methods_are_accepted(exercise_id):
    assert_methods_accepted(exercise_id, METHODS)
