"""The booklet of a trial with two within-subject factors: four models, each fitted by REML and by ML."""

from typing import Any, override

import numpy as np

from xclass.bank.chapters.c19_repeated_measures.scenarios import TRIALS
from xclass.bank.common.booklet import METHODS, Booklet
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.seeded_random import SeededRandom
from xclass.formula.structures import VarIdent


class RepeatedMeasuresBooklet(Booklet):
    """The model "treatment" has the interaction and a random treatment effect, and each other differs in one way.

    "intercept" lacks the random treatment effect, "additive" lacks the interaction, and "heterogeneous" has a
    residual variance for each treatment.
    """

    seed = "repeated-measures booklet"

    def __init__(self, draw: SeededRandom) -> None:
        self.trial = trial = draw.choose_item(TRIALS)
        self.subject_count = draw.next_integer(22, 30)
        rows = trial.create_rows(range(1, self.subject_count + 1))
        super().__init__(rows.assign(**{trial.response: self._simulate_responses(draw).ravel().round(1)}))
        full, additive = (f"{trial.response} ~ {trial.treatment} {sign} {trial.condition}" for sign in "*+")
        effects = f"({trial.treatment} | {trial.subject})"
        for method in reversed(METHODS):  # an ML fit is the likelier to be on the boundary
            self.add_fit("heterogeneous", method, f"{full} + {effects}", variance=VarIdent(trial.treatment))
            f_tables = ["sequential", "marginal"] if method == "REML" else []
            self.add_fit("treatment", method, f"{full} + {effects}", f_tables=f_tables)
            self.add_fit("additive", method, f"{additive} + {effects}")
            self.add_fit("intercept", method, f"{full} + (1 | {trial.subject})")
        self.shuffle_model_numbers(draw)

    def _simulate_responses(self, draw: SeededRandom) -> Any:
        """Return the responses, indexed by subject, treatment and condition."""
        conditions = np.array([0, *draw.shuffle_items([draw.next_integer(6, 12), -draw.next_integer(6, 12)])])
        interactions = draw.choose_item([0.6, 3.5]) * np.array([0, *draw.shuffle_items([-1, 1])])
        changes = draw.choose_item([-1, 1]) * draw.next_integer(7, 11) + interactions
        means = draw.next_integer(50, 65) + conditions + np.outer([0, 1], changes)
        first, second = np.reshape(draw.next_normals(2 * self.subject_count), (2, -1))
        intercepts = draw.next_integer(6, 7) * first
        effects = draw.choose_item([-3, 2]) * first + draw.choose_item([3.5, 4]) * second
        residual_sds = np.array(draw.choose_item([[2.5, 2.5], [2.5, 2.5], [1.7, 3], [3, 1.7]]))[:, None]
        errors = residual_sds * np.reshape(draw.next_normals(6 * self.subject_count), (-1, 2, 3))
        return means + np.column_stack([intercepts, intercepts + effects])[:, :, None] + errors

    def list_residuals_by_treatment(self) -> list[list[float]]:
        """Return the conditional residuals of the REML fit of "treatment", for each treatment."""
        residuals = np.reshape(self.fits["treatment", "REML"].residuals(), (-1, 2, 3))
        return [residuals[:, index].ravel().tolist() for index in range(2)]

    @override
    def format_introduction(self) -> str:
        return (
            f"{self.trial.description} The data are simulated, with {self.subject_count} {self.trial.subject}s and six "
            "responses from each. The booklet has box plots, and four models, each fitted by REML and by ML."
        )

    @override
    def build_front_pages(self) -> dict[str, str]:
        trial = self.trial
        responses = self.data[trial.response].to_numpy().reshape(-1, 2, 3)
        panels = [
            PlotPanel(
                f"{trial.treatment} = {level}",
                trial.condition,
                trial.response,
                categories=trial.conditions,
                boxes=responses[:, index].T.tolist(),
            )
            for index, level in enumerate(trial.treatments)
        ]
        residual_panel = PlotPanel(
            f"{self.get_label('treatment')}, REML",
            trial.treatment,
            "conditional residual",
            guides=[[(-0.4, 0), (1.4, 0)]],
            categories=trial.treatments,
            boxes=self.list_residuals_by_treatment(),
        )
        return {"Plots": f"{render_plot(*panels, same_scale=True)}\n\n{render_plot(residual_panel)}"}
