"""The entries of the equations that couple one tier's effects to the w columns of the dense system.

That part is B, with a row for each of r effects of each of m levels. B' is stored as an array of blocks (see `blocks`)
in the layout of a pattern. A `DensePattern` has a w x r block for each level. A `SparsePattern` has a 1 x r block for
each pair of a level and a column that share a row of the data. Either way, one block is an entry of the pattern.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from xclass.fitting.blocks import IndexMap, multiply_blocks, transpose_blocks
from xclass.tables.labels import encode_integers

_MAX_TABLE_SIZE = 10_000_000  # values in a table of outer products
_MAX_GATHER_SIZE = 500_000  # values of N that are gathered at once


class DensePattern:
    """Every pair of one of `m` levels and one of `width` columns. `shape` is (rows in a block, entries)."""

    def __init__(self, m: int, width: int) -> None:
        self.m, self.width, self.shape = m, width, (width, m)

    def expand_levels(self, blocks: np.ndarray) -> np.ndarray:
        """Return each entry's block, from `blocks` for each level."""
        return blocks

    def sum_by_level(self, blocks: np.ndarray) -> np.ndarray:
        """Return the sum of `blocks` over each level's entries."""
        return blocks

    def create_border(self, values: np.ndarray, is_reused: bool = False) -> Border:
        return DenseBorder(self, values)


class SparsePattern:
    """The pairs with the ascending `keys`, each being level × `width` + column. Methods are as in DensePattern."""

    def __init__(self, m: int, width: int, keys: np.ndarray) -> None:
        self.m, self.width, self.shape = m, width, (1, len(keys))
        levels, self.columns = np.divmod(keys, width)
        self.levels, self.counts = IndexMap(levels, m), np.bincount(levels)

    def expand_levels(self, blocks: np.ndarray) -> np.ndarray:
        return self.levels.gather(blocks)

    def sum_by_level(self, blocks: np.ndarray) -> np.ndarray:
        return self.levels.sum(blocks)

    def create_border(self, values: np.ndarray, is_reused: bool = False) -> Border:
        return SparseBorder(self, values, is_reused)

    @cached_property
    def entries_by_count(self) -> list[np.ndarray]:
        """The entries' indices, as arrays of levels x count, each for some of the levels that have `count` entries."""
        starts, arrays = self.counts.cumsum() - self.counts, []
        for count in np.unique(self.counts):
            entries, step = starts[self.counts == count, None] + np.arange(count), 1 + _MAX_GATHER_SIZE // count**2
            arrays += [entries[start : start + step] for start in range(0, len(entries), step)]
        return arrays


type Pattern = DensePattern | SparsePattern


def build_pattern(m: int, width: int, levels: np.ndarray, columns: np.ndarray, dense: bool) -> tuple[Pattern, Any]:
    """Return a pattern with each pair of `levels` and `columns`, and each pair's flat index."""
    if dense:
        return DensePattern(m, width), columns.astype(np.int32 if m * width < 2**31 else np.int64) * m + levels
    indices, keys = encode_integers(levels.astype(np.int64) * width + columns)
    return SparsePattern(m, width, keys), indices


class PatternMap:
    """The map from the entries of `pattern` to those of the next tier's pattern, `parent`.

    `parents` maps the levels. `parent` is dense if `pattern` is, or if `dense` is true.
    """

    def __init__(self, pattern: Pattern, parents: IndexMap, dense: bool) -> None:
        self.parent: Pattern = DensePattern(parents.target_count, pattern.width)
        self._entries, self._changes_layout = parents, dense and isinstance(pattern, SparsePattern)
        if isinstance(pattern, SparsePattern):
            levels = parents.targets[pattern.levels.targets]
            self.parent, indices = build_pattern(parents.target_count, pattern.width, levels, pattern.columns, dense)
            self._entries = IndexMap(indices, self.parent.shape[0] * self.parent.shape[1])

    def sum(self, blocks: np.ndarray) -> np.ndarray:
        """Return the sum of `blocks` for each entry of `parent`."""
        sums = self._entries.sum(blocks)
        return sums.reshape(len(sums), -1, *self.parent.shape).swapaxes(1, 2) if self._changes_layout else sums

    def gather(self, blocks: np.ndarray) -> np.ndarray:
        """Return each entry's block, from `blocks` for each entry of `parent`."""
        if self._changes_layout:
            blocks = blocks.swapaxes(1, 2).reshape(len(blocks), 1, blocks.shape[2], -1)
        return self._entries.gather(blocks)


