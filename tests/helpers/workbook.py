"""The notebooks, found by pattern, and the widgets in a panel."""

import json
from functools import cache
from pathlib import Path

from xclass.questions.choice import LetteredPart
from xclass.questions.grids import Grid
from xclass.questions.matching import Matching

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(path for name in ("notebooks", "exercises", "solutions") for path in (ROOT / name).glob("*.ipynb"))


def find_notebook(folder, chapter):
    (path,) = (ROOT / folder).glob(f"{chapter:02}-*.ipynb")
    return path


@cache
def load_cells(path):
    return json.loads(path.read_text(encoding="utf-8"))["cells"]


def list_sources(path, kind):
    return ["".join(cell["source"]) for cell in load_cells(path) if cell["cell_type"] == kind]


def walk_widgets(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from walk_widgets(child)


def find_buttons(panel, text):
    return [w for w in walk_widgets(panel.widget) if hasattr(w, "click") and w.description.removeprefix("● ") == text]


def get_displayed_text(panel):
    values = [getattr(widget, "value", None) for widget in walk_widgets(panel.widget)]
    return "\n".join(value for value in values if isinstance(value, str))


def enter_answer(part, entry, typed):
    """Give an answer as a learner would, by clicking wherever there is something to click."""
    if isinstance(part, Matching):
        clicks = [tuple(pair) for pair in typed.split(", ")]
    elif isinstance(part, LetteredPart):
        clicks = typed.split(", ")
    elif isinstance(part, Grid):
        clicks = part.parse_cells(typed)
    else:
        entry.field.value, clicks = typed, []
    for key in clicks:
        entry.buttons[key].click()
