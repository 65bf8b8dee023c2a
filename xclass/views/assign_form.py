"""The form that does what `xclass assign` does."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from xclass.assignments.assignment import DEFAULT_EXERCISE_COUNT, Assignment, assignment, format_follow_up_title
from xclass.assignments.mock_exam import create_mock_exam
from xclass.assignments.names import clean_name, slugify
from xclass.bank.problem import DIFFICULTIES, TASKS
from xclass.bank.registry import get_chapter_titles
from xclass.views.fields import Checkbox, DateField, IntegerField
from xclass.views.forms import create_form_row, create_text_field
from xclass.views.leader_form import LeaderForm, create_checkbox, create_checkbox_group, format_write_result
from xclass.views.panel import create_box, create_html, create_markdown, format_heading, format_note, get_shared_layout
from xclass.views.publishing import publish_assignment

_BUTTON_LABEL = "Make the set"
_DEFAULT_TITLE = "Week 1"


def _list_checked[T](checkboxes: dict[T, Checkbox]) -> list[T]:
    return [value for value, checkbox in checkboxes.items() if checkbox.value]


class AssignForm(LeaderForm):
    """Makes a set from either the choices or a code, whichever the leader edited last."""

    def __init__(self) -> None:
        super().__init__(_BUTTON_LABEL)
        self.name = create_text_field(_DEFAULT_TITLE)
        self.chapters = {number: create_checkbox(f"{number} {title}") for number, title in get_chapter_titles().items()}
        self.tasks = {task: create_checkbox(f"{task} {title}") for task, title in TASKS.items()}
        self.difficulties = {level: create_checkbox(title.capitalize()) for level, title in DIFFICULTIES.items()}
        self.count = IntegerField(DEFAULT_EXERCISE_COUNT, **get_shared_layout())
        self.due = DateField(**get_shared_layout())
        self.personal = create_checkbox("Own numbers for each member")
        self.withheld = create_checkbox("No feedback until hand-in")
        self.mock = create_checkbox("A timed mock exam, using only the count and due date")
        self.ids = create_text_field(placeholder="Optional, such as 01-icc")
        self.code = create_text_field(placeholder="Optional: a follow-up, or a set to re-date")
        self.code_notice = create_markdown()
        # Values in the fields that the leader did not enter for the next set, and that a code may therefore replace.
        self._stale_title: str = _DEFAULT_TITLE
        self._stale_due: date | None = None
        self._used_code = ""

        options = [self.personal, self.withheld, self.mock]
        filters = [*self.chapters.values(), *self.tasks.values(), *self.difficulties.values()]
        choices: list[widgets.Widget] = [*filters, self.count, self.ids, *options]
        for field in choices:
            field.observe(self.wrap_handler(self._clear_code), "value")
        self.name.observe(self.wrap_handler(self._clear_used_code), "value")
        self.code.observe(self.wrap_handler(self._apply_code), "value")
        self.watch_fields([self.name, self.due, self.code, *choices])
        button = self.create_button(_BUTTON_LABEL, self._publish_set, main=True)
        self.body.children = [
            create_html(format_heading("Assign", "Check nothing to allow everything")),
            create_form_row("Name of the set", self.name),
            create_form_row("Chapters", create_checkbox_group(self.chapters.values())),
            create_form_row("Exam tasks", create_checkbox_group(self.tasks.values())),
            create_form_row("Difficulty", create_checkbox_group(self.difficulties.values())),
            create_form_row("Exercises", self.count),
            create_form_row("Include these ids", self.ids),
            create_form_row("Due", self.due),
            create_form_row("Options", create_checkbox_group(options)),
            create_form_row("Follow-up code", self.code),
            self.code_notice,
            create_box([button], "xc-row", "xc-foot", across=True),
            self.result_box,
        ]

    def _clear_code(self) -> None:
        if self.code.value.strip():
            self.code.value = ""
            self.code_notice.value = format_note("The code was cleared, so your choices above make the set.", "hint")

    def _clear_used_code(self) -> None:
        """A new name after a set was made from the code starts another set."""
        if self.code.value == self._used_code:
            self._clear_code()

    def _apply_code(self) -> None:
        """State what the code overrides, and replace a title and a due date that remain from the previous set."""
        self._used_code = self.code_notice.value = ""
        if not (code := self.code.value.strip()):
            return
        notice = "The code fixes the exercises and options. Of the fields above, only the name and due date are used."
        self.code_notice.value = format_note(notice, "hint")
        with suppress(ValueError):  # the code may be partly typed; the button reports an invalid one
            decoded = assignment(code)
            if self.name.value == self._stale_title:
                self.name.value = self._stale_title = decoded.title or format_follow_up_title(self._stale_title)
            if self.due.value == self._stale_due:
                self.due.value = self._stale_due = decoded.settings.due

    def _create_assignment(self) -> Assignment:
        title = clean_name(self.name.value)
        if code := self.code.value.strip():
            return assignment(code).reissue(title, self.due.value)
        if self.mock.value:
            return create_mock_exam(title, self.count.value, due=self.due.value)
        return Assignment.choose(
            title,
            _list_checked(self.chapters),
            _list_checked(self.tasks),
            _list_checked(self.difficulties),
            self.ids.value.replace(",", " ").split(),
            self.count.value,
            due=self.due.value,
            personal=self.personal.value,
            withheld=self.withheld.value,
        )

    def _publish_set(self) -> None:
        self.clear_result()
        created = self._create_assignment()
        write_result = publish_assignment(created, Path(slugify(created.title)))
        self._stale_title, self._stale_due, self._used_code = self.name.value, self.due.value, self.code.value
        origin = "Made from the follow-up code, not from the choices above.\n\n" if self.code.value.strip() else ""
        self.show_result(f"{origin}{created._repr_markdown_()}\n\n{format_write_result(write_result)}")

    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to assign a set.*", "text/plain": "Assign"}
