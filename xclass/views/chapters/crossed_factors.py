"""Figures for chapter 3."""

from typing import Any

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import PolyCollection
lazy from matplotlib.colors import PowerNorm

from xclass.formatting import MarkdownText, format_number, format_table
from xclass.views.colors import RED
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.fitting.result import Fit
lazy from xclass.views.charts import Chart, draw_heat_map
lazy from xclass.views.explorer import Explorer, create_slider, create_switch

_CROSSED_FORMULA = "(1 | office) + (1 | adjuster)"
_ADJUSTER_NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
_REGIONS = ["North", "South", "West"]


def _format_row_labels(design: Design) -> list[str]:
    return [" ".join(map(str, design.cell(row))) for row in range(design.n)]


def _compute_outlines(mask: np.ndarray) -> list[Any]:
    corners = 0.44 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    return [corners + cell for cell in np.argwhere(mask)]


def _draw_outlines(axes: Axes, mask: np.ndarray) -> PolyCollection:
    outlines = PolyCollection(_compute_outlines(mask), facecolors="none", edgecolors=RED, linewidths=1.2)
    axes.add_collection(outlines, autolim=False)
    return outlines


def stripes(model: Model, territories: int = 24, years: int = 10) -> Chart:
    """Plot simulated responses for `territories` by `years`, and each of their three random terms."""
    design = Design.from_counts(np.ones((territories, years), dtype=int), factors=("territory", "year"))
    simulated = model.simulate(design, seed=3, eta=0, effects=True)
    titles = {"u_territory": "Territory", "u_year": "+ year", "residual": "+ residual", "y": "= what you see"}
    chart = Chart("Territory effects run across, and year effects run down", 7.2, 3.4, columns=4, sharey=True)
    for axes, (column, title) in zip(chart.axes, titles.items(), strict=True):
        values = simulated[column].to_numpy().reshape(territories, years)
        image = axes.imshow(values, cmap="RdBu_r", vmin=-0.5, vmax=0.5, aspect="auto")
        axes.set(xticks=[], yticks=[], xlabel="Years")
        axes.set_title(title, size=10)
        axes.spines[:].set_visible(False)
    chart.axes[0].set_ylabel("Territories")
    chart.figure.colorbar(image, label="Log loss ratio, less its mean")
    return chart


def two_orders(model: Model) -> Chart:
    """Plot V for three territories in three years, with the rows sorted by each factor."""
    territories, years = np.repeat(_REGIONS, 3), np.tile([2021, 2022, 2023], 3)
    orders = {"Sorted by territory": np.arange(9), "Sorted by year": np.argsort(years, kind="stable")}
    chart = Chart("Sorted either way, V has entries outside its blocks", 8.4, 4.3, columns=2)
    for axes, (title, order) in zip(chart.axes, orders.items(), strict=True):
        design = Design.from_labels(territory=territories[order], year=years[order])
        draw_heat_map(axes, 1000 * model.covariance_array(design), _format_row_labels(design), annotate=True)
        axes.tick_params("x", labelrotation=90)
        axes.set_title(f"{title} (in thousandths)", size=10)
    return chart


def side_by_side(design: Design, right: Model, wrong: Model) -> Chart:
    """Plot the V of the models `right` and `wrong`, and outline the entries in which they differ."""
    true, assumed = right.covariance_array(design), wrong.covariance_array(design)
    chart = Chart("The nested V, and the crossed V that recycled ids produce", 8.4, 4.3, columns=2)
    for axes, V, title in zip(chart.axes, (true, assumed), ("Written as nested", "Written as crossed"), strict=True):
        draw_heat_map(axes, V, _format_row_labels(design), annotate=True)
        axes.tick_params("x", labelrotation=90)
        axes.set_title(title, size=10)
    _draw_outlines(chart.axes[1], ~np.isclose(true, assumed))
    return chart


