"""The design lab: draw any two-factor design and see what it can estimate."""

from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np

from xclass.design.design import Design
from xclass.errors import format_unknown_name_error
from xclass.exact.display.verdict import format_cell_name, format_remedy
from xclass.exact.model import Model
from xclass.formatting import escape_markdown, format_number, join_words
from xclass.views.charts import SHADES, Chart
from xclass.views.colors import GRAY
from xclass.views.explorer import ChartPanel, create_switch
from xclass.views.fields import Dropdown
from xclass.views.graph import Graph
from xclass.views.markup import render_html
from xclass.views.panel import create_box, create_html, create_markdown, create_row, format_heading, format_note

PRESETS = {
    "Machines and operators": (("machine", "operator"), [[2, 1, 0], [0, 1, 2], [1, 0, 1]]),
    "Subjects and items": (("subject", "item"), [[2, 2, 0], [0, 2, 2], [2, 0, 2]]),
    "Diagonal": (("subject", "item"), [[1, 0], [0, 1]]),
    "Replicated diagonal": (("subject", "item"), [[2, 0], [0, 2]]),
    "Two disjoint blocks": (("subject", "item"), [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]),
    "One subject": (("subject", "item"), [[2, 2, 2]]),
    "Adjusters in offices": (("office", "adjuster"), [[2, 2, 0, 0], [0, 0, 2, 2]]),
    "Territories and years": (("territory", "year"), [[1, 1, 1]] * 4),
    "Empty table": (("subject", "item"), [[0, 0, 0]] * 3),
}
VARIANCES = (0.36, 0.16, 0.48)  # row factor, column factor and residual: they total 1, so V shows correlations too
MAX_LEVELS, MAX_PER_CELL = 10, 5
_ADD, _REMOVE = "adds one", "removes one"
_RESIZE_STEPS = {"Add a row": (1, 0), "Add a column": (0, 1), "Drop last row": (-1, 0), "Drop last column": (0, -1)}


