"""Reading the fixed and random formulas of a call to nlme's lme."""

from collections.abc import Sequence

from xclass.bank.chapters.c08_writing_the_model.equation_text import (
    create_cross_level_error,
    create_equations,
    create_random_slope_error,
    toggle_covariate,
)
from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    D_STRUCTURE_MISREAD,
    IMPLICIT_INTERCEPT_MISREAD,
    SLOPE_ON_CONSTANT_COVARIATE,
    SLOPE_ON_CROSS_LEVEL_PRODUCT,
    WRONG_COVARIATE,
)
from xclass.bank.chapters.c08_writing_the_model.scenarios import TWO_LEVEL_SCENARIOS
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, join_words


@register_exercise(
    "08-story-to-call",
    "From a story to a call",
    "B2",
    2,
    topic="model from a design",
    replaces="08-story-to-formula",
    section="8.10",
)
def build_story_to_call(draw: SeededRandom) -> Problem:
    scenario, is_diagonal = draw.choose_item(TWO_LEVEL_SCENARIOS), draw.choose_item([True, False])
    y, x, v, w, cluster = scenario.y[0], scenario.x[0], scenario.v[0], scenario.w[0], scenario.cluster
    (cross, other_cross), (slope, other_slope) = draw.shuffle_items([x, v]), draw.shuffle_items([x, v])
    wrong_cross, slopes = draw.choose_item([f"{other_cross}:{w}", f"{x}:{v}"]), draw.choose_item([[slope], [x, v]])
    slope_errors = {
        other_slope: WRONG_COVARIATE.with_reason(f"It has no random slope on `{slope}`."),
        w: SLOPE_ON_CONSTANT_COVARIATE.with_reason(
            f"`{w}` is constant within the {cluster}, so it has no random slope."
        ),
        f"{slope} + {cross}:{w}": SLOPE_ON_CROSS_LEVEL_PRODUCT.with_reason(
            f"It makes `{cross}:{w}` random, but a cross-level interaction is a fixed effect."
        ),
    }
    wrong_slope = draw.choose_item(slope_errors)

    def format_option(errors: Sequence[str]) -> str:
        effects = f"~ {wrong_slope if 'slope' in errors else ' + '.join(slopes)}"
        random = f"list({cluster} = pdDiag({effects}))" if is_diagonal != ("D" in errors) else f"{effects} | {cluster}"
        return (
            f"`lme({y} ~ {x} + {v} + {w} + {wrong_cross if 'cross' in errors else f'{cross}:{w}'}, random = {random})`"
        )

    errors = {
        "cross": WRONG_COVARIATE.with_reason(f"Its fixed interaction is `{wrong_cross}`."),
        "slope": slope_errors[wrong_slope],
        "D": D_STRUCTURE_MISREAD.with_reason(f"Its $D$ is {'unstructured' if is_diagonal else 'diagonal'}."),
    }
    slope_names = join_words(f"`{name}`" for name in slopes)
    return Problem(
        f"Each row is one {scenario.unit}, and `{cluster}` names one of {draw.next_integer(6, 16) * 5} sampled {cluster}s. "
        + "; ".join(f"`{name}` is {meaning}" for name, meaning in (scenario.y, scenario.x, scenario.v, scenario.w))
        + f".\n\nThe mean of `{y}` depends on all three predictors, and the effect of `{cross}` depends on `{w}`. Each "
        f"{cluster} has a random intercept and {'random slopes' if slopes[1:] else 'a random slope'} on {slope_names}. "
        f"These random effects {'are assumed to be uncorrelated' if is_diagonal else 'may be correlated'}.",
        [
            draw_error_choice(
                draw,
                "Which call fits this model?",
                errors,
                format_option,
                [
                    "Check the fixed formula, the random formula and the structure of $D$, one at a time.",
                    "A product is written `a:b`. A plain random formula gives an unstructured $D$.",
                ],
            )
        ],
        f'An effect that "depends on" something measured is a fixed interaction, so the first formula needs `{cross}:{w}` '
        f"beside the three predictors. The random formula lists what varies at random by {cluster}: {slope_names}, and "
        "an intercept, which R includes without being asked. "
        + (
            "Uncorrelated effects need a diagonal $D$, which is what `pdDiag` requests."
            if is_diagonal
            else "Effects that may be correlated need an unstructured $D$, which is what a plain formula with a bar gives."
        ),
        parameters={"cross": cross, "slopes": slopes, "is_diagonal": is_diagonal, "w": w},
    )


