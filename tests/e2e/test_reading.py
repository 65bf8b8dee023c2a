"""The workbook as a book: it runs itself, keeps the reader's position and notes, and survives its kernel."""

import re

import pytest
from helpers.browser import Lab, expect, open_chromium

import xclass as xc
from xclass.book import get_source_directory
from xclass.progress.store import Store

CHAPTER = "notebooks/01-shared-effects.ipynb"
PART = xc.exercise("01-icc").parts[0]
# Records, on every frame, how far a cell's top has been from its expected position.
TRACK_DRIFT = """([cell, top]) => {
    window.drift = 0;
    new ResizeObserver(() => (drift = Math.max(drift, Math.abs(cell.getBoundingClientRect().top - top))))
        .observe(cell.parentElement);
}"""


@pytest.fixture
def page():
    with open_chromium(viewport={"width": 1280, "height": 720}) as page:
        yield page


def get_top(locator):
    return locator.bounding_box()["y"]


def submit_answer(card, answer, index=0):
    field = card.locator("input").nth(index)
    field.click()  # waits while the card is disabled
    field.fill(answer)
    field.press("Enter")


def test_a_chapter_opens_live_and_reopens_where_it_was_left(page, tmp_path):
    workbook = tmp_path / "workbook"
    with Lab(page, workbook) as lab:
        lab.open()
        expect(lab.current_tab).to_have_text("Start here")
        expect(lab.notebook).not_to_contain_text(
            re.compile(r"(?<!Empty )\bcells?\b|kernel", re.IGNORECASE), use_inner_text=True
        )
        lab.contents.get_by_role("link", name="Begin").click()
        expect(lab.current_tab).to_have_text("Chapter 1: Shared effects")
        lab.wait_until_settled()
        expect(lab.notebook.get_by_text("import xclass")).to_be_hidden()
        expect(lab.notebook.locator(".jp-InputPrompt:visible")).to_have_count(0)
        expect(lab.notebook.locator(".cm-editor:visible", has_text="xc.Model(").first).to_be_visible()

        card = lab.find_card("01-icc ·")
        for index, part in enumerate(xc.exercise("01-icc").parts):
            submit_answer(card, part.answer, index)
        expect(lab.contents).to_contain_text(f"1 of {len(xc.exercises())} exercises mastered", timeout=15_000)
        card.locator(".xc-head").click()
        page.keyboard.type("ddxab")
        lab.notebook.locator(".jp-MarkdownOutput p").first.dblclick()
        page.keyboard.type("dd")
        expect(lab.notebook.locator(".jp-MarkdownCell .cm-editor:visible")).to_have_count(0)
        expect(lab.current_tab).not_to_have_class(re.compile("jp-mod-dirty"))
        assert (workbook / CHAPTER).read_bytes() == (get_source_directory() / CHAPTER).read_bytes()

        card.locator(".xc-head").click()
        lab.notebook.get_by_role("button", name="Add a note").click()
        expect(lab.notebook.locator(".xc-reader-note .cm-content")).to_be_focused()
        page.keyboard.type("Ask about the total")
        card.locator(".xc-head").click()
        lab.wait_until(lambda: "Ask about the total" in (workbook / CHAPTER).read_text(encoding="utf-8"))

        lab.contents.get_by_role("link", name="Problems 1: Shared effects").click()
        expect(lab.current_tab).to_have_text("Problems 1: Shared effects")
        lab.notebook.get_by_role("link", name="chapter 1").first.click()
        expect(lab.current_tab).to_have_text("Chapter 1: Shared effects")
        with page.expect_response("**/xclass/positions*"):
            card.hover()
            page.mouse.wheel(0, 60)
        page.wait_for_timeout(1000)
        top = get_top(card)
        lab.current_tab.locator(".lm-TabBar-tabCloseIcon").click()
        expect(lab.current_tab).not_to_contain_text("Chapter")  # no dialog asks to save
        lab.contents.get_by_role("link", name="1 Shared effects").click()
        expect(lab.current_tab).to_have_text("Chapter 1: Shared effects")
        lab.wait_until_settled()
        expect(card).to_contain_text("✓ Solved")
        assert get_top(card) == pytest.approx(top, abs=2)
        page.wait_for_timeout(1000)

    with Lab(page, workbook) as lab:
        lab.open()
        expect(lab.current_tab).to_have_text("Chapter 1: Shared effects")
        expect(card).to_contain_text("✓ Solved")
        assert get_top(card) == pytest.approx(top, abs=2)
        expect(lab.notebook.locator(".xc-reader-note")).to_contain_text("Ask about the total")
        expect(lab.contents.get_by_role("link", name="Continue")).to_contain_text("Chapter 1")
        lab.expect_no_faults()
        lab.contents.get_by_role("button", name="Your files").click()
        expect(page.locator("#filebrowser")).to_be_visible()


def test_cards_come_back_after_a_restart_or_a_shutdown_with_nothing_lost(page, tmp_path):
    with Lab(page, tmp_path / "workbook") as lab:
        lab.open(CHAPTER)
        card = lab.find_card("01-icc ·")
        card.locator("input").first.click()
        page.keyboard.type("12.")
        lab.wait_until(lambda: [event.typed for event in Store().read_events()][-1:] == ["12."])
        cell = card.locator("xpath=ancestor::*[contains(@class, 'jp-CodeCell')]")
        page.evaluate(TRACK_DRIFT, [cell.element_handle(), get_top(cell)])

        old_card = card.element_handle()
        lab.click_menu_item("Kernel", "Restart Kernel…")
        page.get_by_role("button", name="Confirm Kernel Restart").click()
        lab.wait_until(lambda: not old_card.evaluate("card => card.isConnected"))
        expect(card.locator("input").first).to_have_value("12.")
        lab.wait_until_settled()
        assert page.evaluate("drift") < 2

        lab.shut_down_kernels()
        submit_answer(card, PART.answer)
        expect(card).to_contain_text("✓ Correct")

        lab.contents.get_by_role("link", name="Mock exam").click()
        lab.notebook.get_by_role("button", name="Start a new mock").click()
        lab.notebook.get_by_role("button", name="3", exact=True).click()
        expect(lab.notebook).to_contain_text("Item 3")
        lab.contents.get_by_role("link", name="Review").click()
        expect(lab.notebook.locator(".xc-card").first).to_be_visible()
        lab.shut_down_kernels()
        lab.contents.get_by_role("link", name="Mock exam").click()
        lab.notebook.get_by_role("button", name="Next").click()
        expect(lab.notebook).to_contain_text("Item 4")
        expect(page.locator(".jp-Dialog")).to_have_count(0)
        lab.expect_no_faults()
