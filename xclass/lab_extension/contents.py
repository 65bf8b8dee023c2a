"""The table of contents, and the learner's progress through it."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from xclass.book import get_part_title, get_section, sort_chapters
from xclass.lab_extension.originals import load_originals
lazy from xclass.bank.registry import get_chapter_titles
lazy from xclass.planning.plan import Plan
lazy from xclass.planning.steps import Step
lazy from xclass.progress.summary import Progress
lazy from xclass.views.plan_text import format_week_status

START_NOTEBOOK = "notebooks/00-start-here.ipynb"
_PLAN_NOTEBOOK, _MOCK_NOTEBOOK = "exercises/study-plan.ipynb", "exercises/mock-exam.ipynb"
_KINDS_BY_DIRECTORY = {"notebooks": "Chapter", "exercises": "Problems", "solutions": "Solutions"}


@dataclass(frozen=True)
class Chapter:
    """A numbered chapter. `paths` has its notebooks by kind: "Chapter", "Problems" and "Solutions"."""

    number: int
    title: str
    paths: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Contents:
    """The shipped notebooks, as the contents panel lists them.

    Attributes:
        parts: The chapters of each part that has any, by the part's title.
        extras: The paths of the notebooks that belong to no chapter.
        labels: The label of each notebook, by path.
    """

    parts: dict[str, list[Chapter]]
    extras: list[str]
    labels: dict[str, str]


def build_contents() -> Contents:
    """Return the contents. A notebook belongs to the chapter whose number starts its file name."""
    contents, chapters = Contents({}, [], {}), dict[int, Chapter]()
    for path, original in load_originals().items():
        file = PurePosixPath(path)
        if number := int(file.name[:2]) if file.name[:2].isdecimal() else 0:
            title = re.sub(r"^[\w ]*?\d+[.:] ", "", original.title)
            chapter, kind = chapters.setdefault(number, Chapter(number, title)), _KINDS_BY_DIRECTORY[file.parent.name]
            chapter.paths[kind] = path
            contents.labels[path] = f"{kind} {number}: {chapter.title}"
        else:
            contents.extras.append(path)
            contents.labels[path] = original.title
    for number in sort_chapters(chapters):
        contents.parts.setdefault(get_part_title(number), []).append(chapters[number])
    return contents


def summarize_progress() -> dict[str, Any]:
    """Return the counts of exercises by chapter number and the plan's state, or an error if they cannot be read."""
    try:
        progress = Progress()
        plan = _summarize_plan(progress)
    except OSError as error:
        return {"chapters": {}, "plan": None, "error": str(error)}
    _, rows = progress.tabulate_chapters()
    chapters = {
        number: {"exercise_count": exercise_count, "mastered_count": mastered_count, "due_count": due_count}
        for number, (_, exercise_count, _, mastered_count, due_count) in zip(get_chapter_titles(), rows, strict=True)
    }
    return {"chapters": chapters, "plan": plan, "error": ""}


def _summarize_plan(progress: Progress) -> dict[str, Any] | None:
    """Return the week's status, the next step and the next section to read, or None if no plan is running."""
    goal = progress.plan_log.goal
    if goal is None or goal.deadline <= progress.now:
        return None
    plan = Plan(progress)
    steps = plan.list_next_steps()
    return {
        "status": format_week_status(plan),
        "step": _locate_step(steps[0]) if steps else {"label": "Study plan", "path": _PLAN_NOTEBOOK, "section": ""},
        "reading": next((_locate_step(step) for step in steps if step.kind == "read"), None),
    }


def _locate_step(step: Step) -> dict[str, str]:
    """Return the label of `step`, the path of its notebook and, if it is to read, its section's number."""
    if step.kind == "read":
        return {"label": step.label, "path": get_section(step.key).path, "section": step.key}
    return {"label": step.label, "path": _MOCK_NOTEBOOK if step.kind == "mock" else _PLAN_NOTEBOOK, "section": ""}
