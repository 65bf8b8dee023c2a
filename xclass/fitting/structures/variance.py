"""Variance functions, each of which makes a row's log standard deviation linear in its parameters."""

from copy import copy
from typing import Any, Self

import numpy as np

from xclass.errors import format_unknown_name_error
from xclass.fitting.expressions import format_level
from xclass.fitting.frame import ModelFrame, combine_codes
from xclass.fitting.structures.correlation import PHI_BOUND
from xclass.fitting.variables import Factor
from xclass.formula.structures import FITTED, VarExp, VarIdent, VarPower

MAX_STRATA = 50


class VarianceModel:
    """Row i's log standard deviation is `covariates[i] @ φ`. This class has no parameter: the variance is constant.

    Attributes:
        names: The name of the parameter that each entry of φ sets.
        covariates: n x entries of φ.
        needs_fitted: Whether the covariate is the fitted value and has yet to be set. Until then it is 0.
    """

    needs_fitted = False

    def __init__(self, names: list[str], covariates: np.ndarray) -> None:
        self.names, self.covariates = names, covariates

    def compute_values(self, phi: np.ndarray) -> np.ndarray:
        """Return the parameters in `names` for a batch `phi`; both are k x entries."""
        return phi

    def convert_to_phi(self, value: np.ndarray) -> np.ndarray:
        """Return the entry of φ that gives a parameter each `value`."""
        return value

    def get_search_range(self, estimate: float) -> tuple[float, float, float]:
        """Return the first step from `estimate`, and the lower and upper bounds, for profiling a parameter."""
        return 0.2, -np.inf, np.inf


class StratifiedVariance(VarianceModel):
    """VarIdent, for the combinations of `factors`. φ is the log of each stratum's ratio of standard deviations.

    The strata are listed as they first occur when the rows are put in `order` (n).

    Attributes:
        strata: The strata's labels, with the reference first. A combination's label is like `Female*High`.
    """

    def __init__(self, frame: ModelFrame, function: VarIdent, factors: list[Factor], order: np.ndarray) -> None:
        codes = combine_codes(factors)
        if not 2 <= (count := codes.max() + 1) <= MAX_STRATA:
            raise ValueError(f"VarIdent needs from 2 to {MAX_STRATA} levels, but {function.column} has {count:,}.")
        first_rows = order[np.sort(np.unique(codes[order], return_index=True)[1])]
        rows = {"*".join(format_level(f.levels[f.codes[row]]) for f in factors): row for row in first_rows}
        if len(rows) < count:
            raise ValueError(f"Two strata of {function.column} have the same label. Remove each * from the labels.")
        self.strata = list(rows)
        if function.reference is not None:
            parts: Any = function.reference if isinstance(function.reference, tuple) else [function.reference]
            if (reference := "*".join(map(format_level, parts))) not in rows:
                hint = " To combine columns, list them: VarIdent(['a', 'b'])." if reference in frame.data.names else ""
                what = f"level of {function.column} called"
                raise ValueError(format_unknown_name_error(what, function.reference, sorted(rows)) + hint)
            self.strata.sort(key=lambda stratum: stratum != reference)
        covariates = codes[:, None] == codes[[rows[stratum] for stratum in self.strata[1:]]]
        super().__init__([f"ratio {stratum}" for stratum in self.strata[1:]], covariates.astype(float))

    def compute_values(self, phi: np.ndarray) -> np.ndarray:
        return np.exp(phi) * (phi != -PHI_BOUND)

    def convert_to_phi(self, value: np.ndarray) -> np.ndarray:
        if (value < 0).any():
            raise ValueError("A ratio of standard deviations cannot be negative.")
        return np.log(np.where(value > 0, value, np.exp(-PHI_BOUND)))

    def get_search_range(self, estimate: float) -> tuple[float, float, float]:
        return 0.2 * (estimate or 1), 0.0, np.inf


class CovariateVariance(VarianceModel):
    """VarExp or VarPower. φ is the exponent δ times `covariate_sd`, the standard deviation of v or of log |v|."""

    def __init__(self, frame: ModelFrame, function: VarExp | VarPower) -> None:
        self.is_power, self.needs_fitted = isinstance(function, VarPower), function.column == FITTED
        self.covariate_sd = 1.0
        super().__init__(["power" if self.is_power else "expon"], np.zeros((frame.n, 1)))
        if self.needs_fitted:
            return
        node = frame.data.parse_variable(function.column)
        values = frame.evaluate_numeric(node)
        if self.is_power:
            all_values = frame.data.evaluate(node)
            frame.validate_rows(all_values != 0, all_values, f"VarPower needs {node} to be other than zero")
        self.covariates, self.covariate_sd = self._standardize_covariate(values)
        if not self.covariates.any():
            raise ValueError(f"{node} has the same size in every row, so the variance cannot depend on it.")

    def _standardize_covariate(self, values: np.ndarray) -> tuple[np.ndarray, float]:
        """Return `covariates` and `covariate_sd` for v = `values` (n). The covariate is 0 if it would be constant."""
        v = np.log(np.abs(values)) if self.is_power else values
        return (np.zeros((len(v), 1)), 1.0) if np.ptp(v) == 0 else (v[:, None] / v.std(), v.std())

    def hold_fitted(self, fitted: np.ndarray) -> Self:
        """Return this function with `fitted` (n) as a fixed covariate."""
        result, sizes = copy(self), np.abs(fitted) if self.is_power else fitted
        is_constant = np.ptp(sizes) <= 1e-12 * np.abs(fitted).max()  # the differences are rounding error
        result.covariates, result.covariate_sd = self._standardize_covariate(
            np.ones(len(fitted)) if is_constant else fitted
        )
        result.needs_fitted = False
        return result

    def compute_sd_ratios(self, v: np.ndarray, base: Any, exponent: float) -> np.ndarray:
        """Return the standard deviations at the covariates v (n x k) over those at `base` (n), if δ is `exponent`."""
        base = np.asarray(base)[:, None]
        return np.abs(v / base) ** exponent if self.is_power else np.exp(exponent * (v - base))

    def compute_values(self, phi: np.ndarray) -> np.ndarray:
        return phi / self.covariate_sd

    def convert_to_phi(self, value: np.ndarray) -> np.ndarray:
        return value * self.covariate_sd

    def get_search_range(self, estimate: float) -> tuple[float, float, float]:
        return 0.2 / self.covariate_sd, -np.inf, np.inf
