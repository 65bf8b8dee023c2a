"""The study plan as an iCalendar file."""

from datetime import date, timedelta
from pathlib import Path

from icalendar import Calendar, Event

from xclass.planning.plan import Plan
from xclass.planning.steps import format_duration, sum_minutes


def write_calendar(plan: Plan, path: Path) -> Path:
    """Write an all-day event for each week of `plan` and for the exam to `path`, and return `path`.

    An event's UID depends on its first day, so importing a later export updates it.

    Raises:
        FileExistsError: `path` exists and is not a calendar that this function wrote.
    """
    product_id = "-//xclass//Study plan//EN"
    if path.is_file() and product_id.encode() not in path.read_bytes():
        raise FileExistsError(f"{path} is not a study plan's calendar, so it is left as it is. Choose another name.")
    calendar = Calendar(prodid=product_id, version="2.0")

    def add_event(name: str, start: date, end: date, summary: str, description: str) -> None:
        event = Event.new(uid=f"{name}@xclass", start=start, end=end + timedelta(1), summary=summary)
        event.add("sequence", int(plan.progress.now.timestamp() // 60))  # an import replaces only a lower one
        event.add("description", description)
        event.add("transp", "TRANSPARENT")  # the days are not shown as busy
        calendar.add_component(event)

    for week in plan.weeks:  # including an empty one, which must replace the event of an earlier export
        duration = f" ({format_duration(sum_minutes(week.steps))})" if week.steps else ""
        summary = f"Mixed models, week {week.number}{duration}: {week.describe_work()}"
        labels = "\n".join(step.label for step in week.steps)
        add_event(f"week-{week.start}", week.start, week.end, summary, labels)
    add_event("exam", plan.goal.exam_date, plan.goal.exam_date, "Exam MAS-II", plan.describe_coverage())
    path.write_bytes(calendar.to_ical())
    return path
