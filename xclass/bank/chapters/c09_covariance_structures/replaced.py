"""Released exercises that others replace. They stay registered so that stored answers can be marked."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from xclass.bank.chapters.c09_covariance_structures.mistakes import (
    ANY_DECAY_AS_AR1,
    AR1_IGNORED,
    CONDITIONAL_AS_MARGINAL,
    CROSS_TERM_COUNTED_ONCE,
    INTERCEPT_SCALED,
    INVALID_MATRIX_ACCEPTED,
    LAG_IGNORED,
    LAG_MISCOUNTED,
    NEGATIVE_COVARIANCE_REJECTED,
    R_OMITTED,
    STRUCTURE_MISNAMED,
)
from xclass.bank.chapters.c09_covariance_structures.scenarios import (
    RESPONSES,
    YEARLY_RECORDS,
    create_intercept_model,
    create_slope_model,
    create_toeplitz,
    draw_slope_scenario,
    format_matrix_option,
)
from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.common.variance_mistakes import (
    CLUSTER_VARIANCE_OMITTED,
    CROSS_TERM_OMITTED,
    RATIO_NOT_SQUARED,
    RESIDUAL_SHARED,
    SD_AS_VARIANCE,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.residuals import Residual
from xclass.formatting import format_matrix, format_number, join_words
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice


def _create_matrix_choice(
    draw: SeededRandom, question: str, correct: Any, distractors: Sequence[tuple[Any, Mistake]], hints: list[str]
) -> Choice:
    """Return a choice among matrices, rejecting the draw if two of them are equal."""
    options = {format_matrix_option(rows): mistake for rows, mistake in distractors}
    draw.require(len(options) == len(distractors) and format_matrix_option(correct) not in options)
    return Choice(question, format_matrix_option(correct), options, hints)


@register_exercise("09-choose-v", "Choose V, with slopes", "B2", 3, topic="implied V", section="9.3")
def build_choose_v(draw: SeededRandom) -> Problem:
    d00, d01, d11, residual, prompt = draw_slope_scenario(draw)
    times = draw.choose_item([[0, 1, 2], [0, 1, 3], [0, 2, 4], [1, 2, 3]])
    V, uncorrelated = (create_slope_model(d00, each, d11, residual).matrices(at={"t": times}).V for each in (d01, 0))
    shared, t = V - residual * sp.eye(3), times[2]
    distractors = [
        (shared, R_OMITTED),
        (uncorrelated, CROSS_TERM_OMITTED),
        (shared + residual * sp.ones(3), RESIDUAL_SHARED),
        (V - d01 * sp.diag(*times), CROSS_TERM_COUNTED_ONCE),
    ]
    return Problem(
        f"{prompt} One fleet is observed at $t$ = {join_words(times)}.",
        [
            _create_matrix_choice(
                draw,
                "Which is the marginal covariance matrix $V_i$ of its responses?",
                V,
                distractors,
                [
                    "Work out the last variance, and see which options survive.",
                    "Then work out one covariance. The residual is not in it.",
                ],
            )
        ],
        f"The entry for times $s$ and $t$ is ${d00} + (s + t)({d01}) + {d11}st$, plus {residual} on the diagonal. The last variance is "
        f"${d00} + 2({t})({d01}) + {d11}({t})^2 + {residual} = {V[2, 2]}$, and the covariance of the first and last responses is {V[0, 2]}. Only one matrix has both.",
        parameters={"d00": d00, "d01": d01, "d11": d11, "residual": residual, "times": times},
    )


@register_exercise("09-unequal-v", "Choose V, with unequal variances", "B2", 3, topic="marginal model", section="9.5")
def build_unequal_v(draw: SeededRandom) -> Problem:
    intercept_sd, residual_sd, ratio = (
        draw.next_integer(2, 6),
        draw.choose_item([2, 4, 6]),
        draw.choose_item([sp.Rational(1, 2), sp.Rational(3, 2), 2, 3]),
    )
    kinds = draw.choose_item([["car", "car", "truck"], ["car", "truck", "truck"], ["truck", "car", "truck"]])
    V = (
        create_intercept_model(
            intercept_sd * intercept_sd, residual_sd * residual_sd, Residual(ident=("kind", {"car": 1, "truck": ratio}))
        )
        .matrices(at={"kind": kinds})
        .V
    )
    K, shared = sp.diag(*[ratio if kind == "truck" else 1 for kind in kinds]), intercept_sd * intercept_sd * sp.ones(3)
    homoscedastic = shared + residual_sd * residual_sd * sp.eye(3)
    distractors = [
        (shared + residual_sd * residual_sd * K, RATIO_NOT_SQUARED),
        (K * homoscedastic * K, INTERCEPT_SCALED),
        (V - shared, CONDITIONAL_AS_MARGINAL),
        (intercept_sd * sp.ones(3) + residual_sd * K, SD_AS_VARIANCE),
    ]
    return Problem(
        f"A model of repair times has a random intercept for each shop, with standard deviation {intercept_sd}, and independent residuals. The residual standard deviation "
        f"printed by nlme is {residual_sd}, and its varIdent block shows 1 for cars and {format_number(ratio)} for trucks. One shop repairs {join_words(f'a {kind}' for kind in kinds)}, in that order.",
        [
            _create_matrix_choice(
                draw,
                "Which is that shop's covariance matrix in the implied marginal model?",
                V,
                distractors,
                ["Build $R_i$ first. It is diagonal.", "Add the intercept's variance to every entry."],
            )
        ],
        rf"The residual variance is {residual_sd * residual_sd} for a car and $({residual_sd} \times {format_number(ratio)})^2 = {format_number((residual_sd * ratio) ** 2)}$ for a truck. Those make the diagonal of $R_i$. "
        f"The shop's intercept adds ${intercept_sd}^2 = {intercept_sd * intercept_sd}$ to every entry.",
        parameters={"intercept_sd": intercept_sd, "residual_sd": residual_sd, "ratio": ratio, "kinds": kinds},
    )


@register_exercise("09-implied-marginal", "The implied marginal model", "B2", 3, topic="marginal model", section="9.8")
def build_implied_marginal(draw: SeededRandom) -> Problem:
    between, within, b0, b1, rho = (
        draw.next_integer(3, 9),
        10 * draw.next_integer(1, 4),
        draw.next_integer(40, 70),
        draw.next_integer(2, 5),
        draw.next_decimal(0.2, 0.8, 0.1),
    )
    matrices = create_intercept_model(between, within, Residual("ar1", rho=rho)).matrices(2)
    mean, conditional_mean = (
        format_matrix([[b0 + b1], [b0 + 2 * b1]]),
        format_matrix([[f"{b0 + b1} + u_j"], [f"{b0 + 2 * b1} + u_j"]]),
    )

    def format_distribution(center: str, covariance: Any) -> str:
        return rf"$N\left({center},\ {format_matrix(covariance)}\right)$"

    distractors = {
        format_distribution(conditional_mean, matrices.R): CONDITIONAL_AS_MARGINAL,
        format_distribution(conditional_mean, matrices.V): CONDITIONAL_AS_MARGINAL,
        format_distribution(mean, matrices.R): CLUSTER_VARIANCE_OMITTED,
        format_distribution(mean, create_toeplitz([between + within, between])): AR1_IGNORED,
    }
    return Problem(
        rf"Fleet $j$'s loss ratio in year $t$ is $Y_{{tj}} = {b0} + {b1}t + u_j + \varepsilon_{{tj}}$. The normal intercepts $u_j$ have variance {between}. "
        f"The normal residuals are independent of them, have variance {within} and are AR(1), with parameter {format_number(rho)}.",
        [
            Choice(
                "What is the distribution of a fleet's responses at $t = 1$ and $t = 2$ in the implied marginal model?",
                format_distribution(mean, matrices.V),
                distractors,
                ["Is there a random effect in a marginal mean?", "The covariance matrix is $Z_i D Z_i' + R_i$."],
            )
        ],
        rf"Averaging over $u_j$ leaves the fixed part as the mean. Each variance is ${between} + {within} = {between + within}$, and the covariance is ${between} + {within} \times {format_number(rho)} = {format_number(matrices.V[0, 1])}$.",
        parameters={"between": between, "within": within, "b0": b0, "b1": b1, "rho": rho},
    )


@register_exercise("09-possible-d", "Could this be D?", "B1", 2, topic="covariance structures", section="9.4")
def build_possible_d(draw: SeededRandom) -> Problem:
    s, t = draw.next_integer(3, 7), draw.next_integer(2, 3)
    a, b, c, excessive = s * s, t * t, draw.next_integer(1, s * t - 1), s * t + draw.next_integer(1, 2)
    distractors = [
        ([[a, excessive], [excessive, b]], NEGATIVE_COVARIANCE_REJECTED),
        ([[a, -excessive], [-excessive, b]], INVALID_MATRIX_ACCEPTED),
        ([[a, c], [c, -b]], INVALID_MATRIX_ACCEPTED),
        ([[a, c], [-c, b]], INVALID_MATRIX_ACCEPTED),
    ]
    return Problem(
        "A model has a random intercept and a random slope for each fleet.",
        [
            _create_matrix_choice(
                draw,
                "Which matrix could be their covariance matrix $D$?",
                [[a, -c], [-c, b]],
                distractors,
                [
                    "Variances cannot be negative, and the matrix is symmetric.",
                    "Work out the correlation in each matrix that is left.",
                ],
            )
        ],
        f"One matrix has a negative variance, and one is not symmetric. The standard deviations are {s} and {t}, so the covariance must lie "
        f"between ${-s * t}$ and {s * t}. That rules out {excessive} and ${-excessive}$, and allows ${-c}$.",
        parameters={"sd0": s, "sd1": t, "covariance": -c},
    )


@register_exercise("09-choose-r", "Choose R", "B2", 3, topic="covariance structures", section="9.1")
def build_choose_r(draw: SeededRandom) -> Problem:
    sd, rho = draw.choose_item([5, 10, 20]), draw.choose_item([sp.Rational(n, 10) for n in (7, 8, 9)])
    years, variance = draw.choose_item([[1, 2, 4], [1, 3, 4]]), sd * sd
    R = Residual("ar1", rho=rho, time="t").matrix(variance=variance, at={"t": years})
    linear_decay = [[variance * (1 - (1 - rho) * abs(s - t)) for t in years] for s in years]
    distractors = [
        (create_toeplitz([variance, variance * rho, variance * rho**2]), LAG_MISCOUNTED),
        (create_toeplitz([variance, variance * rho, variance * rho]), LAG_IGNORED),
        (R / sd, SD_AS_VARIANCE),
        (linear_decay, ANY_DECAY_AS_AR1),
    ]
    return Problem(
        f"{YEARLY_RECORDS.format(draw.choose_item(RESPONSES))} The residuals have standard deviation {sd} and are AR(1) in calendar time, with parameter {format_number(rho)}. "
        f"One fleet has data for years {join_words(years)} only.",
        [
            _create_matrix_choice(
                draw,
                "Which is that fleet's residual covariance matrix $R_i$?",
                R,
                distractors,
                [
                    "Write down the lag, in years, of each pair.",
                    "Each entry is the variance times the parameter raised to the lag.",
                ],
            )
        ],
        rf"The variance is ${sd}^2 = {variance}$. The first and second rows are at lag {years[1] - 1}, the second and third at lag {4 - years[1]}, "
        rf"and the first and third at lag 3. An entry at lag $k$ is ${variance} \times {format_number(rho)}^k$.",
        parameters={"sd": sd, "rho": rho, "years": years},
    )


@register_exercise(
    "09-which-structure", "A structure for the story", "B1", 3, topic="covariance structures", section="9.2"
)
def build_which_structure(draw: SeededRandom) -> Problem:
    year_count = draw.next_integer(4, 8)
    beliefs = {
        "Compound symmetry": (
            "compound symmetry",
            "the variance is constant, and every pair of years has the same positive correlation",
        ),
        "AR(1)": (
            "ar1",
            "the variance is constant, and the correlation, starting from 1, loses the same percentage with each year of separation",
        ),
        "Toeplitz": (
            "toeplitz",
            "the variance is constant, and the correlation depends only on the separation, but falls by uneven percentages that follow no rule",
        ),
        "Unstructured": (
            "unstructured",
            "the variance differs by year, and neighboring years are more strongly correlated late in the study than early",
        ),
        "Diagonal, with a variance for each year": (
            "",
            "the variance differs by year, and different years are uncorrelated",
        ),
    }
    correct = draw.choose_item(beliefs)
    structure, belief = beliefs[correct]
    distractors = {
        name: ANY_DECAY_AS_AR1 if (name, correct) == ("AR(1)", "Toeplitz") else STRUCTURE_MISNAMED
        for name in beliefs
        if name != correct
    }
    count = Residual(structure).parameters(year_count) if structure else year_count
    return Problem(
        f"An actuary fits a marginal model to {year_count} consecutive years of data on each of many fleets. She believes that, for one fleet's errors, {belief}.",
        [
            Choice(
                "Which structure allows for her beliefs with the fewest parameters?",
                correct,
                distractors,
                [
                    "Rule out the structures that cannot give her variances.",
                    "Then rule out those that cannot give her correlations, and count.",
                ],
            )
        ],
        f"Compound symmetry, AR(1) and Toeplitz all have a constant variance, with correlations that are equal, geometric and free by lag, respectively. "
        f"A diagonal matrix has no correlation, and an unstructured one allows anything. The smallest that fits her beliefs has {count} parameters.",
        parameters={"year_count": year_count, "belief": belief},
    )


@register_exercise("09-select-all", "Patterns and variance functions", "B1", 2, section="9.2")
def build_select_all(draw: SeededRandom) -> Problem:
    return compose_select_all(draw, "9.2", "9.3", "9.4", "9.5", "9.6")


@register_exercise("09-marginal-statements", "Mixed or marginal?", "B1", 3, topic="marginal model", section="9.8")
def build_marginal_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(draw, "9.8")
