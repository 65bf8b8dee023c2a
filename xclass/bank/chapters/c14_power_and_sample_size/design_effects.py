"""Design effects, effective sample sizes and sampling plans."""

import math
from fractions import Fraction

import sympy as sp

from xclass.bank.chapters.c14_power_and_sample_size.mistakes import (
    CLAIMS_COST_LEFT_OUT,
    CLUSTERING_IGNORED,
    CLUSTERS_FOR_SIZE,
    DESIGN_EFFECT_ON_WRONG_SCALE,
    LIMIT_AS_CLUSTER_COUNT,
    N_FOR_N_MINUS_ONE,
    ONLY_CLUSTERS_COUNTED,
    ONLY_ROWS_COUNTED,
    RESIDUAL_USED_FOR_TOTAL,
    SIZE_TIMES_DESIGN_EFFECT,
    SQUARE_ROOT_OMITTED,
    VARIANCE_RATIO_INVERTED,
)
from xclass.bank.chapters.c14_power_and_sample_size.scenarios import create_icc_model
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.scenarios import CLUSTER_SCENARIOS, ClusterScenario
from xclass.bank.common.variance_mistakes import SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.expression import Expression
from xclass.questions.number import Number

type Plan = tuple[int, int]  # cluster count, cluster size
# Each plan's candidate cluster counts and sizes. The row count falls as the cluster count rises, so any plan can win.
_PLAN_CANDIDATES = [
    ([6, 7], [100, 120]),
    ([10, 11], [35, 40]),
    ([15, 16], [15, 16]),
    ([24, 25], [6]),
    ([36, 40, 45], [2]),
]


@register_exercise("14-design-effect", "The design effect", "B2", 1, section="14.3")
def build_design_effect(draw: SeededRandom) -> Problem:
    scenario, icc = draw.choose_item(CLUSTER_SCENARIOS), draw.next_decimal(0.04, 0.25, 0.01)
    cluster_count, n = draw.next_integer(20, 60), draw.next_integer(5, 16)
    model = create_icc_model(icc)
    effect = Number(
        "What is the design effect for the overall mean?",
        model.design_effect(n=n),
        {N_FOR_N_MINUS_ONE: 1 + n * icc, CLUSTERS_FOR_SIZE: model.design_effect(n=cluster_count)},
        [
            "It starts from 1, for a response's own variance.",
            "Add the ICC once for each other response in the cluster.",
        ],
    )
    effective_size = model.effective_size(n=n, clusters=cluster_count)
    return Problem(
        f"{scenario} It samples {cluster_count} {scenario.clusters} and {n} {scenario.unit}s from each. The ICC is {format_number(icc)}.",
        [
            effect,
            Number(
                "What is the effective sample size? Do not round it to a whole number.",
                effective_size,
                {
                    SIZE_TIMES_DESIGN_EFFECT: cluster_count * n * effect.key,
                    DESIGN_EFFECT_ON_WRONG_SCALE: cluster_count * n / sp.sqrt(effect.key),
                },
                [
                    "It is the number of independent responses that would be as precise.",
                    "Start from the number of rows.",
                ],
                follows=[effect],
                rule=lambda effect: list_rounded_results(lambda carry: cluster_count * carry(n / effect)),
            ),
        ],
        "**(a)** The design effect is the factor by which clustering multiplies the variance of the mean. Each "
        rf"{scenario.unit} shares its {scenario.cluster} with $n - 1$ others, so $$\text{{Design effect}} = 1 + (n - "
        rf"1) \times \text{{ICC}} = 1 + ({n} - 1) \times {format_number(icc)} = {format_number(effect.key)}.$$ The "
        f"number of {scenario.clusters} does not enter it.\n\n"
        rf"**(b)** There are ${cluster_count} \times {n} = {cluster_count * n}$ rows, so $$\text{{Effective size}} = "
        rf"\frac{{{cluster_count * n}}}{{{format_number(effect.key)}}} = {format_number(effective_size)}.$$ About "
        f"{round(float(effective_size))} independent responses would estimate the mean just as precisely.",
        parameters={"icc": icc, "cluster_count": cluster_count, "n": n},
    )


