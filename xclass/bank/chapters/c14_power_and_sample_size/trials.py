"""Standard errors, power and sample sizes of a trial in clusters."""

import math
from statistics import NormalDist
from typing import Any

import sympy as sp

from xclass.bank.chapters.c14_power_and_sample_size.mistakes import (
    CLUSTER_VARIANCE_KEPT,
    CLUSTERING_IGNORED,
    CRITICAL_VALUE_OMITTED,
    ICC_EFFECT_REVERSED,
    INVALID_TEST_USED,
    ONE_ARM_COUNTED,
    ONLY_CLUSTERS_COUNTED,
    ONLY_ROWS_COUNTED,
    SAMPLE_SIZE_ROUNDED_DOWN,
    TYPE_TWO_ERROR_AS_POWER,
    VARIANCE_AS_SD,
)
from xclass.bank.chapters.c14_power_and_sample_size.scenarios import create_icc_model, describe_office_mean, draw_trial
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.power import compute_difference_se, compute_power
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.carrying import list_roundings, list_table_readings
from xclass.questions.matching import Matching
from xclass.questions.number import Number


@register_exercise("14-power", "The power of a trial", "B3", 3, section="14.5")
def build_power(draw: SeededRandom, single_option: bool = False, end_weight: int = 2) -> Problem:
    """Ask for a trial's standard error and power. `single_option` is passed to the `Range`."""
    (prompt, model, n), per_arm, saving = draw_trial(draw), draw.choose_item([15, 20, 25, 30]), draw.next_integer(2, 6)
    se = compute_difference_se(model, n, 2 * per_arm)
    power, (working, variance) = compute_power(saving, se), describe_office_mean(model, n)
    draw.require(0.3 < power < 0.8)
    se_part = Number(
        "What is the standard error of the difference between the two arms' means?",
        se,
        {ONE_ARM_COUNTED: se / sp.sqrt(2), CLUSTERING_IGNORED: sp.sqrt(2 * model.variance() / (n * per_arm))},
        [
            "Find the variance of one office's mean, then of one arm's.",
            "The two arms are independent, so their variances add.",
        ],
    )

    table = {z / 4: round(NormalDist().cdf(z / 4), 3) for z in range(-3, 5)}

    def list_powers(se: float) -> list[float]:
        arguments = [ratio - 1.96 for ratio in list_roundings(saving / se, [3])]
        return [value for z in arguments for value in (NormalDist().cdf(z), *list_table_readings(table, z))]

    return Problem(
        f"{prompt} It assigns {per_arm} offices to the new procedure and {per_arm} to the old.\n\n"
        + format_table(
            ["$z$", *(f"{z:g}" for z in table)],
            [[r"$\Phi(z)$", *(f"{entry:.3f}" for entry in table.values())]],
        ),
        [
            se_part,
            Range(
                f"The true saving is {saving} days. By the normal approximation, what is the power of a two-sided 5% test?",
                power,
                {
                    CRITICAL_VALUE_OMITTED: NormalDist().cdf(float(saving / se)),
                    TYPE_TWO_ERROR_AS_POWER: 1 - power,
                },
                ["Express the saving in standard errors.", "The estimate has to come out beyond 1.96 of them."],
                follows=[se_part],
                rule=list_powers,
                single_option=single_option,
                end_weight=end_weight,
                remark="The power is one half when the true saving is exactly 1.96 standard errors. On which side of that "
                "is this trial?",
            ),
        ],
        f"**(a)** Whole offices are assigned, so the office's mean is the unit of comparison. {working} Each arm "
        rf"averages {per_arm} of those, and the two arms are independent, so their variances add: $$\text{{Standard "
        rf"error}} = \sqrt{{\frac{{2 \times {format_number(variance)}}}{{{per_arm}}}}} = {format_number(se)}.$$"
        "\n\n"
        "**(b)** The test rejects $H_0$, that the saving is zero, when the estimate is beyond 1.96 standard "
        f"errors. The estimate is centered on the true saving, which is ${saving}/{format_number(se)} = "
        rf"{format_number(saving / se)}$ standard errors. So $$\text{{Power}} = \Phi({format_number(saving / se)} - "
        rf"1.96) \approx {f'{power:.3f}'}.$$ The trial would miss this real saving about {round(100 * (1 - power))}% "
        "of the time.",
        parameters={"variances": model.variances, "n": n, "per_arm": per_arm, "saving": saving},
    )


@register_exercise("14-trial-power", "The power of a trial", "B3", 3, core=False, replaces="14-power", section="14.5")
def build_trial_power(draw: SeededRandom) -> Problem:
    """Ask the same with numbers for which every reading of the table gives one range."""
    return build_power(draw, single_option=True, end_weight=100)


