"""Identifiability from the error contrasts: the combinations u'Y with X'u = 0, on which REML is based."""

import numpy as np
lazy from scipy.sparse import hstack

from xclass.design.design import Design
from xclass.design.groups import find_first_rows
from xclass.exact.patterns import FactorSet, Layout, compute_echelon, compute_gram

PRIME = 2**31 - 1  # products of two residues fit in 64 bits
MAX_FIXED_LEVELS = 300  # in all the fixed terms but the largest


def find_determined(layout: Layout, design: Design) -> list[bool]:
    """Return, for each random term and then the residual, whether the error contrasts determine its variance."""
    if len(layout.fixed) == 1:
        # Every pattern has a constant diagonal, so centering removes a combination only if it is a multiple of 1 1'.
        basis = compute_echelon(compute_gram(design, layout.fixed + layout.random))
        rows = {pivot - 1: row[1:] for pivot, row in basis.items() if pivot}
    else:
        # A contrast u has variance sum(theta_t |Z_t' u|^2). Each random u adds an equation until the rank is full.
        probes = _draw_contrasts(layout, design, len(layout.random) + 2)
        groups = [*map(design.codes, layout.random), np.arange(design.n)]
        squares = np.array([[(_sum_by_code(codes, u) ** 2 % PRIME).sum() % PRIME for codes in groups] for u in probes])
        rows = {pivot: row.tolist() for pivot, row in _reduce_mod_prime(squares).items()}
    return [i in rows and sum(map(bool, rows[i])) == 1 for i in range(len(layout.random) + 1)]


def find_absorbed(layout: Layout, design: Design) -> list[bool]:
    """Return, for each random term and then the residual, whether its Z lies in the column space of X."""
    if len(layout.fixed) == 1:
        return [*(not design.codes(term).any() for term in layout.random), design.n == 1]
    probes = _draw_contrasts(layout, design, 2)
    groups = [*map(design.codes, layout.random), np.arange(design.n)]
    return [not any(_sum_by_code(codes, u).any() for u in probes) for codes in groups]


def _sum_by_code(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    totals = np.zeros(codes.max() + 1, dtype=np.int64)
    np.add.at(totals, codes, values)
    return totals % PRIME


def get_maximal_terms(terms: tuple[FactorSet, ...]) -> list[FactorSet]:
    """Return the `terms` that no other term contains. Their indicator columns span those of all `terms`."""
    return [term for term in terms if not any(term < other for other in terms)]


def _draw_contrasts(layout: Layout, design: Design, probe_count: int) -> np.ndarray:
    """Return `probe_count` random rows u with X'u = 0 modulo PRIME.

    Modular arithmetic has no rounding error, and a value is zero by chance with probability about 1e-9.
    """
    *others, largest = sorted(get_maximal_terms(layout.fixed), key=lambda term: design.codes(term).max())
    codes = design.codes(largest)
    first = find_first_rows(codes)
    probes = np.random.default_rng(0).integers(PRIME, size=(probe_count, design.n))
    if others:
        X = hstack([design.incidence(term) for term in others], format="csr")
        if X.shape[1] > MAX_FIXED_LEVELS:
            raise ValueError(
                f"Besides the largest, the fixed factors have {X.shape[1]:,} levels, and the limit is "
                f"{MAX_FIXED_LEVELS}. Make a factor with that many levels random, like (1 | policy)."
            )
        within = X - X[first[codes]]
        normal = np.hstack([(within.T @ within).toarray(), within.T @ probes.T]) % PRIME
        solution = np.zeros((X.shape[1], probe_count), dtype=np.int64)
        for pivot, row in _reduce_mod_prime(normal).items():
            solution[pivot] = row[-probe_count:]
        probes = (probes - (within @ solution).T) % PRIME
    for u in probes:
        u[first] = (u[first] - _sum_by_code(codes, u)) % PRIME
    return probes


def _reduce_mod_prime(matrix: np.ndarray) -> dict[int, np.ndarray]:
    """Return the reduced row echelon form of `matrix` modulo PRIME, as {pivot column: row}."""
    pivots: dict[int, int] = {}
    for i in range(len(matrix)):
        if (nonzero := np.flatnonzero(matrix[i])).size:
            pivot = int(nonzero[0])
            row = matrix[i] * pow(int(matrix[i, pivot]), -1, PRIME) % PRIME
            matrix = (matrix - np.outer(matrix[:, pivot], row)) % PRIME
            matrix[i], pivots[pivot] = row, i
    return {pivot: matrix[i] for pivot, i in pivots.items()}
