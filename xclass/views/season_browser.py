"""The controls with which a leader views and downloads a week's files, and changes its due date."""

from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path

from xclass.assignments.input_files import GRADEBOOK_NAME, REPORT_NAME
from xclass.assignments.names import slugify
from xclass.seasons.season import Season, SeasonWeek
from xclass.views.fields import DateField, Dropdown
from xclass.views.forms import create_form_row, format_download_link
from xclass.views.leader_form import format_page_preview
from xclass.views.panel import Panel, create_box, create_html, create_markdown
from xclass.views.season_pages import AGENDA_NAME, SCHEDULE_NAME, get_feedback_path


class SeasonBrowser:
    """A box in `panel`. `on_due_date` is called with a week's number and its new due date."""

    def __init__(self, panel: Panel, on_due_date: Callable[[int, date], object]) -> None:
        self.on_due_date = on_due_date
        self._season: Season | None = None
        self._member_names: list[str] = []
        self.week_menu, self.file_menu = Dropdown(tooltip="Week to show"), Dropdown(tooltip="File to show")
        self.week_menu.observe(panel.wrap_handler(self._show_week), "value")
        self.file_menu.observe(panel.wrap_handler(self._show_file), "value")
        self.due, self.download_link, self.preview = DateField(), create_html(""), create_html("")
        due_button = panel.create_button("Change the due date", self._change_due_date)
        self.widget = create_box(
            [
                create_markdown("**Each week's files**"),
                create_form_row("Week", self.week_menu),
                create_form_row("Due", self.due, due_button),
                create_form_row("Show", self.file_menu),
                create_form_row("Download", self.download_link.add_class("xc-field-text")),
                self.preview,
            ],
            "xc-foot",
        )

    def show_season(self, season: Season, member_names: list[str], week_number: int | None = None) -> None:
        """Offer the files of `season`, with the feedback pages of `member_names`.

        With `week_number`, that week's first file is selected. Otherwise the selection stays.
        """
        self._season, self._member_names = season, member_names
        if week_number:
            self.file_menu.options = ()
        self.week_menu.set_options({week.assignment.heading: week.number for week in season.weeks}, week_number)
        self._show_week()

    def _show_week(self) -> None:
        if self._season and self.week_menu.value:
            week = self._season.get_week(self.week_menu.value)
            self.due.value, paths = week.assignment.settings.due, self._list_files(self._season, week)
            self.file_menu.set_options(paths, paths.get(self.file_menu.label))
            self._show_file()

    def _list_files(self, season: Season, week: SeasonWeek) -> Mapping[str, Path]:
        """Return the files of `week` that exist, by label."""
        directory, stem = season.get_week_directory(week), slugify(week.assignment.heading)
        paths = {
            "Agenda": directory / AGENDA_NAME,
            "Report": directory / REPORT_NAME,
            "Schedule of the season": season.directory / SCHEDULE_NAME,
            "Sheet, for members without Python": directory / f"{stem}-sheet.html",
            "Notebook, for members with the workbook": directory / f"{stem}-notebook.ipynb",
            "Key, for you alone": directory / f"{stem}-key.html",
            "Scores by exercise, for Excel": directory / GRADEBOOK_NAME,
            **{f"Feedback for {name}": get_feedback_path(season, week, name) for name in self._member_names},
        }
        return {label: path for label, path in paths.items() if path.is_file()}

    def _show_file(self) -> None:
        path = self.file_menu.value
        self.download_link.value = format_download_link(path) if path else ""
        # A sheet and a key need their scripts, which a preview does not run.
        has_preview = path and path.suffix == ".html" and not path.name.endswith(("-sheet.html", "-key.html"))
        self.preview.value = format_page_preview(path, "The chosen page") if has_preview else ""

    def _change_due_date(self) -> None:
        if self.due.value is None:
            raise ValueError("Choose the new due date.")
        self.on_due_date(self.week_menu.value, self.due.value)
