"""Predictions, correlations and residuals computed from the booklet's printouts."""

import math

from xclass.bank.chapters.c17_two_level_clustered.booklet import TwoLevelBooklet
from xclass.bank.chapters.c17_two_level_clustered.mistakes import (
    COVARIATE_NOT_MULTIPLIED,
    EBLUP_DROPPED,
    INTERACTION_OMITTED,
    MARGINAL_RESIDUAL_USED,
    NO_SHRINKAGE,
    RATIO_IGNORED,
    TERM_OMITTED,
    TOTAL_SD_USED,
    WEIGHT_REVERSED,
)
from xclass.bank.chapters.c17_two_level_clustered.scenarios import TREATED
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.distinct_mistakes import drop_close_mistakes
from xclass.bank.common.models import build_intercept_model
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.variance_mistakes import RATIO_NOT_SQUARED, SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.answer_range import Range


def _get_estimates(booklet: TwoLevelBooklet, level: str) -> dict[str, float]:
    """Return the printed estimates that set the variances under the treatment `level`."""
    return {"cluster_sd": booklet.cluster_sd, "control_sd": booklet.control_sd, "ratio": booklet.sd_ratios[level]}


def _carry_variances(carry: Carry, booklet: TwoLevelBooklet, level: str) -> tuple[float, float]:
    """Return the cluster and residual variances under `level`, as worked by hand."""
    residual_sd = carry(carry(booklet.control_sd) * carry(booklet.sd_ratios[level]))
    return carry(carry(booklet.cluster_sd) ** 2), carry(residual_sd**2)


def _format_variances(booklet: TwoLevelBooklet, level: str) -> str:
    cluster_sd, control_sd, ratio = _get_estimates(booklet, level).values()
    return (
        rf"$$\sigma^2_u = {cluster_sd}^2 = {cluster_sd**2:.3f}, \qquad "
        rf"\sigma^2_\text{{{level}}} = ({control_sd} \times {ratio})^2 = {(control_sd * ratio) ** 2:.3f}.$$"
    )


@register_exercise(
    "17-booklet-prediction",
    "Booklet: predict under a treatment",
    "B3",
    3,
    topic="prediction",
    section="17.7",
    booklet=True,
)
def build_booklet_prediction(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TwoLevelBooklet, draw.variant)
    scenario, fitted, data = booklet.scenario, booklet.fits["pooled", "REML"], booklet.data
    eblups, treated_rows = fitted.blups(scenario.cluster).estimate.round(2), data[data[TREATED] == "Yes"]
    # A cluster with a small EBLUP would not tell the conditional prediction from the marginal one.
    cluster = draw.choose_item(
        sorted(set(treated_rows[scenario.cluster]), key=lambda each: (-abs(eblups[each]), each))[:8]
    )
    row = data[data[scenario.cluster] == cluster].head(1).assign(**{scenario.flag: "Yes"})
    level, size, eblup = row[scenario.treatment].item(), row[scenario.size].item(), float(eblups[cluster])
    names = [
        "(Intercept)",
        scenario.treatment + level,
        f"{scenario.flag}Yes",
        f"{scenario.treatment}{level}:{scenario.flag}Yes",
        scenario.size,
    ]
    intercept, treatment, flag, interaction, slope = coefficients = fitted.fixed.estimate[names].tolist()
    marginal = float(fitted.predict(row)["marginal"].iloc[0])
    key = marginal + eblup
    mistakes = drop_close_mistakes(
        key,
        {
            EBLUP_DROPPED.with_reason(f"That is the marginal prediction, for a new {scenario.cluster}."): marginal,
            INTERACTION_OMITTED.with_reason(
                f"It gives {level} the effect of `{scenario.flag}` that belongs to Control."
            ): key - interaction,
            TERM_OMITTED.with_reason(
                f"It leaves out `{names[2]}`. The interaction adds to that main effect, and does not replace it."
            ): key - flag,
            COVARIATE_NOT_MULTIPLIED.with_reason(f"It adds the slope once, not {size} times."): key
            - slope * (size - 1),
        },
        relative_gap=0.04,
    )
    draw.require(mistakes)
    return Problem(
        booklet.text,
        [
            Range(
                f"Use the REML fit of {booklet.get_label('pooled')}. One {scenario.cluster} in the study was given {level}, has {size} {scenario.size}, "
                f"and has an EBLUP of {eblup}. Calculate the conditional prediction for one of its {scenario.unit}s whose `{scenario.flag}` is Yes.",
                key,
                mistakes,
                [
                    "A conditional prediction is the fixed part plus the cluster's EBLUP.",
                    "Five of the seven coefficients apply to this row.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: (
                        carry(carry(intercept) + treatment + carry(flag) + interaction + carry(slope) * size) + eblup
                    )
                ),
                single_option=True,
                remark="Write down this row's value of each column of $X$ first. The variance function plays no part in a prediction.",
                end_weight=100,
            )
        ],
        f"The {scenario.cluster} is in the study, so its own effect is added to the fixed part: $x'\\hat\\beta + \\hat u_j$. This row takes the intercept, "
        f"the contrast for {level}, the contrast for `{scenario.flag}`, and their interaction, since both indicators are 1. It also takes the slope on "
        f"`{scenario.size}`, {size} times. The two coefficients of the other treatment are multiplied by zero. So the marginal prediction is"
        f"$${intercept:.3f} {treatment:+.3f} {flag:+.3f} {interaction:+.3f} {slope:+.3f} \\times {size} = {marginal:.2f},$$"
        f"and the conditional prediction is ${marginal:.2f} {eblup:+.2f} = {key:.2f}$. The `varIdent` ratio describes the scatter around that value, and does not move it.",
        parameters={"coefficients": coefficients, "size": size, "eblup": eblup},
    )


