"""From a formula and a data frame to y, X and the groups of random effects, on the complete rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd

from xclass.errors import FormulaError
from xclass.fitting.basis import Aliases, orthonormalize
from xclass.fitting.binary_response import read_binary_response
from xclass.fitting.coding import INTERCEPT, Coding
from xclass.fitting.expressions import Node, parse_expression
from xclass.fitting.variables import Factor, Variables, convert_to_numbers
from xclass.formatting import join_words
from xclass.formula.terms import Formula, RandomTerm
from xclass.tables.labels import encode_integers

MAX_EFFECTS = 10  # per level of one grouping factor


def combine_codes(factors: Sequence[Factor]) -> np.ndarray:
    """Return a code for each row's combination of `factors`, numbered from 0 in the order of their levels.

    Every level of each factor must have a row.
    """
    codes = factors[0].codes
    for factor in factors[1:]:
        outer_codes = np.zeros(len(factor.levels), int)
        outer_codes[factor.codes] = codes
        if (outer_codes[factor.codes] == codes).all():  # no label is recycled, so only the levels need sorting
            codes = encode_integers(outer_codes * len(outer_codes) + np.arange(len(outer_codes)))[0][factor.codes]
        else:
            codes = encode_integers(codes * len(factor.levels) + factor.codes)[0]
    return codes


@dataclass
class Group:
    """Every random effect of one grouping term, such as `office:adjuster`.

    Attributes:
        factors: The term's factors on the n fitted rows.
        codes: Each row's level, from 0 to `level_count` - 1; n.
        codings: The Coding of each random term with these factors.
        effects: The names of one level's r effects.
        blocks: Ranges that partition the effects. Effects in different blocks are independent.
        values: The covariates times `basis`; n x r.
        basis: The r x r matrix that makes each block's covariates orthonormal.
    """

    name: str
    factors: dict[Node, Factor]
    codes: np.ndarray
    level_count: int
    codings: list[Coding]
    effects: list[str]
    blocks: list[range]
    values: np.ndarray
    basis: np.ndarray

    @cached_property
    def representative_rows(self) -> np.ndarray:
        """One row from each level."""
        rows = np.empty(self.level_count, int)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def build_level_index(self) -> pd.Index:
        """Return the labels of the levels, in the order of their codes."""
        parts = [[factor.levels[j] for j in factor.codes[self.representative_rows]] for factor in self.factors.values()]
        names = [node.head if node.kind == "column" else str(node) for node in self.factors]
        return pd.MultiIndex.from_arrays(parts, names=names) if len(parts) > 1 else pd.Index(parts[0], name=names[0])

    def is_constant_within(self, values: np.ndarray) -> Any:
        """Return whether `values` (n), or each of its columns, is constant within every level."""
        return (values.T.take(self.representative_rows, axis=-1).take(self.codes, axis=-1) == values.T).all(axis=-1)

    def format_variance_name(self, effect: int) -> str:
        return self.name if self.effects[effect] == INTERCEPT else f"{self.effects[effect]} | {self.name}"

    def format_covariance_name(self, a: int, b: int) -> str:
        return f"{self.effects[a]}, {self.effects[b]} | {self.name}"

    @property
    def correlated_pairs(self) -> list[tuple[int, int]]:
        """The pairs of effects, by index, that have a covariance parameter."""
        return [pair for block in self.blocks for pair in combinations(block, 2)]

    def build_matrix(self, data: Variables, rows: np.ndarray) -> np.ndarray:
        """Return the effects' covariates for `rows` of `data`, in their own units; rows x effects."""
        return np.concatenate([coding.build_matrix(data, rows).T for coding in self.codings]).T


