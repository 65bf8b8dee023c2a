"""Exercises on the covariances that nested random intercepts imply."""

from collections.abc import Collection
from typing import Any

from xclass.bank.chapters.c02_nested_factors.mistakes import (
    INNER_NOT_SHARED,
    INNER_SHARED,
    INNER_VARIANCE_ONLY,
    KNOWN_EFFECT_VARIED,
    LEVEL_OMITTED,
    OUTER_COUNTED_TWICE,
    OUTER_EFFECT_IGNORED,
    SECOND_SHARED_EFFECT_IGNORED,
)
from xclass.bank.chapters.c02_nested_factors.scenarios import (
    NESTED_SCENARIOS,
    NestedScenario,
    build_nested_model,
    draw_variances,
)
from xclass.bank.common.crossed_options import draw_error_choice, format_substituted_matrix
from xclass.bank.common.design_mistakes import NESTING_REVERSED
from xclass.bank.common.variance_mistakes import RESIDUAL_SHARED, SHARED_ACROSS_CLUSTERS, VARIANCE_AS_COVARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_number, format_table, join_words
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.grids import Click
from xclass.questions.number import Number

_COVARIANCE_HINTS = ["Write out both responses, and mark the effects that are in both.", "Add the variances of those."]


def build_layout(scenario: NestedScenario, names: list[str], rows: list[str]) -> tuple[Design, str]:
    """Return the design and the Markdown table of `rows`, where "A1" is outer group A and inner group 1."""
    outer_labels, inner_labels = [row[0] for row in rows], [row[1] for row in rows]
    lines = [[scenario.outer.capitalize(), *outer_labels], [scenario.inner.capitalize(), *inner_labels]]
    return Design.from_labels(outer=outer_labels, inner=inner_labels), format_table(
        [scenario.unit.capitalize(), *names], lines
    )


@register_exercise("02-three-pairs", "Three kinds of pair", "B2", 1, section="2.1")
def build_three_pairs(draw: SeededRandom) -> Problem:
    """Ask for the covariance of each kind of pair."""
    scenario, (outer, inner, residual) = draw.choose_item(NESTED_SCENARIOS), draw_variances(draw)
    model = build_nested_model(outer, inner, residual)
    inner_covariance = model.covariance(same="inner")
    outer_part = Number(
        f"What is the covariance of {scenario.describe_pair('outer')}?",
        model.covariance(same="outer"),
        {NESTING_REVERSED: inner, INNER_SHARED: inner_covariance, OUTER_EFFECT_IGNORED: 0},
        _COVARIANCE_HINTS,
    )
    return Problem(
        f"{scenario} {scenario.describe_variances(model)}",
        [
            outer_part,
            Number(
                f"What is the covariance of {scenario.describe_pair('inner')}?",
                inner_covariance,
                {
                    INNER_VARIANCE_ONLY: inner,
                    OUTER_COUNTED_TWICE: inner_covariance + outer,
                    INNER_NOT_SHARED: outer,
                    RESIDUAL_SHARED: model.variance(),
                },
                [
                    f"Can they have different {scenario.outers}?",
                    "Add the variances of all the effects that they share.",
                ],
                follows=[outer_part],
                rule=lambda answer: answer + inner,
            ),
            Number(
                f"What is the covariance of two {scenario.units} with different {scenario.outers}?",
                model.covariance(same=()),
                {NESTING_REVERSED: inner, SHARED_ACROSS_CLUSTERS: outer},
                [f"Can they have the same {scenario.inner}?", "Is any random term in both?"],
            ),
        ],
        "The covariance of two responses is the variance of what they share. In a nested design, sharing a level "
        "means sharing every level above it.\n\n"
        f"**(a)** This pair share only the {scenario.outer} effect, so their covariance is its variance, {outer}.\n\n"
        f"**(b)** The same {scenario.inner} means the same {scenario.outer} too, so this pair share both effects: "
        rf"$$\text{{Covariance}} = {outer} + {inner} = {inner_covariance}.$$"
        "\n\n"
        f"**(c)** Different {scenario.outers} mean different {scenario.inner}s too, so nothing is shared and the "
        f"covariance is 0. The residual variance of {residual} is in none of the three.",
        parameters={"outer": outer, "inner": inner, "residual": residual},
    )


