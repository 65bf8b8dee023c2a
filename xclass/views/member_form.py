"""The form that says who is working a set."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets as widgets

from xclass.assignments.assignment import Assignment
from xclass.assignments.member_lookup import MemberLookup, list_known_names
from xclass.assignments.member_session import MemberSession
from xclass.formatting import escape_markdown
from xclass.views.forms import create_form_row, create_text_field
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_box, create_markdown, create_row, format_note

type SessionOpener = Callable[[], MemberSession]


class MemberForm:
    """Asks for a name, and then offers to correct it or to switch to another member.

    No work opens until a name is submitted or chosen, and the name field is gone while work is open. A busy kernel can
    deliver a click after its button has gone, so a handler runs only while its own step is shown.

    Args:
        panel: The panel that shows errors.
        get_assignment: Returns the set to open, or raises ValueError.
        on_change: Called when `session` or its member's name changes.

    Attributes:
        session: The open work, or None.
    """

    def __init__(self, panel: Panel, get_assignment: Callable[[], Assignment], on_change: Callable[[], object]) -> None:
        self.panel, self.get_assignment, self.on_change = panel, get_assignment, on_change
        self.session: MemberSession | None = None
        self.widget = create_box([])
        self.name_field, self.correction_field = create_text_field(), create_text_field()
        self.known_names_row, self.current_name = create_row(), create_markdown()
        self._name_step, self._member_step, self._correction_step = create_box([]), create_box([]), create_box([])

        self._name_step.children = [
            create_form_row(
                "Your name",
                self.name_field,
                self._create_button(self._name_step, "Open the set", self._submit_name, main=True),
            ),
            self.known_names_row,
        ]
        self._member_step.children = [
            create_row(
                self.current_name,
                self._create_button(self._member_step, "Correct my name", self._ask_for_correction),
                self._create_button(self._member_step, "I am someone else", self.close_session),
            )
        ]
        self._correction_step.children = [
            create_form_row(
                "Corrected name",
                self.correction_field,
                self._create_button(self._correction_step, "Save my name", self._correct_name, main=True),
                self._create_button(self._correction_step, "Cancel", partial(self._show_step, self._member_step)),
            ),
            create_markdown(
                "<small>Your answers and numbers stay the same. "
                "If they are not yours, cancel and choose “I am someone else”.</small>"
            ),
        ]
        self.submit_name = panel.wrap_handler(partial(self._run_in_step, self._name_step, self._submit_name))
        self.name_field.on_enter(self.submit_name)
        self.correction_field.on_enter(
            panel.wrap_handler(partial(self._run_in_step, self._correction_step, self._correct_name))
        )
        self._show_step(self._name_step)

    def ask_for_name(self, assignment: Assignment | None) -> None:
        """Show the name field, with a button for each member who has worked `assignment` here."""
        names = list_known_names(assignment) if assignment else []
        self.known_names_row.children = [
            self._create_button(self._name_step, f"Continue as {name}", partial(self._open_name, name))
            for name in names
        ]
        self._show_step(self._name_step)

    def close_session(self) -> None:
        """Close the open work, which is already stored, and ask for a name."""
        self.session, self.name_field.value = None, ""
        self.on_change()

    def _show_step(self, step: widgets.Box) -> None:
        self.widget.children = [step]

    def _run_in_step(self, step: widgets.Box, action: Callable[[], object]) -> None:
        if step in self.widget.children:
            action()

    def _create_button(
        self, step: widgets.Box, label: str, action: Callable[[], object], main: bool = False
    ) -> widgets.Button:
        return self.panel.create_button(label, partial(self._run_in_step, step, action), main)

    def _submit_name(self) -> None:
        self._open_name(self.name_field.value)

    def _open_name(self, name: str) -> None:
        """Open the work of `name`, after asking whose it is if that is in doubt."""
        assignment = self.get_assignment()
        if not name.strip():
            raise ValueError("Type your name first.")
        lookup = MemberLookup(assignment, name, Path.cwd())
        name, backup, legacy_work = lookup.name, lookup.backup, lookup.legacy_work
        if len(lookup.members) > 1:
            choices: dict[str, SessionOpener] = {
                f"Open copy {number}, begun as {member.variant_name}": partial(lookup.open_member, member)
                for number, member in enumerate(lookup.members, 1)
            }
            self._ask_for_owner(f"{name} has more than one copy of this set here. Each keeps its answers.", choices)
        elif backup:
            new_name = backup.current.name
            choices = {
                f"I am {new_name}": partial(lookup.open_member, backup.current),
                f"I am {name}, and that work was mine": partial(lookup.restore_backup, backup),
                f"I am another {name}: start blank": lookup.open_by_name,
            }
            self._ask_for_owner(f"Work begun as {name} had its name corrected to {new_name}. Who are you?", choices)
        elif legacy_work is None:
            self._show_session(lookup.open_by_name())
        elif legacy_work.is_certain:
            self._show_session(lookup.claim_legacy_work(legacy_work))
        else:
            self._ask_for_owner(
                "This computer has answers to this set from an earlier xclass, which did not record whose they are.",
                {
                    "They are mine": partial(lookup.claim_legacy_work, legacy_work),
                    "They are not mine": lookup.open_by_name,
                },
            )

    def _ask_for_owner(self, question: str, openers_by_label: dict[str, SessionOpener]) -> None:
        def choose_opener(open_session: SessionOpener) -> None:
            self._show_session(open_session())

        step, note = create_box([]), create_markdown()
        note.value = format_note(escape_markdown(question), "unreadable")
        buttons = [
            self._create_button(step, label, partial(choose_opener, opener))
            for label, opener in openers_by_label.items()
        ]
        cancel_button = self._create_button(step, "Cancel", partial(self._show_step, self._name_step))
        step.children = [note, create_row(*buttons, cancel_button)]
        self._show_step(step)
        self.panel.scroll_into_view(step)

    def _show_session(self, session: MemberSession) -> None:
        self.session = session
        self.update_name()
        self._show_step(self._member_step)
        self.on_change()

    def update_name(self) -> None:
        """Show the name of the session's member."""
        if self.session:
            self.current_name.value = render_html(f"Working as **{escape_markdown(self.session.member.name)}**")

    def _ask_for_correction(self) -> None:
        assert self.session
        self.correction_field.value = self.session.member.name
        self._show_step(self._correction_step)

    def _correct_name(self) -> None:
        assert self.session
        self.session.correct_name(self.correction_field.value)
        self._show_session(self.session)
