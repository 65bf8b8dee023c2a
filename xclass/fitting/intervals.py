"""Profile likelihood intervals for covariance parameters.

A limit is where the root of the likelihood ratio statistic reaches the normal quantile z. That root is nearly linear in
a parameter, so interpolation finds the limit in a few trials.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from xclass.fitting.covariance import Covariances, HeldCorrelation
from xclass.fitting.deviance import Deviance
from xclass.fitting.frame import Group
from xclass.fitting.likelihood import Likelihood, create_deviance
from xclass.fitting.newton import Minimum

# a value of the profiled parameter -> the likelihood to maximize, and the parameters to hold in it
type Restriction = Callable[[float], tuple[Likelihood, dict[str, float]]]

_MAX_EXPANSIONS = 25  # trials beyond which a limit is taken to be at its bound
_MAX_TRIALS = 100
_TOLERANCE = 1e-6  # on a cautious estimate of a limit's error, relative to its distance from the estimate


class Profiler(NamedTuple):
    """Finds where `likelihood`, with `known` held and the rest maximized, falls by z² / 2.

    `estimates` has every covariance parameter, at the `minimum` of `deviance`.
    """

    likelihood: Likelihood
    known: dict[str, float]
    estimates: Mapping[str, float]
    deviance: Deviance
    minimum: Minimum
    z: float

    def find_interval(self, name: str, finite: bool = False) -> tuple[float, float, float]:
        """Return (lower, estimate, upper) for the parameter `name`. If `finite`, 20 steps replace an infinite limit."""
        estimate, model = self.estimates[name], self.likelihood.model
        step, *bounds = estimate / 2 or 0.05 * self.deviance.scale[0] ** 2, 0.0, np.inf
        if name in model.residuals.names:
            step, *bounds = model.residuals.get_search_range(name, estimate)
        groups = [g for g in model.frame.groups if name in map(g.format_variance_name, range(len(g.effects)))]
        first_step = step * self._compute_step_factor(groups[0].level_count if groups else model.frame.n)
        profile = _Profile(self, lambda value: (self.likelihood, self.known | {name: value}), estimate)
        lower, upper = profile.find_limits(first_step, *bounds)
        if finite:
            lower = lower if np.isfinite(lower) else max(estimate - 20 * step, bounds[0])
            upper = upper if np.isfinite(upper) else min(estimate + 20 * step, bounds[1])
        return lower, estimate, upper

    def find_correlation_interval(self, group: Group, pair: tuple[int, int]) -> tuple[float, float, float]:
        """Return (lower, estimate, upper) for the correlation of a `pair` of `group`'s effects, given by index."""
        first, second = (np.sqrt(self.estimates[group.format_variance_name(a)]) for a in pair)
        if not first or not second:
            return -1, np.nan, 1
        estimate = np.clip(self.estimates[group.format_covariance_name(*pair)] / first / second, -1, 1)

        def restrict(value: float) -> tuple[Likelihood, dict[str, float]]:
            return self.likelihood.hold_correlation(HeldCorrelation(group, pair, value)), self.known

        step = 0.3 * self._compute_step_factor(group.level_count)
        lower, upper = _Profile(self, restrict, estimate).find_limits(step, -1, 1)
        return lower, estimate, upper

    def _compute_step_factor(self, count: int) -> float:
        """Return the factor on a first step that suits few levels, for a parameter that `count` levels inform."""
        return min(1, 4 * self.z / count**0.5)


