"""Random intercepts, Gaussian and Poisson: the syllabus's figures, brute force, and bad input."""

import pickle
import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
import sympy as sp
from latex2mathml.converter import convert

import xclass as xc
from xclass.views.markup import render_html

Q = sp.Rational
TABLE = xc.Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], factors=("machine", "operator"))
CROSSED = "(1 | machine) + (1 | operator)"
BOTH = ("machine", "operator")
OFFICES = xc.Model("(1 | office/adjuster)", {"office": 0.04, "office:adjuster": 0.06, "residual": 0.30})
COUNTS = xc.Model(CROSSED, {"machine": 0.25, "operator": 0.16}, family="poisson")
LOG2 = sp.log(2)


def test_nested_moments_match_the_syllabus():
    assert OFFICES.variance() == Q(2, 5)
    assert [OFFICES.correlation(same) for same in ("adjuster", "office", ())] == [Q(1, 4), Q(1, 10), 0]
    assert xc.Model("(1 | office)", {"office": 0.04, "residual": 0.36}).correlation("office") == Q(1, 10)


def test_the_office_variance_absorbs_part_of_a_dropped_adjuster_variance():
    b, n = 2, 10
    V = OFFICES.covariance_matrix(xc.Design.from_counts([[n] * b], factors=("office", "adjuster")))
    average_covariance = (sum(V) - V.trace()) / (b * n * (b * n - 1))
    assert average_covariance == Q(4, 100) + Q(6, 100) * Q(n - 1, b * n - 1)
    assert round(float(average_covariance / OFFICES.variance()), 3) == 0.171


def test_crossed_moments_match_the_syllabus():
    m = xc.Model("(1 | territory) + (1 | year)", {"territory": 0.012, "year": 0.008, "residual": 0.020})
    assert (m.variance(), m.correlation("territory"), m.correlation("year")) == (Q(1, 25), Q(3, 10), Q(1, 5))
    assert xc.Model("(1|a) + (1|b)", {"a": 0.36, "b": 0.16}).covariance("a:b") == Q(52, 100)
    assert xc.Model("(1|a) + (1|b)", {"a": 0.30, "b": 0.12}).covariance("a:b") == Q(42, 100)
    assert xc.Model("(1|a)+(1|b)+(1|a:b)", {"a": 0.30, "b": 0.12, "b:a": 0.06}).covariance("a:b") == Q(48, 100)


def test_swapped_variances_give_the_same_v_on_a_diagonal_design():
    d = xc.Design.from_counts([[1, 0], [0, 1]], factors=BOTH)
    one, other = (xc.Model(CROSSED, dict(zip(BOTH, split, strict=True))) for split in [(0.4, 0.2), (0.2, 0.4)])
    assert one.covariance_matrix(d) == other.covariance_matrix(d) == one.variance() * sp.eye(2)


def test_an_incomplete_design_has_the_expected_count_of_each_covariance():
    V = xc.Model(CROSSED, {"machine": 1, "operator": 10}).covariance_matrix(TABLE)
    entries = [V[i, j] for i, j in combinations(range(8), 2)]
    assert [entries.count(value) for value in (11, 1, 10, 0)] == [2, 5, 5, 16]


@pytest.mark.parametrize(
    ("formula", "same", "shared"),
    [
        ("(1|a/b/c)", "c", "a a:b a:b:c"),
        ("(1|a/b/c)", "b", "a a:b"),
        ("(1|a/b/c)", ["a", "c"], "a a:b a:b:c"),
        ("(1|a) + (1|a:b)", "b", "a a:b"),
        ("(1|b:a) + (1|a)", "b", "a b:a"),
        ("(1|a) + (1|b) + (1|a:b)", "b", "b"),
        ("(1|a) + (1|b) + (1|a:b)", {"a", "b"}, "a b a:b"),
        ("(1|a) + (1|b) + (1|a:b)", "b : a", "a b a:b"),
        ("(1|a/b) + (1|c)", ("b", "c"), "a a:b c"),
        ("(1|a/b) + (1|c) + (1|a:c)", "c", "c"),
        ("(1|a/b) + (1|a:c)", "c", "a a:c"),
        ("(1|a:b)", "b", ""),
        ("(1|a/b)", None, ""),
    ],
)
def test_covariance_is_the_sum_of_the_shared_variances(formula, same, shared):
    m = xc.Model(formula)
    assert m.covariance(same) == sum(m.symbols[name] for name in shared.split())


