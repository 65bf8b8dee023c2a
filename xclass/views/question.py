"""An exercise to answer with feedback withheld."""

from collections.abc import Callable
from functools import partial
from typing import Any, override

from xclass.progress.exercise_session import ExerciseSession
from xclass.views.entries import create_entry
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_box, create_markdown, create_row, format_heading
from xclass.views.store_status import StoreStatus


class Question(Panel):
    """Saves each answer as it is typed, and shows how it was read but never whether it is right.

    `on_change` is called after each edit. An edit made while `is_editable` returns false is not saved.
    """

    def __init__(
        self,
        session: ExerciseSession,
        title: str = "",
        on_change: Callable[[], object] = lambda: None,
        is_editable: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__()
        self.session, self.on_change, self.is_editable = session, on_change, is_editable
        problem = session.exercise
        self.entries = [create_entry(self, *each) for each in zip(problem.parts, session.typed, strict=True)]
        self.notes = [create_markdown() for _ in problem.parts]
        self.store_status = StoreStatus(self, self.refresh)
        header = create_markdown()
        header.value = format_heading(title or problem.title) + render_html(problem.prompt)
        sections = []
        for index, (part, entry) in enumerate(zip(problem.parts, self.entries, strict=True)):
            entry.on_change = partial(self._save_draft, index)
            self._show_parsed_answer(index)
            question = create_markdown(problem.labels[index] + part.question)
            answer_row = create_row(*entry.inline_widgets, self.notes[index])
            sections.append(create_box([question, *entry.block_widgets, answer_row], "xc-part"))
        self.body.children = [header, *sections, self.store_status.widget]
        self.store_status.update(session.read_error)

    @property
    def answers(self) -> list[str]:
        """The answer that each part's controls show."""
        return [entry.typed for entry in self.entries]

    def refresh(self) -> None:
        """Show the stored answers, which another notebook may have changed."""
        self.session.refresh()
        for entry, typed in zip(self.entries, self.session.typed, strict=True):
            entry.set_answer(typed)
        self.store_status.update(self.session.read_error)

    def _show_parsed_answer(self, index: int) -> None:
        typed = self.entries[index].typed
        verdict = self.session.exercise.parts[index].check(typed)
        text = f"Not read yet. {verdict.message}" if verdict.status == "unreadable" else f"Read as {verdict.read_as}"
        self.notes[index].value = render_html(f"<small>{text}</small>") if typed.strip() else ""

    def _save_draft(self, index: int) -> None:
        if self.is_editable():
            self.session.save_draft(index, self.entries[index].typed)
            self._show_parsed_answer(index)
            self.store_status.update(self.session.read_error)
        self.on_change()

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        problem = self.session.exercise
        return {"text/markdown": problem._repr_markdown_(), "text/plain": repr(problem)}
