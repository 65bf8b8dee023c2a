"""Each exercise's schedule and mistakes, cached on disk because replaying a long history through FSRS is slow."""

import json
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import Any

import fsrs

from xclass.bank.registry import get_current_id
from xclass.progress import scheduler
from xclass.progress.event_log import get_event_log
from xclass.progress.scheduler import Schedule, compute_schedule
from xclass.progress.store import Event

_MAX_QUERY_COUNT = 50  # for more exercises, one scan of the table is faster than a query for each
# An upgrade of the code that computes a summary invalidates the cache.
_CODE_VERSION = [Path(str(path)).stat().st_mtime_ns for path in (__file__, scheduler.__file__, fsrs.__file__)]


@dataclass(frozen=True)
class ExerciseSummary:
    """What the events of one exercise, and of those that it replaces, add up to.

    Attributes:
        checksum: Identifies the events that were summarized.
        is_tried: Whether any part has been answered.
        is_practiced: Whether any part has been answered in a chapter or a problem set.
        schedule: The review state, or None if no attempt has been finished or missed.
        mistake_counts: For each named mistake, its name, its section, the number of parts it was made on, and the
            Unix time at which it was last made.
    """

    checksum: str
    is_tried: bool
    is_practiced: bool
    schedule: Schedule | None
    mistake_counts: list[tuple[str, str | None, int, float]]


def load_summaries() -> dict[str, ExerciseSummary]:
    """Return a summary for each current exercise id that has graded events. Only changed ones are recomputed.

    Raises:
        OSError: The history cannot be read.
    """
    log = get_event_log()
    checksums_by_current_id: dict[str, dict[str, str]] = defaultdict(dict)
    for id, checksum in log.compute_checksums().items():
        checksums_by_current_id[get_current_id(id)][id] = checksum
    cache_path = log.directory / "summary-cache.json"
    cached_summaries = _read_cache(cache_path)
    summaries = {
        id: summary
        for id, summary in cached_summaries.items()
        if summary.checksum == repr(checksums_by_current_id.get(id))
    }
    stale_checksums = {id: checksums for id, checksums in checksums_by_current_id.items() if id not in summaries}
    events_by_id = _read_graded_events([id for checksums in stale_checksums.values() for id in checksums])
    for current_id, checksums in stale_checksums.items():
        events = [event for id in checksums for event in events_by_id[id]]
        summaries[current_id] = _summarize_events(current_id, repr(checksums), events)
    if summaries != cached_summaries:
        _write_cache(cache_path, summaries)
    return dict(sorted(summaries.items()))


def _read_graded_events(ids: list[str]) -> dict[str, list[Event]]:
    """Return the graded events of at least the exercises `ids`, by id."""
    events_by_id = defaultdict(list)
    for id in ids if len(ids) <= _MAX_QUERY_COUNT else [None]:
        for event in get_event_log().read(id, graded_only=True):
            events_by_id[event.exercise].append(event)
    return events_by_id


def _summarize_events(id: str, checksum: str, events: list[Event]) -> ExerciseSummary:
    # A mistake that is repeated on one part of one variant counts once.
    mistakes = dict.fromkeys((e.mistake, e.section, e.exercise, e.variant, e.part) for e in events if e.mistake)
    counts = Counter((name, section) for name, section, *_ in mistakes)
    last_times = {event.mistake: event.time for event in sorted(events, key=attrgetter("time"))}
    scopes = {event.scope for event in events if event.action == "answer"}
    mistake_counts = [(name, section, count, last_times[name]) for (name, section), count in counts.items()]
    return ExerciseSummary(checksum, bool(scopes), "" in scopes, compute_schedule(id, events), mistake_counts)


def _read_cache(path: Path) -> dict[str, ExerciseSummary]:
    """Return the cached summaries, or none if the file is missing, incomplete or from other code."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        content = json.loads(path.read_bytes())
        if content["version"] == _CODE_VERSION:
            return {id: _decode_summary(**entry) for id, entry in content["summaries"].items()}
    return {}


def _decode_summary(schedule: Any, mistake_counts: Any, **fields: Any) -> ExerciseSummary:
    if schedule:
        outcomes = list(map(tuple, schedule["outcomes"]))
        schedule = Schedule(**schedule | {"due": datetime.fromisoformat(schedule["due"]), "outcomes": outcomes})
    return ExerciseSummary(schedule=schedule, mistake_counts=list(map(tuple, mistake_counts)), **fields)


def _write_cache(path: Path, summaries: dict[str, ExerciseSummary]) -> None:
    def encode_value(value: object) -> object:
        return value.isoformat() if isinstance(value, datetime) else vars(value)

    with suppress(OSError):  # the summaries are recomputed next time
        path.write_text(json.dumps({"version": _CODE_VERSION, "summaries": summaries}, default=encode_value), "ascii")
