"""The rules for writing numbers that typed answers and data files share."""

import pytest

from xclass.locale_numbers import find_decimal_marks, normalize_signs, remove_grouping


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,712", {".": 1712, ",": 1.712}),
        ("1'712", {".": 1712, ",": 1712}),
        ("0,712", {",": 0.712}),
        (".5", {".": 0.5}),
        ("1.234.567,8", {",": 1234567.8}),
        ("1 234.5", {".": 1234.5}),
        ("12,34,567", {".": 1234567}),
        ("1,234 567.8", {}),
        ("1.2.3", {}),
        ("", {}),
    ],
)
def test_a_number_has_one_value_under_each_possible_decimal_mark(text, expected):
    assert {mark: float(remove_grouping(text, mark)) for mark in find_decimal_marks(text)} == expected


def test_typographic_signs_become_ascii():
    assert normalize_signs("−1’712 –3") == "-1'712 -3"
