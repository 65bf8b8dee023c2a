"""Exercises that count pairs of responses by the factors that they share."""

from math import comb

import sympy as sp

from xclass.bank.chapters.c04_incomplete_designs.mistakes import (
    CELL_EFFECT_ONLY,
    CELL_PAIRS_AS_LOST,
    CELL_PAIRS_RECOUNTED,
    COVARIANCES_COUNTED_ONCE,
    FACTOR_DROPPED,
    INCOMPLETE_AS_NESTED,
    INDEPENDENT_PAIRS_AS_LOST,
    PAIRS_COUNTED_TWICE,
    TERMS_MISREAD,
    WRONG_FACTOR_SHARED,
)
from xclass.bank.chapters.c04_incomplete_designs.scenarios import (
    INCOMPLETE_SCENARIOS,
    Counts,
    IncompleteScenario,
    compute_margins,
    draw_counts,
    draw_variances,
)
from xclass.bank.common.crossed_factors import find_filled_cells
from xclass.bank.common.solution_template import fill_template
from xclass.bank.common.variance_mistakes import SHARED_EFFECT_IGNORED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import join_words
from xclass.questions.answer_range import Range
from xclass.questions.number import Number


def explain_pair_counts(scenario: IncompleteScenario, counts: Counts) -> str:
    """Return the worked solution that counts the pairs in one cell, one row only and one column only."""
    cell_pairs, row_pairs, column_pairs, _ = scenario.count_pairs(counts)
    cell_counts = [counts[i][j] for i, j in find_filled_cells(counts)]
    row_totals, column_totals = compute_margins(counts)

    def format_pair_sum(sizes: list[int]) -> str:
        return " + ".join(str(comb(size, 2)) for size in sizes)

    return (
        f"A group of $k$ responses holds $k(k-1)/2$ pairs. Cell by cell, ${format_pair_sum(cell_counts)} = "
        f"{cell_pairs}$ share both factors.\n\n"
        f"The row totals are {join_words(row_totals)}. Taking away the pairs inside cells, "
        f"${format_pair_sum(row_totals)} - {cell_pairs} = {row_pairs}$ share only the {scenario.row_factor}.\n\n"
        f"The column totals are {join_words(column_totals)}, so ${format_pair_sum(column_totals)} - {cell_pairs} = "
        f"{column_pairs}$ share only the {scenario.column_factor}."
    )


@register_exercise("04-count-pairs", "Count the pairs", "B2", 2, core=False, section="4.4")
def build_count_pairs(draw: SeededRandom) -> Problem:
    """Ask for the numbers of pairs that share both factors, the row factor only, and neither."""
    scenario, counts = draw.choose_item(INCOMPLETE_SCENARIOS), draw_counts(draw)
    cell_pairs, row_pairs, column_pairs, unrelated_pairs = scenario.count_pairs(counts)
    row_count = scenario.build_design(counts).n
    draw.require(cell_pairs > 1)
    cell_pairs_part = Number(
        f"How many pairs share both the {scenario.row_factor} and the {scenario.column_factor}?",
        cell_pairs,
        {PAIRS_COUNTED_TWICE: 2 * cell_pairs},
        ["Such a pair lies inside one cell.", "A cell of $k$ responses holds $k(k-1)/2$ pairs."],
        exact=True,
    )
    row_pairs_part = Number(
        f"How many share the {scenario.row_factor} but not the {scenario.column_factor}?",
        row_pairs,
        {
            CELL_PAIRS_RECOUNTED: row_pairs + cell_pairs,
            WRONG_FACTOR_SHARED: column_pairs,
            PAIRS_COUNTED_TWICE: 2 * row_pairs,
        },
        ["Count the pairs in each row from its total.", "Take away those that lie inside a cell."],
        exact=True,
        follows=[cell_pairs_part],
        rule=lambda answer: row_pairs + cell_pairs - answer,
    )
    solution = fill_template(
        r"""@counting

        **(a)** is @cell_pairs and **(b)** is @row_pairs. For **(c)**, every pair is of exactly one kind, so take
        the three kinds from all the pairs that @row_count responses make.

        $$\text{Nothing shared} = \frac{@row_count \times @other_count}{2} - @cell_pairs - @row_pairs -
        @column_pairs = @unrelated_pairs$$

        Those are the zeros above the diagonal of $V$. The same-cell pairs lie in a row and in a column too, so
        without the two subtractions they would be counted three times.""",
        counting=explain_pair_counts(scenario, counts),
        cell_pairs=cell_pairs,
        row_pairs=row_pairs,
        row_count=row_count,
        other_count=row_count - 1,
        column_pairs=column_pairs,
        unrelated_pairs=unrelated_pairs,
    )
    return Problem(
        f"{scenario.format_counts(counts)}\n\nA pair is two different responses, and their order does not matter.",
        [
            cell_pairs_part,
            row_pairs_part,
            Number(
                "How many share nothing?",
                unrelated_pairs,
                {
                    CELL_PAIRS_RECOUNTED: unrelated_pairs - cell_pairs,
                    FACTOR_DROPPED: unrelated_pairs + column_pairs,
                    PAIRS_COUNTED_TWICE: 2 * unrelated_pairs,
                },
                [
                    f"Count the pairs that share only the {scenario.column_factor}.",
                    "Take all three kinds from $n(n-1)/2$.",
                ],
                exact=True,
                # The answer to (a) cancels: it is subtracted here, and also from the pairs in each column.
                follows=[row_pairs_part],
                rule=lambda answer: unrelated_pairs + row_pairs - answer,
            ),
        ],
        solution,
        parameters={"counts": counts},
    )


