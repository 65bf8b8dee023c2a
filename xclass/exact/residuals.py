"""Structures for R, the covariance matrix of one cluster's residuals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp

from xclass.errors import format_unknown_name_error
from xclass.exact.definite import compute_cholesky, read_matrix, validate_positive_semidefinite
from xclass.exact.rows import At, Rows, infer_row_count
from xclass.exact.symbols import make_covariance_symbol, make_variance_symbol
from xclass.exact.values import is_list, to_count, to_exact, to_nonnegative, to_positive
from xclass.formula.structures import (
    AR1,
    FITTED,
    VISIT,
    CompoundSymmetry,
    CorrelationStructure,
    Unstructured,
    VarExp,
    VarianceFunction,
    VarIdent,
    VarPower,
    split_strata_columns,
)
lazy from xclass.tables.labels import encode_labels

MAX_CLUSTER_SIZE = 64

# Each structure, and the settings that it takes.
STRUCTURES = {
    "diagonal": (),
    "compound symmetry": ("rho", "covariance", "within"),
    "ar1": ("rho", "time", "within"),
    "toeplitz": ("rho", "covariance", "time", "within"),
    "general": ("rho", "time", "within"),
    "unstructured": ("covariance", "time", "within"),
}
_VISIT_STRUCTURES = ("general", "unstructured")  # these have a parameter for each pair of visits


class Residual:
    """A correlation structure, a variance function, or one of each. An omitted parameter becomes a symbol.

    `structure` is a key of STRUCTURES, with parameters `rho` or `covariance`. `time` names the covariate that defines
    lags or visits, and `within` the cluster. The variance function is one of `ident=("plan", {"basic": 1, "gold": 2})`,
    which gives ratios of standard deviations, `exp=("v", delta)` for σ² exp(2 δ v), and `power=("v", delta)` for
    σ² |v|^(2δ).
    """

    def __init__(
        self,
        structure: str = "diagonal",
        *,
        rho: Any = None,
        covariance: Any = None,
        time: str | None = None,
        within: str | None = None,
        ident: tuple[str, Any] | VarIdent | None = None,
        exp: str | tuple[str, Any] | None = None,
        power: str | tuple[str, Any] | None = None,
    ) -> None:
        self.structure = str(structure).lower().replace("ar(1)", "ar1").replace("_", " ")
        if self.structure not in STRUCTURES:
            raise ValueError(format_unknown_name_error("residual structure", structure, STRUCTURES))
        settings = {"rho": rho, "covariance": covariance, "time": time, "within": within}
        settings |= {"ident": ident, "exp": exp, "power": power}
        self._settings = {name: value for name, value in settings.items() if value is not None}
        functions = [name for name in ("ident", "exp", "power") if name in self._settings]
        for name in self._settings.keys() - functions - set(STRUCTURES[self.structure]):
            raise ValueError(f"The {self.structure} structure takes no {name}. Leave it out.")
        if rho is not None and covariance is not None:
            raise ValueError("Give rho or covariance, not both.")
        if len(functions) + (self.structure == "unstructured") > 1:
            raise ValueError("Choose one way for the variances to differ: ident, exp, power or 'unstructured'.")

        self.time, self.within = time, within  # within: None for the innermost cluster, "" for all rows
        read: Any = read_matrix if self.structure in _VISIT_STRUCTURES else self._read_lag_values
        self.rho: Any = None if rho is None else read(rho, "rho")
        if self.structure == "general" and self.rho is not None and any(x != 1 for x in np.diagonal(self.rho)):
            raise ValueError("rho is a correlation matrix, so its diagonal must be 1.")
        if self.rho is not None and any((abs(item) - 1).is_positive for item in np.ravel(self.rho)):
            raise ValueError(f"rho is a correlation, so it must lie between -1 and 1, and {rho} does not.")
        self.covariance: Any = None if covariance is None else read(covariance, "covariance")
        self.function = functions[0] if functions else None
        self.setting: Any
        self.covariate, self.setting = _read_function(self.function, settings[functions[0]]) if functions else ("", 0)

    def _read_lag_values(self, value: Any, label: str) -> list[sp.Expr]:
        if self.structure == "toeplitz" and not is_list(value):
            raise ValueError(f"Toeplitz takes a list with a value for each lag, like {label}=[0.5, 0.2].")
        return [to_exact(item, label) for item in (value if self.structure == "toeplitz" else [value])]

    @property
    def covariate_names(self) -> list[str | None]:
        """The names that `at` may have for this structure."""
        parts = split_strata_columns(self.covariate, ()) if self.function == "ident" else []
        return ["fitted" if self.covariate == FITTED else self.covariate, *parts, self.time]

    @property
    def is_correlated(self) -> bool:
        return self.structure != "diagonal"

    @property
    def is_iid(self) -> bool:
        """Whether R is σ² I."""
        return not self.is_correlated and self.function is None

    @property
    def correlation_parameters(self) -> Any:
        """The correlation structure's parameters, or None if they are left as symbols."""
        return self.rho if self.covariance is None else self.covariance

    def parameters(self, n: int | None = None) -> int:
        """Return the number of parameters in R, including σ², for clusters of `n` responses."""
        if isinstance(self.setting, VarIdent):
            raise ValueError(
                f"The count depends on the levels of {self.covariate}. "
                f"List them: Residual(ident=({self.covariate!r}, ['a', 'b']))."
            )
        function_count = len(self.setting) - 1 if self.function == "ident" else int(self.function is not None)
        if self.structure not in ("toeplitz", *_VISIT_STRUCTURES):
            return 1 + self.is_correlated + function_count
        given = self.correlation_parameters
        if n is None and given is None:
            raise ValueError(f"The {self.structure} count depends on the responses per cluster. Add it, like n=4.")
        if self.structure == "toeplitz":
            lags = len(given) if n is None else to_count(n, "n") - 1
            return 1 + (lags if given is None else min(lags, len(given))) + function_count
        size = len(given) if n is None else to_count(n, "n")
        return size * (size - 1) // 2 + (size if self.structure == "unstructured" else 1 + function_count)

    def matrix(self, n: int | None = None, variance: Any = None, *, at: At = None) -> sp.Matrix:
        """Return R for a cluster of `n` responses with covariates `at`. `variance` is σ²."""
        n = infer_row_count(at) if n is None else to_count(n, "n")
        _validate_cluster_size(n)
        sigma2 = make_variance_symbol() if variance is None else to_nonnegative(variance, "The variance")
        return sp.Matrix(self.build_array(Rows([np.zeros(n, dtype=int)], at), sigma2))

    def build_array(self, rows: Rows, sigma2: sp.Expr) -> np.ndarray:
        """Return the n x n matrix R for `rows`, where `sigma2` is σ²."""
        R = rows.make_zeros(rows.n, rows.n)
        if not self.is_correlated:
            R[np.diag_indices(rows.n)] = rows.convert_scalar(sigma2) * self.compute_inflation(rows)
            return R
        scale = rows.apply_function("sqrt", self.compute_inflation(rows))
        for members, block in self.build_blocks(rows, sigma2):
            R[np.ix_(members, members)] = block * np.outer(scale[members], scale[members])
        return R

    def compute_inflation(self, rows: Rows) -> np.ndarray:
        """Return the multiplier of σ² for each response: its variance function divided by its weight."""
        inverse_weights = 1 / rows.read_positive(rows.weights, "weights")
        if self.function == "ident":
            groups, ratios = self._read_strata(rows), self.setting
            if isinstance(ratios, VarIdent):
                symbols = {group: sp.Symbol(f"delta_{group}", positive=True) for group in groups}
                ratios = symbols | {_join_labels(ratios.reference): sp.S.One}
            for group in sorted(set(groups) - ratios.keys(), key=str):
                raise ValueError(format_unknown_name_error(self.covariate, group, ratios))
            squares = {group: rows.convert_scalar(ratio**2) for group, ratio in ratios.items()}
            return inverse_weights * np.array([squares[group] for group in groups])
        if self.function == "exp":
            exponents = 2 * rows.convert_scalar(self.setting) * self._read_covariate(rows)
            return inverse_weights * rows.apply_function("exp", exponents)
        if self.function == "power":
            size = rows.read_positive(abs(self._read_covariate(rows)), f"|{self.covariate}|")
            return inverse_weights * size ** (2 * rows.convert_scalar(self.setting))
        return inverse_weights

    def _read_strata(self, rows: Rows) -> Any:
        """Return each response's level of the `ident` covariate. A combination's is text such as `Female*High`."""
        names = split_strata_columns(self.covariate, [] if rows.at is None else rows.at)
        for name in (name for name in names if not rows.has_covariate(name)):
            raise ValueError(f"Say which group each response is in: at={{{name!r}: ...}}.")
        columns = [rows.broadcast_value(rows.at[name], name) for name in names]
        return columns[0] if len(columns) == 1 else list(map(_join_labels, zip(*columns, strict=True)))

    def _read_covariate(self, rows: Rows) -> np.ndarray:
        """Return v for `exp` or `power`. The fitted value is `fitted` in `at`, or eta if there is no random term."""
        if self.covariate != FITTED:
            return rows.read_covariate(self.covariate)
        is_eta = len(rows.groups) == 1 and rows.eta is not None and not rows.has_covariate("fitted")
        return rows.read_values(rows.eta, "eta") if is_eta else rows.read_covariate("fitted")

    def build_blocks(self, rows: Rows, sigma2: sp.Expr) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each cluster's row indices, with their covariance matrix before the variance function is applied."""
        if self.time and not rows.has_covariate(self.time):
            raise ValueError(f"This needs the values of {self.time}. Add at={{{self.time!r}: [...]}}.")
        times = None
        if self.time and self.structure in _VISIT_STRUCTURES:
            times = self._read_visits(rows, self.time)
        elif self.time:
            times = Rows(rows.groups, rows.at).read_covariate(self.time)
        clusters = rows.groups[-1]
        order = np.argsort(clusters, kind="stable")
        blocks, cache = [], {}
        for members in np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1):
            time_key = tuple(range(len(members)) if times is None else times[members])
            if time_key not in cache:
                cache[time_key] = rows.convert_array(self._build_block(time_key, sigma2))
            blocks.append((members, cache[time_key]))
        return blocks

    def _read_visits(self, rows: Rows, time: str) -> np.ndarray:
        """Return each response's visit index: the rank of its value of `time` among the distinct values."""
        visits, labels = encode_labels(rows.broadcast_value(rows.at[time], time), time)
        if (visits < 0).any():
            raise ValueError(f"Each response needs a value of {time}.")
        if (given := self.correlation_parameters) is not None and len(given) != len(labels):
            raise ValueError(f"The {self.structure} R has {len(given)} rows, but {time} has {len(labels)} values.")
        return visits

    def _build_visit_block(self, visits: tuple[int, ...], sigma2: sp.Expr) -> np.ndarray:
        """Return the covariance matrix of one cluster's `visits`, which are indices from 0."""
        given, is_general = self.correlation_parameters, self.structure == "general"
        if len(set(visits)) < len(visits):
            raise ValueError(f"Within a cluster, the values of {self.time} must differ.")
        if given is None:
            make_symbol = _make_correlation_symbol if is_general else _make_entry_symbol
            block = np.array([[make_symbol(min(i, j) + 1, max(i, j) + 1) for j in visits] for i in visits], object)
        elif not self.time and len(given) != len(visits):
            raise ValueError(f"The {self.structure} R has {len(given)} rows, but a cluster has {len(visits)}.")
        else:
            block = np.asarray(given)[np.ix_(visits, visits)]
        return block * sigma2 if is_general else block

    def _build_block(self, times: tuple[Any, ...], sigma2: sp.Expr) -> np.ndarray:
        n = len(times)
        _validate_cluster_size(n)
        if self.structure in _VISIT_STRUCTURES:
            return self._build_visit_block(times, sigma2)
        if len(set(times)) < n or not all(sp.S(time - times[0]).is_Integer for time in times):
            raise ValueError(f"Within a cluster, the values of {self.time} must differ, by whole numbers.")
        lags = [[int(abs(s - t)) for s in times] for t in times]
        by_lag = {lag: self._compute_entry(lag, sigma2) for lag in set().union(*lags)}
        block = np.array([[by_lag[lag] for lag in row] for row in lags], dtype=object)
        if self.rho is not None and all(item.is_number for item in self.rho):
            compute_cholesky(np.array([[self._compute_entry(lag, sp.S.One) for lag in row] for row in lags]), "R")
        else:
            validate_positive_semidefinite(block, "R")
        return block

    def _compute_entry(self, lag: int, sigma2: sp.Expr) -> sp.Expr:
        """Return the covariance of two residuals that are `lag` steps apart."""
        if self.structure == "ar1":
            return sigma2 * (self.rho or [sp.Symbol("rho")])[0] ** lag
        if self.structure == "compound symmetry":
            if self.rho is not None:
                return sigma2 * self.rho[0] if lag else sigma2
            common = (self.covariance or [make_covariance_symbol(1)])[0]
            return common if lag else sigma2 + common
        bands = self.covariance if self.rho is None else [sigma2 * item for item in self.rho]
        if not lag or bands is None:
            return make_covariance_symbol(lag) if lag else sigma2
        return bands[lag - 1] if lag <= len(bands) else sp.S.Zero

    def split_for_fit(self) -> tuple[VarianceFunction | None, CorrelationStructure | None]:
        """Return `fit`'s variance function and correlation structure."""
        if self.structure == "toeplitz":
            raise ValueError("fit cannot estimate the toeplitz structure. Use 'ar1' or 'unstructured'.")
        if self.structure == "compound symmetry" and self.covariance and self.covariance[0].is_number:
            raise ValueError("fit can hold compound symmetry's rho, but not its covariance. Give rho, or neither.")
        variance: VarianceFunction | None = None
        if self.structure == "unstructured":
            variance = VarIdent(VISIT)
        elif isinstance(self.setting, VarIdent):
            variance = self.setting
        elif self.function == "ident":
            reference = next((group for group, ratio in self.setting.items() if ratio == 1), None)
            if reference is None:
                raise ValueError(f"To fit it, give one level of {self.covariate} the ratio 1.")
            variance = VarIdent(self.covariate, reference)
        elif self.function:
            variance = (VarExp if self.function == "exp" else VarPower)(self.covariate)
        if self.structure == "compound symmetry":
            return variance, CompoundSymmetry(self.within)
        correlation_type = AR1 if self.structure == "ar1" else Unstructured
        return variance, correlation_type(self.time, self.within) if self.is_correlated else None

    def name_fixed_values(self, names: list[str]) -> dict[str, float]:
        """Return the parameters that have numbers, by `fit`'s names. `names` lists R's parameters in that fit."""
        values, given = {}, self.correlation_parameters
        if self.structure in _VISIT_STRUCTURES and given is not None:
            matrix = np.asarray(given)
            sds = np.array([sp.sqrt(x) for x in matrix.diagonal()])
            entries = [*(matrix / np.outer(sds, sds))[np.triu_indices(len(matrix), 1)]]
            if len(entries) != sum(name.startswith("cor(") for name in names):
                raise ValueError(f"The {self.structure} R has {len(matrix)} rows, which is not the number of visits.")
            if self.structure == "unstructured":
                values["residual"], entries = matrix[0, 0], [*(sds[1:] / sds[0]), *entries]
            values |= dict(zip(names[-len(entries) :], entries, strict=True))
        elif self.rho:
            values[names[-1]] = self.rho[0]
        if self.function == "ident" and not isinstance(self.setting, VarIdent):
            labels = {group: str(group).upper() if isinstance(group, bool) else group for group in self.setting}
            reference = next(group for group, ratio in self.setting.items() if ratio == 1)
            values |= {f"ratio {labels[group]}": ratio for group, ratio in self.setting.items() if group != reference}
        elif self.function in ("exp", "power"):
            values[names[0]] = self.setting
        return {name: float(value) for name, value in values.items() if value.is_number}

    def __repr__(self) -> str:
        return f"Residual({', '.join([repr(self.structure), *(f'{k}={v!r}' for k, v in self._settings.items())])})"


