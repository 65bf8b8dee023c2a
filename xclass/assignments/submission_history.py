"""A member's earlier hand-ins, in the store and as files, and the recovery of answers from them."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from xclass.assignments.assignment import Assignment
from xclass.assignments.codes import compute_set_id, decode_assignment
from xclass.assignments.member_registry import ASSIGNMENT_LOG_ID, read_available_events
from xclass.assignments.submission import Submission
from xclass.progress.event_log import get_event_log
from xclass.progress.store import Event


def read_submission_files(assignment: Assignment, directory: Path) -> list[Submission]:
    """Return the readable hand-ins for `assignment` in `directory`, oldest first."""
    submissions = []
    for path in sorted(directory.glob("hand-in-*.json")):
        with suppress(OSError, ValueError):
            submission = Submission.read(path)
            if compute_set_id(decode_assignment(submission.code)[0]) == assignment.set_id:
                submissions.append(submission)
    # Of two files with one time saved, the later has the longer list of previous names.
    return sorted(submissions, key=lambda submission: (submission.saved, len(submission.previous_names)))


def read_last_submission(scope: str) -> Submission | None:
    """Return the latest hand-in that the store has in `scope`."""
    events = read_available_events(ASSIGNMENT_LOG_ID, scope)
    return Submission.parse((events[-1].typed or "").encode()) if events else None


def record_submission(submission: Submission, scope: str) -> None:
    """Store `submission` as the latest hand-in in `scope`."""
    event = _create_event(submission, scope)
    # The event must sort last even if the clock was set back.
    earliest_times = [previous.time + 1e-6 for previous in read_available_events(ASSIGNMENT_LOG_ID, scope)]
    get_event_log().record([replace(event, time=max([event.time, *earliest_times]))])


def import_submission(submission: Submission, scope: str) -> list[Event]:
    """Store `submission` and its answers in `scope`, and return the events.

    They are dated when it was saved, so that later edits take precedence.
    """
    drafts = [
        Event("draft", response.id, response.variant, response.fingerprint, index, answer, scope=scope)
        for response in submission.responses
        for index, answer in enumerate(response.answers)
        if answer.strip()
    ]
    events = [
        replace(event, time=submission.saved.timestamp()) for event in (_create_event(submission, scope), *drafts)
    ]
    get_event_log().record(events)
    return events


def _create_event(submission: Submission, scope: str) -> Event:
    return Event("submission", ASSIGNMENT_LOG_ID, 0, "", typed=submission.serialize().decode(), scope=scope)
