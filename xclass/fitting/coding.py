"""Formula terms as columns of a model matrix, with R's names, order and treatment contrasts."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from xclass.errors import format_unknown_name_error
from xclass.fitting.expressions import Node, format_level
from xclass.fitting.variables import Factor, Variables, convert_to_numbers
from xclass.formula.terms import Term
from xclass.tables.labels import find_levels

MAX_COEFFICIENTS = 500
MAX_ENTRIES = 50_000_000  # in X
INTERCEPT = "(Intercept)"


class CodedTerm(NamedTuple):
    """A term whose column j is the product, over k, of column `indices[k][j]` of the variable `nodes[k]`.

    A factor has an indicator column for each level, less the first if `skips[k]` is 1.
    """

    nodes: list[Node]
    skips: list[int]
    indices: tuple[np.ndarray, ...]


class Coding:
    """The columns of an optional intercept and `terms`, as determined by the `rows` of `data`.

    `order` lists the formula's variables by first mention, which is their order in an interaction's name.

    Attributes:
        all_names: The name of every column that R would form.
        names: The same, less the indicators of empty cells, which are never formed.
        spans: For each term's name, its range in `names`.
        levels: For each factor, its levels in `rows`.
    """

    def __init__(self, data: Variables, rows: np.ndarray, intercept: bool, terms: Sequence[Term], order: Term) -> None:
        self.intercept = intercept
        self.terms: list[CodedTerm] = []
        self.levels: dict[Node, list[object]] = {}
        self.names = [INTERCEPT] if intercept else []
        self.all_names = self.names.copy()
        self.spans = {INTERCEPT: range(1)} if intercept else {}
        for term in terms:
            self._add_term(data, rows, [data.parse_variable(text) for text in sorted(term, key=order.index)])

    def _add_term(self, data: Variables, rows: np.ndarray, nodes: list[Node]) -> None:
        skips, suffixes = [], []
        codes: list[np.ndarray | slice] = []
        for node in nodes:
            value, margin = data.evaluate(node), set(nodes) - {node}
            if not isinstance(value, Factor):
                width = value.shape[1] if value.ndim == 2 else 1
                skips.append(0)
                suffixes.append([str(j + 1) for j in range(width)] if width > 1 else [""])
                codes.append(slice(None))
                continue
            factor = value.select_rows(rows)
            if len(factor.levels) < 2:
                raise ValueError(f"{node} has only one level, {factor.levels[0]!r}, so it has no effect. Leave it out.")
            # R omits the first level if the model has the rest of the term, and a constant.
            has_margin = not margin or any(margin.issubset(earlier.nodes) for earlier in self.terms)
            skips.append(int(has_margin and (self.intercept or bool(self.levels))))
            suffixes.append(factor.format_levels())
            codes.append(factor.codes)
            self.levels[node] = factor.levels

        name, shape = ":".join(map(str, nodes)), tuple(map(len, suffixes))
        count, limit = math.prod(shape), min(MAX_COEFFICIENTS, MAX_ENTRIES // len(rows))
        if count <= MAX_COEFFICIENTS**2:
            is_occupied = np.zeros(shape, bool)
            is_occupied[*codes] = True
            is_occupied = is_occupied[*(slice(skip, None) for skip in skips)].T  # the first variable varies fastest
            count = len(self.names) + int(is_occupied.sum())
        if count > limit:
            raise ValueError(
                f"With {name} the model has {count:,} coefficients; the limit is {limit}. Write a factor with many "
                "levels as a random term, and check that no column of numbers was read as text."
            )
        names = [""]
        for node, skip, endings in zip(nodes, skips, suffixes, strict=True):
            names = [f"{left}:{node}{ending}" for ending in endings[skip:] for left in names]
        self.spans[name] = range(len(self.names), count)
        self.names += [each[1:] for each, is_kept in zip(names, is_occupied.flat, strict=True) if is_kept]
        self.all_names += [each[1:] for each in names]
        self.terms.append(CodedTerm(nodes, skips, is_occupied.nonzero()[::-1]))

    def build_matrix(self, data: Variables, rows: np.ndarray) -> np.ndarray:
        """Return the columns in `names` for `rows` of `data`. A row in a cell that was empty is all NaN."""
        columns, is_empty = [np.ones((len(rows), int(self.intercept)))], np.zeros(len(rows), bool)
        for nodes, skips, indices in self.terms:
            parts = [self._expand_variable(data, node, rows)[:, skip:] for node, skip in zip(nodes, skips, strict=True)]
            product: Any = parts[0]
            if len(parts) > 1:
                product = math.prod(part[:, index] for part, index in zip(parts, indices, strict=True))
            if product.shape[1] < math.prod(part.shape[1] for part in parts):
                full_norm = math.prod(np.abs(part).sum(axis=1) for part in parts)
                is_empty |= np.abs(product).sum(axis=1) < (1 - 1e-9) * full_norm
            columns.append(product)
        X = np.empty((len(rows), sum(each.shape[1] for each in columns)), order="F")  # used a column at a time
        np.concatenate(columns, axis=1, out=X)
        if is_empty.any():
            X[is_empty] = np.nan
        return X

    def _expand_variable(self, data: Variables, node: Node, rows: np.ndarray) -> np.ndarray:
        """Return a variable's numeric columns, or an indicator for each of its fitted levels; NaN if missing."""
        if node not in self.levels:
            return convert_to_numbers(data.evaluate(node), node)[rows].reshape(len(rows), -1)
        factor, known = data.evaluate_factor(node).select_rows(rows), self.levels[node]
        indices = find_levels(factor.levels, known)
        if (indices < 0).any():
            unknown = format_level(factor.levels[indices.argmin()])
            raise ValueError(format_unknown_name_error(f"fitted level of {node} called", unknown, known))
        return np.vstack([np.eye(len(known))[indices], np.full(len(known), np.nan)])[factor.codes]
