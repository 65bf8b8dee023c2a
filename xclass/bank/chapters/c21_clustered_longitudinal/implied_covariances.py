"""The covariance matrix of one cluster, across its units and times."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xclass.bank.chapters.c21_clustered_longitudinal.mistakes import (
    RESIDUAL_COVARIANCE_MISASSIGNED,
    UNIT_EFFECT_MISASSIGNED,
)
from xclass.bank.chapters.c21_clustered_longitudinal.scenarios import SCENARIOS
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.common.sums import format_sum
from xclass.bank.common.variance_mistakes import CROSS_TERM_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_matrix
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.exact.residuals import Residual


def compute_cluster_covariance(D: Any, unit: float, residual: float, phi: float, times: Sequence[int]) -> np.ndarray:
    """Return the 4 x 4 matrix V of two units of one cluster at two `times`, with rows ordered by unit and then time.

    `D` is the covariance matrix of the cluster's intercept and slope, `unit` the variance of a unit's intercept, and
    `residual` and `phi` the variance and the AR(1) correlation of the residuals.
    """
    structure = Residual("ar1", rho=phi, time="t")
    model = Model("y ~ t + (t | a) + (1 | a:b)", {"a:b": unit, "residual": residual}, D={"a": D}, residual=structure)
    return model.covariance_array(Design.from_labels(a=[1, 1, 1, 1], b=[1, 1, 2, 2]), at={"t": [*times, *times]})


@register_exercise("21-choose-v", "Two units at two times", "B2", 3, topic="implied V", section="21.7")
def build_choose_v(draw: SeededRandom) -> Problem:
    s, (first, second) = draw.choose_item(SCENARIOS), draw.choose_item([(0, 1), (1, 2)])
    covariance, slope, intercept = draw.choose_item([-2, -1, 1, 2]), draw.next_integer(2, 4), draw.next_integer(11, 18)
    unit, residual, phi = draw.next_integer(3, 9), draw.choose_item([10, 20]), draw.choose_item([0.2, 0.3, 0.4, 0.5])
    D, serial = [[intercept, covariance], [covariance, slope]], round(residual * phi)
    V = compute_cluster_covariance(D, unit, residual, phi, (first, second))
    times, same_unit = np.array([first, second] * 2), np.kron(np.eye(2), np.ones((2, 2)))
    unit_error, unit_reason = draw.choose_item(
        [
            (unit * (1 - same_unit), f"It adds the {s.unit} variance between different {s.unit}s."),
            (-unit * (same_unit - np.eye(4)), f"It omits the {s.unit} variance between one {s.unit}'s two times."),
        ]
    )
    errors = [
        (unit_error, UNIT_EFFECT_MISASSIGNED.with_reason(unit_reason)),
        (-covariance * np.add.outer(times, times), CROSS_TERM_OMITTED.with_reason("It omits the covariance in $D$.")),
        (
            serial * (1 - same_unit) * np.not_equal.outer(times, times),
            RESIDUAL_COVARIANCE_MISASSIGNED.with_reason(f"It correlates the residuals of different {s.unit}s."),
        ),
    ]

    def format_option(*has_errors: bool) -> str:
        matrix = V + sum(error for (error, _), has_error in zip(errors, has_errors, strict=True) if has_error)
        return f"${format_matrix(matrix.round(6))}$"

    shared = format_sum(intercept, (first + second) * covariance, first * second * slope, decimals=0)
    return Problem(
        f"A model for {s.response_text} has `{s.slope_argument}`. The {s.cluster}'s intercept and slope have $D = {format_matrix(D)}$, and the {s.unit}'s "
        f"intercept has variance {unit}. The residuals of one {s.unit} are AR(1), with variance {residual} and correlation {phi} at lag 1.",
        [
            draw_crossed_choice(
                draw,
                f"Two {s.unit}s of one {s.cluster} are each observed at `{s.time}` {first} and {second}. With the first {s.unit}'s two responses listed "
                "first, which is the covariance matrix of the four responses?",
                [{False: None, True: mistake} for _, mistake in errors],
                format_option,
                [
                    "Work out the second and fourth entries of the first row.",
                    f"Different {s.unit}s share only the {s.cluster}'s effects.",
                ],
            )
        ],
        f"Two entries of the first row settle it. Responses of different {s.unit}s at times $s$ and $t$ share only the {s.cluster}'s line, which gives "
        rf"$D_{{11}} + (s + t)D_{{12}} + stD_{{22}}$. With $s + t = {first + second}$ and $st = {first * second}$, the fourth entry is ${shared} = {V[0, 3]:.0f}$."
        f"\n\nThe second entry has the same two times and one {s.unit}. It adds the {s.unit}'s variance and the covariance of neighboring residuals: "
        rf"${V[0, 3]:.0f} + {unit} + {residual} \times {phi} = {V[0, 1]:.0f}$. A diagonal entry has the whole residual variance instead.",
        parameters={"D": D, "unit": unit, "residual": residual, "phi": phi, "times": (first, second)},
    )
