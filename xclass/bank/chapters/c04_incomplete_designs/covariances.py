"""Exercises on the model and covariances of an incomplete crossed design."""

from itertools import permutations

from xclass.bank.chapters.c04_incomplete_designs.mistakes import (
    CELL_EFFECT_ONLY,
    CORRELATION_AS_TRANSITIVE,
    FACTOR_DROPPED,
    INCOMPLETE_AS_NESTED,
    INTERACTION_MISJUDGED,
    SHARED_LEVEL_IGNORED,
    WRONG_FACTOR_SHARED,
)
from xclass.bank.chapters.c04_incomplete_designs.scenarios import INCOMPLETE_SCENARIOS, draw_counts, draw_variances
from xclass.bank.common.crossed_factors import find_filled_cells
from xclass.bank.common.design_mistakes import EMPTY_CELL_AS_DATA
from xclass.bank.common.solution_template import fill_template
from xclass.bank.common.variance_mistakes import RESIDUAL_SHARED, SHARED_ACROSS_CLUSTERS
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_matrix, format_table, join_words
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.grids import Click
from xclass.questions.number import Number


@register_exercise("04-shares-nothing", "Find a stranger", "B2", 1, core=False, section="4.4")
def build_shares_nothing(draw: SeededRandom) -> Problem:
    """Ask for a filled cell that shares no level with a given cell."""
    scenario, counts = draw.choose_item(INCOMPLETE_SCENARIOS), draw_counts(draw)
    row, column = given_cell = draw.choose_item(find_filled_cells(counts))

    def evaluate_answer(i: int, j: int) -> bool | Mistake:
        if not counts[i][j]:
            return EMPTY_CELL_AS_DATA
        return SHARED_LEVEL_IGNORED if i == row or j == column else True

    correct_cells = [
        scenario.format_cell(counts, cell) for cell in find_filled_cells(counts) if evaluate_answer(*cell) is True
    ]
    draw.require(correct_cells)
    solution = fill_template(
        r"""With independent random intercepts, the covariance of two responses is the variance of the effects that
        they share. It is zero only if they have a different @row_factor *and* a different @column_factor.

        So cover up the row of @given, whose responses share its @row_factor, and its column, whose responses share
        its @column_factor. Among the cells left, pass over those with a count of 0, because an empty cell holds no
        response at all. That leaves @cells. A response there is uncorrelated with those in @given, even if some
        third response is correlated with both.""",
        row_factor=scenario.row_factor,
        column_factor=scenario.column_factor,
        given=scenario.format_cell(counts, given_cell),
        cells=join_words(correct_cells),
    )
    return Problem(
        f"{scenario} {scenario.model_description} All three variances are positive. {scenario.table_description}",
        [
            Click(
                f"Find a cell that holds a response uncorrelated with those in "
                f"{scenario.format_cell(counts, given_cell)}.",
                *scenario.get_labels(counts),
                counts,
                evaluate_answer,
                ["Two responses are correlated if they have a level in common.", "Cover up one row and one column."],
            )
        ],
        solution,
    )


@register_exercise("04-along-a-chain", "Along a chain", "B2", 1, section="4.1")
def build_along_a_chain(draw: SeededRandom) -> Problem:
    """Ask for the covariances among three cells, of which the middle one shares a level with each other."""
    scenario, counts, (row_variance, column_variance, residual) = (
        draw.choose_item(INCOMPLETE_SCENARIOS),
        draw_counts(draw),
        draw_variances(draw),
    )
    model = scenario.build_model([row_variance, column_variance, residual])
    chains = [(p, q, r) for p, q, r in permutations(find_filled_cells(counts), 3) if p[0] == q[0] and q[1] == r[1]]
    first, middle, last = (scenario.format_cell(counts, cell) for cell in draw.choose_item(chains))
    total, correlation = model.variance(), model.correlation(same=scenario.column_factor)
    solution = fill_template(
        r"""Each part names a pair of responses, so ask which labels the two have in common. Their covariance is the
        sum of the variances of the effects that they share, and the empty cells play no part.

        **(a)** @first and @middle share only the @row_factor, so the covariance is its variance, @row_variance.

        **(b)** @middle and @last share only the @column_factor. A correlation divides by the variance of one
        response, which has all three terms.

        $$\text{Correlation} = \frac{@column_variance}{@row_variance + @column_variance + @residual} =
        @correlation$$

        **(c)** @first and @last have no label in common, so their covariance is 0. Each is correlated with @middle,
        but through a different effect, and correlation does not pass along a chain.""",
        first=first,
        middle=middle,
        row_factor=scenario.row_factor,
        row_variance=row_variance,
        last=last,
        column_factor=scenario.column_factor,
        column_variance=column_variance,
        residual=residual,
        correlation=correlation,
    )
    return Problem(
        f"{scenario.format_counts(counts)}\n\n{scenario.describe_variances(row_variance, column_variance, residual)}",
        [
            Number(
                f"What is the covariance of a response in {first} and one in {middle}?",
                model.covariance(same=scenario.row_factor),
                {WRONG_FACTOR_SHARED: column_variance, CELL_EFFECT_ONLY: 0, RESIDUAL_SHARED: row_variance + residual},
                ["Write out the random terms of both.", "Keep the variance of the term that is in both."],
            ),
            Number(
                f"What is the correlation of a response in {middle} and one in {last}?",
                correlation,
                {
                    WRONG_FACTOR_SHARED: row_variance / total,
                    INCOMPLETE_AS_NESTED: 0,
                    FACTOR_DROPPED: column_variance / (column_variance + residual),
                },
                ["Which label do these two have in common?", "Divide its variance by the sum of all three."],
            ),
            Number(
                f"What is the covariance of a response in {first} and one in {last}?",
                model.covariance(same=()),
                {
                    CORRELATION_AS_TRANSITIVE: row_variance * column_variance / total,
                    SHARED_ACROSS_CLUSTERS: row_variance,
                },
                [f"Forget about {middle}, and write out these two.", "Is any random term in both?"],
            ),
        ],
        solution,
        parameters={"row_variance": row_variance, "column_variance": column_variance, "residual": residual},
    )


