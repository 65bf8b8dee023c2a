"""Yes/no responses: closed forms where they exist, and otherwise the values of `quadrature` as sympy floats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp
lazy from numpy.random import RandomState
lazy from scipy.special import expit, ndtr

from xclass.exact.quadrature import integrate_covariances, integrate_means
from xclass.exact.rows import Rows


class LogitMean(sp.Function):
    """E(Y) under the logit link, for the arguments (eta, T). It evaluates once both are numbers."""

    @classmethod
    def eval(cls, eta: sp.Expr, T: sp.Expr) -> sp.Expr | None:
        if eta.is_zero or T.is_zero:
            return 1 / (1 + sp.exp(-eta))
        if eta.is_number and T.is_number:
            return _to_sympy(integrate_means("logit", np.array(float(eta)), np.array(float(T))))
        return None


class LogitCovariance(sp.Function):
    """Cov(Y_1, Y_2) under the logit link, for (eta_1, eta_2, T_1, T_2, S). It evaluates once all are numbers."""

    @classmethod
    def eval(cls, *arguments: sp.Expr) -> sp.Expr | None:
        return _evaluate_covariance("logit", *arguments)


class ProbitCovariance(sp.Function):
    """Cov(Y_1, Y_2) under the probit link, with the arguments of `LogitCovariance`."""

    @classmethod
    def eval(cls, *arguments: sp.Expr) -> sp.Expr | None:
        return _evaluate_covariance("probit", *arguments)


@dataclass(frozen=True)
class Binomial:
    """Given u, the responses are independent and 1 with probability p, where link(p) = eta + Z u.

    Equivalently, a response is 1 if the latent variable eta + Z u + e is positive. Its residual e is standard logistic
    if `link` is "logit", and standard normal if it is "probit".
    """

    link: str

    @property
    def latent_residual_variance(self) -> sp.Expr:
        """Var(e)."""
        return sp.pi**2 / 3 if self.link == "logit" else sp.S.One

    def read_predictor(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Return each response's eta and exposure, which is always 1."""
        if rows.weights is not None or rows.exposure is not None:
            raise ValueError("A yes/no response has no weights or exposure. Leave them out, and give one row to each.")
        if rows.eta is None and rows.use_floats:
            raise ValueError(
                f"Yes/no responses depend on the fixed part. Give it on the {self.link} scale, like eta=0."
            )
        return rows.read_predictor()

    def compute_latent_covariances(self, S: np.ndarray) -> np.ndarray:
        """Return the exact covariance matrix S + Var(e) I of the latent variables."""
        return S + np.diag([self.latent_residual_variance] * len(S))

    def compute_means(self, rows: Rows, S: np.ndarray) -> np.ndarray:
        """Return the exact mu_i = P(Y_i = 1), which is Φ(eta_i / sqrt(1 + S_ii)) under the probit link."""
        return np.array(
            list(map(self._compute_mean, self.read_predictor(rows)[0], np.diag(S), strict=True)), dtype=object
        )

    def compute_covariances(self, rows: Rows, S: np.ndarray) -> np.ndarray:
        """Return V, with V_ij = P(Y_i = Y_j = 1) - mu_i mu_j and V_ii = mu_i (1 - mu_i)."""
        eta, T = self.read_predictor(rows)[0], np.diag(S)
        if rows.use_floats:
            return integrate_covariances(self.link, eta, S)
        is_numeric = all(value.is_number for value in {*eta, *S.flat})
        integrals = integrate_covariances(self.link, eta.astype(float), S.astype(float)) if is_numeric else None
        covariance_function = LogitCovariance if self.link == "logit" else ProbitCovariance
        V = rows.make_zeros(rows.n, rows.n)
        for i in range(rows.n):
            # The mean at -eta is 1 - mu, without the cancellation error of the subtraction.
            V[i, i] = self._compute_mean(eta[i], T[i]) * self._compute_mean(-eta[i], T[i])
            for j in np.flatnonzero(S[i, :i]):
                if integrals is None or _has_arcsine_form(self.link, eta[i], eta[j]):
                    V[i, j] = V[j, i] = covariance_function(eta[j], eta[i], T[j], T[i], S[i, j])
                else:
                    V[i, j] = V[j, i] = _to_sympy(integrals[i, j])
        return V

    def draw_responses(
        self, rows: Rows, linear: np.ndarray, noise: np.ndarray, rng: RandomState
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return Y and its probabilities, from the linear predictors `linear` and the standard normals `noise`."""
        probabilities = expit(linear) if self.link == "logit" else ndtr(linear)
        return (ndtr(noise) < probabilities).astype(np.int64), {"probability": probabilities}

    def _compute_mean(self, eta: sp.Expr, T: sp.Expr) -> sp.Expr:
        return LogitMean(eta, T) if self.link == "logit" else sp.erfc(-eta / sp.sqrt(2 * (1 + T))) / 2


def _to_sympy(value: Any) -> sp.Expr:
    return sp.Float(float(value)) if value else sp.S.Zero


def _has_arcsine_form(link: str, eta_1: sp.Expr, eta_2: sp.Expr) -> bool:
    return bool(link == "probit" and eta_1.is_zero and eta_2.is_zero)


def _evaluate_covariance(link: str, *arguments: sp.Expr) -> sp.Expr | None:
    """Return Cov(Y_1, Y_2) for the `arguments` of `LogitCovariance`, or None if it must stay unevaluated."""
    eta_1, eta_2, T_1, T_2, S = arguments
    if S.is_zero:
        return sp.S.Zero
    if _has_arcsine_form(link, eta_1, eta_2):
        return sp.asin(S / sp.sqrt((1 + T_1) * (1 + T_2))) / (2 * sp.pi)
    if not all(value.is_number for value in arguments):
        return None
    eta, latent = np.array([eta_1, eta_2], dtype=float), np.array([[T_1, S], [S, T_2]], dtype=float)
    return _to_sympy(integrate_covariances(link, eta, latent)[0, 1])
