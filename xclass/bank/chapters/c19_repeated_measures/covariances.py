"""Variances and covariances under a random treatment effect, from given parameters."""

from dataclasses import dataclass
from typing import Any

from xclass.bank.chapters.c19_repeated_measures import mistakes
from xclass.bank.chapters.c19_repeated_measures.scenarios import TRIALS
from xclass.bank.common.distinct_mistakes import RANGE_GAP, drop_close_mistakes
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.sums import format_sum
from xclass.bank.common.variance_mistakes import RESIDUAL_OMITTED, RESIDUAL_SHARED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_matrix, format_number
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.number import Number


@dataclass(frozen=True)
class TreatmentMoments:
    """The distinct entries of V. Index k of a tuple is for a response, or a pair, with k treated responses."""

    variances: tuple[float, ...]
    covariances: tuple[float, ...]


def compute_moments(intercept: Any, covariance: Any, treatment: Any, residual: Any) -> TreatmentMoments:
    """Return the entries of V, given the three entries of D and the `residual` variance."""
    model = Model("(x | subject)", {"residual": residual}, D=[[intercept, covariance], [covariance, treatment]])
    V = model.matrices(at={"x": [0, 0, 1, 1]}).V
    return TreatmentMoments((float(V[0, 0]), float(V[2, 2])), (float(V[0, 1]), float(V[0, 2]), float(V[2, 3])))


@register_exercise("19-own-control", "Each subject as its own control", "B2", 1, section="19.1")
def build_own_control(draw: SeededRandom) -> Problem:
    trial = draw.choose_item(TRIALS)
    intercept, treatment, residual = draw.next_integer(12, 30), draw.next_integer(3, 11), draw.next_integer(3, 10)
    moments, (untreated, treated) = compute_moments(intercept, 0, treatment, residual), trial.treatments
    between = sum(moments.variances)
    within = between - 2 * moments.covariances[1]
    parts = [
        Number(
            f"What is the variance of the difference between one {trial.subject}'s {treated} and {untreated} responses?",
            within,
            {
                mistakes.TREATMENT_VARIANCE_OMITTED: within - treatment,
                mistakes.ONE_RESIDUAL_COUNTED: within - residual,
                mistakes.INTERCEPT_NOT_CANCELED: between,
            },
            ["Write the random part of each response, and subtract.", "Variances add, even for a difference."],
        ),
        Number(
            f"What is it if the two responses come from different {trial.subject}s?",
            between,
            {
                mistakes.ONE_INTERCEPT_COUNTED: between - intercept,
                mistakes.TREATMENT_VARIANCE_OMITTED: between - treatment,
            },
            ["Different subjects share nothing.", "Find the variance of each response, and add."],
        ),
    ]
    return Problem(
        f"An insurer records {trial.response_text}, with `{trial.treatment}` set to {untreated} or {treated}. Each "
        f"{trial.subject} has a random intercept with variance {intercept}, and an independent random effect of "
        f"{treated} with variance {treatment}. The residual variance is {residual}.",
        parts,
        f"The random part of a response is $u_0 + \\varepsilon$ under {untreated}, and $u_0 + u_1 + \\varepsilon$ under "
        f"{treated}. Within one {trial.subject}, $u_0$ is in both and cancels. That leaves the treatment effect and "
        f"two residuals:\n\n$${treatment} + 2 \\times {residual} = {within:g}.$$\n\n"
        f"Two {trial.subject}s have separate intercepts, so nothing cancels and the two variances add:\n\n"
        f"$$({intercept} + {residual}) + ({intercept} + {treatment} + {residual}) = {between:g}.$$\n\n"
        "Comparing within subjects removes their differences in level, but not their differences in response.",
        {"intercept": intercept, "treatment": treatment, "residual": residual},
    )


