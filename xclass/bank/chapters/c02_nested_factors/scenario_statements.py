"""Statements on a three-level covariance matrix, and on a three-level study."""

from itertools import combinations

from xclass.bank.chapters.c02_nested_factors.mistakes import (
    BLOCKS_MISCOUNTED,
    COMPONENT_MISREAD,
    CONFOUNDING_MISJUDGED,
    EFFECTS_MISCOUNTED,
    FIXED_PART_MISREAD,
    INNER_PAIR_MISJUDGED,
    LAYOUT_MISREAD,
    NESTING_MISREAD,
    PAIR_MISJUDGED,
    PARAMETERS_MISCOUNTED,
    VARIABLE_LEVEL_CONFUSED,
)
from xclass.bank.chapters.c02_nested_factors.scenarios import NESTED_SCENARIOS, build_nested_model, draw_variances
from xclass.bank.common.scenario_claims import draw_comparison_claim, draw_filled_claim, draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_matrix, format_number
from xclass.questions.statements import Claim


@register_exercise("02-matrix-statements", "Read a three-level V", "B2", 3, topic="three-level ICC", section="2.5")
def build_matrix_statements(draw: SeededRandom) -> Problem:
    """Ask which statements follow from V of four unlabelled responses."""
    scenario, (outer, inner, residual) = draw.choose_item(NESTED_SCENARIOS), draw_variances(draw)
    rows = draw.shuffle_items(draw.choose_item(["A1 A1 A2 A2", "A1 A1 A2 A3", "A1 A1 A1 A2", "A1 A1 A2 B3"]).split())
    model = build_nested_model(outer, inner, residual)
    V = model.covariance_matrix(Design.from_labels(outer=[row[0] for row in rows], inner=rows))
    total, shared = model.variance(), model.covariance(same="inner")
    is_same_inner, inner_count = draw.choose_item([True, False]), len(set(rows))
    i, j = draw.choose_item((i, j) for i, j in combinations(range(4), 2) if (rows[i] == rows[j]) == is_same_inner)
    claims = [
        draw_comparison_claim(
            draw,
            f"The correlation of {scenario.describe_pair('inner')}",
            shared / total,
            inner / total,
            f"It is the larger covariance over the diagonal, ${shared}/{total} = {format_number(shared / total)}$.",
            INNER_PAIR_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            f"The correlation of {scenario.describe_pair('outer')}",
            outer / total,
            shared / total,
            f"They share the {scenario.outer} alone, so it is ${outer}/{total} = {format_number(outer / total)}$.",
            PAIR_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            f"The variance of the difference between {scenario.describe_pair('outer')}",
            2 * (total - outer),
            2 * residual,
            rf"Only the {scenario.outer} effect cancels, which leaves $2 \times ({inner} + {residual}) = "
            f"{2 * (inner + residual)}$.",
            PAIR_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            f"The variance of the {scenario.inner} intercepts",
            inner,
            shared,
            f"It is {inner}, the step between the two covariances. The entry {shared} includes the {scenario.outer} "
            "too.",
            COMPONENT_MISREAD,
        ),
        draw_comparison_claim(
            draw,
            "The residual variance",
            residual,
            residual - outer,
            f"It is {residual}. The larger covariance already holds both intercepts, so it is all that comes off "
            "the diagonal.",
            COMPONENT_MISREAD,
        ),
        Claim(
            f"The {scenario.inner} intercepts have a larger variance than the {scenario.outer} intercepts.",
            inner > outer,
            f"Their variances are {inner} and {outer}. Compare these components, and not the entries of $V$.",
            COMPONENT_MISREAD,
        ),
        Claim(
            f"Responses {i + 1} and {j + 1} have the same {scenario.inner}.",
            is_same_inner,
            f"Their covariance is {V[i, j]}, and a pair with the same {scenario.inner} has {shared}.",
            LAYOUT_MISREAD,
        ),
        draw_filled_claim(
            draw,
            f"The four responses come from {{}} different {scenario.inner}s.",
            inner_count,
            5 - inner_count,
            f"Rows linked by {shared} have one {scenario.inner}. Grouping the rows in that way gives {inner_count} "
            "of them.",
            LAYOUT_MISREAD,
        ),
    ]
    return Problem(
        f"{scenario} Both variances are positive, and the residuals are independent with a constant variance. Four "
        f"{scenario.units}, in no special order, have this marginal covariance matrix.\n\n"
        f"$$V = {format_matrix(V)}$$",
        [
            draw_statements(
                draw, claims, "Recover the three variance components from the three nonzero values in the matrix."
            )
        ],
        "Each entry of $V$ is the sum of the variances that its pair share, so subtracting neighboring values "
        f"recovers the components. The smaller positive covariance belongs to pairs with only the {scenario.outer} "
        rf"in common, and the larger to pairs with the same {scenario.inner}: $$\sigma^2_\text{{{scenario.outer}}} = "
        rf"{outer}, \qquad \sigma^2_\text{{{scenario.inner}}} = {shared} - {outer} = {inner}, \qquad \sigma^2 = "
        f"{total} - {shared} = {residual}.$$ A correlation needs no subtraction. It is the pair's own entry over "
        "the diagonal.",
        parameters={"variances": (outer, inner, residual), "rows": rows},
    )


