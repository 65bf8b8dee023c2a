"""Trials with a two-level treatment and a three-level condition, both within subjects."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy import pandas as pd

from xclass.formatting import join_words


@dataclass(frozen=True)
class Trial:
    """A trial's column names and levels. The levels are in alphabetical order, so the first is the reference."""

    subject: str
    response: str
    response_text: str
    treatment: str
    treatments: tuple[str, str]
    condition: str
    conditions: tuple[str, str, str]

    @property
    def description(self) -> str:
        return (
            f"An insurer records {self.response_text} (`{self.response}`). Each {self.subject} is measured under both "
            f"levels of `{self.treatment}` ({join_words(self.treatments)}), at each of three levels of "
            f"`{self.condition}` ({join_words(self.conditions)})."
        )

    @property
    def treatment_coefficient(self) -> str:
        return self.treatment + self.treatments[1]

    def list_coefficients(self, treatment_index: int, condition_index: int) -> list[str]:
        """Return the names of the coefficients whose sum is the mean of one cell."""
        condition = self.condition + self.conditions[condition_index]
        is_included = {
            "(Intercept)": True,
            self.treatment_coefficient: treatment_index,
            condition: condition_index,
            f"{self.treatment_coefficient}:{condition}": treatment_index and condition_index,
        }
        return [name for name, flag in is_included.items() if flag]

    def format_cell(self, treatment_index: int, condition_index: int) -> str:
        return f"({self.treatments[treatment_index]}, {self.conditions[condition_index]})"

    def create_rows(self, subjects: Sequence[int]) -> pd.DataFrame:
        """Return six rows for each entry of `subjects`, ordered by treatment and then by condition."""
        columns = {self.subject: subjects, self.treatment: self.treatments, self.condition: self.conditions}
        return pd.MultiIndex.from_product(list(columns.values()), names=list(columns)).to_frame(index=False)


TRIALS = (
    Trial(
        "underwriter", "minutes", "the time taken to quote a risk",
        "screen", ("Current", "New"), "risk", ("Office", "Shop", "Works"),
    ),
    Trial(
        "driver", "score", "a telematics score for each trip",
        "alerts", ("Off", "On"), "road", ("City", "Highway", "Rural"),
    ),
    Trial(
        "agent", "rating", "a quality rating for each telephone call",
        "script", ("Free", "Guided"), "call", ("Billing", "Claim", "Renewal"),
    ),
    Trial(
        "auditor", "minutes", "the time taken by a premium audit",
        "visit", ("Onsite", "Remote"), "trade", ("Builder", "Farm", "Hotel"),
    ),
)  # fmt: skip
