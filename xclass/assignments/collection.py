"""Grouping files into each member's hand-ins for each set, with the cause for every file that is not graded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache, cached_property, lru_cache
from pathlib import Path

from xclass.assignments.assignment import Assignment
from xclass.assignments.codes import decode_assignment
from xclass.assignments.input_files import MAX_FILE_COUNT, InputFile, read_input_files
from xclass.assignments.name_decisions import NameDecision
from xclass.assignments.names import get_sort_key
from xclass.assignments.roster import Roster
from xclass.assignments.set_order import SetTiming, compute_set_order
from xclass.assignments.submission import Submission


@dataclass(frozen=True)
class SkippedFile:
    """A file that is not graded. `cause` is a predicate, and `graded_name` is the file that is graded instead."""

    name: str
    cause: str
    graded_name: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.cause}{f'; {self.graded_name} is graded' if self.graded_name else ''}."


@dataclass(frozen=True)
class SubmissionFile:
    """A valid hand-in, with its file's `name` and `content`, and the `assignment` in its code."""

    name: str
    content: bytes
    submission: Submission
    assignment: Assignment

    def get_recency(self) -> tuple[datetime, int, int, str]:
        """Return the key that sorts files from oldest to newest."""
        # A rename keeps the time saved. Of two copies, the one with the shorter file name is the original.
        return self.submission.saved, len(self.submission.previous_names), -len(self.name), self.name


@dataclass(frozen=True)
class SubmissionHistory:
    """One member's hand-ins for one set, from oldest to newest."""

    member_name: str
    files: list[SubmissionFile]

    @cached_property
    def graded_file(self) -> SubmissionFile:
        """The newest file, unless it only blanks some answers of an earlier one."""
        selected = self.files[-1]
        for file in reversed(self.files):
            if selected.submission.answers_by_part.items() < file.submission.answers_by_part.items():
                selected = file
        return selected

    @property
    def submissions(self) -> list[Submission]:
        """Every hand-in, from oldest to newest."""
        return [file.submission for file in self.files]

    @property
    def original_submission(self) -> Submission:
        """The oldest hand-in with the graded answers. Sending the same answers again does not make them late."""
        answers = self.graded_file.submission.answers_by_part
        return next(submission for submission in self.submissions if submission.answers_by_part == answers)

    def list_skipped_files(self) -> list[SkippedFile]:
        """Return every file but the graded one."""
        graded_file, graded_index = self.graded_file, self.files.index(self.graded_file)
        skipped_files = []
        for index, file in enumerate(self.files):
            if file.submission.responses == graded_file.submission.responses:
                cause = "is a duplicate"
            elif index > graded_index:
                cause = "is later, but only leaves out answers"
            else:
                cause = "was replaced by a later resubmission"
            if index != graded_index:
                skipped_files.append(SkippedFile(file.name, cause, graded_file.name))
        return skipped_files


@dataclass(frozen=True)
class SubmissionCollection:
    """The result of `collect_submissions`.

    Attributes:
        histories: For each set to grade, from oldest to newest, its members' hand-ins. Empty if there is none to grade.
        main_set_id: The id of the set that the report describes.
        roster: The members of those sets.
        skipped_files: The files that are not graded.
    """

    histories: dict[Assignment, list[SubmissionHistory]]
    main_set_id: str
    roster: Roster
    skipped_files: list[SkippedFile]


