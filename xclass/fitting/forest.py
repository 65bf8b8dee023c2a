"""Which groups are eliminated level by level, and in what order.

Nested groups form a forest, in which a level's parent is the level that contains it. A tier is all the nodes at one
depth. Eliminating a level changes only the equations of its ancestors and of the dense system, so the time is linear in
the number of levels. Nesting is read from the labels, not from the formula.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from xclass.fitting.blocks import IndexMap
from xclass.fitting.frame import Group

MAX_DENSE_WIDTH = 4000  # random effects outside the forest, plus coefficients
MIN_NESTED_OPERATIONS = 1_500_000  # multiplications in the dense system, from which more than one tier is faster
BLOCK_COST = 5  # multiplications in the dense system that take as long as one in a block
MAX_BLOCK_SIZE = 100  # effects in one block, if it includes groups that are crossed within its level
_MAX_BLOCK_ENTRIES = 50_000_000  # likewise, in all the blocks that the innermost levels and their ancestors form


class Member(NamedTuple):
    """A `group` in a tier. Its level j is the `slots[j]`-th of those inside the tier's level `owners[j]`."""

    group: Group
    owners: np.ndarray
    slots: np.ndarray
    slot_count: int

    @property
    def size(self) -> int:
        """The number of effects that the group adds to each block."""
        return self.slot_count * len(self.group.effects)


class Tier:
    """The m levels of `group`, each with a block of r effects.

    A block has the level's own effects. It also has those of any group that is nested in `group` but crossed with an
    inner tier, such as `office:year` beside `office:adjuster`. Slots that a level does not fill have columns of zeros.

    Attributes:
        members: The groups in a block, in order, with `group` first.
        parents: The map from each level to its level in the next tier, or None for the outermost tier.
        span: The tier's columns of U.
    """

    def __init__(self, members: list[Member], parent: Group | None, start: int) -> None:
        self.members, self.group = members, members[0].group
        self.m, self.r = self.group.level_count, sum(member.size for member in members)
        self.parents = IndexMap(parent.codes[self.group.representative_rows], parent.level_count) if parent else None
        self.span = slice(start, start + sum(count_effects(member.group) for member in members))
        self._rows: dict[str, np.ndarray] = {}  # for each member, the row in a block of each slot's effects
        offset = 0
        for member in members:
            self._rows[member.group.name] = np.arange(offset, offset := offset + member.size).reshape(
                member.slot_count, -1
            )
        if self.r > 1:
            indices = [self._rows[group.name][slots] * self.m + owners[:, None] for group, owners, slots, _ in members]
            self._block_indices = np.concatenate(indices, axis=None)
            self._column_indices = np.full(self.r * self.m, start)  # an empty slot's value affects no other
            self._column_indices[self._block_indices] = np.arange(start, self.span.stop)

    def build_values(self) -> np.ndarray:
        """Return each row's covariates for the effects in its level's block; n x r."""
        if len(self.members) == 1:
            return self.group.values
        values = np.zeros((len(self.group.codes), self.r))
        for group, _, slots, _ in self.members:
            np.put_along_axis(values, self._rows[group.name][slots[group.codes]], group.values, axis=1)
        return values

    def build_G(self, G: dict[str, np.ndarray]) -> np.ndarray:
        """Return one block's covariance (k x r x r), from that of each group by name (k x effects x effects)."""
        if len(self.members) == 1:
            return G[self.group.name]
        matrix = np.zeros((len(G[self.group.name]), self.r, self.r))
        for name, rows in self._rows.items():
            matrix[:, rows[:, :, None], rows[:, None]] = G[name][:, None]
        return matrix

    def split_gradient(self, gradient: np.ndarray) -> dict[str, np.ndarray]:
        """Return the gradient in each group's G by name, from the `gradient` in the result of `build_G`."""
        if len(self.members) == 1:
            return {self.group.name: gradient}
        return {name: gradient[:, rows[:, :, None], rows[:, None]].sum(axis=1) for name, rows in self._rows.items()}

    def select_levels(self, blocks: np.ndarray, member: Member) -> np.ndarray:
        """Return the part of `blocks` (r x r x m) for each level of `member`; levels x effects x effects."""
        rows = self._rows[member.group.name][member.slots]
        return blocks[rows[:, :, None], rows[:, None], member.owners[:, None, None]]

    def gather_blocks(self, vectors: np.ndarray) -> np.ndarray:
        """Return the tier's entries of `vectors` (k x count x U's columns); k x count x r x m."""
        if self.r == 1:
            return vectors[:, :, None, self.span]
        return vectors.take(self._column_indices, axis=2).reshape(*vectors.shape[:2], self.r, self.m)

    def flatten_blocks(self, blocks: np.ndarray) -> np.ndarray:
        """Return `blocks` (k x count x r x m) laid out as the tier's columns of U."""
        if self.r == 1:
            return blocks[:, :, 0]
        return blocks.reshape(*blocks.shape[:2], self.r * self.m).take(self._block_indices, axis=2)