@register_exercise("14-offices-needed", "How many offices?", "B2", 3, section="14.5")
def build_offices_needed(draw: SeededRandom) -> Problem:
    (prompt, model, n), saving = draw_trial(draw), draw.next_integer(3, 6)
    required = (sp.Rational(14, 5) * compute_difference_se(model, n, 2) / saving) ** 2
    draw.require(0.15 < required % 1 < 0.85)
    working, variance = describe_office_mean(model, n)
    return Problem(
        f"{prompt} Whole offices are assigned to the new procedure or the old, in equal numbers. For 80% power in a "
        "two-sided 5% test, the true effect has to be 2.8 standard errors.",
        [
            Number(
                f"What is the least number of offices in each arm that gives 80% power to detect {saving} days?",
                math.ceil(required),
                {
                    ONE_ARM_COUNTED: math.ceil(required / 2),
                    CLUSTERING_IGNORED: math.ceil(required / model.design_effect(n=n)),
                    SAMPLE_SIZE_ROUNDED_DOWN: math.floor(required),
                },
                [
                    "Find the largest standard error that will do.",
                    "With $m$ offices an arm, the difference has twice an office mean's variance, over $m$.",
                ],
                exact=True,
                alternatives=list_rounded_results(
                    lambda carry: math.ceil(2 * carry(variance) / carry(carry(saving / 2.8) ** 2))
                ),
            )
        ],
        f"Whole offices are assigned, so each contributes one intercept and {n} residuals to its arm. {working} "
        "With $m$ offices in each arm, the difference of the two arms' means has twice that variance, over $m$.\n\n"
        "The effect must be at least 2.8 standard errors. Squaring that condition and solving for $m$ gives $$m = "
        r"2 \times \left(\frac{2.8}{\text{effect}}\right)^2 \times \text{Var}(\text{office mean}) = 2 "
        rf"\times \left(\frac{{2.8}}{{{saving}}}\right)^2 \times {format_number(variance)} = "
        f"{format_number(required)}.$$ With {math.floor(required)} offices the power would fall just short of 80%, "
        f"so round up. Each arm needs {math.ceil(required)}, and the whole trial {2 * math.ceil(required)}.",
        parameters={"variances": model.variances, "n": n, "saving": saving},
    )


@register_exercise("14-within-or-between", "Split every office", "B2", 2, section="14.6")
def build_within_or_between(draw: SeededRandom) -> Problem:
    (prompt, model, n), office_count = draw_trial(draw), draw.choose_item([8, 10, 16, 20])
    within_se, between_se = (
        compute_difference_se(model, n, office_count, within=True),
        compute_difference_se(model, n, office_count),
    )
    within, arm_size = model.variances["residual"], office_count * n // 2
    return Problem(
        f"{prompt} In each of {office_count} offices, half of the claims get the new procedure and half the old. Its effect is the same in every office.",
        [
            Number(
                "What is the standard error of the estimated effect?",
                within_se,
                {
                    CLUSTER_VARIANCE_KEPT: between_se,
                    CLUSTERING_IGNORED: sp.sqrt(2 * model.variance() / arm_size),
                    ONE_ARM_COUNTED: within_se / sp.sqrt(2),
                },
                [
                    "Every office's effect is in both arms' means, with the same weight.",
                    "Only the residuals are left. How many are in each arm?",
                ],
            )
        ],
        "The procedure varies within offices, and equally in each. So every office's effect is in both arms' means "
        "with the same weight, and it cancels from their difference. The variance between offices is not needed.\n\n"
        rf"Only the residuals are left, ${office_count} \times {n}/2 = {arm_size}$ in each arm. The two arms' "
        rf"variances add: $$\text{{Standard error}} = \sqrt{{\frac{{{within}}}{{{arm_size}}} + "
        rf"\frac{{{within}}}{{{arm_size}}}}} = {format_number(within_se)}.$$ Assigning whole offices would have "
        f"given {format_number(between_se)} from the same claims, so comparing within offices is the more powerful "
        "design.",
        parameters={"variances": model.variances, "n": n, "office_count": office_count},
    )


