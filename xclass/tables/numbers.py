"""Numbers as spreadsheets write them, parsed a column at a time.

A cell's shape is its text with each leading zero as 0 and every other digit as 9. A long column has few shapes, so
the grammar is matched once per shape and not once per cell.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from xclass.locale_numbers import CURRENCY_SYMBOLS, build_number_pattern, normalize_signs, remove_grouping

_SHAPE_DIGITS = str.maketrans("012345678\0", "9999999990")
_MAX_NUMBER_LENGTH = 60


def _compile_grammar(decimal: str) -> re.Pattern[str]:
    number = build_number_pattern(decimal) + r"(?:[eE](?:[-+]\d{1,3}|\d{1,2}))?"
    money = rf"(?:[$] ?)?[-+]?(?:{number})(?: ?[$%])?"
    return re.compile(rf"(?:[-+] ?(?!.*\$-))?{money}|(?:[$] ?)?\({money}\)(?: ?[$%])?|{money}-|[$] ?-|- ?[$]")


_GRAMMARS = {mark: _compile_grammar(mark) for mark in ".,"}


def _join_normalized(cells: Sequence[str]) -> str:
    """Return one cell to a line, with every currency as $ and with ASCII signs."""
    text = "\n".join(cells)
    for currency in CURRENCY_SYMBOLS:
        text = text.replace(currency, "$")
    return normalize_signs(text)


def get_shapes(cells: Sequence[str]) -> list[str]:
    """Return the shape of each cell. No cell may contain a line break."""
    text = re.sub(r"0(?<![\d.,' ]0)|0(?<=[$-] 0)", "\0", _join_normalized(cells))
    return text.translate(_SHAPE_DIGITS).split("\n")


@lru_cache(maxsize=4096)
def find_decimal_marks(shape: str) -> frozenset[str]:
    """Return the decimal marks under which `shape` is a number: none, one or both of "." and ","."""
    return frozenset(mark for mark in ".," if len(shape) < _MAX_NUMBER_LENGTH and _GRAMMARS[mark].fullmatch(shape))


def is_number(cell: str) -> bool:
    """Return whether `cell` is a number under either decimal mark."""
    return bool(find_decimal_marks(get_shapes([" ".join(cell.split())])[0]))


def parse_numbers(cells: Sequence[str], decimal: str) -> list[float]:
    """Return the value of each cell. All must be numbers under the mark `decimal`."""
    text = remove_grouping(_join_normalized(cells), decimal).translate(str.maketrans("(", "-", "$)+"))
    if "-\n" in text + "\n":  # accountants write zero as a dash, and some put the sign last
        text = re.sub(r"(?m)^-?(.*)-$", lambda match: f"-{match[1] or 0}", text)
    # Shifting the point, unlike dividing by 100, makes 88.1% the same float as 0.881.
    return [float(Decimal(x[:-1]).scaleb(-2) if x[-1] == "%" else x) for x in text.replace("--", "-").split()]
