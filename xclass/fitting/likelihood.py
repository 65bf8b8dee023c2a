"""A model's log-likelihood, as a function of its variances."""

from collections.abc import Callable, Collection, Iterator, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from xclass.errors import format_unknown_name_error
from xclass.fitting.covariance import HeldCorrelation
from xclass.fitting.deviance import Deviance, ModelSpecification
from xclass.fitting.families import DISTRIBUTIONS
from xclass.fitting.frame import ModelFrame
from xclass.fitting.gaussian import GaussianDeviance
from xclass.fitting.laplace import LaplaceDeviance
from xclass.fitting.newton import Minimum
from xclass.fitting.products import ModelMatrix
from xclass.fitting.residual import ResidualCovariance
from xclass.fitting.reweighting import find_fixed_point
from xclass.formula.families import FAMILY_NAMES, resolve_family
from xclass.formula.names import resolve_keys
from xclass.formula.parser import parse_formula
from xclass.formula.structures import (
    AR1,
    CorrelationStructure,
    VarianceFunction,
    get_innermost_factors,
    list_variance_columns,
    resolve_series_factors,
)
from xclass.formula.terms import Formula
lazy from xclass.exact.residuals import Residual, combine_structures

Progress = Callable[[int, int], object]  # called with the number done and the number in all


class NotConverged(ValueError):
    """No maximum of the likelihood was found. The message gives the cause where it is known."""


class Likelihood:
    """The log-likelihood of a model on some data. Arguments are as in `fit`, but the design need not be identified.

    Attributes:
        names: The parameters that can be held: the variances, "residual" and R's parameters.
        held: The values that a `Residual` gives to R's parameters.
    """

    def __init__(
        self,
        formula: str,
        data: pd.DataFrame,
        method: str = "REML",
        family: str = "gaussian",
        weights: Any = None,
        variance: VarianceFunction | Residual | None = None,
        correlation: CorrelationStructure | Residual | None = None,
        *,
        link: str | None = None,
        residual: Residual | CorrelationStructure | VarianceFunction | str | None = None,
    ) -> None:
        method, distribution = str(method).upper(), DISTRIBUTIONS.get(resolve_family(family, link))
        validate_choice("method", method, ["REML", "ML"])
        parsed = parse_formula(formula)
        variance, correlation, declared = _read_structures(parsed, variance, correlation, residual)
        if distribution and (weights is not None or variance or correlation):
            raise ValueError(
                f"A {FAMILY_NAMES[distribution.family]} model has no residual variance, so it takes no weights, "
                f"variance function or correlation. {distribution.weights_advice}"
            )
        if distribution and distribution.is_binary and (parsed.response or "").startswith("cbind("):
            raise ValueError(f"Totals of successes and failures cannot be fitted. {distribution.weights_advice}")
        extra_variables = list_variance_columns(variance, columns := getattr(data, "columns", ()))
        if correlation:
            extra_variables += resolve_series_factors(parsed, correlation.within, columns)
            extra_variables += [correlation.time] if correlation.time else []
        frame = ModelFrame(parsed, data, weights, extra_variables, bool(distribution and distribution.is_binary))
        residuals = ResidualCovariance(frame, variance, correlation)
        self.held = declared.name_fixed_values(residuals.names) if declared else {}
        if distribution:
            all_y = np.zeros(len(data))
            all_y[frame.rows] = frame.y
            rule = distribution.support_rule.format(name=frame.response)
            frame.validate_rows(distribution.is_in_support(all_y), all_y, rule)
            if not frame.p and not frame.groups:
                raise ValueError("The model has nothing to estimate. Add an intercept.")
        method = "ML" if distribution else method
        self.model = ModelSpecification(frame, residuals, ModelMatrix(frame, residuals.series), method, distribution)
        self.names = [group.format_variance_name(a) for group in frame.groups for a in range(len(group.effects))]
        self.names += [] if distribution else ["residual", *residuals.names]

    def __repr__(self) -> str:
        return f"The {self.model.method} log-likelihood of {self.model.frame.formula.text}"

    def at(self, variances: Mapping[str, Any]) -> Any:
        """Return the log-likelihood at the named `variances`, maximized over β and any parameter left out.

        Arrays broadcast, and give an array of the same shape. A point with no maximum gives NaN.
        """
        held = self.validate_values(variances)
        shape = np.broadcast_shapes(*(value.shape for value in held.values()))
        held = {name: np.broadcast_to(value, shape).ravel() for name, value in held.items()}
        y = self.model.frame.y
        batches = self.maximize(np.broadcast_to(y[:, None], (len(y), int(np.prod(shape)))), held)
        values = [np.where(minimum.converged, -minimum.deviance / 2, np.nan) for _, minimum in batches]
        loglik = np.concatenate([[], *values]).reshape(shape)
        return loglik if shape else float(loglik)

    def hold_correlation(self, correlation: HeldCorrelation) -> Likelihood:
        """Return this likelihood with one correlation between random effects held at a value."""
        restricted = self.replace_model(copy(self.model))
        restricted.model.held_correlation = correlation
        return restricted

    def replace_model(self, model: ModelSpecification) -> Likelihood:
        """Return the likelihood of `model`, which has the same parameters as this one's."""
        result = copy(self)
        result.model = model
        return result

    def validate_values(self, variances: Mapping[str, Any]) -> dict[str, np.ndarray]:
        """Return `held` and `variances` as arrays under the model's own names, or raise if one is invalid."""
        if not isinstance(variances, Mapping):
            raise TypeError(f"Give the variances by name, like {{{self.names[0]!r}: 0.5}}.")
        formula = self.model.frame.formula
        given = resolve_keys(formula, self.held, self.names, "variance")
        given |= resolve_keys(formula, variances, self.names, "variance")
        held = {name: np.asarray(value, dtype=float) for name, value in given.items()}
        for name, value in held.items():
            if not np.isfinite(value).all() or (name not in self.model.residuals.names and (value < 0).any()):
                raise ValueError(f"{name} must be a finite number, and a variance cannot be negative.")
        return held

    def maximize(
        self, Y: np.ndarray, held: Mapping[str, Any], progress: Progress | None = None
    ) -> Iterator[tuple[Deviance, Minimum]]:
        """Yield a Deviance and its Minimum for each batch of columns of Y, which is n x responses.

        `held` has one value per parameter, or one per response. A batch is small enough to stay in the CPU cache.
        """
        model, total = self.model, Y.shape[1]
        size = max(1, int(100_000 / (model.U.evaluation_size + model.frame.n / 8)))
        size = min(size, 10 if model.distribution or model.residuals.names else 500)
        held = {name: np.broadcast_to(value, total) for name, value in held.items()}
        size = 1 if (is_response_specific := model.residuals.is_response_specific(held)) else size
        for start in range(0, total, size):
            batch, values = Y[:, start : start + size], {name: x[start : start + size] for name, x in held.items()}
            if is_response_specific:
                residuals = self.model.residuals.hold_parameters({name: x[0] for name, x in values.items()})
                model = replace(self.model, residuals=residuals)
            if model.residuals.variance.needs_fitted:
                yield find_fixed_point(model, batch, values)
            else:
                deviance = create_deviance(model, batch, held)
                yield deviance, deviance.find_minimum(values)
            if progress:
                progress(min(start + size, total), total)


