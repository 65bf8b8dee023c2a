"""The expected REML information for the variances, and its change when one observation is added."""

from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from xclass.design.design import Design
from xclass.exact.cells import enumerate_cells, label_cell
from xclass.exact.contrasts import get_maximal_terms
from xclass.exact.patterns import FactorSet, Layout

MAX_FILLED_CELLS = 2000
MAX_CANDIDATES = 10_000
MAX_RATIO = 1e6  # of a variance to the residual variance; above it, rounding error affects the results
BATCH_SIZE = 500


class RemlInformation:
    """Large-sample standard errors of the REML estimates of `variances`, which has the residual last.

    `information` is the matrix I_st = tr(P K_s P K_t) / 2, where K_t is the pattern of term t, V = Σ θ_t K_t, and P =
    V^-1 - V^-1 X (X' V^-1 X)^- X' V^-1. `se` and `correlation` come from its inverse.

    The computation uses the cell means, with θ in units of the residual variance. Deviations within cells are
    independent of the means, and add information only about the residual variance.
    """

    def __init__(self, layout: Layout, design: Design, variances: dict[str, float]) -> None:
        if not variances["residual"] or max(variances.values()) > MAX_RATIO * variances["residual"]:
            raise ValueError("The residual variance must be more than 0, and at least a millionth of each other one.")
        if (filled_count := int(design.codes(layout.factors).max()) + 1) > MAX_FILLED_CELLS:
            raise ValueError(f"The design has {filled_count:,} filled cells, and the limit is {MAX_FILLED_CELLS:,}.")
        self.names, self.variances, self._layout, self._design = tuple(variances), variances, layout, design
        self._cells = cells = layout.find_filled_cells(design)
        self._theta = np.array(list(variances.values())) / variances["residual"]
        sizes = np.bincount(design.codes(layout.factors))
        self._K = np.array([*(self._match_cells(term, cells) for term in layout.random), np.diag(1 / sizes)])
        self._V = np.tensordot(self._theta, self._K, 1)
        terms = get_maximal_terms(layout.fixed)
        self._fixed = [(term, cells[np.unique(self._match_cells(term, cells).argmax(axis=0))]) for term in terms]
        U, singular, Vt = np.linalg.svd(self._build_fixed_matrix(cells), full_matrices=False)
        rank = int((singular > 1e-9 * singular[0]).sum())
        self._Q, self._span, self._singular = U[:, :rank], Vt[:rank], singular[:rank]
        contrasts = np.linalg.qr(self._Q, mode="complete")[0][:, rank:]
        self._P = contrasts @ np.linalg.solve(contrasts.T @ self._V @ contrasts, contrasts.T)
        PK = self._P @ self._K
        self._information = np.einsum("sij,tji->st", PK, PK) / 2
        self._information[-1, -1] += (design.n - len(cells)) / 2

        covariance = np.linalg.inv(self._information)
        errors = np.sqrt(np.diag(covariance))
        self.information = self._information / variances["residual"] / variances["residual"]
        self.se = dict(zip(self.names, (errors * variances["residual"]).tolist(), strict=True))
        matrix = np.round(covariance / np.outer(errors, errors), 12) + 0.0
        self.correlation = dict(zip(product(self.names, repeat=2), matrix.ravel().tolist(), strict=True))

    def _match_cells(self, term: FactorSet, cells: np.ndarray, row_cells: np.ndarray | None = None) -> np.ndarray:
        """Return a 0/1 matrix of `row_cells` (default: the filled cells) by `cells`, with 1 where they share `term`."""
        row_cells = self._cells if row_cells is None else row_cells
        same = np.ones((len(row_cells), len(cells)))
        for j in map(self._layout.factors.index, term):
            same *= row_cells[:, j, None] == cells[:, j]
        return same

    def _build_fixed_matrix(self, cells: np.ndarray) -> np.ndarray:
        return np.hstack([self._match_cells(term, levels, cells) for term, levels in self._fixed])

    def _compute_added_information(self, new: np.ndarray) -> np.ndarray:
        """Return, for each cell in `new`, the information matrix that one more response in it adds.

        That response adds one contrast, w: the error of its best linear unbiased prediction.
        """
        terms: tuple[FactorSet, ...] = (*self._layout.random, frozenset())
        shared = np.array([self._match_cells(term, new) for term in terms])
        shared[-1] = 0  # the new residual is independent of the others
        X = self._build_fixed_matrix(new)
        coordinates = X @ self._span.T
        unbiased = self._Q @ (coordinates / self._singular).T
        weights = unbiased + self._P @ (np.tensordot(self._theta, shared, 1) - self._V @ unbiased)
        Kw = shared - self._K @ weights
        wKw = 1 - ((shared + Kw) * weights).sum(axis=1)
        error = self._theta @ wKw
        added = 2 * np.einsum("sic,tic->cst", Kw, self._P @ Kw) + np.einsum("sc,tc->cst", wKw, wKw / error)
        # A response that needs a new fixed coefficient adds no contrast.
        predictable = (X.sum(axis=1) == len(self._fixed)) & (np.abs(X - coordinates @ self._span).max(axis=1) < 1e-6)
        return added * (predictable / (2 * error))[:, None, None]

    @cached_property
    def candidates(self) -> tuple[list[tuple[int, ...]], bool]:
        """The cells in which an observation could be added, and whether the list is complete."""
        return enumerate_cells(self._layout, self._cells, self._layout.find_empty_levels(self._design), MAX_CANDIDATES)

    @cached_property
    def gains(self) -> dict[tuple[Any, ...], float]:
        """For each cell, the fraction by which one more observation reduces the sum of squared standard errors."""
        cells, is_complete = self.candidates
        if not is_complete:
            raise ValueError(f"The design has more than {MAX_CANDIDATES:,} cells to compare, which is the limit.")
        batches = np.split(np.array(cells, dtype=np.int64), range(BATCH_SIZE, len(cells), BATCH_SIZE))
        added = np.concatenate([self._compute_added_information(batch) for batch in batches])
        after = np.einsum("css->c", np.linalg.inv(self._information + added))
        gains = np.maximum(1 - after / np.trace(np.linalg.inv(self._information)), 0).tolist()
        return {label_cell(self._layout, self._design, cell): gain for cell, gain in zip(cells, gains, strict=True)}

    @property
    def best_cells(self) -> list[tuple[Any, ...]]:
        """Every cell that ties for the largest gain, in reading order."""
        maximum = max(self.gains.values())
        return [cell for cell, gain in self.gains.items() if gain >= maximum * (1 - 1e-6) - 1e-13]

    @property
    def best_cell(self) -> tuple[Any, ...]:
        """The first cell with the largest gain."""
        return self.best_cells[0]
