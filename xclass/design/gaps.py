"""Association between the empty cells and a predictor or an outcome."""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from scipy.special import betainc

from xclass.errors import format_unknown_name_error

MAX_CATEGORIES = 20
MIN_LEVELS = 5  # with fewer, even a perfect rank correlation is not significant


def read_covariates(against: Any, data: pd.DataFrame | None, row_count: int) -> dict[str, np.ndarray]:
    """Return `against`, which is values or names in `data`, as floats. A category becomes a 0/1 column."""
    if against is None:
        return {}
    against = [against] if isinstance(against, str) else against
    if isinstance(against, list | tuple) and all(isinstance(name, str) for name in against):
        if data is None:
            raise ValueError("This design has only labels. Give the values, like against={'loss': [12, 14, ...]}.")
        for name in against:
            if name not in data.columns:
                raise ValueError(format_unknown_name_error("column", name, data.columns))
        against = data[list(against)]
    if not isinstance(against, Mapping | pd.DataFrame):
        against = {getattr(against, "name", None) or "the values": against}
    covariates = {}
    for name, values in against.items():
        if np.ndim(values) != 1 or len(values) != row_count:
            raise ValueError(
                f"Give {row_count:,} values for {name}, one for each response, or name a column of the data."
            )
        column = pd.Series(values).infer_objects()
        if column.dtype.kind in "mM":
            column = column.rank()
        if column.dtype.kind in "biuf":
            covariates[str(name)] = column.to_numpy(dtype=float, na_value=np.nan)
            continue
        codes, categories = pd.factorize(column)
        if len(categories) > MAX_CATEGORIES:
            raise ValueError(f"{name} must hold numbers, or at most {MAX_CATEGORIES} categories.")
        for i, category in enumerate(categories[:1] if len(categories) == 2 else categories):
            covariates[f"{name} = {category}"] = np.where(codes < 0, np.nan, codes == i)
    return covariates


def correlate_gaps(positions: np.ndarray, gaps: np.ndarray, values: np.ndarray) -> tuple[float, float] | None:
    """Return the rank correlation of each level's `gaps` with its mean of `values`, and its p-value, if defined."""
    is_finite = np.isfinite(values)
    sizes = np.bincount(positions[is_finite], minlength=len(gaps))
    has_data = sizes > 0
    if has_data.sum() < MIN_LEVELS:
        return None
    centered = values[is_finite] - values[is_finite][0]
    means: np.ndarray = np.bincount(positions[is_finite], centered, len(gaps))[has_data] / sizes[has_data]
    # Rounding noise in the means depends on the number of responses, and must not be ranked.
    means = np.round(means / (np.abs(centered).max() or 1), 10)
    if np.ptp(means) == 0 or np.ptp(gaps[has_data]) == 0:
        return None
    r = float(np.corrcoef(pd.Series(means).rank(), pd.Series(gaps[has_data]).rank())[0, 1])
    return r, float(betainc(len(means) / 2 - 1, 0.5, max(0.0, 1 - r * r)))
