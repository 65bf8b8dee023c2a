"""The effect of centering a covariate that has a random slope."""

import math

import sympy as sp

from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    CENTERING_IGNORED,
    CENTERING_REVERSED,
    COVARIANCE_NOT_DOUBLED,
    COVARIANCE_NOT_UPDATED,
    SUM_COVARIANCE_OMITTED,
)
from xclass.bank.chapters.c08_writing_the_model.scenarios import TWO_LEVEL_SCENARIOS, format_random_effects
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_matrix, format_number
from xclass.questions.answer_range import Range
from xclass.questions.number import Number


@register_exercise("08-centering", "Moving the origin", "B2", 2, section="8.8")
def build_centering(draw: SeededRandom) -> Problem:
    scenario, center, b0, b1 = (
        draw.choose_item(TWO_LEVEL_SCENARIOS),
        draw.next_integer(3, 6),
        draw.next_integer(6, 14),
        draw.next_decimal(1.5, 3, 0.5),
    )
    d00, d01, d11 = (
        draw.next_integer(6, 16),
        draw.choose_item([-1, -1, 1]) * draw.next_decimal(0.3, 1.2, 0.1),
        draw.next_decimal(0.2, 0.6, 0.1),
    )
    draw.require(d01**2 < 0.7 * d00 * d11)
    D = [[d00, d01], [d01, d11]]
    model = Model("y ~ x + (x | g)", D=D, variances={"residual": 1})
    variance, unit_step_covariance = (
        model.covariance(same="g", at={"x": (center, other)}) for other in (center, center + 1)
    )
    (intercept,) = model.matrices(at={"x": [center]}).X * sp.Matrix([b0, b1])
    return Problem(
        rf"{scenario.describe_variables('x')} $$Y_{{ij}} = {b0} + {format_number(b1)}\,x_{{ij}} + u_{{0j}} + u_{{1j}}\,x_{{ij}} + \varepsilon_{{ij}}, "
        rf"\qquad D = {format_matrix(D)}$$ The same model is rewritten with $x_{{ij}} - {center}$ as its covariate.",
        [
            Number(
                "What is the new fixed intercept?",
                intercept,
                {CENTERING_IGNORED: b0, CENTERING_REVERSED: b0 - center * b1},
                [
                    "An intercept is the height of a line where its covariate is zero.",
                    f"That is now at $x = {center}$.",
                ],
            ),
            Number(
                "What is the variance of the new random intercept?",
                variance,
                {
                    CENTERING_IGNORED: d00,
                    CENTERING_REVERSED: variance - 4 * center * d01,
                    SUM_COVARIANCE_OMITTED: variance - 2 * center * d01,
                    COVARIANCE_NOT_DOUBLED: variance - center * d01,
                },
                [f"The new random intercept is $u_{{0j}} + {center}u_{{1j}}$.", "Its variance has three terms."],
            ),
            Number(
                "What is its covariance with the random slope?",
                unit_step_covariance - variance,
                {CENTERING_IGNORED: d01, CENTERING_REVERSED: d01 - center * d11},
                [
                    rf"You need $\text{{Cov}}(u_{{0j}} + {center}u_{{1j}},\ u_{{1j}})$.",
                    "Multiply out, one term for each pairing.",
                ],
            ),
        ],
        f"Centering moves no line. It moves the point at which the intercept is read, from $x = 0$ to $x = {center}$, so "
        f"each new intercept is the old one plus {center} times the slope. For the fixed part,\n\n"
        rf"$$\beta_0 + c\,\beta_1 = {b0} + {center} \times {format_number(b1)} = {format_number(intercept)}.$$"
        f"\n\nThe random part is $u_0 + c\\,u_1$ with $c = {center}$. Expand its variance, and its covariance with $u_1$:\n\n"
        rf"$$\text{{Var}}(u_0) + 2c\,\text{{Cov}}(u_0, u_1) + c^2\,\text{{Var}}(u_1) = {d00} + 2({center})({format_number(d01)}) + {center}^2({format_number(d11)}) = {format_number(variance)},$$"
        "\n\n"
        rf"$$\text{{Cov}}(u_0, u_1) + c\,\text{{Var}}(u_1) = {format_number(d01)} + {center}({format_number(d11)}) = {format_number(unit_step_covariance - variance)}.$$"
        "\n\nThe mean slope, the slopes' variance and every fitted value stay as they were.",
        parameters={"center": center, "b0": b0, "b1": b1, "D": D},
    )


