"""Diagnosis of a design: nesting, crossing, connection, replication and gaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from xclass.design import groups
from xclass.design.gaps import MIN_LEVELS, correlate_gaps
from xclass.design.sharing import label_connected_components
from xclass.formatting import escape_markdown, format_count, join_words
from xclass.tables.phrases import format_first_items

UNEVEN_PARTNER_RATIO = 3  # the most partners that a level has, as a multiple of the fewest
MIN_REPLICATED_SHARE = 0.25  # of the filled cells
SIGNIFICANCE_LEVEL = 0.05


class Finding(str):
    """A few sentences about a design. `kind` is its category, as listed in docs/designs.md."""

    kind: str

    def __new__(cls, text: str, kind: str = "") -> Finding:
        finding = super().__new__(cls, text)
        finding.kind = kind
        return finding


class Diagnosis(tuple[Finding, ...]):
    """The findings on a design. `kinds` lists each kind once, in order."""

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(finding.kind for finding in self))

    def _repr_markdown_(self) -> str:
        return "\n".join(f"- {escape_markdown(finding)}" for finding in self)

    def __repr__(self) -> str:
        return "\n".join(f"- {finding}" for finding in self)


def _format_subject(factor: str, labels: tuple[Any, ...], mask: np.ndarray) -> str:
    """Return the start of a sentence on the levels in `mask`: `2 levels of office (O1 and O4) have`."""
    names = [labels[i] for i in np.flatnonzero(mask).tolist()]
    verb = "has" if len(names) == 1 else "have"
    return f"{format_count(len(names), 'level')} of {factor} ({format_first_items(names)}) {verb}"


def _check_levels(factor: str, labels: tuple[Any, ...], positions: np.ndarray) -> Iterator[Finding]:
    sizes = np.bincount(positions, minlength=len(labels))
    if (sizes == 0).any():
        yield Finding(f"{_format_subject(factor, labels, sizes == 0)} no data, and so no part in a fit.", "empty level")
    if sizes.max() == len(positions):
        yield Finding(
            f"Only one level of {factor} has data, so its effect cannot be told from the intercept.", "one level"
        )
    if (sizes == 1).any():
        result = "cannot be told from the residual" if sizes.max() == 1 else "is poorly known at such a level"
        yield Finding(
            f"{_format_subject(factor, labels, sizes == 1)} only one response, so the {factor} effect {result}.",
            "one response",
        )
    spellings: dict[str, object] = {}
    for label in labels:
        if (similar := spellings.setdefault(str(label).strip().rstrip(".").casefold(), label)) is not label:
            yield Finding(
                f"The {factor} labels {similar!r} and {label!r} look alike but count as different levels. "
                "If they mean the same thing, write them the same way.",
                "similar labels",
            )
            break


@dataclass(frozen=True)
class _FactorSide:
    """One factor of a pair. `partner_counts` is the number of levels of `other` that each of its levels meets."""

    factor: str
    other: str
    labels: tuple[Any, ...]
    positions: np.ndarray
    partner_counts: np.ndarray


def _describe_nesting(sides: list[_FactorSide]) -> Finding:
    inner, outer = sides[0].factor, sides[0].other
    if len(sides) == 2:
        return Finding(
            f"Each {inner} has one partner {outer}, and the other way around. That is consistent with nesting in "
            "either direction: the two factors form the same groups, so their effects are confounded.",
            "confounded",
        )
    return Finding(
        f"Each {inner} occurs with only one {outer}, which is consistent with nesting of {inner} in {outer}. "
        "Counts cannot prove it: ask whether the other combinations are impossible or just unobserved.",
        "nesting",
    )


def _check_partners(side: _FactorSide) -> Iterator[Finding]:
    factor, other, labels, partners = side.factor, side.other, side.labels, side.partner_counts
    if (partners == 1).any():
        yield Finding(
            f"{_format_subject(factor, labels, partners == 1)} only one partner {other}. "
            f"There, only the rest of the data can tell the {factor} effect from the {other} effect.",
            "one partner",
        )
    fewest, most = partners[partners > 0].min(), partners.max()
    if most >= UNEVEN_PARTNER_RATIO * fewest:
        yield Finding(
            f"Partner counts are very uneven: one {factor} meets {format_count(most, 'level')} of {other} "
            f"and another meets {fewest:,}. The well-connected levels carry most of the information.",
            "uneven partners",
        )


def _describe_crossing(sides: list[_FactorSide]) -> Iterator[Finding]:
    a, b = (side.factor for side in sides)
    filled, cells = int(sides[0].partner_counts.sum()), len(sides[0].labels) * len(sides[1].labels)
    state = "complete: every cell has a response"
    if filled < cells:
        state = f"incomplete, with {format_count(cells - filled, 'empty cell')} out of {cells:,}"
    yield Finding(
        f"Some levels of {a} meet several of {b}, and the other way around, which is consistent with crossing. "
        f"The table is {state}.",
        "incomplete" if filled < cells else "complete",
    )
    yield Finding(
        f"Could the labels be recycled? If {b} {sides[1].labels[sides[1].positions[0]]} means a different {b} under "
        f"each {a} (or the reverse), the factors only look crossed, and the data alone cannot tell. "
        f"The cure is unique labels or explicit nesting: (1 | {a}/{b}).",
        "recycled labels",
    )
    for side in sides:
        yield from _check_partners(side)


def _check_connection_and_replication(columns: list[np.ndarray], cell_codes: np.ndarray) -> Iterator[Finding]:
    if (count := int(label_connected_components(columns).max()) + 1) > 1:
        yield Finding(
            f"The design is disconnected: it falls into {count:,} pieces that share no level. Comparisons between "
            "pieces rest on the model, but the variances may still be identified.",
            "disconnected",
        )
    else:
        yield Finding("The design is connected: a chain of shared levels links any two responses.", "connected")
    sizes = np.bincount(cell_codes)
    if not (replicated := int((sizes > 1).sum())):
        yield Finding(
            "There is no replication: no cell has a second response, so an effect of the cell itself "
            "cannot be told from the residual.",
            "no replication",
        )
    elif replicated < MIN_REPLICATED_SHARE * len(sizes) or len(cell_codes) - len(sizes) < 3:
        cells = format_count(len(sizes), "filled cell")
        subject = f"{replicated:,} of {cells}" if replicated < len(sizes) else cells
        yield Finding(
            f"There is little replication: only {subject} can show how responses vary within a cell.",
            "little replication",
        )


def _check_gaps(sides: list[_FactorSide], against: dict[str, np.ndarray]) -> Iterator[Finding]:
    if not sides:
        if against:
            yield Finding(f"No crossed table here has empty cells to compare with {join_words(against)}.", "no gaps")
        return
    yield Finding(
        "Why are the empty cells empty? A gap may be structural (the combination is impossible) or incidental. Gaps "
        "related to predictors or outcomes can bias a fit, and no check can see the responses that are missing."
        + ("" if against else " To check the values you do have, use diagnose(against=...)."),
        "gaps",
    )
    for name, values in against.items():
        tests = [(s, t) for s in sides if (t := correlate_gaps(s.positions, -s.partner_counts, values))]
        related = [(side, r) for side, (r, p) in tests if p < SIGNIFICANCE_LEVEL / len(tests)]
        for side, r in related:
            yield Finding(
                f"The gaps are related to {name}: levels of {side.factor} that miss more levels of {side.other} have "
                f"{'higher' if r > 0 else 'lower'} averages (rank correlation {r:.2f}). Find out why before fitting.",
                "related gaps",
            )
        if not tests:
            yield Finding(
                f"The gaps could not be compared with {name}. That takes {MIN_LEVELS} or more levels of a factor "
                "that differ both in their number of empty cells and in their averages.",
                "unchecked gaps",
            )
        elif not related:
            yield Finding(
                f"No clear link shows between the gaps and the averages of {name}, which does not prove there is none.",
                "unrelated gaps",
            )


def diagnose_design(
    levels: groups.Levels,
    positions: groups.Positions,
    get_codes: groups.CodeGetter,
    dropped_count: int,
    covariates: dict[str, np.ndarray],
) -> Diagnosis:
    """Return the findings on a design. `covariates` has the values, one per response, to compare with the gaps."""
    sizes = join_words(f"{format_count(len(labels), 'level')} of {factor}" for factor, labels in levels.items())
    findings = [Finding(f"The design has {format_count(len(get_codes(())), 'response')} on {sizes}.", "size")]
    if dropped_count:
        rows = format_count(dropped_count, "row")
        findings.append(Finding(f"It leaves out {rows} with a missing label, such as (blank).", "dropped"))
    incomplete_sides = []
    for a, b in combinations([factor for factor in levels if get_codes(factor).any()], 2):
        first_rows = groups.find_first_rows(get_codes((a, b)))
        counts = {f: np.bincount(positions[f][first_rows], minlength=len(levels[f])) for f in (a, b)}
        sides = [_FactorSide(f, other, levels[f], positions[f], counts[f]) for f, other in ((a, b), (b, a))]
        if nested_sides := [side for side in sides if side.partner_counts.max() == 1]:
            findings.append(_describe_nesting(nested_sides))
            continue
        findings += _describe_crossing(sides)
        incomplete_sides += sides if len(first_rows) < len(levels[a]) * len(levels[b]) else []
    for factor, labels in levels.items():
        findings += _check_levels(factor, labels, positions[factor])
    if len(levels) > 1:
        findings += _check_connection_and_replication(list(map(get_codes, levels)), get_codes(levels))
    return Diagnosis([*findings, *_check_gaps(incomplete_sides, covariates)])
