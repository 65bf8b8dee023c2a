"""The notebooks' Markdown as HTML for the static book, whose pages are all in one directory."""

import re
from pathlib import PurePosixPath

from markupsafe import Markup

from xclass.book import find_section
from xclass.views.markup import render_html
from xclass.views.pages import render_mathml

INDEX_PAGE = "index.html"
_NOTEBOOK_LINK = re.compile(r'<a href="(?:\.\./(\w+)/)?([\w-]+)\.ipynb(?:#(\d+\.\d+)?[^"]*)?">(.*?)</a>', re.DOTALL)
_SECTION_NUMBERS = re.compile(
    # The first alternative consumes the markup in which nothing may become a link.
    r"<(a|math|code|h\d|summary)\b.*?</\1>|<[^>]*>|(\b[Ss]ections? \d+\.\d+(?:(?:,| and| to| or) \d+\.\d+)*)",
    re.DOTALL,
)
_SECTION_NUMBER = re.compile(r"\d+\.\d+")


def get_page_name(directory: str, stem: str) -> str | None:
    """Return the page that stands for the notebook `directory/stem.ipynb`, or None if it needs Python.

    A problem set's page has its solutions too.
    """
    if stem.startswith("00-"):
        return INDEX_PAGE
    if directory == "notebooks":
        return f"{stem}.html"
    return f"problems-{stem}.html" if stem[:2].isdecimal() else None


def get_notebook_page(notebook_path: str) -> str:
    """Return the page of the notebook at `notebook_path`, which is relative to the workbook, or else the contents."""
    path = PurePosixPath(notebook_path)
    return get_page_name(path.parent.name, path.stem) or INDEX_PAGE


def _render_wrapping_math(latex: str, display: bool) -> str:
    """Return MathML. A display of several formulas, separated by `\\qquad`, wraps between them on a narrow screen."""
    formulas = latex.split(r"\qquad")
    is_balanced = all(each.count("{") == each.count("}") for each in formulas)
    if not (display and formulas[1:] and is_balanced) or re.search(r"\\(begin|left)\b", latex):
        return render_mathml(latex, display)
    return f'<span class="formulas">{"".join(render_mathml(each, True) for each in formulas if each.strip())}</span>'


def _link_section(number: re.Match[str]) -> str:
    section = find_section(number[0])
    return f'<a href="{get_notebook_page(section.path)}#{section.number}">{number[0]}</a>' if section else number[0]


def render_markdown(markdown: str, directory: str = "notebooks") -> Markup:
    """Return `markdown` with MathML, and with links to pages and to the sections that it mentions.

    `directory` is that of the notebook it comes from.
    """

    def rewrite_link(match: re.Match[str]) -> str:
        link_directory, stem, number, text = match.groups()
        page = get_page_name(link_directory or directory, stem)
        if not number and (mention := _SECTION_NUMBER.search(text)) and (section := find_section(mention[0])):
            number = section.number if get_notebook_page(section.path) == page else None
        return f'<a href="{page}{f"#{number}" if number else ""}">{text}</a>' if page else text

    html = _NOTEBOOK_LINK.sub(rewrite_link, render_html(markdown, _render_wrapping_math))
    html = _SECTION_NUMBERS.sub(
        lambda match: _SECTION_NUMBER.sub(_link_section, match[2]) if match[2] else match[0], html
    )
    return Markup(re.sub(r"<h2>((\d+\.\d+) )", r'<h2 id="\2">\1', html))
