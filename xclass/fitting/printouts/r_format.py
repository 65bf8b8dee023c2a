"""R's formats for numbers, vectors and matrices."""

import math
from collections.abc import Iterable, Sequence

WIDTH = 80


def _remove_noise(x: float) -> float:
    """Return x without the last few digits, which differ between platforms, so that a tie rounds alike on all."""
    return float(f"{x:.9e}") + 0.0 if abs(x) < 1e7 else float(x)


def format_numbers(values: Iterable[float], digits: int = 7, decimals: int = 0) -> list[str]:
    """Return `values` in one layout, as R's `format` does, with `digits` figures and at least `decimals`."""
    xs = [_remove_noise(x) for x in values]
    shapes = [f"{abs(x):.{digits - 1}e}".split("e") for x in xs if math.isfinite(x)] or [["0", "0"]]
    digit_counts = [max(1, len(mantissa.replace(".", "").rstrip("0"))) for mantissa, _ in shapes]
    decimal_count = max(0, *(count - int(power) - 1 for count, (_, power) in zip(digit_counts, shapes, strict=True)))
    fixed, scientific = f".{decimal_count}f", f".{max(digit_counts) - 1}e"
    widths = [max((len(f"{x:{layout}}") for x in xs if math.isfinite(x)), default=0) for layout in (fixed, scientific)]
    layout = f".{max(decimal_count, decimals)}f" if widths[0] <= widths[1] else scientific
    return pad_cells([f"{x:{layout}}".replace("nan", "NaN").replace("inf", "Inf") for x in xs])


def round_values(values: Iterable[float], decimal_count: int) -> list[float]:
    return [round(_remove_noise(x), decimal_count) for x in values]


def zap_small(values: Iterable[float], digits: int = 7) -> list[float]:
    """Return `values` as `zapsmall` does: rounded to the last of the largest value's `digits` significant figures."""
    xs = list(values)
    largest = max(map(abs, xs), default=0)
    return round_values(xs, max(0, math.floor(digits - math.log10(largest) + 0.5)) if largest > 0 else digits)


def format_p_values(values: Sequence[float], digits: int = 3) -> list[str]:
    """Return `values` as `format.pval` does. A value below machine precision is shown as a bound."""
    cells: dict[int, str] = {}
    for low, high in [(1e-3, 2.0), (2.220446e-16, 1e-3)]:
        indices = [i for i, p in enumerate(values) if low <= p < high]
        cells |= dict(zip(indices, format_numbers((values[i] for i in indices), digits), strict=True))
    bound = "< 2e-16" if max(map(len, cells.values()), default=0) > 6 else "<2e-16"
    return [cells.get(i, bound) for i in range(len(values))]


def pad_cells(cells: Sequence[str], left: bool = False) -> list[str]:
    width = max(map(len, cells), default=0)
    return [cell.ljust(width) if left else cell.rjust(width) for cell in cells]


def format_vector(names: Sequence[str], cells: Sequence[str]) -> list[str]:
    """Return the lines of a named vector: `names` above `cells`, in columns of one width."""
    padded = [cell + " " for cell in pad_cells([*names, *cells])]
    per_line, count = max(1, WIDTH // len(padded[0])), len(names)
    starts = range(0, count, per_line)
    return ["".join(row[start : start + per_line]) for start in starts for row in (padded[:count], padded[count:])]


def format_matrix(rows: Sequence[str], columns: Iterable[tuple[str, Sequence[str]]], left: bool = False) -> list[str]:
    """Return the lines of a table with row names `rows` and (heading, cells) `columns`, wrapped at WIDTH."""
    row_labels = pad_cells(["", *rows], left=True)
    finished: list[str] = []
    lines = row_labels
    for heading, cells in columns:
        column = pad_cells([heading, *cells], left)
        if lines is not row_labels and len(lines[0]) + 1 + len(column[0]) > WIDTH:
            finished, lines = finished + lines, row_labels
        lines = [f"{line} {cell}" for line, cell in zip(lines, column, strict=True)]
    return finished + lines


def abbreviate(names: Sequence[str], length: int) -> list[str]:
    """Return `names` as R's `abbreviate` does: `length` letters each, or more where they would be duplicates."""
    short = [_shorten_name(name, length) for name in names]
    while len(set(short)) < len(set(names)) and length < max(map(len, names)):
        length += 1
        short = [_shorten_name(name, length) if short.count(s) > 1 else s for name, s in zip(names, short, strict=True)]
    return short


def _shorten_name(name: str, length: int) -> str:
    """From the end, drop lower-case vowels, then lower-case letters, then anything, but never a word's first letter."""
    letters = list(name.strip())
    if len(letters) < length:
        return name
    vowels, lower_case = set("aeiou"), {letter for letter in letters if letter.islower()}
    passes = [(vowels, True), (vowels, False), (lower_case, True), (lower_case, False), (set(letters) - {" "}, False)]
    for droppable, last_only in passes:
        for i in range(len(letters) - 1, 0, -1):
            last = i + 1 == len(letters) or letters[i + 1] == " "
            if letters[i] in droppable and letters[i - 1] != " " and (last or not last_only):
                del letters[i]
            if len(letters) - letters.count(" ") <= length:
                break
        if len(letters) - letters.count(" ") <= length:
            break
    for i in range(len(letters) - 1, 0, -1):
        if len(letters) > length and letters[i] == " ":
            del letters[i]
    return "".join(letters)
