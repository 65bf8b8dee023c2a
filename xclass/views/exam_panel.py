"""A timed exam in progress."""

from collections.abc import Callable
from functools import partial

from xclass.progress.exam_session import ExamSession
from xclass.views.exam_clock import ExamClock
from xclass.views.panel import Panel, create_box, create_markdown, create_row, format_note
from xclass.views.question import Question
from xclass.views.statistical_tables import format_statistical_tables


class ExamPanel(Panel):
    """Shows one item at a time, with a clock and no feedback. `on_finish` is called once, when the attempt ends."""

    def __init__(self, session: ExamSession, on_finish: Callable[[], object]) -> None:
        super().__init__()
        self.session, self.on_finish = session, on_finish
        self.is_open = True
        self.index = session.current_index
        self.questions = [
            Question(draft, f"Item {number}", self._update_controls, self._is_editable)
            for number, draft in enumerate(session.drafts, 1)
        ]
        self.item_buttons = [self.create_button("", partial(self._open_item, i)) for i in range(len(self.questions))]
        self.flag_button = self.create_button("", self._toggle_flag)
        self.item_box, self.confirmation_box = create_box([], "xc-set"), create_box([])
        self._open_item(self.index)
        self.clock = ExamClock(session, self._handle_tick)
        self.widget.add_class("xc-exam")
        self.body.children = [
            create_row(*self.item_buttons, self.clock),
            self.item_box,
            create_row(
                self.create_button("Back", partial(self._move_by, -1)),
                self.create_button("Next", partial(self._move_by, 1), main=True),
                self.flag_button,
                self.create_button("Finish", self._ask_to_finish),
            ),
            self.confirmation_box,
            create_markdown(format_statistical_tables()),
        ]

    def close(self) -> None:
        """Remove the items and the clock. Later events from the browser are ignored."""
        self.is_open = False
        self.body.children = []

    def _is_editable(self) -> bool:
        self.session.refresh()
        return not self.session.is_finished

    def _handle_tick(self, used_seconds: float) -> None:
        def update_time() -> None:
            self.session.update_time(used_seconds)
            self.clock.used_seconds = self.session.used_seconds
            self._close_if_finished()

        if self.is_open:
            self.wrap_handler(update_time, clear=False)()

    def _close_if_finished(self) -> None:
        if self.is_open and self.session.is_finished:
            self.close()
            self.on_finish()

    def _open_item(self, index: int) -> None:
        if self.is_open:
            self.index = index
            self.session.open_item(index)
            self.questions[index].refresh()
            self.item_box.children = [self.questions[index].widget]
            self._update_controls()

    def _move_by(self, offset: int) -> None:
        self._open_item((self.index + offset) % len(self.questions))

    def _toggle_flag(self) -> None:
        self.session.toggle_flag(self.index)
        self._update_controls()

    def _update_controls(self) -> None:
        flagged_indices = self.session.flagged_indices
        for index, (button, question) in enumerate(zip(self.item_buttons, self.questions, strict=True)):
            signs = {"•": all(question.answers), "⚑": index in flagged_indices}
            button.description = " ".join([str(index + 1), *(sign for sign in signs if signs[sign])])
            button.button_style = "primary" if index == self.index else ""
        self.flag_button.description = "Remove flag" if self.index in flagged_indices else "Flag for later"
        self.confirmation_box.children = []

    def _ask_to_finish(self) -> None:
        blank_count = sum(not all(question.answers) for question in self.questions)
        counts = f"{blank_count} unanswered and {len(self.session.flagged_indices)} flagged."
        warning = create_markdown()
        warning.value = format_note(f"{counts} Once you finish, no answer can be changed.", "unreadable")
        self.confirmation_box.children = [
            warning,
            create_row(
                self.create_button("Yes, finish", self._finish_exam, main=True),
                self.create_button("Keep working", self._update_controls),
            ),
        ]
        self.scroll_into_view(self.confirmation_box)

    def _finish_exam(self) -> None:
        self.session.finish()
        self._close_if_finished()
