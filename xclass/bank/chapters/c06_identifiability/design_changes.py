"""Exercises that add or remove responses to change whether a model is identified."""

from typing import Any

import numpy as np

from xclass.bank.chapters.c06_identifiability.mistakes import (
    ALGORITHM_BLAMED,
    COMPONENTS_JOINED,
    FULL_RANK_AS_IDENTIFIED,
    INTERACTION_EQUATION_OMITTED,
    NO_NEW_PAIR_KIND,
    REDUNDANT_RESPONSE_CHOSEN,
    REPLICATES_ASSUMED_SUFFICIENT,
)
from xclass.bank.chapters.c06_identifiability.scenarios import (
    IDENTIFIABILITY_SCENARIOS,
    IDENTIFIED_DEFINITION,
    PAIR_KINDS_RULE,
    IdentifiabilityScenario,
    add_to_cell,
    draw_table,
    shuffle_table,
)
from xclass.bank.common.crossed_factors import find_filled_cells
from xclass.bank.common.design_mistakes import EMPTY_CELL_AS_DATA
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.grids import Build, Click


def evaluate_additions(
    scenario: IdentifiabilityScenario, counts: np.ndarray, new_counts: Any, interaction: bool = False
) -> bool | Mistake:
    """Return True if `new_counts` identifies the model, or else the mistake in the responses added to `counts`."""
    if scenario.identify_variances(new_counts, interaction).identified:
        return True
    additive = scenario.identify_variances(new_counts)
    if additive.identified:
        return INTERACTION_EQUATION_OMITTED
    if additive.rank == 3 and not interaction:
        return FULL_RANK_AS_IDENTIFIED
    return (
        REPLICATES_ASSUMED_SUFFICIENT if np.count_nonzero(new_counts) == np.count_nonzero(counts) else NO_NEW_PAIR_KIND
    )


@register_exercise("06-one-more", "One more response", "B2", 2, core=False, section="6.6")
def build_one_more(draw: SeededRandom) -> Problem:
    """Ask for a cell in which one more response identifies the model."""
    scenario, pattern = draw.choose_item(IDENTIFIABILITY_SCENARIOS), draw.choose_item(["diagonal", "one row", "nested"])
    padding = {"diagonal": (1, 1), "one row": (2, 2), "nested": (1, 3)}[pattern]
    table = draw_table(draw, pattern)[:3, :3]
    counts = shuffle_table(draw, np.pad(table[table.any(axis=1)], [(0, extra) for extra in padding]))
    part = Click(
        "Choose a cell in which one more response makes the model identified.",
        *scenario.get_labels(counts),
        counts.tolist(),
        lambda i, j: evaluate_additions(scenario, counts, add_to_cell(counts, i, j, 1)),
        [
            "List the kinds of pair that occur now, including pairs that share nothing.",
            "You need three of the four kinds.",
        ],
    )
    solution = fill_template(
        r"""Two responses can share the @row_factor only, the @column_factor only, both or nothing. @rule So list
        the kinds that occur now. The table has only @before, and variances that no kind of pair tells apart are
        confounded.

        A new response makes a pair with every old one. It shares one factor with the other responses in its row or
        column, both with any in its own cell, and nothing with the rest. Look for a cell in which that supplies
        what is missing. With a response in (@cell), for example, the table has @after, so all three variances are
        determined.""",
        row_factor=scenario.row_factor,
        column_factor=scenario.column_factor,
        rule=PAIR_KINDS_RULE,
        before=scenario.describe_pair_kinds(counts),
        cell=part.answer,
        after=scenario.describe_pair_kinds(add_to_cell(counts, *part.right[0], 1)),
    )
    return Problem(
        f"{scenario} {scenario.table_description} Any cell can be observed.\n\n{IDENTIFIED_DEFINITION}",
        [part],
        solution,
        parameters={"counts": counts},
    )


