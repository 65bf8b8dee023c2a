"""Variances and correlations from nlme's printed variance functions and AR(1) parameter."""

import math
import re
from typing import Any

import numpy as np
import sympy as sp
lazy import pandas as pd

from xclass.bank.chapters.c09_covariance_structures.mistakes import (
    AR1_IGNORED,
    INTERCEPT_SCALED,
    LAG_IGNORED,
    PHI_AS_MARGINAL_CORRELATION,
    VARIANCE_FUNCTION_IGNORED,
    VARIANCE_FUNCTIONS_CONFUSED,
)
from xclass.bank.chapters.c09_covariance_structures.scenarios import RESPONSES, YEARLY_RECORDS, create_intercept_model
from xclass.bank.common.rounding import Carry, compute_ar1_correlation, list_rounded_results
from xclass.bank.common.variance_mistakes import (
    CLUSTER_VARIANCE_OMITTED,
    RATIO_NOT_SQUARED,
    SD_AS_VARIANCE,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.residuals import Residual
from xclass.formatting import format_number
from xclass.formula.structures import AR1, VarExp, VarIdent, VarPower
from xclass.questions.answer_range import Range
from xclass.questions.number import Number
lazy from xclass.fitting.result import fit


def format_covariance_blocks(fitted: Any) -> str:
    """Return the blocks of nlme's printout that describe D and R, rounded to three decimals."""
    text = str(fitted.summary())
    blocks = text[text.index("Random effects:") : text.index("Fixed effects:")].rstrip()
    return "```text\n" + re.sub(r"-?\d+\.\d+", lambda m: f"{float(m[0]):.3f}".rjust(len(m[0])), blocks) + "\n```"


def _draw_printout(
    draw: SeededRandom, residuals: Any, columns: dict[str, Any], **structure: Any
) -> tuple[str, list[sp.Rational]]:
    """Fit 30 simulated fleets of 6 years. Return the prompt and its printed estimates, from which the keys are computed."""
    y = 60 + np.repeat(draw.next_normals(30, draw.next_integer(4, 6)), 6) + residuals
    frame = pd.DataFrame({"fleet": np.repeat(range(30), 6), "year": np.tile(range(1, 7), 30), "y": y, **columns})
    fitted = fit("y ~ year + (1 | fleet)", frame, **structure)
    blocks = format_covariance_blocks(fitted)
    draw.require(not fitted.boundary and "e-0" not in blocks)
    printed_values = [sp.Rational(text) for text in re.findall(r"-?\d+\.\d+", blocks)]
    draw.require(printed_values[0] > 1)
    return f"{YEARLY_RECORDS.format(RESPONSES[0])} Part of the nlme output follows.\n\n{blocks}\n\n", printed_values


@register_exercise("09-var-ident", "Cars and trucks", "B3", 2, section="9.5")
def build_var_ident(draw: SeededRandom) -> Problem:
    residuals = np.array(draw.next_normals(180, 3)) * np.repeat([1, float(draw.next_decimal(1.5, 2.5, 0.25))], 90)
    prompt, (intercept_sd, residual_sd, _, ratio) = _draw_printout(
        draw, residuals, {"kind": np.repeat(["car", "truck"], 90)}, variance=VarIdent("kind")
    )
    total = create_intercept_model(
        intercept_sd**2, residual_sd**2, Residual(ident=("kind", {"car": 1, "truck": ratio}))
    ).variance(at={"kind": "truck"})
    within = total - intercept_sd**2

    def compute_correlation(carry: Carry, within: float) -> float:
        between = carry(carry(intercept_sd) ** 2)
        return between / carry(between + within)

    variance_part = Number(
        "What is the residual variance for a truck fleet?",
        within,
        {
            RATIO_NOT_SQUARED: residual_sd**2 * ratio,
            VARIANCE_FUNCTION_IGNORED: residual_sd**2,
            SD_AS_VARIANCE: residual_sd * ratio,
        },
        ["The row marked StdDev gives the reference group's residual.", "Find the trucks' standard deviation first."],
        alternatives=list_rounded_results(
            lambda carry: carry(carry(residual_sd) * carry(ratio)) ** 2,
            lambda carry: carry(carry(residual_sd) ** 2) * carry(carry(ratio) ** 2),
        ),
    )
    return Problem(
        prompt + "Each fleet is all cars or all trucks.",
        [
            variance_part,
            Number(
                "What is the marginal correlation of two years' responses for one truck fleet?",
                intercept_sd**2 / total,
                {
                    VARIANCE_FUNCTION_IGNORED: intercept_sd**2 / (intercept_sd**2 + residual_sd**2),
                    SD_AS_VARIANCE: intercept_sd / (intercept_sd + residual_sd * ratio),
                },
                ["The two share only the intercept.", "Divide its variance by a truck fleet's total variance."],
                follows=[variance_part],
                rule=lambda within: list_rounded_results(lambda carry: compute_correlation(carry, within)),
            ),
        ],
        '"Different standard deviations per stratum" is varIdent, the model for heteroscedasticity between groups. The printed '
        "`Residual` belongs to cars, whose ratio is 1. For trucks, multiply it by their ratio and then square:\n\n"
        rf"$$\sigma^2_{{\text{{truck}}}} = ({format_number(residual_sd)} \times {format_number(ratio)})^2 \approx {format_number(within)}.$$"
        "\n\nTwo years of one fleet share only the random intercept, which the ratio does not scale. Its variance is "
        rf"${format_number(intercept_sd)}^2 \approx {format_number(intercept_sd**2)}$, so"
        "\n\n"
        rf"$$\text{{correlation}} = \frac{{{format_number(intercept_sd**2)}}}{{{format_number(intercept_sd**2)} + {format_number(within)}}} \approx {format_number(intercept_sd**2 / total)}.$$"
        "\n\nThat is lower than for a car fleet, since more of a truck fleet's variance is residual.",
        parameters={"intercept_sd": intercept_sd, "residual_sd": residual_sd, "ratio": ratio},
    )


@register_exercise(
    "09-variance-function", "A variance that moves", "B3", 3, topic="covariance structures", section="9.6"
)
def build_variance_function(draw: SeededRandom) -> Problem:
    is_power, year = draw.choose_item([True, False]), draw.next_integer(3, 6)
    years = np.tile(np.arange(1, 7), 30)
    residuals = np.array(draw.next_normals(180, 3)) * (years**0.6 if is_power else np.exp(0.2 * years))
    prompt, (intercept_sd, residual_sd, delta) = _draw_printout(
        draw, residuals, {}, variance=(VarPower if is_power else VarExp)("year")
    )
    by_power, by_exp = (
        create_intercept_model(intercept_sd**2, residual_sd**2, r).variance(at={"year": year})
        for r in (Residual(power=("year", delta)), Residual(exp=("year", delta)))
    )
    key, other = (by_power, by_exp) if is_power else (by_exp, by_power)
    factor = (float((key - intercept_sd**2) / residual_sd**2)) ** 0.5
    factor_latex = f"{year}^{{{format_number(delta)}}}" if is_power else rf"e^{{{format_number(delta)} \times {year}}}"
    mistakes = {
        RATIO_NOT_SQUARED: intercept_sd**2 + residual_sd**2 * factor,
        CLUSTER_VARIANCE_OMITTED: key - intercept_sd**2,
        INTERCEPT_SCALED: (intercept_sd**2 + residual_sd**2) * factor**2,
        VARIANCE_FUNCTIONS_CONFUSED: other,
    }

    def compute_variance(carry: Carry) -> float:
        multiplier = carry(year ** carry(delta) if is_power else math.exp(carry(carry(delta) * year)))
        return carry(carry(intercept_sd) ** 2) + carry(carry(carry(residual_sd) * multiplier) ** 2)

    return Problem(
        prompt,
        [
            Range(
                f"Calculate the marginal variance of a response when `year` is {year}.",
                key,
                mistakes,
                [
                    "The variance function multiplies the residual's standard deviation.",
                    "Square that product, and add the intercept's variance.",
                ],
                alternatives=list_rounded_results(compute_variance),
                remark="Check that you squared the multiplier along with the residual's standard deviation, and nothing else with it.",
            )
        ],
        (
            r"The heading `power` means varPower, under which the residual's standard deviation is $\sigma |v|^\delta$. "
            if is_power
            else r"The heading `expon` means varExp, under which the residual's standard deviation is $\sigma e^{\delta v}$. "
        )
        + rf"Here $v = {year}$, and the printed `Residual` is $\sigma$. The multiplier is ${factor_latex} \approx {format_number(factor)}$, so"
        "\n\n"
        rf"$$\text{{residual variance}} = ({format_number(residual_sd)} \times {format_number(factor)})^2 \approx {format_number(key - intercept_sd**2)}.$$"
        '\n\n"Marginal" asks for the variance of a response from a fleet picked at random. So add the variance of the random '
        "intercept, which the variance function leaves alone:\n\n"
        rf"$$\text{{Var}}(Y) = {format_number(intercept_sd)}^2 + {format_number(key - intercept_sd**2)} \approx {format_number(key)}.$$"
        "\n\nThe exponent is positive, so the residuals grow more variable each year.",
        parameters={
            "intercept_sd": intercept_sd,
            "residual_sd": residual_sd,
            "delta": delta,
            "year": year,
            "is_power": is_power,
        },
    )


@register_exercise("09-ar1-output", "Phi and an intercept", "B3", 3, topic="implied V", section="9.7")
def build_ar1_output(draw: SeededRandom) -> Problem:
    residuals, lag = np.reshape(draw.next_normals(180, 6), (30, 6)), draw.next_integer(2, 3)
    for year in range(1, 6):
        residuals[:, year] = 0.6 * residuals[:, year - 1] + 0.8 * residuals[:, year]
    prompt, (intercept_sd, residual_sd, phi) = _draw_printout(
        draw, residuals.ravel(), {}, correlation=AR1("year", within="fleet")
    )
    V = create_intercept_model(intercept_sd**2, residual_sd**2, Residual("ar1", rho=phi)).matrices(lag + 1).V
    key = V[0, lag] / V[0, 0]
    return Problem(
        prompt,
        [
            Range(
                f"Calculate the marginal correlation of one fleet's responses in years 2 and {2 + lag}.",
                key,
                {
                    PHI_AS_MARGINAL_CORRELATION: phi**lag,
                    AR1_IGNORED: intercept_sd**2 / V[0, 0],
                    LAG_IGNORED: V[0, 1] / V[0, 0],
                },
                [
                    "The covariance has a part from the intercept and a part from the residuals.",
                    "Only the second part fades. Divide their sum by the total variance.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: compute_ar1_correlation(carry, intercept_sd, residual_sd, phi, lag)
                ),
                remark="The result must lie between the intercept's share of the variance and the correlation at lag 1.",
            )
        ],
        "`Phi` is the correlation of two residuals one year apart. The question is about responses, which also share the "
        rf"fleet's random intercept. At lag $k$ their covariance is $\sigma^2_{{\text{{fleet}}}} + \sigma^2\rho^k$, and here $k = {2 + lag} - 2 = {lag}$. "
        "Square the printed standard deviations as you go.\n\n"
        rf"$$\text{{covariance}} = {format_number(intercept_sd)}^2 + {format_number(residual_sd)}^2 \times {format_number(phi)}^{lag} \approx {format_number(V[0, lag])}$$"
        "\n\n"
        rf"$$\text{{variance}} = {format_number(intercept_sd)}^2 + {format_number(residual_sd)}^2 \approx {format_number(V[0, 0])}$$"
        "\n\nBoth years have that variance, so the correlation is "
        rf"${format_number(V[0, lag])}/{format_number(V[0, 0])} \approx {format_number(key)}$. "
        "At longer lags it would fade toward the intercept's share of the variance, and not toward zero.",
        parameters={"intercept_sd": intercept_sd, "residual_sd": residual_sd, "phi": phi, "lag": lag},
    )
