import pytest
from helpers.progress import lock_store, overwrite_header, perform_steps

from xclass.cli import main
from xclass.progress.store import Store
from xclass.progress.transfer import export_progress, merge_progress


def test_two_computers_merge_to_the_same_events(tmp_path, monkeypatch):
    export_path, histories = str(tmp_path / "my progress.sqlite"), []
    for variant, computer in enumerate(("home", "work")):
        monkeypatch.setenv("XCLASS_HOME", str(tmp_path / computer))
        perform_steps(variant, "wrr")
        assert main(["progress", "--export", export_path]) == 0
    for computer in ("home", "work", "work"):
        monkeypatch.setenv("XCLASS_HOME", str(tmp_path / computer))
        assert main(["progress", "--merge", export_path]) == 0
        histories.append(Store().read_events())
    assert histories[0] == histories[1] == histories[2]
    assert len(histories[0]) == 6


@pytest.mark.parametrize("option", ["--merge", "--export"])
def test_another_kind_of_file_is_refused_and_unchanged(tmp_path, capsys, option):
    (tmp_path / "notes.txt").write_bytes(b"my notes" * 50)
    assert main(["progress", option, str(tmp_path / "notes.txt")]) == 1
    assert "notes.txt" in capsys.readouterr().err
    assert (tmp_path / "notes.txt").read_bytes() == b"my notes" * 50


def test_an_export_includes_pending_events(tmp_path):
    perform_steps(0, "r")
    with lock_store("IMMEDIATE"):
        perform_steps(1, "r")
        export_progress(tmp_path / "export.sqlite")
    assert len(Store(tmp_path / "export.sqlite").read_events()) == 2


def test_a_damaged_store_exports_nothing(tmp_path):
    perform_steps(0, "r")
    overwrite_header()
    assert main(["progress", "--export", str(tmp_path / "export.sqlite")]) == 1
    assert not (tmp_path / "export.sqlite").exists()


def test_a_damaged_source_gives_its_intact_events_and_is_unchanged(tmp_path):
    perform_steps(0, "rr")
    expected = Store().read_events()
    overwrite_header()
    source_path = Store().path.rename(tmp_path / "backup.sqlite")
    data = source_path.read_bytes()
    assert "backup.sqlite is damaged" in merge_progress(source_path)
    assert (Store().read_events(), source_path.read_bytes()) == (expected, data)
