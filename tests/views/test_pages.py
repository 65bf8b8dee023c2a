"""The HTML pages of a set."""

import re

import pytest

import xclass as xc
from xclass.assignments.assignment import Assignment
from xclass.bank import registry
from xclass.views.pages import render_mathml
from xclass.views.sheet import render_key, render_sheet


def test_the_sheet_does_not_depend_on_keys_hints_or_solutions(monkeypatch):
    assignment = Assignment.from_ids(xc.exercises(1), 4242)
    sheet, key = render_sheet(assignment), render_key(assignment)

    def draw_without_secrets(id, variant):
        problem = registry._TEMPLATES[id].draw(variant)
        problem._worked_solution = None
        for part in problem.parts:
            for secret in ("key", "right", "wrong", "true", "claims", "pairs", "outcomes", "hints", "explanation"):
                setattr(part, secret, None)
        return problem

    monkeypatch.setattr("xclass.views.sheet.exercise", draw_without_secrets)
    assert render_sheet(assignment) == sheet
    assert "Answer" in key and "Answer:" not in sheet
    assert not re.search(r"https?:|<link|src=\"(?!data:)", sheet)


@pytest.mark.parametrize("chapter", registry.get_chapter_titles())
def test_all_math_is_typeset_offline(chapter):
    key = render_key(Assignment.from_ids(xc.exercises(chapter), 0))
    assert not re.findall(r".{0,30}(?:\\|&amp;).{0,30}", "\n".join(re.findall(r"<math.*?</math>", key, re.S)))


def test_math_is_escaped_and_aligned():
    assert render_mathml(r"\begin{aligned} a &= b \\ c &= d \end{aligned}", True).count("<mtd") == 4
    assert "&lt;" in render_mathml(r"\text{<b>} < 1", False)
    assert "<b>" not in render_mathml(r"\text{<b>} < 1", False)
