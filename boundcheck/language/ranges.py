"""The syntax of ranges, as in `k from 1 to n`, `x, y where x <= y` and `x ∈ (0, 1]`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Final

from boundcheck.language.cursor import Cursor
from boundcheck.language.diagnostics import error
from boundcheck.language.syntax import Bound, Name, Node, Operation
from boundcheck.language.tokens import Category, Token
from boundcheck.logic.terms import COMPARISONS, Op, Sort

if TYPE_CHECKING:
    from boundcheck.language.expressions import ExpressionParser

MONOTONE: Final = ("nondecreasing", "nonincreasing", "strictly_increasing", "strictly_decreasing")
BINDING_WORDS: Final = frozenset(
    {"sum", "product", "sup", "inf", "max", "min", "argmin", "argmax", *MONOTONE}
)
_SORTS: Final = ("real", "int")
_RELATIONS: Final = frozenset({"∈", *(op.value for op in COMPARISONS)})
_ENDLESS: Final = ("∞", "infinity")


def opens_binder(cursor: Cursor) -> bool:
    """Whether the bracket that comes next starts with a bound variable."""
    first, second = cursor.peek(1), cursor.peek(2)
    named = first.category is Category.NAME and second.symbol in ("from", "where", ":")
    return cursor.next.symbol == "(" and (named or first.symbol in _SORTS)


def bound_names(tokens: Sequence[Token]) -> set[str]:
    """The names that some binder among the tokens introduces, found without parsing."""
    found, listing, symbols = set(), False, {token.symbol for token in tokens}
    last = ""
    for token, following in pairwise(tokens):
        if token.category is Category.NAME:
            named_here = listing or (following.symbol == "from" and last != "on")
            if named_here:
                found.add(token.text)
            opens = following.symbol == "(" and ":" in symbols
            listing = opens and token.text in BINDING_WORDS - {"max", "min"}
            listing |= named_here and (following.symbol == "," or token.text == "constant")
        elif token.symbol not in (",", "("):
            listing = token.symbol in ("forall", "exists", "each", *_SORTS)
        last = token.text
    return found


def parse_bounds(cursor: Cursor, parser: ExpressionParser) -> tuple[Bound, ...]:
    """A list of variables. Each is a value for the parser from here on."""
    sort: Sort | None = None
    bounds: list[Bound] = []

    def checked() -> Bound:
        nonlocal sort
        if has_sort := cursor.next.symbol in _SORTS:
            sort = Sort(cursor.take().symbol)
        first, form = cursor.next, cursor.peek(1).symbol
        if has_sort and sort is Sort.REAL and form == "from":
            hint = f"for an interval, write `{first.text} ∈ [a, b]`"
            raise error(cursor.span(first), "`from` runs over integers, and not reals", hint)
        bounds.append(bound())
        if bounds[1:] and not has_sort:
            _refuse_ambiguity(cursor, first, form, bounds[-2], sort)
        return bounds[-1]

    def bound() -> Bound:
        if cursor.next.category is Category.NAME and cursor.peek(1).symbol in _RELATIONS:
            name = Name(cursor.next.start, cursor.next.end, cursor.next.text)
            parser.bound.append(name.name)
            return Bound(name, sort or Sort.REAL, guard=parser.expression())
        token = cursor.name()
        name, first, last = Name(token.start, token.end, token.text), None, None
        if cursor.accept("from"):
            first = parser.term()
            cursor.expect("to", "write `from 1 to n`, or `from 1 to infinity`")
            last = None if _accept_endless(cursor) else parser.term()
        parser.bound.append(name.name)
        guard = parser.expression() if cursor.accept("where") else None
        return Bound(name, Sort.INT if first else sort or Sort.REAL, first, last, guard)

    return cursor.separated(checked)


def _refuse_ambiguity(
    cursor: Cursor, name: Token, form: str, before: Bound, sort: Sort | None
) -> None:
    """About a variable that was just read, with no sort of its own. `form` followed its name."""
    is_bare, other = before.first is None and before.guard is None, before.name.name
    if is_bare and form in (*_RELATIONS, "from"):
        if other not in re.findall(r"[\w']+", cursor.text(name.end, cursor.last.end)):
            kind = "int" if form == "from" else sort or "real"
            hint = f"give each a range, or write `{kind} {name.text}` if it is for that alone"
            raise error(
                cursor.span(name), f"it is ambiguous whether `{other}` has this range", hint
            )
    elif not is_bare and sort is Sort.INT and form != "from":
        hint = f"write `int {name.text}` or `real {name.text}`"
        raise error(cursor.span(name), f"it is ambiguous whether `{name.text}` is an integer", hint)


def parse_interval(cursor: Cursor, parser: ExpressionParser, member: Node) -> Node:
    """What follows `∈`, as the comparisons of the member with each end that is finite."""
    hint = "write an interval such as `(0, 1]` or `[1, ∞)`, and declare an integer with `int`"
    if cursor.next.symbol not in ("(", "["):
        raise cursor.unexpected("an interval", hint)
    above = Op.LT if cursor.take().symbol == "(" else Op.LE
    low = None if _accept_endless(cursor, "-") else parser.term()
    cursor.expect(",", hint)
    endless = low is not None and (_accept_endless(cursor, "+") or _accept_endless(cursor))
    high = None if endless else parser.term()
    if cursor.next.symbol not in (")", "]"):
        raise cursor.unexpected("`)` or `]`", hint)
    below = Op.LT if cursor.take().symbol == ")" else Op.LE
    start, end = member.start, cursor.last.end
    parts = tuple(
        Operation(start, end, op, (small, large))
        for op, small, large in ((above, low, member), (below, member, high))
        if small is not None and large is not None
    )
    return Operation(start, end, Op.AND, parts) if parts[1:] else parts[0]


def _accept_endless(cursor: Cursor, sign: str = "") -> bool:
    """Take `∞`, with just this sign before it, if that is what comes next."""
    if sign and cursor.next.symbol == sign and cursor.peek(1).text in _ENDLESS:
        cursor.take()
    elif sign or cursor.next.text not in _ENDLESS:
        return False
    cursor.take()
    return True
