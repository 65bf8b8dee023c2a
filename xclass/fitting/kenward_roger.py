"""Kenward and Roger's (1997) adjusted covariance, scaled F and degrees of freedom, as in pbkrtest.

V is linear in its parameters, with derivatives V_i, and P is as in `gaussian`. The results are the same for every
linear parameterization. The one used here has V_i = Z E_i Z' with each E_i positive semidefinite, so that a step along
it is valid from a singular D, and V itself in place of σ²'s pattern. Everything is in units of σ² until the end.
"""

from collections.abc import Collection
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import null_space

from xclass.fitting.deviance import ModelSpecification, State
from xclass.fitting.equations import MixedModelEquations
from xclass.fitting.satterthwaite import Satterthwaite, compute_sampling_root

_STEP = 5e-5


class KenwardRoger(Satterthwaite):
    """`Satterthwaite` with the expected information, and a `test_covariance` that allows for estimating V."""

    def compute_f_reference(self, L: np.ndarray) -> tuple[float, float]:
        """Return the df and the factor that give F the mean and variance of an F distribution.

        Both are NaN if no F distribution has those moments, which takes very few levels.
        """
        q, rows = len(L), self.whiten_contrasts(L)
        errors = rows @ self.derivatives @ rows.T
        A1, A2 = (np.trace(errors, axis1=1, axis2=2) ** 2).sum(), (errors**2).sum()
        if A2 < 1e-12:
            return np.inf, 1.0
        if q * A2 - A1 < 1e-7 * A1:  # every row has the same error, so F is exact; the formulas below can be 0 / 0
            return 2 * q / A2, 1.0
        B, g = (A1 + 6 * A2) / (2 * q), ((q + 1) * A1 - (q + 4) * A2) / ((q + 2) * A2)
        c1, c2, c3 = np.array([g, q - g, q + 2 - g]) / (3 * q + 2 * (1 - g))
        rho = ((1 - A2 / q) / (1 - c2 * B)) ** 2 * (1 + c1 * B) / (1 - c3 * B) / q
        df = 4 + (q + 2) / (q * rho - 1)
        scale = 1.0 if abs(df - 2) < 0.01 else df * (1 - A2 / q) / (df - 2)
        return (df, scale) if df > 0 and scale > 0 else (np.nan, np.nan)


def build_kenward_roger(
    model: ModelSpecification, state: State, G: list[np.ndarray], known: Collection[str]
) -> KenwardRoger:
    """Return the approximation for a REML fit with independent residuals, whose equations are solved in `state`.

    `G` has each group's D / σ² in its standardized basis; 1 x effects x effects. Parameters in `known` have no error.
    """
    U, frame, equations = model.U, model.frame, state.equations
    traces = equations.compute_traces(False)
    patterns = _build_patterns(model, traces)
    count = len(patterns[0]) if patterns else 0

    def project(matrices: list[np.ndarray]) -> np.ndarray:
        return sum(((E * each).sum(axis=(1, 2)) for E, each in zip(patterns, matrices, strict=True)), np.zeros(count))

    # The information is tr(P V_i P V_j), which is minus the derivative of tr(P V_i) along V_j.
    information = np.full((count + 1, count + 1), float(frame.n - frame.p))
    information[-1, :-1] = information[:-1, -1] = base = project(traces)
    for j in range(count):
        points = ([each + step * E[j] for each, E in zip(G, patterns, strict=True)] for step in (_STEP, 2 * _STEP))
        near, far = (project(MixedModelEquations(model.products, point, 1).compute_traces(False)) for point in points)
        information[j, :-1] = (3 * base - 4 * near + far) / (2 * _STEP)
    free = _find_free_directions(model, patterns, G, known, count)
    root = compute_sampling_root(free.T @ information @ free) @ free.T

    # With T = V⁻¹XΦ, Φ's derivative is T'V_i T, and the adjustment is twice the sum of T'V_i P V_i T.
    covariance = equations.fixed_covariance[0]
    scores = equations.solve(np.eye(frame.p, U.fixed.stop, U.fixed.start)[:, None])[1][:, 0]  # -Z'T
    derivatives, adjusted = root[:, -1, None, None] * covariance, covariance.copy()
    for derivative, weights in zip(derivatives, root[:, :-1], strict=True):
        effects = np.zeros_like(scores)
        for group, E in zip(U.groups, patterns, strict=True):
            part = U.get_part(scores, group) @ np.tensordot(weights, E, 1)
            effects[:, U.spans[group.name]] = part.reshape(frame.p, -1)
        derivative += effects @ scores.T
        adjusted += 2 * effects @ equations.solve(model.products.multiply(effects[:, None]))[1][:, 0].T
    return KenwardRoger(*(state.sigma2[0] * each for each in (covariance, derivatives, (adjusted + adjusted.T) / 2)))


def _build_patterns(model: ModelSpecification, traces: list[np.ndarray]) -> list[np.ndarray]:
    """Return each group's E_i for every parameter of every group; parameters x effects x effects.

    `traces` is from `compute_traces`. It scales each E_i so that tr(P V_i) is the group's number of levels.
    """
    groups, vectors = model.frame.groups, []
    for group, trace in zip(groups, traces, strict=True):
        for block in group.blocks:
            values, rotation = np.linalg.eigh(trace[0][np.ix_(block, block)] / group.level_count)
            axes = np.eye(len(group.effects))[:, block] @ rotation / np.sqrt(np.maximum(values, 1e-12))
            for a, b in combinations_with_replacement(range(len(block)), 2):
                vectors.append((group, axes[:, a] if a == b else (axes[:, a] + axes[:, b]) / np.sqrt(2)))
    return [
        np.array([np.outer(v, v) if owner is group else np.zeros(trace.shape[1:]) for owner, v in vectors])
        for group, trace in zip(groups, traces, strict=True)
    ]


def _find_free_directions(
    model: ModelSpecification, patterns: list[np.ndarray], G: list[np.ndarray], known: Collection[str], count: int
) -> np.ndarray:
    """Return a basis for the combinations of the `count` patterns and V that change no parameter in `known`."""
    constraints = [np.eye(count + 1)[-1]] if "residual" in known else []
    for group, E, each in zip(model.frame.groups, patterns, G, strict=True):
        for a, row in enumerate(group.basis):
            if group.format_variance_name(a) in known:
                change = row @ np.concatenate([E, each]) @ row
                constraints.append(change / np.linalg.norm(change))
    return null_space(np.array(constraints)) if constraints else np.eye(count + 1)
