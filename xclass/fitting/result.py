"""A fitted model, and everything that follows from it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from xclass.fitting import inference
from xclass.fitting.coding import INTERCEPT
from xclass.fitting.deviance import State
from xclass.fitting.gaussian import GaussianDeviance
from xclass.fitting.identify import validate_identified
from xclass.fitting.intervals import Profiler
from xclass.fitting.kenward_roger import build_kenward_roger
from xclass.fitting.laplace import LaplaceDeviance
from xclass.fitting.likelihood import Likelihood, NotConverged, Progress, validate_choice
from xclass.fitting.prediction import Predictor
from xclass.fitting.printouts import lme4, nlme, overview, sections
from xclass.fitting.satterthwaite import build_satterthwaite
from xclass.fitting.structures.variance import CovariateVariance
from xclass.formula.names import TermDict, resolve_term_name
from xclass.formula.structures import CorrelationStructure, VarianceFunction
lazy from xclass.exact.residuals import Residual

MAX_SIMULATED_VALUES = 50_000_000
TEST_KINDS = ("sequential", "marginal", "III")


def fit(
    formula: str,
    data: pd.DataFrame,
    method: str = "REML",
    family: str = "gaussian",
    weights: Any = None,
    variance: VarianceFunction | Residual | None = None,
    correlation: CorrelationStructure | Residual | None = None,
    *,
    link: str | None = None,
    residual: Residual | CorrelationStructure | VarianceFunction | str | None = None,
    known: Mapping[str, float] | None = None,
    df_method: str | None = None,
) -> Fit:
    """Fit a mixed model.

    Args:
        formula: The model in lme4's notation, such as `y ~ x + (1 | office/adjuster)`.
        data: A row per response. Rows in which a variable of the model is missing are dropped.
        method: "REML" or "ML". A Poisson or binomial fit is always by ML.
        family: "gaussian", "poisson" for counts, or "binomial" for yes/no responses.
        weights: A column's name, or a number w for each row. The residual variance is σ² / w.
        variance: A variance function for the residuals.
        correlation: A correlation structure for the residuals.
        link: "logit" (the default) or "probit" for the binomial family. The others have one link each.
        residual: Either or both of those, as `Model` takes them. Parameters that have a number are held at it.
        known: Covariance parameters to hold instead of estimating, by name.
        df_method: "satterthwaite", "kenward-roger" or "nlme", for the t and F tests of a Gaussian model. The default
            is nlme's where it has a rule, and Satterthwaite's for crossed terms and ||.

    Raises:
        NotIdentified: If the design cannot separate the covariance parameters.
        NotConverged: If no maximum of the likelihood is found.
    """
    likelihood = Likelihood(formula, data, method, family, weights, variance, correlation, link=link, residual=residual)
    return Fit(likelihood, known, df_method)


class Fit:
    """The estimates at the maximum of `likelihood`, with the parameters in `known` held.

    Attributes:
        n, dropped: The numbers of rows used, and dropped for missing values.
        dropped_columns: The names of the fixed part's columns that are not estimable.
        parameters: Every covariance parameter, by name.
        variances: Each group's intercept variance, and σ² as "residual".
        n_parameters: The number of coefficients and estimated covariance parameters.
        df_method: The method behind `fixed` and `anova`, or None if they have z and chi-square tests.
        loglik, aic, bic: As in nlme.
        converged: Always true, because a fit that does not converge raises NotConverged.
    """

    converged = True

    def __init__(self, likelihood: Likelihood, known: Mapping[str, float] | None, df_method: str | None = None) -> None:
        self.likelihood, self.model = likelihood, likelihood.model
        frame = self.frame = self.model.frame
        self.formula, self.method, self.family = frame.formula.text, self.model.method, self.model.family
        self.link = self.model.link
        self.df_method, self._shows_tests = inference.resolve_df_method(self.model, df_method), df_method is not None
        self.n, self.dropped, self.dropped_columns = frame.n, frame.dropped, frame.dropped_columns
        self.known = {name: value.item() for name, value in likelihood.validate_values(known or {}).items()}
        validate_identified(self.model, self.known)
        ((self._deviance, minimum),) = likelihood.maximize(frame.y[:, None], self.known)
        self._refit_likelihood = likelihood
        if self._deviance.model is not self.model:  # it has the fitted values as a fixed covariate, or φ for `known`
            self.likelihood, self.model = likelihood.replace_model(self._deviance.model), self._deviance.model
            if likelihood.model.residuals.variance.needs_fitted:
                validate_identified(self.model, self.known)
        if not minimum.converged[0]:
            raise NotConverged(
                self._deviance.diagnose_nonconvergence(minimum.theta[0])
                or "The fit did not converge: the data say too little about so many variances. Simplify the model."
            )
        self._minimum = minimum
        self._theta, self.loglik = minimum.theta, float(-minimum.deviance[0] / 2)
        self._phi = self._theta[0, self._theta.shape[1] - len(self.model.residuals.names) :]
        estimates = {name: float(x[0]) + 0.0 for name, x in self._deviance.compute_parameters(self._theta).items()}
        self.parameters = TermDict(frame.formula, estimates | self.known)
        names = [group.name for group in frame.groups] + ["residual"]
        self.variances = TermDict(frame.formula, {name: self.parameters[name] for name in names if name in estimates})
        self.n_parameters = frame.p + len(self.parameters) - len(self.known)
        self.aic = 2 * self.n_parameters - 2 * self.loglik
        self.bic = float(self.n_parameters * np.log(self.n - frame.p * (self.method == "REML")) - 2 * self.loglik)

    @cached_property
    def state(self) -> State:
        """The mixed model equations, solved at the estimates."""
        with np.errstate(all="ignore"):
            return self._deviance.compute_state(self._theta, np.zeros(1, int))

    @cached_property
    def _predictor(self) -> Predictor:
        natural, scale = self._deviance.covariances.compute_natural(self._theta)[0], self._deviance.scale[0]
        matrices, effects = [(D[0] + D[0].T) / 2 * scale**2 + 0.0 for D in natural], []
        for group, D in zip(self.frame.groups, matrices, strict=True):
            u, sd = self.model.U.get_part(self.state.effects[0], group) @ group.basis.T, np.sqrt(D.diagonal())
            effects.append(np.where((np.abs(u) > 1e-11 * sd) & (sd > 0), u, 0.0))
        beta = self.frame.basis @ self.state.effects[0, self.model.U.fixed]
        return Predictor(self.frame, self.model.distribution, beta, matrices, effects)

    @cached_property
    def D(self) -> dict[str, pd.DataFrame]:
        """For each group, the covariance matrix of one level's random effects."""
        pairs = zip(self.frame.groups, self._predictor.D, strict=True)
        return TermDict(self.frame.formula, {g.name: pd.DataFrame(D, g.effects, g.effects) for g, D in pairs})

    @cached_property
    def boundary(self) -> tuple[str, ...]:
        """The names of the estimates on the boundary, such as a variance of zero or a correlation of ±1."""
        residuals, singular = self.model.residuals, self._deviance.covariances.compute_natural(self._theta)[1]
        names = [name for name in self.likelihood.names if name not in residuals.names and self.parameters[name] == 0]
        names += [f"correlation | {group.name}" for i, group in enumerate(self.frame.groups) if singular[i][0]]
        names += [residuals.names[i] for i in np.flatnonzero((self._phi == residuals.get_bounds()).any(axis=0))]
        return tuple(name for name in names if name not in self.known)

    def _compute_inflation(self, convention: str | None = None) -> float:
        """Return the factor on β's covariance: N / (N - p) for "nlme" under ML, and otherwise 1.

        The default `convention` is nlme's if the df are nlme's own, and otherwise lme4's.
        """
        if convention == "lme4" or self.method != "ML" or self.family != "gaussian" or self.known:
            return 1.0
        is_nlme = convention or (self.df_method == "nlme" and inference.has_nlme_rule(self.frame))
        return self.n / (self.n - self.frame.p) if is_nlme else 1.0

    def compute_covariance(self, convention: str | None = None) -> np.ndarray:
        """Return β's p x p covariance matrix under the `convention` of "nlme" or "lme4"; by default as in `fixed`."""
        if convention is None and self.df_method == "kenward-roger":
            return self.frame.basis @ self._tests.covariance @ self.frame.basis.T
        return self._compute_coefficients(self.state, convention)[1][0]

    def _compute_coefficients(self, state: State, convention: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return β (batch x p) and its covariance (batch x p x p), in the covariates' own units."""
        T, inflation = self.frame.basis, self._compute_inflation(convention)
        return state.effects[:, self.model.U.fixed] @ T.T, inflation * T @ state.fixed_covariance @ T.T

    def _make_tests(self, convention: str | None) -> inference.WaldTests:
        """Return the tests with nlme's df, and β's covariance under `convention`."""
        beta, covariance = self.state.effects[0, self.model.U.fixed], self.state.fixed_covariance[0]
        covariance = covariance * self._compute_inflation(convention)
        return inference.WaldTests(self.frame, beta, covariance, self.family == "gaussian")

    @cached_property
    def _tests(self) -> inference.WaldTests:
        """The tests by `df_method`."""
        tests, deviance = self._make_tests(None), self._deviance
        if self.df_method == "nlme" or not isinstance(deviance, GaussianDeviance) or not self.frame.p:
            return tests
        if self.df_method == "satterthwaite":
            approximation = build_satterthwaite(deviance, self._minimum, self.state, self.known)
        else:
            G = [D / self._theta[0, deviance.sigma_index] for D in deviance.covariances.build_matrices(self._theta)[0]]
            approximation = build_kenward_roger(self.model, self.state, G, self.known)
        return replace(tests, covariance=approximation.test_covariance, approximation=approximation)

    @cached_property
    def fixed_covariance(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients."""
        return pd.DataFrame(self.compute_covariance(), self.frame.coefficient_names, self.frame.coefficient_names)

    @cached_property
    def fixed(self) -> pd.DataFrame:
        """A row per coefficient: `estimate`, `se`, `df`, `t` and `p`. Unless Gaussian, df is infinite and t is z."""
        return self._tests.build_coefficient_table()

    def anova(self, kind: str = "sequential") -> pd.DataFrame:
        """Return `num_df`, `den_df`, `F` and `p` for each fixed term.

        A "sequential" test is given the terms before it (Type I). A "marginal" test is of the term's coefficients,
        so inside an interaction it depends on the reference levels. A "III" test does not.
        """
        validate_choice("kind of test", kind, TEST_KINDS)
        return self._tests.build_term_table(kind)

    def blups(self, group: str, effect: str | None = None) -> pd.DataFrame:
        """Return the predicted `effect`, by default the intercept, of each level of the term `group`.

        The columns are `estimate`, its prediction error `se`, and `conditional_sd`, which takes β as known.
        """
        indices = TermDict(self.frame.formula, {each.name: i for i, each in enumerate(self.frame.groups)})
        validate_choice("grouping factor", group, indices)
        selected = self.frame.groups[indices[group]]
        effect = effect or (INTERCEPT if INTERCEPT in selected.effects else selected.effects[0])
        validate_choice(f"random effect of {group} called", effect, selected.effects)
        a = selected.effects.index(effect)
        table, row = {"estimate": self._predictor.effects[indices[group]][:, a]}, selected.basis[a]
        for name, fixed_known in [("se", False), ("conditional_sd", True)]:
            errors = self.state.equations.compute_level_errors(selected, fixed_known)
            sd = np.sqrt(np.maximum(self.state.sigma2 * (row @ errors @ row), 0))
            table[name] = sd * (self.parameters[selected.format_variance_name(a)] > 0)
        return pd.DataFrame(table, index=selected.build_level_index())

    def predict(self, data: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the `marginal` and `conditional` mean of each row of `data`, by default the fitted rows.

        `observed` says whether the row's cell was in the fitted data, and `new_level` whether it has a level that was
        not, whose effect is taken as 0. A fit with `dropped_columns` adds `estimable`; other rows' means are NaN.
        """
        return self._predictor.predict_rows(data)

    def fitted(self, kind: str = "conditional") -> pd.Series:
        """Return each fitted row's mean, "conditional" on the predicted random effects or "marginal"."""
        validate_choice("kind of fitted value", kind, ["conditional", "marginal"])
        frame, levels = self.frame, [group.codes for group in self.frame.groups] if kind == "conditional" else None
        return pd.Series(self._predictor.compute_means(frame.data, frame.rows, levels), frame.index, name=kind)

    def compute_residual_sd(self) -> np.ndarray:
        """Return the standard deviation of each row, given the random effects."""
        if distribution := self.model.distribution:
            return np.sqrt(distribution.compute_variance(self.fitted().to_numpy()))
        return np.sqrt(self.state.sigma2) * self.model.residuals.compute_sds(self._phi, "residual" not in self.known)

    def residuals(self, kind: str = "conditional") -> pd.Series:
        """Return the response less its "conditional" or "marginal" mean.

        "standardized" and "pearson" divide the first by its standard deviation, and "normalized" also decorrelates.
        """
        validate_choice("kind of residual", kind, ["conditional", "marginal", "standardized", "pearson", "normalized"])
        e = self.frame.y - self.fitted(kind if kind == "marginal" else "conditional").to_numpy()
        sd, is_exact = self.compute_residual_sd(), kind != "marginal" and self.parameters.get("residual") == 0
        e = np.where(is_exact | (np.abs(e) < 1e-11 * sd), 0.0, e if kind in ("conditional", "marginal") else e / sd)
        e = self.model.residuals.decorrelate(e, self._phi) if kind == "normalized" else e
        return pd.Series(e, self.frame.index, name=kind)

    def _make_profiler(self, level: float) -> Profiler:
        z = special.ndtri((1 + level) / 2)
        return Profiler(self.likelihood, self.known, self.parameters, self._deviance, self._minimum, z)

    def profile(self, name: str, values: Any = None) -> pd.DataFrame:
        """Return the `loglik` at each of the `values` of the parameter `name`, maximized over the other parameters.

        By default 41 values span the 99% interval.
        """
        validate_choice("variance", resolved := resolve_term_name(self.frame.formula, name), self.likelihood.names)
        if values is None:
            values = np.linspace(*self._make_profiler(0.99).find_interval(resolved, finite=True)[::2], 41)
        values = np.ravel(values)
        return pd.DataFrame({name: values, "loglik": self.likelihood.at(self.known | {resolved: values})})

    def intervals(self, level: float = 0.95) -> pd.DataFrame:
        """Return `lower`, `estimate` and `upper` at the confidence `level`.

        Coefficients have t intervals. Variances, residual parameters and correlations have profile intervals.
        """
        if not 0 < level < 1:
            raise ValueError("The level is between 0 and 1, like 0.95.")
        # nlme's intervals for a mixed model omit the N / (N - p) that its standard errors have under ML.
        se = self.fixed.se / np.sqrt(self._compute_inflation() if self.frame.groups else 1)
        beta, margin = self.fixed.estimate, se * special.stdtrit(self.fixed.df, (1 + level) / 2)
        rows: list[Any] = list(zip(beta.index, beta - margin, beta, beta + margin, strict=True))
        profiler = self._make_profiler(level)
        rows += [(name, *profiler.find_interval(name)) for name in self.likelihood.names if name not in self.known]
        for group in self.frame.groups:
            for pair in group.correlated_pairs:
                name = f"correlation {group.format_covariance_name(*pair)}"
                rows.append((name, *profiler.find_correlation_interval(group, pair)))
        return pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], ["lower", "estimate", "upper"])

    def simulate(self, count: int = 1, seed: int = 0) -> np.ndarray:
        """Return an n x `count` array of new responses, with new random effects. `seed` determines the draws."""
        limit = MAX_SIMULATED_VALUES // self.n
        if not isinstance(count, int | np.integer) or not 1 <= count <= limit:
            raise ValueError(f"The number of simulations must be a whole number from 1 to {limit:,}.")
        random = np.random.RandomState(seed)  # unlike Generator's, its draws are the same in every version of numpy
        eta = self._predictor.draw_linear_predictors(count, random)
        if distribution := self.model.distribution:
            # By inversion, each value uses one draw, so a last-digit change in one mean cannot shift all later draws.
            return distribution.compute_quantile(eta, random.random_sample(eta.shape))
        noise = self.model.residuals.correlate(np.asarray(random.standard_normal(eta.shape)), self._phi)
        variance = self._refit_likelihood.model.residuals.variance
        if isinstance(variance, CovariateVariance) and variance.needs_fitted:
            noise *= variance.compute_sd_ratios(eta, self.fitted(), self.parameters[variance.names[0]])
        return eta + (self.parameters["residual"] > 0) * self.compute_residual_sd()[:, None] * noise

    def refit(self, Y: Any, progress: Progress | None = None, full: bool = False) -> pd.DataFrame:
        """Fit each column of Y, and return a row of `variances` and `loglik` for each; all NaN if it has no maximum.

        `full` adds the other parameters, and each coefficient with its standard error. `progress(done, total)` is
        called after each batch.
        """
        index, Y = Y.columns if isinstance(Y, pd.DataFrame) else None, self._validate_responses(Y)
        names, parts = list(self.parameters if full else self.variances), []
        coefficients = self.frame.coefficient_names if full else []
        for deviance, minimum in self._refit_likelihood.maximize(Y, self.known, progress):
            parameters, converged = deviance.compute_parameters(minimum.theta), np.flatnonzero(minimum.converged)
            fixed = np.zeros((len(minimum.theta), 2 * len(coefficients)))
            if full and len(converged):
                for batch in [converged] if deviance.is_batched else converged[:, None]:
                    beta, covariance = self._compute_coefficients(deviance.compute_state(minimum.theta[batch], batch))
                    fixed[batch] = np.hstack([beta, np.sqrt(covariance.diagonal(axis1=1, axis2=2))])
            part = np.column_stack([*(parameters[name] for name in names), -minimum.deviance / 2, fixed])
            parts.append(np.where(minimum.converged[:, None], part, np.nan))
        columns = [*names, "loglik", *coefficients, *(f"se {name}" for name in coefficients)]
        return pd.DataFrame(np.concatenate(parts), index=index, columns=columns)

    def _validate_responses(self, Y: Any) -> np.ndarray:
        """Return Y as n x responses. It may also have the rows that the fit dropped."""
        Y = np.asarray(Y, dtype=float)
        Y = Y[:, None] if Y.ndim == 1 else Y
        if Y.ndim != 2 or len(Y) not in (self.n, self.n + self.dropped) or not Y.size:
            raise ValueError(f"Y needs {self.n} rows and a column for each response, but its shape is {Y.shape}.")
        Y = Y if len(Y) == self.n else Y[self.frame.rows]
        if not np.isfinite(Y).all():
            raise ValueError("Y has missing or infinite values. Every response needs a number in every fitted row.")
        if (distribution := self.model.distribution) and not distribution.is_in_support(Y).all():
            raise ValueError(distribution.support_rule.format(name="each value of Y").removesuffix(".") + ".")
        return Y

    def summary(self, style: str | None = None, data: str | None = None, anova: str | None = None) -> overview.Printout:
        """Return nlme's printout, or lme4's if `style` is "lme4" or nlme cannot fit the model.

        `data` is the name to print for the data. `anova` adds that kind of F tests below. nlme's printout always has
        nlme's df. lme4's has none, unless `fit` was given a `df_method` of lmerTest's, whose layout it then takes.
        """
        validate_choice("style", style or "nlme", ["nlme", "lme4"])
        validate_choice("kind of test", anova or "sequential", TEST_KINDS)
        frame, criteria = self.frame, (self.aic, self.bic, self.loglik)
        is_nlme = style != "lme4" and self.family == "gaussian" and frame.hierarchy is not None
        test_title = None if is_nlme or self.df_method == "nlme" else self._get_test_title()
        wald = self._tests if test_title else self._make_tests("nlme" if is_nlme else "lme4")
        fixed, name = wald.build_coefficient_table(), frame.data.frame.attrs.get("name")
        covariance = self.compute_covariance("nlme" if is_nlme else "lme4")
        estimates = self.parameters, self.n_parameters, self.D, fixed, covariance, self.residuals("standardized")
        values = sections.PrintoutData(self.model, data or name or "data", criteria, *estimates)
        lines = nlme.format_summary(values) if is_nlme else lme4.format_summary(values, test_title)
        tests = nlme.format_f_tests((wald if is_nlme else self._tests).build_term_table(anova)) if anova else []
        parts = [lines, tests, overview.format_notes(frame, self.known, self.boundary)]
        return overview.Printout("\n\n".join("\n".join(part) for part in parts if part))

    def _get_test_title(self) -> str | None:
        """Return the title of `df_method` if it was given to `fit`. Only then do the displays add t tests."""
        return inference.DF_METHOD_TITLES[self.df_method] if self.df_method and self._shows_tests else None

    def _format_overview(self, markdown: bool) -> str:
        kind = f"Fit by {self.method}"
        if distribution := self.model.distribution:
            link = f" ({self.link} link)" if distribution.is_binary else ""
            kind = f"{self.family.capitalize()}{link} fit by ML (Laplace)"
        title = f"{kind} of {self.formula}: {self.n} rows, log-likelihood {self.loglik:.3f}."
        notes = overview.format_notes(self.frame, self.known, self.boundary)
        if test_title := self._get_test_title():
            fixed, notes = self.fixed, [*notes, f"The t tests have {test_title}'s degrees of freedom."]
        else:
            fixed = self._make_tests(None).build_coefficient_table()[["estimate", "se"]]
        notes += self._deviance.list_cautions(self._theta) if isinstance(self._deviance, LaplaceDeviance) else []
        return overview.format_overview([title, *notes], fixed, self.parameters, markdown)

    def __repr__(self) -> str:
        return self._format_overview(markdown=False)

    def _repr_markdown_(self) -> str:
        return self._format_overview(markdown=True)
