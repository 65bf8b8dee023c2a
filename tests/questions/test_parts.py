"""Each kind of part, with right, wrong and unreadable answers."""

import random
from collections import Counter
from itertools import product

import pytest

from xclass.bank.seeded_random import SeededRandom
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.grids import Build, Click
from xclass.questions.matching import Matching
from xclass.questions.model_formula import ModelFormula
from xclass.questions.number import Number
from xclass.questions.statements import Claim, Multiple, Statements

MISTAKE = Mistake("mistake", "Look again.", "1.1")
ROWS, COLUMNS, EMPTY = ["M1", "M2"], ["O1", "O2"], [[0, 0], [0, 0]]


def build_claims(*truths):
    return [Claim(f"claim {i}", true, "why", Mistake(f"mistake {i}", "Look.", "1.1")) for i, true in enumerate(truths)]


PARTS = {
    "choice": Choice("?", "yes", {"no": MISTAKE, "maybe": MISTAKE}, []),
    "multiple": Multiple("?", build_claims(True, False, True), []),
    "matching": Matching("?", {"x": "p", "y": "q"}, {MISTAKE: {"x": "q"}}, []),
    "click": Click("?", ROWS, COLUMNS, EMPTY, lambda i, j: i != j and (i == 0 or MISTAKE), []),
    "build": Build("?", ROWS, COLUMNS, EMPTY, 2, lambda t: t[0][1] >= 2 or MISTAKE, [(0, 1)] * 2, [[(0, 0)]], []),
    "model": ModelFormula("?", "y ~ x + (1|a/b)", {MISTAKE: "y ~ x + (1|b/a)"}, [], columns="abxy"),
}


@pytest.mark.parametrize(
    ("kind", "right", "wrong", "unreadable"),
    [
        ("choice", ["A", "a", "(A)", " a. ", "option A", "Yes"], ["B", "maybe"], ["D", "A, B", "AB", "1"]),
        ("multiple", ["A, C", "ca", "A and C", "(a); (c)"], ["A", "ABC"], ["A, D", "A, A", ","]),
        ("matching", ["1A, 2B", "2-b 1-a", "A, B", "ab"], ["1B 2B", "BA"], ["1A", "1A 1B", "1A 2C", "ABA", "1AB 2B"]),
        ("click", ["M1, O2", "m1-o2", "O2 M1", "(1, 2)", "row 1, column 2", "R1C2"], ["M2, O1"], ["M1", "M3, O1"]),
        ("build", ["M1, O2; M1, O2", "M1-O2 M1-O2"], ["M1, O2", "M1, O2; M1, O2; M1, O2"], ["M1, O2; M1"]),
        ("model", ["x + (1|a) + (1|b:a)", "Y~1+X+(1|A/B)"], ["x + (1|a) + (1|b)", "x ~ x + (1|a/b)"], ["(1|c)", "1|a"]),
    ],
)
def test_typed_forms_get_their_expected_status(kind, right, wrong, unreadable):
    for status, answers in {"correct": right, "incorrect": wrong, "unreadable": unreadable}.items():
        assert {typed: PARTS[kind].check(typed).status for typed in answers} == dict.fromkeys(answers, status)


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_no_text_makes_a_part_raise(part):
    rng = random.Random(1)
    for _ in range(1500):
        typed = "".join(rng.choices("AB12MO,; ()|~xß²٣\0`", k=rng.randint(0, 8)))
        assert part.check(typed).message
    assert part.check("A" * 10**6).status == "unreadable"


def test_a_range_holds_its_key_alone_at_any_position():
    rng, key_counts = random.Random(2), Counter()
    for seed in range(500):
        key = rng.choice([-1, 1]) * 10 ** rng.uniform(-4, 5)
        part = Range("?", key, {MISTAKE: key * 1.2}, [])
        part.arrange_options(SeededRandom(str(seed)))
        assert part.has_distinct_answers()
        assert sum(edge <= key for edge in part.edges) == "ABCDE".index(part.answer)
        assert all(edge * key > 0 for edge in part.edges)
        assert part.check(f"{key * 1.005:.9f}")
        assert part.check(f"{key * 1.2:.9f}").mistake == "mistake"
        key_counts[part.answer] += 1
    assert min(key_counts[letter] for letter in "ABCDE") > 70


@pytest.mark.parametrize(("values", "expected"), [([60], {"A": 0.8}), ([40], {"E": 0.8}), ([40, 60], {})])
def test_end_weight_applies_only_to_an_end_range_with_no_mistake_on_its_side(values, expected):
    key_counts = Counter()
    for seed in range(300):
        part = Range("?", 50.5, dict(enumerate(values)), [], end_weight=12)
        part.arrange_options(SeededRandom(str(seed)))
        key_counts[part.answer] += 1
    shares = {letter: count / 300 for letter, count in key_counts.items() if letter in "AE"}
    assert shares == pytest.approx(expected, abs=0.06)


def test_three_statements_are_keyed_by_their_truth():
    keys = Counter()
    for truths, seed in product(product([True, False], repeat=3), range(50)):
        part = Statements("?", build_claims(*truths), [])
        part.arrange_options(SeededRandom(f"{truths}{seed}"))
        true = [numeral for numeral, claim in zip(["I", "II", "III"], part.claims, strict=True) if claim.true]
        named = [
            [word for word in option.replace(",", "").split() if set(word) == {"I"}] for option in part.options[:4]
        ]
        assert part.answer == ("ABCD"[named.index(true)] if true in named else "E")
        assert part.check(" and ".join(true) or "none")
        keys[part.answer] += 1
    assert min(keys[letter] for letter in "ABCDE") > 55


def test_follow_through_needs_a_wrong_value_that_is_not_degenerate():
    total = Number("?", 40, {}, [])
    share = Number("?", 0.25, {}, [], follows=[total], rule=lambda total: 10 / total)
    assert share.check("0.2", {total: "50"}).follow_through
    assert share.check("0.25", {total: "50"})
    for earlier, later in [("40", "0.2"), ("0", "0"), ("10", "1"), ("-50", "-0.2"), ("", "0.2"), ("50", "0.3")]:
        assert share.check(later, {total: earlier}).status == "incorrect"


def test_a_mistake_near_the_key_rejects_the_draw():
    assert not Number("?", 0.010050, {MISTAKE: 0.01}, []).has_distinct_answers()
    assert Number("?", 0.284, {MISTAKE: 0.25}, []).has_distinct_answers()


@pytest.mark.parametrize("key", [0.79, -0.83, 0.9])
def test_the_ranges_for_a_correlation_are_all_possible(key):
    for seed in range(20):
        part = Range("How large?", key, {}, ["A hint"])
        part.arrange_options(SeededRandom(str(seed)))
        assert max(map(abs, part.edges)) < 1
