"""How numbers are written in different locales: decimal marks, digit grouping, currency symbols and minus signs.

Typed answers and data files share these rules. Each decides for itself what to do with an ambiguous number.
"""

import re

MINUS_SIGNS = "−‐‑‒–—―➖"
APOSTROPHES = "’‘ʼ′´"
CURRENCY_SYMBOLS = ("€", "£", "¥", "₹", "US$", "CA$", "C$", "USD", "CAD", "EUR", "GBP", "CHF")
_GROUP_SEPARATORS = {".": ", '", ",": ". '"}  # by decimal mark


def build_number_pattern(decimal_mark: str) -> str:
    """Return a regular expression, with no capturing group, for an unsigned number with no exponent.

    `decimal_mark` is "." or ",". Digits may be grouped in threes by the other mark, a space or an apostrophe, with
    one separator throughout. With a decimal point, Indian grouping (12,34,567) also matches.
    """
    integers = [rf"[1-9]\d{{0,2}}(?:[{separator}]\d{{3}})+" for separator in _GROUP_SEPARATORS[decimal_mark]]
    if decimal_mark == ".":
        integers.append(r"[1-9]\d?(?:,\d\d)+,\d{3}")
    return rf"(?:(?:{'|'.join(integers)}|\d+)(?:[{decimal_mark}]\d*)?|[{decimal_mark}]\d+)"


_NUMBER_PATTERNS = {mark: re.compile(build_number_pattern(mark)) for mark in _GROUP_SEPARATORS}


def find_decimal_marks(text: str) -> set[str]:
    """Return the decimal marks under which `text` is an unsigned number: both for "1,712", none for "1.2.3"."""
    return {mark for mark, pattern in _NUMBER_PATTERNS.items() if pattern.fullmatch(text)}


def remove_grouping(text: str, decimal_mark: str) -> str:
    """Return `text`, which may hold many numbers, with no group separators and with "." for `decimal_mark`."""
    for separator in _GROUP_SEPARATORS[decimal_mark]:
        text = text.replace(separator, "")
    return text.replace(decimal_mark, ".")


def normalize_signs(text: str) -> str:
    """Return `text` with an ASCII hyphen for each minus sign or dash, and an ASCII apostrophe for each apostrophe."""
    for signs, replacement in ((MINUS_SIGNS, "-"), (APOSTROPHES, "'")):
        for sign in signs:
            text = text.replace(sign, replacement)
    return text
