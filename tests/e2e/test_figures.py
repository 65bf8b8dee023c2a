"""The design lab and the figures in real JupyterLab, in a 1280 x 720 window with the dark theme."""

from io import BytesIO

import numpy as np
import pytest
from helpers.browser import Lab, expect, open_chromium
from PIL import Image

SOURCES = (
    "from xclass.views.chapters import incomplete_designs as show\nshow.explore_designs()",
    "show.graphs(ring=[[1, 1], [1, 1]])",
    "import xclass as xc\nxc.ask('13-profiles')",
)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with (
        open_chromium(viewport={"width": 1280, "height": 720}) as page,
        Lab(page, tmp_path_factory.mktemp("workbook"), dark=True) as lab,
    ):
        lab.open_cells(*SOURCES)
        yield lab


def test_every_kind_of_figure_has_a_dark_background(lab):
    images = lab.notebook.locator(".jp-OutputArea img")
    expect(images).to_have_count(len(SOURCES))
    for image in images.all():
        assert np.median(Image.open(BytesIO(image.screenshot())).convert("L")) < 40


def test_quick_clicks_all_count_and_the_grid_stays_under_the_pointer(lab):
    card = lab.find_card("The design lab")
    card.evaluate("card => card.scrollIntoView({block: 'start'})")
    cell = card.locator(".xc-lab-grid button").first
    bounds = cell.bounding_box()
    lab.page.mouse.click(bounds["x"] + 9, bounds["y"] + 9, click_count=4)
    expect(card.get_by_role("alert")).to_contain_text("at most 5")
    expect(card.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(cell).to_have_text("5")
    assert cell.bounding_box() == bounds


def test_the_largest_design_fits_the_pane(lab):
    card = lab.find_card("The design lab")
    for name in ("Add a row", "Add a column"):
        card.get_by_role("button", name=name).click(click_count=7)
    expect(card.locator(".xc-lab-grid button")).to_have_count(100)
    assert card.bounding_box()["height"] <= lab.notebook.locator(".jp-WindowedPanel-outer").bounding_box()["height"]


def test_a_switch_keeps_its_selected_color_under_the_pointer(lab):
    switch = lab.find_card("The design lab").get_by_role("button", name="removes one")
    switch.click()
    expect(switch).to_have_css("background-color", "rgb(23, 105, 170)")
