"""Reading and calculating measures of a cluster's influence."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from statistics import linear_regression

from xclass.bank.chapters.c13_output_and_diagnostics.deletion import (
    DELETION_FORMULA,
    Influence,
    compute_influences,
    format_influence_table,
    simulate_odd_shops,
)
from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    COEFFICIENT_COUNT_OMITTED,
    COOK_DISTANCE_NOT_SQUARED,
    COVARIANCE_INFLUENCE_MISREAD,
    DIFFERENT_DATA_COMPARED,
    ESTIMATES_TAKEN_AS_INDEPENDENT,
    FACTOR_2_MISSED_IN_DISTANCE,
    FIXED_INFLUENCE_MISREAD,
    FULL_FIT_USED,
    OVERALL_INFLUENCE_MISREAD,
    PRECISION_MISREAD,
    PRESS_MISREAD,
    RATIO_INVERTED,
    RESIDUALS_CONFUSED,
    SD_AS_VARIANCE,
    TRACE_MISREAD,
    WRONG_FIT_STANDARD_ERRORS,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import (
    PLANS,
    REPAIR_SCENARIO,
    compute_estimate_correlation,
    format_call,
    format_printout_excerpt,
    simulate_repair_days,
)
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.scenario_claims import draw_statements, list_measured_claims
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table, join_words
from xclass.questions.answer_range import Range
from xclass.questions.number import Number
from xclass.questions.statements import Claim
lazy from xclass.fitting.result import Fit, fit

_ML_SETTING = f"{REPAIR_SCENARIO} It fits {format_call('days ~ month', 'method = "ML"')}, and then refits without each shop in turn."
# For each question: the measures that must agree on the leading shop, the claim, the column's description and the mistake.
_RANKINGS = (
    (
        ("cook_distance", "mdffits"),
        "Shop {} has the greatest influence on the estimates of the fixed effects.",
        "Cook's D and MDFFITS measure how far the coefficients move, and both are",
        FIXED_INFLUENCE_MISREAD,
    ),
    (
        ("covariance_cook_distance",),
        "Shop {} has the greatest influence on the estimates of the covariance parameters.",
        "Cook's D CovParms measures how far the two variances move, and it is",
        COVARIANCE_INFLUENCE_MISREAD,
    ),
    (
        ("likelihood_distance",),
        "Shop {} has the greatest overall influence, on all the parameters together.",
        "The likelihood distance is the overall measure, and it is",
        OVERALL_INFLUENCE_MISREAD,
    ),
    (
        ("press",),
        "Shop {}'s responses are the worst predicted by a fit to the other shops.",
        "PRESS sums the squared errors of those predictions, and it is",
        PRESS_MISREAD,
    ),
)


def _generate_influence_claims(influences: Mapping[int, Influence]) -> Iterator[Claim]:
    def rank_shops(measure: str) -> list[int]:
        return sorted(influences, key=lambda shop: -getattr(influences[shop], measure))

    def has_clear_leader(measure: str, leader: int) -> bool:
        values = {shop: getattr(influence, measure) for shop, influence in influences.items()}
        return all(values[leader] > 1.1 * value + 0.02 for shop, value in values.items() if shop != leader)

    # A false claim names a shop that stands out in another column.
    suspects = sorted(
        {rank_shops(measures[0])[0] for measures, *_ in _RANKINGS} | set(rank_shops("likelihood_distance")[:2])
    )
    for measures, template, description, mistake in _RANKINGS:
        leader = rank_shops(measures[0])[0]
        if all(has_clear_leader(measure, leader) for measure in measures):
            for shop in suspects:
                yield Claim(template.format(shop), shop == leader, f"{description} largest for shop {leader}.", mistake)
    for shop, influence in influences.items():
        ratio = influence.covariance_ratio
        if shop in [*suspects, rank_shops("covariance_ratio")[0]]:
            yield from list_measured_claims(
                ratio,
                (0.9, 1.1),
                f"Taken together, the fixed effects are estimated less precisely without shop {shop}.",
                f"Its COVRATIO is {ratio:.2f}, so the determinant of the estimates' covariance matrix {'rises' if ratio > 1 else 'falls'} when it is deleted.",
                PRECISION_MISREAD,
                f"Taken together, the fixed effects are estimated more precisely without shop {shop}.",
            )
    for (shop, first), (other, second) in permutations(influences.items(), 2):
        gap = first.covariance_trace - second.covariance_trace
        ratio_gap = abs(first.covariance_ratio - 1) - abs(second.covariance_ratio - 1)
        log_gap = abs(math.log(first.covariance_ratio)) - abs(math.log(second.covariance_ratio))
        if min(gap * ratio_gap, gap * log_gap) > 0.01:
            yield from list_measured_claims(
                gap,
                (-0.1, 0.1),
                f"Deleting shop {shop} changes the precision of the fixed effects more than deleting shop {other} does.",
                f"COVTRACE is 0 for no change. It is {first.covariance_trace:.2f} for shop {shop} and {second.covariance_trace:.2f} for shop {other}, and the distances of their COVRATIOs from 1 agree.",
                TRACE_MISREAD,
            )


@register_exercise(
    "13-influence-table", "A table of influence measures", "B4", 3, topic="case-study judgement", section="13.9"
)
def build_influence_table(draw: SeededRandom) -> Problem:
    _, influences = compute_influences(simulate_odd_shops(draw))
    return Problem(
        f"{_ML_SETTING}\n\n{format_influence_table(influences)}",
        [
            draw_statements(
                draw,
                _generate_influence_claims(influences),
                "For each statement, ask 'influence on what?' and pick the column before you look at its numbers.",
            )
        ],
        "Each row compares the full fit with a fit that leaves out one shop, and each column watches a different thing. "
        "The likelihood distance covers all the parameters. Cook's D and MDFFITS cover the values of the fixed effects, "
        "while COVRATIO and COVTRACE cover their precision. The CovParms column covers the variances, and PRESS the "
        "predictions for the deleted shop. A shop can lead one column and be ordinary in another.",
    )


@register_exercise("13-likelihood-distance", "Likelihood distance", "B4", 2, section="13.9")
def build_likelihood_distance(draw: SeededRandom) -> Problem:
    full_loglik, influences = compute_influences(simulate_odd_shops(draw))
    shop = max(influences, key=lambda each: influences[each].likelihood_distance)
    full, reduced = round(full_loglik, 2), round(influences[shop].reduced_loglik, 2)
    displaced = round(full_loglik - influences[shop].likelihood_distance / 2, 2)
    rows = [
        ["All shops", "All shops", f"{full:.2f}"],
        ["All shops", f"Without shop {shop}", f"{displaced:.2f}"],
        [f"Without shop {shop}", f"Without shop {shop}", f"{reduced:.2f}"],
    ]
    return Problem(
        f"{_ML_SETTING}\n\n{format_table(['Data evaluated', 'Estimates used', 'Log-likelihood'], draw.shuffle_items(rows))}",
        [
            Number(
                f"What is the likelihood distance for shop {shop}?",
                2 * (full - displaced),
                {FACTOR_2_MISSED_IN_DISTANCE: full - displaced, DIFFERENT_DATA_COMPARED: 2 * (reduced - full)},
                ["Change the estimates, and keep the data the same.", "Double the fall in the log-likelihood."],
            )
        ],
        "The likelihood distance asks how much worse the *whole* data set is described when the estimates come from "
        rf"the fit without the shop. It is $2\,[\ell(\hat\psi) - \ell(\hat\psi_{{(-j)}})]$, where $\psi$ stands for all the "
        rf"parameters and both terms use all the data: $$2 \times ({full:.2f} + {-displaced:.2f}) = {2 * (full - displaced):.2f}.$$ "
        f"The ${reduced:.2f}$ is higher mainly because it adds up fewer rows, so it cannot be compared with the others. "
        "The distance is never negative, since the full fit's estimates maximize the full likelihood. Judge its size "
        "beside the other shops' distances.",
        parameters={"full": full, "displaced": displaced, "reduced": reduced},
    )


def _fit_with_and_without_shop(draw: SeededRandom, is_centered: bool) -> tuple[int, Fit, Fit]:
    """Return a shop with an odd level and slope, the REML fit to all shops, and the fit without that shop."""
    shop_count = draw.next_integer(8, 12)
    data, shop = (
        simulate_repair_days(draw, shop_count, 7, shop_sd=2, sd=3, trend=1.5, plans=PLANS[:1]),
        draw.next_integer(1, shop_count),
    )
    level, tilt = draw.next_integer(7, 14), draw.choose_item([-1, 1]) * float(draw.next_decimal(1, 2.5, 0.1))
    data["days"] += (level + tilt * (data.month - 3)) * (data.shop == shop)
    data["month"] -= 3 * is_centered
    full, reduced = fit(DELETION_FORMULA, data), fit(DELETION_FORMULA, data[data.shop != shop])
    draw.require(not reduced.boundary)
    return shop, full, reduced


@register_exercise("13-mdffits", "Cook's D and MDFFITS", "B4", 3, section="13.9")
def build_mdffits(draw: SeededRandom) -> Problem:
    is_cook = draw.choose_item([True, False])
    shop, *fits = _fit_with_and_without_shop(draw, is_centered=True)
    (beta, reduced_beta), (se, reduced_se) = (
        [each.fixed[column].map("{:.3g}".format).to_numpy(float) for each in fits] for column in ("estimate", "se")
    )
    changes, (divisors, other_divisors) = beta - reduced_beta, (se, reduced_se) if is_cook else (reduced_se, se)
    name, key = "Cook's D" if is_cook else "MDFFITS", ((changes / divisors) ** 2).mean()
    rows = [
        [effect, *(f"{values[index]:#.3g}" for values in (beta, se, reduced_beta, reduced_se))]
        for index, effect in enumerate(["Intercept", "month"])
    ]
    terms = " + ".join(
        rf"({format_number(change)}/{divisor:#.3g})^2" for change, divisor in zip(changes, divisors, strict=True)
    )
    return Problem(
        f"An insurer fits {format_call('days ~ month')} to repair times, with and without shop {shop}. Month is "
        "centered, so the two estimates are uncorrelated in each fit.\n\n"
        + format_table(
            ["Effect", "Estimate, all shops", "Std. error", f"Estimate without shop {shop}", "Std. error"], rows
        ),
        [
            Range(
                f"Calculate {name} for the influence of shop {shop} on the fixed effects.",
                key,
                {
                    WRONG_FIT_STANDARD_ERRORS: ((changes / other_divisors) ** 2).mean(),
                    COEFFICIENT_COUNT_OMITTED: 2 * key,
                    COOK_DISTANCE_NOT_SQUARED: abs(changes / divisors).mean(),
                },
                [
                    "Put each coefficient's change in standard errors, square, and average over the coefficients.",
                    "Cook's D uses the full fit's standard errors, and MDFFITS those of the fit without the shop.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: (
                        sum(
                            carry(carry(carry(change) / divisor) ** 2)
                            for change, divisor in zip(changes, divisors, strict=True)
                        )
                        / 2
                    )
                ),
                single_option=True,
                remark="Check that both coefficients are in your sum, each with its own standard error.",
                end_weight=100,
            )
        ],
        "Both measures ask how far the coefficients move when the shop is deleted. With uncorrelated estimates, each is "
        r"the average over the $p$ coefficients of $(\text{change}/\text{standard error})^2$. Cook's D takes its "
        "standard errors from the full fit, and MDFFITS from the fit without the shop.\n\n"
        f"The intercept changes by ${beta[0]:#.3g} - {reduced_beta[0]:#.3g} = {format_number(changes[0])}$ and the slope by "
        rf"${beta[1]:#.3g} - {reduced_beta[1]:#.3g} = {format_number(changes[1])}$. With $p = 2$, {name} is "
        rf"$$\frac{{{terms}}}{{2}} \approx {key:.3f}.$$ So deleting this one shop moves a typical coefficient by about "
        f"{key**0.5:.1f} of those standard errors. An odd shop inflates the full fit's standard errors, which can make "
        "its Cook's D look milder than its MDFFITS.",
        parameters={"beta": beta, "se": se, "reduced_beta": reduced_beta, "reduced_se": reduced_se, "is_cook": is_cook},
    )


@register_exercise("13-covariance-ratio", "Influence on precision", "B4", 3, section="13.9")
def build_covariance_ratio(draw: SeededRandom) -> Problem:
    shop, *fits = _fit_with_and_without_shop(draw, is_centered=False)
    full, reduced = ((*each.fixed.se, round(compute_estimate_correlation(each), 3)) for each in fits)

    def compute_determinant(printed: Sequence[float], carry: Carry = float) -> float:
        se0, se1, correlation = printed
        return carry((carry(se0) * carry(se1)) ** 2 * carry(1 - correlation**2))

    def format_determinant(printed: Sequence[float]) -> str:
        se0, se1, correlation = printed
        return rf"{se0:.4f}^2 \times {se1:.4f}^2 \times (1 - {-correlation:.3f}^2) \approx {compute_determinant(printed):.4g}"

    key = compute_determinant(reduced) / compute_determinant(full)
    draw.require(abs(key - 1) > 0.1)
    blocks = [format_printout_excerpt(each, "Fixed effects", "Standardized") for each in fits]
    return Problem(
        f"{REPAIR_SCENARIO} It fits {format_call('days ~ month')} to all the shops:\n\n{blocks[0]}\n\n"
        f"It then refits without shop {shop}:\n\n{blocks[1]}",
        [
            Range(
                f"Calculate the covariance ratio (COVRATIO) of the fixed effects for shop {shop}.",
                key,
                {
                    RATIO_INVERTED: 1 / key,
                    SD_AS_VARIANCE: key**0.5,
                    ESTIMATES_TAKEN_AS_INDEPENDENT: compute_determinant([*reduced[:2], 0])
                    / compute_determinant([*full[:2], 0]),
                },
                [
                    "It is a ratio of determinants of the estimates' covariance matrices, with the refit on top.",
                    r"For two estimates with correlation $r$, the determinant is $\text{se}_0^2\,\text{se}_1^2\,(1 - r^2)$.",
                ],
                alternatives=[
                    *(
                        value / compute_determinant(full)
                        for value in list_rounded_results(lambda carry: compute_determinant(reduced, carry))
                    ),
                    *(
                        compute_determinant(reduced) / value
                        for value in list_rounded_results(lambda carry: compute_determinant(full, carry))
                    ),
                ],
                single_option=True,
                remark="The Value column is not needed. Each fit supplies two standard errors and one correlation.",
                end_weight=3,
            )
        ],
        "The covariance ratio measures influence on precision, not on the estimates themselves. It is the determinant of "
        r"$\widehat{\text{Var}}(\hat\beta)$ without the shop, over the determinant with it. A 2 × 2 covariance matrix has "
        r"determinant $\text{se}_0^2\,\text{se}_1^2\,(1 - r^2)$, where $r$ is in the Correlation block."
        rf" $$\text{{Without the shop}} = {format_determinant(reduced)}$$ $$\text{{With it}} = {format_determinant(full)}$$ "
        rf"The ratio is ${compute_determinant(reduced):.4g}/{compute_determinant(full):.4g} \approx {key:.3f}$. "
        + (
            "It is below 1, so the estimates are more precise without this shop, although there are fewer data. The shop was inflating the estimated variances."
            if key < 1
            else "It is above 1, so the estimates are less precise without this shop, as is usual when data are removed."
        ),
        parameters={"full": full, "reduced": reduced},
    )


@register_exercise("13-press", "PRESS for one shop", "B4", 3, section="13.9")
def build_press(draw: SeededRandom) -> Problem:
    reduced_intercept, reduced_slope, sign = (
        draw.next_decimal(24, 32, 0.1),
        draw.next_decimal(0.8, 2, 0.1),
        draw.choose_item([-1, 1]),
    )
    shop_count, months = draw.next_integer(6, 9), range(4)
    responses = [round(reduced_intercept + reduced_slope * month + sign * draw.next_integer(2, 9)) for month in months]
    errors = [y - reduced_intercept - reduced_slope * month for month, y in enumerate(responses)]
    # In a balanced design, the fixed line is the average of the shops' least squares lines.
    own_slope, own_intercept = linear_regression(months, [float(error) for error in errors])
    intercept, slope = (
        round(reduced_intercept + own_intercept / shop_count, 1),
        round(reduced_slope + own_slope / shop_count, 2),
    )
    full_errors = [y - intercept - slope * month for month, y in enumerate(responses)]
    eblup, key = round(0.8 * sum(full_errors) / 4, 1), sum(error**2 for error in errors)
    fit_rows = [[f"All {shop_count} shops", intercept, slope], ["Without shop 1", reduced_intercept, reduced_slope]]
    working = [[month, y, y - error, error] for month, y, error in zip(months, responses, errors, strict=True)]
    return Problem(
        f"An insurer fits {format_call('days ~ month')} to repair times, with and without shop 1. In the full fit, that "
        f"shop's EBLUP is ${eblup:.1f}$. Its responses in months 0 to 3 are {join_words(responses)} days.\n\n"
        + format_table(["Fit", "Intercept", "Slope"], fit_rows),
        [
            Range(
                "Calculate the PRESS statistic for shop 1.",
                key,
                {
                    FULL_FIT_USED: sum(error**2 for error in full_errors),
                    RESIDUALS_CONFUSED: sum((error - eblup) ** 2 for error in errors),
                },
                [
                    "Predict the shop's four responses from a fit that has never seen it.",
                    "Such a fit has no EBLUP for the shop. Square each error of prediction, and add.",
                ],
                alternatives=list_rounded_results(lambda carry: sum(carry(error**2) for error in errors)),
                single_option=True,
                remark="All four errors of prediction have the same sign here, and the result is in squared days.",
                end_weight=3,
            )
        ],
        "PRESS is the prediction error sum of squares: it shows how well the other shops predict this one. A PRESS "
        r"residual is $y - x'\hat\beta_{(-j)}$, from the fit without shop $j$. That fit has no EBLUP for the shop, so the "
        rf"prediction is the marginal one, ${reduced_intercept:.1f} + {reduced_slope:.1f} \times \text{{month}}$."
        f"\n\n{format_table(['Month', 'Response', 'Prediction', 'PRESS residual'], working)}\n\n"
        rf"$$\text{{PRESS}} = {' + '.join(f'{abs(error):.1f}^2' for error in errors)} = {key:.2f}$$ "
        "The full fit's marginal residuals give a smaller sum, because the shop has pulled that line toward itself.",
        parameters={
            "responses": responses,
            "beta": (intercept, slope),
            "reduced_beta": (reduced_intercept, reduced_slope),
            "eblup": eblup,
        },
    )
