"""Writing the static book: its pages, its assets and its search index."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html.entities import html5
from pathlib import Path

from markupsafe import Markup, escape

from xclass.bank.glossary import load_terms
from xclass.bank.registry import exercise, get_chapter_titles, list_templates
from xclass.book import get_section, get_source_directory, load_sections
from xclass.export.markup import INDEX_PAGE, get_notebook_page, render_markdown
from xclass.export.notebooks import convert_notebook
from xclass.lab_extension.contents import build_contents
from xclass.views.formula_sheet import build_sections
from xclass.views.pages import render_page
from xclass.views.panel import read_asset
from xclass.views.statistical_tables import format_statistical_tables

_MANIFEST_NAME = "xclass-export.json"
_ASSETS = {"book.css": ("page.css", "book/book.css"), "book.js": ("book/book.js",), "search.js": ("book/search.js",)}


def _list_formula_sections() -> dict[str, str]:
    return build_sections() | {"Statistical tables": format_statistical_tables()}


def _render_formulas() -> Markup:
    blocks = (
        f'<h2 id="formulas-{index}">{escape(title)}</h2>\n\n{text}'
        for index, (title, text) in enumerate(_list_formula_sections().items())
    )
    return render_markdown("\n\n".join(["# Formula sheet", *blocks]))


def _strip_markup(markdown: str) -> str:
    """Return the prose of `markdown`, with each LaTeX command replaced by its character if it has one."""
    text = re.sub(r"\$\$.*?\$\$|```.*?```|\]\(.*?\)|</?[a-z]+>|&\w+;|^[>|:# -]+", " ", markdown, flags=re.S | re.M)
    text = re.sub(r"\\(?:var)?([a-zA-Z]+)", lambda match: html5.get(f"{match[1]};", " "), text)
    return " ".join(re.sub(r"[*`$\[{}\\]", "", text).replace("|", " ").split())


def _list_search_entries() -> Iterator[tuple[str, str, str, str]]:
    """Yield the kind, address, title and text of each glossary term, section, exercise and group of formulas."""
    for term in load_terms():
        url = f"{get_notebook_page(get_section(term.section).path)}#{term.section}"
        yield "Term", url, _strip_markup("; ".join([term.name, *term.also])), _strip_markup(term.definition)
    for chapter in get_chapter_titles():
        for section in load_sections(chapter).values():
            url = f"{get_notebook_page(section.path)}#{section.number}"
            yield "Section", url, f"{section.number} {section.title}", _strip_markup(section.text)
        for template in list_templates(chapter):
            url = f"{get_notebook_page(section.path.replace('notebooks', 'exercises', 1))}#{template.id}"
            question = "" if template.booklet else _strip_markup(exercise(template.id).question)
            text = " · ".join(filter(None, [question, template.topic, template.id]))
            yield "Exercise", url, _strip_markup(template.title), text
    for index, (title, text) in enumerate(_list_formula_sections().items()):
        yield "Formulas", f"formulas.html#formulas-{index}", title, _strip_markup(text)


def _render_files() -> dict[str, str]:
    """Return the content of each file of the book, by name."""
    contents, files = build_contents(), {}
    chapters = [chapter for each in contents.parts.values() for chapter in each]
    notebook_paths = [chapter.paths[kind] for chapter in chapters for kind in ("Chapter", "Problems")]
    for path in [*notebook_paths, "notebooks/glossary.ipynb"]:
        body = convert_notebook(get_source_directory() / path)
        files[get_notebook_page(path)] = render_page("book/layout.html", title=contents.labels[path], body=body)
    files["formulas.html"] = render_page("book/layout.html", title="Formula sheet", body=_render_formulas())
    for name, title in (("index", "Mixed models for Exam MAS-II"), ("search", "Search")):
        body = Markup(
            render_page(f"book/{name}.html", contents=contents, load_sections=load_sections, get_page=get_notebook_page)
        )
        files[f"{name}.html"] = render_page("book/layout.html", title=title, body=body)
    # A page opened from a file may load a script, but may not fetch data.
    files["search-index.js"] = f"const searchEntries = {json.dumps(list(_list_search_entries()))};\n"
    for name, sources in _ASSETS.items():
        files[name] = "".join(read_asset(f"templates/{source}") for source in sources)
    return files


def export_book(output_directory: Path) -> Path:
    """Write the book to `output_directory`, replacing an earlier export there, and return the path of its first page.

    Raises:
        FileExistsError: It would replace a file that no export wrote. Nothing has been written.
    """
    manifest_path = output_directory / _MANIFEST_NAME
    exported_names: set[str] = set()
    with suppress(OSError, ValueError, TypeError):  # without a readable manifest, no file may be replaced
        exported_names = set(json.loads(manifest_path.read_bytes()))

    def validate_names(names: Iterable[str]) -> None:
        for name in names:
            if name not in exported_names and (output_directory / name).exists():
                raise FileExistsError(f"{output_directory} has its own {name}. Export to a new or empty folder.")

    if output_directory.is_file():
        raise FileExistsError(f"{output_directory} is a file. Give a folder to export to.")
    validate_names([INDEX_PAGE])  # the usual conflict is reported before the slow part
    output_directory.mkdir(parents=True, exist_ok=True)
    files = _render_files()
    validate_names(files)
    manifest_path.write_text(json.dumps(sorted(exported_names | files.keys())), encoding="utf-8")
    for name, content in files.items():
        (output_directory / name).write_text(content, encoding="utf-8", newline="\n")
    return output_directory / INDEX_PAGE
