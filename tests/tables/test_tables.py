"""Files as people save them give the clean file's result, or a message that names the cause."""

import datetime
import random
import warnings

import openpyxl
import pandas as pd
import pytest

import xclass as xc
from xclass.tables.grid import MAX_BYTES

CLEAN = "claim office,id,paid\nZürich,007,1234.5\nSão Paulo,012,-20\nZürich,120,\n"
EXPECTED = {"claim office": ["Zürich", "São Paulo", "Zürich"], "id": ["007", "012", "120"], "paid": [1234.5, -20, None]}


@pytest.fixture
def read_text(tmp_path):
    def read_text(content, **options):
        path = tmp_path / "my data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return xc.read_table(path, **options)

    return read_text


def assert_clean(frame):
    pd.testing.assert_frame_equal(frame, pd.DataFrame(EXPECTED))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "cp1252", "utf-16")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", ",,\n", "\n,,\n")),
        *(CLEAN.replace(",", separator) for separator in ("\t", ";", "|", " , ")),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,50 €"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("1234.5", "1\u202f234,5"),
        CLEAN.replace("1234.5", '"$1,234.50"').replace("-20", "($20.00)"),
        CLEAN.replace("1234.5", "1'234.5").replace("-20", "−20").replace("120,", "120,NA"),
        CLEAN.replace("1234.5", "1.2345E+03").replace("-20", "20-").replace("007", '"=""007"""'),
        "Claims paid, by office\n\n" + CLEAN,
        "Claims paid,,\nAs of:,2024,Q4\n,,\n" + CLEAN,
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        CLEAN.replace("São", "claim office,id,paid\nSão"),
    ],
)
def test_every_spelling_gives_the_same_frame(read_text, content):
    with warnings.catch_warnings(action="error"):
        assert_clean(read_text(content))


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN + "Total,,1214.5\n", "total or remark from line 5"),
        (CLEAN + "\nSource: the claims system\n", "total or remark from line 6"),
        (CLEAN.replace("Zürich,120", "ZÜRICH ,120"), "'ZÜRICH' as 'Zürich'"),
    ],
)
def test_each_change_gets_a_warning(read_text, content, note):
    with pytest.warns(UserWarning, match=note):
        assert_clean(read_text(content))


def test_words_that_look_special_stay_labels(read_text):
    frame = read_text("loss,region,ratio\nTotal,NA,65%\nPartial,None,7.5%\nTotal,EU,0\n")
    assert frame.to_dict("list") == {
        "loss": ["Total", "Partial", "Total"],
        "region": ["NA", "None", "EU"],
        "ratio": [0.65, 0.075, 0],
    }


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"])
def test_unambiguous_dates_become_iso_labels(read_text, spelling):
    days = [datetime.date(2023, 12, 31), datetime.date(2024, 2, 1)]
    assert list(read_text("day;n\n" + "".join(f"{day:{spelling}};1\n" for day in days))["day"]) == list(map(str, days))


def test_random_amounts_survive_any_convention(read_text):
    rng = random.Random(0)
    for _ in range(60):
        amounts = [round(rng.choice([-1, 1]) * 10 ** rng.uniform(-1, 7), 2) for _ in range(8)]
        marks = str.maketrans(dict(zip(",.", rng.choice([",.", ".,", " ,", "'.", ("", ",")]), strict=True)))
        pattern = rng.choice(["{}", "${}", "{} €", "USD {}"])
        cells = [pattern.format(f"{amount:,.2f}".translate(marks)) for amount in amounts]
        assert list(read_text("a;b\n" + "".join(f"x;{cell}\n" for cell in cells))["b"]) == amounts


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\nx;1,234\ny;2,500\n", "'1,234' on line 2, which could be thousands or a decimal"),
        ("a;b\nx;1.5\ny;2,5\n", "'2,5' on line 3, but decimal points"),
        ("a,b\nx,1.5\ny,pending\nz,2\n", "'pending' on line 3, among numbers"),
        ("a,b\nx,5%\ny,7\n", "'7' on line 3, among percents"),
        ("a,b\nx,1\ny,1,500\nz,2\n", "Line 3 has a value in column 3"),
        ("a,a\nx,1\n", "Two columns are named 'a'"),
        ("x,1.5\ny,2\n", "Add a row of names"),
        ('a,b\n"x,1\ny,2\n', "stray quote"),
        ("a,b\n", "at least one row"),
        ("", "empty"),
        (b"\x89PNG\0\0\0\1", "not a table"),
        (b"PK\x03\x04 cut short", "cannot be opened"),
    ],
)
def test_invalid_file_is_refused_with_its_cause(read_text, content, cause):
    with pytest.raises(ValueError, match=cause):
        read_text(content)


def test_options_resolve_ambiguous_columns(read_text):
    assert [read_text("a;b\nx;1,234\n", decimal=mark)["b"][0] for mark in ".,"] == [1234, 1.234]
    assert list(read_text("a,b\nx,1.1\ny,1.10\nz,2a\n", labels=["b"])["b"]) == ["1.1", "1.10", "2a"]


def test_workbook_needs_a_sheet_name_only_if_it_has_two_tables(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in [["Claims"], [], list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(path)
    assert_clean(xc.read_table(path))
    other = book.create_sheet("Other")
    other.append(["text", "native"])
    other.append(["1,5", 1.234])
    book.save(path)
    assert xc.read_table(path, sheet="Other").to_numpy().tolist() == [[1.5, 1.234]]
    with pytest.raises(ValueError, match="Sheet, Empty, Other"):
        xc.read_table(path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 10**6)
    with pytest.raises(ValueError, match="limit is 100 MB"):
        xc.read_table(tmp_path / "big.csv")


@pytest.mark.parametrize(
    "text",
    [
        "2\t1\t0\n0\t1\t3",
        "2\t1\t\r\n\t1\t3\r\n",
        "\tA\tB\tC\nx\t2\t1\t-\ny\t\t1\t3",
        "\t1\t2\t3\n1\t2\t1\t0\n2\t0\t1\t3",
        "office\t2021\t2022\t2023\nx\t2\t1\t0\ny\t0\t1\t3",
        "\tA\tB\tC\t\nx\t2\t1\t0\t3\ny\t0\t1\t3\t4\n\t2\t2\t3\t7",
        "Claims\n\n;A;B;C;Total\nx;2;1;0;3\ny;0;1;3;4",
        "Count\tColumn Labels\nRow Labels\tA\tB\tC\tGrand Total\nx\t2\t1\t\t3\ny\t\t1\t3\t4\nGrand Total\t2\t2\t3\t7",
    ],
)
def test_pasted_counts_are_read_with_or_without_labels(text):
    assert xc.Design.from_counts(text, ("a", "b")).table.tolist() == [[2, 1, 0], [0, 1, 3]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\tA\tB\tTotal\nx\t1\t1\t3", "does not add up"),
        ("\tA\ta \nx\t1\t1", "label of its own"),
        ("\tA\tB\nx\t1.5\t1", "'1.5' where a count"),
        ("1\t1\t2\n1\t1\t2\n2\t2\t4", "counts or totals"),
        ("x\t1\t2\ny\t0\t1", "counts or labels"),
    ],
)
def test_ambiguous_pasted_counts_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        xc.Design.from_counts(text, ("a", "b"))


def test_a_percent_is_exactly_its_decimal(tmp_path):
    (tmp_path / "a.csv").write_text("a,percent,plain\nx,88.1%,0.881\ny,-1.15e1%,-0.115\n", encoding="utf-8")
    table = xc.read_table(tmp_path / "a.csv")
    assert table["percent"].tolist() == table["plain"].tolist()
