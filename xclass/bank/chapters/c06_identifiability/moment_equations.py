"""Exercises that solve for variances from covariances or from the variances of differences."""

from fractions import Fraction

from xclass.bank.chapters.c06_identifiability.mistakes import (
    CELL_COVARIANCE_AS_INTERACTION,
    CELL_COVARIANCE_AS_VARIANCE,
    CONFOUNDED_FACTOR_IGNORED,
    COVARIANCES_MULTIPLIED,
    DIFFERENCE_VARIANCE_NOT_HALVED,
    DISCREPANCY_AS_TEST,
    FACTOR_LEFT_IN_INTERACTION,
    FACTOR_LEFT_IN_RESIDUAL,
    FACTOR_SUBTRACTED_TWICE,
    GAP_DISMISSED,
    OBSERVED_AS_IMPLIED,
    OVERDETERMINED_AS_UNIDENTIFIED,
    RESIDUAL_LEFT_IN_FACTOR,
    RESIDUAL_MERGED,
    SHARED_EFFECT_NOT_CANCELED,
    STANDARD_ERROR_OVERLOOKED,
    TERMS_ASSUMED_ESTIMABLE,
)
from xclass.bank.chapters.c06_identifiability.scenarios import IDENTIFIABILITY_SCENARIOS
from xclass.bank.common.solution_template import fill_template
from xclass.bank.common.variance_mistakes import RESIDUAL_SHARED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.number import Number


@register_exercise("06-same-v", "A second opinion", "B2", 1, core=False, section="6.1")
def build_same_v(draw: SeededRandom) -> Problem:
    """Ask for a second set of variances with the same V, when the factors are matched one to one."""
    scenario, pairing_count, cell_size = (
        draw.choose_item(IDENTIFIABILITY_SCENARIOS),
        draw.next_integer(12, 40),
        draw.next_integer(3, 9),
    )
    row_variance, column_variance, residual = (
        draw.next_integer(8, 30),
        draw.next_integer(8, 30),
        draw.next_integer(20, 60),
    )
    shared, other_row_variance = (
        scenario.build_model([row_variance, column_variance, residual]).covariance(
            same=(scenario.row_factor, scenario.column_factor)
        ),
        draw.next_integer(2, row_variance - 3),
    )
    covariance_part = Number(
        f"On her figures, what is the covariance of two responses with the same {scenario.row_factor}?",
        shared,
        {CONFOUNDED_FACTOR_IGNORED: row_variance, RESIDUAL_SHARED: shared + residual},
        [
            f"Can two responses have the same {scenario.row_factor} and different {scenario.column_factor}s?",
            "Add the variances of all they share.",
        ],
    )
    solution = fill_template(
        r"""*Matched one to one* is the warning: the two factors group the responses in the same way, so they are
        confounded.

        **(a)** Two responses with the same @row_factor also have the same @column_factor, and share both effects.

        $$\text{Covariance} = @row_variance + @column_variance = @shared$$

        **(b)** Every other pair shares nothing, so that sum and the residual variance are all that $V$ contains.
        The colleague needs the same sum.

        $$\text{His @column_factor variance} = @shared - @other_row_variance = @other_column_variance$$

        With his residual variance also at @residual, the diagonals agree too. No responses from this design could
        favor either analyst, so the split is not identified.""",
        row_factor=scenario.row_factor,
        column_factor=scenario.column_factor,
        row_variance=row_variance,
        column_variance=column_variance,
        shared=shared,
        other_row_variance=other_row_variance,
        other_column_variance=shared - other_row_variance,
        residual=residual,
    )
    return Problem(
        f"{scenario} There are {pairing_count} {scenario.row_factor}s and {pairing_count} {scenario.column_factor}s, "
        f"matched one to one, and each pairing has {cell_size} responses. An analyst puts the variances at "
        f"{row_variance} for {scenario.row_factor}, {column_variance} for {scenario.column_factor} and {residual} for "
        "the residual.",
        [
            covariance_part,
            Number(
                f"A colleague puts the {scenario.row_factor} variance at {other_row_variance}, yet has exactly the "
                f"same covariance matrix $V$. What is his {scenario.column_factor} variance?",
                shared - other_row_variance,
                {TERMS_ASSUMED_ESTIMABLE: column_variance, RESIDUAL_MERGED: shared + residual - other_row_variance},
                ["He must get the same answer to (a).", "What one variance loses, the other must gain."],
                follows=[covariance_part],
                rule=lambda shared: shared - other_row_variance,
            ),
        ],
        solution,
        parameters={
            "row_variance": row_variance,
            "column_variance": column_variance,
            "residual": residual,
            "other_row_variance": other_row_variance,
        },
    )


