"""Likelihood ratio tests, with the null distribution that suits the parameters dropped."""

from dataclasses import dataclass

import numpy as np
from scipy import special
lazy from scipy.optimize import brentq

from xclass.fitting.frame import Group, ModelFrame
from xclass.fitting.printouts.overview import format_criteria_table
from xclass.fitting.residual import ResidualCovariance
from xclass.fitting.result import Fit
from xclass.fitting.structures.autoregressive import AutoregressiveCorrelation
from xclass.fitting.structures.compound_symmetry import CompoundSymmetryCorrelation
from xclass.fitting.structures.unstructured import UnstructuredCorrelation
from xclass.formatting import escape_markdown, join_words
from xclass.formula.families import FAMILY_NAMES
from xclass.formula.structures import FITTED

type Block = tuple[Group, range]  # a group, and the indices of effects that may be correlated


def _compute_tail_probability(mixture: dict[int, float], x: float) -> float:
    return float(sum(weight * (special.chdtrc(df, x) if df else x == 0) for df, weight in mixture.items()))


def compute_critical_value(mixture: dict[int, float]) -> float:
    """Return the upper 5% point of a `mixture` of chi-squares, given as {degrees of freedom: weight}."""
    return float(brentq(lambda x: _compute_tail_probability(mixture, x) - 0.05, 0, special.chdtri(max(mixture), 0.01)))


@dataclass(frozen=True, repr=False)
class Comparison:
    """The likelihood ratio test of the fit `smaller` against `larger`, which has `df` more parameters.

    `mixture` is the null distribution of `statistic`, as {degrees of freedom: weight}. `law` states it in words, and
    `why` gives the reason.
    """

    smaller: Fit
    larger: Fit
    statistic: float
    df: int
    mixture: dict[int, float]
    why: str

    @property
    def p_value(self) -> float:
        return _compute_tail_probability(self.mixture, self.statistic)

    @property
    def law(self) -> str:
        prefixes = {1.0: "", 0.5: "half "}
        return ", ".join(f"{prefixes[weight]}chi-square({df})" for df, weight in self.mixture.items())

    def __repr__(self) -> str:
        p = "p < 0.0001" if self.p_value < 1e-4 else f"p = {self.p_value:.4f}"
        return f"Likelihood ratio statistic {self.statistic:.4f}, {p}. Null distribution: {self.law}. {self.why}"

    def _repr_markdown_(self) -> str:
        fits = {"smaller": self.smaller, "larger": self.larger}
        rows = [(role, fit.formula, fit.n_parameters, fit.aic, fit.bic, fit.loglik) for role, fit in fits.items()]
        return f"{format_criteria_table(self.larger.method, rows)}\n\n{escape_markdown(repr(self))}"


def compare(smaller: Fit, larger: Fit) -> Comparison:
    """Test the fit `smaller` against a fit `larger` that contains it. They may be given in either order.

    Raises ValueError if the models are not nested or their likelihoods cannot be compared.
    """
    if not isinstance(smaller, Fit) or not isinstance(larger, Fit):
        raise TypeError("compare takes two results of xc.fit.")
    if _get_complexity(smaller) > _get_complexity(larger):
        smaller, larger = larger, smaller
    if smaller.family != larger.family:
        first, second = sorted(FAMILY_NAMES[fit.family] for fit in (smaller, larger))
        raise ValueError(f"One fit is {first} and the other {second}. Their likelihoods cannot be compared.")
    if smaller.link != larger.link:
        raise _make_nesting_error(f"one has the {smaller.link} link and the other the {larger.link} link")
    if smaller.method != larger.method:
        raise ValueError("One fit is by ML and the other by REML. Refit so that both use the same method.")
    if smaller.known or larger.known:
        raise ValueError("A fit with known= variances cannot be compared. Use fit.profile to test a value.")
    rows = _match_rows(smaller.frame, larger.frame)
    coefficients = _count_extra_coefficients(smaller.frame, larger.frame, rows, larger.method)
    dropped, unmatched = _match_random_effects(smaller.frame.groups, larger.frame.groups, rows)
    _validate_nested_residuals(smaller.model.residuals, larger.model.residuals, rows, unmatched)
    df = larger.n_parameters - smaller.n_parameters
    if df == 0 and not unmatched:
        raise ValueError("The two fits are the same model, so there is nothing to test.")
    statistic = 2 * (larger.loglik - smaller.loglik)
    uses_fitted = _is_function_of_fitted(larger.model.residuals)
    if statistic < -1e-3 and uses_fitted:
        raise ValueError(
            "The larger model has the lower likelihood. That can happen when the variance depends on the fitted "
            "value, because each fit holds its own fitted values fixed. Use anova, or a column as the covariate."
        )
    if statistic < -1e-3:
        raise ValueError("The larger model has the lower likelihood, so its fit found only a local maximum.")
    marginalized = join_words(dict.fromkeys(group.name for group, _ in unmatched)) if unmatched else ""
    if df == 0:
        why = (
            f"The models have the same covariance pattern, but a variance for {marginalized} cannot be negative. This "
            "tests that restriction, with the null distribution at a zero variance, which gives a p-value no smaller."
        )
    elif not dropped:
        difference = f"{df} {'fixed coefficient' if coefficients == df else 'parameter'}{'s' if df > 1 else ''}"
        why = f"The models differ by {difference}, and no variance is set to zero, so nothing is halved."
    elif len(dropped) == 1:
        why = f"The smaller model sets the variance of {dropped[0]} to zero, which is the boundary of its range."
        why += f" Of the {df} parameters tested, {df - 1} can go either way." if df > 1 else ""
    else:
        why = (
            f"The smaller model sets the variances of {join_words(dropped)} to zero, on the boundary. The exact "
            "mixture depends on the design; this one gives a p-value at least as large. Drop one at a time for a "
            "sharper test."
        )
    if unmatched and df:
        why += f" The larger model's residual structure includes the covariance that the effects of {marginalized} add."
    mixture = {0: 0.5, 1: 0.5} if df == 0 else {df - 1: 0.5, df: 0.5} if dropped else {df: 1.0}
    return Comparison(smaller, larger, statistic if statistic > 1e-8 else 0.0, df, mixture, why)


