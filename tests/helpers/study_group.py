"""A sample set, and shortcuts for handing it in and grading it."""

import csv
import json
from dataclasses import replace
from datetime import datetime

from xclass.assignments.assignment import Assignment
from xclass.assignments.submission import Submission
from xclass.cli import main

IDS = ["01-icc", "01-weighted-sum", "01-kind-of-data"]
WEEK_1 = Assignment.from_ids([*IDS, "01-formula-for-a-study"], 50, "Week 1")


def get_correct_answers(assignment=WEEK_1):
    return [[part.answer for part in problem.parts] for problem in assignment.exercises]


def edit_json(path, modify):
    document = json.loads(path.read_bytes())
    modify(document)
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def submit_answers(directory, name, assignment=WEEK_1, answers=None, saved="2027-01-05T12:00Z", **fields):
    """Write a hand-in saved at the time `saved`, in a subdirectory of its own. The answers are correct by default."""
    answers = get_correct_answers(assignment) if answers is None else answers
    path = assignment.hand_in(name, answers, directory / str(len(list(directory.glob("*")))), **fields)
    path.write_bytes(replace(Submission.read(path), saved=datetime.fromisoformat(saved)).serialize())
    return path


def read_gradebook(directory):
    with (directory / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def run_grade(directory, *options, code=WEEK_1.code):
    """Run `xclass grade` from and to `directory`. Return the gradebook's rows by name, and the report."""
    assert main(["grade", str(code), str(directory), "--out", str(directory), *options]) == 0
    return read_gradebook(directory), (directory / "report.html").read_text(encoding="utf-8")


def get_scores(rows):
    return {name: (float(row["score"]), int(row["out_of"])) for name, row in rows.items()}


def read_files(directory):
    """Return the content of each file in `directory` that is not hidden, by name."""
    return {path.name: path.read_bytes() for path in directory.glob("[!.]*") if path.is_file()}
