"""Exercises on what a model estimates when it omits a level."""

import sympy as sp

from xclass.bank.chapters.c02_nested_factors.mistakes import (
    ALL_TO_OUTER,
    ALL_TO_RESIDUAL,
    DROPPED_VARIANCE_LOST,
    INNER_NOT_SHARED,
    INNER_SHARED,
    INNER_VARIANCE_ONLY,
    MERGED_RESIDUAL_OMITTED,
    OUTER_EFFECT_IGNORED,
    ROW_PAIRED_WITH_ITSELF,
    SINGLE_ROW_EFFECT_SEPARATED,
)
from xclass.bank.chapters.c02_nested_factors.scenarios import NESTED_SCENARIOS, build_nested_model, draw_variances
from xclass.bank.common.variance_mistakes import RESIDUAL_SHARED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number
from xclass.questions.expression import Expression
from xclass.questions.number import Number


@register_exercise("02-drop-the-inner", "Leave out the middle level", "B2", 2, core=False, section="2.6")
def build_drop_the_inner(draw: SeededRandom) -> Problem:
    """Ask for the variances that a refit without the inner intercept estimates."""
    scenario, (outer, inner, residual) = draw.choose_item(NESTED_SCENARIOS), draw_variances(draw)
    group_count, group_size = draw.next_integer(2, 4), draw.next_integer(3, 8)
    model, partner_count = build_nested_model(outer, inner, residual), group_count * group_size - 1
    inner_covariance, outer_covariance, total = (
        model.covariance(same="inner"),
        model.covariance(same="outer"),
        model.variance(),
    )
    average = (
        (group_size - 1) * inner_covariance + (partner_count - group_size + 1) * outer_covariance
    ) / partner_count
    refitted = Number(
        f"What {scenario.outer} variance will the refit find? (It is the average covariance over all pairs of "
        f"different {scenario.units} with the same {scenario.outer}.)",
        average,
        {
            ALL_TO_RESIDUAL: outer_covariance,
            ALL_TO_OUTER: inner_covariance,
            ROW_PAIRED_WITH_ITSELF: outer + inner / group_count,
        },
        [
            f"Pick one {scenario.unit}. How many others share its {scenario.outer}, and how many of those its "
            f"{scenario.inner}?",
            "Weight the two covariances by those numbers of partners.",
        ],
    )
    return Problem(
        f"{scenario} {scenario.describe_variances(model)} Each of a very large number of {scenario.outers} has "
        f"{group_count} {scenario.inner}s, with {group_size} {scenario.units} each. An analyst refits the model "
        f"without the {scenario.inner} intercept.",
        [
            refitted,
            Number(
                "What residual variance will the refit find?",
                total - average,
                {ALL_TO_RESIDUAL: inner + residual, DROPPED_VARIANCE_LOST: residual},
                ["Dropping a term does not change the data.", "The two remaining variances add up to the same total."],
                follows=[refitted],
                rule=lambda refitted: total - refitted,
            ),
        ],
        f"The refit has one covariance for all pairs with the same {scenario.outer}, so it settles on their "
        rf"average. Each {scenario.unit} has ${group_count} \times {group_size} - 1 = {partner_count}$ such "
        f"partners. All of them share the {scenario.outer} effect, and ${group_size} - 1 = {group_size - 1}$ share "
        f"the {scenario.inner} effect too.\n\n"
        rf"**(a)** With $b$ inner groups of $n$ rows, the average covariance is $$\sigma^2_\text{{{scenario.outer}}} "
        rf"+ \sigma^2_\text{{{scenario.inner}}} \frac{{n - 1}}{{bn - 1}} = {outer} + {inner} \times "
        rf"\frac{{{group_size - 1}}}{{{partner_count}}} = {format_number(average)}.$$"
        "\n\n"
        f"**(b)** The data have not changed, so the total is still ${outer} + {inner} + {residual} = {total}$. That "
        f"leaves ${total} - {format_number(average)} = {format_number(total - average)}$ for the residual. The "
        "dropped variance is split, and both remaining components grow.",
        parameters={
            "outer": outer,
            "inner": inner,
            "residual": residual,
            "group_count": group_count,
            "group_size": group_size,
        },
    )


