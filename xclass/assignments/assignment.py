"""A set of exercises that a leader gives a study group."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import zip_longest
from pathlib import Path
from typing import Any

from xclass.assignments.codes import (
    MAX_EXERCISE_COUNT,
    VARIANT_COUNT,
    AssignmentSettings,
    compute_set_id,
    decode_assignment,
    encode_assignment,
)
from xclass.assignments.documents import (
    get_field,
    get_optional_name,
    parse_document,
    read_document_bytes,
    serialize_document,
)
from xclass.assignments.names import MAX_NAME_LENGTH, clean_name, normalize_seed_name
from xclass.assignments.submission import Response, Submission
from xclass.bank.problem import DIFFICULTIES, TASKS, Exercise, ExerciseTemplate
from xclass.bank.registry import exercise, get_current_id, list_templates
from xclass.bank.seeded_random import SeededRandom
from xclass.errors import format_unknown_name_error
from xclass.formatting import escape_markdown, format_count
from xclass.questions.base import MAX_ANSWER_LENGTH

PERSONAL_VARIANT_COUNT = 12  # small, because the offline sheet contains every variant
DEFAULT_EXERCISE_COUNT = 10
ASSIGNMENT_FILE_SUFFIX = "-assignment.json"
MIN_DRAWN_VARIANT = 1000  # above the variants that a member meets in the problem sets
_FOLLOW_UP_CANDIDATE_COUNT = 4
# A question that prints a fit to simulated data is slow to draw, and differs at every variant.
_FITTED_NUMBER = re.compile(r"```[^`]*\d\.\d{4}")
_HASH_MODULUS = 67108859  # its square is an integer that the sheet's JavaScript represents exactly
type Answers = Sequence[Sequence[object]]


@dataclass(frozen=True, repr=False)
class Assignment:
    """A set: its settings and its `title`, which is only a label. The name `member` selects personal numbers."""

    settings: AssignmentSettings
    title: str = ""
    member: str = ""

    @classmethod
    def from_ids(cls, ids: Iterable[str], variant: int, title: str = "", **options: Any) -> Assignment:
        """Return the set of the exercises `ids`, in order. `options` are the other fields of `AssignmentSettings`."""
        settings = AssignmentSettings(tuple(ids), variant, **options)
        for id in settings.ids:
            exercise(id, variant)  # raises ValueError for an unknown id
        return cls(settings, title and clean_name(title))

    @classmethod
    def choose(
        cls,
        title: str,
        chapters: Sequence[int] = (),
        tasks: Sequence[str] = (),
        difficulties: Sequence[int] = (),
        ids: Sequence[str] = (),
        count: int | None = None,
        **options: Any,
    ) -> Assignment:
        """Draw a set, seeded by `title`.

        Args:
            chapters, tasks, difficulties: Filters on the exercises to draw. An empty filter allows all.
            ids: Exercises that come first. With no filter and no `count`, they are the whole set.
            count: The total number of exercises.
            options: The other fields of `AssignmentSettings`.
        """
        random = SeededRandom(normalize_seed_name(title), 1)
        variant = random.next_integer(MIN_DRAWN_VARIANT, VARIANT_COUNT - 1)
        ids = [get_current_id(id) for id in ids]
        if chapters or tasks or difficulties or count is not None or not ids:
            candidates = [each for each in _filter_templates(chapters, tasks, difficulties) if each.id not in ids]
            max_count = min(len(ids) + len(candidates), MAX_EXERCISE_COUNT)
            if not max_count:
                raise ValueError("No exercise fits those choices. Allow more chapters, tasks or difficulties.")
            count = max(min(DEFAULT_EXERCISE_COUNT, max_count), len(ids)) if count is None else count
            if not max(len(ids), 1) <= count <= max_count:
                raise ValueError(f"Those choices allow {max(len(ids), 1)} to {max_count} exercises, not {count}.")
            selected = _interleave_chapters(random.shuffle_items(candidates))[: count - len(ids)]
            ids += [template.id for template in candidates if template in selected]
        return cls.from_ids(ids, variant, title, **options)

    @property
    def code(self) -> str:
        """The code that members paste."""
        return encode_assignment(self.settings, self.title)

    @property
    def set_id(self) -> str:
        """The identity of the set, which does not depend on its due date or title. It is a valid code."""
        return compute_set_id(self.settings)

    @property
    def heading(self) -> str:
        """The title or, without one, a label from the set id."""
        return self.title or f"Set {self.set_id[:5]}"

    @property
    def variants(self) -> range:
        """Every variant that a member may get."""
        return range(
            self.settings.variant, self.settings.variant + (PERSONAL_VARIANT_COUNT if self.settings.personal else 1)
        )

    @property
    def exercises(self) -> list[Exercise]:
        """The exercises, with the numbers of `member`."""
        return [exercise(id, self.variant_of(id)) for id in self.settings.ids]

    @property
    def facts(self) -> list[str]:
        """Phrases that describe the settings."""
        phrases = [format_count(len(self.settings.ids), "exercise")]
        if due := self.settings.due:
            phrases.append(f"due {due:%A} {due.day} {due:%B %Y}")
        if self.settings.minutes:
            phrases.append(f"{self.settings.minutes} minutes")
        if self.settings.personal:
            phrases.append("own numbers for each member")
        return phrases

    def for_member(self, name: str) -> Assignment:
        """Return this set with the personal numbers of the member `name`."""
        return replace(self, member=clean_name(name))

    def reissue(self, title: str, due: date | None = None) -> Assignment:
        """Return the same set under `title`, and with the date `due` if that is not None."""
        return Assignment(replace(self.settings, due=due or self.settings.due), clean_name(title))

    def variant_of(self, id: str) -> int:
        """Return the variant of the exercise `id` for `member`. The sheet's script computes the same hash."""
        if not self.member:
            return self.settings.variant
        state = self.settings.variant
        for character in f"{normalize_seed_name(self.member)}/{id}":
            state = (state * state + ord(character)) % _HASH_MODULUS
        return self.variants[state % len(self.variants)]

    def create_follow_up(self, ids: Sequence[str]) -> Assignment:
        """Return a set of `ids`, or their replacements, at the nearby variant that repeats the fewest questions."""

        def list_repeats(candidate_ids: Sequence[str], variant: int) -> list[str]:
            originals = (exercise(id, self.settings.variant) for id in candidate_ids)
            return [
                original.id
                for original in originals
                if not _FITTED_NUMBER.search(original.question)
                and exercise(original.id, variant).fingerprint == original.fingerprint
            ]

        ids = tuple(dict.fromkeys(map(get_current_id, ids)))
        best_variant, *other_variants = [
            (self.variants.stop + offset) % VARIANT_COUNT for offset in range(_FOLLOW_UP_CANDIDATE_COUNT)
        ]
        for variant in other_variants:
            repeats = list_repeats(ids, best_variant)
            # Testing the current repeats first avoids drawing the other exercises.
            if list_repeats(repeats, variant) != repeats and len(list_repeats(ids, variant)) < len(repeats):
                best_variant = variant
        settings = replace(self.settings, ids=ids, variant=best_variant, due=None, minutes=None)
        return Assignment(settings, self.title and format_follow_up_title(self.title))

    def is_late(self, day: date) -> bool:
        """Return whether `day` is after the due date."""
        return self.settings.due is not None and day > self.settings.due

    def hand_in(
        self,
        name: str,
        answers: Answers,
        folder: str | Path = ".",
        first: Answers | None = None,
        *,
        member_id: str = "",
        variant_name: str = "",
        previous_names: Iterable[str] = (),
        after_solutions: bool = False,
    ) -> Path:
        """Save the hand-in of the member `name` in the directory `folder`, and return its path.

        Args:
            answers: For each exercise, the text of each part.
            first: The first attempts, in the same form. The default is `answers`.
            member_id: A random id that stays the same when the member corrects `name`.
            variant_name: The name that selected the personal numbers. The default is `self.member`.
            previous_names: The names that `name` corrects.
            after_solutions: Whether an answer changed after a withheld set showed its solutions.
        """
        personalized = self.for_member(variant_name) if variant_name else self
        problems = personalized.exercises
        last_answers = _normalize_answers(problems, answers)
        first_answers = last_answers if first is None else _normalize_answers(problems, first)
        responses = tuple(
            Response(problem.id, problem.variant, problem.fingerprint, *texts)
            for problem, *texts in zip(problems, last_answers, first_answers, strict=True)
        )
        submission = Submission(
            self.code,
            clean_name(name),
            datetime.now().astimezone(),
            responses,
            self.title,
            member_id,
            personalized.member if self.settings.personal else "",
            tuple(map(clean_name, previous_names)),
            after_solutions,
        )
        return submission.write(Path(folder).expanduser())

    def serialize(self) -> bytes:
        """Return the content of the assignment file."""
        return serialize_document("assignment", code=self.code, title=self.title, exercises=self.settings.ids)

    def _repr_markdown_(self) -> str:
        titles = "\n".join(f"1. {problem.title}" for problem in self.exercises)
        return f"**{escape_markdown(self.heading)}** &emsp; {' · '.join(self.facts)}\n\n`{self.code}`\n\n{titles}"

    def __repr__(self) -> str:
        return f"{self.heading}: {', '.join(self.facts)}"


