"""Moments of Poisson counts with normal random effects on the log scale, by Gauss-Hermite quadrature.

`base` is the rate when every effect is zero. `shared` and `unshared` are the variances of two independent effects.
"""

from math import sqrt

import numpy as np

NODES, _RAW_WEIGHTS = np.polynomial.hermite_e.hermegauss(40)
WEIGHTS = _RAW_WEIGHTS / _RAW_WEIGHTS.sum()


def _integrate_unshared_effect(shared, unshared):
    """Return the mean multiplier of the rate at each node of the shared effect."""
    return np.exp(sqrt(shared) * NODES[:, None] + sqrt(unshared) * NODES) @ WEIGHTS


def integrate_mean(base, shared, unshared):
    return base * (WEIGHTS @ _integrate_unshared_effect(shared, unshared))


def integrate_covariance(first_base, second_base, shared, unshared):
    multipliers = _integrate_unshared_effect(shared, unshared)
    return first_base * second_base * (WEIGHTS @ (multipliers - WEIGHTS @ multipliers) ** 2)


def integrate_variance(base, shared, unshared):
    return integrate_mean(base, shared, unshared) + integrate_covariance(base, base, shared + unshared, 0)
