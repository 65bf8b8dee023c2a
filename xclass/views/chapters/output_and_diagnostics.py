"""Data and figures for chapter 13."""

from functools import cache
from typing import Any

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from xclass.formatting import MarkdownText, format_table
from xclass.views.colors import BLUE, GRAY, ORANGE
lazy from xclass.bank.chapters.c13_output_and_diagnostics.deletion import (
    compute_influences,
    format_influence_table,
    simulate_odd_shops,
)
lazy from xclass.bank.chapters.c13_output_and_diagnostics.simulation import (
    INTERCEPT_FORMULA,
    PLANS,
    format_printout_excerpt,
    simulate_repair_days,
)
lazy from xclass.bank.chapters.c13_output_and_diagnostics.treatment_profiles import METHODS, simulate_profiles
lazy from xclass.bank.common.plot_data import compute_normal_scores, compute_quartile_line
lazy from xclass.bank.seeded_random import SeededRandom
lazy from xclass.fitting.result import Fit, fit
lazy from xclass.formula.structures import AR1, VarExp, VarIdent
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_switch

_DOT_STYLE: dict[str, Any] = {"marker": "o", "linestyle": "", "ms": 3, "alpha": 0.65, "color": BLUE}
# Each fault's name in the simulation, its symptom, its remedy, and the arguments that fit the remedy.
_FAULTS: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    "None": (
        "none",
        "The model is right. All of this is chance.",
        "With nothing to mend, two residual variances cost a parameter and change almost nothing.",
        {"variance": VarIdent("plan")},
    ),
    "Curve": (
        "curve",
        "The band bends against month, and that also makes neighbors alike.",
        "The fixed part now has the square of month.",
        {"formula": "days ~ month + I(month^2) + plan + (1 | shop)"},
    ),
    "Fan": (
        "fan",
        "The band widens with month.",
        "The residual variance now grows with month.",
        {"variance": VarExp("month")},
    ),
    "Groups": (
        "groups",
        "One plan is far noisier than the other, and the mixture has heavy tails.",
        "Each plan now has its own residual variance.",
        {"variance": VarIdent("plan")},
    ),
    "Serial": (
        "serial",
        "Each residual is like the one before. Only the last panel can see it.",
        "The residuals are now AR(1).",
        {"correlation": AR1("month", within="shop")},
    ),
}


def repairs() -> pd.DataFrame:
    """Simulate 24 shops in 6 months, with a random intercept and slope."""
    return simulate_repair_days(SeededRandom("repairs"), 24, 6, slope_sd=1.2, sd=2.5, trend=-0.6)


def untidy_repairs() -> pd.DataFrame:
    """Simulate repairs whose residuals are serially correlated, and larger on one plan."""
    data = simulate_repair_days(SeededRandom("untidy"), 30, 10, "serial", shop_sd=0, sd=1, trend=0, plans=PLANS[:1])
    noiseless = simulate_repair_days(SeededRandom("untidy"), 30, 10, sd=0)
    return noiseless.assign(days=noiseless.days + (data.days - 30) * np.where(noiseless.plan == PLANS[1], 2, 1))


def repairs_with_odd_shop() -> pd.DataFrame:
    """Simulate repairs in which shop 7 has 25 days added in every month."""
    data = simulate_repair_days(SeededRandom("odd shop"), 24, 6, shop_sd=3)
    return data.assign(days=data.days + 25 * (data.shop == 7))


def lines(fitted: Fit, first: str, before: str) -> MarkdownText:
    """Return the printout of `fitted` from the phrase `first` up to the phrase `before`."""
    return MarkdownText(format_printout_excerpt(fitted, first, before))


def two_residuals(fitted: Fit, data: pd.DataFrame) -> Chart:
    """Plot the marginal and conditional residuals of the first eight shops."""
    chart = Chart("Marginal residuals clump by shop; conditional ones do not", 7, 2.7, columns=2, sharey=True)
    is_shown = data.shop <= 8
    for axes, kind in zip(chart.axes, ("marginal", "conditional"), strict=True):
        axes.axhline(0, color=GRAY, linestyle="--")
        x_positions = data.shop + 0.08 * (data.month - 2.5)
        axes.plot(x_positions[is_shown], fitted.residuals(kind)[is_shown], **_DOT_STYLE)[0].set_markersize(4)
        axes.set(xlabel="Shop", xticks=range(1, 9))
        axes.set_title(f"{kind.capitalize()} residuals", size=10)
    chart.axes[0].set_ylabel("Days")
    return chart


