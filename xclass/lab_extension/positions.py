"""Where the reader is in each notebook. It is kept in the workbook, so it survives a change of port or browser."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from xclass.lab_extension.contents import build_contents
from xclass.lab_extension.options import STATE_DIRECTORY_NAME


class PositionStore:
    """The scroll positions of the notebooks in `workbook_directory`. A missing or damaged file counts as empty."""

    def __init__(self, workbook_directory: Path) -> None:
        self.workbook_directory = workbook_directory
        self.path = workbook_directory / STATE_DIRECTORY_NAME / "positions.json"

    def read_positions(self) -> dict[str, Any]:
        """Return the position in each notebook by its path, with the most recently read last."""
        with suppress(OSError, ValueError, TypeError):
            return {**json.loads(self.path.read_bytes())}
        return {}

    def write_position(self, notebook_path: str, position: Any) -> None:
        """Record `position`, which only the browser interprets, and make `notebook_path` the most recently read."""
        positions = self.read_positions()
        positions.pop(notebook_path, None)
        with suppress(OSError):  # a lost position is not worth interrupting the reader for
            self.path.parent.mkdir(exist_ok=True)
            self.path.write_text(json.dumps(positions | {notebook_path: position}), encoding="ascii")

    def find_last_read(self) -> str | None:
        """Return the path of the chapter, problem set or solutions that was read last and still exists."""
        contents = build_contents()
        paths = (path for path in reversed(self.read_positions()) if path in contents.labels.keys() - contents.extras)
        return next((path for path in paths if (self.workbook_directory / path).is_file()), None)
