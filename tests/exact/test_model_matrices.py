"""Slopes, residual structures, counts of parameters, GLS and BLUPs, each against a direct calculation."""

import random
from itertools import product

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from formulaic import model_matrix

import xclass as xc

Q = sp.Rational
TABLE = xc.Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], factors=("machine", "operator"))
Y = [12, 14, 11, 9, 6, 8, 13, 7]
T = [1, 2, 4, 1, 3, 4, 2, 5]
ONES = xc.Model("(1 | machine) + (1 | operator)", {"machine": 1, "operator": 1, "residual": 1})
ONE_WAY = xc.Model("(1 | machine)", {"machine": 2, "residual": 5})


def test_a_slope_makes_the_variance_a_quadratic():
    m = xc.Model("y ~ t + (t | policy)")
    (a, c), (_, b) = m.D["policy"].tolist()
    s, t = sp.symbols("s t")
    assert m.variance() == a + 2 * t * c + t**2 * b + m.symbols["residual"]
    assert m.covariance("policy", at={"t": (s, t)}) == a + s * c + t * c + s * t * b
    assert m.covariance((), at={"t": (s, t)}) == 0
    one = m.matrices(at={"t": [0, 1, t]})
    assert one.X == one.Z == sp.Matrix([[1, 0], [1, 1], [1, t]])
    assert (one.Z * one.D * one.Z.T + one.R - one.V).expand().is_zero_matrix


@pytest.mark.parametrize("formula", ["(t || g)", "(0 + t | g) + (1 | g)"])
def test_uncorrelated_effects_have_a_diagonal_d(formula):
    assert xc.Model(formula).D["g"].is_diagonal()
    assert xc.Model(formula).parameters().D == 2
    assert xc.Model(formula, {"residual": 1}, D=[[2, 0], [0, 3]]).variance(at={"t": 2}) == 15


def test_transformed_covariates_are_computed_from_their_base_values():
    X = xc.Model("y ~ t + I(t^2) + log(t):x + (1 | g)").matrices(at={"t": [1, 3], "x": 2}).X
    assert X.tolist() == [[1, 1, 1, 0], [1, 3, 9, 2 * sp.log(3)]]


@pytest.mark.parametrize("seed", range(40))
def test_d_is_accepted_exactly_when_it_is_semidefinite(seed):
    rng = random.Random(seed)
    A = sp.Matrix(3, rng.randint(1, 3), lambda i, j: rng.randint(-2, 2))
    D = A * A.T + rng.randint(0, 1) * sp.Matrix([[0, 0, 1], [0, 0, 0], [1, 0, 0]])
    units = sp.diag(1, Q(1, 10**6), 10**5)
    if all(D.extract(rows, rows).det() >= 0 for rows in ([0, 1], [0, 2], [1, 2], [0, 1, 2])):
        assert xc.Model("(s + t | g)", D=units * D * units).D["g"] == units * D * units
    else:
        with pytest.raises(ValueError, match="semidefinite"):
            xc.Model("(s + t | g)", D=units * D * units)


@pytest.mark.parametrize(
    ("structure", "count"),
    [("diagonal", 1), ("compound symmetry", 2), ("AR(1)", 2), ("Toeplitz", 4), ("unstructured", 10)],
)
@pytest.mark.parametrize(
    ("function", "extra_count"), [({}, 0), ({"exp": "v"}, 1), ({"ident": ("g", ["a", "b", "c"])}, 2)]
)
def test_r_has_as_many_symbols_as_parameters(structure, count, function, extra_count):
    function, extra_count = ({}, 0) if structure == "unstructured" else (function, extra_count)
    residual = xc.Residual(structure, **function)
    R = residual.matrix(at={"v": [1, 2, 3, 4], "g": list("abca")})
    assert residual.parameters(4) == len(R.free_symbols) == count + extra_count
    assert R == R.T


@pytest.mark.parametrize(
    ("residual", "first_row", "last"),
    [
        (xc.Residual("compound symmetry", covariance=1), [5, 1, 1], 5),
        (xc.Residual("compound symmetry", rho=-0.25), [4, -1, -1], 4),
        (xc.Residual("ar1", rho=0.5), [4, 2, 1], 4),
        (xc.Residual("ar1", rho=0.5, time="v"), [4, 2, Q(1, 2)], 4),
        (xc.Residual("ar1", rho=0), [4, 0, 0], 4),
        (xc.Residual("toeplitz", covariance=[2, 1.5]), [4, 2, Q(3, 2)], 4),
        (xc.Residual("toeplitz", rho=[0.25]), [4, 1, 0], 4),
        (xc.Residual(ident=("g", {"a": 1, "b": 1.5})), [4, 0, 0], 9),
        (xc.Residual(exp=("v", 0.1)), [4 * sp.exp(Q(1, 5)), 0, 0], 4 * sp.exp(Q(4, 5))),
        (xc.Residual("ar1", rho=0.5, power=("v", 1)), [4, 4, 4], 64),
    ],
)
def test_each_residual_structure_gives_the_expected_matrix(residual, first_row, last):
    R = residual.matrix(variance=4, at={"v": [1, 2, 4], "g": list("aab")})
    assert (list(R[0, :]), R[2, 2]) == (first_row, last)


