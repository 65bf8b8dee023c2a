"""The weights and correlation arguments of nlme's calls."""

from collections.abc import Sequence

from xclass.bank.chapters.c09_covariance_structures.mistakes import (
    CORRELATION_PATTERN_MISREAD,
    RANDOM_PART_MISREAD,
    VARIANCE_PATTERN_MISREAD,
)
from xclass.bank.chapters.c09_covariance_structures.scenarios import (
    format_matrix_option,
)
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block
from xclass.questions.base import Mistake

_AR1_ARGUMENT = "correlation = corAR1(form = ~ year | fleet)"
# The weights argument -> (the residual variance in LaTeX, what that means).
_VARIANCES_BY_WEIGHTS = {
    "": (r"\sigma^2", "one variance for every row"),
    "varIdent(form = ~ 1 | region)": (r"\sigma^2_{\text{region}(i)}", "a variance for each region"),
    "varIdent(form = ~ 1 | year)": (r"\sigma^2_t", "a variance for each year"),
    "varExp(form = ~ size)": (r"\sigma^2 e^{2\delta\,\text{size}_{ti}}", "a variance that is exponential in size"),
    "varPower(form = ~ size)": (r"\sigma^2\,\text{size}_{ti}^{2\delta}", "a variance that is a power of size"),
}


def _list_residual_arguments(weights: str, is_ar1: bool) -> list[str]:
    return [*([f"weights = {weights}"] if weights else []), *([_AR1_ARGUMENT] if is_ar1 else [])]


def _create_correlation_error(is_ar1: bool) -> Mistake:
    return CORRELATION_PATTERN_MISREAD.with_reason(f"Its residuals are {'independent' if is_ar1 else 'AR(1)'}.")


@register_exercise(
    "09-equation-to-call", "From an equation to a call", "B2", 3, topic="model from a design", section="9.9"
)
def build_equation_to_call(draw: SeededRandom) -> Problem:
    weights, wrong_weights = draw.sample_items(_VARIANCES_BY_WEIGHTS, 2)
    slope, wrong_slope = draw.sample_items(["1", "year", "size"], 2)
    is_ar1, (variance, meaning) = draw.choose_item([True, False]), _VARIANCES_BY_WEIGHTS[weights]

    def format_option(errors: Sequence[str]) -> str:
        residual = _list_residual_arguments(
            wrong_weights if "weights" in errors else weights, is_ar1 != ("correlation" in errors)
        )
        return ", ".join(
            f"`{each}`" for each in [f"random = ~ {wrong_slope if 'random' in errors else slope} | fleet", *residual]
        )

    def describe_effects(name: str) -> str:
        return "a random intercept alone" if name == "1" else f"a random intercept and a random slope on {name}"

    errors = {
        "random": RANDOM_PART_MISREAD.with_reason(f"It fits {describe_effects(wrong_slope)}."),
        "weights": VARIANCE_PATTERN_MISREAD.with_reason(f"It fits {_VARIANCES_BY_WEIGHTS[wrong_weights][1]}."),
        "correlation": _create_correlation_error(is_ar1),
    }
    random_slope = {"1": "", "year": r" + u_{1i}\,t", "size": r" + u_{2i}\,\text{size}_{ti}"}[slope]
    correlation = r"\rho^{|s - t|}" if is_ar1 else r"0 \text{ for } s \ne t"
    return Problem(
        "Fleet $i$ lies in one region, and is observed in several years. The column `year` holds $t$. Its loss ratio is modeled as\n\n"
        rf"$$Y_{{ti}} = \beta_0 + \beta_1 t + \beta_2\,\text{{size}}_{{ti}} + u_{{0i}}{random_slope} + \varepsilon_{{ti}},$$"
        "\n\n"
        rf"$$\text{{Var}}(\varepsilon_{{ti}}) = {variance}, \qquad \text{{Corr}}(\varepsilon_{{si}}, \varepsilon_{{ti}}) = {correlation}.$$",
        [
            draw_error_choice(
                draw,
                "Which arguments complete the call `lme(loss ~ year + size, ...)` for this model?",
                errors,
                format_option,
                [
                    "One argument comes from the $u$'s, one from the residuals' variance, and one from their correlation.",
                    "An argument that is left out gives the default: a constant variance, or independent residuals.",
                ],
            )
        ],
        "Match the three random features of the model to the three arguments, one at a time.\n\n"
        f"- The $u$'s are {describe_effects(slope)}, for each fleet. That is `random = ~ {slope} | fleet`.\n"
        f"- The residuals have {meaning}. "
        + (
            f"They are heteroscedastic, which needs `weights = {weights}`."
            if weights
            else "They are homoscedastic, which is the default, so there is no `weights`."
        )
        + (
            f"\n- Their correlation is a constant raised to the lag, which is AR(1): `{_AR1_ARGUMENT}`."
            if is_ar1
            else "\n- They are uncorrelated, which is the default, so there is no `correlation`. The responses are still correlated, through the random effects."
        ),
        parameters={"weights": weights, "slope": slope, "is_ar1": is_ar1},
    )