@register_exercise("06-weakest-link", "The response that matters", "B2", 2, core=False, section="6.6")
def build_weakest_link(draw: SeededRandom) -> Problem:
    """Ask for a cell in which one response fewer leaves the model unidentified."""
    scenario, table = (
        draw.choose_item(IDENTIFIABILITY_SCENARIOS),
        draw_table(draw, draw.choose_item(["replicated diagonal", "nested"])),
    )
    counts = shuffle_table(draw, add_to_cell(table, draw.next_integer(0, 2), draw.next_integer(0, 2), 1))
    draw.require(scenario.identify_variances(counts).identified)

    def evaluate_answer(i: int, j: int) -> bool | Mistake:
        if not counts[i, j]:
            return EMPTY_CELL_AS_DATA
        return (
            REDUNDANT_RESPONSE_CHOSEN if scenario.identify_variances(add_to_cell(counts, i, j, -1)).identified else True
        )

    part = Click(
        "The model is identified. Choose a cell from which the loss of one response would leave it unidentified.",
        *scenario.get_labels(counts),
        counts.tolist(),
        evaluate_answer,
        ["Three of the four kinds of pair must survive.", "Find a kind of pair that depends on a single response."],
    )
    draw.require(part.right)
    solution = fill_template(
        r"""Two responses can share the @row_factor only, the @column_factor only, both or nothing. @rule This table
        has @before.

        Losing a response matters only if it takes a whole kind of pair with it. So look for a response that is in
        *every* pair of some kind: one of the only two in a replicated cell, or the only link between two levels.
        Take one response from (@cell), and the table has only @after. That is too few equations for three
        variances, so at least two of them become confounded, however many other responses remain.""",
        row_factor=scenario.row_factor,
        column_factor=scenario.column_factor,
        rule=PAIR_KINDS_RULE,
        before=scenario.describe_pair_kinds(counts),
        cell=part.answer,
        after=scenario.describe_pair_kinds(add_to_cell(counts, *part.right[0], -1)),
    )
    return Problem(
        f"{scenario} {scenario.table_description}\n\n{IDENTIFIED_DEFINITION}",
        [part],
        solution,
        parameters={"counts": counts},
    )


@register_exercise("06-keep-the-islands", "Identified, in pieces", "B2", 2, core=False, section="6.4")
def build_keep_the_islands(draw: SeededRandom) -> Problem:
    """Ask for two responses that identify the model and leave its components separate."""
    scenario, component_count = draw.choose_item(IDENTIFIABILITY_SCENARIOS), draw.next_integer(2, 4)
    counts = shuffle_table(draw, np.pad(np.eye(component_count, dtype=int), [(0, 1), (0, draw.next_integer(0, 1))]))
    (i, j), (k, m) = find_filled_cells(counts)[:2]
    unused_rows, unused_columns = (np.flatnonzero(counts.sum(axis=axis) == 0).tolist() for axis in (1, 0))
    example = [(i, j), (unused_rows[0], j) if unused_rows else (i, unused_columns[0])]

    def evaluate_answer(new_counts: list[list[int]]) -> bool | Mistake:
        outcome = evaluate_additions(scenario, counts, new_counts)
        return (
            COMPONENTS_JOINED
            if outcome is True and len(scenario.build_design(new_counts).components()) < component_count
            else outcome
        )

    part = Build(
        f"Add at most 2 responses, so that the model is identified and the design still has at least {component_count} "
        f"separate "
        "pieces. Filled cells are in one piece if a chain of filled cells links them, each step along a row or a "
        "column.",
        *scenario.get_labels(counts),
        counts.tolist(),
        2,
        evaluate_answer,
        example,
        [[(i, m)], [(i, j), (k, m)]],
        [
            "A cell whose row and column are in different pieces would join them.",
            "You may repeat a cell, or use a level that has no data yet.",
        ],
    )
    solution = fill_template(
        r"""@rule At present every pair shares nothing, so two more kinds are needed. One response that linked two
        pieces would supply both, but the pieces have to stay apart. So make each new kind inside a piece.

        A second response in (@replicate) makes a pair that shares both factors. One in (@extension) makes pairs
        that share the @factor only. It brings in an unused level, so it joins no pieces.

        The design now has three kinds of pair and is still in @component_count pieces. A variance asks only how
        much levels differ in general, and that needs no path from one piece to another.""",
        rule=PAIR_KINDS_RULE,
        replicate=part.format_cells(example[:1]),
        extension=part.format_cells(example[1:]),
        factor=scenario.column_factor if unused_rows else scenario.row_factor,
        component_count=component_count,
    )
    return Problem(
        f"{scenario} {scenario.table_description} Any cell can be observed.\n\n{IDENTIFIED_DEFINITION}",
        [part],
        solution,
        parameters={"counts": counts},
    )


