"""Grading as a whole command, beside nbgrader: `python -m benchmarks.grading`.

nbgrader is timed if it is on PATH, or if XCLASS_NBGRADER names its executable in another environment.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import nbformat

from xclass.assignments.assignment import Assignment
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.base import Part

EXERCISE_COUNT = 10


def _time_commands(
    commands: Sequence[Sequence[str]], directory: Path, path: str = os.environ["PATH"]
) -> tuple[float, float]:
    """Return the CPU seconds of the child processes, and the wall-clock seconds."""
    start_times, start = os.times(), time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=directory, env={**os.environ, "PATH": path}, check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(start_times[2:4]), time.perf_counter() - start


def _draw_answer(part: Part, random: SeededRandom) -> str:
    """Return an answer that is correct with probability 0.6. Numbers vary in form, to avoid the marking cache."""
    answer = part.answer if random.uniform() < 0.6 else random.choose_item([*part.mistakes.values(), "0.123"])
    factor = random.next_integer(2, 9999)
    return f"{factor} * {answer} / {factor}" if part.kind == "number" else answer


def _time_xclass(member_count: int, chapters: Sequence[int], personal: bool, directory: Path) -> tuple[float, float]:
    assignment, random = (
        Assignment.choose("Benchmark", chapters, count=EXERCISE_COUNT, personal=personal),
        SeededRandom("answers"),
    )
    for member in range(member_count):
        personalized = assignment.for_member(f"Member {member}")
        personalized.hand_in(
            personalized.member,
            [[_draw_answer(part, random) for part in each.parts] for each in personalized.exercises],
            directory / "in",
        )
    timing = min(
        _time_commands([[sys.executable, "-m", "xclass", "grade", assignment.code, "in"]], directory) for _ in range(3)
    )
    assert len((directory / "gradebook.csv").read_bytes().splitlines()) == member_count + 1
    return timing


def _time_nbgrader(member_count: int, executable: str, directory: Path) -> tuple[float, float]:
    """Time the cheapest comparable notebook: ten one-line answers with a one-line test each, and no imports."""

    def create_cell(source: str, id: str, **flags: object) -> nbformat.NotebookNode:
        metadata = {"grade_id": id, "schema_version": 3, "grade": False, "solution": False, "locked": False, **flags}
        return nbformat.v4.new_code_cell(source, metadata={"nbgrader": metadata})

    cells = []
    for index in range(EXERCISE_COUNT):
        cells.append(
            create_cell(f"### BEGIN SOLUTION\nanswer = {index}\n### END SOLUTION", f"answer{index}", solution=True)
        )
        cells.append(create_cell(f"assert answer == {index}", f"test{index}", grade=True, locked=True, points=1))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    (directory / "source/set").mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), directory / "source/set/set.ipynb")
    (directory / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'group'", encoding="utf-8")
    path = f"{Path(executable).parent}{os.pathsep}{os.environ['PATH']}"
    _time_commands([[executable, "generate_assignment", "set"]], directory, path)
    random = SeededRandom("answers")
    for member in range(member_count):
        notebook = nbformat.read(directory / "release/set/set.ipynb", 4)
        for index, each in enumerate(notebook.cells[::2]):
            each.source = f"answer = {index if random.uniform() < 0.6 else -1}"
        (directory / f"submitted/m{member}/set").mkdir(parents=True)
        nbformat.write(notebook, directory / f"submitted/m{member}/set/set.ipynb")
    timing = _time_commands([[executable, "autograde", "set"], [executable, "export"]], directory, path)
    assert len((directory / "grades.csv").read_bytes().splitlines()) == member_count + 1
    return timing


def main() -> None:
    rows: list[tuple[str, int, float, float]] = []
    executable = os.environ.get("XCLASS_NBGRADER") or shutil.which("nbgrader")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name, member_count, chapters, personal in (
            ("xclass, chapters 2 and 3", 30, [2, 3], False),
            ("xclass, chapters 2 and 3", 300, [2, 3], False),
            ("xclass, chapters 2 and 3, own numbers", 30, [2, 3], True),
            ("xclass, ten chapters", 30, [], False),
            ("xclass, ten chapters, own numbers", 30, [], True),
        ):
            rows.append(
                (
                    name,
                    member_count,
                    *_time_xclass(member_count, chapters, personal, Path(temporary_directory, str(len(rows)))),
                )
            )
        if executable:
            rows.append(("nbgrader", 30, *_time_nbgrader(30, executable, Path(temporary_directory, "nbgrader"))))
    header = ["Grader", "Hand-ins", "CPU s", "Clock s", "CPU ms each"]
    print(
        format_table(
            header, [[name, n, round(cpu, 2), round(wall, 2), round(1000 * cpu / n)] for name, n, cpu, wall in rows]
        )
    )


if __name__ == "__main__":
    main()
