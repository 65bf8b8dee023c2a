"""Tests and judgments on the booklet's models."""

from xclass.bank.chapters.c19_repeated_measures import mistakes
from xclass.bank.chapters.c19_repeated_measures.booklet import RepeatedMeasuresBooklet
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.booklet_comparisons import (
    build_test_problem,
    compute_statistic,
    format_statistic,
    list_criterion_claims,
)
from xclass.bank.common.likelihood_ratio_mistakes import MIXTURE_OMITTED
from xclass.bank.common.scenario_claims import draw_statements, list_opposite_claims, list_threshold_claims
from xclass.bank.common.sums import format_sum
from xclass.bank.common.variance_mistakes import RATIO_NOT_SQUARED
from xclass.bank.plots import summarize_box
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise(
    "19-booklet-treatment-test",
    "Booklet: does the effect vary by subject?",
    "B3",
    3,
    topic="likelihood ratio test",
    booklet=True,
    section="19.4",
)
def build_booklet_treatment_test(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(RepeatedMeasuresBooklet, draw.variant)
    trial = booklet.trial
    return build_test_problem(
        draw,
        booklet,
        ("intercept", "treatment"),
        "REML",
        f"Keeping the interaction and a single residual variance, you test whether the effect of `{trial.treatment}` "
        f"varies from one {trial.subject} to another.",
        {
            (2,): MIXTURE_OMITTED.with_reason("5.99 is for a plain chi-square, which ignores the boundary."),
            (0, 1): mistakes.TREATMENT_COVARIANCE_NOT_COUNTED.with_reason(
                "2.71 is for dropping a variance that has no covariance."
            ),
        },
        "An effect that varies by subject is a random treatment effect, so the hypotheses are "
        r"$H_0\colon \text{Var}(u_1) = 0$ and $H_A\colon \text{Var}(u_1) > 0$. Only the `random` argument changes, so we "
        "use REML. Two parameters go: the effect's variance, which is then on its boundary, and its covariance with the "
        "intercept.",
        (
            "The statistic falls short, so one treatment effect will do for all subjects.",
            "The statistic exceeds it, so the subjects do differ in how they respond to the treatment.",
        ),
    )


@register_exercise(
    "19-booklet-interaction", "Booklet: read the F tables", "B3", 3, topic="other tests", booklet=True, section="19.5"
)
def build_booklet_interaction(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(RepeatedMeasuresBooklet, draw.variant)
    trial, fitted = booklet.trial, booklet.fits["treatment", "REML"]
    full, additive, term = (
        booklet.get_label("treatment"),
        booklet.get_label("additive"),
        f"{trial.treatment}:{trial.condition}",
    )
    row, index = fitted.anova().loc[term], draw.next_integer(1, 2)
    _, effect, _, adjustment = fitted.fixed.estimate[trial.list_coefficients(1, index)]
    statistic, kind = (
        compute_statistic(booklet, "additive", "treatment", "ML"),
        draw.choose_item(["sequential", "marginal"]),
    )
    p_value = "below 0.0001" if row.p < 1e-4 else f"{row.p:.4f}"
    menu = [
        *list_opposite_claims(
            f"The null hypothesis of the `{term}` row sets {{}} coefficients to zero.",
            ("two", draw.choose_item(["three", "five", "six"])),
            True,
            r"The interaction has $(2 - 1) \times (3 - 1) = 2$ coefficients, which is the row's `numDF`.",
            mistakes.INTERACTION_DF,
        ),
        *list_opposite_claims(
            f"The alternative hypothesis of the `{term}` row is that {{}} of its coefficients differs from zero.",
            ("at least one", "each"),
            True,
            "The null hypothesis is that they are all zero, and a single nonzero coefficient makes it false.",
            mistakes.ALTERNATIVE_MISSTATED,
        ),
        *list_opposite_claims(
            f"A likelihood ratio test of the interaction should compare the {{}} fits of {additive} and {full}.",
            ("ML", "REML"),
            True,
            "Those models have different fixed parts, so only their ML likelihoods can be compared.",
            mistakes.INTERACTION_METHOD,
        ),
        *list_threshold_claims(
            statistic,
            max(1, round(statistic / 4)),
            max(1, round(statistic / 4)) / 2,
            f"The valid likelihood ratio statistic for {additive} against {full} is more than {{}}.",
            f"From the ML fits it is ${format_statistic(booklet, 'additive', 'treatment', 'ML')}$.",
            mistakes.INTERACTION_STATISTIC,
        ),
        *list_opposite_claims(
            f"In the {kind} F table, the `{trial.treatment}` row tests the effect of `{trial.treatment}` {{}}.",
            (f"at {trial.conditions[0]} alone", f"averaged over the levels of `{trial.condition}`"),
            kind == "marginal",
            "nlme's marginal test is of the treatment's own coefficient, which is its effect at the reference level. In "
            "this balanced design the sequential test, which comes before the interaction, is of the average effect.",
            mistakes.MAIN_EFFECT_ROW_MISREAD,
        ),
        *list_criterion_claims(booklet, "AIC", "ML", "treatment", "additive"),
    ]
    if abs(adjustment) > 0.05:
        menu += list_opposite_claims(
            f"In {full}, the estimated effect of `{trial.treatment}` is {{}} zero at {trial.conditions[index]} than at "
            f"{trial.conditions[0]}.",
            ("farther from", "nearer to"),
            abs(effect + adjustment) > abs(effect),
            f"It is ${effect:.2f}$ at {trial.conditions[0]}, and ${format_sum(effect, adjustment, decimals=3)} = "
            f"{effect + adjustment:.2f}$ at {trial.conditions[index]}.",
            mistakes.INTERACTION_COEFFICIENT_MISREAD,
        )
    decisions = list_opposite_claims(
        f"By the F test at the 5% level, the fixed part {{}} that of {additive}.",
        ("needs more terms than", "can be reduced to"),
        row.p < 0.05,
        f"{additive} lacks only the interaction, whose p-value is {p_value}.",
        mistakes.INTERACTION_MISJUDGED,
    )
    if abs(row.p - 0.05) > 0.001:
        menu += decisions
    return Problem(
        f"{booklet.text}\n\nThe F tables are printed with the REML fit of {full}.",
        [draw_statements(draw, menu, "Find the model that lacks the interaction and is otherwise the same.")],
        f"Read an F table from its last row. In {full} the interaction has $F = {row.F:.2f}$ on 2 and {row.den_df:g} degrees "
        f"of freedom, and its p-value is {p_value}. That row is the same in both tables. {additive} is the same model without "
        "the interaction, so it is the one to use for a likelihood ratio test or an information criterion. While the "
        "interaction is in the model, each level of the second factor has its own treatment effect.",
        {"booklet": booklet},
    )


@register_exercise(
    "19-booklet-variances",
    "Booklet: where does the spread come from?",
    "B3",
    3,
    topic="covariance structures",
    booklet=True,
    section="19.4",
)
def build_booklet_variances(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(RepeatedMeasuresBooklet, draw.variant)
    trial, (untreated, treated) = booklet.trial, booklet.trial.treatments
    simple, pooled, separate = map(booklet.get_label, ("intercept", "treatment", "heterogeneous"))
    fitted, heterogeneous = booklet.fits["treatment", "REML"], booklet.fits["heterogeneous", "REML"]
    (d00, d01), (_, d11) = fitted.D[trial.subject].to_numpy()
    correlation = round(d01 / (d00 * d11) ** 0.5, 3)
    d01 = correlation * (d00 * d11) ** 0.5  # as the printout gives it
    sigma, ratio = heterogeneous.variances["residual"] ** 0.5, heterogeneous.parameters[f"ratio {treated}"]
    statistic = compute_statistic(booklet, "treatment", "heterogeneous", "REML")
    standard_errors = [
        booklet.fits[name, "REML"].fixed.se[trial.treatment_coefficient] for name in ("treatment", "intercept")
    ]
    counted = draw.choose_item(["intercept", "treatment", "heterogeneous"])
    count = len(booklet.fits[counted, "REML"].parameters)
    first_height, second_height = (summarize_box(sample).height for sample in booklet.list_residuals_by_treatment())
    menu = [
        *list_opposite_claims(
            f"The null distribution for testing {pooled} against {separate} is {{}}.",
            ("a chi-square on 1 degree of freedom", "an equal mixture of two chi-squares"),
            True,
            "One ratio is tested against 1, which is not a boundary, so there is no mixture.",
            mistakes.VARIANCE_TEST_DISTRIBUTION,
        ),
        *list_threshold_claims(
            (sigma * ratio) ** 2,
            1,
            0.5,
            f"In {separate}, the residual variance under {treated} is more than {{}}.",
            rf"The ratio multiplies the standard deviation: $({sigma:.4f} \times {ratio:.4f})^2 = {(sigma * ratio) ** 2:.2f}$.",
            RATIO_NOT_SQUARED,
        ),
        *list_opposite_claims(
            f"{booklet.get_label(counted)} has {{}} covariance parameters.",
            (str(count), str(count + draw.choose_item([-1, 1]) if count > 2 else 3)),
            True,
            f"Its printout estimates {count}, counting each standard deviation, and any correlation or ratio.",
            mistakes.COVARIANCE_PARAMETERS_MISCOUNTED,
        ),
        *list_opposite_claims(
            f"Dropping the random treatment effect from {pooled} makes the standard error of `{trial.treatment_coefficient}` {{}}.",
            ("smaller", "larger"),
            standard_errors[1] < standard_errors[0],
            f"It is {standard_errors[0]:.3f} in {pooled}, and {standard_errors[1]:.3f} in {simple}, which assumes that all "
            "subjects respond alike.",
            mistakes.STANDARD_ERRORS_MISJUDGED,
        ),
        *list_criterion_claims(booklet, "BIC", "REML", "treatment", "heterogeneous"),
    ]
    if abs(statistic - 3.84) > 0.2:
        menu += list_opposite_claims(
            "With the random treatment effect in the model, a likelihood ratio test at the 5% level {} equal residual variances.",
            ("rejects", "retains"),
            statistic > 3.84,
            f"The statistic is ${format_statistic(booklet, 'treatment', 'heterogeneous', 'REML')}$, and the 5% point is 3.84.",
            mistakes.VARIANCE_TEST_MISJUDGED,
        )
    if abs(d11 + 2 * d01) > 2:
        menu += list_opposite_claims(
            f"{pooled} implies that a response has a {{}} marginal variance under {treated} than under {untreated}.",
            ("larger", "smaller"),
            d11 + 2 * d01 > 0,
            rf"The covariance of the effects is ${correlation:.3f} \times {d00**0.5:.3f} \times {d11**0.5:.3f} = {d01:.2f}$, "
            rf"so treatment changes the variance by ${d11**0.5:.3f}^2 + 2 \times ({d01:.2f}) = {d11 + 2 * d01:.1f}$.",
            mistakes.RESPONSE_SPREAD_MISJUDGED,
        )
    if not 1 / 1.4 < second_height / first_height < 1.4:
        menu += list_opposite_claims(
            "The box plot of conditional residuals points to a larger residual variance under {}.",
            (treated, untreated),
            second_height > first_height,
            f"The box is about {first_height:.1f} tall for {untreated}, and {second_height:.1f} for {treated}.",
            mistakes.RESIDUAL_BOXES_MISREAD,
        )
    return Problem(
        f"{booklet.text}\n\nUse the REML fits. The 5% and 10% points of a chi-square on 1 degree of freedom are 3.84 and 2.71.",
        [draw_statements(draw, menu, "Sort the models by their `random` and `weights` arguments first.")],
        f"Three of the models share a fixed part and form a chain. {simple} has only a random intercept. {pooled} adds a random "
        f"treatment effect, which changes both the variances and the covariances of the responses. {separate} adds a "
        "residual variance for each treatment, which changes only the variances. So a difference in spread between the "
        "treatments may come from $D$ or from the residuals, and each statement has to be traced to the right one.",
        {"booklet": booklet},
    )
