"""A recursive descent parser for lme4-style formulas. Nothing here evaluates the text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from xclass.errors import FormulaError
from xclass.formula.terms import Formula, RandomTerm, Term, normalize_term
from xclass.formula.tokenizer import EXAMPLE_FORMULA, MAX_DEPTH, NAME_PATTERN, strip_backticks, tokenize_formula

MAX_LENGTH = 2000
MAX_TERMS = 256


@dataclass(frozen=True)
class _Sum:
    """The fixed terms, intercept and random terms of a subexpression."""

    terms: tuple[Term, ...] = ()
    intercept: bool | None = None  # None if the subexpression has neither 0 nor 1
    random: tuple[RandomTerm, ...] = ()


def _deduplicate_terms(terms: Iterable[Term]) -> tuple[Term, ...]:
    kept: dict[frozenset[str], Term] = {}
    for term in terms:
        kept.setdefault(normalize_term(term), tuple(dict.fromkeys(term)))
        if len(kept) > MAX_TERMS:
            raise FormulaError(f"The formula expands to more than {MAX_TERMS} terms. Write fewer interactions.")
    return tuple(kept.values())


def _cross_terms(left: tuple[Term, ...], right: tuple[Term, ...]) -> tuple[Term, ...]:
    if len(left) * len(right) > 4 * MAX_TERMS:
        raise FormulaError(f"The formula expands to more than {MAX_TERMS} terms. Write fewer interactions.")
    return _deduplicate_terms(a + b for a in left for b in right)


class _Parser:
    """Parses `tokens` with R's precedence, lowest first: `|`, `+ -`, `* /`, `%in%` and `:`, `^`."""

    def __init__(self, tokens: list[str]) -> None:
        self.stack = tokens[::-1]
        self.depth = 0

    def accept_token(self, *expected: str) -> str | None:
        return self.stack.pop() if self.stack and self.stack[-1] in expected else None

    def parse_all(self) -> _Sum:
        result = self.parse_sum()
        if self.stack:
            raise self.make_syntax_error()
        return result

    def make_syntax_error(self) -> FormulaError:
        if not self.stack:
            return FormulaError("A bracket in the formula is never closed. Add the missing ')'.")
        advice = {
            "|": "Each random term goes in its own brackets, like (1 | office).",
            "||": "Each random term goes in its own brackets, like (x || office).",
            ")": "That bracket was never opened.",
            "~": f"Write one ~, after a single response: {EXAMPLE_FORMULA}.",
        }.get(self.stack[-1], "Join terms with +, and put backticks around a name that has spaces: `claim size`.")
        return FormulaError(f"The formula has an unexpected {self.stack[-1]!r}. {advice}")

    def parse_sum(self) -> _Sum:
        total, sign = _Sum(), self.accept_token("+", "-") or "+"
        while sign:
            part = self.parse_product()
            intercept = total.intercept if part.intercept is None else part.intercept == (sign == "+")
            if sign == "+":
                total = _Sum(_deduplicate_terms(total.terms + part.terms), intercept, total.random + part.random)
            elif part.random:
                raise FormulaError("A random term cannot be subtracted. Leave it out instead.")
            else:
                dropped = set(map(normalize_term, part.terms))
                total = _Sum(tuple(t for t in total.terms if normalize_term(t) not in dropped), intercept, total.random)
            sign = self.accept_token("+", "-") or ""
        return total

    def parse_product(self) -> _Sum:
        left = self.parse_interaction()
        while operator := self.accept_token("*", "/"):
            outer, inner = _get_terms(left, operator), _get_terms(self.parse_interaction(), operator)
            if operator == "*":
                left = _Sum(_deduplicate_terms(outer + inner + _cross_terms(outer, inner)))
            else:
                left = _Sum(_deduplicate_terms(outer + _cross_terms((sum(outer, ()),), inner)))
        return left

    def parse_interaction(self) -> _Sum:
        left = self.parse_power()
        while operator := self.accept_token(":", "%in%"):
            left = _Sum(_cross_terms(_get_terms(left, operator), _get_terms(self.parse_power(), operator)))
        return left

    def parse_power(self) -> _Sum:
        base = self.parse_atom()
        if not self.accept_token("^", "**"):
            return base
        order = self.accept_token(*"123456789")
        if not order:
            raise FormulaError("In a formula, ^ sets the order of interactions: (a + b)^2. For a square write I(x^2).")
        terms = main = _get_terms(base, "^")
        for _ in range(int(order) - 1):
            terms = _deduplicate_terms(terms + _cross_terms(terms, main))
        return _Sum(terms)

    def parse_atom(self) -> _Sum:
        if self.accept_token("("):
            return self.parse_parentheses()
        if constant := self.accept_token("0", "1"):
            return _Sum(intercept=constant == "1")
        if self.stack and NAME_PATTERN.match(self.stack[-1]):
            return _Sum(((strip_backticks(self.stack.pop()),),))
        position = f"before {self.stack[-1]!r}" if self.stack else "at the end"
        raise FormulaError(f"The formula needs a name {position}. Write it like {EXAMPLE_FORMULA}.")

    def parse_parentheses(self) -> _Sum:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise FormulaError(f"The formula has brackets more than {MAX_DEPTH} deep.")
        inside = self.parse_sum()
        if bar := self.accept_token("|", "||"):
            inside = _Sum(random=_make_random_terms(inside, self.parse_sum(), correlated=bar == "|"))
        if not self.accept_token(")"):
            raise self.make_syntax_error()
        self.depth -= 1
        return inside


