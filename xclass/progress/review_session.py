"""Choosing the variant on which an exercise is reviewed."""

from xclass.bank.registry import exercise
from xclass.progress.event_log import get_event_log
from xclass.progress.exercise_session import ExerciseSession, draw_unused_variant
from xclass.progress.scheduler import rate_attempt

_REVIEW_SCOPE = "review"


def open_review_session(id: str) -> ExerciseSession:
    """Return the latest review of exercise `id` if it is unfinished, or else a review on an unused variant.

    Raises:
        OSError: The history cannot be read.
    """
    if events := get_event_log().read(id, _REVIEW_SCOPE):
        session = ExerciseSession(exercise(id, events[-1].variant), _REVIEW_SCOPE)
        if rate_attempt(session.events) is None:
            return session
    return ExerciseSession(draw_unused_variant(ExerciseSession.resume(id).exercise), _REVIEW_SCOPE)
