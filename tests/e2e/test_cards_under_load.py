"""Cards and mock exams in JupyterLab, with quick typing, a busy kernel, double clicks and a closed page."""

import re

import pytest
from helpers.browser import Lab, expect, open_chromium

import xclass as xc
from xclass.assignments.mock_exam import list_practice_attempts
from xclass.progress.store import Store

FORM = """
from datetime import date
from xclass.views import fields
from xclass.views.panel import Panel, create_html

panel, result = Panel(), create_html("")
inputs = [fields.TextArea(), fields.IntegerField(), fields.DateField()]
inputs += [fields.Checkbox(), fields.Dropdown(options=list("abc"))]
def append_values():
    result.value += str([str(each.value) for each in inputs])
button = panel.create_button("Report", append_values)
panel.body.children = [*inputs, button, result]
panel.widget
"""


@pytest.fixture
def lab(tmp_path):
    with open_chromium() as page, Lab(page, tmp_path / "workbook") as lab:
        yield lab


def list_attempts():
    return [(event.typed, event.status) for event in Store().read_events() if event.action == "answer"]


def read_seconds_left(lab):
    timer = lab.notebook.get_by_role("timer")
    expect(timer).to_have_text(re.compile(r"\d+:\d\d"))
    minutes, seconds = map(int, timer.inner_text().split(":"))
    return 60 * minutes + seconds


def test_what_is_marked_is_what_the_fields_show(lab):
    lab.open_cells("import xclass as xc", 'xc.ask("01-icc")', 'xc.ask("01-choose-v")', FORM)
    number_card, choice_card, form = lab.find_card("01-icc ·"), lab.find_card("01-choose-v ·"), lab.find_card("Report")
    field, answer = number_card.locator("input").first, xc.exercise("01-icc").parts[0].answer
    with lab.block_kernel():
        field.press_sequentially("18.625")
        number_card.get_by_role("button", name="Check").first.dblclick()
        field.clear()
        field.press_sequentially(f"{answer}+0.000")
        field.press("Enter")
        form.locator("textarea").press_sequentially("some text")
        form.locator("[type=number]").clear()
        form.locator("[type=number]").press_sequentially("123")
        for day in ("2027-01-01", "2027-03-31"):
            form.locator("[type=date]").fill(day)
        for _ in range(2):
            form.locator("[type=checkbox]").click()
        for option in "bc":
            form.locator("select").select_option(option)
        form.get_by_role("button", name="Report").dblclick()
    expect(form).to_contain_text(re.compile(r"Report\s*\['some text', '123', '2027-03-31', 'False', 'c'\]\s*$"))
    expect(number_card).to_contain_text("✓ Correct")
    expect(field).to_have_value(f"{answer}+0.000")
    assert list_attempts() == [("18.625", "incorrect"), (f"{answer}+0.000", "correct")]

    with lab.block_kernel():
        field.press("7")
        expect(number_card.get_by_text("✓ Correct")).to_be_hidden()
    field.clear()
    lab.page.keyboard.type("123456.789\n")
    expect(number_card).to_contain_text("3 attempts")
    assert list_attempts()[-1] == ("123456.789", "incorrect")

    part = xc.exercise("01-choose-v").parts[0]
    choice_card.locator(".xc-option .widget-htmlmath").nth(part.letters.index(part.answer)).click()
    choice_card.get_by_role("button", name="Check").click()
    expect(choice_card).to_contain_text("✓ Correct")
    choice_card.get_by_role("button", name=next(iter(part.mistakes.values())), exact=True).dblclick()
    expect(choice_card).not_to_contain_text("✓")

    number_card.get_by_role("button", name="Hint").first.dblclick()
    number_card.get_by_role("button", name="Show solution").dblclick()
    expect(number_card.locator(".xc-solution")).to_be_in_viewport()
    expect(number_card).to_contain_text("Hint 1 of 2")
    expect(number_card).not_to_contain_text("Hint 2")
    number_card.get_by_role("button", name="New numbers").dblclick()
    expect(number_card).to_contain_text("variant 1")
    field.press_sequentially("4.5")
    lab.wait_until(lambda: Store().read_events()[-1].typed == "4.5")
    lab.reopen()
    expect(lab.find_card("01-icc ·").locator("input").first).to_have_value("4.5")
    lab.expect_no_faults()


def test_mock_clock_counts_only_the_time_that_the_page_is_open(lab):
    lab.page.clock.install()
    lab.open_cells("import xclass as xc", "xc.MockExam(items=4, minutes=20)")
    lab.notebook.get_by_role("button", name="Start a new mock").dblclick()
    assert read_seconds_left(lab) > 1140
    assert len(list_practice_attempts()) == 1

    lab.notebook.get_by_role("button", name="3", exact=True).dblclick()
    lab.notebook.get_by_text("Booklet: Model 1").click()
    lab.notebook.get_by_role("button", name="Next").dblclick()
    expect(lab.notebook).to_contain_text("Item 4")
    expect(lab.notebook.get_by_text("fit by REML").first).to_be_visible()

    with lab.block_kernel():
        lab.page.clock.fast_forward("01:20")
        lab.wait_until(lambda: read_seconds_left(lab) <= 1120)
    seconds_left = read_seconds_left(lab)
    lab.run_all()
    assert read_seconds_left(lab) <= seconds_left

    seconds_left = read_seconds_left(lab)
    lab.page.goto("about:blank")
    lab.page.clock.fast_forward("02:00:00")
    lab.reopen()
    assert seconds_left - 30 < read_seconds_left(lab) <= seconds_left

    lab.notebook.get_by_role("button", name="Finish").dblclick()
    expect(lab.notebook.get_by_role("button", name="Yes, finish")).to_be_in_viewport()
    assert not list_practice_attempts()[0].is_finished
    lab.notebook.get_by_role("button", name="Yes, finish").dblclick()
    expect(lab.notebook.get_by_text("0 of 4 right")).to_be_in_viewport()
    assert [status for _, status in list_attempts()] == ["incorrect"] * 3
    lab.expect_no_faults()
