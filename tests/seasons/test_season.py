"""A season, from its start to its feedback pages, through the command and the form."""

import re
import shutil
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from helpers.season import OPEN, PAST, TODAY, create_season, find_feedback_page, hand_in, run_season
from helpers.study_group import IDS, edit_json, read_gradebook
from helpers.workbook import find_buttons, get_displayed_text

import xclass as xc
from xclass.assignments import input_files
from xclass.assignments.assignment import Assignment
from xclass.assignments.member_registry import MemberRegistry
from xclass.assignments.member_session import MemberSession
from xclass.bank.registry import get_chapter_titles, get_template, list_templates
from xclass.bank.seeded_random import SeededRandom
from xclass.cli import main
from xclass.planning.route import list_reading_steps
from xclass.progress.store import Store
from xclass.progress.summary import Progress
from xclass.seasons.agenda import list_agenda_items
from xclass.seasons.curriculum import MAX_WEEK_COUNT, create_weeks, plan_sets
from xclass.seasons.grades import SeasonGrades
from xclass.seasons.season import load_season


def get_mistake(exercise_index):
    return next(iter(PAST.exercises[exercise_index].parts[0].mistakes.items()))


@pytest.mark.parametrize("day_count", [15, 90, 200])
def test_the_weeks_cover_the_core_in_order_and_set_only_what_has_been_read(day_count):
    *weeks, mock = create_weeks(TODAY + timedelta(day_count), None, 4)
    core_numbers = [step.key for c in get_chapter_titles() for step in list_reading_steps(c) if step.is_core]
    assert [number for week in weeks for number in week.reading] == core_numbers
    assert [(each.assignment.settings.due - TODAY).days for each in [*weeks, mock]] == list(range(7, day_count, 7))
    assert mock.assignment.settings.minutes == 55
    assert len({week.assignment.set_id for week in weeks}) == len(weeks)
    read_numbers = set()
    for week in weeks:
        read_numbers.update(week.reading)
        assert all(get_template(id).section in read_numbers for id in week.assignment.settings.ids)


@pytest.mark.parametrize("week_count", range(1, MAX_WEEK_COUNT))
def test_every_week_of_any_season_has_reading_and_exercises_on_it_with_varied_revision(week_count):
    plans = list(plan_sets(SeededRandom("test"), week_count, 10))
    assert len(plans) == week_count
    assert all(reading and 0 < len(ids) == len(set(ids)) <= 10 for reading, ids in plans)
    assert max(Counter(id for _, ids in plans for id in ids).values()) <= 1 + week_count // 7


@pytest.mark.parametrize("week_count", range(2, 10))
def test_a_long_weeks_reading_leaves_no_single_section_of_a_chapter_to_another_week(week_count):
    for reading, _ in plan_sets(SeededRandom("test"), week_count, 10):
        assert min(Counter(number.partition(".")[0] for number in reading).values()) > 1


def test_one_command_makes_the_season_and_a_second_changes_nothing(tmp_path, capsys):
    command = ["season", "new", str(tmp_path), "--exam-date", str(TODAY + timedelta(24)), "--count", "3"]
    assert main([*command, "--members", "Ann", "ann", "Bo"]) == 0
    season, content = load_season(tmp_path), (tmp_path / "season.json").read_bytes()
    assert [week.assignment.title for week in season.weeks] == ["Week 1", "Week 2", "Final mock"]
    assert len(season.roster) == 2
    assert "Read first:</b> sections 1.1" in (tmp_path / "week-01/week-1-sheet.html").read_text(encoding="utf-8")
    assert all(w.assignment.code in (tmp_path / "schedule.html").read_text(encoding="utf-8") for w in season.weeks)
    assert main(command) == 1
    assert "has a season already" in capsys.readouterr().err
    assert (tmp_path / "season.json").read_bytes() == content


