"""Kinds of residual, and influence measures."""

import math

import numpy as np

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    CHANGE_NOT_PUT_IN_STANDARD_ERRORS,
    COOK_DISTANCE_NOT_SQUARED,
    DIVIDED_BY_VARIANCE,
    EBLUP_ADDED_TO_RESIDUAL,
    INNOVATION_NOT_RESCALED,
    RATIO_INVERTED,
    RESIDUAL_SIGN_REVERSED,
    RESIDUALS_CONFUSED,
    SD_AS_VARIANCE,
    STANDARDIZED_TAKEN_AS_NORMALIZED,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import simulate_repair_days
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.number import Number
lazy from xclass.fitting.result import fit


@register_exercise("13-three-residuals", "One row, three residuals", "B4", 1, section="13.4")
def build_three_residuals(draw: SeededRandom) -> Problem:
    intercept, slope, month = draw.next_integer(18, 30), draw.next_decimal(0.5, 1.5, 0.5), draw.next_integer(2, 6)
    eblup, sd = draw.choose_item([-1, 1]) * draw.next_decimal(1.5, 5, 0.1), draw.next_decimal(1.5, 3, 0.5)
    marginal = draw.choose_item([-1, 1]) * draw.next_decimal(1, 6, 0.5)
    fixed_part, conditional = intercept + slope * month, marginal - eblup
    draw.require(0.3 < abs(conditional / sd) < 3.5)
    marginal_part = Number(
        "What is the marginal residual of that response?",
        marginal,
        {RESIDUALS_CONFUSED: conditional, RESIDUAL_SIGN_REVERSED: -marginal},
        ["A marginal fitted value is for an average shop.", "Subtract the fixed part only."],
    )
    conditional_part = Number(
        "What is its conditional residual?",
        conditional,
        {
            RESIDUALS_CONFUSED: marginal,
            RESIDUAL_SIGN_REVERSED: -conditional,
            EBLUP_ADDED_TO_RESIDUAL: marginal + eblup,
        },
        ["Find this shop's own fitted value first.", "That is the fixed part plus the EBLUP."],
        follows=[marginal_part],
        rule=lambda residual: residual - eblup,
    )
    return Problem(
        f"A random intercept model for days to repair has fixed part ${intercept} + {format_number(slope)} \\times \\text{{month}}$ and "
        f"residual standard deviation {format_number(sd)}. One shop has an EBLUP of ${format_number(eblup)}$. "
        f"In month {month} its response was {format_number(fixed_part + marginal)} days.",
        [
            marginal_part,
            conditional_part,
            Number(
                "What is its standardized within-group residual, as nlme defines it?",
                conditional / sd,
                {RESIDUALS_CONFUSED: marginal / sd, DIVIDED_BY_VARIANCE: conditional / sd**2},
                ["Within-group means conditional.", "Divide by the residual standard deviation."],
                follows=[conditional_part],
                rule=lambda residual: residual / float(sd),
            ),
        ],
        "A residual is the response less a fitted value, and there are two fitted values. The marginal one is for an average "
        rf"shop: ${intercept} + {format_number(slope)} \times {month} = {fixed_part:.1f}$. So the marginal residual is "
        f"${fixed_part + marginal:.1f} - {fixed_part:.1f} = {marginal:.1f}$.\n\nThe conditional fitted value adds this shop's EBLUP: "
        f"${fixed_part:.1f} {eblup:+.1f} = {fixed_part + eblup:.1f}$. So the conditional residual is "
        f"${fixed_part + marginal:.1f} - {fixed_part + eblup:.1f} = {conditional:.1f}$.\n\nnlme's standardized residual, which SAS "
        "calls a Pearson residual, divides the conditional one by the residual standard deviation: "
        rf"${conditional:.1f}/{sd:.1f} \approx {conditional / sd:.3f}$. It has no units.",
        parameters={
            "intercept": intercept,
            "slope": slope,
            "month": month,
            "eblup": eblup,
            "sd": sd,
            "response": fixed_part + marginal,
        },
    )


