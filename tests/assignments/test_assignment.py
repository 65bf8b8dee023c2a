"""Drawing a set, and the files that are made for it."""

from html import escape

import nbformat
import pytest
from helpers.study_group import IDS, get_correct_answers, get_scores, run_grade
from helpers.workbook import get_displayed_text

import xclass as xc
from xclass.assignments.assignment import Assignment
from xclass.bank import registry
from xclass.cli import main


def test_a_draw_is_even_across_chapters_and_follows_its_filters():
    two_chapters = Assignment.choose("Week 2", [1, 8], count=6)
    assert [problem.chapter for problem in two_chapters.exercises] == [1, 1, 1, 8, 8, 8]
    assert all(problem.core for problem in two_chapters.exercises)
    assert (
        two_chapters.set_id
        == Assignment.choose("week  2", [8, 1], count=6).set_id
        != Assignment.choose("3", [1, 8]).set_id
    )
    filtered = Assignment.choose("x", [1], ["B2"], [2])
    assert {(problem.task, problem.difficulty) for problem in filtered.exercises} == {("B2", 2)}
    assert list(Assignment.choose("x", ids=IDS).settings.ids) == IDS
    extended_ids = Assignment.choose("x", [1], ids=IDS, count=5).settings.ids
    assert (list(extended_ids[:3]), len(set(extended_ids))) == (IDS, 5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--chapters 99", "no chapter"),
        ("--tasks B9", "no task"),
        ("--difficulties 7", "no difficulty"),
        ("--ids 01-ic", "Did you mean '01-icc'"),
        ("--ids 01-icc 01-icc", "twice"),
        ("--chapters 1 --count 0", "not 0"),
        ("--chapters 1 --count 1000000", "not 1000000"),
        ("--due 1999-01-01", "2020 to 2099"),
        ("--code 12345", "not an assignment code"),
        ("--code 12345 --count 3", "only with --out"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_written(options, cause, tmp_path, capsys):
    assert main(["assign", "x", "--out", str(tmp_path / "out"), *options.split()]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_command_prints_the_code_last_and_keeps_the_name_as_text(tmp_path, capsys):
    name = "../<b>'x\"</script>"
    assert main(["assign", name, "--chapters", "1", "--count", "4", "--out", str(tmp_path / "out")]) == 0
    code = capsys.readouterr().out.splitlines()[-1]
    assert len(xc.assignment(code).exercises) == 4
    files = {path.name.rpartition("-")[2]: path for path in tmp_path.rglob("*.*")}
    assert {path.parent.name for path in files.values()} == {"out"}
    assert (xc.assignment(files["assignment.json"]).code, xc.assignment(str(files["assignment.json"])).title) == (
        code,
        name,
    )
    for page in (files["sheet.html"], files["key.html"]):
        assert page.read_text(encoding="utf-8").count("</script>") == 1
    notebook = nbformat.read(files["notebook.ipynb"], 4)
    nbformat.validate(notebook)
    assert escape(name) in get_displayed_text(eval(notebook.cells[1].source.splitlines()[-1]))


def test_personal_numbers_depend_on_the_name():
    assignment = Assignment.from_ids(IDS, 100, personal=True)

    def get_variants(name):
        return tuple(problem.variant for problem in xc.assignment(assignment.code, name).exercises)

    assert get_variants("Zoë  Straße") == get_variants(" ZOE\u0308 STRASSE")
    assert len({get_variants(f"Member {i}") for i in range(30)}) >= 28
    assert get_variants("") == (100, 100, 100)


def test_a_replaced_exercise_still_grades_but_new_sets_use_its_replacement(tmp_path, monkeypatch):
    released = Assignment.from_ids(IDS, 7)
    released.hand_in("Ann", [[], *get_correct_answers(released)[1:]], tmp_path)
    package = registry.get_chapter_packages()[1]
    monkeypatch.setattr(package, "EXERCISE_IDS", tuple(id for id in package.EXERCISE_IDS if id != IDS[0]))
    monkeypatch.setitem(registry._REPLACEMENT_IDS, IDS[0], IDS[1])
    assert get_scores(run_grade(tmp_path, code=released.code)[0]) == {"Ann": (2, 3)}
    assert (
        released.create_follow_up(IDS[:2]).settings.ids == Assignment.choose("x", ids=IDS[:1]).settings.ids == (IDS[1],)
    )