@pytest.mark.parametrize("seed", range(12))
def test_v_is_the_sum_of_incidence_products(seed):
    rng = random.Random(seed)
    formula = rng.choice(["(1|a/b/c)", "(1|a)+(1|b)+(1|c)+(1|c:a)", "(1|a/b)+(1|c)", "(1|b:c)+(1|a)"])
    d = xc.Design.from_counts(np.reshape([rng.randint(0, 2) for _ in range(12)], (2, 3, 2)), factors=("a", "b", "c"))
    m = xc.Model(formula, {name: Q(rng.randint(0, 30), 7) for name in xc.Model(formula).symbols})
    expected = m.variances["residual"] * sp.eye(d.n)
    for term in m.terms:
        Z = sp.Matrix(d.incidence(term.factors).toarray())
        expected += m.variances[term.name] * Z * Z.T
    assert m.covariance_matrix(d) == expected == m.matrices(d).V
    np.testing.assert_allclose(m.covariance_array(d), np.array(expected, dtype=float))


@pytest.mark.parametrize("value", [0.04, np.float64(0.04), np.float32(0.04), Fraction(1, 25), sp.Float(0.04), 0.2**2])
def test_decimals_are_exact(value):
    assert xc.Model("(1|a)", {"a": value}).variances["a"] == Q(1, 25)


def test_symbols_are_typeset_as_the_exam_does():
    m = xc.Model("(1 | firm/accident_year)", {"firm": 1 / 3})
    assert m.variances["firm"] == Q(1, 3)
    assert [sp.latex(symbol) for symbol in m.symbols.values()] == [
        r"\sigma^2_{\text{firm}}",
        r"\sigma^2_{\text{firm:accident year}}",
        r"\sigma^2",
    ]
    assert pickle.loads(pickle.dumps(m)).variance() == m.variance()


def test_poisson_moments_match_the_syllabus():
    mu = COUNTS.mean(eta=LOG2)
    assert mu == 2 * sp.exp(Q(41, 200))
    figures = [
        mu,
        mu**2,
        COUNTS.covariance(same="machine", eta=LOG2),
        COUNTS.covariance(same=BOTH, eta=LOG2),
        COUNTS.mean(eta=2 * LOG2),
        COUNTS.covariance(same=BOTH, eta=(LOG2, sp.log(4))),
        COUNTS.variance(eta=LOG2),
        COUNTS.correlation(same="machine", eta=LOG2),
    ]
    assert [round(float(each), 3) for each in figures] == [2.455, 6.027, 1.712, 3.055, 4.910, 6.109, 5.510, 0.311]
    assert COUNTS.covariance(same=(), eta=LOG2) == 0


def test_poisson_covariance_is_lognormal_and_exposure_equals_an_offset():
    m, eta = xc.Model(CROSSED, family="poisson"), sp.Symbol("eta")
    a, b = m.symbols.values()
    assert sp.simplify(m.covariance("machine") - sp.exp(2 * eta + a + b) * (sp.exp(a) - 1)) == 0
    assert m.correlation("machine", 0, exposure=(2, 5)) == m.correlation("machine", (LOG2, sp.log(5)))


def test_the_poisson_matrix_holds_the_pairwise_moments():
    eta, exposure = [Q(i, 10) for i in range(8)], [1, 2, 0.5, 1, 3, 1, 1, 2]
    V = COUNTS.covariance_matrix(TABLE, eta, exposure=exposure)
    for i, j in combinations(range(8), 2):
        same = [f for f, x, y in zip(BOTH, TABLE.cell(i), TABLE.cell(j), strict=True) if x == y]
        assert V[i, j] == V[j, i] == COUNTS.covariance(same, (eta[i], eta[j]), exposure=(exposure[i], exposure[j]))
    assert V[4, 4] == COUNTS.variance(eta[4], exposure=3)
    np.testing.assert_allclose(COUNTS.covariance_array(TABLE, eta, exposure=exposure), np.array(V, dtype=float))


