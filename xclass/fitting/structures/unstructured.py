"""A general correlation matrix between T visits, of which each series has any subset.

Series with the same subset, their pattern, share one inverse. A pattern's matrix is stored as T x T, with the rows and
columns of the identity matrix for the visits that it lacks.
"""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from xclass.fitting.frame import ModelFrame
from xclass.fitting.structures.correlation import Correlation
from xclass.fitting.structures.precision import PairFunction
from xclass.formula.structures import Unstructured

MAX_VISITS = 20
MAX_DERIVATIVE_ENTRIES = 50_000_000  # rows times correlations

_COMPLEX_STEP = 1e-30
_MAX_PROJECTIONS = 2000


class UnstructuredCorrelation(Correlation):
    """Each pair of visits has its own correlation.

    An entry of φ is artanh of a pair's partial correlation, given the visits before the pair's earlier one in
    `pivot_order`, so every φ gives a positive definite matrix. For a held pair it is artanh of the correlation itself.

    Attributes:
        labels, visits: The T visits' labels, and each row's visit code (n).
        visit_pairs: The earlier and the later visit of each parameter; 2 x c.
        is_held: Whether each pair of visits is held; T x T.
        pivot_order: The visits, those with the most held correlations first.
        patterns, pattern_codes: Whether each pattern has each visit (patterns x T), and each series' pattern.
        rows, columns, row_starts: Every pair of rows that share a series, as the indices of a CSR matrix.
        entries: For each of those pairs, its flat index in an array of patterns x T x T.
    """

    description = "unstructured correlation"

    def __init__(self, frame: ModelFrame, structure: Unstructured) -> None:
        factor = frame.evaluate_labels(structure.time) if structure.time else None
        super().__init__(frame, structure, factor.codes if factor else None)
        self.labels = factor.format_levels() if factor else [str(i + 1) for i in range(self.sizes.max())]
        self.visits = factor.codes if factor else self.positions[np.argsort(self.order)]
        count = len(self.labels)
        if count > MAX_VISITS:
            found = f"{structure.time} has {count:,} values" if factor else f"a series has {count:,} rows"
            raise ValueError(
                f"Unstructured takes up to {MAX_VISITS} visits, but {found}. Use AR1 or CompoundSymmetry instead."
            )
        self.visit_pairs = np.array(np.triu_indices(count, 1))
        self.names = [f"cor({self.labels[a]},{self.labels[b]})" for a, b in self.visit_pairs.T]
        if frame.n * len(self.names) > MAX_DERIVATIVE_ENTRIES:
            raise ValueError(
                f"With {count} visits, Unstructured takes up to {MAX_DERIVATIVE_ENTRIES // len(self.names):,} rows, "
                f"but the data has {frame.n:,}. Use AR1 or CompoundSymmetry, or fit part of the data."
            )
        masks, self.pattern_codes = np.unique(np.bincount(self.series, 2.0**self.visits), return_inverse=True)
        self.patterns = (masks.astype(int)[:, None] >> np.arange(count)) % 2 == 1
        self.pattern_counts = np.bincount(self.pattern_codes)
        row_table = np.full((len(self.sizes), count), -1)
        row_table[self.series, self.visits] = np.arange(frame.n)
        self.rows, partner_visits = np.nonzero(row_table[self.series] >= 0)
        self.columns = row_table[self.series[self.rows], partner_visits]
        self.row_starts = np.append(0, np.cumsum(self.sizes[self.series]))
        self.entries = (self.pattern_codes[self.series] * count + self.visits)[self.rows] * count + partner_visits
        self.is_held, self.pivot_order = np.zeros((count, count), bool), np.arange(count)
        self._start_matrix = self._estimate_matrix(frame)
        self.start = self._convert_matrix_to_phi(self._start_matrix)

    def _estimate_matrix(self, frame: ModelFrame) -> np.ndarray:
        """Return a positive definite correlation matrix near that of the least-squares residuals."""
        y, X, weights = frame.y - frame.offset, frame.standard_X, frame.relative_weights
        table = self.arrange_by_visit(((y - X @ ((X.T * weights) @ y) / frame.n) * np.sqrt(weights))[:, None])[..., 0]
        table /= max(np.abs(table).max(), 1e-300)
        squares = (table**2).T @ self.patterns[self.pattern_codes]
        estimate = table.T @ table / np.sqrt(squares * squares.T + 1e-300)
        matrix = _clip_eigenvalues(0.95 * estimate + 0.05 * np.eye(len(estimate)), 0.05)
        return matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))

    def arrange_by_visit(self, v: np.ndarray) -> np.ndarray:
        """Return v (n x k) as series x T x k, with zeros for missing visits."""
        table = np.zeros((len(self.sizes), len(self.labels), v.shape[1]))
        table[self.series, self.visits] = v
        return table

    def hold_parameters(self, values: Mapping[str, float]) -> Self:
        """As in `Correlation`. The result's `start` is NaN if no positive definite matrix has the `values`."""
        result, count = copy(self), len(self.labels)
        target = np.eye(count) + self.build_symmetric(np.array([values.get(name, np.nan) for name in self.names]))
        is_fixed = ~np.isnan(target)
        result.is_held = is_fixed & ~np.eye(count, dtype=bool)
        result.pivot_order = np.argsort(-is_fixed.sum(axis=1), kind="stable")
        matrix, result.start = np.where(is_fixed, target, self._start_matrix), np.full(len(self.names), np.nan)
        for i in range(1 if is_fixed.all() else _MAX_PROJECTIONS):  # alternating projections complete the matrix
            if np.linalg.eigvalsh(matrix)[0] > 1e-9:
                result.start = result._convert_matrix_to_phi(matrix)
                break
            matrix = np.where(is_fixed, target, _clip_eigenvalues(matrix, 0.1 * 0.99**i))
        return result

    def build_symmetric(self, values: np.ndarray) -> np.ndarray:
        """Return ... x T x T matrices with zero diagonals, from a value for each pair of visits (... x c)."""
        (a, b), count = self.visit_pairs, len(self.labels)
        matrices = np.zeros((*values.shape[:-1], count, count), values.dtype)
        matrices[..., a, b] = matrices[..., b, a] = values
        return matrices

    def _convert_matrix_to_phi(self, matrix: np.ndarray) -> np.ndarray:
        pivoted = np.ix_(self.pivot_order, self.pivot_order)
        L, partials = np.linalg.cholesky(matrix[pivoted]), np.empty_like(matrix)
        lower = np.tril(L / np.sqrt(np.cumsum(L[:, ::-1] ** 2, axis=1)[:, ::-1] + 1e-300), -1)
        partials[pivoted] = lower + lower.T
        return np.arctanh(np.where(self.is_held, matrix, partials)[*self.visit_pairs])

    def build_matrices(self, phi: np.ndarray) -> np.ndarray:
        """Return the correlation matrix (k x T x T) for each row of `phi` (k x c), which may be complex.

        It has NaN if the held correlations are impossible beside the others.
        """
        values = self.build_symmetric(np.tanh(phi))
        L, remainders = np.zeros_like(values), np.ones_like(values[:, 0])
        for j, pivot in enumerate(self.pivot_order):
            later = self.pivot_order[j + 1 :]
            roots = np.sqrt(np.where(remainders.real > 0, remainders, np.nan))
            L[:, pivot, j] = roots[:, pivot]
            column = values[:, later, pivot] * roots[:, later]
            if (is_held := self.is_held[pivot, later]).any():
                explained = (L[:, later] * L[:, [pivot]]).sum(axis=2)
                column = np.where(is_held, (values[:, later, pivot] - explained) / roots[:, [pivot]], column)
            L[:, later, j] = column
            remainders[:, later] -= column**2
        return L @ L.mT

    def select_patterns(self, matrix: np.ndarray) -> np.ndarray:
        """Return each pattern's part of the T x T `matrix`; patterns x T x T."""
        return np.where(self.patterns[:, :, None] & self.patterns[:, None], matrix, np.eye(len(matrix)))

    def build_block_matrix(self, blocks: np.ndarray, scale: Any = 1.0) -> Any:
        """Return the sparse n x n matrix in which each series has its pattern's entry of `blocks`, times `scale`."""
        shape = len(self.series), len(self.series)
        return sparse.csr_array((blocks.take(self.entries) * scale, self.columns, self.row_starts), shape=shape)

    @cached_property
    def upper_pairs(self) -> np.ndarray:
        """The indices in `rows` and `columns` of each pair of rows, once, and of each row with itself."""
        return np.flatnonzero(self.rows <= self.columns)

    def list_pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return every pair of distinct rows in a series, as (first, second, index of their parameter)."""
        first, second = self.rows[self.rows < self.columns], self.columns[self.rows < self.columns]
        indices = self.build_symmetric(np.arange(len(self.names)))
        return first, second, indices[self.visits[first], self.visits[second]]

    def compute_values(self, phi: np.ndarray) -> np.ndarray:
        return self.build_matrices(phi)[:, *self.visit_pairs]

    def convert_to_phi(self, value: np.ndarray) -> np.ndarray:
        return np.arctanh(value)

    def compute_pair_correlations(self, phi: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self.build_matrices(phi[None])[0, self.visits[first], self.visits[second]]

    def compute_precision(self, phi: np.ndarray, root: np.ndarray) -> UnstructuredPrecision:
        # The imaginary part of f(φ + ih) is h times the derivative, to rounding error.
        matrices = self.build_matrices(phi + 1j * _COMPLEX_STEP * np.eye(len(phi)))
        if not np.isfinite(matrices[0]).all():
            raise np.linalg.LinAlgError("The held correlations are impossible at this φ.")
        return UnstructuredPrecision(self, root, matrices[0].real, matrices.imag / _COMPLEX_STEP)

    def _compute_cholesky(self, phi: np.ndarray) -> np.ndarray:
        return np.linalg.cholesky(self.select_patterns(self.build_matrices(phi[None])[0]))

    def decorrelate(self, standardized: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return the innovations: what the earlier visits' residuals do not predict."""
        return self.build_block_matrix(np.linalg.inv(self._compute_cholesky(phi))) @ standardized

    def correlate(self, noise: np.ndarray, phi: np.ndarray) -> np.ndarray:
        return self.build_block_matrix(self._compute_cholesky(phi)) @ noise


