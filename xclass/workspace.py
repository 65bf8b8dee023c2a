"""The learner's own copy of the notebooks."""

import hashlib
import json
import shutil
from itertools import count
from pathlib import Path

lazy import nbformat

from xclass.book import NOTEBOOK_DIRECTORIES, get_source_directory

_MANIFEST_NAME = ".xclass-notebooks.json"


def sync_notebooks(workbook_directory: Path, source_directory: Path | None = None) -> list[str]:
    """Bring the notebooks in `workbook_directory` up to date with `source_directory`, without losing an edit.

    A missing, empty or unreadable notebook is restored, and an unedited one is upgraded. The new edition of an edited
    notebook is put beside it. A manifest records the hashes of the edition that each notebook was last given.

    Returns:
        A message for the learner about each notebook that was damaged, or is edited and has a new edition.
    """
    source_directory = source_directory or get_source_directory()
    if workbook_directory.resolve() == source_directory.resolve():
        return []
    manifest_path = workbook_directory / _MANIFEST_NAME
    try:
        manifest = dict(json.loads(manifest_path.read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        manifest = {}  # every notebook that differs from its original then counts as edited
    messages = []
    for original in sorted(path for name in NOTEBOOK_DIRECTORIES for path in (source_directory / name).glob("*.ipynb")):
        name = original.relative_to(source_directory).as_posix()
        copy, content = workbook_directory / name, original.read_bytes()
        file_hash, previous = hashlib.sha256(content).hexdigest(), manifest.get(name, {})
        is_same_edition = previous.get("file") == file_hash
        cells_hash = previous.get("cells") if is_same_edition else _hash_cells(content)
        manifest[name] = {"file": file_hash, "cells": cells_hash}
        if not copy.exists():
            _copy_atomically(original, copy)
        elif (copy_content := copy.read_bytes()) == content:
            continue
        elif (copy_hash := _hash_cells(copy_content)) is None:
            messages.append(f"{name} was empty or damaged, so it is restored.{_back_up_damaged_file(copy)}")
            _copy_atomically(original, copy)
        elif is_same_edition:
            continue
        elif copy_hash == previous.get("cells", cells_hash):
            _copy_atomically(original, copy)
        elif previous.get("cells") != cells_hash:
            new_edition = copy.with_stem(f"{copy.stem} (new {file_hash[:6]})")
            if not new_edition.exists():
                _copy_atomically(original, new_edition)
            messages.append(f"You have edited {name}, so it is kept. The new edition is beside it: {new_edition.name}")
    manifest_path.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    return messages


def _hash_cells(content: bytes) -> str | None:
    """Return a hash of the type and source of a notebook's non-blank cells, or None if it is unreadable or has none.

    Outputs are left out, so running a notebook does not count as editing it.
    """
    try:
        # `nbformat.reads` would also validate against the schema, which is slow and stricter than JupyterLab.
        notebook = nbformat.reader.reads(content)
        cells = [[cell.cell_type, cell.source] for cell in notebook.cells if cell.source.strip()]
    except ValueError, TypeError, AttributeError, nbformat.ValidationError:
        return None
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest() if cells else None


def _back_up_damaged_file(path: Path) -> str:
    """Copy `path` to an unused name and return a sentence that gives it, or return "" if the file has no content."""
    if not path.read_bytes().strip(b"\0 \t\r\n"):
        return ""
    candidates = (path.with_name(f"{path.stem} (damaged {number}).txt") for number in count(1))
    backup_path = next(candidate for candidate in candidates if not candidate.exists())
    shutil.copyfile(path, backup_path)
    return f" The old file is beside it: {backup_path.name}"


def _copy_atomically(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = target.with_suffix(".part")
    shutil.copyfile(source, temporary_path)
    temporary_path.replace(target)
