"""Whether the model's covariance patterns are linearly independent, once the fixed part is projected out.

A parameter's pattern is the derivative of V with respect to it. The patterns are n x n, so they are never formed. They
are applied to probe vectors: a combination that maps enough vectors in general position to zero is zero.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from xclass.fitting.coding import INTERCEPT
from xclass.fitting.deviance import ModelSpecification
from xclass.fitting.residual import ResidualCovariance, ResidualPrecision
from xclass.fitting.structures.compound_symmetry import CompoundSymmetryCorrelation
from xclass.fitting.structures.unstructured import UnstructuredCorrelation
from xclass.formatting import format_number, join_words
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model


class NotIdentified(ValueError):
    """The design cannot separate the model's variances. The message says what can be estimated, and what would help."""


def _compute_generic_precision(residuals: ResidualCovariance, held: Mapping[str, float]) -> ResidualPrecision:
    """Return R's inverse at the `held` values, with the other parameters in general position.

    Each entry of φ then sets one parameter only, so that its derivative is that parameter's pattern.
    """
    entries = {name: residuals.convert_to_phi(name, np.array(held[name])) for name in residuals.names if name in held}
    phi = residuals.start + 0.1 * np.sqrt(np.arange(2, len(residuals.names) + 2)) % 0.3
    if isinstance(correlation := residuals.correlation, UnstructuredCorrelation):
        correlation = correlation.hold_parameters(held)
        if np.isnan(correlation.start).any():
            values = join_words(f"{name} = {held[name]:g}" for name in correlation.names if name in held)
            raise ValueError(f"No positive definite correlation matrix has {values}. Change one of them.")
        start = dict(zip(correlation.names, correlation.compute_values(correlation.start[None])[0], strict=True))
        residuals = residuals.hold_parameters(start)
        phi[-len(start) :] = residuals.start[-len(start) :]
    phi = np.array([entries.get(name, x) for name, x in zip(residuals.names, phi, strict=True)])
    return residuals.compute_precision(phi, is_centered="residual" not in held)


def _apply_patterns(
    model: ModelSpecification, probe_count: int, held: Mapping[str, float], off_diagonal: bool
) -> tuple[list[str], Any, Any]:
    """Return the names of the d parameters not in `held`, their patterns times the probes, and the sizes of those.

    The products are d x (n `probe_count`). The sizes (d) are their norms before X is projected out. If
    `off_diagonal`, each pattern's diagonal is removed instead of X.
    """
    frame, residuals, X = model.frame, model.residuals, model.frame.standard_X
    root, X = np.sqrt(frame.relative_weights)[:, None], X[:, :0] if off_diagonal else X
    v = np.random.default_rng(0).uniform(-1, 1, (frame.n, probe_count))  # in general position
    orthonormal = X * (root / np.sqrt(frame.n))
    v = root * (v - orthonormal @ (orthonormal.T @ v))
    totals = model.U.multiply_transposed(v)
    images: dict[str, np.ndarray] = {}
    for group in frame.groups:
        sums, z = model.U.get_part(totals, group).T.take(group.codes, axis=1), group.values.T[:, :, None]
        sums = sums - z * v if off_diagonal else sums
        images |= {group.format_variance_name(a): z[a] * sums[a] for a in range(len(group.effects))}
        for a, b in group.correlated_pairs:
            images[group.format_covariance_name(a, b)] = z[a] * sums[b] + z[b] * sums[a]
    if model.family == "gaussian":
        images["residual"] = v / root**2
    if residuals.names:
        Q = _compute_generic_precision(residuals, held)
        images["residual"] = Rv = Q.solve(v)
        derivatives = Q.solve(np.hstack(list(Q.apply_derivatives(Rv))))
        images |= dict(zip(residuals.names, np.hsplit(derivatives, len(residuals.names)), strict=True))
    pending = residuals.variance.names if residuals.variance.needs_fitted else []
    names = [name for name in images if name not in held and name not in pending]
    products, sizes = np.empty((len(names), frame.n, probe_count)), np.empty(len(names))
    for i, name in enumerate(names):
        product = np.multiply(root, images.pop(name), out=products[i])
        # A pattern that X absorbs leaves only rounding error, which must not be scaled up.
        sizes[i] = max(np.vdot(product, product) ** 0.5, 1e-4)
        product -= orthonormal @ (orthonormal.T @ product)
    return names, products.reshape(len(names), frame.n * probe_count), sizes