class DesignLab(ChartPanel):
    """A table of counts to click, with its graph, V, pair counts, verdict and best next cell.

    Nothing above the grid changes size, so the grid stays under the pointer. `preset` is a key of `PRESETS`.
    """

    def __init__(self, preset: str = "Machines and operators") -> None:
        super().__init__("The design lab")
        if preset not in PRESETS:
            raise ValueError(format_unknown_name_error("preset", preset, PRESETS))
        self.presets = Dropdown(options=list(PRESETS), value=preset, description="Start from")
        self.presets.observe(self.wrap_handler(self._load_preset), "value")
        self.mode = create_switch("A click", [_ADD, _REMOVE])
        self.cells: dict[tuple[int, int], widgets.Button] = {}
        self.grid = widgets.GridBox(_dom_classes=["xc-lab-grid"])
        self.pairs, self.verdict, self.refusal = create_markdown(), create_markdown(), create_html("")
        resize_buttons = [
            self.create_button(text, partial(self._resize_grid, *step)).add_class("xc-repeatable")
            for text, step in _RESIZE_STEPS.items()
        ]
        columns = [create_box([self.grid, self.pairs]), create_box([self.refusal, self.verdict, self.image])]
        self.body.children = [
            create_html(format_heading(self.title, "click a cell; ★ marks the best next one")),
            create_box([self.presets, self.mode], "xc-row", "xc-controls", across=True),
            create_row(*resize_buttons, self.create_button("Reset", self._load_preset)),
            create_box(columns, "xc-lab", across=True),
        ]
        self._load_preset()

    def _load_preset(self) -> None:
        self.factors, counts = PRESETS[self.presets.value]
        row_factor, column_factor = self.factors
        variances = dict(zip((*self.factors, "residual"), VARIANCES, strict=True))
        self.model = Model(f"(1 | {row_factor}) + (1 | {column_factor})", variances=variances)
        self.set_counts(np.array(counts))

    def _resize_grid(self, row_step: int, column_step: int) -> None:
        row_count, column_count = shape = np.add(self.counts.shape, (row_step, column_step))
        if 1 <= min(shape) <= max(shape) <= MAX_LEVELS:
            self.set_counts(np.pad(self.counts, (0, 1))[:row_count, :column_count])
        else:
            self._show_refusal(f"The lab holds from 1 to {MAX_LEVELS} rows and columns.")

    def _click_cell(self, i: int, j: int) -> None:
        if i >= len(self.rows) or j >= len(self.columns):
            return  # the click was sent before the browser had removed this cell
        count = self.counts[i, j] + (1 if self.mode.value == _ADD else -1)
        if count < 0:
            self._show_refusal("That cell is already empty.")
        elif count > MAX_PER_CELL:
            self._show_refusal(f"A cell of the lab holds at most {MAX_PER_CELL} observations.")
        else:
            self.counts[i, j] = count
            self._update_outputs()

    def _show_refusal(self, message: str) -> None:
        # Not an exception, whose message would be scrolled into view.
        self.refusal.value = f'<div role="alert">{format_note(message, "unreadable")}</div>'

    def set_counts(self, counts: np.ndarray) -> None:
        """Replace the table by `counts`, an integer matrix of any shape up to `MAX_LEVELS` each way."""
        self.counts = counts
        complete_design = Design.from_counts(np.ones_like(counts), self.factors)
        self.rows, self.columns = map(complete_design.levels, self.factors)
        self._build_grid()
        self._build_chart(complete_design)
        self._update_outputs()

    def _build_grid(self) -> None:
        children = [create_html(text) for text in ("", *self.columns)]
        for i, row_level in enumerate(self.rows):
            children.append(create_html(row_level))
            for j, column_level in enumerate(self.columns):
                if (i, j) not in self.cells:
                    button = self.create_button("", partial(self._click_cell, i, j))
                    self.cells[i, j] = button.add_class("xc-repeatable")
                self.cells[i, j].tooltip = f"{row_level}, {column_level}"
                children.append(self.cells[i, j])
        self.grid.layout.grid_template_columns = f"28px repeat({len(self.columns)}, minmax(0, 52px))"
        self.grid.children = children

    def _build_chart(self, complete_design: Design) -> None:
        self.chart = Chart("The design's graph and its covariance matrix", 4.4, 2.2, columns=2, width_ratios=[1, 1.1])
        left, right = self.chart.axes
        self.graph = Graph(left, complete_design)
        self.V = right.imshow([[0]], cmap=SHADES, vmin=0, vmax=1, extent=(0, 1, 1, 0), interpolation="nearest")
        right.set(xticks=[], yticks=[])
        right.spines[:].set(visible=True, color=GRAY, position=("outward", 1))
        right.set_title("V, in reading order", size=9)
        row_variance, column_variance, _ = VARIANCES
        shared_by_covariance = {
            0: "nothing",
            column_variance: self.factors[1],
            row_variance: self.factors[0],
            row_variance + column_variance: "both",
            1: "variance",
        }
        labels = [f"{format_number(covariance)} {name}" for covariance, name in shared_by_covariance.items()]
        self.chart.figure.colorbar(self.V).set_ticks(list(shared_by_covariance), labels=labels, size=8)
        self.chart.set_animated_artists([*self.graph.artists, self.V])

    def _update_outputs(self) -> None:
        design = Design.from_counts(self.counts, self.factors) if self.counts.any() else None
        self.caption, tone, best_cells = (
            self._assess_design(design) if design else ("Click a cell to begin.", "hint", [])
        )
        self.graph.set_edges(design.edges() if design else [])
        self.V.set_data(self.model.covariance_array(design) if design else [[0]])
        self.image.value = self.chart.render_frame()
        self.verdict.value, self.refusal.value = format_note(self.caption, tone), ""
        self.pairs.value = render_html(design.pairs()._repr_markdown_()) if design else ""
        for (i, j), count in np.ndenumerate(self.counts):
            star = "★" if (self.rows[i], self.columns[j]) in best_cells else ""
            self.cells[i, j].description = f"{count or ''}{star}" or "·"
            self.cells[i, j].button_style = "primary" if count else ""

    def _assess_design(self, design: Design) -> tuple[str, str, list[tuple[Any, ...]]]:
        """Return the verdict as Markdown, its tone for `format_note`, and the cells in which to add a response."""
        identification = self.model.identify(design)
        verdict = escape_markdown(identification.verdict)
        if not identification.identified:
            remedy = escape_markdown(format_remedy(identification))
            return f"**✗** {verdict}\n\n{remedy}", "incorrect", identification.repairs
        separation = self.model.separation(design)
        estimates = join_words(
            f"{name} {format_number(separation.variances[name])} ± {separation.se[name]:.2f}"
            for name in separation.names
        )
        advice = (
            f"Its estimates, ± one standard error, would be {estimates}. "
            f"Another observation helps most in {format_cell_name(separation.best_cell)}."
        )
        return f"**✓** {verdict}\n\n{advice}", "correct", [separation.best_cell]
