"""Evaluation of the arithmetic that a notebook's Markdown shows, in LaTeX or in plain text."""

import math
import re
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

FUNCTIONS = {"sqrt": math.sqrt, "log": math.log, "Phi": NormalDist().cdf, "arcsin": math.asin, "E": math.e}
_MATH = re.compile(r"\$\$(.+?)\$\$|\$(.+?)\$", re.DOTALL)
_PLAIN_EQUATION = re.compile(r"(?<![\w.])[(−]*\d[\d.,+−×/() ]*(?:= −?[\d(][\d.,+−×/() ]*)+")
_SEPARATOR = re.compile(r",?\s*\\qquad|\\\\|&|, ")
_RELATION = re.compile(r"=|\\approx")
_REWRITES = [
    (r"(?<=\d)(\{,\}|,)(?=\d{3})", ""),
    (r"\\left|\\right|\\[,;! ]|\\[Bb]ig", " "),
    (r"\\times|\\cdot|×", "*"),
    (r"−", "-"),
    (r"\\%", "/100"),
    (r"\\[td]?frac(\d)(\d)", r"(\1/\2)"),
    (r"\\(?:ln|log) *([\d.]+)", r"log(\1)"),
    (r"\\(?:ln|log)", "log"),
    (r"\\arcsin *([\d.]+)", r"arcsin(\1)"),
    (r"\\pi", f"({math.pi})"),
    (r"\\(sqrt|Phi)", r"\1"),
    (r"(?<![a-zA-Z\\])e\^", "E^"),
]
_FRACTION = re.compile(r"\\[td]?frac\{((?:[^{}]|\{[^{}]*\})*)\}\{((?:[^{}]|\{[^{}]*\})*)\}")


class Expression(NamedTuple):
    """A numeric expression at `text[start:end]` of a Markdown cell."""

    start: int
    end: int
    text: str
    value: float


def evaluate_latex(latex: str) -> float | None:
    """Return the value of `latex`, or None if it contains a symbol or is not an expression."""
    source = latex.strip().rstrip(".,")
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    while _FRACTION.search(source):
        source = _FRACTION.sub(r"((\1)/(\2))", source)
    source = source.translate(str.maketrans("{}[]", "()()")).replace("^", "**")
    source = re.sub(r"([\d)])\s*(?=[(a-zA-Z])", r"\1*", source).strip()
    if not re.search(r"\d", source) or not re.fullmatch(r"(?:[\d.+\-*/()\s]|sqrt|log|Phi|arcsin|E)+", source):
        return None
    try:
        return float(eval(source, dict(FUNCTIONS)))
    except SyntaxError, TypeError, ValueError, ZeroDivisionError:
        return None


def find_equations(markdown: str) -> Iterator[list[Expression]]:
    """Yield the numeric sides of each chain of equalities. A formula with no equals sign has one side."""
    spans = [match.span(match.lastindex) for match in _MATH.finditer(markdown)]
    plain_text = _MATH.sub(lambda match: "#" * len(match[0]), markdown)
    for start, end in spans + [match.span() for match in _PLAIN_EQUATION.finditer(plain_text)]:
        for chain_span in _split_span(markdown, start, end, _SEPARATOR):
            yield [
                Expression(left, right, markdown[left:right].strip(" .,\n"), value)
                for left, right in _split_span(markdown, *chain_span, _RELATION)
                if (value := evaluate_latex(markdown[left:right])) is not None
            ]


def _split_span(text: str, start: int, end: int, delimiter: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    for match in delimiter.finditer(text, start, end):
        yield start, match.start()
        start = match.end()
    yield start, end
