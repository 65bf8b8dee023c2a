"""A study plan as text: for a terminal, or as Markdown."""

from itertools import groupby

from xclass.formatting import format_count, format_table
from xclass.planning.plan import Plan
from xclass.planning.steps import format_duration, sum_minutes


def format_goal(plan: Plan) -> str:
    """Return a sentence with the exam date, the days left and the hours a week."""
    goal = plan.goal
    days_left = format_count((goal.exam_date - plan.today).days, "day")
    exam_date = f"{goal.exam_date.day} {goal.exam_date:%B %Y}"
    return f"The exam is on {exam_date}, in {days_left}. You study {goal.hours_per_week:g} h a week."


def format_week_status(plan: Plan) -> str:
    """Return a sentence with the time done and left in the current week."""
    week = plan.weeks[0]
    left = f"{format_duration(sum_minutes(week.steps))} to go" if week.steps else "nothing left"
    done = f"{format_duration(week.done_minutes.total())} done, " if week.done_minutes.total() else ""
    return f"Week {week.number}: {done}{left}."


def _list_week_rows(plan: Plan, has_links: bool) -> list[list[str]]:
    """Return the number, dates, time and work of each week. Consecutive weeks with no step share a row."""
    rows = []
    for _, run in groupby(plan.weeks, lambda week: week.number if week.steps else week.describe_work()):
        weeks = list(run)
        first, last, work = weeks[0], weeks[-1], weeks[0].describe_work(has_links)
        numbers = f"{first.number}–{last.number}" if weeks[1:] else str(first.number)
        dates = f"{first.start.day} {first.start:%b}–{last.end.day} {last.end:%b}"
        year = f" {last.end.year}" if last.end.year != plan.today.year else ""
        duration = format_duration(sum_minutes(first.steps)) if first.steps else ""
        rows.append([numbers, dates + year, duration, work[0].upper() + work[1:]])
    return rows


def format_weeks_table(plan: Plan) -> str:
    """Return a Markdown table of the weeks, with links to the sections."""
    return format_table(["Week", "Dates", "Time", "Work"], _list_week_rows(plan, has_links=True))


def format_plan(plan: Plan) -> str:
    """Return the whole plan for a terminal."""
    rows = _list_week_rows(plan, has_links=False)
    number_width, dates_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    lines = [
        f"Week {number:>{number_width}}  {dates:<{dates_width}}  {duration:>6}  {work}"
        for number, dates, duration, work in rows
    ]
    next_lines = [f"Next: {step.label}" for step in plan.list_next_steps()[:1]]
    blocks = [format_goal(plan), "\n".join(lines), plan.describe_coverage(), format_week_status(plan), *next_lines]
    return "\n\n".join(blocks).replace("–", "-")
