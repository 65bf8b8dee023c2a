"""Scenarios with two crossed factors, and with person ids that may be reused across sites."""

from dataclasses import dataclass
from typing import Any

from xclass.bank.common.crossed_factors import build_crossed_model
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_number


@dataclass(frozen=True)
class CrossedScenario:
    """A study of two crossed factors, each named by one word."""

    description: str
    units: str
    factor_a: str
    factor_b: str

    def build_model(self, variance_a: Any, variance_b: Any, residual: Any, interaction: Any = None) -> Model:
        """Return the crossed model with these variances. It has an interaction if that variance is given."""
        return build_crossed_model(
            (self.factor_a, self.factor_b),
            (variance_a, variance_b, residual, interaction),
            interaction=interaction is not None,
        )

    def describe_pair(self, same: str) -> str:
        """Describe two responses that share the factor `same` and not the other."""
        other = self.factor_b if same == self.factor_a else self.factor_a
        return f"two {self.units} with the same {same} but not the same {other}"


LOSS_RATIO_SCENARIO = CrossedScenario(
    "An insurer models the log loss ratio of each territory in each accident year.", "loss ratios", "territory", "year"
)
APPRAISAL_SCENARIO = CrossedScenario(
    "Each appraiser in a study values each damaged car once, and the log of the appraisal is modeled.",
    *("appraisals", "car", "appraiser"),
)
REPLICATED_SCENARIOS = [
    CrossedScenario(
        "An insurer models the log of the fees for defending a suit. Each law firm appears in several courts, and "
        "each court sees several firms.",
        *("suits", "firm", "court"),
    ),
    CrossedScenario(
        "An insurer models the log cost of workplace injuries. Each employer uses several clinics, and each clinic "
        "serves several employers.",
        *("injuries", "employer", "clinic"),
    ),
    CrossedScenario(
        "An insurer models the log cost of roof repairs. Each contractor works in several counties, and each county "
        "has several contractors.",
        *("repairs", "contractor", "county"),
    ),
]


def draw_variances(draw: SeededRandom) -> tuple[Any, Any, Any]:
    """Draw the variances of the two factors, which differ, and of the residual."""
    variance_a, variance_b = draw.next_decimal(0.02, 0.15, 0.01), draw.next_decimal(0.02, 0.15, 0.01)
    draw.require(variance_a != variance_b)
    return variance_a, variance_b, draw.next_decimal(0.16, 0.4, 0.01)


def describe_model(scenario: CrossedScenario, variance_a: Any, variance_b: Any, residual: Any) -> str:
    """Return the prompt that states the scenario and its three variances."""
    return (
        f"{scenario.description} The model has crossed random intercepts for {scenario.factor_a}, "
        f"with variance {format_number(variance_a)}, and for {scenario.factor_b}, with variance "
        f"{format_number(variance_b)}. The only other random term is the residual, with variance "
        f"{format_number(residual)}."
    )


@dataclass(frozen=True)
class StaffScenario:
    """A study of people who work at one site or at several, with a third factor that is crossed with both."""

    response: str
    response_description: str
    unit: str
    site: str
    person: str
    third_factor: str
    third_factor_role: str

    def __str__(self) -> str:
        return (
            f"An insurer records {self.response_description} (`{self.response}`) for each {self.unit}, "
            f"with its {self.site} (`{self.site}`) and its {self.person} (`{self.person}`)."
        )

    @property
    def reused_ids_description(self) -> str:
        return f"Each {self.person} works in just one {self.site}, and every {self.site} numbers its own people from 1."


STAFF_SCENARIOS = [
    StaffScenario("days", "the time to close", "claim", "office", "adjuster", "contractor", "who did the repair"),
    StaffScenario("hours", "the labor billed", "repair", "shop", "mechanic", "supplier", "who sent the parts"),
    StaffScenario("weeks", "the recovery time", "injury", "clinic", "therapist", "employer", "of the injured worker"),
    StaffScenario("days", "the time to quote", "submission", "region", "underwriter", "broker", "who sent it in"),
]