class _Profile:
    """The profile of one parameter. Each maximization starts from those at the nearest values, the first at `estimate`.

    Attributes:
        thetas: The minimum at each value so far.
        is_doubtful: Whether the last local minimum could be one of several.
    """

    def __init__(self, profiler: Profiler, restrict: Restriction, estimate: float) -> None:
        self.profiler, self.restrict, self.estimate = profiler, restrict, estimate
        self.deviance, self.is_doubtful = profiler.deviance, False
        self.thetas: dict[float, np.ndarray] = {}

    def find_limits(self, step: float, lower_bound: float, upper_bound: float) -> tuple[float, float]:
        """Return the lower and upper limits. The first trial is `step` below the estimate."""
        lower = self._find_limit(-step, lower_bound)
        return lower, self._find_limit(self.estimate - lower if lower > lower_bound else step, upper_bound)

    def _find_limit(self, step: float, bound: float) -> float:
        """Return the limit by local searches, unless a search from all the usual starts does better there."""
        likelihood, held = self.restrict(self.estimate)
        if not likelihood.model.residuals.is_response_specific(held):
            limit = _find_root(self._compute_local_excess, self.estimate, -self.profiler.z, step, bound)
            is_interior = np.isfinite(limit) and limit != bound
            if not (is_interior and self.is_doubtful and self._compute_global_excess(limit) < -1e-5):
                return limit
            step = limit - self.estimate
        return _find_root(self._compute_global_excess, self.estimate, -self.profiler.z, step, bound)

    def _convert_to_excess(self, deviance: float) -> float:
        """Return the root of the likelihood ratio statistic, less z."""
        statistic = float(deviance - self.profiler.minimum.deviance[0])
        return (0 if statistic < 0 else statistic**0.5) - self.profiler.z

    def _compute_global_excess(self, value: float) -> float:
        likelihood, held = self.restrict(value)
        return self._convert_to_excess(-2 * likelihood.at(held))

    def _compute_local_excess(self, value: float) -> float:
        (likelihood, held), model = self.restrict(value), self.deviance.model
        if not self.thetas:
            self.thetas[self.estimate] = self._convert_estimates()
        if likelihood.model is not model or self.deviance is self.profiler.deviance:
            self.deviance = create_deviance(likelihood.model, model.frame.y[:, None], held)
            self.deviance.is_coarse = True
        values = {name: np.array([each]) for name, each in held.items()}
        minimum = self.deviance.find_nearest_minimum(values, self._predict_theta(value)[None])
        if not minimum.converged[0]:
            minimum = self.deviance.find_minimum(values)
        if not minimum.converged[0]:
            return np.nan
        self.thetas[value], covariances = minimum.theta[0], self.deviance.covariances
        # A singular block is a stationary point of its Cholesky factor, which a local search may never leave.
        is_singular = (np.abs(minimum.theta[0, : covariances.count][covariances.is_root]) < 1e-2).any()
        is_on_boundary = covariances.is_on_boundary(minimum.theta, np.equal(*self.deviance.compute_bounds(values)))[0]
        has_other_starts = self.deviance.has_few_rows or bool(model.residuals.list_other_starts())
        self.is_doubtful = has_other_starts or is_singular or (is_on_boundary and not model.U.is_expensive)
        return self._convert_to_excess(minimum.deviance[0])

    def _convert_estimates(self) -> np.ndarray:
        """Return θ at the estimates, in the parametrization that holds the profiled parameter."""
        (likelihood, held), theta, fitted = self.restrict(self.estimate), self.profiler.minimum.theta, self.deviance
        covariances = Covariances(fitted.model.frame.groups, held, likelihood.model.held_correlation)
        entries = covariances.pack_matrices([D[0] for D in fitted.covariances.build_matrices(theta)[0]])
        return np.append(entries, theta[0, fitted.covariances.count :])

    def _predict_theta(self, value: float) -> np.ndarray:
        """Return θ by interpolation among the minima nearest to `value`, or the nearest if that is far from it."""
        nodes = sorted(self.thetas, key=lambda node: abs(node - value))[:3]
        nearest, theta = self.thetas[nodes[0]], _interpolate(nodes, [self.thetas[node] for node in nodes], value)
        return theta if (np.abs(theta - nearest) <= 0.5 * np.abs(nearest) + 0.01).all() else nearest


def _interpolate[T: (float, np.ndarray)](nodes: list[float], values: list[T], point: float) -> T:
    """Return the value at `point` of the polynomial through `values` at the distinct `nodes`, by Neville's method."""
    for gap in range(1, len(nodes)):
        terms = zip(values, values[1:], nodes, nodes[gap:], strict=False)
        values = [left + (right - left) * ((point - low) / (high - low)) for left, right, low, high in terms]
    return values[0]


def _find_root(function: Callable[[float], float], start: float, first: float, step: float, bound: float) -> float:
    """Return where `function` becomes positive between `start` and `bound`, or `bound` if it never does.

    `first` is its negative value at `start`, and the first trial is `step` from there. The result is NaN if `function`
    is NaN at the last trial.
    """
    inside, outside, value = start, np.nan, first  # the bracket: the function is positive at `outside` only
    points, previous_error = {first: start}, np.inf  # each trial by its value
    for count in range(_MAX_TRIALS):
        if np.isnan(outside) and count >= _MAX_EXPANSIONS:
            break
        trial = inside + step if abs(step) < abs(bound - inside) else bound
        if np.isnan(value := function(trial)):
            step = (trial - inside) / 2
            continue
        if value <= 0 and trial == bound:
            return bound
        inside, outside = (inside, trial) if value > 0 else (trial, outside)
        points[value] = trial
        values = sorted(points, key=abs)[:4]
        guess, rough = (_interpolate(each, [points[v] for v in each], 0.0) for each in (values, values[:-1] or values))
        error = abs(guess - rough) if len(values) > 2 else np.inf
        end = inside + 3 * (inside - start) if np.isnan(outside) else outside
        is_bracketed = min(inside, end) <= guess <= max(inside, end) and len(values) > 1
        if is_bracketed and min(error, abs(end - inside)) <= _TOLERANCE * abs(guess - start):
            return guess
        if not is_bracketed or (error > previous_error / 2 and count % 2):  # interpolation is not converging
            guess = end if np.isnan(outside) else (inside + outside) / 2
        step, previous_error = guess - inside, error
    return np.nan if np.isnan(value) else bound if np.isnan(outside) else inside
