"""A first install without a cache, and the first imports after it. It needs the internet, git and a POSIX system.

`python -m benchmarks.install [COMMIT...]` also measures those commits, beside the working tree.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from io import BytesIO
from pathlib import Path

from launcher.commands import PROJECT_DIRECTORY
from xclass.formatting import format_table

# What the server and a chapter's kernel load. An install that compiles no bytecode pays here instead.
_FIRST_IMPORTS = (
    "import jupyterlab.labapp, ipykernel.kernelapp, matplotlib.pyplot, pandas, scipy.stats, sympy, xclass;"
    "xclass.ask(xclass.exercises(1)[0]); xclass.fit"
)


def copy_project(commit: str | None, target_directory: Path) -> None:
    """Copy the files of `commit`, or the tracked files of the working tree if it is None."""
    if commit:
        with tarfile.open(fileobj=BytesIO(_run_git("archive", commit))) as archive:
            archive.extractall(target_directory)
        return
    for name in os.fsdecode(_run_git("ls-files", "-z")).rstrip("\0").split("\0"):
        (target_directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PROJECT_DIRECTORY / name, target_directory / name)


def _run_git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", *arguments], cwd=PROJECT_DIRECTORY)


def time_command(command: list[str], directory: Path) -> list[float]:
    """Return the clock and CPU seconds of `command`, run with `directory` as the home and cache directory."""
    variables = {
        name: value for name, value in os.environ.items() if name not in {"PYTHONPATH", "PYTHONDONTWRITEBYTECODE"}
    }
    for name in ("HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "MPLCONFIGDIR", "XCLASS_HOME"):
        variables[name] = str(directory / name.lower())
    start_time, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=directory, env=variables, stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    cpu_time = after.children_user + after.children_system - before.children_user - before.children_system
    return [round(time.perf_counter() - start_time, 1), round(cpu_time, 1)]


def measure_install(commit: str | None) -> list[object]:
    """Return the table's row for `commit`, or for the working tree if it is None."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        copy_project(commit, directory / "project")
        install_times = time_command([sys.executable, "project/start.py", "progress", "--help"], directory)
        (python,) = directory.glob("*/**/*venv/bin/python")
        size = sum(path.lstat().st_size for path in python.parent.parent.rglob("*"))
        import_times = time_command([str(python), "-c", _FIRST_IMPORTS], directory)
    return [commit or "Working tree", *install_times, *import_times, round(size / 1e6)]


def main() -> None:
    header = ["Version", "Install (s)", "Install CPU (s)", "First imports (s)", "First imports CPU (s)", "Size (MB)"]
    print(format_table(header, [measure_install(commit) for commit in [*sys.argv[1:], None]]))


if __name__ == "__main__":
    main()
