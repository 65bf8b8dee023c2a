"""Finding a fresh exercise that tempts a recurring mistake."""

from collections.abc import Iterator

from xclass.bank.problem import Exercise
from xclass.bank.registry import exercise, exercises, list_templates
from xclass.book import find_section
from xclass.progress.exercise_session import ExerciseSession, draw_unused_variant
from xclass.progress.plan_log import record_drill
from xclass.progress.scheduler import rate_attempt
from xclass.progress.summary import Progress, RecurringMistake

_DRILL_SCOPE = "drill"
_VARIANTS_PER_EXERCISE = 12  # a claim's mistake is in only some of an exercise's variants


def open_drill_session(mistake_name: str, progress: Progress) -> ExerciseSession:
    """Return the unfinished drill on the recurring mistake `mistake_name`, or else start one on an unused variant."""
    drill = progress.plan_log.drills.get(mistake_name)
    if drill and drill.typed in exercises():
        session = ExerciseSession(exercise(drill.typed, drill.variant), _DRILL_SCOPE)
        if rate_attempt(session.events) is None:
            return session
    mistake = next(each for each in progress.list_recurring_mistakes() if each.name == mistake_name)
    tempting = (each for each in _draw_candidates(mistake, progress) if each.names_mistake(mistake_name))
    problem = next(tempting, None) or draw_unused_variant(exercise(mistake.exercise_ids[0]))
    record_drill(mistake_name, problem.id, problem.variant)
    return ExerciseSession(problem, _DRILL_SCOPE)


def _draw_candidates(mistake: RecurringMistake, progress: Progress) -> Iterator[Exercise]:
    """Yield unused variants: of untried exercises on the mistake's section, then of those on which it was made."""
    if section := find_section(mistake.section):
        for template in list_templates(section.chapter):
            if template.section == section.number and template.id not in progress.summaries and not template.booklet:
                yield draw_unused_variant(exercise(template.id))
    for id in mistake.exercise_ids:
        problem = exercise(id)
        for _ in range(_VARIANTS_PER_EXERCISE):
            yield (problem := draw_unused_variant(problem))
