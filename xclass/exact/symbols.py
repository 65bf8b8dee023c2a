"""The sympy symbols for variances and covariances."""

import re
from typing import Any

import sympy as sp


def escape_latex(name: object) -> str:
    """Return `name` as upright LaTeX text, with each character that could be markup replaced by a space."""
    return r"\text{" + re.sub(r"[^\w:.,()+/ -]|_", " ", str(name)) + "}"


class Sigma(sp.Symbol):
    """`sigma2_office`, typeset as σ² with a subscript. A plain symbol would turn "firm" into an upright "fi"."""

    def _latex(self, printer: Any) -> str:
        letter, _, label = self.name.partition("_")
        base = r"\sigma^2" if letter == "sigma2" else r"\sigma"
        return f"{base}_{{{escape_latex(label)}}}" if label else base


def make_variance_symbol(label: str = "residual") -> sp.Symbol:
    """Return the nonnegative symbol `sigma2_<label>`, or `sigma2` for the residual."""
    return Sigma("sigma2" if label == "residual" else f"sigma2_{label}", nonnegative=True)


def make_covariance_symbol(*labels: object) -> sp.Symbol:
    """Return the real symbol `sigma_<labels>`."""
    return Sigma(f"sigma_{','.join(map(str, labels))}", real=True)