# The covariates that interact with w -> equivalent fixed formulas.
_FIXED_FORMULAS = {
    "": ["x + v + w"],
    "x": ["x * w + v", "x + v + w + x:w"],
    "v": ["x + v * w", "x + v + w + v:w"],
    "xv": ["x * w + v * w", "x * w + v + v:w"],
}


@register_exercise(
    "08-call-to-equation", "From a call to an equation", "B2", 3, topic="model from a design", section="8.10"
)
def build_call_to_equation(draw: SeededRandom) -> Problem:
    scenario, cross, crossed = (
        draw.choose_item(TWO_LEVEL_SCENARIOS),
        draw.choose_item(_FIXED_FORMULAS),
        draw.choose_item("xv"),
    )
    slope, has_intercept = draw.choose_item(["x", "v", "xv"]), draw.choose_item([True, True, False])
    sloped = draw.choose_item("xv") if slope == "xv" else "xv".replace(slope, "")
    fixed = draw.choose_item(_FIXED_FORMULAS[cross])
    effects = draw.choose_item(["{}", "{}", "1 + {}"] if has_intercept else ["{} - 1"]).format(" + ".join(slope))

    def format_option(errors: Sequence[str]) -> str:
        crosses = toggle_covariate(cross, crossed, "cross" in errors)
        slopes = toggle_covariate(slope, sloped, "slope" in errors)
        return f"${create_equations(crosses, slopes, 'xv', has_intercept != ('intercept' in errors)).combined}$"

    errors = {
        "cross": create_cross_level_error(crossed, cross),
        "slope": create_random_slope_error(sloped, slope),
        "intercept": IMPLICIT_INTERCEPT_MISREAD.with_reason(
            f"It {'drops' if has_intercept else 'keeps'} the random intercept."
        ),
    }
    fixed_terms = [f"`{term}`" for term in [*"xvw", *(f"{letter}:w" for letter in cross)]]
    return Problem(
        f"{scenario.describe_variables('xvw')} A model is fitted by this call.\n\n"
        + format_code_block(f"lme(y ~ {fixed}, random = ~ {effects} | {scenario.cluster})"),
        [
            draw_error_choice(
                draw,
                "Which is the equation of the fitted model?",
                errors,
                format_option,
                [
                    r"The first formula gives the terms with a $\beta$, and `random` gives the terms with a $u$.",
                    "`a * b` is short for `a + b + a:b`. Each formula has an intercept unless it is removed.",
                ],
            )
        ],
        "Read the two formulas separately. The first lists what the $\\beta$'s multiply. A colon is a product, and a star "
        f"stands for two predictors and their product. So `{fixed}` gives an intercept, {join_words(fixed_terms)}: "
        f"{len(fixed_terms) + 1} fixed effects in all.\n\nThe second lists what the $u$'s multiply, for each "
        f"{scenario.cluster}. It gives a random slope on {join_words(f'${letter}$' for letter in slope)}. "
        + (
            "An intercept is included whether or not a 1 is written, so $u_{0j}$ is there too."
            if has_intercept
            else "The `- 1` removes the random intercept, so there is no $u_{0j}$. The fixed intercept is not affected."
        )
        + f" That makes $q = {len(slope) + has_intercept}$.",
        parameters={"cross": cross, "slope": slope, "has_intercept": has_intercept},
    )
