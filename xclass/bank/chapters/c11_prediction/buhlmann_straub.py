"""Credibility with exposures, and estimates of its mean and variances."""

import math
from fractions import Fraction

lazy import pandas as pd

from xclass.bank.chapters.c11_prediction.mistakes import (
    BLUP_FOR_MEAN,
    DF_NOT_SUBTRACTED,
    NOT_SHRUNK,
    OVERALL_MEAN_WEIGHTED_BY_EXPOSURE,
    PERIODS_FOR_EXPOSURE,
    PLAIN_AVERAGE,
    RESIDUAL_NOT_DIVIDED,
    RESIDUAL_NOT_SUBTRACTED,
    WEIGHTS_SWAPPED,
)
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.sums import format_sum
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_table, join_words
from xclass.questions.number import Number
lazy from xclass.fitting.result import fit


@register_exercise("11-exposure", "A growing fleet", "B2", 2, section="11.3")
def build_exposure(draw: SeededRandom) -> Problem:
    between, k, mean = 2500 * draw.next_integer(4, 12), 20 * draw.next_integer(3, 12), 50 * draw.next_integer(12, 18)
    vehicles = [5 * draw.next_integer(1, 3), 10 * draw.next_integer(2, 4), 10 * draw.next_integer(6, 12)]
    costs = [mean + 10 * draw.next_integer(low, high) for low, high in ((-30, 10), (0, 40), (20, 45))]
    model, total = build_intercept_model(between, k * between), sum(vehicles)
    solution = model.solve(Design.from_labels(cluster="AAA"), costs, weights=vehicles, beta=mean)
    average = Fraction(sum(w * y for w, y in zip(vehicles, costs, strict=True)), total)
    z, premium = model.credibility(total), solution.conditional[0]
    credibility_part = Number(
        "What credibility $Z$ does the fleet's own experience get?",
        z,
        {PERIODS_FOR_EXPOSURE: model.credibility(3), WEIGHTS_SWAPPED: 1 - z},
        ["Find $k$ from the two variances.", "The total exposure takes the place of $n$."],
    )
    return Problem(
        f"A model for yearly cost per vehicle has mean {mean} and a random intercept for each fleet, with variance "
        f"{between:,}. A year with $w$ vehicles has residual variance {k * between:,}/$w$. Here is one fleet.\n\n"
        + format_table(["Year", "Vehicles", "Cost per vehicle"], zip("123", vehicles, costs, strict=True)),
        [
            credibility_part,
            Number(
                "What is its predicted cost per vehicle?",
                premium,
                {
                    PLAIN_AVERAGE: mean + model.blup(total, Fraction(sum(costs), 3), mean),
                    NOT_SHRUNK: average,
                    BLUP_FOR_MEAN: premium - mean,
                },
                ["Divide the fleet's total cost by its total exposure.", "Blend that with the overall mean."],
                follows=[credibility_part],
                rule=lambda z: list_rounded_results(
                    lambda carry: mean + carry(z * (carry(average) - mean)),
                    lambda carry: carry(z * carry(average)) + carry((1 - z) * mean),
                ),
            ),
        ],
        "Each row is an average whose residual variance falls with its exposure, so this is Bühlmann-Straub credibility. "
        f"The constant is the residual variance for one vehicle over the variance between fleets, $k = {k * between}/{between} = {k}$. "
        rf"Total exposure takes the place of $n$: it is ${format_sum(*vehicles)} = {total}$, so $Z = {total}/({total} + {k}) \approx {float(z):.4f}$."
        "\n\nThe fleet's own average weights each year by its vehicles: "
        rf"$$\bar Y = \frac{{{format_sum(*zip(vehicles, costs, strict=True))}}}{{{total}}} \approx {average:.1f}.$$ "
        rf"The prediction moves the share $Z$ of the way from the overall mean to that average: ${mean} + {float(z):.4f} \times ({average:.1f} - {mean}) \approx {float(premium):.1f}$.",
        parameters={"between": between, "within": k * between, "mean": mean, "vehicles": vehicles, "costs": costs},
    )


