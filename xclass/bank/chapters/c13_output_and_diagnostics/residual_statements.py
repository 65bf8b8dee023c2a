"""Three-statement items on residual plots and on the residual block of a printout."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    BIAS_DIRECTION_REVERSED,
    CORRELATION_REMEDY_MISJUDGED,
    EXTREME_RESIDUAL_MISREAD,
    FITTED_STRUCTURE_MISREAD,
    HETEROSCEDASTICITY_MISJUDGED,
    MEAN_STRUCTURE_MISJUDGED,
    MEDIAN_MISREAD,
    QUARTILES_READ_IN_DAYS,
    RAW_CORRELATION_MISJUDGED,
    RAW_SPREAD_MISJUDGED,
    SKEW_MISJUDGED,
    STANDARD_DEVIATIONS_MISCOUNTED,
    STANDARDIZED_RESIDUAL_READ_IN_DAYS,
    VARIANCE_REMEDY_MISJUDGED,
    VARIANCE_TREND_MISJUDGED,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import (
    INTERCEPT_FORMULA,
    PLAN_SCENARIO,
    PLANS,
    draw_fit,
    format_call,
    format_printout,
    simulate_repair_days,
)
from xclass.bank.common.plot_data import (
    create_box_panel,
    create_scatter_panel,
    draw_stratified_normals,
)
from xclass.bank.common.scenario_claims import draw_statements, list_measured_claims, list_threshold_claims
from xclass.bank.plots import render_plot, summarize_box
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formula.structures import AR1, VarIdent
from xclass.questions.statements import Claim
lazy from xclass.fitting.result import fit


def _generate_fitted_plot_claims(fitted: Any, residuals: Any) -> Iterator[Claim]:
    position = (fitted - fitted.mean()) / np.ptp(fitted)
    coefficients = np.polyfit(position, residuals, 2)
    scatter = (residuals - np.polyval(coefficients, position))[np.argsort(fitted)]
    left_sd, right_sd, bend = scatter[:60].std(), scatter[-60:].std(), coefficients[0] / 4 / scatter.std()
    ratio = max(left_sd / right_sd, right_sd / left_sd)
    spreads = f"About the center of the band, the standard deviation is near {left_sd:.1f} days on the left and {right_sd:.1f} on the right."
    yield from list_measured_claims(
        ratio,
        (1.25, 2.2),
        "The plot shows clear heteroscedasticity.",
        f"{spreads} Only a large ratio between the two is evidence of unequal variance.",
        HETEROSCEDASTICITY_MISJUDGED,
        "The assumption of constant residual variance looks reasonable.",
    )
    if ratio > 2.2:
        yield from list_measured_claims(
            right_sd / left_sd,
            (1, 1),
            "With `weights = varPower()`, a power of the fitted value, the estimated power would be positive.",
            f"{spreads} A positive power makes the spread rise with the fitted value, and a negative one makes it fall.",
            VARIANCE_TREND_MISJUDGED,
            "The model predicts long repairs more precisely than short ones.",
        )
    shape = "is level" if abs(bend) < 1 else f"bends into {'a U' if bend > 0 else 'an arch'}"
    yield from list_measured_claims(
        abs(bend),
        (0.4, 2),
        "The plot suggests that a term is missing from the fixed effects.",
        f"The center of the band {shape}. It is the center, and not the width, that tests the fixed part.",
        MEAN_STRUCTURE_MISJUDGED,
        "A straight line in damage appears to describe the mean adequately.",
    )
    if abs(bend) > 2:
        for sign, region in ((1, "near either end of its range"), (-1, "in the middle of its range")):
            yield from list_measured_claims(
                sign * bend,
                (0, 0),
                f"Where the fitted value is {region}, the model tends to underestimate the days.",
                f"The band {shape}, so the residuals there are mostly "
                + (
                    "positive: repairs took longer than fitted."
                    if sign * bend > 0
                    else "negative: repairs took less time than fitted."
                ),
                BIAS_DIRECTION_REVERSED,
                f"Where the fitted value is {region}, the model tends to overestimate the days.",
            )
    for extreme, side, point in ((residuals.max(), "above", "highest"), (residuals.min(), "below", "lowest")):
        yield from list_threshold_claims(
            abs(extreme),
            5,
            0.08 * np.ptp(residuals),
            f"At least one response is more than {{}} days {side} its fitted value.",
            f"The {point} point in the plot is a residual of about ${extreme:.0f}$ days.",
            EXTREME_RESIDUAL_MISREAD,
        )


@register_exercise("13-fitted-plot", "Residuals against fitted values", "B4", 3, topic="plots", section="13.5")
def build_fitted_plot(draw: SeededRandom) -> Problem:
    data = simulate_repair_days(draw, 10, 20, shop_sd=1.5, sd=0, trend=0, plans=PLANS[:1])
    position = np.array(draw.shuffle_items(np.linspace(-1, 1, 200)))
    bend, fan = draw.choose_item([-9, 0, 0, 9]), draw.choose_item([-0.85, 0, 0, 0.85])
    z = draw_stratified_normals(draw, (2.499 * (position + 1)).astype(int))
    data["damage"] = 6 + 5 * position
    data["days"] += 10 + 22 * position + bend * position**2 + (3 if fan == 0 else 2.4) * np.exp(fan * position) * z
    result = fit("days ~ damage + (1 | shop)", data)
    fitted, residuals = result.fitted().to_numpy(), result.residuals().to_numpy()
    panel = create_scatter_panel("By fitted value", "Fitted days", "Residual (days)", fitted, residuals)
    return Problem(
        f"An insurer models the days to repair 200 cars with {format_call('days ~ damage')}, where `damage` is the "
        f"size of the loss. These are the conditional residuals.\n\n{render_plot(panel)}",
        [
            draw_statements(
                draw,
                _generate_fitted_plot_claims(fitted, residuals),
                "Sketch a line through the middle of the band, and then one along each of its edges.",
                "Which of these statements does the plot support?",
            )
        ],
        "A plot of residuals against fitted values checks two assumptions at once. If the fixed part is right, the "
        "center of the band stays at zero from left to right. If the residual variance is constant, the band keeps its "
        "width. Either can fail without the other, so judge them separately. Here the center "
        f"{'is curved' if bend else 'is level'}, and the width "
        f"{'is even' if fan == 0 else 'grows to the right' if fan > 0 else 'shrinks to the right'}.",
        parameters={"fitted": fitted, "residuals": residuals},
    )


def _generate_remedy_claims(raw: Any, normalized: Any, has_weights: bool) -> Iterator[Claim]:
    """Yield claims on `raw` and `normalized` residuals (shops by months) of a fit with either varIdent or AR(1)."""

    def compute_height_ratio(residuals: Any) -> float:
        shorter, taller = sorted(summarize_box(residuals[plan::2].ravel()).height for plan in range(2))
        return taller / shorter

    def compute_lag_correlation(residuals: Any) -> float:
        return float(np.corrcoef(residuals[:, :-1].ravel(), residuals[:, 1:].ravel())[0, 1])

    for residuals, kind, spread_texts, spread_mistake, lag_texts, lag_mistake in (
        (
            raw,
            "raw",
            (
                "The residual variance appears to differ between the plans.",
                "The two plans appear to have about the same residual variance.",
            ),
            RAW_SPREAD_MISJUDGED,
            (
                "A shop that is above its own line in one month tends to be above it in the next.",
                "The raw residuals show little positive serial correlation.",
            ),
            RAW_CORRELATION_MISJUDGED,
        ),
        (
            normalized,
            "normalized",
            (
                "There is heteroscedasticity by plan that this model does not account for.",
                "This model's treatment of the plans' residual variances looks adequate.",
            ),
            VARIANCE_REMEDY_MISJUDGED,
            (
                "There is positive serial correlation that this model does not account for.",
                "This model's treatment of serial correlation looks adequate.",
            ),
            CORRELATION_REMEDY_MISJUDGED,
        ),
    ):
        ratio, correlation = compute_height_ratio(residuals), compute_lag_correlation(residuals)
        reason = f"The {kind} residuals decide this. Their boxes' heights are in a ratio of about {ratio:.1f}, which is {'far from' if ratio > 2 else 'close to'} 1."
        smaller_sd, larger_sd = sorted(residuals[plan::2].std() for plan in range(2))
        if (
            larger_sd > 2 * smaller_sd if ratio > 2 else larger_sd < 1.3 * smaller_sd
        ):  # the whiskers agree with the boxes
            yield from list_measured_claims(ratio, (1.3, 2), spread_texts[0], reason, spread_mistake, spread_texts[1])
        reason = f"The {kind} residuals decide this. Against the month before, their cloud has {'a clear' if correlation > 0.4 else 'no clear'} upward tilt."
        yield from list_measured_claims(correlation, (0.1, 0.45), lag_texts[0], reason, lag_mistake, lag_texts[1])
    structure = (
        "a variance for each plan and independent residuals"
        if has_weights
        else "one residual variance and AR(1) correlation"
    )
    for text, is_true in (
        ("The call allows for unequal spreads in the raw residuals of the two plans.", has_weights),
        (
            "The call allows for strong positive serial correlation in the raw residuals.",
            not has_weights,
        ),
    ):
        yield Claim(
            text,
            is_true,
            f"The call specifies {structure}. Raw residuals keep any pattern that the model describes.",
            FITTED_STRUCTURE_MISREAD,
        )


@register_exercise("13-check-the-remedy", "Did the remedy work?", "B4", 3, topic="plots", section="13.5")
def build_check_the_remedy(draw: SeededRandom) -> Problem:
    has_weights, is_serial, is_unequal = (draw.uniform() < chance for chance in (0.5, 0.65, 0.65))
    data = simulate_repair_days(draw, 16, 14, sd=0)
    noise = simulate_repair_days(draw, 16, 14, "serial" if is_serial else "none", shop_sd=0, trend=0, plans=PLANS[:1])
    plan_scales = np.array(draw.shuffle_items([0.5, 1.6]) if is_unequal else [1, 1])
    data["days"] += (noise.days - 30) * plan_scales[(data.shop - 1) % 2]
    if has_weights:
        fitted, argument = (
            fit(INTERCEPT_FORMULA, data, variance=VarIdent("plan")),
            "weights = varIdent(form = ~ 1 | plan)",
        )
    else:
        fitted = fit(INTERCEPT_FORMULA, data, correlation=AR1("month", within="shop"))
        argument = "correlation = corAR1(form = ~ month | shop)"
    raw, normalized = (fitted.residuals(kind).to_numpy().reshape(16, 14) for kind in ("conditional", "normalized"))
    panels = []
    for kind, residuals in (("Raw", raw), ("Normalized", normalized)):
        label, by_plan = f"{kind} residual", [residuals[plan::2].ravel() for plan in range(2)]
        previous, current = residuals[:, :-1].ravel(), residuals[:, 1:].ravel()
        panels += [
            create_box_panel(f"{kind}, by plan", "Plan", label, by_plan, PLANS),
            create_scatter_panel(
                f"{kind}, by the month before", "Same shop's previous residual", label, previous, current
            ),
        ]
    return Problem(
        f"{PLAN_SCENARIO} An analyst fits {format_call('days ~ month + plan', argument)} and plots two kinds of "
        f"conditional residual.\n\n{render_plot(*panels)}",
        [
            draw_statements(
                draw,
                _generate_remedy_claims(raw, normalized, has_weights),
                "Decide whether a statement is about the data or about what the model has failed to describe.",
            )
        ],
        "The two rows of plots answer different questions. Raw residuals, in the top row, show the patterns in the "
        "data, and fitting a covariance structure does not remove them. Normalized residuals, in the bottom row, have "
        "the fitted variances and correlations taken out, so a pattern there is one that the model has missed. This "
        f"call can describe {'unequal variances but not serial correlation' if has_weights else 'serial correlation but not unequal variances'}.",
        parameters={"raw": raw, "normalized": normalized},
    )


def _generate_summary_claims(residuals: Any, sd: float) -> Iterator[Claim]:
    """Yield claims on the five quantiles of the Pearson `residuals`, whose divisor is `sd`."""
    low, q1, median, q3, high = np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])
    for side, ratio, sign in (("right", -high / low, 1), ("left", -low / high, -1)):
        if ratio < 1.15 or sign * median < -0.05:
            yield from list_measured_claims(
                ratio,
                (1.15, 2),
                f"The residuals appear to be skewed to the {side}.",
                f"They run from ${low:.2f}$ to ${high:.2f}$. A skew to the {side} needs a much longer {'upper' if sign > 0 else 'lower'} tail.",
                SKEW_MISJUDGED,
            )
    for extreme, side, label in ((high, "above", "Max"), (-low, "below", "Min")):
        yield from list_threshold_claims(
            extreme * sd,
            2,
            0.6,
            f"At least one response is more than {{}} days {side} its conditional fitted value.",
            rf"Multiply the size of {label} by the residual StdDev: ${extreme:.3f} \times {sd:.3f} \approx {extreme * sd:.1f}$ days.",
            STANDARDIZED_RESIDUAL_READ_IN_DAYS,
        )
    yield from list_threshold_claims(
        (q3 - q1) * sd,
        1,
        0.3,
        "The middle half of the raw conditional residuals spans more than {} days.",
        rf"It runs from Q1 to Q3, which is $({q3:.3f} + {-q1:.3f}) \times {sd:.3f} \approx {(q3 - q1) * sd:.1f}$ days.",
        QUARTILES_READ_IN_DAYS,
    )
    yield from list_threshold_claims(
        max(high, -low),
        1,
        0.15,
        "Some response is more than {} residual standard deviations from its conditional fitted value.",
        f"The block is already in residual standard deviations, and its farthest value is {max(high, -low):.2f} from zero.",
        STANDARD_DEVIATIONS_MISCOUNTED,
    )
    if abs(np.mean(residuals > 0) - 0.5) > 0.01:
        yield from list_measured_claims(
            median,
            (-0.02, 0.02),
            "At least half of the responses are above their conditional fitted values.",
            f"Med is ${median:.3f}$, so most residuals are {'positive, with the response above' if median > 0 else 'negative, with the response below'} its fit.",
            MEDIAN_MISREAD,
            "At least half of the responses are below their conditional fitted values.",
        )


@register_exercise("13-residual-summary", "Five quantiles", "B4", 3, topic="case-study judgement", section="13.4")
def build_residual_summary(draw: SeededRandom) -> Problem:
    fitted = draw_fit(draw, INTERCEPT_FORMULA, draw.choose_item([*["right skew", "left skew"] * 3, "none"]))
    sd = fitted.variances["residual"] ** 0.5
    return Problem(
        f"{PLAN_SCENARIO}\n\n{format_printout(fitted)}",
        [
            draw_statements(
                draw,
                _generate_summary_claims(fitted.residuals("pearson").to_numpy(), sd),
                "You need only the last block of numbers and the residual StdDev.",
                "Which of these statements about the residuals are true?",
            )
        ],
        "The block headed Standardized Within-Group Residuals gives the minimum, quartiles and maximum of the "
        "conditional residuals, each divided by the estimated residual standard deviation. SAS would call them Pearson "
        f"residuals. They have no units, so multiply by {sd:.3f} to get days. Normal residuals would have a median "
        "near 0, quartiles near ±0.67, and two extremes of similar size, seldom far beyond 3.",
        parameters={"residuals": fitted.residuals().to_numpy(), "sd": sd},
    )
