"""What all correlation structures share: the series of rows, and the interface to their parameters."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from xclass.fitting.frame import ModelFrame, combine_codes
from xclass.fitting.structures.precision import Precision
from xclass.formula.structures import CorrelationStructure, resolve_series_factors

PHI_BOUND = 9.0  # at φ = ±9 a residual variance is effectively zero, or a correlation effectively at its limit


class Correlation(ABC):
    """The block diagonal correlation matrix C that `structure` declares, as a function of c free parameters φ.

    Attributes:
        description: The kind of structure, in words.
        names, start: The name of the parameter that each entry of φ sets, and φ's first value; c.
        series: Each row's series code, from 0 without gaps; n. Rows in different series are uncorrelated.
        factor_count, sizes: The number of factors that label a series, and the number of rows in each series.
        order: The rows sorted by series, and within a series by time, or as in the data if there is no time; n.
        is_linked: Whether consecutive rows in `order` share a series; n - 1.
        positions: How many rows of its series come before each row of `order`; n.
        minimum: The lower limit of each parameter. The upper limit is 1.
    """

    description: str
    names: list[str]
    start: np.ndarray
    minimum = -1.0

    def __init__(self, frame: ModelFrame, structure: CorrelationStructure, times: np.ndarray | None = None) -> None:
        self.structure, kind = structure, type(structure).__name__
        names = resolve_series_factors(frame.formula, structure.within, frame.data.names)
        self.series = combine_codes(list(map(frame.evaluate_labels, names))) if names else np.zeros(frame.n, int)
        self.factor_count, self.sizes = len(names), np.bincount(self.series)
        self.order = np.lexsort([self.series] if times is None else [times, self.series])
        self.is_linked = np.diff(self.series[self.order]) == 0
        self.positions = np.arange(frame.n) - np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes)
        if times is not None and (is_repeat := self.is_linked & (np.diff(times[self.order]) == 0)).any():
            first, second = frame.index[self.order[is_repeat.argmax() :][:2]]
            raise ValueError(
                f"{kind} needs one row per time in each series, but rows {first} and {second} have the same "
                f"{structure.time}. Set within= to the column that labels a series."
            )
        if not self.is_linked.any():
            raise ValueError(f"{kind} needs a series of two or more rows, but each {structure.within} has one.")

    def hold_parameters(self, values: Mapping[str, float]) -> Self:
        """Return this structure with φ defined so that each parameter named in `values` depends on one entry only."""
        return self

    def get_lower_bounds(self) -> np.ndarray:
        """Return the lower bounds on φ. The upper bounds are PHI_BOUND."""
        return np.full(len(self.names), -PHI_BOUND)

    def compute_shift(self, phi: np.ndarray) -> tuple[Any, np.ndarray]:
        """Return the log of a typical row's standard deviation over that of its innovation, and its gradient in φ.

        `phi` is c, or k x c if the gradient is not needed.
        """
        return 0.0, np.zeros(len(self.names))

    @abstractmethod
    def compute_values(self, phi: np.ndarray) -> np.ndarray:
        """Return the parameters in `names` for a batch `phi`; both are k x c."""

    @abstractmethod
    def convert_to_phi(self, value: np.ndarray) -> np.ndarray:
        """Return the entry of φ that gives a held parameter each `value`."""

    @abstractmethod
    def compute_pair_correlations(self, phi: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the correlation of the rows `first[i]` and `second[i]`, which are distinct and share a series."""

    @abstractmethod
    def compute_precision(self, phi: np.ndarray, root: np.ndarray) -> Precision:
        """Return Q at `phi`, where `root` (n) is the reciprocal of each row's standard deviation."""

    @abstractmethod
    def decorrelate(self, standardized: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return uncorrelated combinations, with variance 1, of `standardized` (n), which has covariance C."""

    @abstractmethod
    def correlate(self, noise: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return columns with covariance C, from the independent `noise` (n x k), which may be overwritten."""
