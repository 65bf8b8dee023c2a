"""Chapter 5's worked figures and non-numeric keys, against numerical integration that uses no moment formula."""

from math import log

import numpy as np
import pytest
from helpers.bank import list_variants
from helpers.quadrature import integrate_covariance, integrate_mean, integrate_variance

import xclass as xc
from xclass.views.chapters import counts as show

CELL = ("machine", "operator")
MODEL = xc.Model("(1 | machine) + (1 | operator)", {"machine": 0.25, "operator": 0.16}, family="poisson")


@pytest.mark.parametrize(
    ("exact", "integrated", "printed"),
    [
        (MODEL.mean(eta=log(2)), integrate_mean(2, 0.25, 0.16), 2.455),
        (MODEL.mean(eta=log(2)) ** 2, integrate_mean(2, 0.25, 0.16) ** 2, 6.027),
        (MODEL.mean(eta=log(4)), integrate_mean(4, 0.25, 0.16), 4.910),
        (MODEL.covariance(same="machine", eta=log(2)), integrate_covariance(2, 2, 0.25, 0.16), 1.712),
        (MODEL.covariance(same=CELL, eta=log(2)), integrate_covariance(2, 2, 0.41, 0), 3.055),
        (MODEL.covariance(same=CELL, eta=(log(2), log(4))), integrate_covariance(2, 4, 0.41, 0), 6.109),
        (MODEL.covariance(same=(), eta=log(2)), integrate_covariance(2, 2, 0, 0.41), 0),
        (MODEL.variance(eta=log(2)), integrate_variance(2, 0.25, 0.16), 5.510),
        (
            MODEL.correlation(same="machine", eta=log(2)),
            integrate_covariance(2, 2, 0.25, 0.16) / integrate_variance(2, 0.25, 0.16),
            0.311,
        ),
    ],
)
def test_each_worked_figure_matches_quadrature(exact, integrated, printed):
    assert float(exact) == pytest.approx(integrated)
    assert round(integrated, 3) == printed


def test_the_simulation_agrees_with_the_formulas():
    design = xc.Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], factors=CELL)
    rows = show.simulated_moments(MODEL, design, log(2)).markdown.splitlines()[2:]
    assert len(rows) == 6
    for row in rows:
        exact, simulated, error = map(float, row.split("|")[2:5])
        assert abs(exact - simulated) < 3 * error < 0.3


@pytest.mark.parametrize("cars", [40, 400, 40_000])
def test_the_explorer_reports_the_correlation(cars):
    explorer = show.explore_exposure()
    explorer.controls["cars"].value = f"{cars:,}"
    base = 0.05 * cars
    assert (
        f"**{integrate_covariance(base, base, 0.09, 0.01) / integrate_variance(base, 0.09, 0.01):.3f}**"
        in explorer.caption
    )


def test_the_offset_card_lists_columns_and_not_the_log_that_it_asks_for():
    (part,) = xc.exercise("05-write-the-offset").parts
    assert "`payroll`" in part.how_to_type
    assert "log(" not in part.how_to_type


def test_the_keyed_cell_has_the_largest_covariance():
    for exercise, p in list_variants("05-strongest-link"):
        exposures, covariances = np.reshape(p.exposures, (3, 3)), {}
        for i, j in list(np.ndindex(3, 3))[1:]:
            shared = p.variance_a * (i == 0) + p.variance_b * (j == 0)
            covariances[i, j] = integrate_covariance(
                exposures[0, 0], exposures[i, j], shared, p.variance_a + p.variance_b - shared
            )
        assert exercise.parts[0].right == [max(covariances, key=covariances.get)]


def test_the_keyed_formula_has_an_offset_just_when_claims_are_proportional_to_exposure():
    for exercise, p in list_variants("05-frequency-formula"):
        (part,), is_power = exercise.parts, "a power of" in exercise.question
        covariate = f"log({p.exposure})"
        without_offset = part.key.replace(f"offset({covariate})", covariate)
        assert bool(part.check(without_offset)) == is_power
        assert bool(part.check(without_offset.replace(covariate, f"offset({covariate})"))) != is_power
        assert ("(1 | year)" in part.key) == ("`year`" in part.question)
        assert ("region" in part.key) == ("within `region`" in part.question)
        assert (":year" in part.key) == ("each combination" in part.question)
