"""Terms as boxes. Nothing is simplified, and brackets keep the term's own grouping."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import IntEnum, auto
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Final, NamedTuple, TypeAlias

from flint import fmpz

from boundcheck.logic.binders import OUTCOME, PROBABILITY, parameters, result_of, sup_parts
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.terms import COMPARISONS, ONE, TRUE, ZERO, Op, Sort, Term, join, make, number
from boundcheck.report.maths.boxes import (
    COMMA,
    SLASH,
    THIN,
    Atom,
    Box,
    Choice,
    Fence,
    Radical,
    Role,
    Row,
    Script,
    Stack,
    bracketed,
    row,
)
from boundcheck.report.maths.names import lookalikes, symbol, verbatim

MAX_SIZE: Final = 3000  # symbols, beyond which a term is elided
_SHORT_QUOTIENT: Final = 7
_MANY_ZEROS: Final = 6
_MOST_DIGITS: Final = 40
_REMEMBERED: Final = 1 << 14  # subterms, since a paper's formulas share most of theirs


class _Level(IntEnum):
    """How tightly a box holds together."""

    OPEN = auto()  # it would swallow whatever followed it
    IMPLIES = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    NEGATION = auto()
    SLASH = auto()
    PRODUCT = auto()
    OPERATOR = auto()  # such as ln x, which may only end a product
    FACTOR = auto()
    ATOM = auto()


_Laid: TypeAlias = tuple[Box, _Level]

_RELATIONS: Final = {Op.LT: "<", Op.LE: "≤", Op.EQ: "=", Op.NE: "≠", Op.GE: "≥", Op.GT: ">"}
_FENCES: Final = {Op.ABS: "||", Op.FLOOR: "⌊⌋", Op.CEIL: "⌈⌉"}
_BASES: Final = {Op.LOG2: "2", Op.LOG10: "10"}
_LOGARITHMS: Final = frozenset({Op.LN, *_BASES})
_CONSTANTS: Final = {
    Op.E: Atom(Role.LETTER, "e"),
    Op.PI: Atom(Role.LETTER, "π"),
    Op.INFINITY: Atom(Role.SIGN, "∞"),
    Op.TRUE: verbatim("true"),
    Op.FALSE: verbatim("false"),
}
_CONNECTIVES: Final = {
    Op.AND: (Atom(Role.WORD, "and"), _Level.AND),
    Op.OR: (Atom(Role.WORD, "or"), _Level.OR),
    Op.IMPLIES: (Atom(Role.RELATION, "⟹"), _Level.IMPLIES),
}
_MINUS: Final = Atom(Role.SIGN, "−")
_IN: Final = Atom(Role.RELATION, "∈")
TIMES: Final = Atom(Role.BINARY, "⋅")
ELLIPSIS: Final = Atom(Role.SIGN, "⋯")


@lru_cache(maxsize=1 << 12)
def typeset(term: Term, *, in_text: bool = False) -> Box:
    """`in_text`, a short quotient takes a slash."""
    if term.size > MAX_SIZE:
        return row(ELLIPSIS, Atom(Role.WORD, f"({term.size:,} symbols)"))
    return _Layout(lookalikes(_names(term)), _SHORT_QUOTIENT if in_text else 0).box(term)


@lru_cache(maxsize=_REMEMBERED)
def _names(term: Term) -> frozenset[str]:
    """Bound ones too."""
    return frozenset([term.name] if term.name else ()).union(*map(_names, term.args))


def relation(op: Op) -> Atom:
    return Atom(Role.RELATION, _RELATIONS[op])


def listed(boxes: Iterable[Box], separator: Box = COMMA) -> Box:
    return row(*[item for box in boxes for item in (separator, box)][1:])


def decimal(text: str) -> Box:
    """A number as Python writes it, such as -2.7e-9."""
    digits, _, power = text.removeprefix("-").partition("e")
    box: Box = Atom(Role.NUMBER, digits)
    if power:
        tens = Script(Atom(Role.NUMBER, "10"), above=decimal(power.lstrip("+")))
        box = tens if digits == "1" else row(box, TIMES, tens)
    return row(_MINUS, box) if text.startswith("-") else box


def places(value: Fraction) -> int | None:
    """The number of decimal places, if they end soon."""
    return next((n for n in range(_MOST_DIGITS) if 10**n % value.denominator == 0), None)


def is_chain(links: Sequence[Term]) -> bool:
    """Whether each comparison begins with the last one's right side, and all point one way."""
    relations = {link.op for link in links} - {Op.EQ}
    one_way = relations <= {Op.LT, Op.LE} or relations <= {Op.GT, Op.GE}
    return one_way and all(first.args[1] is second.args[0] for first, second in pairwise(links))


