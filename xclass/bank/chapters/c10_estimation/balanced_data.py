"""Balanced one-way data with given sample variances, and fits to them."""

from typing import Any

import numpy as np
lazy import pandas as pd

lazy from xclass.fitting.result import fit

INTERCEPT_FORMULA = "y ~ (1 | cluster)"


def create_balanced_data(
    cluster_count: int, cluster_size: int, variance_of_means: Any, within: Any, mean: float = 0
) -> pd.DataFrame:
    """Return data whose cluster means have sample variance `variance_of_means`, and whose rows have `within` in each cluster."""

    def create_deviations(count: int, variance: Any) -> np.ndarray:
        steps = np.arange(count) - (count - 1) / 2
        return steps * float(variance) ** 0.5 / steps.std(ddof=1)

    y = mean + create_deviations(cluster_count, variance_of_means)[:, None] + create_deviations(cluster_size, within)
    cluster, row = np.indices(y.shape)
    return pd.DataFrame({"y": y.ravel(), "cluster": cluster.ravel(), "row": row.ravel()})


def estimate_variance(formula: str, data: pd.DataFrame, method: str, name: str) -> float:
    """Return the variance `name` to six decimals, because an optimizer's last digits differ between platforms."""
    return round(fit(formula, data, method).variances[name], 6)
