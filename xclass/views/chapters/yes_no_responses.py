"""Figures and simulations for chapter 16."""

import math
from statistics import NormalDist

lazy import numpy as np
lazy import pandas as pd
lazy from scipy.special import ndtr, ndtri

from xclass.formatting import MarkdownText, format_table
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider, create_switch

_CROSSED = "(1 | subject) + (1 | item)"
_FACTORS = ("subject", "item")
_ITEM_VARIANCE = 0.16
_PAIR_COUNT = 500  # the dots in the explorer
_SCORE_LIMITS = (-5, 5)  # of its axes, in standard deviations


def plot_latent_variables(effects: tuple[float, float]) -> Chart:
    """Plot the probit latent density for each linear predictor in `effects`, shaded where the response is 1."""
    chart = Chart("A response is a yes when its latent variable is above zero", 7, 2.4, columns=2, sharey=True)
    scores = np.linspace(-4, 4, 401)
    for axes, effect in zip(chart.axes, effects, strict=True):
        density = [NormalDist(effect).pdf(score) for score in scores]
        axes.plot(scores, density, color=BLUE)
        axes.fill_between(scores, density, where=scores >= 0, color=ORANGE, alpha=0.6)
        axes.axvline(0, color=INK, linewidth=1)
        axes.set(xlabel="Latent variable, $Y^*$", yticks=[], ylim=(0, 0.44))
        axes.set_title(
            f"Linear predictor {effect:+g}: passes {NormalDist().cdf(effect):.0%}".replace("-", "−"), size=10
        )
    return chart


def tabulate_latent_correlations(*models: Model) -> MarkdownText:
    """Tabulate the latent correlation of each kind of pair, with a row for the link of each of `models`."""
    kinds = ["subject", "item", _FACTORS, ()]
    rows = [[model.link, *(f"{float(model.latent_correlation(same)):.4f}" for same in kinds)] for model in models]
    return MarkdownText(format_table(["Link", "Same subject only", "Same item only", "Both", "Neither"], rows))


def plot_marginal_curve(model: Model) -> Chart:
    """Plot the probability against the fixed part under the probit `model`: for given effects, and averaged."""
    eta, sd = np.linspace(-3, 3, 61), math.sqrt(sum(model.variances.values()))
    chart = Chart("The average of many steep curves is a flatter curve", 7, 3)
    (axes,) = chart.axes
    curves = axes.plot(eta, ndtr(eta[:, None] + sd * ndtri(np.linspace(0.04, 0.96, 12))), color=GRAY, linewidth=0.7)
    curves[0].set_label("given effects")
    axes.plot(eta, ndtr(eta), "--", color=BLUE, linewidth=2, label="effects at zero")
    axes.plot(eta, [float(model.mean(value)) for value in eta], color=ORANGE, linewidth=2.5, label="averaged")
    axes.set(xlabel=r"Fixed part, $\eta$", ylabel="Probability of a pass")
    axes.legend(frameon=False)
    return chart


def tabulate_means(*models: Model, eta: tuple[float, ...]) -> MarkdownText:
    """Tabulate the marginal mean of each of `models` at each fixed part in `eta`."""
    rows = [[value, *(f"{float(model.mean(value)):.4f}" for model in models)] for value in eta]
    return MarkdownText(format_table(["Fixed part", *(f"Marginal mean, {model.link}" for model in models)], rows))


def tabulate_odds_ratios(ratio: float, eta: float, totals: tuple[float, ...]) -> MarkdownText:
    """Tabulate the marginal odds ratio when the conditional `ratio` applies at `eta`, for each variance in `totals`."""
    rows = []
    for total in totals:
        model = Model("(1 | subject)", {"subject": total}, "binomial")
        before, after = (float(model.mean(value)) for value in (eta, eta + math.log(ratio)))
        rows.append([total, f"{before:.3f}", f"{after:.3f}", f"{after / (1 - after) / (before / (1 - before)):.2f}"])
    return MarkdownText(
        format_table(["Total variance", "Pass, untrained", "Pass, trained", "Marginal odds ratio"], rows)
    )


def tabulate_simulations(*models: Model, eta: float, draws: int) -> MarkdownText:
    """Tabulate the mean and the correlations of each of `models`, by formula and from `draws` simulated 2 x 2 tests."""
    design, rows = Design.from_counts([[1, 1], [1, 1]], factors=_FACTORS), []
    for model in models:
        y = model.simulate(design, seed=16, eta=eta, draws=draws)
        rows.append([model.link, "Mean", f"{float(model.mean(eta)):.3f}", f"{y[0].mean():.3f}"])
        for same, simulated in zip([["subject"], ["item"], []], np.corrcoef(y)[0, 1:], strict=True):
            values = float(model.correlation(same, eta)), simulated
            rows.append(
                [model.link, f"Correlation, sharing {''.join(same) or 'nothing'}", *(f"{x:.3f}" for x in values)]
            )
    return MarkdownText(format_table(["Link", "Quantity", "Formula", "Simulated"], rows))