def _is_event(formula: Term) -> bool:
    """Whether it only combines named events, and so is better written as a set."""
    if formula.op in (Op.AND, Op.OR, Op.NOT):
        return all(map(_is_event, formula.args))
    return formula.op is Op.VARIABLE or (formula.op is Op.APPLY and OUTCOME in formula.args)


def _exclusive(formula: Term) -> tuple[Term, Term] | None:
    """The events A and B, if this is how A ⊕ B is read."""
    match formula.args:
        case Term(Op.AND, (a, Term(Op.NOT, (b,)))), Term(Op.AND, (Term(Op.NOT, (c,)), d)):
            return (a, b) if (a, b) == (c, d) and formula.op is Op.OR else None
    return None


def _over_range(index: Term, body: Term) -> tuple[Term, Term, Term] | None:
    """The first and last index, and the claim, if this is how `from` and `to` are read."""
    match conjuncts(body.args[0]) if body.op is Op.IMPLIES else None:
        case [Term(Op.LE, (first, above)), Term(Op.LE, (below, last)), *others]:
            are_whole = index.sort is first.sort is last.sort is Sort.INT
            if are_whole and above is index is below and index not in first.free | last.free:
                claim = body.args[1]
                return (
                    first,
                    last,
                    make(Op.IMPLIES, join(Op.AND, others), claim) if others else claim,
                )
    return None


def _first(box: Box) -> Box:
    if isinstance(box, Row):
        return _first(box.items[0])
    return _first(box.base) if isinstance(box, Script) else box


def _last(box: Box) -> Box:
    return _last(box.items[-1]) if isinstance(box, Row) else box


def _has_role(box: Box, *roles: Role) -> bool:
    return isinstance(box, Atom) and box.role in roles


def _between(before: Box, after: Box) -> list[Box]:
    """What keeps two factors from reading as one numeral, one name or a function's value."""
    end, start = _last(before), _first(after)
    mixed_number = isinstance(start, Stack) and (_has_role(end, Role.NUMBER) or start.small)
    if _has_role(start, Role.NUMBER) or mixed_number or end == Atom(Role.SIGN, "!"):
        return [TIMES]
    if _has_role(_first(end), Role.NAME):
        return [TIMES]
    if isinstance(start, Fence) and not _has_role(end, Role.NUMBER):
        return [THIN]
    spaced = _has_role(start, Role.NAME, Role.FUNCTION, Role.LARGE)
    return [THIN] if spaced or isinstance(end, Stack | Radical | Fence) else []


