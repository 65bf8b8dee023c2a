"""Tables of counts, from pasted text or a DataFrame: their labels, totals and blanks."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from xclass.tables.grid import check_size, normalize_whitespace, parse_text
from xclass.tables.numbers import is_number

_TOTAL = re.compile(r"(?:(?:grand|row|column) |sub-? ?)?totals?:?|sum|all|\(all\)", re.IGNORECASE)
_VALUE_CAPTION = re.compile(r"(?:distinct )?(?:count|sum) of .+", re.IGNORECASE)
_COUNT_HEADER = re.compile(rf"{_VALUE_CAPTION.pattern}|total|counts?|n|freq(?:uency)?", re.IGNORECASE)
_BLANK_LABELS = ("(blank)", "<NA>")


def _parse_count(cell: str, line_number: Hashable) -> int:
    if cell in ("", "-", "–", ".", "·"):
        return 0
    if not (match := re.fullmatch(r"(\d{1,15}|[1-9]\d{0,2}(?:[,.' ]\d{3}){1,3})(?:[.,]0{1,2})?", cell)):
        raise ValueError(
            f"Line {line_number} has {cell[:40]!r} where a count should be. Counts are whole numbers, 0 or more."
        )
    return int(re.sub(r"\D", "", match[1]))


def _parse_counts(cells: pd.DataFrame) -> np.ndarray:
    rows = zip(cells.index, cells.to_numpy(), strict=True)
    return np.array([[_parse_count(cell, line_number) for cell in row] for line_number, row in rows], dtype=np.int64)


def _is_word(cell: str) -> bool:
    return bool(re.search(r"[^\W\d]", cell)) and not is_number(cell)


def _is_caption(row: list[str], precedes_gap: bool) -> bool:
    """Return whether `row` is a title, a pivot table's filter, or its line of field names above the header."""
    if "Column Labels" in row or (_VALUE_CAPTION.fullmatch(row[0]) and not row[-1]):
        return True
    if precedes_gap and _is_word(row[0]) and not any(row[2:]) and (len(row) > 2 or not is_number(row[-1])):
        return not _COUNT_HEADER.fullmatch(row[-1])
    texts = [cell for cell in row if cell]
    return len(texts) == 1 and len(row) > 2 and not is_number(texts[0])


def _fill_outer_labels(labels: np.ndarray) -> list[tuple[str, ...]]:
    """Repeat each outer label down its group, as tabular and outline pivot tables print it only once."""
    for i in range(1, len(labels)):
        start = int((labels[i] != "").argmax())
        labels[i, :start] = labels[i - 1, :start]
    return list(map(tuple, labels))


def _nest_compact_labels(labels: Sequence[str], counts: np.ndarray) -> list[tuple[str, str]] | None:
    """Return (outer, inner) for a compact pivot table, where each outer row is the sum of the rows under it.

    An outer row has the inner label "". Returns None if the counts do not have that form.
    """
    pairs, outer, remainder = [], "", np.zeros_like(counts[0])
    for label, row in zip(labels, counts, strict=True):
        if remainder.any():
            pairs.append((outer, label))
            remainder = remainder - row
        else:
            pairs.append((label, ""))
            outer, remainder = label, row
    return None if remainder.any() and not _TOTAL.fullmatch(outer) else pairs


