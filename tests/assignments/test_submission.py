"""Saving a hand-in."""

from datetime import date

import pytest
from helpers.study_group import WEEK_1, edit_json, get_correct_answers, read_files

from xclass.assignments.assignment import Assignment
from xclass.assignments.submission import Submission


def test_a_hand_in_needs_a_name_and_one_answer_for_each_part(tmp_path):
    with pytest.raises(ValueError, match="each of the 4"):
        WEEK_1.hand_in("Ann", [[]], tmp_path)
    with pytest.raises(ValueError, match="takes 2 answers"):
        WEEK_1.hand_in("Ann", [["1"], [], [], []], tmp_path)
    with pytest.raises(ValueError, match="name"):
        WEEK_1.hand_in(" ", [[]] * 4, tmp_path)


def test_the_optional_fields_are_saved_and_the_file_is_named_after_the_set(tmp_path):
    assignment = Assignment.from_ids(WEEK_1.settings.ids, 50, "Week 1", personal=True)
    fields = {"member_id": "a", "variant_name": "Jhon", "previous_names": ("Jhon",), "after_solutions": True}
    path = assignment.hand_in("John", [[]] * 4, tmp_path, **fields)
    submission = Submission.read(path)
    assert {name: getattr(submission, name) for name in fields} == fields
    expected_variants = [problem.variant for problem in assignment.for_member("Jhon").exercises]
    assert [response.variant for response in submission.responses] == expected_variants
    assert path.name.startswith("hand-in-john-week-1-")


def test_a_changed_answer_replaces_the_file(tmp_path):
    path = WEEK_1.hand_in("Ann", [["1", ""], [], [], []], tmp_path)
    assert WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path) == path
    assert list(Submission.read(path).responses[0].answers) == get_correct_answers()[0]


def test_unchanged_answers_keep_the_time_saved_under_a_new_due_date(tmp_path):
    path = WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path)
    edit_json(path, lambda document: document.update(saved="2021-01-01T00:00Z"))
    assert WEEK_1.reissue("Week 1", date(2030, 1, 1)).hand_in("Ann", get_correct_answers(), tmp_path) == path
    assert Submission.read(path).saved.year == 2021


@pytest.mark.parametrize(
    ("answers", "fields"),
    [
        ([[], [], [], []], {}),
        ([["", "2"], ["3", "4"], [], []], {}),
        ([["5", "6"], [], [], []], {"after_solutions": True}),
        ([["5", "6"], [], [], []], {"member_id": "another"}),
    ],
)
def test_a_file_that_would_lose_something_is_not_replaced(answers, fields, tmp_path):
    path = WEEK_1.hand_in("Ann", [["1", "2"], [], [], []], tmp_path)
    content = path.read_bytes()
    new_paths = {WEEK_1.hand_in("Ann", answers, tmp_path, **fields) for _ in range(2)}
    assert path.read_bytes() == content
    assert set(tmp_path.glob("*.json")) == {path} | new_paths
    assert len(read_files(tmp_path)) == 2


def test_a_damaged_file_is_not_replaced(tmp_path):
    path = WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path)
    path.write_bytes(b"{")
    assert WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path) != path
    assert path.read_bytes() == b"{"
