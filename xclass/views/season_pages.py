"""The files of a season: its sets and schedule, and after grading its reports, agendas and feedback pages."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from markupsafe import Markup

from xclass.assignments.gradebook import round_score
from xclass.assignments.gradebook_csv import format_gradebook_csv
from xclass.assignments.grading import GradedSubmission
from xclass.assignments.input_files import GRADEBOOK_NAME
from xclass.assignments.names import normalize_member_name, slugify
from xclass.assignments.output_files import Backup, OutputFile, WriteResult, remove_other_files, write_files
from xclass.assignments.set_results import SetResults
from xclass.bank.problem import Exercise
from xclass.bank.registry import get_chapter_titles
from xclass.book import get_section
from xclass.formatting import join_words
from xclass.planning.steps import create_reading_step, format_duration, format_section_ranges, sum_minutes
from xclass.progress.feedback_misses import ELEMENT_ID, Miss
from xclass.seasons.agenda import list_agenda_items
from xclass.seasons.curriculum import create_weeks
from xclass.seasons.grades import SeasonGrades
from xclass.seasons.roster_text import parse_whole_roster
from xclass.seasons.season import INBOX_NAME, SEASON_FILE_NAME, Season, SeasonWeek
from xclass.views.pages import render_block, render_page
from xclass.views.publishing import create_grade_files, publish_assignment

SCHEDULE_NAME, AGENDA_NAME = "schedule.html", "agenda.html"
_FEEDBACK_DIRECTORY_NAME = "feedback"


def describe_reading(week: SeasonWeek) -> str:
    """Return a phrase such as "sections 1.1–1.8, 2.1 (Shared effects; Nested factors), about 1.5 h", or "" for none."""
    if not week.reading:
        return ""
    sections = list(map(get_section, week.reading))
    titles = "; ".join(dict.fromkeys(get_chapter_titles()[section.chapter] for section in sections))
    duration = format_duration(sum_minutes([create_reading_step(section, is_core=True) for section in sections]))
    return f"section{'s' if sections[1:] else ''} {format_section_ranges(week.reading)} ({titles}), about {duration}"


def start_season(
    directory: Path,
    exam_date: date,
    names: Iterable[str],
    first_due: date | None,
    count: int,
    *,
    personal: bool = False,
    withheld: bool = False,
) -> tuple[Season, WriteResult]:
    """Write a new season to `directory`. `parse_roster` defines `names`, and `create_weeks` the other arguments.

    Raises:
        ValueError: An argument is out of range, or `directory` has a season already. Nothing has been written.
    """
    if (directory / SEASON_FILE_NAME).exists():
        raise ValueError(f"{directory.resolve()} has a season already, which is left as it is. Give another folder.")
    weeks = create_weeks(exam_date, first_due, count, personal=personal, withheld=withheld)
    season, backups = Season(directory, exam_date, weeks, parse_whole_roster(names)), []
    for week in weeks:
        backups += _publish_set(season, week)
    (directory / INBOX_NAME).mkdir(exist_ok=True)
    result = write_files(directory, [_create_schedule_file(season)])
    season.write_file()  # last, so that an interrupted start can be repeated
    return season, WriteResult(result.purposes, backups + result.backups)


def change_due_date(season: Season, week_number: int, due: date) -> WriteResult:
    """Give one week of `season` the date `due`, and write its files and the schedule again."""
    week = season.get_week(week_number)
    week = season.weeks[week_number - 1] = replace(week, assignment=week.assignment.reissue(week.assignment.title, due))
    backups = _publish_set(season, week)
    season.write_file()
    result = write_files(season.directory, [_create_schedule_file(season)])
    return WriteResult(result.purposes, backups + result.backups)


def _publish_set(season: Season, week: SeasonWeek) -> list[Backup]:
    return publish_assignment(week.assignment, season.get_week_directory(week), describe_reading(week)).backups


def _create_schedule_file(season: Season) -> OutputFile:
    page = render_page("schedule.html", season=season, describe_reading=describe_reading)
    return OutputFile(SCHEDULE_NAME, page.encode(), "each week's reading, due date and code, for members", {})


def publish_season_grades(
    grades: SeasonGrades, published_grades: SeasonGrades | None = None
) -> tuple[WriteResult, list[OSError]]:
    """Write the season's gradebook and schedule, and each graded week's report, agenda and feedback pages.

    Args:
        published_grades: The grades that were last written. A week whose pages they share is skipped.

    Returns:
        The season's own files with all backups, and an error for each file that could not be written, as when it is
        open in Excel. Such a file does not stop the others.
    """
    season, gradebook = grades.season, grades.create_gradebook()
    backups: list[Backup] = []
    errors: list[OSError] = []

    def write_group(directory: Path, files: Sequence[OutputFile]) -> dict[Path, str]:
        try:
            result = write_files(directory, files)
        except OSError as error:
            errors.append(error)
            return {}
        backups.extend(result.backups)
        return result.purposes

    content = format_gradebook_csv(gradebook, has_set_columns=True)
    gradebook_file = OutputFile(GRADEBOOK_NAME, content, "the season's scores, for Excel", gradebook.compute_coverage())
    purposes = write_group(season.directory, [gradebook_file])
    purposes |= write_group(season.directory, [_create_schedule_file(season)])
    for week in map(season.get_week, grades.results):
        if published_grades and _list_page_inputs(grades, week) == _list_page_inputs(published_grades, week):
            continue
        directory, results = season.get_week_directory(week), grades.results[week.number]
        for file in [*create_grade_files(grades.create_gradebook(week)), _create_agenda_file(season, week, results)]:
            write_group(directory, [file])
        pages = [_create_feedback_file(season, week, each) for each in results.submissions]
        write_group(directory / _FEEDBACK_DIRECTORY_NAME, pages)
        # The page of a renamed, merged or withdrawn hand-in would otherwise be sent out with outdated marks.
        remove_other_files(directory / _FEEDBACK_DIRECTORY_NAME, {page.name for page in pages})
    return WriteResult(purposes, backups), errors


def _list_page_inputs(grades: SeasonGrades, week: SeasonWeek) -> list[object]:
    """Return everything that the pages of `week` depend on."""
    return [grades.season.weeks, grades.roster.member_names, grades.roster.name_pairs, grades.results.get(week.number)]


def _create_agenda_file(season: Season, week: SeasonWeek, results: SetResults) -> OutputFile:
    page = render_page(
        "agenda.html",
        results=results,
        items=list_agenda_items(results),
        next_week=next(iter(season.weeks[week.number :]), None),
        describe_reading=describe_reading,
    )
    return OutputFile(AGENDA_NAME, page.encode(), "", {})


def get_feedback_path(season: Season, week: SeasonWeek, member_name: str) -> Path:
    """Return the path of a member's feedback page. The digest keeps apart two names that have one slug."""
    directory = season.get_week_directory(week)
    digest = hashlib.sha256(normalize_member_name(member_name).encode()).hexdigest()[:6]
    return directory.joinpath(_FEEDBACK_DIRECTORY_NAME, f"{slugify(member_name)}-{directory.name}-{digest}.html")


