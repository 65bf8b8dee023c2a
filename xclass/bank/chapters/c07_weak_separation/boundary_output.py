"""An exercise on nlme output whose variance between clusters may be on the boundary."""

import math

import numpy as np

from xclass.bank.chapters.c07_weak_separation.mistakes import (
    BOUNDARY_MISREAD,
    ESTIMATE_FOR_INTERVAL,
    PRINTED_SD_AS_VARIANCE,
)
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_number
from xclass.questions.statements import Claim, Statements
lazy from xclass.fitting.result import fit
lazy from xclass.fitting.transcripts import format_fit_transcript


def _list_boundary_claims(group: str, is_boundary: bool) -> list[Claim]:
    """Return claims whose truth depends on whether the variance for `group` is estimated as zero."""
    estimate = f"The {group} variance is estimated as {'zero' if is_boundary else 'well above zero'}."
    claims_true_on_boundary = {
        "Dropping the random intercept would leave the REML log-likelihood practically unchanged.": "Dropping the term sets that variance to zero, which lowers the likelihood unless it was zero already.",
        f"Each {group}'s conditional prediction is practically equal to the marginal prediction.": "The EBLUPs are all zero when that variance is zero, and otherwise follow the clusters' averages.",
        f"The {group} averages vary no more than the residual variance alone would lead us to expect.": "The estimate is positive just when the averages vary by more than their sampling variation explains.",
    }
    claims_true_inside = {
        f"The {group} with the highest average has an EBLUP that is clearly above zero.": "An EBLUP is a credibility factor times a deviation, and the factor is zero just when that variance is.",
        f"The fitted model makes two claims from one {group} positively correlated.": "That variance is the covariance of two such claims.",
    }
    return [
        Claim(text, is_boundary == is_true_on_boundary, f"{reason} {estimate}", BOUNDARY_MISREAD)
        for is_true_on_boundary, claims in [(True, claims_true_on_boundary), (False, claims_true_inside)]
        for text, reason in claims.items()
    ]


def _draw_threshold(draw: SeededRandom, value: float) -> float:
    """Draw a number with two significant figures that is at least 10% above or below `value`."""
    return float(f"{value * draw.choose_item([0.7, 0.85, 1.2, 1.4]):.2g}")


@register_exercise(
    "07-small-variance-output", "Is the variance there?", "B3", 3, replaces="07-zero-in-the-output", section="7.6"
)
def build_small_variance_output(draw: SeededRandom) -> Problem:
    """Ask three statements about a small balanced fit, which is on the boundary in half of the variants."""
    group, level_count, size = (
        draw.choose_item(["office", "region", "broker"]),
        draw.next_integer(5, 8),
        draw.next_integer(4, 8),
    )
    is_boundary, residual_sd = draw.choose_item([True, False]), draw.next_integer(4, 9)
    deviations = np.reshape(draw.next_normals(level_count * size, residual_sd), (level_count, size))
    means = deviations.mean(axis=1, keepdims=True)
    within = deviations - means
    # Scale the cluster means to a chosen ratio of mean squares, which is below 1 just for a boundary estimate.
    f_ratio = float(draw.next_decimal(0.5, 0.9, 0.05) if is_boundary else draw.next_decimal(2.5, 6, 0.25))
    within_mean_square = (within**2).sum() / (level_count * (size - 1))
    means *= math.sqrt(f_ratio * within_mean_square / size) / means.std(ddof=1)
    days = (draw.next_integer(30, 45) + means + within).round(1)
    design = Design.from_labels(**{group: np.repeat(range(level_count), size)})
    fitted = fit(f"days ~ 1 + (1 | {group})", design.frame.assign(days=days.ravel()))
    between, residual = fitted.variances[group], fitted.variances["residual"]
    lower_sd, upper_sd = (round(math.sqrt(limit), 2) for limit in fitted.intervals().loc[group, ["lower", "upper"]])
    between_sd, residual_sd_estimate = (format_number(math.sqrt(variance)) for variance in (between, residual))
    total, average_variance = between + residual, between + residual / size
    total_limit, average_limit, trial_variance = (
        _draw_threshold(draw, value) for value in (total, average_variance, upper_sd**2)
    )
    icc_limit = draw.choose_item([0.05, 0.1]) if is_boundary else _draw_threshold(draw, between / total)
    numeric_claims = [
        Claim(
            f"The estimated marginal variance of one claim is greater than {format_number(total_limit)}.",
            total > total_limit,
            rf"It is the sum of the two variances, ${between_sd}^2 + {residual_sd_estimate}^2 \approx {total:.1f}$.",
            PRINTED_SD_AS_VARIANCE,
        ),
        Claim(
            f"The estimated marginal variance of one {group}'s average is less than {format_number(average_limit)}.",
            average_variance < average_limit,
            rf"Only the residual variance is divided by the {size} claims: ${between_sd}^2 + {residual_sd_estimate}^2/{size} \approx {format_number(average_variance, 3)}$.",
            PRINTED_SD_AS_VARIANCE,
        ),
        Claim(
            f"The estimated intraclass correlation is less than {format_number(icc_limit)}.",
            between / total < icc_limit,
            rf"It is the {group} variance over the total, ${between_sd}^2/({between_sd}^2 + {residual_sd_estimate}^2) \approx {format_number(between / total, 3)}$.",
            PRINTED_SD_AS_VARIANCE,
        ),
    ]
    interval_claim = Claim(
        f"A true {group} variance of {format_number(trial_variance)} is consistent with the data, at the 95% level.",
        trial_variance < upper_sd**2,
        rf"It is a standard deviation of $\sqrt{{{format_number(trial_variance)}}} = {math.sqrt(trial_variance):.2f}$, and the interval runs from {format_number(lower_sd)} to {format_number(upper_sd)}.",
        ESTIMATE_FOR_INTERVAL,
    )
    part = Statements(
        "Which of these statements are true?",
        [draw.choose_item(_list_boundary_claims(group, is_boundary)), draw.choose_item(numeric_claims), interval_claim],
        ["The line that starts `StdDev:` gives standard deviations, and the first is between clusters."],
    )
    conclusion = (
        f"The {group} variance is a boundary estimate, so the fit equals one with no random intercept. That does not "
        "show that the true variance is zero"
        if is_boundary
        else f"The {group} variance is estimated as positive, but its size is uncertain"
    )
    solution = fill_template(
        r"""The `StdDev` line gives standard deviations, so square them to get the variance components.

        $$\text{Between clusters} = @between_sd^2 \approx @between, \qquad \text{residual} = @residual_sd^2 \approx @residual$$

        @conclusion: with only @level_count @{group}s, the interval allows a variance as large as
        $@upper_sd^2 \approx @upper_variance$. Statements about the fitted model follow from the estimates, and a statement
        about the true variance needs the interval.""",
        between_sd=between_sd,
        between=between,
        residual_sd=residual_sd_estimate,
        residual=residual,
        conclusion=conclusion,
        level_count=level_count,
        group=group,
        upper_sd=upper_sd,
        upper_variance=round(upper_sd**2, 1),
    )
    transcript = format_fit_transcript(fitted, "fit", "claims", is_brief=True)
    transcript = transcript.partition("Estimated on the boundary")[0].rstrip()  # nlme prints no such note
    prompt = (
        f"An insurer models the days taken to settle a claim. There are {size} claims from each of {level_count} {group}s."
        f"\n\n```\n{transcript}\n```\n\nA 95% profile likelihood interval "
        f"for the standard deviation between {group}s runs from {format_number(lower_sd)} to {format_number(upper_sd)}."
    )
    return Problem(prompt, [part], solution, parameters={"days": days})
