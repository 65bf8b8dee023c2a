"""Detection of totals, subtotals and averages among the rows of a table.

Rows are candidates if a label has a summary word, or if a label is blank. A word alone proves nothing, since an office
can be called Total Auto. The evidence is whether the row's numbers aggregate other rows, and whether it lacks cells
that every data row has. With strong evidence a row is left out, with none it is data, and in between it is refused.
"""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from xclass.tables.columns import Column
from xclass.tables.errors import OptionNeededError

_SUMMARY_WORDS = r"(?:sub[- ]?|weighted |wtd\.? )?(?:totals?|averages?|avg|means?|sum)"
# These are also names and ordinary labels, such as an adjuster called Max.
_WEAK_WORDS = r"all|overall|combined|count|median|min(?:imum)?|max(?:imum)?|st(?:d|andard)?\.? ?dev(?:iation)?|sd"
_KEYWORD = re.compile(rf"\b(?:grand )?(?:{_SUMMARY_WORDS}|{_WEAK_WORDS})\b(?: for\b| of\b)?", re.IGNORECASE)
_KEYWORD_FRAGMENTS = ("total", "av", "mean", "sum", "all", "combined", "count", "median", "min", "max", "dev", "sd")
_MAX_GROUP_COUNT = 200  # more phrases than this are free text, and more patterns of blanks are missing values


