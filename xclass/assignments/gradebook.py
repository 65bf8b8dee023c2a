"""The scores of one or more sets, with a row for each member."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from xclass.assignments.assignment import Assignment
from xclass.assignments.collection import SkippedFile, collect_submissions
from xclass.assignments.grading import GradedSubmission
from xclass.assignments.name_decisions import NameDecision
from xclass.assignments.names import get_sort_key, normalize_member_name
from xclass.assignments.roster import Roster
from xclass.assignments.set_results import SetResults
from xclass.formatting import format_count, join_words

_MAX_LISTED_FILE_COUNT = 20


@dataclass(frozen=True)
class GradebookRow:
    """One member's totals. `submissions` has an entry for each set, which is None if nothing was handed in."""

    name: str
    submissions: list[GradedSubmission | None]
    score: Fraction
    first_score: Fraction
    out_of: int


def round_score(score: Fraction) -> int | float:
    """Return `score` as an integer if it is one, and otherwise to two decimals."""
    return int(score) if score.denominator == 1 else round(float(score), 2)


class Gradebook:
    """The grades of a group.

    Args:
        sets: The results of each set, from oldest to newest.
        main_set: The one of `sets` that the report describes.
        roster: The members.
        skipped_files: The files that are not graded.
        hide_names: Whether the report shows numbers instead of names.
        open_set_ids: The sets that are not yet due. A member who has not handed one in loses nothing.

    Attributes:
        set_labels: A distinct label for each of `sets`.
        rows: The members, in alphabetical order.
    """

    def __init__(
        self,
        sets: Sequence[SetResults],
        main_set: SetResults,
        roster: Roster,
        skipped_files: Sequence[SkippedFile] = (),
        hide_names: bool = False,
        open_set_ids: Collection[str] = (),
    ) -> None:
        self.sets, self.main_set, self.roster = sets, main_set, roster
        self.skipped_files, self.hide_names = skipped_files, hide_names
        self._is_open = [results.assignment.set_id in open_set_ids for results in sets]
        self.set_labels = _number_duplicates([results.assignment.heading for results in sets])
        submissions_by_name = [{each.name: each for each in results.submissions} for results in sets]
        names = sorted(roster.member_names, key=get_sort_key)
        self.rows = [self._create_row(name, [each.get(name) for each in submissions_by_name]) for name in names]
        # The salt is the time of a hand-in, so that members cannot derive the numbering from the names.
        salt = max((submission.history.submissions[-1].saved for submission in main_set.submissions), default="")
        names.sort(key=lambda name: hashlib.sha256(f"{salt}/{normalize_member_name(name)}".encode()).digest())
        self._member_numbers = {name: number for number, name in enumerate(names, 1)}

    def _create_row(self, name: str, submissions: list[GradedSubmission | None]) -> GradebookRow:
        return GradebookRow(
            name,
            submissions,
            score=sum((submission.score for submission in submissions if submission), Fraction()),
            first_score=sum((submission.first_score for submission in submissions if submission), Fraction()),
            out_of=sum(
                submission.out_of if submission else 0 if is_open else len(results.assignment.settings.ids)
                for results, submission, is_open in zip(self.sets, submissions, self._is_open, strict=True)
            ),
        )

    def list_missing_names(self, results: SetResults) -> list[str]:
        """Return the members who have not handed in `results`, which is one of `sets`."""
        index = self.sets.index(results)
        return [row.name for row in self.rows if row.submissions[index] is None]

    def get_display_name(self, name: str) -> str:
        """Return what the report calls the member `name`."""
        width = len(str(len(self.rows)))
        return f"Member {self._member_numbers[name]:0{width}}" if self.hide_names else name

    def list_notes(self, row: GradebookRow, include_missing: bool = True) -> list[str]:
        """Return the notes on `row`, each labeled with its set if there are several."""
        notes = []
        for label, submission, is_open in zip(self.set_labels, row.submissions, self._is_open, strict=True):
            missing_note = "not handed in yet" if is_open else "not handed in"
            set_notes = submission.notes if submission else [missing_note] if include_missing else []
            notes += [f"{label}: {note}" if len(self.sets) > 1 else note for note in set_notes]
        return notes

    def describe_notes(self) -> list[str]:
        """Return a sentence for each member who has a note on a hand-in."""
        notes_by_name = {row.name: self.list_notes(row, include_missing=False) for row in self.rows}
        return [f"{name}: {'; '.join(notes)}." for name, notes in notes_by_name.items() if notes]

    def compute_coverage(self) -> dict[str, int]:
        """Return the most answers in any hand-in under each name for each set, as `OutputFile.coverage`."""
        coverage: dict[str, int] = {}
        for results in self.sets:
            for graded_submission in results.submissions:
                for submission in graded_submission.history.submissions:
                    subject = f"{results.assignment.set_id}/{submission.member_key}"
                    key = hashlib.sha256(subject.encode()).hexdigest()[:12]
                    coverage[key] = max(coverage.get(key, 0), len(submission.answers_by_part))
        return coverage

    def __repr__(self) -> str:
        submission_count = sum(len(results.submissions) for results in self.sets)
        return f"Graded {format_count(submission_count, 'hand-in')} for {join_words(self.set_labels)}."


def grade_files(
    assignment: Assignment | None,
    paths: Iterable[Path],
    all_sets: bool = False,
    hide_names: bool = False,
    known_assignments: Iterable[Assignment] = (),
    name_decisions: Sequence[NameDecision] = (),
) -> Gradebook:
    """Return the grades for the hand-ins in `paths`. `collect_submissions` defines the arguments but `hide_names`."""
    collection = collect_submissions(assignment, paths, all_sets, known_assignments, name_decisions)
    if not collection.histories:
        causes = "".join(f"\n{file}" for file in collection.skipped_files[:_MAX_LISTED_FILE_COUNT])
        raise ValueError(f"There is no hand-in {'for this set ' if assignment else ''}to grade.{causes}")
    sets = [SetResults(*item) for item in collection.histories.items()]
    main_set = next(each for each in sets if each.assignment.set_id == collection.main_set_id)
    return Gradebook(sets, main_set, collection.roster, collection.skipped_files, hide_names)


def _number_duplicates(labels: Iterable[str]) -> list[str]:
    """Return `labels` with " #2", " #3" and so on appended to the repeats."""
    counts: Counter[str] = Counter()
    numbered_labels = []
    for label in labels:
        counts[label] += 1
        numbered_labels.append(f"{label} #{counts[label]}" if counts[label] > 1 else label)
    return numbered_labels
