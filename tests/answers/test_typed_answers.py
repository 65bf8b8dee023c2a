import json
import math
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
import sympy as sp

from xclass.answers.comparison import is_rounded_too_far, mark
from xclass.answers.reader import parse_answer

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["why"])
def test_reference_answers_get_their_expected_status(case):
    names = case.get("symbols", [])
    key = sp.sympify(case["key"], locals={name: sp.Symbol(name) for name in names})
    assert mark(case["typed"], key, names, case.get("exact", False)).status == case["verdict"]


# fmt: off
NUMBERS = {
    F(1, 4): [
        ".25", ",25", "+0.25", "0.25.", "0·25", "０．２５", "٠٫٢٥", "\ufeff0.25\u200b\n", "25 %", "25％", "25 percent",
        r"25\%", "25,0%", "¼", "1⁄4", "¹⁄₄", "１／４", "2⁻²", "2**-2", "2^(-2)", "2^{-2}", "0,250", "0{,}25", "0.25…",
        r"\dfrac{1}{4}", r"\tfrac14", r"\frac1{4}", r"\frac{1}4", r"$\frac{1}{4}$", r"$$0.25$$.", r"\(0.25\)",
        r"\boxed{0.25}", r"0.5\cdot0.5", r"1\div 4", "[0.04+0.06]/{0.4}", r"\left\{0.25\right\}", "0.5(0.5)",
        "(0.5)(0.5)", "0.5 x 0.5", "0.5X0.5", "Var(Y) = 0.25", "ρ ≈ 0.25", "ρ̂=0.25", r"\hat{\rho} \approx 0.25",
        "Cov(Y_1, Y_2 | a = 1) = 0.25", "σ²_a = 0.25", "~0.25", "about 0.25", "rho = 0.1/0.4 = 0.25", "1/4 = 25%",
        "=POWER(0,5;2)", "POWER(0.5,2)", "pow(2, -2)", "=SUM(0.1,0.15)", "ABS(-0.25)", "1/2/2", "1/2^2", "`0.25`",
    ],
    F(3, 2): ["1½", "1 ½", "1 1/2", "1,5", "1.500", "1,5000", "150%", "1¹⁄₂", "3½-2", "½*3", "½(3)"],
    F(-3, 2): ["-1½", "-1 1/2", "–1.5", "－1.5", "- 1.5", "-$1.50", "$-1.50"],
    F(1712): ["1712", "1 712", "1'712", "1’712", "1\u202f712", "1\u00a0712", r"1\,712", "1,712.0", "1.712,0", "$1,712"],
    F(2401, 2): ["$1,200.50", r"\$1,200.50", "1.200,50 €", "£1 200.5", "1200,500", "1{,}200.5"],
    F(1234567): ["1,234,567", "1.234.567", "1 234 567", "12,34,567", "1,234,567.", "1.234567E+06"],
    F(32, 10**8): [
        "3.2E-07", "3,2e-7", "3.2 e-7", "3.2 E -7", "3.2e−7", "3.2ᴇ-7", "3.2 x 10^-7", "3.2x10^-7", "3.2·10^(-7)",
        r"3.2\times10^{-7}", "3.2*10**-7", "3.2(10^-7)", "0.000 000 32", "32e-8", ".32e-6",
    ],
    F(-4): ["-2^2", "-2²", "=-(2^2)", "2*-2", "∛-64", "-√16"],
    F(512): ["2^3^2", "POWER(2,9)", "=POWER(2;9)"],
    F(10): ["COMBIN(5,2)", "choose(5, 2)", r"\binom{5}{2}", r"\binom52"],
    2e5: ["2e5", "2E5", "2e+5"],
    2 * math.exp(0.5): [
        "2e^0.5", "2 e^.5", "2e^½", "2ℯ^0.5", r"2\mathrm{e}^{0.5}", "2exp{0.5}", r"2\exp\left[0.5\right]", "2e⁰·⁵",
        "=2*EXP(0,5)", "2√e", "2exp^(0.5)", "2 exp 0.5", "2e^(1/2)",
    ],
    math.sqrt(2): ["√2", "√(2)", r"\sqrt2", r"\sqrt{2}", "sqrt[2]", "2^0.5", "2/√2", "∜4", "√2√1", "√8/2"],
    math.log(2): ["ln 2", "ln2", "log(2)", "LN(2)", r"\ln 2", r"\log_e(2)", r"\operatorname{ln}(2)", "-log(0,5)"],
    3.0: ["LOG10(1000)", "=LOG(1000)", r"\log_{10} 1000", "log2(8)", "log(8, 2)", "LOG(8;2)", "∛27", r"\sqrt[3]{27}"],
    math.pi: ["pi", "π", "=PI()", r"\pi"],
}
UNREADABLE = {
    "comma": ["1,712", "-1,712", "1,000", "12,345%", "exp(1,712)", "1{,}712", "$1,712$", "log(8,2)"],
    "more than one number": ["0.2 0.5", "1 2", "25% 30%", "3 5/4", "0.25\n0.3", "2e0.5"],
    "not one number": ["1.2.3", "0.25,0.10", "1,2,3", "1,23.4", "0,123,456", "1,234.567,8"],
    "list": ["0.25; 0.5", "(1, 2)", "0, 25", "0.25 or 0.5", "5, 5"],
    "not clear": ["1/2n", "1/2(3)", "1/n t", "t^2/2 n", "e^2n", "√2n", "ln 2 n"],
    "mixed number": [r"1\frac{1}{2}", "1 100/200"],
    "Excel": ["LOG(100)", "=-2^2", "=2^3^2"],
    "divides by zero": ["1/0", "0/0", "0^-1", "1/(0.1+0.2-0.3)", "n/0", "1/(n-n)", "log(2; 1)"],
    "negative number": ["ln(-1)", "ln(0)", "√-4", "(-8)^0.5", "ln(-n)"],
    "too large or too small": ["1e999", "1e-999", "exp(1000)", "exp(-1000)", "0.5^5000", "1e99999999999", "1e300*9"],
    "bracket": ["(1", "1)", "(1]", "exp(1"],
    "missing": ["*2", "2*/3", "()", "3.2e(-7)", "2^^3"],
    "no sign": ["n2", "(1+2)3"],
    "symbol": ["m", "n_a", "none", "inf", "nan"],
    "character": ["<0.25", "5!", "0.25?", "①", "1:4", "\x00", "\ud800", "0.3\u0305", "0.25 ± 0.01", "\\"],
    "equals sign": ["0.1 = 0.25", "rho =", "n == 1", "=", "1=1=1=1=1=1"],
    "takes": ["exp(1; 2)", "POWER(2)"],
    "nested": ["(" * 40 + "1" + ")" * 40, "-" * 100 + "1", "√" * 100 + "1"],
    "too many steps": ["1+" * 200 + "1", r"\frac" * 3 + "n" * 300],
    "longer": ["1" * 501, " " * 10**6],
    "no answer": ["", " \t", "\u200b", "$$"],
}
NAMES = [
    "sigma", "sigma_a", "sigma_office", "sigma_office_adjuster", "tau_A", "beta_0", "d_11", "rho", "n", "t", "x", "E",
]
FORMULAS = {
    "sigma_a**2": [
        "σ²_a", "σₐ²", "σ²ₐ", "σa²", r"\sigma^2_a", r"\sigma^{2}_{a}", "sigma_a²", "sigmaa^2", "Sigma_A^2", "𝜎_𝑎²",
        "sigma_(a)^2", "sigma_a sigma_a", "POWER(sigma_a,2)", "Var(Y) = sigma_a^2.",
    ],
    "sigma_a**2*sigma_office**2": ["σ²_aσ²_office", r"\sigma_a^2\sigma_{\text{office}}^2"],
    "sigma_office_adjuster**2": ["σ²_office:adjuster", r"\sigma^2_{office:adjuster}", "sigma_office_adjuster^2"],
    "beta_0 + d_11": ["β₀+d₁₁", "beta0 + d11", r"\beta_0 + d_{1,1}"],
    "x*(1 + n)": ["x(1+n)", "x + xn", "(n+1)x", "x[1+n]"],
    "x/2": ["½x", "1/2 x", "(1/2)x", "0.5x", r"\frac12x", r"\frac x2", "50%x"],
    "rho**t": ["ρ^t", "ρᵗ", "exp(t ln(rho))", r"\varrho^{t}"],
    "exp(tau_A**2/2)": ["e^(tau_a^2/2)", "√(e^τ_A²)", "exp{½τ_A²}"],
    "2*E - 1": ["2E-1"],
    "n*(n - 1)/2": ["COMBIN(n,2)", r"\binom{n}{2}"],
    "sqrt(1 - rho**2)*sqrt(n - 10)": ["sqrt((1-rho^2)(n-10))"],
    "log((n - 1)/(t - 1))": ["ln(n-1) - ln(t-1)"],
}
# fmt: on


