"""Numbers, tables and matrices as Markdown and LaTeX, the same on every platform."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any


def format_number(value: Any, figures: int = 4) -> str:
    """Return `value` in full if it has at most seven significant figures, else rounded half up to `figures`."""
    decimal = Decimal(f"{float(value):.11e}").normalize()  # drops the noise in a float's last digits
    if not decimal.is_finite():
        return str(float(value))
    if decimal == 0:
        return "0"
    if len(decimal.as_tuple().digits) > max(7, figures):
        exponent = min(0, decimal.adjusted() - figures + 1)
        decimal = decimal.quantize(Decimal(1).scaleb(exponent), ROUND_HALF_UP) if decimal.adjusted() < 15 else decimal
    return f"{decimal:f}" if -7 <= decimal.adjusted() < 15 else f"{decimal:.{figures - 1}e}"


def escape_markdown(text: object) -> str:
    """Return a user's `text`, escaped so that Markdown, HTML and MathJax show it as typed."""
    escaped = re.sub(r"[&<>\\`*\[\]|~#!]|(?<!\w)_|_(?!\w)", lambda mark: f"&#{ord(mark[0])};", str(text))
    # A dollar sign alone in its element cannot pair up with another and open math.
    return " ".join(escaped.split()).replace("$", "<span>&#36;</span>")


def _format_entry(value: Any) -> str:
    return value if isinstance(value, str) else format_number(value)


def format_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    """Return a Markdown table. Numeric columns are aligned right."""
    body = [list(row) for row in rows]
    alignments = [":--" if all(isinstance(row[j], str) for row in body) else "--:" for j in range(len(header))]
    lines = [
        [re.sub(r"(?<!\\)\|", r"\\|", _format_entry(value)) for value in row] for row in [header, alignments, *body]
    ]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def format_matrix(rows: Any) -> str:
    """Return LaTeX for a matrix of numbers or LaTeX strings, without the dollar signs."""
    entries = rows.tolist() if hasattr(rows, "tolist") else rows
    return r"\begin{pmatrix}" + r" \\ ".join(" & ".join(map(_format_entry, row)) for row in entries) + r"\end{pmatrix}"


def format_code_block(text: str) -> str:
    """Return `text` as a fenced Markdown block, which keeps its spacing."""
    return f"```\n{text}\n```"


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun` in the singular or plural: `1 level`, `1,200 levels`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def join_words(words: Iterable[object], joiner: str = "and") -> str:
    """Return `a, b and c`, with `joiner` before the last word."""
    *leading, last = [str(word) for word in words]
    return f"{', '.join(leading)} {joiner} {last}" if leading else last


@dataclass(frozen=True, repr=False)
class MarkdownText:
    """Markdown that displays itself in a notebook."""

    markdown: str

    def _repr_markdown_(self) -> str:
        return self.markdown

    def __repr__(self) -> str:
        return self.markdown
