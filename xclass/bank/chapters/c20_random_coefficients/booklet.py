"""The booklet of a quadratic growth study: four models, each fitted by REML and by ML."""

from typing import Any, override

import numpy as np

from xclass.bank.chapters.c20_random_coefficients.definiteness import create_correlation_matrix
from xclass.bank.chapters.c20_random_coefficients.scenarios import STUDIES
from xclass.bank.common.booklet import METHODS, Booklet
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.seeded_random import SeededRandom

TIME_COUNT = 6
_PROFILE_COUNT = 10  # drawn for each group


class GrowthBooklet(Booklet):
    """The model "full" has three random coefficients, and lets all three of the curve's coefficients depend on group.

    "linear" lacks the random quadratic term. "common curvature" lacks the interaction of group and time squared,
    and "parallel" lacks both interactions.
    """

    seed = "growth booklet"

    def __init__(self, draw: SeededRandom) -> None:
        self.study = study = draw.choose_item(STUDIES)
        self.subject_count = 2 * draw.next_integer(18, 24)
        rows = study.create_rows(range(2, self.subject_count + 2), range(TIME_COUNT))
        super().__init__(rows.assign(**{study.response: self._simulate_responses(draw).ravel().round(1)}))
        response, time, square, factor = study.response, study.time, study.square, study.factor
        full, effects = f"{response} ~ ({time} + {square}) * {factor}", f"({time} + {square} | {study.subject})"
        for method in reversed(METHODS):  # an ML fit is the likelier to be on the boundary
            self.add_fit("full", method, f"{full} + {effects}", f_tables=["marginal"] if method == "REML" else [])
            self.add_fit("linear", method, f"{full} + ({time} | {study.subject})")
            self.add_fit("common curvature", method, f"{response} ~ {time} * {factor} + {square} + {effects}")
            self.add_fit("parallel", method, f"{response} ~ {time} + {square} + {factor} + {effects}")
        self.shuffle_model_numbers(draw)

    def _simulate_responses(self, draw: SeededRandom) -> Any:
        """Return the responses, indexed by subject and time."""
        curve = np.array([draw.next_integer(40, 60), draw.next_integer(11, 16), -draw.choose_item([0.8, 1.1, 1.4])])
        gap = draw.choose_item([-1, 1]) * np.array(
            [draw.next_integer(3, 7), draw.choose_item([2, 4]), draw.choose_item([-0.15, 0.15, 0.6])]
        )
        correlations = create_correlation_matrix([draw.choose_item([-0.3, 0.3]), 0, draw.choose_item([-0.4, -0.25])])
        sds = [draw.next_integer(5, 7), draw.choose_item([2.5, 3]), draw.choose_item([0.5, 0.6])]
        normals = np.reshape(draw.next_normals(3 * self.subject_count), (-1, 3))
        coefficients = curve + np.outer(np.arange(self.subject_count) % 2, gap)
        coefficients += normals @ np.linalg.cholesky(correlations).T * sds
        errors = np.reshape(draw.next_normals(TIME_COUNT * self.subject_count, 1.6), (-1, TIME_COUNT))
        return coefficients @ np.vander(range(TIME_COUNT), 3, increasing=True).T + errors

    def get_curve(self, group_index: int) -> np.ndarray:
        """Return one group's three coefficients, in order of power, from the REML fit of "full"."""
        estimates = self.fits["full", "REML"].fixed.estimate
        curve, gap = (
            estimates[names].to_numpy() for names in (self.study.curve_coefficients, self.study.gap_coefficients)
        )
        return np.asarray(curve + group_index * gap)

    def compute_printed_d(self) -> np.ndarray:
        """Return D from the REML fit of "full", with its correlations rounded as the printout rounds them."""
        D = self.fits["full", "REML"].D[self.study.subject].to_numpy()
        scales = np.sqrt(np.outer(D.diagonal(), D.diagonal()))
        return np.asarray((D / scales).round(3) * scales)

    @override
    def format_introduction(self) -> str:
        study = self.study
        return (
            f"{study.description} The data are simulated, with {self.subject_count} {study.subject}s, each measured when "
            f"`{study.time}` is 0 to {TIME_COUNT - 1}. The booklet has profiles, box plots, and four models, each fitted by REML and by ML."
        )

    @override
    def build_front_pages(self) -> dict[str, str]:
        study = self.study
        responses = self.data[study.response].to_numpy().reshape(-1, 2, TIME_COUNT)
        profiles = [
            PlotPanel(
                f"{_PROFILE_COUNT} with {study.factor} = {group}",
                study.time,
                study.response,
                lines=[list(enumerate(line)) for line in responses[:_PROFILE_COUNT, index]],
            )
            for index, group in enumerate(study.groups)
        ]
        residuals = [
            PlotPanel(
                f"{self.get_label(name)}, REML",
                study.time,
                "conditional residual",
                guides=[[(-0.4, 0), (TIME_COUNT - 0.6, 0)]],
                categories=[str(time) for time in range(TIME_COUNT)],
                boxes=np.reshape(self.fits[name, "REML"].residuals(), (-1, TIME_COUNT)).T.tolist(),
            )
            for name in self.model_numbers
            if name in ("full", "linear")
        ]
        return {"Plots": "\n\n".join(render_plot(*panels, same_scale=True) for panels in (profiles, residuals))}
