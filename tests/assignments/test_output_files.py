"""No command replaces a file with one that holds less."""

import random
from pathlib import Path

import pytest
from helpers.study_group import WEEK_1, get_scores, read_files, run_grade, submit_answers

import xclass as xc
from xclass.assignments.assignment import Assignment
from xclass.assignments.output_files import MANIFEST_NAME, OutputFile, write_files
from xclass.cli import main

WEEK_2 = Assignment.from_ids(["01-icc"], 60, "Week 2")


def run_assign(directory, *options):
    assert main(["assign", "Week 1", "--out", str(directory), *options]) == 0
    return read_files(directory)


def test_assigning_again_or_re_dating_makes_no_backup(tmp_path):
    files = run_assign(tmp_path, "--code", WEEK_1.code)
    assert run_assign(tmp_path, "--code", WEEK_1.code) == files
    assert run_assign(tmp_path, "--code", WEEK_1.code, "--due", "2030-01-02").keys() == files.keys()
    redated = xc.assignment(tmp_path / "week-1-assignment.json")
    assert (redated.set_id, str(redated.settings.due)) == (WEEK_1.set_id, "2030-01-02")


def test_another_set_under_the_same_name_keeps_the_first_sets_files(tmp_path, capsys):
    first_files = run_assign(tmp_path, "--code", WEEK_1.code)
    files = run_assign(tmp_path, "--code", WEEK_2.code)
    assert set(first_files.values()) < set(files.values())
    *lines, code = capsys.readouterr().out.splitlines()
    assert all(name in "".join(lines) for name in files)
    assert xc.assignment(code).set_id == xc.assignment(tmp_path / "week-1-assignment.json").set_id == WEEK_2.set_id


def test_grading_more_hand_ins_makes_no_backup(tmp_path):
    submit_answers(tmp_path, "Ann", answers=[["1", ""], [], [], []])
    run_grade(tmp_path)
    submit_answers(tmp_path, "Ann", saved="2027-01-06T12:00Z")
    submit_answers(tmp_path, "Ben")
    assert get_scores(run_grade(tmp_path)[0]) == {"Ann": (4, 4), "Ben": (4, 4)}
    assert set(read_files(tmp_path)) == {"gradebook.csv", "report.html"}


@pytest.mark.parametrize("change", ["edit", "no manifest", "bad manifest", "fewer members", "other set", "all sets"])
def test_a_gradebook_that_would_be_lost_is_kept_once_and_named(change, tmp_path, capsys):
    submit_answers(tmp_path, "Ann")
    submit_answers(tmp_path, "Ann", WEEK_2)
    ben_path = submit_answers(tmp_path, "Ben")
    run_grade(tmp_path)
    gradebook_path, code, options = tmp_path / "gradebook.csv", WEEK_1.code, []
    match change:
        case "edit":
            gradebook_path.write_bytes(gradebook_path.read_bytes() + b"Cy,3\r\n")
        case "no manifest":
            (tmp_path / MANIFEST_NAME).unlink()
        case "bad manifest":
            (tmp_path / MANIFEST_NAME).write_text('{"gradebook.csv": 1}')
        case "fewer members":
            ben_path.unlink()
        case "other set":
            code = WEEK_2.code
        case "all sets":
            options = ["--all-sets"]
    content = gradebook_path.read_bytes()
    submit_answers(tmp_path, "Di")
    rows, _ = run_grade(tmp_path, *options, code=code)
    assert f"kept as {tmp_path / 'gradebook-earlier-1.csv'}" in capsys.readouterr().out
    files = read_files(tmp_path)
    assert files["gradebook-earlier-1.csv"] == content != files["gradebook.csv"]
    assert run_grade(tmp_path, *options, code=code)[0] == rows
    assert read_files(tmp_path) == files


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_gradebook_that_is_open_in_excel_changes_nothing(is_edited, tmp_path, monkeypatch, capsys):
    submit_answers(tmp_path, "Ann")
    run_grade(tmp_path)
    if is_edited:
        (tmp_path / "gradebook.csv").write_bytes(b"edited")
    files, original_replace = read_files(tmp_path), Path.replace

    def replace_unless_locked(source, target):
        if "gradebook.csv" in (source.name, target.name):
            raise PermissionError(13, "Permission denied")
        return original_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    submit_answers(tmp_path, "Ben")
    assert main(["grade", WEEK_1.code, str(tmp_path), "--out", str(tmp_path)]) == 1
    assert "open in Excel" in capsys.readouterr().err
    assert read_files(tmp_path) == files
    assert not list(tmp_path.glob(".*.tmp"))


def test_no_sequence_of_writes_edits_and_failures_loses_content(tmp_path, monkeypatch):
    generator, original_write = random.Random(3), Path.write_bytes

    def write_or_fail(path, content):
        if generator.random() < 0.1:
            original_write(path, content[:1])
            raise OSError(28, "No space left on device")
        return original_write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_or_fail)
    failure_count = 0
    for step in range(150):
        if generator.random() < 0.2:
            original_write(tmp_path / "a.txt", f"edit{step}".encode())
        old_contents = [set(content.split()) for content in read_files(tmp_path).values()]
        subjects = generator.sample("pqrs", generator.randint(1, 4))
        files = [
            OutputFile(f"{name}.txt", " ".join(subjects).encode(), "", dict.fromkeys(subjects, 1)) for name in "ab"
        ]
        try:
            write_files(tmp_path, files)
        except OSError:
            failure_count += 1
        else:
            assert (tmp_path / "a.txt").read_bytes() == files[0].content
        new_contents = [set(content.split()) for content in read_files(tmp_path).values()]
        assert all(any(old <= new for new in new_contents) for old in old_contents)
    assert failure_count


def test_with_nothing_to_grade_the_old_gradebook_is_unchanged(tmp_path, capsys):
    (tmp_path / "gradebook.csv").write_bytes(b"old")
    assert main(["grade", WEEK_1.code, str(tmp_path / "gone.json"), "--out", str(tmp_path)]) == 1
    assert "gone.json does not exist" in capsys.readouterr().err
    assert read_files(tmp_path) == {"gradebook.csv": b"old"}
