"""Optimization algorithms, and remedies for a fit that fails."""

from itertools import product
from typing import Any

import sympy as sp

from xclass.bank.chapters.c10_estimation.balanced_data import INTERCEPT_FORMULA, create_balanced_data, estimate_variance
from xclass.bank.chapters.c10_estimation.mistakes import (
    CLAIM_MISTAKES,
    COVARIANCE_HELD_AT_ZERO,
    COVARIANCE_NOT_RESCALED,
    COVARIANCE_RESCALED_LIKE_VARIANCE,
    INTERCEPT_RESCALED_TOO,
    NEGATIVE_VARIANCE_REPORTED,
    RESIDUAL_NOT_DIVIDED,
    RESIDUAL_NOT_SUBTRACTED,
    SCALE_FACTOR_NOT_SQUARED,
    SLOPE_VARIANCE_NOT_RESCALED,
)
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_matrix, format_number, format_table, join_words
from xclass.formula.structures import AR1
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching
from xclass.questions.number import Number
lazy from xclass.fitting.result import fit

ALGORITHMS = {
    "EM": [
        "Treats the random effects as missing data",
        "Takes many cheap steps, none of which lowers the likelihood",
        "Overstates precision, since its last step treats filled-in quantities as if observed",
    ],
    "Newton-Raphson": [
        "Steps by the observed Hessian of the log-likelihood",
        "Yields the observed information for the covariance parameters as it goes",
    ],
    "Fisher scoring": [
        "Steps by the expected Hessian of the log-likelihood",
        "Needs the average curvature over all possible data sets, which can be hard to derive",
    ],
}
MORE_ALGORITHM_TRAITS = {
    "EM": [
        "Alternates between taking expectations and re-estimating the parameters",
        "Needs no second derivatives of the log-likelihood, observed or expected",
    ],
    "Newton-Raphson": [
        "Jumps to the top of the parabola that matches this data set's slope and curvature",
        "Uses a curvature that can have the wrong sign far from the maximum, and so point a step downhill",
    ],
    "Fisher scoring": [
        "Divides the slope by the expected information",
        "Uses a curvature that depends on the design and the parameters, but not on the responses",
    ],
}


@register_exercise("10-which-algorithm", "Which algorithm?", "B1", 1, section="10.6")
def build_which_algorithm(draw: SeededRandom) -> Problem:
    em, newton, fisher = (draw.choose_item(traits) for traits in ALGORITHMS.values())
    return Problem(
        "Three algorithms are commonly used to maximize the likelihood of a linear mixed model.",
        [
            Matching(
                "Match each description to its algorithm.",
                dict(zip((em, newton, fisher), ALGORITHMS, strict=True)),
                {
                    CLAIM_MISTAKES["observed and expected curvature confused"]: {
                        newton: "Fisher scoring",
                        fisher: "Newton-Raphson",
                    },
                    CLAIM_MISTAKES["EM's strengths misplaced"]: {em: "Newton-Raphson", newton: "EM"},
                },
                [
                    "Two of the three use the curvature of the log-likelihood.",
                    "One of those two uses its expected value.",
                ],
            )
        ],
        "EM fills in the random effects as if they were missing data, which is safe, slow, and too hopeful about "
        "precision. Newton-Raphson uses the observed curvature (the Hessian, whose negative is the observed "
        "information). Fisher scoring uses the expected curvature in its place.",
        parameters={"descriptions": (em, newton, fisher)},
    )


@register_exercise("10-name-the-algorithm", "Which algorithm?", "B1", 1, section="10.6", replaces="10-which-algorithm")
def build_name_the_algorithm(draw: SeededRandom) -> Problem:
    pairs = dict(
        draw.sample_items(
            [(trait, name) for name in ALGORITHMS for trait in ALGORITHMS[name] + MORE_ALGORITHM_TRAITS[name]], 4
        )
    )
    curvature_confused = CLAIM_MISTAKES["observed and expected curvature confused"]
    confusions = {
        "EM": (CLAIM_MISTAKES["EM's strengths misplaced"], "Newton-Raphson"),
        "Newton-Raphson": (curvature_confused, "Fisher scoring"),
        "Fisher scoring": (curvature_confused, "Newton-Raphson"),
    }
    return Problem(
        "Three algorithms are commonly used to maximize the likelihood of a linear mixed model.",
        [
            Matching(
                "Match each description to its algorithm. An algorithm may be used more than once, or not at all.",
                pairs,
                {confusions[name][0]: {trait: confusions[name][1]} for trait, name in pairs.items()},
                [
                    "Two of the three use the curvature of the log-likelihood.",
                    "One of those two uses its expected value.",
                ],
                spare=list(ALGORITHMS),
            )
        ],
        "Ask what each step is made from. EM uses no curvature. It fills in the random effects as if they were missing data and then re-estimates, which is safe and slow. "
        "Newton-Raphson uses the observed Hessian, the curvature for these very responses. That is quick near the maximum and unreliable far from it. "
        "Fisher scoring uses the Hessian's expected value, from which the responses have been averaged out. The negative of either Hessian is called the information.\n\n"
        + format_table(["Description", "Algorithm"], pairs.items()),
    )


