"""A yes/no response as 0 and 1, from numbers, true/false values or text."""

import numpy as np
import pandas as pd

from xclass.fitting.expressions import Node
from xclass.fitting.variables import Factor, Variables
from xclass.tables.labels import format_label, parse_yes_no


def read_binary_response(data: Variables, node: Node, rows: np.ndarray) -> tuple[np.ndarray, dict[float, str]]:
    """Return the variable `node` on `rows` as numbers, and the labels that became 0 and 1, if it has labels.

    A declared factor with two levels has its second as 1, as in R, unless it is a column of yes/no words.
    """
    value = data.evaluate(node)
    if not isinstance(value, Factor):
        if value.ndim != 1:
            raise ValueError(f"{node} must be a single column of 0 and 1.")
        return value[rows], {}
    factor = value.select_rows(rows)
    labels, numbers = list(map(format_label, factor.levels)), list(map(parse_yes_no, factor.levels))
    is_categorical = node.kind == "column" and isinstance(data.get_column(node.head).dtype, pd.CategoricalDtype)
    if len(labels) == 2 and (node.kind == "call" or (is_categorical and None in numbers)):
        numbers = [0.0, 1.0]
    if None in numbers:
        code = numbers.index(None)
        row = data.frame.index[rows[np.argmax(factor.codes == code)]]
        has_words = any(number is not None for number in numbers)
        correction = "Correct it or leave it blank. Or say" if has_words else "Say"
        raise ValueError(
            f"{node} must be yes or no, true or false, or 1 or 0, but row {row} has {labels[code]!r}. {correction} "
            f"which value counts as 1, by starting the formula with I({node} == {labels[code]!r}) ~."
        )
    return np.array(numbers)[factor.codes], dict(zip(numbers, labels, strict=True))  # type: ignore[arg-type]
