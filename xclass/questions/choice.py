"""Parts with lettered options, and the single choice among them."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from xclass.answers.verdict import AnswerParseError, Verdict
from xclass.formatting import join_words
from xclass.questions.base import Mistake, Part, Shuffler

# A letter with the option's content, as in "(B) 0.37" or "0.37 (B)". This excludes "e ^ 2", "b = 0.37" and "ln(e)".
_LETTER_FIRST = re.compile(
    r"(?i)(?:option |answer:? )?\(?(?P<letter>[a-z])(?:[):,]\s*|\.?\s+|(?-i:(?<=[A-Z]))-)"
    r"(?:[-–—]\s+)?(?P<content>[^\s=≈^*/+<>≤≥].*)"
)
_LETTER_LAST = re.compile(r"(?P<content>.*[^\s,;])[,;]?(?:\s+\(?|\()(?!e)(?P<letter>[A-Za-z])\)?")


def split_words(typed: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", typed.upper()) if word not in ("AND", "ONLY", "OPTION")]


class LetteredPart(Part):
    """A part with options (A), (B) and so on."""

    options: list[str]

    @property
    def letters(self) -> str:
        return ascii_uppercase[: len(self.options)]

    @property
    def lettered_options(self) -> list[str]:
        return [f"**({letter})** {option}" for letter, option in zip(self.letters, self.options, strict=True)]

    @property
    def prompt(self) -> str:
        return "\n\n".join([self.question, *self.lettered_options])

    def arrange_options(self, shuffler: Shuffler) -> None:
        self.options = shuffler.shuffle_items(self.options)

    def has_distinct_answers(self) -> bool:
        return len(set(self.options)) == len(self.options)

    def _get_letter(self, option: str) -> str:
        return self.letters[self.options.index(option)]

    def _get_option(self, letter: str) -> str:
        if len(letter) != 1 or letter not in self.letters:
            raise AnswerParseError(f"The options are {join_words(self.letters)}. {self.how_to_type}")
        return self.options[self.letters.index(letter)]


class Choice(LetteredPart):
    """A single choice. `right` is the correct option, and `wrong` maps each other option to its mistake."""

    kind = "single choice"
    how_to_type = "Choose one option, by its letter."
    fallback_message = "That is not it."

    def __init__(self, question: str, right: str, wrong: Mapping[str, Mistake], hints: Sequence[str]) -> None:
        super().__init__(question, hints)
        self.right, self.wrong = right, dict(wrong)
        self.options = [right, *wrong]

    @property
    def answer(self) -> str:
        return self._get_letter(self.right)

    @property
    def shown_answer(self) -> str:
        return f"({self.answer}) {self.right}"

    @property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        return {mistake: self._get_letter(option) for option, mistake in self.wrong.items()}

    def explain_wrong_answers(self) -> list[str]:
        return sorted(f"**({self._get_letter(option)})** {each.explanation}" for option, each in self.wrong.items())

    def _parse_option(self, typed: str, earlier: Mapping[Part, str]) -> str:
        """Return the option that `typed` selects by its letter, by its content, or by both."""
        letter = "".join(split_words(typed))
        if len(letter) == 1 and letter in self.letters:
            return self._get_option(letter)
        if option := self._find_by_text(typed):
            return option
        match = _LETTER_FIRST.fullmatch(typed.strip()) or _LETTER_LAST.fullmatch(typed.strip())
        if not match or match["letter"].upper() not in self.letters:
            return self._parse_content(typed, earlier)
        option = self._get_option(match["letter"].upper())
        content = re.sub(r"^\(([^()]*)\)$", r"\1", match["content"])
        if option != (self._find_by_text(content) or self._parse_content(content, earlier)):
            raise AnswerParseError(f"The letter and the rest name different options. {self.how_to_type}")
        return option

    def _find_by_text(self, typed: str) -> str | None:
        words = typed.casefold().split()
        return next((option for option in self.options if option.casefold().split() == words), None)

    def _parse_content(self, typed: str, earlier: Mapping[Part, str]) -> str:
        """Return the option that `typed` describes in some way other than by its letter or its exact text."""
        raise AnswerParseError(f"The options are {join_words(self.letters)}. {self.how_to_type}")

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        chosen = self._parse_option(typed, earlier)
        outcome = chosen == self.right or self.wrong.get(chosen, False)
        return self._create_verdict(outcome, f"({self._get_letter(chosen)})", self.fallback_message)
