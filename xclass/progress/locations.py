"""Where the learner's progress is stored."""

import os
import shutil
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

STORE_NAME = "progress.sqlite"


def get_data_directory() -> Path:
    """Return the directory of the learner's store and `name.txt`, which may not exist yet.

    On Windows it is outside %LOCALAPPDATA%, which Microsoft Store Python redirects to a private directory that is
    different for each Python version and is deleted with it.
    """
    if override := os.environ.get("XCLASS_HOME"):
        return Path(override)
    if sys.platform != "win32":
        return user_data_path("xclass", appauthor=False)
    directory = Path.home() / ".xclass"
    _import_legacy_name(directory)
    return directory


def find_legacy_files(name: str) -> list[Path]:
    """Return the files called `name` in the directories under %LOCALAPPDATA% that earlier releases used."""
    if sys.platform != "win32" or os.environ.get("XCLASS_HOME"):
        return []
    root = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    patterns = (f"xclass/{name}", f"Packages/PythonSoftwareFoundation.Python*/LocalCache/Local/xclass/{name}")
    return [path for pattern in patterns for path in sorted(root.glob(pattern))]


@cache
def _import_legacy_name(directory: Path) -> None:
    """Copy the newest legacy `name.txt` to `directory`, unless one is there."""
    target = directory / "name.txt"
    with suppress(OSError):  # the name is only a default for a field
        if not target.exists() and (sources := find_legacy_files(target.name)):
            directory.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(max(sources, key=lambda path: path.stat().st_mtime), target)
