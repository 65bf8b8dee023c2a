"""The examples and links in the README and the manual."""

import doctest
import os
import re
import shlex
import subprocess
import sys

import pytest
from helpers.workbook import ROOT

import xclass as xc
from xclass.cli import main

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def list_code_blocks(page, language):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [code for block_language, code in blocks if block_language == language]


def select_pages(predicate):
    return pytest.mark.parametrize("page", list(filter(predicate, PAGES)), ids=lambda page: page.name)


@select_pages(lambda page: ">>> " in page.read_text(encoding="utf-8"))
def test_interactive_examples_give_their_output(page):
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


@select_pages(lambda page: any(">>> " not in code for code in list_code_blocks(page, "python")))
def test_scripts_run(page, tmp_path):
    # In a process of its own, because an example may register an exercise.
    program = "\n".join(["import xclass as xc", *(x for x in list_code_blocks(page, "python") if ">>> " not in x)])
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")


def test_commands_in_the_leaders_guide_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in "".join(list_code_blocks(ROOT / "docs/leaders.md", "")).splitlines():
        _, *arguments = shlex.split(command)
        if arguments[0] == "grade":
            assignment = xc.assignment(arguments[1])
            answers = [[part.answer for part in problem.parts] for problem in assignment.exercises]
            assignment.hand_in("Ann", answers, arguments[2])
        assert main(arguments) == 0, command
    assert '"Ann",10,10' in (tmp_path / "week-3/gradebook.csv").read_text(encoding="utf-8-sig")


@select_pages(None)
def test_links_and_module_paths_exist(page):
    text = page.read_text(encoding="utf-8")
    targets = [page.parent / target for target in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    assert [target for target in targets if not target.exists()] == []
    paths = re.findall(r"`([a-z_]+/[a-z_/]+\.(?:py|js))`", text)
    assert [path for path in paths if not any((base / path).exists() for base in (ROOT, ROOT / "xclass"))] == []
