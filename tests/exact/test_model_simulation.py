"""Simulated responses, which are also the second route to every covariance formula."""

import numpy as np
import pytest

import xclass as xc

TABLE = xc.Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], factors=("machine", "operator"))
CROSSED = "(1 | machine) + (1 | operator)"
GAUSSIAN = xc.Model(f"loss ~ {CROSSED}", {"machine": 4, "operator": 1, "residual": 0.25})
COUNTS = xc.Model(CROSSED, {"machine": 0.25, "operator": 0.16}, family="poisson")
T = [1, 2, 4, 1, 3, 4, 2, 5]
SLOPES = {"machine": [[1, -0.3], [-0.3, 0.25]]}


def make_residual_model(**settings):
    return xc.Model("(1 | machine)", {"machine": 1, "residual": 2}, residual=xc.Residual(**settings))


@pytest.mark.parametrize(
    ("model", "arguments"),
    [
        (GAUSSIAN, {"eta": T, "weights": T}),
        (COUNTS, {"eta": np.log(2)}),
        (COUNTS, {"eta": np.log([2, 4] * 4), "exposure": np.divide(T, 2)}),
        (xc.Model("(t | machine) + (1 | operator)", {"operator": 1, "residual": 1}, D=SLOPES), {"at": {"t": T}}),
        (xc.Model("(t | machine)", {"residual": 1}, D=[[1, 2], [2, 4]]), {"at": {"t": T}}),
        (xc.Model("(t | machine)", D=[[0.1, -0.01], [-0.01, 0.01]], family="poisson"), {"at": {"t": T}, "eta": 1}),
        (make_residual_model(structure="ar1", rho=-0.6, time="t", power=("t", 0.5)), {"at": {"t": T}}),
        (make_residual_model(structure="toeplitz", rho=[0.5], exp=("t", 0.1)), {"at": {"t": T}}),
        (make_residual_model(ident=("plan", {"a": 1, "b": 3})), {"at": {"plan": list("abababab")}}),
    ],
)
def test_simulated_covariances_match_the_formulas(model, arguments):
    draws = 100_000
    Y = model.simulate(TABLE, seed=1, draws=draws, **arguments)
    centered = Y - Y.mean(axis=1, keepdims=True)
    sample = centered @ centered.T / draws
    errors = np.sqrt((centered**2 @ centered.T**2 / draws - sample**2) / draws)
    V = model.covariance_array(TABLE, **arguments)
    assert (abs(sample - V) < 4.5 * errors).all()
    np.testing.assert_allclose(V, np.array(model.covariance_matrix(TABLE, **arguments), dtype=float))


def test_simulated_counts_have_the_exact_mean():
    Y = COUNTS.simulate(TABLE, seed=2, eta=0.5, exposure=T, draws=50_000)
    assert Y.mean(axis=1) == pytest.approx([float(COUNTS.mean(0.5, exposure=t)) for t in T], rel=0.02)


def test_the_effects_add_up_to_the_response():
    frame = GAUSSIAN.simulate(TABLE, seed=3, eta=10, effects=True)
    np.testing.assert_allclose(frame["loss"], 10 + frame["u_machine"] + frame["u_operator"] + frame["residual"])
    assert (frame.groupby("machine")["u_machine"].nunique() == 1).all()
    assert frame["u_machine"].nunique() == 3
    assert GAUSSIAN.simulate(TABLE, seed=3, eta=10, draws=5)[:, 0].tolist() == frame["loss"].tolist()


def test_a_seed_gives_the_random_state_stream():
    # The first normals of numpy's RandomState(0) are 1.764, 0.400 and 0.979; the machine's deviation is 2.
    drawn = GAUSSIAN.simulate(TABLE, seed=0, effects=True)["u_machine"].unique()
    assert drawn.round(3).tolist() == [3.528, 0.8, 1.957]
    assert COUNTS.simulate(TABLE, seed=1, eta=1)["y"].tolist() == [6, 1, 9, 5, 0, 1, 1, 0]


def test_counts_may_exceed_32_bits():
    frame = COUNTS.simulate(TABLE, seed=1, eta=28, effects=True)
    assert frame["y"].min() > 2**32
    assert frame["y"].tolist() == pytest.approx(frame["rate"].tolist(), rel=1e-4)


def test_a_model_without_variance_simulates_eta():
    frame = xc.Model("y ~ x", {"residual": 0}).simulate(TABLE, eta=T, at={"x": T})
    assert frame["y"].tolist() == frame["x"].tolist() == T


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (xc.Model(CROSSED), {}, "needs a number"),
        (GAUSSIAN, {"seed": None}, "whole number"),
        (GAUSSIAN, {"draws": 10**9}, "fewer draws"),
        (GAUSSIAN, {"eta": [np.nan] * 8}, "finite"),
        (GAUSSIAN, {"weights": [0] * 8}, "more than 0"),
        (GAUSSIAN, {"draws": 2, "effects": True}, "single draw"),
        (COUNTS, {"eta": 1000}, "log scale"),
        (COUNTS, {"eta": 0, "weights": T}, "use exposure"),
        (xc.Model("(t | machine)", {"residual": 1}, D=SLOPES), {}, "values of t"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        model.simulate(TABLE, **arguments)
