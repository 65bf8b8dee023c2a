"""Likelihood ratio tests computed from printed log-likelihoods, and the tables that go with them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache

lazy from scipy import special

from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake, Shuffler
lazy from xclass.fitting.comparison import Comparison, compare, compute_critical_value
lazy from xclass.fitting.result import Fit

SIGNIFICANCE_LEVELS = [Fraction(1, 100), Fraction(1, 40), Fraction(1, 20), Fraction(1, 10)]


def round_loglik(fitted: Fit) -> float:
    """Return the log-likelihood as the prompts print it, to two decimals."""
    return round(fitted.loglik, 2)


def compute_statistic(logliks: Sequence[float]) -> float:
    """Return the likelihood ratio statistic of the printed `logliks`, the smaller model's first."""
    return round(2 * (logliks[1] - logliks[0]), 2)


def list_logliks(test: Comparison) -> list[float]:
    return [round_loglik(test.smaller), round_loglik(test.larger)]


def compare_rounded(smaller: Fit, larger: Fit) -> Comparison:
    """Return the likelihood ratio test with its statistic computed from the printed log-likelihoods."""
    return replace(compare(smaller, larger), statistic=compute_statistic([round_loglik(smaller), round_loglik(larger)]))


def format_ratio(logliks: Sequence[float], doubled: bool = False) -> str:
    """Return the displayed calculation of the statistic from the negative `logliks`, the smaller model's first.

    With `doubled`, it starts from -2 times each of them.
    """
    smaller, larger = logliks
    working = (
        rf"(-2\ell_\text{{smaller}}) - (-2\ell_\text{{larger}}) = {-2 * smaller:.2f} - {-2 * larger:.2f}"
        if doubled
        else rf"2(\ell_\text{{larger}} - \ell_\text{{smaller}}) = 2({larger:.2f} + {-smaller:.2f})"
    )
    return f"$$T = {working} = {2 * (larger - smaller):.2f}.$$"


def format_statistic(test: Comparison, doubled: bool = False) -> str:
    return format_ratio(list_logliks(test), doubled)


def format_distribution(df: int, is_mixture: bool) -> str:
    """Return the name of the chi-square on `df` degrees of freedom, or of its equal mixture with that on `df` - 1."""
    return rf"half $\chi^2_{df - 1}$, half $\chi^2_{df}$" if is_mixture else rf"$\chi^2_{df}$"


@cache
def compute_five_percent_point(df: int, is_mixture: bool) -> float:
    """Return the upper 5% point, to two decimals, of the distribution that `format_distribution` names."""
    return round(compute_critical_value({df - 1: 0.5, df: 0.5} if is_mixture else {df: 1}), 2)


def format_five_percent_points() -> str:
    """Return a table of the 5% points of the chi-squares and mixtures on 1 to 3 degrees of freedom."""
    rows = [
        [format_distribution(df, is_mixture).capitalize(), compute_five_percent_point(df, is_mixture)]
        for is_mixture in (False, True)
        for df in (1, 2, 3)
    ]
    return format_table(["Distribution", "5% point"], rows)


def draw_loglik(draw: SeededRandom) -> float:
    """Return a log-likelihood with two decimals."""
    return -draw.next_integer(30_000, 48_000) / 100


def draw_loglik_gain(draw: SeededRandom, df: int, halved: bool = False) -> float:
    """Return a gain in log-likelihood, to two decimals, whose p-value is well inside one of the five ranges.

    The p-value is the chi-square tail on `df` degrees of freedom, or half of that if `halved`.
    """
    low, high = draw.choose_item([(3, 8), (12, 22), (29, 44), (57, 88), (115, 190)])
    return round(compute_chi_square_point(df, draw.next_integer(low, high) / (500 if halved else 1000)) / 2, 2)


def draw_logliks(draw: SeededRandom, df: int, halved: bool = False) -> list[float]:
    """Return the log-likelihoods of a smaller and a larger model. See `draw_loglik_gain`."""
    smaller = draw_loglik(draw)
    return [smaller, round(smaller + draw_loglik_gain(draw, df, halved), 2)]


def draw_reml_logliks(draw: SeededRandom, logliks: Sequence[float], coefficient_counts: Sequence[int]) -> list[float]:
    """Return REML log-likelihoods that suit the ML `logliks` of models with `coefficient_counts` fixed coefficients.

    Each coefficient adds about ln(se √(2π)), taken here for a standard error se near 1.
    """
    shift = draw.next_integer(40, 95) / 100
    return [round(loglik + shift * count, 2) for loglik, count in zip(logliks, coefficient_counts, strict=True)]


