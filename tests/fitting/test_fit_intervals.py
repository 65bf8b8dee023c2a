"""Profile intervals, against maximization from the usual starts and against a general-purpose optimizer."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import xclass as xc
from xclass.fitting.covariance import HeldCorrelation


def make_data(seed, level_count, n):
    random = np.random.RandomState(seed)
    frame = pd.DataFrame(random.randn(n, 2), columns=["x", "z"])
    frame["a"], frame["b"] = random.randint(level_count, size=n), random.randint(4, size=n)
    u = random.randn(3, level_count)[:, frame.a]
    signal = u[0] + (0.5 * u[0] + u[1]) * frame.x + u[2] * frame.z * (seed % 2) + 0.3 * random.randn(4)[frame.b]
    return frame.assign(y=signal + random.randn(n), k=random.poisson(np.exp(1 + signal / 3)))


def compute_statistics(fit, level):
    """Return the likelihood ratio statistic at each limit that is inside its parameter's range, and at the others."""
    table, inside, at_bound = fit.intervals(level)[fit.frame.p :], [], []
    pairs = {
        f"correlation {g.format_covariance_name(*p)}": (g, p) for g in fit.frame.groups for p in g.correlated_pairs
    }
    for (name, _), limit in table[["lower", "upper"]].stack().items():
        if name in pairs:
            loglik = fit.likelihood.hold_correlation(HeldCorrelation(*pairs[name], limit)).at(fit.known)
        else:
            loglik = fit.likelihood.at(fit.known | {name: limit})
        (at_bound if limit in (-1, 0, 1) else inside).append(2 * (fit.loglik - loglik))
    return np.array(inside), np.array(at_bound)


@pytest.mark.parametrize(("seed", "level_count", "n"), [(0, 6, 30), (1, 25, 300)])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x + (1 | a) + (1 | b)", {}),
        ("y ~ x + (x | a) + (1 | b)", {"method": "ML"}),
        ("y ~ x + (1 | a)", {"variance": xc.VarExp("z"), "correlation": xc.AR1(within="a")}),
        ("y ~ x + (x | a)", {"known": {"a": 0.8}}),
        ("y ~ x + (x | a)", {"known": {"x | a": 1.2, "residual": 1}}),
        ("k ~ x + (1 | a) + (1 | b)", {"family": "poisson"}),
    ],
)
def test_likelihood_ratio_at_each_limit_is_the_critical_value(formula, options, seed, level_count, n):
    inside, at_bound = compute_statistics(xc.fit(formula, make_data(seed, level_count, n), **options), 0.9)
    assert inside == pytest.approx(stats.chi2.ppf(0.9, 1), abs=2e-5)
    assert len(inside) > 1 and (at_bound < stats.chi2.ppf(0.9, 1)).all()


def test_three_correlated_effects_have_intervals_with_one_variance_known():
    fit = xc.fit("y ~ x + (x + z | a)", make_data(1, 30, 300), known={"z | a": 0.9})
    inside, _ = compute_statistics(fit, 0.95)
    assert inside == pytest.approx([stats.chi2.ppf(0.95, 1)] * 12, abs=2e-5)


def test_correlation_with_both_variances_known_maximizes_the_full_likelihood():
    frame = make_data(2, 12, 80).assign(x=lambda d: 3 + 2 * d.x)
    fit = xc.fit("y ~ x + (x | a)", frame, "ML", known={"a": 2.0, "x | a": 0.3, "residual": 1.1})
    X, same = np.column_stack([np.ones(80), frame.x]), np.equal.outer(*[frame.a.to_numpy()] * 2)

    def compute_deviance(covariance):
        V = X @ [[2.0, covariance], [covariance, 0.3]] @ X.T * same + 1.1 * np.eye(80)
        beta = np.linalg.solve(X.T @ np.linalg.solve(V, X), X.T @ np.linalg.solve(V, frame.y))
        return -2 * stats.multivariate_normal.logpdf(frame.y, X @ beta, V)

    expected = optimize.minimize_scalar(compute_deviance, bounds=(-(0.6**0.5), 0.6**0.5), options={"xatol": 1e-9})
    assert -2 * fit.loglik == pytest.approx(expected.fun, abs=1e-8)
    assert fit.D["a"].to_numpy().ravel() == pytest.approx([2.0, expected.x, expected.x, 0.3], abs=1e-6)
    upper = fit.intervals().upper.iloc[-1]
    assert compute_deviance(upper * 0.6**0.5) - expected.fun == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-5)
