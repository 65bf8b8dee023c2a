"""Which files are graded, as which set, and against which date."""

import random
import zipfile
from datetime import date

import pytest
from helpers.study_group import WEEK_1, get_correct_answers, get_scores, read_gradebook, run_grade, submit_answers

from xclass.assignments import input_files
from xclass.assignments.assignment import Assignment
from xclass.assignments.gradebook import grade_files
from xclass.cli import main

DUE_JANUARY_5, DUE_JANUARY_9 = (WEEK_1.reissue("Week 1", date(2027, 1, day)) for day in (5, 9))
JANUARY_7 = "2027-01-07T12:00Z"


def get_notes(rows):
    return {name: row["notes"] for name, row in rows.items()}


def test_re_dated_codes_are_one_set_graded_against_the_leaders_date(tmp_path):
    submit_answers(tmp_path, "Ann", DUE_JANUARY_5, saved=JANUARY_7)
    submit_answers(tmp_path, "Ben", DUE_JANUARY_9, saved=JANUARY_7)
    submit_answers(tmp_path, "Cy", Assignment(WEEK_1.settings))
    rows, _ = run_grade(tmp_path, "--all-sets", code=DUE_JANUARY_9.code)
    assert get_scores(rows) == dict.fromkeys(["Ann", "Ben", "Cy"], (4, 4))
    assert set(get_notes(rows).values()) == {""}
    assert get_notes(run_grade(tmp_path, code=DUE_JANUARY_5.code)[0]) == {"Ann": "late", "Ben": "late", "Cy": ""}
    assert grade_files(None, [tmp_path]).main_set.assignment == DUE_JANUARY_9


def test_other_sets_take_their_dates_from_the_leaders_assignment_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    week_2 = Assignment.from_ids(["01-icc"], 60, "Week 2")
    submit_answers(tmp_path / "in", "Ann", DUE_JANUARY_5, saved=JANUARY_7)
    submit_answers(tmp_path / "in", "Ann", week_2)
    assert get_notes(run_grade(tmp_path / "in", "--all-sets", code=week_2.code)[0]) == {"Ann": "Week 1: late"}
    assert main(["assign", "Week 1", "--code", DUE_JANUARY_5.code, "--due", "2027-01-09"]) == 0
    assert get_notes(run_grade(tmp_path / "in", "--all-sets", code=week_2.code)[0]) == {"Ann": ""}


def test_only_changed_answers_make_a_resubmission_late(tmp_path):
    for name in ("Ann", "Ben"):
        submit_answers(tmp_path, name, member_id=name)
    submit_answers(tmp_path, "Ann", saved=JANUARY_7, member_id="Ann")
    submit_answers(tmp_path, "Ben", answers=[["1", "2"], *get_correct_answers()[1:]], saved=JANUARY_7, member_id="Ben")
    assert get_notes(run_grade(tmp_path, code=DUE_JANUARY_5.code)[0]) == {"Ann": "", "Ben": "late"}


def test_answers_changed_after_the_solutions_are_flagged(tmp_path):
    withheld = Assignment.from_ids(WEEK_1.settings.ids, 50, withheld=True)
    submit_answers(tmp_path, "Ann", withheld, after_solutions=True)
    submit_answers(tmp_path, "Ben", withheld, answers=[["1", "2"], [], [], []])
    submit_answers(tmp_path, "Cy", withheld)
    for name in ("Ben", "Cy"):
        submit_answers(tmp_path, name, withheld, saved=JANUARY_7)
    notes = get_notes(run_grade(tmp_path, code=withheld.code)[0])
    assert "after the solutions were shown" in notes["Ann"]
    assert "may have shown the solutions" in notes["Ben"]
    assert notes["Cy"] == ""


def test_a_later_hand_in_with_fewer_answers_never_hides_a_fuller_one(tmp_path):
    for name, later_answers in (("Ann", [get_correct_answers()[0], [], [], []]), ("Ben", [["1", ""], [], [], []])):
        submit_answers(tmp_path, name)
        submit_answers(tmp_path, name, answers=later_answers, saved=JANUARY_7)
    rows, report = run_grade(tmp_path)
    assert get_scores(rows) == {"Ann": (4, 4), "Ben": (0, 4)}
    assert "the fuller one is graded" in rows["Ann"]["notes"]
    assert f"an earlier hand-in has {sum(map(len, get_correct_answers())) - 1} more answers" in rows["Ben"]["notes"]
    assert "is later, but only leaves out answers" in report


