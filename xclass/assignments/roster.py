"""Deciding which member each hand-in belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from xclass.assignments.name_decisions import NameDecision
from xclass.assignments.names import get_sort_key, normalize_member_name
from xclass.assignments.similar_names import find_similar_names
from xclass.assignments.submission import Submission
from xclass.errors import format_unknown_name_error


@dataclass(frozen=True)
class NamePair:
    """Two names that the leader should review: either they are counted as one member, or they are similar."""

    name: str
    other_name: str
    is_merged: bool

    def __str__(self) -> str:
        if self.is_merged:
            return f"{self.other_name} is counted as {self.name}."
        return f"{self.name} and {self.other_name} are counted as two members, but may be one."


class Roster:
    """The members behind `submissions`, which are in order from oldest to newest.

    A hand-in belongs to the latest name that its `member_id` used. Names with equal `normalize_member_name` keys are
    one member, and so are names that `decisions` merges. A later decision overrides an earlier one, and any rename.

    `enrolled_names` are members whether or not they have handed in, and their spelling is the one shown.
    `member_names` has every member.
    """

    def __init__(
        self,
        submissions: Sequence[Submission],
        decisions: Sequence[NameDecision] = (),
        enrolled_names: Sequence[str] = (),
    ) -> None:
        self._submissions = submissions
        self._separated_pairs = {decision.member_keys for decision in decisions if not decision.is_same_member}
        self._keys_by_member_id = {
            submission.member_id: submission.member_key for submission in submissions if submission.member_id
        }
        self._names_by_key = {submission.member_key: submission.name for submission in submissions}
        enrolled_names_by_key = {normalize_member_name(name): name for name in enrolled_names}
        self._names_by_key |= enrolled_names_by_key
        self._merged_keys = _merge_keys(decisions)
        self.member_names = {*map(self._resolve_name, enrolled_names_by_key), *map(self.get_member_name, submissions)}

    def get_member_name(self, submission: Submission) -> str:
        """Return the name under which `submission` is graded. It is the same for all of a member's hand-ins."""
        return self._resolve_name(self._follow_renames(submission.member_key, submission.member_id))

    def find_member_name(self, name: str, member_id: str) -> str | None:
        """Return the member to whom a hand-in with `name` and `member_id` would belong, if there is one."""
        key = self._follow_renames(normalize_member_name(name), member_id)
        return self._resolve_name(key) if self._names_by_key.keys() & self._merged_keys.get(key, [key]) else None

    def _follow_renames(self, key: str, member_id: str) -> str:
        latest_key = self._keys_by_member_id.get(member_id, key)
        return key if frozenset((key, latest_key)) in self._separated_pairs else latest_key

    def _resolve_name(self, key: str) -> str:
        return next(
            self._names_by_key[each] for each in self._merged_keys.get(key, [key]) if each in self._names_by_key
        )

    def validate_decisions(self, decisions: Sequence[NameDecision]) -> None:
        """Raise ValueError unless each of `decisions` has two distinct names that occur in the hand-ins."""
        for decision in decisions:
            for name in (decision.name, decision.other_name):
                if normalize_member_name(name) not in self._names_by_key:
                    raise ValueError(format_unknown_name_error("member", name, self._names_by_key.values()))
            if len(decision.member_keys) == 1:
                raise ValueError(f"{decision.name} and {decision.other_name} are the same name. Give two names.")

    @cached_property
    def name_pairs(self) -> list[NamePair]:
        """The names that are counted as another, then the similar names on which the leader has not decided."""
        merged_pairs, candidate_pairs = set(), set()
        names_by_key = {normalize_member_name(name): name for name in self.member_names}
        for submission in self._submissions:
            name = self.get_member_name(submission)
            key = normalize_member_name(name)
            if key != submission.member_key:
                merged_pairs.add(NamePair(name, self._names_by_key[submission.member_key], is_merged=True))
            candidate_pairs |= {frozenset((key, normalize_member_name(old))) for old in submission.previous_names}
        candidate_pairs |= find_similar_names(names_by_key)
        similar_pairs = [
            # The longer or accented spelling comes first, as the one that a merge shows.
            sorted((names_by_key[key] for key in pair), key=lambda name: (-len(name.encode()), name))
            for pair in candidate_pairs - self._separated_pairs
            if len(pair) == 2 and pair <= names_by_key.keys()
        ]
        return sorted(
            [*merged_pairs, *(NamePair(name, other_name, is_merged=False) for name, other_name in similar_pairs)],
            key=lambda pair: (not pair.is_merged, get_sort_key(pair.name), get_sort_key(pair.other_name)),
        )


def _merge_keys(decisions: Sequence[NameDecision]) -> dict[str, list[str]]:
    """Return each merged key's group of keys, with the preferred spelling first."""
    groups: dict[str, list[str]] = {}
    for index, decision in enumerate(decisions):
        if decision.is_same_member:
            keys = map(normalize_member_name, (decision.name, decision.other_name))
            group = list(dict.fromkeys(each for key in keys for each in groups.get(key, [key])))
            later_separations = (later.member_keys for later in decisions[index:] if not later.is_same_member)
            if not any(pair <= set(group) for pair in later_separations):
                groups |= dict.fromkeys(group, group)
    return groups
