"""Reading the intact events of a damaged store.

SQLite refuses a whole file whose header, schema or interior pages are damaged, and Python's sqlite3 module does not
include SQLite's recovery extension. So each table leaf page is decoded separately, following SQLite's file format.
"""

import struct
from contextlib import suppress
from dataclasses import fields
from typing import Any

from xclass.progress.store import DamagedStoreError, Event, Store

_DEFAULT_PAGE_SIZE = 4096
_TABLE_LEAF_PAGE = 0x0D
_INTEGER_SIZES = (0, 1, 2, 3, 4, 6, 8)  # in bytes, by serial type
_MAX_TIME = 2**35  # a Unix time in the year 3058
_FIELD_TYPES: dict[str, Any] = {each.name: each.type for each in fields(Event)}


def read_intact_events(store: Store) -> tuple[list[Event], bool]:
    """Return the events that can be read from `store`, and whether it is damaged.

    Raises:
        StoreError: The file cannot be read for another reason, or is damaged and has no intact event.
    """
    try:
        store.verify_integrity()
    except DamagedStoreError:
        if events := salvage_events(store.path.read_bytes()):
            return events, True
        raise
    return store.read_events(), False


def salvage_events(data: bytes) -> list[Event]:
    """Return the intact events in `data`, the content of a store of any format version, oldest first."""
    page_size = int.from_bytes(data[16:18])
    if not data.startswith(b"SQLite format 3\0") or page_size < 512 or page_size.bit_count() != 1:
        page_size = _DEFAULT_PAGE_SIZE
    pages = [data[start : start + page_size] for start in range(0, len(data), page_size)]
    rows = []
    for page in pages[1:]:  # the first page holds only the schema
        if page[0] != _TABLE_LEAF_PAGE:
            continue
        cell_count = int.from_bytes(page[3:5])
        for pointer in range(8, min(8 + 2 * cell_count, len(page)), 2):
            with suppress(ValueError, IndexError, struct.error):
                row_id, payload = _read_cell(page, int.from_bytes(page[pointer : pointer + 2]), pages)
                rows.append((row_id, _create_event(_decode_record(payload))))
    rows.sort(key=lambda row: (row[1].time, row[0]))
    return list({event.uid: event for _, event in rows}.values())  # a freed page can hold a second copy


def _read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Return the variable-length integer at `offset`, and the offset that follows it."""
    value = 0
    for index in range(offset, offset + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    raise ValueError("varint is too long for a size, row id or serial type")


def _read_cell(page: bytes, offset: int, pages: list[bytes]) -> tuple[int, bytes]:
    """Return the row id and payload of the cell at `offset` in `page`, following overflow links into `pages`."""
    payload_size, offset = _read_varint(page, offset)
    row_id, offset = _read_varint(page, offset)
    page_size = len(pages[0])
    max_local_size, min_local_size = page_size - 35, (page_size - 12) * 32 // 255 - 23
    if payload_size <= max_local_size:
        return row_id, page[offset : offset + payload_size]
    local_size = min_local_size + (payload_size - min_local_size) % (page_size - 4)
    end = offset + (local_size if local_size <= max_local_size else min_local_size)
    payload, page_number = bytearray(page[offset:end]), int.from_bytes(page[end : end + 4])
    visited = set()
    while page_number and page_number not in visited:
        visited.add(page_number)
        overflow_page = pages[page_number - 1]
        payload += overflow_page[4:]
        page_number = int.from_bytes(overflow_page[:4])
    return row_id, bytes(payload[:payload_size])


def _decode_record(payload: bytes) -> list[Any]:
    """Return the column values of a record. Raise ValueError if their sizes do not add up to the payload's."""
    header_size, header_offset = _read_varint(payload, 0)
    values: list[Any] = []
    offset = header_size
    while header_offset < header_size:
        serial_type, header_offset = _read_varint(payload, header_offset)
        size = 0
        if serial_type == 0:
            values.append(None)
        elif serial_type <= 6:
            size = _INTEGER_SIZES[serial_type]
            values.append(int.from_bytes(payload[offset : offset + size], signed=True))
        elif serial_type == 7:
            size = 8
            values.extend(struct.unpack_from(">d", payload, offset))
        elif serial_type in (8, 9):
            values.append(serial_type - 8)
        elif serial_type >= 13 and serial_type % 2:
            size = (serial_type - 13) // 2
            values.append(payload[offset : offset + size].decode())
        else:
            raise ValueError(f"no column has serial type {serial_type}")
        offset += size
    if offset != len(payload):
        raise ValueError("record size differs from payload size")
    return values


def _create_event(values: list[Any]) -> Event:
    """Return the event with the field values `values`. Raise ValueError if any is invalid."""
    if len(values) == len(_FIELD_TYPES) - 1:
        values = [*values, ""]  # version 1 has no scope
    row = dict(zip(_FIELD_TYPES, values, strict=True))
    if isinstance(row["time"], int):  # SQLite stores a whole REAL as an integer
        row["time"] = float(row["time"])
    if not all(isinstance(value, _FIELD_TYPES[name]) for name, value in row.items()):
        raise ValueError("a column has the wrong type")
    if any("\0" in value for value in values if isinstance(value, str)) or not 0 <= row["time"] < _MAX_TIME:
        raise ValueError("a column has been overwritten")
    return Event(**row)
