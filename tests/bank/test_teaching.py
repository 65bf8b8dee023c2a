"""What every exercise owes a learner: a solution that teaches, useful feedback, and fresh problems."""

import os
import re
from itertools import pairwise

import pytest
from helpers.bank import VARIANTS
from helpers.prose_arithmetic import find_equations

import xclass as xc
from xclass.bank.claims import list_pool
from xclass.bank.registry import get_template
from xclass.book import find_section
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.statements import NUMERALS, Multiple, Statements

MIN_WORD_COUNTS = {1: 60, 2: 70, 3: 90}  # by difficulty
pytestmark = pytest.mark.parametrize("id", xc.exercises(os.environ.get("XCLASS_CHAPTER")))


def count_words(markdown):
    return len(re.findall(r"\S*\w\S*", re.sub(r"\]\(.*?\)", "", markdown)))


def list_false_equations(markdown):
    """Return each step whose sides differ by more than the last printed digit and the rounding of its operands."""
    false_equations = []
    for sides in find_equations(markdown):
        for left, right in pairwise(sides):
            matches = [re.fullmatch(r"[−-]?[\d{,}]+(?:\.(\d+))?(\\%)?", side.text) for side in (left, right)]
            units = [10 ** -len(match[1] or "") / (100 if match[2] else 1) for match in matches if match]
            if abs(left.value - right.value) > max([*units, 0]) * 0.99 + 2e-3 * abs(left.value) + 1e-9:
                false_equations.append(f"{left.text} is {left.value:.6g}, not {right.text}")
    return false_equations


def test_the_solution_is_full_and_links_to_its_section(id):
    for variant in VARIANTS:
        exercise = xc.exercise(id, variant)
        assert exercise.section and find_section(exercise.section).link in exercise.solution
        assert count_words(exercise.solution) >= MIN_WORD_COUNTS[exercise.difficulty], variant


def test_the_arithmetic_in_the_solution_is_true(id):
    for variant in VARIANTS:
        assert list_false_equations(xc.exercise(id, variant).solution) == [], variant


def test_every_wrong_option_gets_a_reason_or_a_remark(id):
    for part in (part for variant in VARIANTS for part in xc.exercise(id, variant).parts):
        if isinstance(part, Range):
            assert count_words(part.remark) >= 6
        elif isinstance(part, Statements):
            assert all(f"**{n}.** {c.mistake.feedback}" in part.hints[-1] for n, c in zip(NUMERALS, part.claims))  # noqa: B905
        elif isinstance(part, Choice):
            assert [option for option, mistake in part.wrong.items() if not mistake.reason] == []


def test_hints_feedback_and_solutions_use_the_standard_terms(id):
    for exercise in (xc.exercise(id, variant) for variant in VARIANTS):
        texts = [exercise.title, exercise.solution]
        for part in exercise.parts:
            texts += [*part.hints, *(mistake.feedback for mistake in part.answers_by_mistake)]
        assert re.findall(r"(?i)\bluck|null law", " ".join(texts)) == []


def test_the_next_variant_seldom_repeats_a_claim(id):
    template, sections = get_template(id), xc.exercise(id).parameters.get("sections")
    if not sections or not isinstance(xc.exercise(id).parts[0], Statements | Multiple):
        return
    pool = list_pool(sections, template.edition)
    assert len(pool) >= (36 if template.core else 28)
    assert len({claim.mistake for claim in pool}) >= 12
    parts = [xc.exercise(id, variant).parts[0] for variant in range(101)]
    claim_sets = [set(part.claims) for part in parts]
    assert sum(bool(first & second) for first, second in pairwise(claim_sets)) < 25


def test_no_code_span_directly_follows_a_formula(id):
    # JupyterLab's Markdown takes the last dollar sign as part of the code span, and can show the backticks.
    assert [variant for variant in VARIANTS if "$`" in xc.exercise(id, variant).solution] == []
