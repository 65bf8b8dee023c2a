"""Exercises that add observations to a design's bipartite graph."""

from itertools import combinations

from xclass.bank.chapters.c04_incomplete_designs.mistakes import (
    COMPONENT_LEFT_DISCONNECTED,
    REPLICATE_AS_EDGE,
    SINGLE_PARTNER_LEVEL_MISSED,
)
from xclass.bank.chapters.c04_incomplete_designs.scenarios import (
    INCOMPLETE_SCENARIOS,
    Counts,
    compute_margins,
    draw_counts,
    find_empty_cells,
)
from xclass.bank.common.crossed_factors import find_filled_cells
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.base import Mistake
from xclass.questions.grids import Build


@register_exercise("04-connect", "Connect the design", "B2", 2, core=False, section="4.6")
def build_connect(draw: SeededRandom) -> Problem:
    """Ask for two observations that connect a design with three components."""
    scenario = draw.choose_item(INCOMPLETE_SCENARIOS)
    layouts = ["11000 01000 00110 00010 00001", "11000 10000 00100 00100 00011", "11000 00110 00001 00001"]
    counts = draw_counts(draw, draw.choose_item(layouts), (1, 2, 2))
    rows, columns = scenario.get_labels(counts)
    components = scenario.build_design(counts).components()
    representatives = [
        (rows.index(component[scenario.row_factor][0]), columns.index(component[scenario.column_factor][0]))
        for component in components
    ]
    example = [(representatives[0][0], column) for _, column in representatives[1:]]

    def evaluate_answer(new_counts: Counts) -> bool | Mistake:
        if len(scenario.build_design(new_counts).components()) == 1:
            return True
        return (
            REPLICATE_AS_EDGE
            if any(new_counts[i][j] > counts[i][j] for i, j in find_filled_cells(counts))
            else COMPONENT_LEFT_DISCONNECTED
        )

    component_list = "\n".join(
        f"- {join_words([*component[scenario.row_factor], *component[scenario.column_factor]])}"
        for component in components
    )
    solution = fill_template(
        r"""A design is connected if its bipartite graph is in one piece. To find the pieces, start at any level,
        collect its partners, then their partners, and stop when nothing new turns up. This table has three:

        @component_list

        An observation in an empty cell is a new edge, which joins the piece of its row to the piece of its column.
        It can reduce the number of pieces by one at most. So to go from three pieces to one, both observations must
        join different pieces, as @cells do. After that, any two levels can be compared along a path. A replicate in
        a filled cell would be wasted, since it only thickens an edge.""",
        component_list=component_list,
        cells=join_words(scenario.format_cell(counts, cell) for cell in example),
    )
    return Problem(
        f"{scenario} {scenario.table_description} Any combination can be observed.",
        [
            Build(
                "Add at most 2 observations so that the design is connected: a path of filled cells, moving along rows "
                "and columns, must link every level to every other.",
                rows,
                columns,
                counts,
                2,
                evaluate_answer,
                example,
                [
                    [example[0], find_filled_cells(counts)[0]],
                    [example[0], (representatives[1][0], representatives[0][1])],
                ],
                [
                    "Draw the graph, and find its pieces.",
                    "A new cell joins the piece of its row to that of its column.",
                ],
            )
        ],
        solution,
        parameters={"counts": counts},
    )


@register_exercise("04-second-partner", "A second partner for everyone", "B2", 2, core=False, section="4.6")
def build_second_partner(draw: SeededRandom) -> Problem:
    """Ask for two observations that give every level at least two filled cells."""
    scenario = draw.choose_item(INCOMPLETE_SCENARIOS)
    counts = draw_counts(draw, draw.choose_item(["1110 1101 1000 0100", "1100 1110 0010 0001", "1101 0110 1000 0100"]))

    def find_single_cell_levels(counts: Counts) -> tuple[list[int], list[int]]:
        row_degrees, column_degrees = compute_margins([[min(count, 1) for count in row] for row in counts])
        return [i for i, degree in enumerate(row_degrees) if degree < 2], [
            j for j, degree in enumerate(column_degrees) if degree < 2
        ]

    def evaluate_answer(new_counts: Counts) -> bool | Mistake:
        if not any(find_single_cell_levels(new_counts)):
            return True
        return (
            REPLICATE_AS_EDGE
            if any(new_counts[i][j] > counts[i][j] for i, j in find_filled_cells(counts))
            else SINGLE_PARTNER_LEVEL_MISSED
        )

    (rows, columns), (sparse_rows, sparse_columns) = scenario.get_labels(counts), find_single_cell_levels(counts)
    candidates = [(i, j) for i, j in find_empty_cells(counts) if i in sparse_rows]
    example = next(
        (p, q) for p, q in combinations(candidates, 2) if p[0] != q[0] and set(sparse_columns) <= {p[1], q[1]}
    )
    names = [rows[i] for i in sparse_rows] + [columns[j] for j in sparse_columns]
    solution = fill_template(
        r"""A level's number of partners is the number of *filled cells* in its row or column, however many
        responses those cells hold. Counting them shows that @names have one partner each. The effect of such a
        level is always seen together with that partner's.

        An observation in an empty cell gives a new partner to its row and to its column at once. With only two
        observations to spend, put them in the two rows that are short, and choose the columns so that every column
        that is short gets one. @cells do this, and leave every level with at least two partners. A replicate in a
        filled cell adds a response but no partner.""",
        names=join_words(names),
        cells=join_words(scenario.format_cell(counts, cell) for cell in example),
    )
    return Problem(
        f"{scenario} {scenario.table_description} Any combination can be observed.",
        [
            Build(
                f"Add at most 2 observations so that every {scenario.row_factor} is seen with at least two "
                f"{scenario.column_factor}s, and every {scenario.column_factor} with at least two "
                f"{scenario.row_factor}s.",
                rows,
                columns,
                counts,
                2,
                evaluate_answer,
                example,
                [[example[0], find_filled_cells(counts)[0]], [example[0]]],
                ["Find the rows and columns with only one filled cell.", "One new cell can help a row and a column."],
            )
        ],
        solution,
        parameters={"counts": counts},
    )
