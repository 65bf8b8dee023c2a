import datetime
import re

import numpy as np
import pandas as pd
import pytest
from helpers.workbook import ROOT, find_buttons, get_displayed_text

import xclass as xc
from xclass.views.own_data import OwnCounts, OwnData

CASES = ROOT / "tests/tables/cases"


def upload_file(content, panel=None, name="a.csv"):
    panel = panel or OwnData()
    when = datetime.datetime.now(datetime.UTC)
    panel.upload.value = ({"name": name, "type": "", "size": len(content), "content": content, "last_modified": when},)
    return panel


def examine_data(panel):
    find_buttons(panel, "Examine and fit")[0].click()
    return get_displayed_text(panel)


def test_a_european_file_is_fitted_as_r_fits_it():
    frame = xc.dataset("pastes")[["batch", "cask", "strength"]].rename(columns={"batch": "<b>lot</b> no."})
    panel = upload_file(("Paste\n\n" + frame.to_csv(sep=";", decimal=",", index=False)).encode("cp1252"))
    assert "recycled" in examine_data(panel)
    panel.relation.label = "second nested in first"
    text = examine_data(panel)
    assert panel.error_output.value == ""
    assert all(variance in text for variance in ("8.434", "1.657", "0.678"))
    assert "<b>lot" not in panel.preview.value + panel.findings.value


def test_a_confounded_design_keeps_its_verdict_and_gets_no_fit():
    text = examine_data(upload_file(b"a,b,y\nx,p,1.5\nx,p,2.5\nz,q,4\nz,q,3\n"))
    assert "Not identified" in text
    assert "<h3>Fit" not in text


def test_decimal_menu_resolves_an_ambiguous_number():
    panel = upload_file(b"a;y\nx;1,234\nz;2,500\n")
    assert "thousands or a decimal" in get_displayed_text(panel)
    panel.decimal.label = "comma"
    assert list(panel.frame["y"]) == [1.234, 2.5]
    assert panel.error_output.value == ""


@pytest.mark.parametrize(
    ("formula", "family"), [("incidents ~ offset(log(service)) + (1 | type)", "a count"), ("(1 | type)", "measured")]
)
def test_typed_path_is_fitted_only_if_the_formula_has_a_response(tmp_path, formula, family):
    xc.dataset("ships").to_csv(tmp_path / "my ships.csv", index=False)
    panel = OwnData()
    panel.path.value = f'"{tmp_path / "my ships.csv"}"'
    panel.path._handle_custom_msg({"event": "submit"}, [])
    panel.formula.value, panel.family.label = formula, family
    assert ("<h3>Fit" in examine_data(panel)) == ("~" in formula)
    assert panel.error_output.value == ""


def test_pasted_counts_get_a_verdict_and_a_repair():
    panel = OwnCounts()
    panel.pasted.value = "\tAnn\tBo\tTotal\nNorth\t2\t\t2\nSouth\t\t2\t2\n"
    find_buttons(panel, "Examine")[0].click()
    assert "Not identified" in get_displayed_text(panel)
    assert "(North, Bo)" in get_displayed_text(panel)


def create_claims(size=120):
    generator = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Claim No": [f"C{1000 + i}" for i in range(size)],
            "Date of Loss": pd.Timestamp("2024-01-01") + pd.to_timedelta(generator.integers(90, size=size), "D"),
            "Office": generator.integers(1, 5, size),
            "Adjuster": generator.integers(101, 109, size),
            "Amount": generator.integers(500, 5000, size),
        }
    )


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("claim_numbers", [range(120), [f"C{i}" for i in (0, *range(119))]])
def test_defaults_skip_claim_numbers_and_dates(as_text, claim_numbers):
    claims = create_claims().assign(**{"Claim No": claim_numbers}, Age=[30, 40] * 60)
    claims = claims.assign(Office="O" + claims["Office"].astype(str)) if as_text else claims
    for panel in (OwnData(claims), upload_file(claims.to_csv(index=False, date_format="%m/%d/%Y").encode())):
        assert panel.formula.value == "Amount ~ 1 + (1 | Office) + (1 | Adjuster)"


def test_date_predictor_has_one_coefficient():
    panel = upload_file(create_claims().to_csv(index=False, date_format="%m/%d/%Y").encode())
    panel.formula.value = "Amount ~ `Date of Loss` + (1 | Office)"
    assert "<h3>Fit" in examine_data(panel)
    assert "Date of Loss" in panel.findings.value
    assert "2024-0" not in panel.findings.value


def test_rows_without_a_response_are_left_out_of_everything():
    panel = upload_file((CASES / "blank-responses.csv").read_bytes())
    text = examine_data(panel)
    assert "12 of 36 rows" in text
    assert "The design has 12 responses" in text
    assert ("Not identified" in text) != ("<h3>Fit" in text)


def test_left_out_rows_have_excel_numbers():
    panel = upload_file(b"Claims\n\na,x,y\np,1,1.5\np,,2.5\np,3,2\nq,2,4\n\nq,1,\nq,5,3\nq,4,3.5\nTotal,,16.5\n")
    panel.formula.value = "y ~ log(x) + (1 | a)"
    text = examine_data(panel)
    assert all(part in text for part in ("x is blank: row 5", "y is blank: row 9", "from row 12", "has 5 responses"))
    panel.formula.value = "log(y - 2) ~ (1 | a)"
    assert "row 4 " in examine_data(panel)


