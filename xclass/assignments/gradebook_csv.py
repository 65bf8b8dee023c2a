"""The gradebook as a CSV file for Excel."""

import csv
import io
import unicodedata

from xclass.assignments.gradebook import Gradebook, GradebookRow, round_score

_FORMULA_PREFIXES = ("=", "+", "-", "@")


def format_gradebook_csv(gradebook: Gradebook, has_set_columns: bool = False) -> bytes:
    """Return the file's content, in UTF-8 with the byte-order mark that Excel needs.

    A gradebook of one set has a column for each exercise, unless `has_set_columns` is true.
    """
    records = [_list_cells(gradebook, row, has_set_columns or len(gradebook.sets) > 1) for row in gradebook.rows]
    output = io.StringIO(newline="")
    csv.writer(output).writerow(_escape_cell(column) for column, _ in records[0])
    # The name opens the line, so its quotes keep it whole under any delimiter. Later cells lack that protection.
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_escape_formula(row.name), *(_escape_cell(value) for _, value in record[1:])]
        for row, record in zip(gradebook.rows, records, strict=True)
    )
    return output.getvalue().encode("utf-8-sig")


def _list_cells(gradebook: Gradebook, row: GradebookRow, has_set_columns: bool) -> list[tuple[str, object]]:
    """Return the column name and the value of each cell in `row`."""
    cells: list[tuple[str, object]] = [
        ("name", row.name),
        ("score", round_score(row.score)),
        ("out_of", row.out_of),
        ("first_try", round_score(row.first_score)),
    ]
    if has_set_columns:
        for label, results, submission in zip(gradebook.set_labels, gradebook.sets, row.submissions, strict=True):
            column = f"{label} (of {len(results.assignment.settings.ids)})"
            cells.append((column, round_score(submission.score) if submission else ""))
    else:
        (submission,) = row.submissions
        for index, id in enumerate(gradebook.main_set.assignment.settings.ids):
            response = submission and submission.responses[index]
            cells.append((id, round_score(response.score) if response else ""))
    cells.append(("notes", ". ".join(gradebook.list_notes(row))))
    if gradebook.hide_names:
        cells.append(("shown_as", gradebook.get_display_name(row.name)))
    return cells


def _escape_formula(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet could evaluate `text`."""
    is_formula = unicodedata.normalize("NFKC", text).lstrip(' "').startswith(_FORMULA_PREFIXES)
    return f"'{text}" if is_formula else text


def _escape_cell(value: object) -> object:
    """Escape every piece of a text `value` that becomes a cell where Excel splits on semicolons."""
    return ";".join(map(_escape_formula, value.split(";"))) if isinstance(value, str) else value
