"""Replacing a damaged or read-only store."""

import os
from datetime import datetime
from itertools import count
from pathlib import Path

from xclass.formatting import format_count
from xclass.progress.event_log import get_event_log, validate_not_empty
from xclass.progress.legacy_import import MANIFEST_NAME
from xclass.progress.salvage import salvage_events
from xclass.progress.store import DamagedStoreError, Store


def repair_store() -> str:
    """Repair the learner's store if it needs it, and return a plain-text report for the learner.

    Raises:
        OSError: The store is locked or has a newer format, or its directory cannot be written.
    """
    report = replace_broken_stores()
    get_event_log().notify_listeners()
    if not report:
        return "Your progress file needs no repair."
    return f"{report} If you have an export or a backup, merge it to restore anything that is missing."


def replace_broken_stores() -> str:
    """Replace each damaged or read-only store by one with its intact events, and keep the original under a new name.

    Returns:
        A report for the learner, or "" if no store was replaced.
    """
    log = get_event_log()
    reports = []
    for path in (log.store_path, log.pending_path):
        if path.exists() and _is_broken(path):
            reports.append(_replace_store(path))
    if reports:
        (log.directory / MANIFEST_NAME).unlink(missing_ok=True)  # legacy stores may have the events that were lost
    log.reset_state()
    log.flush()
    return " ".join(reports)


def _is_broken(path: Path) -> bool:
    try:
        validate_not_empty(path)
        Store(path, timeout=0.5).verify_integrity()
    except DamagedStoreError:
        return True
    return not os.access(path, os.W_OK)


def _replace_store(path: Path) -> str:
    """Replace the store at `path`. The replacement is complete before the original is renamed."""
    events = salvage_events(path.read_bytes())
    stem = f"progress-damaged-{datetime.now():%Y-%m-%d}"
    backup_path = next(each for number in count(1) if not (each := path.with_stem(f"{stem}-{number}")).exists())
    replacement_path = path.with_suffix(".part")
    replacement_path.unlink(missing_ok=True)
    Store(replacement_path).add(events)
    path.rename(backup_path)
    # SQLite would apply the original's rollback journal to the replacement.
    if (journal_path := Path(f"{path}-journal")).exists():
        journal_path.rename(f"{backup_path}-journal")
    replacement_path.replace(path)
    return f"Repaired: recovered {format_count(len(events), 'record')}. The old file is kept as {backup_path}."
