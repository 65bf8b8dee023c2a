"""Released exercises that others replace. They stay registered so that stored answers can be marked."""

from itertools import product

from xclass.bank.chapters.c08_writing_the_model.equation_text import (
    SUBSTITUTION_HINT,
    create_equations,
    create_replacement,
    create_term_move,
    draw_distractors,
    format_level_option,
    format_levels,
)
from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    COVARIANCE_TWICE,
    CROSS_LEVEL_OMITTED,
    CROSS_NOT_MULTIPLIED,
    D_SIZED_BY_RESPONSES,
    EXTRA_CROSS_LEVEL,
    EXTRA_SLOPE,
    INTERCEPT_NOT_COUNTED,
    RANDOM_EFFECTS_COUNTED,
    RANDOM_INTERCEPT_LEFT_OUT_OF_Z,
    RANDOM_SLOPE_NOT_MULTIPLIED,
    RANDOM_SLOPE_OMITTED,
    RESIDUAL_TOO_HIGH,
    SLOPE_ON_CONSTANT_COVARIATE,
    TERM_LEVEL_TOO_HIGH,
    TERM_LEVEL_TOO_LOW,
    WRONG_COVARIATE,
)
from xclass.bank.chapters.c08_writing_the_model.scenarios import (
    THREE_LEVEL_SCENARIOS,
    TWO_LEVEL_SCENARIOS,
    pluralize_noun,
)
from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.common.design_mistakes import RANDOMIZED_AS_RANDOM
from xclass.bank.common.variance_mistakes import COVARIANCE_PARAMETER_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_matrix, format_table
from xclass.questions.choice import Choice
from xclass.questions.model_formula import ModelFormula
from xclass.questions.number import Number


@register_exercise("08-combine", "From levels to one equation", "B2", 3, topic="level equations", section="8.2")
def build_combine(draw: SeededRandom) -> Problem:
    scenario, cross, slope = draw.choose_item(TWO_LEVEL_SCENARIOS), draw.choose_item("xv"), draw.choose_item("xv")
    equations, other = create_equations(cross, slope, "xv"), {"x": "v", "v": "x"}
    u, beta = f"u_{{{1 + 'xv'.index(slope)}j}}", equations.coefficients[f"{cross}:w"]
    random, fixed = rf"{u}\,{slope}_{{ij}}", rf"{beta}\,{cross}_{{ij}}"
    edits = [
        draw.choose_item(
            [(RANDOM_SLOPE_NOT_MULTIPLIED, create_replacement(random, u))] * 2
            + [(SLOPE_ON_CONSTANT_COVARIATE, create_replacement(random, rf"{u}\,w_{{j}}"))]
        ),
        draw.choose_item(
            [
                (CROSS_NOT_MULTIPLIED, create_replacement(fixed, beta)),
                (WRONG_COVARIATE, create_replacement(fixed, rf"{beta}\,{other[cross]}_{{ij}}")),
            ]
        ),
        draw.choose_item(
            [
                (RESIDUAL_TOO_HIGH, create_replacement(r"\varepsilon_{ij}", r"\varepsilon_{j}")),
                (WRONG_COVARIATE, create_replacement("u_{0j}", r"u_{0j}\,w_{j}")),
            ]
        ),
    ]
    correct = f"${equations.combined}$"
    return Problem(
        f"{scenario.describe_variables('xvw')}\n\n$${format_levels(equations.levels)}$$",
        [
            Choice(
                "Which is the combined equation?",
                correct,
                draw_distractors(draw, correct, edits),
                [SUBSTITUTION_HINT, "Every term in a slope's equation gets multiplied by that slope's covariate."],
            )
        ],
        f"{SUBSTITUTION_HINT} The intercept's terms stay as they are. The term ${beta}\\,w_j$ is in the slope on ${cross}$, so it "
        f"becomes the cross-level interaction ${fixed}\\,w_j$. Likewise ${u}$ becomes "
        f"${random}$. The residual keeps both its subscripts.",
        parameters={"cross": cross, "slope": slope},
    )


