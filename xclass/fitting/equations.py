"""Henderson's mixed model equations, for responses with covariance σ² H, where H = R + Z G Z' over all groups.

The forest is eliminated tier by tier, from the innermost out, and then the dense system is factored. Solutions and
error covariances come back in the reverse order. Only the covariances within a level's front are ever formed, and those
between its front and its entries of the border. U, fronts and w are defined in `products`, m and r in `forest`, and the
layout of arrays in `blocks` and `borders`. A first axis is over a batch of k values of G.
"""

from typing import Any, NamedTuple

import numpy as np

from xclass.fitting.blocks import invert_blocks, multiply_blocks, transpose_blocks
from xclass.fitting.borders import Border, Pattern
from xclass.fitting.dense import DenseSystem
from xclass.fitting.forest import Tier
from xclass.fitting.frame import Group
from xclass.fitting.products import CrossProducts, select_rows


class _Errors(NamedTuple):
    """Covariances over σ² of the errors in the effects that are eliminated after a tier, for each of its levels.

    With a effects in a level's ancestors, and J the level's coupling to those effects and to the dense system's:

    Attributes:
        ancestors: The covariance of the ancestors' effects; k x a x a x m. The outermost tier has None for all but T.
        crossed: The covariance of the dense system's effects with the ancestors', on the tier's pattern.
        coupled: The covariance of the ancestors' effects with J times all those effects; k x a x r x m.
        T: The covariance of J times all those effects; k x r x r x m.
    """

    ancestors: Any
    crossed: Any
    coupled: Any
    T: np.ndarray


