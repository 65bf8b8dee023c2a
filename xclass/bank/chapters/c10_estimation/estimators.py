"""GLS, ML and REML estimates that can be worked by hand."""

from collections.abc import Sequence
from itertools import compress, product

import sympy as sp
lazy import pandas as pd

from xclass.bank.chapters.c10_estimation.balanced_data import INTERCEPT_FORMULA, create_balanced_data, estimate_variance
from xclass.bank.chapters.c10_estimation.mistakes import (
    CLAIM_MISTAKES,
    CLUSTERS_WEIGHTED_EQUALLY,
    DF_FROM_WRONG_LEVEL,
    DIVISORS_SWAPPED,
    RESIDUAL_NOT_DIVIDED,
    RESIDUAL_NOT_SUBTRACTED,
    ROWS_WEIGHTED_EQUALLY,
    SE_AS_VARIANCE,
    TOTAL_WEIGHT_NOT_INVERTED,
    WEIGHTED_BY_VARIANCE,
)
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.scenarios import CLUSTER_SCENARIOS
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_number, join_words
from xclass.questions.carrying import Rule, list_roundings
from xclass.questions.choice import Choice
from xclass.questions.number import Number
lazy from xclass.fitting.result import fit


@register_exercise("10-weighted-mean", "A small cluster and a large one", "B2", 2, section="10.1")
def build_weighted_mean(draw: SeededRandom) -> Problem:
    scenario, between, within = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.next_integer(3, 12),
        draw.choose_item([20, 40, 60]),
    )
    size_a, size_b, mean_b = draw.choose_item([2, 4]), draw.choose_item([10, 20]), draw.next_integer(12, 24)
    mean_a = mean_b + draw.next_integer(8, 16)
    model = build_intercept_model(between, within)
    solution = model.solve(
        Design.from_labels(cluster=["A"] * size_a + ["B"] * size_b), [mean_a] * size_a + [mean_b] * size_b
    )
    estimate, variance = solution.beta["intercept"], solution.beta_variance[0]
    variance_a, variance_b = (model.variance() / model.effective_size(n=n, clusters=1) for n in (size_a, size_b))

    def compute_mean(carry: Carry) -> float:
        weight_a, weight_b = carry(1 / variance_a), carry(1 / variance_b)
        return carry(carry(weight_a * mean_a) + carry(weight_b * mean_b)) / carry(weight_a + weight_b)

    return Problem(
        f"{scenario} The only fixed effect is the overall mean. The variance between {scenario.clusters} is known to be "
        f"{between}, and the residual variance is {within}. There are two {scenario.clusters}: A has {size_a} {scenario.unit}s "
        f"that average {mean_a}, and B has {size_b} that average {mean_b}.",
        [
            Number(
                "What is the generalized least squares estimate of the overall mean?",
                estimate,
                {
                    ROWS_WEIGHTED_EQUALLY: (size_a * mean_a + size_b * mean_b) / (size_a + size_b),
                    CLUSTERS_WEIGHTED_EQUALLY: (mean_a + mean_b) / 2,
                    WEIGHTED_BY_VARIANCE: mean_a + mean_b - estimate,
                },
                [r"An average of $n$ rows has variance $\sigma^2_u + \sigma^2/n$.", "Weight by one over the variance."],
                alternatives=list_rounded_results(compute_mean),
            ),
            Number(
                "What is the variance of that estimate?",
                variance,
                {
                    ROWS_WEIGHTED_EQUALLY: model.variance() / (size_a + size_b),
                    TOTAL_WEIGHT_NOT_INVERTED: 1 / variance,
                    SE_AS_VARIANCE: sp.sqrt(variance),
                },
                ["Use the same two weights, before they are scaled to add to 1.", "Add them, and take the reciprocal."],
                alternatives=list_rounded_results(
                    lambda carry: 1 / carry(carry(1 / variance_a) + carry(1 / variance_b))
                ),
            ),
        ],
        "With only an overall mean to estimate, GLS weights each cluster's average by one over its variance. An average of $n$ rows contains one "
        r"cluster effect and the mean of $n$ residuals, so its variance is $\sigma^2_u + \sigma^2/n$. "
        f"That is ${between} + {within}/{size_a} = {format_number(variance_a)}$ for A, and ${between} + {within}/{size_b} = {format_number(variance_b)}$ for B.\n\n"
        rf"$$\hat\beta_0 = \frac{{{mean_a}/{format_number(variance_a)} + {mean_b}/{format_number(variance_b)}}}{{1/{format_number(variance_a)} + 1/{format_number(variance_b)}}}"
        f" = {format_number(estimate)}$$\n\nThe variance of the estimate is one over the total weight:\n\n"
        rf"$$\text{{Var}}(\hat\beta_0) = \frac{{1}}{{1/{format_number(variance_a)} + 1/{format_number(variance_b)}}} = {format_number(variance)}$$"
        f"\n\nB has {format_number(size_b / size_a)} times as many rows as A, but only {float(variance_a / variance_b):.2f} times the weight, because its rows all repeat one cluster effect.",
        parameters={
            "between": between,
            "within": within,
            "size_a": size_a,
            "size_b": size_b,
            "mean_a": mean_a,
            "mean_b": mean_b,
        },
    )


