"""Plot panels, and rejection sampling of data for them.

Data are kept for a plot only if each feature that the options mention is measured as clearly present or clearly absent.
"""

from collections.abc import Callable, Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from xclass.bank.plots import PlotPanel
from xclass.bank.seeded_random import SeededRandom


def compute_normal_scores(count: int) -> np.ndarray:
    """Return the approximate expected order statistics of a standard normal sample of size `count`."""
    return np.array([NormalDist().inv_cdf((i + 0.5) / count) for i in range(count)])


def compute_quartile_line(values: Any) -> tuple[float, float]:
    """Return the intercept and slope of the Q-Q line through the quartiles of `values`."""
    low, high = np.quantile(values, [0.25, 0.75])
    return (low + high) / 2, (high - low) / (2 * NormalDist().inv_cdf(0.75))


def simulate_until(simulate: Callable[[], Any], is_acceptable: Callable[[Any], Any]) -> Any:
    """Repeat `simulate` until `is_acceptable`. Redrawing the whole problem would favor the easiest cases."""
    while not is_acceptable(sample := simulate()):
        pass
    return sample


def exceeds_only_own_limit(case: str, measures: Mapping[str, float], limits: Mapping[str, tuple[float, float]]) -> bool:
    """Return whether the measure of `case` is above its upper limit and every other is below its lower limit."""
    return all(measures[name] > high if name == case else measures[name] < low for name, (low, high) in limits.items())


def create_scatter_panel(
    title: str, x_label: str, y_label: str, x: Any, y: Any, categories: Sequence[str] = ()
) -> PlotPanel:
    zero = [(min(x), 0.0), (max(x), 0.0)]
    return PlotPanel(title, x_label, y_label, list(zip(x, y, strict=True)), guides=[zero], categories=categories)


def create_qq_panel(title: str, y_label: str, values: Any) -> PlotPanel:
    scores, (intercept, slope) = compute_normal_scores(len(values)), compute_quartile_line(values)
    line = [(x, intercept + slope * x) for x in scores[[0, -1]]]
    return PlotPanel(title, "Normal quantile", y_label, list(zip(scores, np.sort(values), strict=True)), guides=[line])


def draw_stratified_normals(draw: SeededRandom, groups: Any) -> np.ndarray:
    """Return a value for each label in `groups`. Each group gets shuffled normal scores, so its shape is clear."""
    values = np.zeros(len(groups))
    for group in np.unique(groups):
        is_member = groups == group
        values[is_member] = draw.shuffle_items(compute_normal_scores(is_member.sum()).round(6))
    return values


def create_box_panel(
    title: str, x_label: str, y_label: str, samples: Sequence[Any], categories: Sequence[str]
) -> PlotPanel:
    zero = [(-0.4, 0.0), (len(samples) - 0.6, 0.0)]
    return PlotPanel(title, x_label, y_label, guides=[zero], categories=categories, boxes=samples)


def draw_normal_scores(draw: SeededRandom, count: int, noise_sd: float = 0.12) -> np.ndarray:
    """Return `count` shuffled normal scores with a little noise: a normal sample with no accidental pattern."""
    scores = [round(float(score), 6) for score in compute_normal_scores(count)]
    return np.array(draw.shuffle_items(scores)) + draw.next_normals(count, noise_sd)


def draw_covariate(draw: SeededRandom, values: np.ndarray, correlation: float) -> np.ndarray:
    """Return values from 1 to 15 whose sample correlation with `values` is `correlation`, up to rounding."""
    signal = (values - values.mean()) / values.std()
    noise = np.array([draw.uniform() for _ in values])
    noise = noise - noise.mean() - signal * (noise @ signal) / values.size
    mixed = correlation * signal + np.sqrt(1 - correlation**2) * noise / noise.std()
    return np.round(1 + 14 * (mixed - mixed.min()) / np.ptp(mixed), 1)
