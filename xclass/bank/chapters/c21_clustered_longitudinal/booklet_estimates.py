"""Booklet questions on what a fitted model implies: covariances, trends and residuals."""

from math import sqrt

from xclass.bank.chapters.c21_clustered_longitudinal.booklet import TIME_COUNT, ClusteredLongitudinalBooklet
from xclass.bank.chapters.c21_clustered_longitudinal.implied_covariances import compute_cluster_covariance
from xclass.bank.chapters.c21_clustered_longitudinal.mistakes import (
    INTERACTION_DROPPED,
    INTERCEPTS_KEPT,
    LAG_IGNORED,
    RESIDUAL_COVARIANCE_MISASSIGNED,
    SLOPE_EBLUP_DROPPED,
    SLOPE_VARIANCE_DROPPED,
    UNIT_EBLUP_DROPPED,
    UNIT_EFFECT_MISASSIGNED,
    VARYING_COVARIATE_DROPPED,
    WRONG_RESIDUAL_SCALE,
)
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.distinct_mistakes import NUMBER_GAP, drop_close_mistakes
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.sums import format_sum
from xclass.bank.common.variance_mistakes import CROSS_TERM_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.number import Number


def _get_eblups(booklet: ClusteredLongitudinalBooklet, name: str, cluster: int, unit: int) -> list[float]:
    """Return the cluster's intercept and slope and the unit's intercept in the REML fit of `name`, as printed."""
    s, fitted = booklet.scenario, booklet.fits[name, "REML"]
    cluster_eblups = [fitted.blups(s.cluster, effect).estimate[cluster] for effect in ("(Intercept)", s.time)]
    return [round(value, 2) for value in (*cluster_eblups, fitted.blups(s.unit_term).estimate[cluster, unit])]


def _describe_eblups(booklet: ClusteredLongitudinalBooklet, eblups: list[float]) -> str:
    s = booklet.scenario
    return (
        f"The {s.cluster}'s EBLUPs are {eblups[0]:.2f} for the intercept and {eblups[1]:.2f} for `{s.time}`, and the {s.unit}'s EBLUP is "
        f"{eblups[2]:.2f}."
    )


@register_exercise(
    "21-booklet-covariance",
    "Booklet: a covariance across time",
    "B2",
    3,
    topic="implied V",
    booklet=True,
    section="21.7",
)
def build_booklet_covariance(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ClusteredLongitudinalBooklet, draw.variant)
    s, fitted, is_same_unit = booklet.scenario, booklet.fits["ar1", "REML"], draw.choose_item([True, False])
    first, second = draw.choose_item([(0, 2), (1, 2), (1, 3), (2, 3)])
    D, unit, residual = (
        fitted.D[s.cluster].to_numpy(copy=True),
        fitted.variances[s.unit_term],
        fitted.variances["residual"],
    )
    phi, lag = fitted.parameters["Phi"], second - first
    sds = [sqrt(D[0, 0]), sqrt(D[1, 1])]
    correlation, serial = round(D[0, 1] / (sds[0] * sds[1]), 3), residual * phi**lag
    D[0, 1] = D[1, 0] = correlation * sds[0] * sds[1]  # the printout has three decimals of the correlation
    key = compute_cluster_covariance(D.tolist(), unit, residual, phi, (first, second))[0, 1 if is_same_unit else 3]
    terms = [D[0, 0], (first + second) * D[0, 1], first * second * D[1, 1], *([unit, serial] if is_same_unit else [])]
    sign, verb = (-1, "omits") if is_same_unit else (1, "adds")
    mistakes = {
        UNIT_EFFECT_MISASSIGNED.with_reason(f"This {verb} the {s.unit} variance."): key + sign * unit,
        CROSS_TERM_OMITTED.with_reason("This omits the covariance of the intercept and the slope."): key - terms[1],
        SLOPE_VARIANCE_DROPPED.with_reason("This omits the slope's variance."): key - terms[2],
        RESIDUAL_COVARIANCE_MISASSIGNED.with_reason(f"This {verb} the residuals' covariance."): key + sign * serial,
        LAG_IGNORED.with_reason("This uses `Phi` without raising it to the lag."): key
        + is_same_unit * (residual * phi - serial),
    }

    def calculate_by_hand(carry: Carry) -> float:
        a, b = carry(sds[0]), carry(sds[1])
        cluster_part = carry(a**2) + (first + second) * carry(correlation * a * b) + first * second * carry(b**2)
        return float(cluster_part + sum(terms[3:]))

    pair = f"one {s.unit}" if is_same_unit else f"two different {s.unit}s of one {s.cluster}"
    inner_text = (
        rf"The {s.unit} is the same, so they also share its variance, ${sqrt(unit):.4f}^2 \approx {unit:.3f}$, and their residuals have covariance "
        rf"$\sigma^2\phi^{lag} = {sqrt(residual):.4f}^2 \times ({phi:.5f})^{lag} \approx {serial:.3f}$."
        if is_same_unit
        else f"The {s.unit}s differ, so nothing else is shared: their intercepts are independent, and so are their residuals."
    )
    return Problem(
        booklet.text,
        [
            Number(
                f"Using the REML fit with AR(1) residuals, calculate the marginal covariance of responses at `{s.time}` {first} and {second} from {pair}.",
                key,
                drop_close_mistakes(key, mistakes, NUMBER_GAP),
                [
                    "List the random terms that the two responses share.",
                    "A covariance in $D$ is `Corr` times both standard deviations.",
                ],
                alternatives=list_rounded_results(calculate_by_hand),
            )
        ],
        f"The fit is {booklet.get_label('ar1')}. Any two responses of one {s.cluster} share $u_0 + u_1 t$, which at times $s$ and $t$ contributes "
        r"$D_{11} + (s + t)D_{12} + stD_{22}$. From the printout, "
        rf"$D_{{11}} = {sds[0]:.4f}^2 \approx {D[0, 0]:.3f}$, $D_{{22}} = {sds[1]:.4f}^2 \approx {D[1, 1]:.3f}$ and "
        rf"$D_{{12}} = {correlation:.3f} \times {sds[0]:.4f} \times {sds[1]:.4f} \approx {D[0, 1]:.3f}$. "
        f"Here $s + t = {first + second}$ and $st = {first * second}$.\n\n{inner_text} Adding the pieces,\n\n"
        rf"$$\text{{Cov}} \approx {format_sum(*terms, decimals=2)} \approx {key:.1f}.$$",
        parameters={"booklet": booklet, "times": (first, second), "is_same_unit": is_same_unit},
    )