@register_exercise(
    "17-booklet-icc", "Booklet: a treatment's own ICC", "B2", 3, topic="marginal model", section="17.8", booklet=True
)
def build_booklet_icc(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TwoLevelBooklet, draw.variant)
    scenario, level = booklet.scenario, draw.choose_item(booklet.list_distinct_levels())
    cluster_sd, control_sd, ratio = (estimates := _get_estimates(booklet, level)).values()
    between, within = cluster_sd**2, (control_sd * ratio) ** 2
    key = float(build_intercept_model(between, within).correlation(same="cluster"))
    mistakes = {
        RATIO_IGNORED.with_reason(
            "That is Control's correlation. Applying the ratio to both standard deviations gives it too."
        ): between / (between + control_sd**2),
        RATIO_NOT_SQUARED.with_reason(
            "It multiplies Control's variance by the ratio, where the ratio's square is needed."
        ): between / (between + control_sd**2 * ratio),
        SD_AS_VARIANCE.with_reason("It puts standard deviations in the formula."): cluster_sd
        / (cluster_sd + control_sd * ratio),
    }

    def compute_correlation(carry: Carry) -> float:
        shared, residual = _carry_variances(carry, booklet, level)
        return shared / carry(shared + residual)

    # The booklet fixes the key, so only a wider gap can help a redraw find ranges that exclude the mistakes.
    mistakes = drop_close_mistakes(key, mistakes, draw.choose_item([0.04, 0.04, 0.08, 0.16]))
    draw.require(mistakes)
    return Problem(
        booklet.text,
        [
            Range(
                f"Using {booklet.get_label('separate')}, calculate the marginal correlation between two {scenario.unit}s at one {scenario.cluster} that was given {level}.",
                key,
                mistakes,
                [
                    "The correlation is the shared variance over the total variance, for this treatment.",
                    "The ratio multiplies the residual standard deviation, and nothing else.",
                ],
                alternatives=list_rounded_results(compute_correlation),
                remark=f"Work out Control's correlation first. Should {level}'s be above it or below it?",
                end_weight=30,
            )
        ],
        f"Two {scenario.unit}s at one {scenario.cluster} share its random intercept and nothing else, so this is an intraclass correlation. The model has a "
        f"`varIdent` by `{scenario.treatment}`, so each treatment has its own. The printed `Residual` is Control's standard deviation, and {level}'s ratio scales it:"
        f"{_format_variances(booklet, level)}Then divide the shared variance by the total:"
        rf"$$\text{{ICC}} = \frac{{{between:.3f}}}{{{between:.3f} + {within:.3f}}} = {key:.3f}.$$"
        f"{level} has {'more' if ratio > 1 else 'less'} residual noise than Control and the same covariance, so its correlation is {'lower' if ratio > 1 else 'higher'}.",
        parameters=estimates,
    )


