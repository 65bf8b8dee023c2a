"""The notice that a panel shows while the progress store is failing."""

from collections.abc import Callable

from xclass.formatting import escape_markdown
from xclass.progress.event_log import get_event_log
from xclass.progress.recovery import repair_store
from xclass.views.panel import Panel, create_box, create_markdown, create_row, format_note


class StoreStatus:
    """An empty box while the store works; otherwise the cause, and a Repair button if the store is damaged.

    `on_repair` is called after a repair, so that `panel` can read its data again.
    """

    def __init__(self, panel: Panel, on_repair: Callable[[], object]) -> None:
        self.panel, self.on_repair = panel, on_repair
        self.widget = create_box([])
        self._message = ""

    def update(self, read_error: str = "") -> None:
        """Show `read_error`, which says why earlier work is missing, or else the last failure to save."""
        log = get_event_log()
        message = ""
        if read_error:
            message = f"**Your earlier work cannot be shown.** {escape_markdown(read_error)}"
        elif log.save_error:
            message = f"**Your progress is not being saved.** {escape_markdown(log.save_error)}"
        if message != self._message:
            self._message = message
            self._show_note(message, "incorrect")
            if message and log.needs_repair:
                self.widget.children += (create_row(self.panel.create_button("Repair", self._repair_store)),)

    def _show_note(self, markdown: str, tone: str) -> None:
        self.widget.children = [create_markdown()] if markdown else []
        for note in self.widget.children:
            note.value = format_note(markdown, tone)

    def _repair_store(self) -> None:
        if not self._message:  # a repeated click
            return
        report = repair_store()
        self.on_repair()
        if not self._message:
            self._show_note(escape_markdown(report), "hint")