@register_exercise("04-which-model", "A model for a sparse table", "B2", 3, core=False, section="4.7")
def build_which_model(draw: SeededRandom) -> Problem:
    """Ask for the random terms of a sparse crossed design."""
    scenario, counts = (
        draw.choose_item(INCOMPLETE_SCENARIOS),
        draw_counts(draw, "11000 01100 00110 10011", (2, 3, 4, 5, 6)),
    )
    row_factor, column_factor = scenario.row_factor, scenario.column_factor
    row_term, column_term, cell_term = (
        f"(1 | {row_factor})",
        f"(1 | {column_factor})",
        f"(1 | {row_factor}:{column_factor})",
    )
    interaction = draw.choose_item([False, True])
    additive, full = f"`{row_term} + {column_term}`", f"`{row_term} + {column_term} + {cell_term}`"
    key, alternative = (full, additive) if interaction else (additive, full)
    return Problem(
        f"{scenario.format_counts(counts)}\n\nThe {row_factor}s and {column_factor}s are samples from many. "
        f"Each {row_factor} has an effect that is the same with every {column_factor}, and each {column_factor} has an "
        f"effect that is the same with every {row_factor}. "
        + (
            "Each combination also has an effect of its own, common to its responses."
            if interaction
            else "Particular combinations have no further effect."
        ),
        [
            Choice(
                "Which random part describes exactly these effects? A colon means one level for each combination.",
                key,
                {
                    alternative: INTERACTION_MISJUDGED,
                    f"`{row_term} + {cell_term}`": INCOMPLETE_AS_NESTED,
                    f"`{column_term} + {cell_term}`": INCOMPLETE_AS_NESTED,
                    f"`{cell_term}`": CELL_EFFECT_ONLY,
                },
                ["Would you choose differently if the table were full?", "Give each effect described its own term."],
            )
        ],
        f"Each {row_factor} and each {column_factor} carries one effect to all its partners, so the model needs "
        f"`{row_term}` and `{column_term}`. The combinations "
        f"{'have effects too, so it also needs' if interaction else 'add nothing, so it omits'} `{cell_term}`. "
        f"The empty cells change which pairs are observed, not which effects exist.",
    )


@register_exercise("04-choose-v", "Choose the matrix", "B2", 3, core=False, section="4.4")
def build_choose_v(draw: SeededRandom) -> Problem:
    """Ask for V of four responses in three cells."""
    scenario, (row_variance, column_variance, residual) = draw.choose_item(INCOMPLETE_SCENARIOS), draw_variances(draw)
    counts = draw_counts(draw, "11 01", [1])
    i, j = draw.choose_item(find_filled_cells(counts))
    counts[i][j] = 2
    design, row_factor, column_factor = scenario.build_design(counts), scenario.row_factor, scenario.column_factor

    def format_covariance_matrix(formula: str, variances: dict[str, int]) -> str:
        return f"${format_matrix(Model(formula, {'residual': residual} | variances).covariance_matrix(design))}$"

    return Problem(
        f"{scenario} {scenario.describe_variances(row_variance, column_variance, residual)} Four responses have these "
        f"labels.\n\n"
        + format_table(
            ["Response", row_factor.title(), column_factor.title()], [[str(k + 1), *design.cell(k)] for k in range(4)]
        ),
        [
            Choice(
                "Which is the covariance matrix of the four responses, in that order?",
                f"${format_matrix(scenario.build_model([row_variance, column_variance, residual]).covariance_matrix(design))}$",
                {
                    format_covariance_matrix(
                        f"(1 | {row_factor})", {row_factor: row_variance, "residual": column_variance + residual}
                    ): FACTOR_DROPPED,
                    format_covariance_matrix(
                        f"(1 | {row_factor}:{column_factor})",
                        {f"{row_factor}:{column_factor}": row_variance + column_variance},
                    ): CELL_EFFECT_ONLY,
                    format_covariance_matrix(
                        f"(1 | {row_factor}/{column_factor})",
                        {row_factor: row_variance, column_factor: column_variance},
                    ): INCOMPLETE_AS_NESTED,
                    format_covariance_matrix(
                        f"(1 | {row_factor}) + (1 | {column_factor})",
                        {row_factor: column_variance, column_factor: row_variance},
                    ): WRONG_FACTOR_SHARED,
                },
                ["The diagonals all agree, so look at pairs.", f"Find a pair that shares only the {column_factor}."],
            )
        ],
        f"Each variance is ${row_variance} + {column_variance} + {residual} = "
        f"{row_variance + column_variance + residual}$. The pair in one cell has covariance ${row_variance} + "
        f"{column_variance} = {row_variance + column_variance}$. A pair with only the {row_factor} in common has "
        f"{row_variance}, a pair with only the {column_factor} has {column_variance}, and a pair with neither has 0.",
        parameters={
            "counts": counts,
            "row_variance": row_variance,
            "column_variance": column_variance,
            "residual": residual,
        },
    )
