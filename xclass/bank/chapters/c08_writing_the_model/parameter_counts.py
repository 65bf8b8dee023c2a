"""Counting fixed-effect and covariance parameters."""

from itertools import product

from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    COVARIANCE_TWICE,
    COVARIANCES_COUNTED_ACROSS_LEVELS,
    COVARIATE_NOT_COUNTED,
    EMPTY_CELLS_IGNORED,
    FACTOR_AS_ONE_COLUMN,
    FIXED_EFFECTS_COUNTED,
    INTERCEPT_COUNTED_TWICE,
    RANDOM_EFFECTS_COUNTED,
    RESIDUAL_NOT_COUNTED,
    WHOLE_INTERACTION_DROPPED,
)
from xclass.bank.chapters.c08_writing_the_model.scenarios import (
    THREE_LEVEL_SCENARIOS,
    TWO_LEVEL_SCENARIOS,
    pluralize_noun,
)
from xclass.bank.common.design_mistakes import REFERENCE_LEVEL_COUNTED
from xclass.bank.common.distinct_mistakes import drop_close_mistakes
from xclass.bank.common.variance_mistakes import COVARIANCE_PARAMETER_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_count, format_table, join_words
from xclass.questions.number import Number


@register_exercise("08-count-parameters", "Count the parameters", "B2", 3, topic="parameter counts", section="8.7")
def build_count_parameters(draw: SeededRandom) -> Problem:
    scenario, level_count, cluster_count = (
        draw.choose_item(TWO_LEVEL_SCENARIOS),
        draw.next_integer(4, 6),
        draw.next_integer(4, 12) * 5,
    )
    x, v, w = (f"`{name}`" for name, _ in (scenario.x, scenario.v, scenario.w))
    by_factor, slopes = draw.choose_item([True, False]), draw.choose_item([[x], [x], [x, v]])
    model = Model(f"y ~ x + v + w + f + x:{'f' if by_factor else 'w'} + ({' + '.join('xv'[: len(slopes)])} | g)")
    counts, q = model.parameters(levels={"f": level_count}), 1 + len(slopes)
    total, covariance_count, interaction_count = counts.total, counts.D - q, counts.fixed - 3 - level_count
    mistakes = {
        COVARIANCE_PARAMETER_OMITTED: total - covariance_count,
        RANDOM_EFFECTS_COUNTED: total + q * cluster_count,
        REFERENCE_LEVEL_COUNTED: model.parameters(levels={"f": level_count + 1}).total,
        COVARIANCE_TWICE: total + covariance_count,
        RESIDUAL_NOT_COUNTED: total - 1,
        FACTOR_AS_ONE_COLUMN: model.parameters().total,
    }
    return Problem(
        f"A linear mixed model is fitted to {scenario.unit}s from {cluster_count} {scenario.cluster}s. It has:\n\n"
        f"- a fixed intercept, and fixed effects of the numeric covariates {x} and {v} and the 0/1 indicator {w};\n"
        f"- {scenario.factor} as a fixed factor with {level_count} levels;\n"
        f"- a fixed interaction of {x} with {scenario.factor if by_factor else w};\n"
        f"- for each {scenario.cluster}, a random intercept and {'a random slope' if q == 2 else 'random slopes'} on "
        f"{join_words(slopes)}, with $D$ unstructured;\n- independent residuals with a constant variance.",
        [
            Number(
                "How many parameters are estimated, counting both fixed effects and covariance parameters?",
                total,
                drop_close_mistakes(total, mistakes, relative_gap=0),
                [
                    "Count the fixed effects, then $D$, then the residuals.",
                    "A factor with $k$ levels takes $k - 1$ columns, and an unstructured $D$ with $q$ rows has $q(q+1)/2$ parameters.",
                ],
                exact=True,
            )
        ],
        "Count the $\\beta$'s, the distinct entries of $D$ and the residual variance. A factor with $k$ levels takes $k - 1$ "
        "columns, and an interaction takes the product of its two sides' columns. The random covariates are the intercept "
        f"and {format_count(q - 1, 'slope')}, so $q = {q}$, and $D$ has $q$ variances and $q(q-1)/2$ covariances.\n\n"
        + format_table(
            ["Source", "Parameters"],
            [
                [f"Intercept, {x}, {v} and {w}", "4"],
                [scenario.factor.capitalize(), f"${level_count} - 1 = {level_count - 1}$"],
                ["Interaction", rf"$1 \times {interaction_count} = {interaction_count}$"],
                ["Variances in $D$", str(q)],
                ["Covariances in $D$", rf"${q} \times {q - 1}/2 = {covariance_count}$"],
                ["Residual variance", "1"],
            ],
        )
        + f"\n\nThe total is $4 + {level_count - 1} + {interaction_count} + {q} + {covariance_count} + 1 = {total}$. "
        f"The {cluster_count} {scenario.cluster}s play no part: their random effects are draws from $D$, and are not parameters.",
        parameters={
            "level_count": level_count,
            "cluster_count": cluster_count,
            "by_factor": by_factor,
            "slope_count": len(slopes),
        },
    )


