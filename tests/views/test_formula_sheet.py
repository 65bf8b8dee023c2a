from helpers.browser import open_chromium

from xclass.views import formula_sheet


def test_the_formula_sheet_prints_on_two_pages(tmp_path):
    text = "".join(formula_sheet.build_sections().values())
    assert "2.706" in text
    assert "5.138" in text
    with open_chromium() as page:
        page.goto(formula_sheet.write_formula_sheet(tmp_path / "sheet.html").as_uri())
        assert "\\" not in page.inner_text("main")
        for paper in ("Letter", "A4"):
            assert page.pdf(format=paper).count(b"/Type /Page\n") == 2
