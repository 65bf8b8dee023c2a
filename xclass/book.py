"""The shipped notebooks: where they are, the order of the chapters, and each chapter's numbered sections."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

NOTEBOOK_DIRECTORIES = ("notebooks", "exercises", "solutions")
EXTENSION_CHAPTERS = frozenset({4, 5, 6, 7, 16})  # beyond the exam's syllabus
_PART_TITLES_BY_FIRST_CHAPTER = {
    1: "Part I: Designs",
    8: "Part II: The rest of the exam",
    17: "Part III: Whole analyses",
}
_PRECEDING_CHAPTERS = {16: 5}  # chapters that are read out of numerical order
_SECTION_HEADING = re.compile(r"^## (?:(\d+\.\d+) )?(.+)", re.MULTILINE)


@dataclass(frozen=True)
class Section:
    """A numbered section of a chapter.

    Attributes:
        number: Such as "12.3".
        title: The heading after the number.
        path: The chapter's notebook, relative to the workbook directory.
        text: The section's Markdown, without its heading.
    """

    number: str
    title: str
    path: str
    text: str

    @property
    def chapter(self) -> int:
        return int(self.number.partition(".")[0])

    @property
    def is_beyond_exam(self) -> bool:
        """Whether its opening lines say so."""
        return "beyond the exam" in self.text[:600]

    @property
    def anchor(self) -> str:
        """The id that JupyterLab and nbconvert give the heading."""
        return f"{self.number} {self.title}".replace(" ", "-")

    @property
    def url(self) -> str:
        """The address of the heading, relative to a notebook in any of `NOTEBOOK_DIRECTORIES`."""
        return f"../{self.path}#{quote(self.anchor)}"

    @property
    def link(self) -> str:
        """A Markdown link to `url`, with the number and the title."""
        return f"[section {self.number}, {self.title}]({self.url})"


def get_source_directory() -> Path:
    """Return the directory of the original notebooks: inside the package in a wheel, and beside it in a checkout."""
    package_directory = Path(__file__).resolve().parent
    return package_directory / "workbook" if (package_directory / "workbook").is_dir() else package_directory.parent


def sort_chapters(numbers: Iterable[int]) -> list[int]:
    """Return the chapter `numbers` in reading order."""
    return sorted(numbers, key=lambda number: (_PRECEDING_CHAPTERS.get(number, number), number))


def get_part_title(chapter: int) -> str:
    """Return the title of the part of the book that has `chapter`, which is at least 1."""
    position = _PRECEDING_CHAPTERS.get(chapter, chapter)
    return _PART_TITLES_BY_FIRST_CHAPTER[max(first for first in _PART_TITLES_BY_FIRST_CHAPTER if first <= position)]


@cache
def load_sections(chapter: int) -> dict[str, Section]:
    """Return the numbered sections of `chapter` by number, in order. A chapter with no notebook has none."""
    sections = {}
    for file in (get_source_directory() / "notebooks").glob(f"{chapter:02}-*.ipynb"):
        cells = json.loads(file.read_bytes())["cells"]
        markdown = "\n\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
        _, *fields = _SECTION_HEADING.split(markdown)
        for number, title, text in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            if number:
                sections[number] = Section(number, title.strip(), f"notebooks/{file.name}", text.strip())
    return sections


def find_section(number: str) -> Section | None:
    """Return the section `number`, such as "12.3", or None if the book has none."""
    chapter = number.partition(".")[0]
    return load_sections(int(chapter)).get(number) if chapter.isdecimal() else None


def get_section(number: str) -> Section:
    """Return the section `number`, which must exist."""
    return load_sections(int(number.partition(".")[0]))[number]
