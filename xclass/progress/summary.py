"""A learner's mastery by chapter and exam task, due exercises and recurring mistakes."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from textwrap import shorten
from typing import Any

from xclass.bank.problem import TASKS
from xclass.bank.registry import exercises, get_chapter_titles
from xclass.formatting import escape_markdown, format_table
from xclass.progress.catalog import load_catalog
from xclass.progress.exercise_summary import load_summaries
from xclass.progress.plan_log import load_plan_log
from xclass.progress.scheduler import apply_deadline

_MAX_MISTAKE_COUNT = 8
_MASTERY_DEFINITION = "An exercise is mastered if your last attempt was right first time, without a hint."
type Table = tuple[list[str], list[list[Any]]]


@dataclass(frozen=True)
class RecurringMistake:
    """A mistake's `name` and `section`, how often and at what Unix time it was last made, and on which exercises."""

    name: str
    section: str
    count: int
    last_time: float
    exercise_ids: tuple[str, ...]


class Progress:
    """A snapshot of the learner's progress. Events of exercises that this release lacks are kept, but not counted.

    Args:
        now: The time at which to decide what is due. The default is the present.

    Attributes:
        now: That time.
        summaries: The summary of each listed exercise that has graded events, by id.
        plan_log: What is stored of the study plan.
        schedules: The schedule of each exercise that has been finished or missed, soonest due first. While a plan's
            exam date is in the future, all are due before it.
        due: The schedules that are due at `now`.

    Raises:
        OSError: The history cannot be read.
    """

    def __init__(self, now: datetime | None = None) -> None:
        self.now = now = now or datetime.now(UTC)
        self.plan_log = load_plan_log()
        listed_ids = set(exercises())
        self.summaries = {id: summary for id, summary in load_summaries().items() if id in listed_ids}
        schedules = [summary.schedule for summary in self.summaries.values() if summary.schedule]
        if (goal := self.plan_log.goal) and now < goal.deadline:
            schedules = [apply_deadline(schedule, goal.deadline) for schedule in schedules]
        self.schedules = sorted(schedules, key=attrgetter("due"))
        self.due = [schedule for schedule in self.schedules if schedule.due <= now]

    def tabulate_chapters(self) -> Table:
        """Return the header and rows of mastery by chapter."""
        ids_by_label = {f"{number} {title}": set(exercises(number)) for number, title in get_chapter_titles().items()}
        return self._tabulate_mastery("Chapter", ids_by_label)

    def tabulate_tasks(self) -> Table:
        """Return the header and rows of mastery of the core exercises by exam task."""
        templates = [template for template in load_catalog().values() if template.core]
        ids_by_label = {
            f"{task} {title}": {template.id for template in templates if template.task == task}
            for task, title in TASKS.items()
        }
        return self._tabulate_mastery("Exam task (core exercises)", ids_by_label)

    def list_recurring_mistakes(self) -> list[RecurringMistake]:
        """Return the mistakes that were made more than once, most frequent first."""
        mistakes: dict[str, RecurringMistake] = {}
        for id, summary in self.summaries.items():
            for name, section, count, time in summary.mistake_counts:
                known = mistakes.get(name) or RecurringMistake(name, "", 0, 0, ())
                mistakes[name] = RecurringMistake(
                    name, section or "", known.count + count, max(known.last_time, time), (*known.exercise_ids, id)
                )
        return sorted((each for each in mistakes.values() if each.count > 1), key=lambda each: -each.count)

    def tabulate_mistakes(self) -> Table:
        """Return the header and rows of the most frequent recurring mistakes."""
        mistakes = self.list_recurring_mistakes()[:_MAX_MISTAKE_COUNT]
        rows = [[shorten(mistake.name, 80), mistake.section, mistake.count] for mistake in mistakes]
        return ["Recurring mistake", "Section", "Times"], rows

    def _tabulate_mastery(self, heading: str, ids_by_label: dict[str, set[str]]) -> Table:
        tried_ids = {id for id, summary in self.summaries.items() if summary.is_tried}
        mastered_ids = {schedule.exercise for schedule in self.schedules if schedule.mastered}
        due_ids = {schedule.exercise for schedule in self.due}
        rows = [
            [label, len(ids), *(len(ids & subset) for subset in (tried_ids, mastered_ids, due_ids))]
            for label, ids in ids_by_label.items()
        ]
        return [heading, "Exercises", "Tried", "Mastered", "Due"], rows

    def _format_tables(self, format_one: Callable[[list[str], list[list[Any]]], str]) -> str:
        tables = (self.tabulate_chapters(), self.tabulate_tasks(), self.tabulate_mistakes())
        return "\n\n".join([*(format_one(header, rows) for header, rows in tables if rows), _MASTERY_DEFINITION])

    def _repr_markdown_(self) -> str:
        return self._format_tables(_format_markdown_table)

    def __repr__(self) -> str:
        return self._format_tables(_format_text_table)


def _format_markdown_table(header: list[str], rows: list[list[Any]]) -> str:
    escaped_rows = [[escape_markdown(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    return format_table(header, escaped_rows)


def _format_text_table(header: list[str], rows: list[list[Any]]) -> str:
    width = max(len(row[0]) for row in [header, *rows])
    return "\n".join(
        f"{label:<{width}}" + "".join(f"{cell:>11}" for cell in cells) for label, *cells in [header, *rows]
    )
