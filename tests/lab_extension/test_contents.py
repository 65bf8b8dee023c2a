import pytest

import xclass as xc
from xclass.lab_extension import contents
from xclass.lab_extension.contents import START_NOTEBOOK, build_contents, summarize_progress
from xclass.lab_extension.originals import Original, load_originals
from xclass.lab_extension.positions import PositionStore
from xclass.progress.exercise_session import ExerciseSession
from xclass.progress.store import Store
from xclass.workspace import sync_notebooks


def test_every_shipped_notebook_is_listed_once_with_its_own_label():
    listed = build_contents()
    paths = [path for chapters in listed.parts.values() for chapter in chapters for path in chapter.paths.values()]
    assert sorted(paths + listed.extras) == sorted(load_originals())
    assert len(set(listed.labels.values())) == len(load_originals())
    assert listed.labels["solutions/01-shared-effects.ipynb"] == "Solutions 1: Shared effects"


def test_new_chapters_join_their_part(monkeypatch):
    titles = {5: "Five", 7: "Seven", 8: "Eight", 16: "Yes/no responses", 17: "Pattern 2: clustered", 21: "Last"}
    originals = {f"notebooks/{n:02}-name.ipynb": Original(f"{n}. {title}", [], []) for n, title in titles.items()}
    monkeypatch.setattr(contents, "load_originals", lambda: originals)
    parts = list(build_contents().parts.values())
    assert [[chapter.number for chapter in part] for part in parts] == [[5, 16, 7], [8], [17, 21]]
    assert {chapter.number: chapter.title for part in parts for chapter in part} == titles


def test_progress_counts_a_mastered_exercise_in_its_chapter():
    session = ExerciseSession.resume("01-icc")
    for index, part in enumerate(session.exercise.parts):
        session.submit_answer(index, part.answer)
    chapters = summarize_progress()["chapters"]
    assert chapters[1] == {"exercise_count": len(xc.exercises(1)), "mastered_count": 1, "due_count": 0}
    assert chapters[2]["mastered_count"] == 0


def test_a_damaged_store_is_reported_and_left_unchanged(home):
    home.mkdir()
    Store().path.write_bytes(b"not a database" * 100)
    assert "damaged" in summarize_progress()["error"]
    assert Store().path.read_bytes() == b"not a database" * 100


def test_the_last_read_page_is_the_latest_existing_page_of_a_chapter(tmp_path):
    sync_notebooks(tmp_path)
    store = PositionStore(tmp_path)
    assert store.find_last_read() is None
    chapter, problems = "notebooks/02-nested-factors.ipynb", "exercises/01-shared-effects.ipynb"
    for path in (chapter, problems, chapter, START_NOTEBOOK, "own.ipynb"):
        store.write_position(path, {})
    assert store.find_last_read() == chapter
    (tmp_path / chapter).unlink()
    assert store.find_last_read() == problems


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"a": ', b"\xff\x00"])
def test_a_damaged_positions_file_is_replaced(tmp_path, content):
    store = PositionStore(tmp_path)
    store.path.parent.mkdir()
    store.path.write_bytes(content)
    store.write_position("a.ipynb", {"offset": 1})
    assert store.read_positions() == {"a.ipynb": {"offset": 1}}
