"""Means and simulated responses, from a fit's estimates."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from xclass.fitting.coding import INTERCEPT
from xclass.fitting.expressions import Node
from xclass.fitting.families import Distribution
from xclass.fitting.frame import ModelFrame
from xclass.fitting.variables import Variables
from xclass.tables.labels import encode_integers


class Predictor(NamedTuple):
    """The estimates that determine a mean.

    Attributes:
        frame: The fitted data.
        distribution: The family and link, or None if Gaussian.
        beta: The p coefficients.
        D: For each of `frame.groups`, the covariance matrix of one level's effects, in the covariates' own units.
        effects: For each of `frame.groups`, the predicted random effects, as levels x effects.
    """

    frame: ModelFrame
    distribution: Distribution | None
    beta: np.ndarray
    D: list[np.ndarray]
    effects: list[np.ndarray]

    def compute_means(self, data: Variables, rows: np.ndarray, levels: list[np.ndarray] | None) -> np.ndarray:
        """Return the mean of each of the `rows` of `data`, or NaN if it is not estimable.

        `levels` has each row's level code for each group; the code -1 has the effect 0. None gives marginal means.
        """
        return self._add_random_part(self._compute_fixed_part(data, rows), data, rows, levels)

    def _compute_fixed_part(self, data: Variables, rows: np.ndarray) -> np.ndarray:
        """Return offset + Xβ for the `rows` of `data`, or NaN where that is not estimable."""
        frame = self.frame
        if data is frame.data:
            return frame.offset + frame.X @ self.beta
        X = frame.coding.build_matrix(data, rows)
        is_estimable: np.ndarray = np.isfinite(X).all(axis=1)
        if frame.aliases:
            is_estimable &= frame.aliases.is_estimable(X)
            X = X[:, frame.kept]
        eta: np.ndarray = X @ self.beta
        eta += frame.compute_offset(data) if frame.offsets else 0
        eta[~is_estimable] = np.nan
        return eta

    def _add_random_part(
        self, fixed_part: np.ndarray, data: Variables, rows: np.ndarray, levels: list[np.ndarray] | None
    ) -> np.ndarray:
        """Return the means for `fixed_part`. The other arguments are as in `compute_means`."""
        eta, groups = fixed_part.copy(), self.frame.groups
        if levels is None:
            if not self.distribution:
                return eta
            variance = np.zeros(len(rows))  # of the random part of η
            for group, D in zip(groups, self.D, strict=True):
                z = group.build_matrix(data, rows)
                forms: np.ndarray = np.einsum("ia,ia->i", z @ D, z)
                variance += np.maximum(forms, 0)
            return self.distribution.compute_marginal_mean(eta, variance)
        for group, effects, codes in zip(groups, self.effects, levels, strict=True):
            if group.effects == [INTERCEPT]:
                eta += np.append(effects, 0).take(codes)
            elif codes.max() >= 0:
                for covariate, effect in zip(group.build_matrix(data, rows).T, effects.T, strict=True):
                    np.add(eta, covariate * effect.take(codes), out=eta, where=codes >= 0)
        return self.distribution.compute_mean(eta) if self.distribution else eta

    def predict_rows(self, table: pd.DataFrame | None) -> pd.DataFrame:
        """Return the table of `Fit.predict` for the rows of `table`, or for the fitted rows if it is None."""
        frame = self.frame
        data = frame.data if table is None else Variables(table, fitted=frame.data)
        rows = frame.rows if table is None else np.arange(len(table))
        if not len(rows):
            raise ValueError("There are no rows to predict.")
        if table is None:
            levels, is_observed = [group.codes for group in frame.groups], np.ones(len(rows), bool)
        else:
            matcher = _CellMatcher(frame, data)
            levels = [matcher.find_cells(tuple(group.factors)) for group in frame.groups]
            is_observed = matcher.find_cells(tuple(dict.fromkeys([*frame.grouping_nodes, *frame.coding.levels]))) >= 0
        fixed_part, has_new_level = self._compute_fixed_part(data, rows), np.zeros(len(rows), bool)
        for codes in levels:
            has_new_level |= codes < 0
        columns = {
            "marginal": self._add_random_part(fixed_part, data, rows, None),
            "conditional": self._add_random_part(fixed_part, data, rows, levels),
            "observed": is_observed,
            "new_level": has_new_level,
        }
        columns |= {"estimable": ~np.isnan(columns["marginal"])} if frame.dropped_columns else {}
        return pd.DataFrame(columns, index=frame.index if table is None else table.index, copy=False)

    def draw_linear_predictors(self, count: int, random: np.random.RandomState) -> np.ndarray:
        """Return offset + Xβ + Zu on the fitted rows for `count` new draws of the random effects u; n x count."""
        eta = np.repeat((self.frame.offset + self.frame.X @ self.beta)[:, None], count, axis=1)
        for group, D in zip(self.frame.groups, self.D, strict=True):
            inverse = np.linalg.inv(group.basis)
            standardized: np.ndarray = inverse @ D @ inverse.T
            values, vectors = np.linalg.eigh(standardized)
            variances: np.ndarray = np.where(values > 1e-12 * values.max(), values, 0)
            root: np.ndarray = (vectors * variances**0.5) @ vectors.T
            for z in (group.values @ root).T:
                eta += z[:, None] * random.standard_normal((group.level_count, count))[group.codes]
        return eta


class _CellMatcher:
    """Matches the rows of the new `data` to the cells, or combinations of labels, of the fitted `frame`."""

    def __init__(self, frame: ModelFrame, data: Variables) -> None:
        self.frame, self.data = frame, data
        self._codes: dict[tuple[Node, ...], tuple[np.ndarray, np.ndarray]] = {}

    def find_cells(self, nodes: tuple[Node, ...]) -> np.ndarray:
        """Return each new row's cell of `nodes`, numbered as by `combine_codes`, or -1 if no fitted row has it."""
        if not nodes or any(name not in self.data.names for node in nodes for name in node.list_columns()):
            return np.full(len(self.data.frame), -1 if nodes else 0)
        return self._get_codes(nodes)[1]

    def _get_codes(self, nodes: tuple[Node, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Return the cell of each fitted row, and of each new row."""
        if nodes not in self._codes:
            self._codes[nodes] = self._match_labels(nodes[0]) if len(nodes) == 1 else self._match_combinations(nodes)
        return self._codes[nodes]

    def _match_labels(self, node: Node) -> tuple[np.ndarray, np.ndarray]:
        fitted = self.frame.data.evaluate_factor(node).select_rows(self.frame.rows)
        return fitted.codes, self.data.evaluate_factor(node).recode(fitted.levels).codes

    def _match_combinations(self, nodes: tuple[Node, ...]) -> tuple[np.ndarray, np.ndarray]:
        (fitted_outer, new_outer), (fitted_inner, new_inner) = self._get_codes(nodes[:-1]), self._get_codes(nodes[-1:])
        base = fitted_inner.max() + 2  # with one spare, so that no fitted cell has the key of a code of -1
        codes, keys = encode_integers(fitted_outer * base + fitted_inner)
        return codes, pd.Index(keys).get_indexer(new_outer * base + new_inner)
