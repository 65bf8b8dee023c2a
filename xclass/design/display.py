"""Display of a design as a table of counts with margins."""

import math
from itertools import islice, product
from typing import Any

import numpy as np

from xclass.design.groups import Levels, Positions
from xclass.formatting import escape_markdown, format_count, format_table

MAX_ROWS = 20
MAX_COLUMNS = 12


def format_summary(levels: Levels, cell_codes: np.ndarray, dropped_count: int) -> str:
    """Return one line on the design's size. `cell_codes` numbers each response's cell, without gaps."""
    sizes = " x ".join(f"{factor} ({format_count(len(labels), 'level')})" for factor, labels in levels.items())
    cells = format_count(math.prod(map(len, levels.values())), "cell")
    text = f"{format_count(len(cell_codes), 'response')}; {sizes}; {cell_codes.max() + 1:,} of {cells} filled"
    return f"{text}; {format_count(dropped_count, 'row')} with a missing label left out" if dropped_count else text


def format_counts(levels: Levels, positions: Positions) -> str:
    """Return a Markdown table with the last factor across. Levels past the limits are pooled, so margins add up."""
    *down, across = levels
    down, row_indices = down or [across], np.zeros_like(positions[across])
    for factor in down:
        row_indices = np.minimum(row_indices * len(levels[factor]) + positions[factor], MAX_ROWS)
    row_labels = [", ".join(map(str, cell)) for cell in islice(product(*(levels[f] for f in down)), MAX_ROWS + 1)]
    row_labels = _truncate_labels(row_labels, math.prod(len(levels[factor]) for factor in down), MAX_ROWS)
    if len(levels) == 1:
        header = [escape_markdown(across), "Responses"]
        rows = np.bincount(row_indices, minlength=len(row_labels))[:, None]
    else:
        column_labels = _truncate_labels(list(levels[across][: MAX_COLUMNS + 1]), len(levels[across]), MAX_COLUMNS)
        cells = row_indices * len(column_labels) + np.minimum(positions[across], MAX_COLUMNS)
        counts = np.bincount(cells, minlength=len(row_labels) * len(column_labels)).reshape(len(row_labels), -1)
        header = [f"{escape_markdown(', '.join(down))} ↓ {escape_markdown(across)} →", *column_labels, "Total"]
        rows = np.column_stack([counts, counts.sum(axis=1)])
    body = zip([*row_labels, "**Total**"], np.vstack([rows, rows.sum(axis=0)]).tolist(), strict=True)
    return format_table(header, [[label, *row] for label, row in body])


def _truncate_labels(labels: list[Any], level_count: int, limit: int) -> list[str]:
    if level_count <= limit + 1:
        return [escape_markdown(label) for label in labels]
    return [*map(escape_markdown, labels[:limit]), f"*{level_count - limit:,} more*"]
