"""The controls with which a leader judges unreadable answers and overrules marks in a season."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from html import escape

import ipywidgets as widgets

from xclass.assignments.grading import GradedResponse, GradedSubmission
from xclass.assignments.set_results import SetResults
from xclass.formatting import escape_markdown
from xclass.views.fields import Dropdown
from xclass.views.forms import create_form_row
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_box, create_markdown, create_row

_MAX_UNREADABLE_COUNT = 5  # shown at once
_MARK_NAMES = {"correct": "right", "incorrect": "wrong", "unreadable": "not read"}


@dataclass(frozen=True)
class _Answer:
    """One member's answer to the part of `response` with `part_index`. `number` is the exercise's, from 1."""

    week_number: int
    member_name: str
    number: int
    response: GradedResponse
    part_index: int

    @property
    def question(self) -> str:
        """A label such as "3(b)"."""
        return f"{self.number}{self.response.exercise.labels[self.part_index].strip('* ')}"

    @property
    def typed(self) -> str:
        return self.response.answers[self.part_index]

    def render_comparison(self, location: str) -> str:
        """Return HTML with the text `location`, the collapsed question, the typed answer, the key and the mark."""
        problem, index = self.response.exercise, self.part_index
        verdict, typed = self.response.verdicts[index], escape_markdown(self.typed)
        mark = _MARK_NAMES[verdict.status] if typed or verdict else "blank"
        origin = ", set by you" if index in self.response.overruled_indices else ""
        shown = f"<code>{typed}</code>" if typed else "nothing"
        comparison = f"Typed: {shown} &emsp; Key: {problem.parts[index].shown_answer} &emsp; Mark: **{mark}**{origin}"
        summary = f"{escape(location)}{self.question}: {escape(problem.title)}"
        return (
            f"<details><summary>{summary}</summary>{render_html(problem.question)}</details>{render_html(comparison)}"
        )


def _list_answers(
    week_number: int, submission: GradedSubmission, get_indices: Callable[[GradedResponse], Iterable[int]]
) -> Iterator[_Answer]:
    for number, response in enumerate(submission.responses, 1):
        if response:
            yield from (_Answer(week_number, submission.name, number, response, i) for i in get_indices(response))


class MarkEditor:
    """A box in `panel`. `on_mark` is called with the arguments of `SeasonGrades.save_overrule`."""

    def __init__(self, panel: Panel, on_mark: Callable[[int, str, str, bool | None, str], object]) -> None:
        self.panel, self.on_mark = panel, on_mark
        self._results: dict[int, SetResults] = {}
        self._is_updating = False
        menus = [Dropdown(tooltip=name) for name in ("Week", "Member", "Question")]
        self.week_menu, self.member_menu, self.question_menu = menus
        for menu in menus:
            menu.observe(panel.wrap_handler(self._update_menus), "value")
        self.unreadable_box, self.selection_box = create_box([]), create_box([])
        selection = create_box([create_form_row("Change a mark", *menus), self.selection_box], "xc-foot")
        self.widget = create_box([self.unreadable_box, selection])

    def show_results(self, results_by_week: dict[int, SetResults]) -> None:
        """List the unreadable answers, latest week first, and keep the selected answer if it is still there."""
        self._results = {number: each for number, each in reversed(results_by_week.items()) if each.submissions}
        unreadable = [
            answer
            for week_number, results in self._results.items()
            for submission in results.submissions
            for answer in _list_answers(week_number, submission, lambda response: response.unreadable_indices)
        ]
        heading = f"**Answers that could not be read: {len(unreadable)}.** They earn nothing until you judge them."
        if unreadable[_MAX_UNREADABLE_COUNT:]:
            heading += f" These are the first {_MAX_UNREADABLE_COUNT}."
        rows = [self._create_answer_row(each, has_location=True) for each in unreadable[:_MAX_UNREADABLE_COUNT]]
        self.unreadable_box.children = [create_box([create_markdown(heading), *rows], "xc-foot")] if rows else []
        self._update_menus()

    def _update_menus(self) -> None:
        """Offer in each menu the values that go with the choices in the menus before it."""
        if self._is_updating:
            return
        self._is_updating = True
        try:
            self.week_menu.set_options({each.assignment.heading: number for number, each in self._results.items()})
            week_number = self.week_menu.value
            submissions = self._results[week_number].submissions if week_number else []
            self.member_menu.set_options({each.name: each.name for each in submissions})
            answers = [
                answer
                for submission in submissions
                if submission.name == self.member_menu.value
                for answer in _list_answers(week_number, submission, lambda response: range(len(response.answers)))
            ]
            self.question_menu.set_options({f"Question {each.question}": each.question for each in answers})
        finally:
            self._is_updating = False
        self.selection_box.children = [
            self._create_answer_row(each, has_location=False)
            for each in answers
            if each.question == self.question_menu.value
        ]

    def _create_answer_row(self, answer: _Answer, has_location: bool) -> widgets.Box:
        # Each button is bound to the answer that it stands beside, whatever the menus say by the time it is handled.
        set_mark = partial(self.on_mark, answer.week_number, answer.member_name, answer.question)
        marks = {"Right": True, "Wrong": False} | ({} if has_location else {"Automatic": None})
        heading = self._results[answer.week_number].assignment.heading
        text = create_markdown()
        text.value = answer.render_comparison(
            f"{heading}, {answer.member_name}, question " if has_location else "Question "
        )
        buttons = [
            self.panel.create_button(label, partial(set_mark, mark, answer.typed)) for label, mark in marks.items()
        ]
        return create_row(*buttons, text).add_class("xc-judgment")