def format_method_table(heading: str, models: Sequence[str], reml: Sequence[float], ml: Sequence[float]) -> str:
    """Return a table of the `reml` and `ml` log-likelihoods of `models`, which are listed under `heading`."""
    rows = [[model, *(f"{loglik:.2f}" for loglik in logliks)] for model, *logliks in zip(models, reml, ml, strict=True)]
    return format_table([heading, "REML log-likelihood", "ML log-likelihood"], rows)


def compute_chi_square_tail(df: int, statistic: float) -> float:
    """Return the probability that a chi-square on `df` degrees of freedom exceeds `statistic`."""
    return float(special.chdtrc(df, statistic)) if df else 0.0


def format_loglik_table(*rows: Sequence[Fit], doubled: bool = False) -> str:
    """Return a table with a row per model and a column per method. `doubled` prints -2 times each value."""
    headers = [f"{'−2 × ' if doubled else ''}{fitted.method} log-likelihood" for fitted in rows[0]]
    return format_table(
        ["Model", *headers],
        [
            [f"`{row[0].formula}`", *(f"{round_loglik(fitted) * (-2 if doubled else 1):.2f}" for fitted in row)]
            for row in rows
        ],
    )


def compute_chi_square_point(df: int, tail: float) -> float:
    return float(special.chdtri(df, tail))


def format_chi_square_table(dfs: Iterable[int]) -> str:
    tails = [0.2, 0.1, 0.05, 0.025, 0.02, 0.01]
    rows = [[f"{df} df", *(f"{compute_chi_square_point(df, tail):.2f}" for tail in tails)] for df in dfs]
    return "A chi-square exceeds these values with the probability shown.\n\n" + format_table(
        ["", *map(format_number, tails)], rows
    )


def _get_bracket_index(p: float) -> int:
    return sum(p >= level for level in SIGNIFICANCE_LEVELS)


class PValueRange(Range):
    """Ranges between the usual significance levels. Mistakes that leave the range unchanged are omitted.

    A draw is kept only if the first mistake changes the range or, with `any_mistake`, if at least one does.
    """

    def __init__(
        self,
        question: str,
        key: float,
        mistakes: Mapping[Mistake, float],
        hints: Sequence[str],
        remark: str,
        any_mistake: bool = False,
    ) -> None:
        distinguishable = {
            mistake: p for mistake, p in mistakes.items() if _get_bracket_index(p) != _get_bracket_index(key)
        }
        super().__init__(question, key, distinguishable, hints, remark=remark)
        is_clear_of_edges = _get_bracket_index(0.93 * key) == _get_bracket_index(1.07 * key)
        has_mistake = bool(distinguishable) if any_mistake else next(iter(mistakes)) in distinguishable
        self.is_unambiguous = is_clear_of_edges and has_mistake

    def arrange_options(self, chance: Shuffler) -> None:
        self._set_edges(SIGNIFICANCE_LEVELS)

    def has_distinct_answers(self) -> bool:
        return self.is_unambiguous


def describe_table_position(statistic: float, df: int, halved: bool = False) -> str:
    """Return a sentence that names the chi-square points on either side of the statistic."""
    tails = [float(level) * (2 if halved else 1) for level in SIGNIFICANCE_LEVELS]
    bracket_index = _get_bracket_index(compute_chi_square_tail(df, statistic) / (2 if halved else 1))
    sides = [
        f"{side} {compute_chi_square_point(df, tails[i]):.2f} (tail {format_number(tails[i])})"
        for side, i in (("above", bracket_index), ("below", bracket_index - 1))
        if 0 <= i < len(tails)
    ]
    return f"On {df} df, {statistic:.2f} is {' and '.join(sides)}."


def describe_decision(p_value: float, if_rejected: str, if_retained: str) -> str:
    """Return the sentences that give `p_value` and the conclusion at the 5% level."""
    size = "below 0.001" if p_value < 0.001 else f"{p_value:.3f}"
    decision = f"rejected: {if_rejected}" if p_value < 0.05 else f"not rejected: {if_retained}"
    return f"Software gives the p-value as {size}. At the 5% level $H_0$ is {decision}."
