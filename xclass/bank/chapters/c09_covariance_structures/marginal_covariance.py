"""The marginal covariance matrix V = Z D Z' + R."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import sympy as sp

from xclass.bank.chapters.c09_covariance_structures.mistakes import (
    CONDITIONAL_AS_MARGINAL,
    CORRELATION_PATTERN_MISREAD,
    CROSS_TERM_COUNTED_ONCE,
    LAG_MISCOUNTED,
    MARGINAL_AS_CONDITIONAL,
    PRODUCT_REVERSED,
    R_OMITTED,
    TIME_NOT_SQUARED,
    VARIANCE_PATTERN_MISREAD,
)
from xclass.bank.chapters.c09_covariance_structures.scenarios import (
    create_intercept_model,
    create_slope_model,
    draw_slope_scenario,
    format_matrix_option,
)
from xclass.bank.common.crossed_options import draw_error_choice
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
from xclass.exact.model import Model
from xclass.exact.residuals import Residual
from xclass.formatting import format_matrix, format_number, join_words
from xclass.questions.expression import Expression
from xclass.questions.number import Number


@register_exercise("09-slope-entries", "Entries of V", "B2", 2, topic="implied V", section="9.3")
def build_slope_entries(draw: SeededRandom) -> Problem:
    d00, d01, d11, residual, prompt = draw_slope_scenario(draw)
    s, t = draw.next_integer(2, 3), draw.next_integer(4, 6)
    V = create_slope_model(d00, d01, d11, residual).matrices(at={"t": [s, t]}).V
    variance, covariance = V[0, 0], V[0, 1]
    return Problem(
        prompt,
        [
            Number(
                f"What is the marginal variance of a response at $t = {s}$?",
                variance,
                {
                    R_OMITTED: variance - residual,
                    CROSS_TERM_OMITTED: variance - 2 * s * d01,
                    CROSS_TERM_COUNTED_ONCE: variance - s * d01,
                    TIME_NOT_SQUARED: variance - d11 * s * (s - 1),
                },
                [
                    rf"The random part is $u_0 + {s}u_1 + \varepsilon$.",
                    "You need three variances, and the covariance twice.",
                ],
            ),
            Number(
                f"What is the marginal covariance of one fleet's responses at $t = {s}$ and $t = {t}$?",
                covariance,
                {
                    RESIDUAL_SHARED: covariance + residual,
                    CROSS_TERM_OMITTED: covariance - (s + t) * d01,
                    TIME_NOT_SQUARED: covariance - d11 * t * (s - 1),
                },
                [f"Multiply out $(u_0 + {s}u_1)(u_0 + {t}u_1)$.", "Replace each product by its entry of $D$."],
            ),
        ],
        r"A marginal variance includes the random effects as well as the residual. At time $t$ the random part is $u_0 + t\,u_1 + \varepsilon$. "
        r"Write $d_{00}$ and $d_{11}$ for the variances in $D$, and $d_{01}$ for the covariance. Then"
        "\n\n"
        rf"$$\text{{Var}}(Y_t) = d_{{00}} + 2t\,d_{{01}} + t^2 d_{{11}} + \sigma^2 = {d00} + 2({s})({d01}) + {s}^2({d11}) + {residual} = {variance}.$$"
        "\n\nResponses at times $s$ and $t$ share both random effects, each multiplied by its own time. They do not share a residual, so\n\n"
        rf"$$\text{{Cov}}(Y_s, Y_t) = d_{{00}} + (s + t)\,d_{{01}} + st\,d_{{11}} = {d00} + ({s} + {t})({d01}) + ({s})({t})({d11}) = {covariance}.$$"
        "\n\nWith a random slope, both depend on the times themselves and not just on the lag.",
        parameters={"d00": d00, "d01": d01, "d11": d11, "residual": residual, "s": s, "t": t},
    )


@register_exercise("09-in-symbols", "The variance as a formula", "B2", 2, section="9.3")
def build_in_symbols(draw: SeededRandom) -> Problem:
    d00, d01, d11, residual, prompt = draw_slope_scenario(draw)
    key = create_slope_model(d00, d01, d11, residual).variance()
    (t,) = key.free_symbols
    key, t = key.subs(t, sp.Symbol("t")), sp.Symbol("t")
    return Problem(
        prompt,
        [
            Expression(
                "Write the marginal variance of a response as a function of $t$.",
                key,
                {
                    R_OMITTED: key - residual,
                    CROSS_TERM_OMITTED: key - 2 * d01 * t,
                    CROSS_TERM_COUNTED_ONCE: key - d01 * t,
                    TIME_NOT_SQUARED: key - d11 * t**2 + d11 * t,
                },
                [
                    r"The random part is $u_0 + t\,u_1 + \varepsilon$.",
                    "Square the bracket, and replace each product by its mean.",
                ],
                [t],
            )
        ],
        r"The fixed part does not vary, so we need the variance of $u_0 + t\,u_1 + \varepsilon$. The residual is independent of "
        "the random effects, but the two effects are correlated with each other, so their covariance enters twice:\n\n"
        r"$$\text{Var}(Y_t) = \text{Var}(u_0) + 2t\,\text{Cov}(u_0, u_1) + t^2\,\text{Var}(u_1) + \sigma^2.$$"
        f"\n\nReading those from $D$ gives ${d00} + 2t({d01}) + {d11}t^2 + {residual}$, which is ${sp.latex(key)}$. This is a parabola in time. "
        + (
            "The covariance is negative, so it dips after time 0 before it rises."
            if d01 < 0
            else "The covariance is positive, so it rises from time 0 as the fleets' lines fan out."
        ),
        parameters={"d00": d00, "d01": d01, "d11": d11, "residual": residual},
    )


def _format_changed_matrix(matrix: sp.Matrix, changes: Sequence[sp.ImmutableMatrix]) -> str:
    return format_matrix_option(sum(changes, matrix))


@register_exercise(
    "09-slope-matrix", "Choose V, with slopes", "B2", 3, topic="implied V", replaces="09-choose-v", section="9.3"
)
def build_slope_matrix(draw: SeededRandom) -> Problem:
    d00, d01, d11, residual, prompt = draw_slope_scenario(draw)
    times = draw.choose_item([[0, 1, 2], [0, 1, 3], [0, 2, 4], [1, 2, 3]])
    V = create_slope_model(d00, d01, d11, residual).matrices(at={"t": times}).V
    s, t = times[1:]

    def create_change(compute_entry: Callable[[int, int], int]) -> sp.ImmutableMatrix:
        return sp.ImmutableMatrix([[compute_entry(row, column) for column in times] for row in times])

    residual_errors = {
        create_change(lambda s, t: -residual * (s == t)): R_OMITTED.with_reason("It leaves out the residual variance."),
        create_change(lambda s, t: residual * (s != t)): RESIDUAL_SHARED.with_reason(
            "It adds the residual variance to the covariances."
        ),
    }
    cross_errors = {
        create_change(lambda s, t: -d01 * (s + t)): CROSS_TERM_OMITTED.with_reason("It ignores the covariance in $D$."),
        create_change(lambda s, t: -d01 * min(s, t)): CROSS_TERM_COUNTED_ONCE.with_reason(
            "It has only one of the two cross terms."
        ),
    }
    errors = dict([draw.choose_item(residual_errors.items()), draw.choose_item(cross_errors.items())])
    errors[create_change(lambda s, t: d11 * (min(s, t) - s * t))] = TIME_NOT_SQUARED.with_reason(
        "It multiplies the slope's variance by one time, not both."
    )
    return Problem(
        f"{prompt} One fleet is observed at $t$ = {join_words(times)}.",
        [
            draw_error_choice(
                draw,
                "Which is the marginal covariance matrix $V_i$ of its responses?",
                errors,
                partial(_format_changed_matrix, V),
                [
                    "Work out the last variance, and see which options survive.",
                    "Then work out one covariance. The residual is not in it.",
                ],
            )
        ],
        r"The matrix is $V_i = Z_i D Z_i' + R_i$, where the row of $Z_i$ at time $t$ is $(1, t)$. So the entry for times $s$ and $t$ is "
        r"$\text{Var}(u_0) + (s + t)\,\text{Cov}(u_0, u_1) + st\,\text{Var}(u_1)$, and the residual variance is added on the diagonal only. "
        "There is no need to find all six entries. Start with the last variance and the covariance beside it, in which every term counts.\n\n"
        rf"$$V_{{33}} = {d00} + 2({t})({d01}) + {t}^2({d11}) + {residual} = {V[2, 2]}$$"
        "\n\n"
        rf"$$V_{{23}} = {d00} + ({s} + {t})({d01}) + ({s})({t})({d11}) = {V[1, 2]}$$"
        "\n\nThe first variance is one more check: "
        rf"$V_{{11}} = {d00} + 2({times[0]})({d01}) + {times[0]}^2({d11}) + {residual} = {V[0, 0]}$.",
        parameters={"d00": d00, "d01": d01, "d11": d11, "residual": residual, "times": times},
    )


@register_exercise("09-multiply-out", "Multiply out Z D Z' + R", "B2", 3, topic="implied V", section="9.3")
def build_multiply_out(draw: SeededRandom) -> Problem:
    d00, d01, d11, residual, _ = draw_slope_scenario(draw)
    times, covariance = (
        draw.choose_item([[0, 2], [0, 3], [1, 3], [2, 3], [-1, 2], [-2, 1]]),
        draw.next_integer(1, residual - 1),
    )
    structure = Residual(
        "unstructured", covariance=[[residual, covariance], [covariance, residual + draw.next_integer(1, 6)]]
    )
    matrices = Model("y ~ t + (t | fleet)", D=[[d00, d01], [d01, d11]], residual=structure).matrices(at={"t": times})
    Z, D, R, V = matrices.Z, matrices.D, matrices.R, matrices.V
    ZD = Z * D

    def format_option(errors: Sequence[str]) -> str:
        left = Z.T if "order" in errors else Z
        effects = sp.diag(d00, d11) if "D" in errors else D
        return format_matrix_option(left * effects * left.T + (sp.diag(*R.diagonal()) if "R" in errors else R))

    errors = {
        "order": PRODUCT_REVERSED.with_reason("It multiplies in the order $Z_i' D Z_i$."),
        "D": CROSS_TERM_OMITTED.with_reason("It ignores the covariance in $D$."),
        "R": CORRELATION_PATTERN_MISREAD.with_reason("It adds only the diagonal of $R_i$."),
    }
    first_product = [[f"{d00} + ({t})({d01})", f"{d01} + ({t})({d11})"] for t in times]
    entries = [
        rf"$$V_{{{i + 1}{j + 1}}} = {ZD[i, 0]} + ({ZD[i, 1]})({times[j]}) + {R[i, j]} = {V[i, j]}$$"
        for i, j in [(0, 0), (0, 1), (1, 1)]
    ]
    return Problem(
        r"Policyholder $i$ has two responses, with $Y_i = X_i\beta + Z_i u_i + \varepsilon_i$. The random effects and the "
        r"residuals are independent, with $u_i \sim N(0, D)$ and $\varepsilon_i \sim N(0, R_i)$."
        f"\n\n$$Z_i = {format_matrix(Z)}, \\qquad D = {format_matrix(D)}, \\qquad R_i = {format_matrix(R)}$$",
        [
            draw_error_choice(
                draw,
                "Which is the covariance matrix of $Y_i$ in the implied marginal model?",
                errors,
                format_option,
                [
                    "Find $Z_i D$ first: each entry is a row of $Z_i$ times a column of $D$.",
                    "The columns of $Z_i'$ are the rows of $Z_i$. Add $R_i$ last, entry by entry.",
                ],
            )
        ],
        "The implied marginal model has $V_i = Z_i D Z_i' + R_i$. Work from the left, multiplying each row of $Z_i$ by each column of $D$:\n\n"
        f"$$Z_i D = {format_matrix(first_product)} = {format_matrix(ZD)}.$$\n\n"
        "Now multiply each row of that by each row of $Z_i$, and add the matching entry of $R_i$. The result is symmetric, so three entries are enough.\n\n"
        + "\n\n".join(entries)
        + "\n\nThe two responses covary both through the random effects and through their correlated residuals.",
        parameters={"Z": Z.tolist(), "D": D.tolist(), "R": R.tolist()},
    )


@register_exercise(
    "09-group-matrix",
    "Choose V, with heterogeneous variances",
    "B2",
    3,
    topic="marginal model",
    replaces="09-unequal-v",
    section="9.5",
)
def build_group_matrix(draw: SeededRandom) -> Problem:
    intercept_sd, residual_sd = draw.next_integer(2, 6), draw.choose_item([4, 6, 8])
    ratio = draw.choose_item([Fraction(1, 2), Fraction(1, 2), Fraction(3, 2), Fraction(2)])
    kinds = draw.shuffle_items(["car", "truck", draw.choose_item(["car", "truck"])])
    between, within, truck_variance = intercept_sd**2, residual_sd**2, (residual_sd * ratio) ** 2
    V = (
        create_intercept_model(between, within, Residual(ident=("kind", {"car": 1, "truck": ratio})))
        .matrices(at={"kind": kinds})
        .V
    )

    def format_option(errors: Sequence[str]) -> str:
        shared = intercept_sd if "intercept" in errors else between
        ratios = [ratio if (kind == "truck") != ("reference" in errors) else 1 for kind in kinds]
        R = sp.diag(*[within * each ** (1 if "ratio" in errors else 2) for each in ratios])
        return format_matrix_option(shared * sp.ones(3) + R if errors else V)

    errors = {
        "ratio": RATIO_NOT_SQUARED.with_reason("It applies the ratio to the variance without squaring it."),
        "intercept": SD_AS_VARIANCE.with_reason(f"It adds {intercept_sd} for the intercept, not its square."),
        "reference": VARIANCE_PATTERN_MISREAD.with_reason("It applies the ratio to cars."),
    }
    return Problem(
        f"A model of repair times has a random intercept for each shop, with standard deviation {intercept_sd}. The residuals are "
        f"independent, with heterogeneous variance. The residual standard deviation printed by nlme is {residual_sd}, and its varIdent block "
        f"shows 1 for cars and {format_number(ratio)} for trucks. One shop repairs {join_words(f'a {kind}' for kind in kinds)}, in that order.",
        [
            draw_error_choice(
                draw,
                "Which is that shop's covariance matrix in the implied marginal model?",
                errors,
                format_option,
                ["Build $R_i$ first. It is diagonal.", "Add the intercept's variance to every entry."],
            )
        ],
        "The implied marginal model has $V_i = Z_i D Z_i' + R_i$. With a random intercept alone, the first term puts the intercept's "
        f"variance, ${intercept_sd}^2 = {between}$, in every entry. The residuals are independent, so they add to the diagonal only. "
        "The varIdent ratio multiplies the residual's standard deviation, and cars are the reference.\n\n"
        rf"$$\text{{car}} = {between} + {residual_sd}^2 = {between + within}, \qquad "
        rf"\text{{truck}} = {between} + ({residual_sd} \times {format_number(ratio)})^2 = {format_number(between + truck_variance)}$$"
        "\n\nPut those on the diagonal in the order of the repairs. The covariances are all equal but the variances are not, so the "
        "matrix does not have compound symmetry.",
        parameters={"intercept_sd": intercept_sd, "residual_sd": residual_sd, "ratio": ratio, "kinds": kinds},
    )


@register_exercise(
    "09-marginal-distribution",
    "Marginal or conditional?",
    "B2",
    3,
    topic="marginal model",
    replaces="09-implied-marginal",
    section="9.8",
)
def build_marginal_distribution(draw: SeededRandom) -> Problem:
    between, within, rho = draw.next_integer(3, 9), 10 * draw.next_integer(1, 4), draw.next_decimal(0.3, 0.8, 0.1)
    b0, b1, lag = draw.next_integer(40, 70), draw.next_integer(2, 5), draw.next_integer(1, 2)
    is_marginal, means = draw.choose_item([True, True, False]), [b0 + b1, b0 + b1 * (1 + lag)]
    model = create_intercept_model(between, within, Residual("ar1", rho=rho, time="t"))
    by_lag = {each: model.matrices(at={"t": [1, 1 + each]}) for each in (1, 2)}

    def format_option(errors: Sequence[str]) -> str:
        mean = [[each if is_marginal != ("mean" in errors) else f"{each} + u_i"] for each in means]
        matrices = by_lag[3 - lag if "lag" in errors else lag]
        covariance = matrices.V if is_marginal != ("covariance" in errors) else matrices.R
        return rf"$N\left({format_matrix(mean)},\ {format_matrix(covariance)}\right)$"

    errors = {
        "mean": CONDITIONAL_AS_MARGINAL.with_reason("Its mean keeps $u_i$.")
        if is_marginal
        else MARGINAL_AS_CONDITIONAL.with_reason("Its mean drops $u_i$."),
        "covariance": CLUSTER_VARIANCE_OMITTED.with_reason("Its matrix leaves out the intercept's variance.")
        if is_marginal
        else MARGINAL_AS_CONDITIONAL.with_reason("Its matrix includes the intercept's variance."),
        "lag": LAG_MISCOUNTED.with_reason(f"It uses lag {3 - lag}."),
    }
    R, V = by_lag[lag].R, by_lag[lag].V
    return Problem(
        rf"Fleet $i$'s loss ratio in year $t$ is $Y_{{ti}} = {b0} + {b1}t + u_i + \varepsilon_{{ti}}$. The normal intercepts $u_i$ have variance {between}. "
        f"The normal residuals are independent of them, have variance {within} and are AR(1), with parameter {format_number(rho)}.",
        [
            draw_error_choice(
                draw,
                f"What is the distribution of a fleet's responses at $t = 1$ and $t = {1 + lag}$"
                + (" in the implied marginal model?" if is_marginal else ", conditional on its random intercept?"),
                errors,
                format_option,
                [
                    "Decide whether $u_i$ is known or is averaged over.",
                    "It affects either the mean or the covariance matrix, and never both.",
                ],
            )
        ],
        rf"The fixed part gives ${b0} + {b1} \times 1 = {means[0]}$ and ${b0} + {b1} \times {1 + lag} = {means[1]}$. The two years are at lag {lag}, so $R_i$ has "
        rf"{within} on its diagonal and ${within} \times {format_number(rho)}^{lag} = {format_number(R[0, 1])}$ off it."
        "\n\n"
        + (
            r"The marginal distribution averages over fleets, and is $N(X_i\beta,\ Z_i D Z_i' + R_i)$. The intercept has mean zero, so it "
            "leaves the mean, and its variance joins every entry of the matrix. Each variance is "
            f"${between} + {within} = {V[0, 0]}$, and the covariance is ${between} + {format_number(R[0, 1])} = {format_number(V[0, 1])}$."
            if is_marginal
            else r"The conditional distribution describes one fleet, and is $N(X_i\beta + Z_i u_i,\ R_i)$. Once $u_i$ is given it is a "
            "constant, so it shifts both means and adds no variance. Only the residuals are left to vary, and the matrix is $R_i$ itself."
        ),
        parameters={
            "between": between,
            "within": within,
            "b0": b0,
            "b1": b1,
            "rho": rho,
            "lag": lag,
            "is_marginal": is_marginal,
        },
    )
