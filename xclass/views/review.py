"""The Review and Mastery panels."""

import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, override

from xclass.formatting import escape_markdown
from xclass.progress.event_log import get_event_log
from xclass.progress.review_session import open_review_session
from xclass.progress.summary import Progress
from xclass.progress.transfer import export_progress, merge_progress
from xclass.views.card import Card
from xclass.views.fields import FileUpload
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_box, create_html, create_markdown, create_row, format_heading, format_note
from xclass.views.store_status import StoreStatus


class ProgressPanel(Panel):
    """A panel that shows the learner's progress, follows its changes, and reports and repairs a failing store.

    Subclasses place `store_status.widget` in `body`, and implement `_show_progress`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.store_status = StoreStatus(self, self.refresh)
        get_event_log().subscribe(self.refresh)

    def refresh(self) -> Progress | None:
        """Show and return the current progress, or report why it cannot be read and return None."""
        try:
            progress, read_error = Progress(), ""
        except OSError as error:
            progress, read_error = None, str(error)
        self.store_status.update(read_error)
        self._show_progress(progress)
        return progress

    def _show_progress(self, progress: Progress | None) -> None:
        raise NotImplementedError


class Review(ProgressPanel):
    """Shows the exercises that are due, one card at a time, on variants that the learner has not used."""

    def __init__(self) -> None:
        super().__init__()
        self.status_output, self.card_box = create_markdown(), create_box([], "xc-set")
        self.next_button = self.create_button("", self._show_next_card, main=True)
        self.card: Card | None = None
        self._show_counts: Counter[str] = Counter()
        self.body.children = [
            create_html(format_heading("Review")),
            self.store_status.widget,
            self.status_output,
            create_row(self.next_button),
            self.card_box,
        ]
        self.refresh()

    @override
    def _show_progress(self, progress: Progress | None) -> None:
        if progress is None:
            status, label = "", "Refresh"
        elif progress.due:
            status, label = f"**{len(progress.due)} due now.**", "Next exercise"
        elif progress.schedules:
            status = f"**Nothing is due** until {progress.schedules[0].due.astimezone():%A %d %B at %H:%M}."
            label = "Practice ahead"
        else:
            status = "**Nothing to review yet.** Exercises come here once you have answered them in a chapter."
            label = "Refresh"
        self.status_output.value, self.next_button.description = render_html(status), label

    def _show_next_card(self) -> None:
        """Show the next exercise. Nothing is recorded, so an exercise that is skipped stays due."""
        progress = self.refresh()
        if progress is None or not progress.schedules:
            return
        queue = progress.due or sorted(progress.schedules, key=lambda schedule: not schedule.missed)
        id = min((schedule.exercise for schedule in queue), key=self._show_counts.__getitem__)
        self._show_counts[id] += 1
        self.card = Card(open_review_session(id), new_numbers=False)
        self.card_box.children = [self.card.widget]
        self.scroll_into_view(self.card.widget)

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to see what is due.*", "text/plain": "Review"}


class Mastery(ProgressPanel):
    """The tables of `xclass progress`, with export, merge and repair."""

    def __init__(self) -> None:
        super().__init__()
        self.tables_output, self.result_output = create_markdown(), create_markdown()
        self.upload = FileUpload(description="Merge a file", accept=".sqlite,.html")
        self.upload.on_upload(self._handle_upload)
        export = partial(self._run_and_report, partial(export_progress, Path("my-progress.sqlite")))
        self.body.children = [
            create_html(format_heading("Your progress")),
            self.store_status.widget,
            create_row(self.create_button("Refresh", self.refresh), self.create_button("Export", export), self.upload),
            self.result_output,
            self.tables_output,
        ]
        self.refresh()

    @override
    def _show_progress(self, progress: Progress | None) -> None:
        self.tables_output.value = render_html(progress._repr_markdown_()) if progress else ""

    def _run_and_report(self, action: Callable[[], str]) -> None:
        """Call `action`, and show the plain text that it returns."""
        self.result_output.value = ""
        self.result_output.value = format_note(escape_markdown(action()), "hint")
        self.scroll_into_view(self.result_output)

    def _handle_upload(self, files: list[tuple[str, bytes]]) -> None:
        ((name, content),) = files
        self.wrap_handler(partial(self._run_and_report, partial(_merge_upload, name, content)))()

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to see your progress.*", "text/plain": "Your progress"}


def _merge_upload(name: str, content: bytes) -> str:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / Path(name).name
        path.write_bytes(content)
        return merge_progress(path)
