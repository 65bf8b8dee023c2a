"""Spreadsheets and R exports give the clean table, or a refusal that names the cell. All data is simulated."""

import csv
import random
import warnings
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import xclass as xc

CASES = Path(__file__).parent / "cases"
CLEAN = pd.read_csv(CASES / "clean.csv")
HEADER, ROWS = list(CLEAN), CLEAN.to_numpy().tolist()
FORMULA = "amount ~ age + (1 | office) + (1 | adjuster)"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(params=["csv", "xlsx"])
def read_rows(request, tmp_path):
    def read_rows(rows, **options):
        path = tmp_path / f"claims.{request.param}"
        if request.param == "csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
        else:
            create_workbook(rows).save(path)
        return xc.read_table(path, **options)

    return read_rows


def create_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def insert_summaries(create_row, key="office", above=False, frame=CLEAN):
    rows = [list(frame)]
    for label, group in frame.groupby(key, sort=False):
        data, summary = group.to_numpy().tolist(), [create_row(label, group)]
        rows += summary + data if above else data + summary
    return rows


def sum_amounts(group):
    return round(group["amount"].sum(), 2)


@pytest.mark.parametrize(
    "name", ["clean.csv", "subtotals.csv", "decimal-like-ids.csv", "merged-labels.xlsx", "r-spaces.txt"]
)
def test_saved_file_gives_the_clean_fit(name):
    table = xc.read_table(CASES / name)
    result = xc.fit(FORMULA, table)
    assert xc.Design.from_frame(table, ("office", "adjuster")).shape == (4, 12)
    assert (result.n, len(result.fixed), round(result.loglik, 4)) == (36, 2, -187.4406)


def test_word_among_integers_is_refused():
    with pytest.raises(ValueError, match="'unknown' on line 12, among numbers"):
        xc.read_table(CASES / "word-among-integers.csv")


def test_bare_na_among_quoted_labels_is_missing():
    table = xc.read_table(CASES / "r-missing-label.csv")
    assert (xc.fit(FORMULA, table).n, table["office"].nunique()) == (34, 4)


@pytest.mark.parametrize("path", sorted(CASES.glob("r-write-*")), ids=lambda path: path.name)
def test_file_written_by_r_is_read(path):
    table = xc.read_table(path).drop(columns="row", errors="ignore")
    expected = {"office": ["New York", "NA", None, 'O"Hare, IL'], "age": [44, None, 28, 31]}
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected | {"amount": [820.41, 1e5, 0.125, None]}))


SUMMARIES = {
    "label and total": lambda label, group: [f"{label} Total", None, None, sum_amounts(group)],
    "total for label": lambda label, group: [f"Total for {label}:", None, None, sum_amounts(group)],
    "second column": lambda label, group: [label, "Subtotal", None, sum_amounts(group)],
    "no blank": lambda label, group: [label, "Total", int(group["age"].sum()), sum_amounts(group)],
    "number column": lambda label, group: [None, None, "Total", sum_amounts(group)],
    "average": lambda label, group: [label, "Average", round(group["age"].mean(), 1), round(group["amount"].mean(), 2)],
    "rounded mean": lambda label, group: [label, "Mean", 40, round(group["amount"].mean())],
    "maximum": lambda label, group: [f"{label} Max", None, None, group["amount"].max()],
    "count": lambda label, group: [f"{label} Count", None, None, len(group)],
    "outdated": lambda label, group: [f"{label} Total", None, None, 1234.5],
    "phrase": lambda label, group: ["Office total", None, None, sum_amounts(group)],
    "no label": lambda label, group: [None, None, None, sum_amounts(group)],
    "outer label only": lambda label, group: [label, None, None, sum_amounts(group)],
    "unlabelled mean": lambda label, group: [None, None, None, group["amount"].mean()],
    "German": lambda label, group: [f"{label} Ergebnis", None, None, sum_amounts(group)],
}


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("kind", SUMMARIES)
def test_subtotals_are_left_out(read_rows, kind, above):
    rows = insert_summaries(SUMMARIES[kind], above=above)
    for table in (read_rows(rows), read_rows([*rows, SUMMARIES[kind]("Grand", CLEAN)])):
        pd.testing.assert_frame_equal(table, CLEAN)
        assert table.attrs["notes"][0].startswith("Left out")


def test_two_levels_of_subtotals_are_left_out(read_rows):
    rows = [HEADER]
    for office, group in CLEAN.groupby("office", sort=False):
        rows += insert_summaries(lambda x, g: [None, f"{x} Total", None, sum_amounts(g)], "adjuster", frame=group)[1:]
        rows.append([f"{office} Total", None, None, sum_amounts(group)])
    pd.testing.assert_frame_equal(read_rows(rows), CLEAN)


