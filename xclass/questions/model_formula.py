"""A part whose answer is an lme4-style model formula."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from xclass.answers.verdict import AnswerParseError, Verdict
from xclass.errors import FormulaError, format_unknown_name_error
from xclass.formatting import escape_markdown, join_words
from xclass.formula.parser import parse_formula
from xclass.formula.terms import Formula
from xclass.questions.base import Mistake, Part


class ModelFormula(Part):
    """An lme4-style formula, compared with `key` by meaning.

    `columns` are the allowed names. `also` lists other formulas that are equivalent to `key` for these data.
    """

    kind = "model formula"

    def __init__(
        self,
        question: str,
        key: str,
        mistakes: Mapping[Mistake, str],
        hints: Sequence[str],
        columns: Iterable[str],
        also: Sequence[str] = (),
    ) -> None:
        super().__init__(question, hints)
        self.key, self.wrong, self.also = key, dict(mistakes), tuple(also)
        self.columns = sorted(columns)
        # An entry such as log(payroll) can be read, but showing it would reveal part of the answer.
        shown = [f"`{name}`" for name in self.columns if "(" not in name]
        self.how_to_type = f"Type a model formula, with names from {join_words(shown)}."

    @property
    def prompt(self) -> str:
        return f"{self.question}\n\n{self.how_to_type}"

    @property
    def answer(self) -> str:
        return self.key

    @property
    def shown_answer(self) -> str:
        return f"`{self.key}`"

    @property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        return self.wrong

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        try:
            formula = parse_formula(typed.lower())
        except FormulaError as error:
            raise AnswerParseError(escape_markdown(error)) from None
        slopes = [slope for term in formula.random for slope in term.slopes]
        offered = {name.lower().replace(" ", "") for name in self.columns}
        for name in sum([*formula.fixed, *slopes], formula.factors):
            if name.replace(" ", "") not in offered:
                raise AnswerParseError(escape_markdown(format_unknown_name_error("column", name, self.columns)))
        offsets = [f"offset({offset})" for offset in formula.offsets]
        terms = ["1" if formula.intercept else "0", *map(":".join, formula.fixed), *offsets, *map(str, formula.random)]
        read_as = f"<code>{escape_markdown(' + '.join(terms))}</code>"
        response = parse_formula(self.key.lower()).response
        if formula.response and response and formula.response.replace(" ", "") != response.replace(" ", ""):
            return self._create_verdict(False, read_as, "Look again at the response, before the `~`.")
        outcomes: dict[str, bool | Mistake] = dict.fromkeys((self.key, *self.also), True)
        for mistake, text in self.wrong.items():
            outcomes.setdefault(text, mistake)
        matches = (
            outcome
            for text, outcome in outcomes.items()
            if _get_meaning(parse_formula(text.lower())) == _get_meaning(formula)
        )
        same_fixed = parse_formula(self.key.lower()).get_fixed_key() == formula.get_fixed_key()
        advice = f"Look again at the {'random' if same_fixed else 'fixed'} terms."
        return self._create_verdict(next(matches, False), read_as, advice)


def _get_meaning(formula: Formula) -> Hashable:
    return formula.get_fixed_key(), formula.get_random_key()
