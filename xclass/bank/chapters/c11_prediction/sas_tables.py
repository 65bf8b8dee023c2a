"""Predictions from SAS-style tables of covariance parameters and of random effects."""

from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np
lazy import pandas as pd

from xclass.bank.chapters.c11_prediction.mistakes import (
    EBLUP_ADDED,
    EBLUP_DROPPED,
    EBLUP_SCALE_MISREAD,
    EFFECTS_TAKEN_AS_UNCORRELATED,
    K_INVERTED,
    SAS_VARIANCE_MISREAD,
    SHRINKAGE_DIRECTION_MISJUDGED,
    SIZE_ORDER_MISJUDGED,
    VARIANCE_SHARE_MISJUDGED,
    WRONG_EFFECT_PREDICTED,
)
from xclass.bank.chapters.c11_prediction.scenarios import REPAIR_SCENARIO, format_covariance_parameters
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.scenario_claims import draw_statements, list_measured_claims, list_threshold_claims
from xclass.bank.common.sums import format_sum
from xclass.bank.common.variance_mistakes import RESIDUAL_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.statements import Claim
lazy from xclass.fitting.result import Fit, fit


def _generate_table_claims(fitted: Fit, sizes: Mapping[str, int], damage: int) -> Iterator[Claim]:
    """Yield claims on a random intercept fit, whose shops have `sizes` repairs. Predictions are at `damage`."""
    between, within = (round(variance, 2) for variance in fitted.variances.values())
    (intercept, slope), effects = fitted.fixed.estimate.round(2), fitted.blups("shop").loc[list(sizes)].round(2)
    icc, k, marginal = between / (between + within), within / between, intercept + slope * damage
    yield from list_threshold_claims(
        between**0.5,
        1,
        0.15,
        "The estimated standard deviation of the shops' true effects is more than {}.",
        rf"SAS prints variances, so the standard deviation is $\sqrt{{{between:.2f}}} \approx {between**0.5:.2f}$ days.",
        SAS_VARIANCE_MISREAD,
    )
    yield from list_threshold_claims(
        icc,
        0.1,
        0.02,
        "Two repairs at one shop have an estimated correlation of more than {}.",
        rf"The estimates are already variances, so it is ${between:.2f}/({between:.2f} + {within:.2f}) \approx {icc:.3f}$.",
        VARIANCE_SHARE_MISJUDGED,
    )
    for size in {max(2, int(k - 0.4)), int(k + 1.4)}:
        yield from list_measured_claims(
            size / k,
            (0.95, 1.05),
            f"A shop with {size} repairs would get a credibility of more than one half.",
            rf"Here $k = {within:.2f}/{between:.2f} \approx {k:.3f}$, so $Z = {size}/({size} + {k:.3f}) \approx {size / (size + k):.2f}$.",
            K_INVERTED,
        )
    yield from list_threshold_claims(
        marginal,
        1,
        0.2,
        f"For `damage` = {damage} at a shop that is not in the data, the best prediction is more than {{}} days.",
        f"A new shop's effect is predicted to be 0, which leaves ${format_sum(intercept, (slope, damage))} = {marginal:.2f}$.",
        EBLUP_ADDED,
    )
    for shop, eblup, se in zip(effects.index, effects.estimate, effects.se, strict=True):
        if abs(eblup) < 1:
            continue
        yield from list_threshold_claims(
            marginal + eblup,
            1,
            0.2,
            f"For `damage` = {damage} at shop {shop}, the conditional prediction is more than {{}} days.",
            f"Add the shop's EBLUP to the fixed part: ${format_sum(intercept, (slope, damage), eblup)} = {marginal + eblup:.2f}$.",
            EBLUP_DROPPED,
        )
        yield from list_measured_claims(
            eblup,
            (0, 0),
            f"The average of shop {shop}'s marginal residuals is greater than ${eblup:.2f}$.",
            f"The EBLUP of ${eblup:.2f}$ is that average shrunk toward zero, so the average itself is {'higher' if eblup > 0 else 'lower'}.",
            SHRINKAGE_DIRECTION_MISJUDGED,
        )
        yield from list_measured_claims(
            abs(eblup) / se,
            (1.85, 2.15),
            f"Shop {shop}'s EBLUP is more than two of its standard errors from zero.",
            rf"Divide its size by its Std Err Pred: ${abs(eblup):.2f}/{se:.2f} \approx {abs(eblup) / se:.2f}$.",
            EBLUP_SCALE_MISREAD,
            f"Shop {shop}'s EBLUP is within two of its standard errors of zero.",
        )
    for first, second in permutations(sizes, 2):
        first_se, second_se = effects.se[first], effects.se[second]
        if abs(first_se / second_se - 1) > 0.12:
            yield Claim(
                f"The tables suggest that shop {first} has more repairs in the data than shop {second}.",
                sizes[first] > sizes[second],
                f"More repairs make a prediction more precise. Std Err Pred is {first_se:.2f} for shop {first} and {second_se:.2f} for shop {second}.",
                SIZE_ORDER_MISJUDGED,
            )


