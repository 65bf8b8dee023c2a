"""Statements on the structure of a longitudinal study."""

from xclass.bank.chapters.c01_shared_effects.mistakes import (
    DATA_KIND_MISNAMED,
    FACTOR_KIND_CONFUSED,
    LEVELS_MISNUMBERED,
    PARAMETERS_MISCOUNTED,
    SUBJECT_FACTOR_CONFUSED,
    TIME_DEPENDENCE_CONFUSED,
    VARIABLE_LEVEL_CONFUSED,
)
from xclass.bank.common.scenario_claims import draw_filled_claim, draw_statements
from xclass.bank.common.variance_mistakes import SHARING_MISJUDGED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.statements import Claim

# The response, the subject, its cluster, the treatment and a quantity that is measured in each quarter.
_STUDIES = [
    ("medical costs", "worker", "employer", "care program", "hours worked"),
    ("maintenance costs", "truck", "fleet", "service schedule", "mileage"),
    ("braking score", "driver", "firm", "feedback app", "mileage"),
    ("water damage costs", "building", "landlord", "inspection routine", "occupancy"),
]


@register_exercise(
    "01-study-statements", "Name the parts of a study", "B2", 3, topic="model from a design", section="1.6"
)
def build_study_statements(draw: SeededRandom) -> Problem:
    """Ask which statements describe a study's levels, factors and covariates."""
    response, subject, cluster, treatment, quantity = draw.choose_item(_STUDIES)
    is_clustered, is_within = draw.choose_item([True, False]), draw.choose_item([True, False])
    subject_count, quarter_count = 20 * draw.next_integer(6, 15), draw.choose_item([4, 6, 8])
    varies_by_covariate = {
        "age at the start of each quarter": True,
        f"{quantity} in each quarter": True,
        "time since joining the study": True,
        "age on joining the study": False,
        f"{quantity} in the year before the study": False,
        f"average quarterly {quantity} over the study": False,
    }
    first, second = draw.sample_items(varies_by_covariate, 2)
    grouping = (
        f"They come from {draw.next_integer(12, 20)} sampled {cluster}s, several from each."
        if is_clustered
        else f"No two of them have the same {cluster}."
    )
    assignment = (
        f"Each {subject} spends half of the quarters under each, in a random order."
        if is_within
        else f"Each {subject} is assigned one of them at random, and keeps it throughout."
    )
    levels = (
        f"the quarter's record, the {subject} and the {cluster}"
        if is_clustered
        else f"the quarter's record and the {subject}"
    )
    level_count = 3 if is_clustered else 2

    def describe_covariate(covariate: str) -> str:
        behavior = "changes" if varies_by_covariate[covariate] else "stays the same"
        return f"The {covariate} {behavior} down one {subject}'s rows"

    def order_by_truth[T](is_first_true: bool, *pair: T) -> tuple[T, T]:
        return (pair[0], pair[1]) if is_first_true else (pair[1], pair[0])

    timing = order_by_truth(varies_by_covariate[first], "time-varying", "time-invariant")
    variable_levels = order_by_truth(varies_by_covariate[second], 1, 2)
    factor_kinds = order_by_truth(is_within, "within-subject", "between-subject")
    full_model = "a model with a random intercept at each level above the rows"
    claims = [
        Claim(
            "The data are clustered longitudinal.",
            is_clustered,
            f"The {subject}s are followed through time, and they {'also come' if is_clustered else 'do not come'} "
            "in groups.",
            DATA_KIND_MISNAMED,
        ),
        Claim(
            f"In {full_model}, responses of two different {subject}s can be correlated.",
            is_clustered,
            f"Two {subject}s are correlated only if they share their {cluster}, which here "
            f"{'some do' if is_clustered else 'none do'}.",
            DATA_KIND_MISNAMED,
        ),
        draw_filled_claim(
            draw,
            f"The {treatment} is a {{}} factor.",
            *factor_kinds,
            f"Each {subject} meets {'both levels' if is_within else 'just one level'} of it, so it is "
            f"{factor_kinds[0]}.",
            SUBJECT_FACTOR_CONFUSED,
        ),
        Claim(
            f"The {subject}s' random intercepts cancel from the difference between the two {treatment}s' average responses.",
            is_within,
            f"An intercept cancels if it is in both averages with the same weight. Here each {subject} is in "
            f"{'both, equally often' if is_within else 'only one of them'}.",
            SHARING_MISJUDGED,
        ),
        draw_filled_claim(
            draw,
            f"The {subject}'s {first} is a {{}} covariate.",
            *timing,
            f"{describe_covariate(first)}, so it is {timing[0]}.",
            TIME_DEPENDENCE_CONFUSED,
        ),
        draw_filled_claim(
            draw,
            f"The {subject}'s {second} is a level {{}} variable.",
            *variable_levels,
            f"{describe_covariate(second)}, so it is at level {variable_levels[0]}.",
            VARIABLE_LEVEL_CONFUSED,
        ),
        draw_filled_claim(
            draw,
            f"The {subject}s are the level {{}} units.",
            2,
            1,
            f"Level 1 is always the single row, here one quarter's record. The {subject} is the next level up.",
            LEVELS_MISNUMBERED,
        ),
        draw_filled_claim(
            draw,
            f"With independent residuals of constant variance, {full_model} has {{}} variance components.",
            level_count,
            5 - level_count,
            f"There is one for each of the {level_count} levels, and that of level 1 is the residual variance.",
            PARAMETERS_MISCOUNTED,
        ),
        draw_filled_claim(
            draw,
            f"The {treatment} is best treated as a {{}} factor.",
            "fixed",
            "random",
            f"A repeat of the study would compare the same two {treatment}s. Assigning them at random does not make "
            "them a sample.",
            FACTOR_KIND_CONFUSED,
        ),
    ]
    return Problem(
        f"An insurer records the {response} of {subject_count} sampled {subject}s in each of {quarter_count} "
        f"quarters. {grouping} The study compares the two {treatment}s that the insurer offers. {assignment} The "
        f"insurer also records each {subject}'s {first} and {second}.",
        [draw_statements(draw, claims, f"Sketch the spreadsheet, with all the rows of one {subject} together.")],
        f"Begin by naming a row: one {subject} in one quarter. Each {subject} has {quarter_count} rows in time "
        f"order, so the data are longitudinal, and from the bottom their levels are {levels}.\n\n"
        f"Then look down one {subject}'s rows. A column that changes there is within-subject, or time-varying, and "
        "belongs to level 1. A column that stays the same is between-subject, or time-invariant. The design "
        "settles this, and not the variable's name.",
    )
