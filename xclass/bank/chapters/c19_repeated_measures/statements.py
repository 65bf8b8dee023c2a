"""Statements from the chapter's pool of claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("19-select-all", "Subjects under several conditions", "B1", 2, edition=2, section="19.3")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "19",
        solution="Keep three things apart. The fixed part gives the mean of each condition, a random treatment effect "
        "says how subjects differ in their response, and the residual is what changes from one trial to the next.",
    )


@register_exercise(
    "19-three-statements", "About repeated measures", "B1", 3, topic="covariance structures", edition=2, section="19.7"
)
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "19",
        solution="Most claims about repeated measures can be settled by writing out two responses of one subject. An "
        r"untreated one is its cell mean plus $u_0 + \varepsilon$, and a treated one has $u_1$ as well. Then ask whether "
        "the claim concerns the cell means, the terms that the two share, or the residuals.",
    )
