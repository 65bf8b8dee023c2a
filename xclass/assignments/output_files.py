"""Writing generated files without losing the files that they replace.

A manifest in each output directory records the digest and the coverage of every file written there. An existing file is
overwritten only if it is unchanged since then and the new file covers as much. Any other is renamed first.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

MANIFEST_NAME = ".xclass-files.json"


@dataclass(frozen=True)
class OutputFile:
    """A file to write.

    Attributes:
        name: Its name in the output directory.
        content: Its bytes.
        purpose: What it is for, in a phrase for the user.
        coverage: How much it holds of each subject, such as a member's answer count for a set.
    """

    name: str
    content: bytes
    purpose: str
    coverage: Mapping[str, int]


@dataclass(frozen=True)
class Backup:
    """An existing file that was renamed from `original_name` to `path`. `reason` is a predicate."""

    original_name: str
    path: Path
    reason: str

    def __str__(self) -> str:
        return f"The existing {self.original_name} {self.reason}, so it is kept as {self.path}."


@dataclass(frozen=True)
class WriteResult:
    """The purpose of each file that is now in place, by path, and the backups that were made."""

    purposes: dict[Path, str]
    backups: list[Backup]


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path`, which holds either its old or its new content if the write is interrupted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_files(directory: Path, files: Sequence[OutputFile]) -> WriteResult:
    """Write `files` to `directory` in order, first renaming each existing file that would otherwise be lost.

    On an OSError, the file that failed and those after it are unchanged, and the message lists the backups so far.
    """
    directory.mkdir(parents=True, exist_ok=True)
    old_manifest = _read_manifest(directory)
    manifest, backups = dict(old_manifest), []
    try:
        try:
            for file in files:
                path = directory / file.name
                if backup := _write_file(path, file, manifest.get(file.name)):
                    backups.append(backup)
                manifest[file.name] = {"sha256": _compute_digest(file.content), "coverage": file.coverage}
        finally:
            if manifest != old_manifest:
                write_atomically(directory / MANIFEST_NAME, json.dumps(manifest).encode())
    except OSError as error:
        advice = "If it is open in Excel or another program, close it and try again."
        message = f"{path} cannot be written ({error.strerror or error}). {advice}"
        raise type(error)(" ".join([message, *map(str, backups)])) from None
    return WriteResult({directory / file.name: file.purpose for file in files}, backups)


def remove_other_files(directory: Path, kept_names: Collection[str]) -> None:
    """Delete each file that `write_files` wrote to `directory`, unless it is in `kept_names` or has been edited."""
    manifest = _read_manifest(directory)
    for path in directory.iterdir():
        entry = None if path.name in kept_names else manifest.get(path.name)
        if entry and entry["sha256"] == _compute_digest(path.read_bytes()):
            path.unlink()


def get_original_name(name: str) -> str:
    """Return the name that the backup called `name` had. Any other name is returned unchanged."""
    return re.sub(r"-earlier-\d+(?=\.\w+$)", "", name)


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_manifest(directory: Path) -> dict[str, Any]:
    """Return the manifest's entries by file name. Without a valid manifest, no existing file can be overwritten."""
    try:
        return {
            name: {"sha256": entry["sha256"], "coverage": {key: int(size) for key, size in entry["coverage"].items()}}
            for name, entry in json.loads((directory / MANIFEST_NAME).read_bytes()).items()
        }
    except FileNotFoundError, ValueError, TypeError, KeyError, AttributeError:
        return {}


def _write_file(path: Path, file: OutputFile, manifest_entry: dict[str, Any] | None) -> Backup | None:
    old_content = path.read_bytes() if path.exists() else None
    if old_content == file.content:
        return None
    reason = None if old_content is None else _find_backup_reason(old_content, file, manifest_entry)
    if not reason:
        write_atomically(path, file.content)
        return None
    candidates = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
    backup_path = next(each for each in candidates if not each.exists() or each.read_bytes() == old_content)
    path.replace(backup_path)
    try:
        write_atomically(path, file.content)
    except BaseException:
        backup_path.replace(path)
        raise
    return Backup(path.name, backup_path, reason)


def _find_backup_reason(old_content: bytes, file: OutputFile, manifest_entry: dict[str, Any] | None) -> str | None:
    """Return why `file` must not overwrite `old_content`, or None if it may."""
    if manifest_entry is None:
        return "is different"
    if manifest_entry["sha256"] != _compute_digest(old_content):
        return "was edited"
    if any(file.coverage.get(key, -1) < size for key, size in manifest_entry["coverage"].items()):
        return "holds something that the new one does not"
    return None
