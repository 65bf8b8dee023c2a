"""Exact values as LaTeX, without the dollar signs."""

from typing import Any

import sympy as sp

from xclass.formatting import format_matrix, format_number


def to_latex(value: sp.Expr) -> str:
    """Return exact LaTeX for `value`: a decimal if that is short and exact, and otherwise a fraction or formula."""
    if value.is_Rational and "e" not in (text := format_number(value)) and sp.Rational(text) == value:
        return text
    return str(sp.latex(value))


def format_equality(value: sp.Expr) -> str:
    """Return the last step of a calculation: `= 0.25` if that is exact, or `≈ 0.3333`."""
    if value.is_number and to_latex(value) != format_number(value):
        return rf"\approx {format_number(value)}"
    return f"= {to_latex(value)}"


def matrix_to_latex(entries: Any) -> str:
    return format_matrix([[to_latex(entry) for entry in row] for row in entries.tolist()])
