"""Filtering of mistakes by value, for a part whose numbers cannot be redrawn, such as one on a booklet."""

from collections.abc import Mapping
from typing import Any

from xclass.questions.base import Mistake

NUMBER_GAP, RANGE_GAP = 0.02, 0.1  # relative gaps that a `Number` and a `Range` need between a mistake and the key


def drop_close_mistakes(key: Any, mistakes: Mapping[Mistake, Any], relative_gap: float = 0.06) -> dict[Mistake, Any]:
    """Return `mistakes` without those within `relative_gap` of `key`, or indistinguishable from an earlier one.

    Two mistakes must differ by `NUMBER_GAP`, or by `relative_gap` if that is smaller. For counts, use a gap of 0.
    """
    mutual_gap = min(relative_gap, NUMBER_GAP)
    selected: dict[Mistake, Any] = {}
    for mistake, value in mistakes.items():
        is_distinct = all(abs(value - other) > mutual_gap * max(abs(value), abs(other)) for other in selected.values())
        if is_distinct and abs(value - key) > relative_gap * abs(key):
            selected[mistake] = value
    return selected
