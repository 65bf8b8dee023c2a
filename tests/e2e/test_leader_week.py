"""A leader's week in JupyterLab: assign, grade a zip, merge two names, and set a follow-up."""

import zipfile
from datetime import date

from helpers.browser import Lab, expect, open_chromium
from helpers.study_group import get_correct_answers, get_scores, read_files, read_gradebook, submit_answers

import xclass as xc

MISTAKE = "residual left out of the total"


def type_text(field, text):
    field.press("ControlOrMeta+a")
    field.press_sequentially(text)


def double_click(form, label):
    form.get_by_role("button", name=label, exact=True).dblclick()


def upload_file(form, path):
    with form.page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Add files").click()
    chooser.value.set_files(path)
    expect(form.get_by_text("Added 1 file")).to_be_in_viewport()


def create_archive(assignment, directory):
    answers = get_correct_answers(assignment)
    answers[0] = [assignment.exercises[0].parts[0].mistakes[MISTAKE], ""]
    with zipfile.ZipFile(directory / "mail.zip", "w") as archive:
        for index, name in enumerate(["José", "Jose", "Ben"]):
            archive.write(submit_answers(directory / "mail", name, assignment, answers), f"{index}.json")
    return directory / "mail.zip"


def test_a_leader_assigns_grades_merges_and_follows_up(tmp_path):
    workbook = tmp_path / "workbook"
    week_directory = workbook / "exercises/week-1"
    with open_chromium() as page, Lab(page, workbook) as lab:
        lab.open("exercises/study-group.ipynb")
        lab.run_all()
        assign_form, grade_form = lab.find_card("Name of the set"), lab.find_card("Folder of hand-ins")
        with lab.block_kernel():
            assign_form.get_by_label("No feedback until hand-in").check()
            assign_form.locator("input[type=date]").fill("2030-01-07")
            type_text(assign_form.get_by_placeholder("such as 01-icc"), "01-icc, 01-weighted-sum")
            type_text(assign_form.locator("input[type=number]"), "2")
            double_click(assign_form, "Make the set")
        expect(assign_form.get_by_role("link", name="week-1-sheet.html")).to_be_in_viewport()
        assignment = xc.assignment(assign_form.locator(".xc-note code").inner_text())
        assert repr(assignment) == "Week 1: 2 exercises, due Monday 7 January 2030"
        assert assignment.settings.withheld

        archive_path = create_archive(assignment, tmp_path)
        upload_file(grade_form, archive_path)
        double_click(grade_form, "Grade")
        expect(grade_form.get_by_text("Graded 3 hand-ins for Week 1")).to_be_in_viewport()
        expect(grade_form.get_by_role("button", name="Merge", exact=True)).to_be_in_viewport()
        double_click(grade_form, "Merge")
        expect(grade_form.get_by_text("Graded 2 hand-ins for Week 1")).to_be_in_viewport()
        report = grade_form.frame_locator("iframe")
        expect(report.locator("#mistakes")).to_contain_text("2 of 2 members")
        expect(report.locator("#mistakes")).to_contain_text(MISTAKE)
        follow_up_code = report.locator("#follow-up .code").inner_text()
        week_files = read_files(week_directory)
        assert len(week_files) == 6

        assign_form.get_by_placeholder("a follow-up").fill(follow_up_code)
        expect(assign_form.locator("input[type=text]").first).to_have_value("Week 1 follow-up")
        expect(assign_form).not_to_contain_text(assignment.code)
        assign_form.locator("input[type=date]").fill("2030-01-14")
        double_click(assign_form, "Make the set")
        expect(assign_form.get_by_role("link", name="week-1-follow-up-sheet.html")).to_be_in_viewport()
        follow_up = xc.assignment(assign_form.locator(".xc-note code").inner_text())
        assert (follow_up.settings.ids, follow_up.settings.due) == (("01-icc",), date(2030, 1, 14))

        page.goto("about:blank")
        lab.open("exercises/study-group.ipynb")
        lab.run_all()
        for _ in range(2):
            upload_file(grade_form, archive_path)
            double_click(grade_form, "Grade")
            expect(grade_form).to_contain_text("Jose is counted as José")
        lab.expect_no_faults()
    assert read_files(week_directory) == week_files
    assert get_scores(read_gradebook(week_directory)) == {"Ben": (1, 2), "José": (1, 2)}
