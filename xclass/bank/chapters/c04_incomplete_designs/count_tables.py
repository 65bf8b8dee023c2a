"""Exercises on reading a table of counts: its size, its incidence matrices and its empty cells."""

from itertools import permutations

from xclass.bank.chapters.c04_incomplete_designs.mistakes import (
    CELLS_FOR_RESPONSES,
    EDGE_PER_RESPONSE,
    EMPTY_CELLS_AS_NESTING,
    INCIDENCE_MISREAD,
    INCIDENTAL_AS_STRUCTURAL,
    LEVELS_FROM_DIFFERENT_ROWS,
    MISSINGNESS_CAUSE_IGNORED,
    NESTED_AS_CROSSED,
    NESTING_DIRECTION_REVERSED,
    STRUCTURAL_AS_INCIDENTAL,
    TABLE_AS_PROOF,
)
from xclass.bank.chapters.c04_incomplete_designs.scenarios import INCOMPLETE_SCENARIOS, draw_counts, find_empty_cells
from xclass.bank.common.crossed_factors import find_filled_cells
from xclass.bank.common.design_mistakes import EMPTY_CELL_AS_DATA
from xclass.bank.common.solution_template import fill_template
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_matrix, join_words
from xclass.questions.choice import Choice
from xclass.questions.grids import Click
from xclass.questions.matching import Matching
from xclass.questions.number import Number

STRUCTURAL, UNRELATED, RELATED = (
    "Structural",
    "Incidental, and unrelated to the response",
    "Incidental, and related to the response",
)
# Each reason for an empty cell, with the explanation of its kind. `04-why-empty` uses the first three of each kind.
GAP_REASONS = {
    STRUCTURAL: {
        "The shop repairs only trucks, and the adjuster is authorized only for motorcycles.": "No vehicle could bring the two together.",
        "The adjuster retired a year before the shop opened.": "The two were never in business at the same time.",
        "The adjuster is not licensed to handle any claim in the shop's state.": "The law rules the pairing out.",
        "The shop's contract bars it from taking work from this adjuster, who is the owner's brother.": "The contract rules the pairing out.",
        "The adjuster handles only total losses, which never go to a repair shop like this one.": "None of this adjuster's claims could reach the shop.",
    },
    UNRELATED: {
        "Claims are dealt to adjusters at random, and this pairing has not come up yet.": "It could come up tomorrow, however long that claim then takes.",
        "The study took a random 5% of all claims, and caught none from this pairing.": "The sampling took no notice of the days taken.",
        "A randomly chosen box of files was lost, and it held this pairing's only claim.": "The claim existed, and a fast one was as likely to be lost as a slow one.",
        "Only claims with an even serial number were keyed in, and this pairing's two were odd.": "The claims existed, and a serial number says nothing about the days taken.",
        "A disk fault erased a scattering of records, among them this pairing's.": "The claims existed, and the fault took no notice of their contents.",
    },
    RELATED: {
        "This pairing's claims took so long that they were still open, and only closed claims were used.": "The claims are missing because they are slow, which biases the mean downward.",
        "The shop held back this pairing's records because the delays looked bad.": "The long delays caused the gap, which biases the mean downward.",
        "Claims that ran past 90 days were moved to another system, and all of this pairing's did.": "Only large responses were removed, which biases the mean downward.",
        "Claims settled within two days get no file, and this pairing settled all of its claims that fast.": "Only small responses were removed, which biases the mean upward.",
        "An analyst deleted settlement times that looked too long, and this pairing had no others.": "The size of each response decided its deletion, which biases the mean downward.",
    },
}


