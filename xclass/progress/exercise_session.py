"""A learner's attempts, hints and view of the solution on one variant of an exercise."""

import math
from dataclasses import replace

from xclass.answers.verdict import Verdict
from xclass.bank.problem import Exercise
from xclass.bank.registry import exercise
from xclass.progress.event_log import get_event_log, sort_unique_events
from xclass.progress.store import Event

_MAX_DRAW_COUNT = 20  # candidate variants to draw in search of a different question


class ExerciseSession:
    """The events of one variant in one scope. Each action first reads the store, so sessions can share a variant.

    No method raises when the store fails: `read_error` and `save_error` report it, and `refresh` retries.

    Attributes:
        exercise: The variant.
        scope: The scope that the session reads and records; "" is ordinary practice.
        events: The variant's events in that scope, oldest first.
        read_error: Why the stored history has never been read, or "" once it has. While it is set, `events` may lack
            earlier work, so nothing derived from them may replace a file.
    """

    def __init__(self, problem: Exercise, scope: str = "") -> None:
        self.exercise, self.scope = problem, scope
        self.events: list[Event] = []
        self.read_error = ""
        self._scope_events: list[Event] = []  # of every variant
        self._has_read_history = False
        self._is_draw_deferred = False
        self.refresh()

    @classmethod
    def resume(cls, id: str) -> ExerciseSession:
        """Return the practice session of exercise `id` on the variant that was last drawn or answered."""
        try:
            events = get_event_log().read(id, "")
        except OSError:
            events = []  # the new session repeats the read and reports the error
        return cls(exercise(id, _find_current_variant(events)))

    @property
    def save_error(self) -> str:
        """Why recorded events have not reached the store yet, or "" if all have."""
        return get_event_log().save_error

    @property
    def answers(self) -> list[str]:
        """The latest readable answer to each part, or "" for a part that has none."""
        return [(self.get_attempts(part) or [""])[-1] for part in range(len(self.exercise.parts))]

    @property
    def typed(self) -> list[str]:
        """The text in each part's box: its latest draft or answer."""
        latest = {event.part: event.typed or "" for event in self.events if event.action in ("draft", "answer")}
        return [latest.get(part, "") for part in range(len(self.exercise.parts))]

    @property
    def solution_seen(self) -> bool:
        """Whether the solution has been shown."""
        return bool(self._find_events("solution", None))

    def refresh(self) -> None:
        """Save pending events, and read the events that other sessions have recorded. The variant never changes."""
        try:
            self._add_events(get_event_log().read(self.exercise.id, self.scope))
            self._has_read_history, self.read_error = True, ""
        except OSError as error:
            self.read_error = "" if self._has_read_history else str(error)

    def get_attempts(self, part: int) -> list[str]:
        """Return the readable answers to the part with index `part`, oldest first."""
        return [event.typed or "" for event in self._find_events("answer", part)]

    def get_hints(self, part: int) -> tuple[str, ...]:
        """Return the hints taken on the part with index `part`."""
        return self.exercise.parts[part].hints[: len(self._find_events("hint", part))]

    def save_draft(self, part: int, typed: str) -> None:
        """Record `typed` as a draft of the part with index `part`. A draft does not affect mastery or review."""
        if typed != self.typed[part]:
            self._record_event(
                replace(Event.from_action(self.exercise, "draft", part), typed=typed, parts=len(self.exercise.parts))
            )

    def submit_answer(self, part: int, typed: str) -> Verdict:
        """Mark `typed` as the answer to the part with index `part`, and record it unless unreadable or unchanged.

        Values are carried from the text in the other parts' boxes or, where a box is blank, from its last answer.
        """
        drafts = self.typed  # taken before the refresh, because the learner cannot see another card's drafts
        self.refresh()
        answers = [draft if draft.strip() else answer for draft, answer in zip(drafts, self.answers, strict=True)]
        is_repeat, answers[part] = self.answers[part] == typed, typed
        verdict = self.exercise.mark(answers)[part]
        if verdict.status != "unreadable" and not is_repeat:
            self._record_event(Event.from_answer(self.exercise, part, typed, verdict))
        return verdict

    def take_hint(self, part: int) -> None:
        """Record the next hint on the part with index `part`, if one is left."""
        self.refresh()
        if self.get_hints(part) != self.exercise.parts[part].hints:
            self._record_event(Event.from_action(self.exercise, "hint", part))

    def reveal_solution(self) -> None:
        """Record the first view of the solution."""
        self.refresh()
        if not self.solution_seen:
            self._record_event(Event.from_action(self.exercise, "solution"))

    def draw_new_variant(self) -> ExerciseSession:
        """Return a session in the same scope on an unused variant, to which `resume` then returns.

        If another card has newer answers, or the history is unreadable, `resume` moves to the new variant only once
        it is answered. A blank variant therefore never hides answers that the learner did not choose to leave.
        """
        known_uids = {event.uid for event in self.events}
        self.refresh()
        session = ExerciseSession(draw_unused_variant(self.exercise), self.scope)
        session._add_events(self._scope_events)
        current_variant = _find_current_variant(session._scope_events)
        session._is_draw_deferred = bool(session.read_error) or any(
            event.typed and event.variant == current_variant and event.uid not in known_uids
            for event in session._scope_events
        )
        if not session._is_draw_deferred:
            session._record_event(Event.from_action(session.exercise, "draw"))
        return session

    def _find_events(self, action: str, part: int | None) -> list[Event]:
        return [event for event in self.events if (event.action, event.part) == (action, part)]

    def _add_events(self, events: list[Event]) -> None:
        self._scope_events = sort_unique_events(self._scope_events + events)
        key = self.exercise.variant, self.exercise.fingerprint
        self.events = [event for event in self._scope_events if (event.variant, event.fingerprint) == key]

    def _record_event(self, event: Event) -> None:
        if self._is_draw_deferred and event.typed:
            self._is_draw_deferred = False
            self._record_event(Event.from_action(self.exercise, "draw"))
        # The event must sort last even if the clock was set back, or a merged computer's clock was ahead.
        latest_time = self._scope_events[-1].time if self._scope_events else 0
        event = replace(event, scope=self.scope, time=max(event.time, math.nextafter(latest_time, math.inf)))
        self._add_events([event])
        get_event_log().record([event])


def draw_unused_variant(problem: Exercise) -> Exercise:
    """Return a later variant of `problem` that has no event in any scope and, if possible, a different text."""
    try:
        used_variants = {event.variant for event in get_event_log().read(problem.id)}
    except OSError:
        used_variants = set()
    start = problem.variant + 1
    variants = [
        each for each in range(start, start + len(used_variants) + _MAX_DRAW_COUNT) if each not in used_variants
    ]
    candidates = (exercise(problem.id, variant) for variant in variants[:_MAX_DRAW_COUNT])
    different = next((each for each in candidates if each.fingerprint != problem.fingerprint), None)
    return different or exercise(problem.id, variants[0])


def _find_current_variant(events: list[Event]) -> int:
    """Return the variant of the latest draw, answer or draft in `events`. A draft that was erased does not count.

    Only variant 0 and drawn variants qualify. Others were opened by number or, in a version-1 store, by a review,
    a set or a mock.
    """
    variants = {0} | {event.variant for event in events if event.action == "draw"}
    erased_parts = set()
    for event in reversed(events):
        if event.action == "draft" and not (event.typed or "").strip():
            erased_parts.add((event.variant, event.part))
        is_visible_draft = event.action == "draft" and (event.variant, event.part) not in erased_parts
        if event.variant in variants and (is_visible_draft or event.action in ("draw", "answer")):
            return event.variant
    return 0
