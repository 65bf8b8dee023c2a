"""The chart of a design's counts."""

from typing import Any

import numpy as np

from xclass.design.design import Design
from xclass.views.charts import SHADES, Chart

MAX_BINS = 120
MAX_TICK_LABELS = 30


def plot_counts(design: Design) -> Chart:
    """Plot the counts of the first two factors. Beyond `MAX_BINS` levels, adjacent levels share a bin."""
    chart = Chart("The number of responses in each cell; empty cells are blank", 7, 3.6)
    (axes,) = chart.axes
    factors = design.factors[:2]
    positions = [design.positions(factor) for factor in factors]
    edges = [np.linspace(0, size, min(size, MAX_BINS) + 1) - 0.5 for size in design.shape[:2]]
    counts = np.histogramdd(positions, edges)[0]
    if len(factors) == 1:
        axes.bar((edges[0][1:] + edges[0][:-1]) / 2, counts, width=0.8 * np.diff(edges[0]))
        axes.set_ylabel("Responses")
    else:
        # The scale starts below zero, so that a single response still shows beside an empty cell.
        color_scale: dict[str, Any] = {"cmap": SHADES, "vmin": -0.25 * counts.max(), "vmax": counts.max()}
        mesh = axes.pcolormesh(edges[1], edges[0], np.ma.masked_equal(counts, 0), **color_scale)
        axes.invert_yaxis()
        colorbar = chart.figure.colorbar(mesh, label="Responses", boundaries=np.linspace(0, counts.max(), 50))
        colorbar.set_ticks(np.unique(np.linspace(1, counts.max(), 4).round()).tolist())
    for axis, factor in zip((axes.xaxis, axes.yaxis), factors[::-1], strict=False):
        levels = design.levels(factor)
        tick_labels = [str(level)[:14] for level in levels] if len(levels) <= MAX_TICK_LABELS else []
        axis.set_ticks(range(len(tick_labels)), tick_labels, size=8, parse_math=False)
        suffix = ", in groups" if len(levels) > MAX_BINS else ""
        axis.set_label_text(f"{factor} ({len(levels):,} levels{suffix})", parse_math=False)
    if sum(len(tick.get_text()) for tick in axes.get_xticklabels()) > 60:
        axes.tick_params(axis="x", rotation=90)
    return chart
