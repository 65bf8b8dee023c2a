"""The offline sheet in Chromium."""

import json
import random
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from helpers.browser import expect, open_chromium
from helpers.legacy_work import LEGACY_DIRECTORY, LEGACY_NAME, MOCK_CODE, PERSONAL_CODE, SHARED_CODE
from helpers.sheet import (
    correct_name,
    double_click,
    enter_answers,
    enter_name,
    get_text_inputs,
    get_typed_answers,
    open_sheet,
    save_submission,
    switch_member,
)

import xclass as xc
from xclass.assignments.assignment import Assignment
from xclass.assignments.names import normalize_member_name
from xclass.assignments.submission import Submission
from xclass.bank.registry import get_chapter_titles
from xclass.questions.base import Part
from xclass.views.sheet import render_key

IDS = ["01-icc"]


@pytest.fixture(scope="module")
def browser():
    with open_chromium() as page:
        yield page.context.browser


@pytest.fixture
def page(browser):
    """An offline page in a new profile. A script error or a network request fails the test."""
    errors = []
    with browser.new_context(offline=True, timezone_id="America/St_Johns") as context:
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("request", lambda request: request.url.startswith("http") and errors.append(request.url))
        yield context.new_page()
    assert errors == []


def change_due_date(assignment, due):
    return Assignment(replace(assignment.settings, due=due), "Extended")


def type_answers(page, *answers):
    for index, answer in enumerate(answers):
        get_text_inputs(page).nth(index).fill(answer)


def read_saved_submission(page, directory, label="Save hand-in"):
    return Submission.read(save_submission(page, directory, label))


def list_part_kinds(base=Part):
    subclasses = base.__subclasses__()
    return {kind for cls in subclasses for kind in list_part_kinds(cls) | {getattr(cls, "kind", None)}} - {None}


def test_every_kind_of_part_is_stored_and_handed_in(page, tmp_path):
    ids_by_kind = {}
    for id in xc.exercises():
        ids_by_kind |= {part.kind: id for part in xc.exercise(id).parts if part.kind not in ids_by_kind}
        if set(ids_by_kind) == list_part_kinds():
            break
    assert set(ids_by_kind) == list_part_kinds()
    assignment = Assignment.from_ids(dict.fromkeys(ids_by_kind.values()), 321, "All", personal=True)
    name = " Zoë  STRAẞE ΟΔΟΣ 𠮷 "
    problems = assignment.for_member(name).exercises
    open_sheet(page, assignment, tmp_path / "sheet.html")
    expect(page.locator(".exercise:visible")).to_have_count(0)
    enter_name(page, name)
    expect(page.locator("#blank")).to_contain_text("Still blank: 1")
    enter_answers(page, problems, [[part.answer for part in problem.parts] for problem in problems])
    page.reload()
    expect(page.locator("#blank")).to_contain_text("Every part has an answer")
    path = save_submission(page, tmp_path)
    assert path.read_bytes().isascii()
    assert path.name.endswith("-all.json")
    for problem, response in zip(problems, Submission.read(path).responses, strict=True):
        assert (response.variant, response.fingerprint) == (problem.variant, problem.fingerprint)
        assert all(problem.mark(response.answers))

    (tmp_path / "key.html").write_text(render_key(assignment), encoding="utf-8")
    page.goto((tmp_path / "key.html").as_uri())
    page.get_by_label("Member").fill(name)
    fingerprints = page.locator(".exercise:visible").evaluate_all("all => all.map(one => one.dataset.fingerprint)")
    assert fingerprints == [problem.fingerprint for problem in problems]


def test_script_and_python_agree_on_identity_and_personal_numbers(page, tmp_path):
    assignment = Assignment.from_ids(IDS, 77, personal=True)
    characters = "aIıİiẞßΣσςǅéÉ𠮷ﬁＡ한'`- \t\x1f\x85\xa0\xad\xb4\u0301\u02bc\u200b\u2011\u2018\u2019\u2212\u3000\ufeff"
    generator = random.Random(1)
    names = ["O'Neil", "O\u2019Neil"]
    names += ["".join(generator.sample([*generator.choices(characters, k=7), "x"], 8)) for _ in range(500)]
    open_sheet(page, assignment, tmp_path / "sheet.html")
    actual = page.evaluate("all => all.map(name => [normalizeMemberName(name), computeVariant(name, '01-icc')])", names)
    assert actual == [[normalize_member_name(name), assignment.for_member(name).variant_of("01-icc")] for name in names]
    assert actual[0][0] == actual[1][0]


