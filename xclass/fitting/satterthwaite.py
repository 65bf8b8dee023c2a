"""Satterthwaite's degrees of freedom, as in lmerTest.

An estimated variance v has 2 v² / Var(v) degrees of freedom. Var(v) comes from the delta method, with the covariance
parameters' observed information. That is found by differencing the deviance's exact gradient, which works for every
structure of D and R. A large fit takes what it can from closed forms instead.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xclass.fitting.deviance import State
from xclass.fitting.gaussian import GaussianDeviance
from xclass.fitting.newton import Minimum

_STEP = 2e-5
_MAX_SECOND_ORDER_ROWS = 1000  # past this, df are accurate to four figures instead of seven, in half the evaluations
_MAX_BATCH_VALUES = 100_000
_MIN_EIGENVALUE = 1e-7  # of an information matrix with a unit diagonal; anything less is differencing error


@dataclass
class Satterthwaite:
    """The estimated covariance Φ of the coefficients, and its sampling error.

    Attributes:
        covariance: Φ; p x p.
        derivatives: Φ's derivatives along k combinations of the covariance parameters, whose estimates are
            uncorrelated and have variance 1; k x p x p.
        test_covariance: The covariance that standard errors and Wald statistics use; p x p.
    """

    covariance: np.ndarray
    derivatives: np.ndarray
    test_covariance: np.ndarray

    def compute_t_df(self, L: np.ndarray) -> np.ndarray:
        """Return the degrees of freedom of each row of L (q x p) alone; infinite if its variance is known."""
        relative_errors = np.vecdot(L @ self.derivatives, L) / np.vecdot(L @ self.covariance, L)
        with np.errstate(divide="ignore"):
            return 2 / (relative_errors**2).sum(axis=0)

    def compute_f_reference(self, L: np.ndarray) -> tuple[float, float]:
        """Return the denominator df for testing Lβ = 0, and the factor on the F statistic. L is q x p.

        The q principal components of Lβ each have a t test. The df match the mean of F to that of their mean square.
        """
        df = self.compute_t_df(self.whiten_contrasts(L))
        if len(df) == 1 or df.min() >= (1 - 1e-4) * df.max():
            return df.mean(), 1.0
        return (2 + 1 / (1 / (df - 2)).mean() if df.min() > 2 else 2.0), 1.0

    def whiten_contrasts(self, L: np.ndarray) -> np.ndarray:
        """Return the principal components of Lβ as rows, each scaled to have variance 1 under Φ; q x p."""
        root = np.linalg.cholesky(self.covariance)
        return np.linalg.solve(root.T, np.linalg.svd(L @ root, full_matrices=False).Vh.T).T


def compute_sampling_root(hessian: np.ndarray) -> np.ndarray:
    """Return C with C'C = 2 `hessian`⁻¹, the covariance of estimates that minimize a deviance; rank x d.

    Directions without positive curvature are left out, as at a singular D.
    """
    scale = np.maximum(np.abs(hessian.diagonal()), 1e-9) ** -0.5
    values, vectors = np.linalg.eigh((hessian + hessian.T) / 2 * np.outer(scale, scale))
    is_positive = values > _MIN_EIGENVALUE
    return (vectors[:, is_positive] * np.sqrt(2 / values[is_positive])).T * scale


def build_satterthwaite(
    deviance: GaussianDeviance, minimum: Minimum, state: State, known: Mapping[str, float]
) -> Satterthwaite:
    """Return the approximation at the `minimum` of `deviance`, where the equations are solved in `state`.

    Parameters in `known`, and estimates at a bound such as a variance of zero, have no sampling error.
    """
    theta, s, covariances = minimum.theta[0], deviance.sigma_index, deviance.covariances
    is_free = (theta != deviance.lower) & (theta != deviance.upper)
    is_free[[deviance.locate_parameter(name, np.array([value]))[0] for name, value in known.items()]] = False
    row_count, sigma2, covariance = deviance.model.frame.n, theta[s], state.fixed_covariance[0]
    noise = sigma2 * covariances.level_counts / row_count  # the variance of a level's mean residual
    scales = np.ones_like(theta)  # for each entry of θ, a change over which the curvature changes appreciably
    scales[: s + 1] = *np.where(covariances.is_root, np.sqrt(theta[:s] ** 2 + noise), theta[:s] + noise), sigma2

    # The response has variance 1, so the gradient's rounding error grows as 1 / σ².
    is_second_order = sigma2 < 1e-3 or (deviance.is_batched and row_count <= _MAX_SECOND_ORDER_ROWS)
    exact = None
    if not is_second_order and not known and sigma2 > 0.05:
        exact = _compute_exact_curvature(deviance, theta, state)
        is_free[exact.indices] = False
    directions = np.diag(scales)[is_free]
    if is_second_order:
        step = _STEP / min(sigma2, 1) ** (1 / 3)
        points = theta + step * np.vstack([0 * theta, directions, 2 * directions])
        differences = (np.split(each[1:] - each[0], 2) for each in _evaluate_points(deviance, points))
        slopes, derivatives = ((4 * near - far) / (2 * step) for near, far in differences)
    else:
        gradients, matrices = _evaluate_points(deviance, theta + _STEP * directions)
        slopes, derivatives = (gradients - minimum.gradient) / _STEP, (matrices - covariance) / _STEP
    hessian = slopes @ directions.T
    if exact:
        border = slopes @ exact.directions.T
        hessian = np.vstack([np.hstack([hessian, border]), np.hstack([border.T, exact.hessian])])
        derivatives = np.concatenate([derivatives, exact.derivatives])
    return Satterthwaite(covariance, np.tensordot(compute_sampling_root(hessian), derivatives, 1), covariance)


class _ExactCurvature(NamedTuple):
    """The deviance's `hessian` (k x k) and Φ's `derivatives` (k x p x p) along k `directions` in θ (k x d).

    The directions replace the entries of θ at `indices`.
    """

    indices: list[int]
    directions: np.ndarray
    hessian: np.ndarray
    derivatives: np.ndarray


def _compute_exact_curvature(deviance: GaussianDeviance, theta: np.ndarray, state: State) -> _ExactCurvature:
    """Return the curvature at an unconstrained minimum `theta` that needs no further evaluation of the deviance.

    The first direction multiplies V by a constant. Each other one multiplies the variance of a group that has one
    effect per level and is in the dense system. With v the groups' effects over their standard deviations, and
    M = I - Var(v's errors), the Hessian's entry for groups a and b is 2 v_a' M_ab v_b - |M_ab|².
    """
    U, covariances, s = deviance.model.U, deviance.covariances, deviance.sigma_index
    pairs = zip(U.groups, covariances.spans, strict=True)
    dense_names = {group.name for group in U.others if len(group.effects) == 1}
    groups = {span.start: group for group, span in pairs if group.name in dense_names and theta[span.start] > 0}
    directions = np.diag(theta)[[s, *groups]]
    directions[0, :s] = theta[:s] * covariances.powers
    hessian, derivatives = np.full((len(directions),) * 2, float(deviance.df)), [state.fixed_covariance[0]]
    errors = state.equations.compute_dense_errors(False)
    trace_errors = state.equations.compute_dense_errors(True) if deviance.is_ml else errors
    spans, roots = [U.get_dense_span(group) for group in groups.values()], np.sqrt(theta[list(groups)] / theta[s])
    effects = [state.effects[0, U.spans[group.name]] / np.sqrt(state.sigma2[0]) for group in groups.values()]
    for a, (rows, u, root) in enumerate(zip(spans, effects, roots, strict=True), 1):
        hessian[0, a] = hessian[a, 0] = u @ u / root**2
        derivatives.append(state.sigma2[0] * errors[U.q :, rows] @ errors[rows, U.q :] / root**2)
        for b in range(a):
            columns, scale = spans[b], root * roots[b]
            identity = np.eye(len(u)) if columns is rows else 0
            square = u @ (identity - errors[rows, columns] / scale) @ effects[b] / scale
            trace = np.linalg.norm(identity - trace_errors[rows, columns] / scale) ** 2
            hessian[a, b + 1] = hessian[b + 1, a] = 2 * square - trace
    return _ExactCurvature([s, *groups], directions, hessian, np.array(derivatives))


def _evaluate_points(deviance: GaussianDeviance, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the deviance's gradient (k x d) and the coefficients' covariance (k x p x p) at `points` (k x d)."""
    frame = deviance.model.frame
    gradients, covariances = np.empty_like(points), np.empty((len(points), frame.p, frame.p))
    size = min(32, 1 + deviance.is_batched * _MAX_BATCH_VALUES // (deviance.model.U.evaluation_size + 1))
    with np.errstate(all="ignore"):
        for start in range(0, len(points), size):
            batch = slice(start, start + size)
            responses = np.zeros(len(points[batch]), int)
            gradients[batch] = deviance.evaluate(points[batch], responses, False)[1]
            covariances[batch] = deviance.compute_state(points[batch], responses).fixed_covariance
    return gradients, covariances
