import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers.progress import lock_store, overwrite_header, perform_steps
from helpers.workbook import ROOT

from xclass.cli import main
from xclass.progress.event_log import get_event_log
from xclass.progress.recovery import repair_store
from xclass.progress.salvage import salvage_events
from xclass.progress.store import Event, LockedStoreError, Store

PAGE_SIZE = 4096
DAMAGE = {
    "empty": lambda data: b"",
    "one byte": lambda data: data[:1],
    "truncated at a page": lambda data: data[: len(data) // PAGE_SIZE // 2 * PAGE_SIZE],
    "last bytes missing": lambda data: data[:-300],
    "garbage header": lambda data: b"x" * 100 + data[100:],
    "schema and root pages zeroed": lambda data: bytes(4 * PAGE_SIZE) + data[4 * PAGE_SIZE :],
    "middle pages zeroed": lambda data: data[: 8 * PAGE_SIZE] + bytes(4 * PAGE_SIZE) + data[12 * PAGE_SIZE :],
}


@pytest.fixture
def events():
    generator = random.Random(0)
    events = [
        Event("answer", "01-icc", generator.randrange(2**40), "f", n % 3, f"é{n}", "correct", time=1e9 + n / 2)
        for n in range(600)
    ]
    Store().add(events)
    return events


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_reported_and_a_repair_keeps_the_file_and_every_surviving_event(home, events, damage, capsys):
    intact_data = Store().path.read_bytes()
    data = DAMAGE[damage](intact_data)
    Store().path.write_bytes(data)
    assert main(["progress"]) == 1
    assert "xclass progress --repair" in capsys.readouterr().err
    assert main(["progress", "--repair"]) == 0
    assert [path.read_bytes() for path in home.glob("progress-damaged-*")] == [data]
    # An event survives if the bytes of its record, which end with its text, time and uid, are still in the file.
    surviving = [event for event in events if f"f{event.typed}".encode() in data.replace(b"f\x02", b"f")]
    recovered = Store().read_events()
    assert set(recovered) <= set(events)
    assert len(surviving) - 1 <= len(recovered) <= len(surviving)
    assert repair_store() == "Your progress file needs no repair."


def test_a_backup_merges_into_a_damaged_store_without_a_separate_repair(events, tmp_path, home):
    backup_path = shutil.copyfile(Store().path, tmp_path / "backup.sqlite")
    Store().path.write_bytes(b"garbage" * 1000)
    perform_steps(0, "r")
    assert main(["progress", "--merge", str(backup_path)]) == 0
    assert Store().read_events()[:-1] == events
    assert len(list(home.glob("progress-damaged-*"))) == 1


def test_a_second_repair_keeps_the_first_damaged_file(events, home):
    for _ in range(2):
        overwrite_header()
        repair_store()
    assert len(list(home.glob("progress-damaged-*"))) == 2
    assert Store().read_events() == events


def test_a_read_only_store_is_replaced_by_a_writable_copy(events, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # file permissions do not apply to root
    assert "recovered 600 records" in repair_store()
    assert Store().read_events() == events


def test_a_damaged_pending_store_is_reported_and_repaired(events):
    log = get_event_log()
    log.pending_path.write_bytes(b"garbage" * 1000)
    with pytest.raises(OSError, match="damaged"):
        log.read()
    repair_store()
    assert log.read() == events


def test_a_locked_or_newer_store_is_not_replaced(events, home):
    with lock_store(), pytest.raises(LockedStoreError):
        repair_store()
    with closing(sqlite3.connect(Store().path)) as connection:
        connection.execute("PRAGMA user_version = 3")
    with pytest.raises(OSError, match="newer xclass"):
        repair_store()
    assert list(home.glob("progress-damaged-*")) == []


def test_salvage_agrees_with_sqlite_on_intact_files_of_both_versions():
    lengths = [0, 1, *range(3980, 4100, 7), 9000, 50_000]  # around and beyond the size at which a record overflows
    Store().add(Event("draft", "a", -length, "", 0, "x" * length, scope="é") for length in lengths)
    for path in (Store().path, ROOT / "tests/stored/progress-1.sqlite"):
        assert salvage_events(path.read_bytes()) == Store(path).read_events() != []


def test_salvage_invents_no_event_from_randomly_overwritten_sectors(events):
    generator, intact_data = random.Random(1), Store().path.read_bytes()
    for _ in range(20):
        data = bytearray(intact_data)
        for offset in generator.sample(range(0, len(data), 512), 5):
            data[offset : offset + 512] = generator.choice([bytes(512), generator.randbytes(512)])
        recovered = salvage_events(bytes(data))
        assert set(recovered) <= set(events)
        assert len(recovered) > len(events) / 2