@register_exercise("02-find-the-pair", "Find a pair in V", "B2", 1, section="2.5")
def build_find_the_pair(draw: SeededRandom) -> Problem:
    """Ask for an entry of V that has a given value."""
    scenario, variances, same = (
        draw.choose_item(NESTED_SCENARIOS),
        draw_variances(draw),
        draw.choose_item(["outer", "inner"]),
    )
    model, rows = build_nested_model(*variances), draw.shuffle_items(["A1", "A1", "A2", "B3", "B4", "C5"])
    names = [f"R{i}" for i in range(1, 7)]
    design, layout = build_layout(scenario, names, rows)
    V, target = model.covariance_matrix(design), model.covariance(same=same)
    outcomes: dict[Any, bool | Mistake] = {
        model.variance(): VARIANCE_AS_COVARIANCE,
        model.covariance(same="inner"): SECOND_SHARED_EFFECT_IGNORED,
        model.covariance(same="outer"): INNER_SHARED,
        model.covariance(same=()): SHARED_ACROSS_CLUSTERS,
        target: True,
    }
    pairs = [f"{names[i]} with {names[j]}" for i in range(6) for j in range(i + 1, 6) if V[i, j] == target]
    shared = f"the {scenario.outer} variance" + (
        f" plus the {scenario.inner} variance" if same == "inner" else " alone"
    )
    return Problem(
        f"{scenario} {scenario.describe_variances(model)} Six {scenario.units} are listed in no special order.\n\n"
        f"{layout}",
        [
            Click(
                f"In their covariance matrix $V$, find an entry that equals {target}.",
                names,
                names,
                [["?"] * 6] * 6,
                lambda i, j: outcomes[V[i, j]],
                [f"Which of the variances make up {target}?", "Find two rows that share those effects and no others."],
            )
        ],
        f"Work out the possible entries first. The diagonal is the total variance, {model.variance()}. A pair with "
        f"the same {scenario.inner} share two effects, and have covariance ${variances[0]} + {variances[1]} = "
        f"{model.covariance(same='inner')}$. A pair with only the {scenario.outer} in common have {variances[0]}, "
        "and all other pairs have 0.\n\n"
        f"So {target} is {shared}, and we need {scenario.describe_pair(same)}. Comparing the labels in the table "
        f"gives {join_words(pairs, 'or')}. The matrix is symmetric, so either order will do.",
        parameters={"variances": variances, "rows": rows, "target": target},
    )


@register_exercise("02-choose-v", "Choose the nested matrix", "B2", 3, topic="implied V", section="2.5")
def build_choose_v(draw: SeededRandom) -> Problem:
    """Ask for V of four responses."""
    scenario, (outer, inner), residual = (
        draw.choose_item(NESTED_SCENARIOS),
        draw.sample_items(range(2, 10), 2),
        draw.next_integer(10, 20),
    )
    model = build_nested_model(outer, inner, residual)
    rows = draw.choose_item(["A1 A1 A2 B3", "A1 A2 A2 B3", "A1 B2 B2 B3", "A1 B2 B3 B3", "A1 A2 A1 B3"]).split()
    design, layout = build_layout(scenario, list("1234"), rows)
    V, inner_covariance = model.covariance_matrix(design), model.covariance(same="inner")

    def format_with_replacements(replacements: dict[Any, Any]) -> str:
        return format_substituted_matrix(V, replacements)

    outer_covariance = model.covariance(same="outer")
    distractors = {
        format_with_replacements({inner_covariance: inner}): INNER_VARIANCE_ONLY,
        format_with_replacements({outer_covariance: inner}): NESTING_REVERSED,
        format_with_replacements({inner_covariance: inner, outer_covariance: 0}): OUTER_EFFECT_IGNORED,
        format_with_replacements({inner_covariance: inner_covariance + outer}): OUTER_COUNTED_TWICE,
    }
    return Problem(
        f"{scenario} {scenario.describe_variances(model)} Four {scenario.units} are listed below.\n\n{layout}",
        [
            Choice(
                "Which is the covariance matrix of the four responses, in this order?",
                format_with_replacements({}),
                distractors,
                ["There are three kinds of pair. Work out a covariance for each.", "Then find one of each in $V$."],
            )
        ],
        f"The diagonal is ${outer} + {inner} + {residual} = {model.variance()}$. The {scenario.describe_pair('inner')} "
        f"share ${outer} + {inner} = {inner_covariance}$. Pairs with only the {scenario.outer} in common share "
        f"{outer}, and pairs from different {scenario.outers} share nothing.",
        parameters={"outer": outer, "inner": inner, "residual": residual, "rows": rows},
    )


