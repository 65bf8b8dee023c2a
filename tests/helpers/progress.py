"""Creating a learner's history, and making its store fail."""

import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import xclass as xc
from xclass.progress.exercise_session import ExerciseSession
from xclass.progress.store import Event, Store

MISTAKE = "residual left out of the total"
START = datetime(2026, 3, 2, tzinfo=UTC)


def perform_steps(variant, steps, scope=""):
    """Work on 01-icc. Each letter of `steps` is a right answer, a wrong answer, a hint or the solution."""
    session, part = ExerciseSession(xc.exercise("01-icc", variant), scope), 0
    for step in steps:
        if step == "r":
            session.submit_answer(part, session.exercise.parts[part].answer)
            part += 1
        elif step == "w":
            session.submit_answer(part, session.exercise.parts[part].mistakes[MISTAKE])
        elif step == "h":
            session.take_hint(part)
        else:
            session.reveal_solution()


def record_correct_answer(day, variant, id="01-icc"):
    """Store a finished, correct attempt `day` days after START."""
    time = (START + timedelta(days=day)).timestamp()
    Store().add([Event("answer", id, variant, "", 0, "1", "correct", parts=1, time=time)])


@contextmanager
def lock_store(mode="EXCLUSIVE"):
    """Hold a lock on the learner's store. EXCLUSIVE blocks reads and writes; IMMEDIATE blocks only writes."""
    with closing(sqlite3.connect(Store().path, isolation_level=None)) as connection:
        connection.execute(f"BEGIN {mode}")
        yield


def overwrite_header():
    """Damage the first 100 bytes of the learner's store."""
    path = Store().path
    path.write_bytes(b"x" * 100 + path.read_bytes()[100:])
