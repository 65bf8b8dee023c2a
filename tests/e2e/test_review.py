from helpers.browser import Lab, expect, open_chromium
from helpers.progress import overwrite_header, record_correct_answer

import xclass as xc
from xclass.progress.store import Store


def test_repair_review_export_and_merge_keep_both_panels_current(tmp_path):
    other_path = tmp_path / "other.sqlite"
    record_correct_answer(0, 0)
    record_correct_answer(1, 0, xc.exercises(1)[-1])
    Store().path.rename(other_path)
    record_correct_answer(0, 0)
    overwrite_header()
    with open_chromium() as page, Lab(page, tmp_path / "workbook") as lab:
        lab.open("exercises/review.ipynb")
        lab.run_all()
        review, mastery = (lab.notebook.locator(".jp-OutputArea", has=page.locator(".xc-card")).nth(i) for i in (0, 1))
        expect(mastery).to_contain_text("is damaged")
        review.get_by_role("button", name="Repair").dblclick()
        expect(review.get_by_text("Repaired: recovered 1 record")).to_be_in_viewport()
        first_row = mastery.locator("tbody tr").first.locator("td")
        expect(first_row.last).to_have_text("1")

        review.get_by_role("button", name="Next exercise").dblclick()
        for index, part in enumerate(xc.exercise("01-icc", 1).parts):
            field = review.locator("input").nth(index)
            field.press_sequentially(part.answer)
            field.press("Enter")
        expect(review).to_contain_text("Nothing is due")
        expect(first_row.last).to_have_text("0")

        for expected in ("Added 2 records", "2 were here already"):
            with page.expect_file_chooser() as chooser:
                mastery.get_by_role("button", name="Merge a file").click()
            chooser.value.set_files(other_path)
            expect(mastery.get_by_text(expected)).to_be_in_viewport()
        expect(review).to_contain_text("1 due now")

        mastery.get_by_role("button", name="Export").dblclick()
        expect(mastery.get_by_text("my-progress.sqlite")).to_be_in_viewport()
        lab.expect_no_faults()
    assert Store(tmp_path / "workbook/exercises/my-progress.sqlite").read_events() == Store().read_events()
