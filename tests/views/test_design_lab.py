import numpy as np
import pytest
import sympy as sp
from helpers.workbook import find_buttons, get_displayed_text

import xclass as xc
from xclass.views.design_lab import PRESETS, DesignLab
from xclass.views.pair_picker import PairPicker

MACHINES = xc.Design.from_counts([[2, 1, 0], [0, 1, 2], [1, 0, 1]], factors=("machine", "operator"))


def list_starred_cells(lab):
    return [cell for cell in np.ndindex(lab.counts.shape) if "★" in lab.cells[cell].description]


def test_each_preset_gets_its_verdict():
    lab, identified = DesignLab("Empty table"), set()
    for preset in PRESETS:
        lab.presets.value = preset
        assert lab.error_output.value == ""
        if "✓" in lab.caption:
            identified.add(preset)
    assert set(PRESETS) - identified == {"Diagonal", "Replicated diagonal", "One subject", "Empty table"}


@pytest.mark.parametrize("preset", ["Diagonal", "Replicated diagonal"])
def test_following_the_star_repairs_a_design_and_everything_updates(preset):
    lab = DesignLab(preset)
    before = bytes(lab.image.value), lab.pairs.value, lab.verdict.value
    for _ in xc.Model(lab.model.formula.text).identify(xc.Design.from_counts(lab.counts, lab.factors)).repairs:
        lab.cells[list_starred_cells(lab)[0]].click()
    assert "✓" in lab.caption
    assert all(
        old != new for old, new in zip(before, (lab.image.value, lab.pairs.value, lab.verdict.value), strict=True)
    )
    find_buttons(lab, "Reset")[0].click()
    assert (bytes(lab.image.value), lab.pairs.value, lab.verdict.value) == before


def test_random_clicks_keep_the_counts_and_the_chart_consistent():
    lab, rng = DesignLab("Diagonal"), np.random.RandomState(0)
    for name in ("Add a row", "Add a column", "Add a column", "Drop last column"):
        find_buttons(lab, name)[0].click()
    expected = np.diag([1, 1, 0])
    for _ in range(40):
        cell, step = tuple(rng.randint(3, size=2)), rng.choice([1, -1, -1])
        lab.mode.index = int(step < 0)
        lab.cells[cell].click()
        expected[cell] = max(0, expected[cell] + step)
        assert lab.error_output.value == ""
        assert lab.counts.tolist() == expected.tolist()
        assert len(lab.V.get_array()) == max(1, expected.sum())
        assert len(lab.graph.lines.get_segments()) == np.count_nonzero(expected)


def test_a_refused_click_is_explained_beside_the_grid_until_the_next_change():
    lab = DesignLab("One subject")
    find_buttons(lab, "Drop last row")[0].click()
    assert "from 1 to 10" in lab.refusal.value
    for _ in range(4):
        lab.cells[0, 0].click()
    assert "at most 5" in lab.refusal.value
    assert lab.counts.tolist() == [[5, 2, 2]]
    lab.cells[0, 1].click()
    assert lab.refusal.value == ""


def test_a_late_click_on_a_dropped_cell_changes_nothing():
    lab = DesignLab("Diagonal")
    find_buttons(lab, "Drop last row")[0].click()
    lab.cells[1, 1].click()
    assert (lab.counts.tolist(), lab.error_output.value) == ([[1, 0]], "")


@pytest.mark.parametrize(
    ("pair", "shared", "covariance"),
    [((0, 2), "the machine.", "1.712"), ((0, 1), "the machine and the operator", "3.055"), ((0, 4), "nothing", "= 0")],
)
def test_the_picker_derives_the_chosen_pair(pair, shared, covariance):
    model = xc.Model("(1 | machine) + (1 | operator)", {"machine": 0.25, "operator": 0.16}, family="poisson")
    picker = PairPicker(model, MACHINES, eta=sp.log(2))
    for response in pair:
        picker.buttons[response].click()
    assert f"share {shared}" in get_displayed_text(picker)
    assert covariance in get_displayed_text(picker)


@pytest.mark.parametrize(("link", "figures"), [("logit", ("0.09449", "0.07233")), ("probit", ("0.2368", "0.1522"))])
def test_the_picker_derives_both_correlations_of_yes_no_responses(link, figures):
    model = xc.Model("(1 | machine) + (1 | operator)", {"machine": 0.36, "operator": 0.16}, "binomial", link=link)
    picker = PairPicker(model, MACHINES, eta=[0, 1, 0, 1, 1, 1, 1, 1])
    assert all(figure in get_displayed_text(picker) for figure in figures)
    picker.buttons[4].click()
    assert "share nothing" in get_displayed_text(picker)


def test_a_recycled_label_is_not_shared_under_nesting():
    picker = PairPicker(xc.Model("(1 | machine/operator)"), MACHINES)
    picker.buttons[0].click()
    picker.buttons[6].click()
    assert "share nothing" in get_displayed_text(picker)