@register_exercise("02-one-row-each", "Only one of each", "B2", 2, section="2.7")
def build_one_row_each(draw: SeededRandom) -> Problem:
    """Ask what a fitted variance estimates when a level has one unit in each group."""
    scenario, count = draw.choose_item(NESTED_SCENARIOS), draw.next_integer(3, 8)
    a, b, c = sp.symbols("a b c", positive=True)
    model = build_nested_model(a, b, c)
    single_row = draw.choose_item([True, False])
    sample = f"{count} {scenario.inner}s from each, and one {scenario.unit}"
    shared = model.covariance(same="outer" if single_row else "inner")
    if single_row:
        question, key = "the residual variance", model.variance() - shared
        mistakes = {SINGLE_ROW_EFFECT_SEPARATED: c, MERGED_RESIDUAL_OMITTED: b, OUTER_EFFECT_IGNORED: a + b + c}
        explanation = (
            f"No two {scenario.units} share their {scenario.inner}, so its effect acts as part of the residual."
        )
    else:
        sample = f"one {scenario.inner} from each, and {count} {scenario.units}"
        question, key = f"the {scenario.outer} variance", shared
        mistakes = {INNER_NOT_SHARED: a, INNER_VARIANCE_ONLY: b, RESIDUAL_SHARED: a + b + c}
        explanation = f"Any two {scenario.units} with the same {scenario.outer} also share their {scenario.inner}, so those effects merge."
    return Problem(
        f"{scenario.setting} In truth there are independent effects with variance $a$ for each {scenario.outer} and "
        f"$b$ for each {scenario.inner}, and the residual variance is $c$. The insurer samples many {scenario.outers}, "
        f"{sample} from each {scenario.inner}. It fits a model with a random intercept for {scenario.outer} only.",
        [
            Expression(
                f"What does {question} of the fitted model estimate?",
                key,
                mistakes,
                [
                    f"In this sample, what do two {scenario.units} with the same {scenario.outer} share?",
                    "The fitted intercept takes what they share, and the fitted residual takes the rest.",
                ],
                symbols=[a, b, c],
            )
        ],
        f"{explanation} Two {scenario.units} with the same {scenario.outer} have covariance ${shared}$, "
        f"which the fitted {scenario.outer} variance estimates. The fitted residual variance takes the rest, "
        f"${model.variance() - shared}$.",
        parameters={"single_row": single_row},
    )


@register_exercise("02-merged-levels", "Two levels become one", "B2", 2, replaces="02-one-row-each", section="2.7")
def build_merged_levels(draw: SeededRandom) -> Problem:
    """Ask what the two variances of a model with one random intercept estimate, when the data have three levels."""
    scenario, (outer, inner, residual) = draw.choose_item(NESTED_SCENARIOS), draw_variances(draw)
    model, count = build_nested_model(outer, inner, residual), draw.next_integer(3, 8)
    has_single_row = draw.choose_item([True, False])
    shared = model.covariance(same="outer" if has_single_row else "inner")
    if has_single_row:
        factor, sample = scenario.outer, f"{count} {scenario.inner}s from each, and one {scenario.unit}"
        intercept_mistakes = {INNER_SHARED: outer + inner, ROW_PAIRED_WITH_ITSELF: outer + sp.Rational(inner, count)}
        residual_mistakes = {SINGLE_ROW_EFFECT_SEPARATED: residual, MERGED_RESIDUAL_OMITTED: inner}
        working = (
            f"Two {scenario.units} with the same {factor} never have the same {scenario.inner}, so they share just "
            f"the {factor} variance, {outer}."
        )
        conclusion = f"The {scenario.inner} effect is drawn afresh for each row, so it is confounded with the residual."
    else:
        factor = draw.choose_item([scenario.outer, scenario.inner])
        sample = f"one {scenario.inner} from each, and {count} {scenario.units}"
        intercept_mistakes = {INNER_NOT_SHARED: outer, INNER_VARIANCE_ONLY: inner}
        residual_mistakes = {ALL_TO_RESIDUAL: residual + (inner if factor == scenario.outer else outer)}
        working = (
            f"Here two {scenario.units} share their {scenario.outer} exactly when they share their "
            f"{scenario.inner}, so they share ${outer} + {inner} = {shared}$."
        )
        conclusion = f"The {scenario.outer} and {scenario.inner} effects are confounded with each other."
    intercept_part = Number(
        "What does the fitted intercept variance estimate?",
        shared,
        intercept_mistakes,
        [f"In this sample, what do two {scenario.units} with the same {factor} share?", "Add the variances of that."],
    )
    return Problem(
        f"{scenario.setting} In truth there are independent effects at both levels. "
        f"{scenario.describe_variances(model)} The insurer samples very many {scenario.outers}, {sample} from each "
        f"{scenario.inner}. It fits a model with `random = ~ 1 | {factor}`, using IDs that are unique.",
        [
            intercept_part,
            Number(
                "What does the fitted residual variance estimate?",
                model.variance() - shared,
                residual_mistakes,
                ["Leaving a term out of the model does not change the data.", "The residual takes what is not shared."],
                follows=[intercept_part],
                rule=lambda intercept_variance: model.variance() - intercept_variance,
            ),
        ],
        "The model has room for two variances where the data have three. Its intercept takes the covariance of two "
        f"rows with the same {factor}, and its residual takes the rest.\n\n"
        f"**(a)** {working}\n\n"
        f"**(b)** The total variance is still ${outer} + {inner} + {residual} = {model.variance()}$, which leaves "
        f"${model.variance()} - {shared} = {model.variance() - shared}$. {conclusion} No larger sample of this "
        "shape could separate them.",
        parameters={
            "outer": outer,
            "inner": inner,
            "residual": residual,
            "count": count,
            "has_single_row": has_single_row,
            "fits_outer": factor == scenario.outer,
        },
    )
