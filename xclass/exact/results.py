"""The results of `Model.matrices`, `Model.parameters` and `Model.solve`."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from xclass.exact.display.summaries import format_matrices, format_solution
from xclass.exact.matrices import compute_correlation
from xclass.formatting import format_table


@dataclass(frozen=True)
class Matrices:
    """The matrices of Y = X β + Z u + ε, where D = Var(u), R = Var(ε) and V = Var(Y) = Z D Z' + R."""

    X: sp.Matrix
    Z: sp.Matrix
    D: sp.Matrix
    R: sp.Matrix
    V: sp.Matrix

    @property
    def correlation(self) -> sp.Matrix:
        """V scaled to have ones on its diagonal."""
        return sp.Matrix(*self.V.shape, lambda i, j: compute_correlation(self.V, i, j))

    def _repr_markdown_(self) -> str:
        return format_matrices(self.X, self.Z, self.D, self.R, self.V)


@dataclass(frozen=True)
class Parameters:
    """The number of parameters in β (`fixed`), in `D` and in `R`. The random effects are not parameters."""

    fixed: int
    D: int
    R: int

    @property
    def covariance(self) -> int:
        return self.D + self.R

    @property
    def total(self) -> int:
        return self.fixed + self.covariance

    def _repr_markdown_(self) -> str:
        return format_table(["Fixed", "In D", "In R", "Total"], [[self.fixed, self.D, self.R, self.total]])


@dataclass(frozen=True)
class Solution:
    """The GLS estimate `beta`, the BLUPs and the fitted values."""

    beta: dict[str, sp.Expr]
    beta_variance: sp.Matrix  # (X' V^-1 X)^-1, or zero if beta was given
    blups: dict[str, dict[Any, Any]]  # by term, then by level; with slopes, a tuple in the order of D
    marginal: list[sp.Expr]  # X β
    conditional: list[sp.Expr]  # X β + Z u

    def _repr_markdown_(self) -> str:
        return format_solution(self.beta, self.beta_variance, self.blups)
