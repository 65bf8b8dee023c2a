"""Codes, hand-ins and progress name a question by id and variant, so a released question's text never changes."""

import json

import pytest
from helpers.workbook import ROOT

import xclass as xc

FINGERPRINTS = json.loads((ROOT / "tests/stored/fingerprints-1.json").read_bytes())


@pytest.mark.parametrize("id", FINGERPRINTS)
def test_released_question_keeps_its_fingerprint(id):
    assert {variant: xc.exercise(id, int(variant)).fingerprint for variant in FINGERPRINTS[id]} == FINGERPRINTS[id]