@register_exercise("14-correct-the-error", "Correct a standard error", "B3", 3, section="14.2")
def build_correct_the_error(draw: SeededRandom) -> Problem:
    scenario, cluster_sd, residual_sd = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.next_integer(2, 5),
        draw.next_integer(8, 14),
    )
    n, reported_se = draw.choose_item([11, 16, 21, 26, 41]), draw.next_decimal(0.3, 0.6, 0.05)
    model = build_intercept_model(cluster_sd**2, residual_sd**2)
    icc, effect = model.correlation(same="cluster"), model.design_effect(n=n)
    return Problem(
        f"An analyst averages {scenario.response}, using {n} {scenario.unit}s from each sampled {scenario.cluster}. Treating "
        f"them all as independent, she gets a standard error of {format_number(reported_se)}. A random intercept model has standard "
        f"deviations of {cluster_sd} between {scenario.clusters} and {residual_sd} for the residual.",
        [
            Range(
                "Use the design effect to calculate a corrected standard error.",
                reported_se * sp.sqrt(effect),
                {
                    DESIGN_EFFECT_ON_WRONG_SCALE: reported_se * effect,
                    SD_AS_VARIANCE: reported_se
                    * sp.sqrt(build_intercept_model(cluster_sd, residual_sd).design_effect(n=n)),
                    SIZE_TIMES_DESIGN_EFFECT: reported_se / sp.sqrt(effect),
                },
                ["Find the ICC, then the design effect.", "The design effect multiplies the variance of the mean."],
                remark="Positive correlation makes the standard error larger than the one reported, but by less than the "
                "design effect itself.",
            )
        ],
        "Her standard error assumes independence. With equal clusters, the true variance of the mean is larger by "
        "the design effect, which needs the intraclass correlation. Square the standard deviations first: "
        rf"$$\text{{ICC}} = \frac{{{cluster_sd}^2}}{{{cluster_sd}^2 + {residual_sd}^2}} = {format_number(icc)}.$$ "
        rf"With $n = {n}$ in each cluster, $$\text{{Design effect}} = 1 + (n - 1) \times \text{{ICC}} = 1 + {n - 1} "
        rf"\times {format_number(icc)} = {format_number(effect)}.$$ That multiplies a variance, so the standard "
        rf"error grows by its square root: $$\text{{Corrected standard error}} = {format_number(reported_se)} \times "
        rf"\sqrt{{{format_number(effect)}}} = {format_number(reported_se * sp.sqrt(effect))}.$$ Her average is still "
        "unbiased, but her confidence interval is too narrow.",
        parameters={"cluster_sd": cluster_sd, "residual_sd": residual_sd, "n": n, "reported_se": reported_se},
    )


@register_exercise("14-ceiling", "All the data in the world", "B2", 1, core=False, section="14.3")
def build_ceiling(draw: SeededRandom) -> Problem:
    scenario, between, within, cluster_count = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.next_integer(2, 10),
        draw.next_integer(20, 90),
        draw.next_integer(4, 15),
    )
    icc = build_intercept_model(between, within).correlation(same="cluster")
    return Problem(
        f"{scenario} The variance between {scenario.clusters} is {between} and the residual variance is {within}. It has "
        f"data from only {cluster_count} {scenario.clusters}, but can have as many {scenario.unit}s from each as it likes.",
        [
            Number(
                "What limit does the effective sample size for the population mean approach?",
                cluster_count / icc,
                {
                    LIMIT_AS_CLUSTER_COUNT: cluster_count,
                    RESIDUAL_USED_FOR_TOTAL: sp.Rational(cluster_count * within, between),
                },
                ["What does the variance of the mean approach?", "How many independent responses have that variance?"],
                alternatives=list_rounded_results(
                    lambda carry: cluster_count / carry(icc),
                    lambda carry: (between + within) / carry(between / cluster_count),
                ),
            )
        ],
        r"The variance of the mean is $\sigma^2_\text{cluster}/m + \sigma^2/(mn)$. As $n$ grows the second term "
        f"vanishes, but the first stays at ${between}/{cluster_count} = {format_number(between / cluster_count)}$.\n\n"
        "The effective sample size is the number of independent responses whose mean has that variance. Each would "
        rf"have the total variance, ${between} + {within} = {between + within}$, so $$\text{{Limit}} = "
        rf"\frac{{{between + within}}}{{{between}/{cluster_count}}} = {format_number(cluster_count / icc)}.$$ That "
        f"is the number of clusters divided by the ICC. Beyond it, only more {scenario.clusters} can help.",
        parameters={"between": between, "within": within, "cluster_count": cluster_count},
    )


