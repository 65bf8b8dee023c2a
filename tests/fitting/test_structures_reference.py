"""Residual structures against results stored from nlme by `tools/store_structure_results.py`."""

import numpy as np
import pytest

from tests.helpers.r_results import assert_same_printout, load_cases
from tools.compare_with_r import fit_case

CASES = load_cases("structures.json")


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.get('kind') or case['data']}")
def test_fit_matches_nlme(case):
    fit = fit_case(case)
    gap = fit.loglik - case["loglik"]
    assert abs(gap) < 1e-4  # nlme stops iterating on the fitted values early
    assert (fit.aic, fit.bic) == pytest.approx((case["aic"] - 2 * gap, case["bic"] - 2 * gap), abs=1e-6)
    assert fit.fixed.estimate.to_dict() == pytest.approx(case["fixed"], rel=1e-3, abs=1e-4)
    assert fit.fixed.se.to_dict() == pytest.approx(case["se"], rel=1e-3)
    assert fit.fixed.df.to_dict() == case.get("df", dict.fromkeys(case["fixed"], fit.n - len(case["fixed"])))
    for kind in ("sequential", "marginal"):
        assert fit.anova(kind).F.to_numpy() == pytest.approx(np.array(case[kind]), rel=2e-3, abs=1e-3)
    if case.get("is_sorted", True):
        assert fit.residuals("normalized")[:8].tolist() == pytest.approx(case["residuals"], abs=1e-3)
    if not fit.boundary:
        assert_same_printout(str(fit.summary(data="d")).split("\n"), case["printout"], rel=2e-3)


@pytest.mark.parametrize(("index", "last_line"), [(0, "      Rho "), (1, "Variance function:")])
def test_correlation_structure_prints_to_the_character(index, last_line):
    expected = CASES[index]["printout"]
    lines = str(fit_case(CASES[index]).summary(data="d")).split("\n")
    assert lines[: expected.index(last_line)] == expected[: expected.index(last_line)]
