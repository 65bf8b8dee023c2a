"""The results of a calculation whose intermediate values may be rounded to three or four significant figures."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any

from xclass.questions.carrying import list_roundings

type Carry = Callable[[Any], float]
"""Marks an intermediate value: returns it either unchanged or rounded."""

_FIGURE_COUNTS = (3, 4)


@lru_cache(maxsize=1024)
def _list_carried_forms(value: float, figure_count: int) -> list[float]:
    return list_roundings(value, [figure_count])


def list_rounded_results(*calculations: Callable[[Carry], Any]) -> list[float]:
    """Return each calculation's result for every choice of which intermediate values are rounded.

    A calculation passes each value that a candidate might write down through its argument, as in
    `lambda carry: carry(sd * ratio) ** 2`. It is evaluated about 2^k times for k such values, once with rounding to
    three figures and once to four. The result suits a part's `alternatives` or `rule`.
    """
    runs = product(calculations, _FIGURE_COUNTS)
    return list(dict.fromkeys(result for calculate, count in runs for result in _list_results(calculate, count, ())))


def _list_results(calculate: Callable[[Carry], Any], figure_count: int, prefix: tuple[float, ...]) -> list[float]:
    """Return the results in which the first intermediate values are those in `prefix`."""
    carried: list[float] = []
    branches: list[tuple[float, ...]] = []

    def carry(value: Any) -> float:
        if len(carried) < len(prefix):
            carried.append(prefix[len(carried)])
        else:
            unrounded, *roundings = _list_carried_forms(float(value), figure_count)
            branches.extend((*carried, rounded) for rounded in roundings)
            carried.append(unrounded)
        return carried[-1]

    first = float(calculate(carry))
    return [first, *(result for branch in branches for result in _list_results(calculate, figure_count, branch))]


def compute_ar1_correlation(carry: Carry, intercept_sd: Any, residual_sd: Any, phi: Any, lag: int) -> float:
    """Return the marginal correlation at `lag` under a random intercept and AR(1) residuals, as worked by hand."""
    between, within = carry(carry(intercept_sd) ** 2), carry(carry(residual_sd) ** 2)
    return carry(between + carry(within * carry(float(phi) ** lag))) / carry(between + within)
