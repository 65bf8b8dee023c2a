"""Printouts, tables and figures that the whole analyses of Part III share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from xclass.formatting import MarkdownText, format_code_block, format_table
from xclass.views.colors import BLUE, GRAY, GREEN, INK, ORANGE
lazy from xclass.fitting.comparison import compare
lazy from xclass.fitting.result import Fit
lazy from xclass.fitting.transcripts import format_anova_transcript, format_fit_transcript
lazy from xclass.views.charts import Chart

_SIGNIFICANCE_LEVEL = 0.05


def format_printout(fit: Fit, name: str, data_name: str, brief: bool = True) -> MarkdownText:
    """Return nlme's summary of `fit`, headed by the call that assigns it to the R variable `name`.

    With `brief`, the coefficients' correlations and the residuals' quartiles are omitted.
    """
    return MarkdownText(format_code_block(format_fit_transcript(fit, name, data_name, brief)))


def format_f_tables(fit: Fit, name: str, kinds: Sequence[str] = ("sequential",)) -> MarkdownText:
    """Return nlme's F table of `fit`, the R variable `name`, for each of `kinds`: "sequential" or "marginal"."""
    return MarkdownText(format_code_block("\n\n".join(format_anova_transcript(fit, name, kind) for kind in kinds)))


def format_group_summary(data: pd.DataFrame, response: str, by: Sequence[str], decimals: int = 2) -> MarkdownText:
    """Tabulate the count, mean, standard deviation and range of `response` for each combination of the columns `by`."""
    table = data.groupby(list(by), observed=True)[response].agg(["count", "mean", "std", "min", "max"]).reset_index()
    rows = [
        [*map(str, row[: len(by)]), row[len(by)], *(f"{value:.{decimals}f}" for value in row[len(by) + 1 :])]
        for row in table.itertuples(index=False)
    ]
    return MarkdownText(format_table([*by, "Rows", "Mean", "Standard deviation", "Minimum", "Maximum"], rows))


def draw_boxes(axes: Axes, samples: Sequence[pd.Series], labels: Sequence[str]) -> None:
    """Draw a box plot of each of `samples` on `axes`, above its entry of `labels`."""
    axes.boxplot(
        samples,
        tick_labels=labels,
        widths=0.55,
        patch_artist=True,
        boxprops={"facecolor": "#d6e9f6", "edgecolor": BLUE},
        medianprops={"color": ORANGE, "linewidth": 2},
        flierprops={"markersize": 4, "markeredgecolor": BLUE},
    )


def plot_boxes(description: str, panels: Mapping[str, pd.Series], groups: pd.Series, zero_line: bool = False) -> Chart:
    """Return box plots, side by side, of each series in `panels` by the level of `groups` at the same index.

    The keys of `panels` label the y axes, and `description` is the alternative text. A categorical `groups` sets
    the order of the boxes. `zero_line` draws a guide at zero, for residuals.
    """
    chart = Chart(description, 7, 3, columns=len(panels))
    for axes, (label, values) in zip(chart.axes, panels.items(), strict=True):
        samples = {str(level): rows.dropna() for level, rows in values.groupby(groups, observed=True)}
        if zero_line:
            axes.axhline(0, color=GRAY, linestyle="--", linewidth=1)
        draw_boxes(axes, list(samples.values()), list(samples))
        axes.set(xlabel=groups.name, ylabel=label)
    return chart


