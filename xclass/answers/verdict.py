"""The result of marking an answer, and the error for an unreadable one."""

from dataclasses import dataclass
from typing import Literal


class AnswerParseError(ValueError):
    """An answer that cannot be read. The message, in Markdown, names the cause and says what to type."""


_HEADINGS = {"correct": "✓ Correct", "incorrect": "✗ Incorrect", "unreadable": "? Not read"}


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result of marking one answer. It is true only if `status` is "correct".

    Attributes:
        status: "unreadable" uses no attempt.
        message: Feedback, in Markdown.
        mistake: The name of the mistake that gives this answer, if there is one.
        read_as: The answer as it was parsed, in Markdown.
        follow_through: Whether the answer is correct only given a wrong earlier answer.
        section: The section that teaches `mistake`.
    """

    status: Literal["correct", "incorrect", "unreadable"]
    message: str
    mistake: str | None = None
    read_as: str = ""
    follow_through: bool = False
    section: str | None = None

    def __bool__(self) -> bool:
        return self.status == "correct"

    def _repr_markdown_(self) -> str:
        echo = f"\n\nRead as {self.read_as}" if self.read_as else ""
        return f"**{_HEADINGS[self.status]}.** {self.message}{echo}"

    def __repr__(self) -> str:
        return f"{self.status}: {self.message}"
