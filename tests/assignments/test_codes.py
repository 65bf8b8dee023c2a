"""Encoding and decoding assignment codes."""

import random
from datetime import date
from itertools import combinations

import pytest
from helpers.study_group import IDS

import xclass as xc
from xclass.assignments import codes
from xclass.assignments.assignment import Assignment
from xclass.assignments.codes import ALPHABET, AssignmentSettings, compute_tag, decode_assignment, encode_assignment
from xclass.bank import registry


def test_no_two_exercises_of_a_chapter_share_a_tag():
    ids_by_tag = {}
    for id in registry.list_all_ids():
        assert ids_by_tag.setdefault((id[:2], compute_tag(id)), id) == id, (
            "codes cannot tell these apart: rename the new one"
        )


def test_any_settings_and_title_round_trip_through_a_code():
    generator, ids = random.Random(1), xc.exercises()
    for _ in range(100):
        due = generator.choice([None, date(2020, 1, 1), date(2099, 12, 31)])
        flags = generator.random() < 0.5, generator.random() < 0.5
        selected_ids = tuple(generator.sample(ids, generator.randint(1, min(100, len(ids)))))
        settings = AssignmentSettings(
            selected_ids, generator.randrange(32768), *flags, due, generator.choice([None, 1, 1000])
        )
        title = "".join(generator.choices("Z0;é李\U00020bb7", k=generator.choice([0, 1, 2, 7, 100])))
        assert decode_assignment(encode_assignment(settings, title)) == (settings, title)


def test_every_single_edit_and_transposition_is_detected():
    code = Assignment.choose("Week 1", [1], due=date(2027, 3, 1)).code.replace("-", "")
    corrupted_codes = {code[:i] + letter + code[i + 1 :] for i in range(len(code)) for letter in ["", *ALPHABET]}
    corrupted_codes |= {code[:i] + letter + code[i:] for i in range(len(code) + 1) for letter in ALPHABET}
    corrupted_codes |= {code[:i] for i in range(len(code))}
    pairs = combinations(range(len(code)), 2)
    corrupted_codes |= {code[:i] + code[j] + code[i + 1 : j] + code[i] + code[j + 1 :] for i, j in pairs}
    for text in corrupted_codes - {code}:
        with pytest.raises(ValueError, match="code"):
            decode_assignment(text)


def test_decoding_ignores_case_spacing_and_confusable_characters():
    assignment = Assignment.from_ids(IDS, 1024)
    typed = assignment.code.lower().replace("0", "O").replace("1", "l").replace("-", " –\n")
    assert xc.assignment(f" “{typed}”\u200b.").code == assignment.code


def test_a_code_is_unaffected_by_additions_to_the_bank(monkeypatch):
    code = Assignment.from_ids(IDS, 7).code
    extended_ids = [f"01-new-{i}" for i in range(20)] + xc.exercises(1)[::-1]
    monkeypatch.setattr(codes, "exercises", lambda chapter: extended_ids)
    monkeypatch.setattr(codes, "list_all_ids", lambda chapter: extended_ids)
    assert [(problem.id, problem.variant) for problem in xc.assignment(code).exercises] == [(id, 7) for id in IDS]
    extended_ids.remove(IDS[1])
    with pytest.raises(ValueError, match="Upgrade"):
        xc.assignment(code)


def test_a_newer_code_asks_for_an_upgrade(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(codes, "_UNTITLED_VERSION", "3")
        code = Assignment.from_ids(IDS, 7).code
    with pytest.raises(ValueError, match="newer"):
        decode_assignment(code)


def test_only_the_due_date_and_the_title_leave_the_set_id_unchanged():
    assignment = Assignment.from_ids(IDS, 7)
    reissued = assignment.reissue("Week 1", date(2030, 1, 1))
    assert (assignment.code[0], reissued.code[0]) == ("1", "2")
    assert reissued.set_id == assignment.set_id == assignment.code
    others = [Assignment.from_ids(IDS, 7, **{option: 1}) for option in ("withheld", "personal", "minutes")]
    others += [Assignment.from_ids(IDS, 8), Assignment.from_ids(IDS[::-1], 7)]
    assert len({other.set_id for other in [assignment, *others]}) == 6


def test_the_longest_code_decodes():
    ids = sorted(xc.exercises(), key=lambda id: xc.exercises(id[:2]).index(id))[:100]
    settings, title = AssignmentSettings(tuple(ids), 1, due=date(2030, 1, 1), minutes=9), "\U00020bb7" * 100
    assert decode_assignment(encode_assignment(settings, title)) == (settings, title)
