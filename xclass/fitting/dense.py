"""The part of the mixed model equations that remains once the forest is eliminated: the crossed groups and X.

U, q and w are defined in `products`. Arrays have a first axis over a batch of k values of G. Where a method has
`fixed_known`, true treats β as known, as ML does, and false allows for its estimation, as REML does.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack

from xclass.fitting.products import ModelMatrix

_MIN_VARIANCE = 1e-60  # stands for a variance of zero, so that G has an inverse


class DenseSystem:
    """The equations with the Schur complement S (k x w x w), factored. `G` has each group's covariance by name.

    Λ is block diagonal, with ΛΛ' = G for the groups in `U.others` and 1 for β.

    Attributes:
        roots: For each of those groups, its block of Λ; k x effects x effects.
        inverse: The inverse of Λ'SΛ with 1 added to its first q diagonal entries; k x w x w.
        fixed_covariance: (X'H⁻¹X)⁻¹; k x p x p.
        logdet, logdet_fixed: The log determinant of the first q rows and columns, and log |X'H⁻¹X|; k.
        is_stiff: Whether a variance is so much larger than σ² that `solve` needs iterative refinement.
    """

    def __init__(self, U: ModelMatrix, S: np.ndarray, G: dict[str, np.ndarray]) -> None:
        self.U, self.S, q = U, S, U.q
        self.roots = [_compute_root(G[group.name]) for group in U.others]
        self._scale = np.ones((len(S), 1, U.dense_width))  # the part of Λ that is diagonal
        self._blocks: list[tuple[slice, np.ndarray]] = []  # the rest of Λ: each group's columns and root
        self._errors: dict[bool, np.ndarray] = {}
        for group, root in zip(U.others, self.roots, strict=True):
            if root.shape[1] == 1:
                self._scale[:, :, U.get_dense_span(group)] = root
            else:
                self._blocks.append((U.get_dense_span(group), root))
        M = np.ascontiguousarray(self._rescale_both_sides(S))
        diagonal = M.reshape(len(M), -1)[:, :: U.dense_width + 1]  # a view
        diagonal[:, :q] += 1
        self.is_stiff = np.count_nonzero(diagonal[:, :q] > 1e4) > 0

        # LAPACK works in place on a matrix in Fortran order. One that rounding has made singular gets a logdet of NaN.
        matrices = list(M.mT) if M.size else []
        failures = [i for i, matrix in enumerate(matrices) if lapack.dpotrf(matrix, True, True, True)[1]]
        for i in failures:
            M[i] = np.eye(U.dense_width)
        log_pivots = 2 * np.log(diagonal)
        if failures:
            log_pivots[failures] = np.nan
        self.logdet, self.logdet_fixed = np.add.reduce(log_pivots[:, :q], 1), np.add.reduce(log_pivots[:, q:], 1)
        self._fixed_root = M[:, q:, q:].copy()  # T, with T'T = X'H⁻¹X
        for matrix in matrices:
            lapack.dpotri(matrix, True, True)
        diagonal *= 0.5
        self.inverse = np.add(M, M.mT, order="C")
        self.fixed_covariance = self.inverse[:, q:, q:]

    def _rescale_rows(self, rows: np.ndarray, transposed: bool = False, out: Any = None) -> np.ndarray:
        """Return `rows` (k x rows x w) times Λ, or times Λ' if `transposed`. `out` may be `rows`."""
        result = np.multiply(rows, self._scale, out)
        for span, root in self._blocks:
            part = result[:, :, span].reshape(len(root), -1, root.shape[1]) @ (root.mT if transposed else root)
            result[:, :, span] = part.reshape(len(root), rows.shape[1], -1)
        return result

    def _rescale_both_sides(self, matrix: np.ndarray, transposed: bool = False) -> np.ndarray:
        """Return Λ' `matrix` Λ, or Λ `matrix` Λ' if `transposed`."""
        result = self._rescale_rows(matrix, transposed)
        self._rescale_rows(columns := result.mT, transposed, columns)
        return result

    @cached_property
    def _inverse_given_fixed(self) -> np.ndarray:
        inverse, q = self.inverse, self.U.q
        result = np.zeros(inverse.shape)
        if q:
            half = self._fixed_root @ inverse[:, q:, :q]
            block, correction, out = inverse[:, :q, :q], half.mT @ half, result[:, :q, :q]
            np.subtract(block, correction, out=out)
        return result

    def _get_inverse(self, fixed_known: bool) -> np.ndarray:
        return self._inverse_given_fixed if fixed_known else self.inverse

    def compute_errors(self, fixed_known: bool) -> np.ndarray:
        """Return N = Λ inverse Λ', the covariance over σ² of the errors in the system's effects; k x w x w."""
        if fixed_known not in self._errors:
            self._errors[fixed_known] = self._rescale_both_sides(self._get_inverse(fixed_known), transposed=True)
        return self._errors[fixed_known]

    def solve(self, totals: np.ndarray, fixed_known: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return the effects and the scores for the right-hand sides `totals`. All three are k x count x w."""
        U, inverse = self.U, self._get_inverse(fixed_known)
        spherical = self._rescale_rows(totals) @ inverse
        effects = self._rescale_rows(spherical, transposed=True)
        scores = totals - effects @ self.S
        if self.is_stiff:
            # One round of refinement, and scores as G⁻¹ × effects instead of as a small difference of large numbers.
            spherical += (self._rescale_rows(scores) - spherical * (np.arange(U.dense_width) < U.q)) @ inverse
            effects = self._rescale_rows(spherical, transposed=True)
            scores = totals - effects @ self.S
            for group, root in zip(U.others, self.roots, strict=True):
                span = U.get_dense_span(group)
                part = spherical[:, :, span].reshape(len(root), -1, root.shape[1]) @ _invert_root(root).mT
                scores[:, :, span] = part.reshape(len(root), totals.shape[1], -1)
        return effects, scores

    def compute_traces(self, fixed_known: bool) -> dict[str, np.ndarray]:
        """Return `MixedModelEquations.compute_traces` for each of `U.others`, by name."""
        U, inverse, by_name = self.U, self._get_inverse(fixed_known), {}
        for group, root in zip(U.others, self.roots, strict=True):
            span, m, r = U.get_dense_span(group), group.level_count, len(group.effects)
            sums = -inverse[:, span, span].reshape(-1, m, r, m, r).trace(axis1=1, axis2=3)
            diagonal = sums.reshape(-1, r * r)[:, :: r + 1]
            diagonal += m
            if np.count_nonzero(is_small := diagonal < 1e-3 * m):
                # For a variance near zero that subtraction loses every digit. This equal form does not.
                products = np.einsum("kij,kij->ki", inverse[:, span], self._rescale_both_sides(self.S)[:, span])
                diagonal[is_small] = products.reshape(-1, m, r).sum(axis=1)[is_small]
            by_name[group.name] = sums / root**2 if r == 1 else _invert_root(root) @ sums @ _invert_root(root).mT
        return by_name


def _compute_root(G: np.ndarray) -> np.ndarray:
    """Return Λ with orthogonal columns and ΛΛ' = G; k x effects x effects."""
    if G.shape[1] == 1:
        return np.sqrt(G + _MIN_VARIANCE)
    values, vectors = np.linalg.eigh(G)
    return vectors * np.sqrt(np.maximum(values, _MIN_VARIANCE))[:, None]


def _invert_root(root: np.ndarray) -> np.ndarray:
    """Return the inverse of Λ', for a `root` Λ with orthogonal columns."""
    return root / (root**2).sum(axis=1, keepdims=True)
