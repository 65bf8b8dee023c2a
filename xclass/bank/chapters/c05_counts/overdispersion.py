"""Exercises on the marginal variance of counts."""

from math import log

from xclass.bank.chapters.c05_counts.mistakes import (
    GAUSSIAN_FORMULA_USED,
    LOG_NOT_TAKEN,
    MARGINAL_AS_POISSON,
    MINUS_ONE_OMITTED,
    NOISE_OMITTED,
    NOISE_SHARED,
    PAIRS_COUNTED_ONCE,
    TOTAL_FOR_SHARED,
)
from xclass.bank.chapters.c05_counts.scenarios import (
    COUNT_SCENARIOS,
    POISSON_ASSUMPTION,
    build_poisson_model,
    describe_model,
    draw_variances,
    list_covariances,
    solve_linear_predictor,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.common.variance_mistakes import SHARED_EFFECT_IGNORED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_number
from xclass.questions.answer_range import Range
from xclass.questions.carrying import list_roundings
from xclass.questions.number import Number


@register_exercise("05-two-rates", "Two kinds of fleet", "B1", 1, core=False, section="5.2")
def build_two_rates(draw: SeededRandom) -> Problem:
    """Ask for the covariance and variance of Poisson counts whose rate takes two values."""
    rate_sd = draw.next_integer(2, 4)
    mean = rate_sd + draw.next_integer(1, 6)
    # These moments equal those of a Gaussian model whose residual variance is the mean Poisson variance.
    model = Model("(1 | fleet)", variances={"fleet": rate_sd**2, "residual": mean})
    variance, covariance = model.variance(), model.covariance(same="fleet")
    covariance_part = Number(
        "What is the covariance of its counts in two different years?",
        covariance,
        {SHARED_EFFECT_IGNORED: 0, NOISE_SHARED: variance, MINUS_ONE_OMITTED: mean**2 + covariance},
        ["Given the rate, the mean product is the rate squared.", "Average it, and subtract the squared mean."],
    )
    solution = fill_template(
        r"""The counts are independent only *given* the rate, and the rate of a fleet picked at random is unknown.
        So find its mean and variance first. It is always @rate_sd away from its mean.

        $$E[\lambda] = \frac{@low + @high}{2} = @mean, \qquad \text{Var}(\lambda) = @rate_sd^2 = @covariance$$

        **(a)** The rate is all that two years share, so their covariance is its variance, @covariance.

        **(b)** One count also has Poisson variation about its rate. That has variance $\lambda$, which averages
        @mean.

        $$\text{Var}(Y) = E[\lambda] + \text{Var}(\lambda) = @mean + @covariance = @variance$$

        The variance is above the mean, so the count is overdispersed.""",
        rate_sd=rate_sd,
        low=mean - rate_sd,
        high=mean + rate_sd,
        mean=mean,
        covariance=covariance,
        variance=variance,
    )
    return Problem(
        f"Half of all fleets have a claim rate of {mean - rate_sd} a year, and the other half have a rate of "
        f"{mean + rate_sd}. "
        "Given its rate, a fleet's yearly counts are independent and Poisson. A fleet is picked at random.",
        [
            covariance_part,
            Number(
                "What is the variance of its count in one year?",
                variance,
                {MARGINAL_AS_POISSON: mean, NOISE_OMITTED: covariance},
                ["The count varies for two reasons.", "Add the average Poisson variance to the variance of the rate."],
                follows=[covariance_part],
                rule=lambda answer: mean + answer,
            ),
        ],
        solution,
        parameters={"low_rate": mean - rate_sd, "high_rate": mean + rate_sd},
    )


@register_exercise("05-correlation", "Overdispersion and correlation", "B2", 2, core=False, section="5.6")
def build_correlation(draw: SeededRandom) -> Problem:
    """Ask for the marginal variance and a correlation, given the marginal mean."""
    (response, factor_a, factor_b), (variance_a, variance_b), mu = (
        draw.choose_item(COUNT_SCENARIOS),
        draw_variances(draw),
        draw.next_integer(2, 9),
    )
    model = build_poisson_model(variance_a, variance_b)
    eta = solve_linear_predictor(model, mu)
    variance, covariance = float(model.variance(eta=eta)), float(model.covariance(same="a", eta=eta))
    variance_part = Number(
        "What is the marginal variance of a count?",
        variance,
        {
            MARGINAL_AS_POISSON: mu,
            NOISE_OMITTED: variance - mu,
            MINUS_ONE_OMITTED: variance + mu**2,
            GAUSSIAN_FORMULA_USED: variance_a + variance_b,
        },
        ["Add the Poisson noise to the variance of the rate.", r"The rate has variance $\mu^2 (e^T - 1)$."],
        alternatives=[
            mu + value
            for rate_variance in list_covariances(mu, mu, variance_a + variance_b)
            for value in list_roundings(rate_variance)
        ],
    )
    solution = fill_template(
        r"""The @mu is already a marginal mean, so it needs no half-variance. A count's variance is its Poisson part
        plus the variance of its rate, $\mu + \mu^2(e^T - 1)$, with $T = @variance_a + @variance_b = @total$.

        $$\text{(a)} \quad \text{Var}(Y) = @mu + @mu^2 \times (e^{@total} - 1) = @variance$$

        The two counts in (b) share only the @factor_a, so $S = @variance_a$. They have equal variances, so their
        correlation is the covariance $\mu^2(e^S - 1)$ over (a).

        $$\text{Covariance} = @mu^2 \times (e^{@variance_a} - 1) = @covariance$$

        $$\text{(b)} \quad \text{Correlation} = \frac{@covariance}{@variance} \approx @correlation$$

        Shared over total, $@variance_a/@total = @log_correlation$, is the correlation of the log rates. The counts
        are less correlated, because each has Poisson variation of its own.""",
        mu=mu,
        variance_a=variance_a,
        variance_b=variance_b,
        total=variance_a + variance_b,
        variance=variance,
        factor_a=factor_a,
        covariance=covariance,
        correlation=covariance / variance,
        log_correlation=variance_a / (variance_a + variance_b),
    )
    return Problem(
        f"{describe_model(response, factor_a, factor_b, variance_a, variance_b)} Every count has marginal mean {mu}.",
        [
            variance_part,
            Number(
                f"What is the correlation of two counts that share the {factor_a} but not the {factor_b}?",
                covariance / variance,
                {
                    GAUSSIAN_FORMULA_USED: variance_a / (variance_a + variance_b),
                    NOISE_OMITTED: covariance / (variance - mu),
                    TOTAL_FOR_SHARED: 1 - mu / variance,
                },
                ["Find their covariance first.", "Their variances are equal, so divide by your answer to (a)."],
                follows=[variance_part],
                rule=lambda answer: [
                    value / answer
                    for shared in list_covariances(mu, mu, variance_a)
                    for value in list_roundings(shared)
                ],
            ),
        ],
        solution,
        parameters={"variance_a": variance_a, "variance_b": variance_b, "mu": mu},
    )


@register_exercise("05-work-backward", "From counts back to variances", "B2", 2, core=False, section="5.6")
def build_work_backward(draw: SeededRandom) -> Problem:
    """Ask for both random-effect variances, given the marginal moments."""
    (response, factor_a, factor_b), (variance_a, variance_b), mu = (
        draw.choose_item(COUNT_SCENARIOS),
        draw_variances(draw),
        draw.next_integer(4, 9),
    )
    model = build_poisson_model(variance_a, variance_b)
    eta = solve_linear_predictor(model, mu)
    variance, covariance = (
        round(float(model.variance(eta=eta)), 1),
        round(float(model.covariance(same="a", eta=eta)), 1),
    )
    # The keys are computed from the rounded moments in the prompt.
    shared_variance, total_variance = log(1 + covariance / mu**2), log(1 + (variance - mu) / mu**2)

    def list_solutions(rate_moment: float) -> list[float]:
        return list_rounded_results(lambda carry: carry(log(carry(1 + carry(rate_moment / mu**2)))))

    first_part = Number(
        f"What is the variance of the {factor_a} intercepts?",
        shared_variance,
        {
            GAUSSIAN_FORMULA_USED: covariance,
            MINUS_ONE_OMITTED: log(covariance / mu**2),
            LOG_NOT_TAKEN: covariance / mu**2,
        },
        [r"Set the covariance equal to $\mu^2 (e^S - 1)$.", "Divide, add 1, and take the natural log."],
        alternatives=list_solutions(covariance),
    )
    solution = fill_template(
        r"""We are given moments of the counts and asked for variances on the log scale, so run the formulas
        backward. The covariance is $\mu^2(e^S - 1)$, and for this pair $S$ is the @factor_a variance. Divide by
        $\mu^2$, add 1 and take the natural log.

        $$\text{(a)} \quad S = \ln\left(1 + \frac{@covariance}{@mu^2}\right) = @shared_variance$$

        The variance is $\mu + \mu^2(e^T - 1)$. Take off its Poisson part, $\mu$, and the same steps give the total
        $T$.

        $$\text{Total: } T = \ln\left(1 + \frac{@variance - @mu}{@mu^2}\right) = @total_variance$$

        $$\text{(b)} \quad T - S = @total_variance - @shared_variance \approx @other_variance$$

        Whatever part of the total the @factor_a does not explain belongs to the @factor_b, since a Poisson model
        has no residual variance.""",
        factor_a=factor_a,
        covariance=covariance,
        mu=mu,
        shared_variance=shared_variance,
        variance=variance,
        total_variance=total_variance,
        other_variance=total_variance - shared_variance,
        factor_b=factor_b,
    )
    return Problem(
        f"{response} {POISSON_ASSUMPTION}. There are crossed, independent normal random intercepts for {factor_a} and "
        f"{factor_b}. Every count has marginal mean {mu} and marginal variance {format_number(variance)}. "
        f"Two counts that share only the {factor_a} have covariance {format_number(covariance)}.",
        [
            first_part,
            Number(
                f"What is the variance of the {factor_b} intercepts?",
                total_variance - shared_variance,
                {
                    NOISE_OMITTED: log(1 + variance / mu**2) - shared_variance,
                    TOTAL_FOR_SHARED: total_variance,
                    GAUSSIAN_FORMULA_USED: variance - covariance,
                },
                ["Take the Poisson noise out of the variance first.", "Solve for the total $T$, then subtract (a)."],
                follows=[first_part],
                rule=lambda answer: [total - answer for total in list_solutions(variance - mu)],
            ),
        ],
        solution,
        parameters={"mu": mu, "variance": variance, "covariance": covariance},
    )


@register_exercise("05-portfolio", "The whole book in one year", "B2", 3, core=False, section="5.9")
def build_portfolio(draw: SeededRandom) -> Problem:
    """Ask for the standard deviation of one year's total count over all territories."""
    territory_variance, year_variance = draw.next_decimal(0.05, 0.2, 0.01), draw.next_decimal(0.02, 0.06, 0.01)
    territory_count, mu, model = (
        draw.choose_item([8, 10, 12, 15, 20]),
        draw.choose_item([4, 5, 8, 10]),
        build_poisson_model(territory_variance, year_variance),
    )
    eta = solve_linear_predictor(model, mu)
    variance, covariance = float(model.variance(eta=eta)), float(model.covariance(same="b", eta=eta))
    total_variance = territory_count * variance + territory_count * (territory_count - 1) * covariance
    solution = fill_template(
        r"""The variance of a total is the sum of every entry of $V$: $n$ variances and $n(n - 1)$ covariances. One
        count's variance is $\mu + \mu^2(e^T - 1)$, with both effects in $T$. Two territories in one year share only
        the year, so their covariance is $\mu^2(e^S - 1)$ with $S = @year_variance$.

        $$\text{Variance of one} = @mu + @mu^2 \times (e^{@territory_variance + @year_variance} - 1) = @variance$$

        $$\text{Covariance of two} = @mu^2 \times (e^{@year_variance} - 1) = @covariance$$

        $$\text{Variance of the total} = @territory_count \times @variance + @territory_count \times @other_count
        \times @covariance \approx @total_variance$$

        $$\text{Standard deviation} = \sqrt{@total_variance} \approx @key$$

        The year's variance is small, but it enters every pair of territories. Writing more territories does not
        diversify it away.""",
        year_variance=year_variance,
        mu=mu,
        territory_variance=territory_variance,
        variance=variance,
        covariance=covariance,
        territory_count=territory_count,
        other_count=territory_count - 1,
        total_variance=total_variance,
        key=total_variance**0.5,
    )
    return Problem(
        f"{describe_model('Claim counts', 'territory', 'year', territory_variance, year_variance)} A book has "
        f"{territory_count} territories, and each has one count a year with marginal mean {mu}.",
        [
            Range(
                "Calculate the marginal standard deviation of the book's total count in one year.",
                total_variance**0.5,
                {
                    SHARED_EFFECT_IGNORED: (territory_count * variance) ** 0.5,
                    MARGINAL_AS_POISSON: (territory_count * mu) ** 0.5,
                    PAIRS_COUNTED_ONCE: ((total_variance + territory_count * variance) / 2) ** 0.5,
                    TOTAL_FOR_SHARED: (territory_count * mu + territory_count**2 * (variance - mu)) ** 0.5,
                },
                ["What do two territories share in one year?", "Add $n$ variances and $n(n - 1)$ covariances."],
                remark="Find one count's variance and one pair's covariance separately, and take the square root last.",
            )
        ],
        solution,
        parameters={
            "territory_variance": territory_variance,
            "year_variance": year_variance,
            "territory_count": territory_count,
            "mu": mu,
        },
    )
