"""Exercises on the distribution of the responses that two variance components imply."""

from collections.abc import Collection

from xclass.bank.chapters.c01_shared_effects.mistakes import (
    BLOCKS_MISCOUNTED,
    COMPONENTS_CONFUSED,
    CONDITIONAL_MEAN_CONFUSED,
    CONDITIONAL_VARIANCE_CONFUSED,
    PARAMETERS_MISCOUNTED,
    RESIDUAL_OFF_DIAGONAL,
    ROWS_TAKEN_AS_SORTED,
    VARIANCE_SQUARED,
)
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.scenario_claims import draw_comparison_claim, draw_filled_claim, draw_statements
from xclass.bank.common.scenarios import CLUSTER_SCENARIOS
from xclass.bank.common.variance_mistakes import SD_AS_VARIANCE, SHARING_MISJUDGED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_code_block, format_matrix, format_number, join_words
from xclass.questions.base import Mistake
from xclass.questions.statements import Claim


def _draw_scale(draw: SeededRandom, between_sd: int, within_sd: int) -> tuple[str, str, Mistake, int]:
    """Draw whether the prompt gives standard deviations or variances.

    Return the prompt's sentence, the solution's sentence, the mistake of misreading the scale, and the power of a
    standard deviation that this mistake uses as the variance.
    """
    if draw.choose_item([True, False]):
        return (
            f"The intercepts have standard deviation {between_sd}, and the independent residuals have standard "
            f"deviation {within_sd}.",
            f"Square the standard deviations, to get ${between_sd}^2 = {between_sd**2}$ for the intercepts and "
            f"${within_sd}^2 = {within_sd**2}$ for the residuals.",
            SD_AS_VARIANCE.with_reason("It uses the standard deviations without squaring them."),
            1,
        )
    return (
        f"The intercepts have variance {between_sd**2}, and the independent residuals have variance {within_sd**2}.",
        f"The {between_sd**2} and the {within_sd**2} are already variances, so they are used as they stand.",
        VARIANCE_SQUARED.with_reason("It squares numbers that are already variances."),
        4,
    )


@register_exercise("01-pick-v", "Choose the matrix", "B2", 3, topic="implied V", replaces="01-choose-v", section="1.5")
def build_pick_v(draw: SeededRandom) -> Problem:
    """Ask for V of four responses that are not sorted by cluster."""
    scenario, (between_sd, within_sd) = draw.choose_item(CLUSTER_SCENARIOS), draw.sample_items(range(2, 8), 2)
    labels = list(draw.choose_item(["ABAB", "ABBA", "ABAC", "ABCA", "ABCB", "ABAA", "AABA"]))
    given, scaling, scale_mistake, mistaken_power = _draw_scale(draw, between_sd, within_sd)

    def format_option(errors: Collection[str]) -> str:
        power = mistaken_power if "scale" in errors else 2
        shared_sd, separate_sd = (within_sd, between_sd) if "swap" in errors else (between_sd, within_sd)
        design = Design.from_labels(cluster=sorted(labels) if "order" in errors else labels)
        V = build_intercept_model(shared_sd**power, separate_sd**power).covariance_matrix(design)
        return f"${format_matrix(V)}$"

    errors = {
        "scale": scale_mistake,
        "swap": RESIDUAL_OFF_DIAGONAL.with_reason("Its covariances come from the residual, which no two rows share."),
        "order": ROWS_TAKEN_AS_SORTED.with_reason(
            f"It links the rows as if their order were {', '.join(sorted(labels))}."
        ),
    }
    pairs = [f"({i + 1}, {j + 1})" for i in range(4) for j in range(i + 1, 4) if labels[i] == labels[j]]
    return Problem(
        f"{scenario} {given} Four {scenario.unit}s have {scenario.clusters} {join_words(labels)}, in that order.",
        [
            draw_error_choice(
                draw,
                "Which is the marginal covariance matrix of the four responses?",
                errors,
                format_option,
                ["Work out the diagonal first.", f"Then list the pairs of rows that have the same {scenario.cluster}."],
            )
        ],
        f"Each entry of $V$ is the variance of what its two rows share. {scaling}\n\n"
        f"A row shares everything with itself, so the diagonal is ${between_sd**2} + {within_sd**2} = "
        f"{between_sd**2 + within_sd**2}$. Two rows with the same {scenario.cluster} share its intercept alone, and "
        f"have covariance {between_sd**2}. Above the diagonal, that puts {between_sd**2} at {join_words(pairs)}. "
        f"All other pairs have different {scenario.clusters}, and covariance 0. The rows are not sorted by "
        f"{scenario.cluster}, so the usual blocks are scattered.",
        parameters={"sds": (between_sd, within_sd), "labels": labels},
    )


