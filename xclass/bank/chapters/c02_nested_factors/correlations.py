"""Exercises on the two intraclass correlations of a three-level model."""

from typing import Any

from xclass.bank.chapters.c02_nested_factors.mistakes import (
    INNER_NOT_SHARED,
    INNER_SHARED,
    INNER_VARIANCE_ONLY,
    LEVEL_OMITTED,
    OUTER_COUNTED_TWICE,
    THREE_LEVEL_RESIDUAL_OMITTED,
)
from xclass.bank.chapters.c02_nested_factors.scenarios import (
    NESTED_SCENARIOS,
    NestedScenario,
    build_nested_model,
    draw_variances,
)
from xclass.bank.common.design_mistakes import NESTING_REVERSED
from xclass.bank.common.variance_mistakes import SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.exact.model import Model
from xclass.formatting import format_matrix, format_number
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.number import Number


def compute_correlation_mistakes(model: Model, same: str) -> dict[Mistake, Any]:
    """Return each mistake's value for the correlation of a pair in the `same` "inner" or "outer" group."""
    outer, inner, residual = model.variances.values()
    total = outer + inner + residual
    if same == "inner":
        return {
            INNER_VARIANCE_ONLY: inner / total,
            OUTER_COUNTED_TWICE: (2 * outer + inner) / total,
            INNER_NOT_SHARED: outer / total,
        }
    return {
        NESTING_REVERSED: inner / total,
        INNER_SHARED: (outer + inner) / total,
        LEVEL_OMITTED: outer / (outer + residual),
        THREE_LEVEL_RESIDUAL_OMITTED: outer / (outer + inner),
    }


def explain_correlation(scenario: NestedScenario, model: Model, same: str) -> str:
    """Return the worked solution for the correlation of a pair in the `same` group."""
    outer, inner, _ = map(format_number, model.variances.values())
    shared = (
        f"both the {scenario.outer} and the {scenario.inner} effects"
        if same == "inner"
        else f"the {scenario.outer} effect"
    )
    numerator = f"{outer} + {inner}" if same == "inner" else outer
    symbols = " + ".join(
        rf"\sigma^2_\text{{{name}}}" for name in [scenario.outer, scenario.inner][: 1 + (same == "inner")]
    )
    return (
        rf"{scenario.describe_pair(same).capitalize()} share {shared}, so $$\text{{Correlation}} = "
        rf"\frac{{{symbols}}}{{\text{{total variance}}}} = \frac{{{numerator}}}{{{format_number(model.variance())}}} "
        f"= {format_number(model.correlation(same=same))}.$$"
    )


@register_exercise(
    "02-two-correlations", "Two intraclass correlations", "B2", 1, topic="three-level ICC", section="2.4"
)
def build_two_correlations(draw: SeededRandom) -> Problem:
    """Ask for the total variance and both intraclass correlations."""
    scenario, (outer, inner, residual) = draw.choose_item(NESTED_SCENARIOS), draw_variances(draw)
    model = build_nested_model(outer, inner, residual)
    total = Number(
        "What is the variance of one response?",
        model.variance(),
        {
            THREE_LEVEL_RESIDUAL_OMITTED: outer + inner,
            OUTER_COUNTED_TWICE: model.variance() + outer,
            LEVEL_OMITTED: inner + residual,
        },
        ["How many random terms does one response contain?", "They are independent, so their variances add."],
    )

    def build_correlation_part(same: str) -> Number:
        return Number(
            f"What is the correlation of {scenario.describe_pair(same)}?",
            model.correlation(same=same),
            compute_correlation_mistakes(model, same),
            ["Which effects are in both responses?", "Divide the variance of what they share by the total."],
            follows=[total],
            rule=lambda total: model.covariance(same=same) / total,
        )

    return Problem(
        f"{scenario} {scenario.describe_variances(model)}",
        [total, build_correlation_part("outer"), build_correlation_part("inner")],
        f"**(a)** A response contains three independent random terms, so its variance is ${outer} + {inner} + "
        f"{residual} = {total.key}$. That is the denominator of both correlations.\n\n"
        f"**(b)** {explain_correlation(scenario, model, 'outer')}\n\n"
        f"**(c)** {explain_correlation(scenario, model, 'inner')} The numerator accumulates as you go down the "
        "levels, so the inner correlation is the larger.",
        parameters={"outer": outer, "inner": inner, "residual": residual},
    )


