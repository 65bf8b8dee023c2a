"""Splitting an answer into numbers, names and operators. This decides what each comma and space means."""

import re
from dataclasses import dataclass
from functools import lru_cache

from xclass.answers.normalizer import normalize_input
from xclass.answers.verdict import AnswerParseError
from xclass.errors import format_unknown_name_error
from xclass.formatting import escape_markdown
from xclass.locale_numbers import find_decimal_marks, remove_grouping

MAX_TOKENS = 250
CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}

_FUNCTIONS = {name: name for name in ("exp", "ln", "log", "sqrt", "cbrt", "abs", "power", "sum", "frac", "binom")}
_FUNCTIONS |= {"pow": "power", "combin": "binom", "choose": "binom"}
_MULTI_ARGUMENT_FUNCTIONS = {"power", "sum", "binom"}
_LOG_WITH_BASE = re.compile(r"log(?:_(\d+|e)|(10|2)(?= ?[(\[{]))", re.IGNORECASE)

_DIGITS = re.compile(r"(?:\d+|(?=[.,]\d))(?:[.,']\d+| \d{3}(?!\d))*(?:(?<=\d \d{3}) \d\d?(?!\d))?(?:\.(?![\d.]))?")
_DIGITS_IN_LIST = re.compile(r"\d*\.\d+|\d+\.?")
_EXPONENT = re.compile(r" ?(e|E ?)([-+]?)(\d+)")
_MIXED = re.compile(r"(\d+) (\d+) ?/ ?(\d+)(?![\d.,]|[eE][-+]?\d| ?\^)")
_SPACED_FRACTION = re.compile(r"(?<=[.,]\d{3})(?: \d{3})+(?: \d\d?)?$")  # as in 0.000 000 32


@dataclass(frozen=True)
class Token:
    kind: str  # number, mixed, symbol, constant, function, end, or the sign itself
    text: str
    follows_space: bool = False


def _normalize_decimal(digits: str, in_log: bool) -> str:
    """Return `digits`, in any locale's notation, with a decimal point and no group separators.

    `in_log` is true in the argument of a logarithm, where a comma could also precede the base.
    """
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        point, whole = digits.replace(",", "."), digits.replace(",", "")
        raise AnswerParseError(
            f"The comma in {digits} could be a decimal point or mark thousands. Type {point} or {whole}."
        )
    if in_log and re.fullmatch(r"[1-9]\d*,\d+", digits):
        point, base = digits.replace(",", "."), digits.replace(",", "; ")
        raise AnswerParseError(
            f"That comma could be a decimal point or give a base. Type `log({point})` or `log({base})`."
        )
    compact = _SPACED_FRACTION.sub(lambda match: match[0].replace(" ", ""), digits)
    marks = find_decimal_marks(compact)
    if not marks:
        raise AnswerParseError(f"{escape_markdown(digits[:30])} is not one number. Type one number, such as 1234.5.")
    whole, _, fraction = remove_grouping(compact, "." if "." in marks else ",").partition(".")
    return (whole.lstrip("0") or "0") + (f".{fraction}" if fraction else "")


@lru_cache(maxsize=256)
def _build_name_patterns(symbols: tuple[str, ...]) -> list[tuple[re.Pattern[str], str, str]]:
    """Return the pattern, token kind and canonical text of each name. Of equally long matches, the first is used."""
    # The underscore is optional: beta0 is beta_0, and d_{1,1} is d_11.
    relaxed_patterns = {
        name: "[_:,]?".join(re.findall(r"[^\W\d_]+|\d", normalize_input(name))) or re.escape(name) for name in symbols
    }
    patterns = [(re.compile(re.escape(normalize_input(name))), "symbol", name) for name in symbols]
    patterns += [(re.compile(pattern), "symbol", name) for name, pattern in relaxed_patterns.items()]
    patterns += [(re.compile(word, re.IGNORECASE), "function", name) for word, name in _FUNCTIONS.items()]
    patterns += [(re.compile("[eE]"), "constant", "e"), (re.compile(r"(?i)pi(?:\(\))?"), "constant", "pi")]
    lowercase_names = [name.lower() for name in symbols]
    patterns += [
        (re.compile(pattern, re.IGNORECASE), "symbol", name)
        for name, pattern in relaxed_patterns.items()
        if len(name) > 1 and lowercase_names.count(name.lower()) == 1
    ]
    return [*patterns, (re.compile("[xX]"), "*", "*")]