@pytest.mark.parametrize(("day_count", "cause"), [(-1, "in the past"), (14, "two weekly due dates"), (500, "52")])
def test_an_impossible_season_is_refused_before_anything_is_written(day_count, cause, tmp_path, capsys):
    assert main(["season", "new", str(tmp_path / "new"), "--exam-date", str(TODAY + timedelta(day_count))]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_grading_sorts_the_inbox_by_week_and_names_who_is_missing(directory, capsys):
    hand_in(directory, "ann lee")
    hand_in(directory, "Ann Lee", OPEN)
    hand_in(directory, "Dee", changes={(2, 0): ""})
    hand_in(directory, "Bo", Assignment.from_ids(IDS, 999, "Another"))
    (directory / "inbox/notes.txt").write_bytes(b"hello")
    rows = run_season("grade", directory)
    assert {name: (row["score"], row["out_of"]) for name, row in rows.items()} == {
        "Ann Lee": ("6", "6"),
        "Bo": ("0", "3"),
        "Cy": ("0", "3"),
        "Dee": ("2", "3"),
    }
    assert rows["Bo"]["notes"] == "Week 1: not handed in. Week 2: not handed in yet"
    output = capsys.readouterr().out
    assert "Week 1: 2 of 4. Not handed in: Bo and Cy." in output
    assert "is for another set" in output and "notes.txt is not an xclass hand-in" in output
    assert "Not handed in: Bo, Cy." in (directory / "week-01/report.html").read_text(encoding="utf-8")

    shutil.rmtree(directory / "inbox")
    assert run_season("grade", directory) == rows
    hand_in(directory, "Cy")
    assert run_season("grade", directory)["Cy"]["score"] == "3"
    assert list(directory.rglob("*-earlier-*")) == []


def test_a_leaders_mark_survives_grading_and_a_new_name_but_not_a_new_answer(directory):
    hand_in(directory, "Bo", changes={(1, 0): "see my sheet"}, member_id="b1")
    hand_in(directory, "Cy", changes={(1, 0): "see my sheet"})
    before = run_season("grade", directory)
    question = "2a" if len(PAST.exercises[1].parts) > 1 else "2"
    rows = run_season("overrule", directory, "1", "bo", question, "right")
    assert (rows["Bo"]["score"], rows["Bo"]["first_try"], rows["Cy"]) == ("3", "3", before["Cy"])
    assert rows["Bo"]["notes"] == "1 mark set by the leader"
    assert run_season("overrule", directory, "1", "Bo", "3", "wrong")["Bo"]["score"] == "2"
    assert run_season("overrule", directory, "1", "Bo", "3", "auto") == rows

    hand_in(directory, "Bob", changes={(1, 0): "see my sheet"}, member_id="b1", saved="2020-01-02T12:00Z")
    assert run_season("grade", directory)["Bob"]["score"] == "3"
    hand_in(directory, "Bob", changes={(1, 0): "12345"}, member_id="b1", saved="2020-01-03T12:00Z")
    row = run_season("grade", directory)["Bob"]
    assert row["score"] == before["Bo"]["score"]
    assert "changed after the leader marked it" in row["notes"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("9 Bo 1a", "weeks 1 to 2"),
        ("1 Cy 1a", "has not handed in"),
        ("1 Zed 1a", "Zed"),
        ("1 Bo 7", "1 to 3"),
        ("1 Bo 1", "1a"),
    ],
)
def test_a_mark_on_nothing_names_the_cause(directory, arguments, cause, capsys):
    hand_in(directory, "Bo")
    assert main(["season", "overrule", str(directory), *arguments.split(), "right"]) == 1
    assert cause in capsys.readouterr().err
    assert load_season(directory).overrules == []


def test_a_name_can_be_merged_with_the_rosters_and_a_deadline_extended(directory, capsys):
    hand_in(directory, "Ann", saved=f"{TODAY}T12:00Z")
    assert run_season("grade", directory)["Ann"]["notes"] == "late"
    assert "Ann Lee and Ann are counted as two" in capsys.readouterr().out
    assert (
        main(["assign", "Week 1", "--code", PAST.code, "--due", str(TODAY), "--out", str(directory / "week-01")]) == 0
    )
    run_season("grade", directory, "--merge", "Ann Lee", "Ann")
    run_season("roster", directory, "--remove", "cy", "--add", "Dee")
    rows = run_season("grade", directory)
    assert (list(rows), rows["Ann Lee"]["score"], rows["Ann Lee"]["notes"]) == (["Ann Lee", "Bo", "Dee"], "3", "")