@register_exercise("10-two-divisors", "Two divisors", "B1", 1, section="10.3")
def build_two_divisors(draw: SeededRandom) -> Problem:
    mean, deviations = draw.next_integer(18, 30), [draw.next_integer(-7, 7) for _ in range(draw.next_integer(3, 5))]
    deviations.append(-sum(deviations))
    n, sum_of_squares = len(deviations), sum(deviation**2 for deviation in deviations)
    draw.require(abs(deviations[-1]) < 10 and sum_of_squares > 10)
    days = [mean + deviation for deviation in deviations]
    ml, reml = (estimate_variance("y ~ 1", pd.DataFrame({"y": days}), method, "residual") for method in ("ML", "REML"))
    ml_part = Number(
        "What is the ML estimate of the variance?",
        ml,
        {DIVISORS_SWAPPED: reml},
        ["Add up the squared distances from the average.", "ML acts as if the average were the true mean."],
    )
    return Problem(
        f"The days taken to settle {n} unrelated claims are {', '.join(map(str, days))}. They are modeled as independent "
        "and normal, with an unknown mean and an unknown variance.",
        [
            ml_part,
            Number(
                "What is the REML estimate of the variance?",
                reml,
                {DIVISORS_SWAPPED: ml, CLAIM_MISTAKES["what REML allows for misread"]: sum_of_squares / (n - 2)},
                ["The sum of squares is the same.", "Take one off the divisor for each fixed effect."],
                follows=[ml_part],
                rule=lambda ml: ml * n / (n - 1),
            ),
        ],
        "With independent rows, both methods start from the sum of squared distances from the fitted mean. They differ only in the divisor. "
        f"The average is ${sum(days)}/{n} = {mean}$, so the sum of squares is\n\n"
        f"$${' + '.join(f'{abs(deviation)}^2' for deviation in deviations)} = {sum_of_squares}.$$\n\n"
        f"ML acts as if {mean} were the true mean, and divides by all {n} claims: ${sum_of_squares}/{n} = {format_number(ml)}$. REML allows for the one fixed effect that was "
        f"estimated, and divides by one less: ${sum_of_squares}/{n - 1} = {format_number(reml)}$. That is the usual sample variance, which is unbiased.",
        parameters={"days": days},
    )