class DenseBorder:
    """B for a batch of k, or one B that the batch shares. `values` has B' in the layout of `pattern`.

    In the methods, K is k x r x r x m, and N is symmetric and k x w x w.
    """

    def __init__(self, pattern: DensePattern, values: np.ndarray) -> None:
        self.values, self._block_shape = values, values.shape[2:]
        self._transposed = values.reshape(len(values), pattern.width, values.shape[2] * pattern.m)

    def multiply(self, vectors: np.ndarray) -> np.ndarray:
        """Return B times each of `vectors` (k x count x w); k x count x r x m."""
        return _multiply_batch(vectors, self._transposed).reshape(*vectors.shape[:2], *self._block_shape)

    def multiply_transposed(self, vectors: np.ndarray) -> np.ndarray:
        """Return B' times each of `vectors` (k x count x r x m); k x count x w."""
        return _multiply_batch(vectors.reshape(*vectors.shape[:2], self._transposed.shape[2]), self._transposed.mT)

    def compute_NBt(self, N: np.ndarray) -> np.ndarray:
        """Return N B' on the pattern's entries."""
        return self.multiply(N)

    def compute_BKB(self, K: np.ndarray) -> np.ndarray:
        """Return B'KB; k x w x w."""
        if self._should_tabulate(len(K)):
            return (K.reshape(len(K), -1) @ self._outer_products).reshape(len(K), *self.values.shape[1:2] * 2)
        return self.multiply_transposed(multiply_blocks(self.values, K))

    def compute_BNB_blocks(self, N: np.ndarray) -> np.ndarray:
        """Return the diagonal blocks of B N B'; k x r x r x m."""
        if self._should_tabulate(len(N)):
            r, m = self._block_shape
            return (N.reshape(len(N), -1) @ self._outer_products.T).reshape(len(N), r, r, m)
        return multiply_blocks(transpose_blocks(self.values), self.multiply(N))

    def _should_tabulate(self, batch: int) -> bool:
        count, width, r, m = self.values.shape
        return batch > 8 and count == 1 and m * (width * r) ** 2 < _MAX_TABLE_SIZE / 10

    @cached_property
    def _outer_products(self) -> np.ndarray:
        """A table with a row for each entry of K, holding what that entry adds to B'KB; r² m x w²."""
        _, width, r, m = self.values.shape
        return np.einsum("uam,vbm->abmuv", self.values[0], self.values[0]).reshape(r * r * m, width**2)


class SparseBorder:
    """As DenseBorder. `is_reused` says that many evaluations share this B."""

    def __init__(self, pattern: SparsePattern, values: np.ndarray, is_reused: bool) -> None:
        self.pattern, self.values, self._r = pattern, values, values.shape[2]
        self._indices = np.tile(pattern.columns.astype(np.int32), self._r)
        self._indptr = np.append(0, np.tile(pattern.counts, self._r).cumsum()).astype(np.int32)
        self._matrices = list(map(self._build_matrix, values))
        self._is_tabulated = is_reused and self._r == 1 and (pattern.counts**2).sum() < _MAX_TABLE_SIZE

    def _build_matrix(self, values: np.ndarray) -> Any:
        """Return B as a CSR matrix of r m x w, from one item of a batch of blocks."""
        shape = self._r * self.pattern.m, self.pattern.width
        return sparse.csr_array((values.ravel(), self._indices, self._indptr), shape)

    @cached_property
    def _transposed(self) -> list[Any]:
        return [matrix.T for matrix in self._matrices]

    def multiply(self, vectors: np.ndarray) -> np.ndarray:
        return _multiply_sparse(self._matrices, vectors).reshape(*vectors.shape[:2], self._r, self.pattern.m)

    def multiply_transposed(self, vectors: np.ndarray) -> np.ndarray:
        return _multiply_sparse(self._transposed, vectors.reshape(*vectors.shape[:2], self._r * self.pattern.m))

    def compute_NBt(self, N: np.ndarray) -> np.ndarray:
        product, width = np.empty((len(N), *self.values.shape[1:])), self.pattern.width
        for entries in self.pattern.entries_by_count:
            columns = self.pattern.columns[entries]
            parts = N.reshape(len(N), -1).take(columns[:, :, None] * width + columns[:, None], axis=1)
            product[:, 0][:, :, entries] = (self.values[:, 0].take(entries, axis=2).swapaxes(1, 2) @ parts).swapaxes(
                1, 2
            )
        return product

    def compute_BKB(self, K: np.ndarray) -> np.ndarray:
        width = self.pattern.width
        if self._is_tabulated:
            return (K[:, 0, 0] @ self._outer_products).reshape(len(K), width, width)
        KB = map(self._build_matrix, multiply_blocks(self.values, self.pattern.expand_levels(K)))
        left = [matrix.tocsr() for matrix in self._transposed]
        return np.array([(left[i % len(left)] @ right).toarray() for i, right in enumerate(KB)])

    def compute_BNB_blocks(self, N: np.ndarray) -> np.ndarray:
        if self._is_tabulated:
            return (self._outer_products @ N.reshape(len(N), -1).T).T[:, None, None]
        return self.pattern.sum_by_level(transpose_blocks(self.values) * self.compute_NBt(N))

    @cached_property
    def _outer_products(self) -> Any:
        B, width = self._matrices[0], self.pattern.width
        table = B[self.pattern.levels.targets]  # each row of B, once for each of its entries
        repeats = np.diff(table.indptr)
        table.data *= np.repeat(B.data, repeats)
        table.indices += np.repeat(B.indices * width, repeats)
        return sparse.csr_array((table.data, table.indices, table.indptr[B.indptr]), (self.pattern.m, width**2))


type Border = DenseBorder | SparseBorder


def _multiply_batch(rows: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """Return `rows` @ `matrices`, in one BLAS call if the batch shares one matrix."""
    batch, count, length = rows.shape
    if batch == len(matrices):
        return rows @ matrices
    return (rows.reshape(batch * count, length) @ matrices[0]).reshape(batch, count, matrices.shape[2])


def _multiply_sparse(matrices: list[Any], vectors: np.ndarray) -> np.ndarray:
    """Return each of k `matrices`, or a shared one, times its `vectors` (k x count x columns); k x count x rows."""
    batch, count, length = vectors.shape
    if len(matrices) > 1:
        return np.array([(matrix @ each.T).T for matrix, each in zip(matrices, vectors, strict=True)])
    return (matrices[0] @ vectors.reshape(batch * count, length).T).T.reshape(batch, count, matrices[0].shape[0])
