"""Pivot tables and cross-tabulations give the same design, pasted or as DataFrames."""

from pathlib import Path

import pandas as pd
import pytest

import xclass as xc

CASES = Path(__file__).parent / "cases"
FACTORS = ("office", "adjuster")
EXPECTED = [[3, 1, 0], [0, 4, 2]]
CLAIMS = xc.Design.from_counts(EXPECTED, FACTORS).frame.assign(year=[2021, 2022] * 5, amount=1.5)


def parse_pivot(text, factors=FACTORS):
    return xc.Design.from_counts(text.replace("|", "\t").replace("/", "\n"), factors)


@pytest.mark.parametrize("name", ["pivot-tabular.txt", "pivot-numeric-ids.txt"])
def test_saved_pivot_table_is_read(name):
    assert xc.Design.from_counts((CASES / name).read_text(encoding="utf-8"), FACTORS).table.tolist() == EXPECTED


@pytest.mark.parametrize("as_frame", [False, True])
def test_blank_labels_are_left_out_with_a_note(as_frame):
    path = CASES / "pivot-blank.txt"
    table = pd.read_csv(path, sep="\t") if as_frame else path.read_text(encoding="utf-8")
    with pytest.warns(UserWarning, match=r"4 of the responses, whose label is \(blank\)"):
        design = xc.Design.from_counts(table, FACTORS)
    assert (design.n, design.shape, design.dropped) == (13, (3, 3), 4)
    assert not xc.Model("(1 | office) + (1 | adjuster)").identify(design).identified


@pytest.mark.parametrize(
    "text",
    [
        "Year|(All)//Count of Amount|Column Labels/Row Labels|1|2|3|Grand Total/B|3|1||4/D||4|2|6/Grand Total|3|5|2|10",
        "Year|2024/Line|Auto//Count of Amount|Adjuster/Office|101|102|103/B|3|1|/D||4|2",
        "Row Labels|Count of Amount/B|4/Ann|3/Bo|1/D|6/Bo|4/Cy|2/Grand Total|10",
        "Office|Adjuster|Count of Amount/B|Ann|3/|Bo|1/B Total||4/D|Bo|4/|Cy|2/D Total||6/Grand Total||10",
        "Office|Adjuster|Count of Amount/B||4/|Ann|3/|Bo|1/D||6/|Bo|4/|Cy|2/Grand Total||10",
        "Office|Adjuster|Count of Amount/B||/|Ann|3/|Bo|1/B Total||4/D||/|Bo|4/|Cy|2/D Total||6",
        "Count of Amount||/Office|Adjuster|Total/B|1|3/B|2|1/D|2|4/D|3|2",
        "|Total|Ann|Bo|Cy/Total|10|3|5|2/B|4|3|1|/D|6||4|2",
        "|Ann|Bo|Cy/Total Auto|3|1|/Auto||4|2",
    ],
)
def test_pivot_layout_is_read(text):
    assert parse_pivot(text).table.tolist() == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "Count of X||Year|/Office|Adjuster|21|22/B|Ann|2|1/|Bo||1/B Total||2|2/D|Bo|2|2/D Total||2|2",
        "Count of X|Column Labels/Row Labels|21|22/B|2|2/Ann|2|1/Bo||1/D|2|2/Bo|2|2/Grand Total|4|4",
    ],
)
def test_pivot_with_two_row_fields_needs_three_factors(text):
    assert parse_pivot(text, (*FACTORS, "year")).table.tolist() == [[[2, 1], [0, 1]], [[0, 0], [2, 2]]]
    with pytest.raises(ValueError, match=r"one field for each factor|where a count should be"):
        parse_pivot(text)


@pytest.mark.parametrize(
    "table",
    [
        pd.crosstab(CLAIMS.office, CLAIMS.adjuster, margins=True),
        pd.crosstab(CLAIMS.office, CLAIMS.adjuster, margins=True, margins_name="Total").reset_index(),
        CLAIMS.pivot_table("amount", "office", "adjuster", "count", margins=True),
        CLAIMS.pivot_table(["amount"], "office", "adjuster", "count"),
        CLAIMS.pivot_table("amount", list(FACTORS), aggfunc="count", margins=True),
        CLAIMS.groupby(list(FACTORS)).size().reset_index(name="n"),
    ],
)
def test_dataframe_margins_are_left_out(table):
    assert xc.Design.from_counts(table, FACTORS).table.tolist() == EXPECTED


def test_multiindex_margins_are_left_out():
    factors = (*FACTORS, "year")
    office, adjuster, year = (CLAIMS[name] for name in factors)
    for index, columns in (([office, adjuster], year), (office, [adjuster, year])):
        design = xc.Design.from_counts(pd.crosstab(index, columns, margins=True), factors)
        assert design.counts.equals(xc.Design.from_frame(CLAIMS, factors).counts)


def test_margins_under_another_name_are_refused():
    with pytest.raises(ValueError, match="counts or totals"):
        xc.Design.from_counts(pd.crosstab(CLAIMS.office, CLAIMS.adjuster, margins=True, margins_name="Both"), FACTORS)
