"""A member's view of a set: paste its code, give a name, answer, and hand in."""

from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import Any, override

from xclass.assignments.assignment import Assignment, assignment
from xclass.assignments.names import clean_name
from xclass.views.assignment_panel import AssignmentPanel
from xclass.views.forms import create_form_row, create_text_field
from xclass.views.member_form import MemberForm
from xclass.views.panel import Panel, create_box, create_markdown, create_row, format_heading


class Homework(Panel):
    """The form in which a member works a set. Answers are saved as they are typed.

    Args:
        code: The set's code, or the path of its assignment file. Without it, the form asks for a code.
        title: Replaces the title in the code.
    """

    def __init__(self, code: str = "", title: str = "") -> None:
        super().__init__()
        self.title, self._has_fixed_code = title, bool(code)
        self.assignment_panel: AssignmentPanel | None = None
        self.heading, self.code_box, self.work_box = create_markdown(), create_box([]), create_box([])
        self.code_field = create_text_field(str(code), "Paste it from your leader's message")
        self.member_form = MemberForm(self, self._parse_code, self._update_layout)
        self._code_row = create_form_row("Code", self.code_field)
        self._other_set_row = create_row(self.create_button("Open another set", self._close_set))
        self.code_field.observe(self.wrap_handler(self._preview_code), "value")
        self.code_field.on_enter(self.member_form.submit_name)
        # Errors of the forms belong beside them, not below the exercises.
        self.body.children = [self.heading, self.code_box, self.member_form.widget, self.error_output, self.work_box]
        self.widget.children = [child for child in self.widget.children if child is not self.error_output]
        self._update_layout()
        if code:
            self.wrap_handler(self._parse_code)()

    def _parse_code(self) -> Assignment:
        if not (code := self.code_field.value.strip()):
            raise ValueError("Paste the set's code first.")
        parsed = assignment(code)
        return replace(parsed, title=clean_name(self.title)) if self.title else parsed

    def _preview_code(self) -> None:
        """Show the heading and the known members of the set in the code field, unless a set is open."""
        if self.member_form.session:
            return
        parsed = None
        with suppress(ValueError):  # the code may be incomplete, and Open the set reports the cause
            parsed = self._parse_code()
        self.heading.value = (
            format_heading(escape(parsed.heading), " · ".join(parsed.facts)) if parsed else format_heading("Work a set")
        )
        self.member_form.ask_for_name(parsed)

    def _close_set(self) -> None:
        if self.member_form.session:
            self.code_field.value = ""
            self.member_form.close_session()

    def _update_layout(self) -> None:
        session, panel = self.member_form.session, self.assignment_panel
        if panel and panel.session is session:
            panel.clear_status()  # the name has changed
            return
        if panel:
            panel.close()
        self.assignment_panel = panel = AssignmentPanel(session, self.member_form.update_name) if session else None
        self.work_box.children = [panel.body, panel.error_output] if panel else []
        if not self._has_fixed_code:
            self.code_box.children = [self._other_set_row if session else self._code_row]
        self._preview_code()

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to work a set.*", "text/plain": "Work a set"}
