"""Three statements about a given marginal covariance matrix."""

from fractions import Fraction
from itertools import chain

import sympy as sp

from xclass.bank.chapters.c09_covariance_structures.mistakes import (
    ANY_DECAY_AS_AR1,
    CORRELATION_MISCALCULATED,
    DIFFERENCE_VARIANCE_MISCALCULATED,
    IMPLIED_MATRIX_MISJUDGED,
    STRUCTURE_MISNAMED,
    VARIANCE_PATTERN_MISREAD,
)
from xclass.bank.chapters.c09_covariance_structures.scenarios import (
    RESPONSES,
    YEARLY_RECORDS,
    create_intercept_model,
    create_slope_model,
    create_toeplitz,
)
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.residuals import Residual
from xclass.formatting import format_matrix, format_number
from xclass.questions.statements import Claim


def _draw_matrix(draw: SeededRandom) -> sp.Matrix:
    """Return a positive definite 4 x 4 matrix of integers, from one of six kinds of model."""
    k, between = draw.next_integer(2, 6), draw.next_integer(4, 15)
    match draw.choose_item(
        ["symmetric", "symmetric", "negative", "ar1", "ar1", "intercept and ar1", "heteroscedastic", "slope"]
    ):
        case "symmetric":
            return create_intercept_model(between, 4 * k).matrices(4).V
        case "negative":
            return sp.Matrix(create_toeplitz([8 * k, *[-draw.next_integer(1, 2 * k)] * 3]))
        case "ar1":
            rho = draw.choose_item([Fraction(1, 2), Fraction(2, 3), Fraction(3, 4)])
            return Residual("ar1", rho=rho).matrix(4, k * rho.denominator**3)
        case "intercept and ar1":
            return create_intercept_model(between, 8 * k, Residual("ar1", rho=0.5)).matrices(4).V
        case "heteroscedastic":
            return between * sp.ones(4) + sp.diag(*draw.sample_items(range(4, 30), 4))
        case _:
            return create_slope_model(between, 1, draw.next_integer(1, 3), 2 * k).matrices(at={"t": [0, 1, 2, 3]}).V


