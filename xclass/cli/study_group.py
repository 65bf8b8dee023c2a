"""The commands for one set: assign and grade."""

import argparse
import glob
from pathlib import Path

from xclass.cli.arguments import (
    Commands,
    add_name_options,
    list_name_decisions,
    parse_date,
    print_grading_notes,
    print_write_result,
)
lazy from xclass.assignments.assignment import Assignment, assignment, find_assignments
lazy from xclass.assignments.gradebook import grade_files
lazy from xclass.assignments.mock_exam import create_mock_exam
lazy from xclass.assignments.name_decisions import load_name_decisions, save_name_decisions
lazy from xclass.assignments.names import clean_name, slugify
lazy from xclass.views.publishing import publish_assignment, publish_grades


def _run_assign(arguments: argparse.Namespace) -> None:
    choice_names = ("chapters", "tasks", "difficulties", "ids", "count", "due", "personal", "withheld")
    choices = {name: value for name, value in vars(arguments).items() if name in choice_names}
    if arguments.code and choices.keys() - {"due"}:
        raise ValueError("A code already fixes the set, so --code goes only with --out and --due.")
    if arguments.mock and (arguments.code or choices.keys() - {"count", "due"}):
        raise ValueError("A mock exam has its own mix, so --mock goes only with --count, --due and --out.")
    title = clean_name(arguments.name)
    if arguments.code:
        created = assignment(arguments.code).reissue(title, **choices)
    elif arguments.mock:
        created = create_mock_exam(title, **choices)
    else:
        created = Assignment.choose(title, **choices)
    write_result = publish_assignment(created, (arguments.out or Path(slugify(title))).expanduser())
    print(created)
    print_write_result(write_result)
    print("The code is", created.code, sep="\n")


def _run_grade(arguments: argparse.Namespace) -> None:
    new_decisions = list_name_decisions(arguments)
    output_directory = arguments.out.expanduser()
    gradebook = grade_files(
        assignment(arguments.set),
        [path for pattern in arguments.handins for path in _expand_pattern(pattern)],
        arguments.all_sets,
        arguments.hide_names,
        find_assignments({Path(), output_directory}) if arguments.all_sets else [],
        [*load_name_decisions(), *new_decisions],
    )
    gradebook.roster.validate_decisions(new_decisions)
    save_name_decisions(new_decisions)
    write_result = publish_grades(gradebook, output_directory)
    print_grading_notes(gradebook)
    print(gradebook)
    print_write_result(write_result)


def _expand_pattern(pattern: str) -> list[Path]:
    """Return the paths that match `pattern`, which Windows shells pass unexpanded, or else `pattern` itself."""
    matches = glob.glob(pattern) if "*" in pattern else []
    return [Path(match) for match in matches or [pattern]]


def add_study_group_commands(commands: Commands) -> None:
    assign = commands.add_parser("assign", help="make a set for a study group", argument_default=argparse.SUPPRESS)
    assign.add_argument("name", metavar="NAME", help='such as "Week 1"; another name draws another set')
    assign.add_argument("--chapters", nargs="+", type=int, metavar="N", help="default: all")
    assign.add_argument("--tasks", nargs="+", type=str.upper, metavar="TASK", help="exam tasks, B1 to B4")
    assign.add_argument("--difficulties", nargs="+", type=int, metavar="N", help="1 (warm-up) to 3 (exam standard)")
    assign.add_argument("--ids", nargs="+", metavar="ID", help="these exercises; --count adds others to them")
    assign.add_argument("--count", type=int, metavar="N", help="default: 10")
    assign.add_argument("--due", type=parse_date, metavar="YYYY-MM-DD")
    assign.add_argument("--personal", action="store_true", help="give each member their own numbers")
    assign.add_argument("--withheld", action="store_true", help="give no feedback in the notebook until hand-in")
    assign.add_argument("--mock", action="store_true", default=False, help="a timed mock exam, in the exam's mix")
    assign.add_argument(
        "--code", default=None, help="make the files for an existing set, such as a follow-up; --due re-dates it"
    )
    assign.add_argument("--out", type=Path, default=None, metavar="DIR", help="default: a folder named after the set")
    assign.set_defaults(run=_run_assign)

    grade = commands.add_parser("grade", help="mark hand-ins, and write gradebook.csv and report.html")
    grade.add_argument("set", metavar="CODE_OR_FILE", help="the set's code, or its assignment file")
    grade.add_argument("handins", nargs="+", metavar="HANDINS", help="files, folders or zip files")
    grade.add_argument("--all-sets", action="store_true", help="put other weeks' hand-ins in the gradebook too")
    grade.add_argument("--hide-names", action="store_true", help="in the report; the gradebook keeps them")
    add_name_options(grade)
    grade.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="default: this folder")
    grade.set_defaults(run=_run_grade)
