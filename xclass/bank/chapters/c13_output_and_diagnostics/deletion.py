"""Influence measures from refitting a random intercept model without each shop, as SAS defines them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from xclass.bank.chapters.c13_output_and_diagnostics.simulation import PLANS, simulate_repair_days
from xclass.bank.common.plot_data import draw_stratified_normals
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
lazy from xclass.fitting.result import Fit, fit

DELETION_FORMULA = "days ~ month + (1 | shop)"


@dataclass(frozen=True)
class Influence:
    """The effect of deleting one shop. Measures concern the fixed effects unless their names say otherwise."""

    likelihood_distance: float
    press: float
    cook_distance: float
    mdffits: float
    covariance_ratio: float
    covariance_trace: float
    covariance_cook_distance: float  # for the two variances
    reduced_loglik: float  # of the refit, on the remaining shops


def simulate_odd_shops(draw: SeededRandom) -> pd.DataFrame:
    """Return eight shops in five months. One has an odd level, one an odd slope, and one a large residual variance."""
    data = simulate_repair_days(draw, 8, 5, shop_sd=0, sd=1.5, trend=1.5, plans=PLANS[:1])
    shop, month = data.shop.to_numpy() - 1, data.month.to_numpy()
    high, steep, erratic = draw.sample_items(range(8), 3)
    level, tilt, swing = (
        draw.choose_item([-1, 1]) * float(draw.next_decimal(low, high, 0.1))
        for low, high in ((5, 13), (1, 3), (1.5, 4.5))
    )
    effects = 3 * draw_stratified_normals(draw, np.zeros(8))
    effects[high] = level
    data["days"] += effects[shop] + tilt * (month - 2) * (shop == steep) + swing * (-1) ** month * (shop == erratic)
    return data


def compute_influences(data: pd.DataFrame) -> tuple[float, dict[int, Influence]]:
    """Return the ML log-likelihood of `DELETION_FORMULA`, and each shop's influence.

    `data` is sorted by shop and month, and every shop has the same months.
    """
    shops = data.shop.unique().tolist()
    y = data.days.to_numpy().reshape(len(shops), -1)
    size = y.shape[1]
    X, patterns = np.column_stack([np.ones(size), data.month[:size]]), np.array([np.ones((size, size)), np.eye(size)])

    def get_estimates(fitted: Fit) -> tuple[Any, Any, Any]:
        variances = np.array([fitted.variances["shop"], fitted.variances["residual"]])
        return fitted.fixed.estimate.to_numpy(), fitted.compute_covariance("lme4"), variances

    full = fit(DELETION_FORMULA, data, method="ML")
    beta, covariance, theta = get_estimates(full)
    scores = np.linalg.inv(np.tensordot(theta, patterns, 1)) @ patterns
    information = len(shops) / 2 * np.einsum("aij,bji->ab", scores, scores)  # expected information of the variances
    influences = {}
    for index, shop in enumerate(shops):
        refit = fit(DELETION_FORMULA, data[data.shop != shop], method="ML")
        reduced_beta, reduced_covariance, reduced_theta = get_estimates(refit)
        change, errors, V = beta - reduced_beta, y[index] - X @ reduced_beta, np.tensordot(reduced_theta, patterns, 1)
        # Shops are independent, so the full data's log-likelihood is the refit's plus the deleted shop's.
        shop_loglik = -(np.linalg.slogdet(2 * np.pi * V)[1] + errors @ np.linalg.solve(V, errors)) / 2
        relative_covariance = np.linalg.solve(covariance, reduced_covariance)
        influences[shop] = Influence(
            likelihood_distance=2 * (full.loglik - refit.loglik - shop_loglik),
            press=errors @ errors,
            cook_distance=change @ np.linalg.solve(covariance, change) / len(beta),
            mdffits=change @ np.linalg.solve(reduced_covariance, change) / len(beta),
            covariance_ratio=np.linalg.det(relative_covariance),
            covariance_trace=abs(np.trace(relative_covariance) - len(beta)),
            covariance_cook_distance=(theta - reduced_theta) @ information @ (theta - reduced_theta),
            reduced_loglik=refit.loglik,
        )
    return full.loglik, influences


def format_influence_table(influences: dict[int, Influence]) -> str:
    """Return a Markdown table with a row for each deleted shop, under SAS's headings."""
    columns = {
        "Likelihood distance": ("likelihood_distance", 2),
        "PRESS": ("press", 0),
        "Cook's D": ("cook_distance", 2),
        "MDFFITS": ("mdffits", 2),
        "COVRATIO": ("covariance_ratio", 2),
        "COVTRACE": ("covariance_trace", 2),
        "Cook's D CovParms": ("covariance_cook_distance", 2),
    }
    rows = [
        [shop, *(f"{getattr(influence, name):.{decimals}f}" for name, decimals in columns.values())]
        for shop, influence in influences.items()
    ]
    return format_table(["Shop", *columns], rows)
