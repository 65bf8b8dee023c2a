import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from helpers.season import OPEN, TODAY, hand_in, run_season
from helpers.study_group import read_gradebook
from helpers.workbook import find_buttons, get_displayed_text

import xclass as xc
from xclass.seasons.season import load_season

UNREADABLE = {(2, 0): "see my sheet"}


def click_button(form, label):
    find_buttons(form, label)[0].click()
    return get_displayed_text(form)


def open_graded_form(directory):
    form = xc.SeasonForm()
    form.directory_field.value = str(directory)
    assert "Graded." in click_button(form, "Grade")
    return form


def read_outputs(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.suffix in (".html", ".csv")}


def test_a_click_does_not_mark_an_answer_that_arrived_after_grading(directory):
    hand_in(directory, "Bo", changes=UNREADABLE)
    form = open_graded_form(directory)
    hand_in(directory, "Bo", changes={(2, 0): "no idea"}, saved="2020-01-02T12:00Z")
    assert "has since handed in another answer" in click_button(form, "Right")
    assert load_season(directory).overrules == []


def test_two_forms_keep_each_others_marks_and_roster_edits(directory):
    hand_in(directory, "Bo", changes=UNREADABLE)
    hand_in(directory, "Cy", OPEN, UNREADABLE)
    first, second = open_graded_form(directory), open_graded_form(directory)
    first.members.value += "\nIto, Dee"
    click_button(first, "Right")
    second.members.value = second.members.value.replace("Ann Lee", "Eve")
    find_buttons(second, "Right")[1].click()
    scores = {name: row["score"] for name, row in read_gradebook(directory).items()}
    assert scores == {"Bo": "3", "Cy": "3", "Dee Ito": "0", "Eve": "0"}
    assert second.members.value == "Bo\nCy\nDee Ito\nEve"


@pytest.mark.parametrize("late_name", [None, "Cy", "Dee"])
def test_one_mark_leaves_every_file_as_a_full_grading_would(directory, late_name):
    hand_in(directory, "Bo", changes=UNREADABLE)
    hand_in(directory, "Bo", OPEN)
    form = open_graded_form(directory)
    if late_name:
        hand_in(directory, late_name, OPEN)
    click_button(form, "Right")
    outputs = read_outputs(directory)
    assert run_season("grade", directory)["Bo"]["score"] == "6"
    assert read_outputs(directory) == outputs


@pytest.mark.parametrize("locked_name", ["gradebook.csv", "week-01/gradebook.csv"])
def test_a_gradebook_open_in_excel_stops_no_other_file_and_loses_no_mark(directory, locked_name, monkeypatch):
    hand_in(directory, "Bo", changes=UNREADABLE)
    form, replace_file = open_graded_form(directory), Path.replace
    old_outputs = read_outputs(directory)

    def replace_unless_locked(source, target):
        if directory / locked_name in (source, target):
            raise PermissionError(13, "Permission denied")
        return replace_file(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_unless_locked)
        text = click_button(form, "Right")
    assert "open in Excel" in text and "could not be read: 1" not in text
    locked_outputs = read_outputs(directory)
    assert "open in Excel" not in click_button(form, "Grade")
    assert read_outputs(directory) | {directory / locked_name: old_outputs[directory / locked_name]} == locked_outputs
    assert read_gradebook(directory)["Bo"]["score"] == read_gradebook(directory / "week-01")["Bo"]["score"] == "3"


def test_a_moved_season_keeps_its_marks_and_its_old_path_is_not_recreated(directory, tmp_path):
    hand_in(directory, "Bo", changes=UNREADABLE)
    form = open_graded_form(directory)
    click_button(form, "Right")
    shutil.move(directory, tmp_path / "moved")
    assert "There is no season" in click_button(form, "Grade")
    assert "There is no season" in get_displayed_text(xc.SeasonForm())
    assert not directory.exists()
    assert "set by the leader" in get_displayed_text(open_graded_form(tmp_path / "moved"))


def test_changing_the_directory_removes_the_marks_and_keeps_names_typed_for_a_new_season(directory):
    hand_in(directory, "Bo", changes=UNREADABLE)
    form = open_graded_form(directory)
    form.directory_field.value = f"{directory}2"
    assert find_buttons(form, "Right") == []
    form.new_members.value = "Zed"
    form.directory_field.value = str(directory)
    form.directory_field.value = f"{directory}3"
    assert form.new_members.value == "Zed"


def test_a_due_date_is_changed_and_a_feedback_page_is_offered_in_the_form(directory):
    hand_in(directory, "<b>Dee", saved=f"{TODAY}T12:00Z")
    form = open_graded_form(directory)
    assert "<b>Dee" not in form.result_output.value and "Dee: late." in form.result_output.value
    form.browser.file_menu.label = "Feedback for <b>Dee"
    assert 'download="b-dee-week-01-' in form.browser.download_link.value
    form.browser.due.value = TODAY + timedelta(1)
    click_button(form, "Change the due date")
    assert "Read first" in (directory / "week-01/week-1-sheet.html").read_text(encoding="utf-8")
    assert "late." not in click_button(form, "Grade")
    assert run_season("due", directory, "1", str(TODAY - timedelta(1))) != run_season("grade", directory)
