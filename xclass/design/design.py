"""The `Design` class: the labels of each response."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from scipy.sparse import csr_array

from xclass.design import display, groups, sharing
from xclass.design.reading import read_counts, read_frame, validate_factor_names
from xclass.errors import format_unknown_name_error
from xclass.formatting import escape_markdown
lazy from xclass.design.diagnosis import Diagnosis, diagnose_design
lazy from xclass.design.gaps import read_covariates

MAX_CELLS = 5_000_000


class Design:
    """An immutable layout of `n` responses on `factors`. `dropped` rows were left out for a missing label."""

    def __init__(self, labels: groups.Levels, positions: groups.Positions, data: Any = None, dropped: int = 0) -> None:
        self.factors = tuple(labels)
        self.n = len(positions[self.factors[0]])
        self.dropped = dropped
        self._levels, self._positions, self._data = labels, positions, data
        self._codes: dict[frozenset[str], np.ndarray] = {}
        for column in positions.values():
            column.flags.writeable = False

    @classmethod
    def from_counts(cls, table: Any, factors: str | Iterable[str], levels: Any = None) -> Design:
        """Return the design with `table[i][j]...` responses in each cell, laid out in reading order.

        `table` is nested lists, an array, a DataFrame or pasted text; totals in the last two are left out. `factors`
        names its axes, and `levels` gives their labels, as a mapping from factor or as a list for each factor.
        """
        labels, positions, dropped = read_counts(table, validate_factor_names(factors), levels)
        if dropped:
            warnings.warn(f"Left out {dropped:,} of the responses, whose label is (blank).", stacklevel=2)
        return cls(labels, positions, dropped=dropped)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, factors: str | Iterable[str]) -> Design:
        """Return the design of the columns `factors` of `frame`, leaving out rows with a missing label."""
        labels, positions, rows = read_frame(frame, validate_factor_names(factors))
        return cls(labels, positions, rows, len(frame[next(iter(labels))]) - len(rows))

    @classmethod
    def from_labels(cls, **columns: Iterable[Any]) -> Design:
        """Return the design in which each keyword names a factor and lists the label of each response."""
        return cls.from_frame({name: list(labels) for name, labels in columns.items()}, tuple(columns))

    def _validate_factor(self, factor: str) -> str:
        if factor not in self.factors:
            raise ValueError(format_unknown_name_error("factor", factor, self.factors))
        return factor

    def levels(self, factor: str) -> tuple[Any, ...]:
        """Return the labels of `factor`, including any that a count table gives no data."""
        return self._levels[self._validate_factor(factor)]

    def positions(self, factor: str) -> np.ndarray:
        """Return the index of each response's label in `levels(factor)`."""
        return self._positions[self._validate_factor(factor)]

    def codes(self, factors: str | Iterable[str]) -> np.ndarray:
        """Return each response's group (0, 1, 2, ... without gaps) under one factor or a combination of several."""
        key = frozenset(map(self._validate_factor, [factors] if isinstance(factors, str) else factors))
        if key not in self._codes:
            codes = groups.combine_codes((self._positions[f] for f in self.factors if f in key), self.n)
            codes.flags.writeable = False
            self._codes[key] = codes
        return self._codes[key]

    def cell(self, row: int) -> tuple[Any, ...]:
        """Return the labels of the response at index `row`."""
        return tuple(self._levels[f][self._positions[f][row]] for f in self.factors)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self._levels.values()))

    @property
    def frame(self) -> pd.DataFrame:
        """One row per response, with a column of labels per factor."""
        if self._data is not None:
            return self._data[list(self.factors)].copy()
        return pd.DataFrame({f: pd.Series(self._levels[f]).array.take(self._positions[f]) for f in self.factors})

    @property
    def table(self) -> np.ndarray:
        """The counts as an array with one axis per factor."""
        cells = math.prod(self.shape)
        if cells > MAX_CELLS:
            raise ValueError(
                f"A table of counts would have {cells:,} cells, and the limit is {MAX_CELLS:,}. "
                "Use .frame.value_counts() for the filled cells, or .diagnose() for a summary."
            )
        flat = np.ravel_multi_index(tuple(self._positions.values()), self.shape)
        return np.bincount(flat, minlength=cells).reshape(self.shape)

    @property
    def counts(self) -> pd.DataFrame:
        """The counts with the last factor across and the others down."""
        table = self.table
        *down, across = (pd.Index(self._levels[f], name=f, tupleize_cols=False) for f in self.factors)
        if not down:
            return pd.DataFrame({"count": table}, index=across)
        index = down[0] if len(down) == 1 else pd.MultiIndex.from_product(down)
        return pd.DataFrame(table.reshape(-1, len(across)), index=index, columns=across)

    def incidence(self, factor: str | Iterable[str]) -> csr_array:
        """Return the 0/1 matrix Z, with a row per response and a column per level, or per filled cell of several."""
        columns = self.positions(factor) if isinstance(factor, str) else self.codes(factor)
        width = len(self.levels(factor)) if isinstance(factor, str) else int(columns.max()) + 1
        return csr_array((np.ones(self.n, dtype=np.int64), (np.arange(self.n), columns)), shape=(self.n, width))

    def add(self, *cells: Sequence[Any] | Mapping[str, Any]) -> Design:
        """Return a design with one more response, at the end, in each cell given: `d.add(("M1", "O3"))`."""
        indices = {f: {label: i for i, label in enumerate(self._levels[f])} for f in self.factors}
        added: dict[str, list[int]] = {f: [] for f in self.factors}
        for cell in cells:
            if isinstance(cell, Mapping):
                cell = [cell[f] for f in self.factors if f in cell]
            labels = tuple(cell) if isinstance(cell, tuple | list | np.ndarray) else (cell,)
            if len(labels) != len(self.factors):
                raise ValueError(f"A cell has one label for each factor, in brackets, like {self.cell(0)}.")
            for factor, label in zip(self.factors, labels, strict=True):
                if isinstance(label, list) or label not in indices[factor]:
                    raise ValueError(format_unknown_name_error(factor, label, self._levels[factor]))
                added[factor].append(indices[factor][label])
        return Design(self._levels, {f: np.append(self._positions[f], np.array(added[f], int)) for f in self.factors})

    def edges(self, factors: Sequence[str] | None = None) -> list[tuple[Any, Any, int]]:
        """Return the graph of two `factors`: (label, label, responses) for each filled cell, in reading order."""
        pair = validate_factor_names(self.factors if factors is None else factors)
        if len(pair) != 2:
            raise ValueError("A bipartite graph joins two factors. Name them, like edges(('machine', 'operator')).")
        cells = groups.combine_codes(map(self.positions, pair), self.n)
        rows = groups.find_first_rows(cells)
        left, right = ([self._levels[f][i] for i in self._positions[f][rows].tolist()] for f in pair)
        return list(zip(left, right, np.bincount(cells).tolist(), strict=True))

    def pairs(self) -> sharing.Pairs:
        """Return the number of pairs of responses that share exactly each set of factors."""
        return sharing.count_pairs(self.factors, self.codes)

    def components(self) -> list[dict[str, tuple[Any, ...]]]:
        """Return each factor's labels in each connected component. A level with no data is in none."""
        return sharing.list_components(self._levels, self._positions)

    def diagnose(self, against: Any = None) -> Diagnosis:
        """Return the findings. `against` is column names or `{name: values}` to compare with the empty cells."""
        covariates = read_covariates(against, self._data, self.n)
        return diagnose_design(self._levels, self._positions, self.codes, self.dropped, covariates)

    def _repr_markdown_(self) -> str:
        summary = display.format_summary(self._levels, self.codes(self.factors), self.dropped)
        return f"{display.format_counts(self._levels, self._positions)}\n\n{escape_markdown(summary)}."

    def __repr__(self) -> str:
        return f"Design({display.format_summary(self._levels, self.codes(self.factors), self.dropped)})"