@register_exercise("01-which-distribution", "Marginal or conditional?", "B1", 3, topic="marginal model", section="1.3")
def build_which_distribution(draw: SeededRandom) -> Problem:
    """Ask for the marginal or the conditional distribution of one response."""
    scenario, (between_sd, within_sd) = draw.choose_item(CLUSTER_SCENARIOS), draw.sample_items(range(3, 8), 2)
    intercept, slope, score = draw.next_integer(25, 45), draw.next_integer(2, 5), draw.next_integer(2, 8)
    effect, is_conditional = draw.choose_item([-5, -4, -3, -2, 2, 3, 4, 5]), draw.choose_item([True, False])
    given, scaling, scale_mistake, mistaken_power = _draw_scale(draw, between_sd, within_sd)
    fixed_part = intercept + slope * score

    def format_option(errors: Collection[str]) -> str:
        power = mistaken_power if "scale" in errors else 2
        model = build_intercept_model(between_sd**power, within_sd**power)
        mean = fixed_part + effect if is_conditional != ("mean" in errors) else fixed_part
        variance = model.variances["residual"] if is_conditional != ("variance" in errors) else model.variance()
        return f"Normal, with mean {mean} and variance {variance}"

    if is_conditional:
        question = "What is the distribution of its response, conditional on the random effect?"
        mean_reason, variance_reason = "Its mean leaves out the known effect.", "It lets the known effect vary."
        working = (
            "Conditioning makes $u_j$ a known number. It joins the mean, and only the residual is left to vary: "
            rf"$$E(Y \mid u_j) = {fixed_part} + ({effect}) = {fixed_part + effect}, \qquad \text{{Var}}(Y \mid u_j) "
            rf"= \sigma^2 = {within_sd**2}.$$ This describes {scenario.unit}s with this score at this one "
            f"{scenario.cluster}."
        )
    else:
        question = "What is the marginal distribution of its response?"
        mean_reason = f"Its mean includes the effect of one particular {scenario.cluster}."
        variance_reason = f"It leaves out the variation between {scenario.clusters}."
        working = (
            f"The marginal distribution averages over $u_j$, so the value {effect} is not used. The effect has mean "
            rf"zero, and adds its variance: $$E(Y) = {fixed_part}, \qquad \text{{Var}}(Y) = {between_sd**2} + "
            f"{within_sd**2} = {between_sd**2 + within_sd**2}.$$ This describes {scenario.unit}s with this score "
            f"over all {scenario.clusters}."
        )
    errors = {
        "mean": CONDITIONAL_MEAN_CONFUSED.with_reason(mean_reason),
        "variance": CONDITIONAL_VARIANCE_CONFUSED.with_reason(variance_reason),
        "scale": scale_mistake,
    }
    return Problem(
        f"{scenario} For {scenario.unit} $i$ with {scenario.cluster} $j$ and complexity score $x_{{ij}}$, "
        rf"$$Y_{{ij}} = {intercept} + {slope} x_{{ij}} + u_j + \varepsilon_{{ij}}.$$ Both random terms are normal "
        f"with mean zero. {given} One {scenario.unit} has a score of {score}, and its {scenario.cluster} has $u_j = "
        f"{effect}$.",
        [
            draw_error_choice(
                draw,
                question,
                errors,
                format_option,
                ["Find the fixed part first.", "The random effect goes into the mean or the variance, never both."],
            )
        ],
        "The word *marginal* or *conditional* decides where the random effect goes. Either way the fixed part is "
        rf"${intercept} + {slope} \times {score} = {fixed_part}$. {scaling}"
        "\n\n"
        f"{working}",
        parameters={
            "sds": (between_sd, within_sd),
            "mean_terms": (intercept, slope, score, effect),
            "is_conditional": is_conditional,
        },
    )


