"""Exercises composed from chapter 2's true/false claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("02-select-all", "Nested random intercepts", "B2", 2, section="2.4")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "2")


@register_exercise("02-statements", "Three levels, three statements", "B2", 3, section="2.4")
def build_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "2")


@register_exercise(
    "02-select-true", "Nested random intercepts", "B2", 2, replaces="02-select-all", edition=2, section="2.3"
)
def build_select_true(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "2",
        solution="Sketch a tree with two outer groups and two inner groups in each. A response collects one effect from "
        "every box above it, and two responses share the effects from where their paths join.",
    )


@register_exercise(
    "02-three-statements", "Three levels, three statements", "B2", 3, replaces="02-statements", edition=2, section="2.4"
)
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "2",
        solution="In a three-level model each inner group lives in one outer group, and each level has one variance. "
        "Two responses in one inner group share both intercepts, two with only the outer group in common share "
        "one, and all other pairs share none. Correlations, the blocks of $V$ and the effect of dropping a "
        "level all follow from those three kinds of pair.",
    )
