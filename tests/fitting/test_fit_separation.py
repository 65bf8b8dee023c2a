"""Responses with no finite estimate are refused, and sparse ones that have an estimate are not."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import xclass as xc
from xclass.fitting import laplace
from xclass.fitting.separation import find_separated_rows

parametrize_links = pytest.mark.parametrize("link", ["logit", "probit"])


def make_data(n=240):
    random = np.random.RandomState(0)
    x, z = random.normal(size=(2, n))
    columns = {"a": random.randint(12, size=n), "g": random.choice(list("pqr"), n), "k": random.randint(3, size=n)}
    return pd.DataFrame(columns | {"x": x, "z": z, "noise": random.rand(n) < 0.5})


@parametrize_links
@pytest.mark.parametrize(
    ("response", "message"),
    [
        ("x > 0.3", r"estimate of x: y is predicted exactly by x in every row \(complete separation"),
        ("x + z > 0", r"by x and z in every row \(complete separation"),
        ("noise & (g != 'q')", r"estimate of gq: y is FALSE in every row where g is q \(quasi-complete separation"),
        ("noise | (g == 'p')", "estimate of gq and gr: y is TRUE in every row where g is p"),
        ("(k == 2) | ((k == 1) & noise)", r"by k in \d+ of 240 rows \(quasi-complete separation"),
        ("x > 100", "y is FALSE in every row. "),
        ("x < 100", "y is TRUE in every row. "),
        ("a > 4", "variance of a has no finite estimate: within each of its levels, y is all yes or all no"),
    ],
)
def test_response_with_no_maximum_is_refused_with_its_cause(link, response, message):
    data = make_data()
    with pytest.raises(xc.NotConverged, match=message):
        xc.fit("y ~ g + x + z + k + (1 | a)", data.assign(y=data.eval(response)), family="binomial", link=link)


@parametrize_links
def test_one_separated_row_among_many_is_found(link):
    data = make_data(20_000)
    data.loc[777, "g"] = "s"
    with pytest.raises(xc.NotConverged, match="where g is s"):
        xc.fit("noise ~ x + g", data, family="binomial", link=link)


@parametrize_links
def test_variances_that_predict_every_row_are_refused(link):
    data = pd.DataFrame({"a": np.repeat(range(12), 10), "b": np.tile(range(10), 12)})
    with pytest.raises(xc.NotConverged, match="together predict y exactly"):
        xc.fit("y ~ (1 | a) + (1 | b)", data.assign(y=data.a > data.b), family="binomial", link=link)


@parametrize_links
def test_rare_events_in_different_levels_give_no_variance_although_laplace_favors_a_huge_one(link):
    """The exact likelihood falls from a variance of 0."""
    a = np.repeat(np.arange(120), [1, 2] * 60)
    data = pd.DataFrame({"a": a, "y": np.isin(np.arange(180), [0, 3, 7, 10, 13])})
    fit = xc.fit("y ~ (1 | a)", data, family="binomial", link=link)
    assert fit.likelihood.at({"a": 50}) > fit.loglik
    assert fit.variances["a"] == 0
    assert "approximation is poor" not in repr(fit)
    assert "approximation is poor" in repr(xc.fit(fit.formula, data, family="binomial", link=link, known={"a": 50}))


@parametrize_links
def test_one_overlapping_pair_gives_a_finite_estimate(link):
    data = pd.DataFrame({"x": np.arange(400.0), "y": np.repeat([0, 1, 0, 1], [199, 1, 1, 199])})
    fit = xc.fit("y ~ x", data, family="binomial", link=link)
    intercept, slope = fit.fixed.estimate
    assert -intercept / slope == pytest.approx(199.5) and 0.5 < slope < 2


@parametrize_links
def test_sparse_data_is_fitted_without_a_linear_program(link, monkeypatch):
    monkeypatch.delattr(laplace, "find_separated_rows")
    data = make_data().assign(y=lambda data: data.index.isin([3, 50, 51, 200]))
    assert (data.groupby("a").y.sum() == 0).sum() >= 8
    assert xc.fit("y ~ x + (1 | a)", data, family="binomial", link=link).fitted().sum() == pytest.approx(4, abs=0.5)


def test_held_variance_allows_levels_that_are_all_yes_or_all_no():
    fit = xc.fit("I(a > 4) ~ (1 | a)", make_data(), family="binomial", known={"a": 1})
    assert (fit.blups("a").estimate > 0).tolist() == [False] * 5 + [True] * 7


def test_separated_rows_are_those_that_the_dual_program_gives_no_weight():
    """By Tucker's theorem, a row is not separated if and only if it is in a nonnegative combination that vanishes."""
    random, fractions = np.random.RandomState(0), []
    for _ in range(40):
        X, signs = np.column_stack([np.ones(9), random.randint(-1, 2, (9, 3))]), random.choice([-1.0, 1.0], 9)
        signed = (X * signs[:, None]).T
        # Each weight is a part from 0 to 1, whose total is maximized, plus an unbounded part.
        bounds = [(0, 1)] * 9 + [(0, None)] * 9
        weights = linprog(np.repeat([-1, 0], 9), A_eq=np.hstack([signed, signed]), b_eq=np.zeros(4), bounds=bounds).x
        is_separated = find_separated_rows(X, signs)
        assert is_separated.tolist() == (weights[:9] < 0.5).tolist()
        fractions.append(is_separated.mean())
    assert {0, 1} < set(fractions)
