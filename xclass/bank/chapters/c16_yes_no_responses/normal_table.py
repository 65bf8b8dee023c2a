"""The printed normal table, and the values that a candidate may read from it."""

from statistics import NormalDist

from xclass.formatting import format_table
from xclass.questions.carrying import list_table_readings

_COLUMN_OFFSETS = range(0, 10, 2)  # in hundredths of z
_ROW_STARTS = range(20, 180, 10)
_NORMAL_TABLE = {
    (start + offset) / 100: round(NormalDist().cdf((start + offset) / 100), 4)
    for start in _ROW_STARTS
    for offset in _COLUMN_OFFSETS
}


def format_normal_table() -> str:
    """Return the table of Φ(z) for positive z, as Markdown with its caption."""
    rows = [
        [f"{start / 100:.1f}", *(f"{_NORMAL_TABLE[(start + offset) / 100]:.4f}" for offset in _COLUMN_OFFSETS)]
        for start in _ROW_STARTS
    ]
    header = ["z", *(f"+{offset / 100:.2f}" for offset in _COLUMN_OFFSETS)]
    return "The table gives $\\Phi(z)$, the standard normal area to the left of $z$.\n\n" + format_table(header, rows)


def list_normal_readings(z: float) -> list[float]:
    """Return the sound values of Φ(`z`): computed or read from the table, at `z` or at `z` to two decimals."""
    readings = []
    for point in (abs(z), round(abs(z), 2)):
        readings.append(NormalDist().cdf(point))
        if min(_NORMAL_TABLE) <= point <= max(_NORMAL_TABLE):
            readings += list_table_readings(_NORMAL_TABLE, point)
    return readings if z > 0 else [1 - reading for reading in readings]
