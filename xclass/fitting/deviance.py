"""The model and the multistart minimization that the Gaussian and Laplace deviances share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from xclass.fitting.covariance import Covariances, HeldCorrelation
from xclass.fitting.equations import MixedModelEquations
from xclass.fitting.families import Distribution
from xclass.fitting.frame import ModelFrame
from xclass.fitting.newton import Minimum, minimize
from xclass.fitting.products import CrossProducts, ModelMatrix
from xclass.fitting.residual import ResidualCovariance
from xclass.fitting.structures.precision import DiagonalPrecision

_DEVIANCE_TOLERANCE = 1e-7  # deviances this close belong to the same minimum


@dataclass
class ModelSpecification:
    """Everything about a fit that does not depend on the response.

    `method` is "REML" or "ML", and a Gaussian model has no `distribution`. `held_correlation` is only for profiling.
    """

    frame: ModelFrame
    residuals: ResidualCovariance
    U: ModelMatrix
    method: str
    distribution: Distribution | None
    held_correlation: HeldCorrelation | None = None

    @property
    def family(self) -> str:
        return self.distribution.family if self.distribution else "gaussian"

    @property
    def link(self) -> str:
        return self.distribution.link if self.distribution else "identity"

    @cached_property
    def products(self) -> CrossProducts:
        """U'QU when R has no parameter, so that Q holds only the prior weights."""
        return CrossProducts(self.U, DiagonalPrecision(self.frame.relative_weights), is_reused=True)


class State(NamedTuple):
    """The solved equations for a batch of k responses, in the standardized bases of X and Z.

    Attributes:
        equations: The factored equations.
        effects: The random effects and β, laid out as the columns of U; k x columns.
        sigma2: The σ² that scales `equations`; k.
        fixed_covariance: The covariance of β; k x p x p.
    """

    equations: MixedModelEquations
    effects: np.ndarray
    sigma2: np.ndarray
    fixed_covariance: np.ndarray


