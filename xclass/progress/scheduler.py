"""When an exercise is due for review, computed from its events by the FSRS scheduler."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from fsrs import Card, Rating, Scheduler

from xclass.progress.store import Event

type Outcomes = Sequence[tuple[float, bool]]
_RETRY_STEPS = (timedelta(minutes=10),)
_MAX_INTERVAL_DAYS = 90  # the exam is rarely further off
_DEADLINE_SHARE = 0.85  # below 1, so that the last reviews are spread over the days before the exam
_SCHEDULER = Scheduler(
    learning_steps=_RETRY_STEPS,
    relearning_steps=_RETRY_STEPS,
    maximum_interval=_MAX_INTERVAL_DAYS,
    enable_fuzzing=False,
)


@dataclass(frozen=True)
class Schedule:
    """The review state of one exercise.

    Attributes:
        exercise: The exercise's id.
        mastered: At the latest attempt, every part was correct first time, before any hint or the solution.
        missed: At the latest attempt, a first answer was wrong or the solution was shown before the last answer.
        due: When the exercise is next due.
        outcomes: For each attempt, oldest first, the Unix time at which it was decided and whether it showed mastery.
    """

    exercise: str
    mastered: bool
    missed: bool
    due: datetime
    outcomes: Outcomes


def compute_schedule(id: str, events: Iterable[Event]) -> Schedule | None:
    """Return the schedule of exercise `id`, or None if no attempt at it has been finished or missed.

    `events` are those of `id` and of the exercises that it replaces, each exercise's oldest first. An attempt is the
    events of one variant in one scope.
    """
    events_by_attempt = defaultdict(list)
    for event in events:
        events_by_attempt[event.exercise, event.variant, event.fingerprint, event.scope].append(event)
    # A set, because an attempt that was copied to another scope with its times is still one attempt.
    outcomes = {
        (*outcome, key[:-1]) for key, attempt in events_by_attempt.items() if (outcome := rate_attempt(attempt))
    }
    if not outcomes:
        return None
    card, history = Card(0), []
    for time, rating, _variant_key in sorted(outcomes):
        history.append((time, rating == Rating.Good))
        card, _ = _SCHEDULER.review_card(card, rating, datetime.fromtimestamp(time, UTC))
    return Schedule(id, rating == Rating.Good, rating == Rating.Again, card.due, history)


def apply_deadline(schedule: Schedule, deadline: datetime) -> Schedule:
    """Return `schedule`, due no later than `_DEADLINE_SHARE` of the way from its last attempt to `deadline`."""
    last_time = datetime.fromtimestamp(schedule.outcomes[-1][0], UTC)
    if last_time >= deadline:
        return schedule
    return replace(schedule, due=min(schedule.due, last_time + _DEADLINE_SHARE * (deadline - last_time)))


def rate_attempt(events: list[Event]) -> tuple[float, Rating] | None:
    """Return when an attempt was decided and its rating, or None if undecided. Only each part's first answer counts."""
    answered_parts: set[int | None] = set()
    rating = Rating.Good
    for event in events:
        if event.action == "solution" or (event.action == "answer" and event.part not in answered_parts):
            if event.status != "correct":
                return event.time, Rating.Again
            answered_parts.add(event.part)
            if len(answered_parts) == event.parts:
                return event.time, rating
        elif event.action == "hint" and event.part not in answered_parts:
            rating = Rating.Hard
    return None