@register_exercise("13-normalize", "Normalize a residual", "B4", 2, section="13.4")
def build_normalize(draw: SeededRandom) -> Problem:
    phi, sd, sign = draw.next_decimal(0.4, 0.8, 0.1), draw.next_decimal(2, 4, 0.5), draw.choose_item([-1, 1])
    previous, current = sign * draw.next_decimal(1.5, 5, 0.1), sign * draw.next_decimal(1, 6, 0.1)
    innovation, innovation_sd = current - phi * previous, float(sd) * float(1 - phi**2) ** 0.5
    draw.require(abs(innovation) > 0.3)
    return Problem(
        f"A model for days to repair has AR(1) residuals with Phi = {format_number(phi)} and residual StdDev {format_number(sd)}. "
        f"One shop's conditional residuals are ${format_number(previous)}$ in month 3 and ${format_number(current)}$ in month 4.",
        [
            Number(
                "What is the normalized residual for month 4? (Normalizing works forward in time, and leaves "
                "uncorrelated values with variance 1.)",
                innovation / innovation_sd,
                {
                    STANDARDIZED_TAKEN_AS_NORMALIZED: current / sd,
                    INNOVATION_NOT_RESCALED: innovation / sd,
                    DIVIDED_BY_VARIANCE: innovation / innovation_sd**2,
                },
                [
                    "Subtract the part of month 4's residual that month 3 predicts.",
                    r"What is left has standard deviation $\sigma\sqrt{1 - \rho^2}$, where $\rho$ is Phi.",
                ],
                alternatives=list_rounded_results(lambda carry: innovation / carry(sd * carry(math.sqrt(1 - phi**2)))),
            )
        ],
        "With AR(1) residuals, part of each residual is predictable from the one before. Normalizing subtracts that part, "
        r"and divides what is left by its standard deviation: $(e_t - \rho\,e_{t-1})/(\sigma\sqrt{1 - \rho^2})$, where $\rho$ is Phi."
        rf" Month 3 predicts ${phi:.1f} \times ({previous:.1f}) = {phi * previous:.2f}$ for month 4, so the new part is "
        f"${current:.1f} {-phi * previous:+.2f} = {innovation:.2f}$. Its standard deviation is "
        rf"${sd:.1f}\sqrt{{1 - {phi:.1f}^2}} \approx {innovation_sd:.3f}$, and the normalized residual is "
        rf"${innovation:.2f}/{innovation_sd:.3f} \approx {innovation / innovation_sd:.3f}$. Month 4 was "
        f"{'higher' if innovation > 0 else 'lower'} than month 3 led us to expect.",
        parameters={"phi": phi, "sd": sd, "previous": previous, "current": current},
    )


@register_exercise("13-influence", "Leave one shop out", "B4", 2, section="13.9")
def build_influence(draw: SeededRandom) -> Problem:
    data, influential_shop, formula = (
        simulate_repair_days(draw, 6, 6, trend=1.5),
        draw.next_integer(1, 6),
        "days ~ month + (1 | shop)",
    )
    data["days"] += (
        draw.choose_item([-1, 1]) * float(draw.next_decimal(2, 3, 0.1)) * data.month * (data.shop == influential_shop)
    )
    fits = [fit(formula, data[data.shop != shop]) for shop in range(7)]  # there is no shop 0
    slopes = [round(each.fixed.estimate["month"], 3) for each in fits]
    sds = [round(each.variances["residual"] ** 0.5, 3) for each in fits]
    se, changes = round(fits[0].fixed.se["month"], 3), np.abs(np.subtract(slopes, slopes[0]))
    draw.require(changes[influential_shop] > 1.5 * np.delete(changes, influential_shop).max())
    rows = [[f"Shop {i}" if i else "None", slopes[i], sds[i]] for i in range(7)]
    return Problem(
        "A model for days to repair has a fixed slope for month and a random intercept for each of six shops. "
        f"The slope's standard error is {format_number(se)}. The model is refitted without each shop in turn.\n\n"
        + format_table(["Left out", "Slope", "Residual StdDev"], rows),
        [
            Number(
                "Cook's distance for a single coefficient is the square of its change, measured in standard errors of "
                "the full fit. What is the largest Cook's distance for the slope?",
                (changes[influential_shop] / se) ** 2,
                {
                    COOK_DISTANCE_NOT_SQUARED: changes[influential_shop] / se,
                    CHANGE_NOT_PUT_IN_STANDARD_ERRORS: changes[influential_shop] ** 2 / se,
                },
                [
                    "Find the slope that is farthest from the full fit's.",
                    "Divide the change by the standard error, and square.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: carry(changes[influential_shop] / se) ** 2,
                    lambda carry: carry(changes[influential_shop] ** 2) / carry(se**2),
                ),
            ),
            Number(
                "Leaving out that same shop multiplies the estimated residual variance by what factor?",
                (sds[influential_shop] / sds[0]) ** 2,
                {
                    SD_AS_VARIANCE: sds[influential_shop] / sds[0],
                    RATIO_INVERTED: (sds[0] / sds[influential_shop]) ** 2,
                },
                ["Compare that shop's row with the first row.", "The table gives standard deviations."],
                alternatives=list_rounded_results(
                    lambda carry: carry(carry(sds[influential_shop]) / carry(sds[0])) ** 2,
                    lambda carry: carry(carry(sds[influential_shop]) ** 2) / carry(carry(sds[0]) ** 2),
                ),
            ),
        ],
        "Influence is the change in an estimate when a cluster is left out, so compare each row with the first. Shop "
        f"{influential_shop} moves the slope most, from {slopes[0]:.3f} to {slopes[influential_shop]:.3f}. In standard errors of the "
        rf"full fit, and squared, that is $$\left(\frac{{{slopes[0]:.3f} {-slopes[influential_shop]:+.3f}}}{{{se:.3f}}}\right)^2 \approx {(changes[influential_shop] / se) ** 2:.3f}.$$ "
        "The table gives residual standard deviations, so square their ratio to compare variances: "
        rf"$({sds[influential_shop]:.3f}/{sds[0]:.3f})^2 \approx {(sds[influential_shop] / sds[0]) ** 2:.3f}$. A model with one common slope "
        "cannot follow a shop with a different trend, and that shop's misfit goes into the residual variance. The next step is "
        "to look at its records, not to delete them.",
        parameters={"slopes": slopes, "sds": sds, "se": se},
    )
