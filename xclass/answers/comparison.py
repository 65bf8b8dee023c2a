"""Comparing a parsed answer with a key."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from numbers import Rational
from typing import Any

lazy from sympy import lambdify

from xclass.answers.evaluator import SAMPLE_POINT_COUNT, Value, get_sample_values
from xclass.answers.parsed_answer import ParsedAnswer
from xclass.answers.reader import MAX_LENGTH, parse_answer
from xclass.answers.syntax_tree import Node
from xclass.answers.verdict import AnswerParseError, Verdict

TOLERANCE = Fraction(1, 200)
_FLOAT_ERROR = Fraction(1, 10**13)
_FORMULA_TOLERANCE = 1e-9
_MIN_POINTS, _MAX_POINTS = 3, 12


def _list_symbol_names(key: Any) -> list[str]:
    return sorted({str(symbol) for symbol in key.free_symbols}) if hasattr(key, "free_symbols") else []


def _to_finite_float(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(value) else None
    except TypeError:
        return None


def _evaluate_constant_key(key: Any) -> Value:
    if isinstance(key, Rational):
        return Fraction(int(key.numerator), int(key.denominator))
    if (value := _to_finite_float(key)) is None:
        raise ValueError(f"The key has to be a finite real number or a sympy expression, not {key!r}.")
    return value


def _sample_formula_key(key: Any) -> tuple[float | None, ...]:
    symbols = sorted(key.free_symbols, key=str)
    function = lambdify(symbols, key, ["math", "mpmath"], dummify=True, docstring_limit=0)
    values: list[float | None] = []
    for point in zip(*[get_sample_values(str(symbol)) for symbol in symbols], strict=True):
        try:
            values.append(_to_finite_float(function(*point)))
        except ArithmeticError, TypeError, ValueError:
            values.append(None)
    if SAMPLE_POINT_COUNT - values.count(None) < _MIN_POINTS:
        raise ValueError(f"The key {key} has no real value for positive symbols, so nothing can be compared with it.")
    return tuple(values)


@lru_cache(maxsize=4096, typed=True)
def _evaluate_key(key: Any) -> Value | tuple[float | None, ...]:
    """Return the value of `key` or, if it has symbols, its value at each sample point (None where it is not real)."""
    return _sample_formula_key(key) if _list_symbol_names(key) else _evaluate_constant_key(key)


def _matches_formula(parsed: ParsedAnswer, key: Value | tuple[float | None, ...], tolerance: float) -> bool:
    """Return whether `parsed` is within the relative `tolerance` of `key` at the sample points where both are real."""
    expected = key if isinstance(key, tuple) else (float(key),) * SAMPLE_POINT_COUNT
    pairs = ((parsed.evaluate_at(point), value) for point, value in enumerate(expected) if value is not None)
    comparisons = (
        math.isclose(actual, value, rel_tol=tolerance) for actual, value in pairs if isinstance(actual, float)
    )
    outcomes = list(islice(comparisons, _MAX_POINTS))
    return len(outcomes) >= _MIN_POINTS and all(outcomes)


def matches_key(parsed: ParsedAnswer, key: Any, exact: bool = False) -> bool:
    """Return whether `parsed` equals `key`, a number or a sympy expression.

    A number matches within 0.5%, or exactly if `exact` is true or `key` is zero. A formula must be the same function.
    """
    expected = _evaluate_key(key)
    if parsed.value is None or isinstance(expected, tuple):
        return _matches_formula(parsed, expected, _FORMULA_TOLERANCE)
    is_rational = isinstance(parsed.value, Fraction) and (isinstance(expected, Fraction) or expected.is_integer())
    tolerance = (0 if exact else TOLERANCE) + (0 if is_rational else _FLOAT_ERROR)
    return abs(Fraction(parsed.value) - Fraction(expected)) <= tolerance * abs(Fraction(expected))


def _is_one_number(node: Node) -> bool:
    if node.kind == "*":
        mantissa, scale = node.operands
        return _is_one_number(mantissa) and scale.kind == "^" and scale.operands[0].text == "10"
    return _is_one_number(node.operands[0]) if node.kind in ("minus", "%") else node.kind == "number"


def _has_decimal(node: Node) -> bool:
    return (node.kind == "number" and "." in node.text) or any(map(_has_decimal, node.operands))


def is_rounded_too_far(parsed: ParsedAnswer, key: Any) -> bool:
    """Return whether `parsed` misses `key` only by rounding: to one or two figures, or in a formula's coefficient."""
    if matches_key(parsed, key):
        return False
    expected = _evaluate_key(key)
    if parsed.value is None or isinstance(expected, tuple):
        return _has_decimal(parsed.tree) and _matches_formula(parsed, expected, 2 * float(TOLERANCE))
    if not (parsed.value and expected and _is_one_number(parsed.tree)):
        return False
    actual, value = Fraction(parsed.value), Fraction(repr(float(expected)))
    leading_exponent = Decimal(repr(float(expected))).adjusted()
    units = [Fraction(10) ** exponent for exponent in (leading_exponent, leading_exponent - 1)]
    return any(actual % unit == 0 and abs(actual - value) <= unit / 2 for unit in units)


def _convert_to_text(typed: object) -> str:
    # str() raises for an integer of over 4,300 digits, which exceeds MAX_LENGTH in any case.
    if isinstance(typed, Rational) and max(abs(int(typed.numerator)), int(typed.denominator)) > 10**MAX_LENGTH:
        return "9" * (MAX_LENGTH + 1)
    return "" if typed is None else str(typed)


def mark(typed: object, key: Any, symbols: Sequence[object] = (), exact: bool = False) -> Verdict:
    """Mark a typed number or formula.

    Args:
        typed: The answer, as text or as a number.
        key: The right answer, a number or a sympy expression.
        symbols: The names that the answer may use. The default is those in `key`.
        exact: Whether to require equality, as for a count, instead of agreement within 0.5%.

    Returns:
        A verdict, which is true only if the answer is correct.

    Raises:
        ValueError: `key` has no finite real value.
    """
    _evaluate_key(key)  # raises for an invalid key, whatever was typed
    try:
        parsed = parse_answer(
            _convert_to_text(typed),
            list(symbols) or _list_symbol_names(key),
            lambda each: matches_key(each, key, exact),
        )
    except AnswerParseError as error:
        return Verdict("unreadable", str(error))
    return compare_with_key(parsed, key, exact)


def compare_with_key(parsed: ParsedAnswer, key: Any, exact: bool = False) -> Verdict:
    """Return the verdict, correct or incorrect, on a parsed answer. `key` and `exact` are as for `mark`."""
    read_as = f"${parsed.latex}$"
    if matches_key(parsed, key, exact):
        return Verdict("correct", "That is right.", read_as=read_as)
    if exact or not is_rounded_too_far(parsed, key):
        return Verdict("incorrect", "That is not it.", read_as=read_as)
    advice = "Use exact fractions in a formula." if parsed.names else "Give at least three significant figures."
    return Verdict("incorrect", f"That is close, but rounded too far. {advice}", read_as=read_as)
