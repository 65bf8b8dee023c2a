"""Designs whose random intercepts have symbolic variances, for exercises that ask for a formula."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from xclass.bank.seeded_random import SeededRandom

_A, _B, _C = sp.symbols("a b c", positive=True)


@dataclass(frozen=True)
class SymbolicPair:
    """Two claim files in a design with symbolic variances.

    Attributes:
        design: The sentences that describe the random intercepts.
        formula: The random terms, in lme4's notation.
        variances: The symbol of each random term's variance.
        description: What the two files have in common, such as "the same adjuster".
        same: The factors that they share, as `Model.covariance` takes them.
        shared_effects: The effects that they share, in words.
        misread_variance: The shared variance under a plausible misreading of the design.
    """

    design: str
    formula: str
    variances: dict[str, Any]
    description: str
    same: tuple[str, ...]
    shared_effects: str
    misread_variance: Any

    @property
    def total_variance(self) -> Any:
        return sum(self.variances.values())


_NESTED = (
    "Each adjuster belongs to one office. The random intercepts have variance $a$ for offices and $b$ for adjusters.",
    "(1 | office/adjuster)",
    {"office": _A, "adjuster": _B},
)
_THREE_NESTED = (
    "Each adjuster belongs to one office, and each office to one region. The random intercepts have variance $a$ for "
    "regions, $b$ for offices and $c$ for adjusters.",
    "(1 | region/office/adjuster)",
    {"region": _A, "office": _B, "adjuster": _C},
)
_CROSSED = (
    "Adjusters and auditors are crossed. The random intercepts have variance $a$ for adjusters and $b$ for auditors.",
    "(1 | adjuster) + (1 | auditor)",
    {"adjuster": _A, "auditor": _B},
)
_INTERACTION = (
    "Adjusters and auditors are crossed. The random intercepts have variance $a$ for adjusters, $b$ for auditors and "
    "$c$ for each combination of the two.",
    "(1 | adjuster) + (1 | auditor) + (1 | adjuster:auditor)",
    {"adjuster": _A, "auditor": _B, "adjuster:auditor": _C},
)
_OFFICE_ONLY = "the same office and different adjusters"
_ADJUSTER_ONLY = "the same adjuster and different auditors", ("adjuster",), "only the adjuster's effect"
_AUDITOR_ONLY = "the same auditor and different adjusters", ("auditor",), "only the auditor's effect"
_SAME_CELL = "the same adjuster and the same auditor", ("adjuster", "auditor")
_PAIRS = [
    SymbolicPair(*_NESTED, _OFFICE_ONLY, ("office",), "only the office's effect", _B),
    SymbolicPair(*_NESTED, "the same adjuster", ("adjuster",), "the adjuster's effect and so the office's too", _B),
    SymbolicPair(*_THREE_NESTED, "the same region and different offices", ("region",), "only the region's effect", _B),
    SymbolicPair(*_THREE_NESTED, _OFFICE_ONLY, ("office",), "the office's effect and so the region's too", _B),
    SymbolicPair(
        *_THREE_NESTED, "the same adjuster", ("adjuster",), "the adjuster's, office's and region's effects", _C
    ),
    SymbolicPair(*_CROSSED, *_ADJUSTER_ONLY, _B),
    SymbolicPair(*_CROSSED, *_AUDITOR_ONLY, _A),
    SymbolicPair(*_CROSSED, *_SAME_CELL, "both effects", _A),
    SymbolicPair(*_INTERACTION, *_ADJUSTER_ONLY, _A + _C),
    SymbolicPair(*_INTERACTION, *_AUDITOR_ONLY, _B + _C),
    SymbolicPair(*_INTERACTION, *_SAME_CELL, "both factors' effects and the combination's", _A + _B),
]


def draw_symbolic_pair(draw: SeededRandom) -> SymbolicPair:
    """Draw a nested or crossed design, and a pair of files that share at least one of its effects."""
    return draw.choose_item(_PAIRS)
