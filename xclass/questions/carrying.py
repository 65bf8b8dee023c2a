"""The values that sound methods give: carrying a rounded answer forward, and reading a printed table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal
from itertools import pairwise, product
from typing import Any

type Rule = Callable[..., Any]
"""Maps the values of earlier parts to a part's value, or to a list of the values that sound methods give."""

_CARRIED_FIGURES = range(3, 7)
_MAX_RESULT = 1e15


def list_roundings(value: Any, figure_counts: Iterable[int] = _CARRIED_FIGURES) -> list[float]:
    """Return `value`, then `value` rounded to each count of significant figures. A tie is rounded both ways."""
    decimal = Decimal(f"{float(value):.11e}")  # 12 figures, so that float error does not hide a tie
    contexts = (Context(count, mode) for count in figure_counts for mode in (ROUND_HALF_UP, ROUND_HALF_DOWN))
    return list(dict.fromkeys([float(value), *(float(context.plus(decimal)) for context in contexts)]))


def list_table_readings(table: Mapping[Any, Any], argument: Any) -> list[float]:
    """Return the sound readings of a printed table at `argument`.

    `table` maps each printed argument to its printed entry. The readings are the nearest entry and the linear
    interpolation, at `argument` and at its roundings to three or more figures. Midway between two arguments, both
    entries are nearest. Outside the table, only the nearest entry is returned.
    """
    rows = sorted((float(x), float(y)) for x, y in table.items())
    readings = []
    for point in list_roundings(argument):
        distance = min(abs(x - point) for x, _ in rows)
        readings += [y for x, y in rows if abs(x - point) <= distance * (1 + 1e-9)]
        readings += [
            y0 + (y1 - y0) * (point - x0) / (x1 - x0) for (x0, y0), (x1, y1) in pairwise(rows) if x0 < point < x1
        ]
    return list(dict.fromkeys(readings))


def apply_rule(rule: Rule, candidates: Sequence[Iterable[float]]) -> list[float]:
    """Return the results of `rule` over every combination of `candidates`, which has one entry for each argument.

    A combination is skipped if the rule is undefined there, or if its result is not real or is 1e15 or more in size.
    """
    results: list[float] = []
    for arguments in product(*candidates):
        try:
            result = rule(*arguments)
            results += map(float, result if isinstance(result, list | tuple) else [result])
        except ArithmeticError, TypeError, ValueError:
            continue
    return [result for result in dict.fromkeys(results) if abs(result) < _MAX_RESULT]
