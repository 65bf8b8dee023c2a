"""Declaring, comparing and refusing residual structures."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import stats

import xclass as xc

GROWTH = xc.dataset("orthodont").assign(id=lambda frame: frame.Subject, is_late=lambda frame: frame.visit > 2)
SUBJECT_MEANS = GROWTH.groupby("Subject").distance.transform("mean")
SHUFFLED = GROWTH.sample(frac=1, random_state=0)
SYMMETRY, GENERAL = xc.CompoundSymmetry(within="Subject"), xc.Unstructured("visit", within="Subject")
BY_VISIT = xc.VarIdent("visit")


def fit_growth(terms="", data=GROWTH, **options):
    return xc.fit(f"distance ~ age {terms}", data, **options)


@pytest.mark.parametrize(
    "column", [["Sex", "visit"], ("Sex", "visit"), "Sex*visit", "Sex:visit", "`Sex` / factor(visit * 1)"]
)
def test_every_spelling_of_combined_strata_gives_the_same_fit(column):
    expected = fit_growth(
        data=GROWTH.assign(cell=GROWTH.Sex + "*" + GROWTH.visit.astype(str)), variance=xc.VarIdent("cell")
    )
    assert fit_growth(variance=xc.VarIdent(column)).parameters == pytest.approx(expected.parameters)


def test_a_column_named_like_a_combination_is_one_column():
    data = GROWTH.assign(**{"a*b": GROWTH.Sex})
    assert list(fit_growth(data=data, variance=xc.VarIdent("a*b")).parameters) == ["residual", "ratio Female"]
    assert "ratio Female*4" in fit_growth(data=data, variance=xc.VarIdent(["a*b", "visit"])).parameters


@pytest.mark.parametrize("reference", ["Female*2", ("Female", 2), ["Female", 2.0]])
def test_a_combination_can_be_the_reference(reference):
    names = fit_growth(variance=xc.VarIdent(["Sex", "visit"], reference)).parameters
    assert "ratio Male*1" in names and "ratio Female*2" not in names


def test_visits_are_labels_in_any_row_order():
    expected = fit_growth(correlation=GENERAL).parameters["cor(1,3)"]
    data = SHUFFLED.assign(season=SHUFFLED.visit.map({1: "winter", 2: "spring", 3: "summer", 4: "fall"}))
    for time, name in [("age", "cor(8,12)"), ("season", "cor(summer,winter)")]:
        fit = fit_growth(data=data, correlation=xc.Unstructured(time, "Subject"))
        assert fit.parameters[name] == pytest.approx(expected)
    assert fit_growth(correlation=xc.Unstructured(within="Subject")).parameters["cor(1,3)"] == pytest.approx(expected)


def test_rows_without_a_visit_series_or_stratum_are_dropped():
    data = GROWTH.assign(visit=GROWTH.visit.mask(GROWTH.index == 0), Sex=GROWTH.Sex.mask(GROWTH.index == 5))
    data["Subject"] = data.Subject.mask(data.index == 9)
    fit = fit_growth(data=data, correlation=GENERAL, variance=xc.VarIdent(["is_late", "Sex"]))
    assert fit.dropped == 3
    assert pickle.loads(pickle.dumps(fit)).residuals("normalized").equals(fit.residuals("normalized"))


def test_a_series_can_be_labelled_by_a_list_of_factors():
    assert xc.CompoundSymmetry(["Sex", "Subject"]) == xc.CompoundSymmetry("Sex/Subject")
    assert xc.Unstructured("visit", ("Sex", "Subject")).within == "Sex/Subject"


def test_the_default_series_is_the_innermost_random_term():
    fit = fit_growth("+ (0 + age | Subject)", correlation=xc.CompoundSymmetry())
    assert fit.loglik == fit_growth("+ (0 + age | Subject)", correlation=SYMMETRY).loglik


def test_the_likelihood_has_its_higher_peak_when_a_correlation_could_have_either_sign():
    random = np.random.RandomState(0)
    wide = random.randn(60, 3) * [0.3, 0.3, 3]
    data = pd.DataFrame(wide).melt(var_name="t", value_name="y", ignore_index=False).reset_index(names="s")
    fit = xc.fit("y ~ 1", data, correlation=xc.Unstructured("t", "s"))
    assert fit.profile("cor(0,1)", np.linspace(-0.99, 0.99, 12)).loglik.max() <= fit.loglik + 1e-6


def test_intervals_cover_every_correlation_and_respect_its_range():
    table = fit_growth(correlation=GENERAL).intervals()
    assert list(table.index[3:]) == ["cor(1,2)", "cor(1,3)", "cor(1,4)", "cor(2,3)", "cor(2,4)", "cor(3,4)"]
    assert ((table.lower < table.estimate) & (table.estimate < table.upper)).all() and table.upper[3:].max() < 1
    data = GROWTH.assign(distance=GROWTH.distance - 0.9 * SUBJECT_MEANS)
    lower, estimate, upper = fit_growth(data=data, correlation=SYMMETRY).intervals().loc["Rho"]
    assert -1 / 3 < lower < estimate < upper < 0


INTERCEPT, SLOPE = {"terms": "+ (1 | Subject)"}, {"terms": "+ (age | Subject)"}
COVARIANCE = {"correlation": GENERAL, "variance": BY_VISIT}
AR1 = {"correlation": xc.AR1("visit", "Subject")}


@pytest.mark.parametrize(
    ("smaller", "larger", "law"),
    [
        ({}, {"correlation": SYMMETRY}, "chi-square(1)"),
        ({"correlation": SYMMETRY}, {"correlation": GENERAL}, "chi-square(5)"),
        (AR1, COVARIANCE, "chi-square(8)"),
        (INTERCEPT, {"correlation": GENERAL}, "chi-square(5)"),
        (INTERCEPT | AR1, {"correlation": GENERAL}, "chi-square(4)"),
        (INTERCEPT, {"correlation": SYMMETRY, "variance": BY_VISIT}, "chi-square(3)"),
        (SLOPE, COVARIANCE, "chi-square(6)"),
        (INTERCEPT | {"variance": BY_VISIT}, COVARIANCE, "chi-square(5)"),
        (INTERCEPT, {"correlation": SYMMETRY}, "half chi-square(0), half chi-square(1)"),
        (INTERCEPT, {"terms": "+ (1 | Sex)", "correlation": GENERAL}, "half chi-square(5), half chi-square(6)"),
        ({"variance": xc.VarIdent("Sex")}, {"variance": xc.VarIdent("Sex * visit")}, "chi-square(6)"),
        ({"variance": xc.VarIdent("is_late")}, {"variance": BY_VISIT}, "chi-square(2)"),
        (INTERCEPT, INTERCEPT | {"variance": xc.VarPower()}, "chi-square(1)"),
        ({"variance": xc.VarExp()}, {"variance": xc.VarExp(), "correlation": SYMMETRY}, "chi-square(1)"),
    ],
)
def test_nested_structures_have_their_null_law(smaller, larger, law):
    fits = fit_growth(**smaller), fit_growth(data=SHUFFLED, **larger)
    for test in (xc.compare(*fits), xc.compare(*fits[::-1])):
        assert (test.law, test.smaller) == (law, fits[0])
        assert test.statistic == pytest.approx(2 * (fits[1].loglik - fits[0].loglik), abs=1e-7)


def test_a_negative_correlation_is_evidence_against_a_random_intercept():
    data = GROWTH.assign(distance=GROWTH.distance - 0.9 * SUBJECT_MEANS)
    test = xc.compare(fit_growth(data=data, **INTERCEPT), fit_growth(data=data, correlation=SYMMETRY))
    assert test.p_value == pytest.approx(stats.chi2.sf(test.statistic, 1) / 2) and test.p_value < 0.001


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        (AR1, {"correlation": SYMMETRY, "variance": BY_VISIT}),
        ({"correlation": SYMMETRY}, AR1 | {"variance": BY_VISIT}),
        ({"correlation": SYMMETRY}, SLOPE),
        ({"correlation": xc.CompoundSymmetry("Sex")}, COVARIANCE),
        ({"terms": "+ (1 | Sex)"}, COVARIANCE),
        (INTERCEPT, {"correlation": xc.CompoundSymmetry("Sex"), "variance": BY_VISIT}),
        (SLOPE, {"correlation": GENERAL}),
        (INTERCEPT | {"variance": xc.VarIdent("is_late")}, {"correlation": SYMMETRY, "variance": BY_VISIT}),
        (INTERCEPT | {"variance": xc.VarIdent("Sex")}, {"correlation": GENERAL, "variance": xc.VarIdent("Sex")}),
        (INTERCEPT | {"variance": xc.VarPower()}, COVARIANCE),
        ({"variance": xc.VarIdent("Sex")}, {"variance": BY_VISIT}),
        ({"variance": xc.VarExp()}, {"variance": xc.VarPower(), "correlation": SYMMETRY}),
    ],
)
def test_structures_that_are_not_nested_are_refused(smaller, larger):
    with pytest.raises(ValueError, match="not nested"):
        xc.compare(fit_growth(**smaller), fit_growth(**larger))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (INTERCEPT | {"correlation": SYMMETRY}, "compound symmetry .* within Subject .* effects of Subject"),
        ({"terms": "+ (1 | id)", "correlation": SYMMETRY}, "effects of id add"),
        (SLOPE | {"correlation": SYMMETRY}, "Subject, residual and Rho"),
        (INTERCEPT | {"correlation": GENERAL}, "unstructured correlation .* effects of Subject"),
        ({"terms": "+ (0 + age | Subject)"} | COVARIANCE, "unstructured correlation .* effects of Subject"),
        (INTERCEPT | {"correlation": SYMMETRY, "variance": xc.VarExp("age"), "known": {"expon": 0}}, "compound"),
        ({"terms": "+ Subject", "correlation": SYMMETRY}, "Rho cannot be estimated: the fixed terms"),
        (
            {"data": GROWTH[GROWTH.visit != np.where(GROWTH.Sex == "Male", 1, 4)], "correlation": GENERAL},
            r"cor\(1,4\) cannot be estimated: no Subject has both",
        ),
        ({"terms": "- age", "variance": xc.VarPower()}, "power cannot be estimated: the fitted value has the same"),
    ],
)
def test_an_aliased_structure_is_not_identified(options, message):
    with pytest.raises(xc.NotIdentified, match=message):
        fit_growth(**options)


@pytest.mark.parametrize("options", [{"variance": BY_VISIT}, {"known": {"Rho": 0.2}}, {"known": {"Subject": 1}}])
def test_compound_symmetry_beside_a_random_intercept_is_fitted_when_the_rank_allows(options):
    assert fit_growth(correlation=SYMMETRY, **INTERCEPT, **options).loglik >= fit_growth(**INTERCEPT).loglik - 1e-6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"correlation": xc.CompoundSymmetry()}, "labels a series"),
        ({"correlation": xc.CompoundSymmetry("Subject:visit")}, "two or more rows"),
        ({"correlation": xc.Unstructured("visit", "Sex")}, "one row per time"),
        ({"correlation": xc.Unstructured(within="Sex")}, "up to 20 visits, but a series has 64 rows"),
        ({"correlation": xc.Unstructured("Subject", "visit")}, "up to 20 visits, but Subject has 27 values"),
        ({"correlation": xc.Unstructured("vist", "Subject")}, "no column 'vist'"),
        ({"correlation": SYMMETRY, "known": {"Rho": -0.4}}, "between -0.3333 and 1"),
        ({"correlation": GENERAL, "known": {"cor(1,2)": 0.9, "cor(1,3)": 0.9, "cor(2,3)": 0}}, "positive definite"),
        ({"variance": xc.VarIdent("Sex", "visit")}, "To combine columns"),
        ({"variance": xc.VarIdent(["Subject", "visit"])}, "from 2 to 50 levels"),
        ({"residual": xc.Residual("compound symmetry", covariance=1, within="Subject")}, "not its covariance"),
        ({"residual": xc.Residual("unstructured", covariance=[[1, 0], [0, 1]], within="Subject")}, "has 2 rows"),
        ({"data": GROWTH.iloc[:12]} | COVARIANCE, "4 visits needs at least as many series, but there are 3"),
        ({"data": GROWTH.assign(distance=GROWTH.distance - SUBJECT_MEANS), "correlation": SYMMETRY}, "singular matrix"),
        ({"terms": "- age - 1 + I(age - 8)", "variance": xc.VarPower()}, "other than zero, but row 0"),
        ({"data": GROWTH.assign(distance=GROWTH.distance + 1e6), "variance": xc.VarPower()}, "varies too little"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        fit_growth(**options)


MATRIX = [[4, 1, 2, -1], [1, 9, 3, 0], [2, 3, 4, 1], [-1, 0, 1, 6]]
CORRELATIONS = [[1, 0.5, 0.2, -0.1], [0.5, 1, 0.3, 0], [0.2, 0.3, 1, 0.6], [-0.1, 0, 0.6, 1]]


@pytest.mark.parametrize(
    ("residual", "data"),
    [
        (xc.Residual("compound symmetry", rho=-0.2, within="Subject", power=("fitted(.)", 0.5)), SHUFFLED[:90]),
        (xc.Residual("general", rho=CORRELATIONS, time="age", within="Subject"), SHUFFLED[:90]),
        (xc.Residual("unstructured", covariance=MATRIX, time="age", within="Subject"), SHUFFLED[:90]),
        (xc.Residual("unstructured", covariance=MATRIX, within="Subject"), SHUFFLED),
        (
            xc.Residual(ident=(["Sex", "visit"], {("Male", 1): 1, ("Female", 1): 2, "Male*2": 3, "Female*2": 4})),
            GROWTH[GROWTH.visit < 3],
        ),
    ],
)
def test_a_residual_has_one_meaning_in_fit_and_model(residual, data):
    fit = fit_growth("+ (1 | Sex)", data, method="ML", residual=residual)
    variances = {"Sex": fit.variances["Sex"]} if residual.structure == "unstructured" else fit.variances
    design = xc.Design.from_frame(data, factors=("Sex", "Subject"))
    V = xc.Model("(1 | Sex)", variances, residual=residual).covariance_array(
        design, at=data.assign(fitted=fit.fitted())
    )
    assert stats.multivariate_normal.logpdf(fit.residuals("marginal"), cov=V) == pytest.approx(fit.loglik)


@pytest.mark.parametrize(
    ("residual", "options"),
    [
        (xc.Residual("compound symmetry", within="Subject"), {"correlation": SYMMETRY}),
        (xc.Residual("unstructured", time="visit", within="Subject"), COVARIANCE),
        (GENERAL, {"correlation": GENERAL}),
        (xc.VarPower(), {"variance": xc.VarPower("fitted(.)")}),
    ],
)
def test_a_residual_without_numbers_is_estimated(residual, options):
    fit, expected = fit_growth(residual=residual), fit_growth(**options)
    assert str(fit.summary()) == str(expected.summary())


def test_model_takes_the_structures_of_fit():
    rho, delta = sp.Symbol("rho"), sp.Symbol("delta", real=True)
    model = xc.Model("y ~ 1", {"residual": 4}, correlation=SYMMETRY)
    assert model.matrices(2).V.tolist() == [[4, 4 * rho], [4 * rho, 4]]
    model = xc.Model("y ~ 1", {"residual": 4}, correlation=GENERAL, variance=xc.VarIdent("visit", 1))
    R = model.matrices(at={"visit": [3, 1, 2]}).R
    assert str(R[0, 1]) == "4*delta_3*rho_1,3" and R[1, 1] == 4
    assert xc.Model("y ~ 1", correlation=GENERAL).parameters(n=4).R == 7
    model = xc.Model("y ~ 1", {"residual": 4}, variance=xc.VarIdent(["sex", "plan"], ("f", "gold")))
    assert model.variance(at={"sex": "f", "plan": "gold"}) == 4 != model.variance(at={"sex": "m", "plan": "gold"})
    assert xc.Model("y ~ 1", {"residual": 4}, variance=xc.VarPower()).variance(eta=3) == 4 * 3 ** (2 * delta)
    model = xc.Model("(1 | a)", {"a": 1, "residual": 4}, variance=xc.VarExp())
    assert model.variance(at={"fitted": 3}) == 1 + 4 * sp.exp(6 * delta)
