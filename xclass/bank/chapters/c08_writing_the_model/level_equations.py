"""Converting between level equations and the combined equation."""

from typing import Any

import sympy as sp

from xclass.bank.chapters.c08_writing_the_model.equation_text import (
    COVARIATE_LEVELS,
    SUBSTITUTION_HINT,
    apply_edits,
    create_equations,
    create_replacement,
    create_term_move,
    draw_distractors,
    format_level_option,
    format_levels,
    format_random_slope,
)
from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    CROSS_LEVEL_OMITTED,
    CROSS_NOT_MULTIPLIED,
    EXTRA_SLOPE,
    LEVEL_2_COVARIATE_LEFT_OUT,
    RANDOM_EFFECT_OMITTED,
    RANDOM_SLOPE_NOT_MULTIPLIED,
    RANDOM_SLOPE_OMITTED,
    RESIDUAL_TOO_HIGH,
    SLOPE_ON_CONSTANT_COVARIATE,
    SLOPE_ON_CROSS_LEVEL_PRODUCT,
    TERM_LEVEL_TOO_HIGH,
    TERM_LEVEL_TOO_LOW,
    WRONG_COVARIATE,
)
from xclass.bank.chapters.c08_writing_the_model.scenarios import THREE_LEVEL_SCENARIOS, TWO_LEVEL_SCENARIOS
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.equations import Equations
from xclass.exact.model import Model
from xclass.formatting import format_number, join_words
from xclass.questions.choice import Choice
from xclass.questions.number import Number


def _format_signed(value: Any) -> str:
    return f"{'-' if value < 0 else '+'} {format_number(abs(value))}"


@register_exercise("08-one-line", "One cluster's line", "B2", 1, section="8.1")
def build_one_line(draw: SeededRandom) -> Problem:
    scenario, x = draw.choose_item(TWO_LEVEL_SCENARIOS), draw.next_integer(3, 8)
    b0, b1, b2, b3 = (
        draw.next_integer(9, 16),
        draw.next_decimal(1.5, 3, 0.5),
        -draw.next_integer(2, 4),
        -draw.next_decimal(0.4, 0.8, 0.2),
    )
    u0, u1 = (
        draw.choose_item([-1, 1]) * draw.next_decimal(0.5, 2.5, 0.5),
        draw.choose_item([-1, 1]) * draw.next_decimal(0.1, 0.5, 0.2),
    )
    matrices = Model("y ~ x * w + (x | cluster)").matrices(at={"x": [0, 1, x], "w": 1})
    at_zero, at_one, mean = matrices.X * sp.Matrix([b0, b1, b2, b3]) + matrices.Z * sp.Matrix([u0, u1])
    intercept = Number(
        "What is its intercept, $b_{0j}$?",
        at_zero,
        {RANDOM_EFFECT_OMITTED: at_zero - u0, LEVEL_2_COVARIATE_LEFT_OUT: at_zero - b2},
        ["Use the first level 2 equation.", "It has three terms, and you know them all."],
    )
    slope = Number(
        "What is its slope, $b_{1j}$?",
        at_one - at_zero,
        {RANDOM_EFFECT_OMITTED: b1 + b3, CROSS_LEVEL_OMITTED: b1 + u1},
        ["Use the second level 2 equation.", "Put in $w_j = 1$ and the slope's own random effect."],
    )
    levels = {
        1: create_equations("x", "x").levels[1],
        2: [
            rf"b_{{0j}} = {b0} {_format_signed(b2)}\,w_j + u_{{0j}}",
            rf"b_{{1j}} = {format_number(b1)} {_format_signed(b3)}\,w_j + u_{{1j}}",
        ],
    }
    return Problem(
        f"{scenario.describe_variables('xw')}\n\n$${format_levels(levels)}$$\n\n"
        f"One {scenario.cluster} has $w_j = 1$, $u_{{0j}} = {format_number(u0)}$ and $u_{{1j}} = {format_number(u1)}$.",
        [
            intercept,
            slope,
            Number(
                f"What is the expected response at this {scenario.cluster} when $x_{{ij}} = {x}$?",
                mean,
                {
                    RANDOM_SLOPE_NOT_MULTIPLIED: mean - u1 * (x - 1),
                    CROSS_NOT_MULTIPLIED: mean - b3 * (x - 1),
                    RANDOM_EFFECT_OMITTED: mean - u0 - u1 * x,
                },
                ["Use the level 1 equation. The residual has mean zero.", f"The whole slope multiplies {x}."],
                follows=[intercept, slope],
                rule=lambda intercept, slope: intercept + slope * x,
            ),
        ],
        f"The question is about one {scenario.cluster}, so its own random effects count. Work down from level 2, where "
        f"each coefficient is an average, plus the effect of $w_j = 1$, plus this {scenario.cluster}'s departure.\n\n"
        f"$$b_{{0j}} = {b0} {_format_signed(b2)} {_format_signed(u0)} = {format_number(at_zero)}, \\qquad "
        f"b_{{1j}} = {format_number(b1)} {_format_signed(b3)} {_format_signed(u1)} = {format_number(slope.key)}$$\n\n"
        "Level 1 then gives the point on that line. The residual has mean zero, so it drops out of an expected value.\n\n"
        rf"$$b_{{0j}} + b_{{1j}}\,x_{{ij}} = {format_number(at_zero)} + {format_number(slope.key)} \times {x} = {format_number(mean)}$$"
        f"\n\nThe whole slope multiplies {x}, so $u_{{1j}}$ counts {x} times in the expected response.",
        parameters={"b0": b0, "b1": b1, "b2": b2, "b3": b3, "u0": u0, "u1": u1, "x": x},
    )


