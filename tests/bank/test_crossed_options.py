"""Options sampled from a product of dimensions."""

import pytest

from xclass.bank.common.crossed_options import draw_crossed_choice, draw_error_choice
from xclass.bank.seeded_random import RejectedDraw, SeededRandom
from xclass.questions.base import Mistake

ERRORS = {name: Mistake(name, "Feedback.", "8.2").with_reason(name) for name in "abc"}
DIMENSIONS = [{"x": None, "a": ERRORS["a"], "b": ERRORS["b"]}, {"y": None, "c": ERRORS["c"]}]


def test_each_distractor_has_the_reasons_of_all_its_errors():
    choice = draw_error_choice(SeededRandom("seed"), "Which?", ERRORS, " ".join, ["Hint."])
    assert (choice.right, len(choice.wrong)) == ("", 4)
    assert all(mistake.reason == option and mistake.name in option for option, mistake in choice.wrong.items())


@pytest.mark.parametrize(
    "draw_choice",
    [
        lambda draw: draw_error_choice(draw, "Which?", ERRORS, "".join, ["Hint."]),
        lambda draw: draw_crossed_choice(draw, "Which?", DIMENSIONS, str.__add__, ["Hint."]),
    ],
)
def test_the_option_nearest_to_the_others_is_the_key_at_the_chance_rate(draw_choice):
    win_count = 0
    for seed in range(1000):
        options = draw_choice(SeededRandom(str(seed))).options
        distances = [sum(len(set(one) ^ set(other)) for other in options) for one in options]
        win_count += (distances[0] == min(distances)) / distances.count(min(distances))
    assert win_count / 1000 == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize("format_option", [lambda errors: str(len(errors)), lambda errors: "".join(errors).strip("a")])
def test_a_draw_is_rejected_if_it_has_too_few_options_or_an_error_gives_the_key(format_option):
    with pytest.raises(RejectedDraw):
        draw_error_choice(SeededRandom("seed"), "Which?", ERRORS, format_option, ["Hint."])
