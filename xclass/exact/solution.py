"""The GLS estimate and the BLUPs, exactly, when the variances are known."""

from typing import Any

import numpy as np
import sympy as sp
from sympy.polys.constructor import construct_domain
from sympy.polys.matrices import DomainMatrix

from xclass.exact.effects import Effects, get_fixed_columns
from xclass.exact.families import Gaussian
from xclass.exact.matrices import build_random_matrices, count_effects
from xclass.exact.rows import Groups, Rows, get_column_name
from xclass.exact.values import is_list, to_exact
from xclass.formula.terms import Formula
lazy from xclass.design.design import Design

MAX_EFFECTS = 60
MAX_SYMBOLIC_EFFECTS = 8
MAX_SYMBOLS = 3
MAX_SYMBOLIC_RESPONSES = 20


def solve_mixed_model(
    formula: Formula, effects: Effects, family: Gaussian, rows: Rows, y: Any, beta: Any
) -> tuple[dict[str, sp.Expr], sp.Matrix, list[list[sp.Expr]]]:
    """Return β by name, Var(β), and the vectors u, X β and X β + Z u, for responses `y`.

    β is `beta` if that is given, and otherwise (X' V^-1 X)^-1 X' V^-1 y. With W = R^-1, Henderson's equations are
    solved as u = D (I + Z' W Z D)^-1 Z' W (y - X β). This needs no inverse of D, so a variance may be 0.
    """
    if formula.offsets:
        raise ValueError("Subtract the offset from y, and leave it out of the formula.")
    terms = get_fixed_columns(formula)
    names = [get_column_name(term) for term in terms]
    size = sum(count_effects(effects, rows))
    if size > MAX_EFFECTS:
        raise ValueError(f"An exact solution takes up to {MAX_EFFECTS} random effects, not {size}. Use xc.fit.")
    arrays = [rows.build_columns(terms), *build_random_matrices(effects, rows)]
    arrays.append(family.residual.build_array(rows, family.sigma2))
    responses = [rows.read_values(y, "y")[:, None], _read_beta(beta, names)]
    if _count_symbols(responses) > MAX_SYMBOLIC_RESPONSES:
        raise ValueError(f"y can hold up to {MAX_SYMBOLIC_RESPONSES} symbols or irrational numbers. Use decimals.")
    unknowns = size + len(terms) + rows.n * family.residual.is_correlated
    if _count_symbols(arrays) > (MAX_SYMBOLS if unknowns <= MAX_SYMBOLIC_EFFECTS else 0):
        raise ValueError(
            f"A solution in symbols or irrational numbers takes up to {MAX_SYMBOLS} of them and "
            f"{MAX_SYMBOLIC_EFFECTS} effects. Give fractions or decimals for the variances and covariates."
        )
    X, Z, D, R, Y, b = _convert_to_field(*arrays, *responses)

    singular = "R has no inverse. Make the residual variance more than 0, and its correlations less than 1."
    XY, p = X.hstack(Y), len(terms)
    weighted = _solve_system(R, XY.hstack(Z), singular)
    WXY, WZ = weighted[:, : p + 1], weighted[:, p + 1 :]
    A = _solve_system(Z.transpose() * WZ * D + DomainMatrix.eye(size, D.domain), Z.transpose() * WXY, singular)
    variance = DomainMatrix.zeros((p, p), D.domain)
    if beta is None:
        normal = X.transpose() * WXY - X.transpose() * WZ * D * A  # X' V^-1 [X y]
        aliased = f"Among the columns {', '.join(names)}, one is a combination of those before it. Drop one."
        variance = _solve_system(normal[:, :p], DomainMatrix.eye(p, D.domain), aliased)
        b = variance * normal[:, p:]
    u = D * (A[:, p:] - A[:, :p] * b)
    coefficients, variances, *vectors = (list(M.to_Matrix()) for M in (b, variance, u, X * b, X * b + Z * u))
    return dict(zip(names, coefficients, strict=True)), sp.Matrix(p, p, variances), vectors


def _read_beta(beta: Any, names: list[str]) -> np.ndarray:
    values = [0] * len(names) if beta is None else beta if is_list(beta) else [beta]
    if isinstance(beta, dict):
        values = [beta[name] for name in names] if set(beta) == set(names) else []
    if len(values) != len(names):
        raise ValueError(f"beta needs one value for each of: {', '.join(names)}.")
    return np.array([to_exact(value, "beta") for value in values], dtype=object).reshape(-1, 1)


def _count_symbols(arrays: list[np.ndarray]) -> int:
    """Return the number of distinct symbols and irrational numbers in `arrays`. Solving time grows steeply with it."""
    entries = {entry for array in arrays for entry in array[array.nonzero()] if not entry.is_Rational}
    return len(set().union(*(entry.free_symbols or {entry} for entry in entries)))


def _convert_to_field(*arrays: np.ndarray) -> list[DomainMatrix]:
    indices = [(k, int(i), int(j)) for k, array in enumerate(arrays) for i, j in zip(*array.nonzero(), strict=True)]
    field, elements = construct_domain([arrays[k][i, j] for k, i, j in indices], field=True)
    sparse: list[dict[int, dict[int, Any]]] = [{} for _ in arrays]
    for (k, i, j), element in zip(indices, elements, strict=True):
        sparse[k].setdefault(i, {})[j] = element
    return [DomainMatrix(entries, array.shape, field) for entries, array in zip(sparse, arrays, strict=True)]


def _solve_system(A: DomainMatrix, B: DomainMatrix, error_message: str) -> DomainMatrix:
    """Return A^-1 B. Raise ValueError with `error_message` if A is singular."""
    n = A.shape[0]
    reduced, pivots = A.hstack(B).rref(method="GJ")
    if pivots != tuple(range(n)):
        raise ValueError(error_message)
    return reduced[:, n:]


def label_blups(effects: Effects, design: Design, groups: Groups, u: list[sp.Expr]) -> dict[str, Any]:
    """Return the entries of `u` by term and then by level label. A level with slopes has a tuple."""
    remaining, blups = iter(u), {}
    for term, codes in zip(effects, groups, strict=False):
        indices = [design.factors.index(factor) for factor in term.factors]
        levels = {}
        for row in np.unique(codes, return_index=True)[1]:
            label = tuple(design.cell(int(row))[k] for k in indices)
            values = tuple(next(remaining) for _ in term.columns)
            levels[label if len(label) > 1 else label[0]] = values if len(values) > 1 else values[0]
        blups[term.name] = levels
    return blups
