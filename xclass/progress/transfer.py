"""Exporting the learner's events to a file, and merging them from one."""

from pathlib import Path

from xclass.formatting import format_count
from xclass.progress.event_log import get_event_log, validate_not_empty
from xclass.progress.feedback_misses import merge_feedback_page
from xclass.progress.recovery import replace_broken_stores
from xclass.progress.salvage import read_intact_events
from xclass.progress.store import DamagedStoreError, Store, StoreError


def export_progress(path: Path) -> str:
    """Add the learner's events to the store at `path`, creating it if it is missing, and return a report.

    Raises:
        OSError: The history cannot be read, or `path` is not an intact, writable store. The file is then unchanged.
    """
    events = get_event_log().read()
    target = Store(path)
    try:
        target.verify_integrity()
    except DamagedStoreError as cause:
        message = f"{path} is damaged or is not an xclass progress file, so it is left as it is. Rename or move it."
        raise StoreError(message) from cause
    target.add(events)
    return f"Saved {format_count(len(events), 'record')} to {path.resolve()}."


def merge_progress(path: Path) -> str:
    """Add the events of the store at `path` to the learner's, and return a report. A second merge adds nothing.

    `path` may instead be a feedback page from a study group, whose misses are added.
    A damaged source gives its intact events. If the learner's own store is damaged, it is repaired first.

    Raises:
        OSError: `path` has no readable events, or the learner's store cannot be written.
    """
    if not path.is_file():
        raise StoreError(f"There is no file {path}.")
    if path.suffix.lower() in (".html", ".htm"):
        return merge_feedback_page(path)
    try:
        validate_not_empty(path)
        events, is_damaged = read_intact_events(Store(path))
    except DamagedStoreError as cause:
        raise StoreError(f"{path.name} is not an xclass progress file, or is too damaged to read.") from cause
    log = get_event_log()
    repair_report = replace_broken_stores()
    added_count = Store(log.store_path, timeout=0.5).add(events)
    log.notify_listeners()
    sentences = [
        repair_report,
        f"{path.name} is damaged, so only its intact records were read." if is_damaged else "",
        f"Added {format_count(added_count, 'record')}; {len(events) - added_count} were here already.",
    ]
    return " ".join(filter(None, sentences))
