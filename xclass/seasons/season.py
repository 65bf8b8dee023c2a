"""What a season's directory remembers, and its file. docs/formats.md defines the fields."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from pathlib import Path

from xclass.assignments.assignment import Assignment, find_assignments
from xclass.assignments.codes import decode_assignment
from xclass.assignments.documents import (
    MAX_DOCUMENT_BYTES,
    get_field,
    get_strings,
    parse_document,
    read_document_bytes,
    serialize_document,
)
from xclass.assignments.name_decisions import NameDecision
from xclass.assignments.names import normalize_member_name
from xclass.assignments.output_files import write_atomically
from xclass.assignments.overrules import Overrule
from xclass.seasons.roster_text import deduplicate_names

SEASON_FILE_NAME = "season.json"
INBOX_NAME = "inbox"


@dataclass(frozen=True)
class SeasonWeek:
    """A week's `number`, counted from 1, its set, and the numbers of the sections to read first."""

    number: int
    assignment: Assignment
    reading: tuple[str, ...]


@dataclass
class Season:
    """The season in `directory`. `roster` has the enrolled names; anyone who hands in is a member too."""

    directory: Path
    exam_date: date
    weeks: list[SeasonWeek]
    roster: list[str]
    name_decisions: list[NameDecision] = field(default_factory=list)
    overrules: list[Overrule] = field(default_factory=list)

    def get_week(self, number: int) -> SeasonWeek:
        if not 1 <= number <= len(self.weeks):
            raise ValueError(f"The season has weeks 1 to {len(self.weeks)}, not {number}.")
        return self.weeks[number - 1]

    def get_week_directory(self, week: SeasonWeek) -> Path:
        return self.directory / f"week-{week.number:02}"

    def edit_roster(self, added_names: Iterable[str], removed_names: Iterable[str]) -> None:
        """Remove `removed_names` from `roster`, under any spelling, and then add `added_names`."""
        removed_keys = set(map(normalize_member_name, removed_names))
        kept_names = [name for name in self.roster if normalize_member_name(name) not in removed_keys]
        self.roster = deduplicate_names([*kept_names, *added_names])

    def write_file(self) -> None:
        content = serialize_document(
            "season",
            exam_date=self.exam_date.isoformat(),
            weeks=[{"code": week.assignment.code, "reading": week.reading} for week in self.weeks],
            roster=self.roster,
            name_decisions=list(map(asdict, self.name_decisions)),
            overrules=list(map(asdict, self.overrules)),
        )
        if len(content) > MAX_DOCUMENT_BYTES:  # `load_season` would refuse it
            raise ValueError(f"{SEASON_FILE_NAME} would exceed {MAX_DOCUMENT_BYTES:,} bytes, so nothing was changed.")
        write_atomically(self.directory / SEASON_FILE_NAME, content)


def load_season(directory: Path) -> Season:
    """Return the season in `directory`. A set that was assigned again in its week's directory has its new due date."""
    path = directory / SEASON_FILE_NAME
    if not path.exists():
        raise ValueError(f"There is no season in {directory.resolve()}. Check the folder, or make the season first.")
    try:
        document = parse_document(read_document_bytes(path), "season")
        weeks = [
            SeasonWeek(
                number, Assignment(*decode_assignment(get_field(each, "code", str))), get_strings(each, "reading")
            )
            for number, each in enumerate(get_field(document, "weeks", list), 1)
        ]
        season = Season(
            directory,
            date.fromisoformat(get_field(document, "exam_date", str)),
            weeks,
            deduplicate_names(get_strings(document, "roster")),
            [_parse_record(NameDecision, each) for each in get_field(document, "name_decisions", list)],
            [_parse_record(Overrule, each) for each in get_field(document, "overrules", list)],
        )
    except ValueError as error:
        raise ValueError(f"{path} cannot be opened ({error}). Restore it from a backup.") from None
    reissued = {each.set_id: each for each in find_assignments(map(season.get_week_directory, weeks))}
    season.weeks = [replace(each, assignment=reissued.get(each.assignment.set_id, each.assignment)) for each in weeks]
    return season


def _parse_record[T](record_class: type[T], record: object) -> T:
    return record_class(*(get_field(record, name, kind) for name, kind in record_class.__annotations__.items()))
