"""Likelihood ratio tests on the booklet: which fits to use, the statistic and its null distribution."""

from collections.abc import Mapping

from xclass.bank.chapters.c17_two_level_clustered.booklet import RESIDUAL_VARIANCE_COUNTS, TwoLevelBooklet
from xclass.bank.chapters.c17_two_level_clustered.mistakes import (
    RESTRICTIONS_MISCOUNTED,
    VARIANCE_DF_MISCOUNTED,
    WRONG_PAIR_OF_FITS,
)
from xclass.bank.common.booklet import METHODS, draw_booklet
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.common.likelihood_ratio_mistakes import FACTOR_TWO_OMITTED, NEEDLESS_MIXTURE, REML_ACROSS_FIXED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
lazy from xclass.fitting.comparison import compare, compute_critical_value

type Pair = tuple[str, str]  # the names of the smaller model and the larger
_VARIANCE_PAIRS = [("common", "separate"), ("pooled", "separate"), ("common", "pooled")]
_FIXED_PAIRS = [("additive", "pooled"), ("merged", "additive"), ("merged", "pooled")]


def _describe_null_hypotheses(booklet: TwoLevelBooklet) -> dict[Pair, str]:
    """Return the null hypothesis that each nested pair of models tests."""
    scenario = booklet.scenario
    both = f"{scenario.levels[1]} and {scenario.levels[2]}"
    no_interaction = f"the effect of `{scenario.flag}` is the same under every `{scenario.treatment}`"
    return {
        ("independent", "common"): f"the variance of the {scenario.cluster} effects is zero",
        ("common", "separate"): "all three treatments have the same residual variance",
        ("pooled", "separate"): f"{both} have the same residual variance, whatever Control's may be",
        ("common", "pooled"): f"Control's residual variance equals the one that {both} are assumed to share",
        ("additive", "pooled"): no_interaction,
        ("merged", "additive"): f"{both} have the same effect on the mean, given that there is no interaction",
        ("merged", "pooled"): f"{no_interaction}, and also {both} have the same effect on the mean",
    }


def _describe_restriction(booklet: TwoLevelBooklet, pair: Pair) -> str:
    """Return a sentence that says how the smaller model of `pair` follows from the larger."""
    smaller, larger = map(booklet.get_label, pair)
    if pair in _VARIANCE_PAIRS:
        small_count, large_count = (RESIDUAL_VARIANCE_COUNTS[name] for name in pair)
        return (
            f"{larger} has {large_count} residual variances, and $H_0$ reduces them to the {small_count} of {smaller}."
        )
    if pair in _FIXED_PAIRS:
        small_count, large_count = (len(booklet.fits[name, "ML"].fixed) for name in pair)
        return (
            f"{larger} has {large_count} fixed coefficients, and $H_0$ reduces them to the {small_count} of {smaller}."
        )
    return (
        f"{larger} has a random intercept and one residual variance, and $H_0$ reduces it to the `gls` fit, {smaller}."
    )


@register_exercise(
    "17-booklet-which-pair", "Booklet: find the pair", "B3", 3, topic="ML or REML", section="17.6", booklet=True
)
def build_booklet_which_pair(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TwoLevelBooklet, draw.variant)
    nulls = _describe_null_hypotheses(booklet)
    pair = draw.choose_item(nulls)
    method = "ML" if pair in _FIXED_PAIRS else "REML"
    wrong = {
        f"{booklet.format_pair(*other)}, by {'ML' if other in _FIXED_PAIRS else 'REML'}": WRONG_PAIR_OF_FITS.with_reason(
            f"That pair tests whether {null}."
        )
        for other, null in nulls.items()
        if other != pair
    } | {
        f"{booklet.format_pair(*other)}, by REML": REML_ACROSS_FIXED.with_reason(
            "Those two have different fixed parts, so their REML log-likelihoods cannot be compared."
        )
        for other in _FIXED_PAIRS
    }
    reason = (
        "The fixed parts differ, and a REML likelihood changes its meaning with the fixed part, so use the ML fits."
        if method == "ML"
        else "The fixed parts are the same and only covariance parameters are tested, so use the REML fits."
    )
    return Problem(
        booklet.text,
        [
            Choice(
                f"Which two fits give the usual likelihood ratio test of the null hypothesis that {nulls[pair]}?",
                f"{booklet.format_pair(*pair)}, by {method}",
                sample_distractors(draw, wrong),
                [
                    "List each model's fixed part, `random` and `weights`, from the calls alone.",
                    "The null hypothesis must turn one model of the pair into the other, and change nothing else.",
                ],
            )
        ],
        "A likelihood ratio test needs one model in which $H_0$ is imposed, and one that is the same except that it is not. "
        f"The calls are enough to find them. {_describe_restriction(booklet, pair)} {reason}",
        parameters={"pair": pair, "method": method},
    )


