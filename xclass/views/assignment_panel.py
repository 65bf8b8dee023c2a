"""The exercises of one member's set, and the controls that hand it in."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from xclass.assignments.member_session import MemberSession
from xclass.formatting import escape_markdown
from xclass.progress.exam_session import ExamSession
from xclass.questions.base import Part
from xclass.views.card import Card
from xclass.views.exam_panel import ExamPanel
from xclass.views.exam_results import format_exam_results
from xclass.views.forms import format_download_link
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_box, create_markdown, create_row, format_note
from xclass.views.question import Question


@lru_cache(maxsize=1024)
def _is_unreadable(part: Part, answer: str) -> bool:
    """Cached, because every keystroke lists the unreadable answers of the whole set."""
    return part.check(answer).status == "unreadable"


class AssignmentPanel(Panel):
    """Shows `session`, and no other, so a late event from the browser cannot reach another member's work.

    `on_hand_in` is called after each hand-in, which also reads a name that another notebook has corrected.

    Attributes:
        exercise_panels: The panel of each exercise. A timed set has none.
        exam_panel: The timed set while its clock is running, or None.
    """

    def __init__(self, session: MemberSession, on_hand_in: Callable[[], object]) -> None:
        super().__init__()
        self.session, self.on_hand_in = session, on_hand_in
        self.exercise_panels: list[Card | Question] = []
        self.exam_panel: ExamPanel | None = None
        self.exercise_box, self.status_box, self.summary = create_box([], "xc-set"), create_box([]), create_markdown()
        hand_in_row = create_row(self.create_button("Hand in", self._hand_in, main=True))
        self.footer = create_box([self.summary, hand_in_row, self.status_box], "xc-foot")
        self._status_answers: list[list[str]] = []
        self._is_open = True
        self.body.children = [self.exercise_box]
        if session.exam and not session.exam.is_finished:
            label = "Resume the clock" if session.exam.is_started else "Start the clock"
            start_button = self.create_button(label, partial(self._start_exam, session.exam), main=True)
            self.exercise_box.children = [create_row(start_button)]
        else:
            self._show_exercises()

    def close(self) -> None:
        """Stop the clock, if it is running, and ignore later clicks."""
        self._is_open = False
        if self.exam_panel:
            self.exam_panel.close()

    def clear_status(self) -> None:
        """Remove the result of the last Hand in, which is no longer current."""
        self.status_box.children = []

    def _start_exam(self, exam: ExamSession) -> None:
        if self._is_open and not self.exam_panel:
            self.exam_panel = ExamPanel(exam, self.wrap_handler(self._finish_exam))
            self.exercise_box.children = [self.exam_panel.widget]

    def _finish_exam(self) -> None:
        self._show_exercises()
        self._hand_in(is_confirmed=True)

    def _show_exercises(self) -> None:
        session = self.session
        if session.exam:
            session.refresh()
            results = create_markdown()
            results.value = format_exam_results(session.exam)
            self.exercise_box.children = [results]
        else:
            create_panel = Question if session.is_feedback_withheld else partial(Card, new_numbers=False)
            self.exercise_panels = [
                create_panel(draft, title=f"{number}. {draft.exercise.title}", on_change=self._update_summary)
                for number, draft in enumerate(session.drafts, 1)
            ]
            self.exercise_box.children = [panel.widget for panel in self.exercise_panels]
        self.body.children = [self.exercise_box, self.footer]
        self._update_summary()

    def _get_displayed_answers(self) -> list[list[str]]:
        return [panel.answers for panel in self.exercise_panels] or [draft.typed for draft in self.session.drafts]

    def _format_labels(self, indices: Iterable[tuple[int, int]]) -> str:
        """Return a list such as "1(b), 3" for pairs of an exercise index and a part index."""
        return ", ".join(
            f"{exercise_index + 1}{self.session.drafts[exercise_index].exercise.labels[part_index].strip('* ')}"
            for exercise_index, part_index in indices
        )

    def _update_summary(self) -> None:
        displayed_answers = self._get_displayed_answers()
        blank_indices, unreadable_indices = [], []
        for exercise_index, (draft, answers) in enumerate(zip(self.session.drafts, displayed_answers, strict=True)):
            for part_index, (part, answer) in enumerate(zip(draft.exercise.parts, answers, strict=True)):
                if not answer.strip():
                    blank_indices.append((exercise_index, part_index))
                elif _is_unreadable(part, answer):
                    unreadable_indices.append((exercise_index, part_index))
        sentences = [
            f"**{caption}:** {self._format_labels(indices)}."
            for caption, indices in (("Still blank", blank_indices), ("Cannot be read", unreadable_indices))
            if indices
        ]
        self.summary.value = render_html(" ".join(sentences) or "✓ Every part has an answer.")
        if displayed_answers != self._status_answers:
            self.clear_status()

    def _show_status(self, markdown: str, tone: str) -> None:
        note = create_markdown()
        note.value = format_note(markdown, tone)
        self.status_box.children = [note]
        self._status_answers = self._get_displayed_answers()
        self.scroll_into_view(self.status_box)

    def _synchronize_answers(self) -> None:
        """Store the displayed answers, and fill blank parts with what another notebook has stored."""
        self.session.refresh()
        for panel in self.exercise_panels:
            for index, answer in enumerate(panel.answers):
                if answer.strip():
                    panel.session.save_draft(index, answer)
            for entry, answer in zip(panel.entries, panel.session.typed, strict=True):
                entry.set_answer(answer)
        self._update_summary()

    def _hand_in(self, is_confirmed: bool = False) -> None:
        if not self._is_open:
            return
        self.clear_status()
        self._synchronize_answers()
        if (cleared_indices := self.session.find_cleared_parts()) and not is_confirmed:
            labels = self._format_labels(cleared_indices)
            self._show_status(f"**Not saved yet.** Your last hand-in answered {labels}, now blank.", "unreadable")
            button = self.create_button("Hand in with fewer answers", partial(self._hand_in, is_confirmed=True))
            self.status_box.children += (create_row(button),)
            return
        path = self.session.hand_in()
        sentences = [
            f"**Saved.** Send {format_download_link(path)} to your leader.",
            f"It is also in {escape_markdown(path.parent)}.",
        ]
        if any(isinstance(panel, Question) for panel in self.exercise_panels):
            self._show_exercises()
            sentences.append("Your feedback is now shown above.")
        if (submission := self.session.last_submission) and submission.after_solutions:
            sentences.append("The file says that an answer changed after the solutions were shown.")
        if any(draft.read_error for draft in self.session.drafts):
            sentences.append("Your stored work cannot be read, so the file has only the answers shown above.")
        self._show_status(" ".join(sentences), "correct")
        self.on_hand_in()