def plot_model_diagram(
    models: Mapping[str, tuple[float, float, str]], arrows: Iterable[tuple[str, str, str]], final: str
) -> Chart:
    """Return a diagram with a box for each of `models`, and an arrow for each comparison.

    Args:
        models: The (column, row, caption) of each model, by title. Row 0 is at the top. Up to three columns fit,
            with captions of two lines of about 24 characters.
        arrows: The (source title, target title, label) of each comparison.
        final: The title of the model to highlight.
    """
    arrows = list(arrows)
    columns, rows, _ = zip(*models.values(), strict=True)
    comparisons = "; ".join(f"{label}, {source} to {target}" for source, target, label in arrows)
    chart = Chart(f"The models tried: {comparisons}. The final model is {final}", 7.4, 1.15 * (max(rows) + 0.8))
    (axes,) = chart.axes
    axes.set(xlim=(min(columns) - 0.4, max(columns) + 0.4), ylim=(max(rows) + 0.4, -0.4))
    axes.set_axis_off()
    boxes = {}
    for title, (column, row, caption) in models.items():
        color, width = (GREEN, 2.5) if title == final else (BLUE, 1)
        style = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": color, "linewidth": width}
        heading = f"{title} (final)" if title == final else title
        boxes[title] = axes.text(column, row, f"{heading}\n{caption}", ha="center", va="center", size=9, bbox=style)
    for source, target, label in arrows:
        start, end = models[source][:2], models[target][:2]
        ends = {"patchA": boxes[source].get_bbox_patch(), "patchB": boxes[target].get_bbox_patch()}
        axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": INK, **ends}, zorder=4)
        is_horizontal, slope = start[1] == end[1], (end[0] - start[0]) * (end[1] - start[1])
        axes.annotate(
            label,
            ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2),
            (0, 9) if is_horizontal else (8, 7 * np.sign(slope)),
            textcoords="offset points",
            ha="center" if is_horizontal else "left",
            va="center",
            size=9,
            color=INK,
        )
    return chart


@dataclass(frozen=True)
class HypothesisTest:
    """A row of the hypothesis table. The texts are Markdown.

    `label` numbers the hypothesis, `null` and `alternative` state it, and `models` names the fits that test it.
    """

    label: str
    null: str
    alternative: str
    models: str
    method: str
    statistic: float
    null_distribution: str
    p_value: float


def compute_likelihood_ratio_test(
    label: str, null: str, alternative: str, models: str, smaller: Fit, larger: Fit
) -> HypothesisTest:
    """Return the likelihood ratio test of `smaller` against `larger`. The texts are as in `HypothesisTest`."""
    test = compare(smaller, larger)
    terms = [("" if weight == 1 else r"\tfrac12") + rf"\chi^2_{{{df}}}" for df, weight in test.mixture.items()]
    distribution = f"${' + '.join(terms)}$"
    return HypothesisTest(label, null, alternative, models, larger.method, test.statistic, distribution, test.p_value)


def compute_f_test(
    label: str, null: str, alternative: str, models: str, fit: Fit, term: str, kind: str = "marginal"
) -> HypothesisTest:
    """Return the F test of `term` in `fit.anova(kind)`. The texts are as in `HypothesisTest`."""
    row = fit.anova(kind).loc[term]
    distribution = f"$F_{{{row.num_df:g},\\,{row.den_df:g}}}$"
    return HypothesisTest(label, null, alternative, models, fit.method, row.F, distribution, row.p)


def compute_t_test(label: str, null: str, alternative: str, models: str, fit: Fit, coefficient: str) -> HypothesisTest:
    """Return the two-sided t test of `coefficient` in `fit`. The texts are as in `HypothesisTest`."""
    row = fit.fixed.loc[coefficient]
    return HypothesisTest(label, null, alternative, models, fit.method, row.t, f"$t_{{{row.df:g}}}$", row.p)


def format_hypothesis_table(tests: Sequence[HypothesisTest]) -> MarkdownText:
    """Tabulate the hypotheses of `tests`, and below them each result with its decision at the 5% level."""
    hypotheses = [[test.label, test.null, test.alternative] for test in tests]
    results = [
        [
            test.label,
            test.models,
            test.method,
            f"{test.statistic:.2f}",
            test.null_distribution,
            "< 0.0001" if test.p_value < 1e-4 else f"{test.p_value:.4f}",
            "Reject $H_0$" if test.p_value < _SIGNIFICANCE_LEVEL else "Do not reject $H_0$",
        ]
        for test in tests
    ]
    header = ["Hypothesis", "Models", "Method", "Statistic", "Null distribution", "p-value", "Decision"]
    return MarkdownText(
        f"{format_table(['Hypothesis', '$H_0$', '$H_A$'], hypotheses)}\n\n{format_table(header, results)}"
    )
