"""The notebooks as the installed package ships them."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from xclass.book import NOTEBOOK_DIRECTORIES, get_source_directory


@dataclass(frozen=True)
class Original:
    """A shipped notebook.

    Attributes:
        title: Its first heading.
        sources: The source of each code cell that is not blank.
        outputs: For each of those cells, the MIME bundle of each saved output. A stream's bundle is empty.
    """

    title: str
    sources: list[str]
    outputs: list[list[dict[str, str]]]


@cache
def load_originals() -> dict[str, Original]:
    """Return the shipped notebooks by their path in a workbook, such as "notebooks/01-shared-effects.ipynb"."""
    root = get_source_directory()
    paths = (path for name in NOTEBOOK_DIRECTORIES for path in sorted((root / name).glob("*.ipynb")))
    return {path.relative_to(root).as_posix(): _parse_original(json.loads(path.read_bytes())) for path in paths}


def _parse_original(notebook: dict[str, Any]) -> Original:
    # A notebook file may store any text as a list of lines.
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code" and "".join(cell["source"]).strip()]
    return Original(
        title="".join(notebook["cells"][0]["source"]).partition("\n")[0].lstrip("# "),
        sources=["".join(cell["source"]) for cell in cells],
        outputs=[
            [{mime: "".join(text) for mime, text in output.get("data", {}).items()} for output in cell["outputs"]]
            for cell in cells
        ],
    )
