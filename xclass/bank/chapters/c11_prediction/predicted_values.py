"""Marginal and conditional predictions from printed coefficients."""

from fractions import Fraction

from xclass.bank.chapters.c11_prediction.mistakes import (
    AVERAGE_RESIDUAL_ADDED,
    BLUP_FOR_MEAN,
    CORRELATION_PUT_IN_MEAN,
    COVARIATE_DROPPED,
    EBLUP_ADDED,
    EBLUP_DROPPED,
    FIRST_LEVEL_TAKEN_AS_REFERENCE,
    INTERACTION_LEFT_OUT,
    MARGINAL_MODEL_GIVEN_EBLUPS,
    RESIDUAL_KEPT,
    SIZE_IGNORED,
    SLOPE_EBLUP_DROPPED,
    SLOPE_EBLUP_NOT_MULTIPLIED,
    WRONG_LEVEL_ROW,
)
from xclass.bank.chapters.c11_prediction.scenarios import (
    REPAIR_SCENARIO,
    draw_signed,
    format_fixed_effects,
    format_output_block,
)
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.sums import format_sum
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.number import Number


@register_exercise("11-two-predictions", "Marginal and conditional", "B3", 1, section="11.5")
def build_two_predictions(draw: SeededRandom) -> Problem:
    b0, b1, x = draw.next_decimal(8, 14, 0.01), draw.next_decimal(1, 2.5, 0.01), draw.next_integer(2, 8)
    effects = {shop: [draw_signed(draw, 1, 4)] for shop in "ABC"}
    shop = draw.choose_item(effects)
    (u,), marginal = effects[shop], b0 + b1 * x
    observed = round(marginal + u + draw_signed(draw, 2, 4))
    marginal_part = Number(
        "What is its marginal predicted value?",
        marginal,
        {EBLUP_ADDED: marginal + u, COVARIATE_DROPPED: b0, RESIDUAL_KEPT: observed - u},
        ["A marginal prediction averages over all shops.", "Use the fixed effects alone."],
        alternatives=list_rounded_results(lambda carry: carry(b0) + carry(b1 * x)),
    )
    return Problem(
        f"{REPAIR_SCENARIO} Each shop has a random intercept.\n\n{format_fixed_effects(b0, 'damage', b1)}\n\n"
        f"{format_output_block('EBLUPs (first three shops)', ['(Intercept)'], effects)}\n\n"
        f"One car in the data went to shop {shop} with `damage` = {x}, and took {observed} days.",
        [
            marginal_part,
            Number(
                "What is its conditional predicted value?",
                marginal + u,
                {EBLUP_DROPPED: marginal, RESIDUAL_KEPT: observed, BLUP_FOR_MEAN: u},
                ["A conditional prediction is for this particular shop.", "Add its EBLUP to the fixed part."],
                follows=[marginal_part],
                rule=lambda marginal: marginal + u,
            ),
        ],
        "A marginal prediction averages over all shops, so it uses the fixed effects alone: "
        f"${format_sum(b0, (b1, x))} = {format_number(marginal)}$ days. It would be the same at any shop.\n\nA conditional prediction is for one "
        f"shop in particular, so it adds shop {shop}'s EBLUP: ${format_sum(marginal, u)} = {format_number(marginal + u)}$ days. The {observed} days that the "
        f"car really took are in neither. They differ from the conditional prediction by its residual, ${observed} - {format_number(marginal + u)} = {format_number(observed - marginal - u)}$.",
        parameters={"b0": b0, "b1": b1, "x": x, "u": u, "observed": observed},
    )


@register_exercise("11-random-slope", "A shop's own line", "B3", 3, topic="prediction", section="11.5")
def build_random_slope(draw: SeededRandom) -> Problem:
    b0, b1, x = draw.next_decimal(8, 14, 0.01), draw.next_decimal(1.5, 2.5, 0.01), draw.next_integer(4, 9)
    effects = {shop: [draw_signed(draw, 1.5, 4), draw_signed(draw, 0.3, 0.9)] for shop in "ABCD"}
    shop = draw.choose_item(effects)
    (u0, u1), marginal = effects[shop], b0 + b1 * x
    key = marginal + u0 + u1 * x
    return Problem(
        f"{REPAIR_SCENARIO} Each shop has a random intercept and a random slope.\n\n{format_fixed_effects(b0, 'damage', b1)}\n\n"
        + format_output_block("EBLUPs (first four shops)", ["(Intercept)", "damage"], effects),
        [
            Range(
                f"Calculate the conditional prediction for a car at shop {shop} with a loss of {x},000.",
                key,
                {
                    EBLUP_DROPPED: marginal,
                    SLOPE_EBLUP_DROPPED: marginal + u0,
                    SLOPE_EBLUP_NOT_MULTIPLIED: marginal + u0 + u1,
                },
                ["Find the shop's own intercept and its own slope.", "Each is a fixed effect plus an EBLUP."],
                alternatives=list_rounded_results(lambda carry: carry(carry(b0) + u0) + carry((b1 + u1) * x)),
                remark="Check the shop's row, and the sign of each EBLUP. The loss enters the line in thousands.",
            )
        ],
        "A conditional prediction uses the shop's own line. The EBLUP table has two columns, so the shop has its own intercept "
        f"and its own slope, and each is the fixed effect plus an EBLUP. Shop {shop}'s intercept is ${format_sum(b0, u0)} = {format_number(b0 + u0)}$, and its "
        f"slope is ${format_sum(b1, u1)} = {format_number(b1 + u1)}$.\n\nThe loss is measured in thousands, so `damage` is {x}: "
        rf"$$\hat Y = {format_sum(b0 + u0, (b1 + u1, x))} = {format_number(key)}.$$ "
        f"An average shop would take ${format_sum(b0, (b1, x))} = {format_number(marginal)}$ days on this car. The slope's EBLUP counts {x} times in the "
        "difference, because it is a change per unit of damage.",
        parameters={"b0": b0, "b1": b1, "x": x, "u0": u0, "u1": u1},
    )


