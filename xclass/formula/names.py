"""Resolving the names that users give to a formula's grouping factors, random terms and their parameters."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from xclass.errors import format_unknown_name_error
from xclass.formula.terms import Formula


def split_factor_names(name: str, known: Iterable[str]) -> list[str]:
    """Return the factors in "a", "a:b" or "a/b". A name in `known` is one factor, whatever it contains."""
    return [name] if name in known else [part.strip("`") for part in re.split(r"\s*[:/]\s*", str(name).strip())]


def add_outer_factors(formula: Formula, factors: frozenset[str]) -> frozenset[str]:
    """Return `factors` and the factors that they are nested in.

    b is nested in a if every random term with b also has a, and some term has a without b.
    """
    terms = {factor: {term for term in formula.random if factor in term.factors} for factor in formula.factors}
    return factors | {outer for outer in terms for inner in factors & terms.keys() if terms[inner] < terms[outer]}


def resolve_term_name(formula: Formula, name: str) -> str:
    """Return the formula's own name for a random term or one of its parameters, or `name` if it is neither.

    Under `(x | a/b)`, "b:a", "a/b" and "b" all give "a:b", and "x | b" gives "x | a:b".
    """
    if not isinstance(name, str):
        return name
    effects, bar, group = ("", "", name) if name in formula.factors else name.rpartition(" | ")
    names = {frozenset(term.factors): term.name for term in reversed(formula.random)}
    factors = frozenset(split_factor_names(group, formula.factors))
    resolved = names.get(factors) or names.get(add_outer_factors(formula, factors))
    return effects + bar + resolved if resolved else name


def resolve_keys[T](formula: Formula, values: Mapping[str, T], known: Iterable[str], what: str) -> dict[str, T]:
    """Return `values` with each key resolved. A key that is not in `known` is reported as an unknown `what`."""
    resolved: dict[str, T] = {}
    for key, value in values.items():
        name = key if key in known else resolve_term_name(formula, key)
        if name not in known:
            raise ValueError(format_unknown_name_error(what, key, known))
        if name in resolved:
            raise ValueError(f"{name} is given twice, once as {key!r}. Keep one.")
        resolved[name] = value
    return resolved


class TermDict[T](dict[str, T]):
    """A dict keyed by `formula`'s own term names, which also finds a term by any name that resolves to it."""

    def __init__(self, formula: Formula, values: Mapping[str, T]) -> None:
        super().__init__(values)
        self._formula = formula

    def __missing__(self, name: str) -> T:
        if name not in self:
            raise KeyError(name)
        return self[resolve_term_name(self._formula, name)]

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(name) or super().__contains__(resolve_term_name(self._formula, name))

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default