class _Scanner:
    def __init__(self, text: str, symbols: tuple[str, ...]) -> None:
        self.text, self.symbols, self.index = text, symbols, 0
        self.tokens: list[Token] = []
        self.enclosing_functions = [""]  # for each open bracket, the function that it belongs to

    def scan(self) -> list[Token]:
        while self.index < len(self.text):
            if len(self.tokens) >= MAX_TOKENS:
                raise AnswerParseError("That has too many steps. Work some of it out, and type the result.")
            follows_space = self.text[self.index] == " "
            self.index += follows_space
            self.tokens.append(
                Token(*(self._scan_number() or self._scan_operator() or self._scan_name()), follows_space)
            )
        return [*self.tokens, Token("end", "")]

    def _scan_number(self) -> tuple[str, str] | None:
        previous_kind = self.tokens[-1].kind if self.tokens else ""
        if self.text[self.index] == "," and previous_kind in (
            "number",
            "symbol",
            "constant",
            *CLOSING_BRACKETS.values(),
        ):
            return None
        mixed = _MIXED.match(self.text, self.index)
        if mixed and previous_kind not in ("^", "/") and int(mixed[2]) < int(mixed[3]):
            if len(mixed[2]) == 3:
                raise AnswerParseError(
                    "That space could mark thousands or a mixed number. Remove it, or type `+` there."
                )
            self.index = mixed.end()
            return "mixed", " ".join(mixed.groups())
        # Where Excel has a decimal comma, it separates arguments with semicolons.
        function_name = "" if ";" in self.text else self.enclosing_functions[-1]
        digits = (_DIGITS_IN_LIST if function_name in _MULTI_ARGUMENT_FUNCTIONS else _DIGITS).match(
            self.text, self.index
        )
        if not digits:
            return None
        self.index = digits.end()
        decimal = _normalize_decimal(digits[0], function_name.lower() == "log")
        exponent = _EXPONENT.match(self.text, self.index)
        # If E is a symbol, 2E-1 is a difference; Excel's 2E-01 is still a number.
        if exponent and not (exponent[1].strip() in self.symbols and exponent[2] and exponent[3][0] != "0"):
            self.index = exponent.end()
            decimal += f"e{int(exponent[2] + exponent[3])}"
        return "number", decimal

    def _scan_operator(self) -> tuple[str, str] | None:
        sign = self.text[self.index]
        if sign not in "+-*/^%()[]{},;":
            return None
        self.index += 1
        if sign in CLOSING_BRACKETS:
            self.enclosing_functions.append(
                self.tokens[-1].text if self.tokens and self.tokens[-1].kind == "function" else ""
            )
        elif sign in CLOSING_BRACKETS.values() and len(self.enclosing_functions) > 1:
            self.enclosing_functions.pop()
        return sign.replace(";", ","), sign

    def _scan_name(self) -> tuple[str, str]:
        start = self.index + (self.text[self.index] == "\\")
        if log := _LOG_WITH_BASE.match(self.text, start):
            self.index = log.end()
            return "function", f"log_{(log[1] or log[2]).lower()}"
        if self.tokens and self.tokens[-1].kind == "number" and re.match(r"x ?10 ?\^", self.text[start:]):
            self.index = start + 1
            return "*", "*"  # even where x is a symbol
        matches = [
            (pattern.match(self.text, start), kind, name) for pattern, kind, name in _build_name_patterns(self.symbols)
        ]
        candidates = [(match.end(), kind, name) for match, kind, name in matches if match and match[0]]
        if not candidates:
            raise self._create_unknown_name_error(start)
        end, kind, name = max(candidates, key=lambda each: each[0])
        follows_letter, rest = self.text[max(0, self.index - 1) : self.index].isalpha(), self.text[end:].lstrip()
        if kind == "*" and not (self.tokens and re.match(r"[\w(\[{.\\-]", rest) and not follows_letter):
            raise self._create_unknown_name_error(start)
        # An e that ends a word is more likely a subscript or English text than Euler's number.
        if rest.startswith("_") or (name == "e" and kind == "constant" and follows_letter and not rest.startswith("^")):
            raise self._create_unknown_name_error(start)
        self.index = end
        return kind, "LOG" if self.text[start:end] == "LOG" and kind == "function" else name

    def _create_unknown_name_error(self, index: int) -> AnswerParseError:
        words = [word[0] for word in re.finditer(r"[A-Za-z_]\w*", self.text) if word.start() <= index < word.end()]
        if not words:
            sign = self.text[min(index, len(self.text) - 1)]
            shown = escape_markdown(sign) if sign.isprintable() else f"U+{ord(sign):04X}"
            return AnswerParseError(
                f"The character {shown} has no meaning here. Use numbers, brackets and `+ - * / ^`."
            )
        if self.symbols:
            return AnswerParseError(escape_markdown(format_unknown_name_error("symbol", words[0][:30], self.symbols)))
        return AnswerParseError(
            f'"{escape_markdown(words[0][:30])}" is not a number or a known function. '
            "Type a number with no units, or working such as `2*exp(0.1)`."
        )


def tokenize_answer(text: str, symbols: tuple[str, ...]) -> list[Token]:
    """Return the tokens of normalized `text`, ending with one of kind `end`. `symbols` are the allowed names."""
    return _Scanner(text.strip(), symbols).scan()
