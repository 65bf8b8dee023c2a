"""The matrices of Y = X β + Z u + ε, where Var(u) = D, Var(ε) = R and Var(Y) = V = Z D Z' + R."""

from typing import Any

import numpy as np
import sympy as sp

from xclass.exact.effects import Effects
from xclass.exact.rows import Rows


def count_effects(effects: Effects, rows: Rows) -> list[int]:
    """Return the number of columns of Z for each grouping term."""
    return [int(codes.max() + 1) * len(term.columns) for term, codes in zip(effects, rows.groups[:-1], strict=True)]


def build_random_matrices(effects: Effects, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return Z (n x q) and D (q x q), with the q effects ordered by term, then by level, then by column."""
    q = sum(count_effects(effects, rows))
    Z, D, start = rows.make_zeros(rows.n, q), rows.make_zeros(q, q), 0
    for term, codes in zip(effects, rows.groups, strict=False):
        columns = rows.build_columns(term.columns)
        for level in range(codes.max() + 1):
            span = slice(start, start := start + len(term.columns))
            Z[codes == level, span] = columns[codes == level]
            D[span, span] = term.D
    return Z, D


def compute_latent_covariance(effects: Effects, rows: Rows) -> np.ndarray:
    """Return S = Z D Z' (n x n), the covariance matrix of the linear predictors, without forming all of Z."""
    S = rows.make_zeros(rows.n, rows.n)
    for term, codes in zip(effects, rows.groups[:-1], strict=True):
        i, j = np.nonzero(codes[:, None] == codes)
        D = rows.convert_array(term.D)
        if term.has_slopes:
            Z = rows.build_columns(term.columns)
            products = ((Z @ D)[i] * Z[j]).sum(axis=1)
            S[i, j] += products if rows.use_floats else np.frompyfunc(sp.expand_mul, 1, 1)(products)
        else:
            S[i, j] += D[0, 0]
    return S


def compute_correlation(V: Any, i: int, j: int) -> sp.Expr:
    """Return V_ij / sqrt(V_ii V_jj) for the covariance matrix `V`."""
    if V[i, i] == 0 or V[j, j] == 0:
        raise ValueError("A response with variance 0 has no correlation. Make at least one variance more than 0.")
    return V[i, j] / (V[i, i] if V[i, i] == V[j, j] else sp.sqrt(V[i, i] * V[j, j]))
