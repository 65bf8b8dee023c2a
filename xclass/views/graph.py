"""The bipartite graph of a two-factor design."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from xclass.design.design import Design
from xclass.views.charts import draw_cell_label
from xclass.views.colors import BLUE, ORANGE

# With more edges or levels than these, an edge's thickness alone shows its count.
_MAX_LABELED_EDGES, _MAX_LEVELS_WITH_COUNTS = 12, 5
_MAX_LABELED_LEVELS = 20


class Graph:
    """Each factor's levels down one side, with an edge for each filled cell. `set_edges` changes `artists`."""

    def __init__(self, axes: Axes, design: Design) -> None:
        self.y_by_level: list[dict[Any, float]] = []
        for side, (factor, color) in enumerate(zip(design.factors, (BLUE, ORANGE), strict=True)):
            levels = design.levels(factor)
            y_by_level = dict(zip(levels, ((np.arange(len(levels)) + 0.5) / len(levels)).tolist(), strict=True))
            self.y_by_level.append(y_by_level)
            is_labeled = len(levels) <= _MAX_LABELED_LEVELS
            marker_size = 9 if is_labeled else 2
            axes.plot([side] * len(levels), list(y_by_level.values()), "o", color=color, ms=marker_size, zorder=3)
            axes.text(side, -0.02, factor, ha="center", weight="bold", size=9, parse_math=False)
            for level, y in y_by_level.items() if is_labeled else ():
                alignment = ("right", "left")[side]
                axes.text(side * 1.2 - 0.1, y, str(level), ha=alignment, va="center", size=9, parse_math=False)
        self.lines = LineCollection([], colors="#555555", alpha=0.7)
        axes.add_collection(self.lines)
        self.count_labels = [draw_cell_label(axes, 0, 0, size=9) for _ in range(_MAX_LABELED_EDGES)]
        for label in self.count_labels:
            label.set_bbox({"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none"})
        self.artists = [self.lines, *self.count_labels]
        axes.set(xlim=(-0.4, 1.4), ylim=(1, -0.08))
        axes.set_axis_off()
        self.set_edges(design.edges())

    def set_edges(self, edges: list[tuple[Any, Any, int]]) -> None:
        """Draw `edges`, each a level of the first factor, a level of the second, and their count."""
        endpoints = [(self.y_by_level[0][left], self.y_by_level[1][right]) for left, right, _ in edges]
        self.lines.set_segments([[(0.04, left), (0.96, right)] for left, right in endpoints])
        self.lines.set_linewidth([min(count, 5) * (1.3 if len(edges) < 30 else 0.5) for *_, count in edges] or [1])
        has_room = max(map(len, self.y_by_level)) <= _MAX_LEVELS_WITH_COUNTS and len(edges) <= _MAX_LABELED_EDGES
        for index, label in enumerate(self.count_labels):
            label.set_visible(has_room and index < len(edges))
            if label.get_visible():
                left, right = endpoints[index]
                label.set(text=str(edges[index][2]), position=(0.3, left + (right - left) * 0.26 / 0.92))
