"""AR(1) correlation, whose inverse is tridiagonal."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from xclass.fitting.frame import ModelFrame
from xclass.fitting.structures.correlation import Correlation
from xclass.fitting.structures.precision import PairFunction
from xclass.formula.structures import AR1


class AutoregressiveCorrelation(Correlation):
    """Rows t units of time apart have correlation Phi^t. φ is artanh of the correlation over one step.

    Attributes:
        time_step: The units of time in one step, which is the greatest common divisor of the gaps.
        gaps, median_gap: The steps between consecutive rows in `order` (n - 1; 1 if not linked), and their median.
    """

    description = "AR(1) correlation"

    def __init__(self, frame: ModelFrame, structure: AR1) -> None:
        times = None
        if structure.time:
            node = frame.data.parse_variable(structure.time)
            times, all_values = frame.evaluate_numeric(node), frame.data.evaluate(node)
            frame.validate_rows(all_values == np.round(all_values), all_values, f"AR1 counts {node} in whole steps")
        super().__init__(frame, structure, times)
        gaps = np.diff(self.positions if times is None else times[self.order]).astype(np.int64)
        self.time_step = int(np.gcd.reduce(gaps[self.is_linked]))
        self.gaps = np.where(self.is_linked, gaps // self.time_step, 1)
        self.median_gap = int(np.median(self.gaps[self.is_linked]))
        self.names, self.start = ["Phi"], np.arctanh([0.2 ** (1 / self.median_gap)])

    def get_lower_bounds(self) -> np.ndarray:
        # With even gaps the sign of Phi is not identified.
        return np.zeros(1) if self.time_step % 2 == 0 else super().get_lower_bounds()

    def compute_shift(self, phi: np.ndarray) -> tuple[Any, np.ndarray]:
        rho, gap = np.tanh(phi[..., 0]), self.median_gap
        slope = gap * rho ** (2 * gap - 1) * (1 - rho**2) / (1 - rho ** (2 * gap))
        return -np.log1p(-(rho ** (2 * gap))) / 2, np.atleast_1d(slope)

    def compute_values(self, phi: np.ndarray) -> np.ndarray:
        return np.sign(phi) * np.abs(np.tanh(phi)) ** (1 / self.time_step)

    def convert_to_phi(self, value: np.ndarray) -> np.ndarray:
        return np.arctanh(value**self.time_step)

    def compute_pair_correlations(self, phi: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        steps = np.zeros(len(self.order), np.int64)
        steps[self.order[1:]] = np.cumsum(self.gaps)
        return np.tanh(phi[0]) ** np.abs(steps[first] - steps[second])

    def compute_link_correlations(self, phi: np.ndarray) -> np.ndarray:
        """Return the correlation of each row in `order` with the next; n - 1."""
        return self.is_linked * np.tanh(phi[0]) ** self.gaps

    def compute_precision(self, phi: np.ndarray, root: np.ndarray) -> AutoregressivePrecision:
        rho = np.tanh(phi[0])
        slopes = self.is_linked * self.gaps * rho ** (self.gaps - 1) * (1 - rho**2)
        return AutoregressivePrecision(self.order, root, self.compute_link_correlations(phi), slopes)

    def decorrelate(self, standardized: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return the innovations: what the previous residual does not predict."""
        c, result = self.compute_link_correlations(phi), standardized.copy()
        result[self.order[1:]] = (standardized[self.order[1:]] - c * standardized[self.order[:-1]]) / np.sqrt(1 - c**2)
        return result

    def correlate(self, noise: np.ndarray, phi: np.ndarray) -> np.ndarray:
        for previous, row, c in zip(self.order, self.order[1:], self.compute_link_correlations(phi), strict=False):
            noise[row] = c * noise[previous] + np.sqrt(1 - c**2) * noise[row]
        return noise


@dataclass
class SymmetricTridiagonalMatrix:
    """A symmetric n x n matrix that is tridiagonal once its rows are put in `order`.

    `diagonal` (n) is in the data's row order. `off_diagonal[i]` is the entry for rows `order[i]` and `order[i + 1]`.
    """

    diagonal: np.ndarray
    off_diagonal: np.ndarray
    order: np.ndarray

    def __matmul__(self, v: Any) -> Any:
        earlier, later = self.order[:-1], self.order[1:]
        if sparse.issparse(v):
            upper = sparse.csr_array((self.off_diagonal, (earlier, later)), shape=(len(self.order),) * 2)
            return (sparse.diags_array(self.diagonal, format="csr") + upper + upper.T) @ v
        product = self.diagonal[:, None] * v
        product[earlier] += self.off_diagonal[:, None] * v[later]
        product[later] += self.off_diagonal[:, None] * v[earlier]
        return product

    def solve(self, v: np.ndarray) -> np.ndarray:
        """Return this matrix's inverse times v, which is n x k."""
        solution = np.empty_like(v)
        solution[self.order] = lapack.dptsv(self.diagonal[self.order], self.off_diagonal, v[self.order])[2]
        return solution


class AutoregressivePrecision(SymmetricTridiagonalMatrix):
    """The `Precision` when consecutive rows in `order` have correlations c (n - 1), whose derivatives in φ are dc."""

    def __init__(self, order: np.ndarray, root: np.ndarray, c: np.ndarray, dc: np.ndarray) -> None:
        earlier, later, innovation = order[:-1], order[1:], 1 - c**2

        def build_diagonals(increments: np.ndarray, off_diagonal: np.ndarray, base: float) -> tuple[Any, Any, Any]:
            diagonal = np.full(len(root), base)
            diagonal[earlier] += increments
            diagonal[later] += increments
            return diagonal * root**2, off_diagonal * root[earlier] * root[later], order

        super().__init__(*build_diagonals(c**2 / innovation, -c / innovation, 1.0))
        derivative = build_diagonals(2 * c * dc / innovation**2, -(1 + c**2) * dc / innovation**2, 0.0)
        self._derivative = SymmetricTridiagonalMatrix(*derivative)
        self.logdet, self._logdet_slope = np.log(innovation).sum(), -2 * (c * dc / innovation).sum()

    def apply_derivatives(self, v: np.ndarray) -> np.ndarray:
        return (self._derivative @ v)[None]

    def compute_traces(self, compute_entries: PairFunction) -> tuple[np.ndarray, np.ndarray]:
        rows, earlier, later = np.arange(len(self.order)), self.order[:-1], self.order[1:]
        entries = compute_entries(np.concatenate([rows, earlier]), np.concatenate([rows, later]))
        diagonal, off_diagonal = entries[: len(rows)], entries[len(rows) :]
        products, link_products = self.diagonal * diagonal, self.off_diagonal * off_diagonal
        products[earlier] += link_products
        products[later] += link_products
        trace = self._derivative.diagonal @ diagonal + 2 * self._derivative.off_diagonal @ off_diagonal
        return products, np.array([self._logdet_slope + trace])
