"""The countdown of a mock exam."""

from collections.abc import Callable

import anywidget
from traitlets import Int, Unicode

from xclass.progress.exam_session import ExamSession
from xclass.views.panel import get_shared_layout, read_asset


class ExamClock(anywidget.AnyWidget):
    """A clock that runs in the browser, so it stops when the page is closed and is unaffected by a busy kernel.

    `on_tick` is called each second with the seconds used.
    """

    _esm = read_asset("templates/mock_clock.js") + read_asset("exam_clock.js")
    storage_key = Unicode().tag(sync=True)
    limit_seconds = Int().tag(sync=True)
    used_seconds = Int().tag(sync=True)

    def __init__(self, session: ExamSession, on_tick: Callable[[float], object]) -> None:
        super().__init__(
            storage_key=f"xclass/clock/{session.start_time!r}",
            limit_seconds=session.limit_seconds,
            used_seconds=session.used_seconds,
            _dom_classes=["xc-clock"],
            **get_shared_layout(),
        )
        self.on_msg(lambda _widget, message, _buffers: on_tick(message["used_seconds"]))
