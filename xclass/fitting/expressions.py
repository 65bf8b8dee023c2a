"""The variables of a formula, such as `log(incurred / premium)`, parsed as R would. Nothing reaches `eval`."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from xclass.errors import FormulaError
from xclass.tables.labels import format_label

_TOKEN = re.compile(
    r"""\s*(`[^`]+`|"[^"]*"|'[^']*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[^\W\d][\w.]*|%/?%|\*\*|[<>=!]=|[-+*/^:<>=!&|(),])"""
)
_PRECEDENCE = {"|": 1, "&": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%%": 7, "%/%": 7, ":": 8, "^": 10, "**": 10}
_PRECEDENCE |= dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], 4)
_PREFIX_PRECEDENCE = {"!": 3, "-": 9, "+": 9}
_MAX_TOKENS = 200


class Node(NamedTuple):
    """An expression tree. `kind` is "column", "constant" or "call", and `head` is its name, value or function.

    Operators are calls, and so are parentheses, whose function is "".
    """

    kind: str
    head: Any
    arguments: tuple[Node, ...] = ()
    keywords: tuple[tuple[str, Node], ...] = ()

    def __str__(self) -> str:
        """Return the expression as R writes it in the name of a coefficient."""
        if self.kind == "column":
            return self.head if re.fullmatch(r"[^\W\d_][\w.]*", self.head) else f"`{self.head}`"
        if self.kind == "constant":
            return f'"{self.head}"' if isinstance(self.head, str) else format_level(self.head)
        parts = [*map(str, self.arguments), *(f"{key} = {value}" for key, value in self.keywords)]
        if self.head in _PREFIX_PRECEDENCE and len(parts) == 1:
            return self.head + parts[0]
        if self.head in _PRECEDENCE:
            return (self.head if self.head in ("/", "^", ":", "%%", "%/%") else f" {self.head} ").join(parts)
        return f"{self.head}({', '.join(parts)})"

    def list_columns(self) -> list[str]:
        inner = [*self.arguments, *(value for _, value in self.keywords)]
        return [self.head] if self.kind == "column" else [name for node in inner for name in node.list_columns()]


def format_level(level: Any) -> str:
    """Return a factor's level as R prints it."""
    return f"{level:.15g}" if type(level) is float and not level.is_integer() else format_label(level)


@lru_cache(maxsize=512)
def parse_expression(text: str) -> Node:
    """Return the tree of the R expression `text`, or raise FormulaError."""
    tokens = _TOKEN.findall(text)
    syntax_error = FormulaError(f"{text} cannot be read. Write it like log(loss / premium) or I(age^2).")
    if _TOKEN.sub("", text).strip() or len(tokens) > _MAX_TOKENS:
        raise syntax_error
    stack = ["", "", *reversed(tokens)]

    def accept_token(expected: str) -> bool:
        return stack[-1] == expected and bool(stack.pop())

    def parse_binary(min_precedence: int = 0) -> Node:
        left = parse_operand()
        while _PRECEDENCE.get(stack[-1], 0) > min_precedence:
            operator = stack.pop().replace("**", "^")
            left = Node("call", operator, (left, parse_binary(_PRECEDENCE[operator] - (operator == "^"))))
        return left

    def parse_call(name: str) -> Node:
        arguments, keywords = [], []
        while True:
            if stack[-2] == "=":
                key, _ = stack.pop(), stack.pop()
                keywords.append((key, parse_binary()))
            else:
                arguments.append(parse_binary())
            if accept_token(")"):
                return Node("call", name, tuple(arguments), tuple(keywords))
            if not accept_token(","):
                raise syntax_error

    def parse_operand() -> Node:
        token = stack.pop()
        if token in _PREFIX_PRECEDENCE:
            return Node("call", token, (parse_binary(_PREFIX_PRECEDENCE[token]),))
        if token == "(":
            return parse_call("")
        for pattern, node in _ATOMS:
            if re.match(pattern, token):
                return parse_call(token) if accept_token("(") else node(token)
        raise syntax_error

    tree = parse_binary()
    if stack[-1]:
        raise syntax_error
    return tree


_ATOMS: list[tuple[str, Callable[[str], Node]]] = [
    (r"[\d.]", lambda token: Node("constant", float(token))),
    (r"['\"]", lambda token: Node("constant", token[1:-1])),
    (r"(TRUE|FALSE)$", lambda token: Node("constant", token == "TRUE")),
    (r"[`\w]", lambda token: Node("column", token.strip("`"))),
]