@register_exercise("19-entries-by-treatment", "Treated and untreated entries of V", "B2", 2, section="19.7")
def build_entries_by_treatment(draw: SeededRandom) -> Problem:
    trial = draw.choose_item(TRIALS)
    intercept_sd, treatment_sd, residual_sd = draw.next_integer(4, 7), draw.next_integer(2, 5), draw.next_integer(2, 4)
    correlation = draw.choose_item([-1, 1]) * draw.next_decimal(0.2, 0.6, 0.1)
    covariance, (untreated, treated) = correlation * intercept_sd * treatment_sd, trial.treatments
    moments = compute_moments(intercept_sd**2, covariance, treatment_sd**2, residual_sd**2)
    variance, mixed = moments.variances[1], moments.covariances[1]
    parts = [
        Number(
            f"What is the marginal variance of a response under {treated}?",
            variance,
            {
                mistakes.EFFECT_COVARIANCE_OMITTED: variance - 2 * covariance,
                mistakes.EFFECT_COVARIANCE_MISCOUNTED: variance - covariance,
                RESIDUAL_OMITTED: variance - residual_sd**2,
            },
            ["Turn the correlation into a covariance first.", "The random part is $u_0 + u_1 + \\varepsilon$."],
        ),
        Number(
            f"What is the covariance of one {trial.subject}'s response under {untreated} and response under {treated}?",
            mixed,
            {
                mistakes.EFFECT_COVARIANCE_OMITTED: intercept_sd**2,
                mistakes.EFFECT_COVARIANCE_MISCOUNTED: mixed + covariance,
                RESIDUAL_SHARED: mixed + residual_sd**2,
            },
            ["Multiply $u_0$ by $u_0 + u_1$, and take the mean of each product."],
        ),
    ]
    return Problem(
        f"A model has `random = ~ {trial.treatment} | {trial.subject}`, where {untreated} is the reference level. The "
        f"standard deviations are {intercept_sd} for the intercept, {treatment_sd} for `{trial.treatment_coefficient}` "
        f"and {residual_sd} for the residual. The two random effects have correlation {format_number(correlation)}.",
        parts,
        "First turn the correlation into a covariance: "
        f"${format_number(correlation)} \\times {intercept_sd} \\times {treatment_sd} = {format_number(covariance)}$. "
        f"A response under {treated} contains $u_0 + u_1 + \\varepsilon$. Squaring that gives each variance once and the "
        f"covariance twice:\n\n$${intercept_sd}^2 + 2 \\times ({format_number(covariance)}) + {treatment_sd}^2 + "
        f"{residual_sd}^2 = {format_number(variance)}.$$\n\n"
        f"A response under {untreated} contains only $u_0$ and its own residual. The product $u_0(u_0 + u_1)$ has just one "
        "cross term, and the residuals are not shared, so the covariance is\n\n"
        f"$${format_sum(intercept_sd**2, float(covariance), decimals=1)} = {format_number(mixed)}.$$",
        {"sds": (intercept_sd, treatment_sd, residual_sd), "correlation": correlation},
    )


@register_exercise(
    "19-trials-or-subjects", "More trials or more subjects", "B2", 3, topic="case-study judgement", section="19.8"
)
def build_trials_or_subjects(draw: SeededRandom) -> Problem:
    trial = draw.choose_item(TRIALS)
    intercept_sd, treatment_sd, residual_sd = (draw.next_decimal(*limits, 0.1) for limits in ((4, 7), (2, 4), (3, 6)))
    subject_count, trial_count = 5 * draw.next_integer(3, 9), draw.next_integer(3, 6)
    treatment, residual = treatment_sd**2, residual_sd**2
    moments = compute_moments(intercept_sd**2, 0, treatment, residual)
    untreated_pair, mixed_pair, treated_pair = moments.covariances
    shared = untreated_pair + treated_pair
    variance = shared - 2 * mixed_pair + (sum(moments.variances) - shared) / trial_count
    key = (variance / subject_count) ** 0.5
    mistaken_variances: dict[Mistake, Any] = {
        mistakes.TRIALS_AS_SUBJECTS: (treatment + 2 * residual) / trial_count,
        mistakes.TREATMENT_VARIANCE_OMITTED: 2 * residual / trial_count,
        mistakes.ONE_RESIDUAL_COUNTED: treatment + residual / trial_count,
        mistakes.TRIALS_IGNORED: treatment + 2 * residual,
        mistakes.INTERCEPT_NOT_CANCELED: variance + 2 * intercept_sd**2,
    }
    values = {mistake: (value / subject_count) ** 0.5 for mistake, value in mistaken_variances.items()}
    part = Range(
        f"Calculate the standard error of the estimated average effect of {trial.treatments[1]}.",
        key,
        drop_close_mistakes(key, dict(draw.sample_items(values.items(), 3)), RANGE_GAP),
        [
            "Start with one subject's mean under one treatment less its mean under the other.",
            "Only the residuals are new in each trial. The subjects are independent.",
        ],
        alternatives=list_rounded_results(
            lambda carry: (
                carry(carry(carry(treatment) + carry(2 * carry(residual) / trial_count)) / subject_count) ** 0.5
            )
        ),
        single_option=True,
        remark="The answer must exceed the treatment effect's standard deviation over the root of the number of subjects.",
        end_weight=100,
    )
    return Problem(
        f"An insurer will record {trial.response_text}. Each of {subject_count} {trial.subject}s will have {trial_count} "
        f"trials with `{trial.treatment}` set to {trial.treatments[0]}, and {trial_count} with it set to "
        f"{trial.treatments[1]}. The model is `lme({trial.response} ~ {trial.treatment}, random = ~ {trial.treatment} | "
        f"{trial.subject})`. From a pilot study, the standard deviations are {format_number(intercept_sd)} for the "
        f"intercept, {format_number(treatment_sd)} for the treatment effect and {format_number(residual_sd)} for the "
        "residual. The two random effects are uncorrelated.",
        [part],
        f"The design is balanced, so the estimate is the average over {trial.subject}s of each one's difference between two "
        "means. The intercept cancels from that difference. The subject's own treatment effect is in every treated "
        f"trial, so it does not average away. Each of the two means has a residual variance of $\\sigma^2/m$, for $m$ trials. "
        f"So one subject's difference has variance\n\n$$\\text{{Var}}(u_1) + \\frac{{2\\sigma^2}}{{m}} = "
        f"{format_number(treatment_sd)}^2 + \\frac{{2 \\times {format_number(residual_sd)}^2}}{{{trial_count}}} = {variance:.2f}.$$\n\n"
        f"Averaging {subject_count} independent subjects gives a standard error of "
        f"$\\sqrt{{{variance:.2f} / {subject_count}}} = {key:.3f}$. However many trials were added, it could not fall below "
        f"${format_number(treatment_sd)} / \\sqrt{{{subject_count}}} = {float(treatment_sd) / subject_count**0.5:.3f}$.",
        {"sds": (intercept_sd, treatment_sd, residual_sd), "subject_count": subject_count, "trial_count": trial_count},
    )


