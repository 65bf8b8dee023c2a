"""Importing the stores that earlier releases kept under %LOCALAPPDATA% on Windows."""

import json

from xclass.progress.locations import STORE_NAME, find_legacy_files
from xclass.progress.salvage import read_intact_events
from xclass.progress.store import LockedStoreError, Store

MANIFEST_NAME = "imported.json"


def import_legacy_stores(target: Store) -> None:
    """Add to `target` the events of each legacy store that is new or has changed. The legacy stores are not changed.

    A manifest beside `target` lists the stores that have been imported.

    Raises:
        OSError: A legacy store is locked or `target` cannot be written, so the import must be tried again.
    """
    manifest_path = target.path.with_name(MANIFEST_NAME)
    try:
        manifest = dict(json.loads(manifest_path.read_bytes()))
    except OSError, ValueError, TypeError:
        manifest = {}  # importing a store again is harmless
    for path in find_legacy_files(STORE_NAME):
        status = path.stat()
        signature = [status.st_size, status.st_mtime_ns]
        if manifest.get(str(path)) == signature:
            continue
        try:
            events, _ = read_intact_events(Store(path, target.timeout))
        except LockedStoreError:
            raise
        except OSError:
            continue  # it has nothing readable now, and the next process tries again
        target.add(events)
        manifest[str(path)] = signature
        manifest_path.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
