"""Parsing a list of members as it is pasted from a spreadsheet or an email."""

import re
from collections.abc import Iterable, Iterator

from xclass.assignments.names import clean_name, normalize_member_name

_EMAIL_ADDRESS = re.compile(r"[<(]?[^\s<>(),;@]+@[^\s<>(),;@]+[>)]?")
_LIST_MARKER = re.compile(r"^\s*(?:\d+[.)]|[-*•])\s+")
_DESIGNATION = re.compile(r",\s*(?:ACAS|FCAS|ASA|FSA|MAAA|CERA|CPCU|CSPA|PhD|Ph\.D\.)(?!\w)")
_GENERATION_SUFFIX = re.compile(r",\s*((?:Jr|Sr|II|III|IV)\b)")
_WORD_PAIR = re.compile(r"([^\s,;@]+), *([^\s,;@]+)")
# The headings of the columns that hold a name, in the order in which their cells are joined.
_NAME_HEADINGS = (
    re.compile(r"(?:first|given) ?(?:name)?|forename"),
    re.compile(r"(?:last|family) ?(?:name)?|surname"),
    re.compile(r"(?:(?:full|member|student|candidate) )?names?|members?|students?|candidates?|roster"),
)


def parse_roster(texts: Iterable[str]) -> list[str]:
    """Return each member in `texts` once, given name first.

    A text has a member on each line, or several between commas or semicolons. Tabs separate a spreadsheet's columns.
    Headings, row numbers, email addresses and designations are dropped.
    """
    return deduplicate_names(name for text in texts for name in _parse_text(text) if name.strip())


def parse_whole_roster(texts: Iterable[str]) -> list[str]:
    """Return `parse_roster(texts)`. Raises ValueError if all that is given is two words with a comma between them."""
    texts = [text.strip() for text in texts if text.strip()]
    if len(texts) == 1 and (pair := _WORD_PAIR.fullmatch(_DESIGNATION.sub("", texts[0]))):
        raise ValueError(
            f"{texts[0]} could be one member or two. Type {pair[2]} {pair[1]} for one, or {pair[1]}; {pair[2]} for two."
        )
    return parse_roster(texts)


def deduplicate_names(names: Iterable[str]) -> list[str]:
    """Return `names` without repeats of a member, whose last spelling is kept."""
    return list({normalize_member_name(name): clean_name(name) for name in names}.values())


def _parse_text(text: str) -> Iterator[str]:
    text = _GENERATION_SUFFIX.sub(r" \1", _DESIGNATION.sub("", _EMAIL_ADDRESS.sub("", text.replace('"', ""))))
    entries = list(_list_entries([_LIST_MARKER.sub("", line) for line in text.splitlines()]))
    piece_lists = [[piece.strip() for piece in entry.split(",") if piece.strip()] for entry in entries]
    # "De Luca, Mary Ann" is one member only in a list that has another such as "Lee, Ann".
    is_surname_first = any(len(pieces) == 2 and not all(" " in each for each in pieces) for pieces in piece_lists)
    for pieces in piece_lists:
        yield from [" ".join(reversed(pieces))] if is_surname_first and len(pieces) == 2 else pieces


def _list_entries(lines: list[str]) -> Iterator[str]:
    """Yield the text of each spreadsheet row's name columns, and each semicolon-separated piece of the other lines."""
    rows = [[cell for cell in line.split("\t") if re.search(r"[^\W\d_]", cell)] for line in lines]
    first_cells = [row[0] for row in rows if len(row) > 1]
    has_full_names = 2 * sum(" " in cell.strip() for cell in first_cells) > len(first_cells)
    name_indices: list[int] = []
    for line, row in zip(lines, rows, strict=True):
        cells = re.split(r"[\t;,]", line)
        if heading_indices := _find_name_columns(cells):
            name_indices, delimiter = heading_indices, next((each for each in "\t;," if each in line), "\t")
        elif name_indices and delimiter in line:
            cells = line.split(delimiter)
            yield " ".join(cells[index] for index in name_indices if index < len(cells))
        elif len(row) < 2:
            yield from "".join(row).split(";")
        elif sum(map(bool, rows)) == 1 and (len(row) > 2 or all(" " in cell.strip() for cell in row)):
            yield from row  # a single row of names
        else:
            yield row[0] if has_full_names else " ".join(row[:2])


def _find_name_columns(cells: list[str]) -> list[int]:
    """Return the indices of the given name and the surname, or of the full name. Empty unless `cells` are headings."""
    headings = [cell.strip(" :").lower().replace("_", " ") for cell in cells]
    given, surname, full = (
        [index for index, heading in enumerate(headings) if pattern.fullmatch(heading)][:1]
        for pattern in _NAME_HEADINGS
    )
    return (given or full) + surname if surname else full or given
