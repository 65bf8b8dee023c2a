"""Figures for chapter 4."""

from typing import Any

lazy import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import LinearSegmentedColormap
lazy from matplotlib.patches import Rectangle

from xclass.formatting import MarkdownText, format_table
from xclass.views.colors import BLUE, GRAY, INK, ORANGE, RED
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.views.charts import Chart, draw_cell_label, draw_heat_map
lazy from xclass.views.design_lab import DesignLab
lazy from xclass.views.graph import Graph
lazy from xclass.views.pair_picker import PairPicker


def _format_row_labels(design: Design) -> list[str]:
    return ["-".join(map(str, design.cell(i))) for i in range(design.n)]


def _draw_table(axes: Axes, values: np.ndarray, rows: Any, columns: Any, color: str, title: str) -> None:
    shades = LinearSegmentedColormap.from_list("", ["white", color])
    axes.pcolormesh(values, cmap=shades, vmin=0, vmax=2 * values.max(), edgecolors="#dddddd", linewidth=0.5)
    for (i, j), value in np.ndenumerate(values):
        draw_cell_label(axes, j + 0.5, i + 0.5, f"{value:.0f}", size=9, color=INK if value else GRAY)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.set(aspect="equal", ylim=(len(values), 0), anchor="N")
    axes.tick_params(length=0, labelsize=8, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.set_title(title, size=10)


def three_views(design: Design) -> Chart:
    """Plot the table of counts, the two incidence matrices and the graph of `design`."""
    description = "One design as a table of counts, two incidence matrices and a bipartite graph"
    chart = Chart(description, 8, 3.3, columns=4, width_ratios=[1.2, 1, 1, 2.1])
    counts_axes, row_axes, column_axes, graph_axes = chart.axes
    row_factor, column_factor = design.factors
    _draw_table(counts_axes, design.table, design.levels(row_factor), design.levels(column_factor), GRAY, "Counts")
    for axes, factor, color, rows in (
        (row_axes, row_factor, BLUE, _format_row_labels(design)),
        (column_axes, column_factor, ORANGE, []),
    ):
        _draw_table(axes, design.incidence(factor).toarray(), rows, design.levels(factor), color, f"Z for {factor}")
    Graph(graph_axes, design)
    graph_axes.set_title("Graph", size=10)
    return chart


def graphs(factors: tuple[str, str] = ("machine", "operator"), **tables: list[list[int]]) -> Chart:
    """Plot the graph of each of `tables` of counts, titled by its keyword."""
    chart = Chart(f"The graphs of {len(tables)} designs", 3.3 * len(tables), 2.7, columns=len(tables))
    for axes, (title, counts) in zip(chart.axes, tables.items(), strict=True):
        for label in Graph(axes, Design.from_counts(counts, factors)).count_labels:
            label.set_visible(False)  # only connectivity matters here
        axes.set_title(title.capitalize(), size=10)
    return chart


def beside_the_truth(shortcut: Model, truth: Model, design: Design) -> Chart:
    """Plot the V of `truth` and of `shortcut`, and outline the entries in which they differ."""
    true, implied = truth.covariance_array(design), shortcut.covariance_array(design)
    wrong_entries = np.argwhere(~np.isclose(true, implied))
    description = f"The true V beside the shortcut's, which is wrong for {sum(i < j for i, j in wrong_entries)} pairs"
    chart = Chart(description, 7.2, 3.6, columns=2)
    for axes, V, title in zip(chart.axes, (true, implied), ("The true V", "The shortcut's V"), strict=True):
        draw_heat_map(axes, V, _format_row_labels(design), vmax=true.max(), annotate=True)
        axes.set_xticks(range(design.n), [name.replace("-", "\n") for name in _format_row_labels(design)], rotation=0)
        axes.set_title(title, size=10)
    for i, j in wrong_entries:
        chart.axes[1].add_patch(Rectangle((j - 0.42, i - 0.42), 0.84, 0.84, fill=False, color=RED, linewidth=1.5))
    return chart


def variance_of_average(design: Design, **models: Model) -> MarkdownText:
    """Tabulate the variance of the simple average of the responses under each of `models`."""
    sums = {name: sum(model.covariance_matrix(design)) for name, model in models.items()}
    rows = [[f"`{name}`", total, round(float(total) / design.n**2, 2)] for name, total in sums.items()]
    return MarkdownText(format_table(["Model", "Sum of V", "Variance of the average"], rows))


def explore_pairs(model: Model | None = None, design: Design | None = None) -> PairPicker:
    """Return a pair picker, by default for the chapter's machines and operators."""
    variances = {"machine": 5, "operator": 3, "residual": 2}
    return PairPicker(
        model or Model("(1 | machine) + (1 | operator)", variances=variances),
        design or Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], ("machine", "operator")),
    )


def explore_designs() -> DesignLab:
    """Return the design lab, set to the chapter's machines and operators."""
    return DesignLab("Machines and operators")