def count_effects(group: Group) -> int:
    return group.level_count * len(group.effects)


def build_tiers(groups: list[Group], series: np.ndarray | None, coefficient_count: int) -> list[Tier]:
    """Return the tiers that leave the fewest of `groups`' effects to the dense system, from the innermost out.

    `series` has each row's series code if the residuals are correlated. That ties a group's levels together unless each
    series is inside one level.
    """
    eligible = [group for group in groups if series is None or _is_nested(series, group.codes)]
    if not eligible:
        return []
    chain = [max(eligible, key=count_effects)]
    total = sum(map(count_effects, groups)) + coefficient_count
    width = total - count_effects(chain[0])
    is_large = (count_effects(chain[0]) + 3 * width) * width**2 >= MIN_NESTED_OPERATIONS
    if is_large:
        chain = _find_largest_chain(eligible)
    members = [[Member(g, np.arange(g.level_count), np.zeros(g.level_count, int), 1)] for g in chain]
    if is_large:
        for group in sorted(groups, key=count_effects, reverse=True):
            if all(group is not each for each in chain):
                eliminated = sum(count_effects(member.group) for tier in members for member in tier)
                _add_crossed_member(members, group, total - eliminated)
    tiers: list[Tier] = []
    for each, parent in zip(members, [*chain[1:], None], strict=True):
        tiers.append(Tier(each, parent, tiers[-1].span.stop if tiers else 0))
    return tiers


def _find_largest_chain(groups: list[Group]) -> list[Group]:
    """Return the sequence of `groups`, each nested in the next, that has the most effects."""
    groups = sorted(groups, key=lambda group: -group.level_count)

    def select_largest(chains: list[list[Group]]) -> list[Group]:
        return max(chains, key=lambda chain: sum(map(count_effects, chain)), default=[])

    @cache
    def find_chain_from(index: int) -> list[Group]:
        outer = [j for j in range(index + 1, len(groups)) if groups[index].is_constant_within(groups[j].codes)]
        return [groups[index], *select_largest(list(map(find_chain_from, outer)))]

    return select_largest(list(map(find_chain_from, range(len(groups)))))


def _add_crossed_member(members: list[list[Member]], group: Group, dense_width: int) -> None:
    """Add `group` to the `members` of the innermost tier that it is nested in, unless the dense system is cheaper.

    `dense_width` is the size of the dense system with `group` in it.
    """
    for depth, tier in enumerate(members):
        if group.is_constant_within((outer := tier[0].group).codes):
            owners = outer.codes[group.representative_rows]
            counts, slots = np.bincount(owners), np.empty_like(owners)
            slots[owners.argsort(kind="stable")] = np.arange(len(owners)) - np.repeat(counts.cumsum() - counts, counts)
            member = Member(group, owners, slots, int(counts.max()))
            sizes = [sum(each.size for each in others) for others in members]
            sizes[depth] += member.size
            entries = members[0][0].group.level_count * sum(sizes) ** 2
            operations = 10 * entries + outer.level_count * sizes[depth] ** 3
            is_cheaper = BLOCK_COST * operations < count_effects(group) * dense_width**2
            is_within_limits = sizes[depth] <= MAX_BLOCK_SIZE and entries <= _MAX_BLOCK_ENTRIES
            if is_within_limits and (is_cheaper or dense_width > MAX_DENSE_WIDTH):
                tier.append(member)
            return


def _is_nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Return whether the rows with each `inner` code all have the same `outer` code."""
    outer_by_inner = np.empty(inner.max() + 1, int)
    outer_by_inner[inner] = outer
    return bool((outer_by_inner[inner] == outer).all())
