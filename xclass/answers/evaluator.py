"""Evaluating a syntax tree: as an exact fraction while it is rational and within 2,048 bits, else as a float."""

import math
import random
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

from xclass.answers.syntax_tree import Node
from xclass.answers.verdict import AnswerParseError

type Value = Fraction | float

SAMPLE_POINT_COUNT = 48
_MAX_EXPONENT = 300
_MAX_BITS = 2048
_OUT_OF_RANGE_MESSAGE = "That is too large or too small to work with. Check the powers: sizes run from 1e-300 to 1e300."


@lru_cache(maxsize=1024)
def get_sample_values(name: str) -> tuple[float, ...]:
    """Return the value of the symbol `name` at each sample point. The values are positive, and depend only on `name`.

    Large values lose digits in a difference, so they come last, for formulas that are undefined at small ones.
    """
    uniform = random.Random(name).random  # the one method whose stream Python promises to keep
    small, medium, large = (0.15, 0.9), (1.1, 2.3), (3.0, 60.0)
    choices = [(small,), (medium,), (small, medium), (small, medium)] * 6 + [(large,)] * 4 + [(small, large)] * 20
    ranges = [choice[int(uniform() * len(choice))] for choice in choices]
    return tuple(low + (high - low) * uniform() for low, high in ranges)


def _count_bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _check_range(value: Value) -> Value:
    if value and not 10.0**-_MAX_EXPONENT <= abs(float(value)) <= 10.0**_MAX_EXPONENT:
        raise OverflowError
    return value if isinstance(value, float) or _count_bits(value) <= _MAX_BITS else float(value)


@lru_cache(maxsize=1024)
def _parse_number(text: str) -> Value:
    if abs(int(text.partition("e")[2] or 0)) > 2 * _MAX_EXPONENT:
        raise OverflowError
    return _check_range(Fraction(text))


def _check_underflow(value: Value) -> Value:
    """Return `value`, which is mathematically nonzero. An underflow raises, because it would match a key of zero."""
    if value == 0:
        raise OverflowError
    return value


def _add_values(left: Value, right: Value) -> Value:
    total = left + right
    # A key of zero is compared exactly, so cancellation error, as in sqrt(2)^2 - 2, is flushed to zero.
    return 0.0 if isinstance(total, float) and abs(total) < 1e-14 * math.fabs(left) else total


def _compute_power(base: Value, exponent: Value) -> Value:
    if base == 0:
        if exponent < 0:
            raise ZeroDivisionError
        return Fraction(0 if exponent else 1)
    if exponent == int(exponent):
        if isinstance(base, Fraction) and _count_bits(base) * abs(int(exponent)) <= _MAX_BITS:
            return base ** int(exponent)
    elif base < 0:
        if not isinstance(exponent, Fraction) or exponent.denominator % 2 == 0:
            raise AnswerParseError("That takes a root of a negative number. Check the signs and brackets.")
        return _compute_power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
    return _check_underflow(math.pow(base, exponent))


def _compute_log(value: Value) -> float:
    if value <= 0:
        raise AnswerParseError("That takes the log of zero or of a negative number. Check the signs and brackets.")
    return math.log(value)


def _compute_binomial(n: Value, k: Value) -> Value:
    if k != int(k) or not 0 <= k <= 30:
        raise AnswerParseError("The number chosen has to be a whole number from 0 to 30, as in `COMBIN(5, 2)`.")
    if isinstance(n, Fraction) and n.denominator == 1 and 0 <= n < 2**32:
        return Fraction(math.comb(int(n), int(k)))
    return math.prod([float(n) - i for i in range(int(k))], start=1.0) / math.factorial(int(k))


_OPERATIONS: dict[str, Callable[..., Value]] = {
    "+": _add_values,
    "-": lambda left, right: _add_values(left, -right),
    "*": lambda left, right: _check_underflow(left * right) if left and right else Fraction(0),
    "/": lambda left, right: _check_underflow(left / right) if left else left / right,
    "^": _compute_power,
    "%": lambda value: value / 100,
    "minus": lambda value: -value,
    "mixed": lambda whole, numerator, denominator: whole + numerator / denominator,
    "root": lambda value, index: _compute_power(value, 1 / index),
    "exp": lambda value: _check_underflow(math.exp(value)),
    "ln": _compute_log,
    "log": lambda value, base: _compute_log(value) / _compute_log(base),
    "abs": abs,
    "binom": _compute_binomial,
}


@lru_cache(maxsize=1024)
def _parse_float(text: str) -> float:
    return float(_parse_number(text))


def _evaluate_node(node: Node, point: Mapping[str, float]) -> Value:
    if node.kind == "symbol":
        return point[node.text]
    if node.kind == "constant":
        return math.pi if node.text == "pi" else math.e
    if node.kind == "number":
        # Sample points are floats, so exact arithmetic beside them would only cost time.
        return _parse_float(node.text) if point else _parse_number(node.text)
    return _check_range(_OPERATIONS[node.kind](*[_evaluate_node(operand, point) for operand in node.operands]))


def evaluate(node: Node, point: Mapping[str, float]) -> Value:
    """Return the value of `node` with each symbol set as in `point`. Raise `AnswerParseError` if it is undefined."""
    try:
        return _evaluate_node(node, point)
    except ZeroDivisionError:
        raise AnswerParseError("That divides by zero. Check the denominators.") from None
    except OverflowError:
        raise AnswerParseError(_OUT_OF_RANGE_MESSAGE) from None
