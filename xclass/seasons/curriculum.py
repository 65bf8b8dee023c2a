"""Dividing the core of the book among a season's weeks."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import accumulate, pairwise, zip_longest

from xclass.assignments.assignment import MIN_DRAWN_VARIANT, Assignment
from xclass.assignments.codes import VARIANT_COUNT
from xclass.assignments.mock_exam import create_mock_exam
from xclass.bank.exam_weights import shuffle_by_exam_weight
from xclass.bank.problem import ExerciseTemplate
from xclass.bank.registry import get_chapter_titles, list_templates
from xclass.bank.seeded_random import SeededRandom
from xclass.book import get_section, sort_chapters
from xclass.planning.route import is_core_template, list_reading_steps
from xclass.progress.plan_log import validate_exam_date
from xclass.seasons.season import SeasonWeek

MAX_WEEK_COUNT = 52
MAX_SET_SIZE = 30
_WEEK = timedelta(weeks=1)
_CHAPTER_END_TOLERANCE = 0.2  # how far a week's reading moves to end with a chapter, as a share of its length


def _list_due_dates(exam_date: date, first_due: date | None, today: date) -> list[date]:
    validate_exam_date(exam_date, today)
    first_due = first_due or today + _WEEK
    if first_due < today:
        raise ValueError(f"The first due date, {first_due}, is in the past.")
    week_count = -((first_due - exam_date) // _WEEK)
    if week_count < 2:
        raise ValueError(
            f"A season needs two weekly due dates before the exam on {exam_date}, one for a set and one for the mock. "
            f"The first is {first_due}: give an earlier one."
        )
    if week_count > MAX_WEEK_COUNT:
        raise ValueError(f"A season has at most {MAX_WEEK_COUNT} weeks, not {week_count}. Give a later first due date.")
    return [first_due + index * _WEEK for index in range(week_count)]


def _divide_reading(week_count: int) -> list[list[str]]:
    """Return the numbers of the core sections, in reading order, in `week_count` runs of about equal reading time."""
    steps = [step for c in sort_chapters(get_chapter_titles()) for step in list_reading_steps(c) if step.is_core]
    numbers, elapsed_minutes = [step.key for step in steps], [0, *accumulate(step.minutes for step in steps)]
    chapters, week_minutes = [get_section(number).chapter for number in numbers], elapsed_minutes[-1] / week_count
    starts = [0]
    for week_index in range(1, week_count):
        costs = {
            index: abs(elapsed_minutes[index] / week_minutes - week_index)
            - (_CHAPTER_END_TOLERANCE if chapters[index - 1] != chapters[index] else 0)
            for index in range(starts[-1] + 1, len(steps) - (week_count - week_index) + 1)
        }
        starts.append(min(costs, key=costs.__getitem__))
    return [numbers[start:stop] for start, stop in pairwise([*starts, len(steps)])]


def _choose_ids(
    ranked: list[ExerciseTemplate], reading: list[str], read_numbers: set[str], use_counts: Counter[str], count: int
) -> list[str]:
    """Return up to `count` ids: one for each section of `reading` in turn, and then revision of `read_numbers`."""
    queues = [[each for each in ranked if each.section == number] for number in reading]
    current = [
        template
        for batch in zip_longest(*queues)
        for template in sorted(filter(None, batch), key=ranked.index)  # so a short set keeps the most asked
    ]
    revision = sorted((each for each in ranked if each.section in read_numbers), key=lambda each: use_counts[each.id])
    return [template.id for template in sorted([*current, *revision][:count], key=lambda each: each.difficulty)]


def plan_sets(random: SeededRandom, week_count: int, count: int) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the section numbers and up to `count` exercise ids for each of `week_count` weeks."""
    ranked = shuffle_by_exam_weight(random, [template for template in list_templates() if is_core_template(template)])
    read_numbers, use_counts = set[str](), Counter[str]()
    for reading in _divide_reading(week_count):
        ids = _choose_ids(ranked, reading, read_numbers, use_counts, count)
        yield reading, ids
        read_numbers.update(reading)
        use_counts.update(ids)


def create_weeks(
    exam_date: date,
    first_due: date | None,
    count: int,
    *,
    personal: bool = False,
    withheld: bool = False,
    today: date | None = None,
) -> list[SeasonWeek]:
    """Return a week for each weekly due date before `exam_date`. The last is a mock exam.

    Args:
        first_due: The default is a week from `today`.
        count: The number of exercises in a set. An early set has fewer if the reading so far has too few.
        personal, withheld: As in `AssignmentSettings`.
    """
    if not 1 <= count <= MAX_SET_SIZE:
        raise ValueError(f"A week's set has 1 to {MAX_SET_SIZE} exercises, not {count}.")
    *due_dates, mock_due = _list_due_dates(exam_date, first_due, today or date.today())
    random = SeededRandom(f"season/{exam_date}/{mock_due}/{len(due_dates)}")
    weeks = []
    for number, (due, (reading, ids)) in enumerate(
        zip(due_dates, plan_sets(random, len(due_dates), count), strict=True), 1
    ):
        variant = random.next_integer(MIN_DRAWN_VARIANT, VARIANT_COUNT - 1)
        created = Assignment.from_ids(ids, variant, f"Week {number}", due=due, personal=personal, withheld=withheld)
        weeks.append(SeasonWeek(number, created, tuple(reading)))
    mock = create_mock_exam(f"{exam_date} {mock_due}", due=mock_due).reissue("Final mock")
    return [*weeks, SeasonWeek(len(weeks) + 1, mock, ())]
