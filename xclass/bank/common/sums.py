"""Sums of numbers, typeset for worked solutions."""

from typing import Any

from xclass.formatting import format_number


def format_sum(*terms: Any, decimals: int | None = None) -> str:
    """Return LaTeX for the sum of `terms`, with a minus sign in place of the plus before a negative term.

    A tuple is a product. Each number has `decimals` decimal places, or by default is rounded by `format_number`.
    """

    def format_term(term: Any) -> str:
        if isinstance(term, tuple):
            return r" \times ".join(map(format_term, term))
        return format_number(term) if decimals is None else f"{term:.{decimals}f}"

    return " + ".join(map(format_term, terms)).replace("+ -", "- ")
