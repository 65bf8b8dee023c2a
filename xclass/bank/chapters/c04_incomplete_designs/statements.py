"""Exercises composed from chapter 4's true/false claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("04-statements", "Gaps and shortcuts", "B1", 3, core=False, section="4.7")
def build_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "4.2", "4.4", "4.5", "4.7", "4.8")


@register_exercise("04-select-all", "Incomplete designs", "B2", 2, core=False, section="4.3")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "4")


@register_exercise(
    "04-three-statements", "Gaps and shortcuts", "B1", 3, core=False, replaces="04-statements", edition=2, section="4.4"
)
def build_three_statements(draw: SeededRandom) -> Problem:
    solution = (
        "Empty cells change which pairs of responses are observed. They do not change the rule that a covariance "
        "is the variance of what two responses share. So test a statement about $V$ on one pair from a small "
        "table. For a statement about the gaps themselves, ask whether the combination could occur, and whether "
        "its response had a part in its absence."
    )
    return compose_three_statements(draw, "4", solution=solution)


@register_exercise(
    "04-true-statements", "Incomplete designs", "B2", 2, core=False, replaces="04-select-all", edition=2, section="4.3"
)
def build_true_statements(draw: SeededRandom) -> Problem:
    solution = (
        "Sketch a small table of counts and try each statement on it. A filled cell is an edge of the graph, and "
        "gives one row of the data for each response. An empty cell gives no row, no edge and no term in the "
        "likelihood."
    )
    return compose_select_all(draw, "4", solution=solution)