@register_exercise("14-in-symbols", "The variance of the mean, in symbols", "B2", 2, section="14.2")
def build_in_symbols(draw: SeededRandom) -> Problem:
    m, n, v, rho = sp.symbols("m n v rho", positive=True)
    variance = v * create_icc_model(rho).design_effect(n=n) / (m * n)
    return Problem(
        r"There are $m$ independent clusters of $n$ responses. Each response has variance $v$, and any two in a cluster have correlation $\rho$.",
        [
            Expression(
                "Write the variance of the mean of all the responses.",
                variance,
                {
                    CLUSTERING_IGNORED: v / (m * n),
                    N_FOR_N_MINUS_ONE: v * (1 + n * rho) / (m * n),
                    CLUSTERS_FOR_SIZE: v * (1 + (m - 1) * rho) / (m * n),
                },
                ["The variance of a sum is the sum of all the entries of $V$.", "Add up one row of one block first."],
                symbols=[m, n, v, rho],
            )
        ],
        r"Each row of $V$ adds up to $v + (n - 1)\rho v$, and there are $mn$ rows. Dividing by $(mn)^2$ gives "
        r"$$\frac{v}{mn}\,\bigl(1 + (n - 1)\rho\bigr).$$",
    )


@register_exercise(
    "14-variance-formula", "A variance, in symbols", "B2", 2, core=False, replaces="14-in-symbols", section="14.2"
)
def build_variance_formula(draw: SeededRandom) -> Problem:
    """Ask for the variance of a mean, a total or a difference of means, in one of two parameterizations."""
    m, n, v, rho, a, b = sp.symbols("m n v rho a b", positive=True)
    description, symbols, between, within = draw.choose_item(
        [
            (
                r"A response has variance $v$, and the intraclass correlation is $\rho$.",
                [v, rho],
                rho * v,
                (1 - rho) * v,
            ),
            ("The intercept variance is $a$, and the residual variance is $b$.", [a, b], a, b),
            (
                r"The intercept variance is $a$, and the intraclass correlation is $\rho$.",
                [a, rho],
                a,
                a * (1 - rho) / rho,
            ),
        ]
    )
    model = build_intercept_model(between, within)
    mean_variance = model.variance() / model.effective_size(n=n, clusters=m)
    independent, swapped = model.variance() / (m * n), between / n + within / (m * n)
    # The statistic, its variance as a multiple of the overall mean's, and the reason for that multiple.
    statistic, multiple, reason = draw.choose_item(
        [
            ("the mean of all the responses", 1, "That is the statistic asked for."),
            (
                "the total of all the responses",
                (m * n) ** 2,
                "The total is $mn$ times the mean, so multiply by $(mn)^2$.",
            ),
            ("the mean of one cluster", m, "One cluster's mean is the case $m = 1$."),
            (
                "the difference between the means of two arms, each made of half of the clusters",
                4,
                "Each arm has half of the clusters, which doubles that, and the two arms' variances add.",
            ),
        ]
    )
    key = sp.factor(multiple * mean_variance)
    return Problem(
        f"A random intercept model with independent residuals has $m$ clusters of $n$ responses. {description}",
        [
            Expression(
                f"Write the marginal variance of {statistic}.",
                key,
                {
                    CLUSTERING_IGNORED: sp.factor(multiple * independent),
                    CLUSTERS_FOR_SIZE: sp.factor(multiple * swapped),
                },
                [
                    "Write the two variance components in the symbols given.",
                    "Count the draws of each in the statistic.",
                ],
                symbols=[m, n, *symbols],
            )
        ],
        "Start from the two variance components. The intraclass correlation is the intercept's share of the total, "
        rf"and in the symbols given the components are $$\sigma^2_\text{{cluster}} = {sp.latex(between)}, \qquad "
        rf"\sigma^2 = {sp.latex(within)}.$$ The mean of all the responses contains $m$ intercepts and $mn$ "
        rf"residuals, so its variance is $\sigma^2_\text{{cluster}}/m + \sigma^2/(mn)$. {reason} Substituting the "
        rf"components gives $$\text{{Variance}} = {sp.latex(key)}.$$ As a check, put $n = 1$: nothing is then "
        "shared, and the result is that for independent responses.",
        parameters={"symbols": [symbol.name for symbol in symbols], "statistic": statistic},
    )


