"""Parameter counts and matrix shapes."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

from xclass.errors import format_unknown_name_error
from xclass.exact.effects import Effects, get_fixed_columns, get_random_columns, resolve_term_keys
from xclass.exact.rows import get_variables, require_mapping
from xclass.exact.values import to_count
from xclass.formula.terms import Formula, Term

_ONE_COLUMN = ("I", "log", "exp", "sqrt", "abs", "scale", "center")
_MAX_ORDER = 8

type Shapes = dict[str, tuple[int, int]]


def _read_levels(formula: Formula, levels: Any) -> dict[str, int]:
    given, level_counts = dict(require_mapping(levels, "levels={'region': 4}")), {}
    for variable in get_variables(formula):
        call = re.fullmatch(r"([\w.]+)\s*\(\s*(.*?)\s*\)", variable)
        is_factor = call is not None and call[1] in ("factor", "as.factor", "C")
        name = call[2] if call and is_factor and variable not in given else variable
        if name in given:
            level_counts[variable] = to_count(given.pop(name), f"The number of levels of {name}", minimum=2)
        elif is_factor:
            raise ValueError(f"Say how many levels {name} has: levels={{{name!r}: 4}}.")
        elif call and call[1] not in _ONE_COLUMN:
            raise ValueError(f"{variable} may be several columns. Write each as a term, like x + I(x^2).")
    for name in given:
        raise ValueError(format_unknown_name_error("predictor", name, get_variables(formula)))
    return level_counts


def _count_columns(terms: Iterable[Term], levels: Mapping[str, int]) -> int:
    """Return the rank of the columns of `terms`. A term spans the contrasts of every subset of its factors."""
    subspaces = set()
    for term in terms:
        factors = sorted(variable for variable in term if variable in levels)
        if len(factors) > _MAX_ORDER:
            raise ValueError(f"An interaction can have up to {_MAX_ORDER} factors.")
        slope = frozenset(term).difference(factors)
        subspaces |= {(slope, subset) for k in range(len(factors) + 1) for subset in combinations(factors, k)}
    return sum(math.prod(levels[factor] - 1 for factor in subset) for _, subset in subspaces)


def count_parameters(formula: Formula, levels: Any) -> tuple[int, int]:
    """Return the number of parameters in β and in D. `levels` maps each factor predictor to its level count."""
    level_counts = _read_levels(formula, levels)
    widths = [(_count_columns(get_random_columns(term), level_counts), term.correlated) for term in formula.random]
    D_count = sum(q * (q + 1) // 2 if correlated else q for q, correlated in widths)
    return _count_columns(get_fixed_columns(formula), level_counts), D_count


def compute_shapes(formula: Formula, effects: Effects, n: int, levels: Any, groups: Any) -> Shapes:
    """Return the shapes of X, Z, D, R and V for `n` responses. See `Model.sizes` for `levels` and `groups`."""
    n, level_counts = to_count(n, "n"), _read_levels(formula, levels)
    present = resolve_term_keys(formula, require_mapping(groups, "groups={'adjuster': 3}"))
    q = 0
    for term in effects:
        outermost = all(set(term.factors) <= set(other.factors) for other in effects)
        if term.name not in present and not outermost:
            raise ValueError(f"Say how many levels of {term.name} the rows cover: groups={{{term.name!r}: 3}}.")
        group_count = to_count(present.get(term.name, 1), f"The count for {term.name}")
        q += group_count * _count_columns(term.columns, level_counts)
    p = _count_columns(get_fixed_columns(formula), level_counts)
    return {"X": (n, p), "Z": (n, q), "D": (q, q), "R": (n, n), "V": (n, n)}
