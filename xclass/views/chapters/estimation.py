"""Figures and experiments for chapter 10."""

from collections.abc import Sequence
from functools import cache

lazy import numpy as np
lazy import pandas as pd

from xclass.formatting import MarkdownText, format_table
from xclass.views.colors import BLUE, GRAY, GREEN, INK, ORANGE, RED
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.fitting.result import fit
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider
lazy from xclass.views.progress_bar import ProgressBar

FORMULA = "days ~ (1 | shop)"
TRUE_MEAN, TRUE_VARIANCES = 20, {"shop": 9, "residual": 16}
COLOR_BY_METHOD = {"ML": ORANGE, "REML": BLUE}
COLOR_BY_ALGORITHM = {"EM": GREEN, "Newton-Raphson": RED, "Fisher scoring": BLUE}
DROPOUT_MECHANISMS = ("MCAR", "MAR", "MNAR")
YEAR_COUNT, MEAN_LOSS_RATIO = 4, 70


def repairs(**shops: Sequence[float]) -> pd.DataFrame:
    """Return a row for each repair time in `shops`, numbered within its shop."""
    rows = [(shop, i, days) for shop, times in shops.items() for i, days in enumerate(times, 1)]
    return pd.DataFrame(rows, columns=["shop", "repair", "days"])


def both_ways(formula: str, data: pd.DataFrame) -> MarkdownText:
    """Tabulate the mean and variances of `formula`, fitted to `data` by ML and by REML."""
    fits = [fit(formula, data, method) for method in COLOR_BY_METHOD]
    rows = [
        [fitted.method, *np.round([fitted.fixed.estimate.iloc[0], *fitted.variances.values()], 2)] for fitted in fits
    ]
    return MarkdownText(
        format_table(["Method", "Mean", *(f"{name.capitalize()} variance" for name in fits[0].variances)], rows)
    )


def two_likelihoods(data: pd.DataFrame) -> Chart:
    """Plot the ML and REML profile likelihoods of the shop variance, each relative to its maximum."""
    chart = Chart("The REML likelihood peaks at a larger shop variance than the ML likelihood", 7, 2.8)
    (axes,) = chart.axes
    values = np.linspace(0, 120, 121)
    for method, color in COLOR_BY_METHOD.items():
        fitted = fit(FORMULA, data, method)
        axes.plot(values, np.exp(fitted.profile("shop", values).loglik - fitted.loglik), color=color, label=method)
        axes.vlines(fitted.variances["shop"], 0, 1, color=color, linestyle=":")
    axes.set(xlabel="Shop variance", ylabel="Likelihood, as a share\nof its peak", xlim=(0, 120), ylim=(0, 1.05))
    axes.legend(frameon=False)
    return chart


@cache
def simulate_estimates(sizes: tuple[int, ...], count: int = 10_000) -> dict[str, pd.DataFrame]:
    """Return each method's estimates from the same `count` simulated studies, with `sizes` repairs at the shops."""
    shops = np.repeat(np.arange(len(sizes)), sizes)
    Y = Model("(1 | shop)", TRUE_VARIANCES).simulate(Design.from_labels(shop=shops), seed=1, eta=TRUE_MEAN, draws=count)
    first_study = repairs(**{f"S{shop}": Y[shops == shop, 0] for shop in range(len(sizes))})
    return {method: fit(FORMULA, first_study, method).refit(Y, ProgressBar(), full=True) for method in COLOR_BY_METHOD}


def average_estimates(sizes: Sequence[int]) -> MarkdownText:
    """Tabulate each method's average estimates, with `sizes` repairs at the shops."""
    rows = [
        [
            method,
            *(f"{fits[name].mean():.1f}" for name in ("(Intercept)", *TRUE_VARIANCES)),
            f"{(fits.shop == 0).mean():.0%}",
        ]
        for method, fits in simulate_estimates(tuple(sizes)).items()
    ]
    header = ["", "Mean", "Shop variance", "Residual variance", "Shop variance put at 0"]
    return MarkdownText(
        format_table(
            header, [["Truth", *(f"{value:.1f}" for value in (TRUE_MEAN, *TRUE_VARIANCES.values())), ""], *rows]
        )
    )


