"""Time in the kernel for every card and explorer, and for the design lab and progress."""

import gc
import pkgutil
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

import xclass as xc
from xclass.formatting import format_table
from xclass.progress.store import Event, Store
from xclass.views import chapters
from xclass.views.design_lab import DesignLab
from xclass.views.explorer import Explorer


def _measure_milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def _summarize_times(name: str, times: dict[str, float]) -> list[Any]:
    slowest = max(times, key=times.__getitem__)
    return [name, len(times), round(statistics.median(times.values()), 1), round(times[slowest]), slowest]


def _measure_cards() -> list[list[Any]]:
    times: dict[str, dict[str, float]] = {}
    for id in xc.exercises():
        card = xc.ask(id, random.randrange(10**6))  # loads the libraries that this exercise needs
        gc.freeze()  # otherwise one card's time includes collecting hundreds of others, which no notebook has
        actions: dict[str, Callable[[], object]] = {
            "Open a card": partial(xc.ask, id, random.randrange(10**6)),
            "Edit and save": partial(card.entries[0].set_answer, card.session.exercise.parts[0].answer),
            "Check and save": card.entries[0].on_enter,
            "New numbers": card._draw_variant,
        }
        for name, action in actions.items():
            times.setdefault(name, {})[id] = _measure_milliseconds(action)
    return [_summarize_times(name, each) for name, each in times.items()]


def _measure_control_changes(explorer: Explorer) -> list[float]:
    times = []
    for control in explorer.controls.values():
        initial_value = control.value
        if hasattr(control, "min"):
            values = [random.uniform(control.min, control.max) for _ in range(5)]
            values = [control.min + round((x - control.min) / control.step) * control.step for x in values]
        else:
            values = list(getattr(control, "_options_values", [not initial_value]))
        for value in [*values, initial_value]:
            if value != control.value:
                times.append(_measure_milliseconds(partial(setattr, control, "value", value)))
    return times


def _measure_explorers() -> list[list[Any]]:
    change_times, creation_times = {}, {}
    for module in pkgutil.iter_modules(chapters.__path__):
        for name, create in list(vars(import_module(f"{chapters.__name__}.{module.name}")).items()):
            if name.startswith("explore_") and isinstance(explorer := create(), Explorer):
                change_times[name] = statistics.median(_measure_control_changes(explorer))
                creation_times[name] = _measure_milliseconds(create)
    return [
        _summarize_times("Move an explorer's control", change_times),
        _summarize_times("The same with a new figure", creation_times),
    ]


def _measure_design_lab(size: int) -> list[Any]:
    lab = DesignLab()
    lab.set_counts(np.random.default_rng().integers(0, 3, (size, size)))
    cells = random.sample(sorted(np.ndindex(size, size)), 30)
    times = {f"cell {cell}": _measure_milliseconds(lab.cells[cell].click) for cell in cells}
    return _summarize_times(f"Click in the lab, {size} x {size}", times)


def _measure_progress(attempt_count: int) -> list[Any]:
    """Time the panels just after `attempt_count` events are added, so the first of them rebuilds the summary cache."""
    ids = xc.exercises()
    Store().add(Event("answer", random.choice(ids), n, "", 0, "1", "correct", parts=1) for n in range(attempt_count))
    panels: dict[str, Callable[[], object]] = {
        "Review, with no cache": xc.Review,
        "Mastery": xc.Mastery,
        "a card": partial(xc.ask, ids[0]),
    }
    times = {name: _measure_milliseconds(create) for name, create in panels.items()}
    return _summarize_times(f"Open with {attempt_count:,} more attempts stored", times)


def main() -> None:
    rows = [*_measure_cards(), *_measure_explorers(), _measure_design_lab(8), _measure_design_lab(10)]
    rows += [_measure_progress(2000), _measure_progress(20_000)]
    print(format_table(["Action", "Cases", "Median (ms)", "Worst (ms)", "Worst case"], rows))


if __name__ == "__main__":
    main()
