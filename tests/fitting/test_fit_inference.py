"""Satterthwaite's and Kenward and Roger's tests, and Type III hypotheses."""

import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special

import xclass as xc
from tools.compare_with_r import TEST_TOLERANCE, fit_case, measure_test_errors
from tools.simulate_rejection_rates import simulate_tests
from xclass.fitting import satterthwaite

CASES = json.loads((Path(__file__).parents[1] / "reference" / "random_tests.json").read_text(encoding="utf-8"))
CROSSED, SLOPES = "y ~ x + f + (1 | a) + (1 | b)", "y ~ x + f + (x | a) + (1 | b)"
APPROXIMATIONS = ["satterthwaite", "kenward-roger"]


def make_data(seed=0, n=96):
    random = np.random.RandomState(seed)
    a, b, x = np.arange(n) % 24, random.randint(5, size=n), random.normal(1, 1, n)
    data = pd.DataFrame({"a": a, "b": b, "x": x, "t": np.arange(n) // 24, "w": random.uniform(0.5, 2, n)})
    data["f"], data["h"] = random.choice(list("pqr"), n, p=[0.5, 0.3, 0.2]), np.where(a % 3, "m", "n")
    u, v = random.randn(2, 24)[:, a], random.randn(5)[b]
    return data.assign(y=u[0] + v + (1 + u[1]) * x + random.randn(n) + np.sin(data.t))


DATA = make_data()


def build_dense_covariance(fit, values, fitted=1):
    """V at the named parameter `values`, from the model's definition. `fitted` is VarPower's covariate."""
    columns, V = {"(Intercept)": np.ones(len(DATA)), "x": DATA.x.to_numpy()}, 0
    for name, value in values.items():
        effects, _, group = name.rpartition(" | ")
        if group in fit.D:
            first, *second = (columns[effect] for effect in (effects or "(Intercept)").split(", "))
            pattern = np.outer(first, *second) + np.outer(*second, first) if second else np.outer(first, first)
            V = V + value * pattern * np.equal.outer(*[DATA[group].to_numpy()] * 2)
    sd = np.exp(values.get("expon", 0) * DATA.x.to_numpy()) / np.sqrt(fit.frame.weights)
    sd *= [values.get(f"ratio {level}", 1) for level in DATA.f]
    t, is_same = DATA.t.to_numpy(), np.equal.outer(*[DATA.a.to_numpy()] * 2)
    correlation = values.get("Phi", 0.0) ** np.abs(np.subtract.outer(t, t))
    for name, value in values.items():
        if name == "Rho":
            correlation = np.where(np.equal.outer(t, t), 1, value)
        elif visits := re.fullmatch(r"\D*(\d+)\D+(\d+)\D*", name):
            is_pair = np.outer(*(t == int(visit) for visit in visits.groups()))
            correlation = np.where(is_pair | is_pair.T, value, correlation)
    sd *= np.abs(fitted) ** values.get("power", 0)
    return V + values["residual"] * np.outer(sd, sd) * correlation * is_same


def compute_dense_satterthwaite_df(fit):
    """Each coefficient's df, from second differences of the n x n deviance in the named parameters."""
    X, y, fitted = fit.frame.X, fit.frame.y, fit.fitted().to_numpy()
    names = [name for name in fit.parameters if name not in (*fit.known, *fit.boundary)]
    estimates = np.array([fit.parameters[name] for name in names])

    def evaluate(change):
        values = dict(fit.parameters) | dict(zip(names, estimates + change, strict=True))
        V = build_dense_covariance(fit, values, fitted)
        inverse = np.linalg.inv(V)
        covariance = np.linalg.inv(X.T @ inverse @ X)
        e = y - X @ covariance @ X.T @ inverse @ y
        logdet = np.linalg.slogdet(V)[1] - (fit.method == "REML") * np.linalg.slogdet(covariance)[1]
        return logdet + e @ inverse @ e, covariance.diagonal()

    steps = np.diag(2e-4 * (np.abs(estimates) + [0 if name == "residual" else 0.1 for name in names]))
    signs = list(product([1, -1], repeat=2))
    hessian = np.zeros_like(steps)
    for i, j in zip(*np.triu_indices(len(names)), strict=True):
        hessian[i, j] = hessian[j, i] = sum(s * t * evaluate(s * steps[i] + t * steps[j])[0] for s, t in signs) / 4
    slopes = np.array([(evaluate(step)[1] - evaluate(-step)[1]) / 2 for step in steps])
    return evaluate(0)[1] ** 2 / (slopes * np.linalg.solve(hessian, slopes)).sum(axis=0)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['seed']}-{case['kind']}")
def test_random_design_matches_lmertest_and_pbkrtest(case):
    assert fit_case(case).loglik == pytest.approx(case["loglik"], abs=1e-4)
    assert max(measure_test_errors(case).values()) < TEST_TOLERANCE


@pytest.mark.parametrize("method", ["REML", "ML"])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (SLOPES, {"weights": "w"}),
        (SLOPES, {"known": {"x | a": 0.5}}),
        (CROSSED, {"known": {"residual": 2}}),
        (CROSSED, {"variance": xc.VarIdent("f")}),
        (SLOPES, {"variance": xc.VarExp("x"), "correlation": xc.AR1("t", within="a")}),
        ("y ~ x + h", {"correlation": xc.AR1("t", within="a")}),
        ("y ~ x + h + (1 | b)", {"correlation": xc.CompoundSymmetry(within="a")}),
        ("y ~ x + h", {"correlation": xc.Unstructured("t", within="a"), "variance": xc.VarIdent("f")}),
        ("I(y + 10) ~ x + h + (1 | a) + (1 | b)", {"variance": xc.VarPower()}),
    ],
)
def test_satterthwaite_matches_dense_formulas(formula, options, method):
    fit = xc.fit(formula, DATA, method, df_method="satterthwaite", **options)
    assert fit.fixed.df.to_numpy() == pytest.approx(compute_dense_satterthwaite_df(fit), rel=1e-3)


