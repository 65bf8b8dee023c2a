"""Gaps, slopes and variances from the booklet's largest model."""

from itertools import combinations

import numpy as np

from xclass.bank.chapters.c20_random_coefficients import mistakes
from xclass.bank.chapters.c20_random_coefficients.booklet import TIME_COUNT, GrowthBooklet
from xclass.bank.chapters.c20_random_coefficients.curves import (
    format_height,
    format_slope,
    format_terms,
    recenter_polynomial,
)
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.distinct_mistakes import RANGE_GAP, drop_close_mistakes
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.sums import format_sum
from xclass.bank.common.variance_mistakes import RESIDUAL_OMITTED, VARIANCE_AS_SD
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import join_words
from xclass.questions.answer_range import Range


@register_exercise(
    "20-booklet-gap", "Booklet: the gap between groups", "B3", 3, topic="prediction", booklet=True, section="20.7"
)
def build_booklet_gap(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(GrowthBooklet, draw.variant)
    study, fitted, time = booklet.study, booklet.fits["full", "REML"], draw.next_integer(2, TIME_COUNT - 1)
    reference_mean, other_mean = fitted.predict(study.create_rows([0, 1], [time]))["marginal"]
    key, gap = other_mean - reference_mean, fitted.fixed.estimate[study.gap_coefficients].to_numpy()
    terms = gap * time ** np.arange(3)
    values = {
        mistakes.GAP_AT_TIME_ZERO: gap[0],
        mistakes.QUADRATIC_GAP_OMITTED: key - terms[2],
        mistakes.STARTING_GAP_OMITTED: key - gap[0],
        mistakes.TIME_NOT_SQUARED: key - terms[2] + gap[2] * time,
    }
    part = Range(
        f"Using the REML fit of {booklet.get_label('full')}, estimate the mean `{study.response}` for {study.groups[1]} less the "
        f"mean for {study.groups[0]}, at `{study.time}` {time}.",
        key,
        drop_close_mistakes(key, values, RANGE_GAP),
        ["Write out both groups' curves, and see what cancels.", "The gap is itself a quadratic in time."],
        alternatives=list_rounded_results(
            lambda carry: sum(carry(carry(value) * time**power) for power, value in enumerate(gap))
        ),
        single_option=True,
        remark="Only the rows that name the group are needed, each times its own power of time.",
        end_weight=30,
    )
    return Problem(
        booklet.text,
        [part],
        f"{study.groups[0]} is the reference, so its curve uses the three rows that do not name the group. The curve for "
        f"{study.groups[1]} has those same rows and three more: {join_words(f'`{name}`' for name in study.gap_coefficients)}. When we "
        "subtract, the shared rows cancel, and the random effects average zero in both groups. What is left is a quadratic in "
        f"time, with those three estimates as its coefficients:\n\n$${format_height(gap.round(4).tolist(), time)} = {key:.2f}.$$\n\n"
        f"So at {study.time} {time} the {study.groups[1]} group is about {abs(key):.1f} {'above' if key > 0 else 'below'} the other. "
        f"The group's own coefficient, {gap[0]:.2f}, is the gap at {study.time} 0 only, and its t test says nothing about later times.",
        {"booklet": booklet, "time": time},
    )


@register_exercise(
    "20-booklet-subject-slope",
    "Booklet: one subject's rate of growth",
    "B3",
    3,
    topic="prediction",
    booklet=True,
    section="20.7",
)
def build_booklet_subject_slope(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(GrowthBooklet, draw.variant)
    study, fitted = booklet.study, booklet.fits["full", "REML"]
    index, time = draw.next_integer(0, booklet.subject_count - 1), draw.next_integer(2, 4)
    group_index = index % 2
    eblups = np.array(
        [fitted.blups(study.subject, name).estimate.iloc[index] for name in study.curve_coefficients]
    ).round(2)
    group_curve = booklet.get_curve(group_index)
    curve = group_curve + eblups
    key = recenter_polynomial(curve.tolist(), time)[1]
    draw.require(abs(key) > 3 and abs(eblups).min() > 0.1)
    values = {
        mistakes.EBLUPS_OMITTED: recenter_polynomial(group_curve.tolist(), time)[1],
        mistakes.DERIVATIVE_FACTOR_OMITTED: curve[1] + curve[2] * time,
        mistakes.LINEAR_COEFFICIENT_AS_SLOPE: curve[1],
        mistakes.GROUP_TERMS_MISAPPLIED: recenter_polynomial(
            (booklet.get_curve(1 - group_index) + eblups).tolist(), time
        )[1],
        mistakes.INTERCEPT_EBLUP_IN_SLOPE: key + eblups[0],
    }
    listed_eblups = join_words(
        f"{value:.2f} for `{name}`" for name, value in zip(study.curve_coefficients, eblups, strict=True)
    )
    part = Range(
        f"In the REML fit of {booklet.get_label('full')}, one {study.subject} whose `{study.factor}` is {study.groups[group_index]} has "
        f"EBLUPs of {listed_eblups}. At what rate per {study.time} is that {study.subject}'s predicted curve changing when `{study.time}` is {time}?",
        key,
        drop_close_mistakes(key, dict(draw.sample_items(values.items(), 4)), RANGE_GAP),
        ["Build this subject's own coefficients first.", "Then differentiate the curve."],
        alternatives=list_rounded_results(lambda carry: carry(curve[1]) + carry(2 * time * carry(curve[2]))),
        single_option=True,
        remark="Only two of the three EBLUPs affect a slope, and each belongs with its own power of time.",
        end_weight=100,
    )
    estimates = fitted.fixed.estimate
    sums = [
        format_sum(
            estimates[study.curve_coefficients[power]],
            *[estimates[study.gap_coefficients[power]]][:group_index],
            eblups[power],
            decimals=4,
        )
        for power in (1, 2)
    ]
    group_terms = (
        f"{study.groups[1]} is not the reference, so each also takes its interaction with `{study.factor}`"
        if group_index
        else f"{study.groups[0]} is the reference, so the interactions are not used"
    )
    return Problem(
        booklet.text,
        [part],
        "A rate of change is the slope of the subject's own curve, $b_1 + 2b_2 t$. The intercept and its EBLUP only raise or lower "
        f"the curve, so they are not needed. Each of the other two coefficients is the fixed effect plus the matching EBLUP. {group_terms}:\n\n"
        f"$$b_1 = {sums[0]} = {curve[1]:.3f},$$\n\n$$b_2 = {sums[1]} = {curve[2]:.3f}.$$\n\n"
        f"At {study.time} {time} the slope is\n\n$${format_slope(curve.round(3).tolist(), time)} = {key:.2f}.$$\n\n"
        f"So the predicted `{study.response}` is then {'rising' if key > 0 else 'falling'} by about {abs(key):.1f} per {study.time}, against "
        f"a slope of {curve[1]:.1f} at the start.",
        {"booklet": booklet, "time": time, "group_index": group_index, "eblups": eblups},
    )


def _format_d_entries(D: np.ndarray, powers: range) -> str:
    """Return sentences that derive the entries of `D` for the effects in `powers` from the printout."""
    sds = np.sqrt(D.diagonal())
    variances = join_words(f"$d_{{{i}{i}}} = {sds[i]:.4f}^2 = {D[i, i]:.4f}$" for i in powers)
    covariances = join_words(
        rf"$d_{{{i}{j}}} = {D[i, j] / sds[i] / sds[j]:.3f} \times {sds[i]:.4f} \times {sds[j]:.4f} = {D[i, j]:.4f}$"
        for i, j in combinations(powers, 2)
    )
    return f"The printout gives the variances {variances}. A covariance is a correlation times two standard deviations: {covariances}."


def _list_variance_terms(D: np.ndarray, weights: np.ndarray) -> list[tuple[float, int]]:
    """Return each distinct entry of `D` with its nonzero multiplier in the variance of `weights` times the effects."""
    indexes = [(i, i) for i in range(3)] + list(combinations(range(3), 2))
    terms = [(float(D[i, j]), int(weights[i] * weights[j] * (1 if i == j else 2))) for i, j in indexes]
    return [(entry, multiplier) for entry, multiplier in terms if multiplier]


def _format_variance_terms(terms: list[tuple[float, int]]) -> str:
    multipliers = ["" if multiplier == 1 else rf" \times {multiplier}" for _, multiplier in terms]
    return format_terms([round(entry, 4) for entry, _ in terms], multipliers)


def _compute_variance(D: np.ndarray, weights: np.ndarray) -> float:
    """Return the variance of `weights` times the three random effects, whose covariance matrix is `D`."""
    model = Model("(0 + a + b + c | subject)", {"residual": 1}, D=D.round(8).tolist())
    return float(model.variance(at=dict(zip("abc", weights.tolist(), strict=True)))) - 1


@register_exercise(
    "20-booklet-variance", "Booklet: the variance at a time", "B2", 3, topic="implied V", booklet=True, section="20.9"
)
def build_booklet_variance(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(GrowthBooklet, draw.variant)
    study, D, time = booklet.study, booklet.compute_printed_d(), draw.next_integer(2, 4)
    residual, weights = booklet.fits["full", "REML"].variances["residual"], time ** np.arange(3)
    key, terms = _compute_variance(D, weights) + residual, _list_variance_terms(D, weights)
    diagonal = float(weights**2 @ D.diagonal()) + residual
    values = {
        mistakes.COVARIANCES_OMITTED: diagonal,
        mistakes.COVARIANCES_NOT_DOUBLED: (key + diagonal) / 2,
        mistakes.QUADRATIC_EFFECT_OMITTED: float(weights[:2] @ D[:2, :2] @ weights[:2]) + residual,
        mistakes.MULTIPLIERS_NOT_SQUARED: key - float((weights**2 - weights) @ D.diagonal()),
        RESIDUAL_OMITTED: key - residual,
    }
    part = Range(
        f"Using the REML fit of {booklet.get_label('full')}, calculate the marginal variance of `{study.response}` at `{study.time}` "
        f"{time} for one {study.subject} whose `{study.factor}` is {draw.choose_item(study.groups)}.",
        key,
        drop_close_mistakes(key, values, RANGE_GAP / 2),
        [
            "Write the random part of the response, with a number in place of time.",
            "Its square has three variances and three doubled covariances.",
        ],
        alternatives=list_rounded_results(
            lambda carry: sum(carry(entry) * multiplier for entry, multiplier in terms) + residual
        ),
        single_option=True,
        remark="You should be adding seven terms. Keep the sign of each correlation.",
        end_weight=100,
    )
    subtotals = [sum(entry * multiplier for entry, multiplier in group) for group in (terms[:3], terms[3:])]
    return Problem(
        booklet.text,
        [part],
        f"The group changes the mean and not the variance. At {study.time} {time} the random part of a response is "
        f"$u_0 + {time}u_1 + {time**2}u_2 + \\varepsilon$. {_format_d_entries(D, range(3))} The residual variance is "
        f"${residual**0.5:.4f}^2 = {residual:.4f}$.\n\nEach variance is multiplied by the square of its effect's multiplier, and each "
        "covariance by twice the product of two multipliers. In the order above, the variances and the covariances give\n\n"
        f"$${_format_variance_terms(terms[:3])} = {subtotals[0]:.2f},$$\n\n"
        f"$${_format_variance_terms(terms[3:])} = {subtotals[1]:.2f}.$$\n\n"
        "With the residual variance, the total is\n\n"
        f"$${_format_variance_terms([(round(each, 2), 1) for each in (*subtotals, residual)])} = {key:.1f}.$$\n\n"
        f"So {study.subject}s in one group have a standard deviation of about {key**0.5:.1f} at that time, against "
        f"{(D[0, 0] + residual) ** 0.5:.1f} at the start, although the residual variance is constant.",
        {"booklet": booklet, "time": time},
    )


@register_exercise(
    "20-booklet-growth-rates",
    "Booklet: the random slope after recentering",
    "B2",
    3,
    topic="covariance structures",
    booklet=True,
    section="20.8",
)
def build_booklet_growth_rates(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(GrowthBooklet, draw.variant)
    study, D, center = booklet.study, booklet.compute_printed_d(), draw.next_integer(2, TIME_COUNT - 1)
    weights = np.array([0, 1, 2 * center])
    variance, terms = _compute_variance(D, weights), _list_variance_terms(D, weights)
    key = variance**0.5
    values = {
        mistakes.LINEAR_COEFFICIENT_AS_SLOPE.with_reason("This is the printed value, for the old time zero."): D[1, 1]
        ** 0.5,
        mistakes.DERIVATIVE_FACTOR_OMITTED: (D[1, 1] + 2 * center * D[1, 2] + center**2 * D[2, 2]) ** 0.5,
        mistakes.COVARIANCES_OMITTED: float(weights**2 @ D.diagonal()) ** 0.5,
        VARIANCE_AS_SD: variance,
    }
    part = Range(
        f"{booklet.get_label('full')} is refitted by REML, after {center} has been subtracted from `{study.time}`. Calculate the `StdDev` "
        f"that the new printout will give for the random effect of `{study.time}`.",
        key,
        drop_close_mistakes(key, values, RANGE_GAP),
        [
            f"The new linear coefficient is a subject's slope at the old time {center}.",
            "Write the random part of that slope, and find its variance.",
        ],
        alternatives=list_rounded_results(
            lambda carry: sum(carry(entry) * multiplier for entry, multiplier in terms) ** 0.5
        ),
        single_option=True,
        remark="Neither the random intercept nor the residual plays any part in a subject's slope.",
        end_weight=100,
    )
    return Problem(
        booklet.text,
        [part],
        "Recentering gives the same fitted curves, so the answer is in the present printout. After centering at $c$, a subject's "
        f"linear coefficient is its slope at $c$, which is $b_1 + 2c\\,b_2$. So the new random slope is $u_1 + {2 * center}u_2$, and the "
        f"intercept is not involved. {_format_d_entries(D, range(1, 3))} The variance of the new slope is "
        f"$d_{{11}} + {4 * center**2}d_{{22}} + {4 * center}d_{{12}}$:\n\n$${_format_variance_terms(terms)} = {variance:.2f}.$$\n\n"
        f"The printout shows its square root, $\\sqrt{{{variance:.2f}}} = {key:.2f}$. That is how much the {study.subject}s' rates of growth "
        f"differ at {study.time} {center}. Without a random quadratic term, it would be the same at every time.",
        {"booklet": booklet, "center": center},
    )
