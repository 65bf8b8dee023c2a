"""Chapter 4's worked figures and non-numeric keys, by listing every response and every pair."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from helpers.bank import list_variants
from helpers.covariance import build_crossed_matrix, count_pair_kinds

import xclass as xc
from xclass.formatting import format_matrix
from xclass.views.chapters import incomplete_designs as show

FACTORY_COUNTS = [[2, 1, 0], [0, 1, 2], [1, 0, 1]]


def has_two_filled_cells_per_level(counts):
    return min(*(counts > 0).sum(0), *(counts > 0).sum(1)) >= 2


def is_connected(counts):
    return (np.linalg.matrix_power((counts @ counts.T > 0).astype(int), len(counts)) > 0).all()


def test_the_factory_design_has_the_stated_incidence_edges_and_pairs():
    design = xc.Design.from_counts(FACTORY_COUNTS, ("machine", "operator"))
    machine, operator = (design.incidence(factor).toarray() for factor in design.factors)
    assert (machine.T @ operator).tolist() == FACTORY_COUNTS
    assert machine.sum(axis=1).tolist() == operator.sum(axis=1).tolist() == [1] * 8
    assert (machine.sum(axis=0).tolist(), operator.sum(axis=0).tolist()) == ([3, 3, 2], [3, 2, 3])
    assert (len(design.edges()), len(design.components()), is_connected(np.array(FACTORY_COUNTS))) == (9 - 3, 1, True)
    counted = {("machine" in same, "operator" in same): count for same, count in design.pairs().items()}
    assert counted == count_pair_kinds(FACTORY_COUNTS) == {(1, 1): 2, (1, 0): 5, (0, 1): 5, (0, 0): 16}


@pytest.mark.parametrize(
    ("formula", "variances", "terms", "wrong_pair_count", "total"),
    [
        ("(1|machine) + (1|operator)", {"machine": 5, "operator": 3, "residual": 2}, (5, 3, 2), 0, 192),
        ("(1|machine)", {"machine": 5, "residual": 5}, (5, 0, 5), 7, 150),
        ("(1|machine:operator)", {"machine:operator": 8, "residual": 2}, (0, 0, 2, 8), 10, 112),
        ("(1|machine/operator)", {"machine": 5, "operator": 3, "residual": 2}, (5, 0, 2, 3), 5, 162),
    ],
)
def test_each_simplified_model_has_the_stated_matrix_and_errors(formula, variances, terms, wrong_pair_count, total):
    design, model = xc.Design.from_counts(FACTORY_COUNTS, ("machine", "operator")), xc.Model(formula, variances)
    truth = xc.Model("(1|machine) + (1|operator)", {"machine": 5, "operator": 3, "residual": 2})
    V = build_crossed_matrix(FACTORY_COUNTS, *terms)
    assert model.covariance_matrix(design).tolist() == V.tolist()
    assert V[0, 4] == V[2, 4] == 0
    assert len(show.beside_the_truth(model, truth, design).axes[1].patches) == 2 * wrong_pair_count
    assert V.sum() == total
    assert f"| {total} |" in show.variance_of_average(design, model=model).markdown


@pytest.mark.parametrize(
    ("exercise_id", "goal"),
    [("04-connect", is_connected), ("04-second-partner", has_two_filled_cells_per_level)],
)
def test_exactly_the_additions_that_reach_the_goal_are_accepted_and_each_has_two_observations(exercise_id, goal):
    for exercise, p in list_variants(exercise_id, range(6)):
        (part,), counts = exercise.parts, np.array(p.counts)
        for size in (1, 2):
            for cells in combinations_with_replacement(product(*map(range, counts.shape)), size):
                new_counts = counts.copy()
                np.add.at(new_counts, tuple(zip(*cells, strict=True)), 1)
                assert bool(part.check(part.format_cells(cells))) == goal(new_counts)
                assert size == 2 or not goal(new_counts)


def test_the_keyed_matrix_is_the_covariance_matrix_of_the_responses():
    for exercise, p in list_variants("04-choose-v"):
        V = build_crossed_matrix(p.counts, p.row_variance, p.column_variance, p.residual)
        assert exercise.parts[0].right == f"${format_matrix(V)}$"
        assert len(exercise.parts[0].options) == 5


def test_a_table_is_keyed_as_consistent_with_nesting_if_each_inner_level_has_one_filled_cell():
    for exercise, p in list_variants("04-could-it-be-nested"):
        filled = np.array(p.counts) > 0
        inner = [factor for factor, axis in zip(p.factors, (1, 0), strict=True) if filled.sum(axis).max() == 1]
        assert (f"consistent with {inner[0]}s nested" if inner else "rules out") in exercise.parts[0].right
        assert len(exercise.parts[0].options) == 5


def test_the_keyed_matrix_follows_from_the_equation():
    for exercise, p in list_variants("04-equation-to-matrix"):
        row, column, cell = (p.variances.get(term, 0) for term in ("u_i", "v_j", "w_{ij}"))
        assert all(f"{variance} for ${term}$" in exercise.prompt for term, variance in p.variances.items())
        assert (
            exercise.parts[0].right
            == f"${format_matrix(build_crossed_matrix(p.counts, row, column, p.residual, cell))}$"
        )
        assert len(exercise.parts[0].options) == 5


def test_only_the_keyed_equation_has_the_required_covariances_and_covariate():
    for exercise, p in list_variants("04-choose-the-equation"):
        (part,), requirements = exercise.parts, exercise.prompt.split("\n- ")[1:]
        required = [
            "are correlated" in requirements[0],
            "are correlated" in requirements[1],
            "exceeds" in requirements[2],
        ]
        subscripts = next(
            (each for each, factor in zip("ij", p.factors, strict=True) if f"once to each {factor}" in exercise.prompt),
            "ijk",
        )
        assert len(part.options) == 5
        for option in part.options:
            row, column, cell = (int(term in option) for term in ("u_i", "v_j", "w_{ij}"))
            _, same_cell, same_row, same_column = build_crossed_matrix([[2, 1], [1, 0]], row, column, 1, cell)[0]
            has_covariances = [same_row > 0, same_column > 0, same_cell > same_row + same_column] == required
            assert (has_covariances and f"x_{{{subscripts}}}" in option) == (option == part.right)
