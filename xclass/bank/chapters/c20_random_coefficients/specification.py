"""From level equations to an nlme call."""

from itertools import count

from xclass.bank.chapters.c20_random_coefficients import mistakes
from xclass.bank.chapters.c20_random_coefficients.scenarios import STUDIES
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words

type Powers = tuple[int, ...]
_INTERACTION_POWERS: tuple[Powers, ...] = ((), (1,), (2,), (1, 2))
_RANDOM_POWERS: tuple[Powers, ...] = ((0,), (0, 1), (0, 1, 2), (1, 2), (1,))


def _format_coefficients(powers: Powers) -> str:
    return join_words(f"$b_{{{power}i}}$" for power in powers)


@register_exercise(
    "20-levels-to-call", "From three equations to a call", "B2", 3, topic="level equations", section="20.3"
)
def build_levels_to_call(draw: SeededRandom) -> Problem:
    study = draw.choose_item(STUDIES)
    interactions, *wrong_interactions = draw.sample_items(_INTERACTION_POWERS, 3)
    random_powers, *wrong_random_powers = draw.sample_items(_RANDOM_POWERS, 3)
    names = ["1", study.time, study.square]

    def format_random(powers: Powers) -> str:
        terms = " + ".join(names[power] for power in powers if power) or "1"
        return f"random = ~ {terms}{'' if 0 in powers else ' - 1'} | {study.subject}"

    def format_call(interaction_powers: Powers, powers: Powers) -> str:
        terms = [*names[1:], study.factor, *(f"{names[power]}:{study.factor}" for power in interaction_powers)]
        return f"`lme({study.response} ~ {' + '.join(terms)}, {format_random(powers)})`"

    fixed_dimension = {interactions: None} | {
        powers: mistakes.CROSS_LEVEL_TERMS_MISPLACED.with_reason(
            f"Its fixed part puts $w_i$ in {_format_coefficients((0, *powers))}{'' if powers else ' alone'}."
        )
        for powers in wrong_interactions
    }
    random_dimension = {random_powers: None} | {
        powers: mistakes.RANDOM_TERMS_MISPLACED.with_reason(
            f"Its random part gives a $u$ to {_format_coefficients(powers)}{'' if powers[1:] else ' alone'}."
        )
        for powers in wrong_random_powers
    }
    part = draw_crossed_choice(
        draw,
        "Which call fits this model?",
        [fixed_dimension, random_dimension],
        format_call,
        [
            "Substitute the three level 2 equations into level 1.",
            "Terms with a $\\beta$ are fixed, and terms with a $u$ are random.",
        ],
    )
    subscripts, equations = count(3), []
    for power in range(3):
        terms = [rf"\beta_{power}"]
        terms += [rf"\beta_{next(subscripts)} w_i"] if power in (0, *interactions) else []
        terms += [f"u_{{{power}i}}"] if power in random_powers else []
        equations.append(f"b_{{{power}i}} = {' + '.join(terms)}")
    cross_level = (
        f"It is also in {_format_coefficients(interactions)}, which gives "
        + join_words(f"`{names[power]}:{study.factor}`" for power in interactions)
        if interactions
        else "It is in no other equation, so there is no cross-level interaction and the groups' curves are parallel"
    )
    intercept = (
        "A random intercept is understood unless it is removed"
        if 0 in random_powers
        else "The `- 1` removes the random intercept"
    )
    return Problem(
        f"{study.description} Let $x_{{ti}}$ be the {study.time} of measurement $t$ on {study.subject} $i$, and let $w_i$ be 1 for "
        f"{study.groups[1]} and 0 otherwise. The model is\n\n"
        "$$Y_{ti} = b_{0i} + b_{1i}\\,x_{ti} + b_{2i}\\,x_{ti}^2 + \\varepsilon_{ti},$$\n\n"
        f"$${r', \qquad '.join(equations)}.$$\n\nAny random effects of one {study.subject} may be correlated.",
        [part],
        "On substitution, everything in the equation for $b_{1i}$ is multiplied by time, and everything in the equation for "
        f"$b_{{2i}}$ by its square. The three leading $\\beta$'s give the fixed intercept, `{study.time}` and `{study.square}`. "
        f"The covariate $w_i$ is in $b_{{0i}}$, which gives `{study.factor}`. {cross_level}.\n\n"
        f"For the random part, look only at the $u$'s. There is one in {_format_coefficients(random_powers)}, so the argument is "
        f"`{format_random(random_powers)}`. {intercept}. The two parts are separate decisions: a coefficient can depend on "
        "the group without being random, and the reverse.",
        {"study": study, "equations": equations},
    )
