"""Putting sets in the order in which the group worked them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from xclass.assignments.names import get_sort_key


@dataclass(frozen=True)
class SetTiming:
    """The evidence of when a set was worked: its `title`, its earliest `due` date and its first hand-in."""

    title: str
    due: date | None
    first_saved: datetime


def compute_set_order(timings: Sequence[SetTiming]) -> list[int]:
    """Return the indices of `timings` from the oldest set to the newest.

    Sets are ordered by due date, or else by their first hand-in. Within a numbered series (Week 1, Week 2, ...) the
    numbers decide instead, unless every set in it has its own due date.
    """
    order = sorted(
        range(len(timings)),
        key=lambda index: (timings[index].due or timings[index].first_saved.date(), timings[index].first_saved),
    )
    positions_by_series = defaultdict(list)
    for position, index in enumerate(order):
        if match := re.match(r"(\D*)\d", timings[index].title):
            positions_by_series[match[1].strip().casefold()].append(position)
    for positions in positions_by_series.values():
        indices = [order[position] for position in positions]
        if len({timings[index].due for index in indices} - {None}) < len(indices):
            indices.sort(key=lambda index: get_sort_key(timings[index].title))
            for position, index in zip(positions, indices, strict=True):
                order[position] = index
    return order
