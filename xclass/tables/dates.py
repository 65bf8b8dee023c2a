"""Dates written as text."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(\d{{1,4}}[-/. ](?:\d\d?|{_MONTH})[-/. ]\d{{1,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"(?:[ T](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?(?: ?([ap])m)?)?",
    re.IGNORECASE,
)
_FORMATS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(f"{a}{mark}{b}{mark}{year}" for a, b in (("%d", "%m"), ("%m", "%d")) for mark in "-/." for year in ("%Y", "%y")),
    *("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)


def is_date(label: Any) -> bool:
    """Return whether `label` is text with the form of a date, with or without a time of day."""
    return isinstance(label, str) and bool(_DATE.fullmatch(label))


def _count_seconds(match: re.Match[str]) -> float:
    hour, minute, second = (float(part or 0) for part in match.groups()[1:4])
    if match[5]:
        hour = hour % 12 + (12 if match[5] in "pP" else 0)
    return 3600 * hour + 60 * minute + second


def parse_dates(labels: Sequence[Any]) -> pd.DatetimeIndex | None:
    """Return the date of each label, or None unless all are dates and the formats that fit them all agree."""
    if not labels or not all(map(is_date, labels)):
        return None
    matches = [match for label in labels if (match := _DATE.fullmatch(label))]
    codes, days = pd.factorize(np.array([match[1] for match in matches], dtype=object))
    parsed = (pd.to_datetime(days, format=date_format, errors="coerce") for date_format in _FORMATS)
    candidates = [dates for dates in parsed if not dates.hasnans and dates.year.min() > 1000]
    if not candidates or not all(dates.equals(candidates[0]) for dates in candidates):
        return None
    return candidates[0][codes] + pd.to_timedelta(list(map(_count_seconds, matches)), unit="s").as_unit("us")


def convert_dates_to_days(levels: Sequence[Any], name: str) -> np.ndarray | None:
    """Return the days since 1970-01-01 of each level of the text column `name`, or None if it is not a date column.

    Raises ValueError if most levels look like dates but cannot be read as such, so that they never become dummies.
    """
    if sum(map(is_date, levels)) <= len(levels) / 2:
        return None
    if (dates := parse_dates(levels)) is None:
        example = next((level for level in levels if not is_date(level)), levels[0])
        raise ValueError(
            f"{name} holds dates, but {example!r} is not clearly one. Write every date as year-month-day, "
            "like 2024-01-31, or put the column inside factor() to give each date its own coefficient."
        )
    return ((dates - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(float)
