"""Opening a chapter in Chromium: the time to its first usable card, to all of it being live, and to mark an answer.

`python -m benchmarks.opening [COMMIT [CHAPTER...]]` compares the working tree with a commit that needs Run All, and
can be limited to the chapters with those numbers. It needs git.
"""

import statistics
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.install import copy_project
from launcher.commands import PROJECT_DIRECTORY
from xclass.formatting import format_table

_BASELINE_COMMIT = "e791cdc"
_READING_SECONDS = 8  # on the start page, before the click
_HAS_CARD = "panel => panel.querySelector('.xc-card .jupyter-button')"
_IS_LIVE = (
    """panel => (panel.dataset.xcState ?? 'live') === 'live' && !/\\[\\*\\]|Loading widget/.test(panel.textContent)"""
)
# Each answer is entered and checked at once, with no earlier movement or typing that would pause the run.
_TIME_ANSWERS = """async panel => {
    const sleep = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
    const durations = [];
    let field;
    while (!(field = panel.querySelector('.xc-part input[type=text]'))) await sleep(5);
    const part = field.closest('.xc-part');
    while (panel.dataset.xcState === 'running') {
        const start = performance.now();
        field.value = `${1001 + durations.length}`;
        field.dispatchEvent(new Event('input', {bubbles: true}));
        part.querySelector('.mod-primary').click();
        while (!part.querySelector(`[data-answer="${field.value}"]`)) await sleep(2);
        durations.push(performance.now() - start);
        await sleep(1200 + 300 * Math.random());
    }
    return durations;
}"""


def click_chapter(lab: Any, name: str) -> tuple[float, Any]:
    """Open the chapter with the file `name` from a new start page, and return the time of the click and its panel."""
    lab.page.goto("about:blank")
    lab.shut_down_kernels()
    lab.load_page("notebooks/00-start-here.ipynb")
    link = lab.notebook.locator(f"a[href*='{name}']").first
    link.scroll_into_view_if_needed()
    lab.page.wait_for_timeout(1000 * _READING_SECONDS)
    start_time = time.perf_counter()
    link.click()
    return start_time, lab.page.wait_for_function("document.querySelectorAll('.jp-NotebookPanel')[1]")


def time_opening(lab: Any, name: str, needs_run_all: bool) -> list[float]:
    """Return the seconds from a click on the chapter `name` to its first card, and to its last output."""
    start_time, panel = click_chapter(lab, name)
    if needs_run_all:
        status_bar = lab.page.locator("#jp-main-statusbar")
        status_bar.get_by_text(name).wait_for()
        status_bar.get_by_text("| Idle").wait_for()
        lab.click_menu_item("Run", "Run All Cells")
    durations = []
    for condition in (_HAS_CARD, _IS_LIVE):
        lab.page.wait_for_function(condition, arg=panel, polling=50, timeout=0)
        durations.append(round(time.perf_counter() - start_time, 1))
    return durations


def time_answers(lab: Any, name: str) -> list[object]:
    """Return the count, median and maximum of the milliseconds to mark an answer while the chapter `name` runs."""
    durations = click_chapter(lab, name)[1].evaluate(_TIME_ANSWERS)
    return [len(durations), round(statistics.median(durations)), round(max(durations))] if durations else [0, "", ""]


def main() -> None:
    commit, *numbers = sys.argv[1:] or [_BASELINE_COMMIT]
    sys.path.append(str(PROJECT_DIRECTORY / "tests"))
    browser = import_module("helpers.browser")
    with tempfile.TemporaryDirectory() as temporary_name, browser.open_chromium() as page:
        directory = Path(temporary_name)
        copy_project(commit, directory / "baseline")
        names = sorted(path.name for path in (directory / "baseline/notebooks").glob("*.ipynb"))[1:]
        rows: dict[str, list[object]] = {name: [name] for name in names if not numbers or str(int(name[:2])) in numbers}
        with browser.Lab(page, directory / "before", project_directory=directory / "baseline") as lab:
            for name, row in rows.items():
                row += time_opening(lab, name, needs_run_all=True)
        with browser.Lab(page, directory / "after") as lab:
            for name, row in rows.items():
                row += time_opening(lab, name, needs_run_all=False) + time_answers(lab, name)
    header = [f"{version}: {event} (s)" for version in (commit, "Now") for event in ("first card", "all live")]
    print(format_table(["Chapter", *header, "Answers while running", "Median (ms)", "Worst (ms)"], list(rows.values())))


if __name__ == "__main__":
    main()
