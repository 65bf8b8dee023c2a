"""`python start.py` opens the workbook, and `python start.py test` runs the tests. The first start installs."""

# Every Python version must be able to parse this file, so the rest is in `launcher`.
import sys

if sys.version_info < (3, 15):  # noqa: UP036
    sys.exit(
        "The workbook needs Python 3.15 or newer, and this is Python " + sys.version.split()[0] + ".\n"
        "Install it from https://www.python.org/downloads/, then start again."
    )

try:
    from launcher.commands import run_start_command
except ModuleNotFoundError as error:
    if error.name != "launcher":
        raise
    sys.exit("start.py needs the files that came with it. Extract the whole zip file, and start from that folder.")

sys.exit(run_start_command(sys.argv[1:]))
