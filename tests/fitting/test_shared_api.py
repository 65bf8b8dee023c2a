"""`Model` and `fit` take the same residual structures and the same names for terms."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import stats

import xclass as xc

NESTED = "strength ~ (1 | batch/cask)"
RANDOM = np.random.RandomState(0)
PANEL = pd.DataFrame({"a": np.repeat(range(6), 8), "b": np.tile(np.repeat([0, 1], 4), 6), "t": np.tile(range(4), 12)})
PANEL = PANEL.assign(plan=np.tile(["gold", "basic"], 24), v=PANEL.t + 1)
PANEL["y"] = RANDOM.randn(48) + 2 * RANDOM.randn(6)[PANEL.a] + RANDOM.randn(6)[PANEL.a] * PANEL.t
DESIGN = xc.Design.from_frame(PANEL, factors=("a", "b"))


@pytest.mark.parametrize("name", ["cask", "cask:batch", "batch/cask"])
def test_any_name_of_a_nested_term_is_resolved(name):
    data = xc.dataset("pastes")
    fit, own = xc.fit(NESTED, data), "batch:cask"
    assert fit.variances[name] == fit.parameters.get(name) == fit.D[name].iloc[0, 0] == fit.variances[own]
    assert fit.blups(name).equals(fit.blups(own))
    assert fit.profile(name, [5]).loglik[0] == fit.likelihood.at({name: 5}) == fit.likelihood.at({own: 5})
    assert len(fit.profile(name)) == 41
    assert xc.fit(NESTED, data, known={name: 5}).variances[own] == 5
    assert xc.Model(NESTED, {name: 5}).variances[name] == 5
    assert pickle.loads(pickle.dumps(fit.variances))[name] == fit.variances[own]
    with pytest.raises(ValueError, match="given twice"):
        xc.fit(NESTED, data, known={own: 1, name: 5})


def test_a_crossed_factor_does_not_name_an_interaction():
    fit = xc.fit("y ~ (1 | a:b) + (1 | a:t)", PANEL)
    assert "a" not in fit.variances and fit.variances.get("c") is None
    with pytest.raises(KeyError):
        fit.variances["a"]


@pytest.mark.parametrize("terms", ["(t | a)", "(0 + t | a) + (1 | a)", "(t || a)", "(t | a) + (1 | a:b)", "(1 | a/b)"])
def test_a_model_of_a_fits_estimates_has_the_fits_likelihood(terms):
    fit = xc.fit(f"y ~ {terms}", PANEL, "ML")
    V = xc.Model(terms, fit.variances, D=fit.D).covariance_array(DESIGN, at=PANEL)
    assert stats.multivariate_normal.logpdf(fit.residuals("marginal"), cov=V) == pytest.approx(fit.loglik)


@pytest.mark.parametrize(
    "residual",
    [
        xc.Residual("ar1", rho=0.5),
        xc.Residual("ar1", rho=-0.3, time="t", exp=("v", 0.2)),
        xc.Residual("ar1", rho=0.4, within="a"),
        xc.Residual(power=("v", -0.5)),
        xc.Residual(ident=("plan", {"basic": 1, "gold": 2})),
    ],
    ids=repr,
)
def test_a_residual_has_one_meaning_in_fit_and_model(residual):
    fit = xc.fit("y ~ (1 | a/b)", PANEL, "ML", residual=residual)
    V = xc.Model(fit.formula, fit.variances, residual=residual).covariance_array(DESIGN, at=PANEL)
    assert stats.multivariate_normal.logpdf(fit.residuals("marginal"), cov=V) == pytest.approx(fit.loglik)


def test_a_parameter_left_out_of_a_residual_is_estimated():
    expected = xc.fit("y ~ (1 | a/b)", PANEL, correlation=xc.AR1("t", "a:b"), variance=xc.VarExp("v")).parameters
    for options in (
        {"residual": xc.Residual("ar1", exp="v")},
        {"residual": "ar1", "variance": xc.VarExp("v")},
        {"correlation": xc.Residual("ar1", time="t"), "variance": xc.Residual(exp="v")},
        {"correlation": xc.AR1("t", within="b"), "variance": xc.VarExp("v")},
    ):
        assert xc.fit("y ~ (1 | a/b)", PANEL, **options).parameters == pytest.approx(expected)


def test_model_takes_the_structures_of_fit():
    at = {"t": [0, 2], "plan": ["basic", "gold"]}
    rho, delta = sp.Symbol("rho"), sp.Symbol("delta_gold", positive=True)
    model = xc.Model("(1 | a)", {"residual": 4}, correlation=xc.AR1("t", "a"), variance=xc.VarIdent("plan", "basic"))
    assert model.matrices(at=at).R.tolist() == [[4, 4 * delta * rho**2], [4 * delta * rho**2, 4 * delta**2]]
    assert "plan" in model._repr_markdown_()
    assert xc.Model("(1 | a)", residual=xc.AR1("t", "a")).parameters().R == 2
    with pytest.raises(ValueError, match="levels of plan"):
        model.parameters()
    one_series = xc.Model("(1 | a)", {"a": 0, "residual": 1}, residual=xc.AR1())
    assert one_series.covariance_matrix(xc.Design.from_labels(a=[1, 1, 2]))[0, 2] == rho**2


@pytest.mark.parametrize(
    ("terms", "options", "message"),
    [
        ("(1 | a)", {"residual": "toeplitz"}, "cannot estimate the toeplitz"),
        ("(1 | a) + (1 | b)", {"residual": "ar1"}, "innermost cluster"),
        ("1", {"residual": "ar1"}, "labels a series"),
        ("(1 | a)", {"residual": "ar1", "correlation": xc.AR1("t")}, "at most one"),
        ("(1 | a)", {"variance": xc.VarIdent("plan", "silver")}, "no level of plan called 'silver'"),
    ],
)
def test_a_structure_without_a_meaning_in_fit_is_refused(terms, options, message):
    with pytest.raises(ValueError, match=message):
        xc.fit(f"y ~ {terms}", PANEL, **options)