@register_exercise("06-finish-the-pilot", "Finish the pilot study", "B2", 2, core=False, section="6.7")
def build_finish_the_pilot(draw: SeededRandom) -> Problem:
    """Ask for the fewest responses that identify the model, without and with an interaction."""
    scenario, counts = draw.choose_item(IDENTIFIABILITY_SCENARIOS), np.zeros((3, 4), dtype=int)
    table = np.array(draw.choose_item([[[1]], [[2]], [[3]], [[1, 1]], [[1, 1, 1]], [[1, 0], [0, 1]]]))
    counts[: table.shape[0], : table.shape[1]] = table
    counts = shuffle_table(draw, counts)
    rows, columns = scenario.get_labels(counts)

    def build_part(goal: str, interaction: bool, hint: str) -> tuple[Build, str]:
        cells = [
            (rows.index(row), columns.index(column))
            for row, column in scenario.identify_variances(counts, interaction).repairs
        ]
        part = Build(
            goal.format(f"at most {len(cells)} responses" if len(cells) > 1 else "one response"),
            rows,
            columns,
            counts.tolist(),
            len(cells),
            lambda new_counts: evaluate_additions(scenario, counts, new_counts, interaction),
            cells,
            [find_filled_cells(counts)[:1] * len(cells), cells[:-1] or find_filled_cells(counts)[:1]],
            [hint, "One new response makes a pair with every other, so it can supply several kinds at once."],
        )
        new_counts = counts.copy()
        np.add.at(new_counts, tuple(zip(*cells, strict=True)), 1)
        return part, f"Adding ({part.answer}) gives {scenario.describe_pair_kinds(new_counts)}."

    additive_part, additive_solution = build_part(
        "Add {} to make the model identified.", False, "You need three of the four kinds of pair."
    )
    interaction_part, interaction_solution = build_part(
        "Start again from the same table. Give the model a fourth variance, for an independent random effect of each "
        "cell (an interaction). Add {} to make this model identified.",
        True,
        "Four variances take all four kinds of pair.",
    )
    solution = fill_template(
        r"""Two responses can share the @row_factor only, the @column_factor only, both or nothing. Each kind of
        pair that occurs gives one equation, the variance of its difference, and we need as many equations as
        variances. The pilot has @kinds.

        **(a)** Three variances take any three kinds. A new response pairs with every other, so one that is well
        placed can supply several kinds at once. @additive_solution

        **(b)** The interaction is a fourth variance, so all four kinds are needed. In particular some cell must
        hold two responses, or the interaction is confounded with the residual. @interaction_solution""",
        row_factor=scenario.row_factor,
        column_factor=scenario.column_factor,
        kinds=scenario.describe_pair_kinds(counts),
        additive_solution=additive_solution,
        interaction_solution=interaction_solution,
    )
    return Problem(
        f"{scenario} {scenario.table_description} Any cell can be observed.\n\n{IDENTIFIED_DEFINITION}",
        [additive_part, interaction_part],
        solution,
        parameters={"counts": counts},
    )


@register_exercise("06-failed-fit", "A fit that will not settle", "B2", 3, core=False, section="6.6")
def build_failed_fit(draw: SeededRandom) -> Problem:
    """Ask which step makes an unidentified design identified."""
    scenario, level_count, size = (
        draw.choose_item(IDENTIFIABILITY_SCENARIOS),
        draw.next_integer(15, 40),
        draw.next_integer(4, 9),
    )
    factor_a, factor_b = draw.shuffle_items([scenario.row_factor, scenario.column_factor])
    description, key, distractors, explanation = draw.choose_item(
        [
            (
                f"There are {level_count} {factor_a}s and {level_count} {factor_b}s, matched one to one, "
                f"with {size} responses for each pairing.",
                f"Observe some of the {factor_a}s with one another's {factor_b}s.",
                {
                    "Double the number of responses for every present pairing.": REPLICATES_ASSUMED_SUFFICIENT,
                    f"Add {level_count} new {factor_a}s, each matched with one new {factor_b}.": NO_NEW_PAIR_KIND,
                },
                f"Every pair shares both factors or nothing, so the {factor_a} and {factor_b} variances appear only as "
                f"a sum. "
                "Mixing the pairings makes pairs that share just one factor.",
            ),
            (
                f"Each of {level_count} {factor_a}s has {size} {factor_b}s that no other {factor_a} has, "
                f"and each {factor_b} has one response.",
                "Observe a second response in some of the filled cells.",
                {
                    f"Give every {factor_a} more {factor_b}s of its own, with one response each.": NO_NEW_PAIR_KIND,
                    f"Add {level_count} new {factor_a}s, arranged like the present ones.": NO_NEW_PAIR_KIND,
                },
                f"No two responses share the {factor_b}, so its variance merges with the residual's. "
                f"A second response in a "
                "filled cell makes a pair that does.",
            ),
            (
                f"All the data come from one {factor_a}, with {size} responses for each of {level_count} {factor_b}s.",
                f"Observe several other {factor_a}s with the present {factor_b}s.",
                {
                    "Double the number of responses for every present pairing.": REPLICATES_ASSUMED_SUFFICIENT,
                    f"Observe the same {factor_a} with {level_count} new {factor_b}s.": FULL_RANK_AS_IDENTIFIED,
                },
                f"The one {factor_a} effect moves every response alike, so the intercept swallows it. "
                f"Only other {factor_a}s can show how much {factor_a}s vary.",
            ),
        ]
    )
    distractors |= {
        "Raise the limit on the number of iterations.": ALGORITHM_BLAMED,
        "Start the search from estimates found in a similar study.": ALGORITHM_BLAMED,
    }
    return Problem(
        f"{scenario} {description} The software reports that it cannot find a unique best set of variances.",
        [
            Choice(
                "Which step would let the data determine all three variances, with the intercept also estimated?",
                key,
                distractors,
                ["List the kinds of pair in the present design.", "Which step makes a kind that is not there yet?"],
            )
        ],
        f"{explanation} More data in the same arrangement add no new kind of pair, and no setting of the software can "
        f"make up for that.",
    )
