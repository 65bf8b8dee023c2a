"""Figures for chapter 15."""

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from scipy.special import ndtri

from xclass.formatting import MarkdownText, format_table, join_words
from xclass.views.colors import BLUE, GRAY, ORANGE
lazy from xclass.bank.chapters.c15_case_studies.schedule_p import LINES
lazy from xclass.datasets import dataset
lazy from xclass.fitting.result import Fit, fit
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_switch


def _simplify_log_axis(axes: Axes) -> None:
    """Label the x axis with plain numbers and no minor ticks, which also draws much faster than powers of ten."""
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.minorticks_off()


def first_rows(data: pd.DataFrame) -> MarkdownText:
    """Tabulate the first three rows of `data`, with its size and source."""
    rows = format_table(list(data.columns), data.head(3).itertuples(index=False))
    return MarkdownText(f"{rows}\n\n{len(data):,} rows. Source: {data.attrs['source']}.")


def loss_ratios(data: pd.DataFrame) -> Chart:
    """Plot which companies write each line, and each line's median loss ratio by year."""
    chart = Chart("Which companies write each line, and each line's median loss ratio by year", 7.4, 3.2, columns=2)
    left, right = chart.axes
    is_written = pd.crosstab(data.line, data.company) > 0
    left.imshow(
        is_written.T.sort_values(list(is_written.index), ascending=False).T,
        aspect="auto",
        cmap="Blues",
        vmax=1.3,
        interpolation="nearest",
    )
    left.set_yticks(range(len(is_written)), is_written.index)
    left.set(xlabel=f"{is_written.shape[1]} companies", xticks=[], title="Who writes what")
    medians = (data.incurred / data.premium).groupby([data.line, data.accident_year]).median()
    for line, years in medians.groupby(level="line"):
        right.plot(years.droplevel("line"), label=line)
    right.set(xlabel="Accident year", title="Median loss ratio", ylim=(0, None))
    chart.figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return chart


def residuals(fitted: Fit, data: pd.DataFrame) -> Chart:
    """Plot the Pearson residuals of `fitted` against premium, and against normal quantiles."""
    pearson = fitted.residuals("pearson").to_numpy()
    chart = Chart("Pearson residuals against premium, and against normal quantiles", 7.2, 3, columns=2, sharey=True)
    left, right = chart.axes
    left.semilogx(data.premium / 1000, pearson, ".", ms=3, alpha=0.4)
    _simplify_log_axis(left)
    left.axhline(0, color=GRAY, linestyle="--")
    left.set(xlabel="Premium (millions of dollars)", ylabel="Pearson residual")
    right.plot(ndtri((np.arange(len(data)) + 0.5) / len(data)), np.sort(pearson), ".", ms=3)
    right.axline((0, 0), slope=1, color=GRAY, linestyle="--")
    right.set_xlabel("Normal quantile")
    return chart


def explore_companies(fitted: Fit | None = None, data: pd.DataFrame | None = None) -> Explorer:
    """Return an explorer of one company's record in each line, beside the prediction of `fitted`."""
    if fitted is None or data is None:
        data = dataset("schedule_p")
        fitted = fit("log(incurred / premium) ~ (1 | company) + (1 | line) + (1 | company:line)", data)
    own_averages = np.log(data.incurred / data.premium).groupby([data.company, data.line]).mean().unstack()
    # Companies with three or four lines have both a record to show and gaps to fill.
    effects = fitted.blups("company")["estimate"][own_averages.count(axis=1).between(3, 4)]
    ranked = effects.round(6).sort_values(kind="stable").index
    ranks = np.linspace(len(ranked) - 1, 0, 5).round().astype(int)
    company_by_label = dict(zip(["highest", "high", "middling", "low", "lowest"], ranked[ranks], strict=True))

    def predict_ratios(company: int) -> np.ndarray:
        rows = pd.DataFrame({"company": company, "line": list(LINES), "accident_year": 0, "premium": 1})
        return np.exp(fitted.predict(rows)["conditional"].to_numpy())

    chart = Chart("One company's own and predicted loss ratios in each line", 7, 3.2)
    (axes,) = chart.axes
    x_positions = np.arange(len(LINES))
    axes.plot(x_positions, predict_ratios(-1), "_", color=GRAY, ms=40, mew=2, label="any company")
    (own_markers,) = axes.plot(x_positions, x_positions, "x", color=ORANGE, ms=8, mew=2, label="its own record")
    (written_markers,) = axes.plot(x_positions, x_positions, "o", color=BLUE, label="predicted")
    (unwritten_markers,) = axes.plot(
        x_positions, x_positions, "o", color=BLUE, mfc="white", label="predicted, never written"
    )
    axes.set_xticks(x_positions, list(LINES))
    axes.set(xlim=(-0.5, 5.5), ylim=(0, 1.75), ylabel="Loss ratio")
    chart.figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=9, markerscale=0.7)
    chart.set_animated_artists([own_markers, written_markers, unwritten_markers])

    def update_chart(effect: str) -> str:
        company = company_by_label[effect]
        is_written, ratios = own_averages.loc[company].notna().to_numpy(), predict_ratios(company)
        own_markers.set_ydata(np.exp(own_averages.loc[company]))
        written_markers.set_ydata(np.where(is_written, ratios, np.nan))
        unwritten_markers.set_ydata(np.where(is_written, np.nan, ratios))
        return f"Company {company} writes {join_words(LINES[line] for line in own_averages.columns[is_written])}."

    return Explorer(
        "Filling in a company's row", chart, update_chart, effect=create_switch("Company effect", company_by_label)
    )


def damage(fitted: Fit, data: pd.DataFrame) -> Chart:
    """Plot the crude incident rate of each type of ship, and the Pearson residuals of `fitted`."""
    chart = Chart("Incidents per 1,000 months by type of ship, and Pearson residuals", 7.2, 3, columns=2)
    left, right = chart.axes
    totals = data.groupby("type")[["incidents", "service"]].sum()
    bars = left.bar(totals.index, 1000 * totals.incidents / totals.service, color=BLUE)
    left.bar_label(bars, [f"{months:,}\nmonths" for months in totals.service], size=8)
    left.set(xlabel="Type of ship", ylabel="Incidents per 1,000 months", ylim=(0, 8))
    right.semilogx(fitted.fitted(), fitted.residuals("pearson"), "o", ms=4)
    _simplify_log_axis(right)
    for height in (-2, 0, 2):
        right.axhline(height, color=GRAY, linestyle=":" if height else "--")
    right.set(xlabel="Fitted count", ylabel="Pearson residual", ylim=(-3.5, 3.5))
    return chart
