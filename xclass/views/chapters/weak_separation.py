"""Figures and experiments for chapter 7."""

import math
from functools import cache, partial
from typing import Any

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.colors import PowerNorm
lazy from scipy.optimize import minimize

from xclass.formatting import MarkdownText, format_number, format_table, join_words
from xclass.views.colors import BLUE, GRAY, INK, ORANGE, RED
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.fitting.likelihood import Likelihood
lazy from xclass.fitting.result import fit
lazy from xclass.views.charts import SHADES, Chart
lazy from xclass.views.explorer import Explorer, create_slider, create_switch
lazy from xclass.views.progress_bar import ProgressBar

FORMULA = "days ~ (1 | adjuster) + (1 | shop)"
TRUE_VARIANCES = {"adjuster": 7, "shop": 5, "residual": 3}
_FACTORS = ("adjuster", "shop")
_SIZE, _MEAN, _SEED = 12, 20, 11
_SHARE_COUNT = 20  # grid points for the adjusters' share of the sum of the two variances
_CUTOFF = 1.92  # half the 95% point of chi-square(1)
_SEARCH_BOUNDS = (0, 40)  # of each variance
_CONVERGENCE_TOLERANCE = 0.1  # the largest change in a variance during a round that has converged
# The order in which cells away from home are filled. The first six have no level in common.
_AWAY_CELLS = [(i, (i + step) % _SIZE) for step in range(1, _SIZE) for i in (*range(0, _SIZE, 2), *range(1, _SIZE, 2))]


def design(away: int, home: int = 4) -> Design:
    """Return a design with `home` claims in each adjuster's home shop, and one in each of `away` other cells."""
    counts = home * np.eye(_SIZE, dtype=int)
    for cell in _AWAY_CELLS[:away]:
        counts[cell] = 1
    return Design.from_counts(counts, factors=_FACTORS)


def _select_cells(frame: pd.DataFrame, layout: Design) -> pd.DataFrame:
    return frame.merge(layout.frame.drop_duplicates())


def study(away: int, seed: int = _SEED) -> pd.DataFrame:
    """Simulate days to settle on `design(away)`. For one `seed`, a claim has the same value in every study."""
    complete_data = Model(FORMULA, variances=TRUE_VARIANCES).simulate(design(len(_AWAY_CELLS)), seed=seed, eta=_MEAN)
    return _select_cells(complete_data.round(1), design(away))


def count_study(away: int, seed: int = _SEED) -> pd.DataFrame:
    """Simulate a count of phone calls for each claim of `design(away)`."""
    model = Model(FORMULA.replace("days", "calls"), variances={"adjuster": 0.2, "shop": 0.2}, family="poisson")
    return _select_cells(model.simulate(design(len(_AWAY_CELLS)), seed=seed, eta=2), design(away))


def sharing(**designs: int) -> MarkdownText:
    """Tabulate the pairs of each kind in `designs`, each given by its number of away claims."""
    kinds, rows = [_FACTORS, ("adjuster",), ("shop",), ()], []
    for name, away in designs.items():
        layout = design(away)
        rows.append([name, layout.n, *(layout.pairs().get(frozenset(kind), 0) for kind in kinds)])
    return MarkdownText(
        format_table(["Design", "Claims", "Pairs sharing both", "Adjuster only", "Shop only", "Neither"], rows)
    )


def estimates(**fits: Any) -> MarkdownText:
    """Tabulate the three variances of each of `fits`."""
    rows = [
        [label, *(round(fitted.variances[name], 1) if name in fitted.variances else "none" for name in TRUE_VARIANCES)]
        for label, fitted in fits.items()
    ]
    return MarkdownText(format_table(["Fit", "Adjuster variance", "Shop variance", "Residual variance"], rows))


