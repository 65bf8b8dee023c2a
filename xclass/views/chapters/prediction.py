"""Figures and tables for chapter 11."""

from typing import Any

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.patches import FancyArrowPatch

from xclass.formatting import MarkdownText, format_number, format_table
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.bank.chapters.c11_prediction.scenarios import format_covariance_parameters
lazy from xclass.exact.model import Model
lazy from xclass.fitting.result import Fit
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider


def errors(model: Model, n: int) -> Chart:
    """Plot the mean squared error of each weight on a shop's own average of `n` repairs, by simulation."""
    rng = np.random.RandomState(4)
    effects = float(model.variances["shop"]) ** 0.5 * rng.standard_normal(10_000)
    deviations = effects + float(model.variances["residual"]) ** 0.5 * rng.standard_normal((n, 10_000)).mean(axis=0)
    weights = np.linspace(0, 1, 41)
    chart = Chart("The squared error falls, then rises, as a shop's own average gets more weight", 6, 2.8)
    (axes,) = chart.axes
    axes.plot(weights, ((weights[:, None] * deviations - effects) ** 2).mean(axis=1), linewidth=2)
    axes.axvline(float(model.credibility(n)), color=GRAY, linestyle="--")
    axes.set(xlabel="Weight on the shop's own average", ylabel="Average squared error", ylim=(0, None))
    axes.set_xticks(np.linspace(0, 1, 5))
    return chart


class _ShrinkageArrows:
    """A row for each cluster, with an arrow from its own average to its prediction."""

    def __init__(self, axes: Axes, averages: np.ndarray, names: list[str]) -> None:
        self.averages, rows = averages, range(len(averages))
        self.mean = axes.axvline(averages.mean(), color=GRAY, linestyle="--", label="overall mean")
        axes.plot(averages, rows, "o", color=ORANGE, ms=9, label="own average")
        (self.dots,) = axes.plot(averages, rows, "D", color=BLUE, ms=5, label="prediction")
        self.arrows = [FancyArrowPatch((0, 0), (0, 0), arrowstyle="->", mutation_scale=13, color=INK) for _ in rows]
        for arrow in self.arrows:
            axes.add_artist(arrow)
        axes.set_yticks(rows, names)
        axes.set_ylim(len(averages) - 0.5, -0.5)
        axes.figure.legend(loc="outside upper center", ncols=3, frameon=False)

    def set_predictions(self, mean: float, predictions: np.ndarray) -> None:
        self.mean.set_xdata([mean, mean])
        self.dots.set_xdata(predictions)
        min_length = 0.025 * np.ptp(self.averages)  # an arrow needs room for its head
        for row, (arrow, start, end) in enumerate(zip(self.arrows, self.averages, predictions, strict=True)):
            arrow.set_positions((start, row), (end, row))
            arrow.set_visible(bool(abs(end - start) > min_length))


def explore_shrinkage() -> Explorer:
    """Return an explorer in which one fleet's exposure and the fleets' SD drive five predictions."""
    averages, other_exposures = np.array([520, 640, 760, 980, 1200]), [20, 400, 100, 150]
    chart = Chart("Arrows from five fleets' own average costs to their predicted costs", 7, 3)
    (axes,) = chart.axes
    arrows = _ShrinkageArrows(
        axes, averages, [*(f"{fleet} ({w})" for fleet, w in zip("ABCD", other_exposures, strict=True)), "E (slider)"]
    )
    axes.set(xlabel="Cost per vehicle-year", ylabel="Fleet (vehicle-years)")
    chart.set_animated_artists([arrows.mean, *arrows.arrows, arrows.dots])

    def update_chart(exposure: int, sd: int) -> str:
        model = Model("(1 | fleet)", variances={"fleet": sd**2, "residual": 2000**2})
        z = np.array([float(model.credibility(w)) for w in [*other_exposures, exposure]])
        mean = z @ averages / z.sum()
        predictions = mean + z * (averages - mean)
        arrows.set_predictions(mean, predictions)
        return (
            f"With k = {format_number(round(2000**2 / sd**2, 1))}, fleet E has Z = **{z[-1]:.2f}** and a prediction of "
            f"**{predictions[-1]:,.0f}**. Fleet D's is {predictions[-2]:,.0f}, and the overall mean is {mean:,.0f}."
        )

    return Explorer(
        "Shrinkage arrows",
        chart,
        update_chart,
        exposure=create_slider("E's vehicle-years", 20, 5, 600, 5),
        sd=create_slider("Fleet SD", 200, 20, 600, 20),
    )


