"""The inputs for n responses, read as exact values or as floats so that each formula is written once."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from xclass.errors import format_unknown_name_error
from xclass.exact.values import is_list, to_exact, to_float
from xclass.formula.terms import Formula, Term

At = Any  # a dict or DataFrame from each covariate's name to one value, or to a value per response
# For each grouping term, the level index of each response. The last array holds the cluster indices for R.
type Groups = Sequence[np.ndarray]

_FUNCTIONS = {"exp": (sp.exp, np.exp), "log": (sp.log, np.log), "sqrt": (sp.sqrt, np.sqrt)}


def parse_transform(variable: str) -> tuple[str, str | int]:
    """Return the covariate inside `log(x)` or `I(x^2)`, and the function's name or the exponent (1 if neither)."""
    if match := re.fullmatch(r"I\(\s*([\w.]+)\s*(?:\^|\*\*)\s*(\d)\s*\)", variable):
        return match[1], int(match[2])
    if match := re.fullmatch(r"(exp|log|sqrt)\(\s*([\w.]+)\s*\)", variable):
        return match[2], match[1]
    return variable, 1


def get_column_name(term: Term) -> str:
    return ":".join(term) or "intercept"


def infer_row_count(at: At) -> int:
    """Return the length of the first list of values in `at`."""
    lengths = [len(at[name]) for name in ([] if at is None else at) if is_list(at[name])]
    if not lengths:
        raise ValueError("Say how many responses the cluster has, like n=4, or list its values: at={'t': [0, 1, 2]}.")
    return lengths[0]


@dataclass(frozen=True)
class Rows:
    """The `groups` of n responses, with their `at`, `weights`, `eta` and `exposure` as `Model` defines them.

    The methods return float arrays if `use_floats` is set, and arrays of sympy expressions otherwise. `label` names a
    value in error messages.
    """

    groups: Groups
    at: At = None
    weights: Any = None
    eta: Any = None
    exposure: Any = None
    use_floats: bool = False

    @property
    def n(self) -> int:
        """The number of responses."""
        return len(self.groups[-1])

    def convert_scalar(self, value: sp.Expr) -> Any:
        return to_float(value) if self.use_floats else value

    def convert_array(self, values: np.ndarray) -> np.ndarray:
        return np.array([to_float(v) for v in values.flat]).reshape(values.shape) if self.use_floats else values

    def make_zeros(self, *shape: int) -> np.ndarray:
        return np.full(shape, self.convert_scalar(sp.S.Zero))

    def apply_function(self, function: str, values: np.ndarray) -> np.ndarray:
        symbolic, numeric = _FUNCTIONS[function]
        return np.asarray(numeric(values) if self.use_floats else np.frompyfunc(symbolic, 1, 1)(values))

    def broadcast_value(self, value: Any, label: str) -> Any:
        """Return a sequence of n values from `value`, which is a scalar or has length n."""
        if not is_list(value):
            return [value] * self.n
        if len(value) != self.n:
            raise ValueError(f"{label} has {len(value)} values. Give one value, or one for each response ({self.n}).")
        return value

    def read_values(self, value: Any, label: str) -> np.ndarray:
        """Return `value` as an array of n finite numbers or expressions."""
        if not is_list(value):
            return np.full(self.n, self.convert_scalar(to_exact(value, label)))
        items = self.broadcast_value(value, label)
        if self.use_floats and (array := np.asarray(items)).dtype.kind in "iuf" and np.isfinite(array).all():
            return array.astype(float).reshape(self.n)
        return self.convert_array(np.array([to_exact(item, f"Each value of {label}") for item in items], dtype=object))

    def read_positive(self, value: Any, label: str) -> np.ndarray:
        """Return `value` as an array of n positive values. None means 1."""
        values = self.read_values(1 if value is None else value, label)
        if (values <= 0).any() if self.use_floats else any(items.is_positive is False for items in values):
            raise ValueError(f"Each value of {label} must be more than 0.")
        return values

    def read_predictor(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each response's eta and exposure. An omitted eta is a symbol, or 0 if `use_floats` is set."""
        eta = (0 if self.use_floats else sp.Symbol("eta")) if self.eta is None else self.eta
        return self.read_values(eta, "eta"), self.read_positive(self.exposure, "exposure")

    def has_covariate(self, name: str) -> bool:
        return self.at is not None and name in self.at

    def read_covariate(self, variable: str) -> np.ndarray:
        """Return the n values of `variable`. One that `at` omits is the symbol t, or t_1, t_2, ... if n > 1."""
        if self.has_covariate(variable):
            return self.read_values(self.at[variable], variable)
        name, transform = parse_transform(variable)
        if name != variable:
            inner = self.read_covariate(name)
            inner = self.read_positive(inner, name) if transform == "log" else inner
            result = inner**transform if isinstance(transform, int) else self.apply_function(transform, inner)
            return self.read_values(result, variable)
        if self.use_floats:
            raise ValueError(f"This needs the values of {name}. Add at={{{name!r}: [...]}}, with one per response.")
        return np.array([sp.Symbol(name if self.n == 1 else f"{name}_{i + 1}") for i in range(self.n)], dtype=object)

    def build_columns(self, terms: Iterable[Term]) -> np.ndarray:
        """Return the model matrix of `terms`. The empty term is the intercept."""
        terms = list(terms)
        matrix = np.full((self.n, len(terms)), self.convert_scalar(sp.S.One))
        for j, term in enumerate(terms):
            for variable in term:
                matrix[:, j] *= self.read_covariate(variable)
        return matrix


def get_variables(formula: Formula) -> list[str]:
    """Return the covariates of the fixed part and of the slopes, as written in `formula`."""
    terms = [*formula.fixed, *(slope for term in formula.random for slope in term.slopes)]
    return list(dict.fromkeys(variable for term in terms for variable in term))


def validate_covariates(at: At, variables: list[str], residual_names: list[str | None]) -> None:
    """Raise ValueError if a key of `at` is in neither the formula's `variables` nor `residual_names`."""
    known = [*variables, *(parse_transform(name)[0] for name in variables), *residual_names]
    for name in require_mapping(at, "at={'t': [0, 1, 2]}"):
        if name not in known:
            choices = dict.fromkeys(filter(None, known)) or ["none, as the formula has no covariate"]
            raise ValueError(format_unknown_name_error("covariate", name, choices))


def require_mapping(value: Any, example: str) -> Mapping[Any, Any]:
    """Return `value`, or {} for None. Raise ValueError, showing `example`, if it is not a mapping."""
    if value is not None and not isinstance(value, Mapping):
        raise ValueError(f"Write names and values in braces, like {example}.")
    return value or {}
