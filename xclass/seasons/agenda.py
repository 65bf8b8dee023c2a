"""What to do at a meeting: the mistakes to reteach, each with a fresh problem."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from xclass.assignments.set_results import SetResults
from xclass.bank.problem import Exercise
from xclass.bank.registry import exercise, get_template, list_templates
from xclass.book import Section, find_section

ITEM_COUNT = 3
# The size of a problem's space in one of the printed page's three columns, in lines and characters of text.
_MAX_LINE_COUNT, _LINE_LENGTH, _TABLE_LINE_LENGTH, _PRINTOUT_LINE_LENGTH = 30, 50, 40, 62
_MAX_FORMULA_LENGTH = 35
_PLOT_LINE_COUNT = 14  # a plot is not reduced
_PRINT_SCALES = (1, 0.9, 0.8, 0.75)
_OWN_VARIANT_COUNT, _RELATED_VARIANT_COUNT, _NEW_BOOKLET_COUNT = 8, 2, 2
_VARIANT_OFFSET = 100  # beyond the follow-up set's variants


@dataclass(frozen=True)
class AgendaItem:
    """Something to reteach: its `title`, the `member_count` who need it, a `prompt` for discussion, and a problem.

    `has_set_booklet` is true if the problem is on the case-study booklet that every member had in the set.
    """

    title: str
    member_count: int
    prompt: str
    section: Section | None
    problem: Exercise
    has_set_booklet: bool

    @property
    def printed_question(self) -> str:
        """The question without its booklet, or "" if that does not fit the printed page."""
        return _remove_booklet(self.problem.question) if self.print_scale else ""

    @cached_property
    def print_scale(self) -> float | None:
        """The factor by which `printed_question` is reduced to fit the printed page, or None if it cannot be."""
        return _find_print_scale(self.problem)


def _remove_booklet(question: str) -> str:
    """Return what follows the last collapsed page of a booklet in `question`, or all of it if it has none."""
    return question.rpartition("</details>")[2]


def _find_print_scale(problem: Exercise) -> float | None:
    return next((scale for scale in _PRINT_SCALES if _fits_column(_remove_booklet(problem.question), scale)), None)


def _fits_column(markdown: str, scale: float) -> bool:
    """Return whether `markdown`, reduced by `scale`, fits a printed column, by an estimate that errs toward False."""
    blocks = markdown.split("```")
    printout_lines = [line for block in blocks[1::2] for line in block.splitlines()]
    line_count = 0.65 * sum(math.ceil(scale * len(line) / _PRINTOUT_LINE_LENGTH) or 1 for line in printout_lines)
    text, plot_count = re.subn(r"!\[.*?\]\(.*?\)", "", "\n".join(blocks[::2]))
    line_count += plot_count * _PLOT_LINE_COUNT / scale + 1.3 * text.count("\\\\") + 0.75 * text.count("$$")
    for line in filter(None, text.splitlines()):
        line_length = _TABLE_LINE_LENGTH if line.startswith("|") else _LINE_LENGTH
        line_count += math.ceil(scale * _count_symbols(line) / line_length) + 0.3
    formula_rows = [row for formula in re.findall(r"(?<!\\)\$+([^$]+)\$+", text) for row in formula.split("\\\\")]
    is_narrow = all(scale * _count_symbols(row.replace(" ", "")) <= _MAX_FORMULA_LENGTH for row in formula_rows)
    is_narrow &= all(scale * _measure_table(table) <= _LINE_LENGTH for table in re.findall(r"(?m)(?:^\|.*\n?)+", text))
    return is_narrow and scale * line_count <= _MAX_LINE_COUNT


def _measure_table(table: str) -> int:
    """Return the least width of a Markdown `table` in characters: each column's longest word, and its padding."""
    columns = zip(*(row.split(" | ") for row in table.splitlines()), strict=False)
    return sum(2 + max(map(_count_symbols, " ".join(column).split()), default=0) for column in columns)


def _count_symbols(markdown: str) -> int:
    return len(re.sub(r"\\(?:begin|end)\{\w+\}|\\text\w*|\\math\w+|(?<=\\)[a-zA-Z]+|[{}$*`^_&]", "", markdown))


def _draw_candidates(results: SetResults, ids: list[str], section: Section | None) -> Iterator[Exercise]:
    """Yield new variants of `ids` and of the other exercises on `section`, then other questions on their booklets."""
    start = results.assignment.variants.stop + _VARIANT_OFFSET
    related_ids = [t.id for t in list_templates(section.chapter) if t.section == section.number] if section else []
    for id in dict.fromkeys([*ids, *related_ids]):
        if not get_template(id).booklet:
            for variant in range(start, start + (_OWN_VARIANT_COUNT if id in ids else _RELATED_VARIANT_COUNT)):
                yield exercise(id, variant)
    booklet_ids = [id for id in ids if get_template(id).booklet]
    for chapter in dict.fromkeys(get_template(id).chapter for id in booklet_ids):
        templates = [each for each in list_templates(chapter) if each.booklet]
        for template in sorted(templates, key=lambda each: each.id not in related_ids):
            yield exercise(template.id, results.assignment.settings.variant)
    # These are last, because each new booklet fits several models.
    yield from (exercise(id, start + offset) for offset in range(_NEW_BOOKLET_COUNT) for id in booklet_ids)


def _choose_problem(candidates: Iterator[Exercise], mistake_name: str) -> Exercise | None:
    """Return the first of `candidates` that tempts the mistake and fits the page, or else the nearest to that."""
    ranked = []
    for problem in candidates:
        defects = (
            bool(mistake_name) and not problem.names_mistake(mistake_name),
            _find_print_scale(problem) is None,
        )
        if not any(defects):
            return problem
        ranked.append((defects, problem))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def list_agenda_items(results: SetResults) -> list[AgendaItem]:
    """Return the most common named mistakes and, if there are too few, the hardest of the other exercises.

    No member had a problem's text in the set, unless its exercise has no other text and no substitute.
    """
    settings = results.assignment.settings
    seen = {response.exercise.fingerprint for each in results.submissions for response in each.marked_responses}
    items: list[AgendaItem] = []

    def add_item(
        title: str, member_count: int, prompt: str, section_number: str, numbers: list[int], mistake_name: str = ""
    ) -> None:
        section, ids = find_section(section_number), [settings.ids[number - 1] for number in numbers]
        fresh = (each for each in _draw_candidates(results, ids, section) if each.fingerprint not in seen)
        problem = _choose_problem(fresh, mistake_name) or exercise(ids[0], settings.variant)
        seen.add(problem.fingerprint)
        has_set_booklet = problem.variant == settings.variant and not settings.personal
        items.append(AgendaItem(title, member_count, prompt, section, problem, has_set_booklet))

    mistakes = results.mistakes[:ITEM_COUNT]
    for mistake in mistakes:
        name, feedback = mistake.verdict.mistake or "", mistake.verdict.message.rpartition(" See section")[0]
        add_item(
            name, len(mistake.member_names), feedback, mistake.verdict.section or "", mistake.exercise_numbers, name
        )
    covered_numbers = {number for mistake in mistakes for number in mistake.exercise_numbers}
    summaries = [each for each in results.missed_exercises if each.number not in covered_numbers]
    for summary in summaries[: ITEM_COUNT - len(items)]:
        prompt = f"Exercise {summary.number} was missed, with no common mistake behind it."
        add_item(summary.exercise.title, summary.miss_count, prompt, summary.exercise.section, [summary.number])
    return items
