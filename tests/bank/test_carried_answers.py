"""Carrying an answer from one part to the next, across the bank. XCLASS_VARIANTS sets the number of variants."""

import math
import os
import re
from itertools import combinations

import pytest

import xclass as xc
from xclass.bank.problem import ExerciseTemplate, Problem
from xclass.bank.registry import list_all_ids
from xclass.questions.answer_range import Range
from xclass.questions.carrying import apply_rule
from xclass.questions.number import Number

VARIANTS = range(int(os.environ.get("XCLASS_VARIANTS", 20)))
IDS = list_all_ids(os.environ.get("XCLASS_CHAPTER"))
ROUNDINGS = {
    "three figures": lambda value: f"{value:.3g}",
    "four figures": lambda value: f"{value:.4g}",
    "lower edge": lambda value: f"{value * 0.99501:.12g}",
    "upper edge": lambda value: f"{value * 1.00499:.12g}",
}
OPERATIONS = {
    "x + c": lambda x, c: x + c,
    "x - c": lambda x, c: x - c,
    "c - x": lambda x, c: c - x,
    "x * c": lambda x, c: x * c,
    "x / c": lambda x, c: x / c,
    "c / x": lambda x, c: c / x,
    "x / (x + c)": lambda x, c: x / (x + c),
    "c / (x + c)": lambda x, c: c / (x + c),
    "c * x^2": lambda x, c: c * x**2,
    "c * sqrt(x)": lambda x, c: c * math.sqrt(x),
    "c / sqrt(x)": lambda x, c: c / math.sqrt(x),
    "c * exp(x)": lambda x, c: c * math.exp(x),
}


def draw_variants(id):
    """Return the variants of an exercise, or none if it has only one part."""
    return [xc.exercise(id, variant) for variant in VARIANTS] if len(xc.exercise(id).parts) > 1 else []


def is_dependent(part):
    return isinstance(part, Number | Range) and bool(part.follows)


def solve_by_carrying(exercise, format_value, method_index):
    """Return the answers of a learner who computes each part from the values typed for the earlier ones."""
    typed = {}
    for part in exercise.parts:
        if not isinstance(part, Number | Range):
            typed[part] = part.answer
            continue
        result = part.rule(*(float(typed[each]) for each in part.follows)) if part.follows else part.key
        values = result if isinstance(result, list | tuple) else [result]
        value = float(values[method_index % len(values)])
        if isinstance(part, Range):
            typed[part] = "ABCDE"[sum(edge <= value for edge in part.edges)]
        else:
            typed[part] = str(round(value)) if part.exact else format_value(value)
    return list(typed.values())


def list_undeclared_dependences(exercises):
    """Return each (earlier index, later index, operation) that gives the later key in every variant, undeclared.

    `x` is the earlier key, and `c` is 1, a number in the question, or the key of another earlier part.
    """

    def find_operations(exercise, first, second):
        if second >= len(exercise.parts):
            return set()
        earlier, later = exercise.parts[first], exercise.parts[second]
        if not isinstance(earlier, Number) or not isinstance(later, Number | Range) or later.follows:
            return set()
        numbers = re.findall(r"\d[\d,]*\.?\d*", re.sub(r"base64,\S+", "", exercise.prompt + " " + later.question))
        constants = {1, *(float(number.replace(",", "")) for number in numbers)}
        constants |= {float(p.key) for p in exercise.parts[:second] if isinstance(p, Number) and p is not earlier}
        return {
            name
            for name, operation in OPERATIONS.items()
            if pytest.approx(float(later.key), rel=1e-6) in apply_rule(operation, [[float(earlier.key)], constants])
        }

    dependences = []
    for first, second in combinations(range(len(exercises[0].parts)), 2):
        # A key that takes few values, as degrees of freedom do, matches by chance.
        if all(len({each.parts[index].answer for each in exercises}) > 3 for index in (first, second)):
            names = set.intersection(*(find_operations(exercise, first, second) for exercise in exercises))
            dependences += [(first, second, name) for name in sorted(names)]
    return dependences


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_answers_carried_from_accepted_answers_are_plainly_correct(rounding):
    dependent_count, failures = 0, []
    for exercise in (exercise for id in IDS for exercise in draw_variants(id)):
        dependent_count += sum(map(is_dependent, exercise.parts))
        for method_index in range(3):
            answers = solve_by_carrying(exercise, ROUNDINGS[rounding], method_index)
            if not all(verdict and not verdict.follow_through for verdict in exercise.mark(answers)):
                failures.append((exercise.id, exercise.variant, answers))
    assert failures == []
    assert dependent_count or "XCLASS_CHAPTER" in os.environ


def test_carrying_accepts_no_answer_far_from_the_key():
    accepted, total = [], 0
    for exercise in (exercise for id in IDS for exercise in draw_variants(id)):
        earlier = {part: part.answer for part in exercise.parts}
        for part in exercise.parts:
            if isinstance(part, Number) and part.follows and part.key:
                total += 4
                answers = [float(part.key) * factor for factor in (0.8, 0.95, 1.05, 1.25)]
                accepted += [(exercise.id, exercise.variant, each) for each in answers if part.check(each, earlier)]
    # A difference of two rounded values can be 5% out, but rarely.
    assert len(accepted) <= 0.005 * total, accepted


def test_every_simple_dependence_between_parts_is_declared():
    found = {id: list_undeclared_dependences(exercises) for id in IDS if (exercises := draw_variants(id))}
    assert {id: dependences for id, dependences in found.items() if dependences} == {}


def test_an_undeclared_dependence_is_detected():
    def write_problem(draw):
        first, second = draw.next_integer(11, 99), draw.next_integer(11, 99)
        parts = [Number("Total?", first + second, {}, []), Number("Share?", first / (first + second), {}, [])]
        return Problem(f"The variances are {first} and {second}.", parts, "")

    template = ExerciseTemplate("01-temporary", "Temporary", "B1", 1, True, None, write_problem)
    assert list_undeclared_dependences([template.draw(variant) for variant in range(8)]) == [(0, 1, "c / x")]
