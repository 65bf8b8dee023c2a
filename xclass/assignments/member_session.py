"""One member's work on one set: the answers, the name and the hand-in."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from xclass.assignments.assignment import Assignment
from xclass.assignments.member_registry import Member, MemberRegistry
from xclass.assignments.mock_exam import open_exam_session
from xclass.assignments.submission import Response, Submission
from xclass.assignments.submission_history import import_submission, read_last_submission, record_submission
from xclass.progress.draft_session import DraftSession


class MemberSession:
    """The work of `member` on `assignment`, whose hand-ins are saved in `directory`.

    Attributes:
        exam: The attempt at a timed set, or None.
        drafts: One session for each exercise, in the member's scope and with the member's numbers.
        last_submission: The member's latest hand-in, or None.
    """

    def __init__(self, assignment: Assignment, registry: MemberRegistry, member: Member, directory: Path) -> None:
        self.assignment = assignment.for_member(member.variant_name)
        self.registry, self.member, self.directory = registry, member, directory
        self.exam = open_exam_session(self.assignment, member.scope) if assignment.settings.minutes else None
        self.drafts: Sequence[DraftSession] = (
            self.exam.drafts if self.exam else [DraftSession(each, member.scope) for each in self.assignment.exercises]
        )
        self.last_submission = read_last_submission(member.scope)

    @property
    def is_feedback_withheld(self) -> bool:
        """Whether marks, hints and solutions are still hidden."""
        return self.assignment.settings.withheld and self.last_submission is None

    def recover_submission(self, submission: Submission) -> None:
        """Continue from the member's hand-in file `submission`, if the store has lost it or cannot be read."""
        if self.last_submission is None or self.last_submission.saved < submission.saved:
            self.last_submission = submission
            events = import_submission(submission, self.member.scope)
            for draft in self.drafts:
                draft.include_events(events)

    def refresh(self) -> None:
        """Read the name, the answers and the hand-ins that another notebook has stored."""
        self.registry.refresh()
        self.member = self.registry.members.get(self.member.scope, self.member)
        self.last_submission = read_last_submission(self.member.scope) or self.last_submission
        for draft in self.drafts:
            draft.refresh()

    def correct_name(self, name: str) -> None:
        """Change the member's name to `name`. The answers and the numbers stay the same."""
        self.registry.refresh()
        self.member = self.registry.rename_member(self.registry.members.get(self.member.scope, self.member), name)

    def find_cleared_parts(self) -> list[tuple[int, int]]:
        """Return the exercise and part indices that are blank now, but were answered in the latest hand-in."""
        previous_answers = self.last_submission.answers_by_part if self.last_submission else {}
        return [
            (exercise_index, part_index)
            for exercise_index, draft in enumerate(self.drafts)
            for part_index, answer in enumerate(draft.typed)
            if not answer.strip() and (draft.exercise.id, draft.exercise.fingerprint, part_index) in previous_answers
        ]

    def hand_in(self) -> Path:
        """Write the hand-in's file, count the answers as attempts, and return the file's path.

        If no answer has changed since the latest hand-in, its time saved and its `after_solutions` are kept.
        """
        settings, member, previous = self.assignment.settings, self.member, self.last_submission
        submission = Submission(
            self.assignment.code,
            member.name,
            datetime.now().astimezone(),
            tuple(map(self._create_response, self.drafts)),
            self.assignment.title,
            member.id,
            member.variant_name if settings.personal else "",
            member.previous_names,
            after_solutions=previous is not None and (settings.withheld or self.exam is not None),
        )
        if previous and previous.answers_by_part == submission.answers_by_part:
            submission = replace(submission, saved=previous.saved, after_solutions=previous.after_solutions)
        path = submission.write(self.directory)
        if submission != previous:
            self.last_submission = submission
            record_submission(submission, member.scope)
            for draft in self.drafts:
                draft.submit()
        return path

    def _create_response(self, draft: DraftSession) -> Response:
        problem, first_attempts = draft.exercise, draft.first_attempts
        # After the loss of the store, only the latest hand-in knows the earlier attempts.
        for previous in self.last_submission.responses if self.last_submission else ():
            if (previous.id, previous.fingerprint) == (problem.id, problem.fingerprint):
                first_attempts = [
                    attempt if part.check(earlier).status == "unreadable" else earlier
                    for part, attempt, earlier in zip(problem.parts, first_attempts, previous.first, strict=True)
                ]
        return Response(problem.id, problem.variant, problem.fingerprint, tuple(draft.typed), tuple(first_attempts))
