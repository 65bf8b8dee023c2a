"""The model and the table of counts of two crossed factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xclass.design.design import Design
from xclass.exact.model import Model
from xclass.formatting import format_table

type Cell = tuple[int, int]


def build_crossed_model(factors: Sequence[str], variances: Sequence[Any] = (), interaction: bool = False) -> Model:
    """Return the model with a random intercept for each of two `factors`, and optionally for their interaction.

    `variances` are those of the first factor, the second, the residual and the interaction. Without them the model is
    symbolic.
    """
    interaction_terms = [":".join(factors)] if interaction else []
    formula = " + ".join(f"(1 | {term})" for term in [*factors, *interaction_terms])
    return Model(formula, variances=dict(zip([*factors, "residual", *interaction_terms], variances, strict=False)))


def find_filled_cells(counts: Any) -> list[Cell]:
    """Return the (row, column) index of each nonzero count, row by row."""
    return [(i, j) for i, row in enumerate(counts) for j, count in enumerate(row) if count]


def format_labeled_table(rows: Sequence[str], columns: Sequence[str], entries: Any) -> str:
    """Return a Markdown table of `entries` with the labels `rows`, in bold, and `columns`."""
    return format_table(["", *columns], [[f"**{label}**", *row] for label, row in zip(rows, entries, strict=True)])


@dataclass(frozen=True)
class CountTableScenario:
    """A study of two factors, laid out as a table of counts. `str` gives the prompt's opening sentence."""

    response: str
    row_factor: str
    column_factor: str

    def __str__(self) -> str:
        return f"An insurer studies {self.response}."

    @property
    def factors(self) -> tuple[str, str]:
        return self.row_factor, self.column_factor

    @property
    def table_description(self) -> str:
        return f"The table counts the responses, with {self.row_factor}s down and {self.column_factor}s across."

    def build_model(self, variances: Sequence[Any] = (), interaction: bool = False) -> Model:
        return build_crossed_model(self.factors, variances, interaction)

    def build_design(self, counts: Any) -> Design:
        return Design.from_counts(counts, self.factors)

    def get_labels(self, counts: Any) -> tuple[list[str], list[str]]:
        """Return the row labels and the column labels of `counts`."""
        design = self.build_design(counts)
        return list(design.levels(self.row_factor)), list(design.levels(self.column_factor))

    def format_counts(self, counts: Any) -> str:
        """Return the scenario's description followed by `counts` as a Markdown table."""
        return f"{self} {self.table_description}\n\n{format_labeled_table(*self.get_labels(counts), counts)}"