@register_exercise("11-sas-tables", "Three tables from SAS", "B3", 3, topic="prediction", section="11.6")
def build_sas_tables(draw: SeededRandom) -> Problem:
    counts = [*draw.shuffle_items([2, 5, 10, 24]), *[10] * 12]
    shop = np.repeat(range(len(counts)), counts)
    damage = np.array([draw.next_integer(1, 9) for _ in shop])
    effects = np.array(draw.next_normals(len(counts), draw.next_integer(2, 3)))
    days = 18 + 1.8 * damage + effects[shop] + draw.next_normals(len(shop), draw.next_integer(4, 5))
    names = np.array(list("ABCDEFGHIJKLMNOP"))
    fitted = fit(
        "days ~ damage + (1 | shop)", pd.DataFrame({"shop": names[shop], "damage": damage, "days": days.round()})
    )
    draw.require(2 < fitted.variances["shop"] < fitted.variances["residual"] / 2.5)
    sizes, loss = dict(zip("ABCD", counts, strict=False)), draw.next_integer(3, 8)
    tables = [
        "Covariance Parameter Estimates",
        format_covariance_parameters(
            {"Intercept": f"{fitted.variances['shop']:.2f}"}, f"{fitted.variances['residual']:.2f}"
        ),
        "Solution for Fixed Effects",
        format_table(
            ["Effect", "Estimate"],
            zip(["Intercept", "damage"], map("{:.2f}".format, fitted.fixed.estimate), strict=True),
        ),
        "Solution for Random Effects (the first 4 of 16 shops)",
        format_table(
            ["Effect", "shop", "Estimate", "Std Err Pred"],
            [
                ["Intercept", name, f"{row.estimate:.2f}", f"{row.se:.2f}"]
                for name, row in fitted.blups("shop").head(4).iterrows()
            ],
        ),
    ]
    return Problem(
        "\n\n".join(
            [f"{REPAIR_SCENARIO} Each shop has a random intercept, and the residuals are independent.", *tables]
        ),
        [
            draw_statements(
                draw,
                _generate_table_claims(fitted, sizes, loss),
                "Decide whether a statement is about all shops, an average shop or one named shop. Each has its own table.",
            )
        ],
        "The first table holds the variance between shops and the residual variance. Unlike nlme's StdDev figures, they "
        "need no squaring. The second gives the line for an average shop, and so every marginal prediction. The third "
        "gives each shop's EBLUP, which is added to that line for a conditional prediction, and the standard error of "
        "the EBLUP as a prediction of the shop's true effect.",
        parameters={"mean_residuals": fitted.residuals("marginal").groupby(names[shop]).mean()},
    )