@register_exercise(
    "21-booklet-cluster-trend",
    "Booklet: one cluster's trend",
    "B3",
    3,
    topic="prediction",
    booklet=True,
    section="21.6",
)
def build_booklet_cluster_trend(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ClusteredLongitudinalBooklet, draw.variant)
    s, beta = booklet.scenario, booklet.fits["slope", "REML"].fixed.estimate
    start = TIME_COUNT * draw.next_integer(0, len(booklet.data) // TIME_COUNT - 1)
    first, second = draw.choose_item([(0, 2), (0, 3), (1, 3)])
    cluster, unit, flag = (int(booklet.data[name][start]) for name in (s.cluster, s.unit, s.cluster_flag))
    before, after = (int(booklet.data[s.varying][start + time]) for time in (first, second))
    eblups, interaction = (
        _get_eblups(booklet, "slope", cluster, unit),
        beta[f"{s.time}:{s.cluster_flag}"] if flag else 0.0,
    )
    slope, span, covariate_change = (
        beta[s.time] + interaction + eblups[1],
        second - first,
        beta[s.varying] * (after - before),
    )
    key = slope * span + covariate_change
    draw.require(abs(key) > 4 and abs(eblups[1]) > 0.5 and before != after)
    mistakes = {
        SLOPE_EBLUP_DROPPED.with_reason(f"This is the change for an average {s.cluster} of that kind."): key
        - span * eblups[1],
        INTERACTION_DROPPED.with_reason(f"This uses the mean slope for `{s.cluster_flag}` = 0."): key
        - span * interaction,
        VARYING_COVARIATE_DROPPED.with_reason(f"This holds `{s.varying}` constant."): key - covariate_change,
        INTERCEPTS_KEPT.with_reason("This adds the two random intercepts."): key + eblups[0] + eblups[2],
    }
    return Problem(
        f"{booklet.text}\n\nConsider one {s.unit}, in a {s.cluster} with `{s.cluster_flag}` = {flag}, under the REML fit of {booklet.get_label('slope')}. "
        f"{_describe_eblups(booklet, eblups)} `{s.varying}` was {before} at `{s.time}` {first}, and {after} at `{s.time}` {second}.",
        [
            Number(
                f"Calculate the change in this {s.unit}'s conditional fitted value from `{s.time}` {first} to `{s.time}` {second}.",
                key,
                drop_close_mistakes(key, mistakes, NUMBER_GAP),
                [
                    "Cross out every term that is the same at both times.",
                    "Collect everything that multiplies time into one slope.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: (
                        span * carry(carry(beta[s.time]) + carry(interaction) + eblups[1]) + carry(covariate_change)
                    )
                ),
            )
        ],
        f"In a change over time, whatever is time-invariant cancels: the fixed intercept, the main effects of `{s.unit_flag}` and `{s.cluster_flag}`, and both "
        f"random intercepts. Two things remain. The first is this {s.cluster}'s slope, which is the coefficient of `{s.time}`, plus the interaction times "
        f"`{s.cluster_flag}` = {flag}, plus the slope's EBLUP:\n\n"
        rf"$${format_sum(beta[s.time], interaction, eblups[1], decimals=4)} \approx {slope:.3f}.$$"
        f"\n\nThe second is the time-varying covariate `{s.varying}`, whose coefficient is {beta[s.varying]:.4f}. So the change is\n\n"
        rf"$${slope:.3f} \times ({second} - {first}) {beta[s.varying]:+.4f} \times ({after} - {before}) \approx {key:.2f}.$$"
        f"\n\nThe fitted value {'rises' if key > 0 else 'falls'} by {abs(key):.2f}.",
        parameters={"booklet": booklet, "rows": (start + first, start + second)},
    )