def test_numbered_weeks_are_in_order_whenever_they_were_handed_in(tmp_path):
    numbers = [1, 2, 3, 10, 11]
    for day, number in enumerate(random.Random(4).sample(numbers, 5), 1):
        submit_answers(
            tmp_path, "Ann", Assignment.from_ids(["01-icc"], number, f"Week {number}"), saved=f"2027-01-0{day}T12:00Z"
        )
    rows, _ = run_grade(tmp_path, "--all-sets", code=Assignment.from_ids(["01-icc"], 3).code)
    assert list(rows["Ann"])[4:-1] == [f"Week {number} (of 1)" for number in numbers]
    assert grade_files(None, [tmp_path]).main_set.assignment.title == "Week 11"


@pytest.mark.parametrize(
    ("titles", "due_days"), [(["Variance", "Crossing"], [None, None]), (["Chapter 7", "Chapter 3"], [4, 8])]
)
def test_a_late_hand_in_does_not_make_its_set_the_newest(titles, due_days, tmp_path):
    older, newer = (
        Assignment.from_ids(["01-icc"], index, title, due=day and date(2027, 1, day))
        for index, (title, day) in enumerate(zip(titles, due_days, strict=True))
    )
    submit_answers(tmp_path, "Ann", older, saved="2027-01-03T12:00Z")
    submit_answers(tmp_path, "Ann", newer, saved=JANUARY_7)
    submit_answers(tmp_path, "Ben", older, saved="2027-01-20T12:00Z")
    assert grade_files(None, [tmp_path]).main_set.assignment == newer


def test_two_sets_with_one_title_have_distinct_columns(tmp_path):
    submit_answers(tmp_path, "Ann")
    submit_answers(tmp_path, "Ann", Assignment.from_ids(WEEK_1.settings.ids, 51, "Week 1"), saved=JANUARY_7)
    assert list(run_grade(tmp_path, "--all-sets")[0]["Ann"])[4:-1] == ["Week 1 (of 4)", "Week 1 #2 (of 4)"]


def test_a_zip_is_graded_and_its_bad_entries_are_named(tmp_path, capsys):
    archive_path = tmp_path / "Mail.ZIP"
    with zipfile.ZipFile(archive_path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(submit_answers(tmp_path, "Ann"), "week/ann.json")
        archive.writestr("../ben.json", submit_answers(tmp_path, "Ben").read_bytes())
        archive.writestr("__MACOSX/._ann.json", b"metadata")
        archive.writestr("huge.json", b" " * 2 * 10**6)
        archive.writestr("inner.zip", b"")
        archive.writestr("packed.json", b"{}", zipfile.ZIP_BZIP2)
    assert main(["grade", WEEK_1.code, str(archive_path), "--out", str(tmp_path)]) == 0
    assert get_scores(read_gradebook(tmp_path)) == {"Ann": (4, 4), "Ben": (4, 4)}
    output = capsys.readouterr().out
    assert output.count("Not graded") == 3
    assert all(f"Mail.ZIP/{text}" in output for text in ("huge.json is over", "inner.zip is a zip", "packed.json has"))


@pytest.mark.parametrize(("limit", "value"), [("MAX_ARCHIVE_BYTES", 5000), ("MAX_FILE_COUNT", 2)])
def test_a_zip_past_a_limit_is_skipped(limit, value, tmp_path, monkeypatch):
    monkeypatch.setattr(input_files, limit, value)
    submit_answers(tmp_path, "Ann")
    with zipfile.ZipFile(tmp_path / "large.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "abc":
            archive.writestr(name, b" " * 2000)
    (skipped_file,) = grade_files(WEEK_1, [tmp_path]).skipped_files
    assert "too large for a zip" in skipped_file.cause


def test_no_damage_to_a_zip_stops_the_grading(tmp_path):
    paths, generator = [submit_answers(tmp_path, "Ann"), tmp_path / "mail.zip"], random.Random(5)
    with zipfile.ZipFile(paths[1], "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(submit_answers(tmp_path, "Ben"), "ben.json")
    original = paths[1].read_bytes()
    for index in range(len(original)):
        paths[1].write_bytes(original[:index] + generator.randbytes(1) + original[index + 1 :])
        assert grade_files(WEEK_1, paths).rows[0].score == 4