def spread_of_estimates(sizes: Sequence[int]) -> Chart:
    """Plot a histogram of each method's shop variance, with `sizes` repairs at the shops."""
    chart = Chart("Estimates of the shop variance are widely spread by both methods", 7, 2.6, 2, sharey=True)
    for axes, (method, fits) in zip(chart.axes, simulate_estimates(tuple(sizes)).items(), strict=True):
        axes.hist(fits.shop, bins=np.arange(0, 41, 1.5).tolist(), color=COLOR_BY_METHOD[method], edgecolor="white")
        axes.axvline(TRUE_VARIANCES["shop"], color=INK, label="truth")
        axes.axvline(fits.shop.mean(), color=RED, linestyle="--", label="average estimate")
        axes.set_title(method, size=10)
        axes.set_xlabel("Estimated shop variance")
    chart.axes[0].set_ylabel("Studies")
    chart.axes[1].legend(frameon=False)
    return chart


def reported_and_actual(sizes: Sequence[int]) -> MarkdownText:
    """Tabulate the variance of the estimated mean: as the studies report it on average, and across them."""
    rows = [
        [method, f"{(fits['se (Intercept)'] ** 2).mean():.2f}", f"{fits['(Intercept)'].var():.2f}"]
        for method, fits in simulate_estimates(tuple(sizes)).items()
    ]
    return MarkdownText(format_table(["Method", "Reported, on average", "Actual"], rows))


def logliks(data: pd.DataFrame, *formulas: str) -> MarkdownText:
    """Tabulate the ML and REML log-likelihoods of each of `formulas`."""
    rows = [
        [f"`{formula}`", *(f"{fit(formula, data, method).loglik:.2f}" for method in COLOR_BY_METHOD)]
        for formula in formulas
    ]
    return MarkdownText(format_table(["Model", *(f"{method} log-likelihood" for method in COLOR_BY_METHOD)], rows))


def trace_iterations(data: pd.DataFrame, algorithm: str, start: Sequence[float], max_steps: int = 300) -> np.ndarray:
    """Return the (shop, residual) variances at each REML iteration of `algorithm` from `start`, with no safeguard.

    The path ends on convergence, or when a variance is negative or diverges.
    """
    y, shops = data.days.to_numpy(float), data.shop.to_numpy(str)
    patterns = np.array([shops[:, None] == shops, np.eye(len(y))], dtype=float)
    level_counts = np.array([len(set(shops)), len(y)])
    path = [np.array(start, dtype=float)]
    for _ in range(max_steps):
        variances = path[-1]
        W = np.linalg.inv(variances[0] * patterns[0] + variances[1] * patterns[1])
        P = W - np.outer(W.sum(0), W.sum(0)) / W.sum()
        PG, GPy = P @ patterns, patterns @ (P @ y)
        score = (GPy @ (P @ y) - PG.trace(axis1=1, axis2=2)) / 2
        if algorithm == "EM":
            step = 2 * variances**2 * score / level_counts
        else:
            information = np.einsum("aij,bji->ab", PG, PG) / 2
            step = np.linalg.solve(
                information if algorithm == "Fisher scoring" else GPy @ P @ GPy.T - information, score
            )
        path.append(variances + step)
        if path[-1].min() <= 0 or path[-1].max() > 1e6 or np.abs(score).max() < 1e-6:
            break
    return np.array(path)


def create_unbalanced_repairs() -> pd.DataFrame:
    """Return 20 repairs at seven shops of unequal sizes."""
    return repairs(
        A=[27], B=[13, 21], C=[19, 26], D=[12, 17, 21], E=[18, 23, 28], F=[11, 15, 18, 22], G=[17, 21, 23, 26, 29]
    )


