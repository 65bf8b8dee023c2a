"""The level equations and the combined equation of a nested model, as LaTeX."""

from dataclasses import dataclass

from xclass.exact.effects import RandomEffects, get_fixed_columns
from xclass.exact.levels import get_top_level
from xclass.exact.rows import get_column_name, parse_transform
from xclass.exact.symbols import escape_latex
from xclass.formula.terms import Formula, Term


@dataclass(frozen=True)
class _Summand:
    """One product in the combined equation: a β, or the u of some level, times covariates."""

    covariates: Term
    level: int | None = None


class EquationWriter:
    """Builds `coefficients`, `combined` and `levels`, as `Equations` defines them.

    `hierarchy` lists the grouping terms, innermost first. `level` maps each covariate to its level, and `letters` has
    one subscript for each level.
    """

    def __init__(self, formula: Formula, hierarchy: list[RandomEffects], level: dict[str, int], letters: str) -> None:
        self._level, self._letters = level, letters
        fixed = sorted(get_fixed_columns(formula), key=lambda term: (len(term), get_top_level(term, level)))
        summands = [_Summand(term) for term in fixed]
        for at_level, effects in reversed(list(enumerate(hierarchy, start=2))):
            summands += [_Summand(column, at_level) for column in effects.columns]
        self._indices: dict[frozenset[str], int] = {frozenset(): 0}
        for summand in summands:
            self._indices.setdefault(frozenset(summand.covariates), len(self._indices))

        response = formula.response or "Y"
        left = self._format_covariate("Y" if response == "y" else response, 1)
        residual = rf"\varepsilon_{{{self._letters}}}"
        self.coefficients = {get_column_name(term): self._format_coefficient(_Summand(term)) for term in fixed}
        products = [self._format_product(self._format_coefficient(summand), summand.covariates) for summand in summands]
        self.combined = f"{left} = {' + '.join([*products, residual])}"
        self.levels: dict[int, list[str]] = {at_level: [] for at_level in range(1, len(letters) + 1)}
        self._add_equations(left, summands, 1, ())
        self.levels[1][0] += f" + {residual}"

    def _add_equations(self, left: str, summands: list[_Summand], level: int, parent: Term) -> None:
        """Add the equation at `level` for `left`, the coefficient of `parent`, and those of its own coefficients."""
        by_covariates: dict[Term, list[_Summand]] = {}
        for summand in summands:
            if summand.level != level:
                variables = tuple(variable for variable, measured in self._level.items() if measured == level)
                by_covariates.setdefault(tuple(v for v in variables if v in summand.covariates), []).append(summand)
        products = []
        for covariates, group in sorted(by_covariates.items(), key=lambda item: self._get_index(parent + item[0])):
            if len(group) == 1 and group[0].level is None and get_top_level(group[0].covariates, self._level) <= level:
                coefficient = self._format_coefficient(group[0])
            else:
                coefficient = f"b_{{{self._get_index(parent + covariates)}{self._format_subscript(level + 1)}}}"
                self._add_equations(coefficient, group, level + 1, parent + covariates)
            products.append(self._format_product(coefficient, covariates))
        products += [self._format_coefficient(summand) for summand in summands if summand.level == level]
        self.levels[level].append(f"{left} = {' + '.join(products)}")

    def _get_index(self, term: Term) -> int:
        return self._indices.setdefault(frozenset(term), len(self._indices))

    def _format_subscript(self, level: int) -> str:
        return "|".join(self._letters[level - 1 :])

    def _format_coefficient(self, summand: _Summand) -> str:
        index, level = self._get_index(summand.covariates), summand.level
        return rf"\beta_{{{index}}}" if level is None else f"u_{{{index}{self._format_subscript(level)}}}"

    def _format_covariate(self, variable: str, level: int) -> str:
        name, transform = parse_transform(variable)
        symbol = f"{name if len(name) == 1 and name.isalpha() else escape_latex(name)}_{{{self._letters[level - 1 :]}}}"
        if isinstance(transform, int):
            return symbol if transform == 1 else f"{symbol}^{transform}"
        return rf"\sqrt{{{symbol}}}" if transform == "sqrt" else rf"\{transform}({symbol})"

    def _format_product(self, coefficient: str, covariates: Term) -> str:
        return r"\,".join([coefficient, *(self._format_covariate(name, self._level[name]) for name in covariates)])