@pytest.mark.parametrize("known", [{}, {"residual": 2}, {"x | a": 0.5}, {"a": 1.5, "b": 0}])
def test_kenward_roger_matches_dense_formulas(known):
    fit = xc.fit(SLOPES, DATA, weights="w", known=known, df_method="kenward-roger")
    zeros = dict.fromkeys(fit.parameters, 0)
    patterns = [build_dense_covariance(fit, zeros | {name: 1}) for name in zeros if name not in known]
    X, inverse = fit.frame.X, np.linalg.inv(build_dense_covariance(fit, fit.parameters))
    covariance = np.linalg.inv(X.T @ inverse @ X)
    T = inverse @ X @ covariance
    P = inverse - T @ X.T @ inverse
    W = 2 * np.linalg.inv([[np.trace(P @ A @ P @ B) for A in patterns] for B in patterns])
    adjustment = sum(w * T.T @ A @ P @ B @ T for w, (A, B) in zip(W.flat, product(patterns, repeat=2), strict=True))
    slopes = np.array([(T.T @ A @ T).diagonal() for A in patterns])
    assert fit.fixed_covariance.to_numpy() == pytest.approx(covariance + 2 * adjustment, rel=1e-5)
    assert fit.fixed.se.to_numpy() ** 2 == pytest.approx(fit.fixed_covariance.to_numpy().diagonal())
    expected_df = 2 * covariance.diagonal() ** 2 / (slopes * (W @ slopes)).sum(axis=0)
    assert fit.fixed.df.to_numpy() == pytest.approx(expected_df, rel=1e-4)


@pytest.mark.parametrize("formula", [CROSSED, SLOPES, f"{CROSSED} + (1 | t)", "y ~ x + (x || a)", "y ~ x"])
@pytest.mark.parametrize("method", ["REML", "ML"])
def test_differences_for_large_fits_give_the_same_df(formula, method, monkeypatch):
    expected = xc.fit(formula, DATA, method, df_method="satterthwaite").fixed.df.to_numpy()
    monkeypatch.setattr(satterthwaite, "_MAX_SECOND_ORDER_ROWS", 0)
    assert xc.fit(formula, DATA, method, df_method="satterthwaite").fixed.df.to_numpy() == pytest.approx(expected, 1e-3)


@pytest.mark.parametrize("df_method", APPROXIMATIONS)
@pytest.mark.parametrize(("noise", "unit"), [(0.5, 1), (0.5, 1e9), (1e-2, 1e-6), (1e-4, 1)])
def test_balanced_split_plot_gets_the_exact_df_and_f(df_method, noise, unit):
    random, plot = np.random.RandomState(1), np.repeat(np.arange(9), 4)
    data = pd.DataFrame({"plot": plot, "f": np.array(list("pqr"))[plot % 3], "h": list("klmn") * 9})
    data["y"] = unit * (random.randn(9)[plot] + noise * random.randn(36))
    exact, actual = (
        xc.fit("y ~ f * h + (1 | plot)", data, df_method=each).anova("III") for each in ("nlme", df_method)
    )
    assert actual.den_df.tolist() == pytest.approx([6, 6, 18, 18], rel=1e-3)
    assert actual.F.tolist() == pytest.approx(exact.F.tolist(), rel=1e-4)


@pytest.mark.parametrize("df_method", APPROXIMATIONS)
def test_known_variances_give_z_and_chi_square_tests(df_method):
    fit = xc.fit(CROSSED, DATA, known={"a": 1, "b": 1, "residual": 2}, df_method=df_method)
    test = fit.anova("III").loc["f"]
    assert np.isinf([*fit.fixed.df, test.den_df]).all()
    assert test.p == pytest.approx(special.chdtrc(2, 2 * test.F))


@pytest.mark.parametrize("df_method", APPROXIMATIONS)
def test_intervals_use_the_df_and_standard_errors_of_the_table(df_method):
    fit = xc.fit(CROSSED, DATA, df_method=df_method)
    margins = (fit.intervals(0.9).upper - fit.fixed.estimate)[fit.fixed.index]
    assert margins.tolist() == pytest.approx((fit.fixed.se * special.stdtrit(fit.fixed.df, 0.95)).tolist())


