"""Exercises on filling, estimating and predicting empty cells."""

from xclass.bank.chapters.c07_weak_separation.mistakes import (
    ADJUSTER_EFFECT_OMITTED,
    CONTRAST_ACROSS_COMPONENTS,
    CONTRAST_REVERSED,
    EMPTY_CELL_AS_NEW_LEVEL,
    SHOP_DIFFERENCE_IGNORED,
    SHOP_EFFECT_OMITTED,
    ZERO_DEVIATIONS_OMITTED,
    ZEROS_IGNORED,
)
from xclass.bank.chapters.c07_weak_separation.scenarios import FACTORS, SCENARIO, create_labels, format_square_table
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number, format_table, join_words
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.grids import Click
from xclass.questions.number import Number


@register_exercise("07-filled-with-zeros", "A spreadsheet fills the gaps", "B1", 2, core=False, section="7.7")
def build_filled_with_zeros(draw: SeededRandom) -> Problem:
    """Ask for the mean and variance of a table after its empty cells are filled with zeros."""
    cell_count, mean, variance = draw.choose_item([20, 40, 100]), draw.next_integer(15, 30), draw.next_integer(8, 20)
    filled_share = draw.next_decimal(0.6, 0.9, 0.05)
    new_variance = filled_share * (variance + mean**2) - (filled_share * mean) ** 2
    mean_part = Number(
        f"What is the mean of the {cell_count} values?",
        filled_share * mean,
        {ZEROS_IGNORED: mean},
        ["The total has not changed.", "The number of values has."],
    )
    solution = fill_template(
        r"""Zeros add nothing to the total or to the total of the squares, but they do add to the number of values.
        So both averages shrink in proportion to the share of real values, $@filled_count/@cell_count =
        @filled_share$.

        $$\text{(a)} \quad \text{New mean} = @filled_share \times @mean = @new_mean$$

        A variance is the average square less the squared mean. Use that once to recover the average square of the
        real values, and again for the filled table.

        $$\text{Real values' average square} = @variance + @mean^2 = @mean_square$$

        $$\text{(b)} \quad \text{New variance} = @filled_share \times @mean_square - @new_mean^2 = @new_variance$$

        The mean is now too low, and the variance has grown from @variance, because each invented zero lies far from
        the real values. An empty cell should have no row at all.""",
        filled_count=cell_count * filled_share,
        cell_count=cell_count,
        filled_share=filled_share,
        mean=mean,
        new_mean=filled_share * mean,
        variance=variance,
        mean_square=variance + mean**2,
        new_variance=new_variance,
    )
    return Problem(
        f"A table of adjusters by shops has {cell_count} cells. Of these, {format_number(cell_count * filled_share)} "
        f"hold one settlement time each, with mean {mean} and variance {variance}. A spreadsheet fills the others with "
        f"0. Throughout, a "
        "variance divides by the number of values.",
        [
            mean_part,
            Number(
                "What is their variance?",
                new_variance,
                {ZEROS_IGNORED: variance, ZERO_DEVIATIONS_OMITTED: filled_share * variance},
                ["Find the average square of the real values.", "Scale it down, then subtract the new mean squared."],
                follows=[mean_part],
                rule=lambda answer: list_rounded_results(
                    lambda carry: carry(filled_share * (variance + mean**2)) - carry(answer**2)
                ),
            ),
        ],
        solution,
        parameters={
            "cell_count": cell_count,
            "filled_count": cell_count * filled_share,
            "mean": mean,
            "variance": variance,
        },
    )


