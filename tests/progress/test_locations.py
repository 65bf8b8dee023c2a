import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers.workbook import ROOT

from xclass.progress import locations
from xclass.progress.event_log import EventLog, get_event_log
from xclass.progress.locations import get_data_directory
from xclass.progress.store import Event, Store


@pytest.fixture
def legacy_directories(tmp_path, monkeypatch):
    """Simulate Windows, and return the data directories of python.org's Python and of two Microsoft Store versions."""
    root = tmp_path / "AppData/Local"
    monkeypatch.setattr(locations, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setenv("LOCALAPPDATA", str(root))
    monkeypatch.delenv("XCLASS_HOME")
    packages = [f"Packages/PythonSoftwareFoundation.Python.3.{minor}_qbz5n2kfra8p0" for minor in (13, 14)]
    directories = [root / "xclass", *(root / package / "LocalCache/Local/xclass" for package in packages)]
    for directory in directories:
        directory.mkdir(parents=True)
    return directories


def test_every_legacy_store_is_imported_unchanged_and_outlives_its_directory(legacy_directories, tmp_path):
    paths = [directory / "progress.sqlite" for directory in legacy_directories]
    shutil.copyfile(ROOT / "tests/stored/progress-1.sqlite", paths[0])
    for path in paths[1:]:
        Store(path).add([Event("hint", "a", 0, "")])
    expected = {event for path in paths for event in Store(path).read_events()}
    paths[2].write_bytes(b"x" * 100 + paths[2].read_bytes()[100:])
    contents = [path.read_bytes() for path in paths]
    assert set(get_event_log().read()) == expected
    assert [path.read_bytes() for path in paths] == contents
    shutil.rmtree(tmp_path / "AppData")
    assert set(Store(tmp_path / ".xclass/progress.sqlite").read_events()) == expected


def test_a_legacy_store_that_grows_is_imported_again(legacy_directories):
    path = legacy_directories[1] / "progress.sqlite"
    for count in (1, 2):
        Store(path).add([Event("hint", "a", 0, "")])
        os.utime(path, (count, count))
        assert len(EventLog(get_data_directory()).read()) == count


def test_the_newest_legacy_name_is_copied(legacy_directories):
    for directory, (name, time) in zip(legacy_directories, [("Old", 1), ("José", 3), ("Older", 0)], strict=True):
        (directory / "name.txt").write_text(name, encoding="utf-8")
        os.utime(directory / "name.txt", (time, time))
    assert (get_data_directory() / "name.txt").read_text(encoding="utf-8") == "José"


def test_an_explicit_home_imports_nothing(legacy_directories, tmp_path, monkeypatch):
    Store(legacy_directories[0] / "progress.sqlite").add([Event("hint", "a", 0, "")])
    monkeypatch.setenv("XCLASS_HOME", str(tmp_path / "other"))
    assert get_event_log().read() == []
