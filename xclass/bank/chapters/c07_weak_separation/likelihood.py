"""Exercises on the shape of the likelihood, its profile and a prior."""

import math

from xclass.bank.chapters.c07_weak_separation.mistakes import (
    CUTOFF_HALVED_TWICE,
    DROP_NOT_DOUBLED,
    IDENTIFIED_AS_PRECISE,
    LOG_LIKELIHOOD_AS_LIKELIHOOD,
    ODDS_AS_PROBABILITY,
    PRIOR_IGNORED,
    ROW_COUNT_AS_SUFFICIENT,
    SPARSE_AS_WEAK,
    WEAK_AS_UNIDENTIFIED,
)
from xclass.bank.chapters.c07_weak_separation.scenarios import SCENARIO
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_number, format_table
from xclass.questions.matching import Matching
from xclass.questions.number import Number
lazy from xclass.fitting.result import fit


@register_exercise("07-name-the-shape", "Peak, ridge or flat line?", "B1", 1, core=False, section="7.3")
def build_name_the_shape(draw: SeededRandom) -> Problem:
    """Ask for the shape of the likelihood under three designs."""
    level_count, cell_size = draw.next_integer(15, 30), draw.choose_item([20, 30, 50])
    flat = f"Each adjuster sends {2 * cell_size} claims to a shop that no other adjuster uses."
    ridge = f"Each adjuster sends {cell_size} claims to a shop of their own. Just one adjuster sends a claim to a second shop."
    peak = f"Each adjuster sends one claim to each of {draw.next_integer(6, 9)} shops, picked at random."
    shapes = {
        flat: "An exactly flat line of best values",
        ridge: "A long ridge, not quite level",
        peak: "A compact peak",
    }
    return Problem(
        f"{SCENARIO} There are {level_count} adjusters and {level_count} shops, and the three variances are of similar "
        f"size.",
        [
            Matching(
                "Match each design to the shape you expect of the likelihood of the adjuster and shop variances.",
                shapes,
                {
                    IDENTIFIED_AS_PRECISE: {ridge: shapes[peak]},
                    ROW_COUNT_AS_SUFFICIENT: {flat: shapes[peak]},
                    WEAK_AS_UNIDENTIFIED: {ridge: shapes[flat]},
                },
                ["Ignore the number of claims.", "Are the pairs that share just one factor absent, rare or common?"],
            )
        ],
        "With private shops, only the sum of the two variances enters the likelihood, so it is flat along a line. "
        "One extra claim identifies the split on very little evidence, which gives a ridge. Shops picked at random "
        "give many pairs that share just one factor, and a peak.",
    )