@register_exercise("04-read-the-table", "What the table holds", "B2", 1, core=False, section="4.5")
def build_read_the_table(draw: SeededRandom) -> Problem:
    """Ask for the numbers of rows and edges, and the mean, of a table with empty cells."""
    scenario, counts = draw.choose_item(INCOMPLETE_SCENARIOS), draw_counts(draw)
    design, empty_count = scenario.build_design(counts), len(find_empty_cells(counts))
    row_count, edge_count, mean = design.n, len(design.edges()), draw.next_integer(8, 30)
    row_count_part = Number(
        "How many rows does the covariance matrix $V$ have?",
        row_count,
        {EMPTY_CELL_AS_DATA: row_count + empty_count, CELLS_FOR_RESPONSES: edge_count},
        ["$V$ has a row for each response.", "Add up the counts."],
        exact=True,
    )
    solution = fill_template(
        r"""Each entry of the table is a number of responses, so a 0 means that nothing was observed there.

        **(a)** $V$ has a row for each response. Add the counts of the filled cells: $@count_sum = @row_count$.

        **(b)** The graph has an edge for each filled cell, whatever its count. Of the @cell_count cells,
        @empty_count are empty, which leaves $@cell_count - @empty_count = @edge_count$.

        **(c)** The average divides the total by the number of responses.

        $$\text{Average} = \frac{@total}{@row_count} = @mean$$

        The empty cells play no part in any of the three. Entering them as responses of zero would invent
        @empty_count observations and pull the average down.""",
        count_sum=" + ".join(str(counts[i][j]) for i, j in find_filled_cells(counts)),
        row_count=row_count,
        cell_count=edge_count + empty_count,
        empty_count=empty_count,
        edge_count=edge_count,
        total=row_count * mean,
        mean=mean,
    )
    return Problem(
        f"{scenario.format_counts(counts)}\n\nThe responses add up to {row_count * mean}.",
        [
            row_count_part,
            Number(
                "How many edges does the design's bipartite graph have? Count an edge once, however thick it is.",
                edge_count,
                {EMPTY_CELL_AS_DATA: edge_count + empty_count, EDGE_PER_RESPONSE: row_count},
                ["An edge joins two levels that were observed together.", "Count the filled cells."],
                exact=True,
            ),
            Number(
                "What is the average response?",
                mean,
                {
                    EMPTY_CELL_AS_DATA: row_count * mean / (row_count + empty_count),
                    CELLS_FOR_RESPONSES: row_count * mean / edge_count,
                },
                ["Is an empty cell a response?", "Divide the total by the number of rows of data."],
                follows=[row_count_part],
                rule=lambda rows: row_count * mean / rows,
            ),
        ],
        solution,
        parameters={"counts": counts, "response_total": row_count * mean},
    )


@register_exercise("04-from-incidence", "From matrices to cells", "B2", 1, core=False, section="4.3")
def build_from_incidence(draw: SeededRandom) -> Problem:
    """Ask for the replicated cell and an empty cell, given the incidence matrices."""
    scenario, counts = draw.choose_item(INCOMPLETE_SCENARIOS), draw_counts(draw, "110 011 101", [1])
    replicated_cell = draw.choose_item(find_filled_cells(counts))
    counts[replicated_cell[0]][replicated_cell[1]] = 2
    design, (rows, columns) = scenario.build_design(counts), scenario.get_labels(counts)
    order = draw.shuffle_items(range(design.n))
    row_incidence, column_incidence = (
        format_matrix(design.incidence(factor).toarray()[order]) for factor in design.factors
    )
    cell_names = [
        scenario.format_cell(counts, (rows.index(design.cell(i)[0]), columns.index(design.cell(i)[1]))) for i in order
    ]
    blank = [["?"] * 3] * 3
    solution = fill_template(
        r"""An incidence matrix has a row for each response, with a 1 in the column of that response's level. The
        two matrices list the responses in the same order, so reading one row across both gives one response's
        @row_factor and @column_factor. From the top, the cells are @cells.

        **(a)** Two responses are in one cell when their rows agree in *both* matrices. That happens only for
        @replicated.

        **(b)** An empty cell has no row at all, so look for the combinations that the list lacks: @empty. Any of
        them will do. Each of their levels does occur, but with other partners.""",
        row_factor=scenario.row_factor,
        column_factor=scenario.column_factor,
        cells=join_words(cell_names),
        replicated=scenario.format_cell(counts, replicated_cell),
        empty=join_words(scenario.format_cell(counts, cell) for cell in find_empty_cells(counts)),
    )
    return Problem(
        f"{scenario} Here are the incidence matrices of seven responses, with columns for {join_words(rows)} in the "
        f"first and "
        rf"{join_words(columns)} in the second. $$Z_\text{{{scenario.row_factor}}} = {row_incidence} \qquad "
        rf"Z_\text{{{scenario.column_factor}}} = {column_incidence}$$",
        [
            Click(
                "Find the cell that holds two responses.",
                rows,
                columns,
                blank,
                lambda i, j: (LEVELS_FROM_DIFFERENT_ROWS, INCIDENCE_MISREAD, True)[counts[i][j]],
                ["Read one row across both matrices to get one response's cell.", "Look for two rows that agree."],
            ),
            Click(
                "Find an empty cell.",
                rows,
                columns,
                blank,
                lambda i, j: INCIDENCE_MISREAD if counts[i][j] else True,
                ["Tally all seven rows in a table.", "An empty cell has no row in either matrix."],
            ),
        ],
        solution,
    )


