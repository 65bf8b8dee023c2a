"""Q-Q plots and scatter plots of conditional residuals."""

from typing import Any

import numpy as np

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    DIRECTION_OF_SKEW_REVERSED,
    FALSE_CURVATURE,
    FALSE_GROUP_VARIANCES,
    FALSE_SERIAL_CORRELATION,
    FALSE_VARIANCE_TREND,
    HEAVY_TAILS_READ_AS_LIGHT,
    PATTERN_OVERLOOKED,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import (
    INTERCEPT_FORMULA,
    PLAN_SCENARIO,
    PLANS,
    simulate_repair_days,
)
from xclass.bank.common.plot_data import (
    compute_normal_scores,
    compute_quartile_line,
    create_qq_panel,
    create_scatter_panel,
    exceeds_only_own_limit,
    simulate_until,
)
from xclass.bank.plots import render_plot
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
lazy from xclass.fitting.result import fit

SHAPES = {
    "none": "Close to normal",
    "right skew": "Skewed to the right",
    "left skew": "Skewed to the left",
    "heavy tails": "Heavy tails on both sides",
}


def _has_shape(residuals: Any, shape: str) -> bool:
    intercept, slope = compute_quartile_line(residuals)
    deviations = (np.sort(residuals) - intercept) / slope - compute_normal_scores(len(residuals))
    low, high = deviations[:6].mean(), deviations[-6:].mean()
    return bool(
        {
            "none": np.abs(deviations).max() < 0.4,
            "right skew": high > 2 and deviations[:6].min() > 0.25,
            "left skew": low < -2 and deviations[-6:].max() < -0.25,
            "heavy tails": low < -1.5 and high > 1.5 and 0.6 < -low / high < 1.6,
        }[shape]
    )


@register_exercise("13-match-qq", "Four Q-Q plots", "B4", 2, topic="plots", section="13.6")
def build_match_qq(draw: SeededRandom) -> Problem:
    def simulate_residuals(shape: str) -> Any:
        return simulate_until(
            lambda: (
                fit(INTERCEPT_FORMULA, simulate_repair_days(draw, 6, 24, shape)).residuals("standardized").to_numpy()
            ),
            lambda values: _has_shape(values, shape),
        )

    names = dict(zip(draw.shuffle_items(SHAPES), ("Model P", "Model Q", "Model R", "Model S"), strict=True))
    panels = [
        create_qq_panel(name, "Standardized residual", simulate_residuals(shape)) for shape, name in names.items()
    ]
    return Problem(
        "An insurer fits four models for days to repair, each to a different region. These are normal Q-Q plots of "
        f"their conditional residuals.\n\n{render_plot(*panels)}",
        [
            Matching(
                "Match each model with the shape of its residuals.",
                {name: SHAPES[shape] for shape, name in names.items()},
                {
                    DIRECTION_OF_SKEW_REVERSED: {
                        names["right skew"]: SHAPES["left skew"],
                        names["left skew"]: SHAPES["right skew"],
                    },
                    HEAVY_TAILS_READ_AS_LIGHT: {names["heavy tails"]: "Light tails on both sides"},
                },
                [
                    "Look at the two ends separately.",
                    "A tail is long if its points are farther from zero than the line.",
                ],
            )
        ],
        "Take one end of a plot at a time. A tail is long if its points are farther from zero than the line, and short if "
        f"they are nearer.\n\n{names['none']} follows its line, so it is close to normal. {names['right skew']} is above the line at "
        "both ends: its high values are too extreme and its low ones too mild, which is a skew to the right. "
        f"{names['left skew']} is below the line at both ends, the mirror image. {names['heavy tails']} is below the line on the "
        "left and above it on the right, so both of its tails are long. Light tails would flatten at both ends, as no plot here does.",
        parameters={"shapes": list(names)},
    )


FAULTS = ("none", "curve", "fan", "groups", "serial")


# For each fault: its remedy, its appearance, and the mistake of choosing that remedy when the fault is absent.
REMEDIES = {
    "none": (
        "Make no change, since the plots show no clear fault",
        "Every panel is a level band of even width, and one residual says little about the next.",
        PATTERN_OVERLOOKED,
    ),
    "curve": (
        "Add the square of month to the fixed effects",
        "Against month the band bends into a U, so the mean is wrong. A missed curve also makes neighboring residuals "
        "alike, which is why the mean is mended before the covariance.",
        FALSE_CURVATURE,
    ),
    "fan": (
        "Let the residual variance increase with month",
        "Against month the band stays centered on zero but widens, so the residual variance grows with time.",
        FALSE_VARIANCE_TREND,
    ),
    "groups": (
        "Give each plan its own residual variance",
        "Both plans are centered on zero, but one is far more spread out than the other, so each needs its own variance.",
        FALSE_GROUP_VARIANCES,
    ),
    "serial": (
        "Give each shop's residuals an AR(1) correlation",
        "Each residual tends to be like the one before it, although the band against month is level and even.",
        FALSE_SERIAL_CORRELATION,
    ),
}