def test_subtotals_are_left_out_of_two_columns(read_rows):
    frame = CLEAN[["office", "amount"]]
    rows = insert_summaries(lambda label, group: [f"{label} Total", sum_amounts(group)], frame=frame)
    pd.testing.assert_frame_equal(read_rows([*rows, ["Grand Total", sum_amounts(frame)]]), frame)


def test_totals_by_year_are_left_out(read_rows):
    frame = CLEAN[["office", "amount"]].assign(year=[2021, 2022, 2023] * 12)
    totals = [["All", sum_amounts(group), year] for year, group in frame.groupby("year")]
    pd.testing.assert_frame_equal(read_rows([list(frame), *frame.to_numpy().tolist(), *totals]), frame)


@pytest.mark.parametrize(
    "footer",
    [
        [["Average", None, 40.2, 976.72], ["Median", None, 41, 950], ["Std Dev", None, 9.1, 100.5]],
        [[None, None, None, sum_amounts(CLEAN)]],
        [["Total all offices", None, None, sum_amounts(CLEAN)], ["* net of salvage"]],
        [["Confidential"]],
        [["Source: claims system", "extracted in May", "by Ann", "for Bo", "in 2024"]],
        [[], ["Prepared by", "Ann"], ["Exchange rate", None, None, 1.08]],
        [["Figures exclude fraud", "salvage", None, 2]],
        [["Rows:", None, None, 36]],
        [[None, "(1) excludes catastrophes"], ["Page 1 of 1"]],
    ],
)
def test_footer_is_left_out(read_rows, footer):
    pd.testing.assert_frame_equal(read_rows([HEADER, *ROWS, *footer]), CLEAN)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, *ROWS, ["Countrywide", "any", 40, sum_amounts(CLEAN)]], "'Countrywide' on line 38"),
        (insert_summaries(lambda label, _: [label, "Average", 1, 777.5]), "'Average' on line 11"),
        ([HEADER, *ROWS[:9], ["North", None, None, sum_amounts(CLEAN[:9])], *ROWS[9:]], "Line 11 has blank cells"),
        ([HEADER, *ROWS, ["Average amount", "any", 40, 900]], "'Average amount' on line 38"),
        ([HEADER, *ROWS, ["Total", "A12", 40, 900]], "'Total' on line 38"),
        ([HEADER, *ROWS[:5], ["Average", None, 40, 900], *ROWS[5:]], "'Average' on line 7"),
        ([["office", "y"], ["N", 1], ["N", 2], ["S", 4], ["Average cost", 2.3]], "'Average cost' on line 5"),
        ([HEADER, [None, None, "years", "$"], *ROWS], "'years' on line 2"),
        ([HEADER, *ROWS, ["West", "A12", "44 yrs", 900]], "'44 yrs' on line 38"),
        ([HEADER, *ROWS, ["West", "A12", 44, "1.2k"]], "'1.2k' on line 38"),
    ],
)
def test_ambiguous_cell_is_named(read_rows, rows, message):
    with pytest.raises(ValueError, match=message):
        read_rows(rows)


@pytest.mark.parametrize("name", ["Total Auto", "Mean Street", "Average", "Total", "Max", "All", "Summit", "Note: x"])
@pytest.mark.parametrize("office", ["North", "West"])
def test_office_with_a_summary_word_is_data(read_rows, name, office):
    frame = CLEAN.replace(office, name)
    for expected in (frame, frame.sample(frac=1, random_state=1, ignore_index=True)):
        pd.testing.assert_frame_equal(read_rows([HEADER, *expected.to_numpy().tolist()]), expected)


def test_office_with_a_summary_word_keeps_its_rows_and_loses_its_subtotal(read_rows):
    frame = CLEAN.replace("South", "Total Auto")
    pd.testing.assert_frame_equal(read_rows(insert_summaries(SUMMARIES["label and total"], frame=frame)), frame)


def test_labels_option_keeps_a_doubtful_row(read_rows):
    rows = [HEADER, *ROWS[:5], ["North", "Average", 30, 800], *ROWS[5:]]
    with pytest.raises(ValueError, match=r"labels=\['adjuster'\]"):
        read_rows(rows)
    assert len(read_rows(rows, labels=["adjuster"])) == 37


def test_random_tables_with_blanks_lose_no_row(tmp_path):
    generator, path = random.Random(0), tmp_path / "claims.csv"
    for _ in range(60):
        size, scale = generator.choice([12, 40, 200]), generator.choice([3, 50, 100_000])
        offices = generator.choices(["North", "South", "Mean Street", "Total Auto"], k=size)
        frame = pd.DataFrame({"office": generator.choice([sorted, list])(offices)})
        frame["adjuster"] = generator.choices(["Ann", "Max", "Cy", None], [6, 6, 6, 1], k=size)
        frame["age"] = generator.choices([*range(20, 40), None], k=size)
        frame["year"] = generator.choices([2021, 2022, 2023], k=size)
        frame["amount"] = generator.choices(range(scale), k=size)
        frame.to_csv(path, index=False)
        assert xc.read_table(path)["amount"].tolist() == frame["amount"].tolist()


