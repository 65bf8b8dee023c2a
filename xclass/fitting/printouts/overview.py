"""The short displays of a fit and a comparison, and the notebook display of a printout."""

import html
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from xclass.fitting.frame import ModelFrame
from xclass.fitting.printouts.r_format import format_matrix
from xclass.formatting import escape_markdown, format_number, format_table, join_words


@dataclass(frozen=True, repr=False)
class Printout:
    """Text in fixed columns. `str` gives it, and a notebook shows it preformatted."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def __contains__(self, part: str) -> bool:
        return part in self.text

    def _repr_markdown_(self) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.text))])
        return f"{fence}text\n{self.text}\n{fence}"

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre; overflow-x: auto">{html.escape(self.text)}</pre>'


def format_notes(frame: ModelFrame, known: Collection[str], boundary: Collection[str]) -> list[str]:
    """Return a sentence each on dropped rows, dropped columns, `known` parameters and estimates on the `boundary`."""
    count, columns = frame.dropped, frame.dropped_columns
    notes = [f"{count} {'rows' if count > 1 else 'row'} with missing values dropped."] if count else []
    if labels := frame.response_labels:
        notes.append(
            f"In {frame.response}, {join_words(f'{labels[y]} counts as {y:g}' for y in sorted(labels)[::-1])}."
        )
    columns = (*columns[:10], f"{len(columns) - 10:,} more") if len(columns) > 12 else columns
    names_by_note = {"The fixed part is rank deficient. Dropped as not estimable": columns}
    lists = {**names_by_note, "Held at known values": known, "Estimated on the boundary (a singular fit)": boundary}
    return notes + [f"{note}: {join_words(names)}." for note, names in lists.items() if names]


def format_overview(sentences: list[str], fixed: pd.DataFrame, parameters: Mapping[str, float], markdown: bool) -> str:
    """Return `sentences`, then tables of the `fixed` coefficients and covariance `parameters`, as text or Markdown.

    `fixed` has the columns of `Fit.fixed`, or the first two.
    """
    coefficients = [
        [name, _round_estimate(estimate), _round_estimate(se), *(_round_t_test(*test) if test else [])]
        for name, estimate, se, *test in fixed.itertuples()
    ]
    header = ("Coefficient", "Estimate", "Standard error", "df", "t", "p-value")[: 1 + len(fixed.columns)]
    tables = {header: coefficients}
    tables[("Variance parameter", "Estimate")] = [[name, _round_estimate(x)] for name, x in parameters.items()]
    parts = [escape_markdown(" ".join(sentences)) if markdown else "\n".join(sentences)]
    for header, rows in tables.items():
        if rows and markdown:
            parts.append(format_table(header, [[escape_markdown(name), *cells] for name, *cells in rows]))
        elif rows:
            names, *columns = zip(*rows, strict=True)
            texts = ([x if isinstance(x, str) else format_number(x) for x in column] for column in columns)
            parts.append("\n".join([f"{header[0]}s", *format_matrix(names, zip(header[1:], texts, strict=True))]))
    return "\n\n".join(parts)


def format_criteria_table(method: str, models: Iterable[tuple[str, str, int, float, float, float]]) -> str:
    """Return a Markdown table with a row for each (role, formula, parameter count, AIC, BIC, log-likelihood)."""
    header, rows = ["Model", "Formula", "Parameters", "AIC", "BIC", f"{method} log-likelihood"], []
    for role, formula, count, *criteria in models:
        rows.append([role, escape_markdown(formula), count, *(format_number(round(x, 3), 7) for x in criteria)])
    return format_table(header, rows)


def _round_t_test(df: float, t: float, p: float) -> list[float | str]:
    return [round(df, 1), round(t, 2), "< 0.0001" if p < 1e-4 else f"{p:.4f}"]


def _round_estimate(x: float) -> float:
    """Round to four significant figures or a whole number, after removing the digits that differ between platforms."""
    return float(f"{float(f'{x:.7g}'):.4g}") if abs(x) < 1000 else float(round(float(f"{x:.7g}")))
