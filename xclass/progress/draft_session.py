"""Work on an exercise of a set or an exam, whose drafts become attempts together."""

from collections.abc import Iterable

from xclass.progress.exercise_session import ExerciseSession
from xclass.progress.store import Event


class DraftSession(ExerciseSession):
    """A session whose drafts count for nothing in progress or review until they are checked or submitted."""

    @property
    def first_attempts(self) -> list[str]:
        """The first attempt at each part, or its draft if it was never checked."""
        return [(self.get_attempts(index) or [draft])[0] for index, draft in enumerate(self.typed)]

    def include_events(self, events: Iterable[Event]) -> None:
        """Add those of `events` that concern this exercise to the history in memory, without recording them."""
        self._add_events([event for event in events if event.exercise == self.exercise.id])

    def submit(self) -> None:
        """Record each readable draft as an attempt, unless it repeats the last one."""
        for index, draft in enumerate(self.typed):
            self.submit_answer(index, draft)
