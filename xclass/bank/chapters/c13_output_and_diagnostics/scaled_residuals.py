"""Standardized, studentized and Pearson residuals, and EBLUPs on the scale of their own standard deviations."""

import math
from itertools import combinations

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    DIVIDED_BY_VARIANCE,
    EBLUP_NOT_SCALED,
    NLME_NAME_USED,
    PEARSON_TAKEN_AS_STUDENTIZED,
    RATIO_TAKEN_FOR_VARIANCES,
    RESIDUAL_SD_USED_FOR_RESPONSE,
    RESIDUALS_CONFUSED,
    SIZE_JUDGED_ALONE,
    STUDENTIZING_REVERSED,
    VARIANCE_FUNCTION_IGNORED,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import REPAIR_SCENARIO, format_call
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.variance_mistakes import CROSS_TERM_OMITTED, RESIDUAL_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching


@register_exercise("13-four-divisors", "Standardized, studentized or Pearson?", "B4", 3, section="13.4")
def build_four_divisors(draw: SeededRandom) -> Problem:
    response_variance, retained_share = float(draw.next_decimal(6, 16, 0.1)), float(draw.next_decimal(0.7, 0.85, 0.01))
    internal = round(retained_share * response_variance, 1)
    conditional = round(draw.choose_item([-1, 1]) * float(draw.next_decimal(2, 2.8, 0.1)) * internal**0.5, 1)
    df = draw.next_integer(18, 30)
    external = round(internal * (df - conditional**2 / internal) / (df - 1), 1)
    true = round(internal * draw.choose_item([0.6, 0.7, 1.1, 1.6, 1.8]), 1)
    marginal_fit, eblup = draw.next_decimal(24, 36, 0.1), draw.choose_item([-1, 1]) * draw.next_decimal(1.5, 4, 0.1)
    response = round(float(marginal_fit + eblup) + conditional, 1)
    # Each kind's variance, and that variance's description.
    kinds = {
        "Standardized": (true, "Variance of this residual, from the true parameters"),
        "Internally studentized": (internal, "Variance of this residual, estimated from all the rows"),
        "Externally studentized": (external, "Variance of this residual, estimated without this row"),
        "Pearson": (
            response_variance,
            "Variance of the response given the random effects, estimated from all the rows",
        ),
    }
    values = {kind: conditional / variance**0.5 for kind, (variance, _) in kinds.items()}
    spare = (conditional + float(eblup)) / response_variance**0.5
    draw.require(all(abs(a - b) > 0.06 for a, b in combinations([*values.values(), spare], 2)))
    options = {kind: f"${value:.2f}$" for kind, value in values.items()}

    def swap_options(first: str, second: str) -> dict[str, str]:
        return {first: options[second], second: options[first]}

    return Problem(
        "A random intercept model is fitted to simulated repair times, so the true parameters are known. One response "
        f"is {format_number(response)} days. Its fixed part is estimated as {format_number(marginal_fit)}, and its shop's EBLUP is "
        f"${format_number(eblup)}$.\n\n"
        + format_table(
            ["Quantity", "Value"], draw.shuffle_items([text, f"{variance:.1f}"] for variance, text in kinds.values())
        ),
        [
            Matching(
                "Match each kind of conditional residual, as SAS defines it, with its value for this response.",
                options,
                {
                    STUDENTIZING_REVERSED: swap_options("Internally studentized", "Externally studentized"),
                    PEARSON_TAKEN_AS_STUDENTIZED: swap_options("Internally studentized", "Pearson"),
                    NLME_NAME_USED: swap_options("Standardized", "Pearson"),
                    RESIDUALS_CONFUSED: {"Pearson": f"${spare:.2f}$"},
                },
                [
                    "All four have the same numerator, and each divides by the square root of one row of the table.",
                    "Ask whether the variance is true or estimated, and whether it is the residual's or the response's.",
                ],
            )
        ],
        f"The conditional residual is ${response:.1f} - {marginal_fit:.1f} {-eblup:+.1f} = {conditional:.1f}$. The four kinds "
        "differ only in the standard deviation that divides it. Standardizing uses the residual's true one, which is "
        "known only in a simulation. Studentizing uses an estimate of it, made with the row (internal) or without it "
        "(external). A Pearson residual uses the estimated standard deviation of the response.\n\n"
        + "\n".join(
            rf"- {kind}: ${conditional:.1f}/\sqrt{{{variance:.1f}}} \approx {values[kind]:.2f}$"
            for kind, (variance, _) in kinds.items()
        )
        + "\n\nThe external value is larger in size than the internal one, because an outlying row inflates any variance "
        "that is estimated with it. What nlme prints as standardized is the Pearson value.",
        parameters={"response": response, "marginal_fit": marginal_fit, "eblup": eblup},
    )


