"""The prover's terms, respelled as a person would write them. Their values stay the same."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Final

from boundcheck.logic.terms import BINDERS, ONE, ZERO, E, Op, Term, join, make, number, with_args
from boundcheck.report.maths.layout import places

_MIRRORED: Final = {Op.LT: Op.GT, Op.LE: Op.GE, Op.GE: Op.LE, Op.GT: Op.LT}
_LARGEST_DENOMINATOR: Final = 4096  # beyond it, a decimal is easier to read
_LATE_FACTORS: Final = {
    Op.SQRT: 2,
    Op.ADD: 3,
    Op.MAX: 4,
    Op.MIN: 4,
    Op.EXP: 4,
    Op.LN: 5,
    Op.LOG2: 5,
}

Fold = Callable[[Term], Term | None]


def tidy(term: Term, fold: Fold = lambda term: None) -> Term:
    """`fold` may give a subterm another spelling, which is then left alone."""
    return _Tidier(fold).visit(term)


def _is_decimal(value: Fraction) -> bool:
    is_round = value.denominator > _LARGEST_DENOMINATOR or value.denominator == 1000
    return is_round and value.denominator % 5 == 0 and places(value) is not None


def _factors(term: Term, above: bool = True) -> Iterator[tuple[Term, bool]]:
    match term:
        case Term(Op.MUL, args):
            for arg in args:
                yield from _factors(arg, above)
        case Term(Op.DIV, (top, bottom)):
            yield from _factors(top, above)
            yield from _factors(bottom, not above)
        case Term(Op.NEG, (inner,)):
            yield number(-1), above
            yield from _factors(inner, above)
        case _:
            yield term, above


def _lateness(factor: Term) -> int:
    if factor.op in BINDERS:
        return 6
    return _LATE_FACTORS.get(factor.op, 1 if factor.free else 0)


def _product(term: Term) -> Term:
    """One quotient, with its sign and its number in front and any logarithm last."""
    coefficient = Fraction(1)
    top: list[Term] = []
    bottom: list[Term] = []
    for factor, above in _factors(term):
        if factor.op is Op.NUMBER and (above or factor.value):
            coefficient *= factor.value if above else 1 / factor.value
        else:
            (top if above else bottom).append(factor)
    if not coefficient:
        return ZERO
    size = abs(coefficient)
    numerals: tuple[int | Fraction, int]
    numerals = (size, 1) if _is_decimal(size) else (size.numerator, size.denominator)
    upper, lower = (
        join(Op.MUL, [number(numeral)] * (numeral != 1) + sorted(side, key=_lateness))
        for numeral, side in zip(numerals, (top, bottom), strict=True)
    )
    whole = upper if lower is ONE else upper / lower
    return -whole if coefficient < 0 else whole


def _summands(term: Term) -> Iterator[Term]:
    if term.op is Op.ADD:
        for arg in term.args:
            yield from _summands(arg)
    elif term is not ZERO:
        yield term


def _exponential(exponent: Term) -> Term:
    """x^r for exp(r ln x)."""
    factors = list(_factors(exponent))
    logs = [factor for factor, above in factors if above and factor.op is Op.LN]
    if len(logs) != 1:
        return E if exponent is ONE else make(Op.EXP, exponent)
    factors.remove((logs[0], True))
    power = _product(join(Op.MUL, [factor if above else 1 / factor for factor, above in factors]))
    return logs[0].args[0] if power is ONE else logs[0].args[0] ** power


class _Tidier:
    def __init__(self, fold: Fold) -> None:
        self._fold = fold
        self._done: dict[Term, Term] = {}

    def visit(self, term: Term) -> Term:
        if term not in self._done:
            folded = self._fold(term)
            self._done[term] = self._respelled(term) if folded is None else folded
        return self._done[term]

    def _respelled(self, term: Term) -> Term:
        term = with_args(term, map(self.visit, term.args))
        match term:
            case Term(Op.NUMBER | Op.MUL | Op.DIV | Op.NEG):
                return _product(term)
            case Term(Op.ADD):
                parts = list(_summands(term))
                first = next((part for part in parts if part.op is not Op.NEG), None)
                if first is not None:
                    parts.insert(0, parts.pop(parts.index(first)))
                return join(Op.ADD, parts)
            case Term(Op.EXP, (exponent,)):
                return _exponential(exponent)
            case Term(Op.LN, (Term(Op.EXP, (inner,)),)):
                return inner
            case Term(Op.LN, (arg,)) if arg is ONE:
                return ZERO
            case Term(Op.POW, (base, exponent)) if exponent is ONE:
                return base
            case Term(op, (left, right)) if op in _MIRRORED and right.free and not left.free:
                return make(_MIRRORED[op], right, left)
        return term
