"""Items composed from the chapter's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("13-select-all", "Printouts and residuals", "B3", 2, section="13.2")
@register_exercise(
    "13-output-select-all", "Printouts and residuals", "B3", 2, replaces="13-select-all", edition=2, section="13.4"
)
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "13",
        solution="Each number in a printout describes the clusters, the estimates or the residuals, and each diagnostic "
        "checks one assumption. For every statement, first name what is being described or checked.",
    )


@register_exercise("13-diagnostics", "What the plots can tell you", "B4", 3, topic="plots", section="13.5")
@register_exercise(
    "13-diagnostic-statements",
    "What diagnostics can tell you",
    "B4",
    3,
    topic="plots",
    replaces="13-diagnostics",
    edition=2,
    section="13.5",
)
def build_diagnostics(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        *(f"13.{number}" for number in range(4, 10)),
        solution="Every diagnostic looks at one part of a mixed model. Conditional residuals check the rows: their "
        "center tests the fixed part, and their spread the residual variance. EBLUPs check the clusters, but have been "
        "shrunk. Profiles suggest the random effects before any fit. Influence measures come from refitting without a "
        "cluster, and each watches a different set of estimates.",
    )