@register_exercise(
    "02-pick-v", "Choose the nested matrix", "B2", 3, topic="implied V", replaces="02-choose-v", section="2.5"
)
def build_pick_v(draw: SeededRandom) -> Problem:
    """Ask for V of four responses, among matrices whose three kinds of entry are right or wrong independently."""
    scenario, (outer, inner) = draw.choose_item(NESTED_SCENARIOS), draw.sample_items(range(10, 25), 2)
    residual = draw.next_integer(25, 45)
    model = build_nested_model(outer, inner, residual)
    rows = draw.choose_item(["A1 A1 A2 B3", "A1 A2 A2 B3", "A1 B2 B2 B3", "A1 B2 B3 B3", "A1 A2 A1 B3"]).split()
    design, layout = build_layout(scenario, list("1234"), rows)
    V, total, inner_covariance = model.covariance_matrix(design), model.variance(), model.covariance(same="inner")
    inner_entry, inner_mistake, inner_reason = draw.choose_item(
        [
            (inner, INNER_VARIANCE_ONLY, f"leaves the {scenario.outer} out"),
            (inner_covariance + outer, OUTER_COUNTED_TWICE, f"counts the {scenario.outer} twice"),
        ]
    )
    diagonal_entry, diagonal_mistake, diagonal_reason = draw.choose_item(
        [
            (total - outer, LEVEL_OMITTED, f"leaves out the {scenario.outer} variance"),
            (total + outer, OUTER_COUNTED_TWICE, f"has the {scenario.outer} variance twice"),
        ]
    )
    substitutions = {
        "inner": (inner_covariance, inner_entry),
        "outer": (outer, inner),
        "diagonal": (total, diagonal_entry),
    }
    errors = {
        "inner": inner_mistake.with_reason(f"Its {inner_entry} for the same {scenario.inner} {inner_reason}."),
        "outer": NESTING_REVERSED.with_reason(
            f"It gives different {scenario.inner}s the {scenario.inner} variance to share."
        ),
        "diagonal": diagonal_mistake.with_reason(f"Its diagonal {diagonal_reason}."),
    }

    def format_option(error_names: Collection[str]) -> str:
        return format_substituted_matrix(V, dict(substitutions[name] for name in error_names))

    first, second = (index + 1 for index, row in enumerate(rows) if rows.count(row) == 2)
    return Problem(
        f"{scenario} {scenario.describe_variances(model)} The residuals are independent. Four {scenario.units} are "
        "listed below.\n\n"
        f"{layout}",
        [
            draw_error_choice(
                draw,
                "Which is the marginal covariance matrix of the four responses, in this order?",
                errors,
                format_option,
                ["There are three kinds of nonzero entry. Work out each.", "Then check one of each in every option."],
            )
        ],
        "Rather than build all of $V$, work out its three nonzero values and check each in the options. The "
        rf"diagonal is the variance of one response: $$\sigma^2_\text{{{scenario.outer}}} + "
        rf"\sigma^2_\text{{{scenario.inner}}} + \sigma^2 = {outer} + {inner} + {residual} = {total}.$$ Rows {first} "
        f"and {second} have the same {scenario.inner}, and therefore the same {scenario.outer}, so their covariance "
        f"is ${outer} + {inner} = {inner_covariance}$. Pairs with only the {scenario.outer} in common have {outer}. "
        f"Pairs from different {scenario.outers} share nothing, which gives the zeros.",
        parameters={"outer": outer, "inner": inner, "residual": residual, "rows": rows},
    )


