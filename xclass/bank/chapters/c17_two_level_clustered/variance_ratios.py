"""The ratios that varIdent prints, and the variances that they stand for."""

import math

from xclass.bank.chapters.c17_two_level_clustered.mistakes import (
    RATIO_IGNORED,
    RATIO_INVERTED,
    TOTAL_VARIANCES_COMPARED,
)
from xclass.bank.chapters.c17_two_level_clustered.scenarios import SCENARIOS
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.variance_mistakes import RATIO_NOT_SQUARED, VARIANCE_AS_SD
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.exact.residuals import Residual
from xclass.formatting import format_code_block, format_matrix, format_number
from xclass.questions.answer_range import Range
from xclass.questions.number import Number


@register_exercise("17-two-ratios", "Neither is the reference", "B3", 1, topic="covariance structures", section="17.4")
def build_two_ratios(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    ratios = dict(
        zip(
            scenario.levels,
            [1.0, *(value / 20 for value in draw.sample_items([*range(8, 17), *range(25, 41)], 2))],
            strict=True,
        )
    )
    quieter, noisier = sorted(scenario.levels[1:], key=ratios.__getitem__)
    model = Model("y ~ 1", {"residual": 1}, residual=Residual(ident=("level", ratios)))
    key = float(model.variance(at={"level": noisier}) / model.variance(at={"level": quieter}))
    high, low = ratios[noisier], ratios[quieter]
    lines = [
        "Variance function:",
        " Structure: Different standard deviations per stratum",
        f" Formula: ~1 | {scenario.treatment}",
        " Parameter estimates:",
        "".join(f"{level:>9}" for level in ratios),
        "".join(f"{ratio:9.2f}" for ratio in ratios.values()),
    ]
    return Problem(
        f"{scenario.description} This is part of an `lme` printout.\n\n{format_code_block('\n'.join(lines))}",
        [
            Number(
                f"The residual variance under {noisier} is how many times that under {quieter}?",
                key,
                {
                    RATIO_NOT_SQUARED.with_reason("That is the ratio of the standard deviations."): high / low,
                    RATIO_IGNORED.with_reason(
                        f"It compares {noisier} with Control, and ignores {quieter}'s ratio."
                    ): high**2,
                    RATIO_INVERTED: 1 / key,
                },
                [
                    "Each printed number is a standard deviation divided by Control's.",
                    "Control's standard deviation cancels.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: carry(high / low) ** 2, lambda carry: carry(high**2) / carry(low**2)
                ),
            )
        ],
        r"Each estimate is a multiple of the reference stratum's standard deviation $\sigma$, so a stratum's variance is $(\sigma \times \text{ratio})^2$. "
        r"The question compares two strata, so $\sigma$ cancels, and we do not need the rest of the printout:"
        rf"$$\left(\frac{{{high}}}{{{low}}}\right)^2 = {format_number(float(f'{key:.4g}'))}.$$"
        "A pooled variance for these two treatments would set that to 1. Whether the data allow it is a matter for a likelihood ratio test.",
        parameters={"high": high, "low": low},
    )


@register_exercise("17-ratio-from-v", "From V back to the printout", "B2", 3, topic="implied V", section="17.8")
def build_ratio_from_v(draw: SeededRandom) -> Problem:
    scenario, shared = draw.choose_item(SCENARIOS), draw.next_integer(6, 30)
    level = draw.choose_item(scenario.levels[1:])
    control_residual, level_residual = draw.shuffle_items([draw.next_integer(8, 20), draw.next_integer(30, 70)])
    matrices = [
        build_intercept_model(shared, residual).matrices(3).V for residual in (control_residual, level_residual)
    ]
    control_total, level_total = shared + control_residual, shared + level_residual
    key = math.sqrt(level_residual / control_residual)
    mistakes = {
        TOTAL_VARIANCES_COMPARED.with_reason(
            "It takes the root of the ratio of the diagonals, which include the cluster variance."
        ): math.sqrt(level_total / control_total),
        VARIANCE_AS_SD.with_reason("That is the ratio of the residual variances, before the square root."): key**2,
        RATIO_INVERTED.with_reason(f"It makes {level} the reference."): 1 / key,
    }
    return Problem(
        f"{scenario.description} A model has `random = ~ 1 | {scenario.cluster}` and `weights = varIdent(form = ~ 1 | {scenario.treatment})`. "
        f"These are its fitted marginal covariance matrices for three {scenario.unit}s at one {scenario.cluster}.\n\n"
        rf"$$V_\text{{Control}} = {format_matrix(matrices[0])}, \qquad V_\text{{{level}}} = {format_matrix(matrices[1])}$$",
        [
            Range(
                f"The printout's variance function shows 1 for Control. Calculate what it shows for {level}.",
                key,
                mistakes,
                [
                    "What is off the diagonal is also part of the diagonal.",
                    "nlme prints ratios of residual standard deviations.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: math.sqrt(carry(level_residual / control_residual)),
                    lambda carry: carry(math.sqrt(level_residual)) / carry(math.sqrt(control_residual)),
                ),
                single_option=True,
                remark="Split each matrix into $Z D Z'$ and $R$ first. Only $R$ has anything to do with the variance function.",
            )
        ],
        r"Work backward from $V = Z D Z' + R$. With a random intercept, $Z D Z'$ has $\sigma^2_u$ in every entry, and $R$ is diagonal. So the entries off the diagonal give "
        rf"$\sigma^2_u = {shared}$, the same under both treatments, and the rest of each diagonal is that treatment's residual variance:"
        rf"$$\sigma^2_\text{{Control}} = {control_total} - {shared} = {control_residual}, \qquad \sigma^2_\text{{{level}}} = {level_total} - {shared} = {level_residual}.$$"
        "\n\n`varIdent` prints each stratum's residual standard deviation over the reference's:"
        rf"$$\sqrt{{{level_residual}/{control_residual}}} = {key:.3f}.$$"
        f"So responses under {level} scatter {'more' if key > 1 else 'less'} widely around their own cluster's mean than those under Control.",
        parameters={"shared": shared, "control_total": control_total, "level_total": level_total},
    )
