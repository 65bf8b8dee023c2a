"""Identifiability against brute force: n x n patterns, projected, and every list of cells in turn."""

import random
from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import xclass as xc
from xclass.exact import repairs

CROSSED = "(1 | a) + (1 | b)"
# formula, number of factors, fixed terms, and what each factor is nested in
CASES = [
    ("(1 | a)", 2, [], {}),
    (CROSSED, 2, [], {}),
    ("(1 | a) + (1 | b) + (1 | a:b)", 2, [], {}),
    ("(1 | a/b)", 2, [], {"b": "a"}),
    ("(1 | a:b)", 2, [], {}),
    ("a + (1 | b)", 2, ["a"], {}),
    ("a + (1 | a:b)", 2, ["a"], {"b": "a"}),
    ("b + (1 | a/b)", 2, ["b"], {"b": "a"}),
    ("a + b + (1 | a:b)", 2, ["a", "b"], {}),
    ("(1 | a) + (1 | b) + (1 | c)", 3, [], {}),
    ("(1 | a/b/c)", 3, [], {"b": "a", "c": "ab"}),
    ("(1 | a/b) + (1 | c)", 3, [], {"b": "a"}),
    ("(1 | a) + (1 | b) + (1 | c) + (1 | a:b) + (1 | b:c)", 3, [], {}),
    ("c + (1 | a) + (1 | b)", 3, ["c"], {}),
    ("a + factor(b) + (1 | c)", 3, ["a", "b"], {}),
]


def make_design(table):
    return xc.Design.from_counts(table, factors=tuple("abc"[: np.ndim(table)]))


def build_pattern(rows, factors):
    columns = np.array(rows)[:, ["abc".index(factor) for factor in factors]]
    return (columns[:, None] == columns).all(axis=2).astype(float)


def build_patterns(model, rows):
    return np.array([*(build_pattern(rows, term.factors) for term in model.terms), np.eye(len(rows))])


def project_patterns(model, rows, fixed):
    X = np.hstack([np.ones((len(rows), 1)), *(build_pattern(rows, term) for term in fixed)])
    M = np.eye(len(rows)) - X @ np.linalg.pinv(X, rcond=1e-9)
    return M @ build_patterns(model, rows) @ M


def compute_rank(matrices):
    return np.linalg.matrix_rank(matrices.reshape(len(matrices), -1), tol=1e-8) if len(matrices) else 0


def is_identified(model, rows, fixed):
    return compute_rank(project_patterns(model, rows, fixed)) == len(model.terms) + 1


def respects_nesting(rows, added, nesting):
    """A nested level with data stays where it was seen, and one without goes under a single outer level."""
    for inner, outer in nesting.items():
        for cell in added:
            j = "abc".index(inner)
            observed = {row[: len(outer)] for row in rows if row[j] == cell[j]}
            parents = observed or {next(other for other in added if other[j] == cell[j])[: len(outer)]}
            if cell[: len(outer)] not in parents:
                return False
    return True


def draw_table(rng, depth):
    shape = [rng.choice([1, 2, 2, 2, 3, 3] if depth == 2 else [1, 2, 2, 2, 2, 2, 3]) for _ in range(depth)]
    table = np.zeros(shape, dtype=int)
    for _ in range(rng.randint(1, 7)):
        table[tuple(rng.randrange(size) for size in shape)] += 1
    return table


def assert_matches_brute_force(model, table, fixed, nesting, max_length=3):
    d = make_design(table)
    rows = [d.cell(i) for i in range(d.n)]
    result, K, left = model.identify(d), build_patterns(model, rows), project_patterns(model, rows, fixed)
    assert result.rank == compute_rank(K) == len(result.estimable)
    assert result.identified is bool(is_identified(model, rows, fixed))
    assert result.swallowed == tuple(name for name, k in zip(result.names, left, strict=True) if abs(k).max() < 1e-9)
    undetermined = [
        name for i, name in enumerate(result.names) if compute_rank(np.delete(left, i, axis=0)) == compute_rank(left)
    ]
    assert result.undetermined == tuple(undetermined)
    weights = np.array([[float(e.coeff(model.symbols[name])) for name in result.names] for e in result.estimable])
    assert compute_rank(np.vstack([weights, K.reshape(len(K), -1).T])) == compute_rank(weights) == result.rank
    assert (result.twins is None) == (result.rank == len(K))
    if result.twins:
        one, other = (np.array([float(v) for v in twin.values()]) for twin in result.twins)
        assert (one != other).any() and min(*one, *other) > 0
        assert np.allclose(np.tensordot(one - other, K, 1), 0)
    actual = result.repairs
    assert result.verdict.split(".")[0] in result._repr_markdown_()
    if result.identified:
        assert actual == []
        return
    assert not actual or (respects_nesting(rows, actual, nesting) and is_identified(model, rows + actual, fixed))
    cells = [cell for cell in product(*map(d.levels, d.factors)) if respects_nesting(rows, [cell], nesting)]
    if not actual and not is_identified(model, rows + 2 * cells, fixed):
        return
    assert actual or nesting
    if result.shortest:
        for added in combinations_with_replacement(cells, min(len(actual) - 1, max_length) if actual else max_length):
            assert not (respects_nesting(rows, added, nesting) and is_identified(model, rows + list(added), fixed))


