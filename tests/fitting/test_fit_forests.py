"""Elimination of nested terms, against the full n x n covariance matrix on random forests."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, sparse

import xclass as xc
from xclass.fitting import forest, products
from xclass.fitting.equations import MixedModelEquations
from xclass.fitting.products import CrossProducts

SLOPES = ["1 |", "1 |", "x |", "x ||", "0 + x |", "x + z |"]


def make_forest(seed, n=130):
    """Return unbalanced, shuffled rows and a formula with two to four nested terms, some beside crossed terms."""
    random = np.random.RandomState(seed)
    frame = pd.DataFrame(random.randn(n, 2), columns=["x", "z"]).assign(w=random.uniform(0.5, 2, n))
    terms, path, codes, signal = [], [], np.zeros(n, int), 0.5 * frame.x
    for name in "abcd"[: random.randint(2, 5)]:
        labels = random.choice(6, n) if name == "a" else random.choice(3, n, p=[0.6, 0.3, 0.1])
        codes = np.unique(codes * 6 + labels, return_inverse=True)[1]
        path.append(name)
        if random.rand() < 0.5:
            frame[name], factor = labels, ":".join(path)  # recycled within each parent
        else:
            frame[name], factor = random.permutation(codes.max() + 1)[codes], name  # nested only by its labels
        terms.append(f"({random.choice(SLOPES)} {factor})")
        signal += (random.randn(n)[codes] + random.randn(n)[codes] * frame.x) * (random.rand() < 0.8)
    frame["cell"], frame["year"], frame["line"] = codes, random.choice(7, n), random.choice(3, n)
    terms += [f"({random.choice(SLOPES[:4])} {factor})" for factor in ("year", "a:line") if random.rand() < 0.5]
    frame["y"], frame["k"] = signal + random.randn(n), random.poisson(np.exp(1 + signal / 4))
    return frame, " + ".join([random.choice(["1", "x", "0", "x + z"]), *random.permutation(terms)])


def force_elimination(monkeypatch, seed):
    """Use every tier however small the design is. `seed` chooses among dense, sparse and mixed borders."""
    monkeypatch.setattr(forest, "MIN_NESTED_OPERATIONS", 0)
    monkeypatch.setattr(forest, "BLOCK_COST", 0)
    monkeypatch.setattr(products, "MAX_DENSE_OPERATIONS", 0 if seed % 3 else 10**7)
    monkeypatch.setattr(products, "SPARSE_COST", 0 if seed % 3 == 1 else 9)


def draw_covariance(random, size):
    """Return a covariance matrix whose rank is often deficient, and sometimes zero."""
    root = random.randn(size, min(size, random.randint(size + 2)))
    return root @ root.T


@pytest.mark.parametrize("seed", range(60))
def test_equations_match_the_full_covariance_matrix(seed, monkeypatch):
    force_elimination(monkeypatch, seed)
    (frame, right_side), random = make_forest(seed), np.random.RandomState(seed)
    correlation = xc.AR1(within="cell") if seed % 4 == 0 else None
    model = xc.Likelihood(f"y ~ {right_side}", frame, weights="w", correlation=correlation).model
    U, X, n, batch = model.U, model.frame.standard_X, len(frame), [1, 2, 9][seed % 5 % 3]
    assert len(U.tiers) > 1
    same_cell = np.equal.outer(*[frame.cell.to_numpy()] * 2)
    Q = np.diag(frame.w) + 0.3 * same_cell * bool(correlation)
    G = [np.array([draw_covariance(random, len(group.effects)) for _ in range(batch)]) for group in U.groups]
    equations = MixedModelEquations(CrossProducts(U, sparse.csr_array(Q), is_reused=seed % 2), G, batch)
    Z = [(np.eye(g.level_count)[g.codes][:, :, None] * g.values[:, None]).reshape(n, -1) for g in U.groups]
    y = random.randn(n, batch)
    totals = U.multiply_transposed(Q @ y)
    assert equations.products.multiply(totals) == pytest.approx(U.multiply_transposed(Q @ U.multiply(totals)))

    for i, fixed_known in [(0, False), (0, True), (batch - 1, False)]:
        full_G = [np.kron(np.eye(group.level_count), each[i]) for group, each in zip(U.groups, G, strict=True)]
        R = np.linalg.inv(Q)
        V = R + np.hstack(Z) @ linalg.block_diag(*full_G) @ np.hstack(Z).T
        P = inverse = np.linalg.inv(V)
        covariance = np.linalg.inv(X.T @ inverse @ X)
        if not fixed_known:
            P = inverse - inverse @ X @ covariance @ X.T @ inverse
        assert equations.logdet[i] == pytest.approx(np.linalg.slogdet(V @ Q)[1], abs=1e-9)
        assert equations.logdet_fixed[i] == pytest.approx(-np.linalg.slogdet(covariance)[1], abs=1e-9)
        assert equations.fixed_covariance[i] == pytest.approx(covariance)
        (effects, scores), traces = equations.solve(totals, fixed_known), equations.compute_traces(fixed_known)
        assert U.multiply(effects)[:, i] == pytest.approx(y[:, i] - R @ P @ y[:, i], abs=1e-8)
        for group, z, g, trace in zip(U.groups, Z, full_G, traces, strict=True):
            shape = (group.level_count, len(group.effects)) * 2
            assert scores[i, U.spans[group.name]] == pytest.approx(z.T @ P @ y[:, i], abs=1e-8)
            assert trace[i] == pytest.approx(np.einsum("jajb->ab", (z.T @ P @ z).reshape(shape)), rel=1e-5, abs=1e-6)
            if i == 0:
                expected = np.einsum("jajb->jab", (g - g @ z.T @ P @ z @ g).reshape(shape))
                assert equations.compute_level_errors(group, fixed_known) == pytest.approx(expected, abs=1e-8)
        if i == 0:
            errors, (first, second) = R - R @ P @ R, np.nonzero(same_cell if correlation else np.eye(n))
            actual = equations.compute_pair_errors(fixed_known, first, second)
            assert actual == pytest.approx(errors[first, second], abs=1e-8)
            operator = sparse.csr_array(Q)
            actual = equations.compute_pair_errors(fixed_known, operator, slice(None))
            assert actual == pytest.approx(np.diag(Q @ errors), abs=1e-8)


@pytest.mark.parametrize("seed", range(100, 112))
def test_random_forest_has_the_same_fit_as_with_one_tier(seed, monkeypatch):
    frame, right_side = make_forest(seed, n=500)
    options = [{}, {"method": "ML", "weights": "w"}, {"family": "poisson"}, {"variance": xc.VarExp("x")}][seed % 4]
    formula = f"{'k' if 'family' in options else 'y'} ~ {right_side.replace('x + z |', 'x |')}"
    monkeypatch.setattr(forest, "MIN_NESTED_OPERATIONS", np.inf)
    expected = xc.fit(formula, frame, **options)
    force_elimination(monkeypatch, seed)
    fit = xc.fit(formula, frame, **options)
    assert len(fit.model.U.tiers) > len(expected.model.U.tiers)
    assert (fit.loglik, fit.boundary) == (pytest.approx(expected.loglik, abs=1e-7), expected.boundary)
    assert fit.parameters == pytest.approx(expected.parameters, rel=1e-4, abs=1e-7)
    for name in fit.D:
        assert fit.blups(name).to_numpy() == pytest.approx(expected.blups(name).to_numpy(), abs=1e-5)


def test_three_balanced_tiers_give_the_analysis_of_variance_estimates():
    random, shape = np.random.RandomState(0), (1100, 4, 2, 2)
    y = sum(random.normal(size=shape[:depth] + (1,) * (4 - depth)) for depth in range(1, 5))
    a, b, c, _ = np.indices(shape).reshape(4, -1)
    fit = xc.fit("y ~ (1 | a/b/c)", pd.DataFrame({"y": y.ravel(), "a": a, "b": b, "c": c}))
    s = [y.mean(axis=tuple(range(depth + 1, 4))).var(axis=depth, ddof=1).mean() for depth in range(4)]
    expected = {"a": s[0] - s[1] / 4, "a:b": s[1] - s[2] / 2, "a:b:c": s[2] - s[3] / 2, "residual": s[3]}
    assert fit.variances == pytest.approx(expected, rel=1e-5)


def test_terms_crossed_within_a_level_are_outside_the_limit():
    random = np.random.RandomState(0)
    y = sum(random.normal(size=(2100, rows, columns)) for rows, columns in [(1, 1), (3, 1), (1, 2), (3, 2)])
    s, a, b = np.indices(y.shape).reshape(3, -1)
    fit = xc.fit("y ~ (1 | s) + (1 | s:a) + (1 | s:b)", pd.DataFrame({"y": y.ravel(), "s": s, "a": a, "b": b}))
    residual = np.diff(y, axis=2).var(axis=1, ddof=1).mean() / 2
    assert fit.variances["residual"] == pytest.approx(residual, rel=1e-5)
    assert fit.variances["s:b"] == pytest.approx(y.mean(axis=1).var(axis=1, ddof=1).mean() - residual / 3, rel=1e-5)
