"""A member's hand-in, and its file."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path

from xclass.assignments.codes import compute_set_id, decode_assignment
from xclass.assignments.documents import (
    get_field,
    get_optional_name,
    get_strings,
    parse_document,
    read_document_bytes,
    serialize_document,
)
from xclass.assignments.names import MAX_NAME_LENGTH, clean_name, normalize_member_name, slugify
from xclass.assignments.output_files import write_atomically


@dataclass(frozen=True)
class Response:
    """The text of each part of one exercise: the last `answers`, and the `first` attempts."""

    id: str
    variant: int
    fingerprint: str
    answers: tuple[str, ...]
    first: tuple[str, ...]


@dataclass(frozen=True)
class Submission:
    """One hand-in. The attributes are the fields that docs/formats.md defines."""

    code: str
    name: str
    saved: datetime
    responses: tuple[Response, ...]
    title: str = ""
    member_id: str = ""
    variant_name: str = ""
    previous_names: tuple[str, ...] = ()
    after_solutions: bool = False

    @classmethod
    def read(cls, path: Path) -> Submission:
        """Read the hand-in at `path`."""
        return cls.parse(read_document_bytes(path))

    @classmethod
    def parse(cls, content: bytes) -> Submission:
        """Parse a hand-in of any version. The message of each ValueError follows the file's name."""
        document = parse_document(content, "hand-in")
        responses = tuple(
            Response(
                get_field(record, "id", str),
                get_field(record, "variant", int),
                get_field(record, "fingerprint", str),
                get_strings(record, "answers"),
                get_strings(record, "first"),
            )
            for record in get_field(document, "exercises", list)
        )
        code, name, saved = (get_field(document, field, str) for field in ("code", "name", "saved"))
        member_id = get_field(document, "member_id", str, "")
        previous_names = get_strings(document, "previous_names", [])
        after_solutions = get_field(document, "after_solutions", bool, False)
        try:
            saved_time = datetime.fromisoformat(saved)
            return cls(
                code,
                clean_name(name),
                saved_time.replace(tzinfo=saved_time.tzinfo or UTC),
                responses,
                get_optional_name(document, "title"),
                member_id,
                get_optional_name(document, "variant_name"),
                tuple(map(clean_name, previous_names)),
                after_solutions,
            )
        except ValueError:
            raise ValueError('is damaged: a name, its "title" or its time "saved" cannot be read') from None

    def serialize(self) -> bytes:
        """Return the content of the hand-in's file."""
        fields = asdict(self) | {"saved": self.saved.isoformat()}
        fields["exercises"] = fields.pop("responses")
        return serialize_document("hand-in", **fields)

    @cached_property
    def member_key(self) -> str:
        """The normalized form of `name`."""
        return normalize_member_name(self.name)

    @cached_property
    def answers_by_part(self) -> dict[tuple[str, str, int], str]:
        """The answers that are not blank, by exercise id, question fingerprint and part index."""
        return {
            (response.id, response.fingerprint, index): answer.strip()
            for response in self.responses
            for index, answer in enumerate(response.answers)
            if answer.strip()
        }

    def write(self, directory: Path) -> Path:
        """Save the hand-in in `directory`, and return its path.

        It replaces the member's latest file for the set only if no answer is lost, and otherwise gets a numbered name.
        If the answers are unchanged, so is the time saved.
        """
        paths = self._generate_paths(directory)
        latest_path = unused_path = next(paths)
        while unused_path.exists():
            latest_path, unused_path = unused_path, next(paths)
        path, submission = unused_path, self
        try:
            previous = Submission.read(latest_path)
        except ValueError:
            pass  # There is no file yet, or it is damaged and must stay.
        else:
            if previous.answers_by_part == self.answers_by_part:
                path = latest_path
                submission = replace(self, saved=previous.saved, after_solutions=previous.after_solutions)
            elif self._can_replace(previous):
                path = latest_path
        write_atomically(path, submission.serialize())
        return path

    def _can_replace(self, previous: Submission) -> bool:
        """Return whether every part that `previous` answers is still answered, under the same conditions."""
        has_every_answer = previous.answers_by_part.keys() <= self.answers_by_part.keys()
        return has_every_answer and previous.after_solutions == self.after_solutions

    def _generate_paths(self, directory: Path) -> Iterator[Path]:
        set_id = compute_set_id(decode_assignment(self.code)[0])
        digest = hashlib.sha256(f"{set_id}/{self.member_key}/{self.member_id}".encode()).hexdigest()[:8]
        stem = "-".join(
            [
                "hand-in",
                *(slugify(text) for text in (self.member_key[:MAX_NAME_LENGTH] or "x", self.title) if text),
                digest,
            ]
        )
        yield directory / f"{stem}.json"
        for number in count(2):
            yield directory / f"{stem}-{number}.json"