class UnstructuredPrecision:
    """The `Precision` when the visits have the correlations `matrix` (T x T), with `derivatives` in φ (c x T x T)."""

    def __init__(
        self, correlation: UnstructuredCorrelation, root: np.ndarray, matrix: np.ndarray, derivatives: np.ndarray
    ) -> None:
        self._correlation, self._root, self._derivatives = correlation, root, derivatives
        self._blocks = correlation.select_patterns(matrix)
        pivots = np.linalg.cholesky(self._blocks).diagonal(axis1=1, axis2=2)
        self.logdet = 2 * correlation.pattern_counts @ np.log(pivots).sum(axis=1)
        self._inverses = np.linalg.inv(self._blocks)
        self._scale = root[correlation.rows] * root[correlation.columns]
        self._Q = correlation.build_block_matrix(self._inverses, self._scale)

    def __matmul__(self, v: Any) -> Any:
        return self._Q @ v

    def solve(self, v: np.ndarray) -> np.ndarray:
        return self._correlation.build_block_matrix(self._blocks, 1 / self._scale) @ v

    def apply_derivatives(self, v: np.ndarray) -> np.ndarray:
        correlation, root, (n, k) = self._correlation, self._root[:, None], v.shape
        table = correlation.arrange_by_visit(self._Q @ v / root)
        products = np.tensordot(table, self._derivatives.T, (1, 0))[correlation.series, :, correlation.visits]
        return (self._Q @ (products.reshape(n, -1) / -root)).reshape(n, k, -1).transpose(2, 0, 1)

    def compute_traces(self, compute_entries: PairFunction) -> tuple[np.ndarray, np.ndarray]:
        correlation, inverses, pairs = self._correlation, self._inverses, self._correlation.upper_pairs
        first, second, n = correlation.rows[pairs], correlation.columns[pairs], len(self._root)
        halves = compute_entries(first, second) / (1 + (first == second))  # E is this triangle plus its transpose
        products = self._Q.data[pairs] * halves
        sums = np.bincount(correlation.entries[pairs], halves * self._scale[pairs], inverses.size)
        sums = sums.reshape(inverses.shape)
        by_pattern = correlation.pattern_counts[:, None, None] * inverses - inverses @ (sums + sums.mT) @ inverses
        gradient = np.tensordot(self._derivatives, by_pattern.sum(axis=0))
        return np.bincount(first, products, n) + np.bincount(second, products, n), gradient


def _clip_eigenvalues(matrix: np.ndarray, minimum: float) -> np.ndarray:
    """Return the nearest matrix to the symmetric `matrix` whose eigenvalues are at least `minimum`."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, minimum)) @ vectors.T
