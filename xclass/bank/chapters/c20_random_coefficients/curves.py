"""A quadratic curve's slope, and its coefficients when time is recentered."""

from collections.abc import Sequence
from typing import Any

from numpy.polynomial import Polynomial

from xclass.bank.chapters.c20_random_coefficients import mistakes
from xclass.bank.chapters.c20_random_coefficients.scenarios import STUDIES
from xclass.bank.common.scenario_claims import draw_statements, list_opposite_claims, list_threshold_claims
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_matrix, format_number, format_table
from xclass.questions.number import Number


def recenter_polynomial(coefficients: Sequence[Any], center: float) -> list[float]:
    """Return the coefficients of the same polynomial in t - `center`, in order of power. The last must not be zero."""
    shifted = Polynomial([float(value) for value in coefficients])(Polynomial([center, 1]))
    return [round(float(value), 9) for value in shifted.coef]


def format_terms(coefficients: Sequence[Any], multipliers: Sequence[str]) -> str:
    """Return LaTeX for the sum of each of `coefficients`, followed by its entry of `multipliers`."""
    terms = (format_number(value) + multiplier for value, multiplier in zip(coefficients, multipliers, strict=False))
    return " + ".join(terms).replace("+ -", "- ")


def format_height(coefficients: Sequence[Any], time: int) -> str:
    """Return LaTeX that evaluates a line or a quadratic at `time`."""
    return format_terms(coefficients, ["", rf" \times {time}", rf" \times {time}^2"])


def format_slope(coefficients: Sequence[Any], time: int) -> str:
    """Return LaTeX that evaluates a quadratic's derivative at `time`."""
    return format_terms(coefficients[1:], ["", rf" \times 2 \times {time}"])


def _draw_curve(draw: SeededRandom) -> list[Any]:
    return [draw.next_integer(20, 45), draw.next_integer(8, 16), -draw.next_decimal(0.6, 1.6, 0.1)]


@register_exercise("20-slope-and-peak", "The slope and the peak", "B3", 1, section="20.1")
def build_slope_and_peak(draw: SeededRandom) -> Problem:
    study, curve, time = draw.choose_item(STUDIES), _draw_curve(draw), draw.next_integer(2, 4)
    (_, linear, quadratic), (height, slope, _) = curve, recenter_polynomial(curve, time)
    peak = -linear / (2 * quadratic)
    draw.require(slope > 1 and quadratic != -1)
    parts = [
        Number(
            f"How fast is the mean growing at $t = {time}$?",
            slope,
            {
                mistakes.LINEAR_COEFFICIENT_AS_SLOPE: linear,
                mistakes.DERIVATIVE_FACTOR_OMITTED: linear + quadratic * time,
                mistakes.HEIGHT_FOR_SLOPE: height,
            },
            ["Differentiate the curve with respect to $t$."],
        ),
        Number(
            "At what $t$ does the curve reach its peak?",
            peak,
            {mistakes.DERIVATIVE_FACTOR_OMITTED: 2 * peak},
            ["At the peak, the slope is zero."],
        ),
    ]
    return Problem(
        f"An insurer follows {study.response_text}. After $t$ {study.time}s, the fitted mean is "
        f"${format_terms(curve, ['', 't', 't^2'])}$.",
        parts,
        "A rate of growth is a slope, so differentiate. The curve $b_0 + b_1 t + b_2 t^2$ has slope $b_1 + 2b_2 t$, which "
        f"at $t = {time}$ is\n\n$${format_slope(curve, time)} = {format_number(slope)}.$$\n\n"
        f"That is less than the {linear} at which it started, because the negative quadratic coefficient slows the growth. "
        "The peak is where the slope has fallen to zero:\n\n"
        f"$$t = \\frac{{{linear}}}{{2 \\times {format_number(-quadratic)}}} = {float(peak):.2f}.$$\n\n"
        "Believe such a peak only if it lies within the times that were observed.",
        {"curve": curve, "time": time},
    )


@register_exercise("20-new-origin", "The same curve from a new origin", "B2", 2, section="20.8")
def build_new_origin(draw: SeededRandom) -> Problem:
    study, curve, center = draw.choose_item(STUDIES), _draw_curve(draw), draw.next_integer(2, 5)
    (intercept, linear, quadratic), (height, slope, _) = curve, recenter_polynomial(curve, center)
    reversed_height, reversed_slope, _ = recenter_polynomial(curve, -center)
    draw.require(abs(slope) > 1 and quadratic != -1)
    parts = [
        Number(
            "What is the new intercept?",
            height,
            {
                mistakes.CENTER_SIGN_REVERSED: reversed_height,
                mistakes.TIME_NOT_SQUARED: intercept + (linear + quadratic) * center,
            },
            ["An intercept is the height of the curve where the time variable is zero."],
        ),
        Number(
            "What is the new coefficient of $s$?",
            slope,
            {
                mistakes.LINEAR_COEFFICIENT_AS_SLOPE: linear,
                mistakes.DERIVATIVE_FACTOR_OMITTED: linear + quadratic * center,
                mistakes.CENTER_SIGN_REVERSED: reversed_slope,
            },
            ["The linear coefficient is the slope of the curve where the time variable is zero."],
        ),
    ]
    return Problem(
        f"A growth model for {study.response_text} has a random intercept and the fitted mean "
        f"${format_terms(curve, ['', 't', 't^2'])}$. It is refitted with $s = t - {center}$ in place of $t$.",
        parts,
        f"Recentering leaves the curve where it is, and describes it from $s = 0$, which is $t = {center}$. So there is no need "
        f"to refit. The new intercept is the old curve's height there:\n\n$${format_height(curve, center)} = {format_number(height)}.$$\n\n"
        f"The new linear coefficient is its slope there, $b_1 + 2b_2 t$:\n\n$${format_slope(curve, center)} = {format_number(slope)}.$$\n\n"
        "A parabola has the same curvature everywhere, so the last coefficient does not change. The refitted mean is "
        f"${format_terms([height, slope, quadratic], ['', 's', 's^2'])}$, and every fitted value is as it was.",
        {"curve": curve, "center": center},
    )


