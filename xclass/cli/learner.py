"""The learner's commands: lab, progress, plan and export."""

import argparse
import sys
from pathlib import Path

from xclass.cli.arguments import Commands, parse_date
lazy from xclass.export.site import export_book
lazy from xclass.lab_server import open_workbook
lazy from xclass.planning.calendar_file import write_calendar
lazy from xclass.planning.plan import Plan
lazy from xclass.progress.event_log import get_event_log
lazy from xclass.progress.plan_log import load_plan_log, save_goal
lazy from xclass.progress.recovery import repair_store
lazy from xclass.progress.summary import Progress
lazy from xclass.progress.transfer import export_progress, merge_progress
lazy from xclass.views.plan_text import format_plan


def run_lab(arguments: argparse.Namespace) -> None:
    open_workbook(arguments.directory.expanduser(), arguments.port, open_browser=not arguments.no_browser)


def _run_progress(arguments: argparse.Namespace) -> None:
    if arguments.repair:
        print(repair_store())
    if arguments.merge:
        print(merge_progress(arguments.merge))
    try:
        print(export_progress(arguments.export) if arguments.export else Progress())
    except OSError as error:
        if get_event_log().needs_repair:
            raise OSError(f"{error} Run `xclass progress --repair`, which keeps the old file.") from error
        raise


def _run_plan(arguments: argparse.Namespace) -> None:
    exam_date, hours_per_week = arguments.exam_date, arguments.hours_per_week
    goal = load_plan_log().goal
    if goal is None and None in (exam_date, hours_per_week):
        raise ValueError("A new plan needs both --exam-date YYYY-MM-DD and --hours-per-week N.")
    if (exam_date, hours_per_week) != (None, None):
        if goal:
            exam_date = exam_date or goal.exam_date
            hours_per_week = goal.hours_per_week if hours_per_week is None else hours_per_week
        save_goal(exam_date, hours_per_week)
    if save_error := get_event_log().save_error:
        print(f"Your progress is not being saved. {save_error}", file=sys.stderr)
    plan = Plan()
    print(format_plan(plan))
    if arguments.calendar:
        print(f"\nSaved the calendar to {write_calendar(plan, arguments.calendar.expanduser()).resolve()}.")


def _run_export(arguments: argparse.Namespace) -> None:
    print(f"Open {export_book(arguments.out.expanduser()).resolve()} in a browser.")


def add_learner_commands(commands: Commands) -> None:
    lab = commands.add_parser("lab", help="open your own copy of the workbook in JupyterLab")
    lab.add_argument(
        "directory",
        metavar="folder",
        nargs="?",
        type=Path,
        default=Path("~/xclass-workbook"),
        help="default: %(default)s",
    )
    lab.add_argument("--no-browser", action="store_true", help="print the address instead of opening it")
    lab.add_argument("--port", type=int)
    lab.set_defaults(run=run_lab)

    progress = commands.add_parser("progress", help="show your mastery and your recurring mistakes")
    progress.add_argument("--export", type=Path, metavar="FILE", help="save your progress, to carry it elsewhere")
    progress.add_argument("--merge", type=Path, metavar="FILE", help="add progress that was exported elsewhere")
    progress.add_argument("--repair", action="store_true", help="recover a damaged progress file, keeping the old one")
    progress.set_defaults(run=_run_progress)

    plan = commands.add_parser("plan", help="plan the weeks up to the exam, or show the stored plan as it stands")
    plan.add_argument("--exam-date", type=parse_date, metavar="YYYY-MM-DD")
    plan.add_argument("--hours-per-week", type=float, metavar="N")
    plan.add_argument("--calendar", type=Path, metavar="FILE", help="also write the weeks to this .ics file")
    plan.set_defaults(run=_run_plan)

    export = commands.add_parser("export", help="write the book as web pages that need neither Python nor a network")
    export.add_argument("--out", type=Path, default=Path("xclass-book"), metavar="DIR", help="default: %(default)s")
    export.set_defaults(run=_run_export)
