"""Conversion of a column of text cells to numbers or labels."""

import copy
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import Self

import numpy as np
import pandas as pd

from xclass.tables.dates import parse_dates
from xclass.tables.errors import OptionNeededError
from xclass.tables.grid import NATIVE_NUMBER_SUFFIX, normalize_whitespace
from xclass.tables.labels import MAX_EXACT_INTEGER, NumericLabel, format_label
from xclass.tables.numbers import find_decimal_marks, get_shapes, parse_numbers

_MISSING = {"", "N/A", "n/a", "NULL", "null", "NaN", "nan", "<NA>"}
_MISSING_NUMBER = {"NA", "na", ".", "None"}  # among labels these may be meant, as in North America
# Excel's errors, in any language, end in ! or ? except for the forms of #N/A and #GETTING_DATA.
_EXCEL_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/]*[!?]|#(?:N/A|N/D|N/B|NV|GETTING_DATA)")
_NEEDS_CLEANING = re.compile(r"[\s='#]")
_PROTECTED_ID = re.compile(r"""="(.*)"|'(\d+)""")  # Excel keeps an id as text by writing ="007" or '007


def _clean_cell(cell: str) -> str:
    if _EXCEL_ERROR.fullmatch(cell):
        return ""
    return (match[1] or match[2] or "") if (match := _PROTECTED_ID.fullmatch(cell)) else cell


