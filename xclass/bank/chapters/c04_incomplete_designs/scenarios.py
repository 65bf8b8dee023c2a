"""Scenarios and tables of counts for crossed designs with empty cells."""

from collections.abc import Sequence

from xclass.bank.common.crossed_factors import Cell, CountTableScenario
from xclass.bank.seeded_random import SeededRandom

Counts = list[list[int]]


class IncompleteScenario(CountTableScenario):
    """A study of two crossed factors whose table of counts has empty cells."""

    @property
    def model_description(self) -> str:
        factors = " and for ".join(self.factors)
        return f"The model has independent random intercepts for {factors}, and a residual."

    def describe_variances(self, row_variance: int, column_variance: int, residual: int) -> str:
        return (
            f"{self.model_description} The variances are {row_variance} for {self.row_factor}, {column_variance} for "
            f"{self.column_factor} and {residual} for the residual."
        )

    def format_cell(self, counts: Counts, cell: Cell) -> str:
        """Return the cell's row and column labels, joined by a hyphen."""
        rows, columns = self.get_labels(counts)
        return f"{rows[cell[0]]}-{columns[cell[1]]}"

    def count_pairs(self, counts: Counts) -> list[int]:
        """Count the pairs that share both factors, the row factor only, the column factor only, and neither."""
        pair_counts = self.build_design(counts).pairs()
        kinds = [self.factors, (self.row_factor,), (self.column_factor,), ()]
        return [int(pair_counts.get(frozenset(kind), 0)) for kind in kinds]


INCOMPLETE_SCENARIOS = [
    IncompleteScenario("the downtime in a shift at a factory that it covers", "machine", "operator"),
    IncompleteScenario("the days taken to settle a collision claim", "adjuster", "shop"),
    IncompleteScenario("the days taken to quote a commercial risk", "broker", "underwriter"),
    IncompleteScenario("the weeks off work after an injury", "employer", "clinic"),
    IncompleteScenario("the months that a liability suit stays open", "lawyer", "judge"),
]
# Which cells are filled. Each layout is connected, and nested in neither direction.
LAYOUTS = ["1100 0110 1011", "1101 0110 0011", "1100 0111 1001", "1100 0110 0011", "1110 0011 1001"]


def draw_counts(draw: SeededRandom, layout: str = "", sizes: Sequence[int] = (1, 1, 2, 2, 3)) -> Counts:
    """Draw counts from `sizes` for the filled cells of `layout` (default: one of `LAYOUTS`), in shuffled order."""
    rows = draw.shuffle_items((layout or draw.choose_item(LAYOUTS)).split())
    order = draw.shuffle_items(range(len(rows[0])))
    return [[draw.choose_item(sizes) * int(row[j]) for j in order] for row in rows]


def find_empty_cells(counts: Counts) -> list[Cell]:
    return [(i, j) for i, row in enumerate(counts) for j, count in enumerate(row) if not count]


def draw_variances(draw: SeededRandom) -> tuple[int, int, int]:
    """Draw the row and column variances, which differ, and the residual variance."""
    row_variance, column_variance = draw.sample_items(range(2, 10), 2)
    return row_variance, column_variance, draw.next_integer(10, 24)


def compute_margins(counts: Counts) -> tuple[list[int], list[int]]:
    """Return the row totals and the column totals."""
    return [sum(row) for row in counts], [sum(column) for column in zip(*counts, strict=True)]
