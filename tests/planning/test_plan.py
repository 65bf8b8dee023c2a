"""The planner, on simulated learners who follow it for whole seasons."""

import random
import subprocess
import sys
from collections import Counter
from datetime import date, datetime, time, timedelta
from statistics import fmean

import pytest
from icalendar import Calendar

import xclass as xc
from xclass.bank.registry import get_chapter_titles, get_template, list_templates
from xclass.book import load_sections, sort_chapters
from xclass.cli import main
from xclass.planning.calendar_file import write_calendar
from xclass.planning.drills import open_drill_session
from xclass.planning.mastery_trend import compute_topic_trends
from xclass.planning.plan import Plan
from xclass.planning.route import PREREQUISITES, Route, is_core_template, list_prerequisites, list_reading_steps
from xclass.planning.steps import EXERCISE_MINUTES, sum_minutes
from xclass.progress.catalog import load_catalog
from xclass.progress.exercise_session import ExerciseSession
from xclass.progress.plan_log import PLAN_LOG_ID, load_plan_log, mark_section_read, record_skip, save_goal
from xclass.progress.store import Event, Store
from xclass.progress.summary import Progress
from xclass.progress.transfer import export_progress, merge_progress

TODAY = date.today()


def get_noon(day):
    return datetime.combine(TODAY + timedelta(day), time(12)).astimezone()


def make_plan(day=0):
    return Plan(Progress(get_noon(day)))


def list_planned_steps(plan):
    return [step for week in plan.weeks for step in week.steps]


def create_attempt(id, is_correct, day, variant, scope=""):
    status = "correct" if is_correct else "incorrect"
    return Event("answer", id, variant, "", 0, "1", status, parts=1, time=get_noon(day).timestamp() - 60, scope=scope)


def take_placement(weak_chapter):
    """Miss one item of `weak_chapter`, and get one of each other main chapter right."""
    ids = [
        next(each.id for each in list_templates(c) if each.core and each.topic) for c in (1, 2, 8, 9, 10, 11, 12, 13)
    ]
    Store().add(create_attempt(id, int(id[:2]) != weak_chapter, 0, 1000, "placement/1") for id in ids)


def follow_week(plan, day, rng):
    """Do every step of the plan's current week on `day`, with 70% of the answers right."""
    now, events = get_noon(day).timestamp() - 60, []
    for step in plan.weeks[0].steps:
        if step.kind == "read":
            events.append(Event("read", PLAN_LOG_ID, 0, "", section=step.key, time=now))
        elif step.kind == "mock":
            events.append(Event("end", "mock-exam", 0, "", time=now - 600, scope=f"mock/{day}"))
        else:
            scope = "review" if step.kind == "review" else ""
            events.append(create_attempt(step.key, rng.random() < 0.7, day, day, scope))
    Store().add(events)


def assert_prerequisites_come_first(steps):
    read_numbers = set()
    for step in steps:
        if step.kind == "read":
            chapter = int(step.key.partition(".")[0])
            own_steps = list_reading_steps(chapter)
            earlier = [*own_steps[: own_steps.index(step)]]
            earlier += [each for other in list_prerequisites(chapter) for each in list_reading_steps(other)]
            assert {each.key for each in earlier if each.is_core or not step.is_core} <= read_numbers, step
            read_numbers.add(step.key)
        elif step.kind in ("exercise", "review"):
            assert get_template(step.key).section in read_numbers, step


def test_every_chapter_has_prerequisites_that_precede_it_in_the_book():
    order = sort_chapters(get_chapter_titles())
    assert set(PREREQUISITES) == set(order)
    assert all(order.index(other) < order.index(chapter) for chapter in order for other in PREREQUISITES[chapter])


@pytest.mark.parametrize("seed", range(6))
def test_a_simulated_learner_is_kept_to_the_hours_and_meets_prerequisites_first(seed):
    rng = random.Random(seed)
    hours, day_count = rng.choice([1, 2.5, 4, 7, 12, 25]), rng.randint(20, 110)
    save_goal(TODAY + timedelta(day_count), hours)
    take_placement(rng.choice([2, 9, 11, 13]))
    done_steps = []
    for day in range(0, day_count, 7):
        plan = make_plan(day)
        for week in plan.weeks:
            assert sum_minutes(week.steps) <= hours * 60 * ((week.end - week.start).days + 1) / 7
        assert plan.weeks[-1].end == TODAY + timedelta(day_count - 1)
        assert all(schedule.due < plan.goal.deadline for schedule in plan.progress.schedules)
        if rng.random() < 0.8:  # otherwise the learner misses the week
            follow_week(plan, day, rng)
            done_steps += plan.weeks[0].steps
            assert make_plan(day).weeks[0].free_minutes >= 0 or not make_plan(day).weeks[0].steps
    assert_prerequisites_come_first(done_steps)
    new_steps = [step for step in done_steps if step.kind in ("read", "exercise")]
    assert len(set(new_steps)) == len(new_steps) > 0
    assert [step.is_core for step in new_steps] == sorted((step.is_core for step in new_steps), reverse=True)


