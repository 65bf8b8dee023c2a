"""What the deviance needs of Q = R⁻¹, where R = S C S for standard deviations S and correlations C."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy import sparse

# Row indices, a slice, or an operator M whose product M @ v combines only rows of one series.
type RowSelection = Any
# (first, second) -> the diagonal of first E second', for some symmetric n x n matrix E
type PairFunction = Callable[[RowSelection, RowSelection], np.ndarray]

ALL_ROWS = slice(None)


class Precision(Protocol):
    """Q at one value of S and of C's c parameters. `logdet` is log |C|."""

    logdet: float

    def __matmul__(self, v: Any) -> Any:
        """Return Q v, for v of n x k, dense or sparse."""

    def solve(self, v: np.ndarray) -> np.ndarray:
        """Return R v, for v of n x k."""

    def apply_derivatives(self, v: np.ndarray) -> np.ndarray:
        """Return the derivative of Q v with respect to each of C's parameters; c x n x k."""

    def compute_traces(self, compute_entries: PairFunction) -> tuple[np.ndarray, np.ndarray]:
        """Return the diagonal of Q E (n), and the gradient of log |C| + tr(Q E) in C's parameters (c)."""


@dataclass
class DiagonalPrecision:
    """The `Precision` of independent residuals, with the entries `diagonal` (n)."""

    diagonal: np.ndarray
    logdet = 0.0

    def __matmul__(self, v: Any) -> Any:
        return sparse.diags_array(self.diagonal, format="csr") @ v if sparse.issparse(v) else self.diagonal[:, None] * v

    def solve(self, v: np.ndarray) -> np.ndarray:
        return v / self.diagonal[:, None]

    def apply_derivatives(self, v: np.ndarray) -> np.ndarray:
        return np.zeros((0, *v.shape))

    def compute_traces(self, compute_entries: PairFunction) -> tuple[np.ndarray, np.ndarray]:
        return self.diagonal * compute_entries(ALL_ROWS, ALL_ROWS), np.zeros(0)
