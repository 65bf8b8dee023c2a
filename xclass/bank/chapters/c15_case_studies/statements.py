"""Items composed from the chapter's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("15-three-statements", "Judging a case study", "B4", 3, core=False, section="15.3")
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "15")


@register_exercise("15-select-all", "From data to conclusion", "B3", 2, core=False, section="15.4")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "15")


@register_exercise(
    "15-case-statements",
    "Judging a case study",
    "B4",
    3,
    core=False,
    section="15.3",
    replaces="15-three-statements",
    edition=2,
)
def build_case_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "15",
        solution="A fitted model answers only the questions that its data can. For each statement, ask which rows or levels carry the evidence, "
        "and what the model assumes about the rest. A test or a criterion ranks the models that were tried, and only the residuals show whether the winner fits.",
    )


@register_exercise(
    "15-case-select-all",
    "From data to conclusion",
    "B3",
    2,
    core=False,
    section="15.4",
    replaces="15-select-all",
    edition=2,
)
def build_case_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "15",
        solution="An analysis runs from the design to the fit, the diagnostics and the prediction. Place each statement at its step. "
        "A fault at an early step, such as cells that are empty for a reason, is not repaired by success at a later one.",
    )
