"""The items of a mock exam."""

import re
from collections import Counter

import pytest

import xclass as xc
from xclass.assignments.mock_exam import create_mock_exam, create_placement_session


def test_mock_exams_follow_the_exams_mix():
    papers = [create_mock_exam(f"paper {number}") for number in range(12)]
    for paper in papers:
        items = paper.exercises
        assert (len(items), paper.settings.minutes, paper.settings.withheld) == (10, 55, True)
        assert all(len(item.parts) == 1 and item.core for item in items)
        assert sum(item.parts[0].kind == "three statements" for item in items) == 4
        booklets = [item.prompt.split("</details>")[:-1] for item in items if "Booklet" in item.prompt]
        assert len(booklets) == 2
        assert booklets[0] == booklets[1]
        assert "".join(booklets[0]).count(" fit by ") >= 6
        assert not {item.chapter for item in items} & {4, 5, 6, 7, 16}
        assert not re.search("Schedule P|ship damage|Hachemeister", " ".join(item.question for item in items))
        assert xc.assignment(paper.code).exercises == items
    topics = Counter(item.topic for paper in papers for item in paper.exercises if item.topic)
    assert len(topics) >= 12
    assert topics["likelihood ratio test"] > topics["aliasing"]
    assert create_mock_exam().code != create_mock_exam().code


@pytest.mark.parametrize("count", [3, 25])
def test_item_count_is_honored_within_its_limits(count):
    assert len(create_mock_exam("a paper", count).exercises) == count
    with pytest.raises(ValueError, match="3 to 25"):
        create_mock_exam("a paper", count + 100)


def test_the_placement_quiz_has_one_choice_from_each_main_chapter_and_lasts_20_minutes():
    session = create_placement_session()
    assert [draft.exercise.chapter for draft in session.drafts] == [1, 2, 8, 9, 10, 11, 12, 13]
    assert session.limit_seconds == 20 * 60
