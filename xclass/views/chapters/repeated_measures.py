"""Data, tables and figures for chapter 19."""

lazy import numpy as np
lazy import pandas as pd
lazy from scipy import stats

from xclass.formatting import MarkdownText, format_table
from xclass.views.analysis import (
    compute_f_test,
    compute_likelihood_ratio_test,
    format_hypothesis_table,
    plot_boxes,
    plot_model_diagram,
)
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.exact.model import Model
lazy from xclass.fitting.result import Fit
lazy from xclass.views.charts import Chart, draw_cell_label, draw_heat_map
lazy from xclass.views.explorer import Explorer, create_slider

_ADJUSTER_COUNT = 20
_TOOLS, _CLAIMS = ["Manual", "Photo"], ["Body", "Glass", "Hail"]


def simulate_estimates() -> pd.DataFrame:
    """Simulate the minutes that 20 adjusters take on two trials of each of three kinds of claim, with each tool."""
    rng = np.random.RandomState(2)
    levels = {"adjuster": range(1, _ADJUSTER_COUNT + 1), "tool": _TOOLS, "claim": _CLAIMS, "trial": [1, 2]}
    data = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)
    means = np.tile(np.repeat([40, 28, 48, 34, 26, 37], 2), _ADJUSTER_COUNT)
    effects = (rng.standard_normal((_ADJUSTER_COUNT, 2)) @ np.array([[4, 0.5], [0, 4]]))[data.adjuster - 1]
    minutes = means + effects[:, 0] + effects[:, 1] * (data.tool == "Photo") + 3 * rng.standard_normal(len(data))
    return data.assign(minutes=minutes.round(1))


def _label_conditions(data: pd.DataFrame) -> pd.Series:
    return (data.claim + "\n" + data.tool).rename("Condition")


def plot_response_boxes(data: pd.DataFrame) -> Chart:
    """Return box plots of the response under each of the six conditions."""
    description = "Minutes by condition. Photo is much lower than Manual for hail, and barely lower for glass"
    return plot_boxes(description, {"Minutes": data.minutes}, _label_conditions(data))


def plot_profiles(data: pd.DataFrame) -> Chart:
    """Plot each adjuster's mean under the two tools, with a panel for each kind of claim."""
    description = "Adjusters' profiles from Manual to Photo. They differ in height and slope, and fall most for hail"
    chart = Chart(description, 7.2, 3.2, columns=3, sharey=True)
    means = data.pivot_table("minutes", ["claim", "tool"], "adjuster")
    for axes, claim in zip(chart.axes, _CLAIMS, strict=True):
        axes.plot(_TOOLS, means.loc[claim], color=BLUE, linewidth=1, alpha=0.5)
        axes.plot(_TOOLS, means.loc[claim].mean(axis=1), "o-", color=ORANGE, linewidth=3)
        axes.set(xlim=(-0.25, 1.25))
        axes.set_title(claim, size=10)
    chart.axes[0].set(ylabel="Minutes, mean of two trials")
    return chart


def plot_models() -> Chart:
    """Return the diagram of the models tried."""
    models = {
        "Model 1": (0, 0, "tool * claim\nrandom intercept"),
        "Model 2": (1, 0, "adds a random\neffect of tool"),
        "Model 3": (2, 0, "adds a residual\nvariance for each tool"),
        "Model 4": (1, 1, "drops the interaction\nof tool and claim"),
        "Model 5": (0, 1, "marginal, with\ncompound symmetry"),
    }
    arrows = [
        ("Model 1", "Model 2", "H1"),
        ("Model 2", "Model 3", "H2"),
        ("Model 2", "Model 4", "H3"),
        ("Model 1", "Model 5", "same V"),
    ]
    return plot_model_diagram(models, arrows, final="Model 2")


def format_hypotheses(model1: Fit, model2: Fit, model3: Fit, model2_ml: Fit, model4_ml: Fit) -> MarkdownText:
    """Return the chapter's hypothesis table. The first three fits are by REML."""
    interaction = (r"$\beta_4 = 0$ and $\beta_5 = 0$", r"$\beta_4 \ne 0$ or $\beta_5 \ne 0$")
    treatment_effect = (r"$\text{Var}(u_{1i}) = 0$", r"$\text{Var}(u_{1i}) > 0$")
    variances = (r"$\sigma^2_M = \sigma^2_P$", r"$\sigma^2_M \ne \sigma^2_P$")
    return format_hypothesis_table(
        [
            compute_likelihood_ratio_test("H1", *treatment_effect, "1 in 2", model1, model2),
            compute_likelihood_ratio_test("H2", *variances, "2 in 3", model2, model3),
            compute_likelihood_ratio_test("H3", *interaction, "4 in 2", model4_ml, model2_ml),
            compute_f_test("H3, by F", *interaction, "2", model2, "tool:claim"),
        ]
    )


