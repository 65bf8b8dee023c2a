"""One attempt at a timed exam: its position, flags, time used and answers."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from xclass.bank.problem import Exercise
from xclass.progress.draft_session import DraftSession
from xclass.progress.event_log import get_event_log
from xclass.progress.store import Event, StoreError

EXAM_LOG_ID = "mock-exam"  # the `exercise` of every event in an exam's log
PLACEMENT_SCOPE_PREFIX = "placement/"  # of each attempt at a placement quiz
_SAVE_INTERVAL_SECONDS = 5


class ExamSession:
    """An attempt that is rebuilt from the store, so it continues in any kernel.

    The log has "tick" events, whose `part` is the seconds used, "turn" and "flag" events, whose `part` is an item's
    index, and one "end". The clock itself runs in the browser, which reports to `update_time`.

    Args:
        code: The exam's assignment code.
        exercises: Its items, in order.
        minutes: The time limit.
        scope: The scope of this attempt's events. Version-1 attempts all have the scope "" and differ by `code`.
    """

    def __init__(self, code: str, exercises: Sequence[Exercise], minutes: int, scope: str) -> None:
        self.code, self.scope, self.limit_seconds = code, scope, 60 * minutes
        self.drafts = [DraftSession(problem, scope) for problem in exercises]
        self.used_seconds = 0
        self._events: list[Event] = []
        self.refresh()

    def refresh(self) -> None:
        """Read the log again, to see what another kernel has recorded."""
        with suppress(StoreError):  # the drafts report the failure, and the attempt continues in memory
            events = get_event_log().read(EXAM_LOG_ID, self.scope)
            self._events = [event for event in events if self.scope or event.typed == self.code]
        self.used_seconds = max(self.used_seconds, self._saved_seconds)
        if self.is_finished:
            for draft in self.drafts:
                draft.refresh()

    def _record_event(self, action: str, part: int | None = None) -> None:
        event = Event(action, EXAM_LOG_ID, 0, "", part, self.code, scope=self.scope)
        self._events.append(event)
        get_event_log().record([event])

    def _list_parts(self, action: str) -> list[int]:
        return [event.part or 0 for event in self._events if event.action == action]

    @property
    def _saved_seconds(self) -> int:
        if ticks := self._list_parts("tick"):
            return max(ticks)
        # A version-1 log has no ticks. Its clock ran between events, except before a "sit", which resumed it.
        return round(sum(end.time - start.time for start, end in pairwise(self._events) if end.action != "sit"))

    @property
    def start_time(self) -> float:
        """The Unix time of the first event."""
        return self._events[0].time if self._events else time.time()

    @property
    def is_started(self) -> bool:
        return bool(self._events)

    @property
    def is_finished(self) -> bool:
        return bool(self._list_parts("end"))

    @property
    def current_index(self) -> int:
        return (self._list_parts("turn") or [0])[-1]

    @property
    def seen_indices(self) -> set[int]:
        return set(self._list_parts("turn"))

    @property
    def flagged_indices(self) -> set[int]:
        return {index for index, count in Counter(self._list_parts("flag")).items() if count % 2}

    def open_item(self, index: int) -> None:
        """Record that the item at `index` is shown. The first call starts the attempt."""
        self._record_event("tick", self.used_seconds)
        self._record_event("turn", index)

    def toggle_flag(self, index: int) -> None:
        self._record_event("flag", index)

    def update_time(self, used_seconds: float) -> None:
        """Take a reading of the clock, and finish if the time is up. A lower reading never gives time back."""
        if self.is_finished:
            return
        self.used_seconds = max(self.used_seconds, int(used_seconds))
        if self.used_seconds >= self.limit_seconds:
            self.finish()
        elif self.used_seconds >= self._saved_seconds + _SAVE_INTERVAL_SECONDS:
            self._record_event("tick", self.used_seconds)
            self.refresh()

    def finish(self) -> None:
        """Turn the answers into attempts. A blank is a miss, unless its item was never shown."""
        self.refresh()
        if self.is_finished:
            return
        seen_indices = self.seen_indices
        for index, draft in enumerate(self.drafts):
            draft.refresh()
            draft.submit()
            for part, verdict in enumerate(draft.exercise.mark(draft.typed)):
                if verdict.status == "unreadable" and index in seen_indices:
                    miss = Event.from_answer(
                        draft.exercise, part, draft.typed[part], replace(verdict, status="incorrect")
                    )
                    get_event_log().record([replace(miss, scope=self.scope)])
        self._record_event("tick", self.used_seconds)
        self._record_event("end")
