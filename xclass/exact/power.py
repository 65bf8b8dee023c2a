"""Precision and power of a trial with two equal arms, in clusters of equal size."""

from statistics import NormalDist
from typing import Any

import sympy as sp

from xclass.exact.model import Model


def compute_difference_se(model: Model, n: Any, clusters: Any, within: bool = False) -> sp.Expr:
    """Return the standard error of the difference of the arms' means, from `clusters` clusters of size `n` in all.

    With `within`, each cluster is split between the arms. Otherwise whole clusters are assigned.
    """
    if within:
        return sp.sqrt(4 * model.variances["residual"] / (n * clusters))
    return sp.sqrt(4 * model.variance() / model.effective_size(n=n, clusters=clusters))


def compute_power(effect: Any, se: Any) -> float:
    """Return the power of a two-sided 5% z-test of `effect` with standard error `se`, ignoring the opposite tail."""
    return NormalDist().cdf(abs(float(effect / se)) - 1.96)
