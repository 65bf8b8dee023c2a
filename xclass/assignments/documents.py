"""The JSON envelope that assignment files and hand-ins share."""

import json
from pathlib import Path
from typing import Any

from xclass.assignments.names import clean_name

FORMAT_VERSION = 2
MAX_DOCUMENT_BYTES = 1_000_000


def read_document_bytes(path: Path) -> bytes:
    """Return the content of `path`, cut one byte past `MAX_DOCUMENT_BYTES` so that a huge file is refused quickly."""
    if not path.is_file():
        raise ValueError("does not exist")
    with path.open("rb") as file:
        return file.read(MAX_DOCUMENT_BYTES + 1)


def parse_document(content: bytes, kind: str) -> dict[str, Any]:
    """Parse `content` as a document of `kind` ("assignment" or "hand-in").

    The message of each ValueError is a predicate, to follow the file's name.
    """
    if len(content) > MAX_DOCUMENT_BYTES:
        raise ValueError(f"is over {MAX_DOCUMENT_BYTES // 10**6} MB, too large for an xclass {kind}")
    try:
        document = json.loads(content)
    except ValueError, RecursionError:
        if not content.strip():
            raise ValueError("is empty") from None
        if content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{"):
            raise ValueError("is cut short or damaged; ask for it again, as an attachment") from None
        document = None
    if not isinstance(document, dict) or document.get("format") != f"xclass {kind}":
        raise ValueError(f"is not an xclass {kind} file")
    if get_field(document, "version", int) > FORMAT_VERSION:
        raise ValueError("was written by a newer xclass; upgrade to open it")
    return document


def serialize_document(kind: str, **fields: Any) -> bytes:
    """Return a document of `kind` in ASCII, so that no mail program or editor can change an accent."""
    return json.dumps({"format": f"xclass {kind}", "version": FORMAT_VERSION, **fields}, indent=1).encode() + b"\n"


def get_field[T](record: Any, name: str, expected_type: type[T], default: T | None = None) -> T:
    """Return `record[name]`, which must have `expected_type`. The field is optional if it has a `default`."""
    value = record.get(name, default) if isinstance(record, dict) else None
    if type(value) is not expected_type:
        raise ValueError(f'is damaged: "{name}" is missing or has the wrong type')
    return value


def get_strings(record: Any, name: str, default: list[str] | None = None) -> tuple[str, ...]:
    """Return the list of strings `record[name]`, with any lone surrogate replaced."""
    strings = (get_field({name: item}, name, str) for item in get_field(record, name, list, default))
    return tuple(string.encode(errors="replace").decode() for string in strings)


def get_optional_name(document: dict[str, Any], name: str) -> str:
    """Return the cleaned name or title `document[name]`, or "" if it is absent or empty."""
    return clean_name(document[name]) if document.get(name) else ""
