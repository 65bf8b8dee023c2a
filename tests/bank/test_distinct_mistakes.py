"""Filtering of mistakes by value."""

import pytest

from xclass.bank.common.distinct_mistakes import RANGE_GAP, drop_close_mistakes


@pytest.mark.parametrize(
    ("key", "values", "relative_gap", "expected"),
    [
        (100, [105, 120, 121, 126, 80], RANGE_GAP, [120, 126, 80]),
        (-100, [-105, 100], RANGE_GAP, [100]),
        (100, [100, 101, 101, 102, 0], 0, [101, 102, 0]),
    ],
)
def test_a_mistake_near_the_key_or_an_earlier_mistake_is_dropped(key, values, relative_gap, expected):
    assert list(drop_close_mistakes(key, dict(enumerate(values)), relative_gap).values()) == expected
