"""The input controls for each kind of part. Every control reads and writes the part's typed form."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import escape
from typing import override

import ipywidgets as widgets

from xclass.answers.verdict import AnswerParseError
from xclass.questions.base import MAX_ANSWER_LENGTH, Part
from xclass.questions.choice import LetteredPart
from xclass.questions.grids import Build, Cell, Grid
from xclass.questions.matching import Matching
from xclass.questions.statements import Multiple
from xclass.views.fields import TextField
from xclass.views.panel import Panel, create_box, create_html, create_markdown, get_shared_layout


class Entry(ABC):
    """The controls of one part.

    Attributes:
        block_widgets: The widgets that go under the question.
        inline_widgets: The widgets that go in the row of buttons.
        typed: The answer that the controls show, in its typed form.
        on_change: Called after each edit.
        on_enter: Called when Enter is pressed in a text field.
    """

    def __init__(self) -> None:
        self.block_widgets: list[widgets.Widget] = []
        self.inline_widgets: list[widgets.Widget] = []
        self.typed = ""
        self.on_change: Callable[[], object] = lambda: None
        self.on_enter: Callable[[], object] = lambda: None

    def set_answer(self, typed: str) -> None:
        """Show the answer `typed` in the controls."""
        if typed != self.typed:
            self.typed = typed
            self._update_controls()
            self.on_change()

    @abstractmethod
    def _update_controls(self) -> None: ...


def set_selected(button: widgets.Button, text: str, is_selected: bool) -> None:
    """Label `button` with `text`, and show selection by a bullet as well as by color."""
    button.description = f"● {text}" if is_selected else text
    button.button_style = "primary" if is_selected else ""


class _TextEntry(Entry):
    def __init__(self, panel: Panel, part: Part) -> None:
        super().__init__()
        placeholder = "A number, or the working" if part.kind == "number" else f"A {part.kind}"
        self.field = TextField(placeholder=placeholder, **get_shared_layout())
        self.field.observe(panel.wrap_handler(lambda: self.set_answer(self._read_field())), "value")
        self.field.on_enter(panel.wrap_handler(lambda: self.on_enter()))
        self.inline_widgets = [self.field]
        if part.kind != "number":
            self.block_widgets = [create_markdown(f"<small>{part.how_to_type}</small>")]

    def _read_field(self) -> str:
        # One character past the limit is kept, so that marking can refuse the answer as too long.
        return str(self.field.value[: MAX_ANSWER_LENGTH + 1])

    @override
    def _update_controls(self) -> None:
        if self.typed != self._read_field():
            self.field.value = self.typed


class _OptionEntry(Entry):
    def __init__(self, panel: Panel, part: LetteredPart) -> None:
        super().__init__()
        self.allows_multiple = isinstance(part, Multiple)
        self.buttons = {
            letter: panel.create_button(letter, partial(self._select_option, letter)) for letter in part.letters
        }
        for button, option in zip(self.buttons.values(), part.options, strict=True):
            self.block_widgets.append(
                create_box([button, create_markdown(option)], "xc-option", "xc-selectable", across=True)
            )

    def _select_option(self, letter: str) -> None:
        selected = set(re.findall("[A-Z]", self.typed)) ^ {letter} if self.allows_multiple else {letter}
        self.set_answer(", ".join(sorted(selected)))

    @override
    def _update_controls(self) -> None:
        for letter, button in self.buttons.items():
            set_selected(button, letter, letter in self.typed)


class _MatchingEntry(Entry):
    def __init__(self, panel: Panel, part: Matching) -> None:
        super().__init__()
        self.block_widgets = [create_markdown("\n\n".join(part.lettered_options))]
        self.buttons: dict[tuple[str, str], widgets.Button] = {}
        for number, item in enumerate(part.numbered_items, 1):
            row = {
                (str(number), letter): panel.create_button(letter, partial(self._select_pair, str(number), letter))
                for letter in part.letters
            }
            self.buttons |= row
            self.block_widgets.append(create_box([*row.values(), create_markdown(item)], "xc-option", across=True))

    def _parse_pairs(self) -> dict[str, str]:
        return dict(re.findall(r"(\d+)([A-Z])", self.typed))

    def _select_pair(self, number: str, letter: str) -> None:
        self.set_answer(", ".join(map("".join, sorted({**self._parse_pairs(), number: letter}.items()))))

    @override
    def _update_controls(self) -> None:
        pairs = self._parse_pairs()
        for (number, letter), button in self.buttons.items():
            set_selected(button, letter, pairs.get(number) == letter)


class _GridEntry(Entry):
    def __init__(self, panel: Panel, part: Grid) -> None:
        super().__init__()
        self.part = part
        self.buttons = {
            cell: panel.create_button("", partial(self._select_cell, cell), tip=part.format_cells([cell]))
            for cell in part.cells
        }
        children = [create_html(escape(text)) for text in ["", *part.columns]]
        for i, name in enumerate(part.rows):
            children += [create_html(escape(name)), *(self.buttons[i, j] for j in range(len(part.columns)))]
        layout = widgets.Layout(grid_template_columns=f"repeat({len(part.columns) + 1}, max-content)")
        self.block_widgets = [widgets.GridBox(children, layout=layout, _dom_classes=["xc-grid"])]
        if isinstance(part, Build):
            self.block_widgets.append(create_markdown("<small>Each click adds one observation.</small>"))
            self.inline_widgets = [panel.create_button("Start again", partial(self.set_answer, ""))]
        self._update_controls()

    def _parse_cells(self) -> list[Cell]:
        with suppress(AnswerParseError):
            return self.part.parse_cells(self.typed)
        return []

    def _select_cell(self, cell: Cell) -> None:
        self.set_answer(
            self.part.format_cells([*self._parse_cells(), cell] if isinstance(self.part, Build) else [cell])
        )

    @override
    def _update_controls(self) -> None:
        cells = self._parse_cells()
        for (i, j), button in self.buttons.items():
            count = cells.count((i, j))
            suffix = f" + {count}" if count and isinstance(self.part, Build) else ""
            set_selected(button, self.part.entries[i][j] + suffix, count > 0)


def create_entry(panel: Panel, part: Part, typed: str = "") -> Entry:
    """Return the controls for `part` within `panel`, showing the answer `typed`."""
    entry: Entry
    match part:
        case Matching():
            entry = _MatchingEntry(panel, part)
        case LetteredPart():
            entry = _OptionEntry(panel, part)
        case Grid():
            entry = _GridEntry(panel, part)
        case _:
            entry = _TextEntry(panel, part)
    entry.set_answer(typed)
    return entry
