"""Text dates become days, or are refused."""

import pytest

from xclass.tables.dates import convert_dates_to_days


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (["1970-01-02", "1971-01-01 06:00:00"], [1, 365.25]),
        (["1/13/1970 12:00 AM", "2/1/1970 6:00 PM"], [12, 31.75]),
        (["13.01.70", "01.02.70"], [12, 31]),
        (["Jan 3, 1970"], [2]),
    ],
)
def test_dates_become_days_since_1970(levels, expected):
    assert convert_dates_to_days(levels, "day").tolist() == expected


@pytest.mark.parametrize("levels", [["North", "South"], ["2024-Q1", "2024-Q2"], ["A-1-1"], [1, 2], []])
def test_other_labels_are_not_dates(levels):
    assert convert_dates_to_days(levels, "day") is None


@pytest.mark.parametrize("levels", [["01/02/2024", "03/04/2024"], ["open", "2024-01-01", "2024-01-02"]])
def test_unclear_dates_are_refused(levels):
    with pytest.raises(ValueError, match=f"day holds dates, but '{levels[0]}'"):
        convert_dates_to_days(levels, "day")
