"""Exercises on the intraclass correlation."""

import sympy as sp

from xclass.bank.chapters.c01_shared_effects.mistakes import (
    CONDITIONAL_VARIANCE_CONFUSED,
    RESIDUAL_AS_DENOMINATOR,
    RESIDUAL_IN_NUMERATOR,
)
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.scenarios import CLUSTER_SCENARIOS
from xclass.bank.common.variance_mistakes import (
    CLUSTER_VARIANCE_OMITTED,
    RESIDUAL_OMITTED,
    RESIDUAL_SHARED,
    SD_AS_VARIANCE,
    SHARED_ACROSS_CLUSTERS,
    SHARED_EFFECT_IGNORED,
    VARIANCE_AS_SD,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number
from xclass.questions.answer_range import Range
from xclass.questions.expression import Expression
from xclass.questions.number import Number


@register_exercise("01-icc", "The intraclass correlation", "B2", 1, section="1.4")
def build_icc(draw: SeededRandom) -> Problem:
    """Ask for the total variance and the intraclass correlation, given both variances."""
    scenario, between, within = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(5, 40), draw.next_integer(20, 95)
    model = build_intercept_model(between, within)
    icc = model.correlation(same="cluster")
    total = Number(
        "What is the variance of one response?",
        model.variance(),
        {RESIDUAL_OMITTED: between, CLUSTER_VARIANCE_OMITTED: within},
        ["A response contains two independent random terms.", "The variances of independent terms add."],
    )
    return Problem(
        f"{scenario} The variance between {scenario.clusters} is {between}, and the residual variance is {within}.",
        [
            total,
            Number(
                "What is the intraclass correlation?",
                icc,
                {RESIDUAL_IN_NUMERATOR: 1 - icc, RESIDUAL_AS_DENOMINATOR: between / within},
                [
                    f"It is the correlation of two {scenario.unit}s with the same {scenario.cluster}.",
                    "Shared over total.",
                ],
                follows=[total],
                rule=lambda total: between / total,
            ),
        ],
        "**(a)** A response contains an intercept and a residual. They are independent, so the two variance "
        rf"components add: $$\text{{Var}}(Y) = \sigma^2_\text{{cluster}} + \sigma^2 = {between} + {within} = "
        f"{total.key}.$$\n\n"
        f"**(b)** The intraclass correlation is the correlation of two {scenario.unit}s with the same "
        f"{scenario.cluster}. They share the intercept alone, so it is the shared variance over the total: "
        r"$$\text{ICC} = \frac{\sigma^2_\text{cluster}}{\sigma^2_\text{cluster} + \sigma^2} = "
        rf"\frac{{{between}}}{{{total.key}}} = {format_number(icc)}.$$ So about {round(100 * float(icc))}% of the "
        f"variance lies between {scenario.clusters}, and the rest lies within them.",
        parameters={"between": between, "within": within},
    )


@register_exercise("01-icc-from-output", "From a printout", "B3", 3, section="1.4")
def build_icc_from_output(draw: SeededRandom) -> Problem:
    """Ask for the intraclass correlation, given a printout of standard deviations."""
    scenario, between_sd, within_sd = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.next_decimal(2, 8, 0.1),
        draw.next_decimal(4, 12, 0.1),
    )
    icc = build_intercept_model(between_sd**2, within_sd**2).correlation(same="cluster")
    return Problem(
        f"{scenario} Part of the output is below.\n\n"
        f"```\nRandom effects:\n Formula: ~1 | {scenario.cluster.replace(' ', '_')}\n"
        f"        (Intercept) Residual\nStdDev: {format_number(between_sd):>11} {format_number(within_sd):>8}\n```",
        [
            Range(
                f"Calculate the correlation between two {scenario.unit}s with the same {scenario.cluster}.",
                icc,
                {SD_AS_VARIANCE: between_sd / (between_sd + within_sd), RESIDUAL_IN_NUMERATOR: 1 - icc},
                ["Read the label at the start of the row.", "Square both numbers, then take shared over total."],
                remark="A correlation within a cluster is a share of the total variance. Check that both of your terms "
                "are variances.",
            )
        ],
        f"The formula `~1 | {scenario.cluster.replace(' ', '_')}` is a random intercept, and the correlation of two "
        r"responses that share it is the intraclass correlation: $$\text{ICC} = "
        r"\frac{\sigma^2_\text{cluster}}{\sigma^2_\text{cluster} + \sigma^2}.$$ The row is labeled "
        f"`StdDev`, so square first. The number under `(Intercept)` gives the variance between {scenario.clusters}, "
        f"${format_number(between_sd)}^2 = {format_number(between_sd**2)}$. The one under `Residual` gives "
        rf"${format_number(within_sd)}^2 = {format_number(within_sd**2)}$. Then $$\text{{ICC}} = "
        rf"\frac{{{format_number(between_sd**2)}}}{{{format_number(between_sd**2)} + {format_number(within_sd**2)}}} "
        f"= {format_number(icc)}.$$ Differences between {scenario.clusters} account for about "
        f"{round(100 * float(icc))}% of the variance of a response.",
        parameters={"between_sd": between_sd, "within_sd": within_sd},
    )


