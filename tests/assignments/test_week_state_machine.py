"""Random weeks of a study group, run through the real forms and files and compared with a simple model."""

import os
import tempfile
from contextlib import ExitStack, chdir
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from unittest.mock import patch

from helpers.homework import click_button, correct_name, get_typed_answers, open_homework, switch_member, type_answers
from helpers.workbook import find_buttons, get_displayed_text
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from xclass.assignments.assignment import Assignment
from xclass.assignments.gradebook import grade_files
from xclass.assignments.submission import Submission
from xclass.views.publishing import publish_assignment, publish_grades

# Each spelling, with the person whom it names.
PEOPLE = {"Ann": "ann", " ANN ": "ann", "O'Neil": "o'neil", "O\u2019Neil": "o'neil", "Ben": "ben", "José": "josé"}
NAMES = st.sampled_from(list(PEOPLE))
MOSTLY_TRUE = st.sampled_from([True, True, False])


@dataclass
class ExpectedWork:
    """What one member should find. `submitted` is the answers of the last hand-in."""

    variant: int
    answers: list[str] = field(default_factory=lambda: ["", ""])
    submitted: list[str] | None = None
    is_submitted_under_current_name: bool = False
    after_solutions: bool = False


class StudyGroupWeek(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        root = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.member_directory, self.leader_directory = root / "member", root / "leader"
        self.member_directory.mkdir()
        self.stack.enter_context(patch.dict(os.environ, XCLASS_HOME=str(root / "home")))
        self.stack.enter_context(chdir(self.member_directory))
        self.serial_numbers = count(100)
        self.work_by_key = {}
        self.answered_parts_by_path = {}
        self.contents_by_set_id = {}

    def teardown(self):
        self.stack.close()

    @property
    def work(self):
        return self.work_by_key[self.assignment.set_id, self.person]

    def publish(self, assignment):
        self.assignment = assignment
        publish_assignment(assignment, self.leader_directory)
        paths = [path for path in self.leader_directory.glob("week-1-*") if "earlier" not in path.name]
        assert len(paths) == 4
        self.contents_by_set_id[assignment.set_id] = {path.read_bytes() for path in paths}

    def expect_member(self, name):
        """Start blank if asked whose work a name is, and make `name` the current member of the model."""
        if find_buttons(self.homework, label := f"I am another {name.strip()}: start blank"):
            click_button(self.homework, label)
        self.name, self.person = name, PEOPLE.get(name, name.lower())
        variant = self.assignment.for_member(name).variant_of("01-icc")
        work = self.work_by_key.setdefault((self.assignment.set_id, self.person), ExpectedWork(variant))
        assert self.homework.member_form.session.drafts[0].exercise.variant == work.variant

    @initialize(personal=MOSTLY_TRUE, withheld=MOSTLY_TRUE, name=NAMES)
    def assign_first_set(self, personal, withheld, name):
        self.name = name
        self.assign(personal, withheld)

    @rule(personal=MOSTLY_TRUE, withheld=MOSTLY_TRUE)
    def assign(self, personal, withheld):
        """Every set has the same title, variant and exercise, so that only its options tell it apart."""
        self.publish(Assignment.from_ids(["01-icc"], 9, "Week 1", personal=personal, withheld=withheld))
        self.reopen_notebook()

    @rule(day_count=st.integers(0, 3))
    def change_due_date(self, day_count):
        self.publish(self.assignment.reissue("Week 1", date(2090, 1, 1) + timedelta(day_count)))
        self.reopen_notebook()

    @rule()
    def reopen_notebook(self):
        self.homework = open_homework(self.assignment.code, self.name)
        self.expect_member(self.name)

    @rule(index=st.integers(0, 1), is_checked=st.booleans())
    def answer(self, index, is_checked):
        self.work.answers[index] = str(next(self.serial_numbers))
        type_answers(self.homework, *self.work.answers)
        if is_checked and (check_buttons := find_buttons(self.homework, "Check")):
            check_buttons[index].click()

    @precondition(lambda self: self.work.submitted)
    @rule(index=st.integers(0, 1))
    def erase_answer(self, index):
        self.work.answers[index] = ""
        type_answers(self.homework, *self.work.answers)

    @rule(name=NAMES)
    def switch_to_member(self, name):
        switch_member(self.homework, name)
        self.expect_member(name)

    @rule(is_reopened=MOSTLY_TRUE)
    def correct_member_name(self, is_reopened):
        name = f"Member {next(self.serial_numbers)}"
        correct_name(self.homework, name)
        self.work_by_key[self.assignment.set_id, name.lower()] = work = self.work_by_key.pop(
            (self.assignment.set_id, self.person)
        )
        work.is_submitted_under_current_name = False
        self.expect_member(name)
        if is_reopened:
            self.reopen_notebook()

    @rule(index=st.integers(0, 1))
    def answer_and_hand_in(self, index):
        self.answer(index, is_checked=False)
        self.hand_in_and_grade()

    @rule()
    def hand_in_and_grade(self):
        work = self.work
        click_button(self.homework, "Hand in")
        if find_buttons(self.homework, "Hand in with fewer answers"):
            assert any(old and not new for old, new in zip(work.submitted, work.answers, strict=True))
            return
        assert "Saved." in get_displayed_text(self.homework)
        if work.submitted not in (None, work.answers):
            work.after_solutions = self.assignment.settings.withheld
        work.submitted, work.is_submitted_under_current_name = list(work.answers), True
        assert self.homework.member_form.session.last_submission.after_solutions == work.after_solutions
        self.grade()

    def grade(self):
        gradebook = grade_files(self.assignment, [self.member_directory])
        publish_grades(gradebook, self.leader_directory)
        graded = {PEOPLE.get(each.name, each.name.lower()): each for each in gradebook.main_set.submissions}
        for (set_id, person), work in self.work_by_key.items():
            if set_id == self.assignment.set_id and work.is_submitted_under_current_name:
                assert list(graded[person].responses[0].answers) == work.submitted
                assert not graded[person].has_foreign_variants

    @invariant()
    def fields_show_the_members_own_answers(self):
        assert "That did not work" not in get_displayed_text(self.homework)
        assert get_typed_answers(self.homework) == self.work.answers
        is_withheld = self.assignment.settings.withheld and self.work.submitted is None
        assert bool(find_buttons(self.homework, "Show solution")) != is_withheld

    @invariant()
    def no_hand_in_file_loses_an_answer(self):
        for path in {*self.answered_parts_by_path, *self.member_directory.iterdir()}:
            answered_parts = set(Submission.read(path).answers_by_part)
            assert answered_parts >= self.answered_parts_by_path.get(path, set())
            self.answered_parts_by_path[path] = answered_parts

    @invariant()
    def every_set_keeps_its_latest_published_files(self):
        contents = {path.read_bytes() for path in self.leader_directory.iterdir() if path.is_file()}
        assert all(expected <= contents for expected in self.contents_by_set_id.values())


TestStudyGroupWeek = StudyGroupWeek.TestCase
TestStudyGroupWeek.settings = settings(
    max_examples=int(os.environ.get("XCLASS_WEEKS", 8)),
    stateful_step_count=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
