"""Telling arithmetic from text that only resembles it: a restatement, a note in brackets, or a range.

`0.25 (25%)` states one value twice, `0.25 (0.03)` may be a product or a value with a note, and `0.35-0.4` may be a
difference or a range. All text here is normalized.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, combinations

from xclass.answers.evaluator import evaluate
from xclass.answers.intervals import parse_interval
from xclass.answers.parsed_answer import ParsedAnswer, parse_expression
from xclass.answers.syntax_tree import Node
from xclass.answers.verdict import AnswerParseError

_MAX_RESTATEMENTS = 4
_RELATIVE_TOLERANCE = 0.005
_CONNECTIVE = r"(?:or|i\.?e\.?,?|that is,?|about|approx(?:imately|\.)?)"
_SEPARATOR = re.compile(rf"(?i)[,;]?(?: {_CONNECTIVE})+ |, |;")
_NOTE_PREFIX = re.compile(rf"(?i) ?(?:=|(?:{_CONNECTIVE} )+)")

_LIST_MESSAGE = "That looks like a list. Type one answer, with no space after a decimal comma."
_RANGE_MESSAGE = "That looks like a range. Type one number. To subtract, start with `=`, as in `=3-5`."
_NOTE_MESSAGE = "The brackets could hold a note or a factor. Type just one answer, or type `*` before the bracket."
_REPEAT_MESSAGE = "That could be one answer written twice. Type it once. For working, start with `=`."
_MARGIN_MESSAGE = "That looks like a margin of error. Type just the number before the `+-`."
_ACCOUNTING_MESSAGE = "Brackets around a number can mean that it is negative. Remove them, and type `-` if it is."


@dataclass(frozen=True)
class Readings:
    """The ways to read a text, the main one first.

    `ambiguity` is set if the text may also mean something that cannot be marked. It is the message for the learner.
    """

    candidates: Sequence[ParsedAnswer]
    ambiguity: str = ""


def _compute_depths(text: str) -> list[int]:
    """Return the number of brackets that are open before each character, and at the end."""
    return list(accumulate(((character in "([{") - (character in ")]}") for character in text), initial=0))


def split_outside_brackets(text: str, separator: re.Pattern[str]) -> list[str]:
    """Split `text` at each match of `separator` that is outside all brackets, and strip the pieces."""
    matches = list(separator.finditer(text))
    depths = _compute_depths(text) if matches else []
    pieces, start = [], 0
    for match in matches:
        if depths[match.start()] == 0:
            pieces.append(text[start : match.start()].strip())
            start = match.end()
    return [*pieces, text[start:].strip()]


def _classify_notation(node: Node) -> str | None:
    """Return "decimal", "percent", "fraction" or "scientific" for a single number, and None for working."""
    match node.kind, node.operands:
        case "number", _:
            return "scientific" if "e" in node.text else "decimal"
        case "minus", (operand,):
            return _classify_notation(operand)
        case "%", (operand,) if _classify_notation(operand):
            return "percent"
        case "mixed" | "/", operands if all(_classify_notation(operand) == "decimal" for operand in operands):
            return "fraction"
        case "*", (mantissa, Node(kind="^", operands=(Node(text="10"), _))) if _classify_notation(mantissa):
            return "scientific"
    return None


def _count_figures(node: Node) -> float:
    """Return the number of significant figures typed, which is infinite for a fraction or working."""
    if _classify_notation(node) in (None, "fraction"):
        return math.inf
    if node.kind != "number":
        return _count_figures(node.operands[0])
    return len(node.text.partition("e")[0].replace(".", "").lstrip("0"))


def is_rounding_of(rounded: ParsedAnswer, precise: ParsedAnswer, min_figures: int = 2) -> bool:
    """Return whether `rounded` is one number, of `min_figures` or more, that equals `precise` to that many figures."""
    figure_count = _count_figures(rounded.tree)
    if not (rounded.value and precise.value and min_figures <= figure_count < _count_figures(precise.tree)):
        return False
    unit = Fraction(10) ** (math.floor(math.log10(math.fabs(rounded.value))) - int(figure_count) + 1)
    return abs(Fraction(rounded.value) - Fraction(precise.value)) <= unit / 2


def _are_equal(first: ParsedAnswer, second: ParsedAnswer) -> bool:
    """Return whether two numbers are within 0.5%, or two formulas are equal at the first three sample points."""
    tolerance = 1e-9 if first.names or second.names else _RELATIVE_TOLERANCE
    pairs = ((first.evaluate_at(index), second.evaluate_at(index)) for index in range(3))
    return all(
        isinstance(a, float) and isinstance(b, float) and math.isclose(a, b, rel_tol=tolerance) for a, b in pairs
    )


def _are_restatements(first: ParsedAnswer, second: ParsedAnswer) -> bool:
    """Return whether two expressions are written differently and have one value, up to rounding."""
    if first.tree == second.tree:
        return False
    return _are_equal(first, second) or is_rounding_of(first, second) or is_rounding_of(second, first)


def _select_values(restatements: Sequence[ParsedAnswer]) -> list[ParsedAnswer]:
    """Return the most precise restatement, then any that is a plain integer, which may be the answer to a count."""
    most_precise, *others = sorted(restatements, key=lambda each: -_count_figures(each.tree))
    return [most_precise, *(each for each in others if each.tree.text.isdigit())]


class _Reader:
    """Each `read_` method returns the readings of one form of text, or None if the text is not of that form."""

    def __init__(self, text: str, symbols: tuple[str, ...], excel: bool) -> None:
        self.text, self.symbols, self.excel = text, symbols, excel

    def parse(self, text: str) -> ParsedAnswer:
        return parse_expression(text, self.symbols, self.excel)

    def parse_all(self, *texts: str) -> list[ParsedAnswer]:
        """Return each text parsed, or an empty list if any is unreadable."""
        with suppress(AnswerParseError):
            return [self.parse(text) for text in texts]
        return []

    def flag_ambiguous(self, message: str) -> Readings:
        """Return the text read as arithmetic, with `message` as its ambiguity. Raise if it is not arithmetic."""
        if arithmetic := self.parse_all(self.text):
            return Readings(arithmetic, message)
        raise AnswerParseError(message)

    def read_list(self) -> Readings | None:
        """Read `0.25, 25%` or `1/4 or 0.25`."""
        pieces = split_outside_brackets(self.text, _SEPARATOR)
        if not 1 < len(pieces) <= _MAX_RESTATEMENTS or not (parsed := self.parse_all(*pieces)):
            return None
        if not all(_are_restatements(*pair) for pair in combinations(parsed, 2)):
            raise AnswerParseError(_LIST_MESSAGE)
        return Readings(_select_values(parsed))

    def read_trailing_brackets(self) -> Readings | None:
        """Read `0.25 (25%)`, `1/3 (about 0.33)` or `0.25 (0.03)`."""
        if not self.text.endswith((")", "]")):
            return None
        depths = _compute_depths(self.text)
        start = max(index for index, depth in enumerate(depths[:-1]) if depth == 0)
        before, inside = self.text[:start], self.text[start + 1 : -1]
        prefix = _NOTE_PREFIX.match(inside)
        if self.text[start] + self.text[-1] not in ("()", "[]") or not (
            pair := self.parse_all(before, inside[prefix.end() :] if prefix else inside)
        ):
            return None
        head, note = pair
        notations = [_classify_notation(each.tree) for each in pair]
        is_restated = _are_restatements(head, note)
        if prefix:
            return Readings(_select_values(pair)) if is_restated else self.flag_ambiguous(_LIST_MESSAGE)
        if not before.endswith(" "):
            if is_restated and all(notations) and notations.count("percent") == 1:
                return Readings(_select_values(pair))
            may_be_restated = is_restated and notations != ["decimal"] * 2 and _are_equal(head, note)
            return self.flag_ambiguous(_NOTE_MESSAGE) if may_be_restated else None
        if is_restated and notations[1]:
            # A change of notation is never a product. After working, or between two decimals, it still may be.
            changes_notation = notations[0] not in (None, notations[1])
            return Readings(_select_values(pair) + ([] if changes_notation else self.parse_all(self.text)))
        return self.flag_ambiguous(_NOTE_MESSAGE) if is_restated or (notations[1] and not head.names) else None

    def read_range(self) -> Readings | None:
        """Read `0.35-0.4` or `35 to 40%`. A descending pair, or a complement such as `1-25%`, is a subtraction."""
        if not re.search(r"(?i)[\d%] ?(?:-|to|and|\.\.|…)", self.text) or re.fullmatch(r"1 ?-[^-]*%", self.text):
            return None
        low, high = parse_interval(self.text) or (None, None)
        if low is None or high is None:
            return None
        is_subtraction = (low >= high or low < 0 < high) and self.parse_all(self.text)
        return None if is_subtraction else self.flag_ambiguous(_RANGE_MESSAGE)

    def read_arithmetic(self) -> Readings:
        """Read the text as one expression, and flag `0.25 +- 0.01`, `(0.25)` and `0.25 / 25%`."""
        parsed = self.parse(self.text)
        if self.excel or parsed.names:
            return Readings([parsed])
        if re.fullmatch(r"-?[\d.,]+%? ?\+- ?[\d.,]+%?", self.text):
            return Readings([parsed], _MARGIN_MESSAGE)
        if re.fullmatch(r"\( ?[\d.,' ]+%?\)", self.text):
            return Readings([parsed], _ACCOUNTING_MESSAGE)
        if parsed.tree.kind in ("-", "/"):
            operands = [ParsedAnswer(node, (), evaluate(node, {})) for node in parsed.tree.operands]
            notations = {_classify_notation(node) for node in parsed.tree.operands}
            if len(notations - {None}) == 2 and _are_equal(*operands):
                return Readings([parsed], _REPEAT_MESSAGE)
        return Readings([parsed])


def list_readings(text: str, symbols: tuple[str, ...], excel: bool) -> Readings:
    """Return the readings of `text`, which has no equals sign outside brackets, or raise `AnswerParseError`.

    `symbols` are the names that it may use. `excel` is true for a spreadsheet formula, which is never a range.
    """
    reader = _Reader(text, symbols, excel)
    return (
        (None if excel else reader.read_range())
        or reader.read_list()
        or reader.read_trailing_brackets()
        or reader.read_arithmetic()
    )
