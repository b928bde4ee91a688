"""Interval arithmetic in which each end carries its proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Final

from flint import fmpq

from boundcheck.export.coq import facts
from boundcheck.export.coq.facts import NOTHING, Fact, Lazy, constant, plus, ready, times
from boundcheck.logic.intervals import Interval
from boundcheck.logic.terms import Op

_KEPT_BITS: Final = 44
_NOTHING: Final = ready(NOTHING)


@dataclass(frozen=True, slots=True)
class Bound:
    """A lower bound on some x. Its fact gives the sign of x - `value`.

    Most proofs need only the sign of x, and `shortcut` shows that with no long numerals.
    """

    value: fmpq
    strict: bool
    fact: Lazy
    shortcut: Lazy | None = None

    @property
    def sign(self) -> Op | None:
        if self.value < 0:
            return None
        return Op.GT if self.value or self.strict else Op.GE

    def sign_fact(self) -> Fact:
        return self.shortcut() if self.shortcut else plus(self.fact(), constant(self.value))

    def down_to(self, value: fmpq) -> Bound:
        if value == self.value:
            return self
        fact = Lazy(lambda: plus(self.fact(), constant(self.value - value)))
        return Bound(value, True, fact, self.shortcut)

    def shortened(self) -> Bound:
        if self.value.height_bits() <= 2 * _KEPT_BITS:
            return self
        return self.down_to(rounded_down(self.value))


def rounded_down(value: fmpq) -> fmpq:
    unit = fmpq(2) ** (value.p.bit_length() - value.q.bit_length() - _KEPT_BITS)
    return (value / unit).floor() * unit


def best(bounds: Iterable[Bound | None]) -> Bound | None:
    """The first of the tightest, with the shortcut of the first that gives the same sign."""
    known = [bound for bound in bounds if bound is not None]
    if len(known) < 2:
        return known[0] if known else None
    tightest = max(known, key=lambda bound: (bound.value, bound.strict))
    plainest = next(bound for bound in known if bound.sign is tightest.sign)
    if plainest is tightest or tightest.sign is None:
        return tightest
    return replace(tightest, shortcut=Lazy(plainest.sign_fact))


@dataclass(frozen=True, slots=True)
class Bounds:
    """Lower bounds on x and on -x. The fact `apart` says that x is not 0."""

    low: Bound | None = None
    opposite: Bound | None = None
    apart: Lazy | None = None

    @property
    def interval(self) -> Interval:
        low, opposite = self.low, self.opposite
        return Interval(
            None if low is None else low.value,
            None if opposite is None else -opposite.value,
            low is not None and low.strict,
            opposite is not None and opposite.strict,
            self.apart is not None,
        )

    @property
    def nonnegative(self) -> Lazy | None:
        return Lazy(self.low.sign_fact) if self.low and self.low.sign else None

    @property
    def positive(self) -> Lazy | None:
        return self.nonnegative if self.low and self.low.sign is Op.GT else None

    @property
    def nonzero(self) -> Lazy | None:
        return self.apart or self.positive or _negated((-self).positive)

    def __neg__(self) -> Bounds:
        return Bounds(self.opposite, self.low, _negated(self.apart))

    def __and__(self, other: Bounds) -> Bounds:
        low, opposite = best([self.low, other.low]), best([self.opposite, other.opposite])
        return Bounds(low, opposite, self.apart or other.apart)

    def __add__(self, other: Bounds) -> Bounds:
        return Bounds(_sum(self.low, other.low), _sum(self.opposite, other.opposite))

    def __mul__(self, other: Bounds) -> Bounds:
        first, second = self.nonzero, other.nonzero
        return Bounds(
            best([_corner(self, other), _corner(-self, -other)]),
            best([_corner(-self, other), _corner(self, -other)]),
            Lazy(lambda: times(first(), second())) if first and second else None,
        )

    def scaled(self, factor: fmpq) -> Bounds:
        if factor <= 0:
            return (-self).scaled(-factor) if factor else exactly(factor)
        if factor == 1:
            return self

        def scaled(fact: Callable[[], Fact]) -> Lazy:
            return Lazy(lambda: facts.scaled(factor, fact()))

        low, opposite = (
            bound
            and Bound(
                bound.value * factor, bound.strict, scaled(bound.fact), scaled(bound.sign_fact)
            )
            for bound in (self.low, self.opposite)
        )
        return Bounds(low, opposite, self.apart and scaled(self.apart))

    def shifted(self, amount: fmpq) -> Bounds:
        return self + exactly(amount) if amount else self


def exactly(value: fmpq) -> Bounds:
    return Bounds(Bound(value, False, _NOTHING), Bound(-value, False, _NOTHING))


def signed(sign: Op, fact: Lazy) -> Bounds:
    """The bounds on a fact's gap."""
    if sign is Op.NE:
        return Bounds(apart=fact)
    low, flipped = Bound(fmpq(0), sign is Op.GT, fact), _negated(fact)
    return Bounds(low, Bound(fmpq(0), False, flipped) if flipped and sign is Op.EQ else None)


def _negated(fact: Lazy | None) -> Lazy | None:
    return fact and Lazy(lambda: facts.scaled(fmpq(-1), fact()))


def _sum(first: Bound | None, second: Bound | None) -> Bound | None:
    if first is None or second is None:
        return None
    fact = Lazy(lambda: plus(first.fact(), second.fact()))
    signs = Lazy(lambda: plus(first.sign_fact(), second.sign_fact()))
    shortcut = signs if first.sign and second.sign else None
    return Bound(first.value + second.value, first.strict or second.strict, fact, shortcut)


def _corner(x: Bounds, y: Bounds) -> Bound | None:
    """With p <= x and q <= y, xy = (x - p)(y - q) + py + qx - pq."""
    p, q = x.low, y.low
    if p is None or q is None:
        return None

    def product() -> Fact:
        return times(p.fact(), q.fact())

    found = _sum(
        Bound(-p.value * q.value, p.strict and q.strict, Lazy(product)),
        _sum(y.scaled(p.value).low, x.scaled(q.value).low),
    )
    if found and p.sign and q.sign and (found.sign is Op.GT) == (p.sign is q.sign is Op.GT):
        found = replace(found, shortcut=Lazy(lambda: times(p.sign_fact(), q.sign_fact())))
    return found and found.shortened()
