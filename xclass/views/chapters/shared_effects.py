"""Figures for chapter 1."""

lazy import numpy as np

from xclass.formatting import format_number
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.views.charts import Chart, RelativeHeatMap
lazy from xclass.views.explorer import Explorer, create_slider

_MEAN = 20


def repairs(model: Model, shops: int = 8, each: int = 6) -> Chart:
    """Plot `each` simulated repairs at each of `shops` shops, with the shops' means and the overall mean."""
    rng = np.random.RandomState(12)
    effects = float(model.variances["shop"]) ** 0.5 * rng.standard_normal(shops)
    days = _MEAN + effects[:, None] + float(model.variances["residual"]) ** 0.5 * rng.standard_normal((shops, each))
    chart = Chart(f"Repair times at {shops} shops, scattered around each shop's own mean")
    (axes,) = chart.axes
    x_positions = np.arange(1, shops + 1)
    axes.axhline(_MEAN, color=GRAY, linestyle="--", label=r"all shops, $\beta_0$")
    axes.hlines(
        _MEAN + effects,
        x_positions - 0.35,
        x_positions + 0.35,
        color=ORANGE,
        linewidth=3,
        label=r"one shop, $\beta_0 + u_j$",
    )
    axes.plot(
        (x_positions[:, None] + np.linspace(-0.2, 0.2, each)).ravel(),
        days.ravel(),
        "o",
        ms=4,
        label="one repair, $Y_{ij}$",
    )
    axes.set(xlabel="Shop", ylabel="Days to repair", xticks=x_positions)
    chart.figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return chart


def explore_shares() -> Explorer:
    """Return an explorer in which the shop and residual variances drive both the data and V."""
    shops = np.repeat(list("ABCD"), 4)
    design = Design.from_labels(shop=shops)
    # The sliders scale one fixed set of draws, so that the dots move continuously.
    effects = np.array([-1.2, 0.5, 1.3, -0.6])
    residual_draws = np.random.RandomState(3).standard_normal(design.n)
    chart = Chart("Sixteen repairs at four shops, and their covariance matrix", 7.2, 3.2, columns=2)
    left, right = chart.axes
    x_positions = design.codes("shop") + np.tile(np.linspace(-0.2, 0.2, 4), 4)
    (bars,) = left.plot(range(4), effects, "_", color=ORANGE, ms=42, mew=3)
    (dots,) = left.plot(x_positions, residual_draws, "o", color=BLUE, ms=5)
    left.axhline(_MEAN, color=GRAY, linestyle="--")
    left.set(xlim=(-0.6, 3.6), ylim=(0, 40), xlabel="Shop", ylabel="Days to repair")
    left.set_xticks(range(4), list("ABCD"))
    heat_map = RelativeHeatMap(right, list(shops))
    chart.set_animated_artists([bars, dots, *heat_map.artists])

    def update_chart(shop: int, residual: int) -> str:
        model = Model("(1 | shop)", variances={"shop": shop, "residual": residual})
        means = _MEAN + shop**0.5 * effects
        bars.set_ydata(means)
        dots.set_ydata(means[design.codes("shop")] + residual**0.5 * residual_draws)
        heat_map.set_matrix(model.covariance_array(design))
        total, icc = model.variance(), format_number(model.correlation(same="shop"), 3)
        return f"Total variance {total}. Intraclass correlation {shop}/{total} = **{icc}**."

    return Explorer(
        "Between shops and within them",
        chart,
        update_chart,
        shop=create_slider("Shop variance", 9, 0, 30, 1),
        residual=create_slider("Residual variance", 16, 1, 30, 1),
    )


def two_peaks(extra_days: float) -> Chart:
    """Plot a response that a fixed effect of `extra_days` makes bimodal, beside its normal random part."""
    rng = np.random.RandomState(1)
    random_part = (3 * rng.standard_normal((400, 1)) + 4 * rng.standard_normal((400, 10))).ravel()
    fixed_part = _MEAN + extra_days * (rng.random_sample(random_part.size) < 0.3)
    chart = Chart("Repair times have two peaks; less their fixed part, they have one", 7, 2.6, columns=2, sharey=True)
    titles = ("The response", "The response less its fixed part")
    for axes, values, title in zip(chart.axes, (fixed_part + random_part, random_part), titles, strict=True):
        axes.hist(values, bins=round(np.ptp(values) / 1.5), color=BLUE, edgecolor="white")
        axes.set_title(title, size=10, color=INK)
        axes.set_xlabel("Days")
    chart.axes[0].set_ylabel("Repairs")
    return chart
