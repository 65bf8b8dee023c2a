"""An orthonormal basis for a model matrix, and the columns that are aliased with earlier ones."""

from typing import NamedTuple

import numpy as np
from scipy import linalg


class Basis(NamedTuple):
    """An orthonormal basis for the p linearly independent columns of a matrix X with n rows.

    Fitting works in this basis, so the units and origin of a covariate cannot affect it.

    Attributes:
        kept: The indices of the columns of X that are not combinations of earlier columns.
        transform: An upper triangular p x p matrix T.
        columns: X[:, kept] T, whose columns are orthogonal with mean square 1 under the weights; n x p.
    """

    kept: np.ndarray
    transform: np.ndarray
    columns: np.ndarray


def orthonormalize(X: np.ndarray, weights: np.ndarray, has_intercept: bool) -> Basis:
    """Return the Basis of X under `weights`, whose mean is 1. If `has_intercept`, the first column is all ones."""
    n, p = X.shape
    kept, shift = np.arange(p), np.eye(p)
    if p == int(has_intercept):
        return Basis(kept, shift, X)
    centered, root = X.copy(order="F"), np.sqrt(weights / n)[:, None]
    if has_intercept:
        shift[0, 1:] = -X[:, 1:].sum(axis=0) / n
        centered[:, 1:] += shift[0, 1:]
    centered *= root
    Q, R = linalg.qr(centered, mode="economic", overwrite_a=True, check_finite=False)
    uncentered = R - R[:, :1] * shift[0] * (kept > 0)
    tolerances = np.maximum(1e-7 * np.linalg.norm(R, axis=0), 1e-14 * np.linalg.norm(uncentered, axis=0))
    if p > n or (np.abs(R.diagonal()) <= tolerances).any():
        kept = _find_independent_columns(R, tolerances)
        rotation, R = np.linalg.qr(R[:, kept])
        Q, shift = Q @ rotation, shift[np.ix_(kept, kept)]
    return Basis(kept, shift @ np.linalg.inv(R), np.divide(Q, root, out=Q))


def _find_independent_columns(R: np.ndarray, tolerances: np.ndarray) -> np.ndarray:
    """Return the columns that are further than their tolerance from the span of earlier ones, as R's `qr` does."""
    remainder, kept = R.copy(), []
    for j, tolerance in enumerate(tolerances):
        if (norm := np.linalg.norm(remainder[:, j])) > tolerance:
            unit = remainder[:, j] / norm
            remainder[:, j:] -= np.outer(unit, unit @ remainder[:, j:])
            kept.append(j)
    return np.array(kept, int)


class Aliases:
    """The d columns of X that `basis` leaves out, as combinations of its p columns.

    Attributes:
        indices: The d columns' indices in X.
        coordinates: C, with X[:, indices] = basis.columns C; p x d.
        tolerances: For each of the d columns, the largest departure from that equation that is rounding error.
    """

    def __init__(self, X: np.ndarray, weights: np.ndarray, basis: Basis) -> None:
        self.basis, self.indices = basis, np.delete(np.arange(X.shape[1]), basis.kept)
        aliased = X[:, self.indices]
        self.coordinates = basis.columns.T @ (weights[:, None] * aliased) / len(X)
        error = np.abs(aliased - basis.columns @ self.coordinates).max(axis=0)
        self.tolerances = 2 * error + 1e-6 * aliased.std(axis=0) + 1e-12 * np.abs(aliased).max(axis=0) + 1e-100

    def is_estimable(self, X: np.ndarray) -> np.ndarray:
        """Return whether each row of a new X is a combination of the fitted rows, so that its mean can be estimated."""
        implied = X[:, self.basis.kept] @ (self.basis.transform @ self.coordinates)
        return (np.abs(X[:, self.indices] - implied) <= self.tolerances + 1e-10 * np.abs(implied)).all(axis=1)

    def restrict_contrasts(self, contrasts: np.ndarray, span: range) -> np.ndarray:
        """Return the combinations of the rows of `contrasts` that no aliased column outside X[:, span] affects."""
        is_outside = (self.indices < span.start) | (self.indices >= span.stop)
        vectors, singular_values, _ = np.linalg.svd(contrasts @ (self.coordinates / self.tolerances)[:, is_outside])
        return vectors[:, (singular_values > 1).sum() :].T @ contrasts
