"""The hypothesis Lβ = 0 that each kind of F test makes about each fixed term.

Every L here has a column for each coefficient of `frame.standard_X`. Any L with the same row space gives the same F,
but Satterthwaite's df for several rows depend slightly on the rows chosen, so they are lmerTest's.
"""

from itertools import product

import numpy as np

from xclass.fitting.basis import orthonormalize
from xclass.fitting.coding import INTERCEPT, CodedTerm
from xclass.fitting.frame import ModelFrame
from xclass.fitting.variables import convert_to_numbers
from xclass.tables.labels import encode_labels

type Hypotheses = dict[str, np.ndarray]  # L by the name of its term


def build_gls_sequential_hypotheses(frame: ModelFrame, covariance: np.ndarray) -> Hypotheses:
    """Return nlme's Type I hypotheses, which orthogonalize X under the fitted V. `covariance` (p x p) is β's."""
    root = np.linalg.cholesky(np.linalg.inv(covariance)).T
    return {name: root[span] for name, span in frame.term_spans.items()}


def build_ols_sequential_hypotheses(frame: ModelFrame) -> Hypotheses:
    """Return lmerTest's Type I hypotheses, which orthogonalize X without V, so that no estimate affects them."""
    rows = _compute_triangular_rows(frame.standard_X, frame.basis)
    return {name: rows[span] for name, span in frame.term_spans.items()}


def _compute_triangular_rows(columns: np.ndarray, transform: np.ndarray) -> np.ndarray:
    """Return X's R factor, scaled to a unit diagonal, times `transform`. `columns` is X `transform`, as in `Basis`."""
    root = np.linalg.cholesky(columns.T @ columns).T
    return root * (transform.diagonal() / root.diagonal())[:, None]


def build_marginal_hypotheses(frame: ModelFrame) -> Hypotheses:
    """Return the hypotheses that a term's coefficients are zero, less what another term's dropped column affects."""
    hypotheses = {name: frame.basis[span] for name, span in frame.term_spans.items()}
    if frame.aliases:
        for name, L in hypotheses.items():
            restricted = frame.aliases.restrict_contrasts(np.linalg.qr(L.T)[0].T, frame.coding.spans[name])
            hypotheses[name] = restricted if len(restricted) < len(L) else L
    return hypotheses


def build_type_three_hypotheses(frame: ModelFrame) -> Hypotheses:
    """Return the Type III hypotheses. With no empty cell, they compare unweighted means over the other factors.

    One term contains another if it adds only factors to it. In the model with a parameter for every observed cell of
    every term, a term's hypothesis involves only its own parameters and those of the terms that contain it, and is
    orthogonal to those terms' hypotheses. Levels are taken in sorted order, so the reference levels have no effect.
    """
    coding, weights = frame.coding, frame.relative_weights
    terms = dict(zip(coding.spans, [CodedTerm([], [], ())] * coding.intercept + coding.terms, strict=True))
    if not frame.p:
        return {}
    cell_coordinates, coded_columns = [], []
    for term in terms.values():
        columns, is_coded = _build_cell_columns(frame, term)
        cell_coordinates.append((frame.standard_X.T * weights) @ columns / frame.n)
        coded_columns.append(columns[:, is_coded])
    kept, transform, columns = orthonormalize(np.hstack(coded_columns), weights, coding.intercept)
    owners = np.repeat(list(terms), [each.shape[1] for each in coded_columns])[kept]
    rotation = (columns.T * weights) @ frame.standard_X / frame.n
    coefficients = transform @ rotation  # each row gives a coefficient of the sorted coding
    estimable_functions = coefficients @ np.hstack(cell_coordinates)  # the same, in the cell parameters
    hypotheses = {}
    for name in frame.term_spans:
        own, nodes = owners == name, set(terms[name].nodes)
        containing = [other for other, term in terms.items() if nodes < set(term.nodes) <= nodes | set(coding.levels)]
        above = np.isin(owners, containing)
        projection = np.linalg.lstsq(estimable_functions[above].T, estimable_functions[own].T)[0]
        hypotheses[name] = coefficients[own] - projection.T @ coefficients[above]
        if (
            len(coding.terms) == 1 and name != INTERCEPT
        ):  # lmerTest then takes the Type I rows, which have the same span
            hypotheses[name] = (_compute_triangular_rows(columns, transform) @ rotation)[own]
    return hypotheses


def _build_cell_columns(frame: ModelFrame, term: CodedTerm) -> tuple[np.ndarray, np.ndarray]:
    """Return `term`'s columns for every observed cell (n x columns), and which of them treatment contrasts keep.

    Each factor's levels are sorted, and the first factor varies fastest.
    """
    cells, is_coded, covariates = np.zeros(frame.n, int), np.ones(frame.n, bool), []
    for node, skip in zip(term.nodes[::-1], term.skips[::-1], strict=True):
        if node in frame.coding.levels:
            factor = frame.data.evaluate_factor(node).select_rows(frame.rows)
            ranks = encode_labels(factor.levels)[0][factor.codes]
            cells = np.unique(cells * len(factor.levels) + ranks, return_inverse=True)[1]
            is_coded &= ranks >= skip
        else:
            covariates.append(convert_to_numbers(frame.data.evaluate(node), node)[frame.rows].reshape(frame.n, -1).T)
    indicators = cells[:, None] == np.arange(cells.max() + 1)
    blocks = [indicators * np.prod([np.ones(frame.n), *values], axis=0)[:, None] for values in product(*covariates)]
    return np.hstack(blocks), np.tile(np.bincount(cells, is_coded) > 0, len(blocks))
