"""Markdown with LaTeX, as HTML."""

from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

type MathRenderer = Callable[[str, bool], str]  # LaTeX, and whether it stands on its own line, to HTML


def format_for_mathjax(latex: str, display: bool) -> str:
    return rf"\[{escape(latex)}\]" if display else rf"\({escape(latex)}\)"


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        # The plots in exercises are inline SVG, which the default refuses.
        return url.startswith("data:image/svg+xml;") or super().validateLink(url)


@cache
def _create_parser(render_math: MathRenderer) -> MarkdownIt:
    def render_token(latex: str, options: dict[str, Any]) -> str:
        return render_math(latex, options["display_mode"])

    markdown = _Markdown("commonmark").enable("table")
    return markdown.use(dollarmath_plugin, renderer=render_token, double_inline=True, allow_labels=False)


def render_html(markdown: str, render_math: MathRenderer = format_for_mathjax) -> str:
    """Return `markdown` as HTML. Raw HTML passes through, so a user's text must go through `escape_markdown` first."""
    return str(_create_parser(render_math).render(markdown))
