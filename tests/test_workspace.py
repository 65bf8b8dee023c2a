from types import SimpleNamespace

import nbformat
import pytest
from helpers.workbook import NOTEBOOKS, ROOT
from nbformat.v4 import new_code_cell, new_notebook, new_output

from xclass.workspace import sync_notebooks


def write_notebook(path, source, output=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(source, outputs=[new_output("stream", text=output)])]), path)


@pytest.fixture
def workbook(tmp_path):
    source_directory, directory = tmp_path / "release", tmp_path / "my workbook"
    write_notebook(source_directory / "notebooks/a.ipynb", "first edition")
    sync_notebooks(directory, source_directory)
    return SimpleNamespace(
        original=source_directory / "notebooks/a.ipynb",
        copy=directory / "notebooks/a.ipynb",
        manifest=directory / ".xclass-notebooks.json",
        sync=lambda: sync_notebooks(directory, source_directory),
    )


def test_every_notebook_is_copied(tmp_path):
    assert sync_notebooks(tmp_path) == []
    for path in NOTEBOOKS:
        assert (tmp_path / path.relative_to(ROOT)).read_bytes() == path.read_bytes()


def test_a_notebook_that_was_only_run_is_kept_until_an_upgrade(workbook):
    write_notebook(workbook.copy, "first edition", output="my output")
    workbook.sync()
    assert b"my output" in workbook.copy.read_bytes()
    write_notebook(workbook.original, "second edition")
    assert workbook.sync() == []
    assert workbook.copy.read_bytes() == workbook.original.read_bytes()


@pytest.mark.parametrize("delete_manifest", [False, True])
def test_an_edited_notebook_is_never_overwritten(workbook, delete_manifest):
    write_notebook(workbook.copy, "my notes")
    expected = workbook.copy.read_bytes()
    assert workbook.sync() == []
    for edition in ("second", "third"):
        if delete_manifest:
            workbook.manifest.unlink()
        write_notebook(workbook.original, edition)
        (message,) = workbook.sync()
        assert workbook.copy.read_bytes() == expected
        assert workbook.copy.with_name(message.split(": ")[-1]).read_bytes() == workbook.original.read_bytes()


def test_a_deleted_notebook_is_restored(workbook):
    workbook.copy.unlink()
    workbook.sync()
    assert workbook.copy.read_bytes() == workbook.original.read_bytes()


@pytest.mark.parametrize("content", [b"", b"\r\n", bytes(500)])
def test_an_empty_notebook_is_restored_without_a_backup(workbook, content):
    workbook.copy.write_bytes(content)
    assert workbook.sync() == ["notebooks/a.ipynb was empty or damaged, so it is restored."]
    assert [path.read_bytes() for path in workbook.copy.parent.iterdir()] == [workbook.original.read_bytes()]


def test_each_damaged_notebook_is_restored_and_kept_under_its_own_name(workbook):
    original_content = workbook.original.read_bytes()
    contents = [original_content[:60], b'{"cells": "\xc3', b"{}", b"[]", nbformat.writes(new_notebook()).encode()]
    backup_paths = []
    for content in contents:
        workbook.copy.write_bytes(content)
        (message,) = workbook.sync()
        backup_paths.append(workbook.copy.with_name(message.split(": ")[-1]))
        assert workbook.copy.read_bytes() == original_content
    assert [path.read_bytes() for path in backup_paths] == contents
