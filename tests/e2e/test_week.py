"""A member's week in JupyterLab, from the leader's files to the gradebook."""

from datetime import date

from helpers import sheet
from helpers.browser import Lab, expect, open_chromium
from helpers.sheet import double_click

from xclass.assignments.assignment import Assignment
from xclass.assignments.gradebook import grade_files
from xclass.assignments.submission import Submission
from xclass.views.publishing import publish_assignment

MISTAKE = "residual left out of the total"


def type_text(field, text):
    field.press("ControlOrMeta+a")
    field.press_sequentially(text)


def download_submission(form, directory):
    link = form.get_by_role("link", name="hand-in-")
    expect(link).to_be_in_viewport()
    with form.page.expect_download() as download:
        link.click()
    path = directory / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_two_members_share_a_computer_and_a_third_uses_the_sheet(tmp_path):
    workbook, mail_directory = tmp_path / "workbook", tmp_path / "mail"
    week_directory = workbook / "exercises/week-1"
    ids = ["01-icc", "01-weighted-sum"]
    assignment = Assignment.from_ids(ids, 1234, "Week 1", withheld=True, personal=True, due=date(2090, 1, 2))
    publish_assignment(assignment, week_directory)
    first_problem, second_problem = assignment.for_member("Zoe").exercises
    answers = [first_problem.parts[0].mistakes[MISTAKE], "", *(part.answer for part in second_problem.parts)]

    with open_chromium(viewport={"width": 1280, "height": 720}) as page, Lab(page, workbook) as lab:
        lab.open("exercises/week-1/week-1-notebook.ipynb")
        lab.run_all()
        form = lab.find_card("Week 1")
        with lab.block_kernel():
            type_text(form.locator("input"), "Zoe\n")
            double_click(form, "Open the set")
        expect(form).to_contain_text("Still blank: 1(a), 1(b), 2(a), 2(b).")

        type_text(form.locator("input").first, answers[0])
        expect(form).to_contain_text("Still blank: 1(b)")
        expect(form).not_to_contain_text(MISTAKE)
        with lab.block_kernel():
            for index, answer in enumerate(answers):
                type_text(form.locator("input").nth(index), answer)
            double_click(form, "Hand in")
            form.get_by_role("button", name="Hand in", exact=True).click()
        expect(form).to_contain_text(MISTAKE)
        original = Submission.read(download_submission(form, mail_directory))
        assert [answer for response in original.responses for answer in response.answers] == answers
        assert len(list(week_directory.glob("hand-in-*"))) == 1
        lab.expect_no_faults()

        double_click(form, "Correct my name")
        expect(form).to_contain_text("Corrected name")
        with lab.block_kernel():
            type_text(form.locator("input").first, "Zoë O'Neil")
            double_click(form, "Save my name")
        expect(form).to_contain_text("Working as Zoë O'Neil")
        expect(form).not_to_contain_text("Saved.")

        # Another day, after the page was closed: the leader has sent a code with a later due date.
        extended = assignment.reissue("Week 1", date(2090, 1, 9))
        lab.open("exercises/study-group.ipynb")
        lab.run_all()
        lab.find_card("Work a set").get_by_placeholder("Paste it").fill(extended.code)
        form = lab.find_card("due Monday 9 January 2090")
        expect(form.locator("input")).to_have_count(2)
        type_text(form.locator("input").last, "Ben\n")
        expect(form).to_contain_text("Still blank: 1(a), 1(b), 2(a), 2(b).")
        double_click(form, "I am someone else")
        double_click(form, "Continue as Zoë O'Neil")
        expect(form).to_contain_text(MISTAKE)
        double_click(form, "Hand in")
        resent = Submission.read(download_submission(form, mail_directory))
        assert (resent.responses, resent.saved) == (original.responses, original.saved)
        type_text(form.locator("input").nth(1), "0.5")
        expect(form).not_to_contain_text("Saved.")

        laptop = page.context.browser.new_page(offline=True)
        laptop.goto((week_directory / "week-1-sheet.html").as_uri())
        sheet.enter_name(laptop, "Cat")
        problems = assignment.for_member("Cat").exercises
        sheet.enter_answers(laptop, problems, [[part.answer for part in problem.parts] for problem in problems])
        sheet.save_submission(laptop, mail_directory)

    submissions = grade_files(extended, [mail_directory]).main_set.submissions
    assert [(each.name, each.score, each.has_foreign_variants) for each in submissions] == [
        ("Cat", 2, False),
        ("Zoë O'Neil", 1, False),
    ]


def test_timed_set_resumes_after_the_page_is_closed_and_is_handed_in_when_it_ends(tmp_path):
    assignment = Assignment.from_ids(["01-icc"], 1234, "Mock 1", withheld=True, minutes=30)
    answers = tuple(part.answer for part in assignment.exercises[0].parts)
    with open_chromium(viewport={"width": 1280, "height": 720}) as page, Lab(page, tmp_path / "workbook") as lab:
        lab.open_cells(f"import xclass as xc\nxc.Homework({assignment.code!r})")
        form = lab.find_card("Mock 1")
        type_text(form.locator("input"), "Ann\n")
        double_click(form, "Start the clock")
        expect(form.get_by_role("timer")).to_contain_text("29:")
        type_text(form.locator("input").first, answers[0])
        double_click(form, "Flag for later")
        expect(form).to_contain_text("Remove flag")

        lab.reopen()
        double_click(form, "Continue as Ann")
        double_click(form, "Resume the clock")
        expect(form.locator("input").first).to_have_value(answers[0])
        with lab.block_kernel():
            type_text(form.locator("input").last, answers[1])
            double_click(form, "Finish")
        double_click(form, "Yes, finish")
        expect(form).to_contain_text("1 of 1 right")
        assert Submission.read(download_submission(form, tmp_path / "mail")).responses[0].answers == answers