@register_exercise("04-price-of-a-shortcut", "What a shortcut loses", "B2", 2, core=False, section="4.7")
def build_price_of_a_shortcut(draw: SeededRandom) -> Problem:
    """Ask how many correlated pairs a simplified model treats as uncorrelated."""
    scenario, counts = draw.choose_item(INCOMPLETE_SCENARIOS), draw_counts(draw, sizes=(1, 1, 2))
    row_factor, column_factor = scenario.row_factor, scenario.column_factor
    cell_pairs, row_pairs, column_pairs, unrelated_pairs = scenario.count_pairs(counts)
    draw.require(cell_pairs)
    cell_term = f"(1 | {row_factor}:{column_factor})"
    description, formula, lost_pairs, misread_pairs, lost_kind = draw.choose_item(
        [
            (f"drops the {column_factor}", f"(1 | {row_factor})", column_pairs, row_pairs, f"only the {column_factor}"),
            (f"drops the {row_factor}", f"(1 | {column_factor})", row_pairs, column_pairs, f"only the {row_factor}"),
            (
                f"nests {column_factor}s in {row_factor}s",
                f"(1 | {row_factor}) + {cell_term}",
                column_pairs,
                row_pairs,
                f"only the {column_factor}",
            ),
            (
                f"nests {row_factor}s in {column_factor}s",
                f"(1 | {column_factor}) + {cell_term}",
                row_pairs,
                column_pairs,
                f"only the {row_factor}",
            ),
            (
                "gives each filled cell one random intercept",
                cell_term,
                row_pairs + column_pairs,
                column_pairs,
                "exactly one factor",
            ),
        ]
    )
    uncorrelated_pairs = Model(formula).covariance_matrix(scenario.build_design(counts)).flat().count(0) // 2
    solution = fill_template(
        r"""In truth two responses are correlated if they share either factor. In her model they are correlated only
        if they share a level of one of her terms, which @lost_kind_phrase does not. So sort the pairs by what they
        share.

        @counting

        Her model therefore sets @lost_pairs real covariances to zero, and no choice of her variances can bring them
        back. Pairs in one cell share every term that she has, so they are still correlated. Pairs with no level in
        common never were.""",
        lost_kind_phrase=f"a pair with {lost_kind} in common",
        counting=explain_pair_counts(scenario, counts),
        lost_pairs=lost_pairs,
    )
    return Problem(
        f"{scenario.format_counts(counts)}\n\n"
        f"In truth {row_factor} and {column_factor} have crossed random intercepts, both with positive variance. "
        f"An analyst {description}, and uses `{formula}` with positive variances.",
        [
            Number(
                "How many pairs of responses are correlated in truth, but uncorrelated in her model? "
                "Count each pair once.",
                uncorrelated_pairs - unrelated_pairs,
                {
                    TERMS_MISREAD: misread_pairs,
                    CELL_PAIRS_AS_LOST: lost_pairs + cell_pairs,
                    INDEPENDENT_PAIRS_AS_LOST: uncorrelated_pairs,
                },
                ["Which kinds of pair share none of her terms?", "Count those that do have a level in common."],
                exact=True,
            )
        ],
        solution,
        parameters={"counts": counts, "factors": (row_factor, column_factor), "formula": formula},
    )