@register_exercise(
    "08-centered-correlation", "The correlation after centering", "B3", 3, topic="covariance structures", section="8.8"
)
def build_centered_correlation(draw: SeededRandom) -> Problem:
    scenario, center = draw.choose_item(TWO_LEVEL_SCENARIOS), draw.next_integer(3, 8)
    sd0, sd1 = draw.next_decimal(2, 6, 0.5), draw.next_decimal(0.3, 0.9, 0.1)
    rho = draw.choose_item([-1, -1, 1]) * draw.next_decimal(0.2, 0.7, 0.05)
    d01, d11 = rho * sd0 * sd1, sd1**2
    model = Model("y ~ x + (x | g)", D=[[sd0**2, d01], [d01, d11]], variances={"residual": 1})

    def compute_centered_entries(origin: int) -> tuple[float, float, float]:
        """Return the intercept's variance, and its covariance and correlation with the slope, when x is centered at `origin`."""
        variance, unit_step = (float(model.covariance(same="g", at={"x": (origin, origin + step)})) for step in (0, 1))
        return variance, unit_step - variance, (unit_step - variance) / math.sqrt(variance * d11)

    variance, covariance, key = compute_centered_entries(center)
    draw.require(0.2 < abs(key) < 0.85)

    def compute_correlation(carry: Carry) -> float:
        old_covariance = carry(d01)
        new_variance = carry(carry(sd0**2) + 2 * center * old_covariance + center**2 * d11)
        return carry(old_covariance + center * d11) / (carry(math.sqrt(new_variance)) * sd1)

    mistakes = {
        CENTERING_IGNORED.with_reason("That is the printed correlation, which holds only at the old origin."): rho,
        CENTERING_REVERSED.with_reason(f"It reads the intercept at $-{center}$."): compute_centered_entries(-center)[2],
        COVARIANCE_NOT_UPDATED.with_reason("It keeps the old covariance."): d01 / math.sqrt(variance * d11),
    }
    name = scenario.x[0]
    return Problem(
        f"{format_random_effects(scenario, sd0, sd1, rho, draw.next_decimal(2, 6, 0.1))}\n\n"
        f"The model is refitted with `{name}` − {center} in place of `{name}`. $D$ is unstructured in both fits.",
        [
            Range(
                "Calculate the correlation of the random intercept and the random slope in the new fit.",
                key,
                mistakes,
                [
                    f"Convert the printout to $D$. The new random intercept is $u_0 + {center}u_1$.",
                    "Find its variance, and its covariance with $u_1$. The slope's variance does not change.",
                ],
                alternatives=list_rounded_results(compute_correlation),
                single_option=True,
                remark="Both the covariance and the intercept's variance change. Check that the variance has three terms.",
                end_weight=3,
            )
        ],
        f"The refit describes the same lines, but reads each intercept at `{name}` = {center}. So the new random intercept is "
        f"$u_0 + {center}u_1$. The printout gives standard deviations, so first convert it:\n\n"
        rf"$$\text{{Cov}}(u_0, u_1) = {format_number(rho)} \times {format_number(sd0)} \times {format_number(sd1)} = {format_number(d01)}, "
        rf"\qquad \text{{Var}}(u_1) = {format_number(sd1)}^2 = {format_number(d11)}.$$"
        "\n\nThen expand the new variance and covariance.\n\n"
        rf"$$\text{{Var}}(u_0 + {center}u_1) = {format_number(sd0)}^2 + 2({center})({format_number(d01)}) + {center}^2({format_number(d11)}) = {format_number(variance)}$$"
        "\n\n"
        rf"$$\text{{Cov}}(u_0 + {center}u_1, u_1) = {format_number(d01)} + {center}({format_number(d11)}) = {format_number(covariance)}$$"
        "\n\n"
        rf"$$\text{{correlation}} = \frac{{{format_number(covariance)}}}{{\sqrt{{{format_number(variance)} \times {format_number(d11)}}}}} \approx {key:.3f}$$"
        f"\n\nLines that are high at {center} tend to have {'high' if key > 0 else 'low'} slopes. The residual plays no part.",
        parameters={"sd0": sd0, "sd1": sd1, "rho": rho, "center": center},
    )
