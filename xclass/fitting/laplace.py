"""The deviance of a generalized model, by the Laplace approximation. θ is D's parameters, then β.

η = offset + Xβ + Zu is the linear predictor. Near the conditional mode of u the model is a Gaussian one with σ² = 1 and
each row's information as its weight, so the same equations apply. As in glmer, the determinant has the expected
information. The mode, and how it moves with θ, depend on the observed information, which differs under a probit link.
"""

from collections.abc import Collection
from typing import Any, cast

import numpy as np

from xclass.fitting.covariance import Covariances, compute_average_information, rescale_information
from xclass.fitting.deviance import Deviance, ModelSpecification, State
from xclass.fitting.equations import MixedModelEquations
from xclass.fitting.families import Distribution
from xclass.fitting.newton import Minimum, estimate_hessian
from xclass.fitting.products import CrossProducts
from xclass.fitting.separation import describe_separation, find_constant_group, find_separated_rows
from xclass.fitting.structures.precision import ALL_ROWS, DiagonalPrecision

# Values of `LaplaceDeviance.compute_variance_ratio`.
_UNRELIABLE_VARIANCE_RATIO = 4
_DEGENERATE_VARIANCE_RATIO = 25


class LaplaceDeviance(Deviance):
    """The deviance of each column of Y (n x responses). `held` names the variances that will be held.

    Attributes:
        beta_index: The index in θ at which β begins.
        saturated: -2 log-likelihood when each mean equals its response; responses.
        eta: The last mode's η, from which the next search begins; responses x n.
        products: For each response, the cross-products at `eta`, or None before the first search.
        beta: β without random terms; responses x p.
        is_separated: Whether β has no finite estimate; responses.
        constant_groups: For each response, a group whose variance has no finite estimate, or None.
        is_degenerate: Whether a minimum was rejected because it predicts every row exactly; responses.
        max_ratios: The largest `compute_variance_ratio` that a restart may reach; responses.
    """

    def __init__(self, model: ModelSpecification, Y: np.ndarray, held: Collection[str]) -> None:
        self.distribution = distribution = cast(Distribution, model.distribution)
        self.model, self.covariances, self.Y = model, Covariances(model.frame.groups, held, model.held_correlation), Y
        self.is_batched, self.scale, self.beta_index = False, np.ones(Y.shape[1]), self.covariances.count
        self.lower = np.concatenate([self.covariances.lower, np.full(model.frame.p, -np.inf)])
        self.upper = np.full(len(self.lower), np.inf)
        self.saturated, self.eta = distribution.compute_saturated_deviance(Y), distribution.make_start(Y).T
        self.products: list[CrossProducts | None] = [None] * Y.shape[1]
        self.beta, self.is_separated = map(np.array, zip(*map(self._fit_glm, Y.T), strict=True))
        self.constant_groups = [
            find_constant_group(model.frame, y, held) if distribution.is_binary else None for y in Y.T
        ]
        self.is_degenerate, self.max_ratios = np.zeros(Y.shape[1], bool), np.full(Y.shape[1], np.inf)

    def _fit_glm(self, y: np.ndarray) -> tuple[np.ndarray, bool]:
        """Return β for y without random terms, and whether it diverges. Newton's convergence proves it does not."""
        distribution, X, offset = self.distribution, self.model.frame.standard_X, self.model.frame.offset
        eta, beta = distribution.make_start(y), np.zeros(X.shape[1])
        for _ in range(25 if X.size else 0):
            score, information = distribution.compute_derivatives(y, eta)
            root = np.sqrt(np.maximum(information, 1e-100))
            beta, _, rank, _ = np.linalg.lstsq(X * root[:, None], root * (eta - offset) + score / root, 1e-7)
            proposed = offset + X @ beta
            if rank < len(beta):
                break
            if np.abs(proposed - eta).max() < 1e-3:
                return beta, False
            eta = distribution.limit_step(y, eta, proposed)
        return beta, bool(find_separated_rows(X, distribution.compute_recession_signs(y)).any())

    def make_start(self) -> np.ndarray:
        """Return the GLM's β, with variances from the spread of each group's levels about the GLM."""
        frame, variances = self.model.frame, []
        pairs = list(zip(self.Y.T, frame.offset + self.beta @ frame.standard_X.T, strict=True))
        for group in frame.groups:
            excess = np.array([self.distribution.estimate_level_variance(y, eta, group.codes) for y, eta in pairs])
            variance = np.fmax(excess, 0.02)[:, None] / len(frame.groups) / len(group.effects)
            variances.append(variance * np.ones(len(group.effects)))
        return self.pack_parameters(variances, self.scale)

    def pack_parameters(self, variances: list[np.ndarray], residual: np.ndarray, restart: int = 0) -> np.ndarray:
        return np.column_stack([*([self.covariances.pack_variances(variances)] if variances else []), self.beta])

    def locate_parameter(self, name: str, value: np.ndarray) -> tuple[int, np.ndarray]:
        return self.covariances.locate_parameter(name, value)

    def compute_variance_ratio(self, theta: np.ndarray) -> np.ndarray:
        """Return the mean variance of the random part of η, over that of a yes/no response's latent residual; k."""
        matrices = self.covariances.build_matrices(theta)[0]  # the covariates are standardized, so traces add up
        return sum((np.einsum("kaa->k", D) for D in matrices), np.zeros(len(theta))) / self.distribution.latent_variance

    def list_cautions(self, theta: np.ndarray) -> list[str]:
        """Return a sentence if the approximation is unreliable at the estimates `theta` (1 x d)."""
        if not self.distribution.is_binary or self.compute_variance_ratio(theta)[0] <= _UNRELIABLE_VARIANCE_RATIO:
            return []
        return ["With variances this large, the Laplace approximation is poor unless most levels have both yes and no."]

    def find_minimum(self, held: dict[str, np.ndarray]) -> Minimum:
        self.max_ratios[:] = np.inf
        return super().find_minimum(held)

    def minimize_from(self, responses: np.ndarray, start: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> Minimum:
        """Return the local minima, with the spurious ones marked as not converged.

        For yes/no responses the approximation overstates the likelihood of large variances. A minimum is spurious if
        its variances are far larger than at the response's first minimum, or if `_predicts_exactly`.
        """
        result = super().minimize_from(responses, start, lower, upper)
        if not self.distribution.is_binary:
            return result
        ratios = self.compute_variance_ratio(result.theta)
        is_held = self.covariances.locations or self.model.held_correlation
        is_suspect = (ratios > _DEGENERATE_VARIANCE_RATIO) & (not is_held)
        for i in np.flatnonzero(result.converged):
            response, ratio = responses[i], ratios[i]
            if ratio > self.max_ratios[response]:
                result.converged[i] = False
            elif is_suspect[i] and self._predicts_exactly(result.theta[[i]], response):
                result.converged[i], self.is_degenerate[response] = False, True
            elif np.isinf(self.max_ratios[response]):
                self.max_ratios[response] = 2 * ratio + 1
        return result

    def _predicts_exactly(self, theta: np.ndarray, response: int) -> bool:
        """Return whether η, at the mode of u, has the sign of the yes/no `response` in every row."""
        eta = self._find_mode(theta, response, self.covariances.build_matrices(theta)[0])[-1]
        return bool(((eta > 0) == self.Y[:, response]).all())

    def diagnose_nonconvergence(self, theta: np.ndarray) -> str | None:
        frame, distribution = self.model.frame, self.distribution
        signs = distribution.compute_recession_signs(frame.y)
        if self.is_separated[0] or abs(signs.sum()) == frame.n:
            return describe_separation(frame, signs, distribution.is_binary)
        if group := self.constant_groups[0]:
            return (
                f"The variance of {group.name} has no finite estimate: within each of its levels, {frame.response} is "
                f"all yes or all no. Keep one row for each level, and leave out the random term for {group.name}."
            )
        if self.is_degenerate[0]:
            return (
                f"The variances grow too large to estimate: the fixed and random effects together predict "
                f"{frame.response} exactly in every row (separation). Leave out a term, or collect more rows."
            )
        return None

    def _compute_products(self, weights: np.ndarray) -> CrossProducts:
        return CrossProducts(self.model.U, DiagonalPrecision(weights))

    def _find_mode(self, theta: np.ndarray, response: int, D: list[np.ndarray]) -> tuple[Any, ...]:
        """Return the equations (with observed information), effects, scores and η at the mode of u for a `response`."""
        frame, U, y = self.model.frame, self.model.U, self.Y[:, response]
        fixed = frame.offset + frame.standard_X @ theta[0, self.beta_index :]
        eta, change, products = self.eta[response], np.inf, self.products[response]

        def solve(score: np.ndarray, point: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            """Return the effects, scores and η after a step from η = `point`, with the current equations."""
            totals = U.multiply_transposed((information * (point - fixed) + score)[:, None])
            effects, scores = equations.solve(totals, fixed_known=True)
            return effects, scores, fixed + U.multiply(effects)[:, 0]

        for _ in range(0 if self.is_separated[response] or self.constant_groups[response] else 100):
            score, information = self.distribution.compute_derivatives(y, eta)
            products = products or self._compute_products(information)
            equations = MixedModelEquations(products, D, 1)
            effects, scores, proposed = solve(score, eta)
            previous_change, change = change, np.abs(proposed - eta).max()
            if change < 1e-10 or previous_change / 2 < change < 1e-6:
                self.eta[response], self.products[response] = eta, products
                return equations, effects, scores, proposed
            if not np.isfinite(change):
                break
            if 1e-5 < change < 0.3:  # a second step with the same factorization makes the convergence cubic
                proposed = solve(self.distribution.compute_derivatives(y, proposed)[0], proposed)[2]
            eta, products = self.distribution.limit_step(y, eta, proposed), None
        raise np.linalg.LinAlgError("The random effects have no mode.")

    def evaluate(self, theta: np.ndarray, responses: np.ndarray, curvature: bool) -> tuple[np.ndarray, np.ndarray, Any]:
        U, covariances, y, s = self.model.U, self.covariances, self.Y[:, responses[0]], self.beta_index
        D, derivatives = covariances.build_matrices(theta)
        observed, effects, scores, eta = self._find_mode(theta, responses[0], D)
        weights, weight_slopes = self.distribution.compute_weights(eta)
        equations = (
            observed if self.distribution.is_canonical else MixedModelEquations(self._compute_products(weights), D, 1)
        )
        conditional_deviance = self.distribution.compute_deviance(y, eta) + self.saturated[responses]
        deviance = conditional_deviance + (effects * scores).sum() + equations.logdet

        # The determinant also depends on the parameters through its weights. `weight_scores` carries that part.
        logdet_slopes = weight_slopes * equations.compute_pair_errors(True, ALL_ROWS, ALL_ROWS)
        weight_scores = observed.solve(U.multiply_transposed(logdet_slopes[:, None]), fixed_known=True)[1]
        traces, outers, gradients = equations.compute_traces(fixed_known=True), [], []
        for group, trace in zip(U.groups, traces, strict=True):
            group_scores = U.get_part(scores, group)
            cross = U.get_part(weight_scores, group).mT @ group_scores
            outers.append(group_scores.mT @ group_scores)
            gradients.append(trace - outers[-1] + (cross + cross.mT) / 2)
        gradient_beta = (weight_scores - 2 * scores)[:, U.fixed]
        gradient = np.concatenate([covariances.apply_chain_rule(derivatives, gradients, 1), gradient_beta], axis=1)
        if not curvature:
            return deviance, gradient, None
        information = compute_average_information(equations, covariances.compute_directions(U, derivatives, scores))
        trace, square = (covariances.apply_chain_rule(derivatives, each, 1) for each in (traces, outers))
        H = np.zeros((1, theta.shape[1], theta.shape[1]))
        H[:, :s, :s] = rescale_information(information, trace, square, ~covariances.is_root, covariances.level_counts)
        H[:, s:, s:] = 2 * np.linalg.inv(equations.fixed_covariance)
        covariances.add_cholesky_curvature(theta, gradients, H)
        return deviance, gradient, H

    def compute_state(self, theta: np.ndarray, responses: np.ndarray) -> State:
        """Return the state. As in lme4, β's covariance allows for estimating D, unless D is held or on its boundary."""
        s = self.beta_index
        matrices = self.covariances.build_matrices(theta)[0]
        equations, effects, _, eta = self._find_mode(theta, responses[0], matrices)
        if not self.distribution.is_canonical:
            products = self._compute_products(self.distribution.compute_weights(eta)[0])
            equations = MixedModelEquations(products, matrices, 1)
        effects[:, self.model.U.fixed] = theta[:, s:]
        matrices, singular = self.covariances.compute_natural(theta)
        if not s or self.covariances.locations or np.any(singular) or not all(D[0].diagonal().all() for D in matrices):
            return State(equations, effects, np.ones(1), equations.fixed_covariance)
        H = estimate_hessian(self, responses, theta, None, self(theta, responses, True)[2])
        return State(equations, effects, np.ones(1), 2 * np.linalg.inv(H)[:, s:, s:])
