"""Rank deficiency, factors, intervals and predictions. `tools/store_formula_results.R` writes the results of R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import xclass as xc

STORED = json.loads((Path(__file__).parents[1] / "reference" / "formulas.json").read_text(encoding="utf-8"))
DESIGNS = [design | {"data": pd.DataFrame(design["data"])} for design in STORED["designs"]]
DATA = DESIGNS[0]["data"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [pytest.param(design["data"], case, id=case["fixed"]) for design in DESIGNS for case in design["fits"]],
)
def test_fixed_part_matches_lmer(data, expected):
    fit = xc.fit(f"y ~ {expected['fixed']} + (1 | g)", data)
    assert (list(fit.fixed.index), list(fit.dropped_columns)) == (list(expected["estimate"]), expected["dropped"])
    assert (fit.n, fit.loglik, fit.aic) == pytest.approx((expected["n"], expected["loglik"], expected["aic"]))
    assert fit.fixed.estimate.to_dict() == pytest.approx(expected["estimate"], abs=1e-5)
    assert fit.fixed.se.tolist() == pytest.approx(expected["se"], rel=1e-5)
    tests = fit.anova().drop("(Intercept)", errors="ignore")
    assert (list(tests.index), tests.num_df.tolist()) == (expected["terms"], expected["num_df"])
    assert tests.F.tolist() == pytest.approx(expected["F"], rel=1e-4)
    for text in (repr(fit), str(fit.summary(anova="marginal")), str(fit.summary("lme4"))):
        assert all(name in text for name in expected["dropped"][:10])
        assert ("rank deficient" in text) == bool(expected["dropped"])


def build_indicators(data, terms):
    return np.hstack([pd.get_dummies(data[list(term)].sum(axis=1)).to_numpy(float) for term in terms])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("fixed", "terms"), [("a + b", ["a", "b"]), ("a * b", ["ab"]), ("a:b", ["ab"])])
def test_only_estimable_cells_are_predicted(fixed, terms, seed):
    random = np.random.RandomState(seed)
    cells = pd.DataFrame([(a, b) for a in "ABCD" for b in "pqrs"], columns=["a", "b"])
    rows = np.tile(np.union1d([0, 5, 10, 15], random.choice(16, 3)), 3)
    y, X = random.randn(len(rows)), build_indicators(cells, terms)
    table = xc.fit(f"y ~ {fixed}", cells.iloc[rows].assign(y=y)).predict(cells)
    is_estimable = [np.linalg.matrix_rank(X[[*rows, i]]) == np.linalg.matrix_rank(X[rows]) for i in range(16)]
    expected = np.where(is_estimable, X @ np.linalg.lstsq(X[rows], y)[0], np.nan)
    assert table.conditional.to_numpy() == pytest.approx(expected, nan_ok=True)
    assert np.all(table.get("estimable", True) == np.array(is_estimable))


@pytest.mark.parametrize(("scale", "origin"), [(2, 1), (1e-9, 0), (1e6, 1e12), (0, 5)])
def test_a_collinear_covariate_is_predicted_only_on_its_line(scale, origin):
    fit, expected = (xc.fit(f"y ~ {x} + (1 | g)", DATA.assign(z=scale * DATA.x + origin)) for x in ("x + z", "x"))
    new = pd.DataFrame({"x": [30, 1], "z": [30 * scale + origin, (scale or 1) * 1.01 + origin]})
    assert fit.fixed.to_numpy() == pytest.approx(expected.fixed.to_numpy())
    assert fit.predict(new).marginal.tolist() == pytest.approx([expected.predict(new).marginal[0], np.nan], nan_ok=True)


def test_an_interaction_with_no_estimable_column_does_not_predict_its_empty_cell():
    data = pd.DataFrame({"a": list("ppppqq"), "b": list("xxyyxx"), "y": [1, 3, 5, 7, 8, 10]})
    table = xc.fit("y ~ a * b", data).predict(pd.DataFrame({"a": ["p", "q"], "b": "y"}))
    assert table.conditional.tolist() == pytest.approx([6, np.nan], nan_ok=True)


def test_true_equals_one():
    assert xc.fit("y ~ I(flag == 1)", DATA).loglik == xc.fit("y ~ I(flag == TRUE)", DATA).loglik


def test_a_marginal_test_is_given_the_dropped_columns_too():
    data = DATA.assign(a=list("AABBCCDD") * 6, b=list("pqpqrsrs") * 6)
    full, reduced = (xc.fit(f"y ~ {fixed}", data) for fixed in ("a + b", "b"))
    gain = (reduced.residuals() ** 2).sum() - (full.residuals() ** 2).sum()
    assert full.anova("marginal").loc["a"].tolist()[:3] == pytest.approx([2, 42, gain / 2 / full.variances["residual"]])
    assert xc.fit("y ~ x + z", DATA).anova("marginal").loc["x"].isna().tolist() == [False, False, True, True]


def test_compare_counts_only_estimable_columns():
    smaller, larger = (xc.fit(f"y ~ {fixed} + (1 | g)", DATA, "ML") for fixed in ("a + b", "a * b"))
    assert xc.compare(smaller, larger).df == 5
    assert larger.refit(DATA.y, full=True).loglik[0] == pytest.approx(larger.loglik)


def test_empty_cells_do_not_count_toward_the_limit_on_coefficients():
    adjuster = np.repeat(np.arange(120), 2)
    data = pd.DataFrame({"office": adjuster // 6, "adjuster": adjuster, "y": np.sin(np.arange(240))})
    fit = xc.fit("y ~ office/adjuster", data.astype({"office": str, "adjuster": str}))
    assert fit.anova().num_df.tolist() == [1, 19, 100]
    assert fit.fitted().to_numpy() == pytest.approx(data.groupby("adjuster").y.transform("mean").to_numpy())


@pytest.mark.parametrize("design", DESIGNS)
def test_conditional_counts_for_new_levels_match_glmer(design):
    fit = xc.fit("k ~ a * b + (1 | g)", design["data"], family="poisson")
    table = fit.predict(design["data"][:4].assign(g=design["new_g"]))
    assert table.conditional.tolist() == pytest.approx(design["counts"], rel=1e-3)
    assert (table.marginal / table.conditional)[3] == pytest.approx(np.exp(fit.variances["g"] / 2))


@pytest.mark.parametrize(("function", "terms"), [("lme", "age + (1 | Subject)"), ("gls", "age")])
def test_ml_intervals_of_coefficients_match_nlme(function, terms):
    table = xc.fit(f"distance ~ {terms}", xc.dataset("orthodont"), "ML").intervals()
    assert table[:2].to_numpy() == pytest.approx(np.array(STORED["intervals"][function]), rel=1e-6)


def test_profile_intervals_match_lme4():
    table = xc.fit("Reaction ~ Days + (Days | Subject)", xc.dataset("sleepstudy"), "ML").intervals()
    limits = table[["lower", "upper"]]
    intercept, slope, residual = np.sqrt(limits.loc[["Subject", "Days | Subject", "residual"]].to_numpy())
    found = [intercept, slope, limits.loc["correlation (Intercept), Days | Subject"], residual]
    assert np.array(found) == pytest.approx(np.array(STORED["intervals"]["profile"]), rel=1e-3)


def test_correlation_limits_lie_on_the_profile_of_the_dense_likelihood():
    random, g = np.random.RandomState(3), np.repeat(range(20), 6)
    Z = np.column_stack([np.ones(120), random.randn(120) + 1, random.randn(120)])
    y = (Z * random.randn(20, 3)[g]).sum(axis=1) + random.randn(120) / 2
    fit = xc.fit("y ~ 0 + (x + v | g)", pd.DataFrame({"y": y, "x": Z[:, 1], "v": Z[:, 2], "g": g}), "ML")

    def compute_deviance(p, rho):
        root = np.array([[p[0], p[1], p[2]], [np.exp(p[3]), 0, 0], [rho, np.sqrt(1 - rho**2), 0]])
        root[2] *= np.exp(p[4])
        roots = (Z @ root).reshape(20, 6, 3)
        V, e = roots @ roots.mT + np.exp(p[5]) * np.eye(6), y.reshape(20, 6, 1)
        return np.linalg.slogdet(2 * np.pi * V)[1].sum() + (e * np.linalg.solve(V, e)).sum()

    for rho in fit.intervals().loc["correlation x, v | g", ["lower", "upper"]]:
        deviance = optimize.minimize(compute_deviance, np.full(6, 0.3), (rho,)).fun
        assert deviance + 2 * fit.loglik == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-4)


@pytest.mark.parametrize("flag", [DATA.flag.astype(str), DATA.flag.astype("boolean"), DATA.flag.astype(object)])
def test_a_true_or_false_column_is_named_as_in_r(flag):
    assert list(xc.fit("y ~ flag", DATA.assign(flag=flag)).fixed.index) == ["(Intercept)", "flagTRUE"]


def test_an_ordered_categorical_has_treatment_contrasts_in_its_own_order():
    data = DATA.assign(b=pd.Categorical(DATA.b, [*"szrqp"], ordered=True))
    assert list(xc.fit("y ~ b", data).fixed.index[1:]) == ["br", "bq", "bp"]
    assert [name[-1] for name in xc.fit("y ~ relevel(b, ref = 3)", data).fixed.index[1:]] == [*"sqp"]


def test_new_data_need_not_contain_the_reference_level():
    fit = xc.fit("y ~ relevel(a, ref = 3) + relevel(b, ref = 'q')", DATA)
    row = DATA.query("a == 'auto' and b == 's'")[:1]
    assert fit.predict(row).conditional.tolist() == pytest.approx(fit.fitted()[row.index].tolist())


DAYS = pd.to_timedelta(DATA.index**2, "D").to_series(index=DATA.index)
DATES = pd.Timestamp(1970, 1, 1) + DAYS


@pytest.mark.parametrize(
    "column",
    [DAYS, DAYS.astype(object), DATES, DATES.dt.date, DATES.astype(str), DATES.dt.tz_localize("UTC")],
    ids=["timedelta", "timedelta objects", "datetime", "date objects", "text", "time zone"],
)
def test_dates_and_durations_are_days(column):
    fit, expected = (xc.fit("y ~ t", DATA.assign(t=t.mask(DATA.index == 5))) for t in (column, DAYS.dt.days))
    assert fit.dropped == 1 and fit.fixed.to_numpy() == pytest.approx(expected.fixed.to_numpy())


def test_labels_that_look_like_numbers_are_fitted_on_request():
    data = DATA.assign(n=DATA.n.astype(str).replace("9", "9+"))
    assert len(xc.fit("y ~ factor(n) + I(n == '9+'):x + (1 | g:n)", data).fixed) == 6
    assert len(xc.fit("y ~ n", data.astype({"n": "category"})).fixed) == 4


@pytest.mark.parametrize("labels", [[7, 8, 9, 10, 11, 12], [2**60 + i for i in range(6)]])
def test_fit_and_predict_agree_on_which_labels_are_equal(labels):
    numbers = DATA.assign(g=np.array(labels)[DATA.g - 1])
    mixed = DATA.assign(g=[str(g) if i % 2 else g for i, g in enumerate(numbers.g.tolist())])
    for formula in ("y ~ (1 | g)", "y ~ factor(g)"):
        expected = xc.fit(formula, DATA).fitted().to_numpy()
        for fitted, new in [(mixed, numbers), (numbers, mixed), (numbers, numbers.astype({"g": str}))]:
            table = xc.fit(formula, fitted).predict(new)
            assert table.observed.all() and table.conditional.to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int32", "Int32", "int64"])
def test_integer_arithmetic_does_not_overflow(dtype):
    fit = xc.fit("I(-n * n^30) ~ 1", DATA.astype({"n": dtype}))
    assert fit.fixed.estimate.iloc[0] == pytest.approx(-(DATA.n.astype(float) ** 31).mean())
