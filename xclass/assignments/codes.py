"""The assignment code: a set's exercises, settings and title in base 32. docs/formats.md defines the layout."""

import hashlib
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from itertools import batched, groupby

from xclass.assignments.names import clean_name
from xclass.bank.registry import exercises, get_chapter_titles, list_all_ids

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no I, L, O or U
MAX_EXERCISE_COUNT = 100
VARIANT_COUNT = 32**3
_UNTITLED_VERSION, _TITLED_VERSION = "1", "2"
_MAX_CODE_LENGTH = 1200  # 100 exercises that alternate chapters, and a title of 400 bytes
_CHAPTER_MARKER = "Z"  # no exercise tag starts with it
# 32 has order 509 modulo this prime, so the check detects any substitution, and any transposition within 508 digits.
_CHECK_MODULUS = 1019
_EPOCH = date(2020, 1, 1)
_CONFUSABLE_CHARACTERS = str.maketrans("OILU", "011V")
_TO_PYTHON_DIGITS = str.maketrans(ALPHABET, "0123456789ABCDEFGHIJKLMNOPQRSTUV")
_INVALID_CODE = "That is not an assignment code: a character is wrong, missing or out of place. Copy it again."


@dataclass(frozen=True)
class AssignmentSettings:
    """What a code holds besides the title. Every exercise has the one `variant`, unless the numbers are `personal`."""

    ids: tuple[str, ...]
    variant: int
    withheld: bool = False
    personal: bool = False
    due: date | None = None
    minutes: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= len(self.ids) <= MAX_EXERCISE_COUNT:
            raise ValueError(f"A set has 1 to {MAX_EXERCISE_COUNT} exercises, not {len(self.ids)}.")
        if duplicate_ids := [id for id in self.ids if self.ids.count(id) > 1]:
            raise ValueError(f"{duplicate_ids[0]} is in the set twice.")
        if not 0 <= self.variant < VARIANT_COUNT:
            raise ValueError(f"A set's variant is from 0 to {VARIANT_COUNT - 1}, not {self.variant}.")
        if self.due and not 2020 <= self.due.year < 2100:
            raise ValueError(f"The due date has to be in the years 2020 to 2099, not {self.due}.")
        if self.minutes is not None and not 1 <= self.minutes <= 1000:
            raise ValueError(f"A time limit is from 1 to 1000 minutes, not {self.minutes}.")


def _format_base32(number: int, width: int) -> str:
    return "".join(ALPHABET[number >> 5 * index & 31] for index in reversed(range(width)))


def _parse_base32(digits: str) -> int:
    return int(digits.translate(_TO_PYTHON_DIGITS), 32)


def _count_title_digits(byte_count: int) -> int:
    return (8 * byte_count + 4) // 5


@cache
def compute_tag(id: str) -> str:
    """Return three digits that depend on `id` alone, so that no other change to the bank affects them."""
    return _format_base32(int.from_bytes(hashlib.sha256(id.encode()).digest()[:8]) % (31 * 32**2), 3)


@cache
def compute_set_id(settings: AssignmentSettings) -> str:
    """Return the identity of a set: its code with no due date and no title."""
    return encode_assignment(replace(settings, due=None))


def encode_assignment(settings: AssignmentSettings, title: str = "") -> str:
    """Return the code of a set: version 2 if it has a `title`, and otherwise version 1."""
    flags = settings.withheld + 2 * settings.personal + 4 * bool(settings.due) + 8 * bool(settings.minutes)
    body = _TITLED_VERSION if title else _UNTITLED_VERSION
    body += _format_base32(flags, 1) + _format_base32(settings.variant, 3)
    if settings.due:
        body += _format_base32((settings.due - _EPOCH).days, 3)
    if settings.minutes:
        body += _format_base32(settings.minutes, 2)
    if title_bytes := title.encode():
        body += _format_base32(len(title_bytes), 2)
        body += _format_base32(int.from_bytes(title_bytes), _count_title_digits(len(title_bytes)))
    for chapter, ids in groupby(settings.ids, lambda id: int(id[:2])):
        body += _CHAPTER_MARKER + _format_base32(chapter, 1) + "".join(map(compute_tag, ids))
    check_digits = _format_base32((1 - _parse_base32(body + "00")) % _CHECK_MODULUS, 2)
    return "-".join(map("".join, batched(body + check_digits, 5, strict=False)))


def decode_assignment(code: str) -> tuple[AssignmentSettings, str]:
    """Return the settings and the title in `code`. The title of a version-1 code is ""."""
    digits = re.sub(r"[\W_]", "", code).upper().translate(_CONFUSABLE_CHARACTERS)
    if (
        not re.fullmatch(f"[{ALPHABET}]{{12,{_MAX_CODE_LENGTH}}}", digits)
        or _parse_base32(digits) % _CHECK_MODULUS != 1
    ):
        raise ValueError(_INVALID_CODE)
    if digits[0] not in (_UNTITLED_VERSION, _TITLED_VERSION):
        raise ValueError("That code was made by a newer xclass, or is mistyped. Check it, then upgrade.")
    flags = _parse_base32(digits[1])
    due_width, minutes_width = 3 if flags & 4 else 0, 2 if flags & 8 else 0
    match = re.fullmatch(f"..(...)(.{{{due_width}}})(.{{{minutes_width}}})(.+)..", digits)
    if not match or flags > 15:
        raise ValueError(_INVALID_CODE)
    variant, due, minutes, remainder = match.groups()
    title, remainder = _split_title(remainder) if digits[0] == _TITLED_VERSION else ("", remainder)
    if not re.fullmatch("(?:Z.(?:[^Z]..)+)+", remainder):
        raise ValueError(_INVALID_CODE)
    ids = tuple(
        _find_id(_parse_base32(chapter), tag)
        for chapter, tags in re.findall("Z(.)((?:[^Z]..)+)", remainder)
        for tag in re.findall("...", tags)
    )
    settings = AssignmentSettings(
        ids,
        _parse_base32(variant),
        withheld=bool(flags & 1),
        personal=bool(flags & 2),
        due=_EPOCH + timedelta(_parse_base32(due)) if due else None,
        minutes=_parse_base32(minutes) if minutes else None,
    )
    return settings, title


def _split_title(digits: str) -> tuple[str, str]:
    """Return the title at the start of `digits`, and the digits that follow it."""
    byte_count = _parse_base32(digits[:2])
    end = 2 + _count_title_digits(byte_count)
    try:
        return clean_name(_parse_base32(digits[2:end]).to_bytes(byte_count).decode()), digits[end:]
    except ValueError, OverflowError:
        raise ValueError(_INVALID_CODE) from None


def _find_id(chapter: int, tag: str) -> str:
    if chapter in get_chapter_titles():
        for list_ids in (exercises, list_all_ids):  # listing the replaced ids imports the chapter's modules
            for id in list_ids(chapter):
                if compute_tag(id) == tag:
                    return id
    raise ValueError(f"That code has an exercise of chapter {chapter} that this xclass lacks. Upgrade to open it.")
