"""The parser of formulas and terms, by precedence climbing.

It refuses what a reader could take two ways, and shows both readings.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Final

from boundcheck.language import limits
from boundcheck.language.cursor import Cursor
from boundcheck.language.diagnostics import InputError, Span, error
from boundcheck.language.names import CONSTANTS, FUNCTIONS
from boundcheck.language.ranges import BINDING_WORDS, opens_binder, parse_bounds, parse_interval
from boundcheck.language.syntax import (
    Binder,
    Call,
    Chain,
    Name,
    Node,
    Number,
    Operation,
    multiplied,
)
from boundcheck.language.tokens import BRACKETS, SUPERSCRIPT, Category, Token
from boundcheck.logic.terms import COMPARISONS, Op

_IMPLIES, _OR, _AND, _COMPARISON, _EVENTS, _SUM = range(1, 7)
_LEVELS: Final = {"implies": _IMPLIES, "or": _OR, "and": _AND, "+": _SUM, "-": _SUM} | {
    **dict.fromkeys([*(op.value for op in COMPARISONS), "≲", "≳", "⊆", "∈"], _COMPARISON),
    **dict.fromkeys(["∩", "∪", "∖", "xor"], _EVENTS),
}
_AVERAGES: Final = re.compile("(Pr|ℙ|E|𝔼)(_.+)?")
_GROUPING: Final = ("(", "[", "{")
_ROUNDING: Final = {"⌈": Op.CEIL, "⌊": Op.FLOOR}
_STARTS_FACTOR: Final = frozenset({*_GROUPING, *_ROUNDING, "√"})
_COMMA_IN_NUMBER: Final = re.compile("[0-9],0[0-9]")


def exact_number(digits: str, span: Span) -> Fraction:
    """The value of a numeral such as `12`, `0.1` or `1e-9`."""
    mantissa, _, exponent = digits.lower().partition("e")
    most = limits.LITERAL_DIGITS
    if len(mantissa) > most or len(exponent) > most or abs(int(exponent or 0)) > most:
        message = f"this number is over the limit of {most:,} digits"
        raise error(span, message, "write it with a power, such as `10^5000`")
    return Fraction(int(digits)) if digits.isdigit() else Fraction(digits)


class ExpressionParser:
    """A name before `(` is a factor if `is_value` holds of it, and otherwise a function."""

    def __init__(self, cursor: Cursor, is_value: Callable[[str], bool]) -> None:
        self._cursor = cursor
        self.bound: list[str] = []  # the variables of the binders that are open
        self._is_value: Callable[[str], bool] = lambda name: name in self.bound or is_value(name)
        self._nesting = 0
        self._in_bars = False
        self._bar_met_factor = False

    def expression(self) -> Node:
        """A formula or a term."""
        first = self._cursor.next
        try:
            return self._climb(_IMPLIES)
        except RecursionError:  # within the limit, but the caller's own stack was deep
            raise limits.too_deep(self._cursor.span(first)) from None

    def term(self) -> Node:
        """A term, which stops before any comparison."""
        return self._climb(_SUM)

    def _climb(self, lowest: int) -> Node:
        cursor = self._cursor
        start = cursor.next.start
        if cursor.next.symbol == "not" and lowest <= _COMPARISON:
            self._descend(cursor.take())
            left: Node = self._operation(start, Op.NOT, self._climb(_COMPARISON))
            self._nesting -= 1
        elif cursor.next.symbol in ("forall", "exists") and lowest <= _COMPARISON:
            self._descend(cursor.next)
            left = self._binder(cursor.take())
            self._nesting -= 1
        elif cursor.accept("-"):
            left = self._operation(start, Op.NEG, self._product())
        else:
            cursor.accept("+")
            left = self._product()
        while (level := _LEVELS.get(cursor.next.symbol, 0)) >= lowest:
            if level == _SUM:
                left = self._sum(left)
            elif level == _COMPARISON:
                left = self._chain(left)
            elif level == _EVENTS:
                left = self._events(left)
            elif level == _IMPLIES:
                self._descend(cursor.take())
                left = self._operation(start, Op.IMPLIES, left, self._climb(_IMPLIES))
                self._nesting -= 1
            else:
                connective, parts = cursor.next.symbol, [left]
                while cursor.accept(connective):
                    parts.append(self._climb(level + 1))
                left = self._operation(start, Op(connective), *parts)
        return left

    def _chain(self, left: Node) -> Node:
        links: list[Operation] = []
        while _LEVELS.get(self._cursor.next.symbol) == _COMPARISON:
            self._refuse_factorial_equals()
            sign = self._cursor.take()
            member = sign.symbol == "∈"
            right = parse_interval(self._cursor, self, left) if member else self._climb(_EVENTS)
            if member or sign.symbol == "⊆":
                if links or _LEVELS.get(self._cursor.next.symbol) == _COMPARISON:
                    message = f"`{sign.symbol}` cannot be chained"
                    raise error(self._cursor.span(sign), message, "use `and`")
                return right if member else self._infix_call(sign, left, right)
            if sign.symbol in ("≲", "≳"):
                small, large = (left, right) if sign.symbol == "≲" else (right, left)
                order = Call(large.start, large.end, Name(sign.start, sign.end, "≲"), (large,))
                links.append(self._operation(left.start, Op.LE, small, order))
            else:
                links.append(self._operation(left.start, Op(sign.symbol), left, right))
            left = right
        return links[0] if len(links) == 1 else Chain(links[0].start, left.end, tuple(links))

    def _events(self, left: Node) -> Node:
        cursor = self._cursor
        first = cursor.next.symbol
        while _LEVELS.get(cursor.next.symbol) == _EVENTS:
            if cursor.next.symbol != first:
                hint = "add brackets to show what it applies to"
                raise error(cursor.span(cursor.next), "this operator is ambiguous here", hint)
            left = self._infix_call(cursor.take(), left, self._climb(_SUM))
        return left

    def _infix_call(self, sign: Token, left: Node, right: Node) -> Call:
        return Call(left.start, right.end, Name(sign.start, sign.end, sign.symbol), (left, right))

    def _binder(self, word: Token) -> Binder:
        """The variables, a colon, and a body that runs as far as it can."""
        cursor, outer = self._cursor, len(self.bound)
        bounds = parse_bounds(cursor, self)
        cursor.expect(":", "write it as in `k from 1 to n: ...` or `x where x > 0: ...`")
        body = self._climb(_IMPLIES)
        del self.bound[outer:]
        return Binder(word.start, cursor.last.end, word.text, bounds, body)

    def _enclosed_binder(self, word: Token) -> Binder:
        opener, outside, self._in_bars = self._cursor.take(), self._in_bars, False
        node = self._binder(word)
        self._close(opener)
        self._in_bars, node.end = outside, self._cursor.last.end
        return node

    def _average(self, function: Name) -> Call:
        """`Pr(A)` or `E[X]`, perhaps with a condition after a bar."""
        cursor = self._cursor
        opener, outside, self._in_bars = cursor.take(), self._in_bars, True
        subject = self._climb(_IMPLIES)
        if (bar := cursor.next).symbol == "|":
            cursor.take()
            self._in_bars = False
            subject = self._infix_call(bar._replace(symbol="given"), subject, self._climb(_IMPLIES))
        self._close(opener)
        self._in_bars = outside
        return Call(function.start, cursor.last.end, function, (subject,))

    def _sum(self, first: Node) -> Node:
        cursor, parts = self._cursor, [first]
        while cursor.next.symbol in ("+", "-"):
            sign = cursor.take()
            part = self._product()
            parts.append(part if sign.symbol == "+" else self._operation(sign.start, Op.NEG, part))
        return self._operation(first.start, Op.ADD, *parts)

    def _product(self) -> Node:
        cursor = self._cursor
        factors = [self._factor()]
        while True:
            if cursor.next.symbol == "*":
                self._refuse_starred_name(factors[-1])
                cursor.take()
                factors.append(self._factor())
            elif cursor.accept("/"):
                top, bottom = multiplied(factors), self._factor()
                if self._factor_follows():
                    raise self._two_groupings(top.start, bottom, "*")
                factors = [self._operation(top.start, Op.DIV, top, bottom)]
            elif self._factor_follows():
                factors.append(self._factor())
            elif cursor.next.category is Category.NUMBER:
                hint = "write `*` for a product, `_` for a subscript or `^` for a power"
                raise cursor.unexpected("an operator", hint)
            else:
                return multiplied(factors)

    def _factor_follows(self) -> bool:
        token = self._cursor.next
        if token.symbol == "|":
            return not self._in_bars
        return token.category is Category.NAME or token.symbol in _STARTS_FACTOR

    def _factor(self) -> Node:
        cursor = self._cursor
        first = cursor.next
        self._descend(first)
        if cursor.accept("-"):
            node: Node = self._operation(first.start, Op.NEG, self._factor())
        else:
            node = self._atom()
            if cursor.accept("!"):
                node = self._operation(first.start, Op.FACTORIAL, node)
            if cursor.next.symbol in ("^", SUPERSCRIPT):
                node = self._operation(first.start, Op.POW, node, self._exponent(first.start))
            if cursor.next.symbol in ("!", "^", SUPERSCRIPT):
                hint = "add brackets to show what it applies to"
                raise error(cursor.span(cursor.next), "this operator is ambiguous here", hint)
        self._nesting -= 1
        return node

    def _exponent(self, base_start: int) -> Node:
        cursor = self._cursor
        if cursor.next.symbol == SUPERSCRIPT:
            return self._bracketed()
        cursor.take()
        signed = cursor.next.symbol == "-"
        exponent = self._factor()
        closed = cursor.last.symbol in BRACKETS.values() and cursor.last.end > cursor.last.start
        if self._factor_follows() and (signed or (cursor.touching and not closed)):
            raise self._two_groupings(base_start, exponent, "*")
        return exponent

    def _atom(self) -> Node:
        cursor = self._cursor
        token = cursor.next
        if token.category is Category.NUMBER:
            return self._number()
        if token.category is Category.NAME:
            return self._named()
        if token.latex:
            cursor.take()
            return token.latex.parse(self._is_value)
        if token.symbol in _GROUPING:
            return self._bracketed()
        if token.symbol in _ROUNDING:
            return self._operation(token.start, _ROUNDING[token.symbol], self._bracketed())
        if token.symbol == "|":
            return self._absolute()
        if cursor.accept("√"):
            return self._built_in(Name(token.start, token.end, "sqrt"))
        if cursor.accept("if"):
            condition = self._climb(_IMPLIES)
            cursor.expect("then")
            then = self._climb(_SUM)
            cursor.expect("else")
            return self._operation(token.start, Op.IF, condition, then, self._climb(_SUM))
        raise cursor.unexpected("a term")

    def _absolute(self) -> Node:
        """A bar closes wherever it can. That would turn `|2|x| - |y||` into `|2|*x*|-|y||`."""
        cursor, bar = self._cursor, self._cursor.next
        after = cursor.peek(1)
        if self._bar_met_factor and after.symbol in ("+", "-", "|"):
            hint = "write `abs(...)`, or put `*` before an inner bar"
            raise error(cursor.span(bar), "it is ambiguous which bars belong together", hint)
        node = self._operation(bar.start, Op.ABS, self._bracketed())
        self._bar_met_factor |= self._factor_follows()
        return node

    def _number(self) -> Node:
        cursor = self._cursor
        token = cursor.take()
        span = cursor.span(token)
        before = cursor.source.text[max(0, token.start - 2) : token.start]
        if _COMMA_IN_NUMBER.match(before + token.text):
            raise error(span, "a number cannot hold a comma", "write `1000` or `0.05`")
        return Number(token.start, token.end, exact_number(token.text, span))

    def _named(self) -> Node:
        cursor = self._cursor
        token = cursor.take()
        name = Name(token.start, token.end, token.text)
        if token.text in BINDING_WORDS and opens_binder(cursor):
            return self._enclosed_binder(token)
        if token.text in FUNCTIONS:
            return self._built_in(name)
        opens = cursor.next.symbol == "[" or (cursor.next.symbol == "(" and token.text[0] in "Pℙ")
        if opens and _AVERAGES.fullmatch(token.text) and not self._is_value(token.text):
            return self._average(name)
        if token.text.endswith("_") and cursor.next.symbol == "{" and cursor.touching:
            return self._call(Name(token.start, token.end - 1, token.text[:-1]))
        if cursor.next.symbol in ("[", "{") and cursor.touching:
            hint = "write `*` for a product, and a subscript as in `x_k`"
            raise error(cursor.span(cursor.next), "a name cannot take this bracket", hint)
        if cursor.next.symbol == "(" and not self._is_value(token.text):
            return name if token.text in CONSTANTS else self._call(name)
        return name

    def _built_in(self, function: Name) -> Node:
        """`ln(x)`, `ln x`, `ln^2(x)` or `√x`."""
        cursor = self._cursor
        if cursor.next.symbol in ("^", SUPERSCRIPT):
            self._descend(cursor.next)
            power = self._atom() if cursor.accept("^") else self._bracketed()
            self._nesting -= 1
            if not isinstance(power, Number) or cursor.next.symbol in ("^", SUPERSCRIPT):
                hint = f"write the power after the argument, as in `{function.name}(x)^k`"
                raise error(cursor.span(cursor.last), "this power is ambiguous here", hint)
            return self._operation(function.start, Op.POW, self._built_in(function), power)
        if cursor.next.symbol in _GROUPING:
            return self._call(function)
        if not self._factor_follows() and cursor.next.category is not Category.NUMBER:
            hint = f"`{function.name}` is a function: write `{function.name}(x)`"
            raise cursor.unexpected("an argument", hint)
        self._descend(cursor.next)
        argument = self._atom()
        self._nesting -= 1
        following = cursor.next
        another_function = following.text in FUNCTIONS or following.symbol == "√"
        if following.symbol in ("/", "^", SUPERSCRIPT, "!"):
            raise self._two_groupings(function.start, argument, following.symbol)
        if self._factor_follows() and not another_function:
            raise self._two_groupings(function.start, argument, "*")
        return Call(function.start, cursor.last.end, function, (argument,))

    def _call(self, function: Name) -> Node:
        cursor = self._cursor
        opener, outside, self._in_bars = cursor.take(), self._in_bars, False
        args = [] if cursor.next.symbol == ")" else [self._climb(_IMPLIES)]
        while cursor.accept(","):
            args.append(self._climb(_IMPLIES))
        self._close(opener)
        self._in_bars = outside
        return Call(function.start, cursor.last.end, function, tuple(args))

    def _bracketed(self) -> Node:
        opener, outside = self._cursor.take(), self._in_bars
        self._in_bars = opener.symbol == "|"
        node = self._climb(_IMPLIES)
        self._close(opener)
        self._in_bars = outside
        node.start, node.end = opener.start, self._cursor.last.end
        return node

    def _close(self, opener: Token) -> None:
        cursor, closer = self._cursor, BRACKETS.get(opener.symbol, "|")
        if cursor.next.category is Category.END:
            raise error(cursor.span(opener), "this bracket is not closed", f"add `{closer}`")
        listed = cursor.next.symbol == ","
        cursor.expect(closer, "only a function takes a list of arguments" if listed else "")

    def _operation(self, start: int, op: Op, *args: Node) -> Operation:
        return Operation(start, self._cursor.last.end, op, args)

    def _descend(self, token: Token) -> None:
        self._nesting += 1
        if self._nesting > limits.NESTING + 1:
            raise limits.too_deep(self._cursor.span(token))

    def _two_groupings(self, start: int, inner: Node, operator: str) -> InputError:
        """What follows `inner` may belong to it alone, or to all that starts at `start`."""
        cursor = self._cursor
        if operator == "*":
            following = self._factor()
            rest = "*" + cursor.text(following.start, following.end)
        else:
            rest_start = cursor.next.start
            if operator == SUPERSCRIPT:
                self._bracketed()
            elif cursor.take().symbol != "!":
                self._factor()
            rest = cursor.text(rest_start, cursor.last.end)
        head, middle = cursor.text(start, inner.start), cursor.text(inner.start, inner.end)
        return self._ambiguous(start, f"({head}{middle}){rest}", f"{head.rstrip()}({middle}{rest})")

    def _refuse_factorial_equals(self) -> None:
        cursor = self._cursor
        sign, spaced = cursor.next, cursor.peek(1).start > cursor.next.end
        if cursor.text(sign.start, sign.end) == "!=" and cursor.touching and spaced:
            start, left = cursor.last.start, cursor.text(cursor.last.start, cursor.last.end)
            cursor.take()
            raise self._ambiguous(start, f"{left} != ...", f"{left}! = ...")

    def _refuse_starred_name(self, factor: Node) -> None:
        """In `ν* - ε` the star may be part of a name."""
        cursor = self._cursor
        sign = cursor.peek(1)
        starred = cursor.last.category is Category.NAME and cursor.touching
        if starred and sign.symbol in ("+", "-") and sign.start > cursor.next.end:
            name = cursor.last.text
            cursor.take()
            raise self._ambiguous(
                factor.start, f"{name}*({sign.symbol}...)", f"{name}_star {sign.symbol} ..."
            )

    def _ambiguous(self, start: int, one: str, other: str) -> InputError:
        cursor = self._cursor
        typed = cursor.text(start, cursor.last.end)
        return error(
            cursor.source.span(start, cursor.last.end),
            f"`{typed}` is ambiguous: it may mean `{one}` or `{other}`",
            "write the one that you mean",
        )
