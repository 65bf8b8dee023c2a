"""Scenarios and small tables of counts whose variances may not be identified."""

from typing import Any

import numpy as np

from xclass.bank.common.crossed_factors import CountTableScenario
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.identify import Identification

IDENTIFIED_DEFINITION = (
    "*Identified* means that every variance is determined even though the intercept must be estimated too. "
    "Covariance patterns of full rank are not enough by themselves."
)
PAIR_KINDS_RULE = "With the intercept estimated, the three variances are identified when at least three of the four kinds of pair occur."


class IdentifiabilityScenario(CountTableScenario):
    """A study of two factors with a Gaussian model. `str` describes the study and the model."""

    def __str__(self) -> str:
        return (
            f"{super().__str__()} The model is Gaussian, with an intercept, independent random intercepts for "
            f"{self.row_factor} and for {self.column_factor}, and a residual."
        )

    @property
    def variance_names(self) -> tuple[str, str, str]:
        return *self.factors, "residual"

    @property
    def pair_kinds(self) -> dict[str, tuple[str, ...]]:
        """The factors that each kind of pair shares, by the description of that kind."""
        single_factor_kinds = {f"the {factor} only": (factor,) for factor in self.factors}
        return {**single_factor_kinds, "both factors": self.factors, "nothing": ()}

    def identify_variances(self, counts: Any, interaction: bool = False) -> Identification:
        identification: Identification = self.build_model(interaction=interaction).identify(self.build_design(counts))
        return identification

    def list_pair_kinds(self, counts: Any) -> list[str]:
        """Return the keys of `pair_kinds` that occur in `counts`."""
        pair_counts = self.build_design(counts).pairs()
        return [kind for kind, same in self.pair_kinds.items() if pair_counts[frozenset(same)]]

    def describe_pair_kinds(self, counts: Any) -> str:
        """Return a phrase such as "two kinds of pair (shop only, nothing shared)"."""
        kinds = [
            kind.removeprefix("the ").replace("nothing", "nothing shared") for kind in self.list_pair_kinds(counts)
        ]
        number = ["no kind", "one kind", "two kinds", "three kinds", "all four kinds"][len(kinds)]
        return f"{number} of pair ({', '.join(kinds)})" if kinds else f"{number} of pair"


IDENTIFIABILITY_SCENARIOS = [
    IdentifiabilityScenario("the days taken to settle a collision claim", "adjuster", "shop"),
    IdentifiabilityScenario("the months that a liability suit stays open", "lawyer", "judge"),
    IdentifiabilityScenario("the days taken to quote a commercial policy", "underwriter", "broker"),
    IdentifiabilityScenario("the weeks off work after an injury", "employer", "clinic"),
]


def shuffle_table(draw: SeededRandom, counts: Any) -> np.ndarray:
    """Shuffle the rows and columns of `counts`, and transpose it with probability one half."""
    table = np.array(counts).T if draw.choose_item([True, False]) else np.array(counts)
    return table[np.ix_(*(draw.shuffle_items(range(size)) for size in table.shape))]


def draw_table(draw: SeededRandom, pattern: str) -> np.ndarray:
    """Draw a small table of counts with the named pattern, in unshuffled order."""
    if pattern == "diagonal":
        return np.eye(draw.next_integer(3, 4), dtype=int)
    if pattern == "replicated diagonal":
        return np.diag([draw.next_integer(2, 4) for _ in range(draw.next_integer(3, 4))])
    if pattern == "one row":
        return np.ones((1, draw.next_integer(2, 3)), dtype=int)
    if pattern == "chain":
        return np.array([[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, draw.next_integer(0, 1)], [0, 0, 0, 1]])
    nested = np.repeat(np.eye(3, dtype=int), [2, draw.next_integer(1, 2), 1], axis=1)
    if pattern == "replicated nested":
        nested[:, draw.next_integer(0, 3)] *= draw.next_integer(2, 3)
    return nested


def add_to_cell(counts: np.ndarray, i: int, j: int, increment: int) -> np.ndarray:
    """Return a copy of `counts` with `increment` added to cell (`i`, `j`)."""
    new_counts = counts.copy()
    new_counts[i, j] += increment
    return new_counts