def list_cases(table):
    return [pytest.param(key, typed, id=ascii(typed[:40])) for key, forms in table.items() for typed in forms]


def build_formula(text):
    return sp.sympify(text, locals={name: sp.Symbol(name, positive=True) for name in NAMES})


@pytest.mark.parametrize(("value", "typed"), list_cases(NUMBERS))
def test_every_notation_of_a_number_gives_its_value(value, typed):
    assert parse_answer(typed).value == pytest.approx(value, rel=1e-14, abs=0)


@pytest.mark.parametrize(("cause", "typed"), list_cases(UNREADABLE))
def test_unreadable_names_its_cause_whatever_the_key(cause, typed):
    verdicts = {mark(typed, key, ["n", "t"]) for key in (0, 1.712, 1712, build_formula("n/t"))}
    assert len(verdicts) == 1
    verdict = verdicts.pop()
    assert verdict.status == "unreadable" and cause in verdict.message


@pytest.mark.parametrize(("key", "typed"), list_cases(FORMULAS))
def test_every_notation_of_a_formula_matches_its_key(key, typed):
    assert mark(typed, build_formula(key), NAMES)
    assert mark(typed, build_formula(key) * sp.Rational(1001, 1000), NAMES).status == "incorrect"


@pytest.mark.parametrize(
    ("key", "typed"), [("n/t", "t/n"), ("n - t", "abs(n-t)"), ("n", "n + 1e-6"), ("n", "1"), ("1", "n"), ("0", "n-t")]
)
def test_a_nearly_equal_formula_is_incorrect(key, typed):
    assert mark(typed, build_formula(key), NAMES).status == "incorrect"


