"""Models that several chapters build."""

from typing import Any

from xclass.exact.model import Model


def build_intercept_model(between: Any, within: Any) -> Model:
    """Return the random intercept model with cluster variance `between` and residual variance `within`."""
    return Model("(1 | cluster)", variances={"cluster": between, "residual": within})