@register_exercise("02-average", "An average over two levels", "B2", 3, section="2.5")
def build_average(draw: SeededRandom) -> Problem:
    """Ask for the variance of the average of one outer group with unequal inner groups."""
    scenario, (outer, inner, residual) = draw.choose_item(NESTED_SCENARIOS), draw_variances(draw)
    sizes = [draw.next_integer(4, 8), *(draw.next_integer(1, 3) for _ in range(draw.next_integer(1, 2)))]
    row_count, square_sum = sum(sizes), sum(size**2 for size in sizes)
    inner_labels = [index for index, size in enumerate(sizes) for _ in range(size)]
    model = build_nested_model(outer, inner, residual)
    V = model.covariance_array(Design.from_labels(outer=["A"] * row_count, inner=inner_labels))
    is_conditional = draw.choose_item([True, False])
    outer_term = 0 if is_conditional else outer
    key, inner_term = float(V.mean()) - outer + outer_term, inner * square_sum / row_count**2
    mistakes = {INNER_NOT_SHARED: outer_term + (inner + residual) / row_count}
    if is_conditional:
        question = f"Calculate the variance of their average, conditional on the {scenario.outer}'s effect alone."
        mistakes |= {KNOWN_EFFECT_VARIED: key + outer, INNER_SHARED: inner + residual / row_count}
        outer_working = f"The {scenario.outer}'s effect is given, so it adds no variance."
    else:
        question = "Calculate the marginal variance of their average."
        mistakes |= {OUTER_EFFECT_IGNORED: key - outer}
        outer_working = (
            f"The {scenario.outer}'s effect is in every row, so it has weight 1 and adds all of its {outer}."
        )
    squares = " + ".join(f"{size}^2" for size in sizes)
    return Problem(
        f"{scenario} {scenario.describe_variances(model)} The residuals are independent. One {scenario.outer} has "
        f"{row_count} {scenario.units}, of which its {len(sizes)} {scenario.inner}s have {join_words(sizes)}.",
        [
            Range(
                question,
                key,
                mistakes,
                [
                    "Write the average as a weighted sum of the separate effects and residuals.",
                    "An effect's weight is the share of the rows that contain it. Square each weight.",
                ],
                single_option=True,
                remark=f"The {scenario.inner}s do not have equal weights, so take them one at a time.",
                end_weight=100,
            )
        ],
        "The rows are correlated, so collect the independent terms in their average. Each term's weight is the "
        "share of the rows that contain it, and it contributes its variance times the square of that weight.\n\n"
        rf"{outer_working} The {scenario.inner}s add $$\sigma^2_\text{{{scenario.inner}}} \frac{{\sum n_j^2}}{{N^2}} "
        rf"= {inner} \times \frac{{{squares}}}{{{row_count}^2}} = {format_number(inner_term)},$$ where $n_j$ counts "
        f"one {scenario.inner}'s rows and $N$ counts all of them. The {row_count} separate residuals add "
        rf"${residual}/{row_count} = {format_number(residual / row_count)}$. So $$\text{{Variance}} = {outer_term} + "
        f"{format_number(inner_term)} + {format_number(residual / row_count)} = {format_number(key)}.$$ The busiest "
        f"{scenario.inner} adds most to the middle term, because its one effect is repeated {sizes[0]} times.",
        parameters={
            "outer": outer,
            "inner": inner,
            "residual": residual,
            "sizes": sizes,
            "is_conditional": is_conditional,
        },
    )
