"""Exercises on the covariances that two crossed random intercepts imply."""

from collections.abc import Collection, Sequence
from itertools import combinations, product
from typing import Any

import sympy as sp

from xclass.bank.chapters.c03_crossed_factors.mistakes import (
    BOTH_SHARED,
    CANCELLATION_MISJUDGED,
    COVARIANCE_AS_TRANSITIVE,
    CROSSED_AS_NESTED,
    CROSSED_FACTOR_OMITTED,
    ONE_SIDE_COUNTED,
    WRONG_FACTOR_VARIANCE,
)
from xclass.bank.chapters.c03_crossed_factors.scenarios import (
    APPRAISAL_SCENARIO,
    LOSS_RATIO_SCENARIO,
    REPLICATED_SCENARIOS,
    CrossedScenario,
    describe_model,
    draw_variances,
)
from xclass.bank.common.crossed_options import draw_error_choice, format_substituted_matrix
from xclass.bank.common.variance_mistakes import (
    RESIDUAL_OMITTED,
    RESIDUAL_SHARED,
    SHARED_EFFECT_IGNORED,
    VARIANCE_AS_SD,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.exact.model import Model
from xclass.formatting import format_matrix, format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.number import Number


@register_exercise("03-what-is-shared", "One label in common", "B2", 1, section="3.1")
def build_what_is_shared(draw: SeededRandom) -> Problem:
    """Ask for the covariances of pairs that share one crossed factor or none."""
    scenario, (variance_a, variance_b, residual) = (
        draw.choose_item([LOSS_RATIO_SCENARIO, APPRAISAL_SCENARIO, *REPLICATED_SCENARIOS]),
        draw_variances(draw),
    )
    model = scenario.build_model(variance_a, variance_b, residual)
    same, other = draw.shuffle_items([scenario.factor_a, scenario.factor_b])
    shared, unshared = model.covariance(same=same), model.covariance(same=other)
    return Problem(
        describe_model(scenario, variance_a, variance_b, residual),
        [
            Number(
                f"What is the covariance of {scenario.describe_pair(same)}?",
                shared,
                {BOTH_SHARED: variance_a + variance_b, WRONG_FACTOR_VARIANCE: unshared, CROSSED_AS_NESTED: 0},
                ["Write each response as a mean plus three random terms.", "Which of the three is in both?"],
            ),
            Number(
                f"What is the covariance of two {scenario.units} that differ in both {scenario.factor_a} and "
                f"{scenario.factor_b}?",
                model.covariance(same=()),
                {
                    COVARIANCE_AS_TRANSITIVE: variance_a * variance_b,
                    BOTH_SHARED: variance_a + variance_b,
                    RESIDUAL_SHARED: residual,
                },
                ["Write out both responses, with a label on every term.", "Is any random term in both?"],
            ),
        ],
        f"Each response is the mean, plus its {scenario.factor_a}'s effect, plus its {scenario.factor_b}'s effect, "
        "plus a residual. The factors are crossed, so one label can match without the other. Check them "
        "separately, and add the variances of the terms that match.\n\n"
        f"**(a)** This pair have the {same}'s effect in common and nothing else, so their covariance is its "
        f"variance, {format_number(shared)}.\n\n"
        "**(b)** This pair have no term in common, so their covariance is 0. A third response might share one "
        "label with each of them, but covariance is not passed along such a chain.",
        parameters={
            "variance_a": variance_a,
            "variance_b": variance_b,
            "residual": residual,
            "shares_a": same == scenario.factor_a,
        },
    )


@register_exercise("03-two-correlations", "Two correlations", "B2", 1, section="3.3")
def build_two_correlations(draw: SeededRandom) -> Problem:
    """Ask for the total variance and the correlation for each crossed factor."""
    scenario, (variance_a, variance_b, residual) = (
        draw.choose_item([LOSS_RATIO_SCENARIO, APPRAISAL_SCENARIO, *REPLICATED_SCENARIOS]),
        draw_variances(draw),
    )
    model = scenario.build_model(variance_a, variance_b, residual)
    total_variance = model.variance()
    total = Number(
        "What is the variance of one response?",
        total_variance,
        {RESIDUAL_OMITTED: variance_a + variance_b, CROSSED_FACTOR_OMITTED: variance_a + residual},
        ["A response contains three independent random terms.", "The variances of independent terms add."],
    )

    def build_correlation_part(same: str, shared: Any, unshared: Any) -> Number:
        return Number(
            f"What is the correlation of {scenario.describe_pair(same)}?",
            model.correlation(same=same),
            {
                BOTH_SHARED: (variance_a + variance_b) / total_variance,
                WRONG_FACTOR_VARIANCE: unshared / total_variance,
                CROSSED_FACTOR_OMITTED: shared / (shared + residual),
            },
            ["Which one term do the two have in common?", "Divide its variance by the variance of one response."],
            follows=[total],
            rule=lambda total: shared / total,
        )

    return Problem(
        describe_model(scenario, variance_a, variance_b, residual),
        [
            total,
            build_correlation_part(scenario.factor_a, variance_a, variance_b),
            build_correlation_part(scenario.factor_b, variance_b, variance_a),
        ],
        r"**(a)** Every response contains all three independent terms, so $$\text{Total variance} = "
        f"{format_number(variance_a)} + {format_number(variance_b)} + {format_number(residual)} = "
        f"{format_number(total_variance)}.$$\n\n"
        "A correlation is the shared variance over this total. With crossed factors, matching in one label implies "
        "nothing about the other, so each pair share just one effect.\n\n"
        f"**(b)** For the same {scenario.factor_a}, it is "
        f"${format_number(variance_a)}/{format_number(total_variance)} = "
        f"{format_number(variance_a / total_variance)}$.\n\n"
        f"**(c)** For the same {scenario.factor_b}, it is "
        f"${format_number(variance_b)}/{format_number(total_variance)} = "
        f"{format_number(variance_b / total_variance)}$. The unshared effect stays in the denominator, since each "
        "response still has one.",
        parameters={"variance_a": variance_a, "variance_b": variance_b, "residual": residual},
    )


@register_exercise("03-average", "A long-run average", "B1", 3, section="3.3")
def build_average(draw: SeededRandom) -> Problem:
    """Ask for the standard error of the mean of a complete crossed table."""
    territory_variance, year_variance = draw.next_decimal(0.01, 0.04, 0.005), draw.next_decimal(0.006, 0.02, 0.002)
    residual, territory_count, year_count = (
        draw.next_decimal(0.02, 0.06, 0.01),
        draw.choose_item([20, 25, 40, 50]),
        draw.choose_item([4, 5, 8]),
    )
    model, row_count = (
        LOSS_RATIO_SCENARIO.build_model(territory_variance, year_variance, residual),
        territory_count * year_count,
    )
    design = Design.from_counts([[1] * year_count] * territory_count, factors=("territory", "year"))
    variance = model.design_effect(design) * model.variance() / row_count
    return Problem(
        f"{describe_model(LOSS_RATIO_SCENARIO, territory_variance, year_variance, residual)} The only fixed effect is "
        f"the overall mean. It is estimated by the average of {row_count} responses, from {territory_count} "
        f"territories in the same {year_count} years.",
        [
            Range(
                "Calculate the standard error of that estimate.",
                sp.sqrt(variance),
                {
                    SHARED_EFFECT_IGNORED: sp.sqrt(model.variance() / row_count),
                    CROSSED_AS_NESTED: sp.sqrt(
                        territory_variance / territory_count + (year_variance + residual) / row_count
                    ),
                    VARIANCE_AS_SD: variance,
                },
                [
                    "How many different draws of each random term are in the average?",
                    "Divide each variance by its own number of draws, add, and take the root.",
                ],
                remark="The few year effects average out far less than the many territory effects. The answer cannot be "
                "below what they alone contribute.",
            )
        ],
        f"The {row_count} responses are not independent: each year's effect is repeated in every territory, and "
        "each territory's in every year. Divide each variance component by the number of separate draws of it. "
        r"With $J$ territories and $K$ years, $$\text{Var}(\bar Y) = \frac{\sigma^2_\text{territory}}{J} + "
        r"\frac{\sigma^2_\text{year}}{K} + \frac{\sigma^2}{JK}.$$ Here that is "
        rf"$$\frac{{{format_number(territory_variance)}}}{{{territory_count}}} + "
        rf"\frac{{{format_number(year_variance)}}}{{{year_count}}} + "
        rf"\frac{{{format_number(residual)}}}{{{row_count}}} = {format_number(variance)},$$ so the standard error is "
        rf"$\sqrt{{{format_number(variance)}}} = {format_number(sp.sqrt(variance))}$. The years supply "
        f"{round(100 * float(year_variance / year_count / variance))}% of the variance, and no number of extra "
        "territories would reduce that term.",
        parameters={
            "territory_variance": territory_variance,
            "year_variance": year_variance,
            "residual": residual,
            "territory_count": territory_count,
            "year_count": year_count,
        },
    )


def _format_matching_pairs(labels: Sequence[str]) -> str:
    return " and ".join(f"({i + 1}, {j + 1})" for i, j in combinations(range(4), 2) if labels[i] == labels[j])


def _describe_four_rows(
    scenario: CrossedScenario, variances: Sequence[int], labels_a: Sequence[str], labels_b: Sequence[str]
) -> str:
    variance_a, variance_b, residual = variances
    return (
        f"A model for {scenario.units} has crossed random intercepts for {scenario.factor_a}, with variance "
        f"{variance_a}, and for {scenario.factor_b}, with variance {variance_b}. The residuals are independent, "
        f"with variance {residual}. Four rows have these labels.\n\n"
    ) + format_table(
        ["Row", "1", "2", "3", "4"], [[scenario.factor_a.title(), *labels_a], [scenario.factor_b.title(), *labels_b]]
    )


@register_exercise("03-choose-v", "Choose the crossed matrix", "B2", 3, topic="implied V", section="3.4")
def build_choose_v(draw: SeededRandom) -> Problem:
    """Ask for V of a two-by-two crossed table."""
    scenario, (variance_a, variance_b), residual = (
        draw.choose_item([LOSS_RATIO_SCENARIO, *REPLICATED_SCENARIOS]),
        draw.sample_items(range(2, 10), 2),
        draw.next_integer(10, 20),
    )
    cells = draw.shuffle_items(product("AB", "12"))
    labels_a, labels_b = zip(*cells, strict=True)
    design = Design.from_labels(**{scenario.factor_a: labels_a, scenario.factor_b: labels_b})

    def format_covariance_matrix(model: Model) -> str:
        return f"${format_matrix(model.covariance_matrix(design))}$"

    variances = {scenario.factor_a: variance_a, scenario.factor_b: variance_b, "residual": residual}
    pairs_a, pairs_b = (_format_matching_pairs(labels) for labels in (labels_a, labels_b))
    return Problem(
        _describe_four_rows(scenario, (variance_a, variance_b, residual), labels_a, labels_b),
        [
            Choice(
                "Which is the marginal covariance matrix of the four responses, in that order?",
                format_covariance_matrix(scenario.build_model(variance_a, variance_b, residual)),
                {
                    format_covariance_matrix(
                        Model(f"(1 | {scenario.factor_a}/{scenario.factor_b})", variances)
                    ): CROSSED_AS_NESTED,
                    format_covariance_matrix(
                        Model(f"(1 | {scenario.factor_b}/{scenario.factor_a})", variances)
                    ): CROSSED_AS_NESTED,
                    format_covariance_matrix(
                        scenario.build_model(variance_b, variance_a, residual)
                    ): WRONG_FACTOR_VARIANCE,
                    format_covariance_matrix(scenario.build_model(variance_a, variance_b, 0)): RESIDUAL_OMITTED,
                },
                ["Work out the diagonal first.", "Then compare row 1's labels with those of each other row."],
            )
        ],
        f"Each variance is ${variance_a} + {variance_b} + {residual} = {variance_a + variance_b + residual}$. "
        f"The pairs of rows {pairs_a} share their {scenario.factor_a}, and have covariance {variance_a}. "
        f"The pairs {pairs_b} share their {scenario.factor_b}, and have {variance_b}. The other two "
        "pairs share nothing.",
        parameters={
            "variance_a": variance_a,
            "variance_b": variance_b,
            "residual": residual,
            "labels_a": labels_a,
            "labels_b": labels_b,
        },
    )


@register_exercise(
    "03-pick-v", "Choose the crossed matrix", "B2", 3, topic="implied V", replaces="03-choose-v", section="3.4"
)
def build_pick_v(draw: SeededRandom) -> Problem:
    """Ask for V of a two-by-two crossed table, among matrices that combine three errors."""
    scenario = draw.choose_item([LOSS_RATIO_SCENARIO, *REPLICATED_SCENARIOS])
    (variance_a, variance_b), residual = draw.sample_items(range(2, 10), 2), draw.next_integer(10, 20)
    labels_a, labels_b = zip(*draw.shuffle_items(product("AB", "12")), strict=True)
    model = scenario.build_model(variance_a, variance_b, residual)
    V = model.covariance_matrix(Design.from_labels(**{scenario.factor_a: labels_a, scenario.factor_b: labels_b}))
    total = model.variance()
    substitutions = {"diagonal": (total, total - variance_b)}
    errors = {
        "diagonal": CROSSED_FACTOR_OMITTED.with_reason(f"Its diagonal leaves out the {scenario.factor_b} variance.")
    }
    for factor, other, variance, other_variance in [
        (scenario.factor_a, scenario.factor_b, variance_a, variance_b),
        (scenario.factor_b, scenario.factor_a, variance_b, variance_a),
    ]:
        entry, mistake, fault = draw.choose_item(
            [
                (0, CROSSED_AS_NESTED, f"no covariance, as if {factor} were nested in {other}"),
                (other_variance, WRONG_FACTOR_VARIANCE, f"the {other} variance"),
                (variance + other_variance, BOTH_SHARED, "both variances"),
            ]
        )
        substitutions[factor] = variance, entry
        errors[factor] = mistake.with_reason(f"It gives a pair with the same {factor} {fault}.")

    def format_option(error_names: Collection[str]) -> str:
        return format_substituted_matrix(V, dict(substitutions[name] for name in error_names))

    pairs_a, pairs_b = (_format_matching_pairs(labels) for labels in (labels_a, labels_b))
    return Problem(
        _describe_four_rows(scenario, (variance_a, variance_b, residual), labels_a, labels_b),
        [
            draw_error_choice(
                draw,
                "Which is the marginal covariance matrix of the four responses, in that order?",
                errors,
                format_option,
                ["Work out the diagonal first.", "Then compare row 1's labels with those of each other row."],
            )
        ],
        "Each entry of $V$ is the variance of what its two rows share, and with crossed factors the two labels are "
        f"checked separately. A row shares all three terms with itself, so the diagonal is ${variance_a} + "
        f"{variance_b} + {residual} = {total}$.\n\n"
        f"The pairs of rows {pairs_a} share their {scenario.factor_a} alone, and have covariance {variance_a}. The "
        f"pairs {pairs_b} share their {scenario.factor_b} alone, and have {variance_b}. The other two pairs match "
        "in neither label, and have 0. So every row of $V$ holds each of these four numbers once, and no order of "
        "the rows would make it block-diagonal.",
        parameters={
            "variance_a": variance_a,
            "variance_b": variance_b,
            "residual": residual,
            "labels_a": labels_a,
            "labels_b": labels_b,
        },
    )


@register_exercise("03-year-on-year", "One year against another", "B2", 3, section="3.3")
def build_year_on_year(draw: SeededRandom) -> Problem:
    """Ask for the standard deviation of the difference between two years' averages."""
    territory_variance, year_variance = draw.next_decimal(0.04, 0.12, 0.01), draw.next_decimal(0.004, 0.016, 0.002)
    residual, territory_count = draw.next_decimal(0.02, 0.06, 0.01), draw.next_integer(4, 10)
    is_paired, model = (
        draw.choose_item([True, False]),
        LOSS_RATIO_SCENARIO.build_model(territory_variance, year_variance, residual),
    )
    year_term = 2 * model.covariance(same="year")
    separate_term = 2 * (model.variance() - model.covariance(same="year")) / territory_count
    paired_term = separate_term - 2 * model.covariance(same="territory") / territory_count
    variance, other_variance = (
        year_term + term for term in ((paired_term, separate_term) if is_paired else (separate_term, paired_term))
    )
    if is_paired:
        second_sample, averaged = f"the same {territory_count} territories", format_number(residual)
        working = "The same territory effects are in both averages, so they cancel. Only the residuals are averaged."
    else:
        second_sample = f"{territory_count} other territories"
        averaged = f"{format_number(territory_variance)} + {format_number(residual)}"
        working = "The two sets of territories are different, so their effects do not cancel. They are averaged, like the residuals."
    return Problem(
        f"{describe_model(LOSS_RATIO_SCENARIO, territory_variance, year_variance, residual)} The residuals are "
        f"independent. An actuary averages the responses of {territory_count} territories in one year, and "
        f"subtracts the average of {second_sample} in the year before.",
        [
            Range(
                "Calculate the marginal standard deviation of the difference.",
                sp.sqrt(variance),
                {
                    CANCELLATION_MISJUDGED: sp.sqrt(other_variance),
                    CROSSED_AS_NESTED: sp.sqrt(variance - year_term + year_term / territory_count),
                    ONE_SIDE_COUNTED: sp.sqrt(variance / 2),
                },
                [
                    "Write out both averages, and cancel any effect that is in both.",
                    "Count the separate draws of each term that is left in one average, and double the variance.",
                ],
                single_option=True,
                remark="Two separate year effects are in the difference, and averaging over territories does not shrink them.",
                end_weight=100,
            )
        ],
        "For a difference of averages, first cancel what is on both sides. Then divide each remaining variance by "
        "its number of draws in one average, and double the result, since what remains of the two sides is "
        "independent.\n\n"
        "Each average contains a single year effect, common to all its territories, and the two years' effects are "
        rf"separate draws. {working} So $$\text{{Variance}} = 2 \times \left({format_number(year_variance)} + "
        rf"\frac{{{averaged}}}{{{territory_count}}}\right) = {format_number(variance)},$$ and the standard deviation "
        rf"is $\sqrt{{{format_number(variance)}}} = {format_number(sp.sqrt(variance))}$. A change of that size from "
        "one year to the next is ordinary variation, and no sign of a trend.",
        parameters={
            "territory_variance": territory_variance,
            "year_variance": year_variance,
            "residual": residual,
            "territory_count": territory_count,
            "is_paired": is_paired,
        },
    )
