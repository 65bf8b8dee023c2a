"""The cells in which an observation could be added. A cell has one level index for each factor of a Layout."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from xclass.design.design import Design
from xclass.exact.patterns import Layout

type Cell = tuple[int, ...]
type EmptyLevels = list[list[int]]  # for each factor, the indices of its levels that have no response


def enumerate_cells(layout: Layout, observed: np.ndarray, empty: EmptyLevels, limit: int) -> tuple[list[Cell], bool]:
    """Return the cells built from the levels in `observed` and `empty`, and whether the list is complete.

    A nested level keeps the outer levels with which it was observed, and an empty level can have any. Enumeration stops
    when it exceeds `limit` cells.
    """
    cells, is_complete = [(0,) * len(layout.factors)], len(observed) <= limit
    for factor, outer in layout.outer.items():
        j, outer_indices = layout.factors.index(factor), [i for i, f in enumerate(layout.factors) if f in outer]
        inner_levels = defaultdict(set)
        for row in observed[:limit].tolist():
            inner_levels[tuple(row[i] for i in outer_indices)].add(row[j])
        extended = (
            (*cell[:j], level, *cell[j + 1 :])
            for cell in cells
            for level in [*sorted(inner_levels[tuple(cell[i] for i in outer_indices)]), *empty[j]]
        )
        cells = list(islice(extended, limit + 1))
        is_complete &= len(cells) <= limit
    return sorted(cells), is_complete


def filter_by_nesting(layout: Layout, empty: EmptyLevels, cells: Iterable[Cell]) -> list[Cell]:
    """Return `cells` without those that would nest an `empty` level in a second outer level."""
    kept, parents = [], dict[tuple[int, int], list[int]]()
    for cell in cells:
        required = {
            (j, cell[j]): [level for level, f in zip(cell, layout.factors, strict=True) if f in layout.outer[factor]]
            for j, factor in enumerate(layout.factors)
            if cell[j] in empty[j]
        }
        if all(parents.get(level, parent) == parent for level, parent in required.items()):
            parents |= required
            kept.append(cell)
    return kept


def label_cell(layout: Layout, design: Design, cell: Sequence[int]) -> tuple[Any, ...]:
    """Return a label for each factor of `design`. Factors not in `layout` take theirs from the nearest response."""
    positions = dict(zip(layout.factors, cell, strict=True))
    if len(positions) < len(design.factors):
        nearest = np.argmax(sum(design.positions(factor) == position for factor, position in positions.items()))
        positions = {factor: design.positions(factor)[nearest] for factor in design.factors} | positions
    return tuple(design.levels(factor)[positions[factor]] for factor in design.factors)
