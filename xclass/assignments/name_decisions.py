"""The leader's decisions that two names are one member or two, stored so that they apply to every later grading."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from xclass.assignments.documents import get_field
from xclass.assignments.names import normalize_member_name
from xclass.assignments.output_files import write_atomically
from xclass.progress.locations import get_data_directory


@dataclass(frozen=True)
class NameDecision:
    """Whether `name` and `other_name` are the same member. If they are, the gradebook shows `name`."""

    name: str
    other_name: str
    is_same_member: bool

    @property
    def member_keys(self) -> frozenset[str]:
        """The normalized forms of the two names."""
        return frozenset(map(normalize_member_name, (self.name, self.other_name)))

    def add_to(self, decisions: Sequence[NameDecision]) -> list[NameDecision]:
        """Return `decisions` with this one last, in place of any on the same two names."""
        return [*(each for each in decisions if each.member_keys != self.member_keys), self]


def _get_path() -> Path:
    return get_data_directory() / "name-decisions.json"


def load_name_decisions() -> list[NameDecision]:
    """Return the stored decisions, oldest first."""
    path = _get_path()
    if not path.exists():
        return []
    try:
        return [
            NameDecision(
                get_field(record, "name", str),
                get_field(record, "other_name", str),
                get_field(record, "is_same_member", bool),
            )
            for record in get_field(json.loads(path.read_bytes()), "decisions", list)
        ]
    except ValueError:
        raise ValueError(f"{path}, the list of merged names, is damaged. Delete it, and merge them again.") from None


def save_name_decisions(new_decisions: Sequence[NameDecision]) -> None:
    """Store `new_decisions`. Each supersedes any earlier decision on the same two names."""
    if not new_decisions:
        return
    decisions = load_name_decisions()
    for decision in new_decisions:
        decisions = decision.add_to(decisions)
    document = {"version": 1, "decisions": list(map(asdict, decisions))}
    write_atomically(_get_path(), json.dumps(document, indent=1).encode())