def _format_symbolic_entry(s: int, t: int, weights: str, is_ar1: bool, has_intercept: bool) -> str:
    """Return LaTeX for the covariance of years `s` <= `t`. `weights` is empty, or a variance function of the year."""
    if "varIdent" in weights:
        scale = rf"\sigma_{s}^2" if s == t else rf"\sigma_{s}\,\sigma_{t}"
    else:
        scale = rf"\sigma^2\,e^{{{s + t}\delta}}" if weights else r"\sigma^2"
    terms = [r"\sigma_u^2"] if has_intercept else []
    if s == t or is_ar1:
        terms.append(["", r"\rho\,", r"\rho^2\,"][t - s] + scale)
    return " + ".join(terms) or "0"


@register_exercise(
    "09-call-to-matrix", "From a call to a matrix", "B2", 3, topic="covariance structures", section="9.9"
)
def build_call_to_matrix(draw: SeededRandom) -> Problem:
    descriptions = {
        "": r"one variance $\sigma^2$ for every year",
        "varIdent(form = ~ 1 | year)": r"a standard deviation $\sigma_t$ for each year",
        "varExp(form = ~ year)": r"the standard deviation $\sigma e^{\delta t}$ in year $t$",
    }
    (weights, wrong_weights), is_ar1 = draw.sample_items(descriptions, 2), draw.choose_item([True, False])
    function, target = draw.choose_item([("lme", "V"), ("lme", "V"), ("lme", "R"), ("gls", "V")])
    has_intercept = (function, target) == ("lme", "V")

    def format_option(errors: Sequence[str]) -> str:
        structure = (
            wrong_weights if "weights" in errors else weights,
            is_ar1 != ("correlation" in errors),
            has_intercept != ("random" in errors),
        )
        return format_matrix_option(
            [[_format_symbolic_entry(min(s, t), max(s, t), *structure) for t in (1, 2, 3)] for s in (1, 2, 3)]
        )

    errors = {
        "random": RANDOM_PART_MISREAD.with_reason(rf"It {'leaves out' if has_intercept else 'includes'} $\sigma_u^2$."),
        "weights": VARIANCE_PATTERN_MISREAD.with_reason(f"It has {descriptions[wrong_weights]}."),
        "correlation": _create_correlation_error(is_ar1),
    }
    arguments = [
        "loss ~ year",
        *(["random = ~ 1 | fleet"] if function == "lme" else []),
        *_list_residual_arguments(weights, is_ar1),
    ]
    conclusions = {
        (
            "lme",
            "V",
        ): r"The question asks for $V_i = Z_i D Z_i' + R_i$, so the random intercept adds $\sigma_u^2$ to every entry.",
        (
            "lme",
            "R",
        ): r"The question asks for $R_i$ alone. The random intercept belongs to $D$, so $\sigma_u^2$ does not appear.",
        (
            "gls",
            "V",
        ): r"`gls` fits a marginal model, with no random effects. So that matrix is already $V_i$, and there is no $\sigma_u^2$.",
    }
    return Problem(
        "Each fleet is observed in years 1, 2 and 3. A model is fitted by this call.\n\n"
        + format_code_block(f"{function}({',\n    '.join(arguments)})")
        + "\n\nIn the options, $\\sigma_u^2$ is the variance of a random intercept, and each distinct symbol is a separately estimated parameter.",
        [
            draw_error_choice(
                draw,
                "Which is the "
                + (
                    "marginal covariance matrix $V_i$ of one fleet's responses?"
                    if target == "V"
                    else "covariance matrix $R_i$ of one fleet's residuals?"
                ),
                errors,
                format_option,
                [
                    "`weights` sets the residuals' standard deviations, and `correlation` sets their correlations.",
                    "Then ask whether a random effect enters the matrix that is asked for.",
                ],
            )
        ],
        "Build the residuals' matrix first. Each entry is a correlation times the standard deviations of the two years. "
        + (f"`{weights}` gives " if weights else "With no `weights`, the residuals are homoscedastic, and have ")
        + f"{descriptions[weights]}. "
        + (
            r"`corAR1` gives the correlation $\rho$ at lag 1 and $\rho^2$ at lag 2. "
            if is_ar1
            else "With no `correlation`, the residuals are independent. "
        )
        + f"So year 3 has residual variance ${_format_symbolic_entry(3, 3, weights, is_ar1, False)}$, and years 1 and 3 have residual covariance "
        f"${_format_symbolic_entry(1, 3, weights, is_ar1, False)}$.\n\n{conclusions[function, target]}",
        parameters={"weights": weights, "is_ar1": is_ar1, "function": function, "target": target},
    )
