"""Exercises on conditional and marginal odds ratios."""

from fractions import Fraction
from math import exp

from xclass.bank.chapters.c16_yes_no_responses.mistakes import (
    CONDITIONAL_RATIO_AS_MARGINAL,
    LINK_NOT_INVERTED,
    MARGINAL_RATIO_AS_CONDITIONAL,
    ODDS_AS_PROBABILITY,
    ODDS_AVERAGED,
    OFFICE_DIFFERENCE_MISJUDGED,
    RATIO_ERASED,
    RATIO_INFLATED,
    RISK_RATIO_AS_ODDS_RATIO,
)
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.choice import Choice
from xclass.questions.number import Number


def _to_odds(probability: Fraction | float) -> float:
    return float(probability / (1 - probability))


def _to_probability(odds: float) -> float:
    return odds / (1 + odds)


@register_exercise("16-marginal-odds-ratio", "One odds ratio, or two", "B3", 2, core=False, section="16.5")
def build_marginal_odds_ratio(draw: SeededRandom) -> Problem:
    """Ask for the marginal odds ratio in a population with two kinds of cluster."""
    low, high, ratio = draw.next_decimal(0.05, 0.2, 0.05), draw.next_decimal(0.5, 0.7, 0.05), draw.next_integer(2, 6)
    low_odds, high_odds, before = ratio * _to_odds(low), ratio * _to_odds(high), (low + high) / 2
    after = (_to_probability(low_odds) + _to_probability(high_odds)) / 2

    def average_probabilities(carry: Carry) -> float:
        return sum(carry(_to_probability(carry(ratio * carry(_to_odds(p))))) for p in (low, high)) / 2

    probability = Number(
        "What share of all customers lapse if every price rises?",
        after,
        {
            CONDITIONAL_RATIO_AS_MARGINAL: _to_probability(ratio * _to_odds(before)),
            ODDS_AVERAGED: _to_probability((low_odds + high_odds) / 2),
            ODDS_AS_PROBABILITY: ratio * before,
        },
        ["Take one kind of agency at a time: probability, odds, new odds, new probability.", "Average last."],
        alternatives=list_rounded_results(average_probabilities),
    )
    odds_ratio = Number(
        "What is the marginal odds ratio: the odds of a lapse among all customers with the rise, over those without?",
        _to_odds(after) / _to_odds(before),
        {CONDITIONAL_RATIO_AS_MARGINAL: ratio, RISK_RATIO_AS_ODDS_RATIO: after / before},
        ["You need the share of all customers who lapse without the rise, too.", "Turn both shares into odds."],
        follows=[probability],
        rule=lambda share: list_rounded_results(lambda carry: carry(_to_odds(share)) / carry(_to_odds(before))),
    )
    solution = fill_template(
        r"""The ratio of @ratio is conditional: it holds within an agency. A marginal ratio compares whole populations,
        so average the *probabilities* first, and form the odds last. Odds are $p/(1 - p)$, and $p$ is
        odds/(1 + odds).

        $$\text{Loyal: new odds} = @ratio \times \frac{@low}{1 - @low} = @low_odds, \qquad p = @low_after$$

        $$\text{Others: new odds} = @ratio \times \frac{@high}{1 - @high} = @high_odds, \qquad p = @high_after$$

        $$\text{(a)} \quad \text{Share with the rise} = \frac{@low_after + @high_after}{2} = @after$$

        $$\text{Share without it} = \frac{@low + @high}{2} = @before$$

        $$\text{(b)} \quad \text{Odds ratio} = \frac{@after / (1 - @after)}{@before / (1 - @before)} = @key$$

        Over the whole book the rise multiplies the odds by @key, which is nearer to 1 than the @ratio that holds in
        each agency. Applying @ratio to the book's odds would predict a share of @overstated, too many lapses. Dividing
        the two shares gives @risk_ratio, a ratio of probabilities and not of odds.""",
        ratio=ratio,
        low=low,
        high=high,
        low_odds=low_odds,
        high_odds=high_odds,
        low_after=_to_probability(low_odds),
        high_after=_to_probability(high_odds),
        before=before,
        after=after,
        key=odds_ratio.key,
        overstated=probability.wrong[CONDITIONAL_RATIO_AS_MARGINAL],
        risk_ratio=after / before,
    )
    prompt = (
        f"Half of an insurer's customers buy through agencies with loyal customers, where a policy lapses with "
        f"probability {format_number(low)}. At the other agencies the probability is {format_number(high)}. Within any "
        f"agency, a price rise multiplies the odds of a lapse by {ratio}."
    )
    return Problem(prompt, [probability, odds_ratio], solution, parameters={"low": low, "high": high, "ratio": ratio})