def surfaces(**studies: pd.DataFrame) -> Chart:
    """Plot the log-likelihood of the adjuster and shop variances in each of `studies`."""
    chart = Chart("The log-likelihood of the two variances in each study", 7.6, 2.9, len(studies), sharey=True)
    adjuster, shop = np.meshgrid(*[np.linspace(0, 5, 26) ** 2] * 2)
    for axes, (name, data) in zip(chart.axes, studies.items(), strict=True):
        loglik = Likelihood(FORMULA, data).at({"adjuster": adjuster, "shop": shop})
        levels = [-3, -2, -1, -0.5, -0.15, 0]
        bands = axes.contourf(
            adjuster, shop, loglik - np.nanmax(loglik), [-4, *levels], colors=_sample_shades(len(levels))
        )
        axes.plot(TRUE_VARIANCES["adjuster"], TRUE_VARIANCES["shop"], "X", color=ORANGE, mec="white", ms=9)
        axes.set(xlabel="Adjuster variance", aspect="equal")
        axes.set_title(name, size=10)
    chart.axes[0].set_ylabel("Shop variance")
    chart.figure.colorbar(bands, ax=chart.axes, label="Log-likelihood, less its best", shrink=0.8)
    return chart


def _sample_shades(count: int) -> Any:
    return SHADES(np.linspace(0.12, 0.95, count))


def profiles(name: str, top: float, **fits: Any) -> Chart:
    """Plot the profile log-likelihood of the variance `name`, from 0 to `top`, for one or two `fits`."""
    chart = Chart(f"Profile log-likelihoods of the {name} variance", 6.4, 2.8)
    (axes,) = chart.axes
    values = top * np.linspace(0, 1, 36) ** 2
    for (label, fitted), style in zip(fits.items(), ("-", "-."), strict=False):
        axes.plot(values, fitted.profile(name, values).loglik - fitted.loglik, style, linewidth=2, label=label)
    axes.axhline(-_CUTOFF, color=GRAY, linestyle="--", label="95% cutoff")
    axes.set(xlabel=f"{name.capitalize()} variance", ylabel="Log-likelihood, less its best", ylim=(-5, 0.3))
    chart.figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return chart


def intervals(name: str, **fits: Any) -> MarkdownText:
    """Tabulate the 95% profile interval of the variance `name` in each of `fits`."""
    rows = [[label, *fitted.intervals().loc[name].round(1)] for label, fitted in fits.items()]
    return MarkdownText(format_table(["Study", "Lower limit", f"{name.capitalize()} variance", "Upper limit"], rows))


def drop_each(**studies: pd.DataFrame) -> Chart:
    """Plot the shop variance of each of `studies`, estimated with each claim left out in turn."""
    chart = Chart("The shop variance with each claim left out", 7.2, 2.8, len(studies), sharey=True)
    for axes, (name, data) in zip(chart.axes, studies.items(), strict=True):
        shop_variances = np.array([fit(FORMULA, data.drop(row)).variances["shop"] for row in data.index])
        is_away, claim_numbers = (data.adjuster.str[1:] != data.shop.str[1:]).to_numpy(), np.arange(1, len(data) + 1)
        axes.axhline(fit(FORMULA, data).variances["shop"], color=GRAY, linestyle="--", label="all claims kept")
        axes.plot(claim_numbers[~is_away], shop_variances[~is_away], "o", ms=3, label="home claim left out")
        axes.plot(claim_numbers[is_away], shop_variances[is_away], "D", ms=4, label="away claim left out")
        axes.set_xlabel("Claim left out")
        axes.set_title(f"{name}: from {shop_variances.min():.1f} to {shop_variances.max():.1f}", size=10)
    chart.axes[0].set_ylabel("Estimated shop variance")
    chart.figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return chart


def _simulate_estimates(
    away: int, home: int = 4, count: int = 1000, progress: ProgressBar | None = None
) -> pd.DataFrame:
    layout = design(away, home)
    Y = Model(FORMULA, variances=TRUE_VARIANCES).simulate(layout, seed=7, eta=_MEAN, draws=count)
    return fit(FORMULA, layout.frame.assign(days=Y[:, 0])).refit(Y, progress)


