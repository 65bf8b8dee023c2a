"""The study plan panel."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, override

import ipywidgets as widgets

from xclass.answers.reader import parse_answer
from xclass.answers.verdict import AnswerParseError
from xclass.book import get_section
from xclass.formatting import escape_markdown
from xclass.planning.drills import open_drill_session
from xclass.planning.mastery_trend import compute_topic_trends
from xclass.planning.plan import Plan
from xclass.planning.steps import Step
from xclass.progress.plan_log import Goal, mark_section_read, record_skip, save_goal
from xclass.progress.review_session import open_review_session
from xclass.progress.scheduler import rate_attempt
from xclass.progress.summary import Progress
from xclass.views.card import Card, ask
from xclass.views.fields import DateField
from xclass.views.forms import create_form_row, create_text_field, format_download_link
from xclass.views.markup import render_html
from xclass.views.mastery_chart import format_mastery_chart
from xclass.views.panel import create_box, create_html, create_markdown, create_row, format_heading, format_note
from xclass.views.placement_quiz import PlacementQuiz
from xclass.views.plan_text import format_goal, format_week_status, format_weeks_table
from xclass.views.review import ProgressPanel
lazy from xclass.planning.calendar_file import write_calendar

_STEP_INTRODUCTIONS = {
    "exercise": "**Next: a new exercise.**",
    "review": "**Next: a review that is due,** with numbers you have not seen.",
    "drill": "**Next: a fresh problem that tempts a mistake you have made more than once.**",
}


class StudyPlan(ProgressPanel):
    """The next step with its Continue button, the goal's form, the weeks, and mastery by topic."""

    def __init__(self) -> None:
        super().__init__()
        self.plan: Plan | None = None
        self.step: Step | None = None
        self.card: Card | None = None
        self._shown_goal: Goal | None = None
        self.date_field, self.hours_field = DateField(tooltip="Exam date"), create_text_field(placeholder="such as 6")
        self.hours_field.on_enter(self.wrap_handler(self._save_goal))
        self.status_output, self.step_output, self.form_output = (create_markdown() for _ in range(3))
        self.weeks_output, self.calendar_output = create_markdown().add_class("xc-weeks"), create_markdown()
        self.chart_output, self.reminder_output = create_html(""), create_html("")
        self.card_box, self.step_row = create_box([], "xc-set"), create_row()
        self.step_box = create_box([self.step_output, self.card_box, self.step_row, self.reminder_output])
        # The extension clicks the first when this tab is shown, and the second for its own Continue.
        self._hidden_buttons = [
            self.create_button("Refresh", self.refresh).add_class("xc-plan-refresh"),
            self.create_button("Show the next step", self._advance_step).add_class("xc-plan-advance"),
        ]
        self.quiz = PlacementQuiz(self, self._advance_step)
        self.save_button = self.create_button("Make the plan", self._save_goal)
        goal_row = create_row(
            create_form_row("Exam date", self.date_field),
            create_form_row("Hours a week", self.hours_field),
            self.save_button,
        ).add_class("xc-goal")
        self.form_box = create_box([goal_row, self.form_output, self.quiz.widget])
        calendar_row = create_row(self.create_button("Export to a calendar", self._export_calendar))
        self.weeks_box = create_box([self.weeks_output, calendar_row, self.calendar_output])
        self.heading = create_html(format_heading("Study plan"))
        self.refresh()

    @override
    def _show_progress(self, progress: Progress | None) -> None:
        """Update everything but a card, which stays until the learner continues."""
        self.plan, status = None, ""
        if progress:
            self._show_goal(progress.plan_log.goal)
            chart = format_mastery_chart(compute_topic_trends(progress))
            self.chart_output.value = f"<h3>Mastery by topic</h3>{chart}" if progress.schedules else ""
            try:
                self.plan = plan = Plan(progress)
                status = f"{format_goal(plan)} {format_week_status(plan)}"
                coverage = format_note(plan.describe_coverage(), "unreadable" if plan.omitted_steps else "correct")
                self.weeks_output.value = f"<h3>Week by week</h3>{coverage}{render_html(format_weeks_table(plan))}"
            except ValueError as error:
                status = escape_markdown(error)
            with suppress(OSError):  # the next refresh reports a store that has just become unreadable
                if not self.quiz.widget.children:
                    self.quiz.show_offer()
                if self.plan and self.card is None:
                    self._show_step(self.plan)
        self.status_output.value = render_html(status)
        self.save_button.description = "Update the plan" if self.plan else "Make the plan"
        self.save_button.button_style = "" if self.plan else "primary"
        self.body.children = [
            self.heading,
            self.store_status.widget,
            self.status_output,
            *([self.step_box] if self.plan or self.card else []),
            self.form_box,
            *([self.weeks_box] if self.plan else []),
            self.chart_output,
            *self._hidden_buttons,
        ]

    def _show_goal(self, goal: Goal | None) -> None:
        """Fill the form if the stored goal has changed, so that a refresh keeps what is being typed."""
        if goal and goal != self._shown_goal:
            self.date_field.value, self.hours_field.value = goal.exam_date, f"{goal.hours_per_week:g}"
        self._shown_goal = goal

    def _save_goal(self) -> None:
        self.form_output.value = ""
        try:
            if self.date_field.value is None:
                raise ValueError("Choose the exam date.")
            save_goal(self.date_field.value, _parse_hours(self.hours_field.value))
        except ValueError as error:
            self.form_output.value = format_note(escape_markdown(error), "incorrect")
            return
        self.refresh()
        self.form_output.value = format_note("The plan is saved.", "correct")

    def _show_step(self, plan: Plan) -> None:
        """Show the next step of `plan`, unless it is shown already and is unfinished."""
        step = next(iter(plan.list_next_steps()), None)
        if step and step == self.step and not (self.card and rate_attempt(self.card.session.events)):
            return
        card, text = None, "**Nothing is left for now.** Reviews will come back here as they fall due."
        # Each step has its own buttons, so a click that waited for a busy kernel cannot act on a later step.
        controls: list[widgets.Widget] = []
        if step is None:
            controls = [self.create_button("Refresh", self.refresh)]
        elif step.kind == "read":
            section = get_section(step.key)
            text = f"**Next: read section {section.number}, {section.title}** (about {step.minutes} minutes)."
            read_button = self.create_button(f"I have read {step.key}", partial(self._finish_section, step.key))
            controls = [_create_continue_link(section.url), read_button]
        elif step.kind == "mock":
            text = "**Next: sit a mock exam,** and then go through its solutions."
            controls = [_create_continue_link("../exercises/mock-exam.ipynb")]
        else:
            card, text = _create_card(step, plan.progress), _STEP_INTRODUCTIONS[step.kind]
            controls = [self.create_button("Continue", partial(self._leave_card, card), main=True)]
        if step:
            controls.append(self.create_button("Skip for today", partial(self._skip_step, step)))
        self.step, self.card, self.step_row.children = step, card, controls
        self.step_output.value, self.card_box.children = render_html(text), [card.widget] if card else []
        self.reminder_output.value = self.form_output.value = ""

    def _advance_step(self) -> None:
        self.refresh()
        if self.plan:
            self._show_step(self.plan)
            self.scroll_into_view(self.step_output)

    def _leave_card(self, card: Card) -> None:
        if card is self.card:
            self._advance_step()
        if card is self.card and self.plan:
            self.reminder_output.value = format_note("Finish this exercise, or press **Skip for today**.", "hint")
            self.scroll_into_view(self.reminder_output)

    def _finish_section(self, number: str) -> None:
        mark_section_read(number)
        self._advance_step()

    def _skip_step(self, step: Step) -> None:
        record_skip(step.id)
        self._advance_step()

    def _export_calendar(self) -> None:
        link = format_download_link(write_calendar(Plan(), Path("study-plan.ics")))
        self.calendar_output.value = format_note(f"Click {link}, and open the download in your calendar.", "correct")

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        return {"text/markdown": "*Run this cell to see your study plan.*", "text/plain": "Study plan"}


def _create_continue_link(url: str) -> widgets.Widget:
    return create_html(f'<a class="xc-continue-link" href="{url}">Continue</a>')


def _create_card(step: Step, progress: Progress) -> Card:
    if step.kind == "exercise":
        return ask(step.key)
    session = open_drill_session(step.key, progress) if step.kind == "drill" else open_review_session(step.key)
    return Card(session, new_numbers=False)


def _parse_hours(text: str) -> float:
    try:
        return float(parse_answer(text).value or 0)
    except AnswerParseError:
        raise ValueError("Type the hours a week as a number, such as 6 or 7.5.") from None
