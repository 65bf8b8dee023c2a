"""The registry of exercises. A chapter's modules are imported only when one of its exercises is needed."""

import pkgutil
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from numbers import Integral
from types import ModuleType

from xclass.bank import chapters
from xclass.bank.problem import DIFFICULTIES, EXAM_TOPICS, TASKS, Exercise, ExerciseTemplate, Problem
from xclass.bank.seeded_random import SeededRandom
from xclass.errors import format_unknown_name_error

type ProblemWriter = Callable[[SeededRandom], Problem]
_TEMPLATES: dict[str, ExerciseTemplate] = {}
_REPLACEMENT_IDS: dict[str, str] = {}  # replaced id -> the id that replaces it


def register_exercise[Writer: ProblemWriter](
    id: str,
    title: str,
    task: str,
    difficulty: int,
    core: bool = True,
    topic: str | None = None,
    *,
    section: str,
    booklet: bool = False,
    replaces: str | None = None,
    edition: int = 1,
) -> Callable[[Writer], Writer]:
    """Return a decorator that adds a function from `SeededRandom` to `Problem` to the bank.

    Args:
        id: Starts with the chapter's two digits, and never changes.
        title: The heading of the card.
        task: A key of `TASKS`.
        difficulty: A key of `DIFFICULTIES`.
        core: False for an extension beyond the syllabus.
        topic: A key of `EXAM_TOPICS`, if the released papers ask this kind of question.
        section: The number of the section that teaches it, such as "12.3".
        booklet: Whether the question is on the case-study booklet that exercises of one variant share.
        replaces: The id of an exercise in the same chapter that this one supersedes. That id is removed from
            `EXERCISE_IDS`, and stays registered so that stored answers can still be marked.
        edition: The edition whose pool of claims the exercise draws from. It never changes.
    """
    if replaces is not None and (replaces == id or replaces[:2] != id[:2]):
        raise ValueError(f"{id}: replaces must be another exercise of the same chapter, not {replaces}.")
    if task not in TASKS or difficulty not in DIFFICULTIES or topic not in (None, *EXAM_TOPICS):
        raise ValueError(f"{id}: task is B1 to B4, difficulty is 1 to 3, and topic is one of {', '.join(EXAM_TOPICS)}.")

    def register_writer(write_problem: Writer) -> Writer:
        if id in _TEMPLATES:
            raise ValueError(f"Two exercises have the id {id}.")
        if replaces in _REPLACEMENT_IDS:
            raise ValueError(f"{id}: {replaces} is already replaced by {_REPLACEMENT_IDS[replaces]}.")
        if replaces is not None:
            if _follow_replacements(id) == replaces:
                raise ValueError(f"{id}: replacing {replaces} makes a cycle.")
            _REPLACEMENT_IDS[replaces] = id
        _TEMPLATES[id] = ExerciseTemplate(
            id, title, task, difficulty, core, topic, write_problem, booklet, replaces, edition, section
        )
        return write_problem

    return register_writer


@cache
def get_chapter_packages() -> dict[int, ModuleType]:
    """Return each chapter's package by number. A package declares `TITLE` and `EXERCISE_IDS`."""
    names = [module.name for module in pkgutil.iter_modules(chapters.__path__)]
    return {int(name[1:3]): import_module(f"{chapters.__name__}.{name}") for name in names}


def get_chapter_titles() -> dict[int, str]:
    """Return the title of each chapter that has exercises, by number."""
    return {number: package.TITLE for number, package in get_chapter_packages().items()}


@cache
def _import_topic_modules(chapter: int) -> None:
    package = get_chapter_packages()[chapter]
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")


def get_template(id: str) -> ExerciseTemplate:
    """Return the template of the exercise `id`, importing its chapter's modules on first use."""
    _import_topic_modules(int(id[:2]))
    return _TEMPLATES[id]


def list_templates(chapter: int | str | None = None) -> list[ExerciseTemplate]:
    """Return the templates of one chapter, or of all, in teaching order."""
    return [get_template(id) for id in exercises(chapter)]


def exercises(chapter: int | str | None = None) -> list[str]:
    """Return the exercise ids of one chapter, or of all, in teaching order."""
    packages = get_chapter_packages()
    if chapter is None:
        return [id for package in packages.values() for id in package.EXERCISE_IDS]
    if not str(chapter).isdecimal() or int(chapter) not in packages:
        raise ValueError(format_unknown_name_error("chapter", chapter, packages))
    return list(packages[int(chapter)].EXERCISE_IDS)


def list_all_ids(chapter: int | str | None = None) -> list[str]:
    """Return the listed ids of one chapter, or of all, followed by the replaced ids. This imports their modules."""
    listed_ids = exercises(chapter)
    chapter_numbers = list(get_chapter_packages()) if chapter is None else [int(chapter)]
    for number in chapter_numbers:
        _import_topic_modules(number)
    return listed_ids + sorted(id for id in _REPLACEMENT_IDS if int(id[:2]) in chapter_numbers)


def get_current_id(id: str) -> str:
    """Return the id at the end of the chain of replacements of `id`. A listed or unknown id is returned unchanged.

    A listed id imports no exercise module.
    """
    chapter = _find_chapter(id)
    if chapter is None or id in get_chapter_packages()[chapter].EXERCISE_IDS:
        return id
    _import_topic_modules(chapter)
    return _follow_replacements(id)


def _follow_replacements(id: str) -> str:
    while id in _REPLACEMENT_IDS:
        id = _REPLACEMENT_IDS[id]
    return id


def _find_chapter(id: str) -> int | None:
    prefix = str(id)[:2]
    return int(prefix) if prefix.isdecimal() and int(prefix) in get_chapter_packages() else None


def exercise(id: str, variant: int = 0) -> Exercise:
    """Return variant `variant` of the exercise `id`, listed or replaced. It is the same on every machine."""
    listed_ids = exercises(_find_chapter(id))
    if get_current_id(id) not in listed_ids:
        raise ValueError(format_unknown_name_error("exercise", id, listed_ids))
    if not isinstance(variant, Integral) or variant < 0:
        raise ValueError(f"A variant is a whole number, 0 or more, not {variant!r}.")
    return _draw_exercise(id, int(variant))


@lru_cache(maxsize=16384)
def _draw_exercise(id: str, variant: int) -> Exercise:
    return get_template(id).draw(variant)
