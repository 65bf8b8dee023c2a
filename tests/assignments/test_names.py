"""Which hand-ins belong to one member."""

import pytest
from helpers.study_group import WEEK_1, edit_json, get_scores, run_grade, submit_answers

from xclass.assignments.assignment import Assignment
from xclass.assignments.name_decisions import load_name_decisions
from xclass.assignments.names import normalize_member_name
from xclass.assignments.similar_names import find_similar_names
from xclass.cli import main

PERSONAL = Assignment.from_ids(WEEK_1.settings.ids, 50, "Week 1", personal=True)
PARTLY_WRONG = [["1", "2"], [], [], []]


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("O'Neil", "o\u2019neil"),
        ("O'Neil", "O\u00b4Neil"),
        ("Mary-Jane Lee", " MARY\u2011JANE\u00a0 LEE"),
        ("José", "\u200eJos\u200be\u0301 \ufeff"),
        ("Strasse", "STRA\u1e9eE"),
        ("Ann", "\uff21nn"),
    ],
)
def test_typographic_variants_have_one_key(name, variant):
    assert normalize_member_name(name) == normalize_member_name(variant)


@pytest.mark.parametrize(
    ("name", "other_name", "expected"),
    [
        ("josé", "jose", True),
        ("müller", "mueller", True),
        ("søren", "soren", True),
        ("jon smith", "john smith", True),
        ("ann lee", "lee, ann", True),
        ("ann", "ann lee", True),
        ("ann l.", "ann marie lee", True),
        ("o'neil", "oneil", True),
        ("brian", "brain", True),
        ("ben", "ken", False),
        ("ann a", "ann b", False),
        ("ann lee", "ann park", False),
        ("member 1", "member 10", False),
        ("李", "王", False),
    ],
)
def test_similar_names_are_detected(name, other_name, expected):
    assert bool(find_similar_names([name, other_name])) is expected


@pytest.mark.parametrize("has_variant_name", [True, False])
@pytest.mark.parametrize(("variant_name", "name"), [("O'Neil", "O\u2019Neil"), ("O\u2019Neil", "O'Neil")])
def test_numbers_drawn_under_another_apostrophe_are_not_flagged(variant_name, name, has_variant_name, tmp_path):
    assert PERSONAL.for_member(name).exercises != PERSONAL.for_member(variant_name).exercises
    path = submit_answers(tmp_path, name, PERSONAL.for_member(variant_name))
    if not has_variant_name:
        edit_json(path, lambda document: document.pop("variant_name"))
    assert run_grade(tmp_path, code=PERSONAL.code)[0][name]["notes"] == ""


@pytest.mark.parametrize("name", ["ß" * 100, "\ufdfa" * 100, "\u200b"])
def test_a_name_whose_key_is_overlong_or_empty_is_graded(name, tmp_path):
    submit_answers(tmp_path, name, PERSONAL)
    assert get_scores(run_grade(tmp_path, code=PERSONAL.code)[0]) == {name: (4, 4)}


def test_another_members_numbers_are_flagged(tmp_path):
    submit_answers(tmp_path, "Ben", PERSONAL.for_member("Ann"))
    assert "another name" in run_grade(tmp_path, code=PERSONAL.code)[0]["Ben"]["notes"]


def test_a_renamed_member_has_one_row_and_keeps_the_numbers(tmp_path, capsys):
    personalized = PERSONAL.for_member("Jhon")
    submit_answers(tmp_path, "John Smith", personalized, member_id="a", previous_names=["Jhon"])
    submit_answers(tmp_path, "Jhon", personalized, member_id="a")
    rows, _ = run_grade(tmp_path, code=PERSONAL.code)
    assert (get_scores(rows), rows["John Smith"]["notes"]) == ({"John Smith": (4, 4)}, "")
    assert "Jhon is counted as John Smith" in capsys.readouterr().out


def test_a_rename_can_be_separated(tmp_path):
    submit_answers(tmp_path, "Ann", member_id="a")
    submit_answers(tmp_path, "Ben", answers=PARTLY_WRONG, member_id="a", previous_names=["Ann"])
    assert get_scores(run_grade(tmp_path, "--separate", "Ann", "Ben")[0]) == {"Ann": (4, 4), "Ben": (0, 4)}


def test_a_previous_name_does_not_absorb_another_member(tmp_path, capsys):
    submit_answers(tmp_path, "Ann", member_id="a")
    submit_answers(tmp_path, "Ann", answers=PARTLY_WRONG, member_id="b")
    submit_answers(tmp_path, "Ben", answers=PARTLY_WRONG, member_id="b", previous_names=["Ann"])
    assert get_scores(run_grade(tmp_path)[0]) == {"Ann": (4, 4), "Ben": (0, 4)}
    assert "Ann and Ben are counted as two members" in capsys.readouterr().out


@pytest.mark.parametrize(("member_ids", "expected"), [("ab", "two people may share"), (["", ""], "latest of several")])
def test_two_people_under_one_name_are_flagged(member_ids, expected, tmp_path):
    submit_answers(tmp_path, "Ann", answers=PARTLY_WRONG, member_id=member_ids[0])
    submit_answers(tmp_path, "Ann", saved="2027-01-06T12:00Z", member_id=member_ids[1])
    assert expected in run_grade(tmp_path)[0]["Ann"]["notes"]


def test_a_merge_is_suggested_remembered_and_reversible(tmp_path, capsys):
    week_2 = Assignment.from_ids(["01-icc"], 60, "Week 2")
    submit_answers(tmp_path, "José")
    submit_answers(tmp_path, "Jose", week_2)
    rows, report = run_grade(tmp_path, "--all-sets")
    assert set(rows) == {"José", "Jose"}
    assert "José and Jose are counted as two" in report
    assert "--merge" in capsys.readouterr().out
    assert get_scores(run_grade(tmp_path, "--all-sets", "--merge", "josé", "jose")[0]) == {"José": (5, 5)}
    assert get_scores(run_grade(tmp_path, "--all-sets")[0]) == {"José": (5, 5)}
    assert "Jos" not in run_grade(tmp_path, "--all-sets", "--hide-names")[1]
    rows, report = run_grade(tmp_path, "--all-sets", "--separate", "Jose", "José")
    assert set(rows) == {"José", "Jose"}
    assert "counted as" not in report


def test_a_separation_overrides_an_earlier_chain_of_merges(tmp_path):
    for name in ("Ann", "Bea", "Cy"):
        submit_answers(tmp_path, name)
    assert set(run_grade(tmp_path, "--merge", "Ann", "Bea", "--merge", "Bea", "Cy")[0]) == {"Ann"}
    assert set(run_grade(tmp_path, "--separate", "Ann", "Cy")[0]) == {"Ann", "Cy"}


@pytest.mark.parametrize(("other_name", "expected"), [("Anne", "Did you mean 'Ann'"), ("ANN", "same name")])
def test_an_invalid_merge_is_refused_and_not_stored(other_name, expected, tmp_path, capsys):
    submit_answers(tmp_path, "Ann")
    assert main(["grade", WEEK_1.code, str(tmp_path), "--out", str(tmp_path), "--merge", "Ann", other_name]) == 1
    assert expected in capsys.readouterr().err
    assert load_name_decisions() == []
