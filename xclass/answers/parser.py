"""A recursive-descent parser for answers. Where precedence is ambiguous, it raises an error that asks for brackets."""

from functools import reduce

from xclass.answers.syntax_tree import Node, create_number_node
from xclass.answers.tokenizer import CLOSING_BRACKETS, Token
from xclass.answers.verdict import AnswerParseError

MAX_DEPTH = 30
_STARTS_FACTOR = {"symbol", "constant", "function", *CLOSING_BRACKETS}
_EULER_NUMBER = Node("constant", text="e")
_EXAMPLES = {"power": "POWER(2, 3)", "binom": "COMBIN(5, 2)", "frac": r"\frac{1}{4}"}


class _Parser:
    def __init__(self, tokens: list[Token], excel: bool) -> None:
        self.tokens, self.excel = tokens, excel
        self.index = self.depth = 0

    @property
    def next_token(self) -> Token:
        return self.tokens[self.index]

    def accept_token(self, *kinds: str) -> Token | None:
        """Consume and return the next token if it is of one of `kinds`."""
        if self.next_token.kind not in kinds:
            return None
        self.index += 1
        return self.tokens[self.index - 1]

    def expect_token(self, kind: str) -> None:
        if self.accept_token(kind):
            return
        if self.next_token.kind == ",":
            raise AnswerParseError("That looks like a list. Type one answer, with no space after a decimal comma.")
        if kind == "end":
            raise AnswerParseError(f"A `{self.next_token.text}` has no opening bracket. Remove it, or add its partner.")
        raise AnswerParseError(f"A bracket is not closed. Add the `{kind}` that it needs.")

    def parse_sum(self) -> Node:
        node = self.parse_product()
        while sign := self.accept_token("+", "-"):
            node = Node(sign.kind, (node, self.parse_product()))
        return node

    def parse_product(self) -> Node:
        node, follows_division = self.parse_unary(), False
        while True:
            if sign := self.accept_token("*", "/"):
                node, follows_division = Node(sign.kind, (node, self.parse_unary())), sign.kind == "/"
            elif self.next_token.kind in _STARTS_FACTOR:
                # In 1/2 x, the space ends the denominator.
                previous_kinds = [token.kind for token in self.tokens[self.index - 3 : self.index]]
                is_simple_fraction = previous_kinds == ["number", "/", "number"] and node.operands[0].kind != "^"
                if follows_division and not (is_simple_fraction and self.next_token.follows_space):
                    raise AnswerParseError("It is not clear how much is under the `/`. Type `1/(2*3)` or `(1/2)*3`.")
                node, follows_division = self.parse_implicit_product(node), False
            elif self.next_token.kind in ("number", "mixed"):
                if self.tokens[self.index - 1].kind in ("number", "mixed", "%"):
                    raise AnswerParseError("That is more than one number. Type just one, or join them with `+` or `*`.")
                raise AnswerParseError("A number has no sign before it. Type `*` to multiply, or `^` for a power.")
            else:
                return node

    def parse_implicit_product(self, left: Node) -> Node:
        """Parse the factor that follows `left` with no operator between them."""
        before, after = self.tokens[self.index - 1], self.next_token
        if (before.kind, before.text) == ("constant", "e") and after.kind in CLOSING_BRACKETS:
            raise AnswerParseError(
                "A sign is missing after `e`. Type `e^(0.5)` for a power, or `3.2e-7` for a power of ten."
            )
        right = self.parse_unary()
        if left.text.isdigit() and after.text == "frac" and all(operand.text.isdigit() for operand in right.operands):
            raise AnswerParseError("That could be a mixed number or a product. Type `+` or `*` before the fraction.")
        return Node("*", (left, right))

    def parse_unary(self) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise AnswerParseError("That is nested too deeply. Work some of it out, and type the result.")
        if self.accept_token("-"):
            is_signed = self.next_token.kind in ("+", "-")
            node = Node("minus", (self.parse_unary() if is_signed else self.parse_power(negated=True),))
        else:
            node = self.parse_unary() if self.accept_token("+") else self.parse_power()
        self.depth -= 1
        return node

    def parse_power(self, negated: bool = False) -> Node:
        is_exponent = self.index > 0 and self.tokens[self.index - 1].kind == "^"
        base = self.parse_atom()
        if self.accept_token("%"):
            base = Node("%", (base,))
        if not self.accept_token("^"):
            return base
        if self.excel and base.kind == "number" and (negated or is_exponent):
            examples = "`-(2^2)` or `(-2)^2`" if negated else "`2^(3^2)` or `(2^3)^2`"
            raise AnswerParseError(f"Excel and algebra read that power differently. Add brackets, as in {examples}.")
        exponent = self.parse_unary()
        is_unbracketed = self.tokens[self.index - 1].kind not in CLOSING_BRACKETS.values()
        if (
            base == _EULER_NUMBER
            and is_unbracketed
            and self.next_token.kind == "symbol"
            and not self.next_token.follows_space
        ):
            raise AnswerParseError("It is not clear where the power ends. Put it in brackets, as in `e^(2*3)`.")
        return Node("^", (base, exponent))

    def parse_atom(self) -> Node:
        if token := self.accept_token("number", "symbol", "constant"):
            return Node(token.kind, text=token.text)
        if token := self.accept_token("mixed"):
            return Node("mixed", tuple(map(create_number_node, token.text.split())))
        if token := self.accept_token("function"):
            return self.parse_call(token.text)
        if token := self.accept_token(*CLOSING_BRACKETS):
            node = self.parse_sum()
            self.expect_token(CLOSING_BRACKETS[token.kind])
            return node
        if self.next_token.kind == "end":
            raise AnswerParseError("The answer stops too soon. Finish it, or remove the last sign.")
        raise AnswerParseError(
            f"Something is missing before the `{self.next_token.text}`. Add a number there, or remove the sign."
        )

    def parse_arguments(self) -> list[Node]:
        if opener := self.accept_token(*CLOSING_BRACKETS):
            arguments = [self.parse_sum()]
            while self.accept_token(","):
                arguments.append(self.parse_sum())
            self.expect_token(CLOSING_BRACKETS[opener.kind])
            return arguments
        arguments = [self.parse_unary()]
        if self.next_token.kind in ("symbol", "constant"):
            raise AnswerParseError("It is not clear where the function ends. Use brackets, as in `sqrt(2*3)`.")
        return arguments

    def parse_call(self, name: str) -> Node:
        if name == "exp":
            self.accept_token("^")
        index = create_number_node("3" if name == "cbrt" else "2")
        if name == "sqrt" and self.next_token.kind == "[":
            next_kinds = [token.kind for token in self.tokens[self.index + 2 : self.index + 4]]
            if next_kinds[:1] == ["]"] and next_kinds[1] in (
                "{",
                "(",
                "number",
                "symbol",
            ):  # an index, not sqrt[2] alone
                index = self.parse_atom()
        if name == "frac" or (name == "binom" and self.next_token.kind == "{"):
            operands = [self.parse_atom() for _ in range(2) if self.next_token.kind != "function"]
        else:
            operands = self.parse_arguments()
        match name, operands:
            case "exp" | "ln" | "abs", [operand]:
                return Node(name, (operand,))
            case "log" | "log_e", [operand]:
                return Node("ln", (operand,))
            case "LOG", [operand]:
                if not self.excel:
                    raise AnswerParseError(
                        "`LOG` is to base 10 in Excel, but to base e in the exam. Type `LN` or `LOG10`."
                    )
                return Node("log", (operand, create_number_node("10")))
            case "log" | "LOG", [operand, base]:
                return Node("log", (operand, base))
            case _, [operand] if name.startswith("log_"):
                return Node("log", (operand, create_number_node(name.removeprefix("log_"))))
            case "sqrt" | "cbrt", [operand]:
                return Node("root", (operand, index))
            case "power" | "frac" | "binom", [left, right]:
                return Node({"power": "^", "frac": "/"}.get(name, name), (left, right))
            case "sum", _:
                return reduce(lambda total, operand: Node("+", (total, operand)), operands)
        expected = "two numbers" if name in _EXAMPLES else "one number"
        raise AnswerParseError(f"That function takes {expected}, as in `{_EXAMPLES.get(name, f'{name}(0.5)')}`.")


def parse_tokens(tokens: list[Token], excel: bool = False) -> Node:
    """Return the syntax tree of `tokens`, or raise `AnswerParseError`. `excel` is true for a spreadsheet formula."""
    parser = _Parser(tokens, excel)
    node = parser.parse_sum()
    parser.expect_token("end")
    return node
