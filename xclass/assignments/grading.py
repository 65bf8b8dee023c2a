"""Marking one member's hand-in from the typed answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from xclass.answers.verdict import Verdict
from xclass.assignments.assignment import Assignment
from xclass.assignments.collection import SubmissionHistory
from xclass.assignments.names import MAX_NAME_LENGTH, normalize_member_name
from xclass.assignments.overrules import Overrule, apply_overrules
from xclass.assignments.submission import Response
from xclass.bank.problem import Exercise
from xclass.bank.registry import exercise
from xclass.formatting import format_count, join_words


@lru_cache(maxsize=4096)
def _mark_answers(problem: Exercise, answers: tuple[str, ...]) -> list[Verdict]:
    return problem.mark(answers)


@dataclass(frozen=True)
class GradedResponse:
    """One member's result on one exercise, which is worth one point, shared equally among its parts.

    `overrules` are the leader's marks on its parts, including any that lapsed when the answer changed.
    """

    exercise: Exercise
    answers: tuple[str, ...]
    verdicts: list[Verdict]
    first_verdicts: list[Verdict]
    overrules: Sequence[Overrule] = ()

    @property
    def overruled_indices(self) -> set[int]:
        """The indices of the parts whose mark is the leader's."""
        return {
            each.part_index for each in self.overrules if each.is_for_answer(self.exercise.fingerprint, self.answers)
        }

    @cached_property
    def score(self) -> Fraction:
        """The fraction of parts whose last answer is correct."""
        return Fraction(sum(map(bool, self.verdicts)), len(self.verdicts))

    @cached_property
    def first_score(self) -> Fraction:
        """The fraction of parts that are correct at both the first attempt and the last."""
        verdict_pairs = zip(self.first_verdicts, self.verdicts, strict=True)
        return Fraction(sum(bool(first and last) for first, last in verdict_pairs), len(self.verdicts))

    @property
    def is_blank(self) -> bool:
        """Whether no part has an answer."""
        return not "".join(self.answers).strip()

    @cached_property
    def unreadable_indices(self) -> list[int]:
        """The indices of the parts whose answer is present but cannot be parsed."""
        return [
            index
            for index, verdict in enumerate(self.verdicts)
            if verdict.status == "unreadable" and self.answers[index].strip()
        ]


@dataclass(frozen=True)
class GradedSubmission:
    """One member's result on one set.

    Attributes:
        history: The member's hand-ins for the set.
        responses: The result for each exercise, or None if its question has changed since the member saw it.
        is_late: Whether the graded answers were first saved after the due date.
        has_foreign_variants: Whether the personal numbers go with none of the member's names.
        is_withheld: Whether the set withholds feedback until hand-in.
    """

    history: SubmissionHistory
    responses: list[GradedResponse | None]
    is_late: bool
    has_foreign_variants: bool
    is_withheld: bool

    @property
    def name(self) -> str:
        """The member's name."""
        return self.history.member_name

    @cached_property
    def marked_responses(self) -> list[GradedResponse]:
        """The results for the exercises whose question is unchanged."""
        return [response for response in self.responses if response]

    @cached_property
    def score(self) -> Fraction:
        """The total for the last answers."""
        return sum((response.score for response in self.marked_responses), Fraction())

    @cached_property
    def first_score(self) -> Fraction:
        """The part of `score` that was earned at the first attempt."""
        return sum((response.first_score for response in self.marked_responses), Fraction())

    @property
    def out_of(self) -> int:
        """The maximum score."""
        return len(self.marked_responses)

    @cached_property
    def notes(self) -> list[str]:
        """What the leader should know before trusting the score. No note contains a name."""
        notes = ["late"] if self.is_late else []
        if self.has_foreign_variants:
            notes.append("used numbers that go with another name")
        notes += _describe_resubmissions(self.history, self.is_withheld)
        if unreadable_count := sum(len(response.unreadable_indices) for response in self.marked_responses):
            notes.append(f"{format_count(unreadable_count, 'answer')} unreadable")
        if overruled_count := sum(len(response.overruled_indices) for response in self.marked_responses):
            notes.append(f"{format_count(overruled_count, 'mark')} set by the leader")
        if any({o.part_index for o in each.overrules} - each.overruled_indices for each in self.marked_responses):
            notes.append("an answer changed after the leader marked it, so it is marked automatically")
        if changed_numbers := [number for number, response in enumerate(self.responses, 1) if not response]:
            notes.append(f"question {join_words(changed_numbers)} changed, so not marked")
        return notes


