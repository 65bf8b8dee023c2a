"""A two-page formula sheet. Each formula that `exact` can derive is taken from it."""

from pathlib import Path
from typing import Any

import sympy as sp

from xclass.exact.equations import Equations
from xclass.exact.model import Model
from xclass.exact.residuals import Residual
from xclass.fitting.comparison import compute_critical_value
from xclass.formatting import format_table
from xclass.views.forms import format_download_link
from xclass.views.pages import render_page
from xclass.views.panel import Panel, create_html, create_markdown, create_row, format_heading, format_note


def _format_math(value: Any) -> str:
    latex = value if isinstance(value, str) else sp.latex(value, mat_str="pmatrix", mat_delim="")
    return rf"$\displaystyle {latex}$"


def _format_formula_table(rows: dict[str, Any]) -> str:
    return format_table(["", ""], [[name, _format_math(value)] for name, value in rows.items()])


def _format_boundary_mixture(df: int) -> str:
    critical_value = compute_critical_value({df - 1: 0.5, df: 0.5})
    return rf"$\frac12\chi^2_{df - 1} + \frac12\chi^2_{df}$, with 5% point {critical_value:.3f}"


def _build_design_sections() -> dict[str, str]:
    one_factor, nested, crossed, slopes = map(Model, ("(1 | A)", "(1 | A/B)", "(1 | A) + (1 | B)", "(t | A)"))
    correlations = {
        "One factor, same A": one_factor.correlation(same="A"),
        "B in A, same A only": nested.correlation(same="A"),
        "B in A, same B": nested.correlation(same="B"),
        "Crossed, same A only": crossed.correlation(same="A"),
        "Crossed, same A and B": crossed.correlation(same=("A", "B")),
    }
    D = slopes.D["A"]
    moments = {"D": D, "Variance": slopes.variance(), "Covariance": sp.collect(slopes.covariance(same="A"), D[0, 1])}
    equations = Equations("y ~ x * w + (x | A)", level={"x": 1, "w": 2})
    levels = {f"Level {level}": r", \qquad ".join(lines) for level, lines in equations.levels.items()}
    return {
        "The model": r"$Y_i = X_i\beta + Z_i u_i + \varepsilon_i$, with $u_i$ and $\varepsilon_i$ independent, normal, "
        r"of mean zero and with covariances $D$ and $R_i$. Marginally, $Y_i$ has mean $X_i\beta$ and covariance "
        "$V_i = Z_i D Z_i' + R_i$. **The covariance of two responses is the variance of what they share.** "
        "nlme prints standard deviations and correlations; SAS prints variances and covariances.",
        "Correlation of two responses": _format_formula_table(correlations),
        "A random slope on t": _format_formula_table(moments)
        + "\n\nAn unstructured D for $q$ effects, counting the intercept, has $q(q + 1)/2$ parameters. The $u$'s are "
        "not parameters. Centering $t$ at $c$ "
        "gives an intercept variance equal to the variance above at $t = c$, less $\\sigma^2$.",
        "Level equations": _format_formula_table(levels | {"Combined": equations.combined}),
    }


def _build_residual_sections() -> dict[str, str]:
    structures = {name: Residual(name.lower()) for name in ("Compound symmetry", "Toeplitz", "Unstructured")}
    structures = {"AR(1)": Residual("ar1"), **structures}
    rows = [
        [name, _format_math(structure.matrix(3)), structure.parameters(5)] for name, structure in structures.items()
    ]
    functions = {"varExp": Residual(exp="v"), "varPower": Residual(power="v")}
    variances = {name: Model("y ~ 1", residual=structure).variance() for name, structure in functions.items()}
    return {
        "Residual structures": format_table(["", "R for three responses", "Parameters for five responses"], rows),
        "Residual variance functions": _format_formula_table(
            {"varIdent": r"(\sigma \times \text{ratio})^2", **variances}
        )
        + "\n\nConstant variance is nested in each, and a pooled varIdent in a finer one. varExp and varPower are not "
        "nested in each other.",
    }


