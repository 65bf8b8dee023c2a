"""Exercises composed from chapter 3's true/false claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("03-statements", "Formulas and labels", "B2", 3, section="3.6")
def build_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "3.4", "3.5", "3.6", "3.7", "3.8")


@register_exercise("03-select-all", "Crossed factors", "B2", 2, section="3.3")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "3")


@register_exercise(
    "03-three-statements", "Two labels, three statements", "B2", 3, replaces="03-statements", edition=2, section="3.6"
)
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "3",
        solution="Factors are crossed when a level of each can meet several levels of the other, and keeps its effect "
        "when it does. Two responses can then match in either label without the other, and their covariance is "
        "the variance of the terms whose subscripts all match. An interaction has both subscripts, so it is "
        "shared only inside a cell.",
    )


@register_exercise("03-select-true", "Crossed factors", "B2", 2, replaces="03-select-all", edition=2, section="3.3")
def build_select_true(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "3",
        solution="Picture a table with one factor down the side and the other across the top. One effect runs along "
        "each row and another down each column, and two cells share whichever of those lines they both lie on.",
    )