def _get_terms(part: _Sum, operator: str) -> tuple[Term, ...]:
    """Return the terms of `part`, which as an operand of `operator` can have no intercept or random term."""
    if part.random or part.intercept is not None or not part.terms:
        raise FormulaError(f"{operator} joins names, as in (1 | a{operator}b). Join random terms with +.")
    return part.terms


def _make_random_terms(effects: _Sum, groups: _Sum, correlated: bool) -> tuple[RandomTerm, ...]:
    if effects.random or groups.random:
        raise FormulaError("One random term cannot sit inside another. For nesting write (1 | office/adjuster).")
    if groups.intercept is not None or not groups.terms:
        raise FormulaError("The grouping factor goes after the bar, like (1 | office).")
    intercept = effects.intercept is not False
    if not intercept and not effects.terms:
        raise FormulaError("A random term needs an effect before the bar, like (1 | office) or (0 + x | office).")
    if len(groups.terms) > 1 and any(len(group) == 1 for group in groups.terms[1:]):
        separate = " + ".join(f"(1 | {':'.join(group)})" for group in groups.terms)
        raise FormulaError(f"Give each crossed factor its own term: {separate}.")
    slopes = tuple(sorted(effects.terms, key=len))
    return tuple(RandomTerm(group, intercept, slopes, correlated) for group in groups.terms)


def _validate_unique_effects(random: tuple[RandomTerm, ...]) -> None:
    seen = set()
    for term in random:
        for effect in ([()] if term.intercept else []) + list(term.slopes):
            key = frozenset(term.factors), normalize_term(effect)
            if key in seen:
                description = f"slope on {':'.join(effect)}" if effect else "intercept"
                raise FormulaError(
                    f"The formula gives {term.name} a random {description} twice. Keep one. "
                    "Note that (1 | a/b) already contains (1 | a), and that (x | a) contains an intercept."
                )
            seen.add(key)


def parse_formula(text: str) -> Formula:
    """Return the Formula for `text`, such as `y ~ x + (1 | a/b)`, or raise FormulaError. The `y ~` is optional."""
    if not isinstance(text, str) or not text.strip():
        raise FormulaError(f"A formula is text in quotes, like '{EXAMPLE_FORMULA}'.")
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The formula is longer than {MAX_LENGTH} characters.")
    return _parse_cached(text.strip())


@lru_cache(maxsize=256)
def _parse_cached(text: str) -> Formula:
    tokens, response = tokenize_formula(text), None
    if "~" in tokens:
        tilde = tokens.index("~")
        left, tokens = tokens[:tilde], tokens[tilde + 1 :]
        if len(left) > 1 or (left and not NAME_PATTERN.match(left[0])):
            raise FormulaError(
                "Write one response before the ~. Put arithmetic inside I(...), "
                "and backticks around a name that has spaces: `claim size`."
            )
        response = strip_backticks(left[0]) if left else None
    total = _Parser(tokens).parse_all()
    _validate_unique_effects(total.random)
    offsets = {term: match[1] for term in total.terms if (match := re.fullmatch(r"offset\s*\((.*)\)", term[0], re.S))}
    if any(len(term) > 1 and any(name.startswith("offset(") for name in term) for term in total.terms):
        raise FormulaError("An offset cannot be part of an interaction. Add it with +.")
    fixed = tuple(sorted((term for term in total.terms if term not in offsets), key=len))
    return Formula(text, response, total.intercept is not False, fixed, tuple(offsets.values()), total.random)