def simulate_policies() -> pd.DataFrame:
    """Simulate `claim` for 25 policies in each of 30 territories and 8 years. One policy in five has `young` = 1."""
    design = Design.from_counts(np.full((30, 8), 25), factors=("territory", "year"))
    young = (np.arange(design.n) % 5 == 0).astype(int)
    model = Model("claim ~ young + (1 | territory) + (1 | year)", {"territory": 0.25, "year": 0.04}, "binomial")
    return model.simulate(design, seed=16, eta=-2 + 0.7 * young, at={"young": young})


def explore_threshold() -> Explorer:
    """Return an explorer of one subject's two latent variables, and of the responses' correlation against eta."""
    rng, etas = np.random.RandomState(16), np.linspace(-3, 3, 31)
    # Evenly spaced quantiles in random order, so that the dots have no stray extreme.
    quantiles = np.array([rng.permutation(np.arange(0.5, _PAIR_COUNT) / _PAIR_COUNT) for _ in range(5)])
    subject_draws, item_draws = ndtri(quantiles[0]), ndtri(quantiles[1:3])
    residuals = {"probit": ndtri(quantiles[3:]), "logit": np.log(quantiles[3:] / (1 - quantiles[3:]))}
    design = Design.from_counts([[1] * 2 * len(etas)], factors=_FACTORS)  # one subject, with two items at each eta
    chart = Chart("Two latent variables, and the correlation of their responses", 7.2, 3.3, columns=2)
    left, right = chart.axes
    (other_dots,) = left.plot([], [], "o", color=BLUE, ms=3, alpha=0.35)
    (both_dots,) = left.plot([], [], "^", color=ORANGE, ms=4, alpha=0.8, label="passes both")
    (thresholds,) = left.plot([], [], color=INK, linewidth=1)
    left.set(xlim=_SCORE_LIMITS, ylim=_SCORE_LIMITS, xlabel="Latent variable, standardized", ylabel="Another item")
    (latent_line,) = right.plot(etas, 0 * etas, "--", color=GRAY, label="latent")
    (curve,) = right.plot(etas, 0 * etas, color=BLUE, label="yes/no")
    (marker,) = right.plot([], [], "o", color=ORANGE, ms=9)
    right.set(xlabel=r"Fixed part, $\eta$", ylabel="Correlation", ylim=(-0.01, 0.25))
    right.yaxis.set_major_formatter("{x:.2f}")
    for axes in chart.axes:
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9)
    chart.set_animated_artists([other_dots, both_dots, thresholds, latent_line, curve, marker])

    def update_chart(link: str, eta: float, subject: float) -> str:
        model = Model(_CROSSED, {"subject": subject, "item": _ITEM_VARIANCE}, "binomial", link=link)
        latent = float(model.latent_correlation("subject"))
        V = model.covariance_array(design, eta=np.repeat(etas, 2))
        correlations = np.diag(V, 1)[::2] / np.diag(V)[::2]
        correlation, sd = np.interp(eta, etas, correlations), math.sqrt(subject / latent)
        scores = (math.sqrt(subject) * subject_draws + math.sqrt(_ITEM_VARIANCE) * item_draws + residuals[link]) / sd
        threshold = -eta / sd
        passes_both = (scores > threshold).all(axis=0)
        other_dots.set_data(*scores[:, ~passes_both])
        both_dots.set_data(*scores[:, passes_both])
        thresholds.set_data(
            [*_SCORE_LIMITS, np.nan, threshold, threshold], [threshold, threshold, np.nan, *_SCORE_LIMITS]
        )
        limit = next(limit for limit in (0.05, 0.1, 0.25, 0.5, 1) if latent < 0.97 * limit)
        chart.set_limits(right, ylim=(-0.04 * limit, limit))
        latent_line.set_ydata(np.full(etas.size, latent))
        curve.set_ydata(correlations)
        marker.set_data([eta], [correlation])
        return (
            f"The marginal probability of a pass is {float(model.mean(eta)):.3f}. The latent correlation is "
            f"{latent:.4f}, and the correlation of the responses is **{correlation:.4f}**."
        )

    return Explorer(
        "One subject, two items",
        chart,
        update_chart,
        link=create_switch("Link", ["probit", "logit"]),
        eta=create_slider("Fixed part", 0.0, -3.0, 3.0, 0.2),
        subject=create_slider("Subject variance", 0.36, 0.12, 6.0, 0.12),
    )
