"""Exercises on how precisely a design estimates its variances."""

import math
from typing import Any

from xclass.bank.chapters.c07_weak_separation.mistakes import (
    CELL_PAIRS_COUNTED,
    CELLS_FOR_PAIRS,
    COVARIANCE_COUNTED_ONCE,
    ESTIMATES_AS_INDEPENDENT,
    ONE_DIRECTION_COUNTED,
    RESIDUAL_NOISE_IGNORED,
    RESIDUAL_NOT_SUBTRACTED,
    ROOT_NOT_TAKEN,
    SQUARE_NOT_HALVED,
    STANDARD_ERRORS_ADDED,
    SUBOPTIMAL_CELL_CHOSEN,
)
from xclass.bank.chapters.c07_weak_separation.scenarios import (
    FACTORS,
    SCENARIO,
    compute_difference_variance,
    create_labels,
    format_square_table,
)
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.design.design import Design
from xclass.formatting import format_number
from xclass.questions.grids import Click
from xclass.questions.number import Number


def count_pairs(counts: Any, *shared: str) -> int:
    """Count the pairs of claims that share the factors `shared` and no other."""
    return Design.from_counts(counts, factors=FACTORS).pairs().get(frozenset(shared), 0)


@register_exercise("07-few-pairs", "A variance from a few pairs", "B2", 1, core=False, section="7.1")
def build_few_pairs(draw: SeededRandom) -> Problem:
    """Ask for a moment estimate of the shop variance from a few differences, and its standard deviation."""
    pair_count, residual, shop_variance = draw.next_integer(3, 5), draw.next_integer(2, 5), draw.next_integer(4, 12)
    differences = [draw.next_integer(1, 8) for _ in range(pair_count)]
    mean_square = sum(difference**2 for difference in differences) / pair_count
    estimate, half_variance = mean_square / 2 - residual, compute_difference_variance(shop_variance, residual) / 2
    draw.require(estimate > 1)
    standard_error = half_variance * math.sqrt(2 / pair_count)
    solution = fill_template(
        r"""Within a pair the adjuster's effect cancels, leaving two shop effects and two residuals. So a difference
        $d$ has mean 0, and $E[d^2] = 2(\sigma^2_\text{shop} + \sigma^2)$.

        $$\text{Average square} = \frac{@squares}{@pair_count} = @mean_square$$

        $$\text{(a)} \quad \hat\sigma^2_\text{shop} = \frac{@mean_square}{2} - @residual \approx @estimate$$

        In (b), a difference has variance $v = 2 \times (@shop_variance + @residual) = @difference_variance$, so its
        square has variance $2v^2$. Halving the square divides that by 4, and averaging divides it by the number of
        pairs.

        $$\text{(b)} \quad \text{Standard deviation} = \sqrt{\frac{2 \times @difference_variance^2}{4 \times
        @pair_count}} = @standard_error$$

        That is comparable to the @shop_variance being estimated. The variance is identified, but so few pairs say
        little about it.""",
        squares=" + ".join(f"{difference}^2" for difference in differences),
        pair_count=pair_count,
        mean_square=mean_square,
        residual=residual,
        estimate=estimate,
        shop_variance=shop_variance,
        difference_variance=2 * half_variance,
        standard_error=standard_error,
    )
    return Problem(
        f"{SCENARIO} All random terms are normal, and the residual variance is known to be {residual}. "
        f"Each of {pair_count} "
        "adjusters handles two claims at two different shops, and no shop is used twice. The differences within "
        f"the pairs are {', '.join(map(str, differences))} days.",
        [
            Number(
                "Estimate the shop variance, by setting the average squared difference equal to its expected value.",
                estimate,
                {SQUARE_NOT_HALVED: mean_square - residual, RESIDUAL_NOT_SUBTRACTED: mean_square / 2},
                ["The adjuster's effect cancels. Which terms are left?", "Two shop effects and two residuals are."],
                alternatives=list_rounded_results(lambda carry: carry(carry(mean_square) / 2) - residual),
            ),
            Number(
                f"Suppose the true shop variance is {shop_variance}. What is the standard deviation of this estimator? "
                "The square of a normal variable with mean 0 and variance $v$ has variance $2v^2$.",
                standard_error,
                {
                    SQUARE_NOT_HALVED: 2 * standard_error,
                    ROOT_NOT_TAKEN: standard_error**2,
                    RESIDUAL_NOISE_IGNORED: shop_variance * math.sqrt(2 / pair_count),
                },
                [
                    "Find $v$, the variance of one difference.",
                    f"The estimator halves an average of {pair_count} squares.",
                ],
                alternatives=list_rounded_results(
                    lambda carry: half_variance * carry(math.sqrt(carry(2 / pair_count)))
                ),
            ),
        ],
        solution,
        parameters={"differences": differences, "residual": residual, "shop_variance": shop_variance},
    )


