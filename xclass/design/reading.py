"""Validation of count tables and data frames, and their conversion to levels and positions."""

import numbers
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

import numpy as np
lazy import pandas as pd

from xclass.design.groups import Levels, Positions, renumber_codes
from xclass.errors import format_unknown_name_error
from xclass.tables.labels import encode_labels
lazy from xclass.tables.counts import parse_pasted_counts, remove_margins

MAX_RESPONSES = 10_000_000  # in a count table, where one large number would otherwise fill the memory

_EXAMPLE_TABLE = "[[2, 1, 0], [0, 1, 2]]"


def validate_factor_names(factors: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(factors, set | frozenset):
        raise ValueError("The order of the factors matters. Use round brackets: factors=('machine', 'operator').")
    names = tuple(factors) if isinstance(factors, Iterable) and not isinstance(factors, str) else (factors,)
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError("Name the factors in quotes, like factors=('machine', 'operator').")
    if len(set(names)) < len(names):
        raise ValueError(f"Each factor needs its own name, and {names} repeats one.")
    return names


def _find_unique_prefix(factor: str, factors: tuple[str, ...]) -> str:
    """Return the shortest prefix of `factor` that no other factor has, for its default labels."""
    for size in range(1, len(factor) + 1):
        if sum(other[:size].lower() == factor[:size].lower() for other in factors) == 1:
            break
    prefix = factor[:size].capitalize()
    return f"{prefix}_" if prefix[-1].isdigit() else prefix


def _validate_counts(table: Any) -> np.ndarray:
    if np.ma.is_masked(table):
        raise ValueError("The table has a blank. Write 0 for an empty cell.")
    try:
        counts = np.asarray(table)
    except ValueError:
        raise ValueError("The table is ragged: every row needs the same length. Write 0 for an empty cell.") from None
    if counts.ndim == 0:
        raise ValueError(f"Write the counts as a list of rows, like {_EXAMPLE_TABLE}.")
    if counts.dtype.kind not in "biuf":
        for value in np.asarray(table, dtype=object).flat:
            if not isinstance(value, numbers.Real):
                raise ValueError(f"Counts are whole numbers, and {value!r} is not. Write 0 for an empty cell.")
        counts = np.clip(counts, -MAX_RESPONSES, MAX_RESPONSES + 1)
    counts = counts.astype(float)
    if np.isnan(counts).any():
        raise ValueError("The table has a blank (NaN) where a count should be. Write 0 for an empty cell.")
    if (counts < 0).any():
        raise ValueError(f"A count cannot be negative, and {counts.min():g} is. Write 0 for an empty cell.")
    if (fractional := counts[counts != np.floor(counts)]).size:
        raise ValueError(f"Counts are whole numbers of responses, and {fractional[0]} is not.")
    if not counts.any():
        raise ValueError(f"The design is empty. Give at least one cell a response, like {_EXAMPLE_TABLE}.")
    if counts.max() > MAX_RESPONSES or counts.sum() > MAX_RESPONSES:
        raise ValueError(f"The table holds more than {MAX_RESPONSES:,} responses, which is the limit.")
    return counts.astype(np.int64)


def _unstack_counts(table: pd.DataFrame, factor_count: int) -> tuple[np.ndarray, list[Any], int]:
    """Return the counts with an axis for each factor, each axis's labels, and the responses with a blank label.

    The labels are None for a default index of 0, 1, 2, ...
    """
    is_text = [pd.api.types.infer_dtype(column) == "string" for _, column in table.items()]
    if _is_default_index(table.index) and any(is_text[:-1]):  # as read_table gives a saved table of counts
        table = table.set_index(list(table.columns[: is_text.index(False) if False in is_text else -1]))
    has_labels = [not _is_default_index(axis) for axis in table.axes]
    table = pd.DataFrame(_validate_counts(table.fillna(0).to_numpy()), table.index, table.columns)
    table, dropped_count = remove_margins(table)
    counts = _validate_counts(table.to_numpy())
    codes: list[np.ndarray] = []
    labels: list[Any] = []
    for kind, axis, is_labelled in zip(("row", "column"), table.axes, has_labels, strict=True):
        for depth in range(axis.nlevels):
            level_codes, levels = axis.get_level_values(depth).factorize()
            # A column level with one label, such as "count", names the values and is no factor.
            if kind == "column" and len(levels) == 1 and len(labels) + axis.nlevels - depth > factor_count:
                continue
            codes.append(level_codes[:, None] if kind == "row" else level_codes)
            labels.append(levels if is_labelled else None)
        if axis.has_duplicates:
            raise ValueError(f"Each {kind} of the table needs its own label.")
    unstacked = np.zeros([level_codes.max() + 1 for level_codes in codes], dtype=np.int64)
    unstacked[tuple(codes)] = counts
    return unstacked, labels, dropped_count


def read_counts(table: Any, factors: tuple[str, ...], levels: Any) -> tuple[Levels, Positions, int]:
    """Return the levels, the positions, and the number of responses left out for a blank label."""
    axes: list[Any]
    if isinstance(table, str):
        table = parse_pasted_counts(table, len(factors))
    if isinstance(table, list | tuple | np.ndarray) or not isinstance(table, pd.DataFrame):  # lists need no pandas
        counts, axes, dropped_count = _validate_counts(table), [], 0
    else:
        counts, axes, dropped_count = _unstack_counts(table, len(factors))
    if counts.ndim != len(factors):
        raise ValueError(
            f"The table has {counts.ndim} dimension(s), so it needs {counts.ndim} factor name(s), not {len(factors)}. "
            f"For two factors write {_EXAMPLE_TABLE}, the first factor down and the second across."
        )
    given = {factor: axis for factor, axis in zip(factors, axes, strict=False) if axis is not None}
    if levels is not None and not isinstance(levels, Mapping):
        if not isinstance(levels, list | tuple) or len(levels) != len(factors):
            raise ValueError("Give one list of labels for each factor, like levels=(['M1', 'M2'], ['Ann', 'Bo']).")
        levels = dict(zip(factors, levels, strict=True))
    for name in levels or {}:
        if name not in factors:
            raise ValueError(format_unknown_name_error("factor", name, factors))
    given.update(levels or {})
    labels = {}
    for factor, size in zip(factors, counts.shape, strict=True):
        prefix = _find_unique_prefix(factor, factors)
        names = given[factor] if factor in given else [f"{prefix}{i + 1}" for i in range(size)]
        names = names.tolist() if hasattr(names, "tolist") else names
        labels[factor] = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)
        if len(labels[factor]) != size or len(set(labels[factor])) != size:
            raise ValueError(f"The table has {size} level(s) of {factor}, so give {size} different label(s) for it.")
    filled = np.nonzero(counts)
    return (
        labels,
        {factor: np.repeat(indices, counts[filled]) for factor, indices in zip(factors, filled, strict=True)},
        dropped_count,
    )


