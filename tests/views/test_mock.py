"""A mock exam, driven through its controls. The browser's clock is simulated by its messages."""

import shutil

from helpers.workbook import ROOT, enter_answer, find_buttons, get_displayed_text, walk_widgets

import xclass as xc
from xclass.assignments.mock_exam import list_practice_attempts
from xclass.progress.store import Store
from xclass.views.fields import Dropdown
from xclass.views.statistical_tables import format_statistical_tables


def click_button(panel, text):
    find_buttons(panel, text)[0].click()


def start_mock(item_count=4):
    mock = xc.MockExam(item_count, 20)
    click_button(mock, "Start a new mock")
    assert mock.error_output.value == ""
    return mock


def answer_correctly(mock, count):
    for question in mock.exam_panel.questions[:count]:
        part = question.session.exercise.parts[0]
        enter_answer(part, question.entries[0], part.answer)
        click_button(mock, "Next")


def finish_mock(mock):
    click_button(mock, "Finish")
    click_button(mock, "Yes, finish")


def send_tick(exam_panel, used_seconds):
    exam_panel.clock._handle_custom_msg({"used_seconds": used_seconds}, [])


def list_statuses():
    return [event.status for event in Store().read_events() if event.action == "answer"]


def test_mock_continues_in_a_new_kernel_with_its_item_flags_and_time():
    mock = start_mock()
    answer_correctly(mock, 2)
    click_button(mock, "Flag for later")
    send_tick(mock.exam_panel, 95.4)
    assert "✓" not in get_displayed_text(mock)
    assert list_statuses() == []

    mock = xc.MockExam()
    assert [button.description for button in mock.exam_panel.item_buttons] == ["1 •", "2 •", "3 ⚑", "4"]
    assert (mock.exam_panel.index, mock.exam_panel.clock.used_seconds) == (2, 95)
    send_tick(mock.exam_panel, 10)
    assert mock.exam_panel.session.used_seconds == 95
    click_button(mock, "Finish")
    assert "2 unanswered and 1 flagged" in get_displayed_text(mock)
    click_button(mock, "Yes, finish")
    assert "2 of 4 right" in get_displayed_text(mock)
    assert "2 of 4 right" in get_displayed_text(xc.MockExam())


def test_timeout_records_a_seen_blank_as_a_miss_but_not_an_unseen_item():
    mock = start_mock()
    answer_correctly(mock, 1)
    send_tick(mock.exam_panel, 1199)
    assert mock.exam_panel is not None
    send_tick(mock.exam_panel, 1200)
    assert "1 of 4 right" in get_displayed_text(mock)
    assert "did not reach 2" in get_displayed_text(mock)
    assert list_statuses() == ["correct", "incorrect"]


def test_repeated_clicks_start_one_mock_and_do_not_confirm_finishing():
    mock = xc.MockExam(3)
    start_button = find_buttons(mock, "Start a new mock")[0]
    other_notebook = xc.MockExam(3)
    start_button.click()
    start_button.click()
    click_button(other_notebook, "Start a new mock")
    assert len(list_practice_attempts()) == 1
    click_button(mock, "Finish")
    click_button(mock, "Finish")
    assert not mock.exam_panel.session.is_finished


def test_other_notebook_cannot_change_or_finish_again_a_finished_mock():
    mock = start_mock(3)
    stale_mock = xc.MockExam()
    stale_panel = stale_mock.exam_panel
    answer_correctly(mock, 3)
    finish_mock(mock)
    stale_panel.questions[0].entries[0].set_answer("")
    stale_panel.questions[1].entries[0].set_answer("A")
    send_tick(stale_panel, 5000)
    assert "3 of 3 right" in get_displayed_text(stale_mock)
    assert "3 of 3 right" in get_displayed_text(xc.MockExam())
    assert list_statuses() == ["correct"] * 3


def test_earlier_results_can_be_reopened():
    for right_count in (3, 1):
        mock = start_mock(3)
        answer_correctly(mock, right_count)
        finish_mock(mock)
    assert "1 of 3 right" in get_displayed_text(mock)
    (menu,) = [widget for widget in walk_widgets(mock.widget) if isinstance(widget, Dropdown)]
    menu.index = 1
    assert "3 of 3 right" in get_displayed_text(mock)


def test_version_1_mocks_open_with_their_answers_time_and_results(home):
    home.mkdir()
    shutil.copy(ROOT / "tests/stored/progress-1-mocks.sqlite", home / "progress.sqlite")
    mock = xc.MockExam()
    assert [button.description for button in mock.exam_panel.item_buttons] == ["1 •", "2 ⚑", "3"]
    assert mock.exam_panel.clock.used_seconds == 150
    assert xc.MockExam().exam_panel.clock.used_seconds == 150
    finish_mock(mock)
    assert "1 of 3 right" in get_displayed_text(mock)
    (menu,) = [widget for widget in walk_widgets(mock.widget) if isinstance(widget, Dropdown)]
    menu.index = 1
    assert "3 of 3 right" in get_displayed_text(mock)


def test_statistical_tables_have_the_published_values():
    assert all(value in format_statistical_tables() for value in ("3.841", "5.991", "2.228", "0.9750"))
