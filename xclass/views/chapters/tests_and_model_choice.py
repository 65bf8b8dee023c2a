"""Data, tables and figures for chapter 12."""

from functools import cache

lazy import numpy as np
lazy import pandas as pd
lazy from scipy import special

from xclass.formatting import MarkdownText, format_code_block, format_table
from xclass.views.colors import BLUE, GRAY, GREEN, INK, ORANGE, RED
lazy from xclass.fitting.comparison import compare
lazy from xclass.fitting.printouts.nlme_anova import format_model_comparison
lazy from xclass.fitting.result import Fit, fit
lazy from xclass.fitting.transcripts import format_anova_transcript
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider, create_switch

_DF_METHODS = ("nlme", "Satterthwaite", "Kenward-Roger")
_BODIES = ("sedan", "suv", "truck")
# For each test: the smaller model, the larger, the method, and how many data sets (slopes are slow to fit).
_TESTS = {
    "Random intercept": ("days ~ damage", "days ~ damage + (1 | shop)", "REML", 5000),
    "Random slope": ("days ~ damage + (1 | shop)", "days ~ damage + (damage | shop)", "REML", 1000),
    "Fixed factor": ("days ~ damage + (1 | shop)", "days ~ damage + body + (1 | shop)", "ML", 5000),
}


def repairs(shops: int = 16, each: int = 6) -> pd.DataFrame:
    """Simulate `each` repairs at each of `shops` shops. Body type is related to damage, and has no effect on days."""
    rng, shop = np.random.RandomState(15), np.repeat(np.arange(shops), each)
    body, is_in_network = rng.randint(3, size=shop.size), shop % 2 == 0
    damage = (1 + 1.2 * body + 5 * rng.random_sample(shop.size)).round(1)
    intercept, slope = rng.standard_normal((2, shops))[:, shop]
    days = 12 - 3 * is_in_network + 2 * intercept + (1.5 + 0.5 * slope) * damage + 3 * rng.standard_normal(shop.size)
    network = np.where(is_in_network, "in", "out")
    return pd.DataFrame(
        {"shop": shop + 1, "network": network, "body": np.array(_BODIES)[body], "damage": damage, "days": days.round(1)}
    )


def by_body(data: pd.DataFrame) -> Chart:
    """Plot days against damage, with a marker for each body type."""
    chart = Chart("Days to repair rise with damage, and trucks tend to have more damage than sedans", 7, 3)
    (axes,) = chart.axes
    for body, marker, color in zip(_BODIES, "os^", (BLUE, ORANGE, GREEN), strict=True):
        rows = data[data.body == body]
        axes.plot(rows.damage, rows.days, marker, color=color, ms=5, label=body)
    axes.set(xlabel="Damage, in thousands", ylabel="Days to repair")
    chart.figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return chart


def _format_p_value(value: float) -> str:
    return "< 0.0001" if value < 1e-4 else f"{value:.4f}"


def t_tests(model: Fit) -> MarkdownText:
    """Tabulate the t test of each coefficient."""
    rows = [
        [name, round(row.estimate, 3), round(row.se, 3), int(row.df), round(row.t, 2), _format_p_value(row.p)]
        for name, row in model.fixed.iterrows()
    ]
    return MarkdownText(format_table(["Coefficient", "Estimate", "Standard error", "DF", "t", "p-value"], rows))


def compare_df_methods(model: Fit, data: pd.DataFrame) -> MarkdownText:
    """Tabulate each coefficient's t test under the three df methods, for the REML fit `model` of `data`."""
    tables = {title: fit(model.formula, data, df_method=title.lower()).fixed for title in _DF_METHODS}
    rows = [
        [name, title, round(row.se, 3), round(row.df, 1), round(row.t, 2), _format_p_value(row.p)]
        for name in model.fixed.index[1:]
        for title, table in tables.items()
        for row in [table.loc[name]]
    ]
    return MarkdownText(format_table(["Coefficient", "Method", "Standard error", "DF", "t", "p-value"], rows))


def f_tests(model: Fit) -> MarkdownText:
    """Tabulate the Type I and Type III F tests of each term."""
    type_1, type_3 = model.anova("sequential"), model.anova("marginal")
    rows = [
        [
            term,
            int(row.num_df),
            int(row.den_df),
            round(row.F, 2),
            _format_p_value(row.p),
            round(type_3.F[term], 2),
            _format_p_value(type_3.p[term]),
        ]
        for term, row in type_1.iloc[1:].iterrows()
    ]
    return MarkdownText(format_table(["Term", "numDF", "denDF", "Type I F", "p-value", "Type III F", "p-value"], rows))


def print_f_table(model: Fit) -> MarkdownText:
    """Show nlme's sequential F table for `model`."""
    return MarkdownText(format_code_block(format_anova_transcript(model, "m")))


def print_comparison(**fits: Fit) -> MarkdownText:
    """Show nlme's comparison of `fits`, each under its keyword."""
    return MarkdownText(format_code_block("\n".join(format_model_comparison(fits))))


