"""Profile plots and plots of EBLUPs."""

from typing import Any

import numpy as np

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    EBLUP_PATTERN_OVERLOOKED,
    FALSE_BIMODALITY,
    FALSE_EBLUP_TREND,
    FIXED_SLOPE_MISJUDGED,
    OUTLYING_CLUSTER_MISJUDGED,
    OUTLYING_ROW_MISJUDGED,
    PARALLEL_AS_SLOPE,
    RANDOM_INTERCEPT_MISJUDGED,
    RANDOM_SLOPE_OVERLOOKED,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import PLANS, REPAIR_SCENARIO, simulate_repair_days
from xclass.bank.common.plot_data import (
    compute_normal_scores,
    compute_quartile_line,
    create_qq_panel,
    create_scatter_panel,
    exceeds_only_own_limit,
    simulate_until,
)
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
lazy from xclass.fitting.result import fit

# Each model's terms: a fixed slope, a random intercept, a random slope.
PROFILES = {
    (True, True, False): r"\beta_0 + \beta_1 t + u_{0j}",
    (True, True, True): r"\beta_0 + \beta_1 t + u_{0j} + u_{1j} t",
    (True, False, True): r"\beta_0 + \beta_1 t + u_{1j} t",
    (True, False, False): r"\beta_0 + \beta_1 t",
    (False, True, False): r"\beta_0 + u_{0j}",
}


def _profiles_show_terms(days: Any, terms: tuple[bool, bool, bool]) -> bool:
    slopes, intercepts = np.polyfit(np.arange(7), days.T, 1)
    sizes = (6 * abs(slopes.mean()), intercepts.std(), 6 * slopes.std())  # in days; the residual's SD is 0.4
    return days.min() > 5 and all(
        size > 3.5 if is_present else size < 0.45 for size, is_present in zip(sizes, terms, strict=True)
    )


@register_exercise("13-profiles", "From profiles to a model", "B4", 3, topic="plots", section="13.7")
def build_profiles(draw: SeededRandom) -> Problem:
    terms = trend, intercept, slope = draw.choose_item([*PROFILES, (True, True, False)])
    rate = draw.choose_item([-1.5, 1.5, 2]) * trend

    def simulate_days() -> Any:
        data = simulate_repair_days(
            draw, 10, 7, shop_sd=5 * intercept, slope_sd=0.9 * slope, sd=0.4, trend=rate, plans=PLANS[:1]
        )
        return data.days.to_numpy().reshape(10, 7)

    days = simulate_until(simulate_days, lambda sample: _profiles_show_terms(sample, terms))

    def get_mistake(other: tuple[bool, bool, bool]) -> Mistake:
        if other[2] and not slope:
            return PARALLEL_AS_SLOPE.with_reason(
                "Its $u_{1j} t$ gives each shop its own slope, but the lines are parallel."
            )
        if slope and not other[2]:
            return RANDOM_SLOPE_OVERLOOKED.with_reason(
                "With no $u_{1j} t$ the lines would be parallel, and they are not."
            )
        if other[1] != intercept:
            return RANDOM_INTERCEPT_MISJUDGED.with_reason(
                "With no $u_{0j}$ the shops would start together, but they are far apart in month 0."
                if intercept
                else "Its $u_{0j}$ is not needed, since the shops start together."
            )
        return FIXED_SLOPE_MISJUDGED.with_reason(
            r"With no $\beta_1 t$ the bundle would be level, but it has a clear trend."
            if trend
            else r"Its $\beta_1 t$ is not needed, since the bundle is level."
        )

    def format_equation(model_terms: tuple[bool, bool, bool]) -> str:
        return rf"$Y_{{tj}} = {PROFILES[model_terms]} + \varepsilon_{{tj}}$"

    lines = [list(enumerate(shop)) for shop in days]
    return Problem(
        f"{REPAIR_SCENARIO} Each line joins one shop's responses.\n\n{render_plot(PlotPanel('Ten shops', 'Month', 'Days', lines=lines))}\n\n"
        r"$Y_{tj}$ is the response in month $t$ at shop $j$. Each $\beta$ is fixed, and each $u$ is a random effect.",
        [
            Choice(
                "Which is the simplest model that describes these profiles well?",
                format_equation(terms),
                {format_equation(other): get_mistake(other) for other in PROFILES if other != terms},
                [
                    "Ask three questions: is there a common trend, do the starts differ, and do the slopes differ?",
                    "Small wiggles are residuals. A random effect needs differences that are much larger.",
                ],
            )
        ],
        "Each term of the model shows in a profile plot in its own way: a fixed slope as a trend common to all lines, a "
        "random intercept as differences in month 0, and a random slope as differences in steepness.\n\n"
        + (
            "The bundle as a whole has a trend, so there is a fixed slope. "
            if trend
            else "The bundle is level, so no fixed slope is needed. "
        )
        + (
            "The shops start far apart, which takes a random intercept. "
            if intercept
            else "The shops start together, so no random intercept is needed. "
        )
        + (
            "Their slopes differ, which takes a random slope."
            if slope
            else "Apart from small wiggles the lines are parallel, so no random slope is needed."
        ),
        parameters={"terms": terms},
    )