@register_exercise("08-split", "From one equation to levels", "B2", 3, topic="level equations", section="8.3")
def build_split(draw: SeededRandom) -> Problem:
    scenario, (cross, slope) = (
        draw.choose_item(TWO_LEVEL_SCENARIOS),
        draw.choose_item([("x", "x"), ("x", ""), ("", "x")]),
    )
    equations = create_equations(cross, slope)
    term, unmultiplied = draw.choose_item(
        [("u_{1j}", RANDOM_SLOPE_NOT_MULTIPLIED)] * len(slope)
        + [(r"\beta_{3}\,w_{j}", CROSS_NOT_MULTIPLIED)] * len(cross)
    )
    edits = [
        (RESIDUAL_TOO_HIGH, create_term_move(r"\varepsilon_{ij}", 1)),
        (TERM_LEVEL_TOO_LOW, create_term_move(draw.choose_item([r"\beta_{2}\,w_{j}", "u_{0j}"]), 0)),
        draw.choose_item(
            [(TERM_LEVEL_TOO_HIGH, create_term_move(term, 1, r"\,x_{ij}")), (unmultiplied, create_term_move(term, 1))]
        ),
    ]
    correct = "\n".join([*equations.levels[1], *equations.levels[2]])

    return Problem(
        f"{scenario.describe_variables('xw')}\n\n$${equations.combined}$$",
        [
            Choice(
                "Which is the hierarchical form of this model, with every term at its own level?",
                format_level_option(correct),
                {
                    format_level_option(text): mistake
                    for text, mistake in draw_distractors(draw, correct, edits).items()
                },
                [
                    "Several options may add up to the combined equation. Check the subscripts too.",
                    "Nothing at level 2 can have a subscript $i$. A term that has only $j$ belongs in the equation for a $b$.",
                ],
            )
        ],
        r"Collect the terms that multiply $x_{ij}$: with $x_{ij}$ taken out, they are the slope $b_{1j}$. The residual "
        "changes from row to row, so it stays at level 1. What is left is the intercept $b_{0j}$.\n\n"
        "An option with a subscript $i$ at level 2, or with $w_j$ or a $u$ at level 1, is wrong even if it adds up.",
        parameters={"cross": cross, "slope": slope},
    )


@register_exercise("08-matrices", "One cluster's matrices", "B2", 1, topic="parameter counts", section="8.6")
def build_matrices(draw: SeededRandom) -> Problem:
    scenario, x, cross = (
        draw.choose_item(TWO_LEVEL_SCENARIOS),
        sorted(draw.sample_items(range(2, 10), 3)),
        draw.choose_item(["", "x"]),
    )
    v = [draw.next_integer(21, 30) if scenario.unit != "repair" else draw.next_integer(2, 15) for _ in x]
    slope = draw.choose_item("xv")
    draw.require(len(set(v)) == 3 and v != x)
    equations = create_equations(cross, slope, "xv")
    model, at = Model(equations.formula), {"x": x, "v": v, "w": 1}
    counts = model.parameters()

    def format_z(effects: str) -> str:
        return (
            f"${format_matrix(Model(f'({effects} | cluster)').matrices(at={k: at[k] for k in at if k in effects}).Z)}$"
        )

    return Problem(
        f"{scenario.describe_variables('xvw')}\n\n$${equations.combined}$$\n\nOne {scenario.cluster}, with $w_j = 1$, has three rows.\n\n"
        + format_table(["Row", "1", "2", "3"], [["$x$", *x], ["$v$", *v]]),
        [
            Number(
                "How many columns does its matrix $X$ have?",
                model.sizes(3)["X"][1],
                {INTERCEPT_NOT_COUNTED: counts.fixed - 1, RANDOM_EFFECTS_COUNTED: counts.fixed + 2},
                [r"$X$ multiplies the vector $\beta$.", r"Count the $\beta$'s."],
                exact=True,
            ),
            Choice(
                "Which is its matrix $Z$?",
                f"${format_matrix(model.matrices(at=at).Z)}$",
                {
                    format_z("x" if slope == "v" else "v"): WRONG_COVARIATE,
                    f"${format_matrix([[1, 1]] * 3)}$": RANDOM_SLOPE_NOT_MULTIPLIED,
                    format_z("x + v"): EXTRA_SLOPE,
                    format_z(f"0 + {slope}"): RANDOM_INTERCEPT_LEFT_OUT_OF_Z,
                },
                ["$Z$ has a column for each $u$.", "A column holds whatever its $u$ is multiplied by."],
            ),
            Number(
                "If $D$ is unstructured, how many parameters does it have?",
                counts.D,
                {
                    COVARIANCE_PARAMETER_OMITTED: 2,
                    COVARIANCE_TWICE: 4,
                    D_SIZED_BY_RESPONSES: 6,
                },
                ["$D$ has a row and a column for each $u$.", "Count its different entries."],
                exact=True,
            ),
        ],
        rf"$X$ has a column for each of the {counts.fixed} $\beta$'s. $Z$ has a column of ones for the random intercept "
        f"and the values of ${slope}$ for the random slope. With two random effects, $D$ holds two variances and one "
        "covariance, whatever the number of rows.",
        parameters={"x": x, "v": v, "cross": cross, "slope": slope},
    )


