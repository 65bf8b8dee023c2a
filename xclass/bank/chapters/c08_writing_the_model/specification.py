"""Choosing a model's terms from a description of the study."""

from collections.abc import Sequence
from itertools import product

from xclass.bank.chapters.c08_writing_the_model.equation_text import (
    SUBSTITUTION_HINT,
    create_cross_level_error,
    create_equations,
    create_random_slope_error,
    format_levels,
    toggle_covariate,
)
from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    ADMISSIBLE_SLOPE_REJECTED,
    SLOPE_ON_CONSTANT_COVARIATE,
    SLOPE_ON_CROSS_LEVEL_PRODUCT,
)
from xclass.bank.chapters.c08_writing_the_model.scenarios import (
    THREE_LEVEL_SCENARIOS,
    TWO_LEVEL_SCENARIOS,
    pluralize_noun,
)
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice

# (depends on w, is random) -> the belief about a slope. {0} is the cluster's noun.
_SLOPE_BELIEFS = {
    (False, False): "is the same for every {0}",
    (True, False): "depends on $w$, but is the same for all {0}s that have the same $w$",
    (False, True): "differs at random from {0} to {0}, around a mean that does not depend on $w$",
    (True, True): "depends on $w$, and also differs at random among {0}s that have the same $w$",
}


