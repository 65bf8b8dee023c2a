"""Statements from the chapter's pool of claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("20-select-all", "Curves that vary", "B1", 2, edition=2, section="20.3")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "20",
        solution="A growth model has a mean curve for each group, and a matrix $D$ that says how the subjects' curves "
        "scatter around it. Decide first which of the two a statement is about.",
    )


@register_exercise(
    "20-three-statements", "About growth models", "B1", 3, topic="level equations", edition=2, section="20.3"
)
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "20",
        solution="Start from one subject's curve, $b_0 + b_1 t + b_2 t^2$. Each coefficient has a level 2 equation, in "
        "which covariates make fixed effects and a $u$ makes a row of $D$. The two lower coefficients describe time zero, "
        "so their meaning depends on where that is.",
    )
