"""Exercises on the covariances and correlations of the yes/no responses themselves."""

from math import asin, degrees, pi, sqrt

from xclass.bank.chapters.c16_yes_no_responses.mistakes import (
    CONDITIONAL_VARIANCE_USED,
    COVARIANCE_AS_CORRELATION,
    DEGREES_USED,
    GAUSSIAN_FORMULA_USED,
    LATENT_AS_RESPONSE,
    LOGISTIC_VARIANCE_OMITTED,
    MEAN_AS_VARIANCE,
    MEANS_NOT_SUBTRACTED,
    PAIRS_COUNTED_ONCE,
    WRONG_LINK_VARIANCE,
)
from xclass.bank.chapters.c16_yes_no_responses.scenarios import (
    LOGISTIC_VARIANCE,
    SCENARIOS,
    build_binomial_model,
    describe_model,
    describe_pair,
    draw_variances,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.common.variance_mistakes import SHARED_EFFECT_IGNORED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.matching import Matching
from xclass.questions.number import Number


@register_exercise("16-two-kinds", "Two kinds of roofer", "B1", 1, core=False, section="16.1")
def build_two_kinds(draw: SeededRandom) -> Problem:
    """Ask for the covariance and correlation of two responses from a cluster that has one of two probabilities."""
    low, high = draw.next_decimal(0.1, 0.3, 0.1), draw.next_decimal(0.4, 0.9, 0.1)
    draw.require(high - low > 0.25)
    mean, both = (low + high) / 2, (low**2 + high**2) / 2
    key, variance = both - mean**2, mean * (1 - mean)
    covariance = Number(
        "What is the covariance of the two responses?",
        key,
        {SHARED_EFFECT_IGNORED: 0, MEANS_NOT_SUBTRACTED: both},
        ["The product of the two is 1 only if both roofs leak.", "Find that chance for each kind, and average."],
    )
    correlation = Number(
        "What is their correlation?",
        key / variance,
        {CONDITIONAL_VARIANCE_USED: key / (mean - both), MEAN_AS_VARIANCE: key / mean},
        [r"A response that is 0 or 1, with mean $\mu$, has variance $\mu(1 - \mu)$."],
        follows=[covariance],
        rule=lambda value: list_rounded_results(lambda carry: value / carry(variance)),
    )
    solution = fill_template(
        r"""The two roofs share a roofer of unknown kind, so work out each kind and average. For responses that are 0
        or 1, the covariance is the chance of two yeses less the product of the means.

        $$\text{Mean: } \mu = \frac{@low + @high}{2} = @mean$$

        $$P(\text{both leak}) = \frac{@low^2 + @high^2}{2} = @both$$

        $$\text{(a)} \quad \text{Cov} = @both - @mean^2 = @key$$

        $$\text{(b)} \quad \text{Corr} = \frac{\text{Cov}}{\mu(1 - \mu)} = \frac{@key}{@variance} = @correlation$$

        One leak makes another more likely, because it points to the worse kind of roofer. The covariance would be 0
        only if we knew the kind. In (b), the average of $p(1 - p)$ over the two kinds is @within, which is too small a
        denominator: it leaves out the variation between roofers.""",
        low=low,
        high=high,
        mean=mean,
        both=both,
        key=key,
        variance=variance,
        correlation=correlation.key,
        within=mean - both,
    )
    prompt = (
        f"Half of all roofers build roofs that leak with probability {format_number(low)}. For the other half the "
        f"probability is {format_number(high)}. Given the roofer, roofs are independent. You pick a roofer at random "
        "and inspect two roofs, recording 1 for a leak and 0 for none."
    )
    return Problem(prompt, [covariance, correlation], solution, parameters={"low": low, "high": high})


@register_exercise("16-match-the-scales", "Four correlations", "B1", 1, core=False, section="16.6")
def build_match_the_scales(draw: SeededRandom) -> Problem:
    """Ask to match the correlations of one pair, on each scale and link, to their formulas."""
    scenario, (variance_a, variance_b) = draw.choose_item(SCENARIOS), draw_variances(draw)
    shared, total = format_number(variance_a), format_number(variance_a + variance_b)
    predictor, logit, probit = (f"{shared} / {rest}" for rest in (total, rf"({total} + \pi^2/3)", f"({total} + 1)"))
    response = rf"(2/\pi) \arcsin[{probit}]"
    logit_item, probit_item = (
        "Their latent variables, under a logit link",
        "Their latent variables, under a probit link",
    )
    response_item = "Their yes/no responses, under a probit link with a fixed part of 0"
    part = Matching(
        f"Take {describe_pair(scenario)}. Match each pair of quantities to its correlation.",
        {
            "Their linear predictors, under either link": f"${predictor}$",
            logit_item: f"${logit}$",
            probit_item: f"${probit}$",
            response_item: f"${response}$",
        },
        {
            LOGISTIC_VARIANCE_OMITTED: {logit_item: f"${predictor}$"},
            WRONG_LINK_VARIANCE: {logit_item: f"${probit}$", probit_item: f"${logit}$"},
            LATENT_AS_RESPONSE: {response_item: f"${probit}$"},
        },
        ["A latent variable is the linear predictor plus a residual.", "The link decides the residual's variance."],
        spare=[rf"$(2/\pi) \arcsin[{predictor}]$"],
    )
    solution = fill_template(
        r"""The pair shares one effect, so $S = @shared$, out of $T = @shared + @other = @total$. The four answers
        differ in what else varies.

        $$\text{Linear predictors, with no residual: } @predictor$$

        $$\text{Latent variables, with a logistic residual: } @logit$$

        $$\text{Latent variables, with a standard normal residual: } @probit$$

        $$\text{Responses, cut at the middle: } @response$$

        Adding a residual weakens the correlation, and keeping only yes or no weakens it again. The option left over
        takes the arcsine of the wrong correlation: it is the latent variables that are cut into yes and no, not the
        linear predictors.""",
        shared=shared,
        other=variance_b,
        total=total,
        predictor=predictor,
        logit=logit,
        probit=probit,
        response=response,
    )
    return Problem(describe_model(scenario, "logit or probit", variance_a, variance_b), [part], solution)


@register_exercise("16-response-correlation", "The correlation that you can see", "B2", 2, core=False, section="16.6")
def build_response_correlation(draw: SeededRandom) -> Problem:
    """Ask for the latent and the response correlation under a probit link with eta = 0."""
    scenario, (variance_a, variance_b) = draw.choose_item(SCENARIOS), draw_variances(draw)
    model, total = build_binomial_model("probit", variance_a, variance_b), variance_a + variance_b
    rho = float(model.latent_correlation("a"))
    latent = Number(
        f"What is the latent correlation of {describe_pair(scenario)}?",
        rho,
        {GAUSSIAN_FORMULA_USED: variance_a / total, WRONG_LINK_VARIANCE: variance_a / (total + LOGISTIC_VARIANCE)},
        ["Shared over total, where the total includes the link's residual variance."],
    )
    response = Number(
        "What is the correlation of their yes/no responses?",
        model.correlation("a", eta=0),
        {
            LATENT_AS_RESPONSE: rho,
            COVARIANCE_AS_CORRELATION: asin(rho) / (2 * pi),
            DEGREES_USED: 2 / pi * degrees(asin(rho)),
        },
        ["With a fixed part of 0, each latent variable is cut at its mean.", r"Use $(2/\pi) \arcsin \rho^*$."],
        follows=[latent],
        rule=lambda value: list_rounded_results(lambda carry: carry(2 / pi) * carry(asin(value))),
    )
    solution = fill_template(
        r"""A probit link with a fixed part of 0 is the one case in which the responses' correlation has a short
        formula, $(2/\pi) \arcsin \rho^*$. It starts from the latent correlation, whose residual variance is 1.

        $$\text{(a)} \quad \rho^* = \frac{S}{T + 1} = \frac{@variance_a}{@variance_a + @variance_b + 1} = @rho$$

        $$\text{Angle, in radians: } \arcsin @rho = @angle$$

        $$\text{(b)} \quad \text{Corr}(Y_1, Y_2) = \frac{2}{\pi} \times @angle = @key$$

        The responses are less correlated than their latent variables, because a yes does not say by how much the
        threshold was passed. So @rho does not answer (b). In (a), leaving out the 1 gives @predictor, the correlation
        of the linear predictors.""",
        variance_a=variance_a,
        variance_b=variance_b,
        rho=rho,
        angle=asin(rho),
        key=response.key,
        predictor=variance_a / total,
    )
    prompt = (
        f"{describe_model(scenario, 'probit', variance_a, variance_b)} The fixed part of the linear predictor is 0."
    )
    return Problem(prompt, [latent, response], solution, {"variance_a": variance_a, "variance_b": variance_b})


@register_exercise("16-spread-of-a-total", "How many will lapse?", "B2", 3, core=False, section="16.6")
def build_spread_of_a_total(draw: SeededRandom) -> Problem:
    """Ask for the standard deviation of the number of yeses in one cluster, from the mean and a joint probability."""
    model, eta = build_binomial_model("logit", draw.next_decimal(0.5, 1.2, 0.1), 0), -draw.next_decimal(1, 2, 0.1)
    policy_count, exact_mean = 10 * draw.next_integer(3, 12), float(model.mean(eta))
    mean, rho = round(exact_mean, 2), round(float(model.latent_correlation("a")), 2)
    both = round(float(model.covariance("a", eta)) + mean**2, 4)
    variance, covariance, pair_count = mean * (1 - mean), both - mean**2, policy_count * (policy_count - 1)

    def compute_sd(pair_covariance: float) -> float:
        return sqrt(policy_count * variance + pair_count * pair_covariance)

    mistakes = {
        SHARED_EFFECT_IGNORED: compute_sd(0),
        LATENT_AS_RESPONSE: compute_sd(rho * variance),
        PAIRS_COUNTED_ONCE: compute_sd(covariance / 2),
        MEANS_NOT_SUBTRACTED: compute_sd(both),
    }
    part = Range(
        f"Calculate the standard deviation of the number of lapses among {policy_count} policies of one new agency.",
        compute_sd(covariance),
        mistakes,
        ["Find the variance of one response and the covariance of two.", "Add up every entry of $V$."],
        remark="It must exceed the binomial standard deviation. Keep four decimals in the covariance, which is small.",
    )
    solution = fill_template(
        r"""The number of lapses is a sum of $n$ yes/no responses, so its variance is the sum of every entry of $V$:
        $n$ variances and $n(n - 1)$ covariances. Both must be on the scale of the responses.

        $$\text{Var}(Y) = \mu(1 - \mu) = @mean \times (1 - @mean) = @variance$$

        $$\text{Cov}(Y_1, Y_2) = P(\text{both}) - \mu^2 = @both - @mean^2 = @covariance$$

        $$\text{Var}(\text{total}) = @n \times @variance + @n \times @others \times @covariance = @total$$

        $$\text{Standard deviation} = \sqrt{@total} = @key$$

        Independent policies would give only @independent, so the shared agency matters a great deal. The latent
        correlation is not needed: it describes the latent variables, and the responses are less correlated.""",
        mean=mean,
        both=both,
        variance=variance,
        covariance=covariance,
        n=policy_count,
        others=policy_count - 1,
        total=part.key**2,
        key=part.key,
        independent=mistakes[SHARED_EFFECT_IGNORED],
    )
    results = [
        ["Marginal probability that a policy lapses", mean],
        ["Probability that two policies of one agency both lapse", both],
        ["Latent correlation of two policies of one agency", rho],
    ]
    prompt = (
        "Lapses are modeled with a logit link, a fixed intercept and a normal random intercept for agency. The model "
        f"implies these values.\n\n{format_table(['Quantity', 'Value'], results)}"
    )
    return Problem(prompt, [part], solution, {"mean": mean, "both": both, "rho": rho, "policy_count": policy_count})