@register_exercise(
    "08-story-to-equation", "From a story to an equation", "B2", 3, topic="model from a design", section="8.2"
)
def build_scenario_to_equation(draw: SeededRandom) -> Problem:
    scenario, cross, slope = (
        draw.choose_item(TWO_LEVEL_SCENARIOS),
        draw.choose_item(["", "x"]),
        draw.choose_item(["", "x"]),
    )
    cluster, correct = scenario.cluster, create_equations(cross, slope).combined
    belief = {
        ("", ""): f"is the same for every {cluster}",
        ("x", ""): f"depends on $w$, but is the same for all {cluster}s that have the same $w$",
        ("", "x"): f"differs at random from {cluster} to {cluster}, around a mean that does not depend on $w$",
        ("x", "x"): f"depends on $w$, and also differs at random among {cluster}s that have the same $w$",
    }
    distractors = {
        f"${create_equations(c, s).combined}$": (RANDOM_SLOPE_OMITTED if slope else EXTRA_SLOPE)
        if s != slope
        else CROSS_LEVEL_OMITTED
        if cross
        else EXTRA_CROSS_LEVEL
        for c, s in belief
        if (c, s) != (cross, slope)
    }
    mistake, term = draw.choose_item(
        [(SLOPE_ON_CONSTANT_COVARIATE, r"u_{1j}\,w_{j}")] + [(RANDOM_SLOPE_NOT_MULTIPLIED, "u_{1j}")] * len(slope)
    )
    distractors[
        "$" + create_equations(draw.choose_item(["", "x"]), "x").combined.replace(r"u_{1j}\,x_{ij}", term) + "$"
    ] = mistake
    return Problem(
        f"An actuary samples {draw.next_integer(4, 12) * 5} {cluster}s, and many {scenario.unit}s from each. {scenario.describe_variables('xw')}\n\n"
        f"She believes that each {cluster}'s responses scatter around a straight line in $x$. The line's intercept depends "
        f"on $w$, and also differs at random among {cluster}s that have the same $w$. Its slope {belief[cross, slope]}.",
        [
            Choice(
                "Which model says this, with no term to spare?",
                f"${correct}$",
                distractors,
                ["Write a level 2 equation for the intercept, and one for the slope.", SUBSTITUTION_HINT],
            )
        ],
        r"The intercept is $\beta_0 + \beta_2 w_j + u_{0j}$. The slope is $\beta_1"
        + (r" + \beta_3 w_j" if cross else "")
        + (" + u_{1j}" if slope else "")
        + f"$, because it {belief[cross, slope]}. Multiply the slope by $x_{{ij}}$, and add the intercept and the residual.",
        parameters={"cross": cross, "slope": slope},
    )