@pytest.mark.parametrize("personal", [False, True])
def test_second_member_starts_blank_and_first_gets_answers_back(page, tmp_path, personal):
    assignment = Assignment.from_ids(IDS, 9, personal=personal)
    open_sheet(page, assignment, tmp_path / "sheet.html")
    enter_name(page, "O'Neil")
    type_answers(page, "11", "12")
    open_sheet(page, assignment, tmp_path / "copy.html")
    assert not any(get_typed_answers(page))
    enter_name(page, "Ben")
    assert read_saved_submission(page, tmp_path).responses[0].answers == ("", "")
    type_answers(page, "21")
    switch_member(page, "o\u2019neil")
    assert get_typed_answers(page) == ["11", "12"]
    double_click(page, "I am someone else")
    double_click(page, "Continue as Ben")
    assert get_typed_answers(page) == ["21", ""]


def test_first_answer_needs_a_name_and_submits_a_typed_one(page, tmp_path):
    open_sheet(page, Assignment.from_ids(IDS, 9), tmp_path / "sheet.html")
    type_answers(page, "1")
    expect(page.get_by_role("alert")).to_have_text("Type your name first.")
    page.get_by_label("Your name").fill("Ann")
    get_text_inputs(page).first.press_sequentially("18.625")
    page.reload()
    assert get_typed_answers(page) == ["18.625", ""]


def test_corrected_name_and_new_due_date_keep_answers_numbers_and_time(page, tmp_path):
    assignment = Assignment.from_ids(IDS, 9, personal=True, due=date(2027, 1, 11))
    assert assignment.for_member("Anne").variant_of("01-icc") != assignment.for_member("Ann").variant_of("01-icc")
    page.clock.set_fixed_time(datetime(2027, 1, 12, 2, tzinfo=UTC))
    open_sheet(page, assignment, tmp_path / "sheet.html")
    enter_name(page, "Anne")
    type_answers(page, "11")
    original = read_saved_submission(page, tmp_path)
    assert original.saved.date() == date(2027, 1, 11)
    page.clock.set_fixed_time(datetime(2027, 1, 20, 12, tzinfo=UTC))
    correct_name(page, "Ann")
    extended = change_due_date(assignment, date(2027, 1, 18))
    open_sheet(page, extended, tmp_path / "extended.html")
    double_click(page, "Continue as Ann")
    expected = replace(original, name="Ann", previous_names=("Anne",), code=extended.code, title="Extended")
    assert read_saved_submission(page, tmp_path) == expected
    type_answers(page, "12")
    expect(page.get_by_role("status")).to_be_empty()
    assert read_saved_submission(page, tmp_path).saved.date() == date(2027, 1, 20)


def test_wrong_choice_between_correcting_and_switching_loses_nothing(page, tmp_path):
    open_sheet(page, Assignment.from_ids(IDS, 9), tmp_path / "sheet.html")
    enter_name(page, "Ann")
    type_answers(page, "11", "12")
    switch_member(page, "Ben")
    switch_member(page, "Ann")
    correct_name(page, "Ben")
    type_answers(page, "21", "22")
    switch_member(page, "Ann")
    double_click(page, "I am another Ann: start blank")
    assert get_typed_answers(page) == ["", ""]
    switch_member(page, "Ann")
    double_click(page, "I am Ann, and that work was mine")
    ann = read_saved_submission(page, tmp_path)
    correct_name(page, "Ben")
    expect(page.get_by_role("alert")).to_contain_text("Ben already has answers")
    double_click(page, "Cancel")
    switch_member(page, "Ben")
    ben = read_saved_submission(page, tmp_path)
    assert (ann.responses[0].answers, ben.responses[0].answers) == (("11", "12"), ("21", "22"))
    assert ann.member_id != ben.member_id
    assert ben.previous_names == ()


def test_two_tabs_hand_in_the_same_answers_and_clearing_needs_confirmation(page, tmp_path):
    tab = page.context.new_page()
    for each_page in (page, tab):
        open_sheet(each_page, Assignment.from_ids(IDS, 9), tmp_path / "sheet.html")
        enter_name(each_page, "Ann")
    type_answers(page, "11")
    get_text_inputs(tab).nth(1).fill("12")
    expect(get_text_inputs(tab).first).to_have_value("11")
    downloads = []
    tab.on("download", lambda download: downloads.append(download))
    assert read_saved_submission(tab, tmp_path).responses[0].answers == ("11", "12")
    type_answers(tab, "")
    double_click(tab, "Save hand-in")
    expect(tab.get_by_role("status")).to_contain_text("Your last hand-in answered 1(a)")
    assert read_saved_submission(tab, tmp_path, "Save with fewer answers").responses[0].answers == ("", "12")
    assert len(downloads) == 2