def test_explanations_show_intermediate_values():
    text = OFFICES.explain(same="adjuster").markdown
    assert "same office too" in text and "0.04 + 0.06 = 0.1" in text and r"\frac{0.1}{0.4} = 0.25" in text
    assert OFFICES.explain(same="office").markdown.count(r"\boxed") == 2
    assert "share no random effect" in OFFICES.explain().markdown
    partly = xc.Model("(1 | a)", {"a": Q(1, 3)}).explain("a").markdown
    assert r"\frac{\frac{1}{3}}{\sigma^2 + \frac{1}{3}}" in partly
    text = COUNTS.explain("machine", LOG2).markdown
    assert all(rf"\approx {figure}$$" in text for figure in ("2.455", "1.712", "5.510", "0.3107"))


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_names_are_escaped_and_the_latex_is_valid(family):
    name = "<b>$x_1} & %"
    m = xc.Model(f"(t | `{name}`) + (1 | b)", family=family)
    for markdown in (m._repr_markdown_(), m.explain(name).markdown):
        html = render_html(markdown, lambda latex, display: convert(latex))
        assert "<math" in html and "<b>" not in html and "\\" not in html


def make_single_cell_design(n):
    return xc.Design.from_counts([[n]], factors=BOTH)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: xc.Model("(1|a)", {"a": -0.1}), "cannot be negative"),
        (lambda: xc.Model("(1|a)", {"residual": float("nan")}), "finite"),
        (lambda: xc.Model("(1|a)", {"a": sp.oo}), "finite"),
        (lambda: xc.Model("(1|a)", {"a": sp.I}), "finite"),
        (lambda: xc.Model("(1|a)", {"a": "0.1"}), "without quotes"),
        (lambda: xc.Model("(1|a)", [0.1, 0.2]), "in braces"),
        (lambda: xc.Model("(1|office)", {"ofice": 1}), "Did you mean 'office'"),
        (lambda: xc.Model("(1|a/b)", {"b": 1, "b:a": 2}), "twice"),
        (lambda: xc.Model("(1|a:b)", {"b": 1}), "Choose from: a:b"),
        (lambda: xc.Model("(1|residual)"), "another name"),
        (lambda: xc.Model("(1|a)", family="poison"), "Did you mean 'poisson'"),
        (lambda: xc.Model("(1|a)", {"residual": 1}, family="poisson"), "no residual variance"),
        (lambda: xc.Model("1 | a"), "own brackets"),
        (lambda: OFFICES.covariance(same="adjustor"), "Did you mean 'adjuster'"),
        (lambda: OFFICES.covariance(same=1), "in quotes"),
        (lambda: OFFICES.covariance_matrix(TABLE), "no factor 'office'"),
        (lambda: OFFICES.covariance_matrix([[1, 2]]), "needs a design"),
        (lambda: OFFICES.variance(exposure=2), "use weights"),
        (lambda: OFFICES.covariance("office", exposure=2), "use weights"),
        (lambda: xc.Model("(1|a)", {"a": 0, "residual": 0}).correlation("a"), "no correlation"),
        (lambda: COUNTS.covariance("machine", eta=(1, 2, 3)), "3 values"),
        (lambda: COUNTS.mean(0, exposure=0), "more than 0"),
        (lambda: COUNTS.covariance_array(TABLE), "log scale"),
        (lambda: xc.Model(CROSSED).covariance_array(TABLE), "needs a number"),
        (lambda: xc.Model(CROSSED).covariance_matrix(make_single_cell_design(65)), "too large"),
        (lambda: COUNTS.covariance_matrix(make_single_cell_design(65)), "too large"),
        (lambda: COUNTS.covariance_matrix(make_single_cell_design(201), 0), "too large"),
        (
            lambda: xc.Model("(1|machine)", {"machine": 1, "residual": 1}).covariance_matrix(
                make_single_cell_design(501)
            ),
            "too large",
        ),
        (lambda: COUNTS.covariance_array(make_single_cell_design(100_000), 0), "too large"),
        (lambda: xc.Model("(t|machine)").identify(TABLE), "random intercepts"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