@register_exercise(
    "10-cluster-variance", "The cluster variance, both ways", "B2", 2, topic="ML or REML", section="10.3"
)
def build_cluster_variance(draw: SeededRandom) -> Problem:
    scenario, m, n = draw.choose_item(CLUSTER_SCENARIOS), draw.choose_item([4, 5, 6, 8]), draw.choose_item([4, 5, 10])
    sum_of_squares, within = draw.next_integer(6, 15) * m * (m - 1) // 2, draw.choose_item([20, 30, 40])
    draw.require(sum_of_squares / m > 1.3 * within / n)
    data = create_balanced_data(m, n, sum_of_squares / (m - 1), within)
    keys = {method: estimate_variance(INTERCEPT_FORMULA, data, method, "cluster") for method in ("ML", "REML")}

    def create_part(
        method: str, other: str, divisor: int, follows: Sequence[Number] = (), rule: Rule | None = None
    ) -> Number:
        return Number(
            f"What is the {method} estimate of the variance between {scenario.clusters}?",
            keys[method],
            {
                DIVISORS_SWAPPED: keys[other],
                RESIDUAL_NOT_SUBTRACTED: sum_of_squares / divisor,
                RESIDUAL_NOT_DIVIDED: sum_of_squares / divisor - within,
            },
            [
                f"First estimate the variance of one {scenario.cluster}'s average, with the divisor that {method} uses.",
                r"That estimates $\sigma^2_u + \sigma^2/n$, for clusters of $n$ rows.",
            ],
            alternatives=[total - within / n for total in list_roundings(sum_of_squares / divisor, [3])],
            follows=follows,
            rule=rule,
        )

    ml_part = create_part("ML", "REML", m)
    reml_part = create_part("REML", "ML", m - 1, [ml_part], lambda ml: (ml + within / n) * m / (m - 1) - within / n)
    return Problem(
        f"{scenario} The only fixed effect is the overall mean. There are {m} {scenario.clusters}, with {n} {scenario.unit}s each. "
        f"The squared distances of the {m} {scenario.cluster} averages from the overall average add to {sum_of_squares}. "
        f"ML and REML both estimate the residual variance as {within}.",
        [ml_part, reml_part],
        f"The {scenario.clusters} have equal sizes, so the estimates can be worked by hand. One {scenario.cluster}'s average has variance "
        r"$\sigma^2_u + \sigma^2/n$. Estimate that from the spread of the averages, and take away the residuals' share, which is "
        f"${within}/{n} = {format_number(within / n)}$.\n\nML treats the overall average as the true mean, and divides the sum of squares by all {m} {scenario.clusters}:\n\n"
        rf"$$\hat\sigma^2_u = \frac{{{sum_of_squares}}}{{{m}}} - {format_number(within / n)} = {format_number(keys['ML'])}$$"
        "\n\nREML gives up one degree of freedom for that mean:\n\n"
        rf"$$\hat\sigma^2_u = \frac{{{sum_of_squares}}}{{{m - 1}}} - {format_number(within / n)} = {format_number(keys['REML'])}$$"
        f"\n\nThe ML estimate is the smaller, and the gap is large because there are so few {scenario.clusters}.",
        parameters={"m": m, "n": n, "sum_of_squares": sum_of_squares, "within": within},
    )


