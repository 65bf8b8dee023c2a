"""Wall time of the functions and commands that no other benchmark covers, at a usual size and at ten times that."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import xclass as xc
from xclass.assignments.mock_exam import create_practice_session
from xclass.formatting import format_table
from xclass.views.exam_panel import ExamPanel
from xclass.views.formula_sheet import write_formula_sheet
from xclass.workspace import sync_notebooks

Calls = dict[str, Callable[[], object]]
TERMS = "(1 | a) + (1 | b)"
random = np.random.default_rng()


def _list_exact_calls(scale: int) -> Calls:
    """6 responses and 3 terms; or 60 responses and 16."""
    labels = pd.DataFrame({"a": np.arange(6 * scale) // 2, "b": np.arange(6 * scale) % 3})
    design = xc.Design.from_frame(labels, ("a", "b"))
    symbolic, numeric = xc.Model(TERMS), xc.Model(TERMS, {"a": 0.3, "b": 0.2, "residual": 1})
    formula = " + ".join(f"(1 | f{i})" for i in range(min(3 * scale, 16)))
    return {
        "`Model`, `correlation`, `explain`": lambda: (m := xc.Model(formula), m.correlation("f0"), m.explain("f0")),
        "`covariance_matrix`, symbolic": lambda: symbolic.covariance_matrix(design),
        "`separation`": lambda: numeric.separation(design.add()).best_cell,
        "`simulate`": lambda: numeric.simulate(design, seed=1),
    }


def _list_fit_calls(scale: int) -> Calls:
    """1,000 rows on 100 x 10 levels; or 10,000 on 1,000 x 10."""
    n = 1000 * scale
    a, b, x = random.integers(n // 10, size=n), random.integers(10, size=n), random.normal(size=n)
    y = x + random.normal(size=n // 10)[a] + random.normal(size=10)[b] + random.normal(size=n)
    frame = pd.DataFrame({"a": a, "b": b, "x": x, "y": y})
    fitted, smaller = xc.fit(f"y ~ x + {TERMS}", frame), xc.fit("y ~ x + (1 | a)", frame)
    return {
        "`fit`, crossed": lambda: xc.fit(f"y ~ x + {TERMS}", frame).fixed,
        "`fit`, nested": lambda: xc.fit("y ~ x + (1 | a/b)", frame).fixed,
        "`summary`, `anova`": lambda: (str(fitted.summary()), fitted.anova()),
        "`blups`, `predict`, `residuals`": lambda: (fitted.blups("a"), fitted.predict(frame), fitted.residuals()),
        "`compare`": lambda: xc.compare(smaller, fitted),
        "`profile`": lambda: fitted.profile("a"),
        "`intervals`": fitted.intervals,
    }


def _list_commands(scale: int, directory: Path) -> Calls:
    """In a new process, with its imports. A set of 4 exercises, or 40; a mock of 10 items, or the most, 25."""

    def run_command(*arguments: object) -> None:
        subprocess.run(
            [sys.executable, "-m", "xclass", *map(str, arguments)], cwd=directory, check=True, capture_output=True
        )

    return {
        "`xclass assign`": lambda: run_command("assign", random.integers(10**9), "--count", 4 * scale),
        "`xclass assign --mock`": lambda: run_command(
            "assign", random.integers(10**9), "--mock", "--count", min(10 * scale, 25)
        ),
        "Start a mock, with its booklet": lambda: ExamPanel(create_practice_session(min(10 * scale, 25), None), list),
    }


def _list_fixed_size_calls(directory: Path) -> Calls:
    return {
        "`xclass progress`": lambda: subprocess.check_output([sys.executable, "-m", "xclass", "progress"]),
        "Copy the notebooks": lambda: sync_notebooks(Path(tempfile.mkdtemp(dir=directory))),
        "Formula sheet": lambda: write_formula_sheet(directory / "sheet.html"),
        "`dataset`": lambda: xc.dataset("schedule_p"),
    }


def _measure_milliseconds(call: Callable[[], object]) -> float:
    """The median of five, after one that loads the libraries."""
    durations = []
    for _ in range(6):
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
    return float(f"{1000 * statistics.median(durations[1:]):.2g}")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        usual, large = (
            _list_exact_calls(scale) | _list_fit_calls(scale) | _list_commands(scale, Path(temporary_directory))
            for scale in (1, 10)
        )
        rows: list[list[object]] = [
            [name, _measure_milliseconds(usual[name]), _measure_milliseconds(large[name])] for name in usual
        ]
        rows += [
            [name, _measure_milliseconds(call), ""]
            for name, call in _list_fixed_size_calls(Path(temporary_directory)).items()
        ]
    print(format_table(["Call", "Usual size (ms)", "Ten times (ms)"], rows))


if __name__ == "__main__":
    main()
