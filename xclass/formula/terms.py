"""The parsed form of a model formula."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from xclass.formula.tokenizer import NAME_PATTERN, strip_backticks, tokenize_formula

Term = tuple[str, ...]  # the variables of a main effect or an interaction, as written: ("age", "log(x)")


@dataclass(frozen=True)
class RandomTerm:
    """One random term after nesting is expanded, such as `(1 + x | office:adjuster)`.

    `factors` follow the bar, and `intercept` and `slopes` precede it. `correlated` is false for `||`.
    """

    factors: Term
    intercept: bool = True
    slopes: tuple[Term, ...] = ()
    correlated: bool = True

    @property
    def name(self) -> str:
        return ":".join(self.factors)

    def __str__(self) -> str:
        effects = " + ".join(["1" if self.intercept else "0", *map(":".join, self.slopes)])
        return f"({effects} {'|' if self.correlated else '||'} {self.name})"


@dataclass(frozen=True)
class Formula:
    """The formula `text` with every `*`, `/` and `^` expanded.

    `fixed` is in R's order, with main effects first. `offsets` holds the argument of each `offset(...)`.
    """

    text: str
    response: str | None
    intercept: bool
    fixed: tuple[Term, ...]
    offsets: tuple[str, ...]
    random: tuple[RandomTerm, ...]

    @property
    def factors(self) -> Term:
        """The grouping factors, in order of first mention."""
        return tuple(dict.fromkeys(factor for term in self.random for factor in term.factors))

    @cached_property
    def variables(self) -> Term:
        """Every variable as written, in order of first mention. R names an interaction in this order."""
        return tuple(
            dict.fromkeys(strip_backticks(token) for token in tokenize_formula(self.text) if NAME_PATTERN.match(token))
        )

    def get_fixed_key(self) -> Hashable:
        """Equal for two formulas exactly when their fixed parts have the same terms."""
        return self.intercept, frozenset(map(normalize_term, self.fixed)), normalize_term(self.offsets)

    def get_random_key(self) -> frozenset[Hashable]:
        """Equal for two formulas exactly when they have the same blocks of random effects."""
        blocks: set[Hashable] = set()
        for term in self.random:
            effects = [normalize_term(effect) for effect in ([()] if term.intercept else []) + list(term.slopes)]
            for block in [effects] if term.correlated else [[effect] for effect in effects]:
                blocks.add((frozenset(term.factors), frozenset(block)))
        return frozenset(blocks)


def normalize_term(term: Term) -> frozenset[str]:
    """Return a key for `term` that ignores the order of its variables and their spacing."""
    return frozenset(variable.replace(" ", "") for variable in term)
