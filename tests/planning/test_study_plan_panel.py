"""The plan's panel and the contents panel, which must agree and never mark an unread section as read."""

from datetime import date, timedelta

import pytest
from helpers.workbook import find_buttons, get_displayed_text

import xclass as xc
from xclass.lab_extension.contents import summarize_progress
from xclass.progress.event_log import get_event_log
from xclass.progress.plan_log import load_plan_log, mark_section_read, save_goal


@pytest.fixture
def panel():
    save_goal(date.today() + timedelta(150), 8)
    return xc.StudyPlan()


def read_until_card(panel):
    while panel.card is None:
        find_buttons(panel, f"I have read {panel.step.key}")[0].click()


def test_repeated_clicks_on_a_button_act_on_one_step(panel):
    (read_button,) = find_buttons(panel, "I have read 1.1")
    for _ in range(5):
        read_button.click()
    assert list(load_plan_log().read_times) == ["1.1"]
    (skip_button,) = find_buttons(panel, "Skip for today")
    for _ in range(5):
        skip_button.click()
    assert len(load_plan_log().skip_times) == 1


def test_repeated_clicks_on_continue_keep_an_unfinished_card_and_mark_nothing_as_read(panel):
    read_until_card(panel)
    card, read_times = panel.card, load_plan_log().read_times
    (continue_button,) = find_buttons(panel, "Continue")
    continue_button.click()
    assert panel.card is card
    find_buttons(panel, "Show solution")[0].click()
    assert panel.card is card
    for _ in range(5):
        continue_button.click()
    assert panel.card is not card
    assert load_plan_log().read_times == read_times


def test_the_contents_panel_names_the_same_step_after_each_skip(panel):
    labels = []
    for _ in range(6):
        find_buttons(panel, "Skip for today")[0].click()
        labels.append(panel.step.label)
        assert summarize_progress()["plan"]["step"]["label"] == panel.step.label
    assert len(set(labels)) == len(labels)


def test_a_refresh_shows_what_another_process_recorded_and_keeps_a_typed_goal(panel):
    panel.hours_field.value = "12"
    mark_section_read("1.1")
    panel.refresh()
    assert (panel.step.id != "read/1.1", panel.hours_field.value) == (True, "12")


def test_a_card_stays_while_the_store_is_unreadable(panel):
    read_until_card(panel)
    get_event_log().store_path.write_bytes(b"not a database" * 100)
    panel.refresh()
    assert "damaged" in get_displayed_text(panel)
    assert find_buttons(panel, "Show solution")


def test_a_panel_that_opened_on_an_unreadable_store_recovers(panel):
    path = get_event_log().store_path
    content = path.read_bytes()
    path.write_bytes(b"not a database" * 100)
    reopened = xc.StudyPlan()
    path.write_bytes(content)
    reopened.refresh()
    assert find_buttons(reopened, "I have read 1.1") and find_buttons(reopened, "Take the placement quiz")
    assert reopened.hours_field.value == "8"


def test_a_plan_whose_exam_has_passed_asks_for_a_new_date():
    save_goal(date.today() - timedelta(1), 8, today=date.today() - timedelta(30))
    assert "Give a later date" in get_displayed_text(xc.StudyPlan())
    assert summarize_progress()["plan"] is None