@register_exercise(
    "19-matching-mixed-model", "The mixed model that matches", "B2", 3, topic="marginal model", section="19.9"
)
def build_matching_mixed_model(draw: SeededRandom) -> Problem:
    trial = draw.choose_item(TRIALS)
    intercept, treatment = draw.next_integer(12, 30), draw.next_integer(8, 24)
    covariance = draw.choose_item([-1, 1]) * draw.next_integer(2, 6)
    residuals = draw.sample_items(range(4, 16), 2)
    covariances = compute_moments(intercept, covariance, treatment, 1).covariances
    indicators = draw.choose_item([[0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 0, 0], [1, 0, 1, 0]])
    V = [
        [covariances[first + second] + (residuals[first] if i == j else 0) for j, second in enumerate(indicators)]
        for i, first in enumerate(indicators)
    ]
    (untreated, treated), treated_pair = trial.treatments, covariances[2]
    values = {
        mistakes.EFFECT_COVARIANCE_OMITTED: treated_pair - intercept,
        mistakes.EFFECT_COVARIANCE_MISCOUNTED: treatment + covariance,
        mistakes.DIAGONAL_USED: treatment + residuals[1] - residuals[0],
    }
    part = Range(
        f"Calculate the variance of the random effect of {treated}.",
        treatment,
        drop_close_mistakes(treatment, values, RANGE_GAP),
        [
            "The residual variances touch only the diagonal, so work with the three different covariances.",
            "Find the intercept's variance, then the covariance of the two effects, and then the one you want.",
        ],
        remark="Put your value back in: it should reproduce the covariance of the two treated responses.",
        end_weight=100,
    )
    return Problem(
        f"Each {trial.subject} has four responses, for which `{trial.treatment}` is "
        f"{', '.join(trial.treatments[index] for index in indicators)}, in that order. A marginal model gives them the "
        f"covariance matrix\n\n$$V_i = {format_matrix(V)}.$$\n\nThe same matrix is implied by a mixed model with a random "
        f"intercept, a correlated random effect of {treated} (with {untreated} as the reference), and independent residuals "
        "that have a separate variance for each treatment.",
        [part],
        "The residuals add only to the diagonal, so the entries off the diagonal identify $D$. The two responses under "
        f"{untreated} share only the intercept, so $\\text{{Var}}(u_0) = {intercept}$. A pair with one of each has covariance "
        "$\\text{Var}(u_0) + \\text{Cov}(u_0, u_1)$, which gives "
        f"$\\text{{Cov}}(u_0, u_1) = {covariances[1]:g} - {intercept} = {covariance}$. The two responses under {treated} share "
        "$u_0 + u_1$, whose variance is $\\text{Var}(u_0) + 2\\,\\text{Cov}(u_0, u_1) + \\text{Var}(u_1)$. So\n\n"
        f"$$\\text{{Var}}(u_1) = {treated_pair:g} - {intercept} - 2 \\times ({covariance}) = {treatment}.$$\n\n"
        f"What is left on the diagonal is residual variance: {residuals[0]} under {untreated}, and {residuals[1]} under {treated}. "
        "The two models give every data set the same likelihood, but only the mixed one has EBLUPs.",
        {"V": V, "indicators": indicators},
    )