@register_exercise("06-two-equations", "Solve for the variances", "B2", 1, core=False, section="6.3")
def build_two_equations(draw: SeededRandom) -> Problem:
    """Ask for two variances, given the total variance and two covariances."""
    scenario, variances = (
        draw.choose_item(IDENTIFIABILITY_SCENARIOS),
        [draw.next_decimal(0.1, 0.5, 0.02) for _ in range(3)],
    )
    model, (known, target) = (
        scenario.build_model(variances),
        draw.shuffle_items([scenario.row_factor, scenario.column_factor]),
    )
    total, known_covariance, cell_covariance = (
        model.variance(),
        model.covariance(same=known),
        model.covariance(same=(known, target)),
    )
    factor_part = Number(
        f"What is the {target} variance?",
        model.variances[target],
        {CELL_COVARIANCE_AS_VARIANCE: cell_covariance, RESIDUAL_LEFT_IN_FACTOR: total - known_covariance},
        ["Write each covariance as a sum of variances.", "Subtract one equation from the other."],
    )
    solution = fill_template(
        r"""Each figure is an equation in the variances, because a covariance is the variance of what the pair
        shares. The first covariance, @known_covariance, is the @known variance. The second adds the @target
        variance to it, and the variance of one response adds the residual's as well. So subtract each equation from
        the next.

        $$\text{(a)} \quad \sigma^2_\text{@target} = @cell_covariance - @known_covariance = @factor_variance$$

        $$\text{(b)} \quad \sigma^2 = @total - @cell_covariance = @residual$$

        All three variances are determined, although we never saw a pair that shares the @target only. Any two of
        the three kinds of covariance will do.""",
        known_covariance=known_covariance,
        known=known,
        target=target,
        cell_covariance=cell_covariance,
        factor_variance=cell_covariance - known_covariance,
        total=total,
        residual=total - cell_covariance,
    )
    return Problem(
        f"{scenario} Each response has variance {format_number(total)}. Two responses with the same {known} and "
        f"different {target}s have covariance {format_number(known_covariance)}. Two with the same {known} and the "
        f"same {target} have covariance {format_number(cell_covariance)}.",
        [
            factor_part,
            Number(
                "What is the residual variance?",
                model.variances["residual"],
                {
                    FACTOR_SUBTRACTED_TWICE: total - known_covariance - cell_covariance,
                    FACTOR_LEFT_IN_RESIDUAL: total - known_covariance,
                },
                ["The total is the sum of all three variances.", "What do two responses in one cell not share?"],
                follows=[factor_part],
                rule=lambda answer: total - known_covariance - answer,
            ),
        ],
        solution,
        parameters={"total": total, "known_covariance": known_covariance, "cell_covariance": cell_covariance},
    )


def _ask_about_bare_gap() -> tuple[Choice, str]:
    """Return the part that asks about a gap of unknown precision, and its conclusion."""
    part = Choice(
        "With nothing else known, what can be said of the gap between the third figure and your answer to (a)?",
        "It could come from an interaction or from sampling error.",
        {
            "It could come from an interaction, but not from sampling error.": DISCREPANCY_AS_TEST,
            "It could come from sampling error, but not from an interaction.": DISCREPANCY_AS_TEST,
            "It shows that the additive model is not identified.": OVERDETERMINED_AS_UNIDENTIFIED,
        },
        ["The figures are estimates.", "Would they add up exactly in a sample with no interaction?"],
    )
    return part, "With no standard error, the gap is a hint and no test."


