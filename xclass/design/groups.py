"""Arithmetic on integer group codes, in time and memory that grow with the rows and never with the cells."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

type Levels = dict[str, tuple[Any, ...]]  # the labels of each factor
type Positions = dict[str, np.ndarray]  # for each factor, the index of each response's label in its levels
type CodeGetter = Callable[[Iterable[str]], np.ndarray]  # each response's group under the given factors, without gaps


def renumber_codes(keys: np.ndarray) -> np.ndarray:
    """Return the groups of the nonnegative `keys`, in the same order, numbered 0, 1, 2, ... without gaps."""
    if keys.max() < 4 * len(keys) + 1024:
        return (np.cumsum(np.bincount(keys) > 0, dtype=np.int64) - 1)[keys]
    return np.unique(keys, return_inverse=True)[1].astype(np.int64, copy=False)


def combine_codes(columns: Iterable[np.ndarray], row_count: int) -> np.ndarray:
    """Return codes that are equal for rows that agree in all `columns`. Renumbering at each step prevents overflow."""
    codes = np.zeros(row_count, dtype=np.int64)
    for column in columns:
        codes = renumber_codes(codes * (int(column.max()) + 1) + column)
    return codes


def find_first_rows(codes: np.ndarray) -> np.ndarray:
    """Return the index of the first row of each group."""
    first = np.full(int(codes.max()) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def count_tied_pairs(codes: np.ndarray) -> int:
    """Return the number of pairs of distinct rows that are in the same group."""
    sizes = np.bincount(codes).astype(np.int64, copy=False)
    return int(sizes @ (sizes - 1)) // 2