def format_cell_means(fit: Fit) -> MarkdownText:
    """Tabulate the fitted mean of each condition, and the effect of the tool on each kind of claim."""
    cells = pd.DataFrame({"claim": np.repeat(_CLAIMS, 2), "tool": _TOOLS * 3, "adjuster": 0})
    means = fit.predict(cells)["marginal"].to_numpy().reshape(3, 2)
    rows = [
        [claim, *(round(value, 4) for value in (manual, photo, photo - manual))]
        for claim, (manual, photo) in zip(_CLAIMS, means, strict=True)
    ]
    return MarkdownText(format_table(["Claim", *_TOOLS, "Photo less Manual"], rows))


def explore_treatment_effect() -> Explorer:
    """Return an explorer of the profiles and of V, as the treatment effect's variance and correlation change."""
    chart = Chart("Twenty adjusters' true profiles, and V for two responses with each tool", 7.2, 3.2, columns=2)
    left, right = chart.axes
    normals = np.random.RandomState(4).standard_normal((2, _ADJUSTER_COUNT))
    lines = left.plot(_TOOLS, normals, color=BLUE, linewidth=1, alpha=0.7)
    left.set(ylabel="Adjuster's mean minutes", xlim=(-0.2, 1.2), ylim=(8, 60))
    mesh = draw_heat_map(right, np.eye(4), ["M", "M", "P", "P"], vmax=98)
    right.set_title("V (M is Manual, P is Photo)", size=10)
    labels = [draw_cell_label(right, j, i, size=10) for i, j in np.ndindex(4, 4)]
    chart.set_animated_artists([*lines, mesh, *labels])

    def update_chart(sd: float, correlation: float) -> str:
        covariance = round(correlation * 4 * sd, 9)
        model = Model("(photo | adjuster)", {"residual": 9}, D=[[16, covariance], [covariance, sd**2]])
        V = np.array(model.matrices(at={"photo": [0, 0, 1, 1]}).V, dtype=float)
        manual_means = 40 + 4 * normals[0]
        effects = -6 + sd * (correlation * normals[0] + (1 - correlation**2) ** 0.5 * normals[1])
        for line, manual_mean, effect in zip(lines, manual_means, effects, strict=True):
            line.set_ydata([manual_mean, manual_mean + effect])
        mesh.set_array(V)
        for label, value in zip(labels, V.flat, strict=True):
            label.set(text=f"{value:g}", color="white" if value > 49 else INK)
        return (
            f"A response has variance **{V[0, 0]:g}** by hand and **{V[2, 2]:g}** with the photo tool. "
            "The intercept's variance stays at 16, and the residual's at 9."
        )

    return Explorer(
        "A random treatment effect",
        chart,
        update_chart,
        sd=create_slider("SD of the treatment effect", 4, 0, 6, 1),
        correlation=create_slider("Correlation with the intercept", 0.0, -0.75, 0.75, 0.25),
    )


def plot_residual_boxes(fit: Fit, data: pd.DataFrame) -> Chart:
    """Return box plots by tool of the marginal and of the conditional residuals of `fit`."""
    panels = {
        f"{kind.title()} residual": pd.Series(np.asarray(fit.residuals(kind)), data.index)
        for kind in ("marginal", "conditional")
    }
    description = "Marginal residuals spread more under Photo than Manual. Conditional residuals spread about equally"
    chart = plot_boxes(description, panels, data.tool, zero_line=True)
    chart.axes[1].set_ylim(chart.axes[0].get_ylim())
    return chart


def plot_diagnostics(fit: Fit) -> Chart:
    """Plot the residuals against fitted values and normal quantiles, and the two EBLUPs against each other."""
    description = "A level band of residuals, a nearly straight Q-Q plot, and a round cloud of EBLUPs"
    chart = Chart(description, 7.4, 2.7, columns=3)
    band, quantiles, eblups = chart.axes
    residuals = np.asarray(fit.residuals("pearson"))
    band.axhline(0, color=GRAY, linestyle="--")
    band.plot(fit.fitted(), residuals, ".", ms=4)
    band.set(xlabel="Fitted minutes", ylabel="Pearson residual")
    quantiles.axline((0, 0), slope=residuals.std(), color=GRAY, linestyle="--")
    quantiles.plot(*stats.probplot(residuals, fit=False), ".", ms=4)
    quantiles.set(xlabel="Normal quantile", ylabel="Pearson residual")
    eblups.plot(fit.blups("adjuster").estimate, fit.blups("adjuster", "toolPhoto").estimate, "o", ms=4)
    eblups.set(xlabel="EBLUP of intercept", ylabel="EBLUP of tool effect")
    return chart
