"""Claims that are computed from a scenario."""

import pytest

from xclass.bank.common.scenario_claims import (
    draw_stated_value,
    draw_statements,
    list_measured_claims,
    list_opposite_claims,
    list_threshold_claims,
)
from xclass.bank.seeded_random import RejectedDraw, SeededRandom
from xclass.questions.base import Mistake

MISTAKES = [Mistake(name, "Feedback.", "8.2") for name in "abcd"]
CLAIMS = [claim for each in MISTAKES for claim in list_opposite_claims("{}", ("up", "down"), True, "Reason.", each)]


@pytest.mark.parametrize("claims", [CLAIMS, CLAIMS + 3 * CLAIMS[::2]])
def test_statements_have_distinct_mistakes_and_are_half_true(claims):
    parts = [draw_statements(SeededRandom(str(seed)), claims, "Hint.") for seed in range(400)]
    assert all(len({claim.mistake for claim in part.claims}) == 3 for part in parts)
    assert sum(claim.true for part in parts for claim in part.claims) / 1200 == pytest.approx(0.5, abs=0.04)


def test_a_draw_with_fewer_than_three_mistakes_is_rejected():
    with pytest.raises(RejectedDraw):
        draw_statements(SeededRandom("seed"), CLAIMS[:4], "Hint.")


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (0.5, [("yes", False, "low"), ("no", True, "low")]),
        (1.5, []),
        (3, [("yes", True, "high"), ("no", False, "high")]),
    ],
)
def test_a_measured_claim_is_made_only_outside_its_limits(measure, expected):
    claims = list_measured_claims(measure, (1, 2), "yes", ("low", "high"), MISTAKES[0], "no")
    assert [(claim.text, claim.true, claim.reason) for claim in claims] == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0.35, {"0.3": True, "0.4": False}), (0.41, {"0.3": True, "0.5": False}), (0.11, {"0.2": False})],
)
def test_thresholds_are_the_nearest_positive_multiples_beyond_the_margin(value, expected):
    claims = list_threshold_claims(value, 0.1, 0.02, "{}", "Reason.", MISTAKES[0])
    assert {claim.text: claim.true for claim in claims} == expected


def test_a_stated_value_is_correct_with_probability_one_half():
    values = [draw_stated_value(SeededRandom(str(seed)), 0, 1, 2) for seed in range(1000)]
    assert [values.count(value) / 1000 for value in range(3)] == pytest.approx([0.5, 0.25, 0.25], abs=0.04)
