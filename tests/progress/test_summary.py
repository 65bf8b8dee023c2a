import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from helpers.progress import MISTAKE, START, perform_steps, record_correct_answer

import xclass as xc
from xclass.bank import registry
from xclass.cli import main
from xclass.progress.exercise_summary import load_summaries
from xclass.progress.store import Event, Store
from xclass.progress.summary import Progress


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("rr", [(True, False)]),
        ("rrs", [(True, False)]),
        ("rhr", [(False, False)]),
        ("wrr", [(False, True)]),
        ("rsr", [(False, True)]),
        ("r", []),
    ],
)
def test_only_an_unaided_first_answer_is_mastery(steps, expected):
    perform_steps(0, steps)
    assert [(schedule.mastered, schedule.missed) for schedule in Progress().schedules] == expected


def test_intervals_grow_with_success_and_a_miss_is_due_in_ten_minutes():
    day, intervals = 0, []
    for variant in range(3):
        record_correct_answer(day, variant)
        due = (Progress().schedules[0].due - START).days
        intervals.append(due - day)
        day = due
    assert 1 <= intervals[0] < intervals[1] < intervals[2]
    perform_steps(9, "w")
    assert not Progress().due
    assert Progress(datetime.now(UTC) + timedelta(minutes=11)).due


def test_the_command_shows_chapters_tasks_and_recurring_mistakes(capsys):
    perform_steps(0, "w")
    perform_steps(1, "w")
    perform_steps(2, "rr")
    Store().add([Event("answer", "99-from-a-later-release", 0, "", 0, "1", "incorrect")])
    assert main(["progress"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert f"1 Shared effects {len(xc.exercises(1))} 1 1 0" in lines
    assert [line[-5:] for line in lines if line.startswith(("B1", "B2"))] == ["0 0 0", "1 1 0"]
    assert f"{MISTAKE} 1.4 2" in lines


def test_each_scope_is_an_attempt_of_its_own():
    perform_steps(0, "wrr")
    perform_steps(0, "rr", scope="set")
    assert Progress().schedules[0].mastered


def test_an_attempt_copied_to_another_scope_counts_once():
    record_correct_answer(0, 0)
    perform_steps(1, "w")
    expected = Progress().schedules
    Store().add([replace(event, scope="set", uid=f"copy {event.uid}") for event in Store().read_events()])
    assert Progress().schedules == expected


def test_history_under_a_replaced_id_counts_toward_its_replacement(monkeypatch):
    monkeypatch.setitem(registry._REPLACEMENT_IDS, "01-old", "01-icc")
    record_correct_answer(0, 0, id="01-old")
    (first,) = Progress().schedules
    assert (first.exercise, first.mastered) == ("01-icc", True)
    assert Progress().tabulate_chapters()[1][0][2:] == [1, 1, 1]
    record_correct_answer(5, 0)
    (second,) = Progress().schedules
    assert second.due - START - timedelta(days=5) > first.due - START


def test_cached_summaries_equal_recomputed_ones_after_every_change(home):
    generator, cache_path = random.Random(0), home / "summary-cache.json"
    for step in range(30):
        id, status = generator.choice(xc.exercises(1)[:3]), generator.choice(["correct", "incorrect"])
        time = START.timestamp() + generator.randrange(10**7)
        Store().add([Event("answer", id, step, "", 0, "1", status, generator.choice("ab"), "1.1", 1, time)])
        updated, cached = load_summaries(), load_summaries()
        cache_path.write_bytes(cache_path.read_bytes()[: generator.randrange(50)])
        assert updated == cached == load_summaries()