class ModelFrame:
    """The response, fixed part and groups of `formula`, on the rows of `table` in which no variable is missing.

    `weights` is as in `fit`. `extra_names` lists other variables that must be present, such as AR(1)'s time.
    `is_binary` reads yes/no labels in the response as 1 and 0.

    Attributes:
        data: The variables on all rows of `table`.
        rows, n, dropped: The positions of the complete rows, their number, and the number of other rows.
        y, offset, weights: The response, the sum of the offsets and the prior weights; n.
        response_labels: The labels that became 0 and 1 in a yes/no response, by number; empty if it had numbers.
        relative_weights: The weights divided by their mean.
        X, p: The fixed part's linearly independent columns (n x p), named in `coefficient_names`.
        kept, basis, standard_X: The fields of X's `Basis`. β is `basis` times the coefficients of `standard_X`.
        aliases: The columns of `coding` that are not in X, or None.
        dropped_columns: The names of those columns, and of the indicators of empty cells.
        groups: A Group for each distinct grouping term.
        grouping_nodes: The variables that label groups.
    """

    def __init__(
        self,
        formula: Formula,
        table: pd.DataFrame,
        weights: Any,
        extra_names: Sequence[str] = (),
        is_binary: bool = False,
    ) -> None:
        if formula.response is None:
            raise FormulaError("A fit needs a response before the ~, like y ~ x + (1 | office).")
        self.formula = formula
        self.data = data = Variables(table)
        self.response = data.parse_variable(formula.response)
        self.offsets = [_parse_column_or_expression(data, text) for text in formula.offsets]
        terms = [*formula.fixed, *(slope for term in formula.random for slope in term.slopes)]
        value_nodes = [self.response, *self.offsets, *(data.parse_variable(text) for term in terms for text in term)]
        self.grouping_nodes = [data.parse_variable(text) for text in formula.factors]
        prior_weights = self._read_weights(weights)
        self.weights_name = weights if isinstance(weights, str | None) else "weights"
        if len(table) and np.isnan(prior_weights).all():
            raise ValueError(f"The column {self.weights_name} is blank in every row. Fill it in, or use no weights.")
        nodes = [*value_nodes, *self.grouping_nodes, *map(data.parse_variable, extra_names)]
        missing_by_name = {name: data.find_missing(name) for node in nodes for name in node.list_columns()}
        for name in (name for name, is_missing in missing_by_name.items() if len(table) and is_missing.all()):
            raise ValueError(f"The column {name} is blank in every row. Fill it in, or leave it out of the model.")
        is_dropped = np.logical_or.reduce([np.isnan(prior_weights), *missing_by_name.values()])
        for node in (node for node in nodes if node.kind == "call"):
            if node in self.grouping_nodes or isinstance(data.evaluate(node), Factor):
                is_dropped |= data.evaluate_factor(node).codes < 0  # such as a label that factor(levels=) does not list
        self.rows = np.flatnonzero(~is_dropped)
        self.n, self.dropped = len(self.rows), int(is_dropped.sum())
        if self.n < 2:
            raise ValueError(f"A fit needs at least two complete rows. The data has {self.n}, of {len(table)}.")
        for node in value_nodes:
            self.validate_finite(node)
        is_valid = np.isfinite(prior_weights) & (prior_weights > 0)
        self.validate_rows(is_valid, prior_weights, "Weights must be positive and finite")
        self.weights = prior_weights[self.rows]
        self.relative_weights = self.weights / self.weights.mean()
        self.y, self.response_labels = (
            read_binary_response(data, self.response, self.rows)
            if is_binary
            else (self.evaluate_numeric(self.response), {})
        )
        self.offset = self.compute_offset(data)[self.rows]
        self.coding = Coding(data, self.rows, formula.intercept, formula.fixed, formula.variables)
        X = self.coding.build_matrix(data, self.rows)
        basis = orthonormalize(X, self.relative_weights, formula.intercept)
        self.kept, self.basis, self.standard_X = basis
        self.p = len(self.kept)
        if self.p >= self.n:
            raise ValueError(f"{self.n} rows are too few for {X.shape[1]} coefficients. Leave out a fixed term.")
        self.aliases = Aliases(X, self.relative_weights, basis) if self.p < X.shape[1] else None
        self.X = X[:, self.kept] if self.aliases else X
        self.coefficient_names = [self.coding.names[j] for j in self.kept]
        kept_names = set(self.coefficient_names)
        self.dropped_columns = tuple(name for name in self.coding.all_names if name not in kept_names)
        by_factors: dict[frozenset[str], list[RandomTerm]] = {}
        for term in formula.random:
            by_factors.setdefault(frozenset(term.factors), []).append(term)
        self.groups = [self._build_group(terms) for terms in by_factors.values()]
        names = ["residual", "loglik", *(group.name for group in self.groups)]
        if duplicates := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"The results would have two things called {duplicates[0]!r}. Rename that column.")

    @property
    def index(self) -> pd.Index:
        return self.data.frame.index[self.rows]

    @cached_property
    def hierarchy(self) -> list[Group] | None:
        """The groups from the outermost in, or None if some are crossed. Nesting is read from the labels."""
        groups = sorted(self.groups, key=lambda group: group.level_count)
        return groups if all(inner.is_constant_within(outer.codes) for outer, inner in pairwise(groups)) else None

    @cached_property
    def term_spans(self) -> dict[str, range]:
        """The columns of X that belong to each fixed term. A term whose columns are all dropped is left out."""
        spans = {name: range(*self.kept.searchsorted([s.start, s.stop])) for name, s in self.coding.spans.items()}
        return {name: span for name, span in spans.items() if span}

    def evaluate_numeric(self, node: Node) -> np.ndarray:
        """Return the variable `node` on the complete rows, which must be one column of finite numbers."""
        self.validate_finite(node)
        values = convert_to_numbers(self.data.evaluate(node), node)
        if values.ndim != 1:
            raise FormulaError(f"{node} must be a single column of numbers.")
        return values[self.rows]

    def format_response_value(self, value: float) -> str:
        """Return the response's `value` as the data has it: a yes/no label, or else the number."""
        return self.response_labels.get(value, f"{value:g}")

    def evaluate_labels(self, text: str) -> Factor:
        """Return the variable `text` as labels, on the complete rows."""
        return self.data.evaluate_factor(self.data.parse_variable(text)).select_rows(self.rows)

    def compute_offset(self, data: Variables) -> np.ndarray:
        """Return the sum of the offsets for every row of `data`."""
        return sum((convert_to_numbers(data.evaluate(node), node) for node in self.offsets), np.zeros(len(data.frame)))

    def validate_rows(self, is_valid: np.ndarray, values: np.ndarray, rule: str) -> None:
        """Raise ValueError, quoting `rule` and an entry of `values`, unless `is_valid` holds on every complete row."""
        if not is_valid.all() and len(invalid_rows := self.rows[~is_valid[self.rows]]):
            suffix = f", one of {len(invalid_rows)} such rows" if len(invalid_rows) > 1 else ""
            example = f"row {self.data.frame.index[invalid_rows[0]]} gives {values[invalid_rows[0]]:.10g}{suffix}"
            raise ValueError(f"{rule}, but {example}. Correct or remove {'them' if suffix else 'it'}.")

    def validate_finite(self, node: Node) -> None:
        value = self.data.evaluate(node)
        if not node.list_columns() or (not isinstance(value, Factor) and np.ndim(value) == 0):
            if node in self.offsets:
                return
            raise FormulaError(f"{node} is a constant. A variable needs a value for each row.")
        values = np.where(value.codes < 0, np.nan, 0) if isinstance(value, Factor) else value
        values = values.sum(axis=1) if values.ndim == 2 else values
        self.validate_rows(np.isfinite(values), values, f"{node} must be a finite number")

    def _read_weights(self, weights: Any) -> np.ndarray:
        table = self.data.frame
        if weights is None:
            return np.ones(len(table))
        if isinstance(weights, str):
            node = _parse_column_or_expression(self.data, weights)
            return convert_to_numbers(self.data.evaluate(node), weights) * np.ones(len(table))
        if isinstance(weights, pd.Series) and not weights.index.equals(table.index):
            if not (weights.index.is_unique and table.index.isin(weights.index).all()):
                raise ValueError("The weights' index does not match the data's. Give the name of a column instead.")
            weights = weights.loc[table.index]
        if np.shape(weights) != (len(table),):
            raise ValueError(f"Weights are the name of a column, or one number for each of the {len(table)} rows.")
        return pd.Series(weights).to_numpy(float, na_value=np.nan)

    def _build_group(self, terms: list[RandomTerm]) -> Group:
        name, nodes = terms[0].name, map(self.data.parse_variable, terms[0].factors)
        factors = {node: self.data.evaluate_factor(node).select_rows(self.rows) for node in nodes}
        codings = [Coding(self.data, self.rows, term.intercept, term.slopes, self.formula.variables) for term in terms]
        effects: list[str] = []
        blocks: list[range] = []
        for term, coding in zip(terms, codings, strict=True):
            span = range(len(effects), len(effects) + len(coding.names))
            blocks += [span] if term.correlated else [range(j, j + 1) for j in span]
            effects += coding.names
            if coding.names != coding.all_names:
                raise ValueError(f"{term} has an effect for an empty cell. Leave out the interaction.")
        if len(effects) > MAX_EFFECTS:
            raise ValueError(
                f"Each level of {name} has {len(effects)} random effects; the limit is {MAX_EFFECTS}. "
                f"For one effect per level of a factor f, write (1 | {name}:f)."
            )
        values = np.concatenate([coding.build_matrix(self.data, self.rows).T for coding in codings]).T
        basis = np.zeros((len(effects), len(effects)))
        for block in blocks:
            part = slice(block.start, block.stop)
            has_intercept = effects[block.start] == INTERCEPT
            kept, transform, columns = orthonormalize(values[:, part], self.relative_weights, has_intercept)
            if len(kept) < len(block):
                aliased = join_words(np.delete(effects[part], kept))
                raise ValueError(f"Among the random effects of {name}, {aliased} is zero or collinear. Leave it out.")
            values[:, part], basis[part, part] = columns, transform
        codes = combine_codes(list(factors.values()))
        return Group(name, factors, codes, int(codes.max()) + 1, codings, effects, blocks, values, basis)


def _parse_column_or_expression(data: Variables, text: str) -> Node:
    is_column = text in data.names or re.fullmatch(r"[^\W\d][\w. ]*", text)
    return Node("column", text) if is_column else parse_expression(text)
