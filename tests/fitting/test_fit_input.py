"""Awkward data gets the right fit or a message that names the cause."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import xclass as xc

CROSSED = "y ~ x + (1 | a) + (1 | b)"
RANDOM = np.random.RandomState(0)
DATA = pd.DataFrame({"a": RANDOM.randint(12, size=120), "b": RANDOM.randint(5, size=120), "t": np.arange(120)})
DATA = DATA.assign(x=RANDOM.randn(120), e=RANDOM.randn(120), w=RANDOM.rand(120) + 0.5, g=RANDOM.choice([*"pqr"], 120))
DATA["u"] = RANDOM.randn(12)[DATA.a]
DATA["y"] = DATA.u + RANDOM.randn(5)[DATA.b] + DATA.x + DATA.e
DATA["k"] = RANDOM.poisson(np.exp(1 + DATA.u / 2))
POISSON = {"family": "poisson"}


@pytest.mark.parametrize(
    "data",
    [
        DATA.astype(object),
        DATA.convert_dtypes(),
        DATA.set_index("g"),
        DATA.sample(frac=1, random_state=1),
        DATA.assign(a=DATA.a.astype("int64") + 2**60),
        DATA.assign(a=[str(a) if a % 2 else a for a in DATA.a]),
        DATA.assign(a=pd.Categorical(DATA.a, categories=range(20, -1, -1))),
        DATA.assign(a=pd.Timestamp("2020") + pd.to_timedelta(DATA.a, "D")),
        DATA.assign(x=DATA.x * 1e9 + 1e12),
        DATA.assign(x=DATA.x * 1e-9),
        DATA.assign(y=DATA.y + 1e6),
    ],
)
def test_storage_order_and_units_do_not_matter(data):
    formula = "y ~ x + (1 | a) + (1 | b)"
    fit, expected = xc.fit(formula, data, "ML"), xc.fit(formula, DATA, "ML")
    assert fit.variances == pytest.approx(expected.variances, rel=1e-8)
    assert fit.fixed.t.x == pytest.approx(expected.fixed.t.x, rel=1e-8)


def test_a_random_slope_does_not_depend_on_its_units():
    data = xc.dataset("sleepstudy")
    expected, shifted = (
        xc.fit("Reaction ~ Days + (Days | Subject)", d) for d in (data, data.assign(Days=data.Days * 1e4 + 1e9))
    )
    assert shifted.parameters["Days | Subject"] * 1e8 == pytest.approx(expected.parameters["Days | Subject"], rel=1e-7)


def test_rows_with_any_missing_variable_are_dropped():
    incomplete = DATA.mask(np.random.RandomState(1).rand(*DATA.shape) < 0.04)
    complete = incomplete.dropna(subset=["y", "x", "a", "b", "w", "g"])
    fit, expected = (xc.fit(CROSSED, d, weights="w", variance=xc.VarIdent("g")) for d in (incomplete, complete))
    assert (fit.n, fit.dropped, fit.loglik) == (len(complete), 120 - len(complete), expected.loglik)
    assert fit.residuals().index.equals(complete.index)
    assert f"{fit.dropped} rows with missing values dropped" in fit.summary()
    assert fit.refit(incomplete[["y"]]).loglik["y"] == pytest.approx(fit.loglik)


def test_labels_containing_colons_stay_distinct():
    data = DATA.assign(a=np.where(DATA.b > 2, "p:q", "p"), b=np.where(DATA.a > 5, "r", "q:r"))
    assert len(xc.fit("y ~ (1 | a:b)", data).blups("a:b")) == 4


def test_changing_the_data_later_does_not_change_the_fit():
    data = DATA.copy()
    fit = xc.fit(CROSSED, data)
    data.loc[:, ["x", "y"]] = 0.0
    assert fit.residuals().tolist() == pytest.approx(xc.fit(CROSSED, DATA).residuals().tolist())


@pytest.mark.parametrize(
    ("fixed", "names"),
    [
        ("0 + g", "gp, gq, gr"),
        ("x + g:x", "1, x, x:gq, x:gr"),
        ("g:x", "1, gp:x, gq:x, gr:x"),
        ("g/x", "1, gq, gr, gp:x, gq:x, gr:x"),
        ("g * big", "1, gq, gr, bigTRUE, gq:bigTRUE, gr:bigTRUE"),
        ("0 + big + g", "bigFALSE, bigTRUE, gq, gr"),
        ("own", "1, ownp, ownq"),
        ("relevel(g, ref='q')", '1, relevel(g, ref = "q")p, relevel(g, ref = "q")r'),
        ("factor(b %% 2) + poly(x, 2)", "1, factor(b%%2)1, poly(x, 2)1, poly(x, 2)2"),
        ("I(x>0|w>1) + I(w-1)", "1, I(x > 0 | w > 1)TRUE, I(w - 1)"),
        ("class + lambda + log(log) + I(I^2)", "1, classq, classr, lambda, log(log), I(I^2)"),
        ("C + a.b + `claim size`", "1, C, a.b, `claim size`"),
    ],
)
def test_coefficients_have_rs_names(fixed, names):
    reserved_names = {"class": DATA.g, "lambda": DATA.x, "log": DATA.w, "I": DATA.w, "C": DATA.x, "a.b": DATA.w}
    data = DATA.assign(
        big=DATA.w > 1, own=pd.Categorical(DATA.g, [*"rzpq"]), **reserved_names, **{"claim size": DATA.t}
    )
    assert ", ".join(xc.fit(f"y ~ {fixed} + (1 | a)", data).fixed.index).replace("(Intercept)", "1") == names


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("I(-w^2)", -(DATA.w**2)),
        ("I(2^-w^2)", 2 ** -(DATA.w**2)),
        ("I(1 - w - x / 2 * w)", 1 - DATA.w - DATA.x / 2 * DATA.w),
        ("log(w, base = 10)", np.log10(DATA.w)),
        ("I(x - mean(x))", DATA.x - DATA.x.mean()),
        ("scale(x)", (DATA.x - DATA.x.mean()) / DATA.x.std()),
        ("poly(x, 1)", (DATA.x - DATA.x.mean()) / DATA.x.std() / 119**0.5),
        ("ifelse(g == 'p' & !x < 0, w, 1e-1)", DATA.w.where((DATA.g == "p") & (DATA.x >= 0), 0.1)),
        ("pmax(x, 0)", DATA.x.clip(lower=0)),
    ],
)
def test_variables_have_rs_values(text, values):
    assert xc.fit(f"y ~ {text}", DATA).frame.X[:, 1] == pytest.approx(values.to_numpy())


@pytest.mark.parametrize(
    ("formula", "changes", "options", "message"),
    [
        ("y ~ (x + z | a)", {"z": 2 * DATA.x + 1}, {}, "random effects of a, z is zero or collinear"),
        ("y ~ (g * h | a)", {"h": (DATA.g != "q") & (DATA.x > 0)}, {}, "an effect for an empty cell"),
        ("y ~ g", {"g": "p"}, {}, "g has only one level"),
        (CROSSED, {"w": DATA.w * (DATA.t != 7)}, {"weights": "w"}, "positive and finite, but row 7 gives 0"),
        (CROSSED, {}, {"weights": [1, 2]}, "each of the 120 rows"),
        ("w ~ (1 | a)", {}, POISSON, "is a count"),
        ("k ~ (1 | a)", {}, POISSON | {"weights": "w"}, "offset"),
        ("log(t) ~ (1 | a)", {}, {}, r"log\(t\) must be a finite number, but row 0 gives -inf"),
        ("g ~ (1 | a)", {}, {}, "g must hold numbers"),
        ("y ~ xx", {}, {}, "no column 'xx'. Did you mean 'x'"),
        ("y ~ open(x)", {}, {}, "no function 'open'"),
        ("y ~ I(x[0])", {}, {}, "cannot be read"),
        ("y ~ sqrt(x, w)", {}, {}, "arguments"),
        ("~ (1 | a)", {}, {}, "needs a response"),
        ("y ~ (1 | residual)", {"residual": DATA.a}, {}, "Rename"),
        (CROSSED, {"x": DATA.x.where(DATA.t == 0)}, {}, "two complete rows"),
        (CROSSED, {"x": np.nan}, {}, "column x is blank in every row"),
        (CROSSED, {"b": None}, {}, "column b is blank in every row"),
        (CROSSED, {"w": np.nan}, {"weights": "w"}, "column w is blank in every row"),
        (CROSSED, {"x": DATA.t.astype(str).replace("7", "unknown")}, {}, "row 7 has 'unknown'"),
        (CROSSED, {"x": DATA.x.astype(object).mask(DATA.t == 9, "1.5 kg")}, {}, "row 9 has '1.5 kg'"),
        (CROSSED, {"x": [f"0{1 + a % 9}/02/2024" for a in DATA.a]}, {}, "x holds dates"),
        ("y ~ relevel(g, ref = 4)", {}, {}, "no level '4'"),
        ("y ~ factor(g, levels = c('p', 'p'))", {}, {}, "each level of a factor once"),
        ("y ~ factor(g, labels = c('p', 'q'))", {}, {}, "needs 3 labels"),
        ("y ~ factor(g, levels = c(g))", {}, {}, "numbers or quoted text"),
        ("y ~ factor(b, levels = 1:1e9)", {}, {}, "joins two numbers"),
        ("y ~ I(x + c(1, 2))", {}, {}, "a list where a number is needed"),
        (CROSSED, {}, {"method": "RML"}, "Did you mean 'REML'"),
        (CROSSED, {}, {"known": {"a": -1}}, "negative"),
        (CROSSED, {}, {"variance": xc.VarPower("t")}, "other than zero"),
        (CROSSED, {"w": DATA.w + 1e6}, {"variance": xc.VarExp("w")}, "Subtract its mean"),
        (CROSSED, {}, {"correlation": xc.AR1("b", within="a")}, "one row per time"),
        (CROSSED, {}, {"correlation": xc.AR1("w", within="a")}, "whole steps"),
    ],
)
def test_bad_input_names_its_cause(formula, changes, options, message):
    with pytest.raises(ValueError, match=message):
        xc.fit(formula, DATA.assign(**changes), **options)


@pytest.mark.parametrize(
    ("formula", "changes", "options", "message"),
    [
        (CROSSED, {"b": DATA.a}, {}, r"a \+ b; residual. One more observation in the cell \(a \d+, b \d+\)"),
        ("k ~ (1 | a) + (1 | b)", {"b": DATA.a}, POISSON, r"estimated: a \+ b\."),
        ("y ~ (1 | a/t)", {}, {}, r"a; a:t \+ residual"),
        ("y ~ (1 | t)", {"w": 4.0}, {"weights": "w"}, r"t \+ 0.25 × residual"),
        (CROSSED, {"b": 1}, {}, "b cannot be estimated: it has only one level"),
        ("y ~ g + (1 | g)", {}, {"method": "ML"}, "the fixed terms already account"),
        ("y ~ (z | a)", {"z": DATA.a % 2}, {}, "residual; 2 combinations"),
        ("y ~ (1 | a)", {"a": DATA.t // 2}, {"correlation": xc.AR1("t", "a")}, "a, residual and Phi"),
    ],
)
def test_confounded_design_is_refused_with_what_is_estimable(formula, changes, options, message):
    with pytest.raises(xc.NotIdentified, match=message):
        xc.fit(formula, DATA.assign(**changes), **options)


def test_weights_or_counts_identify_an_effect_per_row():
    assert set(xc.fit("y ~ (1 | t)", DATA, weights="w").variances) == {"t", "residual"}
    assert xc.fit("k ~ (1 | t)", DATA, **POISSON).variances["t"] > 0


def test_identification_agrees_with_the_exact_theory():
    random, verdicts = np.random.RandomState(2), []
    for _ in range(60):
        data = pd.DataFrame(random.randint(3, size=(random.randint(3, 7), 2)), columns=["a", "b"])
        terms = random.choice(["(1 | a) + (1 | b)", "(1 | a/b)"])
        verdicts.append(xc.Model(terms).identify(xc.Design.from_frame(data, factors=("a", "b"))).identified)
        try:
            xc.fit(f"y ~ {terms}", data.assign(y=random.randn(len(data))))
        except xc.NotIdentified:
            assert not verdicts[-1]
        else:
            assert verdicts[-1]
    assert 10 < sum(verdicts) < 50


@pytest.mark.parametrize(
    ("formula", "changes", "options", "message"),
    [
        (CROSSED, {"y": 3.0}, {}, "constant"),
        (CROSSED, {"y": DATA.y - DATA.e}, {}, "exactly"),
        ("k ~ (1 | a)", {"k": 0}, POISSON, "Every count is zero"),
        ("k ~ g + (1 | a)", {"k": DATA.k * (DATA.g != "q")}, POISSON, "no finite estimate of gq"),
    ],
)
def test_likelihood_without_a_maximum_is_refused(formula, changes, options, message):
    with pytest.raises(xc.NotConverged, match=message):
        xc.fit(formula, DATA.assign(**changes), **options)


def test_a_fit_that_runs_out_of_steps_raises(monkeypatch):
    monkeypatch.setattr("xclass.fitting.newton.MAX_STEPS", 2)
    with pytest.raises(xc.NotConverged, match="did not converge"):
        xc.fit("y ~ x + (x | a) + (1 | b)", DATA)


def test_variances_of_very_different_sizes_are_estimated():
    fits = [xc.fit(CROSSED, DATA.assign(y=DATA.y - DATA.e + size * DATA.e)) for size in (1e-3, 1e-4)]
    assert fits[0].variances["residual"] == pytest.approx(100 * fits[1].variances["residual"], rel=1e-4)
    assert fits[0].variances["b"] == pytest.approx(fits[1].variances["b"], rel=1e-3)
    fit = xc.fit("y ~ g + (1 | a)", DATA.assign(y=DATA.u + DATA.e * 1e5 ** (DATA.g == "q")), variance=xc.VarIdent("g"))
    assert (
        np.log10(fit.compute_residual_sd().max() / fit.compute_residual_sd().min()) == pytest.approx(5, abs=0.2)
        and not fit.boundary
    )


def test_boundary_variance_is_zero_and_leaves_least_squares():
    data = xc.dataset("dyestuff2")
    fit = xc.fit("Yield ~ (1 | Batch)", data)
    assert fit.boundary == ("Batch",) and fit.variances["Batch"] == 0 and not fit.blups("Batch").to_numpy().any()
    assert fit.fixed.iloc[0][["estimate", "se"]].tolist() == pytest.approx([data.Yield.mean(), data.Yield.sem()])


def test_residual_variance_can_be_exactly_zero():
    path = pd.DataFrame({"a": [0, 0, 1, 1, 2, 2, 3], "b": [0, 1, 1, 2, 2, 3, 3], "y": np.arange(7.0) ** 1.1})
    fit = xc.fit("y ~ (1 | a) + (1 | b)", path)
    assert fit.boundary == ("residual",) and fit.variances["residual"] == 0 and not fit.residuals().any()


def test_phi_reaches_its_boundary_and_scales_with_the_time_step():
    assert xc.fit("y ~ x", DATA.assign(y=DATA.y.cumsum().cumsum()), correlation=xc.AR1("t")).boundary == ("Phi",)
    data = DATA.assign(y=DATA.e.rolling(3).mean())
    yearly, daily = (xc.fit("y ~ 1", data.assign(t=data.t * step), correlation=xc.AR1("t")) for step in (1, 365))
    assert daily.parameters["Phi"] ** 365 == pytest.approx(yearly.parameters["Phi"])


def test_oversized_models_are_refused():
    big = pd.DataFrame({"a": np.arange(10_000) // 2, "b": np.arange(10_000) % 5000, "y": np.sin(np.arange(10_000))})
    for formula, message in [("y ~ (1 | a) + (1 | b)", "limit is 4,000"), ("y ~ factor(a)", "limit is 500")]:
        with pytest.raises(ValueError, match=message):
            xc.fit(formula, big)


def test_fitting_loads_neither_sympy_nor_scipy_stats():
    code = "import sys, xclass as xc; str(xc.fit('strength ~ (1 | batch)', xc.dataset('pastes')).summary()); "
    code += "sys.exit(any(name in sys.modules for name in ('sympy', 'scipy.stats', 'matplotlib')))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