@register_exercise("01-printout-statements", "What a printout implies", "B3", 3, section="1.4")
def build_printout_statements(draw: SeededRandom) -> Problem:
    """Ask which statements follow from a call and its printed standard deviations."""
    scenario = draw.choose_item(CLUSTER_SCENARIOS)
    between_sd, within_sd = draw.next_decimal(2, 9, 0.5), draw.next_decimal(2, 9, 0.5)
    covariates = ["complexity", "amount", "delay"][: draw.next_integer(1, 3)]
    cluster_count, cluster_size = draw.next_integer(20, 60), draw.choose_item([4, 5, 8, 10])
    draw.require(between_sd != within_sd)
    model = build_intercept_model(between_sd**2, within_sd**2)
    total, between, within = model.variance(), model.covariance(same="cluster"), model.variances["residual"]
    icc, mean_variance = model.correlation(same="cluster"), total / model.effective_size(n=cluster_size)
    pair, column = f"two {scenario.unit}s with the same {scenario.cluster}", scenario.cluster.replace(" ", "_")
    parameter_count = len(covariates) + 3
    claims = [
        draw_comparison_claim(
            draw,
            f"The marginal correlation of {pair}",
            icc,
            between_sd / (between_sd + within_sd),
            f"It is the intraclass correlation, ${format_number(between)}/{format_number(total)} = "
            f"{format_number(icc)}$.",
            SD_AS_VARIANCE,
        ),
        draw_comparison_claim(
            draw,
            "The marginal standard deviation of one response",
            total**0.5,
            between_sd + within_sd,
            rf"Variances add, and standard deviations do not, so it is $\sqrt{{{format_number(total)}}} = "
            f"{format_number(total**0.5)}$.",
            SD_AS_VARIANCE,
        ),
        draw_comparison_claim(
            draw,
            f"The marginal covariance of {pair}",
            between,
            total,
            f"They share the intercept and not the residual, so their covariance is {format_number(between)}.",
            SHARING_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            f"The variance of the difference between {pair}",
            2 * (total - between),
            2 * total,
            rf"The intercept cancels and two residuals are left, giving $2 \times {format_number(within)} = "
            f"{format_number(2 * within)}$.",
            SHARING_MISJUDGED,
        ),
        draw_comparison_claim(
            draw,
            "The variance of one response, conditional on the random effect,",
            within,
            total,
            f"With the effect known only the residual varies, and its variance is {format_number(within)}.",
            CONDITIONAL_VARIANCE_CONFUSED,
        ),
        draw_comparison_claim(
            draw,
            f"The marginal variance of one {scenario.cluster}'s average response",
            mean_variance,
            total / cluster_size,
            f"The average has one intercept and {cluster_size} residuals, so its variance is "
            f"${format_number(between)} + {format_number(within)}/{cluster_size} = {format_number(mean_variance)}$.",
            SHARING_MISJUDGED,
        ),
        Claim(
            f"More of the unexplained variance lies between {scenario.clusters} than within them.",
            bool(between > within),
            f"The variance is {format_number(between)} between {scenario.clusters} and {format_number(within)} "
            "within them.",
            COMPONENTS_CONFUSED,
        ),
        draw_filled_claim(
            draw,
            "The model has {} parameters in all.",
            parameter_count,
            parameter_count - 1,
            f"It has {len(covariates) + 1} fixed effects, counting the intercept, and 2 variance components, which "
            f"makes {parameter_count}.",
            PARAMETERS_MISCOUNTED,
        ),
        draw_filled_claim(
            draw,
            f"With the rows sorted by {scenario.cluster}, each diagonal block of $V$ has {{}} rows.",
            cluster_size,
            cluster_count,
            f"There is one block for each {scenario.cluster}, with ${cluster_count * cluster_size}/{cluster_count} "
            f"= {cluster_size}$ rows.",
            BLOCKS_MISCOUNTED,
        ),
    ]
    printout = (
        f"lme(y ~ {' + '.join(covariates)}, random = ~ 1 | {column})\n\n"
        f"Random effects:\n Formula: ~1 | {column}\n        (Intercept) Residual\n"
        f"StdDev: {float(between_sd):>11.1f} {float(within_sd):>8.1f}\n\n"
        f"Number of Observations: {cluster_count * cluster_size}\nNumber of Groups: {cluster_count}"
    )
    return Problem(
        f"{scenario} The predictors are numeric, and every {scenario.cluster} has the same number of "
        f"{scenario.unit}s. Take the estimates below as the true values.\n\n"
        f"{format_code_block(printout)}",
        [
            draw_statements(
                draw, claims, "Turn the printout into two variances and their total before you judge anything."
            )
        ],
        "The call has one random intercept and no argument about the residuals, so these are independent with a "
        "constant variance. The printout gives standard deviations. The variance components are therefore "
        f"${format_number(between_sd)}^2 = {format_number(between)}$ between {scenario.clusters} and "
        f"${format_number(within_sd)}^2 = {format_number(within)}$ within them, and one response has marginal "
        f"variance ${format_number(between)} + {format_number(within)} = {format_number(total)}$. The predictors "
        "move the means, and leave all of these alone.",
        parameters={"sds": (between_sd, within_sd), "sizes": (cluster_count, cluster_size), "covariates": covariates},
    )
