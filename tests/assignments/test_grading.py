"""From hand-ins to the gradebook and the report."""

import copy
import csv
import json
import random
import re
import shutil
from datetime import date
from html import escape
from html.parser import HTMLParser

import pytest
from helpers.study_group import WEEK_1, edit_json, get_correct_answers, get_scores, run_grade
from helpers.workbook import ROOT

import xclass as xc
from xclass.assignments.assignment import Assignment
from xclass.assignments.gradebook import grade_files
from xclass.progress.store import Store
from xclass.views.publishing import render_report

STORED_DIRECTORY = ROOT / "tests" / "stored"


def list_html_tags(report):
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(report)
    return tags


def test_grading_reports_scores_common_mistakes_and_a_follow_up(tmp_path):
    name = "residual left out of the total"
    mistaken_answers, unreadable_answers = get_correct_answers(), get_correct_answers()
    mistaken_answers[0] = [WEEK_1.exercises[0].parts[0].mistakes[name], ""]
    unreadable_answers[1][0] = "about half"
    WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path)
    WEEK_1.hand_in("Ben", mistaken_answers, tmp_path)
    WEEK_1.hand_in("Cy", get_correct_answers(), tmp_path, first=mistaken_answers)
    edit_json(WEEK_1.hand_in("Di", unreadable_answers, tmp_path), lambda document: document.update(score=99))
    rows, report = run_grade(tmp_path)
    assert get_scores(rows) == {"Ann": (4, 4), "Ben": (3, 4), "Cy": (4, 4), "Di": (3.5, 4)}
    assert (rows["Cy"]["first_try"], rows["Di"]["notes"]) == ("3", "1 answer unreadable")
    assert re.search(rf'"count">2<.*?<h3>{name}</h3>.*?Section 1\.4', report, re.S)
    assert "<code>about half</code>" in report
    (follow_up_exercise,) = xc.assignment(re.search(r'code large">(.*?)<', report)[1]).exercises
    assert follow_up_exercise.id == "01-icc" and follow_up_exercise.question != WEEK_1.exercises[0].question
    assert run_grade(tmp_path) == (rows, report)  # its own output in the directory changes nothing
    assert Store().read_events() == []


def test_follow_through_earns_its_share(tmp_path):
    id = next(id for id in xc.exercises(1) if [bool(getattr(p, "rule", 0)) for p in xc.exercise(id).parts] == [0, 1])
    assignment = Assignment.from_ids([id], 0)
    first, second = assignment.exercises[0].parts
    wrong = 0.9 * float(first.key)
    assignment.hand_in("Ann", [[wrong, float(second.rule(wrong))]], tmp_path)
    assert get_scores(run_grade(tmp_path, code=assignment.code)[0]) == {"Ann": (0.5, 1)}


def test_answers_are_marked_against_the_numbers_that_were_seen(tmp_path):
    assignment = Assignment.from_ids(WEEK_1.settings.ids, 50, personal=True, due=date(2020, 1, 1))
    personalized = assignment.for_member("Ann")
    assert get_correct_answers(personalized) != get_correct_answers(assignment)
    personalized.hand_in("ann", get_correct_answers(personalized), tmp_path)
    assignment.hand_in("Ben", get_correct_answers(assignment), tmp_path)
    rows, _ = run_grade(tmp_path, code=assignment.code)
    assert get_scores(rows) == {"ann": (4, 4), "Ben": (4, 4)}
    assert (rows["ann"]["notes"], "another name" in rows["Ben"]["notes"]) == ("late", True)


@pytest.mark.parametrize("changed_count", [1, 4])
def test_a_changed_question_is_reported_and_left_out(changed_count, tmp_path):
    def invalidate_fingerprints(document):
        for item in document["exercises"][:changed_count]:
            item["fingerprint"] = "0" * 12

    edit_json(WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path), invalidate_fingerprints)
    rows, report = run_grade(tmp_path)
    assert get_scores(rows) == {"Ann": (4 - changed_count, 4 - changed_count)}
    assert "changed, so not marked" in rows["Ann"]["notes"] and "(01-icc) has changed" in report