def test_symbols_come_from_the_key_and_match_by_name():
    assert mark("2n", sp.Symbol("n") + sp.Symbol("n", integer=True))
    assert mark("n - n", 0, [sp.Symbol("n")])


def test_tolerance_is_half_a_percent_unless_exact():
    assert mark("1.005", 1) and mark("0.995", 1.0) and mark("0.1005", 0.1)
    assert not mark("1.00501", 1) and not mark("0.99499", 1)
    assert not mark("2001", 2000, exact=True) and not mark("8.000000000000001", 8, exact=True)
    assert mark("exp(ln(8))", 8, exact=True) and mark("0.3", 0.1 + 0.2, exact=True)
    assert mark("sqrt(2)^2 - 2", 0) and not mark("1e-200", 0)


@pytest.mark.parametrize(
    ("typed", "key", "rounded"),
    [
        ("1.7", 1.712, True),
        ("0.3", 0.25, True),
        ("-17%", -0.1712, True),
        ("1700", 1712, True),
        ("3×10^-7", 3.2e-7, True),
        ("1", 0.96, True),
        ("0.333n", build_formula("n/3"), True),
        ("1.71", 1.712, False),
        ("1.8", 1.712, False),
        ("0", 0.004, False),
        ("1/2", 0.46, False),
        ("0.3n", build_formula("n/2"), False),
    ],
)
def test_rounding_to_under_three_figures_is_reported(typed, key, rounded):
    assert is_rounded_too_far(parse_answer(typed, ["n"]), key) is rounded
    assert ("rounded too far" in mark(typed, key).message) is rounded


@pytest.mark.parametrize("typed", [0.25, F(1, 4), np.float32(0.25), sp.Rational(1, 4), sp.exp(-sp.Float(1.3863))])
def test_numbers_need_no_quotes(typed):
    assert mark(typed, np.float64(0.25))


def test_non_finite_and_non_numeric_values_are_unreadable():
    assert {mark(typed, 1).status for typed in (None, True, math.nan, math.inf, 10**5000, 1j)} == {"unreadable"}


@pytest.mark.parametrize("key", ["1/4", math.nan, sp.oo, sp.I, None, sp.sqrt(-1 - sp.Symbol("n"))])
def test_an_invalid_key_raises(key):
    with pytest.raises(ValueError, match="key"):
        mark("", key)


@pytest.mark.parametrize(
    ("typed", "echo"),
    [
        ("0,25", "0.25"),
        ("1/4", r"\frac{1}{4} = 0.25"),
        ("2/3", r"\frac{2}{3} \approx 0.6667"),
        ("3.2E-07", r"3.2 \times 10^{-7}"),
        ("25%", r"25\% = 0.25"),
        ("(-2)^2", r"\left(-2\right)^{2} = 4"),
        ("1-(2-3)", r"1 - \left(2 - 3\right) = 2"),
        ("n σ²_office", r"n\,\sigma_{\mathrm{office}}^{2}"),
    ],
)
def test_a_parsed_answer_is_echoed_as_latex(typed, echo):
    assert parse_answer(typed, NAMES).latex == echo


def test_a_verdict_renders_as_escaped_markdown():
    assert mark("1/4", 0.25)._repr_markdown_() == "**✓ Correct.** That is right.\n\nRead as $\\frac{1}{4} = 0.25$"
    assert repr(mark("1", 2)) == "incorrect: That is not it."
    assert "<" not in mark("<b>", 1).message


def test_a_number_is_marked_without_heavy_libraries():
    script = "import sys, xclass; assert xclass.mark('1/4', 0.25); assert not {'sympy', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_documented_examples_are_readable_or_not_as_stated():
    page = (Path(__file__).parents[2] / "docs" / "answers.md").read_text(encoding="utf-8")
    rows = [line.split("|")[1:3] for line in page.splitlines() if line.startswith("|") and "`" in line]
    assert rows
    for rejected, accepted in rows:
        assert all(mark(typed, 1, NAMES).status == "unreadable" for typed in rejected.split("`")[1::2]), rejected
        assert all(mark(typed, 1, NAMES).status != "unreadable" for typed in accepted.split("`")[1::2]), accepted
