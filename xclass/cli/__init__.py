"""The `xclass` command."""

import argparse
import gc
import io
import sys
from collections.abc import Sequence

from xclass.cli.learner import add_learner_commands, run_lab
from xclass.cli.season import add_season_commands
from xclass.cli.study_group import add_study_group_commands


def _create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="xclass", description="A workbook on mixed models for Exam MAS-II.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add_learner_commands(commands)
    add_study_group_commands(commands)
    add_season_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with the arguments `argv` (default: `sys.argv`), and return its exit status."""
    arguments = _create_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Windows cannot encode every name when output is redirected
    if arguments.run is not run_lab:
        gc.disable()  # garbage collection during imports would take a quarter of a short command's time
    try:
        arguments.run(arguments)
    except (ValueError, OSError) as error:
        print(f"xclass: {error}", file=sys.stderr)
        return 1
    finally:
        gc.freeze()
        gc.enable()
    return 0
