"""Booklet questions on choosing the random effects and the residual structure."""

from typing import Any

from xclass.bank.chapters.c21_clustered_longitudinal.booklet import TIME_COUNT, ClusteredLongitudinalBooklet
from xclass.bank.chapters.c21_clustered_longitudinal.mistakes import (
    CRITERION_MISREAD,
    D_MISREAD,
    DF_FROM_WRONG_LEVEL,
    F_TABLE_MISREAD,
    FIXED_EFFECTS_NOT_COUNTED,
    NESTING_MISJUDGED,
    PENALTY_NOT_DOUBLED,
    SERIAL_CORRELATION_MISJUDGED,
    SLOPE_DISTRIBUTION_MISJUDGED,
    STRUCTURE_DF_MISJUDGED,
    UNIT_INTERCEPT_MISCOUNTED,
    VARIANCE_BY_TIME_MISJUDGED,
    WRONG_PAIR_OF_MODELS,
)
from xclass.bank.chapters.c21_clustered_longitudinal.residual_structures import STRUCTURES, count_covariance_parameters
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.common.distinct_mistakes import NUMBER_GAP, drop_close_mistakes
from xclass.bank.common.likelihood_ratio_mistakes import STATISTIC_SCALE_MISTAKES
from xclass.bank.common.scenario_claims import draw_statements, list_measured_claims
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.base import Mistake
from xclass.questions.number import Number
from xclass.questions.statements import Claim
lazy from xclass.fitting.comparison import Comparison, compare, compute_critical_value


def _compare_by_reml(booklet: ClusteredLongitudinalBooklet, smaller: str, larger: str) -> Comparison:
    return compare(booklet.fits[smaller, "REML"], booklet.fits[larger, "REML"])


def _format_statistic(test: Comparison) -> str:
    return rf"2({test.larger.loglik:.3f} + {-test.smaller.loglik:.3f}) \approx {test.statistic:.2f}"


@register_exercise(
    "21-booklet-slope-test",
    "Booklet: do the trends differ?",
    "B3",
    3,
    topic="likelihood ratio test",
    booklet=True,
    section="21.3",
)
def build_booklet_slope_test(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ClusteredLongitudinalBooklet, draw.variant)
    s, label, test = booklet.scenario, booklet.get_label, _compare_by_reml(booklet, "intercepts", "slope")
    other, difference = draw.choose_item([("no_unit", f"the {s.unit} intercept"), ("additive", "a fixed interaction")])
    wrong_distribution, reason = draw.choose_item(
        [
            (r"half $\chi^2_0$, half $\chi^2_1$", "That mixture forgets the covariance."),
            (r"half $\chi^2_2$, half $\chi^2_3$", "That mixture counts the intercept's variance, which stays."),
        ]
    )
    numbers = booklet.model_numbers
    wrong_statistic = 2 * abs(test.larger.loglik - booklet.fits[other, "REML"].loglik)
    scale, scale_mistake = draw.choose_item(STATISTIC_SCALE_MISTAKES.items())
    dimensions: list[dict[Any, Mistake | None]] = [
        {
            ("intercepts", test.statistic): None,
            (other, wrong_statistic): WRONG_PAIR_OF_MODELS.with_reason(f"Those models differ in {difference}."),
        },
        {1: None, scale: scale_mistake},
        {
            r"half $\chi^2_1$, half $\chi^2_2$": None,
            wrong_distribution: SLOPE_DISTRIBUTION_MISJUDGED.with_reason(reason),
        },
    ]

    def format_option(pair: tuple[str, float], factor: float, distribution: str) -> str:
        first, second = sorted([numbers[pair[0]], numbers["slope"]])
        return f"Models {first} and {second}; statistic {factor * pair[1]:.1f}; {distribution}"

    return Problem(
        booklet.text,
        [
            draw_crossed_choice(
                draw,
                f"An actuary tests by REML whether {s.cluster}s with the same value of `{s.cluster_flag}` have different trends over time. "
                "Which gives the models, the statistic and the null distribution?",
                dimensions,
                format_option,
                ["Trends that differ for no measured reason are a random slope.", "Write out $D$ for both models."],
            )
        ],
        f"Differences in trend that `{s.cluster_flag}` does not explain are a random slope on `{s.time}` by {s.cluster}. So $H_0$ says that the "
        f"slope's variance is 0, and $H_A$ that it is positive. {label('intercepts')} has no slope, and {label('slope')} adds it and changes nothing else:\n\n"
        f"$$T = {_format_statistic(test)}.$$\n\n"
        r"The slope brings a variance, which is on the boundary under $H_0$, and a covariance with the intercept, which is not. "
        rf"That gives half $\chi^2_1$ and half $\chi^2_2$, with 5% point 5.14, so the slope is {'kept' if test.p_value < 0.05 else 'dropped'}.",
        parameters={"booklet": booklet},
    )


