"""Covariance matrices and pair counts by direct comparison of labels, with no use of the package."""

from collections import Counter
from itertools import combinations

import numpy as np


def match_labels(labels):
    """Return the 0/1 matrix whose entry (i, j) is 1 if rows i and j have the same label."""
    return np.array([[int(first == second) for second in labels] for first in labels])


def build_covariance_matrix(residual, *terms):
    """Return V for the `residual` variance and random intercept `terms`, each a (variance, row labels) pair."""
    row_count = len(terms[0][1])
    return sum(match_labels(labels) * variance for variance, labels in [*terms, (residual, range(row_count))])


def list_responses(counts):
    """Return the (row, column) index of each response in a table of counts."""
    return [cell for cell, count in np.ndenumerate(counts) for _ in range(count)]


def count_pair_kinds(counts):
    """Count the unordered pairs of responses by (same row, same column)."""
    pairs = combinations(list_responses(counts), 2)
    return Counter((first[0] == second[0], first[1] == second[1]) for first, second in pairs)


def build_crossed_matrix(counts, row_variance, column_variance, residual, interaction=0):
    """Return V of the responses in a table of counts, row by row, under crossed random intercepts."""
    cells = list_responses(counts)
    rows, columns = zip(*cells, strict=True)
    return build_covariance_matrix(residual, (row_variance, rows), (column_variance, columns), (interaction, cells))


def build_nested_matrix(group_count, group_size, outer, inner, residual):
    """Return V of one outer group that has `group_count` inner groups of `group_size` rows."""
    inner_labels = np.repeat(range(group_count), group_size)
    return build_covariance_matrix(residual, (outer, [0] * len(inner_labels)), (inner, inner_labels))


def estimate_one_way_variances(V):
    """Return the between and within variances from the expected mean squares of a group with covariance matrix V."""
    between_mean_square = V.sum() / len(V)
    within_mean_square = (np.trace(V) - between_mean_square) / (len(V) - 1)
    return (between_mean_square - within_mean_square) / len(V), within_mean_square