def test_a_random_intercept_implies_compound_symmetry():
    marginal = xc.Model("y ~ 1", {"residual": 5}, residual=xc.Residual("compound symmetry", covariance=2))
    assert marginal.matrices(4).V == ONE_WAY.matrices(4).V
    assert marginal.matrices(4).correlation[0, 3] == ONE_WAY.correlation("machine") == Q(2, 7)
    assert "V = R" in marginal.matrices(2)._repr_markdown_()


@pytest.mark.parametrize(
    "fixed", ["a", "0 + a", "a * b", "a:b", "a / b", "x * a * b", "a + a:x", "0 + x:a + b", "x:a:b"]
)
def test_the_fixed_count_is_the_rank_of_x(fixed):
    frame = pd.DataFrame(product("pqr", "stuv", [1.0, 2.5]), columns=["a", "b", "x"])
    levels = {name: size for name, size in [("a", 3), ("b", 4)] if name in fixed}
    counts = xc.Model(f"y ~ {fixed} + (1 | g)").parameters(levels)
    assert counts.fixed == np.linalg.matrix_rank(model_matrix(fixed, frame, ensure_full_rank=False))
    assert counts.total == counts.fixed + 2


def test_counts_and_sizes_match_the_matrices():
    m = xc.Model("y ~ t + w + (1 | machine) + (t | machine:operator)", residual="ar1")
    matrices = m.matrices(TABLE, at={"t": T, "w": 1})
    assert m.sizes(8, groups={"machine": 3, "operator": 6}) == {name: getattr(matrices, name).shape for name in "XZDRV"}
    assert m.parameters().covariance == len(matrices.V.free_symbols) == 6
    assert xc.Model("y ~ factor(year) + (1 | a)", family="poisson").parameters({"year": 5}).total == 6


def test_crossed_blups_are_solved_jointly():
    solution = ONES.solve(TABLE, Y)
    assert solution.blups["machine"][TABLE.levels("machine")[0]] == Q(5, 6)
    alone = xc.Model("(1 | machine)", {"machine": 1, "residual": 1})
    assert alone.blup(3, average=Q(37, 3), mean=10) == Q(7, 4)
    assert r"\frac{5}{6}" in solution._repr_markdown_()


@pytest.mark.parametrize(
    "model",
    [
        xc.Model("y ~ t + (1 | machine) + (1 | operator)", {"machine": 0, "operator": 0.7, "residual": 2}),
        xc.Model("y ~ t + (1 | machine/operator)", {"machine": 3, "operator": 0.7, "residual": 2}),
        xc.Model("y ~ t + (t | machine)", {"residual": 1}, D=[[1, -2], [-2, 4]]),
        xc.Model("y ~ t + (1 | machine)", {"machine": 1, "residual": 3}, residual=xc.Residual("ar1", rho=0.5)),
        xc.Model("y ~ t", {"residual": 3}),
    ],
)
def test_the_solution_is_gls_by_the_inverse_of_v(model):
    arguments = {"at": {"t": T}, "weights": [1, 4, 1, 9, 1, 4, 4, 1]}
    m, y, solution = model.matrices(TABLE, **arguments), sp.Matrix(Y), model.solve(TABLE, Y, **arguments)
    assert m.Z * m.D * m.Z.T + m.R == m.V
    W = m.V.inv()
    variance = (m.X.T * W * m.X).inv()
    beta = variance * m.X.T * W * y
    u = m.D * m.Z.T * W * (y - m.X * beta)
    assert (list(solution.beta.values()), solution.beta_variance) == (list(beta), variance)
    assert sp.flatten([list(levels.values()) for levels in solution.blups.values()]) == list(u)
    assert (solution.marginal, solution.conditional) == (list(m.X * beta), list(m.X * beta + m.Z * u))
    assert model.solve(TABLE, Y, beta=solution.beta, **arguments).blups == solution.blups


def test_the_blup_is_buhlmann_straub_credibility():
    solution, codes = ONE_WAY.solve(TABLE, Y, weights=T), TABLE.codes("machine")
    volume = [int(total) for total in np.bincount(codes, T)]
    average = [Q(int(total), w) for total, w in zip(np.bincount(codes, np.multiply(T, Y)), volume, strict=True)]
    Z = [ONE_WAY.credibility(w) for w in volume]
    assert [w / (w + Q(5, 2)) for w in volume] == Z
    mean = np.dot(Z, average) / sum(Z)
    assert solution.beta == {"intercept": mean}
    assert list(solution.blups["machine"].values()) == list(
        map(ONE_WAY.blup, volume, average, [mean] * 3, strict=False)
    )


