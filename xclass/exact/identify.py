"""The results of `Model.identify` and `Model.separation`."""

from typing import Any

from xclass.exact.display import verdict
from xclass.exact.identifiability import IdentifiabilityAnalysis
from xclass.exact.information import RemlInformation
from xclass.formatting import escape_markdown, format_number


class Identification(IdentifiabilityAnalysis):
    """The identifiability of a Gaussian model, with its explanation. It is true if every variance is determined."""

    applies = True

    @property
    def verdict(self) -> str:
        """The result as plain text."""
        return verdict.format_verdict(self)

    def __bool__(self) -> bool:
        return self.identified

    def _repr_markdown_(self) -> str:
        return verdict.format_explanation(self)

    def __repr__(self) -> str:
        return self.verdict if self.identified else f"{self.verdict} {verdict.format_remedy(self)}"


class NoVerdict:
    """The value of `identified` for a non-Gaussian model. Converting it to bool raises ValueError(`reason`)."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __bool__(self) -> bool:
        raise ValueError(self.reason)

    def __repr__(self) -> str:
        return "the criterion does not apply"


class NotApplicable:
    """The result of `Model.identify` for a Poisson or binomial model."""

    applies = False
    rank = estimable = twins = None

    def __init__(self, family: str) -> None:
        self.verdict = verdict.format_no_verdict(family)
        self.identified = NoVerdict(self.verdict)

    @property
    def repairs(self) -> list[tuple[Any, ...]]:
        return []

    def __bool__(self) -> bool:
        return bool(self.identified)

    def _repr_markdown_(self) -> str:
        return escape_markdown(self.verdict)

    def __repr__(self) -> str:
        return self.verdict


class Separation(RemlInformation):
    """The standard errors of the variances in an identified design, displayed as a table."""

    def _repr_markdown_(self) -> str:
        return verdict.format_separation(self)

    def __repr__(self) -> str:
        errors = ", ".join(f"{name} {format_number(se)}" for name, se in self.se.items())
        return f"Separation(standard errors: {errors})"