def _build_test_problem(
    draw: SeededRandom,
    booklet: TwoLevelBooklet,
    pair: Pair,
    wrong_statistics: Mapping[float, Mistake],
    wrong_distributions: Mapping[str, Mistake],
    reasoning: str,
) -> Problem:
    """Return a choice of statistic and null distribution for `pair`, with options drawn from all their combinations."""
    method = "ML" if pair in _FIXED_PAIRS else "REML"
    test = compare(*(booklet.fits[name, method] for name in pair))
    statistics = {value: mistake for value, mistake in wrong_statistics.items() if abs(value - test.statistic) > 0.05}
    distribution, wrong = rf"\chi^2_{test.df}", {}
    for value, statistic_mistake in [(test.statistic, None), *statistics.items()]:
        for latex, distribution_mistake in [(distribution, None), *wrong_distributions.items()]:
            if mistakes := [each for each in (statistic_mistake, distribution_mistake) if each]:
                wrong[f"Refer {value:.2f} to ${latex}$"] = mistakes[0].with_reason(
                    " ".join(each.reason for each in mistakes)
                )
    draw.require(len(wrong) >= 4)
    critical = compute_critical_value(test.mixture)
    return Problem(
        booklet.text,
        [
            Choice(
                f"$H_0$ is that {_describe_null_hypotheses(booklet)[pair]}. With the usual choice between REML and ML, which is the likelihood ratio test?",
                f"Refer {test.statistic:.2f} to ${distribution}$",
                sample_distractors(draw, wrong),
                [
                    "Find the model that the null hypothesis describes, and the one that relaxes just that.",
                    "The degrees of freedom are the number of parameters that the smaller model has lost.",
                ],
            )
        ],
        f"{_describe_restriction(booklet, pair)} {reasoning} The statistic is twice the gain in log-likelihood:"
        f"$$T = {booklet.format_statistic(*pair, method)}.$$"
        f"The 5% point of ${distribution}$ is {critical:.2f}, so at that level $H_0$ is {'rejected' if test.statistic > critical else 'not rejected'}.",
        parameters={"pair": pair, "method": method},
    )


@register_exercise(
    "17-booklet-variance-test",
    "Booklet: one variance, two or three?",
    "B3",
    3,
    topic="likelihood ratio test",
    section="17.4",
    booklet=True,
)
def build_booklet_variance_test(draw: SeededRandom) -> Problem:
    booklet, pair = draw_booklet(TwoLevelBooklet, draw.variant), draw.choose_item(_VARIANCE_PAIRS)
    df = RESIDUAL_VARIANCE_COUNTS[pair[1]] - RESIDUAL_VARIANCE_COUNTS[pair[0]]
    statistics = {
        booklet.compute_statistic(*other, "REML"): WRONG_PAIR_OF_FITS.with_reason(
            f"The statistic compares {booklet.format_pair(*other)}."
        )
        for other in _VARIANCE_PAIRS
        if other != pair
    } | {
        booklet.compute_statistic(*pair, "REML") / 2: FACTOR_TWO_OMITTED.with_reason(
            "The gap between the log-likelihoods has not been doubled."
        )
    }
    distributions = {
        rf"\chi^2_{3 - df}": VARIANCE_DF_MISCOUNTED.with_reason(
            f"The numbers of variances differ by {df}, not {3 - df}."
        )
    }
    if draw.uniform() < 0.3:
        distributions[rf"\frac12\chi^2_{df - 1} + \frac12\chi^2_{df}"] = NEEDLESS_MIXTURE.with_reason(
            "No variance is set to zero, so there is no mixture."
        )
    reasoning = (
        "The `weights` argument of each call shows this. Both have the loaded fixed part, so compare their REML fits. "
        f"Variances are set equal, not to zero, so the null distribution is a plain chi-square with {df} df."
    )
    return _build_test_problem(draw, booklet, pair, statistics, distributions, reasoning)


@register_exercise(
    "17-booklet-fixed-test",
    "Booklet: drop or merge",
    "B3",
    3,
    topic="likelihood ratio test",
    section="17.6",
    booklet=True,
)
def build_booklet_fixed_test(draw: SeededRandom) -> Problem:
    booklet, pair = draw_booklet(TwoLevelBooklet, draw.variant), draw.choose_item(_FIXED_PAIRS)
    df = booklet.fits[pair[1], "ML"].n_parameters - booklet.fits[pair[0], "ML"].n_parameters
    statistics = {
        booklet.compute_statistic(*other, method): (
            REML_ACROSS_FIXED if method == "REML" else WRONG_PAIR_OF_FITS
        ).with_reason(
            f"The statistic compares {booklet.format_pair(*other)} by {method}{', which is invalid across fixed parts' if method == 'REML' else ', a test of another hypothesis'}."
        )
        for other in (pair, draw.choose_item(each for each in _FIXED_PAIRS if each != pair))
        for method in METHODS
        if (other, method) != (pair, "ML")
    }
    distributions = {
        rf"\chi^2_{other}": RESTRICTIONS_MISCOUNTED.with_reason(
            f"The numbers of coefficients differ by {df}, not {other}."
        )
        for other in (1, 2, 3)
        if other != df
    }
    restriction = {
        1: "Merging two levels turns two coefficients into one",
        2: "Dropping the interaction removes its two coefficients",
        3: "Dropping the interaction removes two coefficients, and merging two levels removes one more",
    }[df]
    reasoning = (
        f"{restriction}, so this test has {df} df. The two models have the same `random` and `weights` but different "
        "fixed parts, so compare their ML fits."
    )
    return _build_test_problem(draw, booklet, pair, statistics, distributions, reasoning)