class Deviance(ABC):
    """-2 log-likelihood of each column of an n x responses array Y, as a function of parameters θ.

    Methods take a batch of k points: `theta` is k x d, and `responses` (k) gives each point's column of Y.

    Attributes:
        covariances: The map from θ's first entries to each group's D.
        is_batched: Whether one set of cross-products serves every point. If not, `evaluate` takes one point at a time.
        scale: What each response has been divided by; responses.
        lower, upper: The bounds on θ; d.
        is_coarse: Whether only the minimum's value is needed, so that θ can be less precise.
    """

    model: ModelSpecification
    covariances: Covariances
    is_batched: bool
    scale: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    is_coarse = False

    @abstractmethod
    def make_start(self) -> np.ndarray:
        """Return a first θ for each response; responses x d."""

    @abstractmethod
    def pack_parameters(self, variances: list[np.ndarray], residual: np.ndarray, restart: int = 0) -> np.ndarray:
        """Return θ for independent effects, with each group's `variances` (responses x effects) and σ² `residual`.

        Each value of `restart` gives R's parameters a different start.
        """

    @abstractmethod
    def locate_parameter(self, name: str, value: np.ndarray) -> tuple[int, np.ndarray]:
        """Return the index in θ, and the entry for each response, that give the parameter `name` its `value`."""

    @abstractmethod
    def evaluate(self, theta: np.ndarray, responses: np.ndarray, curvature: bool) -> tuple[Any, Any, Any]:
        """Return the deviance (k), its gradient (k x d), and if `curvature` an approximate Hessian (k x d x d)."""

    @abstractmethod
    def compute_state(self, theta: np.ndarray, responses: np.ndarray) -> State:
        """Return the solved equations at `theta`."""

    @abstractmethod
    def diagnose_nonconvergence(self, theta: np.ndarray) -> str | None:
        """Return why the first response has no maximum, or None if unknown. `theta` (d) is where the search ended."""

    def compute_parameters(self, theta: np.ndarray) -> dict[str, np.ndarray]:
        """Return each covariance parameter by name, in the data's units. `theta` has a row for each response."""
        matrices = self.covariances.compute_natural(theta)[0]
        return self.covariances.name_parameters([D * self.scale[:, None, None] ** 2 for D in matrices])

    def minimize_from(self, responses: np.ndarray, start: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> Minimum:
        """Return the local minimum from each row of `start`, within `lower` and `upper`; all are k x d."""
        return minimize(self, responses, start, lower, upper, self.is_coarse or self.model.U.is_expensive)

    def __call__(self, theta: np.ndarray, responses: np.ndarray, curvature: bool) -> tuple[Any, Any, Any]:
        """Return `evaluate` for any batch. A point at which the linear algebra fails has an infinite deviance."""
        if self.is_batched and len(theta) > 1:
            try:
                return self.evaluate(theta, responses, curvature)
            except np.linalg.LinAlgError:
                pass  # a failure at one response's trial point must not fail the others
        if len(theta) == 1:
            return self._evaluate_one(theta, responses, curvature)
        results = [self._evaluate_one(theta[[i]], responses[[i]], curvature) for i in range(len(theta))]
        deviances, gradients, hessians = zip(*results, strict=True)
        return np.concatenate(deviances), np.concatenate(gradients), np.concatenate(hessians) if curvature else None

    def _evaluate_one(self, theta: np.ndarray, response: np.ndarray, curvature: bool) -> tuple[Any, Any, Any]:
        try:
            return self.evaluate(theta, response, curvature)
        except np.linalg.LinAlgError:
            return np.full(1, np.inf), np.zeros_like(theta), np.eye(theta.shape[1])[None] if curvature else None

    def compute_bounds(self, held: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and upper bounds on θ (responses x d), which are equal for each parameter in `held`."""
        lower, upper = self.lower[None].repeat(len(self.scale), 0), self.upper[None].repeat(len(self.scale), 0)
        for name, value in held.items():
            index, bound = self.locate_parameter(name, value)
            lower[:, index] = upper[:, index] = bound
        return lower, upper

    @property
    def has_few_rows(self) -> bool:
        """Whether there are so few rows for each parameter that the likelihood may have several maxima."""
        rows_per_parameter = self.model.frame.n / (self.covariances.count + 1 + len(self.model.residuals.names))
        return rows_per_parameter < (15 if self.is_batched else 8)  # extra starts cost less in a batch

    def find_minimum(self, held: dict[str, np.ndarray]) -> Minimum:
        """Return each response's least minimum. `held` gives, by name, a parameter's value for each response."""
        responses = np.arange(len(self.scale))
        lower, upper = self.compute_bounds(held)
        with np.errstate(all="ignore"):
            restarts = self._make_restarts(8 if self.is_batched else 3) if self.has_few_rows else []
            starts = [self.make_start(), *restarts]
            for phi in self.model.residuals.list_other_starts():
                starts.append(np.column_stack([starts[0][:, : -len(phi)], np.tile(phi, (len(responses), 1))]))
            result = self._try_starts(responses, starts, lower, upper)
            # A minimum on the boundary may also be one of several.
            on_boundary = self.covariances.is_on_boundary(result.theta, held=lower == upper)
            needs_retry = ~result.converged | (on_boundary & (not self.model.U.is_expensive))
            if needs_retry.any() and not restarts:
                retry = self._try_starts(responses[needs_retry], self._make_restarts(1), lower, upper)
                gain = np.where(result.converged, result.deviance, np.inf)[needs_retry] - retry.deviance
                is_better = retry.converged & (gain > _DEVIANCE_TOLERANCE)
                result.update(responses[needs_retry][is_better], retry.select(is_better))
        return result

    def find_nearest_minimum(self, held: Mapping[str, np.ndarray], start: np.ndarray) -> Minimum:
        """Return the local minimum from `start` (responses x d). `held` is as in `find_minimum`."""
        with np.errstate(all="ignore"):
            return self._try_starts(np.arange(len(self.scale)), [start], *self.compute_bounds(held))

    def _make_restarts(self, count: int) -> list[np.ndarray]:
        """Return `count` starts: large variances, each group alone, no group, then a spread over 2.5 powers of ten."""
        sizes, starts = [len(group.effects) for group in self.model.frame.groups], []
        group_indices, ones = np.repeat(np.arange(len(sizes)), sizes), np.ones((len(self.scale), 1))
        steps = np.sqrt(2.0 + np.arange(len(group_indices) + 1) * np.pi)  # irrational, so the sequence never repeats
        for restart in range(count):
            values = 10 ** (0.3 - 2.5 * (restart * steps % 1))
            values[-1] *= 0.05
            if 1 <= restart <= min(len(sizes) + 1, count - 3):
                values = np.append(np.where(group_indices == restart - 1, 1, 1e-3), 1 if restart > len(sizes) else 0.3)
            variances = np.split(ones * values, np.cumsum(sizes, dtype=int), axis=1)
            starts.append(self.pack_parameters(variances[:-1], variances[-1][:, 0], restart))
        return starts

    def _try_starts(self, responses: np.ndarray, starts: list[np.ndarray], lower: Any, upper: Any) -> Minimum:
        """Return the least minimum that each of `responses` reaches from any of `starts`; the earliest among equals.

        Each start, `lower` and `upper` have a row for every column of Y.
        """
        tiled = np.tile(responses, len(starts))
        start = np.concatenate([start[responses] for start in starts])
        result = self.minimize_from(tiled, start, lower[tiled], upper[tiled])
        # A check that does not depend on the Hessian: rescaling any one free variance must gain nothing.
        log_gradient = np.where((lower < upper)[tiled], result.theta * result.gradient, 0)[:, : self.covariances.count]
        result.converged[np.abs(log_gradient).max(axis=1, initial=0) > 0.02] = False
        if len(starts) == 1:
            return result
        deviances = np.where(result.converged, result.deviance, np.inf).reshape(len(starts), -1)
        best_start = (deviances <= deviances.min(axis=0) + _DEVIANCE_TOLERANCE).argmax(axis=0)
        return result.select(best_start * len(responses) + np.arange(len(responses)))
