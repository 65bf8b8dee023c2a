"""Agreement with results stored from lme4 and nlme. `tools/compare_with_r.py --store` writes the random ones."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import xclass as xc
from tests.helpers.r_results import assert_same_printout, load_cases
from tools.compare_with_r import fit_case
from xclass.datasets import CATALOG
from xclass.fitting.printouts import r_format

PUBLISHED, RANDOM = load_cases("fits.json"), load_cases("random_fits.json") + load_cases("binomial_fits.json")
CASES = PUBLISHED + RANDOM


@cache
def get_fit(i):
    return fit_case(CASES[i])


def parametrize_cases(indices):
    return pytest.mark.parametrize("i", indices, ids=lambda i: f"{i}-{CASES[i].get('kind') or CASES[i]['data']}")


@parametrize_cases(range(len(PUBLISHED)))
def test_published_fit_matches_r(i):
    case, fit = CASES[i], get_fit(i)
    assert -1e-8 < fit.loglik - case["loglik"] < 1e-5
    assert list(fit.fixed.index) == list(case["fixed"])
    assert fit.fixed.estimate.to_dict() == pytest.approx(case["fixed"], rel=1e-5)
    assert fit.fixed.se.to_dict() == pytest.approx(case["se"], rel=2e-5)
    if case["by"] == "lme4":
        assert fit.variances == pytest.approx(case["variances"], rel=2e-5, abs=1e-8)
    else:
        assert fit.fixed.df.to_dict() == case["df"]
        assert (fit.aic, fit.bic) == pytest.approx((case["aic"], case["bic"]), abs=1e-6)


@parametrize_cases(range(len(PUBLISHED)))
def test_published_printout_matches_r(i):
    case = CASES[i]
    printout = get_fit(i).summary(case["by"], data="d", anova="sequential" if case["by"] == "nlme" else None)
    assert_same_printout(str(printout).split("\n"), case["printout"], rel=1e-4)


@pytest.mark.parametrize("i", [0, 1, 2, 5, 7, 9, 13])
def test_printout_matches_to_the_character_where_r_converged_fully(i):
    case = CASES[i]
    printout = get_fit(i).summary(case["by"], data="d", anova="sequential" if case["by"] == "nlme" else None)
    actual, expected = (
        [line for line in lines if not line.startswith(("Weights:", "Control:"))]
        for lines in (str(printout).split("\n"), case["printout"])
    )
    assert actual == expected


@parametrize_cases(range(len(PUBLISHED), len(CASES)))
def test_random_design_matches_r(i):
    case, fit = CASES[i], get_fit(i)
    gap, by_lme4 = fit.loglik - case["loglik"], "blups" in case
    assert gap > -1e-6
    assert list(fit.fixed.index) == list(case["fixed"])
    assert fit.aic == pytest.approx(case["aic"] - 2 * gap, abs=1e-6)
    if "df" in case:
        assert fit.fixed.df.to_dict() == case["df"]
    if gap > 1e-6:
        return  # R stopped short, so its other numbers are not the target

    def assert_close(actual, expected):
        assert np.asarray(actual) == pytest.approx(np.array(list(expected)), rel=2e-3, abs=1e-3)

    assert_close(fit.fixed.estimate, case["fixed"].values())
    assert_close(np.sqrt(fit.compute_covariance("lme4" if by_lme4 else "nlme").diagonal()), case["se"].values())
    if "ar1" not in case or "gls" in case["kind"]:  # nlme decorrelates in the order of the rows, not of time
        assert_close(fit.residuals("normalized")[:8], case["residuals"])
    if by_lme4:
        blups = fit.blups(case["blups"]["group"].replace("b:a", "a:b"), case["blups"]["effect"])
        for column in ("estimate", "conditional_sd"):
            assert_close(np.sort(blups[column]), case["blups"][column])
    else:
        for kind in ("sequential", "marginal"):
            assert_close(fit.anova(kind).F, case[kind])
    if not fit.boundary:
        actual = str(fit.summary("lme4" if by_lme4 else "nlme", data="d")).split("\n")
        assert_same_printout(actual, case["printout"], rel=2e-3)


def test_the_sample_covers_boundaries_and_most_of_it_is_compared_in_full():
    fits = [(get_fit(i), CASES[i]) for i in range(len(PUBLISHED), len(CASES))]
    assert sum(bool(fit.boundary) for fit, _ in fits) >= 15
    assert sum(fit.loglik - case["loglik"] <= 1e-6 for fit, case in fits) >= 0.8 * len(fits)


def test_default_layout_is_nlme_unless_terms_are_crossed():
    assert str(get_fit(1).summary()).startswith("Linear mixed-effects model")
    assert "cask %in% batch" in get_fit(1).summary()
    assert str(get_fit(0).summary()) == str(get_fit(0).summary("nlme")) == str(get_fit(0).summary("lme4"))
    unique_ids = xc.fit("strength ~ (1 | sample) + (1 | batch)", xc.dataset("pastes"))
    assert "sample %in% batch" in unique_ids.summary()
    assert unique_ids.fixed.df.tolist() == [30]


def test_printout_shows_labels_as_text():
    frame = xc.dataset("machines").replace({"Machine": {"B": "b<i>```"}})
    fit = xc.fit("score ~ Machine + (1 | Worker)", frame)
    assert "<i>" not in fit.summary()._repr_html_() + fit._repr_markdown_()
    assert fit.summary()._repr_markdown_().startswith("````text\n")


def test_numbers_are_formatted_as_in_r():
    assert r_format.format_numbers([1e5]) == ["1e+05"]
    assert r_format.format_numbers([123456.0, -0.5]) == ["123456.0", "    -0.5"]
    assert r_format.format_numbers([1.696824, 7.42899e-10], 4) == ["1.697e+00", "7.429e-10"]
    assert r_format.format_numbers([-0.0]) == ["0"]
    assert r_format.abbreviate(["(Intercept)", "TreatmentHigh", "age"], 6) == ["(Intr)", "TrtmnH", "age"]


@pytest.mark.parametrize("name", CATALOG)
def test_dataset_is_credited(name):
    frame, data_directory = xc.dataset(name), Path(xc.__file__).parent / "data"
    assert isinstance(frame, pd.DataFrame) and len(frame) >= 30 and frame.attrs["description"]
    assert frame.attrs["source"].split(", by way of")[0] in (data_directory / "README.md").read_text(encoding="utf-8")
    assert {path.stem for path in data_directory.glob("*.csv")} == set(CATALOG)


def test_unknown_dataset_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'hachemeister'"):
        xc.dataset("Hachemister")
