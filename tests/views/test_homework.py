"""A member's work on a set in the notebook."""

import re
import shutil
from dataclasses import replace
from datetime import date

import pytest
from helpers.homework import (
    click_button,
    correct_name,
    enter_name,
    get_typed_answers,
    open_homework,
    switch_member,
    type_answers,
)
from helpers.legacy_work import LEGACY_DIRECTORY, LEGACY_NAME, MOCK_CODE, PERSONAL_CODE, SHARED_CODE
from helpers.progress import lock_store
from helpers.workbook import find_buttons, get_displayed_text

import xclass as xc
from xclass.assignments.assignment import Assignment
from xclass.assignments.gradebook import grade_files
from xclass.assignments.submission import Submission
from xclass.progress.store import ReadOnlyStoreError, Store

IDS = ["01-icc"]
DUE_DATE = date(2027, 1, 11)


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    """The notebook's directory, where hand-ins are saved."""
    path = tmp_path / "notebook"
    path.mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture
def legacy_home(home):
    home.mkdir()
    for name in ("progress.sqlite", "name.txt"):
        shutil.copy(LEGACY_DIRECTORY / name, home)
    return home


def create_code(**options):
    return Assignment.from_ids(IDS, 9, "Week 1", **options).code


def hand_in(homework, label="Hand in"):
    """Press `label`, and return the content of the file that the page links to."""
    click_button(homework, label)
    match = re.search('download="(.*?)"', get_displayed_text(homework))
    assert match, get_displayed_text(homework)
    return Submission.read(homework.member_form.session.directory / match[1])


def get_answers(submission):
    return [answer for response in submission.responses for answer in response.answers]


def test_withheld_answers_survive_the_kernel_and_are_marked_only_at_hand_in():
    assignment = Assignment.from_ids([*IDS, "01-weighted-sum", "01-kind-of-data"], 9, withheld=True, personal=True)
    key = assignment.for_member("Ann").exercises[0].parts[0].answer
    homework = open_homework(assignment.code, "Ann")
    type_answers(homework, key, None, "((")
    assert "Correct" not in get_displayed_text(homework)
    assert not find_buttons(homework, "Hint")
    assert {event.action for event in Store().read_events()} == {"member", "draft"}

    homework = open_homework(assignment.code, "Ann")
    assert re.search(r"Still blank:\S* 1\(b\), 2\(b\), 3\. .*be read:\S* 2\(a\)", get_displayed_text(homework))
    assert get_answers(hand_in(homework)) == [key, "", "((", "", ""]
    assert "✓ Correct" in get_displayed_text(homework)
    assert "✓ Correct" in get_displayed_text(open_homework(assignment.code, "Ann"))
    switch_member(homework, "Ben")
    assert not find_buttons(homework, "Show solution")


def test_hand_in_has_first_attempts_unchecked_answers_and_the_title_of_a_pasted_code(directory):
    homework = xc.Homework()
    enter_name(homework, "Ann")
    assert "Paste the set" in get_displayed_text(homework)
    homework.code_field.value = create_code()
    assert "Week 1" in get_displayed_text(homework)
    enter_name(homework, " ")
    assert "Type your name" in get_displayed_text(homework)
    enter_name(homework, "Ann")
    for answer in ("123", "456"):
        type_answers(homework, answer)
        click_button(homework, "Check")
    type_answers(homework, None, "789")
    (response,) = hand_in(homework).responses
    assert (response.first, response.answers) == (("123", "789"), ("456", "789"))
    assert [path.name[:19] for path in directory.iterdir()] == ["hand-in-ann-week-1-"]


@pytest.mark.parametrize("personal", [False, True])
def test_second_member_starts_blank_and_first_gets_answers_back(personal):
    code = create_code(personal=personal)
    type_answers(open_homework(code, "O'Neil"), "11", "12")
    homework = xc.Homework(code)
    assert get_typed_answers(homework) == []
    assert not find_buttons(homework, "Hand in")
    enter_name(homework, "Ben")
    assert get_answers(hand_in(homework)) == ["", ""]
    type_answers(homework, "21")
    switch_member(homework, "o\u2019neil")
    assert get_typed_answers(homework) == ["11", "12"]
    click_button(homework, "I am someone else")
    click_button(homework, "Continue as Ben")
    assert get_typed_answers(homework) == ["21", ""]


