"""Time to make and grade a season of 12 weeks: `python -m benchmarks.season`."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from xclass.formatting import format_table
from xclass.seasons.season import INBOX_NAME, load_season
from xclass.views.season_form import SeasonForm


def _get_times() -> tuple[float, float]:
    """Return the clock, and the CPU time of this process and its children. Windows does not count the children."""
    return time.perf_counter(), sum(os.times()[:4])


def _measure_call(action: Callable[[], object]) -> str:
    start_times = _get_times()
    action()
    elapsed, cpu = (end - start for start, end in zip(start_times, _get_times(), strict=True))
    return f"{elapsed:.1f} ({cpu:.1f})"


def _measure_command(*arguments: object) -> str:
    command = [sys.executable, "-m", "xclass", "season", *map(str, arguments)]
    return _measure_call(lambda: subprocess.run(command, check=True, capture_output=True))


def _measure_overrule(directory: str) -> str:
    """Return the time of one changed mark in a form that has graded the season."""
    form = SeasonForm()
    form.directory_field.value = directory
    form.grade_button.click()
    _, wrong_button, *_ = form.mark_editor.selection_box.children[0].children
    return _measure_call(wrong_button.click)


def _fill_inbox(directory: Path, member_count: int, generator: random.Random) -> None:
    """Hand in every week for each member, with 60% of the answers right and the rest mistaken or blank."""
    for week in load_season(directory).weeks:
        for name in (f"Member {number}" for number in range(member_count)):
            own_set = week.assignment.for_member(name)
            answers = [
                [
                    part.answer if generator.random() < 0.6 else generator.choice([*part.mistakes.values(), ""])
                    for part in problem.parts
                ]
                for problem in own_set.exercises
            ]
            own_set.hand_in(name, answers, directory / INBOX_NAME)


def main() -> None:
    generator, rows = random.Random(), []
    for member_count, options in ((30, []), (300, []), (30, ["--personal"])):
        first_due = date.today() + timedelta(generator.randrange(300))  # the dates seed the sets
        dates = ["--first-due", first_due, "--exam-date", first_due + timedelta(weeks=12)]
        with tempfile.TemporaryDirectory() as directory:
            os.environ["XCLASS_HOME"] = directory  # the form remembers its season there
            start_seconds = _measure_command("new", directory, *dates, *options)
            _fill_inbox(Path(directory), member_count, generator)
            grade_seconds = [_measure_command("grade", directory) for _ in range(2)]
            grade_seconds.append(_measure_overrule(directory))
        rows.append([f"{member_count}{', own numbers' if options else ''}", start_seconds, *grade_seconds])
    print("Seconds elapsed (and of CPU time)\n")
    print(format_table(["Members", "Make", "Grade all 12 weeks", "Grade again", "One mark in the form"], rows))


if __name__ == "__main__":
    main()
