"""The entry point for reading a typed answer: its label, its equals signs and the choice among its readings."""

import math
import re
from collections.abc import Callable, Sequence

from xclass.answers.evaluator import SAMPLE_POINT_COUNT
from xclass.answers.normalizer import normalize_input
from xclass.answers.parsed_answer import ParsedAnswer, parse_expression
from xclass.answers.restatements import is_rounding_of, list_readings, split_outside_brackets
from xclass.answers.verdict import AnswerParseError

MAX_LENGTH = 500
_MAX_SIDES = 5
_EQUALS = re.compile("=")
_LABEL = re.compile(r"(?!\\frac)[A-Za-z\\][\w\\^ ,|:='(){}\[\]+*/.-]*")


def _split_sides(typed: str, symbols: tuple[str, ...]) -> list[str]:
    """Return the normalized text between equals signs, without a leading label such as `Var(Y | a = 1)`."""
    if len(typed) > MAX_LENGTH:
        raise AnswerParseError(
            f"That is longer than {MAX_LENGTH} characters. Work some of it out, and type the result."
        )
    text = normalize_input(typed)
    if not text:
        raise AnswerParseError(f"There is no answer yet. Type a {'formula' if symbols else 'number'}.")
    sides = split_outside_brackets(text, _EQUALS)
    if len(sides) > _MAX_SIDES:
        raise AnswerParseError("That has too many equals signs. Type only the final answer.")
    if len(sides) > 1 and (not sides[0] or _LABEL.fullmatch(sides[0])):
        del sides[0]
    if not all(sides):
        raise AnswerParseError("Nothing follows the equals sign. Type the answer after it.")
    return sides


def _require_real_value(answer: ParsedAnswer) -> None:
    """Raise the first error of a formula that has no value at any sample point."""
    error = answer.evaluate_at(0)
    if isinstance(error, AnswerParseError) and all(
        isinstance(answer.evaluate_at(index), AnswerParseError) for index in range(SAMPLE_POINT_COUNT)
    ):
        raise error


def parse_answer(
    typed: str, symbols: Sequence[object] = (), is_accepted: Callable[[ParsedAnswer], bool] = lambda _: False
) -> ParsedAnswer:
    """Parse a number, arithmetic, or a formula in `symbols` (names or sympy symbols).

    Some text has several readings: `1/3 = 0.33` states two values, and `3-5` is a difference or a range. The first
    reading that satisfies `is_accepted` is returned. If none does, the main reading is returned, unless the text is
    ambiguous. So ambiguous text can be right or unreadable, but never wrong.

    Raises:
        AnswerParseError: The text is unreadable or ambiguous. The message says what to type.
    """
    names = tuple(map(str, symbols))
    *working, final = _split_sides(typed, names)
    excel = typed.lstrip().startswith("=")
    steps = [parse_expression(side, names, excel) for side in working]
    readings = list_readings(final, names, excel)
    answer = readings.candidates[0]
    # Loose enough for a rounded result, but one line cannot offer two different answers.
    if any(step.value is not None and not math.isclose(step.value, answer.value or 0, rel_tol=0.05) for step in steps):
        raise AnswerParseError("The two sides of the equals sign differ. Type only the final answer.")
    _require_real_value(answer)
    candidates = [*readings.candidates, *(step for step in steps if is_rounding_of(answer, step, min_figures=1))]
    if len(candidates) > 1 or readings.ambiguity:
        for candidate in filter(is_accepted, candidates):
            return candidate
    if readings.ambiguity:
        raise AnswerParseError(readings.ambiguity)
    return answer
