"""Scenarios with an inner factor nested in an outer one, and their model."""

from dataclasses import dataclass
from typing import Any

from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model


@dataclass(frozen=True)
class NestedScenario:
    """The nouns of a prompt. `str` describes the study and its model."""

    response: str
    response_column: str
    unit: str
    units: str
    inner: str
    outer: str
    outers: str

    @property
    def setting(self) -> str:
        return f"An insurer studies {self.response}. Each {self.inner} belongs to one {self.outer}."

    def __str__(self) -> str:
        return f"{self.setting} The model has a random intercept for each {self.outer} and for each {self.inner}."

    def describe_pair(self, same: str) -> str:
        if same == "inner":
            return f"two {self.units} with the same {self.inner}"
        return f"two {self.units} with the same {self.outer} but different {self.inner}s"

    def describe_variances(self, model: Model) -> str:
        outer, inner, residual = model.variances.values()
        return (
            f"The {self.outer} variance is {outer}, the {self.inner} variance is {inner} and the residual variance "
            f"is {residual}."
        )


NESTED_SCENARIOS = [
    NestedScenario("the days taken to close a claim", "days", "claim", "claims", "adjuster", "office", "offices"),
    NestedScenario("the average speed of a trip", "speed", "trip", "trips", "vehicle", "policy", "policies"),
    NestedScenario(
        "the days off work after an injury", "days", "injury", "injuries", "worksite", "employer", "employers"
    ),
    NestedScenario("the hours billed for a repair", "hours", "repair", "repairs", "mechanic", "shop", "shops"),
    NestedScenario("the hours billed to defend a suit", "hours", "suit", "suits", "lawyer", "firm", "firms"),
]


def build_nested_model(outer: Any, inner: Any, residual: Any) -> Model:
    """Return the model of `inner` nested in `outer`, with these variances."""
    return Model("(1 | outer/inner)", variances={"outer": outer, "inner": inner, "residual": residual})


def draw_variances(draw: SeededRandom) -> tuple[int, int, int]:
    """Draw the outer, inner and residual variances. The first two differ."""
    outer, inner = draw.sample_items(range(3, 21), 2)
    return outer, inner, draw.next_integer(25, 70)
