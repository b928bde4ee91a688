"""Terms to polynomials, by the laws of fields, powers, exp and ln.

Here every function is total. Outside its domain it has some fixed value, about which only this
is assumed: a/b is a*b^-1, sqrt(x) is x^(1/2), log2(x) is ln(x)/ln(2), a factorial is an integer
of at least 1, and a binomial is a natural number. Whether a statement is defined is a separate
claim (`logic.domains`). A law is applied only where the known signs show that it holds, and
otherwise the term stays an atom.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import factorial
from operator import neg
from typing import Final

from flint import fmpq

from boundcheck.logic.factoring import (
    Product,
    factor,
    partial_fractions,
    prime_powers,
    primitive,
    reduced,
)
from boundcheck.logic.intervals import Interval
from boundcheck.logic.polynomials import (
    ONE,
    PRIME,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Poly,
    atom,
    fraction,
    group,
    lift,
    power_product,
    product,
    rational,
    single,
    total,
)
from boundcheck.logic.terms import BINDERS, Op, Sort, Term

_MAX_FACTORIAL: Final = 5000
_MAX_UNROLLED: Final = 8
_PI: Final = atom(Op.PI)
_LEAVES: Final = BINDERS | {Op.NUMBER, Op.VARIABLE, Op.ROOT}
_MINUS_ONE: Final = lift(-1)


def is_whole(part: Monomial) -> bool:
    """Whether the monomial is a product of integers."""
    return all(
        base.sort is Sort.INT and power.denominator == 1 and power > 0
        for base, power in part.powers.items()
    )


def is_integer(poly: Poly) -> bool:
    return all(c.q == 1 and is_whole(part) for part, c in poly.terms.items())


# These need no facts. Remembering them gives equal forms one identity, which is quick to compare.


@lru_cache(maxsize=1 << 12)
def _leaf(term: Term) -> Poly:
    return (
        lift(term.value) if term.op is Op.NUMBER else atom(term.op, sort=term.sort, term=term).poly
    )


@lru_cache(maxsize=1 << 14)
def added(*parts: Poly) -> Poly:
    return total(parts)


@lru_cache(maxsize=1 << 14)
def _multiplied(*parts: Poly) -> Poly:
    return product(parts)


@lru_cache(maxsize=1 << 13)
def _raised(
    coefficient: fmpq, powers: tuple[tuple[Atom, Exponent], ...], exponent: Exponent
) -> Poly:
    if not coefficient:
        return ZERO
    raised = {part: power * exponent for part, power in powers}
    if exponent == -1:
        return power_product(raised) * (1 / coefficient)
    for prime, power in prime_powers(coefficient).items():
        raised[prime] = raised.get(prime, 0) + power * exponent
    return power_product(raised)


@lru_cache(maxsize=1 << 12)
def _logarithm(powers: tuple[tuple[Atom, Exponent], ...]) -> Poly:
    return total(
        (base.args[0] if base.op is Op.EXP else atom(Op.LN, base.poly).poly) * rational(power)
        for base, power in powers
    )


@lru_cache(maxsize=1 << 15)
def plain_form(term: Term) -> Poly | None:
    """The normal form, if the term needs only the laws of rings, which hold in any scope."""
    if term.op in _LEAVES:
        return _leaf(term)
    if term.op not in _PLAIN:
        return None
    args = [form for form in map(plain_form, term.args) if form is not None]
    if len(args) < len(term.args):
        return None
    if term.op is Op.DIV:
        return _multiplied(args[0], lift(1 / divisor)) if (divisor := args[1].rational) else None
    return _applied(term, args) if term.op is Op.APPLY else _RING[term.op](*args)


def _applied(term: Term, args: list[Poly]) -> Poly:
    return atom(Op.APPLY, *map(reduced, args), name=term.name, sort=term.sort).poly


_RING: Final[Mapping[Op, Callable[..., Poly]]] = {Op.ADD: added, Op.NEG: neg, Op.MUL: _multiplied}
_PLAIN: Final = frozenset({*_RING, Op.DIV, Op.APPLY})


class Normaliser(ABC):
    """The laws. A subclass supplies what is known about signs, and remembers results."""

    doubts = 0  # grows whenever knowing more could have changed a result

    @abstractmethod
    def normal(self, term: Term) -> Poly: ...

    @abstractmethod
    def range(self, poly: Poly) -> Interval: ...

    @abstractmethod
    def truth(self, formula: Term) -> bool | None: ...

    def _rewrite(self, term: Term) -> Poly:
        op = term.op
        if op in _LEAVES:
            return _leaf(term)
        if op is Op.IF:
            if (holds := self.truth(term.args[0])) is not None:
                return self.normal(term.args[1 if holds else 2])
            self.doubts += 1
            return _leaf(term)
        args = [self.normal(arg) for arg in term.args]
        return _applied(term, args) if op is Op.APPLY else self.call(op, *args)

    def call(self, op: Op, *args: Poly) -> Poly:
        """The normal form of an operator at normal arguments."""
        if op in _RING:
            return _RING[op](*args)
        match op:
            case Op.DIV:
                return self.divide(*args)
            case Op.POW:
                return self.power(*args)
            case Op.SQRT:
                return self.power(args[0], lift(fmpq(1, 2)))
            case Op.E:
                return self.exp(ONE)
            case Op.PI:
                return _PI.poly
            case Op.EXP:
                return self.exp(args[0])
            case Op.LN:
                return self.ln(args[0])
            case Op.LOG2 | Op.LOG10:
                return self.divide(self.ln(args[0]), self.ln(lift(2 if op is Op.LOG2 else 10)))
            case Op.SINH | Op.COSH:
                sign = 1 if op is Op.COSH else -1
                return (self.exp(args[0]) + self.exp(-args[0]) * sign) * fmpq(1, 2)
            case Op.TANH:
                return self.divide(self.call(Op.SINH, *args), self.call(Op.COSH, *args))
            case Op.SIN | Op.COS:
                return self._wave(reduced(args[0]), quarter_turns=int(op is Op.COS))
            case Op.ABS:
                return self._abs(args[0])
            case Op.MAX | Op.MIN:
                return self._extreme(op, args)
            case Op.FLOOR | Op.CEIL:
                return self._round(op, reduced(args[0]))
            case Op.FACTORIAL:
                return self._factorial(args[0])
            case Op.BINOM:
                return self._binomial(*args)
        raise ValueError(f"{op} is not a function of numbers")

    def divide(self, top: Poly, bottom: Poly) -> Poly:
        return _multiplied(top, self.power(bottom, _MINUS_ONE))

    def _unknown(self, op: Op, *args: Poly, sort: Sort = Sort.REAL) -> Poly:
        self.doubts += 1
        return atom(op, *map(reduced, args), sort=sort).poly

    def power(self, base: Poly, exponent: Poly) -> Poly:
        exponent = reduced(exponent)
        value = exponent.rational
        if value is not None and value.q == 1 and 0 <= value <= 64:
            return base ** int(value.p)
        known = self.range(base)
        if value is None:
            if known.positive:
                return self.exp(exponent * self.ln(base))
            if known.nonnegative and known.nonpositive and self.range(exponent).positive:
                return ZERO
        elif value > 0 or known.nonzero:
            if value.q == 1:
                return self._whole_power(base, int(value.p))
            if known.nonnegative:
                coefficient, powers = self._magnitudes(base)
                return _raised(coefficient, tuple(powers.items()), fraction(value))
        return self._unknown(Op.POW, base, exponent)

    def _whole_power(self, base: Poly, exponent: int) -> Poly:
        coefficient, powers = self.oriented(base)
        size = _raised(abs(coefficient), tuple(powers.items()), exponent)
        return -size if coefficient < 0 and exponent % 2 else size

    def oriented(self, poly: Poly) -> Product:
        """`poly` as a product in which every sum of known sign is nonnegative."""
        coefficient, factors = factor(poly)
        powers: dict[Atom, Exponent] = {}
        for base, power in factors.items():
            known = self.range(base.poly)
            if known.nonpositive and not known.nonnegative and power.denominator == 1:
                base, coefficient = group(-base.poly), -coefficient if power % 2 else coefficient
            elif not known.nonnegative:
                self.doubts += 1
            powers[base] = powers.get(base, 0) + power
        return Product(coefficient, {base: power for base, power in powers.items() if power})

    def undecided_part(self, poly: Poly) -> tuple[Mapping[Atom, Exponent], Product]:
        """The factors of `poly` that are known to be positive, and the product of the rest."""
        coefficient, powers = self.oriented(poly)
        positive = {base: p for base, p in powers.items() if self.range(base.poly).positive}
        rest = {base: power for base, power in powers.items() if base not in positive}
        return positive, Product(coefficient, rest)

    def _magnitudes(self, poly: Poly) -> Product:
        """A nonnegative `poly` as a product of nonnegative factors."""
        positive, (coefficient, rest) = self.undecided_part(poly)
        if coefficient < 0 and not rest:  # the facts clash; a root of -1 would not read back
            return Product(fmpq(1), {group(poly): 1})
        powers = dict(positive)
        unsigned = [base for base in rest if not self.range(base.poly).nonnegative]
        if coefficient < 0 or any(rest[base] % 2 for base in unsigned):
            # Only the product of these factors has a known sign, so they stay together.
            together = group(power_product(rest) * (1 if coefficient > 0 else -1))
            coefficient, rest, unsigned = abs(coefficient), {together: 1}, []
        for base, power in rest.items():
            base = atom(Op.ABS, base.poly) if base in unsigned else base
            powers[base] = powers.get(base, 0) + power
        return Product(coefficient, powers)

    def ln(self, poly: Poly) -> Poly:
        if not self.range(poly).positive or not (parts := self._magnitudes(poly)).coefficient:
            return self._unknown(Op.LN, poly)
        powers = [*parts.powers.items(), *prime_powers(parts.coefficient).items()]
        return _logarithm(tuple(powers))

    def exp(self, poly: Poly) -> Poly:
        powers: dict[Atom, Exponent] = {}
        for part, c in partial_fractions(poly).terms.items():
            base = atom(Op.EXP, single(part))
            if list(part.powers.values()) == [1] and (log := next(iter(part.powers))).op is Op.LN:
                inner = log.args[0]
                if (value := inner.rational) is not None and value.q == 1 and value > 1:
                    base = atom(PRIME, inner)
                elif self.range(inner).positive:
                    base = group(inner)
                else:
                    self.doubts += 1
            powers[base] = powers.get(base, 0) + fraction(c)
        return power_product(powers)

    def _abs(self, poly: Poly) -> Poly:
        known = self.range(poly)
        if known.nonnegative or known.nonpositive:
            return poly if known.nonnegative else -poly
        self.doubts += 1
        coefficient, factors = self.oriented(poly)
        powers: dict[Atom, Exponent] = {}
        for base, power in factors.items():
            if power % 2 == 1 and not self.range(base.poly).nonnegative:
                base = atom(Op.ABS, base.poly)
            powers[base] = powers.get(base, 0) + power
        return power_product(powers) * abs(coefficient)

    def _extreme(self, op: Op, args: tuple[Poly, ...]) -> Poly:
        direction = 1 if op is Op.MAX else -1

        def beats(first: Poly, second: Poly) -> bool:
            return self.range((first - second) * direction).nonnegative

        kept: list[Poly] = []
        for arg in sorted(map(reduced, args), key=lambda poly: poly.rank):
            if not any(beats(other, arg) for other in kept):
                kept = [other for other in kept if not beats(arg, other)] + [arg]
        if len(kept) == 1:
            return kept[0]
        return self._unknown(op, *kept, sort=Sort.INT if all(map(is_integer, kept)) else Sort.REAL)

    def _round(self, op: Op, poly: Poly) -> Poly:
        whole = Poly({m: c for m, c in poly.terms.items() if c.q == 1 and is_whole(m)})
        rounded = self._unknown(op, poly - whole, sort=Sort.INT)
        known = self.range(rounded)
        return whole + (known.low if known.low is not None and known.low == known.high else rounded)

    def _wave(self, angle: Poly, quarter_turns: int) -> Poly:
        """sin(angle + quarter_turns*pi/2)."""
        turns = angle.terms.get(_PI.poly.lead, fmpq(0)) * 2
        if turns.q == 1:
            angle, quarter_turns = angle - _PI.poly * (turns / 2), quarter_turns + int(turns.p)
        sign = -1 if quarter_turns % 4 >= 2 else 1
        is_cosine = quarter_turns % 2 == 1
        if not angle:
            return lift(sign * is_cosine)
        if primitive(angle)[0] < 0:
            angle, sign = -angle, sign if is_cosine else -sign
        return atom(Op.COS if is_cosine else Op.SIN, angle).poly * sign

    def _factorial(self, poly: Poly) -> Poly:
        value = poly.rational
        if value is not None and value.q == 1 and 0 <= value <= _MAX_FACTORIAL:
            return lift(fmpq(factorial(int(value.p))))
        shift = poly.constant
        if is_integer(poly) and 0 < shift <= _MAX_UNROLLED and self.range(poly).positive:
            return poly * self._factorial(poly - 1)
        return self._unknown(Op.FACTORIAL, poly, sort=Sort.INT)

    def _binomial(self, size: Poly, chosen: Poly) -> Poly:
        if is_integer(size) and is_integer(chosen) and self.range(size).nonnegative:
            count = chosen.rational
            limit = _MAX_UNROLLED if size.rational is None else _MAX_FACTORIAL
            if count is not None and 0 <= count <= limit:
                return product((size - i) * rational(Fraction(1, i + 1)) for i in range(int(count)))
            if self.range(chosen - size).positive:
                return ZERO
        return self._unknown(Op.BINOM, size, chosen, sort=Sort.INT)
