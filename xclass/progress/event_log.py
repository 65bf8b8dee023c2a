"""The learner's history as cards and panels use it: writes that neither block nor fail, and change notification."""

import atexit
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from operator import attrgetter
from pathlib import Path
from weakref import WeakMethod

from xclass.progress.legacy_import import import_legacy_stores
from xclass.progress.locations import STORE_NAME, get_data_directory
from xclass.progress.store import GRADED_ACTIONS, DamagedStoreError, Event, LockedStoreError, ReadOnlyStoreError, Store

_LOCK_TIMEOUT = 0.25
# After a timeout, locks are not waited for during this many seconds, so an action with many writes waits only once.
_NO_WAIT_DURATION = 3


class EventLog:
    """The store in `directory`, together with the events that could not be written to it yet.

    Such events go to a second store, at `pending_path`, where they outlive the process. If that fails too they stay in
    memory. Every read and write, in any process, first tries to move them to the main store.

    Attributes:
        store_path: The main store.
        pending_path: The store of pending events.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.store_path = directory / STORE_NAME
        self.pending_path = directory / "progress-pending.sqlite"
        self._buffer: list[Event] = []
        self._write_error: OSError | None = None
        self._has_read_damage = False
        self._has_imported_legacy_stores = False
        self._no_wait_deadline = 0.0
        self._listeners: list[WeakMethod[Callable[[], object]]] = []

    @property
    def save_error(self) -> str:
        """Why some events are not in the main store, or "" if all are."""
        return str(self._write_error or "")

    @property
    def needs_repair(self) -> bool:
        """Whether the latest read or write failed in a way that `recovery.repair_store` fixes."""
        return self._has_read_damage or isinstance(self._write_error, DamagedStoreError | ReadOnlyStoreError)

    def record(self, events: Iterable[Event]) -> None:
        """Save `events`, or keep them as pending and set `save_error`. Never raises OSError."""
        events = list(events)
        previous_buffer, self._buffer = self._buffer, self._buffer + events
        try:
            self.flush()
        except ValueError, OverflowError:
            self._buffer = previous_buffer  # a value that SQLite cannot store would block every later event
            raise
        if any(event.action in GRADED_ACTIONS for event in events):
            self.notify_listeners()

    def read(self, exercise: str | None = None, scope: str | None = None, graded_only: bool = False) -> list[Event]:
        """Return the saved and pending events that match the arguments of `Store.read_events`, oldest first.

        Raises:
            OSError: The history cannot be read in full.
        """
        with self._open_for_reading() as (store, pending_events):
            events = store.read_events(exercise, scope, graded_only)
        if not pending_events:
            return events
        events += [
            each
            for each in pending_events
            if exercise in (None, each.exercise)
            and scope in (None, each.scope)
            and (each.action in GRADED_ACTIONS or not graded_only)
        ]
        return sort_unique_events(events)

    def compute_checksums(self) -> dict[str, str]:
        """Return `Store.compute_checksums` for the saved and pending events. Raises like `read`."""
        with self._open_for_reading() as (store, pending_events):
            checksums = store.compute_checksums()
        for event in pending_events:
            if event.action in GRADED_ACTIONS:
                checksums[event.exercise] = f"{checksums.get(event.exercise, '')} {event.uid}"
        return checksums

    def flush(self) -> None:
        """Try to move every pending event to the main store, and update `save_error`."""
        try:
            pending_events = self._read_pending_store()
        except OSError:
            pending_events = []  # a read reports the error; new events can still reach the main store
        try:
            if pending_events or self._buffer:
                with self._open_store(self.store_path) as store:
                    store.add(pending_events + self._buffer)
            self._buffer, self._write_error = [], None
        except OSError as error:
            self._write_error = error
        # Events that stay in the pending store are only added again, which changes nothing.
        with suppress(OSError), self._open_store(self.pending_path) as pending_store:
            if self._buffer:
                pending_store.add(self._buffer)
                self._buffer = []
            elif pending_events and not self._write_error:
                pending_store.remove(pending_events)

    def subscribe(self, listener: Callable[[], object]) -> None:
        """Call `listener` after each answer, hint, solution, merge and repair in this process.

        `listener` is a bound method, held by weak reference, and must not raise.
        """
        self._listeners = [*(each for each in self._listeners if each()), WeakMethod(listener)]

    def notify_listeners(self) -> None:
        """Call each subscribed listener."""
        for reference in self._listeners:
            if listener := reference():
                listener()

    def reset_state(self) -> None:
        """Forget past errors and imports, after the files have been replaced."""
        self._has_read_damage = self._has_imported_legacy_stores = False

    def _get_timeout(self) -> float:
        return 0 if time.monotonic() < self._no_wait_deadline else _LOCK_TIMEOUT

    @contextmanager
    def _open_store(self, path: Path) -> Iterator[Store]:
        if path == self.store_path:
            validate_not_empty(path)
        try:
            yield Store(path, self._get_timeout())
        except LockedStoreError:
            if self._get_timeout():
                self._no_wait_deadline = time.monotonic() + _NO_WAIT_DURATION
            raise

    @contextmanager
    def _open_for_reading(self) -> Iterator[tuple[Store, list[Event]]]:
        """Yield the main store and the pending events."""
        self._has_read_damage = False
        try:
            self.flush()
            # Pending events are read first, so an event that another process moves meanwhile is not missed.
            pending_events = self._read_pending_store() + self._buffer
            with self._open_store(self.store_path) as store:
                if not self._has_imported_legacy_stores:
                    import_legacy_stores(store)
                    self._has_imported_legacy_stores = True
                yield store, pending_events
        except DamagedStoreError, ReadOnlyStoreError:
            self._has_read_damage = True
            raise

    def _read_pending_store(self) -> list[Event]:
        with self._open_store(self.pending_path) as store:
            return store.read_events()


def validate_not_empty(path: Path) -> None:
    """Raise `DamagedStoreError` if `path` is a file of at most one byte, which SQLite would open as a new store."""
    if path.is_file() and path.stat().st_size <= 1:
        raise DamagedStoreError(f"The progress file {path} is damaged (it is empty).")


def sort_unique_events(events: Iterable[Event]) -> list[Event]:
    """Return `events` without repeated uids, oldest first. Events with equal times keep their order."""
    return sorted({event.uid: event for event in events}.values(), key=attrgetter("time"))


def get_event_log() -> EventLog:
    """Return this process's log of the learner's data directory."""
    return _create_event_log(get_data_directory())


@cache
def _create_event_log(directory: Path) -> EventLog:
    log = EventLog(directory)
    atexit.register(log.flush)
    return log
