"""A part that matches numbered items to lettered options."""

import re
from collections.abc import Mapping, Sequence

from xclass.answers.verdict import AnswerParseError, Verdict
from xclass.questions.base import Mistake, Part, Shuffler
from xclass.questions.choice import LetteredPart, split_words


class Matching(LetteredPart):
    """A matching of numbered items to lettered options.

    `pairs` maps each item to its option. `mistakes` maps each mistake to the items that it gets wrong, with the
    options that it gives them. `spare` lists options that match no item.
    """

    kind = "matching"
    how_to_type = "Give each number a letter: 1B, 2A, 3C."

    def __init__(
        self,
        question: str,
        pairs: Mapping[str, str],
        mistakes: Mapping[Mistake, Mapping[str, str]],
        hints: Sequence[str],
        spare: Sequence[str] = (),
    ) -> None:
        super().__init__(question, hints)
        self.pairs, self.wrong = dict(pairs), dict(mistakes)
        self.items = list(pairs)
        mistaken = [option for changes in mistakes.values() for option in changes.values()]
        self.options = list(dict.fromkeys([*pairs.values(), *spare, *mistaken]))

    @property
    def numbered_items(self) -> list[str]:
        return [f"**{number}.** {item}" for number, item in enumerate(self.items, 1)]

    @property
    def prompt(self) -> str:
        return "\n\n".join([self.question, *self.numbered_items, *self.lettered_options])

    def arrange_options(self, shuffler: Shuffler) -> None:
        super().arrange_options(shuffler)
        self.items = shuffler.shuffle_items(self.items)

    def _format_answer(self, pairs: Mapping[str, str]) -> str:
        return ", ".join(f"{number}{self._get_letter(pairs[item])}" for number, item in enumerate(self.items, 1))

    @property
    def answer(self) -> str:
        return self._format_answer(self.pairs)

    @property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        return {mistake: self._format_answer({**self.pairs, **changes}) for mistake, changes in self.wrong.items()}

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        text = "".join(split_words(typed))
        if re.fullmatch(r"(?:\D\d)+", text):  # the letter first, as in B1, A2
            text = re.sub(r"(\D)(\d)", r"\2\1", text)
        numbers = [str(number) for number in range(1, len(self.items) + 1)]
        given = re.findall(r"(\d+)(\D+)", text) or list(zip(numbers, text, strict=False))
        if sorted(number for number, _ in given) != sorted(numbers) or len(text) not in (len(given), 2 * len(given)):
            raise AnswerParseError(f"Each of the {len(numbers)} items needs one letter. {self.how_to_type}")
        pairs = {self.items[int(number) - 1]: self._get_option(letter) for number, letter in given}
        right = sum(pairs[item] == option for item, option in self.pairs.items())
        matched_mistakes = [mistake for mistake, changes in self.wrong.items() if changes.items() <= pairs.items()]
        most_specific = max(matched_mistakes, key=lambda mistake: len(self.wrong[mistake]), default=None)
        outcome = right == len(pairs) or most_specific or False
        return self._create_verdict(outcome, self._format_answer(pairs), f"You have {right} of the {len(pairs)} right.")

    def has_distinct_answers(self) -> bool:
        return Part.has_distinct_answers(self)
