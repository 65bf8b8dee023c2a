"""Newton's method within bounds, for a batch of k problems with d parameters each.

x (k x d) is the current point, f (k) the deviance, g (k x d) its gradient and H (k x d x d) an approximate Hessian.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

# (parameters, responses, whether to compute curvature) -> deviance, gradient, approximate Hessian or None
Objective = Callable[[np.ndarray, np.ndarray, bool], tuple[np.ndarray, np.ndarray, Any]]

MAX_STEPS = 300
# A step's gain, the decrease in deviance that the gradient predicts, is twice its squared length in standard errors.
_BFGS_GAIN = 0.1
_NOISE_GAIN = 1e-4  # a step that gains less may be hidden by rounding in the deviance
_STALLED_GAIN = 1e-6


class Minimum(NamedTuple):
    """The last `theta` (k x d), `deviance` (k) and `gradient` (k x d), and whether each problem `converged` (k)."""

    theta: np.ndarray
    deviance: np.ndarray
    gradient: np.ndarray
    converged: np.ndarray

    def select(self, rows: np.ndarray) -> Minimum:
        return Minimum(*(part[rows] for part in self))

    def update(self, rows: np.ndarray, other: Minimum) -> None:
        """Overwrite `rows` with the rows of `other`."""
        for array, values in zip(self, other, strict=True):
            array[rows] = values


def minimize(
    objective: Objective, responses: np.ndarray, start: np.ndarray, lower: Any, upper: Any, is_expensive: bool
) -> Minimum:
    """Minimize `objective` for each of `responses` (k), from `start` and within `lower` and `upper` (each k x d).

    Steps use the objective's approximate Hessian while far from the minimum, and BFGS corrections to it once near. The
    first step whose gain is below the tolerance is the last. If `is_expensive`, that step is not taken unless it
    reaches a bound, so that the last evaluation can be reused.
    """
    # Where a step is expensive there are many levels, and so a standard error is a small fraction of its variance.
    tolerance = 1e-11 if is_expensive else 1e-17
    x = np.minimum(np.maximum(start, lower), upper)
    f, g, H = objective(x, responses, True)
    result = Minimum(x.copy(), f.copy(), g.copy(), np.zeros(len(x), bool))
    active, length, stalls = np.arange(len(x)), np.ones(len(x)), np.zeros(len(x))
    best = np.full((len(x), 2), np.inf)  # the least gain and the least deviance so far
    for count in range(1, MAX_STEPS + 1):
        target = _solve_step(x, g, H, lower, upper)
        gain = np.vecdot(g, x - target)
        done = converged = np.abs(gain) < tolerance
        final = np.where((target == lower) | (target == upper), target, x) if is_expensive else target
        if count > 10 or count == MAX_STEPS:
            stalls = np.where((gain < best[:, 0] / 2) | (f < best[:, 1] - 1e-9), 0, stalls + 1)
            best = np.minimum(best, np.array([gain, f]).T)
            is_stalled = (length < 1e-10) | ~np.isfinite(f + gain) | (count == MAX_STEPS)
            final = np.where(converged[:, None], final, x)
            # With variances many powers of ten apart, rounding in the gradient sets the limit.
            converged = converged | ((np.abs(gain) < _STALLED_GAIN) & ((stalls > 12) | is_stalled))
            done = converged | is_stalled
        if np.count_nonzero(done):
            result.update(active[done], Minimum(final, f, g, converged & np.isfinite(f)).select(done))
            if done.all():
                break
            state = active, x, f, g, H, lower, upper, length, best, stalls, target, gain
            active, x, f, g, H, lower, upper, length, best, stalls, target, gain = (each[~done] for each in state)
        is_far = gain > (_BFGS_GAIN if count < 15 else np.inf)
        trial = target + (1 - length[:, None]) * (x - target)
        far_count = np.count_nonzero(is_far)  # much faster than `any` and `all` on a short array
        new_f, new_g, new_H = objective(trial, responses[active], bool(far_count))
        if far_count < len(x):
            corrected = _update_bfgs(H, trial - x, new_g - g)
            new_H = corrected if new_H is None else np.where(is_far[:, None, None], new_H, corrected)
        threshold = f - 1e-4 * length * gain + (gain < _NOISE_GAIN) * _NOISE_GAIN
        is_accepted = (new_f <= threshold) & np.isfinite(new_g.sum(axis=1))
        if np.count_nonzero(is_accepted) == len(x):
            x, f, g, H, length = trial, new_f, new_g, new_H, np.minimum(1, 4 * length)
        else:
            x, g = np.where(is_accepted[:, None], trial, x), np.where(is_accepted[:, None], new_g, g)
            f, H = np.where(is_accepted, new_f, f), np.where(is_accepted[:, None, None], new_H, H)
            length = np.where(is_accepted, np.minimum(1, 4 * length), length / 3)
        if count % 15 == 0:
            is_inside = (x > lower) & (x < upper)
            H = _make_positive_definite(estimate_hessian(objective, responses[active], x, g, H), H, is_inside)
    return result


def _solve_step(x: np.ndarray, g: np.ndarray, H: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Return the end of a Newton step from x. A parameter that meets a bound stays there while the others go on."""
    is_free = ((x > lower) | (g < 0)) & ((x < upper) | (g > 0))
    point, slope, scale = x, g, H.diagonal(axis1=1, axis2=2) ** -0.5
    for _ in range(g.shape[1]):
        s = (scale * is_free)[..., None]
        system = np.multiply(H * s, s.mT, order="C")
        system.reshape(len(x), -1)[:, :: x.shape[1] + 1] = 1 + 1e-11
        goal = point - (s * np.linalg.solve(system, s * slope[..., None]))[..., 0]
        is_outside = (goal < lower) | (goal > upper)
        if not np.count_nonzero(is_outside):
            return goal
        clipped = np.minimum(np.maximum(goal, lower), upper)
        fraction = np.where(is_outside, (clipped - point) / (goal - point), 1)
        first = fraction.min(axis=1, keepdims=True)
        is_blocked = is_outside & (fraction == first)
        advanced = np.minimum(np.maximum(point + first * (goal - point), lower), upper)
        point = np.where(is_blocked | (first == 1), clipped, advanced)
        is_free, slope = is_free & ~is_blocked, g + (H @ (point - x)[..., None])[..., 0]
    return point


