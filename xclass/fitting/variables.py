"""The values of a formula's variables in a data frame, with R's meaning for each function."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from xclass.errors import FormulaError, format_unknown_name_error
from xclass.fitting.expressions import Node, format_level, parse_expression
from xclass.tables.dates import convert_dates_to_days
from xclass.tables.labels import encode_labels, find_levels, format_label
from xclass.tables.numbers import is_number

MAX_SEQUENCE_LENGTH = 10_000


@dataclass(frozen=True)
class Factor:
    """Row i has the label `levels[codes[i]]`. A code of -1 is a missing value."""

    codes: np.ndarray
    levels: list[Any]

    @property
    def is_logical(self) -> bool:
        """Whether the levels are false and true, as booleans or as text in any case."""
        names = sorted(str(level).upper() for level in self.levels[:3])
        return names in ([], ["FALSE"], ["TRUE"], ["FALSE", "TRUE"])

    def format_levels(self) -> list[str]:
        """Return each level as it appears in the name of a coefficient."""
        return [str(level).upper() for level in self.levels] if self.is_logical else [*map(format_level, self.levels)]

    def select_rows(self, rows: np.ndarray) -> Factor:
        """Return the factor on `rows`, without the levels that they leave unused."""
        codes = self.codes[rows]
        is_used = np.zeros(len(self.levels) + 1, bool)
        is_used[codes] = True
        if (is_used := is_used[:-1]).all():
            return Factor(codes, self.levels)
        new_codes = np.append(np.cumsum(is_used) - 1, -1)
        return Factor(new_codes[codes], [self.levels[j] for j in np.flatnonzero(is_used)])

    def recode(self, levels: list[Any]) -> Factor:
        """Return the same labels as codes into `levels`. A label that is not among them becomes missing."""
        return Factor(np.append(find_levels(self.levels, levels), -1)[self.codes], levels)


def convert_to_numbers(value: Any, name: object) -> Any:
    """Return `value` as a number or an array of floats, in which TRUE is 1. `name` identifies it in error messages."""
    if isinstance(value, str | list):
        raise FormulaError(f"{name} is {'text' if isinstance(value, str) else 'a list'} where a number is needed.")
    if not isinstance(value, Factor):
        return value
    if value.is_logical:
        return np.array([*(level == "TRUE" for level in value.format_levels()), np.nan])[value.codes]
    example = next((level for level in value.levels if not is_number(str(level))), value.levels[0])
    raise ValueError(f"{name} must hold numbers, but it holds text such as {example!r}. Correct those entries.")


def _return_argument(x: Any) -> Any:
    return x


def _make_logical(truth: np.ndarray, *inputs: Any) -> Factor:
    return Factor(np.where(reduce(operator.or_, map(pd.isna, inputs)), -1, truth), [False, True])


def _make_factor(x: Factor, levels: Any = None, labels: Any = None) -> Factor:
    if levels is not None:
        if not isinstance(levels, list) or len(set(map(format_label, levels))) < len(levels):
            raise FormulaError("List each level of a factor once, like factor(x, levels = c('low', 'high')).")
        x = x.recode(levels)
    if labels is None:
        return x
    if not isinstance(labels, list) or len(labels) != len(x.levels):
        raise FormulaError(f"The factor has {len(x.levels)} levels, so it needs {len(x.levels)} labels in c(...).")
    return Factor(x.codes, labels).recode(list(dict.fromkeys(labels)))


def _find_reference_level(x: Factor, ref: Any) -> Any:
    """Return the level at the position `ref`, counted from 1, or else the level that `ref` names."""
    if isinstance(ref, float) and ref in range(1, len(x.levels) + 1):
        return x.levels[int(ref) - 1]
    if (index := find_levels([ref], x.levels)[0]) < 0:
        raise FormulaError(format_unknown_name_error("level", format_label(ref), x.levels))
    return x.levels[index]


def _make_sequence(first: float, last: float) -> list[float]:
    if np.ndim(first) or np.ndim(last) or not abs(last - first) < MAX_SEQUENCE_LENGTH:
        raise FormulaError(f"Inside a function, : joins two numbers less than {MAX_SEQUENCE_LENGTH:,} apart, like 1:4.")
    return [first + (i if last > first else -i) for i in range(int(abs(last - first)) + 1)]


def _concatenate_values(*values: Any) -> list[Any]:
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    if not all(isinstance(item, str | float | bool) for item in items):
        raise FormulaError("c(...) lists numbers or quoted text, like c('low', 'high').")
    return items


_NUMERIC_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": lambda a, b=0: a + b,
    "-": lambda a, b=None: -a if b is None else a - b,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
    ":": _make_sequence,
    "!": lambda a: _make_logical(a == 0, a),
    "&": lambda a, b: _make_logical(a * b != 0, a, b),
    "|": lambda a, b: _make_logical((a != 0) | (b != 0), a, b),
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    "round": lambda x, digits=0: np.round(x, int(digits)),
    "ifelse": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test, yes, no)),
    "pmin": lambda *xs: reduce(np.minimum, xs),
    "pmax": lambda *xs: reduce(np.maximum, xs),
    "ceiling": lambda x: np.ceil(x),
    "as.numeric": _return_argument,
}
for _name in ("log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "floor"):
    _NUMERIC_FUNCTIONS[_name] = (lambda function: lambda x: function(x))(getattr(np, _name))  # no `out` argument
_SUMMARIES: dict[str, Callable[..., Any]] = {
    name: getattr(np, f"nan{name}") for name in ("mean", "median", "min", "max")
}
_SUMMARIES["sd"] = partial(np.nanstd, ddof=1)
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_UNTYPED_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "": _return_argument,
    "I": _return_argument,
    "c": _concatenate_values,
}
_FACTOR_FUNCTIONS = ("factor", "as.factor", "relevel")  # their first argument is read as labels


class Variables:
    """Evaluates variables in `frame`. New data is centered, scaled and releveled as the `fitted` data was."""

    def __init__(self, frame: pd.DataFrame, fitted: Variables | None = None) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise TypeError("The data must be a pandas DataFrame, such as xc.dataset('pastes') or xc.read_table(path).")
        self.frame, self.names = frame.copy(deep=False), frame.columns.tolist()
        self._statistics: dict[Node, Any] = fitted._statistics if fitted else {}
        self._values: dict[Node, Any] = {}
        self._factors: dict[Node, Factor] = {}
        self._columns: dict[str, pd.Series] = {}

    def parse_variable(self, text: str) -> Node:
        return Node("column", text) if text in self.names or "(" not in text else parse_expression(text)

    def get_column(self, name: str) -> pd.Series:
        if name not in self._columns:
            if name not in self.names:
                raise ValueError(format_unknown_name_error("column", name, self.names))
            if self.names.count(name) > 1:
                raise ValueError(f"The data has more than one column called {name!r}. Rename all but one.")
            self._columns[name] = self.frame[name]
        return self._columns[name]

    def find_missing(self, name: str) -> np.ndarray:
        """Return whether each row of the column `name` is missing."""
        column = self.get_column(name)
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
            return np.zeros(len(column), bool)
        if column.dtype.kind in "iuf":
            return np.isnan(self.evaluate(Node("column", name)))
        if column.dtype.kind == "O" and column.dtype != object:  # text, which is encoded anyway
            return self.evaluate_factor(Node("column", name)).codes < 0
        return np.asarray(pd.isna(column.array))

    def evaluate_factor(self, node: Node) -> Factor:
        """Return the variable as labels, even if they are numbers or dates."""
        if node not in self._factors:
            values = self.get_column(node.head) if node.kind == "column" else self.evaluate(node)
            if isinstance(values, pd.Series) and isinstance(values.dtype, pd.CategoricalDtype):
                # Unused categories are kept, because `relevel` counts them.
                codes, levels = encode_labels(pd.Categorical(values.cat.categories, dtype=values.dtype), node)
                values = Factor(np.append(codes, -1)[values.cat.codes], levels)
            elif not isinstance(values, Factor):
                if np.shape(values) != (len(self.frame),):
                    raise FormulaError(f"{node} must have one label for each row.")
                values = Factor(*encode_labels(values, node))
            self._factors[node] = values
        return self._factors[node]

    def evaluate(self, node: Node) -> Any:
        """Return a Factor, an array of floats with a row for each row of the data, or a constant."""
        if node.kind == "constant":
            return node.head
        if node not in self._values:
            self._values[node] = self._read_column(node) if node.kind == "column" else self._call_function(node)
        return self._values[node]

    def _read_column(self, node: Node) -> Any:
        """Return numbers as floats, dates as days since 1970, durations as days, and anything else as a Factor."""
        column = self.get_column(node.head)
        kind = "floating" if column.dtype.kind in "iuf" else pd.api.types.infer_dtype(column)
        if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
            if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
                return np.array(column.values, float)  # several times faster than `to_numpy`
            return column.to_numpy(float, copy=True, na_value=np.nan)
        if kind in ("timedelta", "timedelta64"):
            return pd.to_timedelta(column).to_numpy() / np.timedelta64(1, "D")
        if kind in ("date", "datetime", "datetime64"):
            dates = pd.to_datetime(column, utc=column.dtype == object).dt.tz_localize(None)
            return (dates.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        factor = self.evaluate_factor(node)
        if kind in ("categorical", "boolean"):
            return factor
        texts = list(map(format_label, factor.levels))
        if (days := convert_dates_to_days(texts, node.head)) is not None:
            return np.append(days, np.nan)[factor.codes]
        sample = texts[:: 1 + len(texts) // 200]
        if sum(map(is_number, sample)) > len(sample) / 2:
            for code in (code for code, text in enumerate(texts) if not is_number(text)):
                raise ValueError(
                    f"{node} holds numbers, but row {column.index[np.argmax(factor.codes == code)]} has "
                    f"{texts[code]!r}. Correct it or leave it blank. If they are labels, write factor({node})."
                )
        return factor

    def _evaluate_comparison(self, node: Node) -> Factor:
        operands, is_equality = node.arguments, node.head in ("==", "!=")
        has_text = any(each.kind == "constant" and isinstance(each.head, str) for each in operands)
        has_labels = has_text or any(isinstance(x, Factor) and not x.is_logical for x in map(self.evaluate, operands))
        if is_equality and has_labels:
            values = list(map(self._format_labels, operands))
        else:
            values = [convert_to_numbers(self.evaluate(each), each) for each in operands]
        return _make_logical(getattr(operator, _COMPARISONS[node.head])(*values), *values)

    def _format_labels(self, node: Node) -> Any:
        if not node.list_columns():
            return format_label(self.evaluate(node))
        factor = self.evaluate_factor(node)
        return np.array([*map(format_label, factor.levels), None], dtype=object)[factor.codes]

    def _call_function(self, node: Node) -> Any:
        name = node.head
        if name in _COMPARISONS:
            return self._evaluate_comparison(node)
        functions: dict[str, Callable[..., Any]] = {"factor": _make_factor, "as.factor": _return_argument}
        functions |= {"relevel": partial(self._relevel_factor, node), "scale": partial(self._scale_column, node)}
        functions |= {"poly": partial(self._expand_polynomial, node), **_UNTYPED_FUNCTIONS, **_NUMERIC_FUNCTIONS}
        functions |= dict.fromkeys(_SUMMARIES, lambda x, **_: self._statistics.setdefault(node, _SUMMARIES[name](x)))
        if name not in functions:
            raise FormulaError(format_unknown_name_error("function", name, [f for f in functions if f[:1].isalpha()]))
        if name in _FACTOR_FUNCTIONS:
            values = [*map(self.evaluate_factor, node.arguments[:1]), *map(self.evaluate, node.arguments[1:])]
        elif name in _UNTYPED_FUNCTIONS:
            values = list(map(self.evaluate, node.arguments))
        else:
            values = [convert_to_numbers(self.evaluate(argument), argument) for argument in node.arguments]
        keywords = {key: self.evaluate(value) for key, value in node.keywords}
        try:
            with np.errstate(all="ignore"):
                return functions[name](*values, **keywords)
        except TypeError, AttributeError:
            raise FormulaError(f"{node} does not have the arguments that {name or 'a bracket'} takes.") from None

    def _relevel_factor(self, node: Node, x: Factor, ref: Any) -> Factor:
        if node not in self._statistics:
            self._statistics[node] = _find_reference_level(x, ref)
        return x.recode(sorted(x.levels, key=lambda level: level != self._statistics[node]))

    def _scale_column(self, node: Node, x: np.ndarray, center: Any = True, scale: Any = True) -> np.ndarray:
        if node not in self._statistics:
            mean = np.nanmean(x) if center is True else float(center)
            sd = np.sqrt(np.nansum((x - mean) ** 2) / (np.isfinite(x).sum() - 1))
            self._statistics[node] = mean, sd if scale is True else float(scale) or 1.0
        mean, sd = self._statistics[node]
        return (x - mean) / sd

    def _expand_polynomial(self, node: Node, x: np.ndarray, degree: float = 1, raw: bool = False) -> np.ndarray:
        degree = int(degree)
        if not 1 <= degree <= 10:
            raise FormulaError(f"The degree in {node} must be from 1 to 10.")
        if raw:
            return x[:, None] ** np.arange(1, degree + 1)
        if node not in self._statistics:
            finite = x[np.isfinite(x)]
            if len(np.unique(finite)) <= degree:
                raise ValueError(f"{node} needs more than {degree} different values. Lower the degree.")
            R = np.linalg.qr(np.vander((finite - finite.mean()) / finite.std(), degree + 1, increasing=True), mode="r")
            self._statistics[node] = finite.mean(), finite.std(), np.linalg.inv(R) * np.sign(np.diag(R))
        mean, sd, basis = self._statistics[node]
        return (np.vander((x - mean) / sd, degree + 1, increasing=True) @ basis)[:, 1:]
