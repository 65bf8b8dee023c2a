"""The means and covariances of yes/no responses, in floats.

Response i is 1 if eta_i + U_i + e_i > 0. The U are normal with covariance matrix S and variances T = diag(S). The e are
independent: standard normal under the probit link, and standard logistic under the logit link.

Each integral has a smooth integrand and uses the trapezoidal rule, whose error then falls exponentially with the number
of nodes. The step and the range follow eta and T, so that probabilities near 0 keep their relative accuracy.
"""

import numpy as np
lazy from scipy.special import ndtr

MAX_LATENT_VARIANCE = 1e8
MAX_BLOCK_VALUES = 50_000  # the number of conditional means that one block of nodes evaluates
SMALLEST_FLOAT = np.finfo(float).tiny


def integrate_means(link: str, eta: np.ndarray, T: np.ndarray) -> np.ndarray:
    """Return P(Y = 1) for each `eta` and latent variance `T`, which broadcast against each other."""
    tail = _mix_probits(-np.abs(eta), T, *_build_scale_mixture(link, eta))
    return np.where(eta > 0, 1 - tail, tail)


def integrate_covariances(link: str, eta: np.ndarray, S: np.ndarray) -> np.ndarray:
    """Return V = Var(Y), n x n, for the n values of `eta` and the latent covariance matrix `S`."""
    T = np.diag(S)
    if T.max() > MAX_LATENT_VARIANCE:
        raise ValueError(f"The variances add up to {T.max():.3g}, and the limit is {MAX_LATENT_VARIANCE:.0e}.")
    # Responses with eta > 0 are replaced by 1 - Y, whose mean is small and so has no cancellation error.
    signs = np.where(eta > 0, -1, 1)
    margins, margin_index = np.unique(np.column_stack([-np.abs(eta), T]), axis=0, return_inverse=True)
    tails = integrate_means(link, *margins.T)[margin_index]
    V = np.diag(tails * (1 - tails))
    i, j = np.nonzero(np.triu(S, 1))
    correlations = np.clip(signs[i] * signs[j] * S[i, j] / np.sqrt(T[i]) / np.sqrt(T[j]), -1, 1)
    order = np.argsort(correlations)
    for correlation, start, count in zip(
        *np.unique(correlations[order], return_index=True, return_counts=True), strict=True
    ):
        pairs = order[start : start + count]
        first, second = i[pairs], j[pairs]
        used, positions = np.unique(margin_index[np.concatenate([first, second])], return_inverse=True)
        block = _integrate_pairs(link, margins[used, 0], margins[used, 1], correlation)
        V[first, second] = V[second, first] = signs[first] * signs[second] * block[positions[:count], positions[count:]]
    return V


def _build_scale_mixture(link: str, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the variances and weights of centered normal distributions whose mixture is the distribution of e.

    A logistic variable is normal given its variance v, whose density is the sum over k >= 1 of (-1)^(k+1) k² exp(-k² v
    / 2). The tail beyond `eta` comes from v near |eta|, so the nodes extend past the largest one.
    """
    if link == "probit":
        return np.ones(1), np.ones(1)
    largest_scale = np.sqrt(min(np.abs(eta).max(), -np.log(SMALLEST_FLOAT))) + 9
    nodes = np.arange(-1.6, largest_scale / 2, 0.14)
    scales = 2 * np.logaddexp(0, nodes)  # spaced geometrically near 0 and evenly far from it
    k = np.arange(1, 31)[:, None]
    density = ((-1) ** (k + 1) * k**2 * np.exp(-((k * scales) ** 2) / 2)).sum(axis=0)
    weights = density * scales / (1 + np.exp(-nodes))
    return scales**2, weights / weights.sum()


def _mix_probits(eta: np.ndarray, T: np.ndarray, variances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.asarray(ndtr(eta[..., None] / np.sqrt(T[..., None] + variances)) @ weights)


def _integrate_pairs(link: str, eta: np.ndarray, T: np.ndarray, correlation: float) -> np.ndarray:
    """Return the r x r covariances of two distinct responses, for r pairs (`eta`, `T`) whose U have `correlation`.

    Each U is a multiple of one standard normal W plus an independent remainder. Given W the responses are independent,
    so their covariance is that of their conditional means.
    """
    mixture = _build_scale_mixture(link, eta)
    means = _mix_probits(eta, T, *mixture)[:, None]
    loadings, remainders = np.sqrt(T * abs(correlation))[:, None], T[:, None] * (1 - abs(correlation))
    step = 0.5 / np.sqrt(1 + (loadings**2 / (1 + remainders)).max())
    half_count = int(np.sqrt(80 - 4 * np.log(max(means.min(), SMALLEST_FLOAT))) / step)
    nodes = step * np.arange(-half_count, half_count + 1)
    covariances = np.zeros((len(eta), len(eta)))
    for w in np.array_split(nodes, 1 + len(nodes) * len(eta) // MAX_BLOCK_VALUES):
        first = _mix_probits(eta[:, None] + loadings * w, remainders, *mixture) - means
        second = first if correlation > 0 else _mix_probits(eta[:, None] - loadings * w, remainders, *mixture) - means
        covariances += (first * np.exp(-(w**2) / 2)) @ second.T
    return covariances * step / np.sqrt(2 * np.pi)
