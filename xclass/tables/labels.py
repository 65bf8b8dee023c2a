"""Group labels as integer codes. `Design`, `fit` and `predict` all read labels here."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import Any, Self

import numpy as np
lazy import pandas as pd

MAX_EXACT_INTEGER = 2**53  # from here on, different integers round to the same float

# Unicode collation, which R uses in an English locale, orders punctuation, then digits, then letters.
_ASCII_ORDER = b"\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_COLLATION_WEIGHTS = bytes.maketrans(_ASCII_ORDER, bytes(range(32, 32 + len(_ASCII_ORDER))))
_BASE_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "’": "'", "–": "-"} | dict.fromkeys(range(0x300, 0x370))
)


class NumericLabel(float):
    """A number that keeps its source text, so that `1.1` and `1.10` are one value but two labels."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, value: float, text: str = "") -> Self:
        number = super().__new__(cls, value)
        number.text = text or repr(value)
        return number

    def __eq__(self, other: object) -> bool:
        return self.text == other.text if isinstance(other, NumericLabel) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()

    def __repr__(self) -> str:
        return self.text


def format_label(label: Any) -> str:
    """Return the text that identifies `label`: 7, 7.0 and "7" all give "7", and True gives "TRUE", as in R."""
    if isinstance(label, str | NumericLabel):
        return str(label)
    if isinstance(label, bool | np.bool_):
        return str(label).upper()
    if isinstance(label, float | np.floating | Decimal) and float(label).is_integer() and label == int(label):
        return str(int(label))
    if isinstance(label, datetime) and label.time() == time():
        return str(label.date())
    return str(label)


def parse_yes_no(label: Any) -> float | None:
    """Return 1 for a `label` that means yes, 0 for one that means no, and None for any other."""
    word = format_label(label).strip().lower()
    return 1.0 if word in ("yes", "y", "true", "t", "1") else 0.0 if word in ("no", "n", "false", "f", "0") else None


def _get_collation_key(text: str) -> tuple[bytes, str, str]:
    """Compare by letters, then by accents, then with lowercase first."""
    folded = text.casefold() if text.isascii() else unicodedata.normalize("NFKD", text.casefold())
    letters = folded if folded.isascii() else folded.translate(_BASE_LETTERS)
    return letters.encode(errors="replace").translate(_COLLATION_WEIGHTS), folded, text.swapcase()


def encode_integers(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `(codes, unique)`, where `unique` ascends and `unique[codes]` is `values`, which is not empty."""
    low, high = int(values.min()), int(values.max())
    if high - low > 8 * len(values) + 1000:
        codes, unique = pd.factorize(values, sort=True)
        return codes.astype(np.int64, copy=False), unique
    offsets, is_used = np.subtract(values, low, dtype=np.int64), np.zeros(high - low + 1, bool)
    is_used[offsets] = True
    used = np.flatnonzero(is_used)
    if len(used) == len(is_used):
        return offsets, used + low
    ranks = np.empty(len(is_used), np.int64)
    ranks[used] = np.arange(len(used))
    return ranks[offsets], used + low


def encode_labels(values: Any, name: object = "The column") -> tuple[np.ndarray, list[Any]]:
    """Return `(codes, levels)` such that row i has the label `levels[codes[i]]`, or is missing if `codes[i]` is -1.

    `values` is a Series, Index, array or list, and `name` identifies it in error messages. Two labels are the same
    level if `format_label` gives the same text. Only levels that occur are listed. A categorical keeps its order,
    numbers and dates ascend, and anything else sorts as text does in R in an English locale.
    """
    if isinstance(values, list | tuple):
        values = np.fromiter(values, object, len(values))
    elif not isinstance(values, np.ndarray):
        values = values.array if isinstance(values, pd.Series | pd.Index) else values
        if isinstance(values, pd.arrays.NumpyExtensionArray):
            values = np.asarray(values)
    elif values.dtype.kind in "mM":
        values = pd.array(values)
    if isinstance(values, np.ndarray) and values.dtype.kind == "i" and len(values):
        codes, unique = encode_integers(values)
        return codes, unique.tolist()
    is_text = isinstance(values.dtype, pd.StringDtype) or values.dtype.kind == "U"
    is_ordered = isinstance(values, pd.Categorical) or not (is_text or values.dtype.kind == "O")
    try:
        codes, unique = pd.factorize(values, sort=is_ordered)
    except TypeError:
        raise ValueError(f"{name} must hold plain labels, such as names or numbers.") from None
    levels = unique.tolist()
    if values.dtype.kind == "f" and any(MAX_EXACT_INTEGER <= abs(x) < np.inf for x in levels[:1] + levels[-1:]):
        raise ValueError(f"{name} has ids of 16 or more digits stored as decimals, which rounds them. Read it as text.")
    if values.dtype.kind != "O" and is_ordered:
        return codes.astype(np.int64, copy=False), levels

    types = set(map(type, levels))
    texts = levels if types <= {str} else list(map(format_label, levels))
    if NumericLabel in types:
        levels = [text if isinstance(level, NumericLabel) else level for level, text in zip(levels, texts, strict=True)]
    order: Sequence[int] = range(len(levels))
    if not is_ordered:
        is_numeric = all(issubclass(each, int | float | np.number | Decimal) for each in types)
        keys = unique.tolist() if is_numeric else list(map(_get_collation_key, texts))
        order = sorted(order, key=keys.__getitem__)
    if len(types) > 1:
        first_index = {texts[index]: index for index in reversed(order)}
        codes = np.array([*map(first_index.__getitem__, texts), -1])[codes]
        order = [index for index in order if first_index[texts[index]] == index]
    ranks = np.full(len(levels) + 1, -1, dtype=np.int64)
    ranks[list(order)] = np.arange(len(order))
    return ranks[codes], [levels[index] for index in order]


def find_levels(labels: Sequence[Any], levels: Sequence[Any]) -> np.ndarray:
    """Return the index in `levels` of each of `labels`, or -1 for a label that is not among them.

    For a long column, pass its levels from `encode_labels`: `np.append(find_levels(own, known), -1)[codes]`.
    A float has lost its trailing zeros, so 1.2 finds "1.20", and 1.1 is refused if "1.1" and "1.10" are both levels.
    """
    index_by_text = {format_label(level): index for index, level in enumerate(levels)}
    indices = np.array([index_by_text.get(format_label(label), -1) for label in labels], dtype=np.int64)
    floats = {i: label for i, label in enumerate(labels) if type(label) in (float, np.float64)}
    spellings: dict[str, list[str]] = {}
    for text in index_by_text if floats else ():
        spellings.setdefault(text.rstrip("0").rstrip(".") if "." in text else text, []).append(text)
    for i, label in floats.items():
        if len(matches := spellings.get(format_label(label), [])) > 1:
            raise ValueError(f"The number {label} could be the label {' or '.join(matches)}. Give the labels as text.")
        indices[i] = index_by_text[matches[0]] if matches else -1
    return indices
