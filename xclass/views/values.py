"""Labelled values, typeset."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from xclass.formatting import MarkdownText, format_matrix


class Values(MarkdownText):
    """A list with one typeset line for each label.

    Args:
        values: Maps each label, which is Markdown, to a number, a list of numbers, a matrix or Markdown.
        decimals: The number of decimals shown. An integer is shown without any.
    """

    def __init__(self, values: Mapping[str, Any], decimals: int = 3) -> None:
        lines = [
            f"- {label}: {value if isinstance(value, str) else f'${_format_latex(value, decimals)}$'}"
            for label, value in values.items()
        ]
        super().__init__("\n".join(lines))


def _format_latex(value: Any, decimals: int) -> str:
    value = value.to_numpy().tolist() if hasattr(value, "to_numpy") else getattr(value, "tolist", lambda: value)()
    match value:
        case [list() | tuple(), *_]:
            return format_matrix([[_format_latex(entry, decimals) for entry in row] for row in value])
        case [*entries]:
            return r",\ ".join(_format_latex(entry, decimals) for entry in entries)
        case Integral():
            return str(value)
    return f"{float(value):z.{decimals}f}"
