"""Tracing of each number in a notebook's Markdown to a source.

A scope is one section of a chapter, or one problem of a solutions notebook. A figure is supported by any of:

- a number in the code or saved output of its scope;
- arithmetic that its own cell shows;
- being a premise of a quoted problem;
- a computation that `prose_figures/` lists for its scope, or one of that computation's operands;
- the same figure, unless it is one digit, supported in the previous section. A summary may repeat any section.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from helpers.prose_arithmetic import Expression, find_equations

_NUMBER = r"\d{1,3}(?:(?:,|\{,\})\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?"
_FIGURE = re.compile(rf"(?:(?<![\w)}}])(?P<minus>[−-]))?(?<![\d.A-Za-z_])(?P<digits>{_NUMBER})(?P<percent>\\?%)?")
_VALUE = re.compile(rf"(?P<minus>[−-] ?)?(?<![\d.A-Za-z_#])(?P<digits>{_NUMBER})(?P<percent>%)?")
_LIST = r"\d+(?:\.\d+)?(?:(?:,|\s(?:and|to|or))\s\d+(?:\.\d+)?)*"
_LABELED_NOUNS = (
    "section|chapter|set|solution|level|step|line|row|column|model|item|year|lag|month|shift|fit|hypothesis|hypothese"
)
# Numbers that name something instead of measuring it.
_LABELS = re.compile(
    rf"""^\#.*|\]\(.*?\)|^[>\s*]*\d+\.(?=\s)|`[^`\n]+`|_\{{[^{{}}]*\}}|\\pi\^2/3|\^[23](?!\d)|\\[td]?frac\d\d
    |(?i:(?:{_LABELED_NOUNS})s?)\ {_LIST}
    |\b(?:19[6-9]|202)\ds?\b(?![.,]\d)""",
    re.MULTILINE | re.VERBOSE,
)
STRUCTURAL_INTEGERS = {"0", "1", "2"}  # these occur in nearly every formula, so a match would show nothing
CONVENTIONAL_FIGURES = {"5%", "95%"}  # significance and confidence levels


class Figure(NamedTuple):
    """A number at `source[start:end]` of a Markdown cell. `tolerance` is half a unit of its last printed digit."""

    cell_index: int
    start: int
    end: int
    text: str
    value: float
    tolerance: float

    @property
    def digit_count(self) -> int:
        return len(re.sub(r"\D", "", self.text).lstrip("0"))

    def is_rounding_of(self, value: float) -> bool:
        """Return whether `value` prints as this figure. A figure with no sign may be the size of a negative value."""
        return abs((value if self.value < 0 else abs(value)) - self.value) <= self.tolerance * (1 + 1e-6) + 1e-12

    def is_copy_of(self, value: float) -> bool:
        """Like `is_rounding_of`, but a one-digit figure must be exact, since too many values round to it."""
        return (self if self.digit_count > 1 else self._replace(tolerance=0)).is_rounding_of(value)


@dataclass
class Scope:
    name: str
    values: set[float] = field(default_factory=set)
    markdown_by_index: dict[int, str] = field(default_factory=dict)


def find_figures(markdown: str, cell_index: int = 0) -> Iterator[Figure]:
    """Yield each number in `markdown` that is not a label, a structural integer or a conventional level."""
    for match in _FIGURE.finditer(_LABELS.sub(lambda label: "_" * len(label[0]), markdown)):
        if match["digits"] + (match["percent"] or "") not in STRUCTURAL_INTEGERS | CONVENTIONAL_FIGURES:
            tolerance = 0.5 * 10 ** -len(match["digits"].partition(".")[2]) / (100 if match["percent"] else 1)
            yield Figure(cell_index, *match.span(), match[0], _parse_value(match), tolerance)


def _parse_value(match: re.Match[str]) -> float:
    magnitude = float(re.sub(r"[{,}]", "", match["digits"])) / (100 if match["percent"] else 1)
    return -magnitude if match["minus"] else magnitude


def _read_values(text: str) -> set[float]:
    fractions = re.findall(r"(?<![\d.])(\d+)/([1-9]\d*)(?![\d.])", text)
    return {*map(_parse_value, _VALUE.finditer(text)), *(int(top) / int(bottom) for top, bottom in fractions)}


def _read_code_and_output(cell: Mapping[str, Any]) -> str:
    texts = [re.sub(r'"\d\d-[\w-]+"', "", "".join(cell["source"]).replace(",", ", ").replace("_000", "000"))]
    for output in cell["outputs"]:
        data = output.get("data", {})
        texts.append("".join(data.get("text/markdown") or data.get("text/plain") or output.get("text", "")))
    return re.sub(r"<small>.*?</small>|\(data:image.*?\)|\(Sections? .*?\)", "", "\n".join(texts))


def is_authored_markdown(cell: Mapping[str, Any]) -> bool:
    """Return False for code, and for a copy of an exercise's solution, which the bank's tests check."""
    return cell["cell_type"] == "markdown" and "xc-solution" not in cell.get("metadata", {}).get("tags", [])


def is_premise(figure: Figure, markdown: str) -> bool:
    """Return whether `figure` is in a block quote, which states a problem."""
    return markdown[: figure.start].rpartition("\n")[2].startswith(">")


def split_scopes(cells: Sequence[Mapping[str, Any]]) -> list[Scope]:
    """Group `cells` under each section's number or title, and under the id of each `xc.exercise` call."""
    scopes = [Scope("introduction")]
    for index, cell in enumerate(cells):
        source = "".join(cell["source"])
        if start := re.match(r'## ([\d.]+|.+)|xc\.exercise\("(.+?)"', source):
            scopes.append(Scope(start[1] or start[2]))
        if is_authored_markdown(cell):
            scopes[-1].markdown_by_index[index] = source
        elif cell["cell_type"] == "code" and "xc.ask(" not in source:  # a card's numbers are not the chapter's
            scopes[-1].values |= _read_values(_read_code_and_output(cell))
    return scopes