@register_exercise("07-count-the-evidence", "Count the evidence", "B2", 1, core=False, section="7.2")
def build_count_the_evidence(draw: SeededRandom) -> Problem:
    """Ask how many pairs share exactly one factor in a nearly diagonal table."""
    counts = [[draw.next_integer(3, 9) if i == j else 0 for j in range(4)] for i in range(4)]
    i, j = draw.sample_items(range(4), 2)
    counts[i][j] = off_diagonal_count = draw.next_integer(1, 2)
    adjuster_pairs, shop_pairs, cell_pairs = (
        count_pairs(counts, "adjuster"),
        count_pairs(counts, "shop"),
        count_pairs(counts, *FACTORS),
    )
    solution = fill_template(
        r"""Two claims share exactly one factor when they are in different cells of one row, or of one column. Two
        diagonal cells never line up in that way, so every such pair has one claim in @cell, which holds
        @off_diagonal_count.

        $$\text{Adjuster only, along its row} = @off_diagonal_count \times @row_count = @adjuster_pairs$$

        $$\text{Shop only, down its column} = @off_diagonal_count \times @column_count = @shop_pairs$$

        $$\text{In all} = @adjuster_pairs + @shop_pairs = @total$$

        Pairs inside a cell share both factors, and measure only the sum of the two variances. The whole split
        between adjusters and shops rests on that one cell.""",
        cell=f"A{i + 1}-S{j + 1}",
        off_diagonal_count=off_diagonal_count,
        row_count=counts[i][i],
        adjuster_pairs=adjuster_pairs,
        column_count=counts[j][j],
        shop_pairs=shop_pairs,
        total=adjuster_pairs + shop_pairs,
    )
    return Problem(
        f"The table counts claims, with adjusters down and shops across.\n\n{format_square_table(counts)}",
        [
            Number(
                "How many pairs of claims share exactly one of the two factors? Count each pair once.",
                adjuster_pairs + shop_pairs,
                {
                    CELL_PAIRS_COUNTED: adjuster_pairs + shop_pairs + cell_pairs,
                    ONE_DIRECTION_COUNTED: adjuster_pairs,
                    CELLS_FOR_PAIRS: 2,
                },
                ["Find the one filled cell off the diagonal.", "Pair its claims along its row, then down its column."],
                exact=True,
            )
        ],
        solution,
        parameters={"counts": counts},
    )