def _build_other_fit(draw: SeededRandom, crosses_errors: bool) -> Problem:
    """Return the problem of recognizing one method's fit from the other's. `crosses_errors` selects the distractors."""
    scenario, m, n, mean = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.next_integer(5, 9),
        draw.next_integer(4, 10),
        draw.next_integer(180, 400) / 10,
    )
    data = create_balanced_data(m, n, draw.next_integer(16, 40), draw.next_integer(17, 48), mean)
    given_method, asked_method = draw.shuffle_items(["ML", "REML"])
    variances = {method: fit(INTERCEPT_FORMULA, data, method).variances for method in (given_method, asked_method)}
    given_sd, key = (variances[method]["cluster"] ** 0.5 for method in (given_method, asked_method))
    residual_sd, ratio = variances[given_method]["residual"] ** 0.5, key / given_sd

    def describe_fit(intercept: float, between: float, within: float) -> str:
        return f"Fixed intercept {intercept:.2f}, {scenario.cluster} StdDev {between:.2f}, residual StdDev {within:.2f}"

    reversed_bias, biased_mean = (
        CLAIM_MISTAKES["direction of ML's bias reversed"],
        CLAIM_MISTAKES["fixed effects thought biased under ML"],
    )
    if crosses_errors:
        errors = [
            (biased_mean, "the intercept has changed"),
            (reversed_bias, f"the {scenario.cluster} StdDev has moved the wrong way"),
            (DF_FROM_WRONG_LEVEL, "the residual StdDev has changed"),
        ]
        mean_ratio, residual_ratio = (draw.choose_item([ratio, 1 / ratio]) for _ in range(2))
        candidates = {}
        for flags in list(product((0, 1), repeat=3))[1:]:
            made = list(compress(errors, flags))
            option = describe_fit(
                mean * mean_ratio ** flags[0],
                given_sd / ratio if flags[1] else key,
                residual_sd * residual_ratio ** flags[2],
            )
            candidates[option] = made[0][0].with_reason(f"Here {join_words(flaw for _, flaw in made)}.")
        distractors = sample_distractors(draw, candidates)
    else:
        distractors = {
            describe_fit(mean, given_sd / ratio, residual_sd): reversed_bias,
            describe_fit(mean * ratio, key, residual_sd): biased_mean,
            describe_fit(mean * ratio, given_sd, residual_sd): biased_mean,
            describe_fit(mean, given_sd, residual_sd * ratio): DF_FROM_WRONG_LEVEL,
        }
    given_divisor, asked_divisor = (m, m - 1) if given_method == "ML" else (m - 1, m)
    residual_share = rf"\frac{{{residual_sd:.2f}^2}}{{{n}}}"
    return Problem(
        f"{scenario} The only fixed effect is the intercept, and each of the {m} {scenario.clusters} has {n} {scenario.unit}s. "
        f"The {given_method} fit gives:\n\n> {describe_fit(mean, given_sd, residual_sd)}",
        [
            Choice(
                f"The same model is fitted to the same data by {asked_method}. Which could be the result?",
                describe_fit(mean, key, residual_sd),
                distractors,
                [
                    "With clusters of equal size, what weights does GLS give their averages?",
                    "One method divides the averages' sum of squares by the number of clusters, and one by one less.",
                ],
            )
        ],
        "Take the three figures in turn. With equal cluster sizes, GLS gives the plain average whatever the variances, so the intercept stays. The residual "
        "variance comes from differences inside clusters, which never involve the overall mean, so it stays too.\n\nFor the spread of the cluster averages, "
        f"ML divides by {m} and REML by {m - 1}. So the {asked_method} estimate of the {scenario.cluster} standard deviation is "
        f"{'larger' if ratio > 1 else 'smaller'} than {given_sd:.2f}, which settles the choice. As a check, rebuild the variance of an average, change its divisor, and take away the residuals' share:\n\n"
        rf"$$\sqrt{{\left({given_sd:.2f}^2 + {residual_share}\right) \times \frac{{{given_divisor}}}{{{asked_divisor}}} - {residual_share}}} \approx {key:.2f}$$",
        parameters={
            "m": m,
            "n": n,
            "mean": mean,
            "given_method": given_method,
            "given_sd": given_sd,
            "residual_sd": residual_sd,
        },
    )


@register_exercise("10-the-other-fit", "The other fit", "B3", 3, topic="ML or REML", section="10.3")
def build_the_other_fit(draw: SeededRandom) -> Problem:
    return _build_other_fit(draw, crosses_errors=False)


@register_exercise(
    "10-other-method", "The other method", "B3", 3, topic="ML or REML", section="10.3", replaces="10-the-other-fit"
)
def build_other_method(draw: SeededRandom) -> Problem:
    return _build_other_fit(draw, crosses_errors=True)
