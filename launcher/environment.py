"""The virtual environment: its location, its owner and its lock."""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

# A directory is modified or cleared only if it has one of these files. Release 0.1 wrote the second.
_STATE_NAME = "xclass-state.json"
_LEGACY_STATE_NAME = "installed"


@dataclass(frozen=True)
class Environment:
    """A virtual environment, which may not exist yet."""

    directory: Path

    @property
    def python(self) -> Path:
        return self.directory / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    def read_state(self) -> dict[str, str]:
        """Return the record of what is installed, which is empty if it is missing or damaged."""
        try:
            return dict(json.loads((self.directory / _STATE_NAME).read_bytes()))
        except FileNotFoundError, ValueError, TypeError:
            return {}

    def update_state(self, **changes: str) -> None:
        """Add `changes` to the record. A torn write costs only a reinstall."""
        self.directory.mkdir(parents=True, exist_ok=True)
        content = json.dumps(self.read_state() | changes, indent=1)
        (self.directory / _STATE_NAME).write_text(content, encoding="utf-8")

    def is_managed(self) -> bool:
        """Return whether the directory is absent, empty, or an environment that `start.py` created."""
        if self.directory.is_symlink() or self.directory.is_junction() or self.directory.is_file():
            return False
        names = set(os.listdir(self.directory)) if self.directory.exists() else set()
        return not names or _STATE_NAME in names or {_LEGACY_STATE_NAME, "pyvenv.cfg"} <= names

    def clear(self) -> None:
        """Empty the directory and the record. The record's file stays, so an interruption keeps it managed."""
        (self.directory / _STATE_NAME).write_bytes(b"{}")
        for path in self.directory.iterdir():
            if path.is_dir(follow_symlinks=False):
                shutil.rmtree(path)
            elif path.name != _STATE_NAME:
                path.unlink()

    def build_variables(self) -> dict[str, str]:
        """Return the environment variables for a process that runs in this environment."""
        # The first two would load another Python's packages. Without bytecode, every import takes seconds.
        excluded = {"PYTHONHOME", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE"}
        variables = {name: value for name, value in os.environ.items() if name not in excluded}
        search_path = os.pathsep.join([str(self.python.parent), *os.get_exec_path()])
        return variables | {"PATH": search_path, "VIRTUAL_ENV": str(self.directory)}


def get_base_path(project_directory: Path) -> Path:
    """Return the first choice of directory for the environment of `project_directory`.

    On Windows and macOS it is outside the project, which is often in OneDrive or iCloud, and whose path may be too
    long for JupyterLab's files under Windows' limit of 259 characters. It is not under %LOCALAPPDATA%, which
    Microsoft Store Python redirects.
    """
    return Path.home() / ".xclass/venv" if sys.platform in {"win32", "darwin"} else project_directory / ".venv"


def select_environment(project_directory: Path) -> Environment:
    """Return the environment of `project_directory`, or else the first managed one that no other project uses.

    The candidates are the base path, then the same with the suffixes -2, -3 and so on.
    """
    base_path = get_base_path(project_directory)
    for path in sorted(base_path.parent.glob(f"{base_path.name}*/")):
        if Environment(path).is_managed() and Environment(path).read_state().get("owner") == str(project_directory):
            return Environment(path)

    def is_available(environment: Environment) -> bool:
        if not environment.is_managed():
            return False
        owner = environment.read_state().get("owner")
        return base_path.parent == project_directory or not owner or not os.path.exists(Path(owner, "start.py"))

    paths = (base_path if number == 1 else Path(f"{base_path}-{number}") for number in count(1))
    return next(filter(is_available, map(Environment, paths)))


@contextmanager
def lock_environments(project_directory: Path) -> Iterator[None]:
    """Wait for the exclusive right to select and modify an environment. The lock ends with its process."""
    path = Path(f"{get_base_path(project_directory)}.lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        if not _try_lock(file.fileno()):
            print("Waiting for the install in another window...", file=sys.stderr)
            while not _try_lock(file.fileno()):
                time.sleep(0.2)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError, PermissionError:
        return False
    return True
