"""From a key press or click in Chromium to the new image, beside `interact` with a new figure."""

import statistics
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from xclass.formatting import format_table

_INTERACT = """
import matplotlib.pyplot as plt, numpy as np, ipywidgets
shops, noise = np.repeat(range(4), 4), np.random.standard_normal(16)
def draw(shop):
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3.2), dpi=100, layout="constrained")
    left.plot(shops, 20 + shop**0.5 * noise[shops] + 4 * noise, "o")
    left.set(xlabel="Shop", ylabel="Days to repair", ylim=(0, 40))
    figure.colorbar(right.imshow(shop * (shops[:, None] == shops) + 16 * np.eye(16), vmin=0, vmax=60))
    plt.show()
ipywidgets.interact(draw, shop=ipywidgets.IntSlider(9, 0, 30));
"""
_EXPLORER = "from xclass.views.chapters.shared_effects import explore_shares\nexplore_shares()"
_LAB = """
import numpy as np
from xclass.views.design_lab import DesignLab
lab = DesignLab()
lab.set_counts(np.random.default_rng().integers(0, 3, (8, 8)))
lab
"""
_TIMED = """async (cell, n) => {
    const image = () => cell.querySelector('.jp-OutputArea img');
    const before = image().src, start = performance.now(), handle = cell.querySelector('.noUi-handle');
    if (handle) handle.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
    else cell.querySelectorAll('.xc-lab-grid button')[3 * n].click();
    while (!(image() && image().src != before && image().complete)) await new Promise(r => setTimeout(r, 1));
    return performance.now() - start;
}"""


def main() -> None:
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    browser = import_module("helpers.browser")
    cases = {"`interact`, new figure": _INTERACT, "Chapter 1's explorer": _EXPLORER, "Design lab, 8 x 8": _LAB}
    rows = []
    with (
        tempfile.TemporaryDirectory() as directory,
        browser.open_chromium() as page,
        browser.Lab(page, directory) as lab,
    ):
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
        nbformat.write(
            new_notebook(cells=list(map(new_code_cell, cases.values())), metadata=kernel), f"{directory}/t.ipynb"
        )
        lab.open("t.ipynb")
        lab.run_all()
        for number, name in enumerate(cases):
            cell, times = lab.notebook.locator(".jp-CodeCell").nth(number), []
            cell.locator(".jp-OutputArea img").scroll_into_view_if_needed()
            for move in range(20):
                page.wait_for_timeout(300)
                times.append(cell.evaluate(_TIMED, move))
            rows.append([name, round(statistics.median(times)), round(max(times))])
    print(format_table(["20 moves", "Median (ms)", "Worst (ms)"], rows))


if __name__ == "__main__":
    main()