@pytest.mark.parametrize("formula", ["amount ~ office + (1 | office)", "amount ~ adjuster + (1 | office)"])
def test_verdict_agrees_with_a_fit_whose_fixed_terms_absorb_a_variance(formula):
    panel = upload_file((CASES / "clean.csv").read_bytes())
    panel.formula.value = formula
    text = examine_data(panel)
    assert "Not identified" in text
    assert "Identified" not in text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ((CASES / "word-among-integers.csv").read_bytes(), ("on row 12", "under Labels")),
        (b"a;y\nx;1,234\nz;2,500\n", ("on row 2", "under Decimal")),
    ],
)
def test_messages_name_the_fields_of_the_panel(content, expected):
    message = upload_file(content).error_output.value
    assert all(part in message for part in expected)
    assert "labels=" not in message
    assert "decimal=" not in message


@pytest.mark.parametrize(
    ("field", "value"),
    [("formula", "amount ~ (1 | office)"), ("family", "poisson"), ("labels", "age"), ("sheet", "x"), ("decimal", ".")],
)
def test_changed_setting_removes_the_results(field, value):
    panel = upload_file((CASES / "clean.csv").read_bytes())
    assert "<h3>Fit" in examine_data(panel)
    getattr(panel, field).value = value
    assert "<h3>" not in get_displayed_text(panel)


def test_labels_typed_without_enter_are_applied():
    panel = upload_file((CASES / "clean.csv").read_bytes())
    panel.labels.value = "age"
    examine_data(panel)
    assert panel.frame["age"].iloc[0] == "44"


def test_corrected_file_keeps_the_formula_and_another_file_resets_it():
    panel = upload_file((CASES / "clean.csv").read_bytes())
    panel.formula.value, panel.labels.value = "amount ~ (1 | office)", "adjuster"
    upload_file((CASES / "subtotals.csv").read_bytes(), panel)
    assert (panel.formula.value, panel.labels.value) == ("amount ~ (1 | office)", "adjuster")
    upload_file(b"a,y\nx,1\nx,2\nz,4\n", panel, "b.csv")
    assert (panel.formula.value, panel.labels.value, panel.error_output.value) == ("y ~ 1 + (1 | a)", "", "")


def test_pasted_blank_labels_get_a_note_that_an_edit_removes():
    panel = OwnCounts()
    panel.pasted.value = (CASES / "pivot-blank.txt").read_text(encoding="utf-8")
    find_buttons(panel, "Examine")[0].click()
    assert "(blank)" in panel.notes.value
    assert "Not identified" in get_displayed_text(panel)
    panel.down.value = "office"
    assert "Not identified" not in get_displayed_text(panel)


def create_policies(no="No", yes="Yes"):
    generator = np.random.default_rng(1)
    agent, year = generator.integers(12, size=240), generator.integers(2020, 2025, 240)
    has_lapsed = generator.normal(size=12)[agent] + generator.logistic(size=240) > 0
    columns = {"Agent": [f"A{i}" for i in agent], "Year": year, "Lapsed": np.where(has_lapsed, yes, no)}
    return pd.DataFrame(columns | {"Age": generator.integers(20, 70, 240), "Score": generator.random(240).round(2)})


@pytest.mark.parametrize("labels", [("No", "Yes"), ("n", "Y"), (False, True), (0, 1)])
def test_yes_no_column_is_the_default_response_and_is_fitted_with_either_link(labels):
    panel = upload_file(create_policies(*labels).to_csv(index=False).encode())
    assert (panel.formula.value, panel.family.label) == ("Lapsed ~ 1 + (1 | Agent) + (1 | Year)", "yes or no")
    for link in ("logit", "probit"):
        panel.link.value = link
        assert not panel.findings.value
        expected = xc.fit(panel.formula.value, create_policies(0, 1), family="binomial", link=link)
        text = examine_data(panel)
        assert f"{link} link" in text and f"{expected.variances['Agent']:.4g}" in text
        assert "Identified." in text and "residual" not in text.partition("Verdict")[2]


def test_family_and_link_menus_follow_the_response():
    panel = OwnData(create_policies().assign(Amount=np.arange(240.0) % 7))
    assert (panel.response.value, panel.family.label, panel.link.layout.display) == ("Amount", "measured", "none")
    panel.response.value = "Lapsed"
    assert (panel.family.label, panel.link.layout.display) == ("yes or no", None)
    panel.link.value, panel.response.value = "probit", "Score"
    assert panel.family.label == "measured"
    assert "Fit by REML" in examine_data(panel)


@pytest.mark.parametrize(("response", "family"), [("Lapsed", "measured"), ("Lapsed", "a count"), ("Age", "yes or no")])
def test_response_of_another_family_names_the_menu(response, family):
    panel = OwnData(create_policies())
    panel.response.value = response
    panel.family.label = family
    assert "under It is" in examine_data(panel)
    assert "<h3>Fit" not in panel.findings.value


def test_one_yes_no_row_per_level_is_not_identified():
    panel = OwnData(create_policies().assign(Policy=range(240)))
    panel.formula.value = "Lapsed ~ (1 | Agent) + (1 | Policy)"
    assert "Not identified" in examine_data(panel)
    assert "single yes/no response" in panel.findings.value


def test_slope_is_tested_on_satterthwaite_df_even_when_nlme_has_a_rule():
    panel = OwnData(xc.dataset("sleepstudy"))
    panel.formula.value = "Reaction ~ Days + (Days | Subject)"
    assert "Satterthwaite" in examine_data(panel)
    cells = re.findall(r"<td[^>]*>([^<]*)</td>", panel.findings.value)
    assert cells[cells.index("Days") :][:5] == ["Days", "10.47", "1.546", "17", "6.77"]