def explore_faults() -> Explorer:
    """Return an explorer of residual plots under each fault, with and without its remedy, from one set of draws."""

    @cache
    def compute_residuals(fault: str, is_mended: bool) -> Any:
        name, _, _, remedy = _FAULTS[fault]
        arguments = {"formula": INTERCEPT_FORMULA, "data": simulate_repair_days(SeededRandom("faults"), 20, 10, name)}
        return fit(**arguments | (remedy if is_mended else {})).residuals("normalized").to_numpy().reshape(20, 10)

    chart = Chart("Four plots of normalized residuals", 7, 4.6, columns=2, rows=2, sharey=True)
    by_month, by_plan, qq, by_previous = chart.axes
    shop, month = np.divmod(np.arange(200), 10)
    jitter = np.random.RandomState(0).random_sample(200) - 0.5
    x_positions = (month + 0.3 * jitter, shop % 2 + 0.4 * jitter, compute_normal_scores(200), np.zeros(200))
    dots = [axes.plot(x, np.zeros(200), **_DOT_STYLE)[0] for axes, x in zip(chart.axes, x_positions, strict=True)]
    for axes in (by_month, by_plan, by_previous):
        axes.axhline(0, color=GRAY, linestyle="--")
    (line,) = qq.plot([-3, 3], [-3, 3], "--", color=ORANGE)
    by_month.set(xlabel="Month", ylabel="Residual", ylim=(-4.8, 4.8), xticks=range(10))
    by_plan.set(xlabel="Plan", xlim=(-0.6, 1.6))
    by_plan.set_xticks([0, 1], PLANS)
    qq.set(xlabel="Normal quantile", ylabel="Sorted residual")
    by_previous.set(xlabel="Same shop's previous residual", xlim=(-4.8, 4.8))
    chart.set_animated_artists([*dots, line])

    def update_chart(fault: str, model: str) -> str:
        e = compute_residuals(fault, model == "Mended")
        for artist, values in zip(dots, (e.ravel(), e.ravel(), np.sort(e.ravel())), strict=False):
            artist.set_ydata(values)
        dots[3].set_data(e[:, :-1].ravel(), e[:, 1:].ravel())
        intercept, slope = compute_quartile_line(e)
        line.set_ydata([intercept - 3 * slope, intercept + 3 * slope])
        _, symptom, remedy, _ = _FAULTS[fault]
        return remedy if model == "Mended" else symptom

    return Explorer(
        "Break the model, then mend it",
        chart,
        update_chart,
        fault=create_switch("Fault", _FAULTS),
        model=create_switch("Model", ["Plain", "Mended"]),
    )


def plot_residual_boxes() -> Chart:
    """Plot box plots by plan of the raw residuals under one variance, and the Pearson residuals under two."""
    data = simulate_repair_days(SeededRandom("boxes"), 20, 10, "groups")
    weighted = fit(INTERCEPT_FORMULA, data, variance=VarIdent("plan"))
    samples = {
        "One variance: raw residuals (days)": fit(INTERCEPT_FORMULA, data).residuals(),
        "Two variances: Pearson residuals": weighted.residuals("pearson"),
    }
    chart = Chart("Raw residuals have boxes of unequal height; Pearson residuals under varIdent do not", 7, 2.9, 2)
    for axes, (title, residuals) in zip(chart.axes, samples.items(), strict=True):
        axes.axhline(0, color=GRAY, linestyle="--")
        by_plan = [residuals[data.plan == plan] for plan in PLANS]
        axes.boxplot(by_plan, tick_labels=PLANS, widths=0.4, medianprops={"color": BLUE, "linewidth": 2})
        axes.set_title(title, size=10)
    return chart


def _draw_qq_plot(axes: Axes, values: Any, title: str) -> None:
    scores, (intercept, slope) = compute_normal_scores(len(values)), compute_quartile_line(values)
    axes.plot(scores, intercept + slope * scores, "--", color=ORANGE)
    axes.plot(scores, np.sort(values), **_DOT_STYLE)
    axes.set_title(title, size=10)
    axes.set_xlabel("Normal quantile")


