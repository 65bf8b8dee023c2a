"""Exercises on writing a model for a site and two other factors, each nested in the site or crossed with it."""

from collections.abc import Collection

from xclass.bank.chapters.c03_crossed_factors.mistakes import (
    COVARIATE_LEVEL_CONFUSED,
    CROSSED_AS_NESTED,
    INTERACTION_OMITTED,
    REUSED_IDS_AS_CROSSED,
)
from xclass.bank.chapters.c03_crossed_factors.scenarios import STAFF_SCENARIOS, StaffScenario
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.base import Mistake
from xclass.questions.model_formula import ModelFormula


def _draw_arrangement(draw: SeededRandom) -> tuple[StaffScenario, dict[str, bool], str]:
    """Return a scenario, whether each of its other two factors is crossed with the site, and a description."""
    scenario = draw.choose_item(STAFF_SCENARIOS)
    site, person, third_factor = scenario.site, scenario.person, scenario.third_factor
    is_crossed = {factor: draw.choose_item([True, False]) for factor in (person, third_factor)}
    arrangements = [
        f"- Each {factor} deals with several {site}s, and has the same number in all of them."
        if crossed
        else f"- Each {factor} deals with just one {site}, and every {site} numbers its own {factor}s from 1."
        for factor, crossed in is_crossed.items()
    ]
    description = (
        f"{scenario} It also records the {third_factor} {scenario.third_factor_role} (`{third_factor}`). All three "
        f"factors are sampled. Each {site} has several {person}s, and each {person} meets several {third_factor}s.\n\n"
        f"{'\n'.join(arrangements)}"
    )
    return scenario, is_crossed, description


def _explain_arrangement(factor: str, site: str, is_crossed: bool, term: str) -> str:
    if is_crossed:
        return f"One {factor} can meet several {site}s, so the two are crossed. The number alone names the {factor}, and the term is {term}."
    return f"One {factor} has just one {site}, so {factor} is nested in {site}. The numbers are reused, so it takes both labels to name the {factor}, and the term is {term}."


def _diagnose_arrangement(factor: str, site: str, is_crossed: bool) -> Mistake:
    if is_crossed:
        return CROSSED_AS_NESTED.with_reason(f"It gives one {factor} a fresh effect in every {site}.")
    return REUSED_IDS_AS_CROSSED.with_reason(f"It gives one effect to all the different {factor}s who share a number.")


@register_exercise(
    "03-choose-the-equation",
    "Read the subscripts",
    "B2",
    3,
    topic="model from a design",
    replaces="03-choose-the-model",
    section="3.6",
)
def build_choose_the_equation(draw: SeededRandom) -> Problem:
    """Ask for the equation whose subscripts match a design with three random factors and a covariate."""
    scenario, is_crossed, description = _draw_arrangement(draw)
    site, person, third_factor = scenario.site, scenario.person, scenario.third_factor
    is_site_covariate = draw.choose_item([True, False])
    covariate = (
        f"the number of years for which the {site} had existed when the study began"
        if is_site_covariate
        else f"a complexity score for the {scenario.unit}"
    )
    covariate_level = site if is_site_covariate else scenario.unit

    def list_terms(errors: Collection[str]) -> list[str]:
        return [
            "x_{j}" if is_site_covariate != ("covariate" in errors) else "x_{ijkl}",
            "v_{k}" if is_crossed[person] != (person in errors) else r"v_{k \mid j}",
            "w_{l}" if is_crossed[third_factor] != (third_factor in errors) else r"w_{l \mid j}",
        ]

    def format_option(errors: Collection[str]) -> str:
        x, v, w = list_terms(errors)
        return rf"$Y_{{ijkl}} = \beta_0 + \beta_1 {x} + u_{{j}} + {v} + {w} + \varepsilon_{{ijkl}}$"

    errors = {factor: _diagnose_arrangement(factor, site, crossed) for factor, crossed in is_crossed.items()}
    errors["covariate"] = COVARIATE_LEVEL_CONFUSED.with_reason(
        f"It lets $x$ vary within one {site}." if is_site_covariate else f"It makes $x$ constant within each {site}."
    )
    x, v, w = list_terms(())
    return Problem(
        f"{description}\n\n"
        f"The covariate $x$ is {covariate}. Index the {scenario.unit} by $i$, the {site} by $j$, the {person}'s "
        f"number by $k$ and the {third_factor}'s number by $l$.",
        [
            draw_error_choice(
                draw,
                "Which equation shows the level at which $x$ is measured, and gives exactly one random effect to "
                f"each {site}, each individual {person} and each individual {third_factor}?",
                errors,
                format_option,
                [
                    "Take the terms one at a time. Which labels do you need, to say who or what is meant?",
                    "A term takes a new value whenever one of its subscripts changes.",
                ],
            )
        ],
        "A term takes a new value whenever one of its subscripts changes, so each needs just the labels that "
        f"identify its owner. The {site}'s effect is $u_j$ in every option.\n\n"
        f"{_explain_arrangement(person, site, is_crossed[person], f'${v}$')}\n\n"
        f"{_explain_arrangement(third_factor, site, is_crossed[third_factor], f'${w}$')}\n\n"
        f"The covariate has one value for each {covariate_level}, so it is written ${x}$.",
    )


