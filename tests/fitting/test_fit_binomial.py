"""Yes/no responses: the Laplace approximation against dense formulas, and what a fit does with it."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats

import xclass as xc

LATENT_RESIDUALS = {"logit": stats.logistic, "probit": stats.norm}
parametrize_links = pytest.mark.parametrize("link", LATENT_RESIDUALS)


def make_data(seed=0, n=200):
    random = np.random.RandomState(seed)
    a, b, x = random.randint(12, size=n), random.randint(5, size=n), random.normal(size=n)
    eta = 1.3 * random.normal(size=12)[a] + random.normal(size=5)[b] + x * (0.7 + random.normal(size=12)[a])
    y = (eta + random.logistic(size=n) > 0).astype(int)
    return pd.DataFrame({"a": a, "b": b, "x": x, "o": random.uniform(-0.5, 0.5, n), "y": y})


def fit_binomial(formula, data, **options):
    return xc.fit(formula, data, family="binomial", **options)


@parametrize_links
@pytest.mark.parametrize("seed", range(3))
def test_laplace_approximation_matches_dense_formulas(link, seed):
    data, latent = make_data(seed), LATENT_RESIDUALS[link]
    fit = fit_binomial("y ~ x + offset(o) + (x | a) + (1 | b)", data, link=link)
    X, y = np.column_stack([np.ones(len(data)), data.x]), data.y.to_numpy()
    values, vectors = np.linalg.eigh(fit.D["a"])
    loadings = X @ vectors * np.sqrt(np.maximum(values, 0))
    A = np.hstack(
        [*(np.eye(12)[data.a] * z[:, None] for z in loadings.T), np.eye(5)[data.b] * fit.variances["b"] ** 0.5]
    )
    fixed, sign = data.o.to_numpy() + X @ fit.fixed.estimate.to_numpy(), 2 * y - 1

    def compute_score(v):
        eta = fixed + A @ v
        return A.T @ (sign * latent.pdf(eta) / latent.cdf(sign * eta)) - v

    v = optimize.root(compute_score, np.zeros(A.shape[1]), tol=1e-12).x
    eta = fixed + A @ v
    expected_information = latent.pdf(eta) ** 2 / latent.cdf(eta) / latent.sf(eta)
    logdet = np.linalg.slogdet(np.eye(len(v)) + A.T * expected_information @ A)[1]
    assert fit.loglik == pytest.approx(latent.logcdf(sign * eta).sum() - v @ v / 2 - logdet / 2, abs=1e-7)
    p = latent.cdf(eta)
    assert fit.fitted().to_numpy() == pytest.approx(p)
    assert fit.residuals("pearson").to_numpy() == pytest.approx((y - p) / np.sqrt(p * (1 - p)), abs=1e-6)


@parametrize_links
@pytest.mark.parametrize("terms", ["(x | a) + (1 | b)", "(1 | a/b)", "(x || a) + offset(o)"])
def test_gradient_matches_finite_differences(link, terms):
    fit = fit_binomial(f"y ~ x + {terms}", make_data(), link=link)
    deviance, theta, first = fit._deviance, fit._theta * 1.3 + 0.05, np.zeros(1, int)
    steps = 1e-5 * np.eye(theta.shape[1])
    slopes = [(deviance(theta + h, first, False)[0] - deviance(theta - h, first, False)[0])[0] / 2e-5 for h in steps]
    assert deviance(theta, first, False)[1][0] == pytest.approx(slopes, rel=1e-5, abs=1e-4)


@parametrize_links
def test_fit_without_random_terms_has_the_closed_form_of_two_proportions(link):
    data = pd.DataFrame({"g": ["p"] * 10 + ["q"] * 20, "y": [1] * 3 + [0] * 7 + [1] * 15 + [0] * 5})
    fit, latent = fit_binomial("y ~ 0 + g", data, link=link), LATENT_RESIDUALS[link]
    p, n = np.array([0.3, 0.75]), np.array([10, 20])
    assert fit.fixed.estimate.to_numpy() == pytest.approx(latent.ppf(p))
    assert fit.fixed.se.to_numpy() == pytest.approx(np.sqrt(p * (1 - p) / n) / latent.pdf(latent.ppf(p)))
    assert fit.loglik == pytest.approx(n @ (p * np.log(p) + (1 - p) * np.log(1 - p)))


@parametrize_links
def test_swapping_yes_and_no_negates_the_coefficients(link):
    fit, swapped = (fit_binomial(f"{y} ~ x + (x | a)", make_data(), link=link) for y in ("y", "I(y == 0)"))
    assert swapped.parameters == pytest.approx(fit.parameters, rel=1e-6)
    assert swapped.fixed.estimate.to_numpy() == pytest.approx(-fit.fixed.estimate.to_numpy(), rel=1e-6)


@parametrize_links
def test_marginal_prediction_integrates_over_the_effects_and_a_new_level_has_none(link):
    fit, latent = fit_binomial("y ~ x + (x | a)", make_data(), link=link), LATENT_RESIDUALS[link]
    table = fit.predict(pd.DataFrame({"x": [-3, 0.5, 20, np.nan], "a": 99}))
    for x, row in zip([-3, 0.5, 20], table.itertuples(), strict=False):
        eta, sd = fit.fixed.estimate @ [1, x], np.sqrt([1, x] @ fit.D["a"].to_numpy() @ [1, x])
        expected = integrate.quad(lambda z, e, s: latent.cdf(e + s * z) * stats.norm.pdf(z), -9, 9, (eta, sd))[0]
        assert (row.marginal, row.conditional) == pytest.approx((expected, latent.cdf(eta)), abs=1e-8)
    assert table.new_level.all() and table.iloc[3, :2].isna().all()


@parametrize_links
def test_simulated_responses_have_the_marginal_mean(link):
    fit = fit_binomial("y ~ x + (1 | a)", make_data(n=40), link=link, known={"a": 2})
    Y = fit.simulate(10_000)
    assert set(np.unique(Y)) == {0, 1}
    assert Y.mean(axis=1) == pytest.approx(fit.fitted("marginal").to_numpy(), abs=0.02)


@parametrize_links
def test_refit_equals_a_separate_fit_and_marks_responses_with_no_maximum(link):
    data = make_data()
    fit = fit_binomial("y ~ x + (1 | a)", data, link=link)
    y = fit.simulate()[:, 0]
    table = fit.refit(np.column_stack([y, 0 * y, data.x > 0, data.a % 2]), full=True)
    separate = fit_binomial(fit.formula, data.assign(y=y), link=link)
    expected = [separate.variances["a"], separate.loglik, separate.fixed.se.x]
    assert table.loc[0, ["a", "loglik", "se x"]].tolist() == pytest.approx(expected, rel=1e-6)
    assert table[1:].isna().all(axis=None)
    with pytest.raises(ValueError, match="must be 0 or 1"):
        fit.refit(2 * y)


@parametrize_links
def test_interval_limits_are_where_the_likelihood_ratio_reaches_its_critical_value(link):
    fit = fit_binomial("y ~ x + (1 | a)", make_data(), link=link)
    limits = fit.intervals().loc["a", ["lower", "upper"]].to_numpy()
    likelihood = xc.Likelihood(fit.formula, make_data(), family="binomial", link=link)
    assert 2 * (fit.loglik - likelihood.at({"a": limits})) == pytest.approx([3.841459] * 2, abs=1e-4)
    assert fit.profile("a", [0]).loglik[0] == pytest.approx(fit_binomial("y ~ x", make_data(), link=link).loglik)


def test_comparison_needs_one_family_and_one_link():
    data = make_data()
    smaller, larger = fit_binomial("y ~ x", data), fit_binomial("y ~ x + (1 | a)", data)
    assert xc.compare(smaller, larger).mixture == {0: 0.5, 1: 0.5}
    assert larger.anova("marginal").p["x"] == pytest.approx(larger.fixed.p["x"])
    with pytest.raises(ValueError, match="probit link and the other the logit"):
        xc.compare(fit_binomial("y ~ x", data, link="probit"), larger)
    with pytest.raises(ValueError, match="Poisson and the other binomial"):
        xc.compare(xc.fit("y ~ x", data, family="poisson"), larger)


@pytest.mark.parametrize(
    ("labels", "dtype", "note"),
    [
        ((False, True), "boolean", "TRUE counts as 1"),
        ((False, True), object, "TRUE counts as 1"),
        (("no", "Yes"), "str", "Yes counts as 1 and no counts as 0"),
        (("N ", "Y"), object, "Y counts as 1"),
        (("0", "1"), "str", "1 counts as 1"),
        (("no", "yes"), pd.CategoricalDtype(["yes", "no"]), "yes counts as 1"),
        (("open", "closed"), pd.CategoricalDtype(["open", "closed"]), "closed counts as 1"),
    ],
)
def test_labels_are_read_as_zero_and_one_and_the_fit_says_how(labels, dtype, note):
    data = make_data()
    column = pd.Series([None, *(labels[y] for y in data.y[1:])], dtype=dtype)
    fit = fit_binomial("y ~ x", data.assign(y=column))
    assert fit.fixed.estimate.tolist() == pytest.approx(fit_binomial("y ~ x", data[1:]).fixed.estimate.tolist())
    assert note in repr(fit) and note in fit.summary()


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("b ~ x", {}, "b must be 0 or 1, but row"),
        ("status ~ x", {}, r"which value counts as 1.*I\(status == "),
        ("answer ~ x", {}, "row 7 has 'maybe'"),
        ("cbind(y, 1 - y) ~ x", {}, "each trial a row"),
        ("y ~ x", {"weights": "b"}, "each trial a row"),
        ("y ~ x", {"link": "cloglog"}, "'logit' or 'probit', not 'cloglog'"),
        ("y ~ x", {"family": "poisson", "link": "logit"}, "takes link='log'"),
        ("y ~ x", {"family": "gamma"}, "no family 'gamma'"),
        ("y ~ (1 | a)", {"known": {"residual": 1}}, "no variance 'residual'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(formula, options, message):
    data = make_data()
    data["status"], data["answer"] = np.where(data.y, "open", "closed"), np.where(data.y, "yes", "no")
    data.loc[7, "answer"] = "maybe"
    with pytest.raises(ValueError, match=message):
        xc.fit(formula, data, **{"family": "binomial"} | options)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("(1 | a) + (1 | row)", "variance of row cannot be estimated: no two rows"),
        ("(0 + x | row)", "no two rows"),
        ("(1 | a) + (1 | copy)", "cannot separate the variance parameters of a and copy"),
        ("(time | pair)", "cannot separate"),  # three parameters, and one correlation to estimate them from
        ("factor(b) + (1 | b)", "fixed terms already account"),
    ],
)
def test_unidentified_variance_is_refused(terms, message):
    row = np.arange(200)
    data = make_data().assign(row=row, pair=row // 2, time=row % 2, copy=lambda data: data.a)
    with pytest.raises(xc.NotIdentified, match=message):
        fit_binomial(f"y ~ x + {terms}", data)
