"""Items composed from the chapter's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise(
    "12-statements", "Three statements on t, F and Wald tests", "B3", 3, topic="other tests", section="12.5"
)
def build_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "12.5", "12.6")


@register_exercise("12-select-all", "Comparing models", "B3", 2, section="12.1")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "12.1", "12.2", "12.3", "12.4", "12.7", "12.8")


@register_exercise(
    "12-wald-statements",
    "Three statements on t, F and Wald tests",
    "B3",
    3,
    topic="other tests",
    section="12.6",
    replaces="12-statements",
    edition=2,
)
def build_wald_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "12.5",
        "12.6",
        solution="A $t$, $F$ or Wald test takes one fit, and compares estimates with their covariance matrix. Three things define it: "
        r"the restrictions $L\beta = 0$, the other terms that it allows for, and the denominator degrees of freedom. The last come "
        "from the level at which the covariate varies, or from an approximation. Decide which of the three each statement concerns.",
    )


@register_exercise(
    "12-comparing-models", "Comparing models", "B3", 2, section="12.2", replaces="12-select-all", edition=2
)
def build_comparing_models(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        *(f"12.{number}" for number in (1, 2, 3, 4, 7, 8, 9, 10)),
        solution="Any comparison needs likelihoods of the same data, which for REML means the same fixed part. A likelihood ratio test "
        "also needs one model to be a special case of the other. Its degrees of freedom count the restrictions, and its null "
        "distribution is a mixture only when a variance is set to zero. AIC and BIC need no nesting.",
    )
