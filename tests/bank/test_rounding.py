"""The results of a calculation with rounded intermediate values."""

import pytest

from xclass.bank.common.rounding import list_rounded_results


def test_every_subset_of_the_intermediate_values_is_rounded():
    results = list_rounded_results(lambda carry: carry(1.2341) + carry(10.26))
    assert sorted(results) == pytest.approx(
        sorted([1.234 + 10.26, *(a + b for a in (1.2341, 1.23) for b in (10.26, 10.3))])
    )


def test_a_rounded_value_feeds_the_next_step():
    results = list_rounded_results(lambda carry: carry(carry(1.234) ** 2))
    assert sorted(results) == pytest.approx([1.51, 1.5129, 1.52, 1.522756, 1.523])


def test_a_tie_is_rounded_both_ways_and_a_short_value_is_unchanged():
    assert sorted(list_rounded_results(lambda carry: carry(1.125) * carry(2))) == [2.24, 2.25, 2.26]


def test_the_results_of_several_calculations_are_merged():
    assert list_rounded_results(lambda carry: carry(1 / 3), lambda carry: 1 / carry(3)) == [1 / 3, 0.333, 0.3333]
