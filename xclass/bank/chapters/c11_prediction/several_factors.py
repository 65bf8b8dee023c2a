"""Predictions with nested and crossed random intercepts."""

from fractions import Fraction

from xclass.bank.chapters.c11_prediction.mistakes import (
    BLUP_FOR_MEAN,
    COVARIATE_DROPPED,
    CROSSED_FACTOR_IGNORED,
    EBLUP_ADDED,
    EBLUP_DROPPED,
    NOT_SHRUNK,
    OUTER_EBLUP_DROPPED,
    WRONG_CLUSTER_EBLUP,
)
from xclass.bank.chapters.c11_prediction.scenarios import draw_signed, format_fixed_effects, format_output_block
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.sums import format_sum
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.exact.model import Model
from xclass.formatting import format_number, join_words
from xclass.questions.choice import Choice
from xclass.questions.number import Number


@register_exercise("11-three-levels", "An adjuster in an office", "B3", 3, topic="prediction", section="11.5")
def build_three_levels(draw: SeededRandom) -> Problem:
    b0, b1 = draw.next_decimal(25, 40, 0.01), draw.next_decimal(8, 15, 0.01)
    offices = {office: [draw_signed(draw, 1, 5)] for office in "AB"}
    adjusters = {f"{office}/{i}": [draw_signed(draw, 0.5, 4)] for office in "AB" for i in (1, 2)}
    (office, other), i, is_new = draw.shuffle_items("AB"), draw.next_integer(1, 2), draw.choose_item([True, False])
    (u,), (v,), (other_office_effect,), marginal = (
        offices[office],
        adjusters[f"{office}/{i}"],
        adjusters[f"{other}/{i}"],
        b0 + b1,
    )
    if is_new:
        adjuster_text, key = f"a newly hired adjuster in office {office}, who has no claims in the data", marginal + u
        mean_adjuster_effect = (adjusters[f"{office}/1"][0] + adjusters[f"{office}/2"][0]) / 2
        distractors = {
            marginal: EBLUP_DROPPED.with_reason(
                "This is the marginal prediction, which ignores what we know of the office."
            ),
            key + mean_adjuster_effect: EBLUP_ADDED.with_reason(
                "This adds the average EBLUP of two colleagues, but what they share is already in the office's effect."
            ),
            marginal + offices[other][0]: WRONG_CLUSTER_EBLUP.with_reason(f"This uses the EBLUP of office {other}."),
        }
        working = f"A new adjuster has no record, so that effect is predicted by its mean of 0, which leaves ${format_sum(marginal, u, 0)}"
    else:
        adjuster_text, key = f"adjuster {i} of office {office}", marginal + u + v
        distractors = {
            marginal + u: EBLUP_DROPPED.with_reason(
                "This leaves out the adjuster's EBLUP, so it suits a new hire in that office."
            ),
            marginal + v: OUTER_EBLUP_DROPPED.with_reason("This adds the adjuster's EBLUP without the office's."),
            marginal + u + other_office_effect: WRONG_CLUSTER_EBLUP.with_reason(
                f"This uses row {other}/{i}, a different person in the other office."
            ),
        }
        working = f"The adjuster's EBLUP, in row {office}/{i}, is measured from the office's, so we add both: ${format_sum(marginal, u, v)}"
    options = {
        f"{float(value):.1f}": mistake
        for value, mistake in (
            distractors
            | {key - b1: COVARIATE_DROPPED.with_reason("This is the prediction for a claimant with no lawyer.")}
        ).items()
    }
    draw.require(len(options) == 4 and all(abs(float(option) - key) > 0.3 for option in options))
    return Problem(
        "The days taken to settle a claim are modeled with random intercepts for offices and for adjusters within "
        f"offices. `lawyer` is 1 if the claimant has a lawyer, and 0 if not.\n\n{format_fixed_effects(b0, 'lawyer', b1)}\n\n"
        f"{format_output_block('EBLUPs (extract), level: office', ['(Intercept)'], offices)}\n\n"
        + format_output_block("EBLUPs (extract), level: adjuster %in% office", ["(Intercept)"], adjusters),
        [
            Choice(
                f"A claimant with a lawyer is assigned to {adjuster_text}. Which is closest to the best prediction of the days?",
                f"{float(key):.1f}",
                options,
                ["Start with the fixed part.", "Add the EBLUP of each level that the data have seen."],
            )
        ],
        "With nested random intercepts, the best prediction is the fixed part plus the EBLUP of each level that the data have seen. "
        f"A claimant with a lawyer has a fixed part of ${format_sum(b0, b1)} = {format_number(marginal)}$ days. Office {office} is in the data, and its EBLUP is "
        f"${format_number(u)}$. {working} = {format_number(key)}$ days.",
        parameters={"b0": b0, "b1": b1, "u": u, "v": v, "is_new": is_new},
    )


