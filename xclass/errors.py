"""Exceptions and error messages that several packages share."""

import difflib
from collections.abc import Iterable


class FormulaError(ValueError):
    """A formula that cannot be read. The message says what to write."""


def format_unknown_name_error(kind: str, name: object, known: Iterable[object]) -> str:
    """Return the message for a `name` of some `kind` that is not in `known`, suggesting the nearest spelling."""
    names = [str(each) for each in known]
    by_lower_case = {each.lower(): each for each in names}
    matches = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    suggestion = f" Did you mean {by_lower_case[matches[0]]!r}?" if matches else ""
    choices = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return f"There is no {kind} {name!r}.{suggestion} Choose from: {choices}."
