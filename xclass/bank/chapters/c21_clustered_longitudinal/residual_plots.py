"""Diagnostic plots of a unit's residuals over time."""

import numpy as np

from xclass.bank.chapters.c21_clustered_longitudinal.mistakes import (
    COVARIATE_TREND_MISREAD,
    MEAN_BY_TIME_MISREAD,
    SERIAL_CORRELATION_MISJUDGED,
    VARIANCE_BY_GROUP_MISREAD,
    VARIANCE_BY_TIME_MISJUDGED,
)
from xclass.bank.chapters.c21_clustered_longitudinal.scenarios import SCENARIOS
from xclass.bank.common.plot_data import draw_covariate, draw_normal_scores
from xclass.bank.common.scenario_claims import draw_statements, list_measured_claims
from xclass.bank.plots import PlotPanel, render_plot, summarize_box
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.statements import Claim

_TIME_COUNT, _GROUP_SIZE = 5, 36
_SCALES = {"constant": [1, 1, 1, 1, 1], "growing": [0.5, 0.7, 1, 1.4, 1.9], "first": [2.2, 0.8, 0.8, 0.8, 0.8]}
_SCALE_FINDINGS = {
    "constant": "The boxes by time all have about the same height.",
    "growing": "The boxes by time grow taller from first to last.",
    "first": "The first box is much taller than the other four, which are alike.",
}


def _simulate_group(draw: SeededRandom, phi: float) -> np.ndarray:
    """Return units x times residuals with serial correlation near `phi`, and normal scores at each time."""
    columns = [draw_normal_scores(draw, _GROUP_SIZE)]
    for _ in range(1, _TIME_COUNT):
        scores = draw_normal_scores(draw, _GROUP_SIZE)
        ranks = (phi * columns[-1] + np.sqrt(1 - phi**2) * scores).argsort().argsort()
        columns.append(np.sort(scores)[ranks])
    return np.column_stack(columns)


@register_exercise("21-residuals-by-time", "Residuals over time", "B4", 3, topic="plots", section="21.8")
def build_residuals_by_time(draw: SeededRandom) -> Problem:
    s, pattern = draw.choose_item(SCENARIOS), draw.choose_item(_SCALES)
    phi, curvature, trend = draw.choose_item([0, 0.7]), draw.choose_item([0, 0, 0.9, -0.9]), draw.choose_item([0, 0.65])
    group_scales = draw.choose_item([(1, 1), (1, 1), (0.6, 1.4), (1.4, 0.6)])
    residuals = np.vstack([scale * _simulate_group(draw, phi) for scale in group_scales]) * _SCALES[pattern]
    residuals += curvature * np.array([1, -0.5, -1, -0.5, 1])
    residuals /= residuals.std()
    earlier, later, values = residuals[:, :-1].ravel(), residuals[:, 1:].ravel(), residuals.ravel()
    groups = [half.ravel().tolist() for half in np.vsplit(residuals, 2)]
    label, times = "standardized residual", [str(time) for time in range(_TIME_COUNT)]
    panels = [
        PlotPanel(
            f"By {s.time}", s.time, label, guides=[[(-0.4, 0), (4.4, 0)]], boxes=residuals.T.tolist(), categories=times
        ),
        PlotPanel(
            f"Neighboring times of one {s.unit}", "previous residual", label, list(zip(earlier, later, strict=True))
        ),
        PlotPanel(f"By {s.unit_flag}", s.unit_flag, label, boxes=groups, categories=["0", "1"]),
        PlotPanel(
            f"Against {s.varying}",
            s.varying,
            label,
            list(zip(draw_covariate(draw, values, trend).round(), values, strict=True)),
        ),
    ]
    heights, finding = [summarize_box(group).height for group in groups], _SCALE_FINDINGS[pattern]
    menu = [
        Claim(
            f"The plots suggest that the residual variance is the same in every {s.time}.",
            pattern == "constant",
            finding,
            VARIANCE_BY_TIME_MISJUDGED,
        ),
        Claim(
            f"The plots suggest `varExp(form = ~ {s.time})` with a positive parameter.",
            pattern == "growing",
            finding,
            VARIANCE_BY_TIME_MISJUDGED,
        ),
        Claim(
            f"The plots suggest one variance for {s.time} 0, and a second for all later {s.time}s together.",
            pattern == "first",
            finding,
            VARIANCE_BY_TIME_MISJUDGED,
        ),
        Claim(
            f"The plots suggest adding the square of `{s.time}` to the fixed part.",
            curvature != 0,
            "The medians by time trace a curve, which a straight trend cannot remove."
            if curvature
            else "The median is near zero at each time.",
            MEAN_BY_TIME_MISREAD,
        ),
        Claim(
            f"The plots suggest adding `{s.varying}` to the fixed part.",
            trend != 0,
            f"The residuals {'rise' if trend else 'are level'} as `{s.varying}` increases.",
            COVARIATE_TREND_MISREAD,
        ),
        *list_measured_claims(
            np.corrcoef(earlier, later)[0, 1],
            (0.08, 0.45),
            "The plots suggest a positive correlation between residuals at neighboring times.",
            (
                "The plot against the previous residual has no upward tilt.",
                "The plot against the previous residual tilts clearly upward.",
            ),
            SERIAL_CORRELATION_MISJUDGED,
        ),
        *list_measured_claims(
            max(heights) / min(heights),
            (1.2 if group_scales == (1, 1) else 0, 1.7),  # unequal groups never count as equal
            f"The plots suggest `varIdent(form = ~ 1 | {s.unit_flag})`.",
            (
                "The two groups' boxes have about the same height.",
                "One group's box is about twice as tall as the other's.",
            ),
            VARIANCE_BY_GROUP_MISREAD,
        ),
    ]
    return Problem(
        f"{s.describe_study(_TIME_COUNT)} The model has a linear trend in `{s.time}`, the 0/1 covariate `{s.unit_flag}`, random effects by {s.cluster}, and "
        f"independent residuals with one variance. It leaves out `{s.varying}`, the {s.unit}'s {s.varying_text} in that {s.time}.\n\n{render_plot(*panels)}",
        [draw_statements(draw, menu, "In a box plot, read the medians and the heights as separate evidence.")],
        "Each feature of a residual plot points to one part of the model. Medians away from zero, or a tilt against a covariate, are faults in the fixed "
        "part. Boxes of unequal height call for a variance function. A tilt against the previous residual calls for a correlation structure, such as AR(1). "
        "Several faults can be present together, so judge each on its own panel.",
        parameters={"residuals": residuals, "panels": panels},
    )
