"""Growth studies of two groups of subjects."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

lazy import pandas as pd

from xclass.formatting import join_words


@dataclass(frozen=True)
class GrowthStudy:
    """A study's column names. `groups` are the levels of `factor` in alphabetical order, so the first is the reference."""

    subject: str
    response: str
    response_text: str
    time: str
    factor: str
    groups: tuple[str, str]

    @property
    def description(self) -> str:
        return (
            f"An insurer follows {self.response_text} (`{self.response}`) over time (`{self.time}`). Each {self.subject} "
            f"has one `{self.factor}` throughout: {join_words(self.groups, 'or')}."
        )

    @property
    def square(self) -> str:
        return f"I({self.time}^2)"

    @property
    def curve_coefficients(self) -> list[str]:
        """The names of the reference group's coefficients, in order of power."""
        return ["(Intercept)", self.time, self.square]

    @property
    def gap_coefficients(self) -> list[str]:
        """The names of the other group's differences from the reference, in order of power."""
        indicator = self.factor + self.groups[1]
        return [indicator, f"{self.time}:{indicator}", f"{self.square}:{indicator}"]

    def create_rows(self, subjects: Iterable[int], times: Sequence[float]) -> pd.DataFrame:
        """Return a row for each of `subjects` at each of `times`. Even subjects are in the reference group."""
        rows = [(subject, time, self.groups[subject % 2]) for subject in subjects for time in times]
        return pd.DataFrame(rows, columns=[self.subject, self.time, self.factor])


STUDIES = (
    GrowthStudy("trainee", "closed", "the claims that trainees close", "quarter", "course", ("Class", "Mentor")),
    GrowthStudy("claimant", "mobility", "injured claimants' mobility scores", "month", "care", ("Clinic", "Home")),
    GrowthStudy("broker", "quotes", "the weekly quotes that new brokers request", "year", "channel", ("Local", "Web")),
    GrowthStudy("driver", "score", "new drivers' telematics scores", "month", "feedback", ("Email", "Live")),
)