def _find_best_plan(plans: list[Plan], between: int, within: int) -> Plan | None:
    """Return the plan whose mean has the least variance, or None if another plan is within 5% of it."""
    (least, best), (second_least, _), *_ = sorted((Fraction(between * n + within, m * n), (m, n)) for m, n in plans)
    return best if second_least > 1.05 * least else None


@register_exercise("14-best-plan", "Pick the plan", "B2", 3, section="14.4")
def build_best_plan(draw: SeededRandom) -> Problem:
    """Ask for the most precise of five plans. The key never has the most rows or the most clusters."""
    scenario, between, within = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.next_integer(4, 12),
        draw.next_integer(60, 140),
    )
    counts = sorted(draw.sample_items([8, 10, 15, 20, 25, 30, 40, 50, 60], 5))
    plans = list(zip(counts, sorted(draw.sample_items([2, 3, 5, 10, 20, 50, 200], 5), reverse=True), strict=True))
    draw.require(_find_best_plan(plans, between, within) not in (None, plans[-1], max(plans, key=math.prod)))
    return _build_plan_problem(scenario, plans, between, within)


@register_exercise("14-most-precise-plan", "Pick the plan", "B2", 3, replaces="14-best-plan", section="14.4")
def build_most_precise_plan(draw: SeededRandom) -> Problem:
    """Ask for the most precise of five plans, each of which is the key with equal probability."""
    scenario, scale = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(1, 3)
    plans = [(scale * draw.choose_item(counts), draw.choose_item(sizes)) for counts, sizes in _PLAN_CANDIDATES]
    within = 20 * draw.next_integer(10, 25)
    variances_by_plan: dict[Plan | None, list[int]] = {}
    for between in [*range(1, 30), *range(30, within, 10)]:
        variances_by_plan.setdefault(_find_best_plan(plans, between, within), []).append(between)
    draw.require(all(plan in variances_by_plan for plan in plans))
    between = draw.choose_item(variances_by_plan[draw.choose_item(plans)])
    return _build_plan_problem(scenario, plans, between, within)


