import base64
import re
from xml.etree import ElementTree

import pytest

from xclass.bank.plots import BoxSummary, PlotPanel, render_plot, summarize_box


# The expected values are those of R's boxplot.stats.
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([9, 1, 2, 3, 4, 5, 6, 30], BoxSummary(1, 2.5, 4.5, 7.5, 9, (30,))),
        ([-20, 1, 2, 3, 4, 5, 9], BoxSummary(1, 1.5, 3, 4.5, 9, (-20,))),
        ([7], BoxSummary(7, 7, 7, 7, 7, ())),
    ],
)
def test_box_summary_matches_r(values, expected):
    assert summarize_box(values) == expected


def test_empty_sample_is_rejected():
    with pytest.raises(ValueError, match="values is empty"):
        summarize_box([])


def test_each_outlier_is_drawn_at_its_category_inside_the_panel():
    boxes = [[1, 2, 3, 4, 5, 40], [1, 2, 3], [-30, 1, 2, 3, 4, 5]]
    image = render_plot(PlotPanel("", "Group", "Residual", boxes=boxes, categories=["A", "B", "C"]))
    svg = ElementTree.fromstring(base64.b64decode(re.search(r"base64,(.*)\)", image)[1]))
    label_x = {text.text: text.get("x") for text in svg.findall(".//{*}text")}
    high, low = svg.findall(".//{*}circle")
    assert (high.get("cx"), low.get("cx")) == (label_x["A"], label_x["C"])
    assert 0 < int(high.get("cy")) < int(low.get("cy")) < int(svg.get("height"))