def test_a_symbolic_solution_matches_the_credibility_formulas():
    m, d = xc.Model("(1 | g)"), xc.Design.from_counts([2, 2], factors="g")
    solution = m.solve(d, [1, 3, 5, 11])
    assert sp.cancel(solution.beta_variance[0, 0] - m.variance() / m.effective_size(2, clusters=2)) == 0
    assert sp.cancel(solution.blups["g"][d.levels("g")[0]] - m.blup(2, 2, 5)) == 0


def test_the_design_effect_is_a_ratio_of_variances_of_the_mean():
    assert ONES.design_effect(TABLE) == sum(ONES.covariance_matrix(TABLE)) / (8 * ONES.variance())
    balanced = xc.Design.from_counts([8] * 5, factors="machine")
    assert ONE_WAY.design_effect(8) == ONE_WAY.design_effect(balanced) == 3
    assert ONE_WAY.effective_size(8, clusters=5) == ONE_WAY.effective_size(balanced) == Q(40, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: xc.Model("(t | g)", D=[[1, 2], [2, 1]]), "semidefinite"),
        (lambda: xc.Model("(t | g)", D=[[1, 0], [0.5, 1]]), "symmetric"),
        (lambda: xc.Model("(t | g)", D=[[1, 0], [0]]), "square"),
        (lambda: xc.Model("(t | g)", D=[[1]]), "2 x 2"),
        (lambda: xc.Model("(t || g)", D=[[1, 0.5], [0.5, 1]]), "uncorrelated"),
        (lambda: xc.Model("(t | g)", {"g": 9}, D=[[1, 0], [0, 1]]), "in D only"),
        (lambda: xc.Model("(time | g)").variance(at={"tme": 1}), "Did you mean 'time'"),
        (lambda: xc.Model("(1 | g)", residual="ar1").covariance("g"), "which two occasions"),
        (lambda: xc.Model(ONES.formula.text, residual="ar1").covariance_matrix(TABLE), "innermost cluster"),
        (lambda: xc.Model("y ~ poly(x, 2)").parameters(), "several columns"),
        (lambda: xc.Model("y ~ factor(x)").parameters(), "how many levels"),
        (lambda: xc.Model("y ~ region").parameters({"regoin": 3}), "Did you mean"),
        (lambda: xc.Model("(1 | a/b)").sizes(6), "how many levels of a:b"),
        (lambda: xc.Residual("ar2"), "Did you mean 'ar1'"),
        (lambda: xc.Residual("ar1", rho=1.2), "between -1 and 1"),
        (lambda: xc.Residual("ar1", covariance=1), "takes no covariance"),
        (lambda: xc.Residual("compound symmetry", rho=-0.6).matrix(3), "semidefinite"),
        (lambda: xc.Residual("toeplitz", covariance=[3, 0]).matrix(3, 4), "semidefinite"),
        (lambda: xc.Residual("toeplitz").parameters(), "n=4"),
        (lambda: xc.Residual("ar1", time="t").matrix(at={"t": [1, 1]}), "must differ"),
        (lambda: xc.Residual("unstructured", covariance=[[1]]).matrix(2), "cluster has 2"),
        (lambda: xc.Residual("ar1").matrix(10**6), "up to 64"),
        (lambda: xc.Residual(power=("v", -1)).matrix(at={"v": [0, 1]}), "more than 0"),
        (lambda: xc.Residual(ident=("g", {"a": 1})).matrix(at={"g": ["b"]}), "no g 'b'"),
        (lambda: ONES.matrices(3), "give a Design"),
        (lambda: ONES.credibility(3), "one random intercept"),
        (lambda: ONES.solve(TABLE, Y[:-1]), "7 values"),
        (lambda: ONES.solve(TABLE, Y, beta=[1, 2]), "one value for each"),
        (lambda: xc.Model("(1 | machine)", {"machine": 1, "residual": 0}).solve(TABLE, Y), "no inverse"),
        (lambda: xc.Model("y ~ x", {"residual": 1}).solve(TABLE, Y, at={"x": 2}), "Drop one"),
        (lambda: xc.Model("(1 | machine/operator)").solve(TABLE, Y), "in symbols"),
        (lambda: ONE_WAY.solve(xc.Design.from_counts([21], "machine"), sp.symbols("y:21")), "Use decimals"),
        (lambda: ONE_WAY.design_effect(0.5), "at least one"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
