"""Residual structures as the user declares them, for both `fit` and `Model`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from xclass.formula.names import add_outer_factors, split_factor_names
from xclass.formula.terms import Formula

FITTED = "fitted(.)"  # as a variance function's covariate: the fitted value, in nlme's notation
VISIT = "visit(.)"  # as VarIdent's column: the visit of an unstructured correlation

_COLUMN = re.compile(r"(?:`[^`]*`|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|[^*:/])+")


@dataclass(frozen=True, init=False)
class VarIdent:
    """Each level of `column` has its own residual variance, (σ × ratio)². The `reference` level has ratio 1.

    For a stratum per combination of columns, give a list of them or `"sex * treatment"`. A combination's level is
    written `"Female*High"` or `("Female", "High")`.
    """

    column: str
    reference: Any

    def __init__(self, column: str | Sequence[str], reference: Any = None) -> None:
        if isinstance(column, list | tuple) and column and all(isinstance(name, str) for name in column):
            column = " * ".join(name if _COLUMN.fullmatch(name) else f"`{name}`" for name in column)
        if not isinstance(column, str):
            raise TypeError(f"VarIdent takes a column's name or a list of names, not {column!r}.")
        object.__setattr__(self, "column", column)
        object.__setattr__(self, "reference", tuple(reference) if isinstance(reference, list) else reference)


@dataclass(frozen=True)
class VarExp:
    """The residual variance is σ² exp(2δv), where v is `column`, or by default the fitted value."""

    column: str = FITTED


@dataclass(frozen=True)
class VarPower:
    """The residual variance is σ² |v|^(2δ), where v is `column`, or by default the fitted value."""

    column: str = FITTED


class _SeriesStructure:
    """A correlation structure, whose `within` may be given as a list of factors."""

    within: str | None

    def __post_init__(self) -> None:
        if isinstance(self.within, list | tuple):
            object.__setattr__(self, "within", "/".join(self.within))


@dataclass(frozen=True)
class AR1(_SeriesStructure):
    """Residuals in one level of `within` that are t steps of `time` apart have correlation Phi^t.

    Without `time`, consecutive rows of a level are one step apart. Without `within`, all rows form one series.
    """

    time: str | None = None
    within: str | None = None


@dataclass(frozen=True)
class CompoundSymmetry(_SeriesStructure):
    """Any two residuals in one level of `within` have the same correlation Rho, which may be negative.

    Without `within`, the levels are those of the innermost random term.
    """

    within: str | None = None
    time = None


@dataclass(frozen=True)
class Unstructured(_SeriesStructure):
    """Residuals in one level of `within` have a correlation for each pair of visits, the values of `time`.

    Without `time`, a level's rows are visits 1, 2, ... Without `within`, the levels are those of the innermost random
    term. Add `VarIdent(time)` to give each visit its own variance too.
    """

    time: str | None = None
    within: str | None = None


VarianceFunction = VarIdent | VarExp | VarPower
CorrelationStructure = AR1 | CompoundSymmetry | Unstructured


def split_strata_columns(text: str, columns: Iterable[str]) -> list[str]:
    """Return the variables in "a * b", "a:b" or "a/b". A name in `columns` is one variable, whatever it contains."""
    parts = [text] if text in columns else [part.strip() for part in _COLUMN.findall(text)] or [text]
    return [part[1:-1] if re.fullmatch("`[^`]*`", part) and part not in columns else part for part in parts]


def list_variance_columns(function: VarianceFunction | None, columns: Iterable[str]) -> list[str]:
    """Return the variables that `function` reads from data with the given `columns`."""
    if function is None or function.column == (VISIT if isinstance(function, VarIdent) else FITTED):
        return []
    return split_strata_columns(function.column, columns) if isinstance(function, VarIdent) else [function.column]


def resolve_series_factors(formula: Formula, within: str | None, columns: Iterable[str]) -> tuple[str, ...]:
    """Return the factors that label one series of residuals: those in `within`, and any that they are nested in."""
    factors = split_factor_names(within, columns) if within else []
    return (*sorted(add_outer_factors(formula, frozenset(factors)).difference(factors)), *factors)


def get_innermost_factors(formula: Formula) -> tuple[str, ...]:
    """Return the factors of the random term that is nested in all the others, or () if there is no random term."""
    if formula.random and all(len(term.factors) < len(formula.factors) for term in formula.random):
        raise ValueError(
            "Correlated residuals need an innermost cluster. Nest the factors, like (1 | office/policy), "
            "or name the cluster with within=."
        )
    return formula.factors
