"""Items composed from the chapter's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise(
    "17-three-statements",
    "Judging a two-level analysis",
    "B1",
    3,
    topic="case-study judgement",
    section="17.4",
    edition=2,
)
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "17",
        solution="A two-level model has three parts that are easy to confuse. The fixed part sets the means, the random intercept sets what the units of a cluster "
        "share, and the variance function sets each unit's own noise. Place each statement in one of them. That tells you what it can affect, and whether a test of it needs ML or REML.",
    )


@register_exercise("17-select-all", "From loaded model to final model", "B3", 2, section="17.5", edition=2)
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "17",
        solution="The top-down order is a loaded fixed part, then the random effects, then the residual variances, and last the trimming of the fixed part. "
        "Ask at which step each statement belongs, and what is being held still at that step.",
    )
