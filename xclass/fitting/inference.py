"""Degrees of freedom, t tests and F tests for the fixed part."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks
from scipy import special

from xclass.fitting import hypotheses
from xclass.fitting.deviance import ModelSpecification
from xclass.fitting.frame import ModelFrame
from xclass.fitting.likelihood import validate_choice
from xclass.fitting.satterthwaite import Satterthwaite

DF_METHOD_TITLES = {"satterthwaite": "Satterthwaite", "kenward-roger": "Kenward-Roger", "nlme": "nlme"}


def has_nlme_rule(frame: ModelFrame) -> bool:
    """Return whether the random terms are nested, and each group's effects form one block, as in nlme's notation."""
    return frame.hierarchy is not None and all(len(group.blocks) == 1 for group in frame.groups)


def resolve_df_method(model: ModelSpecification, df_method: str | None) -> str | None:
    """Return `df_method` or its default, or raise ValueError if it does not apply to `model`. None means z tests."""
    if df_method is None:
        return None if model.distribution else "nlme" if has_nlme_rule(model.frame) else "satterthwaite"
    validate_choice("df_method", df_method := str(df_method).lower(), DF_METHOD_TITLES)
    if model.distribution:
        raise ValueError(f"df_method is for Gaussian models. With family={model.family!r} the tests are z tests.")
    if df_method == "kenward-roger" and model.method != "REML":
        raise ValueError("Kenward-Roger needs a REML fit. Use method='REML', or df_method='satterthwaite'.")
    if df_method == "kenward-roger" and model.residuals.names:
        raise ValueError(
            "Kenward-Roger is not available with a variance function or correlated residuals. "
            "Use df_method='satterthwaite'."
        )
    return df_method


def compute_denominator_df(frame: ModelFrame, spans: Sequence[range]) -> np.ndarray:
    """Return nlme's degrees of freedom for each of `spans`, which partition X's columns.

    A span gets those of the outermost level within which it is constant. A level has one for each of its groups,
    less those of the levels that contain it and its own coefficients. nlme has no rule for crossed groups. The same
    count is used for them, except that the intercept gets the fewest, not the most.
    """
    groups, X = sorted(frame.groups, key=lambda group: group.level_count), frame.X
    if not groups:
        return np.full(len(spans), frame.n - frame.p)
    group_df: list[int] = []
    for group in groups:
        outer_df = (df for outer, df in zip(groups, group_df, strict=False) if group.is_constant_within(outer.codes))
        group_df.append(group.level_count - 1 - sum(outer_df))
    df = np.array([*group_df, frame.n - 1 - sum(group_df)])
    # Rounding removes the floating-point noise in a computed column, such as poly(x, 2).
    rounded = np.round((X - X[0]) / np.maximum(np.ptp(X, axis=0), 1e-300), 11)
    is_constant_within = np.array([*(group.is_constant_within(rounded) for group in groups), np.ones(frame.p, bool)])
    levels = [is_constant_within[:, span].all(axis=1).argmax() for span in spans]
    is_intercept = [not rounded[:, span].any() for span in spans]
    for level, span, is_constant in zip(levels, spans, is_intercept, strict=True):
        df[level] -= 0 if is_constant else len(span)
    df += not any(is_intercept)
    intercept_df = df.max() if frame.hierarchy else df.min(initial=frame.n, where=df > 0)
    span_df = np.where(is_intercept, intercept_df, df[levels])
    return np.maximum(span_df, 0)


@lru_cache(64)
def _build_index(labels: tuple[str, ...]) -> pd.Index:
    return pd.Index(list(labels))


def compute_p_values(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Return the two-sided p-value of each statistic `t`, which has `df` degrees of freedom."""
    return 2 * special.stdtr(df, -np.abs(t))


@dataclass
class WaldTests:
    """Tests on the coefficients `beta` (p) of `frame.standard_X`, which have `covariance` (p x p).

    The df come from the `approximation`. Without one they are nlme's if `is_gaussian`, and otherwise infinite.
    """

    frame: ModelFrame
    beta: np.ndarray
    covariance: np.ndarray
    is_gaussian: bool
    approximation: Satterthwaite | None = None

    def build_coefficient_table(self) -> pd.DataFrame:
        """Return the table of `Fit.fixed`."""
        T = self.frame.basis
        beta, se = T @ self.beta, np.sqrt(np.vecdot(T @ self.covariance, T))
        beta = np.where(np.abs(beta) < 1e-11 * se, 0.0, beta)
        if self.approximation:
            df = _round_df(self.approximation.compute_t_df(T))
        else:
            df = self._count_df([range(j, j + 1) for j in range(self.frame.p)])
        floats = np.array([beta, se, beta / se, compute_p_values(beta / se, df)])
        # The DataFrame constructor would take a tenth of a small fit's time.
        blocks = [(floats, np.array([0, 1, 3, 4])), (df[None], np.array([2]))]
        labels = self.frame.coefficient_names, ["estimate", "se", "df", "t", "p"]
        return create_dataframe_from_blocks(blocks, *(_build_index(tuple(each)).view() for each in labels))

    def build_term_table(self, kind: str) -> pd.DataFrame:
        """Return the table of `Fit.anova`. With infinite df, `num_df` times F is chi-square."""
        contrasts = self._build_hypotheses(kind)
        num_df = np.array([len(L) for L in contrasts.values()], dtype=int)
        bases = [np.linalg.qr(L.T)[0].T for L in contrasts.values()]
        wald = np.array([(L @ self.beta) @ np.linalg.solve(L @ self.covariance @ L.T, L @ self.beta) for L in bases])
        F = np.where(num_df > 0, wald, np.nan) / num_df
        if self.approximation:
            pairs = [self.approximation.compute_f_reference(L) if len(L) else (np.nan, 1) for L in contrasts.values()]
            den_df, scales = np.reshape(pairs, (-1, 2)).T
            den_df, F = _round_df(den_df), F * scales
        else:
            den_df = self._count_df(list(self.frame.term_spans.values()))
        p = np.where(np.isinf(den_df), special.chdtrc(num_df, F * num_df), special.fdtrc(num_df, den_df, F))
        return pd.DataFrame({"num_df": num_df, "den_df": den_df, "F": F, "p": p}, index=list(contrasts))

    def _count_df(self, spans: Sequence[range]) -> np.ndarray:
        return compute_denominator_df(self.frame, spans) if self.is_gaussian else np.full(len(spans), np.inf)

    def _build_hypotheses(self, kind: str) -> hypotheses.Hypotheses:
        if kind == "III":
            return hypotheses.build_type_three_hypotheses(self.frame)
        if kind == "marginal":
            return hypotheses.build_marginal_hypotheses(self.frame)
        if self.approximation:  # both approximations assume that the hypothesis does not depend on the estimates
            return hypotheses.build_ols_sequential_hypotheses(self.frame)
        return hypotheses.build_gls_sequential_hypotheses(self.frame, self.covariance)


def _round_df(df: np.ndarray) -> np.ndarray:
    """Return `df` to six significant figures, so that differencing error does not hide an exact value."""
    return np.array([float(f"{value:.6g}") for value in df])
