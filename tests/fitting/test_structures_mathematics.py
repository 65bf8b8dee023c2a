"""Residual structures against a brute-force likelihood, worked with full n x n matrices."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import xclass as xc
from xclass.fitting import products

SYMMETRY, GENERAL = xc.CompoundSymmetry("s"), xc.Unstructured("visit", within="s")


def make_panel(seed=0, subject_count=40, rho=0.5):
    """Four visits, of which a fifth are missing, in shuffled rows. Subjects are nested in `office`, and cross `b`."""
    random = np.random.RandomState(seed)
    s, visit = np.divmod(np.arange(4 * subject_count), 4)
    e = (random.randn(subject_count, 4) @ np.linalg.cholesky(rho + (1 - rho) * np.eye(4)).T).ravel()
    frame = pd.DataFrame({"s": s, "visit": visit + 1, "office": s % 8, "b": random.randint(6, size=len(s))})
    frame = frame.assign(x=random.randn(len(s)), w=random.uniform(0.5, 2, len(s)), sex=np.where(s % 3, "f", "m"))
    mean = 10 + frame.x * (1 + 0.7 * random.randn(subject_count)[s]) + random.randn(8)[s % 8] + random.randn(6)[frame.b]
    return frame.assign(y=mean + e * mean / 8).sample(frac=0.8, random_state=random).reset_index(drop=True)


def build_covariances(fit, frame, parameters):
    """Return Z D Z' and the residuals' covariance matrix, from the definitions of the named `parameters`."""
    G = np.zeros((len(frame), len(frame)))
    for name, D in fit.D.items():
        z = np.column_stack([np.ones(len(frame)) if effect == "(Intercept)" else frame[effect] for effect in D])
        G += z @ D.to_numpy() @ z.T * np.equal.outer(*[frame[name].to_numpy()] * 2)
    by_visit = np.full((5, 5), parameters.get("Rho", 0.0))
    for a, b in combinations(range(1, 5), 2):
        by_visit[a, b] = by_visit[b, a] = parameters.get(f"cor({a},{b})", by_visit[a, b])
    np.fill_diagonal(by_visit, 1)
    C = by_visit[np.ix_(frame.visit, frame.visit)] * np.equal.outer(*[frame.s.to_numpy()] * 2)
    v = fit.fitted().to_numpy()
    sd = np.abs(v) ** parameters.get("power", 0) * np.exp(parameters.get("expon", 0) * v) / np.sqrt(frame.w.to_numpy())
    sd *= [
        parameters.get(f"ratio {t}", parameters.get(f"ratio {x}*{t}", 1)) for x, t in frame[["sex", "visit"]].to_numpy()
    ]
    return G, parameters["residual"] * np.outer(sd, sd) * C


def compute_dense_fit(V, frame, method):
    """Return the log-likelihood, β and its covariance for `y ~ x`, when the responses have covariance V."""
    X, y, W = np.column_stack([np.ones(len(frame)), frame.x]), frame.y.to_numpy(), np.linalg.inv(V)
    covariance = np.linalg.inv(X.T @ W @ X)
    beta = covariance @ X.T @ W @ y
    loglik = stats.multivariate_normal.logpdf(y - X @ beta, cov=V)
    return loglik + (method == "REML") * np.linalg.slogdet(2 * np.pi * covariance)[1] / 2, beta, covariance


MODELS = [
    ("y ~ x", {"correlation": SYMMETRY}),
    ("y ~ x + (1 | office) + (1 | b)", {"correlation": SYMMETRY, "variance": xc.VarIdent(["sex", "visit"])}),
    ("y ~ x + (0 + x | s) + (1 | b)", {"correlation": SYMMETRY, "variance": xc.VarPower()}),
    ("y ~ x", {"correlation": GENERAL, "variance": xc.VarIdent("visit")}),
    ("y ~ x + (x | office) + (0 + x | s) + (1 | b)", {"correlation": GENERAL}),
    ("y ~ x + (1 | office)", {"correlation": GENERAL, "variance": xc.VarExp()}),
    ("y ~ x + (1 | b)", {"correlation": GENERAL, "known": {"cor(2,4)": 0.7, "cor(1,3)": -0.2, "cor(3,4)": 0.4}}),
    ("y ~ x + (x | s)", {"variance": xc.VarPower(), "known": {"power": 1}}),
]


@pytest.mark.parametrize("method", ["REML", "ML"])
@pytest.mark.parametrize(("seed", "model"), list(enumerate(MODELS)))
def test_fit_is_a_maximum_of_the_dense_likelihood(seed, model, method):
    frame, (formula, options) = make_panel(seed, rho=0.5 if seed % 3 else -0.25), model
    fit = xc.fit(formula, frame, method, weights="w", **options)
    G, R = build_covariances(fit, frame, fit.parameters)
    loglik, beta, covariance = compute_dense_fit(G + R, frame, method)
    assert fit.loglik == pytest.approx(loglik, abs=1e-6)
    assert fit.fixed.estimate.to_numpy() == pytest.approx(beta)
    assert fit.compute_covariance("lme4") == pytest.approx(covariance)
    e = R @ np.linalg.solve(G + R, fit.residuals("marginal"))
    assert fit.residuals().to_numpy() == pytest.approx(e, abs=1e-7)
    assert fit.predict(frame).conditional.to_numpy() == pytest.approx(frame.y - e)
    assert (fit.residuals("normalized") ** 2).sum() == pytest.approx(e @ np.linalg.solve(R, e))
    for name in {"residual", *fit.model.residuals.names} - fit.known.keys():
        for factor in (0.999, 1.001):
            R = build_covariances(fit, frame, fit.parameters | {name: fit.parameters[name] * factor})[1]
            assert compute_dense_fit(G + R, frame, method)[0] < loglik + 1e-9, name


@pytest.mark.parametrize("method", ["REML", "ML"])
@pytest.mark.parametrize(("formula", "options"), MODELS)
def test_gradient_matches_finite_differences(formula, options, method):
    fit = xc.fit(formula, make_panel(), method, **options)
    deviance, theta, first = fit._deviance, fit._theta * 0.9 + 0.05, np.zeros(1, int)
    steps = 1e-5 * np.eye(theta.shape[1])
    slopes = [(deviance(theta + h, first, False)[0] - deviance(theta - h, first, False)[0])[0] / 2e-5 for h in steps]
    assert deviance(theta, first, False)[1][0] == pytest.approx(slopes, rel=1e-5, abs=1e-4)


@pytest.mark.parametrize(("formula", "options"), MODELS[:7])
def test_precision_has_the_derivatives_and_inverse_of_its_products(formula, options):
    fit = xc.fit(formula, make_panel(), **options)
    residuals, phi, v = fit.model.residuals, fit._phi, np.random.RandomState(0).randn(fit.n, 2)
    Q, steps = residuals.compute_precision(phi, True), 1e-6 * np.eye(len(phi))
    forward, backward = ([residuals.compute_precision(phi + s * h, True) @ v for h in steps] for s in (1, -1))
    assert Q.apply_derivatives(v) == pytest.approx(np.subtract(forward, backward) / 2e-6, abs=1e-5)
    assert Q.solve(Q @ v) == pytest.approx(v)


@pytest.mark.parametrize(("formula", "options"), [MODELS[1], MODELS[2], MODELS[4]])
def test_sparse_storage_gives_the_same_fit(formula, options, monkeypatch):
    frame = make_panel().assign(b=lambda frame: frame.b + 6 * (frame.index % 5))
    expected = xc.fit(formula, frame, **options)
    monkeypatch.setattr(products, "MAX_DENSE_OPERATIONS", 0)
    assert xc.fit(formula, frame, **options).parameters == pytest.approx(expected.parameters, rel=1e-6)


@pytest.mark.parametrize(("formula", "options"), [MODELS[0], MODELS[1], MODELS[3], MODELS[6]])
def test_simulated_responses_have_the_fitted_covariance(formula, options):
    frame = make_panel(rho=-0.1)
    fit = xc.fit(formula, frame, weights="w", **options)
    root = np.linalg.cholesky(sum(build_covariances(fit, frame, fit.parameters)))
    whitened = np.linalg.solve(root, fit.simulate(10_000) - fit.fitted("marginal").to_numpy()[:, None])
    assert np.abs(whitened @ whitened.T / 10_000 - np.eye(fit.n)).max() < 0.06


@pytest.mark.parametrize("correlation", [SYMMETRY, GENERAL])
def test_normalized_residuals_undo_the_correlation(correlation):
    frame = make_panel().assign(w=1)
    fit = xc.fit("y ~ x", frame, correlation=correlation)
    C = build_covariances(fit, frame, fit.parameters | {"residual": 1})[1]
    whitener = np.column_stack([fit.model.residuals.decorrelate(unit, fit._phi) for unit in np.eye(fit.n)])
    assert whitener @ C @ whitener.T == pytest.approx(np.eye(fit.n), abs=1e-10)


def test_a_simulated_variance_follows_the_simulated_mean():
    frame = make_panel()
    fit = xc.fit("y ~ (1 | s)", frame, variance=xc.VarExp(), known={"s": 4, "expon": 0.25, "residual": 0.01})
    # For a mean m ~ N(β, 4), E exp(2 δ m) = exp(2 δ β + 2 δ² 4).
    expected = 4 + 0.01 * np.exp(0.5 * fit.fixed.estimate.iloc[0] + 0.5)
    assert fit.simulate(4000).var(axis=1) == pytest.approx(np.full(fit.n, expected), rel=0.15)


@pytest.mark.parametrize(("formula", "options"), [MODELS[0], MODELS[2], MODELS[5], MODELS[6]])
def test_refit_equals_a_new_fit(formula, options):
    frame = make_panel()
    fit = xc.fit(formula, frame, **options)
    Y = fit.simulate(2)
    for y, (_, row) in zip(Y.T, fit.refit(Y, full=True).iterrows(), strict=True):
        expected = xc.fit(formula, frame.assign(y=y), **options)
        assert row[list(expected.parameters)].to_dict() == pytest.approx(expected.parameters, rel=1e-5)
        assert (row["loglik"], row["se x"]) == pytest.approx((expected.loglik, expected.fixed.se["x"]))


@pytest.mark.parametrize(("index", "name"), [(0, "Rho"), (3, "cor(2,4)"), (5, "expon"), (6, "cor(1,4)")])
def test_profile_peaks_at_the_estimate_and_falls_by_the_critical_value_at_the_limits(index, name):
    formula, options = MODELS[index]
    fit = xc.fit(formula, make_panel(), **options)
    profile = fit.profile(name, fit._make_profiler(0.95).find_interval(name))
    assert 2 * (fit.loglik - profile.loglik.to_numpy()) == pytest.approx([3.841459, 0, 3.841459], abs=1e-3)


def test_compound_symmetry_with_a_positive_correlation_is_a_random_intercept():
    random = np.random.RandomState(0)
    frame = pd.DataFrame({"s": random.randint(5, size=30_000)})
    frame["y"] = random.randn(5)[frame.s] + random.randn(len(frame))
    marginal, mixed = xc.fit("y ~ 1", frame, correlation=SYMMETRY), xc.fit("y ~ (1 | s)", frame)
    assert marginal.loglik == pytest.approx(mixed.loglik, abs=1e-6)
    assert marginal.parameters["Rho"] == pytest.approx(mixed.variances["s"] / sum(mixed.variances.values()))


def test_a_saturated_unstructured_fit_gives_the_sample_covariance_matrix():
    random = np.random.RandomState(0)
    wide = random.randn(30, 6).cumsum(axis=1) * [1, -1, 1, 10, 1, 0.1]
    frame = pd.DataFrame(wide).melt(var_name="visit", value_name="y", ignore_index=False).reset_index(names="s")
    fit = xc.fit("y ~ factor(visit)", frame, correlation=GENERAL, variance=xc.VarIdent("visit"))
    expected = {"residual": wide[:, 0].var(ddof=1)} | {
        f"ratio {j}": x for j, x in enumerate(wide.std(0) / wide[:, 0].std()) if j
    }
    expected |= {f"cor({a},{b})": np.corrcoef(wide.T)[a, b] for a, b in combinations(range(6), 2)}
    assert fit.parameters == pytest.approx(expected, rel=1e-7)
