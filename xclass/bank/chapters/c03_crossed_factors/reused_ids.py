"""Exercises on formulas for nested factors whose ids are reused, and so look crossed."""

from itertools import product

from xclass.bank.chapters.c03_crossed_factors.mistakes import (
    CORRECT_ENTRY_CHOSEN,
    CROSSED_AS_NESTED,
    INTERACTION_OMITTED,
    INTERACTION_ONLY,
    NESTING_ASSUMED_DETECTED,
    REUSED_IDS_AS_CROSSED,
    SLASH_AS_ONE_TERM,
    VARIANCES_COUNTED,
)
from xclass.bank.chapters.c03_crossed_factors.scenarios import STAFF_SCENARIOS
from xclass.bank.common.design_mistakes import NESTING_REVERSED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.exact.model import Model
from xclass.formatting import format_table
from xclass.questions.choice import Choice
from xclass.questions.grids import Click
from xclass.questions.model_formula import ModelFormula
from xclass.questions.number import Number


@register_exercise("03-false-link", "Find the false link", "B2", 2, core=False, section="3.7")
def build_false_link(draw: SeededRandom) -> Problem:
    """Ask for an entry of V that is wrong when reused ids are modeled as crossed."""
    scenario = draw.choose_item(STAFF_SCENARIOS)
    cells = draw.shuffle_items([*product("AB", "12"), draw.choose_item(product("AB", "12"))])
    site_labels, person_labels = zip(*cells, strict=True)
    design = Design.from_labels(site=site_labels, person=person_labels)
    variances = {
        "site": draw.next_integer(2, 5),
        "person": draw.next_integer(6, 9),
        "residual": draw.next_integer(15, 30),
    }
    nested_matrix = Model("(1 | site/person)", variances).covariance_matrix(design)
    crossed_matrix = Model("(1 | site) + (1 | person)", variances).covariance_matrix(design)
    names = [f"R{i}" for i in range(1, 6)]
    return Problem(
        f"{scenario} {scenario.reused_ids_description} Five rows have these labels.\n\n"
        + format_table(
            ["Row", *names], [[scenario.site.title(), *site_labels], [scenario.person.title(), *person_labels]]
        )
        + f"\n\nAn analyst writes `(1 | {scenario.site}) + (1 | {scenario.person})`, with variances "
        f"{variances['site']} and {variances['person']} and a residual variance of {variances['residual']}, "
        f"and gets the matrix below.",
        [
            Click(
                "Find an entry that would be different if the nesting had been declared, with the same variances.",
                names,
                names,
                crossed_matrix.tolist(),
                lambda i, j: nested_matrix[i, j] != crossed_matrix[i, j] or CORRECT_ENTRY_CHOSEN,
                [
                    f"Is {scenario.person} 1 always the same person?",
                    "Look for two rows that only seem to share a person.",
                ],
            )
        ],
        "A term gives one effect to each distinct label. The analyst's second term sees only the numbers 1 and 2, "
        f"so it takes {scenario.person} 1 of {scenario.site} A and {scenario.person} 1 of {scenario.site} B for one "
        "person.\n\n"
        f"Look for two rows with the same {scenario.person} number but not the same {scenario.site}. They involve "
        f"different people and share nothing, yet the formula gives them a covariance of {variances['person']}. So "
        f"every entry of {variances['person']} should be 0. Within one {scenario.site} the numbers do name people "
        "correctly, and all the other entries are right.",
        parameters={"site_labels": site_labels, "person_labels": person_labels},
    )


@register_exercise("03-count-the-effects", "How many people does it see?", "B2", 2, core=False, section="3.7")
def build_count_the_effects(draw: SeededRandom) -> Problem:
    """Ask how many random effects a crossed and a nested formula give to reused ids."""
    scenario, site_count, people_per_site = (
        draw.choose_item(STAFF_SCENARIOS),
        draw.next_integer(8, 30),
        draw.next_integer(3, 7),
    )
    design = Design.from_counts([[1] * people_per_site] * site_count, factors=("site", "person"))
    site_effects, label_effects, person_effects = (
        design.incidence(term).shape[1] for term in ("site", "person", ("site", "person"))
    )
    return Problem(
        f"{scenario} There are {site_count} {scenario.site}s, with {people_per_site} {scenario.person}s in each. "
        f"{scenario.reused_ids_description} Count the "
        "individual random effects (the $u$'s) in each model, over all its terms. Leave out the residuals.",
        [
            Number(
                f"How many are there in `(1 | {scenario.site}) + (1 | {scenario.person})`?",
                site_effects + label_effects,
                {
                    NESTING_ASSUMED_DETECTED: site_effects + person_effects,
                    VARIANCES_COUNTED: 2,
                    INTERACTION_ONLY: person_effects,
                },
                ["A term has one effect for each distinct label.", f"How many labels are in `{scenario.person}`?"],
                exact=True,
            ),
            Number(
                f"How many are there in `(1 | {scenario.site}/{scenario.person})`?",
                site_effects + person_effects,
                {
                    REUSED_IDS_AS_CROSSED: site_effects + label_effects,
                    VARIANCES_COUNTED: 2,
                    SLASH_AS_ONE_TERM: person_effects,
                },
                ["Expand the slash first.", "The term with the colon has one effect for each pair of labels."],
                exact=True,
            ),
        ],
        "A random term has one effect for each distinct label, and the software cannot know who is behind a label.\n\n"
        f"**(a)** The column `{scenario.person}` holds only {label_effects} different labels, so this model has "
        f"${site_effects} + {label_effects} = {site_effects + label_effects}$ effects. It pools {site_count} "
        "different people under each number.\n\n"
        f"**(b)** The slash expands to `(1 | {scenario.site}) + (1 | {scenario.site}:{scenario.person})`. The "
        rf"second term has an effect for each pair of labels, and there are ${site_count} \times {people_per_site} = "
        f"{person_effects}$ of those, one for each person. That makes ${site_effects} + {person_effects} = "
        f"{site_effects + person_effects}$, and this is the model that fits the story.",
        parameters={"site_count": site_count, "people_per_site": people_per_site},
    )


