"""The public `Model` class. It validates arguments and delegates to the other modules of the package."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp

from xclass.exact import limits
from xclass.exact.binomial import Binomial
from xclass.exact.display.summaries import format_model
from xclass.exact.effects import get_fixed_columns, read_effects, resolve_term_keys
from xclass.exact.families import Family, Gaussian, Poisson
from xclass.exact.limits import MAX_EXACT_ROWS, MAX_FLOAT_ROWS, MAX_SYMBOLIC_ROWS, validate_row_count
from xclass.exact.matrices import build_random_matrices, compute_correlation, compute_latent_covariance
from xclass.exact.parameters import Shapes, compute_shapes, count_parameters
from xclass.exact.residuals import Residual, combine_structures
from xclass.exact.results import Matrices, Parameters, Solution
from xclass.exact.rows import At, Groups, Rows, get_variables, infer_row_count, require_mapping, validate_covariates
from xclass.exact.sharing import Same, build_cluster_groups, build_design_groups, build_pair_groups, validate_design
from xclass.exact.simulation import build_frame, draw_samples
from xclass.exact.solution import label_blups, solve_mixed_model
from xclass.exact.symbols import make_variance_symbol
from xclass.exact.values import to_count, to_exact, to_float, to_nonnegative, to_positive
from xclass.formatting import MarkdownText
from xclass.formula.families import FAMILY_NAMES, LINKS_BY_FAMILY, resolve_family
from xclass.formula.names import TermDict
from xclass.formula.parser import parse_formula
from xclass.formula.structures import CorrelationStructure, VarianceFunction
from xclass.formula.terms import Formula
lazy from xclass.design.design import Design
lazy from xclass.design.groups import count_tied_pairs
lazy from xclass.exact.display.derivation import format_derivation
lazy from xclass.exact.identify import Identification, NotApplicable, Separation
lazy from xclass.exact.patterns import build_layout


class Model:
    """A mixed model with exact variances, such as `Model("(1 | office)", variances={"office": 0.04})`.

    `variances` maps each random term, and "residual", to its variance. `D` is the covariance matrix of a term with
    slopes, or a dict of them by term. `residual`, `variance` and `correlation` together give the structure of R.
    `family` is "gaussian", "poisson" or "binomial", whose `link` is "logit" (the default) or "probit". Results are
    sympy expressions, and an omitted value becomes a symbol.

    In every method, `eta` is the fixed part of the linear predictor, `exposure` multiplies a count's mean, `weights`
    divide the residual variance and `at` maps covariates to values. Each takes one value, or one per response. `same`
    names the factors on which two distinct responses have the same level.
    """

    def __init__(
        self,
        formula: str | Formula,
        variances: Mapping[str, Any] | None = None,
        family: str = "gaussian",
        *,
        link: str | None = None,
        D: Any = None,
        residual: Residual | CorrelationStructure | VarianceFunction | str = "diagonal",
        variance: Residual | VarianceFunction | None = None,
        correlation: Residual | CorrelationStructure | None = None,
    ) -> None:
        self.formula = formula if isinstance(formula, Formula) else parse_formula(formula)
        self.terms = self.formula.random
        self.family, self.link = resolve_family(family, link)
        self.residual = combine_structures(residual, variance, correlation)
        variances = require_mapping(variances, "variances={'office': 0.04, 'residual': 0.3}")
        given = resolve_term_keys(self.formula, variances)
        self.effects = read_effects(self.formula, given, D)
        intercepts = [effects for effects in self.effects if () in effects.columns]
        self.symbols = TermDict(self.formula, {effects.name: effects.symbols[0, 0] for effects in intercepts})
        self.variances = TermDict(self.formula, {effects.name: effects.D[0, 0] for effects in intercepts})
        if self.family != "gaussian":
            if "residual" in given or not self.residual.is_iid:
                name = FAMILY_NAMES[self.family]
                raise ValueError(f"A {name} model has no residual variance: its noise follows its mean. Leave it out.")
            self._distribution: Family = Poisson() if self.family == "poisson" else Binomial(self.link)
        elif "residual" in given and self.residual.structure == "unstructured":
            raise ValueError("An unstructured R has no single variance. Give it whole, as Residual's covariance.")
        else:
            self.symbols["residual"] = symbol = make_variance_symbol()
            self.variances["residual"] = to_nonnegative(given.get("residual", symbol), "The residual variance")
            self._distribution = Gaussian(self.residual, self.variances["residual"])

    @property
    def D(self) -> dict[str, sp.Matrix]:
        """For each grouping term, the covariance matrix of one level's effects."""
        return TermDict(self.formula, {effects.name: sp.Matrix(effects.D) for effects in self.effects})

    # One response, or two distinct ones that have the labels in `same` in common and no others.

    def mean(self, eta: Any = None, *, exposure: Any = None, at: At = None) -> sp.Expr:
        """Return E(Y) for one response, averaged over the random effects."""
        rows = self._build_rows(build_cluster_groups(self.effects, 1), at, None, eta, exposure)
        return self._distribution.compute_means(rows, compute_latent_covariance(self.effects, rows))[0]

    def variance(self, eta: Any = None, *, exposure: Any = None, at: At = None, weights: Any = None) -> sp.Expr:
        """Return Var(Y) for one response."""
        if self.residual.structure == "unstructured":
            raise ValueError("Each occasion has its own variance. Read it from the diagonal of matrices(n).V.")
        rows = self._build_rows(build_cluster_groups(self.effects, 1), at, weights, eta, exposure)
        return self._compute_covariances(rows)[0, 0]

    def covariance(self, same: Same = (), eta: Any = None, *, exposure: Any = None, at: At = None) -> sp.Expr:
        """Return Cov(Y_1, Y_2) for two distinct responses that share the factors in `same`."""
        rows = self._build_rows(self._build_pair_groups(same), at, None, eta, exposure)
        if self.family == "gaussian" and exposure is None:
            return compute_latent_covariance(self.effects, rows)[0, 1]
        return self._compute_covariances(rows)[0, 1]

    def correlation(
        self, same: Same = (), eta: Any = None, *, exposure: Any = None, at: At = None, weights: Any = None
    ) -> sp.Expr:
        """Return Corr(Y_1, Y_2) for two distinct responses that share the factors in `same`."""
        V = self._compute_covariances(self._build_rows(self._build_pair_groups(same), at, weights, eta, exposure))
        return compute_correlation(V, 0, 1)

    def latent_correlation(self, same: Same = (), *, at: At = None) -> sp.Expr:
        """Return the correlation of the latent variables of two yes/no responses that share the factors in `same`."""
        if not isinstance(self._distribution, Binomial):
            raise ValueError("latent_correlation is for family='binomial'. Use correlation.")
        S = compute_latent_covariance(self.effects, self._build_rows(self._build_pair_groups(same), at, None))
        return compute_correlation(self._distribution.compute_latent_covariances(S), 0, 1)

    def explain(
        self, same: Same = (), eta: Any = None, *, exposure: Any = None, at: At = None, weights: Any = None
    ) -> MarkdownText:
        """Return a step-by-step derivation of `covariance(same)` and `correlation(same)`."""
        rows = self._build_rows(self._build_pair_groups(same), at, weights, eta, exposure)
        return format_derivation(self.formula, self.effects, self._distribution, same, rows)

    # All the responses of a design.

    def covariance_matrix(
        self, design: Design, eta: Any = None, *, exposure: Any = None, at: At = None, weights: Any = None
    ) -> sp.Matrix:
        """Return V = Var(Y) for the n responses of `design`, as an exact n x n matrix."""
        groups = self._build_design_groups(design)
        validate_row_count(design.n, MAX_EXACT_ROWS, "An exact V", "covariance_array(design) or covariance(same=...)")
        rows = self._build_rows(groups, at, weights, eta, exposure)
        limits.validate_exact_size(self.effects, self._distribution, rows)
        return sp.Matrix(self._compute_covariances(rows).tolist())

    def covariance_array(
        self, design: Design, eta: Any = None, *, exposure: Any = None, at: At = None, weights: Any = None
    ) -> np.ndarray:
        """Return V = Var(Y) for the n responses of `design`, as an n x n array of floats."""
        groups = self._build_design_groups(design)
        validate_row_count(design.n, MAX_FLOAT_ROWS, "V", "design.pairs() and covariance(same=...)")
        return self._compute_covariances(self._build_rows(groups, at, weights, eta, exposure, use_floats=True))

    def simulate(
        self,
        design: Design,
        seed: int = 0,
        *,
        eta: Any = None,
        exposure: Any = None,
        at: At = None,
        weights: Any = None,
        effects: bool = False,
        draws: int | None = None,
    ) -> Any:
        """Return a DataFrame of the labels of `design` and one simulated response for each row.

        `effects` adds a column for each random component. With `draws`, the result is an n x `draws` array of responses
        instead. The same `seed` gives the same values on every platform.
        """
        if effects and draws is not None:
            raise ValueError("The effects are shown for a single draw. Leave out effects or draws.")
        rows = self._build_rows(self._build_design_groups(design), at, weights, eta, exposure, use_floats=True)
        y, components = draw_samples(self.effects, self._distribution, rows, seed, 1 if draws is None else draws)
        if draws is not None:
            return y.T
        inputs = {"exposure": exposure, "weight": weights}
        columns = {name: rows.read_values(value, name) for name, value in inputs.items() if value is not None}
        columns |= {name: values[0] for name, values in components.items() if effects}
        return build_frame(design, rows, columns | {self.formula.response or "y": y[0]})

    def identify(self, design: Design) -> Any:
        """Return an `Identification` of the variances in `design`, or `NotApplicable` unless the model is Gaussian."""
        self._require_intercepts("identify")
        validate_design(design)
        if self.family == "gaussian":
            return Identification(self.formula, design, self.symbols, self.variances)
        build_layout(self.formula, design)  # raises if the design lacks a factor of the formula
        return NotApplicable(self.family)

    def separation(self, design: Design) -> Separation:
        """Return the large-sample standard errors and correlations of the REML variance estimates in `design`."""
        self._require_intercepts("separation")
        if self.family != "gaussian":
            name = FAMILY_NAMES[self.family]
            raise ValueError(f"These standard errors do not apply to a {name} model. See its likelihood with xc.fit.")
        if not (result := self.identify(design)):
            raise ValueError(
                f"{result.verdict} So there are no standard errors. See model.identify(design) for a repair."
            )
        return Separation(result.layout, design, {name: to_float(self.variances[name]) for name in result.names})

    # The linear mixed model in matrix form.

    def matrices(self, n: int | Design | None = None, *, at: At = None, weights: Any = None) -> Matrices:
        """Return X, Z, D, R and V for one cluster of `n` responses, or for all responses if `n` is a Design."""
        family = self._require_gaussian("matrices")
        if not isinstance(n, Design) and len(self.effects) > 1:
            raise ValueError("With several grouping terms, give a Design in place of n, to say which rows share what.")
        size = n.n if isinstance(n, Design) else infer_row_count(at) if n is None else to_count(n, "n")
        validate_row_count(size, MAX_SYMBOLIC_ROWS, "The matrices", "sizes(n) or covariance_array(design)")
        groups = self._build_design_groups(n) if isinstance(n, Design) else build_cluster_groups(self.effects, size)
        rows = self._build_rows(groups, at, weights)
        X, R = rows.build_columns(get_fixed_columns(self.formula)), self.residual.build_array(rows, family.sigma2)
        V, (Z, D) = self._compute_covariances(rows), build_random_matrices(self.effects, rows)
        return Matrices(*(sp.Matrix(*M.shape, list(M.flat)) for M in (X, Z, D, R, V)))

    def parameters(self, levels: Mapping[str, int] | None = None, n: int | None = None) -> Parameters:
        """Return the parameter counts. `levels` maps factor predictors to level counts, and `n` is the cluster size."""
        fixed_count, D_count = count_parameters(self.formula, levels)
        return Parameters(fixed_count, D_count, self.residual.parameters(n) if self.family == "gaussian" else 0)

    def sizes(self, n: int, levels: Mapping[str, int] | None = None, groups: Mapping[str, int] | None = None) -> Shapes:
        """Return the shapes of X, Z, D, R and V for `n` responses.

        `levels` maps factor predictors to level counts. `groups` maps random terms to the number of their levels that
        the responses cover, by default 1 for the outermost term.
        """
        return compute_shapes(self.formula, self.effects, n, levels, groups)

    def solve(self, design: Design, y: Any, *, at: At = None, weights: Any = None, beta: Any = None) -> Solution:
        """Return the GLS estimate of β, unless `beta` gives it, and the joint BLUPs for the responses `y`."""
        family, groups = self._require_gaussian("solve"), self._build_design_groups(design)
        validate_row_count(design.n, MAX_EXACT_ROWS, "An exact solution", "xc.fit")
        rows = self._build_rows(groups, at, weights)
        estimates, variance, (u, *fitted) = solve_mixed_model(self.formula, self.effects, family, rows, y, beta)
        return Solution(estimates, variance, label_blups(self.effects, design, groups, u), *fitted)

    # One random intercept: credibility and sample size.

    def credibility(self, n: Any) -> sp.Expr:
        """Return Z = n / (n + k), where k = residual / between variance and `n` is a cluster's size or total weight."""
        between, within = self._get_two_variances("credibility")
        signal = to_nonnegative(n, "n") * between
        if signal + within == 0:
            raise ValueError("With no variance at all there is nothing to weigh. Make a variance more than 0.")
        return signal / (signal + within)

    def blup(self, n: Any, average: Any, mean: Any) -> sp.Expr:
        """Return Z (`average` - `mean`), the BLUP of a cluster of `n` responses, where `mean` is the overall mean."""
        return self.credibility(n) * (to_exact(average, "average") - to_exact(mean, "mean"))

    def design_effect(self, n: Any) -> sp.Expr:
        """Return Var(mean) divided by its value under independence. `n` is the cluster size or a Design."""
        if not isinstance(n, Design):
            self._get_two_variances("design_effect(n)")
            if (to_positive(n, "n") - 1).is_negative:
                raise ValueError(f"A cluster has at least one response, so n cannot be {n}.")
            return 1 + (to_exact(n, "n") - 1) * self.correlation(self.formula.factors)
        self._require_gaussian("design_effect")
        self._require_intercepts("design_effect")
        self.correlation()  # raises if the total variance is 0
        pair_counts = {term.name: 2 * count_tied_pairs(n.codes(term.factors)) for term in self.terms}
        covariances = sum(pair_count * self.variances[name] for name, pair_count in pair_counts.items())
        return 1 + covariances / (n.n * self.variance())

    def effective_size(self, n: Any, clusters: Any = 1) -> sp.Expr:
        """Return the response count divided by `design_effect(n)`, for `clusters` clusters of size `n` or a Design."""
        cluster_count = to_positive(clusters, "clusters")
        return cluster_count * (n.n if isinstance(n, Design) else to_exact(n, "n")) / self.design_effect(n)

    def _build_rows(
        self, groups: Groups, at: At, weights: Any, eta: Any = None, exposure: Any = None, use_floats: bool = False
    ) -> Rows:
        if at is not None and not hasattr(at, "columns"):  # a DataFrame may have unused columns
            validate_covariates(at, get_variables(self.formula), self.residual.covariate_names)
        return Rows(groups, at, weights, eta, exposure, use_floats)

    def _build_pair_groups(self, same: Same) -> Groups:
        return build_pair_groups(self.formula, self.effects, self.residual, same)

    def _build_design_groups(self, design: Design) -> Groups:
        return build_design_groups(self.formula, self.effects, self.residual, design)

    def _compute_covariances(self, rows: Rows) -> np.ndarray:
        return self._distribution.compute_covariances(rows, compute_latent_covariance(self.effects, rows))

    def _require_gaussian(self, method: str) -> Gaussian:
        if not isinstance(self._distribution, Gaussian):
            raise ValueError(f"{method} is for a Gaussian model. For this one, use covariance_matrix or xc.fit.")
        return self._distribution

    def _require_intercepts(self, method: str) -> None:
        if not self.residual.is_iid or any(effects.has_slopes for effects in self.effects):
            raise ValueError(f"{method} needs random intercepts, like (1 | office), and plain residuals. Use xc.fit.")

    def _get_two_variances(self, method: str) -> tuple[sp.Expr, sp.Expr]:
        self._require_gaussian(method)
        self._require_intercepts(method)
        if len(self.effects) != 1:
            raise ValueError(f"{method} needs one random intercept. For more, give a design to solve or design_effect.")
        return self.variances[self.effects[0].name], self.variances["residual"]

    def _repr_markdown_(self) -> str:
        return format_model(
            self.formula.text, self.family, self.link, self.effects, self.residual, self.symbols, self.variances
        )

    def __repr__(self) -> str:
        given = {name: value for name, value in self.variances.items() if value != self.symbols[name]}
        D = {effects.name: effects.D.tolist() for effects in self.effects if effects.has_slopes}
        settings = {
            "variances": {name: value for name, value in given.items() if name not in D},
            "family": self.family if self.family != "gaussian" else None,
            "link": self.link if self.link != LINKS_BY_FAMILY[self.family][0] else None,
            "D": D,
            "residual": None if self.residual.is_iid else self.residual,
        }
        return f"Model({', '.join([repr(self.formula.text), *(f'{k}={v!r}' for k, v in settings.items() if v)])})"