def explore_climb() -> Explorer:
    """Return an explorer of three algorithms' paths from the same starting values."""
    data = create_unbalanced_repairs()
    fitted = fit(FORMULA, data)
    optimum = np.array(list(fitted.variances.values()))
    shop, residual = np.meshgrid(np.linspace(0, 32, 25), np.linspace(3, 52, 25))
    loglik_deficit = fitted.loglik - fitted.likelihood.at({"shop": shop, "residual": residual})
    chart = Chart("Three algorithms' paths over a contour map of the likelihood", 7.2, 2.9, 3, sharey=True)
    lines = {}
    for axes, (algorithm, color) in zip(chart.axes, COLOR_BY_ALGORITHM.items(), strict=True):
        axes.contour(shop, residual, loglik_deficit, [0.1, 0.3, 0.7, 1.5, 3, 6], colors=GRAY, linewidths=0.7)
        axes.plot(*optimum, "*", color=ORANGE, ms=17)
        (lines[algorithm],) = axes.plot([], [], "o-", color=color, ms=3.5, linewidth=1.2)
        axes.set(xlim=(0, 32), ylim=(3, 52), xlabel="Shop variance")
        axes.set_title(algorithm, size=10)
    chart.axes[0].set_ylabel("Residual variance")
    chart.set_animated_artists(lines.values())

    def update_chart(shop: int, residual: int) -> str:
        sentences = []
        for algorithm, line in lines.items():
            path = trace_iterations(data, algorithm, (shop, residual))
            line.set_data(*path.T)
            converged_steps = np.flatnonzero(np.abs(path - optimum).max(axis=1) < 0.01)
            outcome = (
                f"arrives at step **{converged_steps[0]}**" if len(converged_steps) else "**fails**: it leaves the map"
            )
            sentences.append(f"{algorithm} {outcome}.")
        return " ".join(sentences)

    return Explorer(
        "Three ways up the hill",
        chart,
        update_chart,
        shop=create_slider("Starting shop variance", 2, 1, 30, 1),
        residual=create_slider("Starting residual variance", 10, 5, 50, 1),
    )


def estimate_means_after_dropout(mechanism: str, fleet_count: int = 5000) -> dict[str, np.ndarray]:
    """Return three methods' estimates of each year's mean loss ratio, when fleets drop out by `mechanism`."""
    rng = np.random.RandomState(4)
    Y = (
        MEAN_LOSS_RATIO
        + 10 * rng.standard_normal((fleet_count, 1))
        + 10 * rng.standard_normal((fleet_count, YEAR_COUNT))
    )
    is_high = Y > MEAN_LOSS_RATIO + 10
    drops_out = {
        "MCAR": rng.random_sample((fleet_count, YEAR_COUNT - 1)) < 0.2,
        "MAR": is_high[:, :-1],
        "MNAR": is_high[:, 1:],
    }[mechanism]
    is_observed = np.column_stack([np.ones(fleet_count, bool), drops_out.cumsum(axis=1) == 0])
    fleet, year = np.nonzero(is_observed)
    fitted = fit(
        "y ~ 0 + factor(year) + (1 | fleet)", pd.DataFrame({"y": Y[is_observed], "fleet": fleet, "year": year})
    )
    return {
        "mixed model": fitted.fixed.estimate.to_numpy(),
        "average of each year's rows": Y.mean(axis=0, where=is_observed),
        "complete fleets only": Y[is_observed[:, -1]].mean(axis=0),
    }


def dropouts() -> Chart:
    """Plot `estimate_means_after_dropout` for MCAR, MAR and MNAR."""
    chart = Chart("The mixed model finds the true means under MCAR and MAR, but not MNAR", 7.2, 3, 3, sharey=True)
    years = np.arange(1, YEAR_COUNT + 1)
    for axes, mechanism in zip(chart.axes, DROPOUT_MECHANISMS, strict=True):
        axes.axhline(MEAN_LOSS_RATIO, color=GRAY, linestyle="--", label="truth")
        for (name, means), style in zip(
            estimate_means_after_dropout(mechanism).items(), ("o-", "s-", "^-"), strict=True
        ):
            axes.plot(years, means, style, ms=5, label=name)
        axes.set(xlabel="Year", xticks=years)
        axes.set_title(mechanism, size=10)
    chart.axes[0].set_ylabel("Mean loss ratio (%)")
    chart.figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return chart