@register_exercise(
    "21-booklet-structure-test",
    "Booklet: test a residual structure",
    "B3",
    3,
    topic="likelihood ratio test",
    booklet=True,
    section="21.5",
)
def build_booklet_structure_test(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ClusteredLongitudinalBooklet, draw.variant)
    s, label, name = booklet.scenario, booklet.get_label, draw.choose_item(["ar1", "ident"])
    test = _compare_by_reml(booklet, "slope", name)
    point = round(compute_critical_value(test.mixture), 2)
    draw.require(test.statistic > 0.05)
    wrong_points = {
        2.71: "2.71 is for one variance on the boundary.",
        3.84: "3.84 is for one parameter.",
        5.99: "5.99 is for two parameters.",
        7.81: "7.81 is for three parameters.",
        9.49: "9.49 is for four parameters.",
    }
    del wrong_points[point]
    scale, scale_mistake = draw.choose_item(STATISTIC_SCALE_MISTAKES.items())
    points: dict[float, Mistake | None] = {
        value: STRUCTURE_DF_MISJUDGED.with_reason(reason)
        for value, reason in draw.sample_items(wrong_points.items(), 2)
    }
    null, change, explanation = {
        "ar1": (
            f"the residuals of one {s.unit} are uncorrelated",
            "an AR(1) correlation",
            r"The hypotheses are $H_0: \phi = 0$ and $H_A: \phi \ne 0$. That is one parameter, and as a correlation can be negative, zero is no boundary.",
        ),
        "ident": (
            f"the residual variance is the same in every {s.time}",
            f"a variance for each {s.time}",
            f"Under $H_0$ the {TIME_COUNT} variances are equal, and under $H_A$ at least two differ. That is {test.df} more parameters, and none is set to zero.",
        ),
    }[name]
    return Problem(
        booklet.text,
        [
            draw_crossed_choice(
                draw,
                f"Which is the REML likelihood ratio test, at the 5% level, of the hypothesis that {null}? Keep all the random effects in both models.",
                [
                    {test.statistic: None, scale * test.statistic: scale_mistake},
                    {point: None, **points},
                ],
                lambda value, critical: f"Compare {value:.2f} with {critical:.2f}",
                [
                    "Find the model with that structure, and the one that differs from it in nothing else.",
                    "Count the extra parameters.",
                ],
            )
        ],
        f"{label(name)} has {change}. Its partner is {label('slope')}, with the same fixed part, the same random effects and plain residuals:\n\n"
        f"$$T = {_format_statistic(test)}.$$\n\n{explanation} "
        rf"So the null distribution is a plain $\chi^2_{test.df}$, with 5% point {point}. "
        + (
            f"We reject $H_0$, and keep {change}."
            if test.p_value < 0.05
            else f"We do not reject $H_0$: the data do not call for {change}."
        ),
        parameters={"booklet": booklet, "name": name},
    )


