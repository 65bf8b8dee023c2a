"""The weeks from today to the exam, filled from the learner's route, reviews and mistakes."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from xclass.book import find_section, sort_chapters
from xclass.formatting import format_count, join_words
from xclass.planning.route import Route, list_reading_steps
from xclass.planning.steps import (
    EXERCISE_MINUTES,
    MOCK_MINUTES,
    MOCK_STEP,
    REVIEW_MINUTES,
    Step,
    create_exercise_step,
    create_review_step,
    describe_steps,
    format_section_ranges,
    sum_minutes,
)
from xclass.progress.catalog import load_catalog
from xclass.progress.event_log import get_event_log
from xclass.progress.exam_session import EXAM_LOG_ID, PLACEMENT_SCOPE_PREFIX
from xclass.progress.plan_log import MAX_HOURS_PER_WEEK, Goal, validate_exam_date
from xclass.progress.summary import Progress

_WEEK = timedelta(weeks=1)
_REVIEW_SHARE = 0.25  # of a week, while new core material is left
_FINAL_REVIEW_SHARE = 0.5  # in the last week
_MAX_MOCK_COUNT = 4
_MAX_MOCK_SHARE = 0.15  # of the whole plan, while core sections are unread
_MAX_DRILL_COUNT = 3
_DRILL_INTERVAL_SECONDS = 20 * 3600  # between two drills on one mistake


@dataclass
class Week:
    """One week of the plan, or the part of one that is before the exam.

    Attributes:
        number: Counted from 1 at the goal's start date.
        start: The first day.
        end: The last day.
        capacity: The minutes that the goal allows.
        done_minutes: The estimated time of the work already done in it, by kind of step.
        steps: What is still to do in it, in order.
    """

    number: int
    start: date
    end: date
    capacity: float
    done_minutes: Counter[str] = field(default_factory=Counter)
    steps: list[Step] = field(default_factory=list)

    @property
    def free_minutes(self) -> float:
        return self.capacity - self.done_minutes.total() - sum_minutes(self.steps)

    def describe_work(self, has_links: bool = False) -> str:
        """Return a phrase for the steps, as `describe_steps` does, or for a week that has none."""
        return describe_steps(self.steps, has_links) or (
            "done" if self.done_minutes.total() else "reviews as they fall due"
        )

    def take_steps(self, queue: deque[Step], max_minutes: float) -> list[Step]:
        """Move steps from the front of `queue` while they fit in the week and in `max_minutes`, and return them."""
        taken, minutes = [], min(max_minutes, self.free_minutes)
        while queue and queue[0].minutes <= minutes:
            minutes -= queue[0].minutes
            taken.append(queue.popleft())
        self.steps += taken
        return taken


class Plan:
    """The plan as it stands. It is computed afresh from the record, so it follows both progress and delay.

    Args:
        progress: The learner's record, whose `now` is the present. The default is the stored one.

    Attributes:
        goal: The stored goal.
        weeks: From the current week to the last before the exam.
        omitted_steps: The core steps for which there is no time.

    Raises:
        ValueError: There is no goal, or its exam date has been reached.
        OSError: The history cannot be read.
    """

    def __init__(self, progress: Progress | None = None) -> None:
        self.progress = progress = progress or Progress()
        if progress.plan_log.goal is None:
            raise ValueError("There is no study plan yet. Give the exam date and the hours a week.")
        self.goal: Goal = progress.plan_log.goal
        self.today = progress.now.astimezone().date()
        if self.today >= self.goal.exam_date:
            validate_exam_date(self.goal.exam_date, self.today)
        self._route = route = Route(progress)
        # The clock may be behind the one that stored the goal, as in another time zone.
        self._week_index = max(0, (self.today - self.goal.start_date) // _WEEK)
        self._done_minutes = self._count_done_minutes(self.goal.start_date + self._week_index * _WEEK)
        drills, self._reviews_by_week = self._list_drills(), self._group_reviews_by_week()
        self._new_steps = drills + route.list_steps()
        self.weeks, self.omitted_steps = self._fill_weeks(self.goal.hours_per_week)
        if any(step.kind == "read" for step in self.omitted_steps):
            self._new_steps = drills + route.list_steps(is_short_of_time=True)
            self.weeks, self.omitted_steps = self._fill_weeks(self.goal.hours_per_week)

    def _create_weeks(self, hours_per_week: float) -> list[Week]:
        weeks, start = list[Week](), self.goal.start_date + self._week_index * _WEEK
        while start < self.goal.exam_date:
            day_count = min(7, (self.goal.exam_date - start).days)
            end, capacity = start + timedelta(day_count - 1), hours_per_week * 60 * day_count / 7
            weeks.append(Week(self._week_index + len(weeks) + 1, start, end, capacity))
            start += _WEEK
        weeks[0].done_minutes = self._done_minutes
        return weeks

    def _count_done_minutes(self, start: date) -> Counter[str]:
        start_time, done = datetime.combine(start, time()).timestamp(), Counter[str]()
        for number, read_time in self.progress.plan_log.read_times.items():
            if read_time >= start_time and (section := find_section(number)):
                done["read"] += sum(step.minutes for step in list_reading_steps(section.chapter) if step.key == number)
        # An exam's items are all decided as it ends, so they are counted with it instead.
        end_events = [event for event in get_event_log().read(EXAM_LOG_ID) if event.action == "end"]
        end_events = [event for event in end_events if event.time >= start_time]
        done["mock"] += MOCK_MINUTES * sum(not each.scope.startswith(PLACEMENT_SCOPE_PREFIX) for each in end_events)
        for schedule in self.progress.schedules:
            for index in reversed(range(len(schedule.outcomes))):
                decision_time = schedule.outcomes[index][0]
                if decision_time < start_time:
                    break
                if not any(0 <= event.time - decision_time < 10 for event in end_events):
                    step = (create_review_step if index else create_exercise_step)(load_catalog()[schedule.exercise])
                    done[step.kind] += step.minutes
        return done

    def _list_drills(self) -> list[Step]:
        """Return a step for each recurring mistake that has an unfinished drill, or was made since its last drill."""
        progress, steps = self.progress, []
        last_times = {schedule.exercise: schedule.outcomes[-1][0] for schedule in progress.schedules}
        for mistake in progress.list_recurring_mistakes():
            drill = progress.plan_log.drills.get(mistake.name)
            is_pending = (
                drill is None
                or last_times.get(drill.typed or "", 0) < drill.time
                or mistake.last_time > drill.time < progress.now.timestamp() - _DRILL_INTERVAL_SECONDS
            )
            if is_pending and any(map(self._route.is_ready, mistake.exercise_ids)):
                steps.append(Step("drill", mistake.name, EXERCISE_MINUTES[3]))
        recent_time = progress.now.timestamp() - _DRILL_INTERVAL_SECONDS
        recent_count = sum(
            recent_time < each.time <= last_times.get(each.typed or "", 0) for each in progress.plan_log.drills.values()
        )
        return steps[: max(0, _MAX_DRILL_COUNT - recent_count)]

    def _group_reviews_by_week(self) -> dict[int, list[Step]]:
        """Return the reviews by the number of the week in which they fall due. Overdue misses come first."""
        route, now, groups = self._route, self.progress.now, defaultdict(list)
        schedules = [each for each in self.progress.schedules if route.is_ready(each.exercise)]
        for each in sorted(schedules, key=lambda each: (each.due > now, not each.missed, -route.values[each.exercise])):
            index = max(self._week_index, (each.due.astimezone().date() - self.goal.start_date) // _WEEK)
            groups[index + 1].append(create_review_step(load_catalog()[each.exercise]))
        return groups

    def _list_mock_weeks(self, weeks: list[Week], hours_per_week: float) -> list[int]:
        """Return the numbers of every other week in the plan's second half, back from the last with room for a mock."""
        count = _MAX_MOCK_COUNT
        if any(step.kind == "read" and step.is_core for step in self._new_steps):
            total_minutes = hours_per_week * 60 * ((self.goal.exam_date - self.goal.start_date) / _WEEK)
            count = min(count, int(_MAX_MOCK_SHARE * total_minutes / MOCK_MINUTES))
        numbers = [week.number for week in weeks if week.capacity >= MOCK_MINUTES]
        return [number for number in numbers[::-2][:count] if 2 * number > numbers[-1]]

    def _fill_weeks(self, hours_per_week: float) -> tuple[list[Week], list[Step]]:
        """Return the weeks with their reviews, mocks and new steps, and the core steps that are left over."""
        weeks = self._create_weeks(hours_per_week)
        mock_numbers = self._list_mock_weeks(weeks, hours_per_week)
        new_steps, reviews = deque(self._new_steps), deque[Step]()
        for week in weeks:
            reviews += self._reviews_by_week[week.number]
            has_mock = (
                week.number in mock_numbers and not week.done_minutes["mock"] and week.free_minutes >= MOCK_MINUTES
            )
            if has_mock:
                week.steps.append(MOCK_STEP)
            share = _FINAL_REVIEW_SHARE if week is weeks[-1] else _REVIEW_SHARE
            week.take_steps(reviews, max(REVIEW_MINUTES, share * week.capacity) - week.done_minutes["review"])
            core_minutes = sum(step.minutes for step in new_steps if step.is_core)
            taken = week.take_steps(new_steps, core_minutes)
            if not (new_steps and new_steps[0].is_core):  # reviews of the core come before extension material
                week.take_steps(reviews, week.capacity)
                taken += week.take_steps(new_steps, week.capacity)
            week.steps.sort(key=lambda step: step.kind == "mock")
            # The scheduler brings a new exercise back within days, so the next week allows for one review of each.
            reviews += (create_review_step(load_catalog()[step.key]) for step in taken if step.kind == "exercise")
        return weeks, [step for step in new_steps if step.is_core and step.kind in ("read", "exercise")]

    def list_next_steps(self) -> list[Step]:
        """Return what can be done now, best first.

        After this week's steps come those that would be working ahead, and last those that were skipped today.
        """
        due_steps = [create_review_step(load_catalog()[schedule.exercise]) for schedule in self.progress.due]
        ready_steps = [step for step in due_steps if self._route.is_ready(step.key)]
        due_ids = {step.key for step in ready_steps}
        this_week = [step for step in self.weeks[0].steps if step.kind != "review" or step.key in due_ids]
        new_steps = [step for step in self._new_steps if step.kind != "review"]
        core_steps = [step for step in new_steps if step.is_core]
        steps = {step.id: step for step in (*this_week, *core_steps, *ready_steps, *new_steps)}
        midnight = datetime.combine(self.today, time()).timestamp()
        skip_times = self.progress.plan_log.skip_times
        return sorted(steps.values(), key=lambda step: max(midnight, skip_times.get(step.id, 0)))

    def compute_required_hours(self) -> int | None:
        """Return a whole number of hours a week that covers the core, or None if the maximum does not."""
        candidates = range(int(self.goal.hours_per_week) + 1, MAX_HOURS_PER_WEEK + 1)
        index = bisect_left(candidates, True, key=lambda hours: not self._fill_weeks(hours)[1])
        return candidates[index] if index < len(candidates) else None

    def describe_coverage(self) -> str:
        """Return plain text that says whether the core fits and, if not, what is left out and what would cover it."""
        if not self.omitted_steps:
            return "The plan covers all the core material."
        hours = self.compute_required_hours()
        remedy = f" About {hours} h a week would cover it all." if hours else ""
        return f"These hours cannot cover the core. Left out: {_describe_omissions(self.omitted_steps)}.{remedy}"


def _describe_omissions(steps: list[Step]) -> str:
    """Return a phrase such as "chapters 3 and 14; sections 20.5–20.10; 96 exercises", in the book's order."""
    omitted_steps, chapters, numbers = set(steps), list[int](), list[str]()
    for chapter in sort_chapters({int(step.key.partition(".")[0]) for step in steps if step.kind == "read"}):
        core_steps = [step for step in list_reading_steps(chapter) if step.is_core]
        if omitted_steps.issuperset(core_steps):
            chapters.append(chapter)
        else:
            numbers += (step.key for step in core_steps if step in omitted_steps)
    exercise_count = sum(step.kind == "exercise" for step in steps)
    phrases = [
        f"chapter{'s' if chapters[1:] else ''} {join_words(chapters)}" if chapters else "",
        f"section{'s' if numbers[1:] else ''} {format_section_ranges(numbers)}" if numbers else "",
        format_count(exercise_count, "exercise") if exercise_count else "",
    ]
    return "; ".join(filter(None, phrases))