def grade_submission(
    assignment: Assignment, history: SubmissionHistory, overrules: Sequence[Overrule] = ()
) -> GradedSubmission:
    """Mark the graded file of `history` against the due date of `assignment`, with the member's `overrules`."""
    return GradedSubmission(
        history,
        [_grade_response(response, overrules) for response in history.graded_file.submission.responses],
        is_late=assignment.is_late(history.original_submission.saved.date()),
        has_foreign_variants=assignment.settings.personal and not _has_own_variants(assignment, history),
        is_withheld=assignment.settings.withheld,
    )


def _grade_response(response: Response, overrules: Sequence[Overrule]) -> GradedResponse | None:
    problem = exercise(response.id, response.variant)
    part_counts = {len(response.answers), len(response.first), len(problem.parts)}
    if response.fingerprint != problem.fingerprint or len(part_counts) > 1:
        return None
    overrules = [each for each in overrules if each.exercise_id == response.id and each.part_index < len(problem.parts)]
    verdicts, first_verdicts = (
        apply_overrules(_mark_answers(problem, answers), problem.fingerprint, answers, overrules)
        for answers in (response.answers, response.first)
    )
    return GradedResponse(problem, response.answers, verdicts, first_verdicts, overrules)


def _has_own_variants(assignment: Assignment, history: SubmissionHistory) -> bool:
    """Return whether some spelling of a current or previous name of the member selects the graded variants."""
    submission = history.graded_file.submission
    names = {history.member_name, *(name for each in history.submissions for name in (each.name, *each.previous_names))}
    keys = {key for key in map(normalize_member_name, names) if 0 < len(key) <= MAX_NAME_LENGTH}
    # A version-1 hand-in has no `variant_name`, so both common apostrophes are tried.
    spellings = names | keys | {key.replace("'", "\u2019") for key in keys}
    if submission.variant_name and normalize_member_name(submission.variant_name) in keys:
        spellings.add(submission.variant_name)
    return any(
        all(response.variant == personalized.variant_of(response.id) for response in submission.responses)
        for personalized in map(assignment.for_member, spellings)
    )


def _describe_resubmissions(history: SubmissionHistory, is_withheld: bool) -> list[str]:
    """Return a note for each way in which the member's other hand-ins qualify the graded one."""
    graded, original, submissions = history.graded_file.submission, history.original_submission, history.submissions
    notes = []
    if original.after_solutions:
        notes.append("answers changed after the solutions were shown")
    elif is_withheld and original is not submissions[0]:
        notes.append("answers changed after an earlier hand-in, which may have shown the solutions")
    if submissions[-1].answers_by_part != graded.answers_by_part:
        notes.append("a later hand-in has fewer answers, so the fuller one is graded")
    if extra_count := max(len(each.answers_by_part) for each in submissions) - len(graded.answers_by_part):
        notes.append(f"an earlier hand-in has {format_count(extra_count, 'more answer')}")
    other_submissions = [each for each in submissions if each.answers_by_part != graded.answers_by_part]
    if any(each.member_id != graded.member_id for each in other_submissions):
        notes.append("differing hand-ins came from separate copies of the set, so two people may share this name")
    elif other_submissions and not graded.member_id and not notes:
        notes.append("the latest of several hand-ins under this name")
    return notes
