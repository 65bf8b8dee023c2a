"""Time to make a study plan and find its next step: `python -m benchmarks.planning`."""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from xclass.bank.registry import exercises
from xclass.formatting import format_table
from xclass.lab_extension.contents import summarize_progress
from xclass.planning.plan import Plan
from xclass.progress.plan_log import save_goal
from xclass.progress.store import Event, Store
from xclass.views.study_plan import StudyPlan


def _add_attempts(count: int, generator: random.Random) -> None:
    ids = exercises()
    Store().add(
        Event(
            "answer",
            generator.choice(ids),
            generator.randrange(10**6),
            "",
            0,
            "1",
            generator.choice(["correct", "correct", "incorrect"]),
            parts=1,
            time=time.time() - generator.uniform(0, 200 * 86400),
        )
        for _ in range(count)
    )


def _measure_milliseconds(action: Callable[[], object]) -> int:
    start = time.perf_counter()
    action()
    return round(1000 * (time.perf_counter() - start))


def main() -> None:
    generator, rows, stored_count = random.Random(), [], 0
    save_goal(date.today() + timedelta(120), 8)
    panel = StudyPlan()  # the imports are timed only in the last column

    def skip_step() -> None:
        panel.step_row.children[-1].click()

    run_command = partial(subprocess.run, [sys.executable, "-m", "xclass", "plan"], check=True, capture_output=True)
    for count in (2_000, 20_000, 200_000):
        _add_attempts(count - stored_count, generator)
        stored_count, row = count, [f"{count:,}", _measure_milliseconds(Plan)]
        for action in (lambda: Plan().list_next_steps(), summarize_progress, skip_step, run_command):
            _add_attempts(1, generator)  # as after an answer
            row.append(_measure_milliseconds(action))
        rows.append(row)
    actions = ["First plan with no cache", "Plan and next step", "Contents panel", "Next card", "`xclass plan`"]
    print(format_table(["Attempts", *(f"{action} (ms)" for action in actions)], rows))


if __name__ == "__main__":
    main()