@register_exercise(
    "21-booklet-aic",
    "Booklet: one more structure",
    "B3",
    3,
    topic="covariance structures",
    booklet=True,
    section="21.5",
)
def build_booklet_aic(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ClusteredLongitudinalBooklet, draw.variant)
    s, name = booklet.scenario, draw.choose_item(["heterogeneous AR(1)", "Toeplitz", "unstructured"])
    has_unit_intercept = not STRUCTURES[name].absorbs_constant
    rivals = {each: booklet.fits[each, "REML"] for each in ("intercepts", "no_unit", "slope", "ar1", "ident")}
    best = min(rivals, key=lambda each: rivals[each].aic)
    nested_loglik = rivals["ar1"].loglik if name == "Toeplitz" else max(each.loglik for each in rivals.values())
    loglik = round(nested_loglik + float(draw.next_decimal(0.2, 4.5, 0.1)), 2)
    fixed_count = len(rivals[best].fixed)
    covariance_count = count_covariance_parameters(name, TIME_COUNT, has_unit_intercept, has_slope=True)
    count = fixed_count + covariance_count
    aic = 2 * count - 2 * loglik
    key = aic - rivals[best].aic
    draw.require(abs(key) > 1)
    mistakes = {
        UNIT_INTERCEPT_MISCOUNTED.with_reason(
            f"This {'omits' if has_unit_intercept else 'counts'} a variance for the {s.unit} intercept."
        ): key + (-2 if has_unit_intercept else 2),
        FIXED_EFFECTS_NOT_COUNTED.with_reason("This charges for the covariance parameters only."): key
        - 2 * fixed_count,
        PENALTY_NOT_DOUBLED.with_reason("This charges 1 for each parameter."): key - count,
    }
    intercept = f"It {'keeps' if has_unit_intercept else 'drops'} the {s.unit} intercept"
    return Problem(
        f"{booklet.text}\n\nA seventh model has the fixed part and the {s.cluster} effects of {booklet.get_label('slope')}. {intercept}, and "
        f"the residuals of one {s.unit} have {STRUCTURES[name].description}. Suppose that its REML log-likelihood is {loglik:.2f}.",
        [
            Number(
                "Calculate its AIC, as nlme would, minus the smallest AIC among the booklet's fits that are comparable with it.",
                key,
                drop_close_mistakes(key, mistakes, NUMBER_GAP),
                [
                    "Count the coefficients, the entries of $D$ and the parameters of $R$.",
                    "Comparable fits are by REML, with the same fixed part.",
                ],
                alternatives=[aic - round(rivals[best].aic, 2), round(aic, 1) - round(rivals[best].aic, 1)],
            )
        ],
        f"Count the parameters first. There are {fixed_count} coefficients, 3 in the {s.cluster}'s $D$, {int(has_unit_intercept)} for the {s.unit} "
        f"intercept, and {covariance_count - 3 - has_unit_intercept} in $R$ ({STRUCTURES[name].count_text}). That makes $k = {count}$, so\n\n"
        rf"$$\text{{AIC}} = -2\ell + 2k = 2 \times {-loglik:.2f} + 2 \times {count} = {aic:.2f}.$$"
        f"\n\nIt can be compared with the REML fits that have the same fixed part, which rules out {booklet.get_label('additive')} and all the ML fits. "
        rf"The best of those is {booklet.get_label(best)}, and ${aic:.2f} - {rivals[best].aic:.3f} \approx {key:.2f}$. Smaller is better, so AIC prefers "
        f"{'the seventh model' if key < 0 else booklet.get_label(best)}.",
        parameters={"booklet": booklet, "name": name, "loglik": loglik},
    )


def _list_significance_claims(text: str, p_value: float, evidence: str, mistake: Mistake) -> list[Claim]:
    reasons = (f"{evidence}, so the p-value is above 0.05.", f"{evidence}, so the p-value is below 0.05.")
    return list_measured_claims(-p_value, (-0.055, -0.045), text, reasons, mistake)


