"""Questions composed from chapter 21's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom

_SETTING = (
    "Stores are nested in chains, and each store is inspected at the same five equally spaced visits. The matrix "
    "$R$ describes the residuals of one store."
)


@register_exercise("21-select-all", "Chains, stores and visits", "B2", 2, edition=2, section="21.3")
def build_select_all(draw: SeededRandom) -> Problem:
    solution = (
        "Three things can make two responses alike: the chain's random effects, the store's random intercept, and a "
        "correlation between one store's residuals. Ask which of them each statement concerns."
    )
    return compose_select_all(draw, "21", setting=_SETTING, solution=solution)


@register_exercise(
    "21-statements",
    "Three statements on time within clusters",
    "B1",
    3,
    topic="covariance structures",
    edition=2,
    section="21.4",
)
def build_statements(draw: SeededRandom) -> Problem:
    solution = (
        "In clustered longitudinal data the visit is level 1, the store is level 2 and the chain is level 3. The chain's "
        "effects reach all its stores, while the store's intercept and the matrix $R$ reach only that store's visits. "
        "Because those last two describe the same pairs, they compete, and some combinations are aliased."
    )
    return compose_three_statements(draw, "21", setting=_SETTING, solution=solution)