# (covariate, its divisor, the new units)
UNIT_CHANGES = [
    ("the policy's age in days", 100, "hundreds of days"),
    ("the distance towed in miles", 10, "tens of miles"),
    ("the weekly wage in dollars", 100, "hundreds of dollars"),
    ("the claimant's age in years", 10, "decades"),
]


@register_exercise("10-rescale", "New units", "B2", 3, topic="convergence remedies", section="10.7")
def build_rescale(draw: SeededRandom) -> Problem:
    covariate, divisor, new_units = draw.choose_item(UNIT_CHANGES)
    intercept, slope = draw.next_integer(10, 30), draw.next_integer(2, 9)
    covariance = draw.choose_item([-1, 1]) * draw.next_integer(1, 4)
    D = sp.Matrix(
        [
            [intercept, sp.Rational(covariance, divisor)],
            [sp.Rational(covariance, divisor), sp.Rational(slope, divisor**2)],
        ]
    )

    def format_scaled_d(*factors: Any) -> str:
        first, both, second = factors
        return f"${format_matrix(D.multiply_elementwise(sp.Matrix([[first, both], [both, second]])))}$"

    return Problem(
        f"A model has a random intercept and a random slope on {covariate}. With the intercept first, their covariance "
        f"matrix is $$D = {format_matrix(D)}.$$ The tiny slope variance troubles the software, so the covariate is divided "
        f"by {divisor}, to be in {new_units}.",
        [
            Choice(
                "Which is $D$ for the same model in the new units?",
                format_scaled_d(1, divisor, divisor**2),
                {
                    format_scaled_d(1, divisor, divisor): SCALE_FACTOR_NOT_SQUARED,
                    format_scaled_d(1, 1, divisor**2): COVARIANCE_NOT_RESCALED,
                    format_scaled_d(1, divisor**2, divisor**2): COVARIANCE_RESCALED_LIKE_VARIANCE,
                    format_scaled_d(divisor**2, divisor**2, divisor**2): INTERCEPT_RESCALED_TOO,
                },
                [
                    "The product of slope and covariate has to stay the same. What happens to the slope?",
                    r"$\text{Var}(cu) = c^2\,\text{Var}(u)$, and $\text{Cov}(v, cu) = c\,\text{Cov}(v, u)$.",
                ],
            )
        ],
        f"The covariate is divided by {divisor}, so every slope is multiplied by {divisor}. Its variance is multiplied by "
        f"{divisor**2:,}, giving {slope}, and its covariance with the intercept by {divisor}, giving {covariance}. The intercept "
        "is unchanged, and so are the fitted values.",
        parameters={"D": D, "divisor": divisor},
    )


