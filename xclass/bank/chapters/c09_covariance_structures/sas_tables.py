"""Reading SAS-style tables of covariance parameter estimates."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

import sympy as sp

from xclass.bank.chapters.c09_covariance_structures.mistakes import (
    CORRELATION_MISCALCULATED,
    EFFECTS_CORRELATION_AS_MARGINAL,
    LAG_IGNORED,
    MARGINAL_ENTRY_MISCALCULATED,
    ONE_VARIANCE_USED,
    R_OMITTED,
    SAS_ROW_MISREAD,
    STRUCTURE_MISCOUNTED,
    VARIANCE_PATTERN_MISREAD,
    VARIANCE_SQUARED,
)
from xclass.bank.chapters.c09_covariance_structures.scenarios import (
    RESPONSES,
    YEARLY_RECORDS,
    create_intercept_model,
    create_slope_model,
    create_toeplitz,
    format_matrix_option,
)
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.common.variance_mistakes import (
    CROSS_TERM_OMITTED,
    RATIO_NOT_SQUARED,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.residuals import Residual
from xclass.formatting import format_code_block, format_matrix, format_number
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.statements import Claim


def _format_sas_table(rows: Sequence[tuple[str, Any]]) -> str:
    """Return the table for `rows` of (parameter, estimate). "Residual car" is the residual variance of the group car."""
    lines = [("Cov Parm", "Subject", "Group", "Estimate")]
    for label, estimate in rows:
        name, _, group = label.partition(" ")
        lines.append((name, "" if label == "Residual" else "fleet", group, f"{float(estimate):.4f}"))
    has_groups = any(group for _, _, group, _ in lines[1:])
    body = [
        f"{name:<11}{subject:<10}{f'{group:<8}' if has_groups else ''}{estimate:>8}"
        for name, subject, group, estimate in lines
    ]
    return format_code_block("\n".join(["Covariance Parameter Estimates", *body]))


def _draw_unstructured_d(draw: SeededRandom) -> tuple[int, Fraction, Fraction]:
    """Return UN(1,1), UN(2,1) and UN(2,2), with a correlation of moderate size."""
    d00, d01, d11 = (
        draw.next_integer(8, 30),
        draw.choose_item([-1, 1]) * draw.next_decimal(1, 4, 0.5),
        draw.next_decimal(0.6, 2.4, 0.2),
    )
    draw.require(0.06 < d01**2 / (d00 * d11) < 0.6 and d11 != 1)
    return d00, d01, d11


def _format_slope_prompt(d00: int, d01: Fraction, d11: Fraction, residual_rows: Sequence[tuple[str, int]]) -> str:
    return (
        f"{YEARLY_RECORDS.format(RESPONSES[0])} The model has a random intercept and a random slope on time $t$, in that order, and "
        f"independent residuals. SAS reports these estimates.\n\n{_format_sas_table([('UN(1,1)', d00), ('UN(2,1)', d01), ('UN(2,2)', d11), *residual_rows])}"
    )


def _format_variance_sum(d00: int, d01: Fraction, d11: Fraction, residual: int, t: int) -> str:
    return f"{d00} + 2({t})({format_number(d01)}) + {t}^2({format_number(d11)}) + {residual}"


def _format_covariance_sum(d00: int, d01: Fraction, d11: Fraction, s: int, t: int) -> str:
    return f"{d00} + ({s} + {t})({format_number(d01)}) + ({s})({t})({format_number(d11)})"


@register_exercise("09-sas-matrix", "V from a SAS table", "B3", 3, topic="implied V", section="9.10")
def build_sas_matrix(draw: SeededRandom) -> Problem:
    is_ar1, common, within = draw.choose_item([True, False]), draw.next_integer(3, 9), draw.next_integer(4, 9)
    rho = draw.next_decimal(0.3, 0.8, 0.1) if is_ar1 else 0
    V = create_intercept_model(common, within, Residual("ar1", rho=rho)).matrices(3).V
    name = "Intercept" if is_ar1 else "CS"

    def format_option(errors: Sequence[str]) -> str:
        shared = common**2 if "common" in errors else common
        scale = within**2 if "residual" in errors else within
        bands: list[Fraction | int] = [scale + (0 if "diagonal" in errors else shared)]
        bands += [shared + scale * rho ** (1 if "lag" in errors else lag) for lag in (1, 2)]
        return format_matrix_option(
            create_toeplitz([f"{float(entry):.{2 if is_ar1 else 0}f}" for entry in (bands if errors else V[0, :])])
        )

    errors = {
        "diagonal": SAS_ROW_MISREAD.with_reason(f"It leaves `{name}` out of the variances."),
        "residual": VARIANCE_SQUARED.with_reason("It squares `Residual`."),
    }
    errors |= (
        {"lag": LAG_IGNORED.with_reason("It uses the lag 1 correlation at lag 2.")}
        if is_ar1
        else {"common": VARIANCE_SQUARED.with_reason("It squares `CS`.")}
    )
    if is_ar1:
        model, rows = (
            "has a random intercept for each fleet, and AR(1) residuals",
            [(name, common), ("AR(1)", rho), ("Residual", within)],
        )
        working = (
            "`Intercept` is the variance of the random intercept, which every pair of responses shares. `Residual` is the diagonal of $R_i$. "
            r"`AR(1)` is the exception: it is the correlation $\rho$, so the residuals add $\sigma^2\rho^k$ at lag $k$."
            "\n\n"
            rf"$$\text{{lag 1}} = {common} + {within} \times {format_number(rho)} = {format_number(V[0, 1])}, \qquad "
            rf"\text{{lag 2}} = {common} + {within} \times {format_number(rho)}^2 = {format_number(V[0, 2])}$$"
        )
    else:
        model, rows = "is marginal, with compound symmetry", [(name, common), ("Residual", within)]
        working = (
            r"Compound symmetry has $\sigma^2 + \sigma_1$ on the diagonal and $\sigma_1$ elsewhere. `CS` is $\sigma_1$, so every covariance is "
            rf"{common}, whatever the lag. `Residual` is $\sigma^2$, which is only the part of a variance that is not shared. A random intercept with variance {common} would imply the same matrix."
        )
    return Problem(
        f"{YEARLY_RECORDS.format(draw.choose_item(RESPONSES))} The model {model}. SAS reports these estimates.\n\n{_format_sas_table(rows)}",
        [
            draw_error_choice(
                draw,
                "Which is the estimated marginal covariance matrix of one fleet's responses in three consecutive years?",
                errors,
                format_option,
                [
                    "Does SAS print variances, or standard deviations?",
                    "Decide which rows contribute to a covariance, and which to a variance.",
                ],
            )
        ],
        f"SAS prints variances and covariances, so nothing needs squaring. {working}\n\nEach variance is ${common} + {within} = {V[0, 0]}$.",
        parameters={"common": common, "within": within, "rho": rho},
    )


@register_exercise("09-sas-correlation", "A correlation from a SAS table", "B3", 3, topic="implied V", section="9.10")
def build_sas_correlation(draw: SeededRandom) -> Problem:
    (d00, d01, d11), residual = _draw_unstructured_d(draw), draw.next_integer(5, 20)
    s, t = draw.next_integer(0, 2), draw.next_integer(4, 6)
    V, uncorrelated = (create_slope_model(d00, each, d11, residual).matrices(at={"t": [s, t]}).V for each in (d01, 0))

    def compute_correlation(matrix: sp.Matrix, carry: Carry = float) -> float:
        return carry(matrix[0, 1]) / carry(math.sqrt(carry(carry(matrix[0, 0]) * carry(matrix[1, 1]))))

    key = compute_correlation(V)
    draw.require(key > 0.15)
    mistakes = {
        R_OMITTED.with_reason("It leaves `Residual` out of both variances."): compute_correlation(
            V - residual * sp.eye(2)
        ),
        CROSS_TERM_OMITTED.with_reason("It ignores UN(2,1)."): compute_correlation(uncorrelated),
        EFFECTS_CORRELATION_AS_MARGINAL.with_reason("That is the correlation of the intercept with the slope."): d01
        / math.sqrt(d00 * d11),
        ONE_VARIANCE_USED.with_reason("It divides the covariance by the earlier variance alone."): V[0, 1] / V[0, 0],
    }
    return Problem(
        _format_slope_prompt(d00, d01, d11, [("Residual", residual)]),
        [
            Range(
                f"Calculate the marginal correlation of one fleet's responses at $t = {s}$ and $t = {t}$.",
                key,
                dict(draw.sample_items(mistakes.items(), 3)),
                [
                    "The UN rows are the entries of $D$. Find the covariance of the two responses, and the variance of each.",
                    "The residual is in both variances, and not in the covariance.",
                ],
                alternatives=list_rounded_results(lambda carry: compute_correlation(V, carry)),
                single_option=True,
                remark="The two times have different variances. Divide the covariance by the square root of their product.",
                end_weight=100,
            )
        ],
        "UN(1,1) and UN(2,2) are the variances of the intercept and the slope, and UN(2,1) is their covariance. The covariance of the responses at "
        r"times $s$ and $t$ is $\text{UN(1,1)} + (s + t)\,\text{UN(2,1)} + st\,\text{UN(2,2)}$. For a variance, put $s = t$ and add `Residual`."
        "\n\n"
        rf"$$\text{{Cov}}(Y_{s}, Y_{t}) = {_format_covariance_sum(d00, d01, d11, s, t)} = {format_number(V[0, 1])}$$"
        + "".join(
            f"\n\n$$\\text{{Var}}(Y_{time}) = {_format_variance_sum(d00, d01, d11, residual, time)} = {format_number(variance)}$$"
            for time, variance in zip((s, t), V.diagonal(), strict=True)
        )
        + "\n\n"
        rf"$$\text{{correlation}} = \frac{{{format_number(V[0, 1])}}}{{\sqrt{{{format_number(V[0, 0])} \times {format_number(V[1, 1])}}}}} \approx {key:.3f}$$"
        "\n\nWith a random slope there is no single intraclass correlation: another pair of times would give another answer.",
        parameters={"d00": d00, "d01": d01, "d11": d11, "residual": residual, "s": s, "t": t},
    )


@register_exercise(
    "09-judge-the-table", "Three statements on a SAS table", "B3", 3, topic="covariance structures", section="9.10"
)
def build_judge_the_table(draw: SeededRandom) -> Problem:
    (d00, d01, d11), car = _draw_unstructured_d(draw), 4 * draw.next_integer(1, 4)
    ratio, t = draw.choose_item([Fraction(1, 2), Fraction(3, 2), Fraction(2)]), draw.next_integer(2, 4)
    truck = int(car * ratio**2)
    V = create_slope_model(d00, d01, d11, truck).matrices(at={"t": [0, 1, t]}).V
    correlation, change = d01 / math.sqrt(d00 * d11), V[1, 1] - V[0, 0]
    draw.require(change != 0)

    def list_value_claims(
        text: str, key: Any, wrong_values: Sequence[Any], reason: str, mistake: Mistake
    ) -> list[Claim]:
        """Return `text` with `key` and with each of `wrong_values`, to two decimals."""
        draw.require(all(abs(value - key) > 0.04 for value in wrong_values))
        return [
            Claim(text.format(f"${format_number(round(float(value), 2))}$"), value == key, reason, mistake)
            for value in (key, *wrong_values)
        ]

    menu = [
        list_value_claims(
            "To two decimals, the correlation of the random intercept and the random slope is {}.",
            correlation,
            [d01 / (d00 * d11), d01 / d00],
            rf"It is ${format_number(d01)}/\sqrt{{{d00} \times {format_number(d11)}}} \approx {correlation:.2f}$.",
            CORRELATION_MISCALCULATED,
        ),
        list_value_claims(
            "To two decimals, the standard deviation of the fleets' slopes is {}.",
            math.sqrt(d11),
            [d11],
            rf"UN(2,2) is a variance, so the standard deviation is $\sqrt{{{format_number(d11)}}} \approx {math.sqrt(d11):.2f}$.",
            SAS_ROW_MISREAD,
        ),
        list_value_claims(
            f"The marginal variance of a truck fleet's response at $t = {t}$ is {{}}.",
            V[2, 2],
            [V[2, 2] - truck, V[2, 2] - 2 * t * d01, V[2, 2] - truck + car],
            f"With the trucks' residual variance, it is ${_format_variance_sum(d00, d01, d11, truck, t)} = {format_number(V[2, 2])}$.",
            MARGINAL_ENTRY_MISCALCULATED,
        ),
        list_value_claims(
            f"The marginal covariance of a car fleet's responses at $t = 1$ and $t = {t}$ is {{}}.",
            V[1, 2],
            [V[1, 2] + car, V[1, 2] - (1 + t) * d01],
            f"The residuals are not shared, so it is ${_format_covariance_sum(d00, d01, d11, 1, t)} = {format_number(V[1, 2])}$.",
            MARGINAL_ENTRY_MISCALCULATED,
        ),
        list_value_claims(
            "With cars as the reference, nlme's varIdent block for this fit would show {} for trucks.",
            ratio,
            [ratio**2, 1 / ratio],
            rf"nlme prints a ratio of standard deviations, $\sqrt{{{truck}/{car}}} = {format_number(ratio)}$.",
            RATIO_NOT_SQUARED,
        ),
        list_value_claims(
            "A model with homoscedastic residuals and the same random effects would have {} covariance parameters.",
            4,
            [3, 5],
            "It would keep the three UN rows, and one `Residual` row in place of two.",
            STRUCTURE_MISCOUNTED,
        ),
        [
            Claim(
                f"Fleets with high intercepts tend to have {direction} slopes than other fleets.",
                (direction == "higher") == (d01 > 0),
                f"UN(2,1) is the covariance of the intercept and the slope, and it is {'positive' if d01 > 0 else 'negative'}.",
                SAS_ROW_MISREAD,
            )
            for direction in ("higher", "lower")
        ],
        [
            Claim(
                "A fleet's marginal variance is larger at $t = 1$ than at $t = 0$.",
                bool(change > 0),
                f"The change is twice UN(2,1) plus UN(2,2), which is $2({format_number(d01)}) + {format_number(d11)} = {format_number(change)}$.",
                MARGINAL_ENTRY_MISCALCULATED,
            )
        ],
        [
            Claim(
                "The responses at $t = 0$ and $t = 1$ are more strongly correlated for a car fleet than for a truck fleet.",
                car < truck,
                f"Both kinds have the same covariance, and {'cars' if car < truck else 'trucks'} divide it by smaller variances.",
                VARIANCE_PATTERN_MISREAD,
            )
        ],
    ]
    return Problem(
        _format_slope_prompt(d00, d01, d11, [("Residual car", car), ("Residual truck", truck)])
        + "\n\nEach fleet is all cars or all trucks.",
        [
            draw_statements(
                draw, chain(*menu), "Write out $D$ and the two residual variances before you read the statements."
            )
        ],
        "A SAS table holds variances and covariances. The UN rows are the entries of $D$ by row and column, with the intercept first, so\n\n"
        f"$$D = {format_matrix([[d00, d01], [d01, d11]])}.$$\n\n"
        f"Two `Residual` rows mean heterogeneous variance: {car} for car fleets and {truck} for truck fleets. Both kinds share $D$, so they "
        "differ only on the diagonal of $V_i = Z_i D Z_i' + R_i$.",
        parameters={"d00": d00, "d01": d01, "d11": d11, "car": car, "truck": truck},
    )
