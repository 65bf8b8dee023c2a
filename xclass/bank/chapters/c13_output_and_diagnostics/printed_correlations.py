"""Correlations and covariances from an nlme printout."""

import math

import numpy as np

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    CONTRAST_AS_MEAN,
    CORRELATION_BLOCK_IGNORED,
    CORRELATION_GIVEN_FOR_COVARIANCE,
    ESTIMATES_TAKEN_AS_INDEPENDENT,
    FIXED_CORRELATION_AS_D,
    LAG_IGNORED,
    PARAMETERS_MISSED,
    PHI_TAKEN_AS_WHOLE_CORRELATION,
    RATIO_NOT_SQUARED,
    SD_AS_VARIANCE,
    SE_AS_SD,
    STANDARDIZED_RESIDUAL_READ_IN_DAYS,
    VARIANCE_FUNCTION_IGNORED,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import (
    INTERCEPT_FORMULA,
    PLAN_SCENARIO,
    SLOPE_FORMULA,
    compute_estimate_correlation,
    draw_fit,
    format_printout,
)
from xclass.bank.common.rounding import Carry, compute_ar1_correlation, list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formula.structures import AR1, VarIdent
from xclass.questions.answer_range import Range
from xclass.questions.number import Number
from xclass.questions.statements import Claim, Statements


@register_exercise("13-two-correlations", "Two correlations", "B3", 2, section="13.3")
def build_two_correlations(draw: SeededRandom) -> Problem:
    fitted, month = draw_fit(draw, SLOPE_FORMULA), draw.next_integer(2, 4)
    D, (se0, se1) = fitted.D["shop"].to_numpy(), fitted.fixed.se.iloc[:2]
    sd0, sd1 = np.sqrt(D.diagonal())
    effect_correlation, estimate_correlation = (
        round(D[0, 1] / sd0 / sd1, 3),
        round(compute_estimate_correlation(fitted), 3),
    )
    draw.require(-0.9 < effect_correlation < -0.2 and estimate_correlation < -0.1)

    def compute_se(correlation: float, carry: Carry = float) -> float:
        first, second = carry(se0), month * carry(se1)
        return math.sqrt(carry(carry(first**2) + carry(second**2) + carry(2 * correlation * first * second)))

    return Problem(
        f"{PLAN_SCENARIO} The plans are Approved and Independent.\n\n{format_printout(fitted)}",
        [
            Number(
                "What is the off-diagonal entry of the estimated matrix $D$?",
                effect_correlation * sd0 * sd1,
                {
                    FIXED_CORRELATION_AS_D: estimate_correlation * sd0 * sd1,
                    SE_AS_SD: estimate_correlation * se0 * se1,
                    CORRELATION_GIVEN_FOR_COVARIANCE: effect_correlation,
                },
                ["Use only the random effects block.", "Multiply the correlation by both standard deviations."],
                alternatives=list_rounded_results(
                    lambda carry: effect_correlation * carry(carry(sd0) * carry(sd1)),
                    lambda carry: carry(effect_correlation * carry(sd0)) * carry(sd1),
                ),
            ),
            Number(
                rf"The estimated mean for Approved shops in month {month} is $\hat\beta_0 + {month}\hat\beta_1$, where "
                r"$\hat\beta_1$ is the coefficient of month. What is its standard error?",
                compute_se(estimate_correlation),
                {
                    FIXED_CORRELATION_AS_D: compute_se(effect_correlation),
                    ESTIMATES_TAKEN_AS_INDEPENDENT: compute_se(0),
                },
                [
                    "This is about estimates, so use the Std.Error column and the block below it.",
                    r"$\text{Var}(A + cB) = \text{Var}(A) + c^2\,\text{Var}(B) + 2c\,\text{Cov}(A, B)$.",
                ],
                alternatives=list_rounded_results(lambda carry: compute_se(estimate_correlation, carry)),
            ),
        ],
        "The printout has two correlations between intercept and month, and each part needs a different one. $D$ describes "
        "the shops, so it comes from the random effects block. A covariance is the correlation times both standard deviations: "
        rf"$${effect_correlation:.3f} \times {sd0:.4f} \times {sd1:.4f} \approx {effect_correlation * sd0 * sd1:.3f}.$$ "
        "A standard error describes the estimates, so it uses the Std.Error column and the Correlation block below it. "
        r"The variance of $\hat\beta_0 + c\hat\beta_1$ is $\text{se}_0^2 + c^2\,\text{se}_1^2 + 2c\,r\,\text{se}_0\,\text{se}_1$, so the standard error is "
        rf"$$\sqrt{{{se0:.4f}^2 + {month}^2 \times {se1:.4f}^2 + 2 \times {month} \times ({estimate_correlation:.3f}) \times "
        rf"{se0:.4f} \times {se1:.4f}}} \approx {compute_se(estimate_correlation):.3f}.$$ "
        "The negative correlation makes it smaller, since an intercept that is too high tends to come with a slope that is too low.",
        parameters={
            "sd0": sd0,
            "sd1": sd1,
            "se0": se0,
            "se1": se1,
            "effect_correlation": effect_correlation,
            "estimate_correlation": estimate_correlation,
            "month": month,
        },
    )