def test_blocked_storage_is_reported_and_answers_are_handed_in(page, tmp_path):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('blocked'); }})")
    open_sheet(page, Assignment.from_ids(IDS, 9), tmp_path / "sheet.html")
    enter_name(page, "Ann")
    type_answers(page, "11")
    correct_name(page, "Anne")
    expect(page.get_by_text("will not keep your answers")).to_be_visible()
    assert read_saved_submission(page, tmp_path).responses[0].answers == ("11", "")


def test_version_1_work_opens_for_its_member_only(page, tmp_path):
    shared, personal, mock = (
        change_due_date(xc.assignment(code), None) for code in (SHARED_CODE, PERSONAL_CODE, MOCK_CODE)
    )
    path = tmp_path / "sheet.html"
    open_sheet(page, shared, path)
    page.evaluate(
        "items => Object.assign(localStorage, items)",
        json.loads((LEGACY_DIRECTORY / "local-storage.json").read_bytes()),
    )
    enter_name(page, "Cat")
    assert not any(get_typed_answers(page))
    double_click(page, "I am someone else")
    double_click(page, f"Continue as {LEGACY_NAME}")
    responses = read_saved_submission(page, tmp_path).responses
    assert [response.answers for response in responses] == [("12", "0.25"), ("", ""), ("C",)]

    open_sheet(page, personal, path)
    enter_name(page, "Zoë O'Neil")
    assert get_typed_answers(page) == ["31", "0.5", "", ""]
    switch_member(page, "Cat")
    assert get_typed_answers(page) == ["", "", "", ""]
    switch_member(page, "Ben")
    double_click(page, "They are mine")
    assert get_typed_answers(page) == ["71", "", "", ""]

    open_sheet(page, mock, path)
    enter_name(page, "Ben")
    double_click(page, "They are mine")
    double_click(page, "Start the clock")
    assert get_typed_answers(page)[0] == "41"
    switch_member(page, "Cat")
    double_click(page, "Start the clock")
    assert get_typed_answers(page)[0] == ""


def test_mock_clock_counts_each_members_time_in_the_open_page_then_locks(page, tmp_path):
    assignment = Assignment.from_ids(IDS, 9, withheld=True, minutes=1)
    page.clock.install(time=0)
    page.clock.pause_at(1)
    open_sheet(page, assignment, tmp_path / "sheet.html")
    enter_name(page, "Ann")
    expect(page.locator(".exercise:visible")).to_have_count(0)
    double_click(page, "Start the clock")
    type_answers(page, "11")
    page.get_by_text("Chi-square table").click()
    expect(page.get_by_text("3.841")).to_be_visible()
    page.clock.run_for(20_000)
    switch_member(page, "Ben")
    double_click(page, "Start the clock")
    page.clock.run_for(5_000)
    expect(page.get_by_role("timer")).to_have_text("0:55")
    open_sheet(page, assignment, tmp_path / "sheet.html")
    double_click(page, "Continue as Ann")
    page.clock.run_for(70_000)
    double_click(page, "Resume the clock")
    expect(page.get_by_role("timer")).to_have_text("0:40")
    page.clock.run_for(41_000)
    expect(page.get_by_role("status")).to_contain_text("Time is up")
    open_sheet(page, assignment, tmp_path / "sheet.html")
    double_click(page, "Continue as Ann")
    expect(get_text_inputs(page).first).to_be_disabled()
    assert read_saved_submission(page, tmp_path).responses[0].answers == ("11", "")


def test_mock_prints_its_questions_before_a_name_is_given(page, tmp_path):
    open_sheet(page, Assignment.from_ids(IDS, 9, withheld=True, minutes=10), tmp_path / "sheet.html")
    page.emulate_media(media="print")
    expect(page.locator(".exercise:visible")).to_have_count(1)
    expect(page.get_by_label("Your name")).to_be_visible()
    expect(page.locator("button:visible")).to_have_count(0)


@pytest.mark.parametrize("chapter", get_chapter_titles())
def test_no_exercise_overflows_a_phone_screen(page, tmp_path, chapter):
    page.set_viewport_size({"width": 360, "height": 640})
    open_sheet(page, Assignment.from_ids(xc.exercises(chapter), 0, "W" * 100), tmp_path / "sheet.html")
    enter_name(page, "W" * 40)
    overflowing = page.locator("html, .exercise").evaluate_all(
        "all => all.filter(one => one.scrollWidth > one.clientWidth).map(one => one.dataset.id ?? 'page')"
    )
    assert overflowing == []
