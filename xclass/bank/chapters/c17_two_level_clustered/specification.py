"""Writing and counting a two-level model, and the standard error of a treatment's effect."""

import math
from itertools import product
from typing import Any

from xclass.bank.chapters.c17_two_level_clustered.mistakes import (
    CLUSTER_EFFECT_AVERAGED_OVER_UNITS,
    CLUSTER_VARIANCE_NOT_COUNTED,
    CLUSTERING_IGNORED,
    COEFFICIENT_FOR_EVERY_LEVEL,
    FIXED_PART_MISREAD,
    INTERACTION_NOT_COUNTED,
    ONE_ARM_ONLY,
    RANDOM_PART_MISREAD,
    STRATA_MISREAD,
)
from xclass.bank.chapters.c17_two_level_clustered.scenarios import SCENARIOS, TREATED
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.questions.base import Mistake
from xclass.questions.number import Number


@register_exercise("17-count-parameters", "What the call estimates", "B2", 1, topic="parameter counts", section="17.2")
def build_count_parameters(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    treatment_count, kind_count = draw.next_integer(3, 6), draw.next_integer(2, 5)
    stratum, stratum_count = draw.choose_item([(scenario.treatment, treatment_count), ("kind", kind_count)])
    formula = f"{scenario.response} ~ {scenario.treatment} * kind + {scenario.size}"
    fixed_count = (
        Model(f"{formula} + (1 | {scenario.cluster})")
        .parameters({scenario.treatment: treatment_count, "kind": kind_count})
        .fixed
    )
    interaction_count = (treatment_count - 1) * (kind_count - 1)
    return Problem(
        f"Each {scenario.cluster} is given one of {treatment_count} levels of `{scenario.treatment}`, and each {scenario.unit} is one of {kind_count} levels of `kind`. "
        f"`{scenario.size}` is a number. Every combination of `{scenario.treatment}` and `kind` occurs.\n\n"
        f"```\nlme({formula}, random = ~ 1 | {scenario.cluster},\n    weights = varIdent(form = ~ 1 | {stratum}))\n```",
        [
            Number(
                "How many fixed coefficients are estimated?",
                fixed_count,
                {
                    INTERACTION_NOT_COUNTED: fixed_count - interaction_count,
                    COEFFICIENT_FOR_EVERY_LEVEL: 2 + treatment_count + kind_count + treatment_count * kind_count,
                },
                ["`a * b` is `a`, `b` and their interaction.", "Remember the intercept."],
                exact=True,
            ),
            Number(
                "How many covariance parameters are estimated?",
                1 + stratum_count,
                {
                    CLUSTER_VARIANCE_NOT_COUNTED.with_reason(
                        "It misses either the cluster variance or the reference stratum's own variance."
                    ): stratum_count
                },
                ["`random` and `weights` each bring some.", "Count the variances, not the printed ratios."],
                exact=True,
            ),
        ],
        "A factor has one coefficient fewer than it has levels, and an interaction has the product of its factors' counts. With the intercept first and "
        f"the slope on `{scenario.size}` last, the fixed part has"
        f"$$1 + {treatment_count - 1} + {kind_count - 1} + {treatment_count - 1} \\times {kind_count - 1} + 1 = {fixed_count}.$$"
        f"\n\n`random` adds the variance of the {scenario.cluster} effects. `weights` gives each level of `{stratum}` a residual variance, which nlme prints as one standard "
        f"deviation and a ratio for each other level. That makes $1 + {stratum_count} = {1 + stratum_count}$ covariance parameters.",
        parameters={"treatment_count": treatment_count, "kind_count": kind_count, "stratum_count": stratum_count},
    )


@register_exercise("17-treatment-standard-error", "How much evidence?", "B2", 2, section="17.1")
def build_treatment_standard_error(draw: SeededRandom) -> Problem:
    scenario, unit_count = draw.choose_item(SCENARIOS), 5 * draw.next_integer(2, 8)
    cluster_sd, residual_sd, cluster_counts = (
        draw.next_integer(2, 5),
        draw.next_integer(6, 12),
        draw.sample_items(range(4, 13), 2),
    )
    model = build_intercept_model(cluster_sd**2, residual_sd**2)
    mean_variance = float(model.variance() / model.effective_size(unit_count))
    treated_count, control_count = cluster_counts
    scale = 1 / treated_count + 1 / control_count
    key = math.sqrt(mean_variance * scale)
    return Problem(
        f"An insurer studies {scenario.response_text}. It gives a new treatment to {treated_count} {scenario.cluster}s, and leaves {control_count} others as they were. "
        f"Each {scenario.cluster} has {unit_count} {scenario.unit}s. The {scenario.cluster} effects have standard deviation {cluster_sd}, and the residuals have standard deviation {residual_sd}.",
        [
            Number(
                "What is the standard error of the difference between the two groups' average responses?",
                key,
                {
                    CLUSTERING_IGNORED.with_reason("It has the residuals alone."): math.sqrt(
                        residual_sd**2 / unit_count * scale
                    ),
                    CLUSTER_EFFECT_AVERAGED_OVER_UNITS.with_reason(
                        f"It treats every {scenario.unit} as independent."
                    ): math.sqrt((cluster_sd**2 + residual_sd**2) / unit_count * scale),
                    ONE_ARM_ONLY.with_reason("That is the standard error of the treated group's average."): math.sqrt(
                        mean_variance / treated_count
                    ),
                },
                [
                    f"Find the variance of one {scenario.cluster}'s average first.",
                    "The clusters are independent, so the two groups' variances add.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: math.sqrt(carry(carry(mean_variance) * carry(scale))),
                    lambda carry: math.sqrt(sum(carry(carry(mean_variance) / count) for count in cluster_counts)),
                ),
            )
        ],
        f"The treatment goes to a whole {scenario.cluster}, so the independent pieces of evidence are the clusters' averages. Averaging shrinks the residuals, but "
        f"not the effect that all {unit_count} {scenario.unit}s share. One cluster's average has variance"
        rf"$$\sigma^2_u + \sigma^2/n = {cluster_sd}^2 + {residual_sd}^2/{unit_count} = {mean_variance:.3f}.$$"
        "Each group averages its own clusters, and the variances of the two groups add, so the standard error is"
        rf"$$\sqrt{{{mean_variance:.3f}/{treated_count} + {mean_variance:.3f}/{control_count}}} = {key:.3f}.$$"
        f"More {scenario.unit}s in the same clusters could never take it below {cluster_sd * math.sqrt(scale):.2f}, which is the part due to the cluster effects.",
        parameters={
            "cluster_sd": cluster_sd,
            "residual_sd": residual_sd,
            "unit_count": unit_count,
            "cluster_counts": cluster_counts,
        },
    )


@register_exercise("17-choose-the-call", "From equations to a call", "B2", 3, topic="level equations", section="17.2")
def build_choose_the_call(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    _, first, second = scenario.levels
    variance_texts = {
        scenario.treatment: "has one value for each of the three treatments",
        TREATED: "has one value where $A_j + B_j = 0$, and another where $A_j + B_j = 1$",
        scenario.flag: "has one value where $x_{ij} = 0$, and another where $x_{ij} = 1$",
    }
    has_interaction, has_slope, stratum = draw.choose_item(product([True, False], [True, False], variance_texts))

    def format_option(is_crossed: bool, is_sloped: bool, column: str) -> str:
        return (
            f"`lme({scenario.response} ~ {scenario.treatment} {'*' if is_crossed else '+'} {scenario.flag}, "
            f"random = ~ {scenario.flag if is_sloped else 1} | {scenario.cluster}, weights = varIdent(form = ~ 1 | {column}))`"
        )

    fixed_mistake = FIXED_PART_MISREAD.with_reason(f"It {'lacks' if has_interaction else 'adds'} the interaction.")
    random_mistake = RANDOM_PART_MISREAD.with_reason(f"It {'lacks' if has_slope else 'adds'} a random slope.")
    dimensions: list[dict[Any, Mistake | None]] = [
        {has_interaction: None, not has_interaction: fixed_mistake},
        {has_slope: None, not has_slope: random_mistake},
        {
            column: None
            if column == stratum
            else STRATA_MISREAD.with_reason(f"Its residual variance follows `{column}`.")
            for column in variance_texts
        },
    ]
    slope = (
        r"\beta_3" + (r" + \beta_4 A_j + \beta_5 B_j" if has_interaction else "") + (" + u_{1j}" if has_slope else "")
    )
    return Problem(
        f"{scenario.description} `{TREATED}` is No for Control, and Yes otherwise. For {scenario.unit} $i$ at {scenario.cluster} $j$, $x_{{ij}}$ indicates `{scenario.flag}`, "
        f"and $A_j$ and $B_j$ indicate {first} and {second}.\n\n"
        r"$$Y_{ij} = b_{0j} + b_{1j} x_{ij} + \varepsilon_{ij}$$"
        "\n\n"
        rf"$$b_{{0j}} = \beta_0 + \beta_1 A_j + \beta_2 B_j + u_{{0j}}, \qquad b_{{1j}} = {slope}$$"
        "\n\n"
        rf"$D$ is unstructured. The residuals are independent, and the variance of $\varepsilon_{{ij}}$ {variance_texts[stratum]}.",
        [
            draw_crossed_choice(
                draw,
                "Which call fits this model?",
                dimensions,
                format_option,
                [
                    "Substitute level 2 into level 1.",
                    "Everything in the equation for the slope gets multiplied by the unit-level variable.",
                ],
            )
        ],
        "Settle the call's three pieces one at a time. Substituting multiplies everything in $b_{1j}$ by $x_{ij}$. "
        + (
            "The treatment's indicators are in $b_{1j}$, so they make products with $x_{ij}$, and the formula needs `*`. "
            if has_interaction
            else "The treatment's indicators are not in $b_{1j}$, so there is no interaction, and the formula has `+`. "
        )
        + (
            f"The term $u_{{1j}}$ becomes a random slope, so `random` names `{scenario.flag}`; the random intercept is understood. "
            if has_slope
            else "There is no $u$ in $b_{1j}$, so each cluster has a random intercept alone, which is `~ 1`. "
        )
        + f"Last, `varIdent` takes the factor whose levels have their own residual variances, and the description matches `{stratum}`. That choice is separate from what is in the formula.",
        parameters={"has_interaction": has_interaction, "has_slope": has_slope, "stratum": stratum},
    )