@register_exercise(
    "08-count-three-levels", "Covariance parameters on three levels", "B2", 3, topic="parameter counts", section="8.7"
)
def build_count_three_levels(draw: SeededRandom) -> Problem:
    unit, inner, outer, y, x, w, _ = draw.choose_item(THREE_LEVEL_SCENARIOS)
    outer_slopes, inner_slopes = draw.choose_item(["", "x", "w", "xw", "xw"]), draw.choose_item(["", "x"])
    draw.require(outer_slopes or inner_slopes)
    bar = draw.choose_item(["|", "||"]) if outer_slopes and inner_slopes else "|"
    outer_count, inner_count = draw.next_integer(4, 8) * 5, draw.next_integer(4, 8)
    model = Model(
        f"y ~ x + w + ({' + '.join(['1', *outer_slopes])} | a) + ({' + '.join(['1', *inner_slopes])} {bar} a:b)"
    )
    key, q_outer, q_inner = model.parameters().covariance, 1 + len(outer_slopes), 1 + len(inner_slopes)
    q, outer_parameter_count = q_outer + q_inner, Model(f"({' + '.join(['1', *outer_slopes])} | a)").parameters().D

    def describe_effects(slopes: str, structure: str) -> str:
        named = join_words(["a random intercept", *(f"a random slope on {x if s == 'x' else w}" for s in slopes)])
        return f"{named}, with {structure} covariance matrix" if slopes else named

    mistakes = {
        RESIDUAL_NOT_COUNTED: key - 1,
        COVARIANCE_PARAMETER_OMITTED: q + 1,
        COVARIANCES_COUNTED_ACROSS_LEVELS: q * (q + 1) // 2 + 1,
        RANDOM_EFFECTS_COUNTED: outer_count * (q_outer + inner_count * q_inner) + 1,
        COVARIANCE_TWICE: 2 * key - q - 1,
        FIXED_EFFECTS_COUNTED: model.parameters().total,
    }
    return Problem(
        f"An insurer models {y}. It has {outer_count} {pluralize_noun(outer)}, {inner_count} {inner}s in each, and many {pluralize_noun(unit)} for each {inner}. The fixed "
        f"effects are an intercept, {x} and {w}.\n\n- Each {outer} has {describe_effects(outer_slopes, 'an unstructured')}.\n"
        f"- Each {inner} has {describe_effects(inner_slopes, 'an unstructured' if bar == '|' else 'a diagonal')}.\n"
        "- Effects at different levels are independent, and the residuals are independent with a constant variance.",
        [
            Number(
                "How many covariance parameters (variances and covariances of every kind) does the model have?",
                key,
                drop_close_mistakes(key, mistakes, relative_gap=0),
                ["Each level has a $D$ of its own. Count them one at a time.", "Level 1 has a parameter too."],
                exact=True,
            )
        ],
        "Covariance parameters describe the random effects and the residuals, so the fixed effects are left out. Each "
        "grouping factor has a $D$ of its own. With $q$ random effects, the intercept included, it has $q$ variances. If it "
        "is unstructured it also has $q(q-1)/2$ covariances, and if it is diagonal it has none. "
        f"Here $q = {q_outer}$ for the {outer} and $q = {q_inner}$ for the {inner}.\n\n"
        + format_table(
            ["Level", "Variances", "Covariances"],
            [
                [outer.capitalize(), q_outer, outer_parameter_count - q_outer],
                [inner.capitalize(), q_inner, key - 1 - outer_parameter_count - q_inner],
                [f"{unit.capitalize()} (the residual)", 1, 0],
            ],
        )
        + f"\n\nLevel by level, the total is ${outer_parameter_count} + {key - 1 - outer_parameter_count} + 1 = {key}$. No "
        f"covariance links one level with another, and the numbers of {pluralize_noun(outer)} and {inner}s do not matter.",
        parameters={
            "outer_slopes": outer_slopes,
            "inner_slopes": inner_slopes,
            "is_inner_diagonal": bar == "||",
            "outer_count": outer_count,
            "inner_count": inner_count,
        },
    )