@pytest.mark.parametrize("weak_chapter", [8, 9, 10, 11, 12, 13])
def test_a_weak_chapter_is_reached_sooner_than_by_reading_the_core_in_order(weak_chapter):
    save_goal(TODAY + timedelta(200), 10)
    take_placement(weak_chapter)
    steps = list_planned_steps(make_plan())
    index = steps.index(next(step for step in list_reading_steps(weak_chapter) if step.is_core))
    minutes_in_order = sum(
        sum_minutes([step for step in list_reading_steps(chapter) if step.is_core])
        + sum(EXERCISE_MINUTES[each.difficulty] for each in list_templates(chapter) if is_core_template(each))
        for chapter in range(1, weak_chapter)
    )
    assert sum_minutes(steps[:index]) < 0.9 * minutes_in_order


def test_the_record_changes_the_order_of_the_exercises(tmp_path, monkeypatch):
    mean_indexes = {}
    for weak_chapter in (11, 13):
        monkeypatch.setenv("XCLASS_HOME", str(tmp_path / str(weak_chapter)))
        save_goal(TODAY + timedelta(200), 10)
        take_placement(weak_chapter)
        ids = [step.key for step in list_planned_steps(make_plan()) if step.kind == "exercise" and step.is_core]
        mean_indexes[weak_chapter] = fmean(index for index, id in enumerate(ids) if id.startswith("11"))
    assert mean_indexes[11] < mean_indexes[13] - 20


def test_ample_hours_cover_the_whole_book_and_end_with_a_mock():
    save_goal(TODAY + timedelta(140), 20)
    plan = make_plan()
    steps = list_planned_steps(plan)
    assert plan.describe_coverage() == "The plan covers all the core material."
    assert sorted(step.key for step in steps if step.kind == "exercise") == sorted(xc.exercises())
    assert Counter(step.kind for step in steps)["read"] == sum(len(load_sections(c)) for c in get_chapter_titles())
    assert plan.weeks[-1].steps[-1].kind == "mock"
    assert_prerequisites_come_first(steps)


def test_too_few_hours_name_what_is_left_out_and_plan_no_extension():
    save_goal(TODAY + timedelta(21), 3)
    plan = make_plan()
    planned_keys = {step.key for step in list_planned_steps(plan)}
    core_ids = {each.id for each in list_templates() if is_core_template(each)}
    assert core_ids - planned_keys == {step.key for step in plan.omitted_steps if step.kind == "exercise"}
    assert all(step.is_core for step in list_planned_steps(plan))
    assert "cannot cover the core. Left out: chapters 3, 10, " in plan.describe_coverage()
    assert "20 and 21; " in plan.describe_coverage()


def test_falling_behind_moves_the_work_and_leaves_more_out():
    save_goal(TODAY + timedelta(56), 5)
    on_time, late = make_plan(), make_plan(14)
    assert (late.weeks[0].number, late.weeks[0].steps) == (3, on_time.weeks[0].steps)
    assert len(late.omitted_steps) > len(on_time.omitted_steps)


def test_a_finished_week_has_no_more_steps_but_continue_works_ahead():
    save_goal(TODAY + timedelta(56), 2)
    plan = make_plan()
    follow_week(plan, 0, random.Random(0))
    later = make_plan()
    assert later.weeks[0].done_minutes.total() == sum_minutes(plan.weeks[0].steps)
    assert sum_minutes(later.weeks[0].steps) <= plan.weeks[0].free_minutes
    assert later.list_next_steps()[0] not in plan.weeks[0].steps


def test_a_review_that_would_fall_after_the_exam_falls_before_it():
    Store().add(create_attempt("01-icc", True, day, day + 100) for day in (-60, -55, -40, 0))
    assert Progress(get_noon(0)).schedules[0].due > get_noon(30)
    save_goal(TODAY + timedelta(20), 5)
    assert get_noon(14) < Progress(get_noon(0)).schedules[0].due < get_noon(19)


