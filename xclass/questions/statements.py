"""Parts that are composed of true and false claims."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from xclass.answers.verdict import AnswerParseError, Verdict
from xclass.formatting import escape_markdown
from xclass.locale_numbers import MINUS_SIGNS
from xclass.questions.base import Mistake, Part, Shuffler
from xclass.questions.choice import Choice, LetteredPart, split_words

NUMERALS = ("I", "II", "III")
_DASH = f"[-{MINUS_SIGNS}]"


@dataclass(frozen=True)
class Claim:
    """A statement's `text`, whether it is `true`, the `reason`, and the `mistake` of misjudging it."""

    text: str
    true: bool
    reason: str
    mistake: Mistake

    @property
    def explanation(self) -> str:
        return f"{'True' if self.true else 'False'}. {self.reason} (Section {self.mistake.section}.)"


def _format_claim_hints(labelled_claims: Iterable[tuple[str, Claim]]) -> str:
    """Return one hint that gives each claim's feedback under its label."""
    lines = [f"**{label}** {claim.mistake.feedback}" for label, claim in labelled_claims]
    return "\n\n".join(["Take them one at a time.", *lines])


class Statements(Choice):
    """Three claims, numbered I to III, with one of the exam's two lists of options.

    A last hint is added to `hints`, with the feedback of each claim's mistake.
    """

    kind = "three statements"
    OPTION_LISTS: tuple[dict[tuple[int, ...], str], ...] = (
        {(0,): "I only", (1,): "II only", (2,): "III only", (0, 1, 2): "I, II and III"},
        {(): "None of them is true", (0, 1): "I and II only", (0, 2): "I and III only", (1, 2): "II and III only"},
    )
    fallback_message = "At least one of the three is misjudged. Take a hint, and try each on a small example."
    NOT_GIVEN_OPTION = "The answer is not given by (A), (B), (C) or (D)"

    def __init__(self, question: str, claims: Sequence[Claim], hints: Sequence[str]) -> None:
        super().__init__(question, "", {}, hints)
        self.stem, self.claims = question, list(claims)
        self.option_list = self.OPTION_LISTS[0]

    def arrange_options(self, shuffler: Shuffler) -> None:
        self.claims = shuffler.shuffle_items(self.claims)
        true = {i for i, claim in enumerate(self.claims) if claim.true}
        # Each set of true statements is in exactly one list. Using the other makes (E) the key, one time in five.
        with_key, without_key = sorted(
            self.OPTION_LISTS, key=lambda option_list: tuple(sorted(true)) not in option_list
        )
        self.option_list = shuffler.shuffle_items([with_key] * 4 + [without_key])[0]
        self.options = [*self.option_list.values(), self.NOT_GIVEN_OPTION]
        self.right = self._find_option(true)
        numbered = list(zip(NUMERALS, self.claims, strict=True))
        self.question = "\n\n".join([self.stem, *(f"**{numeral}.** {claim.text}" for numeral, claim in numbered)])
        self.explanation = "\n\n".join(f"**{numeral}.** {claim.explanation}" for numeral, claim in numbered)
        self.hints += (_format_claim_hints((f"{numeral}.", claim) for numeral, claim in numbered),)
        # Options (A) to (D) show what was misjudged; a wrong (E) does not.
        for members, option in self.option_list.items():
            if option != self.right:
                misjudged = [self.claims[i].mistake for i in sorted(true ^ set(members))]
                self.wrong[option] = min(misjudged, key=list(self.wrong.values()).count)

    def explain_wrong_answers(self) -> list[str]:
        return []  # `explanation` judges each claim

    def _find_option(self, true: Iterable[int]) -> str:
        return self.option_list.get(tuple(sorted(true)), self.NOT_GIVEN_OPTION)

    def _parse_content(self, typed: str, earlier: Mapping[Part, str]) -> str:
        """Return the option for the typed numerals, or for "all" or "none"."""
        indices = self._parse_numerals(typed)
        return super()._parse_content(typed, earlier) if indices is None else self._find_option(indices)

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        verdict = super()._check_text(typed, earlier)
        # A wrong set of numerals that no option lists selects (E) too, which may be the key.
        true_indices = {index for index, claim in enumerate(self.claims) if claim.true}
        if verdict and self._parse_numerals(typed) not in (None, true_indices):
            return self._create_verdict(False, escape_markdown(typed), self.fallback_message)
        return verdict

    def _parse_numerals(self, typed: str) -> set[int] | None:
        """Return the indices of the claims that `typed` names, or None if it is not a list of numerals."""
        words = split_words(typed)
        words = list(NUMERALS) if words in (["ALL"], ["ALL", "THREE"]) else words
        if words != ["NONE"] and not (words and set(words) <= set(NUMERALS)):
            return None
        if len(set(words)) < len(words) or (words == ["I", "III"] and re.search(rf"{_DASH}|\.\.|…", typed)):
            raise AnswerParseError("Name each true statement once, with commas between: I, II, III.")
        return {index for index, numeral in enumerate(NUMERALS) if numeral in words}


class Multiple(LetteredPart):
    """A multiple selection, in which every true claim must be chosen. Its last hint is as in `Statements`."""

    kind = "multiple selection"
    how_to_type = "Choose every option that applies, by its letter: A, C."

    def __init__(self, question: str, claims: Sequence[Claim], hints: Sequence[str]) -> None:
        super().__init__(question, hints)
        self.claims = {claim.text: claim for claim in claims}
        self.options = [claim.text for claim in claims]
        self.true = {claim.text for claim in claims if claim.true}

    def arrange_options(self, shuffler: Shuffler) -> None:
        super().arrange_options(shuffler)
        self.explanation = "\n\n".join(
            f"**({self._get_letter(o)})** {self.claims[o].explanation}" for o in self.options
        )
        self.hints += (_format_claim_hints((f"({self._get_letter(o)})", self.claims[o]) for o in self.options),)

    def explain_wrong_answers(self) -> list[str]:
        return []  # `explanation` judges each claim

    def _format_answer(self, chosen: Iterable[str]) -> str:
        return ", ".join(sorted(map(self._get_letter, chosen)))

    @property
    def answer(self) -> str:
        return self._format_answer(self.true)

    @property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        return {
            c.mistake: self._format_answer(self.true ^ {text}) for text, c in self.claims.items() if self.true != {text}
        }

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        letters = "".join(split_words(typed))
        if len(set(letters)) < len(letters):
            raise AnswerParseError(f"A letter is there twice. {self.how_to_type}")
        for first, last in re.findall(
            rf"(?<!{_DASH})\b([A-Z]) *(?:{_DASH}+|\.\.+|…) *([A-Z])\b(?!{_DASH})", typed.upper()
        ):
            if ord(last) - ord(first) > 1:
                raise AnswerParseError(f"{first}-{last} could include the letters between. {self.how_to_type}")
        chosen = {self._get_option(letter) for letter in letters or "?"}
        misjudged = [self.claims[option].mistake for option in self.options if option in chosen ^ self.true]
        return self._create_verdict(misjudged[0] if misjudged else True, self._format_answer(chosen))

    def has_distinct_answers(self) -> bool:
        return super().has_distinct_answers() and bool(self.true)
