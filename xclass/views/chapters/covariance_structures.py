"""Figures for chapter 9."""

lazy import numpy as np
lazy import pandas as pd

from xclass.formatting import MarkdownText, format_number, join_words
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.bank.chapters.c09_covariance_structures.printouts import format_covariance_blocks
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.exact.residuals import Residual
lazy from xclass.fitting.result import Fit
lazy from xclass.views.charts import Chart, draw_cell_label, draw_heat_map
lazy from xclass.views.explorer import Explorer, create_slider, create_switch

_YEARS = range(1, 7)


def create_gallery_matrix(structure: str, rho: float) -> np.ndarray:
    """Return a 6 x 6 covariance matrix of the family `structure`, with correlation `rho` between years 1 and 2."""
    lag = abs(np.subtract.outer(_YEARS, _YEARS))
    if structure == "Unstructured":
        times, sd = np.array([0, 1, 1.5, 2.3, 2.5, 2.6]), np.array([1.2, 0.8, 1.1, 0.7, 1, 0.9])
        return 10 * np.outer(sd, sd) * rho ** abs(times[:, None] - times)
    by_lag = {
        "Diagonal": [1, 0, 0, 0, 0, 0],
        "Compound symmetry": [1, *[rho] * 5],
        "AR(1)": rho ** np.arange(6),
        "Toeplitz": [1, *(rho * np.array([1, 0.9, 0.8, 0.7, 0.6]))],
    }
    return 10.0 * np.array(by_lag[structure])[lag]


def explore_structures() -> Explorer:
    """Return an explorer of each structure's matrix, beside residuals drawn from it."""
    chart = Chart("A covariance matrix for six years, and five fleets' residuals drawn from it", 7.2, 3.2, columns=2)
    left, right = chart.axes
    mesh = draw_heat_map(left, np.eye(6), [str(year) for year in _YEARS], vmax=15)
    left.set(xlabel="Year", ylabel="Year")
    labels = [draw_cell_label(left, j, i) for i, j in np.ndindex(6, 6)]
    normals = np.random.RandomState(7).standard_normal((6, 5))
    lines = right.plot(_YEARS, normals, "o-", ms=4)
    right.axhline(0, color=GRAY, linestyle="--")
    right.set(xlabel="Year", ylabel="Residual", ylim=(-10, 10))
    chart.set_animated_artists([mesh, *labels, *lines])

    def update_chart(structure: str, rho: float) -> str:
        R = create_gallery_matrix(structure, rho)
        mesh.set_array(R)
        for label, value in zip(labels, R.flat, strict=True):
            label.set(text=f"{value:.0f}", color="white" if value > 7 else INK)
        for line, path in zip(lines, (np.linalg.cholesky(R) @ normals).T, strict=True):
            line.set_ydata(path)
        correlations = (R[0] / np.sqrt(R[0, 0] * R.diagonal()))[1:4]
        return (
            f"Parameters: **{Residual(structure).parameters(6)}**. Year 1's correlations with years 2, 3 and 4 "
            f"are {join_words(format_number(round(value, 3)) for value in correlations)}. "
            "The matrix is rounded to whole numbers."
        )

    return Explorer(
        "A gallery of covariance structures",
        chart,
        update_chart,
        structure=create_switch("Structure", ["AR(1)", "Compound symmetry", "Toeplitz", "Unstructured", "Diagonal"]),
        rho=create_slider("Correlation, years 1 and 2", 0.6, 0.0, 0.8, 0.1),
    )


def variance_curve(model: Model) -> Chart:
    """Plot the marginal variance of a `model` with a random slope on t, with and without its 2t term."""
    t = np.linspace(0, 3, 31)
    variance = np.polyval(np.polyfit([0, 1, 2], [float(model.variance(at={"t": time})) for time in range(3)], 2), t)
    (D,) = model.D.values()
    chart = Chart("The variance dips and then grows; without the 2t term it only grows", 6, 2.8)
    (axes,) = chart.axes
    axes.plot(t, variance, color=BLUE, label="variance of a response")
    axes.plot(t, variance - 2 * t * float(D[0, 1]), "--", color=ORANGE, label="with the 2t term dropped")
    axes.set(xlabel="Time, t", ylabel="Variance", ylim=(0, None), xticks=range(4))
    axes.legend(frameon=False)
    return chart


def fleets(residual: Residual) -> pd.DataFrame:
    """Simulate six years of 40 car and 40 truck fleets, with intercept variance 16, σ² = 9 and structure `residual`."""
    covariates = {
        "year": np.tile(_YEARS, 80).tolist(),
        "kind": ["car"] * 240 + ["truck"] * 240,
        "size": np.repeat(np.tile([1, 2, 4, 9, 16], 16), 6).tolist(),
    }
    model = Model("loss ~ (1 | fleet)", {"fleet": 16, "residual": 9}, residual=residual)
    residual_covariates = {name: values for name, values in covariates.items() if name == residual.covariate}
    return model.simulate(
        Design.from_labels(fleet=np.repeat(range(80), 6)), seed=2, eta=60, at=residual_covariates
    ).assign(**covariates)


def blocks(fit: Fit) -> MarkdownText:
    """Return the blocks of the nlme printout of `fit` that describe D and R."""
    return MarkdownText(format_covariance_blocks(fit))


def three_spreads() -> Chart:
    """Plot residuals under each variance function, with bars of two standard deviations either way."""
    chart = Chart(
        "Residual spread by group, growing with year, and shrinking with size", 7.2, 2.7, columns=3, sharey=True
    )
    panels = [
        ("varIdent", "Kind", np.array([1, 2]), np.array([1, 2])),
        ("varExp", "Year", np.array(_YEARS), np.exp(0.15 * np.array(_YEARS))),
        ("varPower", "Size", np.array([1, 4, 9, 16]), np.array([1, 4, 9, 16]) ** -0.5),
    ]
    rng = np.random.RandomState(1)
    for axes, (title, name, covariate, sd_ratio) in zip(chart.axes, panels, strict=True):
        axes.vlines(covariate, -6 * sd_ratio, 6 * sd_ratio, color=ORANGE, linewidth=9, alpha=0.5)
        axes.plot(covariate, (3 * sd_ratio * rng.standard_normal((25, len(covariate)))).T, ".", color=BLUE, ms=3)
        axes.set(xlabel=name, xticks=covariate)
        axes.set_title(title, size=10)
    chart.axes[0].set(ylabel="Residual", xlim=(0.4, 2.6), xticklabels=["car", "truck"])
    return chart