@register_exercise("13-marginal-pearson", "A marginal Pearson residual", "B4", 3, section="13.4")
def build_marginal_pearson(draw: SeededRandom) -> Problem:
    intercept_variance, slope_variance = draw.next_decimal(9, 16, 0.1), draw.next_decimal(1, 2.5, 0.1)
    covariance, residual_variance = (
        draw.choose_item([-1, 1]) * draw.next_decimal(1, 2.5, 0.1),
        draw.next_decimal(4, 9, 0.1),
    )
    intercept, slope, month = draw.next_decimal(26, 34, 0.1), draw.next_decimal(0.5, 1.5, 0.1), draw.next_integer(2, 4)
    sign = draw.choose_item([-1, 1])
    marginal, u0, u1 = (sign * draw.next_decimal(low, high, 0.1) for low, high in ((7, 13), (1, 3), (0.3, 0.9)))
    response = intercept + slope * month + marginal
    variance = intercept_variance + 2 * month * covariance + month**2 * slope_variance + residual_variance
    key = marginal / math.sqrt(variance)
    estimates = [intercept_variance, covariance, slope_variance, residual_variance]
    rows = zip(["UN(1,1)", "UN(2,1)", "UN(2,2)", "Residual"], ["shop", "shop", "shop", ""], estimates, strict=True)
    table = format_table(["Cov Parm", "Subject", "Estimate"], rows)
    return Problem(
        f"{REPAIR_SCENARIO} Each shop has a random intercept and a random slope for month, in that order. The estimated "
        rf"fixed part is ${intercept:.1f} + {slope:.1f} \times \text{{month}}$."
        f"\n\n{table}\n\nOne shop has EBLUPs of ${u0:.1f}$ for the "
        f"intercept and ${u1:.1f}$ for the slope. In month {month} its response was {response:.1f} days.",
        [
            Range(
                "Calculate the marginal Pearson residual of that response.",
                key,
                {
                    RESIDUAL_SD_USED_FOR_RESPONSE: marginal / math.sqrt(residual_variance),
                    RESIDUALS_CONFUSED: (marginal - u0 - u1 * month) / math.sqrt(variance),
                    CROSS_TERM_OMITTED: marginal / math.sqrt(variance - 2 * month * covariance),
                    RESIDUAL_OMITTED: marginal / math.sqrt(variance - residual_variance),
                    DIVIDED_BY_VARIANCE: marginal / variance,
                },
                [
                    "A Pearson residual is divided by the estimated standard deviation of the response.",
                    r"Marginally, $\text{Var}(Y_t) = D_{11} + 2t D_{21} + t^2 D_{22} + \sigma^2$.",
                ],
                alternatives=list_rounded_results(lambda carry: carry(marginal) / carry(math.sqrt(carry(variance)))),
                single_option=True,
                remark="All four rows of the table belong in the divisor, and two of them are multiplied by the month.",
            )
        ],
        "Marginal means that only the fixed part is subtracted, so the EBLUPs are not needed. The marginal residual is "
        rf"${response:.1f} - ({intercept:.1f} + {slope:.1f} \times {month}) = {marginal:.1f}$ days."
        "\n\nIt still contains the shop's two effects, so it is compared with the whole variance of a response in that "
        r"month, $D_{11} + 2t D_{21} + t^2 D_{22} + \sigma^2$. The UN rows are the entries of $D$, and SAS prints them as "
        rf"variances and a covariance: $$\text{{Var}}(Y) = {intercept_variance:.1f} + 2 \times {month} \times ({covariance:.1f}) + "
        rf"{month}^2 \times {slope_variance:.1f} + {residual_variance:.1f} = {variance:.1f}.$$ The Pearson residual is "
        rf"${marginal:.1f}/\sqrt{{{variance:.1f}}} \approx {key:.2f}$. The response is that many standard deviations from "
        "what we would expect of a shop about which we knew nothing.",
        parameters={
            "D": [[intercept_variance, covariance], [covariance, slope_variance]],
            "residual_variance": residual_variance,
            "beta": (intercept, slope),
            "u": (u0, u1),
            "month": month,
            "response": response,
        },
    )


