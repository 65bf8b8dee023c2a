"""Scenarios of Poisson counts with two crossed random intercepts, and their model."""

from math import exp
from typing import Any

import sympy as sp

from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_number

# Each scenario is the response and its two crossed factors.
COUNT_SCENARIOS = [
    ("Counts of defects per batch", "machine", "operator"),
    ("Counts of errors per audited claim file", "adjuster", "auditor"),
    ("Counts of complaints per quarter", "broker", "product"),
    ("Counts of faults per inspection", "contractor", "inspector"),
]
POISSON_ASSUMPTION = "are Poisson and independent given the random effects, with a log link"


def build_poisson_model(variance_a: Any, variance_b: Any) -> Model:
    """Return the Poisson model with crossed random intercepts for factors "a" and "b"."""
    return Model("(1 | a) + (1 | b)", variances={"a": variance_a, "b": variance_b}, family="poisson")


def draw_variances(draw: SeededRandom) -> tuple[Any, Any]:
    """Draw the variances of the two factors, at least 0.03 apart."""
    variance_a, variance_b = draw.next_decimal(0.1, 0.4, 0.01), draw.next_decimal(0.1, 0.3, 0.01)
    draw.require(abs(variance_a - variance_b) > 0.025)
    return variance_a, variance_b


def describe_model(response: str, factor_a: str, factor_b: str, variance_a: Any, variance_b: Any) -> str:
    """Return the prompt that states the model and its variances."""
    return (
        f"{response} {POISSON_ASSUMPTION}. There are crossed, independent normal random intercepts for {factor_a} "
        f"(variance {format_number(variance_a)}) and {factor_b} (variance {format_number(variance_b)})."
    )


def list_covariances(first_mean: float, second_mean: float, shared_variance: Any) -> list[float]:
    """Return the covariances that a hand calculation gives for two counts with these means and shared variance."""
    return list_rounded_results(lambda carry: carry(first_mean * second_mean) * carry(carry(exp(shared_variance)) - 1))


def solve_linear_predictor(model: Model, mean: Any) -> Any:
    """Return the fixed part of the log rate that gives the marginal mean `mean`."""
    return sp.log(mean / model.mean(eta=0))
