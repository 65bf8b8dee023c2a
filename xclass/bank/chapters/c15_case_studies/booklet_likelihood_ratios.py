"""Likelihood ratio tests on the booklet's models."""

from xclass.bank.chapters.c15_case_studies.booklet import TrendBooklet
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.likelihood_ratio_mistakes import (
    FACTOR_AS_ONE_DF,
    FACTOR_TWO_OMITTED,
    MIXTURE_OMITTED,
    ML_FOR_COVARIANCE,
    NEEDLESS_MIXTURE,
    REML_ACROSS_FIXED,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
lazy from xclass.fitting.comparison import compare, compute_critical_value

_NEEDLESS_MIXTURE = NEEDLESS_MIXTURE.with_reason("is a mixture's point, but no variance is set to zero.")


def _build_likelihood_ratio_problem(
    draw: SeededRandom,
    booklet: TrendBooklet,
    kind: str,
    question: str,
    wrong_method: Mistake,
    wrong_distribution: tuple[Mistake, dict[int, float]],
    reason: str,
) -> Problem:
    method, other = ("REML", "ML") if kind == "simple" else ("ML", "REML")
    smaller, larger = booklet.fits[kind, method], booklet.fits["full", method]
    test, (distribution_mistake, mixture) = compare(smaller, larger), wrong_distribution
    critical, wrong_critical, wrong_statistic = (
        compute_critical_value(test.mixture),
        compute_critical_value(mixture),
        booklet.compute_statistic(kind, other),
    )

    def format_option(statistic: float, critical_value: float) -> str:
        return f"Compare {statistic:.2f} with {critical_value:.2f}"

    method_reason = f"{wrong_statistic:.2f} comes from the {other} fits. {wrong_method.reason}"
    distribution_reason = f"{wrong_critical:.2f} {distribution_mistake.reason}"
    distractors = {
        format_option(wrong_statistic, critical): wrong_method.with_reason(method_reason),
        format_option(wrong_statistic, wrong_critical): wrong_method.with_reason(
            f"It has both the {other} statistic and the wrong 5% point."
        ),
        format_option(test.statistic, wrong_critical): distribution_mistake.with_reason(distribution_reason),
        format_option(
            draw.choose_item([test.statistic, wrong_statistic]) / 2, draw.choose_item([critical, wrong_critical])
        ): FACTOR_TWO_OMITTED.with_reason("Its statistic is a gap between log-likelihoods that has not been doubled."),
    }
    distributions = {"1": {1: 1.0}, "2": {2: 1.0}, "half 1, half 2": {1: 0.5, 2: 0.5}}
    points = format_table(
        ["Chi-square df", *distributions],
        [["5% point", *(f"{compute_critical_value(x):.2f}" for x in distributions.values())]],
    )
    return Problem(
        f"{booklet.text}\n\n{points}",
        [
            Choice(
                f"{question} With the usual choice between REML and ML, which is the likelihood ratio test at the 5% level?",
                format_option(test.statistic, critical),
                distractors,
                [
                    "Find the two models that differ in this and in nothing else.",
                    "Decide on REML or ML, and then on the null distribution.",
                ],
            )
        ],
        f"A likelihood ratio test needs two models that differ in the thing asked about, and in nothing else. Here {booklet.get_label(kind)} is nested in {booklet.get_label('full')}. "
        f"{reason} The statistic is twice the gain in log-likelihood:"
        f"$$2 \\times ({larger.loglik:.3f} + {-smaller.loglik:.3f}) = {test.statistic:.2f}.$$"
        f"Its null distribution is {test.law}, whose 5% point is {critical:.2f}, so $H_0$ is {'rejected, and the larger model is preferred' if test.statistic > critical else 'not rejected, and the smaller model is kept'}.",
        parameters={"logliks": (smaller.loglik, larger.loglik), "has_random_slope": booklet.has_random_slope},
    )


@register_exercise(
    "15-booklet-covariance-test",
    "Booklet: test the covariance",
    "B3",
    3,
    topic="likelihood ratio test",
    section="15.7",
    booklet=True,
)
def build_booklet_covariance_test(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TrendBooklet, draw.variant)
    scenario = booklet.scenario
    if booklet.has_random_slope:
        question = f"You want to know whether the trend varies at random from one {scenario.subject} to another."
        mixture = (
            MIXTURE_OMITTED.with_reason("is the plain chi-square's point, which ignores the boundary."),
            {2: 1.0},
        )
        restriction = "$H_0$ removes the slope's variance, which is on the boundary at zero, and its covariance with the intercept."
    else:
        question = f"You want to know whether the residual variance depends on `{scenario.factor}`."
        mixture = (_NEEDLESS_MIXTURE, {1: 0.5, 2: 0.5})
        restriction = (
            "$H_0$ makes three residual variances equal, which removes two parameters and sets no variance to zero."
        )
    return _build_likelihood_ratio_problem(
        draw,
        booklet,
        "simple",
        question,
        ML_FOR_COVARIANCE.with_reason("That test is valid, but REML is the usual choice for covariance parameters."),
        mixture,
        f"{restriction} Their fixed parts are the same, so use the REML fits.",
    )


@register_exercise(
    "15-booklet-fixed-test",
    "Booklet: test the trends",
    "B3",
    3,
    topic="likelihood ratio test",
    section="15.7",
    booklet=True,
)
def build_booklet_fixed_test(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TrendBooklet, draw.variant)
    question = f"You want to know whether the average trend over time depends on `{booklet.scenario.factor}`."
    mixture = draw.choose_item(
        [
            (FACTOR_AS_ONE_DF.with_reason("is for one degree of freedom, and the interaction has two."), {1: 1.0}),
            (_NEEDLESS_MIXTURE, {1: 0.5, 2: 0.5}),
        ]
    )
    return _build_likelihood_ratio_problem(
        draw,
        booklet,
        "additive",
        question,
        REML_ACROSS_FIXED.with_reason("They cannot be compared across different fixed parts."),
        mixture,
        "A trend that depends on a factor is an interaction with time. The factor has three levels, so $H_0$ sets two coefficients to zero, and $H_A$ is that "
        "one or both are not. The fixed parts differ, so use the ML fits.",
    )