@register_exercise("01-in-symbols", "The same in symbols", "B2", 2, section="1.4")
def build_in_symbols(draw: SeededRandom) -> Problem:
    """Ask for the intraclass correlation and the variance of a sum as formulas."""
    sigma_u, sigma = sp.symbols("sigma_u sigma", positive=True)
    model = build_intercept_model(sigma_u**2, sigma**2)
    total, shared = model.variance(), model.covariance(same="cluster")
    return Problem(
        r"Let $Y_{ij} = \beta_0 + u_j + \varepsilon_{ij}$, where $u_j$ has standard deviation $\sigma_u$, "
        r"$\varepsilon_{ij}$ has standard deviation $\sigma$, and all are independent.",
        [
            Expression(
                r"Write $\text{Corr}(Y_{1j}, Y_{2j})$.",
                model.correlation(same="cluster"),
                {
                    SD_AS_VARIANCE: sigma_u / (sigma_u + sigma),
                    RESIDUAL_IN_NUMERATOR: sigma**2 / total,
                    RESIDUAL_OMITTED: sigma_u**2 / sigma**2,
                },
                [
                    "Both responses are in cluster $j$.",
                    "Divide the variance of what they share by the variance of one.",
                ],
                symbols=[sigma_u, sigma],
            ),
            Expression(
                r"Write $\text{Var}(Y_{1j} + Y_{2j})$.",
                2 * total + 2 * shared,
                {SHARED_EFFECT_IGNORED: 2 * total, RESIDUAL_SHARED: 4 * total},
                [r"The sum contains $u_j$ twice.", r"$\text{Var}(2u_j) = 4\,\text{Var}(u_j)$."],
                symbols=[sigma_u, sigma],
            ),
        ],
        r"The two share $u_j$, so their covariance is $\sigma_u^2$. Each has variance $\sigma_u^2 + \sigma^2$, so the "
        r"correlation is $\sigma_u^2 / (\sigma_u^2 + \sigma^2)$."
        "\n\n"
        r"Their sum is $2\beta_0 + 2u_j + \varepsilon_{1j} + \varepsilon_{2j}$, with variance $4\sigma_u^2 + "
        r"2\sigma^2$.",
    )


