"""The two-level booklet: a treatment given to whole clusters, and six models from the top-down strategy."""

import math
from typing import override

from xclass.bank.chapters.c17_two_level_clustered.scenarios import SCENARIOS, TREATED, simulate_study
from xclass.bank.common.booklet import METHODS, Booklet
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.seeded_random import SeededRandom
from xclass.formula.structures import VarIdent

# The number of residual variances in each model that has a random intercept.
RESIDUAL_VARIANCE_COUNTS = {"common": 1, "separate": 3, "pooled": 2, "additive": 2, "merged": 2}
_SD_RATIOS = [(0.55, 0.55), (1.8, 1.8), (0.55, 0.55), (0.42, 0.75), (0.75, 0.42), (1.3, 2.2), (2.2, 1.3)]


class TwoLevelBooklet(Booklet):
    """Nine fits of six models.

    "independent", "common", "separate" and "pooled" have the loaded fixed part. The first has no random intercept.
    "additive" is "pooled" without the interaction, and "merged" also merges the two treated levels.

    Attributes:
        cluster_sd, control_sd, sd_ratios: The estimates of "separate" by REML, to four decimals. The ratios are by level.
    """

    seed = "two-level booklet"

    def __init__(self, draw: SeededRandom) -> None:
        self.scenario = scenario = draw.choose_item(SCENARIOS)
        super().__init__(simulate_study(draw, scenario, draw.choose_item(_SD_RATIOS)))
        loaded, intercept, pooled = scenario.loaded_formula, f" + (1 | {scenario.cluster})", VarIdent(TREATED)
        separate = self.add_fit("separate", "REML", loaded + intercept, variance=VarIdent(scenario.treatment))
        self.cluster_sd, self.control_sd = (
            round(math.sqrt(separate.variances[name]), 4) for name in (scenario.cluster, "residual")
        )
        self.sd_ratios = {level: round(separate.parameters.get(f"ratio {level}", 1.0), 4) for level in scenario.levels}
        draw.require(self.list_distinct_levels() and self.cluster_sd > 0.25 * self.control_sd)
        self.add_fit("independent", "REML", loaded)
        self.add_fit("common", "REML", loaded + intercept)
        additive, merged = (
            f"{scenario.response} ~ {factor} + {scenario.flag} + {scenario.size}"
            for factor in (scenario.treatment, TREATED)
        )
        for method in METHODS:
            f_tables = ["sequential", "marginal"] if method == "REML" else []
            self.add_fit("pooled", method, loaded + intercept, variance=pooled, f_tables=f_tables[:1])
            self.add_fit("additive", method, additive + intercept, variance=pooled, f_tables=f_tables)
            self.add_fit("merged", method, merged + intercept, variance=pooled)
        self.shuffle_model_numbers(draw)

    def list_distinct_levels(self) -> list[str]:
        """Return the levels whose residual standard deviation is far from the control's."""
        return [level for level, ratio in self.sd_ratios.items() if not 0.7 < ratio < 1.4]

    def compute_statistic(self, smaller: str, larger: str, method: str) -> float:
        """Return twice the gap between the log-likelihoods of two models, whether or not that test is valid."""
        return 2 * abs(self.fits[larger, method].loglik - self.fits[smaller, method].loglik)

    def format_statistic(self, smaller: str, larger: str, method: str) -> str:
        """Return the LaTeX that computes the likelihood ratio statistic of two nested models."""
        small, large = (self.fits[name, method].loglik for name in (smaller, larger))
        return rf"2 \times ({large:.4f} + {-small:.4f}) = {self.compute_statistic(smaller, larger, method):.2f}"

    def format_pair(self, *names: str) -> str:
        """Return the numbers of two models in ascending order, as in `Models 2 and 5`."""
        first, second = sorted(self.model_numbers[name] for name in names)
        return f"Models {first} and {second}"

    @override
    def format_introduction(self) -> str:
        scenario = self.scenario
        return (
            f"{scenario.description} `{TREATED}` is No for Control, and Yes otherwise. Each {scenario.cluster} has its number of "
            f"`{scenario.size}`, and each {scenario.unit} is `{scenario.flag}` or not. There are {len(self.data)} {scenario.unit}s "
            f"at {self.data[scenario.cluster].nunique()} {scenario.cluster}s. The booklet has box plots and nine fits of six models."
        )

    @override
    def build_front_pages(self) -> dict[str, str]:
        scenario, residuals = self.scenario, self.fits["common", "REML"].residuals()
        series = [
            ("Data", scenario.response, self.data[scenario.response]),
            (f"{self.get_label('common')}, REML", "conditional residual", residuals),
        ]
        panels = [
            PlotPanel(
                title,
                scenario.treatment,
                label,
                categories=scenario.levels,
                boxes=[rows.tolist() for _, rows in values.groupby(self.data[scenario.treatment])],
            )
            for title, label, values in series
        ]
        return {"Plots": render_plot(*panels)}
