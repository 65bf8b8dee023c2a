"""The fitter against the textbook formulas, worked with full n x n matrices."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import xclass as xc
from xclass.fitting import borders, forest, products


def make_data(seed=0, n=90, a=12, b=5):
    random = np.random.RandomState(seed)
    frame = pd.DataFrame({"a": random.randint(a, size=n), "b": random.randint(b, size=n), "x": random.randn(n)})
    frame["w"], frame["t"] = random.uniform(0.5, 2, n), random.permutation(2 * n)[:n]
    u, v = random.randn(2, a)[:, frame.a], random.randn(2, b)[:, frame.b]
    signal = u[0] + v[0] + (1 + u[1] + v[1]) * frame.x
    return frame.assign(y=signal + random.randn(n), k=random.poisson(np.exp(1 + signal / 3)))


def build_dense_matrices(fit, frame):
    """Z, the covariance of all the random effects, and that of the residuals."""
    Z, blocks = [], []
    for name, D in fit.D.items():
        z = np.column_stack([np.ones(len(frame)) if effect == "(Intercept)" else frame[effect] for effect in D])
        for level in fit.blups(name).index:
            Z.append(z * (frame[name] == level).to_numpy()[:, None])
            blocks.append(D.to_numpy())
    Z, G, start = np.hstack(Z), np.zeros((sum(map(len, blocks)),) * 2), 0
    for block in blocks:
        G[start : start + len(block), start : start + len(block)] = block
        start += len(block)
    sd = np.exp(fit.parameters.get("expon", 0) * frame.x.to_numpy()) / np.sqrt(frame.w.to_numpy())
    lags, same = np.abs(np.subtract.outer(*[frame.t.to_numpy()] * 2)), np.equal.outer(*[frame.a.to_numpy()] * 2)
    return Z, G, fit.parameters.get("residual", 1) * np.outer(sd, sd) * fit.parameters.get("Phi", 0.0) ** lags * same


MODELS = [
    ("y ~ x + (1 | a) + (1 | b)", {}),
    ("y ~ x + (x | a) + (x | b)", {}),
    ("y ~ x + (x || a) + (0 + x | b)", {"variance": xc.VarExp("x")}),
    ("y ~ x + (x | a) + (x | b)", {"variance": xc.VarExp("x"), "correlation": xc.AR1("t", within="a")}),
    ("y ~ x + (1 | b)", {"correlation": xc.AR1("t", within="a")}),
]


@pytest.mark.parametrize("method", ["REML", "ML"])
@pytest.mark.parametrize(("formula", "options"), MODELS)
def test_gaussian_fit_matches_dense_formulas(formula, options, method):
    frame = make_data()
    fit = xc.fit(formula, frame, method, weights="w", **options)
    (Z, G, R), X, y = (
        build_dense_matrices(fit, frame),
        np.column_stack([np.ones(len(frame)), frame.x]),
        frame.y.to_numpy(),
    )
    W = np.linalg.inv(Z @ G @ Z.T + R)
    covariance = np.linalg.inv(X.T @ W @ X)
    P, beta = W - W @ X @ covariance @ X.T @ W, covariance @ X.T @ W @ y
    deviance = len(y) * np.log(2 * np.pi) - np.linalg.slogdet(W)[1] + y @ P @ y
    deviance -= (np.linalg.slogdet(covariance)[1] + 2 * np.log(2 * np.pi)) * (method == "REML")
    assert fit.loglik == pytest.approx(-deviance / 2, abs=1e-8)
    assert fit.fixed.estimate.to_numpy() == pytest.approx(beta)
    assert fit.compute_covariance("lme4") == pytest.approx(covariance)
    tables = [pd.concat([fit.blups(g, e) for e in D]).sort_index(kind="stable") for g, D in fit.D.items()]
    blups = pd.concat(tables)
    assert blups.estimate.to_numpy() == pytest.approx(G @ Z.T @ P @ y, abs=1e-8)
    assert blups.se.to_numpy() ** 2 == pytest.approx(np.diag(G - G @ Z.T @ P @ Z @ G), abs=1e-8)
    assert blups.conditional_sd.to_numpy() ** 2 == pytest.approx(np.diag(G - G @ Z.T @ W @ Z @ G), abs=1e-8)
    e = R @ P @ y
    assert fit.residuals().to_numpy() == pytest.approx(e, abs=1e-8)
    assert fit.residuals("marginal").to_numpy() == pytest.approx(y - X @ beta)
    assert (fit.residuals("normalized") ** 2).sum() == pytest.approx(e @ np.linalg.solve(R, e))


@pytest.mark.parametrize(("formula", "options"), [*MODELS, ("k ~ x + (x | a) + (x | b)", {"family": "poisson"})])
@pytest.mark.parametrize("method", ["REML", "ML"])
def test_gradient_matches_finite_differences(formula, options, method):
    fit = xc.fit(formula, make_data(), method, **options)
    deviance, theta, first = fit._deviance, fit._theta * 1.3 + 0.05, np.zeros(1, int)
    steps = 1e-5 * np.eye(theta.shape[1])
    slopes = [(deviance(theta + h, first, False)[0] - deviance(theta - h, first, False)[0])[0] / 2e-5 for h in steps]
    assert deviance(theta, first, False)[1][0] == pytest.approx(slopes, rel=1e-5, abs=1e-4)


@pytest.mark.parametrize(("formula", "options"), [*MODELS[:4], ("k ~ x + (1 | a) + (1 | b)", {"family": "poisson"})])
def test_sparse_storage_gives_the_same_fit(formula, options, monkeypatch):
    frame = make_data(n=250, a=30, b=20)
    expected = xc.fit(formula, frame, **options)
    monkeypatch.setattr(products, "MAX_DENSE_OPERATIONS", 0)
    monkeypatch.setattr(products, "SPARSE_COST", 0)
    fit = xc.fit(formula, frame, **options)
    assert isinstance(fit.model.U.patterns[0], borders.SparsePattern)
    assert fit.parameters == pytest.approx(expected.parameters, rel=1e-7)
    assert fit.blups("a").to_numpy() == pytest.approx(expected.blups("a").to_numpy(), abs=1e-7)


def test_laplace_approximation_matches_dense_formulas():
    frame = make_data()
    fit = xc.fit("k ~ x + offset(log(w)) + (x | a) + (1 | b)", frame, family="poisson")
    Z, G, _ = build_dense_matrices(fit, frame)
    values, vectors = np.linalg.eigh(G)
    A, k = Z @ vectors * np.sqrt(np.maximum(values, 0)), frame.k.to_numpy()
    fixed = (np.log(frame.w) + fit.fixed.estimate["(Intercept)"] + fit.fixed.estimate["x"] * frame.x).to_numpy()
    v = optimize.root(lambda v: A.T @ (k - np.exp(fixed + A @ v)) - v, np.zeros(len(G)), tol=1e-12).x
    mu = np.exp(fixed + A @ v)
    joint = (k * np.log(mu) - mu - special.gammaln(k + 1)).sum() - v @ v / 2
    assert fit.loglik == pytest.approx(joint - np.linalg.slogdet(np.eye(len(G)) + A.T * mu @ A)[1] / 2, abs=1e-7)
    assert fit.fitted().to_numpy() == pytest.approx(mu)
    assert fit.fitted("marginal").to_numpy() == pytest.approx(np.exp(fixed + np.diag(Z @ G @ Z.T) / 2))


def test_balanced_estimates_equal_the_analysis_of_variance_to_nine_figures():
    frame = xc.dataset("pastes")
    batch, cask = (frame.groupby(name).strength.transform("mean") for name in ("batch", "sample"))
    top, middle = ((batch - batch.mean()) ** 2).sum() / 9, ((cask - batch) ** 2).sum() / 20
    bottom = ((frame.strength - cask) ** 2).sum() / 30
    expected = {"batch": (top - middle) / 6, "batch:cask": (middle - bottom) / 2, "residual": bottom}
    assert xc.fit("strength ~ (1 | batch/cask)", frame).variances == pytest.approx(expected, rel=1e-9)


def test_crossed_blups_match_the_exact_solution():
    frame = pd.DataFrame({"m": list("11122233"), "o": list("11223313"), "y": [12, 14, 11, 9, 6, 8, 13, 7]})
    fit = xc.fit("y ~ (1 | m) + (1 | o)", frame, known={"m": 1, "o": 1, "residual": 1})
    assert fit.blups("m").estimate["1"] == pytest.approx(5 / 6)
    assert fit.n_parameters == 1


def test_the_higher_of_two_maxima_is_found():
    y = [-1, 5, 6, -1, -3, 3, -2, -3, -3, -1, 2, -1]
    fit = xc.fit("y ~ (1 | a) + (1 | b)", pd.DataFrame({"a": list("132321023012"), "b": list("111302200220"), "y": y}))
    profile = fit.profile("a", [0, 0.1, 1, 5, 10, 20, 40]).loglik
    assert profile[1] < profile[0] < profile.max() <= fit.loglik
    assert not fit.boundary


@pytest.mark.parametrize(
    ("formula", "options", "count"),
    [(*MODELS[0], 12), (*MODELS[1], 10), (*MODELS[2], 2), ("k ~ x + (1 | a)", {"family": "poisson"}, 2)],
)
def test_refit_equals_separate_fits(formula, options, count):
    frame, calls = make_data(), []
    fit = xc.fit(formula, frame, **options)
    Y = fit.simulate(count, seed=1)
    table = fit.refit(Y, progress=lambda *call: calls.append(call), full=True)
    assert calls[-1] == (count, count)
    assert list(fit.refit(Y[:, 0]).columns) == [*fit.variances, "loglik"]
    for (_, row), y in zip(table.iterrows(), Y.T, strict=True):
        separate = xc.fit(formula, frame.assign(y=y, k=y), **options)
        expected = separate.parameters | {
            "loglik": separate.loglik,
            "x": separate.fixed.estimate.x,
            "se x": separate.fixed.se.x,
        }
        assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-6, abs=1e-7)


def test_refit_marks_a_response_with_no_maximum():
    frame = make_data()
    table = xc.fit("y ~ (1 | a)", frame).refit(frame[["y", "a"]].assign(constant=2.0), full=True)
    assert table.notna().all(axis=1).to_dict() == {"y": True, "a": False, "constant": False}


def test_simulation_has_the_fitted_covariance():
    frame = make_data(n=40, a=5, b=4)
    known = {"a": 1.0, "residual": 0.5, "expon": 0.3, "Phi": 0.9}
    fit = xc.fit("y ~ x + (x | a) + (1 | b)", frame, weights="w", known=known, **MODELS[3][1])
    Z, G, R = build_dense_matrices(fit, frame)
    V, Y = Z @ G @ Z.T + R, fit.simulate(20_000)
    whitened = np.linalg.solve(np.linalg.cholesky(V), Y - fit.fitted("marginal").to_numpy()[:, None])
    assert np.abs(whitened @ whitened.T / 20_000 - np.eye(40)).max() < 0.04
    assert np.array_equal(fit.simulate(2, seed=5), fit.simulate(2, seed=5))


def test_simulated_counts_have_the_marginal_mean():
    fit = xc.fit("k ~ (1 | a)", make_data(n=20, a=5), family="poisson", known={"a": 0.3})
    Y, mu = fit.simulate(3000), fit.fitted("marginal").iloc[0]
    assert (Y.mean(), Y.var()) == pytest.approx((mu, mu + mu**2 * np.expm1(0.3)), rel=0.06)


def test_profile_interval_of_a_lone_variance_has_its_closed_form():
    fit = xc.fit("y ~ 1", make_data(), "ML")
    ratio = fit.variances["residual"] / fit.intervals().loc["residual", ["lower", "upper"]].to_numpy()
    assert 90 * (ratio - 1 - np.log(ratio)) == pytest.approx([3.841459] * 2)


@pytest.mark.parametrize("name", ["a", "x | a", "residual", "expon"])
def test_profile_is_highest_at_the_estimate(name):
    fit = xc.fit("y ~ x + (x | a)", make_data(), variance=xc.VarExp("x"))
    loglik = fit.profile(name, fit.parameters[name] * np.array([0.8, 1, 1.2])).loglik
    assert loglik[1] == pytest.approx(fit.loglik, abs=1e-8) and loglik.argmax() == 1


def test_interval_of_a_boundary_estimate_starts_at_zero():
    fit = xc.fit("Yield ~ (1 | Batch)", xc.dataset("dyestuff2"), "ML")
    lower, estimate, upper = fit.intervals().loc["Batch"]
    assert lower == estimate == 0
    assert 2 * (fit.loglik - fit.likelihood.at({"Batch": upper})) == pytest.approx(3.841459)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_likelihood_of_a_confounded_design_is_flat_along_the_ridge(family):
    likelihood = xc.Likelihood("k ~ (1 | a) + (1 | b)", make_data().assign(b=lambda d: d.a), family=family)
    along, across = (likelihood.at({"a": [0, 0.2, 0.4, 0.6], "b": b}) for b in ([0.6, 0.4, 0.2, 0], 0.1))
    assert np.ptp(along) < 1e-8 < 0.1 < np.ptp(across)
    assert np.ptp(likelihood.at({"a": [0, 0.01]})) < 1e-8


def test_predictions_mark_unobserved_cells_and_new_levels():
    frame = make_data(n=300).query("not (a == 0 and b == 0)")
    fit = xc.fit("y ~ scale(x) + (1 | a) + (1 | b)", frame)
    table = fit.predict(pd.DataFrame({"a": [0.0, 0, 99], "b": [1, 0, 0], "x": frame.x.mean()}))
    beta, u, v = fit.fixed.estimate.iloc[0], fit.blups("a").estimate, fit.blups("b").estimate
    assert table.marginal.tolist() == pytest.approx([beta] * 3)
    assert table.conditional.tolist() == pytest.approx([beta + u[0] + v[1], beta + u[0] + v[0], beta + v[0]])
    assert (table.observed.tolist(), table.new_level.tolist()) == ([True, False, False], [False, False, True])
    assert fit.predict(frame[:3]).conditional.tolist() == pytest.approx(fit.fitted()[:3].tolist())


@pytest.mark.parametrize("method", ["REML", "ML"])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x + (1 | a/b)", {"weights": "w"}),
        ("y ~ 0 + (1 | a:b) + (1 | a)", {}),
        ("y ~ x + (0 + x | a) + (1 | a:b)", {"variance": xc.VarExp("x")}),
        ("y ~ x + (1 | a/b)", {"correlation": xc.AR1("t", within="cell")}),
        ("steep ~ x + (1 | a/b)", {}),
        ("level ~ x + (1 | a/b)", {}),
        ("k ~ x + (1 | a/b)", {"family": "poisson"}),
    ],
)
def test_eliminating_outer_levels_gives_the_same_fit(formula, options, method, monkeypatch):
    frame = make_data(n=250, a=20, b=4)
    frame["cell"] = frame.groupby(["a", "b"]).ngroup()
    frame["steep"] = frame.y + 300 * np.sin(frame.groupby("a").ngroup())
    frame["level"] = frame.y - frame.groupby("a").y.transform("mean")
    expected = xc.fit(formula, frame, method, **options)
    monkeypatch.setattr(forest, "MIN_NESTED_OPERATIONS", 0)
    fit = xc.fit(formula, frame, method, **options)
    assert (len(fit.model.U.tiers), len(expected.model.U.tiers)) == (2, 1)
    assert (fit.loglik, fit.boundary) == (pytest.approx(expected.loglik, abs=1e-7), expected.boundary)
    assert fit.parameters == pytest.approx(expected.parameters, rel=1e-5)
    assert fit.fixed.se.to_numpy() == pytest.approx(expected.fixed.se.to_numpy(), rel=1e-4)
    for group in ("a", "a:b"):
        assert fit.blups(group).to_numpy() == pytest.approx(expected.blups(group).to_numpy(), rel=1e-4, abs=1e-6)
    Y = expected.simulate(3)
    assert fit.refit(Y).to_numpy() == pytest.approx(expected.refit(Y).to_numpy(), rel=1e-4, abs=1e-6)


def test_a_nested_design_may_have_any_number_of_outer_levels():
    random, (m, k, n) = np.random.RandomState(0), (6000, 2, 2)
    y = random.normal(size=(m, 1, 1)) + random.normal(size=(m, k, 1)) + random.normal(size=(m, k, n))
    a, b, _ = np.indices(y.shape).reshape(3, -1)
    fit = xc.fit("y ~ (1 | a/b)", pd.DataFrame({"y": y.ravel(), "a": a, "b": b}))
    within, between = y.var(axis=2, ddof=1).mean(), y.mean(axis=2).var(axis=1, ddof=1).mean()
    anova = {"a": y.mean(axis=(1, 2)).var(ddof=1) - between / k, "a:b": between - within / n, "residual": within}
    assert fit.variances == pytest.approx(anova, rel=1e-5)
