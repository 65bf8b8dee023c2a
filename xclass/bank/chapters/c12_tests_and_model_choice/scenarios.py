"""Scenarios and simulated studies for chapter 12."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from xclass.bank.seeded_random import SeededRandom
lazy from xclass.fitting.result import Fit, fit


@dataclass(frozen=True)
class Scenario:
    """Column names: response `y`; covariate `x` and `factor`, which vary within clusters; `flag`, a cluster-level indicator."""

    response_text: str
    y: str
    x: str
    factor: str
    flag: str
    cluster: str
    clusters: str


SCENARIOS = [
    Scenario("the days taken to repair a car", "days", "damage", "make", "network", "shop", "shops"),
    Scenario("the weeks off work after an injury", "weeks", "severity", "injury", "union", "employer", "employers"),
    Scenario("the days taken to settle a claim", "days", "size", "peril", "senior", "adjuster", "adjusters"),
    Scenario("the days taken to issue a policy", "days", "premium", "industry", "online", "broker", "brokers"),
]


class SimulatedStudy:
    """Simulated clustered data. Each float argument is an effect size, in residual standard deviations."""

    def __init__(
        self,
        draw: SeededRandom,
        cluster_range: tuple[int, int] = (12, 18),
        intercept: float = 0.8,
        slope: float = 0,
        factor: float = 0,
        flag: float = 0,
        log_sd_ratio: float = 0,
        overlap: float = 0,
    ) -> None:
        scenario = self.scenario = draw.choose_item(SCENARIOS)
        self.cluster_count, self.cluster_size, self.level_count = (
            draw.next_integer(*cluster_range),
            draw.next_integer(5, 6),
            draw.next_integer(3, 4),
        )
        n = self.n = self.cluster_count * self.cluster_size
        j = np.repeat(np.arange(self.cluster_count), self.cluster_size)
        level = np.array(draw.shuffle_items(np.arange(n) % self.level_count))
        score = (level - level.mean()) / level.std()
        x = np.array(draw.next_normals(n)) + overlap * score
        u0, u1 = (np.array(draw.next_normals(self.cluster_count, sd))[j] for sd in (intercept, slope))
        residuals = np.array(draw.next_normals(n)) * np.exp(log_sd_ratio * score)
        y = 25 + 3 * (u0 + (0.6 + u1) * x + factor * score + flag * (j % 2) + residuals)
        columns = {
            scenario.y: y,
            scenario.x: 5 + x,
            scenario.factor: np.array(list("ABCD"))[level],
            scenario.flag: j % 2,
            scenario.cluster: j,
        }
        self.data = pd.DataFrame(columns)
        self.intercepts, self.slopes = f"(1 | {scenario.cluster})", f"({scenario.x} | {scenario.cluster})"

    def fit(self, *terms: str, method: str = "REML", **options: Any) -> Fit:
        return fit(f"{self.scenario.y} ~ {' + '.join(terms)}", self.data, method, **options)

    def describe_data(self, factor: bool = True, flag: bool = False) -> str:
        scenario = self.scenario
        return (
            f"An insurer models {scenario.response_text} (`{scenario.y}`), with {self.cluster_size} observations from each of {self.cluster_count} "
            f"{scenario.clusters}. The covariate `{scenario.x}` is numeric and varies within {scenario.clusters}."
            + (
                f" The factor `{scenario.factor}` has {self.level_count} levels and also varies within {scenario.clusters}."
                if factor
                else ""
            )
            + (f" Each {scenario.cluster} has a single value of `{scenario.flag}`, either 0 or 1." if flag else "")
        )


def format_lme_call(name: str, scenario: Scenario, fixed_terms: Iterable[str], *arguments: str) -> str:
    """Return the R statement that assigns a fit to `name`, with each of `arguments` on its own line."""
    opening = f"{name} <- lme("
    return opening + f",\n{' ' * len(opening)}".join([f"{scenario.y} ~ {' + '.join(fixed_terms)}", *arguments]) + ")"
