"""CPU time and peak memory for huge designs, and CPU time for one click in the design lab."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from xclass.design.design import Design
from xclass.exact.model import Model
from xclass.formatting import format_table

MODEL = Model("(1 | a) + (1 | b)", variances={"a": 0.4, "b": 0.2, "residual": 0.3})


def measure_cpu_seconds(task: Callable[[], object]) -> float:
    start = time.process_time()
    task()
    return time.process_time() - start


def create_frame(n: int, kind: str) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    a, b = rng.integers(n // 10, size=n), rng.integers(n // 100, size=n)
    frame = pd.DataFrame({"a": a, "b": a if kind == "unidentified" else b})
    return frame.astype(str) if kind == "text labels" else frame


def examine_frame(frame: pd.DataFrame) -> object:
    design = Design.from_frame(frame, factors=("a", "b"))
    return design.pairs(), design.diagnose(), MODEL.identify(design).repairs


def simulate_click(counts: np.ndarray) -> object:
    design = Design.from_counts(counts, factors=("a", "b"))
    verdict = MODEL.identify(design)
    return design.pairs(), MODEL.separation(design).best_cell if verdict.identified else verdict.repairs


def main() -> None:
    examine_frame(create_frame(1000, "crossed"))  # loads the libraries
    rows = []
    for n, kind in [(250_000, "crossed"), *((10**6, kind) for kind in ("crossed", "text labels", "unidentified"))]:
        task = partial(examine_frame, create_frame(n, kind))
        seconds = measure_cpu_seconds(task)
        tracemalloc.start()
        task()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        name = f"from_frame, pairs, diagnose, identify, repairs: {n:,} rows, {kind}"
        rows.append([name, f"{1000 * seconds:.0f}", f"{peak / 1e6:.0f}"])
    small = Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], factors=("a", "b"))
    small_tasks: dict[str, Callable[[], object]] = {
        "Lab click, 8 x 8, 192 rows, with the best cell": partial(simulate_click, np.full((8, 8), 3)),
        "Lab click, 8 x 8, unidentified, with repairs": partial(simulate_click, 3 * np.eye(8)),
        "identify, 3 x 3": lambda: MODEL.identify(small.add()),
    }
    for name, small_task in small_tasks.items():
        seconds = statistics.median(measure_cpu_seconds(small_task) for _ in range(50))
        rows.append([name, f"{1000 * seconds:.2f}", ""])
    print(format_table(["Task", "CPU ms", "Peak MB allocated"], rows))


if __name__ == "__main__":
    main()
