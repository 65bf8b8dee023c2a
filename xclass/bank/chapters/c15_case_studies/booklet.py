"""A case-study booklet: a scenario, plots, and three models each fitted by REML and by ML."""

from itertools import count
from typing import override

import numpy as np
lazy import pandas as pd

from xclass.bank.chapters.c15_case_studies.scenarios import SCENARIOS
from xclass.bank.common.booklet import Booklet
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.formula.structures import VarIdent
lazy from xclass.fitting.comparison import compare
lazy from xclass.fitting.result import Fit

PERIOD_COUNT = 5


class TrendBooklet(Booklet):
    """Three models: "full" has the interaction and the richer covariance, "simple" lacks the latter and "additive" the former."""

    seed = "booklet"

    def __init__(self, draw: SeededRandom) -> None:
        self.scenario = scenario = draw.choose_item(SCENARIOS)
        # The richer covariance is a random slope, or else a residual variance for each level.
        self.has_random_slope = draw.choose_item([True, False])
        self.subject_count = 3 * draw.next_integer(8, 12)
        super().__init__(self._simulate_data(draw))
        self.model_numbers = dict(zip(draw.shuffle_items(["full", "simple", "additive"]), count(1)))
        for method, kind in (("REML", "simple"), ("ML", "additive")):
            test = compare(self._fit_model(kind, method), self._fit_model("full", method))
            draw.require(test.statistic > 0.2 and not 0.04 < test.p_value < 0.06)
        self._fit_model("simple", "ML")
        self._fit_model("additive", "REML")
        for kind in ("simple", "additive"):  # the wrong method must give a visibly different statistic
            by_reml, by_ml = (self.compute_statistic(kind, method) for method in ("REML", "ML"))
            draw.require(abs(by_reml - by_ml) > 0.04)
        for criterion in ("aic", "bic"):
            best, second, _ = sorted(getattr(self.fits[kind, "ML"], criterion) for kind in self.model_numbers)
            draw.require(second - best > 0.15)
        self.unit = f"{scenario.subject} whose {scenario.factor} is"

    def _simulate_data(self, draw: SeededRandom) -> pd.DataFrame:
        scenario, n = self.scenario, self.subject_count * PERIOD_COUNT
        subject, time = np.divmod(np.arange(n), PERIOD_COUNT)
        level = subject % 3
        base = draw.next_integer(45, 70) + np.array(
            [0, *draw.shuffle_items([draw.next_integer(6, 12), -draw.next_integer(6, 12)])]
        )
        trend = draw.choose_item([-2, 1.5, 2.5]) + draw.choose_item([0.3, 1.2]) * np.array(
            draw.shuffle_items([-1, 0, 1])
        )
        intercepts = np.array(draw.next_normals(self.subject_count, draw.next_integer(4, 7)))
        slopes = np.array(draw.next_normals(self.subject_count, draw.choose_item([1.4, 1.8]))) * self.has_random_slope
        scale = 4 * np.array(
            [1, 1, 1] if self.has_random_slope else draw.choose_item([[1, 1.1, 0.9], [1, 1.5, 1], [1, 1.2, 0.7]])
        )
        y = (
            base[level]
            + intercepts[subject]
            + (trend[level] + slopes[subject]) * time
            + scale[level] * draw.next_normals(n)
        )
        columns = {scenario.response: y.round(1), scenario.subject: subject + 1, scenario.time: time}
        return pd.DataFrame({**columns, scenario.factor: np.array(scenario.levels)[level]})

    def _fit_model(self, kind: str, method: str) -> Fit:
        scenario, has_rich_covariance = self.scenario, kind != "simple"
        fixed = f"{scenario.time} {'+' if kind == 'additive' else '*'} {scenario.factor}"
        formula = f"{scenario.response} ~ {fixed} + ({scenario.time if has_rich_covariance and self.has_random_slope else 1} | {scenario.subject})"
        variance = VarIdent(scenario.factor) if has_rich_covariance and not self.has_random_slope else None
        return self.add_fit(kind, method, formula, variance=variance)

    def compute_statistic(self, kind: str, method: str) -> float:
        """Return twice the log-likelihood difference from the full model, whether or not that test is valid."""
        return 2 * abs(self.fits["full", method].loglik - self.fits[kind, method].loglik)

    def _render_plots(self) -> str:
        scenario, data = self.scenario, self.data
        profiles = []
        for level, rows in data.groupby(scenario.factor):
            lines = [list(enumerate(ys)) for ys in rows[scenario.response].to_numpy().reshape(-1, PERIOD_COUNT)]
            profiles.append(PlotPanel(f"{scenario.factor} = {level}", scenario.time, scenario.response, lines=lines))
        position = data[scenario.factor].map(scenario.levels.index) + (data[scenario.time] - PERIOD_COUNT // 2) * 0.08
        residuals = list(zip(position, self.fits["simple", "REML"].residuals(), strict=True))
        title = f"Model {self.model_numbers['simple']}, REML"
        scale = PlotPanel(
            title,
            scenario.factor,
            "conditional residual",
            residuals,
            guides=[[(-0.4, 0), (2.4, 0)]],
            categories=scenario.levels,
        )
        return f"{render_plot(*profiles, same_scale=True)}\n\n{render_plot(scale)}"

    @override
    def format_introduction(self) -> str:
        scenario = self.scenario
        return (
            f"An insurer follows {scenario.response_text} (`{scenario.response}`). It has {self.subject_count} of them "
            f"(`{scenario.subject}`), each measured {PERIOD_COUNT} times, at `{scenario.time}` 0 to {PERIOD_COUNT - 1}. Each has one "
            f"`{scenario.factor}` throughout: {join_words(scenario.levels, 'or')}. The booklet has plots, and three models, each "
            "fitted by REML and by ML."
        )

    @override
    def build_front_pages(self) -> dict[str, str]:
        return {"Plots": self._render_plots()}

    @override
    def format_fit(self, name: str, method: str) -> str:
        """Return the printout without its call, which this booklet's released questions do not have."""
        return str(self.fits[name, method].summary(data="study"))
