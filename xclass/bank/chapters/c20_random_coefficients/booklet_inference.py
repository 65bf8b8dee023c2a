"""Tests and judgments on the booklet's models."""

from xclass.bank.chapters.c20_random_coefficients import mistakes
from xclass.bank.chapters.c20_random_coefficients.booklet import TIME_COUNT, GrowthBooklet
from xclass.bank.chapters.c20_random_coefficients.curves import format_slope, recenter_polynomial
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.booklet_comparisons import build_test_problem, list_criterion_claims
from xclass.bank.common.likelihood_ratio_mistakes import MIXTURE_OMITTED, NEEDLESS_MIXTURE
from xclass.bank.common.scenario_claims import draw_statements, list_opposite_claims
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise(
    "20-booklet-quadratic-test",
    "Booklet: does the curvature vary?",
    "B3",
    3,
    topic="likelihood ratio test",
    booklet=True,
    section="20.5",
)
def build_booklet_quadratic_test(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(GrowthBooklet, draw.variant)
    study = booklet.study
    return build_test_problem(
        draw,
        booklet,
        ("linear", "full"),
        "REML",
        f"You test whether the curvature varies at random between {study.subject}s that have the same `{study.factor}`.",
        {
            (3,): MIXTURE_OMITTED.with_reason("7.81 is for a plain chi-square, which ignores the boundary."),
            (1, 2): mistakes.WRONG_MIXTURE.with_reason("5.14 is for a $D$ that goes from two rows to one."),
        },
        "Curvature that varies by subject is the random quadratic term, so the hypotheses are "
        r"$H_0\colon \text{Var}(u_2) = 0$ and $H_A\colon \text{Var}(u_2) > 0$. The fixed quadratic terms stay in both "
        "models, so we use REML. $D$ goes from six parameters to three: it loses one variance, which is then on its "
        "boundary, and that effect's covariances with the intercept and the slope.",
        (
            "The statistic falls short, so the random quadratic term can go.",
            "The statistic exceeds it, so the subjects bend differently and the random quadratic term stays.",
        ),
    )


@register_exercise(
    "20-booklet-cross-level-test",
    "Booklet: do the groups grow alike?",
    "B3",
    3,
    topic="likelihood ratio test",
    booklet=True,
    section="20.6",
)
def build_booklet_cross_level_test(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(GrowthBooklet, draw.variant)
    _, linear, quadratic = (f"`{name}`" for name in booklet.study.gap_coefficients)
    models, question, hypotheses, df, subject = draw.choose_item(
        [
            (
                ("parallel", "full"),
                "Starting from the largest fixed part, you test in one step whether the groups' mean curves are parallel.",
                f"Parallel curves have a constant gap, so $H_0$ is that {linear} and {quadratic} are both zero, and $H_A$ is "
                "that at least one is not.",
                2,
                "the gap between the groups changes with time",
            ),
            (
                ("common curvature", "full"),
                "Leaving their starting levels and slopes free, you test whether the groups' mean curves have the same curvature.",
                f"The difference in curvature is {quadratic}, so $H_0$ is that this coefficient is zero, and $H_A$ is that it is not.",
                1,
                "the groups differ in curvature",
            ),
            (
                ("parallel", "common curvature"),
                "Assuming that the groups have the same curvature, you test whether they grow at the same rate.",
                f"With one curvature, the slopes differ by {linear} at every time. So $H_0$ is that this coefficient is zero, "
                "and $H_A$ is that it is not.",
                1,
                "the groups grow at different rates",
            ),
        ]
    )
    return build_test_problem(
        draw,
        booklet,
        models,
        "ML",
        question,
        {
            (3 - df,): mistakes.COEFFICIENTS_MISCOUNTED.with_reason(
                f"Its critical value is for testing {'one coefficient' if df == 2 else 'two coefficients'}."
            ),
            (df - 1, df): NEEDLESS_MIXTURE.with_reason("Its critical value is a mixture's, but no variance is tested."),
        },
        f"{hypotheses} A cross-level interaction is a fixed effect, so the fixed parts differ and we must use ML. No "
        "parameter is on a boundary.",
        (
            f"The statistic falls short, so we have no clear evidence that {subject}.",
            f"The statistic exceeds it, so we conclude that {subject}.",
        ),
    )


@register_exercise(
    "20-booklet-review",
    "Booklet: review the growth analysis",
    "B3",
    3,
    topic="case-study judgement",
    booklet=True,
    section="20.7",
)
def build_booklet_review(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(GrowthBooklet, draw.variant)
    study, fitted, last_time = booklet.study, booklet.fits["full", "REML"], TIME_COUNT - 1
    full, linear, common, parallel = map(booklet.get_label, ("full", "linear", "common curvature", "parallel"))
    group_index, (group_name, _, curvature_name) = draw.next_integer(0, 1), study.gap_coefficients
    curve = booklet.get_curve(group_index).round(3).tolist()
    final_slope, p_value = recenter_polynomial(curve, last_time)[1], fitted.fixed.p[curvature_name]
    D = booklet.compute_printed_d()
    correlation = D[0, 1] / (D[0, 0] * D[1, 1]) ** 0.5
    other, counted = draw.choose_item([linear, common, parallel]), draw.choose_item([full, linear])
    tested = draw.choose_item([linear, parallel])
    menu = [
        *list_opposite_claims(
            f"The REML log-likelihoods of {full} and {other} are {{}} for a likelihood ratio test.",
            ("suitable", "unsuitable"),
            other == linear,
            f"The two models have {'the same fixed part' if other == linear else 'different fixed parts'}, and REML fits must "
            "share one.",
            mistakes.METHOD_MISJUDGED,
        ),
        *list_opposite_claims(
            f"{counted} has {{}} covariance parameters.",
            ("seven", "four"),
            counted == full,
            f"Its unstructured $D$ has {'six' if counted == full else 'three'}, and the residual variance is one more.",
            mistakes.PARAMETERS_MISCOUNTED,
        ),
        *list_opposite_claims(
            f"In a valid likelihood ratio test of {tested} against {full}, the null distribution is {{}}.",
            ("a mixture of two chi-squares", "a single chi-square"),
            tested == linear,
            f"{tested} "
            + (
                "sets a variance to zero, which is a boundary."
                if tested == linear
                else "drops only fixed coefficients."
            ),
            mistakes.NULL_DISTRIBUTION_MISJUDGED,
        ),
        *list_opposite_claims(
            f"In {(model := draw.choose_item([common, parallel]))}, `{group_name}` is the gap between the groups' means {{}}.",
            (f"at {study.time} 0 alone, and not later", f"at each {study.time}"),
            model == common,
            f"{model} has "
            + (
                "an interaction with time, so the gap changes."
                if model == common
                else "no interaction with time, so the gap is constant."
            ),
            mistakes.STARTING_GAP_MISREAD,
        ),
        *list_criterion_claims(booklet, draw.choose_item(["AIC", "BIC"]), "ML", "full", "common curvature"),
    ]
    if abs(p_value - 0.05) > 0.002:
        menu += list_opposite_claims(
            f"By the t test in {full}, the groups' curvatures {{}} at the 5% level.",
            ("differ significantly", "may be taken as equal"),
            p_value < 0.05,
            f"The row `{curvature_name}` has a p-value of {p_value:.4f}.",
            mistakes.CURVATURE_TEST_MISJUDGED,
        )
    if abs(final_slope) > 0.3:
        menu += list_opposite_claims(
            f"In {full}, the mean curve for {study.groups[group_index]} is {{}} at {study.time} {last_time}.",
            ("still rising", "past its peak"),
            final_slope > 0,
            f"{'After adding the interactions, its' if group_index else 'Its'} slope there is "
            f"${format_slope(curve, last_time)} = {final_slope:.2f}$.",
            mistakes.TURNING_POINT_MISJUDGED,
        )
    if abs(correlation) > 0.15:
        menu += list_opposite_claims(
            f"{full} estimates that, within a group, {study.subject}s who start higher begin by growing {{}}, on average.",
            ("faster", "more slowly"),
            correlation > 0,
            f"The random intercept and the random coefficient of `{study.time}` have correlation {correlation:.3f}.",
            mistakes.CORRELATION_MISREAD,
        )
    return Problem(
        f"{booklet.text}\n\nTake any estimate or t test from the REML fits.",
        [draw_statements(draw, menu, "Note how each model's call differs from the largest one's.")],
        f"Index the booklet before you read the statements. {full} is the largest: all three coefficients depend on the group, and all "
        f"three are random. {linear} has the same fixed part, and drops the random quadratic term. {common} keeps the random part, "
        f"and gives both groups one curvature. {parallel} also drops the other interaction, so its two mean curves are parallel. In "
        "each printout, the rows that name the group are differences from the reference group.",
        {"booklet": booklet},
    )
