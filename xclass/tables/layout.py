"""Location of the header, the data rows and the footnotes in a grid."""

import re

import numpy as np
import pandas as pd

from xclass.tables.grid import normalize_whitespace
from xclass.tables.numbers import is_number

_SEARCH_ROW_COUNT = 30  # rows at each end in which the header and the footnotes are sought
_FOOTNOTE_MARKER = re.compile(r"[*†‡]|[(\[]\w[)\]] |[^\W\d][^:]*:(?: |$)")


def _find_header(grid: pd.DataFrame, is_filled: np.ndarray) -> int:
    """Return the position of the first row that spans the table, skipping titles and a block of captions."""
    used = np.flatnonzero(is_filled[:200].mean(axis=0) > 0.5)
    required = used[1:] if len(used) > 1 else used  # a column of row names has no header cell
    spanning = [i for i in range(min(_SEARCH_ROW_COUNT, len(grid))) if is_filled[i, required].all()]
    if not spanning:
        raise ValueError(
            f"No row among the first {_SEARCH_ROW_COUNT} names every column. Put one row of names above the data."
        )
    if any(is_number(cell) or cell.rstrip().endswith(":") for cell in grid.iloc[spanning[0]]):
        for previous, i in zip(spanning, spanning[1:], strict=False):
            if grid.index[i] > grid.index[previous] + 1 and not any(map(is_number, grid.iloc[i])):
                return i
    return spanning[0]


def _find_footnotes(grid: pd.DataFrame, is_filled: np.ndarray) -> int:
    """Return the position of the first footnote row, or the number of rows if there is none.

    A footnote starts with a cell that occurs nowhere else in its column. It is prose or has a marker such as *, or is
    text alone on its row, or is a sparse row below an empty one.
    """
    width = int(np.median(is_filled[:200].sum(axis=1)))
    gaps = np.diff(grid.index) > 1
    start, is_contiguous = len(grid), True
    for i in range(len(grid) - 1, max(0, len(grid) - _SEARCH_ROW_COUNT), -1):
        j, cell_count = int(is_filled[i].argmax()), is_filled[i].sum()
        cell, has_numbers = normalize_whitespace(grid.iat[i, j]), any(map(is_number, grid.iloc[i]))
        is_marked = _FOOTNOTE_MARKER.match(cell) and not _FOOTNOTE_MARKER.match(grid.iat[0, j])
        is_marked = is_marked and (cell_count != width or not has_numbers)
        is_prose = len(cell.split()) > max(2, *(len(other.split()) for other in grid.iloc[: min(i, 200), j]))
        is_marked = is_marked or (is_prose and cell_count < width)
        is_sparse = cell_count < width and cell_count <= max(2, width / 2)
        if not (is_marked or is_sparse) or (grid.iloc[:, j].to_numpy() == grid.iat[i, j]).sum() > 1:
            break
        is_contiguous &= bool(is_marked or (cell_count == 1 and not has_numbers and (" " in cell or width > 2)))
        if is_contiguous or (gaps[i - 1] and gaps.mean() <= 0.5):
            start, is_contiguous = i, True
    return start


def extract_columns(grid: pd.DataFrame, notes: list[str]) -> dict[str, pd.Series]:
    """Return the cells under each column name, indexed by line number. Footnotes are reported in `notes`."""
    is_filled = grid.to_numpy() != ""
    grid, is_filled = grid[is_filled.any(axis=1)], is_filled[is_filled.any(axis=1)]
    if len(grid) < 2:
        raise ValueError("The table needs a row of column names and at least one row of data.")
    header_index = _find_header(grid, is_filled)
    header = grid.iloc[header_index]
    is_data = (np.arange(len(grid)) > header_index) & (grid.to_numpy() != header.to_numpy()).any(axis=1)
    grid, is_filled = grid[is_data], is_filled[is_data]
    if grid.empty:
        raise ValueError(f"There are no rows of data under the column names on line {header.name}.")
    if (end := _find_footnotes(grid, is_filled)) < len(grid):
        notes.append(f"Left out the total or remark from line {grid.index[end]} on.")
        grid, is_filled = grid[:end], is_filled[:end]
    columns: dict[str, pd.Series] = {}
    for j, name in enumerate(map(normalize_whitespace, header)):
        if name and is_number(name) and is_number(grid.iat[0, j]) and not re.fullmatch(r"(19|20)\d\d", name):
            raise ValueError(
                f"Line {header.name} has the number {name} where a column name should be. Add a row of names."
            )
        if name in columns:
            raise ValueError(f"Two columns are named {name!r}. Rename one.")
        if not name and is_filled[:, j].any() and columns:
            line_number = grid.index[is_filled[:, j].argmax()]
            raise ValueError(
                f"Line {line_number} has a value in column {j + 1}, which has no name. Name it, or correct the line."
            )
        if name or is_filled[:, j].any():
            columns[name or "row"] = grid.iloc[:, j]
    return columns
