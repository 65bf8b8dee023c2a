"""Splitting a model formula into tokens."""

import re

from xclass.errors import FormulaError

NAME_PATTERN = re.compile(r"`[^`]+`|[^\W\d][\w.]*")
_TOKEN = re.compile(rf"{NAME_PATTERN.pattern}|\d+|\|\||%in%|\*\*|[-+*/:^~|()]")
EXAMPLE_FORMULA = "y ~ x + (1 | office/adjuster)"
MAX_DEPTH = 20


def tokenize_formula(text: str) -> list[str]:
    """Return the names, numbers and operators in `text`. A call such as `log(a / b)` stays one token."""
    tokens, position = [], 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        match = _TOKEN.match(text, position)
        if not match:
            raise FormulaError(
                f"The formula cannot contain {text[position]!r} there. Write it like {EXAMPLE_FORMULA}, "
                "with backticks around a name that has spaces or signs: `claim size`."
            )
        end = match.end()
        # A bar in brackets after a name means a forgotten +, except where it can be R's "or".
        opening = r"\s*\(" if match[0] in ("I", "ifelse") else r"\s*\((?![^()]*\|)"
        if NAME_PATTERN.fullmatch(match[0]) and re.match(opening, text[end:]):
            end = _find_call_end(text, end)
        tokens.append(text[position:end])
        position = end
    return tokens


def _find_call_end(text: str, start: int) -> int:
    """Return the index after the parenthesis that closes the first one at or after `start`."""
    depth = 0
    for delimiter in re.finditer(r"""`[^`]*`|"[^"]*"|'[^']*'|[()]""", text[start:]):
        depth += {"(": 1, ")": -1}.get(delimiter[0], 0)
        if depth > MAX_DEPTH:
            raise FormulaError(f"The formula has brackets more than {MAX_DEPTH} deep.")
        if depth == 0:
            return start + delimiter.end()
    raise FormulaError("A bracket in the formula is never closed. Add the missing ')'.")


def strip_backticks(token: str) -> str:
    return token[1:-1] if re.fullmatch(r"`[^`]+`", token) else token