@register_exercise("13-weighted-pearson", "A residual under a variance function", "B4", 3, section="13.4")
def build_weighted_pearson(draw: SeededRandom) -> Problem:
    intercept, slope, damage = draw.next_decimal(8, 14, 0.1), draw.next_decimal(1.5, 2.5, 0.1), draw.next_integer(5, 9)
    sd, eblup = draw.next_decimal(1.2, 2, 0.01), draw.choose_item([-1, 1]) * draw.next_decimal(1.5, 4, 0.1)
    kind = draw.choose_item(["varIdent", "varPower", "varExp"])
    if kind == "varIdent":
        parameter = draw.next_decimal(1.6, 2.8, 0.01)
        form, estimates = "~ 1 | body", f"  Car Truck\n 1.00  {parameter:.2f}"
        multiplier, rule, substitution = float(parameter), "the estimate for the row's stratum", f"{parameter:.2f}"
    elif kind == "varPower":
        parameter = draw.next_decimal(0.3, 0.6, 0.01)
        form, estimates = "~ damage", f"power\n {parameter:.2f}"
        multiplier, rule, substitution = (
            damage ** float(parameter),
            r"$|v|^\delta$, where $v$ is damage",
            f"{damage}^{{{parameter:.2f}}}",
        )
    else:
        parameter = draw.next_decimal(0.08, 0.15, 0.01)
        form, estimates = "~ damage", f"expon\n {parameter:.2f}"
        multiplier, rule, substitution = (
            math.exp(parameter * damage),
            r"$e^{\delta v}$, where $v$ is damage",
            rf"e^{{{parameter:.2f} \times {damage}}}",
        )
    row_sd, fitted = sd * multiplier, intercept + slope * damage + eblup
    response = round(fitted + draw.choose_item([-1, 1]) * float(draw.next_decimal(1.2, 2.6, 0.1)) * row_sd)
    conditional = response - fitted
    draw.require(response > 3)
    return Problem(
        f"An insurer fits {format_call('days ~ damage', f'weights = {kind}(form = {form})')} to the days taken to repair "
        f"vehicles. These are extracts from the output.\n\n```text\nRandom effects:\n        (Intercept) Residual\n"
        f"StdDev:        3.20     {sd:.2f}\n\nVariance function:\n Parameter estimates:\n{estimates}\n\nFixed effects:\n"
        f"(Intercept) {intercept:6.2f}\ndamage      {slope:6.2f}\n```\n\nA truck with `damage` = {damage} took {response} "
        f"days, at a shop whose EBLUP is ${eblup:.1f}$.",
        [
            Range(
                "Calculate its Pearson residual, which nlme calls the standardized within-group residual.",
                conditional / row_sd,
                {
                    VARIANCE_FUNCTION_IGNORED: conditional / sd,
                    RESIDUALS_CONFUSED: (conditional + eblup) / row_sd,
                    RATIO_TAKEN_FOR_VARIANCES: conditional / (sd * multiplier**0.5),
                    DIVIDED_BY_VARIANCE: conditional / row_sd**2,
                },
                [
                    "Within-group means conditional, so the EBLUP is part of the fitted value.",
                    "The variance function multiplies the residual StdDev. Find this row's multiplier.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: (response - carry(fitted)) / carry(sd * carry(multiplier))
                ),
                single_option=True,
                remark="The shops' StdDev plays no part, and this row's standard deviation is above the printed Residual.",
            )
        ],
        "A within-group residual is conditional, so subtract the fixed part and the EBLUP: "
        rf"$$e = {response} - ({intercept:.1f} + {slope:.1f} \times {damage} {eblup:+.1f}) = {conditional:.1f}.$$ "
        "The call has `weights`, so the residuals are heteroscedastic and each row has its own standard deviation. Under "
        rf"`{kind}` it is the printed Residual times {rule}: $${sd:.2f} \times {substitution} \approx {row_sd:.3f}.$$ "
        rf"The Pearson residual is ${conditional:.1f}/{row_sd:.3f} \approx {conditional / row_sd:.2f}$. Measured against the "
        "printed Residual alone the repair would look far more unusual than it is, since repairs like it are expected to "
        "vary more.",
        parameters={
            "intercept": intercept,
            "slope": slope,
            "damage": damage,
            "sd": sd,
            "eblup": eblup,
            "kind": kind,
            "parameter": parameter,
            "response": response,
        },
    )


