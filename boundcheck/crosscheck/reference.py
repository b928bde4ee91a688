"""A second evaluator, in fractions and mpmath, written apart from the one in `logic`.

It is not rigorous, so it says when it is unsure. A comparison of inexact values that nearly agree
is None, neither true nor false, and a result that rounding may have spoilt is marked `shaky`.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from itertools import compress
from math import ceil, comb, factorial, floor, isqrt
from typing import Any, Final, TypeAlias

from mpmath import mp

from boundcheck.logic.binders import body_at, finite_range
from boundcheck.logic.terms import Op, Term, make, number

Number: TypeAlias = Any  # a Fraction, which is exact, or an mpf

MOST_BITS: Final = 20_000
MOST_TERMS: Final = 2_000
LARGEST_ARGUMENT: Final = 10**15  # of exp, sin and their like, and as an exponent

_RELATIONS: Final[Mapping[Op, Callable[[Number, Number], bool]]] = {
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.GE: operator.ge,
    Op.GT: operator.gt,
}
_AT_ZERO: Final = {Op.EXP: 1, Op.SIN: 0, Op.COS: 1, Op.SINH: 0, Op.COSH: 1, Op.TANH: 0}
_BASES: Final = {Op.LN: None, Op.LOG2: 2, Op.LOG10: 10}


class OutsideDomain(Exception):
    pass


class Inconclusive(Exception):
    """A value is out of reach, or too near the edge of a domain to place."""


class Reference:
    """Evaluation at one point, at mpmath's current precision."""

    def __init__(self, point: Mapping[Term, Term]) -> None:
        self.shaky = False
        self._point = point
        self._indices: dict[Term, Fraction] = {}
        self._known: dict[Term, Number] = {}

    def truth(self, formula: Term) -> bool | None:
        op, args = formula.op, formula.args
        if op in _RELATIONS:
            left, right = _alike(*map(self.value, args))
            return None if _too_close(left, right) else _RELATIONS[op](left, right)
        match op:
            case Op.TRUE | Op.FALSE:
                return op is Op.TRUE
            case Op.VARIABLE:
                return self.truth(self._point[formula])
            case Op.NOT:
                return _opposite(self.truth(args[0]))
            case Op.OR:
                return self._any(map(self.truth, args))
            case Op.AND:
                return _opposite(self._any(_opposite(self.truth(arg)) for arg in args))
            case Op.IMPLIES:
                return self._any(map(self.truth, (make(Op.NOT, args[0]), args[1])))
            case Op.FORALL | Op.EXISTS:
                truths = [self.truth(body_at(formula, k)) for k in self._few_values(formula)]
                if op is Op.EXISTS:
                    return self._any(truths)
                return _opposite(self._any(map(_opposite, truths)))
        raise Inconclusive

    def _few_values(self, binder: Term) -> list[Term]:
        if (limits := finite_range(binder)) is None:
            raise Inconclusive
        first, last = (self._integer(self.value(limit)) for limit in limits)
        if last - first > MOST_TERMS >> 4:
            raise Inconclusive
        return [number(k) for k in range(first, last + 1)]

    def _supremum(self, term: Term) -> Number:
        choices = [body_at(term, k).args for k in self._few_values(term)]
        allowed = [self.truth(guard) for guard, _, _ in choices]
        if None in allowed:
            raise Inconclusive
        _require(any(allowed))
        values = [self.value(body) for _, body, _ in compress(choices, allowed)]
        return self._apply(Op.MAX, values)

    def _any(self, truths: Iterable[bool | None]) -> bool | None:
        unsure = False
        for truth in truths:
            if truth:
                return True
            if truth is None:
                unsure = self.shaky = True  # what follows may be guarded by this
        return None if unsure else False

    def value(self, term: Term) -> Number:
        if term.op is Op.NUMBER:
            return term.value
        if (value := self._known.get(term)) is None:
            value = self._known[term] = self._compute(term)
        return value

    def _compute(self, term: Term) -> Number:
        op = term.op
        if op is Op.VARIABLE:
            return self._indices[term] if term in self._indices else self.value(self._point[term])
        if op is Op.IF:
            if (test := self.truth(term.args[0])) is None:
                raise Inconclusive
            return self.value(term.args[1 if test else 2])
        if op in (Op.SUM, Op.PRODUCT):
            return self._over_range(term)
        if op is Op.SUP:
            return self._supremum(term)
        if op in (Op.APPLY, Op.INFINITY):
            raise Inconclusive
        return self._apply(op, [self.value(arg) for arg in term.args])

    def _apply(self, op: Op, values: list[Number]) -> Number:
        match op, values:
            case Op.ADD, _:
                return reduce(self._add, values)
            case Op.MUL, _:
                return Fraction(0) if any(map(_is_zero, values)) else reduce(_multiply, values)
            case Op.NEG, [x]:
                return -x
            case Op.DIV, [x, y]:
                _require(y != 0)
                return _multiply(x, 1 / y)
            case Op.POW, [x, y]:
                return self._power(x, y)
            case Op.SQRT, [x]:
                return self._power(x, Fraction(1, 2))
            case _, [x] if op in _BASES:
                return self._logarithm(x, _BASES[op])
            case _, [x] if op in _AT_ZERO:
                return self._analytic(op, x)
            case Op.ABS, [x]:
                return abs(x)
            case Op.MAX | Op.MIN, _:
                return reduce(lambda x, y: _extreme(x, y, op is Op.MAX), values)
            case Op.FLOOR | Op.CEIL, [x]:
                return Fraction((floor if op is Op.FLOOR else ceil)(self._snapped(x)))
            case Op.E | Op.PI, _:
                return +mp.e if op is Op.E else +mp.pi
            case Op.FACTORIAL, [n]:
                return Fraction(factorial(self._natural(n)))
            case Op.BINOM, [n, k]:
                return Fraction(comb(self._natural(n), self._natural(k)))
            case Op.ROOT, [position, *coefficients]:
                return _real_root(int(position), coefficients)
        raise Inconclusive

    def _add(self, x: Number, y: Number) -> Number:
        x, y = _alike(x, y)
        total = x + y
        if type(total) is not Fraction and mp.mag(total) < mp.mag(x) - mp.prec // 4:
            self.shaky = True
        return total

    def _power(self, base: Number, exponent: Number) -> Number:
        if base == 0:
            _require(exponent >= 0)
            return Fraction(exponent == 0)
        if abs(exponent) > LARGEST_ARGUMENT:
            raise Inconclusive
        if base < 0:
            exponent = Fraction(self._integer(exponent))
        if type(base) is Fraction and type(exponent) is Fraction:
            if exponent.denominator == 2:
                root = Fraction(isqrt(base.numerator), isqrt(base.denominator))
                base, exponent = (root, 2 * exponent) if root * root == base else (base, exponent)
            if base == 1 or (
                exponent.denominator == 1 and _bits(base) * abs(exponent) <= MOST_BITS
            ):
                return base**exponent.numerator
        return _inexact(base) ** _inexact(exponent)

    def _logarithm(self, x: Number, base: int | None) -> Number:
        _require(x > 0)
        if type(x) is Fraction and x == 1:
            return Fraction(0)
        natural = mp.ln(_inexact(x))
        self.shaky |= mp.mag(natural) < -mp.prec // 4
        if base is None:
            return natural
        value = natural / mp.ln(base)
        if type(x) is Fraction and Fraction(base) ** int(mp.nint(value)) == x:
            return Fraction(int(mp.nint(value)))
        return value

    def _analytic(self, op: Op, x: Number) -> Number:
        if _is_zero(x):
            return Fraction(_AT_ZERO[op])
        if abs(x) > LARGEST_ARGUMENT:
            raise Inconclusive
        value = getattr(mp, op.value)(_inexact(x))
        self.shaky |= op in (Op.SIN, Op.COS) and mp.mag(value) < -mp.prec // 4
        return value

    def _snapped(self, x: Number) -> Fraction:
        """A fraction between the same integers as `x`, or the integer that it seems to be."""
        if type(x) is Fraction:
            return x
        if mp.mag(x) > mp.prec // 2:
            raise Inconclusive
        if _too_close(x, mp.nint(x)):
            self.shaky = True
            return Fraction(int(mp.nint(x)))
        return int(mp.floor(x)) + Fraction(1, 2)

    def _integer(self, x: Number) -> int:
        value = self._snapped(x)
        _require(value.denominator == 1)
        return value.numerator

    def _natural(self, x: Number) -> int:
        value = self._integer(x)
        _require(value >= 0)
        if value > MOST_TERMS:
            raise Inconclusive
        return value

    def _over_range(self, term: Term) -> Number:
        index, *limits, body = term.args
        first, last = (self._integer(self.value(limit)) for limit in limits)
        if last - first > MOST_TERMS >> 4 * len(self._indices):
            raise Inconclusive
        parts = [Fraction(term.op is Op.PRODUCT)]
        for k in range(first, last + 1):
            inner = Reference(self._point)
            inner._indices = {**self._indices, index: Fraction(k)}
            try:
                parts.append(inner.value(body))
            finally:
                self.shaky |= inner.shaky
        return self._apply(Op.ADD if term.op is Op.SUM else Op.MUL, parts)


