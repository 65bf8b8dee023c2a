"""Figures for chapter 2."""

from collections.abc import Mapping
from typing import Any

lazy import numpy as np

from xclass.formatting import MarkdownText, format_number, format_table
from xclass.views.colors import BLUE, GRAY, GREEN, INK, ORANGE
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.fitting.result import Fit
lazy from xclass.views.charts import Chart, RelativeHeatMap, draw_heat_map
lazy from xclass.views.explorer import Explorer, create_slider

_MEAN = 3.4


def _create_model(office: float = 0.04, adjuster: float = 0.06, residual: float = 0.30) -> Model:
    return Model("(1 | office/adjuster)", variances={"office": office, "adjuster": adjuster, "residual": residual})


def staffing(offices: int, adjusters: int, claims: int) -> Design:
    """Return a balanced design of `offices` offices, with `adjusters` in each and `claims` for each adjuster."""
    rows = np.arange(offices * adjusters * claims)
    return Design.from_labels(office=rows // (adjusters * claims), adjuster=rows // claims)


def tree(design: Design) -> Chart:
    """Plot claims under adjusters under offices. The rows of `design` must be grouped by adjuster."""
    chart = Chart("A tree with offices at the top, their adjusters below, and claims at the bottom", 6.4, 2.3)
    (axes,) = chart.axes
    frame = design.frame.assign(claim=np.arange(1, design.n + 1))
    color_by_factor = {"claim": BLUE, "adjuster": ORANGE, "office": GREEN}
    x_positions = np.array([frame.groupby(factor)["claim"].transform("mean") for factor in color_by_factor])
    axes.plot(x_positions, range(3), color=GRAY, linewidth=1)
    for y, (factor, color) in enumerate(color_by_factor.items()):
        for name, x in dict(zip(frame[factor], x_positions[y], strict=True)).items():
            box_style = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": color, "linewidth": 2}
            axes.text(x, y, str(name), ha="center", va="center", color=INK, bbox=box_style)
    axes.set(xticks=[], xlim=(0.5, design.n + 0.5), ylim=(-0.3, 2.3))
    axes.set_yticks(range(3), [factor.capitalize() for factor in color_by_factor])
    axes.tick_params(length=0, labelsize=10)
    axes.spines[:].set_visible(False)
    return chart


def matrix(model: Model, design: Design) -> Chart:
    """Plot V with its entries written in, and each row labeled by its adjuster and claim."""
    chart = Chart("The covariance matrix: adjusters' blocks inside offices' blocks", 4.4, 4)
    labels = [f"{name} {claim}" for claim, name in enumerate(design.frame["adjuster"], 1)]
    draw_heat_map(chart.axes[0], model.covariance_array(design), labels, annotate=True)
    return chart


def explore_blocks() -> Explorer:
    """Return an explorer in which the three variances drive both the data and V."""
    design = staffing(3, 2, 3)
    office_codes, adjuster_codes = design.codes("office"), design.codes("adjuster")
    # The sliders scale one fixed set of draws, so that the dots move continuously.
    office_draws, adjuster_draws = np.array([-1.1, 1.2, -0.1]), np.array([0.9, -0.7, -1.2, 0.5, 1.3, -0.8])
    residual_draws = np.random.RandomState(3).standard_normal(design.n)
    chart = Chart("Eighteen claims with six adjusters in three offices, and their covariance matrix", 7.2, 3.3, 2)
    left, right = chart.axes
    (office_bars,) = left.plot([0.5, 2.5, 4.5], office_draws, "_", color=GREEN, ms=62, mew=2, label="office")
    (adjuster_bars,) = left.plot(range(6), adjuster_draws, "_", color=ORANGE, ms=24, mew=3, label="adjuster")
    (dots,) = left.plot(adjuster_codes + np.tile([-0.2, 0, 0.2], 6), residual_draws, "o", color=BLUE, ms=4)
    left.axhline(_MEAN, color=GRAY, linestyle="--", linewidth=1)
    left.set(xlim=(-0.6, 5.6), ylim=(1.2, 5.6), xlabel="Office", ylabel="Log of days to close")
    left.set_xticks([0.5, 2.5, 4.5], list("ABC"))
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, markerscale=0.4, fontsize=9)
    heat_map = RelativeHeatMap(right, ["ABC"[office] for office in office_codes])
    chart.set_animated_artists([office_bars, adjuster_bars, dots, *heat_map.artists])

    def update_chart(office: float, adjuster: float, residual: float) -> str:
        model = _create_model(office, adjuster, residual)
        office_means = _MEAN + office**0.5 * office_draws
        adjuster_means = office_means.repeat(2) + adjuster**0.5 * adjuster_draws
        office_bars.set_ydata(office_means)
        adjuster_bars.set_ydata(adjuster_means)
        dots.set_ydata(adjuster_means[adjuster_codes] + residual**0.5 * residual_draws)
        heat_map.set_matrix(model.covariance_array(design))
        inner, outer = (format_number(model.correlation(same=same), 3) for same in ("adjuster", "office"))
        return f"Correlation with the same adjuster: **{inner}**. With the same office only: **{outer}**."

    return Explorer(
        "Blocks within blocks",
        chart,
        update_chart,
        office=create_slider("Office variance", 0.04, 0.0, 0.2, 0.01),
        adjuster=create_slider("Adjuster variance", 0.06, 0.0, 0.2, 0.01),
        residual=create_slider("Residual variance", 0.3, 0.02, 0.4, 0.02),
    )


