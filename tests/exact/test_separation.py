"""Standard errors against the n x n formula, the analysis of variance, and adding each cell in turn."""

import numpy as np
import pytest

import xclass as xc

CROSSED = xc.Model("(1 | a) + (1 | b)", variances={"a": 0.4, "b": 0.2, "residual": 0.3})


def make_design(table):
    return xc.Design.from_counts(table, factors=tuple("abc"[: np.ndim(table)]))


def compute_reml_covariance(model, d, fixed):
    K = [(d.incidence(term.factors) @ d.incidence(term.factors).T).toarray() for term in model.terms] + [np.eye(d.n)]
    W = np.linalg.inv(sum(float(value) * k for value, k in zip(model.variances.values(), K, strict=True)))
    X = np.hstack([np.ones((d.n, 1)), *(d.incidence(factor).toarray() for factor in fixed)])
    P = W - W @ X @ np.linalg.pinv(X.T @ W @ X, rcond=1e-10) @ X.T @ W
    return np.linalg.inv([[np.trace(P @ s @ P @ t) / 2 for s in K] for t in K])


@pytest.mark.parametrize(
    ("formula", "shape", "fixed"),
    [
        ("(1 | a) + (1 | b)", (4, 3), ""),
        ("(1 | a) + (1 | b) + (1 | a:b)", (3, 4), ""),
        ("(1 | a/b)", (3, 3), ""),
        ("(1 | a)", (3, 2), ""),
        ("a + (1 | b)", (3, 4), "a"),
        ("a + b + (1 | c)", (3, 2, 3), "ab"),
        ("(1 | a/b) + (1 | c)", (3, 2, 3), ""),
    ],
)
def test_random_designs_agree_with_the_full_matrices(formula, shape, fixed):
    rng, checked = np.random.default_rng(1), 0
    for _ in range(8):
        model = xc.Model(formula, variances={name: rng.integers(1, 30) / 10 for name in xc.Model(formula).variances})
        table = rng.choice([0, 0, 1, 1, 3], size=shape)
        table[-1] *= checked % 2  # a level with no data is a candidate too
        if not table.any() or not model.identify(d := make_design(table)).identified:
            continue
        checked += 1
        result, expected = model.separation(d), compute_reml_covariance(model, d, fixed)
        se = np.sqrt(np.diag(expected))
        assert np.allclose(list(result.se.values()), se)
        assert np.allclose(list(result.correlation.values()), (expected / np.outer(se, se)).ravel())
        assert np.allclose(np.linalg.inv(result.information), expected)
        after = {cell: np.trace(compute_reml_covariance(model, d.add(cell), fixed)) for cell in result.gains}
        assert np.allclose(list(result.gains.values()), 1 - np.array(list(after.values())) / np.trace(expected))
        assert after[result.best_cell] == pytest.approx(min(after.values()))
    assert checked >= 2


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_a_balanced_design_has_the_standard_errors_of_its_mean_squares(unit):
    result = xc.Model("(1 | a)", variances={"a": 2 * unit, "residual": 3 * unit}).separation(make_design([4] * 6))
    between, within = 2 * (3 + 4 * 2) ** 2 / 5, 2 * 3**2 / 18
    assert result.se["residual"] / unit == pytest.approx(within**0.5)
    assert result.se["a"] / unit == pytest.approx((between + within) ** 0.5 / 4)
    assert result.best_cells == [(f"A{i}",) for i in range(1, 7)]


def test_candidates_respect_nesting():
    model = xc.Model("(1 | a/b)", variances={"a": 1, "a:b": 1, "residual": 1})
    result = model.separation(make_design([[2, 2, 0, 0], [0, 0, 2, 1]]))
    assert list(result.gains) == [("A1", "B1"), ("A1", "B2"), ("A2", "B3"), ("A2", "B4")]
    assert "helps most in cell (A2, B4)" in result._repr_markdown_()


@pytest.mark.parametrize(
    ("model", "table", "message"),
    [
        (CROSSED, [[2, 0], [0, 2]], "Not identified"),
        (CROSSED, np.ones((50, 50)), "limit"),
        (xc.Model("(1 | a)"), [2, 2], "needs a number"),
        (xc.Model("(1 | a)", variances={"a": 1, "residual": 0}), [2, 2], "more than 0"),
        (xc.Model("(1 | a)", variances={"a": 1}, family="poisson"), [2, 2], "Poisson"),
    ],
)
def test_refusals_name_the_cause(model, table, message):
    with pytest.raises(ValueError, match=message):
        model.separation(make_design(table))