@register_exercise(
    "03-write-the-formula", "Same columns, two formulas", "B2", 2, topic="model from a design", section="3.7"
)
def build_write_the_formula(draw: SeededRandom) -> Problem:
    """Ask for a nested and a crossed formula on the same columns."""
    scenario = draw.choose_item(STAFF_SCENARIOS)
    response, site, person = scenario.response, scenario.site, scenario.person
    nested, crossed, interaction_only = (
        f"{response} ~ (1 | {site}/{person})",
        f"{response} ~ (1 | {site}) + (1 | {person})",
        f"{response} ~ (1 | {site}:{person})",
    )
    nested_part = ModelFormula(
        f"{scenario.reused_ids_description} Write a model with an effect for each {site} and for each {person}.",
        nested,
        {
            REUSED_IDS_AS_CROSSED: crossed,
            NESTING_REVERSED: f"{response} ~ (1 | {person}/{site})",
            INTERACTION_ONLY: interaction_only,
        },
        [f"Is {person} 1 the same person in every {site}?", "A slash puts the outer factor first."],
        columns=[response, site, person],
    )
    crossed_part = ModelFormula(
        f"Each {person} has one id everywhere and works in several {site}s, with many rows in each. "
        f"Write a model with an effect for each {site}, for each {person}, and for each pairing of the two.",
        f"{crossed} + (1 | {site}:{person})",
        {CROSSED_AS_NESTED: nested, INTERACTION_OMITTED: crossed, INTERACTION_ONLY: interaction_only},
        ["Three kinds of effect need three terms.", "A colon makes one level from each pair of labels."],
        columns=[response, site, person],
    )
    return Problem(
        f"{scenario} Both factors are random, and the only fixed effect is the intercept. The two parts describe "
        "different ways in which the work might be arranged.",
        draw.shuffle_items([nested_part, crossed_part]),
        f"When people stay in one {site} and their numbers are recycled, it takes both labels to name a person. Write "
        f"`(1 | {site}/{person})`, which means `(1 | {site}) + (1 | {site}:{person})`.\n\nWhen they move around, "
        f"the factors are crossed. `(1 | {person})` follows a person from one {site} to the next, "
        f"and `(1 | {site}:{person})` is the interaction.",
    )


@register_exercise("03-choose-the-model", "Three random factors", "B2", 3, topic="model from a design", section="3.7")
def build_choose_the_model(draw: SeededRandom) -> Problem:
    """Ask for the formula of a design with three random factors."""
    scenario, is_crossed = draw.choose_item(STAFF_SCENARIOS), draw.choose_item([True, False, False])
    response, site, person, third_factor = scenario.response, scenario.site, scenario.person, scenario.third_factor
    crossed, nested = (
        f"(1 | {site}) + (1 | {person}) + (1 | {third_factor})",
        f"(1 | {site}/{person}) + (1 | {third_factor})",
    )
    distractors = {
        f"(1 | {site}/{person}/{third_factor})": CROSSED_AS_NESTED,
        f"(1 | {person}/{site}) + (1 | {third_factor})": CROSSED_AS_NESTED if is_crossed else NESTING_REVERSED,
        f"(1 | {site}) + (1 | {site}:{person}) + (1 | {site}:{third_factor})": CROSSED_AS_NESTED,
    } | ({nested: CROSSED_AS_NESTED} if is_crossed else {crossed: REUSED_IDS_AS_CROSSED})
    arrangement = (
        f"Each {person} has one id everywhere and works in several {site}s."
        if is_crossed
        else scenario.reused_ids_description
    )
    return Problem(
        f"{scenario} It also records the {third_factor} {scenario.third_factor_role} (`{third_factor}`). "
        f"Each {site} has several {person}s. {arrangement} Each {third_factor} has one id everywhere and deals with "
        f"many {site}s, and each {person} deals with many {third_factor}s.",
        [
            Choice(
                f"Which model gives exactly one random intercept to each {site}, each individual {person} and each "
                f"{third_factor}?",
                f"`{response} ~ {crossed if is_crossed else nested}`",
                {f"`{response} ~ {terms}`": mistake for terms, mistake in distractors.items()},
                [
                    "Take the factors one at a time. Is one label enough to say who is meant?",
                    "A factor after a slash or colon gets a fresh effect under each level of the one before it.",
                ],
            )
        ],
        f"The labels in `{site}` and `{third_factor}` mean the same everywhere, so each needs a term to itself. "
        f"Nesting `{third_factor}` would give one {third_factor} a fresh effect in every {site}. "
        + (
            f"The same goes for `{person}`, since the people move around and keep their ids."
            if is_crossed
            else f"The numbers in `{person}` are recycled, so a person is named by `{site}:{person}`, which the slash supplies."
        ),
    )
