"""Exporting questions without their keys, and marking the answers."""

import json
import runpy
from itertools import pairwise

import pytest
from helpers.workbook import ROOT

import xclass as xc
from xclass.bank.claims import load_claims

main = runpy.run_path(str(ROOT / "tools/blind_solve.py"))["main"]
TRUTHS = {claim.text: claim.true for claim in load_claims(1)}


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "questions.json"
    assert main(["export", str(path), "--chapters", "1", "--ids", "07-filled-with-zeros", "--variants", "5"]) == 0
    return path


def load_solved(path):
    document = json.loads(path.read_bytes())
    for entry in document["exercises"]:
        for field, part in zip(entry["parts"], xc.exercise(entry["id"], entry["variant"]).parts, strict=True):
            field["answer"] = part.answer
    for entry in document["claims"]:
        entry["answer"] = TRUTHS[entry["text"]]
    return document


def mark_document(path, document):
    path.write_text(json.dumps(document), encoding="utf-8")
    return main(["mark", str(path)])


def test_the_export_reveals_no_key(path):
    text = path.read_text(encoding="utf-8")
    document = json.loads(text)
    assert [entry["id"] for entry in document["exercises"]] == [*xc.exercises(1), "07-filled-with-zeros"]
    assert "17.25" not in text
    assert not any(claim.reason in text or claim.mistake.feedback in text for claim in load_claims(1))
    truths = [TRUTHS[entry["text"]] for entry in document["claims"]]
    assert len(truths) == len(TRUTHS)
    assert 0.2 < sum(a != b for a, b in pairwise(truths)) / len(truths) < 0.8
    assert truths != list(TRUTHS.values())


def test_only_a_fully_agreeing_file_succeeds(path, capsys):
    assert main(["mark", str(path)]) == 1
    assert f"claims: 0 agree, 0 disagree, 0 unreadable, {len(TRUTHS)} blank" in capsys.readouterr().out
    assert mark_document(path, load_solved(path)) == 0


def test_disagreements_are_counted_and_listed(path, capsys):
    document = load_solved(path)
    first, second = document["exercises"][-1]["parts"]
    first["answer"], second["answer"] = "16", "about a hundred"
    document["claims"][0]["answer"] = not document["claims"][0]["answer"]
    assert mark_document(path, document) == 1
    report = capsys.readouterr().out
    assert "1 disagree, 1 unreadable, 0 blank" in report
    assert f"claims: {len(TRUTHS) - 1} agree, 1 disagree" in report
    assert "07-filled-with-zeros variant 5 part 1: answered '16', key '17.25'" in report
    assert document["claims"][0]["text"] in report


def test_an_existing_file_is_kept(path):
    contents = path.read_bytes()
    with pytest.raises(SystemExit):
        main(["export", str(path), "--ids", "01-icc"])
    assert path.read_bytes() == contents


def test_a_changed_question_is_refused(path, capsys):
    document = load_solved(path)
    document["exercises"][0]["fingerprint"] = "0"
    with pytest.raises(SystemExit):
        mark_document(path, document)
    assert "has changed" in capsys.readouterr().err
