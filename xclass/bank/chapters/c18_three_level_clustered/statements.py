"""Questions composed from chapter 18's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom

_SETTING = (
    "Claims are nested in adjusters, and adjusters in offices. Unless a statement says otherwise, the model has a "
    "random intercept for office, one for adjuster within office, and independent residuals."
)


@register_exercise("18-select-all", "Three levels, five statements", "B2", 2, edition=2, section="18.2")
def build_select_all(draw: SeededRandom) -> Problem:
    solution = (
        "Keep three separate accounts, one for each level. Each level has its own variance, its own covariates, its own "
        "count of units and its own diagnostic plots."
    )
    return compose_select_all(draw, "18", setting=_SETTING, solution=solution)


@register_exercise(
    "18-statements", "Three statements on stepping up", "B3", 3, topic="case-study judgement", edition=2, section="18.4"
)
def build_statements(draw: SeededRandom) -> Problem:
    solution = (
        "A step-up analysis starts from the variance components model and adds covariates one level at a time. For each "
        "statement, ask which level it concerns. A covariate explains variance only where it varies, it is tested against "
        "the units of its own level, and a gap in it removes every row beneath it."
    )
    return compose_three_statements(draw, "18", setting=_SETTING, solution=solution)