@register_exercise(
    "17-booklet-eblup",
    "Booklet: credibility under a treatment",
    "B3",
    3,
    topic="prediction",
    section="17.8",
    booklet=True,
)
def build_booklet_eblup(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TwoLevelBooklet, draw.variant)
    scenario, level = booklet.scenario, draw.choose_item(booklet.list_distinct_levels())
    cluster_sd, control_sd, ratio = (estimates := _get_estimates(booklet, level)).values()
    unit_count, mean_residual = draw.next_integer(2, 5), float(draw.next_decimal(3, 9, 0.5))
    between, within = cluster_sd**2, (control_sd * ratio) ** 2
    credibility = float(build_intercept_model(between, within).credibility(unit_count))
    key = credibility * mean_residual
    mistakes = drop_close_mistakes(
        key,
        {
            RATIO_IGNORED.with_reason("It uses Control's residual variance."): mean_residual
            * between
            / (between + control_sd**2 / unit_count),
            NO_SHRINKAGE.with_reason("It gives the mean residual full credibility."): mean_residual,
            WEIGHT_REVERSED.with_reason("It uses $1 - Z$, which is the weight on zero."): mean_residual - key,
        },
    )

    def compute_eblup(carry: Carry) -> float:
        shared, residual = _carry_variances(carry, booklet, level)
        return mean_residual * carry(shared / (shared + carry(residual / unit_count)))

    return Problem(
        booklet.text,
        [
            Range(
                f"Take the estimates of {booklet.get_label('separate')} as known. A further {scenario.cluster} is given {level}. Its {unit_count} {scenario.unit}s "
                f"exceed their marginal predictions by {mean_residual:g} on average. Calculate the predicted random effect of this {scenario.cluster}.",
                key,
                mistakes,
                [
                    "The prediction is a credibility times the mean marginal residual.",
                    "The credibility needs the residual variance of this treatment.",
                ],
                alternatives=list_rounded_results(compute_eblup),
                remark=f"The credibility is $n/(n + k)$. Here $k$ is {level}'s residual variance over the variance between clusters.",
                end_weight=100,
            )
        ],
        f"With one random intercept, the predicted effect is the {scenario.cluster}'s mean marginal residual, shrunk toward zero by its credibility "
        r"$Z = \sigma^2_u/(\sigma^2_u + \sigma^2/n)$. "
        f"All its {scenario.unit}s are under {level}, so $\\sigma^2$ is that treatment's residual variance:{_format_variances(booklet, level)}With $n = {unit_count}$,"
        rf"$$Z = \frac{{{between:.3f}}}{{{between:.3f} + {within:.3f}/{unit_count}}} = {credibility:.4f}, \qquad \hat u = {credibility:.4f} \times {mean_residual:g} = {key:.2f}.$$"
        f"The same record under Control would earn {'more' if ratio > 1 else 'less'} credibility, because each response there is {'less' if ratio > 1 else 'more'} noisy.",
        parameters={**estimates, "unit_count": unit_count, "mean_residual": mean_residual},
    )


@register_exercise("17-booklet-residual", "Booklet: how unusual a response?", "B4", 3, section="17.9", booklet=True)
def build_booklet_residual(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TwoLevelBooklet, draw.variant)
    scenario, fitted, data = booklet.scenario, booklet.fits["separate", "REML"], booklet.data
    level, pearson = draw.choose_item(booklet.list_distinct_levels()), fitted.residuals("pearson")
    index = draw.choose_item(data.index[(data[scenario.treatment] == level) & (pearson.abs() > 0.8)])
    cluster_sd, control_sd, ratio = (estimates := _get_estimates(booklet, level)).values()
    observed, marginal = float(data[scenario.response][index]), round(float(fitted.fitted("marginal")[index]), 2)
    eblup = round(float(fitted.blups(scenario.cluster).estimate[data[scenario.cluster][index]]), 2)
    residual, sd = observed - marginal - eblup, control_sd * ratio
    key = residual / sd
    mistakes = {
        RATIO_IGNORED.with_reason("It divides by Control's standard deviation."): residual / control_sd,
        MARGINAL_RESIDUAL_USED.with_reason("It leaves the EBLUP in the numerator."): (observed - marginal) / sd,
        TOTAL_SD_USED.with_reason(
            "Its divisor includes the variance between clusters, whose effect has already been removed."
        ): residual / math.hypot(sd, cluster_sd),
    }
    return Problem(
        booklet.text,
        [
            Range(
                f"In {booklet.get_label('separate')}, a {scenario.unit} under {level} has `{scenario.response}` {observed:g} and a marginal fitted value of {marginal:.2f}. "
                f"Its {scenario.cluster} has an EBLUP of {eblup:.2f}. Calculate its conditional Pearson residual, which nlme calls a standardized within-group residual.",
                key,
                drop_close_mistakes(key, mistakes),
                [
                    "First find the observed value less the conditional fitted value.",
                    "Divide by the residual standard deviation of this row's own stratum.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: carry(residual) / carry(carry(control_sd) * carry(ratio))
                ),
                single_option=True,
                remark="Check the sign first. Is the response above or below its conditional fitted value? Then divide by a standard deviation, not a variance.",
                end_weight=100,
            )
        ],
        "A conditional residual is what is left after both the fixed part and the cluster's predicted effect:"
        f"$$\\hat\\varepsilon = {observed:g} - ({marginal:.2f} {eblup:+.2f}) = {residual:.2f}.$$"
        f"The Pearson residual divides that by the standard deviation that the model gives this row's residual. The model has a `varIdent` by `{scenario.treatment}`, "
        f"so that is the printed `Residual` times {level}'s ratio, ${control_sd} \\times {ratio} = {sd:.3f}$. Hence"
        f"$$\\frac{{{residual:.2f}}}{{{sd:.3f}}} = {key:.2f}.$$"
        f"The response lies {abs(key):.1f} standard deviations {'above' if key > 0 else 'below'} its prediction. On this scale, unlike the raw one, residuals under different treatments can be compared.",
        parameters={**estimates, "observed": observed, "marginal": marginal, "eblup": eblup, "index": int(index)},
    )
