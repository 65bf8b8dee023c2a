"""Running a command in the installed environment."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from launcher.errors import InstallError, explain_failure
from launcher.installation import ensure_installed

PROJECT_DIRECTORY = Path(__file__).resolve().parent.parent
XCLASS_COMMANDS = {"lab", "assign", "grade", "progress", "plan", "season", "export"}


def run_start_command(arguments: Sequence[str]) -> int:
    """Run `test` or an `xclass` command, and return its exit status. Any other `arguments` go to `xclass lab`."""
    command = arguments[0] if arguments else None
    if command == "test":
        os.chdir(PROJECT_DIRECTORY)
        return run_module(["pytest", "-n", "auto", "--dist", "loadfile", *arguments[1:]], extras=("test",))
    # -P: a file such as random.py in the working directory must not shadow a module.
    return run_module(["xclass", *([] if command in XCLASS_COMMANDS else ["lab"]), *arguments], python_options=["-P"])


def run_module(arguments: Sequence[str], extras: Sequence[str] = (), python_options: Sequence[str] = ()) -> int:
    """Install the workbook and its `extras` if necessary, run `python -m *arguments`, and return the exit status."""
    try:
        environment = ensure_installed(PROJECT_DIRECTORY, extras)
    except (InstallError, OSError) as error:
        print(f"\n{error}\n\nThe install failed. {explain_failure(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nThe install was interrupted. Start again to finish it.", file=sys.stderr)
        return 130
    command = [str(environment.python), *python_options, "-m", *arguments]
    if sys.platform != "win32":
        os.execve(command[0], command, environment.build_variables())
    # Windows cannot replace a process. It sends Ctrl+C to the child too, so this one only waits.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, env=environment.build_variables())
