"""Intervals with rational ends that may be open or infinite.

Every operation encloses the image of those points of its operands where it is defined.
Arb is called on exact points only, because its balls spill over the edges of domains.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Final

from flint import arb, ctx, fmpq

PRECISION: Final = 128
_EXACT_BITS: Final = 512  # longer ends are rounded outwards
_MAGNITUDE_BITS: Final = 4096  # ends beyond 2^±this are relaxed
_ZERO: Final = fmpq(0)
_ONE: Final = fmpq(1)
_HUGE: Final = fmpq(2) ** _MAGNITUDE_BITS


class Interval:
    """The reals between `low` and `high` (None is infinite), without 0 if `nonzero` is set."""

    __slots__ = (
        *("high", "high_open", "low", "low_open", "nonzero"),
        *("negative", "nonnegative", "nonpositive", "positive"),
    )

    def __init__(
        self,
        low: fmpq | None,
        high: fmpq | None,
        low_open: bool = False,
        high_open: bool = False,
        nonzero: bool = False,
    ) -> None:
        nonnegative = nonpositive = False
        if low is not None:
            if not low:
                nonnegative = True
                low_open = nonzero = low_open or nonzero
            elif low > _ZERO:
                nonnegative = nonzero = True
        if high is not None:
            if not high:
                nonpositive = True
                high_open = nonzero = high_open or nonzero
            elif high < _ZERO:
                nonpositive = nonzero = True
        self.low, self.high = low, high
        self.low_open: bool = low_open
        self.high_open: bool = high_open
        self.nonzero: bool = nonzero
        self.nonnegative, self.nonpositive = nonnegative, nonpositive
        self.positive, self.negative = nonnegative and nonzero, nonpositive and nonzero

    def __repr__(self) -> str:
        return f"{'[('[self.low_open]}{self.low}, {self.high}{'])'[self.high_open]}"

    @property
    def sign(self) -> int:
        """1 or -1 where the interval is strictly on one side of 0, and otherwise 0."""
        return 1 if self.positive else -1 if self.negative else 0

    def __neg__(self) -> Interval:
        low = None if self.high is None else -self.high
        high = None if self.low is None else -self.low
        return Interval(low, high, self.high_open, self.low_open, self.nonzero)

    def __add__(self, other: Interval) -> Interval:
        return Interval(
            None if self.low is None or other.low is None else self.low + other.low,
            None if self.high is None or other.high is None else self.high + other.high,
            self.low_open or other.low_open,
            self.high_open or other.high_open,
        )

    def __and__(self, other: Interval) -> Interval:
        if other is REALS or self is REALS:
            return other if self is REALS else self
        lower, upper = self, self
        if other.low is not None and (
            self.low is None or (other.low, other.low_open) > (self.low, self.low_open)
        ):
            lower = other
        if other.high is not None and (
            self.high is None or (other.high, self.high_open) < (self.high, other.high_open)
        ):
            upper = other
        nonzero = self.nonzero or other.nonzero
        if lower is upper and lower.nonzero == nonzero:
            return lower
        return Interval(lower.low, upper.high, lower.low_open, upper.high_open, nonzero)

    def scaled(self, factor: fmpq) -> Interval:
        if factor == _ONE:
            return self
        if not factor:
            return point(factor)
        low = None if self.low is None else self.low * factor
        high = None if self.high is None else self.high * factor
        if factor > _ZERO:
            return Interval(low, high, self.low_open, self.high_open, self.nonzero)
        return Interval(high, low, self.high_open, self.low_open, self.nonzero)

    def __mul__(self, other: Interval) -> Interval:
        nonzero = self.nonzero and other.nonzero
        if self.nonnegative and other.nonnegative:
            assert self.low is not None and other.low is not None
            low, high = self.low * other.low, _times(self.high, other.high)
            low_open = bool(low) and (self.low_open or other.low_open)
            high_open = bool(high) and (self.high_open or other.high_open)
            return Interval(low, high, low_open, high_open, nonzero)
        if self.nonpositive and not self.nonnegative:
            return -(-self * other)
        if other.nonpositive and not other.nonnegative:
            return -(self * -other)
        mixed, rest = (other, self) if self.nonnegative else (self, other)
        result = Interval(_times(mixed.low, rest.high), _times(mixed.high, rest.high))
        if not rest.nonnegative:
            result = result.hull(
                Interval(_times(mixed.high, rest.low), _times(mixed.low, rest.low))
            )
        return Interval(result.low, result.high, nonzero=nonzero)

    def hull(self, other: Interval) -> Interval:
        return Interval(
            None if self.low is None or other.low is None else min(self.low, other.low),
            None if self.high is None or other.high is None else max(self.high, other.high),
            nonzero=self.nonzero and other.nonzero,
        )

    def maximum(self, other: Interval) -> Interval:
        either = self.hull(other)
        either = Interval(either.low, either.high, False, self.high_open and other.high_open)
        above = [Interval(side.low, None, side.low_open) for side in (self, other)]
        return either & above[0] & above[1]

    def __abs__(self) -> Interval:
        return self.maximum(-self) & Interval(_ZERO, None, nonzero=self.nonzero)

    def reciprocal(self) -> Interval:
        if self.nonpositive and not self.nonnegative:
            return -(-self).reciprocal()
        if not self.nonnegative:
            return NONZERO
        low = 1 / self.high if self.high else _ZERO
        high = 1 / self.low if self.low else None
        return Interval(low, high, self.high_open, self.low_open, nonzero=True)

    def __pow__(self, exponent: int | Fraction) -> Interval:
        return self if exponent == 1 else _raised(self, exponent)

    def _power(self, exponent: int | Fraction) -> Interval:
        if not exponent:
            return point(fmpq(1))
        if exponent < 0:
            return (self**-exponent).reciprocal()
        if exponent.denominator > 1:
            base = self & NONNEGATIVE
        elif exponent % 2 == 0:
            base = abs(self)
        elif self.nonnegative:
            base = self
        elif self.nonpositive:
            return -((-self) ** exponent)
        else:
            below, above = (-self & NONNEGATIVE) ** exponent, (self & NONNEGATIVE) ** exponent
            return (-below).hull(above) & (NONZERO if self.nonzero else REALS)
        return base._increasing(lambda end: _power(end, exponent)) & Interval(
            _ZERO, None, nonzero=base.nonzero
        )

    def exp(self) -> Interval:
        return self._increasing(lambda end: enclose(arb.exp, end)) & POSITIVE

    def ln(self) -> Interval:
        return self._increasing(lambda end: enclose(arb.log, end) if end > _ZERO else REALS)

    def floor(self) -> Interval:
        low = None if self.low is None else fmpq(self.low.floor())
        if self.high is None:
            return Interval(low, None)
        return Interval(low, fmpq(self.high.ceil() - 1 if self.high_open else self.high.floor()))

    def wave(self, function: Callable[[arb], arb]) -> Interval:
        """The image under sin or cos, whose slopes are at most 1."""
        if self.low is None or self.high is None:
            return UNIT
        ends = enclose(function, self.low).hull(enclose(function, self.high))
        # A chord's error is at most width^2/8, since the second derivative is at most 1 too.
        # `_power` rounds the square, or each nested sine would double the length of the ends.
        sag = _power(self.high - self.low, 2).scaled(fmpq(1, 8))
        return (ends + sag.hull(-sag)) & UNIT

    def _increasing(self, image: Callable[[fmpq], Interval]) -> Interval:
        """The image under a strictly increasing function, given its enclosure at a point."""
        low = None if self.low is None else image(self.low).low
        high = None if self.high is None else image(self.high).high
        return Interval(low, high, self.low_open, self.high_open)


# Intervals compare by identity, and a variable's range is raised to the same powers often.
_raised: Final = lru_cache(maxsize=1 << 12)(Interval._power)


def point(value: fmpq) -> Interval:
    return Interval(value, value)


def _times(a: fmpq | None, b: fmpq | None) -> fmpq | None:
    if a is not None and b is not None:
        return a * b
    return _ZERO if a == _ZERO or b == _ZERO else None


def _power(base: fmpq, exponent: int | Fraction) -> Interval:
    if base <= _ZERO or base == 1:
        return point(max(base, _ZERO))
    top, degree = exponent.numerator, exponent.denominator
    if base.height_bits() * top <= _EXACT_BITS and degree <= _EXACT_BITS:
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return point(root**top)
    return enclose(lambda ball: (ball.log() * top / degree).exp(), base)


def enclose(function: Callable[[arb], arb], value: fmpq) -> Interval:
    """An enclosure of an Arb function at a rational point."""
    with ctx.workprec(PRECISION):
        ball = function(arb(value))
        if not ball.is_finite():
            return REALS
        high = _at_most(-ball.upper())
        return Interval(_at_most(ball.lower()), None if high is None else -high)


def _at_most(exact: arb) -> fmpq | None:
    """A rational of bounded size that is no greater than an exact ball."""
    mantissa, exponent = exact.man_exp()
    if exponent > _MAGNITUDE_BITS:
        return _HUGE if mantissa > 0 else None
    if exponent < -_MAGNITUDE_BITS - 2 * PRECISION:
        return _ZERO if mantissa > 0 else -1 / _HUGE
    return mantissa * fmpq(2) ** int(exponent)


REALS: Final = Interval(None, None)
NONZERO: Final = Interval(None, None, nonzero=True)
NONNEGATIVE: Final = Interval(_ZERO, None)
POSITIVE: Final = Interval(_ZERO, None, low_open=True)
UNIT: Final = Interval(fmpq(-1), fmpq(1))
PI: Final = enclose(lambda _: arb.pi(), _ZERO)