@register_exercise(
    "02-work-backward", "From correlations to variances", "B2", 2, topic="three-level ICC", section="2.4"
)
def build_work_backward(draw: SeededRandom) -> Problem:
    """Ask for the variance components, given the total variance and both correlations."""
    scenario, total = draw.choose_item(NESTED_SCENARIOS), draw.choose_item([40, 50, 60, 80, 120, 150])
    outer_icc = draw.next_decimal(0.06, 0.24, 0.02)
    inner_icc = outer_icc + draw.next_decimal(0.06, 0.3, 0.02)
    outer, inner, residual = build_nested_model(
        outer_icc * total, (inner_icc - outer_icc) * total, (1 - inner_icc) * total
    ).variances.values()
    inner_part = Number(
        f"What is the {scenario.inner} variance?",
        inner,
        {INNER_VARIANCE_ONLY: outer + inner, NESTING_REVERSED: outer},
        ["Turn each correlation into a covariance.", "What does one pair share that the other does not?"],
    )
    return Problem(
        f"{scenario} One response has variance {total}. The correlation is {format_number(inner_icc)} for "
        f"{scenario.describe_pair('inner')}, and {format_number(outer_icc)} for {scenario.describe_pair('outer')}.",
        [
            inner_part,
            Number(
                "What is the residual variance?",
                residual,
                {OUTER_COUNTED_TWICE: residual - outer, LEVEL_OMITTED: residual + inner},
                [
                    f"It is what {scenario.describe_pair('inner')} do not share.",
                    "Take their covariance from the total.",
                ],
                follows=[inner_part],
                rule=lambda inner: total - outer - inner,
            ),
        ],
        "A correlation times the total variance is a covariance, and each covariance is the sum of the variances "
        rf"that its pair share. With only the {scenario.outer} in common, $$\sigma^2_\text{{{scenario.outer}}} = "
        rf"{format_number(outer_icc)} \times {total} = {format_number(outer)}.$$ With the {scenario.inner} in common "
        rf"too, $$\sigma^2_\text{{{scenario.outer}}} + \sigma^2_\text{{{scenario.inner}}} = "
        rf"{format_number(inner_icc)} \times {total} = {format_number(outer + inner)}.$$"
        "\n\n"
        f"**(a)** The step between the two is the {scenario.inner} variance, ${format_number(outer + inner)} - "
        f"{format_number(outer)} = {format_number(inner)}$.\n\n"
        "**(b)** The larger covariance already holds both intercepts. What is left of the total is the residual "
        f"variance, ${total} - {format_number(outer + inner)} = {format_number(residual)}$.",
        parameters={"total": total, "outer_icc": outer_icc, "inner_icc": inner_icc},
    )


