"""A part whose answer is a typed algebraic formula."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from xclass.answers.comparison import compare_with_key, matches_key
from xclass.answers.reader import parse_answer
from xclass.answers.verdict import Verdict
from xclass.formatting import join_words
from xclass.questions.base import Mistake, Part


class Expression(Part):
    """A typed formula, compared with the sympy expression `key`. `symbols` are all those that the question offers."""

    kind = "formula"

    def __init__(
        self, question: str, key: Any, mistakes: Mapping[Mistake, Any], hints: Sequence[str], symbols: Iterable[Any]
    ) -> None:
        super().__init__(question, hints)
        self.key, self.wrong, self.symbols = key, dict(mistakes), tuple(map(str, symbols))
        self.how_to_type = f"Type a formula, with names from {join_words(f'`{name}`' for name in self.symbols)}."

    @property
    def prompt(self) -> str:
        return f"{self.question}\n\n{self.how_to_type}"

    @property
    def shown_answer(self) -> str:
        return f"`{self.answer}`"

    @property
    def answer(self) -> str:
        return _format_expression(self.key)

    @property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        return {mistake: _format_expression(value) for mistake, value in self.wrong.items()}

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        parsed = parse_answer(typed, self.symbols, lambda each: matches_key(each, self.key))
        verdict = compare_with_key(parsed, self.key)
        if not verdict:
            for mistake, value in self.wrong.items():
                if matches_key(parsed, value):
                    return self._create_verdict(mistake, verdict.read_as)
        return verdict


def _format_expression(expression: Any) -> str:
    return str(expression).replace("**", "^")