def _update_bfgs(H: np.ndarray, s: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return H corrected to match the change y in the gradient over the step s. Powell's damping keeps it positive."""
    s, y = s[..., None], y[..., None]
    Hs = H @ s
    predicted, observed = s.mT @ Hs, s.mT @ y
    if np.count_nonzero(needs_damping := observed < 0.2 * predicted):
        y = y + np.where(needs_damping, 1 - 0.8 * predicted / (predicted - observed), 0) * (Hs - y)
    updated = H - Hs * Hs.mT / predicted + y * y.mT / (s.mT @ y)
    if np.count_nonzero(is_valid := updated.diagonal(0, 1, 2) > 0) == is_valid.size:
        return updated
    return np.where(is_valid.all(axis=1)[:, None, None], updated, H)


def estimate_hessian(objective: Objective, responses: np.ndarray, x: np.ndarray, g: Any, H0: np.ndarray) -> Any:
    """Return the Hessian at x from differences of the gradient: forward from `g`, or central if `g` is None.

    The approximate Hessian H0 sets the step sizes.
    """
    sizes, rows = 1e-4 / np.sqrt(H0.diagonal(axis1=1, axis2=2)), []
    for unit, size in zip(np.eye(x.shape[1]), sizes.T[..., None], strict=True):
        forward = objective(x + size * unit, responses, False)[1]
        backward = objective(x - size * unit, responses, False)[1] if g is None else g
        rows.append((forward - backward) / (2 * size if g is None else size))
    H = np.stack(rows, axis=1)
    return (H + H.mT) / 2


def _make_positive_definite(H: np.ndarray, H0: np.ndarray, is_inside: np.ndarray) -> np.ndarray:
    """Return H with its negative curvature reversed, so that a step leaves a saddle point.

    A parameter that is at a bound, where `is_inside` (k x d) is false, keeps its diagonal entry from H0.
    """
    scale = np.sqrt(H0.diagonal(axis1=1, axis2=2))
    scale = scale[:, :, None] * scale[:, None, :]
    is_usable = is_inside[:, :, None] & is_inside[:, None, :] & np.isfinite(H / scale)
    values, vectors = np.linalg.eigh(np.where(is_usable, H / scale, np.eye(H.shape[1])))
    return (vectors * np.maximum(np.abs(values), 1e-8)[:, None]) @ vectors.mT * scale
