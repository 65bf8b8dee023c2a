"""Whether a printed D is positive definite, and what to do about it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xclass.bank.chapters.c20_random_coefficients import mistakes
from xclass.bank.chapters.c20_random_coefficients.scenarios import STUDIES
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, format_number
from xclass.questions.choice import Choice

_LOWER_TRIANGLE = np.tril_indices(3, -1)  # the order of r01, r02 and r12
_FIRST_YEAR, _DAYS_PER_YEAR = 2018, 365


def create_correlation_matrix(correlations: Sequence[Any]) -> np.ndarray:
    """Return the 3 x 3 matrix with the `correlations` r01, r02 and r12."""
    r01, r02, r12 = correlations
    return np.array([[1, r01, r02], [r01, 1, r12], [r02, r12, 1]], dtype=float)


def _compute_determinant(correlations: Sequence[Any]) -> float:
    return float(np.linalg.det(create_correlation_matrix(correlations)))


def _format_determinant(correlations: Sequence[Any]) -> str:
    factors = r" \times ".join(f"({format_number(r)})" if r < 0 else format_number(r) for r in correlations)
    squares = " - ".join(f"{format_number(abs(r))}^2" for r in correlations)
    return rf"1 + 2 \times {factors} - {squares} = {_compute_determinant(correlations):.3f}"


def _draw_correlations(draw: SeededRandom, is_definite: bool) -> tuple[float, ...]:
    """Draw three correlations whose determinant is positive if `is_definite`, and negative otherwise.

    The signs are independent of `is_definite` and the determinant is near zero, so it has to be calculated.
    """
    signs = [draw.choose_item([-1, 1]) for _ in range(3)]
    while True:
        correlations = tuple(sign * draw.next_integer(2, 18) / 20 for sign in signs)
        if 0.04 < _compute_determinant(correlations) * (1 if is_definite else -1) < 0.2:
            return correlations


@register_exercise(
    "20-three-correlations", "Do the correlations fit together?", "B1", 3, topic="covariance structures", section="20.4"
)
def build_three_correlations(draw: SeededRandom) -> Problem:
    is_key_definite = draw.choose_item([True, False])
    key, *others = (_draw_correlations(draw, is_key_definite == (index == 0)) for index in range(5))

    def format_option(correlations: Sequence[float]) -> str:
        return "$r_{{01}} = {:.2f}$, $r_{{02}} = {:.2f}$, $r_{{12}} = {:.2f}$".format(*correlations)

    distractors = {
        format_option(each): mistakes.DETERMINANT_MISJUDGED.with_reason(
            f"Its determinant is ${_format_determinant(each)}$, which is {'negative' if is_key_definite else 'positive'}."
        )
        for each in others
    }
    draw.require(len(distractors) == 4)
    verdict = "positive definite" if is_key_definite else "not positive definite"
    hints = [
        "Each correlation is possible alone. Work out the determinant of each correlation matrix.",
        r"It is $1 + 2\,r_{01}r_{02}r_{12} - r_{01}^2 - r_{02}^2 - r_{12}^2$.",
    ]
    return Problem(
        "A growth model has a random intercept (effect 0), slope (effect 1) and quadratic term (effect 2), each with a positive "
        "variance. Five analysts report the correlations of these effects.",
        [Choice(f"In which report is $D$ {verdict}?", format_option(key), distractors, hints)],
        "The variances are positive and every correlation is between −1 and 1, so the only check left is the determinant of "
        "the correlation matrix, $1 + 2\\,r_{01}r_{02}r_{12} - r_{01}^2 - r_{02}^2 - r_{12}^2$. The matrix is positive definite "
        "exactly when that is above zero. The signs enter only through the product. Just one report has a "
        f"{'positive' if is_key_definite else 'negative'} determinant:\n\n$${_format_determinant(key)}.$$\n\n"
        f"So that $D$ is {verdict}. A negative correlation is no fault in itself. What matters is whether the third correlation "
        "agrees with the other two: two effects that both follow the intercept closely must also follow each other.",
        {"is_key_definite": is_key_definite},
    )


def _format_random_block(time: str, subject: str, sds: np.ndarray, correlations: np.ndarray, residual_sd: float) -> str:
    r01, r02, r12 = (f"{value:6.3f}" for value in correlations)
    rows = [
        ("", "StdDev", "Corr"),
        ("(Intercept)", f"{sds[0]:.7f}", f"(Intr) {time[:6]}"),
        (time, f"{sds[1]:.7f}", r01),
        (f"I({time}^2)", f"{sds[2]:.7f}", f"{r02} {r12}"),
        ("Residual", f"{residual_sd:.7f}", ""),
    ]
    width = max(len(sd) for _, sd, _ in rows)
    lines = [f"{name:<12}{sd:>{width}} {rest}".rstrip() for name, sd, rest in rows]
    return format_code_block("\n".join(["Random effects:", f" Formula: ~{time} + I({time}^2) | {subject}", *lines]))


@register_exercise("20-diagnose-d", "What is wrong with this D?", "B3", 3, topic="convergence remedies", section="20.4")
def build_diagnose_d(draw: SeededRandom) -> Problem:
    study = draw.choose_item(STUDIES)
    # Each cause's remedy, and the evidence that calls for it.
    remedies = {
        "intercept": ("Remove the random intercept, and keep the other two", "an intercept variance near zero"),
        "quadratic": (
            "Remove the random quadratic term, and keep the other two",
            "a quadratic effect that adds almost nothing even at the last time",
        ),
        "days": (
            "Keep all three effects, and measure time in larger units",
            "a time variable that spans thousands of units, as days do",
        ),
        "calendar": ("Keep all three effects, and center time near the data", "a time zero far outside the data"),
        "none": (
            "Change nothing yet, and go on to test the random effects",
            "a converged fit that is well inside the boundary",
        ),
    }
    cause = draw.choose_item(remedies)
    *sds_list, residual_sd = (low + draw.uniform() * low for low in (3, 2, 0.3, 2))
    sds = np.array(sds_list)
    correlations = np.array([draw.next_integer(*limits) for limits in ((-400, 400), (-300, 300), (-700, -300))]) / 1000
    draw.require(_compute_determinant(correlations.tolist()) > 0.2)
    time, times = "year", "0, 1, ..., 5"
    has_converged = cause == "none" or (cause in ("intercept", "quadratic") and draw.choose_item([True, False]))
    if cause == "intercept":
        sds[0] *= 1e-4
        evidence = (
            f"The intercept's standard deviation is {sds[0]:.4f}, beside a residual of {residual_sd:.2f}. Time zero is the first "
            "measurement, so the subjects start alike, and $D$ is singular for all practical purposes. The fixed intercept stays."
        )
    elif cause == "quadratic":
        sds[2] *= 1e-3
        evidence = (
            f"Even at year 5 the quadratic effect has a standard deviation of only ${sds[2]:.6f} \\times 5^2 = {25 * sds[2]:.3f}$, "
            f"beside a residual of {residual_sd:.2f}. The subjects all bend alike, and $D$ is singular for all practical "
            "purposes. The fixed quadratic term stays."
        )
    elif cause == "days":
        last = 5 * _DAYS_PER_YEAR
        time, times, sds = "day", f"0, {_DAYS_PER_YEAR}, ..., {last}", (sds / _DAYS_PER_YEAR ** np.arange(3)).round(7)
        evidence = (
            f"The quadratic effect looks like zero, but on the last day its standard deviation is ${sds[2]:.7f} \\times {last}^2 = "
            f"{sds[2] * last**2:.1f}$, which is larger than the residual's. The effect is real, and the units make it tiny. "
            "Measuring time in years gives the search numbers of similar size."
        )
    elif cause == "calendar":
        shift = np.array([[1, -_FIRST_YEAR, _FIRST_YEAR**2], [0, 1, -2 * _FIRST_YEAR], [0, 0, 1]]) * sds
        D = shift @ create_correlation_matrix(correlations.tolist()) @ shift.T
        sds = np.array([float(f"{sd:.8g}") for sd in np.sqrt(D.diagonal())])
        times, correlations = (
            f"{_FIRST_YEAR}, {_FIRST_YEAR + 1}, ..., {_FIRST_YEAR + 5}",
            (D / np.outer(sds, sds))[_LOWER_TRIANGLE],
        )
        evidence = (
            "The intercept and slope describe the year 0, two thousand years before the data. That far away, both are "
            "dictated by the curvature, which is why they have huge standard deviations and correlations of ±1. Subtracting "
            f"{_FIRST_YEAR} from the year describes the same curves with far less correlated effects."
        )
    else:
        evidence = (
            f"At year 5 the quadratic effect has a standard deviation of ${sds[2]:.4f} \\times 5^2 = {25 * sds[2]:.1f}$, so none of "
            f"the three is negligible. The determinant of the correlations is ${_format_determinant(correlations.tolist())}$, so "
            "$D$ is positive definite. Negative correlations are no fault."
        )
    distractors = {
        remedy: mistakes.WRONG_REMEDY.with_reason(f"That is the step for {sign}.")
        for name, (remedy, sign) in remedies.items()
        if name != cause
    }
    hints = [
        "Multiply each standard deviation by the largest value of its covariate, and compare it with the residual's.",
        "Where is time zero, and what are the units of time?",
    ]
    outcome = "The fit converges to" if has_converged else "The fit fails to converge, and the search stops at"
    return Problem(
        f"An insurer follows {study.response_text}. Each {study.subject} is measured when `{time}` is {times}. A quadratic growth "
        f"model gives each {study.subject} three random coefficients. {outcome} these estimates.\n\n"
        f"{_format_random_block(time, study.subject, sds, correlations, residual_sd)}",
        [Choice("Which step responds most directly to this output?", remedies[cause][0], distractors, hints)],
        "A positive definite $D$ needs three variances above zero, and correlations that are inside ±1 and fit together. But a "
        "standard deviation cannot be called small, nor a correlation blamed on the data, until you have checked how time is "
        f"coded. {evidence}",
        {"cause": cause},
    )
