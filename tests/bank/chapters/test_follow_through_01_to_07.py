"""Follow-through credit in chapters 1 to 7: a sound step from a wrong earlier answer, and nothing else."""

from math import comb, exp

import numpy as np
import pytest
from helpers.bank import list_variants, mark_numeric_parts, round_to_figures


def count_pairs_from_wrong_row_pairs(p):
    counts = np.array(p.counts)
    cell_pairs = sum(comb(count, 2) for count in counts.flat)
    row_pairs, column_pairs = (sum(comb(total, 2) for total in counts.sum(axis)) - cell_pairs for axis in (1, 0))
    wrong_row_pairs = row_pairs + 1
    return [cell_pairs, wrong_row_pairs, comb(counts.sum(), 2) - cell_pairs - wrong_row_pairs - column_pairs]


# Each gives the answers of a candidate whose second-last answer is wrong, and whose last is computed from it.
WRONG_STARTS = {
    "01-difference": lambda p: [p.within, p.within + 2 * p.between],
    "02-work-backward": lambda p: [p.inner_icc * p.total, p.total * (1 - p.outer_icc - p.inner_icc)],
    "03-cell-covariance": lambda p: [
        p.interaction,
        (p.variance_a if p.shares_a else p.variance_b) / (p.interaction + p.residual),
    ],
    "04-count-pairs": count_pairs_from_wrong_row_pairs,
    "05-two-rates": lambda p: [2.5, 2.5 + (p.low_rate + p.high_rate) / 2],
    "06-two-equations": lambda p: [0.013, p.total - p.known_covariance - 0.013],
    "07-prior-on-a-ridge": lambda p: [0.5, 1 / (1 + exp(-p.loglik_difference))],
}


@pytest.mark.parametrize("exercise_id", WRONG_STARTS)
def test_only_the_step_from_the_typed_answer_earns_follow_through_credit(exercise_id):
    for exercise, p in list_variants(exercise_id, range(10)):
        *earlier, last = map(round_to_figures, WRONG_STARTS[exercise_id](p))
        *_, start, step = mark_numeric_parts(exercise, [*earlier, last])
        assert (start.status, step.status, step.follow_through) == ("incorrect", "correct", True), exercise.variant
        assert not mark_numeric_parts(exercise, [*earlier, last + 1000])[-1]
        assert not exercise.parts[len(earlier)].check(last), exercise.variant
