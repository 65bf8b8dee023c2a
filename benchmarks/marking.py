"""CPU time to mark one answer: `python -m benchmarks.marking`."""

import gc
import json
import random
import statistics
import time
from pathlib import Path
from typing import Any

import sympy as sp

from xclass.answers.comparison import mark
from xclass.formatting import format_table

Case = tuple[str, Any, list[str]]
_REFERENCE = Path(__file__).parent.parent / "tests" / "reference" / "answers.json"
_PIECES = [*"0123456789 .,+-*/^%(){}=_en²½√σ", "exp(", "ln", "\\frac", "POWER(", "sigma_a", "1e300", "999"]


def _measure_milliseconds(case: Case) -> float:
    start = time.process_time()
    mark(*case)
    return 1000 * (time.process_time() - start)


def _load_reference_cases() -> list[Case]:
    cases = []
    for case in json.loads(_REFERENCE.read_text(encoding="utf-8")):
        names = case.get("symbols", [])
        cases.append((case["typed"], sp.sympify(case["key"], locals={name: sp.Symbol(name) for name in names}), names))
    return cases


def main() -> None:
    generator, names = random.Random(0), ["n", "sigma_a"]
    n, sigma = sp.symbols(names)
    costly_texts = [
        "9" * 10**7,
        "(" * 250 + ")" * 250,
        "9^" * 25 + "9",
        "1.0001^99999",
        "n" * 249,
        "n" * 243 + "ln(-n)",
        "n+" * 120 + "ln(-n)",
        "1/7+" * 60 + "ln(-n)",
        "3^600/7^300+" * 30 + "ln(-n)",
        "COMBIN(n,30)+" * 34 + "ln(-n)",
        "COMBIN(999,30)+" * 30 + "ln(-n)",
        "=".join(["n" * 95] * 5),
        "²" * 500,
        "∜" * 500,
        "1" * 500,
    ]
    random_texts = ["".join(generator.choices(_PIECES, k=generator.choice([2, 5, 20, 150]))) for _ in range(20_000)]
    reference = _load_reference_cases()
    groups: dict[str, list[Case]] = {
        "Reference answers, first pass": reference,
        "Reference answers, keys cached": reference * 20,
        "A new formula key each time": [("n*sigma_a^2", sigma**2 / (k + n * sigma**2), names) for k in range(200)],
        "Random text": [(typed, n * sigma, names) for typed in random_texts],
        "Oversized and costly input": [(typed, n * sigma, names) for typed in costly_texts],
    }
    times = {}
    for name, cases in groups.items():
        gc.collect()  # otherwise one answer's time includes collecting the previous group's garbage
        times[name] = [_measure_milliseconds(case) for case in cases]
    rows = [[name, len(ms), round(statistics.median(ms), 2), round(max(ms), 1)] for name, ms in times.items()]
    print(format_table(["Input", "Answers", "Median (ms)", "Worst (ms)"], rows))


if __name__ == "__main__":
    main()