def _draw_gap_verdict(draw: SeededRandom, gap: Fraction) -> tuple[Choice, str]:
    """Return the part that asks what `gap` shows in the light of one more fact, and its conclusion."""
    real, chance, unknown = (
        "It is too large to put down to sampling error.",
        "It is no larger than sampling error often gives.",
        "These facts do not say how it compares with sampling error.",
    )
    right = draw.choose_item([real, chance, unknown])
    if right == unknown:
        fact = draw.choose_item(
            [
                f"The study has {20 * draw.next_integer(8, 40)} responses.",
                f"{draw.next_integer(3, 8) * 10}% of the table's cells are empty.",
            ]
        )
        conclusion = "The precision of the gap depends on the numbers of levels and of each kind of pair, which we are not told. With no standard error, the gap is a hint and no test."
    else:
        sd = round(gap / (draw.next_decimal(4, 6, 0.5) if right == real else draw.next_decimal(0.5, 0.9, 0.1)), 3)
        fact = f"In simulations of this design with no interaction, the gap has mean 0 and standard deviation {format_number(sd)}."
        frequency = "seldom" if right == real else "often"
        conclusion = (
            f"The simulations measure by how much. Our gap is ${format_number(gap)}/{format_number(sd)} = "
            f"{float(gap / sd):.1f}$ standard deviations from 0, which sampling error {frequency} produces."
        )
    wrong = {
        real: DISCREPANCY_AS_TEST.with_reason(
            "That takes a gap of several standard errors, and we have not been shown one."
        ),
        chance: GAP_DISMISSED.with_reason(
            "That takes a standard error about as large as the gap, and we have not been shown one."
        ),
        unknown: STANDARD_ERROR_OVERLOOKED.with_reason("The simulated standard deviation is the gap's standard error."),
    }
    del wrong[right]
    hints = ["The figures are estimates.", "Does the new fact give you a standard error for the gap?"]
    question = f"{fact} What can be said of the gap between the third figure and your answer to (a)?"
    return Choice(question, right, wrong, hints), conclusion


@register_exercise("06-the-gap", "A spare equation", "B2", 2, core=False, section="6.7")
def build_the_gap(draw: SeededRandom, has_evidence: bool = False) -> Problem:
    """Ask for the interaction variance that reconciles three observed covariances, and what the gap shows.

    With `has_evidence`, the last part adds a fact that may say how precise the gap is.
    """
    scenario, interaction = draw.choose_item(IDENTIFIABILITY_SCENARIOS), draw.next_decimal(0.03, 0.09, 0.01)
    variances = [draw.next_decimal(0.15, 0.4, 0.01), draw.next_decimal(0.1, 0.25, 0.01), 1]
    additive_model, interaction_model, both_factors = (
        scenario.build_model(variances),
        scenario.build_model([*variances, interaction], interaction=True),
        (scenario.row_factor, scenario.column_factor),
    )
    row_covariance, column_covariance, cell_covariance = (
        interaction_model.covariance(same=same) for same in (scenario.row_factor, scenario.column_factor, both_factors)
    )
    implied = Number(
        "What same-cell covariance does the model imply from the first two figures?",
        additive_model.covariance(same=both_factors),
        {COVARIANCES_MULTIPLIED: row_covariance * column_covariance, OBSERVED_AS_IMPLIED: cell_covariance},
        ["What do two responses in one cell share?", "Each of the first two figures estimates one variance."],
    )
    verdict_part, verdict = _draw_gap_verdict(draw, interaction) if has_evidence else _ask_about_bare_gap()
    solution = fill_template(
        r"""Each average product estimates a covariance, which is the variance of what that kind of pair shares.

        **(a)** The first two figures estimate the two factors' variances, and a same-cell pair shares both effects.

        $$\text{Implied covariance} = @row_covariance + @column_covariance = @implied$$

        **(b)** Only same-cell pairs share an interaction, so its variance would raise the third figure and leave
        the others alone.

        $$\text{Interaction variance} = @cell_covariance - @implied = @interaction$$

        **(c)** The three figures are estimates, and estimates fail to add up even when there is no interaction.
        @verdict""",
        row_covariance=row_covariance,
        column_covariance=column_covariance,
        implied=implied.key,
        cell_covariance=cell_covariance,
        interaction=interaction,
        verdict=verdict,
    )
    return Problem(
        f"{scenario} The average product of deviations from the mean is {format_number(row_covariance)} for pairs that "
        f"share the {scenario.row_factor} only, {format_number(column_covariance)} for pairs that share the "
        f"{scenario.column_factor} only, and {format_number(cell_covariance)} for pairs in the same cell.",
        [
            implied,
            Number(
                f"An independent random {scenario.row_factor}-by-{scenario.column_factor} interaction is added. "
                f"What variance for it would "
                "match all three figures?",
                interaction,
                {
                    CELL_COVARIANCE_AS_INTERACTION: cell_covariance,
                    FACTOR_LEFT_IN_INTERACTION: cell_covariance - row_covariance,
                },
                ["Only same-cell pairs share the interaction.", "Compare the third figure with your answer to (a)."],
                follows=[implied],
                rule=lambda implied: float(cell_covariance) - implied,
            ),
            verdict_part,
        ],
        solution,
        parameters={
            "row_covariance": row_covariance,
            "column_covariance": column_covariance,
            "cell_covariance": cell_covariance,
        },
    )


