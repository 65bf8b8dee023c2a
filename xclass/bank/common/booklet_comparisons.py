"""Comparisons of a booklet's fits: a likelihood ratio test as a single choice, and claims on AIC and BIC."""

from collections.abc import Mapping
from functools import cache

from xclass.bank.common.booklet import Booklet
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.common.likelihood_ratio_mistakes import FACTOR_TWO_OMITTED, ML_FOR_COVARIANCE, REML_ACROSS_FIXED
from xclass.bank.common.scenario_claims import list_opposite_claims
from xclass.bank.problem import Problem
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.base import Mistake
from xclass.questions.statements import Claim
lazy from xclass.fitting.comparison import compare, compute_critical_value

type Degrees = tuple[int, ...]
"""The degrees of freedom of a chi-square, or of the two chi-squares in an equal mixture."""

_TABULATED_DISTRIBUTIONS: tuple[Degrees, ...] = ((1,), (2,), (3,), (0, 1), (1, 2), (2, 3))
_MIN_STATISTIC_GAP = 0.03
CRITERION_MISREAD = Mistake("information criterion misread", "The smaller value is the better.", "12.7")


@cache
def _format_critical_value(degrees: Degrees) -> str:
    return f"{compute_critical_value(dict.fromkeys(degrees, 1 / len(degrees))):.2f}"


def _format_distribution(degrees: Degrees) -> str:
    return " and ".join(rf"{'half ' if len(degrees) > 1 else ''}$\chi^2_{df}$" for df in degrees)


def compute_statistic(booklet: Booklet, smaller: str, larger: str, method: str) -> float:
    """Return twice the gain in log-likelihood from the model `smaller` to `larger`, even if `method` is invalid."""
    return 2 * (booklet.fits[larger, method].loglik - booklet.fits[smaller, method].loglik)


def format_statistic(booklet: Booklet, smaller: str, larger: str, method: str) -> str:
    """Return LaTeX that derives `compute_statistic` from the two log-likelihoods, which must be negative."""
    first, second = (-booklet.fits[name, method].loglik for name in (smaller, larger))
    return rf"2 \times ({first:.3f} - {second:.3f}) = {compute_statistic(booklet, smaller, larger, method):.2f}"


def build_test_problem(
    draw: SeededRandom,
    booklet: Booklet,
    models: tuple[str, str],
    method: str,
    question: str,
    wrong_distributions: Mapping[Degrees, Mistake],
    explanation: str,
    conclusions: tuple[str, str],
) -> Problem:
    """Return a problem that asks for the statistic and the 5% point of a likelihood ratio test.

    Args:
        draw: Selects the distractors.
        booklet: Has both `models`, each fitted by REML and by ML.
        models: The names of the smaller and the larger model.
        method: The method of the fits that should be compared.
        question: The sentence that states what is to be tested.
        wrong_distributions: The mistake, with a reason, behind each wrong null distribution.
        explanation: The start of the solution: the hypotheses, the method and the parameters dropped.
        conclusions: The last sentence of the solution if H0 is not rejected, and if it is.
    """
    test = compare(*(booklet.fits[name, method] for name in models))
    other_method, method_mistake = ("ML", ML_FOR_COVARIANCE) if method == "REML" else ("REML", REML_ACROSS_FIXED)
    statistic, other = (compute_statistic(booklet, *models, each) for each in (method, other_method))
    candidates = {
        abs(other): method_mistake.with_reason(f"{abs(other):.2f} comes from the {other_method} fits."),
        statistic / 2: FACTOR_TWO_OMITTED.with_reason(f"{statistic / 2:.2f} is the gain before it is doubled."),
        abs(other) / 2: method_mistake.with_reason(
            f"{abs(other) / 2:.2f} comes from the {other_method} fits, and is not doubled."
        ),
    }
    statistics: dict[str, Mistake | None] = {f"{statistic:.2f}": None}
    statistics |= {
        f"{value:.2f}": mistake for value, mistake in candidates.items() if abs(value - statistic) > _MIN_STATISTIC_GAP
    }
    degrees = tuple(test.mixture)
    critical_values: dict[str, Mistake | None] = {_format_critical_value(degrees): None}
    critical_values |= {_format_critical_value(each): mistake for each, mistake in wrong_distributions.items()}
    part = draw_crossed_choice(
        draw,
        f"{question} With the usual choice between REML and ML, which is the likelihood ratio test at the 5% level?",
        [statistics, critical_values],
        "Compare {} with {}".format,
        [
            "Read the calls, and find the two models that differ in this and in nothing else.",
            "List the parameters that the smaller model lacks. They decide both the method and the null distribution.",
        ],
    )
    table = format_table(
        ["Null distribution", *map(_format_distribution, _TABULATED_DISTRIBUTIONS)],
        [["5% point", *map(_format_critical_value, _TABULATED_DISTRIBUTIONS)]],
    )
    solution = (
        f"{explanation} The smaller model is {booklet.get_label(models[0])} and the larger is "
        f"{booklet.get_label(models[1])}, and their {method} log-likelihoods give\n\n"
        f"$$T = {format_statistic(booklet, *models, method)}.$$\n\n"
        f"The null distribution is {_format_distribution(degrees)}, whose 5% point is "
        f"{_format_critical_value(degrees)}. {conclusions[test.p_value < 0.05]}"
    )
    return Problem(f"{booklet.text}\n\n{table}", [part], solution, {"booklet": booklet, "models": models})


def list_criterion_claims(booklet: Booklet, criterion: str, method: str, *models: str) -> list[Claim]:
    """Return the two claims that `criterion` prefers one of two `models`, or none if it is nearly tied."""
    first, second = map(booklet.get_label, models)
    values = [getattr(booklet.fits[name, method], criterion.lower()) for name in models]
    if abs(values[0] - values[1]) < 0.2:
        return []
    return list_opposite_claims(
        f"Among the {method} fits, {criterion} prefers {{}}.",
        (f"{first} to {second}", f"{second} to {first}"),
        values[0] < values[1],
        f"{criterion} is {values[0]:.1f} for {first} and {values[1]:.1f} for {second}, and smaller is better.",
        CRITERION_MISREAD,
    )
