from xclass.progress.exercise_session import ExerciseSession
from xclass.progress.review_session import open_review_session


def test_an_unfinished_review_is_resumed_and_a_finished_one_gets_a_new_variant():
    session = open_review_session("01-icc")
    first_part, second_part = session.exercise.parts
    session.submit_answer(0, first_part.answer)
    session.save_draft(1, "0.")
    assert open_review_session("01-icc").typed == [first_part.answer, "0."]
    session.submit_answer(1, second_part.answer)
    assert open_review_session("01-icc").exercise.variant not in (0, session.exercise.variant)
    assert ExerciseSession.resume("01-icc").exercise.variant == 0
