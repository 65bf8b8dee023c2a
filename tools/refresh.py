"""Run notebooks and save them ready to commit: `python tools/refresh.py [NOTEBOOK ...]`, all of them by default."""

import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from xclass.bank.registry import exercise
from xclass.book import NOTEBOOK_DIRECTORIES
from xclass.lab_server import strip_widgets

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
SOLUTION_TAG = "xc-solution"


def insert_solutions(cells: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """Return `cells` with a current worked solution, tagged `SOLUTION_TAG`, after each `xc.exercise("id")`."""
    result = []
    for cell in cells:
        if SOLUTION_TAG not in cell.metadata.get("tags", []):
            result.append(cell)
        if cell.cell_type == "code" and (match := re.fullmatch(r'xc\.exercise\("(.+)"\)', cell.source)):
            solution = f"**Solution.**\n\n{exercise(match[1]).solution}"
            result.append(nbformat.v4.new_markdown_cell(solution, metadata={"tags": [SOLUTION_TAG]}))
    return result


def refresh_notebook(path: Path) -> Path:
    """Execute the notebook at `path` and save it with no widget state, and no cell metadata but tags."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    if path.resolve().parent.name == "solutions":
        notebook.cells = insert_solutions(notebook.cells)
    with tempfile.TemporaryDirectory() as data_directory:
        client = NotebookClient(notebook, kernel_name="python3", record_timing=False, store_widget_state=False)
        client.execute(cwd=path.parent, env={**os.environ, "XCLASS_HOME": data_directory})
    strip_widgets(notebook)
    notebook.metadata, notebook.nbformat_minor = nbformat.from_dict(METADATA), 5
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
    with path.open("w", encoding="utf-8", newline="\n") as file:
        nbformat.write(notebook, file)
    return path


if __name__ == "__main__":
    root = Path(__file__).resolve().parent.parent
    paths = list(map(Path, sys.argv[1:])) or sorted(
        path for name in NOTEBOOK_DIRECTORIES for path in (root / name).glob("*.ipynb")
    )
    with ProcessPoolExecutor(min(len(paths), os.cpu_count() or 1)) as pool:
        for refreshed_path in pool.map(refresh_notebook, paths):
            print(refreshed_path)
