"""The exercise card."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any, override

from xclass.answers.verdict import Verdict
from xclass.bank.registry import exercise
from xclass.formatting import format_count
from xclass.progress.exercise_session import ExerciseSession
from xclass.views.entries import create_entry
from xclass.views.feedback import format_feedback
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_box, create_html, create_markdown, create_row, format_heading, format_note
from xclass.views.store_status import StoreStatus


class Card(Panel):
    """An exercise with its answers, feedback, hints and solution.

    A verdict is shown only while its part's controls hold the answer that was checked.

    Args:
        session: The work on the variant to show.
        new_numbers: Whether to offer another variant.
        on_change: Called after each edit and each check.
        title: Replaces the exercise's own title.
    """

    def __init__(
        self,
        session: ExerciseSession,
        new_numbers: bool = True,
        on_change: Callable[[], object] = lambda: None,
        title: str = "",
    ) -> None:
        super().__init__()
        self.new_numbers, self.on_change, self.title = new_numbers, on_change, title
        self.resumes_after_repair = False
        self.solution, self.summary = create_markdown(), create_html("")
        self.solution_button = self.create_button("Show solution", self._toggle_solution)
        buttons = [self.solution_button]
        if new_numbers:
            buttons.append(self.create_button("New numbers", self._draw_variant, tip="A fresh variant"))
        # The footer outlives each variant, so that the keyboard focus stays on New numbers.
        footer = create_box([*buttons, self.summary], "xc-row", "xc-foot", across=True)
        self.variant_box = create_box([])
        self.store_status = StoreStatus(self, self._reload_session)
        self.body.children = [self.variant_box, footer, self.store_status.widget, self.solution]
        self._show_session(session)

    @property
    def answers(self) -> list[str]:
        """The answer that each part's controls show."""
        return [entry.typed for entry in self.entries]

    def _show_session(self, session: ExerciseSession) -> None:
        self.session, problem = session, session.exercise
        self.entries = [create_entry(self, *each) for each in zip(problem.parts, session.typed, strict=True)]
        self.notes = [create_markdown() for _ in problem.parts]
        self.hint_buttons = []
        self._unreadable_checks: dict[int, tuple[str, Verdict]] = {}
        sections = []
        for index, (part, entry) in enumerate(zip(problem.parts, self.entries, strict=True)):
            entry.on_change = partial(self._save_draft, session, index)
            entry.on_enter = partial(self._check_part, session, index)
            self.hint_buttons.append(self.create_button("Hint", partial(self._take_hint, session, index)))
            check_button = self.create_button("Check", entry.on_enter, main=True)
            buttons = create_row(*entry.inline_widgets, check_button, self.hint_buttons[index])
            question = create_markdown(problem.labels[index] + part.question)
            sections.append(create_box([question, *entry.block_widgets, buttons, self.notes[index]], "xc-part"))
        header = create_markdown()
        header.value = format_heading(self.title or problem.title, problem.tags) + render_html(problem.prompt)
        self.variant_box.children = [header, *sections]
        self._set_solution_visible(False)
        self._sync_with_session()

    def _sync_with_session(self) -> None:
        """Show the session's answers, which another notebook may have changed, and mark them again."""
        session = self.session
        # An unchecked answer is carried into later parts, and a blank box stands for its last checked answer.
        answers = [typed or checked for typed, checked in zip(session.typed, session.answers, strict=True)]
        self._verdicts = [
            session.exercise.mark([*answers[:index], checked, *answers[index + 1 :]])[index] if checked else None
            for index, checked in enumerate(session.answers)
        ]
        for entry, typed in zip(self.entries, session.typed, strict=True):
            entry.set_answer(typed)
        self._update_feedback()

    def _get_current_verdict(self, index: int) -> Verdict | None:
        typed = self.entries[index].typed
        if index in self._unreadable_checks and self._unreadable_checks[index][0] == typed:
            return self._unreadable_checks[index][1]
        return self._verdicts[index] if typed == self.session.answers[index] else None

    def _update_feedback(self) -> None:
        session, problem = self.session, self.session.exercise
        verdicts = [self._get_current_verdict(index) for index in range(len(problem.parts))]
        for index, (part, verdict) in enumerate(zip(problem.parts, verdicts, strict=True)):
            notes, hints = [], session.get_hints(index)
            if verdict is not None:
                note = format_note(format_feedback(verdict), "hint" if verdict.follow_through else verdict.status)
                notes.append(f'<div data-answer="{escape(self.entries[index].typed)}">{note}</div>')
            notes += [format_note(f"**Hint {k} of {len(part.hints)}.** {x}", "hint") for k, x in enumerate(hints, 1)]
            self.notes[index].value = "".join(notes)
            self.hint_buttons[index].description = "Hint" if len(hints) < len(part.hints) else "No more hints"
        facts = []
        if attempt_count := sum(len(session.get_attempts(index)) for index in range(len(verdicts))):
            right_count = sum(1 for verdict in verdicts if verdict and not verdict.follow_through)
            facts.append("✓ Solved" if right_count == len(verdicts) else f"{right_count} of {len(verdicts)} right")
            facts.append(format_count(attempt_count, "attempt"))
        if problem.variant and self.new_numbers:
            facts.append(f"variant {problem.variant}")
        self.summary.value = f'<span class="xc-quiet">&ensp;{" · ".join(facts)}</span>'
        self.store_status.update(session.read_error)

    # A busy kernel can deliver an event after its variant has been replaced, so each handler takes its own session.

    def _save_draft(self, session: ExerciseSession, index: int) -> None:
        if session is self.session:
            session.save_draft(index, self.entries[index].typed)
            self._update_feedback()
            self.on_change()

    def _check_part(self, session: ExerciseSession, index: int) -> None:
        if session is not self.session:
            return
        typed = self.entries[index].typed
        verdict = session.submit_answer(index, typed)
        session.save_draft(index, typed)  # over any later draft from another notebook
        if verdict.status == "unreadable":
            self._unreadable_checks[index] = typed, verdict
        self._sync_with_session()
        self.scroll_into_view(self.notes[index])
        self.on_change()

    def _take_hint(self, session: ExerciseSession, index: int) -> None:
        if session is self.session:
            session.take_hint(index)
            self._sync_with_session()
            self.scroll_into_view(self.notes[index])

    def _toggle_solution(self) -> None:
        self.session.reveal_solution()
        self._set_solution_visible(not self.solution.value)
        self._sync_with_session()
        self.scroll_into_view(self.solution)

    def _set_solution_visible(self, is_visible: bool) -> None:
        self.solution.value = format_note(self.session.exercise.solution, "solution") if is_visible else ""
        self.solution_button.description = "Hide solution" if is_visible else "Show solution"

    def _draw_variant(self) -> None:
        self._show_session(self.session.draw_new_variant())

    def _reload_session(self) -> None:
        self.session.refresh()
        self._show_session(
            ExerciseSession.resume(self.session.exercise.id) if self.resumes_after_repair else self.session
        )

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        problem = self.session.exercise
        markdown = f"---\n\n{problem._repr_markdown_()}\n\n*Run this cell to answer.*\n\n---"
        return {"text/markdown": markdown, "text/plain": repr(problem)}


def ask(id: str, variant: int | None = None) -> Card:
    """Return the card of exercise `id`, at `variant`, or by default at the variant where the learner left it."""
    card = Card(ExerciseSession.resume(id) if variant is None else ExerciseSession(exercise(id, variant)))
    card.resumes_after_repair = variant is None
    return card
