"""Every figure in the text of a chapter or a solutions notebook has a source. nbval keeps the saved outputs current.

`prose_figures/NN.toml` has the computations behind the figures that no nearby output or shown arithmetic gives, by
directory and section. Each is a Python expression, and the text must give every value of it. An entry of plain numbers
lists premises. `evaluate_computations` has the names in scope.
"""

import math
import random
import re
import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from helpers.prose_arithmetic import FUNCTIONS, evaluate_latex
from helpers.prose_figures import find_faults, find_figures, is_authored_markdown, is_premise
from helpers.workbook import find_notebook, list_sources, load_cells
from scipy import optimize, stats

import xclass as xc
from xclass.bank.registry import get_chapter_titles

NOTEBOOK_KEYS = [(directory, chapter) for directory in ("notebooks", "solutions") for chapter in get_chapter_titles()]
MUTATION_COUNT = 300


def solve_mixture_point(df):
    """Return the 5% point of an equal mixture of chi-squares on `df` - 1 and `df` degrees of freedom."""
    return optimize.brentq(lambda x: stats.chi2([df - 1, df]).sf(x).mean() - 0.05, 1, 20)


@cache
def evaluate_computations(directory, chapter):
    module_name = re.search(
        r"import (\w+) as show", "\n".join(list_sources(find_notebook("notebooks", chapter), "code"))
    )[1]
    namespace = FUNCTIONS | {
        "exp": math.exp,
        "ceil": math.ceil,
        "chi2": stats.chi2,
        "t": stats.t,
        "solve_mixture_point": solve_mixture_point,
        "xc": xc,
        "show": import_module(f"xclass.views.chapters.{module_name}"),
    }
    path = Path(__file__).with_name("prose_figures") / f"{chapter:02}.toml"
    computations = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {
        scope: {expression: np.ravel(eval(f"({expression})", namespace)).tolist() for expression in expressions}
        for scope, expressions in computations.get(directory, {}).items()
    }


def find_faults_after_edit(key, figure, replacement):
    edited_cells = list(load_cells(find_notebook(*key)))
    source = "".join(edited_cells[figure.cell_index]["source"])
    edited_source = source[: figure.start] + replacement + source[figure.end :]
    edited_cells[figure.cell_index] = {"cell_type": "markdown", "source": edited_source}
    return find_faults(edited_cells, evaluate_computations(*key))


def list_figures(key):
    return [
        figure
        for index, cell in enumerate(load_cells(find_notebook(*key)))
        if is_authored_markdown(cell)
        for figure in find_figures("".join(cell["source"]), index)
        if not is_premise(figure, "".join(cell["source"]))
    ]


def change_one_digit(text, rng):
    index = rng.choice([index for index, character in enumerate(text) if character.isdigit()])
    return text[:index] + rng.choice("123456789".replace(text[index], "")) + text[index + 1 :]


@pytest.mark.parametrize(("directory", "chapter"), NOTEBOOK_KEYS, ids=[f"{d}-{c:02}-chapter" for d, c in NOTEBOOK_KEYS])
def test_every_figure_has_a_source(directory, chapter):
    assert find_faults(load_cells(find_notebook(directory, chapter)), evaluate_computations(directory, chapter)) == []


def test_a_changed_power_is_reported():
    key = ("notebooks", 14)
    (power,) = [figure for figure in list_figures(key) if figure.text == "0.79"]
    assert "not 0.19" in find_faults_after_edit(key, power, "0.19")[0]


def test_a_changed_output_is_reported():
    edited_cells = [
        cell | {"outputs": [{"text": "6.95 and 2.54"}]} if "closing.design_effect" in "".join(cell["source"]) else cell
        for cell in load_cells(find_notebook("notebooks", 14))
    ]
    assert "no source for 2.45" in find_faults(edited_cells, evaluate_computations("notebooks", 14))[0]


@pytest.mark.parametrize(("is_one_digit", "minimum_share"), [(False, 0.9), (True, 0.5)], ids=["longer", "one-digit"])
def test_most_changes_to_one_digit_are_reported(is_one_digit, minimum_share):
    """`pytest -rP` prints the share."""
    rng = random.Random(0)
    population = [(key, figure) for key in NOTEBOOK_KEYS for figure in list_figures(key)]
    sample = rng.sample([each for each in population if (len(each[1].text) == 1) == is_one_digit], MUTATION_COUNT)
    reported = [bool(find_faults_after_edit(key, figure, change_one_digit(figure.text, rng))) for key, figure in sample]
    print(f"{sum(reported)} of {MUTATION_COUNT} changes reported, among {len(population)} figures")
    assert np.mean(reported) >= minimum_share


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"80 + 2\,(2 \times 8 + 5)", 122),
        (r"\frac34 \times \frac{(2 - \frac{11}{6}) + 1}{3}", 7 / 24),
        (r"9.5 \times 10{,}000^{-0.5}", 0.095),
        (r"5\sqrt{1 - 0.6^2}", 4),
        (r"2e^{\ln 3}", 6),
        (r"\sigma^2 + 1", None),
    ],
)
def test_shown_arithmetic_is_evaluated(latex, expected):
    assert evaluate_latex(latex) == pytest.approx(expected)
