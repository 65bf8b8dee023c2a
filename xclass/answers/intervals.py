"""Reading a typed range of numbers, such as `0.35-0.4`, `between 35 and 40%` or `< 0.05`."""

import re

from xclass.answers.evaluator import Value
from xclass.answers.parsed_answer import parse_expression
from xclass.answers.verdict import AnswerParseError

type Interval = tuple[Value | None, Value | None]
"""The two bounds in the order typed. None stands for an open end."""

_NUMBER = r"-?(?:\d+(?:[.,' ]\d+)*|[.,]\d+)(?:e[-+]?\d+)? ?%?"
_LOW, _HIGH = f"(?P<low>{_NUMBER})", f"(?P<high>{_NUMBER})"
_NAME = r"\\?[a-z][\w-]*"
_ABOVE = r"(?:at least|(?:more|greater) than(?: or equal to)?|over|above|>=?)"
_BELOW = r"(?:at most|up to|less than(?: or equal to)?|under|below|<=?)"
# Compiled on first use, to keep the import fast.
_PATTERNS = [
    rf"(?i)(?:{_NAME} ?= ?)?[(\[]? ?(?:{pattern}) ?[)\]]?"
    for pattern in (
        # After a positive number, "--" is a dash. After a negative one, it is a dash and a minus sign.
        rf"(?!-){_LOW} ?-- ?{_HIGH}",
        rf"(?:from |between )?{_LOW} ?(?:-|to|and|\.\.+|…|, |;) ?{_HIGH}",
        rf"(?<=[(\[]){_LOW},{_HIGH}(?=[)\]])",
        rf"{_LOW} ?<=? ?{_NAME} ?<=? ?{_HIGH}",
        rf"{_ABOVE} ?{_LOW},? (?:but |and )?{_BELOW} ?{_HIGH}",
        rf"(?:{_NAME} ?(?=>))?{_ABOVE} ?{_LOW}",
        rf"(?:{_NAME} ?(?=<))?{_BELOW} ?{_HIGH}",
        rf"{_LOW} ?(?:\+|(?:or|and) (?:more|greater|above|over))",
        rf"{_HIGH} ?(?:or|and) (?:less|below|under)",
    )
]


def parse_interval(text: str) -> Interval | None:
    """Return the bounds of the range in normalized `text`, or None if it is not written as a range.

    A percent sign on the second bound applies to both. Whether a bound is included is ignored.
    """
    for pattern in _PATTERNS:
        if match := re.fullmatch(pattern, text):
            low, high = (match.groupdict().get(name, "").strip() for name in ("low", "high"))
            if low and high.endswith("%"):
                low = low.removesuffix("%") + "%"
            try:
                return _parse_bound(low), _parse_bound(high)
            except AnswerParseError:
                continue
    return None


def _parse_bound(text: str) -> Value | None:
    return parse_expression(text).value if text else None