class _EliminatedTier:
    """One `tier`'s part of the factorization, from its `fronts` and `border` once the inner tiers are eliminated.

    Attributes:
        G: The covariance over σ² of one block; k x r x r x 1.
        A, F: The fronts' columns for the tier's own effects: their own r rows, and their ancestors' a rows.
        E: (I + A G)⁻¹; k x r x r x m.
        K: G E, the covariance over σ² of the errors in a level's effects if all later effects were known.
        multipliers: K F'; k x r x a x m.
        logdet: The sum of log |I + A G| over the levels; k.
    """

    def __init__(self, tier: Tier, pattern: Pattern, fronts: np.ndarray, border: Border, G: np.ndarray) -> None:
        self.tier, self.pattern, self.border, self.G, r = tier, pattern, border, G[..., None], tier.r
        self.A, self.F = fronts[:, :r, :r], fronts[:, r:, :r]
        inflation = multiply_blocks(self.A, self.G)
        inflation += 1 if r == 1 else np.eye(r)[..., None]
        self.E, self.logdet = invert_blocks(inflation)
        self.K = multiply_blocks(self.G, self.E)
        if tier.parents:
            self.multipliers = multiply_blocks(self.K, transpose_blocks(self.F))

    def compute_own_errors(self, errors: _Errors) -> np.ndarray:
        """Return the covariance over σ² of the errors in each level's own effects; k x r x r x m."""
        return self.K + multiply_blocks(multiply_blocks(self.K, errors.T), self.K)

    def compute_front_errors(self, errors: _Errors, N: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return `ancestors` and `crossed` of `errors`, extended to the whole front. N is the dense system's errors."""
        own, crossed = self.compute_own_errors(errors), self.border.compute_NBt(N)
        if errors.ancestors is not None:
            crossed += multiply_blocks(errors.crossed, self.pattern.expand_levels(self.F))
        crossed = multiply_blocks(crossed, self.pattern.expand_levels(-self.K))
        if errors.ancestors is None:
            return own, crossed
        between = -multiply_blocks(errors.coupled, self.K)
        rows = np.concatenate([own, transpose_blocks(between)], 2), np.concatenate([between, errors.ancestors], 2)
        return np.concatenate(rows, axis=1), np.concatenate([crossed, errors.crossed], axis=2)


class MixedModelEquations:
    """The equations, factored at `batch` values of G. `G` has an array of k x effects x effects for each group.

    Where a method has `fixed_known`, true treats β as known, as ML does, and false allows for its estimation, as REML
    does.

    Attributes:
        fixed_covariance: (X'H⁻¹X)⁻¹; k x p x p.
        logdet, logdet_fixed: log |H| - log |R|, and log |X'H⁻¹X|; k.
    """

    def __init__(self, products: CrossProducts, G: list[np.ndarray], batch: int) -> None:
        self.products, self.U = products, products.U
        U, by_name = self.U, {group.name: each for group, each in zip(self.U.groups, G, strict=True)}
        self._steps: list[_EliminatedTier] = []
        self._errors: dict[bool, list[_Errors]] = {}
        S = products.C if U.tiers else np.tile(products.C, (batch, 1, 1))
        for depth, (tier, pattern) in enumerate(zip(U.tiers, U.patterns, strict=True)):
            if not depth:
                fronts, borders, border = products.fronts, products.front_borders, products.border
            else:
                border = pattern.create_border(borders[:, :, : tier.r])
            self._steps.append(step := _EliminatedTier(tier, pattern, fronts, border, tier.build_G(by_name)))
            S = np.subtract(S, reduction := border.compute_BKB(step.K), out=reduction)
            if tier.parents:
                fronts = tier.parents.sum(fronts[:, tier.r :, tier.r :] - multiply_blocks(step.F, step.multipliers))
                update = multiply_blocks(border.values, pattern.expand_levels(step.multipliers))
                borders = U.pattern_maps[depth].sum(np.subtract(borders[:, :, tier.r :], update, out=update))
        self._dense = dense = DenseSystem(U, S, by_name)
        self.fixed_covariance, self.logdet_fixed = dense.fixed_covariance, dense.logdet_fixed
        self.logdet = sum([step.logdet for step in self._steps], dense.logdet)

    def solve(self, totals: np.ndarray, fixed_known: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Return the effects b that a response v implies, and the scores U'Q(v - U b), from `totals` = U'Qv.

        All three are k x columns, or vectors x k x columns. The random effects equal G times their scores.
        """
        vectors = totals[:, None] if totals.ndim == 2 else totals.swapaxes(0, 1)
        dense_totals, reduced = vectors[:, :, self.U.forest_width :], []
        update: Any = None  # what the inner tiers take from the totals of each front
        for step in self._steps:
            tier = step.tier
            own = (
                tier.gather_blocks(vectors) if update is None else tier.gather_blocks(vectors) - update[:, :, : tier.r]
            )
            reduced.append(own)
            dense_totals = dense_totals - step.border.multiply_transposed(multiply_blocks(own, step.K))
            if tier.parents:
                outer = multiply_blocks(own, step.multipliers)
                update = tier.parents.sum(outer if update is None else outer + update[:, :, tier.r :])

        dense_effects, dense_scores = self._dense.solve(dense_totals, fixed_known)
        effects, scores = [dense_effects], [dense_scores]
        front: Any = None  # the effects of each front in the tier last solved
        for step in reversed(self._steps):
            tier, remainder = step.tier, reduced.pop() - step.border.multiply(dense_effects)
            if tier.parents:
                front = tier.parents.gather(front)
                remainder -= multiply_blocks(front, step.F)
            own_scores = multiply_blocks(remainder, transpose_blocks(step.E))
            own = multiply_blocks(own_scores, step.G)
            scores.append(tier.flatten_blocks(own_scores))
            effects.append(tier.flatten_blocks(own))
            front = np.concatenate([own, front], axis=2) if tier.parents and reduced else own
        all_effects, all_scores = np.concatenate(effects[::-1], axis=2), np.concatenate(scores[::-1], axis=2)
        if totals.ndim == 2:
            return all_effects[:, 0], all_scores[:, 0]
        return all_effects.swapaxes(0, 1), all_scores.swapaxes(0, 1)

    def _compute_errors(self, fixed_known: bool) -> list[_Errors]:
        """Return the _Errors of each tier, from the innermost out."""
        if fixed_known not in self._errors:
            N, results = self._dense.compute_errors(fixed_known), list[_Errors]()
            for depth, step in reversed(list(enumerate(self._steps))):
                T = step.border.compute_BNB_blocks(N)
                if not step.tier.parents:
                    results.append(_Errors(None, None, None, T))
                    continue
                ancestors, crossed = self._steps[depth + 1].compute_front_errors(results[-1], N)
                ancestors, crossed = step.tier.parents.gather(ancestors), self.U.pattern_maps[depth].gather(crossed)
                through_dense = step.pattern.sum_by_level(
                    multiply_blocks(transpose_blocks(crossed), step.border.values)
                )
                coupled = multiply_blocks(ancestors, step.F) + through_dense
                T = T + multiply_blocks(transpose_blocks(step.F), coupled)
                T += multiply_blocks(transpose_blocks(through_dense), step.F)
                results.append(_Errors(ancestors, crossed, coupled, T))
            self._errors[fixed_known] = results[::-1]
        return self._errors[fixed_known]

    def compute_traces(self, fixed_known: bool) -> list[np.ndarray]:
        """Return for each group the derivative of `logdet` with respect to its G; k x effects x effects.

        Unless `fixed_known`, that of `logdet_fixed` is added.
        """
        by_name = self._dense.compute_traces(fixed_known)
        for step, errors in zip(self._steps, self._compute_errors(fixed_known), strict=True):
            remainder = step.A - multiply_blocks(errors.T, transpose_blocks(step.E))
            by_name |= step.tier.split_gradient(np.einsum("kabm,kbcm->kac", step.E, remainder))
        return [by_name[group.name] for group in self.U.groups]

    def compute_dense_errors(self, fixed_known: bool) -> np.ndarray:
        """Return the covariance over σ² of the errors in the dense system's effects at the first G; w x w."""
        return self._dense.compute_errors(fixed_known)[0]

    def compute_level_errors(self, group: Group, fixed_known: bool) -> np.ndarray:
        """Return the covariance over σ² of the BLUPs' errors at the first G; levels x effects x effects."""
        for depth, step in enumerate(self._steps):
            for member in (member for member in step.tier.members if member.group is group):
                blocks = step.compute_own_errors(self._compute_errors(fixed_known)[depth])
                return step.tier.select_levels(blocks[0], member)
        span, r, N = self.U.get_dense_span(group), len(group.effects), self._dense.compute_errors(fixed_known)
        return np.einsum("jajb->jab", N[0, span, span].reshape(group.level_count, r, group.level_count, r))

    def compute_pair_errors(self, fixed_known: bool, first: Any, second: Any) -> np.ndarray:
        """Return the covariance over σ² of the errors in the fitted values of rows `first[i]` and `second[i]`.

        It is at the first G, and is valid only where the two rows are the same or share a series. Instead of indices,
        either argument may be a linear operator (see `select_rows`) whose row i combines rows of that series.
        """
        U, N = self.U, self._dense.compute_errors(fixed_known)
        result = U.compute_dense_forms(N[0], first, second)
        if U.tiers:
            fronts, crossed = self._steps[0].compute_front_errors(self._compute_errors(fixed_known)[0], N)
            z, codes = U.front_values, U.tiers[0].group.codes
            through_dense = U.W_by_entry @ crossed[0].swapaxes(1, 2).reshape(-1, z.shape[1])
            through_front: Any = sum(part.take(codes, axis=1) * each for part, each in zip(fronts[0], z.T, strict=True))
            result += np.einsum("if,if->i", select_rows(through_dense + through_front.T, first), select_rows(z, second))
            result += np.einsum("if,if->i", select_rows(z, first), select_rows(through_dense, second))
        return result
