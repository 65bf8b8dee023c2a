"""The terms that the chapters define, from each chapter's glossary.toml."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from xclass.bank.registry import get_chapter_packages


@dataclass(frozen=True)
class Term:
    """A term's `name`, the `section` that teaches it, its `definition` and its synonyms, `also`. Text is Markdown."""

    name: str
    section: str
    definition: str
    also: Sequence[str] = ()


def get_sort_key(name: str) -> str:
    """Return `name` in lower case, without markup."""
    return re.sub(r"[^a-z0-9 ]", "", name.lower().replace("-", " ")).strip() or name


def load_terms() -> list[Term]:
    """Return every chapter's terms, in alphabetical order."""
    sources = (files(package) / "glossary.toml" for package in get_chapter_packages().values())
    entries = (entry for source in sources for entry in tomllib.loads(source.read_text(encoding="utf-8"))["term"])
    return sorted((Term(**entry) for entry in entries), key=lambda term: get_sort_key(term.name))
