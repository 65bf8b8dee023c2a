"""Conversion and validation of user values. `label` names the value in error messages."""

import math
import numbers
from collections.abc import Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp

type Variances = Mapping[str, sp.Expr]  # by term name, with "residual" last


def to_exact(value: Any, label: str) -> sp.Expr:
    """Return `value` as an exact sympy expression: 0.04 becomes 1/25, and the float nearest 1/3 becomes 1/3."""
    if isinstance(value, sp.Expr):
        if value.is_Rational:
            return value
        if value.has(sp.nan, sp.oo, -sp.oo, sp.zoo) or (value.is_number and not value.is_real):
            raise ValueError(f"{label} must be a finite number, not {value}.")
        return value.xreplace({part: to_exact(float(part), label) for part in value.atoms(sp.Float)})
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise ValueError(f"{label} must be a number such as 0.04, without quotes, or a sympy symbol, not {value!r}.")
    if isinstance(value, numbers.Rational):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if not math.isfinite(value):
        raise ValueError(f"{label} must be a finite number, not {value}.")
    printed = float(str(value))  # a float32 prints as 0.04, but widens to 0.03999999910593033
    fraction = Fraction(f"{printed:.15g}")
    if float(f"{printed:.12g}") != printed and float(ratio := Fraction(printed).limit_denominator(10_000)) == printed:
        fraction = ratio
    return sp.Rational(fraction.numerator, fraction.denominator)


def to_nonnegative(value: Any, label: str) -> sp.Expr:
    number = to_exact(value, label)
    if number.is_negative:
        raise ValueError(f"{label} cannot be negative, and {value} is. Write 0 or more.")
    return number


def to_positive(value: Any, label: str) -> sp.Expr:
    number = to_exact(value, label)
    if number.is_positive is False:
        raise ValueError(f"{label} must be more than 0, and {value} is not.")
    return number


def to_float(value: sp.Expr) -> float:
    """Return `value` as a float. Raise ValueError if it contains a symbol."""
    if value.free_symbols:
        missing = ", ".join(sorted(map(str, value.free_symbols)))
        raise ValueError(f"This needs a number for {missing}. Give one for each symbol, as in variances={{...}}.")
    return float(value)


def is_list(value: Any) -> bool:
    """Return whether `value` is a sequence or array, and not a string, mapping, set or scalar."""
    return not isinstance(value, str | Mapping | Set) and hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0


def to_count(value: Any, label: str, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < minimum:
        raise ValueError(f"{label} must be a whole number, {minimum} or more, not {value!r}.")
    return int(value)
