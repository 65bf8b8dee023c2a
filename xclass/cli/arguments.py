"""What several commands share: their arguments, and their reports."""

import argparse
from datetime import date
from typing import Any

lazy from xclass.assignments.gradebook import Gradebook
lazy from xclass.assignments.name_decisions import NameDecision
lazy from xclass.assignments.output_files import WriteResult

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def print_write_result(result: WriteResult) -> None:
    for path, purpose in result.purposes.items():
        print(f"  {path}: {purpose}")
    for backup in result.backups:
        print(backup)


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write the date as year-month-day, like 2027-03-31, not {text!r}") from None


def add_name_options(parser: argparse.ArgumentParser) -> None:
    name_pair: dict[str, Any] = {"nargs": 2, "action": "append", "default": [], "metavar": ("NAME", "OTHER")}
    parser.add_argument("--merge", **name_pair, help="count OTHER as the member NAME, now and in later gradings")
    parser.add_argument("--separate", **name_pair, help="count these as two members, now and in later gradings")


def list_name_decisions(arguments: argparse.Namespace) -> list[NameDecision]:
    """Return the decisions in the options that `add_name_options` added."""
    new_decisions = [NameDecision(name, other, is_same_member=True) for name, other in arguments.merge]
    new_decisions += [NameDecision(name, other, is_same_member=False) for name, other in arguments.separate]
    return new_decisions


def print_grading_notes(gradebook: Gradebook) -> None:
    for file in gradebook.skipped_files:
        print(f"Not graded: {file}")
    for sentence in gradebook.describe_notes():
        print(sentence)
    if name_pairs := gradebook.roster.name_pairs:
        print(*name_pairs, 'To change that, add --merge "NAME" "OTHER" or --separate "NAME" "OTHER".', sep="\n")