@register_exercise("13-outlying-cluster", "Which shop is out of line?", "B4", 3, section="13.8")
def build_outlying_cluster(draw: SeededRandom) -> Problem:
    shop_sd, k = draw.next_integer(2, 4), draw.choose_item([4, 9])
    model, names = build_intercept_model(shop_sd**2, k * shop_sd**2), [f"Shop {letter}" for letter in "PQRST"]
    sizes = draw.shuffle_items(draw.next_integer(*limits) for limits in ((1, 2), (3, 5), (6, 12), (15, 30), (40, 80)))
    sds = [shop_sd * math.sqrt(model.credibility(size)) for size in sizes]
    targets = draw.shuffle_items(
        [draw.next_decimal(2.9, 3.4, 0.1), *(draw.next_decimal(1.6, 2.6, 0.1) for _ in range(4))]
    )
    eblups = [round(draw.choose_item([-1, 1]) * target * sd, 1) for target, sd in zip(targets, sds, strict=True)]
    scores = [eblup / sd for eblup, sd in zip(eblups, sds, strict=True)]
    best, largest = targets.index(max(targets)), max(range(5), key=lambda index: abs(eblups[index]))
    draw.require(best != largest or draw.uniform() < 0.3)
    working = [
        [name, f"${size}/({size} + {k})$", f"{sd:.2f}", f"${score:.2f}$"]
        for name, size, sd, score in zip(names, sizes, sds, scores, strict=True)
    ]
    return Problem(
        f"An insurer fits {format_call('days ~ damage')} to repairs at 300 shops. The StdDev is {shop_sd} for the "
        f"intercept and {math.isqrt(k) * shop_sd} for the residual. Treat all the parameters as known. Five shops have "
        "been picked out for review.\n\n"
        + format_table(["", "Repairs", "EBLUP"], zip(names, sizes, eblups, strict=True)),
        [
            Choice(
                "Which shop's EBLUP is the most extreme, relative to the standard deviation that the model implies for "
                "the EBLUP of a shop of its size?",
                names[best],
                {
                    names[index]: (EBLUP_NOT_SCALED if index == largest else SIZE_JUDGED_ALONE).with_reason(
                        f"Its EBLUP is {'the largest in days, but is ' if index == largest else ''}only "
                        f"{abs(scores[index]):.1f} of its own standard deviations from zero."
                    )
                    for index in range(5)
                    if index != best
                },
                [
                    "EBLUPs of shops of different sizes do not have the same variance.",
                    r"$\text{Var}(\hat u_j) = Z_j \sigma^2_\text{shop}$, where $Z_j = n_j/(n_j + k)$.",
                ],
            )
        ],
        "Shrinkage pulls a small shop's EBLUP toward zero, so a plot of raw EBLUPs can hide an unusual small shop. An "
        r"EBLUP has variance $Z \sigma^2_\text{shop}$, where $Z = n/(n + k)$ and "
        rf"$k = {math.isqrt(k) * shop_sd}^2/{shop_sd}^2 = {k}$. Divide each by its standard deviation, ${shop_sd}\sqrt{{Z}}$."
        f"\n\n{format_table(['', '$Z$', 'Standard deviation', 'EBLUP over it'], working)}\n\n{names[best]} is the "
        "farthest from zero on that scale, so its records are the first to check.",
        parameters={"shop_sd": shop_sd, "k": k, "names": names, "sizes": sizes, "eblups": eblups},
    )
