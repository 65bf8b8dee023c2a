import ast
import re
from annotationlib import Format, get_annotations

import pytest

import xclass as xc
from xclass.lab_extension.inspection import DISPLAY_NAMES, inspect_notebook
from xclass.lab_extension.originals import load_originals
from xclass.views.panel import Panel

CHAPTER = load_originals()["notebooks/01-shared-effects.ipynb"].sources


def is_panel_class(value):
    return isinstance(value, type) and issubclass(value, Panel)


def get_return_type(function):
    return get_annotations(function, format=Format.FORWARDREF)["return"]


def test_every_shipped_notebook_is_an_original():
    assert [path for path, each in load_originals().items() if not inspect_notebook(each.sources).is_original] == []


@pytest.mark.parametrize(
    "sources",
    [
        [],
        CHAPTER[:-1],
        CHAPTER[::-1],
        [*CHAPTER, CHAPTER[-1]],
        [*CHAPTER[:-1], CHAPTER[-1] + "\nimport os"],
        [*CHAPTER[:-1], CHAPTER[-1] + " "],
        ["\n".join(CHAPTER)],
    ],
)
def test_any_change_to_the_code_makes_it_unoriginal_and_sequential(sources):
    inspection = inspect_notebook(sources)
    assert not inspection.is_original
    assert not any(cell.is_independent or cell.static_outputs for cell in inspection.cells)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('xc.ask("01-icc")', True),
        ("xc.MockExam(items=10, minutes=55)", True),
        ("import xclass as xc\n\nxc.Homework('CODE')", True),
        ("show.repairs(model, limits=(-1, 2))", True),
        ("data = show.study()\nshow.plot(data)", True),
        ("model", False),
        ("count = 3", False),
        ("xc.fit('y ~ 1', data)", False),
        ("show.plot(xc.fit('y ~ 1', data))", False),
        ("xc.ask(open('file').read())", False),
        ("xc.ask('01-icc'); print(1)", False),
        ("import neighboring_module", False),
        ("# only a comment", False),
        ("!ls", False),
        ("(" * 5000, False),
        ("\0", False),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_only_imports_and_display_calls_are_boilerplate(source, expected):
    assert inspect_notebook([CHAPTER[0], source]).cells[1].is_boilerplate == expected


@pytest.mark.parametrize(
    "path", [path for path in load_originals() if re.match(r"solutions|notebooks/(1[7-9]|2)", path)]
)
def test_solutions_and_whole_analyses_hide_all_of_their_code(path):
    sources = load_originals()[path].sources
    cells = inspect_notebook(sources).cells
    assert [source for source, cell in zip(sources, cells, strict=True) if not cell.is_boilerplate] == []


def test_an_edited_analysis_shows_its_fits():
    sources = load_originals()["notebooks/17-two-level-clustered.ipynb"].sources
    edited_source = 'model = xc.fit("days ~ staff", claims)\nanalysis.format_printout(model, "model", "claims")'
    assert not inspect_notebook([*sources, edited_source]).cells[-1].is_boilerplate


def test_setup_has_only_shipped_imports_of_xclass():
    sources = ["import os\nimport xclass as xc\nimport xclass.__main__\nprint(1)", "import pandas as pd"]
    assert inspect_notebook(sources).setup == "import xclass as xc"


def test_every_public_panel_is_a_display_name():
    panel_names = {name for name in xc.__all__ if is_panel_class(getattr(xc, name))}
    assert panel_names == DISPLAY_NAMES - {"ask", "exercise", "Glossary"}


@pytest.mark.parametrize("path", [path for path in load_originals() if not path.startswith("solutions")])
def test_a_cell_counts_as_a_widget_exactly_if_it_returns_a_panel(path):
    """A widget that counted as static output would never be run."""
    sources = load_originals()[path].sources
    inspection, namespace = inspect_notebook(sources), {}
    exec(inspection.setup, namespace)
    for source, cell in zip(sources, inspection.cells, strict=True):
        statement = ast.parse(source).body[-1]
        if (cell.is_boilerplate or cell.static_outputs) and isinstance(statement, ast.Expr):
            function = eval(ast.unparse(statement.value.func), namespace)
            result_type = function if isinstance(function, type) else get_return_type(function)
            assert cell.is_widget == is_panel_class(result_type), source
            assert not (cell.is_widget and cell.static_outputs)


def test_definitions_leave_out_only_the_final_display_call():
    checked_count = 0
    for original in load_originals().values():
        for source, cell in zip(original.sources, inspect_notebook(original.sources).cells, strict=True):
            if cell.static_outputs:
                expected = ast.parse(source).body[:-1]
                assert list(map(ast.dump, ast.parse(cell.definitions).body)) == list(map(ast.dump, expected))
                checked_count += bool(expected)
    assert checked_count