def test_the_next_step_is_a_section_then_a_due_review_then_a_drill_on_a_recurring_mistake():
    mistake = "residual left out of the total"
    save_goal(TODAY + timedelta(56), 5)
    assert Plan().list_next_steps()[0].key == "1.1"
    for number in load_sections(1):
        mark_section_read(number)
    for variant in (0, 1):
        session = ExerciseSession(xc.exercise("01-icc", variant))
        session.submit_answer(0, session.exercise.parts[0].mistakes[mistake])
    an_hour_on = Progress(datetime.now().astimezone() + timedelta(hours=1))
    assert [(s.kind, s.key) for s in Plan(an_hour_on).list_next_steps()[:2]] == [
        ("review", "01-icc"),
        ("drill", mistake),
    ]

    drill = open_drill_session(mistake, Progress())
    assert any(mistake in part.mistakes for part in drill.exercise.parts)
    assert not drill.events
    assert open_drill_session(mistake, Progress()).exercise is drill.exercise
    for index, part in enumerate(drill.exercise.parts):
        drill.submit_answer(index, part.answer)
    assert "drill" not in {step.kind for step in Plan().list_next_steps()}


def test_the_trend_counts_each_exercise_by_its_latest_attempt_at_the_time():
    template = next(each for each in list_templates(12) if each.core and each.topic)
    Store().add(create_attempt(template.id, day != -10, day, day + 100) for day in (-30, -10, -1))
    trend = next(each for each in compute_topic_trends(Progress(get_noon(0))) if each.topic == template.topic)
    assert trend.mastered_counts == [0, 0, 0, 0, 1, 1, 1, 0, 1]


def test_the_plan_survives_export_and_merge_and_the_later_goal_wins(tmp_path, monkeypatch):
    save_goal(TODAY + timedelta(56), 5)
    mark_section_read("1.1")
    expected_weeks = Plan().weeks
    export_progress(tmp_path / "first.sqlite")
    monkeypatch.setenv("XCLASS_HOME", str(tmp_path / "second"))
    merge_progress(tmp_path / "first.sqlite")
    assert Plan().weeks == expected_weeks
    save_goal(TODAY + timedelta(70), 3)
    merge_progress(tmp_path / "first.sqlite")
    assert (load_plan_log().goal.exam_date, load_plan_log().goal.hours_per_week) == (TODAY + timedelta(70), 3)


@pytest.mark.parametrize(
    ("day", "hours", "cause"),
    [(-1, "5", "in the past"), (0, "5", "is today"), (900, "5", "two years")]
    + [(30, hours, "more than zero and at most 80") for hours in ("0", "-2", "nan", "200")],
)
def test_a_bad_goal_gets_a_message_and_keeps_the_stored_one(day, hours, cause, capsys):
    save_goal(TODAY + timedelta(56), 5)
    assert main(["plan", "--exam-date", str(TODAY + timedelta(day)), "--hours-per-week", hours]) == 1
    assert cause in capsys.readouterr().err
    assert load_plan_log().goal.hours_per_week == 5


def test_the_command_stores_the_goal_and_writes_a_calendar(tmp_path, capsys):
    path, exam_date = tmp_path / "plan.ics", TODAY + timedelta(24)
    assert main(["plan"]) == 1
    assert main(["plan", "--exam-date", str(exam_date), "--hours-per-week", "6"]) == 0
    assert main(["plan", "--hours-per-week", "4", "--calendar", str(path)]) == 0
    assert "in 24 days. You study 4 h a week." in capsys.readouterr().out
    *weeks, exam = Calendar.from_ical(path.read_bytes()).events
    assert [(week.start - TODAY).days for week in weeks] == [0, 7, 14, 21]
    assert weeks[-1].end == exam.start == exam_date
    assert weeks[0]["description"].startswith("Read 1.1 ")


def test_a_calendar_never_replaces_another_file(tmp_path, capsys):
    path = tmp_path / "notes.ics"
    path.write_bytes(b"my notes")
    assert (
        main(["plan", "--exam-date", str(TODAY + timedelta(24)), "--hours-per-week", "6", "--calendar", str(path)]) == 1
    )
    assert "left as it is" in capsys.readouterr().err
    assert path.read_bytes() == b"my notes"


def count_minutes_before(chapter):
    steps = list_planned_steps(make_plan())
    steps = [step for step in steps if step.kind in ("read", "exercise")]
    return sum_minutes(steps[: steps.index(list_reading_steps(chapter)[0])])


@pytest.mark.parametrize("weak_chapter", [9, 10, 11, 12, 13])
def test_a_weak_chapter_is_reached_sooner_than_with_a_blank_record(weak_chapter):
    save_goal(TODAY + timedelta(200), 10)
    blank_minutes = count_minutes_before(weak_chapter)
    take_placement(weak_chapter)
    assert count_minutes_before(weak_chapter) < blank_minutes


@pytest.mark.parametrize(("day_count", "hours"), [(2, 6), (9, 40), (21, 3), (52, 0.5), (75, 4), (540, 0.5)])
def test_the_suggested_hours_cover_the_core(day_count, hours):
    save_goal(TODAY + timedelta(day_count), hours)
    plan = make_plan()
    assert plan.omitted_steps
    required_hours = plan.compute_required_hours()
    assert ("would cover" in plan.describe_coverage()) == bool(required_hours)
    save_goal(TODAY + timedelta(day_count), required_hours or 80)
    assert bool(make_plan().omitted_steps) == (required_hours is None)


