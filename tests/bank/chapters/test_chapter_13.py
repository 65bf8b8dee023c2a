"""Chapter 13's worked examples, and checks that its printouts and plots show what the keys assume."""

import base64
import re

import numpy as np
import pandas as pd
import pytest
from helpers.bank import list_variants

import xclass as xc
from xclass.views.chapters import output_and_diagnostics as show


def extract_plotted_points(exercise, width):
    """Return each panel's points of stroke `width`, in pixels with y upward."""
    svg = base64.b64decode(re.search(r"base64,([^)]+)", exercise.prompt)[1]).decode()
    paths = re.findall(rf'<path d="([^"]*)" stroke="#1f6fb2"[^>]*stroke-width="{width}"', svg)
    return [np.array(re.findall(r"[ML](\d+) (\d+)", path), float).reshape(-1, 2) * [1, -1] for path in paths]


def test_the_memo_figures_follow_from_dense_algebra():
    data = show.repairs()
    fitted = xc.fit("days ~ month + plan + (month | shop)", data)
    D, variance = fitted.D["shop"].to_numpy(), fitted.variances["residual"]
    assert [*D.ravel(), variance] == pytest.approx([11.42, -2.52, -2.52, 1.67, 5.50], abs=0.006)
    X = np.column_stack([np.ones(144), data.month, data.plan == "Independent"])
    inverse = np.linalg.inv(np.kron(np.eye(24), X[:6, :2] @ D @ X[:6, :2].T) + variance * np.eye(144))
    covariance = np.linalg.inv(X.T @ inverse @ X)
    beta = covariance @ X.T @ inverse @ data.days
    marginal = data.days - X @ beta
    conditional = variance * inverse @ marginal
    assert beta == pytest.approx([29.106, -0.626, 5.608], abs=6e-4)
    assert np.sqrt([1, 3, 0] @ covariance @ [1, 3, 0]) == pytest.approx(0.94, abs=0.005)
    assert [data.days[3], marginal[3], conditional[3], conditional.max()] == pytest.approx(
        [22.8, -4.43, -3.19, 4.8], abs=0.006
    )


def test_normalizing_is_the_formula_in_the_chapter():
    fitted = xc.fit(
        "days ~ month + plan + (1 | shop)", show.untidy_repairs(), correlation=xc.AR1("month", within="shop")
    )
    e, phi = fitted.residuals("standardized").to_numpy(), fitted.parameters["Phi"]
    assert fitted.residuals("normalized")[1:10].to_numpy() == pytest.approx(
        (e[1:10] - phi * e[:9]) / np.sqrt(1 - phi**2)
    )


def test_the_influence_table_has_the_hand_computed_cooks_distances():
    data = pd.DataFrame({"shop": np.repeat(range(5), 2), "days": np.add.outer([18, 19, 20, 21, 32], [-1, 1]).ravel()})
    table = show.influence(xc.fit("days ~ 1 + (1 | shop)", data), data).markdown
    assert "| Shop 4 | 0.96 | 19.50 |" in table
    assert "| Shop 0 | 0.15 | 23.00 |" in table


@pytest.mark.parametrize("variant", range(16))
def test_the_pixels_show_the_keyed_feature_and_no_other(variant):
    exercise = xc.exercise("13-residual-plots", variant)
    key, e = exercise.parts[0].right, extract_plotted_points(exercise, 5)[1][:, 1].reshape(20, 10)
    e = (e - e.mean()) / e.std()
    centered = e - e.mean(axis=0)
    assert (np.polyfit(range(10), e.mean(axis=0), 2)[0] > 0.05) == ("square" in key)
    assert (e[:, 5:].std() > 1.7 * e[:, :5].std()) == ("increase" in key)
    assert (e[1::2].std() > 1.8 * e[::2].std()) == ("each plan" in key)
    assert ((centered[:, 1:] * centered[:, :-1]).mean() > 0.35 * centered.var()) == ("AR(1)" in key)

    exercise = xc.exercise("13-profiles", variant)
    key, days = exercise.parts[0].right, extract_plotted_points(exercise, 1.3)[0][:, 1].reshape(10, 7)
    residual_sd, change = np.diff(days, 2).std() / 6**0.5, days[:, -1] - days[:, 0]
    assert (days[:, 0].std() > 4 * residual_sd) == ("u_{0j}" in key)
    assert (change.std() > 4 * residual_sd) == ("u_{1j}" in key)
    assert (abs(change.mean()) > 4 * residual_sd) == ("beta_1" in key)

    exercise = xc.exercise("13-eblup-plots", variant)
    key, (eblups, residuals, by_size) = exercise.parts[0].right, extract_plotted_points(exercise, 5)
    gaps, row_gaps = (np.diff(each[:, 1]) / np.ptp(each[:, 1]) for each in (eblups, residuals))
    assert (gaps[-1] > 0.35) == key.startswith("One shop")
    assert (row_gaps[-1] > 0.3) == key.startswith("One response")
    assert (gaps[11] > 0.3) == ("two distinct" in key)
    assert (abs(np.corrcoef(by_size.T)[0, 1]) > 0.5) == ("size" in key)


@pytest.mark.parametrize(
    ("exercise_id", "names"),
    [
        ("13-read-stddev", "shop_sd residual_sd intercept_se estimate_correlation"),
        ("13-contrast", "intercept slope dealer independent"),
        ("13-two-correlations", "sd0 sd1 se0 se1 effect_correlation estimate_correlation"),
        ("13-rebuild", "aic loglik"),
        ("13-residual-blocks", "shop_sd residual_sd structure_parameter"),
    ],
)
def test_the_parameters_are_the_printed_estimates(exercise_id, names):
    for exercise, _ in list_variants(exercise_id, range(10)):
        for name in names.split():
            value = exercise.parameters[name]
            assert any(f" {value:.{decimals}f}" in exercise.prompt.replace("\n", " ") for decimals in range(2, 9)), name