def _is_default_index(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) and index.name is None and index.start == 0 and index.step == 1


def read_frame(frame: Any, factors: tuple[str, ...]) -> tuple[Levels, Positions, Any]:
    """Return the levels, the positions, and the rows of `frame` that have a label for each of `factors`."""
    if not isinstance(frame, pd.DataFrame | Mapping):
        raise ValueError("from_frame needs a DataFrame with a row per response. For a count table use from_counts.")
    if isinstance(frame, Mapping):  # as objects, long ids beside a None do not become floats
        frame = {
            k: np.fromiter(v, object) if isinstance(v, list) and any(x is None for x in v) else v
            for k, v in frame.items()
        }
    frame = pd.DataFrame(frame)
    for factor in factors:
        if factor not in frame.columns:
            raise ValueError(format_unknown_name_error("column", factor, frame.columns))
        if frame[factor].ndim > 1:
            raise ValueError(f"The data have more than one column named {factor!r}. Rename one.")
    encoded = {factor: encode_labels(frame[factor], f"The column {factor!r}") for factor in factors}
    is_complete = np.all([codes >= 0 for codes, _ in encoded.values()], axis=0)
    if not is_complete.any():
        raise ValueError(f"The design is empty: no row has a label for each of {', '.join(factors)}.")
    labels, positions = {}, {}
    for factor, (codes, levels) in encoded.items():
        positions[factor] = renumber_codes(codes[is_complete])
        labels[factor] = tuple(compress(levels, np.bincount(codes[is_complete]).tolist()))
    return labels, positions, frame if is_complete.all() else frame[is_complete]
