import sqlite3
import time
from dataclasses import replace

import pytest
from helpers.progress import lock_store, overwrite_header

import xclass as xc
from xclass.progress.event_log import EventLog, get_event_log
from xclass.progress.exercise_session import ExerciseSession
from xclass.progress.recovery import repair_store
from xclass.progress.store import Event, Store


def resume_session():
    return ExerciseSession.resume("01-icc")


def test_a_session_sees_and_records_only_its_own_scope():
    problem = xc.exercise("01-icc")
    ExerciseSession(problem).submit_answer(0, "1")
    ExerciseSession(problem, "set").submit_answer(0, "2")
    assert [ExerciseSession(problem, scope).get_attempts(0) for scope in ("", "set", "other")] == [["1"], ["2"], []]
    assert [event.scope for event in Store().read_events("01-icc")] == ["", "set"]


def test_two_sessions_on_one_variant_neither_lose_nor_repeat_attempts():
    first, second = resume_session(), resume_session()
    for session, typed in [(first, "1"), (second, "1"), (second, "2"), (first, "1")]:
        session.submit_answer(0, typed)
        session.reveal_solution()
    assert first.get_attempts(0) == resume_session().get_attempts(0) == ["1", "2", "1"]
    assert [event.action for event in Store().read_events()].count("solution") == 1


def test_resume_follows_new_numbers_and_then_a_later_answer_on_another_card():
    first = resume_session()
    first.submit_answer(0, "1")
    new_variant = resume_session().draw_new_variant().exercise.variant
    assert resume_session().exercise.variant == new_variant != 0
    first.submit_answer(1, "2")
    assert resume_session().answers == ["1", "2"]


@pytest.mark.parametrize("draw_count", [1, 2])
@pytest.mark.parametrize("enter_text", [ExerciseSession.submit_answer, ExerciseSession.save_draft])
def test_new_numbers_on_a_stale_card_hide_nothing_until_they_are_answered(enter_text, draw_count):
    first, second = resume_session(), resume_session()
    enter_text(first.draw_new_variant(), 0, "1")
    for _ in range(draw_count):
        second = second.draw_new_variant()
    second.take_hint(0)
    assert resume_session().typed == ["1", ""]
    enter_text(second, 0, "2")
    assert resume_session().typed == ["2", ""]


def test_an_erased_draft_and_a_variant_opened_by_number_do_not_move_resume():
    first = resume_session()
    resume_session().draw_new_variant().submit_answer(0, "1")
    first.save_draft(0, "2")
    first.save_draft(0, "")
    ExerciseSession(xc.exercise("01-icc", 7)).submit_answer(0, "3")
    assert resume_session().answers == ["1", ""]


def test_an_answer_carries_from_an_unchecked_draft():
    session = resume_session()
    session.save_draft(0, "1000")
    assert session.submit_answer(1, str(session.exercise.parts[1].rule(1000))).follow_through
    assert session.get_attempts(0) == []


def test_a_new_answer_is_the_latest_even_if_the_stored_one_has_a_future_time():
    resume_session().submit_answer(0, "1")
    Store().add([replace(Store().read_events()[0], typed="2", uid="other", time=time.time() + 3600)])
    resume_session().submit_answer(0, "3")
    assert resume_session().get_attempts(0) == ["1", "2", "3"]


@pytest.mark.parametrize("mode", ["EXCLUSIVE", "IMMEDIATE"])
def test_a_lock_is_reported_and_no_answer_is_lost(mode):
    resume_session().submit_answer(0, "1")
    with lock_store(mode):
        session = resume_session()
        session.submit_answer(1, "2")
        assert "locked" in session.save_error
        assert bool(session.read_error) == (mode == "EXCLUSIVE")
        assert not get_event_log().needs_repair
    session.refresh()
    assert (session.answers, session.read_error, session.save_error) == (["1", "2"], "", "")
    assert [event.typed for event in Store().read_events()] == ["1", "2"]


def test_an_action_with_many_writes_waits_for_a_lock_once(monkeypatch):
    session, timeouts, connect = resume_session(), [], sqlite3.connect
    session.submit_answer(0, "1")
    with lock_store():
        monkeypatch.setattr(time, "monotonic", lambda: 100)
        monkeypatch.setattr(
            sqlite3, "connect", lambda *args, **kw: timeouts.append(kw["timeout"]) or connect(*args, **kw)
        )
        for number in range(5):
            session.submit_answer(1, str(number))
    assert 0 < sum(timeouts) < 0.5


def test_events_recorded_during_a_lock_reach_the_store_from_another_process(home):
    session = resume_session()
    session.submit_answer(0, "1")
    with lock_store():
        session.submit_answer(1, "2")
    assert [event.typed for event in EventLog(home).read()] == ["1", "2"]
    assert len(Store().read_events()) == 2
    assert Store(get_event_log().pending_path).read_events() == []


def test_a_read_only_store_is_reported_and_a_rerun_still_shows_new_answers(monkeypatch):
    resume_session().submit_answer(0, "1")
    connect, store_path = sqlite3.connect, Store().path

    def connect_read_only(path, *args, **keywords):  # file permissions do not apply to root
        return connect(f"{path.as_uri()}?mode={'ro' if path == store_path else 'rwc'}", *args, uri=True, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_read_only)
        resume_session().submit_answer(1, "2")
        session = resume_session()
        assert (session.answers, session.read_error) == (["1", "2"], "")
        assert "read-only" in session.save_error
        assert get_event_log().needs_repair
    session.refresh()
    assert len(Store().read_events()) == 2


def test_events_stay_in_memory_while_the_directory_is_unusable(home):
    home.write_text("a file", encoding="utf-8")
    session = resume_session()
    session.submit_answer(0, "1")
    assert session.save_error
    assert resume_session().answers == ["1", ""]
    home.unlink()
    session.refresh()
    assert ([event.typed for event in Store().read_events()], session.save_error) == (["1"], "")


def test_a_session_reads_its_history_after_a_repair():
    resume_session().submit_answer(0, "1")
    overwrite_header()
    session = resume_session()
    session.submit_answer(1, "2")
    assert "damaged" in session.read_error
    repair_store()
    session.refresh()
    assert (session.answers, session.read_error, session.save_error) == (["1", "2"], "", "")


def test_an_event_that_cannot_be_stored_does_not_block_later_ones():
    with pytest.raises(OverflowError):
        get_event_log().record([Event("hint", "a", 2**70, "")])
    resume_session().submit_answer(0, "1")
    assert [event.typed for event in Store().read_events()] == ["1"]
