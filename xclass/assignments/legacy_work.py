"""Finding and importing a member's work on a set in version-1 events.

Version 1 stored all work without a scope, and kept only the last name used, in `name.txt`.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile

from xclass.assignments.assignment import Assignment
from xclass.assignments.codes import compute_set_id, decode_assignment
from xclass.assignments.member_registry import Member, MemberRegistry, copy_events, is_same_name, read_available_events
from xclass.assignments.names import clean_name, normalize_seed_name
from xclass.assignments.submission import Response, Submission
from xclass.assignments.submission_history import import_submission
from xclass.progress.exam_session import EXAM_LOG_ID
from xclass.progress.locations import get_data_directory
from xclass.progress.store import Event

type QuestionKey = tuple[str, int]  # an exercise id and a variant


@dataclass(frozen=True)
class LegacyWork:
    """The version-1 `events` on the numbers of `variant_name`. Unless it `is_certain`, the member must claim them."""

    variant_name: str
    events: list[Event]
    is_certain: bool


def read_legacy_name() -> str:
    """Return the last name that version 1 used on this computer, or ""."""
    with suppress(OSError, ValueError):
        return clean_name((get_data_directory() / "name.txt").read_text(encoding="utf-8"))
    return ""


def find_legacy_work(
    assignment: Assignment, registry: MemberRegistry, name: str, submissions: list[Submission]
) -> LegacyWork | None:
    """Return the version-1 work on `assignment` that can belong to `name`, unless it is already imported.

    `submissions` are the hand-in files for the set, which show who else worked it here.
    """

    def get_keys(variant_name: str) -> set[QuestionKey]:
        personalized = assignment.for_member(variant_name)
        return {(id, personalized.variant_of(id)) for id in assignment.settings.ids}

    events_by_key = _read_legacy_events(assignment)
    last_name = read_legacy_name()
    is_last_name = is_same_name(name, last_name)
    variant_name = last_name if is_last_name else clean_name(name)
    keys = get_keys(variant_name) & events_by_key.keys()
    submitter_names = [submission.name for submission in submissions if not submission.member_id]
    has_submitted = any(is_same_name(name, submitter_name) for submitter_name in submitter_names)

    owner_names = [member.variant_name for member in registry.members.values() if member.has_legacy_work]
    if is_last_name:
        owner_names = [each for each in owner_names if is_same_name(each, last_name)]  # others may have claimed wrongly
    elif last_name and not has_submitted:
        owner_names.append(last_name)
    if not keys.difference(*map(get_keys, owner_names)):
        return None
    events = [event for key in keys for event in events_by_key[key]] + _read_exam_log(assignment)
    # The last name is not kept for each set, so it proves nothing if the set shows signs of another member only.
    has_every_exercise = {id for id, _ in keys} == {id for id, _ in events_by_key}
    is_certain = is_last_name and (has_submitted or (has_every_exercise and not submitter_names))
    return LegacyWork(variant_name, events, is_certain)


def import_legacy_work(assignment: Assignment, registry: MemberRegistry, name: str, work: LegacyWork) -> Member:
    """Copy `work` to the member called `name` who has its numbers, or to a new one, and return that member."""
    seed_name = normalize_seed_name(work.variant_name)
    members = [each for each in registry.find_members(name) if normalize_seed_name(each.variant_name) == seed_name]
    member = replace(members[0] if members else registry.create_member(name, work.variant_name), has_legacy_work=True)
    copy_events(work.events, member.scope)
    if hand_in_times := [event.time for event in work.events if event.action == "hand-in"]:
        import_submission(_rebuild_submission(assignment, member, work.events, max(hand_in_times)), member.scope)
    return registry.save_member(member)


def _read_legacy_events(assignment: Assignment) -> dict[QuestionKey, list[Event]]:
    """Return the version-1 events of each question of `assignment` that was worked in a set.

    In version 1 only a set wrote drafts, and they have no `parts`. A draft with `parts` begins later practice.
    """
    events_by_key = defaultdict(list)
    for id in assignment.settings.ids:
        for event in read_available_events(id, ""):
            if event.variant in assignment.variants and event.action != "draw":
                events_by_key[id, event.variant].append(event)
    legacy_events = {
        key: list(takewhile(lambda event: event.action != "draft" or event.parts is None, events))
        for key, events in events_by_key.items()
    }
    return {
        key: events
        for key, events in legacy_events.items()
        if any(event.action in ("draft", "hand-in") for event in events)
    }


def _read_exam_log(assignment: Assignment) -> list[Event]:
    """Return the version-1 log of the latest attempt at `assignment`, under any due date, if it is timed."""
    events = read_available_events(EXAM_LOG_ID, "") if assignment.settings.minutes else []
    for code in dict.fromkeys(event.typed or "" for event in reversed(events)):
        with suppress(ValueError):
            if compute_set_id(decode_assignment(code)[0]) == assignment.set_id:
                return [event for event in events if event.typed == code]
    return []


def _rebuild_submission(assignment: Assignment, member: Member, events: list[Event], saved_time: float) -> Submission:
    """Return the hand-in that `events` amounted to at the Unix time `saved_time`."""
    texts = {
        (event.exercise, event.part): event.typed or ""
        for event in events
        if event.action in ("draft", "answer") and event.time <= saved_time
    }
    responses = []
    for problem in assignment.for_member(member.variant_name).exercises:
        answers = tuple(texts.get((problem.id, index), "") for index in range(len(problem.parts)))
        responses.append(Response(problem.id, problem.variant, problem.fingerprint, answers, ("",) * len(answers)))
    return Submission(assignment.code, member.name, datetime.fromtimestamp(saved_time).astimezone(), tuple(responses))