@register_exercise("08-third-level", "The third level", "B2", 3, topic="level equations", section="8.3")
def build_third_level(draw: SeededRandom) -> Problem:
    unit, inner, outer, y, x, w, z = draw.choose_item(THREE_LEVEL_SCENARIOS)
    target, by_outer, by_inner = draw.choose_item("xw"), draw.choose_item([True, False]), draw.choose_item(["1", "x"])
    equations = Equations(
        f"y ~ x + w + z + {target}:z + ({target if by_outer else 1} | a) + ({by_inner} | a:b)",
        level={name: COVARIATE_LEVELS[name] for name in "xwz"},
    )
    number, covariate = (1, "x_{ijk}") if target == "x" else (2, "w_{jk}")
    u, cross = f"u_{{{number}k}}", r"\beta_{4}\,z_{k}"
    unmultiplied = CROSS_NOT_MULTIPLIED.with_reason(f"In $b_{{0k}}$, ${cross}$ is never multiplied by ${covariate}$.")
    multiplied_twice = TERM_LEVEL_TOO_HIGH.with_reason(f"It has ${covariate}$ at level 3, where only $k$ may appear.")
    inner_effect = TERM_LEVEL_TOO_HIGH.with_reason(f"$u_{{0j|k}}$ is the {inner}'s effect, and is already at level 2.")
    residual = TERM_LEVEL_TOO_HIGH.with_reason(f"The residual differs for each {unit}, so it stays at level 1.")
    edits = [
        draw.choose_item(
            [
                (unmultiplied, create_term_move(cross, 0)),
                (multiplied_twice, create_replacement(cross, rf"\beta_{{4}}\,{covariate}\,z_{{k}}")),
            ]
        ),
        draw.choose_item(
            [
                (inner_effect, create_replacement("u_{0k}", "u_{0j|k}")),
                (residual, create_term_move(r"\varepsilon_{ijk}", 0)),
            ]
        ),
        (RANDOM_SLOPE_OMITTED.with_reason(f"It loses the random slope ${u}$."), create_replacement(f" + {u}", ""))
        if by_outer
        else (EXTRA_SLOPE.with_reason(f"The combined equation has no ${u}$."), create_term_move(u, 1)),
    ]
    correct = "\n".join(equations.levels[3])

    def format_option(text: str) -> str:
        return join_words(f"${line}$" for line in text.split("\n"))

    return Problem(
        f"For {unit} $i$ of {inner} $j$ in {outer} $k$, $Y_{{ijk}}$ is {y}, $x_{{ijk}}$ is {x}, $w_{{jk}}$ is {w} and "
        f"$z_k$ is {z}. The subscript $j|k$ means {inner} $j$ within {outer} $k$. The combined equation is\n\n"
        f"$${equations.combined}$$\n\nand the first two levels are\n\n"
        f"$${format_levels({level: equations.levels[level] for level in (1, 2)})}$$",
        [
            Choice(
                "Which are the level 3 equations?",
                format_option(correct),
                {format_option(text): mistake for text, mistake in draw_distractors(draw, correct, edits).items()},
                [
                    f"Substitute level 2 into level 1. What does $b_{{{number}k}}$ multiply?",
                    "Cross off the terms of the combined equation that levels 1 and 2 supply. Level 3 has only the subscript $k$.",
                ],
            )
        ],
        f"Level 3 has to supply whatever the two given levels leave out, using only terms that describe the {outer}. "
        f"Substitute level 2 into level 1 to see what each unknown multiplies: $b_{{0k}}$ stands alone, and "
        f"$b_{{{number}k}}$ multiplies ${covariate}$.\n\nNow cross off the terms of the combined equation that are already "
        f"supplied. Of the rest, those that contain ${covariate}$ give, with that covariate taken out,\n\n"
        f"$${equations.levels[3][1]}.$$\n\nThose that involve neither $i$ nor $j$ give\n\n$${equations.levels[3][0]}.$$\n\n"
        f"So the {outer}'s covariate $z_k$ changes both the intercept and that slope, and the slope "
        f"{'also varies' if by_outer else 'does not vary'} at random by {outer}.",
        parameters={"target": target, "by_outer": by_outer, "by_inner": by_inner},
    )


