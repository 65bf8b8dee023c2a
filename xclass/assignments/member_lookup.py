"""Deciding whose work a name opens."""

from dataclasses import replace
from pathlib import Path

from xclass.assignments.assignment import Assignment
from xclass.assignments.legacy_work import LegacyWork, find_legacy_work, import_legacy_work, read_legacy_name
from xclass.assignments.member_registry import Backup, Member, MemberRegistry, has_answers, is_same_name
from xclass.assignments.member_session import MemberSession
from xclass.assignments.names import clean_name
from xclass.assignments.submission import Submission
from xclass.assignments.submission_history import read_submission_files


class MemberLookup:
    """The work on `assignment` that can belong to `name`, in the store and in the hand-in files in `directory`.

    Attributes:
        members: The members called `name`. There are several only if two stores of work were merged.
        backup: Work that was begun as `name` and then renamed, unless a member called `name` has answers.
        legacy_work: Version-1 work that can belong to `name`. If its owner is in doubt, the same condition applies.
    """

    def __init__(self, assignment: Assignment, name: str, directory: Path) -> None:
        self.assignment, self.directory = assignment, directory
        self.registry = registry = MemberRegistry(assignment.set_id)
        self.name = clean_name(name)
        self._submissions = read_submission_files(assignment, directory)
        self.members = registry.find_members(name)
        is_blank = not any(map(has_answers, self.members))
        self.backup = registry.find_backup(name) if is_blank else None
        legacy_work = find_legacy_work(assignment, registry, name, self._submissions)
        self.legacy_work = legacy_work if legacy_work and (is_blank or legacy_work.is_certain) else None

    def open_member(self, member: Member) -> MemberSession:
        """Return the session of `member`."""
        return self._open_session(member, [each for each in self._submissions if each.member_id == member.id])

    def open_by_name(self) -> MemberSession:
        """Return the session of the member called `name`, who is added to the registry if new.

        A new member whose hand-in is among the files, as after the loss of the store, continues from that file.
        """
        if self.members:
            return self.open_member(self.members[0])
        known_ids = {member.id for member in self.registry.members.values()}
        submissions = [
            submission
            for submission in self._submissions
            if is_same_name(submission.name, self.name) and submission.member_id not in known_ids
        ]
        if self.backup or not submissions:
            return self.open_member(self.registry.save_member(self.registry.create_member(self.name)))
        latest = submissions[-1]
        member = self.registry.create_member(self.name, latest.variant_name or (*latest.previous_names, latest.name)[0])
        member = replace(member, id=latest.member_id or member.id, previous_names=latest.previous_names)
        return self._open_session(self.registry.save_member(member), submissions)

    def restore_backup(self, backup: Backup) -> MemberSession:
        """Return the session of a new member who has the work in `backup`."""
        return self.open_member(self.registry.restore_backup(backup))

    def claim_legacy_work(self, work: LegacyWork) -> MemberSession:
        """Return the session of the member called `name`, with `work` added."""
        return self.open_member(import_legacy_work(self.assignment, self.registry, self.name, work))

    def _open_session(self, member: Member, submissions: list[Submission]) -> MemberSession:
        session = MemberSession(self.assignment, self.registry, member, self.directory)
        if submissions:
            session.recover_submission(submissions[-1])
        return session


def list_known_names(assignment: Assignment) -> list[str]:
    """Return the names of the members of `assignment`, and the last version-1 name if it has work to import."""
    registry = MemberRegistry(assignment.set_id)
    names, legacy_name = registry.list_names(), read_legacy_name()
    if (
        legacy_name
        and not registry.find_members(legacy_name)
        and find_legacy_work(assignment, registry, legacy_name, [])
    ):
        names.append(legacy_name)
    return names
