"""Worked solutions written as templates, so that LaTeX needs no doubled braces."""

from string import Template
from typing import Any

from xclass.formatting import format_number


class _SolutionTemplate(Template):
    delimiter = "@"  # dollar signs and braces belong to LaTeX


def fill_template(text: str, **values: Any) -> str:
    """Return `text` without its indentation, and with each `@name` replaced by `values[name]`.

    A paragraph is joined into one line. Numbers are rounded by `format_number`.
    """
    paragraphs = "\n\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
    return _SolutionTemplate(paragraphs).substitute(
        {name: value if isinstance(value, str) else format_number(value) for name, value in values.items()}
    )
