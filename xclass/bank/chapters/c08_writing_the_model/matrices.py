"""The matrices X, Z and D."""

from collections.abc import Sequence

import sympy as sp

from xclass.bank.chapters.c08_writing_the_model.equation_text import create_equations
from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    CORRELATION_PUT_IN_D,
    CORRELATION_SCALED_BY_VARIANCES,
    COVARIANCE_TWICE,
    D_SIZED_BY_RESPONSES,
    FIXED_COVARIATES_MISCOUNTED,
    INTERCEPT_NOT_COUNTED,
    RANDOM_COVARIATES_MISCOUNTED,
    RANDOM_EFFECTS_COUNTED,
    RESIDUAL_VARIANCE_PUT_IN_D,
    SIGN_OF_COVARIANCE_LOST,
    SIZED_BY_CLUSTER_COUNT,
    Z_COLUMNS_MISREAD,
)
from xclass.bank.chapters.c08_writing_the_model.scenarios import (
    TWO_LEVEL_SCENARIOS,
    format_random_effects,
    pluralize_noun,
)
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.common.distinct_mistakes import drop_close_mistakes
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.variance_mistakes import COVARIANCE_PARAMETER_OMITTED, SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_matrix, format_number, format_table, join_words
from xclass.questions.choice import Choice
from xclass.questions.number import Number


@register_exercise("08-build-d", "D from a printout", "B3", 1, section="8.5")
def build_build_d(draw: SeededRandom) -> Problem:
    scenario, residual = draw.choose_item(TWO_LEVEL_SCENARIOS), draw.next_decimal(2, 6, 0.1)
    sd0, sd1 = draw.next_decimal(2, 5, 0.5), draw.next_decimal(0.2, 0.8, 0.1)
    rho = draw.choose_item([-1, -1, 1]) * draw.next_decimal(0.15, 0.75, 0.05)
    D = sp.diag(sd0, sd1) * sp.Matrix([[1, rho], [rho, 1]]) * sp.diag(sd0, sd1)
    return Problem(
        format_random_effects(scenario, sd0, sd1, rho, residual),
        [
            Number(
                "The intercept comes first in $D$. What is the entry in row 2, column 2?",
                D[1, 1],
                {
                    SD_AS_VARIANCE: sd1,
                    RESIDUAL_VARIANCE_PUT_IN_D: residual**2,
                },
                ["The diagonal of $D$ holds variances.", "Read the heading of the column."],
            ),
            Number(
                "What is the entry in row 1, column 2?",
                D[0, 1],
                {
                    CORRELATION_PUT_IN_D: rho,
                    CORRELATION_SCALED_BY_VARIANCES: rho * (sd0 * sd1) ** 2,
                    SIGN_OF_COVARIANCE_LOST: -D[0, 1],
                },
                [
                    "It is the covariance of the intercept and the slope.",
                    "Multiply the correlation by both standard deviations.",
                ],
                alternatives=list_rounded_results(lambda carry: carry(rho * sd0) * sd1),
            ),
        ],
        "nlme prints standard deviations and a correlation, while $D$ holds variances and a covariance, so every entry "
        "needs converting. Row 2, column 2 is the slope's variance:\n\n"
        rf"$$\text{{Var}}(u_{{1j}}) = {format_number(sd1)}^2 = {format_number(D[1, 1])}.$$"
        "\n\nRow 1, column 2 is the covariance, which is the correlation times both standard deviations:\n\n"
        rf"$$\text{{Cov}}(u_{{0j}}, u_{{1j}}) = {format_number(rho)} \times {format_number(sd0)} \times {format_number(sd1)} = {format_number(D[0, 1])}.$$"
        f"\n\nWith the intercept's variance, ${format_number(sd0)}^2 = {format_number(D[0, 0])}$, we have $D = {format_matrix(D)}$. "
        f"A {scenario.cluster} with a high intercept tends to have a {'high' if rho > 0 else 'low'} slope. The residual "
        "is printed in the same block, but it is not a random effect and has no place in $D$.",
        parameters={"sd0": sd0, "sd1": sd1, "rho": rho, "residual_sd": residual},
    )


# The columns of Z, where "1" is the intercept's.
_RANDOM_PARTS = ["1", "1x", "1v", "1xv", "x", "v", "xv"]


