"""The size limits that keep exact computation interactive."""

import numpy as np
import sympy as sp

from xclass.exact.effects import Effects
from xclass.exact.families import Family, Gaussian
from xclass.exact.rows import Rows
from xclass.exact.symbols import make_variance_symbol

MAX_SYMBOLIC_ROWS = 64
MAX_IRRATIONAL_ROWS = 200
MAX_EXACT_ROWS = 500
MAX_FLOAT_ROWS = 3000


def validate_row_count(n: int, limit: int, subject: str, alternative: str) -> None:
    """Raise ValueError, naming `subject` and the `alternative` call, if `n` exceeds `limit`."""
    if n > limit:
        raise ValueError(f"{subject} can have up to {limit:,} rows, and {n:,} is too large. Use {alternative}.")


def validate_exact_size(effects: Effects, family: Family, rows: Rows) -> None:
    """Raise ValueError if V is too large for its entries. Symbols and irrational numbers have lower limits."""
    if rows.n <= MAX_SYMBOLIC_ROWS:
        return
    values = [value for term in effects for value in (*term.D.flat, *rows.build_columns(term.columns).flat)]
    if isinstance(family, Gaussian):
        residual = family.residual
        values += [family.sigma2, *residual.compute_inflation(rows)]
        if residual.is_correlated:
            given = residual.correlation_parameters
            values += [make_variance_symbol()] if given is None else list(np.ravel(given))
    else:
        values += [sp.E, *np.concatenate(family.read_predictor(rows))]
    if any(value.free_symbols for value in values):
        validate_row_count(rows.n, MAX_SYMBOLIC_ROWS, "A V of symbols", "a smaller design, or covariance(same=...)")
    if not all(value.is_Rational for value in values):
        validate_row_count(rows.n, MAX_IRRATIONAL_ROWS, "An exact V of formulas", "covariance_array(design)")
