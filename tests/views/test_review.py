from dataclasses import replace

from helpers.progress import START, lock_store, overwrite_header, perform_steps, record_correct_answer
from helpers.workbook import enter_answer, find_buttons, get_displayed_text

import xclass as xc
from xclass.progress.store import Event, Store


def click_button(panel, text):
    find_buttons(panel, text)[0].click()


def upload_file(panel, content):
    panel.upload.value = ({"name": "p.sqlite", "type": "", "size": 1, "content": content, "last_modified": START},)


def test_review_shows_what_is_due_on_an_unused_variant_and_leaves_the_chapter_card():
    review = xc.Review()
    assert "Nothing to review yet" in get_displayed_text(review)
    record_correct_answer(0, 1)
    click_button(review, "Refresh")
    assert "1 due now" in get_displayed_text(review)
    problem = review.card.session.exercise
    assert (problem.id, problem.variant) == ("01-icc", 2)
    for index, part in enumerate(problem.parts):
        enter_answer(part, review.card.entries[index], part.answer)
        find_buttons(review, "Check")[index].click()
    assert "Nothing is due" in get_displayed_text(review)
    assert xc.ask("01-icc").session.exercise.variant == 0


def test_a_skipped_exercise_returns_and_nothing_is_recorded():
    ids = xc.exercises(1)[:2]
    for day, id in enumerate(ids):
        record_correct_answer(day, 0, id)
    review, shown_ids = xc.Review(), []
    for _ in range(3):
        click_button(review, "Next exercise")
        shown_ids.append(review.card.session.exercise.id)
    assert shown_ids == [*ids, ids[0]]
    assert len(Store().read_events()) == 2


def test_both_panels_follow_an_answer_on_any_card():
    review, mastery = xc.Review(), xc.Mastery()
    empty_tables = get_displayed_text(mastery)
    perform_steps(0, "rr", scope="mock")
    assert "Nothing is due" in get_displayed_text(review)
    assert empty_tables != get_displayed_text(mastery) == get_displayed_text(xc.Mastery())


def test_an_export_merges_repeatably_updates_review_and_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    event = Event("answer", "01-icc", 0, "", 0, "1", "incorrect", "<b>bold</b>", time=START.timestamp())
    Store().add([event, replace(event, variant=1, uid="other")])
    click_button(xc.Mastery(), "Export")
    monkeypatch.setenv("XCLASS_HOME", str(tmp_path / "elsewhere"))
    review, mastery = xc.Review(), xc.Mastery()
    for expected in ("Added 2 records", "2 were here already"):
        upload_file(mastery, (tmp_path / "my-progress.sqlite").read_bytes())
        assert expected in get_displayed_text(mastery)
    assert "&lt;b&gt;bold" in get_displayed_text(mastery)
    assert "1 due now" in get_displayed_text(review)
    upload_file(mastery, b"")
    assert "p.sqlite is not an xclass progress file" in get_displayed_text(mastery)
    assert "Added" not in get_displayed_text(mastery)


def test_a_damaged_store_is_reported_and_one_repair_restores_both_panels():
    record_correct_answer(0, 0)
    overwrite_header()
    review, mastery = xc.Review(), xc.Mastery()
    assert all("is damaged" in get_displayed_text(panel) for panel in (review, mastery))
    click_button(mastery, "Repair")
    assert "recovered 1 record" in get_displayed_text(mastery)
    assert "1 due now" in get_displayed_text(review)
    assert find_buttons(review, "Repair") == find_buttons(mastery, "Repair") == []


def test_a_locked_store_is_reported_without_an_offer_to_repair():
    record_correct_answer(0, 0)
    with lock_store():
        mastery = xc.Mastery()
    assert "locked" in get_displayed_text(mastery)
    assert find_buttons(mastery, "Repair") == []
    click_button(mastery, "Refresh")
    assert "locked" not in get_displayed_text(mastery)
