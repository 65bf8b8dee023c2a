"""An exercise: the function that draws it, and one variant of it."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_lowercase
from typing import Any

from xclass.answers.verdict import Verdict
from xclass.bank.seeded_random import RejectedDraw, SeededRandom
from xclass.book import find_section
from xclass.questions.base import Part

TASKS = {
    "B1": "assumptions",
    "B2": "hierarchical models",
    "B3": "reading output and choosing a model",
    "B4": "diagnostics",
}
DIFFICULTIES = {1: "warm-up", 2: "practice", 3: "exam standard"}
# What the released papers ask, with how many of their 32 questions are of each kind.
EXAM_TOPICS = {
    "likelihood ratio test": 4,
    "level equations": 3,
    "covariance structures": 3,
    "case-study judgement": 3,
    "model from a design": 2,
    "parameter counts": 2,
    "marginal model": 2,
    "ML or REML": 2,
    "other tests": 2,
    "prediction": 2,
    "plots": 2,
    "random factor": 1,
    "aliasing": 1,
    "implied V": 1,
    "three-level ICC": 1,
    "convergence remedies": 1,
}
_MAX_DRAWS = 200


@dataclass(frozen=True)
class Problem:
    """What an exercise's function returns. The texts are Markdown.

    `parameters` holds the drawn values by name, so that a test can recompute the keys and mistakes independently.
    """

    prompt: str
    parts: Sequence[Part]
    solution: str
    parameters: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ExerciseTemplate:
    """An exercise before its numbers are drawn. `register_exercise` defines the fields."""

    id: str
    title: str
    task: str
    difficulty: int
    core: bool
    topic: str | None
    write_problem: Callable[[SeededRandom], Problem]
    booklet: bool = False
    replaces: str | None = None
    edition: int = 1
    section: str = ""

    @property
    def chapter(self) -> int:
        return int(self.id[:2])

    def draw(self, variant: int) -> Exercise:
        """Return the first draw for `variant` that meets its requirements and has distinct answers in every part."""
        for attempt in range(_MAX_DRAWS):
            draw = SeededRandom(f"{self.id}/{variant}/{attempt}", variant, self.edition)
            try:
                problem = self.write_problem(draw)
            except RejectedDraw:
                continue
            for part in problem.parts:
                part.arrange_options(draw)
            if all(part.has_distinct_answers() for part in problem.parts):
                return Exercise(self, variant, problem)
        raise RuntimeError(f"{self.id} had all {_MAX_DRAWS} draws rejected: a mistake may equal the key.")


class Exercise:
    """One variant of an exercise."""

    def __init__(self, template: ExerciseTemplate, variant: int, problem: Problem) -> None:
        self.id, self.title, self.chapter, self.variant = template.id, template.title, template.chapter, variant
        self.task, self.difficulty, self.core, self.topic = (
            template.task,
            template.difficulty,
            template.core,
            template.topic,
        )
        self.prompt, self.parts, self._worked_solution = problem.prompt, tuple(problem.parts), problem.solution
        self.section, self.parameters = template.section, problem.parameters

    @property
    def labels(self) -> list[str]:
        """The prefix of each part, such as `**(a)** `. It is empty if there is only one part."""
        return [f"**({letter})** " for letter in ascii_lowercase[: len(self.parts)]] if len(self.parts) > 1 else [""]

    @property
    def tags(self) -> str:
        return (
            f"{self.id} · task {self.task} · {DIFFICULTIES[self.difficulty]} · {'core' if self.core else 'extension'}"
        )

    @property
    def question(self) -> str:
        """The prompt and all its parts."""
        parts = [label + part.prompt for label, part in zip(self.labels, self.parts, strict=True)]
        return "\n\n".join(filter(None, [self.prompt, *parts]))

    @property
    def solution(self) -> str:
        """The working, the answers, why each wrong answer fails, and a link to the section that teaches it."""
        labelled_parts = list(zip(self.labels, self.parts, strict=True))
        answers = [f"{label}{part.shown_answer}" for label, part in labelled_parts]
        answer_line = f"**Answer:** {answers[0]}" if len(answers) == 1 else "**Answers:** " + " &emsp; ".join(answers)
        blocks = [self._worked_solution, *(part.explanation for part in self.parts), answer_line]
        for label, part in labelled_parts:
            if lines := part.explain_wrong_answers():
                blocks += [f"{label}*Wrong answers:*", "\n".join(f"- {line}" for line in lines)]
        if section := find_section(self.section):
            blocks.append(f"See {section.link}.")
        return "\n\n".join(filter(None, blocks))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the question's text. It excludes the key, so that a corrected key re-marks stored answers."""
        # The last digits of a printout can differ between platforms.
        text = re.sub(r"\d+\.\d{4,}", lambda number: f"{float(number[0]):.3g}", self.question)
        return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]

    def names_mistake(self, name: str) -> bool:
        """Return whether some wrong answer to this variant is recognized as the mistake `name`."""
        return any(name in part.mistakes for part in self.parts)

    def mark(self, answers: Sequence[object]) -> list[Verdict]:
        """Return a verdict for each of `answers`, one for each part. Later parts may carry earlier answers."""
        if len(answers) != len(self.parts):
            expected = "1 answer" if len(self.parts) == 1 else f"{len(self.parts)} answers"
            raise ValueError(f"{self.id} takes {expected}, one for each part, but got {len(answers)}.")
        typed = {part: "" if answer is None else str(answer) for part, answer in zip(self.parts, answers, strict=True)}
        return [part.check(text, typed) for part, text in typed.items()]

    def _repr_markdown_(self) -> str:
        return f"**{self.title}** &emsp; <small>{self.tags}</small>\n\n{self.question}"

    def __repr__(self) -> str:
        return f"Exercise {self.id}, variant {self.variant}: {self.title}"