def _get_complexity(fit: Fit) -> tuple[int, bool]:
    """Return the key that orders nested fits. Compound symmetry contains a random intercept, at an equal count."""
    return fit.n_parameters, fit.model.residuals.correlation is not None


def _make_nesting_error(cause: str) -> ValueError:
    return ValueError(f"The models are not nested: {cause}. Compare them by AIC or BIC instead.")


def _match_rows(a: ModelFrame, b: ModelFrame) -> np.ndarray:
    """Return the index in `a` of each row of `b`. Here and below, `a` is the smaller model and `b` the larger."""
    if a.n != b.n:
        raise ValueError(
            f"The fits use different rows: {a.n} and {b.n}. If one dropped missing values, drop those rows from both."
        )
    rows = np.arange(a.n)
    if not np.array_equal(a.y, b.y) and a.index.is_unique and b.index.isin(a.index).all():
        rows = a.index.get_indexer(b.index)
    if not np.allclose(a.y[rows], b.y, rtol=1e-12, atol=0):
        raise ValueError("The fits use different rows or different responses. Fit both to the same data.")
    return rows


def _is_spanned(columns: np.ndarray, basis: np.ndarray) -> bool:
    """Return whether each of `columns` is a linear combination of the columns of `basis`."""
    remainder = columns - basis @ np.linalg.lstsq(basis, columns)[0]
    return bool((np.linalg.norm(remainder, axis=0) <= 1e-7 * np.maximum(np.linalg.norm(columns, axis=0), 1e-3)).all())


def _compute_logdet(frame: ModelFrame) -> float:
    """Return log |X'X|. A REML likelihood changes with it, even if X spans the same space."""
    return np.linalg.slogdet(frame.standard_X.T @ frame.standard_X)[1] - 2 * np.linalg.slogdet(frame.basis)[1]


def _count_extra_coefficients(a: ModelFrame, b: ModelFrame, rows: np.ndarray, method: str) -> int:
    shift = a.offset[rows] - b.offset
    is_nested = _is_spanned(np.column_stack([a.standard_X[rows], shift]), b.standard_X)
    if method == "REML" and not (is_nested and a.p == b.p and abs(_compute_logdet(a) - _compute_logdet(b)) < 1e-6):
        raise ValueError("REML fits with different fixed parts cannot be compared. Refit both with method='ML'.")
    if not is_nested:
        raise _make_nesting_error("the smaller model's fixed part is not a special case of the larger's")
    return b.p - a.p


def _is_function_of_fitted(residuals: ResidualCovariance) -> bool:
    return residuals.function is not None and residuals.function.column == FITTED


def _validate_nested_residuals(
    a: ResidualCovariance, b: ResidualCovariance, rows: np.ndarray, unmatched: list[Block]
) -> None:
    """Raise ValueError unless `b` can equal the covariance of `a` plus the smaller model's `unmatched` effects."""
    logs = np.column_stack([(a.variance.covariates - a.center)[rows], np.log(a.weights[rows] / b.weights)])
    logs = logs[:, -1:] if _is_function_of_fitted(a) and a.function == b.function else logs
    if not _is_spanned(logs, _build_variance_basis(b)):
        raise _make_nesting_error("they have different weights or variance functions")
    if a.correlation and not _contains_covariance(b, a, rows, []):
        raise _make_nesting_error(f"the larger model lacks the smaller's {a.correlation.description}")
    if unmatched and not _contains_covariance(b, a, rows, unmatched):
        name = unmatched[0][0].name
        raise _make_nesting_error(f"the larger model lacks the random effects of {name} that the smaller has")