@lru_cache(maxsize=256)
def _render_exercise(problem: Exercise) -> tuple[Markup, Markup]:
    return render_block(problem.question), render_block(problem.solution)


def _list_misses(submission: GradedSubmission) -> list[Miss]:
    handed_in = submission.history.graded_file.submission
    misses: dict[tuple[str, int], Miss] = {}
    for record, response in zip(handed_in.responses, submission.responses, strict=True):
        # The first attempt is last, so that it is the one kept for a part that was missed twice.
        attempts = [(record.answers, response.verdicts), (record.first, response.first_verdicts)] if response else []
        for answers, verdicts in attempts:
            for index, (typed, verdict) in enumerate(zip(answers, verdicts, strict=True)):
                if not verdict:
                    cause = verdict.mistake, verdict.section
                    miss = Miss(record.id, record.variant, index, typed, *cause, handed_in.saved.timestamp())
                    misses[record.id, index] = miss
    return list(misses.values())


def _create_feedback_file(season: Season, week: SeasonWeek, submission: GradedSubmission) -> OutputFile:
    page = render_page(
        "feedback.html",
        assignment=week.assignment,
        submission=submission,
        render_exercise=_render_exercise,
        round_score=round_score,
        misses=list(map(vars, _list_misses(submission))),
        misses_id=ELEMENT_ID,
    )
    return OutputFile(get_feedback_path(season, week, submission.name).name, page.encode(), "", {})


def describe_weeks(grades: SeasonGrades) -> list[str]:
    """Return a sentence on each graded week: how many handed it in, and who did not."""
    gradebook, sentences = grades.create_gradebook(), []
    for results in grades.results.values():
        names = gradebook.list_missing_names(results)
        missing = f"Not handed in: {join_words(names)}." if names else "Nobody is missing."
        sentences.append(
            f"{results.assignment.heading}: {len(results.submissions)} of {len(gradebook.rows)}. {missing}"
        )
    return sentences
