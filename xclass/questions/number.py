"""A part whose answer is a typed number, and the values that sound methods give for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations
from typing import Any

from xclass.answers.comparison import compare_with_key, matches_key
from xclass.answers.parsed_answer import ParsedAnswer
from xclass.answers.reader import parse_answer
from xclass.answers.verdict import Verdict
from xclass.formatting import format_number
from xclass.questions.base import Mistake, Part
from xclass.questions.carrying import Rule, apply_rule, list_roundings

# Two answers closer than this, relative to their size, could be confused after rounding.
_MIN_RELATIVE_GAP = 0.015
FOLLOW_THROUGH_MESSAGE = "Your method is right, but it starts from a wrong earlier answer. Correct that one, then this."


class SoundMethods:
    """A mixin with the values that a numeric part accepts, given the answers to the parts that it follows.

    `key` is the exact value, and `alternatives` are the values of other sound methods, such as reading a table.
    `rule` computes the part's value from the values of the earlier parts in `follows`.
    """

    def __init__(self, key: Any, alternatives: Iterable[Any], follows: Sequence[Number], rule: Rule | None) -> None:
        if bool(follows) != (rule is not None):
            raise ValueError("`follows` and `rule` must be given together.")
        self.key, self.alternatives, self.follows, self.rule = key, tuple(alternatives), tuple(follows), rule

    def list_accepted_values(self, earlier: Mapping[Part, str]) -> list[float]:
        """Return the key, the alternatives, and the rule's results from accepted earlier values."""
        values = [float(value) for value in (self.key, *self.alternatives)]
        if self.rule is None:
            return values
        return values + apply_rule(self.rule, [part.list_carried_values(earlier) for part in self.follows])

    def list_follow_through_values(self, earlier: Mapping[Part, str]) -> list[float]:
        """Return the rule's results from the typed earlier values, if at least one of those is wrong."""
        wrong_values = [part.list_carried_errors(earlier) for part in self.follows]
        if self.rule is None or not any(wrong_values):
            return []
        candidates = [
            values or part.list_carried_values(earlier) for part, values in zip(self.follows, wrong_values, strict=True)
        ]
        # A result that needs no computation is no evidence of the method.
        trivial = [0, 1, *(values[0] for values in candidates)]
        return [
            result
            for result in apply_rule(self.rule, candidates)
            if not any(_is_near(result, value) for value in trivial)
        ]


class Number(Part, SoundMethods):
    """A typed number, right within 0.5%, or exactly if `exact` (for a count).

    `mistakes` maps each mistake to the value that it gives. See `SoundMethods` for `follows`, `rule` and
    `alternatives`. None of those three affects `has_distinct_answers`, so adding them alters no draw.
    """

    kind = "number"

    def __init__(
        self,
        question: str,
        key: Any,
        mistakes: Mapping[Mistake, Any],
        hints: Sequence[str],
        exact: bool = False,
        follows: Sequence[Number] = (),
        rule: Rule | None = None,
        alternatives: Iterable[Any] = (),
    ) -> None:
        super().__init__(question, hints)
        self.wrong, self.exact = dict(mistakes), exact
        SoundMethods.__init__(self, key, alternatives, follows, rule)
        self.how_to_type = "Type a whole number." if exact else "Type a number, to 3 figures or more, or the working."

    @property
    def answer(self) -> str:
        return _format_value(self.key)

    @property
    def answers_by_mistake(self) -> dict[Mistake, str]:
        """Each mistake with its answer, omitting any whose answer a sound method also gives."""
        answers = {mistake: _format_value(value) for mistake, value in self.wrong.items()}
        return {mistake: typed for mistake, typed in answers.items() if not self.check(typed)}

    def _format_wrong_answer(self, typed: str) -> str:
        return f"**{typed}**"

    def _check_text(self, typed: str, earlier: Mapping[Part, str]) -> Verdict:
        parsed = self._parse_value(typed, earlier)
        verdict = compare_with_key(parsed, self.key, self.exact)
        if verdict:
            return verdict
        if self._matches_any(parsed, self.list_accepted_values(earlier)):
            message = f"That is right. With no rounding along the way, the answer is {self.answer}."
            return replace(verdict, status="correct", message=message)
        if self._matches_any(parsed, self.list_follow_through_values(earlier)):
            return replace(verdict, status="correct", message=FOLLOW_THROUGH_MESSAGE, follow_through=True)
        for mistake, value in self.wrong.items():
            if matches_key(parsed, value, self.exact and float(value).is_integer()):
                return self._create_verdict(mistake, verdict.read_as)
        return verdict

    def _parse_value(self, typed: str, earlier: Mapping[Part, str]) -> ParsedAnswer:
        def is_accepted(parsed: ParsedAnswer) -> bool:
            values = self.list_accepted_values(earlier) + self.list_follow_through_values(earlier)
            return self._matches_any(parsed, values)

        return parse_answer(typed, is_accepted=is_accepted)

    def _matches_any(self, parsed: ParsedAnswer, values: Iterable[float]) -> bool:
        is_count = self.exact and float(self.key).is_integer()
        return any(matches_key(parsed, round(value) if is_count else value, self.exact) for value in values)

    def _list_roundings(self, values: Iterable[float]) -> list[float]:
        roundings = ([value] if self.exact else list_roundings(value) for value in values)
        return list(dict.fromkeys(chain.from_iterable(roundings)))

    def list_carried_values(self, earlier: Mapping[Part, str]) -> list[float]:
        """Return the accepted values that a later part may start from: unrounded, as typed, or to 3 or more figures."""
        values = self.list_accepted_values(earlier)
        verdict = self.check(earlier.get(self), earlier)
        if verdict and not verdict.follow_through:
            values.append(float(self._parse_value(earlier[self], earlier).value or 0))
        return self._list_roundings(values)

    def list_carried_errors(self, earlier: Mapping[Part, str]) -> list[float]:
        """Return the wrong values that a later part may start from, the typed one first.

        The list is empty if this part's answer is accepted or unreadable. It is also empty for a zero or a wrong sign,
        from which a later answer is no evidence of the method.
        """
        verdict = self.check(earlier.get(self), earlier)
        if verdict.status != "incorrect" and not verdict.follow_through:
            return []
        parsed = self._parse_value(earlier[self], earlier)
        value = float(parsed.value or 0)
        if value * float(self.key) <= 0:
            return []
        unrounded = [each for each in self.list_follow_through_values(earlier) if matches_key(parsed, each)]
        return self._list_roundings([value, *unrounded])

    def has_distinct_answers(self) -> bool:
        values = [float(value) for value in (self.key, *self.wrong.values())]
        return not any(a == b if self.exact else _is_near(a, b) for a, b in combinations(values, 2))


def _format_value(value: Any) -> str:
    return str(int(value)) if float(value).is_integer() else format_number(value)


def _is_near(a: float, b: float) -> bool:
    return abs(a - b) <= _MIN_RELATIVE_GAP * max(abs(a), abs(b))
