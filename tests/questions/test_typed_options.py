"""Options that are typed as their content, restated or written as a range."""

from fractions import Fraction

import pytest

from xclass.bank.seeded_random import SeededRandom
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
from xclass.questions.model_formula import ModelFormula
from xclass.questions.number import Number
from xclass.questions.statements import Claim, Multiple, Statements

MISTAKE = Mistake("mistake", "Look again.", "1.1")
CLAIMS = [Claim(f"claim {index}", index != 1, "Why.", Mistake(str(index), "Look.", "1.1")) for index in range(3)]


def build_range(key, edges):
    part = Range("?", key, {}, [])
    part._set_edges([Fraction(edge) for edge in edges.split()])
    return part


# fmt: off
RANGE_ANSWERS = {
    "(C)": [
        "0.35-0.4", "0.35 – 0.40", "35-40%", "35% to 40%", "between 0.35 and 0.4", "[0.35, 0.4)", "[0.35,0.4)",
        "0.35 <= x < 0.4", "0.35 ≤ ρ < 0.4", "at least 0.35 but less than 0.40", "0,35-0,4", "0.4-0.35", "0.37 (37%)",
        "C (0.37)", "(c) 0.37", "C: 0.35-0.4", "0.37 (C)", "0.37, C", "C - 0.37", "b = 0.37", "e^-1", "1-0.63", "⅜",
        "(C) At least 0.35, but less than 0.4",
    ],
    "(A)": ["<0.3", "less than 30%", "p < 0.3", "under 0.3", "0.3 or less", "0.1", "A (0.1)"],
    "(E)": [">= 0.45", "≥0.45", "0.45+", "0.45 or more", "0.5 (E)", "E 0.5", "E-0.5"],
    "": ["0.3-0.4", "0.36-0.38", "<0.4", "B (0.37)", "0.37 (E)", "0.37 (0.02)", "0.37 or 0.42", "B or C", "B-C"],
}
# fmt: on


@pytest.mark.parametrize(("letter", "typed"), [(key, typed) for key, texts in RANGE_ANSWERS.items() for typed in texts])
def test_a_typed_range_selects_the_option_that_it_names(letter, typed):
    verdict = build_range(0.37, "0.3 0.35 0.4 0.45").check(typed)
    assert (verdict.read_as, verdict.status) == (letter, {"(C)": "correct", "": "unreadable"}.get(letter, "incorrect"))


@pytest.mark.parametrize("typed", ["-0.4 to -0.35", "-0.4--0.35", "−0.35 – −0.4", "0.03-0.4", "C -0.37"])
def test_a_negative_range_is_selected(typed):
    assert build_range(-0.37, "-0.45 -0.4 -0.35 -0.3").check(typed)


def test_every_drawn_range_is_selected_by_its_bounds():
    for seed in range(100):
        draw = SeededRandom(str(seed))
        part = Range("?", draw.choose_item([-1, 1]) * 10 ** (7 * draw.uniform() - 3), {}, [])
        part.arrange_options(draw)
        for letter, option in zip("BCD", part.options[1:4], strict=True):
            typed = option.removeprefix("At least ").replace(", but less than ", draw.choose_item(["-", " – ", " to "]))
            assert part.check(typed).read_as == f"({letter})", typed


def test_a_restated_earlier_answer_is_carried():
    share = Number("?", 0.25, {}, [])
    amount = Number("?", 10, {}, [], follows=[share], rule=lambda share: 40 * share)
    assert amount.check("12", {share: "0.3 (30%)"}).follow_through
    assert amount.check("40 (0.3)", {share: "0.3"}).follow_through
    assert not amount.check("12", {share: "0.3-0.35"})


@pytest.mark.parametrize(
    ("part", "right", "unreadable"),
    [
        (Choice("?", "a ridge", {"no": MISTAKE}, []), ["(A) a ridge", "A (a ridge)", "A ridge"], ["B: a ridge", "A/B"]),
        (Multiple("?", CLAIMS, []), ["A & C", "C-A"], ["A-C", "a – c", "A..C", "A to C", "A or C", "A, C (not B)"]),
        (Matching("?", {"x": "p", "y": "q"}, {}, []), ["A1, B2", "B2 A1", "1=A, 2=B"], ["1A/B 2B", "1A 2B (or A)"]),
        (ModelFormula("?", "y ~ (1|a)", {}, [], "ay"), ["y ~ (1|a)"], ["y ~ (1|a) (REML)", "(1|a) or (1|y)"]),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_a_restatement_is_read_and_an_alternative_is_not(part, right, unreadable):
    assert [typed for typed in right if not part.check(typed)] == []
    assert [typed for typed in unreadable if part.check(typed).status != "unreadable"] == []


def test_statements_are_named_by_numerals_but_not_by_a_span():
    part = Statements("?", CLAIMS, [])
    part.arrange_options(SeededRandom("seed"))
    numerals = " and ".join(name for name, claim in zip(["I", "II", "III"], part.claims, strict=True) if claim.true)
    assert part.check(f"{part.answer} ({numerals})")
    assert part.check("all").read_as == part.check("I, II, III").read_as != ""
    assert {part.check(typed).status for typed in ("I-III", "I I", "I or II", "not II")} == {"unreadable"}