def test_every_excel_error_is_missing(read_rows):
    names = ["NULL!", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "N/A", "SPILL!", "CALC!", "GETTING_DATA"]
    names += ["FIELD!", "BLOCKED!", "BUSY!", "WERT!", "NV"]
    table = read_rows([HEADER, *ROWS, *([f"#{name}", "A1", f"#{name}", 1] for name in names)])
    assert table.isna().sum().tolist() == [len(names), 0, len(names), 0]
    assert table["age"].dtype == float


@pytest.mark.parametrize(
    "ids", [["1.1", "1.10"], ["0E8", "0E9"], ["1E2", "10E1"], ["9007199254740992", "9007199254740993"], ["07", "7"]]
)
def test_distinct_ids_stay_distinct_beside_a_blank(read_rows, ids):
    table = read_rows([["id", "amount"], *([label, 5] for label in [*ids, None, *ids])])
    assert sorted(xc.Design.from_frame(table, "id").levels("id")) == sorted(ids)


def test_column_of_decimal_like_ids_is_also_numeric():
    table = xc.read_table(CASES / "decimal-like-ids.csv")
    expected = xc.fit("amount ~ adjuster + (1 | office)", pd.read_csv(CASES / "decimal-like-ids.csv"))
    assert xc.fit("amount ~ adjuster + (1 | office)", table).loglik == pytest.approx(expected.loglik)


def test_labels_option_keeps_text_as_written(read_rows):
    table = read_rows([["a", "b", "c"], ["AA", 1.234, 1], ["Aa", 2, 2]], labels=["a", "b"])
    assert table[["a", "b"]].to_numpy().tolist() == [["AA", "1.234"], ["Aa", "2"]]


def test_merged_title_header_total_and_footnote(tmp_path):
    header = [["Claims in 2024"], ["office", "adjuster", "Claim"], [None, None, "age", "amount"]]
    workbook = create_workbook([*header, *ROWS, ["Total", None, None, sum_amounts(CLEAN)], ["Net of salvage"]])
    for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A12", "B4:B6", "A40:C40", "A41:D42"):
        workbook.active.merge_cells(cells)
    workbook.save(tmp_path / "claims.xlsx")
    pd.testing.assert_frame_equal(xc.read_table(tmp_path / "claims.xlsx"), CLEAN)


def test_hidden_sheet_is_read_only_by_name(tmp_path):
    workbook = create_workbook([["code", "rate"], ["x", 1]])
    sheet = workbook.create_sheet("Claims")
    for row in [HEADER, *ROWS]:
        sheet.append(row)
    workbook.active, workbook["Sheet"].sheet_state = 1, "hidden"
    workbook.save(tmp_path / "claims.xlsx")
    pd.testing.assert_frame_equal(xc.read_table(tmp_path / "claims.xlsx"), CLEAN)
    assert list(xc.read_table(tmp_path / "claims.xlsx", sheet="Sheet")) == ["code", "rate"]


def test_sheet_of_notes_is_not_a_table(tmp_path):
    workbook = create_workbook([HEADER, *ROWS])
    workbook.create_sheet("Read me", 0)["A1"], workbook["Read me"]["A2"] = "Claims", "Net of salvage"
    workbook.save(tmp_path / "claims.xlsx")
    pd.testing.assert_frame_equal(xc.read_table(tmp_path / "claims.xlsx"), CLEAN)


def test_composed_and_decomposed_accents_are_one_label(read_rows):
    assert read_rows([["office", "amount"], ["Z\u00fcrich", 1], ["Zu\u0308rich", 2]])["office"].nunique() == 1


def test_three_digit_exponent_is_a_number(read_rows):
    assert read_rows([["office", "p"], ["North", 1.5e-120], ["South", 0.5]])["p"].tolist() == [1.5e-120, 0.5]


def test_labels_not_filled_down_get_a_note(read_rows):
    frame = CLEAN.assign(office=CLEAN["office"].mask(CLEAN["office"].duplicated(), None))
    with pytest.warns(UserWarning, match="fill the labels down"):
        read_rows([HEADER, *frame.astype(object).replace(np.nan, None).to_numpy().tolist()])


def test_clean_file_gets_no_note(read_rows):
    with warnings.catch_warnings(action="error"):
        assert read_rows([HEADER, *ROWS]).attrs["notes"] == []
