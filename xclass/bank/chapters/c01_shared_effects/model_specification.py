"""Exercises on kinds of data, levels, random factors and formulas."""

from xclass.bank.chapters.c01_shared_effects.mistakes import (
    CLUSTERED_AS_REPEATED,
    COVARIATE_AS_FACTOR,
    LEVEL_1_AS_LEVEL_2,
    LEVEL_2_AS_LEVEL_1,
    REPETITION_AS_LONGITUDINAL,
)
from xclass.bank.chapters.c01_shared_effects.scenarios import TRIAL_SCENARIOS
from xclass.bank.common.design_mistakes import FIXED_AS_RANDOM, RANDOM_AS_FIXED, RANDOMIZED_AS_RANDOM
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
from xclass.questions.model_formula import ModelFormula


@register_exercise("01-kind-of-data", "Three kinds of data", "B1", 1, section="1.6")
def build_kind_of_data(draw: SeededRandom) -> Problem:
    """Ask whether data sets are clustered, repeated measures or longitudinal."""
    clustered = draw.choose_item(
        [
            "The final cost of each claim, for claims handled in 40 offices",
            "The rebuilding cost of each home, for homes in 60 postcodes",
            "One year's medical costs for each employee of 25 employers",
        ]
    )
    repeated = draw.choose_item(
        [
            "The damage to each of 30 cars, appraised by photo, by video and in person on the same day",
            "The premium for each of 80 applicants, quoted under each of three rating plans",
            "The reserve for each of 50 claims, set by each of four methods from the same file",
        ]
    )
    longitudinal = draw.choose_item(
        [
            "The loss ratio of each of 45 fleets, in each of eight years",
            "The monthly drug costs of each of 200 injured workers, for two years after the injury",
            "The miles driven by each of 500 policyholders, in each quarter since they joined",
        ]
    )
    kinds = {clustered: "Clustered", repeated: "Repeated measures, but not longitudinal", longitudinal: "Longitudinal"}
    return Problem(
        "",
        [
            Matching(
                "Match each data set to its kind.",
                kinds,
                {
                    REPETITION_AS_LONGITUDINAL: {repeated: kinds[longitudinal]},
                    CLUSTERED_AS_REPEATED: {clustered: kinds[repeated]},
                },
                [
                    "Is each unit measured once, or more than once?",
                    "If more than once, what changes between the times?",
                ],
            )
        ],
        "Two questions sort any data set. Is each unit measured more than once? If so, is it time that changes "
        "between the measurements?\n\n"
        f"*{clustered}*: each unit is measured once, and the units come in groups, so the data are clustered.\n\n"
        f"*{repeated}*: each subject is measured several times, but what changes is the condition. These are "
        "repeated measures, with no order in time.\n\n"
        f"*{longitudinal}*: each subject is followed through time, so the data are longitudinal.",
    )


@register_exercise("01-which-level", "Which level?", "B2", 2, section="1.6")
def build_which_level(draw: SeededRandom) -> Problem:
    """Ask whether variables are measured at level 1 or level 2."""
    setting, unit_variables, cluster_variables = draw.choose_item(
        [
            (
                "Each row is one claim, and claims are grouped by the office that handled them.",
                ["The claimant's age", "Whether the claimant has a lawyer", "The cause of the loss"],
                [
                    "The number of staff in the office",
                    "The average age of the office's claimants",
                    "The office's state",
                ],
            ),
            (
                "Each row is one year of one driver's experience, and drivers are followed for six years.",
                ["The driver's age in that year", "The miles driven in that year", "The number of years since joining"],
                ["The driver's age on joining", "The driver's year of birth", "The driver's six-year average mileage"],
            ),
        ]
    )
    level_1_count = draw.next_integer(1, 3)
    level_1, level_2 = (
        draw.sample_items(unit_variables, level_1_count),
        draw.sample_items(cluster_variables, 4 - level_1_count),
    )
    return Problem(
        setting,
        [
            Matching(
                "At which level is each variable measured?",
                dict.fromkeys(level_1, "Level 1") | dict.fromkeys(level_2, "Level 2"),
                {LEVEL_1_AS_LEVEL_2: {level_1[0]: "Level 2"}, LEVEL_2_AS_LEVEL_1: {level_2[0]: "Level 1"}},
                ["Picture the rows of one cluster in a spreadsheet.", "A level 2 column is constant down those rows."],
            )
        ],
        "Level 1 is a single row, and level 2 is the group that rows share. So picture one group's rows in a "
        "spreadsheet, and look down each column. If it can change, the variable is at level 1. If it cannot, it is "
        "at level 2, even when it was calculated from level 1 values, as an average is. Where the group is a "
        "subject followed through time, the two kinds are called time-varying and time-invariant."
        "\n\n"
        + format_table(
            ["Variable", "Inside a group", "Level"],
            [[name, "changes", "1"] for name in level_1] + [[name, "is constant", "2"] for name in level_2],
        ),
    )


@register_exercise("01-random-factor", "Which factor is random?", "B1", 3, topic="random factor", section="1.7")
def build_random_factor(draw: SeededRandom) -> Problem:
    """Ask which of a study's factors is random."""
    trial = draw.choose_item(TRIAL_SCENARIOS)
    return Problem(
        trial.description,
        [
            Choice(
                "Which is best treated as a random factor?",
                f"`{trial.sampled_factor}`",
                {
                    f"`{trial.treatment}`": RANDOMIZED_AS_RANDOM,
                    f"`{trial.fixed_factor}`": FIXED_AS_RANDOM,
                    f"`{trial.covariate}`": COVARIATE_AS_FACTOR,
                    "None of them": RANDOM_AS_FIXED,
                },
                ["Imagine running the study again from the start.", "Which column would then have new labels?"],
            )
        ],
        f"The levels of `{trial.sampled_factor}` are a sample from many, and the conclusions should hold for the rest. "
        f"A repeat of the study would use the same levels of `{trial.treatment}` and `{trial.fixed_factor}`, "
        f"so they are fixed, however rows were assigned to them. `{trial.covariate}` is a covariate.",
    )


@register_exercise("01-write-the-formula", "Write the formula", "B2", 2, topic="model from a design", section="1.7")
def build_write_the_formula(draw: SeededRandom) -> Problem:
    """Ask for the formula of a model with one random intercept."""
    trial = draw.choose_item(TRIAL_SCENARIOS)
    response, treatment, sampled = trial.response, trial.treatment, trial.sampled_factor
    key = f"{response} ~ {treatment} + {trial.covariate} + (1 | {sampled})"
    return Problem(
        trial.description,
        [
            ModelFormula(
                f"Write a model for `{response}` that uses `{trial.covariate}`, `{sampled}` and `{treatment}`, "
                f"and no other "
                "column. Give each random factor a random intercept, and use no interactions.",
                key,
                {
                    RANDOMIZED_AS_RANDOM: f"{response} ~ {trial.covariate} + (1 | {treatment}) + (1 | {sampled})",
                    RANDOM_AS_FIXED: f"{response} ~ {treatment} + {trial.covariate} + {sampled}",
                    COVARIATE_AS_FACTOR: f"{response} ~ {treatment} + (1 | {trial.covariate}) + (1 | {sampled})",
                },
                ["Decide first which of the three is a random factor.", "The pattern is `y ~ a + b + (1 | c)`."],
                columns=[response, treatment, sampled, trial.fixed_factor, trial.covariate],
            )
        ],
        f"`{treatment}` is a fixed factor and `{trial.covariate}` is a covariate, so both are written plainly. "
        f"The levels of `{sampled}` are sampled, so it gets a random intercept, `(1 | {sampled})`.",
    )
