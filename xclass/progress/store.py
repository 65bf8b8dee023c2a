"""The event store: a SQLite file of the learner's actions."""

import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from xclass.answers.verdict import Verdict
from xclass.bank.problem import Exercise
from xclass.progress.locations import STORE_NAME, get_data_directory

FORMAT_VERSION = 2
GRADED_ACTIONS = ("answer", "hint", "solution")  # the actions that affect mastery and review
_IS_GRADED = f"action IN {GRADED_ACTIONS}"
_SCHEMA = (
    """CREATE TABLE events (
        action TEXT NOT NULL, exercise TEXT NOT NULL, variant INTEGER NOT NULL, fingerprint TEXT NOT NULL,
        part INTEGER, typed TEXT, status TEXT, mistake TEXT, section TEXT, parts INTEGER,
        time REAL NOT NULL, uid TEXT NOT NULL PRIMARY KEY, scope TEXT NOT NULL
    )""",
    "CREATE INDEX by_exercise ON events (exercise, scope)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
# For each format version, a subquery whose columns are Event's fields followed by the insertion order.
_ROWS_BY_VERSION = {
    1: "(SELECT *, '' AS scope, rowid AS position FROM events)",
    2: "(SELECT *, rowid AS position FROM events)",
}


class StoreError(OSError):
    """The file cannot be used, and has not been changed."""


class LockedStoreError(StoreError):
    """Another connection held a lock on the file for longer than the timeout."""


class DamagedStoreError(StoreError):
    """The file is corrupt, or is not an event store."""


class ReadOnlyStoreError(StoreError):
    """The file cannot be written."""


@dataclass(frozen=True)
class Event:
    """One action of the learner, such as "answer", "hint", "solution" or "draw". docs/formats.md defines the fields."""

    action: str
    exercise: str
    variant: int
    fingerprint: str
    part: int | None = None
    typed: str | None = None
    status: str | None = None  # "correct", "incorrect" or "follow-through"
    mistake: str | None = None
    section: str | None = None
    parts: int | None = None  # the part count, so that a review can be scheduled without drawing the exercise
    time: float = field(default_factory=lambda: time.time())
    uid: str = field(default_factory=lambda: uuid.uuid4().hex)  # makes a merge idempotent
    scope: str = ""  # "" for ordinary practice, or an opaque key such as a set and its member

    @classmethod
    def from_action(cls, exercise: Exercise, action: str, part: int | None = None) -> Event:
        """Create the event of `action` on `exercise`, or on the part with index `part`."""
        return cls(action, exercise.id, exercise.variant, exercise.fingerprint, part)

    @classmethod
    def from_answer(cls, exercise: Exercise, part: int, typed: str, verdict: Verdict) -> Event:
        """Create the event of the answer `typed` to the part with index `part`, which was marked as `verdict`."""
        status = "follow-through" if verdict.follow_through else verdict.status
        part_key = exercise.id, exercise.variant, exercise.fingerprint, part
        return cls("answer", *part_key, typed, status, verdict.mistake, verdict.section, len(exercise.parts))


_INSERT = f"INSERT OR IGNORE INTO events VALUES ({', '.join('?' * len(fields(Event)))})"


class Store:
    """An event store. Each call opens the file and commits before it returns, so kernels can share it and be killed.

    Every method raises `StoreError` if the file cannot be used. A missing file has no events.

    Args:
        path: The file. The default is the learner's own store.
        timeout: Seconds to wait for another connection's lock.
    """

    def __init__(self, path: Path | None = None, timeout: float = 5) -> None:
        self.path = path or get_data_directory() / STORE_NAME
        self.timeout = timeout

    def add(self, events: Iterable[Event]) -> int:
        """Save the events whose `uid` is new, and return their count. A version-1 file is migrated first."""
        rows = [tuple(vars(event).values()) for event in events]
        if rows and not self.path.exists():
            self.add([])  # commits the schema, so that a failed insert does not leave an empty file
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._open_transaction("IMMEDIATE") as (connection, version):
            if version < FORMAT_VERSION:
                _migrate_schema(connection, version)
            return connection.executemany(_INSERT, rows).rowcount

    def remove(self, events: Iterable[Event]) -> None:
        """Delete `events` from an existing file."""
        with self._open_transaction("IMMEDIATE") as (connection, _):
            connection.executemany("DELETE FROM events WHERE uid = ?", ((event.uid,) for event in events))

    def read_events(
        self, exercise: str | None = None, scope: str | None = None, graded_only: bool = False
    ) -> list[Event]:
        """Return the events of `exercise` in `scope`, oldest first. None matches any.

        With `graded_only`, only events with one of `GRADED_ACTIONS` are returned.
        """
        filters = {name: value for name, value in (("exercise", exercise), ("scope", scope)) if value is not None}
        condition = " AND ".join([*(f"{name} = :{name}" for name in filters), _IS_GRADED if graded_only else "1"])
        rows = self._select_rows(f"SELECT * FROM {{rows}} WHERE {condition} ORDER BY time, position", filters)
        events = [Event(*row[:-1]) for row in rows]
        if not all(event.uid and isinstance(event.time, float) for event in events):
            raise self._create_damage_error("a record is incomplete")
        return events

    def compute_checksums(self) -> dict[str, str]:
        """Return, for each exercise id, a string that changes whenever the exercise's graded events change."""
        # "+" stops SQLite from using the index, which would visit the table's pages in random order.
        checksum = "count(*) || ' ' || total(time) || ' ' || max(uid)"
        query = f"SELECT exercise, {checksum} FROM {{rows}} WHERE {_IS_GRADED} GROUP BY +exercise"
        return dict(self._select_rows(query, {}))

    def verify_integrity(self) -> None:
        """Raise `DamagedStoreError` unless every page, index entry and record is intact."""
        if self._select_rows("PRAGMA integrity_check(1)", {}) not in ([], [("ok",)]):
            raise self._create_damage_error("it fails SQLite's integrity check")
        self.read_events()

    def _select_rows(self, query: str, parameters: dict[str, str]) -> list[Any]:
        """Run `query`, in which `{rows}` stands for the events in the current format's columns."""
        if not self.path.exists():
            return []
        with self._open_transaction("DEFERRED") as (connection, version):
            if not version:
                return []
            return connection.execute(query.format(rows=_ROWS_BY_VERSION[version]), parameters).fetchall()

    @contextmanager
    def _open_transaction(self, lock_mode: str) -> Iterator[tuple[sqlite3.Connection, int]]:
        """Yield a connection in a transaction, and the file's format version."""
        try:
            with (
                closing(sqlite3.connect(self.path, timeout=self.timeout, isolation_level=None)) as connection,
                connection,
            ):
                if sqlite3.sqlite_version_info < (3, 37):
                    # Makes the parser ignore the STRICT keyword in a version-1 schema.
                    connection.execute("PRAGMA writable_schema = ON")
                connection.execute(f"BEGIN {lock_mode}")
                yield connection, self._read_version(connection)
        except (sqlite3.Error, UnicodeDecodeError) as cause:
            raise self._convert_error(cause) from cause

    def _read_version(self, connection: sqlite3.Connection) -> int:
        """Validate the file's header and size, and return its format version, which is 0 for an empty file."""
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        (page_size,) = connection.execute("PRAGMA page_size").fetchone()
        if version > FORMAT_VERSION:
            raise StoreError(f"{self.path} was written by a newer xclass (format {version}). Upgrade to open it.")
        if version < 0 or (version == 0 and connection.execute("SELECT 1 FROM sqlite_master").fetchone()):
            raise DamagedStoreError(f"{self.path} is not an xclass progress file.")
        if self.path.stat().st_size % page_size:  # SQLite would read the missing bytes as zeros
            raise self._create_damage_error("it is truncated")
        return int(version)

    def _create_damage_error(self, reason: object) -> DamagedStoreError:
        return DamagedStoreError(f"The progress file {self.path} is damaged ({reason}).")

    def _convert_error(self, cause: Exception) -> StoreError:
        match getattr(cause, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF:  # the low byte is the primary code
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return LockedStoreError(f"The progress file {self.path} is locked by another program.")
            case sqlite3.SQLITE_READONLY:
                return ReadOnlyStoreError(f"The progress file {self.path} is read-only.")
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_ERROR:
                return self._create_damage_error(cause)
            case _:
                return StoreError(f"The progress file {self.path} cannot be used: {cause}.")


def _migrate_schema(connection: sqlite3.Connection, version: int) -> None:
    """Replace the table of format `version`, or no table if it is 0, by the current one with the same events."""
    rows = []
    if version:
        rows = connection.execute(f"SELECT * FROM {_ROWS_BY_VERSION[version]} ORDER BY position").fetchall()
        connection.execute("DROP TABLE events")
    for statement in _SCHEMA:
        connection.execute(statement)
    connection.executemany(_INSERT, (row[:-1] for row in rows))