@register_exercise("11-last-level", "A table with rows of zeros", "B3", 3, topic="prediction", section="11.6")
def build_last_level(draw: SeededRandom) -> Problem:
    b0, b1, x, u = (
        draw.next_decimal(10, 16, 0.01),
        draw.next_decimal(1.5, 2.5, 0.01),
        draw.next_integer(4, 9),
        draw_signed(draw, 1.5, 4),
    )
    intercept_contrasts = {"Car": draw_signed(draw, 2, 5), "Truck": draw_signed(draw, 2, 5), "Van": Fraction(0)}
    slope_contrasts = {"Car": draw_signed(draw, 0.3, 0.8), "Truck": draw_signed(draw, 0.3, 0.8), "Van": Fraction(0)}
    body = draw.choose_item(["Car", "Car", "Truck", "Van"])
    reference = b0 + b1 * x + u
    key = reference + intercept_contrasts[body] + slope_contrasts[body] * x
    mistakes = {EBLUP_DROPPED: key - u}
    if body == "Car":
        mistakes[FIRST_LEVEL_TAKEN_AS_REFERENCE] = reference
    if body == "Van":
        mistakes[WRONG_LEVEL_ROW] = key + intercept_contrasts["Car"] + slope_contrasts["Car"] * x
    else:
        mistakes[INTERACTION_LEFT_OUT] = key - slope_contrasts[body] * x
    rows = [["Intercept", "", b0], ["damage", "", b1]]
    rows += [
        [name, *row]
        for name, contrasts in (("body", intercept_contrasts), (r"damage\*body", slope_contrasts))
        for row in contrasts.items()
    ]
    return Problem(
        "An insurer models the days taken to repair a vehicle, with a random intercept for each shop. `damage` is the "
        f"size of the loss, in thousands. Shop A's EBLUP is ${format_number(u)}$.\n\n"
        + format_table(["Effect", "body", "Estimate"], rows),
        [
            Range(
                f"Calculate the conditional prediction for a {body.lower()} at shop A with a loss of {x},000.",
                key,
                mistakes,
                ["Use the rows with no level, and the rows for this body type.", "Then add the shop's effect."],
                alternatives=list_rounded_results(
                    lambda carry: (
                        carry(carry(b0) + intercept_contrasts[body]) + carry((b1 + slope_contrasts[body]) * x) + u
                    )
                ),
                remark="Five numbers enter the sum, counting any zeros, and two of them are multiplied by the damage.",
            )
        ],
        "Rows of zeros mark the reference level. This table is in SAS's style, where the last level is the reference, so the "
        "Intercept and damage rows are the line for vans. The other rows are differences from that line: body shifts the "
        f"intercept, and the interaction shifts the slope.\n\nFor a {body.lower()}, the intercept is "
        f"${format_sum(b0, intercept_contrasts[body])} = {format_number(b0 + intercept_contrasts[body])}$ and the slope is "
        f"${format_sum(b1, slope_contrasts[body])} = {format_number(b1 + slope_contrasts[body])}$. A conditional prediction adds the shop's EBLUP, and "
        rf"the loss is {x} in thousands: $$\hat Y = {format_sum(b0 + intercept_contrasts[body], (b1 + slope_contrasts[body], x), u)} = {format_number(key)}.$$ "
        "R would print different coefficients for the same model, and they would give the same prediction.",
        parameters={
            "b0": b0,
            "b1": b1,
            "x": x,
            "u": u,
            "body": body,
            "intercept_contrasts": intercept_contrasts,
            "slope_contrasts": slope_contrasts,
        },
    )


