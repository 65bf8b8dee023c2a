"""The glossary page."""

import re
import unicodedata
from itertools import groupby

from xclass.bank.glossary import get_sort_key, load_terms
from xclass.book import get_section
from xclass.formatting import MarkdownText


def _get_entry_key(name: str) -> str:
    """Return the sort key of `name`, with an accented letter sorted as its base letter."""
    return get_sort_key(unicodedata.normalize("NFKD", name))


def _capitalize_synonym(name: str) -> str:
    """Return `name` with a capital, unless it is a symbol or an identifier such as q, gls or corAR1."""
    return name[0].upper() + name[1:] if len(name) > 3 and re.match(r"[a-z]+\b", name) else name


class Glossary(MarkdownText):
    """Every term and synonym under its initial, with a link to the section that teaches it."""

    def __init__(self) -> None:
        terms, entries = load_terms(), {}
        for term in terms:
            link = f"[Section {term.section}]({get_section(term.section).url})"
            synonyms = f" Also: {'; '.join(term.also)}." if term.also else ""
            entries[_get_entry_key(term.name)] = f"**{term.name}.** {term.definition}{synonyms} {link}"
            for name in term.also:
                # A synonym that sorts beside its term needs no entry of its own.
                if get_sort_key(name)[:4] != get_sort_key(term.name)[:4]:
                    entries.setdefault(
                        _get_entry_key(name), f"**{_capitalize_synonym(name)}.** See *{term.name}*. {link}"
                    )
        blocks = []
        for initial, keys in groupby(sorted(entries), lambda key: key[0].upper() if key[0].isalpha() else "Symbols"):
            blocks += [f"## {initial}", *(entries[key] for key in keys)]
        super().__init__("\n\n".join(blocks))