def qq_shapes() -> Chart:
    """Plot normal Q-Q plots of residuals from data with four error distributions."""
    chart = Chart("Q-Q plots: straight, bowed up, bowed down, and steep at both ends", 7.4, 2.5, 4, sharey=True)
    for axes, shape in zip(chart.axes, ("normal", "right skew", "left skew", "heavy tails"), strict=True):
        fitted = fit(INTERCEPT_FORMULA, simulate_repair_days(SeededRandom("shapes"), 8, 20, shape))
        _draw_qq_plot(axes, fitted.residuals("standardized"), shape.capitalize())
    chart.axes[0].set_ylabel("Sorted residual")
    return chart


def profiles() -> Chart:
    """Plot three sets of profiles: A has random intercepts, B random slopes, and C both."""
    chart = Chart("Profiles: A parallel, B fanning from a point, C crossing", 7.2, 2.7, columns=3, sharey=True)
    for axes, name, (shop_sd, slope_sd) in zip(chart.axes, "ABC", [(5, 0), (0, 1.2), (5, 1.5)], strict=True):
        data = simulate_repair_days(
            SeededRandom("profiles"), 9, 7, shop_sd=shop_sd, slope_sd=slope_sd, sd=0.5, trend=2.5, plans=PLANS[:1]
        )
        axes.plot(data.days.to_numpy().reshape(9, 7).T, color=BLUE, linewidth=1, alpha=0.8)
        axes.set_title(name, size=10)
        axes.set_xlabel("Month")
    chart.axes[0].set_ylabel("Days")
    return chart


def plot_treatment_profiles() -> Chart:
    """Plot two offices' profiles over three methods: parallel in one, and fanning out under Field in the other."""
    chart = Chart("Profiles over treatments: parallel, and fanning out under Field", 7, 2.7, columns=2, sharey=True)
    for axes, name, loadings in zip(chart.axes, ("Office P", "Office Q"), [(3, 3, 3), (2, 7, 2)], strict=True):
        days = simulate_profiles(SeededRandom("methods"), (26, 32, 22), loadings)
        axes.plot(METHODS, days.T, color=BLUE, linewidth=1, alpha=0.8, marker="o", ms=3)
        axes.set_title(name, size=10)
        axes.set_xlabel("Method of inspection")
    chart.axes[0].set_ylabel("Days")
    return chart


def both_levels(fitted: Fit) -> Chart:
    """Plot normal Q-Q plots of the conditional residuals and of the shops' EBLUPs."""
    chart = Chart("The residuals look normal, but one EBLUP is far from the rest", 7, 2.7, columns=2)
    _draw_qq_plot(chart.axes[0], fitted.residuals(), "Conditional residuals")
    _draw_qq_plot(chart.axes[1], fitted.blups("shop").estimate, "EBLUPs")
    chart.axes[0].set_ylabel("Days")
    return chart


def influence(fitted: Fit, data: pd.DataFrame, count: int = 3) -> MarkdownText:
    """Refit without each shop, and tabulate the `count` shops with the largest Cook's distances."""

    def build_row(name: str, refit: Fit) -> list[Any]:
        change = (refit.fixed.estimate - fitted.fixed.estimate).to_numpy()
        distance = change @ np.linalg.solve(fitted.fixed_covariance, change) / len(change)
        estimates = [*refit.fixed.estimate, *np.sqrt(list(refit.variances.values()))]
        return [name, f"{distance:.2f}", *(f"{value:.2f}" for value in estimates)]

    rows = [build_row(f"Shop {shop}", fit(fitted.formula, data[data.shop != shop])) for shop in data.shop.unique()]
    rows.sort(key=lambda row: -float(row[1]))
    header = ["Left out", "Cook's distance", *fitted.fixed.index, "Shop StdDev", "Residual StdDev"]
    return MarkdownText(format_table(header, [build_row("None", fitted), *rows[:count]]))


def tabulate_influence_measures() -> MarkdownText:
    """Tabulate SAS's influence measures for eight shops, of which three are unusual in different ways."""
    return MarkdownText(format_influence_table(compute_influences(simulate_odd_shops(SeededRandom("influence")))[1]))