def collect_submissions(
    assignment: Assignment | None,
    paths: Iterable[Path],
    all_sets: bool = False,
    known_assignments: Iterable[Assignment] = (),
    name_decisions: Sequence[NameDecision] = (),
) -> SubmissionCollection:
    """Read the hand-ins in `paths` and group them by set and member.

    Args:
        assignment: The set to grade, with the due date that applies. None selects the newest set.
        paths: Files, directories and zip archives.
        all_sets: Whether to include every other set that has a hand-in.
        known_assignments: The leader's record of other sets' titles and due dates, oldest first. A set that is not
            among them takes its title from its hand-ins, and the latest due date in their codes.
        name_decisions: The leader's decisions on names, oldest first.
    """
    files, skipped_files = read_submissions(paths)
    leader_assignments = {each.set_id: each for each in [*known_assignments, assignment] if each}
    files_by_assignment = _group_by_set(files, leader_assignments)
    main_assignment = assignment or next(reversed(files_by_assignment), None)
    main_set_id = main_assignment.set_id if main_assignment else ""
    set_ids = {each.set_id for each in files_by_assignment}
    selected_ids = set_ids if all_sets and main_set_id in set_ids else {main_set_id}
    roster = Roster([file.submission for file in files if file.assignment.set_id in selected_ids], name_decisions)
    histories = {}
    for set_assignment, set_files in files_by_assignment.items():
        if set_assignment.set_id in selected_ids:
            histories[set_assignment] = group_by_member(set_files, roster)
            skipped_files += [file for history in histories[set_assignment] for file in history.list_skipped_files()]
        else:
            skipped_files += [_skip_foreign_file(file.name, set_assignment) for file in set_files]
    return SubmissionCollection(histories, main_set_id, roster, sorted(skipped_files, key=str))


def _skip_foreign_file(name: str, assignment: Assignment) -> SkippedFile:
    """Return the record of the file `name`, which is for `assignment` and so is not graded."""
    title = f" ({assignment.title})" if assignment.title else ""
    return SkippedFile(name, f"is for another set, {assignment.code}{title}")


@cache
def _decode_assignment(code: str) -> Assignment:
    try:
        return Assignment(*decode_assignment(code))
    except ValueError:
        raise ValueError("has a code that is damaged, or that needs a newer xclass") from None


@lru_cache(maxsize=MAX_FILE_COUNT)  # a season has most hand-ins twice, and its form reads them after every change
def _parse_submission(content: bytes) -> tuple[Submission, Assignment]:
    submission = Submission.parse(content)
    assignment = _decode_assignment(submission.code)
    ids, variants = tuple(response.id for response in submission.responses), assignment.variants
    if ids != assignment.settings.ids or any(response.variant not in variants for response in submission.responses):
        raise ValueError("is damaged: its exercises are not those of its code")
    return submission, assignment


def _parse_submission_file(file: InputFile) -> SubmissionFile:
    if file.error:
        raise ValueError(file.error)
    return SubmissionFile(file.name, file.content, *_parse_submission(file.content))


def read_submissions(paths: Iterable[Path]) -> tuple[list[SubmissionFile], list[SkippedFile]]:
    """Return the valid hand-ins from oldest to newest, and the other files."""
    files, skipped_files = [], []
    for input_file in read_input_files(paths):
        try:
            files.append(_parse_submission_file(input_file))
        except ValueError as error:
            skipped_files.append(SkippedFile(input_file.name, str(error)))
    return sorted(files, key=SubmissionFile.get_recency), skipped_files


def _group_by_set(
    files: Sequence[SubmissionFile], leader_assignments: dict[str, Assignment]
) -> dict[Assignment, list[SubmissionFile]]:
    """Return the files of each set, from the oldest set to the newest. `leader_assignments` is keyed by set id."""
    files_by_set_id = defaultdict(list)
    for file in files:
        files_by_set_id[file.assignment.set_id].append(file)
    groups, timings = [], []
    for set_id, set_files in files_by_set_id.items():
        latest_due_file = max(set_files, key=lambda file: file.assignment.settings.due or date.min)
        assignment = leader_assignments.get(set_id) or replace(latest_due_file.assignment, title="")
        titles = (file.assignment.title or file.submission.title for file in reversed(set_files))
        assignment = replace(assignment, title=assignment.title or next(filter(None, titles), ""))
        due_dates = [assignment.settings.due, *(file.assignment.settings.due for file in set_files)]
        earliest_due = min(filter(None, due_dates), default=None)
        groups.append((assignment, set_files))
        timings.append(SetTiming(assignment.title, earliest_due, set_files[0].submission.saved))
    return dict(groups[index] for index in compute_set_order(timings))


def group_by_member(files: Sequence[SubmissionFile], roster: Roster) -> list[SubmissionHistory]:
    """Return the history of each member among `files`, which are of one set, in alphabetical order."""
    files_by_name = defaultdict(list)
    for file in files:
        files_by_name[roster.get_member_name(file.submission)].append(file)
    return [SubmissionHistory(name, files_by_name[name]) for name in sorted(files_by_name, key=get_sort_key)]
