"""The form that does what `xclass season` does."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, override

from xclass.assignments.assignment import DEFAULT_EXERCISE_COUNT
from xclass.assignments.name_decisions import NameDecision
from xclass.assignments.names import get_sort_key
from xclass.assignments.output_files import write_atomically
from xclass.formatting import escape_markdown, format_count
from xclass.progress.locations import get_data_directory
from xclass.seasons.grades import SeasonGrades
from xclass.seasons.roster_text import parse_roster
from xclass.seasons.season import INBOX_NAME, SEASON_FILE_NAME, Season, load_season
from xclass.views.fields import DateField, FileUpload, IntegerField, TextArea
from xclass.views.forms import create_form_row, create_text_field, parse_path
from xclass.views.leader_form import (
    LeaderForm,
    create_checkbox,
    create_checkbox_group,
    format_paragraphs,
    format_skipped_files,
    format_write_result,
    save_uploads,
)
from xclass.views.mark_editor import MarkEditor
from xclass.views.markup import render_html
from xclass.views.name_review import NameReview
from xclass.views.panel import create_box, create_html, create_markdown, create_row, format_heading, format_note
from xclass.views.season_browser import SeasonBrowser
from xclass.views.season_pages import change_due_date, describe_weeks, publish_season_grades, start_season

_DEFAULT_DIRECTORY = "season"


class SeasonForm(LeaderForm):
    """Makes a season in a directory or, if the directory has one, grades it. It reopens the season last used."""

    def __init__(self) -> None:
        super().__init__("Make the season")
        self._recent_path = get_data_directory() / "recent-season.txt"
        self.directory_field = create_text_field(_DEFAULT_DIRECTORY)
        with suppress(OSError, ValueError):
            self.directory_field.value = self._recent_path.read_text(encoding="utf-8")
        # A new season has a field of its own, so that typing a path that passes through a season loses no names.
        self.new_members, self.members = (
            TextArea(placeholder="One name on each line; a column from Excel will do", rows=4) for _ in range(2)
        )
        self.exam_date, self.first_due, self.count = DateField(), DateField(), IntegerField(DEFAULT_EXERCISE_COUNT)
        self.personal = create_checkbox("Own numbers for each member")
        self.withheld = create_checkbox("No feedback until hand-in")
        self.upload = FileUpload(description="Add files", multiple=True)
        self.upload.on_upload(lambda files: self.wrap_handler(partial(self._add_files, files))())
        self.name_review, self.mark_editor = NameReview(self, self._decide_names), MarkEditor(self, self._set_mark)
        self.browser = SeasonBrowser(self, self._change_due_date)
        self.review_box, self.status_output = create_box([]), create_markdown()
        self._start_rows = [
            create_form_row("Members", self.new_members),
            create_form_row("Exam date", self.exam_date),
            create_form_row("First set due", self.first_due, create_markdown("If blank, a week from today.")),
            create_form_row("Exercises a week", self.count),
            create_form_row("Options", create_checkbox_group([self.personal, self.withheld])),
            create_row(self.create_button("Make the season", self._start_season, main=True)),
        ]
        self.grade_button = self.create_button("Grade", self._grade_inbox, main=True)
        self._grade_rows = [create_form_row("Members", self.members), create_row(self.upload, self.grade_button)]
        self.action_box = create_box([])
        self.body.children = [
            create_html(format_heading("Season")),
            create_form_row("Season's folder", self.directory_field),
            create_form_row("", self.status_output),
            self.action_box,
            self.result_box,
            self.review_box,
        ]
        self._shown_roster: list[str] = []
        self._member_names: list[str] = []  # also those who are not on the roster, once graded
        self._published_grades: SeasonGrades | None = None
        self.directory_field.observe(self.wrap_handler(self._open_directory), "value")
        self.wrap_handler(self._open_directory)()

    @property
    def directory(self) -> Path:
        return parse_path(self.directory_field.value, _DEFAULT_DIRECTORY)

    def _open_directory(self) -> None:
        self.clear_result()
        self.review_box.children, self.action_box.children, self._published_grades = [], [], None
        if not (self.directory / SEASON_FILE_NAME).is_file():
            path = escape_markdown(self.directory.resolve())
            self.status_output.value = render_html(
                f"There is no season in {path} yet. Make one, or type the folder of one that you have."
            )
            self.action_box.children = self._start_rows
            return
        self.status_output.value = ""
        season = load_season(self.directory)
        inbox, exam_date = escape_markdown((self.directory / INBOX_NAME).resolve()), season.exam_date
        status = f"{len(season.weeks)} weeks, to the exam on {exam_date.day} {exam_date:%B %Y}. The inbox is {inbox}."
        self.status_output.value = render_html(status)
        self._show_roster(season)
        open_numbers = (week.number for week in season.weeks if not week.assignment.is_late(date.today()))
        self._member_names = season.roster
        self.browser.show_season(season, self._member_names, next(open_numbers, len(season.weeks)))
        self.action_box.children, self.review_box.children = self._grade_rows, [self.browser.widget]

    def _show_roster(self, season: Season) -> None:
        self._shown_roster, self.members.value = season.roster, "\n".join(season.roster)

    @contextmanager
    def _show_progress(self, message: str) -> Iterator[None]:
        """Show `message` in place of the result while a slow step runs, and remove it if the step fails."""
        self.result_output.value = format_note(message, "hint")
        try:
            yield
        except Exception:
            self.clear_result()
            raise

    def _remember_directory(self) -> None:
        with suppress(OSError):  # the leader can type it again
            write_atomically(self._recent_path, str(self.directory.resolve()).encode())

    def _start_season(self) -> None:
        if self.action_box.children == tuple(self._grade_rows):  # a repeated click
            return
        if self.exam_date.value is None:
            raise ValueError("Choose the exam date.")
        with self._show_progress("Making every week's set…"):
            season, write_result = start_season(
                self.directory,
                self.exam_date.value,
                [self.new_members.value],
                self.first_due.value,
                self.count.value,
                personal=self.personal.value,
                withheld=self.withheld.value,
            )
        self._remember_directory()
        self._open_directory()
        advice = "Send members the schedule. Each week's sheet, notebook and key are below, and in its folder."
        size = f"It has {len(season.weeks)} weeks and {format_count(len(season.roster), 'member')}."
        self.show_result(f"**The season is made.** {size} {advice}\n\n{format_write_result(write_result)}")

    def _add_files(self, files: list[tuple[str, bytes]]) -> None:
        load_season(self.directory)  # raises ValueError if the directory has moved
        self.show_result(f"{save_uploads(files, self.directory / INBOX_NAME)} Press **Grade**.", "hint")

    def _load_season(self) -> Season:
        """Return the stored season, after applying to it the edits that the leader has made to the roster here."""
        season = load_season(self.directory)
        lines = self.members.value.splitlines()
        # A stored name is not parsed again.
        added_names = parse_roster(["\n".join(line for line in lines if line not in self._shown_roster)])
        removed_names = [name for name in self._shown_roster if name not in lines]
        if added_names or removed_names:
            season.edit_roster(added_names, removed_names)
            season.write_file()
        self._show_roster(season)
        return season

    def _load_grades(self) -> SeasonGrades:
        return SeasonGrades(self._load_season(), previous=self._published_grades)

    def _grade_inbox(self) -> None:
        with self._show_progress("Grading…"):
            grades = self._load_grades()
            self._remember_directory()
            self._published_grades = None  # so that a deleted or edited file is written again
            week_numbers = [number for number, results in grades.results.items() if results.histories]
            self._publish_grades(grades, max(week_numbers, default=None))
        self.scroll_into_view(self.result_box)

    def _publish_grades(self, grades: SeasonGrades, week_number: int | None = None) -> None:
        """Write and show `grades`. `week_number` is as for `SeasonBrowser.show_season`."""
        published_grades, self._published_grades = self._published_grades, None
        write_result, errors = publish_season_grades(grades, published_grades)
        self._published_grades = None if errors else grades
        name_pairs, notes = grades.roster.name_pairs, grades.create_gradebook().describe_notes()
        undecided_count = sum(not pair.is_merged for pair in name_pairs)
        reminder = f" Check {format_count(undecided_count, 'pair')} of names below." if undecided_count else ""
        blocks = [
            f"**Graded.** Each week's report, agenda and feedback pages are below, and in its folder.{reminder}",
            "\n".join(f"- {escape_markdown(sentence)}" for sentence in describe_weeks(grades)),
            format_paragraphs(notes, f"Notes on {len(notes)} members' hand-ins"),
            format_skipped_files(grades.skipped_files),
            format_write_result(write_result) if write_result.purposes else "",
        ]
        warning = f"**Not up to date.** {' '.join(map(escape_markdown, errors))} Then press **Grade**."
        self.result_output.value = (format_note(warning, "incorrect") if errors else "") + format_note(
            "\n\n".join(blocks), "correct"
        )
        self.name_review.show_pairs(name_pairs)
        self.mark_editor.show_results(grades.results)
        self._member_names = sorted(grades.roster.member_names, key=get_sort_key)
        self.browser.show_season(grades.season, self._member_names, week_number)
        self.review_box.children = [self.name_review.widget, self.mark_editor.widget, self.browser.widget]
        if errors:
            self.scroll_into_view(self.result_box)

    def _decide_names(self, decision: NameDecision) -> None:
        grades = self._load_grades()
        grades.save_name_decisions([decision])
        self._publish_grades(grades)

    def _set_mark(self, week_number: int, name: str, question: str, is_correct: bool | None, answer: str) -> None:
        grades = self._load_grades()
        grades.save_overrule(week_number, name, question, is_correct, expected_answer=answer)
        self._publish_grades(grades)

    def _change_due_date(self, week_number: int, due: date) -> None:
        season = self._load_season()
        write_result = change_due_date(season, week_number, due)
        self.browser.show_season(season, self._member_names)
        advice = (
            "Members keep their answers, and the old code and sheet still work. Press **Grade** to update the notes."
        )
        summary = escape_markdown(season.get_week(week_number).assignment)
        self.show_result(f"**{summary}.** {advice}\n\n{format_write_result(write_result)}")

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to make or grade a season.*", "text/plain": "Season"}
