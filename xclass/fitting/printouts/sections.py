"""The data that R's printouts show, and the sections that nlme's and lme4's have in common."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from xclass.fitting.deviance import ModelSpecification
from xclass.fitting.printouts.r_format import abbreviate, format_matrix, format_numbers, format_vector, round_values
from xclass.fitting.structures.correlation import Correlation
from xclass.fitting.structures.unstructured import UnstructuredCorrelation
from xclass.fitting.structures.variance import StratifiedVariance
from xclass.formula.structures import AR1, VISIT, CompoundSymmetry, Unstructured, VarExp

# nlme calls an AR(1) whose times have gaps ARMA(1,0), and its parameter Phi1. One name serves for both here.
_CORRELATION_TITLES = {AR1: "AR(1)", CompoundSymmetry: "Compound symmetry", Unstructured: "General"}


class PrintoutData(NamedTuple):
    """The values in a printout. `parameters`, `n_parameters`, `D` and `fixed` are as in `Fit`.

    `criteria` is AIC, BIC and the log-likelihood. `covariance` is that of β, under the convention of the package
    whose layout is printed.
    """

    model: ModelSpecification
    data_name: str
    criteria: tuple[float, float, float]
    parameters: dict[str, float]
    n_parameters: int
    D: dict[str, pd.DataFrame]
    fixed: pd.DataFrame
    covariance: np.ndarray
    standardized_residuals: pd.Series

    def compute_quartiles(self) -> list[float]:
        # Seven figures of a median near zero would be rounding noise, so at most nine decimals are kept.
        return round_values(np.quantile(self.standardized_residuals, [0, 0.25, 0.5, 0.75, 1]), 9)


def compute_correlations(covariance: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return covariance / np.outer(*[np.sqrt(covariance.diagonal())] * 2)


def format_lower_triangle(covariance: np.ndarray, fixed_decimals: bool = False) -> list[list[str]]:
    """Return the columns of the correlation matrix below its diagonal. `fixed_decimals` keeps trailing zeros."""
    size, below = len(covariance), compute_correlations(covariance).T[np.triu_indices(len(covariance), 1)]
    values, decimals = ([*below, 1.0], 3) if fixed_decimals else (below, 0)
    cells = iter(format_numbers(round_values(values, 3), decimals=decimals))
    return [[next(cells) if i > j else "" for i in range(1, size)] for j in range(size - 1)]


def format_residual_structure(fit: PrintoutData, weights_name: str | None) -> list[str]:
    """Return nlme's lines for the correlation structure, the prior weights and the variance function."""
    residuals, lines = fit.model.residuals, []
    variance, names = residuals.function, residuals.variance.names
    values = [fit.parameters[name] for name in names]
    if residuals.correlation:
        lines += _format_correlation_structure(residuals.correlation, fit.parameters)
    lines += ["Variance function:"] if variance or weights_name else []
    lines += [" Structure: fixed weights", f" Formula: ~1/{weights_name} "] if weights_name else []
    if variance and isinstance(residuals.variance, StratifiedVariance):
        visit = (residuals.correlation and residuals.correlation.structure.time) or "visit"
        column = visit if variance.column == VISIT else variance.column
        lines += [" Structure: Different standard deviations per stratum", f" Formula: ~1 | {column} "]
        lines += [" Parameter estimates:", *format_vector(residuals.variance.strata, format_numbers([1.0, *values]))]
    elif variance:
        kind = "Exponential" if isinstance(variance, VarExp) else "Power"
        lines += [f" Structure: {kind} of variance covariate", f" Formula: ~{variance.column} "]
        lines += [" Parameter estimates:", *format_vector(names, format_numbers(values))]
    return lines


def _format_correlation_structure(correlation: Correlation, parameters: dict[str, float]) -> list[str]:
    structure, values = correlation.structure, [parameters[name] for name in correlation.names]
    form = (structure.time or "1") + (f" | {structure.within}" if structure.within else "")
    title = f"Correlation Structure: {_CORRELATION_TITLES[type(structure)]}"
    lines = [title, f" Formula: ~{form} ", " Parameter estimate(s):"]
    if not isinstance(correlation, UnstructuredCorrelation):
        return lines + format_vector(correlation.names, format_numbers(values))
    matrix = np.eye(len(correlation.labels)) + correlation.build_symmetric(np.array(values))
    triangle = zip(abbreviate(correlation.labels, 6), format_lower_triangle(matrix), strict=False)
    return [*lines, " Correlation: ", *format_matrix(correlation.labels[1:], triangle, left=True)]
