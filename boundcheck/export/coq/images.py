"""Bounds on an atom or its power, from bounds on what it is made of."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import log
from typing import TYPE_CHECKING, Final

from flint import fmpq

from boundcheck.export.coq import facts
from boundcheck.export.coq.bounds import Bound, Bounds, best, rounded_down, signed
from boundcheck.export.coq.facts import Fact, Lazy, below_exp, half, least_exp, plus, times
from boundcheck.export.coq.laws import variant
from boundcheck.export.coq.syntax import written_power, written_root
from boundcheck.logic.polynomials import Atom, Exponent, fraction, rational
from boundcheck.logic.terms import Op, Sort, Term, make, number

if TYPE_CHECKING:
    from boundcheck.export.coq.context import Context

_LARGEST_EXPONENT: Final = 30  # beyond this, the library's bounds on exp have too few digits
_BITS: Final = 44


def _numeral(value: fmpq) -> Term:
    return number(fraction(value))


def _relation(bound: Bound, upper: bool) -> tuple[Op, fmpq]:
    """How x compares with a number, given a bound on x, or on -x if `upper`."""
    if upper:
        return Op.LT if bound.strict else Op.LE, -bound.value
    return Op.GT if bound.strict else Op.GE, bound.value


def _ends(known: Bounds, image: Callable[[Bound, bool], Bound | None]) -> Bounds:
    """For an increasing function."""
    return Bounds(
        known.low and image(known.low, False), known.opposite and image(known.opposite, True)
    )


def of_atom(context: Context, base: Atom) -> Bounds:
    term, args = written_root(base, 1), [context.bounds(arg) for arg in base.args]
    law = context.lazily
    match base.op:
        case Op.PI:
            both = law("pi_bounds", [])
            low = Bound(fmpq(3), True, Lazy(lambda: half(both(), 0)))
            return Bounds(low, Bound(fmpq(-4), False, Lazy(lambda: half(both(), 1))))
        case Op.EXP:
            found = _ends(args[0], lambda bound, upper: _exp(context, term.args[0], bound, upper))
            return signed(Op.GT, law("exp_positive", term.args)) & found
        case Op.LN if args[0].positive:
            return _ends(args[0], lambda bound, upper: _ln(context, term.args[0], bound, upper))
        case Op.POW if term.op is Op.POW and args[0].nonnegative and args[1].nonnegative:
            return signed(Op.GE, law("power_nonnegative", term.args))
        case Op.ABS:
            found = signed(Op.GE, law("abs_nonnegative", term.args))
            if args[0].nonzero:
                found &= signed(Op.GT, law("abs_nonzero", term.args))
            return found & _extreme(context, term, args[0], -args[0])
        case Op.MAX | Op.MIN:
            return _extreme(context, term, *(context.bounds(context.normal(a)) for a in term.args))
        case Op.FLOOR | Op.CEIL:
            near = law(f"{base.op}_bounds", term.args)
            is_floor = base.op is Op.FLOOR
            low = Bound(fmpq(-1 if is_floor else 0), is_floor, Lazy(lambda: half(near(), 0)))
            high = Bound(fmpq(0 if is_floor else -1), not is_floor, Lazy(lambda: half(near(), 1)))
            return args[0] + Bounds(low, high)
    return Bounds()


def _extreme(context: Context, term: Term, first: Bounds, second: Bounds) -> Bounds:
    def image(ends: list[Bound | None], upper: bool) -> Bound | None:
        if upper == (term.op is Op.MIN):
            bound = best(ends)
        else:
            known = [end for end in ends if end is not None]
            weakest = min(known, key=lambda end: (end.value, end.strict), default=None)
            bound = weakest if len(known) == 2 else None
        if bound is None:
            return None
        op, value = _relation(bound, upper)
        goal = make(op, term, _numeral(value))
        return Bound(
            bound.value, bound.strict, Lazy(lambda: context.proved(context.fold(goal), goal))
        )

    return Bounds(
        image([first.low, second.low], False), image([first.opposite, second.opposite], True)
    )


def _exp(context: Context, x: Term, bound: Bound, upper: bool) -> Bound | None:
    if bound.value.height_bits() > 64:
        bound = bound.down_to(rounded_down(bound.value))
    if bound.value > _LARGEST_EXPONENT:
        bound = bound.down_to(fmpq(_LARGEST_EXPONENT))
    if bound.value < -_LARGEST_EXPONENT:
        return None
    op, c = _relation(bound, upper)
    moved = context.lazily(variant("take_exp", op), [x, _numeral(c)], bound.fact)
    if not c:
        return Bound(fmpq(-1 if upper else 1), bound.strict, moved)
    least = rounded_down(rational(least_exp(fraction(bound.value))))

    def at_end() -> Fact:
        known = below_exp(fraction(least), fraction(bound.value))
        if not upper:
            return known
        known = plus(known, _same_exp(context, -_numeral(c), _numeral(-c)))
        return facts.scaled(
            1 / least, context.law("exp_at_most", [_numeral(c), _numeral(least)], known)
        )

    fact = Lazy(lambda: plus(moved(), at_end()))
    return Bound(-1 / least if upper else least, bound.strict, fact)


def _same_exp(context: Context, first: Term, second: Term) -> Fact:
    return context.law(variant("take_exp", Op.EQ), [first, second])


def _ln(context: Context, x: Term, bound: Bound, upper: bool) -> Bound | None:
    op, c = _relation(bound, upper)
    if c <= 0:
        return None
    moved = context.lazily(variant("take_ln", op), [x, _numeral(c)], None, None, bound.fact)
    if c == 1:
        return Bound(fmpq(0), bound.strict, moved)
    # An exponent whose exponential is above c, or above 1/c for a lower bound.
    target = fraction(c if upper else 1 / c)
    guess = log(target.numerator) - log(target.denominator)
    exponent = Fraction(int(guess * 2**_BITS) + 2 + int(guess * guess) // 500, 2**_BITS)
    if abs(guess) > 1000 or least_exp(exponent) < target:
        return None

    def at_end() -> Fact:
        known = below_exp(target, exponent)
        if upper:
            return context.law("ln_at_most", [_numeral(c), number(exponent)], None, known)
        known = plus(known, _same_exp(context, -number(-exponent), number(exponent)))
        return context.law("ln_at_least", [_numeral(c), number(-exponent), number(target)], known)

    return Bound(rational(-exponent), bound.strict, Lazy(lambda: plus(moved(), at_end())))


def of_integer(context: Context, base: Atom, known: Bounds) -> Bounds:
    """The ends move inwards to integers."""
    term = written_root(base, 1)

    def image(bound: Bound, upper: bool) -> Bound:
        if bound.value.q == 1 and not bound.strict:
            return bound
        outside = bound.down_to(fmpq(bound.value.floor()))
        end = _numeral(_relation(outside, upper)[1])
        pair = [term, end] if upper else [end, term]
        fact = context.lazily("integer_gap", pair, None, None, outside.fact)
        return Bound(outside.value + 1, False, fact)

    return _ends(known, image) & Bounds(apart=known.apart) if base.sort is Sort.INT else known


def of_power(context: Context, base: Atom, power: Exponent) -> Bounds:
    known = context.bounds(base.poly)
    if power.denominator > 1:
        known = _root(context, written_root(base, 1), known, power.denominator)
    if power < 0:
        known = _inverse(context, written_root(base, power.denominator), known)
    term = written_power(base, Fraction(1 if power > 0 else -1, power.denominator))
    return _natural_power(term, known, abs(power.numerator))


def _natural_power(term: Term, known: Bounds, exponent: int) -> Bounds:
    if exponent == 1:
        return known
    if exponent % 2:
        return known * _natural_power(term, known, exponent - 1)
    root = _natural_power(term, known, exponent // 2)
    return (root * root) & signed(Op.GE, Lazy(lambda: facts.square(term ** (exponent // 2))))


def _inverse(context: Context, x: Term, known: Bounds) -> Bounds:
    if known.positive:
        sign = context.lazily("inverse_positive", [x], known.positive)
        return _inverse_of_positive(known, sign)
    if (-known).positive:
        sign = context.lazily("inverse_negative", [x], (-known).positive)
        return -_inverse_of_positive(-known, sign)
    return Bounds(apart=known.nonzero and context.lazily("inverse_nonzero", [x], known.nonzero))


def _inverse_of_positive(known: Bounds, sign: Lazy) -> Bounds:
    """1/c - 1/x is (x - c)/(cx)."""

    def image(bound: Bound | None) -> Bound | None:
        if bound is None or not bound.value:
            return None
        fact = Lazy(lambda: facts.scaled(1 / abs(bound.value), times(bound.fact(), sign())))
        return Bound(-1 / bound.value, bound.strict, fact)

    high = image(known.opposite) if known.opposite and known.opposite.value < 0 else None
    return signed(Op.GT, sign) & Bounds(high, image(known.low))


def _root(context: Context, x: Term, known: Bounds, degree: int) -> Bounds:
    if not known.nonnegative:
        return Bounds()
    root = x ** number(Fraction(1, degree))
    sign = context.lazily("power_nonnegative", root.args, known.nonnegative)

    def image(bound: Bound, upper: bool) -> Bound | None:
        if (value := _relation(bound, upper)[1]) < 0:
            return None
        end = _rational_root(value, degree, upper)
        near = bound.down_to(-(end**degree) if upper else end**degree)
        name, args = variant("cancel_power", _relation(near, upper)[0]), [root, _numeral(end)]
        fact = context.lazily(name, [*args, number(degree)], sign, None, None, near.fact)
        return Bound(-end if upper else end, near.strict, fact)

    return signed(Op.GE, sign) & _ends(known, image)


def _rational_root(value: fmpq, degree: int, upwards: bool) -> fmpq:
    if (exact := fmpq(value.p.root(degree), value.q.root(degree))) ** degree == value:
        return exact
    unit = fmpq(2) ** ((value.p.bit_length() - value.q.bit_length()) // degree - _BITS)
    return ((value / unit**degree).floor().root(degree) + int(upwards)) * unit