@register_exercise(
    "09-judge-the-matrix", "Three statements on a matrix", "B2", 3, topic="marginal model", section="9.8"
)
def build_judge_the_matrix(draw: SeededRandom) -> Problem:
    V = _draw_matrix(draw)
    bands = [set(V.diagonal(lag)) for lag in range(4)]
    has_equal_variances, has_equal_covariances = len(bands[0]) == 1, len(set().union(*bands[1:])) == 1
    is_toeplitz, is_symmetric = all(len(band) == 1 for band in bands), has_equal_variances and has_equal_covariances
    is_ar1 = is_toeplitz and all(V[0, lag] == V[0, 0] * (V[0, 1] / V[0, 0]) ** lag for lag in (2, 3))
    has_intercept_covariances = has_equal_covariances and bool(V[0, 1] > 0)
    variances = f"The variances {'are all equal' if has_equal_variances else 'differ'}"
    covariances = f"the covariances {f'are all ${V[0, 1]}$' if has_equal_covariances else 'differ'}"
    intercept_reason = f"Such a model makes every covariance equal to the intercept's variance, which cannot be negative. Here {covariances}"
    i, j = draw.choose_item([(0, 2), (1, 3), (0, 3), (1, 2)])
    correlation, difference = float(V[i, j] / sp.sqrt(V[i, i] * V[j, j])), V[i, i] + V[j, j] - 2 * V[i, j]
    threshold = round(correlation * 10 + draw.choose_item([-0.8, 0.8])) / 10
    first_correlation, last_correlation = (float(V[0, lag] / sp.sqrt(V[0, 0] * V[lag, lag])) for lag in (1, 3))
    draw.require(first_correlation == last_correlation or abs(first_correlation - last_correlation) > 0.02)
    menu = [
        [
            Claim(
                "The matrix has compound symmetry.",
                is_symmetric,
                f"That needs one variance and one covariance. {variances}, and {covariances}.",
                STRUCTURE_MISNAMED,
            )
        ],
        [
            Claim(
                "The matrix has an AR(1) structure.",
                is_ar1,
                rf"AR(1) multiplies by the lag 1 correlation, ${V[0, 1]}/{V[0, 0]}$, at each step. It needs ${V[0, 0]} \times ({V[0, 1]}/{V[0, 0]})^2 \approx {float(V[0, 1] ** 2 / V[0, 0]):.2f}$ at lag 2, where the matrix has ${V[0, 2]}$"
                + (", and lag 3 follows the same rule." if is_ar1 else ".")
                if is_toeplitz
                else "AR(1) needs equal variances, and these differ.",
                ANY_DECAY_AS_AR1,
            )
        ],
        [
            Claim(
                "The matrix is Toeplitz, or a special case of Toeplitz.",
                is_toeplitz,
                f"That needs the diagonal and each band beside it to be constant, and here {'they are' if is_toeplitz else 'the diagonal is not'}.",
                STRUCTURE_MISNAMED,
            )
        ],
        [
            Claim(
                "A random intercept with independent, homoscedastic residuals implies this matrix, for some choice of its two variances.",
                has_intercept_covariances and has_equal_variances,
                f"{intercept_reason}. {variances}, {'as' if has_equal_variances else 'which is not what'} a constant residual variance requires.",
                IMPLIED_MATRIX_MISJUDGED,
            ),
            Claim(
                "This matrix is implied by some model with a random intercept, no random slope, and independent residuals with a free variance for each year.",
                has_intercept_covariances,
                f"{intercept_reason}.",
                IMPLIED_MATRIX_MISJUDGED,
            ),
        ],
        [
            Claim(
                f"The errors of the marginal model are {term}.",
                has_equal_variances == (term == "homoscedastic"),
                f"That word concerns the diagonal alone. {variances}.",
                VARIANCE_PATTERN_MISREAD,
            )
            for term in ("homoscedastic", "heteroscedastic")
        ],
        [
            Claim(
                f"The correlation of years {i + 1} and {j + 1} is greater than ${format_number(threshold)}$.",
                correlation > threshold,
                rf"It is ${V[i, j]}/\sqrt{{{V[i, i]} \times {V[j, j]}}} \approx {correlation:.3f}$.",
                CORRELATION_MISCALCULATED,
            )
        ],
        [
            Claim(
                "Year 1 is more strongly correlated with year 2 than with year 4.",
                abs(first_correlation) > abs(last_correlation),
                rf"The correlations are ${V[0, 1]}/\sqrt{{{V[0, 0]} \times {V[1, 1]}}} \approx {first_correlation:.3f}$ and "
                rf"${V[0, 3]}/\sqrt{{{V[0, 0]} \times {V[3, 3]}}} \approx {last_correlation:.3f}$.",
                CORRELATION_MISCALCULATED,
            )
        ],
        [
            Claim(
                f"The change in a fleet's response from year {i + 1} to year {j + 1} has variance {value}.",
                value == difference,
                f"A difference has both variances, less twice the covariance: ${V[i, i]} + {V[j, j]} - 2({V[i, j]}) = {difference}$.",
                DIFFERENCE_VARIANCE_MISCALCULATED,
            )
            for value in (difference, difference + V[i, j], difference + 2 * V[i, j])
        ],
    ]
    return Problem(
        f"{YEARLY_RECORDS.format(draw.choose_item(RESPONSES))} In a marginal model, one fleet's responses in years 1 to 4 have the covariance matrix\n\n"
        f"$$V_i = {format_matrix(V)}.$$",
        [draw_statements(draw, chain(*menu), "Read the diagonal first, and then each band beside it.")],
        "The diagonal of a covariance matrix holds the variances, and each band beside it holds the covariances at one lag. The named structures "
        "are rules about those bands. A mixed model can produce the matrix only if its $Z_i D Z_i' + R_i$ follows the same rules, with no negative variance. "
        f"{variances} here, and {covariances}.",
        parameters={"V": V.tolist()},
    )