@register_exercise("07-read-a-profile", "Read a profile", "B3", 2, core=False, section="7.4")
def build_read_a_profile(draw: SeededRandom) -> Problem:
    """Ask for the largest tabulated variance inside a 95% profile likelihood interval."""
    design, effects = Design.from_labels(shop=sorted("ABCDEF" * 4)), draw.next_normals(6)
    days = [2.2 * effects[i // 4] + 2 * residual for i, residual in enumerate(draw.next_normals(24))]
    fitted = fit("days ~ (1 | shop)", design.frame.assign(days=days))
    draw.require(1 < fitted.variances["shop"] < 9)
    variances = [0, 1, 2, 4, 7, 12, 20, 35, 60, 120]
    max_loglik, logliks = round(fitted.loglik, 2), fitted.profile("shop", variances).loglik.round(2).tolist()
    draw.require(all(abs(max_loglik - loglik - 1.92) > 0.03 for loglik in logliks))

    def find_upper_limit(max_drop: float) -> int:
        return max(
            variance for variance, loglik in zip(variances, logliks, strict=True) if max_loglik - loglik <= max_drop
        )

    inside_index = variances.index(find_upper_limit(1.92))
    solution = fill_template(
        r"""A profile likelihood interval holds every value that a likelihood ratio test would not reject. The test
        statistic is twice the drop from the maximum, so a value is inside when its drop is at most half of 3.84.

        $$\text{Lowest log-likelihood allowed} = @max_loglik - \frac{3.84}{2} = @cutoff$$

        Read down from the peak until it falls below that. A variance of @inside has $@inside_loglik$, which is inside.
        The next, @outside, has $@outside_loglik$, which is not.

        So the data allow a shop variance as large as @inside, although the table peaks near @peak. An interval for
        a variance reaches much further up than down, and that is why an estimate plus or minus two standard errors
        describes it poorly.""",
        max_loglik=f"{max_loglik:.2f}",
        cutoff=f"{max_loglik - 1.92:.2f}",
        inside=variances[inside_index],
        inside_loglik=f"{logliks[inside_index]:.2f}",
        outside=variances[inside_index + 1],
        outside_loglik=f"{logliks[inside_index + 1]:.2f}",
        peak=variances[logliks.index(max(logliks))],
    )
    return Problem(
        f"A model for repair times has a random intercept for each shop. Its log-likelihood has a maximum of "
        f"${max_loglik:.2f}$. The table gives the profile log-likelihood of the shop variance. The 95% point of a "
        "chi-square distribution with one degree of freedom is 3.84.\n\n"
        + format_table(
            ["Shop variance", "Log-likelihood"],
            [
                [shop_variance, f"${row_loglik:.2f}$"]
                for shop_variance, row_loglik in zip(variances, logliks, strict=True)
            ],
        ),
        [
            Number(
                "What is the largest variance in the table that lies inside the 95% profile likelihood interval?",
                find_upper_limit(1.92),
                {DROP_NOT_DOUBLED: find_upper_limit(3.84), CUTOFF_HALVED_TWICE: find_upper_limit(0.96)},
                ["Find how far each row is below the maximum.", "A row is inside if twice its drop is at most 3.84."],
                exact=True,
            )
        ],
        solution,
        parameters={"max_loglik": max_loglik, "variances": variances, "logliks": logliks},
    )


@register_exercise("07-prior-on-a-ridge", "A prior on a ridge", "B1", 2, core=False, section="7.8")
def build_prior_on_a_ridge(draw: SeededRandom) -> Problem:
    """Ask for the posterior probability of a hypothesis under a flat and a nearly flat likelihood."""
    high_variance, low_variance = draw.next_integer(7, 12), draw.next_integer(1, 4)
    prior, loglik_difference = draw.choose_item([0.2, 0.25, 0.3, 0.7, 0.75, 0.8]), draw.next_decimal(0.2, 0.8, 0.1)
    odds = prior / (1 - prior) * math.exp(loglik_difference)
    flat_likelihood_part = Number(
        f"There are {draw.choose_item([400, 600, 900])} claims. Each adjuster uses one shop, which nobody else uses. "
        "What is the posterior probability of H?",
        prior,
        {PRIOR_IGNORED: 0.5},
        ["Compare $V$ under the two hypotheses.", "What do equal likelihoods do to the odds?"],
    )

    def list_posteriors(probability: float) -> list[float]:
        def compute_posterior(carry: Carry) -> float:
            new_odds = carry(carry(probability / (1 - probability)) * carry(math.exp(loglik_difference)))
            return new_odds / carry(1 + new_odds)

        return list_rounded_results(compute_posterior)

    solution = fill_template(
        r"""By Bayes' rule, the posterior odds are the prior odds times the likelihood ratio.

        **(a)** With private shops the two factors are confounded, and only the sum of their variances enters $V$.
        It is $@high_variance + @low_variance = @variance_sum$ under both hypotheses. So the likelihood ratio is 1
        however many claims there are, and the posterior is the prior, @prior.

        **(b)** A difference of log-likelihoods is the log of the likelihood ratio, so take $e$ to that power.

        $$\text{Posterior odds} = \frac{@prior}{1 - @prior} \times e^{@loglik_difference} = @odds$$

        $$\text{Posterior probability} = \frac{@odds}{1 + @odds} \approx @posterior$$

        A few claims in new cells have moved the answer a little, which hundreds in the old cells could not do. On a
        ridge, most of the conclusion still comes from the prior.""",
        high_variance=high_variance,
        low_variance=low_variance,
        variance_sum=high_variance + low_variance,
        prior=prior,
        loglik_difference=loglik_difference,
        odds=odds,
        posterior=odds / (1 + odds),
    )
    return Problem(
        f"{SCENARIO} The residual variance is known. Under hypothesis H the adjuster variance is {high_variance} and "
        f"the shop variance is {low_variance}. Under the only alternative they are the other way around. "
        f"H has prior probability {prior}.",
        [
            flat_likelihood_part,
            Number(
                f"A few claims are added in other cells. On all the data, the log-likelihood of H is "
                f"{format_number(loglik_difference)} "
                "higher than that of the alternative. What is the posterior probability of H now?",
                odds / (1 + odds),
                {
                    PRIOR_IGNORED: 1 / (1 + math.exp(-loglik_difference)),
                    LOG_LIKELIHOOD_AS_LIKELIHOOD: prior * loglik_difference / (prior * loglik_difference + 1 - prior),
                    ODDS_AS_PROBABILITY: odds,
                },
                ["The likelihood ratio is $e$ to the power of the difference.", "Multiply the prior odds by it."],
                follows=[flat_likelihood_part],
                rule=list_posteriors,
            ),
        ],
        solution,
        parameters={"prior": prior, "loglik_difference": loglik_difference},
    )


@register_exercise(
    "07-match-the-shapes", "Peak, ridge or flat line?", "B1", 1, core=False, replaces="07-name-the-shape", section="7.3"
)
def build_match_the_shapes(draw: SeededRandom) -> Problem:
    """Ask for the shape of the likelihood under four of nine designs. A shape may recur."""
    level_count, cell_size, partner_count = (
        5 * draw.next_integer(4, 8),
        draw.choose_item([20, 30, 50]),
        draw.next_integer(6, 9),
    )
    flat, ridge, peak = "An exactly flat line of best values", "A long ridge, not quite level", "A compact peak"
    home = f"Each adjuster sends {cell_size} claims to a shop of their own"
    designs = {
        f"Each adjuster sends {10 * cell_size} claims to a shop that no other adjuster uses.": (
            flat,
            "Every pair shares both factors or neither, however many claims there are.",
        ),
        f"{home}. A year later, each sends {cell_size} more to the same shop.": (
            flat,
            "The second year only adds replicates to the same cells.",
        ),
        "Each shop takes claims from just one adjuster, and each adjuster has two claims, both at one shop.": (
            flat,
            "Adjusters and shops are matched one to one, so the two factors are confounded.",
        ),
        f"{home}. Just one adjuster also sends a claim to a second shop.": (
            ridge,
            "Every pair that shares exactly one factor contains that one claim.",
        ),
        f"{home}. Two adjusters also send one claim each to the other's shop.": (
            ridge,
            "The whole split rests on those two claims.",
        ),
        f"{home}. One further claim, in the whole study, goes to another adjuster's shop by mistake.": (
            ridge,
            "The stray claim identifies the split, on almost no evidence.",
        ),
        f"Each adjuster sends one claim to each of {partner_count} shops, picked at random.": (
            peak,
            "Every claim is in several pairs that share exactly one factor.",
        ),
        "Each adjuster sends one claim to every shop.": (
            peak,
            "The table is complete, so every row and every column supplies such pairs.",
        ),
        "Each town has five adjusters and five shops. Every adjuster sends two claims to each shop in the town.": (
            peak,
            "The towns are separate pieces, but each is full of pairs that share exactly one factor.",
        ),
    }
    shapes = {design: designs[design][0] for design in draw.sample_items(designs, 4)}
    confusions = {
        flat: (ROW_COUNT_AS_SUFFICIENT, peak),
        ridge: (IDENTIFIED_AS_PRECISE, peak),
        peak: (SPARSE_AS_WEAK, ridge),
    }
    part = Matching(
        "Match each design to the shape you expect of the likelihood of the adjuster and shop variances. A shape may be "
        "used more than once, or not at all.",
        shapes,
        {confusions[shape][0]: {design: confusions[shape][1]} for design, shape in shapes.items()},
        ["Ignore the number of claims.", "Are the pairs that share just one factor absent, rare or common?"],
        spare=[flat, ridge, peak],
    )
    solution = [
        "Pairs of claims in one cell measure the sum of the two variances. Only pairs that share exactly one factor can "
        "split it. With no such pairs the likelihood is flat along a line, with very few it has a ridge, and with many "
        "it has a peak.",
        *(f"*{design}* {designs[design][1]} {shape}." for design, shape in shapes.items()),
    ]
    prompt = f"{SCENARIO} There are {level_count} adjusters and {level_count} shops, and the three variances are of similar size."
    return Problem(prompt, [part], "\n\n".join(solution))
