"""What every part of an exercise has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Protocol

from xclass.answers.verdict import AnswerParseError, Verdict

MAX_ANSWER_LENGTH = 500


@dataclass(frozen=True)
class Mistake:
    """A common mistake: its `name`, `feedback` that does not reveal the key, and the `section` that teaches it.

    `reason` says why one answer of one variant is wrong. Only the solution shows it, so it may reveal the key.
    """

    name: str
    feedback: str
    section: str
    reason: str = field(default="", compare=False)

    def with_reason(self, reason: str) -> Mistake:
        """Return an equal mistake that has `reason`."""
        return replace(self, reason=reason)

    @property
    def explanation(self) -> str:
        return self.reason or f"Mistake: {self.name}."

    @property
    def message(self) -> str:
        return f"{self.feedback} See section {self.section}."


class Shuffler(Protocol):
    """The part of `SeededRandom` that ordering options needs."""

    def shuffle_items[T](self, items: Iterable[T]) -> list[T]: ...


class Part(ABC):
    """One question with one answer, which always has a typed form.

    `question` and `hints` are Markdown. `kind` names the subclass for learners, and `how_to_type` describes the typed
    form.
    """

    kind: ClassVar[str]
    how_to_type: str
    explanation = ""  # shown with a right answer, and in the solution

    def __init__(self, question: str, hints: Sequence[str]) -> None:
        self.question = question
        self.hints = (hints,) if isinstance(hints, str) else tuple(hints)

    @property
    def prompt(self) -> str:
        """The question with everything needed to answer it in writing."""
        return self.question

    @property
    @abstractmethod
    def answer(self) -> str:
        """The right answer, as a learner would type it."""

    @property
    def shown_answer(self) -> str:
        return self.answer

    @property
    @abstractmethod
    def answers_by_mistake(self) -> dict[Mistake, str]:
        """Each mistake, with the answer that it gives."""

    @property
    def mistakes(self) -> dict[str, str]:
        return {mistake.name: typed for mistake, typed in self.answers_by_mistake.items()}

    def explain_wrong_answers(self) -> list[str]:
        """Return a line of Markdown for each wrong answer that the solution accounts for."""
        return [
            f"{self._format_wrong_answer(typed)} &ensp;{mistake.explanation}"
            for mistake, typed in self.answers_by_mistake.items()
        ]

    def _format_wrong_answer(self, typed: str) -> str:
        return f"`{typed}`"

    def check(self, typed: object, earlier: Mapping[Part, str] | None = None) -> Verdict:
        """Mark `typed`. `earlier` maps the exercise's other parts to their typed answers, for carried values."""
        text = "" if typed is None else str(typed)
        try:
            if len(text) > MAX_ANSWER_LENGTH:
                raise AnswerParseError(f"That is longer than {MAX_ANSWER_LENGTH} characters. {self.how_to_type}")
            if not text.strip():
                raise AnswerParseError(f"There is no answer yet. {self.how_to_type}")
            return self._check_text(text, earlier or {})
        except AnswerParseError as error:
            return Verdict("unreadable", str(error))

    @abstractmethod
    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        """Mark non-empty text, or raise `AnswerParseError`."""

    def arrange_options(self, shuffler: Shuffler) -> None:  # noqa: B027
        """Put the options, if there are any, in this variant's order."""

    def has_distinct_answers(self) -> bool:
        """Return False if a mistake's answer could be confused with the key or with another mistake's.

        The draw is then rejected, so changing the result for any released exercise changes its questions.
        """
        return all(self.check(typed).mistake == name for name, typed in self.mistakes.items())

    def _create_verdict(
        self, outcome: bool | Mistake, read_as: str, fallback_message: str = "That is not it."
    ) -> Verdict:
        if isinstance(outcome, Mistake):
            return Verdict("incorrect", outcome.message, outcome.name, read_as, section=outcome.section)
        if outcome:
            return Verdict("correct", self.explanation or "That is right.", read_as=read_as)
        return Verdict("incorrect", fallback_message, read_as=read_as)

    def __repr__(self) -> str:
        return f"<{self.kind}: {self.question}>"
