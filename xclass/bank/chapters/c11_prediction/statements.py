"""Items composed from the chapter's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom

_CORE_SECTIONS = ("11.2", "11.3", "11.5", "11.6", "11.8")


@register_exercise("11-statements", "About EBLUPs", "B3", 3, topic="prediction", section="11.8")
def build_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "11.2", "11.5", "11.6", "11.8")


@register_exercise(
    "11-eblup-statements",
    "About EBLUPs",
    "B3",
    3,
    topic="prediction",
    replaces="11-statements",
    edition=2,
    section="11.8",
)
def build_eblup_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        *_CORE_SECTIONS,
        solution="An EBLUP predicts a cluster's distance from the fixed part, using estimated variances. It keeps only a "
        "share of the distance that the cluster's own data show, and that share grows with the cluster's size and with "
        "the variance between clusters. Conditional predictions add the EBLUPs to the fixed part, and marginal ones do not.",
    )


@register_exercise("11-select-all", "Credibility and mixed models", "B2", 2, section="11.2")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "11")


@register_exercise(
    "11-credibility-select-all",
    "Credibility and mixed models",
    "B2",
    2,
    replaces="11-select-all",
    edition=2,
    section="11.2",
)
def build_credibility_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        *_CORE_SECTIONS,
        "11.7",
        solution="Many statements about prediction can be tested on one formula. A random intercept's BLUP is $Z$ times "
        "the cluster's gap from the fixed part, where $Z = n/(n + k)$ and $k$ is the residual variance over the variance "
        "between clusters.",
    )