class _Layout(NamedTuple):
    verbatim_names: frozenset[str]
    slashed: int  # the size up to which a quotient takes a slash

    def box(self, term: Term, needed: int = _Level.OPEN) -> Box:
        box, level = self._laid(term)
        return box if level >= needed else bracketed(box)

    def _name(self, name: str) -> Box:
        return verbatim(name) if name in self.verbatim_names else symbol(name)

    def _script(self, term: Term) -> Box:
        return self._replace(slashed=MAX_SIZE).box(term)

    def _call(self, head: Box, args: Iterable[Term], fences: str = "()") -> _Laid:
        body = listed(map(self.box, args))
        return row(head, Fence(fences[0], body, fences[1])), _Level.FACTOR

    @lru_cache(maxsize=_REMEMBERED)  # noqa: B019, as equal layouts share their entries
    def _laid(self, term: Term) -> _Laid:
        op, args = term.op, term.args
        match op:
            case Op.NUMBER:
                return self._number(term.value)
            case Op.VARIABLE:
                box = symbol("ω") if term is OUTCOME else self._name(term.name)
                raised = isinstance(box, Script) and box.above is not None
                return box, _Level.FACTOR if raised else _Level.ATOM
            case Op.APPLY:
                given = [arg for arg in args if arg is not OUTCOME]
                head = self._name(term.name)
                return self._call(head, given) if given else (head, _Level.ATOM)
            case Op.ADD:
                first = self.box(args[0], _Level.NEGATION)
                return row(first, *map(self._summand, args[1:])), _Level.SUM
            case Op.NEG:
                return row(_MINUS, self.box(args[0], _Level.SLASH)), _Level.NEGATION
            case Op.MUL:
                return self._product(args)
            case Op.DIV:
                return self._quotient(term)
            case Op.POW:
                return self._power(*args)
            case Op.SQRT:
                return Radical(self.box(args[0])), _Level.FACTOR
            case Op.MAX | Op.MIN:
                return self._call(Atom(Role.FUNCTION, op.value), args, "{}")
            case Op.FACTORIAL:
                return row(self.box(args[0], _Level.ATOM), Atom(Role.SIGN, "!")), _Level.FACTOR
            case Op.BINOM:
                return Stack(self.box(args[0]), self.box(args[1]), bar=False), _Level.ATOM
            case Op.TABLE:
                return Fence("[", listed(map(self.box, args)), "]"), _Level.ATOM
            case Op.AND | Op.OR | Op.NOT if OUTCOME in term.free and _is_event(term):
                return self._event(term)
            case Op.NOT:
                return row(Atom(Role.SIGN, "¬"), self.box(args[0], _Level.FACTOR)), _Level.NOT
            case Op.AND if is_chain(args):
                rest = [row(relation(link.op), self.box(link.args[1], _Level.SUM)) for link in args]
                return row(self.box(args[0].args[0], _Level.SUM), *rest), _Level.COMPARISON
        if op in _CONSTANTS:
            return _CONSTANTS[op], _Level.ATOM
        if op in _FENCES:
            return Fence(_FENCES[op][0], self.box(args[0]), _FENCES[op][1]), _Level.ATOM
        if op in _LOGARITHMS:
            return self._logarithm(op, args[0])
        if op in COMPARISONS:
            sides = (self.box(side, _Level.SUM) for side in args)
            return listed(sides, relation(op)), _Level.COMPARISON
        if op in _CONNECTIVES:
            word, level = _CONNECTIVES[op]
            # Few readers know that `and` binds first.
            needed = _Level.NOT if op is Op.OR else level + 1
            return listed((self.box(arg, needed) for arg in args), word), level
        return self._binder(term) or self._call(Atom(Role.FUNCTION, op.value), args)

    def _event(self, term: Term) -> _Laid:
        if term.op is Op.NOT:
            box = self.box(term.args[0], _Level.ATOM)
            plain = bracketed(box) if isinstance(box, Script) and box.above else box
            return Script(plain, above=verbatim("c")), _Level.FACTOR
        sign, events = "∩" if term.op is Op.AND else "∪", term.args
        if (either := _exclusive(term)) is not None:
            sign, events = "⊕", either
        elif term.op is Op.AND and len(events) == 2 and events[1].op is Op.NOT:
            sign, events = "∖", (events[0], *events[1].args)
        operands = (self.box(event, _Level.FACTOR) for event in events)
        return listed(operands, Atom(Role.BINARY, sign)), _Level.COMPARISON

    def _number(self, value: Fraction) -> _Laid:
        if value < 0:
            return self._laid(-number(-value))
        if (shift := places(value)) is None:
            return self._quotient(number(value.numerator) / value.denominator)
        digits = str(fmpz(int(value * 10**shift)))  # Python refuses to print a long integer
        leading = digits.rstrip("0")
        zeros = len(digits) - len(leading) - shift
        if value and (zeros >= _MANY_ZEROS or shift - len(digits) >= _MANY_ZEROS - 1):
            level = _Level.FACTOR if leading == "1" else _Level.PRODUCT
            mantissa = f"{leading[0]}.{leading[1:]}".rstrip(".")
            return decimal(f"{mantissa}e{zeros + len(leading) - 1}"), level
        if len(digits) > _MOST_DIGITS and value.denominator == value.numerator.bit_count() == 1:
            return self._laid(number(2) ** (value.numerator.bit_length() - 1))
        digits = digits.zfill(shift + 1)
        return decimal(f"{digits[:-shift]}.{digits[-shift:]}" if shift else digits), _Level.ATOM

    def _summand(self, term: Term) -> Box:
        if term.op is Op.NUMBER and term.value < 0:
            term = -number(-term.value)
        sign, size = ("−", term.args[0]) if term.op is Op.NEG else ("+", term)
        return row(Atom(Role.BINARY, sign), self.box(size, _Level.SLASH))

    def _product(self, factors: tuple[Term, ...]) -> _Laid:
        # On the line, a quotient among factors is clearer stacked than bracketed.
        stacked = self if self.slashed == MAX_SIZE else self._replace(slashed=0)
        items: list[Box] = []
        for position, factor in enumerate(factors, 1):
            box, level = (stacked if factor.op is Op.DIV else self)._laid(factor)
            if level is _Level.OPERATOR and position < len(factors) and factor.op in _LOGARITHMS:
                box, level = self._logarithm(factor.op, factor.args[0], closed=True)
            leading_numeral = position == 1 and factor.op is Op.NUMBER and level is _Level.PRODUCT
            needed = _Level.OPERATOR if position == len(factors) else _Level.FACTOR
            box = box if level >= needed or leading_numeral else bracketed(box)
            items += [*_between(items[-1], box), box] if items else [box]
        return row(*items), _Level.PRODUCT

    def _quotient(self, term: Term) -> _Laid:
        top, bottom = term.args
        if term.size <= self.slashed:
            ends_open = top.op is Op.MUL and self._laid(top.args[-1])[1] is _Level.OPERATOR
            left = self.box(top, _Level.PRODUCT if top.op is Op.MUL else _Level.FACTOR)
            left = bracketed(left) if ends_open else left
            return row(left, SLASH, self.box(bottom, _Level.FACTOR)), _Level.SLASH
        inner = self._replace(slashed=max(self.slashed, _SHORT_QUOTIENT))
        small = top.op is bottom.op is Op.NUMBER and max(abs(top.value), abs(bottom.value)) < 100
        return Stack(inner.box(top), inner.box(bottom), small=small), _Level.FACTOR

    def _power(self, base: Term, exponent: Term) -> _Laid:
        if base.op is Op.APPLY and any(arg is not OUTCOME for arg in base.args):
            whole = self.box(base)
            assert isinstance(whole, Row)
            head, arguments = whole.items
            return row(head, Script(arguments, above=self._script(exponent))), _Level.FACTOR
        box, above = self.box(base, _Level.ATOM), self._script(exponent)
        if isinstance(box, Script) and box.above is None:
            return replace(box, above=above), _Level.FACTOR
        return Script(
            bracketed(box) if isinstance(box, Script) else box, above=above
        ), _Level.FACTOR

    def _logarithm(self, op: Op, argument: Term, closed: bool = False) -> _Laid:
        head: Box = Atom(Role.FUNCTION, "ln")
        if op in _BASES:
            head = Script(Atom(Role.FUNCTION, "log"), decimal(_BASES[op]))
        box, level = self._laid(argument)
        bare = isinstance(box, Stack) or (not argument.args and level >= _Level.FACTOR)
        if bare and not closed and argument is not ONE:  # ln 1 + x would suggest ln(1 + x)
            return row(head, THIN, box), _Level.OPERATOR
        return row(head, bracketed(box)), _Level.FACTOR

    def _binder(self, term: Term) -> _Laid | None:
        match term:
            case Term(Op.IF, (event, then, otherwise)):
                if (then, otherwise) == (ONE, ZERO):
                    return self._call(Atom(Role.SIGN, "𝟏"), [event], "{}")
                condition = row(Atom(Role.WORD, "if"), self.box(event))
                last = self.box(otherwise), Atom(Role.WORD, "otherwise")
                return Choice(((self.box(then), condition), last)), _Level.OPEN
            case Term(Op.SUM | Op.PRODUCT, (index, first, last, body)):
                sign = Atom(Role.LARGE, "∑" if term.op is Op.SUM else "∏")
                start = row(self.box(index), relation(Op.EQ), self._script(first))
                head = Script(sign, start, self._script(last), limits=True)
                return row(head, self.box(body, _Level.SLASH)), _Level.OPERATOR
            case Term(Op.SUP):
                bound, guard, body = sup_parts(term)
                over = [self._declared(bound), *[self._script(guard)] * (guard is not TRUE)]
                head = Script(Atom(Role.FUNCTION, "sup"), listed(over), limits=True)
                return row(head, THIN, self.box(body, _Level.SLASH)), _Level.OPERATOR
            case Term(Op.EXPECT, (_, distribution, body)):
                is_event = body.op is Op.IF and body.args[1:] == (ONE, ZERO)
                mean: Box = Atom(Role.FUNCTION, "Pr") if is_event else Atom(Role.SIGN, "𝔼")
                if distribution is not PROBABILITY:
                    mean = Script(mean, self.box(distribution))
                return self._call(mean, [body.args[0] if is_event else body], "[]")
            case Term(Op.FINITE, args):
                return self._call(Atom(Role.FUNCTION, "finite"), [make(Op.EXPECT, *args)])
            case Term(Op.FORALL | Op.EXISTS, (bound, body)):
                if bound is OUTCOME:
                    word = "surely" if term.op is Op.FORALL else "possibly"
                    return self._call(Atom(Role.FUNCTION, word), [body])
                sign = Atom(Role.SIGN, "∀" if term.op is Op.FORALL else "∃")
                colon = Atom(Role.RELATION, ":")
                if term.op is Op.FORALL and (found := _over_range(bound, body)) is not None:
                    low, high, body = found
                    span = listed([self.box(low), Atom(Role.SIGN, "…"), self.box(high)])
                    among = row(self.box(bound), _IN, Fence("{", span, "}"))
                    return row(sign, among, colon, self.box(body)), _Level.OPEN
                return row(sign, self._declared(bound), colon, self.box(body)), _Level.OPEN
            case Term(Op.LAMBDA):
                names = [self.box(name) for name in parameters(term) if name is not OUTCOME]
                if not names:
                    return self._laid(result_of(term))
                inputs = bracketed(listed(names)) if names[1:] else names[0]
                return row(inputs, Atom(Role.RELATION, "↦"), self.box(result_of(term))), _Level.OPEN
        return None

    def _declared(self, bound: Term) -> Box:
        if bound.sort is not Sort.INT:
            return self.box(bound)
        return row(self.box(bound), _IN, Atom(Role.SIGN, "ℤ"))