@register_exercise("11-crossed", "The company a machine keeps", "B2", 2, core=False, section="11.7")
def build_crossed(draw: SeededRandom) -> Problem:
    design = Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], factors=("machine", "operator"))
    k, sign = draw.next_integer(1, 3), draw.choose_item([-1, 1])
    y = [14 + sign * pattern + draw.next_integer(-2, 2) for pattern in (7, 7, 3, -1, -6, -6, 3, -4)]
    model = Model("(1 | machine) + (1 | operator)", variances={"machine": 4, "operator": 8, "residual": 4 * k})
    solution, one_factor_model = model.solve(design, y), build_intercept_model(4, 4 * k)
    # The key starts from the rounded values in the prompt.
    mean, o1, o2, o3 = (
        round(Fraction(str(value)), 2) for value in (solution.beta["intercept"], *solution.blups["operator"].values())
    )
    adjusted = (sum(y[:3]) - 2 * o1 - o2) / 3
    blup = one_factor_model.blup(3, adjusted, mean)
    draw.require(abs(blup) > 0.5)
    blup_part = Number(
        "What is M1's BLUP?",
        blup,
        {CROSSED_FACTOR_IGNORED: one_factor_model.blup(3, Fraction(sum(y[:3]), 3), mean), NOT_SHRUNK: adjusted - mean},
        ["From each shift, subtract the intercept and its operator's BLUP.", "Shrink the average of what is left."],
        alternatives=list_rounded_results(lambda carry: carry(3 / (3 + k)) * (carry(adjusted) - carry(mean))),
    )
    return Problem(
        f"Minutes of downtime have crossed random intercepts for machines (variance 4) and operators (variance 8). "
        f"The residual variance is {4 * k}. From all the data, the intercept is estimated as {format_number(mean)}, and the BLUPs "
        f"of operators O1, O2 and O3 are {join_words(f'${format_number(o)}$' for o in (o1, o2, o3))}.\n\n"
        f"Machine M1 has three shifts: {y[0]} and {y[1]} minutes with O1, and {y[2]} minutes with O2.",
        [
            blup_part,
            Number(
                "O3 has never run M1. What is the predicted downtime for that pairing?",
                mean + blup + o3,
                {EBLUP_DROPPED: mean + blup, BLUP_FOR_MEAN: blup + o3},
                ["The cell is empty, but both of its levels have been seen.", "Add both BLUPs to the intercept."],
                follows=[blup_part],
                rule=lambda blup: list_rounded_results(lambda carry: carry(mean) + blup + o3),
            ),
        ],
        "With crossed effects, part of a machine's record belongs to the operators who ran it. So take each shift's operator BLUP "
        rf"out first, and average what is left: $$\frac{{{format_sum(y[0], -o1, y[1], -o1, y[2], -o2)}}}{{3}} \approx {adjusted:.4f}.$$ "
        f"Now shrink as usual, using the machines' variance. With $k = {4 * k}/4 = {k}$ and three shifts, the BLUP is "
        rf"$\frac{{3}}{{3 + {k}}} \times ({adjusted:.4f} - {format_number(mean)}) \approx {float(blup):.3f}$."
        "\n\nThe pairing with O3 is an empty cell, but both of its levels have BLUPs from other cells. Add both to the intercept: "
        rf"${format_sum(mean, round(float(blup), 3), o3)} \approx {float(mean + blup + o3):.2f}$ minutes.",
        parameters={"between": 4, "within": 4 * k, "mean": mean, "operator_blups": (o1, o2, o3), "shifts": y[:3]},
    )
