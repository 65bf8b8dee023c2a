"""Grading a season, and the leader's corrections to it."""

import hashlib
import re
from collections import defaultdict
from dataclasses import replace
from datetime import date
from pathlib import Path
from string import ascii_lowercase

from xclass.assignments.collection import SkippedFile, SubmissionFile, group_by_member, read_submissions
from xclass.assignments.gradebook import Gradebook
from xclass.assignments.grading import GradedResponse, GradedSubmission
from xclass.assignments.input_files import REPORT_NAME
from xclass.assignments.name_decisions import NameDecision, load_name_decisions
from xclass.assignments.names import normalize_member_name, slugify
from xclass.assignments.output_files import write_atomically
from xclass.assignments.overrules import Overrule
from xclass.assignments.roster import Roster
from xclass.assignments.set_results import SetResults
from xclass.errors import format_unknown_name_error
from xclass.seasons.season import INBOX_NAME, Season, SeasonWeek, load_season

_ARCHIVE_NAME = "hand-ins"


class SeasonGrades:
    """The grades of `season`, after each hand-in in its inbox has been copied to its week's directory.

    So the inbox may be emptied at any time. A week whose set, hand-ins and overrules are those of the grades `previous`
    shares its `SetResults` object with them.

    Attributes:
        results: By week number, for each week that has a hand-in or a report, or was due before `today`.
        skipped_files: The files that are not graded.
        roster: The members.
    """

    def __init__(self, season: Season, today: date | None = None, previous: SeasonGrades | None = None) -> None:
        self.season, today = season, today or date.today()
        self._open_set_ids = {week.assignment.set_id for week in season.weeks if not week.assignment.is_late(today)}
        self.skipped_files: list[SkippedFile] = []
        self._files = self._collect_files()
        self.results: dict[int, SetResults] = previous.results if previous else {}
        self._grade_weeks()

    def _collect_files(self) -> list[SubmissionFile]:
        """Return each distinct hand-in of the season, oldest first, and archive those that are only in the inbox."""
        inbox = self.season.directory / INBOX_NAME
        inbox.mkdir(exist_ok=True)
        archives = {
            week.assignment.set_id: self.season.get_week_directory(week) / _ARCHIVE_NAME for week in self.season.weeks
        }
        files_by_content: dict[bytes, SubmissionFile] = {}
        # Each directory is read separately, so that the limit on the file count does not apply to their total.
        for directory in (*filter(Path.is_dir, archives.values()), inbox):
            files, skipped_files = read_submissions([directory])
            self.skipped_files += skipped_files
            for file in (each for each in files if each.content not in files_by_content):
                if archive := archives.get(file.assignment.set_id):
                    name = f"hand-in-{slugify(file.submission.name)}-{hashlib.sha256(file.content).hexdigest()[:12]}"
                    files_by_content[file.content] = file = replace(file, name=f"{name}.json")
                    if directory == inbox:
                        write_atomically(archive / file.name, file.content)
                else:
                    cause = (
                        f"is for another set, {file.assignment.heading}, which is not in this season. "
                        f"Grade it as a single set, with the code {file.assignment.code}"
                    )
                    self.skipped_files.append(SkippedFile(file.name, cause))
        return sorted(files_by_content.values(), key=SubmissionFile.get_recency)

    def _grade_weeks(self) -> None:
        """Set `roster` and `results` from `season`, and keep each current result whose inputs are unchanged."""
        decisions = [*load_name_decisions(), *self.season.name_decisions]
        self.roster = Roster([file.submission for file in self._files], decisions, self.season.roster)
        files_by_set_id = defaultdict(list)
        for file in self._files:
            files_by_set_id[file.assignment.set_id].append(file)
        overrules_by_set_id: dict[str, dict[str, list[Overrule]]] = defaultdict(dict)
        for overrule in self.season.overrules:
            if name := self.roster.find_member_name(overrule.member_name, overrule.member_id):
                overrules_by_set_id[overrule.set_id].setdefault(name, []).append(overrule)
        previous_results, self.results = self.results, {}
        for week in self.season.weeks:
            set_id = week.assignment.set_id
            has_report = (self.season.get_week_directory(week) / REPORT_NAME).exists()
            if files_by_set_id[set_id] or has_report or set_id not in self._open_set_ids:
                histories = group_by_member(files_by_set_id[set_id], self.roster)
                results = SetResults(week.assignment, histories, overrules_by_set_id[set_id])
                self.results[week.number] = (
                    previous_results[week.number] if results == previous_results.get(week.number) else results
                )

    def create_gradebook(self, week: SeasonWeek | None = None) -> Gradebook:
        """Return the gradebook of `week`, or of the whole season. Raises ValueError if there is nothing to show."""
        sets = [self.results[week.number]] if week else list(self.results.values())
        if not (sets and self.roster.member_names):
            causes = "".join(f"\n{file}" for file in self.skipped_files[:20])
            inbox = (self.season.directory / INBOX_NAME).resolve()
            raise ValueError(f"There is no hand-in to grade. Put them in {inbox}.{causes}")
        return Gradebook(sets, sets[-1], self.roster, [] if week else self.skipped_files, False, self._open_set_ids)

    def find_submission(self, week_number: int, member_name: str) -> GradedSubmission:
        """Return the graded hand-in of a member by their current name, or else an old one, or raise ValueError."""
        week, key = self.season.get_week(week_number), normalize_member_name(member_name)
        submissions = self.results[week.number].submissions if week.number in self.results else []
        if key in map(normalize_member_name, self.roster.member_names):
            matches = [each for each in submissions if normalize_member_name(each.name) == key]
            if not matches:
                raise ValueError(f"{member_name} has not handed in {week.assignment.heading}.")
        else:
            matches = [each for each in submissions if any(s.member_key == key for s in each.history.submissions)]
            if len(matches) != 1:
                raise ValueError(format_unknown_name_error("member", member_name, sorted(self.roster.member_names)))
        return matches[0]

    def save_overrule(
        self,
        week_number: int,
        member_name: str,
        question: str,
        is_correct: bool | None,
        expected_answer: str | None = None,
    ) -> str:
        """Store the leader's mark on `question`, such as "3" or "3b", apply it, and return the answer that it is on.

        Args:
            is_correct: None restores the automatic mark.
            expected_answer: The answer that the leader judged. If a later hand-in has another, ValueError is raised.
        """
        submission = self.find_submission(week_number, member_name)
        response, part_index = _find_part(submission, question)
        answer = response.answers[part_index].strip()
        if expected_answer is not None and expected_answer.strip() != answer:
            raise ValueError(f"{member_name} has since handed in another answer to {question}. Press Grade to see it.")
        # A mark on another answer is kept, and applies again if that answer is the graded one again.
        superseded = [
            each
            for each in response.overrules
            if each.part_index == part_index
            and (is_correct is None or each.is_for_answer(response.exercise.fingerprint, response.answers))
        ]
        season = load_season(self.season.directory)  # another form may have saved it while the inbox was read
        season.overrules = [each for each in season.overrules if each not in superseded]
        if is_correct is not None:
            handed_in, problem = submission.history.graded_file.submission, response.exercise
            set_id = season.get_week(week_number).assignment.set_id
            part = problem.id, problem.fingerprint, part_index
            season.overrules.append(Overrule(set_id, handed_in.name, handed_in.member_id, *part, answer, is_correct))
        self._save_season(season)
        return answer

    def save_name_decisions(self, decisions: list[NameDecision]) -> None:
        """Store and apply `decisions`, or raise ValueError if one has a name that no member used."""
        self.roster.validate_decisions(decisions)
        season = load_season(self.season.directory)
        for decision in decisions:
            season.name_decisions = decision.add_to(season.name_decisions)
        self._save_season(season)

    def _save_season(self, season: Season) -> None:
        season.write_file()
        self.season = season
        self._grade_weeks()


def _find_part(submission: GradedSubmission, question: str) -> tuple[GradedResponse, int]:
    """Return the response and the part index that `question` names, or raise ValueError."""
    match = re.fullmatch(r"\s*(\d+)\s*\(?([a-z]?)\)?\s*", question.lower())
    if not match or not 1 <= int(match[1]) <= len(submission.responses):
        raise ValueError(f"The questions are 1 to {len(submission.responses)}, as in 3 or 3b, not {question!r}.")
    if (response := submission.responses[int(match[1]) - 1]) is None:
        raise ValueError(f"Question {match[1]} has changed since it was answered, so it is not marked.")
    letters = list(ascii_lowercase[: len(response.answers)])
    if (letter := match[2] or ("a" if len(letters) == 1 else "")) not in letters:
        raise ValueError(f"Name one part of question {match[1]}: {', '.join(match[1] + each for each in letters)}.")
    return response, letters.index(letter)