def _summarize_states(states: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return each state's claim count and average severity."""
    totals = states.assign(losses=states.severity * states.claims).groupby("state").sum()
    return totals.claims.to_numpy(float), (totals.losses / totals.claims).to_numpy()


def buhlmann_straub(states: pd.DataFrame) -> dict[str, float]:
    """Return the classical unbiased estimates of the VHM (`state`) and the EPV (`residual`)."""
    claims, averages = _summarize_states(states)
    total, count = claims.sum(), len(claims)
    within = states.claims @ states.severity.astype(float) ** 2 - claims @ averages**2
    between = claims @ (averages - claims @ averages / total) ** 2
    epv = within / (len(states) - count)
    return {"state": (between - (count - 1) * epv) / (total - claims @ claims / total), "residual": epv}


def _compute_premiums(fit: Fit) -> np.ndarray:
    return np.asarray(fit.fixed.estimate.iloc[0] + fit.blups("state").estimate)


def side_by_side(**fits: Fit) -> MarkdownText:
    """Tabulate the estimates and premiums of each of `fits` to the states."""

    def build_column(fit: Fit) -> list[int]:
        vhm, epv = fit.variances["state"], fit.variances["residual"]
        return [
            round(value) for value in (epv / 1000, vhm, epv / vhm, fit.fixed.estimate.iloc[0], *_compute_premiums(fit))
        ]

    names = ["EPV, in thousands", "VHM", "k", "Overall mean", *(f"Premium, state {j}" for j in range(1, 6))]
    return MarkdownText(format_table(["", *fits], zip(names, *map(build_column, fits.values()), strict=True)))


def shrinkage(fit: Fit, states: pd.DataFrame) -> Chart:
    """Plot an arrow from each state's average severity to its premium under `fit`."""
    claims, averages = _summarize_states(states)
    chart = Chart("Five states' average severities, each pulled toward the overall mean", 7, 2.9)
    (axes,) = chart.axes
    arrows = _ShrinkageArrows(axes, averages, [f"{j} ({count:,.0f})" for j, count in enumerate(claims, 1)])
    arrows.set_predictions(fit.fixed.estimate.iloc[0], _compute_premiums(fit))
    axes.set(xlabel="Severity", ylabel="State (claims)")
    return chart


def repair_data() -> pd.DataFrame:
    """Simulate fifteen repairs at each of six shops, with a random intercept and slope."""
    rng, shop, body = np.random.RandomState(11), np.repeat(range(6), 15), np.tile(range(3), 30)
    damage = rng.randint(1, 11, 90)
    intercept = 10 + np.array([0, 4, 2])[body] + 3 * rng.standard_normal(6)[shop]
    slope = 1.5 + np.array([0, 0.3, 0.7])[body] + 0.6 * rng.standard_normal(6)[shop]
    days = np.round(intercept + slope * damage + 2 * rng.standard_normal(90))
    labels = {"shop": np.array(list("ABCDEF"))[shop], "body": np.array(["Car", "Truck", "Van"])[body]}
    return pd.DataFrame({**labels, "damage": damage, "days": days})


def nlme_tables(fit: Fit) -> MarkdownText:
    """Return the fixed effects and the shops' EBLUPs in R's layout."""
    fixed = fit.fixed[["estimate", "se"]].set_axis(["Value", "Std.Error"], axis=1)
    effects = fit.blups("shop")[[]].assign(**{name: fit.blups("shop", name).estimate for name in fit.D["shop"]})
    blocks = [part.rename_axis(None).to_string(float_format="{:.2f}".format) for part in (fixed, effects)]
    return MarkdownText("```\nFixed effects:\n{}\n\nRandom effects (EBLUPs):\n{}\n```".format(*blocks))


def sas_table(fit: Fit) -> MarkdownText:
    """Tabulate the fixed effects with the last body type as the reference level."""
    beta, bodies = fit.fixed.estimate, ("Car", "Truck", "Van")
    intercept_contrasts, slope_contrasts = (
        [beta.get(f"{prefix}body{body}", 0) for body in bodies] for prefix in ("", "damage:")
    )
    rows: list[list[Any]] = [["Intercept", "", beta["(Intercept)"] + intercept_contrasts[-1]]]
    rows.append(["damage", "", beta["damage"] + slope_contrasts[-1]])
    for name, values in (("body", intercept_contrasts), (r"damage\*body", slope_contrasts)):
        rows += [[name, body, value - values[-1]] for body, value in zip(bodies, values, strict=True)]
    return MarkdownText(format_table(["Effect", "body", "Estimate"], [[*row[:2], round(row[2], 2)] for row in rows]))


def tabulate_covariance_parameters(fit: Fit) -> MarkdownText:
    """Tabulate the shops' unstructured D and the residual variance, as SAS does."""
    D = fit.D["shop"].to_numpy()
    entries = {f"UN({i + 1},{j + 1})": f"{D[i, j]:.2f}" for i in range(len(D)) for j in range(i + 1)}
    return MarkdownText(format_covariance_parameters(entries, f"{fit.variances['residual']:.2f}"))


def tabulate_random_effects(fit: Fit, shops: str = "AB") -> MarkdownText:
    """Tabulate the EBLUPs of `shops` with their standard errors of prediction, as SAS does."""
    rows = [
        [effect.strip("()"), shop, *map("{:.2f}".format, fit.blups("shop", effect).loc[shop, ["estimate", "se"]])]
        for shop in shops
        for effect in fit.D["shop"]
    ]
    return MarkdownText(format_table(["Effect", "shop", "Estimate", "Std Err Pred"], rows))