def combine_structures(*structures: Residual | CorrelationStructure | VarianceFunction | str | None) -> Residual:
    """Return the one Residual that `structures` describe: at most one correlation and one variance function."""
    parts = [_convert_structure(structure) for structure in structures if structure is not None]
    correlated = [part.structure for part in parts if part.is_correlated]
    if len(correlated) > 1 or sum(part.function is not None for part in parts) > 1:
        raise ValueError("Give at most one correlation structure and one variance function.")
    return Residual(*correlated, **{name: value for part in parts for name, value in part._settings.items()})


def _convert_structure(structure: Residual | CorrelationStructure | VarianceFunction | str) -> Residual:
    match structure:
        case Residual():
            return structure
        case AR1(time, within):
            return Residual("ar1", time=time, within=within or "")
        case CompoundSymmetry(within):
            return Residual("compound symmetry", rho=sp.Symbol("rho"), within=within)
        case Unstructured(time, within):
            return Residual("general", time=time, within=within)
        case VarIdent():
            return Residual(ident=structure)
        case VarExp(column):
            return Residual(exp=column)
        case VarPower(column):
            return Residual(power=column)
    return Residual(structure)


def _validate_cluster_size(n: int) -> None:
    if n > MAX_CLUSTER_SIZE:
        raise ValueError(f"A residual structure takes clusters of up to {MAX_CLUSTER_SIZE} responses, not {n}.")


