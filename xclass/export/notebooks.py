"""Converting a saved notebook to the body of a page."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from jinja2 import PackageLoader
from markupsafe import Markup
from nbconvert import TemplateExporter

from xclass.export.exercises import render_exercise
from xclass.export.markup import render_markdown
from xclass.lab_extension.inspection import inspect_notebook

_ASK_CALL = re.compile(r'xc\.ask\("([\w-]+)"\)')
_RUN_INSTRUCTION = re.compile(r"\*[^*\n]*run this cell[^*\n]*\*", re.IGNORECASE)
_NEEDS_WORKBOOK = "*This is a still copy. Its controls are in the installed workbook.*"
# Each exercise has its own solution here, so there is no page of solutions to link to.
_SOLUTIONS_MENTIONS = {
    re.compile(r"The \[worked solutions\]\(\.\./solutions/[^)]*\)[^.]*\."): "Each one has its solution below it.",
    re.compile(r" · \[[^]]*\]\(\.\./solutions/[^)]*\)"): "",
}


@cache
def _get_exporter() -> TemplateExporter:
    return TemplateExporter(
        template_file="book/notebook.html.j2",
        extra_loaders=[PackageLoader("xclass.views")],
        default_preprocessors=[],
        filters={"render_markdown": render_markdown},
    )


def _prepare_code_cell(cell: nbformat.NotebookNode, is_boilerplate: bool) -> None:
    """Turn a card into its static HTML, and reword the fallback of any other widget."""
    cell.metadata["is_code_shown"] = not is_boilerplate or "xc-show-code" in cell.metadata.get("tags", [])
    if call := _ASK_CALL.fullmatch(cell.source):
        cell.outputs = [nbformat.v4.new_output("display_data", {"text/html": str(render_exercise(call[1]))})]
    for data in (output.data for output in cell.outputs if "data" in output):
        if "text/markdown" in data:
            data["text/markdown"] = _RUN_INSTRUCTION.sub(_NEEDS_WORKBOOK, data["text/markdown"])
        title, _, caption = data.get("text/plain", "").partition(": run this cell to use the controls.")
        if caption:
            data["text/plain"], data["text/markdown"] = title, f"{caption} {_NEEDS_WORKBOOK}"


def convert_notebook(path: Path) -> Markup:
    """Return the notebook at `path` as its reading view shows it, with its saved outputs."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        for pattern, replacement in _SOLUTIONS_MENTIONS.items():
            cell.source = pattern.sub(replacement, cell.source)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, inspection in zip(code_cells, inspect_notebook([each.source for each in code_cells]).cells, strict=True):
        _prepare_code_cell(cell, inspection.is_boilerplate)
    resources: dict[str, Any] = {"directory": path.parent.name}
    html, _ = _get_exporter().from_notebook_node(notebook, resources)
    return Markup(html)