@register_exercise("06-judge-the-gap", "A spare equation", "B2", 2, core=False, replaces="06-the-gap", section="6.7")
def build_judge_the_gap(draw: SeededRandom) -> Problem:
    """Ask the same with a last part whose answer depends on the variant."""
    return build_the_gap(draw, has_evidence=True)


@register_exercise("06-from-differences", "Variances from differences", "B2", 3, core=False, section="6.5")
def build_from_differences(draw: SeededRandom) -> Problem:
    """Ask for a factor's variance, given the variances of differences."""
    scenario = draw.choose_item(IDENTIFIABILITY_SCENARIOS)
    model = scenario.build_model([draw.next_integer(6, 30), draw.next_integer(6, 30), draw.next_integer(10, 40)])
    difference_variances = {
        kind: 2 * (model.variance() - model.covariance(same=same)) for kind, same in scenario.pair_kinds.items()
    }
    missing, (target, other) = (
        draw.choose_item(difference_variances),
        draw.shuffle_items([scenario.row_factor, scenario.column_factor]),
    )
    larger_kind, smaller_kind = "nothing", f"the {target} only"
    if missing in (larger_kind, smaller_kind):
        larger_kind, smaller_kind = f"the {other} only", "both factors"
    key, table_rows = model.variances[target], [row for row in difference_variances.items() if row[0] != missing]
    solution = fill_template(
        r"""In the difference of two responses, the intercept and every shared effect cancel. Each other term enters
        twice, once from each response. So every figure in the table is twice the sum of the variances that the pair
        does *not* share.

        To isolate the @target variance, find two rows that differ only in whether the @target is shared.

        $$\text{Sharing @larger_kind: } 2\,(\sigma^2_\text{@target} + @other_terms) = @larger$$

        $$\text{Sharing @smaller_kind: } 2\,(@other_terms) = @smaller$$

        $$\sigma^2_\text{@target} = \frac{@larger - @smaller}{2} = @key$$

        The third row is not needed. Differences do not depend on the mean, so this variance is determined even
        though the intercept is unknown.""",
        target=target,
        larger_kind=larger_kind,
        other_terms=rf"\sigma^2_\text{{{other}}} + \sigma^2" if larger_kind == "nothing" else r"\sigma^2",
        larger=difference_variances[larger_kind],
        smaller_kind=smaller_kind,
        smaller=difference_variances[smaller_kind],
        key=key,
    )
    return Problem(
        f"{scenario} The table gives the variance of the difference between two responses, for three kinds of pair.\n\n"
        + format_table(["The two share", "Variance of the difference"], table_rows),
        [
            Range(
                f"Calculate the variance of the random intercepts for {target}.",
                key,
                {DIFFERENCE_VARIANCE_NOT_HALVED: 2 * key, SHARED_EFFECT_NOT_CANCELED: model.variances[other]},
                [
                    "Write out each difference, and cancel what is shared.",
                    f"Find two rows that differ only in the {target} term.",
                ],
                remark="Write each row of the table as twice a sum of variances, and check that your value fits all three.",
            )
        ],
        solution,
        parameters={"table_rows": table_rows, "target": target, "other": other},
    )
