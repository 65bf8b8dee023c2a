"""Recognizing, building and counting structures for R and D."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from itertools import combinations
from typing import SupportsFloat

from xclass.bank.chapters.c09_covariance_structures.mistakes import (
    ANY_DECAY_AS_AR1,
    COVARIANCE_NOT_SCALED,
    INVALID_MATRIX_ACCEPTED,
    LAG_IGNORED,
    LAG_MISCOUNTED,
    REFERENCE_RATIO_COUNTED,
    STRUCTURE_MISCOUNTED,
    STRUCTURE_MISNAMED,
    VALID_MATRIX_REJECTED,
    VARIANCE_FUNCTION_IGNORED,
    VARIANCE_PATTERN_MISREAD,
    VARIANCE_SQUARED,
)
from xclass.bank.chapters.c09_covariance_structures.scenarios import (
    RESPONSES,
    YEARLY_RECORDS,
    create_toeplitz,
    format_matrix_option,
)
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.common.distinct_mistakes import drop_close_mistakes
from xclass.bank.common.variance_mistakes import (
    CORRELATION_FOR_COVARIANCE,
    COVARIANCE_PARAMETER_OMITTED,
    SD_AS_VARIANCE,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.exact.residuals import Residual
from xclass.formatting import format_number, join_words
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
from xclass.questions.number import Number


@register_exercise("09-fading", "A fading memory", "B1", 1, section="9.1")
def build_fading(draw: SeededRandom) -> Problem:
    variance, rho, last_year = 10 * draw.next_integer(2, 9), draw.next_decimal(0.4, 0.9, 0.1), draw.next_integer(5, 6)
    R = Residual("ar1", rho=rho).matrix(last_year, variance)
    correlation = R[1, last_year - 1] / variance
    return Problem(
        f"A fleet's yearly residuals have variance {variance} and are AR(1), with correlation {format_number(rho)} one year apart. "
        f"The fleet was observed in years 1, 2 and {last_year} only.",
        [
            Number(
                "What is the covariance of its residuals in years 1 and 2?",
                R[0, 1],
                {CORRELATION_FOR_COVARIANCE: rho, SD_AS_VARIANCE: rho * variance**0.5},
                ["These are one year apart.", "Multiply the correlation by both standard deviations."],
            ),
            Number(
                f"What is the correlation of its residuals in years 2 and {last_year}?",
                correlation,
                {LAG_IGNORED: rho, LAG_MISCOUNTED: rho ** (last_year - 1)},
                ["How many years pass between the two?", "Each year multiplies the correlation by the same number."],
            ),
        ],
        r"Under AR(1), residuals at lag $k$ have correlation $\rho^k$ and covariance $\sigma^2\rho^k$. Years 1 and 2 are at lag 1, so"
        "\n\n"
        rf"$$\text{{covariance}} = {variance} \times {format_number(rho)} = {format_number(R[0, 1])}.$$"
        f"\n\nYears 2 and {last_year} are neighboring rows of the data, but the lag is measured in time: "
        f"$k = {last_year} - 2 = {last_year - 2}$. The memory fades in the missing years too.\n\n"
        rf"$$\text{{correlation}} = {format_number(rho)}^{last_year - 2} = {format_number(correlation)}$$"
        "\n\nA correlation has the variance divided out, so the variance is not needed in the second part.",
        parameters={"variance": variance, "rho": rho, "last_year": last_year},
    )


@register_exercise("09-name-the-structure", "Name the structure", "B1", 1, topic="covariance structures", section="9.2")
def build_name_the_structure(draw: SeededRandom) -> Problem:
    k, step = draw.next_integer(2, 6), draw.choose_item([1, 3])
    ar1 = format_matrix_option(Residual("ar1", rho=0.5).matrix(3, 4 * k))
    toeplitz = format_matrix_option(create_toeplitz([4 * k + 4, 2 * k + 2, k + draw.choose_item([-1, 2])]))
    symmetric = format_matrix_option(create_toeplitz([4 * k, k + step, k + step]))
    unstructured = format_matrix_option([[3 * k, k, 1], [k, 4 * k, k + step], [1, k + step, 6 * k]])
    pairs = {ar1: "AR(1)", toeplitz: "Toeplitz", symmetric: "Compound symmetry", unstructured: "Unstructured"}
    return Problem(
        "Each matrix is the covariance matrix of a fleet's residuals in three consecutive years.",
        [
            Matching(
                "Match each to the structure with the fewest parameters that can produce it.",
                pairs,
                {ANY_DECAY_AS_AR1: {toeplitz: "AR(1)"}, STRUCTURE_MISNAMED: {symmetric: "Diagonal"}},
                [
                    "Are the variances equal? Are the covariances?",
                    "Where they fade, compare the lag 2 correlation with the square of the lag 1.",
                ],
            )
        ],
        f"Read the diagonal first. In {unstructured} the variances differ, and of these structures only the unstructured "
        f"allows that. In {symmetric} there is one variance and one covariance, which is compound symmetry.\n\n"
        "The other two have constant bands that fade, with a correlation of 0.5 at lag 1. AR(1) then requires "
        f"$0.5^2 = 0.25$ at lag 2. The matrix {ar1} passes, since ${k}/{4 * k} = 0.25$. The matrix {toeplitz} would need "
        rf"${4 * k + 4} \times 0.25 = {k + 1}$ in its corner, so it is only Toeplitz.",
        parameters={"k": k, "step": step},
    )


@register_exercise("09-count", "Count the covariance parameters", "B2", 3, topic="parameter counts", section="9.7")
def build_count(draw: SeededRandom) -> Problem:
    region_count, year_count, is_quadratic = (
        draw.next_integer(3, 6),
        draw.next_integer(8, 12),
        draw.choose_item([False, True]),
    )
    residual = Residual("ar1", ident=("region", list("abcdef"[:region_count])))
    counts = Model(f"y ~ t + (t{' + I(t^2)' if is_quadratic else ''} | fleet)", residual=residual).parameters()
    key, q = counts.covariance, 2 + is_quadratic
    mistakes = {
        REFERENCE_RATIO_COUNTED: key + 1,
        COVARIANCE_PARAMETER_OMITTED: key - counts.D + q,
        VARIANCE_FUNCTION_IGNORED: key - region_count + 1,
        STRUCTURE_MISCOUNTED: key + year_count - 2,
    }
    return Problem(
        f"An insurer follows {10 * draw.next_integer(6, 20)} fleets in {region_count} regions for {year_count} years. Each fleet has a random intercept and "
        f"{'random coefficients on time and time squared' if is_quadratic else 'a random slope on time'}, with one unstructured $D$ for all fleets. "
        "The residuals are AR(1), with the same correlation in every region, and each region has its own residual variance.",
        [
            Number(
                "How many covariance parameters, variances included, does the model have?",
                key,
                mistakes,
                ["Count $D$ and $R$ separately.", "In $R$, count the variances, and then what the correlation needs."],
                exact=True,
            )
        ],
        f"Count $D$ and $R_i$ separately. The random covariates are the intercept's constant"
        f"{', time and time squared' if is_quadratic else ' and time'}, so $q = {q}$. An unstructured $D$ is symmetric, and has\n\n"
        rf"$$\frac{{q(q+1)}}{{2}} = \frac{{{q} \times {q + 1}}}{{2}} = {counts.D}$$"
        f"\n\nparameters. The residuals have heterogeneous variance, with one variance for each of the {region_count} regions. "
        f"nlme would print them as one standard deviation and {region_count - 1} estimated ratios. AR(1) adds a single "
        f"correlation, however many years there are.\n\nThe total is ${counts.D} + {region_count} + 1 = {key}$. The number "
        "of fleets does not matter, because they all share these parameters.",
        parameters={"region_count": region_count, "year_count": year_count, "is_quadratic": is_quadratic},
    )


def _draw_d_candidate(draw: SeededRandom, defect: str) -> tuple[str, str]:
    """Return a 2 x 2 matrix as an option, and its verdict. `defect` is "correlation", "variance", "symmetry" or ""."""
    sd0, sd1, sign = draw.next_integer(3, 7), draw.next_integer(2, 3), draw.choose_item([-1, 1])
    limit = sd0 * sd1
    covariance = sign * (
        limit + draw.next_integer(1, 3) if defect == "correlation" else draw.next_integer(limit // 2, limit - 1)
    )
    rows = [
        [sd0**2, covariance],
        [-covariance if defect == "symmetry" else covariance, -(sd1**2) if defect == "variance" else sd1**2],
    ]
    correlation = rf"Its correlation is ${covariance}/({sd0} \times {sd1}) \approx {covariance / limit:.2f}$"
    verdicts = {
        "": f"{correlation}, which is possible.",
        "correlation": f"{correlation}, which is impossible.",
        "variance": "It has a negative variance.",
        "symmetry": "It is not symmetric.",
    }
    return format_matrix_option(rows), verdicts[defect]


@register_exercise(
    "09-valid-d", "Could this be D?", "B1", 2, topic="covariance structures", replaces="09-possible-d", section="9.4"
)
def build_valid_d(draw: SeededRandom) -> Problem:
    asks_for_valid = draw.choose_item([True, False])
    defects = ["", "correlation", "correlation", *draw.sample_items(["correlation", "variance", "symmetry"], 2)]
    (correct, verdict), *others = (
        _draw_d_candidate(draw, defect) for defect in (defects if asks_for_valid else ["correlation", "", "", "", ""])
    )
    draw.require(len(dict(others)) == 4)
    mistake = INVALID_MATRIX_ACCEPTED if asks_for_valid else VALID_MATRIX_REJECTED
    return Problem(
        "A model has a random intercept and a random slope for each fleet.",
        [
            Choice(
                f"Which matrix could {'' if asks_for_valid else '**not** '}be their covariance matrix $D$?",
                correct,
                {option: mistake.with_reason(reason) for option, reason in others},
                [
                    "Variances cannot be negative, and the matrix is symmetric.",
                    "Work out the correlation in each matrix that is left.",
                ],
            )
        ],
        "A 2 × 2 covariance matrix must be symmetric, with no negative variance on its diagonal, and must imply a correlation "
        "between −1 and 1. That correlation is the covariance divided by the square roots of both variances. The sign of the "
        "covariance decides nothing: a negative one means that high intercepts go with low slopes.\n\n"
        f"Take {correct}. {verdict}",
        parameters={"asks_for_valid": asks_for_valid},
    )


def _format_hundredths(value: SupportsFloat) -> str:
    """Return `value` with two decimals, rounded half up: 0.625 becomes 0.63."""
    return str(Decimal(str(float(value))).quantize(Decimal("0.01"), ROUND_HALF_UP))


@register_exercise(
    "09-residual-matrix", "Choose R", "B2", 3, topic="covariance structures", replaces="09-choose-r", section="9.9"
)
def build_residual_matrix(draw: SeededRandom) -> Problem:
    stated, is_sd, rho = (
        draw.choose_item([10, 20, 30]),
        draw.choose_item([True, False]),
        draw.next_decimal(0.5, 0.8, 0.1),
    )
    years, ratio = (
        draw.choose_item([[1, 2, 4], [1, 3, 4], [1, 3, 5], [2, 4, 5]]),
        draw.choose_item([Fraction(1, 2), Fraction(2), Fraction(3)]),
    )
    variance, misread_variance = (stated**2, stated) if is_sd else (stated, stated**2)
    residual = Residual("ar1", rho=rho, time="t", ident=("period", {"early": 1, "last": ratio}))

    def format_option(errors: Sequence[str]) -> str:
        at = {"t": [1, 2, 3] if "lag" in errors else years, "period": ["early", "early", "last"]}
        R = residual.matrix(variance=misread_variance if "scale" in errors else variance, at=at)
        if "ratio" in errors:
            for index in (0, 1):
                R[index, 2] = R[2, index] = R[index, 2] / ratio
        return format_matrix_option([[_format_hundredths(entry) for entry in row] for row in R.tolist()])

    errors = {
        "lag": LAG_MISCOUNTED.with_reason("It counts lags in rows."),
        "scale": (SD_AS_VARIANCE if is_sd else VARIANCE_SQUARED).with_reason(
            f"It takes the variance to be {misread_variance}."
        ),
        "ratio": COVARIANCE_NOT_SCALED.with_reason("It leaves the ratio out of the covariances."),
    }
    entries = [
        rf"R_{{{i + 1}{j + 1}}} = {variance} \times {format_number(rho)}^{years[j] - years[i]}"
        + (rf" \times {format_number(ratio)}" if j == 2 else "")
        + f" = {format_number(variance * rho ** (years[j] - years[i]) * (ratio if j == 2 else 1))}"
        for i, j in combinations(range(3), 2)
    ]
    return Problem(
        f"{YEARLY_RECORDS.format(draw.choose_item(RESPONSES))} The residuals' correlations are AR(1) in calendar time, with "
        f"parameter {format_number(rho)}. Their {'standard deviation' if is_sd else 'variance'} is {stated} before year "
        f"{years[2]}. In year {years[2]}, their standard deviation is {format_number(ratio)} times its earlier value. One "
        f"fleet has data for years {join_words(years)} only.",
        [
            draw_error_choice(
                draw,
                "Which is that fleet's residual covariance matrix $R_i$?",
                errors,
                format_option,
                [
                    "Write down the lag, in years, of each pair.",
                    "Each covariance is a correlation times both years' standard deviations.",
                ],
            )
        ],
        r"Each covariance is $\rho^k$ times the two years' standard deviations, where the lag $k$ is measured in years and not in rows. "
        + (
            f"The early variance is ${stated}^2 = {variance}$"
            if is_sd
            else f"The early variance is given as {variance}"
        )
        + rf", and the last is ${variance} \times {format_number(ratio)}^2 = {format_number(variance * ratio**2)}$. "
        "A pair that includes the last year takes the ratio once:\n\n"
        + "\n\n".join(f"$${entry}$$" for entry in entries)
        + "\n\nSo heteroscedasticity changes a whole row and column of $R_i$, and not just the diagonal.",
        parameters={"stated": stated, "is_sd": is_sd, "rho": rho, "years": years, "ratio": ratio},
    )


# Structure -> (the belief about the correlations, what that pattern is called and what it needs).
_CORRELATION_BELIEFS = {
    "diagonal": ("different years are uncorrelated", "Zero correlations make a diagonal matrix, and need no parameter"),
    "compound symmetry": (
        "every pair of years has the same correlation",
        "Equal correlations are the pattern of compound symmetry, and need one parameter",
    ),
    "ar1": (
        "the correlation, starting from 1, loses the same percentage with each year of separation",
        "Geometric decay is the AR(1) pattern, and needs one parameter",
    ),
    "toeplitz": (
        "the correlation depends only on the separation, but falls by uneven amounts that follow no rule",
        "A free correlation for each lag is the Toeplitz pattern, and needs $n - 1$ parameters",
    ),
    "general": (
        "the correlations follow no pattern, and differ even between pairs of years with the same separation",
        "A free correlation for each pair is the unstructured pattern, and needs $n(n-1)/2$ parameters",
    ),
}


@register_exercise(
    "09-smallest-structure",
    "A structure for the story",
    "B1",
    3,
    topic="covariance structures",
    replaces="09-which-structure",
    section="9.2",
)
def build_smallest_structure(draw: SeededRandom) -> Problem:
    year_count, structure = draw.next_integer(4, 8), draw.choose_item(_CORRELATION_BELIEFS)
    is_heterogeneous = draw.choose_item([True, False])

    def count_parameters(name: str, by_year: bool = is_heterogeneous) -> int:
        return Residual(name, ident=("year", list(range(year_count))) if by_year else None).parameters(year_count)

    key, variance_count = count_parameters(structure), count_parameters("diagonal")
    belief, pattern = _CORRELATION_BELIEFS[structure]
    mistakes = {
        VARIANCE_PATTERN_MISREAD: count_parameters(structure, not is_heterogeneous),
        STRUCTURE_MISNAMED.with_reason("That count is for a fully unstructured matrix."): count_parameters(
            "general", True
        ),
    }
    if structure == "toeplitz":
        mistakes[ANY_DECAY_AS_AR1] = count_parameters("ar1")
    return Problem(
        f"An actuary fits a marginal model to {year_count} consecutive years of data on each of many fleets. She believes that "
        f"the variance of a fleet's errors {'differs from year to year, with no pattern' if is_heterogeneous else 'is the same in every year'}. "
        f"She also believes that {belief}.",
        [
            Number(
                "How many covariance parameters, variances included, does the smallest structure that allows for her beliefs have?",
                key,
                drop_close_mistakes(key, mistakes, relative_gap=0),
                [
                    "Count the variances and the correlations separately.",
                    "Write out the correlation matrix, and count the numbers that can be set freely.",
                ],
                exact=True,
            )
        ],
        "A covariance matrix is fixed by its variances and its correlations, so translate each belief into a count. Here a fleet "
        f"has $n = {year_count}$ responses.\n\n"
        + (
            f"The errors are heteroscedastic, with no rule linking the years, so they need {variance_count} variances. "
            if is_heterogeneous
            else "The errors are homoscedastic, so one variance serves every year. "
        )
        + f"{pattern}. The total is\n\n"
        rf"$$\text{{variances}} + \text{{correlations}} = {variance_count} + {key - variance_count} = {key}.$$"
        "\n\nThose are the only numbers that her beliefs leave free. The number of fleets plays no part, because every "
        "fleet has the same matrix.",
        parameters={"year_count": year_count, "structure": structure, "is_heterogeneous": is_heterogeneous},
    )
