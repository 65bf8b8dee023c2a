"""Arithmetic on many small matrices at once, one for each level of a grouping factor.

An array of blocks is k x rows x columns x m, for a batch of k and m levels. The levels are last so that NumPy's inner
loops are long. A first axis of length 1 is shared by the whole batch.
"""

import numpy as np

_MIN_BLAS_OPERATIONS = 1000  # multiplications in one block product, from which a BLAS call for each block is faster


def multiply_blocks(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the matrix product of each level's blocks."""
    if left.shape[2] == 1:
        return left * right
    if left.shape[1] * left.shape[2] * right.shape[2] < _MIN_BLAS_OPERATIONS:
        return np.einsum("kabm,kbcm->kacm", left, right)
    left, right = (np.ascontiguousarray(each.transpose(0, 3, 1, 2)) for each in (left, right))
    return (left @ right).transpose(0, 2, 3, 1)


def transpose_blocks(blocks: np.ndarray) -> np.ndarray:
    return blocks.swapaxes(1, 2)


def invert_blocks(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the inverse of each block, and the sum over levels of the log determinants (k), which must be real."""
    if blocks.shape[1] == 1:
        return 1 / blocks, np.log(blocks[:, 0, 0]).sum(axis=1)
    if blocks.shape[1] == 2:
        determinants = blocks[:, 0, 0] * blocks[:, 1, 1] - blocks[:, 0, 1] * blocks[:, 1, 0]
        inverse = blocks / -determinants[:, None, None]
        inverse[:, 0, 0], inverse[:, 1, 1] = blocks[:, 1, 1] / determinants, blocks[:, 0, 0] / determinants
        return inverse, np.log(determinants).sum(axis=1)
    stack = blocks.transpose(0, 3, 1, 2)
    return np.ascontiguousarray(np.linalg.inv(stack).transpose(0, 2, 3, 1)), np.linalg.slogdet(stack)[1].sum(axis=1)


class IndexMap:
    """A map from each index of an array's last axis to `targets[index]`, which is less than `target_count`."""

    def __init__(self, targets: np.ndarray, target_count: int) -> None:
        self.targets, self.target_count = targets, target_count
        self._order = None if (targets[1:] >= targets[:-1]).all() else targets.argsort()
        counts = np.bincount(targets, minlength=target_count)
        self._used = np.flatnonzero(counts)
        self._starts = (counts.cumsum() - counts)[self._used]

    def gather(self, values: np.ndarray) -> np.ndarray:
        """Return each index's entry of `values`, whose last axis is over the targets."""
        return values.take(self.targets, axis=-1)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of `values` for each target."""
        sums = np.add.reduceat(values if self._order is None else values.take(self._order, -1), self._starts, axis=-1)
        if len(self._used) == self.target_count:
            return sums
        padded = np.zeros((*values.shape[:-1], self.target_count))
        padded[..., self._used] = sums
        return padded
