"""Responses that share labels: counts of pairs, and connected components."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from xclass.design import groups
from xclass.formatting import escape_markdown, format_table, join_words

MAX_FACTORS = 16  # 2^16 subsets of factors


class Pairs(Counter[frozenset[str]]):
    """Counts of pairs of responses, by the set of factors that they share. A set that never occurs counts 0."""

    factors: tuple[str, ...] = ()

    def _repr_markdown_(self) -> str:
        factors, subsets = self.factors, list(self)
        if 0 < len(factors) <= 3:
            subsets = [frozenset(subset) for size in range(len(factors) + 1) for subset in combinations(factors, size)]
        rows = [(self._format_subset(subset), self[subset]) for subset in subsets]
        return format_table(["The two responses share", "Pairs"], [*rows, ("**Total**", self.total())])

    def _format_subset(self, subset: frozenset[str]) -> str:
        names = [escape_markdown(name) for name in self.factors or sorted(subset) if name in subset]
        return join_words(names) + (" only" if len(subset) < len(self.factors) else "") if subset else "nothing"

    def __repr__(self) -> str:
        return "Pairs({" + ", ".join(f"{tuple(sorted(subset))}: {count}" for subset, count in self.items()) + "})"


def count_pairs(factors: tuple[str, ...], get_codes: groups.CodeGetter) -> Pairs:
    """Return the number of pairs of responses that share exactly each subset of `factors`."""
    if len(factors) > MAX_FACTORS:
        raise ValueError(f"Pairs can be counted for at most {MAX_FACTORS} factors. Make a design with fewer.")
    counts: dict[frozenset[str], int] = {}

    def count_supersets(shared: tuple[str, ...], codes: np.ndarray, start: int) -> None:
        if pair_count := groups.count_tied_pairs(codes):
            counts[frozenset(shared)] = pair_count
            for i in range(start, len(factors)):
                subset, columns = (*shared, factors[i]), [codes, get_codes(factors[i])]
                # `get_codes` caches, which is worth the memory only for one or two factors.
                finer_codes = get_codes(subset) if len(subset) < 3 else groups.combine_codes(columns, len(codes))
                count_supersets(subset, finer_codes, i + 1)

    count_supersets((), get_codes(()), 0)
    for factor in factors:  # inclusion-exclusion turns "at least these" into "exactly these"
        for subset in counts:
            if factor not in subset:
                counts[subset] -= counts.get(subset | {factor}, 0)
    pairs = Pairs({subset: counts[subset] for subset in sorted(counts, key=len) if counts[subset]})
    pairs.factors = factors
    return pairs


def label_connected_components(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Return the index of each response's connected component, given each factor's group codes."""
    components = columns[0]
    for codes in columns[1:]:
        nodes = codes + components.max() + 1
        graph = coo_array((np.ones(len(codes), dtype=bool), (components, nodes)), shape=(int(nodes.max()) + 1,) * 2)
        components = connected_components(graph, directed=False)[1][components].astype(np.int64)
    return components


def list_components(levels: groups.Levels, positions: groups.Positions) -> list[groups.Levels]:
    """Return the labels of each factor in each connected component."""
    codes = {factor: groups.renumber_codes(column) for factor, column in positions.items()}
    indices = label_connected_components(list(codes.values()))
    components: list[dict[str, Any]] = [{factor: [] for factor in levels} for _ in range(indices.max() + 1)]
    for factor in levels:
        rows = groups.find_first_rows(codes[factor])
        for index, position in zip(indices[rows].tolist(), positions[factor][rows].tolist(), strict=True):
            components[index][factor].append(levels[factor][position])
    return [{factor: tuple(labels) for factor, labels in component.items()} for component in components]
