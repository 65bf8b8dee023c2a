"""The random effects of each grouping term, and their covariance matrix D."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from xclass.exact.definite import read_matrix
from xclass.exact.rows import get_column_name, require_mapping
from xclass.exact.symbols import make_covariance_symbol, make_variance_symbol
from xclass.exact.values import Variances, to_nonnegative
from xclass.formatting import join_words
from xclass.formula.names import resolve_keys, resolve_term_name
from xclass.formula.terms import Formula, RandomTerm, Term


@dataclass(frozen=True, eq=False)
class RandomEffects:
    """The effects of one level of a grouping term. `(1 | g) + (0 + x | g)` is one instance, with a diagonal D.

    `factors` defines the levels and `columns` lists the covariates that multiply the effects. `D` is the effects'
    covariance matrix, and `symbols` is the same matrix with a symbol for each parameter.
    """

    factors: Term
    columns: tuple[Term, ...]  # the intercept, which is the empty term, comes first
    symbols: np.ndarray
    D: np.ndarray

    @property
    def name(self) -> str:
        return ":".join(self.factors)

    @property
    def has_slopes(self) -> bool:
        return self.columns != ((),)


type Effects = Sequence[RandomEffects]  # one for each grouping term, in the formula's order


def get_random_columns(term: RandomTerm) -> tuple[Term, ...]:
    """Return the columns of Z for one level of `term`. The empty term is the intercept."""
    return ((), *term.slopes) if term.intercept else term.slopes


def get_fixed_columns(formula: Formula) -> tuple[Term, ...]:
    """Return the columns of X. The empty term is the intercept."""
    return ((), *formula.fixed) if formula.intercept else formula.fixed


def resolve_term_keys(formula: Formula, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return `given` with each key replaced by the name that `formula` uses for that random term."""
    names = dict.fromkeys(resolve_term_name(formula, term.name) for term in formula.random)
    return resolve_keys(formula, given, [*names, "residual"], "random term")


def read_effects(formula: Formula, variances: Variances, D: Any) -> tuple[RandomEffects, ...]:
    """Return the effects of each grouping term, with values from `variances` and `D` and symbols for the rest."""
    groups: dict[frozenset[str], list[RandomTerm]] = {}
    for term in formula.random:
        groups.setdefault(frozenset(term.factors), []).append(term)
    if D is not None and len(groups) == 1 and not isinstance(D, Mapping):
        D = {formula.random[0].name: D}
    matrices = resolve_term_keys(formula, require_mapping(D, "D={'office': [[4, -1], [-1, 2]]}"))
    if "residual" in matrices:
        raise ValueError("D is for random effects. For R write residual=Residual('unstructured', covariance=...).")
    if "residual" in formula.factors:
        raise ValueError("The name 'residual' is kept for the residual variance. Give that factor another name.")
    return tuple(_build_effects(terms, variances, matrices, is_single=len(groups) == 1) for terms in groups.values())


def _order_intercept_first(matrix: Any) -> Any:
    """Return a DataFrame's entries with the intercept's row and column first, and any other `matrix` unchanged."""
    if not hasattr(matrix, "loc"):
        return matrix
    order = np.argsort(matrix.columns != "(Intercept)", kind="stable")
    return matrix.to_numpy()[np.ix_(order, order)] if len(matrix) == len(order) else matrix.to_numpy()


def _build_effects(
    terms: list[RandomTerm], variances: Variances, D: Mapping[str, Any], is_single: bool
) -> RandomEffects:
    name = terms[0].name
    source_term = {column: term for term in terms for column in get_random_columns(term)}
    columns = tuple(sorted(source_term, key=bool))
    labels, suffix = [":".join(column) or "int" for column in columns], "" if is_single else f":{name}"
    symbols = np.full((len(columns), len(columns)), sp.S.Zero)
    for i, column in enumerate(columns):
        symbols[i, i] = make_variance_symbol(name if columns == ((),) else labels[i] + suffix)
        for j in range(i):
            if source_term[columns[j]] is source_term[column] and source_term[column].correlated:
                symbols[i, j] = symbols[j, i] = make_covariance_symbol(labels[j], labels[i] + suffix)

    values = read_matrix(_order_intercept_first(D[name]), "D") if name in D else symbols.copy()
    if values.shape != symbols.shape:
        effects = join_words(map(get_column_name, columns))
        raise ValueError(f"D for {name} must be {len(columns)} x {len(columns)}, with rows for {effects}.")
    if (values[symbols == 0] != 0).any():
        raise ValueError(f"The formula makes effects of {name} uncorrelated. Put 0 in D, or join them in one (x | g).")
    if name in variances:
        variance = to_nonnegative(variances[name], f"The variance of {name}")
        if columns[0] or (name in D and variance != values[0, 0]):
            raise ValueError(f"Give the variances of {name} in D only, and leave it out of variances.")
        values[0, 0] = variance
    return RandomEffects(terms[0].factors, columns, symbols, values)