def repeat(**designs: int) -> MarkdownText:
    """Summarize 1,000 simulated studies on each of `designs`, each given by its number of away claims."""
    rows = []
    for name, away in designs.items():
        refits = _simulate_estimates(away, progress=ProgressBar())
        moments = [refits.shop.mean(), refits.shop.std(), (refits.adjuster + refits.shop).std()]
        zero_share = f"{(refits.shop == 0).mean():.0%}"
        rows.append([name, *np.round(moments, 1), round(refits.adjuster.corr(refits.shop), 2), zero_share])
    header = ["Design", "Shop: average", "Shop: SD", "Sum: SD", "Correlation of the two", "Shop estimated as 0"]
    return MarkdownText(format_table(header, rows))


def explore_thinning() -> Explorer:
    """Return an explorer of the estimates' sampling distribution as away claims are removed."""
    chart = Chart("A design, and the variances estimated from 250 studies on it", 7.4, 3.2, columns=2)
    left, right = chart.axes
    mesh = left.pcolormesh(design(0).table, cmap=SHADES, norm=PowerNorm(0.5, 0, 16), ec="#dddddd", lw=0.5)
    chart.figure.colorbar(mesh, ticks=[0, 1, 4, 16], shrink=0.7, pad=0.1).ax.set_title("Claims", size=9)
    left.set(aspect="equal", xlabel="Shops", ylabel="Adjusters", xticks=[], yticks=[], ylim=(_SIZE, 0))
    (dots,) = right.plot([], [], "o", color=BLUE, ms=3, alpha=0.4, mew=0)
    (zeros,) = right.plot([], [], "x", color=RED, ms=4)
    (truth_marker,) = right.plot(TRUE_VARIANCES["adjuster"], TRUE_VARIANCES["shop"], "X", color=ORANGE, mec=INK, ms=10)
    right.set(aspect="equal", xlabel="Adjuster estimate", ylabel="Shop estimate")
    chart.set_animated_artists([mesh, dots, zeros, truth_marker])
    get_refits = cache(_simulate_estimates)

    def update_chart(away: int, home: str) -> str:
        layout, refits = design(away, int(home)), get_refits(away, int(home), 250)
        is_zero = (refits.adjuster == 0) | (refits.shop == 0)
        correlation = round(refits.adjuster.corr(refits.shop), 2)
        limit = max(30, 10 * math.ceil(refits[list(_FACTORS)].max(axis=None) / 10))
        chart.set_limits(right, xlim=(-1, limit + 1), ylim=(-1, limit + 1))
        mesh.set_array(layout.table)
        dots.set_data(refits.adjuster[~is_zero], refits.shop[~is_zero])
        zeros.set_data(refits.adjuster[is_zero], refits.shop[is_zero])
        return (
            f"{layout.n} claims. The two estimates have correlation **{format_number(correlation)}**"
            f", and one of them is exactly 0 in **{is_zero.mean():.0%}** of 250 studies."
        )

    return Explorer(
        "Thin the design",
        chart,
        update_chart,
        away=create_slider("Away claims", 36, 1, 36, 1),
        home=create_switch("Claims per home cell", ["4", "16"]),
    )