def validate_identified(model: ModelSpecification, held: Mapping[str, float]) -> None:
    """Raise NotIdentified unless the design separates the covariance parameters that are not named in `held`."""
    correlation = model.residuals.correlation
    is_free = isinstance(correlation, UnstructuredCorrelation) and held.keys().isdisjoint(correlation.names)
    if correlation and is_free and len(sizes := correlation.sizes) < sizes.max():
        raise NotIdentified(
            f"An unstructured correlation between {sizes.max()} visits needs at least as many series, but there are "
            f"{len(sizes)}. Use AR1 or CompoundSymmetry instead."
        )
    if result := _find_estimable(model, held, off_diagonal=False):
        raise NotIdentified(_format_explanation(model, *result, bool(held)))
    # A yes/no row's variance is fixed by its mean, so only pairs of rows carry information.
    if model.distribution and model.distribution.is_binary and (result := _find_estimable(model, held, True)):
        raise NotIdentified(_format_explanation(model, *result, bool(held), off_diagonal=True))


def _find_estimable(
    model: ModelSpecification, held: Mapping[str, float], off_diagonal: bool
) -> tuple[Any, Any, Any] | None:
    """Return the parameters' names, their estimable combinations and their sizes; None if all are identified."""
    names, images, sizes = _apply_patterns(model, 1, held, off_diagonal)
    if not names or np.linalg.eigvalsh(images @ images.T / np.outer(sizes, sizes))[0] > 1e-10:
        return None
    # Each further probe rules out at least one more combination, so one probe per parameter is always enough.
    probe_count = min(len(names), max(4, 40_000_000 // images.size))
    names, images, sizes = _apply_patterns(model, probe_count, held, off_diagonal)
    _, values, directions = np.linalg.svd(np.linalg.qr(images.T / sizes, mode="r"))
    rank = int((values > 1e-7).sum())
    return (names, _reduce_rows(directions[:rank]), sizes) if rank < len(names) else None


def _reduce_rows(rows: np.ndarray) -> np.ndarray:
    """Return the reduced row echelon form of `rows`: the simplest combinations that span the same space."""
    pivots: list[int] = []
    for j in range(rows.shape[1]):
        if len(pivots) < len(rows) and np.linalg.matrix_rank(rows[:, [*pivots, j]], tol=1e-6) > len(pivots):
            pivots.append(j)
    reduced = np.linalg.solve(rows[:, pivots], rows)
    return np.where(np.abs(reduced) > 1e-6, reduced, 0)


def _format_explanation(
    model: ModelSpecification, names: list[str], rows: Any, sizes: Any, has_held: bool, off_diagonal: bool = False
) -> str:
    """Return the message for `rows`, the estimable combinations of the parameters `names`, each scaled by `sizes`."""
    frame = model.frame
    separable = {names[row.argmax()] for row in rows if np.count_nonzero(row) == 1}
    absorbed = [name for name, column in zip(names, rows.T, strict=True) if not column.any()]
    correlation = model.residuals.correlation
    if isinstance(correlation, CompoundSymmetryCorrelation) and "Rho" in names and "Rho" not in separable:
        separable.discard("residual")  # its pattern is that of σ² (1 - Rho)
    confounded = [name for name in names if name not in separable and name not in absorbed]
    # A combination of the patterns of slopes or of R's parameters has no plain reading in the data's units.
    has_only_intercepts = all(group.effects == [INTERCEPT] for group in frame.groups)
    is_interpretable = has_only_intercepts and not model.residuals.names
    sentences = []
    if len(confounded) > 1:
        sentences.append(f"This design cannot separate the variance parameters of {_abbreviate_names(confounded)}.")
    for name in absorbed:
        if name in model.residuals.names:
            sentences.append(f"{name} cannot be estimated: {_find_residual_cause(model, name)}.")
            continue
        has_one_level = any(group.name == name and group.level_count == 1 for group in frame.groups)
        cause = "the fixed terms already account for every difference it makes"
        cause = "it has only one level" if has_one_level else cause
        if off_diagonal:
            cause = "no two rows share one of its effects, and a single yes/no response says nothing about a variance"
        sentences.append(f"The variance of {name} cannot be estimated: {cause}.")
    aliased = [
        g.name for g in frame.groups if any(g.format_variance_name(a) in confounded for a in range(len(g.effects)))
    ]
    if correlation and aliased and not set(correlation.names).isdisjoint(confounded):
        where = f" within {correlation.structure.within}" if correlation.structure.within else ""
        cause = (
            f"The {correlation.description} of the residuals{where} already describes the covariance that the random "
            f"effects of {join_words(aliased)} add. Leave out those effects, or the correlation structure."
        )
        return " ".join([*sentences, cause])
    units = sizes / [frame.weights.mean() if name == "residual" else 1 for name in names]
    reported = [
        row for row in rows if is_interpretable or np.count_nonzero(row) == 1 and names[row.argmax()] in separable
    ]
    estimable = [_format_combination(row * units, names) for row in reported]
    if len(confounded) > 1 and (combined := len(rows) - len(estimable)):
        estimable.append(f"{combined} combination{'s' if combined > 1 else ''} of {_abbreviate_names(confounded)}")
    if estimable:
        sentences.append(f"What can be estimated: {'; '.join(estimable)}.")
    repair = _suggest_cells(model) if is_interpretable and confounded and not has_held else None
    return " ".join([*sentences, repair or "Leave out a term, or collect more levels and more rows in each."])


def _abbreviate_names(names: list[str]) -> str:
    return join_words([*names[:10], f"{len(names) - 10:,} more"] if len(names) > 12 else names)


def _find_residual_cause(model: ModelSpecification, name: str) -> str:
    """Return why the likelihood does not depend on `name`, which is one of R's parameters."""
    correlation = model.residuals.correlation
    if isinstance(correlation, UnstructuredCorrelation) and name in correlation.names:
        pair = correlation.visit_pairs[:, correlation.names.index(name)]
        if not correlation.patterns[:, pair].all(axis=1).any():
            return f"no {correlation.structure.within or 'series'} has both of those visits"
    if name in model.residuals.variance.names and not model.residuals.variance.covariates.any():
        return "the fitted value has the same size in every row"
    return "the fixed terms already account for every difference it makes"


def _format_combination(row: np.ndarray, names: list[str]) -> str:
    """Return text such as `a + 0.25 × residual` for the coefficients `row` on `names`."""
    row = row / row[np.flatnonzero(row)[0]]
    sizes = {j: format_number(float(f"{abs(row[j]):.4g}")) for j in np.flatnonzero(row)}
    terms = [f"{'-' if row[j] < 0 else '+'} {'' if x == '1' else x + ' × '}{names[j]}" for j, x in sizes.items()]
    return " ".join(terms)[2:]


def _suggest_cells(model: ModelSpecification) -> str | None:
    """Return a sentence naming the cells that would identify a model of random intercepts, or None."""
    frame = model.frame
    if any(node.kind != "column" for node in frame.grouping_nodes):
        return None
    terms = [term.nodes for term in frame.coding.terms]
    labels = [term for term in terms if all(n.kind == "column" and n in frame.coding.levels for n in term)]
    factors = tuple(dict.fromkeys(node.head for nodes in [frame.grouping_nodes, *labels] for node in nodes))
    formula = replace(frame.formula, fixed=tuple(tuple(node.head for node in term) for term in labels))
    design = Design.from_frame(frame.data.frame.iloc[frame.rows], factors=factors)
    cells = Model(formula).identify(design).repairs
    if not cells:
        return None
    cell_names = [f"({', '.join(map('{} {}'.format, factors, cell, strict=True))})" for cell in cells]
    where = "the cell" if len(cells) == 1 else "each of the cells"
    covariates = [j for term in terms if term not in labels for j in frame.term_spans.get(":".join(map(str, term)), ())]
    may_absorb = any(group.is_constant_within(frame.X[:, covariates]).any() for group in frame.groups)
    unless = ", unless a covariate absorbs it" if may_absorb else ""
    return f"One more observation in {where} {join_words(cell_names)} would separate them{unless}. Or leave out a term."