@register_exercise(
    "13-residual-blocks", "Correlation from a printout", "B3", 3, topic="covariance structures", section="13.2"
)
def build_residual_blocks(draw: SeededRandom) -> Problem:
    lag, is_serial = draw.next_integer(2, 3), draw.choose_item([True, False])
    if is_serial:
        fitted = draw_fit(draw, INTERCEPT_FORMULA, "serial", correlation=AR1("month", within="shop"))
    else:
        fitted = draw_fit(draw, INTERCEPT_FORMULA, "groups", variance=VarIdent("plan"))
    shop, residual, structure_parameter = fitted.parameters.values()
    if is_serial:
        draw.require(structure_parameter < 0.85)
        total, shared = shop + residual, shop + residual * structure_parameter**lag
        mistakes = {
            PHI_TAKEN_AS_WHOLE_CORRELATION: structure_parameter**lag,
            LAG_IGNORED: (shop + residual * structure_parameter) / total,
            CORRELATION_BLOCK_IGNORED: shop / total,
        }
        working = (
            f"It is an AR(1) structure, so residuals {lag} months apart have correlation Phi to the power {lag}. The "
            "responses share the shop's variance and that part of the residual variance, so their covariance is "
            rf"${shop:.3f} + {residual:.3f} \times {structure_parameter:.4f}^{lag} \approx {shared:.3f}$. Each has variance "
            rf"${shop:.3f} + {residual:.3f} \approx {total:.3f}$, whatever the plan."
        )
    else:
        total, shared = shop + residual * structure_parameter**2, shop
        mistakes = {
            RATIO_NOT_SQUARED: shop / (shop + residual * structure_parameter),
            VARIANCE_FUNCTION_IGNORED: shop / (shop + residual),
            SD_AS_VARIANCE: shop**0.5 / (shop**0.5 + residual**0.5 * structure_parameter),
        }
        working = (
            "It is a variance function, whose estimates multiply the residual standard deviation. An Independent "
            rf"shop's residual variance is $({residual**0.5:.4f} \times {structure_parameter:.4f})^2 \approx {total - shop:.2f}$, "
            rf"and a response's is ${shop:.3f} + {total - shop:.2f} \approx {total:.2f}$. The residuals are independent, so the "
            "responses share only the shop's variance, however far apart the months are."
        )

    def compute_correlation(carry: Carry) -> float:
        if is_serial:
            return compute_ar1_correlation(carry, shop**0.5, residual**0.5, structure_parameter, lag)
        between = carry(carry(shop**0.5) ** 2)
        return between / carry(between + carry(carry(carry(residual**0.5) * carry(structure_parameter)) ** 2))

    return Problem(
        f"{PLAN_SCENARIO}\n\n{format_printout(fitted)}",
        [
            Range(
                f"Calculate the marginal correlation of the responses in months 1 and {1 + lag} at one Independent shop.",
                shared / total,
                mistakes,
                [
                    "Square the StdDevs. Then see what the block below them says about the residuals.",
                    "Find the covariance of the two responses, and divide by the variance of one.",
                ],
                alternatives=list_rounded_results(compute_correlation),
                remark="Your numerator should hold all that the two responses share, and your denominator the whole variance of one.",
            )
        ],
        "A marginal correlation is the covariance of the two responses over the variance of one. Square the StdDevs "
        rf"first: ${shop**0.5:.4f}^2 \approx {shop:.3f}$ for shops and ${residual**0.5:.4f}^2 \approx {residual:.3f}$ for the residual. "
        f"Then read the extra block, which changes what the residuals contribute.\n\n{working} The correlation is "
        rf"${shared:.3f}/{total:.3f} \approx {shared / total:.3f}$.",
        parameters={
            "shop_sd": shop**0.5,
            "residual_sd": residual**0.5,
            "structure_parameter": structure_parameter,
            "is_serial": is_serial,
            "lag": lag,
        },
    )