class Column:
    """A column of cells, in which each distinct value is parsed once.

    Row i is on line `line_numbers[i]` and holds `values[codes[i]]`, which is "" if it is missing. Value j has the shape
    `shapes[shape_codes[j]]`, and `is_number[j]` says whether that is the shape of a number.
    """

    def __init__(self, name: str, cells: pd.Series) -> None:
        self.name, self.line_numbers = name, cells.index.to_numpy()
        self.codes, unique = pd.factorize(cells.to_numpy())
        values = unique.tolist()
        if _NEEDS_CLEANING.search("".join(values)):
            values = [v if v[:1] not in "='#" else _clean_cell(v) for v in map(normalize_whitespace, values)]
        self.values = np.array(values, dtype=object)
        self.is_present = ~pd.Index(self.values, dtype=object).isin(_MISSING | _MISSING_NUMBER)
        self.values[[j for j in np.flatnonzero(~self.is_present) if values[j] in _MISSING]] = ""
        self.shape_codes, self.shapes = pd.factorize(np.array(get_shapes(values), dtype=object))
        self.is_number = self._match_shapes(find_decimal_marks)
        self._numbers_by_mark: dict[str, np.ndarray] = {}

    def select_rows(self, mask: np.ndarray) -> Self:
        """Return the column with only the rows where `mask` is true."""
        column = copy.copy(self)
        column.codes, column.line_numbers = self.codes[mask], self.line_numbers[mask]
        column.is_present = self.is_present & (np.bincount(column.codes, minlength=len(self.values)) > 0)
        return column

    def _match_shapes(self, predicate: Callable[[str], object]) -> np.ndarray:
        """Return a mask of the present values whose shape satisfies `predicate`."""
        return np.array([bool(predicate(shape)) for shape in self.shapes])[self.shape_codes] & self.is_present

    def describe_cell(self, row: int) -> str:
        """Return the start of a message about the cell in `row`."""
        return f"Column {self.name!r} has {self.values[self.codes[row]][:40]!r} on line {self.line_numbers[row]}"

    def _describe_first(self, value_mask: np.ndarray) -> str:
        return self.describe_cell(int(value_mask[self.codes].argmax()))

    @property
    def is_mostly_numeric(self) -> bool:
        """Whether numbers are the majority of the present cells, or of their distinct values."""
        is_number = self.is_number & self.is_present
        return any(2 * is_number[at].sum() > self.is_present[at].sum() for at in (slice(None), self.codes))

    def holds_numbers(self) -> bool:
        """Return whether the column is numeric. Raises OptionNeededError if it has a word among numbers."""
        is_word = self.is_present & ~self.is_number
        if is_word.any() and not self.is_mostly_numeric:
            return False
        # Ids would lose their leading zeros or last digits, and codes such as 0E8 and 0E9 would become one number.
        if self._match_shapes(re.compile("09+|9{16,}|09*[eE][09]9*|9+[eE][09]99+").fullmatch).any():
            return False
        if is_word.any():
            problem = f"{self._describe_first(is_word)}, among numbers. Correct it or leave it blank."
            raise OptionNeededError(problem, "labels", f"If the column holds labels, pass labels=[{self.name!r}].")
        return True

    @property
    def decimal_marks(self) -> frozenset[str]:
        """The decimal marks under which all the column's numbers can be read."""
        shapes = self.shapes[np.bincount(self.shape_codes[self.is_number & self.is_present]).nonzero()]
        return frozenset(".,").intersection(*map(find_decimal_marks, shapes))

    def parse_values(self, decimal: str) -> np.ndarray:
        """Return each of `values` as a float, or NaN. `decimal` applies unless the column shows its own mark."""
        if len(marks := self.decimal_marks) == 1:
            (decimal,) = marks
        if decimal not in self._numbers_by_mark:
            is_valid = self._match_shapes(lambda shape: decimal in find_decimal_marks(shape))
            numbers = self._numbers_by_mark[decimal] = np.full(len(self.values), np.nan)
            numbers[is_valid] = parse_numbers(self.values[is_valid].tolist(), decimal)
        return self._numbers_by_mark[decimal] + 0.0  # the sum turns -0.0 into 0.0

    def _validate_notation(self, decimal: str | None) -> None:
        if not (marks := self.decimal_marks):
            has_comma = self._match_shapes(lambda shape: find_decimal_marks(shape) == {","})
            raise ValueError(f"{self._describe_first(has_comma)}, but decimal points elsewhere. Use one decimal mark.")
        if len(marks) == 2 and not decimal and (is_ambiguous := self._match_shapes(re.compile("[.,]").search)).any():
            problem = f"{self._describe_first(is_ambiguous)}, which could be thousands or a decimal."
            raise OptionNeededError(problem, "decimal", 'Give the decimal mark, with decimal="." or decimal=",".')
        is_bare = self._match_shapes(lambda shape: "%" not in shape and shape != "0")
        if is_bare.any() and self._match_shapes(lambda shape: "%" in shape).any():
            raise ValueError(
                f"{self._describe_first(is_bare)}, among percents. Write them all with the % sign, or all without."
            )

    def to_numbers(self, decimal: str | None) -> pd.Series:
        """Return the column as numbers. `decimal` is the mark to assume where the column does not show one."""
        self._validate_notation(decimal)
        numbers = self.parse_values(decimal or ".")
        # 1.1 beside 1.10 may be two ids, and so may 1E2 beside 10E1. 7 beside 7.0 is one number.
        is_plain = self._match_shapes(re.compile("[09]9*(?:[.,]9+|[eE]9+)?").fullmatch)
        is_code = self._match_shapes(re.compile("9+[eE]9+").fullmatch) | (is_plain & (numbers % 1 > 0))
        spellings = numbers[is_code]
        if (is_plain == self.is_present).all() and len(pd.unique(spellings)) < len(spellings):
            texts = [value if is_code[j] else format_label(numbers[j]) for j, value in enumerate(self.values)]
            labels = [x if np.isnan(x) else NumericLabel(x, t) for x, t in zip(numbers.tolist(), texts, strict=True)]
            return pd.Series(np.array(labels, dtype=object)[self.codes], dtype=object)
        column = numbers[self.codes]
        is_integer = (column % 1 == 0).all() and abs(column).max() < MAX_EXACT_INTEGER
        return pd.Series(column.astype(np.int64) if is_integer else column)

    def to_labels(self, notes: list[str], verbatim: bool) -> pd.Series:
        """Return the column as text.

        Unless `verbatim`, dates become year-month-day, and spellings that differ only in case or spacing become the
        commonest of them, which is reported in `notes`.
        """
        codes, used = pd.factorize(self.codes)
        values = [value.removesuffix(NATIVE_NUMBER_SUFFIX) for value in self.values[used]]
        if not verbatim:
            values = self._merge_spellings(_format_iso_dates(values), np.bincount(codes).tolist(), notes)
        return pd.Series(np.array([value or None for value in values], dtype=object)[codes], dtype="str")

    def _merge_spellings(self, values: list[str], row_counts: list[int], notes: list[str]) -> list[str]:
        keys = [unicodedata.normalize("NFKC", value).casefold().replace(" ", "") for value in values]
        if len(set(keys)) == len(keys):
            return values
        frequencies: Counter[tuple[str, str]] = Counter()
        for key, value, row_count in zip(keys, values, row_counts, strict=True):
            frequencies[key, value] += row_count
        commonest = dict(pair for pair, _ in reversed(frequencies.most_common()))
        if merged := [f"{value!r} as {commonest[key]!r}" for key, value in frequencies if value != commonest[key]]:
            remainder = f" and {len(merged) - 3} more" if len(merged) > 3 else ""
            notes.append(
                f"Column {self.name!r} has labels alike but for case or spacing: "
                f"read {', '.join(merged[:3])}{remainder}."
            )
        return [commonest[key] for key in keys]


def _format_iso_dates(values: list[str]) -> list[str]:
    """Return `values` as year-month-day if they are all unambiguous dates, and otherwise unchanged."""
    present = [value for value in values if value not in ("", "NA")]
    if (dates := parse_dates(present)) is None:
        return values
    iso_dates = dict(zip(present, dates.astype(str), strict=True))
    return [iso_dates.get(value, "") for value in values]
