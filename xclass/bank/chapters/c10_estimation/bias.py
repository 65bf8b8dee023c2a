"""The bias of ML, and telling an ML fit from a REML fit."""

import numpy as np
lazy import pandas as pd

from xclass.bank.chapters.c10_estimation.mistakes import (
    BALANCE_OVERLOOKED,
    BIAS_APPLIED_TO_CLUSTER_VARIANCE_ALONE,
    BIAS_MISATTRIBUTED,
    FITS_MISIDENTIFIED,
    ICC_FROM_WRONG_FIGURES,
    ML_TAKEN_AS_UNBIASED,
    ONLY_INTERCEPT_COUNTED,
    RESIDUAL_NOT_SUBTRACTED,
    RESIDUAL_SHARE_NOT_ADDED,
    UNITS_EFFECT_MISJUDGED,
    WRONG_FIT_FOR_TEST,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.scenario_claims import draw_stated_value, draw_statements
from xclass.bank.common.scenarios import CLUSTER_SCENARIOS
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.base import Mistake
from xclass.questions.statements import Claim
lazy from xclass.fitting.result import fit


@register_exercise("10-expected-estimate", "How low is ML?", "B1", 3, topic="ML or REML", section="10.4")
def build_expected_estimate(draw: SeededRandom) -> Problem:
    scenario, cluster_count, cluster_size = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.choose_item([10, 12, 15, 16, 20]),
        draw.choose_item([4, 5]),
    )
    between, within, region_count, has_covariate = (
        draw.next_integer(14, 30),
        10 * draw.next_integer(3, 6),
        draw.next_integer(2, 4),
        draw.choose_item([False, True]),
    )
    coefficient_count, residual_share = region_count + has_covariate, within / cluster_size
    fraction, total = (cluster_count - coefficient_count) / cluster_count, between + residual_share
    expected = fraction * total - residual_share
    mistakes = {
        ML_TAKEN_AS_UNBIASED.with_reason("This is the true variance, which is the expected value under REML."): between,
        ONLY_INTERCEPT_COUNTED: (cluster_count - 1) / cluster_count * total - residual_share,
        BIAS_APPLIED_TO_CLUSTER_VARIANCE_ALONE: fraction * between,
        RESIDUAL_NOT_SUBTRACTED: fraction * total,
    }
    if draw.choose_item([False, True]):  # the only value below the key, so it decides which ranges can be the key's
        mistakes[RESIDUAL_SHARE_NOT_ADDED] = fraction * between - residual_share
    return Problem(
        f"{scenario} There are {cluster_count} {scenario.clusters}, with {cluster_size} {scenario.unit}s each. The fixed part has an intercept"
        f"{', a slope on the ' + scenario.cluster + "'s years in business," if has_covariate else ''} and a factor for the {scenario.cluster}'s region, with {region_count} levels. "
        f"The model is correct. The true variance between {scenario.clusters} is {between}, and the true residual variance is {within}. Ignore the restriction that an estimated variance cannot be negative.",
        [
            Range(
                f"Calculate the expected value of the ML estimate of the variance between {scenario.clusters}.",
                expected,
                mistakes,
                [
                    r"An average of $n$ rows has variance $\sigma^2_u + \sigma^2/n$. The fixed part is a regression on those averages.",
                    "ML divides that regression's residual sum of squares by the number of averages. Which divisor would be unbiased?",
                ],
                alternatives=list_rounded_results(lambda carry: carry(carry(fraction) * carry(total)) - residual_share),
                single_option=True,
                remark=f"ML is biased low, so the answer is below {between}. Work with the variance of one {scenario.cluster}'s average first.",
                end_weight=100,
            )
        ],
        f"Every fixed effect is constant within {scenario.clusters}, so the fixed part is a regression on the {cluster_count} averages. Each average has variance "
        f"${between} + {within}/{cluster_size} = {format_number(total)}$. The regression has $p = {coefficient_count}$ coefficients: the intercept"
        f"{', the slope' if has_covariate else ''} and {region_count - 1} for region.\n\nWith $m$ averages, its residual sum of squares has expected value $m - p$ times that variance. "
        "ML divides by $m$, and then subtracts the residuals' share, which it estimates without bias from differences inside clusters:\n\n"
        rf"$$E(\hat\sigma^2_u) = \frac{{m - p}}{{m}}\left(\sigma^2_u + \frac{{\sigma^2}}{{n}}\right) - \frac{{\sigma^2}}{{n}} = \frac{{{cluster_count - coefficient_count}}}{{{cluster_count}}} \times {format_number(total)} - {format_number(residual_share)} = {expected:.2f}$$"
        f"\n\nSo ML is {1 - expected / between:.0%} too low on average. REML divides by $m - p$, and averages the true {between}.",
        parameters={
            "cluster_count": cluster_count,
            "cluster_size": cluster_size,
            "between": between,
            "within": within,
            "region_count": region_count,
            "has_covariate": has_covariate,
        },
    )