@register_exercise("01-weighted-sum", "A variance in symbols", "B2", 2, replaces="01-in-symbols", section="1.2")
def build_weighted_sum(draw: SeededRandom) -> Problem:
    """Ask for the variance of a linear combination of two responses, as a formula."""
    sigma_u, sigma = sp.symbols("sigma_u sigma", positive=True)
    first, second = draw.next_integer(1, 4), draw.choose_item([-3, -2, -1, 1, 2, 3])
    is_shared = draw.choose_item([True, True, False])
    model = build_intercept_model(sigma_u**2, sigma**2)
    square_sum = first**2 + second**2
    independent = sp.expand(square_sum * model.variance())
    shared = independent + 2 * first * second * model.covariance(same="cluster")
    combination = sp.latex(first * sp.Symbol("Y_{11}") + second * sp.Symbol("Y_{21}" if is_shared else "Y_{22}"))
    if is_shared:
        key, mistakes = shared, {SHARED_EFFECT_IGNORED: independent}
        working = (
            "Both responses are in cluster 1, so they contain the same $u_1$. Its coefficient in the combination "
            f"is ${first} + ({second}) = {first + second}$, and the square of that is {(first + second) ** 2}."
        )
    else:
        key, mistakes = independent, {SHARED_ACROSS_CLUSTERS: shared}
        working = (
            "The responses are in clusters 1 and 2, so $u_1$ and $u_2$ are separate draws. They keep their own "
            f"coefficients, whose squares add up to ${first}^2 + ({second})^2 = {square_sum}$."
        )
    return Problem(
        r"Let $Y_{ij} = \beta_0 + u_j + \varepsilon_{ij}$ for unit $i$ in cluster $j$, where $u_j$ has standard "
        r"deviation $\sigma_u$, $\varepsilon_{ij}$ has standard deviation $\sigma$, and all are independent.",
        [
            Expression(
                rf"Write $\text{{Var}}({combination})$.",
                key,
                mistakes | {RESIDUAL_SHARED: key + 2 * first * second * sigma**2},
                ["The second subscript is the cluster.", "Collect each random term, and square its coefficient."],
                symbols=[sigma_u, sigma],
            ),
            Expression(
                "Write its variance conditional on all the random intercepts.",
                square_sum * model.variances["residual"],
                {RESIDUAL_SHARED: (first + second) ** 2 * sigma**2, CONDITIONAL_VARIANCE_CONFUSED: independent},
                ["An intercept that is given is a constant.", "Only the two residuals still vary."],
                symbols=[sigma_u, sigma],
            ),
        ],
        "Substitute the model for each response and collect the random terms. Independent terms then contribute their "
        r"variances, each times the square of its coefficient, since $\text{Var}(cX) = c^2\,\text{Var}(X)$."
        "\n\n"
        rf"**(a)** {working} That multiplies $\sigma_u^2$. The two residuals are always separate, so $\sigma^2$ is "
        rf"multiplied by ${first}^2 + ({second})^2 = {square_sum}$. The constant $\beta_0$ adds no variance, so "
        rf"$$\text{{Var}}({combination}) = {sp.latex(key)}.$$"
        "\n\n"
        rf"**(b)** Given intercepts are constants too, so only the residuals' part is left, ${square_sum} \sigma^2$.",
        parameters={"weights": (first, second), "is_shared": is_shared},
    )


@register_exercise("01-work-backward", "Working backward", "B2", 2, section="1.4")
def build_work_backward(draw: SeededRandom) -> Problem:
    """Ask for the variance components, given the total standard deviation and the intraclass correlation."""
    scenario, total_sd, icc = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.next_integer(5, 20),
        draw.next_decimal(0.1, 0.45, 0.05),
    )
    model = build_intercept_model(icc * total_sd**2, (1 - icc) * total_sd**2)
    residual = model.variances["residual"]
    between = Number(
        f"What is the variance between {scenario.clusters}?",
        model.covariance(same="cluster"),
        {SD_AS_VARIANCE: icc * total_sd, RESIDUAL_IN_NUMERATOR: residual},
        ["Find the total variance first.", "The intraclass correlation is the share of it that lies between clusters."],
    )
    return Problem(
        f"{scenario} A single response has standard deviation {total_sd}, and the intraclass correlation is "
        f"{format_number(icc)}.",
        [
            between,
            Number(
                "What is the residual standard deviation?",
                sp.sqrt(residual),
                {SD_AS_VARIANCE: (1 - icc) * total_sd, VARIANCE_AS_SD: residual},
                ["The two variances add up to the total.", "Subtract, then take the square root."],
                follows=[between],
                rule=lambda answer: list_rounded_results(lambda carry: carry(total_sd**2 - answer) ** 0.5),
            ),
        ],
        "The intraclass correlation is a share of the variance, so move to variances before splitting anything. "
        f"The total is ${total_sd}^2 = {total_sd**2}$.\n\n"
        r"**(a)** Rearrange $\text{ICC} = \sigma^2_\text{cluster} / \text{total}$: "
        rf"$$\sigma^2_\text{{cluster}} = {format_number(icc)} \times {total_sd**2} = {format_number(between.key)}.$$"
        "\n\n"
        f"**(b)** The two variance components add up to the total, so the residual variance is ${total_sd**2} - "
        f"{format_number(between.key)} = {format_number(residual)}$. Only now go back to a standard deviation: "
        rf"$$\sigma = \sqrt{{{format_number(residual)}}} = {format_number(sp.sqrt(residual))}.$$ That is how far "
        f"{scenario.unit}s scatter around the mean of their own {scenario.cluster}, and it is less than the "
        f"{total_sd} by which they scatter overall.",
        parameters={"total_sd": total_sd, "icc": icc},
    )
