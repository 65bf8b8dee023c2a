"""A part whose options are the exam's five ranges of a number."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice, pairwise
from typing import Any

from xclass.answers.comparison import matches_key
from xclass.answers.intervals import parse_interval
from xclass.answers.normalizer import normalize_input
from xclass.answers.reader import parse_answer
from xclass.answers.verdict import AnswerParseError, Verdict
from xclass.formatting import format_number
from xclass.questions.base import Mistake, Part, Shuffler
from xclass.questions.carrying import Rule
from xclass.questions.choice import Choice
from xclass.questions.number import FOLLOW_THROUGH_MESSAGE, Number, SoundMethods


class Range(Choice, SoundMethods):
    """The exam's five ranges, positioned around `key` so that no mistake's value is in the key's range.

    See `SoundMethods` for `follows`, `rule` and `alternatives`. A range that contains a sound value is accepted.
    None of those three affects the ranges, so adding them alters no draw. If `single_option` is true, a draw is
    rejected unless every sound value is in the key's range, so that only one option is ever right.

    `remark` is the feedback on a wrong range that no mistake reaches. It must not reveal the key.

    An open-ended range can contain the key only if no mistake is on its side. In such a draw the eligible end ranges
    have a total weight of `end_weight`, and each of the three inner ranges has weight 1. Changing it alters draws.
    """

    kind = "answer range"

    def __init__(
        self,
        question: str,
        key: Any,
        mistakes: Mapping[Mistake, Any],
        hints: Sequence[str],
        follows: Sequence[Number] = (),
        rule: Rule | None = None,
        alternatives: Iterable[Any] = (),
        single_option: bool = False,
        remark: str = "",
        end_weight: int = 2,
    ) -> None:
        super().__init__(question, "", {}, hints)
        SoundMethods.__init__(self, float(key), alternatives, follows, rule)
        self.values = {mistake: float(value) for mistake, value in mistakes.items()}
        self.edges: list[Fraction] = []
        self.single_option, self.remark, self.end_weight = single_option, remark, end_weight
        self.fallback_message = " ".join(
            ["The answer is not in that range.", *([remark] if remark else self.hints[:1])]
        )

    def arrange_options(self, shuffler: Shuffler) -> None:
        """Choose four edges so that the key's range contains no mistake. `edges` stays empty if that is impossible."""
        below, above = (any(side * (v - self.key) > 0 for v in self.values.values()) for side in (-1, 1))
        ends = [] if below and above else [4 if below else 0, 0 if above else 4]
        key_indexes = shuffler.shuffle_items([1, 2, 3, *islice(cycle(ends), self.end_weight)])
        size = abs(self.key)
        decade = Fraction(10) ** math.floor(math.log10(size or 1))
        # Widest first; narrow enough that no edge changes sign, wide enough that rounding cannot cross one.
        cells = []
        for step in (decade * percent / 100 for percent in (200, 100, 50, 20, 10, 5, 4, 2)):
            for shift in (0, step / 2):
                low = math.floor((self.key - shift) / step) * step + shift
                has_margin = min(self.key - low, low + step - self.key) > size / 70
                excludes_mistakes = all(
                    not low - size / 150 <= v <= low + step + size / 150 for v in self.values.values()
                )
                if step <= size / 5 and has_margin and excludes_mistakes:
                    cells.append((low, step))
        layouts = [
            [low + (i + 1 - key_index) * step for i in range(4)] for key_index in key_indexes for low, step in cells
        ]
        if layouts:
            # A key below 1 may be a correlation or a probability, for which "At least 1" would be no option.
            self._set_edges(min(layouts, key=lambda edges: size < 1 <= max(map(abs, edges))))

    def _set_edges(self, edges: list[Fraction]) -> None:
        self.edges = edges
        between = [
            f"At least {format_number(low)}, but less than {format_number(high)}" for low, high in pairwise(edges)
        ]
        self.options = [f"Less than {format_number(edges[0])}", *between, f"At least {format_number(edges[-1])}"]
        self.right = self._find_option(self.key)
        for mistake, value in self.values.items():
            self.wrong.setdefault(self._find_option(value), mistake)

    def _find_option(self, value: float | Fraction) -> str:
        return self.options[bisect_right(self.edges, value)]

    def _parse_content(self, typed: str, earlier: Mapping[Part, str]) -> str:
        """Return the option that has the typed bounds, or that contains the typed number."""
        if not any(character.isnumeric() for character in typed):
            return super()._parse_content(typed, earlier)
        interval = parse_interval(normalize_input(typed))
        for option, bounds in zip(self.options, pairwise([None, *self.edges, None]), strict=True):
            if interval in (bounds, bounds[::-1] if None not in bounds else bounds):
                return option
        values = self.list_accepted_values(earlier) + self.list_follow_through_values(earlier)
        try:
            parsed = parse_answer(typed, is_accepted=lambda each: any(matches_key(each, value) for value in values))
        except AnswerParseError:
            if interval is None:
                raise
            raise AnswerParseError(f"That range is not one of the options. {self.how_to_type}") from None
        # A sound value next to an edge stays in its range when it is rounded.
        return self._find_option(next((value for value in values if matches_key(parsed, value)), parsed.value or 0))

    @property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        """Each mistake with its letter, omitting any whose range a sound method also gives."""
        return {mistake: letter for mistake, letter in super().answers_by_mistake.items() if not self.check(letter)}

    def explain_wrong_answers(self) -> list[str]:
        letters = {mistake: self._get_letter(self._find_option(value)) for mistake, value in self.values.items()}
        return [
            f"**{format_number(float(f'{value:.4g}'))}, in ({letters[mistake]})** &ensp;{mistake.explanation}"
            for mistake, value in sorted(self.values.items(), key=lambda item: item[1])
            if not self.check(letters[mistake])
        ]

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        verdict = super()._check_text(typed, earlier)
        if verdict:
            return verdict
        if mistake := self._find_typed_mistake(typed, earlier):
            return self._create_verdict(mistake, verdict.read_as)
        chosen, accepted = self._parse_option(typed, earlier), self._create_verdict(True, verdict.read_as)
        if chosen in map(self._find_option, self.list_accepted_values(earlier)):
            message = f"That is right. With no rounding along the way, the answer is in ({self.answer})."
            return replace(accepted, message=message)
        if chosen in map(self._find_option, self.list_follow_through_values(earlier)):
            return replace(accepted, message=FOLLOW_THROUGH_MESSAGE, follow_through=True)
        return verdict

    def _find_typed_mistake(self, typed: str, earlier: Mapping[Part, str]) -> Mistake | None:
        """Return the mistake whose value is the typed number, unless a sound method gives that value too."""
        try:
            parsed = parse_answer(typed)
        except AnswerParseError:
            return None
        values = self.list_accepted_values(earlier) + self.list_follow_through_values(earlier)
        if typed.strip("(). ").isalpha() or any(matches_key(parsed, value) for value in values):
            return None
        return next((mistake for mistake, value in self.values.items() if matches_key(parsed, value)), None)

    def has_distinct_answers(self) -> bool:
        if not (self.edges and self.single_option):
            return bool(self.edges)
        sound_values = self.list_accepted_values({part: part.answer for part in self.follows})
        return all(self._find_option(value) == self.right for value in sound_values)