@register_exercise(
    "08-cluster-matrices",
    "One cluster's matrices",
    "B2",
    1,
    topic="parameter counts",
    replaces="08-matrices",
    section="8.6",
)
def build_cluster_matrices(draw: SeededRandom) -> Problem:
    scenario, cross = draw.choose_item(TWO_LEVEL_SCENARIOS), draw.choose_item(["", "x", "v"])
    x = sorted(draw.sample_items(range(2, 10), 4))
    v = draw.sample_items(range(10, 16) if scenario.unit == "repair" else range(21, 40), 4)
    correct, *distractors = draw.sample_items(_RANDOM_PARTS, 5)
    equations = {part: create_equations(cross, part.lstrip("1"), "xv", "1" in part) for part in (correct, *distractors)}
    options = {
        part: f"${format_matrix(Model(each.formula).matrices(at={'x': x, 'v': v, 'w': 1}).Z)}$"
        for part, each in equations.items()
    }
    counts, q = Model(equations[correct].formula).parameters(), len(correct)

    def describe_columns(part: str) -> str:
        return join_words("a constant 1" if letter == "1" else f"${letter}$" for letter in part)

    return Problem(
        f"{scenario.describe_variables('xvw')}\n\n$${equations[correct].combined}$$\n\n"
        f"One {scenario.cluster}, with $w_j = 1$, has four rows.\n\n"
        + format_table(["Row", "1", "2", "3", "4"], [["$x$", *x], ["$v$", *v]]),
        [
            Number(
                "How many columns does its matrix $X$ have?",
                counts.fixed,
                {INTERCEPT_NOT_COUNTED: counts.fixed - 1, RANDOM_EFFECTS_COUNTED: counts.fixed + q},
                [r"$X$ multiplies the vector $\beta$.", r"Count the $\beta$'s."],
                exact=True,
            ),
            Choice(
                "Which is its matrix $Z$?",
                options[correct],
                {
                    options[part]: Z_COLUMNS_MISREAD.with_reason(
                        f"This is $Z$ for random effects on {describe_columns(part)}."
                    )
                    for part in distractors
                },
                ["$Z$ has a column for each $u$.", "A column holds whatever its $u$ is multiplied by."],
            ),
            Number(
                "If $D$ is unstructured, how many parameters does it have?",
                counts.D,
                drop_close_mistakes(
                    counts.D,
                    {COVARIANCE_PARAMETER_OMITTED: q, COVARIANCE_TWICE: q * q, D_SIZED_BY_RESPONSES: 10},
                    relative_gap=0,
                ),
                ["$D$ has a row and a column for each $u$.", "Count its different entries."],
                exact=True,
            ),
        ],
        f"Each design matrix has a row for each response, and a column for each coefficient that it multiplies. The equation "
        f"has {counts.fixed} $\\beta$'s, counting $\\beta_0$, so $X$ has {counts.fixed} columns. Its random effects multiply "
        f"{describe_columns(correct)}, and $Z$ holds those values for the four rows.\n\nSo $q = {q}$, and $D$ is "
        f"$q \\times q$ whatever the number of rows. It is symmetric, so its number of parameters is\n\n"
        rf"$$\frac{{q(q+1)}}{{2}} = \frac{{{q} \times {q + 1}}}{{2}} = {counts.D}.$$",
        parameters={"x": x, "v": v, "cross": cross, "random_part": correct},
    )


@register_exercise("08-matrix-sizes", "The sizes of the matrices", "B2", 3, topic="parameter counts", section="8.6")
def build_matrix_sizes(draw: SeededRandom) -> Problem:
    q, row_count, subject_count = draw.next_integer(2, 4), draw.next_integer(10, 24), 5 * draw.next_integer(6, 18)
    p, counts_intercept = q + draw.next_integer(2, 4), draw.choose_item([True, True, False])
    subject = draw.choose_item(["fleet", "agency", "territory"])
    covariates = [f"x{index}" for index in range(1, p)]
    sizes = Model(f"y ~ {' + '.join(covariates)} + ({' + '.join(covariates[: q - 1])} | g)").sizes(row_count)
    shift = 1 if counts_intercept else -1
    if counts_intercept:
        description = f"has {p} fixed covariates and {q} random covariates. A fixed intercept and a random intercept are among its effects"
        counting = (
            "The covariates of a model are the columns of its design matrices, and the intercept's column of ones is one of "
            f"them. So the stated counts are already $p = {p}$ and $q = {q}$, and nothing is added for an intercept."
        )
    else:
        description = (
            f"has a fixed intercept and fixed slopes on {p - 1} numeric variables. It also has a random intercept, and "
            f"{'a random slope' if q == 2 else 'random slopes'} on {q - 1} of those variables"
        )
        counting = (
            "The question counts slopes, and names the intercepts separately. Each intercept takes a column of ones, so "
            f"$p = {p - 1} + 1 = {p}$ and $q = {q - 1} + 1 = {q}$."
        )
    miscount = "counts the {} intercept twice" if counts_intercept else "leaves out the {} intercept"

    def format_option(errors: Sequence[str]) -> str:
        rows = subject_count if "rows" in errors else sizes["X"][0]
        fixed, random = (sizes[name][1] + shift * (name in errors) for name in "XZ")
        shapes = {"X_i": (rows, fixed), "Z_i": (rows, random), "D": (random, random), "R_i": (rows, rows)}
        return join_words(f"${name}$ is {height} × {width}" for name, (height, width) in shapes.items())

    errors = {
        "X": FIXED_COVARIATES_MISCOUNTED.with_reason(f"It {miscount.format('fixed')}."),
        "Z": RANDOM_COVARIATES_MISCOUNTED.with_reason(f"It {miscount.format('random')}."),
        "rows": SIZED_BY_CLUSTER_COUNT.with_reason(f"It has a row for each {subject}."),
    }
    return Problem(
        f"An insurer follows {subject_count} {pluralize_noun(subject)}, with {row_count} quarterly observations of each. The "
        rf"model for {subject} $i$ is $Y_i = X_i\beta + Z_i u_i + \varepsilon_i$, with $u_i \sim N(0, D)$ and "
        rf"$\varepsilon_i \sim N(0, R_i)$. It {description}.",
        [
            draw_error_choice(
                draw,
                "What are the dimensions of the matrices?",
                errors,
                format_option,
                [
                    "Find $n_i$, $p$ and $q$. Every dimension is one of the three.",
                    "Read whether the question counts covariates or slopes. An intercept is the coefficient of a constant covariate.",
                ],
            )
        ],
        rf"With $n_i$ responses, $p$ fixed effects and $q$ random effects, $X_i$ is $n_i \times p$, $Z_i$ is $n_i \times q$, "
        rf"$D$ is $q \times q$ and $R_i$ is $n_i \times n_i$. The subscript $i$ means one {subject}, so $n_i = {row_count}$, "
        f"and the number of {pluralize_noun(subject)} is in none of the dimensions.\n\n{counting}",
        parameters={"row_count": row_count},
    )