def two_likelihoods() -> Chart:
    """Plot two profile log-likelihoods from data with no shop effect: one peaks above zero, and one at zero."""
    data, variances = repairs(), np.linspace(0, 4, 41)
    chart = Chart("One log-likelihood peaks at a positive shop variance, and the other at zero", 7, 2.8, columns=2)
    for axes, seed in zip(chart.axes, (0, 1), strict=True):
        model = fit("days ~ (1 | shop)", data.assign(days=4 * np.random.RandomState(seed).standard_normal(len(data))))
        curve = model.profile("shop", variances).loglik
        gain = max(model.loglik - curve[0], 0)
        axes.axhline(0, color=GRAY, linestyle="--")
        axes.plot(variances, curve - curve[0])
        axes.plot(model.variances["shop"], gain, "o", color=ORANGE, clip_on=False, zorder=3)
        axes.set(xlim=(0, 4), ylim=(-3, 1.8), xlabel="Shop variance")
        axes.set_title(f"Estimate {model.variances['shop']:.2f}, statistic {2 * gain:.2f}", size=10, color=INK)
    chart.axes[0].set_ylabel("Log-likelihood gained")
    return chart


def simulate_null_statistics(test: str) -> tuple[np.ndarray, dict[int, float]]:
    """Return likelihood ratio statistics simulated under the smaller model of `test`, and their mixture by df."""
    *formulas, method, count = _TESTS[test]
    smaller, larger = (fit(formula, repairs(shops=40), method) for formula in formulas)
    Y = smaller.simulate(count, seed=1)
    gain = (larger.refit(Y).loglik - smaller.refit(Y).loglik).dropna().to_numpy()
    return np.where(gain > 1e-8, 2 * gain, 0.0), compare(smaller, larger).mixture


def explore_null_law() -> Explorer:
    """Return an explorer of the simulated null distribution, beside the plain chi-square and the mixture."""
    get_statistics = cache(simulate_null_statistics)
    chart = Chart("Simulated likelihood ratio statistics, and the share above each cutoff", 7.2, 3.2, columns=2)
    left, right = chart.axes
    edges, grid = np.linspace(0, 8, 33), np.linspace(1, 8, 71)
    bars = left.stairs(np.zeros(32), edges, fill=True, color=BLUE)
    (zeros,) = left.plot([0, 0], [0, 0], color=ORANGE, linewidth=6, solid_capstyle="butt", label="exactly zero")
    left.set(xlim=(-0.4, 8.1), ylim=(0, 60), xlabel="Statistic", ylabel="Percent of data sets")
    left.set_xticks(range(0, 9, 2), ["0", "2", "4", "6", "8+"])
    (simulated_line,) = right.plot(grid, grid, color=BLUE, linewidth=3, label="simulated")
    (plain_line,) = right.plot(grid, grid, "--", color=RED, label="plain chi-square")
    (mixture_line,) = right.plot(grid, grid, ":", color=INK, label="half-and-half mixture")
    right.axhline(5, color=GRAY, linewidth=0.8)
    right.set_yscale("function", functions=(np.sqrt, np.square))  # shows both the 5% level and the 61% at cutoff 1
    right.set(xlim=(0.9, 8.1), ylim=(0, 70), xlabel="Cutoff", ylabel="Percent above the cutoff")
    right.set_yticks([0, 1, 5, 10, 20, 40, 60])
    left.legend(frameon=False, fontsize=9, loc="upper right")
    chart.figure.legend(
        handles=[simulated_line, plain_line, mixture_line],
        loc="outside upper right",
        ncols=3,
        frameon=False,
        fontsize=9,
    )
    cutoff_lines = [axes.axvline(0, color=GREEN) for axes in chart.axes]
    chart.set_animated_artists([bars, zeros, simulated_line, plain_line, mixture_line, *cutoff_lines])

    def update_chart(test: str, cutoff: float) -> str:
        statistics, mixture = get_statistics(test)
        df, cutoffs = max(mixture), np.append(grid, cutoff)
        simulated_tail = 100 * (statistics[:, None] > cutoffs).mean(axis=0)
        plain_tail = 100 * special.chdtrc(df, cutoffs)
        mixture_tail = (plain_tail + (100 * special.chdtrc(df - 1, cutoffs) if df > 1 else 0)) / 2
        bars.set_data(100 * np.histogram(statistics[statistics > 0].clip(max=8), edges)[0] / statistics.size)
        zeros.set_data([-0.15, -0.15], [0, 100 * (statistics == 0).mean()])
        for line, values in ((simulated_line, simulated_tail), (plain_line, plain_tail), (mixture_line, mixture_tail)):
            line.set_ydata(values[:-1])
        for cutoff_line in cutoff_lines:
            cutoff_line.set_xdata([cutoff, cutoff])
        return (
            f"Chance alone passes {cutoff:.1f} in **{simulated_tail[-1]:.1f}%** of {statistics.size:,} data sets. "
            f"The plain chi-square({df}) predicts {plain_tail[-1]:.1f}%, "
            f"and the mixture of {df - 1} and {df} df predicts {mixture_tail[-1]:.1f}%."
        )

    return Explorer(
        "When the smaller model is true",
        chart,
        update_chart,
        test=create_switch("Term tested", _TESTS),
        cutoff=create_slider("Cutoff", 3.8, 1.0, 8.0, 0.1),
    )