def test_each_bad_file_is_named_and_the_rest_are_graded(tmp_path, capsys):
    valid_path = WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path)
    content = valid_path.read_bytes()
    other = Assignment.from_ids(["01-icc"], 3)
    files = {
        "cut.json": (content[:150], "cut short"),
        "deep.json": (b'{"a":' * 100_000, "damaged"),
        "empty.json": (b"", "empty"),
        "photo.png": (b"\x89PNG\r\n\x1a\n\xff", "not an xclass hand-in"),
        "list.json": (b"[1]", "not an xclass hand-in"),
        "huge.json": (content + b" " * 10**6, "too large"),
        "later.json": (content.replace(b'"version": 2', b'"version": 3'), "newer"),
        "swapped.json": (content.replace(b'"variant": 50', b'"variant": 0'), "not those of its code"),
        "other.json": (
            other.hand_in("Ben", [[]], tmp_path / ".elsewhere").read_bytes(),
            f"another set, {other.set_id}",
        ),
        f"Copy of {valid_path.name}": (content, "duplicate"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_bytes(text)
    rows, report = run_grade(tmp_path)
    assert get_scores(rows) == {"Ann": (4, 4)}
    for text in (report, capsys.readouterr().out):
        assert all(re.search(f"{name} .*{cause}", text) for name, (_, cause) in files.items())


def test_no_damage_to_a_hand_in_stops_the_grading(tmp_path):
    WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path)
    path = WEEK_1.hand_in("Ben", get_correct_answers(), tmp_path)
    original, generator = json.loads(path.read_bytes()), random.Random(2)
    invalid_values = [
        None,
        True,
        -1,
        10**30,
        0.5,
        "",
        "\ud800",
        "\x00",
        "x" * 5000,
        [],
        [[]],
        [1],
        {},
        "0001-01-01T00:00+23:00",
    ]
    for _ in range(200):
        document = copy.deepcopy(original)
        response = generator.choice(document["exercises"])
        container = generator.choice([document, document["exercises"], response, response["answers"]])
        container[generator.choice(list(container) if isinstance(container, dict) else range(len(container)))] = (
            generator.choice(invalid_values)
        )
        path.write_text(json.dumps(document), encoding="utf-8")
        gradebook = grade_files(WEEK_1, [tmp_path])
        assert len(gradebook.rows) + len(gradebook.skipped_files) == 2 and gradebook.rows[0].out_of > 0
        assert b"Ann" in render_report(gradebook).encode()


def test_the_later_of_two_hand_ins_counts_whatever_the_files_are_called(tmp_path):
    edit_json(
        WEEK_1.hand_in("Ann Lee", get_correct_answers(), tmp_path / "a"),
        lambda item: item.update(saved="2027-01-05T20:00:00-05:00"),
    )
    edit_json(
        WEEK_1.hand_in("ann  lee", [[]] * 4, tmp_path / "b"),
        lambda item: item.update(saved="2027-01-05T23:00:00+00:00"),
    )
    rows, report = run_grade(tmp_path)
    assert get_scores(rows) == {"Ann Lee": (4, 4)}
    assert re.search("b/hand-in.* was replaced by a later resubmission", report)


def test_names_and_answers_stay_text(tmp_path):
    names = ["=1+1", "+1+1", "@a", "<img src=x>", "../x", "x", 'a;=1,"b"', "Zoë 李", "CON"]
    for name, typed in zip(
        names, ["<img src=x>", "`<img>`", "![a](b)", r"$\frac$", "[a](b) ~ <img>"] * 2, strict=False
    ):
        assert (
            WEEK_1.hand_in(name, [[typed] * len(item.parts) for item in WEEK_1.exercises], tmp_path).parent == tmp_path
        )
    rows, report = run_grade(tmp_path)
    assert set(rows) == {f"'{name}" for name in names[:3]} | set(names[3:])
    assert (tmp_path / "gradebook.csv").read_bytes().startswith(b"\xef\xbb\xbfname,score,out_of,")
    assert escape("<img src=x>") in report and not list_html_tags(report) & {"img", "a", "script", "math"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_hand_in_opens_after_an_editor_changes_its_encoding(encoding, tmp_path):
    path = WEEK_1.hand_in("Zoë", get_correct_answers(), tmp_path)
    path.with_suffix(".txt").write_text(path.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    path.unlink()
    assert get_scores(run_grade(tmp_path)[0]) == {"Zoë": (4, 4)}


def test_hidden_names_are_only_in_the_gradebook(tmp_path):
    path = WEEK_1.hand_in("Xavier", [["1 2", "9"], [], [], []], tmp_path)
    shutil.copy(path, tmp_path / "Xavier again.json")
    WEEK_1.hand_in("Yolanda", get_correct_answers(), tmp_path)
    rows, report = run_grade(tmp_path, "--hide-names")
    assert not re.search("xavier|yolanda", report, re.I)
    assert {row["shown_as"] for row in rows.values()} == {"Member 1", "Member 2"}
    assert re.search(rf"<th>{rows['Yolanda']['shown_as']}</th>\s*<td class=\"right\">", report)


def test_several_weeks_make_one_gradebook(tmp_path):
    week_2 = Assignment.from_ids(["01-icc"], 60, "Week 2")
    WEEK_1.hand_in("Ann", get_correct_answers(), tmp_path / "1")
    WEEK_1.hand_in("Ben", get_correct_answers(), tmp_path / "1")
    week_2.hand_in("ANN", get_correct_answers(week_2), tmp_path / "2")
    rows, report = run_grade(tmp_path, "--all-sets", code=week_2.code)
    assert get_scores(rows) == {"ANN": (5, 5), "Ben": (4, 5)}
    assert (rows["Ben"]["Week 1 (of 4)"], rows["Ben"]["notes"]) == ("4", "Week 2: not handed in")
    assert "All sets" in report


def test_stored_samples_still_open(tmp_path):
    """These files are never regenerated. If a question in them is reworded, it has to be reported as changed."""
    assignment = xc.assignment((STORED_DIRECTORY / "code-1.txt").read_text(encoding="utf-8"))
    assert assignment.settings == xc.assignment(STORED_DIRECTORY / "assignment-1.json").settings
    ids = ("01-icc", "01-in-symbols", "01-kind-of-data")
    assert (
        assignment.settings
        == Assignment.from_ids(ids, 2027, personal=True, withheld=True, due=date(2027, 1, 11), minutes=45).settings
    )
    for path in STORED_DIRECTORY.glob("hand-in-1-*.json"):
        shutil.copy(path, tmp_path)
    rows, _ = run_grade(tmp_path, code=STORED_DIRECTORY / "assignment-1.json")
    assert set(rows) == {"Zoë Ångström", "Ben"}
    for name, expected in (("Zoë Ångström", ["1", "1", "1"]), ("Ben", ["0.5", "0", "1"])):
        assert "another name" not in rows[name]["notes"]
        assert all(rows[name][id] in (score, "") for id, score in zip(ids, expected, strict=True))
        assert int(rows[name]["out_of"]) > 0
    with (STORED_DIRECTORY / "gradebook-1.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.reader(file)) == list(rows["Ben"])


def test_a_stored_progress_file_still_opens(tmp_path):
    shutil.copy(STORED_DIRECTORY / "progress-1.sqlite", tmp_path)
    store = Store(tmp_path / "progress-1.sqlite")
    assert [(event.action, event.typed) for event in store.read_events("01-icc")] == [
        ("hint", None),
        ("draft", "0.123"),
        ("answer", "0.123"),
        ("hand-in", None),
    ]


def test_stored_version_2_samples_open_as_the_same_set_as_version_1(tmp_path):
    assignment = xc.assignment((STORED_DIRECTORY / "code-2.txt").read_text(encoding="utf-8"))
    for version in (1, 2):
        assert xc.assignment(STORED_DIRECTORY / f"assignment-{version}.json") == assignment
    for path in STORED_DIRECTORY.glob("hand-in-*.json"):
        shutil.copy(path, tmp_path)
    rows, _ = run_grade(tmp_path, code=assignment.code)
    assert set(rows) == {"Ben", "John O\u2019Neil", "Zoë Ångström"}
    row = rows["John O\u2019Neil"]
    assert (row["score"], row["notes"]) == ("3", "answers changed after the solutions were shown")