def test_a_feedback_page_has_one_members_work_as_text_and_sends_the_misses_to_review(directory):
    mistake, wrong_answer = get_mistake(0)
    hand_in(directory, "Ann Lee", changes={(0, 0): wrong_answer, (1, 0): "</script><b>x"})
    hand_in(directory, "Zebedee", changes={(0, 0): "987654"})
    run_season("grade", directory)
    page = find_feedback_page(directory, "Ann Lee").read_text(encoding="utf-8")
    assert "</code>.The" not in page
    assert mistake in page and page.count("Worked solution") == 3
    assert not re.search("Zebedee|987654|<b>x", page)

    path = find_feedback_page(directory, "Ann Lee")
    assert main(["progress", "--merge", str(path)]) == 0
    events = Store().read_events()
    assert {schedule.exercise for schedule in Progress().due} == set(IDS[:2])
    assert main(["progress", "--merge", str(path)]) == 0
    assert main(["progress", "--merge", str(directory / "schedule.html")]) == 1
    assert Store().read_events() == events


@pytest.mark.parametrize("options", [{}, {"withheld": True}, {"personal": True}])
def test_a_workbook_members_wrong_answer_is_in_review_and_their_page_adds_only_the_blanks(options, tmp_path):
    week = Assignment(replace(PAST.settings, **options), "Week 1")
    directory, registry = create_season(tmp_path / "season", week), MemberRegistry(week.set_id)
    session = MemberSession(week, registry, registry.save_member(registry.create_member("Bo")), directory / "inbox")
    session.drafts[0].save_draft(0, "98765")
    session.hand_in()
    assert [each.exercise for each in Progress().schedules if each.missed] == IDS[:1]
    run_season("grade", directory)
    assert main(["progress", "--merge", str(find_feedback_page(directory, "Bo"))]) == 0
    assert {each.exercise for each in Progress().schedules if each.missed} == set(IDS)
    assert sum(event.action == "answer" and event.typed == "98765" for event in Store().read_events()) == 1