@register_exercise("02-study-statements", "A plan and its model", "B2", 3, topic="parameter counts", section="2.3")
def build_study_statements(draw: SeededRandom) -> Problem:
    """Ask which statements describe a balanced three-level study and the call proposed for it."""
    scenario, outer_count = draw.choose_item(NESTED_SCENARIOS), draw.next_integer(12, 30)
    outer, inner = scenario.outer, scenario.inner
    inner_size, row_size = draw.next_integer(3, 6), draw.choose_item([1, 1, 4, 5, 8])
    covariate_count, owner_level = draw.choose_item([0, 0, 1, 2]), draw.next_integer(2, 3)
    owner, inner_count = (inner if owner_level == 2 else outer), outer_count * inner_size
    call = (
        f"lme({scenario.response_column} ~ {['1', 'x1', 'x1 + x2'][covariate_count]}, random = ~ 1 | {outer}/{inner})"
    )
    rows = f"one {scenario.unit}" if row_size == 1 else f"{row_size} {scenario.units}"
    claims = [
        draw_filled_claim(
            draw,
            "In this study, {}.",
            f"{inner} is nested in {outer}",
            f"{outer} is nested in {inner}",
            f"Each {inner} has one {outer}, and each {outer} has {inner_size} {inner}s. Reusing the numbers changes "
            "neither fact.",
            NESTING_MISREAD,
        ),
        draw_filled_claim(
            draw,
            "The model has {} random effects, not counting the residuals.",
            outer_count + inner_count,
            outer_count + inner_size,
            f"The slash gives one to each {outer} and one to each actual {inner}: ${outer_count} + {inner_count} = "
            f"{outer_count + inner_count}$.",
            EFFECTS_MISCOUNTED,
        ),
        draw_filled_claim(
            draw,
            "The model has {} covariance parameters.",
            3,
            4,
            "There is one variance for each of the 3 levels. Effects at different levels are independent, so there "
            "is no covariance between them.",
            PARAMETERS_MISCOUNTED,
        ),
        draw_filled_claim(
            draw,
            "The model has {} parameters in all.",
            covariate_count + 4,
            covariate_count + 3,
            f"It has an intercept, {('no slope', 'one slope', 'two slopes')[covariate_count]} and 3 variances, "
            f"which makes {covariate_count + 4}.",
            PARAMETERS_MISCOUNTED,
        ),
        Claim(
            "The model is a variance components model, with no predictors.",
            covariate_count == 0,
            "That name is for a model whose fixed part is the intercept alone, which a call writes as "
            f"`{scenario.response_column} ~ 1`.",
            FIXED_PART_MISREAD,
        ),
        Claim(
            f"The {inner} variance is confounded with the residual variance.",
            row_size == 1,
            f"Separating them takes two rows with the same {inner}, and this study has {rows} for each.",
            CONFOUNDING_MISJUDGED,
        ),
        draw_filled_claim(
            draw,
            "With sorted rows and positive variances, $V$ splits into {} independent diagonal blocks.",
            outer_count,
            inner_count,
            f"All the rows of one {outer} share its effect, so $V$ has one block for each of the {outer_count} "
            f"{scenario.outers}.",
            BLOCKS_MISCOUNTED,
        ),
        Claim(
            f"The data contain pairs of {scenario.units} that share both random intercepts.",
            row_size > 1,
            f"Such a pair needs the same {inner}, and not merely the same number. Each {inner} has {rows}.",
            CONFOUNDING_MISJUDGED,
        ),
    ]
    if row_size > 1:  # with row_size == 1, levels 1 and 2 coincide and the numbering is ambiguous
        claims.append(
            draw_filled_claim(
                draw,
                f"A column that holds the year in which each {owner} was first recorded would be a level {{}} variable.",
                owner_level,
                5 - owner_level,
                f"It has one value for each {owner}, and counting up from the {scenario.unit}, the {owner} is level "
                f"{owner_level}.",
                VARIABLE_LEVEL_CONFUSED,
            )
        )
    return Problem(
        f"An insurer studies {scenario.response}. It samples {outer_count} {scenario.outers}, and from each of them "
        f"{inner_size} of its own {inner}s, which it numbers from 1 to {inner_size}. It records {rows} for each "
        f"{inner}. An analyst proposes this model{' with numeric predictors' if covariate_count else ''}.\n\n"
        f"`{call}`",
        [draw_statements(draw, claims, "Count the groups at each level, and then write the call as an equation.")],
        f"Count the units at each level first. There are {outer_count} {scenario.outers} at level 3, ${outer_count} "
        rf"\times {inner_size} = {inner_count}$ {inner}s at level 2, and ${inner_count} \times {row_size} = "
        f"{inner_count * row_size}$ rows at level 1. The slash declares the nesting, so the reused numbers do no "
        rf"harm. For row $i$ of {inner} $j$ in {outer} $k$, the random part is $$u_k + u_{{j \mid k}} + "
        r"\varepsilon_{ijk}.$$ These terms are independent, and each has one variance, however many times it is "
        "drawn.",
        parameters={"sizes": (outer_count, inner_size, row_size), "covariates": ["x1", "x2"][:covariate_count]},
    )
