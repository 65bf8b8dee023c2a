"""The offline sheet and the key of a set, each a self-contained HTML page."""

from xclass.assignments.assignment import Assignment
from xclass.assignments.documents import FORMAT_VERSION
from xclass.assignments.names import MAX_NAME_LENGTH, slugify
from xclass.bank.problem import Exercise
from xclass.bank.registry import exercise
from xclass.questions.base import MAX_ANSWER_LENGTH
from xclass.views.pages import render_page
lazy from xclass.views.statistical_tables import format_statistical_tables


def render_sheet(assignment: Assignment, reading: str = "") -> str:
    """Return the page on which a member answers `assignment` and saves a hand-in. It holds no keys."""
    tables = format_statistical_tables() if assignment.settings.minutes else ""
    return _render_questions("sheet.html", assignment, statistical_tables=tables, reading=reading)


def render_key(assignment: Assignment) -> str:
    """Return the page of worked solutions to `assignment`."""
    return _render_questions("key.html", assignment, reading="")


def _render_questions(template_name: str, assignment: Assignment, **values: str) -> str:
    script_settings = {
        "format": FORMAT_VERSION,
        "set_id": assignment.set_id,
        "code": assignment.code,
        "title": assignment.title,
        "file": slugify(assignment.heading),
        "variants": list(assignment.variants),
        "minutes": assignment.settings.minutes,
    }
    return render_page(
        template_name,
        assignment=assignment,
        questions_by_exercise=[_group_variants(id, assignment.variants) for id in assignment.settings.ids],
        settings=script_settings,
        max_answer_length=MAX_ANSWER_LENGTH,
        max_name_length=MAX_NAME_LENGTH,
        **values,
    )


def _group_variants(id: str, variants: range) -> list[tuple[Exercise, list[int]]]:
    """Return each distinct question of the exercise `id`, with those of `variants` that ask it."""
    groups: dict[str, tuple[Exercise, list[int]]] = {}
    for variant in variants:
        problem = exercise(id, variant)
        groups.setdefault(problem.fingerprint, (problem, []))[1].append(variant)
    return list(groups.values())