def gaps(limit: float, count: int = 60) -> MarkdownText:
    """Tabulate average estimates over `count` complete tables of one claim per cell, with claims lost in three ways.

    The claims lost are those over `limit` days, or equally many chosen at random.
    """
    layout, rng, progress = design(len(_AWAY_CELLS), home=1), np.random.RandomState(4), ProgressBar()
    Y = Model(FORMULA, variances=TRUE_VARIANCES).simulate(layout, seed=3, eta=_MEAN, draws=count)
    is_slow = limit < Y
    is_lost = np.column_stack([rng.permutation(column) for column in is_slow.T])
    complete_fit, names = fit(FORMULA, layout.frame.assign(days=Y[:, 0])), ["(Intercept)", *TRUE_VARIANCES]
    incomplete_estimates = []
    for index in range(count):
        data = layout.frame.assign(days=Y[:, index])
        fits = [fit(FORMULA, data[~is_missing[:, index]]) for is_missing in (is_lost, is_slow)]
        incomplete_estimates.append([[each.fixed.estimate.iloc[0], *each.variances.values()] for each in fits])
        progress(index + 1, count)
    random_loss, slow_loss = np.mean(incomplete_estimates, axis=0)
    averages = {
        "The truth": [_MEAN, *TRUE_VARIANCES.values()],
        "Nothing lost": complete_fit.refit(Y, full=True)[names].mean(),
        "Lost at random, left out": random_loss,
        "Lost at random, filled with 0": complete_fit.refit(np.where(is_lost, 0, Y), full=True)[names].mean(),
        f"Lost if over {limit} days, left out": slow_loss,
    }
    header = ["Cells", "Mean", "Adjuster variance", "Shop variance", "Residual variance"]
    return MarkdownText(format_table(header, [[name, *np.round(row, 1)] for name, row in averages.items()]))


def _create_share_grid() -> np.ndarray:
    return (np.arange(_SHARE_COUNT) + 0.5) / _SHARE_COUNT


def compute_share_likelihood(data: pd.DataFrame) -> Any:
    """Return the likelihood on a grid of the adjusters' share, averaged over flat priors on the sum and residual."""
    share, total, residual = np.meshgrid(_create_share_grid(), np.arange(1.5, 45, 3), np.arange(1, 7), indexing="ij")
    variances = {"adjuster": share * total, "shop": (1 - share) * total, "residual": residual}
    loglik = Likelihood(FORMULA, data).at(variances)
    return np.exp(loglik - loglik.max()).mean(axis=(1, 2))


def priors(**studies: pd.DataFrame) -> Chart:
    """Plot two priors for the adjusters' share, and their posteriors in each of `studies`."""
    chart = Chart("Two priors for the adjusters' share, and their posteriors", 7.4, 2.9, len(studies), sharey=True)
    shares = _create_share_grid()
    prior_by_analyst = {"Ada": shares**2, "Ben": (1 - shares) ** 2}
    for axes, (name, data) in zip(chart.axes, studies.items(), strict=True):
        likelihood, means = compute_share_likelihood(data), []
        for (analyst, prior), color in zip(prior_by_analyst.items(), (BLUE, ORANGE), strict=True):
            posterior = prior * likelihood / (prior * likelihood).mean()
            axes.plot(shares, prior / prior.mean(), "o", color=color, ms=3, label=f"{analyst}'s prior")
            axes.plot(shares, posterior, color=color, label=f"{analyst}'s posterior")
            means.append(f"{analyst} {np.average(shares, weights=posterior):.2f}")
        axes.set_title(f"{name}: {', '.join(means)}", size=10)
        axes.set_xlabel("Adjusters' share of the sum")
    chart.axes[0].set_ylabel("Density")
    chart.figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return chart


def fixed_effects(data: pd.DataFrame) -> MarkdownText:
    """Report how many coefficients are estimable when both factors are fixed, and which columns are dropped."""
    fitted = fit("days ~ adjuster + shop", data)
    estimable_count, dropped = len(fitted.fixed), fitted.dropped_columns
    if not dropped:
        return MarkdownText(f"All {estimable_count} coefficients can be estimated.")
    return MarkdownText(
        f"Only {estimable_count} of the {estimable_count + len(dropped)} coefficients can be estimated. "
        f"Dropped: {join_words(dropped)}."
    )


