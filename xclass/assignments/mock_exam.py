"""Choosing the items of a mock exam or a placement quiz, and finding a learner's attempts at them."""

import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice

from xclass.assignments.assignment import MIN_DRAWN_VARIANT, Assignment, assignment
from xclass.assignments.codes import VARIANT_COUNT
from xclass.bank.exam_weights import shuffle_by_exam_weight
from xclass.bank.problem import Exercise, ExerciseTemplate
from xclass.bank.registry import exercise, get_chapter_titles, list_templates
from xclass.bank.seeded_random import SeededRandom
from xclass.book import EXTENSION_CHAPTERS
from xclass.progress.event_log import get_event_log
from xclass.progress.exam_session import EXAM_LOG_ID, PLACEMENT_SCOPE_PREFIX, ExamSession
from xclass.questions.choice import Choice
from xclass.questions.statements import Statements

DEFAULT_ITEM_COUNT = 10
MAX_ITEM_COUNT = 25
MINUTES_PER_ITEM = 5.5
_BOOKLET_ITEM_COUNT = 2
_STATEMENT_SHARE = 14 / 32  # of the questions in the released papers
_PRACTICE_SCOPE_PREFIX = "mock/"
PLACEMENT_MINUTES = 20
_PLACEMENT_CHAPTERS = (1, 2, 8, 9, 10, 11, 12, 13)


def _shuffle_by_topic_weight(random: SeededRandom, difficulties: Collection[int]) -> list[ExerciseTemplate]:
    """Return the templates of `difficulties` that are on the syllabus, in a random order weighted as the exam is."""
    pool = [
        template
        for chapter in sorted(get_chapter_titles().keys() - EXTENSION_CHAPTERS)
        for template in list_templates(chapter)
        if template.core and template.difficulty in difficulties
    ]
    return shuffle_by_exam_weight(random, pool)


def _draw_single_part_items(pool: Iterable[ExerciseTemplate], variant: int) -> Iterator[Exercise]:
    return (item for item in (exercise(template.id, variant) for template in pool) if len(item.parts) == 1)


def _is_statements(item: Exercise) -> bool:
    return isinstance(item.parts[0], Statements)


def create_mock_exam(
    title: str = "", count: int = DEFAULT_ITEM_COUNT, minutes: int | None = None, due: date | None = None
) -> Assignment:
    """Return a timed set of `count` single-part items in the exam's mix, the last two on one booklet.

    `title` seeds the draw; without one the draw is random. `minutes` defaults to the exam's pace.
    """
    if not isinstance(count, int) or not _BOOKLET_ITEM_COUNT < count <= MAX_ITEM_COUNT:
        raise ValueError(f"A mock exam has {_BOOKLET_ITEM_COUNT + 1} to {MAX_ITEM_COUNT} items, not {count!r}.")
    random = SeededRandom(title.casefold() or secrets.token_hex())
    variant = random.next_integer(MIN_DRAWN_VARIANT, VARIANT_COUNT - 1)
    pool = _shuffle_by_topic_weight(random, [3])
    # Each chapter that has booklet items has one booklet, which all of them share.
    booklet_chapter = random.choose_item(sorted({template.chapter for template in pool if template.booklet}))
    booklet_pool = (template for template in pool if template.booklet and template.chapter == booklet_chapter)
    booklet_items = list(islice(_draw_single_part_items(booklet_pool, variant), _BOOKLET_ITEM_COUNT))
    # The number of items still to choose, by whether they are three-statement items.
    remaining_counts = Counter(
        {True: max(0, round(count * _STATEMENT_SHARE) - sum(map(_is_statements, booklet_items)))}
    )
    remaining_counts[False] = count - _BOOKLET_ITEM_COUNT - remaining_counts[True]
    topic_counts = Counter(item.topic for item in booklet_items)
    # The filter is lazy, so it sees the counts as they grow, and draws no item of a topic that is full.
    candidates = (each for each in pool if not each.booklet and topic_counts[each.topic] < count / 10)
    chosen: list[Exercise] = []
    for item in _draw_single_part_items(candidates, variant):
        if remaining_counts[_is_statements(item)] > 0:
            remaining_counts[_is_statements(item)] -= 1
            topic_counts[item.topic] += 1
            chosen.append(item)
            if len(chosen) == count - _BOOKLET_ITEM_COUNT:
                break
    ids = [item.id for item in random.shuffle_items(chosen) + booklet_items]
    minutes = round(MINUTES_PER_ITEM * count) if minutes is None else minutes
    return Assignment.from_ids(ids, variant, title, withheld=True, minutes=minutes, due=due)


def open_exam_session(exam: Assignment, scope: str) -> ExamSession:
    """Return the attempt at the timed set `exam` whose events have `scope`."""
    return ExamSession(exam.code, exam.exercises, exam.settings.minutes or 0, scope)


def create_practice_session(count: int, minutes: int | None) -> ExamSession:
    """Return an attempt, not yet started, at a new random mock exam."""
    return open_exam_session(create_mock_exam("", count, minutes), _PRACTICE_SCOPE_PREFIX + secrets.token_hex(8))


def create_placement_session() -> ExamSession:
    """Return an attempt, not yet started, at a quiz of one short item from each of `_PLACEMENT_CHAPTERS`."""
    random = SeededRandom(secrets.token_hex())
    variant = random.next_integer(MIN_DRAWN_VARIANT, VARIANT_COUNT - 1)
    pool = [template for template in _shuffle_by_topic_weight(random, [2, 3]) if not template.booklet]
    ids = []
    for chapter in _PLACEMENT_CHAPTERS:
        items = _draw_single_part_items((each for each in pool if each.chapter == chapter), variant)
        # A choice among worded options needs little or no calculation.
        ids.append(next(item.id for item in items if type(item.parts[0]) in (Choice, Statements)))
    quiz = Assignment.from_ids(ids, variant, "Placement quiz", withheld=True, minutes=PLACEMENT_MINUTES)
    return open_exam_session(quiz, PLACEMENT_SCOPE_PREFIX + secrets.token_hex(8))


@dataclass(frozen=True)
class PracticeAttempt:
    """A stored attempt at a mock exam or placement quiz that the learner started outside a study group."""

    code: str
    scope: str
    start_time: float
    is_finished: bool

    def open_session(self) -> ExamSession:
        return open_exam_session(assignment(self.code), self.scope)


def list_practice_attempts(is_placement: bool = False) -> list[PracticeAttempt]:
    """Return the attempts at mock exams, or else at placement quizzes, latest start first.

    Raises:
        StoreError: The store cannot be read.
    """
    prefix = PLACEMENT_SCOPE_PREFIX if is_placement else _PRACTICE_SCOPE_PREFIX
    start_times: dict[tuple[str, str], float] = {}
    finished_keys = set()
    for event in get_event_log().read(EXAM_LOG_ID):
        if (event.scope or _PRACTICE_SCOPE_PREFIX).startswith(prefix):  # version-1 mocks have no scope
            key = event.typed or "", event.scope
            start_times.setdefault(key, event.time)
            if event.action == "end":
                finished_keys.add(key)
    return [
        PracticeAttempt(*key, start_time, key in finished_keys) for key, start_time in reversed(start_times.items())
    ]
