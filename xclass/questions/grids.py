"""Parts that are answered by clicking cells of a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any

from xclass.answers.verdict import AnswerParseError, Verdict
from xclass.formatting import format_number, format_table
from xclass.questions.base import Mistake, Part

type Cell = tuple[int, int]
type Outcome = bool | Mistake  # correct, incorrect, or a named mistake


def _split_label(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W\d_]+|\d+", text.casefold())
    return tuple(word for word in words if word not in ("row", "column", "col", "and", "with"))


class Grid(Part):
    """A table of plain text or numbers, with labelled rows and columns."""

    def __init__(
        self,
        question: str,
        rows: Sequence[Any],
        columns: Sequence[Any],
        entries: Sequence[Sequence[Any]],
        hints: Sequence[str],
    ) -> None:
        super().__init__(question, hints)
        self.rows, self.columns = [str(row) for row in rows], [str(column) for column in columns]
        self.entries = [[entry if isinstance(entry, str) else format_number(entry) for entry in row] for row in entries]
        self.cells = list(product(range(len(rows)), range(len(columns))))

    @property
    def prompt(self) -> str:
        rows = [[f"**{label}**", *row] for label, row in zip(self.rows, self.entries, strict=True)]
        return "\n\n".join([self.question, format_table(["", *self.columns], rows), self.how_to_type])

    def format_cells(self, cells: Sequence[Cell]) -> str:
        """Return the typed form of `cells`."""
        return "; ".join(f"{self.rows[i]}, {self.columns[j]}" for i, j in cells)

    def parse_cells(self, typed: str) -> list[Cell]:
        """Return the cells that `typed` names by their labels, in either order, or else by row and column number."""
        names: dict[tuple[str, ...], Cell] = {}
        for template in ("r{2} c{3}", "{2} {3}", "{1} {0}", "{0} {1}"):  # on a collision, the later one is kept
            for i, j in self.cells:
                names[_split_label(template.format(self.rows[i], self.columns[j], i + 1, j + 1))] = (i, j)
        words = _split_label(typed)
        cells: list[Cell] = []
        while words or not cells:
            length = next((n for n in range(len(words), 0, -1) if words[:n] in names), 0)
            if not length:
                raise AnswerParseError(f"That does not name a cell of the table. {self.how_to_type}")
            cells.append(names[words[:length]])
            words = words[length:]
        return cells


class Click(Grid):
    """A choice of one cell. `judge(row_index, column_index)` returns each cell's outcome, so several can be correct."""

    kind = "point and click"
    how_to_type = "Name one cell: its row, a comma, then its column."

    def __init__(
        self,
        question: str,
        rows: Sequence[Any],
        columns: Sequence[Any],
        entries: Sequence[Sequence[Any]],
        judge: Callable[[int, int], Outcome],
        hints: Sequence[str],
    ) -> None:
        super().__init__(question, rows, columns, entries, hints)
        outcomes = {cell: judge(*cell) for cell in self.cells}
        self.outcomes = {cell: o if isinstance(o, Mistake) else bool(o) for cell, o in outcomes.items()}
        self.right = [cell for cell, outcome in self.outcomes.items() if outcome is True]

    @property
    def answer(self) -> str:
        return self.format_cells(self.right[:1])

    @property
    def shown_answer(self) -> str:
        return " or ".join(f"({self.format_cells([cell])})" for cell in self.right)

    @property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        return {
            outcome: self.format_cells([cell])
            for cell, outcome in self.outcomes.items()
            if isinstance(outcome, Mistake)
        }

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        cells = self.parse_cells(typed)
        if len(cells) > 1:
            raise AnswerParseError(f"That names {len(cells)} cells. {self.how_to_type}")
        return self._create_verdict(self.outcomes[cells[0]], self.format_cells(cells))

    def has_distinct_answers(self) -> bool:
        return 0 < len(self.right) < len(self.cells)


class Build(Grid):
    """A design to complete by adding at most `budget` observations to the table `counts`.

    `judge(new_counts)` returns the outcome. `example` is one correct answer and `failures` are incorrect ones, each
    a list of (row index, column index).
    """

    kind = "build a design"
    how_to_type = "Name a cell for each observation that you add: row, column; row, column."

    def __init__(
        self,
        question: str,
        rows: Sequence[Any],
        columns: Sequence[Any],
        counts: Sequence[Sequence[int]],
        budget: int,
        judge: Callable[[list[list[int]]], Outcome],
        example: Sequence[Cell],
        failures: Sequence[Sequence[Cell]],
        hints: Sequence[str],
    ) -> None:
        super().__init__(question, rows, columns, counts, hints)
        self.counts, self.budget, self.judge = counts, budget, judge
        self.example, self.failures = example, failures

    def _judge_cells(self, cells: Sequence[Cell]) -> Outcome:
        counts = [[int(count) for count in row] for row in self.counts]
        for i, j in cells:
            counts[i][j] += 1
        return self.judge(counts)

    @property
    def answer(self) -> str:
        return self.format_cells(self.example)

    @property
    def shown_answer(self) -> str:
        return f"for example {self.answer}"

    @cached_property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        outcomes = [(self._judge_cells(cells), self.format_cells(cells)) for cells in self.failures]
        return {outcome: typed for outcome, typed in outcomes if isinstance(outcome, Mistake)}

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        cells = self.parse_cells(typed)
        if len(cells) > self.budget:
            too_many = f"That adds {len(cells)} observations, and you may add only {self.budget}."
            return self._create_verdict(False, self.format_cells(cells), too_many)
        return self._create_verdict(
            self._judge_cells(cells), self.format_cells(cells), "That design does not reach the goal."
        )
