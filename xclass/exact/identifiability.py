"""Which variances a design can determine, in exact arithmetic."""

from functools import cached_property
from typing import Any

import sympy as sp

from xclass.design.design import Design
from xclass.exact import contrasts
from xclass.exact.patterns import build_layout, compute_echelon, compute_gram
from xclass.exact.repairs import find_shortest_repair
from xclass.exact.values import Variances
from xclass.formula.terms import Formula


class IdentifiabilityAnalysis:
    """Identifiability of the variances θ in V = Σ θ_t Z_t Z_t' + σ² I, for random intercepts on `design`.

    `names` lists the random terms and then the residual. `rank` is the dimension of the span of their patterns Z_t Z_t'
    and I. `undetermined` names the variances that the error contrasts do not determine, and `identified` is true if
    there are none. `symbols` and `variances` are the model's, by name.
    """

    def __init__(self, formula: Formula, design: Design, symbols: Variances, variances: Variances) -> None:
        self.design, self.symbols, self.variances = design, symbols, variances
        self.layout = build_layout(formula, design)
        self.names = (*(term.name for term in formula.random), "residual")
        self._basis = compute_echelon(compute_gram(design, self.layout.random))
        self.rank = len(self._basis)
        determined = contrasts.find_determined(self.layout, design)
        self.undetermined = tuple(name for i, name in enumerate(self.names) if not determined[i])
        self.identified = not self.undetermined

    @cached_property
    def estimable(self) -> list[sp.Expr]:
        """A basis for the combinations of variances that V determines."""
        symbols = [self.symbols[name] for name in self.names]
        return [sp.Add(*(k * s for k, s in zip(row, symbols, strict=True) if k)) for row in self._basis.values()]

    @cached_property
    def swallowed(self) -> tuple[str, ...]:
        """The terms whose effects the fixed part absorbs entirely."""
        absorbed = contrasts.find_absorbed(self.layout, self.design) if self.undetermined else []
        return tuple(name for name, is_absorbed in zip(self.names, absorbed, strict=False) if is_absorbed)

    @cached_property
    def _repair(self) -> tuple[list[tuple[Any, ...]], bool]:
        return ([], True) if self.identified else find_shortest_repair(self.layout, self.design)

    @property
    def repairs(self) -> list[tuple[Any, ...]]:
        """A shortest list of cells that, with one more observation each, make the design identified."""
        return list(self._repair[0])

    @property
    def shortest(self) -> bool:
        """False if the search reached a limit before it proved that `repairs` is a shortest list."""
        return self._repair[1]

    @cached_property
    def twins(self) -> tuple[dict[str, sp.Expr], dict[str, sp.Expr]] | None:
        """Two different sets of variances with the same V, or None. The first is `variances`, if those are usable."""
        free = next((i for i in range(len(self.names)) if i not in self._basis), None)
        if free is None:
            return None
        direction = [sp.Integer(i == free) for i in range(len(self.names))]
        for pivot, row in self._basis.items():
            direction[pivot] = sp.Rational(-row[free], row[pivot])
        start = [self.variances[name] for name in self.names]
        if not all(value.is_number and (value > 0 or not k) for value, k in zip(start, direction, strict=True)):
            start = [sp.Rational(2 if k < 0 else 1, 5) for k in direction]
        step = min(value / -k for value, k in zip(start, direction, strict=True) if k < 0) / 2
        shifted = [value + step * k for value, k in zip(start, direction, strict=True)]
        return dict(zip(self.names, start, strict=True)), dict(zip(self.names, shifted, strict=True))
