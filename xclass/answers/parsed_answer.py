"""One expression, parsed and evaluated."""

import math
import re
from dataclasses import dataclass, field
from fractions import Fraction

from xclass.answers.evaluator import Value, evaluate, get_sample_values
from xclass.answers.parser import parse_tokens
from xclass.answers.syntax_tree import Node, format_decimal_latex, format_latex
from xclass.answers.tokenizer import tokenize_answer
from xclass.answers.verdict import AnswerParseError
from xclass.formatting import format_number


@dataclass(frozen=True, repr=False)
class ParsedAnswer:
    """An expression's syntax `tree`, the `names` of its symbols, and its `value`, which is None if it has symbols."""

    tree: Node
    names: tuple[str, ...]
    value: Value | None
    _sample_cache: dict[int, float | AnswerParseError] = field(default_factory=dict, compare=False)

    def evaluate_at(self, index: int) -> float | AnswerParseError:
        """Return the value at the sample point `index`, or the error if it is undefined there."""
        if self.value is not None:
            return float(self.value)
        if index not in self._sample_cache:
            try:
                self._sample_cache[index] = float(
                    evaluate(self.tree, {name: get_sample_values(name)[index] for name in self.names})
                )
            except AnswerParseError as error:
                self._sample_cache[index] = AnswerParseError(str(error))  # without the traceback and its frames
        return self._sample_cache[index]

    @property
    def latex(self) -> str:
        """The expression as understood and, if there was arithmetic to do, its value."""
        expression = format_latex(self.tree)
        if self.value is None or re.fullmatch(r"-?[\d.]+(?: \\times 10\^\{-?\d+\})?", expression):
            return expression
        value_text = format_number(self.value)
        sign = "=" if math.isclose(Fraction(value_text), self.value, rel_tol=1e-14) else r"\approx"
        return f"{expression} {sign} {format_decimal_latex(value_text)}"

    def _repr_markdown_(self) -> str:
        return f"${self.latex}$"

    def __repr__(self) -> str:
        return self.latex


def parse_expression(text: str, symbols: tuple[str, ...] = (), excel: bool = False) -> ParsedAnswer:
    """Parse normalized `text` as one expression in `symbols`, or raise `AnswerParseError`.

    `excel` is true for a spreadsheet formula, in which `LOG` is to base 10.
    """
    tokens = tokenize_answer(text, symbols)
    tree = parse_tokens(tokens, excel)
    names = tuple(sorted({token.text for token in tokens if token.kind == "symbol"}))
    return ParsedAnswer(tree, names, None if names else evaluate(tree, {}))