def variances(columns: Mapping[str, Any]) -> MarkdownText:
    """Tabulate the variances of each model or fit in `columns`, which are keyed by heading."""
    terms = {"Office": "office", "Adjuster": "office:adjuster", "Residual": "residual"}
    variances_by_column = [
        {term: float(value) for term, value in model_or_fit.variances.items()} for model_or_fit in columns.values()
    ]
    present_terms = {
        name: term for name, term in terms.items() if any(term in values for values in variances_by_column)
    }
    rows = [
        [name, *(f"{values[term]:.3f}" if term in values else "none" for values in variances_by_column)]
        for name, term in present_terms.items()
    ]
    return MarkdownText(
        format_table(
            ["Variance", *columns],
            [*rows, ["Total", *(f"{sum(values.values()):.3f}" for values in variances_by_column)]],
        )
    )


def compute_refitted_correlation(model: Model, adjusters: Any, claims: int) -> Any:
    """Return the average correlation within an office, which a fit without the adjuster term estimates.

    An office has `adjusters` adjusters (a number or an array), with `claims` claims each.
    """
    same_adjuster, same_office = (float(model.correlation(same=same)) for same in ("adjuster", "office"))
    return same_office + (same_adjuster - same_office) * (claims - 1) / (adjusters * claims - 1)


def format_refit_comparison(model: Model, fit: Fit, adjusters: int, claims: int) -> MarkdownText:
    """Tabulate the variances that dropping the adjuster term from `model` should give, beside those of `fit`."""
    total = float(model.variance())
    office = total * compute_refitted_correlation(model, adjusters, claims)
    expected = Model("(1 | office)", variances={"office": office, "residual": total - office})
    return variances({"Formula": expected, "Fit without adjuster": fit})


def explore_dropping() -> Explorer:
    """Return an explorer of where the smaller model's one correlation falls between the two true ones."""
    model, adjuster_counts = _create_model(), np.arange(1, 13)
    chart = Chart("The refitted correlation lies between the two true correlations", 7, 3)
    (axes,) = chart.axes
    for same, label, color in (("adjuster", "same adjuster", ORANGE), ("office", "same office only", GREEN)):
        axes.axhline(float(model.correlation(same=same)), color=color, linestyle="--", label=f"true, {label}")
    (curve,) = axes.plot(adjuster_counts, adjuster_counts, ".-", color=BLUE, label="refitted, any pair in an office")
    (marker,) = axes.plot([], [], "o", color=INK, ms=11, mfc="none", mew=2)
    axes.set(xlabel="Adjusters in each office", ylabel="Correlation", xticks=adjuster_counts, ylim=(0, 0.28))
    chart.figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=9)
    chart.set_animated_artists([curve, marker])

    def update_chart(adjusters: int, claims: int) -> str:
        correlation = compute_refitted_correlation(model, adjusters, claims)
        curve.set_ydata(compute_refitted_correlation(model, adjuster_counts, claims))
        marker.set_data([adjusters], [correlation])
        return (
            f"The office takes {claims - 1}/{adjusters * claims - 1} of the adjuster variance, and the refitted "
            f"correlation is **{correlation:.3f}**."
        )

    return Explorer(
        "Where the adjuster variance goes",
        chart,
        update_chart,
        adjusters=create_slider("Adjusters per office", 2, 1, 12, 1),
        claims=create_slider("Claims per adjuster", 10, 2, 30, 1),
    )