def test_practice_and_other_sets_on_the_same_question_stay_apart():
    card = xc.ask("01-icc", 9)
    card.entries[0].field.value = "5"
    click_button(card, "Check")
    type_answers(open_homework(create_code(withheld=True), "Ann"), "6")
    assert get_typed_answers(open_homework(create_code(), "Ann")) == ["", ""]
    assert xc.ask("01-icc", 9).answers == ["5", ""]


def test_corrected_name_and_new_due_date_keep_answers_numbers_and_time(directory):
    assignment = xc.assignment(create_code(personal=True, withheld=True, due=DUE_DATE))
    assert assignment.for_member("Anne").variant_of("01-icc") != assignment.for_member("Ann").variant_of("01-icc")
    homework = open_homework(assignment.code, "Anne")
    type_answers(homework, "11")
    original = hand_in(homework)
    correct_name(homework, "Ann")
    assert "Saved." not in get_displayed_text(homework)
    extended = assignment.reissue("Extended", date(2027, 1, 18))
    expected = replace(original, name="Ann", previous_names=("Anne",), code=extended.code, title="Extended")
    assert hand_in(open_homework(extended.code, "Ann")) == expected
    (graded,) = grade_files(extended, [directory]).main_set.submissions
    assert (graded.name, graded.has_foreign_variants) == ("Ann", False)


def test_wrong_choice_between_correcting_and_switching_loses_nothing(directory):
    homework = open_homework(create_code(), "Ann")
    type_answers(homework, "11", "12")
    hand_in(homework)
    switch_member(homework, "Ben")
    switch_member(homework, "Ann")
    correct_name(homework, "Ben")
    type_answers(homework, "21", "22")
    assert get_answers(hand_in(homework)) == ["21", "22"]
    switch_member(homework, "Ann")
    click_button(homework, "I am another Ann: start blank")
    assert get_typed_answers(homework) == ["", ""]
    switch_member(homework, "Ann")
    click_button(homework, "I am Ann, and that work was mine")
    assert get_answers(hand_in(homework)) == ["11", "12"]
    correct_name(homework, "Ben")
    assert "Ben already has answers" in get_displayed_text(homework)
    submissions = grade_files(xc.assignment(create_code()), [directory]).main_set.submissions
    assert {each.name: each.responses[0].answers for each in submissions} == {"Ann": ("11", "12"), "Ben": ("21", "22")}


@pytest.mark.parametrize("withheld", [False, True])
def test_changed_hand_in_says_whether_solutions_were_shown_by_then(withheld):
    homework, other_notebook = (open_homework(create_code(withheld=withheld), "Ann") for _ in range(2))
    type_answers(homework, "11")
    original = hand_in(homework)
    assert not original.after_solutions
    assert hand_in(homework) == original
    type_answers(other_notebook, "12")
    changed = hand_in(other_notebook)
    assert changed.saved > original.saved
    assert changed.after_solutions == withheld
    assert hand_in(other_notebook) == changed


def test_saved_message_stays_after_a_check_and_goes_after_an_edit():
    homework = open_homework(create_code(), "Ann")
    type_answers(homework, "11")
    hand_in(homework)
    click_button(homework, "Check")
    assert "Saved." in get_displayed_text(homework)
    type_answers(homework, "12")
    assert "Saved." not in get_displayed_text(homework)


def test_second_notebook_hands_in_its_own_fields_and_fills_its_blanks():
    homework, other_notebook = (open_homework(create_code(), "Ann") for _ in range(2))
    type_answers(other_notebook, "1")
    type_answers(homework, "11", "12")
    hand_in(homework)
    assert get_answers(hand_in(other_notebook)) == get_typed_answers(other_notebook) == ["1", "12"]


def test_hand_in_with_fewer_answers_needs_confirmation_and_keeps_the_earlier_file(directory):
    homework = open_homework(create_code(), "Ann")
    type_answers(homework, "11", "12")
    original = hand_in(homework)
    (path,) = directory.iterdir()
    type_answers(homework, "")
    click_button(homework, "Hand in")
    assert "Your last hand-in answered 1(a)" in get_displayed_text(homework)
    assert list(directory.iterdir()) == [path]
    assert get_answers(hand_in(homework, "Hand in with fewer answers")) == ["", "12"]
    assert Submission.read(path) == original


