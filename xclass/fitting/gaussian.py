"""The Gaussian deviance, for y ~ N(offset + Xβ, V) with V = σ² H = σ² (R + Z G Z') and D = σ² G.

θ is D's parameters, then σ², then R's parameters φ. Q is R's inverse, and P = V⁻¹ - V⁻¹X (X'V⁻¹X)⁻¹ X'V⁻¹. In the
traces of the ML gradient, V⁻¹ replaces P.
"""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from xclass.fitting.covariance import Covariances, compute_average_information, rescale_information
from xclass.fitting.deviance import Deviance, ModelSpecification, State
from xclass.fitting.equations import MixedModelEquations
from xclass.fitting.newton import Minimum
from xclass.fitting.products import CrossProducts
from xclass.fitting.structures.correlation import PHI_BOUND
from xclass.formula.structures import FITTED, VarExp

_SIGMA2_BOUND = 1e-6  # a σ² here, with the likelihood flat, is on its boundary
_SIGMA2_EXACT = 1e-13  # a σ² here, with the likelihood still rising, means an exact fit


class GaussianDeviance(Deviance):
    """The ML or REML deviance of each column of Y (n x responses). `held` names the parameters that will be held.

    Attributes:
        Y: Each response's least-squares residuals, divided by `scale` so that their variance is 1.
        least_squares: The coefficients that were removed; p x responses.
        is_constant: Whether X fits each response exactly.
        totals, squares: U'Qy (responses x columns) and y'Qy (responses), with only the prior weights in Q.
        sigma_index: The index of σ² in θ.
        is_centered: Whether σ² is that of a typical row; see `ResidualCovariance.compute_shift`.
        df: n for ML, and n - p for REML.
        constant: The part of each deviance that does not depend on θ.
        ranks: For each entry of θ, the number of levels or rows that inform it.
        is_variance: Whether V is linear in each entry of θ.
    """

    def __init__(self, model: ModelSpecification, Y: np.ndarray, held: Collection[str]) -> None:
        self.model, self.covariances = model, Covariances(model.frame.groups, held, model.held_correlation)
        frame, residuals = model.frame, model.residuals
        self.is_batched, self.sigma_index = not residuals.names, self.covariances.count
        self.is_centered = "residual" not in held
        self._last_solution: tuple[Any, ...] | None = None
        X, weights = frame.standard_X, frame.relative_weights
        self.least_squares = (X.T * weights) @ (Y - frame.offset[:, None]) / frame.n
        Y = Y - frame.offset[:, None] - X @ self.least_squares
        mean_square = np.einsum("i,ik,ik->k", weights, Y, Y) / frame.n
        self.is_constant = mean_square <= 1e-28 * (self.least_squares**2).sum(axis=0)
        self.scale = np.where(self.is_constant, 1, np.sqrt(mean_square))
        self.Y = Y / self.scale
        self.totals = model.U.multiply_transposed(weights[:, None] * self.Y)
        self.squares = mean_square / self.scale**2 * frame.n
        self.is_ml = model.method == "ML"
        self.df = frame.n - (0 if self.is_ml else frame.p)
        self.constant = self.df * np.log(2 * np.pi * self.scale**2)
        if self.is_batched and frame.weights_name:
            self.constant -= np.log(weights).sum()
        if not self.is_ml:
            self.constant -= 2 * np.log(np.abs(frame.basis.diagonal())).sum()
        lower, upper = residuals.get_bounds()
        self.lower = np.concatenate([self.covariances.lower, [_SIGMA2_BOUND], lower])
        self.upper = np.concatenate([np.full(self.sigma_index + 1, np.inf), upper])
        self.ranks = np.concatenate([self.covariances.level_counts, np.full(1 + len(lower), frame.n)])
        self.is_variance = np.concatenate([~self.covariances.is_root, [True], np.zeros(len(lower), bool)])

    def make_start(self) -> np.ndarray:
        """Return analysis of variance estimates, as if the design were balanced and all effects were crossed."""
        frame, n, squares = self.model.frame, self.model.frame.n, []
        for group in frame.groups:
            sizes = np.array([np.bincount(group.codes, frame.relative_weights * z**2) for z in group.values.T]).T
            squares.append((self.model.U.get_part(self.totals, group) ** 2 / np.maximum(sizes, 1e-300)).sum(axis=1))
        all_squares = np.concatenate([np.zeros((len(self.scale), 1)), *squares], axis=1)
        residual_df = max(n - frame.p - sum((g.level_count - 1) * len(g.effects) for g in frame.groups), 1)
        max_residual = np.maximum(1 - all_squares.max(axis=1) / n, 1e-3)
        residual = np.clip((n - all_squares.sum(axis=1)) / residual_df, 0.25 * max_residual, 1)
        variances = [
            np.maximum((square - (g.level_count - 1) * residual[:, None]) / (n - n / (g.level_count + 0.01)), 0.02)
            for g, square in zip(frame.groups, squares, strict=True)
        ]
        return self.pack_parameters(variances, residual)

    def pack_parameters(self, variances: list[np.ndarray], residual: np.ndarray, restart: int = 0) -> np.ndarray:
        phi = np.tile(self.model.residuals.start + 0.5 * restart * (-1) ** restart, (len(residual), 1))
        return np.column_stack([*([self.covariances.pack_variances(variances)] if variances else []), residual, phi])

    def locate_parameter(self, name: str, value: np.ndarray) -> tuple[int, np.ndarray]:
        residuals = self.model.residuals
        if name in residuals.names:
            return self.sigma_index + 1 + residuals.names.index(name), residuals.convert_to_phi(name, value)
        if name == "residual":
            value = value / self.scale**2 / self.model.frame.weights.mean()
            return self.sigma_index, np.where(value > 0, value, _SIGMA2_BOUND / 100)
        return self.covariances.locate_parameter(name, value / self.scale**2)

    def minimize_from(self, responses: np.ndarray, start: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> Minimum:
        """Return the local minima. One at a bound on σ² or φ counts as converged only if the deviance is flat there."""
        result, s = super().minimize_from(responses, start, lower, upper), self.sigma_index
        is_degenerate = self.is_constant[responses] & (upper[:, s] == np.inf)

        # Close to a bound on φ the likelihood is so flat that the steps stall. Try the bound itself.
        is_near = (np.abs(result.theta) > PHI_BOUND / 2) & (np.arange(len(self.lower)) > s) & (lower < upper)
        if (rows := (is_near & (np.abs(result.theta) < PHI_BOUND)).any(axis=1)).any():
            end = np.where(is_near, np.sign(result.theta) * PHI_BOUND, result.theta)
            fixed_at_end = (np.where(is_near, end, x)[rows] for x in (end, lower, upper))
            retry = super().minimize_from(responses[rows], *fixed_at_end)
            is_accepted = retry.converged & (retry.deviance < result.deviance[rows] + 1e-6)
            result.update(np.flatnonzero(rows)[is_accepted], retry.select(is_accepted))

        def is_still_falling(result: Minimum, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
            theta = result.theta
            at_bound = ((theta == lower) | (theta == upper)) & (lower < upper) & (theta != 0)
            slope = np.abs(result.gradient) * np.where(np.arange(theta.shape[1]) == s, theta, 1)
            return (at_bound & (slope > 0.01)).any(axis=1)

        if (rows := is_still_falling(result, lower, upper)).any():
            widening = [*np.ones(s), _SIGMA2_EXACT / _SIGMA2_BOUND, *np.full(len(self.lower) - s - 1, 1.6)]
            lower, upper = (np.where(lower < upper, bound * widening, bound)[rows] for bound in (lower, upper))
            retry = super().minimize_from(responses[rows], result.theta[rows], lower, upper)
            retry.converged[is_still_falling(retry, lower, upper) | (retry.theta[:, s] < 10 * _SIGMA2_EXACT)] = False
            result.update(rows, retry)
        result.converged[is_degenerate] = False
        return result

    def diagnose_nonconvergence(self, theta: np.ndarray) -> str | None:
        if self.is_constant[0]:
            return "The response is constant, or the fixed terms fit it exactly, so there is no variance to estimate."
        residuals = self.model.residuals
        is_at_limit = np.abs(residuals.split_phi(theta[self.sigma_index + 1 :])[1]) > PHI_BOUND / 2
        if residuals.correlation and is_at_limit.any() and theta[self.sigma_index] > _SIGMA2_BOUND:
            return (
                f"The likelihood keeps rising as the {residuals.correlation.description} approaches a singular matrix, "
                "so it has no maximum. Use a structure with fewer parameters, or collect more complete series."
            )
        if theta[self.sigma_index] < _SIGMA2_BOUND:
            return (
                "The model can fit the response exactly, or to within a billionth of its variance, so the likelihood "
                "has no maximum that can be found. Leave out a term, or look for repeated rows."
            )
        if residuals.function and residuals.function.column == FITTED:
            return (
                "The iteration between the fitted values and their variances did not converge. VarPower needs fitted "
                "values that stay away from zero. Use a column as the covariate, or simplify the model."
            )
        return None

    def _solve_equations(self, theta: np.ndarray, responses: np.ndarray) -> tuple[Any, ...]:
        """Return the equations, their effects and scores for y, σ² y'Py, D's derivatives, and R's precision."""
        model, sigma2 = self.model, theta[:, self.sigma_index]
        D, derivatives = self.covariances.build_matrices(theta)
        if self.is_batched:
            Q: Any = None
            products, totals, squares = model.products, self.totals[responses], self.squares[responses]
        else:
            Q = model.residuals.compute_precision(theta[0, self.sigma_index + 1 :], self.is_centered)
            y = self.Y[:, responses]
            Qy = Q @ y
            products = CrossProducts(model.U, Q)
            totals, squares = model.U.multiply_transposed(Qy), (y * Qy).sum(axis=0)
        equations = MixedModelEquations(products, [each / sigma2[:, None, None] for each in D], len(theta))
        effects, scores = equations.solve(totals)
        rss = squares - np.vecdot(totals, effects)
        rss[rss < 1e-15 * squares] = np.nan  # only rounding error remains
        return equations, effects, scores, rss, derivatives, Q

    def evaluate(self, theta: np.ndarray, responses: np.ndarray, curvature: bool) -> tuple[np.ndarray, np.ndarray, Any]:
        U, covariances, s, batch = self.model.U, self.covariances, self.sigma_index, len(theta)
        self._last_solution = None  # frees a large matrix before the next is made
        equations, effects, scores, rss, derivatives, Q = self._solve_equations(theta, responses)
        self._last_solution = (theta.tolist(), responses.tolist(), equations, effects) if batch <= 32 else None
        sigma2 = theta[:, s]
        logdet = (Q.logdet if Q else 0) + equations.logdet + (0 if self.is_ml else equations.logdet_fixed)
        deviance = self.constant[responses] + logdet + self.df * np.log(sigma2) + rss / sigma2

        # Each parameter's gradient is tr(P V') - y'P V' P y. Those for σ² follow from V = σ² R + Z D Z'.
        traces, outers = equations.compute_traces(self.is_ml), [(u := U.get_part(scores, g)).mT @ u for g in U.groups]
        trace, square = np.ones(theta.shape), np.ones(theta.shape)
        trace[:, :s] = covariances.apply_chain_rule(derivatives, traces, batch)
        square[:, :s] = forms_y = covariances.apply_chain_rule(derivatives, outers, batch)
        shares = theta[:, :s] * covariances.powers / sigma2[:, None]
        trace[:, s] = self.df - np.vecdot(shares, trace[:, :s])
        square[:, s] = rss - np.vecdot(shares, forms_y)
        trace /= sigma2[:, None]
        square /= sigma2[:, None] ** 2
        gradient = trace - square
        if not self.is_batched:
            e, compute_errors = self.Y[:, responses] - U.multiply(effects), equations.compute_pair_errors
            gradient[0, s + 1 :] = Q.compute_gradient(partial(compute_errors, self.is_ml), e / np.sqrt(sigma2))
        if not curvature:
            return deviance, gradient, None

        # The average information is a'Pb over the vectors V'Py. That for σ² is y less a combination of D's.
        directions = covariances.compute_directions(U, derivatives, scores)
        forms = np.zeros((batch, theta.shape[1], theta.shape[1]))
        forms[:, :s, :s] = compute_average_information(equations, directions)
        forms[:, s, :s], forms[:, :s, s], forms[:, s, s] = forms_y, forms_y, rss
        if not self.is_batched:
            # For R's parameters Qa is -σ² dQ e, and b runs over D's vectors, y and R's.
            totals = U.multiply_transposed(Qa := -sigma2 * Q.apply_derivatives(e)[..., 0].T)
            a_effects, a_scores = (each[:, 0] for each in equations.solve(totals[:, None]))
            forms_R = Qa.T @ Q.solve(Qa) - totals @ a_effects.T
            forms[0, s + 1 :] = np.concatenate([a_scores @ directions[:, 0].T, Qa.T @ e, forms_R], axis=1)
            forms[0, :, s + 1 :] = forms[0, s + 1 :].T.copy()
        forms[:, s] -= np.vecmat(shares, forms[:, :s])
        forms[:, :, s] -= np.matvec(forms[:, :, :s], shares)
        hessian = rescale_information(forms / sigma2[:, None, None] ** 3, trace, square, self.is_variance, self.ranks)
        if any(covariances.is_correlated):
            v = sigma2[:, None, None]
            gradients = [t / v - outer / v**2 for t, outer in zip(traces, outers, strict=True)]
            covariances.add_cholesky_curvature(theta, gradients, hessian)
        return deviance, gradient, hessian

    def compute_parameters(self, theta: np.ndarray) -> dict[str, np.ndarray]:
        sigma2, phi = theta[:, self.sigma_index], theta[:, self.sigma_index + 1 :]
        shift = self.model.residuals.compute_shift(phi, self.is_centered)[0]
        if (function := self.model.residuals.function) and (np.abs(shift) > 300).any():
            name = self.model.frame.response if function.column == FITTED else function.column
            if isinstance(function, VarExp):
                raise ValueError(f"{name} is too far from zero for VarExp. Subtract its mean first.")
            if function.column == FITTED:
                raise ValueError(f"{name} varies too little for its size for VarPower. Center it, and use VarExp.")
        unit = self.scale**2 * self.model.frame.weights.mean() * np.exp(2 * np.minimum(shift, 300))
        residual = np.where(sigma2 == _SIGMA2_BOUND, 0, sigma2 * unit)
        return super().compute_parameters(theta) | {"residual": residual} | self.model.residuals.compute_parameters(phi)

    def compute_state(self, theta: np.ndarray, responses: np.ndarray) -> State:
        if self._last_solution and self._last_solution[:2] == (theta.tolist(), responses.tolist()):
            equations, effects = self._last_solution[2:]  # the search usually ends at its last evaluation
        else:
            equations, effects, *_ = self._solve_equations(theta, responses)
        effects = effects * self.scale[responses, None]
        effects[:, self.model.U.fixed] += self.least_squares.T[responses]
        sigma2 = theta[:, self.sigma_index] * self.scale[responses] ** 2
        return State(equations, effects, sigma2, sigma2[:, None, None] * equations.fixed_covariance)
