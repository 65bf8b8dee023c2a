import re

import pytest

from xclass.export.markup import render_markdown


@pytest.mark.parametrize(
    ("markdown", "expected_anchors"),
    [
        ("See section 10.5.", ["10.5"]),
        ("Sections 1.2, 1.3 and 12.3 say so", ["1.2", "1.3", "12.3"]),
        ("[section 10.5](10-estimation.ipynb)", ["10.5"]),
        ("[chapter 10, section 10.5](../notebooks/10-estimation.ipynb)", ["10.5"]),
        ("[unlike section 9.1](10-estimation.ipynb)", []),
        ("section 99.1, a variance of 10.5, `section 10.5` and $\\text{section 10.5}$", []),
    ],
)
def test_a_mention_of_a_section_links_to_it_once(markdown, expected_anchors):
    assert re.findall(r'href="[^"]*#(.*?)"', render_markdown(markdown)) == expected_anchors


@pytest.mark.parametrize(
    ("latex", "expected_count"),
    [(r"a = 1, \qquad b = 2", 2), (r"\frac{a \qquad b}{2}", 1), (r"\left( a \qquad b \right)", 1), (r"\qquad a", 1)],
)
def test_a_display_is_split_only_between_whole_formulas(latex, expected_count):
    assert render_markdown(f"$${latex}$$").count("<math") == expected_count


@pytest.mark.parametrize(("latex", "expected_count"), [(r"\log x", 1), (r"-2\ln 3", 2), (r"\log(x)", 0), ("xy", 0)])
def test_a_function_name_is_spaced_from_its_operands(latex, expected_count):
    assert render_markdown(f"${latex}$").count("<mspace") == expected_count


def test_the_spacing_of_a_row_is_not_printed():
    assert render_markdown(r"$\begin{matrix} 1 \\[2pt] 3 \end{matrix}$").striptags() == "13"
