"""Terms as text, with ASCII operators and every product written out.

The text reads back as the same term, except for numbers. One that is negative, fractional or
huge comes back as the arithmetic that spells it: -3/4 as neg(div(3, 4)), and 10^40 as a power.
Where such a number leads a product, its sign or its factors may join that product.
"""

from enum import IntEnum, auto
from fractions import Fraction
from typing import Final, TypeAlias

from boundcheck.logic.binders import OUTCOME, PROBABILITY, parameters, result_of, sup_parts
from boundcheck.logic.terms import COMPARISONS, ONE, QUANTIFIERS, TRUE, ZERO, Op, Term, make, number


class _Level(IntEnum):
    """How tightly a piece of text holds together."""

    OPEN = auto()  # ends in a part that would swallow whatever followed it
    IMPLIES = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    NEGATION = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


_Text: TypeAlias = tuple[str, _Level]

_CHUNK_DIGITS: Final = 4000  # Python refuses to print or read an integer of over 4,300 digits
_CHUNK: Final[int] = 10**_CHUNK_DIGITS
_MANY_ZEROS: Final = 10


def show(term: Term) -> str:
    return _layout(term)[0]


def _bracket(text: _Text, needed: int) -> str:
    return text[0] if text[1] >= needed else f"({text[0]})"


def _layout(term: Term) -> _Text:
    op = term.op
    if op is Op.NUMBER:
        return _rational(term.value)
    if not term.args and op is not Op.APPLY:
        return term.name or op.value, _Level.ATOM
    if op is Op.ADD:
        first, *rest = term.args
        return _bracket(_layout(first), _Level.NEGATION) + "".join(map(_summand, rest)), _Level.SUM
    if (special := _binding(term)) is not None:
        return special
    args = list(map(_layout, term.args))
    match op:
        case Op.TABLE:
            return f"[{', '.join([text for text, _ in args])}]", _Level.ATOM
        case Op.NEG:
            return "-" + _bracket(args[0], _Level.PRODUCT), _Level.NEGATION
        case Op.MUL | Op.DIV:
            return _product(term, args)
        case Op.POW:
            return "^".join([_bracket(arg, _Level.ATOM) for arg in args]), _Level.POWER
        case Op.NOT:
            return "not " + _bracket(args[0], _Level.ATOM), _Level.NOT
        case Op.AND:
            return _infix(op, args, _Level.AND)
        case Op.OR:
            return _infix(op, args, _Level.OR)
        case Op.IMPLIES:
            return _infix(op, args, _Level.IMPLIES)
        case Op.IF:
            condition, then = (_bracket(arg, _Level.IMPLIES) for arg in args[:2])
            return f"if {condition} then {then} else {args[2][0]}", _Level.OPEN
        case Op.SUM | Op.PRODUCT:
            index, low, high, body = (text for text, _ in args)
            return f"{op.value}({index} from {low} to {high}: {body})", _Level.ATOM
    if op in COMPARISONS:
        return _infix(op, args, _Level.COMPARISON)
    if op in QUANTIFIERS:
        return f"{op.value} {term.args[0].sort.value} {args[0][0]}: {args[1][0]}", _Level.OPEN
    return f"{term.name or op.value}({', '.join([text for text, _ in args])})", _Level.ATOM


def _binding(term: Term) -> _Text | None:
    """Functions' values, suprema, and all that leaves the outcome unsaid."""
    match term:
        case Term(Op.APPLY, (*others, last)) if last is OUTCOME:
            return term.name + f"({', '.join(map(show, others))})" * bool(others), _Level.ATOM
        case Term(Op.IF, (event, one, zero)) if (one, zero) == (
            ONE,
            ZERO,
        ) and OUTCOME in event.free:
            return f"indicator({show(event)})", _Level.ATOM
        case Term(Op.FORALL, (bound, body)) if bound is OUTCOME:
            return f"surely({show(body)})", _Level.ATOM
        case Term(Op.EXISTS, (bound, body)) if bound is OUTCOME:
            return f"not surely(not ({show(body)}))", _Level.NOT
        case Term(Op.EXPECT, (_, distribution, body)):
            under = "" if distribution is PROBABILITY else f"_{distribution.name}"
            if body.op is Op.IF and body.args[1:] == (ONE, ZERO):
                return f"Pr{under}({show(body.args[0])})", _Level.ATOM
            return f"E{under}[{show(body)}]", _Level.ATOM
        case Term(Op.FINITE, args):
            return f"finite({show(make(Op.EXPECT, *args))})", _Level.ATOM
        case Term(Op.SUP):
            bound, guard, body = sup_parts(term)
            where = "" if guard is TRUE else f" where {_bracket(_layout(guard), _Level.IMPLIES)}"
            return f"sup({bound.sort} {bound.name}{where}: {show(body)})", _Level.ATOM
        case Term(Op.LAMBDA):
            names = [name.name for name in parameters(term) if name is not OUTCOME]
            head = names[0] if len(names) == 1 else f"({', '.join(names)})"
            return f"{head} -> " * bool(names) + show(result_of(term)), _Level.OPEN
    return None


def _infix(op: Op, args: list[_Text], level: _Level) -> _Text:
    return f" {op.value} ".join([_bracket(arg, level + 1) for arg in args]), level


def _summand(term: Term) -> str:
    if term.op is Op.NEG:
        return " - " + _bracket(_layout(term.args[0]), _Level.PRODUCT)
    if term.op is Op.NUMBER and term.value < 0:
        return _summand(-number(-term.value))
    text, level = _layout(term)
    if level is _Level.NEGATION:  # a product led by a negative number
        return " - " + text[1:]
    return " + " + _bracket((text, level), _Level.PRODUCT)


def _product(term: Term, args: list[_Text]) -> _Text:
    leader, (text, level) = term.args[0], args[0]
    if leader.op is Op.NUMBER and level is _Level.NEGATION:
        first = text
    else:
        nested = leader.op is term.op is Op.MUL
        first, level = _bracket(args[0], _Level.POWER if nested else _Level.PRODUCT), _Level.PRODUCT
    rest = [_bracket(arg, _Level.POWER) for arg in args[1:]]
    return ("*" if term.op is Op.MUL else "/").join([first, *rest]), level


def _rational(value: Fraction) -> _Text:
    text = _natural(abs(value.numerator))
    if value.denominator != 1:
        bottom = _bracket(_natural(value.denominator), _Level.POWER)
        text = f"{_bracket(text, _Level.PRODUCT)}/{bottom}", _Level.PRODUCT
    return ("-" + _bracket(text, _Level.PRODUCT), _Level.NEGATION) if value < 0 else text


def _natural(value: int) -> _Text:
    if value >= 2**64 and value.bit_count() == 1:
        return f"2^{value.bit_length() - 1}", _Level.POWER
    parts: list[_Text] = []
    shift = 0
    while value:
        value, chunk = divmod(value, _CHUNK)
        if chunk:
            parts.append(_scaled(str(chunk), shift))
        shift += _CHUNK_DIGITS
    if len(parts) > 1:
        return " + ".join(text for text, _ in reversed(parts)), _Level.SUM
    return parts[0] if parts else ("0", _Level.ATOM)


def _scaled(digits: str, shift: int) -> _Text:
    """The number with these digits and `shift` more zeros."""
    leading = digits.rstrip("0")
    zeros = shift + len(digits) - len(leading)
    if zeros < _MANY_ZEROS:
        return digits, _Level.ATOM
    if leading == "1":
        return f"10^{zeros}", _Level.POWER
    return f"{leading}*10^{zeros}", _Level.PRODUCT