def _make_entry_symbol(i: int, j: int) -> sp.Symbol:
    return make_variance_symbol(str(i)) if i == j else make_covariance_symbol(i, j)


def _make_correlation_symbol(i: int, j: int) -> sp.Expr:
    return sp.S.One if i == j else sp.Symbol(f"rho_{i},{j}", real=True)


def _join_labels(level: Any) -> Any:
    """Return the label of `level`, which is a tuple if it combines several columns."""
    return "*".join(map(str, level)) if isinstance(level, tuple) else level


def _read_function(function: str | None, given: Any) -> tuple[str, Any]:
    """Return the covariate's name, and δ or each group's ratio of standard deviations."""
    if isinstance(given, VarIdent):
        return given.column, given
    if isinstance(given, str) and function != "ident":
        return given, sp.Symbol("delta", real=True)
    if function == "ident" and is_list(given) and len(given) == 2 and isinstance(given[0], list | tuple):
        given = VarIdent(given[0]).column, given[1]
    if not is_list(given) or len(given) != 2 or not isinstance(given[0], str):
        raise ValueError("Name the covariate first: exp=('age', 0.1), or ident=('plan', {'basic': 1, 'gold': 2}).")
    name, setting = given
    if function != "ident":
        return name, to_exact(setting, "The exponent delta")
    if is_list(setting):
        setting = {g: sp.Symbol(f"delta_{i + 1}", positive=True) if i else 1 for i, g in enumerate(setting)}
    if not isinstance(setting, Mapping) or not setting:
        raise ValueError(f"Give each group's ratio of standard deviations: ident=({name!r}, {{'a': 1, 'b': 2}}).")
    return name, {_join_labels(g): to_positive(ratio, f"The ratio for {g}") for g, ratio in setting.items()}