def _is_equal(left: Expression, right: Expression) -> bool:
    """Compare two sides of an equation, to the rounding of a side that is a single decimal."""
    decimals = [len(match[1]) for side in (left, right) if (match := re.fullmatch(r"[−-]?[\d{,}]+\.?(\d*)", side.text))]
    return abs(left.value - right.value) <= (0.5 * 10 ** -min(decimals) if decimals else 0) + 1e-9


def _check_arithmetic(markdown: str, figures: Sequence[Figure]) -> tuple[set[Figure], list[str]]:
    """Return the `figures` that arithmetic in `markdown` verifies, and each equation that is false."""
    verified, false_equations = set(), []
    for sides in find_equations(markdown):
        for left, right in pairwise(sides):
            if not _is_equal(left, right):
                false_equations.append(f"{left.text} is {left.value:.6g}, not {right.text}")
            verified |= {figure for figure in figures if left.start <= figure.start < right.end}
        for side in sides:
            if not re.fullmatch(r"[−+-]?[\d.{,}]+", side.text):
                verified |= {figure for figure in figures if figure.start >= side.end and figure.is_copy_of(side.value)}
    return verified, false_equations


def _list_operands(expression: str) -> set[float]:
    constants = (node.value for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Constant))
    return {sign * value for value in constants if isinstance(value, int | float) for sign in (1, -1)}


def find_faults(
    cells: Sequence[Mapping[str, Any]], computations: Mapping[str, Mapping[str, Iterable[float]]]
) -> list[str]:
    """Return a message for each unsupported figure, false equation, and computation that the text no longer matches.

    `computations[scope name][expression]` holds the values of that expression.
    """
    scopes, faults, supported_by_scope = split_scopes(cells), [], [set()]
    all_values = set().union(*(scope.values for scope in scopes))
    all_values |= {
        value for scope in scopes for text in scope.markdown_by_index.values() for value in _read_values(text)
    }
    for scope in scopes:
        results = computations.get(scope.name, {})
        operands = set().union(*map(_list_operands, results))
        earlier_scopes = supported_by_scope if scope.name == "Summary" else supported_by_scope[-1:]
        repeatable = set() if re.match(r"\d\d-", scope.name) else set().union(*earlier_scopes)
        scope_figures, supported = [], set()
        for index, markdown in scope.markdown_by_index.items():
            figures = list(find_figures(markdown, index))
            verified, false_equations = _check_arithmetic(markdown, figures)
            faults += [f"{scope.name}: {equation}" for equation in false_equations]
            scope_figures += figures
            supported |= {
                figure.value
                for figure in figures
                if figure in verified
                or is_premise(figure, markdown)
                or any(map(figure.is_copy_of, scope.values))
                or any(map(figure._replace(tolerance=0).is_rounding_of, operands))
                or any(figure.is_rounding_of(value) for values in results.values() for value in values)
                or (figure.value in repeatable and (figure.digit_count > 1 or figure.value % 1))
            }
        for figure in scope_figures:
            if figure.value not in supported:
                context = scope.markdown_by_index[figure.cell_index][max(0, figure.start - 40) : figure.end + 25]
                faults.append(f"{scope.name}: no source for {figure.text} in {context!r}")
        for expression, values in results.items():
            faults += [
                f"{scope.name}: the text does not give {value:.6g}, from {expression}"
                for value in values
                if not any(figure.is_rounding_of(value) for figure in scope_figures)
            ]
            faults += [
                f"{scope.name}: the operand {operand} of {expression} is not in the notebook"
                for operand in _list_operands(expression)
                if operand > 0 and operand % 1 and not {operand, -operand} & all_values
            ]
        supported_by_scope.append(supported)
    return faults + [f"There is no scope {name}" for name in computations.keys() - {scope.name for scope in scopes}]
