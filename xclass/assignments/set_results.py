"""The group's results on one set: the hardest exercises, the common mistakes and the follow-up set."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from statistics import mean

from xclass.answers.verdict import Verdict
from xclass.assignments.assignment import Assignment
from xclass.assignments.collection import SubmissionHistory
from xclass.assignments.grading import GradedResponse, GradedSubmission, grade_submission
from xclass.assignments.overrules import Overrule
from xclass.bank.problem import Exercise

_FOLLOW_UP_MISS_RATE = Fraction(1, 3)


@dataclass(frozen=True)
class ExerciseSummary:
    """The group's marked `responses` to the exercise with this `number` in the set, counted from 1."""

    number: int
    exercise: Exercise
    responses: list[GradedResponse]

    @cached_property
    def first_score(self) -> Fraction:
        """The mean score at the first attempt."""
        return mean(response.first_score for response in self.responses)

    @cached_property
    def miss_count(self) -> int:
        """The number of members without full marks at the first attempt."""
        return sum(response.first_score < 1 for response in self.responses)


@dataclass(frozen=True)
class MistakeSummary:
    """A named mistake, the members who made it at the first attempt or the last, and the exercises concerned."""

    verdict: Verdict
    member_names: list[str]
    exercise_numbers: list[int]


@dataclass(frozen=True)
class SetResults:
    """The results of one set's `assignment`, from its members' `histories` and the `overrules` by member name."""

    assignment: Assignment
    histories: Sequence[SubmissionHistory]
    overrules: Mapping[str, Sequence[Overrule]] = field(default_factory=dict)

    @cached_property
    def submissions(self) -> list[GradedSubmission]:
        """The graded hand-in of each of `histories`."""
        return [
            grade_submission(self.assignment, history, self.overrules.get(history.member_name, ()))
            for history in self.histories
        ]

    @cached_property
    def exercise_summaries(self) -> list[ExerciseSummary]:
        """A summary of each exercise, in the set's order."""
        return [
            ExerciseSummary(index + 1, problem, [*filter(None, (each.responses[index] for each in self.submissions))])
            for index, problem in enumerate(self.assignment.exercises)
        ]

    @property
    def missed_exercises(self) -> list[ExerciseSummary]:
        """The exercises that anyone missed, hardest first."""
        missed = (summary for summary in self.exercise_summaries if summary.miss_count)
        return sorted(missed, key=lambda summary: summary.first_score)

    @cached_property
    def mistakes(self) -> list[MistakeSummary]:
        """The named mistakes that were made, most common first."""
        occurrences_by_mistake = defaultdict(list)
        for submission in self.submissions:
            for number, response in enumerate(submission.responses, 1):
                for verdict in response.first_verdicts + response.verdicts if response else []:
                    if verdict.mistake:
                        occurrences_by_mistake[verdict.mistake].append((verdict, submission.name, number))
        summaries = []
        for occurrences in occurrences_by_mistake.values():
            verdicts, names, numbers = zip(*occurrences, strict=True)
            summaries.append(MistakeSummary(verdicts[0], sorted(set(names)), sorted(set(numbers))))
        return sorted(
            summaries, key=lambda each: (-len(each.member_names), -len(each.exercise_numbers), each.exercise_numbers)
        )

    @cached_property
    def follow_up_exercises(self) -> list[ExerciseSummary]:
        """The exercises that at least a third of the group missed or, if there is none, all that were missed."""
        missed = self.missed_exercises
        widely_missed = [each for each in missed if each.miss_count >= _FOLLOW_UP_MISS_RATE * len(each.responses)]
        return sorted(widely_missed or missed, key=lambda summary: summary.number)

    @cached_property
    def follow_up(self) -> Assignment | None:
        """The set of `follow_up_exercises` with new numbers, or None if nobody missed anything."""
        ids = [summary.exercise.id for summary in self.follow_up_exercises]
        return self.assignment.create_follow_up(ids) if ids else None
