"""Booklet questions on the three variances: their correlations, their tests and what covariates explain."""

from math import sqrt
from typing import Any

from xclass.bank.chapters.c18_three_level_clustered.booklet import ThreeLevelBooklet
from xclass.bank.chapters.c18_three_level_clustered.mistakes import (
    INNER_VARIANCE_ONLY,
    SHARE_OF_TOTAL,
    SHARE_REMAINING,
    WRONG_BASELINE,
    WRONG_INTERCEPT_TESTED,
    WRONG_MODEL_READ,
    WRONG_PAIR,
    WRONG_VARIANCE_LEVEL,
)
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.common.distinct_mistakes import NUMBER_GAP, RANGE_GAP, drop_close_mistakes
from xclass.bank.common.likelihood_ratio_mistakes import MIXTURE_OMITTED, STATISTIC_SCALE_MISTAKES
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.variance_mistakes import SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.number import Number
lazy from xclass.fitting.comparison import compare


def _format_square(variance: float) -> str:
    return rf"{sqrt(variance):.4f}^2 \approx {variance:.3f}"


@register_exercise(
    "18-booklet-icc",
    "Booklet: an intraclass correlation",
    "B3",
    3,
    topic="three-level ICC",
    booklet=True,
    section="18.2",
)
def build_booklet_icc(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ThreeLevelBooklet, draw.variant)
    s, shares_inner = booklet.scenario, draw.choose_item([True, False])
    name, other_name = draw.choose_item([("null", "level1"), ("level1", "null"), ("level3", "level1")])

    def compute_share(variances: tuple[float, ...], includes_inner: bool = shares_inner) -> float:
        return (variances[2] + includes_inner * variances[1]) / sum(variances)

    residual, inner, outer = variances = booklet.get_variances(name)
    key, total = compute_share(variances), sum(variances)
    adjustment = {
        "null": "before adjusting for any covariate",
        "level1": f"after adjusting for `{s.x}` and `{s.factor}` only",
        "level3": f"after adjusting for `{s.x}`, `{s.factor}` and `{s.z}`",
    }[name]
    pair = f"of the same {s.inner}" if shares_inner else f"of different {s.inner}s in the same {s.outer}"
    mistakes = {
        WRONG_PAIR.with_reason(
            f"This leaves the {s.inner} variance out of the numerator."
            if shares_inner
            else f"This is for two {s.row}s that share the {s.inner} as well."
        ): compute_share(variances, not shares_inner),
        INNER_VARIANCE_ONLY.with_reason(f"This has the {s.inner} variance alone on top, which fits no pair."): inner
        / total,
        SD_AS_VARIANCE.with_reason("This uses the standard deviations without squaring them."): compute_share(
            tuple(map(sqrt, variances))
        ),
        WRONG_MODEL_READ.with_reason(f"This comes from {booklet.get_label(other_name)}."): compute_share(
            booklet.get_variances(other_name)
        ),
    }
    shared = rf"{outer:.3f} + {inner:.3f}" if shares_inner else f"{outer:.3f}"
    sharing = (
        f"Two {s.row}s of one {s.inner} share that {s.inner}'s effect and the {s.outer}'s effect too"
        if shares_inner
        else f"Two {s.row}s of different {s.inner}s share only the {s.outer}'s effect"
    )
    return Problem(
        booklet.text,
        [
            Range(
                f"Using a REML fit with both random intercepts and all the rows, calculate the correlation between two {s.row}s {pair}, {adjustment}.",
                key,
                drop_close_mistakes(key, mistakes, RANGE_GAP),
                [
                    "Find the model by its fixed part, its random part and its rows.",
                    "Square all three `StdDev` values.",
                ],
                remark="Check that your denominator adds three variances, all from one printout.",
                end_weight=100,
            )
        ],
        f"The correlation {adjustment} comes from the model with that fixed part, which is {booklet.get_label(name)}. "
        f"Its REML printout gives standard deviations, so square them: ${_format_square(outer)}$ between {s.outer}s, "
        f"${_format_square(inner)}$ between {s.inner}s within {s.outer}s, and ${_format_square(residual)}$ for the residual.\n\n"
        f"An intraclass correlation is the shared variance over the total. {sharing}, so\n\n"
        rf"$$\text{{ICC}} = \frac{{{shared}}}{{{outer:.3f} + {inner:.3f} + {residual:.3f}}} \approx {key:.3f}.$$"
        f"\n\nAbout {key:.0%} of the variance that this model's fixed part leaves is common to such a pair.",
        parameters={"booklet": booklet, "name": name, "other_name": other_name, "shares_inner": shares_inner},
    )


