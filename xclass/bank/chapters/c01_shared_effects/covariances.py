"""Exercises on the variances and covariances that one random intercept implies."""

import sympy as sp

from xclass.bank.chapters.c01_shared_effects.mistakes import RESIDUAL_OFF_DIAGONAL, VARIANCES_SUBTRACTED
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.scenarios import CLUSTER_SCENARIOS
from xclass.bank.common.variance_mistakes import (
    CLUSTER_VARIANCE_OMITTED,
    CORRELATION_FOR_COVARIANCE,
    RESIDUAL_OMITTED,
    RESIDUAL_SHARED,
    SD_AS_VARIANCE,
    SHARED_ACROSS_CLUSTERS,
    SHARED_EFFECT_IGNORED,
    VARIANCE_AS_COVARIANCE,
    VARIANCE_AS_SD,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_matrix, format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.grids import Click
from xclass.questions.number import Number


@register_exercise("01-two-coins", "Two coin tosses", "B1", 1, section="1.1")
def build_two_coins(draw: SeededRandom) -> Problem:
    """Ask for a variance and a covariance when each random term takes two values."""
    mean, shop_sd, residual_sd = draw.next_integer(15, 30), draw.next_integer(2, 6), draw.next_integer(2, 7)
    model = build_intercept_model(shop_sd**2, residual_sd**2)
    variance, covariance = model.variance(), model.covariance(same="cluster")
    return Problem(
        f"Repairs take {mean} days on average. Half of all shops add {shop_sd} days to every repair, "
        f"and the other half save {shop_sd} days. Each repair also has its own luck, which adds or saves {residual_sd} "
        f"days with equal chance.",
        [
            Number(
                "What is the variance of the time of one repair, at a shop picked at random?",
                variance,
                {
                    SD_AS_VARIANCE: shop_sd + residual_sd,
                    RESIDUAL_OMITTED: shop_sd**2,
                    CLUSTER_VARIANCE_OMITTED: residual_sd**2,
                },
                ["List the four equally likely distances from the mean.", "Square each distance, then average."],
            ),
            Number(
                "What is the covariance of the times of two repairs at the same shop?",
                covariance,
                {RESIDUAL_SHARED: variance, SD_AS_VARIANCE: shop_sd, SHARED_EFFECT_IGNORED: 0},
                [
                    "Take a slow shop, and list the four ways that two repairs' own delays can fall.",
                    "Multiply the two distances from the mean in each case, then average. A fast shop gives the same.",
                ],
            ),
        ],
        "Each repair is the mean plus two independent terms, the shop's effect and the repair's own residual. A "
        "term that is $+c$ or $-c$ with equal chance has variance $c^2$.\n\n"
        rf"**(a)** The variances of independent terms add: $$\text{{Variance}} = {shop_sd}^2 + {residual_sd}^2 = "
        f"{variance}.$$\n\n"
        "**(b)** Two repairs at one shop have the same shop effect and separate residuals. Their covariance is the "
        rf"variance of what they share: $$\text{{Covariance}} = {shop_sd}^2 = {covariance}.$$ It is positive because "
        f"one slow repair is evidence of a slow shop. The mean of {mean} days plays no part in either answer.",
        parameters={"shop_sd": shop_sd, "residual_sd": residual_sd},
    )


@register_exercise("01-what-is-shared", "What do they share?", "B1", 1, section="1.2")
def build_what_is_shared(draw: SeededRandom) -> Problem:
    """Ask for the covariances within a cluster and across clusters."""
    scenario, between, within = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(4, 30), draw.next_integer(35, 90)
    model = build_intercept_model(between, within)
    total, covariance = model.variance(), model.covariance(same="cluster")
    return Problem(
        f"{scenario} The variance of the intercepts is {between} and the residual variance is {within}.",
        [
            Number(
                f"What is the covariance of two {scenario.unit}s with the same {scenario.cluster}?",
                covariance,
                {RESIDUAL_SHARED: total, SHARED_EFFECT_IGNORED: 0, CORRELATION_FOR_COVARIANCE: covariance / total},
                ["Write each response as a mean, plus an intercept, plus a residual.", "Which term is in both?"],
            ),
            Number(
                f"What is the covariance of two {scenario.unit}s with different {scenario.clusters}?",
                model.covariance(same=()),
                {SHARED_ACROSS_CLUSTERS: between, RESIDUAL_SHARED: within},
                ["Write out both responses, with a subscript on each intercept.", "Is any random term in both?"],
            ),
        ],
        r"Write each response as $Y_{ij} = \beta_0 + u_j + \varepsilon_{ij}$. The covariance of two responses "
        "is the variance of the random terms that are in both.\n\n"
        f"**(a)** With the same {scenario.cluster}, the two contain the same intercept $u_j$ and different "
        rf"residuals, so $$\text{{Cov}}(Y_{{1j}}, Y_{{2j}}) = \text{{Var}}(u_j) = {covariance}.$$"
        "\n\n"
        f"**(b)** With different {scenario.clusters}, the intercepts are separate draws. They have the same "
        "variance, but knowing one tells you nothing about the other, so the covariance is 0. The residual "
        f"variance of {within} is in neither answer, because a residual is never shared.",
        parameters={"between": between, "within": within},
    )


@register_exercise("01-find-the-pair", "Find a pair in V", "B2", 1, section="1.5")
def build_find_the_pair(draw: SeededRandom) -> Problem:
    """Ask for an entry of V that equals the cluster variance."""
    shops = draw.shuffle_items("AABBC")
    V = build_intercept_model(1, 1).covariance_matrix(Design.from_labels(cluster=shops))
    names = [f"R{i}" for i in range(1, 6)]
    pairs = [f"{names[i]} with {names[j]}" for i in range(5) for j in range(i + 1, 5) if V[i, j]]
    return Problem(
        "Five repairs are listed in the order they came in. The model has a random intercept for each shop.\n\n"
        + format_table(["Repair", *names], [["Shop", *shops]]),
        [
            Click(
                "In their covariance matrix $V$, find an entry that equals the variance between shops.",
                names,
                names,
                [["?"] * 5] * 5,
                lambda i, j: VARIANCE_AS_COVARIANCE if i == j else bool(V[i, j]) or SHARED_ACROSS_CLUSTERS,
                [
                    "The entry in row R1 and column R2 is the covariance of those two repairs.",
                    "Look for a shared shop.",
                ],
            )
        ],
        "The entry of $V$ in one repair's row and another's column is their covariance, which is the variance of "
        "what they share. Two different repairs at one shop share that shop's effect and nothing else, so their "
        "entry is the variance between shops.\n\n"
        f"Reading along the table, those pairs are {pairs[0]}, and {pairs[1]}. They need not be neighbors in the "
        "list. A diagonal entry is too large, since it includes the residual variance as well, and an entry for "
        "two different shops is 0.",
    )


@register_exercise("01-choose-v", "Choose the matrix", "B2", 3, topic="implied V", section="1.5")
def build_choose_v(draw: SeededRandom) -> Problem:
    """Ask for V of three responses, given standard deviations."""
    scenario, between, within = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(2, 5), draw.next_integer(3, 9)
    draw.require(between != within)
    labels = draw.choose_item(["AAB", "ABB", "ABA"])

    def format_covariance_matrix(cluster: int, residual: int, labels: str = labels) -> str:
        design = Design.from_labels(cluster=list(labels))
        return f"${format_matrix(build_intercept_model(cluster, residual).covariance_matrix(design))}$"

    key = format_covariance_matrix(between**2, within**2)
    return Problem(
        f"{scenario} The intercepts have standard deviation {between} and the residuals have standard deviation "
        f"{within}. Three {scenario.unit}s have {scenario.clusters} {labels[0]}, {labels[1]} and {labels[2]}, "
        f"in that order.",
        [
            Choice(
                "Which is the covariance matrix of the three responses?",
                key,
                {
                    format_covariance_matrix(between, within): SD_AS_VARIANCE,
                    format_covariance_matrix(between**2, within**2, "AAA"): SHARED_ACROSS_CLUSTERS,
                    format_covariance_matrix(between**2, within**2, "ABC"): SHARED_EFFECT_IGNORED,
                    format_covariance_matrix(within**2, between**2): RESIDUAL_OFF_DIAGONAL,
                },
                ["Work out the diagonal first.", f"Only one pair of rows has the same {scenario.cluster}."],
            )
        ],
        f"Each variance is ${between}^2 + {within}^2 = {between**2 + within**2}$. The one pair with the same "
        f"{scenario.cluster} has covariance ${between}^2 = {between**2}$, and the other pairs have 0.",
    )


@register_exercise("01-difference", "The gap between two responses", "B2", 2, section="1.2")
def build_difference(draw: SeededRandom) -> Problem:
    """Ask for the variance of a difference within a cluster and across clusters."""
    scenario, between, within = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(4, 30), draw.next_integer(20, 70)
    model = build_intercept_model(between, within)
    same_cluster, across_clusters = (
        2 * (model.variance() - model.covariance(same=shared)) for shared in ("cluster", ())
    )
    same_cluster_part = Number(
        f"What is the variance of the difference if the two have the same {scenario.cluster}?",
        same_cluster,
        {SHARED_EFFECT_IGNORED: across_clusters, VARIANCES_SUBTRACTED: 0},
        ["Write out both responses and subtract.", "Which terms cancel, and which are left?"],
    )
    return Problem(
        f"{scenario} The variance between {scenario.clusters} is {between} and the residual variance is {within}. "
        f"You subtract the response of one {scenario.unit} from that of another.",
        [
            same_cluster_part,
            Number(
                f"What is it if they have different {scenario.clusters}?",
                across_clusters,
                {SHARED_ACROSS_CLUSTERS: same_cluster, VARIANCES_SUBTRACTED: 0},
                ["Now there are two different intercepts.", "Four independent terms are left."],
                follows=[same_cluster_part],
                rule=lambda answer: answer + 2 * between,
            ),
        ],
        r"The variance of a difference depends on what the two responses share: $$\text{Var}(Y_1 - Y_2) = "
        r"\text{Var}(Y_1) + \text{Var}(Y_2) - 2\,\text{Cov}(Y_1, Y_2).$$ Each response has variance "
        f"${between} + {within} = {between + within}$.\n\n"
        rf"**(a)** With the same {scenario.cluster} the covariance is {between}, so the variance is $2 \times "
        rf"{between + within} - 2 \times {between} = {same_cluster}$. That is just the two residual variances, since "
        "the intercept cancels.\n\n"
        rf"**(b)** With different {scenario.clusters} the covariance is 0, so the variance is $2 \times "
        f"{between + within} = {across_clusters}$. A shared effect makes comparisons inside a cluster more precise "
        "than comparisons across clusters.",
        parameters={"between": between, "within": within},
    )


@register_exercise("01-error-of-the-mean", "How good is the average?", "B1", 3, section="1.9")
def build_error_of_the_mean(draw: SeededRandom) -> Problem:
    """Ask for the standard error of the mean of a balanced clustered sample."""
    scenario, between, within = draw.choose_item(CLUSTER_SCENARIOS), draw.next_integer(6, 30), draw.next_integer(30, 90)
    cluster_count, cluster_size = draw.choose_item([4, 5, 8, 10]), draw.choose_item([10, 20, 25])
    model, row_count = build_intercept_model(between, within), cluster_count * cluster_size
    variance = (model.variance() + (cluster_size - 1) * model.covariance(same="cluster")) / row_count
    return Problem(
        f"{scenario} The variance between {scenario.clusters} is {between} and the residual variance is {within}. "
        f"It samples {cluster_count} {scenario.clusters}, and {cluster_size} {scenario.unit}s from each.",
        [
            Range(
                f"Calculate the standard error of the average of all {row_count} responses.",
                sp.sqrt(variance),
                {
                    SHARED_EFFECT_IGNORED: sp.sqrt(model.variance() / row_count),
                    RESIDUAL_SHARED: sp.sqrt(model.variance() / cluster_count),
                    VARIANCE_AS_SD: variance,
                },
                [
                    "How many different intercepts are in the average, and how many different residuals?",
                    "Divide each variance by its own number of draws, add, and take the root.",
                ],
                remark="The answer must exceed what independent responses would give, since rows in one cluster repeat "
                "each other.",
            )
        ],
        rf"The {row_count} responses are not independent, so the usual $\sigma/\sqrt{{N}}$ does not apply. Instead, "
        "divide each variance component by the number of separate draws of it in the average. With $m$ clusters of "
        r"$n$, $$\text{Var}(\bar Y) = \frac{\sigma^2_\text{cluster}}{m} + \frac{\sigma^2}{mn}.$$ Here "
        rf"there are {cluster_count} intercepts and ${cluster_count} \times {cluster_size} = {row_count}$ residuals: "
        rf"$$\text{{Var}}(\bar Y) = \frac{{{between}}}{{{cluster_count}}} + \frac{{{within}}}{{{row_count}}} = "
        rf"{format_number(variance)}.$$ The standard error is $\sqrt{{{format_number(variance)}}} = "
        f"{format_number(sp.sqrt(variance))}$. More {scenario.unit}s from the same {scenario.clusters} would shrink "
        f"only the second term, so the way to a much better estimate is to sample more {scenario.clusters}.",
        parameters={"between": between, "within": within, "cluster_count": cluster_count, "cluster_size": cluster_size},
    )
