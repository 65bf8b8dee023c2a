"""The commands for a study group's season."""

import argparse
from pathlib import Path

from xclass.cli.arguments import (
    Commands,
    add_name_options,
    list_name_decisions,
    parse_date,
    print_grading_notes,
    print_write_result,
)
lazy from xclass.assignments.names import normalize_member_name
lazy from xclass.errors import format_unknown_name_error
lazy from xclass.seasons.grades import SeasonGrades
lazy from xclass.seasons.roster_text import parse_roster
lazy from xclass.seasons.season import INBOX_NAME, load_season
lazy from xclass.views.season_pages import (
    change_due_date,
    describe_reading,
    describe_weeks,
    publish_season_grades,
    start_season,
)

_MARKS = {"right": True, "wrong": False, "auto": None}


def _run_new(arguments: argparse.Namespace) -> None:
    season, write_result = start_season(
        arguments.directory,
        arguments.exam_date,
        arguments.members,
        arguments.first_due,
        arguments.count,
        personal=arguments.personal,
        withheld=arguments.withheld,
    )
    for week in season.weeks:
        print(f"{week.assignment}; read {describe_reading(week)}" if week.reading else week.assignment)
    if season.roster:
        print(f"Members: {'; '.join(season.roster)}.")
    print_write_result(write_result)
    print(f"Each week's sheet, notebook and key are in its folder. Put hand-ins in {season.directory / INBOX_NAME}.")


def _publish_grades(grades: SeasonGrades) -> None:
    write_result, errors = publish_season_grades(grades)
    print_grading_notes(grades.create_gradebook())
    print(*describe_weeks(grades), sep="\n")
    print_write_result(write_result)
    if errors:
        raise OSError("\n".join([*map(str, errors), "The other files are up to date."]))
    print("Each week's report, agenda and feedback pages are in its folder.")


def _run_grade(arguments: argparse.Namespace) -> None:
    grades = SeasonGrades(load_season(arguments.directory))
    if decisions := list_name_decisions(arguments):
        grades.save_name_decisions(decisions)
    _publish_grades(grades)


def _run_overrule(arguments: argparse.Namespace) -> None:
    grades = SeasonGrades(load_season(arguments.directory))
    answer = grades.save_overrule(arguments.week, arguments.member, arguments.question, _MARKS[arguments.mark])
    print(f"The mark on {arguments.member}'s answer {answer!r} is now {arguments.mark}.")
    _publish_grades(grades)


def _run_due(arguments: argparse.Namespace) -> None:
    season = load_season(arguments.directory)
    write_result = change_due_date(season, arguments.week, arguments.date)
    print(season.get_week(arguments.week).assignment)
    print_write_result(write_result)


def _run_roster(arguments: argparse.Namespace) -> None:
    season, removed_names = load_season(arguments.directory), parse_roster(arguments.remove)
    for name in removed_names:
        if normalize_member_name(name) not in map(normalize_member_name, season.roster):
            raise ValueError(format_unknown_name_error("member", name, season.roster))
    season.edit_roster(parse_roster(arguments.add), removed_names)
    season.write_file()
    print("\n".join(season.roster) or "The roster is empty.")


def add_season_commands(commands: Commands) -> None:
    season = commands.add_parser("season", help="make and grade every week's set up to the exam")
    actions = season.add_subparsers(required=True, metavar="ACTION")

    def add_action(name: str, help_text: str) -> argparse.ArgumentParser:
        parser = actions.add_parser(name, help=help_text)
        parser.add_argument(
            "directory", metavar="DIR", type=lambda text: Path(text).expanduser(), help="the season's folder"
        )
        return parser

    new = add_action("new", "make the sets, their reading and a final mock")
    new.add_argument("--exam-date", type=parse_date, required=True, metavar="YYYY-MM-DD")
    new.add_argument("--first-due", type=parse_date, metavar="YYYY-MM-DD", help="default: a week from today")
    new.add_argument("--members", nargs="+", default=[], metavar="NAME", help="the roster")
    new.add_argument("--count", type=int, default=10, metavar="N", help="exercises in a set; default: %(default)s")
    new.add_argument("--personal", action="store_true", help="give each member their own numbers")
    new.add_argument("--withheld", action="store_true", help="give no feedback in the notebook until hand-in")
    new.set_defaults(run=_run_new)

    grade = add_action("grade", "grade the inbox, and update every report, agenda and feedback page")
    add_name_options(grade)
    grade.set_defaults(run=_run_grade)

    overrule = add_action("overrule", "set one mark yourself, and grade again")
    overrule.add_argument("week", type=int, metavar="WEEK", help="its number")
    overrule.add_argument("member", metavar="NAME")
    overrule.add_argument("question", metavar="QUESTION", help="such as 3 or 3b")
    overrule.add_argument("mark", type=str.lower, choices=_MARKS, help="auto restores the automatic mark")
    overrule.set_defaults(run=_run_overrule)

    due = add_action("due", "change one week's due date")
    due.add_argument("week", type=int, metavar="WEEK", help="its number")
    due.add_argument("date", type=parse_date, metavar="YYYY-MM-DD")
    due.set_defaults(run=_run_due)

    roster = add_action("roster", "list or change the members who are expected to hand in")
    roster.add_argument("--add", nargs="+", default=[], metavar="NAME")
    roster.add_argument("--remove", nargs="+", default=[], metavar="NAME")
    roster.set_defaults(run=_run_roster)