def test_a_plan_that_is_short_of_time_prefers_more_sections_to_mocks_and_second_exercises():
    save_goal(TODAY + timedelta(14), 4)
    steps = list_planned_steps(make_plan())
    assert max(Counter(get_template(step.key).section for step in steps if step.kind == "exercise").values()) == 1
    assert "mock" not in {step.kind for step in steps}


@pytest.mark.parametrize("seed", range(5))
def test_practice_marks_no_section_as_read_whose_own_exercises_were_not_mastered(seed):
    rng = random.Random(seed)
    results = {each: rng.random() < 0.6 for each in rng.sample(list_templates(12), 8)}
    Store().add(create_attempt(each.id, is_correct, 0, 0) for each, is_correct in results.items())
    route = Route(Progress(get_noon(0)))
    inferred = route.read_numbers & {each.section for each in list_templates(12)}
    assert set() < inferred <= {each.section for each, is_correct in results.items() if is_correct}
    assert all(route.is_ready(each.id) for each in results)


def test_a_section_is_not_finished_by_its_first_card_but_a_chapter_is_by_all_its_cards():
    templates = list_templates(1)
    number = Counter(each.section for each in templates).most_common(1)[0][0]
    Store().add([create_attempt(next(each.id for each in templates if each.section == number), True, 0, 0)])
    assert Route(Progress()).read_numbers == set()
    Store().add(create_attempt(each.id, True, 0, 1) for each in templates)
    assert Route(Progress()).read_numbers >= {each.section for each in templates}


def test_a_miss_on_a_replaced_exercise_is_reviewed_as_its_replacement():
    templates = [each for each in list_templates() if each.replaces]
    Store().add(create_attempt(each.replaces, False, -30, 0) for each in templates)
    save_goal(TODAY + timedelta(56), 10)
    step_ids = {step.id for step in make_plan().list_next_steps()}
    assert templates
    assert all(f"review/{each.id}" in step_ids and f"exercise/{each.id}" not in step_ids for each in templates)


def test_a_skipped_step_returns_the_next_day():
    save_goal(TODAY + timedelta(56), 5)
    record_skip("read/1.1")
    assert Plan().list_next_steps()[-1].id == make_plan(1).list_next_steps()[0].id == "read/1.1"


def test_a_goal_from_a_clock_that_is_a_day_ahead_adds_no_week():
    save_goal(TODAY + timedelta(15), 5, today=TODAY + timedelta(1))
    assert [(week.number, (week.start - TODAY).days) for week in make_plan().weeks] == [(1, 1), (2, 8)]


@pytest.mark.parametrize("typed", ['["2030-01-01", NaN, "2020-01-01"]', '["2030-01-01", 5, "2031-01-01"]', "[", "5"])
def test_a_damaged_goal_leaves_the_previous_one(typed):
    save_goal(TODAY + timedelta(56), 3)
    Store().add([Event("goal", PLAN_LOG_ID, 0, "", typed=typed, time=get_noon(1).timestamp())])
    assert Plan().goal.hours_per_week == 3


def test_a_later_calendar_replaces_every_week_of_an_earlier_one(tmp_path):
    calendars = []
    for day, hours in enumerate([2, 80]):
        save_goal(TODAY + timedelta(140), hours)
        events = Calendar.from_ical(write_calendar(make_plan(day), tmp_path / "plan.ics").read_bytes()).events
        calendars.append({event["uid"]: event["sequence"] for event in events})
    assert all(sequence < calendars[1][uid] for uid, sequence in calendars[0].items())


def test_a_second_run_of_the_command_imports_no_exercise_module_and_prints_the_same_plan():
    save_goal(TODAY + timedelta(56), 5)
    program = "import sys; from xclass.cli import main; main(['plan']); print({'sympy', 'numpy'} & set(sys.modules))"
    first, second = (subprocess.check_output([sys.executable, "-c", program]).splitlines() for _ in range(2))
    assert (second[:-1], second[-1]) == (first[:-1], b"set()")


@pytest.mark.parametrize("content", [b"", b"[]", b'{"version": [0], "templates": []}'])
def test_a_damaged_or_outdated_catalog_is_rebuilt(content, home):
    home.mkdir()
    (home / "catalog-cache.json").write_bytes(content)
    for _ in range(2):  # rebuilt, and then read back
        load_catalog.cache_clear()
        assert list(load_catalog()) == xc.exercises()
    assert load_catalog()["01-icc"].draw(3).question == xc.exercise("01-icc", 3).question