@register_exercise("11-one-row-slope", "Two EBLUPs from one repair", "B2", 3, topic="prediction", section="11.7")
def build_one_row_slope(draw: SeededRandom) -> Problem:
    d11, d22, within = draw.next_decimal(6, 12, 0.1), draw.next_decimal(0.4, 0.9, 0.1), draw.next_decimal(5, 12, 0.1)
    d21 = draw.choose_item([-1, 1]) * draw.next_decimal(0.4, 1, 0.1)
    intercept, slope, x = draw.next_decimal(8, 14, 0.1), draw.next_decimal(1.5, 2.5, 0.1), draw.next_integer(3, 6)
    response = round(intercept + slope * x) + draw.next_integer(5, 10)
    residual, variance = response - intercept - slope * x, d11 + 2 * x * d21 + x**2 * d22 + within
    # The entries of D Z', in full and with a diagonal D.
    covariances, diagonal_covariances = (
        {"intercept": d11 + x * d21, "slope": d21 + x * d22},
        {"intercept": d11, "slope": x * d22},
    )
    effect, other = draw.shuffle_items(covariances)
    key = covariances[effect] * residual / variance
    row = (d11, d21) if effect == "intercept" else (d21, d22)
    return Problem(
        f"{REPAIR_SCENARIO} Each shop has a random intercept and a random slope for `damage`, in that order. The estimated "
        rf"fixed part is ${intercept:.1f} + {slope:.1f} \times \text{{damage}}$."
        f"\n\n{format_covariance_parameters({'UN(1,1)': d11, 'UN(2,1)': d21, 'UN(2,2)': d22}, within)}\n\n"
        f"One shop has a single repair in the data. It had `damage` = {x}, and took {response} days.",
        [
            Range(
                f"Calculate the EBLUP of this shop's random {effect}.",
                key,
                {
                    EFFECTS_TAKEN_AS_UNCORRELATED: diagonal_covariances[effect] * residual / (variance - 2 * x * d21),
                    RESIDUAL_OMITTED: covariances[effect] * residual / (variance - within),
                    WRONG_EFFECT_PREDICTED: covariances[other] * residual / variance,
                },
                [
                    r"Use $\hat u = D Z' V^{-1}(y - X\hat\beta)$. With one repair, $Z$ is one row and $V$ is one number.",
                    r"With $Z = (1, x)$, $V = D_{11} + 2x D_{21} + x^2 D_{22} + \sigma^2$.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: carry(covariances[effect] / carry(variance)) * residual,
                    lambda carry: covariances[effect] * carry(residual / carry(variance)),
                ),
                single_option=True,
                remark="You need three things: the marginal residual, its variance, and its covariance with the effect.",
                end_weight=100,
            )
        ],
        r"With a random slope the credibility shortcut no longer applies, so use $\hat u = D Z' V^{-1}(y - X\hat\beta)$. For one "
        f"repair, $Z = (1, {x})$, and each EBLUP is the marginal residual times a covariance over a variance.\n\n"
        rf"The marginal residual is ${response} - ({intercept:.1f} + {slope:.1f} \times {x}) = {residual:.1f}$. The UN rows are the entries of $D$, so "
        rf"$$V = {d11:.1f} + 2 \times {x} \times ({d21:.1f}) + {x}^2 \times {d22:.1f} + {within:.1f} = {variance:.1f}.$$ "
        f"The {effect}'s covariance with the response is its row of $D$ times $Z'$, which is ${format_sum(row[0], (row[1], x))} = {format_number(covariances[effect])}$. "
        rf"Its EBLUP is $$\frac{{{covariances[effect]:.1f}}}{{{variance:.1f}}} \times {residual:.1f} \approx {key:.3f}.$$ "
        "The slow repair is shared out among the intercept, the slope and the residual.",
        parameters={
            "D": [[d11, d21], [d21, d22]],
            "within": within,
            "beta": (intercept, slope),
            "x": x,
            "response": response,
            "effect": effect,
        },
    )
