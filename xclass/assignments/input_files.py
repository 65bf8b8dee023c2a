"""Reading the files in the directories and zip archives that a leader gives for grading."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
lazy import zipfile

from xclass.assignments.documents import MAX_DOCUMENT_BYTES, read_document_bytes
from xclass.assignments.output_files import get_original_name

MAX_FILE_COUNT = 10_000
MAX_ARCHIVE_BYTES = 100_000_000  # both compressed and extracted
GRADEBOOK_NAME, REPORT_NAME = "gradebook.csv", "report.html"


@dataclass(frozen=True)
class InputFile:
    """A file's display `name`, and either its `content` or the `error` that follows the name in a message."""

    name: str
    content: bytes = b""
    error: str = ""


def read_input_files(paths: Iterable[Path]) -> Iterator[InputFile]:
    """Yield each file in `paths` once, searching directories and zip archives. Nothing is extracted to disk."""
    found = list(islice(_list_files(paths), MAX_FILE_COUNT + 1))
    file_count = len(found)
    _validate_file_count(file_count)
    for path, raw_name in sorted({path.resolve(): name for path, name in found}.items()):
        name = raw_name.encode(errors="replace").decode()  # a file name need not be valid text
        try:
            is_archive = path.suffix.lower() == ".zip" and path.is_file()
            files = _read_archive(path, name) if is_archive else [InputFile(name, read_document_bytes(path))]
        except ValueError as error:
            files = [InputFile(name, error=str(error))]
        except OSError as error:
            files = [InputFile(name, error=f"cannot be opened: {error.strerror}")]
        file_count += len(files) - 1
        _validate_file_count(file_count)
        yield from files


def _validate_file_count(file_count: int) -> None:
    if file_count > MAX_FILE_COUNT:
        raise ValueError(f"That is more than {MAX_FILE_COUNT:,} files. Give the folder that holds only the hand-ins.")


def _is_ignored(relative_path: PurePath) -> bool:
    """Return whether the file is hidden, or is an output of grading."""
    is_hidden = any(part.startswith(".") and part != ".." for part in relative_path.parts)
    return is_hidden or get_original_name(relative_path.name) in (GRADEBOOK_NAME, REPORT_NAME)


def _list_files(paths: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    """Yield each file with its display name, which is relative to the directory that was given."""
    for path in paths:
        if not path.is_dir():
            yield path, path.name
            continue
        for child in path.rglob("*"):
            relative_path = child.relative_to(path)
            if child.is_file() and not _is_ignored(relative_path):
                yield child, relative_path.as_posix()


def _read_archive(path: Path, name: str) -> list[InputFile]:
    size_error = ValueError(
        f"holds over {MAX_ARCHIVE_BYTES // 10**6} MB or {MAX_FILE_COUNT:,} files, too large for a zip of hand-ins"
    )
    if path.stat().st_size > MAX_ARCHIVE_BYTES:
        raise size_error
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile, NotImplementedError, UnicodeError:
        raise ValueError("is a damaged zip file; ask for it again") from None
    with archive:
        entries = [
            entry
            for entry in archive.infolist()
            if not entry.filename.endswith("/") and not _is_ignored(PurePosixPath(entry.filename))
        ]
        if len(entries) > MAX_FILE_COUNT or sum(entry.file_size for entry in entries) > MAX_ARCHIVE_BYTES:
            raise size_error
        return [_read_entry(archive, entry, f"{name}/{entry.filename}") for entry in entries]


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> InputFile:
    if entry.filename.lower().endswith(".zip"):
        return InputFile(name, error="is a zip file inside another; extract it first")
    # zipfile bounds the output of a read only for these two methods. Bit 0 of the flags marks encryption.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
        return InputFile(name, error="has a password or an unusual compression; extract it first")
    try:
        with archive.open(entry) as file:
            return InputFile(name, file.read(MAX_DOCUMENT_BYTES + 1))
    except zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError:
        return InputFile(name, error="is damaged within the zip file; ask for it again")
