"""Exercises composed from chapter 16's true/false claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom

_SETTING = (
    "Each statement is about a mixed model for yes/no responses. Its random intercepts are independent and normal, "
    "with positive variances, and the responses are independent given them."
)


@register_exercise("16-statements", "What a yes/no model says", "B1", 3, core=False, edition=2, section="16.5")
def build_statements(draw: SeededRandom) -> Problem:
    solution = (
        "Ask first which scale a statement is on. The latent variable follows a linear mixed model, with a "
        "residual variance that the link fixes: 1 for the probit and $\\pi^2/3$ for the logit. The responses keep "
        "only its sign, so they are less correlated. Then ask whether the random effects are held fixed or "
        "averaged over, because averaging pulls a probability toward one half and an odds ratio toward 1."
    )
    return compose_three_statements(draw, "16", setting=_SETTING, solution=solution)


@register_exercise("16-select-all", "Links, scales and odds", "B1", 2, core=False, edition=2, section="16.3")
def build_select_all(draw: SeededRandom) -> Problem:
    solution = (
        "Coefficients and variances are on the scale of the link, and describe responses with given random "
        "effects. One yes/no response has variance $\\mu(1 - \\mu)$ whatever those effects do, so they show only in"
        " the agreement of responses that share them."
    )
    return compose_select_all(draw, "16", setting=_SETTING, solution=solution)