@pytest.mark.parametrize(("formula", "depth", "fixed", "nesting"), CASES)
def test_random_designs_agree_with_brute_force(formula, depth, fixed, nesting):
    rng, model = random.Random(formula), xc.Model(formula)
    for _ in range(25):
        table = draw_table(rng, depth)
        assert_matches_brute_force(model, table, fixed, nesting)
        assert model.identify(make_design(table)).shortest


@pytest.mark.parametrize("limit", ["MAX_CELLS", "MAX_COST", "MAX_ROWS"])
def test_repairs_stay_valid_when_a_search_limit_is_reached(monkeypatch, limit):
    monkeypatch.setattr(repairs, limit, 1)
    rng = random.Random(limit)
    for formula, depth, fixed, nesting in CASES:
        for _ in range(4):
            assert_matches_brute_force(xc.Model(formula), draw_table(rng, depth), fixed, nesting, max_length=2)


@pytest.mark.parametrize(
    ("table", "expected_rank", "verdict", "length"),
    [
        ([[2, 2, 0], [0, 2, 2], [2, 0, 2]], 3, True, 0),
        ([[1, 0], [0, 1]], 1, False, 1),
        ([[2, 0], [0, 2]], 2, False, 1),
        (np.kron(np.eye(2), np.ones((2, 2))), 3, True, 0),
        ([[2, 2, 2]], 3, False, 0),
        ([[2, 2, 2], [0, 0, 0]], 3, False, 1),
    ],
)
def test_chapter_6_designs_have_the_expected_rank_and_repair_count(table, expected_rank, verdict, length):
    result = xc.Model(CROSSED).identify(make_design(table))
    assert (result.rank, result.identified, len(result.repairs)) == (expected_rank, verdict, length)


def test_only_the_sum_of_confounded_variances_is_estimable():
    model = xc.Model(CROSSED, variances={"a": 0.4, "b": 0.2, "residual": 0.3})
    result, s = model.identify(make_design([[2, 0], [0, 2]])), model.symbols
    assert result.estimable == [s["a"] + s["b"], s["residual"]]
    assert [(twin["a"] * 5, twin["b"] * 5) for twin in result.twins] == [(2, 1), (1, 2)]
    assert result.twins[1]["residual"] == sp.Rational(3, 10)
    assert "always share" in result._repr_markdown_()


def test_a_term_both_fixed_and_random_cannot_be_repaired():
    result = xc.Model("y ~ a + x + (1 | a) + (1 | b)").identify(make_design([[2, 2], [2, 2]]))
    assert (result.rank, result.swallowed, result.repairs) == (3, ("a",), [])
    assert "both fixed and random" in repr(result)
    assert "does not hold x" in result._repr_markdown_()


def test_a_design_with_far_more_cells_than_memory_is_repaired():
    ids = np.arange(60_000)
    d = xc.Design.from_frame(pd.DataFrame({"a": ids, "b": -ids, "c": ids % 7}), factors=("a", "b", "c"))
    for formula, length in [(CROSSED, 1), (CROSSED + " + (1 | a:b)", 2), ("c + " + CROSSED, 1)]:
        model = xc.Model(formula)
        result = model.identify(d)
        assert (len(result.repairs), result.shortest) == (length, True)
        assert model.identify(d.add(*result.repairs)).identified


def test_a_poisson_verdict_cannot_be_converted_to_bool():
    result = xc.Model(CROSSED, family="poisson").identify(make_design([[1, 0], [0, 1]]))
    assert "does not apply" in str(result) and result.identified not in (True, False)
    with pytest.raises(ValueError, match="does not apply"):
        bool(result.identified)


@pytest.mark.parametrize(("formula", "message"), [("(1 | aa)", "Did you mean 'a'"), ("(x | a)", "random intercepts")])
def test_an_unknown_factor_or_random_slope_is_refused(formula, message):
    with pytest.raises(ValueError, match=message):
        xc.Model(formula).identify(make_design([[1, 1], [1, 1]]))
