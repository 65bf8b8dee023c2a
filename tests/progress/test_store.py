import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from xclass.progress.store import Event, Store, StoreError

WRITER_PROGRAM = """
import sys
from xclass.progress.store import Event, Store
for n in range(int(sys.argv[2])):
    Store().add([Event("answer", sys.argv[1], n, "")])
    print(n, flush=True)
"""


def start_writer(name, count):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER_PROGRAM, name, str(count)], stdout=subprocess.PIPE, encoding="ascii"
    )


def test_several_kernels_can_write_concurrently():
    writers = [start_writer(name, 30) for name in "abcd"]
    for each in writers:
        each.communicate()
        assert each.returncode == 0
    for name in "abcd":
        assert [event.variant for event in Store().read_events(name)] == list(range(30))


def test_a_killed_kernel_loses_nothing_that_it_had_saved():
    with start_writer("a", 10**5) as process:
        saved = [int(process.stdout.readline()) for _ in range(20)]
        process.kill()
        saved += map(int, process.stdout.read().split())
    assert {event.variant for event in Store().read_events()} >= set(saved)
    assert Store().add([Event("hint", "a", 0, "")]) == 1


def test_an_event_is_saved_once():
    event = Event("answer", "a", 0, "", 0, "Ünïcode'; --")
    assert [Store().add([event]), Store().add([event])] == [1, 0]
    assert Store().read_events() == [event]


@pytest.mark.parametrize(
    ("statement", "cause"), [("PRAGMA user_version = 99", "newer xclass"), ("CREATE TABLE t (x)", "not an xclass")]
)
def test_a_foreign_or_newer_file_is_refused_and_unchanged(tmp_path, statement, cause):
    path = tmp_path / "other.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        Store(path).add([Event("hint", "a", 0, "")])
    assert path.read_bytes() == before
