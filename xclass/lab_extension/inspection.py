"""Deciding whether a notebook's code may run unasked, which cells to hide, and which can run out of order."""

import ast
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from xclass.lab_extension.originals import load_originals

# The public names that only display something.
DISPLAY_NAMES = frozenset(
    {"ask", "exercise", "AssignForm", "ExportForm", "FormulaSheet", "GradeForm", "Homework"}
    | {"Glossary", "Mastery", "MockExam", "OwnCounts", "OwnData", "Review", "SeasonForm", "StudyPlan"}
)
_FALLBACK_PHRASE = "run this cell"  # in the saved output of every widget
_DATA_NODES = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.List, ast.Dict),
    *(ast.UnaryOp, ast.unaryop, ast.keyword, ast.expr_context),
)


@dataclass(frozen=True)
class CellInspection:
    """What is known about one code cell. Only `is_boilerplate` is set for code that is not an original's.

    Attributes:
        is_boilerplate: The reading view hides it. It has only imports and display calls, or it is an original's and
            its output states its result in words or is a step of a whole analysis.
        is_widget: It shows a widget, which is unusable until the cell has run.
        is_independent: It is a widget that needs only the notebook's setup, so it can run before earlier cells.
        static_outputs: The original's outputs, if they come from a final display call and are not a widget.
        definitions: The statements before that call. A copy that has `static_outputs` needs to run only these.
    """

    is_boilerplate: bool
    is_widget: bool = False
    is_independent: bool = False
    static_outputs: list[dict[str, str]] | None = None
    definitions: str = ""


@dataclass(frozen=True)
class NotebookInspection:
    """What is known about a notebook's code.

    Attributes:
        is_original: The code is identical, cell for cell, to a shipped notebook's.
        setup: Its imports of xclass that a shipped notebook also has. They are run before any cell.
        cells: One item for each source.
    """

    is_original: bool
    setup: str
    cells: list[CellInspection]


def inspect_notebook(sources: list[str]) -> NotebookInspection:
    """Inspect the notebook whose non-blank code cells have `sources`. No code is run."""
    original = next((each for each in load_originals().values() if each.sources == sources), None)
    trees = [_parse_source(source) for source in sources]
    imports = [node for tree in trees for node in _list_imports(tree) if _is_shipped_xclass_import(node)]
    setup_names = {alias.asname or alias.name for node in imports for alias in node.names}
    view_names = {
        alias.asname or alias.name
        for node in imports
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("xclass.views")
        for alias in node.names
    }
    cells = []
    for index, tree in enumerate(trees):
        is_boilerplate = bool(tree.body) and all(_is_boilerplate(node, view_names) for node in tree.body)
        if original is None:
            cells.append(CellInspection(is_boilerplate))
            continue
        is_boilerplate = is_boilerplate or _is_labelled_result(tree) or _is_analysis_step(tree, view_names)
        outputs = original.outputs[index]
        is_widget = any(_FALLBACK_PHRASE in text.lower() for bundle in outputs for text in bundle.values())
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        cell = CellInspection(is_boilerplate, is_widget, is_independent=is_widget and names <= setup_names)
        match tree.body:
            case [*statements, ast.Expr() as call] if _is_boilerplate(call, view_names) and not is_widget:
                if outputs and all(outputs):
                    cell = replace(cell, static_outputs=outputs, definitions="\n".join(map(ast.unparse, statements)))
        cells.append(cell)
    return NotebookInspection(original is not None, "\n".join(map(ast.unparse, imports)), cells)


def _parse_source(source: str) -> ast.Module:
    """Return the syntax tree of `source`, or an empty one if it is not plain Python."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse(source)
    return ast.Module([], [])


def _list_imports(tree: ast.Module) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]


@cache
def _collect_shipped_imports() -> set[str]:
    sources = (source for original in load_originals().values() for source in original.sources if "import" in source)
    return {ast.unparse(node) for source in sources for node in _list_imports(_parse_source(source))}


def _is_shipped_xclass_import(statement: ast.stmt) -> bool:
    code = ast.unparse(statement)
    is_xclass_import = code.removeprefix("lazy ").startswith(("import xclass", "from xclass"))
    return is_xclass_import and code in _collect_shipped_imports()


def _is_boilerplate(statement: ast.stmt, view_names: set[str]) -> bool:
    """Return whether `statement` is a shipped import, or shows or assigns display calls on plain data."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return ast.unparse(statement) in _collect_shipped_imports()
    if not isinstance(statement, ast.Expr | ast.Assign):
        return False
    nodes = [node for child in ast.iter_child_nodes(statement) for node in ast.walk(child)]
    calls = [node for node in nodes if not isinstance(node, _DATA_NODES)]
    return bool(calls) and all(_is_display_call(node, view_names) for node in calls)


def _is_labelled_result(tree: ast.Module) -> bool:
    """Return whether the code ends with `xc.Values(...)` or `assert xc.check(...)`."""
    match tree.body:
        case [*_, ast.Expr(ast.Call(function)) | ast.Assert(ast.Call(function))]:
            return ast.unparse(function) in ("xc.Values", "xc.check")
    return False


def _is_analysis_step(tree: ast.Module, view_names: set[str]) -> bool:
    """Return whether the code ends with a display call, in a notebook that imports `xclass.views.analysis`.

    Those chapters state each model in words and as an R call, so the Python would be a third copy.
    """
    match tree.body:
        case [*_, ast.Expr(call)]:
            return "analysis" in view_names and _is_display_call(call, view_names)
    return False


def _is_display_call(node: ast.AST, view_names: set[str]) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Name("xc"), name)):
            return name in DISPLAY_NAMES
        case ast.Call(ast.Attribute(ast.Name(name)) | ast.Name(name)):
            return name in view_names
    return False
