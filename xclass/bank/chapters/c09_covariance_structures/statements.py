"""Items composed from the chapter's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise(
    "09-select-true", "Patterns and variance functions", "B1", 2, replaces="09-select-all", edition=2, section="9.2"
)
def build_select_true(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        *("9.1", "9.2", "9.4", "9.5", "9.6", "9.9", "9.10"),
        solution="A covariance structure is a rule for the variances and a rule for the correlations, so take the two separately. "
        "Write out a small matrix, and count the numbers that can be set freely. With printed values, check the scale first: "
        "nlme describes standard deviations, and SAS describes variances.",
    )


@register_exercise(
    "09-three-statements",
    "Mixed or marginal?",
    "B1",
    3,
    topic="marginal model",
    replaces="09-marginal-statements",
    edition=2,
    section="9.8",
)
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        *("9.3", "9.7", "9.8"),
        solution="Ask of each statement whether it describes one cluster, with its random effects given, or a cluster picked at random. "
        r"The first has mean $X_i\beta + Z_i u_i$ and covariance matrix $R_i$. The second has mean $X_i\beta$ and covariance matrix "
        "$V_i = Z_i D Z_i' + R_i$. A marginal model keeps only the second description, so it allows any valid $V_i$ and has no random effects to predict.",
    )
