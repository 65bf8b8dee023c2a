"""The level of each grouping term for each response, which determines the effects that responses share."""

from collections.abc import Iterable

import numpy as np

from xclass.errors import format_unknown_name_error
from xclass.exact.effects import Effects
from xclass.exact.residuals import Residual
from xclass.exact.rows import Groups
from xclass.formula.names import add_outer_factors, split_factor_names
from xclass.formula.structures import get_innermost_factors, resolve_series_factors
from xclass.formula.terms import Formula
lazy from xclass.design.design import Design

type Same = str | Iterable[str] | None


def parse_shared_factors(formula: Formula, same: Same) -> frozenset[str]:
    """Return the factors named in `same`: "a", "a:b", a collection of such names, or None."""
    if same is not None and not isinstance(same, Iterable):
        raise ValueError(f"Name the factors in quotes, like same='office', or same=() for none, not {same!r}.")
    known, named = formula.factors, set()
    for name in [same] if isinstance(same, str) else () if same is None else same:
        for factor in split_factor_names(name, known):
            if factor not in known:
                message = format_unknown_name_error("factor", factor, known) if known else None
                raise ValueError(message or "This model has no random factor.")
            named.add(factor)
    return frozenset(named)


def build_pair_groups(formula: Formula, effects: Effects, residual: Residual, same: Same) -> Groups:
    """Return the groups of two distinct responses that share the factors in `same`, and the factors above those."""
    if residual.is_correlated:
        raise ValueError("With correlated residuals it matters which two occasions. Read matrices(n).V[i, j].")
    common = add_outer_factors(formula, parse_shared_factors(formula, same))
    return [np.array([0, not common.issuperset(term.factors)]) for term in effects] + [np.arange(2)]


def build_cluster_groups(effects: Effects, n: int) -> Groups:
    """Return the groups of `n` responses that share every term."""
    return [np.zeros(n, dtype=int)] * (len(effects) + 1)


def validate_design(design: object) -> None:
    """Raise ValueError if `design` is not a Design."""
    if not isinstance(design, Design):
        raise ValueError("This needs a design, like xc.Design.from_counts([[2, 1], [0, 1]], factors=('a', 'b')).")


def build_design_groups(formula: Formula, effects: Effects, residual: Residual, design: Design) -> Groups:
    """Return the groups of all the responses in `design`."""
    validate_design(design)
    groups = [np.asarray(design.codes(term.factors)) for term in effects]
    if not residual.is_correlated:
        return [*groups, np.arange(design.n)]
    if residual.within is None:
        factors = get_innermost_factors(formula) or tuple(design.factors)
    else:
        factors = resolve_series_factors(formula, residual.within, design.factors)
    return [*groups, np.asarray(design.codes(factors))]