@register_exercise(
    "08-combine-levels",
    "From levels to one equation",
    "B2",
    3,
    topic="level equations",
    replaces="08-combine",
    section="8.2",
)
def build_combine_levels(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(TWO_LEVEL_SCENARIOS)
    cross, slope = draw.choose_item(["x", "v", "xv"]), draw.choose_item(["x", "v", "xv"])
    equations, crossed, sloped = create_equations(cross, slope, "xv"), draw.choose_item(cross), draw.choose_item(slope)
    u, beta = format_random_slope(sloped), equations.coefficients[f"{crossed}:w"]
    random, fixed = rf"{u}\,{sloped}_{{ij}}", rf"{beta}\,{crossed}_{{ij}}\,w_{{j}}"
    slope_errors = {
        u: RANDOM_SLOPE_NOT_MULTIPLIED.with_reason(f"It leaves ${u}$ without its ${sloped}_{{ij}}$."),
        rf"{u}\,w_{{j}}": SLOPE_ON_CONSTANT_COVARIATE.with_reason(
            f"It multiplies ${u}$ by $w_j$, not ${sloped}_{{ij}}$."
        ),
        rf"{random}\,w_{{j}}": SLOPE_ON_CROSS_LEVEL_PRODUCT.with_reason(
            f"Substitution never multiplies ${u}$ by $w_j$."
        ),
    }
    cross_errors = {
        rf"{beta}\,w_{{j}}": CROSS_NOT_MULTIPLIED.with_reason(f"It leaves ${beta}w_j$ without its ${crossed}_{{ij}}$."),
        rf"{beta}\,x_{{ij}}\,v_{{ij}}": WRONG_COVARIATE.with_reason(f"${beta}$ has lost its $w_j$."),
    }
    other_errors = [
        ("u_{0j}", r"u_{0j}\,w_{j}", WRONG_COVARIATE.with_reason("The random intercept multiplies no covariate.")),
        (" + u_{0j}", "", RANDOM_EFFECT_OMITTED.with_reason("It loses the random intercept.")),
    ]
    replacements = [
        (random, *draw.choose_item(slope_errors.items())),
        (fixed, *draw.choose_item(cross_errors.items())),
        draw.choose_item(other_errors),
    ]
    products = "\n\n".join(
        rf"$$({right})\,{letter}_{{ij}} = "
        + " + ".join(rf"{term}\,{letter}_{{ij}}" for term in right.split(" + "))
        + "$$"
        for letter, right in zip(
            [letter for letter in "xv" if letter in cross + slope],
            [line.split(" = ")[1] for line in equations.levels[2][1:]],
            strict=True,
        )
    )
    return Problem(
        f"{scenario.describe_variables('xvw')}\n\n$${format_levels(equations.levels)}$$",
        [
            draw_error_choice(
                draw,
                "Which is the combined equation?",
                {create_replacement(old, new): mistake for old, new, mistake in replacements},
                lambda edits: f"${apply_edits(equations.combined, edits)}$",
                [SUBSTITUTION_HINT, "Every term in a slope's equation gets multiplied by that slope's covariate."],
            )
        ],
        "The combined equation has no $b$'s, so replace each by its level 2 equation. The intercept multiplies nothing, and "
        "its three terms go in as they are. Every term of a slope's equation picks up that slope's covariate:\n\n"
        f"{products}\n\nA $w_j$ in a slope's equation has become a cross-level interaction, which is a fixed effect. A $u$ "
        "there has become a random slope. Add the remaining level 1 terms, and you have the answer.",
        parameters={"cross": cross, "slope": slope},
    )


@register_exercise(
    "08-split-equation",
    "From one equation to levels",
    "B2",
    3,
    topic="level equations",
    replaces="08-split",
    section="8.3",
)
def build_split_equation(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(TWO_LEVEL_SCENARIOS)
    cross, slope = draw.choose_item(["", "x", "v", "xv"]), draw.choose_item(["", "x", "v", "xv"])
    draw.require(cross or slope)
    equations = create_equations(cross, slope, "xv")
    term, letter, unmultiplied, omitted = draw.choose_item(
        [(format_random_slope(each), each, RANDOM_SLOPE_NOT_MULTIPLIED, RANDOM_SLOPE_OMITTED) for each in slope]
        + [
            (rf"{equations.coefficients[f'{each}:w']}\,w_{{j}}", each, CROSS_NOT_MULTIPLIED, CROSS_LEVEL_OMITTED)
            for each in cross
        ]
    )
    cluster_term = draw.choose_item([r"\beta_{3}\,w_{j}", "u_{0j}"])
    slope_errors = {
        create_term_move(term, 1, rf"\,{letter}_{{ij}}"): TERM_LEVEL_TOO_HIGH.with_reason(
            f"It has ${letter}_{{ij}}$ in a level 2 equation."
        ),
        create_term_move(term, 1): unmultiplied.with_reason(f"In $b_{{0j}}$, ${term}$ never meets ${letter}_{{ij}}$."),
        create_replacement(f" + {term}", ""): omitted.with_reason(f"It loses ${term}$."),
    }
    errors = {
        create_term_move(r"\varepsilon_{ij}", 1): RESIDUAL_TOO_HIGH.with_reason("It has the residual at level 2."),
        create_term_move(cluster_term, 0): TERM_LEVEL_TOO_LOW.with_reason(
            f"It has ${cluster_term}$, which describes the {scenario.cluster}, at level 1."
        ),
    } | dict([draw.choose_item(slope_errors.items())])
    correct = "\n".join([*equations.levels[1], *equations.levels[2]])
    return Problem(
        f"{scenario.describe_variables('xvw')}\n\n$${equations.combined}$$",
        [
            draw_error_choice(
                draw,
                "Which is the hierarchical form of this model, with every term at its own level?",
                errors,
                lambda edits: format_level_option(apply_edits(correct, edits)),
                [
                    "Several options may add up to the combined equation. Check the subscripts too.",
                    "Nothing at level 2 can have a subscript $i$. A term that has only $j$ belongs in the equation for a $b$.",
                ],
            )
        ],
        "Undo the substitution. Collect the terms that contain each level 1 covariate, and take that covariate out. What "
        f"remains is its slope, which needs a level 2 equation if it differs between {scenario.cluster}s:\n\n"
        + "\n\n".join(f"$${line}$$" for line in equations.levels[2][1:])
        + f"\n\nThe residual differs for each {scenario.unit}, so it stays at level 1. The terms left over make the "
        f"intercept, ${equations.levels[2][0]}$. Multiplying out is not a sufficient check, because a term can move to the "
        "wrong level without changing the sum.",
        parameters={"cross": cross, "slope": slope},
    )
