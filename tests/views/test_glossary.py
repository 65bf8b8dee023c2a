import re

import xclass as xc


def list_headwords():
    return re.findall(r"^\*\*(.+?)\.\*\*", xc.Glossary()._repr_markdown_(), re.MULTILINE)


def test_an_accented_letter_sorts_as_its_base_letter():
    headwords = list_headwords()
    assert headwords.index("Booklet") < headwords.index("Bühlmann credibility")


def test_synonyms_are_capitalized_but_identifiers_are_not():
    assert {"Base level", "Log odds", "corAR1", "q"} <= set(list_headwords())
