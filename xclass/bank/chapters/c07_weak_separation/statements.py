"""Exercises composed from chapter 7's true/false claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("07-zeros-and-gaps", "Zeros and gaps", "B3", 3, core=False, section="7.7")
def build_zeros_and_gaps(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "7.6", "7.7")


@register_exercise("07-select-all", "Identified, but only just", "B1", 2, core=False, section="7.8")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "7")


@register_exercise(
    "07-three-statements",
    "Ridges, zeros and gaps",
    "B3",
    3,
    core=False,
    replaces="07-zeros-and-gaps",
    edition=2,
    section="7.6",
)
def build_three_statements(draw: SeededRandom) -> Problem:
    solution = (
        "Keep three troubles apart. A design that is not identified has a flat likelihood, whatever the "
        "responses. A weakly separated design has a ridge, so its estimates are imprecise and often land on zero "
        "by chance. Gaps that depend on the unseen responses cause bias, which no interval reveals and no amount "
        "of similar data removes."
    )
    return compose_three_statements(draw, "7", solution=solution)


@register_exercise(
    "07-true-statements",
    "Identified, but only just",
    "B1",
    2,
    core=False,
    replaces="07-select-all",
    edition=2,
    section="7.8",
)
def build_true_statements(draw: SeededRandom) -> Problem:
    solution = (
        "When few pairs share one factor without the other, the data determine the sum of two variances much "
        "better than its split. Only new combinations of levels add much evidence on that split. Every other "
        "remedy changes the question or brings in an assumption."
    )
    return compose_select_all(draw, "7", solution=solution)