@register_exercise(
    "18-booklet-intercept-test",
    "Booklet: which intercept is tested?",
    "B3",
    3,
    topic="likelihood ratio test",
    booklet=True,
    section="18.3",
)
def build_booklet_intercept_test(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ThreeLevelBooklet, draw.variant)
    s, smaller, larger = booklet.scenario, booklet.fits["reduced", "REML"], booklet.fits["null", "REML"]
    dropped, kept = (s.inner, s.outer) if booklet.drops_inner else (s.outer, s.inner)
    statistic = compare(smaller, larger).statistic
    scale, scale_mistake = draw.choose_item(STATISTIC_SCALE_MISTAKES.items())
    wrong_point, point_reason = draw.choose_item(
        [("3.84", "3.84 ignores the boundary."), ("5.14", "5.14 is for a random slope with its covariance.")]
    )
    dimensions: list[dict[Any, Mistake | None]] = [
        {dropped: None, kept: WRONG_INTERCEPT_TESTED.with_reason(f"Both models have the {kept} intercept.")},
        {statistic: None, scale * statistic: scale_mistake},
        {"2.71": None, wrong_point: MIXTURE_OMITTED.with_reason(point_reason)},
    ]
    return Problem(
        booklet.text,
        [
            draw_crossed_choice(
                draw,
                "The booklet allows a REML likelihood ratio test of one of the two random intercepts. Which gives the "
                "variance tested, the statistic, and the critical value at the 5% level?",
                dimensions,
                lambda factor, value, point: f"The {factor} variance; statistic {value:.1f}; critical value {point}",
                ["Find two fits with the same fixed part and different `random` arguments.", "Zero is a boundary."],
            )
        ],
        f"Only {booklet.get_label('reduced')} has a single random intercept, for {kept}. It has no covariates, so its partner is "
        f"{booklet.get_label('null')}, which has the same fixed part and both intercepts. The test is of the term that the smaller "
        rf"model lacks: $H_0: \sigma^2_\text{{{dropped}}} = 0$ against $H_A: \sigma^2_\text{{{dropped}}} > 0$. With the REML log-likelihoods,"
        "\n\n"
        rf"$$T = 2(\ell_\text{{larger}} - \ell_\text{{smaller}}) = 2({larger.loglik:.3f} + {-smaller.loglik:.3f}) \approx {statistic:.2f}.$$"
        "\n\n"
        r"A variance of zero is on the boundary, so the null distribution is half $\chi^2_0$ and half $\chi^2_1$. Its 5% point "
        rf"is the 10% point of $\chi^2_1$, 2.71. The statistic is {'above' if statistic > 2.706 else 'below'} that, so the test "
        f"{'keeps' if statistic > 2.706 else 'gives no reason to keep'} the {dropped} intercept.",
        parameters={"booklet": booklet},
    )


@register_exercise(
    "18-booklet-variance-explained",
    "Booklet: variance explained at a level",
    "B3",
    3,
    topic="case-study judgement",
    booklet=True,
    section="18.4",
)
def build_booklet_variance_explained(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ThreeLevelBooklet, draw.variant)
    s, index = booklet.scenario, draw.next_integer(0, 2)
    before, after, wrong_before = [
        ("null", "level1", "reduced"),
        ("refit", "level2", "level1"),
        ("level1", "level3", "null"),
    ][index]
    component = ["residual variance", f"variance between {s.inner}s within {s.outer}s", f"variance between {s.outer}s"][
        index
    ]
    level_1 = f"`{s.x}` and `{s.factor}`"
    step = [
        f"adding {level_1} to the variance components model",
        f"adding `{s.w}` to the model with {level_1}",
        f"adding `{s.z}` to the model with {level_1}",
    ][index]
    old, new = booklet.get_variances(before), booklet.get_variances(after)
    key = 1 - new[index] / old[index]
    draw.require(key > 0.15)
    wrong_old = (
        booklet.get_variances(wrong_before)[index]
        if index
        else booklet.fits[wrong_before, "REML"].variances["residual"]
    )
    other_index = (1, 2, 1)[index]
    mistakes = {
        SHARE_REMAINING.with_reason("This is the proportion that is still unexplained."): 1 - key,
        SD_AS_VARIANCE.with_reason("This is the reduction in the standard deviation."): 1 - sqrt(1 - key),
        WRONG_BASELINE.with_reason(f"This starts from {booklet.get_label(wrong_before)}."): 1 - new[index] / wrong_old,
        SHARE_OF_TOTAL.with_reason("This divides by the sum of all three variances."): key * old[index] / sum(old),
        WRONG_VARIANCE_LEVEL.with_reason(f"This is the change at level {other_index + 1}."): 1
        - new[other_index] / old[other_index],
    }
    old_sd, new_sd = sqrt(old[index]), sqrt(new[index])
    return Problem(
        booklet.text,
        [
            Number(
                f"Using REML fits to the same rows, calculate the proportion of the {component} that is explained by {step}.",
                key,
                drop_close_mistakes(key, mistakes, NUMBER_GAP),
                ["Find the fits before and after the step, and check their numbers of observations.", "Square first."],
                alternatives=list_rounded_results(
                    lambda carry: 1 - carry(carry(carry(new_sd) ** 2) / carry(carry(old_sd) ** 2)),
                    lambda carry: carry((first := carry(carry(old_sd) ** 2)) - carry(carry(new_sd) ** 2)) / first,
                ),
            )
        ],
        f"The proportion explained at a level compares that level's variance before and after one step. The fit before is "
        f"{booklet.get_label(before)} and the fit after is {booklet.get_label(after)}: both have the two random intercepts and the same "
        f"{booklet.count_units(after)[0]} observations. The {component} is ${_format_square(old[index])}$ before, and "
        f"${_format_square(new[index])}$ after. So\n\n"
        rf"$$\frac{{\text{{before}} - \text{{after}}}}{{\text{{before}}}} = \frac{{{old[index]:.3f} - {new[index]:.3f}}}{{{old[index]:.3f}}} \approx {key:.3f}.$$"
        f"\n\nThe step explains about {key:.0%} of the variance at level {index + 1}. That says nothing about the other two levels, "
        "whose variances have their own proportions.",
        parameters={"booklet": booklet, "level": index + 1},
    )