@register_exercise(
    "21-booklet-residual",
    "Booklet: a residual at its own time",
    "B4",
    3,
    topic="case-study judgement",
    booklet=True,
    section="21.8",
)
def build_booklet_residual(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ClusteredLongitudinalBooklet, draw.variant)
    s, fitted = booklet.scenario, booklet.fits["ident", "REML"]
    is_candidate = (fitted.residuals("pearson").abs() > 1.2) & (booklet.data[s.time] > 0)
    index = draw.choose_item(booklet.data.index[is_candidate])
    cluster, unit, time = (int(booklet.data[name][index]) for name in (s.cluster, s.unit, s.time))
    observed, marginal = booklet.data[s.response][index], round(fitted.fitted("marginal")[index], 2)
    eblups, sigma, ratio = (
        _get_eblups(booklet, "ident", cluster, unit),
        sqrt(fitted.variances["residual"]),
        booklet.get_sd_ratio(time),
    )
    terms = [marginal, eblups[0], eblups[1] * time, eblups[2]]
    residual, sd = observed - sum(terms), sigma * ratio
    key = residual / sd
    mistakes = {
        WRONG_RESIDUAL_SCALE.with_reason(f"This divides by `Residual` alone, which belongs to {s.time} 0."): residual
        / sigma,
        UNIT_EBLUP_DROPPED.with_reason(f"This leaves the {s.unit}'s EBLUP in the residual."): (residual + terms[3])
        / sd,
        SLOPE_EBLUP_DROPPED.with_reason(f"This leaves the {s.cluster}'s slope in the residual."): (residual + terms[2])
        / sd,
    }
    return Problem(
        f"{booklet.text}\n\nOne {s.unit} has `{s.response}` = {observed:.1f} at `{s.time}` {time}. In the REML fit of {booklet.get_label('ident')}, the fixed "
        f"part for that row is {marginal:.2f}. {_describe_eblups(booklet, eblups)}",
        [
            Number(
                "Calculate the row's standardized within-group residual, as nlme defines it.",
                key,
                drop_close_mistakes(key, mistakes, NUMBER_GAP),
                [
                    "Start with the conditional fitted value, which has three EBLUPs.",
                    "The variance function gives each time its own standard deviation.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: carry(observed - carry(sum(terms))) / carry(carry(sigma) * carry(ratio))
                ),
            )
        ],
        "nlme divides the conditional residual by the estimated residual standard deviation of its own row. The conditional fitted value adds to the "
        rf"fixed part the {s.cluster}'s intercept, its slope times the time, ${eblups[1]:.2f} \times {time} = {terms[2]:.2f}$, and the {s.unit}'s intercept:"
        f"\n\n$${format_sum(*terms, decimals=2)} = {sum(terms):.2f}.$$\n\nThe printed `Residual` belongs to {s.time} 0, so multiply it by the ratio for {s.time} {time}: "
        rf"${sigma:.4f} \times {ratio:.4f} \approx {sd:.3f}$. Then"
        "\n\n"
        rf"$$\frac{{{observed:.1f} - {sum(terms):.2f}}}{{{sd:.3f}}} \approx {key:.2f}.$$"
        f"\n\nThe response is {abs(key):.1f} standard deviations {'above' if key > 0 else 'below'} its fitted value, on a scale that is comparable across times.",
        parameters={"booklet": booklet, "index": index},
    )
