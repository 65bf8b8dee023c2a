"""Exercises on variance estimates of zero."""

import math
from statistics import NormalDist

from xclass.bank.chapters.c07_weak_separation.mistakes import (
    BOUNDARY_AS_FAILURE,
    BOUNDARY_AS_UNIDENTIFIED,
    COMPLEMENT_GIVEN,
    NEGATIVE_VARIANCE_REPORTED,
    ONE_LIMIT_USED,
    RESIDUAL_NOT_DIVIDED,
    RESIDUAL_NOT_SUBTRACTED,
    ZERO_AS_EQUAL_MEANS,
    ZERO_ESTIMATE_AS_PROOF,
)
from xclass.bank.chapters.c07_weak_separation.scenarios import SCENARIO, compute_difference_variance
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.choice import Choice
from xclass.questions.number import Number


@register_exercise("07-chance-of-zero", "The chance of finding nothing", "B1", 2, core=False, section="7.6")
def build_chance_of_zero(draw: SeededRandom) -> Problem:
    """Ask for the probability that a moment estimate from one pair is zero."""
    sd_ratio, total = draw.next_decimal(0.4, 0.8, 0.1), draw.choose_item([10, 20, 50])
    residual, shop_variance = total * sd_ratio**2, total * (1 - sd_ratio**2)
    variance, cdf = compute_difference_variance(shop_variance, residual), NormalDist().cdf
    z = math.sqrt(2 * residual / variance)
    points = [step / 10 for step in range(2, 10)]
    probability = 2 * cdf(z) - 1
    solution = fill_template(
        r"""Her estimate is 0 whenever $d^2/2$ is no more than the residual variance, that is, when $d^2 \le 2
        \times @residual = @limit$. So we need the distribution of $d$. The adjuster's effect cancels, which leaves
        two shop effects and two residuals. That makes $d$ normal, with mean 0.

        $$\text{Var}(d) = 2 \times (@shop_variance + @residual) = @variance$$

        $$\text{Limit in standard units: } z = \sqrt{\frac{@limit}{@variance}} = @z$$

        A small negative difference counts as well as a small positive one, so take the area between $-z$ and $z$.

        $$\text{Probability} = 2 \times \Phi(@z) - 1 = @probability$$

        That is how often she would report no shop variance, though it is really @shop_variance. A boundary estimate
        from so little evidence proves nothing.""",
        residual=residual,
        limit=2 * residual,
        shop_variance=shop_variance,
        variance=variance,
        z=z,
        probability=probability,
    )
    return Problem(
        f"{SCENARIO} All random terms are normal. The true shop variance is {format_number(shop_variance)}, "
        f"and the residual variance is known to be {format_number(residual)}. An analyst has two claims with the same "
        f"adjuster and different shops, which differ by $d$. She estimates the shop variance as $d^2/2 - "
        f"{format_number(residual)}$, or as 0 if that is negative.\n\n"
        + format_table(
            ["$z$", *map(format_number, points)], [[r"$\Phi(z)$", *(f"{cdf(point):.4f}" for point in points)]]
        ),
        [
            Number(
                "What is the probability that her estimate is 0?",
                probability,
                {ONE_LIMIT_USED: cdf(z), COMPLEMENT_GIVEN: 1 - probability, ZERO_ESTIMATE_AS_PROOF: 0},
                ["Between which two limits must $d$ fall?", "Divide them by the standard deviation of $d$."],
            )
        ],
        solution,
        parameters={"shop_variance": shop_variance, "residual": residual},
    )