@register_exercise(
    "03-formula-for-a-study",
    "Write the crossed formula",
    "B2",
    2,
    core=False,
    topic="model from a design",
    replaces="03-write-the-formula",
    section="3.7",
)
def build_formula_for_a_study(draw: SeededRandom) -> Problem:
    """Ask for the lme4 formula of a design with three random factors, and any interactions with the site."""
    scenario, is_crossed, description = _draw_arrangement(draw)
    site, response = scenario.site, scenario.response
    interacting = [factor for factor, crossed in is_crossed.items() if crossed and draw.choose_item([True, False])]
    own_terms = {factor: factor if crossed else f"{site}:{factor}" for factor, crossed in is_crossed.items()}
    terms = [site, *own_terms.values(), *(f"{site}:{factor}" for factor in interacting)]

    def format_formula(groupings: list[str]) -> str:
        return f"{response} ~ " + " + ".join(f"(1 | {grouping})" for grouping in dict.fromkeys(groupings))

    mistakes = {}
    for factor, crossed in is_crossed.items():
        wrong_term = f"{site}:{factor}" if crossed else factor
        mistakes[_diagnose_arrangement(factor, site, crossed)] = format_formula(
            [wrong_term if term == own_terms[factor] else term for term in terms]
        )
        if len(set(is_crossed.values())) == 1:
            break  # the second factor would repeat the same mistake
    if interacting:
        mistakes[INTERACTION_OMITTED] = format_formula(terms[:3])
    requests = [f" Add a random interaction of {site} and {factor}." for factor in interacting]
    working = [
        _explain_arrangement(factor, site, is_crossed[factor], f"`(1 | {term})`") for factor, term in own_terms.items()
    ]
    working += [
        f"The interaction has an effect for each pairing, which adds `(1 | {site}:{factor})`." for factor in interacting
    ]
    return Problem(
        description,
        [
            ModelFormula(
                f"In lme4's notation, write a model for `{response}` with an overall mean and a random intercept "
                f"for each {site}, each individual {scenario.person} and each individual "
                f"{scenario.third_factor}.{''.join(requests)}",
                format_formula(terms),
                mistakes,
                ["Is one label enough to say who is meant?", "A colon makes one level from each pair of labels."],
                columns=[response, site, *is_crossed],
            )
        ],
        "A term `(1 | g)` gives one effect to each distinct label of `g`, so each factor needs the labels that "
        f"identify one of its levels. For the {site}, that is `(1 | {site})`.\n\n"
        f"{'\n\n'.join(working)}",
    )