def _explain_rejection(remedy: str, fault: str) -> str:
    """Return why the remedy for the fault `remedy` does not suit plots that show `fault`."""
    if (remedy, fault) == ("serial", "curve"):
        return "Any tilt in the last panel comes from the missed curve, and goes when the mean is mended."
    return {
        "none": f"The panel By {'plan' if fault == 'groups' else 'the month before' if fault == 'serial' else 'month'} has a pattern too strong to be sampling variation.",
        "curve": "That needs a bend, but against month the middle of the band stays at zero.",
        "fan": "That needs a fan, but the band is about as wide in the last months as in the first.",
        "groups": "That needs clouds of unequal height, but the two plans have about the same spread.",
        "serial": "That needs an upward tilt against the previous residual, and the last panel has none.",
    }[remedy]


def _simulate_residual_grid(draw: SeededRandom, fault: str) -> tuple[Any, Any]:
    """Return standardized residuals (shops by months) and fitted values."""
    fitted = fit(INTERCEPT_FORMULA, simulate_repair_days(draw, 20, 10, fault))
    return fitted.residuals("standardized").to_numpy().reshape(20, 10), fitted.fitted().to_numpy()


def _shows_only_fault(residuals: Any, fault: str) -> bool:
    def compute_sd_ratio(a: Any, b: Any) -> float:
        return float(max(a.std() / b.std(), b.std() / a.std()))

    centered = residuals - residuals.mean(axis=0)
    measures = {
        "curve": abs(residuals[:, [0, 9]].mean() - residuals[:, 3:7].mean()),
        "fan": compute_sd_ratio(residuals[:, :3], residuals[:, -3:]),
        "groups": compute_sd_ratio(residuals[::2], residuals[1::2]),
        "serial": abs(np.corrcoef(centered[:, :-1].ravel(), centered[:, 1:].ravel())[0, 1]),
    }
    limits = {"curve": (0.3, 1.5), "fan": (1.25, 2.6), "groups": (1.2, 2.6), "serial": (0.16, 0.55)}
    return exceeds_only_own_limit(fault, measures, limits) and bool(
        np.abs(residuals).max() < (3.2 if fault == "none" else 4)
    )


@register_exercise("13-residual-plots", "Name the remedy", "B4", 3, topic="plots", section="13.5")
def build_residual_plots(draw: SeededRandom) -> Problem:
    fault = draw.choose_item(FAULTS)
    residuals, fitted = simulate_until(
        lambda: _simulate_residual_grid(draw, fault), lambda sample: _shows_only_fault(sample[0], fault)
    )
    shop, month = np.divmod(np.arange(residuals.size), 10)
    jitter = np.array([draw.uniform() - 0.5 for _ in shop])
    panels = [
        create_scatter_panel("By fitted value", "Fitted days", "Residual", fitted, residuals.ravel()),
        create_scatter_panel("By month", "Month", "Residual", month + 0.3 * jitter, residuals.ravel()),
        create_scatter_panel("By plan", "Plan", "Residual", shop % 2 + 0.4 * jitter, residuals.ravel(), PLANS),
        create_scatter_panel(
            "By the month before",
            "Same shop's previous residual",
            "Residual",
            residuals[:, :-1].ravel(),
            residuals[:, 1:].ravel(),
        ),
    ]
    remedy, appearance, _ = REMEDIES[fault]
    return Problem(
        f"{PLAN_SCENARIO} The model has fixed effects for month (a straight line) and plan, a random intercept for each shop, "
        f"and independent residuals with one variance. These are its standardized conditional residuals.\n\n{render_plot(*panels)}",
        [
            Choice(
                "Which is the best next step?",
                remedy,
                {
                    option: mistake.with_reason(_explain_rejection(name, fault))
                    for name, (option, _, mistake) in REMEDIES.items()
                    if name != fault
                },
                [
                    "In each panel, follow the middle of the cloud from left to right, and then its width.",
                    "Check the mean first, then the spread, then the correlation.",
                ],
            )
        ],
        "Residuals from a correct model form a level band of even width against anything that you plot them against. Each "
        "remedy answers one departure from that: a bend calls for another fixed term, unequal width (heteroscedasticity) "
        f"for a variance function, and a tilt against the previous residual for a correlation structure.\n\n{appearance}",
        parameters={"fault": fault},
    )