def test_late_clicks_from_a_busy_kernel_do_not_reach_another_member_or_set(directory):
    homework = xc.Homework()
    homework.code_field.value = create_code()
    (open_button,) = find_buttons(homework, "Open the set")
    enter_name(homework, "Ann")
    type_answers(homework, "11")
    homework.member_form.name_field.value = "Ben"
    homework.code_field.value = create_code(withheld=True)
    open_button.click()
    assert (get_typed_answers(homework), "Ann" in get_displayed_text(homework)) == (["11", ""], True)
    stale_buttons = [*find_buttons(homework, "Hand in"), *find_buttons(homework, "I am someone else")]
    click_button(homework, "Open another set")
    homework.member_form.name_field.value = "Cat"
    for button in stale_buttons:
        button.click()
    assert (list(directory.iterdir()), homework.member_form.name_field.value) == ([], "Cat")


def test_damaged_store_is_reported_and_work_continues_from_the_hand_in(home):
    homework = open_homework(code := create_code(personal=True), "Anne")
    type_answers(homework, "10")
    click_button(homework, "Check")
    type_answers(homework, "11")
    correct_name(homework, "Ann")
    original = hand_in(homework)
    (home / "progress.sqlite").write_bytes(b"not a database" * 100)
    homework = open_homework(code, "Ann")
    assert "earlier work cannot be shown" in get_displayed_text(homework)
    assert hand_in(homework) == original
    type_answers(homework, None, "12")
    assert get_answers(hand_in(homework)) == ["11", "12"]
    click_button(homework, "Repair")
    assert get_typed_answers(open_homework(code, "Ann")) == ["11", "12"]


def test_locked_store_is_reported_and_both_sets_of_answers_are_kept():
    type_answers(open_homework(create_code(), "Ann"), "11")
    with lock_store():
        homework = open_homework(create_code(), "Ann")
        assert "earlier work cannot be shown" in get_displayed_text(homework)
        type_answers(homework, None, "12")
        assert get_answers(hand_in(homework)) == ["", "12"]
    assert get_answers(hand_in(homework)) == get_typed_answers(homework) == ["11", "12"]


def test_work_under_two_records_of_one_name_can_both_be_opened():
    homework = open_homework(create_code(), "Anne")
    type_answers(homework, "11")
    correct_name(homework, "Ann")
    with lock_store():
        type_answers(open_homework(create_code(), "Ann"), "21")
    for label, expected in (("Open copy 1, begun as Anne", "11"), ("Open copy 2, begun as Ann", "21")):
        homework = open_homework(create_code(), "Ann")
        click_button(homework, label)
        assert get_typed_answers(homework) == [expected, ""]


def test_failed_write_shows_no_solutions(directory):
    homework = open_homework(create_code(withheld=True), "Ann")
    homework.member_form.session.directory = directory / "file"
    (directory / "file").touch()
    type_answers(homework, "11")
    click_button(homework, "Hand in")
    assert "That did not work" in get_displayed_text(homework)
    assert not find_buttons(open_homework(create_code(withheld=True), "Ann"), "Show solution")


def test_timed_set_is_separate_for_each_member_and_is_handed_in_when_it_ends(directory):
    assignment = xc.assignment(create_code(withheld=True, minutes=10, due=DUE_DATE))
    homework = open_homework(assignment.code, "Ann")
    assert get_typed_answers(homework) == []
    click_button(homework, "Start the clock")
    type_answers(homework, *(part.answer for part in assignment.exercises[0].parts))
    exam_panel = homework.assignment_panel.exam_panel
    switch_member(homework, "Ben")
    assert not exam_panel.is_open
    click_button(homework, "Start the clock")
    assert get_typed_answers(homework) == ["", ""]
    homework = open_homework(assignment.reissue("Week 1", date(2027, 2, 1)).code, "Ann")
    click_button(homework, "Resume the clock")
    click_button(homework, "Finish")
    submission = hand_in(homework, "Yes, finish")
    assert "1 of 1 right" in get_displayed_text(homework)
    assert hand_in(open_homework(submission.code, "Ann")) == submission
    (graded,) = grade_files(assignment, [directory]).main_set.submissions
    assert (graded.name, graded.score) == ("Ann", 1)


def test_timed_set_that_ends_in_another_notebook_hands_in_the_same_answers():
    homework, other_notebook = (open_homework(create_code(withheld=True, minutes=10), "Ann") for _ in range(2))
    for notebook, answer in ((other_notebook, "1"), (homework, "11")):
        click_button(notebook, "Start the clock")
        type_answers(notebook, answer)
        click_button(notebook, "Finish")
    submission = hand_in(homework, "Yes, finish")
    assert get_answers(submission) == ["11", ""]
    assert hand_in(other_notebook, "Yes, finish") == submission


