"""Exercises on conditional and marginal probabilities."""

from math import exp, sqrt
from statistics import NormalDist

from xclass.bank.chapters.c16_yes_no_responses.mistakes import (
    CONDITIONAL_AS_MARGINAL,
    KNOWN_EFFECTS_OMITTED,
    LINK_NOT_INVERTED,
    ODDS_AS_PROBABILITY,
    OTHER_VARIANCE_OMITTED,
    ROOT_OMITTED,
    WRONG_LINK_VARIANCE,
    WRONG_TAIL,
)
from xclass.bank.chapters.c16_yes_no_responses.normal_table import format_normal_table, list_normal_readings
from xclass.bank.chapters.c16_yes_no_responses.scenarios import (
    LOGISTIC_VARIANCE,
    SCENARIOS,
    build_binomial_model,
    describe_model,
    draw_variances,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.common.variance_mistakes import SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.number import Number

_compute_normal_cdf = NormalDist().cdf


@register_exercise("16-probability", "From log odds to a probability", "B2", 1, core=False, section="16.2")
def build_probability(draw: SeededRandom) -> Problem:
    """Ask for the conditional probability under a logit link, given both random effects."""
    scenario = draw.choose_item(SCENARIOS)
    intercept, u, v = (
        -draw.next_decimal(1.2, 2.2, 0.1),
        draw.next_decimal(0.5, 1, 0.05),
        -draw.next_decimal(0.05, 0.3, 0.05),
    )
    log_odds, model = intercept + u + v, build_binomial_model("logit", 0, 0)
    key, odds, median = model.mean(log_odds), exp(log_odds), model.mean(intercept)
    part = Number(
        f"What is the probability for this {scenario.factor_a} with this {scenario.factor_b}?",
        key,
        {LINK_NOT_INVERTED: log_odds, ODDS_AS_PROBABILITY: odds, KNOWN_EFFECTS_OMITTED: median},
        ["Add up the log odds, and take exp to get the odds.", "Odds of 1 to 4 are a probability of 1 in 5."],
        alternatives=list_rounded_results(
            lambda carry: carry(odds) / carry(1 + odds), lambda carry: 1 / carry(1 + carry(1 / odds))
        ),
    )
    solution = fill_template(
        r"""Both effects are given, so this is a conditional probability and nothing is averaged. The effects add on
        the scale of the log odds. Then undo the link in two steps.

        $$\text{Log odds} = \beta_0 + u + v = @intercept + @u @v = @log_odds$$

        $$\text{Odds} = e^{@log_odds} = @odds$$

        $$p = \frac{\text{odds}}{1 + \text{odds}} = \frac{@odds}{1 + @odds} = @key$$

        With this @factor_a and this @factor_b, the @unit @outcome with probability @key. Stopping at @odds gives the
        odds, which count yeses per no. Using the intercept alone gives @median, the probability when both effects are
        zero.""",
        **scenario._asdict(),
        intercept=intercept,
        u=u,
        v=v,
        log_odds=log_odds,
        odds=odds,
        key=key,
        median=median,
    )
    prompt = (
        rf"The probability $p$ that one {scenario.unit} {scenario.outcome} satisfies $\text{{logit}}(p) = "
        f"{format_number(intercept)} + u + v$. One {scenario.factor_a} has $u = {format_number(u)}$, and one "
        f"{scenario.factor_b} has $v = {format_number(v)}$."
    )
    return Problem(prompt, [part], solution, parameters={"intercept": intercept, "u": u, "v": v})


@register_exercise("16-probit-mean", "The average probability", "B2", 2, core=False, section="16.4")
def build_probit_mean(draw: SeededRandom) -> Problem:
    """Ask for the marginal mean under a probit link, by way of its standardized argument."""
    scenario, (variance_a, variance_b), eta = (
        draw.choose_item(SCENARIOS),
        draw_variances(draw),
        -draw.next_decimal(0.8, 1.7, 0.1),
    )
    latent_variance, key = 1 + variance_a + variance_b, build_binomial_model("probit", variance_a, variance_b).mean(eta)
    z = eta / sqrt(latent_variance)
    argument = Number(
        rf"The marginal probability, averaged over every {scenario.factor_a} and {scenario.factor_b}, is $\Phi(z)$. "
        "What is $z$?",
        z,
        {
            CONDITIONAL_AS_MARGINAL: eta,
            ROOT_OMITTED: eta / latent_variance,
            OTHER_VARIANCE_OMITTED: eta / sqrt(1 + variance_a),
            WRONG_LINK_VARIANCE: eta / sqrt(LOGISTIC_VARIANCE + variance_a + variance_b),
        },
        ["A response is 1 when its latent variable is above 0.", "That variable is normal. What is its variance?"],
        alternatives=list_rounded_results(lambda carry: eta / carry(sqrt(latent_variance))),
    )
    probability = Number(
        "What is that probability?",
        key,
        {CONDITIONAL_AS_MARGINAL: _compute_normal_cdf(float(eta)), WRONG_TAIL: 1 - key},
        [r"The normal curve is symmetric, so $\Phi(-z) = 1 - \Phi(z)$."],
        follows=[argument],
        rule=list_normal_readings,
    )
    solution = fill_template(
        r"""*Averaged over* asks for the marginal mean: the chance that the latent variable is above 0. Under a probit
        link that variable is normal, with mean $\eta$ and variance $1 + T$. So $\mu = \Phi(\eta / \sqrt{1 + T})$.

        $$\text{Latent variance} = 1 + @variance_a + @variance_b = @latent_variance$$

        $$\text{(a)} \quad z = \frac{@eta}{\sqrt{@latent_variance}} = @z$$

        $$\text{(b)} \quad \mu = 1 - \Phi(@size) = 1 - @area = @key$$

        Interpolating in the table, or taking its nearest entry, is close enough. A randomly chosen @unit @outcome with
        probability @key. Setting both effects to zero gives only $\Phi(@eta) = @median$: the median probability, which
        is further from one half than the mean. Dividing by @latent_variance without the root goes too far the other
        way.""",
        **scenario._asdict(),
        variance_a=variance_a,
        variance_b=variance_b,
        latent_variance=latent_variance,
        eta=eta,
        z=z,
        size=-z,
        area=1 - key,
        key=key,
        median=_compute_normal_cdf(float(eta)),
    )
    prompt = (
        f"{describe_model(scenario, 'probit', variance_a, variance_b)} The fixed part of the linear predictor is "
        rf"$\eta = {format_number(eta)}$. {format_normal_table()}"
    )
    parameters = {"variance_a": variance_a, "variance_b": variance_b, "eta": eta}
    return Problem(prompt, [argument, probability], solution, parameters=parameters)


@register_exercise("16-expected-claims", "Policies with a claim", "B3", 3, core=False, section="16.4")
def build_expected_claims(draw: SeededRandom) -> Problem:
    """Ask for the marginal expected number of yeses, from probit estimates with standard deviations."""
    intercept, slope = -draw.next_decimal(1.5, 1.9, 0.05), draw.next_decimal(0.2, 0.5, 0.05)
    territory_sd, year_sd = draw.next_decimal(0.5, 0.8, 0.05), draw.next_decimal(0.15, 0.3, 0.05)
    policy_count, eta, total = 100 * draw.next_integer(4, 30), intercept + slope, territory_sd**2 + year_sd**2
    mean = float(build_binomial_model("probit", territory_sd**2, year_sd**2).mean(eta))
    wrong_arguments = {
        CONDITIONAL_AS_MARGINAL: float(eta),
        SD_AS_VARIANCE: eta / sqrt(1 + territory_sd + year_sd),
        ROOT_OMITTED: float(eta / (1 + total)),
    }
    mistakes = {mistake: policy_count * _compute_normal_cdf(z) for mistake, z in wrong_arguments.items()}
    arguments = list_rounded_results(lambda carry: eta / carry(sqrt(carry(1 + total))))
    part = Range(
        f"Calculate the expected number with a claim among {policy_count:,} young drivers' policies, in a new "
        "territory and a new year.",
        policy_count * mean,
        mistakes,
        ["Both effects are unknown, so average over both.", r"One policy's mean is $\Phi(\eta / \sqrt{1 + T})$."],
        alternatives=[policy_count * reading for z in arguments for reading in list_normal_readings(z)],
        single_option=True,
        remark="Averaging pulls a probability toward one half, so expect more than the number with both effects at zero.",
    )
    solution = fill_template(
        r"""A new territory and a new year have unknown effects, so each policy has the marginal mean,
        $\mu = \Phi(\eta / \sqrt{1 + T})$. Expected values add, even though the policies are correlated.

        $$\text{Fixed part: } \eta = @intercept + @slope = @eta$$

        $$\text{Total variance: } T = @territory_sd^2 + @year_sd^2 = @total$$

        $$z = \frac{@eta}{\sqrt{1 + @total}} = @z$$

        $$\mu = 1 - \Phi(@size) = @mean$$

        $$\text{Expected number} = @policy_count \times @mean = @key$$

        Expect about @rounded of these policies to have a claim. Setting the effects to zero gives @conditional, which
        is right only in a median territory and year.""",
        intercept=intercept,
        slope=slope,
        eta=eta,
        territory_sd=territory_sd,
        year_sd=year_sd,
        total=total,
        z=eta / sqrt(1 + total),
        size=-eta / sqrt(1 + total),
        mean=mean,
        policy_count=policy_count,
        key=part.key,
        rounded=round(part.key),
        conditional=mistakes[CONDITIONAL_AS_MARGINAL],
    )
    estimates = [
        ["Fixed intercept", intercept],
        ["Young driver (1 if so, 0 if not)", slope],
        ["Territory standard deviation", territory_sd],
        ["Year standard deviation", year_sd],
    ]
    prompt = (
        "Whether a policy has a claim in a year is modeled with a probit link and independent normal random intercepts "
        f"for territory and year.\n\n{format_table(['Parameter', 'Estimate'], estimates)}\n\n{format_normal_table()}"
    )
    parameters = {"intercept": intercept, "slope": slope, "territory_sd": territory_sd, "year_sd": year_sd}
    return Problem(prompt, [part], solution, parameters=parameters | {"policy_count": policy_count})
