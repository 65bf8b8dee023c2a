"""A leader's mark stays with the answer that was judged, and with no other."""

from dataclasses import replace

import pytest
from helpers.season import PAST, create_season, find_feedback_page, hand_in, run_season

from xclass.assignments.assignment import Assignment

UNREADABLE = {(2, 0): "see my sheet"}


def get_scores(rows, *names):
    return [rows[name]["score"] for name in names]


@pytest.mark.parametrize("member_ids", [("", ""), ("a1", "a2")])
def test_a_mark_set_while_names_are_merged_follows_its_hand_in_after_separation(directory, member_ids):
    hand_in(directory, "Ann Lee", changes=UNREADABLE, member_id=member_ids[0])
    hand_in(directory, "Ann", changes=UNREADABLE, member_id=member_ids[1], saved="2020-01-02T12:00Z")
    run_season("grade", directory, "--merge", "Ann Lee", "Ann")
    assert get_scores(run_season("overrule", directory, "1", "Ann Lee", "3", "right"), "Ann Lee") == ["3"]
    rows = run_season("grade", directory, "--separate", "Ann Lee", "Ann")
    assert get_scores(rows, "Ann Lee", "Ann") == ["2", "3"]


def test_a_mark_survives_a_merge_and_a_mark_on_the_other_answer(directory):
    hand_in(directory, "Bo", changes=UNREADABLE)
    hand_in(directory, "Bob", changes={(2, 0): "no idea"}, saved="2020-01-02T12:00Z")
    run_season("overrule", directory, "1", "Bo", "3", "right")
    run_season("grade", directory, "--merge", "Bo", "Bob")
    run_season("overrule", directory, "1", "Bo", "3", "wrong")
    assert get_scores(run_season("grade", directory, "--separate", "Bo", "Bob"), "Bo", "Bob") == ["3", "2"]


def test_of_two_members_with_one_name_only_the_judged_one_keeps_the_mark_after_renaming(directory):
    hand_in(directory, "Bo", changes=UNREADABLE, member_id="b1")
    hand_in(directory, "Bo", changes=UNREADABLE, member_id="b2", saved="2020-01-02T12:00Z")
    run_season("overrule", directory, "1", "Bo", "3", "right")
    hand_in(directory, "Bo D", changes=UNREADABLE, member_id="b2", saved="2020-01-03T12:00Z")
    assert get_scores(run_season("grade", directory), "Bo", "Bo D") == ["2", "3"]
    assert get_scores(run_season("overrule", directory, "1", "Bo", "3", "wrong"), "Bo", "Bo D") == ["2", "3"]


def test_a_mark_lapses_if_the_same_text_answers_other_personal_numbers(tmp_path):
    personal = Assignment(replace(PAST.settings, personal=True), "Week 1")
    directory, own_set, other_set = create_season(tmp_path, personal), *map(personal.for_member, ("Bo", "Cy"))
    assert own_set.exercises[0].fingerprint != other_set.exercises[0].fingerprint
    hand_in(directory, "Bo", own_set, {(0, 0): "98765"})
    assert get_scores(run_season("overrule", directory, "1", "Bo", "1a", "right"), "Bo") == ["3"]
    hand_in(directory, "Bo", other_set, {(0, 0): "98765"}, saved="2020-01-02T12:00Z")
    assert float(run_season("grade", directory)["Bo"]["score"]) < 3


def test_a_mark_changes_only_its_part_and_shows_on_a_blank(directory):
    hand_in(directory, "Bo", changes={(2, 0): ""})
    run_season("overrule", directory, "1", "Bo", "3", "right")
    assert '<td class="empty">' not in (directory / "week-01/report.html").read_text(encoding="utf-8")
    score = run_season("overrule", directory, "1", "Bo", "1a", "wrong")["Bo"]["score"]
    assert float(score) == round(3 - 1 / len(PAST.exercises[0].parts), 2)
    assert find_feedback_page(directory, "Bo").read_text(encoding="utf-8").count("Your leader set this mark") == 2