def test_read_only_store_is_reported_and_the_fields_are_handed_in(monkeypatch):
    homework = open_homework(create_code(withheld=True), "Ann")
    type_answers(homework, "11")

    def refuse_write(*_):
        raise ReadOnlyStoreError("The progress file is read-only.")

    monkeypatch.setattr(Store, "add", refuse_write)
    type_answers(homework, None, "12")
    assert "not being saved" in get_displayed_text(homework)
    assert get_answers(hand_in(homework)) == ["11", "12"]
    assert get_typed_answers(open_homework(create_code(withheld=True), "Ann")) == ["11", "12"]


@pytest.mark.usefixtures("legacy_home")
class TestVersion1Work:
    def test_opens_whole_for_the_last_name_and_for_nobody_else(self):
        card = xc.ask("01-icc", 1234)
        card.entries[0].field.value = "practice"
        homework = open_homework(xc.assignment(SHARED_CODE).reissue("Extended", date(2027, 2, 1)).code, "Cat")
        assert get_answers(hand_in(homework)) == ["", "", "", "", ""]
        click_button(homework, "I am someone else")
        click_button(homework, f"Continue as {LEGACY_NAME}")
        assert "Hint 1 of" in get_displayed_text(homework)
        submission = hand_in(homework)
        assert get_answers(submission) == ["12", "0.25", "", "", "C"]
        assert submission.responses[0].first == ("11", "0.25")

    @pytest.mark.parametrize("has_file", [False, True])
    def test_hand_in_keeps_its_numbers_time_and_feedback(self, directory, has_file):
        original = Submission.read(LEGACY_DIRECTORY / "hand-in-zoe.json")
        if has_file:
            shutil.copy(LEGACY_DIRECTORY / "hand-in-zoe.json", directory)
        homework = open_homework(PERSONAL_CODE, "zoë o'neil")
        assert find_buttons(homework, "Show solution")
        submission = hand_in(homework)
        assert (submission.responses, submission.after_solutions) == (original.responses, False)
        assert abs(submission.saved - original.saved).total_seconds() < 1

    def test_on_other_personal_numbers_is_offered_once_to_the_name_that_has_them(self):
        assert not any(get_typed_answers(open_homework(PERSONAL_CODE, "Cat")))
        homework = open_homework(PERSONAL_CODE, "Ben")
        assert get_typed_answers(homework) == []
        click_button(homework, "They are mine")
        assert get_typed_answers(homework) == ["71", "", "tau", ""]
        assert get_typed_answers(open_homework(PERSONAL_CODE, LEGACY_NAME))[:2] == ["31", "0.5"]

    def test_without_a_name_goes_to_the_first_who_claims_it(self, legacy_home):
        (legacy_home / "name.txt").unlink()
        homework = open_homework(SHARED_CODE, "Cat")
        click_button(homework, "They are not mine")
        assert not any(get_typed_answers(homework))
        switch_member(homework, "Ben")
        click_button(homework, "They are mine")
        assert get_typed_answers(homework) == ["12", "0.25", "", ""]
        switch_member(homework, "Cat")
        assert get_typed_answers(homework) == ["", "", "", ""]

    def test_is_not_given_unasked_to_the_last_name_if_only_another_member_handed_it_in(self, directory):
        legacy_submission = Submission.read(LEGACY_DIRECTORY / "hand-in-zoe.json")
        replace(legacy_submission, name="Ben").write(directory)
        homework = open_homework(PERSONAL_CODE, LEGACY_NAME)
        assert get_typed_answers(homework) == []
        assert find_buttons(homework, "They are not mine")

    def test_joins_answers_typed_while_the_store_was_locked(self):
        with lock_store():
            type_answers(open_homework(SHARED_CODE, LEGACY_NAME), None, "0.3")
        assert get_typed_answers(open_homework(SHARED_CODE, LEGACY_NAME)) == ["12", "0.3", "", ""]

    def test_timed_set_resumes_at_its_item(self):
        assert find_buttons(open_homework(MOCK_CODE, "Cat"), "Start the clock")
        homework = open_homework(MOCK_CODE, LEGACY_NAME)
        click_button(homework, "Resume the clock")
        click_button(homework, "Back")
        assert get_typed_answers(homework) == ["41", ""]