@register_exercise("02-icc-from-v", "A correlation from V", "B2", 3, topic="three-level ICC", section="2.5")
def build_icc_from_v(draw: SeededRandom) -> Problem:
    """Ask for an intraclass correlation, given V of one outer group."""
    scenario, variances, same = (
        draw.choose_item(NESTED_SCENARIOS),
        draw_variances(draw),
        draw.choose_item(["inner", "inner", "outer"]),
    )
    model = build_nested_model(*variances)
    inner_labels = draw.choose_item(["1122", "1112", "1222", "1123", "1223"])
    V = model.covariance_matrix(Design.from_labels(outer=["A"] * 4, inner=list(inner_labels)))
    inner_covariance, outer_covariance = model.covariance(same="inner"), model.covariance(same="outer")
    return Problem(
        f"{scenario} The residuals are independent. One {scenario.outer} has four {scenario.units}, "
        f"whose responses have this covariance matrix.\n\n$$V = {format_matrix(V)}$$",
        [
            Range(
                f"Calculate the correlation between {scenario.describe_pair(same)}.",
                model.correlation(same=same),
                compute_correlation_mistakes(model, same),
                [
                    "There are two different numbers off the diagonal. Which kind of pair shares more?",
                    "An entry of $V$ already holds everything that its pair share. Divide it by the variance.",
                ],
                remark="The answer is one entry of $V$ divided by another, with nothing added or taken away.",
            )
        ],
        "The matrix has three different numbers, one for each kind of pair. The diagonal is the total variance, "
        f"{model.variance()}. All four {scenario.units} share their {scenario.outer}, so the smaller covariance, "
        f"{outer_covariance}, is the {scenario.outer} variance. The larger one, {inner_covariance}, marks the pairs "
        f"that share their {scenario.inner} too, which adds ${inner_covariance} - {outer_covariance} = "
        f"{inner_covariance - outer_covariance}$.\n\n"
        f"{explain_correlation(scenario, model, same)} The quick route is to find the pair's entry in $V$ and "
        "divide it by the diagonal, since an entry already holds everything that its pair share.",
        parameters={"variances": variances, "same": same},
    )


@register_exercise("02-icc-from-output", "A three-level printout", "B3", 3, topic="three-level ICC", section="2.4")
def build_icc_from_output(draw: SeededRandom) -> Problem:
    """Ask for an intraclass correlation, given a printout of standard deviations."""
    scenario, same = draw.choose_item(NESTED_SCENARIOS), draw.choose_item(["inner", "outer"])
    outer_sd, inner_sd, residual_sd = (
        draw.next_decimal(1.5, 5, 0.1),
        draw.next_decimal(1.5, 5, 0.1),
        draw.next_decimal(5, 9, 0.1),
    )
    draw.require(outer_sd != inner_sd)
    model = build_nested_model(outer_sd**2, inner_sd**2, residual_sd**2)
    return Problem(
        f"An insurer fits a linear mixed model for {scenario.response}. Part of the output is below.\n\n"
        f"```\nRandom effects:\n Formula: ~1 | {scenario.outer}\n        (Intercept)\nStdDev: "
        f"{format_number(outer_sd):>11}\n\n"
        f" Formula: ~1 | {scenario.inner} %in% {scenario.outer}\n        (Intercept) Residual\n"
        f"StdDev: {format_number(inner_sd):>11} {format_number(residual_sd):>8}\n```",
        [
            Range(
                f"Calculate the marginal correlation between {scenario.describe_pair(same)}.",
                model.correlation(same=same),
                {SD_AS_VARIANCE: build_nested_model(outer_sd, inner_sd, residual_sd).correlation(same=same)}
                | compute_correlation_mistakes(model, same),
                [
                    "Read `%in%` as *nested in*, and look at the label at the start of each row of numbers.",
                    "Square all three numbers. Put what the pair share over the total.",
                ],
                remark="Check that the denominator has all three variances in it, and the numerator just those that the "
                "pair share.",
            )
        ],
        f"Read `{scenario.inner} %in% {scenario.outer}` as nested in: this is a three-level model, which has two "
        f"intraclass correlations. The first block describes {scenario.outers}. The second describes "
        f"{scenario.inner}s, with the residual printed beside them.\n\n"
        f"The rows are labeled `StdDev`, so square each number: ${format_number(outer_sd)}^2 = "
        f"{format_number(outer_sd**2)}$ for the {scenario.outer}, ${format_number(inner_sd)}^2 = "
        f"{format_number(inner_sd**2)}$ for the {scenario.inner} and ${format_number(residual_sd)}^2 = "
        f"{format_number(residual_sd**2)}$ for the residual. The total variance is ${format_number(outer_sd**2)} + "
        f"{format_number(inner_sd**2)} + {format_number(residual_sd**2)} = {format_number(model.variance())}$.\n\n"
        f"{explain_correlation(scenario, model, same)}",
        parameters={"outer_sd": outer_sd, "inner_sd": inner_sd, "residual_sd": residual_sd, "same": same},
    )
