"""Figures for chapter 8."""

from collections.abc import Callable

lazy import numpy as np

from xclass.formatting import format_matrix, format_number
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider

_BETA = (10, 2)  # the average independent shop's intercept and slope
_NETWORK_EFFECTS = (-3, -0.5)
_DAMAGE_RANGE = (0, 10)
_X_LABEL = "Damage, in thousands"


def _draw_standard_effects(shops: int) -> np.ndarray:
    """Return 2 x `shops` draws whose sample mean is 0 and sample covariance is I, so that few lines show D exactly."""
    draws = np.random.RandomState(4).standard_normal((2, shops))
    draws -= draws.mean(axis=1, keepdims=True)
    return np.linalg.solve(np.linalg.cholesky(np.cov(draws, bias=True)), draws)


def _compute_endpoints(intercepts: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    return intercepts + slopes * np.array(_DAMAGE_RANGE)[:, None]


def ace() -> Chart:
    """Plot the lines of the average independent shop, the average network shop and one network shop."""
    chart = Chart("Lines for the average independent shop, the average network shop and Ace")
    (axes,) = chart.axes
    network = np.add(_BETA, _NETWORK_EFFECTS)
    ace_line = network + [1, 0.25]
    for name, line, color, style in [
        ("average independent shop", _BETA, GRAY, "--"),
        ("Ace", ace_line, ORANGE, "-"),
        ("average network shop", network, BLUE, "--"),
    ]:
        endpoints = _compute_endpoints(*line).ravel()
        axes.plot(_DAMAGE_RANGE, endpoints, style, color=color, linewidth=2)
        axes.text(
            10.15,
            endpoints[-1],
            f"{name}: {format_number(line[0])} + {format_number(line[1])}x",
            va="center",
            size=9,
            color=INK,
        )
    axes.plot([4, 4], [network @ [1, 4], ace_line @ [1, 4]], "o-", color=INK, ms=4, linewidth=1)
    axes.set(xlim=(0, 15.5), ylim=(0, 33), xticks=range(0, 11, 2), xlabel=_X_LABEL, ylabel="Days to repair")
    axes.spines["bottom"].set_bounds(0, 10)
    return chart


def three_kinds_of_slope() -> Chart:
    """Plot the same shops under three level 2 equations for the slope."""
    chart = Chart(
        "Shops' lines with one slope, with a slope for each kind of shop, and with random slopes too",
        width=7.2,
        height=3,
        columns=3,
        sharey=True,
    )
    intercept_draws, slope_draws = _draw_standard_effects(12)
    network = np.arange(12) % 2
    slopes = {
        r"$b_{1j} = \beta_1$": np.full(12, _BETA[1]),
        r"$b_{1j} = \beta_1 + \beta_3 w_j$": _BETA[1] + _NETWORK_EFFECTS[1] * network,
        r"$b_{1j} = \beta_1 + \beta_3 w_j + u_{1j}$": _BETA[1] + _NETWORK_EFFECTS[1] * network + 0.5 * slope_draws,
    }
    for axes, (title, slope) in zip(chart.axes, slopes.items(), strict=True):
        endpoints = _compute_endpoints(_BETA[0] + _NETWORK_EFFECTS[0] * network + 1.5 * intercept_draws, slope)
        independent_lines = axes.plot(_DAMAGE_RANGE, endpoints[:, network == 0], "--", color=ORANGE, linewidth=1.2)
        network_lines = axes.plot(_DAMAGE_RANGE, endpoints[:, network == 1], color=BLUE, linewidth=1.2)
        axes.set_title(title, size=11)
        axes.set(xlabel=_X_LABEL, xticks=range(0, 11, 2))
    chart.axes[0].set_ylabel("Days to repair")
    chart.axes[0].legend(
        [independent_lines[0], network_lines[0]], ["independent", "network"], frameon=False, fontsize=9
    )
    return chart


def _create_lines_chart(show_origin: bool) -> tuple[Chart, Callable[[float, float, float, float], str]]:
    """Return a chart of each shop as a line and as a point, and a function that redraws it and returns D as LaTeX."""
    chart = Chart("Twenty shops' lines, and their intercepts against their slopes", 7.2, 3.2, columns=2)
    left, right = chart.axes
    intercept_draws, slope_draws = _draw_standard_effects(20)
    (lines,) = left.plot([], [], color=BLUE, linewidth=1, alpha=0.7)
    (origin,) = left.plot([], [], color=INK, linewidth=1, linestyle=":", visible=show_origin)
    (crossings,) = left.plot([], [], "o", color=ORANGE, ms=4)
    (effects,) = right.plot([], [], "o", color=ORANGE, ms=5)
    left.set(xlim=(-0.3, 10.3), ylim=(0, 55), xlabel=_X_LABEL, ylabel="Days to repair")
    right.axhline(0, color=GRAY, linewidth=0.8)
    right.axvline(0, color=GRAY, linewidth=0.8)
    right.set(xlim=(-11, 11), ylim=(-1.8, 1.8), xlabel="Random intercept", ylabel="Random slope")
    chart.set_animated_artists([lines, origin, crossings, effects])

    def redraw_chart(intercept_sd: float, slope_sd: float, correlation: float, center: float) -> str:
        u0 = intercept_sd * intercept_draws
        u1 = slope_sd * (correlation * intercept_draws + (1 - correlation**2) ** 0.5 * slope_draws)
        line_points = np.vstack([_compute_endpoints(_BETA[0] + u0, _BETA[1] + u1), np.full(len(u0), np.nan)])
        lines.set_data(np.tile([*_DAMAGE_RANGE, np.nan], len(u0)), line_points.T.ravel())
        origin.set_data([center, center], left.get_ylim())
        crossings.set_data(np.full(len(u0), center), np.dot(_BETA, [1, center]) + u0 + center * u1)
        effects.set_data(u0 + center * u1, u1)
        return f"$D = {format_matrix(np.cov(u0 + center * u1, u1, bias=True).round(6))}$"

    return chart, redraw_chart


def explore_d() -> Explorer:
    """Return an explorer in which the entries of D drive the shops' lines."""
    chart, redraw_chart = _create_lines_chart(show_origin=False)
    return Explorer(
        "What D does to the lines",
        chart,
        lambda intercept, slope, correlation: redraw_chart(intercept, slope, correlation, 0),
        intercept=create_slider("Intercept SD", 3.0, 0, 4, 0.5),
        slope=create_slider("Slope SD", 0.5, 0, 0.7, 0.1),
        correlation=create_slider("Correlation", -0.6, -1, 1, 0.1),
    )


def explore_centering() -> Explorer:
    """Return an explorer that moves the covariate's origin while the lines stay fixed."""
    chart, redraw_chart = _create_lines_chart(show_origin=True)

    def update_chart(center: float) -> str:
        D = redraw_chart(3, 0.5, -2 / 3, center)
        intercept = format_number(np.dot(_BETA, [1, center]))
        return f"Centered at {format_number(center)}, the fixed intercept is {intercept} and {D}"

    return Explorer("Moving the origin", chart, update_chart, center=create_slider("Center at", 0.0, 0, 10, 0.5))
