"""The covariance patterns Z Z' of a formula's terms on a design, and their linear algebra in integers."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from xclass.design.design import Design
from xclass.design.groups import count_tied_pairs, find_first_rows
from xclass.errors import format_unknown_name_error
from xclass.formula.names import add_outer_factors
from xclass.formula.terms import Formula

FactorSet = frozenset[str]  # the factors of a term; the intercept has none


@dataclass(frozen=True)
class Layout:
    """A formula's terms, resolved against the factors of one design."""

    factors: tuple[str, ...]  # those that the formula uses, in the design's order
    random: tuple[FactorSet, ...]
    fixed: tuple[FactorSet, ...]  # the intercept first
    ignored: tuple[str, ...]  # fixed terms with a variable that is not a factor of the design
    outer: dict[str, FactorSet]  # what each factor is declared to be nested in, outermost first

    def get_cells(self, design: Design, rows: np.ndarray) -> np.ndarray:
        """Return the cells of the responses with indices `rows`, as an array of rows by factors."""
        columns = [design.positions(factor)[rows] for factor in self.factors]
        return np.array(columns, dtype=np.int64).reshape(len(columns), len(rows)).T

    def find_filled_cells(self, design: Design) -> np.ndarray:
        """Return each cell that has a response, once."""
        return self.get_cells(design, find_first_rows(design.codes(self.factors)))

    def find_empty_levels(self, design: Design) -> list[list[int]]:
        """Return, for each factor, the indices of its levels that have no response."""
        sizes = (np.bincount(design.positions(f), minlength=len(design.levels(f))) for f in self.factors)
        return [np.flatnonzero(counts == 0).tolist() for counts in sizes]


def build_layout(formula: Formula, design: Design) -> Layout:
    """Return the Layout of `formula` on `design`. Raise ValueError if `design` lacks a grouping factor."""
    for factor in formula.factors:
        if factor not in design.factors:
            reason = format_unknown_name_error("factor", factor, design.factors)
            raise ValueError(f"The design does not fit the formula. {reason}")
    random = tuple(frozenset(term.factors) for term in formula.random)
    factor_sets = {term: frozenset(map(_strip_factor_call, term)) for term in formula.fixed}
    fixed = tuple(dict.fromkeys([frozenset(), *filter(set(design.factors).issuperset, factor_sets.values())]))
    terms_of = {f: {group for group in random + fixed if f in group} for f in design.factors}
    factors = tuple(f for f in design.factors if terms_of[f])
    outer = {}
    for f in sorted(factors, key=lambda f: (-len(terms_of[f] & set(random)), -len(terms_of[f]))):
        declared = add_outer_factors(formula, frozenset([f])) - {f} if f in formula.factors else frozenset()
        outer[f] = declared | {other for other in factors if terms_of[f] < terms_of[other]}  # as in a + (1 | a:b)
    return Layout(factors, random, fixed, tuple(":".join(t) for t in factor_sets if factor_sets[t] not in fixed), outer)


def _strip_factor_call(variable: str) -> str:
    wrapped = re.fullmatch(r"(?:C|factor|as\.factor)\s*\(\s*`?(.*?)`?\s*(?:,.*)?\)", variable)
    return wrapped[1] if wrapped else variable


def compute_gram(design: Design, terms: Sequence[FactorSet]) -> list[list[int]]:
    """Return the Gram matrix of the patterns Z Z' of `terms`, followed by I.

    The inner product of two patterns is the number of ordered pairs of rows that share both terms.
    """
    unions = {s | t for s in terms for t in terms}
    pair_counts = {union: design.n + 2 * count_tied_pairs(design.codes(union)) for union in unions}
    return [*([*(pair_counts[s | t] for t in terms), design.n] for s in terms), [design.n] * (len(terms) + 1)]


def compute_echelon(rows: Iterable[Sequence[int]]) -> dict[int, list[int]]:
    """Return the reduced row echelon form as {pivot column: row}, with each row scaled to coprime integers."""
    basis: dict[int, list[int]] = {}
    for given in rows:
        row = list(given)
        for column, other in basis.items():
            row = _eliminate_column(row, other, column)
        pivot = next((column for column, entry in enumerate(row) if entry), None)
        if pivot is not None:
            scale = math.gcd(*row) * (1 if row[pivot] > 0 else -1)
            row = [entry // scale for entry in row]
            basis = {column: _eliminate_column(other, row, pivot) for column, other in basis.items()} | {pivot: row}
    return dict(sorted(basis.items()))


def _eliminate_column(row: list[int], other: list[int], column: int) -> list[int]:
    if not row[column]:
        return row
    combination = [a * other[column] - b * row[column] for a, b in zip(row, other, strict=True)]
    scale = math.gcd(*combination) or 1
    return [entry // scale for entry in combination]
