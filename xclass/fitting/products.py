"""The model matrix U and its cross-products, which are all that the equations need of the design.

The groups in the forest (see `forest`) are eliminated level by level. The other groups and X form the dense system. A
level's front is its own block of effects followed by those of its ancestors. k is the size of a batch.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from xclass.fitting.blocks import multiply_blocks
from xclass.fitting.borders import Border, Pattern, PatternMap, build_pattern
from xclass.fitting.forest import MAX_DENSE_WIDTH, Tier, build_tiers, count_effects
from xclass.fitting.frame import Group, ModelFrame

MAX_DENSE_OPERATIONS = 10_000_000  # multiplications, below which dense matrices are faster than sparse ones
SPARSE_COST = 60  # dense multiplications that take as long as one pair of entries in a sparse border
_EXPENSIVE_WIDTH = 500  # effects outside the innermost tier, from which an evaluation is expensive

Indices = np.ndarray | slice


class ModelMatrix:
    """U = [Z W] for the n rows of `frame`. `series` has each row's series code if the residuals are correlated.

    A vector of effects is laid out as U's columns: group by group, level by level within a group, and β last.

    Attributes:
        tiers, others: The forest's tiers, from the innermost out, and the groups that are not in it.
        q: The number of random effects in the other groups.
        forest_width, dense_width: The number of effects in the forest, and w = q + p.
        spans, fixed: The columns of U that belong to each group, by name, and to β.
        front_values: Each row's covariates for the f effects in the front of its innermost level; n x f.
        patterns, pattern_maps: The layout of each tier's border, and the map from each to the next.
        Wt_by_entry: W', with each value moved to the row for its entry of the innermost pattern.
        evaluation_size: About how many values one evaluation of the equations stores.
        is_expensive: Whether an evaluation is slow enough that the search should take as few as it can.
    """

    def __init__(self, frame: ModelFrame, series: np.ndarray | None) -> None:
        self.groups, n = frame.groups, frame.n
        self.tiers = build_tiers(self.groups, series, frame.p)
        eliminated = [member.group for tier in self.tiers for member in tier.members]
        self.others = [group for group in self.groups if all(group is not each for each in eliminated)]
        self.spans, stop = {}, 0
        for group in eliminated + self.others:
            self.spans[group.name] = slice(stop, stop := stop + count_effects(group))
        self.forest_width = self.tiers[-1].span.stop if self.tiers else 0
        self.q, self.fixed = stop - self.forest_width, slice(stop, stop + frame.p)
        self.dense_width = width = self.q + frame.p
        if width > MAX_DENSE_WIDTH:
            raise ValueError(
                f"The model has {width:,} coefficients and effects of crossed terms; the limit is {MAX_DENSE_WIDTH:,}. "
                f"Leave out a random term, such as {max(self.others, key=count_effects).name}, or fit part of the data."
            )
        self._X, self._is_diagonal = frame.standard_X, series is None
        dense = 1000 * n * self.forest_width < MAX_DENSE_OPERATIONS
        self._Zt = _build_transposed(*self._list_row_entries(eliminated, self._X[:, :0], 0), self.forest_width, dense)
        self._W_values, self._W_columns = self._list_row_entries(self.others, self._X, self.forest_width)
        dense = 5 * n * width**2 < MAX_DENSE_OPERATIONS or width <= 2 * self._W_values.shape[1]
        self._Wt = _build_transposed(self._W_values, self._W_columns, width, dense) if self.others else self._X.T
        self._is_sparse = sparse.issparse(self._Wt)
        self.patterns: list[Pattern] = []
        self.pattern_maps: list[PatternMap] = []
        self.evaluation_size = width**2 + sum(tier.m * tier.r**2 for tier in self.tiers)
        self.is_expensive = self.fixed.stop - (self.tiers[0].span.stop if self.tiers else 0) > _EXPENSIVE_WIDTH
        if self.tiers:
            self.front_values = np.concatenate([tier.build_values().T for tier in self.tiers]).T
            self._set_patterns()

    def _list_row_entries(self, groups: list[Group], X: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's values for `groups` and then `X`, and their columns of U, less `start`; n x values."""
        parts = [
            (values, group.codes * len(group.effects) + (self.spans[group.name].start - start + a))
            for group in groups
            for a, values in enumerate(group.values.T)
        ]
        shape = len(X), len(parts) + X.shape[1]
        values, columns = np.empty(shape), np.empty(shape, np.int32)
        for j, part in enumerate([*parts, *zip(X.T, range(self.q, self.dense_width), strict=False)]):
            values[:, j], columns[:, j] = part  # NumPy is slow along short rows
        return values, columns

    def _set_patterns(self) -> None:
        first, columns = self.tiers[0], self._W_columns
        levels = first.group.codes.astype(np.int32).repeat(columns.shape[1])
        dense = self._has_dense_border(first)
        pattern, entries = build_pattern(first.m, self.dense_width, levels, columns.ravel(), dense)
        size, entries = pattern.shape[0] * pattern.shape[1], entries.reshape(columns.shape)
        dense = 500 * len(columns) * size < MAX_DENSE_OPERATIONS
        self.Wt_by_entry = _build_transposed(self._W_values, entries, size, dense)
        self.patterns.append(pattern)
        for tier, parent in zip(self.tiers, self.tiers[1:], strict=False):
            assert tier.parents
            self.pattern_maps.append(PatternMap(self.patterns[-1], tier.parents, self._has_dense_border(parent)))
            self.patterns.append(self.pattern_maps[-1].parent)
        if len(self.tiers) > 1:
            self.evaluation_size += self.front_values.shape[1] * (size + first.m)

    def _has_dense_border(self, tier: Tier) -> bool:
        """Return whether a dense border is faster for `tier`, by an upper bound on the entries of a sparse one."""
        width, p = self.dense_width, self.dense_width - self.q
        operations = tier.m * width * (width + 80)
        if not self.others or operations < MAX_DENSE_OPERATIONS:
            return True
        counts = p + np.minimum(np.bincount(tier.group.codes) * (self._W_values.shape[1] - p), self.q)
        return operations < SPARSE_COST * (counts * (counts + 3.0)).sum()

    def get_dense_span(self, group: Group) -> slice:
        """Return the columns of W that belong to `group`, which is not in the forest."""
        span = self.spans[group.name]
        return slice(span.start - self.forest_width, span.stop - self.forest_width)

    def get_part(self, vector: np.ndarray, group: Group) -> np.ndarray:
        """Return `group`'s entries of `vector` (... x columns), as ... x levels x effects."""
        return vector[..., self.spans[group.name]].reshape(*vector.shape[:-1], group.level_count, len(group.effects))

    def multiply_transposed(self, v: np.ndarray) -> np.ndarray:
        """Return (U'v)' for v of n x k; k x columns."""
        return np.concatenate([(self._Zt @ v).T, (self._Wt @ v).T], axis=1)

    def multiply(self, effects: np.ndarray) -> np.ndarray:
        """Return U effects' for `effects` of k x columns; n x k."""
        return self.Z @ effects[:, : self.forest_width].T + self.W @ effects[:, self.forest_width :].T

    def compute_WQW(self, Q: Any) -> np.ndarray:
        """Return W'QW; w x w."""
        if not self._is_sparse:
            return self._Wt @ (Q @ self.W)
        if not self._is_diagonal:
            return (self._Wt @ (Q @ self.W)).toarray()
        q, width, count = self.q, self.dense_width, self._W_values.shape[1] - self._X.shape[1]
        values, columns = self._W_values.T[:count].copy(), self._W_columns.T[:count].astype(np.int64, order="C")
        product = np.zeros((width, width))
        for column, weighted in zip(columns, (Q @ values.T).T, strict=True):
            np.add.at(product.ravel(), (column * width + columns).ravel(), (weighted * values).ravel())
        product[:, q:] = self._Wt @ (Q @ self._X)
        product[q:, :q] = product[:q, q:].T
        return product

    def compute_dense_forms(self, N: np.ndarray, first: Any, second: Any) -> np.ndarray:
        """Return the diagonal of W₁ N W₂', where `select_rows` takes W₁ and W₂ from W by `first` and `second`."""
        if not self._is_sparse:
            return np.einsum("iw,iw->i", select_rows(self.W, first) @ N, select_rows(self.W, second))
        if isinstance(first, Indices) and isinstance(second, Indices):
            values, columns = self._W_values[second], self._W_columns[second]
            forms = np.zeros(len(values))
            for value, column in zip(self._W_values[first].T, self._W_columns[first].T, strict=True):
                forms += value * np.einsum("iw,iw->i", N.take(column[:, None] * len(N) + columns), values)
            return forms
        left, right = (sparse.csr_array(select_rows(self.W, each)) for each in (first, second))
        forms, step = np.empty(left.shape[0]), max(1, 500_000 // len(N))
        for start in range(0, len(forms), step):  # a few rows at a time, to bound the memory
            rows = slice(start, start + step)
            forms[rows] = right[rows].multiply(left[rows] @ N).sum(axis=1)
        return forms

    @cached_property
    def Z(self) -> Any:
        """The forest's columns; n x `forest_width`, dense or sparse."""
        return self._Zt.T

    @cached_property
    def W(self) -> Any:
        """The other groups' columns, then standardized X; n x w, dense or sparse."""
        return self._Wt.T

    @cached_property
    def W_by_entry(self) -> Any:
        return self.Wt_by_entry.T


class CrossProducts:
    """U'QU, where Q is R's inverse. `is_reused` says that many evaluations will share it.

    Q needs only to multiply dense and sparse matrices. It must not link rows in different levels of the innermost tier.

    Attributes:
        fronts: What each innermost level's rows add to Z'QZ, for the effects in its front; 1 x f x f x m.
        front_borders: Likewise for W'QZ, in the layout of the innermost pattern.
        border: The Border of the innermost tier's own effects.
        C: W'QW; w x w.
    """

    def __init__(self, U: ModelMatrix, Q: Any, is_reused: bool = False) -> None:
        self.U, self.C = U, U.compute_WQW(Q)
        if U.tiers:
            first, pattern, f = U.tiers[0], U.patterns[0], U.front_values.shape[1]
            QZ, self.fronts = Q @ U.front_values, np.empty((1, f, f, first.m))
            self.front_borders = np.empty((1, pattern.shape[0], f, pattern.shape[1]))
            for a in range(f):
                for b in range(a + 1):
                    sums = np.bincount(first.group.codes, U.front_values[:, a] * QZ[:, b])
                    self.fronts[0, a, b] = self.fronts[0, b, a] = sums
                self.front_borders[0, :, a] = (U.Wt_by_entry @ QZ[:, a]).reshape(pattern.shape)
            self.border = pattern.create_border(self.front_borders[:, :, : first.r], is_reused)

    @cached_property
    def _front_border(self) -> Border:
        return self.U.patterns[0].create_border(self.front_borders) if self.U.pattern_maps else self.border

    def multiply(self, effects: np.ndarray) -> np.ndarray:
        """Return `effects` (... x columns) times U'QU, in the same shape."""
        U, vectors = self.U, effects.reshape(1, -1, effects.shape[-1])
        dense = vectors[:, :, U.forest_width :]
        if not U.tiers:
            return effects @ self.C
        front = U.tiers[-1].gather_blocks(vectors)
        for tier in U.tiers[-2::-1]:
            assert tier.parents
            front = np.concatenate([tier.gather_blocks(vectors), tier.parents.gather(front)], axis=2)
        product, parts = multiply_blocks(front, self.fronts) + self._front_border.multiply(dense), []
        for tier in U.tiers:
            parts.append(tier.flatten_blocks(product[:, :, : tier.r]))
            if tier.parents:
                product = tier.parents.sum(product[:, :, tier.r :])
        parts.append(self._front_border.multiply_transposed(front) + dense @ self.C)
        return np.concatenate(parts, axis=2).reshape(effects.shape)


def select_rows(matrix: Any, selector: Any) -> Any:
    """Return the rows of `matrix` at the indices `selector`, or `selector @ matrix` if that is a linear operator."""
    return matrix[selector] if isinstance(selector, Indices) else selector @ matrix


def _build_transposed(values: np.ndarray, column_indices: np.ndarray, width: int, dense: bool) -> Any:
    """Return the transpose of the matrix with `width` columns whose row i has `values[i]` at `column_indices[i]`."""
    n, per_row = values.shape
    if dense:
        matrix = np.zeros((width, n))
        matrix[column_indices.T, np.arange(n)] = values.T
        return matrix
    starts = np.arange(n + 1, dtype=np.int32) * per_row
    return sparse.csc_array((values.ravel(), column_indices.ravel(), starts), shape=(width, n))