def _build_plan_problem(scenario: ClusterScenario, plans: list[Plan], between: int, within: int) -> Problem:
    """Return the choice among `plans`, given the variances `between` clusters and `within` them."""
    model = build_intercept_model(between, within)
    variance = {plan: model.variance() / model.effective_size(n=plan[1], clusters=plan[0]) for plan in plans}
    best = min(plans, key=variance.__getitem__)
    names = {plan: f"{plan[0]} {scenario.clusters} with {plan[1]} {scenario.unit}s each" for plan in plans}
    rows = [
        [*plan, f"{between / plan[0]:.3f}", f"{within / math.prod(plan):.3f}", f"{float(variance[plan]):.3f}"]
        for plan in plans
    ]
    return Problem(
        f"{scenario} The variance between {scenario.clusters} is {between} and the residual variance is {within}.",
        [
            Choice(
                "Which sample estimates the population mean most precisely?",
                names[best],
                {
                    names[plan]: ONLY_ROWS_COUNTED.with_reason(
                        f"It has too few {scenario.clusters}, so its first term is {format_number(between / plan[0])}."
                    )
                    if plan < best
                    else ONLY_CLUSTERS_COUNTED.with_reason(
                        f"It has only {math.prod(plan)} rows, so its second term is "
                        f"{format_number(within / math.prod(plan))}."
                    )
                    for plan in plans
                    if plan != best
                },
                [
                    "Neither the most rows nor the most clusters is sure to win.",
                    "Work out the variance of the mean for each.",
                ],
            )
        ],
        "The most precise plan has the smallest variance of the mean. The plans differ in their numbers of rows, "
        f"so neither the most rows nor the most {scenario.clusters} is sure to win. With $m$ {scenario.clusters} of "
        r"$n$, the average contains $m$ intercepts and $mn$ residuals: $$\text{Var}(\bar Y) = "
        rf"\frac{{{between}}}{{m}} + \frac{{{within}}}{{mn}}.$$"
        "\n\n"
        f"{format_table(['$m$', '$n$', 'First term', 'Second term', 'Variance'], rows)}\n\n"
        f"The smallest is for {names[best]}. A plan with more {scenario.clusters} has a smaller first term, and one "
        "with more rows has a smaller second term, so only the sum decides.",
        parameters={"between": between, "within": within, "plans": plans},
    )


@register_exercise("14-spend-the-budget", "Spend the budget", "B2", 2, core=False, section="14.4")
def build_spend_the_budget(draw: SeededRandom) -> Problem:
    between, sd_ratio, root_cost_ratio = draw.next_integer(2, 9), draw.next_integer(2, 5), draw.next_integer(3, 8)
    claim_cost, office_count = draw.choose_item([10, 20, 25, 40]), draw.next_integer(12, 40)
    within, office_cost = between * sd_ratio**2, claim_cost * root_cost_ratio**2
    model, budget = (
        build_intercept_model(between, within),
        office_count * (office_cost + claim_cost * sd_ratio * root_cost_ratio),
    )
    best_size = min(
        range(1, 2 * sd_ratio * root_cost_ratio),
        key=lambda n: (office_cost + claim_cost * n) / model.effective_size(n=n, clusters=1),
    )
    size_part = Number(
        "How many claims from each office give the most precise mean?",
        best_size,
        {
            SQUARE_ROOT_OMITTED: best_size**2,
            VARIANCE_RATIO_INVERTED: sp.Rational(root_cost_ratio, sd_ratio),
        },
        [
            "It depends on two ratios: one of costs and one of variances.",
            "Multiply the ratios and take the square root.",
        ],
        exact=True,
    )
    return Problem(
        f"An audit has a budget of {budget:,}. Each office visited costs {office_cost:,}, and each claim read costs "
        f"{claim_cost}. The variance between offices is {between} and the residual variance is {within}.",
        [
            size_part,
            Number(
                "How many offices does the budget then cover?",
                office_count,
                {CLAIMS_COST_LEFT_OUT: sp.Rational(budget, office_cost)},
                ["Find the full cost of one office.", "That is the visit plus its claims."],
                follows=[size_part],
                rule=lambda n: budget / (office_cost + claim_cost * n),
            ),
        ],
        "**(a)** Larger clusters save on visits, but their claims increasingly repeat each other. For a fixed "
        r"budget, the variance of the mean is least at $$n = \sqrt{\frac{\text{cost of an "
        r"office}}{\text{cost of a claim}} \times \frac{\sigma^2}{\sigma^2_\text{office}}} = "
        rf"\sqrt{{\frac{{{office_cost}}}{{{claim_cost}}} \times \frac{{{within}}}{{{between}}}}} = {best_size}.$$ "
        "The budget does not enter this.\n\n"
        rf"**(b)** One office then costs its visit plus its claims, ${office_cost} + {best_size} \times {claim_cost} "
        f"= {office_cost + claim_cost * best_size}$. So the budget covers "
        f"${budget}/{office_cost + claim_cost * best_size} = {office_count}$ offices. More money would buy more "
        "offices of the same size.",
        parameters={
            "between": between,
            "within": within,
            "budget": budget,
            "office_cost": office_cost,
            "claim_cost": claim_cost,
        },
    )