FINDINGS = {
    "none": (
        "The plots show no clear departure from the model",
        "Both Q-Q plots are close to their lines, and the EBLUPs have no trend with size.",
        EBLUP_PATTERN_OVERLOOKED,
    ),
    "shop": (
        "One shop is far from the others throughout the period",
        "One EBLUP is far from the rest. The residuals look normal, because the EBLUP has absorbed that shop's level.",
        OUTLYING_CLUSTER_MISJUDGED,
    ),
    "outlier": (
        "One response is far from the others at its own shop",
        "One conditional residual is far from the rest, while the EBLUPs look normal. It is a row that is odd, not a shop.",
        OUTLYING_ROW_MISJUDGED,
    ),
    "size": (
        "Shop size should be added as a fixed effect",
        "The EBLUPs trend with size. The random intercepts are standing in for a covariate that the model lacks.",
        FALSE_EBLUP_TREND,
    ),
    "split": (
        "The shops fall into two distinct groups",
        "The EBLUPs form two clumps with a wide gap. Some two-level feature of shops is missing, and it is not size.",
        FALSE_BIMODALITY,
    ),
}
# Why each finding is wrong when it is not the key.
_ABSENT_EVIDENCE = {
    "none": "One of the panels has a feature that is far too strong to be sampling variation.",
    "shop": "That would be a single EBLUP far from all the rest, and there is none.",
    "outlier": "That would be a single residual far from the line, and the residuals' Q-Q plot has none.",
    "size": "That would be a trend of the EBLUPs against repair bays, and that panel is level.",
    "split": "That would be a wide gap in the EBLUPs with many shops on each side, and there is none.",
}


def _simulate_eblups(draw: SeededRandom, case: str) -> tuple[Any, Any, Any]:
    """Return EBLUPs, standardized residuals and shop sizes for the finding `case`."""
    # Evenly spaced normal scores prevent accidental gaps and outliers in a sample of 24.
    bays, effects = (
        np.array(draw.shuffle_items(range(4, 28))),
        np.array(draw.shuffle_items(compute_normal_scores(24).round(6))),
    )
    effects = {
        "shop": 2 * effects + 20 * (np.arange(24) == 0),
        "size": 1.2 * effects + draw.choose_item([-0.5, 0.5]) * (bays - 15),
        "split": effects + 5 * np.sign(effects),
    }.get(case, 4 * effects)
    data = simulate_repair_days(draw, 24, 6, case, shop_sd=0, plans=PLANS[:1])
    data["days"] += effects[data.shop - 1]
    fitted = fit("days ~ month + (1 | shop)", data)
    return fitted.blups("shop").estimate.to_numpy(), fitted.residuals("standardized").to_numpy(), bays


def _shows_only_finding(eblups: Any, residuals: Any, bays: Any, case: str) -> bool:
    def compute_largest_score(values: Any) -> float:
        intercept, slope = compute_quartile_line(values)
        return float(np.abs(values - intercept).max() / slope)

    measures = {
        "shop": compute_largest_score(eblups),
        "outlier": compute_largest_score(residuals),
        "size": abs(np.corrcoef(bays, eblups)[0, 1]),
        "split": np.diff(np.sort(eblups))[3:-3].max() / np.ptp(eblups),
    }
    return exceeds_only_own_limit(
        case, measures, {"shop": (2.5, 6), "outlier": (3.1, 7), "size": (0.18, 0.85), "split": (0.12, 0.45)}
    )


@register_exercise("13-eblup-plots", "What the EBLUPs show", "B4", 3, topic="plots", section="13.8")
def build_eblup_plots(draw: SeededRandom) -> Problem:
    case = draw.choose_item(FINDINGS)
    eblups, residuals, bays = simulate_until(
        lambda: _simulate_eblups(draw, case), lambda sample: _shows_only_finding(sample[0], sample[1], sample[2], case)
    )
    panels = [
        create_qq_panel("Q-Q plot of EBLUPs", "EBLUP (days)", eblups),
        create_qq_panel("Q-Q plot of conditional residuals", "Standardized residual", residuals),
        create_scatter_panel("EBLUPs by shop size", "Repair bays", "EBLUP (days)", bays, eblups),
    ]
    finding, appearance, _ = FINDINGS[case]
    return Problem(
        f"{REPAIR_SCENARIO} The model has a fixed slope for month and a random intercept for each shop.\n\n{render_plot(*panels)}",
        [
            Choice(
                "Which conclusion do the plots best support?",
                finding,
                {
                    option: mistake.with_reason(_ABSENT_EVIDENCE[name])
                    for name, (option, _, mistake) in FINDINGS.items()
                    if name != case
                },
                [
                    "An EBLUP is a whole shop, and a residual is one month at one shop.",
                    "Look for a lone point, a wide gap or a trend, and note which panel it is in.",
                ],
            )
        ],
        "The model has random terms at two levels, and each needs its own check. An EBLUP stands for a whole shop, so the "
        "EBLUPs show unusual shops and missing shop-level covariates. A conditional residual is measured from its shop's own "
        f"line, so the residuals show unusual months.\n\n{appearance}",
        parameters={"case": case},
    )
