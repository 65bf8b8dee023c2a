"""The fewest extra observations that make a design identified.

Two facts bound the search. A replicate, which is a second response in a filled cell, determines only the residual
variance, whichever cell it is in. So a repair is a set of empty cells and at most one replicate. And when the fixed
part is only an intercept, identifiability depends only on which kinds of pair occur. So empty cells that produce the
same kinds are interchangeable.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any

import numpy as np

from xclass.design import groups
from xclass.design.design import Design
from xclass.exact import contrasts
from xclass.exact.cells import Cell, EmptyLevels, enumerate_cells, filter_by_nesting, label_cell
from xclass.exact.patterns import Layout, compute_echelon, compute_gram

MAX_CELLS = 10_000  # above this, candidates are built from the witness pairs only
MAX_EMPTY_LEVELS = 4  # of one factor; they are interchangeable
MAX_ROWS = 4_000  # that are used to test a repair against fixed factors
MAX_COST = 3_000_000  # roughly microseconds, but counted so that every machine gives the same answer


def find_shortest_repair(layout: Layout, design: Design) -> tuple[list[tuple[Any, ...]], bool]:
    """Return cells that identify an unidentified `design` (empty if none do), and whether the list is minimal."""
    if any(term <= fixed for term in layout.random for fixed in layout.fixed):
        return [], True
    replicate = label_cell(layout, design, layout.get_cells(design, np.arange(1))[0].tolist())
    search = _RepairSearch(layout, design)
    if search.is_repair([], True):
        return [replicate], True
    cells, replicated, proven = search.find_repair()
    return [label_cell(layout, design, cell) for cell in cells] + ([replicate] if replicated else []), proven


def _find_witness_pairs(layout: Layout, design: Design) -> list[tuple[int, int]]:
    """Return, for each term and each factor outside it, two rows that share the term but not the factor, if any do."""
    pairs = [(0, 0)]
    terms = [*layout.fixed, *layout.random, *(frozenset([f]) for f in layout.factors), *layout.outer.values()]
    for term in dict.fromkeys(terms):
        codes = design.codes(term)
        first_rows = groups.find_first_rows(codes)[codes]
        for positions in (design.positions(factor) for factor in layout.factors if factor not in term):
            if (differs := positions != positions[first_rows]).any():
                pairs.append((int(first_rows[differs.argmax()]), int(differs.argmax())))
    return list(dict.fromkeys(pairs))


def _list_candidates(layout: Layout, design: Design, filled: np.ndarray, empty: EmptyLevels) -> tuple[list[Cell], bool]:
    """Return the candidate cells, and whether the list is complete."""
    cells, is_complete = enumerate_cells(layout, filled, empty, MAX_CELLS)
    if is_complete:
        return cells, True
    pairs = np.array(_find_witness_pairs(layout, design))
    cells, is_complete = enumerate_cells(layout, layout.get_cells(design, pairs.ravel()), empty, 1000)
    if not is_complete:
        cell_lists = (enumerate_cells(layout, layout.get_cells(design, pair), empty, 1000)[0] for pair in pairs)
        cells = sorted(set().union(*cell_lists))
    return cells, False


class _RepairSearch:
    """A search over sets of empty cells, in order of size.

    The kind of a pair of responses is the set of factors that they share, as a bitmask. `kind_bits` assigns each kind a
    bit, so a set of kinds is a bitmask too. `cell_kinds` maps a cell to the kinds that it forms with the design,
    `deficits` caches `compute_deficit`, and `cost` counts toward MAX_COST.
    """

    def __init__(self, layout: Layout, design: Design) -> None:
        self.layout, self.design = layout, design
        terms = layout.fixed + layout.random
        self.masks = [sum(1 << layout.factors.index(factor) for factor in term) for term in terms]
        self.basis = list(compute_echelon(compute_gram(design, terms)).values())
        self.kind_bits = {(1 << len(layout.factors)) - 1: 1}  # the kind that a replicate makes
        self.deficits: dict[int, int] = {}
        self.cell_kinds: dict[Cell, int] = {}
        self.cost = 0
        self.filled = layout.find_filled_cells(design)
        self.empty = [levels[:MAX_EMPTY_LEVELS] for levels in layout.find_empty_levels(design)]
        self.sample = self.filled[:MAX_ROWS]
        self.replicated = len(self.filled) < design.n
        # Fixed factors are tested on a sample of a big design: a repair found is sound, but one may be missed.
        self.sampled = len(layout.fixed) > 1 and len(self.filled) > MAX_ROWS

    def classify_pairs(self, cell: Cell, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the bits of the distinct kinds that `cell` forms with `others`, and each row's index into them."""
        self.cost += 50 + len(others) // 5
        shared, inverse = np.unique((others == cell) @ (1 << np.arange(len(cell))), return_inverse=True)
        bits = [self.kind_bits.setdefault(kind, 1 << len(self.kind_bits)) for kind in shared.tolist()]
        return np.array(bits, object), inverse

    def collect_kinds(self, cells: list[Cell]) -> int:
        """Return the set of kinds that `cells` form with the design and with each other."""
        kinds = 0
        for i, cell in enumerate(cells):
            kinds |= self.cell_kinds[cell] | (sum(self.classify_pairs(cell, np.array(cells[:i]))[0]) if i else 0)
        return kinds

    def compute_deficit(self, kinds: int) -> int:
        """Return the rank deficiency of the variances' equations after the set `kinds` is added."""
        if kinds not in self.deficits:
            self.cost += 20 * len(self.masks)
            added = [kind for kind, bit in self.kind_bits.items() if kinds & bit]
            pivots = compute_echelon(self.basis + [[*(int(m & kind == m) for m in self.masks), 0] for kind in added])
            self.deficits[kinds] = sum(i not in pivots for i in range(len(self.layout.fixed), len(self.masks) + 1))
        return self.deficits[kinds]

    def is_repair(self, cells: list[Cell], replicate: bool) -> bool:
        """Return whether adding `cells`, and a replicate if `replicate`, identifies the design."""
        if self.compute_deficit(self.collect_kinds(cells) | replicate):
            return False
        if len(self.layout.fixed) == 1:
            return True
        rows = np.vstack([self.sample, *cells, self.sample[: int(replicate or self.replicated)]])
        self.cost += 500 + len(rows)
        labels = {factor: self.design.levels(factor) for factor in self.layout.factors}
        return all(contrasts.find_determined(self.layout, Design(labels, dict(zip(labels, rows.T, strict=True)))))

    def rank_empty_cells(self, cells: list[Cell]) -> list[Cell]:
        """Return the empty cells among `cells` by increasing deficit, and record their `cell_kinds`."""
        grid = np.array(cells)
        # Levels that occur in no candidate are equivalent. Merging them reduces a large design to a few rows.
        merged = [np.where(np.isin(column, grid[:, j]), column + 1, 0) for j, column in enumerate(self.filled.T)]
        others = self.filled[groups.find_first_rows(groups.combine_codes(merged, len(self.filled)))]
        if self.sampled:
            self.sample = np.unique(np.vstack([self.sample, others]), axis=0)
        occupied = set(map(tuple, others.tolist()))
        self.cell_kinds = {cell: sum(self.classify_pairs(cell, others)[0]) for cell in cells if cell not in occupied}
        return sorted(self.cell_kinds, key=lambda cell: self.compute_deficit(self.cell_kinds[cell]))

    def generate_subsets(self, cells: list[Cell], size: int, replicate: bool) -> Iterator[list[Cell]]:
        """Yield each subset of `size` cells whose deficit is 0, until `cost` exceeds MAX_COST."""
        grid, single_kinds = np.array(cells), np.array([self.cell_kinds[cell] for cell in cells], dtype=object)
        for start in combinations(range(len(cells) - 1), size - 1):
            if self.cost > MAX_COST:
                return
            chosen, offset = [cells[i] for i in start], start[-1] + 1 if start else 0
            kinds = single_kinds[offset:] | (self.collect_kinds(chosen) | replicate)
            for cell in chosen:
                bits, inverse = self.classify_pairs(cell, grid[offset:])
                kinds |= bits[inverse]
            sufficient = {mask for mask in set(kinds.tolist()) if not self.compute_deficit(mask)}
            for last, mask in zip(islice(cells, offset, None), kinds, strict=True) if sufficient else ():
                if mask in sufficient and self.cost <= MAX_COST:
                    yield [*chosen, last]

    def find_repair(self) -> tuple[list[Cell], bool, bool]:
        """Return the empty cells to fill, whether to add a replicate, and whether the repair is proven shortest."""
        layout = self.layout
        cells, is_complete = _list_candidates(layout, self.design, self.filled, self.empty)
        cells = self.rank_empty_cells(cells)
        # With two factors, the cells built from the witness pairs produce every possible kind.
        is_complete = (is_complete or (len(layout.factors) <= 2 and len(layout.fixed) == 1)) and not self.sampled
        if not cells or not self.is_repair(cells, True):
            return [], False, is_complete
        needs_replicate = not self.replicated and not self.is_repair(cells, False)
        is_required = needs_replicate and (is_complete or frozenset(layout.factors) in layout.random)
        self.cost = 0
        for size in range(1 + needs_replicate, len(cells) + 2):
            for replicate in [True] if needs_replicate else [False] if self.replicated or size == 1 else [False, True]:
                for chosen in self.generate_subsets(cells, size - replicate, replicate):
                    self.cost += 10
                    if filter_by_nesting(layout, self.empty, chosen) == chosen and self.is_repair(chosen, replicate):
                        is_shortest = (is_complete and self.cost <= MAX_COST) or size == 1 + is_required
                        return sorted(chosen), replicate, is_shortest
            if self.cost > MAX_COST:
                return *self.prune_cells(filter_by_nesting(layout, self.empty, cells)), False
        return [], False, is_complete

    def prune_cells(self, cells: list[Cell]) -> tuple[list[Cell], bool]:
        """Return a subset of `cells` that repairs the design, found greedily, and whether it needs a replicate."""
        if not self.is_repair(cells, True):
            return [], False
        step = len(cells)
        while step := step // 2:
            for start in reversed(range(0, len(cells), step)):
                if self.is_repair(subset := cells[:start] + cells[start + step :], True):
                    cells = subset
        return sorted(cells), not self.is_repair(cells, False)
