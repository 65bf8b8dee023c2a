"""Compound symmetry, in time linear in the number of rows whatever the size of a series.

For a series of m rows, C has the eigenvalue 1 + (m - 1) Rho along the vector of ones, and 1 - Rho across it.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from xclass.fitting.frame import ModelFrame
from xclass.fitting.structures.correlation import Correlation
from xclass.fitting.structures.precision import ALL_ROWS, PairFunction
from xclass.formula.structures import CompoundSymmetry


class CompoundSymmetryCorrelation(Correlation):
    """Any two rows of a series have correlation Rho. exp(2φ) is the ratio of the longest series' two eigenvalues.

    Attributes:
        max_size: The number of rows in the longest series.
        indicators: Whether each series contains each row; series x n, sparse.
    """

    description = "compound symmetry"

    def __init__(self, frame: ModelFrame, structure: CompoundSymmetry) -> None:
        super().__init__(frame, structure)
        self.max_size = int(self.sizes.max())
        self.minimum = -1 / (self.max_size - 1)
        self.indicators = sparse.csr_array((np.ones(frame.n), self.order, np.append(0, np.cumsum(self.sizes))))
        self.names, self.start = ["Rho"], self.convert_to_phi(np.array([0.3]))

    def compute_shift(self, phi: np.ndarray) -> tuple[Any, np.ndarray]:
        ratio, size = np.exp(2 * phi[..., 0]), self.max_size
        return np.log((ratio + size - 1) / size) / 2, np.atleast_1d(ratio / (ratio + size - 1))

    def compute_values(self, phi: np.ndarray) -> np.ndarray:
        return np.expm1(2 * phi) / (np.expm1(2 * phi) + self.max_size)

    def convert_to_phi(self, value: np.ndarray) -> np.ndarray:
        return np.log1p(self.max_size * value / (1 - value)) / 2

    def compute_eigenvalues(self, phi: np.ndarray) -> tuple[float, np.ndarray]:
        """Return 1 - Rho, and each series' 1 + (m - 1) Rho, without cancellation near the limits of Rho."""
        ratio, size = np.exp(2 * phi[0]), self.max_size
        return size / (ratio + size - 1), (size - self.sizes + ratio * self.sizes) / (ratio + size - 1)

    def compute_pair_correlations(self, phi: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.full(len(first), self.compute_values(phi)[0])

    def list_pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return enough pairs of rows to recognize the structure, as (first, second, index of their parameter).

        They are each row with the previous and with the first of its series.
        """
        later = np.flatnonzero(self.positions)
        first = self.order[np.concatenate([later - 1, later - self.positions[later]])]
        return first, np.tile(self.order[later], 2), np.zeros(len(first), int)

    def compute_precision(self, phi: np.ndarray, root: np.ndarray) -> CompoundSymmetryPrecision:
        across, along = self.compute_eigenvalues(phi)
        slope = 2 * across * along.flat[self.sizes.argmax()] / self.max_size
        return CompoundSymmetryPrecision(self, root, across, along, slope)

    def decorrelate(self, standardized: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return, as nlme does, each series' scaled sum in its first row and Helmert contrasts in its other rows."""
        across, along = self.compute_eigenvalues(phi)
        values, i, result = standardized[self.order], self.positions, np.empty(len(standardized))
        before = np.cumsum(values) - values
        before -= np.repeat(before[i == 0], self.sizes)
        result[self.order] = (i * values - before) / np.sqrt(across * np.maximum(i * (i + 1), 1))
        result[self.order[i == 0]] = self.indicators @ standardized / np.sqrt(self.sizes * along)
        return result

    def correlate(self, noise: np.ndarray, phi: np.ndarray) -> np.ndarray:
        across, along = self.compute_eigenvalues(phi)
        return SeriesOperator(self, np.ones(len(noise)), np.sqrt(across), np.sqrt(along)) @ noise


class SeriesOperator:
    """The matrix T M T, where T is diagonal with entries `scale` (n) and M is block diagonal by series.

    A block of M has the series' entry of `along` as its eigenvalue along the vector of ones, and `across` otherwise.
    """

    def __init__(self, correlation: CompoundSymmetryCorrelation, scale: np.ndarray, across: float, along: Any) -> None:
        self.correlation, self.scale, self.across = correlation, scale, across
        self.excess = (along - across) / correlation.sizes

    def __matmul__(self, v: Any) -> Any:
        indicators = self.correlation.indicators
        if sparse.issparse(v):
            v = (scale := sparse.diags_array(self.scale, format="csr")) @ v
            sums = sparse.diags_array(self.excess, format="csr") @ (indicators @ v)
            return scale @ (self.across * v + sums[self.correlation.series])
        v = self.scale[:, None] * v
        sums = self.excess[:, None] * (indicators @ v)
        return self.scale[:, None] * (self.across * v + sums.take(self.correlation.series, axis=0))


class CompoundSymmetryPrecision(SeriesOperator):
    """The `Precision` when C has the eigenvalues `across` and `along` (series). `slope` is Rho's derivative in φ."""

    def __init__(
        self, correlation: CompoundSymmetryCorrelation, root: np.ndarray, across: float, along: np.ndarray, slope: float
    ) -> None:
        super().__init__(correlation, root, 1 / across, 1 / along)
        self._eigenvalues, self._slope = (across, along), slope
        self.logdet = (len(root) - len(along)) * np.log(across) + np.log(along).sum()

    @cached_property
    def _derivative(self) -> SeriesOperator:
        across, along = self._eigenvalues
        along_slope = self._slope * (self.correlation.sizes - 1)
        return SeriesOperator(self.correlation, self.scale, self._slope / across**2, -along_slope / along**2)

    def solve(self, v: np.ndarray) -> np.ndarray:
        return SeriesOperator(self.correlation, 1 / self.scale, *self._eigenvalues) @ v

    def apply_derivatives(self, v: np.ndarray) -> np.ndarray:
        return (self._derivative @ v)[None]

    def compute_traces(self, compute_entries: PairFunction) -> tuple[np.ndarray, np.ndarray]:
        correlation, (across, along), derivative = self.correlation, self._eigenvalues, self._derivative
        # For T E T: its diagonal, and the sum of each row's entries within its series.
        diagonal = self.scale**2 * compute_entries(ALL_ROWS, ALL_ROWS)
        sums = compute_entries(ALL_ROWS, SeriesOperator(correlation, self.scale, 0.0, correlation.sizes))
        logdet_slope = self._slope * (correlation.sizes - 1) @ (1 / along - 1 / across)
        trace = derivative.across * diagonal.sum() + derivative.excess[correlation.series] @ sums
        return self.across * diagonal + self.excess[correlation.series] * sums, np.array([logdet_slope + trace])
