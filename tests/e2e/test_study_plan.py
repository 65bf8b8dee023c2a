from datetime import date, timedelta

from helpers.browser import Lab, expect, open_chromium
from icalendar import Calendar

import xclass as xc
from xclass.planning.plan import Plan
from xclass.progress.plan_log import load_plan_log


def test_a_candidate_makes_a_plan_and_follows_continue(tmp_path):
    with open_chromium() as page, Lab(page, tmp_path / "workbook") as lab:
        lab.open("exercises/study-plan.ipynb")
        panel = lab.find_card("Study plan")
        date_field, hours_field = panel.locator("input[type=date]"), panel.get_by_placeholder("such as 6")
        date_field.fill(str(date.today() + timedelta(60)))
        hours_field.press_sequentially("0")
        hours_field.press("Enter")
        expect(panel).to_contain_text("more than zero")
        hours_field.fill("7,5")
        panel.get_by_role("button", name="Make the plan").dblclick()
        expect(panel).to_contain_text("in 60 days. You study 7.5 h a week.")
        panel.get_by_role("button", name="Export to a calendar").click()
        expect(panel).to_contain_text("study-plan.ics")
        assert len(Calendar.from_ical((lab.folder / "exercises/study-plan.ics").read_bytes()).events) == 10
        lab.expect_no_faults()

        read_button = lab.contents.get_by_role("button", name="I have read")
        expect(lab.contents.locator(".xc-continue")).to_contain_text("Read 1.1")
        expect(read_button).to_have_count(0)  # its chapter is not shown
        panel.get_by_role("link", name="Continue").click()
        heading = lab.notebook.get_by_role("heading", name="1.1 ")
        expect(heading).to_be_in_viewport()
        lab.wait_until_settled()
        heading.hover()
        page.mouse.wheel(0, 500)
        expect(heading).not_to_be_in_viewport()
        lab.contents.locator(".xc-continue").click()
        page.wait_for_timeout(500)
        expect(heading).not_to_be_in_viewport()  # Continue keeps the position within the section

        while (step := Plan().list_next_steps()[0]).kind == "read":
            lab.contents.get_by_role("button", name=f"I have read {step.key}").dblclick()
            lab.wait_until(lambda: step.key in load_plan_log().read_times)
        expect(lab.current_tab).to_have_text("Study plan")
        expect(panel).to_contain_text(step.title)
        panel.get_by_role("button", name="Continue", exact=True).click()
        expect(panel).to_contain_text("Finish this exercise")

        panel.get_by_role("button", name="Show solution").click()
        expect(lab.contents.locator(".xc-continue")).not_to_contain_text(step.title)
        section = xc.exercise(step.key).section
        panel.locator(".xc-solution").get_by_role("link").last.click()
        expect(lab.notebook.get_by_role("heading", name=f"{section} ")).to_be_in_viewport()

        link = lab.notebook.locator(".jp-MarkdownOutput a").first
        link.evaluate("a => { a.setAttribute('href', '02-nested-factors.ipynb'); a.text = 'section 2.5'; a.click(); }")
        expect(lab.notebook.get_by_role("heading", name="2.5 ")).to_be_in_viewport()


def test_the_placement_quiz_is_resumed_and_its_answers_reach_the_plan(tmp_path):
    with open_chromium() as page, Lab(page, tmp_path / "workbook", dark=True) as lab:
        lab.open("exercises/study-plan.ipynb")
        lab.notebook.get_by_role("button", name="Take the placement quiz").dblclick()
        lab.notebook.locator(".xc-exam .xc-option button").first.click()
        expect(lab.notebook.get_by_role("button", name="1 •")).to_be_visible()
        page.goto("about:blank")
        lab.shut_down_kernels()
        lab.open("exercises/study-plan.ipynb")
        lab.notebook.get_by_role("button", name="Continue the placement quiz").click()
        expect(lab.notebook.get_by_role("button", name="1 •")).to_be_visible()
        lab.notebook.get_by_role("button", name="Finish", exact=True).click()
        lab.notebook.get_by_role("button", name="Yes, finish").click()
        expect(lab.notebook).to_contain_text("of 8 right")
        lab.expect_no_faults()
    assert len(xc.Mastery().refresh().schedules) == 1