def _build_variance_basis(residuals: ResidualCovariance) -> np.ndarray:
    """Return columns that span the log variances that `residuals` can have, apart from the prior weights."""
    return np.column_stack([np.ones(len(residuals.weights)), residuals.variance.covariates - residuals.center])


def _contains_covariance(b: ResidualCovariance, a: ResidualCovariance, rows: np.ndarray, blocks: list[Block]) -> bool:
    """Return whether `b` has the correlations of `a` plus the effects in `blocks`, and any variances that those add.

    That covariance is taken at parameters in general position, so it fits `b`'s pattern only if it always does.
    """
    if isinstance(b.correlation, AutoregressiveCorrelation) and isinstance(a.correlation, AutoregressiveCorrelation):
        links = _collect_links(a.correlation, np.argsort(rows)[a.correlation.order])
        return not blocks and links == _collect_links(b.correlation, b.correlation.order)
    if not isinstance(b.correlation, CompoundSymmetryCorrelation | UnstructuredCorrelation):
        return False
    for codes in [*([a.correlation.series] if a.correlation else []), *(group.codes for group, _ in blocks)]:
        if len(np.unique(codes[rows] * len(rows) + b.correlation.series)) > codes.max() + 1:
            return False  # rows that share a code are in different series of `b`
    first, second, parameter_indices = b.correlation.list_pairs()
    first, second, random = rows[first], rows[second], np.random.RandomState(0)
    phi = a.start + random.uniform(0.1, 0.4, len(a.names))
    sds = a.compute_sds(phi, is_centered=True)
    variances, covariances = sds**2, np.zeros(len(first))
    if a.correlation:
        correlations = a.correlation.compute_pair_correlations(a.split_phi(phi)[1], first, second)
        is_shared = a.correlation.series[first] == a.correlation.series[second]
        covariances = is_shared * correlations * sds[first] * sds[second]
    for group, block in blocks:
        z = group.values[:, block] @ random.uniform(0.5, 1.5, (len(block), len(block)))
        variances += np.vecdot(z, z)
        covariances += (group.codes[first] == group.codes[second]) * np.vecdot(z[first], z[second])
    correlations = covariances / np.sqrt(variances[first] * variances[second])
    by_parameter = np.zeros(len(b.names))
    by_parameter[parameter_indices] = correlations
    if np.abs(correlations - by_parameter[parameter_indices]).max() > 1e-9:
        return False
    return not blocks or _is_spanned(np.log(variances[rows] * b.weights)[:, None], _build_variance_basis(b))


def _collect_links(correlation: AutoregressiveCorrelation, order: np.ndarray) -> set[tuple[int, ...]]:
    """Return (row, next row, time gap) for the consecutive rows of each series, with rows numbered as in `order`."""
    links = np.column_stack([order[:-1], order[1:], correlation.gaps * correlation.time_step])
    return set(map(tuple, links[correlation.is_linked].tolist()))


def _match_random_effects(smaller: list[Group], larger: list[Group], rows: np.ndarray) -> tuple[list[str], list[Block]]:
    """Return the variances in `larger` that `smaller` lacks, and the blocks in `smaller` that `larger` lacks.

    Groups are matched by their rows, not their names.
    """
    kept: dict[tuple[str, range], list[np.ndarray]] = {}
    unmatched = []
    for group in smaller:
        codes = group.codes[rows]
        equivalent = [g for g in larger if g.level_count == group.level_count and g.is_constant_within(codes)]
        for block in group.blocks:
            z = group.values[rows][:, block]
            if matches := [(g.name, b) for g in equivalent for b in g.blocks if _is_spanned(z, g.values[:, b])]:
                kept.setdefault(matches[0], []).append(z)
            else:
                unmatched.append((group, block))
    blocks = [(g, b, kept.get((g.name, b), [])) for g in larger for b in g.blocks]
    return [name for block in blocks for name in _list_unspanned_effects(*block)], unmatched


def _list_unspanned_effects(group: Group, block: range, kept: list[np.ndarray]) -> list[str]:
    """Return the variance names of the effects in `block` that the `kept` columns do not span."""
    spanning, names = np.column_stack([np.zeros((len(group.codes), 0)), *kept]), []
    for a in block:
        if not _is_spanned(group.values[:, [a]], spanning):
            spanning = np.column_stack([spanning, group.values[:, a]])
            names.append(group.format_variance_name(a))
    return names
