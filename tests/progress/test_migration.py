import shutil
import sqlite3
from contextlib import closing
from dataclasses import astuple

import pytest
from helpers.workbook import ROOT

from xclass.cli import main
from xclass.progress.store import Event, Store

VERSION_1 = ROOT / "tests/stored/progress-1.sqlite"


def run_query(path, query):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA writable_schema = ON")  # lets SQLite before 3.37 read a STRICT table
        return connection.execute(query).fetchall()


@pytest.fixture
def old_path(tmp_path):
    return shutil.copyfile(VERSION_1, tmp_path / "old.sqlite")


def test_the_first_write_migrates_every_row_to_the_empty_scope(old_path):
    expected = [(*row, "") for row in run_query(old_path, "SELECT * FROM events ORDER BY time, rowid")]
    event = Event("hint", "a", 0, "", scope="set", time=4e9)
    assert Store(old_path).add([event]) == 1
    assert [astuple(each) for each in Store(old_path).read_events(scope="")] == expected != []
    assert Store(old_path).read_events(scope="set") == [event]
    assert run_query(old_path, "PRAGMA user_version") == [(2,)]
    assert "STRICT" not in str(run_query(old_path, "SELECT sql FROM sqlite_master"))


def test_a_merge_reads_a_read_only_version_1_file_and_leaves_it_unchanged(old_path):
    old_path.chmod(0o444)
    assert main(["progress", "--merge", str(old_path)]) == 0
    assert Store().read_events() == Store(old_path).read_events() != []
    assert old_path.read_bytes() == VERSION_1.read_bytes()


def test_an_export_to_a_version_1_file_keeps_its_events(old_path):
    old_events, event = Store(old_path).read_events(), Event("hint", "a", 0, "", scope="set", time=4e9)
    Store().add([event])
    assert main(["progress", "--export", str(old_path)]) == 0
    assert Store(old_path).read_events() == [*old_events, event]
