"""The steps of a study plan, and the time that each is estimated to take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from xclass.assignments.mock_exam import DEFAULT_ITEM_COUNT, MINUTES_PER_ITEM
from xclass.bank.problem import ExerciseTemplate
from xclass.book import Section, get_section
from xclass.formatting import format_count, join_words

type StepKind = Literal["read", "exercise", "review", "drill", "mock"]
EXERCISE_MINUTES = {1: 4, 2: 6, 3: 9}  # by difficulty, including a look at the solution
REVIEW_MINUTES = 5
MOCK_MINUTES = round(1.5 * DEFAULT_ITEM_COUNT * MINUTES_PER_ITEM)  # sitting it, and half as long for the solutions
_WORDS_PER_MINUTE = 90
_SECTION_OVERHEAD_MINUTES = 2  # for its figures and explorers


@dataclass(frozen=True)
class Step:
    """One thing to do.

    Attributes:
        kind: A drill is a fresh exercise that tempts a recurring mistake.
        key: A section's number, an exercise's id or a mistake's name, by kind. A mock has none.
        minutes: The estimated time.
        title: The section's or the exercise's title.
        is_core: Whether it is on the exam's syllabus.
    """

    kind: StepKind
    key: str
    minutes: int
    title: str = ""
    is_core: bool = True

    @property
    def id(self) -> str:
        """Identifies the step in stored events."""
        return f"{self.kind}/{self.key}"

    @property
    def label(self) -> str:
        """Plain text, such as "Read 12.3 A variance on the boundary"."""
        return {
            "read": f"Read {self.key} {self.title}",
            "exercise": f"Exercise: {self.title}",
            "review": f"Review: {self.title}",
            "drill": f"Recurring mistake: {self.key}",
            "mock": "Sit a mock exam",
        }[self.kind]


MOCK_STEP = Step("mock", "", MOCK_MINUTES)


def create_reading_step(section: Section, is_core: bool) -> Step:
    minutes = math.ceil(len(section.text.split()) / _WORDS_PER_MINUTE) + _SECTION_OVERHEAD_MINUTES
    return Step("read", section.number, minutes, section.title, is_core)


def create_exercise_step(template: ExerciseTemplate) -> Step:
    return Step("exercise", template.id, EXERCISE_MINUTES[template.difficulty], template.title, template.core)


def create_review_step(template: ExerciseTemplate) -> Step:
    return Step("review", template.id, REVIEW_MINUTES, template.title, template.core)


def sum_minutes(steps: Sequence[Step]) -> int:
    return sum(step.minutes for step in steps)


def format_duration(minutes: float) -> str:
    """Return `minutes` as "45 min" or, from an hour, as "2.5 h"."""
    return f"{minutes:.0f} min" if minutes < 60 else f"{round(minutes / 60, 1):g} h"


def format_section_ranges(numbers: Sequence[str], has_links: bool = False) -> str:
    """Return section `numbers` as ranges such as "1.1–1.4, 2.1". With `has_links`, each is a Markdown link."""

    def get_run_key(indexed_number: tuple[int, str]) -> tuple[str, int]:
        chapter, section = indexed_number[1].split(".")
        return chapter, int(section) - indexed_number[0]  # equal for consecutive sections

    ranges = []
    for _, run in groupby(enumerate(numbers), get_run_key):
        first, *others = (number for _, number in run)
        text = f"{first}–{others[-1]}" if others else first
        ranges.append(f"[{text}]({get_section(first).url})" if has_links else text)
    return ", ".join(ranges)


def describe_steps(steps: Sequence[Step], has_links: bool = False) -> str:
    """Return a phrase such as "read 1.1–1.4; 6 exercises from chapter 1; 3 reviews". Links are Markdown."""
    keys = {kind: [step.key for step in steps if step.kind == kind] for kind in ("read", "exercise", "review", "drill")}
    chapters = sorted({int(id[:2]) for id in keys["exercise"]})
    source = f"{len(chapters)} chapters" if len(chapters) > 4 else f"chapter{'s' if chapters[1:] else ''}"
    source += f" {join_words(chapters)}" if 0 < len(chapters) <= 4 else ""
    phrases = {
        f"read {format_section_ranges(keys['read'], has_links)}": keys["read"],
        f"{format_count(len(keys['exercise']), 'exercise')} from {source}": chapters,
        format_count(len(keys["review"]), "review"): keys["review"],
        f"{format_count(len(keys['drill']), 'recurring mistake')} to work on": keys["drill"],
        "a mock exam": [step for step in steps if step.kind == "mock"],
    }
    return "; ".join(phrase for phrase, members in phrases.items() if members)
