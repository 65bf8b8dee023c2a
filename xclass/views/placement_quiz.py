"""The placement quiz of a study plan."""

from collections.abc import Callable
from functools import partial

from xclass.assignments.mock_exam import PLACEMENT_MINUTES, create_placement_session, list_practice_attempts
from xclass.progress.exam_session import ExamSession
from xclass.views.exam_panel import ExamPanel
from xclass.views.exam_results import format_exam_results
from xclass.views.panel import Panel, create_box, create_markdown, create_row


class PlacementQuiz:
    """A box in `panel` that offers the quiz, runs it, and then shows its results. `on_finish` is called as it ends."""

    def __init__(self, panel: Panel, on_finish: Callable[[], object]) -> None:
        self.panel, self.on_finish = panel, on_finish
        self.exam_panel: ExamPanel | None = None
        self.widget = create_box([])

    def show_offer(self) -> None:
        """Show the button that starts or continues the quiz. Raises OSError if the history cannot be read."""
        attempts = list_practice_attempts(is_placement=True)
        if attempts and not attempts[0].is_finished:
            label, note = "Continue the placement quiz", "Your answers and your time are as you left them."
        elif attempts:
            label, note = "Take another placement quiz", "The plan already allows for your last one."
        else:
            label = "Take the placement quiz"
            note = f"Optional, {PLACEMENT_MINUTES} minutes. It points the plan at your weak topics."
        self.widget.children = [create_row(self.panel.create_button(label, self._start_quiz), create_markdown(note))]

    def _start_quiz(self) -> None:
        if self.exam_panel is None:
            attempts = list_practice_attempts(is_placement=True)
            is_unfinished = attempts and not attempts[0].is_finished
            session = attempts[0].open_session() if is_unfinished else create_placement_session()
            self.exam_panel = ExamPanel(session, partial(self._show_results, session))
            self.widget.children = [create_box([self.exam_panel.widget], "xc-set")]
            self.panel.scroll_into_view(self.widget)

    def _show_results(self, session: ExamSession) -> None:
        self.exam_panel, results = None, create_markdown()
        results.value = format_exam_results(session)
        self.widget.children = [results]
        self.on_finish()
        self.panel.scroll_into_view(self.widget)