@register_exercise("13-check-the-memo", "Check the memo", "B3", 3, topic="case-study judgement", section="13.1")
def build_check_the_memo(draw: SeededRandom) -> Problem:
    fitted = draw_fit(draw, SLOPE_FORMULA)
    D, (intercept, _, plan_contrast) = fitted.D["shop"].to_numpy(), fitted.fixed.estimate
    sd0, sd1, sd = D[0, 0] ** 0.5, D[1, 1] ** 0.5, fitted.variances["residual"] ** 0.5
    effect_correlation, estimate_correlation, largest_residual = (
        D[0, 1] / sd0 / sd1,
        compute_estimate_correlation(fitted),
        fitted.residuals("standardized").max(),
    )
    draw.require(plan_contrast > 2 and sd1 > 1.25 and abs(effect_correlation - estimate_correlation) > 0.08)
    # (sentence template, correct value, incorrect value, explanation, mistake)
    lines = [
        (
            "The variance of the shops' random slopes is about {:.1f}.",
            sd1**2,
            sd1,
            rf"The variance is the square of the StdDev for month: ${sd1:.3f}^2 \approx {sd1**2:.2f}$.",
            SD_AS_VARIANCE,
        ),
        (
            "In month 0, Independent shops take about {:.1f} days on average.",
            intercept + plan_contrast,
            plan_contrast,
            rf"Their row is a difference from Approved, so the mean is ${intercept:.2f} + {plan_contrast:.2f} \approx {intercept + plan_contrast:.1f}$.",
            CONTRAST_AS_MEAN,
        ),
        (
            "A shop's random intercept and random slope have a correlation of about ${:.2f}$.",
            effect_correlation,
            estimate_correlation,
            f"It is ${effect_correlation:.3f}$, under Corr. The ${estimate_correlation:.3f}$ lower down describes the estimates.",
            FIXED_CORRELATION_AS_D,
        ),
        (
            "Among shops on one plan, the true means in month 0 have a standard deviation of about {:.1f} days.",
            sd0,
            fitted.fixed.se.iloc[0],
            f"It is the intercept's StdDev, {sd0:.2f}, and not its Std.Error.",
            SE_AS_SD,
        ),
        (
            "The largest positive conditional residual is about {:.1f} days.",
            largest_residual * sd,
            largest_residual,
            rf"Max is a Pearson residual, so multiply it by the residual StdDev: ${largest_residual:.3f} \times {sd:.3f} \approx {largest_residual * sd:.1f}$ days.",
            STANDARDIZED_RESIDUAL_READ_IN_DAYS,
        ),
        (
            "The model has {} parameters in all.",
            fitted.n_parameters,
            fitted.n_parameters - 1,
            "There are three coefficients, three StdDevs and one correlation, which makes seven.",
            PARAMETERS_MISSED,
        ),
    ]
    claims = []
    for sentence, correct, incorrect, reason, mistake in draw.sample_items(lines, 3):
        is_true = draw.choose_item([True, False])
        claims.append(Claim(sentence.format(correct if is_true else incorrect), is_true, reason, mistake))
    return Problem(
        f"{PLAN_SCENARIO} The plans are Approved and Independent.\n\n{format_printout(fitted)}",
        [
            Statements(
                "A colleague's memo makes three statements about the fitted model. Which are true?",
                claims,
                [
                    "A number can be in the printout and still not mean what the memo says.",
                    "For each statement, decide which block should answer it before you look for the number.",
                ],
            )
        ],
        "Decide which block a statement is about before you look for its number. The random effects block describes how "
        "shops differ, in standard deviations and a correlation. The fixed effects block describes the average shop, with "
        "each plan measured from the reference plan, and its standard errors and correlations belong to the estimates. The "
        "residual block has been divided by the residual standard deviation, so it is not in days.",
        parameters={
            "sd0": sd0,
            "sd1": sd1,
            "sd": sd,
            "intercept": intercept,
            "plan_contrast": plan_contrast,
            "effect_correlation": effect_correlation,
        },
    )
