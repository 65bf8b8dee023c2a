"""The own-data panels in JupyterLab."""

from helpers.browser import Lab, expect, open_chromium
from helpers.workbook import ROOT

CASES = ROOT / "tests/tables/cases"


def upload_file(page, panel, path):
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(path)


def test_file_is_corrected_uploaded_again_and_fitted(tmp_path):
    path, directory = tmp_path / "my claims.csv", tmp_path / "workbook"
    with open_chromium() as page, Lab(page, directory, dark=True) as lab:
        lab.open_cells("import xclass as xc\nxc.OwnData()", "xc.OwnCounts()")
        panel = lab.find_card("Your own data")
        path.write_bytes((CASES / "word-among-integers.csv").read_bytes())
        upload_file(page, panel, path)
        expect(panel).to_contain_text("on row 12, among numbers")
        panel.get_by_label("Labels").press_sequentially("age")
        panel.get_by_label("Labels").press("Enter")
        expect(panel).to_contain_text("36 rows")

        path.write_bytes((CASES / "subtotals.csv").read_bytes())
        upload_file(page, panel, path)
        expect(panel).to_contain_text("North Total")
        formula = panel.get_by_label("Formula")
        formula.fill("")
        formula.press_sequentially("amount ~ (1 | office)")
        panel.get_by_role("button", name="Examine and fit").dblclick()
        expect(panel).to_contain_text("All 36 rows are used")
        expect(panel.locator("img")).to_be_in_viewport()
        upload_file(page, panel, path)
        expect(panel).not_to_contain_text("Verdict")
        formula.press("Enter")
        expect(panel).to_contain_text("Verdict")
        panel.get_by_label("It is").select_option("a count")
        expect(panel).not_to_contain_text("Verdict")

        counts = lab.find_card("Your own table of counts")
        counts.locator("textarea").fill((CASES / "pivot-blank.txt").read_text(encoding="utf-8"))
        counts.get_by_role("button", name="Examine").click()
        expect(counts).to_contain_text("Not identified")
        expect(counts.locator(".xc-note", has_text="(blank)")).to_be_in_viewport()
        counts.get_by_label("Down").press("s")
        expect(counts).not_to_contain_text("Not identified")
        lab.expect_no_faults()
