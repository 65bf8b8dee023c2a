"""The residuals' covariance σ² R: prior weights, a variance function and a correlation structure."""

from collections.abc import Mapping
from copy import copy
from typing import Any, Self

import numpy as np

from xclass.fitting.frame import ModelFrame
from xclass.fitting.products import select_rows
from xclass.fitting.structures.autoregressive import AutoregressiveCorrelation
from xclass.fitting.structures.compound_symmetry import CompoundSymmetryCorrelation
from xclass.fitting.structures.correlation import PHI_BOUND, Correlation
from xclass.fitting.structures.precision import DiagonalPrecision, PairFunction, Precision
from xclass.fitting.structures.unstructured import UnstructuredCorrelation
from xclass.fitting.structures.variance import CovariateVariance, StratifiedVariance, VarianceModel
from xclass.fitting.variables import Factor
from xclass.formula.structures import (
    AR1,
    VISIT,
    CompoundSymmetry,
    CorrelationStructure,
    Unstructured,
    VarianceFunction,
    VarIdent,
    list_variance_columns,
)

_CORRELATIONS: dict[type, Any] = {
    AR1: AutoregressiveCorrelation,
    CompoundSymmetry: CompoundSymmetryCorrelation,
    Unstructured: UnstructuredCorrelation,
}