def _require(condition: bool) -> None:
    if not condition:
        raise OutsideDomain


def _opposite(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def _is_zero(x: Number) -> bool:
    return type(x) is Fraction and not x


def _inexact(x: Number) -> Number:
    return mp.mpf(x.numerator) / x.denominator if type(x) is Fraction else x


def _alike(x: Number, y: Number) -> tuple[Number, Number]:
    return (x, y) if type(x) is type(y) else (_inexact(x), _inexact(y))


def _multiply(x: Number, y: Number) -> Number:
    product = operator.mul(*_alike(x, y))
    return (
        _inexact(product) if type(product) is Fraction and _bits(product) > MOST_BITS else product
    )


def _bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


def _extreme(x: Number, y: Number, largest: bool) -> Number:
    a, b = _alike(x, y)
    if _too_close(a, b):
        return a  # inexact, since either may be the answer
    return x if (a > b) == largest else y


def _too_close(x: Number, y: Number) -> bool:
    return type(x) is not Fraction and (x == y or mp.mag(x - y) < mp.mag(x) - mp.prec // 2)


def _real_root(position: int, coefficients: list[Fraction]) -> Number:
    import sympy  # slow to import, and seldom needed

    polynomial: Any = sympy.Poly(coefficients[::-1], sympy.Dummy())
    roots = polynomial.sqf_part().real_roots()
    return mp.mpf(roots[position - 1].evalf(mp.dps + 5))
