"""Replaced exercises and editions of claims, in a temporary chapter."""

import sys

import pytest

import xclass as xc
from xclass.bank import chapters, claims, registry

EXERCISES = """
from xclass.bank.claims import compose_three_statements
from xclass.bank.registry import register_exercise

def write_problem(draw):
    return compose_three_statements(draw, "99")

register_exercise("99-first", "First", "B1", 1, section="99.1")(write_problem)
register_exercise("99-third", "Third", "B1", 1, section="99.1", replaces="99-second", edition=3)(write_problem)
register_exercise("99-second", "Second", "B1", 1, section="99.1", replaces="99-first", edition=2)(write_problem)
register_exercise("99-other", "Other", "B1", 1, section="99.1", booklet=True)(write_problem)
"""


def format_idea(name, fields=""):
    entries = [f'{truth} = [{{ text = "{name} {truth}.", reason = "Why."{fields} }}]' for truth in ("true", "false")]
    return "\n".join(["[[idea]]", f'mistake = "{name}"', 'feedback = "Look."', 'section = "99.1"', *entries, ""])


def clear_caches():
    registry.get_chapter_packages.cache_clear()
    registry._draw_exercise.cache_clear()
    claims.load_claims.cache_clear()


@pytest.fixture
def chapter_directory(tmp_path, monkeypatch):
    directory = tmp_path / "c99_temporary"
    directory.mkdir()
    (directory / "__init__.py").write_text('TITLE = "Temporary"\nEXERCISE_IDS = ("99-third", "99-other")\n')
    (directory / "statements.py").write_text(EXERCISES)
    (directory / "claims.toml").write_text("".join(map(format_idea, "abcd")))
    monkeypatch.setattr(chapters, "__path__", [*chapters.__path__, str(tmp_path)])
    clear_caches()
    yield directory
    for table, prefix in [
        (sys.modules, f"{chapters.__name__}.c99"),
        (registry._TEMPLATES, "99-"),
        (registry._REPLACEMENT_IDS, "99-"),
    ]:
        for name in [name for name in table if name.startswith(prefix)]:
            del table[name]
    registry._import_topic_modules.cache_clear()
    clear_caches()


def test_a_replaced_exercise_is_unlisted_but_still_marks(chapter_directory):
    assert xc.check("99-first", xc.exercise("99-first", 2).parts[0].answer, variant=2)
    assert xc.exercises(99) == [each.id for each in registry.list_templates(99)] == ["99-third", "99-other"]
    assert registry.list_all_ids(99) == ["99-third", "99-other", "99-first", "99-second"]
    assert "99-first" not in registry.list_all_ids(1)
    assert [each.booklet for each in registry.list_templates(99)] == [False, True]


def test_the_current_id_follows_a_chain(chapter_directory):
    assert [registry.get_current_id(id) for id in ("99-first", "99-second", "99-third")] == ["99-third"] * 3
    for id in ("99-other", "99-unknown", "98-unknown", "unknown", ""):
        assert registry.get_current_id(id) == id


def test_listed_ids_import_no_exercise_module(chapter_directory):
    assert registry.get_current_id("99-other") in xc.exercises()
    assert f"{chapters.__name__}.c99_temporary.statements" not in sys.modules


@pytest.mark.parametrize(
    ("id", "replaces", "cause"),
    [("99-new", "99-new", "another"), ("99-new", "01-icc", "same chapter"), ("99-new", "99-first", "already replaced")],
)
def test_an_invalid_replacement_is_rejected(chapter_directory, id, replaces, cause):
    registry.list_all_ids(99)
    with pytest.raises(ValueError, match=cause):
        registry.register_exercise(id, "New", "B1", 1, section="99.1", replaces=replaces)(print)


def test_a_later_edition_alters_no_earlier_draw(chapter_directory):
    def list_questions(id):
        return [xc.exercise(id, variant).question for variant in range(30)]

    released = list_questions("99-first")
    ideas = [format_idea("new", ", added = 2"), format_idea("a", ", withdrawn = 3"), *map(format_idea, "bcd")]
    (chapter_directory / "claims.toml").write_text("".join(ideas))
    clear_caches()
    assert list_questions("99-first") == released
    texts = ["".join(list_questions(id)) for id in ("99-first", "99-second", "99-third")]
    assert [("new true" in text, "a true" in text) for text in texts] == [(False, True), (True, True), (True, False)]
    assert {claim.mistake.name for claim in claims.load_claims(99)} == {"new", "b", "c", "d"}


def test_every_registered_exercise_is_either_listed_or_replaced():
    assert sorted(registry.list_all_ids()) == sorted(registry._TEMPLATES)
    assert {registry.get_current_id(id) for id in registry._TEMPLATES} == set(xc.exercises())
