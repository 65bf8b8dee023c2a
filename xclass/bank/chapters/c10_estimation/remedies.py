"""Choosing the remedy for a failed fit from its last iteration."""

from xclass.bank.chapters.c10_estimation.convergence import REMEDIES
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_matrix, format_number, format_table
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice


def _draw_failed_search(draw: SeededRandom, case_index: int) -> tuple[str, list[str]]:
    """Return the evidence of a search that calls for remedy `case_index` (0 to 2), and a verdict on each of those three."""
    intercept_sd, residual_sd = draw.next_integer(60, 140) / 10, draw.next_integer(50, 90) / 10
    covariate, largest = draw.choose_item(
        [("annual miles", 10**6), ("payroll in dollars", 10**6), ("insured value in dollars", 10**6)]
        if case_index == 1
        else [("the year", 5), ("the drivers' average years of service", 10), ("the average vehicle age", 10)]
    )
    reach = draw.next_integer(2, 9) / 1000 if case_index == 2 else draw.next_integer(5, 14)
    sds = [intercept_sd, reach / largest, residual_sd]
    plausible_start = [10, 10 / largest, 10]
    inflation = draw.choose_item([200, 500, 1000])
    start = [10 * inflation] * 3 if case_index == 0 else plausible_start
    last = [sd * inflation * draw.next_integer(2, 9) for sd in sds] if case_index == 0 else sds
    names = ["Intercept", "Slope", "Residual"]
    rows = [
        [name, *(format_number(float(f"{value:.3g}")) for value in values)]
        for name, *values in zip(names, start, last, strict=True)
    ]
    evidence = (
        f"It has a random intercept and a random slope on {covariate}, which runs from about 0 to {largest:,}. "
        + (
            "The table shows the one search that she has run."
            if case_index == 0
            else "The table shows one search, and others from different starts stopped at nearly the same values."
        )
        + f"\n\n{format_table(['Standard deviation', 'Starting value', 'Last iteration'], rows)}\n\n"
        "She needs a predicted effect for each fleet, and wants to keep every random effect that matters."
    )
    if case_index == 0:
        return evidence, [
            f"The loss ratios vary by tens of points, yet the search began with standard deviations of {10 * inflation:,} and ended far from any plausible values. It never came near the maximum, so it says nothing against the model. Start again from values of a sensible size.",
            f"The covariate runs only to {largest}, so its units are no obstacle.",
            "A search that never came near the maximum is no evidence that a random effect is unnecessary.",
        ]
    working = rf"Across the covariate's range, one standard deviation of the slope moves a loss ratio by ${format_number(reach / largest)} \times {largest} = {format_number(reach)}$ points, beside a residual standard deviation of {format_number(residual_sd)}."
    return evidence, [
        "Several starts have already led to the same values.",
        f"{working} So the slopes really differ, and the figure is tiny only because of its units. Dividing the covariate by {largest:,} gives the same model on a workable scale."
        if case_index == 1
        else "New units would enlarge the figure, but the slope's effect on the loss ratios would still be negligible.",
        "The slope's standard deviation looks tiny, but its effect across the covariate's range is large."
        if case_index == 1
        else f"{working} That is negligible in any units: the slope's variance is heading for zero. Removing the random slope keeps the intercepts that she needs.",
    ]


def _draw_residual_covariances(draw: SeededRandom, is_symmetric: bool) -> list[list[int]]:
    """Return a 4 x 4 covariance matrix with a negative mean covariance: nearly compound symmetric, or without pattern.

    It is diagonally dominant, and so positive definite.
    """
    variance, covariance = draw.next_integer(70, 110), -draw.next_integer(11, 19)
    variances = (
        [variance + draw.next_integer(-2, 2) for _ in range(4)]
        if is_symmetric
        else draw.shuffle_items(round(variance * ratio) for ratio in (1.4, 1.9, 2.8, 4))
    )
    covariances = iter(
        [covariance + draw.next_integer(-1, 1) for _ in range(6)]
        if is_symmetric
        else draw.shuffle_items(each + draw.next_integer(-3, 3) for each in (-33, -29, -24, -4, 15, 27))
    )
    upper = {(i, j): next(covariances) for i in range(4) for j in range(i + 1, 4)}
    return [[variances[i] if i == j else upper[min(i, j), max(i, j)] for j in range(4)] for i in range(4)]


@register_exercise(
    "10-choose-remedy",
    "The fit has failed",
    "B3",
    3,
    topic="convergence remedies",
    section="10.7",
    replaces="10-next-step",
)
def build_choose_remedy(draw: SeededRandom) -> Problem:
    case_index, fleet_count = draw.next_integer(0, 4), 100 * draw.next_integer(8, 20)
    if case_index < 3:
        evidence, verdicts = _draw_failed_search(draw, case_index)
        verdicts += ["A marginal model has no random effects, so it could not predict the fleets' effects."] * 2
    else:
        covariances = _draw_residual_covariances(draw, is_symmetric=case_index == 3)
        evidence = (
            "Its only random effect is an intercept, whose variance goes to zero from every start. Each fleet is seen in the same four years, and the residuals from the fixed part have this sample covariance matrix.\n\n"
            f"$${format_matrix(covariances)}$$\n\nShe needs only the fixed effects, and wants the simplest covariance structure that matches the data."
        )
        verdicts = [
            "Every start has already led to the boundary.",
            "There is no random slope, so no covariate's units affect $D$.",
            "That leaves independent residuals, and ignores the clear covariances in the matrix.",
            "The variances are nearly equal, and so are the covariances, which are negative. A random intercept cannot give a negative covariance, so its variance stops at zero. Its implied marginal model, compound symmetry, has the same two parameters and allows one."
            if case_index == 3
            else "That is compound symmetry, with one variance and one covariance, which this matrix plainly lacks.",
            "That spends ten parameters on a matrix that two describe."
            if case_index == 3
            else "The variances are far from equal, and the covariances differ in size and sign. Neither a random intercept nor its implied marginal model can match that. With so many fleets and only four years, all ten entries can be estimated freely.",
        ]
    remedies = list(REMEDIES)
    return Problem(
        f"An actuary's mixed model for the yearly loss ratios of {fleet_count:,} truck fleets does not give a usable fit. Most of the loss ratios lie between 40 and 100 points. {evidence}",
        [
            Choice(
                "Which step best meets her need?",
                remedies[case_index],
                {
                    remedy: Mistake(f"wrong remedy: {remedy.lower()}", REMEDIES[remedy], "10.7", verdict)
                    for remedy, verdict in zip(remedies, verdicts, strict=True)
                    if remedy != remedies[case_index]
                },
                [
                    "Is the trouble in the search, or in the model? Judge each figure against the scale of the loss ratios.",
                    "What does each remedy give up, and can she spare it?",
                ],
            )
        ],
        f"A failed fit is a fault either of the search or of the model, and the remedy should give up no more than it has to.\n\n{verdicts[case_index]}",
    )
