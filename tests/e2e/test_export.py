"""The static book, opened from a directory at a phone's width. One export serves every test here."""

import re
from itertools import product

import pytest
from helpers.browser import expect, open_chromium
from helpers.workbook import find_buttons, get_displayed_text

import xclass as xc
from xclass.bank.registry import get_chapter_titles
from xclass.cli import main
from xclass.export.exercises import build_verdict_table

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


@pytest.fixture(scope="module")
def book_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("export") / "the book"
    assert main(["export", "--out", str(directory)]) == 0
    return directory


def find_exercise(kind):
    return next(each for each in map(xc.exercise, xc.exercises()) if [part.kind for part in each.parts] == [kind])


def open_exercise(page, directory, exercise):
    (path,) = directory.glob(f"problems-{exercise.chapter:02}-*.html")
    page.goto(f"{path.as_uri()}#{exercise.id}")
    return page.locator(f'[id="{exercise.id}"] .variant:visible')


def test_every_exercise_is_present_and_every_link_has_a_target(book_directory):
    pages = {path.name: path.read_text(encoding="utf-8") for path in book_directory.glob("*.html")}
    ids = {name: set(re.findall(r' id="(.+?)"', html)) for name, html in pages.items()}
    assert len(pages) == 2 * len(get_chapter_titles()) + 4
    assert set(xc.exercises()) == {id for name in pages if name.startswith("problems-") for id in ids[name]}
    assert [name for name, html in pages.items() if re.search(r">Solutions \d+<|>worked solutions<", html)] == []
    urls = {url for html in pages.values() for url in re.findall(r'<a href="(.+?)"', html)}
    urls |= set(re.findall(r', "([\w-]+\.html#.+?)"', (book_directory / "search-index.js").read_text(encoding="utf-8")))
    for name, _, fragment in (url.partition("#") for url in urls if not url.startswith("https://")):
        assert name in pages and (not fragment or fragment in ids[name]), (name, fragment)


def test_every_page_fits_a_phone_with_typeset_maths_and_no_network_request(book_directory):
    find_faults = r"""() => {
        document.querySelectorAll('details').forEach(each => each.open = true);
        const faults = document.documentElement.scrollWidth > innerWidth ? ['too wide'] : [];
        faults.push(...[...document.images].filter(each => !each.naturalWidth).map(each => each.alt));
        document.querySelectorAll('script, code').forEach(each => each.remove());
        return faults.concat(document.body.textContent.match(/\\[a-zA-Z]+|\$\S*|\*\*|run this cell/gi) ?? []);
    }"""
    with open_chromium(**PHONE) as page:
        urls, errors, faults = [], [], {}
        page.on("request", lambda request: urls.append(request.url))
        page.on("pageerror", errors.append)
        for path in sorted(book_directory.glob("*.html")):
            page.goto(path.as_uri())
            faults[path.name] = sorted(set(page.evaluate(find_faults)))
    assert {name: each for name, each in faults.items() if each} == {}
    assert errors == [url for url in urls if not url.startswith(("file:", "data:"))] == []


def test_choices_are_marked_and_answers_survive_closing_the_page(book_directory):
    with open_chromium(**PHONE, color_scheme="dark") as page:
        for kind in ("single choice", "answer range", "three statements", "multiple selection", "matching"):
            exercise = find_exercise(kind)
            (part,) = exercise.parts
            card = open_exercise(page, book_directory, exercise)
            card.get_by_role("button", name="Check").tap()
            expect(card.get_by_role("status")).to_contain_text("first")
            wrong_answer = next(iter(part.mistakes.values()))
            for typed, expected in ((wrong_answer, f"Not yet: {part.check(wrong_answer).mistake}"), (part.answer, "✓")):
                for checkbox in card.get_by_role("checkbox").all():
                    checkbox.uncheck()
                for index, choice in enumerate(typed.split(", ")):
                    group = card.get_by_role("radiogroup").nth(index) if kind == "matching" else card
                    group.locator("input").nth(part.letters.index(choice[-1])).check()
                expect(card.get_by_role("status")).to_be_hidden()
                card.get_by_role("button", name="Check").dblclick()
                expect(card.get_by_role("status")).to_contain_text(expected)
            page.goto("about:blank")
            expect(open_exercise(page, book_directory, exercise).get_by_role("status")).to_contain_text("✓")

        exercise = find_exercise("number")
        card = open_exercise(page, book_directory, exercise)
        card.get_by_role("textbox").press_sequentially("<b>1")
        card.get_by_role("textbox").press("Enter")
        expect(card.get_by_role("status")).to_contain_text(exercise.parts[0].answer)
        page.reload()
        expect(card.get_by_role("textbox")).to_have_value("<b>1")
        card.get_by_role("button", name="New numbers").dblclick()
        expect(card).to_contain_text("Variant 2 of 3")


def test_search_leads_to_the_section(book_directory):
    with open_chromium(**PHONE) as page:
        page.goto((book_directory / "index.html").as_uri())
        page.get_by_role("link", name="Search").tap()
        searchbox, results = page.get_by_role("searchbox"), page.locator("#results a")
        for query, title in {
            "icc": "Intraclass",
            "ML": "Maximum likelihood",
            "likelihood-ratio tests": "Likelihood ratio",
            "12.3": "12.3 ",
            "chi square table": "Statistical tables",
        }.items():
            searchbox.fill(query)
            assert any(each.startswith(title) for each in results.all_inner_texts()[:3]), query
        searchbox.fill("(*[")
        expect(results).to_have_count(0)
        searchbox.clear()
        searchbox.press_sequentially("boundary VARIANCE")
        page.get_by_role("link", name="12.3 ").tap()
        expect(page.get_by_role("heading", name="12.3 ")).to_be_in_viewport()


def test_a_stored_verdict_is_the_one_that_a_card_gives():
    for kind in ("point and click", "multiple selection"):
        (part,) = find_exercise(kind).parts
        table = build_verdict_table(part)
        statuses = [table.feedback[index][0] for index in table.indexes]
        if kind == "point and click":
            expected = [cell in part.right for cell in part.cells]
        else:
            key = tuple(option in part.true for option in part.options)
            expected = [ticks == key for ticks in product([False, True], repeat=len(key))]
        assert [status == "correct" for status in statuses] == expected


def test_a_file_that_no_export_wrote_is_never_replaced(tmp_path):
    (tmp_path / "index.html").write_bytes(b"my own site")
    form = xc.ExportForm()
    form.directory_field.value = f'"{tmp_path}"'
    find_buttons(form, "Export the book")[0].click()
    assert "has its own index.html" in get_displayed_text(form)
    assert [path.read_bytes() for path in tmp_path.glob("*.*")] == [b"my own site"]
