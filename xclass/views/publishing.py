"""The files that `xclass assign`, `xclass grade` and the leader's forms write."""

import json
from pathlib import Path

from xclass.assignments.assignment import ASSIGNMENT_FILE_SUFFIX, Assignment
from xclass.assignments.gradebook import Gradebook, round_score
from xclass.assignments.gradebook_csv import format_gradebook_csv
from xclass.assignments.input_files import GRADEBOOK_NAME, REPORT_NAME
from xclass.assignments.names import get_sort_key, slugify
from xclass.assignments.output_files import OutputFile, WriteResult, write_files
from xclass.bank.registry import get_chapter_titles
from xclass.formatting import escape_markdown
from xclass.views.pages import render_page
lazy from xclass.views.sheet import render_key, render_sheet


def publish_assignment(assignment: Assignment, output_directory: Path, reading: str = "") -> WriteResult:
    """Write the sheet, notebook, key and assignment file. They overwrite only unedited files of the same set.

    `reading` is a phrase that names what to read first.
    """
    stem, coverage = slugify(assignment.heading), {assignment.set_id: 1}
    files = [
        ("-sheet.html", render_sheet(assignment, reading).encode(), "for members without Python"),
        ("-notebook.ipynb", render_notebook(assignment, reading).encode(), "for members with the workbook"),
        ("-key.html", render_key(assignment).encode(), "worked solutions, for you alone"),
        (ASSIGNMENT_FILE_SUFFIX, assignment.serialize(), "for grading, in place of the code"),
    ]
    return write_files(
        output_directory, [OutputFile(stem + suffix, content, purpose, coverage) for suffix, content, purpose in files]
    )


def publish_grades(gradebook: Gradebook, output_directory: Path) -> WriteResult:
    """Write the gradebook and the report. They overwrite only unedited files that cover no more than they do."""
    return write_files(output_directory, create_grade_files(gradebook))


def create_grade_files(gradebook: Gradebook) -> list[OutputFile]:
    """Return the gradebook's CSV file and its report."""
    coverage = gradebook.compute_coverage()
    exercise_scores = {f"exercise scores of {gradebook.main_set.assignment.set_id}": 1}
    csv_coverage = coverage | (exercise_scores if len(gradebook.sets) == 1 else {})
    csv_coverage |= {"member numbers": int(gradebook.hide_names)}
    report_coverage = coverage | exercise_scores | {"member names": int(not gradebook.hide_names)}
    # The gradebook is first because Excel locks it, and a failure there then leaves both files as they were.
    return [
        OutputFile(GRADEBOOK_NAME, format_gradebook_csv(gradebook), "the scores, for Excel", csv_coverage),
        OutputFile(REPORT_NAME, render_report(gradebook).encode(), "what to go over at the meeting", report_coverage),
    ]


def render_report(gradebook: Gradebook) -> str:
    """Return the HTML report on the main set of `gradebook`."""

    def get_display_order(name: str) -> list[str | int]:
        # The order of the real names would reveal hidden ones.
        return get_sort_key(gradebook.get_display_name(name))

    return render_page(
        "report.html",
        gradebook=gradebook,
        results=gradebook.main_set,
        submissions=sorted(gradebook.main_set.submissions, key=lambda submission: get_display_order(submission.name)),
        rows=sorted(gradebook.rows, key=lambda row: get_display_order(row.name)),
        chapter_titles={str(number): title for number, title in get_chapter_titles().items()},
        round_score=round_score,
        format_names=lambda names: ", ".join(sorted(map(gradebook.get_display_name, names), key=get_sort_key)),
    )


def render_notebook(assignment: Assignment, reading: str = "") -> str:
    """Return a notebook that opens `assignment`.

    The JSON is written directly, because importing nbformat takes longer than all the rest of `xclass assign`.
    """
    instructions = (
        f"# {escape_markdown(assignment.heading)}\n\n"
        "Press **Run this page** above (outside the workbook, choose **Run All**), type your name and answer each "
        "exercise. Your answers are saved as you go. At the end, press **Hand in** and send the file to your leader."
    )
    if reading:
        instructions += f"\n\n**Read first:** {reading}."
    source = f"import xclass as xc\n\nxc.Homework({assignment.code!r})"
    cells = [
        {"cell_type": "markdown", "id": "instructions", "metadata": {}, "source": instructions},
        {"cell_type": "code", "id": "set", "metadata": {}, "source": source, "outputs": [], "execution_count": None},
    ]
    metadata = {"kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}, indent=1)