@pytest.mark.parametrize("df_method", [*APPROXIMATIONS, "nlme"])
def test_model_without_coefficients_has_empty_tables(df_method):
    fit = xc.fit("y ~ 0 + (1 | a) + (1 | b)", DATA, df_method=df_method)
    assert all(table.empty for table in [fit.fixed, *map(fit.anova, ["sequential", "marginal", "III"])])


@pytest.mark.parametrize(
    ("random_part", "expected"),
    [
        ("(1 | a) + (1 | b)", "satterthwaite"),
        ("(x || a)", "satterthwaite"),
        ("(x | a)", "nlme"),
        ("(1 | h) + (1 | a)", "nlme"),
        ("1", "nlme"),
    ],
)
def test_default_is_satterthwaite_where_nlme_has_no_rule(random_part, expected):
    default, explicit = (xc.fit(f"y ~ x + {random_part}", DATA, df_method=each) for each in (None, expected))
    assert default.df_method == expected
    assert default.fixed.equals(explicit.fixed) and default.anova().equals(explicit.anova())


def test_default_holds_its_level_for_a_random_slope_with_six_groups():
    tests = simulate_tests(200, df_method=None)
    assert tests.df.median() == pytest.approx(5, abs=0.1)
    assert (tests.p < 0.01).sum() <= 5 < (2 * special.stdtr(164, -tests.t.abs()) < 0.01).sum()
    assert 11 <= (tests.p < 0.1).sum() <= 29


@pytest.mark.parametrize("formula", ["y ~ x + f + (x | a)", "y ~ x + f + (x || a)"])
@pytest.mark.parametrize(("method", "df_method"), [("ML", None), ("ML", "satterthwaite"), ("REML", "kenward-roger")])
def test_nlme_printout_keeps_nlme_df(formula, method, df_method):
    actual, expected = (xc.fit(formula, DATA, method, df_method=each) for each in (df_method, "nlme"))
    assert actual.summary(anova="sequential") == expected.summary(anova="sequential")


def test_lme4_printout_becomes_lmertests_when_df_method_is_given():
    fit = xc.fit("Reaction ~ Days + (Days | Subject)", xc.dataset("sleepstudy"), df_method="satterthwaite")
    assert "t-tests use Satterthwaite's method" in fit.summary("lme4")
    assert "Days          10.467      1.546  17.000   6.771 3.26e-06 ***" in fit.summary("lme4")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"df_method": "satterthwait"}, "Did you mean 'satterthwaite'"),
        ({"df_method": "kenward-roger", "method": "ML"}, "needs a REML fit"),
        ({"df_method": "kenward-roger", "variance": xc.VarExp("x")}, "not available with a variance function"),
        ({"df_method": "satterthwaite", "family": "poisson"}, "z tests"),
    ],
)
def test_df_method_that_does_not_apply_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        xc.fit("t ~ x + (1 | a)", DATA, **options)


@pytest.mark.parametrize("df_method", [*APPROXIMATIONS, "nlme"])
@pytest.mark.parametrize("has_empty_cell", [False, True])
def test_type_three_does_not_depend_on_reference_levels_or_term_order(df_method, has_empty_cell):
    data = DATA.query("not (f == 'q' and h == 'n')") if has_empty_cell else DATA
    recoded = data.assign(f=pd.Categorical(data.f, list("qrp")), h=pd.Categorical(data.h, list("nm")))
    expected = xc.fit("y ~ f * h + x + (x | a) + (1 | b)", data, df_method=df_method)
    actual = xc.fit("y ~ x + f * h + (x | a) + (1 | b)", recoded, df_method=df_method)
    pd.testing.assert_frame_equal(actual.anova("III"), expected.anova("III"), check_like=True, rtol=1e-4)


def test_type_three_compares_unweighted_means_of_cells():
    fit = xc.fit("y ~ f * h", DATA)
    cells = DATA.groupby(["h", "f"]).y.agg(["mean", "size"])
    difference = cells["mean"]["m"].mean() - cells["mean"]["n"].mean()
    variance = fit.variances["residual"] * (1 / cells["size"]).sum() / 9
    assert fit.anova("III").F["h"] == pytest.approx(difference**2 / variance)
    assert fit.anova("III").F["f:h"] == pytest.approx(fit.anova("marginal").F["f:h"])


def test_type_three_of_an_outer_fixed_factor_averages_its_observed_inner_cells():
    data = DATA.query("not (f == 'p' and h == 'n')")
    fit, cells = xc.fit("y ~ h / f", data), data.groupby(["h", "f"]).y.agg(["mean", "size"])
    difference = cells["mean"]["m"].mean() - cells["mean"]["n"].mean()
    variance = fit.variances["residual"] * sum((1 / cells["size"][h]).mean() / len(cells["size"][h]) for h in "mn")
    assert fit.anova("III").F["h"] == pytest.approx(difference**2 / variance)