@register_exercise("07-on-the-boundary", "On the boundary?", "B3", 2, core=False, section="7.6")
def build_on_the_boundary(draw: SeededRandom) -> Problem:
    """Ask for two moment estimates of a variance, one of which is truncated at zero."""
    cluster_size, sampling_variance = draw.choose_item([4, 5, 8, 10]), draw.next_integer(4, 12)
    mean_variances = draw.shuffle_items(
        [sampling_variance + draw.next_decimal(0.5, 6, 0.5), sampling_variance - draw.next_decimal(0.5, 3, 0.5)]
    )
    parts = [
        Number(
            f"In the {region}, the sample variance of the shop averages is {format_number(mean_variance)}. "
            f"What estimate of the shop "
            "variance is reported?",
            max(mean_variance - sampling_variance, 0),
            {RESIDUAL_NOT_SUBTRACTED: mean_variance}
            | (
                {RESIDUAL_NOT_DIVIDED: 0}
                if mean_variance > sampling_variance
                else {NEGATIVE_VARIANCE_REPORTED: mean_variance - sampling_variance}
            ),
            ["How much would the averages vary if all shops were alike?", "Subtract that. Is the result possible?"],
        )
        for region, mean_variance in zip(("north", "south"), mean_variances, strict=True)
    ]
    draw.require(max(mean_variances) < cluster_size * sampling_variance)
    solution = fill_template(
        r"""Shop averages would differ even if all shops were alike, because each holds an average of residuals.
        With $n$ repairs at a shop, its average has variance $\sigma^2_\text{shop} + \sigma^2/n$. So subtract the
        second term from the observed variance of the averages.

        $$\text{Sampling variance of an average: } \frac{\sigma^2}{n} = \frac{@within}{@cluster_size} =
        @sampling_variance$$

        $$\text{(a) North's excess} = @north - @sampling_variance = @north_excess$$

        $$\text{(b) South's excess} = @south - @sampling_variance = @south_excess$$

        A variance cannot be negative, so the @region reports 0, a boundary estimate. Its averages differ by less
        than sampling variation alone would lead us to expect. That does not show that its shops are truly alike.""",
        within=cluster_size * sampling_variance,
        cluster_size=cluster_size,
        sampling_variance=sampling_variance,
        north=mean_variances[0],
        north_excess=mean_variances[0] - sampling_variance,
        south=mean_variances[1],
        south_excess=mean_variances[1] - sampling_variance,
        region="north" if mean_variances[0] < sampling_variance else "south",
    )
    return Problem(
        f"Two regions each fit a model with a random intercept for shop. Every shop has {cluster_size} repairs, "
        f"and in both regions the variance within shops is {cluster_size * sampling_variance}. The shop variance is "
        f"estimated by matching the sample "
        "variance of the shop averages to its expected value, as nearly as a valid model can.",
        parts,
        solution,
        parameters={
            "cluster_size": cluster_size,
            "within": cluster_size * sampling_variance,
            "mean_variances": mean_variances,
        },
    )


@register_exercise("07-zero-in-the-output", "A zero in the output", "B3", 3, core=False, section="7.6")
def build_zero_in_the_output(draw: SeededRandom) -> Problem:
    """Ask what a variance estimate of zero in a printout shows."""
    group, level_count = draw.choose_item(["office", "region", "broker"]), draw.next_integer(4, 7)
    row_count, residual_sd = level_count * draw.next_integer(4, 8), draw.next_decimal(3, 9, 0.1)
    return Problem(
        f"An insurer models settlement times with a fixed intercept and a random intercept for {group}. Each {group} "
        f"has the same number of claims. The fit converges, and part of the output is below.\n\n```\nRandom effects:\n"
        f" Groups   Name        Variance Std.Dev.\n {group:<8} (Intercept) {0:8.2f} {0:8.2f}\n"
        f" Residual             {float(residual_sd**2):8.2f} {float(residual_sd):8.2f}\nNumber of obs: {row_count}, "
        f"groups: {group}, {level_count}\n```",
        [
            Choice(
                "Which conclusion does the output support?",
                f"The {group} averages vary no more than residual noise would explain.",
                {
                    f"The true variance between {group}s has been shown to be zero.": ZERO_ESTIMATE_AS_PROOF,
                    f"The design cannot identify the {group} variance, whatever the responses.": BOUNDARY_AS_UNIDENTIFIED,
                    f"All {level_count} {group}s have exactly the same average in the sample.": ZERO_AS_EQUAL_MEANS,
                    f"The estimate of the fixed intercept is invalid until {group} is dropped.": BOUNDARY_AS_FAILURE,
                },
                [
                    "The estimate compares the spread of the averages with something.",
                    "Would averages differ by chance?",
                ],
            )
        ],
        f"Sampling variation alone gives a {group}'s average a variance of about "
        f"{format_number(residual_sd**2 * level_count / row_count, 3)}. The averages varied no more than that, "
        f"so nothing was left for the {group} variance. With {level_count} {group}s this often happens when "
        "the true variance is positive. The design is identified, and the fit is the same as one without the term.",
    )
