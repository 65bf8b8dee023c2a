"""The syntax tree of an answer, and its conversion to LaTeX."""

import re
from dataclasses import dataclass

from xclass.answers.normalizer import GREEK_LETTER_NAMES


@dataclass(frozen=True)
class Node:
    """An operation `kind` on `operands`, or a leaf whose `kind` is number, symbol or constant, written `text`."""

    kind: str
    operands: tuple[Node, ...] = ()
    text: str = ""


def create_number_node(text: str) -> Node:
    return Node("number", text=text)


# Precedence when typeset. A kind that is not listed has precedence 4, and never needs brackets.
_PRECEDENCE = {"+": 1, "-": 1, "minus": 1, "*": 2, "/": 3, "mixed": 3, "%": 3, "^": 3, "root": 3}
_LATEX_TEMPLATES = {
    "/": r"\frac{{{}}}{{{}}}",
    "mixed": r"{}\tfrac{{{}}}{{{}}}",
    "exp": r"\exp\left({}\right)",
    "ln": r"\ln\left({}\right)",
    "log": r"\log_{{{1}}}\left({0}\right)",
    "root": r"\sqrt[{{{1}}}]{{{0}}}",
    "abs": r"\left\lvert {}\right\rvert ",
    "binom": r"\binom{{{}}}{{{}}}",
}


def format_decimal_latex(text: str) -> str:
    """Return LaTeX for a number such as `3.2e-7`."""
    mantissa, _, exponent = text.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _format_word(word: str) -> str:
    if word in GREEK_LETTER_NAMES.values():
        return f"\\{word}"
    return rf"\mathrm{{{word}}}" if len(word) > 2 and not word.isdigit() else word


def _format_symbol(name: str) -> str:
    head, *subscripts = [_format_word(GREEK_LETTER_NAMES.get(word, word)) for word in re.findall(r"[^\W_]+", name)] or [
        "?"
    ]
    return f"{head}_{{{','.join(subscripts)}}}" if subscripts else head


def _format_operand(node: Node, min_precedence: int) -> str:
    """Return LaTeX for `node`, in brackets if its precedence is below `min_precedence`."""
    precedence = 2 if node.kind == "number" and "e" in node.text else _PRECEDENCE.get(node.kind, 4)
    return format_latex(node) if precedence >= min_precedence else rf"\left({format_latex(node)}\right)"


def format_latex(node: Node) -> str:
    """Return LaTeX for `node`. It is built from the tree alone, so typed text cannot reach the page as markup."""
    match node.kind, node.operands:
        case "number", _:
            return format_decimal_latex(node.text)
        case "symbol", _:
            return _format_symbol(node.text)
        case "constant", _:
            return r"\pi" if node.text == "pi" else r"\mathrm{e}"
        case "+" | "-", (left, right):
            return f"{format_latex(left)} {node.kind} {_format_operand(right, 2)}"
        case "*", (left, right):
            factor = _format_operand(right, 2)
            operator = r" \times " if factor[0].isdigit() or right.kind == "/" else r"\,"
            return _format_operand(left, 1 if left.kind == "minus" else 2) + operator + factor
        case "^", (base, exponent):
            return f"{_format_operand(base, 4)}^{{{format_latex(exponent)}}}"
        case "minus", (operand,):
            return f"-{_format_operand(operand, 2)}"
        case "%", (operand,):
            return rf"{_format_operand(operand, 3 if operand.kind == 'mixed' else 4)}\%"
        case "root", (operand, Node(text="2")):
            return rf"\sqrt{{{format_latex(operand)}}}"
    return _LATEX_TEMPLATES[node.kind].format(*map(format_latex, node.operands))
