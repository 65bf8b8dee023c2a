"""Exercises on conditional and marginal means under a log link, and on exposure."""

from math import exp, log

import sympy as sp

from xclass.bank.chapters.c05_counts.mistakes import (
    EFFECT_OMITTED_FROM_MEAN,
    EFFECTS_ADDED_TO_RATE,
    EXPOSURE_NOT_LOGGED,
    EXPOSURE_OMITTED,
    HALF_VARIANCE_OMITTED,
    LINK_NOT_INVERTED,
    OFFSET_AS_COVARIATE,
    POWER_AS_OFFSET,
    VARIANCE_NOT_HALVED,
)
from xclass.bank.chapters.c05_counts.scenarios import (
    COUNT_SCENARIOS,
    build_poisson_model,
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
from xclass.questions.model_formula import ModelFormula
from xclass.questions.number import Number

# Each is the group, the exposure and its description, and the covariate and its description.
FREQUENCY_SCENARIOS = [
    ("territory", "cars", "the cars insured all year", "urban", "the share garaged in towns"),
    ("employer", "payroll", "the payroll", "manual", "the share of staff in manual work"),
    ("fleet", "miles", "the miles driven", "night", "the share driven at night"),
]


@register_exercise("05-multipliers", "Effects that multiply", "B2", 1, core=False, section="5.3")
def build_multipliers(draw: SeededRandom) -> Problem:
    """Ask for the conditional mean, given both random effects."""
    response, factor_a, factor_b = draw.choose_item(COUNT_SCENARIOS)
    base_rate, u, v = draw.next_integer(2, 8), draw.next_decimal(0.4, 0.8, 0.05), -draw.next_decimal(0.05, 0.2, 0.05)
    rate = build_poisson_model(0, 0).mean(eta=sp.log(base_rate) + u + v)
    solution = fill_template(
        r"""The question names one @factor_a and one @factor_b and gives their effects, so it asks for a conditional
        mean. That is just the rate $\lambda$, and no variance enters. Undoing the log link turns the sum into a
        product, like a base rate times two relativities.

        $$\lambda = e^{\eta} \times e^{u} \times e^{v} = @base_rate \times e^{@u} \times e^{@v} = @rate$$

        This @factor_a raises the expected count and this @factor_b lowers it a little, which takes it from
        @base_rate to @rate. The effects add only on the log scale, so they cannot be added to @base_rate itself.""",
        factor_a=factor_a,
        factor_b=factor_b,
        base_rate=base_rate,
        u=u,
        v=v,
        rate=rate,
    )
    return Problem(
        rf"{response} are Poisson with rate $\lambda$, where $\log \lambda = \log {base_rate} + u + v$ (natural logs). "
        f"One {factor_a} has $u = {format_number(u)}$, and one {factor_b} has $v = {format_number(v)}$.",
        [
            Number(
                f"What is the expected count for this {factor_a} with this {factor_b}?",
                rate,
                {EFFECTS_ADDED_TO_RATE: base_rate + u + v, LINK_NOT_INVERTED: sp.log(base_rate) + u + v},
                ["The effects are known here, so there is nothing to average.", "Take exp of both sides."],
                alternatives=list_rounded_results(
                    lambda carry: base_rate * carry(exp(u)) * carry(exp(v)),
                    lambda carry: base_rate * carry(exp(u + v)),
                    lambda carry: exp(carry(carry(log(base_rate)) + u + v)),
                ),
            )
        ],
        solution,
        parameters={"base_rate": base_rate, "u": u, "v": v},
    )


@register_exercise("05-mean", "The average count", "B2", 1, core=False, section="5.4")
def build_mean(draw: SeededRandom) -> Problem:
    """Ask for the marginal mean."""
    (response, factor_a, factor_b), (variance_a, variance_b), base_rate = (
        draw.choose_item(COUNT_SCENARIOS),
        draw_variances(draw),
        draw.next_integer(2, 9),
    )
    mean = build_poisson_model(variance_a, variance_b).mean(eta=sp.log(base_rate))
    half_variance = (variance_a + variance_b) / 2
    solution = fill_template(
        r"""*Averaged over* asks for the marginal mean. The two effects add up to one normal variable with variance
        $T$, and $e$ to the power of that variable has mean $e^{T/2}$. So $\mu = e^{\eta}\,e^{T/2}$, where $e^{\eta}
        = @base_rate$ is the rate with both effects at zero.

        $$\text{Total: } T = @variance_a + @variance_b = @total$$

        $$\mu = @base_rate \times e^{@total/2} = @mean$$

        The average count is above @base_rate, which is only the median rate. The effects are symmetric on the log
        scale, but high rates pull the average up by more than low rates pull it down.""",
        base_rate=base_rate,
        variance_a=variance_a,
        variance_b=variance_b,
        total=variance_a + variance_b,
        mean=mean,
    )
    return Problem(
        f"{describe_model(response, factor_a, factor_b, variance_a, variance_b)} With both effects at zero, "
        f"the expected count is {base_rate}.",
        [
            Number(
                f"What is the marginal mean, averaged over every {factor_a} and {factor_b}?",
                mean,
                {
                    HALF_VARIANCE_OMITTED: base_rate,
                    VARIANCE_NOT_HALVED: base_rate * exp(variance_a + variance_b),
                    EFFECT_OMITTED_FROM_MEAN: base_rate * exp(variance_a / 2),
                },
                ["The two effects add up to one normal variable.", "If its variance is $T$, the factor is $e^{T/2}$."],
                alternatives=list_rounded_results(
                    lambda carry: base_rate * carry(exp(half_variance)),
                    lambda carry: exp(carry(carry(log(base_rate)) + half_variance)),
                ),
            )
        ],
        solution,
        parameters={"base_rate": base_rate, "variance_a": variance_a, "variance_b": variance_b},
    )


@register_exercise("05-write-the-offset", "Write the frequency model", "B2", 2, core=False, section="5.8")
def build_write_the_offset(draw: SeededRandom) -> Problem:
    """Ask for the formula of a frequency model with an exposure offset."""
    group, exposure, exposure_description, covariate, covariate_description = draw.choose_item(FREQUENCY_SCENARIOS)
    fixed, random = f"claims ~ {covariate}", f"(1 | {group}) + (1 | year)"
    offset = f"offset(log({exposure}))"
    return Problem(
        f"There is one row for each `{group}` in each `year`. It holds the claim count (`claims`), "
        f"{exposure_description} (`{exposure}`) and {covariate_description} (`{covariate}`). The model is Poisson with "
        f"a log link.",
        [
            ModelFormula(
                f"Write a model with a fixed slope for `{covariate}` and crossed random intercepts for `{group}` and "
                f"`year`, in which expected claims are proportional to `{exposure}`.",
                f"{fixed} + {offset} + {random}",
                {
                    EXPOSURE_OMITTED: f"{fixed} + {random}",
                    EXPOSURE_NOT_LOGGED: f"{fixed} + offset({exposure}) + {random}",
                    OFFSET_AS_COVARIATE: f"{fixed} + log({exposure}) + {random}",
                },
                ["Take the log of exposure times frequency.", "A term with no coefficient goes inside `offset(...)`."],
                columns=["claims", group, "year", covariate, exposure, f"log({exposure})"],
            )
        ],
        f"Multiplying the rate by `{exposure}` adds its log to the log rate, with a coefficient of exactly 1. That is "
        f"`{offset}`. The crossed factors each get a random intercept of their own.",
    )


@register_exercise("05-new-territory", "Claims in a new territory", "B3", 3, core=False, section="5.8")
def build_new_territory(draw: SeededRandom) -> Problem:
    """Ask for the marginal mean count of a given exposure, from standard deviations."""
    territory_sd, year_sd, eta = (
        draw.next_decimal(0.45, 0.7, 0.05),
        draw.next_decimal(0.1, 0.3, 0.05),
        -draw.next_decimal(2.3, 3.2, 0.1),
    )
    exposure, total = 100 * draw.next_integer(3, 20), territory_sd**2 + year_sd**2
    key = float(build_poisson_model(territory_sd**2, year_sd**2).mean(eta=eta, exposure=exposure))
    solution = fill_template(
        r"""A *new* territory and a *new* year have unknown effects, so average over both. With exposure $n$ as an
        offset, the marginal mean is $\mu = n\,e^{\beta_0 + T/2}$, where $T$ is the total variance of the random
        effects. The table gives standard deviations, so square them before adding.

        $$\text{Total: } T = @territory_sd^2 + @year_sd^2 = @total$$

        $$\text{Mean frequency} = e^{@eta + @total/2} = @frequency$$

        $$\text{Mean count} = @exposure \times @frequency \approx @key$$

        Expect about @key claims. Setting both effects to zero would give the median rate, $@exposure \times
        e^{@eta} = @median$, and a premium based on that would be too low on average.""",
        territory_sd=territory_sd,
        year_sd=year_sd,
        total=total,
        eta=eta,
        frequency=key / exposure,
        exposure=exposure,
        key=key,
        median=exposure * exp(eta),
    )
    return Problem(
        "Claim counts are modeled as Poisson, with a log link, an offset of log car-years, and independent normal "
        "random intercepts for territory and year. These are the estimates.\n\n"
        + format_table(
            ["Parameter", "Estimate"],
            [
                ["Fixed intercept", eta],
                ["Territory standard deviation", territory_sd],
                ["Year standard deviation", year_sd],
            ],
        ),
        [
            Range(
                f"Calculate the marginal mean claim count for {exposure:,} car-years in a new territory and a new "
                f"year.",
                key,
                {
                    HALF_VARIANCE_OMITTED: exposure * exp(eta),
                    SD_AS_VARIANCE: exposure * exp(eta + (territory_sd + year_sd) / 2),
                    VARIANCE_NOT_HALVED: exposure * exp(eta + total),
                    EXPOSURE_OMITTED: key / exposure,
                },
                ["Both effects are unknown, so average over both.", r"Multiply the exposure by $e^{\eta + T/2}$."],
                remark="The mean should be somewhat above the count with both effects at zero. Work that count out first.",
            )
        ],
        solution,
        parameters={"territory_sd": territory_sd, "year_sd": year_sd, "eta": eta, "exposure": exposure},
    )


@register_exercise(
    "05-frequency-formula",
    "Write the frequency model",
    "B2",
    2,
    core=False,
    replaces="05-write-the-offset",
    section="5.8",
)
def build_frequency_formula(draw: SeededRandom) -> Problem:
    """Ask for the formula of a frequency model whose exposure is either an offset or a covariate."""
    group, exposure, exposure_description, covariate, covariate_description = draw.choose_item(FREQUENCY_SCENARIOS)
    fixed, fixed_description = draw.choose_item(
        [
            (covariate, f"a fixed slope for `{covariate}`"),
            ("rain", "a fixed slope for `rain`"),
            (f"{covariate} + rain", f"fixed slopes for `{covariate}` and `rain`, with no interaction"),
            (f"{covariate} * rain", f"fixed slopes for `{covariate}`, `rain` and their product"),
        ]
    )
    crossed = f"(1 | {group}) + (1 | year)"
    random_parts, random_description, random_explanation = draw.choose_item(
        [
            (
                [f"(1 | {group})"],
                f"a random intercept for `{group}` alone",
                f"One intercept is shared by all the years of each {group}.",
            ),
            (
                [crossed],
                f"crossed random intercepts for `{group}` and `year`",
                "Crossed factors each get a term of their own.",
            ),
            (
                [f"{crossed} + (1 | {group}:year)"],
                f"random intercepts for `{group}`, for `year` and for each combination of the two",
                "Crossed factors each get a term of their own, and the colon makes one level for each combination.",
            ),
            (
                [f"(1 | region/{group})", f"(1 | region) + (1 | {group})"],
                f"random intercepts for `region` and for `{group}` within `region`",
                f"The slash nests each {group} in its region, and gives both an intercept.",
            ),
        ]
    )
    offset, power = f"offset(log({exposure}))", f"log({exposure})"
    is_proportional = draw.choose_item([True, True, False])
    term, wrong_terms = (
        (offset, {EXPOSURE_NOT_LOGGED: f"offset({exposure})", OFFSET_AS_COVARIATE: power})
        if is_proportional
        else (power, {EXPOSURE_NOT_LOGGED: exposure, POWER_AS_OFFSET: offset})
    )
    formulas = [f"claims ~ {fixed} + {term} + {random}" for random in random_parts]
    if not is_proportional:  # an offset beside the covariate only shifts its coefficient by 1
        formulas += [f"{formula} + {offset}" for formula in formulas]
    part = ModelFormula(
        f"Write a model with {fixed_description}, and {random_description}. Expected claims are to be proportional to "
        + (
            f"`{exposure}`." if is_proportional else f"a power of `{exposure}`, with the power estimated from the data."
        ),
        formulas[0],
        {mistake: f"claims ~ {fixed} + {wrong} + {random_parts[0]}" for mistake, wrong in wrong_terms.items()}
        | {EXPOSURE_OMITTED: f"claims ~ {fixed} + {random_parts[0]}"},
        [
            "Take the log of the expected claims, and see what multiplies the log of exposure.",
            "A term with no coefficient to estimate goes inside `offset(...)`.",
        ],
        columns=["claims", group, "region", "year", covariate, "rain", exposure, power],
        also=formulas[1:],
    )
    solution = fill_template(
        r"""A formula describes the log of the rate, so start by taking logs. If expected claims are proportional to the
        exposure $n$ raised to a power $p$, then

        $$\log \lambda = p \log n + \text{fixed part} + \text{random effects}.$$

        @exposure_explanation The covariates enter as `@fixed`, and the fixed intercept is included without being
        written. The random part is `@random`. @random_explanation A Poisson model has no residual term.""",
        exposure_explanation=(
            f"Plain proportionality means $p = 1$. A term whose coefficient is fixed at 1 is an offset, `{offset}`."
            if is_proportional
            else f"Here $p$ is to be estimated, so `{power}` is an ordinary covariate. An offset alone would fix $p$ at 1."
        ),
        fixed=fixed,
        random=random_parts[0],
        random_explanation=random_explanation,
    )
    prompt = (
        f"There is one row for each `{group}` in each `year`. Each {group} has a unique id, and lies in one `region`. A "
        f"row holds the claim count (`claims`), {exposure_description} (`{exposure}`), {covariate_description} "
        f"(`{covariate}`) and the local rainfall (`rain`). The model is Poisson with a log link."
    )
    return Problem(prompt, [part], solution, parameters={"exposure": exposure})
