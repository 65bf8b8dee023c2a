"""Each group's covariance matrix D, as a function of free parameters.

An effect that is independent of the others has its variance as a parameter, bounded below by zero.
A block of correlated effects has the entries of a Cholesky factor, so that D is never indefinite.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from xclass.fitting.equations import MixedModelEquations
from xclass.fitting.frame import Group
from xclass.fitting.products import ModelMatrix


class HeldCorrelation(NamedTuple):
    """The correlation between the two `effects`, by index, of `group` is held at `value`."""

    group: Group
    effects: tuple[int, int]
    value: float


class Covariances:
    """The map from θ's first `count` entries to each group's D, in the group's standardized basis.

    A variance named in `held` gets an entry of θ to itself, so that equal bounds can hold it. If it is not the first
    in its block, its row of the factor is spherical: the stereographic coordinates of a direction, then a length. A
    held `correlation` has no entry.

    In the methods, `theta` is k x d for a batch of k points, and a list has an item for each group.

    Attributes:
        generators: For each group, the matrix that each of its entries multiplies, as a term of D or of D's Cholesky
            factor; entries x effects x effects.
        spans: Each group's entries in θ.
        is_root: Whether each entry belongs to a Cholesky factor.
        is_correlated: Whether each group has correlated effects.
        locations: For each held variance, its index in θ and the variance when that entry is 1.
        sd_indices: The two entries that scale the standard deviations under a held correlation. They are not negative.
        powers: Multiplying each entry by c to this power multiplies every D by c.
        lower, level_counts: Each entry's lower bound, and its group's number of levels.
    """

    def __init__(self, groups: list[Group], held: Collection[str], correlation: HeldCorrelation | None) -> None:
        self.groups = groups
        self.generators: list[np.ndarray] = []
        self.spans: list[slice] = []
        self.locations: dict[str, tuple[int, float]] = {}
        self.sd_indices: list[int] = []
        self._spherical_rows: list[slice] = []
        self._axes: list[list[np.ndarray]] = []  # for each group and block, the basis in which its factor is triangular
        is_root: list[bool] = []
        for group in groups:
            generators, start = list[np.ndarray](), len(is_root)
            self._axes.append([])
            for block in group.blocks:
                applies = correlation and correlation.group is group and correlation.effects[0] in block
                entries = self._add_block(group, block, held, correlation if applies else None, len(is_root))
                generators += entries
                is_root += [len(block) > 1] * len(entries)
            self.generators.append(np.array(generators))
            self.spans.append(slice(start, len(is_root)))
        self.is_root, self.count = np.array(is_root, dtype=bool), len(is_root)
        self.is_correlated = [any(len(block) > 1 for block in group.blocks) for group in groups]
        self.lower, self.powers = np.where(self.is_root, -np.inf, 0.0), np.where(self.is_root, 0.5, 1.0)
        self.lower[self.sd_indices] = 0
        for row in self._spherical_rows:
            self.powers[row][:-1] = 0
        self.level_counts = np.repeat([group.level_count for group in groups], list(map(len, self.generators)))

    def _add_block(
        self, group: Group, block: range, held: Collection[str], correlation: HeldCorrelation | None, start: int
    ) -> list[np.ndarray]:
        """Return the generators of `block`, whose entries of θ begin at `start`, and record its held parameters.

        The effects with a held variance or `correlation` take the factor's first rows, in the covariates' own units.
        The length of such a row is a standard deviation.
        """
        pair = list(correlation.effects) if correlation else []
        effects = pair + [a for a in block if group.format_variance_name(a) in held and a not in pair]
        axes, generators = np.eye(len(group.effects))[:, block], []
        if effects:
            rotation, R = np.linalg.qr(group.basis[np.ix_(effects, block)].T, mode="complete")
            signs = np.sign(R.diagonal())
            rotation[:, : len(effects)] *= signs
            axes = axes @ rotation
            duals = np.linalg.solve(signs[:, None] * R[: len(effects)], axes[:, : len(effects)].T)
            for row, (effect, dual) in enumerate(zip(effects, duals, strict=True)):
                directions = axes.T[: row + 1]
                if correlation and row == 1:
                    directions = np.array([[correlation.value, np.sqrt(1 - correlation.value**2)]]) @ directions
                generators += [np.outer(dual / np.linalg.norm(dual), direction) for direction in directions]
                index = start + len(generators) - 1
                if len(directions) > 1:
                    self._spherical_rows.append(slice(index - row, index + 1))
                if effect in pair:
                    self.sd_indices.append(index)
                if (name := group.format_variance_name(effect)) in held:
                    self.locations[name] = index, 1 / (dual @ dual)
        self._axes[-1].append(axes)
        pairs = ((a, b) for b in range(len(block)) for a in range(max(b, len(effects)), len(block)))
        return generators + [axes[:, a, None] * axes[:, b] for a, b in pairs]

    def locate_parameter(self, name: str, variance: np.ndarray) -> tuple[int, np.ndarray]:
        """Return the index in θ, and the entries, that give the held variance `name` the values in `variance`."""
        index, unit_variance = self.locations[name]
        return index, np.sqrt(variance / unit_variance) if self.is_root[index] else variance / unit_variance

    def pack_variances(self, variances: list[np.ndarray]) -> np.ndarray:
        """Return the entries (k x count) for independent effects with each group's `variances` (k x effects)."""
        parts = [v @ each.diagonal(axis1=1, axis2=2).T for v, each in zip(variances, self.generators, strict=True)]
        theta: np.ndarray = np.abs(np.concatenate(parts, axis=1))
        for index in self.sd_indices:
            theta[theta[:, index] < 0.02, index] = 0.02
        theta[:, self.powers == 0] = 0
        return np.sqrt(theta, out=theta, where=self.is_root)

    def pack_matrices(self, matrices: list[np.ndarray]) -> np.ndarray:
        """Return the entries (count) for each group's D in `matrices`, moved slightly away from any singular block."""
        theta = np.empty(self.count)
        for D, all_axes, generators, span in zip(matrices, self._axes, self.generators, self.spans, strict=True):
            target = np.zeros_like(D)
            for axes in all_axes:
                block = axes.T @ D @ axes
                if len(block) > 1:
                    block = np.linalg.cholesky(block + (1e-6 * block.trace() + 1e-12) * np.eye(len(block)))
                target += axes @ block @ axes.T
            theta[span] = np.linalg.lstsq(generators.reshape(len(generators), -1).T, target.ravel())[0]
        for row in self._spherical_rows:
            length = np.linalg.norm(theta[row])
            theta[row] = np.append(theta[row][:-1] / (length + theta[row][-1]), length)
        return theta

    def _convert_to_cartesian(self, theta: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return each generator's coefficient, and the derivatives of each group's sum of coefficient × generator."""
        if not self._spherical_rows:
            return theta, [generators[None] for generators in self.generators]
        coefficients, jacobian = theta.copy(), np.tile(np.eye(self.count), (len(theta), 1, 1))
        for row in self._spherical_rows:
            point, pole = theta[:, row].copy(), np.eye(row.stop - row.start)[-1]
            length, point[:, -1] = theta[:, row.stop - 1, None], 1
            factor: np.ndarray = 2 / (point**2).sum(axis=1, keepdims=True)
            direction = factor * point - pole
            coefficients[:, row] = length * direction
            outer = np.einsum("ka,kb->kab", factor * point, point)
            reflection = np.eye(len(pole)) - outer
            jacobian[:, row, row] = (length * factor)[:, None] * reflection
            jacobian[:, row.stop - 1, row] = direction
        pairs = zip(self.spans, self.generators, strict=True)
        return coefficients, [np.einsum("kij,jab->kiab", jacobian[:, span, span], each) for span, each in pairs]

    def build_matrices(self, theta: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return each D (k x effects x effects) and its derivatives (k or 1 x entries x effects x effects)."""
        matrices: list[np.ndarray] = []
        coefficients, derivatives = self._convert_to_cartesian(theta)
        for i, (generators, span) in enumerate(zip(self.generators, self.spans, strict=True)):
            terms: np.ndarray = coefficients[:, span, None, None] * generators
            if self.is_correlated[i]:
                is_root: np.ndarray = self.is_root[span, None, None]
                root: np.ndarray = terms.sum(axis=1, where=is_root)
                independent: np.ndarray = terms.sum(axis=1, where=~is_root)
                half: np.ndarray = derivatives[i] @ root.mT[:, None]
                matrices.append(root @ root.mT + independent)
                derivatives[i] = np.where(is_root, half + half.mT, generators)
            else:
                matrices.append(terms[:, 0] if len(generators) == 1 else terms.sum(axis=1))
        return matrices, derivatives

    def apply_chain_rule(self, derivatives: list[np.ndarray], gradients: list[np.ndarray], batch: int) -> np.ndarray:
        """Return the gradient in θ (`batch` x count), from D's `derivatives` and the `gradients` in each D."""
        gradient = np.empty((batch, self.count))
        for span, derivative, gradient_D in zip(self.spans, derivatives, gradients, strict=True):
            if gradient_D.shape[1] == 1:
                gradient[:, span] = gradient_D[:, 0]
            else:
                gradient[:, span] = np.einsum("kiab,kab->ki", derivative, gradient_D)
        return gradient

    def compute_directions(self, U: ModelMatrix, derivatives: list[np.ndarray], scores: np.ndarray) -> np.ndarray:
        """Return each entry's derivative of D times `scores` (k x U's columns); count x k x U's columns."""
        directions = np.zeros((self.count, *scores.shape))
        for group, span, derivative in zip(self.groups, self.spans, derivatives, strict=True):
            product = U.get_part(scores, group)[:, None] @ derivative
            directions[span, :, U.spans[group.name]] = product.reshape(*product.shape[:2], -1).swapaxes(0, 1)
        return directions

    def add_cholesky_curvature(self, theta: np.ndarray, gradients: list[np.ndarray], hessian: np.ndarray) -> None:
        """Add to `hessian` (k x d x d) the curvature from D being quadratic in its Cholesky factor, made positive.

        `gradients` are those of the deviance in each D.
        """
        for i, derivatives in enumerate(self._convert_to_cartesian(theta)[1]):
            if self.is_correlated[i]:
                span, gradient = self.spans[i], gradients[i]
                finite: np.ndarray = np.where(np.isfinite(gradient), gradient, 0)
                values, vectors = np.linalg.eigh(finite)
                curvatures: np.ndarray = np.maximum(values, -0.1 * values)
                positive: np.ndarray = np.einsum("kac,kc,kbc->kab", vectors, curvatures, vectors)
                roots: np.ndarray = derivatives * self.is_root[span, None, None]
                hessian[:, span, span] += 2 * np.einsum("kiab,kac,kjcb->kij", roots, positive, roots)

    def compute_natural(self, theta: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return each D in the covariates' own units, and whether a block of it is singular but not zero (k).

        Eigenvalues that are only rounding error are set to zero.
        """
        matrices, singular = [], []
        for group, D, is_correlated in zip(self.groups, self.build_matrices(theta)[0], self.is_correlated, strict=True):
            is_singular = np.zeros(len(D), bool)
            for block in group.blocks if is_correlated else ():
                span = slice(block.start, block.stop)
                part = D[:, span, span]
                finite = np.nan_to_num(part)
                values, vectors = np.linalg.eigh(finite)
                is_zero = values < 1e-11
                values[is_zero] = 0
                D[:, span, span] = (vectors * values[:, None]) @ vectors.mT
                is_singular |= is_zero.any(axis=1) & ~is_zero.all(axis=1)
            matrices.append(group.basis @ D @ group.basis.T)
            singular.append(is_singular)
        return matrices, singular

    def is_on_boundary(self, theta: np.ndarray, held: np.ndarray) -> np.ndarray:
        """Return whether each point has an entry at zero, among those not marked in `held` (k x d)."""
        return ((np.abs(theta) <= 1e-5) & ~held)[:, : self.count].any(axis=1)

    def name_parameters(self, matrices: list[np.ndarray]) -> dict[str, np.ndarray]:
        """Return the variances and covariances in `matrices`, each of length k, by name."""
        named: dict[str, np.ndarray] = {}
        for group, D in zip(self.groups, matrices, strict=True):
            named |= {group.format_variance_name(a): D[:, a, a] for a in range(len(group.effects))}
            named |= {group.format_covariance_name(a, b): D[:, a, b] for a, b in group.correlated_pairs}
        return named


def compute_average_information(equations: MixedModelEquations, directions: np.ndarray) -> np.ndarray:
    """Return σ² a'Pb for each pair a, b of the vectors U × direction; k x count x count.

    `directions` is from `Covariances.compute_directions`. This approximates the deviance's second derivatives.
    """
    scores = equations.solve(equations.products.multiply(directions))[1]
    return directions.swapaxes(0, 1) @ scores.transpose(1, 2, 0)


def rescale_information(information: np.ndarray, trace: Any, square: Any, is_variance: Any, ranks: Any) -> np.ndarray:
    """Return the average `information` (k x d x d) rescaled toward the expected information.

    That takes better steps from far away. Only entries for which `is_variance` (d) holds are rescaled. Their gradient
    is `trace - square` (k x d), so nothing changes at an interior optimum. `ranks` (d) counts the levels that inform
    each entry, and gives the diagonal a lower bound.
    """
    trace, square = np.where(is_variance, trace, 1e-3), np.where(is_variance, square, 1e-3)
    ratio: np.ndarray = trace / np.maximum(square, 1e-300)
    factor = ratio.clip(0.01, 100) ** 0.5
    information = np.einsum("kij,ki,kj->kij", information, factor, factor)
    diagonal = np.einsum("kii->ki", information)
    np.maximum(diagonal * (1 + 1e-6), 0.2 * trace**2 / ranks + 1e-12, out=diagonal)
    return information