@register_exercise("11-overall-mean", "Shrink toward what?", "B2", 2, section="11.3")
def build_overall_mean(draw: SeededRandom) -> Problem:
    k = 10 * draw.next_integer(2, 6)
    sizes = [5 * draw.next_integer(1, 3), 10 * draw.next_integer(3, 6), 50 * draw.next_integer(4, 8)]
    costs = sorted(draw.sample_items(range(400, 1250, 50), 3), reverse=draw.choose_item([True, False]))
    model = build_intercept_model(40000, 40000 * k)
    mean = model.solve(Design.from_labels(cluster="ABC"), costs, weights=sizes).beta["intercept"]
    credibilities = [model.credibility(n) for n in sizes]
    rounded = [round(float(z), 4) for z in credibilities]

    def compute_mean(carry: Carry) -> float:
        weights = [carry(z) for z in credibilities]
        return carry(math.sumprod(weights, costs)) / carry(sum(weights))

    return Problem(
        "A model for cost per vehicle-year has a fixed intercept and a random intercept for each fleet, with variance "
        f"40,000. An average over $w$ vehicle-years has residual variance {40000 * k:,}/$w$. These are all the data.\n\n"
        + format_table(["Fleet", "Vehicle-years", "Average cost"], zip("ABC", sizes, costs, strict=True)),
        [
            Number(
                "What is the generalized least squares estimate of the fixed intercept?",
                mean,
                {
                    OVERALL_MEAN_WEIGHTED_BY_EXPOSURE: sum(n * y for n, y in zip(sizes, costs, strict=True))
                    / sum(sizes),
                    PLAIN_AVERAGE: sum(costs) / 3,
                },
                ["Weight each average by one over its whole variance.", "Those weights are proportional to the $Z$'s."],
                alternatives=list_rounded_results(compute_mean),
            )
        ],
        "GLS weights each fleet's average by one over its whole variance, which has the fleet's random effect in it as well "
        "as the residuals. Those weights are proportional to the credibilities $Z = w/(w + k)$. Here "
        f"$k = {40000 * k}/40000 = {k}$, so the three are "
        + join_words(rf"${n}/({n} + {k}) \approx {float(z):.4f}$" for n, z in zip(sizes, credibilities, strict=True))
        + rf". $$\hat\beta_0 = \frac{{{format_sum(*zip(rounded, costs, strict=True))}}}{{{format_sum(*rounded)}}} \approx {float(mean):.1f}$$ "
        "Fleet C counts for much less than its share of the exposure. However large it is, it is still one draw of the random effect.",
        parameters={"between": 40000, "within": 40000 * k, "sizes": sizes, "costs": costs},
    )


@register_exercise("11-reml-by-hand", "REML with a calculator", "B3", 2, core=False, section="11.4")
def build_reml_by_hand(draw: SeededRandom) -> Problem:
    means = draw.sample_items(range(55, 86), 3)
    deviations = [(draw.next_integer(2, 8), draw.next_integer(-2, 5)) for _ in means]
    rows = [draw.shuffle_items([m + a, m + b, m - a - b]) for m, (a, b) in zip(means, deviations, strict=True)]
    sum_of_squares = sum((y - m) ** 2 for m, row in zip(means, rows, strict=True) for y in row)
    variance_of_means = sum((m - Fraction(sum(means), 3)) ** 2 for m in means) / 2
    draw.require(sum_of_squares / 9 < variance_of_means < sum_of_squares / 2)
    data = pd.DataFrame({"agency": list("AAABBBCCC"), "y": [y for row in rows for y in row]})
    estimates = fit("y ~ (1 | agency)", data).variances
    within, between = round(estimates["residual"], 6), round(estimates["agency"], 6)
    residual_part = Number(
        "What is the REML estimate of the residual variance?",
        within,
        {DF_NOT_SUBTRACTED: sum_of_squares / 9},
        ["The data are balanced, so use Bühlmann's estimate of the EPV.", "Average the three sample variances."],
    )
    return Problem(
        "The table has three agencies' loss ratios, in percent. The model has a fixed intercept, a random intercept "
        "for each agency, and independent residuals with one variance.\n\n"
        + format_table(
            ["Agency", "Year 1", "Year 2", "Year 3"], [[a, *row] for a, row in zip("ABC", rows, strict=True)]
        ),
        [
            residual_part,
            Number(
                "What is the REML estimate of the variance between agencies?",
                between,
                {
                    RESIDUAL_NOT_SUBTRACTED: variance_of_means,
                    RESIDUAL_NOT_DIVIDED: variance_of_means - within,
                    DF_NOT_SUBTRACTED: variance_of_means * 2 / 3 - within / 3,
                },
                [
                    "Start from the sample variance of the three averages.",
                    "Take away the part that is due to the residuals.",
                ],
                follows=[residual_part],
                rule=lambda within: list_rounded_results(lambda carry: carry(variance_of_means) - carry(within / 3)),
            ),
        ],
        "With equal cluster sizes and no covariates, REML gives Bühlmann's estimates, provided that the variance between "
        f"agencies comes out positive. The agencies' averages are {join_words(means)}. The nine squared distances from them add up to "
        rf"{sum_of_squares}, on $9 - 3 = 6$ degrees of freedom, so the residual variance (the EPV) is ${sum_of_squares}/6 \approx {within:.3f}$."
        f"\n\nThe three averages have mean {sum(means) / 3:.3f}, and sample variance "
        rf"$({' + '.join(f'{abs(m - sum(means) / 3):.3f}^2' for m in means)})/2 \approx {variance_of_means:.2f}$. Each still holds an average of "
        rf"three residuals, so subtract a third of the EPV: ${variance_of_means:.3f} - {within:.3f}/3 \approx {between:.2f}$. That is the VHM, and it is positive.",
        parameters={"rows": rows},
    )
