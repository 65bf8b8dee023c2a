"""Rendering the templates of the HTML pages that open without Python."""

import re
from functools import cache, lru_cache
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
lazy from latex2mathml.converter import convert_to_element

from xclass.formatting import join_words
from xclass.views.markup import render_html


@cache
def render_mathml(latex: str, display: bool) -> str:
    """Return `latex` as MathML, which browsers typeset with no script or font to fetch. `display` makes it a block."""
    # The converter does not support `aligned`.
    latex = latex.replace(r"\begin{aligned}", r"\begin{array}{rl}").replace(r"\end{aligned}", r"\end{array}")
    latex = re.sub(r"(?<=\\\\)\[[\d.]+(?:pt|em|ex|mm)\]", "", latex)  # it would print the spacing of a row
    tree = convert_to_element(latex, display="block" if display else "inline")
    del tree.attrib["xmlns"]
    for node in list(tree.iter()):
        node.text = node.text and unescape(node.text)
        if node.tag == "mo" and "minsize" in node.attrib:
            _isolate_sized_delimiter(node)
        elif node.tag == "mrow":
            _space_function_names(node)
    return tostring(tree, encoding="unicode", short_empty_elements=False)


def _isolate_sized_delimiter(node: Element) -> None:
    """Put the delimiter `node` in a row of its own. Chromium ignores its size if it is the base of a superscript."""
    SubElement(node, "mo", node.attrib).text = node.text
    SubElement(node, "mi")  # otherwise the row would count as an operator
    node.tag, node.text, node.attrib = "mrow", None, {}


def _space_function_names(row: Element) -> None:
    """Add the thin space that LaTeX puts between a name such as "log" and an adjacent number or symbol."""
    for index in reversed(range(1, len(row))):
        pair = row[index - 1 : index + 1]
        has_name = any(each.tag == "mi" and re.fullmatch("[a-z]{2,}", each.text or "") for each in pair)
        if has_name and not any(each.tag in ("mo", "mspace") for each in pair):
            row.insert(index, Element("mspace", width="0.167em"))


def render_block(markdown: str) -> Markup:
    """Return `markdown` as HTML with MathML."""
    # Several exercises start with one booklet, which ends with a collapsed page. It is rendered once for all of them.
    booklet, separator, rest = markdown.rpartition("</details>\n\n")
    return _render_cached_block(booklet + separator) + _render_cached_block(rest)


@lru_cache(maxsize=512)
def _render_cached_block(markdown: str) -> Markup:
    # A standalone page has no notebook beside it to link to.
    return Markup(re.sub(r'<a href="\.\./notebooks/[^"]*">(.*?)</a>', r"\1", render_html(markdown, render_mathml)))


def unwrap_paragraph(html: str) -> Markup:
    """Return `html` without its outer tags if it is a single paragraph."""
    return Markup(re.sub(r"\A<p>((?:(?!</p>).)*)</p>\s*\Z", r"\1", html, flags=re.S))


@lru_cache(maxsize=4096)
def _render_inline(markdown: str) -> Markup:
    return unwrap_paragraph(render_block(markdown))


@cache
def _get_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("xclass.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"markdown": render_block, "inline_markdown": _render_inline, "join_words": join_words}
    environment.filters["percent"] = lambda fraction: f"{float(fraction):.0%}"
    return environment


def render_page(name: str, **values: Any) -> str:
    """Return the template `name` rendered with `values`, which are escaped as HTML."""
    return _get_environment().get_template(name).render(values)
