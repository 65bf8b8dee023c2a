"""Exercises on nesting, levels, random factors and nested formulas."""

from xclass.bank.chapters.c02_nested_factors.mistakes import (
    LEVEL_1_AS_LEVEL_2,
    LEVEL_3_AS_LEVEL_2,
    LEVEL_OMITTED,
    LEVEL_ORDER_REVERSED,
    SEVERAL_LEVELS_AS_NESTING,
    SINGLE_ROW_EFFECT_SEPARATED,
)
from xclass.bank.chapters.c02_nested_factors.scenarios import NESTED_SCENARIOS
from xclass.bank.common.design_mistakes import FIXED_AS_RANDOM, NESTING_REVERSED, RANDOM_AS_FIXED, RANDOMIZED_AS_RANDOM
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
from xclass.questions.model_formula import ModelFormula


@register_exercise("02-which-is-nested", "Which is inside which?", "B2", 1, section="2.2")
def build_which_is_nested(draw: SeededRandom) -> Problem:
    """Ask which factor of each pair, if either, is nested in the other."""
    nested = [
        ("county", "state", "Homes are insured in 300 counties across 12 states."),
        ("vehicle", "policy", "Each policy covers two or more vehicles, numbered from 1. No vehicle has two policies."),
        ("agent", "agency", "Each agency employs several agents, who sell for it alone."),
        ("claimant", "accident", "An accident can injure several claimants. No claimant is in two accidents."),
        ("building", "campus", "Each insured campus has several buildings, lettered from A."),
    ]
    crossed = [
        ("territory", "year", "Losses are recorded for each territory in each of ten years."),
        ("appraiser", "shop", "Each appraiser visits several shops, and each shop sees several appraisers."),
        ("peril", "state", "Fire, wind and theft claims are recorded in each of five states."),
    ]
    (inner, outer, forward_text), (second_inner, second_outer, backward_text), (crossed_a, crossed_b, crossed_text) = (
        *draw.sample_items(nested, 2),
        draw.choose_item(crossed),
    )
    forward, backward = (
        f"**{inner}** and **{outer}**. {forward_text}",
        f"**{second_outer}** and **{second_inner}**. {backward_text}",
    )
    not_nested = f"**{crossed_a}** and **{crossed_b}**. {crossed_text}"
    first_in_second, second_in_first = "The first is nested in the second", "The second is nested in the first"
    no_nesting = "Neither is nested in the other"
    return Problem(
        "",
        [
            Matching(
                "How are the two factors in bold related?",
                {forward: first_in_second, backward: second_in_first, not_nested: no_nesting},
                {
                    NESTING_REVERSED: {forward: second_in_first, backward: first_in_second},
                    SEVERAL_LEVELS_AS_NESTING: {not_nested: first_in_second},
                },
                [
                    "Pick one level of a factor. With how many levels of the other can it occur?",
                    "The nested factor is the one for which the answer is exactly one.",
                ],
            )
        ],
        "One factor is nested in another when each of its levels can occur with just one level of the other. Test "
        "the things themselves, since labels can be reused.\n\n"
        f"Each {inner} belongs to exactly one {outer}, so {inner} is nested in {outer}. Each {second_inner} belongs "
        f"to exactly one {second_outer}, so there the factor named second is the inner one. In both cases the inner "
        "level tells you the outer one, and not the reverse.\n\n"
        f"Each {crossed_a} occurs with more than one {crossed_b}, and each {crossed_b} with more than one "
        f"{crossed_a}, so neither is nested in the other. They are crossed.",
    )


@register_exercise("02-which-level", "One, two or three?", "B2", 2, section="2.3")
def build_which_level(draw: SeededRandom) -> Problem:
    """Ask at which of three levels variables are measured."""
    setting, groups, *variables = draw.choose_item(
        [
            (
                "Each row is one claim. Claims are nested in adjusters, who are nested in offices.",
                ("claim", "adjuster", "office"),
                ["The claimant's age", "Whether the claim went to court", "The cause of the loss"],
                ["The adjuster's year of hire", "The average size of the adjuster's claims"],
                ["The number of adjusters in the office", "The average experience of the office's adjusters"],
            ),
            (
                "Each row is a vehicle's record for one year. Records are nested in vehicles, and vehicles in fleets.",
                ("record", "vehicle", "fleet"),
                ["The vehicle's age in that year", "The miles that the vehicle covered in that year"],
                ["The vehicle's model year", "The vehicle's price when new", "The vehicle's age when first insured"],
                ["The year in which the fleet was founded", "The fleet's number of vehicles when first insured"],
            ),
        ]
    )
    level_1, level_2, level_3 = (draw.choose_item(candidates) for candidates in variables)
    return Problem(
        setting,
        [
            Matching(
                "At which level is each variable measured?",
                {level_1: "Level 1", level_2: "Level 2", level_3: "Level 3"},
                {
                    LEVEL_ORDER_REVERSED: {level_1: "Level 3", level_3: "Level 1"},
                    LEVEL_3_AS_LEVEL_2: {level_3: "Level 2"},
                    LEVEL_1_AS_LEVEL_2: {level_1: "Level 2"},
                },
                ["Picture the rows in a spreadsheet.", "Find the largest group down which each column is constant."],
            )
        ],
        f"Levels are numbered from the bottom: the {groups[0]} is level 1, the {groups[1]} is level 2 and the "
        f"{groups[2]} is level 3. A variable belongs to the largest group within which it cannot change, even if it "
        "was calculated from a lower level.\n\n"
        f"*{level_1}* can change from one {groups[0]} to the next, so it is level 1.\n\n"
        f"*{level_2}* is constant for each {groups[1]} but varies within each {groups[2]}, so it is level 2.\n\n"
        f"*{level_3}* is constant for each {groups[2]}, so it is level 3.",
    )


