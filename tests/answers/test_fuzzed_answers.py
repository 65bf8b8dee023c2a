import random
import re

import pytest
import sympy as sp
from latex2mathml.converter import convert

from xclass.answers.comparison import mark, matches_key
from xclass.answers.reader import parse_answer
from xclass.answers.verdict import AnswerParseError

SYMBOLS = sp.symbols("sigma_a sigma n beta_0", positive=True)
PIECES = [
    *"0123456789 .,;'+-*/^%()[]{}=_$\\eExn<>&`²⁻₀½√∛σ·×−≈\u200b\u202f\x00\ud800",
    *[
        r"exp(",
        r"ln",
        r"log(",
        r"LOG(",
        r"log_",
        r"POWER(",
        r"COMBIN(",
        r"sqrt[",
        r"\frac",
        r"\binom",
        r"\left(",
        r"\text{",
        r"sigma_a",
        r"beta0",
        r"1e300",
        r"999",
        r"0.5",
        r"000",
    ],
]


def test_no_input_crashes_or_leaks_markup():
    generator, statuses = random.Random(1), []
    for _ in range(15_000):
        pieces = generator.choices(PIECES, k=generator.choice([1, 2, 3, 4, 6, 10, 60]))
        if generator.random() < 0.2:
            pieces.insert(generator.randrange(len(pieces)), chr(generator.randrange(0x3000)))
        typed = "".join(pieces)
        number, formula = mark(typed, 2, SYMBOLS), mark(typed, SYMBOLS[0] ** 2, SYMBOLS)
        assert (number.status == "unreadable") == (formula.status == "unreadable"), typed
        assert not re.search(r"[<>$]", number.message + number.read_as[1:-1]), typed
        assert number.read_as.count("{") == number.read_as.count("}"), typed
        number.message.encode("utf-8")
        statuses.append(number.status)
    assert set(statuses) == {"correct", "incorrect", "unreadable"}


def generate_expression(generator, depth):
    if depth == 0:
        return generator.choice([*SYMBOLS, sp.Rational(generator.randint(1, 9), generator.randint(1, 9))])
    a, b = generate_expression(generator, depth - 1), generate_expression(generator, generator.randrange(depth))
    forms = [a + b, a - b, a * b, a / (1 + b**2), a**2, sp.sqrt(1 + a**2), sp.exp(-(b**2) / 9), sp.log(2 + a**2)]
    return generator.choice(forms)


@pytest.mark.parametrize("seed", range(100))
def test_sympy_output_parses_to_the_same_expression(seed):
    key = generate_expression(random.Random(seed), 3)
    for typed in (str(key), str(key).replace("**", "^"), sp.latex(key)):
        parsed = parse_answer(typed, SYMBOLS)
        assert matches_key(parsed, key, exact=True), typed
        assert not matches_key(parsed, key * sp.Rational(1001, 1000) if key != 0 else 1, exact=True)
        echo = re.split(r" = | \\approx ", parsed.latex)[0]
        assert matches_key(parse_answer(echo, SYMBOLS), key, exact=True), echo
        assert convert(parsed.latex).startswith("<math")


@pytest.mark.parametrize(
    ("separator", "decimal_mark"), [(",", "."), (".", ","), (" ", ","), ("'", "."), ("\u202f", "."), ("", ",")]
)
def test_a_number_in_any_locale_is_parsed_or_reported_as_ambiguous(separator, decimal_mark):
    generator = random.Random(2)
    for _ in range(300):
        plain = f"{generator.random() * 10 ** generator.randint(0, 9):,.{generator.randint(1, 5)}f}"
        typed = plain.translate({ord(","): separator, ord("."): decimal_mark})
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", typed):
            with pytest.raises(AnswerParseError):
                parse_answer(typed)
        else:
            assert float(parse_answer(typed).value) == float(plain.replace(",", "")), typed
