"""Exercises on the variances and correlations of the latent variables."""

import sympy as sp

from xclass.bank.chapters.c16_yes_no_responses.mistakes import (
    CONDITIONAL_AS_MARGINAL,
    GAUSSIAN_FORMULA_USED,
    LINK_NOT_INVERTED,
    LOGISTIC_VARIANCE_OMITTED,
    MARGINAL_RATIO_AS_CONDITIONAL,
    OTHER_VARIANCE_OMITTED,
    ROOT_OMITTED,
    WRONG_EFFECTS_SHARED,
    WRONG_LINK_VARIANCE,
)
from xclass.bank.chapters.c16_yes_no_responses.scenarios import (
    LOGISTIC_VARIANCE,
    SCENARIOS,
    build_binomial_model,
    describe_model,
    describe_pair,
    draw_variances,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.common.symbolic_designs import draw_symbolic_pair
from xclass.bank.common.variance_mistakes import SD_AS_VARIANCE, SHARED_EFFECT_IGNORED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.expression import Expression
from xclass.questions.number import Number

# Each scenario is the event, the outer factor and the inner factor.
_NESTED_SCENARIOS = [
    ("a claim is reopened", "office", "adjuster"),
    ("a quote is accepted", "agency", "agent"),
    ("a trip has a speeding alert", "fleet", "driver"),
]


@register_exercise("16-latent-correlation", "The variance that is not listed", "B2", 1, core=False, section="16.3")
def build_latent_correlation(draw: SeededRandom) -> Problem:
    """Ask for the latent variance and correlation under a logit link."""
    scenario, (variance_a, variance_b) = draw.choose_item(SCENARIOS), draw_variances(draw)
    total = variance_a + variance_b
    latent_variance = total + LOGISTIC_VARIANCE
    variance = Number(
        "What is the variance of one response's latent variable?",
        latent_variance,
        {LOGISTIC_VARIANCE_OMITTED: total, WRONG_LINK_VARIANCE: total + 1},
        ["The latent variable has three random parts.", r"A standard logistic variable has variance $\pi^2/3$."],
    )
    correlation = Number(
        f"What is the latent correlation of {describe_pair(scenario)}?",
        build_binomial_model("logit", variance_a, variance_b).latent_correlation("a"),
        {
            LOGISTIC_VARIANCE_OMITTED: variance_a / total,
            WRONG_EFFECTS_SHARED: total / latent_variance,
            OTHER_VARIANCE_OMITTED: variance_a / (variance_a + LOGISTIC_VARIANCE),
        },
        ["On the latent scale the rule is the usual one: shared over total."],
        follows=[variance],
        rule=lambda denominator: variance_a / denominator,
    )
    solution = fill_template(
        r"""The word *latent* means that we can work as in a linear mixed model, with a residual variance that the link
        fixes. For the logit it is $\pi^2/3 = 3.290$. The correlation is the shared variance $S$ over the total.

        $$\text{(a)} \quad \text{Var}(Y^*) = T + \pi^2/3 = @variance_a + @variance_b + 3.290 = @latent_variance$$

        $$\text{(b)} \quad \rho^* = \frac{S}{T + \pi^2/3} = \frac{@variance_a}{@latent_variance} = @key$$

        The two share only their @factor_a, which accounts for that fraction of the latent variance. Leaving out
        $\pi^2/3$ gives @omitted, which treats the listed variances as the whole. Putting both variances on top gives
        @both, the figure for a pair with the same @factor_b too.""",
        **scenario._asdict(),
        variance_a=variance_a,
        variance_b=variance_b,
        latent_variance=latent_variance,
        key=correlation.key,
        omitted=variance_a / total,
        both=total / latent_variance,
    )
    prompt = describe_model(scenario, "logit", variance_a, variance_b)
    return Problem(prompt, [variance, correlation], solution, {"variance_a": variance_a, "variance_b": variance_b})


@register_exercise("16-in-symbols", "A yes/no model in symbols", "B2", 2, core=False, section="16.3")
def build_in_symbols(draw: SeededRandom) -> Problem:
    """Ask for a latent correlation, and for a conditional or a marginal quantity, as formulas."""
    pair, quantity = (
        draw_symbolic_pair(draw),
        draw.choose_item(["coefficient", "argument", "inverse", "odds ratio", "two files"]),
    )
    link = "logit" if quantity in ("odds ratio", "two files") else "probit"
    k, x = sp.symbols("k x", positive=True)
    total, shared = pair.total_variance, Model(pair.formula, pair.variances).covariance(same=pair.same)
    residual, other_residual = (sp.pi**2 / 3, sp.Integer(1)) if link == "logit" else (sp.Integer(1), sp.pi**2 / 3)
    symbols = list(pair.variances.values())
    correlation = Expression(
        f"Write the latent correlation of two files with {pair.description}.",
        Model(pair.formula, pair.variances, "binomial", link=link).latent_correlation(pair.same),
        {
            GAUSSIAN_FORMULA_USED: shared / total,
            WRONG_EFFECTS_SHARED: pair.misread_variance / (total + residual),
            WRONG_LINK_VARIANCE: shared / (total + other_residual),
        },
        ["Which effects are in both latent variables?", "The link decides the variance of the latent residual."],
        symbols,
    )
    root, root_text = sp.sqrt(1 + total), rf"\sqrt{{1 + {total}}}"
    marginal_mean = r"The marginal mean is the chance that the latent variable is above 0, so divide its mean by its standard deviation: $\mu = \Phi(\eta/\sqrt{1 + T})$."
    step = draw.next_integer(2, 5)
    if quantity == "coefficient":
        question = "Averaged over all the effects, the probability is still a probit curve in $x$. Write its coefficient of $x$."
        key, mistakes = k / root, {CONDITIONAL_AS_MARGINAL: k, ROOT_OMITTED: k / (1 + total)}
        working = rf"{marginal_mean} So the marginal coefficient is $k/{root_text}$, which is nearer to zero than $k$."
    elif quantity == "argument":
        question = r"Averaged over all the effects, the probability at $x$ is $\Phi(z)$. Write $z$."
        key, mistakes = (
            (k * x - step) / root,
            {CONDITIONAL_AS_MARGINAL: k * x - step, ROOT_OMITTED: (k * x - step) / (1 + total)},
        )
        working = (
            rf"{marginal_mean} So $z = (kx - {step})/{root_text}$. The whole fixed part is divided, intercept included."
        )
    elif quantity == "inverse":
        question = r"Write the value of $x$ at which the probability, averaged over all the effects, is $\Phi(1)$."
        key, mistakes = (
            (step + root) / k,
            {CONDITIONAL_AS_MARGINAL: (step + 1) / k, ROOT_OMITTED: (step + 1 + total) / k},
        )
        working = (
            rf"{marginal_mean} That is $\Phi(1)$ when $kx - {step} = {root_text}$, so $x = ({step} + {root_text})/k$."
        )
    elif quantity == "odds ratio":
        question = f"With every random effect held fixed, $x$ rises by {step}. Write the factor that multiplies the odds of failure."
        key, mistakes = (
            sp.exp(step * k),
            {LINK_NOT_INVERTED: step * k, MARGINAL_RATIO_AS_CONDITIONAL: sp.exp(step * k / root)},
        )
        working = (
            f"With the effects held fixed they cancel, and the log odds rise by ${step}k$. So the odds are multiplied by "
            f"$e^{{{step}k}}$. No variance enters a conditional odds ratio."
        )
    else:
        question = (
            "Those two files have the same $x$. Write the variance of the difference between their latent variables."
        )
        key = 2 * (total - shared + residual)
        mistakes = {LOGISTIC_VARIANCE_OMITTED: 2 * (total - shared), SHARED_EFFECT_IGNORED: 2 * (total + residual)}
        working = (
            "In a difference the shared effects cancel, and every other term enters once from each file. So the variance "
            rf"is $2(T - S + \pi^2/3) = {sp.latex(key)}$."
        )
    hints = ["Write out the latent variable. Are its random effects held fixed here, or do they vary?"]
    solution = fill_template(
        r"""The latent variable is the linear predictor plus a residual, whose variance the @link link fixes at
        $@residual$. The random effects have total variance $T = @total$.

        **(a)** Two files with @pair share @effects, so $S = @shared$. The latent correlation is shared over total, with
        the residual in the total.

        $$\rho^* = \frac{@shared}{@total + @residual}$$

        **(b)** @working""",
        link=link,
        residual=r"\pi^2/3" if link == "logit" else "1",
        total=str(total),
        pair=pair.description,
        effects=pair.shared_effects,
        shared=str(shared),
        working=working,
    )
    prompt = (
        f"Whether a claim file fails its audit is modeled with a {link} link. The fixed part of the linear predictor is "
        f"$kx - {step}$, for a covariate $x$. {pair.design} They are independent and normal, with mean zero. Give exact formulas, with "
        "no decimals. You can type `pi` for $\\pi$."
    )
    parts = [correlation, Expression(question, key, mistakes, hints, [*symbols, k, x])]
    return Problem(prompt, parts, solution, parameters={"pair": pair, "link": link, "quantity": quantity, "step": step})


@register_exercise("16-work-backward", "From correlations to a variance", "B2", 2, core=False, section="16.3")
def build_work_backward(draw: SeededRandom) -> Problem:
    """Ask for a variance on the logit scale, from two latent correlations."""
    scenario, first, second = (
        draw.choose_item(SCENARIOS),
        draw.next_decimal(0.12, 0.3, 0.01),
        draw.next_decimal(0.04, 0.11, 0.01),
    )
    residual_share = 1 - first - second
    latent_variance = LOGISTIC_VARIANCE / residual_share
    part = Number(
        f"What is the variance of the {scenario.factor_a} intercepts?",
        first * latent_variance,
        {
            WRONG_LINK_VARIANCE: first / residual_share,
            OTHER_VARIANCE_OMITTED: first * LOGISTIC_VARIANCE / (1 - first),
        },
        ["Each correlation is one factor's share of the latent variance.", "What share is left, and whose is it?"],
        alternatives=list_rounded_results(
            lambda carry: first * carry(latent_variance),
            lambda carry: carry(first / residual_share) * carry(LOGISTIC_VARIANCE),
        ),
    )
    solution = fill_template(
        r"""We are given latent correlations and asked for a variance, so run $\rho^* = S / (T + \pi^2/3)$ backward.
        Each correlation is one factor's share of the latent variance. The rest is the residual's, and the logit link
        fixes that variance at $\pi^2/3 = 3.290$.

        $$\text{Residual's share} = 1 - @first - @second = @residual_share$$

        $$\text{Latent variance} = \frac{3.290}{@residual_share} = @latent_variance$$

        $$\sigma^2_\text{@factor_a} = @first \times @latent_variance = @key$$

        The @factor_a intercepts have variance @key, on the scale of the log odds.""",
        **scenario._asdict(),
        first=first,
        second=second,
        residual_share=residual_share,
        latent_variance=latent_variance,
        key=part.key,
    )
    prompt = (
        f"{describe_model(scenario, 'logit')} The latent correlation is {format_number(first)} for two responses that "
        f"share only the {scenario.factor_a}, and {format_number(second)} for two that share only the "
        f"{scenario.factor_b}."
    )
    return Problem(prompt, [part], solution, parameters={"first": first, "second": second})


@register_exercise("16-nested-output", "Three levels, yes or no", "B3", 3, core=False, section="16.3")
def build_nested_output(draw: SeededRandom) -> Problem:
    """Ask for the latent correlation within an inner level, from standard deviations on the logit scale."""
    event, outer, inner = draw.choose_item(_NESTED_SCENARIOS)
    outer_sd, inner_sd = draw.next_decimal(0.35, 0.65, 0.01), draw.next_decimal(0.45, 0.85, 0.01)
    total, sd_sum = outer_sd**2 + inner_sd**2, outer_sd + inner_sd
    model = Model("(1 | outer/inner)", {"outer": outer_sd**2, "inner": inner_sd**2}, "binomial")
    mistakes = {
        WRONG_EFFECTS_SHARED.with_reason(f"This puts only the {inner}'s variance on top."): inner_sd**2
        / (total + LOGISTIC_VARIANCE),
        SD_AS_VARIANCE: sd_sum / (sd_sum + LOGISTIC_VARIANCE),
        WRONG_LINK_VARIANCE: total / (total + 1),
    }
    part = Range(
        f"Calculate the intraclass correlation, on the latent scale, of two responses with the same {inner}.",
        model.latent_correlation("inner"),
        mistakes,
        [f"The same {inner} means the same {outer} too.", "The table lists no residual. The link supplies one."],
        remark="Square each standard deviation first, and check that your denominator has three terms.",
    )
    solution = fill_template(
        r"""This is chapter 2's three-level correlation, $S$ over the total, with $\pi^2/3 = 3.290$ as the residual
        variance because the link is the logit. Two responses with one @inner also have one @outer, so they share both
        effects. The table gives standard deviations, and the fixed intercept plays no part.

        $$\text{Shared: } S = @outer_sd^2 + @inner_sd^2 = @total$$

        $$\rho^* = \frac{S}{S + \pi^2/3} = \frac{@total}{@total + 3.290} = @key$$

        The @outer and the @inner together account for that fraction of the latent variance. The yes/no responses
        themselves are less correlated.""",
        outer=outer,
        inner=inner,
        outer_sd=outer_sd,
        inner_sd=inner_sd,
        total=total,
        key=part.key,
    )
    estimates = [
        ["Fixed intercept", -draw.next_decimal(0.6, 2.2, 0.01)],
        [f"Standard deviation, {outer}", outer_sd],
        [f"Standard deviation, {inner} within {outer}", inner_sd],
    ]
    prompt = (
        f"Whether {event} is modeled with a logit link and independent normal random intercepts for {outer} and for "
        f"{inner} within {outer}.\n\n{format_table(['Parameter', 'Estimate'], estimates)}"
    )
    return Problem(prompt, [part], solution, parameters={"outer_sd": outer_sd, "inner_sd": inner_sd})