@register_exercise("10-unlabeled-fits", "Two unlabeled fits", "B3", 3, topic="ML or REML", section="10.5")
def build_unlabeled_fits(draw: SeededRandom) -> Problem:
    scenario, cluster_count, is_balanced = (
        draw.choose_item(CLUSTER_SCENARIOS),
        draw.next_integer(7, 10),
        draw.choose_item([False, True]),
    )
    sizes = (
        [draw.next_integer(5, 9)] * cluster_count
        if is_balanced
        else [2, 12, *(draw.next_integer(2, 12) for _ in range(cluster_count - 2))]
    )
    cluster = np.repeat(np.arange(cluster_count), sizes)
    tenure, effects = (np.array(draw.next_normals(cluster_count, sd))[cluster] for sd in (3, 4))
    data = pd.DataFrame(
        {"cluster": cluster, "tenure": 10 + tenure, "y": 30 - tenure + effects + draw.next_normals(len(cluster), 4)}
    )
    fits = {method: fit("y ~ tenure + (1 | cluster)", data, method) for method in draw.shuffle_items(["ML", "REML"])}
    sds = {
        method: [round(fitted.variances[name] ** 0.5, 2) for name in ("cluster", "residual")]
        for method, fitted in fits.items()
    }
    draw.require(sds["ML"][0] > 1.5)
    label = {method: f"fit {number}" for number, method in enumerate(fits, 1)}
    icc = {method: between**2 / (between**2 + within**2) for method, (between, within) in sds.items()}
    draw.require(icc["REML"] - icc["ML"] > 0.025)
    stated_icc = draw_stated_value(draw, icc["REML"], icc["ML"])

    def create_claim(template: str, method: str, reason: str, mistake: Mistake) -> Claim:
        """Return the claim `template` about one of the two fits. It is true of the fit by `method`."""
        stated = draw.choose_item(fits)
        return Claim(template.format(label[stated]), stated == method, f"{reason} That is {label[method]}.", mistake)

    menu = [
        create_claim(
            "The REML estimates are those of {}.",
            "REML",
            f"REML gives the larger variance between {scenario.clusters}.",
            FITS_MISIDENTIFIED,
        ),
        create_claim(
            "The method of {} allows for the degrees of freedom spent on the fixed effects.",
            "REML",
            "It is REML that allows for them.",
            FITS_MISIDENTIFIED,
        ),
        create_claim(
            "The method of {} is the one regarded as unbiased for the covariance parameters.",
            "REML",
            "The exam regards REML as unbiased for them.",
            BIAS_MISATTRIBUTED,
        ),
        create_claim(
            "Of the two methods, that of {} has the greater downward bias in the variance of the random intercept.",
            "ML",
            "ML is biased low, as it takes the fitted means for the true ones.",
            BIAS_MISATTRIBUTED,
        ),
        create_claim(
            "A likelihood ratio test of `tenure` should use the log-likelihood of {}.",
            "ML",
            "That test changes the fixed part, so it needs ML.",
            WRONG_FIT_FOR_TEST,
        ),
        create_claim(
            "For a likelihood ratio test of the random intercept, the log-likelihood of {} is the one preferred.",
            "REML",
            "The fixed part stays the same, so REML is preferred.",
            WRONG_FIT_FOR_TEST,
        ),
        create_claim(
            "Measuring `tenure` in months instead of years would change the log-likelihood of {}.",
            "REML",
            "Only the REML log-likelihood depends on the scale of $X$.",
            UNITS_EFFECT_MISJUDGED,
        ),
        Claim(
            "With this design, ML and REML give the same estimate of the coefficient of `tenure`, whatever the responses.",
            is_balanced,
            f"The {scenario.clusters} have equal sizes, so their averages get equal weights under any variances."
            if is_balanced
            else f"The {scenario.clusters} have unequal sizes, so the GLS weights depend on the variances, which differ between the methods.",
            BALANCE_OVERLOOKED,
        ),
        Claim(
            f"The REML estimate of the intraclass correlation is {stated_icc:.2f}, to two decimals.",
            stated_icc == icc["REML"],
            rf"From {label['REML']}, it is $\frac{{{sds['REML'][0]:.2f}^2}}{{{sds['REML'][0]:.2f}^2 + {sds['REML'][1]:.2f}^2}} = {icc['REML']:.2f}$.",
            ICC_FROM_WRONG_FIGURES,
        ),
    ]
    rows = [
        [label[method].capitalize(), *(f"{value:.2f}" for value in (*sds[method], fitted.loglik))]
        for method, fitted in fits.items()
    ]
    return Problem(
        f"{scenario} There are {cluster_count} {scenario.clusters}, with {sizes[0] if is_balanced else 'from 2 to 12'} {scenario.unit}s each. The fixed part has an intercept and `tenure`, "
        f"the {scenario.cluster}'s years in business. The model is fitted once by ML and once by REML, but the labels have been lost.\n\n"
        + format_table(["", "StdDev: (Intercept)", "StdDev: Residual", "logLik"], rows),
        [draw_statements(draw, menu, "First decide which fit is which. The two log-likelihoods cannot tell you.")],
        f"ML acts as if the fitted means were the true ones, so it finds too little variation between {scenario.clusters}. REML allows for the two coefficients that were fitted to the "
        f"{cluster_count} averages. So the larger intercept standard deviation, {sds['REML'][0]:.2f} in {label['REML']}, is REML's, and the {sds['ML'][0]:.2f} in {label['ML']} is ML's. "
        "The log-likelihoods are no guide, since the two methods' likelihoods describe different data.",
        parameters={"data": data, "sds": sds, "methods": list(fits)},
    )