@register_exercise("16-read-the-coefficient", "Whose odds ratio?", "B3", 2, core=False, section="16.5")
def build_read_the_coefficient(draw: SeededRandom) -> Problem:
    """Ask for a conditional odds ratio from estimates, and then to locate the ratio of another comparison."""
    covariate, sign = draw.choose_item(
        [("an attorney", 1), ("a disputed injury", 1), ("a same-day call", -1), ("dashcam video", -1)]
    )
    intercept, slope, sd = (
        -draw.next_decimal(0.5, 1.5, 0.1),
        sign * draw.next_decimal(0.5, 1.2, 0.05),
        draw.next_decimal(0.8, 1.5, 0.1),
    )
    ratio = exp(slope)
    risk_ratio = _to_probability(exp(intercept + slope)) / _to_probability(exp(intercept))
    number = Number(
        f"For two claims in the same office, one with {covariate} and one without, what is the ratio $r$ of their "
        "odds of going to court (with, over without)?",
        ratio,
        {LINK_NOT_INVERTED: slope, RISK_RATIO_AS_ODDS_RATIO: risk_ratio},
        [
            "Write both log odds and subtract. The office's effect cancels.",
            "A difference of logs is the log of a ratio.",
        ],
    )
    equal, between, beyond, one = (
        "It is equal to $r$",
        "It is between 1 and $r$",
        "It is beyond $r$, further from 1",
        "It is equal to 1",
    )
    direction, opposite = ("higher", "lower") if sign > 0 else ("lower", "higher")
    two_offices = f"Now compare a claim with {covariate} in one office, and a claim without in another. The first office's random intercept is"
    # For each key: the comparison, and why it has that odds ratio.
    comparisons = {
        equal: (
            f"Now compare claims with and without {covariate} in one office, whose random intercept is two standard deviations up.",
            "The effect $u$ cancels whatever its size, so an extreme office has the same ratio $r$ as any other.",
        ),
        between: (
            f"Every office has the same share of claims with {covariate}. Now pool all offices, and compare the claims with and without.",
            "Pooling averages the probabilities over the offices, which flattens the curve. The direction is the same in "
            "every office, so it survives, but this marginal ratio is nearer to 1 than $r$ is.",
        ),
        beyond: (
            f"{two_offices} {direction} by {format_number(sd)}.",
            f"The offices differ, so their effects do not cancel. The odds ratio is $e^{{{format_number(slope)} "
            f"{float(sign * sd):+g}}} = {format_number(exp(slope + sign * sd))}$, because both differences push the same way.",
        ),
        one: (
            f"{two_offices} {opposite} by {format_number(abs(slope))}.",
            "The offices differ, so their effects do not cancel. Their difference exactly offsets the coefficient, which "
            "leaves the two log odds equal and their odds ratio at 1.",
        ),
    }
    right = draw.choose_item(comparisons)
    comparison, conclusion = comparisons[right]
    wrong = {
        equal: (CONDITIONAL_RATIO_AS_MARGINAL if right == between else OFFICE_DIFFERENCE_MISJUDGED).with_reason(
            "That holds only for claims with the same random intercept."
        ),
        between: (MARGINAL_RATIO_AS_CONDITIONAL if right == equal else OFFICE_DIFFERENCE_MISJUDGED).with_reason(
            "Averaging over offices would do that, but here the effects are held fixed."
        ),
        beyond: (RATIO_INFLATED if right in (equal, between) else OFFICE_DIFFERENCE_MISJUDGED).with_reason(
            "That takes a difference between offices that pushes the same way as the covariate."
        ),
        one: (RATIO_ERASED if right in (equal, between) else OFFICE_DIFFERENCE_MISJUDGED).with_reason(
            "That takes a difference between offices that exactly offsets the coefficient."
        ),
    }
    del wrong[right]
    choice = Choice(
        f"{comparison} What does the model say about the ratio of their odds (with, over without)?",
        right,
        wrong,
        ["Is the office's effect the same on both sides of this comparison, different, or averaged over?"],
    )
    solution = fill_template(
        r"""**(a)** *The same office* makes this a conditional odds ratio. The two log odds are
        $\beta_0 + \beta_1 + u$ and $\beta_0 + u$, so they differ by $\beta_1$.

        $$r = e^{\beta_1} = e^{@slope} = @ratio$$

        Within an office, @covariate multiplies the odds by @ratio. The coefficient @slope is only the log of that. The
        ratio of the *probabilities* is another number, @risk_ratio in an office with $u = 0$.

        **(b)** @conclusion""",
        slope=slope,
        ratio=ratio,
        covariate=covariate,
        risk_ratio=risk_ratio,
        conclusion=conclusion,
    )
    estimates = [["Fixed intercept", intercept], [f"Claim has {covariate}", slope], ["Office standard deviation", sd]]
    prompt = (
        "Whether a claim goes to court is modeled with a logit link and a normal random intercept for office.\n\n"
        + format_table(["Parameter", "Estimate"], estimates)
    )
    return Problem(prompt, [number, choice], solution, parameters={"intercept": intercept, "slope": slope})
