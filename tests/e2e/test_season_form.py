import re
from datetime import date, timedelta

from helpers.browser import Lab, expect, open_chromium
from helpers.study_group import get_correct_answers, read_gradebook

from xclass.seasons.season import load_season


def test_a_leader_makes_a_season_grades_it_and_comes_back(tmp_path):
    directory = tmp_path / "workbook/exercises/season"
    with open_chromium() as page, Lab(page, tmp_path / "workbook", dark=True) as lab:
        lab.open("exercises/study-group.ipynb")
        form = lab.find_card("Season's folder")
        form.locator("textarea").press_sequentially("Ann\nBo")
        form.locator("input[type=date]").first.fill(str(date.today() + timedelta(24)))
        form.get_by_role("button", name="Make the season").dblclick()
        expect(form.get_by_text("The season is made.")).to_be_visible()

        week = load_season(directory).weeks[0].assignment
        answers = [[next(iter(part.mistakes.values()), "") for part in each.parts] for each in week.exercises]
        answers[0] = ["no idea", *get_correct_answers(week)[0][1:]]
        with page.expect_file_chooser() as chooser:
            form.get_by_role("button", name="Add files").click()
        chooser.value.set_files(week.hand_in("Ann", answers, tmp_path / "mail"))
        expect(form).to_contain_text("Added 1 file")
        form.get_by_role("button", name="Grade").dblclick()
        expect(form).to_contain_text("Week 1: 1 of 2. Not handed in: Bo.")
        form.get_by_role("button", name="Right").first.dblclick()
        expect(form).to_contain_text("set by you")
        lab.expect_no_faults()
        form.get_by_role("combobox").last.select_option(label="Feedback for Ann")
        preview = form.frame_locator("iframe")
        preview.locator("a.number").last.click()
        expect(preview.locator("section:target")).to_be_visible()

        page.goto("about:blank")
        lab.shut_down_kernels()
        lab.open("exercises/study-group.ipynb")
        form = lab.find_card("Season's folder")
        form.get_by_role("button", name="Grade").click()
        expect(form).to_contain_text("set by you")
        assert "1 mark set by the leader" in read_gradebook(directory)["Ann"]["notes"]

        page.goto((directory / "week-01/agenda.html").as_uri())
        expect(page.get_by_role("heading", name="Work together")).to_have_count(3)
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == 1