def _build_inference_sections() -> dict[str, str]:
    n, m, ybar, mu = sp.symbols("n m ybar mu", positive=True)
    one_factor = Model("(1 | A)")
    credibility = {
        "Credibility Z, for n responses or total weight n": one_factor.credibility(n=n),
        "BLUP of an intercept": one_factor.blup(n=n, average=ybar, mean=mu),
        "Shrinkage weight, on the overall mean": sp.together(1 - one_factor.credibility(n=n)),
    }
    null_distributions = [
        ["Fixed terms", "ML", r"$\chi^2$, with a df for each coefficient"],
        ["A random intercept", "REML", _format_boundary_mixture(1)],
        ["A slope and its covariance", "REML", _format_boundary_mixture(2)],
        ["One effect of a 3 × 3 D", "REML", _format_boundary_mixture(3)],
        ["Unequal residual variances", "REML", r"$\chi^2$, with one df fewer than there are groups"],
    ]
    sizes = {
        "Design effect": one_factor.design_effect(n=n),
        "Effective size": one_factor.effective_size(n=n, clusters=m),
    }
    return {
        "Sample size, for m clusters of n": _format_formula_table(sizes),
        "Estimation": r"$\hat\beta = (X'V^{-1}X)^{-1}X'V^{-1}y$, with variance $(X'V^{-1}X)^{-1}$. ML underestimates "
        r"variances, and REML corrects for estimating $\beta$. The estimated variance of $\hat\beta$ is biased low "
        "under both.",
        "Prediction": r"$\hat u_i = D Z_i' V_i^{-1}(y_i - X_i\hat\beta)$. A marginal prediction is $X\hat\beta$, and a "
        r"conditional one adds $Z\hat u$." + f"\n\n{_format_formula_table(credibility)}",
        "AIC, BIC and degrees of freedom": r"$\text{AIC} = -2\ell + 2k$ and $\text{BIC} = -2\ell + k \ln N$, and "
        "smaller is better. $k$ counts fixed and covariance parameters, under REML too. nlme's BIC uses $N - p$ "
        "under REML.\n\nA within-group coefficient has $N$ df, less the innermost groups, less the within-group "
        "coefficients.",
        "Likelihood ratio tests": r"The statistic is $2(\ell_\text{larger} - \ell_\text{smaller})$."
        + f"\n\n{format_table(['Dropping', 'Fit by', 'Null distribution'], null_distributions)}",
    }


def _build_output_sections() -> dict[str, str]:
    divisors = [
        ["Standardized", "its true standard deviation"],
        ["Studentized", "its estimated one (externally: without that row)"],
        ["Pearson (nlme's “standardized”)", "the response's estimated one"],
    ]
    return {
        "t, F and Wald tests": r"$t = \hat\beta / \text{se}$, and on one df $F = t^2$. For $H_0: L\beta = 0$, with $C$ "
        r"the covariance of $\hat\beta$, $F = (L\hat\beta)'(LCL')^{-1}L\hat\beta / \text{rank}(L)$. Type I allows for "
        "earlier terms, and Type III for all others. Satterthwaite changes the df; Kenward-Roger changes $C$ too.",
        "Residuals and influence": format_table(["Residual", "Divided by"], divisors)
        + "\n\nOverall influence: likelihood distance. On estimates: Cook's D, MDFFITS. On precision: covariance "
        "ratio and trace. On prediction: PRESS.",
    }


def _build_extension_sections() -> dict[str, str]:
    counts = Model("(1 | A) + (1 | B)", family="poisson")
    mu, mu_1, mu_2 = sp.symbols("mu mu_1 mu_2", positive=True)
    eta, eta_1, eta_2 = (sp.log(mean) - sum(counts.variances.values()) / 2 for mean in (mu, mu_1, mu_2))
    moments = {
        r"Mean $\mu$": counts.mean(),
        "Variance": counts.variance(eta=eta),
        "Covariance, same A only": counts.covariance(same="A", eta=(eta_1, eta_2)),
    }
    latent_correlations = {
        f"Latent correlation, {link}": Model("(1 | A)", family="binomial", link=link).latent_correlation(same="A")
        for link in ("logit", "probit")
    }
    return {
        "Counts with a log link (extension)": _format_formula_table(moments),
        "Yes/no responses (extension)": _format_formula_table(latent_correlations),
    }


def build_sections() -> dict[str, str]:
    """Return the Markdown of each section, by title."""
    return (
        _build_design_sections()
        | _build_residual_sections()
        | _build_inference_sections()
        | _build_output_sections()
        | _build_extension_sections()
    )


def write_formula_sheet(path: Path) -> Path:
    """Write the sheet to `path` as one HTML page, and return `path`."""
    path.write_text(render_page("formulas.html", sections=build_sections()), encoding="utf-8")
    return path


class FormulaSheet(Panel):
    """A button that writes formula-sheet.html to the working directory, and a link that downloads it."""

    def __init__(self) -> None:
        super().__init__()
        self.link_output = create_markdown()
        self.body.children = [
            create_html(format_heading("Formula sheet")),
            create_row(self.create_button("Make the sheet", self._write_sheet, main=True)),
            self.link_output,
        ]

    def _write_sheet(self) -> None:
        link = format_download_link(write_formula_sheet(Path("formula-sheet.html")))
        self.link_output.value = format_note(
            f"Click {link}, open the download in your browser, and print it.", "correct"
        )

    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to make the formula sheet.*", "text/plain": "Formula sheet"}
