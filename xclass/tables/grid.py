"""Parsing of a text file or a workbook into a grid: a DataFrame of text cells, indexed by line number."""

import csv
import re
import zipfile
from collections import Counter
from datetime import datetime
from io import BytesIO, StringIO
from itertools import product

import pandas as pd
from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from xclass.tables.errors import OptionNeededError
from xclass.tables.numbers import is_number

MAX_BYTES = 100_000_000
MAX_UNZIPPED_BYTES = 300_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 20_000_000
NATIVE_NUMBER_SUFFIX = "0e+0"  # follows a workbook's number 1.234, so that its point cannot be read as thousands
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def normalize_whitespace(cell: str) -> str:
    """Return `cell` stripped, with each run of whitespace as one space."""
    return " ".join(cell.split())


def check_size(byte_count: int) -> None:
    """Raise ValueError if a file of `byte_count` bytes is over the limit."""
    if byte_count > MAX_BYTES:
        raise ValueError(f"The file is {byte_count / 1e6:,.0f} MB, and the limit is {MAX_BYTES // 10**6} MB.")


def _check_shape(row_count: int, column_count: int) -> None:
    if row_count > MAX_ROWS or row_count * column_count > MAX_CELLS:
        raise ValueError(
            f"The table is {row_count:,} by {column_count:,}. The limit is {MAX_ROWS:,} rows and {MAX_CELLS:,} cells."
        )


def _sample_rows(text: str, separator: str) -> list[list[str]]:
    """Return the cells of the first nonempty lines, and of the last few, where a footnote may have more cells."""
    head, tail = (text, "") if len(text) < 100_000 else (text[:100_000].rpartition("\n")[0], text[-2000:])
    rows = csv.reader(StringIO(head or text[:100_000], newline=""), delimiter=separator, skipinitialspace=True)
    unquoted = [line.split(separator) for line in tail.splitlines()[1:] if '"' not in line]
    return [*filter(None, rows), *unquoted]


def _detect_separator(text: str) -> str:
    """Return the separator that splits the most lines into the same number of cells."""
    if re.match(r'"[^"\n]*"(?: "[^"\n]*")+\r?\n', text):  # the header of R's write.table
        return " "
    widths = {separator: list(map(len, _sample_rows(text[:20_000], separator))) for separator in "\t;|, "}
    scores = {sep: max(Counter(w for w in widths[sep] if w > 1).values(), default=0) for sep in "\t;|,"}
    spaced = widths[" "][:-1] or widths[" "]  # the sample may end within a line
    if not any(scores.values()) and min(spaced, default=0) > 1 and len(set(spaced[1:])) <= 1:
        return " "
    return max(scores, key=scores.__getitem__)  # the comma loses a tie, since it also occurs in numbers and names


def parse_text(text: str) -> tuple[pd.DataFrame, str]:
    """Return the grid of delimited `text`, and its separator."""
    if re.search("[\0-\x08]", text[:10_000]):
        raise ValueError("This is not a table of text. Save it as CSV or as an Excel workbook.")
    if not text.strip():
        raise ValueError("The table is empty.")
    if declaration := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        separator, text = declaration[1], text[declaration.end() :]
    else:
        separator = _detect_separator(text)
    # R quotes the header and every label, and leaves a missing value as a bare NA. Padding tells "NA" apart from it.
    quoted_header = re.match(rf'"[^"]*"(?:{re.escape(separator)}"[^"]*")*\r?\n', text)
    has_bare_na = quoted_header and text.find('"', quoted_header.end()) > 0 and "NA" in text
    if has_bare_na:
        text = re.sub(r'"NA"(?!")', '"NA "', text)
    if quoted_header:
        text = re.sub(r'\\"(?![,;\t\r\n])', '""', text)  # write.table escapes a quote with a backslash
    sample = _sample_rows(text, separator)
    width = max(map(len, sample), default=1)
    _check_shape(max(text.count("\n"), text.count("\r")), width)
    try:
        grid = pd.read_csv(
            StringIO(text),
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as cause:
        detail = str(cause).rpartition("error: ")[2].strip()
        raise ValueError(f"The rows do not line up ({detail}). Look there for a stray quote or separator.") from None
    if has_bare_na:
        grid = grid.mask(grid.to_numpy() == "NA", "")
    # write.table gives its column of row names no header cell.
    is_header_short = len(sample) > 1 and len(sample[0]) == width - 1 and all(row[-1] for row in sample[1:])
    if is_header_short and {len(row) for row in sample[1:]} == {width} and grid.iloc[1:, 0].is_unique:
        has_row_names = quoted_header or (separator in " \t" and width > 2) or sample[1][0] == "1"
        grid.iloc[0] = ["", *grid.iloc[0, :-1]] if has_row_names else grid.iloc[0]
    return grid.set_axis(grid.index + 1), separator


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        text = str(int(value)) if value.is_integer() else repr(value)
        return text + NATIVE_NUMBER_SUFFIX if text[-4:-3] == "." else text
    return str(value.date() if isinstance(value, datetime) and not any(value.timetuple()[3:6]) else value).strip()


def _load_sheet(content: bytes, sheet_name: str | None) -> CalamineSheet:
    """Return the sheet `sheet_name`, or else the only visible sheet that has a table."""
    try:
        if zipfile.is_zipfile(BytesIO(content)):
            size = sum(member.file_size for member in zipfile.ZipFile(BytesIO(content)).infolist())
            if size > MAX_UNZIPPED_BYTES:
                raise ValueError(f"The workbook unpacks to over {MAX_UNZIPPED_BYTES // 10**6} MB, which is the limit.")
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = visible if sheet_name is None else [name for name in workbook.sheet_names if name == sheet_name]
        is_excel = b"opendocument" not in content[:100]  # calamine reads no merged cells from an .ods file
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=is_excel) for name in names]
    except (CalamineError, zipfile.BadZipFile) as cause:
        raise ValueError(f"The workbook cannot be opened; it may be damaged or have a password ({cause}).") from None
    if len(tables := [sheet for sheet in sheets if sheet.height > 1]) > 1:
        tables = [sheet for sheet in tables if sheet.width > 1]  # a sheet of notes has one column
    if len(tables) == 1:
        return tables[0]
    problem = "Several sheets have a table." if tables else "No sheet has a table."
    if sheet_name is not None:
        problem = f"There is no table on a sheet named {sheet_name!r}."
    raise OptionNeededError(f"{problem} The sheets are: {', '.join(visible)}.", "sheet", "Name one with sheet=.")


def _parse_workbook(content: bytes, sheet_name: str | None) -> pd.DataFrame:
    sheet = _load_sheet(content, sheet_name)
    _check_shape(sheet.total_height + 1, sheet.total_width + 1)
    rows = [list(map(_format_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    merged_ranges = [] if b"opendocument" in content[:100] else sheet.merged_cell_ranges
    used_columns = {j for j, cells in enumerate(zip(*rows, strict=True)) if any(cells)} if merged_ranges else set()
    for (top, left), (bottom, right) in merged_ranges:
        # A range across a row without numbers is a title, a heading or a footnote, and must not look like data.
        if top < len(rows) and left in used_columns and (left == right or any(map(is_number, rows[top]))):
            for row, j in product(rows[top : bottom + 1], used_columns.intersection(range(left, right + 1))):
                row[j] = rows[top][left]
    return pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1), dtype=object)


def parse_file(content: bytes, sheet_name: str | None) -> tuple[pd.DataFrame, str]:
    """Return the grid of a file's `content`, and its separator, which is "" for a workbook."""
    check_size(len(content))
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _parse_workbook(content, sheet_name), ""
    return parse_text(UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "")
