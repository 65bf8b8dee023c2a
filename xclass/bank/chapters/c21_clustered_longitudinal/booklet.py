"""The clustered longitudinal booklet: a cluster-level slope, and competing residual structures."""

from typing import Any, override

import numpy as np
lazy import pandas as pd

from xclass.bank.chapters.c21_clustered_longitudinal.scenarios import SCENARIOS
from xclass.bank.common.booklet import METHODS, Booklet
from xclass.bank.common.plot_data import draw_normal_scores
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.seeded_random import SeededRandom
from xclass.formula.structures import AR1, VarIdent

TIME_COUNT = 4


class ClusteredLongitudinalBooklet(Booklet):
    """Six models, each fitted by REML and by ML.

    "slope" has an intercept and a slope for each cluster, an intercept for each unit, independent residuals and the
    interaction of time with the cluster's flag. "intercepts" lacks its slope, "no_unit" its unit intercept and
    "additive" its interaction. "ar1" adds AR(1) residuals to it, and "ident" a residual variance for each time.
    """

    seed = "clustered longitudinal booklet"

    def __init__(self, draw: SeededRandom) -> None:
        self.scenario = s = draw.choose_item(SCENARIOS)
        super().__init__(self._simulate_data(draw))
        additive = f"{s.response} ~ {s.time} + {s.varying} + {s.unit_flag} + {s.cluster_flag}"
        full, slope = f"{additive} + {s.time}:{s.cluster_flag}", f"({s.time} | {s.cluster})"
        both = f"{slope} + (1 | {s.unit_term})"
        models: dict[str, tuple[str, dict[str, Any]]] = {  # likeliest to be rejected first
            "ar1": (f"{full} + {both}", {"correlation": AR1(s.time, within=f"{s.cluster}/{s.unit}")}),
            "ident": (f"{full} + {both}", {"variance": VarIdent(s.time)}),
            "slope": (f"{full} + {both}", {}),
            "additive": (f"{additive} + {both}", {}),
            "no_unit": (f"{full} + {slope}", {}),
            "intercepts": (f"{full} + (1 | {s.cluster}/{s.unit})", {}),
        }
        for name, (formula, options) in models.items():
            for method in METHODS:
                f_tables = ["marginal"] if (name, method) == ("slope", "REML") else []
                self.add_fit(name, method, formula, f_tables=f_tables, **options)
        draw.require(self.fits["ident", "REML"].loglik > self.fits["slope", "REML"].loglik + 0.05)  # a printable test
        self.shuffle_model_numbers(draw)

    def _simulate_data(self, draw: SeededRandom) -> pd.DataFrame:
        s, cluster_count = self.scenario, 2 * draw.next_integer(8, 10)
        cluster_of_unit = np.repeat(np.arange(cluster_count), [draw.next_integer(4, 5) for _ in range(cluster_count)])
        unit, time = np.divmod(np.arange(cluster_of_unit.size * TIME_COUNT), TIME_COUNT)
        cluster, varying = cluster_of_unit[unit], np.array([draw.next_integer(0, 9) for _ in unit])
        phi, correlation = draw.choose_item([0, 0.35]), draw.choose_item([-0.35, 0.35])
        residuals = np.reshape(draw.next_normals(unit.size), (-1, TIME_COUNT))
        for index in range(1, TIME_COUNT):
            residuals[:, index] = phi * residuals[:, index - 1] + np.sqrt(1 - phi**2) * residuals[:, index]
        residuals *= draw.choose_item([[3, 3, 3, 3], [3, 3, 3, 3], [4.2, 3, 2.8, 2.8], [2.7, 2.8, 3.2, 4.2]])
        first, second = (draw_normal_scores(draw, cluster_count) for _ in range(2))
        second -= first * (first @ second) / (first @ first)  # keeps the fitted correlation away from ±1
        slopes = 2 * (correlation * first + second)
        trend = draw.choose_item([-1.5, 1.5, 2.5]) + draw.choose_item([-0.5, -3]) * (cluster % 2) + slopes[cluster]
        y = (
            draw.next_integer(55, 70)
            + trend * time
            + draw.choose_item([0.6, 0.9]) * varying
            + 4 * (unit % 2)
            + 7 * first[cluster]
            + 4.5 * draw_normal_scores(draw, cluster_of_unit.size)[unit]
            + residuals.ravel()
        )
        labels = {s.cluster: cluster + 1, s.unit: unit + 1, s.time: time}
        covariates = {s.varying: varying, s.unit_flag: unit % 2, s.cluster_flag: cluster % 2}
        return pd.DataFrame({s.response: y.round(1), **labels, **covariates})

    def get_sd_ratio(self, time: int) -> float:
        """Return the residual standard deviation at `time` over that at time 0, in the REML fit of "ident"."""
        return self.fits["ident", "REML"].parameters[f"ratio {time}"] if time else 1.0

    @override
    def format_introduction(self) -> str:
        s = self.scenario
        return (
            f"{s.describe_study(TIME_COUNT)} `{s.varying}` counts the {s.unit}'s {s.varying_text} in that {s.time}. `{s.unit_flag}` is 1 for "
            f"{s.unit_flag_text}, and `{s.cluster_flag}` is 1 for {s.cluster_flag_text}. The booklet has box plots, and six models, each "
            "fitted by REML and by ML."
        )

    @override
    def build_front_pages(self) -> dict[str, str]:
        s, times = self.scenario, [str(time) for time in range(TIME_COUNT)]
        series = [
            (f"All {s.unit}s", s.response, self.data[s.response]),
            (f"{self.get_label('slope')}, REML", "conditional residual", self.fits["slope", "REML"].residuals()),
        ]
        panels = [
            PlotPanel(
                title, s.time, label, boxes=values.to_numpy().reshape(-1, TIME_COUNT).T.tolist(), categories=times
            )
            for title, label, values in series
        ]
        return {"Plots": render_plot(*panels)}
