"""Text that resembles arithmetic: restatements, notes in brackets and ranges."""

import random

import pytest
import sympy as sp

from xclass.answers.comparison import mark

# fmt: off
RESTATEMENTS = [
    "0.25 (25%)", "0.25(25%)", "25% (0.25)", "25%(0.25)", "1/4 (0.25)", "0.25 (1/4)", "¼ (0.25)", "0.25 (¼)",
    "0.25 [25%]", "0,25 (25 %)", "0.25 (=1/4)", "0.25 (or 25%)", "0.25 (i.e. 25%)", "0.25 (≈ 25%)", "0.25, 25%",
    "0.25; 25%", "0.25 or 25%", "1/4, 0.25, or 25%", "0.25, i.e. 25%", "0.1/0.4 (25%)", "(0.04+0.06)/0.4 (0.25)",
    "0.1+0.15 (0.25)", "0.25 (0.1/0.4)", "rho = 0.25 (25%)", "1/4 = 0.25 (25%)", "2.5E-01 (0.25)", "0.25 -> 25%",
    "0.25 → 25%", "1/4 ~ 0.25", "0.2501 (25%)", "25% (0.2501)", "=1/4 (25%)", "0.25 (25 percent).",
]
AMBIGUOUS = {
    "range": [
        "0.35-0.4", "0.35 – 0.40", "35-40%", "35%-40%", "35% – 40%", "0.35 to 0.4", "between 0.35 and 0.4", ".35-.4",
        "0,35-0,4", "0.35--0.4", "0.35..0.4", "(0.35-0.4)", "rho = 0.35-0.4", "-0.4 - -0.35", "-0.4 to 0.35",
        "$1,200-$1,500", "0.4 to 0.35", "0.375 - 37.5%",
    ],
    "note": ["0.375 (0.03)", "0.375 (40%)", "3/8 (0.5)", "0.375 (0.375)", "0.375(3/8)", "0.375 (0.125+0.25)"],
    "list": ["0.375, 0.5", "0.375 or 40%", "0.375 (or 0.5)"],
    "twice": ["0.375 / 37.5%", "3/8 - 0.375"],
    "margin": ["0.375 +- 0.01"],
    "negative": ["(0.5)", "($1,200)"],
    "differ": ["100~120"],
}
WORKING = {
    "1-0.25": 0.75, "0.4-0.35": 0.05, "2(1+0.5)": 3, "2 (1+0.5)": 3, "0.5(0.5)": 0.25, "1.96(2)": 3.92,
    "200(5%)": 10, "1-25%": 0.75, "100%-25%": 0.75, "=0.35-0.4": -0.05, "0.35-0.4 = -0.05": -0.05, "-3-5": -8,
    "-3-(-2)": -1, "1-2+5": 4, "1/4-1/2": -0.25, "5-5": 0, "2e-1": 0.2, "exp (0)": 1, "=0.25/25%": 1,
}
# fmt: on


@pytest.mark.parametrize("typed", RESTATEMENTS)
def test_a_restatement_is_marked_as_its_value(typed):
    assert [mark(typed, key).status for key in (0.25, 0.0625, 0.3)] == ["correct", "incorrect", "incorrect"]


@pytest.mark.parametrize(("cause", "typed"), [(cause, typed) for cause, texts in AMBIGUOUS.items() for typed in texts])
def test_ambiguous_text_uses_no_attempt(cause, typed):
    for key in (0.375, 0.35, 0.4, -0.5):
        verdict = mark(typed, key)
        assert verdict.status == "unreadable" and cause in verdict.message


@pytest.mark.parametrize(("typed", "value"), WORKING.items())
def test_working_is_marked_right_or_wrong(typed, value):
    assert [mark(typed, key).status for key in (value, value + 7)] == ["correct", "incorrect"]


@pytest.mark.parametrize(
    ("typed", "value"), [("12-15", -3), ("1.96 (0.5)", 0.98), ("1/2 (3)", 1.5), ("1.5(1+0.5)", 2.25), ("(4)", 4)]
)
def test_ambiguous_text_is_right_if_its_arithmetic_is(typed, value):
    assert [mark(typed, key).status for key in (value, value + 7)] == ["correct", "unreadable"]


def test_the_more_precise_statement_is_marked():
    for typed in ("1/3 (0.33)", "33% (0.3333)", "1/3 = 0.33", "0.3333 ≈ 33%", "1/3 (about 0.33)"):
        assert mark(typed, 1 / 3), typed
    assert not mark("0.254 (25%)", 0.25)
    assert not mark("1/3 = 0.34", 1 / 3)
    assert mark("39.2 (39)", 39, exact=True) and mark("39.2 -> 40", 40, exact=True)


def test_a_formula_can_be_restated():
    n = sp.Symbol("n")
    statuses = [mark(typed, n / 2).status for typed in ("n/2 or 0.5n", "n/2 (= 0.5n)", "0.5n (n/2)", "n/2 or n/3")]
    assert statuses == ["correct", "correct", "unreadable", "unreadable"]
    assert mark("n (n+1)", n**2 + n) and mark("n (n+1)", n).status == "incorrect"


def test_a_right_value_with_any_second_number_is_never_marked_wrong():
    generator = random.Random(3)
    for _ in range(400):
        key = generator.uniform(0.02, 0.98)
        first = generator.choice([f"{key:.4g}", f"{100 * key:.4g}%"])
        second = generator.choice([f"{key:.2g}", f"{100 * key:.2g}%", f"{generator.random():.2f}"])
        typed = generator.choice(["{} ({})", "{}, {}", "{} or {}", "{} to {}", "{} = {}"]).format(first, second)
        if " = " not in typed or second in (f"{key:.2g}", f"{100 * key:.2g}%"):
            assert mark(typed, key).status != "incorrect", typed
