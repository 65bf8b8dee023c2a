"""Scenarios for the booklets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    response_text: str
    response: str
    subject: str
    time: str
    factor: str
    levels: tuple[str, str, str]  # sorted, so the first is the reference


SCENARIOS = [
    Scenario(
        "the loss ratio, in percent, of commercial fleets",
        "ratio",
        "fleet",
        "year",
        "cargo",
        ("Bulk", "Food", "Parcel"),
    ),
    Scenario(
        "the average days that agencies take to issue a policy",
        "days",
        "agency",
        "quarter",
        "system",
        ("Legacy", "Portal", "Vendor"),
    ),
    Scenario(
        "a score for the mobility of injured workers",
        "score",
        "worker",
        "month",
        "therapy",
        ("Clinic", "Home", "Remote"),
    ),
    Scenario(
        "the average expense per claim, in tens, of claim offices",
        "expense",
        "office",
        "year",
        "region",
        ("East", "South", "West"),
    ),
]
