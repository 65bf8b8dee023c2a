"""Checks of a chapter's numeric parts against calculations that use only the drawn parameters.

A recomputation maps `Exercise.parameters`, as attributes of its one argument, to a list with one dictionary for each
numeric part: `{KEY: key, mistake: value, ...}`. A method maps the same argument to the answers that a candidate would
type for the numeric parts; it yields one list for each sound way of working.
"""

import os
import random
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from itertools import product
from numbers import Real
from types import SimpleNamespace

import pytest
import sympy as sp

import xclass as xc
from xclass.formatting import format_number
from xclass.questions.answer_range import Range
from xclass.questions.expression import Expression
from xclass.questions.number import Number

KEY = "key"
VARIANTS = range(int(os.environ.get("XCLASS_VARIANTS", 20)))


class ExerciseFunctions(dict):
    """Test functions by exercise id."""

    def register(self, exercise_id):
        def add_function(function):
            assert exercise_id not in self, f"{exercise_id} is registered twice"
            self[exercise_id] = function
            return function

        return add_function


def round_to_figures(value, figures=3):
    """Round to significant figures, with halves away from zero as on a calculator."""
    return float(Context(prec=figures, rounding=ROUND_HALF_UP).plus(Decimal(f"{float(value):.12g}")))


def vary_rounding(calculation):
    """Turn `calculation(p, rounded)` into a method whose answers are typed to three figures.

    The calculation passes each intermediate through `rounded`. One run rounds all of them to three figures, one to
    four figures, and the other runs round a seeded random half of them to three.
    """

    def generate_answers(p):
        generator = random.Random(repr(p))

        def round_at_random(value):
            return round_to_figures(value) if generator.random() < 0.5 else float(value)

        for rounded in [round_to_figures, partial(round_to_figures, figures=4), *[round_at_random] * 3]:
            yield [round_to_figures(answer) for answer in calculation(p, rounded)]

    return generate_answers


def list_variants(exercise_id, variants=VARIANTS):
    """Return the exercise and its parameters, as attributes, for each variant."""
    exercises = [xc.exercise(exercise_id, variant) for variant in variants]
    return [(exercise, SimpleNamespace(**exercise.parameters)) for exercise in exercises]


def get_numeric_parts(exercise):
    return [part for part in exercise.parts if isinstance(part, Number | Range | Expression)]


def get_stored_values(part):
    """Return the key and each mistake's value, in the form that a recomputation gives them."""
    return {KEY: part.key, **(part.values if isinstance(part, Range) else part.wrong)}


def _evaluate_at_fixed_point(value):
    """Convert to a float, giving each symbol a positive value that depends only on its name."""
    if not isinstance(value, sp.Basic):
        return float(value)
    point = {symbol: 1 + int.from_bytes(symbol.name.encode()) ** 0.5 % 3 for symbol in value.free_symbols}
    return float(value.xreplace(point))


def assert_values_recomputed(exercise_id, recomputations, variants=VARIANTS, tolerance=1e-9):
    """Assert that every numeric key and mistake has a recomputed value, and equals it within relative `tolerance`."""
    for variant in variants:
        exercise = xc.exercise(exercise_id, variant)
        parts = get_numeric_parts(exercise)
        if not parts:
            continue
        assert exercise_id in recomputations, f"{exercise_id} has a numeric part but no recomputation"
        expected_by_part = recomputations[exercise_id](SimpleNamespace(**exercise.parameters))
        for index, (part, expected) in enumerate(zip(parts, expected_by_part, strict=True)):
            for source, stored in get_stored_values(part).items():
                label = f"{exercise_id} variant {variant}, numeric part {index}, {getattr(source, 'name', source)}"
                assert source in expected, f"{label}: not recomputed"
                value = _evaluate_at_fixed_point(expected[source])
                assert _evaluate_at_fixed_point(stored) == pytest.approx(value, rel=tolerance, abs=1e-12), label


def mark_numeric_parts(exercise, answers):
    """Return the verdicts on `answers`, one for each numeric part. The other parts are answered with their keys."""
    typed = dict(zip(get_numeric_parts(exercise), answers, strict=True))
    verdicts = exercise.mark([typed.get(part, part.answer) for part in exercise.parts])
    return [verdict for part, verdict in zip(exercise.parts, verdicts, strict=True) if part in typed]


def assert_methods_accepted(exercise_id, methods, variants=VARIANTS):
    """Assert that every list of answers that the exercise's method yields earns full credit."""
    for variant in variants:
        exercise = xc.exercise(exercise_id, variant)
        answer_lists = list(methods[exercise_id](SimpleNamespace(**exercise.parameters)))
        assert answer_lists, f"{exercise_id} variant {variant}: the method yields no answers"
        for answers in answer_lists:
            verdicts = mark_numeric_parts(exercise, answers)
            keys = [part.key for part in get_numeric_parts(exercise)]
            message = f"{exercise_id} variant {variant}: {answers} refused, keys {keys}"
            assert all(verdict and not verdict.follow_through for verdict in verdicts), message


def assert_mistakes_refused(exercise_id, variants=VARIANTS):
    """Assert that each mistake's value, to three figures, is refused when the other parts are answered correctly."""
    for exercise, _ in list_variants(exercise_id, variants):
        keys = {part: part.answer for part in exercise.parts}
        for part in get_numeric_parts(exercise):
            for mistake, value in get_stored_values(part).items():
                if mistake != KEY and not isinstance(part, Expression):
                    typed = float(value) if isinstance(part, Range) else round_to_figures(value)
                    verdict = part.check(typed, keys)
                    assert verdict.status == "incorrect", f"{exercise_id} variant {exercise.variant}: {mistake.name}"


def assert_parameters_shown(exercise_id, variants=VARIANTS):
    """Assert that each scalar numeric parameter is in the question, so that a recomputation starts from the text."""
    for exercise, _ in list_variants(exercise_id, variants):
        question = exercise.question.replace(",", "")
        for name, value in exercise.parameters.items():
            if isinstance(value, Real) and not isinstance(value, bool):
                pattern = rf"(?<![\d.]){re.escape(format_number(value))}(\.?0*)(?!\.?\d)"
                assert re.search(pattern, question), f"{exercise_id} variant {exercise.variant}: {name} = {value}"


def at_each_precision(solve):
    """Turn `solve(p, read, carry)`, which returns one answer for each numeric part, into a method.

    `read` is applied to each long printed value and `carry` to each intermediate value. Each keeps three, four or all
    significant figures. The answers are typed both unrounded and to three figures.
    """
    precisions = [partial(round_to_figures, figures=3), partial(round_to_figures, figures=4), float]

    def generate_answers(p):
        for read, carry in product(precisions, repeat=2):
            answers = solve(p, read, carry)
            yield answers
            yield [answer if isinstance(answer, int) else round_to_figures(answer) for answer in answers]

    return generate_answers
