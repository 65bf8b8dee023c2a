"""What is stored of a study plan. It is events like any other, so it survives export and merge."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from xclass.progress.event_log import get_event_log
from xclass.progress.store import Event

PLAN_LOG_ID = "study-plan"  # the `exercise` of every event of the plan
MAX_HOURS_PER_WEEK = 80
_MAX_DURATION = timedelta(days=731)


@dataclass(frozen=True)
class Goal:
    """The `exam_date`, the `hours_per_week` to study, and the `start_date`, on whose weekday each week begins."""

    exam_date: date
    hours_per_week: float
    start_date: date

    @property
    def deadline(self) -> datetime:
        """The start of the exam's day, in the local time zone."""
        return datetime.combine(self.exam_date, time()).astimezone()


@dataclass
class PlanLog:
    """The plan's events, folded. Times are Unix times.

    Attributes:
        goal: The latest goal, or None if none was set.
        read_times: When each section was first marked as read, by number.
        drills: The latest "drill" event of each mistake, by name. Its `typed` is the id of the exercise served.
        skip_times: When each step was last skipped, by `Step.id`.
    """

    goal: Goal | None = None
    read_times: dict[str, float] = field(default_factory=dict)
    drills: dict[str, Event] = field(default_factory=dict)
    skip_times: dict[str, float] = field(default_factory=dict)


def load_plan_log() -> PlanLog:
    """Return the stored plan. Raises OSError if the history cannot be read."""
    log = PlanLog()
    for event in get_event_log().read(PLAN_LOG_ID):
        if event.action == "read":
            log.read_times.setdefault(event.section or "", event.time)
        elif event.action == "drill":
            log.drills[event.mistake or ""] = event
        elif event.action == "skip":
            log.skip_times[event.typed or ""] = event.time
        elif event.action == "goal":
            with suppress(ValueError, TypeError):  # a damaged goal leaves the previous one in force
                exam_date, hours_per_week, start_date = json.loads(event.typed or "")
                _validate_hours(hours_per_week)
                goal = Goal(date.fromisoformat(exam_date), hours_per_week, date.fromisoformat(start_date))
                if goal.start_date < goal.exam_date:
                    log.goal = goal
    return log


def validate_exam_date(exam_date: date, today: date) -> None:
    """Raise ValueError unless `exam_date` is after `today` and within two years."""
    if exam_date <= today:
        status = "is today" if exam_date == today else "is in the past"
        raise ValueError(f"The exam date, {exam_date}, {status}, so there is no time to plan. Give a later date.")
    if exam_date > today + _MAX_DURATION:
        raise ValueError(f"The exam date, {exam_date}, is more than two years away. Check the year.")


def _validate_hours(hours_per_week: float) -> None:
    if not 0 < hours_per_week <= MAX_HOURS_PER_WEEK:
        raise ValueError(
            f"The hours a week must be more than zero and at most {MAX_HOURS_PER_WEEK}, not {hours_per_week:g}."
        )


def save_goal(exam_date: date, hours_per_week: float, today: date | None = None) -> None:
    """Store a new goal. A goal that is already running keeps its start date, and so its weeks.

    Raises:
        ValueError: `exam_date` or `hours_per_week` is out of range. The stored goal is unchanged.
        OSError: The history cannot be read.
    """
    today = today or date.today()
    validate_exam_date(exam_date, today)
    _validate_hours(hours_per_week)
    previous = load_plan_log().goal
    start_date = min(previous.start_date, today) if previous and today < previous.exam_date else today
    _record_event("goal", typed=json.dumps([exam_date.isoformat(), hours_per_week, start_date.isoformat()]))


def mark_section_read(number: str) -> None:
    """Record that the learner has read the section `number`."""
    _record_event("read", section=number)


def record_skip(step_id: str) -> None:
    """Record that the learner has postponed the step whose `Step.id` is `step_id`."""
    _record_event("skip", typed=step_id)


def record_drill(mistake_name: str, exercise_id: str, variant: int) -> None:
    """Record that `variant` of `exercise_id` was served because it tempts the mistake `mistake_name`."""
    _record_event("drill", typed=exercise_id, mistake=mistake_name, variant=variant)


def _record_event(
    action: str, typed: str | None = None, mistake: str | None = None, section: str | None = None, variant: int = 0
) -> None:
    log = get_event_log()
    event = Event(action, PLAN_LOG_ID, variant, "", typed=typed, mistake=mistake, section=section)
    # A new goal must sort last even if a merged computer's clock was ahead.
    latest_time = max((each.time for each in log.read(PLAN_LOG_ID) if each.action == action == "goal"), default=0)
    log.record([replace(event, time=max(event.time, math.nextafter(latest_time, math.inf)))])
