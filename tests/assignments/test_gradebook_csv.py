"""Users' text stays text in a spreadsheet."""

import csv
import io
import random
import unicodedata

from helpers.study_group import submit_answers

from xclass.assignments.assignment import Assignment
from xclass.assignments.gradebook import grade_files
from xclass.assignments.gradebook_csv import format_gradebook_csv


def test_no_title_or_name_becomes_a_formula_under_either_delimiter(tmp_path):
    generator = random.Random(6)
    texts = ["W2;=1+1;", *("".join(generator.choices(';;;==+-@\uff1d"", a', k=6)) for _ in range(90))]
    for index in range(len(texts) - 2):
        directory = tmp_path / str(index)
        for variant in (0, 1):
            submit_answers(
                directory, texts[index + variant + 1], Assignment.from_ids(["01-icc"], variant, texts[index + variant])
            )
        content = format_gradebook_csv(grade_files(None, [directory], all_sets=True)).decode("utf-8-sig")
        for delimiter in ",;":
            cells = [cell for row in csv.reader(io.StringIO(content), delimiter=delimiter) for cell in row]
            assert not [cell for cell in cells if unicodedata.normalize("NFKC", cell).startswith(tuple("=+-@"))], (
                content
            )
