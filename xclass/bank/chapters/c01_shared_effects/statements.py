"""Exercises composed from chapter 1's true/false claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("01-assumptions", "What the model assumes", "B1", 3, section="1.8")
def build_assumptions(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "1.6", "1.7", "1.8", "1.9")


@register_exercise("01-select-all", "One random intercept", "B1", 2, section="1.4")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "1")


@register_exercise(
    "01-three-statements", "What the model assumes", "B1", 3, replaces="01-assumptions", edition=2, section="1.8"
)
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "1",
        solution="A random intercept model writes a response as a fixed part, plus an effect drawn once for each "
        "cluster, plus a residual drawn for each row. Its assumptions are about those two random terms, and "
        "not about the raw response or the layout of the data. Its variances and covariances follow from which "
        "of the terms two responses share.",
    )


@register_exercise(
    "01-select-true", "One random intercept", "B1", 2, replaces="01-select-all", edition=2, section="1.2"
)
def build_select_true(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "1",
        solution=r"For a statement about the model, write out two responses, $\beta_0 + u_j + \varepsilon_{1j}$ and "
        r"$\beta_0 + u_j + \varepsilon_{2j}$, and ask what they share. For one about the data, picture the rows of "
        "one cluster, and ask what changes down them.",
    )
