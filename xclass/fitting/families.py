"""The distributions of a response that is not Gaussian, each with its link.

η is the linear predictor, and ℓ(η) is one row's log-likelihood given the random effects. Methods work elementwise.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from xclass.exact.quadrature import integrate_means

_QUADRATURE_ROWS = 2000  # integrated at a time, to bound the memory
_SATURATED_ETA = 20.0  # beyond ± this, a yes/no row's curvature is constant to within 0.003


class Distribution(ABC):
    """A family with a link.

    Attributes:
        family, link: The names that `fit` takes.
        is_binary: Whether responses are 0 or 1. Their variance is then fixed by their mean, whatever the effects.
        latent_variance: The variance of the latent residual, if `is_binary`.
        is_canonical: Whether the observed information -ℓ'' equals the expected information.
        support_rule: What a response must be, with a field for its `name`.
        weights_advice: What to do instead of giving prior weights.
    """

    family: str
    link: str
    is_binary: bool
    latent_variance: float
    is_canonical: bool
    support_rule: str
    weights_advice: str

    @abstractmethod
    def is_in_support(self, y: np.ndarray) -> np.ndarray:
        """Return whether each y is a possible response."""

    @abstractmethod
    def compute_mean(self, eta: np.ndarray) -> np.ndarray:
        """Return the mean at η."""

    @abstractmethod
    def compute_marginal_mean(self, eta: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Return the mean at η + u, averaged over a normal u with mean 0 and `variance`."""

    @abstractmethod
    def compute_variance(self, mean: np.ndarray) -> np.ndarray:
        """Return the variance of a response with this `mean`."""

    @abstractmethod
    def compute_quantile(self, eta: np.ndarray, probability: np.ndarray) -> np.ndarray:
        """Return the least response at which the distribution function at η reaches `probability`."""

    @abstractmethod
    def compute_deviance(self, y: np.ndarray, eta: np.ndarray) -> float:
        """Return -2 Σ ℓ(η), less its least value over all η."""

    def compute_saturated_deviance(self, Y: np.ndarray) -> np.ndarray:
        """Return the least value of -2 Σ ℓ(η) for each column of Y."""
        return np.zeros(Y.shape[1])

    @abstractmethod
    def compute_derivatives(self, y: np.ndarray, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the score ℓ' and the observed information -ℓ''."""

    @abstractmethod
    def compute_weights(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the expected information, and its derivative in η."""

    @abstractmethod
    def make_start(self, y: np.ndarray) -> np.ndarray:
        """Return a finite η at which the mean is near y."""

    @abstractmethod
    def limit_step(self, y: np.ndarray, eta: np.ndarray, proposed: np.ndarray) -> np.ndarray:
        """Return the η to try next, when a Newton step from `eta` ends at `proposed` and may have overshot."""

    @abstractmethod
    def compute_recession_signs(self, y: np.ndarray) -> np.ndarray:
        """Return 1 where ℓ increases all the way to η = ∞, -1 where it does so to -∞, and 0 where it has a maximum."""

    @abstractmethod
    def estimate_level_variance(self, y: np.ndarray, eta: np.ndarray, codes: np.ndarray) -> float:
        """Return a moment estimate of the variance of an intercept for each level in `codes`, added to `eta`."""


class Poisson(Distribution):
    """Counts with mean exp(η)."""

    family, link, is_binary, is_canonical = "poisson", "log", False, True
    support_rule = "A Poisson response is a count (put exposure in an offset), so {name} must be 0, 1, 2, ..."
    weights_advice = "For exposure, add offset(log(exposure)) to the formula."

    def is_in_support(self, y: np.ndarray) -> np.ndarray:
        return (y >= 0) & (np.abs(y - np.round(y)) < 1e-8)

    def compute_mean(self, eta: np.ndarray) -> np.ndarray:
        return np.exp(eta)

    def compute_marginal_mean(self, eta: np.ndarray, variance: np.ndarray) -> np.ndarray:
        return np.exp(eta + variance / 2)

    def compute_variance(self, mean: np.ndarray) -> np.ndarray:
        return mean

    def compute_quantile(self, eta: np.ndarray, probability: np.ndarray) -> np.ndarray:
        return np.maximum(np.ceil(special.pdtrik(probability, np.exp(eta))), 0)

    def compute_deviance(self, y: np.ndarray, eta: np.ndarray) -> float:
        return 2 * (y * (np.log(np.maximum(y, 1)) - eta) - y + np.exp(eta)).sum()

    def compute_saturated_deviance(self, Y: np.ndarray) -> np.ndarray:
        return -2 * (special.xlogy(Y, Y) - Y - special.gammaln(Y + 1)).sum(axis=0)

    def compute_derivatives(self, y: np.ndarray, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = np.exp(eta)
        return y - mean, mean

    def compute_weights(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = np.exp(eta)
        return mean, mean

    def make_start(self, y: np.ndarray) -> np.ndarray:
        return np.log(y + 0.5)

    def limit_step(self, y: np.ndarray, eta: np.ndarray, proposed: np.ndarray) -> np.ndarray:
        return np.minimum(proposed, np.maximum(eta, np.log(y + 0.5)) + 1)  # Newton overshoots upward on exp

    def compute_recession_signs(self, y: np.ndarray) -> np.ndarray:
        return np.where(y < 0.5, -1.0, 0.0)

    def estimate_level_variance(self, y: np.ndarray, eta: np.ndarray, codes: np.ndarray) -> float:
        actual, expected = np.bincount(codes, y) + 0.5, np.bincount(codes, np.exp(eta)) + 0.5
        return np.log(actual / expected).var() - (0.5 / expected).mean()


class Bernoulli(Distribution):
    """Yes/no responses with mean F(η), where F is the distribution function of a symmetric latent residual."""

    family, is_binary = "binomial", True
    support_rule = "A binomial response is one yes or no in each row, so {name} must be 0 or 1"
    weights_advice = "Give each trial a row of its own, with 0 or 1 as its response."

    def is_in_support(self, y: np.ndarray) -> np.ndarray:
        return (y == 0) | (y == 1)

    def compute_marginal_mean(self, eta: np.ndarray, variance: np.ndarray) -> np.ndarray:
        mean, rows = self.compute_mean(eta), np.flatnonzero(np.isfinite(eta) & (variance != 0))
        for start in range(0, len(rows), _QUADRATURE_ROWS):
            block = rows[start : start + _QUADRATURE_ROWS]
            mean[block] = integrate_means(self.link, eta[block], variance[block])
        return mean

    def compute_variance(self, mean: np.ndarray) -> np.ndarray:
        return np.maximum(mean * (1 - mean), np.finfo(float).eps)  # a mean can round to 1

    def compute_quantile(self, eta: np.ndarray, probability: np.ndarray) -> np.ndarray:
        return (probability > self.compute_mean(-eta)).astype(float)

    def make_start(self, y: np.ndarray) -> np.ndarray:
        return 2 * y - 1

    def limit_step(self, y: np.ndarray, eta: np.ndarray, proposed: np.ndarray) -> np.ndarray:
        # A logit row's curvature changes by at most the factor exp(|step|), so a step of 1 + log(size) is a descent.
        if np.abs(proposed - eta).max() <= 1:
            return proposed
        start, end = np.clip([eta, proposed], -_SATURATED_ETA, _SATURATED_ETA)
        size = max(np.abs(end - start).max(), 1)
        return eta + (proposed - eta) * (1 + np.log(size)) / size

    def compute_recession_signs(self, y: np.ndarray) -> np.ndarray:
        return 2 * y - 1

    def estimate_level_variance(self, y: np.ndarray, eta: np.ndarray, codes: np.ndarray) -> float:
        scores, information = (np.bincount(codes, each) for each in self.compute_derivatives(y, eta))
        return min((scores**2 - information).sum() / max(information @ information, 1e-12), 4)


class Logit(Bernoulli):
    """F is the logistic distribution function."""

    link, latent_variance, is_canonical = "logit", np.pi**2 / 3, True

    def compute_mean(self, eta: np.ndarray) -> np.ndarray:
        return special.expit(eta)

    def compute_deviance(self, y: np.ndarray, eta: np.ndarray) -> float:
        return 2 * (np.log1p(np.exp(-np.abs(eta))) + np.maximum((1 - 2 * y) * eta, 0)).sum()

    def compute_derivatives(self, y: np.ndarray, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sign = 2 * y - 1
        odds = np.exp(np.minimum(sign * eta, 300))  # of the observed response
        complement = 1 / (1 + odds)
        return sign * complement, odds * complement**2

    def compute_weights(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        odds = np.exp(np.minimum(eta, 300))
        complement = 1 / (1 + odds)
        weights = odds * complement**2
        return weights, weights * (2 * complement - 1)


class Probit(Bernoulli):
    """F is the standard normal distribution function Φ, with density φ."""

    link, latent_variance, is_canonical = "probit", 1.0, False

    def compute_mean(self, eta: np.ndarray) -> np.ndarray:
        return special.ndtr(eta)

    def compute_deviance(self, y: np.ndarray, eta: np.ndarray) -> float:
        return -2 * special.log_ndtr((2 * y - 1) * eta).sum()

    def compute_derivatives(self, y: np.ndarray, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sign = 2 * y - 1
        score = sign * _compute_inverse_mills_ratio(sign * eta)
        return score, score * (score + eta)

    def compute_weights(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        yes, no = _compute_inverse_mills_ratio(eta), _compute_inverse_mills_ratio(-eta)
        return yes * no, yes * no * (no - yes - 2 * eta)


def _compute_inverse_mills_ratio(x: np.ndarray) -> np.ndarray:
    """Return φ(x) / Φ(x), without cancellation in either tail."""
    return np.sqrt(2 / np.pi) / special.erfcx(x * -np.sqrt(0.5))


DISTRIBUTIONS = {(each.family, each.link): each for each in (Poisson(), Logit(), Probit())}  # a Gaussian model has none
