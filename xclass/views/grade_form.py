"""The form that does what `xclass grade` does."""

from functools import partial
from pathlib import Path
from typing import Any

from xclass.assignments.assignment import assignment, find_assignments
from xclass.assignments.gradebook import grade_files
from xclass.assignments.input_files import REPORT_NAME
from xclass.assignments.name_decisions import NameDecision, load_name_decisions, save_name_decisions
from xclass.assignments.names import slugify
from xclass.formatting import escape_markdown, format_count
from xclass.views.fields import FileUpload
from xclass.views.forms import create_form_row, create_text_field, parse_path
from xclass.views.leader_form import (
    LeaderForm,
    create_checkbox,
    create_checkbox_group,
    format_page_preview,
    format_skipped_files,
    format_write_result,
    save_uploads,
)
from xclass.views.name_review import NameReview
from xclass.views.panel import create_box, create_html, format_heading, get_shared_layout
from xclass.views.publishing import publish_grades

_BUTTON_LABEL = "Grade"
_DEFAULT_INPUT_DIRECTORY = "hand-ins"
_ALL_SETS_DIRECTORY = "all-sets"


class GradeForm(LeaderForm):
    """Grades a directory or zip archive of hand-ins, and lets the leader merge or separate names."""

    def __init__(self) -> None:
        super().__init__(_BUTTON_LABEL)
        self.input_path = create_text_field(_DEFAULT_INPUT_DIRECTORY)
        self.upload = FileUpload(description="Add files", multiple=True, **get_shared_layout())
        self.upload.on_upload(lambda files: self.wrap_handler(partial(self._add_files, files))())
        self.code = create_text_field(placeholder="Optional: the newest set if blank")
        self.hide_names = create_checkbox("Hide names in the report")
        self.all_sets = create_checkbox("All weeks in one gradebook")
        self.name_review = NameReview(self, self._grade_submissions)
        self.report_output = create_html("")
        self.result_box.children += (self.name_review.widget,)
        self.watch_fields([self.input_path, self.code, self.hide_names, self.all_sets])
        button = self.create_button(_BUTTON_LABEL, self._grade_submissions, main=True)
        self.body.children = [
            create_html(format_heading("Grade")),
            create_form_row("Folder of hand-ins", self.input_path, self.upload),
            create_form_row("Code", self.code),
            create_form_row("Options", create_checkbox_group([self.hide_names, self.all_sets])),
            create_box([button], "xc-row", "xc-foot", across=True),
            self.result_box,
            self.report_output,
        ]

    def clear_result(self) -> None:
        super().clear_result()
        self.name_review.widget.children, self.report_output.value = [], ""

    def _get_input_path(self) -> Path:
        return parse_path(self.input_path.value, _DEFAULT_INPUT_DIRECTORY)

    def _add_files(self, files: list[tuple[str, bytes]]) -> None:
        self.clear_result()
        self.show_result(save_uploads(files, self._get_input_path()), "hint")

    def _grade_submissions(self, *new_decisions: NameDecision) -> None:
        input_path, code = self._get_input_path(), self.code.value.strip()
        if not input_path.exists():
            self.clear_result()
            raise ValueError(f"There is no folder {input_path.resolve()}. Type its path, or press Add files.")
        if not new_decisions:  # after a mistyped name, the result stays so that the name can be corrected
            self.clear_result()
        gradebook = grade_files(
            assignment(code) if code else None,
            [input_path],
            self.all_sets.value,
            self.hide_names.value,
            find_assignments([Path()]),
            [*load_name_decisions(), *new_decisions],
        )
        gradebook.roster.validate_decisions(new_decisions)
        save_name_decisions(new_decisions)
        self.clear_result()
        main_assignment = gradebook.main_set.assignment
        output_directory = Path(_ALL_SETS_DIRECTORY if self.all_sets.value else slugify(main_assignment.heading))
        write_result = publish_grades(gradebook, output_directory)
        name_pairs = gradebook.roster.name_pairs
        self.name_review.show_pairs(name_pairs)
        self.report_output.value = format_page_preview(output_directory / REPORT_NAME, "Report")
        reminder = f" Check {format_count(len(name_pairs), 'pair')} of names below." if name_pairs else ""
        summary = f"**{escape_markdown(gradebook)}**{reminder}"
        self.show_result(
            f"{summary}\n\n{format_write_result(write_result)}{format_skipped_files(gradebook.skipped_files)}"
        )

    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to grade hand-ins.*", "text/plain": "Grade"}