def test_the_agenda_has_the_commonest_mistakes_with_fresh_problems_and_no_names(directory):
    (first, first_answer), (second, second_answer) = get_mistake(1), get_mistake(0)
    hand_in(directory, "Ann Lee", changes={(1, 0): first_answer, (0, 0): second_answer})
    hand_in(directory, "Zebedee", changes={(1, 0): first_answer, (2, 0): ""})
    run_season("grade", directory)
    items = list_agenda_items(SeasonGrades(load_season(directory)).results[1])
    assert [item.title for item in items] == [first, second, PAST.exercises[2].title]
    assert all(item.problem.names_mistake(item.title) and item.section for item in items[:2])
    assert not {item.problem.fingerprint for item in items} & {each.fingerprint for each in PAST.exercises}
    assert not re.search("Ann|Zebedee", (directory / "week-01/agenda.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize("id", [t.id for c in (15, 17) for t in list_templates(c) if t.booklet][::3])
def test_a_mistake_on_a_booklet_gets_a_fresh_problem_with_no_booklet_in_print(id, tmp_path):
    week = Assignment.from_ids([id], 1500, "Week 1")
    mistake, answer = next(iter(week.exercises[0].parts[0].mistakes.items()))
    hand_in(create_season(tmp_path, week), "Bo", week, {(0, 0): answer})
    (item,) = list_agenda_items(SeasonGrades(load_season(tmp_path)).results[1])
    assert item.problem.names_mistake(mistake) and item.problem.fingerprint != week.exercises[0].fingerprint
    assert item.printed_question and "Booklet:" not in item.printed_question


def test_no_page_outlives_a_rename_a_merge_or_a_withdrawal_unless_it_was_edited(directory):
    for name in ("Ann Lee", "Ann", "Bo", "Cy"):
        hand_in(directory, name, member_id=name)
    hand_in(directory, "Zed", OPEN)
    run_season("grade", directory)
    find_feedback_page(directory, "Cy").write_bytes(b"edited")
    hand_in(directory, "Bob", member_id="Bo", saved="2020-01-02T12:00Z")
    for path in [*directory.rglob("hand-in-cy-*"), *directory.rglob("hand-in-zed-*")]:
        path.unlink()
    run_season("grade", directory, "--merge", "Ann Lee", "Ann")
    expected = {find_feedback_page(directory, name) for name in ("Ann Lee", "Bob", "Cy")}
    assert set(directory.glob("*/feedback/*.html")) == expected
    assert "Zed" not in (directory / "week-02/report.html").read_text(encoding="utf-8")


def test_a_past_week_with_no_hand_in_has_a_report_that_names_everyone(directory):
    run_season("grade", directory)
    assert "Not handed in: Ann Lee, Bo, Cy." in (directory / "week-01/report.html").read_text(encoding="utf-8")


def test_archived_copies_do_not_count_toward_the_inboxs_file_limit(directory, monkeypatch):
    monkeypatch.setattr(input_files, "MAX_FILE_COUNT", 2)
    hand_in(directory, "Bo")
    hand_in(directory, "Cy")
    assert run_season("grade", directory) == run_season("grade", directory)


def test_zipped_and_version_1_hand_ins_are_graded_and_a_follow_up_names_its_cure(directory, tmp_path, capsys):
    def convert_to_version_1(document):
        document.update(version=1, code=Assignment(PAST.settings).code)
        for field in ("member_id", "variant_name", "previous_names", "after_solutions"):
            del document[field]

    edit_json(hand_in(tmp_path / "mail", "Bo"), convert_to_version_1)
    hand_in(tmp_path / "mail", "Cy", follow_up := PAST.create_follow_up(IDS))
    shutil.make_archive(directory / "inbox/from Monday/mail", "zip", tmp_path / "mail")
    rows = run_season("grade", directory)
    assert (rows["Bo"]["score"], rows["Cy"]["score"]) == ("3", "0")
    assert f"Grade it as a single set, with the code {follow_up.code}" in capsys.readouterr().out


def test_names_that_windows_reserves_or_that_share_a_slug_get_distinct_valid_file_names(directory):
    names = ["CON", "nul.", "a/b", "a:b", "a?b", "..", "李明", "x" * 100]
    for name in names:
        hand_in(directory, name)
    run_season("grade", directory)
    file_names = [path.name for path in directory.glob("week-01/feedback/*.html")]
    assert len(file_names) == len(names)
    assert all(re.fullmatch(r"[\w-]{1,40}-week-01-\w{6}\.html", name) for name in file_names)


def test_a_damaged_season_file_is_named_and_left_alone(directory, capsys):
    content = edit_json(directory / "season.json", lambda season: season.update(overrules=[{}])).read_bytes()
    assert main(["season", "roster", str(directory), "--add", "Dee"]) == 1
    assert "season.json cannot be opened" in capsys.readouterr().err
    assert (directory / "season.json").read_bytes() == content


def test_the_form_judges_an_unreadable_answer_and_keeps_a_roster_changed_elsewhere(directory):
    hand_in(directory, "Bo", changes={(1, 0): "see my sheet"})
    form = xc.SeasonForm()
    form.directory_field.value = str(directory)
    replace(load_season(directory), roster=["Bo", "Dee"]).write_file()
    find_buttons(form, "Grade")[0].click()
    assert "could not be read: 1" in get_displayed_text(form)
    find_buttons(form, "Right")[0].click()
    assert "could not be read: 1" not in get_displayed_text(form)
    assert {name: row["score"] for name, row in read_gradebook(directory).items()} == {"Bo": "3", "Dee": "0"}
    assert xc.SeasonForm().directory == directory
