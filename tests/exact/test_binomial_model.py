"""Yes/no responses: the syllabus's figures, independent integration, simulation and bad input."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

import xclass as xc

CROSSED, VARIANCES = "(1 | subject) + (1 | item)", {"subject": 0.36, "item": 0.16}
LOGIT = xc.Model(CROSSED, VARIANCES, family="binomial")
PROBIT = xc.Model(CROSSED, VARIANCES, family="binomial", link="probit")
DESIGN = xc.Design.from_counts([[2, 1], [0, 1]], factors=("subject", "item"))
INVERSE_LINKS = {"logit": special.expit, "probit": special.ndtr}
each_link = pytest.mark.parametrize("link", INVERSE_LINKS)


def integrate_on_grid(link, eta, S):
    """Return both means and the covariance by a product rule on the Cholesky factor of `S`."""
    z = np.linspace(-14, 14, 701)
    weights, L = stats.norm.pdf(z) * (z[1] - z[0]), np.linalg.cholesky(S)
    first = INVERSE_LINKS[link](eta[0] + L[0, 0] * z)
    second = INVERSE_LINKS[link](eta[1] + L[1, 0] * z[:, None] + L[1, 1] * z) @ weights
    means = first @ weights, second @ weights
    return *means, ((first - means[0]) * (second - means[1])) @ weights


def test_latent_and_response_correlations_match_the_syllabus():
    assert LOGIT.latent_correlation("subject") == sp.Rational(9, 25) / (sp.Rational(13, 25) + sp.pi**2 / 3)
    assert float(LOGIT.latent_correlation("subject")) == pytest.approx(0.0945, abs=5e-5)
    assert PROBIT.latent_correlation("subject") == sp.Rational(36, 152)
    assert float(PROBIT.latent_correlation("subject")) == pytest.approx(0.2368, abs=5e-5)
    assert PROBIT.correlation("subject", eta=0) == 2 * sp.asin(sp.Rational(36, 152)) / sp.pi
    assert float(PROBIT.correlation("subject", eta=0)) == pytest.approx(0.1522, abs=5e-5)
    for eta in (-30, -1, 0, 2.5):
        assert float(PROBIT.mean(eta)) == pytest.approx(special.ndtr(eta / math.sqrt(1.52)), rel=1e-11, abs=0)


@each_link
@pytest.mark.parametrize("seed", range(8))
def test_moments_with_slopes_match_a_two_dimensional_integral(link, seed):
    rng = np.random.default_rng(seed)
    eta, t = rng.uniform(-5, 5, 2).round(2), rng.uniform(-3, 3, 2).round(1)
    D, Z = np.array([[1.5, -0.5], [-0.5, 2]]), np.column_stack([np.ones(2), t])
    model = xc.Model("(t | a) + (1 | b)", {"b": 0.3}, "binomial", link=link, D={"a": D})
    first, second, covariance = integrate_on_grid(link, eta, Z @ D @ Z.T + 0.3 * np.eye(2))
    assert float(model.mean(eta[0], at={"t": t[0]})) == pytest.approx(first, rel=1e-10)
    assert float(model.covariance("a", eta, at={"t": t})) == pytest.approx(covariance, rel=1e-9, abs=0)
    correlation = covariance / math.sqrt(first * (1 - first) * second * (1 - second))
    assert float(model.correlation("a", eta, at={"t": t})) == pytest.approx(correlation, rel=1e-9)


@pytest.mark.parametrize("variance", [1e-6, 1, 100, 1e6])
@pytest.mark.parametrize("h", [-12, -3, 0.1, 12])
def test_probit_covariance_matches_placketts_integral_at_extremes(variance, h):
    model = xc.Model("(1 | a)", {"a": variance}, "binomial", link="probit")
    limit = math.asin(variance / (1 + variance))
    area, _ = integrate.quad(lambda angle: math.exp(-h * h / (1 + math.sin(angle))), 0, limit, epsabs=0, epsrel=1e-12)
    actual = float(model.covariance("a", h * math.sqrt(1 + variance)))
    assert actual == pytest.approx(area / (2 * math.pi), rel=1e-9, abs=0)


@pytest.mark.parametrize("eta", [-40, -300, 40, 300])
def test_rare_logit_responses_have_lognormal_moments(eta):
    tail = math.exp(-abs(eta) + 0.26)
    assert float(LOGIT.variance(eta)) == pytest.approx(tail, rel=1e-10, abs=0)
    assert float(LOGIT.covariance("subject", eta)) == pytest.approx(tail**2 * math.expm1(0.36), rel=1e-9, abs=0)


@pytest.mark.parametrize(("variance", "eta"), [(100, 3), (1e4, -250), (1e6, 500)])
def test_logit_moments_stay_accurate_for_large_variances(variance, eta):
    x = np.arange(-60, 60, 0.1)  # the smaller of two logistic residuals has density 2 F (1 - F)²
    F, exceeds = special.expit(x), special.ndtr((eta + x) / math.sqrt(variance))
    mean, both = 0.1 * exceeds @ (F * (1 - F)), 0.1 * exceeds @ (2 * F * (1 - F) ** 2)
    model = xc.Model("(1 | a)", {"a": variance}, "binomial")
    assert float(model.mean(eta)) == pytest.approx(mean, rel=1e-10)
    assert float(model.covariance("a", eta)) == pytest.approx(both - mean**2, rel=1e-9)


@each_link
def test_simulated_moments_match_both_covariance_matrices(link):
    model, eta = xc.Model(CROSSED, {"subject": 2, "item": 1}, "binomial", link=link), [0, 0, -1, 1.5]
    y, V = model.simulate(DESIGN, seed=1, eta=eta, draws=200_000), model.covariance_array(DESIGN, eta)
    assert set(np.unique(y)) == {0, 1}
    assert y.mean(axis=1) == pytest.approx([float(model.mean(value)) for value in eta], abs=0.004)
    assert np.cov(y) == pytest.approx(V, abs=0.002)
    assert np.array(model.covariance_matrix(DESIGN, eta), dtype=float) == pytest.approx(V, rel=1e-11)
    assert list(model.simulate(DESIGN, eta=0, effects=True))[-2:] == ["probability", "y"]


@each_link
@pytest.mark.parametrize("eta", [0, -1])
def test_symbolic_results_evaluate_on_substitution(link, eta):
    general, numeric = (xc.Model(CROSSED, variances, "binomial", link=link) for variances in (None, VARIANCES))
    values = {general.symbols[name]: value for name, value in numeric.variances.items()} | {sp.Symbol("eta"): eta}
    assert float(general.correlation("item").subs(values)) == pytest.approx(float(numeric.correlation("item", eta)))
    assert "Covariance" not in general.explain("item").markdown


def test_degenerate_cases_have_exact_values():
    assert LOGIT.mean(0) == sp.Rational(1, 2)
    assert LOGIT.correlation((), eta=1) == 0
    assert xc.Model("(1 | a)", {"a": 0}, "binomial").mean(sp.log(3)) == sp.Rational(3, 4)


def test_explain_gives_the_correlation_on_both_scales():
    steps = PROBIT.explain("subject", eta=0).markdown
    assert all(text in steps for text in ("0.2368", r"\arcsin", "0.1522"))
    steps = LOGIT.explain("subject", eta=(-2, 0)).markdown
    mean, _, covariance = integrate_on_grid("logit", (-2, 0), [[0.52, 0.36], [0.36, 0.52]])
    assert all(text in steps for text in ("0.09449", "numerical integration", f"{mean:.4f}", f"{covariance:.6f}"))


def test_the_gaussian_identifiability_criterion_does_not_apply():
    result = LOGIT.identify(DESIGN)
    assert not result.applies
    with pytest.raises(ValueError, match="does not apply to a binomial model"):
        bool(result)


def test_the_link_is_displayed():
    assert "link='probit'" in repr(PROBIT)
    assert "Binomial model with logit link" in LOGIT._repr_markdown_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: xc.Model(CROSSED, family="binomial", link="log"), "'logit' or 'probit', not 'log'"),
        (lambda: xc.Model(CROSSED, link="probit"), "family='gaussian' takes link='identity'"),
        (lambda: xc.Model(CROSSED, {"residual": 1}, "binomial"), "no residual variance"),
        (lambda: xc.Model(CROSSED).latent_correlation("item"), "family='binomial'"),
        (lambda: xc.Model("(1 | a)", {"a": 1e9}, "binomial").covariance("a", 1), "the limit is"),
        (lambda: LOGIT.mean(0, exposure=2), "no weights or exposure"),
        (lambda: LOGIT.simulate(DESIGN), "logit scale"),
        (lambda: LOGIT.separation(DESIGN), "binomial"),
    ],
)
def test_invalid_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
