"""Validation of a nested model's levels, and substitution of level equations into one formula."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from xclass.errors import format_unknown_name_error
from xclass.exact.effects import RandomEffects, get_fixed_columns, read_effects
from xclass.exact.rows import get_column_name, get_variables, parse_transform, require_mapping
from xclass.exact.values import to_count
from xclass.formula.parser import parse_formula
from xclass.formula.terms import Formula, Term


def combine_levels(first: str, higher: Sequence[Mapping[str, str]], level: Any) -> str:
    """Return the formula that results from substituting the `higher` equations into the level-1 equation `first`."""
    start, known = parse_formula(first), require_mapping(level, "level={'x': 1, 'w': 2}")
    if start.random:
        raise ValueError("The only random part at level 1 is the residual. Move the random term up a level.")
    terms = list(_read_level_terms(start, 1, known))
    random: list[tuple[Term, list[Term]]] = []
    for at_level, equations in enumerate(higher, start=2):
        terms, group, slopes = _substitute_level(terms, equations, at_level, known)
        random = [(tuple(dict.fromkeys(group + inner)), columns) for inner, columns in random] + [(group, slopes)]
    parts = [f"({_format_terms(columns)} | {_format_term(group)})" for group, columns in random[::-1]]
    return f"{_format_term((start.response or 'y',))} ~ {' + '.join([_format_terms(terms), *parts])}"


def get_top_level(term: Term, level: Mapping[str, int]) -> int:
    """Return the highest level among the covariates of `term`, or 0 for the intercept."""
    return max((level[variable] for variable in term), default=0)


def read_hierarchy(formula: Formula) -> list[RandomEffects]:
    """Return the grouping terms of `formula`, innermost first. Raise ValueError unless they are nested."""
    hierarchy = sorted(read_effects(formula, {}, None), key=lambda effects: -len(effects.factors))
    if not hierarchy or any(not set(a.factors) > set(b.factors) for a, b in pairwise(hierarchy)):
        raise ValueError("Level equations need nested random terms, like (1 | office) or (1 | office/adjuster).")
    if formula.offsets:
        raise ValueError("Level equations take no offset. Leave it out of the formula.")
    return hierarchy


def _get_level(variable: str, level: Mapping[str, Any]) -> int:
    name = variable if variable in level else parse_transform(variable)[0]
    if name not in level:
        raise ValueError(f"Say at which level {name} is measured: level={{{name!r}: 1}} if it varies by response.")
    return to_count(level[name], f"The level of {name}")


def read_covariate_levels(formula: Formula, level: Any, hierarchy: list[RandomEffects]) -> dict[str, int]:
    """Return the level of each covariate of `formula`, from `level`, validated against `hierarchy`."""
    given, depth = require_mapping(level, "level={'x': 1, 'w': 2}"), len(hierarchy) + 1
    levels = {variable: _get_level(variable, given) for variable in get_variables(formula)}
    for variable, measured in levels.items():
        if measured > depth:
            raise ValueError(f"{variable} is at level {measured}, but the random terms give the model {depth} levels.")
    for at_level, effects in reversed(list(enumerate(hierarchy, start=2))):
        for column in effects.columns:
            if (top_level := get_top_level(column, levels)) >= at_level:
                raise ValueError(
                    f"{get_column_name(column)} is a level-{top_level} term, so its slope cannot be random by "
                    f"{effects.name}: a random slope needs covariates that vary within each {effects.factors[-1]}."
                )
    return levels


def _read_level_terms(equation: Formula, at_level: int, level: Mapping[str, int]) -> tuple[Term, ...]:
    for variable in get_variables(equation):
        if (measured := _get_level(variable, level)) != at_level:
            raise ValueError(f"{variable} is measured at level {measured}. It belongs there, not at level {at_level}.")
    if equation.offsets:
        raise ValueError("Level equations take no offset. Leave it out of the formula.")
    return get_fixed_columns(equation)


def _substitute_level(
    terms: list[Term], equations: Any, at_level: int, level: Mapping[str, int]
) -> tuple[list[Term], Term, list[Term]]:
    """Substitute `equations` for the coefficients of `terms`. Return the new terms, grouping factors and slopes."""
    by_name = {frozenset(term or ["intercept"]): term for term in terms}
    expansions: dict[Term, tuple[Term, ...]] = {}
    clusters, random = set(), []
    for name, text in require_mapping(equations, "{'intercept': 'w + (1 | office)', 'x': 'w'}").items():
        term = by_name.get(frozenset(part.strip() for part in str(name).split(":")))
        if term is None:
            choices = map(get_column_name, terms)
            raise ValueError(format_unknown_name_error(f"term below level {at_level} called", name, choices))
        equation = parse_formula(text)
        if any(part.slopes for part in equation.random):
            raise ValueError("In a level equation the random part stands alone, like (1 | office).")
        expansions[term] = _read_level_terms(equation, at_level, level)
        clusters |= {part.factors for part in equation.random}
        random += [term] if equation.random else []
    if len(clusters) != 1:
        raise ValueError(f"The equations of level {at_level} need one grouping factor, like (1 | office).")
    expanded = [term + extra for term in terms for extra in expansions.get(term, [()])]
    return expanded, clusters.pop(), sorted(random, key=terms.index)


def _format_term(term: Term) -> str:
    return ":".join(name if name.isidentifier() or name.endswith(")") else f"`{name}`" for name in term)


def _format_terms(terms: list[Term]) -> str:
    return " + ".join(["1" if () in terms else "0", *(_format_term(term) for term in sorted(terms, key=len) if term)])
