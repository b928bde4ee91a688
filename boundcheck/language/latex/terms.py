"""The parser of one side of a relation. It reads what is printed, and refuses what is unclear."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Final

from boundcheck.language.latex import naming, quantities
from boundcheck.language.latex.functions import parse_function, parse_sum
from boundcheck.language.latex.reader import END, Context, Reader
from boundcheck.language.latex.symbols import DECLARE_IT, Symbol, outermost, read_symbol
from boundcheck.language.latex.tex import (
    GROUP,
    Ambiguity,
    Refusal,
    Space,
    Tex,
    extent,
    flattened,
    quoted,
    render,
    texts,
    unwrapped,
)
from boundcheck.language.latex.vocabulary import (
    ACCENTS,
    BARS,
    BRACKETS,
    CLOSERS,
    FONTS,
    FUNCTIONS,
    GROUPING,
    NOT_NUMBERS,
    OPERATORS,
    PRODUCT_SIGNS,
    RELATIONS,
)
from boundcheck.language.limits import LITERAL_DIGITS
from boundcheck.language.names import CONSTANTS
from boundcheck.language.syntax import Call, Name, Node, Number, Operation, multiplied
from boundcheck.logic.terms import Op

_ENCLOSING: Final = {r"\lceil": Op.CEIL, r"\lfloor": Op.FLOOR, r"\lvert": Op.ABS}
_LATTICE: Final = {r"\wedge": Op.MIN, r"\vee": Op.MAX}
_INFIX: Final = {r"\over": Op.DIV, r"\choose": Op.BINOM}
_NO_FACTOR: Final = OPERATORS | CLOSERS | RELATIONS | {END, ","}
_NAMELESS: Final = frozenset({*"0123456789(", r"\frac", r"\sqrt", r"\ln", r"\log", r"\exp"})
_EXPONENT_NOTATION: Final = re.compile(r"[eE][-+]?\d")


def parse_term(tokens: Sequence[Tex], context: Context, owner: Tex) -> Node:
    """All of the tokens, as one term."""
    tokens = unwrapped(tokens)
    for at, token in enumerate(tokens):
        if token.text in _INFIX:
            if any(later.text in _INFIX for later in tokens[at + 1 :]):
                raise Refusal(tokens, f"`{token.text}` needs braces around its two parts")
            parts = [parse_term(part, context, token) for part in (tokens[:at], tokens[at + 1 :])]
            return Operation(*extent(tokens), _INFIX[token.text], tuple(parts))
    parser = TermParser(tokens, context, owner)
    node = parser.sum()
    if parser.next != END:
        raise parser.unexpected()
    return node


def _exact_value(digits: str) -> Fraction:
    return Fraction(int(digits)) if digits.isdigit() else Fraction(digits)


def is_op(node: Node, *ops: Op) -> bool:
    return isinstance(node, Operation) and node.op in ops


class TermParser(Reader):
    def __init__(self, tokens: Sequence[Tex], context: Context, owner: Tex) -> None:
        super().__init__(tokens, context, owner)
        self._open_bar = ""
        self._bar_met_factor = False

    def sum(self) -> Node:
        first, parts = self.at, list[Node]()
        while not parts or self.next in ("+", "-"):
            start, negative = self.at, self.next == "-"
            self.accept("+", "-")
            factor = self.factor()
            if self.next in _LATTICE and not parts and not negative:
                return self._lattice(first, factor)
            part = self.product(start + (self.tokens[start].text in ("+", "-")), factor)
            parts.append(self.operation(start, Op.NEG, part) if negative else part)
        if self.next in _LATTICE:
            raise self._unclear_lattice(first, self.next)
        return parts[0] if len(parts) == 1 else self.operation(first, Op.ADD, *parts)

    def _lattice(self, first: int, operand: Node) -> Node:
        """`a \\vee b` has no agreed precedence, so each operand must be one factor."""
        sign, operands = self.next, [operand]
        while self.accept(sign):
            operands.append(self.factor())
        bare = self.tokens[first].text in FUNCTIONS and self.tokens[first + 1].text not in GROUPING
        if bare or self.next in OPERATORS or self.factor_follows():
            raise self._unclear_lattice(first, sign)
        return self.operation(first, _LATTICE[sign], *operands)

    def _unclear_lattice(self, first: int, sign: str) -> Refusal:
        one, hint = f"that `{sign}` joins its two neighbours", "put brackets around each operand"
        return Ambiguity(self.tokens[first:], one, "that it joins whole terms", hint)

    def product(self, first: int, factor: Node) -> Node:
        """The product that starts with a factor just read."""
        factors = [factor]
        while True:
            if self.accept(*PRODUCT_SIGNS):
                factors.append(self.factor())
            elif self.accept("/"):
                top, start = multiplied(factors), self.at
                bottom = self.factor()
                if self.factor_follows() or self.next == "/":
                    raise self.two_reaches(first, start)
                factors = [self.operation(first, Op.DIV, top, bottom)]
            elif self.factor_follows():
                factors.append(self._juxtaposed(factors[-1]))
            else:
                return multiplied(factors)

    def factor_follows(self) -> bool:
        return self.next not in _NO_FACTOR and self.next != self._open_bar

    def _juxtaposed(self, before: Node) -> Node:
        first, last = self.at, self.tokens[self.at - 1]
        node = self.factor()
        both = self.tokens[first - 1 : self.at]
        if self.tokens[first].is_digit or self.tokens[first].text == ".":
            after_bracket = last.text in CLOSERS or last.text == GROUP
            if (last.is_digit and not self.tokens[first].space) or not (
                is_op(node, Op.POW) or (after_bracket and not isinstance(before, Name | Number))
            ):
                hint = "write `\\cdot` for a product, and braces around a power or a subscript"
                raise Ambiguity(both, "a product", "a power or a subscript", hint)
        elif isinstance(before, Number) and last.is_digit and _is_common_fraction(both[1:]):
            raise Ambiguity(both, "a mixed number", "a product", "write `+` or `\\cdot` between")
        return node

    def two_reaches(self, first: int, inner: int) -> Refusal:
        """What follows may belong to the part from `inner` on, or to all from `first` on."""
        middle = self.at
        self.accept("/")
        self.factor()
        head, part = render(self.tokens[first:inner]), render(self.tokens[inner:middle])
        whole, rest = render(self.tokens[first:middle]), render(self.since(middle))
        gap = " " if rest[0].isalpha() and "\\" in part else ""
        return Ambiguity(self.since(first), f"`({whole}){rest}`", f"`{head}({part}{gap}{rest})`")

    def factor(self) -> Node:
        self.descend()
        first, text = self.at, self.next
        nameless = text in _NAMELESS and not self.keys
        node = (None if nameless else self._named()) or self._atom()
        if self.next in ("!", "^", "_"):
            node = self._with_scripts(first, node)
        self.context.nesting -= 1
        return node

    def _with_scripts(self, first: int, node: Node) -> Node:
        opener = self.tokens[first].text
        named = opener != GROUP and read_symbol(self.tokens, first) is not None
        while self.next in ("!", "^", "_"):
            sign = self.take()
            if sign.text == "!":
                operand = unwrapped(self.tokens[first : self.at - 1])
                if self.next == "!" or (is_op(node, Op.POW) and not _in_brackets(operand)):
                    raise Refusal(self.since(first), "this `!` needs brackets before it")
                node = self.operation(first, Op.FACTORIAL, node)
                continue
            script = self.take()
            if opener in GROUPING and texts(unwrapped([script])) == ["+"]:
                node = self.operation(first, Op.MAX, node, Number(*extent([script]), Fraction(0)))
            elif sign.text == "_" or self.next in ("^", "_") or (is_op(node, Op.POW) and named):
                whole = self.tokens[first : self.at + 2 * (self.next in ("^", "_"))]
                hint = DECLARE_IT.format(render(whole))
                raise Refusal(whole, f"cannot read the scripts of {quoted(whole)}", hint)
            elif opener in (r"\frac", GROUP) and _looks_loose(self.tokens[first], node):
                base = quoted(self.tokens[first : self.at - 2])
                raise Ambiguity(self.since(first), f"a power of all of {base}", "of its last part")
            else:
                node = self.operation(first, Op.POW, node, self.argument(script))
        return node

    def argument(self, token: Tex) -> Node:
        return parse_term(token.contents, self.context, token)

    def _named(self) -> Node | None:
        first = self.at
        if self.next == END:
            return None
        if scalar := naming.take_scalar(self):
            return scalar
        if (self.next in BARS or self.next == r"\lvert") and (size := naming.take_set_size(self)):
            return size
        if element := naming.take_element(self):
            return self._element(first, *element)
        if quantity := quantities.take_quantity(self):
            return quantity
        if (found := naming.take_symbol(self)) is None:
            return None
        name, power = found
        node: Node = name
        if naming.is_applied(self) and name.name not in CONSTANTS:
            is_value, end = (
                self.context.is_value(name.name),
                quantities.closing(self.tokens, self.at),
            )
            if not is_value and power is None and self.next == "(":
                arguments = self.arguments()
                return Call(*self.place(first), name, tuple(arguments))
            if quantities.looks_like_argument(self.tokens[self.at + 1 : end]):
                del self.context.uses[-1:]
                return quantities.refuse_or_collect(self, first, end + 1)
            if not is_value:
                hint = "write `\\cdot` for a product, or declare the symbol"
                raise Ambiguity(
                    self.tokens[first : end + 1], "a product", "a function's value", hint
                )
        if power:
            node = self.operation(first, Op.POW, name, self.argument(power))
            if texts(power.contents) == ["T"] and self.factor_follows():
                self.context.transposes.append(self.tokens[first : self.at + 1])
        return node

    def _element(self, first: int, sequence: Name, symbol: Symbol) -> Node:
        indices = TermParser(symbol.subscript, self.context, self.tokens[first])
        arguments = [indices.sum()]
        while indices.accept(","):
            arguments.append(indices.sum())
        if indices.next != END:
            raise indices.unexpected()
        node = Call(*self.place(first), sequence, tuple(arguments))
        power = symbol.power
        return self.operation(first, Op.POW, node, self.argument(power)) if power else node

    def arguments(self) -> list[Node]:
        """A bracket, and the terms between its commas."""
        opener, outside = self.take(), self._open_bar
        self._open_bar = opener.text if opener.text in BARS else ""
        nodes = [self.sum()]
        while self.accept(","):
            nodes.append(self.sum())
        if self.next == END:
            raise Refusal([opener], "this bracket is not closed")
        if not self.accept(BRACKETS.get(opener.text, opener.text)):
            raise self.unexpected()
        self._open_bar = outside
        return nodes

    def open_braces_around_brackets(self) -> None:
        """`\\ln{(x)}` prints as `\\ln(x)`."""
        inside = unwrapped([self.peek()])
        if self.next == GROUP and inside and _in_brackets(inside):
            self.replace_next(inside)

    def bracketed(self) -> Node:
        first = self.at
        node, *others = self.arguments()
        if others:
            raise Refusal(self.since(first), f"{quoted(self.since(first))} is not one number")
        node.start, node.end = self.place(first)
        return node

    def _atom(self) -> Node:
        first, text = self.at, self.next
        if self.peek().is_digit or (
            text == "." and self.peek(1).is_digit and not self.peek(1).space
        ):
            return self._number()
        if text in GROUPING:
            return self._grouping()
        if text in BARS:
            return self._between_bars()
        if text in _ENCLOSING:
            return self.operation(first, _ENCLOSING[text], self.bracketed())
        if text in FUNCTIONS:
            return parse_function(self)
        if text in (r"\sum", r"\prod"):
            return parse_sum(self)
        if text == GROUP:
            return self._invisible_group()
        if self.accept(r"\frac", r"\binom"):
            top, bottom = self.take(), self.take()
            if text == r"\frac" and _is_derivative(top.contents, bottom.contents):
                raise Ambiguity(self.since(first), "a derivative", "a quotient")
            op = Op.DIV if text == r"\frac" else Op.BINOM
            return self.operation(first, op, self.argument(top), self.argument(bottom))
        if self.accept(r"\sqrt"):
            return self._root(first)
        raise self.unexpected()

    def _number(self) -> Node:
        first, digits = self.at, ""
        while True:
            token = self.peek()
            if digits and (token.space or token.inside) and self._thousands_follow(digits):
                self.at += token.text == GROUP
            elif (digits and token.space) or (
                not token.is_digit
                and (token.text != "." or "." in digits or not self.peek(1).is_digit)
            ):
                break
            digits += self.take().text
        tokens = self.since(first)
        if len(digits) > LITERAL_DIGITS:
            raise Refusal(tokens[:1], f"this number is over the limit of {LITERAL_DIGITS:,} digits")
        after = self.tokens[self.at : self.at + 3]
        if self.next in ("e", "E") and _EXPONENT_NOTATION.match(
            "".join(" " * bool(t.space) + t.text for t in after)
        ):
            hint = "write `\\cdot 10^{...}`, or put spaces around the sign"
            raise Ambiguity([*tokens, *after], "a power of ten", "a multiple of e", hint)
        if texts(after[:2]) == [",", "0"] and not after[1].space and after[-1].is_digit:
            raise Refusal([*tokens, *after], "a number cannot hold a bare comma", "write `1{,}000`")
        return Number(*extent(tokens), _exact_value(digits))

    def _thousands_follow(self, digits: str) -> bool:
        comma = texts(self.peek().inside) == [","]
        if digits[0] == "0" or "." in digits or not (comma or self.peek().space is Space.PRINTED):
            return False
        *three, after = (self.peek(ahead + comma) for ahead in range(4))
        ends = after.text != "^" and (not after.is_digit or after.space is Space.PRINTED)
        return ends and all(token.is_digit for token in three)

    def _grouping(self) -> Node:
        first, text = self.at, self.next
        node = self.bracketed()
        if text != "(" and not is_op(node, Op.ADD, Op.NEG) and self.next not in ("^", "_"):
            other = "the integer part" if text == "[" else "the fractional part"
            hint = "write round brackets, or `\\lfloor ... \\rfloor`"
            raise Ambiguity(self.since(first), "plain brackets", other, hint)
        return node

    def _between_bars(self) -> Node:
        """A bar closes wherever it can. That would turn `|2|x| - |y||` into `|2|*x*|-|y||`."""
        first = self.at
        if self._bar_met_factor and self.peek(1).text in ("+", "-", "|"):
            hint = "write `\\lvert` and `\\rvert`, or `\\left|` and `\\right|`"
            raise Ambiguity(self.tokens, "bars within bars", "bars side by side", hint)
        inside = self.bracketed()
        if is_op(inside, Op.ABS) and self.tokens[first + 1].text in BARS:
            whole = self.since(first)
            raise Refusal(whole, f"{quoted(whole)} is a norm", DECLARE_IT.format(render(whole)))
        self._bar_met_factor |= self.factor_follows()
        return self.operation(first, Op.ABS, inside)

    def _invisible_group(self) -> Node:
        """Braces do not print, so they may only enclose what needs no brackets."""
        before = self.tokens[self.at - 1].text if self.at else "+"
        group = self.take()
        node = self.argument(group)
        alone = before in ("+", ",", *BRACKETS) and (
            self.next in (END, "+", "-", ",") or self.next in CLOSERS
        )
        if _has_loose(group.inside, "+", "-", *_LATTICE) and not alone:
            inside = render(group.inside)
            raise Ambiguity([group], f"`({inside})`", f"`{inside}` as printed", "add brackets")
        open_ended = _has_loose(group.inside, "/") or (
            _has_loose(group.inside, *FUNCTIONS) and group.inside[-1].text not in CLOSERS
        )
        if open_ended and self.factor_follows() and self.next not in (*FUNCTIONS, "^"):
            whole = self.tokens[self.at - 1 : self.at + 1]
            raise Ambiguity(
                whole, "that the braces end a factor", "what is printed", "add brackets"
            )
        return node

    def _root(self, first: int) -> Node:
        degree = self.bracketed() if self.next == "[" else None
        if self.next in BRACKETS:
            raise Refusal([self.peek()], "`\\sqrt` takes its argument in braces")
        token = self.take()
        if token.is_digit and self.peek().is_digit:
            raise Refusal([token, self.peek()], "only one digit is under this root", "add braces")
        if token.text in ACCENTS or token.text in FONTS or token.text == r"\frac":
            self.at += 1 + (token.text == r"\frac")
            token = token._replace(text=GROUP, inside=tuple(self.tokens[first + 1 : self.at]))
        radicand = self.argument(token)
        if degree is None:
            return self.operation(first, Op.SQRT, radicand)
        power = self.operation(first, Op.DIV, Number(degree.start, degree.end, Fraction(1)), degree)
        return self.operation(first, Op.POW, radicand, power)

    def unexpected(self) -> Refusal:
        token = self.peek()
        text = token.text
        if text == END:
            return Refusal([token], "a term is missing after this")
        if text in NOT_NUMBERS or text in FONTS or text in ACCENTS:
            shown = self.tokens[self.at : self.at + 1 + (text in FONTS or text in ACCENTS)]
            return Refusal(
                shown, f"cannot compute with {quoted(shown)}", DECLARE_IT.format(r"\|x\|")
            )
        if text.startswith(r"\begin"):
            return Refusal([token], f"cannot read `{text}`")
        if text[1:].isalpha() and text not in _NO_FACTOR:
            hint = "if it is a macro, write it out, or check the paper that defines it"
            return Refusal([token], f"`{text}` is unknown here", hint)
        return Refusal([token], f"cannot read `{text}` here")


def _has_loose(tokens: Sequence[Tex], *signs: str) -> bool:
    """Whether one of the signs stands in no bracket."""
    tokens = unwrapped(tokens)
    if any(token.text in _INFIX for token in tokens) or tokens[0].text == tokens[-1].text == "|":
        return False
    return any(tokens[at].text in signs for at in outermost(tokens))


def _in_brackets(tokens: Sequence[Tex]) -> bool:
    return tokens[0].text in BRACKETS and outermost(tokens) == [0, len(tokens) - 1]


def _looks_loose(opener: Tex, node: Node) -> bool:
    """Whether a power after this fraction or group is printed on its last part alone."""
    if opener.text != GROUP:
        return True
    inside = unwrapped(opener.inside)
    return not (
        _in_brackets(inside) or isinstance(node, Name | Number) or is_op(node, Op.ABS, Op.SQRT)
    )


def _is_common_fraction(tokens: Sequence[Tex]) -> bool:
    return tokens[0].text == r"\frac" and all(token.is_digit for token in flattened(tokens[1:]))


def _is_derivative(top: Sequence[Tex], bottom: Sequence[Tex]) -> bool:
    if texts(top[:1]) != ["d"] or texts(bottom[:1]) != ["d"]:
        return False
    variable = read_symbol(bottom, 1)
    return variable is not None and variable.end == len(bottom)
