"""Simulated repair times, from which every printout and plot of chapter 13 comes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import pandas as pd

from xclass.bank.seeded_random import SeededRandom
lazy from xclass.fitting.result import Fit, fit

PLANS = ("Approved", "Independent")
INTERCEPT_FORMULA, SLOPE_FORMULA = "days ~ month + plan + (1 | shop)", "days ~ month + plan + (month | shop)"
REPAIR_SCENARIO = (
    "An insurer records the average days to repair a car at each of a sample of shops, in months 0, 1, 2 and so on."
)
PLAN_SCENARIO = f"{REPAIR_SCENARIO} Each shop stays on one payment plan."


def simulate_repair_days(
    draw: SeededRandom,
    shop_count: int,
    month_count: int,
    fault: str = "none",
    *,
    shop_sd: float = 4,
    slope_sd: float = 0,
    sd: float = 2,
    trend: float = 1,
    plans: Sequence[str] = PLANS,
) -> pd.DataFrame:
    """Return each shop's repair days by month, from a linear mixed model that violates at most one assumption, `fault`."""
    shop, month = np.divmod(np.arange(shop_count * month_count), month_count)
    plan, centered_month = shop % len(plans), month - (month_count - 1) / 2
    intercept_scores, slope_scores = np.reshape(draw.next_normals(2 * shop_count), (2, shop_count))
    z = np.array(draw.next_normals(shop_count * month_count))
    if fault == "serial":
        for t in range(1, month_count):
            z[month == t] = 0.85 * z[month == t - 1] + (1 - 0.85**2) ** 0.5 * z[month == t]
    residuals = {
        "curve": z + 0.17 * centered_month**2,
        "fan": z * np.exp(0.22 * centered_month),
        "groups": z * np.where(plan == 1, 1.6, 0.5),
        "serial": 1.5 * z,
        "right skew": np.exp(0.8 * z) - 1.4,
        "left skew": 1.4 - np.exp(0.8 * z),
        "heavy tails": 0.5 * np.sinh(1.3 * z),
        "outlier": z + 12 * (np.arange(z.size) == 2 * month_count + 3),
    }.get(fault, z)
    slope = trend + slope_sd * (0.8 * slope_scores - 0.6 * intercept_scores)
    days = 30 + 5 * plan + shop_sd * intercept_scores[shop] + slope[shop] * month + sd * residuals
    return pd.DataFrame({"shop": shop + 1, "plan": np.array(plans)[plan], "month": month, "days": days.round(1)})


def draw_fit(
    draw: SeededRandom, formula: str, fault: str = "none", plans: Sequence[str] = PLANS, **structure: Any
) -> Fit:
    """Fit `formula` to simulated repair times, rejecting the draw if an estimate is on or near the boundary."""
    slope_sd = float(draw.next_decimal(1.3, 2, 0.1)) if formula == SLOPE_FORMULA else 0
    shop_count, month_count = 6 * draw.next_integer(3, 6), draw.next_integer(5, 8)
    data = simulate_repair_days(
        draw, shop_count, month_count, fault, slope_sd=slope_sd, sd=draw.next_integer(3, 4), trend=1.5, plans=plans
    )
    fitted = fit(formula, data, **structure)
    draw.require(not fitted.boundary and fitted.variances["shop"] > 4 and data.days.min() > 5)
    return fitted


def format_printout(fitted: Fit) -> str:
    return f"```text\n{str(fitted.summary(data='repairs')).rstrip()}\n```"


def compute_estimate_correlation(fitted: Fit) -> float:
    """Return the correlation between the estimates of the fixed intercept and slope."""
    return float(fitted.fixed_covariance.iloc[0, 1] / fitted.fixed.se.iloc[:2].prod())


def format_call(fixed: str, *arguments: str, random: str = "~ 1 | shop") -> str:
    """Return an `lme` call as inline code. `arguments` follow `random`."""
    return f"`lme({', '.join([fixed, f'random = {random}', *arguments])})`"


def format_printout_excerpt(fitted: Fit, first: str, before: str) -> str:
    """Return the printout of `fitted` from the phrase `first` up to the phrase `before`."""
    text = str(fitted.summary())
    return f"```text\n{text[text.index(first) : text.index(before)].rstrip()}\n```"
