"""Labels become the same codes and levels whatever type carries them."""

import pickle
import random
from datetime import date

import numpy as np
import pandas as pd
import pytest

from xclass.tables.labels import NumericLabel, encode_labels, find_levels

# From R 4's sort() after icuSetCollate(locale = "en_US").
R_ORDER = (
    "_x|(blank)|<5|$|1.1|1.10|10|9|a b|a_b|a-b|a.b|a/|a+|A1|A10|A2|"
    "aa|aA|Aa|AA|ab|auto|Boat|e|E|é|Éa|eb|f|Home|ø|oz|sr|ß|st"
)


@pytest.mark.parametrize("convert", [list, np.array, pd.Series, pd.Index, lambda x: pd.Series(x, dtype=object)])
def test_text_sorts_as_in_r(convert):
    expected = R_ORDER.split("|")
    labels = random.Random(1).sample(expected * 2, 2 * len(expected))
    codes, levels = encode_labels(convert(labels))
    assert levels == expected
    assert [levels[code] for code in codes] == labels


@pytest.mark.parametrize(
    ("values", "codes", "levels"),
    [
        ([7, "7", 7.0, None, "8", np.nan], [0, 0, 0, -1, 1, -1], [7, "8"]),
        (["0E9", "0E8", "7", "7.0"], [1, 0, 2, 3], ["0E8", "0E9", "7", "7.0"]),
        ([2**53 + 1, None, 2**53], [1, -1, 0], [2**53, 2**53 + 1]),
        ([10, 9.5, 2], [2, 1, 0], [2, 9.5, 10]),
        (pd.Series([10, None, 9], dtype="Int64"), [1, -1, 0], [9, 10]),
        (np.array([2.5, np.nan, 1]), [1, -1, 0], [1, 2.5]),
        (pd.Series([True, False]), [1, 0], [False, True]),
        (pd.Series(pd.Categorical(["a", "z", None], ["z", "unused", "a"])), [1, 0, -1], ["z", "a"]),
        (pd.Categorical([7, "7", "a"], ["a", 7, "7"]), [1, 1, 0], ["a", 7]),
        (pd.to_datetime(["2021-01-01", None, "2020-01-01"]), [1, -1, 0], [pd.Timestamp(y, 1, 1) for y in (2020, 2021)]),
        ([NumericLabel(1.1, "1.1"), NumericLabel(1.1, "1.10"), None], [0, 1, -1], ["1.1", "1.10"]),
        ([None, None], [-1, -1], []),
    ],
)
def test_equal_labels_share_a_code_and_distinct_labels_do_not(values, codes, levels):
    actual_codes, actual_levels = encode_labels(values)
    assert (actual_codes.tolist(), actual_levels) == (codes, levels)


def test_ids_rounded_to_floats_are_refused():
    with pytest.raises(ValueError, match="policy has ids of 16 or more digits"):
        encode_labels(pd.Series([2**53 + 1, None, 2**53]), "policy")


def test_new_labels_are_found_whatever_their_type():
    levels = [7, "8", "1.20", "AA", pd.Timestamp("2020-01-02"), True]
    labels = ["7", 8.0, 1.2, "Aa", date(2020, 1, 2), "TRUE", 1, "1.2"]
    assert find_levels(labels, levels).tolist() == [0, 1, 2, -1, 4, 5, -1, -1]


def test_float_that_matches_two_levels_is_refused():
    with pytest.raises(ValueError, match=r"1\.1 or 1\.10"):
        find_levels([1.1], ["1.1", "1.10"])


def test_numeric_label_survives_pickling():
    label = pickle.loads(pickle.dumps(NumericLabel(1.1, "1.10")))
    assert (label + 1, str(label)) == (2.1, "1.10")
