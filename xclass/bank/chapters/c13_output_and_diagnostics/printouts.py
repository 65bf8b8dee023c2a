"""Reading the blocks of an nlme printout."""

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    COEFFICIENTS_NOT_SUBTRACTED,
    CONTRAST_AS_MEAN,
    DF_CLUSTERS_IGNORED,
    DF_FROM_WRONG_LEVEL,
    FACTOR_2_MISSED_IN_AIC,
    FIXED_CORRELATION_AS_D,
    PARAMETERS_MISSED,
    REFERENCE_LEVEL_MEAN_GIVEN,
    SD_AS_VARIANCE,
    SE_AS_SD,
    SLOPE_LEFT_OUT,
    STDDEV_COLUMNS_SWAPPED,
    WRONG_REFERENCE_LEVEL,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import (
    INTERCEPT_FORMULA,
    PLAN_SCENARIO,
    PLANS,
    REPAIR_SCENARIO,
    SLOPE_FORMULA,
    compute_estimate_correlation,
    draw_fit,
    format_printout,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.number import Number


@register_exercise("13-read-stddev", "The random effects block", "B3", 1, section="13.2")
def build_read_stddev(draw: SeededRandom) -> Problem:
    fitted = draw_fit(draw, "days ~ month + (1 | shop)")
    shop, residual = fitted.variances["shop"], fitted.variances["residual"]
    variance_part = Number(
        "What is the estimated variance of the shops' random intercepts?",
        shop,
        {SD_AS_VARIANCE: shop**0.5, STDDEV_COLUMNS_SWAPPED: residual, SE_AS_SD: fitted.fixed.se.iloc[0] ** 2},
        ["Look in the random effects block.", "Read the label at the start of the row of numbers."],
        alternatives=list_rounded_results(lambda carry: carry(shop**0.5) ** 2),
    )
    return Problem(
        f"{REPAIR_SCENARIO}\n\n{format_printout(fitted)}",
        [
            variance_part,
            Number(
                "What is the estimated correlation of two months' responses at the same shop?",
                shop / (shop + residual),
                {
                    SD_AS_VARIANCE: shop**0.5 / (shop**0.5 + residual**0.5),
                    STDDEV_COLUMNS_SWAPPED: residual / (shop + residual),
                    FIXED_CORRELATION_AS_D: round(compute_estimate_correlation(fitted), 3),
                },
                ["This is the intraclass correlation.", "Divide the shop variance by the sum of the two variances."],
                follows=[variance_part],
                rule=lambda between: list_rounded_results(
                    lambda carry: between / carry(between + carry(carry(residual**0.5) ** 2))
                ),
            ),
        ],
        "Both answers come from the random effects block. Its row is labeled StdDev, so square each figure to get a "
        rf"variance: ${shop**0.5:.4f}^2 \approx {shop:.2f}$ under (Intercept), which is the variance between shops, and "
        rf"${residual**0.5:.4f}^2 \approx {residual:.2f}$ under Residual."
        "\n\nTwo months at one shop share only the shop's intercept. Their correlation is therefore the intraclass "
        rf"correlation, the shops' share of the total variance: $$\frac{{{shop:.2f}}}{{{shop:.2f} + {residual:.2f}}} \approx "
        f"{shop / (shop + residual):.3f}.$$ The Correlation block lower down describes the estimates, and plays no part.",
        parameters={
            "shop_sd": shop**0.5,
            "residual_sd": residual**0.5,
            "intercept_se": fitted.fixed.se.iloc[0],
            "estimate_correlation": round(compute_estimate_correlation(fitted), 3),
        },
    )


@register_exercise("13-contrast", "The plan with no row", "B3", 1, section="13.3")
def build_contrast(draw: SeededRandom) -> Problem:
    fitted = draw_fit(draw, INTERCEPT_FORMULA, plans=("Approved", "Dealer", "Independent"))
    intercept, slope, dealer, independent = fitted.fixed.estimate
    month, (plan, plan_contrast) = (
        draw.next_integer(2, 4),
        draw.choose_item([("Dealer", dealer), ("Independent", independent)]),
    )
    draw.require(independent - 1 > dealer > 1)
    mean = intercept + slope * month + plan_contrast
    return Problem(
        f"{PLAN_SCENARIO} The plans are Approved, Dealer and Independent.\n\n{format_printout(fitted)}",
        [
            Number(
                f"Estimate the mean days to repair in month {month}, over all shops on the {plan} plan.",
                mean,
                {
                    CONTRAST_AS_MEAN: plan_contrast + slope * month,
                    REFERENCE_LEVEL_MEAN_GIVEN: mean - plan_contrast,
                    SLOPE_LEFT_OUT: intercept + plan_contrast,
                },
                [
                    "Which plan and month does the intercept describe?",
                    "Add the plan's row, and a slope for each month.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: carry(intercept) + carry(carry(slope) * month) + carry(plan_contrast)
                ),
            ),
            Number(
                "In any one month, how many days longer do Independent shops take than Dealer shops, on average?",
                independent - dealer,
                {WRONG_REFERENCE_LEVEL: independent},
                ["Both rows are measured from the Approved plan.", "Write out both means, and subtract."],
                alternatives=list_rounded_results(lambda carry: carry(independent) - carry(dealer)),
            ),
        ],
        "Approved has no row, so it is the reference level, and the intercept is its mean in month 0. Each plan's row is a "
        f"difference from Approved. A mean over all shops uses only the fixed effects: the intercept, {month} months of "
        rf"slope, and the {plan} row. $${intercept:.3f} + {month} \times {slope:.3f} + {plan_contrast:.3f} \approx {mean:.2f}$$ "
        "For the second part, write out the two plans' means and subtract. The intercept and the slope cancel, which "
        rf"leaves the difference of the two rows, ${independent:.4f} - {dealer:.4f} \approx {independent - dealer:.3f}$ days in every month.",
        parameters={
            "intercept": intercept,
            "slope": slope,
            "dealer": dealer,
            "independent": independent,
            "month": month,
            "plan": plan,
        },
    )


@register_exercise("13-rebuild", "A page goes missing", "B3", 2, section="13.3")
def build_rebuild(draw: SeededRandom) -> Problem:
    plans = draw.choose_item([PLANS, ("Approved", "Dealer", "Independent")])
    fitted = draw_fit(draw, draw.choose_item([INTERCEPT_FORMULA, SLOPE_FORMULA]), plans=plans)
    p, shop_count, df = len(fitted.fixed), len(fitted.blups("shop")), fitted.fixed.df
    text = format_printout(fitted)
    truncated = (
        text[: text.index("\n", text.index("Fixed effects:"))]
        + "\n[torn off]\n\n"
        + text[text.index("Number of Obs") :]
    )
    return Problem(
        f"{PLAN_SCENARIO} There are {len(plans)} plans. Part of the nlme printout is lost.\n\n{truncated}",
        [
            Number(
                "How many parameters did the AIC count?",
                fitted.n_parameters,
                {
                    PARAMETERS_MISSED: p,
                    FACTOR_2_MISSED_IN_AIC: 2 * fitted.n_parameters,
                },
                [
                    r"$\text{AIC} = -2\,\text{logLik} + 2k$.",
                    "Check by counting coefficients and covariance parameters.",
                ],
                exact=True,
            ),
            Number(
                "What DF did nlme print for a plan's coefficient?",
                int(df.iloc[-1]),
                {
                    DF_FROM_WRONG_LEVEL: int(df.iloc[1]),
                    COEFFICIENTS_NOT_SUBTRACTED: shop_count - 1,
                },
                ["A shop never changes plan, so count shops.", "Subtract the intercept and the plan coefficients."],
                exact=True,
            ),
            Number(
                "What DF did it print for month?",
                int(df.iloc[1]),
                {
                    DF_FROM_WRONG_LEVEL: int(df.iloc[-1]),
                    DF_CLUSTERS_IGNORED: fitted.n - p,
                },
                [
                    "Month varies within a shop, so start from the rows.",
                    "Subtract the shops, and month's own coefficient.",
                ],
                exact=True,
            ),
        ],
        r"Since $\text{AIC} = -2\,\text{logLik} + 2k$, the number of parameters is "
        rf"$$k = \frac{{{fitted.aic:.2f} - 2 \times {-fitted.loglik:.2f}}}{{2}} \approx {fitted.n_parameters}.$$ As a check, there are {p} "
        f"coefficients (the intercept, month, and one for each plan but the reference) and {fitted.n_parameters - p} estimates in the random effects block."
        "\n\nnlme counts degrees of freedom at the level where a covariate varies. Plan varies only between shops, so start "
        f"from the {shop_count} shops and subtract the intercept and the plan coefficients: ${shop_count} - 1 - {len(plans) - 1} = {df.iloc[-1]:.0f}$. "
        f"Month varies within shops, so start from the {fitted.n} rows and subtract the shops and month's own coefficient: "
        f"${fitted.n} - {shop_count} - 1 = {df.iloc[1]:.0f}$.",
        parameters={
            "aic": fitted.aic,
            "loglik": fitted.loglik,
            "row_count": fitted.n,
            "shop_count": shop_count,
            "plan_count": len(plans),
        },
    )