def assignment(code_or_path: str | Path, member: str = "") -> Assignment:
    """Return the set with this code, or in this assignment file. `member` is the name that selects personal numbers."""
    text = os.path.expanduser(code_or_path)
    is_path = isinstance(code_or_path, Path) or os.path.isfile(text) or Path(text).suffix[1:].isalpha()
    loaded = _read_assignment_file(Path(text)) if is_path else Assignment(*decode_assignment(text))
    return loaded.for_member(member) if member else loaded


def find_assignments(directories: Iterable[Path]) -> list[Assignment]:
    """Return the sets of the valid assignment files in `directories` and their children, oldest file first."""
    dated_assignments = []
    for directory in directories:
        for path in (*directory.glob(f"*{ASSIGNMENT_FILE_SUFFIX}"), *directory.glob(f"*/*{ASSIGNMENT_FILE_SUFFIX}")):
            with suppress(ValueError, OSError):
                dated_assignments.append((path.stat().st_mtime_ns, _read_assignment_file(path)))
    return [loaded for _, loaded in sorted(dated_assignments, key=lambda pair: pair[0])]


def format_follow_up_title(title: str) -> str:
    """Return the title of the follow-up to the set called `title`."""
    suffix = " follow-up"
    return title[: MAX_NAME_LENGTH - len(suffix)].rstrip() + suffix