@register_exercise(
    "10-new-units", "New units", "B2", 3, topic="convergence remedies", section="10.7", replaces="10-rescale"
)
def build_new_units(draw: SeededRandom) -> Problem:
    covariate, divisor, new_units = draw.choose_item(UNIT_CHANGES)
    intercept, scale = draw.next_integer(10, 30), sp.Rational(1, draw.choose_item([1, 1, 10, 100]))
    covariance, slope = draw.choose_item([-1, 1]) * draw.next_integer(1, 4) * scale, draw.next_integer(2, 9) * scale**2

    def format_d(covariance_factor: int, slope_factor: int) -> str:
        return format_matrix(
            [[intercept, covariance * covariance_factor], [covariance * covariance_factor, slope * slope_factor]]
        )

    covariance_errors = {
        divisor: None,
        1: (COVARIANCE_NOT_RESCALED, "the covariance is left as it was"),
        divisor**2: (COVARIANCE_RESCALED_LIKE_VARIANCE, "the covariance is scaled as if both its terms had changed"),
    }
    slope_errors = {
        divisor**2: None,
        divisor: (SCALE_FACTOR_NOT_SQUARED, "the factor on the slope's variance is not squared"),
    }
    if scale == 1 and draw.choose_item([False, True]):  # so that the key is sometimes the option with the most digits
        del covariance_errors[divisor**2]
        slope_errors[1] = (SLOPE_VARIANCE_NOT_RESCALED, "the slope's variance is left as it was")
    distractors = {
        f"${format_d(first, second)}$": errors[0][0].with_reason(f"Here {join_words(flaw for _, flaw in errors)}.")
        for first, second in product(covariance_errors, slope_errors)
        if (errors := [error for error in (covariance_errors[first], slope_errors[second]) if error])
    }
    return Problem(
        f"A model has a random intercept and a random slope on {covariate}. With the intercept first, their covariance "
        f"matrix is $$D = {format_d(1, 1)}.$$ The covariate is now divided by {divisor}, to be in {new_units}.",
        [
            Choice(
                "Which is $D$ for the same model in the new units?",
                f"${format_d(divisor, divisor**2)}$",
                sample_distractors(draw, distractors),
                [
                    "The product of slope and covariate has to stay the same. What happens to the slope?",
                    r"$\text{Var}(cu) = c^2\,\text{Var}(u)$, and $\text{Cov}(v, cu) = c\,\text{Cov}(v, u)$.",
                ],
            )
        ],
        f"New units do not change the model, so the product of each slope and the covariate stays the same. The covariate is divided by {divisor}, so every slope is multiplied by {divisor}.\n\n"
        rf"A variance has the slope in it twice: ${format_number(slope)} \times {divisor}^2 = {format_number(slope * divisor**2)}$. "
        rf"The covariance has it once: ${format_number(covariance)} \times {divisor} = {format_number(covariance * divisor)}$. "
        f"The intercept is the response where the covariate is zero, which is the same point in any units, so its variance stays at {intercept}.\n\n"
        "The correlation and the fitted values are unchanged too. That is why rescaling is a safe remedy for a fit that fails.",
        parameters={"D": sp.Matrix([[intercept, covariance], [covariance, slope]]), "divisor": divisor},
    )


REMEDIES = {
    "Restart from other starting values": "A new start helps only if the search began far from a good answer.",
    "Rescale a covariate": "Rescaling helps only if some variance is tiny or huge because of its units.",
    "Remove the highest-order random effect": "Removing a term changes the model. Does the actuary want that change?",
    "Fit the implied marginal model": "That keeps the form of V and gives up the random effects. Is that the need?",
    "Fit an unstructured marginal model": "That gives up both the random effects and the form of V. Is that the need?",
}
# For each remedy, in order: the symptoms, and the reason that the remedy applies.
FAILURES = [
    (
        "It has a random intercept and a random slope on the year, coded 0 to {last}. A fit to similar data gave "
        "variances between 5 and 60, but this search began with every variance at 10,000 and diverged at once. "
        "She wants to keep all the random effects.",
        "The units are sensible and the model has worked before. The search began far away, so start it from the "
        "earlier estimates.",
    ),
    (
        "It has a random intercept and a random slope on annual miles, which run into the millions. From every start "
        r"the slope's variance is about $10^{{-10}}$, and the software reports a nearly singular Hessian, although plots "
        "show that the slopes really differ. She wants to keep all the random effects.",
        "A slope per mile is tiny only because a mile is small. In millions of miles it is the same model, with a "
        "variance that the software can handle.",
    ),
    (
        "It has random effects for the intercept, the year (coded 0 to {last}) and its square. From every start the "
        "variance of the squared term heads to zero, and plots show no differences in curvature. She needs a predicted "
        "intercept and trend for each fleet.",
        "The data do not support a random quadratic term. Removing it keeps the random intercept and slope, which "
        "either marginal model would lose.",
    ),
    (
        "It has a random intercept only. From every start its variance heads to zero, and a fleet's residuals are "
        "negatively correlated. She needs only the fixed effects, and wants to allow for that correlation with one "
        "common variance and one common covariance.",
        "A random intercept cannot give a negative covariance. Its implied marginal model, compound symmetry, has the "
        "same two parameters and lets the covariance be negative.",
    ),
    (
        "It has a random intercept and a random slope on the year, coded 0 to {last}. No start helps, and the yearly "
        "variances and correlations follow no pattern that random effects would give. She needs only the fixed effects, "
        "and wants to assume no pattern for the covariances.",
        "With many fleets and a few common years, every variance and covariance can be estimated freely. The implied "
        "marginal model would keep the pattern that does not fit.",
    ),
]


