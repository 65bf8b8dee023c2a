"""The Assign and Grade forms, without a browser."""

from datetime import date

import pytest
from helpers.study_group import WEEK_1, get_scores, read_files, read_gradebook, submit_answers
from helpers.workbook import find_buttons, get_displayed_text

import xclass as xc
from xclass.assignments.assignment import Assignment

FOLLOW_UP = WEEK_1.create_follow_up(["01-icc"])


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def click_button(form, label):
    find_buttons(form, label)[0].click()


def read_assignment(stem):
    return xc.assignment(f"{stem}/{stem}-assignment.json")


@pytest.fixture
def assign_form():
    """A form that has made Week 1."""
    form = xc.AssignForm()
    form.chapters[1].value, form.count.value, form.due.value, form.withheld.value = True, 3, date(2030, 1, 1), True
    click_button(form, "Make the set")
    return form


def test_the_choices_make_the_same_set_as_the_command(assign_form):
    assert read_assignment("week-1") == Assignment.choose("Week 1", [1], count=3, due=date(2030, 1, 1), withheld=True)


def test_a_changed_field_withdraws_the_code(assign_form):
    code = read_assignment("week-1").code
    assert code in get_displayed_text(assign_form)
    assign_form.due.value = None
    assert code not in get_displayed_text(assign_form)
    assert "The form has changed" in get_displayed_text(assign_form)


@pytest.mark.parametrize("code", [FOLLOW_UP.code, FOLLOW_UP.set_id])
def test_a_follow_up_inherits_neither_the_name_nor_the_date_of_the_last_set(code, assign_form, tmp_path):
    files = read_files(tmp_path / "week-1")
    assign_form.code.value = code
    click_button(assign_form, "Make the set")
    click_button(assign_form, "Make the set")
    assert read_assignment("week-1-follow-up") == FOLLOW_UP
    assert read_files(tmp_path / "week-1") == files
    assert "not from the choices above" in get_displayed_text(assign_form)


def test_a_follow_up_takes_a_name_and_a_date_entered_for_it(assign_form):
    assign_form.name.value, assign_form.due.value = "Again", date(2030, 2, 2)
    assign_form.code.value = FOLLOW_UP.code
    click_button(assign_form, "Make the set")
    assert read_assignment("again") == FOLLOW_UP.reissue("Again", date(2030, 2, 2))


@pytest.mark.parametrize(("field_name", "value"), [("name", "Week 2"), ("count", 4), ("personal", True)])
def test_starting_another_set_clears_the_follow_up_code(field_name, value, assign_form):
    assign_form.code.value = FOLLOW_UP.code
    click_button(assign_form, "Make the set")
    getattr(assign_form, field_name).value = value
    assert assign_form.code.value == ""
    assert "The code was cleared" in get_displayed_text(assign_form)


def test_grading_uses_the_re_dated_assignment_file(tmp_path):
    assign_form, grade_form = xc.AssignForm(), xc.GradeForm()
    click_button(grade_form, "Grade")
    assert "no folder" in get_displayed_text(grade_form)
    overdue = WEEK_1.reissue("Week 1", date(2021, 1, 1))
    submit_answers(tmp_path / "hand-ins", "Ann", overdue)
    click_button(grade_form, "Grade")
    assert "Graded 1 hand-in for Week 1" in get_displayed_text(grade_form)
    assert read_gradebook(tmp_path / "week-1")["Ann"]["notes"] == "late"
    assign_form.code.value = overdue.code
    assign_form.due.value = date(2030, 1, 1)
    click_button(assign_form, "Make the set")
    click_button(grade_form, "Grade")
    assert read_gradebook(tmp_path / "week-1")["Ann"]["notes"] == ""
    grade_form.hide_names.value = True
    assert "Graded" not in get_displayed_text(grade_form)
    assert "Ann" not in get_displayed_text(grade_form)


def test_names_are_merged_and_separated_in_the_form(tmp_path):
    for name in ("José", "Jose", "Robert", "Bob"):
        submit_answers(tmp_path / "hand-ins", name)
    form = xc.GradeForm()
    click_button(form, "Grade")
    click_button(form, "Merge")
    form.name_review.merge_name.value, form.name_review.merge_other_name.value = "Robert", "Bobb"
    click_button(form, "Merge names")
    assert "Did you mean 'Bob'" in get_displayed_text(form)
    form.name_review.merge_other_name.value = "Bob"
    click_button(form, "Merge names")
    form = xc.GradeForm()
    click_button(form, "Grade")
    assert get_scores(read_gradebook(tmp_path / "week-1")) == {"José": (4, 4), "Robert": (4, 4)}
    click_button(form, "Separate")
    assert set(read_gradebook(tmp_path / "week-1")) == {"José", "Jose", "Robert"}
