"""A second evaluator, in fractions and mpmath, written apart from the one in `logic`.

It is not rigorous, so it says when it is unsure. A comparison of inexact values that nearly agree
is None, neither true nor false, and a result that rounding may have spoilt is marked `shaky`.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import compress
from math import ceil, comb, factorial, floor, isqrt
from typing import Any, Final, TypeAlias

from mpmath import mp

from boundcheck.logic.binders import finite_range, is_outcome, sup_parts
from boundcheck.logic.terms import BINDERS, CONNECTIVES, Op, Term, function_of, number

Number: TypeAlias = Any  # a Fraction, which is exact, or an mpf
# By a term and the values of its variables: its own value, and whether that is shaky.
Memory: TypeAlias = dict[tuple[object, ...], tuple[Number, bool]]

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
_NUMBER, _VARIABLE = Op.NUMBER, Op.VARIABLE  # to look a member up takes longer than to compare it
_NOT_ARITHMETIC: Final = BINDERS | CONNECTIVES | {Op.APPLY, Op.IF, Op.INFINITY}
_AT_ZERO: Final = {Op.EXP: 1, Op.SIN: 0, Op.COS: 1, Op.SINH: 0, Op.COSH: 1, Op.TANH: 0}
_BASES: Final = {Op.LN: None, Op.LOG2: 2, Op.LOG10: 10}


class OutsideDomain(Exception):
    pass


class Inconclusive(Exception):
    """A value is out of reach, or too near the edge of a domain to place."""


class Reference:
    """Evaluation at one point, at mpmath's current precision.

    Evaluators that share a `memory` work a term out once for each value of the variables in it.
    A quantifier over infinitely many values is tried at its `probes`. If none of them settles it,
    it is None, unless the evaluator is `trusting` and takes the probes for all there are.
    """

    def __init__(
        self,
        point: Mapping[Term, Term],
        memory: Memory | None = None,
        probes: Callable[[Term], Sequence[Term]] = lambda _: (),
        *,
        trusting: bool = False,
    ) -> None:
        self.shaky = False
        self._point: Mapping[Term, Term | Number] = point
        self._memory: Memory = {} if memory is None else memory
        self._probes, self._trusting = probes, trusting
        self._outcomes = max(map(_count_outcomes, point.values()), default=1)
        self._most_terms = MOST_TERMS

    def truth(self, formula: Term) -> bool | None:
        truth: bool | None = self.value(formula)
        return truth

    def value(self, term: Term) -> Number:
        op = term.op
        if op is _NUMBER:
            return term.value
        if op is _VARIABLE:
            given = self._point[term]
            return self.value(given) if type(given) is Term else given
        key = (term, *map(self._point.__getitem__, term.free))
        if (known := self._memory.get(key)) is None:
            before, self.shaky = self.shaky, False
            try:
                known = self._memory[key] = self._compute(term), self.shaky
            finally:
                self.shaky |= before
        self.shaky |= known[1]
        return known[0]

    def _compute(self, term: Term) -> Number:
        op, args = term.op, term.args
        if (relation := _RELATIONS.get(op)) is not None:
            left, right = _alike(self.value(args[0]), self.value(args[1]))
            return None if _too_close(left, right) else relation(left, right)
        if op not in _NOT_ARITHMETIC:
            return self._apply(op, [self.value(arg) for arg in args])
        match op:
            case Op.APPLY:
                return self._call(term)
            case Op.NOT:
                return _opposite(self.value(args[0]))
            case Op.OR | Op.AND:
                return self._settled_by(op is Op.OR, map(self.value, args))
            case Op.IF:
                if (test := self.value(args[0])) is None:
                    raise Inconclusive
                return self.value(args[1 if test else 2])
            case Op.IMPLIES:
                return self._settled_by(True, self._alternatives(*args))
            case Op.TRUE | Op.FALSE:
                return op is Op.TRUE
            case Op.FINITE:
                return True  # there are finitely many outcomes
            case Op.EXPECT:
                return self._expectation(term)
            case Op.FORALL | Op.EXISTS:
                return self._quantified(term)
            case Op.SUM | Op.PRODUCT:
                return self._over_range(term)
            case Op.SUP:
                return self._supremum(term)
        raise Inconclusive

    def _at(self, term: Term, values: Mapping[Term, Term | Number]) -> Number:
        outer, self._point = self._point, values
        try:
            return self.value(term)
        finally:
            self._point = outer

    def _each(self, bound: Term, values: Iterable[Term], body: Term) -> Iterator[Number]:
        point = dict(self._point)
        for point[bound] in values:
            yield self._at(body, point)

    def _call(self, application: Term) -> Number:
        function, values = self._point[function_of(application)], {}
        for arg in application.args:
            value = self.value(arg)
            if function.op is Op.LAMBDA:
                values[function.args[0]] = number(value) if type(value) is Fraction else value
                function = function.args[1]
            elif function.op is Op.TABLE:
                function = function.args[int(value) - 1]
        try:
            return self._at(function, values)
        except OutsideDomain:  # a function is total, even if the formula given for it is not
            raise Inconclusive from None

    def _alternatives(self, condition: Term, conclusion: Term) -> Iterator[bool | None]:
        yield _opposite(self.value(condition))
        yield self.value(conclusion)

    def _settled_by(self, decisive: bool, truths: Iterable[bool | None]) -> bool | None:
        """A disjunction, which a true part settles, or a conjunction, which a false one does."""
        unsure = False
        for truth in truths:
            if truth is None:
                unsure = self.shaky = True  # what follows may be guarded by this
            elif truth == decisive:
                return decisive
        return None if unsure else not decisive

    def _expectation(self, term: Term) -> Number:
        outcome, distribution, body = term.args
        masses = [self.value(mass) for mass in self._point[distribution].args]
        values = self._each(outcome, _numbers(1, len(masses)), body)
        parts = [_multiply(*pair) for pair in zip(masses, values, strict=True) if pair[1]]
        return reduce(self._add, parts) if parts else Fraction(0)

    def _quantified(self, binder: Term) -> bool | None:
        bound, body = binder.args
        few = self._few_values(binder)
        values = self._probes(binder) if few is None else few
        truths = list(self._each(bound, values, body))
        truth = self._settled_by(binder.op is Op.EXISTS, truths)
        is_sure = few is not None or truth == (binder.op is Op.EXISTS)
        return truth if is_sure or self._trusting else None

    def _few_values(self, binder: Term) -> Sequence[Term] | None:
        """All the values that matter, if there are finitely many."""
        if is_outcome(binder.args[0]):
            return _numbers(1, self._outcomes)
        if (limits := _finite_range(binder)) is None:
            return None
        first, last = (self._integer(self.value(limit)) for limit in limits)
        if last - first > MOST_TERMS >> 4:
            raise Inconclusive
        return _numbers(first, last)

    def _supremum(self, term: Term) -> Number:
        bound, guard, body = sup_parts(term)
        if (few := self._few_values(term)) is None:
            raise Inconclusive
        allowed = list(self._each(bound, few, guard))
        if None in allowed:
            raise Inconclusive
        _require(any(allowed))
        return self._apply(Op.MAX, list(self._each(bound, compress(few, allowed), body)))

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
        if last - first > (most := self._most_terms):
            raise Inconclusive
        self._most_terms >>= 4
        try:
            parts = [
                Fraction(term.op is Op.PRODUCT),
                *self._each(index, _numbers(first, last), body),
            ]
        finally:
            self._most_terms = most
        return self._apply(Op.ADD if term.op is Op.SUM else Op.MUL, parts)


_finite_range: Final = lru_cache(maxsize=1024)(finite_range)


@lru_cache(maxsize=64)
def _numbers(first: int, last: int) -> Sequence[Term]:
    return [number(k) for k in range(first, last + 1)]


def _count_outcomes(value: Term) -> int:
    while value.op is Op.LAMBDA:
        value = value.args[1]
    return len(value.args) if value.op is Op.TABLE else 1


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
