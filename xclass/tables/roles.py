"""Default roles for a table's columns: the response and the grouping factors."""

import re

import pandas as pd

from xclass.tables.dates import is_date
from xclass.tables.labels import parse_yes_no

_ID_NAME = re.compile(
    r"(?:\b|_)(?:no|num|number|id|code|ref|year|row|zip)\.?$|#$|\bdate\b|[a-z](?-i:ID|Id|No)$", re.IGNORECASE
)
_RESPONSE_NAME = re.compile(r"amount|paid|loss|cost|severity|incurred|claims|count\b|ratio\b", re.IGNORECASE)
_OUTCOME_NAME = re.compile(
    r"^y$|response|outcome|claim|lapse|renew|cancel|fraud|default|approv|accept|denied|litigat|flag", re.IGNORECASE
)
_PREDICTOR_NAME = re.compile(r"(?:\b|_)(?:age|exposure|premium)", re.IGNORECASE)


def list_numeric_columns(frame: pd.DataFrame) -> list[str]:
    """Return the names of the columns that hold at least one number and nothing else."""
    kinds = ("integer", "floating", "mixed-integer-float", "decimal")
    return [name for name in frame if pd.api.types.infer_dtype(frame[name]) in kinds and frame[name].notna().any()]


def is_yes_no(column: pd.Series) -> bool:
    """Return whether `column` holds both yes and no and nothing else, as words, true/false values or 1 and 0."""
    if any(parse_yes_no(label) is None for label in column.iloc[:50].dropna()):
        return False
    return set(map(parse_yes_no, column.dropna().unique())) == {0, 1}


def list_response_columns(frame: pd.DataFrame) -> list[str]:
    """Return the names of the numeric and the yes/no columns."""
    numeric = list_numeric_columns(frame)
    return [name for name in frame if name in numeric or is_yes_no(frame[name])]


def suggest_roles(frame: pd.DataFrame) -> tuple[str, list[str]]:
    """Return the likeliest response, or "" if there is none, and up to two grouping factors.

    A factor has several levels, some of them repeated. Dates and identifiers of single rows get no role.
    """
    numeric = list_numeric_columns(frame)
    fractional = [name for name in numeric if frame[name].dtype.kind == "f" and (frame[name] % 1 > 0).any()]
    measures = [name for name in reversed(numeric) if not _ID_NAME.search(name)]
    yes_no = [name for name in reversed(frame.columns) if is_yes_no(frame[name])]

    def rank_response(name: str) -> tuple[bool, ...]:
        is_outcome = name in yes_no and bool(_OUTCOME_NAME.search(name))
        is_amount = name in measures and bool(_RESPONSE_NAME.search(name))
        is_last = name == frame.columns[-1]
        return is_amount, is_outcome, not _PREDICTOR_NAME.search(name), name in fractional, is_last

    response = max([*measures, *yes_no], key=rank_response, default="")
    ranks = {}
    for name in frame.columns.drop([response], errors="ignore"):
        column = frame[name].dropna()
        repeat_count = len(column) / max(1, level_count := column.nunique())
        if level_count < 2 or repeat_count == 1 or len(column) < len(frame) / 2:
            continue
        is_dated = pd.api.types.infer_dtype(column).startswith(("date", "time")) or is_date(column.iloc[0])
        is_measure = name in measures and (_RESPONSE_NAME.search(name) or _PREDICTOR_NAME.search(name))
        if not (is_dated or is_measure or (name in numeric and repeat_count < 2)):
            ranks[name] = (repeat_count < 2, name in fractional, name in numeric)
    best = sorted(ranks, key=ranks.__getitem__)[:2]
    return response, [name for name in ranks if name in best]
