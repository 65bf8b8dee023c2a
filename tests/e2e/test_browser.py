from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from helpers.browser import Lab, expect, open_chromium

import xclass as xc

CHAPTER = "notebooks/01-shared-effects.ipynb"


def test_two_days_with_a_chapter(tmp_path):
    part = xc.exercise("01-icc").parts[0]
    folder = tmp_path / "my workbook"
    with open_chromium() as page:
        with Lab(page, folder) as lab:
            assert lab.server["url"].startswith("http://127.0.0.1:")
            with pytest.raises(HTTPError, match="403"):
                urlopen(f"{lab.server['url']}api/contents", timeout=20)
            lab.open()
            expect(lab.notebook.locator("h1")).to_contain_text("Start here")

            lab.open(CHAPTER)
            card = lab.find_card("01-icc ·")
            field = card.locator("input").first
            field.fill(part.mistakes["residual left out of the total"])
            field.press("Enter")
            expect(card).to_contain_text("Not yet: residual left out of the total")
            field.fill(part.answer)
            field.press("Enter")
            expect(card).to_contain_text("✓ Correct")

            explorer = lab.find_card("Between shops and within them")
            before = explorer.locator("img").get_attribute("src")
            explorer.locator(".noUi-handle").first.drag_to(explorer.locator(".widget-readout").first)
            expect(explorer).to_contain_text("30/46")
            expect(explorer.locator("img")).not_to_have_attribute("src", before)
            lab.expect_no_faults()
            with page.expect_response(lambda response: response.request.method == "PUT" and CHAPTER in response.url):
                lab.click_menu_item("File", "Save Notebook")
        saved_text = (folder / CHAPTER).read_text(encoding="utf-8")
        assert "Run this cell to answer" in saved_text and "widget-view" not in saved_text

        with Lab(page, folder) as lab:
            lab.open(CHAPTER)
            lab.expect_no_faults()
            card = lab.find_card("01-icc ·")
            expect(card.locator("input").first).to_have_value(part.answer)
            expect(card).to_contain_text("1 of 2 right · 2 attempts")


def test_a_file_past_jupyters_usual_limit_is_uploaded_and_fitted(tmp_path):
    claims = xc.dataset("penicillin").assign(remark="x" * 80_000)
    claims.to_csv(tmp_path / "my claims.csv", sep=";", index=False)
    assert (tmp_path / "my claims.csv").stat().st_size > 11e6
    with open_chromium() as page, Lab(page, tmp_path / "workbook") as lab:
        lab.open("notebooks/15-case-studies.ipynb")
        panel = lab.find_card("Your own data")
        with page.expect_file_chooser() as chooser:
            panel.get_by_role("button", name="Choose a file").click()
        chooser.value.set_files(tmp_path / "my claims.csv")
        for menu, column in {"First factor": "plate", "Second factor": "sample", "Response": "diameter"}.items():
            panel.get_by_label(menu).select_option(column)
        expect(panel.get_by_label("Formula")).to_have_value("diameter ~ 1 + (1 | plate) + (1 | sample)")
        panel.get_by_role("button", name="Examine and fit").click()
        expect(panel).to_contain_text("0.7169")
        lab.expect_no_faults()


def test_the_keyboard_works_a_card_and_leaves_the_cells_alone(tmp_path):
    with open_chromium() as page, Lab(page, tmp_path) as lab:
        lab.open("notebooks/04-incomplete-designs.ipynb")
        lab.notebook.get_by_role("button", name="Show everything").click()
        cells = lab.notebook.locator(".jp-CodeCell")
        count = cells.count()
        card = lab.find_card("04-along-a-chain ·")
        hint = card.get_by_role("button", name="Hint").first
        card.locator("input").first.focus()
        for key in ("Tab", "Tab", *"abcxvmrjkzdd00", "Shift+A", "Shift+B", "Shift+M"):
            page.keyboard.press(key)
        expect(hint).to_be_focused(timeout=5000)
        page.keyboard.press("Enter")
        expect(card).to_contain_text("Hint 1")
        card.locator(".xc-head").click()
        page.keyboard.type("ddxab")
        assert cells.count() == count

        menu = lab.find_card("Start from").locator("select")
        first = menu.input_value()
        menu.press("ArrowDown")
        expect(menu).not_to_have_value(first, timeout=5000)

        cells.first.locator(".jp-InputPrompt").click()
        page.keyboard.press("b")
        expect(cells).to_have_count(count + 1)