@register_exercise(
    "08-choose-the-equation",
    "From a story to an equation",
    "B2",
    3,
    topic="model from a design",
    replaces="08-story-to-equation",
    section="8.2",
)
def build_choose_the_equation(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(TWO_LEVEL_SCENARIOS)
    cross, slope = draw.choose_item(["", "x", "v", "xv"]), draw.choose_item(["", "x", "v", "xv"])
    cluster, equations = scenario.cluster, create_equations(cross, slope, "xv")
    crossed, sloped, in_product = draw.choose_item("xv"), draw.choose_item("xv"), draw.choose_item(cross or "x")
    other_sloped, random_product = "xv".replace(sloped, ""), rf"u_{{3j}}\,{in_product}_{{ij}}\,w_{{j}}"
    errors = {"cross": create_cross_level_error(crossed, cross), sloped: create_random_slope_error(sloped, slope)}
    if cross:
        errors["product"] = SLOPE_ON_CROSS_LEVEL_PRODUCT.with_reason(
            f"${random_product}$ is not a sensible term, since no {cluster} changes its $w$."
        )
    else:
        errors[other_sloped] = create_random_slope_error(other_sloped, slope)

    def format_option(errors: Sequence[str]) -> str:
        slopes = toggle_covariate(toggle_covariate(slope, "x", "x" in errors), "v", "v" in errors)
        combined = create_equations(toggle_covariate(cross, crossed, "cross" in errors), slopes, "xv").combined
        if "product" in errors:
            combined = combined.replace(r"\varepsilon", rf"{random_product} + \varepsilon")
        return f"${combined}$"

    beliefs = {letter: _SLOPE_BELIEFS[letter in cross, letter in slope].format(cluster) for letter in "xv"}
    return Problem(
        f"An actuary samples {draw.next_integer(4, 12) * 5} {cluster}s, and many {scenario.unit}s from each. "
        f"{scenario.describe_variables('xvw')}\n\nShe believes that each {cluster}'s responses are linear in $x$ and $v$, "
        f"apart from residuals.\n\n- The intercept {_SLOPE_BELIEFS[True, True].format(cluster)}.\n"
        + "\n".join(f"- The slope on ${letter}$ {belief}." for letter, belief in beliefs.items()),
        [
            draw_error_choice(
                draw,
                "Which model says this, with no term to spare?",
                errors,
                format_option,
                [
                    "Write a level 2 equation for the intercept, and one for each slope that needs it.",
                    SUBSTITUTION_HINT,
                ],
            )
        ],
        'Write the level equations before you read the options. "Depends on $w$" puts a $\\beta$ times $w_j$ in a '
        'coefficient\'s equation, and "differs at random" puts a $u$ there. A slope with neither is a plain $\\beta$.\n\n'
        f"$${format_levels(equations.levels)}$$\n\nNow substitute. Each term of a slope's equation is multiplied by that "
        "slope's covariate, so a $w_j$ becomes a fixed cross-level interaction and a $u$ becomes a random slope. The two are "
        "added at level 2, so no $u$ ever multiplies $w_j$.",
        parameters={"cross": cross, "slope": slope},
    )


# The levels of the covariates that a slope multiplies: single covariates, squares and products.
_TERM_LEVELS = [(1,), (2,), (3,), (1, 1), (2, 2), (1, 2), (1, 3)]


@register_exercise(
    "08-sensible-term",
    "Which random slope is sensible?",
    "B1",
    3,
    topic="random factor",
    replaces="08-which-random-term",
    section="8.4",
)
def build_sensible_term(draw: SeededRandom) -> Problem:
    unit, inner, outer, y, x, w, z = draw.choose_item(THREE_LEVEL_SCENARIOS)
    covariates, factors, asks_for_sensible = {1: x, 2: w, 3: z}, {2: inner, 3: outer}, draw.choose_item([True, False])
    # One product that varies within the factor's levels, although one of its covariates does not.
    trap = draw.choose_item([((1, 2), 2), ((1, 2), 2), ((1, 3), 2), ((1, 3), 3)])
    candidates = list(product(_TERM_LEVELS, factors))
    sensible = [(levels, by) for levels, by in candidates if max(levels) < by]
    unsuitable = [each for each in candidates if each not in sensible and each != trap]
    if asks_for_sensible:
        correct, distractors = draw.choose_item(sensible), [trap, *draw.sample_items(unsuitable, 3)]
    else:
        correct, distractors = draw.choose_item([trap, trap, ((2,), 2), ((2, 2), 2)]), draw.sample_items(sensible, 4)

    def format_option(levels: tuple[int, ...], by: int) -> str:
        names = join_words(covariates[level] for level in sorted(set(levels)))
        operation = "" if len(levels) == 1 else "the square of " if levels[0] == levels[1] else "the product of "
        return f"A slope on {operation}{names}, varying by {factors[by]}"

    def explain_term(levels: tuple[int, ...], by: int) -> str:
        if max(levels) < by:
            names = [covariates[level] for level in sorted(set(levels))]
            return f"Within one {factors[by]}, {join_words(names)} {'both vary' if names[1:] else 'varies'}, so the term is sensible."
        remark = ", so the product only rescales the other covariate" if min(levels) < by else ""
        return f"Within one {factors[by]}, {covariates[max(levels)]} is constant{remark}."

    def get_mistake(levels: tuple[int, ...], by: int) -> Mistake:
        if max(levels) < by:
            return ADMISSIBLE_SLOPE_REJECTED
        return SLOPE_ON_CROSS_LEVEL_PRODUCT if min(levels) < by else SLOPE_ON_CONSTANT_COVARIATE

    return Problem(
        f"An insurer samples {draw.next_integer(5, 12) * 5} {pluralize_noun(outer)}, many {inner}s in each, and many "
        f"{pluralize_noun(unit)} for each {inner}. The response is {y}. The insurer also records {x}, {w} and {z}, each "
        f"as one number at the start of the study. The model has random intercepts by {outer} and by {inner}.",
        [
            Choice(
                f"Which of these would {'' if asks_for_sensible else '**not** '}be a sensible random slope in this design?",
                format_option(*correct),
                {format_option(*each): get_mistake(*each).with_reason(explain_term(*each)) for each in distractors},
                [
                    "Give each covariate its level. Then picture the rows of one level of the grouping factor.",
                    "For a product, test each of its covariates separately.",
                ],
            )
        ],
        "A coefficient can vary by a factor only if every covariate that it multiplies varies within the levels of that "
        f"factor. Within one {inner}, only {x} changes. Within one {outer}, {x} and {w} both do. Nothing lets {z} change "
        "within either.\n\nA square follows its covariate. A product must pass the test for both of its covariates: it is "
        f"not enough that the product itself changes from row to row.\n\nNow apply that to the answer. {explain_term(*correct)}",
        parameters={"asks_for_sensible": asks_for_sensible, "factors": (inner, outer), "covariates": (x, w, z)},
    )