class _Aggregates:
    """Compares rows with sums and means of the data rows, which are those where `is_data` is true.

    A number matches a mean only if the data's standard deviation is at least `min_resolution` units of the number's
    last digit. Otherwise any middling value, such as a year, would match.
    """

    def __init__(self, numbers: np.ndarray, is_data: np.ndarray, min_resolution: int) -> None:
        is_counted = is_data & np.isfinite(numbers)
        values = np.where(is_counted, numbers, 0)
        counted = values[is_counted]
        self.max_unit = counted.std() / min_resolution if len(counted) else 0
        changes = np.zeros(len(values))
        changes[is_counted] = np.diff(counted, prepend=counted[:1]) != 0
        self.sums, self.counts, self.changes = (np.append(0, np.cumsum(x)) for x in (values, is_counted, changes))

    def match(self, targets: np.ndarray, start: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray:
        """Return whether each target is the sum or the mean of two or more data rows in `start:stop`."""
        total, count = self.sums[stop] - self.sums[start], self.counts[stop] - self.counts[start]
        # Displayed values are rounded. The allowance is capped, so that small integers must match exactly.
        unit = np.select([np.round(targets, k) == targets for k in range(5)], 10.0 ** -np.arange(5), 1e-5)
        is_sum = abs(targets - total) <= np.minimum(unit * np.sqrt(count), 1e-4 * abs(targets))
        is_mean = abs(targets - total / np.maximum(count, 1)) <= np.minimum(unit / 2 + 1e-9, 1e-3 * abs(targets))
        is_varied = self.changes[stop] > self.changes[np.minimum(start + 1, stop)]  # a constant is its own mean
        return (count > 1) & (targets != 0) & (is_sum | (is_mean & is_varied & (unit <= self.max_unit)))


def _match_aggregates(
    measures: Sequence[np.ndarray], rows: np.ndarray, is_excluded: np.ndarray, min_resolution: int = 20
) -> np.ndarray:
    """Return, for each of `rows` and each measure, whether it aggregates the block above, the block below or all rows.

    A block is a run of rows that are not `is_excluded`.
    """
    data_rows = np.concatenate([[-1], np.flatnonzero(~is_excluded), [len(is_excluded)]])
    boundaries = np.concatenate([[-1], np.flatnonzero(is_excluded), [len(is_excluded)]])
    following = np.searchsorted(data_rows, rows)
    start = boundaries[np.maximum(np.searchsorted(boundaries, data_rows[following - 1]) - 1, 0)] + 1
    stop = boundaries[np.searchsorted(boundaries, data_rows[following])]
    matches = np.zeros((len(rows), len(measures)), bool)
    for j, numbers in enumerate(measures):
        aggregates = _Aggregates(numbers, ~is_excluded, min_resolution)
        for span in ((start, rows), (rows + 1, stop), (0, len(numbers))):
            matches[:, j] |= aggregates.match(numbers[rows], *span)
    return matches


def _is_partition(measures: Sequence[np.ndarray], rows: np.ndarray, is_candidate: np.ndarray) -> bool:
    """Return whether `rows` are few and together add up to all the data, as totals by year do."""
    if not 1 < len(rows) <= len(is_candidate) / 3:
        return False
    is_data = ~is_candidate
    is_data[rows] = False
    pairs = ((np.nansum(numbers[rows]), np.nansum(numbers[is_data])) for numbers in measures)
    return any(abs(total) >= 100 and abs(row_sum - total) < 1e-6 * abs(total) for row_sum, total in pairs)


def _find_keyword_labels(column: Column, column_names: Collection[str]) -> Iterator[tuple[np.ndarray, str]]:
    """Yield the rows of each label that has a summary word, and the label's kind.

    The kind is "strong" for Subtotal, or for North Max where North is a label or a column; "weak" for Max alone; and
    "phrase" for any other text, such as Mean Street.
    """
    words = np.flatnonzero(column.is_present & ~column.is_number)
    text = "\n".join(column.values[words]).lower()
    if not any(fragment in text for fragment in _KEYWORD_FRAGMENTS):  # much faster than the pattern
        return
    labels = {"", *column_names, *text.split("\n")} | set(column.values[column.is_number])
    order = np.argsort(column.codes, kind="stable")
    offsets = np.append(0, np.cumsum(np.bincount(column.codes)))
    for code in words:
        if _KEYWORD.search(column.values[code]):
            remainder = _KEYWORD.sub("", column.values[code]).strip(" :-–()*.=").lower()
            kind = "weak" if re.fullmatch(_WEAK_WORDS, column.values[code].strip(":."), re.IGNORECASE) else "strong"
            yield order[offsets[code] : offsets[code + 1]], kind if remainder in labels else "phrase"


def _ends_every_run(columns: Sequence[Column], rows: np.ndarray) -> bool:
    """Return whether, in some column, each of `rows` closes a run of equal labels."""
    rows = rows[:-1] if len(rows) > 2 and rows[-1] == rows[-2] + 1 else rows  # a grand total follows a subtotal
    if rows[0] < 2 or (np.diff(rows) < 3).any():
        return False
    return any(
        ((codes[rows - 1] == codes[rows - 2]) & (codes[rows - 1] != codes[(rows + 1) % len(codes)])).all()
        for codes in (column.codes for column in columns)
    )


def _find_labelled_summaries(
    columns: Sequence[Column], measures: Sequence[np.ndarray], is_blank: np.ndarray, verbatim: Collection[str]
) -> np.ndarray:
    """Return a mask of the summary rows that have a summary word."""
    names = [column.name.lower() for column in columns]
    groups = [(j, *group) for j, column in enumerate(columns) for group in _find_keyword_labels(column, names)]
    if len(groups) > _MAX_GROUP_COUNT:
        groups = [(j, rows, kind) for j, rows, kind in groups if kind != "phrase"]
    is_summary = np.zeros(len(is_blank), bool)
    if not groups:
        return is_summary
    is_candidate = is_summary.copy()
    for _, rows, _ in groups:
        is_candidate[rows] |= (
            2 * (np.diff(rows) == 1).sum() < len(rows) - 1 or len(rows) == 1 or is_blank[rows].any(axis=1).all()
        )
    matches = np.zeros((len(is_blank), len(measures)), bool)
    matches[is_candidate] = _match_aggregates(measures, np.flatnonzero(is_candidate), is_candidate)
    is_required = ~is_blank[~is_candidate].any(axis=0) & (~is_candidate).any()
    last_data_row = np.flatnonzero(~is_candidate).max(initial=-1)
    doubtful = []
    for j, rows, kind in groups:
        label = columns[j].values[columns[j].codes[rows[0]]].lower()
        is_last = len(rows) == 1 and rows[0] > last_data_row
        is_explicit = kind == "strong" and (label.startswith(("sub", "grand")) or label.endswith(" total"))
        blank_count = np.median(np.delete(is_blank[rows] & is_required, j, axis=1).sum(axis=1))
        is_sparse = blank_count >= max(1, np.delete(is_required, j).sum() / 2)
        match_count = matches[rows].any(axis=1).sum()
        is_partition = kind != "phrase" and _is_partition(measures, rows, is_candidate)
        adds_up = match_count > len(rows) / 2 or is_partition
        values = np.array([x[rows] for x in measures]).T.reshape(len(rows), len(measures))
        is_exact = is_partition or (matches[rows] & _is_distinctive(values) & (values % 100 != 0)).any()
        if kind == "phrase":
            is_certain = adds_up and (is_sparse or is_last)
            is_only_label = is_last and sum(not column.is_mostly_numeric for column in columns) == 1
            is_doubtful = adds_up or is_sparse or (is_only_label and label.startswith(("total", "average")))
        else:
            # A word that is also a name, such as Max, counts by itself only at the foot of the first column.
            is_keyword = kind == "strong" or (is_last and j == 0)
            is_certain = is_sparse or (is_keyword and blank_count >= 1 and (is_explicit or is_last or len(rows) > 1))
            is_certain |= adds_up and (is_exact or is_explicit or is_last or blank_count >= 1 or match_count > 2)
            is_doubtful = adds_up or is_explicit or (is_keyword if len(rows) == 1 else _ends_every_run(columns, rows))
        is_verbatim = columns[j].name in verbatim
        is_summary[rows] |= is_certain and not (is_verbatim and blank_count == 0 and not (is_exact or is_explicit))
        if is_doubtful and not is_verbatim:
            doubtful.append((int(rows[0]), j))
    for row, j in sorted(doubtful):
        if not is_summary[row]:
            raise _create_doubt_error(columns[j], row)
    return is_summary


def _create_doubt_error(column: Column, row: int) -> OptionNeededError:
    problem = f"{column.describe_cell(row)}, which could be a total or an average. If so, delete every such row."
    return OptionNeededError(problem, "labels", f"If it is an ordinary label, pass labels=[{column.name!r}].")


def _is_distinctive(numbers: np.ndarray) -> np.ndarray:
    """Return whether each number has too many digits to match a sum by chance."""
    return (abs(numbers) >= 100) | (np.round(numbers, 1) != numbers)


def _find_unlabelled_summaries(
    columns: Sequence[Column], measures: Sequence[np.ndarray], is_blank: np.ndarray, is_summary: np.ndarray
) -> np.ndarray:
    """Return a mask of the rows with blank labels that aggregate other rows, given those in `is_summary`."""
    is_usually_filled = is_blank[~is_summary].mean(axis=0) < 0.5
    candidates = np.flatnonzero(is_blank[:, is_usually_filled].any(axis=1) & ~is_summary)
    patterns = pd.DataFrame(is_blank[candidates][:, is_usually_filled])
    groups = [candidates[at] for at in patterns.groupby(list(patterns)).indices.values()] if len(candidates) else []
    is_found = np.zeros(len(is_summary), bool)
    for rows in sorted(groups, key=len, reverse=True) if len(groups) <= _MAX_GROUP_COUNT else []:
        # Totals of one kind are matched with all candidates set aside, and again with other blanks taken as data.
        matches = np.zeros((len(rows), len(measures)), bool)
        for excluded in (rows, candidates)[: len(groups)]:
            is_excluded = is_summary | is_found
            is_excluded[excluded] = True
            matches |= _match_aggregates(measures, rows, is_excluded, min_resolution=500)
        is_match = matches.any(axis=1)
        values = np.column_stack([numbers[rows] for numbers in measures])
        has_no_label = is_blank[np.ix_(rows, [not column.is_mostly_numeric for column in columns])].all()
        is_footer = has_no_label and is_summary[rows[-1] + 1 :].all()
        is_convincing = (matches & _is_distinctive(values)).any() or is_match.sum() > 2 or is_footer
        if is_match.mean() < 0.5 or not is_convincing:
            continue
        if not is_match.all() or not (len(rows) > 1 or has_no_label):
            raise ValueError(
                f"Line {columns[0].line_numbers[rows[is_match][0]]} has blank cells, and a number that is the total "
                "or average of other rows. Delete every such row, or fill in its blank cells if it is data."
            )
        is_found[rows] = True
    return is_found


def find_summary_rows(columns: Sequence[Column], decimal: str, verbatim: Collection[str]) -> np.ndarray:
    """Return a mask of the rows that summarize other rows. Raises ValueError for a row that could be either.

    `decimal` is the default decimal mark. A doubtful label in a column named in `verbatim` is data.
    """
    numeric = [column for column in columns if column.is_mostly_numeric]
    measures = [column.parse_values(decimal)[column.codes] for column in numeric]
    # Row numbers and years match sums and means by chance.
    measures = [x for x in measures if not ((np.diff(x) == 1).all() or ((abs(x - 2000) < 50) & (x % 1 == 0)).all())]
    is_blank = np.column_stack([~(c.is_number if c in numeric else c.values != "")[c.codes] for c in columns])
    is_summary = _find_labelled_summaries(columns, measures, is_blank, verbatim)
    if measures and not is_summary.all():
        is_summary |= _find_unlabelled_summaries(columns, measures, is_blank, is_summary)
    # A grand total can have any name, such as Countrywide.
    data_rows = np.flatnonzero(~is_summary)
    for row in data_rows[[-1, 0]] if len(data_rows) > 4 else []:
        is_total = (_is_distinctive(x[row]) and abs(2 * x[row] - np.nansum(x[data_rows])) < 0.05 for x in measures)
        names = [c for c in columns if c not in numeric and (c.codes == c.codes[row]).sum() == 1]
        if names and names[0].name not in verbatim and any(is_total):
            raise _create_doubt_error(names[0], row)
    return is_summary