@register_exercise("07-follow-the-chain", "Fixed effects and empty cells", "B2", 2, core=False, section="7.8")
def build_follow_the_chain(draw: SeededRandom, has_grid: bool = False) -> Problem:
    """Ask for the estimable means of empty cells under additive fixed effects.

    With `has_grid`, the second estimable cell is found in the table, and not among five options.
    """
    (a, b, c, d), (p, q, r, s) = draw.shuffle_items(range(4)), draw.shuffle_items(range(4))
    means = dict(
        zip([(a, p), (b, p), (b, q), (c, r), (d, r), (d, s)], draw.sample_items(range(16, 29), 6), strict=True)
    )
    start_mean, link_mean, end_mean = means[a, p], means[b, p], means[b, q]
    first_piece, second_piece = (
        join_words([*(f"A{i + 1}" for i in sorted(rows)), *(f"S{j + 1}" for j in sorted(columns))])
        for rows, columns in [((a, b), (p, q)), ((c, d), (r, s))]
    )
    solution = fill_template(
        r"""With additive fixed effects, the difference between two shops is the same for every adjuster. So an
        empty cell's mean is estimable if a chain of filled cells leads from its row to its column.

        **(a)** @link_adjuster has used both @start_shop and @end_shop. Carry that difference over to
        @start_adjuster, who averages @start_mean at @start_shop.

        $$\text{Estimated mean} = @start_mean + (@end_mean - @link_mean) = @estimate$$

        **(b)** The table is in two pieces: @first_piece in one, and @second_piece in the other. Of the other empty
        cells, only @key has its row and its column in the same piece. Between pieces, adjuster differences are
        aliased with shop differences: add a day to one piece's adjusters and take a day from its shops, and no
        fitted value changes.""",
        link_adjuster=f"A{b + 1}",
        start_shop=f"S{p + 1}",
        end_shop=f"S{q + 1}",
        start_adjuster=f"A{a + 1}",
        start_mean=start_mean,
        end_mean=end_mean,
        link_mean=link_mean,
        estimate=start_mean + end_mean - link_mean,
        first_piece=first_piece,
        second_piece=second_piece,
        key=f"A{c + 1}-S{s + 1}",
    )
    entries = [[str(means.get((i, j), "empty")) for j in range(4)] for i in range(4)]
    prompt = (
        "An insurer fits the days taken to settle a claim with fixed effects for adjuster and for shop, and no "
        "interaction. The table gives the average of each cell that has claims.\n\n" + format_square_table(entries)
    )
    mean_part = Number(
        f"Estimate the mean of cell A{a + 1}-S{q + 1}.",
        start_mean + end_mean - link_mean,
        {CONTRAST_REVERSED: start_mean - end_mean + link_mean, SHOP_DIFFERENCE_IGNORED: start_mean},
        ["Find an adjuster who has used both shops.", "Carry that difference over to the other adjuster."],
    )
    hints = ["Split the table into its connected pieces.", "The row and the column must be in the same piece."]
    cell_part = (
        Click(
            "Find the one other empty cell whose mean can be estimated.",
            *create_labels(4),
            entries,
            lambda i, j: (i, j) == (c, s) if (i in (a, b)) == (j in (p, q)) else CONTRAST_ACROSS_COMPONENTS,
            hints,
        )
        if has_grid
        else Choice(
            "Which of these empty cells also has a mean that can be estimated?",
            f"A{c + 1}-S{s + 1}",
            {f"A{i + 1}-S{j + 1}": CONTRAST_ACROSS_COMPONENTS for i, j in [(a, r), (b, s), (c, p), (d, q)]},
            hints,
        )
    )
    return Problem(prompt, [mean_part, cell_part], solution, parameters={"means": means, "target_cell": (a, q)})


@register_exercise(
    "07-estimable-cells",
    "Fixed effects and empty cells",
    "B2",
    2,
    core=False,
    replaces="07-follow-the-chain",
    section="7.8",
)
def build_estimable_cells(draw: SeededRandom) -> Problem:
    """Ask the same with no list of options, whose labels would point to the key."""
    return build_follow_the_chain(draw, has_grid=True)


@register_exercise("07-predict-an-empty-cell", "A pairing never seen", "B3", 2, topic="prediction", section="7.9")
def build_predict_an_empty_cell(draw: SeededRandom) -> Problem:
    """Ask for the conditional prediction in an empty cell."""
    mean, rows, columns = draw.next_decimal(15, 25, 0.1), *create_labels(3)
    effects = [[draw.choose_item([-1, 1]) * draw.next_decimal(1, 3, 0.1) for _ in range(3)] for _ in FACTORS]
    i, j = draw.next_integer(0, 2), draw.next_integer(0, 2)
    adjuster_effect, shop_effect = effects[0][i], effects[1][j]
    solution = fill_template(
        r"""A *conditional* prediction adds the predicted random effects of the levels concerned to the fixed part.
        With crossed intercepts there is one for the adjuster and one for the shop, and no term for the cell.

        The pairing is new, but neither level is: @adjuster and @shop each have an EBLUP from their other claims. So
        both count.

        $$\hat{Y} = \hat\beta_0 + \hat{u}_\text{@adjuster} + \hat{v}_\text{@shop} = @mean + (@adjuster_effect) +
        (@shop_effect) = @prediction$$

        The model expects this claim to take @prediction days. An effect would be set to 0 only for an adjuster or a
        shop with no data at all. No claim from this pairing can confirm that the two effects add, so label the figure as
        the model's.""",
        adjuster=rows[i],
        shop=columns[j],
        mean=mean,
        adjuster_effect=adjuster_effect,
        shop_effect=shop_effect,
        prediction=mean + adjuster_effect + shop_effect,
    )
    return Problem(
        f"{SCENARIO} The only fixed effect is the intercept, estimated as {format_number(mean)}. "
        f"Some of the predicted random effects (EBLUPs) are below. Adjuster {rows[i]} has never sent a claim to shop "
        f"{columns[j]}.\n\n"
        + format_table(
            ["Adjuster", "Effect", "Shop", "Effect"], zip(rows, effects[0], columns, effects[1], strict=True)
        ),
        [
            Range(
                f"Calculate the conditional prediction for a claim that {rows[i]} sends to {columns[j]}.",
                mean + adjuster_effect + shop_effect,
                {
                    EMPTY_CELL_AS_NEW_LEVEL.with_reason(
                        "This is the marginal prediction, which suits a new adjuster at a new shop."
                    ): mean,
                    SHOP_EFFECT_OMITTED: mean + adjuster_effect,
                    ADJUSTER_EFFECT_OMITTED: mean + shop_effect,
                },
                ["The model has no term for the cell itself.", "Add the effect of each level that has been seen."],
                remark="Check that you took the right row for the adjuster and for the shop, and kept the sign of each effect.",
            )
        ],
        solution,
        parameters={"mean": mean, "effects": effects, "cell": (i, j)},
    )