@register_exercise("08-empty-cells", "Empty cells in a fixed interaction", "B2", 3, topic="aliasing", section="8.9")
def build_empty_cells(draw: SeededRandom) -> Problem:
    scenario, region_count, type_count = (
        draw.choose_item(TWO_LEVEL_SCENARIOS),
        draw.next_integer(3, 4),
        draw.next_integer(3, 4),
    )
    cells = list(product(range(region_count), range(type_count)))
    empty = draw.sample_items(cells, draw.next_integer(2, 3))
    counts = [
        [0 if (i, j) in empty else draw.next_integer(12, 90) for j in range(type_count)] for i in range(region_count)
    ]
    draw.require(all(map(any, counts)) and all(map(any, zip(*counts, strict=True))))
    levels, x = {"a": region_count, "b": type_count}, scenario.x[0]
    column_count = Model("y ~ a * b + x").parameters(levels).fixed
    key = column_count - len(empty)
    mistakes = {
        EMPTY_CELLS_IGNORED: column_count,
        COVARIATE_NOT_COUNTED: key - 1,
        INTERCEPT_COUNTED_TWICE: key + 1,
        WHOLE_INTERACTION_DROPPED: Model("y ~ a + b + x").parameters(levels).fixed,
        REFERENCE_LEVEL_COUNTED: (region_count + 1) * (type_count + 1) + 1,
    }
    names = ["North", "South", "East", "West"]
    return Problem(
        f"The table counts {scenario.unit}s by region and by {scenario.factor}.\n\n"
        + format_table(
            ["Region", *(f"Type {letter}" for letter in "ABCD"[:type_count])],
            [[names[i], *row] for i, row in enumerate(counts)],
        )
        + f"\n\nA model has a random intercept for each {scenario.cluster}. Its fixed part has an intercept, both factors, their "
        f"interaction, and one slope on the covariate `{x}`, which varies within every cell that has rows.",
        [
            Number(
                "After any aliased columns are dropped, how many fixed-effect coefficients are estimated?",
                key,
                drop_close_mistakes(key, mistakes, relative_gap=0),
                [
                    "Together, the intercept, the factors and their interaction give each cell a mean of its own.",
                    "Which of those means can the data estimate? Then add the rest of the fixed part.",
                ],
                exact=True,
            )
        ],
        "A zero in the table of two interacting fixed factors signals aliasing. Together, the intercept, the factors and "
        "their interaction give each cell a mean of its own. With a full table they would take\n\n"
        rf"$$1 + ({region_count} - 1) + ({type_count} - 1) + {region_count - 1} \times {type_count - 1} = {len(cells)}$$"
        f"\n\ncoefficients. A cell with no rows has no mean to estimate, so each of the {len(empty)} empty cells aliases one "
        f"column. The slope on `{x}` adds one coefficient, and the random intercepts add none.\n\n"
        rf"$$\text{{coefficients}} = {len(cells)} - {len(empty)} + 1 = {key}$$"
        "\n\nThis aliasing is extrinsic, since rows in the empty cells would remove it.",
        parameters={"counts": counts},
    )