@register_exercise("07-error-of-the-sum", "Two vague parts, one firmer sum", "B3", 2, core=False, section="7.5")
def build_error_of_the_sum(draw: SeededRandom) -> Problem:
    """Ask for the standard error of the sum of two correlated estimates."""
    adjuster_se, shop_se, correlation = (
        draw.next_decimal(4, 7, 0.1),
        draw.next_decimal(4, 7, 0.1),
        -draw.next_decimal(0.55, 0.9, 0.05),
    )
    covariance = correlation * adjuster_se * shop_se
    variance = adjuster_se**2 + shop_se**2 + 2 * covariance
    solution = fill_template(
        r"""Standard errors do not add, so work with variances: $\text{Var}(A + B) = \text{Var}(A) + \text{Var}(B) +
        2\,\text{Cov}(A, B)$. The covariance of the two estimates is their correlation times both standard errors.

        $$\text{Covariance} = @correlation \times @adjuster_se \times @shop_se = @covariance$$

        $$\text{Variance of the sum} = @adjuster_se^2 + @shop_se^2 + 2 \times (@covariance) = @variance$$

        $$\text{Standard error} = \sqrt{@variance} = @key$$

        Independent estimates would give $\sqrt{@adjuster_se^2 + @shop_se^2} = @independent$. These two divide one
        total between them, so when one is too high the other tends to be too low, and the errors partly cancel.
        That is the mark of weak separation: the sum is better known than the split.""",
        correlation=correlation,
        adjuster_se=adjuster_se,
        shop_se=shop_se,
        covariance=covariance,
        variance=variance,
        key=math.sqrt(variance),
        independent=math.hypot(adjuster_se, shop_se),
    )
    return Problem(
        f"{SCENARIO} The estimates of the adjuster and shop variances have standard errors "
        f"{format_number(adjuster_se)} and {format_number(shop_se)}, and the correlation between the two estimates is "
        f"${format_number(correlation)}$.",
        [
            Number(
                "What is the standard error of the sum of the two estimates?",
                math.sqrt(variance),
                {
                    ESTIMATES_AS_INDEPENDENT: math.hypot(adjuster_se, shop_se),
                    STANDARD_ERRORS_ADDED: adjuster_se + shop_se,
                    COVARIANCE_COUNTED_ONCE: math.sqrt(variance - covariance),
                    ROOT_NOT_TAKEN: variance,
                },
                ["The covariance is the correlation times both standard errors.", "Add both variances and twice that."],
                alternatives=list_rounded_results(
                    lambda carry: math.sqrt(
                        carry(carry(adjuster_se**2) + carry(shop_se**2) + carry(2 * carry(covariance)))
                    )
                ),
            )
        ],
        solution,
        parameters={"adjuster_se": adjuster_se, "shop_se": shop_se, "correlation": correlation},
    )


@register_exercise("07-one-more-claim", "Where to send one more claim", "B2", 2, core=False, section="7.8")
def build_one_more_claim(draw: SeededRandom) -> Problem:
    """Ask for the cell in which one more claim creates the most pairs that share exactly one factor."""
    shop_indices, sizes = draw.shuffle_items(range(4)), draw.sample_items(range(2, 10), 4)
    counts = [[sizes[i] * (shop_indices[i] == j) for j in range(4)] for i in range(4)]

    def count_informative_pairs(i: int, j: int) -> int:
        new_counts = [[n + ((r, c) == (i, j)) for c, n in enumerate(row)] for r, row in enumerate(counts)]
        return count_pairs(new_counts, "adjuster") + count_pairs(new_counts, "shop")

    pairs_by_cell = {(i, j): count_informative_pairs(i, j) for i in range(4) for j in range(4)}
    max_pairs = max(pairs_by_cell.values())
    best_cells = " or ".join(f"A{i + 1}-S{j + 1}" for (i, j), pairs in pairs_by_cell.items() if pairs == max_pairs)
    solution = fill_template(
        r"""Only pairs that share exactly one factor can split the adjuster variance from the shop variance, and at
        present there are none. Another claim in a filled cell would make none either, since it would share both
        factors with its neighbors.

        A claim in an empty cell shares only its adjuster with each claim in its row, and only its shop with each
        claim in its column. So the number of new pairs is the row total plus the column total. It is largest where
        the two fullest cells line up, at @best_cells.

        $$\text{New pairs} = @largest + @second_largest = @max_pairs$$

        The design is now identified. But every one of those pairs contains the same new claim, so the separation is
        still weak.""",
        best_cells=best_cells,
        largest=max(sizes),
        second_largest=sorted(sizes)[-2],
        max_pairs=max_pairs,
    )
    return Problem(
        f"{SCENARIO} The table counts the claims so far. One more claim can be placed in any cell.",
        [
            Click(
                "Choose a cell that creates as many pairs as possible that share exactly one of the two factors.",
                *create_labels(4),
                counts,
                lambda i, j: (
                    pairs_by_cell[i, j] == max_pairs or (CELL_PAIRS_COUNTED if counts[i][j] else SUBOPTIMAL_CELL_CHOSEN)
                ),
                ["A claim in a filled cell makes no such pair here.", "For an empty cell, add its row and its column."],
            )
        ],
        solution,
        parameters={"counts": counts},
    )
