"""The prover's terms, respelled as a person would write them. Their values stay the same."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Final

from boundcheck.logic.factoring import factor as factored
from boundcheck.logic.polynomials import Poly, TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import BINDERS, ONE, ZERO, E, Op, Term, join, make, number, with_args
from boundcheck.report.maths.layout import places
from boundcheck.search.prove.writing import term_of, term_of_product

_TWO: Final = number(2)
_MIRRORED: Final = {Op.LT: Op.GT, Op.LE: Op.GE, Op.GE: Op.LE, Op.GT: Op.LT}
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
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            if (spelled := fold(part)) is None:
                spelled = _respelled(with_args(part, map(visit, part.args)))
            done[part] = spelled
        return done[part]

    return visit(term)


def shortest(term: Term, scope: Scope) -> Term:
    """Its normal form, multiplied out or factored. It has the term's value where `scope` holds."""
    with suppress(TooLarge):
        return _shortest(scope.normal(term))
    return tidy(term)


@lru_cache(maxsize=1 << 10)
def _shortest(poly: Poly) -> Term:
    if poly.rational is not None:
        return tidy(term_of(poly))
    return min(tidy(term_of(poly)), tidy(term_of_product(*factored(poly))), key=lambda t: t.size)


def _is_decimal(value: Fraction) -> bool:
    is_long = min(value.numerator, value.denominator) >= 100 or value.numerator > 10**4
    return is_long and value.denominator % 5 == 0 and places(value) is not None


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


def _arranged(factors: list[Term]) -> list[Term]:
    """In a conventional order, with the square roots under one sign."""
    roots = [factor.args[0] for factor in factors if factor.op is Op.SQRT]
    if roots[1:]:
        factors = [factor for factor in factors if factor.op is not Op.SQRT]
        factors.append(make(Op.SQRT, _product(join(Op.MUL, roots))))
    return sorted(factors, key=_lateness)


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
    difference = next((each for each in top if _is_difference(each)), None)
    if coefficient < 0 and difference is not None:
        top[top.index(difference)] = _sum(_product(-part) for part in difference.args)
        coefficient = -coefficient
    size = abs(coefficient)
    denominator = Fraction(1 if _is_decimal(size) else size.denominator)
    numerals = size * denominator, denominator
    upper, lower = (
        join(Op.MUL, [number(numeral)] * (numeral != 1) + _arranged(side))
        for numeral, side in zip(numerals, (top, bottom), strict=True)
    )
    whole = upper if lower is ONE else upper / lower
    return -whole if coefficient < 0 else whole


def _is_difference(term: Term) -> bool:
    return term.op is Op.ADD and 2 * sum(arg.op is Op.NEG for arg in term.args) >= len(term.args)


def _whole(term: Term) -> Fraction | None:
    if term.op is Op.NEG:
        return -term.args[0].value if term.args[0].op is Op.NUMBER else None
    return term.value if term.op is Op.NUMBER else None


def _sum(summands: Iterable[Term]) -> Term:
    """It begins with a minus sign only if it must."""
    parts = list(summands)
    numerals = {part: value for part in parts if (value := _whole(part)) is not None}
    if sum(part in numerals for part in parts) > 1:
        total = sum(numerals.get(part, 0) for part in parts)
        parts = [part for part in parts if part not in numerals]
        parts += [_product(number(total))] * bool(total)
    if (first := next((part for part in parts if part.op is not Op.NEG), None)) is not None:
        parts.insert(0, parts.pop(parts.index(first)))
    return join(Op.ADD, parts)


def _summands(term: Term) -> Iterator[Term]:
    if term.op is Op.ADD:
        for arg in term.args:
            yield from _summands(arg)
    elif term is not ZERO:
        yield term


def _squared(term: Term) -> Term:
    """Multiplied out, if that removes a root."""
    factors = term.args if term.op is Op.MUL else (term,)
    if all(factor.op is not Op.SQRT for factor in factors):
        return term**2
    squares = (
        each.args[0] if each.op is Op.SQRT else each * each if each.op is Op.NUMBER else each**2
        for each in factors
    )
    return _product(join(Op.MUL, squares))


def _exponential(exponent: Term) -> Term:
    """x^r for exp(r ln x)."""
    factors = list(_factors(exponent))
    logs = [factor for factor, above in factors if above and factor.op is Op.LN]
    if len(logs) != 1:
        return E if exponent is ONE else make(Op.EXP, exponent)
    factors.remove((logs[0], True))
    power = _product(join(Op.MUL, [factor if above else 1 / factor for factor, above in factors]))
    return logs[0].args[0] if power is ONE else logs[0].args[0] ** power


@lru_cache(maxsize=1 << 15)
def _respelled(term: Term) -> Term:
    """Of a term whose arguments are tidy."""
    match term:
        case Term(Op.NUMBER | Op.MUL | Op.DIV | Op.NEG):
            return _product(term)
        case Term(Op.ADD):
            return _sum(_summands(term))
        case Term(Op.EXP, (exponent,)):
            return ONE if exponent is ZERO else _exponential(exponent)
        case Term(Op.LN, (Term(Op.EXP, (inner,)),)):
            return inner
        case Term(Op.LN, (arg,)) if arg is ONE:
            return ZERO
        case Term(Op.POW, (base, exponent)) if exponent is ONE:
            return base
        case Term(Op.POW, (Term(Op.SQRT | Op.MUL) as base, exponent)) if exponent is _TWO:
            return _squared(base)
        case Term(Op.POW, (base, exponent)) if exponent is -ONE:
            return _product(1 / base)
        case Term(op, (Term(Op.NEG, (inner,)), right)) if op in _MIRRORED and right is ZERO:
            return make(_MIRRORED[op], inner, ZERO)
        case Term(op, (left, right)) if op in _MIRRORED and right.free and not left.free:
            return make(_MIRRORED[op], right, left)
        case Term(Op.AND, (Term(Op.GT | Op.GE) as low, Term(Op.LT | Op.LE) as high, *others)):
            if low.args[0] is high.args[0]:  # 1 ≤ k ≤ n
                chain = make(Op.AND, make(_MIRRORED[low.op], *low.args[::-1]), high)
                return join(Op.AND, [chain, *others])
    return term