def parse_pasted_counts(text: str, factor_count: int) -> pd.DataFrame:
    """Return the counts in `text` for `factor_count` factors, with any labels as the index and the columns.

    Totals and blank labels are still present: see `remove_margins`.
    """
    check_size(len(text))
    cells = parse_text(text)[0].map(normalize_whitespace)
    cells = cells.loc[(cells != "").any(axis=1), (cells != "").any()]
    is_start = [bool(_VALUE_CAPTION.fullmatch(cell)) or cell == "Row Labels" for cell in cells.to_numpy()[:, :1].flat]
    cells, is_pivot = cells.iloc[is_start.index(True) if any(is_start) else 0 :], any(is_start)  # skips the filters
    while len(cells) > 1 and _is_caption(list(cells.iloc[0]), cells.index[1] > cells.index[0] + 1):
        cells = cells.iloc[1:]
    cells = cells.loc[:, (cells != "").any()]
    if cells.empty:
        raise ValueError("The table is empty.")
    is_word, is_filled, header = cells.map(_is_word).to_numpy(), cells.to_numpy() != "", list(cells.iloc[0])
    if not is_word.any() and not (header[0] == "" and is_filled[0, 1:].all() and is_filled[1:, 0].all()):
        return pd.DataFrame(_parse_counts(cells))
    is_compact = header[0] == "Row Labels"
    # Under a filled corner, numbers are labels only in a pivot table, as years, or if the row labels are numbers too.
    has_labels = is_pivot or all(re.fullmatch(r"(19|20)\d\d", cell) for cell in header[1:])
    if header[0] and is_word[1:, 0].any() and not (has_labels or is_word[0, 1:].any()):
        raise ValueError("The first row could be counts or labels. Add a row of labels, and leave the corner empty.")
    is_list = len(header) == (2 if is_compact else factor_count + 1) and _COUNT_HEADER.fullmatch(header[-1])
    row_factor_count = factor_count if is_list else max(1, factor_count - 1)
    width = 1 if is_compact else row_factor_count
    if len(cells) < 2 or len(header) <= width:
        raise ValueError("The table has labels but no counts.")
    counts = _parse_counts(cells.iloc[1:, width:])
    keys: Sequence[tuple[str, ...]] = _fill_outer_labels(cells.iloc[1:, :width].to_numpy(copy=True))
    if is_compact and (pairs := _nest_compact_labels([key[0] for key in keys], counts)):
        outer_count = sum(not inner and not _TOTAL.fullmatch(outer) for outer, inner in pairs)
        if row_factor_count == 2:
            keys = pairs
        elif (
            outer_count > 1
            and sum(bool(inner) for _, inner in pairs) > outer_count
            and not _TOTAL.fullmatch(keys[-1][0])
        ):
            raise ValueError("The rows look like two fields with subtotals. Paste a pivot table with one row field.")
    for kind, labels in (("row", keys), ("column", [(cell,) for cell in header[width:]])):
        if pd.Index(["\t".join(key).casefold().replace(" ", "") for key in labels]).has_duplicates:
            raise ValueError(
                f"Each {kind} needs a label of its own, which differs by more than case or spacing. "
                "In a pivot table, use one field for each factor."
            )
    return pd.DataFrame(counts, pd.MultiIndex.from_tuples(keys), header[width:])


def _get_keys(index: pd.Index) -> list[tuple[Hashable, ...]]:
    return list(index) if isinstance(index, pd.MultiIndex) else [(label,) for label in index]


def _remove_total_rows(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Return `table` without its totals and subtotals, each of which must equal the sum of the rows that it covers."""
    keys, counts = _get_keys(table.index), table.to_numpy()
    levels = [{str(label): label for label in level} for level in zip(*keys, strict=True)]
    scopes: dict[int, dict[int, Hashable]] = {}  # for each total, the labels that the rows it covers have
    for i, key in enumerate(keys if len(keys) > 1 else []):
        scope = dict(enumerate(key))
        for depth, label in enumerate(key):
            if isinstance(label, str) and (not label or _TOTAL.fullmatch(label)):
                del scope[depth]
            elif isinstance(label, str) and label.endswith(" Total") and label[:-6] in levels[depth]:
                scope[depth] = levels[depth][label[:-6]]
        if scope != dict(enumerate(key)):
            scopes[i] = scope
    data_rows = [i for i in range(len(keys)) if i not in scopes]
    for i, scope in scopes.items():
        covered = [
            j for j in data_rows if all(keys[j][depth] is x or keys[j][depth] == x for depth, x in scope.items())
        ]
        if counts[i].any() and (counts[i] != counts[covered].sum(axis=0)).any():
            name = " ".join(map(str, keys[i])).strip()
            raise ValueError(
                f"The {kind} {repr(name) if name else 'with no label'} looks like totals, but does not add up. "
                "Correct it, or give it a label of its own. In a pivot table, use one field for each factor."
            )
    return table.iloc[data_rows]


def _has_blank_label(index: pd.Index) -> np.ndarray:
    return np.array([any(pd.isna(label) or label in _BLANK_LABELS for label in key) for key in _get_keys(index)], bool)


def remove_margins(table: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Return the numeric `table` without totals or blank labels, and the number of responses that had a blank label."""
    table = _remove_total_rows(_remove_total_rows(table, "row").T, "column").T
    counts, last_labels = table.to_numpy(), [_get_keys(axis)[-1][0] for axis in table.axes if len(axis) > 2]
    is_unlabelled = all(isinstance(axis, pd.RangeIndex) for axis in table.axes)
    is_same_label = len(set(last_labels)) == 1 and isinstance(last_labels[0], str)
    adds_up = len(last_labels) == 2 and all((side[-1] == side[:-1].sum(axis=0)).all() for side in (counts, counts.T))
    if adds_up and (is_unlabelled or is_same_label):
        raise ValueError(
            "The last row and column could be counts or totals. Label them Total, or give each its own label."
        )
    labelled = table.loc[~_has_blank_label(table.index), ~_has_blank_label(table.columns)]
    return labelled, int(counts.sum() - labelled.to_numpy().sum())