def create_deviance(model: ModelSpecification, Y: np.ndarray, held: Collection[str]) -> Deviance:
    """Return the deviance of each column of Y (n x responses). `held` names the parameters that will be held."""
    return LaplaceDeviance(model, Y, held) if model.distribution else GaussianDeviance(model, Y, held)


def _read_structures(formula: Formula, variance: Any, correlation: Any, residual: Any) -> tuple[Any, Any, Any]:
    """Return the variance function, the correlation structure, and the `Residual` that declares them or None."""
    declared = None
    if residual is not None or not (  # `Residual` loads sympy
        isinstance(variance, VarianceFunction | None) and isinstance(correlation, CorrelationStructure | None)
    ):
        if not isinstance(variance, VarianceFunction | Residual | None):
            raise TypeError("variance= takes xc.VarIdent('column'), xc.VarExp('column') or xc.VarPower('column').")
        if not isinstance(correlation, CorrelationStructure | Residual | None):
            raise TypeError(
                "correlation= takes xc.AR1('time', within='subject'), xc.CompoundSymmetry(within='subject') or "
                "xc.Unstructured('visit', within='subject')."
            )
        declared = combine_structures(variance, correlation, residual)
        variance, correlation = declared.split_for_fit()
    is_one_series = isinstance(correlation, AR1) and not declared
    if correlation and correlation.within is None and not is_one_series:
        if not formula.random:
            raise ValueError("With no random term, name the column that labels a series: within='subject'.")
        correlation = replace(correlation, within="/".join(get_innermost_factors(formula)))
    return variance, correlation, declared


def validate_choice(what: str, value: str, choices: Collection[str]) -> None:
    """Raise ValueError, naming `value` as an unknown `what`, unless it is among `choices`."""
    if value not in choices:
        raise ValueError(format_unknown_name_error(what, value, choices))
