"""The misses that a study group's feedback page records, and their merge into the learner's reviews."""

import hashlib
import json
import time
from dataclasses import dataclass
from pathlib import Path

lazy from bs4 import BeautifulSoup, SoupStrainer

from xclass.bank.registry import exercise
from xclass.formatting import format_count
from xclass.progress.event_log import get_event_log
from xclass.progress.store import Event, StoreError

ELEMENT_ID = "xclass-misses"  # of the script element whose JSON is a list of `Miss`
_SCOPE = "feedback"
_MAX_PAGE_BYTES = 20_000_000


@dataclass(frozen=True)
class Miss:
    """A part that was not right first time, with the named mistake if there was one. `time` is a Unix time."""

    exercise: str
    variant: int
    part: int
    typed: str
    mistake: str | None
    section: str | None
    time: float


def _create_event(miss: Miss) -> Event:
    problem = exercise(miss.exercise, miss.variant)
    key = problem.id, problem.variant, problem.fingerprint, int(miss.part)
    mistake, section = (None if text is None else str(text) for text in (miss.mistake, miss.section))
    uid = hashlib.sha256(repr(key).encode()).hexdigest()[:32]  # the same on every computer, so a merge adds it once
    # A clock that was ahead would postpone the review.
    saved_time = max(0.0, min(float(miss.time), time.time()))
    return Event(
        "answer", *key, str(miss.typed), "incorrect", mistake, section, len(problem.parts), saved_time, uid, _SCOPE
    )


def merge_feedback_page(path: Path) -> str:
    """Record the misses on the feedback page at `path` that the learner's history lacks, and return a report.

    Raises:
        OSError: `path` is not a feedback page, or the history cannot be read or written.
    """
    try:
        with path.open("rb") as file:
            page = BeautifulSoup(file.read(_MAX_PAGE_BYTES), "html.parser", parse_only=SoupStrainer(id=ELEMENT_ID))
        events = [_create_event(Miss(**record)) for record in json.loads("".join(page.find_all(string=True)))]
    except ValueError, TypeError:
        raise StoreError(f"{path.name} is not a feedback page from this release of xclass, or is damaged.") from None
    log = get_event_log()
    # A member who worked the set in the workbook has most of its misses already.
    known_keys = {
        (known.exercise, known.variant, known.part)
        for id in {event.exercise for event in events}
        for known in log.read(id, graded_only=True)
        if known.status == "incorrect"
    }
    log.record(event for event in events if (event.exercise, event.variant, event.part) not in known_keys)
    if log.save_error:
        raise StoreError(log.save_error)
    if not events:
        return f"{path.name} has no miss to review."
    return (
        f"Your review queue has the {format_count(len({event.exercise for event in events}), 'exercise')} you missed."
    )
