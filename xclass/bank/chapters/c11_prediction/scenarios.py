"""The repair scenario, and printouts and sums as chapter 11 shows them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table

REPAIR_SCENARIO = "An insurer models the days taken to repair a car. `damage` is the size of the loss, in thousands."


def draw_signed(draw: SeededRandom, low: float, high: float, step: float = 0.01) -> Fraction:
    """Draw a value whose magnitude is between `low` and `high`, with either sign."""
    return draw.choose_item([-1, 1]) * draw.next_decimal(low, high, step)


def format_output_block(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[Any]]) -> str:
    """Return a block of R output with two decimals."""
    width = max(map(len, rows))
    lines = [title, " " * width + "".join(f"{column:>12}" for column in columns)]
    lines += [f"{name:<{width}}" + "".join(f"{float(value):12.2f}" for value in row) for name, row in rows.items()]
    return "```\n" + "\n".join(lines) + "\n```"


def format_fixed_effects(intercept: Any, name: str, slope: Any) -> str:
    return format_output_block(f"Fixed effects: days ~ {name}", ["Value"], {"(Intercept)": [intercept], name: [slope]})


def format_covariance_parameters(shop_estimates: Mapping[str, Any], residual_variance: Any) -> str:
    """Return SAS's table of the entries of the shops' D, under names such as UN(2,1), and σ²."""
    rows = [[name, "shop", estimate] for name, estimate in shop_estimates.items()]
    return format_table(["Cov Parm", "Subject", "Estimate"], [*rows, ["Residual", "", residual_variance]])
