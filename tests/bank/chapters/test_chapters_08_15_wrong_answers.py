"""Accepting rounded working and table readings in chapters 8 to 15 does not accept wrong answers."""

from statistics import NormalDist

import pytest
from helpers.bank import KEY, get_numeric_parts, get_stored_values, list_variants

import xclass as xc
from xclass.questions.answer_range import Range
from xclass.questions.number import Number

# Rounding before a subtraction, or before taking a ceiling, moves these results by more than 3%.
ILL_CONDITIONED_IDS = {"11-crossed", "13-contrast", "14-offices-needed"}


def iterate_numeric_parts(chapter):
    """Yield (exercise id, part) for each number and range of each variant."""
    for exercise_id in xc.exercises(chapter):
        if get_numeric_parts(xc.exercise(exercise_id)):
            for exercise, _ in list_variants(exercise_id):
                yield from ((exercise_id, part) for part in exercise.parts if isinstance(part, Number | Range))


@pytest.mark.parametrize("chapter", range(8, 16))
def test_mistakes_and_errors_of_three_percent_are_refused(chapter):
    for exercise_id, part in iterate_numeric_parts(chapter):
        values = [float(value) for source, value in get_stored_values(part).items() if source != KEY]
        if isinstance(part, Number) and part.key and exercise_id not in ILL_CONDITIONED_IDS:
            values += [0.97 * float(part.key), 1.03 * float(part.key)]
        assert [value for value in values if part.check(value).status != "incorrect"] == [], (exercise_id, part)


def test_the_power_table_adds_only_the_range_of_its_nearest_entry():
    for exercise, p in list_variants("14-power", range(60)):
        se_part, part = exercise.parts
        z = p.saving / float(se_part.key) - 1.96
        entries = {-0.5: 0.309, -0.25: 0.401, 0: 0.5, 0.25: 0.599, 0.5: 0.691, 0.75: 0.773, 1: 0.841}
        readings = [entry for point, entry in entries.items() if abs(point - z) < 0.125 + 0.02]
        sound_letters = {part.check(value).read_as for value in (part.key, *readings)}
        assert {verdict.read_as for verdict in map(part.check, "ABCDE") if verdict} <= sound_letters


def test_a_power_computed_from_a_wrong_standard_error_gets_follow_through_credit():
    exercise = xc.exercise("14-power")
    wrong_se = 1.6 * float(exercise.parts[0].key)
    power = NormalDist().cdf(exercise.parameters["saving"] / wrong_se - 1.96)
    first, second = exercise.mark([wrong_se, power])
    assert not first
    assert second.follow_through
    assert not exercise.mark([exercise.parts[0].answer, power])[1]


@pytest.mark.parametrize(
    ("exercise_id", "compute_second"),
    [
        ("10-two-divisors", lambda first, p: first * len(p.days) / (len(p.days) - 1)),
        ("11-two-predictions", lambda first, p: first + p.u),
    ],
)
def test_a_wrong_first_answer_costs_only_its_own_part(exercise_id, compute_second):
    for exercise, p in list_variants(exercise_id):
        first = 1.7 * float(exercise.parts[0].key)
        assert [bool(verdict) for verdict in exercise.mark([first, compute_second(first, p)])] == [False, True]
