"""Variance functions of the fitted value, which are estimated by iteration, as in nlme.

The estimates maximize the likelihood with the covariate held at the fitted values that those estimates give. In a
mixed model the fitted values include the predicted random effects.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from xclass.fitting.deviance import ModelSpecification
from xclass.fitting.gaussian import GaussianDeviance
from xclass.fitting.newton import Minimum

MAX_ITERATIONS = 100
_TOLERANCE = 1e-9  # the change in the fitted values at the last iteration, relative to their range
_HISTORY_LENGTH = 5


def find_fixed_point(
    model: ModelSpecification, y: np.ndarray, held: Mapping[str, np.ndarray]
) -> tuple[GaussianDeviance, Minimum]:
    """Return the deviance of y (n x 1) with the final fitted values as its covariate, and that deviance's minimum.

    `held` has one value for each held parameter. The iteration starts from the fit with a constant variance.
    """
    first, deviance = np.zeros(1, int), GaussianDeviance(model, y, held)

    def compute_fitted() -> np.ndarray:
        return model.frame.offset + model.U.multiply(deviance.compute_state(minimum.theta, first).effects)[:, 0]

    minimum = deviance.find_minimum({**held, model.residuals.names[0]: np.zeros(1)})
    if not minimum.converged[0]:
        return deviance, minimum
    outputs: list[np.ndarray] = []
    changes: list[np.ndarray] = []
    with np.errstate(all="ignore"):
        covariate = compute_fitted()
        if model.residuals.names[0] == "power" and (is_zero := np.abs(covariate) < 1e-12 * np.ptp(covariate)).any():
            raise ValueError(
                f"VarPower needs the fitted value to be other than zero, but row {model.frame.index[is_zero.argmax()]} "
                "gives 0. Add an intercept, remove such rows, or use VarExp."
            )
        for _ in range(MAX_ITERATIONS):
            deviance = GaussianDeviance(replace(model, residuals=model.residuals.hold_fitted(covariate)), y, held)
            minimum = deviance.minimize_from(first, minimum.theta, *deviance.compute_bounds(held))
            minimum = minimum if minimum.converged[0] else deviance.find_minimum(dict(held))
            if not minimum.converged[0]:
                return deviance, minimum
            if not np.isfinite(fitted := compute_fitted()).all():
                break
            if np.abs(fitted - covariate).max() <= _TOLERANCE * np.ptp(fitted) + 1e-13 * np.abs(fitted).max():
                return deviance, minimum
            outputs, changes = [*outputs[-_HISTORY_LENGTH:], fitted], [*changes[-_HISTORY_LENGTH:], fitted - covariate]
            covariate = _extrapolate_covariate(np.array(outputs), np.array(changes))
    minimum.converged[0] = False
    return deviance, minimum


def _extrapolate_covariate(outputs: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Return the next covariate by Anderson acceleration. Each argument has a row for each recent iteration."""
    weights = np.linalg.lstsq(np.diff(changes, axis=0).T, changes[-1], rcond=1e-7)[0]
    return outputs[-1] - weights @ np.diff(outputs, axis=0)
