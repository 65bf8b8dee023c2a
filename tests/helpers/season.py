"""A sample season, and shortcuts for handing in to it."""

from datetime import date, timedelta

from helpers.study_group import IDS, get_correct_answers, read_gradebook, submit_answers

from xclass.assignments.assignment import Assignment
from xclass.cli import main
from xclass.seasons.season import Season, SeasonWeek, load_season
from xclass.views.season_pages import get_feedback_path

TODAY = date.today()
PAST, OPEN = (
    Assignment.from_ids(IDS, 50 * number, f"Week {number}", due=TODAY + timedelta(days))
    for number, days in ((1, -3), (2, 4))
)


def create_season(directory, first_assignment=PAST):
    """Save a season with one week past due, one open week and three members, and return `directory`."""
    weeks = [SeasonWeek(1, first_assignment, ("1.1", "1.2")), SeasonWeek(2, OPEN, ("1.3",))]
    Season(directory, TODAY + timedelta(30), weeks, ["Ann Lee", "Bo", "Cy"]).write_file()
    return directory


def hand_in(directory, name, assignment=PAST, changes=None, **fields):
    """Put a hand-in in the inbox. `changes` maps an exercise's and a part's index to an answer other than the key."""
    answers = get_correct_answers(assignment)
    for (exercise_index, part_index), answer in (changes or {}).items():
        answers[exercise_index][part_index] = answer
    return submit_answers(directory / "inbox", name, assignment, answers, **{"saved": "2020-01-01T12:00Z"} | fields)


def run_season(action, directory, *arguments):
    assert main(["season", action, str(directory), *arguments]) == 0
    return read_gradebook(directory)


def find_feedback_page(directory, name):
    season = load_season(directory)
    return get_feedback_path(season, season.weeks[0], name)