@register_exercise(
    "08-story-to-formula", "From a story to a formula", "B2", 2, topic="model from a design", section="8.10"
)
def build_scenario_to_formula(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(TWO_LEVEL_SCENARIOS)
    y, x, v, w, cluster = scenario.y[0], scenario.x[0], scenario.v[0], scenario.w[0], scenario.cluster
    cross, slope = draw.choose_item([x, v]), draw.choose_item([x, v])
    main = f"{y} ~ {x} + {v} + {w}"
    fixed, random = f"{main} + {cross}:{w}", f"({slope} | {cluster})"
    return Problem(
        f"Each row is one {scenario.unit}, and `{cluster}` names one of {draw.next_integer(6, 16) * 5} sampled {cluster}s. "
        + "; ".join(f"`{name}` is {meaning}" for name, meaning in (scenario.y, scenario.x, scenario.v, scenario.w))
        + f".\n\nThe mean of `{y}` depends on all three predictors, and the effect of `{cross}` depends on `{w}`. Each "
        f"{cluster} has a random intercept and a random slope on `{slope}`, and the two may be correlated.",
        [
            ModelFormula(
                "Write the model.",
                f"{fixed} + {random}",
                {
                    CROSS_LEVEL_OMITTED: f"{main} + {random}",
                    RANDOM_SLOPE_OMITTED: f"{fixed} + (1 | {cluster})",
                    SLOPE_ON_CONSTANT_COVARIATE: f"{fixed} + ({w} | {cluster})",
                    WRONG_COVARIATE: f"{fixed} + ({v if slope == x else x} | {cluster})",
                    COVARIANCE_PARAMETER_OMITTED: f"{fixed} + ({slope} || {cluster})",
                },
                [
                    "A product of two predictors is written `a:b`.",
                    "`(a | g)` gives each `g` an intercept and a slope on `a`.",
                ],
                columns=[y, x, v, w, cluster],
            )
        ],
        f"The three predictors are written plainly, and `{cross}:{w}` lets one slope depend on `{w}`. The term `{random}` "
        f"holds the random intercept, the random slope and their covariance. `{slope}` stays in the fixed part as well, "
        "to give the slopes their mean.",
        parameters={"cross": cross, "slope": slope},
    )


@register_exercise("08-which-random-term", "Which random term?", "B1", 3, topic="random factor", section="8.4")
def build_which_random_term(draw: SeededRandom) -> Problem:
    unit, inner, outer, y, x, w, z = draw.choose_item(THREE_LEVEL_SCENARIOS)
    level = {x: 1, w: 2, z: 3, inner: 2, outer: 3}
    slopes = {f"A slope on {c} that varies by {g}": level[c] < level[g] for c, g in product((x, w, z), (inner, outer))}
    valid_options = [option for option, varies in slopes.items() if varies]
    correct = draw.choose_item(valid_options)
    distractors = {option: SLOPE_ON_CONSTANT_COVARIATE for option, varies in slopes.items() if not varies}
    distractors["An intercept that varies by the form that was assigned"] = RANDOMIZED_AS_RANDOM
    return Problem(
        f"An insurer samples {draw.next_integer(5, 12) * 5} {pluralize_noun(outer)}, several {inner}s in each, and "
        f"many {pluralize_noun(unit)} for each {inner}. Each {unit} is randomly assigned one of the two reporting "
        f"forms under review. The response is {y}. The insurer also records {x}, {w} and {z}, each as one number at the "
        "start of the study.",
        [
            Choice(
                "Which of these is a suitable random effect for this design?",
                correct,
                distractors,
                [
                    "A random effect needs a factor whose levels are a sample.",
                    "For a slope, picture the rows of one level of that factor. Does the covariate change down them?",
                ],
            )
        ],
        f"A slope can vary by a factor only if its covariate changes within that factor's levels. Within one {inner}, only "
        f"{x} changes. Within one {outer}, {x} and {w} both do. The two forms were chosen on purpose, so the form is a "
        "fixed factor, however it was assigned.",
        parameters={"inner": inner, "outer": outer, "covariates": (x, w, z)},
    )


@register_exercise("08-aliasing-statements", "Aliasing", "B2", 3, topic="aliasing", section="8.9")
def build_aliasing_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "8.9")


@register_exercise("08-select-all", "Slopes, levels and matrices", "B2", 2, section="8.2")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, *(f"8.{section}" for section in range(2, 9)))
