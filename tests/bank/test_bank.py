"""Every exercise, over many variants. XCLASS_VARIANTS sets how many."""

import os
import re
from collections import Counter

import pytest
from helpers.workbook import find_notebook, list_sources

import xclass as xc
from xclass.bank.claims import load_claims
from xclass.bank.problem import EXAM_TOPICS
from xclass.bank.registry import get_chapter_titles, list_templates
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.answer_range import Range
from xclass.questions.carrying import apply_rule
from xclass.questions.choice import Choice
from xclass.questions.number import Number
from xclass.questions.statements import Statements
from xclass.views.markup import render_html

VARIANTS = range(int(os.environ.get("XCLASS_VARIANTS", 20)))
CHAPTERS = [pytest.param(number, id=f"{number:02}-chapter") for number in get_chapter_titles()]


def pytest_generate_tests(metafunc):
    if "id" in metafunc.fixturenames:
        only = os.environ.get("XCLASS_CHAPTER")
        metafunc.parametrize("id", xc.exercises(only))


def is_taught(section):
    text = "\n".join(list_sources(find_notebook("notebooks", int(section.split(".")[0])), "markdown"))
    return f"\n## {section} " in text


def assert_typesets(markdown):
    html = re.sub(r"<(code|pre)>.*?</\1>", "", render_html(markdown, lambda latex, display: ""), flags=re.S)
    assert not re.search(r"[$\\]|\*\*", html), f"raw markup is left in: {markdown}"
    assert not re.search(r"[\a\b\f\t\v\r]", markdown), f"a LaTeX command lost its backslash in: {markdown!r}"
    assert not re.search(r"Fraction\(|np\.\w+\(|\bnan\b|\d\.\d*(0{9}|9{9})\d", re.sub(r"base64,\S+", "", markdown))


def test_the_key_passes_and_each_mistake_is_recognised(id):
    for variant in VARIANTS:
        exercise = xc.exercise(id, variant)
        verdicts = exercise.mark([part.answer for part in exercise.parts])
        assert all(verdict and not verdict.follow_through for verdict in verdicts), variant
        for part in exercise.parts:
            assert part.hints
            assert part.mistakes or part.wrong, f"variant {variant} names no mistake"
            for name, typed in part.mistakes.items():
                verdict = part.check(typed)
                assert (verdict.status, verdict.mistake) == ("incorrect", name), variant
            assert part.check("").status == part.check("?!").status == "unreadable"
            if isinstance(part, Number | Range) and part.rule:
                results = apply_rule(part.rule, [[float(each.key)] for each in part.follows])
                assert pytest.approx(float(part.key), rel=2e-3) in results, variant


def test_all_text_renders_without_raw_markup(id):
    for variant in VARIANTS[:4]:
        exercise = xc.exercise(id, variant)
        assert_typesets(exercise.question)
        assert_typesets(exercise.solution)
        for part in exercise.parts:
            for text in [*part.hints, *(mistake.message for mistake in part.answers_by_mistake)]:
                assert_typesets(text)


def test_mistakes_point_at_real_sections(id):
    parts = [part for variant in VARIANTS for part in xc.exercise(id, variant).parts]
    for section in {mistake.section for part in parts for mistake in part.answers_by_mistake}:
        assert is_taught(section), section


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_has_enough_exercises_that_regenerate(chapter):
    ids = xc.exercises(chapter)
    # Sorted, so that shuffling the options alone does not count.
    wordings = [{str(sorted(re.findall(r"\w{2,}|\d", xc.exercise(id, v).question))) for v in VARIANTS} for id in ids]
    assert len(ids) >= 12
    assert sum(len(each) > 1 for each in wordings) >= 0.7 * len(ids)
    assert {xc.exercise(id).difficulty for id in ids} == {1, 2, 3}


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_neither_position_nor_length_reveals_the_key(chapter):
    parts = [part for id in xc.exercises(chapter) for v in VARIANTS for part in xc.exercise(id, v).parts]
    choices = [part for part in parts if isinstance(part, Choice) and len(part.options) > 2]
    by_chance = sum(1 / len(part.options) for part in choices) / len(choices)
    assert max(Counter(part.answer for part in choices).values()) / len(choices) < by_chance + 0.15
    worded = [part for part in choices if not isinstance(part, Range | Statements)]
    longest = sum(len(part.right) > max(map(len, part.wrong)) for part in worded)
    shortest = sum(len(part.right) < min(map(len, part.wrong)) for part in worded)
    assert max(longest, shortest) <= 0.45 * len(worded)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_claims_are_balanced_and_taught(chapter):
    claims = load_claims(chapter)
    true, false = ([claim.text for claim in claims if claim.true == truth] for truth in (True, False))
    assert len({claim.text for claim in claims}) == len(claims) >= 14
    assert 0.4 <= len(true) / len(claims) <= 0.6
    assert 0.8 < (len("".join(true)) / len(true)) / (len("".join(false)) / len(false)) < 1.25
    absolutes = [sum(bool(re.search(r"\b(always|never|must)\b", text)) for text in side) for side in (true, false)]
    assert abs(absolutes[0] - absolutes[1]) <= 2
    for claim in claims:
        assert is_taught(claim.mistake.section), claim
        assert_typesets(f"{claim.text} {claim.reason} {claim.mistake.feedback}")


def test_every_kind_of_exam_question_has_three_exercises():
    counts = Counter(each.topic for each in list_templates())
    assert [topic for topic in EXAM_TOPICS if counts[topic] < 3] == []


def test_a_seed_gives_fixed_values():
    draw = SeededRandom("a seed")
    assert [draw.next_integer(1, 1000), draw.shuffle_items("abcd"), draw.next_normals(2)] == [
        677,
        ["d", "a", "b", "c"],
        [0.238158, 0.458304],
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("01-ic",), "Did you mean '01-icc'"), (("01-icc", -1), "whole number"), (("01-icc", 1.5), "whole number")],
)
def test_a_bad_id_or_variant_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        xc.exercise(*arguments)


def test_range_question_has_one_right_option(id):
    for variant in VARIANTS:
        parts = xc.exercise(id, variant).parts
        keys = {part: part.answer for part in parts}
        for part in parts:
            if isinstance(part, Range):
                assert [letter for letter in part.letters if part.check(letter, keys)] == [part.answer], variant
