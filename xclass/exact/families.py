"""The distribution of the responses given their linear predictors, with one class for each family.

The linear predictor of response i is eta_i + (Z u)_i, and S = Z D Z' is the n x n covariance matrix of these. Every
class, including `binomial.Binomial`, has the same four methods. Results are exact unless `rows.use_floats` is set.
"""

from dataclasses import dataclass

import numpy as np
import sympy as sp
lazy from numpy.random import RandomState

from xclass.exact.binomial import Binomial
from xclass.exact.definite import compute_cholesky
from xclass.exact.residuals import Residual
from xclass.exact.rows import Rows

MAX_RATE = 1e15

type Sample = tuple[np.ndarray, dict[str, np.ndarray]]  # the responses and their named components, each draws x n


@dataclass(frozen=True)
class Gaussian:
    """Y = eta + Z u + ε, where `residual` is the structure of R = Var(ε) and `sigma2` is its σ²."""

    residual: Residual
    sigma2: sp.Expr

    def read_predictor(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Return each response's eta and exposure, which is always 1."""
        if rows.exposure is not None:
            raise ValueError("exposure is for family='poisson'. To divide a residual variance, use weights.")
        return rows.read_predictor()

    def compute_means(self, rows: Rows, S: np.ndarray) -> np.ndarray:
        """Return E(Y) = eta."""
        return self.read_predictor(rows)[0]

    def compute_covariances(self, rows: Rows, S: np.ndarray) -> np.ndarray:
        """Return V = S + R, overwriting `S`."""
        self.read_predictor(rows)  # V does not depend on eta or exposure, but invalid values are still errors
        i, j = np.nonzero(rows.groups[-1][:, None] == rows.groups[-1])
        S[i, j] += self.residual.build_array(rows, self.sigma2)[i, j]
        return S

    def draw_responses(self, rows: Rows, linear: np.ndarray, noise: np.ndarray, rng: RandomState) -> Sample:
        """Return Y and its residuals, from the linear predictors `linear` and the standard normals `noise`."""
        if self.residual.is_correlated:
            for members, block in self.residual.build_blocks(rows, self.sigma2):
                noise[:, members] = noise[:, members] @ compute_cholesky(block, "R").T
        else:
            noise *= np.sqrt(rows.convert_scalar(self.sigma2))
        residuals = noise * np.sqrt(self.residual.compute_inflation(rows))
        return linear + residuals, {"residual": residuals}


class Poisson:
    """Given u, the responses are independent Poisson counts with rates exposure * exp(eta + Z u)."""

    def read_predictor(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Return each response's eta and exposure."""
        if rows.weights is not None:
            raise ValueError("weights are for a Gaussian model. For counts, use exposure.")
        if rows.eta is None and rows.use_floats:
            raise ValueError("Counts depend on the fixed part. Give it on the log scale, like eta=0.7.")
        return rows.read_predictor()

    def compute_means(self, rows: Rows, S: np.ndarray) -> np.ndarray:
        """Return the lognormal means mu_i = exposure_i exp(eta_i + S_ii / 2)."""
        eta, exposure = self.read_predictor(rows)
        return exposure * rows.apply_function("exp", eta + np.diag(S) / 2)

    def compute_covariances(self, rows: Rows, S: np.ndarray) -> np.ndarray:
        """Return V, overwriting `S`: V_ij = mu_i mu_j (exp(S_ij) - 1), plus mu_i on the diagonal."""
        mu, (i, j) = self.compute_means(rows, S), np.nonzero(S)
        S[i, j] = mu[i] * mu[j] * (np.expm1(S[i, j]) if rows.use_floats else rows.apply_function("exp", S[i, j]) - 1)
        S[np.diag_indices(rows.n)] += mu
        return S

    def draw_responses(self, rows: Rows, linear: np.ndarray, noise: np.ndarray, rng: RandomState) -> Sample:
        """Return Y, drawn with `rng`, and its rates, from the linear predictors `linear`."""
        exposure = rows.read_positive(rows.exposure, "exposure")
        if (linear + np.log(exposure)).max() > np.log(MAX_RATE):
            raise ValueError("The mean count is too large to simulate. eta is on the log scale: for 100, write 4.6.")
        rates = exposure * np.exp(linear)
        # RandomState counts in 32 bits on Windows. A Generator on the same bit stream counts in 64.
        generator = rng if rates.max() < 2e9 else np.random.default_rng(rng)
        return generator.poisson(rates).astype(np.int64), {"rate": rates}


type Family = Gaussian | Poisson | Binomial
