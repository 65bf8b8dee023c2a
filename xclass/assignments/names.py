"""Validation and normalization of member names and set titles."""

import re
import unicodedata
from functools import lru_cache

MAX_NAME_LENGTH = 100
_APOSTROPHES = re.compile("[`\u00b4\u02b9\u02bb\u02bc\u2018\u2019\u201b\u2032\uff07]")
_HYPHENS = re.compile("[\u2010-\u2015\u2212\ufe58\ufe63\uff0d]")
_INVISIBLE_CHARACTERS = re.compile(
    "[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]"
)


def clean_name(name: str) -> str:
    """Return `name` as it is displayed: in NFC, with single spaces. Raise ValueError if it is blank or invalid."""
    cleaned = " ".join(unicodedata.normalize("NFC", str(name)).split())
    has_control_character = any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned)
    if not 1 <= len(cleaned) <= MAX_NAME_LENGTH or has_control_character:
        raise ValueError(f"Give a name, of at most {MAX_NAME_LENGTH} ordinary characters.")
    return cleaned


@lru_cache(maxsize=4096)
def normalize_member_name(name: str) -> str:
    """Return the key that identifies the member called `name`.

    Case, spacing, invisible characters and the forms of apostrophe and hyphen do not affect the key. Accents do.
    """
    text = _HYPHENS.sub("-", _APOSTROPHES.sub("'", _INVISIBLE_CHARACTERS.sub("", clean_name(name))))
    # Three case conversions fold as `str.casefold` does, and the sheet's JavaScript can repeat them.
    return " ".join(unicodedata.normalize("NFKC", text.lower().upper().lower()).split())


def normalize_seed_name(name: str) -> str:
    """Return the form of `name` that seeds a draw. Issued personal numbers depend on this rule, so it is frozen."""
    return clean_name(name).upper().lower()


def get_sort_key(name: str) -> list[str | int]:
    """Return a key that sorts É with E, and "Week 2" before "Week 10"."""
    tokens = re.split(r"(\d+)", unicodedata.normalize("NFD", normalize_member_name(name)))
    return [int(token) if index % 2 else token for index, token in enumerate(tokens)]


def slugify(name: str) -> str:
    """Return a form of `name` that is safe within a file name on every system."""
    return "-".join(re.findall(r"[^\W_]+", normalize_seed_name(name)))[:40] or "x"