@register_exercise("10-next-step", "The fit has failed", "B3", 3, topic="convergence remedies", section="10.7")
def build_next_step(draw: SeededRandom) -> Problem:
    correct, (symptoms, reason) = draw.choose_item(zip(REMEDIES, FAILURES, strict=True))
    fleet_count, year_count = 50 * draw.next_integer(4, 12), draw.next_integer(4, 6)
    return Problem(
        f"An actuary's mixed model for the loss ratios of {fleet_count} truck fleets, each seen in the same {year_count} years, "
        f"does not give a usable fit. {symptoms.format(last=year_count - 1)}",
        [
            Choice(
                "Which step best meets her need?",
                correct,
                {
                    remedy: Mistake(f"wrong remedy: {remedy.lower()}", feedback, "10.7")
                    for remedy, feedback in REMEDIES.items()
                    if remedy != correct
                },
                [
                    "Is the trouble in the search, or in the model?",
                    "What does each remedy give up, and can she spare it?",
                ],
            )
        ],
        reason,
        parameters={"fleet_count": fleet_count, "year_count": year_count, "symptoms": symptoms},
    )


@register_exercise(
    "10-below-zero", "A variance that wants to be negative", "B3", 2, topic="convergence remedies", section="10.7"
)
def build_below_zero(draw: SeededRandom) -> Problem:
    m, within = draw.next_integer(12, 30), 2 * draw.next_integer(10, 25)
    variance_of_means = draw.next_integer(within // 5, within // 2 - 2)
    data = create_balanced_data(m, 2, variance_of_means, within)
    # With two rows to a cluster, AR(1) is compound symmetry.
    marginal = fit("y ~ 1", data, correlation=AR1("row", within="cluster")).parameters
    covariance = round(marginal["Phi"] * marginal["residual"], 3)
    return Problem(
        f"Each of {m} adjusters handles two claims, and the response is the hours spent on a claim. The sample variance of "
        f"the {m} adjusters' averages (with divisor {m - 1}) is {variance_of_means}. The pooled sample variance within adjusters "
        f"is {within}. The only fixed effect is the overall mean, and fits are by REML.",
        [
            Number(
                "In a mixed model with a random intercept for each adjuster, what is the estimate of its variance?",
                estimate_variance(INTERCEPT_FORMULA, data, "REML", "cluster"),
                {
                    NEGATIVE_VARIANCE_REPORTED: covariance,
                    RESIDUAL_NOT_SUBTRACTED: variance_of_means,
                },
                [
                    "How much would the averages vary if the adjusters were all alike?",
                    "The search has to stop at the boundary.",
                ],
            ),
            Number(
                "In a marginal model with compound symmetry, which needs only a valid $V$, what is the estimated covariance of one adjuster's two claims?",
                covariance,
                {
                    COVARIANCE_HELD_AT_ZERO: 0,
                    RESIDUAL_NOT_DIVIDED: variance_of_means - within,
                    RESIDUAL_NOT_SUBTRACTED: variance_of_means,
                },
                ["The arithmetic is the same as for a cluster variance.", "A covariance can have either sign."],
            ),
        ],
        r"An average of two claims has variance $\sigma^2_u + \sigma^2/2$. So estimate the adjusters' part by taking the residuals' share away from the variance of the averages:"
        "\n\n"
        rf"$${variance_of_means} - \frac{{{within}}}{{2}} = {format_number(covariance)}$$"
        "\n\nThe averages vary less than sampling variation alone would make them. In the mixed model this parameter is a variance, which cannot be negative, so the search stops at the boundary, 0.\n\n"
        f"In the marginal model the same parameter is only a covariance, so the estimate stays at ${format_number(covariance)}$. When one of an adjuster's claims takes long, the other tends to be quick.",
        parameters={"m": m, "within": within, "variance_of_means": variance_of_means},
    )