def predictions(fitted: Any, *cells: tuple[str, str]) -> MarkdownText:
    """Tabulate the conditional prediction of `fitted` for each (adjuster, shop) in `cells`, with its basis."""
    predicted = fitted.predict(pd.DataFrame(cells, columns=list(_FACTORS)))
    basis = np.where(predicted.observed, "observed cell", "**model only**: empty cell")
    basis = np.where(predicted.new_level, "**model only**: new level", basis)
    rows = [
        [*cell, days, str(label)]
        for cell, days, label in zip(cells, predicted.conditional.round(1), basis, strict=True)
    ]
    return MarkdownText(format_table(["Adjuster", "Shop", "Predicted days", "Basis"], rows))


def compare_pairs(fitted: Any, data: pd.DataFrame) -> MarkdownText:
    """Tabulate half the mean squared difference for each kind of pair, in `data` and in simulations from `fitted`."""
    Y = np.column_stack([data.days, fitted.simulate(1000, seed=2)])
    i, j = np.triu_indices(len(data), 1)
    adjuster, shop = (labels[i] == labels[j] for labels in (data[factor].to_numpy() for factor in _FACTORS))
    kinds = {"Both": adjuster & shop, "Adjuster only": adjuster & ~shop, "Shop only": shop & ~adjuster}
    rows = []
    for kind, is_kind in kinds.items():
        semivariances = ((Y[i[is_kind]] - Y[j[is_kind]]) ** 2).mean(axis=0) / 2
        low, high = np.quantile(semivariances[1:], [0.05, 0.95])
        rows.append(
            [
                kind,
                is_kind.sum(),
                round(semivariances[0], 1),
                round(semivariances[1:].mean(), 1),
                f"{low:.1f} to {high:.1f}",
            ]
        )
    return MarkdownText(
        format_table(["The pair shares", "Pairs", "Observed", "Predicted", "Middle 90% of simulations"], rows)
    )


def _maximize_in_turn(data: pd.DataFrame, start: tuple[float, float], max_rounds: int) -> tuple[np.ndarray, bool]:
    """Return the variances after at most `max_rounds` of coordinate ascent, and whether the last round converged."""
    variances = np.array(start, dtype=float)
    for _ in range(max_rounds):
        previous = variances.copy()
        variances[0] = fit(FORMULA, data, known={"shop": variances[1]}).variances["adjuster"]
        variances[1] = fit(FORMULA, data, known={"adjuster": variances[0]}).variances["shop"]
        if np.abs(variances - previous).max() < _CONVERGENCE_TOLERANCE:
            return variances, True
    return variances, False


def _compute_loss(likelihood: Likelihood, variances: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the negative log-likelihood at `variances` and its forward-difference gradient, from one batch."""
    step = 1e-6
    points = variances + step * np.array([[0, 0], [1, 0], [0, 1]])
    losses = -likelihood.at(dict(zip(_FACTORS, points.T, strict=True)))
    return losses[0], (losses[1:] - losses[0]) / step


def compare_optimizers(starts: list[tuple[float, float]], max_rounds: int, **studies: pd.DataFrame) -> MarkdownText:
    """Tabulate the adjuster and shop variances at which two optimizers stop, from each of `starts` in each study.

    The first is coordinate ascent, limited to `max_rounds`. The second is L-BFGS-B with its default settings.
    """

    def format_result(variances: np.ndarray, has_converged: bool) -> str:
        return f"{variances[0]:.1f} and {variances[1]:.1f}" + ("" if has_converged else ", **failed to converge**")

    rows = []
    for name, data in studies.items():
        compute_loss = partial(_compute_loss, Likelihood(FORMULA, data))
        for start in starts:
            simple = format_result(*_maximize_in_turn(data, start, max_rounds))
            result = minimize(compute_loss, start, method="L-BFGS-B", jac=True, bounds=[_SEARCH_BOUNDS] * 2)
            rows.append([name, join_words(start), simple, format_result(result.x, result.success)])
    return MarkdownText(format_table(["Study", "Start", "One at a time", "Both at once"], rows))