def _read_assignment_file(path: Path) -> Assignment:
    try:
        document = parse_document(read_document_bytes(path), "assignment")
        code = get_field(document, "code", str)
    except ValueError as error:
        raise ValueError(f"{path} {error}. Give the set's code, or the .json file made with it.") from None
    settings, title = decode_assignment(code)
    return Assignment(settings, get_optional_name(document, "title") or title)


def _filter_templates(
    chapters: Sequence[int], tasks: Sequence[str], difficulties: Sequence[int]
) -> list[ExerciseTemplate]:
    for kind, values, known_values in (("task", tasks, TASKS), ("difficulty", difficulties, DIFFICULTIES)):
        if unknown_values := [value for value in values if value not in known_values]:
            raise ValueError(format_unknown_name_error(kind, unknown_values[0], known_values))
    templates = [template for chapter in sorted(set(chapters)) for template in list_templates(chapter)]
    return [
        template
        for template in templates or list_templates()
        if template.task in (tasks or TASKS) and template.difficulty in (difficulties or DIFFICULTIES)
    ]


def _interleave_chapters(templates: Sequence[ExerciseTemplate]) -> list[ExerciseTemplate]:
    """Return `templates` in round-robin order by chapter, with each chapter's core exercises first."""
    queues = [
        sorted((each for each in templates if each.chapter == chapter), key=lambda each: not each.core)
        for chapter in dict.fromkeys(template.chapter for template in templates)
    ]
    return [template for batch in zip_longest(*queues) for template in batch if template]


def _normalize_answers(problems: Sequence[Exercise], answers: Answers) -> list[tuple[str, ...]]:
    """Return one string for each part of each of `problems`. An empty list of answers stands for blanks."""
    if len(answers) != len(problems):
        raise ValueError(f"Give a list of answers for each of the {len(problems)} exercises, not {len(answers)}.")
    normalized = []
    for problem, answer in zip(problems, answers, strict=True):
        values: list[object] = (
            list(answer) if isinstance(answer, Iterable) and not isinstance(answer, str) else [answer]
        )
        if len(values) > len(problem.parts) or (any(values) and len(values) < len(problem.parts)):
            raise ValueError(f'{problem.id} takes {len(problem.parts)} answers, not {len(values)}. A blank is "".')
        values += [None] * (len(problem.parts) - len(values))
        normalized.append(tuple("" if value is None else str(value)[: MAX_ANSWER_LENGTH + 1] for value in values))
    return normalized
