"""Exercises composed from chapter 5's true/false claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise("05-statements", "What a count model says", "B1", 3, core=False, section="5.5")
def build_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "5")


@register_exercise("05-select-all", "Counts, links and offsets", "B1", 2, core=False, section="5.3")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "5")


@register_exercise(
    "05-three-statements",
    "What a count model says",
    "B1",
    3,
    core=False,
    replaces="05-statements",
    edition=2,
    section="5.5",
)
def build_three_statements(draw: SeededRandom) -> Problem:
    solution = (
        "Most statements about a Poisson mixed model follow from three formulas, in which $T$ is the total "
        "variance of the random effects and $S$ is the shared part. The marginal mean is $\\mu = e^{\\eta + T/2}$, "
        "two distinct counts have covariance $\\mu_1\\mu_2(e^S - 1)$, and one count has variance $\\mu + \\mu^2(e^T -"
        " 1)$. Decide first whether the effects are held fixed or averaged over."
    )
    return compose_three_statements(draw, "5", solution=solution)


@register_exercise(
    "05-true-statements",
    "Counts, links and offsets",
    "B1",
    2,
    core=False,
    replaces="05-select-all",
    edition=2,
    section="5.3",
)
def build_true_statements(draw: SeededRandom) -> Problem:
    solution = (
        "Under a log link, every term of the linear predictor multiplies the rate, whether it is a coefficient, "
        "an offset or a random effect. Given the effects, a count is Poisson. Averaged over them it has a larger "
        "mean than the median rate, and is overdispersed."
    )
    return compose_select_all(draw, "5", solution=solution)