@register_exercise(
    "02-write-the-formula", "Write the nested formula", "B2", 2, topic="model from a design", section="2.3"
)
def build_write_the_formula(draw: SeededRandom) -> Problem:
    """Ask for the formula of a model with nested random intercepts."""
    scenario = draw.choose_item(NESTED_SCENARIOS)
    response, outer, inner = scenario.response_column, scenario.outer, scenario.inner
    return Problem(
        f"An insurer studies {scenario.response} (`{response}`). It samples {draw.next_integer(20, 60)} {scenario.outers} "
        f"(`{outer}`), and from each of them a few of its own {inner}s (`{inner}`). No two {inner}s have the same ID. "
        f"There are several {scenario.units} for each {inner}, and each row is one {scenario.unit}, "
        f"with its own ID (`{scenario.unit}`).",
        [
            ModelFormula(
                f"Write a model for `{response}` with an overall mean and a random intercept for each level of "
                f"grouping.",
                f"{response} ~ 1 + (1 | {outer}/{inner})",
                {
                    NESTING_REVERSED: f"{response} ~ (1 | {inner}/{outer})",
                    LEVEL_OMITTED: f"{response} ~ (1 | {inner})",
                    SINGLE_ROW_EFFECT_SEPARATED: f"{response} ~ (1 | {outer}/{inner}/{scenario.unit})",
                    RANDOM_AS_FIXED: f"{response} ~ {outer} + (1 | {inner})",
                },
                [
                    "Which columns have labels that several rows share?",
                    "A slash reads like a folder path: outer first.",
                ],
                columns=[response, outer, inner, scenario.unit],
                also=[f"{response} ~ (1 | {outer}) + (1 | {inner})"],
            )
        ],
        f"Each {inner} belongs to one {outer}, so the term is `(1 | {outer}/{inner})`, outer factor first. "
        f"Since the IDs are unique, `(1 | {outer}) + (1 | {inner})` is the same model. The residual is already each "
        f"{scenario.unit}'s "
        "own effect, so level 1 needs no term.",
    )


@register_exercise("02-random-factors", "Which levels are random?", "B1", 3, topic="random factor", section="2.3")
def build_random_factors(draw: SeededRandom) -> Problem:
    """Ask which of a three-level study's factors are random."""
    scenario, treatment = draw.choose_item(
        zip(NESTED_SCENARIOS, ["software", "device", "program", "toolkit", "contract"], strict=True)
    )
    outer, inner, unit = scenario.outer, scenario.inner, scenario.unit
    region_count = draw.choose_item(["three", "four", "five"])

    def format_factors(*factors: str) -> str:
        return join_words(f"`{factor}`" for factor in factors)

    return Problem(
        f"An insurer studies {scenario.response}, and wants to compare the {region_count} regions in which it operates "
        f"(`region`). In each region it samples {draw.next_integer(8, 15)} of its many {scenario.outers} (`{outer}`), "
        f"and from each of those, two {inner}s (`{inner}`). Each {inner} is randomly assigned either the current "
        f"{treatment} or a proposed one (`{treatment}`). The insurer then records {draw.next_integer(5, 12)} "
        f"{scenario.units} for each {inner}, one to a row (`{unit}`).",
        [
            Choice(
                "Which factors should have random intercepts, in addition to the residual?",
                format_factors(outer, inner),
                {
                    format_factors("region", outer, inner): FIXED_AS_RANDOM,
                    format_factors(outer, inner, unit): SINGLE_ROW_EFFECT_SEPARATED,
                    format_factors(outer, treatment): RANDOMIZED_AS_RANDOM,
                    f"{format_factors(inner)} only": RANDOM_AS_FIXED,
                },
                [
                    "Which columns would have new labels if the study were run again?",
                    "Of those, which have labels that several rows share?",
                ],
            )
        ],
        f"The {scenario.outers} and the {inner}s within them are samples, so both are random. The regions are all "
        f"there are, and the two levels of `{treatment}` were chosen on purpose, so both factors are fixed. "
        f"Each {unit} has one "
        "row, so its effect is the residual.",
    )