@register_exercise("14-which-way", "Which way does the power move?", "B1", 1, section="14.6")
def build_which_way(draw: SeededRandom) -> Problem:
    rises, falls = "Power rises", "Power falls"
    plan = {"icc": sp.Rational(1, 10), "n": 40, "clusters": 20, "within": False}

    def get_direction(**change: Any) -> str:
        before, after = (
            compute_difference_se(create_icc_model(p["icc"]), p["n"], p["clusters"], bool(p["within"]))
            for p in (plan, plan | change)
        )
        return rises if after < before else falls

    allocation, icc = draw.choose_item([(10, 80), (40, 20)]), draw.choose_item([0.05, 0.2])
    claim_count = draw.choose_item([20, 80])
    changes = {
        f"Use {allocation[0] // 2} offices for each procedure, with {allocation[1]} claims each.": (
            get_direction(clusters=allocation[0], n=allocation[1]),
            ONLY_ROWS_COUNTED,
        ),
        f"The ICC turns out to be {icc}, with the same total variance.": (
            get_direction(icc=icc),
            ICC_EFFECT_REVERSED,
        ),
        f"Keep the 20 offices, with {claim_count} claims each.": (get_direction(n=claim_count), ONLY_CLUSTERS_COUNTED),
        "Split each office's claims equally between the two procedures.": (
            get_direction(within=True),
            CLUSTER_VARIANCE_KEPT,
        ),
    }
    plans = [(0.1, 20, 40), (0.1, *allocation), (icc, 20, 40), (0.1, 20, claim_count)]
    variances = [compute_difference_se(create_icc_model(rho), n, m) ** 2 for rho, m, n in plans]
    variances.append(compute_difference_se(create_icc_model(0.1), 40, 20, within=True) ** 2)
    table = format_table(["Plan", "Variance"], zip(["As it stands.", *changes], variances, strict=True))
    return Problem(
        "A trial assigns 10 offices to a new procedure and 10 to the old, with 40 claims each. The ICC is 0.1, and the procedure has the same effect in every office.",
        [
            Matching(
                "What does each change, made alone, do to the power?",
                {change: direction for change, (direction, _) in changes.items()},
                {
                    mistake: {change: falls if direction == rises else rises}
                    for change, (direction, mistake) in changes.items()
                },
                [
                    "Power rises when the standard error falls.",
                    "The variance has a term over offices and a term over claims.",
                ],
            )
        ],
        "Power rises when the variance of the estimated difference falls. Take the total variance to be 1. With "
        r"$m$ offices in all, and $n$ claims in each, that variance is $$4 \times \left(\frac{\text{ICC}}{m} "
        r"+ \frac{1 - \text{ICC}}{mn}\right).$$ More offices shrink both terms, and more claims per office "
        "only the second. A higher ICC moves variance into the term with the smaller divisor. Splitting each "
        "office removes the first term altogether.\n\n"
        f"{table}",
        parameters={"allocation": allocation, "icc": icc, "claim_count": claim_count},
    )


@register_exercise("14-simulated-power", "Read a simulation", "B3", 2, section="14.7")
def build_simulated_power(draw: SeededRandom) -> Problem:
    run_count, rate = draw.choose_item([200, 400, 500, 1000]), draw.next_decimal(0.6, 0.9, 0.01)
    type_one_rates = draw.choose_item([0.04, 0.05, 0.06]), float(draw.next_decimal(0.22, 0.45, 0.01))
    naive_rate = float(rate) + float(1 - rate) * 0.6
    se = sp.sqrt(rate * (1 - rate) / run_count)
    valid, naive = draw.shuffle_items(["P", "Q"])
    rows = sorted(
        [
            [valid, round(type_one_rates[0] * run_count), int(rate * run_count)],
            [naive, round(type_one_rates[1] * run_count), round(naive_rate * run_count)],
        ]
    )
    power_part = Number(
        "Only one analysis is a valid 5% test. Estimate its power.",
        rate,
        {
            INVALID_TEST_USED: sp.Rational(round(naive_rate * run_count), run_count),
            TYPE_TWO_ERROR_AS_POWER: 1 - rate,
        },
        [
            "A valid 5% test rejects about 5% of the time under no effect.",
            "Power is the share of rejections when the effect is real.",
        ],
    )
    return Problem(
        f"A trial is simulated {run_count} times with no effect, and {run_count} times with the effect hoped for. Each is analyzed in two ways. The table counts the rejections.\n\n"
        + format_table(["Analysis", "With no effect", "With the effect"], rows),
        [
            power_part,
            Number(
                "What is the simulation's standard error for that estimate?",
                se,
                {VARIANCE_AS_SD: se**2},
                ["Each run either rejects or does not.", "Use the standard error of a binomial proportion."],
                follows=[power_part],
                rule=lambda p: (p * (1 - p) / run_count) ** 0.5,
            ),
        ],
        f"**(a)** Check the Type I error rate before looking at power. With no effect, {valid} rejects in "
        f"${round(type_one_rates[0] * run_count)}/{run_count} = {type_one_rates[0]}$ of the runs, as a 5% test "
        f"should. {naive} rejects in ${round(type_one_rates[1] * run_count)}/{run_count} = {type_one_rates[1]}$, so "
        f"its many rejections prove nothing. The power is {valid}'s share of rejections when the effect is real, "
        f"${int(rate * run_count)}/{run_count} = {format_number(rate)}$.\n\n"
        r"**(b)** Each run either rejects or does not, so that estimate is a binomial proportion: $$\text{Standard "
        rf"error}} = \sqrt{{\frac{{p(1 - p)}}{{\text{{runs}}}}}} = \sqrt{{\frac{{{format_number(rate)} \times "
        f"{format_number(1 - rate)}}}{{{run_count}}}}} = {format_number(se)}.$$ It measures the simulation's own "
        "error, and four times as many runs would halve it.",
        parameters={"run_count": run_count, "rows": rows},
    )
