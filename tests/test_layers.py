"""The import graph, and the cost of `import xclass`."""

import ast
import graphlib
import rlcompleter
import subprocess
import sys
import tomllib

import pytest
from helpers.workbook import ROOT

import xclass as xc

# A module may import only from its own layer and from those below it.
LAYERS = [
    {"__init__", "__main__"},
    {"cli"},
    {"export"},
    {"views", "workspace", "lab_server", "lab_extension"},
    {"seasons"},
    {"planning"},
    {"assignments"},
    {"progress"},
    {"bank"},
    {"questions"},
    {"answers"},
    {"fitting"},
    {"exact"},
    {"design"},
    {"datasets", "tables"},
    {"formula"},
    {"book", "errors", "formatting", "locale_numbers"},
]
DRAWING_LIBRARIES = {"matplotlib", "ipywidgets", "anywidget", "IPython", "PIL"}
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_bytes())
    for path in (ROOT / "xclass").rglob("*.py")
}


def list_imports(module):
    """Return every module that `module` imports, including lazy, function-level and TYPE_CHECKING imports."""
    names = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            submodules = (f"{node.module}.{alias.name}" for alias in node.names)
            names |= {name if name in TREES else node.module for name in submodules}
    return names


def get_package(module):
    return f"{module}.__init__".split(".")[1]


def get_layer_index(module):
    (index,) = [index for index, layer in enumerate(LAYERS) if get_package(module) in layer]
    return index


def test_imports_run_downward():
    edges = [(module, name) for module in TREES for name in list_imports(module) & TREES.keys()]
    assert [(module, name) for module, name in edges if get_layer_index(name) < get_layer_index(module)] == []


def test_imports_form_no_cycle():
    graph = {module: list_imports(module) & TREES.keys() for module in TREES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == TREES.keys()  # a cycle raises, and is listed


def test_only_views_import_drawing_libraries():
    importers = {module for module in TREES for name in list_imports(module) if name.split(".")[0] in DRAWING_LIBRARIES}
    assert {get_package(module) for module in importers} == {"views"}


def test_no_bank_chapter_imports_another():
    chapters = {module: module.split(".")[3] for module in TREES if module.startswith("xclass.bank.chapters.")}
    edges = [(module, name) for module in chapters for name in list_imports(module) & chapters.keys()]
    assert [(module, name) for module, name in edges if chapters[module] != chapters[name]] == []


def test_every_import_is_at_module_level():
    offenders = {
        f"{module}.{function.name}"
        for module, tree in TREES.items()
        for function in ast.walk(tree)
        if isinstance(function, ast.FunctionDef)
        and any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(function))
    }
    assert offenders == set()


@pytest.mark.parametrize("code", ["dir(xclass)", "xclass.mark('25%', 0.25)", "import xclass.cli"])
def test_heavy_libraries_are_not_loaded_until_needed(code):
    program = f"import sys, xclass\n{code}\nprint(*{{'sympy', 'pandas', 'scipy', 'matplotlib'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).strip() == b""


def test_every_public_name_resolves_and_completes():
    assert [name for name in xc.__all__ if not callable(getattr(xc, name))] == []
    assert any(match.startswith("xc.fit(") for match in rlcompleter.Completer({"xc": xc}).attr_matches("xc.fi"))


def test_conda_requires_the_same_python_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (ROOT / "environment.yml").read_text(encoding="utf-8").splitlines()
    assert f"  - python{project['requires-python']}" in lines
    assert "      - --editable .[test]" in lines  # installs every other requirement