@register_exercise(
    "04-variance-of-the-average", "The average of an incomplete table", "B2", 3, core=False, section="4.7"
)
def build_variance_of_the_average(draw: SeededRandom) -> Problem:
    """Ask for the variance of the simple average of an incomplete table."""
    scenario, counts = draw.choose_item(INCOMPLETE_SCENARIOS), draw_counts(draw, "110 011 101", (1, 2, 3))
    row_variance, column_variance, residual = draw_variances(draw)
    design, (cell_pairs, row_pairs, column_pairs, _) = scenario.build_design(counts), scenario.count_pairs(counts)
    model, row_count, (row_totals, column_totals) = (
        scenario.build_model([row_variance, column_variance, residual]),
        design.n,
        compute_margins(counts),
    )
    draw.require(cell_pairs)
    variance, total = sum(model.covariance_matrix(design)) / row_count**2, model.variance()
    row_squares, column_squares = (" + ".join(f"{k}^2" for k in totals) for totals in (row_totals, column_totals))
    solution = fill_template(
        r"""The responses are correlated, so the variance of their average is not one variance over $n$. It is the
        sum of all the entries of $V$, divided by $n^2$. That sum has $n$ variances, each $@row_variance +
        @column_variance + @residual = @total$, and every pair's covariance twice.

        @counting

        $$\text{Sum of } V = @row_count \times @total + 2\,(@cell_pairs \times (@row_variance + @column_variance) +
        @row_pairs \times @row_variance + @column_pairs \times @column_variance) = @entry_sum$$

        $$\text{Variance of the average} = \frac{@entry_sum}{@row_count^2} = @variance$$

        Shared effects do not average away as residuals do, so this is well above the $@total/@row_count =
        @independent$ of independent responses. As a check, an effect that is in the sum $k$ times adds $k^2$ times
        its variance:

        $$(@row_squares) \times @row_variance + (@column_squares) \times @column_variance + @row_count \times
        @residual = @entry_sum$$""",
        row_variance=row_variance,
        column_variance=column_variance,
        residual=residual,
        total=total,
        counting=explain_pair_counts(scenario, counts),
        row_count=row_count,
        cell_pairs=cell_pairs,
        row_pairs=row_pairs,
        column_pairs=column_pairs,
        entry_sum=variance * row_count**2,
        variance=variance,
        independent=total / row_count,
        row_squares=row_squares,
        column_squares=column_squares,
    )
    return Problem(
        f"{scenario.format_counts(counts)}\n\n{scenario.describe_variances(row_variance, column_variance, residual)}",
        [
            Range(
                f"Calculate the variance of the simple average of all {row_count} responses.",
                variance,
                {
                    SHARED_EFFECT_IGNORED: total / row_count,
                    CELL_EFFECT_ONLY: variance
                    - sp.Rational(2 * (row_pairs * row_variance + column_pairs * column_variance), row_count**2),
                    INCOMPLETE_AS_NESTED: variance - sp.Rational(2 * column_pairs * column_variance, row_count**2),
                    COVARIANCES_COUNTED_ONCE: (variance + total / row_count) / 2,
                },
                [
                    "The variance of the sum is the sum of all the entries of $V$.",
                    "Count each kind of pair, or note that an effect appearing $k$ times adds $k^2$ times its "
                    "variance.",
                ],
                remark="It must lie between the variance of an average of independent responses and that of one response.",
            )
        ],
        solution,
        parameters={
            "counts": counts,
            "row_variance": row_variance,
            "column_variance": column_variance,
            "residual": residual,
        },
    )
