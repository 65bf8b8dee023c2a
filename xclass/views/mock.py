"""The learner's own mock exams: starting one, continuing it, and reopening results."""

from datetime import datetime
from functools import partial
from typing import Any, override

from xclass.assignments.mock_exam import (
    DEFAULT_ITEM_COUNT,
    PracticeAttempt,
    create_practice_session,
    list_practice_attempts,
)
from xclass.progress.exam_session import ExamSession
from xclass.progress.store import StoreError
from xclass.views.exam_panel import ExamPanel
from xclass.views.exam_results import format_exam_results
from xclass.views.fields import Dropdown
from xclass.views.forms import create_form_row
from xclass.views.panel import Panel, create_box, create_html, create_markdown, create_row, format_heading
from xclass.views.store_status import StoreStatus


def _format_attempt(number: int, attempt: PracticeAttempt) -> str:
    label = f"Mock {number}: {datetime.fromtimestamp(attempt.start_time):%d %B %Y, %H:%M}"
    return label if attempt.is_finished else f"{label} (unfinished)"


class MockExam(Panel):
    """Continues the latest mock exam if it is unfinished; otherwise offers a new one and shows earlier results.

    A new exam has `items` items and lasts `minutes`, which defaults to the exam's pace.
    """

    def __init__(self, items: int = DEFAULT_ITEM_COUNT, minutes: int | None = None) -> None:
        super().__init__()
        self.items, self.minutes = items, minutes
        self.exam_panel: ExamPanel | None = None
        self.store_status = StoreStatus(self, self._show_latest)
        self.results_box = create_box([])
        self._show_latest()

    def _list_attempts(self) -> list[PracticeAttempt]:
        try:
            attempts = list_practice_attempts()
        except StoreError as error:
            self.store_status.update(str(error))
            return []
        self.store_status.update()
        return attempts

    def _show_latest(self) -> None:
        attempts = self._list_attempts()
        if attempts and not attempts[0].is_finished:
            self._show_exam(attempts[0].open_session())
        else:
            self._show_menu(attempts)

    def _start_exam(self) -> None:
        # A repeated click, or a mock begun in another notebook, continues that mock.
        if self.exam_panel is None:
            attempts = self._list_attempts()
            is_unfinished = attempts and not attempts[0].is_finished
            self._show_exam(
                attempts[0].open_session() if is_unfinished else create_practice_session(self.items, self.minutes)
            )

    def _show_exam(self, session: ExamSession) -> None:
        if self.exam_panel is None:
            self.exam_panel = ExamPanel(session, partial(self._show_finished, session))
            heading = create_html(format_heading("Mock exam", "• answered, ⚑ flagged"))
            self.body.children = [heading, create_box([self.exam_panel.widget], "xc-set")]

    def _show_finished(self, session: ExamSession) -> None:
        self.exam_panel = None
        self._show_menu(self._list_attempts(), session)
        self.scroll_into_view(self.results_box)

    def _show_menu(self, attempts: list[PracticeAttempt], session: ExamSession | None = None) -> None:
        """Show the Start button and the results of `session`, or else of the latest attempt."""
        start_row = create_row(
            self.create_button("Start a new mock", self._start_exam, main=True),
            create_markdown("The clock starts when you press the button."),
        )
        menu_rows = []
        if len(attempts) > 1:
            options = {_format_attempt(len(attempts) - i, attempt): attempt for i, attempt in enumerate(attempts)}
            matches = (
                each for each in attempts if session and (each.code, each.scope) == (session.code, session.scope)
            )
            menu = Dropdown(options=options, value=next(matches, attempts[0]), tooltip="Results of")
            menu.observe(self.wrap_handler(lambda: self._show_results(menu.value.open_session())), "value")
            menu_rows = [create_form_row("Results of", menu)]
        if session or attempts:
            self._show_results(session or attempts[0].open_session())
        heading = create_html(format_heading("Mock exam"))
        self.body.children = [heading, self.store_status.widget, start_row, *menu_rows, self.results_box]

    def _show_results(self, session: ExamSession) -> None:
        if session.is_finished:
            results = create_markdown()
            results.value = format_exam_results(session)
        else:
            results = create_row(self.create_button("Continue this mock", partial(self._show_exam, session)))
        self.results_box.children = [results]

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to sit a mock exam.*", "text/plain": "Mock exam"}
