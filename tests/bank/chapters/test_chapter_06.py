"""Chapter 6's worked figures, rules and non-numeric keys, by linear algebra on the full matrices."""

import re
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from helpers.bank import list_variants
from helpers.covariance import build_crossed_matrix, count_pair_kinds
from scipy.sparse.csgraph import connected_components

import xclass as xc
from xclass.views.chapters import identifiability as show

CROSSED = "(1 | subject) + (1 | item)"
MODEL = xc.Model(CROSSED, variances={"subject": 0.36, "item": 0.16, "residual": 0.48})
RING = [[2, 2, 0], [0, 2, 2], [2, 0, 2]]
TWO_COMPONENTS = np.kron(np.eye(2, dtype=int), np.ones((2, 2), dtype=int)).tolist()


def build_patterns(counts):
    """Return the covariance patterns of the row factor, the column factor and the residual."""
    return np.array([build_crossed_matrix(counts, *variances) for variances in np.eye(3)])


def compute_rank(matrices):
    return np.linalg.matrix_rank([matrix.ravel() for matrix in matrices], tol=1e-8)


def is_identified(counts, interaction=False):
    a, b, eye = build_patterns(counts)
    centering = eye - 1 / len(eye)
    return (
        compute_rank([centering @ pattern @ centering for pattern in [a, b, eye] + [a * b] * interaction])
        == 3 + interaction
    )


def count_components(counts):
    a, b, _ = build_patterns(counts)
    return connected_components(a + b)[0]


def add_responses(counts, cells, increment=1):
    new_counts = np.array(counts)
    for cell in cells:
        new_counts[cell] += increment
    return new_counts


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (RING, (3, True)),
        ([[1, 0], [0, 1]], (1, False)),
        ([[2, 0], [0, 2]], (2, False)),
        (TWO_COMPONENTS, (3, True)),
        ([[2, 2, 2]], (3, False)),
    ],
)
def test_each_worked_design_has_the_stated_rank_and_identifiability(counts, expected):
    identification = MODEL.identify(show.design(counts))
    assert (
        (identification.rank, identification.identified)
        == (compute_rank(build_patterns(counts)), is_identified(counts))
        == expected
    )


def test_the_worked_covariances_match_the_full_matrix():
    assert np.tensordot([0.36, 0.16, 0.48], build_patterns(RING), 1)[0, 1] == pytest.approx(0.52)
    assert float(MODEL.covariance(same=("subject", "item"))) == 0.52
    for cell_size in (1, 2):
        first, second = (
            np.tensordot([*v, 0.3], build_patterns([[cell_size, 0], [0, cell_size]]), 1)
            for v in ((0.4, 0.2), (0.2, 0.4))
        )
        assert np.allclose(first, second)
    V = np.tensordot([0.36, 0.16, 0.48], build_patterns(RING), 1)
    assert [V[0, 0] + V[j, j] - 2 * V[0, j] for j in (1, 2, 8, 4)] == pytest.approx([0.96, 1.28, 1.68, 2])


def test_the_lab_challenges_have_the_stated_minimum_sizes():
    empty, cells = np.zeros((3, 3), dtype=int), list(np.ndindex(3, 3))
    assert not any(
        is_identified(add_responses(empty, two_cells)) for two_cells in combinations_with_replacement(cells, 2)
    )
    assert is_identified([[1, 1], [1, 0]])
    assert all(is_identified(add_responses(empty, four_cells)) for four_cells in combinations(cells, 4))
    filled = list(map(tuple, np.argwhere(TWO_COMPONENTS)))
    subsets = [
        add_responses(np.zeros((4, 4), dtype=int), kept) for size in (2, 3, 4) for kept in combinations(filled, size)
    ]
    assert min(counts.sum() for counts in subsets if is_identified(counts) and count_components(counts) == 2) == 4
    assert show.explore_lab("One subject").counts.tolist() == [[2, 2, 2]]
    assert all(is_identified([[2, 2, 2], row]) for row in np.eye(3, dtype=int))


def test_the_simulated_gap_averages_to_the_interaction_variance():
    variances = {"subject": 0.30, "item": 0.12, "residual": 0.58}
    additive = xc.Model(CROSSED, variances=variances)
    with_interaction = xc.Model(CROSSED + " + (1 | subject:item)", variances={**variances, "subject:item": 0.06})
    assert [float(m.covariance(same=("subject", "item"))) for m in (additive, with_interaction)] == [0.42, 0.48]
    additive_gaps = show.simulate_gaps(additive, 2000)
    assert additive_gaps.mean() == pytest.approx(0, abs=0.01)
    assert 0.5 < np.mean(np.abs(additive_gaps) >= 0.06) < 0.6
    assert show.simulate_gaps(with_interaction, 2000).mean() == pytest.approx(0.06, abs=0.01)


