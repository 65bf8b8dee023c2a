"""Questions on the Poisson model of ship damage."""

import math
from functools import cache

lazy import pandas as pd

from xclass.bank.chapters.c15_case_studies.mistakes import (
    DIVIDED_BY_VARIANCE,
    EBLUP_DROPPED,
    EXPOSURE_LEFT_OUT,
    FIXED_EFFECT_LEFT_OUT,
    RESIDUAL_NOT_STANDARDIZED,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.number import Number
lazy from xclass.datasets import dataset
lazy from xclass.fitting.result import Fit, fit

_SHIP_SCENARIO = (
    "Counts of wave damage to ships are modeled as Poisson with a log link, an offset for the log of the months of "
    "service, and random intercepts for the type of ship and its period of construction."
)


@cache
def _fit_ships() -> tuple[pd.DataFrame, Fit]:
    data = dataset("ships")
    return data, fit(
        "incidents ~ factor(period) + offset(log(service)) + (1 | type) + (1 | year)", data, family="poisson"
    )


@register_exercise("15-ships-expected", "Expected damage", "B3", 2, core=False, section="15.5")
def build_ships_expected(draw: SeededRandom) -> Problem:
    _, fitted = _fit_ships()
    kind, built, months = draw.choose_item("ABCE"), draw.choose_item([60, 65, 70]), 500 * draw.next_integer(2, 12)
    mean, period_effect = fitted.fixed["estimate"].round(3)
    type_effect, year_effect = (
        round(fitted.blups(term)["estimate"][level], 3) for term, level in (("type", kind), ("year", built))
    )
    log_rate = mean + period_effect + type_effect + year_effect
    key = months * math.exp(log_rate)
    rows = [
        ["Intercept", mean],
        ["In service from 1975 on", period_effect],
        [f"Predicted effect, type {kind}", type_effect],
        [f"Predicted effect, built 19{built} to 19{built + 4}", year_effect],
    ]
    return Problem(
        f"{_SHIP_SCENARIO}\n\n{format_table(['', 'Estimate'], rows)}",
        [
            Number(
                f"Given these effects, how many incidents are expected in {months:,} months of service from 1975 on, for type {kind} ships built from 19{built} to 19{built + 4}?",
                key,
                {
                    EXPOSURE_LEFT_OUT: key / months,
                    EBLUP_DROPPED: months * math.exp(mean + period_effect),
                    FIXED_EFFECT_LEFT_OUT: key * math.exp(-period_effect),
                },
                ["Add up the log of the monthly rate.", "Exponentiate, then multiply by the months."],
                alternatives=list_rounded_results(
                    lambda carry: (
                        months * carry(math.exp(carry(carry(mean) + period_effect + type_effect + year_effect)))
                    )
                ),
            )
        ],
        "With a log link and an offset, the expected count is the exposure times the exponential of everything else. The question gives the "
        "period, the type and the years of construction, so all four lines of the table apply. Their sum is the log of the rate for one month:"
        f"$${mean} {period_effect:+.3f} {type_effect:+.3f} {year_effect:+.3f} = {log_rate:.3f}.$$"
        f"Exponentiate, and multiply by the months of service:$${months} \\times e^{{{log_rate:.3f}}} = {format_number(key)}.$$"
        "The random effects are given, so no half-variance is added. That adjustment is for averaging over an effect that is unknown.",
        parameters={
            "mean": mean,
            "period_effect": period_effect,
            "type_effect": type_effect,
            "year_effect": year_effect,
            "months": months,
        },
    )


@register_exercise("15-ships-residual", "How surprising a count?", "B4", 1, core=False, section="15.6")
def build_ships_residual(draw: SeededRandom) -> Problem:
    data, fitted = _fit_ships()
    row = draw.next_integer(0, len(data) - 1)
    observed, expected = int(data.incidents.iloc[row]), round(float(fitted.fitted().iloc[row]), 2)
    draw.require(expected > 1.3 and observed > 0 and abs(observed - expected) > 0.5)
    key = (observed - expected) / expected**0.5
    return Problem(
        f"{_SHIP_SCENARIO} One row has {observed} incident{'s' if observed > 1 else ''}, and its fitted mean, given the predicted effects, is {expected}.",
        [
            Number(
                "What is its Pearson residual, the error in units of the count's standard deviation?",
                key,
                {
                    RESIDUAL_NOT_STANDARDIZED: observed - expected,
                    DIVIDED_BY_VARIANCE: (observed - expected) / expected,
                },
                ["Given the effects, the count is Poisson.", "Take observed less fitted, over the standard deviation."],
                alternatives=list_rounded_results(lambda carry: carry(observed - expected) / carry(expected**0.5)),
            )
        ],
        "A Pearson residual is the observed value less the fitted one, divided by the standard deviation that the model gives the response. Given the "
        "random effects the count is Poisson, so its variance equals its fitted mean, and its standard deviation is the square root of that:"
        rf"$$\frac{{{observed} - {expected}}}{{\sqrt{{{expected}}}}} = {format_number(key)}.$$"
        f"The count is {abs(key):.1f} standard deviations {'above' if key > 0 else 'below'} its mean, which is {'large enough to look into' if abs(key) > 2 else 'within ordinary sampling variation'}.",
        parameters={"observed": observed, "expected": expected},
    )
