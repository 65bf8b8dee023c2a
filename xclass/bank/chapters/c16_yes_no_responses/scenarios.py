"""Scenarios of yes/no responses with two crossed random intercepts, and their model."""

from fractions import Fraction
from math import pi
from typing import Any, NamedTuple

from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_number

LOGISTIC_VARIANCE = pi**2 / 3


class Scenario(NamedTuple):
    """A response is 1 if the `unit` has the `outcome`. `factor_a` and `factor_b` are crossed."""

    unit: str
    outcome: str
    factor_a: str
    factor_b: str


SCENARIOS = [
    Scenario("file", "fails its audit", "adjuster", "auditor"),
    Scenario("quote", "is accepted", "broker", "product"),
    Scenario("repair", "needs a second visit", "contractor", "inspector"),
    Scenario("application", "is referred", "underwriter", "agency"),
]


def build_binomial_model(link: str, variance_a: Any, variance_b: Any) -> Model:
    """Return the model with `link` and crossed random intercepts for factors "a" and "b"."""
    return Model("(1 | a) + (1 | b)", {"a": variance_a, "b": variance_b}, "binomial", link=link)


def draw_variances(draw: SeededRandom) -> tuple[Fraction, Fraction]:
    """Draw the variances of the two factors, which differ."""
    variance_a, variance_b = draw.next_decimal(0.4, 1.5, 0.05), draw.next_decimal(0.2, 0.8, 0.05)
    draw.require(variance_a != variance_b)
    return variance_a, variance_b


def describe_model(scenario: Scenario, link: str, *variances: Any) -> str:
    """Return the prompt that states the model, with the `variances` of its two factors if they are given."""
    suffixes = [f" (variance {format_number(variance)})" for variance in variances] or ["", ""]
    return (
        f"Whether each {scenario.unit} {scenario.outcome} is modeled with a {link} link and crossed, independent normal "
        f"random intercepts for {scenario.factor_a}{suffixes[0]} and {scenario.factor_b}{suffixes[1]}."
    )


def describe_pair(scenario: Scenario) -> str:
    """Return the phrase for two responses that share the first factor only."""
    return f"two {scenario.unit}s with the same {scenario.factor_a} and a different {scenario.factor_b}"
