"""The order in which a learner should take the sections and exercises that they have not done."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from xclass.bank.exam_weights import compute_exam_weights
from xclass.bank.problem import ExerciseTemplate
from xclass.bank.registry import get_chapter_titles
from xclass.book import EXTENSION_CHAPTERS, load_sections, sort_chapters
from xclass.planning.steps import Step, create_exercise_step, create_reading_step, create_review_step, sum_minutes
from xclass.progress.catalog import load_catalog
from xclass.progress.summary import Progress

# The chapters that each one builds on directly. Within a chapter, a section builds on those before it.
PREREQUISITES = {
    **{1: (), 2: (1,), 3: (2,), 4: (3,), 5: (4,), 16: (5,), 6: (4,), 7: (6,)},
    **{8: (2,), 9: (8,), 10: (9,), 11: (9,), 12: (10,), 13: (12,), 14: (2,), 15: (3, 11, 13)},
    **{17: (11, 13), 18: (17,), 19: (17,), 20: (17,), 21: (18, 20)},
}
_WEAK_NEED, _STRONG_NEED = 1.2, 0.8


@cache
def list_prerequisites(chapter: int) -> frozenset[int]:
    """Return the chapters that `chapter` builds on, directly or not."""
    return frozenset(PREREQUISITES[chapter]).union(*map(list_prerequisites, PREREQUISITES[chapter]))


@cache
def list_reading_steps(chapter: int) -> tuple[Step, ...]:
    """Return a step for each section of `chapter`.

    A section is core if its chapter is, unless it says that it is beyond the exam and teaches no core exercise.
    """
    core_numbers = {each.section for each in load_catalog().values() if each.core and each.chapter == chapter}
    return tuple(
        create_reading_step(
            section, chapter not in EXTENSION_CHAPTERS and (number in core_numbers or not section.is_beyond_exam)
        )
        for number, section in load_sections(chapter).items()
    )


def is_core_template(template: ExerciseTemplate) -> bool:
    return template.core and template.chapter not in EXTENSION_CHAPTERS


class Route:
    """What is left for the learner whose record is `progress`.

    Attributes:
        read_numbers: The sections that were marked as read, or that the learner's practice shows they have finished.
        values: For each exercise, its share of the exam multiplied by the learner's need of it.
    """

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._templates = load_catalog()
        self._practiced_ids = {id for id, summary in progress.summaries.items() if summary.is_practiced}
        self.read_numbers = set(progress.plan_log.read_times) | self._infer_read_numbers()
        self._needs = self._compute_needs()
        weights = compute_exam_weights([each for each in self._templates.values() if is_core_template(each)])
        self.values = {id: weights.get(id, 0) * self._needs[id] ** 2 for id in self._templates}

    def _infer_read_numbers(self) -> set[str]:
        """Return the sections that the learner has evidently finished.

        Such a section has a practiced exercise that was once mastered, and either a later section of its chapter has
        been practiced or all its own exercises have. A section with no exercise is finished if the next one is.
        """
        practiced_ids, templates_by_section = self._practiced_ids, _group_by_section(self._templates.values())
        mastered_ids = {
            each.exercise for each in self._progress.schedules if any(is_mastered for _, is_mastered in each.outcomes)
        }
        inferred: set[str] = set()
        for chapter in {self._templates[id].chapter for id in practiced_ids}:
            is_finished = has_later_practice = False
            for number in reversed(load_sections(chapter)):
                if ids := {each.id for each in templates_by_section[number]}:
                    is_finished = bool(ids & practiced_ids & mastered_ids) and (
                        has_later_practice or ids <= practiced_ids
                    )
                    has_later_practice |= bool(ids & practiced_ids)
                if is_finished:
                    inferred.add(number)
        return inferred

    def _compute_needs(self) -> dict[str, float]:
        """Return, by id, twice the smoothed share not mastered among the tried exercises of its chapter and topic.

        It is 1 where nothing has been tried, and tends to 0 or 2.
        """
        tried_counts, miss_counts = Counter[int | str | None](), Counter[int | str | None]()
        for schedule in self._progress.schedules:
            template = self._templates[schedule.exercise]
            groups: list[int | str] = [template.chapter, template.topic] if template.topic else [template.chapter]
            for group in groups:
                tried_counts[group] += 1
                miss_counts[group] += not schedule.mastered
        return {
            id: 2
            * (miss_counts[each.chapter] + miss_counts[each.topic] + 1)
            / (tried_counts[each.chapter] + tried_counts[each.topic] + 2)
            for id, each in self._templates.items()
        }

    def is_ready(self, id: str) -> bool:
        """Return whether the exercise `id` may be reviewed: its section has been read, or it has been practiced."""
        return id in self._practiced_ids or self._templates[id].section in self.read_numbers

    def list_steps(self, is_short_of_time: bool = False) -> list[Step]:
        """Return the steps in three passes, so that a learner who runs out of time has still covered the most.

        The first pass has the core sections, each with a few exercises. The second has the other core exercises, by
        value. The third has the extension material, in reading order. With `is_short_of_time`, each section of the
        first pass has one exercise fewer, but at least one.
        """
        schedules = {schedule.exercise: schedule for schedule in self._progress.schedules}
        new_templates = [template for id, template in self._templates.items() if id not in schedules]
        core_by_section = _group_by_section(filter(is_core_template, new_templates))
        # A miss in a quiz or a mock is reviewed once its section has been read.
        missed_by_section = _group_by_section(
            replace(self._templates[id], core=True)
            for id, each in schedules.items()
            if each.missed and not self.is_ready(id)
        )
        tried_counts = Counter(self._templates[id].section for id in schedules)
        first_pass: dict[int, list[Step]] = {}
        for chapter in get_chapter_titles():
            steps = first_pass[chapter] = []
            for reading in (each for each in list_reading_steps(chapter) if each.is_core):
                if reading.key not in self.read_numbers:
                    steps += [reading, *map(create_review_step, missed_by_section[reading.key])]
                chosen = self._choose_first_exercises(
                    core_by_section[reading.key], tried_counts[reading.key], is_short_of_time
                )
                steps += map(create_exercise_step, chosen)
        route = self._order_chapters(first_pass)
        routed_keys = {step.key for step in route}
        remaining = [template for template in new_templates if template.id not in routed_keys]
        # An exercise may point to a section of an extension chapter, which is read in the third pass.
        core_numbers = {step.key for chapter in first_pass for step in list_reading_steps(chapter) if step.is_core}
        second_pass = [each for each in remaining if is_core_template(each) and each.section in core_numbers]
        routed_keys |= {each.id for each in second_pass}
        route += map(create_exercise_step, sorted(second_pass, key=lambda each: -self.values[each.id]))
        others_by_section = _group_by_section(each for each in remaining if each.id not in routed_keys)
        for reading in (step for chapter in sort_chapters(first_pass) for step in list_reading_steps(chapter)):
            if not reading.is_core and reading.key not in self.read_numbers:
                route.append(reading)
            route += (replace(create_exercise_step(each), is_core=False) for each in others_by_section[reading.key])
        return route

    def _choose_first_exercises(
        self, candidates: list[ExerciseTemplate], tried_count: int, is_short_of_time: bool
    ) -> list[ExerciseTemplate]:
        """Return one, two or three exercises of a section, by need and less `tried_count`, easiest first."""
        if not candidates:
            return []
        ranked = sorted(candidates, key=lambda each: (-each.difficulty, -self.values[each.id]))
        need = max(self._needs[each.id] for each in candidates)
        usual_count = 1 if need < _STRONG_NEED else 3 if need > _WEAK_NEED else 2
        count = max(1, usual_count - is_short_of_time) - tried_count
        if count > 1 and not tried_count:
            ranked.insert(0, ranked.pop())  # a learner who is not known to be strong starts with the easiest
        return sorted(ranked[: max(count, 0)], key=lambda each: each.difficulty)

    def _order_chapters(self, steps_by_chapter: dict[int, list[Step]]) -> list[Step]:
        """Return the steps, taking next the chapter that, with its unread prerequisites, has most value per minute."""
        pending = {chapter: steps for chapter, steps in steps_by_chapter.items() if steps}
        minutes = {chapter: sum_minutes(steps) for chapter, steps in pending.items()}
        values = dict.fromkeys(steps_by_chapter, 0.0)
        for id, value in self.values.items():
            values[self._templates[id].chapter] += value
        unread = {chapter for chapter, steps in pending.items() if any(step.kind == "read" for step in steps)}
        route: list[Step] = []
        while pending:
            groups = [sort_chapters({chapter, *(list_prerequisites(chapter) & unread)}) for chapter in pending]
            best = max(groups, key=lambda group: sum(values[c] for c in group) / sum(minutes[c] for c in group))
            for chapter in best:
                route += pending.pop(chapter)
                unread.discard(chapter)
        return route


def _group_by_section(templates: Iterable[ExerciseTemplate]) -> dict[str, list[ExerciseTemplate]]:
    groups = defaultdict(list)
    for template in templates:
        groups[template.section].append(template)
    return groups
