"""Carried values, table readings and follow-through credit."""

import math

import pytest

import xclass as xc
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.carrying import list_roundings, list_table_readings
from xclass.questions.number import Number

MISTAKE = Mistake("mistake", "Look again.", "1.1")


def get_outcome(part, typed, earlier=None):
    verdict = part.check(typed, earlier)
    return "follow-through" if verdict.follow_through else verdict.mistake or verdict.status


def test_a_carried_three_figure_mean_is_plainly_correct():
    verdicts = xc.exercise("07-filled-with-zeros", 5).mark(["17.2", "111"])
    assert [(verdict.status, verdict.follow_through) for verdict in verdicts] == [("correct", False)] * 2


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("17.25", "1.25", "correct"),
        ("17.2", "1.25", "correct"),
        ("17.25", "1.2", "correct"),
        ("17.25", "1.3", "correct"),
        ("", "1.3", "correct"),
        ("17.33", "1.33", "correct"),
        ("17.25", "1.33", "incorrect"),
        ("17.25", "1.22", "incorrect"),
        ("17.25", "2", "mistake"),
        ("19.46", "3.46", "follow-through"),
        ("19.46", "3.5", "follow-through"),
        ("19.46", "3.4", "incorrect"),
        ("19.46", "1.25", "correct"),
    ],
)
def test_only_values_that_follow_from_the_earlier_answer_are_accepted(first, second, expected):
    mean = Number("?", 17.25, {}, [])
    excess = Number("?", 1.25, {MISTAKE: 2}, [], follows=[mean], rule=lambda mean: mean - 16)
    assert get_outcome(excess, second, {mean: first}) == expected


def test_a_right_and_a_wrong_earlier_answer_give_follow_through():
    left, right = Number("?", 17.26, {}, []), Number("?", 12, {}, [])
    gap = Number("?", 5.26, {}, [], follows=[left, right], rule=lambda left, right: left - right)
    outcomes = [get_outcome(gap, typed, {left: "17.3", right: "15"}) for typed in ("2.3", "2.26", "2.4")]
    assert outcomes == ["follow-through", "follow-through", "incorrect"]


def test_a_chain_stays_correct_or_follow_through_to_its_end():
    first = Number("?", 17.26, {}, [])
    second = Number("?", 7.26, {}, [], follows=[first], rule=lambda value: value - 10)
    third = Number("?", 2.26, {}, [], follows=[second], rule=lambda value: value - 5)
    assert get_outcome(third, "2.33", {first: "17.33", second: "7.33"}) == "correct"
    assert get_outcome(third, "2.4", {first: "17.26", second: "7.4"}) == "follow-through"
    assert get_outcome(third, "4", {first: "19", second: "9"}) == "follow-through"


def test_a_count_is_exact_when_carried():
    size = Number("?", 1.2345, {}, [])
    count = Number("?", 1235, {}, [], exact=True, follows=[size], rule=lambda size: math.ceil(1000 * size))
    assert [get_outcome(count, typed, {size: "1.23"}) for typed in (1230, 1231)] == ["correct", "incorrect"]
    assert [get_outcome(count, typed, {size: "2"}) for typed in (2000, 2001)] == ["follow-through", "incorrect"]
    rest = Number("?", 35, {}, [], exact=True, follows=[count], rule=lambda count: count - 1200)
    assert get_outcome(rest, 50, {count: "1235"}) == "incorrect"


def test_an_alternative_overrides_a_mistake_and_alters_no_draw():
    part = Number("?", 0.58, {MISTAKE: 0.6}, [], alternatives=[0.599])
    assert [get_outcome(part, typed) for typed in (0.58, 0.6, 0.59)] == ["correct", "correct", "incorrect"]
    assert part.has_distinct_answers()
    assert part.mistakes == {}


def test_a_range_accepts_only_the_options_that_hold_a_sound_value():
    first = Number("?", 55, {}, [])
    plain = Range("?", 0.55, {MISTAKE: 0.9}, [])
    part = Range("?", 0.55, {MISTAKE: 0.9}, [], follows=[first], rule=lambda value: [value / 100], alternatives=[0.61])
    for each in (plain, part):
        each.arrange_options(SeededRandom("range"))
    assert part.options == plain.options
    assert sum(bool(part.check(letter)) for letter in "ABCDE") == 2
    assert [get_outcome(part, typed) for typed in (0.55, 0.61, 0.45)] == ["correct", "correct", "incorrect"]
    assert get_outcome(part, 0.45, {first: "45"}) == "follow-through"


def test_a_typed_mistake_stays_wrong_in_a_range_that_a_sound_value_shares():
    part = Range("?", 0.55, {MISTAKE: 0.9}, [], alternatives=[0.914])
    part.arrange_options(SeededRandom("range"))
    letter = part.check(0.9).read_as
    assert [get_outcome(part, typed) for typed in (0.9, 0.914, letter)] == ["mistake", "correct", "correct"]


def test_a_tie_is_rounded_both_ways():
    assert set(list_roundings(0.75 * 23)) == {17.25, 17.2, 17.3}


@pytest.mark.parametrize(
    ("argument", "expected"), [(0.1, [0.5, 0.54]), (0.125, [0.5, 0.6, 0.55]), (0.25, [0.6]), (0.9, [0.7])]
)
def test_a_table_is_read_at_its_nearest_entry_or_interpolated(argument, expected):
    assert list_table_readings({0: 0.5, 0.25: 0.6, 0.5: 0.7}, argument) == pytest.approx(expected)
