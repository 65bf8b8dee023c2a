"""The members who have worked a set on this computer. The sheet's `sheet_members.js` follows the same rules."""

import json
import time
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import count

from xclass.assignments.names import clean_name, get_sort_key, normalize_member_name, normalize_seed_name
from xclass.progress.event_log import get_event_log
from xclass.progress.store import Event

ASSIGNMENT_LOG_ID = "assignment"  # the `exercise` of the events that concern a whole set


@dataclass(frozen=True)
class Member:
    """One person's identity within one set.

    Attributes:
        scope: The scope of the member's events. It never changes.
        id: The random id that the member's hand-ins carry.
        name: The current name.
        variant_name: The first name given, which selects the personal numbers.
        previous_names: The names that have been corrected, oldest first.
        has_legacy_work: Whether version-1 work was imported for this member.
    """

    scope: str
    id: str
    name: str
    variant_name: str
    previous_names: tuple[str, ...] = ()
    has_legacy_work: bool = False


@dataclass(frozen=True)
class Backup:
    """The state of `member` until `end_time`, when the name was corrected. The work is now that of `current`."""

    member: Member
    end_time: float
    current: Member


def is_same_name(name: str, other_name: str) -> bool:
    """Return whether two names identify one member. A blank name identifies nobody."""
    return bool(name and other_name) and normalize_member_name(name) == normalize_member_name(other_name)


def read_available_events(exercise: str | None, scope: str) -> list[Event]:
    """Return the events of `exercise` in `scope`, or none if the store is unreadable, which each card reports."""
    try:
        return get_event_log().read(exercise, scope)
    except OSError:
        return []


def copy_events(events: Iterable[Event], scope: str) -> None:
    """Record `events` in `scope` with their original times. Copying an event twice adds it once."""
    get_event_log().record(
        replace(event, scope=scope, uid=uuid.uuid5(uuid.NAMESPACE_OID, f"{scope}/{event.uid}").hex) for event in events
    )


def has_answers(member: Member) -> bool:
    """Return whether `member` has ever typed or chosen an answer."""
    return any(event.action in ("draft", "answer") for event in read_available_events(None, member.scope))


class MemberRegistry:
    """The members of the set `set_id`, as a history of "member" events that each hold one `Member` as JSON."""

    def __init__(self, set_id: str) -> None:
        self.set_id = set_id
        self._history: list[tuple[float, Member]] = []
        self.refresh()

    def refresh(self) -> None:
        """Read the history again, to see what another notebook has recorded. An unreadable store changes nothing."""
        if events := read_available_events(ASSIGNMENT_LOG_ID, self.set_id):
            self._history = [(event.time, _parse_member(event)) for event in events]

    @property
    def members(self) -> dict[str, Member]:
        """The current state of each member, by scope."""
        return {member.scope: member for _, member in self._history}

    def list_names(self) -> list[str]:
        """Return the current names, sorted, each in its latest spelling."""
        names_by_key = {normalize_member_name(member.name): member.name for member in self.members.values()}
        return sorted(names_by_key.values(), key=get_sort_key)

    def find_members(self, name: str) -> list[Member]:
        """Return the members called `name`. Only those with answers are returned, if there are any."""
        namesakes = [member for member in self.members.values() if is_same_name(member.name, name)]
        return [member for member in namesakes if has_answers(member)] or namesakes[-1:]

    def find_backup(self, name: str) -> Backup | None:
        """Return the latest work that was begun as `name` and now has another name."""
        next_times: dict[str, float] = {}
        members = self.members
        for record_time, member in reversed(self._history):
            current = members[member.scope]
            was_renamed = any(is_same_name(previous_name, name) for previous_name in current.previous_names)
            is_candidate = was_renamed and is_same_name(member.name, name) and not is_same_name(current.name, name)
            if is_candidate and has_answers(member):
                return Backup(member, next_times[member.scope], current)
            next_times[member.scope] = record_time
        return None

    def create_member(self, name: str, variant_name: str = "") -> Member:
        """Return a new member, not yet saved, whose numbers are those of `variant_name` or else of `name`.

        The scope depends on the name alone unless it is taken. Work done on another computer, or while the store was
        unreadable, therefore joins the member's other work.
        """
        name = clean_name(name)
        variant_name = variant_name or name
        scopes = (f"{self.set_id}/{number}/{normalize_seed_name(variant_name)}" for number in count(1))
        return Member(
            next(scope for scope in scopes if scope not in self.members), uuid.uuid4().hex, name, variant_name
        )

    def save_member(self, member: Member) -> Member:
        """Record `member` as the current state of its scope, and return it."""
        # The record must sort last even if the clock was set back.
        record_time = max([time.time(), *(previous_time + 1e-6 for previous_time, _ in self._history[-1:])])
        self._history.append((record_time, member))
        content = json.dumps(asdict(member))
        event = Event("member", ASSIGNMENT_LOG_ID, 0, "", typed=content, time=record_time, scope=self.set_id)
        get_event_log().record([event])
        return member

    def rename_member(self, member: Member, name: str) -> Member:
        """Give `member` the corrected `name`, keeping the answers and numbers. Refuses a name that has answers."""
        name = clean_name(name)
        if is_same_name(member.name, name):
            return self.save_member(replace(member, name=name))
        if any(has_answers(namesake) for namesake in self.find_members(name)):
            raise ValueError(
                f"{name} already has answers here. To open them, choose “I am someone else”. "
                "If you share that name, add an initial."
            )
        return self.save_member(replace(member, name=name, previous_names=(*member.previous_names, member.name)))

    def restore_backup(self, backup: Backup) -> Member:
        """Return a new member with the name and the work in `backup`. The renamed member keeps its own copy."""
        original, current = backup.member, self.members[backup.current.scope]
        new_member = self.create_member(original.name, original.variant_name)
        events = get_event_log().read(None, original.scope)
        copy_events((event for event in events if event.time <= backup.end_time), new_member.scope)
        self.save_member(replace(current, previous_names=current.previous_names[len(original.previous_names) + 1 :]))
        return self.save_member(replace(original, scope=new_member.scope, id=new_member.id))


def _parse_member(event: Event) -> Member:
    fields = json.loads(event.typed or "")
    return Member(**fields | {"previous_names": tuple(fields["previous_names"])})
