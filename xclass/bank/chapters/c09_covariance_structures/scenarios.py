"""Fleet scenarios, models and matrix options for chapter 9."""

from collections.abc import Sequence
from typing import Any

from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.exact.residuals import Residual
from xclass.formatting import format_matrix

RESPONSES = ["loss ratio (in points)", "average days to report a claim", "average days to close a claim"]
YEARLY_RECORDS = "An insurer records each fleet's {} once a year."


def create_intercept_model(between: Any, within: Any, residual: Residual | None = None) -> Model:
    return Model("(1 | fleet)", {"fleet": between, "residual": within}, residual=residual or Residual())


def create_slope_model(d00: Any, d01: Any, d11: Any, residual: Any) -> Model:
    return Model("y ~ t + (t | fleet)", D=[[d00, d01], [d01, d11]], variances={"residual": residual})


def draw_slope_scenario(draw: SeededRandom) -> tuple[int, int, int, int, str]:
    """Return the entries d00, d01 and d11 of D, the residual variance, and a prompt that states them."""
    d00, d01, d11, residual = (
        draw.next_integer(10, 20),
        draw.choose_item([-3, -2, -1, 1, 2, 3]),
        draw.next_integer(2, 5),
        draw.next_integer(3, 9),
    )
    prompt = (
        f"{YEARLY_RECORDS.format(draw.choose_item(RESPONSES))} The model has a random intercept and a random slope on time $t$, "
        f"in that order, with $$D = {format_matrix([[d00, d01], [d01, d11]])}.$$ The residuals are independent, with variance {residual}."
    )
    return d00, d01, d11, residual, prompt


def format_matrix_option(rows: Any) -> str:
    return f"${format_matrix(rows)}$"


def create_toeplitz(values: Sequence[Any]) -> list[list[Any]]:
    """Return the symmetric matrix whose entry at lag k is `values[k]`."""
    return [[values[abs(i - j)] for j in range(len(values))] for i in range(len(values))]
