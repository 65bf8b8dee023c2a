"""The chi-square, t and normal tables that go with a mock exam."""

from collections.abc import Callable, Sequence
from functools import cache

lazy from scipy.special import chdtri, ndtr, stdtrit

from xclass.formatting import format_table

_TAIL_AREAS = (0.10, 0.05, 0.025, 0.01, 0.005)


def _format_quantile_table(compute_quantile: Callable[[int, float], float], dfs: Sequence[int]) -> str:
    rows = [[df, *(f"{compute_quantile(df, area):.3f}" for area in _TAIL_AREAS)] for df in dfs]
    return format_table(["df", *_TAIL_AREAS], rows)


@cache
def format_statistical_tables() -> str:
    """Return the three tables as Markdown, each in a collapsed `details` element."""
    normal_rows = [[f"{z / 10:.1f}", *(f"{ndtr(z / 10 + k / 50):.4f}" for k in range(5))] for z in range(31)]
    tables = {
        "Chi-square table, by upper tail area": _format_quantile_table(chdtri, range(1, 11)),
        "t table, by upper tail area": _format_quantile_table(
            lambda df, area: stdtrit(df, 1 - area), [*range(1, 31), 40, 60, 120, 1000]
        ),
        "Normal table, area to the left": format_table(["z", *(f"+{k / 50:.2f}" for k in range(5))], normal_rows),
    }
    return "\n\n".join(
        f"<details><summary>{title}</summary>\n\n{table}\n\n</details>" for title, table in tables.items()
    )