class ResidualCovariance:
    """R as a function of free parameters φ: those of the variance function, then those of the correlation structure.

    Attributes:
        function: The variance function as declared, or None.
        variance, correlation: The models of R's diagonal and of its correlations. `correlation` may be None.
        names: The name of the parameter that each entry of φ sets.
        weights: The prior weights, with mean 1; n.
        center: The means of the variance function's covariates.
        series: Each row's series code, or None if the residuals are independent.
    """

    def __init__(
        self, frame: ModelFrame, function: VarianceFunction | None, structure: CorrelationStructure | None
    ) -> None:
        self.function, self.weights = function, frame.relative_weights
        self.correlation: Correlation | None = _CORRELATIONS[type(structure)](frame, structure) if structure else None
        self.series = self.correlation.series if self.correlation else None
        self.variance = self._build_variance(frame)
        self.center = self.variance.covariates.mean(axis=0)
        self.names = self.variance.names + (self.correlation.names if self.correlation else [])

    def _build_variance(self, frame: ModelFrame) -> VarianceModel:
        function, correlation = self.function, self.correlation
        if function is None:
            return VarianceModel([], np.zeros((frame.n, 0)))
        if not isinstance(function, VarIdent):
            return CovariateVariance(frame, function)
        if function.column == VISIT and isinstance(correlation, UnstructuredCorrelation):
            factor = Factor(correlation.visits, correlation.labels)
            return StratifiedVariance(frame, function, [factor], np.argsort(correlation.visits))
        order = _sort_rows_as_nlme(frame, correlation)
        factors = list(map(frame.evaluate_labels, list_variance_columns(function, frame.data.names)))
        return StratifiedVariance(frame, function, factors, order)

    @property
    def start(self) -> np.ndarray:
        """The first value of φ."""
        return np.concatenate([np.zeros(len(self.center)), self.correlation.start if self.correlation else []])

    def list_other_starts(self) -> list[np.ndarray]:
        """Return the values of φ, besides `start`, from which every search should begin.

        Unless each visit has its own variance, the likelihood can peak at both signs of an unstructured correlation.
        """
        correlation = self.correlation
        if not isinstance(correlation, UnstructuredCorrelation) or correlation.is_held.any():
            return []
        return [] if len(self.center) >= len(correlation.labels) - 1 else [np.zeros(len(self.names))]

    def split_phi(self, phi: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the variance function's and the correlation structure's parts of `phi` (... x entries)."""
        return phi[..., : len(self.center)], phi[..., len(self.center) :]

    def is_response_specific(self, held: Mapping[str, Any]) -> bool:
        """Return whether each response needs its own `hold_fitted`, or its own `hold_parameters` for `held`."""
        correlation = self.correlation
        is_held = isinstance(correlation, UnstructuredCorrelation) and not held.keys().isdisjoint(correlation.names)
        return is_held or self.variance.needs_fitted

    def hold_parameters(self, values: Mapping[str, float]) -> Self:
        """Return R with φ defined so that each parameter named in `values` depends on one entry only."""
        result = copy(self)
        result.correlation = self.correlation and self.correlation.hold_parameters(values)
        return result

    def hold_fitted(self, fitted: np.ndarray) -> Self:
        """Return R with `fitted` (n) as the fixed covariate of a variance function of the fitted value."""
        assert isinstance(self.variance, CovariateVariance)
        result = copy(self)
        result.variance = self.variance.hold_fitted(fitted)
        result.center = result.variance.covariates.mean(axis=0)
        return result

    def get_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and upper bounds on φ."""
        lower = np.full(len(self.names), -PHI_BOUND)
        if self.correlation:
            lower[len(self.center) :] = self.correlation.get_lower_bounds()
        return lower, np.full(len(self.names), PHI_BOUND)

    def compute_parameters(self, phi: np.ndarray) -> dict[str, np.ndarray]:
        """Return the parameters by name, as nlme prints them, for a batch `phi` of k x entries."""
        variance_phi, correlation_phi = self.split_phi(phi)
        values = [*self.variance.compute_values(variance_phi).T]
        values += [*self.correlation.compute_values(correlation_phi).T] if self.correlation else []
        return dict(zip(self.names, values, strict=True))

    def get_search_range(self, name: str, estimate: float) -> tuple[float, float, float]:
        """Return the first step from `estimate`, and the lower and upper bounds, for profiling the parameter `name`."""
        if self.correlation and name in self.correlation.names:
            return 0.2, self.correlation.minimum * (1 - 1e-6), 1 - 1e-6
        return self.variance.get_search_range(estimate)

    def convert_to_phi(self, name: str, value: np.ndarray) -> np.ndarray:
        """Return the entry of φ that gives the held parameter `name` each `value`."""
        if not self.correlation or name not in self.correlation.names:
            return self.variance.convert_to_phi(value)
        if ((value <= self.correlation.minimum) | (value >= 1)).any():
            raise ValueError(f"{name} must lie between {self.correlation.minimum:.4g} and 1.")
        return self.correlation.convert_to_phi(value)

    def compute_shift(self, phi: np.ndarray, is_centered: bool) -> tuple[Any, np.ndarray]:
        """Return a constant to add to every log standard deviation, and its gradient in φ; zero unless `is_centered`.

        With it σ² is the innovation variance of a typical row, which the data determine well whatever φ is.
        """
        variance_phi, correlation_phi = self.split_phi(phi)
        shift, gradient = -variance_phi @ self.center, -self.center
        if self.correlation:
            extra_shift, extra_gradient = self.correlation.compute_shift(correlation_phi)
            shift, gradient = shift + extra_shift, np.append(gradient, extra_gradient)
        return shift * is_centered, gradient * is_centered

    def compute_sds(self, phi: np.ndarray, is_centered: bool) -> np.ndarray:
        """Return the square roots of R's diagonal at `phi`; n. `is_centered` is as in `compute_shift`."""
        return self._compute_sds(phi, self.compute_shift(phi, is_centered)[0])

    def _compute_sds(self, phi: np.ndarray, shift: float) -> np.ndarray:
        return np.exp(self.variance.covariates @ phi[: len(self.center)] + shift) / np.sqrt(self.weights)

    def compute_precision(self, phi: np.ndarray, is_centered: bool) -> ResidualPrecision:
        """Return Q = R⁻¹ at `phi`. `is_centered` is as in `compute_shift`."""
        shift, shift_gradient = self.compute_shift(phi, is_centered)
        root, correlation = 1 / self._compute_sds(phi, shift), self.correlation
        Q = correlation.compute_precision(self.split_phi(phi)[1], root) if correlation else DiagonalPrecision(root**2)
        return ResidualPrecision(Q, Q.logdet - 2 * np.log(root).sum(), self.variance.covariates, shift_gradient)

    def decorrelate(self, standardized: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return nlme's normalized residuals, from the `standardized` ones (n)."""
        return self.correlation.decorrelate(standardized, self.split_phi(phi)[1]) if self.correlation else standardized

    def correlate(self, noise: np.ndarray, phi: np.ndarray) -> np.ndarray:
        """Return columns with R's correlations, from the independent `noise` (n x k), which may be overwritten."""
        return self.correlation.correlate(noise, self.split_phi(phi)[1]) if self.correlation else noise


def _sort_rows_as_nlme(frame: ModelFrame, correlation: Correlation | None) -> np.ndarray:
    """Return the rows sorted by group, and then by the series of compound symmetry or an unstructured correlation."""
    keys = [group.codes for group in sorted(frame.groups, key=lambda group: -group.level_count)]
    if correlation and not isinstance(correlation.structure, AR1):
        series = correlation.series
        if not keys and correlation.factor_count > 1:  # gls takes series with nested labels as they first occur
            series = np.unique(series, return_index=True)[1][series]
        keys.insert(0, series)
    return np.lexsort(keys) if keys else np.arange(frame.n)


class ResidualPrecision:
    """Q = R⁻¹ and `logdet` = log |R| at one φ, with their derivatives in all d entries of φ.

    The derivative of the log standard deviations is `shift_gradient` (d), plus `covariates` for the first entries.
    """

    def __init__(self, Q: Precision, logdet: float, covariates: np.ndarray, shift_gradient: np.ndarray) -> None:
        self._Q, self.logdet, self._covariates, self._shift_gradient = Q, logdet, covariates, shift_gradient

    def __matmul__(self, v: Any) -> Any:
        return self._Q @ v

    def solve(self, v: np.ndarray) -> np.ndarray:
        """Return R v, for v of n x k."""
        return self._Q.solve(v)

    def apply_derivatives(self, v: np.ndarray) -> np.ndarray:
        """Return the derivative of Q v with respect to each entry of φ; d x n x k."""
        Qv, s, parts = self._Q @ v, self._covariates[:, :, None], [self._Q.apply_derivatives(v)]
        if s.size:
            Qsv = (self._Q @ (s * v[:, None]).reshape(len(v), -1)).reshape(len(v), -1, v.shape[1])
            parts.insert(0, -(Qsv + s * Qv[:, None]).swapaxes(0, 1))
        return np.concatenate(parts) - 2 * self._shift_gradient[:, None, None] * Qv

    def compute_gradient(self, compute_errors: PairFunction, e: np.ndarray) -> np.ndarray:
        """Return the gradient in φ of log |R| + tr(Q E) + e'Q e, for e of n x 1 and the E of `compute_errors`."""

        def compute_entries(first: Any, second: Any) -> np.ndarray:
            return compute_errors(first, second) + (select_rows(e, first) * select_rows(e, second))[:, 0]

        products, correlation_gradient = self._Q.compute_traces(compute_entries)
        by_row = 2 - 2 * products  # with respect to each log standard deviation
        return np.concatenate([by_row @ self._covariates, correlation_gradient]) + self._shift_gradient * by_row.sum()
