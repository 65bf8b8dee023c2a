"""The card, driven through its own controls."""

import pytest
from helpers.workbook import enter_answer, find_buttons, get_displayed_text, walk_widgets

import xclass as xc
from xclass.progress.store import Store


def submit_text(card, part, text):
    field = card.entries[part].field
    field.value = text
    field._handle_custom_msg({"event": "submit"}, [])


def read_attempts():
    return [event for event in Store().read_events() if event.action == "answer"]


@pytest.mark.parametrize("id", xc.exercises())
def test_every_exercise_can_be_solved_on_its_card_and_is_found_again(id):
    card = xc.ask(id)
    for index, part in enumerate(card.session.exercise.parts):
        enter_answer(part, card.entries[index], part.answer)
        find_buttons(card, "Check")[index].click()
    assert "✓ Solved" in get_displayed_text(card)
    assert card.error_output.value == ""
    again = xc.ask(id)
    assert "✓ Solved" in get_displayed_text(again)
    assert [entry.typed for entry in again.entries] == [entry.typed for entry in card.entries]


def test_a_mistake_is_named_and_saved():
    card = xc.ask("01-icc")
    submit_text(card, 0, xc.exercise("01-icc").parts[0].mistakes["residual left out of the total"])
    assert "✗ Not yet: residual left out of the total" in get_displayed_text(card)
    (event,) = read_attempts()
    assert (event.status, event.mistake, event.section) == ("incorrect", "residual left out of the total", "1.4")


def test_unreadable_and_repeated_answers_cost_no_attempt():
    card = xc.ask("01-icc")
    submit_text(card, 0, "1,712")
    assert "no attempt is used" in get_displayed_text(card)
    assert read_attempts() == []
    submit_text(card, 0, "1/3")
    submit_text(card, 0, "1/3")
    assert r"\frac{1}{3}" in get_displayed_text(card)
    assert "no attempt is used" not in get_displayed_text(card)
    assert len(read_attempts()) == 1


def test_hints_come_one_at_a_time():
    card = xc.ask("01-icc")
    hint = find_buttons(card, "Hint")[0]
    hint.click()
    assert "Hint 1 of 2" in get_displayed_text(card)
    assert "Hint 2" not in get_displayed_text(card)
    hint.click()
    assert "Hint 2 of 2" in get_displayed_text(xc.ask("01-icc"))
    assert hint.description == "No more hints"


def test_the_solution_is_shown_on_request():
    card = xc.ask("01-icc")
    assert "Answers:" not in get_displayed_text(card)
    find_buttons(card, "Show solution")[0].click()
    assert "Answers:" in get_displayed_text(card)
    find_buttons(card, "Hide solution")[0].click()
    assert "Answers:" not in get_displayed_text(card)


def test_new_numbers_are_new_and_are_kept():
    card = xc.ask("01-icc")
    first = card.session.exercise
    submit_text(card, 0, "1")
    find_buttons(card, "New numbers")[0].click()
    assert card.session.exercise.question != first.question
    assert card.entries[0].typed == ""
    assert xc.ask("01-icc").session.exercise is card.session.exercise
    assert xc.ask("01-icc", variant=0).entries[0].typed == "1"


def test_follow_through_is_not_counted_as_solved():
    card = xc.ask("01-icc")
    ratio = card.session.exercise.parts[1]
    submit_text(card, 0, "1000")
    submit_text(card, 1, str(ratio.rule(1000)))
    assert "Follows from your earlier answer" in get_displayed_text(card)
    assert "0 of 2 right" in get_displayed_text(card)


def test_typed_text_stays_text():
    for id in ("01-icc", "01-write-the-formula"):
        card = xc.ask(id)
        submit_text(card, 0, "`<img src=x>`")
        notes = [widget.value for widget in walk_widgets(card.widget) if widget in card.notes]
        assert "Not read" in notes[0]
        assert "<img" not in notes[0]


def test_damaged_store_is_reported_and_repaired_from_the_card_without_loss(home):
    home.mkdir()
    (home / "progress.sqlite").write_bytes(b"not a database" * 100)
    card = xc.ask("01-icc")
    assert "earlier work cannot be shown" in get_displayed_text(card)
    submit_text(card, 0, "1")
    assert "Not yet" in get_displayed_text(card)
    find_buttons(card, "Repair")[0].click()
    assert "cannot be shown" not in get_displayed_text(card)
    assert card.answers[0] == "1"
    submit_text(card, 0, "2")
    assert [event.typed for event in read_attempts()] == ["1", "2"]


@pytest.mark.parametrize("id", ["01-icc", "01-choose-v"])
def test_verdict_is_shown_only_beside_the_checked_answer(id):
    card = xc.ask(id)
    part = card.session.exercise.parts[0]
    enter_answer(part, card.entries[0], part.answer)
    find_buttons(card, "Check")[0].click()
    assert "✓ Correct" in get_displayed_text(card)
    enter_answer(part, card.entries[0], next(iter(part.mistakes.values())))
    assert "✓" not in get_displayed_text(card)
    assert "✗" not in get_displayed_text(card)
    assert "✓" not in get_displayed_text(xc.ask(id))
    enter_answer(part, card.entries[0], part.answer)
    assert "✓ Correct" in get_displayed_text(card)
    assert len(read_attempts()) == 1


def test_unchecked_text_is_restored_without_costing_an_attempt():
    xc.ask("01-icc").entries[0].field.value = "12.5"
    assert xc.ask("01-icc").answers == ["12.5", ""]
    assert read_attempts() == []


def test_unchecked_earlier_answer_is_carried():
    card = xc.ask("07-filled-with-zeros", 5)
    card.entries[0].field.value = "17.2"
    submit_text(card, 1, "111")
    assert "✓ Correct" in get_displayed_text(card)
    assert [event.status for event in read_attempts()] == ["correct"]


def test_check_marks_its_own_box_when_another_card_has_a_later_draft():
    first_card, second_card = xc.ask("01-icc"), xc.ask("01-icc")
    answer = first_card.session.exercise.parts[0].answer
    first_card.entries[0].field.value = answer
    second_card.entries[0].field.value = "1"
    find_buttons(first_card, "Check")[0].click()
    assert first_card.answers[0] == answer
    assert "✓ Correct" in get_displayed_text(first_card)


def test_late_events_of_a_replaced_variant_do_not_reach_the_new_one():
    card = xc.ask("01-icc")
    old_field, old_check_button = card.entries[0].field, find_buttons(card, "Check")[0]
    find_buttons(card, "New numbers")[0].click()
    card.entries[0].field.value = "7"
    old_field.value = "1"
    old_check_button.click()
    assert xc.ask("01-icc").answers == ["7", ""]
    assert read_attempts() == []


def test_an_error_in_a_handler_is_shown(monkeypatch):
    card = xc.ask("01-icc")
    monkeypatch.setattr(card.session, "draw_new_variant", lambda: 1 / 0)
    find_buttons(card, "New numbers")[0].click()
    assert "division by zero" in get_displayed_text(card)


def test_check_needs_every_part_and_records_nothing(home):
    answers = [part.answer for part in xc.exercise("01-icc", 3).parts]
    assert xc.check("01-icc", *answers, variant=3) is True
    assert xc.check("01-icc", answers[0], "7", variant=3) is False
    with pytest.raises(ValueError, match="takes 2 answers"):
        xc.check("01-icc", answers[0])
    assert not home.exists()
