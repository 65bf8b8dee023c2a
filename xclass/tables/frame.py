"""Reading of a file into a DataFrame."""

import warnings
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from xclass.errors import format_unknown_name_error
from xclass.tables.columns import Column
from xclass.tables.grid import check_size, parse_file
from xclass.tables.layout import extract_columns
from xclass.tables.phrases import format_first_items
from xclass.tables.summary_rows import find_summary_rows


def _infer_decimal_mark(columns: Sequence[Column], separator: str) -> str | None:
    """Return the decimal mark that the numeric `columns` or the `separator` show, if any."""
    marks = {mark for column in columns if len(column.decimal_marks) == 1 for mark in column.decimal_marks}
    if marks or separator == ";":
        return marks.pop() if len(marks) == 1 else None
    # Where the decimal is a comma, spreadsheets separate with semicolons; with tabs, 1,234 stays ambiguous.
    return "." if separator == "," or not any("," in shape for c in columns for shape in c.shapes) else None


def _drop_summary_rows(columns: list[Column], decimal: str, labels: Collection[str], notes: list[str]) -> list[Column]:
    is_summary = find_summary_rows(columns, decimal, labels)
    if not is_summary.any():
        return columns
    if is_summary.all():
        raise ValueError("The table has only totals or averages. It needs a row for each response.")
    rows = np.flatnonzero(is_summary)
    lines = format_first_items(columns[0].line_numbers[rows].tolist(), limit=8)
    first_label = next(filter(None, (c.values[c.codes[rows[0]]] for c in columns)))
    noun = "total or remark from line" if len(rows) == 1 else "totals or averages on lines"
    notes.append(f"Left out the {noun} {lines}, starting with {first_label[:40]!r}.")
    return [column.select_rows(~is_summary) for column in columns]


def _describe_doubtful_labels(frame: pd.DataFrame, columns: Sequence[Column], numeric: Sequence[Column]) -> list[str]:
    """Return notes on labels that were read as written but may have been meant otherwise."""
    notes = []
    if any("NA" in column.values[~column.is_present] for column in numeric):
        notes += [
            f"Column {column.name!r} has NA, which was read as a label. If it means missing, leave those cells blank."
            for column in columns
            if column not in numeric and (frame[column.name] == "NA").any()
        ]
    first = columns[0]
    codes = first.codes[first.is_present[first.codes]]
    if first.is_present[first.codes[0]] and 2 * len(codes) <= len(frame) and pd.Index(codes).is_unique:
        notes.append(f"Column {first.name!r} is mostly blank. If a blank means the label above, fill the labels down.")
    return notes


def read_content(
    content: bytes, decimal: str | None = None, sheet: str | None = None, labels: Collection[str] = ()
) -> pd.DataFrame:
    """Return the table in a file's `content`, indexed by line number. See `read_table` for the other arguments."""
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    grid, separator = parse_file(content, sheet)
    notes: list[str] = []
    columns = [Column(name, cells) for name, cells in extract_columns(grid, notes).items()]
    del grid  # frees the cells of a large file
    labels, names = [labels] if isinstance(labels, str) else labels, [column.name for column in columns]
    for name in set(labels) - set(names):
        raise ValueError(format_unknown_name_error("column", name, names))
    columns = _drop_summary_rows(columns, decimal or ("," if separator == ";" else "."), labels, notes)
    numeric = [column for column in columns if column.name not in labels and column.holds_numbers()]
    decimal = decimal or _infer_decimal_mark(numeric, separator)
    frame = pd.DataFrame(
        {c.name: c.to_numbers(decimal) if c in numeric else c.to_labels(notes, c.name in labels) for c in columns}
    )
    notes += _describe_doubtful_labels(frame, columns, numeric)
    has_value = np.any([(c.is_present if c in numeric else c.values != "")[c.codes] for c in columns], axis=0)
    frame = frame.set_axis(columns[0].line_numbers)[has_value]
    frame.attrs["notes"] = notes
    return frame


def read_table(
    path: str | Path, decimal: str | None = None, sheet: str | None = None, labels: Collection[str] = ()
) -> pd.DataFrame:
    """Read a CSV, TSV or Excel file that has one row of column names and a row for each response.

    Args:
        path: The file.
        decimal: The decimal mark, "." or ",", for numbers such as 1,234 where the file does not show it.
        sheet: The name of the sheet, if several visible sheets have a table.
        labels: The names of columns to keep as text, exactly as written.

    Returns:
        The data rows. Each row left out or label changed is a warning, and is listed in `.attrs["notes"]`.

    Raises:
        ValueError: If the file is ambiguous. The message names the cell and the cure.
    """
    path = Path(path).expanduser()
    check_size(path.stat().st_size)
    frame = read_content(path.read_bytes(), decimal, sheet, labels).reset_index(drop=True)
    for note in frame.attrs["notes"]:
        warnings.warn(note, stacklevel=2)
    return frame
