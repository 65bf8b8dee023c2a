"""One nested model written two ways: level by level, and combined."""

from collections.abc import Mapping

from xclass.exact.display.equations import EquationWriter
from xclass.exact.levels import combine_levels, read_covariate_levels, read_hierarchy
from xclass.formula.parser import parse_formula


class Equations:
    """The equations of a nested model, such as `Equations("y ~ x * w + (x | office)", level={"x": 1, "w": 2})`.

    `level` maps each covariate to the level at which it is measured, where level 1 is the single response.
    `subscripts` has a letter for each level, level 1 first. The results are LaTeX: `levels` maps each level to its
    equations, `combined` is the single equation, and `coefficients` maps each fixed term to its β.
    """

    def __init__(self, formula: str, level: Mapping[str, int] | None = None, subscripts: str = "ijk") -> None:
        parsed = parse_formula(formula)
        hierarchy = read_hierarchy(parsed)
        self.formula, self.depth = parsed.text, len(hierarchy) + 1
        if not isinstance(subscripts, str) or not subscripts.isalpha() or len(set(subscripts)) < self.depth:
            raise ValueError(f"subscripts needs {self.depth} different letters, level 1 first, like 'ijk' or 'tij'.")
        self._level = read_covariate_levels(parsed, level, hierarchy)
        writer = EquationWriter(parsed, hierarchy, self._level, subscripts[: self.depth])
        self.coefficients, self.combined, self.levels = writer.coefficients, writer.combined, writer.levels

    @classmethod
    def combine(
        cls, first: str, *higher: Mapping[str, str], level: Mapping[str, int] | None = None, subscripts: str = "ijk"
    ) -> Equations:
        """Return the model with level-1 equation `first`. Each of `higher` maps a term to its coefficient's equation.

        Equations.combine("y ~ x", {"intercept": "w + (1 | office)", "x": "w"}, level={"x": 1, "w": 2})
        """
        return cls(combine_levels(first, higher, level), level, subscripts)

    def _repr_markdown_(self) -> str:
        parts = [(f"Level {level}", lines) for level, lines in self.levels.items()] + [("Combined", [self.combined])]
        return "\n\n".join(f"**{title}**" + "".join(f"\n\n$${line}$$" for line in lines) for title, lines in parts)

    def __repr__(self) -> str:
        return f"Equations({self.formula!r}, level={self._level})"