@register_exercise("04-could-it-be-nested", "Could it be nested?", "B2", 2, core=False, section="4.2")
def build_could_it_be_nested(draw: SeededRandom) -> Problem:
    """Ask what a table of counts shows about nesting in the population."""
    scenario = draw.choose_item(INCOMPLETE_SCENARIOS)
    row_factor, column_factor = scenario.row_factor, scenario.column_factor
    layout, inner = draw.choose_item(
        [("11000 00110 00001", column_factor), ("100 100 010 010 001", row_factor), ("11000 01100 00011", "")]
    )
    counts = draw_counts(draw, layout)
    key = "It rules out nesting, whichever factor is taken as the inner one."
    distractors = {key: NESTED_AS_CROSSED.with_reason(f"No {inner} has two partners to rule it out.")} if inner else {}
    for child, parent in permutations((row_factor, column_factor)):
        consistent_option = f"It is consistent with {child}s nested in {parent}s, without proving it."
        proof_option = f"It proves that {child}s are nested in {parent}s."
        if child == inner:
            key, distractors[proof_option] = (
                consistent_option,
                TABLE_AS_PROOF.with_reason("Other combinations may be possible and not yet seen."),
            )
        else:
            distractors[consistent_option] = distractors[proof_option] = (
                NESTING_DIRECTION_REVERSED if inner else EMPTY_CELLS_AS_NESTING
            ).with_reason(f"At least one {child} is seen with two {parent}s, which that nesting forbids.")
    finding = (
        f"Each {inner} has one partner, as it would if {inner}s were the inner factor. Some levels of the other "
        "factor have two, which rules out the reverse. But the table records only what happened: a larger sample "
        f"might show some {inner} with a second partner. To know, you would have to ask how the work is assigned."
        if inner
        else f"Some {row_factor}s meet two {column_factor}s, so {row_factor}s are not nested in {column_factor}s. One "
        f"{column_factor} meets two {row_factor}s, so the reverse fails too. One such level is enough, and the "
        "factors are crossed however many cells are empty."
    )
    solution = fill_template(
        r"""One factor is nested in another when each of its levels can occur with only one level of the other. So
        count the partners, which are the filled cells, along every row and then down every column.

        @finding""",
        finding=finding,
    )
    return Problem(
        f"{scenario.format_counts(counts)}\n\n"
        f"Each label names the same {row_factor} or {column_factor} wherever it appears.",
        [
            Choice(
                "What does this table, by itself, say about the population that it was sampled from?",
                key,
                distractors,
                ["Count the filled cells in each row and in each column.", "A table shows only what has happened."],
            )
        ],
        solution,
        parameters={"counts": counts, "factors": (row_factor, column_factor)},
    )


@register_exercise("04-why-empty", "Why is it empty?", "B1", 1, core=False, section="4.8")
def build_why_empty(draw: SeededRandom) -> Problem:
    """Ask whether each empty cell is structural, random or related to the response."""
    structural, incidental, informative = (draw.choose_item(list(reasons)[:3]) for reasons in GAP_REASONS.values())
    kinds = dict(zip([structural, incidental, informative], GAP_REASONS, strict=True))
    return Problem(
        "An insurer studies the days taken to settle a collision claim, by adjuster and repair shop. Three cells of "
        "the table of counts are empty.",
        [
            Matching(
                "Match each reason to its kind of gap.",
                kinds,
                {
                    STRUCTURAL_AS_INCIDENTAL: {structural: kinds[incidental]},
                    MISSINGNESS_CAUSE_IGNORED: {informative: kinds[incidental]},
                },
                ["Could this adjuster and shop ever share a claim?", "If so, did the days taken play any part?"],
            )
        ],
        f"*{structural}* The combination cannot occur.\n\n*{incidental}* It can occur, and chance alone kept it out."
        f"\n\n*{informative}* It did occur, and is missing because its responses were large. That biases the mean "
        f"downward.",
    )


@register_exercise("04-kinds-of-gap", "Why is it empty?", "B1", 1, core=False, replaces="04-why-empty", section="4.8")
def build_kinds_of_gap(draw: SeededRandom) -> Problem:
    """Ask for the kind of each of four gaps. A kind may recur, so that no answer follows by elimination."""
    kinds = dict(draw.sample_items([(reason, kind) for kind, reasons in GAP_REASONS.items() for reason in reasons], 4))
    draw.require(len(set(kinds.values())) > 1)
    confusions = {
        STRUCTURAL: (STRUCTURAL_AS_INCIDENTAL, UNRELATED),
        UNRELATED: (INCIDENTAL_AS_STRUCTURAL, STRUCTURAL),
        RELATED: (MISSINGNESS_CAUSE_IGNORED, UNRELATED),
    }
    part = Matching(
        "Match each reason to its kind of gap. A kind may be used more than once, or not at all.",
        kinds,
        {confusions[kind][0]: {reason: confusions[kind][1]} for reason, kind in kinds.items()},
        ["Could this adjuster and shop ever share a claim?", "If so, did the days taken play any part?"],
        spare=list(GAP_REASONS),
    )
    solution = [
        "Ask two questions of each gap. Could the combination occur at all? If not, the gap is structural. If it could, "
        "did the size of the response play a part in its absence? If so, the claims that remain are a biased sample.",
        *(f"*{reason}* {GAP_REASONS[kind][reason]} {kind}." for reason, kind in kinds.items()),
    ]
    prompt = (
        "An insurer studies the days taken to settle a collision claim, by adjuster and repair shop. Four cells of the "
        "table of counts are empty."
    )
    return Problem(prompt, [part], "\n\n".join(solution))
