"""The three-level booklet: a step-up analysis in which a level 2 covariate has missing values."""

from typing import override

import numpy as np
lazy import pandas as pd

from xclass.bank.chapters.c18_three_level_clustered.scenarios import SCENARIOS
from xclass.bank.common.booklet import METHODS, Booklet
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.seeded_random import SeededRandom

_PLOTTED_OUTER_COUNT = 8


class ThreeLevelBooklet(Booklet):
    """Six models, each fitted by REML and by ML.

    "null" is the variance components model, and "reduced" lacks one of its intercepts: the inner one if
    `drops_inner`. "level1" adds the level 1 covariates, and "refit" is that model on the rows that have w. "level2"
    adds w to it, and so has those rows too. "level3" adds z to "level1".
    """

    seed = "three-level booklet"

    def __init__(self, draw: SeededRandom) -> None:
        self.scenario = s = draw.choose_item(SCENARIOS)
        self.drops_inner = draw.choose_item([True, False])
        super().__init__(self._simulate_data(draw))
        self.complete_rows = self.data.dropna()
        level_1 = f"{s.x} + {s.factor}"
        self.fixed_parts = {"null": "1", "reduced": "1", "level1": level_1, "refit": level_1}
        self.fixed_parts |= {"level2": f"{level_1} + {s.w}", "level3": f"{level_1} + {s.z}"}
        for name in ("level3", "level2", "refit", "level1", "null", "reduced"):  # likeliest to be rejected first
            for method in METHODS:
                self._fit_model(name, method)
            draw.require(min(self.get_variances("level3")) > 5)  # so that omitting an EBLUP changes a prediction
        self.shuffle_model_numbers(draw)

    def _simulate_data(self, draw: SeededRandom) -> pd.DataFrame:
        s, outer_count = self.scenario, draw.next_integer(18, 24)
        outer_of_inner = np.repeat(np.arange(outer_count), [draw.next_integer(3, 5) for _ in range(outer_count)])
        inner = np.repeat(np.arange(outer_of_inner.size), [draw.next_integer(4, 6) for _ in outer_of_inner])
        outer = outer_of_inner[inner]
        x, level = (np.array([draw.next_integer(low, high) for _ in inner]) for low, high in ((1, 12), (0, 2)))
        w = np.array([draw.next_integer(1, 15) for _ in outer_of_inner], dtype=float)
        z = np.array([draw.next_integer(2, 14) for _ in range(outer_count)])
        level_effects = draw.choose_item([[0, 0.3, -0.2], [0, 0, 0.4], [0, 2.5, -1], [0, -2, 2]])
        residual_scales = np.array(draw.choose_item([[1, 1, 1], [0.65, 1, 1.45], [1.45, 1, 0.65]]))
        y = (
            draw.next_integer(45, 60)
            + draw.choose_item([1.0, 1.4, 1.8]) * x
            + np.array(level_effects)[level]
            + draw.choose_item([-0.8, -1.0]) * w[inner]
            + draw.choose_item([1.0, 1.4]) * z[outer]
            + np.array(draw.next_normals(outer_count, draw.choose_item([4.5, 5.5])))[outer]
            + np.array(draw.next_normals(w.size, draw.choose_item([3.5, 4.5, 5.5])))[inner]
            + residual_scales[level] * draw.next_normals(inner.size, 5)
        )
        w[draw.sample_items(range(w.size), draw.next_integer(5, 9))] = np.nan
        if draw.choose_item([True, False]):
            w[outer_of_inner == draw.next_integer(0, outer_count - 1)] = np.nan
        groups = {s.outer: outer + 1, s.inner: inner + 1}
        covariates = {s.x: x, s.factor: np.array(s.levels)[level], s.w: w[inner], s.z: z[outer]}
        return pd.DataFrame({s.response: y.round(1), **groups, **covariates})

    def _fit_model(self, name: str, method: str) -> None:
        s = self.scenario
        random_part = f"(1 | {s.outer if self.drops_inner else s.inner})" if name == "reduced" else s.intercepts
        self.add_fit(
            name,
            method,
            f"{s.response} ~ {self.fixed_parts[name]} + {random_part}",
            data=self.complete_rows if name == "refit" else self.data,
            f_tables=["sequential", "marginal"] if (name, method) == ("level3", "REML") else [],
        )

    def get_variances(self, name: str) -> tuple[float, float, float]:
        """Return the REML variances of the model `name` at levels 1, 2 and 3."""
        variances = self.fits[name, "REML"].variances
        return variances["residual"], variances[self.scenario.inner_term], variances[self.scenario.outer]

    def count_units(self, name: str) -> tuple[int, int, int]:
        """Return the numbers of rows, inner groups and outer groups in the fits of the model `name`."""
        rows = self.complete_rows if name in ("refit", "level2") else self.data
        return len(rows), rows[self.scenario.inner].nunique(), rows[self.scenario.outer].nunique()

    def list_residuals_by_level(self) -> list[list[float]]:
        """Return the conditional residuals of "level1" for each level of the factor."""
        residuals, factor = self.fits["level1", "REML"].residuals(), self.data[self.scenario.factor]
        return [residuals[factor == level].tolist() for level in self.scenario.levels]

    @override
    def format_fit(self, name: str, method: str) -> str:
        data_argument = {"refit": "data = complete", "level2": "data = study, na.action = na.omit"}
        text = super().format_fit(name, method).replace("data = study", data_argument.get(name, "data = study"))
        return text.replace("Data: study", "Data: complete") if name == "refit" else text

    @override
    def format_introduction(self) -> str:
        s = self.scenario
        return (
            f"{s.describe_study()} Each {s.inner} has a unique label. {s.describe_covariates()} The {s.row}'s "
            f"`{s.factor}` is {s.levels[0]}, {s.levels[1]} or {s.levels[2]}. Some {s.inner}s' `{s.w}` is missing, and "
            "the data set `complete` has the rows of `study` with no missing value. The booklet has box plots, and "
            "six models, each fitted by REML and by ML."
        )

    @override
    def build_front_pages(self) -> dict[str, str]:
        s, labels = self.scenario, range(1, _PLOTTED_OUTER_COUNT + 1)
        responses = PlotPanel(
            f"The first {_PLOTTED_OUTER_COUNT} {s.outer}s",
            s.outer,
            s.response,
            boxes=[self.data[s.response][self.data[s.outer] == label].tolist() for label in labels],
            categories=[str(label) for label in labels],
        )
        residuals = PlotPanel(
            f"{self.get_label('level1')}, REML",
            s.factor,
            "conditional residual",
            boxes=self.list_residuals_by_level(),
            categories=s.levels,
        )
        return {"Plots": render_plot(responses, residuals)}
