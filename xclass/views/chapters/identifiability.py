"""Figures for chapter 6."""

lazy import numpy as np

from xclass.formatting import MarkdownText, format_number, format_table
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.views.charts import Chart, draw_cell_label, draw_heat_map
lazy from xclass.views.design_lab import DesignLab
lazy from xclass.views.explorer import Explorer, create_slider

_FACTORS = ("subject", "item")
_FORMULA = "(1 | subject) + (1 | item)"


def design(counts: list[list[int]]) -> Design:
    """Return the design of `counts`, with subjects as rows and items as columns."""
    return Design.from_counts(counts, _FACTORS)


def _format_row_labels(design: Design) -> list[str]:
    return ["-".join(design.cell(i)) for i in range(design.n)]


def explore_split() -> Explorer:
    """Return an explorer that moves variance from item to subject, which changes the V of only one of two designs."""
    paired = design([[2, 0], [0, 2]])
    designs = {"Each subject keeps to one item": paired, "S1 also assesses I2, once": paired.add(("S1", "I2"))}
    chart = Chart("The covariance matrices of two designs", 7.2, 3.4, columns=2)
    meshes, labels_by_panel = [], []
    for axes, (title, panel_design) in zip(chart.axes, designs.items(), strict=True):
        meshes.append(draw_heat_map(axes, np.eye(panel_design.n), _format_row_labels(panel_design), vmax=0.9))
        labels_by_panel.append(
            [draw_cell_label(axes, j, i, size=9) for i, j in np.ndindex(panel_design.n, panel_design.n)]
        )
        axes.set_title(title, size=10)
    chart.set_animated_artists([*meshes, *labels_by_panel[0], *labels_by_panel[1]])

    def update_chart(subject: float) -> str:
        item = round(0.6 - subject, 2)
        model = Model(_FORMULA, variances={"subject": subject, "item": item, "residual": 0.3})
        for panel_design, mesh, labels in zip(designs.values(), meshes, labels_by_panel, strict=True):
            V = model.covariance_array(panel_design)
            mesh.set_array(V)
            for text, value in zip(labels, V.flat, strict=True):
                text.set(text=format_number(value) if value else "", color="white" if value > 0.42 else INK)
        return f"Subject {format_number(subject)}, item {format_number(item)}, residual 0.3. Blank entries are 0."

    return Explorer(
        "Split the 0.6", chart, update_chart, subject=create_slider("Subject variance", 0.4, 0.0, 0.6, 0.05)
    )


def patterns(design: Design) -> Chart:
    """Plot Z Z' for each factor of `design`, and the identity matrix."""
    chart = Chart("The subject, item and residual patterns of one design", 7.2, 2.8, columns=3)
    incidence_matrices = [*(design.incidence(factor).toarray() for factor in design.factors), np.eye(design.n)]
    titles = [*(f"Same {factor}" for factor in design.factors), "Same response"]
    for axes, Z, title in zip(chart.axes, incidence_matrices, titles, strict=True):
        draw_heat_map(axes, Z @ Z.T, _format_row_labels(design), vmax=1.5, annotate=design.n <= 6)
        axes.set_title(title, size=10)
    return chart


def line_up(**tables: list[list[int]]) -> Chart:
    """Plot `tables` of counts side by side, each titled by its keyword."""
    chart = Chart(f"{len(tables)} tables of counts", 7.2, 2.2, columns=len(tables))
    for axes, (name, counts) in zip(chart.axes, tables.items(), strict=True):
        grid = np.array(counts)
        axes.pcolormesh(grid > 0, cmap="Blues", vmin=-0.08, vmax=1.25, edgecolor="white", linewidth=1)
        for i, j in np.argwhere(grid):
            draw_cell_label(axes, j + 0.5, i + 0.5, str(grid[i, j]), size=9, color="white")
        axes.set(aspect="equal", ylim=(len(grid), 0))
        axes.set_title(name, size=10)
        axes.set_axis_off()
    return chart


def verdicts(model: Model, **tables: list[list[int]]) -> MarkdownText:
    """Tabulate the size, connected components, rank and identifiability of each of `tables` of counts."""
    rows = []
    for name, counts in tables.items():
        table_design = design(counts)
        identification, empty_share = model.identify(table_design), f"{np.mean(table_design.table == 0):.0%}"
        rows.append(
            [
                name,
                table_design.n,
                empty_share,
                len(table_design.components()),
                identification.rank,
                "yes" if identification.identified else "no",
            ]
        )
    return MarkdownText(format_table(["Design", "Responses", "Empty cells", "Pieces", "Rank", "Identified"], rows))


def explore_lab(preset: str = "Replicated diagonal") -> DesignLab:
    """Return the design lab, set to `preset`."""
    return DesignLab(preset)


def simulate_gaps(model: Model, studies: int) -> np.ndarray:
    """Return the same-cell covariance less the two one-factor covariances, as estimated in each of `studies`.

    In a study, 20 subjects each assess 4 of 20 items twice.
    """
    band = design([[2 * ((j - i) % 20 < 4) for j in range(20)] for i in range(20)])
    subject, item = (codes[:, None] == codes for codes in map(band.codes, _FACTORS))
    kinds = (subject & item & ~np.eye(band.n, dtype=bool), subject & ~item, item & ~subject)
    both, subject_only, item_only = (kind / kind.sum() for kind in kinds)
    Y = np.asarray(model.simulate(band, seed=6, eta=0, draws=studies))
    return np.asarray((Y * ((both - subject_only - item_only) @ Y)).sum(axis=0))


def gaps(model: Model, seen: float, studies: int = 2000) -> Chart:
    """Plot a histogram of `simulate_gaps`, and highlight the gaps at least as large as `seen`."""
    values = simulate_gaps(model, studies)
    is_extreme = np.abs(values) >= seen
    description = (
        f"{is_extreme.mean():.0%} of {studies:,} studies have a gap of {format_number(seen)} or more, "
        "in either direction"
    )
    chart = Chart(description, 7, 2.7)
    (axes,) = chart.axes
    bins = np.arange(-18, 19) * seen / 3
    axes.hist(
        [values[~is_extreme], values[is_extreme]],
        bins=bins.tolist(),
        stacked=True,
        color=[BLUE, ORANGE],
        edgecolor="white",
    )
    axes.axvline(0, color=GRAY, linestyle="--")
    axes.set(xlabel="Same-cell summary less the sum of the other two", ylabel="Studies")
    axes.set_title(description, size=10)
    return chart