def _write_fitted_value_problem(draw: SeededRandom, is_mixed: bool, setting: str, question: str) -> Problem:
    """Return a choice of fitted values, under a random intercept if `is_mixed` and otherwise compound symmetry.

    `setting` describes the model and ends with the name of its correlation. `question` has `{}` for the damage.
    """
    b0, b1, x = draw.next_decimal(8, 14, 0.1), draw.next_decimal(1, 2.5, 0.1), draw.next_integer(3, 8)
    rho, n, mean_residual = draw.next_decimal(0.2, 0.45, 0.05), draw.next_integer(4, 9), draw_signed(draw, 3, 6, 0.5)
    marginal, model = b0 + b1 * x, build_intercept_model(rho, 1 - rho)
    shrunk, fixed_part = (
        marginal + model.blup(n, mean_residual, 0),
        f"${format_sum(b0, (b1, x))} = {format_number(marginal)}$",
    )
    if is_mixed:
        k, z = (1 - rho) / rho, float(model.credibility(n))
        key, distractors = (
            shrunk,
            {marginal: EBLUP_DROPPED.with_reason("This is the marginal prediction, for an average shop.")},
        )
        correlation_mistake = SIZE_IGNORED.with_reason(
            "This uses the correlation as the credibility, which is right only for one repair."
        )
        solution = (
            f"The call has a random intercept, so shop A has an EBLUP to add to the fixed part of {fixed_part} days. The "
            "intraclass correlation is the shops' share of the variance, which makes the residual variance over the shop "
            rf"variance $k = (1 - {rho:.2f})/{rho:.2f} \approx {k:.3f}$. So $Z = {n}/({n} + {k:.3f}) \approx {z:.4f}$, and the fitted value is "
            rf"${marginal:.1f} + {z:.4f} \times ({mean_residual:.1f}) \approx {float(shrunk):.1f}$ days."
        )
    else:
        key, distractors = (
            marginal,
            {
                shrunk: MARGINAL_MODEL_GIVEN_EBLUPS.with_reason(
                    "This adds an EBLUP. It is the conditional prediction of a random intercept model with the same $V$."
                )
            },
        )
        correlation_mistake = CORRELATION_PUT_IN_MEAN.with_reason(
            "This adds the correlation times the average residual, but the correlation is no part of the mean."
        )
        solution = (
            r"This is a marginal model, $Y = X\beta + \varepsilon$, with the correlation within a shop placed in the covariance of the residuals. "
            "It has no random effects, and so no EBLUPs. The correlation affects how the coefficients are estimated, but once we have "
            f"them, the fitted value at any shop is the fixed part: {fixed_part} days. Shop A's record is not needed."
        )
    distractors |= {
        marginal + rho * mean_residual: correlation_mistake,
        marginal + mean_residual: AVERAGE_RESIDUAL_ADDED.with_reason(
            "This adds shop A's whole average residual, as if shop were a fixed factor."
        ),
        b0: COVARIATE_DROPPED.with_reason("This is the intercept alone, with nothing for the damage."),
    }
    options = {f"{float(value):.1f}": mistake for value, mistake in distractors.items()}
    draw.require(len(options) == 4)
    return Problem(
        f"{REPAIR_SCENARIO} {setting} is {format_number(rho)}.\n\n{format_fixed_effects(b0, 'damage', b1).replace('Fixed effects', 'Coefficients')}"
        f"\n\nShop A has {n} repairs in the data, and their {'marginal ' if is_mixed else ''}residuals average ${format_number(mean_residual)}$.",
        [
            Choice(
                question.format(x),
                f"{float(key):.1f}",
                options,
                [
                    "Write out the model's equation.",
                    "Does the shop have a term of its own, or does it appear only in the covariance?",
                ],
            )
        ],
        solution,
        parameters={
            "b0": b0,
            "b1": b1,
            "x": x,
            "rho": rho,
            "n": n,
            "mean_residual": mean_residual,
            "is_mixed": is_mixed,
        },
    )


@register_exercise(
    "11-marginal-model", "A model with no random effects", "B3", 3, topic="marginal model", section="11.5"
)
def build_marginal_model(draw: SeededRandom) -> Problem:
    return _write_fitted_value_problem(
        draw,
        False,
        "It fits a marginal model by generalized least squares, with compound symmetry within shops. The estimated correlation",
        "Which is closest to this model's fitted value for a repair at shop A with `damage` = {}?",
    )


@register_exercise(
    "11-with-or-without-eblup",
    "Is there an EBLUP to add?",
    "B3",
    3,
    topic="marginal model",
    replaces="11-marginal-model",
    section="11.5",
)
def build_with_or_without_eblup(draw: SeededRandom) -> Problem:
    is_mixed = draw.choose_item([True, False])
    call = (
        "lme(days ~ damage, random = ~ 1 | shop)"
        if is_mixed
        else "gls(days ~ damage, correlation = corCompSymm(form = ~ 1 | shop))"
    )
    return _write_fitted_value_problem(
        draw,
        is_mixed,
        f"It fits `{call}`. The estimated correlation of two repairs at one shop",
        "Which is closest to this model's fitted value for one of shop A's repairs with `damage` = {}? Use the "
        "conditional fitted value if the model has one.",
    )