@register_exercise(
    "21-booklet-statements",
    "Booklet: three statements on six models",
    "B3",
    3,
    topic="case-study judgement",
    booklet=True,
    section="21.5",
)
def build_booklet_statements(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ClusteredLongitudinalBooklet, draw.variant)
    s, label, base = booklet.scenario, booklet.get_label, booklet.fits["slope", "REML"]
    menu = []
    for name, subject, mistake in (
        ("ar1", "serial correlation", SERIAL_CORRELATION_MISJUDGED),
        ("ident", f"unequal residual variances by {s.time}", VARIANCE_BY_TIME_MISJUDGED),
    ):
        test = _compare_by_reml(booklet, "slope", name)
        evidence = f"Against {label('slope')}, {label(name)} has $T = {_format_statistic(test)}$ on {test.df} df"
        text = f"At the 5% level, a REML likelihood ratio test finds {subject}."
        menu += _list_significance_claims(text, test.p_value, evidence, mistake)
    row = base.anova("marginal").loc[f"{s.time}:{s.cluster_flag}"]
    text = f"By the F table of {label('slope')}, the mean trend depends on `{s.cluster_flag}` at the 5% level."
    menu += _list_significance_claims(text, row.p, f"The interaction has $F = {row.F:.2f}$", F_TABLE_MISREAD)
    first, second = draw.sample_items(["slope", "ar1", "ident"], 2)
    bics = [booklet.fits[name, "REML"].bic for name in (first, second)]
    reason = f"Their values are {bics[0]:.1f} and {bics[1]:.1f}, and smaller is better."
    text = f"Of the REML fits, BIC prefers {label(first)} to {label(second)}."
    menu += list_measured_claims(bics[1] - bics[0], (-0.3, 0.3), text, reason, CRITERION_MISREAD)
    smaller, larger, is_nested, reason = draw.choose_item(
        [
            ("intercepts", "ar1", True, "Setting `Phi`, the slope's variance and its covariance to zero gives it."),
            (
                "no_unit",
                "ident",
                True,
                f"Making the residual variances equal, and the {s.unit} variance zero, gives it.",
            ),
            ("ar1", "ident", False, "No restriction on the variances by time produces correlated residuals."),
            ("intercepts", "no_unit", False, f"The first has the {s.unit} intercept, which the second lacks."),
        ]
    )
    menu.append(Claim(f"{label(smaller)} is nested in {label(larger)}.", is_nested, reason, NESTING_MISJUDGED))
    D = base.D[s.cluster].to_numpy()
    correlation = D[0, 1] / (D[0, 0] * D[1, 1]) ** 0.5
    reason = f"The estimated correlation of the intercept and the slope is {correlation:.2f}."
    text = f"By the REML fit of {label('slope')}, a {s.cluster} with a higher random intercept tends to have a higher random slope."
    menu += list_measured_claims(correlation, (-0.15, 0.15), text, reason, D_MISREAD)
    ratio = booklet.get_sd_ratio(TIME_COUNT - 1)
    reason = rf"The printed ratio is of standard deviations, so the variances have ratio ${ratio:.4f}^2 \approx {ratio**2:.2f}$."
    text = f"By the REML fit of {label('ident')}, the last {s.time} has a larger residual variance than the first."
    menu += list_measured_claims(ratio, (0.97, 1.03), text, reason, VARIANCE_BY_TIME_MISJUDGED)
    df = int(base.fixed.df[s.unit_flag])
    stated_df = draw.choose_item([df, df - 1])
    menu.append(
        Claim(
            f"If the product of `{s.unit_flag}` and `{s.cluster_flag}` were added to {label('slope')}, nlme would test it on {stated_df} degrees of freedom.",
            stated_df == df - 1,
            f"The product is a level 2 term, like `{s.unit_flag}`, which has {df}. One more coefficient at that level leaves {df - 1}.",
            DF_FROM_WRONG_LEVEL,
        )
    )
    return Problem(
        booklet.text,
        [draw_statements(draw, menu, "Find the model from which each of the other five differs in one respect.")],
        f"Map the booklet around {label('slope')}, which has all the random effects, the interaction and plain residuals. {label('intercepts')} drops its "
        f"slope, {label('no_unit')} drops its {s.unit} intercept, and {label('additive')} drops its interaction. {label('ar1')} adds AR(1) residuals "
        f"to it, and {label('ident')} adds a variance for each {s.time}.",
        parameters={"booklet": booklet},
    )
