import random

import pytest

from xclass.errors import FormulaError
from xclass.formula.parser import parse_formula


def parse_terms(text):
    formula = parse_formula(text)
    return formula.get_fixed_key(), formula.get_random_key()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(1|a/b)", "(1 | a) + (1 | b:a)"),
        ("(1|a/b/c)", "(1|a) + (1|a:b) + (1|a:b:c)"),
        ("x*z + (x|g)", "1 + z + x + z:x + (1 + x | g)"),
        ("(x || g)", "(1|g) + (0 + x|g)"),
        ("(a + b + c)^2 - a:b", "a + b + c + a:c + b:c"),
        ("x - 1", "0 + x"),
        ("log(a / b)", "log(a/b)"),
    ],
)
def test_equivalent_formulas_have_equal_terms(one, other):
    assert parse_terms(one) == parse_terms(other)


@pytest.mark.parametrize(("one", "other"), [("(1|a/b)", "(1|b/a)"), ("(x|g)", "(x||g)"), ("x", "0 + x")])
def test_different_formulas_have_unequal_terms(one, other):
    assert parse_terms(one) != parse_terms(other)


def test_formula_is_split_into_its_parts():
    formula = parse_formula("log(loss / `net premium`) ~ a:b + I(x^2) + offset(log(n)) + (1 | `claim office`/adjuster)")
    assert formula.response == "log(loss / `net premium`)"
    assert formula.fixed == (("I(x^2)",), ("a", "b"))
    assert formula.offsets == ("log(n)",)
    assert [term.name for term in formula.random] == ["claim office", "claim office:adjuster"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("1 | office", "own brackets"),
        ("(1 | office", "never closed"),
        ("(office | 1)", "after the bar"),
        ("(1 | a + b)", r"\(1 \| a\) \+ \(1 \| b\)"),
        ("(1 | a) (1 | b)", "Join terms with"),
        ("x (1 | b)", "Join terms with"),
        ("(1 | a) + (1 | a/b)", "twice"),
        ("claim size ~ x", "backticks"),
        ("(1 | )", "needs a name"),
        ("*".join("abcdefghijkl"), "more than"),
        ("(" * 100 + "a" + ")" * 100, "deep"),
        ("", "like"),
    ],
)
def test_malformed_formulas_say_what_to_write(text, advice):
    with pytest.raises(FormulaError, match=advice):
        parse_formula(text)


def test_any_text_is_read_or_refused():
    rng = random.Random(0)
    pieces = ["a", "b", "1", "0", "(", ")", "|", "||", "+", "-", "*", "/", ":", "^", "2", "~", "log(", "`", " ", "é"]
    read = 0
    for _ in range(5000):
        try:
            read += bool(parse_formula("".join(rng.choices(pieces, k=rng.randint(1, 9)))))
        except FormulaError as error:
            assert str(error).endswith(".")
    assert read > 100