def explore_designs() -> Explorer:
    """Return an explorer of one formula on three files: the true V, beside the V that the recorded ids give."""
    offices = np.repeat(_REGIONS, 4)
    unique_ids, reused_ids = np.repeat(np.arange(6), 2), np.tile([0, 0, 1, 1], 3)
    # For each file: who really handled each claim, the id recorded for them, and a description.
    files = {
        "Nested": (unique_ids, unique_ids, "Six adjusters work in one office each, and have ids 1 to 6."),
        "Crossed": (reused_ids, reused_ids, "Two adjusters travel to all three offices, and have ids 1 and 2."),
        "Recycled": (
            unique_ids,
            reused_ids,
            "Six adjusters work in one office each, and every office calls its own 1 and 2.",
        ),
    }
    chart = Chart("The true covariance matrix, and the one that the formula assumes", 8, 3.3, columns=2)
    left, right = chart.axes
    meshes = [draw_heat_map(axes, np.eye(12), ["North Ann"] * 12) for axes in chart.axes]
    for axes, mesh in zip(chart.axes, meshes, strict=True):
        axes.set_xticks([])
        mesh.set_norm(PowerNorm(0.5, 0, 0.8))  # small covariances stay visible beside the diagonal
    left.set_title("The true V", size=10)
    right.set_title(f"V from {_CROSSED_FORMULA}", size=10)
    chart.figure.colorbar(meshes[1], label="Covariance", ticks=[0, 0.05, 0.1, 0.2, 0.4, 0.8], shrink=0.8)
    outlines = _draw_outlines(right, np.zeros((12, 12)))
    chart.set_animated_artists([*meshes, outlines])

    def update_chart(file: str, office: float, adjuster: float, residual: float) -> str:
        true_ids, recorded_ids, description = files[file]
        model = Model(_CROSSED_FORMULA, variances={"office": office, "adjuster": adjuster, "residual": residual})
        true_design = Design.from_labels(office=offices, adjuster=[_ADJUSTER_NAMES[person] for person in true_ids])
        recorded_design = Design.from_labels(office=offices, adjuster=recorded_ids + 1)
        true, assumed = model.covariance_array(true_design), model.covariance_array(recorded_design)
        for axes, mesh, design, V in zip(
            chart.axes, meshes, (true_design, recorded_design), (true, assumed), strict=True
        ):
            mesh.set_array(V)
            if [tick.get_text() for tick in axes.get_yticklabels()] != (labels := _format_row_labels(design)):
                axes.set_yticklabels(labels)
                chart.invalidate_background()
        is_wrong = ~np.isclose(true, assumed)
        outlines.set_verts(_compute_outlines(is_wrong))
        if not is_wrong.any():
            return f"{description} **The two matrices agree.**"
        return (
            f"{description} **{is_wrong.sum() // 2} of the 66 pairs** get a covariance of {format_number(adjuster)} "
            "that should be 0."
        )

    return Explorer(
        "Nested, crossed or recycled",
        chart,
        update_chart,
        file=create_switch("Adjusters", files),
        office=create_slider("Office variance", 0.04, 0, 0.2, 0.01),
        adjuster=create_slider("Adjuster variance", 0.06, 0, 0.2, 0.01),
        residual=create_slider("Residual variance", 0.3, 0.05, 0.4, 0.05),
    )


def closed_claims(model: Model, offices: int = 30, adjusters: int = 4, each: int = 8) -> pd.DataFrame:
    """Simulate `each` claims per adjuster from a nested `model`. `adjuster` is a recycled id; `person` is unique."""
    levels = {"office": range(1, offices + 1), "adjuster": range(1, adjusters + 1)}
    design = Design.from_counts(np.full((offices, adjusters), each), ("office", "adjuster"), levels)
    claims = model.simulate(design, seed=5, eta=3.5).rename(columns={"y": "log_days"})
    return claims.assign(person=design.codes(("office", "adjuster")) + 1)


def estimates(**fits: Fit) -> MarkdownText:
    """Tabulate `fits`, each of which has an office term and then an adjuster term."""
    rows = []
    for name, fit in fits.items():
        office, adjuster, residual = fit.variances.values()
        correlation = (office + adjuster) / (office + adjuster + residual)
        level_count = len(fit.blups(list(fit.variances)[1]))
        rows.append(
            [name, level_count, *(f"{value:.3f}" for value in (office, adjuster, residual)), f"{correlation:.2f}"]
        )
    header = ["Fit", "Adjusters found", "Office", "Adjuster", "Residual", "Correlation, same person"]
    return MarkdownText(format_table(header, rows))