@pytest.mark.parametrize(("exercise_id", "increment"), [("06-one-more", 1), ("06-weakest-link", -1)])
def test_exactly_the_right_cells_are_accepted(exercise_id, increment):
    for exercise, p in list_variants(exercise_id):
        (part,), counts = exercise.parts, p.counts
        assert is_identified(counts) == (increment < 0)
        for cell in part.cells:
            new_counts = add_responses(counts, [cell], increment)
            assert bool(part.check(part.format_cells([cell]))) == (
                new_counts.min() >= 0 and is_identified(new_counts) == (increment > 0)
            )


@pytest.mark.parametrize("exercise_id", ["06-keep-the-islands", "06-finish-the-pilot"])
def test_exactly_the_right_designs_are_accepted(exercise_id):
    for exercise, p in list_variants(exercise_id, range(4)):
        for interaction, part in enumerate(exercise.parts):
            counts = p.counts
            min_components = count_components(counts) if "islands" in exercise_id else 1
            for size in range(1, part.budget + 1):
                for cells in combinations_with_replacement(part.cells, size):
                    new_counts = add_responses(counts, cells)
                    expected = is_identified(new_counts, interaction) and count_components(new_counts) >= min_components
                    assert bool(part.check(part.format_cells(cells))) == expected
                    assert not expected or size == part.budget


def test_the_verdicts_follow_from_the_wording():
    for exercise, _ in list_variants("06-three-verdicts"):
        for text, verdict in exercise.parts[0].pairs.items():
            cell_size = 1 if "one response" in text else 2
            if "single" in text:
                counts = [[cell_size] * 3]
            else:
                block = [[1]] if "one to one" in text else [[1, 1]] * (2 if "towns" in text else 1)
                counts = cell_size * np.kron(np.eye(2, dtype=int), block)
            assert ("below" in verdict) == (compute_rank(build_patterns(counts)) < 3)
            assert ("and identified" in verdict) == is_identified(counts)


def test_the_taught_rules_agree_with_the_model_and_linear_algebra_on_every_small_table():
    with_interaction = xc.Model(f"{CROSSED} + (1 | subject:item)")
    for flat in list(product(range(3), repeat=6))[1:]:
        counts = np.reshape(flat, (2, 3))
        kinds, design = set(count_pair_kinds(counts)), show.design(counts)
        identification = MODEL.identify(design)
        assert identification.rank == compute_rank(build_patterns(counts)) == min(3, 1 + len(kinds - {(False, False)}))
        has_two_levels = min(counts.any(axis=axis).sum() for axis in (0, 1)) > 1
        assert identification.identified == is_identified(counts) == (len(kinds) >= 3)
        assert identification.identified == (identification.rank == 3 and has_two_levels)
        assert with_interaction.identify(design).identified == is_identified(counts, True) == (len(kinds) == 4)


def test_the_keyed_kinds_of_pair_are_those_in_the_table():
    for exercise, p in list_variants("06-pairs-and-rank"):
        is_keyed = [claim.true for claim in exercise.parts[0].claims.values()]
        kinds = count_pair_kinds(p.counts)
        assert is_keyed == [kind in kinds for kind in [(True, False), (False, True), (True, True), (False, False)]]


def test_a_variance_is_keyed_as_determined_if_its_pattern_is_independent_of_the_others():
    for exercise, p in list_variants("06-what-is-determined"):
        patterns = build_patterns(p.counts)
        determined = [
            name
            for i, name in enumerate(p.variance_names)
            if compute_rank(np.delete(patterns, i, axis=0)) < compute_rank(patterns)
        ]
        opening = "Each of" if len(determined) == 3 else f"The {determined[0]} variance" if determined else "The total"
        assert exercise.parts[0].right.startswith(opening)


def test_only_the_keyed_variances_give_the_same_v():
    for exercise, p in list_variants("06-twins"):
        (part,), V = exercise.parts, build_crossed_matrix(p.counts, *p.variances)
        for option in part.options:
            variances = [int(entry.split()[-1]) for entry in option.split(", ")]
            assert np.array_equal(build_crossed_matrix(p.counts, *variances), V) == (option == part.right)


def test_a_step_is_keyed_as_a_remedy_just_when_its_table_is_identified():
    for exercise, p in list_variants("06-steps-that-identify"):
        assert not is_identified(p.counts, p.has_interaction)
        for step, claim in exercise.parts[0].claims.items():
            assert claim.true == is_identified(p.tables.get(step, p.counts), p.has_interaction)


def test_a_gap_is_keyed_by_its_size_in_standard_deviations():
    for exercise, p in list_variants("06-judge-the-gap"):
        part, gap = exercise.parts[2], p.cell_covariance - p.row_covariance - p.column_covariance
        if match := re.search(r"standard deviation (\d+\.\d+)", part.question):
            z = float(gap) / float(match[1])
            assert (z > 3.5 and "too large" in part.right) or (z < 1 and "no larger" in part.right)
        else:
            assert "do not say" in part.right
