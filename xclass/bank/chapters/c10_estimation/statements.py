"""Items composed from the chapter's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("10-ml-and-reml", "ML and REML", "B1", 3, topic="ML or REML", section="10.4")
def build_ml_and_reml(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "10.2", "10.3", "10.4", "10.5")


@register_exercise(
    "10-searches-and-remedies", "Searches and remedies", "B3", 3, topic="convergence remedies", section="10.7"
)
def build_searches_and_remedies(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "10.6", "10.7")


@register_exercise("10-select-all", "Estimation", "B1", 2, section="10.4")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "10")


@register_exercise(
    "10-estimator-statements",
    "ML and REML",
    "B1",
    3,
    topic="ML or REML",
    section="10.4",
    replaces="10-ml-and-reml",
    edition=2,
)
def build_estimator_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        *(f"10.{number}" for number in range(1, 6)),
        solution="Keep three estimates apart. The fixed effects come from GLS, and are unbiased under either method. The covariance "
        "parameters are biased low under ML, and the exam calls REML's unbiased. The estimated variances of the fixed effects are "
        "biased low under both. REML works with contrasts from which the fixed effects cancel, so its likelihood depends on the fixed part.",
    )


@register_exercise(
    "10-trouble-statements",
    "Searches, remedies and gaps",
    "B3",
    3,
    topic="convergence remedies",
    section="10.7",
    replaces="10-searches-and-remedies",
    edition=2,
)
def build_trouble_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        "10.6",
        "10.7",
        "10.8",
        solution="Ask whether each statement concerns the search, the model or the data. A different algorithm, new starting values and "
        "new units all leave the model as it was. Removing a random effect or moving to a marginal model changes it, and gives "
        "something up. Gaps in the responses are harmless to a correct model if they depend only on what was recorded.",
    )


@register_exercise("10-estimation-review", "Estimation", "B1", 2, section="10.4", replaces="10-select-all", edition=2)
def build_estimation_review(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        "10",
        solution="Estimation has two stages: a search for the covariance parameters by ML or REML, and then GLS for the fixed effects. "
        "Place each statement in its stage, and ask what that stage takes as known.",
    )