@register_exercise("20-recentering", "What recentering changes", "B3", 3, topic="case-study judgement", section="20.8")
def build_recentering(draw: SeededRandom) -> Problem:
    study, curve, center = draw.choose_item(STUDIES), _draw_curve(draw), draw.next_integer(3, 6)
    sign, has_quadratic_gap = draw.choose_item([-1, 1]), draw.choose_item([True, False])
    gap = [sign * draw.next_integer(4, 12), -sign * draw.next_decimal(1, 3, 0.5)]
    gap += [draw.choose_item([-1, 1]) * draw.next_decimal(0.1, 0.4, 0.1)] if has_quadratic_gap else []
    d00, d01, d11 = draw.next_integer(25, 40), -draw.next_decimal(1.5, 4.5, 0.5), draw.next_decimal(1, 2, 0.25)
    (height, slope, _), (new_gap, *_) = recenter_polynomial(curve, center), recenter_polynomial(gap, center)
    new_variance, new_covariance = d00 + 2 * center * d01 + center**2 * d11, d01 + center * d11
    draw.require(all(abs(float(value)) >= 0.5 for value in (slope, new_gap, new_variance - d00, new_covariance)))
    group_name, interaction_name, _ = study.gap_coefficients
    signs, changes = ("positive", "negative"), ("is unchanged", "changes")
    menu = [
        *list_threshold_claims(
            height,
            5,
            2.5,
            "The new intercept is more than {}.",
            f"It is the {study.groups[0]} curve's height at the center: ${format_height(curve, center)} = {format_number(height)}$.",
            mistakes.CENTERED_INTERCEPT,
        ),
        *list_opposite_claims(
            f"The new coefficient of `{study.time}` is {{}}.",
            signs,
            slope > 0,
            f"It is the {study.groups[0]} curve's slope at the center: ${format_slope(curve, center)} = {format_number(slope)}$.",
            mistakes.CENTERED_SLOPE,
        ),
        *list_opposite_claims(
            f"The new coefficient of `{group_name}` is {{}}.",
            signs,
            new_gap > 0,
            f"It is the gap between the groups at the center: ${format_height(gap, center)} = {format_number(new_gap)}$.",
            mistakes.CENTERED_GAP,
        ),
        *list_opposite_claims(
            f"The coefficient of `{interaction_name}` {{}}.",
            changes,
            not has_quadratic_gap,
            "It is the difference between the groups' slopes at time zero. The groups have "
            + (
                "different curvatures, so that moves with the origin."
                if has_quadratic_gap
                else "one curvature, so that is constant."
            ),
            mistakes.CENTERED_INTERACTION,
        ),
        *list_opposite_claims(
            f"The coefficient of `{study.square}` {{}}.",
            changes,
            True,
            "The highest power's coefficient is the curvature, which is the same from any origin.",
            mistakes.CENTERED_CURVATURE,
        ),
        *list_opposite_claims(
            "The variance of the random intercept becomes {}.",
            ("larger", "smaller"),
            new_variance > d00,
            f"It goes from {d00} to ${format_height([d00, 2 * d01, d11], center)} = {format_number(new_variance)}$, "
            "where the middle term has twice the covariance.",
            mistakes.CENTERED_VARIANCE,
        ),
        *list_opposite_claims(
            "The new covariance of the random intercept and slope is {}.",
            signs,
            new_covariance > 0,
            "It is the old covariance plus the center times the slope's variance: "
            f"${format_height([d01, d11], center)} = {format_number(new_covariance)}$.",
            mistakes.CENTERED_COVARIANCE,
        ),
        *list_opposite_claims(
            f"The {draw.choose_item(['log-likelihood', 'residual variance', 'AIC'])} {{}}.",
            changes,
            True,
            "Every lower power is in the model and $D$ is unstructured, so the refit is the same model with the same fit.",
            mistakes.CENTERED_FIT,
        ),
    ]
    rows = [
        [f"`{name}`", value]
        for name, value in zip(study.curve_coefficients + study.gap_coefficients, curve + gap, strict=False)
    ]
    return Problem(
        f"{study.description} A model fitted by ML has these fixed effects.\n\n{format_table(['Term', 'Estimate'], rows)}\n\n"
        f"It has a random intercept and a random slope on `{study.time}`, with the unstructured "
        f"$D = {format_matrix([[d00, d01], [d01, d11]])}$, and independent residuals of constant variance. The analyst "
        f"subtracts {center} from `{study.time}`, and fits the model again.",
        [draw_statements(draw, menu, f"The new time zero is the old time {center}. Read the old model there.")],
        "No curve moves when time is recentered. Whatever described time zero now describes the old time "
        f"{center}, so each new value can be found from the old model. A curve $b_0 + b_1 t + b_2 t^2$, centered at $c$, has "
        "intercept $b_0 + b_1 c + b_2 c^2$ and linear coefficient $b_1 + 2b_2 c$. The same rule applies to the gap between the "
        "groups. The random intercept becomes $u_0 + c\\,u_1$, and the random slope stays as it was.",
        {"curve": curve, "gap": gap, "D": [[d00, d01], [d01, d11]], "center": center, "study": study},
    )
